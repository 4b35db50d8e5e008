"""Hand a document's model to `derive.bayes`, and take back the laws that it derives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from derive import bayes
from derive.bayes.affine import located
from derive.bayes.family import is_binary, plates_of
from derive.bayes.naming import decorated
from derive.bayes.obstacles import unexplained
from derive.check.elaborate import laws, premises, recasting
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.recasting import Mixture
from derive.check.errors import NotRead
from derive.check.notation.names import name_of, variable_name, whole_of
from derive.check.page.definitions import Definition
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
    Power,
    ShapeError,
    Stack,
    Term,
    Var,
    fresh,
    size,
    substitute,
    transform,
    unfold,
)
from derive.terms.isolate import quantities
from derive.terms.printing import identifier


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
    for family in powers:
        if found.depends_on(family):
            raise NotRead(f"a power of each {family} is drawn, so {family} can't be used whole")
    return found


def _wholes(factors: Sequence[Factor]) -> dict[str, t.Node]:
    return {key: whole_of(x.subject(key), key) for x in factors for key in x.variables}


def _starts(reader: Reader, factors: Sequence[Factor]) -> dict[str, tuple[str, Term]]:
    """The keys such as x₁ that are members of a chain, each with the chain's key and its place."""
    found: dict[str, tuple[str, Term]] = {}
    for factor in factors:
        if (chain := chain_of(factor, factors)) and (typed := reader.scope.families.get(chain)):
            number = factor.subjects[0].children[1]
            place = size(reader.size(number) - reader.size(typed.ranges[0].first) + 1)
            found |= {factor.variables[0]: (chain, place)} if place is not ZERO else {}
    return found


def stated(
    reader: Reader,
    factors: Sequence[Factor],
    observed: Sequence[str],
    name: str = "model",
    seen: Mapping[str, Definition] | None = None,
) -> Stated:
    """Of an observed variable in `seen`, only what that definition makes of it is observed."""
    reader, variables = changed(reader, bound={}), dict[str, Var]()
    powers, starts = {}, _starts(reader, factors)
    for key, node in _wholes([x for x in factors if x.variables[0] not in starts]).items():
        member = variable_name(node)
        if isinstance(node, t.Superscript) and member and member.key != key:
            family, exponent = reader.variable(key), reader.term(node.exponent)
            label = spell(replace(node, base=t.Symbol(key))), "spd" if family.plates else "positive"
            variables[key] = family.of(label, *family.args)
            powers[family] = variables[key], cast(Number, exponent).value
        else:
            reader, variables[key] = reader.under(node)
    for factor in factors:
        if (x := variables.get(key := factor.variables[0])) and _is_by_rows(factor, x):
            variables[key] = Var(x.name, x.domain, x.shape[1], 1, x.shape[:1])
            reader = reader.binding({key: variables[key]})
    reader = reader.binding({key: At(variables[x], k) for key, (x, k) in starts.items()})
    found = Stated(bayes.Model(name=name), reader, variables, powers)
    mixtures = {x: mix for x in factors if seen is not None and (mix := Mixture.of(x.value))}
    for factor, mixture in mixtures.items():
        found = _mixed(found, factor, mixture, factor.variables[0] in observed)
    model, reader = found.model, found.reader
    for factor in (x for x in factors if x not in mixtures):
        keys = [starts.get(key, [key])[0] for key in factor.variables]
        own = [variables[key] for key in keys]
        state = model.observe if set(keys) <= set(observed) else model.draw
        for point, law in (pairs := laws.of_factor(reader, factor)):
            law = law.family(*map(found.inward, law.arguments))
            point, law = located(found.inward(point), law, own)
            if seen and keys[0] in seen:
                point, law = recasting.seen(reader, seen[keys[0]], point, law)
            for piece in recasting.pieces(reader, point, law):
                state(*piece)
        if not pairs:
            is_data = seen is not None and set(keys) <= set(observed)
            model.improper(found.inward(laws.joint(reader, factor)), *own, observed=is_data)
    model.assume(*(x for x in premises.given(reader) if not x.difference.depends_on(*powers)))
    return found


def _is_by_rows(factor: Factor, x: Var) -> bool:
    """Whether a law is of each row of a matrix, as a multinomial's of the counts yᵢⱼ."""
    name = name_of(factor.subjects[0])
    is_row = name is not None and name.key != x.name and len(name.parts) == 1
    return is_row and not x.plates and ONE not in x.shape


def _mixed(found: Stated, factor: Factor, mixture: Mixture, is_observed: bool) -> Stated:
    """State a mixture through the binary variable that chooses. Beside a point mass, the variable
    is that choice times a new one with the other law."""
    reader, model, (key,) = laws.along(found.reader, factor), found.model, factor.variables
    point, x = reader.term(factor.points[0]), found.variables[key]
    plates, choice = plates_of(point), mixture.weight(reader)
    taken = [Var(name) for name in reader.model.symbols]
    if not any(is_binary(part) for part in (choice, bayes.tidy(1 - choice))):
        name = fresh(Var(decorated(r"\gamma", below=identifier(x.name))), *taken).name
        chosen = model.draw(name, bayes.Bernoulli(found.inward(choice)), plates)
        choice = chosen[plates] if plates else chosen
    law = mixture.given(reader, factor, point, choice)
    law = law.family(*map(found.inward, law.arguments))
    if mixture.second:
        (model.observe if is_observed else model.draw)(point, law)
        return found
    if is_observed or not point.is_scalar or len(plates) > 1:
        raise NotRead(f"the point mass at line {factor.place.line} is out of reach")
    slab = model.draw(fresh(x.renamed(decorated(x.name, "tilde")), *taken), law, plates)
    value = Stack(choice * slab[plates], *plates) if plates else choice * slab
    return replace(found, reader=found.reader.binding({key: model.define(x.name, value)}))


def answer(reader: Reader, question: Question) -> Answer | None:
    """The density that is asked for, if the engine finds it."""
    try:
        own = stated(reader, question.factors, question.given)
        inner = own.reader.binding({k: x for k, x in reader.bound.items() if isinstance(x, Index)})
        targets = tuple(own.inward(inner.term(node)) for node in question.subjects)
        statements = own.model.statements
    except (NotRead, bayes.ModelError):
        return None
    if not all(isinstance(x, Var | At) for x in targets):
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
    model, fixed = bayes.Model(), fixing(kernel)
    try:
        model.improper(substitute(kernel, fixed), variable)
    except bayes.ModelError:
        return []
    model.assume(*premises.given(reader))
    return solved(reader, model, (variable,), (), fixed)


def fixing(*terms: Term) -> dict[Term, Term]:
    """A number for each loose index, which a model would take for a plate."""
    loose = (x for term in terms for x in term.free if isinstance(x, Index))
    return {x: Var(f"#{x.name}", "natural") for x in loose}


def solved(
    reader: Reader,
    model: bayes.Model,
    targets: tuple[Var, ...],
    given: tuple[Var, ...],
    put: Mapping[Term, Term],
) -> laws.Pairs:
    """The named laws of the targets, in the terms that symbols were `put` in for."""
    inner, back = reader.aside(), {new: old for old, new in put.items()}
    found = _posterior(inner, model, targets, given)
    reader.notes.conditions += (x.substituted(back) for x in inner.notes.conditions)
    return [(substitute(x, back), law.substituted(back)) for x, law in found.laws] if found else []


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


def plain_law(law: bayes.Law) -> bayes.Law:
    return law.family(*map(plain, law.arguments))


def plain(term: Term) -> Term:
    """A derived value without the engine's own symbols, and tidied."""
    return bayes.tidy(unfold(term))
