# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Gaussian process regression, at the observed inputs.

f ~ N(m, K)
y ~ N(f, σ²Iₙ)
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
    identity,
    kept,
    least_squares,
    log,
    log_det_ratio,
    quietly,
    squared_norm,
    wide,
)


class GaussianProcess(Prior):
    """Gaussian process regression, at the observed inputs.

        f ~ N(m, K)
        y ~ N(f, σ²Iₙ)

    `update` gives the posterior, which is of this class too:

        Kₙ = (K⁻¹ + Iₙ/σ²)⁻¹
        mₙ = Kₙ(K⁻¹m + y/σ²)
        m ← mₙ
        K ← Kₙ

    Parameters:

        m: (..., n), real
        K: (..., n, n), positive definite
    """

    m = Parameter("real", "n")
    K = Parameter("spd", "n", "n")

    def __init__(self, m: ArrayLike, K: ArrayLike) -> None:
        super().__init__(m, K)

    def statistics(self, y: ArrayLike, sigma2: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), real
            sigma2: σ², (...), positive
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n",), sizes)
        sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
        return self._summary(sizes, 1, {"y": ("n",)}, y=kept(y), sigma2=kept(sigma2))

    def _update(self, statistics: Statistics) -> Self:
        m, K = self._values
        n = self._sizes["n"]
        y = statistics["y"].value
        sigma2 = statistics["sigma2"].value
        m_n = least_squares((K.inverse, None, m), (1 / sigma2, None, y))
        K_n = (K.inverse + identity(n) / sigma2).inverse
        return self._derived(m_n, K_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ½ log |Kₙ| − n/2·log(2π) − ½ log |K|
            − n/2·log σ² − ½(y − m)ᵀ(K + σ²Iₙ)⁻¹(y − m)
        """
        m, K = self._values
        n = self._sizes["n"]
        y = statistics["y"].value
        sigma2 = statistics["sigma2"].value
        added = identity(n) / sigma2
        return (
            -n * log(sigma2) / 2
            - wide(log_det_ratio(K.inverse, added)) / 2
            - n * (log(2) + np.log(np.pi)) / 2
            - wide((K + sigma2 * identity(n)).inverse.quadratic(difference(y, m))) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        m, K = self._values
        return {
            "f": lambda: families.MultivariateNormal._derived(m, K)._labelled(
                self._labels, {"d": "n"}
            )
        }

    def predictive(self, sigma2: ArrayLike) -> families.MultivariateNormal:
        """The predictive distribution of ỹ.

            ỹ ~ N(m, K + σ²Iₙ)

        Arguments:

            sigma2: σ², (...), positive
        """
        m, K = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
        n = self._sizes["n"]
        return families.MultivariateNormal._derived(m, K + sigma2 * identity(n))._labelled(
            sizes.get(LABELS), {"d": "n"}
        )

    @quietly
    def logpdf(self, f: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            f: (..., n), real
        """
        m, K = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        f = checked("f", f, "point", ("n",), sizes)
        return families.MultivariateNormal._derived(m, K).logpdf(f)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        m, K = self._values
        f = families.MultivariateNormal._derived(m, K)._draw(batch, rng)
        return {"f": f}


def f_conditional(
    y: ArrayLike, sigma2: ArrayLike, m: ArrayLike, K: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of f given y.

        f ~ N(mₙ, Kₙ)
        Kₙ = (K⁻¹ + Iₙ/σ²)⁻¹
        mₙ = Kₙ(K⁻¹m + y/σ²)

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        m: (..., n), real
        K: (..., n, n), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    m = checked("m", m, "real", ("n",), sizes)
    K = checked("K", K, "spd", ("n", "n"), sizes)
    n = sizes["n"]
    m_n = least_squares((K.inverse, None, m), (1 / sigma2, None, y))
    K_n = (K.inverse + identity(n) / sigma2).inverse
    return families.MultivariateNormal._derived(m_n, K_n)._labelled(sizes.get(LABELS), {"d": "n"})


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    f: ArrayLike,
    sigma2: ArrayLike,
    m: ArrayLike,
    K: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        f: (..., n), real
        sigma2: σ², (...), positive
        m: (..., n), real
        K: (..., n, n), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    m = checked("m", m, "real", ("n",), sizes)
    K = checked("K", K, "spd", ("n", "n"), sizes)
    f = checked("f", f, "real", ("n",), sizes)
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    m_n = least_squares((K.inverse, None, m), (1 / sigma2, None, y))
    K_n = (K.inverse + identity(n) / sigma2).inverse

    def draw_f(f: Array) -> Array:
        return families.MultivariateNormal._derived(m_n, K_n)._draw(batch, rng)

    def log_joint(f: Array) -> Array:
        return -K.inverse.quadratic(f - m) / 2 - squared_norm(y - f) / (2 * sigma2)

    def prior(f: Array) -> tuple[Array, ...]:
        f = families.MultivariateNormal._derived(m, K)._draw(batch, rng)
        return (f,)

    return Sampler(sizes, {"f": (f, ("n",))}, {"f": draw_f}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    f: ArrayLike,
    sigma2: ArrayLike,
    m: ArrayLike,
    K: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, f, sigma2, m, K)
    sampler.sweep()
    return sampler.values()
