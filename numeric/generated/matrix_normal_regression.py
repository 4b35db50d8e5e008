# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""Regression with d responses and their covariance unknown.

Σ ~ InvWishart(ν₀, Λ₀)
B ~ MN(M₀, V₀, Σ)
Y ~ MN(XB, Iₙ, Σ)
"""

from collections.abc import Callable, Iterator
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
    log_det_ratio,
    log_multigamma,
    quietly,
    require,
    rounded,
    transposed,
    where_supported,
    wide,
)


class MatrixNormalRegressionPredictive(Distribution):
    """The predictive distribution of Ỹ.

        p(Ỹ) = Γ_d((ν₀ + ñ)/2) |Λ₀|^(ν₀/2) (|V̂|/|V₀|)^(d/2) / (Γ_d(ν₀/2)
            × π^(ñd/2) |Λ₀ + (Ỹ − X̃M₀)ᵀ(X̃V₀X̃ᵀ + I_ñ)⁻¹(Ỹ − X̃M₀)|^((ν₀+ñ)/2))

    Parameters:

        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
        V_hat: V̂, (..., p, p), positive definite
        V0: V₀, (..., p, p), positive definite
        X_tilde: X̃, (..., n_tilde, p), real
        M0: M₀, (..., p, d), real
    """

    nu0 = Parameter("positive")
    Lambda0 = Parameter("spd", "d", "d")
    V_hat = Parameter("spd", "p", "p")
    V0 = Parameter("spd", "p", "p")
    X_tilde = Parameter("real", "n_tilde", "p")
    M0 = Parameter("real", "p", "d")

    def __init__(
        self,
        nu0: ArrayLike,
        Lambda0: ArrayLike,
        V_hat: ArrayLike,
        V0: ArrayLike,
        X_tilde: ArrayLike,
        M0: ArrayLike,
    ) -> None:
        super().__init__(nu0, Lambda0, V_hat, V0, X_tilde, M0)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        nu0, Lambda0, V_hat, V0, X_tilde, M0 = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("n_tilde", "d"), sizes)
        d = self._sizes["d"]
        n_tilde = self._sizes["n_tilde"]
        added = (
            V0.congruent(rounded(X_tilde)) + identity(n_tilde)
        ).inverse.congruent(transposed(x - rounded(X_tilde) @ rounded(M0)))
        log_density = (
            log_multigamma((wide(nu0) + n_tilde) / 2, d)
            + d * wide(V_hat.log_det) / 2
            - d * wide(V0.log_det) / 2
            - log_multigamma(wide(nu0) / 2, d)
            - n_tilde * d * np.log(np.pi) / 2
            - wide(nu0) * log_det_ratio(Lambda0, added) / 2
            - n_tilde * wide((Lambda0 + added).log_det) / 2
        )
        return where_supported(True, log_density)

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        nu0, Lambda0, _, V0, X_tilde, M0 = self._values
        n_tilde = self._sizes["n_tilde"]
        Sigma = families.InverseWishart._derived(nu0, Lambda0)._draw(batch, rng)
        B = families.MatrixNormal._derived(M0, V0, Sigma)._draw(batch, rng)
        return families.MatrixNormal._derived(
            rounded(X_tilde) @ B, identity(n_tilde), Sigma
        )._draw(batch, rng)


class MatrixNormalRegression(Prior):
    """Regression with d responses and their covariance unknown.

        Σ ~ InvWishart(ν₀, Λ₀)
        B ~ MN(M₀, V₀, Σ)
        Y ~ MN(XB, Iₙ, Σ)

    `update` gives the posterior, which is of this class too:

        Vₙ = (V₀⁻¹ + XᵀX)⁻¹
        Mₙ = Vₙ(V₀⁻¹M₀ + XᵀY)
        νₙ = ν₀ + n
        Λₙ = Λ₀ + (Mₙ − M₀)ᵀV₀⁻¹(Mₙ − M₀) + (Y − XMₙ)ᵀ(Y − XMₙ)
        M ← Mₙ
        V ← Vₙ
        nu ← νₙ
        Lambda ← Λₙ

    Parameters:

        M: M₀, (..., p, d), real
        V: V₀, (..., p, p), positive definite
        nu: ν₀, (...), positive
        Lambda: Λ₀, (..., d, d), positive definite
    """

    M = Parameter("real", "p", "d")
    V = Parameter("spd", "p", "p")
    nu = Parameter("positive")
    Lambda = Parameter("spd", "d", "d")

    def __init__(self, M: ArrayLike, V: ArrayLike, nu: ArrayLike, Lambda: ArrayLike) -> None:
        super().__init__(M, V, nu, Lambda)

    def _conditions(self) -> Iterator[tuple[Array, str]]:
        _, _, nu0, _ = self._values
        d = self._sizes["d"]
        yield nu0 + 1 > d, "nu + 1 > d"

    def statistics(self, Y: ArrayLike, X: ArrayLike) -> Statistics:
        """What `update` and `log_evidence` need of the data. They take these arguments too.

        Arguments:

            Y: (..., n, d), real
            X: (..., n, p), real
        """
        sizes = dict(self._sizes)
        Y = checked("Y", Y, "real", ("n", "d"), sizes)
        X = checked("X", X, "real", ("n", "p"), sizes)
        return self._summary(
            sizes, sizes.pop("n"), {"rows": (("d", "p"),)}, rows=joint_moments(Y, X)
        )

    def _update(self, statistics: Statistics) -> Self:
        M0, V0, nu0, Lambda0 = self._values
        d = self._sizes["d"]
        p = self._sizes["p"]
        n = statistics.n
        Y, X = statistics["rows"].reduced(d, p)
        M_n = least_squares((V0.inverse, None, M0), (None, X, Y), matrix=True)
        V_n = (V0.inverse + gram(X)).inverse
        nu_n = nu0 + n
        Lambda_n = (
            Lambda0 + V0.inverse.congruent(transposed(difference(M_n, M0))) + gram(Y - X @ M_n)
        )
        return self._derived(M_n, V_n, nu_n, Lambda_n)

    def _log_evidence(self, statistics: Statistics) -> Array:
        """The log evidence.

        log p(Y) = ν₀/2·log |Λ₀| + d/2·log |Vₙ| − d/2·log |V₀| − νₙ/2·log |Λₙ|
            + log Γ_d(νₙ/2) − log Γ_d(ν₀/2) − nd/2·log π
        """
        M0, V0, nu0, Lambda0 = self._values
        d = self._sizes["d"]
        p = self._sizes["p"]
        n = statistics.n
        Y, X = statistics["rows"].reduced(d, p)
        nu_n = wide(nu0) + n
        M_n = least_squares((V0.inverse, None, M0), (None, X, Y), matrix=True)
        added = V0.inverse.congruent(transposed(difference(M_n, M0))) + gram(Y - X @ M_n)
        return (
            -d * wide((V0.inverse + gram(X)).log_det) / 2
            - d * wide(V0.log_det) / 2
            + log_multigamma(nu_n / 2, d)
            - log_multigamma(wide(nu0) / 2, d)
            - n * d * np.log(np.pi) / 2
            - wide(nu0) * log_det_ratio(Lambda0, added) / 2
            - n * wide((Lambda0 + added).log_det) / 2
        )

    def _marginals(self) -> dict[str, Callable[[], Distribution]]:
        _, _, nu0, Lambda0 = self._values
        return {
            "Sigma": lambda: families.InverseWishart._derived(nu0, Lambda0)._labelled(
                self._labels, {"d": "d"}
            )
        }

    def predictive(self, X: ArrayLike) -> MatrixNormalRegressionPredictive:
        """The predictive distribution of Ỹ.

            p(Ỹ) = Γ_d((ν₀ + ñ)/2) |Λ₀|^(ν₀/2) (|V̂|/|V₀|)^(d/2) / (Γ_d(ν₀/2)
                × π^(ñd/2) |Λ₀ + (Ỹ − X̃M₀)ᵀ(X̃V₀X̃ᵀ + I_ñ)⁻¹(Ỹ − X̃M₀)|^((ν₀+ñ)/2))
            V̂ = (V₀⁻¹ + X̃ᵀX̃)⁻¹

        Arguments:

            X: X̃, (..., n, p), real
        """
        M0, V0, nu0, Lambda0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        X = checked("X", X, "real", ("n", "p"), sizes)
        V_hat = (V0.inverse + gram(X)).inverse
        return MatrixNormalRegressionPredictive._derived(nu0, Lambda0, V_hat, V0, X, M0)._labelled(
            sizes.get(LABELS), {"d": "d", "p": "p", "n_tilde": "n"}
        )

    @quietly
    def logpdf(self, B: ArrayLike, Sigma: ArrayLike) -> Array:
        """The log density of the unknowns.

        Arguments:

            B: (..., p, d), real
            Sigma: Σ, (..., d, d), positive definite
        """
        M0, V0, nu0, Lambda0 = self._values
        self._need_proper()
        sizes = dict(self._sizes)
        B = checked("B", B, "point", ("p", "d"), sizes)
        Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
        return where_supported(
            True,
            families.InverseWishart._derived(nu0, Lambda0).logpdf(Sigma)
            + families.MatrixNormal._derived(M0, V0, Sigma).logpdf(B),
        )

    def _draw(self, batch: Shape, rng: np.random.Generator) -> Any:
        M0, V0, nu0, Lambda0 = self._values
        Sigma = families.InverseWishart._derived(nu0, Lambda0)._draw(batch, rng)
        B = families.MatrixNormal._derived(M0, V0, Sigma)._draw(batch, rng)
        return {"B": B, "Sigma": Sigma}


def Sigma_conditional(
    Y: ArrayLike,
    B: ArrayLike,
    X: ArrayLike,
    M0: ArrayLike,
    V0: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
) -> families.InverseWishart:
    """The distribution of Σ given B and Y.

        Σ ~ InvWishart(ν̂, Λ̂)
        ν̂ = ν₀ + p + n
        Λ̂ = Λ₀ + (B − M₀)ᵀV₀⁻¹(B − M₀) + (Y − XB)ᵀ(Y − XB)

    Arguments:

        Y: (..., n, d), real
        B: (..., p, d), real
        X: (..., n, p), real
        M0: M₀, (..., p, d), real
        V0: V₀, (..., p, p), positive definite
        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    Y = checked("Y", Y, "real", ("n", "d"), sizes)
    B = checked("B", B, "real", ("p", "d"), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    M0 = checked("M0", M0, "real", ("p", "d"), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    d = sizes["d"]
    p = sizes["p"]
    n = sizes["n"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    nu_hat = nu0 + p + n
    Lambda_hat = Lambda0 + V0.inverse.congruent(transposed(B - M0)) + gram(Y - X @ B)
    return families.InverseWishart._derived(nu_hat, Lambda_hat)._labelled(
        sizes.get(LABELS), {"d": "d"}
    )


def B_conditional(
    Y: ArrayLike, Sigma: ArrayLike, X: ArrayLike, M0: ArrayLike, V0: ArrayLike
) -> families.MatrixNormal:
    """The distribution of B given Σ and Y.

        B ~ MN(Mₙ, Vₙ, Σ)
        Vₙ = (V₀⁻¹ + XᵀX)⁻¹
        Mₙ = Vₙ(V₀⁻¹M₀ + XᵀY)

    Arguments:

        Y: (..., n, d), real
        Sigma: Σ, (..., d, d), positive definite
        X: (..., n, p), real
        M0: M₀, (..., p, d), real
        V0: V₀, (..., p, p), positive definite
    """
    sizes: dict[str, Any] = {}
    Y = checked("Y", Y, "real", ("n", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    M0 = checked("M0", M0, "real", ("p", "d"), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    M_n = least_squares((V0.inverse, None, M0), (None, X, Y), matrix=True)
    V_n = (V0.inverse + gram(X)).inverse
    return families.MatrixNormal._derived(M_n, V_n, Sigma)._labelled(
        sizes.get(LABELS), {"d": "p", "m": "d"}
    )


def gibbs_sampler(
    rng: np.random.Generator,
    Y: ArrayLike,
    Sigma: ArrayLike,
    B: ArrayLike,
    X: ArrayLike,
    M0: ArrayLike,
    V0: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
) -> Sampler:
    """The Gibbs sampler at this state, with its arguments checked once for all its sweeps.

    Leading axes are independent chains.

    Arguments:

        Y: (..., n, d), real
        Sigma: Σ, (..., d, d), positive definite
        B: (..., p, d), real
        X: (..., n, p), real
        M0: M₀, (..., p, d), real
        V0: V₀, (..., p, p), positive definite
        nu0: ν₀, (...), positive
        Lambda0: Λ₀, (..., d, d), positive definite
    """
    sizes: dict[str, Any] = {}
    Y = checked("Y", Y, "real", ("n", "d"), sizes)
    X = checked("X", X, "real", ("n", "p"), sizes)
    M0 = checked("M0", M0, "real", ("p", "d"), sizes)
    V0 = checked("V0", V0, "spd", ("p", "p"), sizes)
    nu0 = checked("nu0", nu0, "positive", (), sizes)
    Lambda0 = checked("Lambda0", Lambda0, "spd", ("d", "d"), sizes)
    Sigma = checked("Sigma", Sigma, "spd", ("d", "d"), sizes)
    B = checked("B", B, "real", ("p", "d"), sizes)
    d = sizes["d"]
    p = sizes["p"]
    n = sizes["n"]
    require(nu0 + 1 > d, "the model needs nu0 + 1 > d")
    batch = sizes.get(BATCH, ())
    nu_hat = nu0 + p + n
    M_n = least_squares((V0.inverse, None, M0), (None, X, Y), matrix=True)
    V_n = (V0.inverse + gram(X)).inverse

    def draw_Sigma(Sigma: Array, B: Array) -> Array:
        Lambda_hat = Lambda0 + V0.inverse.congruent(transposed(B - M0)) + gram(Y - X @ B)
        return families.InverseWishart._derived(nu_hat, Lambda_hat)._draw(batch, rng)

    def draw_B(Sigma: Array, B: Array) -> Array:
        return families.MatrixNormal._derived(M_n, V_n, Sigma)._draw(batch, rng)

    def log_joint(Sigma: Array, B: Array) -> Array:
        return (
            -(nu0 + d + p + n + 1) * Sigma.log_det / 2
            - Lambda0.trace_with(Sigma.inverse) / 2
            - Sigma.inverse.trace_with(V0.inverse.congruent(transposed(B - M0))) / 2
            - Sigma.inverse.trace_with(gram(Y - X @ B)) / 2
        )

    def prior(Sigma: Array, B: Array) -> tuple[Array, ...]:
        Sigma = families.InverseWishart._derived(nu0, Lambda0)._draw(batch, rng)
        B = families.MatrixNormal._derived(M0, V0, Sigma)._draw(batch, rng)
        return (Sigma, B)

    return Sampler(
        sizes,
        {"Sigma": (Sigma, ("d", "d")), "B": (B, ("p", "d"))},
        {"Sigma": draw_Sigma, "B": draw_B},
        log_joint,
        prior,
    )


def gibbs_sweep(
    rng: np.random.Generator,
    Y: ArrayLike,
    Sigma: ArrayLike,
    B: ArrayLike,
    X: ArrayLike,
    M0: ArrayLike,
    V0: ArrayLike,
    nu0: ArrayLike,
    Lambda0: ArrayLike,
) -> dict[str, Array]:
    """One sweep of the Gibbs sampler: each unknown or block in turn, given the others.

    It gives the new state by name, to be passed back as keywords. The arguments are
    those of `gibbs_sampler`, which is faster for many sweeps.
    """
    sampler = gibbs_sampler(rng, Y, Sigma, B, X, M0, V0, nu0, Lambda0)
    sampler.sweep()
    return sampler.values()
