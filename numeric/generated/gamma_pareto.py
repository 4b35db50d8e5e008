# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""The tail index of Pareto data with a known minimum.

α ~ Gamma(a, b)
yᵢ ~ Pareto(m, α)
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
    log,
    log_gamma,
    quietly,
    require,
    rounded,
    total,
    where_supported,
    wide,
)


class GammaParetoPredictive(Distribution):
    """The predictive distribution of ỹ.

        p(ỹ) = 𝟙(m ≤ ỹ) Γ(a + 1) b^a / (Γ(a) ỹ(b − log m + log ỹ)^(a+1))

    Parameters:

        m: (...), positive
        a: (...), positive
        b: (...), positive
    """

    m = Parameter("positive")
    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, m: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(m, a, b)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        m, a, b = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log_gamma(wide(a) + 1)
            + a * log(b)
            - log_gamma(a)
            - log(x)
            - (wide(a) + 1) * log(b - log(m) + log(x))
        )
        return where_supported(in_domain(x, "positive") & (x >= m), log_density)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        m, a, b = self._values
        alpha = families.Gamma._derived(a, b)._draw(batch, rng)
        return families.Pareto._derived(m, alpha)._draw(batch, rng)


class GammaPareto(Prior):
    """The tail index of Pareto data with a known minimum.

        α ~ Gamma(a, b)
        yᵢ ~ Pareto(m, α)

    `update` gives the posterior, which is of this class too:

        aₙ = a + n
        bₙ = b − n log m + ∑ᵢ₌₁ⁿ log yᵢ
        a ← aₙ
        b ← bₙ

    Parameters:

        a: (...), positive
        b: (...), positive
        m: (...), positive
    """

    a = Parameter("positive")
    b = Parameter("positive")
    m = Parameter("positive")

    def __init__(self, a: ArrayLike, b: ArrayLike, m: ArrayLike) -> None:
        super().__init__(a, b, m)

    def statistics(self, y: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), positive
        """
        _, _, m = self._values
        sizes = dict(self._sizes)
        y = checked("y", y, "positive", ("n",), sizes, observations=True)
        require(y >= m[..., None], "the model needs y >= m")
        return self._summary(sizes, sizes.pop("n"), {}, sum=total(log(y)))

    def _update(self, statistics: Statistics) -> Self:
        a, b, m = self._values
        n = statistics.n
        a_n = wide(a) + n
        b_n = b - n * log(m) + statistics["sum"]
        return self._derived(rounded(a_n), rounded(b_n), m)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = a log b + log Γ(aₙ) − log Γ(a) − ∑ᵢ₌₁ⁿ log yᵢ − aₙ log bₙ
        """
        a, b, m = self._values
        n = statistics.n
        a_n = wide(a) + n
        b_n = b - n * log(m) + statistics["sum"]
        return a * log(b) + log_gamma(a_n) - log_gamma(a) - statistics["sum"] - a_n * log(b_n)

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        a, b, _ = self._values
        return {"alpha": lambda: families.Gamma._derived(a, b)._labelled(self._labels)}

    def predictive(self) -> GammaParetoPredictive:
        """The predictive distribution of ỹ.

        p(ỹ) = 𝟙(m ≤ ỹ) Γ(a + 1) b^a / (Γ(a) ỹ(b − log m + log ỹ)^(a+1))
        """
        a, b, m = self._values
        self._need_proper()
        return GammaParetoPredictive._derived(m, a, b)._labelled(self._labels)

    @quietly
    def logpdf(self, alpha: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            alpha: α, (...), positive
        """
        a, b, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        alpha = checked("alpha", alpha, "point", (), sizes)
        return families.Gamma._derived(a, b).logpdf(alpha)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        a, b, _ = self._values
        alpha = families.Gamma._derived(a, b)._draw(batch, rng)
        return {"alpha": alpha}


def alpha_conditional(y: ArrayLike, m: ArrayLike, a: ArrayLike, b: ArrayLike) -> families.Gamma:
    """The distribution of α given y.

        α ~ Gamma(aₙ, bₙ)
        aₙ = a + n
        bₙ = b − n log m + ∑ᵢ₌₁ⁿ log yᵢ

    Arguments:

        y: (..., n), positive
        m: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    m = checked("m", m, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    n = sizes["n"]
    require(y >= m[..., None], "the model needs y >= m")
    b_n = b - n * np.log(m) + np.log(y).sum(-1)
    require(b_n > 0, "the result needs bₙ > 0")
    a_n = a + n
    return families.Gamma._derived(a_n, b_n)._labelled(sizes.get(LABELS))


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    alpha: ArrayLike,
    m: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), positive
        alpha: α, (...), positive
        m: (...), positive
        a: (...), positive
        b: (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "positive", ("n",), sizes, observations=True)
    m = checked("m", m, "positive", (), sizes)
    a = checked("a", a, "positive", (), sizes)
    b = checked("b", b, "positive", (), sizes)
    alpha = checked("alpha", alpha, "positive", (), sizes)
    n = sizes["n"]
    require(y >= m[..., None], "the model needs y >= m")
    batch = sizes.get(BATCH, ())
    b_n = b - n * np.log(m) + np.log(y).sum(-1)
    require(b_n > 0, "the result needs bₙ > 0")
    a_n = a + n

    def draw_alpha(alpha: Array) -> Array:
        return families.Gamma._derived(a_n, b_n)._draw(batch, rng)

    def log_joint(alpha: Array) -> Array:
        return (
            (a + n - 1) * np.log(alpha)
            + n * alpha * np.log(m)
            - ((alpha + 1)[..., None] * np.log(y)).sum(-1)
            - b * alpha
        )

    def prior(alpha: Array) -> tuple[Array, ...]:
        alpha = families.Gamma._derived(a, b)._draw(batch, rng)
        return (alpha,)

    return Sampler(sizes, {"alpha": (alpha, ())}, {"alpha": draw_alpha}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    alpha: ArrayLike,
    m: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, alpha, m, a, b)
    sampler.sweep()
    return sampler.values()
