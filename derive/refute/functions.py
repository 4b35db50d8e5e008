"""The scalar functions of terms, from the few that each kind of number supplies."""

import math
from collections.abc import Sequence
from fractions import Fraction
from zlib import crc32

from mpmath.libmp import libmpi

from derive.refute import special
from derive.refute.numbers import (
    Dual,
    Extended,
    Inconclusive,
    Interval,
    Scalar,
    Undefined,
    apply,
    integer,
    reciprocal,
)
from derive.terms import INTEGERS

HALF = Fraction(1, 2)
LARGEST_ORDER = 200
ATOM_VALUES = 1_000_003  # two atoms that get the same one agree at every point
_AT_EACH_SIGN = {
    "=": (0, 1, 0), "!=": (1, 0, 1), "<": (1, 0, 0), "<=": (1, 1, 0),
    ">": (0, 0, 1), ">=": (0, 1, 1),
}  # fmt: skip


def pi(bits: int) -> Interval:
    return Interval(libmpi.mpi_pi(bits), bits)


def arbitrary(name: str, domain: str, arguments: Sequence[Scalar]) -> Scalar:
    """One function for each name, with no law of its own. It lies between 0 and 1 unless whole."""
    whole = [x if isinstance(x, int | Fraction) and x.denominator == 1 else None for x in arguments]
    seed = crc32(repr((name, [x if x is None else int(x) for x in whole])).encode())
    if domain in INTEGERS:
        return seed % 2 if domain == "binary" else 1 + seed % 3
    total: Scalar = Fraction(1 + seed % (ATOM_VALUES - 1), ATOM_VALUES)
    if None not in whole:
        return total
    for k, x in enumerate(arguments):
        total += x * Fraction(1 + (seed >> k % 16) % 7, 4 + k)
    return (1 + total * total) * reciprocal(3 + 2 * total * total + 2 * total)


def power(base: Scalar, exponent: Scalar, bits: int) -> Scalar:
    if isinstance(exponent, Extended):
        return apply("exp", exponent * apply("log", base, bits), bits)
    return apply("power", base, bits, exponent)


def indicator(relation: str, difference: Scalar, bits: int) -> Scalar:
    """Whether the difference stands so to 0, as the parabola in its sign through three values."""
    below, at, above = _AT_EACH_SIGN[relation]
    side = apply("sign", difference, bits)
    return at + side * (above - below + side * (above + below - 2 * at)) * HALF


def call(name: str, arguments: list[Scalar], bits: int) -> Scalar:
    """One of `terms.FUNCTIONS`.

    >>> call("beta", [2, 3], 100)
    Fraction(1, 12)
    """

    def gamma(x: Scalar) -> Scalar:
        return apply("gamma", x, bits)

    a, b = arguments[0], arguments[-1]
    match name:
        case "abs":
            return a * apply("sign", a, bits)
        case "max" | "min":
            gap = call("abs", [a - b], bits)
            return (a + b + (gap if name == "max" else -gap)) * HALF
        case "logistic":
            return reciprocal(1 + apply("exp", -a, bits))
        case "Phi" if isinstance(a, Extended) and not isinstance(a, Interval | Dual):
            return a.apply(name, None, bits)  # under an integral
        case "Phi" | "besselk" | "polya":
            return special.call(name, arguments, bits)
        case "factorial":
            return gamma(a + 1)
        case "beta":
            return gamma(a) * gamma(b) * reciprocal(gamma(a + b))
        case "binomial" if isinstance(b, Extended) or b.denominator != 1 or b > LARGEST_ORDER:
            return gamma(a + 1) * reciprocal(gamma(b + 1) * gamma(a - b + 1))
        case "binomial":
            k = _order(b, "the lower entry of a binomial")
            if a in range(k):  # 0 by convention, but a step that holds one means k ≤ n
                raise Undefined("the lower entry of a binomial is the larger")
            return math.prod(a - j for j in range(k)) * Fraction(1, math.factorial(k))
        case "polygamma":
            return apply(name, b, bits, _order(a, "the order of a polygamma"))
        case "multigamma":
            d = _order(b, "the dimension of a multivariate Γ")
            constant = power(pi(bits), Fraction(d * (d - 1), 4), bits) if d > 1 else 1
            return constant * math.prod(gamma(a - j * HALF) for j in range(d))
    return apply(name, a, bits)


def _order(x: Scalar, what: str) -> int:
    order = integer(x, what)
    if order < 0:
        raise Undefined(f"{what} is negative")
    if order > LARGEST_ORDER:
        raise Inconclusive(f"{what} is too large")
    return order
