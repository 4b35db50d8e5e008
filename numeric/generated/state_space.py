# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""A linear Gaussian state space model.

x₁ ~ N(m₀, V₀)
xₜ ~ N(Fxₜ₋₁, Q)
yₜ ~ N(Hxₜ, R)
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import (
    BATCH,
    Array,
    JointNormal,
    Sampler,
    checked,
    group_sums,
    inside,
    matvec,
    pick,
    transposed,
)


def x_joint(
    y: ArrayLike,
    H: ArrayLike,
    R: ArrayLike,
    F: ArrayLike,
    Q: ArrayLike,
    V0: ArrayLike,
    m0: ArrayLike,
) -> JointNormal:
    """The distribution of x given all else.

        log p = −½(x₁ − m₀)ᵀV₀⁻¹(x₁ − m₀) − ½ ∑ₜ₌₂ᵀ (xₜ − Fxₜ₋₁)ᵀQ⁻¹(xₜ − Fxₜ₋₁)
            − ½ ∑ₜ₌₁ᵀ (yₜ − Hxₜ)ᵀR⁻¹(yₜ − Hxₜ)

    Arguments:

        y: (..., T, p), real
        H: (..., p, d), real
        R: (..., p, p), positive definite
        F: (..., d, d), real
        Q: (..., d, d), positive definite
        V0: V₀, (..., d, d), positive definite
        m0: m₀, (..., d), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T", "p"), sizes)
    H = checked("H", H, "real", ("p", "d"), sizes)
    R = checked("R", R, "spd", ("p", "p"), sizes)
    F = checked("F", F, "real", ("d", "d"), sizes)
    Q = checked("Q", Q, "spd", ("d", "d"), sizes)
    V0 = checked("V0", V0, "spd", ("d", "d"), sizes)
    m0 = checked("m0", m0, "real", ("d",), sizes)
    d = sizes["d"]
    T = sizes["T"]
    batch = sizes.get(BATCH, ())
    S1 = np.where(np.arange(T) == 0, 1.0, 0.0)
    S2 = group_sums(np.ones(T - 1), np.arange(1, T), T)
    S3 = group_sums(np.ones(T - 1), np.arange(1, T) - 1, T)
    return JointNormal(
        batch,
        T,
        [(d,)],
        [],
        {
            (0, 0, 0): (
                S1 * V0.inverse[..., None, :, :]
                + S2 * Q.inverse[..., None, :, :]
                + S3 * Q.inverse.congruent(transposed(F))[..., None, :, :]
                + R.inverse.congruent(transposed(H))[..., None, :, :]
            ).dense,
            (0, 0, 1): -S2[..., None, None] * Q.solve_matrix(F)[..., None, :, :],
        },
        {
            0: S1[..., None] * V0.solve(m0)[..., None, :]
            + matvec(transposed(H)[..., None, :, :], R[..., None, :, :].solve(y))
        },
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    x: ArrayLike,
    H: ArrayLike,
    R: ArrayLike,
    F: ArrayLike,
    Q: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., T, p), real
        x: (..., T, d), real
        H: (..., p, d), real
        R: (..., p, p), positive definite
        F: (..., d, d), real
        Q: (..., d, d), positive definite
        m0: m₀, (..., d), real
        V0: V₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("T", "p"), sizes)
    H = checked("H", H, "real", ("p", "d"), sizes)
    R = checked("R", R, "spd", ("p", "p"), sizes)
    F = checked("F", F, "real", ("d", "d"), sizes)
    Q = checked("Q", Q, "spd", ("d", "d"), sizes)
    m0 = checked("m0", m0, "real", ("d",), sizes)
    V0 = checked("V0", V0, "spd", ("d", "d"), sizes)
    x = checked("x", x, "real", ("T", "d"), sizes)
    d = sizes["d"]
    T = sizes["T"]
    batch = sizes.get(BATCH, ())
    S1 = np.where(np.arange(T) == 0, 1.0, 0.0)
    S2 = group_sums(np.ones(T - 1), np.arange(1, T), T)
    S3 = group_sums(np.ones(T - 1), np.arange(1, T) - 1, T)

    def draw_x(x: Array) -> Array:
        return JointNormal(
            batch,
            T,
            [(d,)],
            [],
            {
                (0, 0, 0): (
                    S1 * V0.inverse[..., None, :, :]
                    + S2 * Q.inverse[..., None, :, :]
                    + S3 * Q.inverse.congruent(transposed(F))[..., None, :, :]
                    + R.inverse.congruent(transposed(H))[..., None, :, :]
                ).dense,
                (0, 0, 1): -S2[..., None, None] * Q.solve_matrix(F)[..., None, :, :],
            },
            {
                0: S1[..., None] * V0.solve(m0)[..., None, :]
                + matvec(transposed(H)[..., None, :, :], R[..., None, :, :].solve(y))
            },
        ).draw(rng)[0]

    def log_joint(x: Array) -> Array:
        return (
            -V0.inverse.quadratic(pick(x, 0, axes=1) - m0) / 2
            - Q.inverse[..., None, :, :].quadratic(
                x[..., 1:T, :] - matvec(F[..., None, :, :], x[..., 0:T - 1, :])
            ).sum(-1)
            / 2
            - R.inverse[..., None, :, :].quadratic(y - matvec(H[..., None, :, :], x)).sum(-1) / 2
        )

    def prior(x: Array) -> tuple[Array, ...]:
        x = np.zeros((*batch, T, d))
        x[..., 0, :] = inside(families.MultivariateNormal._derived(m0, V0)._draw(batch, rng))
        for t in range(1, T):
            x[..., t, :] = inside(
                families.MultivariateNormal._derived(
                    matvec(F, pick(x, t - 1, axes=1)), Q
                )._draw(batch, rng)
            )
        return (x,)

    return Sampler(sizes, {"x": (x, ("T", "d"))}, {"x": draw_x}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    x: ArrayLike,
    H: ArrayLike,
    R: ArrayLike,
    F: ArrayLike,
    Q: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, x, H, R, F, Q, m0, V0)
    sampler.sweep()
    return sampler.values()
