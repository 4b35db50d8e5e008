"""Turn what a user passes into float64 of a known shape and domain, or say what is wrong."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from numeric.containers import axes_of, computed, masked_entries
from numeric.definite import Definite
from numeric.labels import Axes, orders
from numeric.parts import Given
from numeric.sizes import LABELS, Dims, Sizes, bind
from numeric.triangular import diagonal_of
from numeric.wide import Array, Wide

_FLOAT = np.dtype(float)
# Rounding in a caller's own arithmetic, float32 included, stays below this.
_TOLERANCE = 1e-6

ENTRIES: dict[str, tuple[str, Callable[[Array], Array]]] = {
    "positive": ("positive", lambda x: x > 0),
    "nonnegative": ("zero or more", lambda x: x >= 0),
    "probability": ("strictly between 0 and 1", lambda x: (x > 0) & (x < 1)),
    "natural": ("a whole number from 1", lambda x: (x >= 1) & (x == np.floor(x))),
    "count": ("a whole number from 0", lambda x: (x >= 0) & (x == np.floor(x))),
    "binary": ("0 or 1", lambda x: (x == 0) | (x == 1)),
    "simplex": ("positive", lambda x: x > 0),
}


def in_domain(x: Array, domain: str) -> Array:
    """Where x is in the closure of a domain. A simplex takes up the last axis."""
    if domain == "simplex":
        return (x >= 0).all(-1) & (abs(x.sum(-1) - 1) <= _TOLERANCE)
    if domain in ("positive", "probability"):
        return (x >= 0) & (x <= (1 if domain == "probability" else np.inf))
    return ENTRIES[domain][1](x) if domain in ENTRIES else np.isfinite(x)


def require(condition: Array, message: str) -> None:
    """The error's `holds` says where the condition does."""
    if not np.all(condition):
        error = ValueError(message)
        vars(error)["holds"] = condition
        raise error


def checked(
    name: str,
    value: Any,
    domain: str,
    dims: Dims,
    sizes: Sizes,
    shared: bool = False,
    observations: bool = False,
    counts: bool = False,
) -> Array:
    """The argument as float64, or as a Definite for the domain "spd". It may share memory.

    `dims` names its last axes. `sizes` learns the sizes and the labels that it did not know, and
    the argument is put in the order of those that it did. The domain "point" is "real" with ±∞,
    and a "limit" is any number but NaN.

    If `shared`, one number may stand for all the entries of a vector. `observations` are a vector
    with a number for each. `counts` have one for each category, or 0 where its label is absent.

    >>> checked("y", [[1, 2, 3]], "real", ("n", "d"), {"d": 2})
    Traceback (most recent call last):
    ValueError: y must have shape (..., n, d) with d = 2, but has shape (1, 3)
    """
    axes: Axes = ()
    if type(value) is np.ndarray and value.dtype is _FLOAT:
        array = value
    elif isinstance(value, Wide | Definite):
        bind(name, value.shape, dims, sizes)
        return value
    elif sparse.issparse(value):
        if not isinstance(value, sparse.csr_array | sparse.csc_array) or value.dtype != float:
            value = sparse.csr_array(value, dtype=float)
        if LABELS in sizes:
            orders(name, value.shape, axes, dims, sizes)
        bind(name, value.shape, dims, sizes)
        _check_entries(f"the stored entries of {name}", value.data, domain)
        return value
    else:
        array, axes = _floats(name, value)
        if axes and len(dims) == 1 and axes[-1] is not None and axes[-1].columns:
            if array.shape[-1] == 1 and sizes.get(dims[0], dims[0]) != 1:
                array, axes = array[..., 0], axes[:-1]  # its rows are not a batch of single ones
            elif observations and array.shape[-1] != 1:
                raise ValueError(
                    f"{name} must have one number for each observation, but is a frame of "
                    f"{array.shape[-1]} columns: choose one, or pass {name}.to_numpy().T for a "
                    "result for each column"
                )
    if axes or LABELS in sizes:
        array = _aligned(name, array, axes, domain, dims, sizes, counts)
    if array.shape == (0,) and len(dims) > 1:  # an empty list has no other axes to show
        array = array.reshape(0, *(sizes.get(dim, 0) for dim in dims[1:]))
    if array.ndim == 0 and len(dims) == 1 and shared and dims[0] in sizes:
        array = np.full(sizes[dims[0]], array)
    bind(name, array.shape, dims, sizes)
    try:
        _check_entries(name, array, domain)
    except ValueError:
        axes_of(name, value, array.ndim)  # numpy turns a masked number in a list into NaN
        raise
    if domain == "real" and dims:
        return array
    if domain == "simplex":
        sums = array.sum(-1)
        _each(f"the sum of {name}", sums, abs(sums - 1) <= _TOLERANCE, "1")
    if domain in ("symmetric", "spd"):
        array = _symmetric(name, array)
    return _definite(name, array) if domain == "spd" else array[()]


