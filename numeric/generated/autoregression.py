# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""An autoregression, given its first value.

σ² ~ InvGamma(a, b)
c ~ N(0, v)
φ ~ N(0, v)
yₜ ~ N(c + φyₜ₋₁, σ²)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import BATCH, LABELS, Array, JointNormal, Sampler, checked


def c_phi_joint(y: ArrayLike, sigma2: ArrayLike, v: ArrayLike) -> JointNormal:
    """The distribution of c and φ given all else.

        log p = −c²/(2v) − φ²/(2v) − 1/(2σ²)·∑ₜ₌₂ᵀ (yₜ − c − φyₜ₋₁)²

    Arguments:

        y: (..., T), real
        sigma2: σ², (...), positive
        v: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    v = checked("v", v, "positive", (), sizes)
    T = sizes["T"]
    batch = sizes.get(BATCH, ())
    S1 = (y[..., 0:T - 1] ** 2).sum(-1)
    S2 = y[..., 0:T - 1].sum(-1)
    S3 = y[..., 1:T].sum(-1)
    S4 = (y[..., 0:T - 1] * y[..., 1:T]).sum(-1)
    return JointNormal(
        batch,
        0,
        [],
        [(), ()],
        {
            (0, 0, 0): 1 / v + (T - 1) / sigma2,
            (1, 1, 0): 1 / v + S1 / sigma2,
            (0, 1, 0): S2 / sigma2,
        },
        {0: S3 / sigma2, 1: S4 / sigma2},
    )


def sigma2_conditional(
    y: ArrayLike, c: ArrayLike, phi: ArrayLike, a: ArrayLike, b: ArrayLike
) -> families.InverseGamma:
    """The distribution of σ² given c, φ and y.

        σ² ~ InvGamma(â, b̂)
        â = a + T/2 − ½
        b̂ = b + ½ ∑ₜ₌₂ᵀ (yₜ − c − φyₜ₋₁)²

    Arguments:

        y: (..., T), real
        c: (...), real
        phi: φ, (...), real
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    c = checked("c", c, "real", (), sizes)
    phi = checked("phi", phi, "real", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    T = sizes["T"]
    a_hat = a + T / 2 - 1 / 2
    b_hat = b + ((y[..., 1:T] - c[..., None] - phi[..., None] * y[..., 0:T - 1]) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def c_conditional(y: ArrayLike, sigma2: ArrayLike, phi: ArrayLike, v: ArrayLike) -> families.Normal:
    """The distribution of c given σ², φ and y.

        c ~ N(ĉ, v̂)
        v̂ = 1/(1/v + (T − 1)/σ²)
        ĉ = v̂/σ²·∑ₜ₌₂ᵀ (yₜ − φyₜ₋₁)

    Arguments:

        y: (..., T), real
        sigma2: σ², (...), positive
        phi: φ, (...), real
        v: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    phi = checked("phi", phi, "real", (), sizes)
    v = checked("v", v, "positive", (), sizes)
    T = sizes["T"]
    v_hat = 1 / (1 / v + (T - 1) / sigma2)
    c_hat = v_hat * (y[..., 1:T] - phi[..., None] * y[..., 0:T - 1]).sum(-1) / sigma2
    return families.Normal._derived(c_hat, v_hat)._labelled(sizes.get(LABELS))


def phi_conditional(y: ArrayLike, sigma2: ArrayLike, c: ArrayLike, v: ArrayLike) -> families.Normal:
    """The distribution of φ given σ², c and y.

        φ ~ N(φ̂, v̂_φ)
        v̂_φ = 1/(1/v + 1/σ²·∑ₜ₌₂ᵀ yₜ₋₁²)
        φ̂ = v̂_φ/σ²·∑ₜ₌₂ᵀ yₜ₋₁(yₜ − c)

    Arguments:

        y: (..., T), real
        sigma2: σ², (...), positive
        c: (...), real
        v: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    c = checked("c", c, "real", (), sizes)
    v = checked("v", v, "positive", (), sizes)
    T = sizes["T"]
    v_hat_phi = 1 / (1 / v + (y[..., 0:T - 1] ** 2).sum(-1) / sigma2)
    phi_hat = v_hat_phi * (y[..., 0:T - 1] * (y[..., 1:T] - c[..., None])).sum(-1) / sigma2
    return families.Normal._derived(phi_hat, v_hat_phi)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    c: ArrayLike,
    phi: ArrayLike,
    v: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., T), real
        sigma2: σ², (...), positive
        c: (...), real
        phi: φ, (...), real
        v: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    v = checked("v", v, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    c = checked("c", c, "real", (), sizes)
    phi = checked("phi", phi, "real", (), sizes)
    T = sizes["T"]
    batch = sizes.get(BATCH, ())
    a_hat = a + T / 2 - 1 / 2
    S1 = (y[..., 0:T - 1] ** 2).sum(-1)
    S2 = y[..., 0:T - 1].sum(-1)
    S3 = y[..., 1:T].sum(-1)
    S4 = (y[..., 0:T - 1] * y[..., 1:T]).sum(-1)

    def draw_sigma2(sigma2: Array, c: Array, phi: Array) -> Array:
        b_hat = (
            b + ((y[..., 1:T] - c[..., None] - phi[..., None] * y[..., 0:T - 1]) ** 2).sum(-1) / 2
        )
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def draw_c_phi(sigma2: Array, c: Array, phi: Array) -> tuple[Array, ...]:
        return JointNormal(
            batch,
            0,
            [],
            [(), ()],
            {
                (0, 0, 0): 1 / v + (T - 1) / sigma2,
                (1, 1, 0): 1 / v + S1 / sigma2,
                (0, 1, 0): S2 / sigma2,
            },
            {0: S3 / sigma2, 1: S4 / sigma2},
        ).draw(rng)

    def log_joint(sigma2: Array, c: Array, phi: Array) -> Array:
        return (
            -(a + T / 2 + 1 / 2) * np.log(sigma2)
            - b / sigma2
            - c**2 / (2 * v)
            - phi**2 / (2 * v)
            - ((y[..., 1:T] - c[..., None] - phi[..., None] * y[..., 0:T - 1]) ** 2).sum(-1)
            / (2 * sigma2)
        )

    def prior(sigma2: Array, c: Array, phi: Array) -> tuple[Array, ...]:
        sigma2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        c = families.Normal._derived(np.float64(0), v)._draw(batch, rng)
        phi = families.Normal._derived(np.float64(0), v)._draw(batch, rng)
        return (sigma2, c, phi)

    return Sampler(
        sizes,
        {"sigma2": (sigma2, ()), "c": (c, ()), "phi": (phi, ())},
        {"sigma2": draw_sigma2, "c, phi": draw_c_phi},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    c: ArrayLike,
    phi: ArrayLike,
    v: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, sigma2, c, phi, v, a, b)
    sampler.sweep()
    return sampler.values()
