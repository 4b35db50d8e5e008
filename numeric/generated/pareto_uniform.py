# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Uniform data with an unknown upper limit.

θ ~ Pareto(m, a)
yᵢ ~ Uniform(0, θ)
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
    in_domain,
    largest,
    log,
    quietly,
    where_supported,
    wide,
)


class ParetoUniformPredictive(Distribution):
    """The predictive distribution of ỹ.

        p(ỹ) = am^a/((a + 1)(max(m, ỹ))^(a+1))

    Parameters:

        a: (...), positive
        m: (...), positive
    """

    a = Parameter("positive")
    m = Parameter("positive")

    def __init__(self, a: ArrayLike, m: ArrayLike) -> None:
        super().__init__(a, m)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        a, m = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = log(a) + a * log(m) - log(wide(a) + 1) - (wide(a) + 1) * log(np.maximum(m, x))
        return where_supported(in_domain(x, "positive"), log_density)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        a, m = self._values
        theta = families.Pareto._derived(m, a)._draw(batch, rng)
        return families.Uniform._derived(np.float64(0), theta)._draw(batch, rng)


class ParetoUniform(Prior):
    """Uniform data with an unknown upper limit.

        θ ~ Pareto(m, a)
        yᵢ ~ Uniform(0, θ)

    `update` gives the posterior, which is of this class too:

        mₙ = max(m, maxᵢ₌₁ⁿ yᵢ)
        aₙ = a + n
        m ← mₙ
        a ← aₙ

    Parameters:

        m: (...), positive
        a: (...), positive
    """

    m = Parameter("positive")
    a = Parameter("positive")

    def __init__(self, m: ArrayLike, a: ArrayLike) -> None:
        super().__init__(m, a)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), positive
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "positive", ("n",), sizes, observations=True)
        return self._summary(sizes, sizes.pop("n"), {}, largest=largest(y))

    def _update(self, statistics: Statistics) -> Self:
        m, a = self._values
        n = statistics.n
        m_n = np.maximum(m, statistics["largest"].value)
        a_n = a + n
        return self._derived(m_n, a_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = log a + a log m − log aₙ − aₙ log mₙ
        """
        m, a = self._values
        n = statistics.n
        a_n = wide(a) + n
        m_n = np.maximum(m, statistics["largest"].value)
        return log(a) + a * log(m) - log(a_n) - a_n * log(m_n)

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        m, a = self._values
        return {"theta": lambda: families.Pareto._derived(m, a)._labelled(self._labels)}

    def predictive(self) -> ParetoUniformPredictive:
        """The predictive distribution of ỹ.

        p(ỹ) = am^a/((a + 1)(max(m, ỹ))^(a+1))
        """
        m, a = self._values
        self._need_proper()
        return ParetoUniformPredictive._derived(a, m)._labelled(self._labels)

    @quietly
    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            theta: θ, (...), positive
        """
        m, a = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        theta = checked("theta", theta, "point", (), sizes)
        return families.Pareto._derived(m, a).logpdf(theta)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        m, a = self._values
        theta = families.Pareto._derived(m, a)._draw(batch, rng)
        return {"theta": theta}


def theta_conditional(y: ArrayLike, m: ArrayLike, a: ArrayLike) -> families.Pareto:
    """The distribution of θ given y.

        θ ~ Pareto(mₙ, aₙ)
        mₙ = max(m, maxᵢ₌₁ⁿ yᵢ)
        aₙ = a + n

    Arguments:

        y: (..., n), positive
        m: (...), positive
        a: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    m = checked("m", m, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    n = sizes["n"]
    m_n = np.maximum(m, y.astype(float).max(-1, initial=-np.inf))
    a_n = a + n
    return families.Pareto._derived(m_n, a_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator, y: ArrayLike, theta: ArrayLike, m: ArrayLike, a: ArrayLike
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), positive
        theta: θ, (...), positive
        m: (...), positive
        a: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    m = checked("m", m, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    theta = checked("theta", theta, "positive", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    m_n = np.maximum(m, y.astype(float).max(-1, initial=-np.inf))
    a_n = a + n

    def draw_theta(theta: Array) -> Array:
        return families.Pareto._derived(m_n, a_n)._draw(batch, rng)

    def log_joint(theta: Array) -> Array:
        return (
            np.log(np.where(m <= theta, 1.0, 0.0))
            - (a + n + 1) * np.log(theta)
            + np.log(np.where(y <= theta[..., None], 1.0, 0.0)).sum(-1)
        )

    def prior(theta: Array) -> tuple[Array, ...]:
        theta = families.Pareto._derived(m, a)._draw(batch, rng)
        return (theta,)

    return Sampler(sizes, {"theta": (theta, ())}, {"theta": draw_theta}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator, y: ArrayLike, theta: ArrayLike, m: ArrayLike, a: ArrayLike
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, theta, m, a)
    sampler.sweep()
    return sampler.values()
