# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Probit regression.

β ~ N(m₀, V₀)
yᵢ ~ Bernoulli(Φ(xᵢᵀβ))
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, Sampler, checked, dot, gram


def u_auxiliary(y: ArrayLike, beta: ArrayLike, x: ArrayLike) -> families.TruncatedNormal:
    """The distribution of uᵢ given β and y.

        uᵢ ~ TruncNormal((2yᵢ − 1)xᵢᵀβ, 1)

    Arguments:

        y: (..., n), 0 or 1
        beta: β, (..., p), real
        x: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "binary", ("n",), sizes, observations=True)
    beta = checked("beta", beta, "real", ("p",), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    return families.TruncatedNormal._derived(
        (2 * y - 1) * dot(x, beta[..., None, :]), np.float64(1)
    )._labelled(sizes.get(LABELS), {}, "n")


def beta_augmented(
    y: ArrayLike, u: ArrayLike, m0: ArrayLike, V0: ArrayLike, x: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of β given u and y.

        β ~ N(m̂, V̂)
        V̂ = (V₀⁻¹ + ∑ᵢ₌₁ⁿ xᵢxᵢᵀ)⁻¹
        m̂ = V̂(V₀⁻¹m₀ + ∑ᵢ₌₁ⁿ (2yᵢ − 1)uᵢxᵢ)

    Arguments:

        y: (..., n), 0 or 1
        u: (..., n), positive
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
        x: (..., n, p), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "binary", ("n",), sizes, observations=True)
    u = checked("u", u, "positive", ("n",), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    x = checked("x", x, "real", ("n", "p"), sizes)
    V_hat = (V0.inverse + gram(x)).inverse
    m_hat = V_hat.times(V0.solve(m0) + (((2 * y - 1) * u)[..., None] * x).sum(-2))
    return families.MultivariateNormal._derived(m_hat, V_hat)._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    x: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), 0 or 1
        beta: β, (..., p), real
        x: (..., n, p), real
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "binary", ("n",), sizes, observations=True)
    x = checked("x", x, "real", ("n", "p"), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    V_hat = (V0.inverse + gram(x)).inverse

    def draw_beta(beta: Array) -> Array:
        u = families.TruncatedNormal._derived(
            (2 * y - 1) * dot(x, beta[..., None, :]), np.float64(1)
        )._draw((*batch, n), rng)
        m_hat = V_hat.times(V0.solve(m0) + (((2 * y - 1) * u)[..., None] * x).sum(-2))
        return families.MultivariateNormal._derived(m_hat, V_hat)._draw(batch, rng)

    def log_joint(beta: Array) -> Array:
        return (
            (y * special.log_ndtr(dot(x, beta[..., None, :]))).sum(-1)
            + ((1 - y) * special.log_ndtr(-dot(x, beta[..., None, :]))).sum(-1)
            - V0.inverse.quadratic(beta - m0) / 2
        )

    def prior(beta: Array) -> tuple[Array, ...]:
        beta = families.MultivariateNormal._derived(m0, V0)._draw(batch, rng)
        return (beta,)

    return Sampler(sizes, {"beta": (beta, ("p",))}, {"beta": draw_beta}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    x: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, beta, x, m0, V0)
    sampler.sweep()
    return sampler.values()
