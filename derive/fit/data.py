"""A model's symbols bound to data: arrays, sizes and labels, or an error that names the cell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from derive.emit.code import axis_of, dimensions
from derive.emit.scope import Bindings
from derive.fit.tables import DataSource, labels_of, source_of
from derive.refute import evaluate
from derive.terms import ONE, Density, Number, Power, Term, Var, substitute, subterms
from derive.terms.printing import identifier
from numeric.validation import ENTRIES

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_PART = r"(?:[_.:](.+)|\[(.+)\]|(\d+))"  # of x: x_age, x.1, x[1], x1
_MISSING = ("", "NA", "N/A", "#N/A", "nan", "NaN", "None", "<NA>", "NaT")


@dataclass(frozen=True)
class Cells:
    """The cells of one symbol. `labels` are for its axes, and `columns` say where they stood."""

    name: str
    source: DataSource
    cells: np.ndarray
    labels: tuple[Sequence[object] | None, ...] = ()
    columns: Sequence[str] = ()

    def fault(self, place: Sequence[int], complaint: str) -> ValueError:
        where = self.name + (f"[{', '.join(map(str, place))}]" if place else "")
        if self.source.rows is not None:
            column = self.columns[place[1] if place[1:] else 0]
            where = f"column {column}, row {self.source.rows[place[0] if place else 0]}"
        return ValueError(f"{self.source.name}: {where}: {complaint}")

    def need(self, holds: np.ndarray, complaint: str) -> None:
        for place in np.argwhere(~holds)[:1].tolist():
            cell = self.cells[tuple(place)]
            raise self.fault(
                place, f"{complaint}, and is {repr(str(cell)) if cell != '' else 'empty'}"
            )

    def numbers(self) -> np.ndarray:
        values = self.cells
        if values.dtype.kind not in "biuf":
            values = np.vectorize(_number, otypes=[float])(values)
            commas = np.isnan(values) & (np.char.find(self.cells.astype(str), ",") >= 0)
            self.need(
                ~commas,
                f"{self.name} must have a decimal point, and no comma for decimals or thousands",
            )
        self.need(np.isfinite(values), f"{self.name} must be a finite number")
        return values.astype(float)


def _number(cell: object) -> float:
    if isinstance(cell, str):
        cell = {"TRUE": "1", "FALSE": "0"}.get(cell.upper(), cell.replace("−", "-"))
        return float(cell) if _NUMBER.fullmatch(cell) else np.nan
    return (
        float(cell)
        if isinstance(cell, int | float | np.integer | np.floating | np.bool_)
        else np.nan
    )


def squares_of(density: Term, known: Sequence[Var], scope: Bindings) -> dict[Var, Var]:
    """A note's σ² is the square of a symbol σ. Here is a symbol for each such square, where the
    model has σ in no other way."""
    laws, found = [part for part in subterms(density) if isinstance(part, Density)], {}
    parameters = [x for law in laws for x in law.parameters]
    powers = [t for t in subterms(*parameters) if isinstance(t, Power) and t.args[1] is Number(2)]
    for x in (x for x in known if x.domain == "positive" and "^" not in x.name):
        own = {t: ONE for t in powers if x in (t.args[0], getattr(t.args[0], "base", None))}
        is_free = identifier(name := f"{x.name}^2") not in scope.names.values()
        if own and is_free and not any(substitute(p, own).depends_on(x) for p in parameters):
            found[x] = Var(name, "positive", *x.shape, x.plates)
    return found


class Data:
    """`values` are what emitted code takes, by name. `labels` name the members of some sizes."""

    def __init__(
        self,
        scope: Bindings,
        known: Sequence[Var],
        data: Iterable[Any],
        columns: Mapping[str, str | Sequence[str]],
        optional: Sequence[Var] = (),
        squares: Mapping[Var, Var] | None = None,
    ) -> None:
        """The symbols that have `squares` may be given by those."""
        self.scope, self.squares = scope, dict(squares or {})
        known = [*known, *self.squares.values()]
        self.columns = {
            k: [v] if isinstance(v, str) else [*map(str, v)] for k, v in columns.items()
        }
        self._names = [scope.name(v) for v in known]
        self.sources = [source_of(each, self._is_wanted) for each in data]
        typed = [name for source in self.sources if source.is_typed for name in source.values]
        for name in [*self.columns, *typed]:
            if name not in self._names:
                raise ValueError(f"the model has no {name}; it takes {', '.join(self._names)}")
        self.sizes: dict[Term, tuple[int, str]] = {}  # each with what shows it
        self.labels: dict[Term, list[object]] = {}
        self.values: dict[str, Any] = {}
        found = {v: given for v in known if (given := self._find(v))}
        roots = {x: square for x, square in self.squares.items() if square in found}
        for x in roots.keys() & found:
            raise ValueError(f"both {scope.name(x)} and {scope.name(roots[x])} are given")
        optional = [*optional, *roots, *self.squares.values()]
        if missing := [
            self._described(v) for v in known if v not in [*found, *scope.sizes, *optional]
        ]:
            have = ", ".join(name for source in self.sources for name in source.values if name)
            raise ValueError(f"the data lack {', '.join(missing)}; they have {have or 'nothing'}")
        self.given = found = self._trimmed(found)
        arrays = [v for v in found if v not in scope.sizes]
        for size in found.keys() - set(arrays):
            self._size(size, found[size])
        for variable in arrays:
            found[variable] = self._placed(variable, found[variable])
        for count in dict.fromkeys(scope.labels[v] for v in arrays if v in scope.labels):
            self._number_members(count, [v for v in arrays if scope.labels.get(v) is count])
        for size in scope.sizes:
            self.values[scope.name(size)] = self._length(size, arrays)
            self._need_even(size)
        for variable in arrays:
            if variable not in scope.labels:
                self.values[scope.name(variable)] = self._checked(variable, found[variable])
        for x, square in roots.items():
            self.values[scope.name(x)] = np.sqrt(self.values.pop(scope.name(square)))
            found[x] = found.pop(square)

    def refuse(self, unknowns: Iterable[Var]) -> None:
        """Values of an unknown for each observation were meant as data, and would go unused."""
        rows = {size for x in self.scope.observed for size in dimensions(x)[:1]}
        for x in (x for x in unknowns if rows & {*dimensions(x)[:1]}):
            name = self.scope.name(x)
            for source in (each for each in self.sources if name in each.values):
                raise ValueError(
                    f"{source.name}: {name} is given, and is an unknown of the model. If it is "
                    f'data, write "${x.name}$ is observed." in the note, or `observe` it in '
                    "Python; if not, remove or rename it"
                )

    def _need_even(self, size: Var) -> None:
        """A note's nⱼ is one length for all groups, so rows that are padded to it would count."""
        stem, _, index = self.scope.name(size).partition("_")
        for source in self.sources if index.islower() and stem not in self._names else ():
            if len({*np.ravel(source.values.get(stem, ())).tolist()} - {""}) > 1:
                raise ValueError(
                    f"{source.name}: {stem} differs between groups, and {size} can't. Give the "
                    "observations one index, and each its group, as in y_i ~ N(theta_{g_i}, 1)"
                )

    def shape(self, variable: Var) -> tuple[int, ...]:
        return tuple(map(self.count, dimensions(variable)))

    def count(self, size: Term) -> int:
        return int(evaluate(size, {v: self.values[self.scope.name(v)] for v in size.free}))

    def _described(self, variable: Var) -> str:
        sizes = " × ".join(map(str, dimensions(variable)))
        return self.scope.name(variable) + (f" ({sizes} values)" if sizes else "")

    def _is_wanted(self, head: str) -> bool:
        chosen = any(head in heads for heads in self.columns.values())
        return chosen or any(re.fullmatch(f"{re.escape(n)}{_PART}?", head) for n in self._names)

    def _find(self, variable: Var) -> Cells | None:
        name = self.scope.name(variable)
        found = [given for source in self.sources if (given := self._within(source, variable))]
        if found[1:]:
            raise ValueError(
                f"{name} is given twice, in {found[0].source.name} and in {found[1].source.name}"
            )
        if not found and name in self.columns:
            have = ", ".join(head for source in self.sources for head in source.values)
            raise ValueError(
                f"no table has {', '.join(self.columns[name])} for {name}; the data have {have}"
            )
        return found[0] if found else None

    def _within(self, source: DataSource, variable: Var) -> Cells | None:
        name, rank = self.scope.name(variable), len(dimensions(variable))
        heads = (
            self.columns.get(name)
            or [h for h in (name, name.rstrip("_")) if h in source.values][:1]
        )
        parts = {head: head for head in heads}
        if not heads and rank == 2:
            matches = (re.fullmatch(re.escape(name) + _PART, head) for head in source.values)
            parts = {m[0]: m[m.lastindex or 0] for m in matches if m and m[0] not in self._names}
            if all(part.isdecimal() for part in parts.values()):
                parts = dict(sorted(parts.items(), key=lambda pair: int(pair[1])))
        present = [head for head in parts if head in source.values]
        if not present or not all(head in present or _NUMBER.fullmatch(head) for head in parts):
            return None
        if source.rows is None and len(parts) == 1 and (heads or rank != 2):
            return _nested(name, source, source.values[present[0]])
        first = _nested(name, source, source.values[present[0]]).cells
        if first.ndim > 1 and len(parts) == 1:  # a column of vectors
            return Cells(name, source, first, (source.labels,), present * first.shape[1])
        cells = np.empty((len(first), len(parts)), object)
        for k, head in enumerate(parts):
            if head in present and np.shape(source.values[head]) != first.shape:
                raise ValueError(f"{source.name}: {head} and {present[0]} differ in length")
            cells[:, k] = source.values.get(head, head)
        if rank < 2 and len(parts) == 1:
            return Cells(name, source, cells[:, 0], (source.labels,), list(parts))
        numbered = all(part.isdecimal() for part in parts.values()) or list(parts) == [name]
        names = None if numbered else list(parts.values())
        return Cells(name, source, cells, (source.labels, names), list(parts))

    def _trimmed(self, found: dict[Var, Cells]) -> dict[Var, Cells]:
        """In a table, a scalar is its column's one value. A column may end early, unless it is
        as long as another that goes on."""
        axes = {v: (*dimensions(v), v if v in self.scope.sizes else None)[0] for v in found}
        ends = {}
        for v, given in found.items():
            if given.source.rows is not None:
                filled = (given.cells != "").any(tuple(range(1, given.cells.ndim)))
                ends[v] = int(np.flatnonzero(filled).max(initial=-1)) + 1
        for v, given in ((v, found[v]) for v in ends):
            table = [u for u in ends if found[u].source is given.source]
            end = max(ends[u] for u in table if axes[u] is axes[v])
            is_seen = any(axes[u] is axes[v] for u in table if u in self.scope.observed)
            if max(ends[u] for u in table) < len(given.cells) and is_seen:
                end = len(given.cells)  # what is missing is not dropped in silence
            cells = given.cells[:end]
            is_names = v in self.scope.sizes and len(set(cells) - {""}) > 1
            if not dimensions(v) and not is_names:
                first = given.cells[:1]
                given.need(
                    (given.cells == "") | (given.cells == first), f"{given.name} must be one number"
                )
                cells = np.array(first[0] if first.size else "", object)
            found[v] = replace(given, cells=cells)
        return found

    def _size(self, size: Var, given: Cells) -> None:
        """A size is a number, or the names of its members."""
        if given.cells.ndim == 1:
            self.labels[size] = _distinct(given, given.cells.tolist())
            self.sizes[size] = len(given.cells), given.name
            return
        value = given.numbers()
        if value.ndim:
            raise given.fault((), f"{given.name} is a size: a number, or a list of names")
        given.need(ENTRIES["natural"][1](value), f"{given.name} must be a whole number from 1")
        self.sizes[size] = int(value), given.name

    def _placed(self, variable: Var, given: Cells) -> Cells:
        """The cells, with each labelled axis in the order of its size's labels."""
        cells, axes = given.cells, dimensions(variable)
        spread = variable not in self.scope.observed and variable.domain not in ("spd", "symmetric")
        if cells.ndim == 0 and spread:
            return given
        if cells.ndim != len(axes):
            wanted = f"of shape ({', '.join(map(str, axes))})" if axes else "one number"
            raise ValueError(
                f"{given.source.name}: {given.name} must be {wanted}, and has shape {cells.shape}"
            )
        for axis, (size, labels) in enumerate(
            zip(axes, [*given.labels, *[None] * len(axes)], strict=False)
        ):
            fixed = (
                (cells.shape[axis], given.name) if size.free else (self.count(size), "the model")
            )
            length, shown_by = self.sizes.setdefault(size, fixed)
            if cells.shape[axis] != length:
                raise ValueError(
                    f"{given.source.name}: {given.name} has {cells.shape[axis]} "
                    f"{'columns' if axis else 'values'}, but {size} = {length} by {shown_by}"
                )
            if labels is None:
                continue
            if (order := self.labels.setdefault(size, list(labels))) != list(labels):
                if any(v is size and own.source is given.source for v, own in self.given.items()):
                    continue  # the same rows, under the names of another column
                places = {str(label): k for k, label in enumerate(_distinct(given, list(labels)))}
                if lacking := [label for label in order if str(label) not in places]:
                    raise ValueError(
                        f"{given.source.name}: {given.name} has no value for {lacking[0]!r}"
                    )
                cells = cells.take([places[str(label)] for label in order], axis)
                if axis == 0 and given.source.rows is not None:
                    rows = [given.source.rows[places[str(label)]] for label in order]
                    given = replace(given, source=replace(given.source, rows=rows))
        return replace(given, cells=cells)

    def _number_members(self, size: Term, variables: Sequence[Var]) -> None:
        """Labels as places from 0. Whole numbers are that already, if their count is given."""
        givens = [self.given[v] for v in variables]
        names = [np.vectorize(_label, otypes=[object])(given.cells) for given in givens]
        for given, own in zip(givens, names, strict=True):
            given.need(~np.isin(own.astype(str), _MISSING), f"{given.name} must be a label")
        met = set().union(*(own.ravel().tolist() for own in names))
        length = (
            self.sizes[size][0] if size in self.sizes else None if size.free else self.count(size)
        )
        whole = all(isinstance(label, int) for label in met)
        if size in self.labels:
            order, wanted = self.labels[size], f"one of the names of {size}"
        elif whole and length is not None:
            order, wanted = list(range(length)), f"from 0 to {length - 1}, as {size} = {length}"
        else:
            order = self.labels[size] = sorted(
                met, key=lambda label: (isinstance(label, str), label)
            )
            wanted = ""
            if length not in (None, len(order)):
                raise ValueError(
                    f"{givens[0].name} has {len(order)} labels, but {size} = {length}; "
                    f"give {size} as the list of all their names"
                )
            for v, given in self.given.items():
                if size in dimensions(v) and len(set(given.cells.ravel().tolist())) > 1:
                    raise ValueError(
                        f"{givens[0].name} has names, so {given.name} must say which value is "
                        f"whose; give it by name, or give {size} as the list of names in its order"
                    )
            self.sizes[size] = len(order), givens[0].name
        places = {_label(label): k for k, label in enumerate(order)}
        for variable, given, own in zip(variables, givens, names, strict=True):
            found = np.vectorize(lambda label: places.get(label, -1), otypes=[int])(own)
            given.need(found >= 0, f"{given.name} must be {wanted}")
            self.values[self.scope.name(variable)] = found

    def _length(self, size: Var, arrays: Sequence[Var]) -> int:
        if size in self.sizes:
            return self.sizes[size][0]
        if (found := axis_of(size, arrays)) and found[0] in self.sizes:
            return self.sizes[found[0]][0] - self.count(found[1])
        raise ValueError(f"the data lack the size {self.scope.name(size)}, which no array shows")

    def _checked(self, variable: Var, given: Cells) -> np.ndarray:
        values = given.numbers()
        if variable.domain in ENTRIES:
            wanted, holds = ENTRIES[variable.domain]
            given.need(holds(values), f"{given.name} must be {wanted}")
        return np.broadcast_to(values, self.shape(variable)).copy()


