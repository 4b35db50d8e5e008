"""A Gibbs sampler's state and steps, and the slice step for want of a named conditional."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from numeric.definite import Definite, definite
from numeric.draws import Shape, inside
from numeric.jumps import LINES, Jump
from numeric.labels import labelled
from numeric.sizes import BATCH, LABELS, Dims, Sizes
from numeric.wide import Array, quietly

_SHRINKS = 200  # halve any interval to nothing

_WHOLE = {"binary": (0, 1), "count": (0, np.inf), "natural": (1, np.inf)}


class Sampler:
    """What an emitted `gibbs_sampler` gives. Its arguments have been checked, so no step does so.

    A step, `log_joint` and `prior` each take the whole state, in order. A step that draws several
    variables has their names in its key, as in "beta, u", and gives a tuple.
    """

    def __init__(
        self,
        sizes: Sizes,
        variables: dict[str, tuple[Any, Dims]],
        steps: dict[str, Callable[..., Any]],
        log_joint: Callable[..., Array],
        prior: Callable[..., tuple[Any, ...]],
        quantities: Mapping[str, Callable[..., Array]] | None = None,
    ) -> None:
        """`variables` has each one's first value, and the sizes of its axes."""
        self.state = {name: value for name, (value, _) in variables.items()}
        self.steps, self._quantities = steps, quantities or {}
        self._dims = {name: dims for name, (_, dims) in variables.items()}
        self._sizes, self._log_joint, self._prior = sizes, log_joint, prior

    def sweep(self, tune: bool = False) -> None:
        """Draw each variable in turn. With `tune`, slice steps and jumps learn their scales,
        and the draws are then only a warm-up."""
        state = self.state
        for name, step in self.steps.items():
            if name not in state:
                state.update(zip(name.split(", "), step(*state.values()), strict=True))
                if tune and isinstance(step, Jump):
                    step.tune(*state.values())
                continue
            before = state[name]
            state[name] = step(*state.values())
            if tune and isinstance(step, Slice):
                step.tune(before, state[name])

    def values(self) -> dict[str, Array]:
        """The state as arrays, with the labels that the arguments had."""
        labels = self._sizes.get(LABELS)
        return {
            name: labelled(inside(value), labels, *self._dims[name])
            for name, value in self.state.items()
        }

    def quantities(self, **changes: Array) -> dict[str, Array]:
        """The functions of the state that the model defines."""
        state = self.changed(changes).values()
        return {name: value(*state) for name, value in self._quantities.items()}

    def changed(self, values: Mapping[str, Array]) -> dict[str, Any]:
        """The state with these arrays in it."""
        return self.state | {
            name: definite(x) if isinstance(self.state[name], Definite) else x
            for name, x in values.items()
        }

    @quietly
    def log_joint(self, **changes: Array) -> Array:
        """The log joint density of each chain, up to a constant, with some variables changed."""
        return self._log_joint(*self.changed(changes).values()) + np.zeros(self.batch)

    @quietly
    def from_prior(self) -> dict[str, Array]:
        """A draw from the prior for each chain. A variable with an improper one keeps its value."""
        return dict(zip(self.state, map(inside, self._prior(*self.state.values())), strict=True))

    @property
    def batch(self) -> Shape:
        return self._sizes.get(BATCH, ())


@dataclass
class InTurn:
    """Draws each entry along the last `axes` axes from its `count` values, given the others.

    `log_density` takes the state, in which the variable has this `place` and `shape`.
    """

    rng: Generator
    log_density: Callable[..., Array]
    place: int
    shape: Shape
    axes: int
    count: int

    @quietly
    def __call__(self, *state: Array) -> Array:
        x, arguments = np.array(np.broadcast_to(state[self.place], self.shape), int), list(state)
        arguments[self.place], batch = x, self.shape[: len(self.shape) - self.axes]
        logs = np.empty((self.count, *batch))
        logs[0] = self.log_density(*arguments)
        for entry in ((..., *place) for place in np.ndindex(self.shape[len(batch) :])):
            old = x[entry].copy()
            for shift in range(1, self.count):
                x[entry] = (old + shift) % self.count
                logs[shift] = self.log_density(*arguments)
            shifts = np.fmax(logs + self.rng.gumbel(size=logs.shape), -np.inf).argmax(0)
            x[entry] = (old + shifts) % self.count
            logs[0] = np.take_along_axis(logs, shifts[None], 0)[0]
        return x[()]


@dataclass
class Slice:
    """Neal's (2003) slice step, by shrinking an interval that is placed at random.

    `log_density` takes the state, in which the variable has this `place` and `shape`. It has a
    value for each member that is independent of the others, and those move at once. The entries
    along the last `axes` axes move in turn. A label is below `count`.
    """

    rng: Generator
    log_density: Callable[..., Array]
    place: int
    shape: Shape
    domain: str
    axes: int = 0
    count: int | None = None
    width: Array = 30.0

    def _line(self, x: Array) -> Array:
        return LINES[self.domain][0](x) if self.domain in LINES else x

    def _height(self, u: Array) -> tuple[Array, Array]:
        """The value at a place on the line, and what the density gains there by the change."""
        if self.domain in _WHOLE:
            low, high = _WHOLE[self.domain] if self.count is None else (0, self.count - 1)
            x = np.clip(np.floor(u), low, high)
            return x, np.where(x == np.floor(u), 0.0, -np.inf)
        if self.domain not in LINES:
            return u, 0.0
        line, back, slope = LINES[self.domain]
        x = back(u)
        return x, np.where(np.isfinite(line(x)), slope(u), -np.inf)

    def _entries(self) -> Iterator[tuple[Any, ...]]:
        return ((..., *place) for place in np.ndindex(self.shape[len(self.shape) - self.axes :]))

    @quietly
    def __call__(self, *state: Array) -> Array:
        x, random = np.array(np.broadcast_to(state[self.place], self.shape), float), self.rng.random
        arguments, widths = list(state), np.broadcast_to(self.width, self.shape)
        arguments[self.place] = x
        for entry in self._entries():
            old, size = x[entry].copy(), x[entry].shape
            # A whole number stands for a point of the unit interval above it.
            start = old + random(size) if self.domain in _WHOLE else self._line(old)
            level = self.log_density(*arguments) + self._height(start)[1] + np.log(random(size))
            level = np.where(np.isnan(level), -np.inf, level)
            width = widths[entry] / np.sqrt(1 - random(size))  # now and then far wider
            low = start - width * random(size)
            high, done = low + width, np.zeros(size, bool)
            for _ in range(_SHRINKS):
                u = low + (high - low) * random(size)
                value, gain = self._height(u)
                x[entry] = np.where(done, x[entry], value)
                done |= self.log_density(*arguments) + gain > level
                if done.all():
                    break
                low, high = np.where(u < start, u, low), np.where(u < start, high, u)
            x[entry] = np.where(done, x[entry], old)
        return x[()]

    @quietly
    def tune(self, before: Array, after: Array) -> None:
        """Bring the width towards five times the usual step."""
        step = abs(self._line(after) - self._line(before)) + (self.domain in _WHOLE)
        self.width = 0.9 * self.width + 0.5 * np.nan_to_num(step, posinf=0)
