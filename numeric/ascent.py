"""Coordinate ascent on a lower bound of the evidence: variational inference, and EM."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from inspect import isfunction
from typing import Any

import numpy as np
from numpy.random import Generator

from numeric.definite import Definite, definite
from numeric.draws import Shape, inside
from numeric.joint import FiniteChain, JointNormal
from numeric.wide import Array, quietly

# No chance is less, so an empty component keeps its parameters defined, and 0 log 0 is never met.
_LEAST = 1e-100
_ENDS = {"simplex": (_LEAST, 1), "probability": (_LEAST, 1 - 2.0**-53)}
FACTORS = "q(.)"  # which is no name of a symbol
_LAG = 5  # sweeps between the two changes whose ratio is the rate of convergence
_ROUNDING = 1e-13


class Ascent:
    """What an emitted `variational` or `em` gives. Its arguments have been checked.

    The `state` has the moments and the entropy of each factor of q, and each parameter. A step
    takes the state by name, and gives its part of it with, under `FACTORS`, the factors themselves.
    """

    def __init__(
        self,
        state: Mapping[str, tuple[Any, Shape, str]],
        steps: dict[str, Callable[..., dict[str, Any]]],
        objective: Callable[..., Array],
        first: Sequence[str] = (),
    ) -> None:
        """`state` has first values, each with its shape and domain. The steps `first` are taken."""
        self._kinds = {name: own[1:] for name, own in state.items()}
        self.state = self._kept({name: value for name, (value, *_) in state.items()})
        self.steps, self._objective = steps, objective
        self._factors: dict[str, tuple[Any, Shape]] = {}
        self.sweeps = 0
        self._changes: list[float] = []
        self._largest: dict[str, float] = {}
        for name in first:
            self.update(name)

    def _kept(self, values: Mapping[str, Any]) -> dict[str, Any]:
        kept = {}
        for name, value in values.items():
            shape, domain = self._kinds[name]
            x = np.broadcast_to(_dense(value), shape)
            x = np.clip(x, *_ENDS[domain]) if domain in _ENDS else x
            kept[name] = definite(x) if domain == "spd" else x[()]
        return kept

    @quietly
    def after(self, step: str, /, **changes: Array) -> dict[str, Any]:
        """What a step gives, with some of the state changed."""
        return self.steps[step](**self.state | self._kept(changes))

    def change(self, **values: Array) -> None:
        self.state |= self._kept(values)

    def update(self, step: str) -> None:
        found = self.after(step)
        self._factors |= found.pop(FACTORS, {})
        self.change(**found)

    def sweep(self) -> None:
        """Take each step in turn. None lowers the objective."""
        for step in self.steps:
            self.update(step)
        self.sweeps += 1

    @quietly
    def objective(self, **changes: Array) -> float:
        """The lower bound, with every constant. After an E-step it is the log likelihood."""
        return float(self._objective(**self.state | self._kept(changes)))

    def values(self) -> dict[str, Array]:
        """The state as arrays."""
        return {name: _dense(value) for name, value in self.state.items()}

    @property
    def factors(self) -> dict[str, Any]:
        """Those of q, by their variables. One that is given its scale is a function of that."""
        return {key: law for key, (law, _) in self._factors.items()}

    def sample(self, count: int, rng: Generator) -> tuple[dict[str, Array], Array]:
        """So many draws from q, and the logarithm of q at each."""
        draws: dict[str, Any] = {}
        logs = np.zeros(count)
        for key, (law, plates) in self._factors.items():
            if isinstance(law, JointNormal | FiniteChain):
                own, heights = law.sample(count, rng)
                draws.update(zip(key.split(", "), own, strict=True))
            else:
                law = law(next(reversed(draws.values()))) if isfunction(law) else law
                draws[key] = law._draw((count, *plates), rng)
                heights = law.logpdf(inside(draws[key]))
            logs += heights.reshape(count, -1).sum(1)
        return {name: inside(x) for name, x in draws.items()}, logs

    def settle(self, most: int, tolerance: float = 1e-8) -> bool:
        """Take at most so many sweeps, and say whether the state has settled.

        Convergence is linear, so what is still to come is the last change times ρ/(1 − ρ), for the
        rate ρ at which changes shrink. That must be within the tolerance, for every number.
        """
        before = self.values()
        for _ in range(most):
            self.sweep()
            now, changes = self.values(), self._changes
            own = (x for x in now if self._kinds[x][1] != "entropy")
            changes.append(max(self._change(name, before[name], now[name]) for name in own))
            earlier = changes[-1 - _LAG] if changes[_LAG:] else 0
            rate = (changes[-1] / earlier) ** (1 / _LAG) if earlier else 1
            if changes[-1] <= _ROUNDING or changes[-1] <= tolerance * (1 - rate):
                return True
            before = now
        return False

    @quietly
    def _change(self, name: str, before: Array, now: Array) -> float:
        """Relative, but for a chance, and for a number far below the largest of its kind."""
        size = np.abs(now)
        largest = size.max(initial=0)
        if not np.isfinite(largest):
            raise FloatingPointError(f"{name} is not finite after {self.sweeps} sweeps")
        if self.sweeps > _LAG:  # the start is forgotten
            largest = self._largest[name] = max(largest, self._largest.get(name, 0))
        gap = np.abs(now - before)
        if self._kinds[name][1] in _ENDS:
            return float(gap.max(initial=0))
        return float((gap / (size + 1e-3 * largest + 1e-300)).max(initial=0))


def _dense(value: Any) -> Array:
    return value.dense if isinstance(value, Definite) else np.asarray(value, float)
