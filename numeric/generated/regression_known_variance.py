# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Linear regression with known variance.

β ~ N(m₀, V₀)
y ~ N(Xβ, σ²Iₙ)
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
    gram,
    identity,
    joint_moments,
    least_squares,
    log,
    log_det_ratio,
    matvec,
    quietly,
    rounded,
    squared_norm,
    wide,
)


class RegressionKnownVariance(Prior):
    """Linear regression with known variance.

        β ~ N(m₀, V₀)
        y ~ N(Xβ, σ²Iₙ)

    `update` gives the posterior, which is of this class too:

        Vₙ = (V₀⁻¹ + 1/σ²·XᵀX)⁻¹
        mₙ = Vₙ(V₀⁻¹m₀ + 1/σ²·Xᵀy)
        m ← mₙ
        V ← Vₙ

    Parameters:

        m: m₀, (..., p), real
        V: V₀, (..., p, p), positive definite
        sigma2: σ², (...), positive
    """

    m = Parameter("real", "p")
    V = Parameter("spd", "p", "p")
    sigma2 = Parameter("positive")

    def __init__(self, m: ArrayLike, V: ArrayLike, sigma2: ArrayLike) -> None:
        super().__init__(m, V, sigma2)

    def statistics(self, y: ArrayLike, X: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            y: (..., n), real
            X: (..., n, p), real
        """
        sizes = dict(self._sizes)
        y = checked("y", y, "real", ("n",), sizes)
        X = checked("X", X, "real", ("n", "p"), sizes)
        return self._summary(
            sizes, sizes.pop("n"), {"rows": ((1, "p"),)}, rows=joint_moments(y[..., None], X)
        )

    def _update(self, statistics: Statistics) -> Self:
        m0, V0, sigma2 = self._values
        p = self._sizes["p"]
        y, X = statistics["rows"].reduced(1, p)
        y = y[..., 0]
        m_n = least_squares((V0.inverse, None, m0), (1 / sigma2, X, y))
        V_n = (V0.inverse + gram(X) / sigma2).inverse
        return self._derived(m_n, V_n, sigma2)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = ½ log |Vₙ| − ½ log |V₀| − n/2·log(2π) − n/2·log σ²
            − ½((mₙ − m₀)ᵀV₀⁻¹(mₙ − m₀) + 1/σ²·(y − Xmₙ)ᵀ(y − Xmₙ))
        """
        m0, V0, sigma2 = self._values
        p = self._sizes["p"]
        n = statistics.n
        y, X = statistics["rows"].reduced(1, p)
        y = y[..., 0]
        added = gram(X) / sigma2
        m_n = least_squares((V0.inverse, None, m0), (rounded(1 / wide(sigma2)), X, y))
        return (
            -n * log(sigma2) / 2
            - wide(log_det_ratio(V0.inverse, added)) / 2
            - n * (log(2) + np.log(np.pi)) / 2
            - wide(V0.inverse.quadratic(difference(m_n, m0))) / 2
            - squared_norm(y - matvec(X, m_n)) / (2 * wide(sigma2))
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        m0, V0, _ = self._values
        return {
            "beta": lambda: families.MultivariateNormal._derived(m0, V0)._labelled(
                self._labels, {"d": "p"}
            )
        }

    def predictive(self, X: ArrayLike) -> families.MultivariateNormal:
        """The predictive distribution of ỹ.

            ỹ ~ N(X̃m₀, X̃V₀X̃ᵀ + σ²I_ñ)

        Arguments:

            X: X̃, (..., n, p), real
        """
        m0, V0, sigma2 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        X = checked("X", X, "real", ("n", "p"), sizes)
        n = sizes["n"]
        return families.MultivariateNormal._derived(
            matvec(X, rounded(m0)), V0.congruent(X) + sigma2 * identity(n)
        )._labelled(sizes.get(LABELS), {"d": "n"})

    @quietly
    def logpdf(self, beta: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            beta: β, (..., p), real
        """
        m0, V0, _ = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        beta = checked("beta", beta, "point", ("p",), sizes)
        return families.MultivariateNormal._derived(m0, V0).logpdf(beta)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        m0, V0, _ = self._values
        beta = families.MultivariateNormal._derived(m0, V0)._draw(batch, rng)
        return {"beta": beta}


def beta_conditional(
    y: ArrayLike, X: ArrayLike, sigma2: ArrayLike, m0: ArrayLike, V0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of β given y.

        β ~ N(mₙ, Vₙ)
        Vₙ = (V₀⁻¹ + 1/σ²·XᵀX)⁻¹
        mₙ = Vₙ(V₀⁻¹m₀ + 1/σ²·Xᵀy)

    Arguments:

        y: (..., n), real
        X: (..., n, p), real
        sigma2: σ², (...), positive
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    m_n = least_squares((V0.inverse, None, m0), (1 / sigma2, X, y))
    V_n = (V0.inverse + gram(X) / sigma2).inverse
    return families.MultivariateNormal._derived(m_n, V_n)._labelled(sizes.get(LABELS), {"d": "p"})


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    sigma2: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        X: (..., n, p), real
        sigma2: σ², (...), positive
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    batch = sizes.get(BATCH, ())
    m_n = least_squares((V0.inverse, None, m0), (1 / sigma2, X, y))
    V_n = (V0.inverse + gram(X) / sigma2).inverse

    def draw_beta(beta: Array) -> Array:
        return families.MultivariateNormal._derived(m_n, V_n)._draw(batch, rng)

    def log_joint(beta: Array) -> Array:
        return (
            -V0.inverse.quadratic(beta - m0) / 2 - squared_norm(y - matvec(X, beta)) / (2 * sigma2)
        )

    def prior(beta: Array) -> tuple[Array, ...]:
        beta = families.MultivariateNormal._derived(m0, V0)._draw(batch, rng)
        return (beta,)

    return Sampler(sizes, {"beta": (beta, ("p",))}, {"beta": draw_beta}, log_joint, prior)


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    sigma2: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, beta, X, sigma2, m0, V0)
    sampler.sweep()
    return sampler.values()
