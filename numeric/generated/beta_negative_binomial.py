# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Failures before a known number of successes.

θ ~ Beta(a, b)
yᵢ ~ NegBinomial(r, θ)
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
    fixed,
    in_domain,
    log_gamma,
    quietly,
    rounded,
    total,
    where_supported,
    wide,
)


class BetaNegativeBinomialPredictive(Distribution):
    """The predictive distribution of ỹ.

        p(ỹ) = Γ(r + ỹ) B(a + r, b + ỹ) / (B(a, b) Γ(r) ỹ!)

    Parameters:

        r: (...), positive
        a: (...), positive
        b: (...), positive
    """

    r = Parameter("positive")
    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, r: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(r, a, b)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        r, a, b = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log_gamma(wide(r) + x)
            + log_gamma(wide(a) + r)
            + log_gamma(wide(b) + x)
            - log_gamma(wide(a) + r + b + x)
            - log_gamma(a)
            - log_gamma(b)
            + log_gamma(wide(a) + b)
            - log_gamma(r)
            - log_gamma(wide(x) + 1)
        )
        return where_supported(in_domain(x, "count"), log_density)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        r, a, b = self._values
        theta = families.Beta._derived(a, b)._draw(batch, rng)
        return families.NegativeBinomial._derived(r, theta)._draw(batch, rng)


class BetaNegativeBinomial(Prior):
    """Failures before a known number of successes.

        θ ~ Beta(a, b)
        yᵢ ~ NegBinomial(r, θ)

    `update` gives the posterior, which is of this class too:

        aₙ = a + nr
        bₙ = b + ∑ᵢ₌₁ⁿ yᵢ
        a ← aₙ
        b ← bₙ

    Parameters:

        a: (...), positive
        b: (...), positive
        r: (...), positive
    """

    a = Parameter("positive")
    b = Parameter("positive")
    r = Parameter("positive")

    def __init__(self, a: ArrayLike, b: ArrayLike, r: ArrayLike) -> None:
        super().__init__(a, b, r)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), whole, from 0
        """
        _, _, r = self._values
        sizes = dict(self._sizes)
        y = checked("y", y, "count", ("n",), sizes, observations=True)
        return self._summary(
            sizes,
            sizes.pop("n"),
            {},
            sum_1=total(y),
            sum_2=total(log_gamma(wide(r)[..., None] + y)),
            sum_3=total(log_gamma(wide(y) + 1)),
            r=fixed(r),
        )

    def _update(self, statistics: Statistics) -> Self:
        a, b, r = self._values
        n = statistics.n
        statistics["r"].same(r)
        a_n = a + n * r
        b_n = b + rounded(statistics["sum_1"])
        return self._derived(a_n, b_n, r)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = log B(aₙ, bₙ) − log B(a, b) + ∑ᵢ₌₁ⁿ log Γ(r + yᵢ)
            − n log Γ(r) − ∑ᵢ₌₁ⁿ log(yᵢ!)
        """
        a, b, r = self._values
        n = statistics.n
        statistics["r"].same(r)
        a_n = a + n * wide(r)
        b_n = b + statistics["sum_1"]
        return (
            log_gamma(a_n)
            + log_gamma(b_n)
            - log_gamma(a_n + b_n)
            - log_gamma(a)
            - log_gamma(b)
            + log_gamma(wide(a) + b)
            + statistics["sum_2"]
            - n * log_gamma(r)
            - statistics["sum_3"]
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        a, b, _ = self._values
        return {"theta": lambda: families.Beta._derived(a, b)._labelled(self._labels)}

    def predictive(self) -> BetaNegativeBinomialPredictive:
        """The predictive distribution of ỹ.

        p(ỹ) = Γ(r + ỹ) B(a + r, b + ỹ) / (B(a, b) Γ(r) ỹ!)
        """
        a, b, r = self._values
        self._need_proper()
        return BetaNegativeBinomialPredictive._derived(r, a, b)._labelled(self._labels)

    @quietly
    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            theta: θ, (...), between 0 and 1
        """
        a, b, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        theta = checked("theta", theta, "point", (), sizes)
        return families.Beta._derived(a, b).logpdf(theta)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        a, b, _ = self._values
        theta = families.Beta._derived(a, b)._draw(batch, rng)
        return {"theta": theta}


def theta_conditional(y: ArrayLike, r: ArrayLike, a: ArrayLike, b: ArrayLike) -> families.Beta:
    """The distribution of θ given y.

        θ ~ Beta(aₙ, bₙ)
        aₙ = a + nr
        bₙ = b + ∑ᵢ₌₁ⁿ yᵢ

    Arguments:

        y: (..., n), whole, from 0
        r: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    r = checked("r", r, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    n = sizes["n"]
    a_n = a + n * r
    b_n = b + y.sum(-1)
    return families.Beta._derived(a_n, b_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    r: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), whole, from 0
        theta: θ, (...), between 0 and 1
        r: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    r = checked("r", r, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    theta = checked("theta", theta, "probability", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_n = a + n * r
    b_n = b + y.sum(-1)

    def draw_theta(theta: Array) -> Array:
        return families.Beta._derived(a_n, b_n)._draw(batch, rng)

    def log_joint(theta: Array) -> Array:
        return (a + n * r - 1) * np.log(theta) + (b + y.sum(-1) - 1) * np.log(1 - theta)

    def prior(theta: Array) -> tuple[Array, ...]:
        theta = families.Beta._derived(a, b)._draw(batch, rng)
        return (theta,)

    return Sampler(sizes, {"theta": (theta, ())}, {"theta": draw_theta}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    r: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, theta, r, a, b)
    sampler.sweep()
    return sampler.values()
