# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Multivariate normal with unknown mean and precision matrix.

Λ ~ Wishart(ν₀, W₀)
μ ~ N(μ₀, (κ₀Λ)⁻¹)
yᵢ ~ N(μ, Λ⁻¹)
"""

from collections.abc import Callable, Iterator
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
    gram,
    log,
    log_det_ratio,
    log_multigamma,
    moments,
    outer,
    quietly,
    require,
    rounded,
    where_supported,
    wide,
)


class NormalWishart(Prior):
    """Multivariate normal with unknown mean and precision matrix.

        Λ ~ Wishart(ν₀, W₀)
        μ ~ N(μ₀, (κ₀Λ)⁻¹)
        yᵢ ~ N(μ, Λ⁻¹)

    `update` gives the posterior, which is of this class too:

        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        κₙ = κ₀ + n
        μₙ = (κ₀μ₀ + nȳ)/κₙ
        νₙ = ν₀ + n
        S = ∑ᵢ₌₁ⁿ (yᵢ − ȳ)(yᵢ − ȳ)ᵀ
        Wₙ = (W₀⁻¹ + S + κ₀n/(κ₀+n)·(ȳ − μ₀)(ȳ − μ₀)ᵀ)⁻¹
        mu ← μₙ
        kappa ← κₙ
        nu ← νₙ
        W ← Wₙ

    Parameters:

        mu: μ₀, (..., d), real
        kappa: κ₀, (...), positive
        nu: ν₀, (...), positive
        W: W₀, (..., d, d), positive definite
    """

    mu = Parameter("real", "d")
    kappa = Parameter("positive")
    nu = Parameter("positive")
    W = Parameter("spd", "d", "d")

    def __init__(self, mu: ArrayLike, kappa: ArrayLike, nu: ArrayLike, W: ArrayLike) -> None:
        super().__init__(mu, kappa, nu, W)

    def _conditions(self) -> Iterator[tuple[Array, str]]:
        _, _, nu0, _ = self._values
        d = self._sizes["d"]
        yield nu0 + 1 > d, "nu + 1 > d"

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n, d), real
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n", "d"), sizes)
        return self._summary(sizes, sizes.pop("n"), {"moments": ("d",)}, moments=moments(y))

    def _update(self, statistics: Statistics) -> Self:
        mu0, kappa0, nu0, W0 = self._values
        n = statistics.n
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        mu_n = average(kappa0, mu0, n, y_bar, axes=1)
        kappa_n = kappa0 + n
        nu_n = nu0 + n
        S = y_moments.scatter
        W_n = (W0.inverse + S + kappa0 * n / (kappa0 + n) * outer(difference(y_bar, mu0))).inverse
        return self._derived(mu_n, kappa_n, nu_n, W_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = νₙ/2·log |Wₙ| − ν₀/2·log |W₀| + log Γ_d(νₙ/2)
            − log Γ_d(ν₀/2) + d/2·log κ₀ − nd/2·log π − d/2·log κₙ
        """
        mu0, kappa0, nu0, W0 = self._values
        d = self._sizes["d"]
        n = statistics.n
        nu_n = wide(nu0) + n
        kappa_n = wide(kappa0) + n
        y_moments = statistics["moments"]
        S = y_moments.scatter
        y_bar = y_moments.mean
        added = S + rounded(wide(kappa0) * n / (wide(kappa0) + n)) * outer(difference(y_bar, mu0))
        return (
            log_multigamma(nu_n / 2, d)
            - log_multigamma(wide(nu0) / 2, d)
            + d * log(kappa0) / 2
            - n * d * np.log(np.pi) / 2
            - d * log(kappa_n) / 2
            - wide(nu0) * log_det_ratio(W0.inverse, added) / 2
            - n * wide((W0.inverse + added).log_det) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu0, kappa0, nu0, W0 = self._values
        d = self._sizes["d"]
        return {
            "mu": lambda: families.MultivariateT._derived(
                nu0 - d + 1, mu0, W0.inverse / (kappa0 * (nu0 - d + 1))
            )._labelled(self._labels, {"d": "d"}),
            "Lambda": lambda: families.Wishart._derived(nu0, W0)._labelled(
                self._labels, {"d": "d"}
            ),
        }

    def predictive(self) -> families.MultivariateT:
        """The predictive distribution of ỹ.

        ỹ ~ t_(ν₀−d+1)(μ₀, (κ₀ + 1)/(κ₀(ν₀ − d + 1))·W₀⁻¹)
        """
        mu0, kappa0, nu0, W0 = self._values
        d = self._sizes["d"]
        self._need_proper()
        return families.MultivariateT._derived(
            nu0 - d + 1, mu0, (kappa0 + 1) / (kappa0 * (nu0 - d + 1)) * W0.inverse
        )._labelled(self._labels, {"d": "d"})

    @quietly
    def logpdf(self, mu: ArrayLike, Lambda: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            mu: μ, (..., d), real
            Lambda: Λ, (..., d, d), positive definite
        """
        mu0, kappa0, nu0, W0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        mu = checked("mu", mu, "point", ("d",), sizes)
        Lambda = checked("Lambda", Lambda, "spd", ("d", "d"), sizes)
        return where_supported(
            True,
            families.Wishart._derived(nu0, W0).logpdf(Lambda)
            + families.MultivariateNormal._derived(mu0, (kappa0 * Lambda).inverse).logpdf(mu),
        )

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu0, kappa0, nu0, W0 = self._values
        Lambda = families.Wishart._derived(nu0, W0)._draw(batch, rng)
        mu = families.MultivariateNormal._derived(mu0, (kappa0 * Lambda).inverse)._draw(batch, rng)
        return {"mu": mu, "Lambda": Lambda}


def Lambda_conditional(
    y: ArrayLike, mu: ArrayLike, mu0: ArrayLike, kappa0: ArrayLike, nu0: ArrayLike, W0: ArrayLike
) -> families.Wishart:
    """The distribution of Λ given μ and y.

        Λ ~ Wishart(ν̂, Ŵ)
        ν̂ = ν₀ + n + 1
        Ŵ = (W₀⁻¹ + κ₀(μ − μ₀)(μ − μ₀)ᵀ + ∑ᵢ₌₁ⁿ (yᵢ − μ)(yᵢ − μ)ᵀ)⁻¹

    Arguments:

        y: (..., n, d), real
        mu: μ, (..., d), real
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
        nu0: ν₀, (...), positive
        W0: W₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    W0 = checked("W0", W0, "spd", ("d", "d"), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    nu_hat = nu0 + n + 1
    W_hat = (W0.inverse + kappa0 * outer(mu - mu0) + gram(y - mu[..., None, :])).inverse
    return families.Wishart._derived(nu_hat, W_hat)._labelled(sizes.get(LABELS), {"d": "d"})


def mu_conditional(
    y: ArrayLike, Lambda: ArrayLike, mu0: ArrayLike, kappa0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of μ given Λ and y.

        μ ~ N(μₙ, (κₙΛ)⁻¹)
        ȳ = 1/n·∑ᵢ₌₁ⁿ yᵢ
        κₙ = κ₀ + n
        μₙ = (κ₀μ₀ + nȳ)/κₙ

    Arguments:

        y: (..., n, d), real
        Lambda: Λ, (..., d, d), positive definite
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    Lambda = checked("Lambda", Lambda, "spd", ("d", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    n = sizes["n"]
    y_moments = moments(y)
    y_bar = y_moments.mean
    mu_n = average(kappa0, mu0, n, y_bar, axes=1)
    kappa_n = kappa0 + n
    return families.MultivariateNormal._derived(
        mu_n, (kappa_n * Lambda).inverse
    )._labelled(sizes.get(LABELS), {"d": "d"})


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    Lambda: ArrayLike,
    mu: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    W0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n, d), real
        Lambda: Λ, (..., d, d), positive definite
        mu: μ, (..., d), real
        mu0: μ₀, (..., d), real
        kappa0: κ₀, (...), positive
        nu0: ν₀, (...), positive
        W0: W₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    mu0 = checked("mu0", mu0, "real", ("d",), sizes)
    kappa0 = checked("kappa0", kappa0, "positive", (), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    W0 = checked("W0", W0, "spd", ("d", "d"), sizes)
    Lambda = checked("Lambda", Lambda, "spd", ("d", "d"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    batch = sizes.get(BATCH, ())
    nu_hat = nu0 + n + 1
    y_moments = moments(y)
    y_bar = y_moments.mean
    mu_n = average(kappa0, mu0, n, y_bar, axes=1)
    kappa_n = kappa0 + n

    def draw_Lambda(Lambda: Array, mu: Array) -> Array:
        W_hat = (W0.inverse + kappa0 * outer(mu - mu0) + gram(y - mu[..., None, :])).inverse
        return families.Wishart._derived(nu_hat, W_hat)._draw(batch, rng)

    def draw_mu(Lambda: Array, mu: Array) -> Array:
        return families.MultivariateNormal._derived(
            mu_n, (kappa_n * Lambda).inverse
        )._draw(batch, rng)

    def log_joint(Lambda: Array, mu: Array) -> Array:
        return (
            (nu0 - d + n) * Lambda.log_det / 2
            - W0.inverse.trace_with(Lambda) / 2
            - kappa0 * Lambda.quadratic(mu - mu0) / 2
            - Lambda[..., None, :, :].quadratic(y - mu[..., None, :]).sum(-1) / 2
        )

    def prior(Lambda: Array, mu: Array) -> tuple[Array, ...]:
        Lambda = families.Wishart._derived(nu0, W0)._draw(batch, rng)
        mu = families.MultivariateNormal._derived(mu0, (kappa0 * Lambda).inverse)._draw(batch, rng)
        return (Lambda, mu)

    return Sampler(
        sizes,
        {"Lambda": (Lambda, ("d", "d")), "mu": (mu, ("d",))},
        {"Lambda": draw_Lambda, "mu": draw_mu},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    Lambda: ArrayLike,
    mu: ArrayLike,
    mu0: ArrayLike,
    kappa0: ArrayLike,
    nu0: ArrayLike,
    W0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, Lambda, mu, mu0, kappa0, nu0, W0)
    sampler.sweep()
    return sampler.values()
