# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""The product of two scalar Gaussian densities.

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
    average,
    checked,
    difference,
    kept,
    log,
    quietly,
    wide,
)


class GaussianProductScalar(Prior):
    """The product of two scalar Gaussian densities.

        x ~ N(μ₁, Λ₁⁻¹)
        μ₂ ~ N(x, Λ₂⁻¹)

    `update` gives the posterior, which is of this class too:

        Λ = Λ₁ + Λ₂
        μ = (Λ₁μ₁ + Λ₂μ₂)/Λ
        mu1 ← μ
        Lambda1 ← Λ

    Parameters:

        mu1: μ₁, (...), real
        Lambda1: Λ₁, (...), positive
    """

    mu1 = Parameter("real")
    Lambda1 = Parameter("positive")

    def __init__(self, mu1: ArrayLike, Lambda1: ArrayLike) -> None:
        super().__init__(mu1, Lambda1)

    def statistics(self, mu2: ArrayLike, Lambda2: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            mu2: μ₂, (...), real
            Lambda2: Λ₂, (...), positive
        """
        sizes = dict(self._sizes)
        mu2 = checked("mu2", mu2, "real", (), sizes)
        Lambda2 = checked("Lambda2", Lambda2, "positive", (), sizes)
        return self._summary(sizes, 1, {}, mu2=kept(mu2), Lambda2=kept(Lambda2))

    def _update(self, statistics: Statistics) -> Self:
        mu1, Lambda1 = self._values
        mu2 = statistics["mu2"].value
        Lambda2 = statistics["Lambda2"].value
        mu = average(Lambda1, mu1, Lambda2, mu2, axes=0)
        Lambda = Lambda1 + Lambda2
        return self._derived(mu, Lambda)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(μ₂) = ½ log Λ₁ − ½ log(2π) + ½ log Λ₂
            − ½ log Λ − (μ₂ − μ₁)²/(2(1/Λ₁ + 1/Λ₂))
        """
        mu1, Lambda1 = self._values
        mu2 = statistics["mu2"].value
        Lambda2 = statistics["Lambda2"].value
        Lambda = wide(Lambda1) + Lambda2
        return (
            log(Lambda1) / 2
            - np.log(2 * np.pi) / 2
            + log(Lambda2) / 2
            - log(Lambda) / 2
            - difference(mu2, mu1) ** 2 / (2 * (1 / wide(Lambda1) + 1 / wide(Lambda2)))
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        mu1, Lambda1 = self._values
        return {"x": lambda: families.Normal._derived(mu1, 1 / Lambda1)._labelled(self._labels)}

    def predictive(self, Lambda2: ArrayLike) -> families.Normal:
        """The predictive distribution of μ̃₂.

            μ̃₂ ~ N(μ₁, 1/Λ₁ + 1/Λ₂)

        Arguments:

            Lambda2: Λ₂, (...), positive
        """
        mu1, Lambda1 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        Lambda2 = checked("Lambda2", Lambda2, "positive", (), sizes)
        return families.Normal._derived(mu1, 1 / Lambda1 + 1 / Lambda2)._labelled(sizes.get(LABELS))

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            x: (...), real
        """
        mu1, Lambda1 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        return families.Normal._derived(mu1, 1 / Lambda1).logpdf(x)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        mu1, Lambda1 = self._values
        x = families.Normal._derived(mu1, 1 / Lambda1)._draw(batch, rng)
        return {"x": x}


def x_conditional(
    mu2: ArrayLike, Lambda2: ArrayLike, mu1: ArrayLike, Lambda1: ArrayLike
) -> families.Normal:
    """The distribution of x given μ₂.

        x ~ N(μ, 1/Λ)
        Λ = Λ₁ + Λ₂
        μ = (Λ₁μ₁ + Λ₂μ₂)/Λ

    Arguments:

        mu2: μ₂, (...), real
        Lambda2: Λ₂, (...), positive
        mu1: μ₁, (...), real
        Lambda1: Λ₁, (...), positive
    """
    sizes: dict[str, Any] = {}
    mu2 = checked("mu2", mu2, "real", (), sizes)
    Lambda2 = checked("Lambda2", Lambda2, "positive", (), sizes)
    mu1 = checked("mu1", mu1, "real", (), sizes)
    Lambda1 = checked("Lambda1", Lambda1, "positive", (), sizes)
    mu = average(Lambda1, mu1, Lambda2, mu2, axes=0)
    Lambda = Lambda1 + Lambda2
    return families.Normal._derived(mu, 1 / Lambda)._labelled(sizes.get(LABELS))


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

        mu2: μ₂, (...), real
        x: (...), real
        Lambda2: Λ₂, (...), positive
        mu1: μ₁, (...), real
        Lambda1: Λ₁, (...), positive
    """
    sizes: dict[str, Any] = {}
    mu2 = checked("mu2", mu2, "real", (), sizes)
    Lambda2 = checked("Lambda2", Lambda2, "positive", (), sizes)
    mu1 = checked("mu1", mu1, "real", (), sizes)
    Lambda1 = checked("Lambda1", Lambda1, "positive", (), sizes)
    x = checked("x", x, "real", (), sizes)
    batch = sizes.get(BATCH, ())
    mu = average(Lambda1, mu1, Lambda2, mu2, axes=0)
    Lambda = Lambda1 + Lambda2

    def draw_x(x: Array) -> Array:
        return families.Normal._derived(mu, 1 / Lambda)._draw(batch, rng)

    def log_joint(x: Array) -> Array:
        return -Lambda1 * (x - mu1) ** 2 / 2 - Lambda2 * (mu2 - x) ** 2 / 2

    def prior(x: Array) -> tuple[Array, ...]:
        x = families.Normal._derived(mu1, 1 / Lambda1)._draw(batch, rng)
        return (x,)

    return Sampler(sizes, {"x": (x, ())}, {"x": draw_x}, log_joint, prior)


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
