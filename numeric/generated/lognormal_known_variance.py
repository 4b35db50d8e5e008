# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Log-normal data with an unknown mean of the logarithm.

μ ~ N(μ₀, τ₀²)
yᵢ ~ LogNormal(μ, σ²)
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


class LognormalKnownVariance(Prior):
    """Log-normal data with an unknown mean of the logarithm.

        μ ~ N(μ₀, τ₀²)
        yᵢ ~ LogNormal(μ, σ²)

    `update` gives the posterior, which is of this class too:

        τₙ² = 1/(1/τ₀² + n/σ²)
        r̄ = 1/n·∑ᵢ₌₁ⁿ log yᵢ
        μₙ = τₙ²(μ₀/τ₀² + nr̄/σ²)
        mu ← μₙ
        tau2 ← τₙ²

    Parameters:

        mu: μ₀, (...), real
        tau2: τ₀², (...), positive
        sigma2: σ², (...), positive
    """

    mu = Parameter("real")
    tau2 = Parameter("positive")
    sigma2 = Parameter("positive")

    def __init__(self, mu: ArrayLike, tau2: ArrayLike, sigma2: ArrayLike) -> None:
        super().__init__(mu, tau2, sigma2)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), positive
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "positive", ("n",), sizes, observations=True)
        return self._summary(
            sizes, sizes.pop("n"), {}, moments=scalar_moments(np.log(y)), sum=total(np.log(y))
        )

    def _update(self, statistics: Statistics) -> Self:
        mu0, tau2_0, sigma2 = self._values
        n = statistics.n
        f_moments = statistics["moments"]
        f_bar = f_moments.mean
        mu_n = average(rounded(1 / wide(tau2_0)), mu0, rounded(n / wide(sigma2)), f_bar, axes=0)
        tau2_n = 1 / (1 / wide(tau2_0) + n / wide(sigma2))
        return self._derived(mu_n, rounded(tau2_n), sigma2)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ½ log τₙ² − ½ log τ₀² − n/2·log σ² − ∑ᵢ₌₁ⁿ log yᵢ
            − n/2·log(2π) − ½(S/σ² + (r̄ − μ₀)²/(τ₀² + σ²/n))
        """
        mu0, tau2_0, sigma2 = self._values
        n = statistics.n
        tau2_n = 1 / (1 / wide(tau2_0) + n / wide(sigma2))
        f_moments = statistics["moments"]
        S = f_moments.scatter
        f_bar = f_moments.mean
        return (
            log(tau2_n) / 2
            - log(tau2_0) / 2
            - n * log(sigma2) / 2
            - statistics["sum"]
            - n * (log(2) + np.log(np.pi)) / 2
            - S / (2 * wide(sigma2))
            - difference(f_bar, mu0) ** 2 / (2 * (tau2_0 + wide(sigma2) / n))
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu0, tau2_0, _ = self._values
        return {"mu": lambda: families.Normal._derived(mu0, tau2_0)._labelled(self._labels)}

    def predictive(self) -> families.LogNormal:
        """The predictive distribution of ỹ.

        ỹ ~ LogNormal(μ₀, τ₀² + σ²)
        """
        mu0, tau2_0, sigma2 = self._values
        self._need_proper()
        return families.LogNormal._derived(mu0, tau2_0 + sigma2)._labelled(self._labels)

    @quietly
    def logpdf(self, mu: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            mu: μ, (...), real
        """
        mu0, tau2_0, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        mu = checked("mu", mu, "point", (), sizes)
        return families.Normal._derived(mu0, tau2_0).logpdf(mu)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu0, tau2_0, _ = self._values
        mu = families.Normal._derived(mu0, tau2_0)._draw(batch, rng)
        return {"mu": mu}


def mu_conditional(
    y: ArrayLike, sigma2: ArrayLike, mu0: ArrayLike, tau2_0: ArrayLike
) -> families.Normal:
    """The distribution of μ given y.

        μ ~ N(μₙ, τₙ²)
        τₙ² = 1/(1/τ₀² + n/σ²)
        r̄ = 1/n·∑ᵢ₌₁ⁿ log yᵢ
        μₙ = τₙ²(μ₀/τ₀² + nr̄/σ²)

    Arguments:

        y: (..., n), positive
        sigma2: σ², (...), positive
        mu0: μ₀, (...), real
        tau2_0: τ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    n = sizes["n"]
    f_moments = scalar_moments(np.log(y))
    f_bar = f_moments.mean
    mu_n = average(1 / tau2_0, mu0, n / sigma2, f_bar, axes=0)
    tau2_n = 1 / (1 / tau2_0 + n / sigma2)
    return families.Normal._derived(mu_n, tau2_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    sigma2: ArrayLike,
    mu0: ArrayLike,
    tau2_0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), positive
        mu: μ, (...), real
        sigma2: σ², (...), positive
        mu0: μ₀, (...), real
        tau2_0: τ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    tau2_0 = checked("tau2_0", tau2_0, "positive", (), sizes)
    mu = checked("mu", mu, "real", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    f_moments = scalar_moments(np.log(y))
    f_bar = f_moments.mean
    mu_n = average(1 / tau2_0, mu0, n / sigma2, f_bar, axes=0)
    tau2_n = 1 / (1 / tau2_0 + n / sigma2)

    def draw_mu(mu: Array) -> Array:
        return families.Normal._derived(mu_n, tau2_n)._draw(batch, rng)

    def log_joint(mu: Array) -> Array:
        return (
            -(mu - mu0) ** 2 / (2 * tau2_0)
            - ((np.log(y) - mu[..., None]) ** 2).sum(-1) / (2 * sigma2)
        )

    def prior(mu: Array) -> tuple[Array, ...]:
        mu = families.Normal._derived(mu0, tau2_0)._draw(batch, rng)
        return (mu,)

    return Sampler(sizes, {"mu": (mu, ())}, {"mu": draw_mu}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    sigma2: ArrayLike,
    mu0: ArrayLike,
    tau2_0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, mu, sigma2, mu0, tau2_0)
    sampler.sweep()
    return sampler.values()
