# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""A mixture of K normals with unknown weights, means and variances.

w ~ Dirichlet(α)
μₖ ~ N(m₀, τ₀²)
vₖ ~ InvGamma(a, b)
zᵢ ~ Categorical(w)
yᵢ ~ N(μ_(zᵢ), v_(zᵢ))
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
    group_sums,
    pick,
    require,
)


def w_conditional(z: ArrayLike, alpha: ArrayLike) -> families.Dirichlet:
    """The distribution of w given μ, v, z and y.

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


def mu_conditional(
    y: ArrayLike, v: ArrayLike, z: ArrayLike, m0: ArrayLike, tau2_0: ArrayLike
) -> families.Normal:
    """The distribution of μₖ given w, v, z and y.

        μₖ ~ N(mₖ, τₖ²)
        τₖ² = 1/(1/τ₀² + 1/vₖ·∑ᵢ₌₁ⁿ 𝟙(zᵢ = k))
        mₖ = τₖ²(m₀/τ₀² + 1/vₖ·∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) yᵢ)

    Arguments:

        y: (..., n), real
        v: (..., K), positive
        z: (..., n), labels from 0
        m0: m₀, (...), real
        tau2_0: τ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    v = checked("v", v, "positive", ("K",), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    m0 = checked("m0", m0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    tau2_k = 1 / ((1 / tau2_0)[..., None] + group_sums(np.ones(n), z, K) / v)
    m_k = tau2_k * ((m0 / tau2_0)[..., None] + group_sums(y, z, K) / v)
    return families.Normal._derived(m_k, tau2_k)._labelled(sizes.get(LABELS), {}, "K")


def v_conditional(
    y: ArrayLike, mu: ArrayLike, z: ArrayLike, a: ArrayLike, b: ArrayLike
) -> families.InverseGamma:
    """The distribution of vₖ given w, μ, z and y.

        vₖ ~ InvGamma(aₖ, bₖ)
        aₖ = a + ½ ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k)
        bₖ = b + ½ ∑ᵢ₌₁ⁿ 𝟙(zᵢ = k) (yᵢ − μₖ)²

    Arguments:

        y: (..., n), real
        mu: μ, (..., K), real
        z: (..., n), labels from 0
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu = checked("mu", mu, "real", ("K",), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    a_k = a[..., None] + group_sums(np.ones(n), z, K) / 2
    b_k = b[..., None] + group_sums((y - pick(mu[..., None, :], z)) ** 2, z, K) / 2
    return families.InverseGamma._derived(a_k, b_k)._labelled(sizes.get(LABELS), {}, "K")


def z_conditional(y: ArrayLike, w: ArrayLike, mu: ArrayLike, v: ArrayLike) -> families.Categorical:
    """The distribution of zᵢ given w, μ, v and y.

        zᵢ ~ Categorical(rᵢ)
        rᵢ = [wⱼ N(yᵢ | μⱼ, vⱼ) / (∑ₗ₌₁ᴷ wₗ N(yᵢ | μₗ, vₗ))]ⱼ₌₁ᴷ

    Arguments:

        y: (..., n), real
        w: (..., K), positive, with sum 1
        mu: μ, (..., K), real
        v: (..., K), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    w = checked("w", w, "simplex", ("K",), sizes)
    mu = checked("mu", mu, "real", ("K",), sizes)
    v = checked("v", v, "positive", ("K",), sizes)
    logits = (
        (np.log(w) - np.log(2 * np.pi) / 2 - np.log(v) / 2)[..., None, :]
        - (y[..., None] - mu[..., None, :]) ** 2 / (2 * v)[..., None, :]
    )
    r_i = special.softmax(logits, axis=-1)
    return families.Categorical._derived(r_i)._labelled(sizes.get(LABELS), {"d": "K"}, "n")


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    w: ArrayLike,
    mu: ArrayLike,
    v: ArrayLike,
    z: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    m0: ArrayLike,
    tau2_0: ArrayLike,
    alpha: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        w: (..., K), positive, with sum 1
        mu: μ, (..., K), real
        v: (..., K), positive
        z: (..., n), labels from 0
        a: (...), positive
        b: (...), positive
        m0: m₀, (...), real
        tau2_0: τ₀², (...), positive
        alpha: α, (..., K), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    m0 = checked("m0", m0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    w = checked("w", w, "simplex", ("K",), sizes)
    mu = checked("mu", mu, "real", ("K",), sizes)
    v = checked("v", v, "positive", ("K",), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    batch = sizes.get(BATCH, ())

    def draw_w(w: Array, mu: Array, v: Array, z: Array) -> Array:
        alpha_hat = alpha + group_sums(np.ones(n), z, K)
        return families.Dirichlet._derived(alpha_hat)._draw(batch, rng)

    def draw_mu(w: Array, mu: Array, v: Array, z: Array) -> Array:
        tau2_k = 1 / ((1 / tau2_0)[..., None] + group_sums(np.ones(n), z, K) / v)
        m_k = tau2_k * ((m0 / tau2_0)[..., None] + group_sums(y, z, K) / v)
        return families.Normal._derived(m_k, tau2_k)._draw((*batch, K), rng)

    def draw_v(w: Array, mu: Array, v: Array, z: Array) -> Array:
        a_k = a[..., None] + group_sums(np.ones(n), z, K) / 2
        b_k = b[..., None] + group_sums((y - pick(mu[..., None, :], z)) ** 2, z, K) / 2
        return families.InverseGamma._derived(a_k, b_k)._draw((*batch, K), rng)

    def draw_z(w: Array, mu: Array, v: Array, z: Array) -> Array:
        logits = (
            (np.log(w) - np.log(2 * np.pi) / 2 - np.log(v) / 2)[..., None, :]
            - (y[..., None] - mu[..., None, :]) ** 2 / (2 * v)[..., None, :]
        )
        r_i = special.softmax(logits, axis=-1)
        return families.Categorical._derived(r_i)._draw((*batch, n), rng)

    def log_joint(w: Array, mu: Array, v: Array, z: Array) -> Array:
        return (
            ((alpha - 1) * np.log(w)).sum(-1)
            - ((a + 1)[..., None] * np.log(v)).sum(-1)
            + np.log(pick(w[..., None, :], z)).sum(-1)
            - (np.log(pick(v[..., None, :], z)) / 2).sum(-1)
            - ((mu - m0[..., None]) ** 2).sum(-1) / (2 * tau2_0)
            - b * (1 / v).sum(-1)
            - ((y - pick(mu[..., None, :], z)) ** 2 / pick(v[..., None, :], z)).sum(-1) / 2
        )

    def prior(w: Array, mu: Array, v: Array, z: Array) -> tuple[Array, ...]:
        w = families.Dirichlet._derived(alpha)._draw(batch, rng)
        mu = families.Normal._derived(m0[..., None], tau2_0[..., None])._draw((*batch, K), rng)
        v = families.InverseGamma._derived(a[..., None], b[..., None])._draw((*batch, K), rng)
        z = families.Categorical._derived(w[..., None, :])._draw((*batch, n), rng)
        return (w, mu, v, z)

    return Sampler(
        sizes,
        {"w": (w, ("K",)), "mu": (mu, ("K",)), "v": (v, ("K",)), "z": (z, ("n",))},
        {"w": draw_w, "mu": draw_mu, "v": draw_v, "z": draw_z},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    w: ArrayLike,
    mu: ArrayLike,
    v: ArrayLike,
    z: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    m0: ArrayLike,
    tau2_0: ArrayLike,
    alpha: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, w, mu, v, z, a, b, m0, tau2_0, alpha)
    sampler.sweep()
    return sampler.values()
