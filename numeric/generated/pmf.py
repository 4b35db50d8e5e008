# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Probabilistic matrix factorisation, whose MAP is regularised least squares.

Uᵢ ~ N(0, σ_U²I_d)
Vⱼ ~ N(0, σ_V²I_d)
Rᵢⱼ ~ N(UᵢᵀVⱼ, σ²)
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
    checked,
    identity,
    masked,
    masked_squares,
    squared_norm,
    transposed,
    weighted_gram,
)


def U_conditional(
    R: ArrayLike, V: ArrayLike, sigma2: ArrayLike, sigma2_U: ArrayLike, I: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of Uᵢ given V and R.

        Uᵢ ~ N(Ûᵢ, Cᵢ)
        Cᵢ = (I_d/σ_U² + 1/σ²·∑ⱼ₌₁ᴹ IᵢⱼVⱼVⱼᵀ)⁻¹
        Ûᵢ = 1/σ²·Cᵢ ∑ⱼ₌₁ᴹ IᵢⱼRᵢⱼVⱼ

    Arguments:

        R: (..., N, M), real
        V: (..., M, d), real
        sigma2: σ², (...), positive
        sigma2_U: σ_U², (...), positive
        I: (..., N, M), 0 or 1
    """
    sizes: dict[str, Any] = {}
    R = checked("R", R, "real", ("N", "M"), sizes)
    V = checked("V", V, "real", ("M", "d"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    sigma2_U = checked("sigma2_U", sigma2_U, "positive", (), sizes)
    I = checked("I", I, "binary", ("N", "M"), sizes)
    d = sizes["d"]
    C_i = (
        (identity(d) / sigma2_U)[..., None, :, :] + weighted_gram(I, V) / sigma2[..., None]
    ).inverse
    U_hat_i = C_i.times(masked(I, R) @ V) / sigma2[..., None, None]
    return families.MultivariateNormal._derived(U_hat_i, C_i)._labelled(
        sizes.get(LABELS), {"d": "d"}, "N"
    )


def V_conditional(
    R: ArrayLike, U: ArrayLike, sigma2: ArrayLike, sigma2_V: ArrayLike, I: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of Vⱼ given U and R.

        Vⱼ ~ N(V̂ⱼ, Cⱼ)
        Cⱼ = (I_d/σ_V² + 1/σ²·∑ᵢ₌₁ᴺ IᵢⱼUᵢUᵢᵀ)⁻¹
        V̂ⱼ = 1/σ²·Cⱼ ∑ᵢ₌₁ᴺ IᵢⱼRᵢⱼUᵢ

    Arguments:

        R: (..., N, M), real
        U: (..., N, d), real
        sigma2: σ², (...), positive
        sigma2_V: σ_V², (...), positive
        I: (..., N, M), 0 or 1
    """
    sizes: dict[str, Any] = {}
    R = checked("R", R, "real", ("N", "M"), sizes)
    U = checked("U", U, "real", ("N", "d"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    sigma2_V = checked("sigma2_V", sigma2_V, "positive", (), sizes)
    I = checked("I", I, "binary", ("N", "M"), sizes)
    d = sizes["d"]
    C_j = (
        (identity(d) / sigma2_V)[..., None, :, :]
        + weighted_gram(transposed(I), U) / sigma2[..., None]
    ).inverse
    V_hat_j = C_j.times(masked(transposed(I), transposed(R)) @ U) / sigma2[..., None, None]
    return families.MultivariateNormal._derived(V_hat_j, C_j)._labelled(
        sizes.get(LABELS), {"d": "d"}, "M"
    )


def gibbs_sampler(
    rng: np.random.Generator,
    R: ArrayLike,
    U: ArrayLike,
    V: ArrayLike,
    sigma2: ArrayLike,
    sigma2_V: ArrayLike,
    sigma2_U: ArrayLike,
    I: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        R: (..., N, M), real
        U: (..., N, d), real
        V: (..., M, d), real
        sigma2: σ², (...), positive
        sigma2_V: σ_V², (...), positive
        sigma2_U: σ_U², (...), positive
        I: (..., N, M), 0 or 1
    """
    sizes: dict[str, Any] = {}
    R = checked("R", R, "real", ("N", "M"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    sigma2_V = checked("sigma2_V", sigma2_V, "positive", (), sizes)
    sigma2_U = checked("sigma2_U", sigma2_U, "positive", (), sizes)
    I = checked("I", I, "binary", ("N", "M"), sizes)
    U = checked("U", U, "real", ("N", "d"), sizes)
    V = checked("V", V, "real", ("M", "d"), sizes)
    d = sizes["d"]
    N = sizes["N"]
    M = sizes["M"]
    batch = sizes.get(BATCH, ())

    def draw_U(U: Array, V: Array) -> Array:
        C_i = (
            (identity(d) / sigma2_U)[..., None, :, :] + weighted_gram(I, V) / sigma2[..., None]
        ).inverse
        U_hat_i = C_i.times(masked(I, R) @ V) / sigma2[..., None, None]
        return families.MultivariateNormal._derived(U_hat_i, C_i)._draw((*batch, N), rng)

    def draw_V(U: Array, V: Array) -> Array:
        C_j = (
            (identity(d) / sigma2_V)[..., None, :, :]
            + weighted_gram(transposed(I), U) / sigma2[..., None]
        ).inverse
        V_hat_j = C_j.times(masked(transposed(I), transposed(R)) @ U) / sigma2[..., None, None]
        return families.MultivariateNormal._derived(V_hat_j, C_j)._draw((*batch, M), rng)

    def log_joint(U: Array, V: Array) -> Array:
        return (
            -squared_norm(U).sum(-1) / (2 * sigma2_U)
            - squared_norm(V).sum(-1) / (2 * sigma2_V)
            - masked_squares(I, R, U, V) / (2 * sigma2)
        )

    def prior(U: Array, V: Array) -> tuple[Array, ...]:
        U = families.MultivariateNormal._derived(
            np.zeros(d), (sigma2_U * identity(d))[..., None, :, :]
        )._draw((*batch, N), rng)
        V = families.MultivariateNormal._derived(
            np.zeros(d), (sigma2_V * identity(d))[..., None, :, :]
        )._draw((*batch, M), rng)
        return (U, V)

    return Sampler(
        sizes,
        {"U": (U, ("N", "d")), "V": (V, ("M", "d"))},
        {"U": draw_U, "V": draw_V},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    R: ArrayLike,
    U: ArrayLike,
    V: ArrayLike,
    sigma2: ArrayLike,
    sigma2_V: ArrayLike,
    sigma2_U: ArrayLike,
    I: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, R, U, V, sigma2, sigma2_V, sigma2_U, I)
    sampler.sweep()
    return sampler.values()
