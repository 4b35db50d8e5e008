"""Numbers as the unevaluated sum of two floats, good for about 32 digits.

The rounding error of a sum or a product of floats is itself a float, and can be computed exactly
(Knuth's two-sum; Dekker, 1971). Carrying it along serves in two places: a mean at 1e8 keeps the
digits of its unit spread, and a log density whose terms are 1e10 keeps those of its sum.
"""

from __future__ import annotations

import math
from typing import Any, NoReturn, TypeAlias

import numpy as np

# float64 of any shape, or a scalar. numpy's own types can't say "array or its scalar" usefully.
Array: TypeAlias = Any

_NUMBERS = (float, int)

quietly = np.errstate(all="ignore")


class Wide:
    """`high + low`, where `high` is the nearest float.

    >>> float(rounded(wide(1e20) + 1 - 1e20))
    1.0
    """

    __slots__ = ("high", "low")
    __array_ufunc__ = None  # so that `array + wide` comes here

    def __init__(self, high: Array, low: Array) -> None:
        self.high, self.low = high, low

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a Wide number must be rounded() before numpy takes it")

    def __repr__(self) -> str:
        return f"Wide({self.high!r}, {self.low!r})"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.high.shape

    def __getitem__(self, index: Any) -> Wide:
        return Wide(self.high[index], self.low[index])

    def __neg__(self) -> Wide:
        return Wide(-self.high, -self.low)

    @quietly
    def __add__(self, other: Array) -> Wide:
        b, low = (other.high, self.low + other.low) if type(other) is Wide else (other, self.low)
        high = self.high + b
        taken = high - self.high
        return _corrected(high, (self.high - (high - taken)) + (b - taken) + low)

    __radd__ = __add__

    def __sub__(self, other: Array) -> Wide:
        return self + (-other if type(other) is Wide else -1.0 * other)

    def __rsub__(self, other: Array) -> Wide:
        return -self + other

    @quietly
    def __mul__(self, other: Array) -> Wide:
        b = rounded(other)
        high, low = self.high * b, self.low * b
        if type(other) is Wide:
            low = low + self.high * other.low
        (a1, a2), (b1, b2) = _halves(self.high), _halves(b)
        return _corrected(high, (((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2) + low)

    __rmul__ = __mul__

    @quietly
    def __truediv__(self, other: Array) -> Wide:
        if type(other) is int and other == 2:  # exact, and in nearly every density
            return Wide(self.high / 2, self.low / 2)
        other = wide(other)
        high = self.high / other.high
        return _corrected(high, difference(self, other * high) / other.high)

    def __rtruediv__(self, other: Array) -> Wide:
        return wide(other) / self

    def __pow__(self, exponent: Array) -> Wide:
        """Small whole powers keep every digit; the others are as good as a float's."""
        if isinstance(exponent, int) and 1 <= abs(exponent) <= 4:
            power = self if abs(exponent) == 1 else self * self ** (abs(exponent) - 1)
            return power if exponent > 0 else 1 / power
        return wide(self.high ** rounded(exponent))

    @quietly
    def sum(self, axis: int | tuple[int, ...] = -1) -> Wide:
        # Adding and taking away a large number rounds all terms to one grid, on which they add
        # without error (Rump, Ogita and Oishi, 2008).
        grid = 4 * np.abs(self.high).sum(axis, keepdims=True)
        grid = np.where(np.isfinite(grid), grid, 0.0)
        coarse = (grid + self.high) - grid
        rest = ((self.high - coarse) + self.low).sum(axis)
        return wide(coarse.sum(axis)) + _finite(rest)


def _halves(x: Array) -> tuple[Array, Array]:
    """Two floats of 26 bits that sum to x, so that their products are exact."""
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _finite(error: Array) -> Array:
    """The error term of an infinite result is NaN, and must not spoil it."""
    finite = np.isfinite(error)
    return error if finite.all() else np.where(finite, error, 0.0)


def _corrected(high: Array, error: Array) -> Wide:
    result = shifted(high, error)
    if math.isfinite(result.low.sum()):
        return result
    result = shifted(high, _finite(error))
    return Wide(result.high, _finite(result.low))


def shifted(origin: Array, offset: Array) -> Wide:
    """`origin + offset`, with no error beyond the last place of the offset."""
    high = origin + offset
    return Wide(high, offset - (high - origin))


def wide(x: Array) -> Wide:
    if isinstance(x, Wide):
        return x
    high = np.array(x, dtype=float)
    return Wide(high[()], np.zeros(high.shape)[()])


def rounded(x: Array) -> Array:
    """The nearest floats to a Wide. Anything else is returned as it is."""
    return x.high if isinstance(x, Wide) else x


def select(condition: Array, chosen: Array, otherwise: Array) -> Wide:
    a, b = wide(chosen), wide(otherwise)
    high: Array = np.where(condition, a.high, b.high)
    low: Array = np.where(condition, a.low, b.low)
    return Wide(high[()], low[()])


def difference(a: Array, b: Array) -> Array:
    """a − b as floats, right to its own last place however close the two are."""
    if type(a) is not Wide:
        return (a - b.high) - b.low if type(b) is Wide else a - b
    return (a.high - b.high) + (a.low - b.low) if type(b) is Wide else (a.high - b) + a.low


def average(first: Array, a: Array, second: Array, b: Array, axes: int = 1) -> Wide:
    """(first·a + second·b) / (first + second), for values with `axes` axes of their own.

    It steps from the heavier value towards the other, so a value of weight zero leaves no trace.

    >>> float(difference(average(0.0, 1e30, 3.0, wide(1e8) + 1e-9, axes=0), 1e8))
    1e-09
    """
    if isinstance(first, _NUMBERS) and isinstance(second, _NUMBERS):
        if first < second:
            first, a, second, b = second, b, first, a
        share = second and second / (first + second)
    else:
        first, second = rounded(first), rounded(second)
        own = (..., *(None,) * axes)
        whole, swap = first + second, np.less(first, second)[own]
        share = (np.minimum(first, second) / np.where(whole == 0, 1, whole))[own]
        a, b = select(swap, b, a), select(swap, a, b)
    step = difference(b, a) * share
    return shifted(a.high, a.low + step) if type(a) is Wide else shifted(a, step)
