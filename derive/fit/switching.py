"""Label switching: a posterior that is the same however a mixture's components are numbered."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from derive.emit.code import dimensions
from derive.fit.data import Data
from derive.terms import INTEGERS, Var
from numeric.draws import inside
from numeric.sampler import Sampler


@dataclass(frozen=True)
class Components:
    """`count` components: the variables with `axes` along them, and the `labels` of them."""

    count: int
    axes: Mapping[str, Sequence[int]]
    labels: Sequence[str]

    def renumbered(
        self, draws: Mapping[str, np.ndarray], order: np.ndarray
    ) -> dict[str, np.ndarray]:
        """`order` has the leading axes of the draws, and then the old number of each component."""
        lead, result = order.ndim - 1, dict(draws)
        for name, axes in self.axes.items():
            for axis in axes:
                shape = [*order.shape[:-1], *[1] * (result[name].ndim - lead)]
                shape[lead + axis] = -1
                result[name] = np.take_along_axis(result[name], order.reshape(shape), lead + axis)
        for name in self.labels:
            old = result[name]
            inverse, flat = order.argsort(-1).astype(old.dtype), old.reshape(*old.shape[:lead], -1)
            new = [
                np.take_along_axis(a, b.astype(int), -1) for a, b in zip(inverse, flat, strict=True)
            ]
            result[name] = np.reshape(new, old.shape)
        return result

    def ordered(self, draws: Mapping[str, np.ndarray]) -> tuple[dict[str, np.ndarray], str, bool]:
        """The draws with their components sorted by the quantity that tells them apart best, that
        variable's name, and whether the order differed between draws."""
        keys = []
        for name, axes in self.axes.items():
            if len(axes) == 1 and draws[name].dtype.kind == "f":
                members = np.moveaxis(draws[name], 2 + axes[0], -1)
                members = members.reshape(*members.shape[:2], -1, members.shape[-1])
                ranked = np.sort(members[:, :: members.shape[1] // 200 + 1], -1)
                gaps = np.diff(ranked, axis=-1)
                clarity = (gaps.mean((0, 1)) / (gaps.std((0, 1)) + 1e-300)).min(-1)
                keys.append((clarity.max(), name, members[:, :, clarity.argmax()]))
        _, name, key = max(keys, key=lambda found: found[0])
        order = key.argsort(-1)
        return self.renumbered(draws, order), name, bool((order != order[0, 0]).any())

    def leaves_alike(self, sampler: Sampler) -> bool:
        """Whether the components can trade places with no change in the log joint. A swap and a
        rotation generate all permutations."""
        orders = np.roll(np.arange(self.count), 1), np.array([1, 0, *range(2, self.count)])
        moved = (self._moved(sampler, np.tile(order, (*sampler.batch, 1))) for order in orders)
        here = sampler.log_joint()
        return all(np.allclose(sampler.log_joint(**x), here, 1e-11, 1e-8) for x in moved)

    def swap(self, sampler: Sampler, rng: Generator) -> None:
        """A Metropolis step that proposes to trade two components. Where the priors tell them
        apart, no other step leaves a mode in which they are numbered the wrong way."""
        same = np.tile(np.arange(self.count), (*sampler.batch, 1))
        order, chains = same.copy(), np.arange(len(same))
        a, b = rng.permuted(same, axis=1)[:, :2].T
        order[chains, a], order[chains, b] = b, a
        gain = sampler.log_joint(**self._moved(sampler, order)) - sampler.log_joint()
        if (accepted := gain > -rng.standard_exponential(len(same))).any():
            sampler.state = sampler.changed(
                self._moved(sampler, np.where(accepted[:, None], order, same))
            )

    def _moved(self, sampler: Sampler, order: np.ndarray) -> dict[str, np.ndarray]:
        own = {name: np.asarray(inside(sampler.state[name])) for name in (*self.axes, *self.labels)}
        return self.renumbered(own, order)


def mixtures(latent: Sequence[Var], data: Data) -> Iterator[Components]:
    """The sizes that an unknown label runs over, and along which something continuous differs."""
    scope = data.scope
    for size in dict.fromkeys(scope.labels[v] for v in latent if v in scope.labels):
        along = {v: [k for k, axis in enumerate(dimensions(v)) if axis is size] for v in latent}
        axes = {scope.name(v): own for v, own in along.items() if own}
        labels = [scope.name(v) for v in latent if scope.labels.get(v) is size]
        keys = [v for v, own in along.items() if len(own) == 1 and v.domain not in INTEGERS]
        if data.count(size) > 1 and keys:
            yield Components(data.count(size), axes, labels)
