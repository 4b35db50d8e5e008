"""A stated variational update is a claim about the model: the best factor given the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive import monomials
from derive.bayes import expectations
from derive.bayes.expectations import Random
from derive.bayes.families import MultivariateNormal, ScalarNormal
from derive.bayes.family import plates_of
from derive.bayes.kernel import Unmatched, of_member, partition, sorted_by_label
from derive.check.assumptions import AT_FIXED_POINT, Support, Weight
from derive.check.elaborate import densities, engine, factors, laws
from derive.check.elaborate.abstraction import outside
from derive.check.elaborate.claims import less_constant
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import NotRead
from derive.check.notation.iterates import unmarked
from derive.check.notation.laws import written_product
from derive.check.notation.names import PROPTO, unlinked
from derive.check.page.approximations import Approximant
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    At,
    Index,
    Sum,
    Term,
    Var,
    exp,
    fresh,
    log,
    multiply,
    substitute,
    subterms,
)
from derive.terms.claim import Claim
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode


def averaging(reader: Reader, own: Sequence[str]) -> Reader:
    """The reader of an update. What has no q is held fixed, unless the page takes its mean."""
    model, place, found = reader.model, reader.place, dict(factors.known(reader))
    averaged = {x for member in place.members for x in place.mentions(member)}
    averaged -= {place.key(x) for member in place.members[1:] for x in outside(member)}
    for key in averaged.intersection(model.of) - {*found}:
        if model.descendants([key]):
            found[key] = Approximant((model.of[key].subject(key),), model.of[key].place)
    closed = {x for each in found.values() for x in reader.page.approximations.symbols(each)}
    closed -= {
        x
        for each in found.values()
        if not {*each.keys} & {*own} and _has_formula(reader, each) and reader.opens(each, False)
        for x in reader.page.approximations.symbols(each)
    }
    others = {key: x for key, x in found.items() if key not in own}
    for key in {place.key(x) for x in outside(reader.goal or t.Dots())}.intersection(others):
        reader.notes.doubt(f"{unicode(key)} may be short for its mean", Weight.TOTAL)
    return changed(reader, approximants=others, unfolding=reader.unfolding | closed)


def _has_formula(reader: Reader, factor: Approximant) -> bool:
    page = reader.page
    return any(
        page.definitions.candidates(x, reader.place) for x in page.approximations.symbols(factor)
    )


def expected(reader: Reader, keys: Sequence[str]) -> Term:
    """The terms of the log joint that hold these variables, averaged over all others with a q."""
    if (mark := ("expected", *keys)) in reader.notes.memo:
        return reader.notes.memo[mark]  # type: ignore[return-value]
    model, topics = reader.model, reader.page.topics
    contained = {*keys, *(x for key in keys for x in model.starts(key, reader.place))}
    own = [x for x in model.factors if contained & {*x.variables, *x.parents} and not x.is_foreseen]
    if not any(x.parents & {*keys} or x.variables[1:] for x in own):
        raise NotRead(f"no law that is stated holds {unicode(keys[0])}")
    if reader.page.approximations.is_structured(reader.place):
        raise NotRead("its q is no product of independent factors")
    densities.note_factors(reader, own)
    outer = changed(reader, bound={}, varying=frozenset())
    joint = log(multiply(*(laws.joint(outer, x) for x in own)))
    unknowns = [x for x in quantities(joint) if x.name in keys]
    for x in (x for x in unknowns if x.name not in model.of and x.domain in ("natural", "binary")):
        if not topics.is_uniform(x.name, reader.place):
            raise NotRead(f"no law is stated for {x}")
        reader.notes.use(f"{x} as uniform")
        reader.notes.accounted.update(("equal", "equally"))
    kept = partition(expectations.terms_of(joint, *unknowns), *unknowns)[0]
    value = factors.mean(reader, monomials.total(kept), factors.known(reader))
    shown = {*reader.place.mentions(reader.goal)} if reader.goal else set()
    for x in quantities(value):
        if x.name in model.of and model.descendants([x.name]) and x.name not in {*keys, *shown}:
            reader.notes.doubt(f"{x} may have a factor too", Weight.SLIGHT)
    reader.notes.settles.update(reader.place.mentions(reader.place.head))
    reader.notes.memo[mark] = value
    return value


def _best(reader: Reader, factor: Approximant) -> tuple[list[Term], Term]:
    """The factor's variables or members, and the logarithm of its optimum up to a constant."""
    keys = keys_of(reader, factor)
    points = [
        Random(reader.term(x if reader.key(x) == key else t.Symbol(key))).own
        for x, key in zip(factor.points, keys, strict=True)
    ]
    variables = [Random(x).variable for x in points]
    for x in variables:
        if x.name not in reader.model.of and x.domain not in ("natural", "binary"):
            raise NotRead(f"no prior is stated for {x}")
    kernel, found = expectations.terms_of(expected(reader, keys), *variables), []
    try:
        for point, x in zip(points, variables, strict=True):
            own, kernel = partition(kernel, x)
            found += of_member(sorted_by_label(own, x, plates_of(point)), point)
    except Unmatched as unmatched:
        raise NotRead(f"the term {unmatched.term} ties the members together") from None
    return points, monomials.total(found)


