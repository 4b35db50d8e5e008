"""Draws from the families of augmented samplers, for which scipy's are slow or lacking."""

import numpy as np
from numpy.random import Generator
from scipy import special

from numeric.wide import Array, quietly

TINY = np.finfo(float).tiny
_TERMS = 12  # of the Pólya-gamma sum, and one more for each two units of tilt
_MOST_TILT = 200


def truncated_normal(
    rng: Generator, size: tuple[int, ...], a: Array, b: Array, loc: Array = 0.0, scale: Array = 1.0
) -> Array:
    """A lower bound alone is met by inverting the logarithm of the upper tail."""
    if np.any(b != np.inf):
        from scipy import stats  # slow to import

        return stats.truncnorm.rvs(a, b, loc, scale, size, rng)
    z = -special.ndtri_exp(special.log_ndtr(-a) - rng.standard_exponential(size))
    edge = loc + scale * a
    edge = edge * (abs(edge) > 1e-15 * abs(loc))  # a bound at 0 is off by rounding
    return edge + np.maximum(scale * (z - a), TINY)


@quietly
def inverse_gaussian(rng: Generator, size: tuple[int, ...], mu: Array, scale: Array = 1.0) -> Array:
    """Michael, Schucany and Haas (1976), in 1/μ, so that nothing cancels where μ is large."""
    rate, half = 1 / mu, rng.standard_normal(size) ** 2 / 2
    x = 1 / (rate + half + np.sqrt(half * (half + 2 * rate)))
    return scale * np.where(rng.random(size) * (1 + rate * x) <= 1, x, mu / (rate * x))


@quietly
def generalised_inverse_gaussian(
    rng: Generator, size: tuple[int, ...], p: Array, b: Array, scale: Array = 1.0
) -> Array:
    """By rejection. log x has a concave log density, which lies below its peak and below its
    tangents where it has dropped by about 1 (Devroye, 2014)."""
    p, b = (np.broadcast_to(x, size).ravel() for x in (p, b))
    large = (np.hypot(p, b) + abs(p)) / 2
    small = b * (b / 4 / large)
    up, down = np.where(p > 0, large, small), np.where(p > 0, small, large)

    def drop(t: Array) -> Array:
        return up * (np.expm1(t) - t) + down * (np.expm1(-t) + t)

    reach = np.array([[1.0], [-1.0]]) * np.exp(-10.0 + 0 * p)
    for step in 16.5 / 2 ** np.arange(1, 9):  # bisect the logarithm, between −26 and 6.5
        reach = reach * np.exp(np.where(drop(reach) > 1, -step, step))
    slopes = up * np.expm1(reach) - down * np.expm1(-reach)
    ends = reach - drop(reach) / slopes
    areas = np.cumsum([ends[0] - ends[1], *abs(1 / slopes)], 0)
    t, done = np.zeros(p.shape), ~np.isfinite(areas[2])
    t[done] = np.nan
    while not done.all():
        u, far = rng.random(p.shape) * areas[2], rng.standard_exponential(p.shape)
        tails = ends + far / slopes
        trial = np.where(u < areas[0], ends[1] + u, np.where(u < areas[1], *tails))
        t = np.where(done, t, trial)
        done |= rng.standard_exponential(p.shape) > drop(trial) - far * (u >= areas[0])
    return scale * np.exp(np.arcsinh(p / b) + t).reshape(size)


@quietly
def polya_gamma(rng: Generator, size: tuple[int, ...], b: Array, c: Array) -> Array:
    """Σₖ gₖ / (2π²(k − ½)² + c²/2) for gₖ ~ Gamma(b, 1). The terms beyond the first few are drawn
    as one gamma variable with their mean and variance."""
    c = np.abs(np.broadcast_to(c, size)) + 1e-100
    count = _TERMS + int(min(np.nanmax(c, initial=0), _MOST_TILT) / 2)
    squares = 2 * (np.pi * (np.arange(count) + 0.5)) ** 2
    weights = 1 / np.add.outer(squares, c * c / 2)
    ratio = np.tanh(c / 2) / c
    spread = np.where(c < 0.03, 1 / 24 - c**2 / 120 + 17 * c**4 / 13440,
                      (2 * ratio - 1 + (c * ratio) ** 2) / (4 * c * c))  # fmt: skip
    mean = ratio / 2 - weights.sum(0)
    scale = (spread - np.einsum("k...,k...->...", weights, weights)) / mean
    first = np.einsum("k...,k...->...", weights, rng.standard_gamma(b, weights.shape))
    return np.maximum(first + scale * rng.standard_gamma(b * mean / scale), TINY)
