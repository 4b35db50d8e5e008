"""Distributions of many variables at once: a normal by its sparse precision, and a finite chain."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.random import Generator
from scipy import special
from scipy.linalg import lapack

from numeric.draws import Shape
from numeric.wide import Array, quietly

_SINGULAR = (
    "the precision of a block of normal variables is singular to rounding; "
    "centre and scale the predictors, or make the priors less vague"
)


class JointNormal:
    """log p(x) = −½ xᵀPx + hᵀx + const, for a `batch` of chains.

    Each `local` variable has `count` members of that shape, () or (d,). The `shared` ones follow.
    `blocks[a, b, k]` is P between member j of variable a and member j − k of b, where b is no
    earlier than a if k = 0. `shifts[a]` is h. Those of a local variable have an axis for j.

    The members' part of P is banded. Its Cholesky factor takes them out one after another, which
    for a chain is the forward filter, and solving with its transpose is backward sampling.
    """

    def __init__(
        self,
        batch: Shape,
        count: int,
        local: Sequence[Shape],
        shared: Sequence[Shape],
        blocks: Mapping[tuple[int, int, int], Array],
        shifts: Mapping[int, Array],
    ) -> None:
        self.batch, self.count, self.shapes = batch, count, (*local, *shared)
        self.split, (self.spans, w, m) = len(local), _layout(tuple(local), tuple(shared))
        band = np.zeros((*batch, count, w, w * (1 + max(key[2] for key in blocks))))
        # Beside the members' rows stand their blocks with the shared variables, and then h.
        sides, corner = np.zeros((*batch, count, w, m + 1)), np.zeros((*batch, m + 1, m + 1))
        for (a, b, back), value in blocks.items():
            block, rows, columns = self._matrix(value, a, b), self.spans[a], self.spans[b]
            if a >= self.split:
                corner[..., rows, columns], corner[..., columns, rows] = block, block.mT
            elif b >= self.split:
                sides[..., rows, columns] = block
            else:
                _place(band, block, rows.start, columns.start, back, a == b)
        for a, value in shifts.items():
            h = value if self.shapes[a] else np.asarray(value)[..., None]
            (sides if a < self.split else corner)[..., self.spans[a], m] = h
        self.band = band.reshape(-1, band.shape[-1] or 1).T
        if band.size:
            self.band, fault = lapack.dpbtrf(self.band, lower=1, overwrite_ab=1)
            if fault:
                raise ValueError(_SINGULAR)
            sides = self._solved(sides, "N")
        self.sides, self.width = sides.reshape(*batch, count * w, m + 1), w
        self.root: Array = corner[..., :m, :m]
        self.pull: Array = corner[..., :m, m:]
        if m:
            corner -= self.sides.mT @ self.sides
            try:
                self.root = np.linalg.cholesky(self.root)
            except np.linalg.LinAlgError:
                raise ValueError(_SINGULAR) from None
            self.pull = np.linalg.solve(self.root, self.pull)

    def _matrix(self, value: Array, a: int, b: int) -> Array:
        value = np.asarray(value) if self.shapes[b] else np.asarray(value)[..., None]
        return value if self.shapes[a] else value[..., None, :]

    def _solved(self, right: Array, transposed: str) -> Array:
        flat = right.reshape(self.band.shape[1], -1)
        return lapack.dtbtrs(self.band, flat, "L", transposed)[0].reshape(right.shape)

    def coloured(self, noise: Array) -> tuple[Array, ...]:
        """The variables that standard normal noise (..., entries) gives. Zeros give the means."""
        n = self.sides.shape[-2]
        local, shared = self.sides[..., -1] + noise[..., :n], noise[..., n:]
        if shared.size:
            shared = np.linalg.solve(self.root.mT, self.pull + shared[..., None])[..., 0]
            local -= (self.sides[..., :-1] @ shared[..., None])[..., 0]
        local = self._solved(local, "T") if local.size else local
        local = local.reshape(*self.batch, self.count, self.width)
        return tuple(
            (local if a < self.split else shared)[..., span if shape else span.start][()]
            for a, (span, shape) in enumerate(zip(self.spans, self.shapes, strict=True))
        )

    def draw(self, rng: Generator) -> tuple[Array, ...]:
        entries = self.sides.shape[-2] + self.root.shape[-1]
        return self.coloured(rng.standard_normal((*self.batch, entries)))

    def log_integral(self) -> Array:
        """Of exp(−½ xᵀPx + hᵀx), for each chain."""
        centre = np.concatenate([self.sides[..., -1], self.pull[..., 0]], -1)
        pivots = np.concatenate(self._pivots(), -1)
        return ((centre**2 + np.log(2 * np.pi)) / 2 - np.log(pivots)).sum(-1)

    def _pivots(self) -> tuple[Array, Array]:
        own = self.band[0].reshape(*self.batch, self.sides.shape[-2])
        return own, self.root.diagonal(0, -2, -1)

    @cached_property
    def _means(self) -> tuple[Array, ...]:
        return self.coloured(np.zeros((*self.batch, self.sides.shape[-2] + self.root.shape[-1])))

    def sample(self, count: int, rng: Generator) -> tuple[list[Array], Array]:
        """For one chain: so many draws of each variable, and the log density of each draw."""
        noise = rng.standard_normal((count, self.sides.shape[-2] + self.root.shape[-1]))
        draws = [*map(np.array, zip(*map(self.coloured, noise), strict=True))]
        return draws, (1 - noise**2).sum(1) / 2 - self.entropy()

    def mean(self, a: int) -> Array:
        return self._means[a]

    def entropy(self) -> Array:
        pivots = np.concatenate(self._pivots(), -1)
        return ((1 + np.log(2 * np.pi)) / 2 - np.log(pivots)).sum(-1)

    @cached_property
    def _given_shared(self) -> Array:
        """For one chain, the covariances of each member with itself and the next few, side by side.

        Going backward, a member is a regression on those after it, which is the smoother.
        """
        w, count = self.width, self.count
        band, reach = self.band.T.reshape(count, w, -1), self.band.shape[0]
        columns = np.zeros((count, reach, w))
        for c in range(w):
            columns[:, c:, c] = band[:, c, : reach - c]
        roots = np.linalg.inv(columns[:, :w])
        gains = -(columns[:, w:] @ roots).mT
        found = np.concatenate([roots.mT @ roots, gains], -1)
        window = np.zeros((reach, reach))
        for t in range(count - 1, -1, -1) if reach > w else ():
            window[w:, w:] = window[:-w, :-w].copy()
            found[t, :, w:] = ahead = gains[t] @ window[w:, w:]
            found[t, :, :w] += ahead @ gains[t].T
            window[:w], window[w:, :w] = found[t], ahead.T
        return found

    def covariance(self, a: int, b: int, back: int = 0) -> Array:
        """For one chain, that of each member of a with the member of b so many places back."""
        rows, columns, w = self.spans[a], self.spans[b], self.width
        root = np.linalg.inv(self.root)
        whole = root.T @ root
        if a < self.split:
            pulls = self._solved(self.sides[:, :-1], "T") if whole.size else self.sides[:, :-1]
            pulls = pulls.reshape(self.count, w, len(whole))
            whole = -pulls @ whole
            if b < self.split:
                earlier, later = slice(max(self.count - back, 0)), slice(back, None)
                own = self._given_shared[earlier, :, back * w : (back + 1) * w].mT
                pairs = own - whole[later] @ pulls[earlier].mT
                whole = np.concatenate([np.zeros((self.count - len(pairs), w, w)), pairs])
        block = whole[..., rows, columns]
        return block.reshape((*block.shape[:-2], *self.shapes[a], *self.shapes[b]))

    def log_kernel(self, *values: Array) -> float:
        """−½ xᵀPx + hᵀx for one chain, as its draws imply it."""
        size = self.sides.shape[-2] + self.root.shape[-1]
        mean, *ends = (
            np.concatenate([*map(np.ravel, self.coloured(noise))])
            for noise in np.eye(size + 1, size, -1)
        )
        x = np.concatenate([*map(np.ravel, values)])
        here, origin = np.linalg.solve((ends - mean).T, np.stack([x - mean, mean], 1)).T
        return float(origin @ origin - here @ here) / 2


@cache
def _layout(local: tuple[Shape, ...], shared: tuple[Shape, ...]) -> tuple[list[slice], int, int]:
    """Where each variable stands among those of its kind, and the width of each kind."""
    ends = [[*accumulate(map(math.prod, shapes), initial=0)] for shapes in (local, shared)]
    return [slice(*pair) for own in ends for pair in pairwise(own)], ends[0][-1], ends[1][-1]


def _place(band: Array, block: Array, row: int, column: int, back: int, is_own: bool) -> None:
    """Put a block into LAPACK's lower band, where entry (r, c) is at [c, r − c]."""
    if not back and not is_own:
        block, row, column = block.mT, column, row
    count, width = band.shape[-3:-1]
    if block.ndim > 2 and block.shape[-3] > 1:  # else it is the same for every member
        block = block[..., back:, :, :]
    for c in range(block.shape[-1]):
        first, start = c * (is_own and not back), back * width + row - column - c
        entries = slice(start + first, start + block.shape[-2])
        band[..., : max(count - back, 0), column + c, entries] = block[..., first:, c]


