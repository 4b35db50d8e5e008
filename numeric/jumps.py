"""A Metropolis step for the scalars that govern a chain, with the chain integrated out.

Given the chain they hardly move, since its many members pin them down.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special

from numeric.draws import Shape
from numeric.wide import Array, quietly

# To the real line, back from it, and the logarithm of the way back's derivative.
LINES: dict[str, tuple[Callable[[Array], Array], ...]] = {
    "positive": (np.log, np.exp, lambda u: u),
    "probability": (special.logit, special.expit, lambda u: -np.logaddexp(0, -u) * 2 - u),
    "real": (np.asarray, np.asarray, lambda u: 0.0),
}
_DF = 5  # of the proposal
_LEARNED = 100  # sweeps of tuning, after which proposals no longer start from the current point


@dataclass
class Jump:
    """`log_density` takes the state, in which the scalars have these `places`, each with its
    domain. `then` draws the chain given them. The step gives the scalars, and then the chain.

    At first it is a random walk. Tuning fits a t to the later half of the warm-up, and that is the
    proposal from then on.
    """

    rng: Generator
    log_density: Callable[..., Array]
    places: Mapping[int, str]
    batch: Shape
    then: Callable[..., Any]
    seen: list[Array] = field(default_factory=list)
    fitted: tuple[Array, Array, Array] | None = None  # the centre, a root of the scale, its inverse

    def _line(self, state: Any) -> Array:
        u = np.empty((*self.batch, len(self.places)))
        for k, (place, domain) in enumerate(self.places.items()):
            u[..., k] = LINES[domain][0](state[place])
        return u

    def _height(self, u: Array, state: list[Array]) -> Array:
        """Put the point into the state, and give its log density there less the proposal's."""
        height: Array = 0.0
        for k, (place, domain) in enumerate(self.places.items()):
            _, back, slope = LINES[domain]
            state[place], height = back(u[..., k]), height + slope(u[..., k])
        if self.fitted:
            z = (u - self.fitted[0]) @ self.fitted[2]
            height = height + (_DF + len(self.places)) / 2 * np.log1p((z * z).sum(-1) / _DF)
        return height + self.log_density(*state)

    @quietly
    def __call__(self, *state: Array) -> tuple[Array, ...]:
        rng, now, trial, here = self.rng, list(state), list(state), self._line(state)
        z = rng.standard_normal(here.shape) * np.sqrt(_DF / rng.chisquare(_DF, (*self.batch, 1)))
        there = self.fitted[0] + z @ self.fitted[1] if self.fitted else here + z / 4
        before = self._height(here, now)
        try:
            gain = self._height(there, trial) - before
        except ValueError:  # the chain has no law there
            gain = -np.inf
        accepted = gain > -rng.standard_exponential(self.batch)
        for place in self.places:
            now[place] = np.where(accepted, trial[place], now[place])[()]
        drawn = self.then(*now)
        return *(now[place] for place in self.places), *(drawn if type(drawn) is tuple else [drawn])

    def tune(self, *state: Array) -> None:
        self.seen.append(self._line(state).reshape(-1, len(self.places)))
        if len(self.seen) % _LEARNED == 0:
            u = np.concatenate(self.seen[len(self.seen) // 2 :])
            values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(u.T)))
            spread = np.sqrt(np.maximum(values, 1e-12 * values[-1]) + 1e-300)
            self.fitted = u.mean(0), (vectors * spread).T, vectors / spread
