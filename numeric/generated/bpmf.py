# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Bayesian probabilistic matrix factorisation, with missing ratings.

Λ_U ~ Wishart(ν₀, W₀)
μ_U ~ N(μ₀, (β₀Λ_U)⁻¹)
Uᵢ ~ N(μ_U, Λ_U⁻¹)
Λ_V ~ Wishart(ν₀, W₀)
μ_V ~ N(μ₀, (β₀Λ_V)⁻¹)
Vⱼ ~ N(μ_V, Λ_V⁻¹)
Rᵢⱼ ~ N(UᵢᵀVⱼ, α⁻¹)
    where Iᵢⱼ = 1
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
    average,
    checked,
    gram,
    masked,
    masked_squares,
    moments,
    outer,
    require,
    transposed,
    weighted_gram,
)


def Lambda_U_conditional(
    mu_U: ArrayLike, U: ArrayLike, mu0: ArrayLike, beta0: ArrayLike, nu0: ArrayLike, W0: ArrayLike
) -> families.Wishart:
    """The distribution of Λ_U given μ_U, U, Λ_V, μ_V, V and R.

        Λ_U ~ Wishart(ν_U, W_U)
        ν_U = ν₀ + N + 1
        W_U = (W₀⁻¹ + β₀(μ_U − μ₀)(μ_U − μ₀)ᵀ + ∑ᵢ₌₁ᴺ (Uᵢ − μ_U)(Uᵢ − μ_U)ᵀ)⁻¹

    Arguments:

        mu_U: μ_U, (..., d), real
        U: (..., N, d), real
        mu0: μ₀, (..., d), real
        beta0: β₀, (...), positive
        nu0: ν₀, (...), positive
        W0: W₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    mu_U = checked("mu_U", mu_U, "real", ("d",), sizes)
    U = checked("U", U, "real", ("N", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    beta0 = checked("beta0", beta0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    W0 = checked("W0", W0, "spd", ("d", "d"), sizes)
    d = sizes["d"]
    N = sizes["N"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    nu_U = nu0 + N + 1
    W_U = (W0.inverse + beta0 * outer(mu_U - mu0) + gram(U - mu_U[..., None, :])).inverse
    return families.Wishart._derived(nu_U, W_U)._labelled(sizes.get(LABELS), {"d": "d"})


def mu_U_conditional(
    Lambda_U: ArrayLike, U: ArrayLike, mu0: ArrayLike, beta0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of μ_U given Λ_U, U, Λ_V, μ_V, V and R.

        μ_U ~ N(m_U, (β_U Λ_U)⁻¹)
        Ū = 1/N·∑ᵢ₌₁ᴺ Uᵢ
        β_U = β₀ + N
        m_U = (β₀μ₀ + NŪ)/β_U

    Arguments:

        Lambda_U: Λ_U, (..., d, d), positive definite
        U: (..., N, d), real
        mu0: μ₀, (..., d), real
        beta0: β₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    Lambda_U = checked("Lambda_U", Lambda_U, "spd", ("d", "d"), sizes)
    U = checked("U", U, "real", ("N", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    beta0 = checked("beta0", beta0, "positive", (), sizes)
    N = sizes["N"]
    U_moments = moments(U)
    U_bar = U_moments.mean
    m_U = average(beta0, mu0, N, U_bar, axes=1)
    beta_U = beta0 + N
    return families.MultivariateNormal._derived(
        m_U, (beta_U * Lambda_U).inverse
    )._labelled(sizes.get(LABELS), {"d": "d"})


def U_conditional(
    R: ArrayLike, Lambda_U: ArrayLike, mu_U: ArrayLike, V: ArrayLike, alpha: ArrayLike, I: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of Uᵢ given Λ_U, μ_U, Λ_V, μ_V, V and R.

        Uᵢ ~ N(Ûᵢ, Pᵢ⁻¹)
        Pᵢ = Λ_U + α ∑ⱼ₌₁ᴹ IᵢⱼVⱼVⱼᵀ
        Ûᵢ = Pᵢ⁻¹(Λ_U μ_U + α ∑ⱼ₌₁ᴹ IᵢⱼRᵢⱼVⱼ)

    Arguments:

        R: (..., N, M), real
        Lambda_U: Λ_U, (..., d, d), positive definite
        mu_U: μ_U, (..., d), real
        V: (..., M, d), real
        alpha: α, (...), positive
        I: (..., N, M), 0 or 1
    """
    sizes: dict[str, Any] = {}
    R = checked("R", R, "real", ("N", "M"), sizes)
    Lambda_U = checked("Lambda_U", Lambda_U, "spd", ("d", "d"), sizes)
    mu_U = checked("mu_U", mu_U, "real", ("d",), sizes)
    V = checked("V", V, "real", ("M", "d"), sizes)
    alpha = checked("alpha", alpha, "positive", (), sizes)
    I = checked("I", I, "binary", ("N", "M"), sizes)
    P_i = Lambda_U[..., None, :, :] + alpha[..., None] * weighted_gram(I, V)
    U_hat_i = P_i.solve(
        Lambda_U.times(mu_U)[..., None, :] + alpha[..., None, None] * (masked(I, R) @ V)
    )
    return families.MultivariateNormal._derived(U_hat_i, P_i.inverse)._labelled(
        sizes.get(LABELS), {"d": "d"}, "N"
    )


