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
        axes[0].set_ylabel(entry, parse_math=False)
        axes[0].set_yticks([])
        if fit[name].is_point:
            axes[0].axvline(fit[name].mean[place], label="estimate")
            continue
        draws = fit.draws[name][(..., *place)]
        low, high = np.quantile(draws, [0.002, 0.998])
        # The margin ends where all the draws do, the prior's too, as at a bound of the support.
        both = [draws, *([prior[name][(..., *place)]] if name in prior else [])]
        least, most = min(map(np.min, both)), max(map(np.max, both))
        margin = (high - low) / 4
        edges = np.linspace(max(low - margin, least), min(high + margin, most) + (low == high), 61)
        if draws.dtype.kind != "f":
            edges = np.arange(int(low) - 2.5, high + 3, (high - low) // 80 + 1)
        layers: list[tuple[str, Any, dict[str, Any]]]
        layers = [("posterior" if fit.mixed else "draws", draws, {"fill": True, "alpha": 0.6})]
        if name in prior:
            layers.append(("prior", prior[name][(..., *place)], {"color": "0.2", "baseline": None}))
        peaks = []
        for label, values, style in layers:
            density = np.histogram(values, edges)[0] / values.size / np.diff(edges)
            axes[0].stairs(density, edges, label=label, **style)
            peaks.append(density.max())
        axes[0].set_ylim(0, 1.05 * min(max(peaks), 1.5 * peaks[0]))
        if traces:
            _trace(axes[1], draws)
    if fit.log_joint is not None:
        _trace(grid[-1, 1], fit.log_joint)
        grid[-1, 1].set(ylabel="log joint", xlabel="draw")
        grid[-1, 0].set_axis_off()
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
    grid[0, 0].legend(frameon=False, fontsize="small")
    entries = sum(v.mean.size for v in fit.variables.values())
    title = [fit.title]
    if not fit.mixed:
        title.append("The chains have not mixed" if traces else "It has not settled")
    title.append(f"{len(rows)} of {entries} entries" if len(rows) < entries else "")
    page.suptitle(". ".join(filter(None, title)), parse_math=False)
    return page


def _trace(axes: Any, draws: np.ndarray) -> None:
    places = np.arange(0, draws.shape[1], draws.shape[1] // _TRACE + 1)
    axes.plot(places, draws[:, places].T, linewidth=0.5, alpha=0.7)
