# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Group means drawn from a population of unknown mean and variance.

μ ~ N(μ₀, γ²)
τ² ~ InvGamma(a, b)
θⱼ ~ N(μ, τ²)
yⱼ ~ N(θⱼ, vⱼ)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, Sampler, average, checked, scalar_moments


def mu_conditional(
    tau2: ArrayLike, theta: ArrayLike, mu0: ArrayLike, gamma2: ArrayLike
) -> families.Normal:
    """The distribution of μ given τ², θ and y.

        μ ~ N(μ̂, γ̂²)
        γ̂² = 1/(1/γ² + J/τ²)
        θ̄ = 1/J·∑ⱼ₌₁^J θⱼ
        μ̂ = γ̂²(μ₀/γ² + Jθ̄/τ²)

    Arguments:

        tau2: τ², (...), positive
        theta: θ, (..., J), real
        mu0: μ₀, (...), real
        gamma2: γ², (...), positive
    """
    sizes: dict[str, Any] = {}
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    theta = checked("theta", theta, "real", ("J",), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    gamma2 = checked("gamma2", gamma2, "positive", (), sizes)
    J = sizes["J"]
    theta_moments = scalar_moments(theta)
    theta_bar = theta_moments.mean
    mu_hat = average(1 / gamma2, mu0, J / tau2, theta_bar, axes=0)
    gamma_hat2 = 1 / (1 / gamma2 + J / tau2)
    return families.Normal._derived(mu_hat, gamma_hat2)._labelled(sizes.get(LABELS))


def tau2_conditional(
    mu: ArrayLike, theta: ArrayLike, a: ArrayLike, b: ArrayLike
) -> families.InverseGamma:
    """The distribution of τ² given μ, θ and y.

        τ² ~ InvGamma(â, b̂)
        â = a + J/2
        b̂ = b + ½ ∑ⱼ₌₁^J (θⱼ − μ)²

    Arguments:

        mu: μ, (...), real
        theta: θ, (..., J), real
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    mu = checked("mu", mu, "real", (), sizes)
    theta = checked("theta", theta, "real", ("J",), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    J = sizes["J"]
    a_hat = a + J / 2
    b_hat = b + ((theta - mu[..., None]) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def theta_conditional(
    y: ArrayLike, mu: ArrayLike, tau2: ArrayLike, v: ArrayLike
) -> families.Normal:
    """The distribution of θⱼ given μ, τ² and y.

        θⱼ ~ N(θ̂ⱼ, Vⱼ)
        Vⱼ = 1/(1/τ² + 1/vⱼ)
        θ̂ⱼ = Vⱼ(μ/τ² + yⱼ/vⱼ)

    Arguments:

        y: (..., J), real
        mu: μ, (...), real
        tau2: τ², (...), positive
        v: (..., J), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("J",), sizes, observations=True)
    mu = checked("mu", mu, "real", (), sizes)
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    v = checked("v", v, "positive", ("J",), sizes, shared=True)
    V_j = 1 / ((1 / tau2)[..., None] + 1 / v)
    theta_hat_j = V_j * ((mu / tau2)[..., None] + y / v)
    return families.Normal._derived(theta_hat_j, V_j)._labelled(sizes.get(LABELS), {}, "J")


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    tau2: ArrayLike,
    theta: ArrayLike,
    v: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    mu0: ArrayLike,
    gamma2: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., J), real
        mu: μ, (...), real
        tau2: τ², (...), positive
        theta: θ, (..., J), real
        v: (..., J), positive
        a: (...), positive
        b: (...), positive
        mu0: μ₀, (...), real
        gamma2: γ², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("J",), sizes, observations=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    gamma2 = checked("gamma2", gamma2, "positive", (), sizes)
    mu = checked("mu", mu, "real", (), sizes)
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    theta = checked("theta", theta, "real", ("J",), sizes)
    v = checked("v", v, "positive", ("J",), sizes, shared=True)
    J = sizes["J"]
    batch = sizes.get(BATCH, ())
    a_hat = a + J / 2

    def draw_mu(mu: Array, tau2: Array, theta: Array) -> Array:
        theta_moments = scalar_moments(theta)
        theta_bar = theta_moments.mean
        mu_hat = average(1 / gamma2, mu0, J / tau2, theta_bar, axes=0)
        gamma_hat2 = 1 / (1 / gamma2 + J / tau2)
        return families.Normal._derived(mu_hat, gamma_hat2)._draw(batch, rng)

    def draw_tau2(mu: Array, tau2: Array, theta: Array) -> Array:
        b_hat = b + ((theta - mu[..., None]) ** 2).sum(-1) / 2
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def draw_theta(mu: Array, tau2: Array, theta: Array) -> Array:
        V_j = 1 / ((1 / tau2)[..., None] + 1 / v)
        theta_hat_j = V_j * ((mu / tau2)[..., None] + y / v)
        return families.Normal._derived(theta_hat_j, V_j)._draw((*batch, J), rng)

    def log_joint(mu: Array, tau2: Array, theta: Array) -> Array:
        return (
            -(a + J / 2 + 1) * np.log(tau2)
            - (mu - mu0) ** 2 / (2 * gamma2)
            - b / tau2
            - ((theta - mu[..., None]) ** 2).sum(-1) / (2 * tau2)
            - ((y - theta) ** 2 / v).sum(-1) / 2
        )

    def prior(mu: Array, tau2: Array, theta: Array) -> tuple[Array, ...]:
        mu = families.Normal._derived(mu0, gamma2)._draw(batch, rng)
        tau2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        theta = families.Normal._derived(mu[..., None], tau2[..., None])._draw((*batch, J), rng)
        return (mu, tau2, theta)

    return Sampler(
        sizes,
        {"mu": (mu, ()), "tau2": (tau2, ()), "theta": (theta, ("J",))},
        {"mu": draw_mu, "tau2": draw_tau2, "theta": draw_theta},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    tau2: ArrayLike,
    theta: ArrayLike,
    v: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    mu0: ArrayLike,
    gamma2: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, mu, tau2, theta, v, a, b, mu0, gamma2)
    sampler.sweep()
    return sampler.values()
