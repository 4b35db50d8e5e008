"""Batched products, least squares, and sums over the stored entries of a sparse matrix."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from numeric.definite import Definite, plain
from numeric.parts import Packed, Part
from numeric.triangular import stacked, substitute, triangularise
from numeric.wide import Array, rounded

_LONG = 5000  # multiplications for a row of sparse weights, from which on BLAS pays
_RUN = 48
_BLOCK = 4096  # rows gathered at a time, to stay in the cache


def dot(a: Array, b: Array) -> Array:
    return np.vecdot(a, b)


def squared_norm(vector: Array) -> Array:
    return np.vecdot(vector, vector)


def matvec(matrix: Array, vector: Array) -> Array:
    return (matrix @ vector[..., None])[..., 0]


def pick(members: Any, labels: Array, axes: int = 0) -> Any:
    """The members of (..., K, *own) at labels (...) from 0, where `own` are `axes` axes.

    A label out of range is clipped: the caller has rejected it, or gives it no probability.
    """
    *batch, size = members.shape[: len(members.shape) - axes]
    labels = np.asarray(labels).astype(np.intp, copy=False)
    if type(members) is np.ndarray and not axes:
        if members.size == size:
            return members.take(labels, mode="clip") + np.zeros(batch)
        starts = np.arange(0, members.size, size).reshape(batch)
        return members.take(starts + np.minimum(np.maximum(labels, 0), size - 1))
    labels = np.clip(labels, 0, size - 1)
    return members[*np.indices(batch, sparse=True), labels, *[slice(None)] * axes]


def pick_entry(table: Array, rows: Array, columns: Array) -> Array:
    """The entries of (..., J, K) at two labels, which are clipped as by `pick`."""
    *batch, height, width = table.shape
    places = np.clip(rows, 0, height - 1) * width + np.clip(columns, 0, width - 1)
    return pick(table.reshape(*batch, height * width), places)


def group_sums(values: Array, labels: Array, size: int, *more: Any, axes: int = 0) -> Array:
    """Σᵢ [zᵢ = k] xᵢ for each k: (..., n, *own) and labels (..., n) give (..., size, *own).

    Each further pair of labels and their size adds an axis after that of the first.
    """
    values, table = np.asarray(plain(values), dtype=float), (size, *more[1::2])
    places: Array = 0
    met: Array = None
    for own_labels, count in zip((labels, *more[::2]), table, strict=True):
        whole = own_labels.astype(np.intp, copy=False)
        inside = whole.view(np.uintp) < count  # and no negative label is
        if whole is not own_labels:
            inside &= whole == own_labels
        met = inside if met is None else met & inside
        places = whole if type(places) is int else places * count + whole
    own, cells = values.shape[values.ndim - axes :], math.prod(table)
    shape = np.broadcast(values[(..., *(0,) * axes)] if all(own) else 0, places).shape
    total = cells * math.prod(shape[:-1])
    if len(shape) > 1:
        places = places + np.arange(0, total, cells or 1).reshape(*shape[:-1], 1)
    if not np.all(met):  # those equal no k, and go to a group that is dropped
        places = np.where(met, places, total)
    if values.shape != shape + own:
        values = np.broadcast_to(values, shape + own)
    if not axes:
        sums = np.bincount(places.ravel(), values.ravel(), total + 1).astype(float, copy=False)
    else:
        entries = np.ones(places.size), places.ravel(), np.arange(places.size + 1)
        indicators = sparse.csc_array(entries, (total + 1, places.size))
        sums = indicators @ values.reshape(places.size, math.prod(own))
    return sums[:-1].reshape(*shape[:-1], *table, *own)


def running_sums(values: Array, size: int, after: bool = False, strict: bool = False) -> Array:
    """Σᵢ [i ≤ k] xᵢ for k below `size`, along the last axis. Or i ≥ k, or either without i = k.

    >>> running_sums(np.array([1.0, 2, 4]), 4, after=True, strict=True)
    array([6., 4., 0., 0.])
    """
    n, zero = values.shape[-1], np.zeros((*values.shape[:-1], 1))
    if after:
        sums = np.concatenate([values[..., ::-1].cumsum(-1)[..., ::-1], zero], -1)
    else:
        sums = np.concatenate([zero, values.cumsum(-1)], -1)
    return sums[..., np.minimum(np.arange(size) + (after == strict), n)]


def transposed(matrix: Array) -> Array:
    return matrix.T if sparse.issparse(matrix) else matrix.mT


def least_squares(*terms: tuple[Array, Array, Array], matrix: bool = False) -> Array:
    """The x that minimises Σ (b − Ax)ᵀW(b − Ax) over the terms (W, A, b): (Σ AᵀWA)⁻¹ Σ AᵀWb.

    W is a Definite or a scalar, and None stands for the identity as W or as A. With `matrix`,
    b and x are matrices. QR squares no condition number, and a second solve, for the residual,
    gives back the digits that small rows lose beside large ones.

    >>> least_squares((1.0, None, np.array([0.0])), (3.0, None, np.array([4.0]))).round(12)
    array([3.])
    """
    designs, targets = [], []
    for weight, design, target in terms:
        target = rounded(target) if matrix else rounded(target)[..., None]
        design = np.eye(target.shape[-2]) if design is None else design
        if isinstance(weight, Definite):
            design, target = weight.root @ design, weight.root @ target
        elif weight is not None:
            root = np.sqrt(rounded(weight))[..., None, None]
            design, target = root * design, root * target
        designs.append(design)
        targets.append(target)
    design, target = stacked(designs), stacked(targets)
    size = design.shape[-1]

    def solve(right: Array) -> Array:
        upper = triangularise(stacked([design, right], axis=-1), size)
        return substitute(upper[..., :size].mT, upper[..., size:], transposed=True)

    solution = solve(target)
    solution = solution + solve(target - design @ solution)
    return solution if matrix else solution[..., 0]


def weighted_gram(weights: Array, vectors: Array) -> Definite:
    """Σⱼ wᵢⱼ vⱼvⱼᵀ for each i. The weights, (..., N, M), may be sparse; the vectors are rows."""
    size = vectors.shape[-1]
    if sparse.issparse(weights) and vectors.ndim > 2:
        raise ValueError("a sparse mask takes no batch: pass it dense, or one chain at a time")
    if sparse.issparse(weights) and weights.nnz * size**2 > _LONG * weights.shape[0]:
        return Definite(Part(1.0, product=_by_runs(weights.tocsr(), vectors)))
    column, row = np.triu_indices(size)
    packed = weights @ (vectors[..., row] * vectors[..., column])
    return Definite(Packed(1.0, product=packed[..., None]))


def _by_runs(weights: Any, vectors: Array) -> Array:
    """For long rows: cut them into runs of one length, which BLAS multiplies as one batch."""
    size, counts = vectors.shape[-1], np.diff(weights.indptr)
    ends = np.append(0, (-(-counts // _RUN)).cumsum())
    places = np.arange(weights.nnz) + np.repeat(_RUN * ends[:-1] - weights.indptr[:-1], counts)

    def in_runs(entries: Array, padding: float) -> Array:
        runs = np.full(ends[-1] * _RUN, padding, dtype=entries.dtype)
        runs[places] = entries
        return runs.reshape(-1, _RUN)

    # A row of zeros pads the runs. Spare columns steer numpy from syrk to the faster gemm.
    padded = np.zeros((len(vectors) + 1, size + 4 - size % 4))
    padded[:-1, :size] = vectors
    columns = in_runs(weights.indices, len(vectors))
    scales = None if (weights.data == 1).all() else in_runs(weights.data, 0)[..., None]
    products = np.empty((ends[-1], size, padded.shape[1]))
    for start in range(0, len(products), _BLOCK // _RUN):
        some = slice(start, start + _BLOCK // _RUN)
        rows = padded.take(columns[some], 0)
        np.matmul(
            rows[..., :size].mT, rows if scales is None else rows * scales[some], products[some]
        )
    owners = sparse.csr_array((np.ones(ends[-1]), np.arange(ends[-1]), ends))
    sums = (owners @ products.reshape(ends[-1], -1)).reshape(-1, *products.shape[1:])[..., :size]
    return (sums + sums.mT) / 2


def masked(mask: Array, values: Array) -> Array:
    """The entrywise product, sparse if either factor is."""
    if not _same_places(mask, values):
        return mask * values
    if (mask.data == 1).all():
        return values
    return type(mask)((mask.data * values.data, mask.indices, mask.indptr), shape=mask.shape)


def _same_places(a: Array, b: Array) -> bool:
    return (
        sparse.issparse(a)
        and sparse.issparse(b)
        and a.format == b.format in ("csr", "csc")
        and np.array_equal(a.indptr, b.indptr)
        and np.array_equal(a.indices, b.indices)
    )


def paired_dot(left: Array, right: Array, rows: Array, columns: Array) -> Array:
    """The entries of left @ rightᵀ at the given places alone."""
    products, left, right = np.empty(len(rows)), *map(np.ascontiguousarray, (left, right))
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        pairs = left.take(rows[block], 0), right.take(columns[block], 0)
        np.einsum("nd,nd->n", *pairs, out=products[block])
    return products


def masked_squares(mask: Array, values: Array, left: Array, right: Array) -> Array:
    """Σᵢⱼ Iᵢⱼ (Rᵢⱼ − uᵢᵀvⱼ)², for the rows uᵢ of `left` and vⱼ of `right`."""
    if not sparse.issparse(mask):
        return (mask * (values - left @ right.mT) ** 2).sum((-2, -1))
    places = mask.tocoo()
    aligned = _same_places(mask, values)
    observed = values.data if aligned else values[places.row, places.col]
    return places.data @ (observed - paired_dot(left, right, places.row, places.col)) ** 2
