"""Test many near copies of a false claim, at points that are found once."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from itertools import islice
from operator import itemgetter
from typing import TypeVar

from derive.refute.comparison import Comparison, sides
from derive.refute.evaluation import BITS, Environment
from derive.refute.numbers import Inconclusive, Undefined, apply, approximately, reciprocal
from derive.refute.search import QUICK, THOROUGH, explore
from derive.terms import Term
from derive.terms.claim import Claim

T = TypeVar("T")


class Sieve:
    """Up to so many points where a claim fails. They remember the values of subterms.

    `spent` counts the work that has gone into evaluating at them.
    """

    def __init__(self, claim: Claim, points: int = 3) -> None:
        self.claim, self.spent = claim, 0.0
        self._comparison = Comparison(claim)
        self.points: list[Environment] = []
        if not self._comparison.obstacle:
            tries = points * (2 if self._comparison.is_costly else 10)
            found = filter(None, islice(explore(self._comparison, THOROUGH), tries))
            failing = (at for at in found if self._holds(self._comparison, at) is False)
            valued = (at for at in failing if not self._at(at, self._comparison.loss))
            self.points = list(islice(valued, points))

    def covers(self, claim: Claim) -> bool:
        """Whether the points serve for that claim too."""
        old, known = self.claim, set(self._comparison.sampler.variables)
        alike = (claim.relation, claim.variables) == (old.relation, old.variables)
        inside = known.issuperset(claim.left.free + claim.right.free)
        return bool(self.points) and alike and inside and set(claim.facts) <= set(old.facts)

    def passes(self, claim: Claim) -> bool:
        """Whether the claim holds at one of the points, and fails at none."""
        comparison, has_agreed = self._variant(claim), False
        for point in self.points:
            if (answer := self._holds(comparison, point)) is False:
                return False
            has_agreed = has_agreed or bool(answer)
        return has_agreed

    def compared(self, claim: Claim) -> list[tuple[float, float]]:
        """At each point, two numbers that are equal if the claim holds. They serve for guessing."""
        comparison = self._variant(claim)
        pairs = [self._at(point, comparison.crossed) for point in self.points]
        total = sum if claim.relation == "=" else itemgetter(-1)
        return [(approximately(total(left)), approximately(total(right))) for left, right in pairs]

    def gaps(self, claim: Claim) -> list[float]:
        """How far the claim is from holding at each point. For ∝ that is the logarithm of a ratio,
        since densities far out in their tails are too small to subtract."""
        if claim.relation != "propto":
            return [left - right for left, right in self.compared(claim)]
        pairs = [self._at(point, self._variant(claim).crossed) for point in self.points]
        ratios = (left[-1] * reciprocal(right[-1]) for left, right in pairs)
        return [approximately(apply("log", ratio, BITS)) for ratio in ratios]

    def values(self, scalar: Term) -> list[float]:
        return [approximately(self._at(point, lambda at: at(scalar))) for point in self.points]

    def _variant(self, claim: Claim) -> Comparison:
        comparison = copy(self._comparison)
        comparison.left, comparison.right = sides(claim)
        return comparison

    def _at(self, point: Environment, compute: Callable[[Environment], T]) -> T:
        point.budget.left = QUICK.work
        try:
            return compute(point)
        finally:
            self.spent += QUICK.work - point.budget.left

    def _holds(self, comparison: Comparison, point: Environment) -> bool | None:
        with suppress(Undefined, Inconclusive):
            return self._at(point, comparison.holds)
        return None
