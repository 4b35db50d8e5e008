# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Counts over unequal exposures.

λ ~ Gamma(a, b)
yᵢ ~ Poisson(tᵢλ)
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


class GammaPoissonExposure(Prior):
    """Counts over unequal exposures.

        λ ~ Gamma(a, b)
        yᵢ ~ Poisson(tᵢλ)

    `update` gives the posterior, which is of this class too:

        aₙ = a + ∑ᵢ₌₁ⁿ yᵢ
        bₙ = b + ∑ᵢ₌₁ⁿ tᵢ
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

    def statistics(self, y: ArrayLike, t: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), whole, from 0
            t: (..., n), positive
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "count", ("n",), sizes, observations=True)
        t = checked("t", t, "positive", ("n",), sizes, shared=True)
        return self._summary(
            sizes,
            sizes.pop("n"),
            {},
            sum_1=total(y),
            sum_2=total(t),
            sum_3=total(y * log(t)),
            sum_4=total(log_gamma(wide(y) + 1)),
        )

    def _update(self, statistics: Statistics) -> Self:
        a, b = self._values
        a_n = a + rounded(statistics["sum_1"])
        b_n = b + rounded(statistics["sum_2"])
        return self._derived(a_n, b_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = a log b + log Γ(aₙ) − log Γ(a)
            + ∑ᵢ₌₁ⁿ yᵢ log tᵢ − ∑ᵢ₌₁ⁿ log(yᵢ!) − aₙ log bₙ
        """
        a, b = self._values
        a_n = a + statistics["sum_1"]
        b_n = b + statistics["sum_2"]
        return (
            a * log(b)
            + log_gamma(a_n)
            - log_gamma(a)
            + statistics["sum_3"]
            - statistics["sum_4"]
            - a_n * log(b_n)
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        a, b = self._values
        return {"lambda_": lambda: families.Gamma._derived(a, b)._labelled(self._labels)}

    def predictive(self, t: ArrayLike) -> families.NegativeBinomial:
        """The predictive distribution of ỹ.

            ỹ ~ NegBinomial(a, b/(b+t̃))

        Arguments:

            t: t̃, (...), positive
        """
        a, b = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        t = checked("t", t, "positive", (), sizes)
        return families.NegativeBinomial._derived(a, b / (wide(b) + t))._labelled(sizes.get(LABELS))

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


def lambda_conditional(y: ArrayLike, t: ArrayLike, a: ArrayLike, b: ArrayLike) -> families.Gamma:
    """The distribution of λ given y.

        λ ~ Gamma(aₙ, bₙ)
        aₙ = a + ∑ᵢ₌₁ⁿ yᵢ
        bₙ = b + ∑ᵢ₌₁ⁿ tᵢ

    Arguments:

        y: (..., n), whole, from 0
        t: (..., n), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    t = checked("t", t, "positive", ("n",), sizes, shared=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    a_n = a + y.sum(-1)
    b_n = b + t.sum(-1)
    return families.Gamma._derived(a_n, b_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    lambda_: ArrayLike,
    t: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), whole, from 0
        lambda_: λ, (...), positive
        t: (..., n), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "count", ("n",), sizes, observations=True)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    lambda_ = checked("lambda_", lambda_, "positive", (), sizes)
    t = checked("t", t, "positive", ("n",), sizes, shared=True)
    batch = sizes.get(BATCH, ())
    a_n = a + y.sum(-1)
    b_n = b + t.sum(-1)

    def draw_lambda(lambda_: Array) -> Array:
        return families.Gamma._derived(a_n, b_n)._draw(batch, rng)

    def log_joint(lambda_: Array) -> Array:
        return (a + y.sum(-1) - 1) * np.log(lambda_) - b * lambda_ - lambda_ * t.sum(-1)

    def prior(lambda_: Array) -> tuple[Array, ...]:
        lambda_ = families.Gamma._derived(a, b)._draw(batch, rng)
        return (lambda_,)

    return Sampler(sizes, {"lambda_": (lambda_, ())}, {"lambda_": draw_lambda}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    lambda_: ArrayLike,
    t: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, lambda_, t, a, b)
    sampler.sweep()
    return sampler.values()
