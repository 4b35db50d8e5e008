# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Normal with independent priors on mean and variance, for a Gibbs sampler.

μ ~ N(μ₀, τ₀²)
σ² ~ InvGamma(a, b)
yᵢ ~ N(μ, σ²)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, Sampler, average, checked, scalar_moments


def mu_conditional(
    y: ArrayLike, sigma2: ArrayLike, mu0: ArrayLike, tau2_0: ArrayLike
) -> families.Normal:
    """The distribution of μ given σ² and y.

        μ ~ N(μ̂, τ̂²)
        τ̂² = 1/(1/τ₀² + n/σ²)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        μ̂ = τ̂²(μ₀/τ₀² + nȳ/σ²)

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        mu0: μ₀, (...), real
        tau2_0: τ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    n = sizes["n"]
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean
    mu_hat = average(1 / tau2_0, mu0, n / sigma2, y_bar, axes=0)
    tau_hat2 = 1 / (1 / tau2_0 + n / sigma2)
    return families.Normal._derived(mu_hat, tau_hat2)._labelled(sizes.get(LABELS))


def sigma2_conditional(
    y: ArrayLike, mu: ArrayLike, a: ArrayLike, b: ArrayLike
) -> families.InverseGamma:
    """The distribution of σ² given μ and y.

        σ² ~ InvGamma(â, b̂)
        â = a + n/2
        b̂ = b + ½ ∑ᵢ₌₁ⁿ (yᵢ − μ)²

    Arguments:

        y: (..., n), real
        mu: μ, (...), real
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu = checked("mu", mu, "real", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    n = sizes["n"]
    a_hat = a + n / 2
    b_hat = b + ((y - mu[..., None]) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    sigma2: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    mu0: ArrayLike,
    tau2_0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        mu: μ, (...), real
        sigma2: σ², (...), positive
        a: (...), positive
        b: (...), positive
        mu0: μ₀, (...), real
        tau2_0: τ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    mu = checked("mu", mu, "real", (), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean
    a_hat = a + n / 2

    def draw_mu(mu: Array, sigma2: Array) -> Array:
        mu_hat = average(1 / tau2_0, mu0, n / sigma2, y_bar, axes=0)
        tau_hat2 = 1 / (1 / tau2_0 + n / sigma2)
        return families.Normal._derived(mu_hat, tau_hat2)._draw(batch, rng)

    def draw_sigma2(mu: Array, sigma2: Array) -> Array:
        b_hat = b + ((y - mu[..., None]) ** 2).sum(-1) / 2
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def log_joint(mu: Array, sigma2: Array) -> Array:
        return (
            -(a + n / 2 + 1) * np.log(sigma2)
            - (mu - mu0) ** 2 / (2 * tau2_0)
            - b / sigma2
            - ((y - mu[..., None]) ** 2).sum(-1) / (2 * sigma2)
        )

    def prior(mu: Array, sigma2: Array) -> tuple[Array, ...]:
        mu = families.Normal._derived(mu0, tau2_0)._draw(batch, rng)
        sigma2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        return (mu, sigma2)

    return Sampler(
        sizes,
        {"mu": (mu, ()), "sigma2": (sigma2, ())},
        {"mu": draw_mu, "sigma2": draw_sigma2},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    sigma2: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    mu0: ArrayLike,
    tau2_0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, mu, sigma2, a, b, mu0, tau2_0)
    sampler.sweep()
    return sampler.values()