def keys_of(reader: Reader, factor: Approximant) -> list[str]:
    return [factors.key_of(reader, x) for x in factor.points]


@dataclass(frozen=True)
class Optimal:
    """log q(θ) up to a constant, or q(θ) as a kernel or a named law."""

    left: t.Node
    sign: str
    right: t.Node
    factor: Approximant

    def __call__(self, reader: Reader) -> Claim:
        reader = averaging(reader, keys_of(reader, self.factor))
        points, best = _best(reader, self.factor)
        right, is_log = less_constant(reader, self.right), isinstance(self.left, t.Apply)
        if not is_log and written_product(right, drawn=True):
            if not (pairs := laws.named(reader, right, self.factor.points, drawn=True)):
                raise NotRead("it is the law of something else")
            value = multiply(*(law.at(point) for point, law in pairs))
        elif self.sign == PROPTO or right is not self.right:
            value = changed(reader, point=self.factor.points).member(right)
        else:
            raise NotRead("the constant of a factor is out of reach")
        if is_log and self.sign == PROPTO:
            reader.notes.doubt("∝ on a logarithm may drop both a term and a factor", Weight.SLIGHT)
        if is_log:
            return Claim(best, "offset", value, variables=tuple(points))
        return Claim(exp(best), "propto", value, variables=tuple(points))


@dataclass(frozen=True)
class Chance:
    """The chance of one value of a label, or its logarithm, in full or up to a constant."""

    left: t.Node
    sign: str
    right: t.Node
    factor: Approximant

    def __call__(self, reader: Reader) -> Claim:
        reader = averaging(reader, keys_of(reader, self.factor))
        (z,), best = _best(reader, self.factor)
        right, is_log = less_constant(reader, self.right), isinstance(self.left, t.Apply)
        value = reader.member(unmarked(right, reader.model.symbols, reader.place.key))
        count = factors.values_of(Random(z).variable, best)
        if count is None or self.factor.value is None:
            raise NotRead(f"the values of {z} are not known")
        first = int(Random(z).variable.domain != "binary")
        each = fresh(Index(spell(self.factor.value), count + first - 1, first), best)
        own = next((x for x in value.free if x.name == each.name), None)
        k = own or reader.term(self.factor.value)
        weight = substitute(best, {z: k})
        seen = [
            x
            for x in subterms(weight)
            if isinstance(x, At) and getattr(x.base, "domain", "") == "natural"
        ]
        loose = [x for x in value.free if isinstance(x, Index) and not weight.depends_on(x)]
        if len(seen) == len(loose) == 1:  # βₖᵥ, where v is the word at hand
            reader.notes.use(f"{loose[0]} as {seen[0]}", Support.DEFAULT)
            best, weight = (substitute(x, {seen[0]: loose[0]}) for x in (best, weight))
        if (linked := unlinked(self.left)) and linked[0] != "exp":
            if linked[0] != "logistic" or first or k is not ONE or self.sign == PROPTO:
                raise NotRead("it is not the log odds of a binary label")
            return compared(weight - substitute(best, {z: 0}), value)
        if self.sign == PROPTO or right is not self.right:
            if not isinstance(k, Index):
                raise NotRead("it is proportional in no index")
            if is_log:
                return Claim(weight, "offset", value, variables=(k,))
            return Claim(exp(weight), "propto", value, variables=(k,))
        chance = exp(weight) / Sum(exp(substitute(best, {z: each})), each)
        if not any(isinstance(x, t.Quotient | t.Infix | t.Superscript) for x in right.walk()):
            reader.notes.doubt("it may be meant up to a factor", Weight.TOTAL)
        return compared(log(chance) if is_log else chance, value)


@dataclass(frozen=True)
class OptimalMoment:
    """The mean or the variance of a variable under its best factor."""

    left: t.Node
    sign: str
    right: t.Node
    factor: Approximant
    kind: str

    def __call__(self, reader: Reader) -> Claim:
        reader = averaging(reader, keys_of(reader, self.factor))
        for _, law in derived(reader, self.factor):
            is_normal = law.family in (ScalarNormal, MultivariateNormal)
            value = law.mean if self.kind == "mean" else law.arguments[1] if is_normal else None
            if value is not None:
                return compared(engine.plain(value), reader.member(self.right))
        raise NotRead(f"the {self.kind} of the best factor is out of reach")


def derived(reader: Reader, factor: Approximant) -> laws.Pairs:
    """The named law of the best factor."""
    points, best = _best(reader, factor)
    if len(points) != 1:
        raise NotRead("the law of a joint factor is out of reach")
    point = reader.term(factor.points[0])
    x = Var("#x", factor.law.law.family.support if factor.law else "real", *point.shape)
    x = x.of(("#x", "positive"), *x.args) if x.domain == "spd" and x.is_scalar else x
    if (density := expectations.in_terms_of(best, Random(point), x)) is None:
        raise NotRead(f"a law of {point} is out of reach")
    found = engine.recognised(reader, exp(density), x)
    return [(point, law) for _, law in found]


def note_others(reader: Reader, claim: Claim, others: set[str]) -> None:
    """An equation that fails for one update alone may hold where all the updates do."""
    if any(x.name in others for x in quantities(engine.plain(claim.left - claim.right))):
        reader.notes.doubts.append(AT_FIXED_POINT)
