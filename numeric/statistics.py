"""Sufficient statistics as values that merge, in any order, without losing digits.

Two groups with counts m and n, means a and b and scatters S and T have together

    mean = (ma + nb)/(m + n)        scatter = S + T + mn/(m + n) (a − b)(a − b)ᵀ

(Chan, Golub and LeVeque, 1979). Nothing is subtracted but the means, and those are Wide.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any

import numpy as np

from numeric.definite import Definite, definite, lost_digits, outer, plain
from numeric.labels import matched, retained, shown
from numeric.parts import Part
from numeric.sizes import BATCH, LABELS, Dims, Sizes, bind, length_of, sizes_along
from numeric.triangular import cholesky, diagonal_of, stacked
from numeric.wide import Array, Wide, average, difference, rounded, shifted, wide

_BLOCK = 4096  # rows at a time, to stay in the cache
_FEW = 32  # so many rows, or as many as the columns, are kept and not factored


@dataclass(eq=False, slots=True)
class Moments:
    """The count (or total weight), the mean and the scatter about it, of scalars or of vectors."""

    count: Array
    mean: Wide
    scatter: Any

    def __iter__(self) -> Iterator[Any]:
        return iter((self.count, self.mean, self.scatter))

    def __add__(self, other: Moments) -> Moments:
        vectors = isinstance(self.scatter, Definite)
        count, gap = self.count + other.count, difference(self.mean, other.mean)
        weight = self.count * other.count / np.where(count == 0, 1, count)
        return Moments(
            count,
            average(self.count, self.mean, other.count, other.mean, axes=int(vectors)),
            self.scatter + other.scatter + weight * (outer(gap) if vectors else gap**2),
        )

    def reduced(self, *widths: int) -> list[Array]:
        """A few rows with the same sums of squares and products as the data, cut into blocks."""
        mean = np.sqrt(self.count)[..., None] * rounded(self.mean)
        rows = stacked([mean[..., None, :], self.scatter.root])
        return np.split(rows, np.cumsum(widths)[:-1], axis=-1)


def moments(y: Array, weights: Array = None) -> Moments:
    """The moments of the rows of y, (..., n, d), with weights of shape (..., n) if any."""
    n = y.shape[-2]
    if weights is None and 0 < n <= _FEW:
        return _by_contrasts(y)
    if weights is None and n > _BLOCK and y.ndim == 2 and (quick := _in_one_pass(y)):
        return quick
    weights = np.ones(n) * (1.0 if weights is None else weights)
    blocks = (slice(start, start + _BLOCK) for start in range(0, max(n, 1), _BLOCK))
    return reduce(operator.add, (_in_two_passes(y[..., b, :], weights[..., b]) for b in blocks))


def _in_two_passes(y: Array, weights: Array) -> Moments:
    """Move the origin to the heaviest row, which takes away any offset, and then to the mean."""
    count = weights.sum(-1)
    shares = (weights / np.where(count == 0, 1, count)[..., None])[..., None, :]
    heaviest = (shares > 0) & (shares == shares.max(-1, keepdims=True, initial=0))
    origin = (heaviest & (heaviest.cumsum(-1) == 1)) @ y
    rows = y - origin
    offset = shares @ rows
    rows -= offset
    rows *= np.sqrt(weights)[..., None]
    scatter = Definite(Part(1.0, rows))
    many = rows.shape[-2] > max(_FEW, rows.shape[-1])
    return Moments(
        count, shifted(origin, offset)[..., 0, :], scatter.compact() if many else scatter
    )


@cache
def _contrasts(n: int) -> Array:
    """From the steps yₖ₊₁ − yₖ to ȳ − y₁, and to Helmert's n − 1 orthonormal contrasts."""
    k = np.arange(1, n)
    return np.vstack([(n - k) / n, np.tril(k / np.sqrt(k * (k + 1))[:, None])])


