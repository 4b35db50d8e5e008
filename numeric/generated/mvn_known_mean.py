# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Multivariate normal with known mean and unknown covariance.

Σ ~ InvWishart(ν₀, Λ₀)
yᵢ ~ N(μ, Σ)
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
    checked,
    difference,
    gram,
    log_det_ratio,
    log_multigamma,
    moments,
    outer,
    quietly,
    require,
    wide,
)


class MvnKnownMean(Prior):
    """Multivariate normal with known mean and unknown covariance.

        Σ ~ InvWishart(ν₀, Λ₀)
        yᵢ ~ N(μ, Σ)

    `update` gives the posterior, which is of this class too:

        νₙ = ν₀ + n
        Λₙ = Λ₀ + ∑ᵢ₌₁ⁿ (yᵢ − μ)(yᵢ − μ)ᵀ
        nu ← νₙ
        Lambda ← Λₙ

    Parameters:

        nu: ν₀, (...), positive
        Lambda: Λ₀, (..., d, d), positive definite
        mu: μ, (..., d), real
    """

    nu = Parameter("positive")
    Lambda = Parameter("spd", "d", "d")
    mu = Parameter("real", "d")

    def __init__(self, nu: ArrayLike, Lambda: ArrayLike, mu: ArrayLike) -> None:
        super().__init__(nu, Lambda, mu)

    def _conditions(self) -> Iterator[tuple[Array, str]]:
        nu0, _, _ = self._values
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
        nu0, Lambda0, mu = self._values
        n = statistics.n
        nu_n = nu0 + n
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        Lambda_n = Lambda0 + (y_moments.scatter + n * outer(difference(y_bar, mu)))
        return self._derived(nu_n, Lambda_n, mu)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ν₀/2·log |Λ₀| − νₙ/2·log |Λₙ| + log Γ_d(νₙ/2)
            − log Γ_d(ν₀/2) − nd/2·log π
        """
        nu0, Lambda0, mu = self._values
        d = self._sizes["d"]
        n = statistics.n
        nu_n = wide(nu0) + n
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        added = y_moments.scatter + n * outer(difference(y_bar, mu))
        return (
            log_multigamma(nu_n / 2, d)
            - log_multigamma(wide(nu0) / 2, d)
            - n * d * np.log(np.pi) / 2
            - wide(nu0) * log_det_ratio(Lambda0, added) / 2
            - n * wide((Lambda0 + added).log_det) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        nu0, Lambda0, _ = self._values
        return {
            "Sigma": lambda: families.InverseWishart._derived(nu0, Lambda0)._labelled(
                self._labels, {"d": "d"}
            )
        }

    def predictive(self) -> families.MultivariateT:
        """The predictive distribution of ỹ.

        ỹ ~ t_(ν₀−d+1)(μ, Λ₀/(ν₀ − d + 1))
        """
        nu0, Lambda0, mu = self._values
        d = self._sizes["d"]
        self._need_proper()
        return families.MultivariateT._derived(
            nu0 - d + 1, mu, Lambda0 / (nu0 - d + 1)
        )._labelled(self._labels, {"d": "d"})

    @quietly
    def logpdf(self, Sigma: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            Sigma: Σ, (..., d, d), positive definite
        """
        nu0, Lambda0, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
        return families.InverseWishart._derived(nu0, Lambda0).logpdf(Sigma)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        nu0, Lambda0, _ = self._values
        Sigma = families.InverseWishart._derived(nu0, Lambda0)._draw(batch, rng)
        return {"Sigma": Sigma}


def Sigma_conditional(
    y: ArrayLike, mu: ArrayLike, nu0: ArrayLike, Lambda0: ArrayLike
) -> families.InverseWishart:
    """The distribution of Σ given y.

        Σ ~ InvWishart(νₙ, Λₙ)
        νₙ = ν₀ + n
        Λₙ = Λ₀ + ∑ᵢ₌₁ⁿ (yᵢ − μ)(yᵢ − μ)ᵀ

    Arguments:

        y: (..., n, d), real
        mu: μ, (..., d), real
        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    nu_n = nu0 + n
    Lambda_n = Lambda0 + gram(y - mu[..., None, :])
    return families.InverseWishart._derived(nu_n, Lambda_n)._labelled(sizes.get(LABELS), {"d": "d"})


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    Sigma: ArrayLike,
    mu: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n, d), real
        Sigma: Σ, (..., d, d), positive definite
        mu: μ, (..., d), real
        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n", "d"), sizes)
    mu = checked("mu", mu, "real", ("d",), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
    d = sizes["d"]
    n = sizes["n"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    batch = sizes.get(BATCH, ())
    nu_n = nu0 + n
    Lambda_n = Lambda0 + gram(y - mu[..., None, :])

    def draw_Sigma(Sigma: Array) -> Array:
        return families.InverseWishart._derived(nu_n, Lambda_n)._draw(batch, rng)

    def log_joint(Sigma: Array) -> Array:
        return (
            -(nu0 + d + n + 1) * Sigma.log_det / 2
            - Lambda0.trace_with(Sigma.inverse) / 2
            - Sigma.inverse[..., None, :, :].quadratic(y - mu[..., None, :]).sum(-1) / 2
        )

    def prior(Sigma: Array) -> tuple[Array, ...]:
        Sigma = families.InverseWishart._derived(nu0, Lambda0)._draw(batch, rng)
        return (Sigma,)

    return Sampler(sizes, {"Sigma": (Sigma, ("d", "d"))}, {"Sigma": draw_Sigma}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    Sigma: ArrayLike,
    mu: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, Sigma, mu, nu0, Lambda0)
    sampler.sweep()
    return sampler.values()
