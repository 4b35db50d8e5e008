"""Compare the two sides of a claim at a point.

f ∝ g in x means f(x)g(x′) = f(x′)g(x), so a point then holds a second value x′ too.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from operator import mul

from derive import terms
from derive.refute.evaluation import Environment
from derive.refute.hypotheses import Hypothesis, PointSampler, holds, is_square
from derive.refute.matrices import entries, like
from derive.refute.numbers import (
    Divergent,
    Inconclusive,
    Interval,
    Scalar,
    Undefined,
    Unreal,
    magnitude,
    sign,
)
from derive.refute.values import spell
from derive.terms import INTEGERS, ZERO, At, Fact, Index, Term, Var
from derive.terms.claim import Claim

AGREEMENT = 14  # bits that two sides must be known to share, which quadrature can reach


@dataclass(frozen=True)
class Witness:
    """Values by LaTeX name and the two sides, in words. For ∝ some have two: "1, then 2"."""

    values: dict[str, str]
    left: str
    right: str
    point: Environment = field(repr=False, compare=False)


class Comparison:
    """A claim made ready for sampling. `obstacle` says why it can't be tested, if it can't."""

    def __init__(self, claim: Claim, trusts_divergence: bool = False) -> None:
        self.trusts_divergence = trusts_divergence
        self.claim, self.relation = claim, claim.relation
        parts = terms.subterms(*sides(claim))
        unknown = next((part for part in parts if isinstance(part, _OPAQUE)), None)
        self.is_costly = any(map(is_improper, sides(claim)))
        stand_ins: dict[Term, Term] = {}
        self.left, self.right = (_transparent(side, stand_ins) for side in sides(claim))
        hypotheses = [
            Hypothesis(
                Fact(_transparent(fact.difference, stand_ins), fact.relation, ZERO), _related(fact)
            )
            for fact in claim.facts
        ]
        self.twins: dict[Var, Var] = {}
        self.fixed = ""  # why there is no second point for ∝
        if self.relation in ("propto", "offset"):
            self.fixed = "" if claim.variables else "it is not known what varies"
            hypotheses += self._second_point(claim.variables, hypotheses)
        self.obstacle = self.fixed if unknown is None else f"nothing is known of {unknown}"
        moving = [*claim.variables, *self.twins.values()] if self.twins else []
        self.sampler = PointSampler([self.left, self.right, *moving], hypotheses, seed=0)

    def _second_point(self, variables: Sequence[Term], known: list[Hypothesis]) -> list[Hypothesis]:
        """Make a twin of each variable. It obeys the same facts, and differs only where it may."""
        shaping = {
            free for part in (self.left, self.right) for v in part.free for free in v.free[:-1]
        }
        members: dict[Var, list[At]] = {}
        for target in variables:
            base = target.base if isinstance(target, At) else target
            if not isinstance(base, Var) or base in shaping:
                self.fixed = f"{target} cannot be varied on its own"
                continue
            self.twins[base] = base.renamed(base.name + " again")
            if isinstance(target, At) and base not in variables:
                members.setdefault(base, []).append(target)
        found = [
            Hypothesis(Fact(terms.substitute(h.difference, self.twins), h.fact.relation, ZERO))
            for h in known
            if h.difference.depends_on(*self.twins)
        ]
        for base, free in members.items():
            place = [Index(f"axis {k}", size) for k, size in enumerate(free[0].axes)]
            gap = self.twins[base][*place] - base[*place]
            for member in free:
                pairs = zip(place, member.indices, strict=False)
                gap *= 1 - terms.multiply(*(terms.Indicator(k, "=", at) for k, at in pairs))
            fixed = tuple(v for member in free for v in member.free)
            found.append(Hypothesis(Fact(gap, "=", ZERO), fixed))
        return found

    def _scopes(self, scope: Environment) -> list[Environment]:
        second = scope
        for variable, twin in self.twins.items():
            second = second.bind(variable, scope.values[twin])
        return [scope, second] if self.relation in ("propto", "offset") else [scope]

    def holds(self, scope: Environment) -> bool:
        """Whether the claim is true at the point. It raises where the point tells nothing."""
        if self.loss(scope):
            return False
        left, right = self.crossed(scope)
        gaps = [a - b for a, b in zip(left, right, strict=True)]
        if self.relation in ("!=", ">", ">="):
            answer = holds(self.relation, like(scope(self.left), gaps), is_square(self.left))
            if answer is None:
                raise Inconclusive("the two sides could not be told apart")
            return answer
        if any(map(sign, gaps)):
            return False
        scale = max((magnitude(x) for x in (*left, *right) if sign(x)), default=0)
        if max(map(magnitude, gaps)) > scale - AGREEMENT:
            raise Inconclusive("the two sides could not be computed closely enough")
        return True

    def loss(self, scope: Environment) -> str:
        """Why the right side has no value at or near the point, if the left side has one."""
        scopes = self._scopes(scope)
        for inner in scopes:
            inner(self.left)
        try:
            for inner in scopes:
                inner(self.right)
        except Unreal as error:
            if not self.claim.ranges_freely(error.term):
                raise
            _about(scope)(self.left)  # √(xy²) has a value at x < 0 only on a line
            return str(error)
        except Divergent as error:
            if not self.trusts_divergence:
                raise
            return str(error)
        return ""

    def ratio_sign(self, scope: Environment) -> int | None:
        """The sign of the factor between sides that are proportional at the point."""
        return sign(sum(map(mul, entries(scope(self.left)), entries(scope(self.right)))))

    def crossed(self, scope: Environment) -> tuple[list[Scalar], list[Scalar]]:
        """The numbers to be compared, pair by pair."""
        scopes = self._scopes(scope)
        f, g = ([x for s in scopes for x in entries(s(side))] for side in (self.left, self.right))
        if len(scopes) == 1:
            return f, g
        if all(scope.values[a] == scope.values[b] for a, b in self.twins.items()):
            raise Inconclusive("the assumptions leave the variables no room to vary")
        if self.relation == "offset":
            n = len(f) // 2
            return [f[k] + g[n + k] for k in range(n)], [f[n + k] + g[k] for k in range(n)]
        if any(map(sign, f)) != any(map(sign, g)):
            raise Inconclusive("one side is zero")
        pivot = next((k for k, x in enumerate(f) if sign(x)), 0)
        return [f[pivot] * y for y in g], [g[pivot] * x for x in f]

    def counterexample(self, scope: Environment) -> Witness:
        scopes = self._scopes(scope)
        own = {*self.left.free, *self.right.free}
        for hypothesis in self.sampler.hypotheses:
            short = all(variable.is_scalar for variable in hypothesis.variables)
            if short or own.intersection(hypothesis.variables) - self.sampler.shaping:
                own.update(hypothesis.variables)
        named: list[Var] = [v for v in self.sampler.variables if v in own - {*self.twins.values()}]
        named.sort(key=lambda variable: variable not in self.sampler.sizes)
        values: dict[str, str] = {}
        shown: list[Var | terms.Defined] = [*named, *terms.definitions(self.left, self.right)]
        for term in shown:
            with suppress(Undefined, Inconclusive):  # a definition may hold a bound index
                found = [s.values[term] if isinstance(term, Var) else s(term) for s in scopes]
                words = dict.fromkeys(spell(term, value) for value in found)
                values.setdefault(term.name, ", then ".join(words))
        if reason := self.loss(scope):
            left = ", then ".join(spell(self.left, inner(self.left)) for inner in scopes)
            return Witness(values, left, f"no value, as {reason}", scope)
        pairs = zip(*self.crossed(scope), strict=True)
        shared = min((magnitude(a) - magnitude(a - b) for a, b in pairs if sign(a - b)), default=0)
        digits = max(6, 3 + int(max(0, shared) * math.log10(2)))  # enough to show the difference
        left, right = (
            ", then ".join(spell(side, inner(side), digits) for inner in scopes)
            for side in (self.left, self.right)
        )
        return Witness(values, left, right, scope)


def _about(scope: Environment) -> Environment:
    """A small box about the point."""
    radius, values = Fraction(1, 2 ** (scope.bits // 2)), dict(scope.values)
    for variable, value in scope.values.items():
        if variable.domain not in INTEGERS:
            box = [Interval.of(x, scope.bits).widened(radius) for x in entries(value)]
            values[variable] = like(value, box)
    return Environment(values, scope.budget, scope.bits)


def sides(claim: Claim) -> tuple[Term, Term]:
    """The two sides, with a scalar 0 in the shape of the other."""
    left, right = claim.left, claim.right
    zero = terms.zeros(*(right if left is ZERO else left).shape)
    return zero if left is ZERO else left, zero if right is ZERO else right


def is_improper(term: Term) -> bool:
    """Whether it holds an integral or ∞."""
    return any(x is terms.INFINITY or isinstance(x, terms.Integral) for x in terms.subterms(term))


_OPAQUE = terms.Probability | terms.Unknown


def _transparent(root: Term, stand_ins: dict[Term, Term]) -> Term:
    """The term with a new variable for each part of which nothing is known."""

    def replace(term: Term) -> Term:
        limit = isinstance(term, terms.Integral | terms.Derivative) or (
            isinstance(term, terms.Ranged) and term.index.last is terms.INFINITY
        )
        if isinstance(term, _OPAQUE) or (limit and term.depends_on(*stand_ins.values())):
            domain: terms.Domain = "real" if isinstance(term, terms.Derivative) else "positive"
            return stand_ins.setdefault(term, Var(f"unknown {len(stand_ins)}", domain, *term.shape))
        return term

    return terms.transform(root, replace)


def _related(fact: Fact) -> tuple[Var, ...]:
    """The indices of i ≠ j or i < j, which is about those two and can't hold for all values."""
    sides = fact.left, fact.right
    indices = tuple(x for x in sides if isinstance(x, Index))
    return indices if len(indices) == 2 else ()
