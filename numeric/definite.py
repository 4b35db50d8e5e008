"""Symmetric positive semidefinite matrices, kept as sums of parts: P = Σₖ wₖ RₖᵀRₖ.

The dense sum may round to an indefinite matrix: I + vvᵀ does once |v| passes 1e8. The parts do
not forget the small term. P = LLᵀ is found by Cholesky's method where that keeps its digits, and
elsewhere by QR of the stacked rows √wₖ Rₖ, which squares nothing. Nothing is computed until it is
asked for, and nothing twice.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from numeric.parts import Given, Packed, Part
from numeric.triangular import (
    EPSILON,
    cholesky,
    diagonal_of,
    factorise,
    stacked,
    substitute,
    triangularise,
)
from numeric.wide import Array, Wide, quietly, rounded

T = TypeVar("T")

_MOST_PARTS = 16  # beyond this a sum is compacted, so that a stream runs in constant memory
_CACHEFUL = 2**16  # numbers
_LEAST_PIVOT = 2.0**-8  # of its diagonal entry: Cholesky's method may cancel eight bits


class cached(Generic[T]):
    """`functools.cached_property` without the lock, which doubles the cost of a small update."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


def lost_digits(factor: Array, diagonal: Array) -> Array:
    """Where in the batch a pivot is the small difference of numbers of the diagonal's size."""
    return (diagonal_of(factor) ** 2 < _LEAST_PIVOT * diagonal).any(-1)


class Definite:
    """A batch of symmetric positive semidefinite matrices. Solves need them to be definite.

    >>> P = identity(2) + outer(np.array([1e9, 1e9]))
    >>> float(np.linalg.det(P.dense)), round(float(np.exp(P.log_det)) / 1e18, 12)
    (0.0, 2.0)
    """

    __array_ufunc__ = None  # so that `array * P` comes here

    def __init__(self, *parts: Part) -> None:
        self.parts = parts

    @property
    def size(self) -> int:
        return self.parts[0].size

    @cached
    def shape(self) -> tuple[int, ...]:
        return (*np.broadcast_shapes(*(part.batch for part in self.parts)), self.size, self.size)

    @cached
    def dense(self) -> Array:
        """The matrices themselves, exactly symmetric."""
        total = None
        for part in self.parts:
            if part.product is None and part.rows.size > _CACHEFUL and part.rows.ndim > 2:
                return self._dense_by_slices()
            total = part.dense() if total is None else total + part.dense()
        return total

    def _dense_by_slices(self) -> Array:
        """For a large batch, fresh memory for each term would cost more than the sum."""
        total = np.zeros(self.shape)
        step = _CACHEFUL // total[0].size + 1
        for start in range(0, len(total), step):
            some = slice(start, start + step)
            for part in self[some, ..., :, :].parts:
                total[some] += part.dense()
        return total

    @cached
    def root(self) -> Array:
        """Some R, of any number of rows, with RᵀR = P."""
        return stacked([part.root() for part in self.parts])

    @cached
    def factor(self) -> Array:
        """The lower triangular L with LLᵀ = P."""
        first, *others = sorted(self.parts, key=lambda part: not isinstance(part, Packed))
        if isinstance(first, Packed):
            lower = first.lower(self.shape[:-2])
            for part in others:
                part.add_to(lower)
            diagonal = diagonal_of(lower).copy("K")
            factor = factorise(lower)
        else:
            factor, diagonal = cholesky(self.dense), diagonal_of(self.dense)
        lost = lost_digits(factor, diagonal)
        if lost.any():
            factor[lost] = triangularise(self[lost, :, :].root, self.size).mT
        return factor

    def __getitem__(self, index: tuple[Any, ...]) -> Definite:
        """Index the batch as in the dense array: the last two indices are `:`."""
        return Definite(*[part.members(self.shape[:-2], index[:-2]) for part in self.parts])

    def compact(self) -> Definite:
        """The same matrices as one part of d rows."""
        return Definite(Part(1.0, self.factor.mT, self.dense))

    def __add__(self, other: Definite) -> Definite:
        if not isinstance(other, Definite):
            return NotImplemented
        parts = self.parts + other.parts
        return Definite(*parts).compact() if len(parts) > _MOST_PARTS else Definite(*parts)

    def __mul__(self, scale: Array) -> Definite:
        scale = rounded(scale)
        return Definite(*[type(p)(scale * p.weight, p.rows, p.product) for p in self.parts])

    __rmul__ = __mul__

    def __truediv__(self, scale: Array) -> Definite:
        return self * (1 / scale)

    @property
    def inverse(self) -> Definite:
        return Inverse(self)

    def congruent(self, matrix: Array) -> Definite:
        """A P Aᵀ."""
        return Definite(Part(1.0, self.root @ matrix.mT))

    def colour(self, matrix: Array) -> Array:
        """CB, for a square C with CCᵀ = P: it gives white noise the covariance P."""
        return self.factor @ matrix

    def whiten(self, matrix: Array) -> Array:
        """C⁻¹B, for the same C."""
        return substitute(self.factor, matrix)

    def times_matrix(self, matrix: Array) -> Array:
        return self.dense @ matrix

    def solve_matrix(self, matrix: Array) -> Array:
        return substitute(self.factor, self.whiten(matrix), transposed=True)

    def times(self, vector: Array) -> Array:
        return self.times_matrix(vector[..., None])[..., 0]

    def solve(self, vector: Array) -> Array:
        """P⁻¹v. Where P is exact but ill conditioned, Wide residuals win the digits back."""
        solution = self.solve_matrix(vector[..., None])[..., 0]
        exact = [part for part in self.parts if isinstance(part, Given)]
        if (
            len(exact) == len(self.parts)
            and lost_digits(self.factor, diagonal_of(self.dense)).any()
        ):
            for _ in range(2):
                residual = rounded(vector - sum(part.times(solution) for part in exact))
                solution = solution + self.solve_matrix(residual[..., None])[..., 0]
        return solution

    def quadratic(self, vector: Array) -> Array:
        """vᵀPv, as a sum of squares."""
        return (self.inverse.whiten(vector[..., None]) ** 2).sum((-2, -1))

    def trace_with(self, other: Definite) -> Array:
        """tr(PQ), as a sum of squares."""
        if isinstance(other, Inverse) and not isinstance(self, Inverse):
            return other.trace_with(self)
        return (self.inverse.whiten(other.root.mT) ** 2).sum((-2, -1))

    @property
    def log_det(self) -> Array:
        return 2 * np.log(diagonal_of(self.factor)).sum(-1)


