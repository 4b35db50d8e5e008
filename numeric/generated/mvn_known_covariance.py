# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Multivariate normal with unknown mean and known covariance.

μ ~ N(μ₀, Λ₀)
yᵢ ~ N(μ, Σ)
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
    difference,
    log,
    log_det_ratio,
    moments,
    quietly,
    wide,
)


class MvnKnownCovariance(Prior):
    """Multivariate normal with unknown mean and known covariance.

        μ ~ N(μ₀, Λ₀)
        yᵢ ~ N(μ, Σ)

    `update` gives the posterior, which is of this class too:

        Λₙ = (Λ₀⁻¹ + nΣ⁻¹)⁻¹
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        μₙ = Λₙ(Λ₀⁻¹μ₀ + nΣ⁻¹ȳ)
        mu ← μₙ
        Lambda ← Λₙ

    Parameters:

        mu: μ₀, (..., d), real
        Lambda: Λ₀, (..., d, d), positive definite
        Sigma: Σ, (..., d, d), positive definite
    """

    mu = Parameter("real", "d")
    Lambda = Parameter("spd", "d", "d")
    Sigma = Parameter("spd", "d", "d")

    def __init__(self, mu: ArrayLike, Lambda: ArrayLike, Sigma: ArrayLike) -> None:
        super().__init__(mu, Lambda, Sigma)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n, d), real
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n", "d"), sizes)
        return self._summary(sizes, sizes.pop("n"), {"moments": ("d",)}, moments=moments(y))

    def _update(self, statistics: Statistics) -> Self:
        mu0, Lambda0, Sigma = self._values
        n = statistics.n
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        step = n * Lambda0.times((n * Lambda0 + Sigma).solve(difference(y_bar, mu0)))
        mu_n = wide(mu0) + step
        Lambda_n = (Lambda0.inverse + n * Sigma.inverse).inverse
        return self._derived(mu_n, Lambda_n, Sigma)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ½ log |Λₙ| − ½ log |Λ₀| − n/2·log |Σ| − nd/2·log(2π)
            − ½(tr(SΣ⁻¹) + (ȳ − μ₀)ᵀ(Λ₀ + Σ/n)⁻¹(ȳ − μ₀))
        """
        mu0, Lambda0, Sigma = self._values
        d = self._sizes["d"]
        n = statistics.n
        added = n * Sigma.inverse
        y_moments = statistics["moments"]
        S = y_moments.scatter
        y_bar = y_moments.mean
        return (
            -n * wide(Sigma.log_det) / 2
            - wide(log_det_ratio(Lambda0.inverse, added)) / 2
            - n * d * (log(2) + np.log(np.pi)) / 2
            - wide(S.trace_with(Sigma.inverse)) / 2
            - wide((Lambda0 + Sigma / n).inverse.quadratic(difference(y_bar, mu0))) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu0, Lambda0, _ = self._values
        return {
            "mu": lambda: families.MultivariateNormal._derived(mu0, Lambda0)._labelled(
                self._labels, {"d": "d"}
            )
        }

    def predictive(self) -> families.MultivariateNormal:
        """The predictive distribution of ỹ.

        ỹ ~ N(μ₀, Λ₀ + Σ)
        """
        mu0, Lambda0, Sigma = self._values
        self._need_proper()
        return families.MultivariateNormal._derived(mu0, Lambda0 + Sigma)._labelled(
            self._labels, {"d": "d"}
        )

    @quietly
    def logpdf(self, mu: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            mu: μ, (..., d), real
        """
        mu0, Lambda0, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        mu = checked("mu", mu, "point", ("d",), sizes)
        return families.MultivariateNormal._derived(mu0, Lambda0).logpdf(mu)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu0, Lambda0, _ = self._values
        mu = families.MultivariateNormal._derived(mu0, Lambda0)._draw(batch, rng)
        return {"mu": mu}


def mu_conditional(
    y: ArrayLike, Sigma: ArrayLike, mu0: ArrayLike, Lambda0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of μ given y.

        μ ~ N(μₙ, Λₙ)
        Λₙ = (Λ₀⁻¹ + nΣ⁻¹)⁻¹
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        μₙ = Λₙ(Λ₀⁻¹μ₀ + nΣ⁻¹ȳ)

    Arguments:

        y: (..., n, d), real
        Sigma: Σ, (..., d, d), positive definite
        mu0: μ₀, (..., d), real
        Lambda0: Λ₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    n = sizes["n"]
    y_moments = moments(y)
    y_bar = y_moments.mean
    step = n * Lambda0.times((n * Lambda0 + Sigma).solve(difference(y_bar, mu0)))
    mu_n = wide(mu0) + step
    Lambda_n = (Lambda0.inverse + n * Sigma.inverse).inverse
    return families.MultivariateNormal._derived(mu_n, Lambda_n)._labelled(
        sizes.get(LABELS), {"d": "d"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    Sigma: ArrayLike,
    mu0: ArrayLike,
    Lambda0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n, d), real
        mu: μ, (..., d), real
        Sigma: Σ, (..., d, d), positive definite
        mu0: μ₀, (..., d), real
        Lambda0: Λ₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    y_moments = moments(y)
    y_bar = y_moments.mean
    step = n * Lambda0.times((n * Lambda0 + Sigma).solve(difference(y_bar, mu0)))
    mu_n = wide(mu0) + step
    Lambda_n = (Lambda0.inverse + n * Sigma.inverse).inverse

    def draw_mu(mu: Array) -> Array:
        return families.MultivariateNormal._derived(mu_n, Lambda_n)._draw(batch, rng)

    def log_joint(mu: Array) -> Array:
        return (
            -Lambda0.inverse.quadratic(mu - mu0) / 2
            - Sigma.inverse[..., None, :, :].quadratic(y - mu[..., None, :]).sum(-1) / 2
        )

    def prior(mu: Array) -> tuple[Array, ...]:
        mu = families.MultivariateNormal._derived(mu0, Lambda0)._draw(batch, rng)
        return (mu,)

    return Sampler(sizes, {"mu": (mu, ("d",))}, {"mu": draw_mu}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    mu: ArrayLike,
    Sigma: ArrayLike,
    mu0: ArrayLike,
    Lambda0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, mu, Sigma, mu0, Lambda0)
    sampler.sweep()
    return sampler.values()
