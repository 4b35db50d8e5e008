"""Each prior against its posterior, and the chains' traces."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

from derive.fit.result import Fit, extra

_ROWS = 12
_TRACE = 600  # points of a chain


def figure(fit: Fit) -> Any:
    """A row for each of the first entries of each variable, and one for the log joint."""
    shown = {name: v for name, v in fit.variables.items() if v.values is None or not v.mean.ndim}
    shown = shown or dict(fit.variables)
    each = min(max(_ROWS // len(shown), 1), 4)
    rows = [
        (name, *entry) for name, v in shown.items() for entry in islice(v.entries(v.symbol), each)
    ]
    traces, prior = fit.log_joint is not None, fit.prior()
    size = (9 if traces else 5.5, 0.7 + 1.3 * (len(rows) + traces))
    page = extra("matplotlib.figure", "figures").Figure(size, layout="constrained")
    grid = page.subplots(len(rows) + traces, 1 + traces, squeeze=False)
    for axes, (name, entry, place) in zip(grid, rows, strict=False):
        draws = fit.draws[name][(..., *place)]
        low, high = np.quantile(draws, [0.002, 0.998])
        edges = np.linspace(low - (high - low) / 4, high + (high - low) / 4 + (low == high), 61)
        if draws.dtype.kind != "f":
            edges = np.arange(int(low) - 2.5, high + 3, (high - low) // 80 + 1)
        layers: list[tuple[str, Any, dict[str, Any]]]
        layers = [("posterior" if fit.mixed else "draws", draws, {"fill": True, "alpha": 0.6})]
        layers += (
            [("prior", prior[name][(..., *place)], {"color": "0.2", "baseline": None})]
            if name in prior
            else []
        )
        for label, values, style in layers:
            density = np.histogram(values, edges)[0] / values.size / np.diff(edges)
            axes[0].stairs(density, edges, label=label, **style)
        axes[0].set_ylabel(entry, parse_math=False)
        axes[0].set_yticks([])
        if traces:
            _trace(axes[1], draws)
    if fit.log_joint is not None:
        _trace(grid[-1, 1], fit.log_joint)
        grid[-1, 1].set(ylabel="log joint", xlabel="draw")
        grid[-1, 0].set_axis_off()
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
    grid[0, 0].legend(frameon=False, fontsize="small")
    title = fit.title if fit.mixed else f"{fit.title}: the chains have not mixed"
    page.suptitle(title, parse_math=False)
    return page


def _trace(axes: Any, draws: np.ndarray) -> None:
    places = np.arange(0, draws.shape[1], draws.shape[1] // _TRACE + 1)
    axes.plot(places, draws[:, places].T, linewidth=0.5, alpha=0.7)
