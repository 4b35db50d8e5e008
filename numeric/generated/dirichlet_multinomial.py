# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Counts in k categories, with a Dirichlet prior on their probabilities.

θ ~ Dirichlet(α)
y ~ Multinomial(m, θ)
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import families
from numeric.runtime import (
    BATCH,
    LABELS,
    Array,
    Distribution,
    Parameter,
    Prior,
    Sampler,
    Shape,
    Statistics,
    checked,
    log_gamma,
    quietly,
    rounded,
    total,
    wide,
)


class Dirichlet(Prior):
    """Counts in k categories, with a Dirichlet prior on their probabilities.

        θ ~ Dirichlet(α)
        y ~ Multinomial(m, θ)

    `update` gives the posterior, which is of this class too:

        α̂ = α + y
        alpha ← α̂

    Parameters:

        alpha: α, (..., k), positive
    """

    alpha = Parameter("positive", "k")

    def __init__(self, alpha: ArrayLike) -> None:
        super().__init__(alpha)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., k), whole, from 0
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "count", ("k",), sizes, counts=True)
        m_ = total(y)
        return self._summary(
            sizes,
            1,
            {"y": ("k",)},
            constant=log_gamma(m_ + 1) - total(log_gamma(wide(y) + 1)),
            y=wide(y),
        )

    def _update(self, statistics: Statistics) -> Self:
        (alpha,) = self._values
        y = rounded(statistics["y"])
        alpha_hat = alpha + y
        return self._derived(alpha_hat)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = log Γ(∑ⱼ₌₁ᵏ αⱼ) + ∑ⱼ₌₁ᵏ log Γ(α̂ⱼ) − ∑ⱼ₌₁ᵏ log Γ(αⱼ)
            − log Γ(∑ⱼ₌₁ᵏ α̂ⱼ) + log(m!) − ∑ⱼ₌₁ᵏ log(yⱼ!)
        """
        (alpha,) = self._values
        y = rounded(statistics["y"])
        return (
            log_gamma(total(alpha))
            + total(log_gamma(wide(alpha) + y))
            - total(log_gamma(alpha))
            - log_gamma(total(alpha) + total(y))
            + statistics["constant"]
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        (alpha,) = self._values
        return {
            "theta": lambda: families.Dirichlet._derived(alpha)._labelled(self._labels, {"d": "k"})
        }

    def predictive(self, m: ArrayLike) -> families.DirichletMultinomial:
        """The predictive distribution of ỹ.

            ỹ ~ DirMult(m̃, α)

        Arguments:

            m: m̃, (...), whole, from 0
        """
        (alpha,) = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        m = checked("m", m, "count", (), sizes)
        return families.DirichletMultinomial._derived(m, alpha)._labelled(
            sizes.get(LABELS), {"d": "k"}
        )

    @quietly
    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            theta: θ, (..., k), positive, with sum 1
        """
        (alpha,) = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        theta = checked("theta", theta, "point", ("k",), sizes)
        return families.Dirichlet._derived(alpha).logpdf(theta)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        (alpha,) = self._values
        theta = families.Dirichlet._derived(alpha)._draw(batch, rng)
        return {"theta": theta}


def theta_conditional(y: ArrayLike, alpha: ArrayLike) -> families.Dirichlet:
    """The distribution of θ given y.

        θ ~ Dirichlet(α̂)
        α̂ = α + y

    Arguments:

        y: (..., k), whole, from 0
        alpha: α, (..., k), positive
    """
    sizes: dict[str, Any] = {}
    alpha = checked("alpha", alpha, "positive", ("k",), sizes)
    y = checked("y", y, "count", ("k",), sizes, counts=True)
    alpha_hat = alpha + y
    return families.Dirichlet._derived(alpha_hat)._labelled(sizes.get(LABELS), {"d": "k"})


def gibbs_sampler(
    rng: np.random.Generator, y: ArrayLike, theta: ArrayLike, alpha: ArrayLike
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., k), whole, from 0
        theta: θ, (..., k), positive, with sum 1
        alpha: α, (..., k), positive
    """
    sizes: dict[str, Any] = {}
    alpha = checked("alpha", alpha, "positive", ("k",), sizes)
    theta = checked("theta", theta, "simplex", ("k",), sizes)
    y = checked("y", y, "count", ("k",), sizes, counts=True)
    batch = sizes.get(BATCH, ())
    alpha_hat = alpha + y

    def draw_theta(theta: Array) -> Array:
        return families.Dirichlet._derived(alpha_hat)._draw(batch, rng)

    def log_joint(theta: Array) -> Array:
        return ((alpha + y - 1) * np.log(theta)).sum(-1)

    def prior(theta: Array) -> tuple[Array, ...]:
        theta = families.Dirichlet._derived(alpha)._draw(batch, rng)
        return (theta,)

    return Sampler(sizes, {"theta": (theta, ("k",))}, {"theta": draw_theta}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator, y: ArrayLike, theta: ArrayLike, alpha: ArrayLike
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, theta, alpha)
    sampler.sweep()
    return sampler.values()
