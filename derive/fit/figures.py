"""The figures of one variable: exact where they are known, and else from its draws."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from derive.emit.code import dimensions
from derive.fit.data import Data
from derive.fit.result import Variable
from derive.terms import Term, Var
from numeric.distribution import Distribution


def summarised(
    x: Term, data: Data, update: str, draws: np.ndarray, exact: Mapping[str, Any] | None = None
) -> Variable:
    def members(size: Term) -> Sequence[object]:
        return data.labels.get(size) or range(data.count(size))

    axes = [(str(size), members(size)) for size in dimensions(x)]
    size = data.scope.labels.get(x) if isinstance(x, Var) else None
    flat, known = draws.reshape(*draws.shape[:2], -1), dict(exact or {})
    rows = np.empty((4, flat.shape[-1]))
    for k in range(0, flat.shape[-1], 256):  # so that no copy of all the draws is made
        block = flat[..., k : k + 256].reshape(flat.shape[0] * flat.shape[1], -1).astype(float)
        ends = np.quantile(block, [0.05, 0.95], 0, method="inverted_cdf")
        rows[:, k : k + 256] = block.mean(0), block.std(0, ddof=1), *ends
    mean, sd, lower, upper = (
        np.broadcast_to(known[key], draws.shape[2:])
        if key in known
        else row.reshape(draws.shape[2:])
        for key, row in zip(("mean", "sd", "lower", "upper"), rows, strict=True)
    )
    values, chances = None if size is None else members(size), known.get("chances")
    return Variable(str(x), update, axes, mean, sd, lower, upper, values=values, chances=chances)


def remarks(variables: Mapping[str, Variable], data: Data) -> list[str]:
    """What every answer says of labels and sizes."""
    counted = [name for name, v in variables.items() if isinstance(v.values, range)]
    sizes = [f"{size} = {data.count(size)}" for size in data.scope.sizes]
    return [
        *([f"The values of {' and '.join(counted)} count from 0."] if counted else []),
        *([f"The sizes are {', '.join(sizes)}."] if sizes else []),
    ]


def figures_of(law: Distribution) -> dict[str, Any]:
    """Those that the family has a formula for. A moment that does not exist is NaN."""
    figures: dict[str, Any] = {}
    with suppress(ValueError):
        figures["lower"], figures["upper"] = law.interval(0.9)
    for key, moment in (("mean", law.mean), ("sd", law.std)):
        try:
            figures[key] = moment()
        except ValueError as error:
            if not any(words in str(error) for words in ("scipy", "closed form")):
                figures[key] = np.nan
    return figures
