# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Linear regression under the noninformative prior, which gives least squares.

p(σ², β) ∝ 1/σ²
y ~ N(Xβ, σ²Iₙ)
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
    identity,
    is_definite,
    least_squares,
    matvec,
    require,
    squared_norm,
)


def sigma2_conditional(
    y: ArrayLike, beta: ArrayLike, X: ArrayLike
) -> families.ScaledInverseChiSquared:
    """The distribution of σ² given β and y.

        σ² ~ Inv-χ²(n, σ̂²)
        σ̂² = 1/n·(y − Xβ)ᵀ(y − Xβ)

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        X: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    sigma_hat2 = squared_norm(y - matvec(X, beta)) / n
    require(sigma_hat2 > 0, "too little data for an improper prior: y must give σ̂² > 0")
    return families.ScaledInverseChiSquared._derived(
        np.float64(n), sigma_hat2
    )._labelled(sizes.get(LABELS))


def beta_conditional(y: ArrayLike, sigma2: ArrayLike, X: ArrayLike) -> families.MultivariateNormal:
    """The distribution of β given σ² and y.

        β ~ N(β̂, σ²(XᵀX)⁻¹)
        β̂ = (XᵀX)⁻¹Xᵀy

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        X: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    n = sizes["n"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(
        is_definite(gram(X)),
        "too little data for an improper prior: y must give a positive definite XᵀX",
    )
    beta_hat = least_squares((None, X, y))
    return families.MultivariateNormal._derived(
        beta_hat, sigma2 * gram(X).inverse
    )._labelled(sizes.get(LABELS), {"d": "p"})


def gibbs_sampler(
    rng: np.random.Generator, y: ArrayLike, sigma2: ArrayLike, beta: ArrayLike, X: ArrayLike
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        beta: β, (..., p), real
        X: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(
        is_definite(gram(X)),
        "too little data for an improper prior: y must give a positive definite XᵀX",
    )
    beta_hat = least_squares((None, X, y))

    def draw_sigma2(sigma2: Array, beta: Array) -> Array:
        sigma_hat2 = squared_norm(y - matvec(X, beta)) / n
        require(sigma_hat2 > 0, "too little data for an improper prior: y must give σ̂² > 0")
        return families.ScaledInverseChiSquared._derived(
            np.float64(n), sigma_hat2
        )._draw(batch, rng)

    def draw_beta(sigma2: Array, beta: Array) -> Array:
        return families.MultivariateNormal._derived(
            beta_hat, sigma2 * gram(X).inverse
        )._draw(batch, rng)

    def log_joint(sigma2: Array, beta: Array) -> Array:
        return -(n + 2) * np.log(sigma2) / 2 - squared_norm(y - matvec(X, beta)) / (2 * sigma2)

    def prior(sigma2: Array, beta: Array) -> tuple[Array, ...]:
        return (sigma2, beta)

    return Sampler(
        sizes,
        {"sigma2": (sigma2, ()), "beta": (beta, ("p",))},
        {"sigma2": draw_sigma2, "beta": draw_beta},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator, y: ArrayLike, sigma2: ArrayLike, beta: ArrayLike, X: ArrayLike
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, sigma2, beta, X)
    sampler.sweep()
    return sampler.values()


def sigma2_marginal(y: ArrayLike, X: ArrayLike) -> families.ScaledInverseChiSquared:
    """The marginal distribution of σ².

        σ² ~ Inv-χ²(n − p, σ̂²)
        β̂ = (XᵀX)⁻¹Xᵀy
        σ̂² = 1/(n − p)·(y − Xβ̂)ᵀ(y − Xβ̂)

    Arguments:

        y: (..., n), real
        X: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    n = sizes["n"]
    p = sizes["p"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(
        is_definite(gram(X)),
        "too little data for an improper prior: y must give a positive definite XᵀX",
    )
    require(n > p, "too little data for an improper prior: y must give n > p")
    beta_hat = least_squares((None, X, y))
    sigma_hat2 = squared_norm(y - matvec(X, beta_hat)) / (n - p)
    require(sigma_hat2 > 0, "too little data for an improper prior: y must give σ̂² > 0")
    return families.ScaledInverseChiSquared._derived(
        np.float64(n - p), sigma_hat2
    )._labelled(sizes.get(LABELS))


def beta_marginal(y: ArrayLike, X: ArrayLike) -> families.MultivariateT:
    """The marginal distribution of β.

        β ~ tₙ₋ₚ(β̂, σ̂²(XᵀX)⁻¹)
        β̂ = (XᵀX)⁻¹Xᵀy
        σ̂² = 1/(n − p)·(y − Xβ̂)ᵀ(y − Xβ̂)

    Arguments:

        y: (..., n), real
        X: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    n = sizes["n"]
    p = sizes["p"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(
        is_definite(gram(X)),
        "too little data for an improper prior: y must give a positive definite XᵀX",
    )
    require(n > p, "too little data for an improper prior: y must give n > p")
    beta_hat = least_squares((None, X, y))
    sigma_hat2 = squared_norm(y - matvec(X, beta_hat)) / (n - p)
    require(sigma_hat2 > 0, "too little data for an improper prior: y must give σ̂² > 0")
    return families.MultivariateT._derived(
        np.float64(n - p), beta_hat, sigma_hat2 * gram(X).inverse
    )._labelled(sizes.get(LABELS), {"d": "p"})


def predictive(y: ArrayLike, X: ArrayLike, X_tilde: ArrayLike) -> families.MultivariateT:
    """The predictive distribution of ỹ.

        ỹ ~ tₙ₋ₚ(X̃β̂, σ̂²(X̃(XᵀX)⁻¹X̃ᵀ + I_ñ))
        β̂ = (XᵀX)⁻¹Xᵀy
        σ̂² = 1/(n − p)·(y − Xβ̂)ᵀ(y − Xβ̂)

    Arguments:

        y: (..., n), real
        X: (..., n, p), real
        X_tilde: X̃, (..., n_tilde, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    X_tilde = checked("X_tilde", X_tilde, "real", ("n_tilde", "p"), sizes)
    n = sizes["n"]
    p = sizes["p"]
    n_tilde = sizes["n_tilde"]
    require(n > 0, "too little data for an improper prior: y must give n > 0")
    require(
        is_definite(gram(X)),
        "too little data for an improper prior: y must give a positive definite XᵀX",
    )
    require(n > p, "too little data for an improper prior: y must give n > p")
    beta_hat = least_squares((None, X, y))
    sigma_hat2 = squared_norm(y - matvec(X, beta_hat)) / (n - p)
    require(sigma_hat2 > 0, "too little data for an improper prior: y must give σ̂² > 0")
    return families.MultivariateT._derived(
        np.float64(n - p),
        matvec(X_tilde, beta_hat),
        sigma_hat2 * (gram(X).inverse.congruent(X_tilde) + identity(n_tilde)),
    )._labelled(sizes.get(LABELS), {"d": "n_tilde"})