def _floats(name: str, value: Any) -> tuple[Array, Axes]:
    if isinstance(value, float):
        return np.asarray(value), ()
    if type(value) not in (int, list, np.ndarray):
        value = computed(value)
    try:
        array = np.asarray(value)
        real = array.dtype.kind in "biufO" and value is not None
        floats = np.asarray(array, dtype=float) if real else None
    except np.ma.MaskError:
        raise masked_entries(name) from None
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    if real:
        # Of single numbers in a list, only booleans lose their masks without a trace.
        return floats, axes_of(name, value, array.ndim - (array.dtype.kind != "b"))
    found = "None" if value is None else "text" if array.dtype.kind in "SU" else array.dtype.name
    raise ValueError(f"{name} must hold real numbers, not {found}")


def _aligned(
    name: str, array: Array, axes: Axes, domain: str, dims: Dims, sizes: Sizes, counts: bool
) -> Array:
    """The array in the order of the labels that its sizes have."""
    if domain in ("symmetric", "spd") and len(axes) > 1:
        # A symmetric matrix that has names on one side has them on both.
        named = [labels for labels in axes[-2:] if labels is not None and not labels.default]
        if len(named) == 1 and not named[0].whole:
            axes = [*axes[:-2], *named * 2]
    if found := orders(name, array.shape, axes, dims, sizes, counts):
        _check_entries(name, array, domain)  # while a fault is where the user put it
        if counts:  # a zero in the place −1
            array = np.concatenate([array, np.zeros((*array.shape[:-1], 1))], -1)
            found.setdefault(array.ndim - 1, np.arange(array.shape[-1] - 1))
        for axis, order in found.items():
            array = array.take(order, axis)
    return array


def _check_entries(name: str, array: Array, domain: str) -> None:
    flat = array if array.flags.c_contiguous else array.ravel("K")
    if not math.isfinite(np.vdot(flat, flat)):  # one pass of BLAS finds NaN and infinity
        if domain in ("point", "limit"):
            finite = np.where(np.isinf(array), 0.0, array)
            _check_entries(name, finite, "real" if domain == "point" else "finite")
            return
        _each(name, array, np.isfinite(array), "finite")
        if domain == "real":
            raise ValueError(f"{name} is too large: its sum of squares overflows float64")
    if domain in ENTRIES:
        wanted, holds = ENTRIES[domain]
        _each(name, array, holds(array), wanted)


def _each(name: str, array: Array, holds: Array, wanted: str) -> None:
    if not holds.all():
        place = tuple(map(int, np.argwhere(~holds)[0]))
        found = "NaN" if np.isnan(array[place]) else f"{array[place]:.12g}"
        where = f" at index {place[0] if len(place) == 1 else place}" if place else ""
        raise ValueError(f"{name} must be {wanted}, but is {found}{where}")


def _symmetric(name: str, matrix: Array) -> Array:
    scale = np.sqrt(abs(diagonal_of(matrix)))
    scale = np.maximum(scale[..., None] * scale[..., None, :], abs(matrix))
    close = abs(matrix - matrix.mT) <= _TOLERANCE * scale
    if not close.all():
        *batch, i, j = map(int, np.argwhere(~close)[0])
        a, b = (*batch, i, j), (*batch, j, i)
        raise ValueError(
            f"{name} must be symmetric, but is {matrix[a]:.12g} at {a} and {matrix[b]:.12g} at {b}"
        )
    return matrix / 2 + matrix.mT / 2


def _definite(name: str, matrix: Array) -> Definite:
    try:
        factor = np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        least = np.linalg.eigvalsh(matrix).min()
        raise ValueError(
            f"{name} must be positive definite, but its least eigenvalue is {least:.3g}"
        ) from None
    definite = Definite(Given(1.0, factor.mT, matrix))
    vars(definite).update(dense=matrix, factor=factor)
    return definite
