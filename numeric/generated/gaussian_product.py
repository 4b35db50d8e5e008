# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""The product of two Gaussian densities.

x ~ N(μ₁, Λ₁⁻¹)
μ₂ ~ N(x, Λ₂⁻¹)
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
    kept,
    log,
    log_det_ratio,
    quietly,
    wide,
)


class GaussianProduct(Prior):
    """The product of two Gaussian densities.

        x ~ N(μ₁, Λ₁⁻¹)
        μ₂ ~ N(x, Λ₂⁻¹)

    `update` gives the posterior, which is of this class too:

        Λ = Λ₁ + Λ₂
        μ = Λ⁻¹(Λ₁μ₁ + Λ₂μ₂)
        mu1 ← μ
        Lambda1 ← Λ

    Parameters:

        mu1: μ₁, (..., d), real
        Lambda1: Λ₁, (..., d, d), positive definite
    """

    mu1 = Parameter("real", "d")
    Lambda1 = Parameter("spd", "d", "d")

    def __init__(self, mu1: ArrayLike, Lambda1: ArrayLike) -> None:
        super().__init__(mu1, Lambda1)

    def statistics(self, mu2: ArrayLike, Lambda2: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            mu2: μ₂, (..., d), real
            Lambda2: Λ₂, (..., d, d), positive definite
        """
        sizes = dict(self._sizes)
        mu2 = checked("mu2", mu2, "real", ("d",), sizes)
        Lambda2 = checked("Lambda2", Lambda2, "spd", ("d", "d"), sizes)
        return self._summary(
            sizes, 1, {"mu2": ("d",), "Lambda2": ("d", "d")}, mu2=kept(mu2), Lambda2=kept(Lambda2)
        )

    def _update(self, statistics: Statistics) -> Self:
        mu1, Lambda1 = self._values
        mu2 = statistics["mu2"].value
        Lambda2 = statistics["Lambda2"].value
        step = (Lambda1 + Lambda2).solve(Lambda2.times(difference(mu2, mu1)))
        mu = wide(mu1) + step
        Lambda = Lambda1 + Lambda2
        return self._derived(mu, Lambda)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(μ₂) = ½ log |Λ₁| − d/2·log(2π) + ½ log |Λ₂| − ½ log |Λ|
            − ½(μ₂ − μ₁)ᵀ(Λ₁⁻¹ + Λ₂⁻¹)⁻¹(μ₂ − μ₁)
        """
        mu1, Lambda1 = self._values
        d = self._sizes["d"]
        mu2 = statistics["mu2"].value
        Lambda2 = statistics["Lambda2"].value
        added = Lambda2
        return (
            wide(Lambda2.log_det) / 2
            - wide(log_det_ratio(Lambda1, added)) / 2
            - d * (log(2) + np.log(np.pi)) / 2
            - wide((Lambda1.inverse + Lambda2.inverse).inverse.quadratic(difference(mu2, mu1))) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu1, Lambda1 = self._values
        return {
            "x": lambda: families.MultivariateNormal._derived(mu1, Lambda1.inverse)._labelled(
                self._labels, {"d": "d"}
            )
        }

    def predictive(self, Lambda2: ArrayLike) -> families.MultivariateNormal:
        """The predictive distribution of μ̃₂.

            μ̃₂ ~ N(μ₁, Λ₁⁻¹ + Λ₂⁻¹)

        Arguments:

            Lambda2: Λ₂, (..., d, d), positive definite
        """
        mu1, Lambda1 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        Lambda2 = checked("Lambda2", Lambda2, "spd", ("d", "d"), sizes)
        return families.MultivariateNormal._derived(
            mu1, Lambda1.inverse + Lambda2.inverse
        )._labelled(sizes.get(LABELS), {"d": "d"})

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            x: (..., d), real
        """
        mu1, Lambda1 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d",), sizes)
        return families.MultivariateNormal._derived(mu1, Lambda1.inverse).logpdf(x)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu1, Lambda1 = self._values
        x = families.MultivariateNormal._derived(mu1, Lambda1.inverse)._draw(batch, rng)
        return {"x": x}


def x_conditional(
    mu2: ArrayLike, Lambda2: ArrayLike, mu1: ArrayLike, Lambda1: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of x given μ₂.

        x ~ N(μ, Λ⁻¹)
        Λ = Λ₁ + Λ₂
        μ = Λ⁻¹(Λ₁μ₁ + Λ₂μ₂)

    Arguments:

        mu2: μ₂, (..., d), real
        Lambda2: Λ₂, (..., d, d), positive definite
        mu1: μ₁, (..., d), real
        Lambda1: Λ₁, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    mu2 = checked("mu2", mu2, "real", ("d",), sizes)
    Lambda2 = checked("Lambda2", Lambda2, "spd", ("d", "d"), sizes)
    mu1 = checked("mu1", mu1, "real", ("d",), sizes)
    Lambda1 = checked("Lambda1", Lambda1, "spd", ("d", "d"), sizes)
    step = (Lambda1 + Lambda2).solve(Lambda2.times(mu2 - mu1))
    mu = wide(mu1) + step
    Lambda = Lambda1 + Lambda2
    return families.MultivariateNormal._derived(mu, Lambda.inverse)._labelled(
        sizes.get(LABELS), {"d": "d"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    mu2: ArrayLike,
    x: ArrayLike,
    Lambda2: ArrayLike,
    mu1: ArrayLike,
    Lambda1: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        mu2: μ₂, (..., d), real
        x: (..., d), real
        Lambda2: Λ₂, (..., d, d), positive definite
        mu1: μ₁, (..., d), real
        Lambda1: Λ₁, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    mu2 = checked("mu2", mu2, "real", ("d",), sizes)
    Lambda2 = checked("Lambda2", Lambda2, "spd", ("d", "d"), sizes)
    mu1 = checked("mu1", mu1, "real", ("d",), sizes)
    Lambda1 = checked("Lambda1", Lambda1, "spd", ("d", "d"), sizes)
    x = checked("x", x, "real", ("d",), sizes)
    batch = sizes.get(BATCH, ())
    step = (Lambda1 + Lambda2).solve(Lambda2.times(mu2 - mu1))
    mu = wide(mu1) + step
    Lambda = Lambda1 + Lambda2

    def draw_x(x: Array) -> Array:
        return families.MultivariateNormal._derived(mu, Lambda.inverse)._draw(batch, rng)

    def log_joint(x: Array) -> Array:
        return -Lambda1.quadratic(x - mu1) / 2 - Lambda2.quadratic(mu2 - x) / 2

    def prior(x: Array) -> tuple[Array, ...]:
        x = families.MultivariateNormal._derived(mu1, Lambda1.inverse)._draw(batch, rng)
        return (x,)

    return Sampler(sizes, {"x": (x, ("d",))}, {"x": draw_x}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    mu2: ArrayLike,
    x: ArrayLike,
    Lambda2: ArrayLike,
    mu1: ArrayLike,
    Lambda1: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, mu2, x, Lambda2, mu1, Lambda1)
    sampler.sweep()
    return sampler.values()
