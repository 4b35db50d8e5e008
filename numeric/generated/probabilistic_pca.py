# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""The latent coordinates of probabilistic PCA.

z ~ N(0, Iₖ)
x ~ N(Wz + μ, σ²I_d)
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
    least_squares,
    log,
    matvec,
    rounded,
    squared_norm,
    wide,
)


def z_conditional(
    x: ArrayLike, W: ArrayLike, mu: ArrayLike, sigma2: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of z given x.

        z ~ N(ẑ, V_z)
        V_z = (Iₖ + 1/σ²·WᵀW)⁻¹
        ẑ = 1/σ²·V_z Wᵀ(x − μ)

    Arguments:

        x: (..., d), real
        W: (..., d, k), real
        mu: μ, (..., d), real
        sigma2: σ², (...), positive
    """
    sizes: dict[str, Any] = {}
    x = checked("x", x, "real", ("d",), sizes)
    W = checked("W", W, "real", ("d", "k"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    k = sizes["k"]
    z_hat = least_squares((None, None, np.zeros(k)), (1 / sigma2, W, x - mu))
    V_z = (identity(k) + gram(W) / sigma2).inverse
    return families.MultivariateNormal._derived(z_hat, V_z)._labelled(sizes.get(LABELS), {"d": "k"})


def gibbs_sampler(
    rng: np.random.Generator,
    x: ArrayLike,
    z: ArrayLike,
    W: ArrayLike,
    mu: ArrayLike,
    sigma2: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        x: (..., d), real
        z: (..., k), real
        W: (..., d, k), real
        mu: μ, (..., d), real
        sigma2: σ², (...), positive
    """
    sizes: dict[str, Any] = {}
    x = checked("x", x, "real", ("d",), sizes)
    W = checked("W", W, "real", ("d", "k"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    z = checked("z", z, "real", ("k",), sizes)
    k = sizes["k"]
    batch = sizes.get(BATCH, ())
    z_hat = least_squares((None, None, np.zeros(k)), (1 / sigma2, W, x - mu))
    V_z = (identity(k) + gram(W) / sigma2).inverse

    def draw_z(z: Array) -> Array:
        return families.MultivariateNormal._derived(z_hat, V_z)._draw(batch, rng)

    def log_joint(z: Array) -> Array:
        return -squared_norm(z) / 2 - squared_norm(x - matvec(W, z) - mu) / (2 * sigma2)

    def prior(z: Array) -> tuple[Array, ...]:
        z = families.MultivariateNormal._derived(np.zeros(k), identity(k))._draw(batch, rng)
        return (z,)

    return Sampler(sizes, {"z": (z, ("k",))}, {"z": draw_z}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    x: ArrayLike,
    z: ArrayLike,
    W: ArrayLike,
    mu: ArrayLike,
    sigma2: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, x, z, W, mu, sigma2)
    sampler.sweep()
    return sampler.values()


def predictive(
    x: ArrayLike,
    W: ArrayLike,
    mu: ArrayLike,
    sigma2: ArrayLike,
    W_tilde: ArrayLike,
    mu_tilde: ArrayLike,
) -> families.MultivariateNormal:
    """The predictive distribution of x̃.

        x̃ ~ N(W̃ẑ + μ̃, W̃V_z W̃ᵀ + σ²I_(d̃))
        V_z = (Iₖ + 1/σ²·WᵀW)⁻¹
        ẑ = 1/σ²·V_z Wᵀ(x − μ)

    Arguments:

        x: (..., d), real
        W: (..., d, k), real
        mu: μ, (..., d), real
        sigma2: σ², (...), positive
        W_tilde: W̃, (..., d_tilde, k), real
        mu_tilde: μ̃, (..., d_tilde), real
    """
    sizes: dict[str, Any] = {}
    x = checked("x", x, "real", ("d",), sizes)
    W = checked("W", W, "real", ("d", "k"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    W_tilde = checked("W_tilde", W_tilde, "real", ("d_tilde", "k"), sizes)
    mu_tilde = checked("mu_tilde", mu_tilde, "real", ("d_tilde",), sizes)
    k = sizes["k"]
    d_tilde = sizes["d_tilde"]
    z_hat = least_squares((None, None, np.zeros(k)), (1 / sigma2, W, x - mu))
    V_z = (identity(k) + gram(W) / sigma2).inverse
    return families.MultivariateNormal._derived(
        matvec(W_tilde, z_hat) + mu_tilde, V_z.congruent(W_tilde) + sigma2 * identity(d_tilde)
    )._labelled(sizes.get(LABELS), {"d": "d_tilde"})


def log_evidence(x: ArrayLike, W: ArrayLike, mu: ArrayLike, sigma2: ArrayLike) -> Array:
    """The log evidence.

        log p(x) = ½ log |V_z| − d/2·log(2π) − d/2·log σ²
            − ½(ẑᵀẑ + 1/σ²·(x − Wẑ − μ)ᵀ(x − Wẑ − μ))
        V_z = (Iₖ + 1/σ²·WᵀW)⁻¹
        ẑ = 1/σ²·V_z Wᵀ(x − μ)

    Arguments:

        x: (..., d), real
        W: (..., d, k), real
        mu: μ, (..., d), real
        sigma2: σ², (...), positive
    """
    sizes: dict[str, Any] = {}
    x = checked("x", x, "real", ("d",), sizes)
    W = checked("W", W, "real", ("d", "k"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    k = sizes["k"]
    d = sizes["d"]
    z_hat = least_squares((None, None, np.zeros(k)), (rounded(1 / wide(sigma2)), W, x - mu))
    return rounded(
        -wide((identity(k) + gram(W) / sigma2).log_det) / 2
        - d * log(sigma2) / 2
        - d * (log(2) + np.log(np.pi)) / 2
        - wide(squared_norm(z_hat)) / 2
        - squared_norm(x - matvec(W, z_hat) - mu) / (2 * wide(sigma2))
    )
