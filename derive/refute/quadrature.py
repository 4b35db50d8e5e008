"""Integrals in up to three dimensions, with a bound on their error.

The domain is mapped onto ℝᵐ (by a logarithm, a logit, stick breaking or a Cholesky factor), and
u = centre + scale·sinh(t) is fitted to the integrand. In t the trapezoid rule converges
geometrically, so the rules on every second node bound the error of the rule on all of them with
a wide margin. The integrand must also die out before the last usable node, which a divergent
one does not. It is evaluated at all nodes at once, in floats that carry their rounding error.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, Self

import numpy as np
from mpmath import libmp

from derive import terms
from derive.refute import matrices
from derive.refute.matrices import Array, Value, entries, like
from derive.refute.numbers import (
    Divergent,
    Dual,
    Extended,
    Inconclusive,
    Interval,
    Scalar,
    Undefined,
    apply,
    reciprocal,
)

ROUNDING = 1e-15  # several units in the last place, for the library's exp and log
UNDERFLOW = 1e-300
# By dimension: the largest t, and the nodes along an axis for each pass. The last gives the value.
GRIDS = {1: (24.0, (600, 600, 4000)), 2: (8.0, (40, 40, 40, 180)), 3: (4.5, (16, 16, 16, 16, 60))}


@dataclass(eq=False)
class Cloud(Extended):
    """A value at each node, and a bound on its error. NaN where it was lost to overflow."""

    middle: Any
    radius: Any
    rank = 2

    @classmethod
    def of(cls, x: Scalar) -> Cloud:
        if isinstance(x, Cloud):
            return x
        low, high = (np.float64(libmp.to_float(end)) for end in Interval.of(x, 53).ends)
        return cls.rounded((low + high) / 2, high - low)

    @classmethod
    def rounded(cls, middle: Any, radius: Any, rounding: float = ROUNDING) -> Cloud:
        return cls(middle, radius + (abs(middle) * rounding + UNDERFLOW))

    def plus(self, other: Scalar) -> Cloud:
        other = self.of(other)
        return self.rounded(self.middle + other.middle, self.radius + other.radius)

    def times(self, other: Scalar) -> Cloud:
        other = self.of(other)
        radius = abs(self.middle) * other.radius + self.radius * (abs(other.middle) + other.radius)
        return self.rounded(self.middle * other.middle, radius)

    def apply(self, name: str, parameter: Scalar, bits: int) -> Cloud:
        low, high = self.middle - self.radius, self.middle + self.radius
        if name in ("sin", "cos"):
            return self.rounded(getattr(np, name)(self.middle), self.radius + ROUNDING)
        whole = name == "power" and parameter.denominator == 1
        if name not in ("exp", "sign", "Phi") and not (whole and parameter > 0):
            if np.any(high < 0) and not whole:
                raise Undefined("an integrand is undefined on part of its range")
            if np.any(high < 0) and np.any(low > 0):
                raise Inconclusive("an integrand has a pole")
            low = np.where(np.sign(low) == np.sign(high), low, np.nan)
        # Over so short a range the function is as good as monotone.
        value, *ends = _function(name, parameter, np.array([self.middle, low, high]))
        radius = abs(ends[0] - value) + abs(ends[1] - value)
        return self.rounded(value, radius, ROUNDING * (1 if whole or name == "exp" else 1000))


def _function(name: str, parameter: Scalar, x: Any) -> Any:
    if name == "power":
        return x * x if parameter == 2 else x ** float(parameter)
    if name in ("gamma", "polygamma", "Phi"):
        from scipy import special  # slow to import, and seldom needed

        if name == "polygamma":
            return special.polygamma(parameter, x)
        return special.gamma(x) if name == "gamma" else special.ndtr(x)
    return getattr(np, name)(x)


class Spender(Protocol):
    def spend(self, work: float) -> None: ...


class Evaluator(Protocol):
    """What evaluates the integrand, at the `values` of its variables."""

    values: Mapping[terms.Var, Value]
    bits: int

    @property
    def budget(self) -> Spender: ...
    def __call__(self, term: terms.Term) -> Value: ...
    def bind(self, variable: terms.Var, value: Value, cost: float = 1) -> Self: ...
    def sizes(self, term: terms.Term) -> tuple[int, ...]: ...
    def need_moderate_constants(self, term: terms.Term) -> None: ...


def integrate(integral: terms.Integral, scope: Evaluator) -> Value:
    nest = [integral]
    while isinstance(nest[-1].body, terms.Integral):
        nest.append(nest[-1].body)
    if any(_holds_cloud(x) for free in integral.free for x in entries(scope.values.get(free, 0))):
        raise Inconclusive("an integral lies inside an integrand")
    dimension = sum(_dimension(part, scope) for part in nest)
    if dimension == 0:
        return _integrand(nest, scope, iter(()), 1)
    if dimension not in GRIDS:
        raise Inconclusive("an integral has more than three dimensions")
    scope.need_moderate_constants(integral)
    reach, passes = GRIDS[dimension]
    scope.budget.spend(passes[-1] ** dimension / 2)
    centre, scale = np.zeros(dimension), np.eye(dimension)
    with np.errstate(all="ignore"):
        for count in passes:
            axis, step = np.linspace(-reach, reach, count, retstep=True)
            t = np.array(np.meshgrid(*[axis] * dimension, indexing="ij"))
            u = np.einsum("ij,j...->...i", scale, np.sinh(t)) + centre
            cell = np.prod(np.cosh(t) * step, axis=0) * abs(np.linalg.det(scale))
            coordinates = (Cloud.rounded(u[..., k], 0.0) for k in range(dimension))
            value = _integrand(nest, scope, coordinates, 10 + cell.size / 100)
            if not centre.any() and any(_explodes(x, cell) for x in entries(value)):
                raise Divergent("an integral diverges")
            if count != passes[-1]:
                centre, scale = _fit(u, cell, entries(value), scale * step)
        return like(value, [_total(x, cell, scope.bits) for x in entries(value)])


def _holds_cloud(x: Scalar) -> bool:
    return _holds_cloud(x.value) if isinstance(x, Dual) else isinstance(x, Cloud)


def _dimension(integral: terms.Integral, scope: Evaluator) -> int:
    variable = integral.variable
    domain = "real" if integral.limits else variable.domain
    if variable.plates or domain in terms.INTEGERS:
        raise Inconclusive(f"{variable.name} is not a continuous variable")
    rows, columns = scope.sizes(variable)
    if domain in ("symmetric", "spd"):
        return rows * (rows + 1) // 2
    return rows * columns - (domain == "simplex")


def _integrand(
    nest: list[terms.Integral], scope: Evaluator, u: Iterator[Cloud], cost: float
) -> Value:
    """The innermost body as a function of u, times the Jacobian."""
    jacobian = 1
    for integral in nest:
        value, factor = _chart(integral, scope, u)
        variable = integral.variable
        scope = scope.bind(variable, value.entries[0] if variable.is_scalar else value, cost)
        jacobian = jacobian * factor
    return matrices.multiply(jacobian, scope(nest[-1].body))


def _chart(integral: terms.Integral, scope: Evaluator, u: Iterator[Cloud]) -> tuple[Array, Scalar]:
    """The variable of integration from the next coordinates, and the Jacobian of that map."""
    domain = integral.variable.domain
    rows, columns = scope.sizes(integral.variable)
    if domain == "simplex" and not integral.limits:
        pieces, rest, jacobian = [], 1, 1
        for _ in range(rows * columns - 1):
            share, other = _logistic(next(u))
            pieces.append(rest * share)
            rest, jacobian = rest * other, jacobian * rest * share * other
        return Array((rows, columns), [*pieces, rest]), jacobian
    if domain in ("symmetric", "spd") and not integral.limits:
        lower = [[next(u) if j <= i else 0 for j in range(rows)] for i in range(rows)]
        if domain == "symmetric":
            return Array.of(
                [[lower[max(i, j)][min(i, j)] for j in range(rows)] for i in range(rows)]
            ), 1
        # X = LLᵀ has dX = 2ᵈ ∏ Lᵢᵢ^(d − i + 1) dL, and row i of L is scaled by exp(uᵢᵢ/2).
        roots = [apply("exp", lower[i][i] * Fraction(1, 2), 0) for i in range(rows)]
        factor = Array.of(
            [[roots[i] * (1 if i == j else lower[i][j]) for j in range(rows)] for i in range(rows)]
        )
        return matrices.multiply(factor, factor.T), math.prod(roots * (rows + 1))
    if integral.limits and rows * columns > 1 and any(map(_is_finite, integral.limits)):
        raise Inconclusive("an integral over a vector or a matrix has limits")
    whole = {"positive": (terms.ZERO, terms.INFINITY), "probability": (terms.ZERO, terms.ONE)}
    limits = integral.limits or whole.get(domain, (-terms.INFINITY, terms.INFINITY))
    pairs = [_segment(next(u), limits, scope) for _ in range(rows * columns)]
    return Array((rows, columns), [x for x, _ in pairs]), math.prod(rate for _, rate in pairs)


def _is_finite(limit: terms.Term) -> bool:
    return limit not in (terms.INFINITY, -terms.INFINITY)


def _logistic(u: Cloud) -> tuple[Scalar, Scalar]:
    return reciprocal(1 + apply("exp", -u, 0)), reciprocal(1 + apply("exp", u, 0))


def _segment(u: Cloud, limits: tuple[terms.Term, ...], scope: Evaluator) -> tuple[Scalar, Scalar]:
    """x(u) running from one limit to the other, and dx/du."""
    low, high = limits
    if _is_finite(low) and _is_finite(high):
        share, other = _logistic(u)
        return scope(low) * other + scope(high) * share, (scope(high) - scope(low)) * share * other
    if low is high:
        raise Undefined("an integral has the same infinite limit twice")
    way = 1 if high is terms.INFINITY or low is -terms.INFINITY else -1
    if not _is_finite(low) and not _is_finite(high):
        return u, way
    distance = way * apply("exp", u, 0)
    return scope(low) + distance if _is_finite(low) else scope(high) - distance, distance


def _heights(x: Scalar, cell: Any) -> tuple[Any, Any]:
    """The values and radii at the nodes, with NaN for those that rounding has swamped."""
    cloud = Cloud.of(x)
    middle, radius = (np.broadcast_to(part, cell.shape) for part in (cloud.middle, cloud.radius))
    mass = abs(middle) * cell
    peak = mass.max(initial=0, where=(radius < abs(middle) / 8) & np.isfinite(mass))
    usable = np.isfinite(mass) & (radius * cell <= mass / 8 + peak * 1e-11)
    return np.where(usable, middle, np.nan), np.where(usable, radius, np.nan)


def _fit(u: Any, cell: Any, values: Any, spacing: Any) -> tuple[Any, Any]:
    """The mean and a root of the covariance of f², whose tails are lighter than those of f."""
    height = np.zeros(cell.shape)
    for x in values:
        while isinstance(x, Dual):
            x = x.value
        height += np.nan_to_num(abs(_heights(x, cell)[0]))
    if not height.any():
        return np.zeros(len(spacing)), np.eye(len(spacing))
    points, weights = u.reshape(cell.size, -1), ((height / height.max()) ** 2 * cell).ravel()
    centre = np.average(points, axis=0, weights=weights)
    spread = np.cov(points.T, aweights=weights, bias=True) * 2 + spacing @ spacing.T / 4
    values, vectors = np.linalg.eigh(spread)
    return centre, vectors * np.sqrt(np.clip(values, 1e-12, 1e6))


def _edge(middle: Any) -> Any:
    """The nodes beside one that is lost, or beside none."""
    lost = np.pad(np.isnan(middle), 1, constant_values=True)
    beside = [np.roll(lost, shift, axis) for axis in range(middle.ndim) for shift in (-1, 1)]
    return np.any(beside, axis=0)[(slice(1, -1),) * middle.ndim]


def _explodes(x: Scalar, cell: Any) -> bool:
    """Whether the integrand is largest, and huge, at the edge."""
    while isinstance(x, Dual):
        x = x.value
    middle = _heights(x, cell)[0]
    mass = np.nan_to_num(abs(middle) * cell)
    return bool(mass[_edge(middle)].max() >= max(mass.max(), 1e30))


def _total(x: Scalar, cell: Any, bits: int) -> Scalar:
    if isinstance(x, Dual):
        return Dual(_total(x.value, cell, bits), _total(x.slope, cell, bits), x.rank)
    if x == 0:
        return 0
    middle, radius = _heights(x, cell)
    mass = np.nan_to_num(middle * cell)
    total, size = mass.sum(), abs(mass).sum()
    error = np.nansum(radius * cell) + size * 1e-12
    # What lies beyond the edge is taken as a geometric tail with a ratio of at most 0.999.
    error += abs(mass[_edge(middle)]).sum() * (1000 if cell.ndim == 1 else 100)
    for stride in (2, 3, 5) if cell.ndim == 1 else (2,):
        starts = itertools.product(range(stride), repeat=cell.ndim)
        coarse = (mass[tuple(slice(k, None, stride) for k in start)].sum() for start in starts)
        error += 2 * max(abs(part * stride**cell.ndim - total) for part in coarse)
    if not error < size / 50 or not 1e-250 < size < 1e250:
        raise Inconclusive("an integral diverges, or its quadrature does not settle")
    return Interval.of(Fraction(total), bits).widened(Fraction(error))
