# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Successes in unequal numbers of trials.

θ ~ Beta(a, b)
yᵢ ~ Binomial(mᵢ, θ)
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
    require,
    rounded,
    total,
    wide,
)


class BetaBinomial(Prior):
    """Successes in unequal numbers of trials.

        θ ~ Beta(a, b)
        yᵢ ~ Binomial(mᵢ, θ)

    `update` gives the posterior, which is of this class too:

        aₙ = a + ∑ᵢ₌₁ⁿ yᵢ
        bₙ = b + ∑ᵢ₌₁ⁿ (mᵢ − yᵢ)
        a ← aₙ
        b ← bₙ

    Parameters:

        a: (...), positive
        b: (...), positive
    """

    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(a, b)

    def statistics(self, y: ArrayLike, m: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), whole, from 0
            m: (..., n), whole, from 0
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "count", ("n",), sizes, observations=True)
        m = checked("m", m, "count", ("n",), sizes, shared=True)
        require(m >= y, "the model needs m >= y")
        return self._summary(
            sizes,
            sizes.pop("n"),
            {},
            sum_1=total(y),
            sum_2=total(m - y),
            sum_3=total(
                log_gamma(wide(m) + 1) - log_gamma(wide(y) + 1) - log_gamma(wide(m) - y + 1)
            ),
        )

    def _update(self, statistics: Statistics) -> Self:
        a, b = self._values
        a_n = a + rounded(statistics["sum_1"])
        b_n = b + rounded(statistics["sum_2"])
        return self._derived(a_n, b_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = log B(aₙ, bₙ) − log B(a, b) + ∑ᵢ₌₁ⁿ log binom(mᵢ, yᵢ)
        """
        a, b = self._values
        a_n = a + statistics["sum_1"]
        b_n = b + statistics["sum_2"]
        return (
            log_gamma(a_n)
            + log_gamma(b_n)
            - log_gamma(a_n + b_n)
            - log_gamma(a)
            - log_gamma(b)
            + log_gamma(wide(a) + b)
            + statistics["sum_3"]
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        a, b = self._values
        return {"theta": lambda: families.Beta._derived(a, b)._labelled(self._labels)}

    def predictive(self, m: ArrayLike) -> families.BetaBinomial:
        """The predictive distribution of ỹ.

            ỹ ~ BetaBinomial(m̃, a, b)

        Arguments:

            m: m̃, (...), whole, from 0
        """
        a, b = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        m = checked("m", m, "count", (), sizes)
        return families.BetaBinomial._derived(m, a, b)._labelled(sizes.get(LABELS))

    @quietly
    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            theta: θ, (...), between 0 and 1
        """
        a, b = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        theta = checked("theta", theta, "point", (), sizes)
        return families.Beta._derived(a, b).logpdf(theta)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        a, b = self._values
        theta = families.Beta._derived(a, b)._draw(batch, rng)
        return {"theta": theta}


def theta_conditional(y: ArrayLike, m: ArrayLike, a: ArrayLike, b: ArrayLike) -> families.Beta:
    """The distribution of θ given y.

        θ ~ Beta(aₙ, bₙ)
        aₙ = a + ∑ᵢ₌₁ⁿ yᵢ
        bₙ = b + ∑ᵢ₌₁ⁿ (mᵢ − yᵢ)

    Arguments:

        y: (..., n), whole, from 0
        m: (..., n), whole, from 0
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    m = checked("m", m, "count", ("n",), sizes, shared=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    require(m >= y, "the model needs m >= y")
    a_n = a + y.sum(-1)
    b_n = b + (m - y).sum(-1)
    return families.Beta._derived(a_n, b_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    m: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), whole, from 0
        theta: θ, (...), between 0 and 1
        m: (..., n), whole, from 0
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    theta = checked("theta", theta, "probability", (), sizes)
    m = checked("m", m, "count", ("n",), sizes, shared=True)
    require(m >= y, "the model needs m >= y")
    batch = sizes.get(BATCH, ())
    a_n = a + y.sum(-1)
    b_n = b + (m - y).sum(-1)

    def draw_theta(theta: Array) -> Array:
        return families.Beta._derived(a_n, b_n)._draw(batch, rng)

    def log_joint(theta: Array) -> Array:
        return (a + y.sum(-1) - 1) * np.log(theta) + (b + (m - y).sum(-1) - 1) * np.log(1 - theta)

    def prior(theta: Array) -> tuple[Array, ...]:
        theta = families.Beta._derived(a, b)._draw(batch, rng)
        return (theta,)

    return Sampler(sizes, {"theta": (theta, ())}, {"theta": draw_theta}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    m: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, theta, m, a, b)
    sampler.sweep()
    return sampler.values()
