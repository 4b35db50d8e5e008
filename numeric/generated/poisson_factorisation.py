# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Poisson factorisation.

θᵢₖ ~ Gamma(a, b)
φⱼₖ ~ Gamma(c, d)
yᵢⱼ ~ Poisson(∑ₖ₌₁ᴷ θᵢₖφⱼₖ)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, Sampler, checked, transposed


def theta_augmented(phi: ArrayLike, u: ArrayLike, a: ArrayLike, b: ArrayLike) -> families.Gamma:
    """The distribution of θᵢₖ given φ, u and y.

        θᵢₖ ~ Gamma(aᵢₖ, bₖ)
        aᵢₖ = a + ∑ⱼ₌₁ᵐ uᵢⱼₖ
        bₖ = b + ∑ⱼ₌₁ᵐ φⱼₖ

    Arguments:

        phi: φ, (..., m, K), positive
        u: (..., n, m, K), whole, from 0
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    phi = checked("phi", phi, "positive", ("m", "K"), sizes)
    u = checked("u", u, "count", ("n", "m", "K"), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    a_ik = a[..., None, None] + np.einsum("...abc->...acb", u).sum(-1)
    b_k = b[..., None] + transposed(phi).sum(-1)
    return families.Gamma._derived(a_ik, b_k[..., None, :])._labelled(
        sizes.get(LABELS), {}, "n", "K"
    )


def phi_augmented(theta: ArrayLike, u: ArrayLike, c: ArrayLike, d: ArrayLike) -> families.Gamma:
    """The distribution of φⱼₖ given θ, u and y.

        φⱼₖ ~ Gamma(cⱼₖ, dₖ)
        cⱼₖ = c + ∑ᵢ₌₁ⁿ uᵢⱼₖ
        dₖ = d + ∑ᵢ₌₁ⁿ θᵢₖ

    Arguments:

        theta: θ, (..., n, K), positive
        u: (..., n, m, K), whole, from 0
        c: (...), positive
        d: (...), positive
    """
    sizes: dict[str, Any] = {}
    theta = checked("theta", theta, "positive", ("n", "K"), sizes)
    u = checked("u", u, "count", ("n", "m", "K"), sizes)
    c = checked("c", c, "positive", (), sizes)
    d = checked("d", d, "positive", (), sizes)
    c_jk = c[..., None, None] + np.einsum("...abc->...bca", u).sum(-1)
    d_k = d[..., None] + transposed(theta).sum(-1)
    return families.Gamma._derived(c_jk, d_k[..., None, :])._labelled(
        sizes.get(LABELS), {}, "m", "K"
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    phi: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n, m), whole, from 0
        theta: θ, (..., n, K), positive
        phi: φ, (..., m, K), positive
        c: (...), positive
        d: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n", "m"), sizes)
    c = checked("c", c, "positive", (), sizes)
    d = checked("d", d, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    theta = checked("theta", theta, "positive", ("n", "K"), sizes)
    phi = checked("phi", phi, "positive", ("m", "K"), sizes)
    n = sizes["n"]
    K = sizes["K"]
    m = sizes["m"]
    batch = sizes.get(BATCH, ())

    def draw_theta(theta: Array, phi: Array) -> Array:
        u = families.Multinomial._derived(
            y,
            theta[..., None, :]
            * phi[..., None, :, :]
            / (theta[..., None, :] * phi[..., None, :, :]).sum(-1)[..., None],
        )._draw((*batch, n, m), rng)
        a_ik = a[..., None, None] + np.einsum("...abc->...acb", u).sum(-1)
        b_k = b[..., None] + transposed(phi).sum(-1)
        return families.Gamma._derived(a_ik, b_k[..., None, :])._draw((*batch, n, K), rng)

    def draw_phi(theta: Array, phi: Array) -> Array:
        u = families.Multinomial._derived(
            y,
            theta[..., None, :]
            * phi[..., None, :, :]
            / (theta[..., None, :] * phi[..., None, :, :]).sum(-1)[..., None],
        )._draw((*batch, n, m), rng)
        c_jk = c[..., None, None] + np.einsum("...abc->...bca", u).sum(-1)
        d_k = d[..., None] + transposed(theta).sum(-1)
        return families.Gamma._derived(c_jk, d_k[..., None, :])._draw((*batch, m, K), rng)

    def log_joint(theta: Array, phi: Array) -> Array:
        return (
            ((a - 1)[..., None, None] * np.log(theta)).sum(-1).sum(-1)
            + ((c - 1)[..., None, None] * np.log(phi)).sum(-1).sum(-1)
            + (y * np.log((theta[..., None, :] * phi[..., None, :, :]).sum(-1))).sum(-1).sum(-1)
            - b * theta.sum(-1).sum(-1)
            - d * phi.sum(-1).sum(-1)
            - (theta[..., None, :] * phi[..., None, :, :]).sum(-1).sum(-1).sum(-1)
        )

    def prior(theta: Array, phi: Array) -> tuple[Array, ...]:
        theta = families.Gamma._derived(
            a[..., None, None], b[..., None, None]
        )._draw((*batch, n, K), rng)
        phi = families.Gamma._derived(
            c[..., None, None], d[..., None, None]
        )._draw((*batch, m, K), rng)
        return (theta, phi)

    return Sampler(
        sizes,
        {"theta": (theta, ("n", "K")), "phi": (phi, ("m", "K"))},
        {"theta": draw_theta, "phi": draw_phi},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    phi: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, theta, phi, c, d, a, b)
    sampler.sweep()
    return sampler.values()
