"""Sparse ratings under any ids."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from numeric.wide import Array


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


def matrices(rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> tuple[Any, Any]:
    """The mask and the ratings, with an entry for each rating: a repeated pair counts twice."""
    order = np.lexsort((columns, rows))
    places = columns[order], np.append(0, np.bincount(rows, minlength=shape[0]).cumsum())
    mask = sparse.csr_array((np.ones(len(values)), *places), shape)
    return mask, sparse.csr_array((values[order], mask.indices, mask.indptr), shape)
