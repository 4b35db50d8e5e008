"""Sparse ratings under any ids."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from numeric.wide import Array

# Some users or some items, with their sparse mask and ratings: users down, and items across.
Strips: TypeAlias = list[tuple[slice, Any, Any]]

_STRIP = 8192  # rows, so few that their precision matrices stay in the cache


def listed(name: str, ids: Any) -> list[Hashable]:
    """The ids as Python values, so that 7 is one id whatever array or frame it came in."""
    if hasattr(ids, "ndim") and ids.ndim > 1:
        raise ValueError(f"{name} must be a sequence of ids, but has shape {ids.shape}")
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    return [ids] if isinstance(ids, str | bytes) or not isinstance(ids, Iterable) else list(ids)


def numbered(name: str, ids: list[Hashable]) -> dict[Hashable, int]:
    """A row for each distinct id, in the order in which they first appear."""
    try:
        distinct = dict.fromkeys(ids)
    except TypeError as error:
        raise ValueError(f"{name} must hold ids such as numbers or text: {error}") from None
    for id_ in distinct:
        same = id_ == id_  # false for NaN, and neither true nor false for pandas.NA
        if id_ is None or not (same is True or same is np.True_):
            raise ValueError(f"{name} has a missing id, {id_}")
    return {id_: row for row, id_ in enumerate(distinct)}


def rows_of(ids: list[Hashable], rows: Mapping[Hashable, int]) -> Array:
    """The row of each id. All ids that were not numbered share the row after the last."""
    return np.fromiter(map(rows.get, ids, [len(rows)] * len(ids)), dtype=int, count=len(ids))


def strips(
    users: Array, items: Array, values: Array, shape: tuple[int, int]
) -> tuple[Strips, Strips]:
    """The ratings cut into strips of users, and again into strips of items."""
    by_item = _cut(items, users, values, shape[::-1])
    return _cut(users, items, values, shape), [(rows, I.T, R.T) for rows, I, R in by_item]


def _cut(rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> Strips:
    """Each rating is an entry of its own, so a pair that is rated twice counts twice."""
    order = np.argsort(rows * shape[1] + columns)
    columns, values = columns[order], values[order]
    ends = np.append(0, np.bincount(rows, minlength=shape[0]).cumsum())
    # A strip also pays for each column, so it has at least as many rows.
    count = max(shape[0] // max(_STRIP, shape[1]), 1)
    cut = []
    for first, last in pairwise(np.linspace(0, shape[0], count + 1, dtype=int)):
        entries = slice(ends[first], ends[last])
        places = columns[entries], ends[first : last + 1] - ends[first]
        R = sparse.csr_array((values[entries], *places), (last - first, shape[1]))
        I = sparse.csr_array((np.ones(R.nnz), R.indices, R.indptr), R.shape)
        cut.append((slice(first, last), I, R))
    return cut
