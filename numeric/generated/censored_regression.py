# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Regression that is censored from below (the tobit).

β ~ N(m₀, V₀)
σ² ~ InvGamma(a, b)
yᵢ ~ LeftCensored(xᵢᵀβ, σ², c)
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
    checked,
    dot,
    gram,
    least_squares,
    require,
)


def u_auxiliary(
    y: ArrayLike, beta: ArrayLike, sigma2: ArrayLike, c: ArrayLike, x: ArrayLike
) -> families.TruncatedNormal:
    """The distribution of uᵢ given β, σ² and y.

        uᵢ ~ TruncNormal(𝟙(yᵢ ≤ c)/(𝟙(yᵢ ≤ c) − 𝟙(yᵢ ≤ c) σ² + σ²)·(yᵢ − xᵢᵀβ),
            σ²/(𝟙(yᵢ ≤ c) − 𝟙(yᵢ ≤ c) σ² + σ²))

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        sigma2: σ², (...), positive
        c: (...), real
        x: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    beta = checked("beta", beta, "real", ("p",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    c = checked("c", c, "real", (), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    require(y >= c[..., None], "the model needs y >= c")
    return families.TruncatedNormal._derived(
        np.where(y <= c[..., None], 1.0, 0.0)
        * (y - dot(x, beta[..., None, :]))
        / (
            np.where(y <= c[..., None], 1.0, 0.0)
            - np.where(y <= c[..., None], 1.0, 0.0) * sigma2[..., None]
            + sigma2[..., None]
        ),
        sigma2[..., None]
        / (
            np.where(y <= c[..., None], 1.0, 0.0)
            - np.where(y <= c[..., None], 1.0, 0.0) * sigma2[..., None]
            + sigma2[..., None]
        ),
    )._labelled(sizes.get(LABELS), {}, "n")


def beta_augmented(
    y: ArrayLike,
    sigma2: ArrayLike,
    u: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
    x: ArrayLike,
    c: ArrayLike,
) -> families.MultivariateNormal:
    """The distribution of β given σ², u and y.

        β ~ N(m̂, V̂)
        V̂ = (V₀⁻¹ + 1/σ²·∑ᵢ₌₁ⁿ xᵢxᵢᵀ)⁻¹
        m̂ = V̂(V₀⁻¹m₀ + 1/σ²·∑ᵢ₌₁ⁿ (yᵢ − 𝟙(yᵢ ≤ c) uᵢ)xᵢ)

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        u: (..., n), positive
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
        x: (..., n, p), real
        c: (...), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    u = checked("u", u, "positive", ("n",), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    c = checked("c", c, "real", (), sizes)
    require(y >= c[..., None], "the model needs y >= c")
    m_hat = least_squares(
        (V0.inverse, None, m0), (1 / sigma2, x, y - np.where(y <= c[..., None], 1.0, 0.0) * u)
    )
    V_hat = (V0.inverse + gram(x) / sigma2).inverse
    return families.MultivariateNormal._derived(m_hat, V_hat)._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def sigma2_augmented(
    y: ArrayLike,
    beta: ArrayLike,
    u: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    x: ArrayLike,
    c: ArrayLike,
) -> families.InverseGamma:
    """The distribution of σ² given β, u and y.

        σ² ~ InvGamma(â, b̂)
        â = a + n/2
        b̂ = b + ½ ∑ᵢ₌₁ⁿ (yᵢ − xᵢᵀβ − 𝟙(yᵢ ≤ c) uᵢ)²

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        u: (..., n), positive
        a: (...), positive
        b: (...), positive
        x: (..., n, p), real
        c: (...), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    beta = checked("beta", beta, "real", ("p",), sizes)
    u = checked("u", u, "positive", ("n",), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    c = checked("c", c, "real", (), sizes)
    n = sizes["n"]
    require(y >= c[..., None], "the model needs y >= c")
    a_hat = a + n / 2
    b_hat = (
        b
        + (
            (y - dot(x, beta[..., None, :]) - np.where(y <= c[..., None], 1.0, 0.0) * u) ** 2
        ).sum(-1)
        / 2
    )
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
    x: ArrayLike,
    c: ArrayLike,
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
        x: (..., n, p), real
        c: (...), real
        a: (...), positive
        b: (...), positive
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    x = checked("x", x, "real", ("n", "p"), sizes)
    c = checked("c", c, "real", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    n = sizes["n"]
    require(y >= c[..., None], "the model needs y >= c")
    batch = sizes.get(BATCH, ())
    a_hat = a + n / 2

    def draw_beta(beta: Array, sigma2: Array) -> Array:
        u = families.TruncatedNormal._derived(
            np.where(y <= c[..., None], 1.0, 0.0)
            * (y - dot(x, beta[..., None, :]))
            / (
                np.where(y <= c[..., None], 1.0, 0.0)
                - np.where(y <= c[..., None], 1.0, 0.0) * sigma2[..., None]
                + sigma2[..., None]
            ),
            sigma2[..., None]
            / (
                np.where(y <= c[..., None], 1.0, 0.0)
                - np.where(y <= c[..., None], 1.0, 0.0) * sigma2[..., None]
                + sigma2[..., None]
            ),
        )._draw((*batch, n), rng)
        m_hat = least_squares(
            (V0.inverse, None, m0), (1 / sigma2, x, y - np.where(y <= c[..., None], 1.0, 0.0) * u)
        )
        V_hat = (V0.inverse + gram(x) / sigma2).inverse
        return families.MultivariateNormal._derived(m_hat, V_hat)._draw(batch, rng)

    def draw_sigma2(beta: Array, sigma2: Array) -> Array:
        u = families.TruncatedNormal._derived(
            np.where(y <= c[..., None], 1.0, 0.0)
            * (y - dot(x, beta[..., None, :]))
            / (
                np.where(y <= c[..., None], 1.0, 0.0)
                - np.where(y <= c[..., None], 1.0, 0.0) * sigma2[..., None]
                + sigma2[..., None]
            ),
            sigma2[..., None]
            / (
                np.where(y <= c[..., None], 1.0, 0.0)
                - np.where(y <= c[..., None], 1.0, 0.0) * sigma2[..., None]
                + sigma2[..., None]
            ),
        )._draw((*batch, n), rng)
        b_hat = (
            b
            + (
                (y - dot(x, beta[..., None, :]) - np.where(y <= c[..., None], 1.0, 0.0) * u) ** 2
            ).sum(-1)
            / 2
        )
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def log_joint(beta: Array, sigma2: Array) -> Array:
        return (
            ((np.where(y <= c[..., None], 1.0, 0.0) - 1).sum(-1) / 2 - a - 1) * np.log(sigma2)
            + (
                np.where(y <= c[..., None], 1.0, 0.0)
                * special.log_ndtr(
                    (c[..., None] - dot(x, beta[..., None, :])) / np.sqrt(sigma2)[..., None]
                )
            ).sum(-1)
            - V0.inverse.quadratic(beta - m0) / 2
            - b / sigma2
            - (
                (1 - np.where(y <= c[..., None], 1.0, 0.0)) * (y - dot(x, beta[..., None, :])) ** 2
            ).sum(-1)
            / (2 * sigma2)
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
    x: ArrayLike,
    c: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, beta, sigma2, x, c, a, b, m0, V0)
    sampler.sweep()
    return sampler.values()
