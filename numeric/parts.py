"""The summands w·RᵀR of a definite matrix, in the forms in which they arise."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from numeric.triangular import cholesky
from numeric.wide import Array, Wide, wide

_TRANSPOSED = 512  # matrices at a time, to stay in the cache


class Part:
    """weight · RᵀR, given by the rows R, by their product, or by both."""

    __slots__ = ("product", "rows", "weight")

    def __init__(self, weight: Array, rows: Array = None, product: Array = None) -> None:
        self.weight, self.rows, self.product = weight, rows, product

    @property
    def size(self) -> int:
        return (self.product if self.rows is None else self.rows).shape[-1]

    @property
    def batch(self) -> tuple[int, ...]:
        matrix = self.product if self.rows is None else self.rows
        return np.broadcast_shapes(np.shape(self.weight), matrix.shape[:-2])

    def dense(self) -> Array:
        weight, rows, product = self.weight, self.rows, self.product
        if product is None:  # numpy makes AᵀA exactly symmetric
            if rows.ndim == 2:
                product = rows.T.dot(rows)
            elif rows.shape[-2] == 1:
                product = np.einsum("...ki,...kj->...ij", rows, rows)
            else:
                product = rows.mT @ rows
        if type(weight) is np.ndarray:
            return weight[..., None, None] * product
        return product if weight == 1 else weight * product

    def add_to(self, lower: Array) -> None:
        """Add the dense form to the lower triangles of `lower`."""
        dense = self.dense()
        for j in range(self.size):
            lower[..., j:, j] += dense[..., j:, j]

    def root(self) -> Array:
        if self.rows is None:
            return cholesky(self.dense()).mT
        return np.sqrt(self.weight)[..., None, None] * self.rows

    def members(self, batch: tuple[int, ...], index: tuple[Any, ...]) -> Part:
        """The part at some places of a batch that it broadcasts to."""

        def pick(x: Array, axes: int) -> Array:
            if x is None or np.ndim(x) == 0:
                return x
            own = x.shape[x.ndim - axes :]
            return np.broadcast_to(x, batch + own)[*index, *[slice(None)] * axes]

        return type(self)(pick(self.weight, 0), pick(self.rows, 2), pick(self.product, 2))


class Given(Part):
    """A part whose product is the user's own matrix, and so free of our rounding."""

    __slots__ = ()

    def times(self, vector: Array) -> Wide:
        return (wide(self.product) * vector[..., None, :]).sum() * np.asarray(self.weight)[
            ..., None
        ]


class Packed(Part):
    """A part whose product, (..., d(d + 1)/2, 1), is only its columns from the diagonal down.

    A Gibbs sweep factors thousands of these, and never needs the other triangle.
    """

    __slots__ = ()

    @property
    def size(self) -> int:
        return math.isqrt(2 * self.product.shape[-2])

    def dense(self) -> Array:
        places, upper = np.empty((self.size, self.size), dtype=int), np.triu_indices(self.size)
        places[upper] = places.T[upper] = np.arange(self.product.shape[-2])
        return np.asarray(self.weight)[..., None, None] * self.product[..., places, 0]

    def lower(self, batch: tuple[int, ...]) -> Array:
        """The lower triangles of the dense form, with the batch last in memory."""
        size, count = self.size, math.prod(batch)
        column, row = np.triu_indices(size)
        packed = np.broadcast_to(self.product[..., 0], (*batch, len(row))).reshape(count, len(row))
        weights = np.broadcast_to(self.weight, batch).reshape(count, 1)
        flat, places = np.zeros((size * size, count)), row * size + column
        for start in range(0, count, _TRANSPOSED):
            some = slice(start, start + _TRANSPOSED)
            flat[places, some] = (packed[some] * weights[some]).T
        return np.moveaxis(flat.reshape(size, size, *batch), (0, 1), (-2, -1))
