"""Many rows about a few centres, a piece at a time, so that the differences stay in the cache."""

import numpy as np

from numeric.definite import Definite, definite, gram
from numeric.wide import Array

_PIECE = 2048


def distances(precision: Definite, rows: Array, centres: Array) -> Array:
    """(y − m)ᵀP(y − m), for arrays (..., d) that broadcast."""
    shape = np.broadcast_shapes(rows.shape, centres.shape)[:-1]
    if max(shape, default=0) < _PIECE:
        return precision.quadratic(rows - centres)
    root: Array = precision.inverse.whiten(np.eye(precision.size)).mT
    shape = np.broadcast_shapes(shape, root.shape[:-2])
    long = int(np.argmax(shape)) - len(shape)
    if root.ndim - 2 >= -long and np.size(root, long - 2) > 1:
        return precision.quadratic(rows - centres)
    a, b = (
        np.moveaxis(np.broadcast_to(x, (*shape, x.shape[-1])), long - 1, -2)
        for x in (rows, centres)
    )
    roots = np.moveaxis(np.broadcast_to(root, (*shape, *root.shape[-2:])), long - 2, -3)
    found: Array = np.empty(a.shape[:-1])
    for place in np.ndindex(found.shape[:-1]):
        for start in range(0, found.shape[-1], _PIECE):
            piece = (*place, slice(start, start + _PIECE))
            white = (a[piece] - b[piece]) @ roots[place][0]
            np.einsum("ij,ij->i", white, white, out=found[piece])
    return np.moveaxis(found, -1, long)


def scatter(weights: Array, rows: Array, centre: Array) -> Definite:
    """Σᵢ wᵢ (yᵢ − m)(yᵢ − m)ᵀ, for weights (..., n), rows (..., n, d) and a centre (..., d)."""
    count, size = rows.shape[-2:]
    if count < _PIECE:
        return gram(np.sqrt(weights)[..., None] * (rows - centre[..., None, :]))
    batch = np.broadcast_shapes(weights.shape[:-1], rows.shape[:-2], centre.shape[:-1])
    w, m = np.broadcast_to(weights, (*batch, count)), np.broadcast_to(centre, (*batch, size))
    y, total = np.broadcast_to(rows, (*batch, count, size)), np.zeros((*batch, size, size))
    for start in range(0, count, _PIECE):
        piece = slice(start, start + _PIECE)
        for place in np.ndindex(batch):
            gaps = y[place][piece] - m[place]
            total[place] += (gaps.T * w[place][piece]) @ gaps
    return definite(total)
