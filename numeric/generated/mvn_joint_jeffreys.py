# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Multivariate normal under the joint Jeffreys prior.

p(Σ, μ) ∝ |Σ|^(−(d+2)/2)
yᵢ ~ N(μ, Σ)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import (
    BATCH,
    LABELS,
    Array,
    Sampler,
    checked,
    gram,
    is_definite,
    moments,
    require,
)


def Sigma_conditional(y: ArrayLike, mu: ArrayLike) -> families.InverseWishart:
    """The distribution of Σ given μ and y.

        Σ ~ InvWishart(n + 1, ∑ᵢ₌₁ⁿ (yᵢ − μ)(yᵢ − μ)ᵀ)

    Arguments:

        y: (..., n, d), real
        mu: μ, (..., d), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n + 2 > d, "too little data for an improper prior: y must give n + 2 > d")
    require(
        is_definite(gram(y - mu[..., None, :])),
        "too little data for an improper prior: y must give a positive definite ∑ᵢ₌₁ⁿ (yᵢ − "
        "μ)(yᵢ − μ)ᵀ",
    )
    return families.InverseWishart._derived(
        np.float64(n + 1), gram(y - mu[..., None, :])
    )._labelled(sizes.get(LABELS), {"d": "d"})


def mu_conditional(y: ArrayLike, Sigma: ArrayLike) -> families.MultivariateNormal:
    """The distribution of μ given Σ and y.

        μ ~ N(ȳ, Σ/n)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ

    Arguments:

        y: (..., n, d), real
        Sigma: Σ, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    y_moments = moments(y)
    y_bar = y_moments.mean
    return families.MultivariateNormal._derived(y_bar, Sigma / n)._labelled(
        sizes.get(LABELS), {"d": "d"}
    )


def gibbs_sampler(
    rng: np.random.Generator, y: ArrayLike, Sigma: ArrayLike, mu: ArrayLike
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n, d), real
        Sigma: Σ, (..., d, d), positive definite
        mu: μ, (..., d), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    d = sizes["d"]
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n + 2 > d, "too little data for an improper prior: y must give n + 2 > d")
    y_moments = moments(y)
    y_bar = y_moments.mean

    def draw_Sigma(Sigma: Array, mu: Array) -> Array:
        require(
            is_definite(gram(y - mu[..., None, :])),
            "too little data for an improper prior: y must give a positive definite ∑ᵢ₌₁ⁿ (yᵢ − "
            "μ)(yᵢ − μ)ᵀ",
        )
        return families.InverseWishart._derived(
            np.float64(n + 1), gram(y - mu[..., None, :])
        )._draw(batch, rng)

    def draw_mu(Sigma: Array, mu: Array) -> Array:
        return families.MultivariateNormal._derived(y_bar, Sigma / n)._draw(batch, rng)

    def log_joint(Sigma: Array, mu: Array) -> Array:
        return (
            -(d + n + 2) * Sigma.log_det / 2
            - Sigma.inverse[..., None, :, :].quadratic(y - mu[..., None, :]).sum(-1) / 2
        )

    def prior(Sigma: Array, mu: Array) -> tuple[Array, ...]:
        return (Sigma, mu)

    return Sampler(
        sizes,
        {"Sigma": (Sigma, ("d", "d")), "mu": (mu, ("d",))},
        {"Sigma": draw_Sigma, "mu": draw_mu},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator, y: ArrayLike, Sigma: ArrayLike, mu: ArrayLike
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, Sigma, mu)
    sampler.sweep()
    return sampler.values()


def Sigma_marginal(y: ArrayLike) -> families.InverseWishart:
    """The marginal distribution of Σ.

        Σ ~ InvWishart(n, S)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        S = ∑ᵢ₌₁ⁿ (yᵢ − ȳ)(yᵢ − ȳ)ᵀ

    Arguments:

        y: (..., n, d), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n + 1 > d, "too little data for an improper prior: y must give n + 1 > d")
    y_moments = moments(y)
    S = y_moments.scatter
    require(
        is_definite(S), "too little data for an improper prior: y must give a positive definite S"
    )
    return families.InverseWishart._derived(np.float64(n), S)._labelled(
        sizes.get(LABELS), {"d": "d"}
    )


def mu_marginal(y: ArrayLike) -> families.MultivariateT:
    """The marginal distribution of μ.

        μ ~ t_(n−d+1)(ȳ, S/(n(n − d + 1)))
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        S = ∑ᵢ₌₁ⁿ (yᵢ − ȳ)(yᵢ − ȳ)ᵀ

    Arguments:

        y: (..., n, d), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n + 1 > d, "too little data for an improper prior: y must give n + 1 > d")
    y_moments = moments(y)
    S = y_moments.scatter
    require(
        is_definite(S), "too little data for an improper prior: y must give a positive definite S"
    )
    y_bar = y_moments.mean
    return families.MultivariateT._derived(
        np.float64(n - d + 1), y_bar, S / (n * (n - d + 1))
    )._labelled(sizes.get(LABELS), {"d": "d"})


def predictive(y: ArrayLike) -> families.MultivariateT:
    """The predictive distribution of ỹ.

        ỹ ~ t_(n−d+1)(ȳ, (n + 1)/(n(n − d + 1))·S)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        S = ∑ᵢ₌₁ⁿ (yᵢ − ȳ)(yᵢ − ȳ)ᵀ

    Arguments:

        y: (..., n, d), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(n + 1 > d, "too little data for an improper prior: y must give n + 1 > d")
    y_moments = moments(y)
    S = y_moments.scatter
    require(
        is_definite(S), "too little data for an improper prior: y must give a positive definite S"
    )
    y_bar = y_moments.mean
    return families.MultivariateT._derived(
        np.float64(n - d + 1), y_bar, (n + 1) / (n * (n - d + 1)) * S
    )._labelled(sizes.get(LABELS), {"d": "d"})
