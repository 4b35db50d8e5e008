# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Weibull lifetimes of known shape.

θ ~ InvGamma(a, b)
yᵢ ~ Weibull(k, θ^(1/k))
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
    fixed,
    in_domain,
    log,
    log_gamma,
    quietly,
    rounded,
    total,
    where_supported,
    wide,
    xlogy,
)


class InverseGammaWeibullPredictive(Distribution):
    """The predictive distribution of ỹ.

        p(ỹ) = k Γ(a + 1) b^a ỹᵏ⁻¹ / (Γ(a) (b + ỹᵏ)^(a+1))

    Parameters:

        k: (...), positive
        a: (...), positive
        b: (...), positive
    """

    k = Parameter("positive")
    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, k: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(k, a, b)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        k, a, b = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log(k)
            + log_gamma(wide(a) + 1)
            + a * log(b)
            + xlogy(wide(k) - 1, x)
            - log_gamma(a)
            - (wide(a) + 1) * log(wide(b) + np.power(x, k))
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        k, a, b = self._values
        theta = families.InverseGamma._derived(a, b)._draw(batch, rng)
        return families.Weibull._derived(k, np.power(theta, 1 / k))._draw(batch, rng)


class InverseGammaWeibull(Prior):
    """Weibull lifetimes of known shape.

        θ ~ InvGamma(a, b)
        yᵢ ~ Weibull(k, θ^(1/k))

    `update` gives the posterior, which is of this class too:

        aₙ = a + n
        bₙ = b + ∑ᵢ₌₁ⁿ yᵢᵏ
        a ← aₙ
        b ← bₙ

    Parameters:

        a: (...), positive
        b: (...), positive
        k: (...), positive
    """

    a = Parameter("positive")
    b = Parameter("positive")
    k = Parameter("positive")

    def __init__(self, a: ArrayLike, b: ArrayLike, k: ArrayLike) -> None:
        super().__init__(a, b, k)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), positive
        """
        _, _, k = self._values
        sizes = dict(self._sizes)
        y = checked("y", y, "positive", ("n",), sizes, observations=True)
        return self._summary(
            sizes,
            sizes.pop("n"),
            {},
            sum_1=total(np.power(y, k[..., None])),
            sum_2=total((wide(k) - 1)[..., None] * log(y)),
            k=fixed(k),
        )

    def _update(self, statistics: Statistics) -> Self:
        a, b, k = self._values
        n = statistics.n
        statistics["k"].same(k)
        a_n = a + n
        b_n = b + rounded(statistics["sum_1"])
        return self._derived(a_n, b_n, k)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = a log b + n log k + log Γ(aₙ) − log Γ(a)
            + (k − 1) ∑ᵢ₌₁ⁿ log yᵢ − aₙ log bₙ
        """
        a, b, k = self._values
        n = statistics.n
        statistics["k"].same(k)
        a_n = wide(a) + n
        b_n = b + statistics["sum_1"]
        return (
            a * log(b)
            + n * log(k)
            + log_gamma(a_n)
            - log_gamma(a)
            + statistics["sum_2"]
            - a_n * log(b_n)
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        a, b, _ = self._values
        return {"theta": lambda: families.InverseGamma._derived(a, b)._labelled(self._labels)}

    def predictive(self) -> InverseGammaWeibullPredictive:
        """The predictive distribution of ỹ.

        p(ỹ) = k Γ(a + 1) b^a ỹᵏ⁻¹ / (Γ(a) (b + ỹᵏ)^(a+1))
        """
        a, b, k = self._values
        self._need_proper()
        return InverseGammaWeibullPredictive._derived(k, a, b)._labelled(self._labels)

    @quietly
    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            theta: θ, (...), positive
        """
        a, b, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        theta = checked("theta", theta, "point", (), sizes)
        return families.InverseGamma._derived(a, b).logpdf(theta)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        a, b, _ = self._values
        theta = families.InverseGamma._derived(a, b)._draw(batch, rng)
        return {"theta": theta}


def theta_conditional(
    y: ArrayLike, k: ArrayLike, a: ArrayLike, b: ArrayLike
) -> families.InverseGamma:
    """The distribution of θ given y.

        θ ~ InvGamma(aₙ, bₙ)
        aₙ = a + n
        bₙ = b + ∑ᵢ₌₁ⁿ yᵢᵏ

    Arguments:

        y: (..., n), positive
        k: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    k = checked("k", k, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    n = sizes["n"]
    a_n = a + n
    b_n = b + np.power(y, k[..., None]).sum(-1)
    return families.InverseGamma._derived(a_n, b_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    k: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), positive
        theta: θ, (...), positive
        k: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    k = checked("k", k, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    theta = checked("theta", theta, "positive", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_n = a + n
    b_n = b + np.power(y, k[..., None]).sum(-1)

    def draw_theta(theta: Array) -> Array:
        return families.InverseGamma._derived(a_n, b_n)._draw(batch, rng)

    def log_joint(theta: Array) -> Array:
        return -(a + n + 1) * np.log(theta) - b / theta - np.power(y, k[..., None]).sum(-1) / theta

    def prior(theta: Array) -> tuple[Array, ...]:
        theta = families.InverseGamma._derived(a, b)._draw(batch, rng)
        return (theta,)

    return Sampler(sizes, {"theta": (theta, ())}, {"theta": draw_theta}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    theta: ArrayLike,
    k: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, theta, k, a, b)
    sampler.sweep()
    return sampler.values()
