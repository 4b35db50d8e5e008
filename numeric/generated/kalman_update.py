# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""The Kalman filter's update of a state by one measurement.

x ~ N(m₀, P₀)
y ~ N(Hx, R)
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
    matvec,
    quietly,
    rounded,
    transposed,
    wide,
)


class KalmanUpdate(Prior):
    """The Kalman filter's update of a state by one measurement.

        x ~ N(m₀, P₀)
        y ~ N(Hx, R)

    `update` gives the posterior, which is of this class too:

        P̂ = (P₀⁻¹ + HᵀR⁻¹H)⁻¹
        m̂ = P̂(P₀⁻¹m₀ + HᵀR⁻¹y)
        m ← m̂
        P ← P̂

    Parameters:

        m: m₀, (..., d), real
        P: P₀, (..., d, d), positive definite
    """

    m = Parameter("real", "d")
    P = Parameter("spd", "d", "d")

    def __init__(self, m: ArrayLike, P: ArrayLike) -> None:
        super().__init__(m, P)

    def statistics(self, y: ArrayLike, H: ArrayLike, R: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., k), real
            H: (..., k, d), real
            R: (..., k, k), positive definite
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("k",), sizes)
        H = checked("H", H, "real", ("k", "d"), sizes)
        R = checked("R", R, "spd", ("k", "k"), sizes)
        return self._summary(
            sizes,
            1,
            {"y": ("k",), "H": ("k", "d"), "R": ("k", "k")},
            y=kept(y),
            H=kept(H),
            R=kept(R),
        )

    def _update(self, statistics: Statistics) -> Self:
        m0, P0 = self._values
        y = statistics["y"].value
        H = statistics["H"].value
        R = statistics["R"].value
        step = P0.times(
            matvec(transposed(H), (P0.congruent(H) + R).solve(y - matvec(H, rounded(m0))))
        )
        m_hat = wide(m0) + step
        P_hat = (P0.inverse + R.inverse.congruent(transposed(H))).inverse
        return self._derived(m_hat, P_hat)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ½ log |P̂| − ½ log |P₀| − ½ log |R| − k/2·log(2π)
            − ½((m̂ − m₀)ᵀP₀⁻¹(m̂ − m₀) + (y − Hm̂)ᵀR⁻¹(y − Hm̂))
        """
        m0, P0 = self._values
        k = statistics.sizes["k"]
        y = statistics["y"].value
        H = statistics["H"].value
        R = statistics["R"].value
        added = R.inverse.congruent(transposed(H))
        step = P0.times(
            matvec(transposed(H), (P0.congruent(H) + R).solve(y - matvec(H, rounded(m0))))
        )
        m_hat = wide(m0) + step
        return (
            -wide(R.log_det) / 2
            - wide(log_det_ratio(P0.inverse, added)) / 2
            - k * (log(2) + np.log(np.pi)) / 2
            - wide(P0.inverse.quadratic(difference(m_hat, m0))) / 2
            - wide(R.inverse.quadratic(y - matvec(H, rounded(m_hat)))) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        m0, P0 = self._values
        return {
            "x": lambda: families.MultivariateNormal._derived(m0, P0)._labelled(
                self._labels, {"d": "d"}
            )
        }

    def predictive(self, H: ArrayLike, R: ArrayLike) -> families.MultivariateNormal:
        """The predictive distribution of ỹ.

            ỹ ~ N(H̃m₀, H̃P₀H̃ᵀ + R̃)

        Arguments:

            H: H̃, (..., k, d), real
            R: R̃, (..., k, k), positive definite
        """
        m0, P0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        H = checked("H", H, "real", ("k", "d"), sizes)
        R = checked("R", R, "spd", ("k", "k"), sizes)
        return families.MultivariateNormal._derived(
            matvec(H, rounded(m0)), P0.congruent(H) + R
        )._labelled(sizes.get(LABELS), {"d": "k"})

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            x: (..., d), real
        """
        m0, P0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d",), sizes)
        return families.MultivariateNormal._derived(m0, P0).logpdf(x)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        m0, P0 = self._values
        x = families.MultivariateNormal._derived(m0, P0)._draw(batch, rng)
        return {"x": x}


def x_conditional(
    y: ArrayLike, H: ArrayLike, R: ArrayLike, m0: ArrayLike, P0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of x given y.

        x ~ N(m̂, P̂)
        P̂ = (P₀⁻¹ + HᵀR⁻¹H)⁻¹
        m̂ = P̂(P₀⁻¹m₀ + HᵀR⁻¹y)

    Arguments:

        y: (..., k), real
        H: (..., k, d), real
        R: (..., k, k), positive definite
        m0: m₀, (..., d), real
        P0: P₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("k",), sizes)
    H = checked("H", H, "real", ("k", "d"), sizes)
    R = checked("R", R, "spd", ("k", "k"), sizes)
    m0 = checked("m0", m0, "real", ("d",), sizes)
    P0 = checked("P0", P0, "spd", ("d", "d"), sizes)
    step = P0.times(matvec(transposed(H), (P0.congruent(H) + R).solve(y - matvec(H, m0))))
    m_hat = wide(m0) + step
    P_hat = (P0.inverse + R.inverse.congruent(transposed(H))).inverse
    return families.MultivariateNormal._derived(m_hat, P_hat)._labelled(
        sizes.get(LABELS), {"d": "d"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    x: ArrayLike,
    H: ArrayLike,
    R: ArrayLike,
    m0: ArrayLike,
    P0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., k), real
        x: (..., d), real
        H: (..., k, d), real
        R: (..., k, k), positive definite
        m0: m₀, (..., d), real
        P0: P₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("k",), sizes)
    H = checked("H", H, "real", ("k", "d"), sizes)
    R = checked("R", R, "spd", ("k", "k"), sizes)
    m0 = checked("m0", m0, "real", ("d",), sizes)
    P0 = checked("P0", P0, "spd", ("d", "d"), sizes)
    x = checked("x", x, "real", ("d",), sizes)
    batch = sizes.get(BATCH, ())
    step = P0.times(matvec(transposed(H), (P0.congruent(H) + R).solve(y - matvec(H, m0))))
    m_hat = wide(m0) + step
    P_hat = (P0.inverse + R.inverse.congruent(transposed(H))).inverse

    def draw_x(x: Array) -> Array:
        return families.MultivariateNormal._derived(m_hat, P_hat)._draw(batch, rng)

    def log_joint(x: Array) -> Array:
        return -P0.inverse.quadratic(x - m0) / 2 - R.inverse.quadratic(y - matvec(H, x)) / 2

    def prior(x: Array) -> tuple[Array, ...]:
        x = families.MultivariateNormal._derived(m0, P0)._draw(batch, rng)
        return (x,)

    return Sampler(sizes, {"x": (x, ("d",))}, {"x": draw_x}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    x: ArrayLike,
    H: ArrayLike,
    R: ArrayLike,
    m0: ArrayLike,
    P0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, x, H, R, m0, P0)
    sampler.sweep()
    return sampler.values()
