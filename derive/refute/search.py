"""Look for a point where a claim fails, or for one where it has a value.

The points are seeded and the work is counted, so a claim gets one answer on every machine.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Any

from derive import terms
from derive.refute import points
from derive.refute.comparison import Comparison, Witness, is_improper
from derive.refute.evaluation import BITS, Budget, Environment
from derive.refute.numbers import (
    Divergent,
    Extended,
    Immoderate,
    Inconclusive,
    Undefined,
    magnitude,
)
from derive.refute.points import Pool
from derive.refute.shrinking import shrunk
from derive.terms import Fact
from derive.terms.claim import Claim

MOST_BITS = 8000
LARGEST = 8


@dataclass(frozen=True)
class Effort:
    """The sides are compared at `points` points, or at up to five times as many if it is cheap."""

    points: int
    cheap: int
    work: int
    sizes: tuple[int, ...] = (3, 4, 2, 5)
    bits: int = BITS


GLANCE = Effort(points=2, cheap=0, work=20_000)
SPOT = Effort(points=2, cheap=0, work=600_000, sizes=(2, 3, 4, 5), bits=80)
QUICK = Effort(points=3, cheap=4_000, work=200_000)
THOROUGH = Effort(points=100, cheap=100_000, work=600_000)
_DENIALS: dict[str, Any] = {">": ">=", ">=": ">", "!=": "=", "=": "!="}  # with the sides exchanged
NO_POINT = "no values were found that satisfy the assumptions"


@dataclass(frozen=True)
class Trial:
    """`agreed` counts the points where the claim held. `reason` says why others told nothing."""

    counterexample: Witness | None
    agreed: int
    reason: str


def refute(claim: Claim, *, thorough: bool = False, shrink: bool = True) -> Trial:
    """Test a claim at a few general points or, to be thorough, at many of all kinds.

    >>> x = terms.Var("x")
    >>> refute(Claim(terms.sqrt(x**2), "=", x)).counterexample.values
    {'x': '-1'}
    """
    return _trial(Comparison(claim), THOROUGH if thorough else QUICK, shrink)


def spot_check(claim: Claim) -> Trial:
    """Test at two general points a claim that is proved already."""
    return _trial(Comparison(claim), SPOT, shrink=True)


def refute_outside(claim: Claim, conditions: Iterable[Fact]) -> Witness | None:
    """A counterexample where one of a proof's conditions fails, and yet both sides have values.

    A claim with no jump in it that holds off a thin set holds on it too.
    """
    kinds = set(map(type, terms.subterms(claim.left, claim.right)))
    for condition in conditions if terms.Integral not in kinds else ():
        left, right = condition.left, condition.right
        counts = (v for v in left.free if v.domain in ("count", "binary"))
        jumps = terms.Indicator in kinds or any(not isinstance(v, terms.Index) for v in counts)
        if left.is_scalar and (condition.relation != "!=" or jumps):
            denial = Fact(right, _DENIALS[condition.relation], left)
            outside = Comparison(replace(claim, facts=(*claim.facts, denial)))
            if found := _trial(outside, GLANCE, shrink=True).counterexample:
                return found
    return None


def refute_divergent(claim: Claim) -> Witness | None:
    """For a claim whose facts deny a condition of convergence: a point where the left side has a
    value, and the right side is seen to diverge. To be seen to is not enough without that."""
    return _trial(Comparison(claim, trusts_divergence=True), QUICK, shrink=False).counterexample


def _trial(comparison: Comparison, effort: Effort, shrink: bool) -> Trial:
    if comparison.obstacle:
        return Trial(None, 0, comparison.obstacle)
    wanted = math.ceil(effort.points / 10) if comparison.is_costly else effort.points
    agreed, spent, reasons = 0, 0.0, Counter[str]()
    by_sign: dict[int | None, Environment] = {}
    for scope in filter(None, explore(comparison, effort)):
        before = scope.budget.left
        try:
            if not comparison.holds(scope):
                scope = shrunk(comparison, scope) if shrink else scope
                scope.budget.left = math.inf  # it has all been computed once
                return Trial(comparison.counterexample(scope), agreed, "")
            if effort is THOROUGH and comparison.relation == "propto":
                by_sign.setdefault(comparison.ratio_sign(scope), scope)
        except (Undefined, Inconclusive) as error:
            reasons[str(error)] += 1
            if isinstance(error, Immoderate) or (reasons.total() > 3 * wanted + 20 and not agreed):
                break
            continue
        agreed, spent = agreed + 1, spent + before - scope.budget.left
        if agreed >= wanted * (5 if spent < effort.cheap and not comparison.is_costly else 1):
            break
    if -1 in by_sign and 1 not in by_sign:  # a factor that may have either sign refutes nothing
        by_sign[-1].budget.left = math.inf
        return Trial(comparison.counterexample(by_sign[-1]), 0, "")
    reason = max(reasons, key=reasons.__getitem__, default="")
    return Trial(None, agreed, reason or ("" if agreed else NO_POINT))


def why_undefined(claim: Claim, *, strict: bool = False) -> str | None:
    """None if both sides have a value at some point that satisfies the facts, and else why not.

    That xxᵀ has an inverse where x has one entry does not count. For ∝ there must be two points.
    Unless `strict`, a size of 1 does count where larger ones are beyond the evaluator.
    """
    comparison = Comparison(claim)
    if comparison.fixed:
        return comparison.fixed
    reason, singular, unknown = NO_POINT, False, False
    for scope in explore(comparison, Effort(20, 0, (THOROUGH if strict else QUICK).work)):
        if scope is None:
            singular = True
            continue
        general = all(scope.values[size] > 1 for size in comparison.sampler.sizes)
        try:
            comparison.crossed(scope)
        except Immoderate as error:
            return str(error)
        except Undefined as error:
            reason, singular = str(error), singular or general
        except Inconclusive as error:
            reason, unknown = str(error), unknown or general
            singular = singular or general
        else:
            if general or not singular or (unknown and not strict):
                return None
    return reason


def divergence(claim: Claim) -> str | None:
    """What diverges, if something does at each point of many kinds. At some it is a condition."""
    comparison, reason = Comparison(claim), None
    plain = [x for x in (claim.left, claim.right) if not is_improper(x)]
    if comparison.obstacle or not plain:  # both sides may be infinite, or antiderivatives
        return None
    sampler, pools = (
        comparison.sampler,
        [points.GENERAL, points.POSITIVE, points.NEGATIVE, points.FRACTIONS],
    )
    for pool in pools * 8:
        try:
            if scope := sampler.point(dict.fromkeys(sampler.sizes, 1), pool, Budget(QUICK.work)):
                comparison.crossed(scope)
                return None
        except Divergent as error:
            reason = str(error)
        except (Undefined, Inconclusive):
            return None
    return reason


def explore(comparison: Comparison, effort: Effort) -> Iterator[Environment | None]:
    """Points that satisfy the facts, the most general first, and None for each failed try."""
    work = effort.work * (2 if comparison.is_costly else 1)
    sampler, left, failures, largest = comparison.sampler, work, 0, LARGEST
    sides = (comparison.left, comparison.right) if effort is THOROUGH else ()
    constants = Environment({}, Budget(QUICK.work)).constants(*sides)
    # A difference as small as a constant in the claim must not be lost to rounding.
    exponents = (
        x.args[-1]
        for x in terms.subterms(*sides)
        if isinstance(x, terms.Power) or (isinstance(x, terms.Call) and x.label == "exp")
    )
    raised = Environment({}, Budget(QUICK.work)).constants(*exponents)
    extents = [
        *(abs(magnitude(x)) for x in constants),
        *(2 ** min(magnitude(x), 12) for x in raised),
    ]
    extent = max(extents, default=0)
    bits = min(MOST_BITS, effort.bits + 2 * int(extent))
    pools = [points.GENERAL, points.NEGATIVE, points.FRACTIONS, points.POSITIVE, points.SMALL]
    exact = [abs(x) for x in constants if not isinstance(x, Extended)]
    beyond = [int(x) + 1 for x in exact if LARGEST <= x < 4 * LARGEST]  # sizes past a constant
    if effort is THOROUGH:
        near = dict.fromkeys(y for x in exact for y in (x, x + 1, x * Fraction(9, 10)))
        pools += [points.EXTREME, points.SPARSE, points.GENERAL, Pool((1, *near))]
    if comparison.is_costly:
        pools = [points.MILD]
    turns = zip(range(6 * effort.points + 6), _sizes(comparison, effort), strict=False)
    for turn, sizes in turns:
        budget, scope = Budget(allowed := min(left, work // 3)), None
        sizes = {size: min(k, largest) for size, k in sizes.items()}
        if turn == len(pools) and beyond and not comparison.is_costly:
            sizes = dict.fromkeys(sizes, max(beyond))
        with suppress(Undefined, Inconclusive):
            scope = sampler.point(sizes, pools[turn % len(pools)], budget, bits)
        yield scope
        failures = 0 if scope else failures + 1
        left -= int(allowed - budget.left)
        if left < work // 2:  # many small points tell more than a last few large ones
            largest = min(largest, 2 if left > work // 4 else 1)
        if budget.ran_out and scope:
            largest = max(1, (max(sizes.values(), default=1) + 1) // 2)
        if left < work // 20 or failures > 20 or not sampler.variables:
            return


def _sizes(comparison: Comparison, effort: Effort) -> Iterator[dict[terms.Var, int]]:
    """Mostly sizes that all differ, since an error can hide where two are equal or one is 1."""
    sampler = comparison.sampler
    random, n = sampler.random, len(sampler.sizes)
    shaping = points.sizes_in(*(y for x in sampler.variables if x.args for y in (x, *x.args)))
    counts = [x for x in sampler.sizes if x.domain == "count" and x not in shaping]  # may be 0
    for turn in count():
        if comparison.is_costly:
            sizes = [random.randint(1, 2 + (turn > 8)) if turn > 1 else 2 - turn for _ in range(n)]
        elif turn > 2 and turn % 2:
            top = (1, 2, 1, 3, 6, 2, 1)[turn // 2 % 7]
            sizes = [top if random.random() < 0.5 else random.randint(1, top) for _ in range(n)]
        elif turn % 6 == 4:  # as when data must outnumber several sizes together
            sizes = [LARGEST if k == turn // 6 % n else 2 for k in range(n)]
        else:
            sizes = [effort.sizes[(turn + k) % max(3, min(n, 4))] for k in range(n)]
            random.shuffle(sizes)
        found = dict(zip(sampler.sizes, sizes, strict=True))
        yield found | dict.fromkeys(counts, 0) if turn % 4 == 3 else found
