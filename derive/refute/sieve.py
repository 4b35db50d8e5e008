"""Test many near copies of a false claim, at points that are found once."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from itertools import islice

from derive.refute.claim import Claim
from derive.refute.comparison import Comparison, sides
from derive.refute.evaluation import Scope
from derive.refute.numbers import Inconclusive, Undefined, approximately
from derive.refute.search import QUICK, THOROUGH, explore
from derive.terms import Term

POINTS = 3


class Sieve:
    """A few points where a claim fails. They remember the values of subterms."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._comparison = Comparison(claim)
        self.points: list[Scope] = []
        if not self._comparison.obstacle:
            found = filter(None, islice(explore(self._comparison, THOROUGH), 40))
            failing = (at for at in found if self._holds(self._comparison, at) is False)
            self.points = list(islice(failing, POINTS))

    def covers(self, claim: Claim) -> bool:
        """Whether the points serve for that claim too."""
        old, known = self.claim, set(self._comparison.sampler.variables)
        alike = (claim.relation, claim.variables) == (old.relation, old.variables)
        inside = known.issuperset(claim.left.free + claim.right.free)
        return bool(self.points) and alike and inside and set(claim.facts) <= set(old.facts)

    def passes(self, claim: Claim) -> bool:
        """Whether the claim holds at one of the points, and fails at none."""
        comparison, held = self._variant(claim), False
        for point in self.points:
            if (answer := self._holds(comparison, point)) is False:
                return False
            held = held or bool(answer)
        return held

    def compared(self, claim: Claim) -> list[tuple[float, float]]:
        """At each point, two numbers that are equal if the claim holds. They serve for guessing."""
        comparison = self._variant(claim)
        pairs = [comparison.crossed(point) for point in self.points]
        return [(approximately(sum(left)), approximately(sum(right))) for left, right in pairs]

    def values(self, scalar: Term) -> list[float]:
        return [approximately(point(scalar)) for point in self.points]

    def _variant(self, claim: Claim) -> Comparison:
        comparison = copy(self._comparison)
        comparison.left, comparison.right = sides(claim)
        for point in self.points:
            point.budget.left = QUICK.work
        return comparison

    @staticmethod
    def _holds(comparison: Comparison, point: Scope) -> bool | None:
        with suppress(Undefined, Inconclusive):
            return comparison.holds(point)
        return None
