import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from numeric import Dirichlet, NormalInverseChiSquared, NormalKnownVariance, Regression
from numeric.generated import normal_noninformative, regression_noninformative
from tests.oracles import published
from tests.oracles.exact import digits, exact, mean_and_scatter, mp


def test_newcomb():
    posterior = NormalInverseChiSquared.noninformative().update(published.NEWCOMB)
    assert posterior.mu == approx(26.21212121212121, rel=1e-14)
    assert posterior.sigma2**0.5 == approx(10.745324781597095, rel=1e-14)
    for mu in posterior.marginal("mu"), normal_noninformative.mu_marginal(published.NEWCOMB):
        assert mu.interval(0.95) == approx((23.570590683773936, 28.853651740468486), rel=1e-11)
        assert mu.interval(0.95) == approx((23.6, 28.8), abs=0.06)  # as the book prints it


def test_poll():
    prior = Dirichlet(alpha=[1, 1, 1])
    posterior = prior.update(published.POLL)
    assert posterior.alpha.tolist() == [728, 584, 138]
    assert prior.log_evidence(published.POLL) == approx(-13.8634203347064, rel=1e-12)
    # θ₁/(θ₁ + θ₂) is Beta(α₁, α₂).
    lead = integrate.quad(stats.beta(*posterior.alpha[:2]).pdf, 0.5, 0.7)[0]
    assert lead == approx(0.999965660017, abs=1e-11)


def test_midges():
    posterior = NormalInverseChiSquared(mu=1.9, kappa=1, nu=1, sigma2=0.01).update(published.MIDGES)
    assert (posterior.mu, posterior.sigma2) == approx((1.814, 0.015324), rel=1e-13)
    known = NormalKnownVariance(1.9, 0.95**2, np.var(published.MIDGES, ddof=1))
    posterior = known.update(published.MIDGES)
    expected = 1.8046425880220165, 0.0018714200102655958
    assert (posterior.mu, posterior.tau2) == approx(expected, rel=1e-14, abs=0)


@pytest.mark.parametrize(("number", "allowed"), [(1, 15), (2, 15), (3, 9.4), (4, 8.2)])
def test_nist_numacc(number, allowed):
    y, mean, sd = published.NUMACC[number]
    posterior = NormalInverseChiSquared.noninformative().update(y)
    assert digits(posterior.mu, exact(mean)) >= 15
    assert digits(posterior.sigma2**0.5, exact(sd)) >= allowed
    # What is missing was lost when the decimals became floats.
    scatter = mean_and_scatter(exact(y)[:, None])[1][0, 0]
    assert digits(posterior.sigma2**0.5, mp.sqrt(scatter / (len(y) - 1))) >= 15


def longley():
    return published.LONGLEY[:, 0], np.column_stack([np.ones(16), published.LONGLEY[:, 1:]])


def assert_certified(coefficients, variance):
    assert min(map(digits, coefficients, exact(published.LONGLEY_COEFFICIENTS))) >= 11
    assert digits(variance**0.5, exact(published.LONGLEY_RESIDUAL_SD)) >= 11


def test_longley_under_the_flat_prior():
    beta = regression_noninformative.beta_marginal(*longley())
    assert_certified(beta.mean(), regression_noninformative.sigma2_marginal(*longley()).scale)


@pytest.mark.parametrize("pieces", [1, 2, 16])
def test_longley_streamed_under_the_flat_prior(pieces):
    prior = Regression.noninformative(7)
    chunks = zip(*(np.split(part, pieces) for part in longley()), strict=True)
    posterior = prior.update(sum(prior.statistics(y, X) for y, X in chunks))
    assert posterior.a == (16 - 7) / 2
    assert_certified(posterior.m, posterior.b / posterior.a)


@pytest.mark.parametrize("pieces", [1, 2, 16])
def test_longley_under_a_vague_prior_whole_and_streamed(pieces):
    prior = Regression(np.zeros(7), 1e40 * np.eye(7), 1e-40, 1e-40)
    chunks = zip(*(np.split(part, pieces) for part in longley()), strict=True)
    posterior = prior.update(sum(prior.statistics(y, X) for y, X in chunks))
    assert_certified(posterior.m, 2 * posterior.b / (16 - 7))
