# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Linear regression with unknown variance.

σ² ~ InvGamma(a₀, b₀)
β ~ N(m₀, σ²V₀)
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
    log_gamma,
    matvec,
    quietly,
    rounded,
    squared_norm,
    where_supported,
    wide,
)


class Regression(Prior):
    """Linear regression with unknown variance.

        σ² ~ InvGamma(a₀, b₀)
        β ~ N(m₀, σ²V₀)
        y ~ N(Xβ, σ²Iₙ)

    `update` gives the posterior, which is of this class too:

        Vₙ = (V₀⁻¹ + XᵀX)⁻¹
        mₙ = Vₙ(V₀⁻¹m₀ + Xᵀy)
        aₙ = a₀ + n/2
        bₙ = b₀ + ½(mₙ − m₀)ᵀV₀⁻¹(mₙ − m₀) + ½(y − Xmₙ)ᵀ(y − Xmₙ)
        m ← mₙ
        V ← Vₙ
        a ← aₙ
        b ← bₙ

    Parameters:

        m: m₀, (..., p), real
        V: V₀, (..., p, p), positive definite
        a: a₀, (...), positive
        b: b₀, (...), positive
    """

    m = Parameter("real", "p")
    V = Parameter("spd", "p", "p")
    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, m: ArrayLike, V: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(m, V, a, b)

    @classmethod
    def noninformative(cls, p: int) -> Self:
        """The improper limit of this prior, which `update` makes proper given enough data.

        It has m = 0, V⁻¹ = 0, a = −p/2, b = 0.

        Arguments:

            p: a size
        """
        sizes: dict[str, Any] = {}
        p = sizes["p"] = int(checked("p", p, "natural", (), {}))
        return cls._improper(np.zeros(p), (0 * identity(p)).inverse, -p / 2, 0)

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
        m0, V0, a0, b0 = self._values
        p = self._sizes["p"]
        n = statistics.n
        y, X = statistics["rows"].reduced(1, p)
        y = y[..., 0]
        m_n = least_squares((V0.inverse, None, m0), (None, X, y))
        V_n = (V0.inverse + gram(X)).inverse
        a_n = a0 + n / 2
        b_n = (
            b0
            + V0.inverse.quadratic(difference(m_n, m0)) / 2
            + squared_norm(y - matvec(X, m_n)) / 2
        )
        return self._derived(m_n, V_n, a_n, b_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(y) = a₀ log b₀ + log Γ(aₙ) − log Γ(a₀) + ½ log |Vₙ|
            − ½ log |V₀| − n/2·log(2π) − aₙ log bₙ
        """
        m0, V0, a0, b0 = self._values
        p = self._sizes["p"]
        n = statistics.n
        y, X = statistics["rows"].reduced(1, p)
        y = y[..., 0]
        a_n = wide(a0) + n / 2
        m_n = least_squares((V0.inverse, None, m0), (None, X, y))
        b_n = (
            b0
            + wide(V0.inverse.quadratic(difference(m_n, m0))) / 2
            + wide(squared_norm(y - matvec(X, m_n))) / 2
        )
        added = gram(X)
        return (
            a0 * log(b0)
            + log_gamma(a_n)
            - log_gamma(a0)
            - a_n * log(b_n)
            - wide(log_det_ratio(V0.inverse, added)) / 2
            - n * (log(2) + np.log(np.pi)) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        m0, V0, a0, b0 = self._values
        return {
            "beta": lambda: families.MultivariateT._derived(
                2 * a0, m0, b0 / a0 * V0
            )._labelled(self._labels, {"d": "p"}),
            "sigma2": lambda: families.InverseGamma._derived(a0, b0)._labelled(self._labels),
        }

    def predictive(self, X: ArrayLike) -> families.MultivariateT:
        """The predictive distribution of ỹ.

            ỹ ~ t_(2a₀)(X̃m₀, b₀/a₀·(X̃V₀X̃ᵀ + I_ñ))

        Arguments:

            X: X̃, (..., n, p), real
        """
        m0, V0, a0, b0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        X = checked("X", X, "real", ("n", "p"), sizes)
        n = sizes["n"]
        return families.MultivariateT._derived(
            2 * a0, matvec(X, rounded(m0)), b0 / a0 * (V0.congruent(X) + identity(n))
        )._labelled(sizes.get(LABELS), {"d": "n"})

    @quietly
    def logpdf(self, beta: ArrayLike, sigma2: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            beta: β, (..., p), real
            sigma2: σ², (...), positive
        """
        m0, V0, a0, b0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        beta = checked("beta", beta, "point", ("p",), sizes)
        sigma2 = checked("sigma2", sigma2, "point", (), sizes)
        return where_supported(
            True,
            families.InverseGamma._derived(a0, b0).logpdf(sigma2)
            + families.MultivariateNormal._derived(m0, sigma2 * V0).logpdf(beta),
        )

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        m0, V0, a0, b0 = self._values
        sigma2 = families.InverseGamma._derived(a0, b0)._draw(batch, rng)
        beta = families.MultivariateNormal._derived(m0, sigma2 * V0)._draw(batch, rng)
        return {"beta": beta, "sigma2": sigma2}


def sigma2_conditional(
    y: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
    a0: ArrayLike,
    b0: ArrayLike,
) -> families.InverseGamma:
    """The distribution of σ² given β and y.

        σ² ~ InvGamma(â, b̂)
        â = a₀ + p/2 + n/2
        b̂ = b₀ + ½(β − m₀)ᵀV₀⁻¹(β − m₀) + ½(y − Xβ)ᵀ(y − Xβ)

    Arguments:

        y: (..., n), real
        beta: β, (..., p), real
        X: (..., n, p), real
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
        a0: a₀, (...), positive
        b0: b₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    a0 = checked("a0", a0, "positive", (), sizes)
    b0 = checked("b0", b0, "positive", (), sizes)
    p = sizes["p"]
    n = sizes["n"]
    a_hat = a0 + p / 2 + n / 2
    b_hat = b0 + V0.inverse.quadratic(beta - m0) / 2 + squared_norm(y - matvec(X, beta)) / 2
    return families.InverseGamma._derived(a_hat, b_hat)._labelled(sizes.get(LABELS))


def beta_conditional(
    y: ArrayLike, sigma2: ArrayLike, X: ArrayLike, m0: ArrayLike, V0: ArrayLike
) -> families.MultivariateNormal:
    """The distribution of β given σ² and y.

        β ~ N(mₙ, σ²Vₙ)
        Vₙ = (V₀⁻¹ + XᵀX)⁻¹
        mₙ = Vₙ(V₀⁻¹m₀ + Xᵀy)

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        X: (..., n, p), real
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    m_n = least_squares((V0.inverse, None, m0), (None, X, y))
    V_n = (V0.inverse + gram(X)).inverse
    return families.MultivariateNormal._derived(m_n, sigma2 * V_n)._labelled(
        sizes.get(LABELS), {"d": "p"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
    a0: ArrayLike,
    b0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        y: (..., n), real
        sigma2: σ², (...), positive
        beta: β, (..., p), real
        X: (..., n, p), real
        m0: m₀, (..., p), real
        V0: V₀, (..., p, p), positive definite
        a0: a₀, (...), positive
        b0: b₀, (...), positive
    """
    sizes: dict[str, Any] = {}
    y = checked("y", y, "real", ("n",), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    m0 = checked("m0", m0, "real", ("p",), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    a0 = checked("a0", a0, "positive", (), sizes)
    b0 = checked("b0", b0, "positive", (), sizes)
    sigma2 = checked("sigma2", sigma2, "positive", (), sizes)
    beta = checked("beta", beta, "real", ("p",), sizes)
    p = sizes["p"]
    n = sizes["n"]
    batch = sizes.get(BATCH, ())
    a_hat = a0 + p / 2 + n / 2
    m_n = least_squares((V0.inverse, None, m0), (None, X, y))
    V_n = (V0.inverse + gram(X)).inverse

    def draw_sigma2(sigma2: Array, beta: Array) -> Array:
        b_hat = b0 + V0.inverse.quadratic(beta - m0) / 2 + squared_norm(y - matvec(X, beta)) / 2
        return families.InverseGamma._derived(a_hat, b_hat)._draw(batch, rng)

    def draw_beta(sigma2: Array, beta: Array) -> Array:
        return families.MultivariateNormal._derived(m_n, sigma2 * V_n)._draw(batch, rng)

    def log_joint(sigma2: Array, beta: Array) -> Array:
        return (
            -(a0 + p / 2 + n / 2 + 1) * np.log(sigma2)
            - b0 / sigma2
            - V0.inverse.quadratic(beta - m0) / (2 * sigma2)
            - squared_norm(y - matvec(X, beta)) / (2 * sigma2)
        )

    def prior(sigma2: Array, beta: Array) -> tuple[Array, ...]:
        sigma2 = families.InverseGamma._derived(a0, b0)._draw(batch, rng)
        beta = families.MultivariateNormal._derived(m0, sigma2 * V0)._draw(batch, rng)
        return (sigma2, beta)

    return Sampler(
        sizes,
        {"sigma2": (sigma2, ()), "beta": (beta, ("p",))},
        {"sigma2": draw_sigma2, "beta": draw_beta},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    y: ArrayLike,
    sigma2: ArrayLike,
    beta: ArrayLike,
    X: ArrayLike,
    m0: ArrayLike,
    V0: ArrayLike,
    a0: ArrayLike,
    b0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, y, sigma2, beta, X, m0, V0, a0, b0)
    sampler.sweep()
    return sampler.values()
