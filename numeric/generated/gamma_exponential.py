# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Waiting times with an unknown rate.

λ ~ Gamma(a, b)
yᵢ ~ Exponential(λ)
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
    log,
    log_gamma,
    quietly,
    rounded,
    total,
    wide,
)


class GammaExponential(Prior):
    """Waiting times with an unknown rate.

        λ ~ Gamma(a, b)
        yᵢ ~ Exponential(λ)

    `update` gives the posterior, which is of this class too:

        aₙ = a + n
        bₙ = b + ∑ᵢ₌₁ⁿ yᵢ
        a ← aₙ
        b ← bₙ

    Parameters:

        a: (...), positive
        b: (...), positive
    """

    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(a, b)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), positive
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "positive", ("n",), sizes, observations=True)
        return self._summary(sizes, sizes.pop("n"), {}, sum=total(y))

    def _update(self, statistics: Statistics) -> Self:
        a, b = self._values
        n = statistics.n
        a_n = a + n
        b_n = b + rounded(statistics["sum"])
        return self._derived(a_n, b_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = a log b + log Γ(aₙ) − log Γ(a) − aₙ log bₙ
        """
        a, b = self._values
        n = statistics.n
        a_n = wide(a) + n
        b_n = b + statistics["sum"]
        return a * log(b) + log_gamma(a_n) - log_gamma(a) - a_n * log(b_n)

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        a, b = self._values
        return {"lambda_": lambda: families.Gamma._derived(a, b)._labelled(self._labels)}

    def predictive(self) -> families.Lomax:
        """The predictive distribution of ỹ.

        ỹ ~ Lomax(a, b)
        """
        a, b = self._values
        self._need_proper()
        return families.Lomax._derived(a, b)._labelled(self._labels)

    @quietly
    def logpdf(self, lambda_: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            lambda_: λ, (...), positive
        """
        a, b = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        lambda_ = checked("lambda_", lambda_, "point", (), sizes)
        return families.Gamma._derived(a, b).logpdf(lambda_)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        a, b = self._values
        lambda_ = families.Gamma._derived(a, b)._draw(batch, rng)
        return {"lambda_": lambda_}


def lambda_conditional(y: ArrayLike, a: ArrayLike, b: ArrayLike) -> families.Gamma:
    """The distribution of λ given y.

        λ ~ Gamma(aₙ, bₙ)
        aₙ = a + n
        bₙ = b + ∑ᵢ₌₁ⁿ yᵢ

    Arguments:

        y: (..., n), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    n = sizes["n"]
    a_n = a + n
    b_n = b + y.sum(-1)
    return families.Gamma._derived(a_n, b_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator, y: ArrayLike, lambda_: ArrayLike, a: ArrayLike, b: ArrayLike
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), positive
        lambda_: λ, (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", (), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_n = a + n
    b_n = b + y.sum(-1)

    def draw_lambda(lambda_: Array) -> Array:
        return families.Gamma._derived(a_n, b_n)._draw(batch, rng)

    def log_joint(lambda_: Array) -> Array:
        return (a + n - 1) * np.log(lambda_) - b * lambda_ - lambda_ * y.sum(-1)

    def prior(lambda_: Array) -> tuple[Array, ...]:
        lambda_ = families.Gamma._derived(a, b)._draw(batch, rng)
        return (lambda_,)

    return Sampler(sizes, {"lambda_": (lambda_, ())}, {"lambda_": draw_lambda}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator, y: ArrayLike, lambda_: ArrayLike, a: ArrayLike, b: ArrayLike
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, lambda_, a, b)
    sampler.sweep()
    return sampler.values()
