"""Hand a document's model to `derive.bayes`, and take back the laws that it derives."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast

from derive import bayes
from derive.bayes.affine import located
from derive.bayes.obstacles import unexplained
from derive.check.elaborate import laws, premises
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.names import whole_of
from derive.check.page.model import Factor
from derive.records import changed
from derive.syntax import tree as t
from derive.terms import Fact, Index, ShapeError, Term, Var, substitute, unfold
from derive.terms.isolate import quantities


@dataclass(frozen=True)
class Question:
    """p(subjects | given) of a model: the factors that bear on it, and the keys integrated out."""

    subjects: tuple[t.Node, ...]
    given: tuple[str, ...]
    factors: tuple[Factor, ...]
    hidden: tuple[str, ...]

    @property
    def is_posterior(self) -> bool:
        return any(key in self.given for factor in self.factors for key in factor.variables)


@dataclass(frozen=True)
class Answer:
    """A density, the laws that it is the product of if it is, and what its derivation needs."""

    value: Term
    laws: laws.Pairs
    conditions: tuple[Fact, ...]


def _wholes(factors: Sequence[Factor]) -> dict[str, t.Node]:
    return {key: whole_of(x.subject(key), key) for x in factors for key in x.variables}


def stated(
    reader: Reader, factors: Sequence[Factor], observed: Sequence[str], name: str = "model"
) -> tuple[bayes.Model, Reader, dict[str, Var]]:
    """The engine's model, a reader in which σ² is one variable, and the variables by key."""
    reader, model, variables = changed(reader, bound={}), bayes.Model(name=name), dict[str, Var]()
    for key, node in _wholes(factors).items():
        reader, variables[key] = reader.under(node)
    for factor in factors:
        own = [variables[key] for key in factor.variables]
        state = model.observe if set(factor.variables) <= set(observed) else model.draw
        for point, law in (pairs := laws.of_factor(reader, factor)):
            state(*located(point, law, own))
        if not pairs:
            model.improper(laws.joint(reader, factor), *own)
    model.assume(*premises.given(reader))
    return model, reader, variables


def answer(reader: Reader, question: Question) -> Answer | None:
    """The density that is asked for, if the engine finds it."""
    try:
        model, inner, variables = stated(reader, question.factors, question.given)
        inner = inner.binding({k: x for k, x in reader.bound.items() if isinstance(x, Index)})
        targets = tuple(map(inner.term, question.subjects))
    except (NotRead, bayes.ModelError):
        return None
    given = tuple(variable for key, variable in variables.items() if key in question.given)
    if not (found := _posterior(reader, model, targets, given)):
        return None
    nodes = _wholes(question.factors)
    back = {
        x: reader.term(nodes[key]) for key, x in variables.items() if key not in question.hidden
    }
    back = {
        x: reader.bound[x.name] for x in quantities(found.value) if x.name in reader.bound
    } | back
    back = {old: new for old, new in back.items() if old is not new}
    pairs = [
        (substitute(point, back), law.family(*(substitute(x, back) for x in law.arguments)))
        for point, law in found.laws
    ]
    return replace(found, value=substitute(found.value, back), laws=pairs)


def recognised(reader: Reader, kernel: Term, variable: Var) -> laws.Pairs:
    """The law of which a function is the kernel."""
    model = bayes.Model()
    try:
        model.improper(kernel, variable)
    except bayes.ModelError:
        return []
    model.assume(*premises.given(reader))
    found = _posterior(reader, model, (variable,), ())
    return found.laws if found else []


def _posterior(
    reader: Reader, model: bayes.Model, targets: tuple[Term, ...], given: tuple[Var, ...]
) -> Answer | None:
    memo, found = reader.page.memo, None
    if (key := (model.joint, model.facts, targets, given)) not in memo:
        with suppress(bayes.ModelError, ShapeError), unexplained():
            result = model.posterior(*targets, given=list(given))
            pairs = [(x.point, x.distribution) for x in result.factors if x.distribution]
            is_named = {point for point, _ in pairs} == set(targets)
            if is_named or not any(isinstance(x, Index) for x in result.value.free):
                found = Answer(result.value, pairs if is_named else [], result.conditions)
        memo[key] = found
    if found := cast(Answer | None, memo[key]):
        reader.notes.conditions += found.conditions
    return found


def plain(term: Term) -> Term:
    """A derived value without the engine's own symbols, and tidied."""
    return bayes.tidy(unfold(term))