def Lambda_V_conditional(
    mu_V: ArrayLike, V: ArrayLike, mu0: ArrayLike, beta0: ArrayLike, nu0: ArrayLike, W0: ArrayLike
) -> families.Wishart:
    """The distribution of Λ_V given Λ_U, μ_U, U, μ_V, V and R.

        Λ_V ~ Wishart(ν_V, W_V)
        ν_V = ν₀ + M + 1
        W_V = (W₀⁻¹ + β₀(μ_V − μ₀)(μ_V − μ₀)ᵀ + ∑ⱼ₌₁ᴹ (Vⱼ − μ_V)(Vⱼ − μ_V)ᵀ)⁻¹

    Arguments:

        mu_V: μ_V, (..., d), real
        V: (..., M, d), real
        mu0: μ₀, (..., d), real
        beta0: β₀, (...), positive
        nu0: ν₀, (...), positive
        W0: W₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    mu_V = checked("mu_V", mu_V, "real", ("d",), sizes)
    V = checked("V", V, "real", ("M", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    beta0 = checked("beta0", beta0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    W0 = checked("W0", W0, "spd", ("d", "d"), sizes)
    d = sizes["d"]
    M = sizes["M"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    nu_V = nu0 + M + 1
    W_V = (W0.inverse + beta0 * outer(mu_V - mu0) + gram(V - mu_V[..., None, :])).inverse
    return families.Wishart._derived(nu_V, W_V)._labelled(sizes.get(LABELS), {"d": "d"})


def mu_V_conditional(
    Lambda_V: ArrayLike, V: ArrayLike, mu0: ArrayLike, beta0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of μ_V given Λ_U, μ_U, U, Λ_V, V and R.

        μ_V ~ N(m_V, (β_V Λ_V)⁻¹)
        V̄ = 1/M·∑ⱼ₌₁ᴹ Vⱼ
        β_V = β₀ + M
        m_V = (β₀μ₀ + MV̄)/β_V

    Arguments:

        Lambda_V: Λ_V, (..., d, d), positive definite
        V: (..., M, d), real
        mu0: μ₀, (..., d), real
        beta0: β₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    Lambda_V = checked("Lambda_V", Lambda_V, "spd", ("d", "d"), sizes)
    V = checked("V", V, "real", ("M", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    beta0 = checked("beta0", beta0, "positive", (), sizes)
    M = sizes["M"]
    V_moments = moments(V)
    V_bar = V_moments.mean
    m_V = average(beta0, mu0, M, V_bar, axes=1)
    beta_V = beta0 + M
    return families.MultivariateNormal._derived(
        m_V, (beta_V * Lambda_V).inverse
    )._labelled(sizes.get(LABELS), {"d": "d"})


def V_conditional(
    R: ArrayLike, U: ArrayLike, Lambda_V: ArrayLike, mu_V: ArrayLike, alpha: ArrayLike, I: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of Vⱼ given Λ_U, μ_U, U, Λ_V, μ_V and R.

        Vⱼ ~ N(V̂ⱼ, Pⱼ⁻¹)
        Pⱼ = Λ_V + α ∑ᵢ₌₁ᴺ IᵢⱼUᵢUᵢᵀ
        V̂ⱼ = Pⱼ⁻¹(Λ_V μ_V + α ∑ᵢ₌₁ᴺ IᵢⱼRᵢⱼUᵢ)

    Arguments:

        R: (..., N, M), real
        U: (..., N, d), real
        Lambda_V: Λ_V, (..., d, d), positive definite
        mu_V: μ_V, (..., d), real
        alpha: α, (...), positive
        I: (..., N, M), 0 or 1
    """
    sizes: dict[str, Any] = {}
    R = checked("R", R, "real", ("N", "M"), sizes)
    U = checked("U", U, "real", ("N", "d"), sizes)
    Lambda_V = checked("Lambda_V", Lambda_V, "spd", ("d", "d"), sizes)
    mu_V = checked("mu_V", mu_V, "real", ("d",), sizes)
    alpha = checked("alpha", alpha, "positive", (), sizes)
    I = checked("I", I, "binary", ("N", "M"), sizes)
    P_j = Lambda_V[..., None, :, :] + alpha[..., None] * weighted_gram(transposed(I), U)
    V_hat_j = P_j.solve(
        Lambda_V.times(mu_V)[..., None, :]
        + alpha[..., None, None] * (masked(transposed(I), transposed(R)) @ U)
    )
    return families.MultivariateNormal._derived(V_hat_j, P_j.inverse)._labelled(
        sizes.get(LABELS), {"d": "d"}, "M"
    )