class Inverse(Definite):
    """P⁻¹ = L⁻ᵀL⁻¹. It is formed only to be added to something, or to be shown."""

    def __init__(self, of: Definite) -> None:
        self.of = of

    @cached
    def parts(self) -> tuple[Part, ...]:
        return (Part(1.0, self.of.whiten(np.eye(self.size))),)

    @property
    def size(self) -> int:
        return self.of.size

    @cached
    def shape(self) -> tuple[int, ...]:
        return self.of.shape

    @property
    def inverse(self) -> Definite:
        return self.of

    def __getitem__(self, index: tuple[Any, ...]) -> Definite:
        return self.of[index].inverse

    def colour(self, matrix: Array) -> Array:
        return substitute(self.of.factor, matrix, transposed=True)

    def whiten(self, matrix: Array) -> Array:
        return self.of.factor.mT @ matrix

    def times(self, vector: Array) -> Array:
        return self.of.solve(vector)

    def solve(self, vector: Array) -> Array:
        return self.of.times(vector)

    def times_matrix(self, matrix: Array) -> Array:
        return self.of.solve_matrix(matrix)

    def solve_matrix(self, matrix: Array) -> Array:
        return self.of.times_matrix(matrix)

    @property
    def log_det(self) -> Array:
        return -self.of.log_det


def plain(value: Any) -> Array:
    """An exact value as the floats that a user sees."""
    if type(value) is Wide:
        return value.high
    return value.dense if isinstance(value, Definite) else value


@quietly
def is_definite(matrix: Definite) -> Array:
    """False where a pivot is negative or within rounding of zero, as for data in a subspace."""
    if isinstance(matrix, Inverse):
        return is_definite(matrix.of)
    noise = 1e-28 * diagonal_of(matrix.dense)
    for part in matrix.parts:
        if part.rows is None:  # its small directions were lost in forming it
            noise = noise + 8 * matrix.size * EPSILON * abs(diagonal_of(part.dense()))
    return (diagonal_of(matrix.factor) ** 2 > abs(noise)).all(-1)


def definite(matrix: Array) -> Definite:
    """A dense matrix that is known to be positive semidefinite, but for rounding."""
    return Definite(Part(1.0, product=(matrix + matrix.mT) / 2))


def gram(rows: Array) -> Definite:
    """AᵀA."""
    return Definite(Part(1.0, np.array(rows, dtype=float)))


def outer(vector: Array) -> Definite:
    """vvᵀ."""
    return Definite(Part(1.0, vector[..., None, :].copy()))


def diagonal(entries: Array) -> Definite:
    return definite(entries[..., None] * np.eye(entries.shape[-1]))


def identity(size: int) -> Definite:
    return diagonal(np.ones(size))


def log_det_ratio(base: Definite, added: Definite) -> Array:
    """log |P + Q| − log |P|, with its own digits even where Q is tiny beside P.

    By the determinant lemma it is Σ log(1 + σ²) over the singular values of L⁻¹Rᵀ, for Q = RᵀR.
    Those are only as good as the largest, so a large ratio comes from the two factors.
    """
    ratio = 2 * np.log(diagonal_of((base + added).factor) / diagonal_of(base.factor)).sum(-1)
    if (ratio > 1).all():
        return ratio
    singular = np.linalg.svd(base.whiten(added.root.mT), compute_uv=False)
    return np.where(ratio > 1, ratio, np.log1p(singular**2).sum(-1))[()]
