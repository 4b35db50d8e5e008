# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Latent Dirichlet allocation.

θ_d ~ Dirichlet(α)
φₖ ~ Dirichlet(η)
zᵢ ~ Categorical(θ_(gᵢ))
wᵢ ~ Categorical(φ_(zᵢ))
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
    Loop,
    Sampler,
    by_position,
    checked,
    group_sums,
    pick,
    pick_entry,
    require,
    transposed,
)


@Loop
def z_scan(
    z: Any,
    a: Any,
    a_sum: Any,
    b: Any,
    b_sum: Any,
    n: Any,
    K: Any,
    D: Any,
    g: Any,
    V: Any,
    w: Any,
    noise: Any,
) -> None:
    """Draw each zᵢ given the others, less θ and φ.

    The parameters come as the prior's and take in every point. Then each point in turn
    leaves them, has its label drawn by its predictive densities, and joins them again.
    """
    for i in range(n):
        j = z[i]
        a[g[i], j] = a[g[i], j] + 1
        a_sum[g[i]] = a_sum[g[i]] + 1
        b[j, w[i]] = b[j, w[i]] + 1
        b_sum[j] = b_sum[j] + 1
    edges = [0.0] * K
    for i in range(n):
        j = z[i]
        a[g[i], j] = a[g[i], j] - 1
        a_sum[g[i]] = a_sum[g[i]] - 1
        b[j, w[i]] = b[j, w[i]] - 1
        b_sum[j] = b_sum[j] - 1
        edge = 0.0
        for j in range(K):
            edge += a[g[i], j] * (b[j, w[i]] / b_sum[j])
            edges[j] = edge
        j, edge = 0, edge * noise[i]
        while j < K - 1 and edges[j] <= edge:
            j += 1
        z[i] = j
        a[g[i], j] = a[g[i], j] + 1
        a_sum[g[i]] = a_sum[g[i]] + 1
        b[j, w[i]] = b[j, w[i]] + 1
        b_sum[j] = b_sum[j] + 1


def theta_conditional(z: ArrayLike, g: ArrayLike, alpha: ArrayLike, D: int) -> families.Dirichlet:
    """The distribution of θ_d given φ, z and w.

        θ_d ~ Dirichlet(α̂_d)
        α̂_d = α + [∑ᵢ₌₁ⁿ 𝟙(zᵢ = j) 𝟙(gᵢ = d)]ⱼ₌₁ᴷ

    Arguments:

        z: (..., n), labels from 0
        g: (..., n), labels from 0
        alpha: α, (..., K), positive
        D: a size
    """
    sizes: dict[str, Any] = {}
    D = sizes["D"] = int(checked("D", D, "natural", (), {}))
    z = checked("z", z, "count", ("n",), sizes)
    g = checked("g", g, "count", ("n",), sizes)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    by_position("g", "D", sizes)
    require(g < D, "g must hold labels from 0 to D - 1")
    alpha_hat_d = alpha[..., None, :] + transposed(group_sums(np.ones(n), z, K, g, D))
    return families.Dirichlet._derived(alpha_hat_d)._labelled(sizes.get(LABELS), {"d": "K"}, "D")


def phi_conditional(w: ArrayLike, z: ArrayLike, eta: ArrayLike, K: int) -> families.Dirichlet:
    """The distribution of φₖ given θ, z and w.

        φₖ ~ Dirichlet(η̂ₖ)
        η̂ₖ = η + [∑ᵢ₌₁ⁿ 𝟙(wᵢ = j) 𝟙(zᵢ = k)]ⱼ₌₁^V

    Arguments:

        w: (..., n), labels from 0
        z: (..., n), labels from 0
        eta: η, (..., V), positive
        K: a size
    """
    sizes: dict[str, Any] = {}
    K = sizes["K"] = int(checked("K", K, "natural", (), {}))
    w = checked("w", w, "count", ("n",), sizes, observations=True)
    z = checked("z", z, "count", ("n",), sizes)
    eta = checked("eta", eta, "positive", ("V",), sizes)
    V = sizes["V"]
    n = sizes["n"]
    by_position("w", "V", sizes)
    require(w < V, "w must hold labels from 0 to V - 1")
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    eta_hat_k = eta[..., None, :] + transposed(group_sums(np.ones(n), w, V, z, K))
    return families.Dirichlet._derived(eta_hat_k)._labelled(sizes.get(LABELS), {"d": "V"}, "K")


