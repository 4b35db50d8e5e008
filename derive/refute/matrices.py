"""Linear algebra over any kind of number.

Determinant, inverse and definiteness all come from the Faddeev–LeVerrier recurrence
M₁ = I, eₖ = tr(A Mₖ)/k, Mₖ₊₁ = eₖI − A Mₖ. Here eₖ is the k-th elementary symmetric function of
the eigenvalues and Mₙ the adjugate. It needs no pivot, so it serves numbers of unknown sign too.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any, TypeAlias

import mpmath

from derive.records import record
from derive.refute.numbers import (
    Extended,
    Inconclusive,
    Interval,
    Scalar,
    Undefined,
    Unreal,
    reciprocal,
    sign,
)

Value: TypeAlias = Any  # a Scalar for a term that is a scalar at every size, and else an Array


@record
class Array:
    """Entries in row order. The last two sizes are rows and columns, and any before are plates."""

    sizes: tuple[int, ...]
    entries: Sequence[Scalar]

    @classmethod
    def of(cls, rows: Sequence[Sequence[Scalar]]) -> Array:
        return cls((len(rows), len(rows[0])), [entry for row in rows for entry in row])

    @property
    def rows(self) -> list[Sequence[Scalar]]:
        width = self.sizes[-1]
        return [self.entries[k : k + width] for k in range(0, len(self.entries), width)]

    @property
    def columns(self) -> list[Sequence[Scalar]]:
        return [self.entries[k :: self.sizes[-1]] for k in range(self.sizes[-1])]

    @property
    def members(self) -> list[Array]:
        step = self.sizes[-2] * self.sizes[-1]
        starts = range(0, len(self.entries), step)
        return [Array(self.sizes[-2:], self.entries[k : k + step]) for k in starts]

    @property
    def T(self) -> Array:
        return Array.of(self.columns)

    @property
    def trace(self) -> Scalar:
        return sum(self.entries[:: self.sizes[-1] + 1])


def entries(value: Value) -> Sequence[Scalar]:
    return value.entries if isinstance(value, Array) else (value,)


def like(value: Value, new: Sequence[Scalar]) -> Value:
    return Array(value.sizes, new) if isinstance(value, Array) else new[0]


def matrix(value: Value) -> Array:
    return value if isinstance(value, Array) else Array((1, 1), (value,))


def diagonal(values: Sequence[Scalar]) -> Array:
    return Array.of([[0] * k + [x] + [0] * (len(values) - k - 1) for k, x in enumerate(values)])


def add(a: Value, b: Value) -> Value:
    if not isinstance(a, Array):
        return a + b
    return Array(a.sizes, [x + y for x, y in zip(a.entries, b.entries, strict=True)])


def multiply(a: Value, b: Value) -> Value:
    """The product. Whatever has one entry scales the other."""
    if len(entries(a)) == 1 and isinstance(b, Array):
        (scale,) = entries(a)
        return Array(b.sizes, [scale * x for x in b.entries])
    if len(entries(b)) == 1:
        (scale,) = entries(b)
        return like(a, [x * scale for x in entries(a)])
    (a, p), (b, q) = _cleared(a), _cleared(b)
    columns = b.columns
    product = [sum(map(mul, row, column)) for row in a.rows for column in columns]
    return Array((a.sizes[0], b.sizes[1]), _divided(product, p * q))


def _cleared(a: Array) -> tuple[Array, int]:
    """The matrix times its common denominator, since integers are far quicker than fractions."""
    kinds = set(map(type, a.entries))
    if Fraction not in kinds or not kinds <= {int, bool, Fraction}:
        return a, 1
    common = math.lcm(*(x.denominator for x in a.entries))
    return Array(a.sizes, [x.numerator * (common // x.denominator) for x in a.entries]), common


def _divided(values: list[Scalar], divisor: int) -> list[Scalar]:
    if divisor == 1:
        return values
    return [
        x * Fraction(1, divisor) if isinstance(x, Extended)
        else Fraction(x, divisor) if x % divisor else x // divisor
        for x in values
    ]  # fmt: skip


def kronecker(a: Array, b: Array) -> Array:
    return Array.of([[x * y for x in top for y in row] for top in a.rows for row in b.rows])


def _leverrier(a: Array) -> tuple[list[Scalar], Array]:
    n = a.sizes[0]
    symmetric, adjugate, product = [a.trace], diagonal([1] * n), a
    for k in range(2, n + 1):
        adjugate = add(diagonal([symmetric[-1]] * n), multiply(-1, product))
        product = multiply(a, adjugate)
        symmetric += _divided([product.trace], k)
    return symmetric, adjugate


def determinant(a: Array) -> Scalar:
    a, common = _cleared(a)
    return _divided(_leverrier(a)[0][-1:], common ** a.sizes[0])[0]


def inverse(a: Array) -> Array:
    """
    >>> inverse(Array.of([[2, 1], [1, 1]])) == Array.of([[1, -1], [-1, 2]])
    True
    """
    a, common = _cleared(a)
    symmetric, adjugate = _leverrier(a)
    if symmetric[-1] == 0:
        raise Undefined("a singular matrix has no inverse")
    return multiply(common * reciprocal(symmetric[-1]), adjugate)


def is_symmetric(a: Array) -> bool:
    return not any(sign(x - y) for x, y in zip(a.entries, a.T.entries, strict=True))


def definiteness(a: Array) -> list[Scalar]:
    """Numbers that are all > 0, or all ≥ 0, just when the eigenvalues of A + Aᵀ are."""
    return _leverrier(_cleared(add(a, a.T))[0])[0]


def integer_power(a: Array, exponent: int) -> Array:
    if exponent < 0:
        return integer_power(inverse(a), -exponent)
    if exponent < 2:
        return a if exponent else diagonal([1] * a.sizes[0])
    half = integer_power(a, exponent // 2)
    return multiply(multiply(half, half), a) if exponent % 2 else multiply(half, half)


def real_power(a: Array, exponent: Fraction, bits: int) -> Array:
    """The principal power Q Λᵗ Q⁻¹, of a matrix with positive eigenvalues, as AB has for
    positive definite A and B.

    With the spectrum in [1/κ, κ], an error E in A moves Aᵗ by at most |t| κ^(|t| + 1) ‖E‖, times
    the square of the condition number of Q.
    """
    signs = {sign(e) for e in _leverrier(a)[0]}
    if signs != {1}:
        kind = Unreal if -1 in signs and is_symmetric(a) else Undefined
        raise kind("only a matrix with positive eigenvalues has one positive root")
    context = mpmath.MPContext()
    context.prec = 2 * bits
    boxes = Array(a.sizes, [Interval.of(x, bits) for x in a.entries])
    middle = context.matrix([[context.make_mpf(x.middle) for x in row] for row in boxes.rows])
    error = sum(context.make_mpf(x.width.middle) for x in boxes.entries) + context.ldexp(1, -bits)
    values, vectors = (context.eigsy if is_symmetric(a) else context.eig)(middle)
    if max(abs(value.imag) for value in values) > error or abs(context.det(vectors)) < 1e-9:
        raise Inconclusive("a matrix has no basis of real eigenvectors")
    values, back = [value.real for value in values], context.inverse(vectors)
    error *= (context.mnorm(vectors, "f") * context.mnorm(back, "f")) ** 2
    if min(values) < 1000 * error:
        raise Inconclusive("a matrix could not be told from a singular one")
    t = context.mpf(exponent.numerator) / exponent.denominator
    radius = (1 + abs(t)) * (2 * max(*values, 1 / min(values))) ** (abs(t) + 1) * error
    root = vectors * context.diag([value**t for value in values]) * back
    ends = [((x.real - radius)._mpf_, (x.real + radius)._mpf_) for x in root]
    return Array(a.sizes, [Interval(pair, bits) for pair in ends])
