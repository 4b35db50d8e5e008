# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""A hidden Markov model of counts.

λₖ ~ Gamma(a, b)
Aₖ ~ Dirichlet(α)
z₁ ~ Categorical(w)
zₜ ~ Categorical(A_(zₜ₋₁))
yₜ ~ Poisson(λ_(zₜ))
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import (
    BATCH,
    LABELS,
    Array,
    FiniteChain,
    Sampler,
    by_position,
    checked,
    group_sums,
    inside,
    pick,
    pick_entry,
    require,
    transposed,
)


def z_joint(y: ArrayLike, lambda_: ArrayLike, A: ArrayLike, w: ArrayLike) -> FiniteChain:
    """The distribution of z given all else.

        log p = log w_(z₁) + ∑ₜ₌₂ᵀ log [A_(zₜ₋₁)]_(zₜ)
            + ∑ₜ₌₁ᵀ yₜ log λ_(zₜ) − ∑ₜ₌₁ᵀ λ_(zₜ)

    Arguments:

        y: (..., T), whole, from 0
        lambda_: λ, (..., K), positive
        A: (..., K, K), positive, with sum 1
        w: (..., K), positive, with sum 1
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("T",), sizes, observations=True)
    lambda_ = checked("lambda_", lambda_, "positive", ("K",), sizes)
    A = checked("A", A, "simplex", ("K", "K"), sizes)
    w = checked("w", w, "simplex", ("K",), sizes, shared=True)
    K = sizes["K"]
    T = sizes["T"]
    batch = sizes.get(BATCH, ())
    S1 = np.where(np.arange(T) == 0, 1.0, 0.0)
    return FiniteChain(
        batch,
        T,
        K,
        S1[..., None] * np.log(w)[..., None, :]
        + y[..., None] * np.log(lambda_)[..., None, :]
        - lambda_[..., None, :],
        np.log(A)[..., None, :, :],
    )


def lambda_conditional(
    y: ArrayLike, z: ArrayLike, a: ArrayLike, b: ArrayLike, K: int
) -> families.Gamma:
    """The distribution of λₖ given A, z and y.

        λₖ ~ Gamma(aₖ, bₖ)
        aₖ = a + ∑ₜ₌₁ᵀ yₜ 𝟙(zₜ = k)
        bₖ = b + ∑ₜ₌₁ᵀ 𝟙(zₜ = k)

    Arguments:

        y: (..., T), whole, from 0
        z: (..., T), labels from 0
        a: (...), positive
        b: (...), positive
        K: a size
    """
    sizes: dict[str, Any] = {}
    K = sizes["K"] = int(checked("K", K, "natural", (), {}))
    y = checked("y", y, "count", ("T",), sizes, observations=True)
    z = checked("z", z, "count", ("T",), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    T = sizes["T"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    a_k = a[..., None] + group_sums(y, z, K)
    b_k = b[..., None] + group_sums(np.ones(T), z, K)
    return families.Gamma._derived(a_k, b_k)._labelled(sizes.get(LABELS), {}, "K")


def A_conditional(z: ArrayLike, alpha: ArrayLike) -> families.Dirichlet:
    """The distribution of Aₖ given λ, z and y.

        Aₖ ~ Dirichlet(α̂ₖ)
        α̂ₖ = α + [∑ₜ₌₂ᵀ 𝟙(zₜ = j) 𝟙(zₜ₋₁ = k)]ⱼ₌₁ᴷ

    Arguments:

        z: (..., T), labels from 0
        alpha: α, (..., K), positive
    """
    sizes: dict[str, Any] = {}
    z = checked("z", z, "count", ("T",), sizes)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    K = sizes["K"]
    T = sizes["T"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    alpha_hat_k = (
        alpha[..., None, :]
        + transposed(group_sums(np.ones(T - 1), z[..., 1:T], K, z[..., 0:T - 1], K))
    )
    return families.Dirichlet._derived(alpha_hat_k)._labelled(sizes.get(LABELS), {"d": "K"}, "K")


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    lambda_: ArrayLike,
    A: ArrayLike,
    z: ArrayLike,
    alpha: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    w: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., T), whole, from 0
        lambda_: λ, (..., K), positive
        A: (..., K, K), positive, with sum 1
        z: (..., T), labels from 0
        alpha: α, (..., K), positive
        a: (...), positive
        b: (...), positive
        w: (..., K), positive, with sum 1
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("T",), sizes, observations=True)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", ("K",), sizes)
    A = checked("A", A, "simplex", ("K", "K"), sizes)
    z = checked("z", z, "count", ("T",), sizes)
    w = checked("w", w, "simplex", ("K",), sizes, shared=True)
    K = sizes["K"]
    T = sizes["T"]
    by_position("z", "K", sizes)
    require(z < K, "z must hold labels from 0 to K - 1")
    batch = sizes.get(BATCH, ())
    S1 = np.where(np.arange(T) == 0, 1.0, 0.0)

    def draw_lambda(lambda_: Array, A: Array, z: Array) -> Array:
        a_k = a[..., None] + group_sums(y, z, K)
        b_k = b[..., None] + group_sums(np.ones(T), z, K)
        return families.Gamma._derived(a_k, b_k)._draw((*batch, K), rng)

    def draw_A(lambda_: Array, A: Array, z: Array) -> Array:
        alpha_hat_k = (
            alpha[..., None, :]
            + transposed(group_sums(np.ones(T - 1), z[..., 1:T], K, z[..., 0:T - 1], K))
        )
        return families.Dirichlet._derived(alpha_hat_k)._draw((*batch, K), rng)

    def draw_z(lambda_: Array, A: Array, z: Array) -> Array:
        return FiniteChain(
            batch,
            T,
            K,
            S1[..., None] * np.log(w)[..., None, :]
            + y[..., None] * np.log(lambda_)[..., None, :]
            - lambda_[..., None, :],
            np.log(A)[..., None, :, :],
        ).draw(rng)

    def log_joint(lambda_: Array, A: Array, z: Array) -> Array:
        return (
            ((a - 1)[..., None] * np.log(lambda_)).sum(-1)
            + ((alpha - 1)[..., None, :] * np.log(A)).sum(-1).sum(-1)
            + np.log(pick(w, pick(z, 0)))
            + np.log(pick_entry(A[..., None, :, :], z[..., 0:T - 1], z[..., 1:T])).sum(-1)
            + (y * np.log(pick(lambda_[..., None, :], z))).sum(-1)
            - b * lambda_.sum(-1)
            - pick(lambda_[..., None, :], z).sum(-1)
        )

    def prior(lambda_: Array, A: Array, z: Array) -> tuple[Array, ...]:
        lambda_ = families.Gamma._derived(a[..., None], b[..., None])._draw((*batch, K), rng)
        A = families.Dirichlet._derived(alpha[..., None, :])._draw((*batch, K), rng)
        z = np.zeros((*batch, T), int)
        z[..., 0] = inside(families.Categorical._derived(w)._draw(batch, rng))
        for t in range(1, T):
            z[..., t] = inside(
                families.Categorical._derived(pick(A, pick(z, t - 1), axes=1))._draw(batch, rng)
            )
        return (lambda_, A, z)

    return Sampler(
        sizes,
        {"lambda_": (lambda_, ("K",)), "A": (A, ("K", "K")), "z": (z, ("T",))},
        {"lambda_": draw_lambda, "A": draw_A, "z": draw_z},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    lambda_: ArrayLike,
    A: ArrayLike,
    z: ArrayLike,
    alpha: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    w: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, lambda_, A, z, alpha, a, b, w)
    sampler.sweep()
    return sampler.values()
