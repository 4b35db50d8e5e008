"""Labels, such as a frame's index and columns. They belong to a size, and not to an argument.

The first argument with labels along a size gives it their order, and later ones are put in that
order. An argument with none counts by position, which has a meaning only if all others agree.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from numeric.sizes import BATCH, LABELS, Dims, Sizes, in_batch, length_of, sizes_along
from numeric.wide import Array

Axes: TypeAlias = Sequence["Labels | None"]  # of an array, one for each
BySize: TypeAlias = Mapping[Any, "Labels"]

NO_LABELS: BySize = MappingProxyType({})
_BY_POSITION = "or pass arrays, as from .to_numpy(), to go by position"


@dataclass(frozen=True, eq=False)
class Labels:
    """The labels along an axis of `owner`."""

    owner: str
    values: Any  # an index is listed only when it has to be, for it may be long
    levels: tuple[Any, ...] = ()  # the names of a MultiIndex's levels
    default: bool = False  # whether they are the 0, 1, ... that pandas gives for want of any
    columns: bool = False  # whether they are a frame's
    mixed: bool = False  # whether the members of a list each had their own
    # The arguments of this call that have been put in this order, and taken to be in it.
    reordered: str = ""
    positional: str = ""

    def __len__(self) -> int:
        return len(self.values)

    def __reduce__(self) -> tuple[Any, ...]:
        values = range(len(self)) if self.default else self.listed
        return Labels, (self.owner, values, self.levels, self.default)

    @cached_property
    def listed(self) -> list[Any]:
        """As Python values. A missing label is None, since NaN does not equal itself."""
        if not hasattr(self.values, "isna"):
            return list(self.values)
        labels = self.values.tolist()
        for place in () if self.levels else np.flatnonzero(self.values.isna()):
            labels[place] = None
        return labels

    @property
    def whole(self) -> bool:
        """Whether they are all whole numbers, which could be taken for positions."""
        return all(isinstance(label, Real) and label % 1 == 0 for label in self.values)

    def same(self, other: Labels) -> bool:
        if self.values is other.values:
            return True
        if hasattr(self.values, "equals") and hasattr(other.values, "equals"):
            return self.values.equals(other.values)
        return self.listed == other.listed

    def need_one_order(self) -> None:
        if self.mixed:
            raise ValueError(
                f"the members of {self.owner} have different labels, or the same in different "
                "orders: join them in one frame, or give each the same labels with .reindex"
            )


def _some(labels: Sequence[Any]) -> str:
    more = f" and {len(labels) - 5} more" if len(labels) > 5 else ""
    return ", ".join(map(repr, labels[:5])) + more


def _along(size: Any) -> str:
    return "along the batch" if in_batch(size) else f"along {size}"


def _permutation(wanted: Any, given: Any) -> Array:
    """The places where pandas can find them all, which on a long index is far faster."""
    kinds = {getattr(index, "inferred_type", None) for index in (wanted, given)}
    usual = kinds in ({"integer"}, {"string"}, {"datetime64"}) and wanted.dtype == given.dtype
    if usual and len(wanted) == len(given) and wanted.is_unique and given.is_unique:
        order = given.get_indexer(wanted)
        return order if (order >= 0).all() else None
    return None


def matched(size: Any, known: Labels, new: Labels, counts: bool = False) -> tuple[Labels, Array]:
    """The labels of a size that has both, and the place in `new` of each. There are no places
    where the order is right already. Only `counts` may lack a label, which has the place −1."""
    pair = f"{new.owner} and {known.owner}"
    if known.levels != new.levels and Counter(known.levels) == Counter(new.levels):
        raise ValueError(
            f"{pair} have the levels {new.levels} and {known.levels} {_along(size)}: "
            "put them in one order with .reorder_levels"
        )
    if known.same(new):
        return known, None
    for labels in known, new:
        labels.need_one_order()
    if (order := _permutation(known.values, new.values)) is not None:
        return known, order
    if known.default or new.default:
        other = new if known.default else known
        if len(known) != len(new) and (new.default or not counts):  # for the shapes to decide
            return max(known, new, key=len), None
        # The numbers of a default index are labels beside whole numbers, and places beside names.
        if not other.whole:
            return replace(other, positional=(known if known.default else new).owner), None
    places, wanted = {label: place for place, label in enumerate(new.listed)}, set(known.listed)
    extra = [label for label in places if label not in wanted]
    lacking = [label for label in dict.fromkeys(known.listed) if not (counts or label in places)]
    if extra or lacking:
        sides = (new, extra), (known, lacking)
        only = " and ".join(f"only {side.owner} has {_some(own)}" for side, own in sides if own)
        raise ValueError(
            f"{pair} have different labels {_along(size)}: {only}. "
            f"Give them the same labels, {_BY_POSITION}"
        )
    for labels, distinct in (new, places), (known, wanted):
        if len(distinct) < len(labels):
            repeated = [label for label, times in Counter(labels.listed).items() if times > 1]
            raise ValueError(
                f"{pair} cannot be aligned {_along(size)}, since {labels.owner} repeats "
                f"{_some(repeated)}. Give them the same labels in the same order, {_BY_POSITION}"
            )
    return known, np.array([places.get(label, -1) for label in known.listed], dtype=int)


def orders(
    name: str, shape: tuple[int, ...], axes: Axes, dims: Dims, sizes: Sizes, counts: bool = False
) -> dict[int, Array]:
    """The order to give each axis of an argument that needs one. `sizes` learns its labels."""
    found = {}
    labels = sizes[LABELS] = dict(sizes.get(LABELS, ()))  # a copy, for they may be a prior's
    for axis, size in enumerate(sizes_along(len(shape), dims) if len(shape) >= len(dims) else ()):
        known, new = labels.get(size), axes[axis] if axes else None
        if known is not None and new is not None:
            fill = counts and axis == len(shape) - 1
            now, order = matched(size, known, new, fill)
            if order is not None:
                found[axis] = order
            reordered = known.reordered if order is None else name
            now = replace(now, reordered=reordered, positional=now.positional or known.positional)
        elif new is not None:
            now = replace(
                new, positional=("an earlier argument" if length_of(size, sizes) > 1 else "")
            )
        elif known is not None and shape[axis] > 1:
            now = replace(known, positional=name)
        else:
            continue
        if now.reordered and now.positional:
            raise ValueError(
                f"{now.reordered} and {now.owner} have their labels {_along(size)} in different "
                f"orders, and {now.positional} has none to say which it follows: "
                "label it too, or put them all in one order"
            )
        labels[size] = now
    return found


def by_position(name: str, size: Any, sizes: Sizes) -> None:
    """Check that the values of `name`, which count along a size from 0, each mean one member."""
    if (labels := sizes.get(LABELS, NO_LABELS).get(size)) is None:
        return
    if labels.reordered or (labels.whole and labels.listed != list(range(len(labels)))):
        found = f"another order than {labels.reordered}" if labels.reordered else ""
        raise ValueError(
            f"{name} holds positions {_along(size)}, from 0, but {labels.owner} has "
            f"{found or 'the labels ' + _some(labels.listed)}: "
            f"put the labels in the order of the positions, {_BY_POSITION}"
        )


def renamed(labels: BySize, plates: Dims, names: Mapping[str, Any]) -> BySize:
    """A model's labels as a family's. The `plates` become the last axes of its batch, and `names`
    gives the model's name for each of its sizes."""
    batch = {size - len(plates): labels[size] for size in labels if in_batch(size)}
    places = (*enumerate(plates, -len(plates)), *names.items())
    return batch | {own: labels[size] for own, size in places if size in labels}


