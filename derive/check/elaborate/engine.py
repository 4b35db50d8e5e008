"""Hand a document's model to `derive.bayes`, and take back the laws that it derives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from derive import bayes
from derive.bayes.affine import located
from derive.bayes.family import Distribution
from derive.bayes.obstacles import unexplained
from derive.bayes.placing import lag
from derive.check.elaborate import laws, premises
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.names import name_of, variable_name, whole_of
from derive.check.page.model import Factor, chain_of
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    ZERO,
    At,
    Fact,
    Index,
    Number,
    Plus,
    Power,
    ShapeError,
    Term,
    Var,
    size,
    substitute,
    subterms,
    transform,
    unfold,
)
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


@dataclass(frozen=True)
class Stated:
    """The engine's model, a reader in which σ² is one variable, and the variables by key.

    A family that is drawn by a power, as σₖ² is, has that power's family in `powers`.
    """

    model: bayes.Model
    reader: Reader
    variables: dict[str, Var]
    powers: dict[Var, tuple[Var, Fraction]]

    def inward(self, term: Term) -> Term:
        return _in_powers(term, self.powers)

    def outward(self, term: Term) -> Term:
        return _in_powers(term, {new: (old, 1 / p) for old, (new, p) in self.powers.items()})


def _in_powers(term: Term, powers: Mapping[Var, tuple[Var, Fraction]]) -> Term:
    """With vₖ = xₖᵖ, each xₖ^q as vₖ^(q/p)."""
    new = [family for family, _ in powers.values()]

    def rule(part: Term) -> Term:
        match part:
            case At(base=Var() as base) if base in powers and part.is_scalar != bool(base.plates):
                return At(powers[base][0], *part.indices) ** (1 / powers[base][1])
            case Power(args=(Power(args=(At() as member, a)), b)) if member.base in new:
                return member ** bayes.tidy(a * b)
        return part

    found = transform(term, rule) if powers else term
    for family in (x for x in powers if found.depends_on(x)):
        raise NotRead(f"a power of each {family} is drawn, so {family} can't be used whole")
    return found


def _wholes(factors: Sequence[Factor]) -> dict[str, t.Node]:
    return {key: whole_of(x.subject(key), key) for x in factors for key in x.variables}


def _starts(reader: Reader, factors: Sequence[Factor]) -> dict[str, tuple[str, Term]]:
    """The keys such as x₁ that are members of a chain, each with the chain's key and its place."""
    found = {}
    for factor in factors:
        if (chain := chain_of(factor, factors)) and (typed := reader.scope.families.get(chain)):
            number = factor.subjects[0].children[1]
            place = size(reader.size(number) - reader.size(typed.ranges[0].first) + 1)
            found |= {factor.variables[0]: (chain, place)} if place is not ZERO else {}
    return found


def _along(reader: Reader, factor: Factor) -> Reader:
    """A law's own index has the range of its variable's family, whatever others that letter has."""
    name, typed = name_of(factor.subjects[0]), reader.scope.families.get(factor.variables[0])
    if not (name and typed and len(name.parts) == len(typed.ranges) == 1):
        return reader
    letter, (own,) = spell(name.parts[0]), typed.ranges
    if letter not in reader.indices or not isinstance(name.parts[0], t.Symbol):
        return reader
    return reader.binding({letter: Index(letter, reader.size(own.last), reader.size(own.first))})


def _pieces(reader: Reader, point: Term, law: Distribution) -> laws.Pairs:
    """A law at plain indices. That of xₜ from x₀ on is counted from 1, and where x₀ is a symbol of
    its own, the law of x₁ is stated apart."""
    if not isinstance(point, At) or not isinstance(x := point.base, Var) or point.indices[1:]:
        return [(point, law)]
    indices = [v for v in point.indices[0].free if isinstance(v, Index)]
    if len(indices) != 1 or (shift := lag(point.indices[0], i := indices[0])) is None:
        return [(point, law)]
    if shift:
        new = Index(i.name, i.last + shift, i.first + shift)
        point, i, law = At(x, new), new, law.substituted({i: new - shift})
    law = law.family(*(transform(value, _tidy_places) for value in law.arguments))
    if i.first is not ONE or not any(At(x, i - 1) in subterms(value) for value in law.arguments):
        return [(point, law)]
    later, origin = (
        Index(i.name, i.last, 2),
        reader.term(t.Subscript(t.Symbol(x.name), t.Number(0))),
    )
    first = law.substituted({At(x, i - 1): origin}).substituted({i: 1})
    return [(At(x, 1), first), (At(x, later), law.substituted({i: later}))]


def _tidy_places(term: Term) -> Term:
    is_shifted = isinstance(term, At) and any(isinstance(k, Plus) for k in term.indices)
    return term.func(term.args[0], *map(size, term.args[1:])) if is_shifted else term


def stated(
    reader: Reader, factors: Sequence[Factor], observed: Sequence[str], name: str = "model"
) -> Stated:
    reader, model, variables = changed(reader, bound={}), bayes.Model(name=name), dict[str, Var]()
    powers, starts = {}, _starts(reader, factors)
    for key, node in _wholes([x for x in factors if x.variables[0] not in starts]).items():
        member = variable_name(node)
        if isinstance(node, t.Power) and member and member.key != key:
            family, exponent = reader.variable(key), reader.term(node.exponent)
            label = spell(replace(node, base=t.Symbol(key))), "spd" if family.plates else "positive"
            variables[key] = family.of(label, *family.args)
            powers[family] = variables[key], cast(Number, exponent).value
        else:
            reader, variables[key] = reader.under(node)
    reader = reader.binding({key: At(variables[x], k) for key, (x, k) in starts.items()})
    found = Stated(model, reader, variables, powers)
    for factor in factors:
        keys = [starts.get(key, [key])[0] for key in factor.variables]
        own = [variables[key] for key in keys]
        state = model.observe if set(keys) <= set(observed) else model.draw
        for point, law in (pairs := laws.of_factor(_along(reader, factor), factor)):
            law = law.family(*map(found.inward, law.arguments))
            for piece in _pieces(reader, found.inward(point), law):
                state(*located(*piece, own))
        if not pairs:
            model.improper(found.inward(laws.joint(reader, factor)), *own)
    model.assume(*(x for x in premises.given(reader) if not x.difference.depends_on(*powers)))
    return found


def answer(reader: Reader, question: Question) -> Answer | None:
    """The density that is asked for, if the engine finds it."""
    try:
        own = stated(reader, question.factors, question.given)
        inner = own.reader.binding({k: x for k, x in reader.bound.items() if isinstance(x, Index)})
        targets = tuple(own.inward(inner.term(node)) for node in question.subjects)
        statements = own.model.statements
    except (NotRead, bayes.ModelError):
        return None
    if any(statement.is_chain and not statement.starts for statement in statements):
        return None  # the page may count the first member too
    given = tuple(variable for key, variable in own.variables.items() if key in question.given)
    if not (found := _posterior(reader, own.model, targets, given)):
        return None
    nodes, raised = _wholes(question.factors), [family for family, _ in own.powers.values()]
    back = {
        x: reader.term(nodes[key])
        for key, x in own.variables.items()
        if key not in question.hidden and x not in raised
    }
    back = {
        x: reader.bound[x.name] for x in quantities(found.value) if x.name in reader.bound
    } | back
    back = {old: new for old, new in back.items() if old is not new}

    def restored(term: Term) -> Term:
        return own.outward(substitute(term, back))

    pairs = [(restored(x), law.family(*map(restored, law.arguments))) for x, law in found.laws]
    return replace(found, value=restored(found.value), laws=pairs)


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
