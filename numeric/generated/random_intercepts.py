# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Regression with an intercept for each group.

β ~ N(m₀, V₀)
σ² ~ InvGamma(a, b)
τ² ~ InvGamma(c, d)
uⱼ ~ N(0, τ²)
yᵢ ~ N(xᵢᵀβ + u_(gᵢ), σ²)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import (
    BATCH,
    LABELS,
    Array,
    JointNormal,
    Sampler,
    by_position,
    checked,
    dot,
    gram,
    group_sums,
    least_squares,
    pick,
    require,
)


def u_beta_joint(
    y: ArrayLike,
    sigma2: ArrayLike,
    tau2: ArrayLike,
    x: ArrayLike,
    g: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
    J: int,
) -> JointNormal:
    """The distribution of u and β given all else.

        log p = −½(β − m₀)ᵀV₀⁻¹(β − m₀) − 1/(2τ²)·∑ⱼ₌₁^J uⱼ²
            − 1/(2σ²)·∑ᵢ₌₁ⁿ (yᵢ − xᵢᵀβ − u_(gᵢ))²

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        tau2: τ², (...), positive
        x: (..., n, p), real
        g: (..., n), labels from 0
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
        J: a size
    """
    sizes: dict[str, Any] = {}
    J = sizes["J"] = int(checked("J", J, "natural", (), {}))
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    g = checked("g", g, "count", ("n",), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    p = sizes["p"]
    n = sizes["n"]
    by_position("g", "J", sizes)
    require(g < J, "g must hold labels from 0 to J - 1")
    batch = sizes.get(BATCH, ())
    S1 = gram(x)
    S2 = group_sums(np.ones(n), g, J)
    S3 = group_sums(x, g, J, axes=1)
    S4 = (y[..., None] * x).sum(-2)
    S5 = group_sums(y, g, J)
    return JointNormal(
        batch,
        J,
        [()],
        [(p,)],
        {
            (1, 1, 0): (V0.inverse + S1 / sigma2).dense,
            (0, 0, 0): (1 / tau2)[..., None] + S2 / sigma2[..., None],
            (0, 1, 0): S3 / sigma2[..., None, None],
        },
        {1: V0.solve(m0) + S4 / sigma2[..., None], 0: S5 / sigma2[..., None]},
    )


def beta_conditional(
    y: ArrayLike,
    sigma2: ArrayLike,
    u: ArrayLike,
    x: ArrayLike,
    g: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> families.MultivariateNormal:
    """The distribution of β given σ², τ², u and y.

        β ~ N(m̂, V̂)
        V̂ = (V₀⁻¹ + 1/σ²·∑ᵢ₌₁ⁿ xᵢxᵢᵀ)⁻¹
        m̂ = V̂(V₀⁻¹m₀ + 1/σ²·∑ᵢ₌₁ⁿ (yᵢ − u_(gᵢ))xᵢ)

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        u: (..., J), real
        x: (..., n, p), real
        g: (..., n), labels from 0
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    u = checked("u", u, "real", ("J",), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    g = checked("g", g, "count", ("n",), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    J = sizes["J"]
    by_position("g", "J", sizes)
    require(g < J, "g must hold labels from 0 to J - 1")
    m_hat = least_squares((V0.inverse, None, m0), (1 / sigma2, x, y - pick(u[..., None, :], g)))
    V_hat = (V0.inverse + gram(x) / sigma2).inverse
    return families.MultivariateNormal._derived(m_hat, V_hat)._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def sigma2_conditional(
    y: ArrayLike,
    beta: ArrayLike,
    u: ArrayLike,
    x: ArrayLike,
    g: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> families.InverseGamma:
    """The distribution of σ² given β, τ², u and y.

        σ² ~ InvGamma(â, b̂)
        â = a + n/2
        b̂ = b + ½ ∑ᵢ₌₁ⁿ (yᵢ − xᵢᵀβ − u_(gᵢ))²

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        u: (..., J), real
        x: (..., n, p), real
        g: (..., n), labels from 0
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    beta = checked("beta", beta, "real", ("p",), sizes)
    u = checked("u", u, "real", ("J",), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    g = checked("g", g, "count", ("n",), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    J = sizes["J"]
    n = sizes["n"]
    by_position("g", "J", sizes)
    require(g < J, "g must hold labels from 0 to J - 1")
    a_hat = a + n / 2
    b_hat = b + ((y - dot(x, beta[..., None, :]) - pick(u[..., None, :], g)) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def tau2_conditional(u: ArrayLike, c: ArrayLike, d: ArrayLike) -> families.InverseGamma:
    """The distribution of τ² given β, σ², u and y.

        τ² ~ InvGamma(ĉ, d̂)
        ĉ = c + J/2
        d̂ = d + ½ ∑ⱼ₌₁^J uⱼ²

    Arguments:

        u: (..., J), real
        c: (...), positive
        d: (...), positive
    """
    sizes: dict[str, Any] = {}
    u = checked("u", u, "real", ("J",), sizes)
    c = checked("c", c, "positive", (), sizes)
    d = checked("d", d, "positive", (), sizes)
    J = sizes["J"]
    c_hat = c + J / 2
    d_hat = d + (u**2).sum(-1) / 2
    return families.InverseGamma._derived(c_hat, d_hat)._labelled(sizes.get(LABELS))


def u_conditional(
    y: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
    tau2: ArrayLike,
    x: ArrayLike,
    g: ArrayLike,
    J: int,
) -> families.Normal:
    """The distribution of uⱼ given β, σ², τ² and y.

        uⱼ ~ N(ûⱼ, Vⱼ)
        Vⱼ = 1/(1/τ² + 1/σ²·∑ᵢ₌₁ⁿ 𝟙(gᵢ = j))
        ûⱼ = Vⱼ/σ²·∑ᵢ₌₁ⁿ 𝟙(gᵢ = j) (yᵢ − xᵢᵀβ)

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        sigma2: σ², (...), positive
        tau2: τ², (...), positive
        x: (..., n, p), real
        g: (..., n), labels from 0
        J: a size
    """
    sizes: dict[str, Any] = {}
    J = sizes["J"] = int(checked("J", J, "natural", (), {}))
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    beta = checked("beta", beta, "real", ("p",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    g = checked("g", g, "count", ("n",), sizes)
    n = sizes["n"]
    by_position("g", "J", sizes)
    require(g < J, "g must hold labels from 0 to J - 1")
    V_j = 1 / ((1 / tau2)[..., None] + group_sums(np.ones(n), g, J) / sigma2[..., None])
    u_hat_j = V_j * group_sums(y - dot(x, beta[..., None, :]), g, J) / sigma2[..., None]
    return families.Normal._derived(u_hat_j, V_j)._labelled(sizes.get(LABELS), {}, "J")


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
    tau2: ArrayLike,
    u: ArrayLike,
    x: ArrayLike,
    g: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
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
        tau2: τ², (...), positive
        u: (..., J), real
        x: (..., n, p), real
        g: (..., n), labels from 0
        c: (...), positive
        d: (...), positive
        a: (...), positive
        b: (...), positive
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    x = checked("x", x, "real", ("n", "p"), sizes)
    g = checked("g", g, "count", ("n",), sizes)
    c = checked("c", c, "positive", (), sizes)
    d = checked("d", d, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    tau2 = checked("tau2", tau2, "positive", (), sizes)
    u = checked("u", u, "real", ("J",), sizes)
    p = sizes["p"]
    J = sizes["J"]
    n = sizes["n"]
    by_position("g", "J", sizes)
    require(g < J, "g must hold labels from 0 to J - 1")
    batch = sizes.get(BATCH, ())
    S1 = gram(x)
    S2 = group_sums(np.ones(n), g, J)
    S3 = group_sums(x, g, J, axes=1)
    S4 = (y[..., None] * x).sum(-2)
    S5 = group_sums(y, g, J)
    a_hat = a + n / 2
    c_hat = c + J / 2

    def draw_u_beta(beta: Array, sigma2: Array, tau2: Array, u: Array) -> tuple[Array, ...]:
        return JointNormal(
            batch,
            J,
            [()],
            [(p,)],
            {
                (1, 1, 0): (V0.inverse + S1 / sigma2).dense,
                (0, 0, 0): (1 / tau2)[..., None] + S2 / sigma2[..., None],
                (0, 1, 0): S3 / sigma2[..., None, None],
            },
            {1: V0.solve(m0) + S4 / sigma2[..., None], 0: S5 / sigma2[..., None]},
        ).draw(rng)

    def draw_sigma2(beta: Array, sigma2: Array, tau2: Array, u: Array) -> Array:
        b_hat = b + ((y - dot(x, beta[..., None, :]) - pick(u[..., None, :], g)) ** 2).sum(-1) / 2
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def draw_tau2(beta: Array, sigma2: Array, tau2: Array, u: Array) -> Array:
        d_hat = d + (u**2).sum(-1) / 2
        return families.InverseGamma._derived(c_hat, d_hat)._draw(batch, rng)

    def log_joint(beta: Array, sigma2: Array, tau2: Array, u: Array) -> Array:
        return (
            -(a + n / 2 + 1) * np.log(sigma2)
            - (c + J / 2 + 1) * np.log(tau2)
            - V0.inverse.quadratic(beta - m0) / 2
            - b / sigma2
            - d / tau2
            - (u**2).sum(-1) / (2 * tau2)
            - ((y - dot(x, beta[..., None, :]) - pick(u[..., None, :], g)) ** 2).sum(-1)
            / (2 * sigma2)
        )

    def prior(beta: Array, sigma2: Array, tau2: Array, u: Array) -> tuple[Array, ...]:
        beta = families.MultivariateNormal._derived(m0, V0)._draw(batch, rng)
        sigma2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        tau2 = families.InverseGamma._derived(c, d)._draw(batch, rng)
        u = families.Normal._derived(np.float64(0), tau2[..., None])._draw((*batch, J), rng)
        return (beta, sigma2, tau2, u)

    return Sampler(
        sizes,
        {"beta": (beta, ("p",)), "sigma2": (sigma2, ()), "tau2": (tau2, ()), "u": (u, ("J",))},
        {"u, beta": draw_u_beta, "sigma2": draw_sigma2, "tau2": draw_tau2},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    sigma2: ArrayLike,
    tau2: ArrayLike,
    u: ArrayLike,
    x: ArrayLike,
    g: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, beta, sigma2, tau2, u, x, g, c, d, a, b, m0, V0)
    sampler.sweep()
    return sampler.values()
