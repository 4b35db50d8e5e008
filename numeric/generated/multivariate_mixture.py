# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""A mixture of multivariate normals.

w ~ Dirichlet(α)
Σₖ ~ InvWishart(ν₀, Λ₀)
μₖ ~ N(μ₀, Σₖ/κ₀)
zᵢ ~ Categorical(w)
yᵢ ~ N(μ_(zᵢ), Σ_(zᵢ))
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.generated import families
from numeric.runtime import (
    BATCH,
    LABELS,
    Array,
    Sampler,
    by_position,
    checked,
    definite,
    distances,
    group_sums,
    outer,
    pick,
    require,
)


def Sigma_in_block(
    y: ArrayLike,
    z: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
    K: int,
) -> families.InverseWishart:
    """The distribution of Σₖ in its block.

        Σₖ ~ InvWishart(νₖ, Λₖ)
        νₖ = ν₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k)
        κₖ = κ₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k)
        μ̂ₖ = 1/κₖ·(κ₀μ₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) yᵢ)
        Λₖ = Λ₀ + κ₀(μ̂ₖ − μ₀)(μ̂ₖ − μ₀)ᵀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) (yᵢ − μ̂ₖ)(yᵢ − μ̂ₖ)ᵀ

    Arguments:

        y: (..., n, d), real
        z: (..., n), labels from 0
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
        K: a size
    """
    sizes: dict[str, Any] = {}
    K = sizes["K"] = int(checked("K", K, "natural", (), {}))
    y = checked("y", y, "real", ("n", "d"), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    d = sizes["d"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    nu_k = nu0[..., None] + group_sums(np.ones(n), z, K)
    kappa_k = kappa0[..., None] + group_sums(np.ones(n), z, K)
    mu_hat_k = (
        ((kappa0[..., None] * mu0)[..., None, :] + group_sums(y, z, K, axes=1)) / kappa_k[..., None]
    )
    kappa_k_ = (
        kappa0[..., None] + np.where((z + 1)[..., None, :] == (z + 1)[..., None], 1.0, 0.0).sum(-1)
    )
    mu_hat_k_ = (
        (
            (kappa0[..., None] * mu0)[..., None, :]
            + np.where((z + 1)[..., None, :] == (z + 1)[..., None], 1.0, 0.0) @ y
        )
        / kappa_k_[..., None]
    )
    Lambda_k = (
        Lambda0[..., None, :, :]
        + kappa0[..., None] * outer(mu_hat_k - mu0[..., None, :])
        + definite(group_sums(outer(y - mu_hat_k_).dense, z, K, axes=2))
    )
    return families.InverseWishart._derived(nu_k, Lambda_k)._labelled(
        sizes.get(LABELS), {"d": "d"}, "K"
    )


def mu_in_block(
    y: ArrayLike, Sigma: ArrayLike, z: ArrayLike, mu0: ArrayLike, kappa0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of μₖ in its block.

        μₖ ~ N(μ̂ₖ, Σₖ/κₖ)
        κₖ = κ₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k)
        μ̂ₖ = 1/κₖ·(κ₀μ₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) yᵢ)

    Arguments:

        y: (..., n, d), real
        Sigma: Σ, (..., K, d, d), positive definite
        z: (..., n), labels from 0
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("K", "d", "d"), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    kappa_k = kappa0[..., None] + group_sums(np.ones(n), z, K)
    mu_hat_k = (
        ((kappa0[..., None] * mu0)[..., None, :] + group_sums(y, z, K, axes=1)) / kappa_k[..., None]
    )
    return families.MultivariateNormal._derived(mu_hat_k, Sigma / kappa_k)._labelled(
        sizes.get(LABELS), {"d": "d"}, "K"
    )


def w_conditional(z: ArrayLike, alpha: ArrayLike) -> families.Dirichlet:
    """The distribution of w given Σ, μ, z and y.

        w ~ Dirichlet(α̂)
        α̂ = α + [∑ᵢ₌₁ⁿ 𝟙(zᵢ = j)]ⱼ₌₁ᴷ

    Arguments:

        z: (..., n), labels from 0
        alpha: α, (..., K), positive
    """
    sizes: dict[str, Any] = {}
    z = checked("z", z, "count", ("n",), sizes)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    alpha_hat = alpha + group_sums(np.ones(n), z, K)
    return families.Dirichlet._derived(alpha_hat)._labelled(sizes.get(LABELS), {"d": "K"})


def Sigma_conditional(
    y: ArrayLike,
    mu: ArrayLike,
    z: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
) -> families.InverseWishart:
    """The distribution of Σₖ given w, μ, z and y.

        Σₖ ~ InvWishart(νₖ, Λₖ)
        νₖ = ν₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) + 1
        Λₖ = Λ₀ + κ₀(μₖ − μ₀)(μₖ − μ₀)ᵀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) (yᵢ − μₖ)(yᵢ − μₖ)ᵀ

    Arguments:

        y: (..., n, d), real
        mu: μ, (..., K, d), real
        z: (..., n), labels from 0
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    mu = checked("mu", mu, "real", ("K", "d"), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    K = sizes["K"]
    d = sizes["d"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    nu_k = nu0[..., None] + group_sums(np.ones(n), z, K) + 1
    Lambda_k = (
        Lambda0[..., None, :, :]
        + kappa0[..., None] * outer(mu - mu0[..., None, :])
        + definite(group_sums(outer(y - pick(mu[..., None, :, :], z, axes=1)).dense, z, K, axes=2))
    )
    return families.InverseWishart._derived(nu_k, Lambda_k)._labelled(
        sizes.get(LABELS), {"d": "d"}, "K"
    )


def mu_conditional(
    y: ArrayLike, Sigma: ArrayLike, z: ArrayLike, mu0: ArrayLike, kappa0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of μₖ given w, Σ, z and y.

        μₖ ~ N(μ̂ₖ, Σₖ/κₖ)
        κₖ = κ₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k)
        μ̂ₖ = 1/κₖ·(κ₀μ₀ + ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) yᵢ)

    Arguments:

        y: (..., n, d), real
        Sigma: Σ, (..., K, d, d), positive definite
        z: (..., n), labels from 0
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("K", "d", "d"), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    kappa_k = kappa0[..., None] + group_sums(np.ones(n), z, K)
    mu_hat_k = (
        ((kappa0[..., None] * mu0)[..., None, :] + group_sums(y, z, K, axes=1)) / kappa_k[..., None]
    )
    return families.MultivariateNormal._derived(mu_hat_k, Sigma / kappa_k)._labelled(
        sizes.get(LABELS), {"d": "d"}, "K"
    )


def z_conditional(
    y: ArrayLike, w: ArrayLike, Sigma: ArrayLike, mu: ArrayLike
) -> families.Categorical:
    """The distribution of zᵢ given w, Σ, μ and y.

        zᵢ ~ Categorical(rᵢ)
        rᵢ = [wⱼ N(yᵢ | μⱼ, Σⱼ) / (∑ₗ₌₁ᴷ wₗ N(yᵢ | μₗ, Σₗ))]ⱼ₌₁ᴷ

    Arguments:

        y: (..., n, d), real
        w: (..., K), positive, with sum 1
        Sigma: Σ, (..., K, d, d), positive definite
        mu: μ, (..., K, d), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    w = checked("w", w, "simplex", ("K",), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("K", "d", "d"), sizes)
    mu = checked("mu", mu, "real", ("K", "d"), sizes)
    d = sizes["d"]
    logits = (
        (np.log(w) - d * np.log(2 * np.pi) / 2 - Sigma.log_det / 2)[..., None, :]
        - distances(Sigma.inverse[..., None, :, :, :], y[..., None, :], mu[..., None, :, :]) / 2
    )
    r_i = special.softmax(logits, axis=-1)
    return families.Categorical._derived(r_i)._labelled(sizes.get(LABELS), {"d": "K"}, "n")


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    w: ArrayLike,
    Sigma: ArrayLike,
    mu: ArrayLike,
    z: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
    alpha: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n, d), real
        w: (..., K), positive, with sum 1
        Sigma: Σ, (..., K, d, d), positive definite
        mu: μ, (..., K, d), real
        z: (..., n), labels from 0
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
        alpha: α, (..., K), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    w = checked("w", w, "simplex", ("K",), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("K", "d", "d"), sizes)
    mu = checked("mu", mu, "real", ("K", "d"), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    K = sizes["K"]
    d = sizes["d"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    batch = sizes.get(BATCH, ())

    def draw_w(w: Array, Sigma: Array, mu: Array, z: Array) -> Array:
        alpha_hat = alpha + group_sums(np.ones(n), z, K)
        return families.Dirichlet._derived(alpha_hat)._draw(batch, rng)

    def draw_Sigma_mu(w: Array, Sigma: Array, mu: Array, z: Array) -> tuple[Array, ...]:
        nu_k = nu0[..., None] + group_sums(np.ones(n), z, K)
        kappa_k = kappa0[..., None] + group_sums(np.ones(n), z, K)
        mu_hat_k = (
            ((kappa0[..., None] * mu0)[..., None, :] + group_sums(y, z, K, axes=1))
            / kappa_k[..., None]
        )
        kappa_k_ = (
            kappa0[..., None]
            + np.where((z + 1)[..., None, :] == (z + 1)[..., None], 1.0, 0.0).sum(-1)
        )
        mu_hat_k_ = (
            (
                (kappa0[..., None] * mu0)[..., None, :]
                + np.where((z + 1)[..., None, :] == (z + 1)[..., None], 1.0, 0.0) @ y
            )
            / kappa_k_[..., None]
        )
        Lambda_k = (
            Lambda0[..., None, :, :]
            + kappa0[..., None] * outer(mu_hat_k - mu0[..., None, :])
            + definite(group_sums(outer(y - mu_hat_k_).dense, z, K, axes=2))
        )
        Sigma = families.InverseWishart._derived(nu_k, Lambda_k)._draw((*batch, K), rng)
        kappa_k = kappa0[..., None] + group_sums(np.ones(n), z, K)
        mu_hat_k = (
            ((kappa0[..., None] * mu0)[..., None, :] + group_sums(y, z, K, axes=1))
            / kappa_k[..., None]
        )
        mu = families.MultivariateNormal._derived(mu_hat_k, Sigma / kappa_k)._draw((*batch, K), rng)
        return Sigma, mu

    def draw_z(w: Array, Sigma: Array, mu: Array, z: Array) -> Array:
        logits = (
            (np.log(w) - d * np.log(2 * np.pi) / 2 - Sigma.log_det / 2)[..., None, :]
            - distances(Sigma.inverse[..., None, :, :, :], y[..., None, :], mu[..., None, :, :]) / 2
        )
        r_i = special.softmax(logits, axis=-1)
        return families.Categorical._derived(r_i)._draw((*batch, n), rng)

    def log_joint(w: Array, Sigma: Array, mu: Array, z: Array) -> Array:
        return (
            ((alpha - 1) * np.log(w)).sum(-1)
            - ((nu0 + d + 2)[..., None] * Sigma.log_det / 2).sum(-1)
            + np.log(pick(w[..., None, :], z)).sum(-1)
            - (pick(Sigma[..., None, :, :, :], z, axes=2).log_det / 2).sum(-1)
            - Lambda0[..., None, :, :].trace_with(Sigma.inverse).sum(-1) / 2
            - kappa0 * Sigma.inverse.quadratic(mu - mu0[..., None, :]).sum(-1) / 2
            - pick(Sigma[..., None, :, :, :], z, axes=2).inverse.quadratic(
                y - pick(mu[..., None, :, :], z, axes=1)
            ).sum(-1)
            / 2
        )

    def prior(w: Array, Sigma: Array, mu: Array, z: Array) -> tuple[Array, ...]:
        w = families.Dirichlet._derived(alpha)._draw(batch, rng)
        Sigma = families.InverseWishart._derived(
            nu0[..., None], Lambda0[..., None, :, :]
        )._draw((*batch, K), rng)
        mu = families.MultivariateNormal._derived(
            mu0[..., None, :], Sigma / kappa0[..., None]
        )._draw((*batch, K), rng)
        z = families.Categorical._derived(w[..., None, :])._draw((*batch, n), rng)
        return (w, Sigma, mu, z)

    return Sampler(
        sizes,
        {
            "w": (w, ("K",)),
            "Sigma": (Sigma, ("K", "d", "d")),
            "mu": (mu, ("K", "d")),
            "z": (z, ("n",)),
        },
        {"w": draw_w, "Sigma, mu": draw_Sigma_mu, "z": draw_z},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    w: ArrayLike,
    Sigma: ArrayLike,
    mu: ArrayLike,
    z: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
    alpha: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, w, Sigma, mu, z, mu0, kappa0, nu0, Lambda0, alpha)
    sampler.sweep()
    return sampler.values()
