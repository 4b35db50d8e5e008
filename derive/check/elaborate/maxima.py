"""The steps of EM as claims: a responsibility, the Q function, and its maximiser."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from derive.bayes import expectations
from derive.bayes.expectations import Random
from derive.bayes.family import plates_of
from derive.bayes.maximising import maximum
from derive.bayes.naming import Namer
from derive.bayes.proving import Prover
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import densities, factors, laws, premises
from derive.check.elaborate.claims import less_constant
from derive.check.elaborate.reader import Reader, shaped
from derive.check.elaborate.sizeless import compared
from derive.check.elaborate.updates import averaging, expected, note_others
from derive.check.errors import NotRead
from derive.check.notation.iterates import has_old, unmarked
from derive.check.notation.names import (
    PROPTO,
    Application,
    is_greek,
    name_of,
)
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    At,
    Index,
    Indicator,
    Sum,
    Term,
    Var,
    log,
    multiply,
    substitute,
    subterms,
    unfold,
)
from derive.terms.claim import Claim
from derive.terms.isolate import quantities

_JOINT = Assumption("the new values of the other parameters", "update", Support.DEFAULT)


WEIGHTS = (r"\gamma", r"\xi")


class Objective(NamedTuple):
    value: t.Node
    line: int
    link: t.Link | None = None


@dataclass(frozen=True)
class Expected:
    """The Q function of EM: the log joint, averaged over the labels."""

    left: t.Node
    sign: str
    right: t.Node
    objective: Objective | None

    def __call__(self, reader: Reader) -> Claim:
        reader, model = averaging(reader, ()), reader.model
        if self.objective:
            whole = reader.term(self.objective.value)
            reader.notes.explained.update(x.name for x in whole.free)
        elif factors.known(reader) and not any(
            is_greek(y) for x in model.factors for y in x.subjects
        ):
            densities.note_factors(reader, model.factors)
            joint = multiply(*(laws.joint(reader, x) for x in model.factors))
            whole = factors.mean(reader, log(joint), factors.known(reader))
        else:
            raise NotRead("what is averaged over is not known")
        reader.notes.is_derived = True
        reader.notes.settles.update(reader.place.mentions(self.left))
        right = less_constant(reader, self.right)
        claim = compared(whole, reader.member(right))
        own = (
            x
            for x in quantities(claim.right)
            if is_greek(t.Symbol(x.name))
            and x.name in {*model.symbols, *(y.name for y in whole.free)}
        )
        variables = tuple(
            x
            for x in own
            if not reader.page.approximations.is_chance(x.name, reader.place)
            and not reader.page.approximations.having(x.name, reader.place)
        )
        if variables and (right is not self.right or reader.notes.rival("a constant term dropped")):
            return replace(claim, relation="offset", variables=variables)
        return claim


@dataclass(frozen=True)
class Responsibility:
    """One component's share of a mixture's density."""

    left: t.Node
    sign: str
    right: t.Node
    share: t.Node

    def __call__(self, reader: Reader) -> Claim:
        keys = {*reader.place.mentions(self.share)}
        value = reader.member(unmarked(self.right, keys, reader.place.key))
        claim = compared(reader.term(self.share), value)
        reader.notes.is_derived = True
        reader.notes.settles.update(reader.place.mentions(self.left))
        reader.notes.explained.update(x.name for x in claim.left.free)
        name = name_of(self.left)
        own = [x for x in claim.left.free if name and x.name == spell(name.parts[-1])]
        return (
            replace(claim, relation="propto", variables=tuple(own))
            if self.sign == PROPTO
            else claim
        )


@dataclass(frozen=True)
class Maximiser:
    """The value of a parameter at which the `objective` is stationary, or else at which the
    model's expected log joint is."""

    left: t.Node
    sign: str
    right: t.Node
    objective: Objective | None

    def __call__(self, reader: Reader) -> Claim:
        place = reader.place
        keys = {*place.mentions(self.objective.value)} if self.objective else reader.model.symbols
        left, right = (unmarked(x, keys, place.key) for x in (self.left, self.right))
        right = self.right if self.objective and has_old(self.objective.value) else right
        key = reader.key(left) or ""
        estimated = {x for x in keys if _is_estimated(reader, x)} - {key}
        is_joint = estimated and not has_old(self.right) and reader.notes.choose(_JOINT)
        shut = {key} if is_joint else {key, *estimated}
        reader = averaging(changed(reader, unfolding=reader.unfolding | shut), [key])
        reader, free = _with_weights(reader), reader.variable(key)
        if reader.page.approximations.is_chance(key, place) and not (free.plates or free.is_scalar):
            reader = reader.binding({key: Var(key, "simplex", *free.shape)})
        if self.objective:
            inner = changed(reader, goal=None)
            whole = inner.term(less_constant(inner, self.objective.value))
            words = f"the objective at line {self.objective.line}"
            reader.notes.use(words, Support.DEFAULT, self.objective.link)
            reader.notes.explained.update(x.name for x in whole.free)
        else:
            whole = expected(reader, [key])
        target, reader.notes.is_derived = reader.term(left), True
        own, x = Random(target).own, Random(target).variable
        prover = Prover(premises.so_far(reader))
        whole = reduce(Sum, (i for i in plates_of(own) if whole.depends_on(i)), whole)
        best = maximum(expectations.terms_of(whole, x), x, Namer(set()), prover)
        value, plates = unfold(best.value), plates_of(best.point)
        places = own.indices if isinstance(own, At) else ()
        if len(places) < len(plates):
            raise NotRead(f"{x} is taken member by member")
        value = substitute(value, dict(zip(plates, places, strict=False)))
        value = At(value, *places[len(plates) :]) if places[len(plates) :] else value
        reader.notes.settles.update(place.mentions(place.head))
        if x.domain == "simplex":
            reader.notes.accounted.update(("constraint", "constrained"))
        elif place.wording.is_constrained:
            reader.notes.doubt("its constraint was not understood", Weight.BLIND)
        claim = compared(substitute(target, {own: value}), reader.member(right))
        cuts = (x for x in subterms(claim.right) if x not in subterms(claim.left))
        if any(isinstance(x, Indicator) or x.label in ("max", "min") for x in cuts):
            reader.notes.doubt("it may rest on the range of a symbol", Weight.SLIGHT)
        for x in {*quantities(claim.left)} - {*quantities(claim.right)}:
            if self.objective and x.domain != "natural":
                reader.notes.doubt(f"{x} may be tied to the others, or be estimated", Weight.SLIGHT)
            if x.name in reader.model.of and x.name in reader.model.parents:
                reader.notes.doubt(f"{x} is hidden, and was not averaged over", Weight.TOTAL)
        note_others(reader, claim, {*estimated, *reader.model.parents} - reader.model.of.keys())
        return claim


def _with_weights(reader: Reader) -> Reader:
    """ξₜ(i, j) and γₜ(i) as positive weights, where no formula says more."""
    before = reader.rules.node

    def node(at: Reader, part: t.Node) -> Term:
        name = name_of(part.head) if isinstance(part, Application) else None
        if not (isinstance(part, Application) and name and name.base in WEIGHTS):
            return before(at, part)
        parts = [*name.parts, *part.arguments]
        if not all(isinstance(x, t.Symbol) for x in parts):
            return before(at, part)
        indices = [at.bound[x] if x in at.bound else at.index(x) for x in map(spell, parts)]
        axes = [x.last for x in indices if isinstance(x, Index)]
        if len(axes) < len(indices):
            return before(at, part)
        return At(shaped(name.base, "positive", (), axes), *indices)

    return changed(reader, rules=reader.rules._replace(node=node))


def _is_estimated(reader: Reader, key: str) -> bool:
    """Whether its formula is an earlier M-step, and no abbreviation."""
    found = reader.page.definitions.candidates(key, reader.place)[:1]
    return any(x.place.wording.is_maximising for x in found)