def _by_contrasts(y: Array) -> Moments:
    """For few rows, one product centres them. It takes their steps, which hold no offset."""
    n, d = y.shape[-2:]
    if y.ndim == 2:
        rows = _contrasts(n).dot(y[1:] - y[:-1])
        return Moments(np.float64(n), shifted(y[0], rows[0]), Definite(Part(1.0, rows[1:])))
    groups, many = y.reshape(-1, n, d), 8 * _BLOCK // (n * d) + 1
    rows, steps = np.empty(groups.shape), np.empty((many, n, d))
    for start in range(0, len(groups), many):  # a cacheful at a time, as one run of numbers
        flat, out = groups[start : start + many].ravel(), rows[start : start + many]
        np.subtract(flat[d:], flat[:-d], steps.ravel()[: flat.size - d])
        np.matmul(_contrasts(n), steps[: len(out), :-1], out)
    rows = rows.reshape(y.shape)
    mean = shifted(y[..., 0, :], rows[..., 0, :])
    return Moments(np.float64(n), mean, Definite(Part(1.0, rows[..., 1:, :])))


def _in_one_pass(y: Array) -> Moments | None:
    """Sums about one origin near the mean, or None if centring them afterwards cancels digits."""
    n, d = y.shape
    sample = y[:: n // 256] - y[0]
    origin = y[0] + sample.mean(0)
    centred = y.flags.c_contiguous and (abs(origin) <= sample.std(0)).all()
    origins = np.tile(np.zeros(d) if centred else origin, (_BLOCK, 1))
    rows, ones = np.empty((_BLOCK, d)), np.ones(_BLOCK // 16)
    sums, products = np.zeros((16, d)), np.zeros((d, d))
    for start in range(0, n, _BLOCK):
        block = y[start : start + _BLOCK]
        if not centred:
            block = np.subtract(block, origins[: len(block)], rows[: len(block)])
        if len(block) == _BLOCK:  # BLAS sums long rows far faster than numpy sums short ones
            sums += ones.dot(block.reshape(-1, 16 * d)).reshape(16, d)
        else:
            sums[0] += block.sum(0)
        products += block.T.dot(block)
    offset = sums.sum(0) / n
    scatter = products - n * np.outer(offset, offset)
    factor = cholesky(scatter)
    if lost_digits(factor, diagonal_of(products)):
        return None
    return Moments(
        np.float64(n), shifted(origins[0], offset), Definite(Part(1.0, factor.T, scatter))
    )


def scalar_moments(y: Array, weights: Array = None) -> Moments:
    """The moments of the entries of y, (..., n).

    >>> count, mean, scatter = scalar_moments(np.array([1e9, 1e9 + 1, 1e9 + 2]))
    >>> float(count), float(rounded(mean)), float(scatter)
    (3.0, 1000000001.0, 2.0)
    """
    count, mean, scatter = moments(y[..., None], weights)
    return Moments(count, mean[..., 0], scatter.dense[..., 0, 0][()])


def joint_moments(*blocks: Array, weights: Array = None) -> Moments:
    """The moments of blocks of columns side by side, as of [X Y] in a regression."""
    return moments(stacked(blocks, axis=-1), weights)


def total(values: Array, axis: int | tuple[int, ...] = -1) -> Wide:
    return wide(values).sum(axis)


@dataclass(frozen=True, eq=False)
class Largest:
    value: Array

    def __add__(self, other: Largest) -> Largest:
        return Largest(np.maximum(self.value, other.value))


def largest(y: Array) -> Largest:
    return Largest(y.max(-1, initial=-np.inf))


@dataclass(frozen=True, eq=False)
class Kept:
    """Data that have no smaller summary. If they are rows of (..., n, *own), they merge as such."""

    value: Any
    axes: int | None  # the rows' own and those after it

    def __add__(self, other: Kept) -> Kept:
        if self.axes is None:
            raise ValueError("these data have no summary that merges: update with each in turn")
        axes, values = self.axes, [plain(self.value), plain(other.value)]
        batch = np.broadcast_shapes(*(value.shape[:-axes] for value in values))
        rows = np.concatenate([np.broadcast_to(v, batch + v.shape[-axes:]) for v in values], -axes)
        return Kept(definite(rows) if isinstance(self.value, Definite) else rows, axes)


def kept(value: Any, axes: int | None = None) -> Kept:
    return Kept(value.copy() if isinstance(value, np.ndarray) else value, axes)


@dataclass(frozen=True, eq=False)
class Fixed:
    """A known quantity that other statistics depend on, such as the k of Σ yᵏ."""

    value: Array

    def same(self, value: Array) -> None:
        if np.any(self.value != value):
            raise ValueError(f"the statistics were taken with the value {self.value}, not {value}")

    def __add__(self, other: Fixed) -> Fixed:
        self.same(other.value)
        return self


def fixed(value: Array) -> Fixed:
    return Fixed(np.array(value)[()])


def _reordered(value: Any, dims: Dims, orders: dict[Any, Array]) -> Any:
    """A statistic whose last axes are `dims`, with some sizes in a new order."""

    def moved(part: Any, own: Dims = dims) -> Any:
        return _reordered(part, own, orders)

    match value:
        case Moments(count, mean, Definite() as scatter):
            return Moments(moved(count, dims[:-1]), moved(mean), moved(scatter, dims + dims[-1:]))
        case Moments():
            return Moments(*map(moved, value))
        case Largest() | Kept() | Fixed():
            return replace(value, value=moved(value.value))
        case Wide():
            return Wide(moved(value.high), moved(value.low))
        case Definite():
            return Definite(*map(moved, value.parts))
        case Part():
            rows = moved(value.rows, (*dims[:-2], None, dims[-1]))
            return type(value)(moved(value.weight, dims[:-2]), rows, moved(value.product))
    for axis, size in enumerate(sizes_along(np.ndim(value), dims)):
        if size in orders and value.shape[axis] > 1:
            value = value[*[slice(None)] * axis, orders[size]]
    return value


class Statistics:
    """All that a model needs to know of some data. `+` merges two, and `sum` many.

    `n` is the number of observations, and `sizes` are those that the data must share to merge.
    """

    # The own axes of the fields that have any. Columns side by side have a tuple of widths.
    # Modules emitted by version 0.1.0 do not give them.
    _dims: dict[str, Dims] | None = None

    def __init__(
        self,
        sizes: Sizes,
        n: int,
        model: str,
        fields: dict[str, Any],
        dims: dict[str, Dims] | None = None,
    ) -> None:
        if LABELS in sizes:
            sizes = sizes | {LABELS: retained(sizes[LABELS], "the data", sizes)}
        self.sizes, self.n, self.model, self._fields, self._dims = sizes, n, model, fields, dims

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    @property
    def labels(self) -> dict[Any, list[Any]]:
        """The labels of each size that has any, as for a distribution."""
        return shown(self.sizes.get(LABELS, {}), len(self.sizes.get(BATCH, ())))

    def joined(self, sizes: Sizes, model: str) -> Statistics:
        """These statistics with the given sizes too, and in the order of their labels."""
        if model != self.model:
            raise ValueError(f"the statistics are another model's: {self.model}, not {model}")
        joined, orders = {**self.sizes, **sizes}, {}
        if LABELS in sizes and LABELS in self.sizes:
            labels = joined[LABELS] = self.sizes[LABELS] | sizes[LABELS]
            for size in (size for size in self.sizes[LABELS] if size in sizes[LABELS]):
                own = replace(self.sizes[LABELS][size], owner="the new chunk")
                labels[size], order = matched(size, labels[size], own)
                if order is not None:
                    orders[size] = order
        for name, size in self.sizes.items():
            if name not in (BATCH, LABELS) and sizes.get(name, size) != size:
                raise ValueError(f"the statistics have {name} = {size}, not {sizes[name]}")
        bind("the statistics' data", self.sizes.get(BATCH, ()), (), joined)
        fields = self._in_order(orders) if orders else self._fields
        return Statistics(joined, self.n, model, fields, self._dims)

    def _in_order(self, orders: dict[Any, Array]) -> dict[str, Any]:
        if self._dims is None:
            raise ValueError(
                "the statistics have their labels in another order, which this module cannot "
                "change: write it again with `derive emit`, or give all chunks one order"
            )
        for blocks in (d for dims in self._dims.values() for d in dims if type(d) is tuple):
            columns: list[int] = []
            for size in blocks:
                width = size if type(size) is int else length_of(size, self.sizes)
                columns.extend(len(columns) + orders.get(size, np.arange(width)))
            orders = orders | {blocks: np.array(columns)}
        return {
            name: _reordered(value, self._dims.get(name, ()), orders)
            for name, value in self._fields.items()
        }

    def __add__(self, other: Statistics) -> Statistics:
        if not isinstance(other, Statistics):
            return NotImplemented
        other = other.joined(self.sizes, self.model)
        merged = {name: value + other[name] for name, value in self._fields.items()}
        dims = other._dims if self._dims is None else self._dims
        return Statistics(other.sizes, self.n + other.n, self.model, merged, dims)

    def __radd__(self, other: object) -> Statistics:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"<{self.model} statistics of {self.n} observation{'s' if self.n != 1 else ''}>"
