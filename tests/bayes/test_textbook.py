"""Models stated through the API, against the posteriors that textbooks give."""

import pytest

from derive import (
    Beta,
    Binomial,
    Diag,
    Exponential,
    Gamma,
    InverseGamma,
    InverseWishart,
    LogNormal,
    Model,
    NegativeBinomial,
    Normal,
    Poisson,
    StudentT,
    Sum,
    Uniform,
    Wishart,
    binary,
    count,
    exp,
    identity,
    inverse,
    log,
    matrix,
    natural,
    plate,
    positive,
    probability,
    real,
    spd,
    vector,
)
from tests.bayes.densities import assert_alike

n, d, p, k, J = natural("n, d, p, k, J")
i, j = plate("i", n), plate("j", J)
a, b, kappa, nu, sigma, tau, width = positive(r"a, b, \kappa_0, \nu, \sigma, \tau, \gamma")
m = real(r"\mu_0")


def poisson_rate(model):
    rate = model.draw(r"\lambda", Gamma(a, b))
    y = model.observe("y", Poisson(rate), over=i)
    return model.posterior(), Gamma(a + Sum(y[i], i), b + n)


def binomial_unequal_trials(model):
    trials = natural("m", over=i)
    y = model.observe("y", Binomial(trials[i], model.draw(r"\theta", Beta(a, b))), over=i)
    return model.posterior(), Beta(a + Sum(y[i], i), b + Sum(trials[i] - y[i], i))


def normal_known_variance(model):
    y = model.observe("y", Normal(model.draw(r"\mu", Normal(m, tau**2)), sigma**2), over=i)
    whole = sigma**2 + n * tau**2
    mean = (sigma**2 * m + tau**2 * Sum(y[i], i)) / whole
    return model.posterior(), Normal(mean, sigma**2 * tau**2 / whole)


def normal_precision(model):
    y = model.observe("y", Normal(m, precision=model.draw(tau, Gamma(a, b))), over=i)
    return model.posterior(), Gamma(a + n / 2, b + Sum((y[i] - m) ** 2, i) / 2)


def covariance_known_mean(model):
    mu, Psi = vector(r"\mu", d), spd(r"\Psi", d)
    y = model.observe("y", Normal(mu, model.draw(r"\Sigma", InverseWishart(nu, Psi))), over=i)
    return model.posterior(), InverseWishart(nu + n, Psi + Sum((y[i] - mu) * (y[i] - mu).T, i))


def regression_known_variance(model):
    X, m0, V0 = matrix("X", n, p), vector("m_0", p), spd("V_0", p)
    y = model.observe("y", Normal(X * model.draw(r"\beta", Normal(m0, V0)), sigma**2))
    Vn = inverse(inverse(V0) + X.T * X / sigma**2)
    return model.posterior(), Normal(Vn * (inverse(V0) * m0 + X.T * y / sigma**2), Vn)


def hierarchy(model):
    mu = model.draw(r"\mu", Normal(m, width**2))
    theta, spread = model.draw(r"\theta", Normal(mu, tau**2), over=j), positive("s", over=j)
    return mu, theta, spread, model.observe("y", Normal(theta[j], spread[j] ** 2), over=j)


def group_mean(model):
    mu, theta, s, y = hierarchy(model)
    precision = 1 / s[j] ** 2 + 1 / tau**2
    mean = (y[j] / s[j] ** 2 + mu / tau**2) / precision
    return model.conditional(theta[j]), Normal(mean, 1 / precision)


def grand_mean(model):
    mu, theta, _, _ = hierarchy(model)
    precision = 1 / width**2 + J / tau**2
    mean = (m / width**2 + Sum(theta[j], j) / tau**2) / precision
    return model.conditional(mu), Normal(mean, 1 / precision)


def grand_mean_with_the_groups_integrated_out(model):
    mu, _, s, y = hierarchy(model)
    precision = 1 / width**2 + Sum(1 / (s[j] ** 2 + tau**2), j)
    mean = (m / width**2 + Sum(y[j] / (s[j] ** 2 + tau**2), j)) / precision
    return model.marginal(mu), Normal(mean, 1 / precision)


def group_mean_with_the_grand_mean_integrated_out(model):
    _, hyper = grand_mean_with_the_groups_integrated_out(model)
    theta, (y,), s = model.latent[1], model.observed, positive("s", over=j)
    pooling = s[j] ** 2 / (s[j] ** 2 + tau**2)
    mean = pooling * hyper["mean"] + (1 - pooling) * y[j]
    return model.marginal(theta), Normal(mean, pooling * tau**2 + pooling**2 * hyper["variance"])


def normal_wishart_precision(model):
    mu0, W0 = vector(r"\mu_0", d), spd("W_0", d)
    Lambda = model.draw(r"\Lambda", Wishart(nu, W0))
    mu = model.draw(r"\mu", Normal(mu0, inverse(kappa * Lambda)))
    y = model.observe("y", Normal(mu, inverse(Lambda)), over=i)
    mean = Sum(y[i], i) / n
    scatter = Sum(y[i] * y[i].T, i) - n * mean * mean.T
    shift = kappa * n / (kappa + n) * (mean - mu0) * (mean - mu0).T
    return model.marginal(Lambda), Wishart(nu + n, inverse(inverse(W0) + scatter + shift))