def gibbs_sampler(
    rng: np.random.Generator,
    R: ArrayLike,
    Lambda_U: ArrayLike,
    mu_U: ArrayLike,
    U: ArrayLike,
    Lambda_V: ArrayLike,
    mu_V: ArrayLike,
    V: ArrayLike,
    alpha: ArrayLike,
    mu0: ArrayLike,
    beta0: ArrayLike,
    nu0: ArrayLike,
    W0: ArrayLike,
    I: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        R: (..., N, M), real
        Lambda_U: Λ_U, (..., d, d), positive definite
        mu_U: μ_U, (..., d), real
        U: (..., N, d), real
        Lambda_V: Λ_V, (..., d, d), positive definite
        mu_V: μ_V, (..., d), real
        V: (..., M, d), real
        alpha: α, (...), positive
        mu0: μ₀, (..., d), real
        beta0: β₀, (...), positive
        nu0: ν₀, (...), positive
        W0: W₀, (..., d, d), positive definite
        I: (..., N, M), 0 or 1
    """
    sizes: dict[str, Any] = {}
    R = checked("R", R, "real", ("N", "M"), sizes)
    alpha = checked("alpha", alpha, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    beta0 = checked("beta0", beta0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    W0 = checked("W0", W0, "spd", ("d", "d"), sizes)
    I = checked("I", I, "binary", ("N", "M"), sizes)
    Lambda_U = checked("Lambda_U", Lambda_U, "spd", ("d", "d"), sizes)
    mu_U = checked("mu_U", mu_U, "real", ("d",), sizes)
    U = checked("U", U, "real", ("N", "d"), sizes)
    Lambda_V = checked("Lambda_V", Lambda_V, "spd", ("d", "d"), sizes)
    mu_V = checked("mu_V", mu_V, "real", ("d",), sizes)
    V = checked("V", V, "real", ("M", "d"), sizes)
    d = sizes["d"]
    N = sizes["N"]
    M = sizes["M"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    batch = sizes.get(BATCH, ())
    nu_U = nu0 + N + 1
    beta_U = beta0 + N
    nu_V = nu0 + M + 1
    beta_V = beta0 + M

    def draw_Lambda_U(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> Array:
        W_U = (W0.inverse + beta0 * outer(mu_U - mu0) + gram(U - mu_U[..., None, :])).inverse
        return families.Wishart._derived(nu_U, W_U)._draw(batch, rng)

    def draw_mu_U(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> Array:
        U_moments = moments(U)
        U_bar = U_moments.mean
        m_U = average(beta0, mu0, N, U_bar, axes=1)
        return families.MultivariateNormal._derived(
            m_U, (beta_U * Lambda_U).inverse
        )._draw(batch, rng)

    def draw_U(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> Array:
        P_i = Lambda_U[..., None, :, :] + alpha[..., None] * weighted_gram(I, V)
        U_hat_i = P_i.solve(
            Lambda_U.times(mu_U)[..., None, :] + alpha[..., None, None] * (masked(I, R) @ V)
        )
        return families.MultivariateNormal._derived(U_hat_i, P_i.inverse)._draw((*batch, N), rng)

    def draw_Lambda_V(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> Array:
        W_V = (W0.inverse + beta0 * outer(mu_V - mu0) + gram(V - mu_V[..., None, :])).inverse
        return families.Wishart._derived(nu_V, W_V)._draw(batch, rng)

    def draw_mu_V(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> Array:
        V_moments = moments(V)
        V_bar = V_moments.mean
        m_V = average(beta0, mu0, M, V_bar, axes=1)
        return families.MultivariateNormal._derived(
            m_V, (beta_V * Lambda_V).inverse
        )._draw(batch, rng)

    def draw_V(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> Array:
        P_j = Lambda_V[..., None, :, :] + alpha[..., None] * weighted_gram(transposed(I), U)
        V_hat_j = P_j.solve(
            Lambda_V.times(mu_V)[..., None, :]
            + alpha[..., None, None] * (masked(transposed(I), transposed(R)) @ U)
        )
        return families.MultivariateNormal._derived(V_hat_j, P_j.inverse)._draw((*batch, M), rng)

    def log_joint(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> Array:
        return (
            (nu0 - d + N) * Lambda_U.log_det / 2
            + (nu0 - d + M) * Lambda_V.log_det / 2
            - W0.inverse.trace_with(Lambda_U) / 2
            - beta0 * Lambda_U.quadratic(mu_U - mu0) / 2
            - Lambda_U[..., None, :, :].quadratic(U - mu_U[..., None, :]).sum(-1) / 2
            - W0.inverse.trace_with(Lambda_V) / 2
            - beta0 * Lambda_V.quadratic(mu_V - mu0) / 2
            - Lambda_V[..., None, :, :].quadratic(V - mu_V[..., None, :]).sum(-1) / 2
            - alpha * masked_squares(I, R, U, V) / 2
        )

    def prior(
        Lambda_U: Array, mu_U: Array, U: Array, Lambda_V: Array, mu_V: Array, V: Array
    ) -> tuple[Array, ...]:
        Lambda_U = families.Wishart._derived(nu0, W0)._draw(batch, rng)
        mu_U = families.MultivariateNormal._derived(
            mu0, (beta0 * Lambda_U).inverse
        )._draw(batch, rng)
        U = families.MultivariateNormal._derived(
            mu_U[..., None, :], Lambda_U.inverse[..., None, :, :]
        )._draw((*batch, N), rng)
        Lambda_V = families.Wishart._derived(nu0, W0)._draw(batch, rng)
        mu_V = families.MultivariateNormal._derived(
            mu0, (beta0 * Lambda_V).inverse
        )._draw(batch, rng)
        V = families.MultivariateNormal._derived(
            mu_V[..., None, :], Lambda_V.inverse[..., None, :, :]
        )._draw((*batch, M), rng)
        return (Lambda_U, mu_U, U, Lambda_V, mu_V, V)

    return Sampler(
        sizes,
        {
            "Lambda_U": (Lambda_U, ("d", "d")),
            "mu_U": (mu_U, ("d",)),
            "U": (U, ("N", "d")),
            "Lambda_V": (Lambda_V, ("d", "d")),
            "mu_V": (mu_V, ("d",)),
            "V": (V, ("M", "d")),
        },
        {
            "Lambda_U": draw_Lambda_U,
            "mu_U": draw_mu_U,
            "U": draw_U,
            "Lambda_V": draw_Lambda_V,
            "mu_V": draw_mu_V,
            "V": draw_V,
        },
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    R: ArrayLike,
    Lambda_U: ArrayLike,
    mu_U: ArrayLike,
    U: ArrayLike,
    Lambda_V: ArrayLike,
    mu_V: ArrayLike,
    V: ArrayLike,
    alpha: ArrayLike,
    mu0: ArrayLike,
    beta0: ArrayLike,
    nu0: ArrayLike,
    W0: ArrayLike,
    I: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(
        rng, R, Lambda_U, mu_U, U, Lambda_V, mu_V, V, alpha, mu0, beta0, nu0, W0, I
    )
    sampler.sweep()
    return sampler.values()
