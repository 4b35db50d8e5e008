"""Hand a document's model to `derive.bayes`, and take back the laws that it derives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from derive import bayes
from derive.bayes.family import Distribution
from derive.check.model import Factor
from derive.check.names import name_of
from derive.check.trail import Beyond
from derive.syntax import tree as t
from derive.terms import At, Index, Plus, Term, Var, substitute, unfold

if TYPE_CHECKING:
    from derive.check.densities import Question
    from derive.check.reader import Reader

Laws: TypeAlias = list[tuple[Term, Distribution]]


def whole(node: t.Node, key: str) -> t.Node:
    """y for yᵢ, and the node itself if it is no member."""
    name = name_of(node)
    return t.Symbol(key, span=node.span) if name and name.key != key else node


def stated(
    reader: Reader, factors: Sequence[Factor], observed: Sequence[str], title: str = ""
) -> tuple[bayes.Model, Reader, dict[str, Var]]:
    """The engine's model, a reader in which σ² is one variable, and the variables by key."""
    reader = replace(reader, bound={})
    variables: dict[str, Var] = {}
    for factor in factors:
        for node, key in zip(factor.variables, factor.keys, strict=True):
            reader, variables[key] = reader.under(whole(node, key))
    model = bayes.Model(title)
    for factor in factors:
        state = model.observe if set(factor.keys) <= set(observed) else model.draw
        for point, law in (pairs := factor.distributions(reader)):
            state(*located(point, law, [variables[key] for key in factor.keys]))
        if not pairs:
            model.improper(factor.joint(reader), *(variables[key] for key in factor.keys))
    model.assume(*reader.context.facts(reader))
    return model, reader, variables


def located(point: Term, law: Distribution, variables: Sequence[Var]) -> tuple[Term, Distribution]:
    """y − m ~ N(0, Σ) says that y ~ N(m, Σ)."""
    if isinstance(point, Var) or (isinstance(point, At) and isinstance(point.base, Var)):
        return point, law
    base, indices = (point.base, point.indices) if isinstance(point, At) else (point, ())
    residual = unfold(base)
    parts = residual.args if isinstance(residual, Plus) else ()
    own = [x for x in parts if getattr(x, "base", x) in variables]
    if len(own) != 1 or "mean" not in law.parameters or law.family.support != "real":
        raise Beyond(f"a law of {point} is out of reach")
    shift = bayes.tidy(own[0] - residual)
    variable, shift = (At(own[0], *indices), At(shift, *indices)) if indices else (own[0], shift)
    return variable, law.family(law["mean"] + shift, *law.arguments[1:])


def answer(reader: Reader, question: Question) -> Laws | None:
    """The laws whose product is the density that is asked for, if the engine finds them."""
    try:
        model, inner, variables = stated(reader, question.factors, question.given)
        inner = inner.binding({k: x for k, x in reader.bound.items() if isinstance(x, Index)})
        targets = tuple(map(inner.term, question.subjects))
    except (Beyond, bayes.ModelError):
        return None
    given = tuple(variable for key, variable in variables.items() if key in question.given)
    found = _posterior(reader, model, targets, given)
    if found is None:
        return None
    nodes = {
        k: whole(x, k) for f in question.factors for x, k in zip(f.variables, f.keys, strict=True)
    }
    back = {
        x: reader.term(nodes[key]) for key, x in variables.items() if key not in question.hidden
    }
    back |= {
        x: reader.bound[x.name]
        for p, law in found
        for a in law.arguments
        for x in a.free
        if x.name in reader.bound and x not in back and not isinstance(x, Index)
    }
    back = {old: new for old, new in back.items() if old is not new}
    return [
        (substitute(point, back), law.family(*(substitute(x, back) for x in law.arguments)))
        for point, law in found
    ]


def recognised(reader: Reader, kernel: Term, variable: Var) -> Laws | None:
    """The law of which a function is the kernel."""
    model = bayes.Model()
    model.improper(kernel, variable)
    model.assume(*reader.context.facts(reader))
    return _posterior(reader, model, (variable,), ())


def _posterior(
    reader: Reader, model: bayes.Model, targets: tuple[Term, ...], given: tuple[Var, ...]
) -> Laws | None:
    key = (model.joint, tuple(model.facts), targets, given)
    answers = reader.context.answers
    if key not in answers:
        try:
            result = model.posterior(*targets, given=list(given))
            pairs = [(x.point, x.distribution) for x in result.factors if x.distribution]
            is_whole = len(pairs) == len(targets) and {x for x, _ in pairs} == set(targets)
            answers[key] = (pairs, result.conditions) if is_whole else None
        except bayes.ModelError:
            answers[key] = None
    if (found := answers[key]) is None:
        return None
    reader.trail.conditions += found[1]
    return found[0]


def plain(term: Term) -> Term:
    """A derived value without the engine's own symbols, and tidied."""
    return bayes.tidy(unfold(term))
