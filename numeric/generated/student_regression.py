# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Regression with Student's t errors.

β ~ N(m₀, V₀)
σ² ~ InvGamma(a, b)
yᵢ ~ t_ν(xᵢᵀβ, σ²)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, Sampler, checked, dot, gram, least_squares


def w_auxiliary(
    y: ArrayLike, beta: ArrayLike, sigma2: ArrayLike, x: ArrayLike, nu: ArrayLike
) -> families.Gamma:
    """The distribution of wᵢ given β, σ² and y.

        wᵢ ~ Gamma((ν + 1)/2, ½(ν + 1/σ²·(yᵢ − xᵢᵀβ)²))

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        sigma2: σ², (...), positive
        x: (..., n, p), real
        nu: ν, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    beta = checked("beta", beta, "real", ("p",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    nu = checked("nu", nu, "positive", (), sizes)
    return families.Gamma._derived(
        ((nu + 1) / 2)[..., None],
        (nu[..., None] + (y - dot(x, beta[..., None, :])) ** 2 / sigma2[..., None]) / 2,
    )._labelled(sizes.get(LABELS), {}, "n")


def beta_augmented(
    y: ArrayLike, sigma2: ArrayLike, w: ArrayLike, x: ArrayLike, m0: ArrayLike, V0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of β given σ², w and y.

        β ~ N(m̂, V̂)
        V̂ = (V₀⁻¹ + 1/σ²·∑ᵢ₌₁ⁿ wᵢxᵢxᵢᵀ)⁻¹
        m̂ = V̂(V₀⁻¹m₀ + 1/σ²·∑ᵢ₌₁ⁿ wᵢyᵢxᵢ)

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        w: (..., n), positive
        x: (..., n, p), real
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    w = checked("w", w, "positive", ("n",), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    m_hat = least_squares(
        (V0.inverse, None, m0),
        (None, np.sqrt(w / sigma2[..., None])[..., None] * x, np.sqrt(w / sigma2[..., None]) * y),
    )
    V_hat = (V0.inverse + gram(np.sqrt(w)[..., None] * x) / sigma2).inverse
    return families.MultivariateNormal._derived(m_hat, V_hat)._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def sigma2_augmented(
    y: ArrayLike, beta: ArrayLike, w: ArrayLike, x: ArrayLike, a: ArrayLike, b: ArrayLike
) -> families.InverseGamma:
    """The distribution of σ² given β, w and y.

        σ² ~ InvGamma(â, b̂)
        â = a + n/2
        b̂ = b + ½ ∑ᵢ₌₁ⁿ wᵢ(yᵢ − xᵢᵀβ)²

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        w: (..., n), positive
        x: (..., n, p), real
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    beta = checked("beta", beta, "real", ("p",), sizes)
    w = checked("w", w, "positive", ("n",), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    n = sizes["n"]
    a_hat = a + n / 2
    b_hat = b + (w * (y - dot(x, beta[..., None, :])) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
    nu: ArrayLike,
    x: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        sigma2: σ², (...), positive
        nu: ν, (...), positive
        x: (..., n, p), real
        a: (...), positive
        b: (...), positive
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    nu = checked("nu", nu, "positive", (), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_hat = a + n / 2

    def draw_beta(beta: Array, sigma2: Array) -> Array:
        w = families.Gamma._derived(
            ((nu + 1) / 2)[..., None],
            (nu[..., None] + (y - dot(x, beta[..., None, :])) ** 2 / sigma2[..., None]) / 2,
        )._draw((*batch, n), rng)
        m_hat = least_squares(
            (V0.inverse, None, m0),
            (
                None,
                np.sqrt(w / sigma2[..., None])[..., None] * x,
                np.sqrt(w / sigma2[..., None]) * y,
            ),
        )
        V_hat = (V0.inverse + gram(np.sqrt(w)[..., None] * x) / sigma2).inverse
        return families.MultivariateNormal._derived(m_hat, V_hat)._draw(batch, rng)

    def draw_sigma2(beta: Array, sigma2: Array) -> Array:
        w = families.Gamma._derived(
            ((nu + 1) / 2)[..., None],
            (nu[..., None] + (y - dot(x, beta[..., None, :])) ** 2 / sigma2[..., None]) / 2,
        )._draw((*batch, n), rng)
        b_hat = b + (w * (y - dot(x, beta[..., None, :])) ** 2).sum(-1) / 2
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def log_joint(beta: Array, sigma2: Array) -> Array:
        return (
            -(a + n / 2 + 1) * np.log(sigma2)
            - (
                (nu + 1)[..., None]
                * np.log(1 + (y - dot(x, beta[..., None, :])) ** 2 / (nu * sigma2)[..., None])
                / 2
            ).sum(-1)
            - V0.inverse.quadratic(beta - m0) / 2
            - b / sigma2
        )

    def prior(beta: Array, sigma2: Array) -> tuple[Array, ...]:
        beta = families.MultivariateNormal._derived(m0, V0)._draw(batch, rng)
        sigma2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        return (beta, sigma2)

    return Sampler(
        sizes,
        {"beta": (beta, ("p",)), "sigma2": (sigma2, ())},
        {"beta": draw_beta, "sigma2": draw_sigma2},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
    nu: ArrayLike,
    x: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, beta, sigma2, nu, x, a, b, m0, V0)
    sampler.sweep()
    return sampler.values()