def pca_latent(model):
    W, mu = matrix("W", d, k), vector(r"\mu", d)
    x = model.observe("x", Normal(W * model.draw("z", Normal(0, identity(k))) + mu, sigma**2))
    M = W.T * W + sigma**2 * identity(k)
    return model.posterior(), Normal(inverse(M) * W.T * (x - mu), sigma**2 * inverse(M))


def exponential_rate(model):
    y = model.observe("y", Exponential(model.draw(r"\lambda", Gamma(a, b))), over=i)
    return model.posterior(), Gamma(a + n, b + Sum(y[i], i))


def variance_given_mean(model):
    variance = model.draw(r"\sigma^2", InverseGamma(a, b))
    mu = model.draw(r"\mu", Normal(m, variance / kappa))
    y = model.observe("y", Normal(mu, variance), over=i)
    scale = b + kappa / 2 * (mu - m) ** 2 + Sum((y[i] - mu) ** 2, i) / 2
    return model.conditional(variance), InverseGamma(a + (n + 1) / 2, scale)


def uniform_prior_on_a_probability(model):
    y = model.observe("y", Binomial(20, model.draw(r"\theta", Uniform(0, 1))))
    return model.posterior(), Beta(y + 1, 21 - y)


def ridge_with_a_prior_for_each_coefficient(model):
    X = matrix("X", n, J)
    y = model.observe("y", Normal(X * model.draw(r"\beta", Normal(0, a), over=j), b))
    V = inverse(X.T * X + b / a * identity(J))
    return model.posterior(), Normal(V * X.T * y, b * V)


def kalman_prediction_and_update(model):
    F, H, m0, (P, Q) = matrix("F", d, d), matrix("H", k, d), vector("m", d), spd("P, Q", d)
    x = model.draw("x", Normal(F * model.draw("u", Normal(m0, P)), Q))
    y = model.observe("y", Normal(H * x, R := spd("R", k)))
    ahead = F * P * F.T + Q
    gain = ahead * H.T * inverse(H * ahead * H.T + R)
    return model.marginal(x), Normal(F * m0 + gain * (y - H * F * m0), ahead - gain * H * ahead)


def prior_given_as_a_kernel(model):
    mu, variance = real(r"\mu"), positive(r"\sigma^2")
    exponent = -(nu * b + kappa * (m - mu) ** 2) / (2 * variance)
    model.improper(variance ** -((nu + 3) / 2) * exp(exponent), mu, variance)
    return model.marginal(mu), StudentT(nu, m, b / kappa)


def cross_term_that_is_no_square(model):
    x, (u, v), A = vector("x", d), vector("u, v", d), spd("A", d)
    model.improper(exp(-((x - u).T * A * (x - v))), x)
    return model.posterior(), Normal((u + v) / 2, inverse(2 * A))


def prior_predictive_of_counts(model):
    model.observe("y", Poisson(model.draw(r"\lambda", Gamma(a, b))), over=i)
    return model.predictive(given=()), NegativeBinomial(a, b / (b + 1))


def a_new_observation_stated_as_a_variable(model):
    m0, (V0, Sigma) = vector("m_0", d), spd(r"V_0, \Sigma", d)
    mu = model.draw(r"\mu", Normal(m0, V0))
    y, new = model.observe("y", Normal(mu, Sigma), over=i), model.draw("u", Normal(mu, Sigma))
    V = inverse(inverse(V0) + n * inverse(Sigma))
    mean = V * (inverse(V0) * m0 + inverse(Sigma) * Sum(y[i], i))
    return model.marginal(new), Normal(mean, V + Sigma)


def rate_ratio_after_a_known_change(model):
    after, ratio = binary("c", over=i), model.draw(r"\rho", Gamma(a, b))
    y = model.observe("y", Poisson(tau * ratio ** after[i]), over=i)
    return model.posterior(), Gamma(a + Sum(after[i] * y[i], i), b + tau * Sum(after[i], i))


def relevance_determination(model):
    X, alpha = matrix("X", n, J), positive(r"\alpha", over=j)
    y = model.observe("y", Normal(X * model.draw("w", Normal(0, precision=alpha[j]), over=j), b))
    V = inverse(Diag(alpha) + X.T * X / b)
    return model.posterior(), Normal(V * X.T * y / b, V)


def log_normal_prior_on_a_median(model):
    y = model.observe("y", LogNormal(log(model.draw("x", LogNormal(m, a))), b), over=i)
    variance = 1 / (1 / a + n / b)
    return model.posterior(), LogNormal(variance * (m / a + Sum(log(y[i]), i) / b), variance)


def jeffreys_for_a_poisson(model):
    y = model.observe("y", Poisson(rate := positive(r"\lambda")), over=i)
    model.jeffreys(rate)
    return model.posterior(), Gamma(Sum(y[i], i) + 0.5, n)


def jeffreys_for_a_binomial(model):
    y = model.observe("y", Binomial(trials := count("m"), theta := probability(r"\theta")))
    model.jeffreys(theta)
    return model.posterior(), Beta(y + 0.5, trials - y + 0.5)


CASES = [f for f in [*globals().values()] if getattr(f, "__module__", None) == __name__]
CASES.remove(hierarchy)


@pytest.mark.parametrize("case", CASES)
def test_the_posterior_is_the_textbooks(case):
    result, expected = case(model := Model())
    assert result.distribution.family is expected.family
    assert_alike(model, result.distribution.arguments, expected.arguments)
    assert all(derivation.steps for derivation in result.derivations)
