"""The answer of a fit: a labelled summary, and the draws."""

from __future__ import annotations

import html
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from derive.render.findings.wording import printable

_ROWS = 30  # of one variable in a table
_COLUMNS = ("", "mean", "sd", "5%", "95%", "R̂", "ESS", "update")


def extra(module: str, name: str) -> Any:
    """A module that comes with an extra of the package."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ValueError(
            f'that needs {error.name}: install with `pip install ".[{name}]"`'
        ) from None


@dataclass(frozen=True)
class Variable:
    """One unknown's posterior. Each array has its shape, and NaN where there is no such figure.

    `axes` has the name of each axis's size, and its labels. A variable that is itself a label
    has the `values` that its draws are places in.
    """

    symbol: str
    update: str
    axes: Sequence[tuple[str, Sequence[object]]]
    mean: np.ndarray
    sd: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    r_hat: np.ndarray | None = None
    ess: np.ndarray | None = None
    values: Sequence[object] | None = None
    chances: np.ndarray | None = None  # of each value, where they are known exactly

    @property
    def is_point(self) -> bool:
        """Whether it is an estimate, with no spread."""
        return self.update in ("maximum likelihood", "posterior mode")

    def entries(self, name: str) -> Iterator[tuple[str, Any]]:
        """The name and the place of each entry."""
        for place in np.ndindex(self.mean.shape):
            labels = (str(own[k]) for k, (_, own) in zip(place, self.axes, strict=True))
            yield name + (f"[{', '.join(labels)}]" if place else ""), place


@dataclass(frozen=True, repr=False)
class Fit:
    """`draws` are arrays (chain, draw, ...) by name. `objective`, if known, is the log evidence,
    or what variational inference or EM has maximised."""

    title: str
    method: str
    variables: Mapping[str, Variable]
    draws: Mapping[str, np.ndarray]
    notes: Sequence[str]
    prior: Callable[[], Mapping[str, np.ndarray]] = field(compare=False)
    objective: float | None = None
    log_joint: np.ndarray | None = None
    labels_switch: bool = False
    mixed: bool = True

    def __getitem__(self, name: str) -> Variable:
        return self.variables[name]

    def summary(self) -> dict[str, dict[str, float]]:
        """The figures of each entry, by its name. `pandas.DataFrame` takes it."""
        figures = {
            "mean": "mean",
            "sd": "sd",
            "5%": "lower",
            "95%": "upper",
            "r_hat": "r_hat",
            "ess": "ess",
        }
        return {
            head: {
                entry: float(values[place])
                for name, v in self.variables.items()
                if (values := getattr(v, figure)) is not None
                for entry, place in v.entries(name)
            }
            for head, figure in figures.items()
        }

    def _table(self) -> list[list[str]]:
        rows = [list(_COLUMNS)]
        for name, v in self.variables.items():
            shown = _ROWS if v.values is None else 5
            for entry, place in islice(v.entries(name), shown if v.mean.size > shown + 1 else None):
                sd = (
                    v.sd[place]
                    if v.sd[place] > 0 and np.isfinite(v.sd[place])
                    else v.upper[place] - v.lower[place]
                )
                sd = sd if v.chances is None else max(sd, 0.1)
                figures = [_rounded(x[place], sd) for x in (v.mean, v.sd, v.lower, v.upper)]
                figures[1:] = [""] * 3 if v.is_point else figures[1:]
                how = v.update
                if v.values is not None:
                    counts = (
                        np.bincount(self.draws[name][(..., *place)].ravel().astype(int))
                        if v.chances is None
                        else v.chances[place]
                    )
                    share = counts.max() / counts.sum()
                    how += f"; most often {v.values[int(counts.argmax())]} ({share:.0%})"
                    figures = figures if isinstance(v.values, range) else [""] * 4
                checks = (
                    "" if x is None or np.isnan(x[place]) else format(x[place], f)
                    for x, f in ((v.r_hat, ".3f"), (v.ess, ".0f"))
                )
                rows.append(
                    [
                        entry,
                        *(figures if self.mixed else [""] * 4),
                        *checks,
                        how if self.mixed else v.update,
                    ]
                )
            if v.mean.size > shown + 1:
                rows.append([f"… {v.mean.size - shown} more", *[""] * 7])
        used = [k for k in range(len(_COLUMNS)) if any(row[k] for row in rows[1:])]
        return [[printable(row[k]) for k in used] for row in rows]

    def __repr__(self) -> str:
        table = self._table()

        def width(cell: str) -> int:
            return import_module("rich.cells").cell_len(cell)

        widths = [max(map(width, column)) for column in zip(*table, strict=True)]
        lines = []
        for first, *figures, last in table:
            padded = (" " * (w - width(c)) + c for c, w in zip(figures, widths[1:], strict=False))
            lines.append(
                "  ".join([first + " " * (widths[0] - width(first)), *padded, last]).rstrip()
            )
        return "\n".join([*lines, "", *map(printable, self.notes)])

    def _repr_html_(self) -> str:
        head, *body = ([html.escape(cell) for cell in row] for row in self._table())
        symbols = {name: html.escape(v.symbol) for name, v in self.variables.items()}
        rows = ["".join(f"<th>{cell}</th>" for cell in head)]
        for first, *cells in body:
            name, bracket, labels = first.partition("[")
            entry = f"<i>{symbols[name]}</i>" if name in symbols else name
            if bracket:
                entry += f"<sub>{labels[:-1]}</sub>"
            rows.append(f"<th>{entry}</th>" + "".join(f"<td>{cell}</td>" for cell in cells))
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f'<div class="tex2jax_ignore mathjax_ignore"><table>{table}</table>{notes}</div>'

    def to_json(self) -> str:
        """Chains that have not mixed give their diagnostics alone."""

        def listed(values: np.ndarray | None) -> Any:
            return (
                None
                if values is None
                else np.where(np.isfinite(values), values, np.array(None)).tolist()
            )

        variables = {}
        for name, v in self.variables.items():
            figures = {"mean": v.mean, "sd": v.sd, "lower": v.lower, "upper": v.upper}
            figures = {"mean": v.mean} if v.is_point else figures
            variables[name] = {
                **{key: listed(values) for key, values in figures.items() if self.mixed},
                "update": v.update,
                "r_hat": listed(v.r_hat),
                "ess": listed(v.ess),
                "labels": [None if isinstance(own, range) else list(own) for _, own in v.axes],
                "values": None if isinstance(v.values, range) else v.values,
                **({} if v.chances is None or not self.mixed else {"chances": listed(v.chances)}),
            }
        flags = {"mixed": self.mixed, "labels_switch": self.labels_switch, "notes": self.notes}
        whole = {
            "method": self.method,
            "objective": self.objective,
            **flags,
            "variables": variables,
        }
        return json.dumps(whole, ensure_ascii=False, default=str)

    def to_arviz(self) -> Any:
        """The draws as the `DataTree` that ArviZ takes, with the labels as coordinates."""
        dims, coords = {}, dict[str, list[object]]()
        for name, v in ((name, self[name]) for name in self.draws):
            sizes = [size for size, _ in v.axes]
            dims[name] = [size + "_" * sizes[:k].count(size) for k, size in enumerate(sizes)]
            coords |= {dim: list(own) for dim, (_, own) in zip(dims[name], v.axes, strict=True)}
        groups = {"posterior": dict(self.draws)}
        groups |= {} if self.log_joint is None else {"sample_stats": {"lp": self.log_joint}}
        return extra("arviz_base", "arviz").from_dict(groups, dims=dims, coords=coords)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the draws for `numpy.load`, and under "summary.json" what `to_json` gives."""
        with Path(path).open("wb") as file:
            arrays: Any = {**self.draws, "summary.json": np.array(self.to_json())}
            np.savez(file, **arrays)

    def plot(self, path: str | PathLike[str] | None = None) -> Any:
        """A matplotlib figure of each prior against its posterior, and of the chains' traces."""
        figure = import_module("derive.fit.plot").figure(self)
        if path is not None:
            figure.savefig(path, dpi=130)
        return figure


def _rounded(value: float, scale: float) -> str:
    """To the third digit of the scale."""
    if not np.isfinite(value):
        return "none"
    if not 0 < scale < np.inf:
        return f"{value:.6g}"
    place = math.floor(math.log10(scale)) - 2
    if -9 < place < 7:
        return f"{value:z.{max(-place, 0)}f}"
    return f"{value:.{max(math.floor(math.log10(abs(value) or scale)) - place, 0)}e}"


class NotMixed(RuntimeError):
    """The chains have not mixed, or the ascent has not settled. `fit` has the draws and the
    diagnostics, which are no answer."""

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit.notes[0])
        self.fit = fit
