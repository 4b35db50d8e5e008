# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Normal with known mean and unknown variance.

σ² ~ InvGamma(a, b)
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
    checked,
    difference,
    log,
    log_gamma,
    quietly,
    scalar_moments,
    wide,
)


class NormalKnownMean(Prior):
    """Normal with known mean and unknown variance.

        σ² ~ InvGamma(a, b)
        yᵢ ~ N(μ, σ²)

    `update` gives the posterior, which is of this class too:

        aₙ = a + n/2
        bₙ = b + ½ ∑ᵢ₌₁ⁿ (yᵢ − μ)²
        a ← aₙ
        b ← bₙ

    Parameters:

        a: (...), positive
        b: (...), positive
        mu: μ, (...), real
    """

    a = Parameter("positive")
    b = Parameter("positive")
    mu = Parameter("real")

    def __init__(self, a: ArrayLike, b: ArrayLike, mu: ArrayLike) -> None:
        super().__init__(a, b, mu)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), real
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n",), sizes, observations=True)
        return self._summary(sizes, sizes.pop("n"), {}, moments=scalar_moments(y))

    def _update(self, statistics: Statistics) -> Self:
        a, b, mu = self._values
        n = statistics.n
        a_n = a + n / 2
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        b_n = b + (y_moments.scatter + n * difference(y_bar, mu) ** 2) / 2
        return self._derived(a_n, b_n, mu)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = a log b + log Γ(aₙ) − log Γ(a) − n/2·log(2π) − aₙ log bₙ
        """
        a, b, mu = self._values
        n = statistics.n
        a_n = wide(a) + n / 2
        y_moments = statistics["moments"]
        y_bar = y_moments.mean
        b_n = b + (y_moments.scatter + n * wide(difference(y_bar, mu) ** 2)) / 2
        return (
            a * log(b)
            + log_gamma(a_n)
            - log_gamma(a)
            - a_n * log(b_n)
            - n * (log(2) + np.log(np.pi)) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        a, b, _ = self._values
        return {"sigma2": lambda: families.InverseGamma._derived(a, b)._labelled(self._labels)}

    def predictive(self) -> families.StudentT:
        """The predictive distribution of ỹ.

        ỹ ~ t₂ₐ(μ, b/a)
        """
        a, b, mu = self._values
        self._need_proper()
        return families.StudentT._derived(2 * a, mu, b / a)._labelled(self._labels)

    @quietly
    def logpdf(self, sigma2: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            sigma2: σ², (...), positive
        """
        a, b, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        sigma2 = checked("sigma2", sigma2, "point", (), sizes)
        return families.InverseGamma._derived(a, b).logpdf(sigma2)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        a, b, _ = self._values
        sigma2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        return {"sigma2": sigma2}


def sigma2_conditional(
    y: ArrayLike, mu: ArrayLike, a: ArrayLike, b: ArrayLike
) -> families.InverseGamma:
    """The distribution of σ² given y.

        σ² ~ InvGamma(aₙ, bₙ)
        aₙ = a + n/2
        bₙ = b + ½ ∑ᵢ₌₁ⁿ (yᵢ − μ)²

    Arguments:

        y: (..., n), real
        mu: μ, (...), real
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu = checked("mu", mu, "real", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    n = sizes["n"]
    a_n = a + n / 2
    b_n = b + ((y - mu[..., None]) ** 2).sum(-1) / 2
    return families.InverseGamma._derived(a_n, b_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    mu: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        mu: μ, (...), real
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes, observations=True)
    mu = checked("mu", mu, "real", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_n = a + n / 2
    b_n = b + ((y - mu[..., None]) ** 2).sum(-1) / 2

    def draw_sigma2(sigma2: Array) -> Array:
        return families.InverseGamma._derived(a_n, b_n)._draw(batch, rng)

    def log_joint(sigma2: Array) -> Array:
        return (
            -(a + n / 2 + 1) * np.log(sigma2)
            - b / sigma2
            - ((y - mu[..., None]) ** 2).sum(-1) / (2 * sigma2)
        )

    def prior(sigma2: Array) -> tuple[Array, ...]:
        sigma2 = families.InverseGamma._derived(a, b)._draw(batch, rng)
        return (sigma2,)

    return Sampler(sizes, {"sigma2": (sigma2, ())}, {"sigma2": draw_sigma2}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    mu: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, sigma2, mu, a, b)
    sampler.sweep()
    return sampler.values()
