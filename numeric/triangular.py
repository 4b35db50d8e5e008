"""Triangular factors and solves, batched over leading axes.

LAPACK takes one matrix at a time, and for a small one the call costs more than the work. So a
large batch is laid out with its batch axes last in memory, and each step of the textbook
algorithm runs along the whole batch.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy.linalg.blas import dtrsm

from numeric.wide import Array

EPSILON = np.finfo(float).eps
_MANY = 256  # matrices, from which on a step along the batch beats a call for each


def diagonal_of(matrix: Array) -> Array:
    return matrix.diagonal(0, -2, -1)


def batch_last(batch: tuple[int, ...], rows: int, columns: int) -> Array:
    """Zeros of shape (*batch, rows, columns), with the batch contiguous in memory."""
    return np.zeros((rows, columns, *batch)).transpose(*range(2, len(batch) + 2), 0, 1)


def cholesky(matrix: Array) -> Array:
    """The lower L with LLᵀ = matrix, which may be singular."""
    batch, size = matrix.shape[:-2], matrix.shape[-1]
    if math.prod(batch) < _MANY or size > 16:
        with suppress(np.linalg.LinAlgError):
            return np.linalg.cholesky(matrix)
    factor = batch_last(batch, size, size)
    for j in range(size):
        factor[..., j:, j] = matrix[..., j:, j]
    return factorise(factor)


def factorise(lower: Array) -> Array:
    """Overwrite the lower triangles of symmetric matrices with their Cholesky factors.

    A pivot that is lost in rounding is raised to the size of that rounding, so it never fails.
    """
    size = lower.shape[-1]
    for j in range(size):
        column = lower[..., j:, j]
        least = 4 * size * EPSILON * abs(column[..., 0])
        if j:
            column -= np.einsum("...ik,...k->...i", lower[..., j:, :j], lower[..., j, :j])
        pivot = np.sqrt(np.maximum(column[..., 0], least))
        column *= (1 / np.where(pivot > 0, pivot, np.inf))[..., None]
        column[..., 0] = pivot
    return lower


def stacked(blocks: Sequence[Array], axis: int = -2) -> Array:
    """Matrices one below the other (or side by side, for axis −1), their batches broadcast."""
    batch = np.broadcast_shapes(*(block.shape[:-2] for block in blocks))
    return np.concatenate([np.broadcast_to(b, (*batch, *b.shape[-2:])) for b in blocks], axis)


def triangularise(rows: Array, size: int) -> Array:
    """The first `size` rows of R in rows = QR, with no negative entry on the diagonal.

    With the largest rows first, Householder's method keeps the digits of the small ones.
    """
    order = np.argsort(-np.abs(rows[..., :size]).max(-1, initial=0), axis=-1, kind="stable")
    rows = np.take_along_axis(rows, order[..., None], -2)
    if rows.shape[-2] < size:
        rows = stacked([rows, np.zeros((size - rows.shape[-2], rows.shape[-1]))])
    upper: Array = np.linalg.qr(rows, mode="r")
    upper = upper[..., :size, :]
    return upper * np.where(diagonal_of(upper) < 0, -1.0, 1.0)[..., None]


def substitute(lower: Array, right: Array, transposed: bool = False) -> Array:
    """L⁻¹B, or L⁻ᵀB, for matrices B of shape (..., d, k)."""
    size = lower.shape[-1]
    if lower.ndim == 2 and right.size:
        columns = right.swapaxes(0, -2)
        solved = dtrsm(1.0, lower, columns.reshape(size, -1), lower=True, trans_a=transposed)
        return solved.reshape(columns.shape).swapaxes(0, -2)
    solved = batch_last(np.broadcast_shapes(lower.shape[:-2], right.shape[:-2]), *right.shape[-2:])
    solved[...] = right
    matrix = lower.mT if transposed else lower
    for j in reversed(range(size)) if transposed else range(size):
        known = slice(j + 1, size) if transposed else slice(j)
        row = solved[..., j, :]
        row -= np.einsum("...i,...ik->...k", matrix[..., j, known], solved[..., known, :])
        row /= matrix[..., j, j, None]
    return solved
