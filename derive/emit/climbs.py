"""What an emitted `variational` or `em` must satisfy. Emitted tests call this."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
from hypothesis import assume

from derive.emit.properties import Point, Reference
from numeric.ascent import FACTORS, Ascent

DRAWS = 40
_STEP = 1e-5


def check_ascent(reference: Reference, build: Callable[..., Ascent], v: Point, w: Point) -> None:
    """No update lowers the objective, and its slope vanishes at each. It is the mean of
    log p − log q over draws from q, with p from scipy's densities."""
    try:
        _check(reference, build, v, w)
    except ValueError as error:
        assume("no mode inside" not in str(error))
        raise


def _check(reference: Reference, build: Callable[..., Ascent], v: Point, w: Point) -> None:
    names = inspect.signature(build).parameters
    run, other = (build(**{name: getattr(u, name) for name in names}) for u in (v, w))
    for each in run, other:
        each.sweep()
        assume(_is_moderate(each))
    for step in run.steps:
        before = run.objective()
        run.update(step)
        assume(_is_moderate(run))
        assert run.objective() >= before - 1e-9 * (1 + abs(before)), f"{step} lowers the objective"
        # The same step from a state close by gives a valid update that is close to the best.
        here, there, heights = run.values(), other.values(), []
        for sign in (1, -1):
            near = {x: here[x] + sign * _STEP * _towards(here[x], there[x]) for x in here}
            moved = {x: y for x, y in run.after(step, **near).items() if x != FACTORS}
            heights.append(run.objective(**moved))
        slope = abs(heights[0] - heights[1]) / _STEP
        assert slope < 1e-4 * (1 + abs(before)), (
            f"the objective has a slope at the update of {step}"
        )

    draws, logs = run.sample(DRAWS, np.random.default_rng(0))
    estimates = {name: x for name, x in run.values().items() if name in run.steps}
    for k in range(DRAWS):
        drawn = {name: x[k] for name, x in draws.items()}
        logs[k] -= reference.log_joint(SimpleNamespace(**vars(v) | estimates | drawn))
    gap, error = run.objective() + logs.mean(), logs.std() / np.sqrt(DRAWS)
    assert abs(gap) < 6 * error + 1e-7 * (1 + abs(logs.mean())), "Monte Carlo gives another bound"


def _towards(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """A direction that keeps to sums and symmetry, and is no longer than the value."""
    gap = there - here
    return gap / max(1, np.abs(gap / (np.abs(here) + 1e-3)).max(initial=0))


def _is_moderate(run: Ascent) -> bool:
    """A few random points may let a variance vanish, and then no digits are left."""
    return all(np.abs(x).max(initial=0) < 1e6 for x in run.values().values()) and (
        abs(run.objective()) < 1e6
    )
