# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""The Bayesian lasso.

σ² ~ InvGamma(a, b)
βⱼ ~ Laplace(0, √(σ²)/λ)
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
    diagonal,
    gram,
    least_squares,
    matvec,
    squared_norm,
)


def w_auxiliary(sigma2: ArrayLike, beta: ArrayLike, lambda_: ArrayLike) -> families.InverseGaussian:
    """The distribution of wⱼ given σ², β and y.

        wⱼ ~ InvGaussian(√(σ²)/(|βⱼ|λ), 1)

    Arguments:

        sigma2: σ², (...), positive
        beta: β, (..., p), real
        lambda_: λ, (...), positive
    """
    sizes: dict[str, Any] = {}
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", (), sizes)
    return families.InverseGaussian._derived(
        np.sqrt(sigma2)[..., None] / (np.abs(beta) * lambda_[..., None]), np.float64(1)
    )._labelled(sizes.get(LABELS), {}, "p")


def sigma2_augmented(
    y: ArrayLike,
    w: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    lambda_: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> families.InverseGamma:
    """The distribution of σ² given w, β and y.

        σ² ~ InvGamma(â, b̂)
        â = a + p/2 + n/2
        b̂ = b + λ²/2·∑ⱼ₌₁ᵖ wⱼβⱼ² + ½(y − Xβ)ᵀ(y − Xβ)

    Arguments:

        y: (..., n), real
        w: (..., p), positive
        beta: β, (..., p), real
        X: (..., n, p), real
        lambda_: λ, (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    w = checked("w", w, "positive", ("p",), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    p = sizes["p"]
    n = sizes["n"]
    a_hat = a + p / 2 + n / 2
    b_hat = b + lambda_**2 * (w * beta**2).sum(-1) / 2 + squared_norm(y - matvec(X, beta)) / 2
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def beta_augmented(
    y: ArrayLike, sigma2: ArrayLike, w: ArrayLike, X: ArrayLike, lambda_: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of β given σ², w and y.

        β ~ N(β̂, σ²Vₙ)
        Vₙ = (λ² diag(w) + XᵀX)⁻¹
        β̂ = VₙXᵀy

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        w: (..., p), positive
        X: (..., n, p), real
        lambda_: λ, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    w = checked("w", w, "positive", ("p",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", (), sizes)
    p = sizes["p"]
    beta_hat = least_squares((lambda_**2 * diagonal(w), None, np.zeros(p)), (None, X, y))
    V_n = (lambda_**2 * diagonal(w) + gram(X)).inverse
    return families.MultivariateNormal._derived(beta_hat, sigma2 * V_n)._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    lambda_: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        beta: β, (..., p), real
        X: (..., n, p), real
        lambda_: λ, (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    p = sizes["p"]
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_hat = a + p / 2 + n / 2

    def draw_sigma2(sigma2: Array, beta: Array) -> Array:
        w = families.InverseGaussian._derived(
            np.sqrt(sigma2)[..., None] / (np.abs(beta) * lambda_[..., None]), np.float64(1)
        )._draw((*batch, p), rng)
        b_hat = b + lambda_**2 * (w * beta**2).sum(-1) / 2 + squared_norm(y - matvec(X, beta)) / 2
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def draw_beta(sigma2: Array, beta: Array) -> Array:
        w = families.InverseGaussian._derived(
            np.sqrt(sigma2)[..., None] / (np.abs(beta) * lambda_[..., None]), np.float64(1)
        )._draw((*batch, p), rng)
        beta_hat = least_squares((lambda_**2 * diagonal(w), None, np.zeros(p)), (None, X, y))
        V_n = (lambda_**2 * diagonal(w) + gram(X)).inverse
        return families.MultivariateNormal._derived(beta_hat, sigma2 * V_n)._draw(batch, rng)

    def log_joint(sigma2: Array, beta: Array) -> Array:
        return (
            -(a + n / 2 + p / 2 + 1) * np.log(sigma2)
            - b / sigma2
            - lambda_ * np.abs(beta).sum(-1) / np.sqrt(sigma2)
            - squared_norm(y - matvec(X, beta)) / (2 * sigma2)
        )

    def prior(sigma2: Array, beta: Array) -> tuple[Array, ...]:
        sigma2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        beta = families.Laplace._derived(
            np.float64(0), (np.sqrt(sigma2) / lambda_)[..., None]
        )._draw((*batch, p), rng)
        return (sigma2, beta)

    return Sampler(
        sizes,
        {"sigma2": (sigma2, ()), "beta": (beta, ("p",))},
        {"sigma2": draw_sigma2, "beta": draw_beta},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    lambda_: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, sigma2, beta, X, lambda_, a, b)
    sampler.sweep()
    return sampler.values()
