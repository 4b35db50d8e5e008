# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Normal means with a horseshoe prior.

τ ~ HalfCauchy(A)
λⱼ ~ HalfCauchy(1)
θⱼ ~ N(0, λⱼ²τ²)
yⱼ ~ N(θⱼ, σ²)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, Sampler, checked


def xi_auxiliary(tau: ArrayLike, A: ArrayLike) -> families.Gamma:
    """The distribution of ξ given τ, λ, θ and y.

        ξ ~ Gamma(1, 1/A² + 1/τ²)

    Arguments:

        tau: τ, (...), positive
        A: (...), positive
    """
    sizes: dict[str, Any] = {}
    tau = checked("tau", tau, "positive", (), sizes)
    A = checked("A", A, "positive", (), sizes)
    return families.Gamma._derived(
        np.float64(1), 1 / A**2 + 1 / tau**2
    )._labelled(sizes.get(LABELS))


def tau_augmented(xi: ArrayLike, lambda_: ArrayLike, theta: ArrayLike) -> families.RootInverseGamma:
    """The distribution of τ given ξ, λ, θ and y.

        τ ~ SqrtInvGamma((J + 1)/2, ξ + ½ ∑ⱼ₌₁^J θⱼ²/λⱼ²)

    Arguments:

        xi: ξ, (...), positive
        lambda_: λ, (..., J), positive
        theta: θ, (..., J), real
    """
    sizes: dict[str, Any] = {}
    xi = checked("xi", xi, "positive", (), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", ("J",), sizes)
    theta = checked("theta", theta, "real", ("J",), sizes)
    J = sizes["J"]
    return families.RootInverseGamma._derived(
        np.float64((J + 1) / 2), xi + (theta**2 / lambda_**2).sum(-1) / 2
    )._labelled(sizes.get(LABELS))


def zeta_auxiliary(lambda_: ArrayLike) -> families.Gamma:
    """The distribution of ζⱼ given τ, λ, θ and y.

        ζⱼ ~ Gamma(1, 1 + 1/λⱼ²)

    Arguments:

        lambda_: λ, (..., J), positive
    """
    sizes: dict[str, Any] = {}
    lambda_ = checked("lambda_", lambda_, "positive", ("J",), sizes)
    return families.Gamma._derived(
        np.float64(1), 1 + 1 / lambda_**2
    )._labelled(sizes.get(LABELS), {}, "J")


def lambda_augmented(
    tau: ArrayLike, zeta: ArrayLike, theta: ArrayLike
) -> families.RootInverseGamma:
    """The distribution of λⱼ given τ, ζ, θ and y.

        λⱼ ~ SqrtInvGamma(1, ζⱼ + θⱼ²/(2τ²))

    Arguments:

        tau: τ, (...), positive
        zeta: ζ, (..., J), positive
        theta: θ, (..., J), real
    """
    sizes: dict[str, Any] = {}
    tau = checked("tau", tau, "positive", (), sizes)
    zeta = checked("zeta", zeta, "positive", ("J",), sizes)
    theta = checked("theta", theta, "real", ("J",), sizes)
    return families.RootInverseGamma._derived(
        np.float64(1), zeta + theta**2 / (2 * tau**2)[..., None]
    )._labelled(sizes.get(LABELS), {}, "J")


def theta_conditional(
    y: ArrayLike, tau: ArrayLike, lambda_: ArrayLike, sigma2: ArrayLike
) -> families.Normal:
    """The distribution of θⱼ given τ, λ and y.

        θⱼ ~ N(θ̂ⱼ, Vⱼ)
        Vⱼ = 1/(1/(λⱼ²τ²) + 1/σ²)
        θ̂ⱼ = Vⱼyⱼ/σ²

    Arguments:

        y: (..., J), real
        tau: τ, (...), positive
        lambda_: λ, (..., J), positive
        sigma2: σ², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("J",), sizes, observations=True)
    tau = checked("tau", tau, "positive", (), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", ("J",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    V_j = 1 / (1 / (lambda_**2 * (tau**2)[..., None]) + (1 / sigma2)[..., None])
    theta_hat_j = V_j * y / sigma2[..., None]
    return families.Normal._derived(theta_hat_j, V_j)._labelled(sizes.get(LABELS), {}, "J")


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    tau: ArrayLike,
    lambda_: ArrayLike,
    theta: ArrayLike,
    sigma2: ArrayLike,
    A: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., J), real
        tau: τ, (...), positive
        lambda_: λ, (..., J), positive
        theta: θ, (..., J), real
        sigma2: σ², (...), positive
        A: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("J",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    A = checked("A", A, "positive", (), sizes)
    tau = checked("tau", tau, "positive", (), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", ("J",), sizes)
    theta = checked("theta", theta, "real", ("J",), sizes)
    J = sizes["J"]
    batch = sizes.get(BATCH, ())

    def draw_tau(tau: Array, lambda_: Array, theta: Array) -> Array:
        xi = families.Gamma._derived(np.float64(1), 1 / A**2 + 1 / tau**2)._draw(batch, rng)
        return families.RootInverseGamma._derived(
            np.float64((J + 1) / 2), xi + (theta**2 / lambda_**2).sum(-1) / 2
        )._draw(batch, rng)

    def draw_lambda(tau: Array, lambda_: Array, theta: Array) -> Array:
        zeta = families.Gamma._derived(np.float64(1), 1 + 1 / lambda_**2)._draw((*batch, J), rng)
        return families.RootInverseGamma._derived(
            np.float64(1), zeta + theta**2 / (2 * tau**2)[..., None]
        )._draw((*batch, J), rng)

    def draw_theta(tau: Array, lambda_: Array, theta: Array) -> Array:
        V_j = 1 / (1 / (lambda_**2 * (tau**2)[..., None]) + (1 / sigma2)[..., None])
        theta_hat_j = V_j * y / sigma2[..., None]
        return families.Normal._derived(theta_hat_j, V_j)._draw((*batch, J), rng)

    def log_joint(tau: Array, lambda_: Array, theta: Array) -> Array:
        return (
            -np.log(A**2 + tau**2)
            - np.log(1 + lambda_**2).sum(-1)
            - np.log(lambda_).sum(-1)
            - J * np.log(tau)
            - (theta**2 / lambda_**2).sum(-1) / (2 * tau**2)
            - ((y - theta) ** 2).sum(-1) / (2 * sigma2)
        )

    def prior(tau: Array, lambda_: Array, theta: Array) -> tuple[Array, ...]:
        tau = families.HalfCauchy._derived(A)._draw(batch, rng)
        lambda_ = families.HalfCauchy._derived(np.float64(1))._draw((*batch, J), rng)
        theta = families.Normal._derived(
            np.float64(0), lambda_**2 * (tau**2)[..., None]
        )._draw((*batch, J), rng)
        return (tau, lambda_, theta)

    return Sampler(
        sizes,
        {"tau": (tau, ()), "lambda_": (lambda_, ("J",)), "theta": (theta, ("J",))},
        {"tau": draw_tau, "lambda_": draw_lambda, "theta": draw_theta},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    tau: ArrayLike,
    lambda_: ArrayLike,
    theta: ArrayLike,
    sigma2: ArrayLike,
    A: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, tau, lambda_, theta, sigma2, A)
    sampler.sweep()
    return sampler.values()
