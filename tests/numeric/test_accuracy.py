"""At least 13 correct digits, against sixty-digit arithmetic on the same inputs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from numeric import (
    Dirichlet,
    GammaPoisson,
    MvnKnownCovariance,
    NormalGamma,
    NormalInverseChiSquared,
    NormalInverseWishart,
    NormalWishart,
    Regression,
)
from tests.oracles import textbook
from tests.oracles.exact import digits, exact, inverse, log_det, log_multigamma, mp, solve
from tests.oracles.strategies import chunks, examples, generators, spd

offsets = st.sampled_from([1e8, -1e9])
kappas = st.sampled_from([1e-20, 1e-3, 1.0, 1e6])


def three_ways(prior, y, rng):
    """The posterior from all the data, from chunks in turn, and from their merged statistics."""
    sequential, pieces = prior, chunks(rng, y)
    for piece in pieces:
        sequential = sequential.update(piece)
    return prior.update(y), sequential, prior.update(sum(map(prior.statistics, pieces[::-1])))


def repeated(prior, y, doublings):
    """The statistics of the data taken 2^doublings times."""
    statistics = prior.statistics(y)
    for _ in range(doublings):
        statistics += statistics
    return statistics


@examples(25)
@given(generators, offsets, kappas, st.booleans(), st.sampled_from([1, 10, 100]))
def test_niw_far_from_the_origin(rng, offset, kappa, prior_is_near, n):
    y = offset + rng.normal(size=(n, 3))
    fields = prior_is_near * offset + rng.normal(size=3), kappa, 4.0, spd(rng, 3)
    prior, moments = NormalInverseWishart(*fields), textbook.raw_moments(y)
    mu, _, _, Lambda = textbook.niw_posterior(fields, moments)
    for posterior in three_ways(prior, y, rng):
        assert digits(posterior.mu, mu) > 14
        assert digits(posterior.Lambda, Lambda) > 14
        assert_array_equal(posterior.Lambda, posterior.Lambda.T)
    assert digits(prior.log_evidence(y), textbook.niw_log_evidence(fields, moments)) > 13


@examples(20)
@given(generators, offsets, kappas, st.booleans())
def test_the_scalar_models_far_from_the_origin(rng, offset, kappa, prior_is_near):
    y, mu = offset + rng.normal(size=100), prior_is_near * offset + rng.normal()
    *_, scale = textbook.niw_posterior(([mu], kappa, 4, [[6]]), textbook.raw_moments(y[:, None]))
    for posterior in three_ways(NormalInverseChiSquared(mu, kappa, 4, 1.5), y, rng):
        assert digits(posterior.nu * posterior.sigma2, scale) > 14
    for posterior in three_ways(NormalGamma(mu, kappa, 2, 3), y, rng):
        assert digits(2 * posterior.b, scale) > 14


@examples(25)
@given(generators, st.sampled_from([1, 10, 100]), st.sampled_from([1e-6, 1.0, 1e5, 1e10]))
def test_known_covariance_of_condition_1e10(rng, n, largest):
    fields = rng.normal(size=5), spd(rng, 5), largest * spd(rng, 5, 1e10)
    y = rng.normal(size=(n, 5))
    mu, Lambda = textbook.known_covariance_posterior(*fields, y)
    posterior = MvnKnownCovariance(*fields).update(y)
    assert digits(posterior.mu, mu) > 13
    # Beyond that, Λₙ depends on directions of Σ that its own last digits decide.
    assert digits(posterior.Lambda, Lambda) > (13 if largest <= 1 else 5)
    assert_array_equal(posterior.Lambda, posterior.Lambda.T)


@examples(15)
@given(generators, st.integers(1, 3), st.sampled_from([0, 1e8]))
def test_evidence_and_predictive_after_a_billion_observations(rng, d, offset):
    y, new = offset + rng.normal(size=(2, 8, d))
    fields = offset + rng.normal(size=d), 0.3, d + 0.7, spd(rng, d)
    prior, seen = NormalInverseWishart(*fields), textbook.raw_moments(y, 2**27)
    statistics, evidence = repeated(prior, y, 27), textbook.niw_log_evidence(fields, seen)
    assert digits(prior.log_evidence(statistics), evidence) > 13

    def given_those(rows):
        both = [a + b for a, b in zip(seen, textbook.raw_moments(rows), strict=True)]
        return textbook.niw_log_evidence(fields, both) - evidence

    posterior = prior.update(statistics)
    assert digits(posterior.predictive().logpdf(new[0]), given_those(new[:1])) > 13
    assert digits(posterior.log_evidence(new), given_those(new)) > 13
    other = NormalWishart(*fields[:3], np.linalg.inv(fields[3]))
    assert digits(other.update(repeated(other, y, 27)).log_evidence(new), given_those(new)) > 13
    if d == 1:
        scalar = NormalInverseChiSquared(fields[0][0], *fields[1:3], fields[3][0, 0] / fields[2])
        posterior = scalar.update(repeated(scalar, y[:, 0], 27))
        assert digits(posterior.predictive().logpdf(new[0, 0]), given_those(new[:1])) > 13
        assert digits(posterior.log_evidence(new[:, 0]), given_those(new)) > 13


@examples(20)
@given(generators, st.sampled_from([1.0, 1e9]), st.sampled_from([5, 10**9]))
def test_counts_of_a_billion(rng, strength, n):
    p = rng.dirichlet([5, 5, 5])
    alpha, y = strength * p + rng.uniform(size=3), rng.multinomial(n, p)
    true = textbook.dirichlet_multinomial_log_pmf(alpha, y)
    assert digits(Dirichlet(alpha).log_evidence(y), true) > 13
    assert digits(Dirichlet(alpha).predictive(n).logpdf(y), true) > 13
    a, b, y = strength * 1.3, strength * 1.3 / n, rng.poisson(n, 4)
    assert digits(GammaPoisson(a, b).log_evidence(y), textbook.poisson_log_evidence(a, b, y)) > 13
    predictive = GammaPoisson(a, b).predictive().logpdf(y[0])
    assert digits(predictive, textbook.poisson_log_evidence(a, b, y[:1])) > 13


@pytest.mark.parametrize(("n", "scale"), [(3, 1.0), (6, 1e-4)])
def test_evidence_and_predictive_in_200_dimensions(n, scale):
    # With Λ₀ = cI and μ₀ = 0, |Λₙ| = c^(d − n) |cI + (I − 11ᵀ/κₙ) YYᵀ|: n × n, which mpmath can do.
    d, kappa, nu = 200, exact(0.5), exact(203.5)
    y = np.sqrt(scale) * np.random.default_rng(n).normal(size=(n, d))

    def evidence(y):
        n, y, c = len(y), exact(y), exact(scale)
        small = exact(np.eye(n)) * c + (exact(np.eye(n)) - 1 / (kappa + n)) @ (y @ y.T)
        log_dets = d * mp.log(c), (d - n) * mp.log(c) + log_det(small)
        gammas = log_multigamma((nu + n) / 2, d) - log_multigamma(nu / 2, d)
        powers = nu * log_dets[0] - (nu + n) * log_dets[1] + d * mp.log(kappa / (kappa + n))
        return gammas + (powers - n * d * mp.log(mp.pi)) / 2

    prior = NormalInverseWishart(np.zeros(d), 0.5, 203.5, scale * np.eye(d))
    assert digits(prior.log_evidence(y), evidence(y)) > 13
    predictive = prior.update(y[1:]).predictive()
    assert digits(predictive.logpdf(y[0]), evidence(y) - evidence(y[1:])) > 13


@examples(15)
@given(
    generators, st.sampled_from([(1e8, 1.0), (1e14, 1.0), (0.0, 1e12)]), st.sampled_from([3, 10])
)
def test_a_posterior_works_as_the_next_prior_where_its_dense_scale_does_not(rng, data, n):
    offset, spread = data
    batches = offset + spread * rng.normal(size=(12, n, 8))
    posterior = NormalInverseWishart(np.zeros(8), 1, 10, np.eye(8))
    for y in batches:
        posterior = posterior.update(y)
        draw = posterior.sample(rng=rng)
        assert np.isfinite([posterior.log_evidence(y), *draw.mu, *draw.Sigma.flat]).all()
        assert np.isfinite(posterior.predictive().logpdf(y)).all()
    fields = np.zeros(8), 1, 10, np.eye(8)
    *_, Lambda = textbook.niw_posterior(fields, textbook.raw_moments(batches.reshape(-1, 8)))
    assert digits(posterior.Lambda, Lambda) > 14


def test_that_case_is_reached():
    y = 1e9 + np.random.default_rng(0).normal(size=(10, 8))
    posterior = NormalInverseWishart(np.zeros(8), 1, 10, np.eye(8)).update(y)
    assert np.linalg.eigvalsh(posterior.Lambda).min() < 0


@examples(10)
@given(generators, offsets, st.sampled_from([12, 60]), st.sampled_from([1.0, 1e20]))
def test_regression_far_from_the_origin(rng, offset, n, vagueness):
    X = np.column_stack([np.ones(n), rng.normal(size=(n, 2))])
    y, m, V = offset + X @ [0, 1, 2] + rng.normal(size=n), np.zeros(3), vagueness * spd(rng, 3)
    posterior = Regression(m, V, 1, 1).update(y, X)
    X, y, m, W = exact(X), exact(y), exact(m), inverse(exact(V))
    mean = solve(W + X.T @ X, W @ m + X.T @ y)
    assert digits(posterior.m, mean) > 14
    assert digits(posterior.b, 1 + (y @ y + m @ W @ m - mean @ (W + X.T @ X) @ mean) / 2) > 13


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.float32])
def test_narrow_types_are_computed_in_float64(dtype):
    y = np.random.default_rng(0).uniform(0, 127, (50, 2)).astype(dtype)
    prior = NormalInverseWishart(y[0], dtype(100), dtype(100), np.eye(2, dtype=dtype))
    *_, Lambda = textbook.niw_posterior((y[0], 100, 100, np.eye(2)), textbook.raw_moments(y))
    assert prior.update(y).Lambda.dtype == np.float64
    assert digits(prior.update(y).Lambda, Lambda) > 14
