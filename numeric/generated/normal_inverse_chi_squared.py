# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Normal with unknown mean and variance, under the conjugate prior.

σ² ~ Inv-χ²(ν₀, σ₀²)
μ ~ N(μ₀, σ²/κ₀)
yᵢ ~ N(μ, σ²)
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
    log_gamma,
    quietly,
    scalar_moments,
    where_supported,
    wide,
)


class NormalInverseChiSquared(Prior):
    """Normal with unknown mean and variance, under the conjugate prior.

        σ² ~ Inv-χ²(ν₀, σ₀²)
        μ ~ N(μ₀, σ²/κ₀)
        yᵢ ~ N(μ, σ²)

    `update` gives the posterior, which is of this class too:

        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        κₙ = κ₀ + n
        μₙ = (κ₀μ₀ + nȳ)/κₙ
        νₙ = ν₀ + n
        S = ∑ᵢ₌₁ⁿ (yᵢ − ȳ)²
        σₙ² = 1/νₙ·(ν₀σ₀² + S + κ₀n(ȳ − μ₀)²/(κ₀+n))
        mu ← μₙ
        kappa ← κₙ
        nu ← νₙ
        sigma2 ← σₙ²

    Parameters:

        mu: μ₀, (...), real
        kappa: κ₀, (...), positive
        nu: ν₀, (...), positive
        sigma2: σ₀², (...), positive
    """

    mu = Parameter("real")
    kappa = Parameter("positive")
    nu = Parameter("positive")
    sigma2 = Parameter("positive")

    def __init__(self, mu: ArrayLike, kappa: ArrayLike, nu: ArrayLike, sigma2: ArrayLike) -> None:
        super().__init__(mu, kappa, nu, sigma2)

    @classmethod
    def noninformative(cls) -> Self:
        """The improper limit of this prior, which `update` makes proper given enough data.

        It has mu = 0, kappa = 0, nu = −1, sigma2 = 0.
        """
        return cls._improper(0, 0, -1, 0)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), real
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n",), sizes, observations=True)
        return self._summary(sizes, sizes.pop("n"), {}, moments=scalar_moments(y))

    def _update(self, statistics: Statistics) -> Self:
        mu0, kappa0, nu0, sigma2_0 = self._values
        n = statistics.n
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        mu_n = average(kappa0, mu0, n, y_bar, axes=0)
        kappa_n = kappa0 + n
        nu_n = nu0 + n
        S = y_moments.scatter
        sigma2_n = (
            (nu0 * sigma2_0 + S + kappa0 * n * difference(y_bar, mu0) ** 2 / (kappa0 + n)) / nu_n
        )
        return self._derived(mu_n, kappa_n, nu_n, sigma2_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ν₀/2·log ν₀ + ν₀/2·log σ₀² + ½ log κ₀ + log Γ(νₙ/2) − log Γ(ν₀/2)
            − n/2·log π − ½ log κₙ − νₙ/2·log νₙ − νₙ/2·log σₙ²
        """
        mu0, kappa0, nu0, sigma2_0 = self._values
        n = statistics.n
        nu_n = wide(nu0) + n
        kappa_n = wide(kappa0) + n
        y_moments = statistics["moments"]
        S = y_moments.scatter
        y_bar = y_moments.mean
        sigma2_n = (
            (
                wide(nu0) * sigma2_0
                + S
                + wide(kappa0) * n * difference(y_bar, mu0) ** 2 / (wide(kappa0) + n)
            )
            / nu_n
        )
        return (
            nu0 * log(nu0) / 2
            + nu0 * log(sigma2_0) / 2
            + log(kappa0) / 2
            + log_gamma(nu_n / 2)
            - log_gamma(wide(nu0) / 2)
            - n * np.log(np.pi) / 2
            - log(kappa_n) / 2
            - nu_n * log(nu_n) / 2
            - nu_n * log(sigma2_n) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu0, kappa0, nu0, sigma2_0 = self._values
        return {
            "mu": lambda: families.StudentT._derived(
                nu0, mu0, sigma2_0 / kappa0
            )._labelled(self._labels),
            "sigma2": lambda: families.ScaledInverseChiSquared._derived(
                nu0, sigma2_0
            )._labelled(self._labels),
        }

    def predictive(self) -> families.StudentT:
        """The predictive distribution of ỹ.

        ỹ ~ t_(ν₀)(μ₀, (κ₀ + 1)σ₀²/κ₀)
        """
        mu0, kappa0, nu0, sigma2_0 = self._values
        self._need_proper()
        return families.StudentT._derived(
            nu0, mu0, (kappa0 + 1) * sigma2_0 / kappa0
        )._labelled(self._labels)

    @quietly
    def logpdf(self, mu: ArrayLike, sigma2: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            mu: μ, (...), real
            sigma2: σ², (...), positive
        """
        mu0, kappa0, nu0, sigma2_0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        mu = checked("mu", mu, "point", (), sizes)
        sigma2 = checked("sigma2", sigma2, "point", (), sizes)
        return where_supported(
            True,
            families.ScaledInverseChiSquared._derived(nu0, sigma2_0).logpdf(sigma2)
            + families.Normal._derived(mu0, sigma2 / kappa0).logpdf(mu),
        )

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu0, kappa0, nu0, sigma2_0 = self._values
        sigma2 = families.ScaledInverseChiSquared._derived(nu0, sigma2_0)._draw(batch, rng)
        mu = families.Normal._derived(mu0, sigma2 / kappa0)._draw(batch, rng)
        return {"mu": mu, "sigma2": sigma2}


def sigma2_conditional(
    y: ArrayLike,
    mu: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    sigma2_0: ArrayLike,
) -> families.ScaledInverseChiSquared:
    """The distribution of σ² given μ and y.

        σ² ~ Inv-χ²(ν̂, σ̂²)
        ν̂ = ν₀ + n + 1
        σ̂² = 1/ν̂·(ν₀σ₀² + κ₀(μ − μ₀)² + ∑ᵢ₌₁ⁿ (yᵢ − μ)²)

    Arguments:

        y: (..., n), real
        mu: μ, (...), real
        mu0: μ₀, (...), real
        kappa0: κ₀, (...), positive
        nu0: ν₀, (...), positive
        sigma2_0: σ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu = checked("mu", mu, "real", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    sigma2_0 = checked("sigma2_0", sigma2_0, "positive", (), sizes)
    n = sizes["n"]
    nu_hat = nu0 + n + 1
    sigma_hat2 = (
        (nu0 * sigma2_0 + kappa0 * (mu - mu0) ** 2 + ((y - mu[..., None]) ** 2).sum(-1)) / nu_hat
    )
    return families.ScaledInverseChiSquared._derived(
        nu_hat, sigma_hat2
    )._labelled(sizes.get(LABELS))


def mu_conditional(
    y: ArrayLike, sigma2: ArrayLike, mu0: ArrayLike, kappa0: ArrayLike
) -> families.Normal:
    """The distribution of μ given σ² and y.

        μ ~ N(μₙ, σ²/κₙ)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        κₙ = κ₀ + n
        μₙ = (κ₀μ₀ + nȳ)/κₙ

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        mu0: μ₀, (...), real
        kappa0: κ₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    n = sizes["n"]
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean
    mu_n = average(kappa0, mu0, n, y_bar, axes=0)
    kappa_n = kappa0 + n
    return families.Normal._derived(mu_n, sigma2 / kappa_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    mu: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    sigma2_0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        mu: μ, (...), real
        mu0: μ₀, (...), real
        kappa0: κ₀, (...), positive
        nu0: ν₀, (...), positive
        sigma2_0: σ₀², (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    sigma2_0 = checked("sigma2_0", sigma2_0, "positive", (), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    mu = checked("mu", mu, "real", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    nu_hat = nu0 + n + 1
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean
    mu_n = average(kappa0, mu0, n, y_bar, axes=0)
    kappa_n = kappa0 + n

    def draw_sigma2(sigma2: Array, mu: Array) -> Array:
        sigma_hat2 = (
            (nu0 * sigma2_0 + kappa0 * (mu - mu0) ** 2 + ((y - mu[..., None]) ** 2).sum(-1))
            / nu_hat
        )
        return families.ScaledInverseChiSquared._derived(nu_hat, sigma_hat2)._draw(batch, rng)

    def draw_mu(sigma2: Array, mu: Array) -> Array:
        return families.Normal._derived(mu_n, sigma2 / kappa_n)._draw(batch, rng)

    def log_joint(sigma2: Array, mu: Array) -> Array:
        return (
            -(nu0 + n + 3) * np.log(sigma2) / 2
            - nu0 * sigma2_0 / (2 * sigma2)
            - kappa0 * (mu - mu0) ** 2 / (2 * sigma2)
            - ((y - mu[..., None]) ** 2).sum(-1) / (2 * sigma2)
        )

    def prior(sigma2: Array, mu: Array) -> tuple[Array, ...]:
        sigma2 = families.ScaledInverseChiSquared._derived(nu0, sigma2_0)._draw(batch, rng)
        mu = families.Normal._derived(mu0, sigma2 / kappa0)._draw(batch, rng)
        return (sigma2, mu)

    return Sampler(
        sizes,
        {"sigma2": (sigma2, ()), "mu": (mu, ())},
        {"sigma2": draw_sigma2, "mu": draw_mu},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    mu: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    sigma2_0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, sigma2, mu, mu0, kappa0, nu0, sigma2_0)
    sampler.sweep()
    return sampler.values()