class FiniteChain:
    """log p(z) = Σₜ single[t, zₜ] + Σₜ pair[t − 1, zₜ₋₁, zₜ] + const, on labels from 0."""

    def __init__(self, batch: Shape, count: int, size: int, single: Array, pair: Array) -> None:
        self.shape = (*batch, count)
        chains = math.prod(batch)
        single = np.broadcast_to(single, (*batch, count, size))
        pair = np.broadcast_to(pair, (*batch, max(count - 1, 0), size, size))
        self.single = single.reshape(chains, count, size).swapaxes(0, 1)
        self.pair = pair.reshape(chains, *pair.shape[-3:]).swapaxes(0, 1)

    @quietly
    def filtered(self) -> Array:
        """(count, chains, size): the log weight of each zₜ, with those before it summed out."""
        messages, summed = self.single.copy(), np.logaddexp.reduce
        for before, now, pair in zip(messages[..., None], messages[1:], self.pair, strict=False):
            now += summed(before + pair, 1)
        return messages

    def draw(self, rng: Generator) -> Array:
        """From the last to the first, each as the largest of its log weights plus Gumbel noise."""
        scores = self.filtered() + rng.gumbel(size=self.single.shape)
        z, chains = np.empty(scores.shape[:2], np.intp), np.arange(scores.shape[1])
        z[-1:] = scores[-1:].argmax(-1)
        for t in range(len(z) - 2, -1, -1):
            z[t] = (scores[t] + self.pair[t][chains, :, z[t + 1]]).argmax(1)
        return z.T.reshape(self.shape)

    @cached_property
    @quietly
    def _smoothed(self) -> tuple[Array, Array]:
        """For one chain: the chances of each member, and those of the one before given it."""
        messages = self.filtered()[:, 0]
        backward = special.softmax(messages[:-1, :, None] + self.pair[:, 0], 1)
        backward = np.nan_to_num(backward)  # no value leads to one that is impossible
        chances = special.softmax(messages, 1)
        for t in range(len(chances) - 2, -1, -1):
            chances[t] = backward[t] @ chances[t + 1]
        return chances, backward

    @quietly
    def sample(self, count: int, rng: Generator) -> tuple[list[Array], Array]:
        """For one chain: so many draws, and the logarithm of the chance of each."""
        chances, backward = self._smoothed
        z, logs = np.empty((len(chances), count), np.intp), np.zeros(count)
        for t in range(len(z) - 1, -1, -1):
            own = backward[t].T[z[t + 1]] if t < len(backward) else np.tile(chances[t], (count, 1))
            z[t] = (np.log(own) + rng.gumbel(size=own.shape)).argmax(1)
            logs += np.log(own[np.arange(count), z[t]])
        return [z.T], logs

    def chances(self) -> Array:
        """(count, size), given all the terms."""
        return self._smoothed[0]

    def pairs(self) -> Array:
        """(count, size, size): those of the member before and each member. The first are zeros."""
        chances, backward = self._smoothed
        return np.concatenate([np.zeros((1, *backward.shape[1:])), backward * chances[1:, None]])

    def entropy(self) -> Array:
        chances, backward = self._smoothed
        return special.entr(chances[-1]).sum() + (special.entr(backward).sum(1) * chances[1:]).sum()

    def log_kernel(self, z: Array) -> float:
        """The two sums, for one chain."""
        z, t = np.asarray(z, int), np.arange(len(z))
        return float(self.single[t, 0, z].sum() + self.pair[t[:-1], 0, z[:-1], z[1:]].sum())
