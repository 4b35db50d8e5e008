# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Regression in which each coefficient may be zero.

γⱼ ~ Bernoulli(w)
βⱼ ~ N(0, τ²)
yᵢ ~ N(∑ⱼ₌₁ᵖ Xᵢⱼγⱼβⱼ, σ²)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, Array, InTurn, JointNormal, Sampler, checked, gram, identity


def beta_joint(
    y: ArrayLike, gamma: ArrayLike, X: ArrayLike, sigma2: ArrayLike, tau2: ArrayLike
) -> JointNormal:
    """The distribution of β given all else.

        log p = −1/(2τ²)·∑ⱼ₌₁ᵖ βⱼ² − 1/(2σ²)·∑ᵢ₌₁ⁿ (yᵢ − ∑ⱼ₌₁ᵖ Xᵢⱼγⱼβⱼ)²

    Arguments:

        y: (..., n), real
        gamma: γ, (..., p), 0 or 1
        X: (..., n, p), real
        sigma2: σ², (...), positive
        tau2: τ², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    gamma = checked("gamma", gamma, "binary", ("p",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    p = sizes["p"]
    batch = sizes.get(BATCH, ())
    return JointNormal(
        batch,
        0,
        [],
        [(p,)],
        {(0, 0, 0): (identity(p) / tau2 + gram(X * gamma[..., None, :]) / sigma2).dense},
        {0: (y[..., None] * (X * gamma[..., None, :])).sum(-2) / sigma2[..., None]},
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    gamma: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    sigma2: ArrayLike,
    tau2: ArrayLike,
    w: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        gamma: γ, (..., p), 0 or 1
        beta: β, (..., p), real
        X: (..., n, p), real
        sigma2: σ², (...), positive
        tau2: τ², (...), positive
        w: (...), between 0 and 1
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    X = checked("X", X, "real", ("n", "p"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    w = checked("w", w, "probability", (), sizes)
    gamma = checked("gamma", gamma, "binary", ("p",), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    p = sizes["p"]
    batch = sizes.get(BATCH, ())

    def log_marginal_gamma(gamma: Array, beta: Array) -> Array:
        rest = (
            gamma.sum(-1) * np.log(w)
            + (1 - gamma).sum(-1) * np.log(1 - w)
            - (y**2).sum(-1) / (2 * sigma2)
        )
        return (
            JointNormal(
                batch,
                0,
                [],
                [(p,)],
                {(0, 0, 0): (identity(p) / tau2 + gram(X * gamma[..., None, :]) / sigma2).dense},
                {0: (y[..., None] * (X * gamma[..., None, :])).sum(-2) / sigma2[..., None]},
            ).log_integral()
            + rest
        )

    def draw_gamma_beta(gamma: Array, beta: Array) -> tuple[Array, ...]:
        gamma = InTurn(rng, log_marginal_gamma, 0, (*batch, p), 1, 2)(gamma, beta)
        beta = JointNormal(
            batch,
            0,
            [],
            [(p,)],
            {(0, 0, 0): (identity(p) / tau2 + gram(X * gamma[..., None, :]) / sigma2).dense},
            {0: (y[..., None] * (X * gamma[..., None, :])).sum(-2) / sigma2[..., None]},
        ).draw(rng)[0]
        return gamma, beta

    def log_joint(gamma: Array, beta: Array) -> Array:
        return (
            gamma.sum(-1) * np.log(w)
            + (1 - gamma).sum(-1) * np.log(1 - w)
            - (beta**2).sum(-1) / (2 * tau2)
            - ((y - (X * gamma[..., None, :] * beta[..., None, :]).sum(-1)) ** 2).sum(-1)
            / (2 * sigma2)
        )

    def prior(gamma: Array, beta: Array) -> tuple[Array, ...]:
        gamma = families.Bernoulli._derived(w[..., None])._draw((*batch, p), rng)
        beta = families.Normal._derived(np.float64(0), tau2[..., None])._draw((*batch, p), rng)
        return (gamma, beta)

    return Sampler(
        sizes,
        {"gamma": (gamma, ("p",)), "beta": (beta, ("p",))},
        {"gamma, beta": draw_gamma_beta},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    gamma: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    sigma2: ArrayLike,
    tau2: ArrayLike,
    w: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, gamma, beta, X, sigma2, tau2, w)
    sampler.sweep()
    return sampler.values()
