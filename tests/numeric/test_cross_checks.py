"""Quadrature, an optimiser, finite differences and symmetries, on the articles' models."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

from numeric import (
    Dirichlet,
    MvnKnownCovariance,
    NormalInverseChiSquared,
    NormalInverseWishart,
    NormalWishart,
    gaussian_product,
)
from numeric.generated import mvn_jeffreys
from tests.oracles.bayes_rule import MODULES, conditional, prior_and_data, simulate
from tests.oracles.strategies import examples, generators, spd


@examples(3)
@given(generators, st.booleans())
def test_marginals_and_evidence_by_quadrature(rng, proper):
    y, (mu0, kappa0, nu0, sigma0) = rng.normal(size=6), rng.uniform(1, 3, 4)
    # The trapezoid rule converges geometrically on smooth integrands that die away.
    s, t = np.linspace(-7, 12, 381), np.linspace(-9, 9, 361)[:, None]
    sigma2, mu = np.exp(s), np.sinh(t)
    joint = stats.norm.pdf(y[:, None, None], mu, np.sqrt(sigma2)).prod(0)
    if proper:
        prior = NormalInverseChiSquared(mu0, kappa0, nu0, sigma0)
        joint *= stats.invgamma.pdf(sigma2, nu0 / 2, scale=nu0 * sigma0 / 2)
        joint *= stats.norm.pdf(mu, mu0, np.sqrt(sigma2 / kappa0))
    else:
        prior, joint = NormalInverseChiSquared.noninformative(), joint / sigma2
    of_mu = integrate.trapezoid(joint * sigma2, s, axis=1)
    of_sigma2 = integrate.trapezoid(joint * np.cosh(t), t[:, 0], axis=0)
    evidence, posterior = integrate.trapezoid(of_sigma2 * sigma2, s), prior.update(y)
    assert_allclose(posterior.marginal("mu").pdf(mu[:, 0]), of_mu / evidence, atol=1e-7)
    assert_allclose(posterior.marginal("sigma2").pdf(sigma2), of_sigma2 / evidence, atol=1e-7)
    if proper:
        assert_allclose(prior.log_evidence(y), np.log(evidence), atol=1e-7)


@examples(3)
@given(generators)
def test_dirichlet_evidence_by_quadrature(rng):
    alpha, y = rng.integers(1, 5, 3), rng.integers(1, 6, 3)
    nodes, weights = np.polynomial.legendre.leggauss(20)  # exact for these polynomials
    u, v = (grid.ravel() for grid in np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2))
    theta = np.array([u, (1 - u) * v, (1 - u) * (1 - v)])
    joint = stats.dirichlet.pdf(theta, alpha) * stats.multinomial.pmf(y, y.sum(), theta.T)
    evidence = np.outer(weights, weights).ravel() @ (joint * (1 - u)) / 4
    assert_allclose(Dirichlet(alpha).log_evidence(y), np.log(evidence))


@pytest.mark.parametrize(
    "name", ["beta_negative_binomial", "gamma_gamma", "inverse_gamma_weibull", "pareto_uniform"]
)
def test_a_predictive_outside_the_named_families_has_mass_one_and_draws_to_match(name):
    trace = simulate(MODULES[name], np.random.default_rng(0))
    prior, data = prior_and_data(MODULES[name], trace)
    predictive = prior.update(**data).predictive()
    draws = predictive.sample(4000, trace.rng)
    cut = np.median(draws)
    if name.startswith("beta"):
        below, above = map(np.sum, np.split(predictive.pdf(np.arange(9999)), [int(cut) + 1]))
    else:
        below, above = (
            integrate.quad(predictive.pdf, *ends, epsabs=1e-5)[0]
            for ends in [(0, cut), (cut, np.inf)]
        )
    assert below + above == pytest.approx(1, abs=1e-4)
    assert below == pytest.approx(np.mean(draws <= cut), abs=0.03)


@pytest.mark.parametrize(
    ("name", "unknown"),
    [
        ("gaussian_product", "x"),
        ("mvn_known_covariance", "mu"),
        ("normal_inverse_wishart", "mu"),
        ("mvn_jeffreys", "mu"),
        ("bpmf", "U"),
        ("bpmf", "V"),
    ],
)
@examples(2)
@given(rng=generators)
def test_the_mean_is_the_mode_and_the_precision_the_curvature(name, unknown, rng):
    trace = simulate(MODULES[name], rng, d=2, N=1, M=1)
    trace = trace.changed(I=np.ones((1, 1), bool))
    normal, shape = conditional(MODULES[name], unknown, trace), trace.values[unknown].shape

    def loss(x):
        return -trace.changed(**{unknown: x.reshape(shape)}).log_joint

    mode = optimize.minimize(loss, np.zeros(2), method="BFGS", jac="3-point").x
    steps = 0.1 * np.eye(2)
    hessian = [
        [(loss(mode + a + b) - loss(mode + a) - loss(mode + b) + loss(mode)) / 0.01 for a in steps]
        for b in steps
    ]
    assert_allclose(normal.mean().ravel(), mode, atol=1e-4)
    assert_allclose(np.linalg.inv(normal.covariance).reshape(2, 2), hessian, rtol=1e-6, atol=1e-8)


@examples(10)
@given(generators, st.integers(1, 4))
def test_affine_maps_commute_with_the_update(rng, d):
    A, b = spd(rng, d) @ np.linalg.qr(rng.normal(size=(d, d))).Q * 3, 10 * rng.normal(size=d)
    mu, Lambda, Sigma, y = rng.normal(size=d), spd(rng, d), spd(rng, d), rng.normal(size=(7, d))
    moved = A @ mu + b, A @ Lambda @ A.T
    for prior, image in [
        (NormalInverseWishart(mu, 2, d, Lambda), NormalInverseWishart(moved[0], 2, d, moved[1])),
        (MvnKnownCovariance(mu, Lambda, Sigma), MvnKnownCovariance(*moved, A @ Sigma @ A.T)),
    ]:
        before, after = prior.update(y), image.update(y @ A.T + b)
        assert_allclose(after.mu, A @ before.mu + b)
        assert_allclose(after.Lambda, A @ before.Lambda @ A.T, atol=1e-11)
        jacobian = 7 * np.linalg.slogdet(A).logabsdet
        assert_allclose(image.log_evidence(y @ A.T + b), prior.log_evidence(y) - jacobian)


@examples(10)
@given(generators)
def test_niw_in_one_dimension_is_the_scalar_model(rng):
    y, (mu, kappa, nu, sigma2) = rng.normal(size=5), rng.uniform(0.1, 3, 4)
    scalar = NormalInverseChiSquared(mu, kappa, nu, sigma2)
    matrix = NormalInverseWishart([mu], kappa, nu, [[nu * sigma2]])
    a, b = scalar.update(y), matrix.update(y[:, None])
    assert_allclose([a.mu, a.kappa, a.nu, a.nu * a.sigma2], [*b.mu, b.kappa, b.nu, b.Lambda[0, 0]])
    assert_allclose(scalar.log_evidence(y), matrix.log_evidence(y[:, None]))
    assert_allclose(a.predictive().logpdf(0.3), b.predictive().logpdf([0.3]))


@examples(5)
@given(generators, st.integers(1, 4))
def test_the_other_forms_of_niw_agree_with_it(rng, d):
    mu, Lambda, y = rng.normal(size=d), spd(rng, d), rng.normal(size=(7, d))
    by_precision = NormalWishart(mu, 2, d, np.linalg.inv(Lambda)).update(y)
    assert_allclose(
        np.linalg.inv(by_precision.W), NormalInverseWishart(mu, 2, d, Lambda).update(y).Lambda
    )
    limit = NormalInverseWishart.noninformative(d).update(y)
    assert_allclose(limit.marginal("mu").logpdf(mu), mvn_jeffreys.mu_marginal(y).logpdf(mu))


@examples(5)
@given(generators, st.integers(1, 4))
def test_gaussian_product(rng, d):
    means, precisions, x = rng.normal(size=(2, d)), spd(rng, d, batch=(2,)), rng.normal(size=(5, d))

    def log_density(mu, Lambda):
        return stats.multivariate_normal.logpdf(x, mu, np.linalg.inv(Lambda))

    product = gaussian_product(means[0], precisions[0], means[1], precisions[1])
    assert np.ptp(sum(map(log_density, means, precisions)) - log_density(*product)) < 1e-10
    assert_allclose(gaussian_product([0, 1], [1, 1], 3, 0.5), [[1, 5 / 3], [1.5, 1.5]])
