"""Derivatives among atoms. The variable moves by a step, and each atom that holds it moves at a
rate of its own, which is an atom too. The algebra then applies the chain rule."""

from __future__ import annotations

from dataclasses import replace

from derive.check.assumptions import Support
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.signatures import index_of, signature, state_of
from derive.check.errors import NotRead
from derive.check.notation.names import (
    Application,
    Name,
    callee,
    is_operator,
    letters,
    name_of,
    names_in,
    unbold,
)
from derive.check.notation.spelling import is_reserved
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    At,
    Atom,
    Derivative,
    Index,
    Indicator,
    Term,
    Trace,
    Var,
    multiply,
    zeros,
)


def derivative(reader: Reader, body: t.Node, variable: t.Node) -> Term:
    state = state_of(reader)
    if state.varied or not name_of(variable):
        raise NotRead("this derivative is taken whole")
    step = Var("#step", "real", *reader.term(variable).shape)
    inner = changed(reader, abstract=replace(state, varied=(variable, step)))
    if name_of(body) and body != variable:  # it is a function, or the question would not arise
        inner = changed(inner, point=(body,))
    value = inner.term(body)
    if not value.depends_on(step) or not (value.is_scalar or step.is_scalar):
        raise NotRead("how it depends on the variable is not known")
    reader.notes.use(f"what does not hold {spell(variable)} as constant", Support.DEFAULT)
    return Derivative(value, step, zeros(*step.shape))


def is_leaf(node: t.Node) -> bool:
    """Whether the chain rule stops at the node."""
    if isinstance(node, Application):
        return not is_reserved(spell(node.head), applied=True) or is_operator(node.head)
    return bool(name_of(node)) or isinstance(node, t.UnknownMacro | t.DerivativeSign | t.Evaluated)


def moved(reader: Reader, node: t.Node) -> Term:
    """A leaf, after the step."""
    state = state_of(reader)
    assert state.varied
    (variable, step), still = state.varied, changed(reader, abstract=replace(state, varied=None))
    own, value = name_of(variable), still.term(node)
    assert own
    members = {x: name for x, name in names_in(node) if _is_like(name, own)}
    if node in members:
        return value + _same(still, members[node], own) * step
    if not (members or _hides(still, node, variable)):
        return value
    for member, name in members.items() if len(members) == 1 else ():
        if len(name.parts) == len(own.parts):
            variable, step = member, _same(still, name, own) * step
    words, arguments = signature(still, t.DerivativeSign(node, (variable,)), by_value=False)
    if step.is_scalar or value.is_scalar:
        shape = value.shape if step.is_scalar else step.shape
        at = [x for x in arguments if isinstance(x, Index)]
        rate: Term = Var(words, "real", *shape, [x.last for x in at])
        if shape == (ONE, ONE):
            return value + Atom(words, "real", *arguments) * step
        rate = At(rate, *at) if at else rate
        return value + (rate * step if step.is_scalar else Trace(rate.T * step))
    raise NotRead("a Jacobian among atoms is out of reach")


def _is_like(name: Name, own: Name) -> bool:
    return (unbold(name.base), name.marks) == (unbold(own.base), own.marks)


def _same(reader: Reader, name: Name, own: Name) -> Term:
    """Whether two members of a family are one: δⱼₖ for μⱼ and μₖ."""
    if name == own:
        return ONE
    pairs = [
        [index_of(reader, x) for x in pair] for pair in zip(name.parts, own.parts, strict=False)
    ]
    if name.base != own.base or len(name.parts) != len(own.parts) or any(None in x for x in pairs):
        raise NotRead(f"how {name.key} depends on {own.key} is not known")
    return multiply(*(Indicator(a, "=", b) for a, b in pairs if a and b and a is not b))


def _hides(reader: Reader, node: t.Node, variable: t.Node) -> bool:
    """Whether it may hold the variable unseen: in its law, its label or its definition."""
    place, own = reader.place, name_of(variable)
    assert own
    derived = (x for x in place.nodes if isinstance(x, t.DerivativeSign))
    bodies = (callee(x.body) for x in derived)
    functions = {name.base for x in bodies if (name := name_of(x))}
    contained = [
        x for _, name in names_in(node) for x in reader.page.definitions.within(name, place)
    ]
    return (
        node in reader.point
        or any(map(is_operator, node.walk()))
        or own.base in letters(node)
        or any(_is_like(x, own) or x.base in functions for x in contained)
    )
