# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""A random walk that is seen through noise.

q ~ InvGamma(a_q, b_q)
r ~ InvGamma(aᵣ, bᵣ)
x₁ ~ N(m₀, v₀)
xₜ ~ N(xₜ₋₁, q)
yₜ ~ N(xₜ, r)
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
    Jump,
    Sampler,
    checked,
    group_sums,
    inside,
    pick,
)


def x_joint(y: ArrayLike, q: ArrayLike, r: ArrayLike, v0: ArrayLike, m0: ArrayLike) -> JointNormal:
    """The distribution of x given all else.

        log p = −(x₁ − m₀)²/(2v₀) − 1/(2q)·∑ₜ₌₂ᵀ (xₜ − xₜ₋₁)² − 1/(2r)·∑ₜ₌₁ᵀ (yₜ − xₜ)²

    Arguments:

        y: (..., T), real
        q: (...), positive
        r: (...), positive
        v0: v₀, (...), positive
        m0: m₀, (...), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    q = checked("q", q, "positive", (), sizes)
    r = checked("r", r, "positive", (), sizes)
    v0 = checked("v0", v0, "positive", (), sizes)
    m0 = checked("m0", m0, "real", (), sizes)
    T = sizes["T"]
    batch = sizes.get(BATCH, ())
    S1 = np.where(np.arange(T) == 0, 1.0, 0.0)
    S2 = group_sums(np.ones(T - 1), np.arange(1, T), T)
    S3 = group_sums(np.ones(T - 1), np.arange(1, T) - 1, T)
    return JointNormal(
        batch,
        T,
        [()],
        [],
        {
            (0, 0, 0): S1 / v0[..., None]
            + S2 / q[..., None]
            + S3 / q[..., None]
            + (1 / r)[..., None],
            (0, 0, 1): -S2 / q[..., None],
        },
        {0: S1 * m0[..., None] / v0[..., None] + y / r[..., None]},
    )


def q_conditional(x: ArrayLike, a_q: ArrayLike, b_q: ArrayLike) -> families.InverseGamma:
    """The distribution of q given r, x and y.

        q ~ InvGamma(â_q, b̂_q)
        â_q = a_q + T/2 − ½
        b̂_q = b_q + ½ ∑ₜ₌₂ᵀ (xₜ − xₜ₋₁)²

    Arguments:

        x: (..., T), real
        a_q: (...), positive
        b_q: (...), positive
    """
    sizes: dict[str, Any] = {}
    x = checked("x", x, "real", ("T",), sizes)
    a_q = checked("a_q", a_q, "positive", (), sizes)
    b_q = checked("b_q", b_q, "positive", (), sizes)
    T = sizes["T"]
    a_hat_q = a_q + T / 2 - 1 / 2
    b_hat_q = b_q + ((x[..., 1:T] - x[..., 0:T - 1]) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_hat_q, b_hat_q)._labelled(sizes.get(LABELS))


def r_conditional(
    y: ArrayLike, x: ArrayLike, a_r: ArrayLike, b_r: ArrayLike
) -> families.InverseGamma:
    """The distribution of r given q, x and y.

        r ~ InvGamma(âᵣ, b̂ᵣ)
        âᵣ = aᵣ + T/2
        b̂ᵣ = bᵣ + ½ ∑ₜ₌₁ᵀ (yₜ − xₜ)²

    Arguments:

        y: (..., T), real
        x: (..., T), real
        a_r: aᵣ, (...), positive
        b_r: bᵣ, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    x = checked("x", x, "real", ("T",), sizes)
    a_r = checked("a_r", a_r, "positive", (), sizes)
    b_r = checked("b_r", b_r, "positive", (), sizes)
    T = sizes["T"]
    a_hat_r = a_r + T / 2
    b_hat_r = b_r + ((y - x) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_hat_r, b_hat_r)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    q: ArrayLike,
    r: ArrayLike,
    x: ArrayLike,
    a_r: ArrayLike,
    b_r: ArrayLike,
    a_q: ArrayLike,
    b_q: ArrayLike,
    m0: ArrayLike,
    v0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., T), real
        q: (...), positive
        r: (...), positive
        x: (..., T), real
        a_r: aᵣ, (...), positive
        b_r: bᵣ, (...), positive
        a_q: (...), positive
        b_q: (...), positive
        m0: m₀, (...), real
        v0: v₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T",), sizes, observations=True)
    a_r = checked("a_r", a_r, "positive", (), sizes)
    b_r = checked("b_r", b_r, "positive", (), sizes)
    a_q = checked("a_q", a_q, "positive", (), sizes)
    b_q = checked("b_q", b_q, "positive", (), sizes)
    m0 = checked("m0", m0, "real", (), sizes)
    v0 = checked("v0", v0, "positive", (), sizes)
    q = checked("q", q, "positive", (), sizes)
    r = checked("r", r, "positive", (), sizes)
    x = checked("x", x, "real", ("T",), sizes)
    T = sizes["T"]
    batch = sizes.get(BATCH, ())
    a_hat_q = a_q + T / 2 - 1 / 2
    a_hat_r = a_r + T / 2
    S1 = np.where(np.arange(T) == 0, 1.0, 0.0)
    S2 = group_sums(np.ones(T - 1), np.arange(1, T), T)
    S3 = group_sums(np.ones(T - 1), np.arange(1, T) - 1, T)

    def draw_q(q: Array, r: Array, x: Array) -> Array:
        b_hat_q = b_q + ((x[..., 1:T] - x[..., 0:T - 1]) ** 2).sum(-1) / 2
        return families.InverseGamma._derived(a_hat_q, b_hat_q)._draw(batch, rng)

    def draw_r(q: Array, r: Array, x: Array) -> Array:
        b_hat_r = b_r + ((y - x) ** 2).sum(-1) / 2
        return families.InverseGamma._derived(a_hat_r, b_hat_r)._draw(batch, rng)

    def draw_x(q: Array, r: Array, x: Array) -> Array:
        return JointNormal(
            batch,
            T,
            [()],
            [],
            {
                (0, 0, 0): S1 / v0[..., None]
                + S2 / q[..., None]
                + S3 / q[..., None]
                + (1 / r)[..., None],
                (0, 0, 1): -S2 / q[..., None],
            },
            {0: S1 * m0[..., None] / v0[..., None] + y / r[..., None]},
        ).draw(rng)[0]

    def log_marginal_q_r(q: Array, r: Array, x: Array) -> Array:
        rest = (
            -(a_q + T / 2 + 1 / 2) * np.log(q)
            - (a_r + T / 2 + 1) * np.log(r)
            - b_q / q
            - b_r / r
            - (y**2).sum(-1) / (2 * r)
        )
        return (
            JointNormal(
                batch,
                T,
                [()],
                [],
                {
                    (0, 0, 0): S1 / v0[..., None]
                    + S2 / q[..., None]
                    + S3 / q[..., None]
                    + (1 / r)[..., None],
                    (0, 0, 1): -S2 / q[..., None],
                },
                {0: S1 * m0[..., None] / v0[..., None] + y / r[..., None]},
            ).log_integral()
            + rest
        )

    def log_joint(q: Array, r: Array, x: Array) -> Array:
        return (
            -(a_q + T / 2 + 1 / 2) * np.log(q)
            - (a_r + T / 2 + 1) * np.log(r)
            - b_q / q
            - b_r / r
            - (pick(x, 0) - m0) ** 2 / (2 * v0)
            - ((x[..., 1:T] - x[..., 0:T - 1]) ** 2).sum(-1) / (2 * q)
            - ((y - x) ** 2).sum(-1) / (2 * r)
        )

    def prior(q: Array, r: Array, x: Array) -> tuple[Array, ...]:
        q = families.InverseGamma._derived(a_q, b_q)._draw(batch, rng)
        r = families.InverseGamma._derived(a_r, b_r)._draw(batch, rng)
        x = np.zeros((*batch, T))
        x[..., 0] = inside(families.Normal._derived(m0, v0)._draw(batch, rng))
        for t in range(1, T):
            x[..., t] = inside(families.Normal._derived(pick(x, t - 1), q)._draw(batch, rng))
        return (q, r, x)

    return Sampler(
        sizes,
        {"q": (q, ()), "r": (r, ()), "x": (x, ("T",))},
        {
            "q": draw_q,
            "r": draw_r,
            "q, r, x": Jump(rng, log_marginal_q_r, {0: "positive", 1: "positive"}, batch, draw_x),
        },
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    q: ArrayLike,
    r: ArrayLike,
    x: ArrayLike,
    a_r: ArrayLike,
    b_r: ArrayLike,
    a_q: ArrayLike,
    b_q: ArrayLike,
    m0: ArrayLike,
    v0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, q, r, x, a_r, b_r, a_q, b_q, m0, v0)
    sampler.sweep()
    return sampler.values()
