"""What a user has, from a file or from Python, as named values that remember their rows."""

from __future__ import annotations

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class DataSource:
    """Named values. In a table they are columns, and `rows` names each row as its owner sees it."""

    name: str
    values: Mapping[str, Any]
    rows: Sequence[object] | None = None
    labels: Sequence[object] | None = None  # of the rows
    is_typed: bool = False  # for this model, so that a name that it lacks is a slip


def source_of(data: Any, is_wanted: Callable[[str], bool]) -> DataSource:
    """A path, a mapping or a data frame. `is_wanted` knows the names that a header may have."""
    if isinstance(data, DataSource):
        return data
    if isinstance(data, str | PathLike):
        return _read(Path(data), is_wanted)
    if isinstance(data, Mapping):
        return DataSource("the data", {str(name): value for name, value in data.items()})
    if not hasattr(data, "columns"):
        raise TypeError(f"data are a path, a dict or a data frame, not a {type(data).__name__}")
    columns = _once("the frame", [(str(name), data[name].to_list()) for name in _unique(data)])
    labels = labels_of(getattr(data, "index", None))
    return DataSource("the frame", columns, list(getattr(data, "index", range(len(data)))), labels)


def _unique(frame: Any) -> list[Any]:
    return list(_once("the frame", [(name, None) for name in frame.columns]))


def labels_of(index: Any) -> list[object] | None:
    """The labels of a pandas axis, unless they merely count its places."""
    if not hasattr(index, "to_list") or (labels := index.to_list()) == list(range(len(index))):
        return None
    return list(labels)


def _once(name: str, pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1 and key != "":
            raise ValueError(f"{name} has {key!r} twice")
    return dict(pairs)


def _read(path: Path, is_wanted: Callable[[str], bool]) -> DataSource:
    name = str(path)
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(f"{name} is not UTF-8 text; save it as CSV UTF-8, or as JSON")
    if path.suffix.lower() != ".json":
        return _table(name, text, is_wanted)
    try:
        values = json.loads(text, object_pairs_hook=lambda pairs: _once(name, pairs))
    except json.JSONDecodeError as error:
        raise ValueError(f"{name}:{error.lineno}: not JSON: {error.msg}") from None
    if not isinstance(values, dict):
        raise ValueError(f'{name} must hold one object, such as {{"y": [1.5, 2]}}')
    return DataSource(name, values)


def _table(name: str, text: str, is_wanted: Callable[[str], bool]) -> DataSource:
    first = text.lstrip().partition("\n")[0]
    separator = max(",;\t|", key=first.count)
    lines: list[list[str]] = []
    try:
        lines.extend(csv.reader(io.StringIO(text), delimiter=separator, strict=True))
    except csv.Error as error:
        raise ValueError(f"{name}: row {len(lines) + 1} is not CSV: {error}") from None
    # A lone cell in quotes is a value that is missing, and no empty row.
    filled = (pair for pair in enumerate(lines, 1) if "".join(pair[1]).strip() or pair[1] == [""])
    rows = {k: [cell.strip() for cell in row] for k, row in filled}
    if len(rows) < 2:
        raise ValueError(f"{name} {'has no rows below its header' if rows else 'is empty'}")
    header = rows.pop(min(rows))
    for k, row in () if any(map(is_wanted, header)) else list(rows.items())[:10]:
        if any(map(is_wanted, " ".join(row).replace(";", " ").split())):
            raise ValueError(f"{name}: the columns are named in row {k}; delete the rows above it")
    for k, row in rows.items():
        if any(row[len(header) :]):
            raise ValueError(
                f"{name}: row {k} has {len(row)} cells and the header {len(header)}; "
                "if that is a decimal comma, save the file with decimal points"
            )
    columns = list(zip_longest(header, *rows.values(), fillvalue=""))
    return DataSource(name, _once(name, [(head, cells) for head, *cells in columns]), list(rows))