def retained(labels: BySize, owner: str, sizes: Sizes) -> dict[Any, Labels]:
    """The labels that a result of these sizes keeps, free of the call that they came from."""
    own = {
        size: found
        for size, found in labels.items()
        if (size in sizes or (in_batch(size) and -size <= len(sizes.get(BATCH, ()))))
        and len(found) == length_of(size, sizes)
    }
    for found in own.values():
        found.need_one_order()
    return {size: Labels(owner, it.values, it.levels, it.default) for size, it in own.items()}


def shown(labels: BySize, batch: int) -> dict[Any, list[Any]]:
    """For a user: lists, by a size's name or by the number of one of the `batch` leading axes."""
    return {
        batch + size if in_batch(size) else str(size): list(found.listed)
        for size, found in labels.items()
    }


class LabelledArray(np.ndarray):
    """An array that takes its labels to the next kernel. What is computed from it has none."""

    _labels: BySize = NO_LABELS
    _dims: Dims = ()

    @property
    def labels(self) -> dict[Any, list[Any]]:
        """The labels of each size that has any, as for a distribution."""
        return shown(self._labels, self.ndim - len(self._dims))

    def __array_wrap__(self, array: Array, context: Any = None, scalar: bool = False) -> Array:
        return np.asarray(array)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return labelled, (np.asarray(self), dict(self._labels), *self._dims)


def labelled(array: Array, labels: BySize | None, *dims: Any) -> Array:
    """The array, whose last axes are `dims`, with those of the labels that belong to it."""
    if not labels:
        return array
    shape, lead = np.shape(array), np.ndim(array) - len(dims)
    sizes = dict(zip((BATCH, *dims), (shape[:lead], *shape[lead:]), strict=True))
    if own := retained(labels, "the array", sizes):
        array = array.view(LabelledArray)
        array._labels, array._dims = own, dims
    return array
