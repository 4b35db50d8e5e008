# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Normal with unknown mean and variance, under the noninformative prior.

p(σ², μ) ∝ 1/σ²
yᵢ ~ N(μ, σ²)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, Sampler, checked, require, rounded, scalar_moments


def sigma2_conditional(y: ArrayLike, mu: ArrayLike) -> families.ScaledInverseChiSquared:
    """The distribution of σ² given μ and y.

        σ² ~ Inv-χ²(n, σ̂²)
        σ̂² = 1/n·∑ᵢ₌₁ⁿ (yᵢ − μ)²

    Arguments:

        y: (..., n), real
        mu: μ, (...), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu = checked("mu", mu, "real", (), sizes)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    f_moments = scalar_moments((y - mu[..., None]) ** 2)
    f_bar = f_moments.mean
    require(rounded(f_bar) > 0, "too little data for an improper prior: y must give σ̂² > 0")
    return families.ScaledInverseChiSquared._derived(
        np.float64(n), rounded(f_bar)
    )._labelled(sizes.get(LABELS))


def mu_conditional(y: ArrayLike, sigma2: ArrayLike) -> families.Normal:
    """The distribution of μ given σ² and y.

        μ ~ N(ȳ, σ²/n)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean
    return families.Normal._derived(y_bar, sigma2 / n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator, y: ArrayLike, sigma2: ArrayLike, mu: ArrayLike
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        mu: μ, (...), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    mu = checked("mu", mu, "real", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean

    def draw_sigma2(sigma2: Array, mu: Array) -> Array:
        f_moments = scalar_moments((y - mu[..., None]) ** 2)
        f_bar = f_moments.mean
        require(rounded(f_bar) > 0, "too little data for an improper prior: y must give σ̂² > 0")
        return families.ScaledInverseChiSquared._derived(
            np.float64(n), rounded(f_bar)
        )._draw(batch, rng)

    def draw_mu(sigma2: Array, mu: Array) -> Array:
        return families.Normal._derived(y_bar, sigma2 / n)._draw(batch, rng)

    def log_joint(sigma2: Array, mu: Array) -> Array:
        return -(n + 2) * np.log(sigma2) / 2 - ((y - mu[..., None]) ** 2).sum(-1) / (2 * sigma2)

    def prior(sigma2: Array, mu: Array) -> tuple[Array, ...]:
        return (sigma2, mu)

    return Sampler(
        sizes,
        {"sigma2": (sigma2, ()), "mu": (mu, ())},
        {"sigma2": draw_sigma2, "mu": draw_mu},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator, y: ArrayLike, sigma2: ArrayLike, mu: ArrayLike
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, sigma2, mu)
    sampler.sweep()
    return sampler.values()


def sigma2_marginal(y: ArrayLike) -> families.ScaledInverseChiSquared:
    """The marginal distribution of σ².

        σ² ~ Inv-χ²(n − 1, s²)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        s² = 1/(n−1)·∑ᵢ₌₁ⁿ (yᵢ − ȳ)²

    Arguments:

        y: (..., n), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n > 1, "too little data for an improper prior: y must give n > 1")
    y_moments = scalar_moments(y)
    s2 = y_moments.scatter / (n - 1)
    require(s2 > 0, "too little data for an improper prior: y must give s² > 0")
    return families.ScaledInverseChiSquared._derived(
        np.float64(n - 1), s2
    )._labelled(sizes.get(LABELS))


def mu_marginal(y: ArrayLike) -> families.StudentT:
    """The marginal distribution of μ.

        μ ~ tₙ₋₁(ȳ, s²/n)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        s² = 1/(n−1)·∑ᵢ₌₁ⁿ (yᵢ − ȳ)²

    Arguments:

        y: (..., n), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n > 1, "too little data for an improper prior: y must give n > 1")
    y_moments = scalar_moments(y)
    s2 = y_moments.scatter / (n - 1)
    require(s2 > 0, "too little data for an improper prior: y must give s² > 0")
    y_bar = y_moments.mean
    return families.StudentT._derived(np.float64(n - 1), y_bar, s2 / n)._labelled(sizes.get(LABELS))


def predictive(y: ArrayLike) -> families.StudentT:
    """The predictive distribution of ỹ.

        ỹ ~ tₙ₋₁(ȳ, (n + 1)s²/n)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        s² = 1/(n−1)·∑ᵢ₌₁ⁿ (yᵢ − ȳ)²

    Arguments:

        y: (..., n), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n > 1, "too little data for an improper prior: y must give n > 1")
    y_moments = scalar_moments(y)
    s2 = y_moments.scatter / (n - 1)
    require(s2 > 0, "too little data for an improper prior: y must give s² > 0")
    y_bar = y_moments.mean
    return families.StudentT._derived(
        np.float64(n - 1), y_bar, (n + 1) * s2 / n
    )._labelled(sizes.get(LABELS))
