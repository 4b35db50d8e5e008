# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""One mean, measured with known and unequal variances.

μ ~ N(μ₀, τ₀²)
yᵢ ~ N(μ, vᵢ)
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
    average,
    checked,
    difference,
    log,
    quietly,
    rounded,
    scalar_moments,
    total,
    wide,
)


class NormalUnequalVariances(Prior):
    """One mean, measured with known and unequal variances.

        μ ~ N(μ₀, τ₀²)
        yᵢ ~ N(μ, vᵢ)

    `update` gives the posterior, which is of this class too:

        τₙ² = 1/(1/τ₀² + ∑ᵢ₌₁ⁿ 1/vᵢ)
        μₙ = τₙ²(μ₀/τ₀² + ∑ᵢ₌₁ⁿ yᵢ/vᵢ)
        mu ← μₙ
        tau2 ← τₙ²

    Parameters:

        mu: μ₀, (...), real
        tau2: τ₀², (...), positive
    """

    mu = Parameter("real")
    tau2 = Parameter("positive")

    def __init__(self, mu: ArrayLike, tau2: ArrayLike) -> None:
        super().__init__(mu, tau2)

    def statistics(self, y: ArrayLike, v: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), real
            v: (..., n), positive
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n",), sizes, observations=True)
        v = checked("v", v, "positive", ("n",), sizes, shared=True)
        return self._summary(
            sizes,
            sizes.pop("n"),
            {},
            sum_1=total(1 / v),
            moments=scalar_moments(y, 1 / v),
            sum_2=total(log(v) / 2),
        )

    def _update(self, statistics: Statistics) -> Self:
        mu0, tau2_0 = self._values
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        mu_n = average(1 / tau2_0, mu0, rounded(statistics["sum_1"]), y_bar, axes=0)
        tau2_n = 1 / (1 / tau2_0 + rounded(statistics["sum_1"]))
        return self._derived(mu_n, tau2_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ½ log τₙ² − ½ log τ₀² − n/2·log(2π) − ½ ∑ᵢ₌₁ⁿ log vᵢ
            − ½((μₙ − μ₀)²/τ₀² + ∑ᵢ₌₁ⁿ (yᵢ − μₙ)²/vᵢ)
        """
        mu0, tau2_0 = self._values
        n = statistics.n
        tau2_n = 1 / (1 / wide(tau2_0) + statistics["sum_1"])
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        mu_n = average(rounded(1 / wide(tau2_0)), mu0, rounded(statistics["sum_1"]), y_bar, axes=0)
        return (
            log(tau2_n) / 2
            - log(tau2_0) / 2
            - statistics["sum_2"]
            - n * (log(2) + np.log(np.pi)) / 2
            - difference(mu_n, mu0) ** 2 / (2 * wide(tau2_0))
            - (y_moments.scatter + wide(y_moments.count) * difference(y_bar, mu_n) ** 2) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu0, tau2_0 = self._values
        return {"mu": lambda: families.Normal._derived(mu0, tau2_0)._labelled(self._labels)}

    def predictive(self, v: ArrayLike) -> families.Normal:
        """The predictive distribution of ỹ.

            ỹ ~ N(μ₀, τ₀² + ṽ)

        Arguments:

            v: ṽ, (...), positive
        """
        mu0, tau2_0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        v = checked("v", v, "positive", (), sizes)
        return families.Normal._derived(mu0, tau2_0 + v)._labelled(sizes.get(LABELS))

    @quietly
    def logpdf(self, mu: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            mu: μ, (...), real
        """
        mu0, tau2_0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        mu = checked("mu", mu, "point", (), sizes)
        return families.Normal._derived(mu0, tau2_0).logpdf(mu)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu0, tau2_0 = self._values
        mu = families.Normal._derived(mu0, tau2_0)._draw(batch, rng)
        return {"mu": mu}


def mu_conditional(
    y: ArrayLike, v: ArrayLike, mu0: ArrayLike, tau2_0: ArrayLike
) -> families.Normal:
    """The distribution of μ given y.

        μ ~ N(μₙ, τₙ²)
        τₙ² = 1/(1/τ₀² + ∑ᵢ₌₁ⁿ 1/vᵢ)
        μₙ = τₙ²(μ₀/τ₀² + ∑ᵢ₌₁ⁿ yᵢ/vᵢ)

    Arguments:

        y: (..., n), real
        v: (..., n), positive
        mu0: μ₀, (...), real
        tau2_0: τ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    v = checked("v", v, "positive", ("n",), sizes, shared=True)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    y_moments = scalar_moments(y, 1 / v)
    y_bar = y_moments.mean
    mu_n = average(1 / tau2_0, mu0, (1 / v).sum(-1), y_bar, axes=0)
    tau2_n = 1 / (1 / tau2_0 + (1 / v).sum(-1))
    return families.Normal._derived(mu_n, tau2_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    v: ArrayLike,
    mu0: ArrayLike,
    tau2_0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        mu: μ, (...), real
        v: (..., n), positive
        mu0: μ₀, (...), real
        tau2_0: τ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    mu = checked("mu", mu, "real", (), sizes)
    v = checked("v", v, "positive", ("n",), sizes, shared=True)
    batch = sizes.get(BATCH, ())
    y_moments = scalar_moments(y, 1 / v)
    y_bar = y_moments.mean
    mu_n = average(1 / tau2_0, mu0, (1 / v).sum(-1), y_bar, axes=0)
    tau2_n = 1 / (1 / tau2_0 + (1 / v).sum(-1))

    def draw_mu(mu: Array) -> Array:
        return families.Normal._derived(mu_n, tau2_n)._draw(batch, rng)

    def log_joint(mu: Array) -> Array:
        return -(mu - mu0) ** 2 / (2 * tau2_0) - ((y - mu[..., None]) ** 2 / v).sum(-1) / 2

    def prior(mu: Array) -> tuple[Array, ...]:
        mu = families.Normal._derived(mu0, tau2_0)._draw(batch, rng)
        return (mu,)

    return Sampler(sizes, {"mu": (mu, ())}, {"mu": draw_mu}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    v: ArrayLike,
    mu0: ArrayLike,
    tau2_0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, mu, v, mu0, tau2_0)
    sampler.sweep()
    return sampler.values()