def z_conditional(
    w: ArrayLike, theta: ArrayLike, phi: ArrayLike, g: ArrayLike
) -> families.Categorical:
    """The distribution of zᵢ given θ, φ and w.

        zᵢ ~ Categorical(rᵢ)
        rᵢ = [[θ_(gᵢ)]ⱼ Categorical(wᵢ | φⱼ)
            / (∑ₗ₌₁ᴷ [θ_(gᵢ)]ₗ Categorical(wᵢ | φₗ))]ⱼ₌₁ᴷ

    Arguments:

        w: (..., n), labels from 0
        theta: θ, (..., D, K), positive, with sum 1
        phi: φ, (..., K, V), positive, with sum 1
        g: (..., n), labels from 0
    """
    sizes: dict[str, Any] = {}
    w = checked("w", w, "count", ("n",), sizes, observations=True)
    theta = checked("theta", theta, "simplex", ("D", "K"), sizes)
    phi = checked("phi", phi, "simplex", ("K", "V"), sizes)
    g = checked("g", g, "count", ("n",), sizes)
    D = sizes["D"]
    V = sizes["V"]
    by_position("w", "V", sizes)
    require(w < V, "w must hold labels from 0 to V - 1")
    by_position("g", "D", sizes)
    require(g < D, "g must hold labels from 0 to D - 1")
    require(D >= g + 1, "the result needs D >= g + 1")
    logits = (
        np.log(pick(theta[..., None, :, :], g, axes=1))
        + np.log(pick(phi[..., None, :, :], w[..., None]))
    )
    r_i = special.softmax(logits, axis=-1)
    return families.Categorical._derived(r_i)._labelled(sizes.get(LABELS), {"d": "K"}, "n")


def gibbs_sampler(
    rng: np.random.Generator,
    w: ArrayLike,
    theta: ArrayLike,
    phi: ArrayLike,
    z: ArrayLike,
    g: ArrayLike,
    eta: ArrayLike,
    alpha: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        w: (..., n), labels from 0
        theta: θ, (..., D, K), positive, with sum 1
        phi: φ, (..., K, V), positive, with sum 1
        z: (..., n), labels from 0
        g: (..., n), labels from 0
        eta: η, (..., V), positive
        alpha: α, (..., K), positive
    """
    sizes: dict[str, Any] = {}
    w = checked("w", w, "count", ("n",), sizes, observations=True)
    g = checked("g", g, "count", ("n",), sizes)
    eta = checked("eta", eta, "positive", ("V",), sizes)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    theta = checked("theta", theta, "simplex", ("D", "K"), sizes)
    phi = checked("phi", phi, "simplex", ("K", "V"), sizes)
    z = checked("z", z, "count", ("n",), sizes)
    K = sizes["K"]
    D = sizes["D"]
    V = sizes["V"]
    n = sizes["n"]
    by_position("w", "V", sizes)
    require(w < V, "w must hold labels from 0 to V - 1")
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    by_position("g", "D", sizes)
    require(g < D, "g must hold labels from 0 to D - 1")
    batch = sizes.get(BATCH, ())

    def draw_z_theta_phi(theta: Array, phi: Array, z: Array) -> tuple[Array, ...]:
        z, a, _, b, _, *_ = z_scan(
            batch,
            (z, (n,), int),
            (alpha[..., None, :], (D, K), float),
            (alpha.sum(-1)[..., None], (D,), float),
            (eta[..., None, :], (K, V), float),
            (eta.sum(-1)[..., None], (K,), float),
            (n, (), int),
            (K, (), int),
            (D, (), int),
            (g, (n,), int),
            (V, (), int),
            (w, (n,), int),
            (rng.random((*batch, n)), (n,), float),
            scalar=True,
        )
        theta = families.Dirichlet._derived(a)._draw((*batch, D), rng)
        phi = families.Dirichlet._derived(b)._draw((*batch, K), rng)
        return z, theta, phi

    def log_joint(theta: Array, phi: Array, z: Array) -> Array:
        return (
            ((alpha - 1)[..., None, :] * np.log(theta)).sum(-1).sum(-1)
            + ((eta - 1)[..., None, :] * np.log(phi)).sum(-1).sum(-1)
            + np.log(pick_entry(theta[..., None, :, :], g, z)).sum(-1)
            + np.log(pick_entry(phi[..., None, :, :], z, w)).sum(-1)
        )

    def prior(theta: Array, phi: Array, z: Array) -> tuple[Array, ...]:
        theta = families.Dirichlet._derived(alpha[..., None, :])._draw((*batch, D), rng)
        phi = families.Dirichlet._derived(eta[..., None, :])._draw((*batch, K), rng)
        z = families.Categorical._derived(
            pick(theta[..., None, :, :], g, axes=1)
        )._draw((*batch, n), rng)
        return (theta, phi, z)

    return Sampler(
        sizes,
        {"theta": (theta, ("D", "K")), "phi": (phi, ("K", "V")), "z": (z, ("n",))},
        {"z, theta, phi": draw_z_theta_phi},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    w: ArrayLike,
    theta: ArrayLike,
    phi: ArrayLike,
    z: ArrayLike,
    g: ArrayLike,
    eta: ArrayLike,
    alpha: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, w, theta, phi, z, g, eta, alpha)
    sampler.sweep()
    return sampler.values()
