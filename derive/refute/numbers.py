"""Numbers that know their own error.

A rational stays exact. What is not rational becomes an interval that encloses it, so two values
differ only if their intervals are apart, and rounding cannot refute anything. Derivatives are
taken with dual numbers, f(a + bε) = f(a) + f′(a)bε, so they have no error of their own.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from mpmath import libmp
from mpmath.libmp import libmpi

Scalar: TypeAlias = Any  # int | Fraction | Extended, which share no static type

LARGEST_EXPONENT = 10**6
GAMMA_BITS = 1000  # beyond which mpmath's tables take seconds
LONGEST_RATIONAL = 40_000  # bits


class Undefined(ArithmeticError):
    """The term has no value at this point."""


class Unreal(Undefined):
    """A root or a logarithm of what is negative, so that the points nearby have no value either.

    `term` is the subterm at fault.
    """

    term: Any = None


class Inconclusive(ArithmeticError):
    """The term may have a value here, but it could not be computed with a known error."""


class Immoderate(Inconclusive):
    """A constant in the term is to blame, so no other point would do better."""


class Divergent(Inconclusive):
    """An integrand, or the terms of a series, still grow where they were last seen."""


class Extended:
    """A number beyond the rationals. Of two kinds, the one of higher rank takes the other in."""

    rank: int

    def plus(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def times(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def apply(self, name: str, parameter: Scalar, bits: int) -> Scalar:
        """See the function `apply`."""
        raise NotImplementedError

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Extended):
            return other.plus(self) if other.rank > self.rank else self.plus(other)
        return self.plus(other) if other else self

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Extended):
            return other.times(self) if other.rank > self.rank else self.times(other)
        return self if other == 1 else self.times(other) if other else 0

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Scalar:
        return self * -1

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


# Points are made of a few small numbers, so the same values are asked for again and again.
@lru_cache(maxsize=4096)
def _ends(numerator: int, denominator: int, bits: int) -> tuple[Any, Any]:
    low = libmp.from_rational(numerator, denominator, bits, libmp.round_floor)
    return low, libmp.from_rational(numerator, denominator, bits, libmp.round_ceiling)


@lru_cache(maxsize=4096)
def _enclosed(function: str, *arguments: Any) -> tuple[Any, Any]:
    return getattr(libmpi, f"mpi_{function}")(*arguments)


@dataclass(eq=False)
class Interval(Extended):
    """A real between two of mpmath's raw floats, each operation rounded outwards to `bits`."""

    ends: tuple[Any, Any]
    bits: int
    rank = 1

    @classmethod
    def of(cls, x: Scalar, bits: int) -> Interval:
        return x if isinstance(x, Interval) else cls(_ends(x.numerator, x.denominator, bits), bits)

    @property
    def middle(self) -> Any:
        return libmpi.mpi_mid(self.ends, self.bits)

    @property
    def width(self) -> Interval:
        width = libmpi.mpi_delta(self.ends, 53)
        return Interval((width, width), self.bits)

    def widened(self, radius: Scalar) -> Interval:
        return self + radius * Interval((libmp.fnone, libmp.fone), self.bits)

    def plus(self, other: Scalar) -> Interval:
        ends = libmpi.mpi_add(self.ends, self.of(other, self.bits).ends, self.bits)
        return Interval(ends, self.bits)

    def times(self, other: Scalar) -> Interval:
        ends = libmpi.mpi_mul(self.ends, self.of(other, self.bits).ends, self.bits)
        return Interval(ends, self.bits)

    def apply(self, name: str, parameter: Scalar, bits: int) -> Scalar:
        ends, bits, side = self.ends, self.bits, sign(self)
        if name == "sign":
            return side or Interval((libmp.fnone, libmp.fone), bits)
        if name == "power" and parameter.denominator == 1 and (side or parameter > 0):
            return Interval(libmpi.mpi_pow_int(ends, int(parameter), bits), bits)
        if name in ("power", "log") and side == -1:
            raise Unreal(f"a negative number has no {'logarithm' if name == 'log' else 'root'}")
        if name in ("power", "log", "polygamma") and side != 1:
            raise Inconclusive("a value could not be told from zero")
        if name == "power" and parameter.denominator == 2:
            root = _enclosed("sqrt", ends, bits + 30)
            return Interval(libmpi.mpi_pow_int(root, parameter.numerator, bits), bits)
        if name == "power":
            return Interval(_enclosed("pow", ends, self.of(parameter, bits).ends, bits), bits)
        if name != "log" and magnitude(self) > (6 if name == "gamma" and side != 1 else 40):
            raise Inconclusive(f"the argument of {name} is too large")
        if name in ("gamma", "polygamma"):
            bits = min(bits, GAMMA_BITS)
        if name == "polygamma":  # monotone on the positive reals
            first, last = (libmp.mpf_psi(parameter, end, bits + 20) for end in ends)
            value = Interval((last, first) if parameter % 2 else (first, last), bits)
            return value.widened(value * Fraction(1, 2**bits))
        ends = _enclosed(name, ends, bits)
        if libmp.finf in ends or libmp.fninf in ends:
            raise Inconclusive("a value could not be told from a pole of Γ")
        return Interval(ends, bits)


