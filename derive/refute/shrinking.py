"""Make a counterexample small enough to check by hand."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile

from derive import terms
from derive.refute import points
from derive.refute.comparison import Comparison
from derive.refute.evaluation import Budget, Environment, mirror
from derive.refute.matrices import entries, like
from derive.refute.numbers import Extended, Inconclusive, Scalar, Undefined
from derive.refute.points import Pool, in_domain

WORK = 200_000  # for the sizes, and again for the entries


def shrunk(comparison: Comparison, scope: Environment) -> Environment:
    """Greedily: smaller sizes, then smaller values, then each entry as plain as it can be."""
    work = WORK // 3 if comparison.is_costly else WORK
    sampler, budget = comparison.sampler, Budget(work)

    def weight(scope: Environment) -> tuple[int, float]:
        values = [x for value in scope.values.values() for x in entries(value)]
        budget.spend(len(values))
        return sum(scope.values[size] for size in sampler.sizes), sum(map(_awkwardness, values))

    def improve(candidate: Environment | None) -> bool:
        nonlocal scope
        if candidate and weight(candidate) < weight(scope) and not comparison.holds(candidate):
            scope = candidate
        return scope is candidate

    def resample(sizes: dict[terms.Var, int], pools: Sequence[Pool]) -> bool:
        for pool in pools:
            with suppress(Undefined, Inconclusive):
                if improve(sampler.point(sizes, pool, budget, scope.bits)):
                    return True
        return False

    def sizes() -> dict[terms.Var, int]:
        return {size: scope.values[size] for size in sampler.sizes}

    pools = [points.SMALL, points.MILD]
    if not comparison.is_costly:
        pools += [points.SMALL, points.GENERAL, points.FRACTIONS]
    any(resample({size: min(top, k) for size, k in sizes().items()}, pools) for top in (1, 2))
    for size in 2 * sampler.sizes:
        any(resample(sizes() | {size: k}, pools) for k in range(1, min(scope.values[size], 5)))

    budget.left = work

    def move(variable: terms.Var, flat: Sequence[Scalar]) -> bool:
        with suppress(Undefined, Inconclusive):
            budget.spend(len(scope.values) + len(flat))
            value = like(scope.values[variable], flat)
            changed = Environment({**scope.values, variable: value}, budget, scope.bits)
            if weight(changed) < weight(scope) and in_domain(variable, changed):
                return improve(sampler.mend(changed, points.SMALL, rounds=2))
        return False

    for variable in 3 * [v for v in sampler.variables if v not in sampler.shaping]:
        value = scope.values[variable]
        places = range(len(entries(value)))
        twins = [mirror(variable, value, place) for place in places]
        move(variable, [int(place == twins[place]) for place in places])  # I, or all ones
        for place in takewhile(lambda _: budget.left > 1000, places):
            flat = list(entries(scope.values[variable]))
            for x in (0, 1, -1, 2, -2, 3, Fraction(1, 2), Fraction(1, 3)):
                if _awkwardness(x) >= _awkwardness(flat[place]):
                    break
                if move(variable, [x if k in (place, twins[place]) else flat[k] for k in places]):
                    break
    return scope


def _awkwardness(x: Scalar) -> float:
    if isinstance(x, Extended):
        return 1000
    return math.log2(1 + abs(x.numerator)) + 2 * math.log2(x.denominator) + (x < 0) / 4
