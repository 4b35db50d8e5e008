# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Normal with unknown mean and precision.

τ ~ Gamma(a₀, b₀)
μ ~ N(μ₀, (κ₀τ)⁻¹)
yᵢ ~ N(μ, τ⁻¹)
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


class NormalGamma(Prior):
    """Normal with unknown mean and precision.

        τ ~ Gamma(a₀, b₀)
        μ ~ N(μ₀, (κ₀τ)⁻¹)
        yᵢ ~ N(μ, τ⁻¹)

    `update` gives the posterior, which is of this class too:

        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        κₙ = κ₀ + n
        μₙ = (κ₀μ₀ + nȳ)/κₙ
        aₙ = a₀ + n/2
        S = ∑ᵢ₌₁ⁿ (yᵢ − ȳ)²
        bₙ = b₀ + S/2 + κ₀n(ȳ − μ₀)²/(2(κ₀ + n))
        mu ← μₙ
        kappa ← κₙ
        a ← aₙ
        b ← bₙ

    Parameters:

        mu: μ₀, (...), real
        kappa: κ₀, (...), positive
        a: a₀, (...), positive
        b: b₀, (...), positive
    """

    mu = Parameter("real")
    kappa = Parameter("positive")
    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, mu: ArrayLike, kappa: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(mu, kappa, a, b)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), real
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n",), sizes, observations=True)
        return self._summary(sizes, sizes.pop("n"), {}, moments=scalar_moments(y))

    def _update(self, statistics: Statistics) -> Self:
        mu0, kappa0, a0, b0 = self._values
        n = statistics.n
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        mu_n = average(kappa0, mu0, n, y_bar, axes=0)
        kappa_n = kappa0 + n
        a_n = a0 + n / 2
        S = y_moments.scatter
        b_n = b0 + S / 2 + kappa0 * n * difference(y_bar, mu0) ** 2 / (2 * (kappa0 + n))
        return self._derived(mu_n, kappa_n, a_n, b_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = a₀ log b₀ + ½ log κ₀ + log Γ(aₙ) − log Γ(a₀)
            − n/2·log(2π) − ½ log κₙ − aₙ log bₙ
        """
        mu0, kappa0, a0, b0 = self._values
        n = statistics.n
        a_n = wide(a0) + n / 2
        kappa_n = wide(kappa0) + n
        y_moments = statistics["moments"]
        S = y_moments.scatter
        y_bar = y_moments.mean
        b_n = (
            b0
            + wide(S) / 2
            + wide(kappa0) * n * difference(y_bar, mu0) ** 2 / (2 * (wide(kappa0) + n))
        )
        return (
            a0 * log(b0)
            + log(kappa0) / 2
            + log_gamma(a_n)
            - log_gamma(a0)
            - log(kappa_n) / 2
            - a_n * log(b_n)
            - n * (log(2) + np.log(np.pi)) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu0, kappa0, a0, b0 = self._values
        return {
            "mu": lambda: families.StudentT._derived(
                2 * a0, mu0, b0 / (a0 * kappa0)
            )._labelled(self._labels),
            "tau": lambda: families.Gamma._derived(a0, b0)._labelled(self._labels),
        }

    def predictive(self) -> families.StudentT:
        """The predictive distribution of ỹ.

        ỹ ~ t_(2a₀)(μ₀, (κ₀ + 1)b₀/(a₀κ₀))
        """
        mu0, kappa0, a0, b0 = self._values
        self._need_proper()
        return families.StudentT._derived(
            2 * a0, mu0, (kappa0 + 1) * b0 / (a0 * kappa0)
        )._labelled(self._labels)

    @quietly
    def logpdf(self, mu: ArrayLike, tau: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            mu: μ, (...), real
            tau: τ, (...), positive
        """
        mu0, kappa0, a0, b0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        mu = checked("mu", mu, "point", (), sizes)
        tau = checked("tau", tau, "point", (), sizes)
        return where_supported(
            True,
            families.Gamma._derived(a0, b0).logpdf(tau)
            + families.Normal._derived(mu0, 1 / (kappa0 * tau)).logpdf(mu),
        )

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu0, kappa0, a0, b0 = self._values
        tau = families.Gamma._derived(a0, b0)._draw(batch, rng)
        mu = families.Normal._derived(mu0, 1 / (kappa0 * tau))._draw(batch, rng)
        return {"mu": mu, "tau": tau}


def tau_conditional(
    y: ArrayLike, mu: ArrayLike, mu0: ArrayLike, kappa0: ArrayLike, a0: ArrayLike, b0: ArrayLike
) -> families.Gamma:
    """The distribution of τ given μ and y.

        τ ~ Gamma(â, b̂)
        â = a₀ + n/2 + ½
        b̂ = b₀ + κ₀(μ − μ₀)²/2 + ½ ∑ᵢ₌₁ⁿ (yᵢ − μ)²

    Arguments:

        y: (..., n), real
        mu: μ, (...), real
        mu0: μ₀, (...), real
        kappa0: κ₀, (...), positive
        a0: a₀, (...), positive
        b0: b₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu = checked("mu", mu, "real", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    a0 = checked("a0", a0, "positive", (), sizes)
    b0 = checked("b0", b0, "positive", (), sizes)
    n = sizes["n"]
    a_hat = a0 + n / 2 + 1 / 2
    b_hat = b0 + kappa0 * (mu - mu0) ** 2 / 2 + ((y - mu[..., None]) ** 2).sum(-1) / 2
    return families.Gamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def mu_conditional(
    y: ArrayLike, tau: ArrayLike, mu0: ArrayLike, kappa0: ArrayLike
) -> families.Normal:
    """The distribution of μ given τ and y.

        μ ~ N(μₙ, 1/(κₙτ))
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        κₙ = κ₀ + n
        μₙ = (κ₀μ₀ + nȳ)/κₙ

    Arguments:

        y: (..., n), real
        tau: τ, (...), positive
        mu0: μ₀, (...), real
        kappa0: κ₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    tau = checked("tau", tau, "positive", (), sizes)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    n = sizes["n"]
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean
    mu_n = average(kappa0, mu0, n, y_bar, axes=0)
    kappa_n = kappa0 + n
    return families.Normal._derived(mu_n, 1 / (kappa_n * tau))._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    tau: ArrayLike,
    mu: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    a0: ArrayLike,
    b0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        tau: τ, (...), positive
        mu: μ, (...), real
        mu0: μ₀, (...), real
        kappa0: κ₀, (...), positive
        a0: a₀, (...), positive
        b0: b₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu0 = checked("mu0", mu0, "real", (), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    a0 = checked("a0", a0, "positive", (), sizes)
    b0 = checked("b0", b0, "positive", (), sizes)
    tau = checked("tau", tau, "positive", (), sizes)
    mu = checked("mu", mu, "real", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_hat = a0 + n / 2 + 1 / 2
    y_moments = scalar_moments(y)
    y_bar = y_moments.mean
    mu_n = average(kappa0, mu0, n, y_bar, axes=0)
    kappa_n = kappa0 + n

    def draw_tau(tau: Array, mu: Array) -> Array:
        b_hat = b0 + kappa0 * (mu - mu0) ** 2 / 2 + ((y - mu[..., None]) ** 2).sum(-1) / 2
        return families.Gamma._derived(a_hat, b_hat)._draw(batch, rng)

    def draw_mu(tau: Array, mu: Array) -> Array:
        return families.Normal._derived(mu_n, 1 / (kappa_n * tau))._draw(batch, rng)

    def log_joint(tau: Array, mu: Array) -> Array:
        return (
            (a0 + n / 2 - 1 / 2) * np.log(tau)
            - b0 * tau
            - kappa0 * tau * (mu - mu0) ** 2 / 2
            - tau * ((y - mu[..., None]) ** 2).sum(-1) / 2
        )

    def prior(tau: Array, mu: Array) -> tuple[Array, ...]:
        tau = families.Gamma._derived(a0, b0)._draw(batch, rng)
        mu = families.Normal._derived(mu0, 1 / (kappa0 * tau))._draw(batch, rng)
        return (tau, mu)

    return Sampler(
        sizes,
        {"tau": (tau, ()), "mu": (mu, ())},
        {"tau": draw_tau, "mu": draw_mu},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    tau: ArrayLike,
    mu: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    a0: ArrayLike,
    b0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, tau, mu, mu0, kappa0, a0, b0)
    sampler.sweep()
    return sampler.values()
