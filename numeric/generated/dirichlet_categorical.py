# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Labels from K categories, one at a time.

θ ~ Dirichlet(α)
yᵢ ~ Categorical(θ)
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
    by_position,
    checked,
    group_sums,
    log_gamma,
    pick,
    quietly,
    require,
    total,
    wide,
)


class DirichletCategorical(Prior):
    """Labels from K categories, one at a time.

        θ ~ Dirichlet(α)
        yᵢ ~ Categorical(θ)

    `update` gives the posterior, which is of this class too:

        α̂ = α + [∑ᵢ₌₁ⁿ 𝟙(yᵢ = j)]ⱼ₌₁ᴷ
        alpha ← α̂

    Parameters:

        alpha: α, (..., K), positive
    """

    alpha = Parameter("positive", "K")

    def __init__(self, alpha: ArrayLike) -> None:
        super().__init__(alpha)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), labels from 0
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "count", ("n",), sizes, observations=True)
        K = self._sizes["K"]
        n = sizes["n"]
        by_position("y", "K", sizes)
        require(y < K, "y must hold labels from 0 to K - 1")
        return self._summary(
            sizes, sizes.pop("n"), {"sum": ("K",)}, sum=group_sums(np.ones(n), y, K)
        )

    def _update(self, statistics: Statistics) -> Self:
        (alpha,) = self._values
        alpha_hat = alpha + statistics["sum"]
        return self._derived(alpha_hat)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = log Γ(∑ⱼ₌₁ᴷ αⱼ) + ∑ⱼ₌₁ᴷ log Γ(α̂ⱼ)
            − ∑ⱼ₌₁ᴷ log Γ(αⱼ) − log Γ(∑ⱼ₌₁ᴷ α̂ⱼ)
        """
        (alpha,) = self._values
        return (
            log_gamma(total(alpha))
            + total(log_gamma(wide(alpha) + statistics["sum"]))
            - total(log_gamma(alpha))
            - log_gamma(total(alpha) + total(statistics["sum"]))
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        (alpha,) = self._values
        return {
            "theta": lambda: families.Dirichlet._derived(alpha)._labelled(self._labels, {"d": "K"})
        }

    def predictive(self) -> families.Categorical:
        """The predictive distribution of ỹ.

        ỹ ~ Categorical(α/(∑ⱼ₌₁ᴷ αⱼ))
        """
        (alpha,) = self._values
        self._need_proper()
        return families.Categorical._derived(
            alpha / alpha.sum(-1)[..., None]
        )._labelled(self._labels, {"d": "K"})

    @quietly
    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            theta: θ, (..., K), positive, with sum 1
        """
        (alpha,) = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        theta = checked("theta", theta, "point", ("K",), sizes)
        return families.Dirichlet._derived(alpha).logpdf(theta)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        (alpha,) = self._values
        theta = families.Dirichlet._derived(alpha)._draw(batch, rng)
        return {"theta": theta}


def theta_conditional(y: ArrayLike, alpha: ArrayLike) -> families.Dirichlet:
    """The distribution of θ given y.

        θ ~ Dirichlet(α̂)
        α̂ = α + [∑ᵢ₌₁ⁿ 𝟙(yᵢ = j)]ⱼ₌₁ᴷ

    Arguments:

        y: (..., n), labels from 0
        alpha: α, (..., K), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("y", "K", sizes)
    require(y < K, "y must hold labels from 0 to K - 1")
    alpha_hat = alpha + group_sums(np.ones(n), y, K)
    return families.Dirichlet._derived(alpha_hat)._labelled(sizes.get(LABELS), {"d": "K"})


def gibbs_sampler(
    rng: np.random.Generator, y: ArrayLike, theta: ArrayLike, alpha: ArrayLike
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), labels from 0
        theta: θ, (..., K), positive, with sum 1
        alpha: α, (..., K), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    alpha = checked("alpha", alpha, "positive", ("K",), sizes)
    theta = checked("theta", theta, "simplex", ("K",), sizes)
    K = sizes["K"]
    n = sizes["n"]
    by_position("y", "K", sizes)
    require(y < K, "y must hold labels from 0 to K - 1")
    batch = sizes.get(BATCH, ())
    alpha_hat = alpha + group_sums(np.ones(n), y, K)

    def draw_theta(theta: Array) -> Array:
        return families.Dirichlet._derived(alpha_hat)._draw(batch, rng)

    def log_joint(theta: Array) -> Array:
        return ((alpha - 1) * np.log(theta)).sum(-1) + np.log(pick(theta[..., None, :], y)).sum(-1)

    def prior(theta: Array) -> tuple[Array, ...]:
        theta = families.Dirichlet._derived(alpha)._draw(batch, rng)
        return (theta,)

    return Sampler(sizes, {"theta": (theta, ("K",))}, {"theta": draw_theta}, log_joint, prior)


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
