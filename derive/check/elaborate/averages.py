"""Sums, integrals, expectations and densities, where no law is known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from derive.check.assumptions import Assumption, Support
from derive.check.elaborate import calculus, functions
from derive.check.elaborate.abstraction import (
    Abstraction,
    BoundVariable,
    averaged,
    is_variable,
    labelled,
    summed,
)
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.signatures import (
    limit,
    signature,
    state_of,
    usual_index,
)
from derive.check.errors import NotRead
from derive.check.notation.ellipsis import INDEX
from derive.check.notation.names import (
    Application,
    call_of,
    is_density,
    letters,
    name_of,
    names_in,
    operands,
    sides_of,
    unbold,
)
from derive.check.notation.shorthand import one_hot
from derive.check.notation.spelling import moment_named
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    Atom,
    Index,
    Product,
    Sum,
    Term,
    fresh,
    multiply,
)
from derive.terms.printing.names import unicode

MARGINALS = Assumption("each mean under its own marginal", t.Word("E"), Support.DEFAULT)


def over(
    reader: Reader,
    variables: Sequence[BoundVariable],
    body: Callable[[Reader], Term],
    measure: str = "",
) -> Term:
    indices = []
    for variable in variables:
        taken = [*(index for _, index in state_of(reader).moving), *reader.bound.values()]
        indices.append(fresh(_range_of(reader, variable, measure), *taken))
        reader = changed(reader, abstract=state_of(reader).at(variable, indices[-1]))
    value = body(reader)
    if not all(map(value.depends_on, indices)):
        raise NotRead("how it depends on its variable is not known")
    for index in reversed(indices):
        value = Sum(value, index)
    return value


def _range_of(reader: Reader, variable: BoundVariable, measure: str) -> Index:
    own = variable.index(measure)
    if variable.values is None:
        return own
    (letter, *_), first, _ = calculus.below(reader, variable.values)
    k = _index_for(reader, letter, first, variable.values.above)
    return Index(own.name, k.last, k.first)


def ranged(reader: Reader, node: t.Big) -> Term:
    if (corners := _over_corners(reader, node)) is not None:
        return corners
    if variables := summed(node, reader.place):
        return over(reader, [BoundVariable.of(x) for x in variables], lambda x: x.term(node.body))
    try:
        names, first, conditions = calculus.below(reader, node)
    except NotRead:
        return _over_set(reader, node)
    indices = {}
    for letter in names:
        index = _index_for(reader, letter, first, node.above)
        indices[letter] = fresh(index, *(x for key, x in reader.bound.items() if key != letter))
    loose = {x for each in conditions for x in letters(each)} - {*indices, *reader.bound}
    return calculus.folded(
        reader.binding({x: usual_index(reader, x) for x in loose}), node, indices, conditions
    )


def _over_corners(reader: Reader, node: t.Big) -> Term | None:
    """A sum over the values of a one-hot vector."""
    if not (found := one_hot(node, INDEX)) or not node.below:
        return None
    (product, body), words = found, f"{unicode(spell(node.below))} as one-hot"
    is_said = reader.page.topics.is_one_hot(node.below, reader.place)
    habit = Assumption(words, t.Dots(), Support.DEFAULT) if is_said else Assumption(words, words)
    if not reader.notes.choose(habit):
        return None
    (letter, *_), first, _ = calculus.below(reader, product)
    k = _index_for(reader, letter, first, product.above)
    corner = fresh(Index(INDEX.name, k.last, k.first), *reader.bound.values())
    return Sum(reader.binding({INDEX.name: corner}).term(body), corner)


def _index_for(reader: Reader, letter: str, first: t.Node, last: t.Node | None) -> Index:
    if last is None:
        return usual_index(reader, letter)
    return Index(letter, limit(reader, last), limit(reader, first))


def _over_set(reader: Reader, node: t.Big) -> Term:
    """Over a range that is not read: each member counts some number of times."""
    words, arguments = signature(reader, replace(node, operator="sum", body=t.Numeral(1)))
    contained = letters(node.below) if node.below else letters(node.body)
    variable = BoundVariable(
        words, moved=frozenset(map(unbold, contained)).difference(reader.bound)
    )
    index = fresh(variable.index(), *(index for _, index in state_of(reader).moving))
    inner = changed(reader, abstract=state_of(reader).at(variable, index))
    count = Atom(words, "positive", *arguments, index)
    if node.operator == "sum":
        return Sum(count * inner.term(node.body), index)
    body, outside = calculus.reach(inner, node.body, [index])
    return Product(body**count, index) * outside


def mean(
    reader: Reader, below: t.Node | None, given: Sequence[t.Node], of: Callable[[Reader], Term]
) -> Term:
    state = state_of(reader)
    below = with_point(state, below) if below and not given else below
    law = below.members[1] if isinstance(below, t.Relation) else below
    variables = averaged(below)
    is_laws = law is not None and all(map(is_density, _laws(reader, law)))
    if (
        law
        and variables
        and all(map(is_variable, variables))
        and not given
        and (is_laws or isinstance(law, t.Series))
    ):
        density = law if is_laws else Application(t.Symbol("p"), t.Bracket("(", law))
        return over(
            reader, [BoundVariable.of(x) for x in variables], lambda x: x.term(density) * of(x)
        )
    words, arguments = signature(reader, t.Series("|", (below or t.Symbol("E"), *given)))
    named = {name.key for x in variables for _, name in names_in(x)}
    kept = (state.constant - named).union(name.key for x in given for _, name in names_in(x))
    for a, b, known in reader.page.topics.pairs(reader.place) if not (below or given) else ():
        contained = {
            x.key
            for member in reader.place.members
            for _, x in names_in(member)
            if not moment_named(x.base)
        }
        if not known and contained - state.constant == {spell(a), spell(b)}:
            reader.notes.use(f"{unicode(spell(a))} and {unicode(spell(b))} as independent")
            return _weighted(
                reader, [BoundVariable(f"each {spell(x)}", x) for x in (a, b)], "P", [], of
            )
    return _weighted(reader, [BoundVariable(words, kept=kept)], words, arguments, of, bool(given))


def _weighted(
    reader: Reader,
    variables: Sequence[BoundVariable],
    words: str,
    arguments: Sequence[Term],
    of: Callable[[Reader], Term],
    is_given: bool = False,
) -> Term:
    """A mean over independent variables, under a law of which nothing is known."""
    state = state_of(reader)

    def weight(inner: Reader) -> Term:
        at = dict(state_of(inner).moving)
        return multiply(
            *(Atom(f"{words} {x.label}", "positive", *arguments, at[x]) for x in variables)
        )

    def weighted(inner: Reader) -> Term:
        value = of(inner)
        if constants := sorted({x.name for x in value.free} & state.constant):
            reader.notes.use(f"{', '.join(map(unicode, constants))} as constant", Support.DEFAULT)
        if (
            value.free
            and not value.depends_on(*map(dict(state_of(inner).moving).__getitem__, variables))
            and not is_given
            and reader.place.is_short
        ):
            raise NotRead("nothing in it is known to be random")
        return weight(inner) * value

    return over(reader, variables, weighted) / over(reader, variables, weight)


def marginals(reader: Reader, head: t.Node, body: t.Node) -> t.Node | None:
    """The mean term by term, each under the law of just the members that it holds."""
    assert isinstance(head, t.Subscript)
    below = with_point(state_of(reader), head.index)
    product = below if isinstance(below, t.Big) and below.operator == "prod" else None
    law, is_marginal = call_of(product.body if product else below), False
    if law is None or not is_density(law):
        return None
    subjects, given = sides_of(law)
    wholes = [x.base if product and isinstance(x, t.Subscript) else x for x in subjects]

    def inward(node: t.Node) -> t.Node:
        nonlocal is_marginal
        if isinstance(node, t.Addition | t.Negative) or (
            isinstance(node, t.Bracket) and node.kind in "(["
        ):
            return node.map(inward)
        if isinstance(node, t.Big) and node.operator == "sum" and not summed(node, reader.place):
            return replace(node, body=inward(node.body))
        contained = list(
            {
                x: None
                for x, name in names_in(node)
                if any(BoundVariable.of(y).moves(name) for y in wholes)
            }
        )
        is_bound = any(isinstance(x, t.Big) for x in node.walk())
        are_members = all(
            (isinstance(x, t.Subscript) and not isinstance(x.index, t.Series)) or x in subjects
            for x in contained
        )
        own = head
        if (
            law
            and contained
            and are_members
            and not is_bound
            and (product or {*contained} != {*subjects})
            and not (product and len(contained) > 1)
        ):
            point = t.Series(",", tuple(contained)) if len(contained) > 1 else contained[0]
            inside = t.Series("|", (point, t.Series(",", given))) if given else point
            label = (
                replace(law.head, index=point.index)
                if product and isinstance(law.head, t.Subscript) and isinstance(point, t.Subscript)
                else law.head
            )
            own = replace(head, index=t.Juxtaposition((label, t.Bracket("(", inside))))
            is_marginal = True
        return Application(own, t.Bracket("[", node))

    found = inward(body)
    return found if is_marginal else None


def _laws(reader: Reader, node: t.Node) -> list[t.Node]:
    node = node.body if isinstance(node, t.Big) and node.operator == "prod" else node
    parts = (x.factors if isinstance(x, t.Juxtaposition) else (x,) for x in operands(node))
    return [x for part in parts for x in functions.grouped(reader, part)]


def with_point(state: Abstraction, law: t.Node) -> t.Node:
    """The q(z) that a bare q is short for, if the link has just one."""
    own = {(x.head, x.bracket) for x in labelled(state.calls, law) if is_density(x)}
    return t.Juxtaposition(own.pop()) if len(own) == 1 else law


def indicator(reader: Reader, event: t.Node) -> Term:
    words, arguments = signature(reader, event)
    return Atom(f"[{words}]", "real", *arguments)


def _holding(state: Abstraction, head: t.Node, x: t.Node) -> t.Node | None:
    """x itself, or the **x** that it is a member of, if the link runs over its values."""
    own = [y for call in state.calls if call.head == head for y in sides_of(call)[0]]
    name = name_of(x)
    wholes = (
        y for y in own if name and name.parts and name_of(y) and BoundVariable.of(y).moves(name)
    )
    return next((y for y in (x, *wholes) if BoundVariable.of(y) in dict(state.moving)), None)


def density_for(
    reader: Reader, head: t.Node, subjects: Sequence[t.Node], given: Sequence[t.Node]
) -> Term:
    """p(A | B) = p(A, B) / p(B), where the joint law sums to 1 over the link's variables."""
    state, (label, own) = state_of(reader), signature(reader, head)
    name, labels = name_of(head), {x.node: x for x, _ in state.moving if x.values}
    for event in (*subjects, *given):
        match event:
            case t.Relation(("=",), (x, t.Symbol(j))) if x in labels:  # x takes the value j
                at = (
                    reader.bound[j]
                    if j in reader.bound
                    else _range_of(reader, labels[x], "").renamed(j)
                )
                inner = changed(reader, abstract=state.at(labels[x], cast(Index, at)))
                return density_for(
                    inner,
                    head,
                    *([x if y == event else y for y in side] for side in (subjects, given)),
                )
    match subjects:
        case [t.Relation(_, (x, _)) as event] if whole := _holding(state, head, x):
            return over(
                reader,
                [BoundVariable.of(whole)],
                lambda at: density_for(at, head, [whole], given) * indicator(at, event),
            )
    contained = (
        {x for call in state.calls if call.head == head for x in sides_of(call)[0]}
        | {*subjects}
        | {x.node for x, _ in state.moving if x.node in state.measured or x.values}
    )
    is_proper = name and not name.marks and not reader.page.topics.is_improper(reader.place, head)
    variables = [x for x, _ in state.moving if x.node in contained and is_proper]

    independent = (
        reader.page.topics.pairs(reader.place) if head in (t.Symbol("p"), t.Symbol("P")) else []
    )

    def joint(nodes: Sequence[t.Node]) -> Term:
        for a, b, known in independent:
            if {*nodes} == {a, b, *known}:
                first, second, *held = (unicode(spell(x)) for x in (a, b, *known))
                reader.notes.use(
                    f"{first} and {second} as independent{' given ' * bool(held)}{', '.join(held)}"
                )
                return joint([a, *known]) * joint([b, *known]) / joint(known)
            summed = [x for x in variables if x.node in known]
            if {*nodes} == {a, b} and len(summed) == len(known):
                whole = partial(density_for, head=head, subjects=[a, b, *known], given=())
                return over(reader, summed, whole)
        inside = [x for x in variables if x.node in nodes]
        rest = (
            signature(reader, x) for x in dict.fromkeys(nodes) if all(x != y.node for y in inside)
        )
        parts = sorted(rest, key=str)
        words = f"{label}({', '.join(words for words, _ in parts)})"
        fixed = [*own, *(x for _, arguments in parts for x in arguments)]
        outer = Atom(words, "positive", *fixed) if parts else ONE

        def mass(inner: Reader) -> Term:
            at = (x for each in variables if each.node for x in signature(inner, each.node)[1])
            return Atom(f"{words} with {len(variables)}", "positive", *fixed, *at)

        if not inside:
            return outer
        others = [x for x in variables if x not in inside]
        return multiply(outer, over(reader, others, mass)) / over(reader, variables, mass)

    return joint([*subjects, *given]) / joint(given)
