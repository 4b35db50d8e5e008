# Written by `derive regen`. Change the model or the emitter, not this file.
# fmt: off
"""The families of distributions."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.runtime import (
    Array,
    Counterpart,
    Distribution,
    Parameter,
    by_position,
    checked,
    difference,
    digamma,
    in_domain,
    log,
    log_besselk,
    log_gamma,
    log_multigamma,
    log_polya,
    pick,
    quietly,
    require,
    rounded,
    total,
    transposed,
    where_supported,
    wide,
    xlogy,
)


class Normal(Distribution):
    """The normal distribution.

        p(x) = 1/√(2π variance)·exp(−(x − μ)²/(2 variance))

    Parameters:

        mu: μ, (...), real
        variance: (...), positive
    """

    mu = Parameter("real")
    variance = Parameter("positive")

    def __init__(self, mu: ArrayLike, variance: ArrayLike) -> None:
        super().__init__(mu, variance)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        mu, variance = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            -np.log(2 * np.pi) / 2
            - log(variance) / 2
            - difference(x, mu) ** 2 / (2 * wide(variance))
        )
        return where_supported(True, log_density)

    def mean(self) -> Array:
        mu, _ = self._values
        return self._spread(mu, 0)

    def _divergence(self, mu_prime: ArrayLike, variance_prime: ArrayLike) -> Array:
        mu, variance = self._values
        sizes = dict(self._sizes)
        mu_prime = checked("mu_prime", mu_prime, "real", (), sizes)
        variance_prime = checked("variance_prime", variance_prime, "positive", (), sizes)
        return rounded(
            -log(variance) / 2
            + log(variance_prime) / 2
            + (wide(variance) - variance_prime + difference(mu_prime, mu) ** 2)
            / (2 * wide(variance_prime))
        )

    def _scipy(self) -> Counterpart:
        mu, variance = self._values
        return Counterpart("norm", rounded(mu), np.sqrt(variance))


class MultivariateNormal(Distribution):
    """The multivariate normal distribution.

        p(x) = (2π)^(−d/2) |covariance|^(−1/2) exp(−½(x − μ)ᵀ covariance⁻¹(x − μ))

    Parameters:

        mu: μ, (..., d), real
        covariance: (..., d, d), positive definite
    """

    mu = Parameter("real", "d")
    covariance = Parameter("spd", "d", "d")

    def __init__(self, mu: ArrayLike, covariance: ArrayLike) -> None:
        super().__init__(mu, covariance)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        mu, covariance = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d",), sizes)
        d = self._sizes["d"]
        log_density = (
            -d * np.log(2 * np.pi) / 2
            - wide(covariance.log_det) / 2
            - wide(covariance.inverse.quadratic(difference(x, mu))) / 2
        )
        return where_supported(True, log_density)

    def mean(self) -> Array:
        mu, _ = self._values
        return self._spread(mu, 1)

    def entropy(self) -> Array:
        _, covariance = self._values
        d = self._sizes["d"]
        return self._spread(d * np.log(2 * np.pi) / 2 + wide(covariance.log_det) / 2 + d / 2, 0)

    def _divergence(self, mu_prime: ArrayLike, covariance_prime: ArrayLike) -> Array:
        mu, covariance = self._values
        sizes = dict(self._sizes)
        mu_prime = checked("mu_prime", mu_prime, "real", ("d",), sizes)
        covariance_prime = checked("covariance_prime", covariance_prime, "spd", ("d", "d"), sizes)
        d = self._sizes["d"]
        return rounded(
            -wide(covariance.log_det) / 2
            + wide(covariance_prime.log_det) / 2
            - d / 2
            + wide(covariance.trace_with(covariance_prime.inverse)) / 2
            + wide(covariance_prime.inverse.quadratic(difference(mu_prime, mu))) / 2
        )

    def _scipy(self) -> Counterpart:
        mu, covariance = self._values
        return Counterpart("multivariate_normal", rounded(mu), covariance)


class MatrixNormal(Distribution):
    """The matrix normal distribution.

        p(x) = (2π)^(−dm/2) |rows|^(−m/2) |columns|^(−d/2)
            × exp(−½ tr(columns⁻¹(x − μ)ᵀ rows⁻¹(x − μ)))

    Parameters:

        mu: μ, (..., d, m), real
        rows: (..., d, d), positive definite
        columns: (..., m, m), positive definite
    """

    mu = Parameter("real", "d", "m")
    rows = Parameter("spd", "d", "d")
    columns = Parameter("spd", "m", "m")

    def __init__(self, mu: ArrayLike, rows: ArrayLike, columns: ArrayLike) -> None:
        super().__init__(mu, rows, columns)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        mu, rows, columns = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d", "m"), sizes)
        d = self._sizes["d"]
        m = self._sizes["m"]
        log_density = (
            -d * m * np.log(2 * np.pi) / 2
            - m * wide(rows.log_det) / 2
            - d * wide(columns.log_det) / 2
            - wide(
                columns.inverse.trace_with(rows.inverse.congruent(transposed(difference(x, mu))))
            )
            / 2
        )
        return where_supported(True, log_density)

    def mean(self) -> Array:
        mu, _, _ = self._values
        return self._spread(mu, 2)

    def entropy(self) -> Array:
        _, rows, columns = self._values
        d = self._sizes["d"]
        m = self._sizes["m"]
        return self._spread(
            d * m * np.log(2 * np.pi) / 2
            + m * wide(rows.log_det) / 2
            + d * wide(columns.log_det) / 2
            + d * m / 2,
            0,
        )

    def var(self) -> Array:
        _, rows, columns = self._values
        d = self._sizes["d"]
        m = self._sizes["m"]
        return self._spread(
            pick(rows.dense, np.arange(d))[..., None]
            * pick(columns.dense, np.arange(m))[..., None, :],
            2,
        )

    def _scipy(self) -> Counterpart:
        mu, rows, columns = self._values
        return Counterpart("matrix_normal", rounded(mu), rows, columns)


class StudentT(Distribution):
    """The Student t distribution.

        p(x) = Γ((df + 1)/2) / (Γ(df/2) √(df π squared scale))
            × (1 + (x − location)² / (df squared scale))^(−(df+1)/2)

    Parameters:

        df: (...), positive
        location: (...), real
        squared_scale: squared scale, (...), positive
    """

    df = Parameter("positive")
    location = Parameter("real")
    squared_scale = Parameter("positive")

    def __init__(self, df: ArrayLike, location: ArrayLike, squared_scale: ArrayLike) -> None:
        super().__init__(df, location, squared_scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        df, location, squared_scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log_gamma((wide(df) + 1) / 2)
            - log_gamma(wide(df) / 2)
            - log(df) / 2
            - np.log(np.pi) / 2
            - log(squared_scale) / 2
            - (wide(df) + 1)
            * log(1 + difference(x, location) ** 2 / (wide(df) * squared_scale))
            / 2
        )
        return where_supported(True, log_density)

    def mean(self) -> Array:
        df, location, _ = self._values
        require(df > 1, "the mean exists only for df > 1")
        return self._spread(location, 0)

    def _scipy(self) -> Counterpart:
        df, location, squared_scale = self._values
        return Counterpart("t", df, rounded(location), np.sqrt(squared_scale))


class MultivariateT(Distribution):
    """The multivariate t distribution.

        p(x) = Γ((df + d)/2) / (Γ(df/2) (df π)^(d/2))·|scale|^(−1/2) (1
            + 1/df·(x − location)ᵀ scale⁻¹(x − location))^(−(df+d)/2)

    Parameters:

        df: (...), positive
        location: (..., d), real
        scale: (..., d, d), positive definite
    """

    df = Parameter("positive")
    location = Parameter("real", "d")
    scale = Parameter("spd", "d", "d")

    def __init__(self, df: ArrayLike, location: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(df, location, scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        df, location, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d",), sizes)
        d = self._sizes["d"]
        log_density = (
            log_gamma((wide(df) + d) / 2)
            - log_gamma(wide(df) / 2)
            - d * log(df) / 2
            - d * np.log(np.pi) / 2
            - wide(scale.log_det) / 2
            - (wide(df) + d)
            * log(1 + wide(scale.inverse.quadratic(difference(x, location))) / df)
            / 2
        )
        return where_supported(True, log_density)

    def mean(self) -> Array:
        df, location, _ = self._values
        require(df > 1, "the mean exists only for df > 1")
        return self._spread(location, 1)

    def entropy(self) -> Array:
        df, _, scale = self._values
        d = self._sizes["d"]
        return self._spread(
            -log_gamma((wide(df) + d) / 2)
            + log_gamma(wide(df) / 2)
            + d * np.log(np.pi) / 2
            + wide(scale.log_det) / 2
            + d * log(df) / 2
            - (wide(df) + d) * digamma(wide(df) / 2) / 2
            + (wide(df) + d) * digamma((wide(df) + d) / 2) / 2,
            0,
        )

    def _scipy(self) -> Counterpart:
        df, location, scale = self._values
        return Counterpart("multivariate_t", rounded(location), scale, df)


class Laplace(Distribution):
    """The Laplace distribution.

        p(x) = 1/(2 scale)·exp(−|x − location|/scale)

    Parameters:

        location: (...), real
        scale: (...), positive
    """

    location = Parameter("real")
    scale = Parameter("positive")

    def __init__(self, location: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(location, scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        location, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = -log(2) - log(scale) - wide(np.abs(difference(x, location))) / scale
        return where_supported(True, log_density)

    def mean(self) -> Array:
        location, _ = self._values
        return self._spread(location, 0)

    def _scipy(self) -> Counterpart:
        location, scale = self._values
        return Counterpart("laplace", rounded(location), scale)


class LogNormal(Distribution):
    """The log-normal distribution.

        p(x) = 1/(x √(2π variance))·exp(−(log x − μ)²/(2 variance))

    Parameters:

        mu: μ, (...), real
        variance: (...), positive
    """

    mu = Parameter("real")
    variance = Parameter("positive")

    def __init__(self, mu: ArrayLike, variance: ArrayLike) -> None:
        super().__init__(mu, variance)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        mu, variance = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            -log(x)
            - np.log(2 * np.pi) / 2
            - log(variance) / 2
            - difference(log(x), mu) ** 2 / (2 * wide(variance))
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        mu, variance = self._values
        return self._spread(np.exp(rounded(mu) + variance / 2), 0)

    def _divergence(self, mu_prime: ArrayLike, variance_prime: ArrayLike) -> Array:
        mu, variance = self._values
        sizes = dict(self._sizes)
        mu_prime = checked("mu_prime", mu_prime, "real", (), sizes)
        variance_prime = checked("variance_prime", variance_prime, "positive", (), sizes)
        return rounded(
            -log(variance) / 2
            + log(variance_prime) / 2
            + (wide(variance) - variance_prime + difference(mu_prime, mu) ** 2)
            / (2 * wide(variance_prime))
        )

    def _scipy(self) -> Counterpart:
        mu, variance = self._values
        return Counterpart("lognorm", np.sqrt(variance), scale=np.exp(rounded(mu)))


class Gamma(Distribution):
    """The gamma distribution.

        p(x) = rate^(shape)/Γ(shape)·x^(shape−1) exp(−rate x)

    Parameters:

        shape: (...), positive
        rate: (...), positive
    """

    shape = Parameter("positive")
    rate = Parameter("positive")

    def __init__(self, shape: ArrayLike, rate: ArrayLike) -> None:
        super().__init__(shape, rate)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        shape, rate = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            shape * log(rate) - log_gamma(shape) + xlogy(wide(shape) - 1, x) - wide(rate) * x
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        shape, rate = self._values
        return self._spread(shape / rate, 0)

    def _divergence(self, shape_prime: ArrayLike, rate_prime: ArrayLike) -> Array:
        shape, rate = self._values
        sizes = dict(self._sizes)
        shape_prime = checked("shape_prime", shape_prime, "positive", (), sizes)
        rate_prime = checked("rate_prime", rate_prime, "positive", (), sizes)
        return rounded(
            -log_gamma(shape)
            - shape_prime * log(rate_prime)
            + log_gamma(shape_prime)
            + shape_prime * log(rate)
            + (wide(shape) - shape_prime) * digamma(shape)
            + shape * (wide(rate_prime) - rate) / rate
        )

    def _scipy(self) -> Counterpart:
        shape, rate = self._values
        return Counterpart("gamma", shape, scale=1 / rate)


class ScaledInverseChiSquared(Distribution):
    """The scaled inverse chi-squared distribution.

        p(x) = (df scale/2)^(df/2)/Γ(df/2)·x^(−(df/2+1)) exp(−df scale/(2x))

    Parameters:

        df: (...), positive
        scale: (...), positive
    """

    df = Parameter("positive")
    scale = Parameter("positive")

    def __init__(self, df: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(df, scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        df, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            -df * log(2) / 2
            + df * log(df) / 2
            + df * log(scale) / 2
            - log_gamma(wide(df) / 2)
            + xlogy(-(wide(df) / 2 + 1), x)
            - wide(df) * scale / (2 * wide(x))
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        df, scale = self._values
        require(df > 2, "the mean exists only for df > 2")
        return self._spread(df * scale / (df - 2), 0)

    def _divergence(self, df_prime: ArrayLike, scale_prime: ArrayLike) -> Array:
        df, scale = self._values
        sizes = dict(self._sizes)
        df_prime = checked("df_prime", df_prime, "positive", (), sizes)
        scale_prime = checked("scale_prime", scale_prime, "positive", (), sizes)
        return rounded(
            -log_gamma(wide(df) / 2)
            - df_prime * log(df_prime) / 2
            - df_prime * log(scale_prime) / 2
            + log_gamma(wide(df_prime) / 2)
            + df_prime * log(df) / 2
            + df_prime * log(scale) / 2
            + (wide(df) - df_prime) * digamma(wide(df) / 2) / 2
            + (wide(df_prime) * scale_prime - wide(df) * scale) / (2 * wide(scale))
        )

    def _scipy(self) -> Counterpart:
        df, scale = self._values
        return Counterpart("invgamma", df / 2, scale=df * scale / 2)


class InverseGamma(Distribution):
    """The inverse gamma distribution.

        p(x) = scale^(shape)/Γ(shape)·x^(−(shape+1)) exp(−scale/x)

    Parameters:

        shape: (...), positive
        scale: (...), positive
    """

    shape = Parameter("positive")
    scale = Parameter("positive")

    def __init__(self, shape: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(shape, scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        shape, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            shape * log(scale) - log_gamma(shape) + xlogy(-(wide(shape) + 1), x) - wide(scale) / x
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        shape, scale = self._values
        require(shape > 1, "the mean exists only for shape > 1")
        return self._spread(scale / (shape - 1), 0)

    def _divergence(self, shape_prime: ArrayLike, scale_prime: ArrayLike) -> Array:
        shape, scale = self._values
        sizes = dict(self._sizes)
        shape_prime = checked("shape_prime", shape_prime, "positive", (), sizes)
        scale_prime = checked("scale_prime", scale_prime, "positive", (), sizes)
        return rounded(
            -log_gamma(shape)
            - shape_prime * log(scale_prime)
            + log_gamma(shape_prime)
            + shape_prime * log(scale)
            + (wide(shape) - shape_prime) * digamma(shape)
            + shape * (wide(scale_prime) - scale) / scale
        )

    def _scipy(self) -> Counterpart:
        shape, scale = self._values
        return Counterpart("invgamma", shape, scale=scale)


class RootInverseGamma(Distribution):
    """The root inverse gamma distribution.

        p(x) = 2 scale^(shape)/Γ(shape)·x^(−(2 shape+1)) exp(−scale/x²)

    Parameters:

        shape: (...), positive
        scale: (...), positive
    """

    shape = Parameter("positive")
    scale = Parameter("positive")

    def __init__(self, shape: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(shape, scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        shape, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log(2)
            + shape * log(scale)
            - log_gamma(shape)
            + xlogy(-(2 * wide(shape) + 1), x)
            - wide(scale) / x**2
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        shape, scale = self._values
        require(2 * shape > 1, "the mean exists only for 2 * shape > 1")
        return self._spread(np.sqrt(scale) * special.gamma(shape - 1 / 2) / special.gamma(shape), 0)

    def _divergence(self, shape_prime: ArrayLike, scale_prime: ArrayLike) -> Array:
        shape, scale = self._values
        sizes = dict(self._sizes)
        shape_prime = checked("shape_prime", shape_prime, "positive", (), sizes)
        scale_prime = checked("scale_prime", scale_prime, "positive", (), sizes)
        return rounded(
            -log_gamma(shape)
            - shape_prime * log(scale_prime)
            + log_gamma(shape_prime)
            + shape_prime * log(scale)
            + (wide(shape) - shape_prime) * digamma(shape)
            + shape * (wide(scale_prime) - scale) / scale
        )

    def _scipy(self) -> Counterpart:
        shape, scale = self._values
        return Counterpart("gengamma", shape, -2, scale=np.sqrt(scale))


class Exponential(Distribution):
    """The exponential distribution.

        p(x) = rate exp(−rate x)

    Parameters:

        rate: (...), positive
    """

    rate = Parameter("positive")

    def __init__(self, rate: ArrayLike) -> None:
        super().__init__(rate)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        (rate,) = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = log(rate) - wide(rate) * x
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        (rate,) = self._values
        return self._spread(1 / rate, 0)

    def _divergence(self, rate_prime: ArrayLike) -> Array:
        (rate,) = self._values
        sizes = dict(self._sizes)
        rate_prime = checked("rate_prime", rate_prime, "positive", (), sizes)
        return rounded(log(rate) - log(rate_prime) + (wide(rate_prime) - rate) / rate)

    def _scipy(self) -> Counterpart:
        (rate,) = self._values
        return Counterpart("expon", scale=1 / rate)


class Weibull(Distribution):
    """The Weibull distribution.

        p(x) = shape/scale·(x/scale)^(shape−1) exp(−(x/scale)^(shape))

    Parameters:

        shape: (...), positive
        scale: (...), positive
    """

    shape = Parameter("positive")
    scale = Parameter("positive")

    def __init__(self, shape: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(shape, scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        shape, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log(shape)
            - shape * log(scale)
            + xlogy(wide(shape) - 1, x)
            - np.power(rounded(wide(x) / scale), shape)
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        shape, scale = self._values
        return self._spread(scale * special.gamma(1 + 1 / shape), 0)

    def _scipy(self) -> Counterpart:
        shape, scale = self._values
        return Counterpart("weibull_min", shape, scale=scale)


class Pareto(Distribution):
    """The Pareto distribution.

        p(x) = shape minimum^(shape) x^(−(shape+1)) 𝟙(minimum ≤ x)

    Parameters:

        minimum: (...), positive
        shape: (...), positive
    """

    minimum = Parameter("positive")
    shape = Parameter("positive")

    def __init__(self, minimum: ArrayLike, shape: ArrayLike) -> None:
        super().__init__(minimum, shape)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        minimum, shape = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = log(shape) + shape * log(minimum) + xlogy(-(wide(shape) + 1), x)
        return where_supported(in_domain(x, "positive") & (x >= minimum), log_density)

    def mean(self) -> Array:
        minimum, shape = self._values
        require(shape > 1, "the mean exists only for shape > 1")
        return self._spread(shape * minimum / (shape - 1), 0)

    def _scipy(self) -> Counterpart:
        minimum, shape = self._values
        return Counterpart("pareto", shape, scale=minimum)


class Lomax(Distribution):
    """The Lomax distribution.

        p(x) = shape scale^(shape) (scale + x)^(−(shape+1))

    Parameters:

        shape: (...), positive
        scale: (...), positive
    """

    shape = Parameter("positive")
    scale = Parameter("positive")

    def __init__(self, shape: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(shape, scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        shape, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = log(shape) + shape * log(scale) - (wide(shape) + 1) * log(wide(scale) + x)
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        shape, scale = self._values
        require(shape > 1, "the mean exists only for shape > 1")
        return self._spread(scale / (shape - 1), 0)

    def _scipy(self) -> Counterpart:
        shape, scale = self._values
        return Counterpart("lomax", shape, scale=scale)


class TruncatedNormal(Distribution):
    """The truncated normal distribution.

        p(x) = 1/(√(2π squared scale) Φ(location/√squared scale))
            × exp(−(x − location)² / (2 squared scale))

    Parameters:

        location: (...), real
        squared_scale: squared scale, (...), positive
    """

    location = Parameter("real")
    squared_scale = Parameter("positive")

    def __init__(self, location: ArrayLike, squared_scale: ArrayLike) -> None:
        super().__init__(location, squared_scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        location, squared_scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            -np.log(2 * np.pi) / 2
            - log(squared_scale) / 2
            - special.log_ndtr(rounded(wide(location) / np.sqrt(squared_scale)))
            - difference(x, location) ** 2 / (2 * wide(squared_scale))
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        location, squared_scale = self._values
        return self._spread(
            rounded(location)
            + np.sqrt(squared_scale / (2 * np.pi))
            * np.exp(-rounded(location) ** 2 / (2 * squared_scale))
            / special.ndtr(rounded(location) / np.sqrt(squared_scale)),
            0,
        )

    def _scipy(self) -> Counterpart:
        location, squared_scale = self._values
        return Counterpart(
            "truncnorm",
            -rounded(location) / np.sqrt(squared_scale),
            np.inf,
            rounded(location),
            np.sqrt(squared_scale),
        )


class LeftCensoredNormal(Distribution):
    """The left-censored normal distribution.

        p(x) = 𝟙(bound ≤ x) (1/√(2π squared scale)
            × exp(−(x − location)² / (2 squared scale)))^(1−𝟙(x≤bound))
            × (Φ((bound − location) / √squared scale))^(𝟙(x≤bound))

    Parameters:

        location: (...), real
        squared_scale: squared scale, (...), positive
        bound: (...), real
    """

    location = Parameter("real")
    squared_scale = Parameter("positive")
    bound = Parameter("real")

    def __init__(self, location: ArrayLike, squared_scale: ArrayLike, bound: ArrayLike) -> None:
        super().__init__(location, squared_scale, bound)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        location, squared_scale, bound = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            (wide(np.where(x <= rounded(bound), 1.0, 0.0)) - 1) * np.log(2 * np.pi) / 2
            + xlogy((wide(np.where(x <= rounded(bound), 1.0, 0.0)) - 1) / 2, squared_scale)
            + wide(np.where(x <= rounded(bound), 1.0, 0.0))
            * special.log_ndtr(rounded(wide(difference(bound, location)) / np.sqrt(squared_scale)))
            - (1 - wide(np.where(x <= rounded(bound), 1.0, 0.0)))
            * difference(x, location) ** 2
            / (2 * wide(squared_scale))
        )
        return where_supported((x >= rounded(bound)), log_density)

    def _scipy(self) -> Counterpart:
        location, squared_scale, bound = self._values
        return Counterpart(
            "censored", rounded(location), np.sqrt(squared_scale), rounded(bound), -1
        )


class RightCensoredNormal(Distribution):
    """The right-censored normal distribution.

        p(x) = 𝟙(x ≤ bound) (1/√(2π squared scale)
            × exp(−(x − location)² / (2 squared scale)))^(1−𝟙(bound≤x))
            × (Φ((location − bound) / √squared scale))^(𝟙(bound≤x))

    Parameters:

        location: (...), real
        squared_scale: squared scale, (...), positive
        bound: (...), real
    """

    location = Parameter("real")
    squared_scale = Parameter("positive")
    bound = Parameter("real")

    def __init__(self, location: ArrayLike, squared_scale: ArrayLike, bound: ArrayLike) -> None:
        super().__init__(location, squared_scale, bound)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        location, squared_scale, bound = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            (wide(np.where(rounded(bound) <= x, 1.0, 0.0)) - 1) * np.log(2 * np.pi) / 2
            + xlogy((wide(np.where(rounded(bound) <= x, 1.0, 0.0)) - 1) / 2, squared_scale)
            + wide(np.where(rounded(bound) <= x, 1.0, 0.0))
            * special.log_ndtr(rounded(wide(difference(location, bound)) / np.sqrt(squared_scale)))
            - (1 - wide(np.where(rounded(bound) <= x, 1.0, 0.0)))
            * difference(x, location) ** 2
            / (2 * wide(squared_scale))
        )
        return where_supported((rounded(bound) >= x), log_density)

    def _scipy(self) -> Counterpart:
        location, squared_scale, bound = self._values
        return Counterpart("censored", rounded(location), np.sqrt(squared_scale), rounded(bound), 1)


class InverseGaussian(Distribution):
    """The inverse Gaussian distribution.

        p(x) = √(shape/(2πx³)) exp(−shape (x − μ)²/(2μ²x))

    Parameters:

        mu: μ, (...), positive
        shape: (...), positive
    """

    mu = Parameter("positive")
    shape = Parameter("positive")

    def __init__(self, mu: ArrayLike, shape: ArrayLike) -> None:
        super().__init__(mu, shape)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        mu, shape = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log(shape) / 2
            - np.log(2 * np.pi) / 2
            - 3 * log(x) / 2
            - shape * (wide(x) - mu) ** 2 / (2 * wide(x) * mu**2)
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        mu, _ = self._values
        return self._spread(mu, 0)

    def _scipy(self) -> Counterpart:
        mu, shape = self._values
        return Counterpart("invgauss", mu / shape, scale=shape)


class GeneralisedInverseGaussian(Distribution):
    """The generalised inverse Gaussian distribution.

        p(x) = (a/b)^(p/2)/(2 besselk(p, √(ab)))·xᵖ⁻¹ exp(−(ax + b/x)/2)

    Parameters:

        p: (...), real
        a: (...), positive
        b: (...), positive
    """

    p = Parameter("real")
    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, p: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(p, a, b)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        p, a, b = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            -log(2)
            + p * log(a) / 2
            - p * log(b) / 2
            - log_besselk(rounded(p), rounded(wide(np.sqrt(a)) * np.sqrt(b)))
            + xlogy(wide(p) - 1, x)
            - wide(a) * x / 2
            - b / (2 * wide(x))
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def mean(self) -> Array:
        p, a, b = self._values
        return self._spread(
            np.sqrt(b / a)
            * special.kv(rounded(p) + 1, np.sqrt(a * b))
            / special.kv(rounded(p), np.sqrt(a * b)),
            0,
        )

    def _scipy(self) -> Counterpart:
        p, a, b = self._values
        return Counterpart("geninvgauss", rounded(p), np.sqrt(a * b), scale=np.sqrt(b / a))


class HalfCauchy(Distribution):
    """The half-Cauchy distribution.

        p(x) = 2 scale/(π(scale² + x²))

    Parameters:

        scale: (...), positive
    """

    scale = Parameter("positive")

    def __init__(self, scale: ArrayLike) -> None:
        super().__init__(scale)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        (scale,) = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = log(2) + log(scale) - np.log(np.pi) - log(wide(scale**2) + x**2)
        return where_supported(in_domain(x, "positive"), log_density)

    def _scipy(self) -> Counterpart:
        (scale,) = self._values
        return Counterpart("halfcauchy", scale=scale)


class PolyaGamma(Distribution):
    """The Polya-gamma distribution.

        p(x) = ((exp(tilt/2) + exp(−tilt/2))/2)^(shape) exp(−tilt²x/2) polya(x, shape)

    Parameters:

        shape: (...), positive
        tilt: (...), real
    """

    shape = Parameter("positive")
    tilt = Parameter("real")

    def __init__(self, shape: ArrayLike, tilt: ArrayLike) -> None:
        super().__init__(shape, tilt)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        shape, tilt = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            -shape * log(2)
            + shape * log(wide(np.exp(rounded(wide(tilt) / 2))) + np.exp(rounded(-wide(tilt) / 2)))
            + log_polya(x, shape)
            - wide(x) * rounded(tilt) ** 2 / 2
        )
        return where_supported(in_domain(x, "positive"), log_density)

    def _scipy(self) -> Counterpart:
        shape, tilt = self._values
        return Counterpart("polyagamma", shape, rounded(tilt))


class Uniform(Distribution):
    """The uniform distribution.

        p(x) = 1/(upper − lower)·𝟙(lower ≤ x) 𝟙(x ≤ upper)

    Parameters:

        lower: (...), real
        upper: (...), real
    """

    lower = Parameter("real")
    upper = Parameter("real")

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        super().__init__(lower, upper)

    def _conditions(self) -> Iterator[tuple[Array, str]]:
        lower, upper = self._values
        yield rounded(upper) > rounded(lower), "upper > lower"

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        lower, upper = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = -log(difference(upper, lower))
        return where_supported((x >= rounded(lower)) & (rounded(upper) >= x), log_density)

    def mean(self) -> Array:
        lower, upper = self._values
        return self._spread((rounded(lower) + rounded(upper)) / 2, 0)

    def _scipy(self) -> Counterpart:
        lower, upper = self._values
        return Counterpart("uniform", rounded(lower), rounded(upper) - rounded(lower))


class Beta(Distribution):
    """The beta distribution.

        p(x) = 1/B(a, b)·x^(a−1) (1 − x)^(b−1)

    Parameters:

        a: (...), positive
        b: (...), positive
    """

    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(a, b)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        a, b = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            -log_gamma(a)
            - log_gamma(b)
            + log_gamma(wide(a) + b)
            + xlogy(wide(a) - 1, x)
            + xlogy(wide(b) - 1, 1 - wide(x))
        )
        return where_supported(in_domain(x, "probability"), log_density)

    def mean(self) -> Array:
        a, b = self._values
        return self._spread(a / (a + b), 0)

    def _divergence(self, a_prime: ArrayLike, b_prime: ArrayLike) -> Array:
        a, b = self._values
        sizes = dict(self._sizes)
        a_prime = checked("a_prime", a_prime, "positive", (), sizes)
        b_prime = checked("b_prime", b_prime, "positive", (), sizes)
        return rounded(
            -log_gamma(a)
            - log_gamma(b)
            + log_gamma(wide(a) + b)
            + log_gamma(a_prime)
            + log_gamma(b_prime)
            - log_gamma(wide(a_prime) + b_prime)
            + (wide(a) - a_prime) * digamma(a)
            + (wide(a_prime) - a - b + b_prime) * digamma(wide(a) + b)
            + (wide(b) - b_prime) * digamma(b)
        )

    def _scipy(self) -> Counterpart:
        a, b = self._values
        return Counterpart("beta", a, b)


class Dirichlet(Distribution):
    """The Dirichlet distribution.

        p(x) = 1/((∏ₖ₌₁ᵈ Γ(alphaₖ)) / Γ(∑ₖ₌₁ᵈ alphaₖ))·∏ₖ₌₁ᵈ xₖ^(alphaₖ−1)

    Parameters:

        alpha: (..., d), positive
    """

    alpha = Parameter("positive", "d")

    def __init__(self, alpha: ArrayLike) -> None:
        super().__init__(alpha)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        (alpha,) = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d",), sizes)
        log_density = (
            -total(log_gamma(alpha)) + log_gamma(total(alpha)) + total(xlogy(wide(alpha) - 1, x))
        )
        return where_supported(in_domain(x, "simplex"), log_density)

    def mean(self) -> Array:
        (alpha,) = self._values
        return self._spread(alpha / alpha.sum(-1)[..., None], 1)

    def entropy(self) -> Array:
        (alpha,) = self._values
        d = self._sizes["d"]
        return self._spread(
            total(log_gamma(alpha))
            - log_gamma(total(alpha))
            + total(digamma(alpha))
            - total(alpha * digamma(alpha))
            - d * digamma(total(alpha))
            + digamma(total(alpha)) * total(alpha),
            0,
        )

    def _divergence(self, alpha_prime: ArrayLike) -> Array:
        (alpha,) = self._values
        sizes = dict(self._sizes)
        alpha_prime = checked("alpha_prime", alpha_prime, "positive", ("d",), sizes)
        return rounded(
            -total(log_gamma(alpha))
            + log_gamma(total(alpha))
            + total(log_gamma(alpha_prime))
            - log_gamma(total(alpha_prime))
            + total(alpha * digamma(alpha))
            - total(alpha_prime * digamma(alpha))
            - digamma(total(alpha)) * total(alpha)
            + digamma(total(alpha)) * total(alpha_prime)
        )

    def _scipy(self) -> Counterpart:
        (alpha,) = self._values
        return Counterpart("dirichlet", alpha)


class Wishart(Distribution):
    """The Wishart distribution.

        p(x) = |scale|^(−df/2)
            / (2^(df d/2) Γ_d(df/2))·|x|^((df−d−1)/2) exp(−½ tr(scale⁻¹x))

    Parameters:

        df: (...), positive
        scale: (..., d, d), positive definite
    """

    df = Parameter("positive")
    scale = Parameter("spd", "d", "d")

    def __init__(self, df: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(df, scale)

    def _conditions(self) -> Iterator[tuple[Array, str]]:
        df, _ = self._values
        d = self._sizes["d"]
        yield df > d - 1, "df > d - 1"

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        df, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "spd", ("d", "d"), sizes)
        d = self._sizes["d"]
        log_density = (
            -wide(df) * scale.log_det / 2
            - wide(df) * d * log(2) / 2
            - log_multigamma(wide(df) / 2, d)
            + (wide(df) - d - 1) * x.log_det / 2
            - wide(scale.inverse.trace_with(x)) / 2
        )
        return where_supported(True, log_density)

    def mean(self) -> Array:
        df, scale = self._values
        return self._spread(df * scale, 2)

    def entropy(self) -> Array:
        df, scale = self._values
        d = self._sizes["d"]
        return self._spread(
            (d + 1) * wide(scale.log_det) / 2
            + d * (d + 1) * log(2) / 2
            + log_multigamma(wide(df) / 2, d)
            + (d - wide(df) + 1)
            * total(digamma((wide(df)[..., None] - (np.arange(d) + 1) + 1) / 2))
            / 2
            + wide(df) * d / 2,
            0,
        )

    def var(self) -> Array:
        df, scale = self._values
        d = self._sizes["d"]
        return self._spread(
            df[..., None, None] * scale.dense ** 2
            + (df[..., None] * pick(scale.dense, np.arange(d)))[..., None, :]
            * pick(scale.dense, np.arange(d))[..., None],
            2,
        )

    def _divergence(self, df_prime: ArrayLike, scale_prime: ArrayLike) -> Array:
        df, scale = self._values
        sizes = dict(self._sizes)
        df_prime = checked("df_prime", df_prime, "positive", (), sizes)
        scale_prime = checked("scale_prime", scale_prime, "spd", ("d", "d"), sizes)
        d = self._sizes["d"]
        return rounded(
            -wide(df_prime) * scale.log_det / 2
            - log_multigamma(wide(df) / 2, d)
            + wide(df_prime) * scale_prime.log_det / 2
            + log_multigamma(wide(df_prime) / 2, d)
            + (wide(df) - df_prime)
            * total(digamma((wide(df)[..., None] - (np.arange(d) + 1) + 1) / 2))
            / 2
            - wide(df) * d / 2
            + wide(df) * scale.trace_with(scale_prime.inverse) / 2
        )

    def _scipy(self) -> Counterpart:
        df, scale = self._values
        return Counterpart("wishart", df, scale)


class InverseWishart(Distribution):
    """The inverse Wishart distribution.

        p(x) = |scale|^(df/2)
            / (2^(df d/2) Γ_d(df/2))·|x|^(−(df+d+1)/2) exp(−½ tr(scale x⁻¹))

    Parameters:

        df: (...), positive
        scale: (..., d, d), positive definite
    """

    df = Parameter("positive")
    scale = Parameter("spd", "d", "d")

    def __init__(self, df: ArrayLike, scale: ArrayLike) -> None:
        super().__init__(df, scale)

    def _conditions(self) -> Iterator[tuple[Array, str]]:
        df, _ = self._values
        d = self._sizes["d"]
        yield df > d - 1, "df > d - 1"

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        df, scale = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "spd", ("d", "d"), sizes)
        d = self._sizes["d"]
        log_density = (
            wide(df) * scale.log_det / 2
            - wide(df) * d * log(2) / 2
            - log_multigamma(wide(df) / 2, d)
            - (wide(df) + d + 1) * x.log_det / 2
            - wide(scale.trace_with(x.inverse)) / 2
        )
        return where_supported(True, log_density)

    def mean(self) -> Array:
        df, scale = self._values
        d = self._sizes["d"]
        require(df > d + 1, "the mean exists only for df > d + 1")
        return self._spread(scale / (df - d - 1), 2)

    def entropy(self) -> Array:
        df, scale = self._values
        d = self._sizes["d"]
        return self._spread(
            (d + 1) * wide(scale.log_det) / 2
            - d * (d + 1) * log(2) / 2
            + log_multigamma(wide(df) / 2, d)
            - (wide(df) + d + 1)
            * total(digamma((wide(df)[..., None] - (np.arange(d) + 1) + 1) / 2))
            / 2
            + wide(df) * d / 2,
            0,
        )

    def var(self) -> Array:
        df, scale = self._values
        d = self._sizes["d"]
        require(df > d + 3, "the variance exists only for df > d + 3")
        return self._spread(
            (
                (df - d + 1)[..., None, None] * scale.dense ** 2
                + ((df - d - 1)[..., None] * pick(scale.dense, np.arange(d)))[..., None]
                * pick(scale.dense, np.arange(d))[..., None, :]
            )
            / ((df - d) * (df - d - 1) ** 2 * (df - d - 3))[..., None, None],
            2,
        )

    def _divergence(self, df_prime: ArrayLike, scale_prime: ArrayLike) -> Array:
        df, scale = self._values
        sizes = dict(self._sizes)
        df_prime = checked("df_prime", df_prime, "positive", (), sizes)
        scale_prime = checked("scale_prime", scale_prime, "spd", ("d", "d"), sizes)
        d = self._sizes["d"]
        return rounded(
            wide(df_prime) * scale.log_det / 2
            - log_multigamma(wide(df) / 2, d)
            - wide(df_prime) * scale_prime.log_det / 2
            + log_multigamma(wide(df_prime) / 2, d)
            + (wide(df) - df_prime)
            * total(digamma((wide(df)[..., None] - (np.arange(d) + 1) + 1) / 2))
            / 2
            - wide(df) * d / 2
            + wide(df) * scale_prime.trace_with(scale.inverse) / 2
        )

    def _scipy(self) -> Counterpart:
        df, scale = self._values
        return Counterpart("invwishart", df, scale)


class Bernoulli(Distribution):
    """The Bernoulli distribution.

        p(x) = p^x (1 − p)^(1−x)

    Parameters:

        p: (...), between 0 and 1
    """

    p = Parameter("probability")

    def __init__(self, p: ArrayLike) -> None:
        super().__init__(p)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        (p,) = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = xlogy(x, p) + xlogy(1 - wide(x), 1 - wide(p))
        return where_supported(in_domain(x, "binary"), log_density)

    def mean(self) -> Array:
        (p,) = self._values
        return self._spread(p, 0)

    def _scipy(self) -> Counterpart:
        (p,) = self._values
        return Counterpart("bernoulli", rounded(p))


class Categorical(Distribution):
    """The categorical distribution.

        p(x) = pₓ

    Parameters:

        p: (..., d), positive, with sum 1
    """

    p = Parameter("simplex", "d")

    def __init__(self, p: ArrayLike) -> None:
        super().__init__(p)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        (p,) = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        d = self._sizes["d"]
        by_position("x", "d", sizes)
        log_density = log(pick(p, x))
        return where_supported(in_domain(x, "count") & (d >= x + 1), log_density)

    def _scipy(self) -> Counterpart:
        (p,) = self._values
        return Counterpart("categorical", p)


class Poisson(Distribution):
    """The Poisson distribution.

        p(x) = rate^x/x!·exp(−rate)

    Parameters:

        rate: (...), positive
    """

    rate = Parameter("positive")

    def __init__(self, rate: ArrayLike) -> None:
        super().__init__(rate)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        (rate,) = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = xlogy(x, rate) - log_gamma(wide(x) + 1) - rate
        return where_supported(in_domain(x, "count"), log_density)

    def mean(self) -> Array:
        (rate,) = self._values
        return self._spread(rate, 0)

    def _scipy(self) -> Counterpart:
        (rate,) = self._values
        return Counterpart("poisson", rate)


class Geometric(Distribution):
    """The geometric distribution.

        p(x) = p(1 − p)^x

    Parameters:

        p: (...), between 0 and 1
    """

    p = Parameter("probability")

    def __init__(self, p: ArrayLike) -> None:
        super().__init__(p)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        (p,) = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = log(p) + xlogy(x, 1 - wide(p))
        return where_supported(in_domain(x, "count"), log_density)

    def mean(self) -> Array:
        (p,) = self._values
        return self._spread((1 - rounded(p)) / rounded(p), 0)

    def _scipy(self) -> Counterpart:
        (p,) = self._values
        return Counterpart("geom", rounded(p), loc=-1)


class NegativeBinomial(Distribution):
    """The negative binomial distribution.

        p(x) = Γ(successes + x) / (Γ(successes) x!)·p^(successes) (1 − p)^x

    Parameters:

        successes: (...), positive
        p: (...), between 0 and 1
    """

    successes = Parameter("positive")
    p = Parameter("probability")

    def __init__(self, successes: ArrayLike, p: ArrayLike) -> None:
        super().__init__(successes, p)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        successes, p = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log_gamma(wide(successes) + x)
            - log_gamma(successes)
            - log_gamma(wide(x) + 1)
            + successes * log(p)
            + xlogy(x, 1 - wide(p))
        )
        return where_supported(in_domain(x, "count"), log_density)

    def mean(self) -> Array:
        successes, p = self._values
        return self._spread(successes * (1 - rounded(p)) / rounded(p), 0)

    def _scipy(self) -> Counterpart:
        successes, p = self._values
        return Counterpart("nbinom", successes, rounded(p))


class Binomial(Distribution):
    """The binomial distribution.

        p(x) = binom(trials, x) p^x (1 − p)^(trials−x)

    Parameters:

        trials: (...), whole, from 0
        p: (...), between 0 and 1
    """

    trials = Parameter("count")
    p = Parameter("probability")

    def __init__(self, trials: ArrayLike, p: ArrayLike) -> None:
        super().__init__(trials, p)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        trials, p = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log_gamma(wide(trials) + 1)
            - log_gamma(wide(x) + 1)
            - log_gamma(wide(trials) - x + 1)
            + xlogy(x, p)
            + xlogy(wide(trials) - x, 1 - wide(p))
        )
        return where_supported(in_domain(x, "count") & (trials >= x), log_density)

    def mean(self) -> Array:
        trials, p = self._values
        return self._spread(trials * rounded(p), 0)

    def _scipy(self) -> Counterpart:
        trials, p = self._values
        return Counterpart("binom", trials, rounded(p))


class BetaBinomial(Distribution):
    """The beta-binomial distribution.

        p(x) = binom(trials, x) B(a + x, b + trials − x)/B(a, b)

    Parameters:

        trials: (...), whole, from 0
        a: (...), positive
        b: (...), positive
    """

    trials = Parameter("count")
    a = Parameter("positive")
    b = Parameter("positive")

    def __init__(self, trials: ArrayLike, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(trials, a, b)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        trials, a, b = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", (), sizes)
        log_density = (
            log_gamma(wide(trials) + 1)
            - log_gamma(wide(x) + 1)
            - log_gamma(wide(trials) - x + 1)
            + log_gamma(wide(a) + x)
            + log_gamma(wide(b) + trials - x)
            - log_gamma(wide(a) + b + trials)
            - log_gamma(a)
            - log_gamma(b)
            + log_gamma(wide(a) + b)
        )
        return where_supported(in_domain(x, "count") & (trials >= x), log_density)

    def mean(self) -> Array:
        trials, a, b = self._values
        return self._spread(trials * a / (a + b), 0)

    def _scipy(self) -> Counterpart:
        trials, a, b = self._values
        return Counterpart("betabinom", trials, a, b)


class Multinomial(Distribution):
    """The multinomial distribution.

        p(x) = trials!/(∏ₖ₌₁ᵈ xₖ!)·∏ₖ₌₁ᵈ pₖ^(xₖ)

    Parameters:

        trials: (...), whole, from 0
        p: (..., d), positive, with sum 1
    """

    trials = Parameter("count")
    p = Parameter("simplex", "d")

    def __init__(self, trials: ArrayLike, p: ArrayLike) -> None:
        super().__init__(trials, p)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        trials, p = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d",), sizes, counts=True)
        log_density = (
            log_gamma(wide(trials) + 1) - total(log_gamma(wide(x) + 1)) + total(xlogy(x, p))
        )
        return where_supported(
            in_domain(x, "count").all(-1) & (rounded(total(x)) == trials), log_density
        )

    def mean(self) -> Array:
        trials, p = self._values
        return self._spread(trials[..., None] * p, 1)

    def _scipy(self) -> Counterpart:
        trials, p = self._values
        return Counterpart("multinomial", trials, p)


class DirichletMultinomial(Distribution):
    """The Dirichlet-multinomial distribution.

        p(x) = (trials!/(∏ₖ₌₁ᵈ xₖ!)·Γ(∑ₖ₌₁ᵈ alphaₖ))
            / Γ(∑ₖ₌₁ᵈ alphaₖ + trials)·∏ₖ₌₁ᵈ Γ(alphaₖ + xₖ)/Γ(alphaₖ)

    Parameters:

        trials: (...), whole, from 0
        alpha: (..., d), positive
    """

    trials = Parameter("count")
    alpha = Parameter("positive", "d")

    def __init__(self, trials: ArrayLike, alpha: ArrayLike) -> None:
        super().__init__(trials, alpha)

    @quietly
    def logpdf(self, x: ArrayLike) -> Array:
        trials, alpha = self._values
        sizes = dict(self._sizes)
        x = checked("x", x, "point", ("d",), sizes, counts=True)
        log_density = (
            log_gamma(wide(trials) + 1)
            - total(log_gamma(wide(x) + 1))
            + log_gamma(total(alpha))
            - log_gamma(total(alpha) + trials)
            + total(log_gamma(wide(alpha) + x))
            - total(log_gamma(alpha))
        )
        return where_supported(
            in_domain(x, "count").all(-1) & (rounded(total(x)) == trials), log_density
        )

    def mean(self) -> Array:
        trials, alpha = self._values
        return self._spread((trials / alpha.sum(-1))[..., None] * alpha, 1)

    def _scipy(self) -> Counterpart:
        trials, alpha = self._values
        return Counterpart("dirichlet_multinomial", alpha, trials)
