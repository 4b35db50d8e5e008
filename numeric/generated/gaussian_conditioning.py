# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""One part of a normal vector given the other.

p(x, y) ∝ exp(−((x − μₓ)ᵀA(x − μₓ) + 2(x − μₓ)ᵀB(y − μ_y)
    + (y − μ_y)ᵀC(y − μ_y))/2)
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
    definite,
    dot,
    is_definite,
    matvec,
    require,
    transposed,
)


def x_conditional(
    y: ArrayLike, mu_x: ArrayLike, A: ArrayLike, B: ArrayLike, mu_y: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of x given y.

        x ~ N(x̂, A⁻¹)
        x̂ = μₓ − A⁻¹B(y − μ_y)

    Arguments:

        y: (..., q), real
        mu_x: μₓ, (..., p), real
        A: (..., p, p), positive definite
        B: (..., p, q), real
        mu_y: μ_y, (..., q), real
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("q",), sizes)
    mu_x = checked("mu_x", mu_x, "real", ("p",), sizes)
    A = checked("A", A, "spd", ("p", "p"), sizes)
    B = checked("B", B, "real", ("p", "q"), sizes)
    mu_y = checked("mu_y", mu_y, "real", ("q",), sizes)
    x_hat = mu_x - A.solve(matvec(B, y - mu_y))
    return families.MultivariateNormal._derived(x_hat, A.inverse)._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def y_conditional(
    x: ArrayLike, mu_y: ArrayLike, C: ArrayLike, B: ArrayLike, mu_x: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of y given x.

        y ~ N(ŷ, C⁻¹)
        ŷ = μ_y − C⁻¹Bᵀ(x − μₓ)

    Arguments:

        x: (..., p), real
        mu_y: μ_y, (..., q), real
        C: (..., q, q), positive definite
        B: (..., p, q), real
        mu_x: μₓ, (..., p), real
    """
    sizes: dict[str, Any] = {}
    x = checked("x", x, "real", ("p",), sizes)
    mu_y = checked("mu_y", mu_y, "real", ("q",), sizes)
    C = checked("C", C, "spd", ("q", "q"), sizes)
    B = checked("B", B, "real", ("p", "q"), sizes)
    mu_x = checked("mu_x", mu_x, "real", ("p",), sizes)
    y_hat = mu_y - C.solve(matvec(transposed(B), x - mu_x))
    return families.MultivariateNormal._derived(y_hat, C.inverse)._labelled(
        sizes.get(LABELS), {"d": "q"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    x: ArrayLike,
    y: ArrayLike,
    mu_x: ArrayLike,
    A: ArrayLike,
    B: ArrayLike,
    mu_y: ArrayLike,
    C: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        x: (..., p), real
        y: (..., q), real
        mu_x: μₓ, (..., p), real
        A: (..., p, p), positive definite
        B: (..., p, q), real
        mu_y: μ_y, (..., q), real
        C: (..., q, q), positive definite
    """
    sizes: dict[str, Any] = {}
    mu_x = checked("mu_x", mu_x, "real", ("p",), sizes)
    A = checked("A", A, "spd", ("p", "p"), sizes)
    B = checked("B", B, "real", ("p", "q"), sizes)
    mu_y = checked("mu_y", mu_y, "real", ("q",), sizes)
    C = checked("C", C, "spd", ("q", "q"), sizes)
    x = checked("x", x, "real", ("p",), sizes)
    y = checked("y", y, "real", ("q",), sizes)
    batch = sizes.get(BATCH, ())

    def draw_x(x: Array, y: Array) -> Array:
        x_hat = mu_x - A.solve(matvec(B, y - mu_y))
        return families.MultivariateNormal._derived(x_hat, A.inverse)._draw(batch, rng)

    def draw_y(x: Array, y: Array) -> Array:
        y_hat = mu_y - C.solve(matvec(transposed(B), x - mu_x))
        return families.MultivariateNormal._derived(y_hat, C.inverse)._draw(batch, rng)

    def log_joint(x: Array, y: Array) -> Array:
        return (
            -A.quadratic(x - mu_x) / 2
            - dot(x - mu_x, matvec(B, y - mu_y))
            - C.quadratic(y - mu_y) / 2
        )

    def prior(x: Array, y: Array) -> tuple[Array, ...]:
        return (x, y)

    return Sampler(
        sizes, {"x": (x, ("p",)), "y": (y, ("q",))}, {"x": draw_x, "y": draw_y}, log_joint, prior
    )


def gibbs_sweep(
    rng: np.random.Generator,
    x: ArrayLike,
    y: ArrayLike,
    mu_x: ArrayLike,
    A: ArrayLike,
    B: ArrayLike,
    mu_y: ArrayLike,
    C: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, x, y, mu_x, A, B, mu_y, C)
    sampler.sweep()
    return sampler.values()


def x_marginal(
    mu_x: ArrayLike, A: ArrayLike, B: ArrayLike, C: ArrayLike
) -> families.MultivariateNormal:
    """The marginal distribution of x.

        x ~ N(μₓ, Vₓ)
        Vₓ = (A − BC⁻¹Bᵀ)⁻¹

    Arguments:

        mu_x: μₓ, (..., p), real
        A: (..., p, p), positive definite
        B: (..., p, q), real
        C: (..., q, q), positive definite
    """
    sizes: dict[str, Any] = {}
    mu_x = checked("mu_x", mu_x, "real", ("p",), sizes)
    A = checked("A", A, "spd", ("p", "p"), sizes)
    B = checked("B", B, "real", ("p", "q"), sizes)
    C = checked("C", C, "spd", ("q", "q"), sizes)
    V_x = np.linalg.inv(A.dense - C.inverse.congruent(B).dense)
    require(is_definite(definite(V_x)), "the result needs a positive definite Vₓ")
    return families.MultivariateNormal._derived(mu_x, definite(V_x))._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def y_marginal(
    mu_y: ArrayLike, C: ArrayLike, B: ArrayLike, A: ArrayLike
) -> families.MultivariateNormal:
    """The marginal distribution of y.

        y ~ N(μ_y, V_y)
        V_y = (C − BᵀA⁻¹B)⁻¹

    Arguments:

        mu_y: μ_y, (..., q), real
        C: (..., q, q), positive definite
        B: (..., p, q), real
        A: (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    mu_y = checked("mu_y", mu_y, "real", ("q",), sizes)
    C = checked("C", C, "spd", ("q", "q"), sizes)
    B = checked("B", B, "real", ("p", "q"), sizes)
    A = checked("A", A, "spd", ("p", "p"), sizes)
    V_y = np.linalg.inv(C.dense - A.inverse.congruent(transposed(B)).dense)
    require(is_definite(definite(V_y)), "the result needs a positive definite V_y")
    return families.MultivariateNormal._derived(mu_y, definite(V_y))._labelled(
        sizes.get(LABELS), {"d": "q"}
    )