def _label(cell: object) -> int | str:
    """3, 3.0 and "3" are one label. "03" is another."""
    text = str(cell)
    return int(text.removesuffix(".0")) if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.0)?", text) else text


def _distinct(given: Cells, labels: list[object]) -> list[object]:
    seen: dict[str, int] = {}
    for k, label in enumerate(labels):
        if seen.setdefault(str(label), k) != k:
            raise given.fault((k,), f"the name {label!r} is there twice")
    return labels


def _nested(name: str, source: DataSource, value: Any) -> Cells:
    """Lists, an array, a dict by label, or a pandas series or frame."""
    if isinstance(value, Mapping):
        labels: tuple[Any, ...] = (list(value),)
        value = list(value.values())
        if any(isinstance(member, Mapping) for member in value):
            raise ValueError(f"{source.name}: the members of {name} must be numbers or lists")
    else:
        labels = tuple(map(labels_of, getattr(value, "axes", ())))
    if np.ma.isMaskedArray(value):
        value = np.ma.filled(value.astype(float), np.nan)
    cells = np.asarray(value, None if hasattr(value, "dtype") else object)
    if cells.dtype == object and any(isinstance(c, list | tuple | np.ndarray) for c in cells.flat):
        lengths = [np.size(np.array(row, object)) for row in cells]
        k = next((k for k, length in enumerate(lengths) if length != lengths[0]), 0)
        raise ValueError(
            f"{source.name}: {name}[{k}] has {lengths[k]} entries, and {name}[0] {lengths[0]}"
        )
    return Cells(name, source, cells, labels)