@dataclass(eq=False)
class Dual(Extended):
    """value + slope·ε, where ε² = 0. Nested derivatives differ in rank, and so in their ε."""

    value: Scalar
    slope: Scalar
    rank: int

    def parts(self, x: Scalar) -> tuple[Scalar, Scalar]:
        return (x.value, x.slope) if isinstance(x, Dual) and x.rank == self.rank else (x, 0)

    def plus(self, other: Scalar) -> Dual:
        value, slope = self.parts(other)
        return Dual(self.value + value, self.slope + slope, self.rank)

    def times(self, other: Scalar) -> Dual:
        value, slope = self.parts(other)
        return Dual(self.value * value, self.value * slope + self.slope * value, self.rank)

    def apply(self, name: str, parameter: Scalar, bits: int) -> Scalar:
        x = self.value
        value = apply(name, x, bits, parameter)
        match name:
            case "sign" if value in (-1, 1):
                return value
            case "sign":
                raise Inconclusive("a derivative is taken at a corner or a jump")
            case "power":
                rate = parameter * apply("power", x, bits, parameter - 1) if parameter != 1 else 1
            case "exp":
                rate = value
            case "log":
                rate = reciprocal(x)
            case "sin":
                rate = apply("cos", x, bits)
            case "cos":
                rate = -apply("sin", x, bits)
            case "gamma":
                rate = value * apply("polygamma", x, bits, 0)
            case _:
                rate = apply("polygamma", x, bits, parameter + 1)
        return Dual(value, rate * self.slope, self.rank)


def apply(name: str, x: Scalar, bits: int, parameter: Scalar = None) -> Scalar:
    """sign, exp, log, sin, cos or gamma of x; its rational power; or its polygamma of an order.

    >>> apply("power", Fraction(4, 9), 100, Fraction(-3, 2))
    Fraction(27, 8)
    """
    if name == "power" and abs(parameter) > LARGEST_EXPONENT:
        raise Inconclusive("an exponent is too large")
    if isinstance(x, Extended):
        return x.apply(name, parameter, bits)
    exact = _rational_power(x, parameter) if name == "power" else _rational_value(name, x)
    return Interval.of(x, bits).apply(name, parameter, bits) if exact is None else exact


def _rational_value(name: str, x: Fraction) -> Scalar:
    if name == "sign":
        return sign(x)
    if name == "log" and x == 0:
        raise Undefined("zero has no logarithm")
    if name in ("gamma", "polygamma") and x.denominator == 1 and x <= 0:
        raise Undefined("Γ has a pole")
    if name == "gamma" and x.denominator == 1 and x <= 1000:
        return math.factorial(int(x) - 1)
    if x == (1 if name == "log" else 0):
        return {"exp": 1, "log": 0, "sin": 0, "cos": 1}.get(name)
    return None


def _rational_power(x: Fraction, exponent: Fraction) -> Scalar:
    if x == 0:
        if exponent <= 0:  # authors differ on 0⁰ for a real exponent, so it refutes nothing
            raise Undefined("a denominator is zero")
        return 0
    if length(x) * abs(exponent.numerator) > LONGEST_RATIONAL // 4:
        return None
    if exponent.denominator == 2 and x > 0:
        root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
        return root**exponent.numerator if root * root == x else None
    if exponent.denominator != 1:
        return 1 if x == 1 else None
    return x ** int(exponent) if exponent >= 0 else Fraction(x) ** int(exponent)


def reciprocal(x: Scalar) -> Scalar:
    if isinstance(x, Extended):
        return x.apply("power", -1, 0)
    if x == 0:
        raise Undefined("a denominator is zero")
    return Fraction(x.denominator, x.numerator)


def sign(x: Scalar) -> int | None:
    """The sign of a rational or an interval, or None where it is not certain."""
    if not isinstance(x, Extended):
        return (x.numerator > 0) - (x.numerator < 0)
    if not isinstance(x, Interval):
        raise Inconclusive("a sign is needed of something that varies")
    # mpmath's functions may be out by a last bit, so zero must be a whole width away.
    low, high = x.ends
    if libmp.mpf_gt(libmp.mpf_shift(low, 1), high) and libmp.mpf_sign(low) > 0:
        return 1
    if libmp.mpf_lt(libmp.mpf_shift(high, 1), low) and libmp.mpf_sign(high) < 0:
        return -1
    return None


def magnitude(x: Scalar) -> float:
    """About log₂|x|, from above, for a rational or an interval."""
    if isinstance(x, Interval):
        return max(end[2] + end[3] if end[1] else -math.inf for end in x.ends)
    return x.numerator.bit_length() - x.denominator.bit_length() + 1 if x else -math.inf


def approximately(x: Scalar) -> float:
    return libmp.to_float(Interval.of(x, 60).middle)


def length(x: Scalar) -> int:
    """The bits that it takes to write a rational, or the exponent of an interval."""
    if not isinstance(x, Extended):
        top, bottom = x.as_integer_ratio()
        return top.bit_length() + bottom.bit_length()
    if isinstance(x, Dual):
        return max(length(x.value), length(x.slope))
    return x.ends[0][2].bit_length() if isinstance(x, Interval) else 0


def integer(x: Scalar, what: str) -> int:
    if isinstance(x, Extended):
        raise Inconclusive(f"{what} is not known to be an integer")
    if x.denominator != 1:
        raise Undefined(f"{what} is not an integer")
    return int(x)
