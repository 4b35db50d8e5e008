"""Each family's density, mean and draws, against scipy's under the conventions of the manual."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from numeric.generated import families, mvn_known_mean

A = np.array([[2.0, 0.9], [0.9, 1.0]])
B = np.array([[1.0, -0.5, 0.2], [-0.5, 3.0, 0.0], [0.2, 0.0, 0.5]])
M, P = np.arange(6.0).reshape(2, 3), np.array([0.2, 0.5, 0.3])

CASES = {
    "Normal": ((1, 4), stats.norm(1, 2)),
    "MultivariateNormal": (([1, -2], A), stats.multivariate_normal([1, -2], A)),
    "MatrixNormal": ((M, A, B), stats.matrix_normal(M, A, B)),
    "StudentT": ((9, 1, 4), stats.t(9, 1, 2)),
    "MultivariateT": ((9, [1, -2], A), stats.multivariate_t([1, -2], A, 9)),
    "Laplace": ((1, 3), stats.laplace(1, 3)),
    "LogNormal": ((1, 0.25), stats.lognorm(0.5, scale=np.e)),
    "Gamma": ((3, 4), stats.gamma(3, scale=0.25)),
    "ScaledInverseChiSquared": ((14, 3), stats.invgamma(7, scale=21)),
    "InverseGamma": ((7, 3), stats.invgamma(7, scale=3)),
    "Exponential": ((4,), stats.expon(scale=0.25)),
    "Weibull": ((1.5, 3), stats.weibull_min(1.5, scale=3)),
    "Pareto": ((2, 9), stats.pareto(9, scale=2)),
    "Lomax": ((9, 2), stats.lomax(9, scale=2)),
    "Uniform": ((1, 4), stats.uniform(1, 3)),
    "Beta": ((2, 5), stats.beta(2, 5)),
    "Dirichlet": ((5 * P,), stats.dirichlet(5 * P)),
    "Wishart": ((4.5, A), stats.wishart(4.5, A)),
    "InverseWishart": ((14.5, A), stats.invwishart(14.5, A)),
    "Bernoulli": ((0.3,), stats.bernoulli(0.3)),
    "Categorical": ((P,), stats.rv_discrete(values=([0, 1, 2], P))),
    "Poisson": ((2.5,), stats.poisson(2.5)),
    "Geometric": ((0.3,), stats.geom(0.3, loc=-1)),
    "NegativeBinomial": ((2.5, 0.3), stats.nbinom(2.5, 0.3)),
    "Binomial": ((7, 0.3), stats.binom(7, 0.3)),
    "BetaBinomial": ((7, 2, 5), stats.betabinom(7, 2, 5)),
    "Multinomial": ((7, P), stats.multinomial(7, P)),
    "DirichletMultinomial": ((7, 5 * P), stats.dirichlet_multinomial(5 * P, 7)),
}


def log_density(frozen, x):
    return frozen.logpmf(x) if hasattr(frozen, "logpmf") else frozen.logpdf(x)


def their_draws(name, count, rng):
    if name == "DirichletMultinomial":  # scipy draws none
        return rng.multinomial(7, rng.dirichlet(5 * P, count))
    return CASES[name][1].rvs(size=count, random_state=rng)


def test_every_family_has_a_case():
    own = [
        n for n, c in vars(families).items() if getattr(c, "__module__", "") == families.__name__
    ]
    assert sorted(own) == sorted(CASES)


@pytest.mark.parametrize("name", CASES)
def test_density(name):
    arguments, theirs = CASES[name]
    ours, points = (
        getattr(families, name)(*arguments),
        their_draws(name, 4, np.random.default_rng(0)),
    )
    true = [log_density(theirs, x) for x in points]
    assert_allclose(ours.logpdf(points), true, rtol=1e-11)
    assert_allclose(ours.pdf(points[0]), np.exp(true[0]), rtol=1e-11)
    assert_allclose([log_density(ours.to_scipy(), x) for x in points], true, rtol=1e-11)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [name for name in CASES if hasattr(CASES[name][1], "ppf")])
def test_a_scalar_family_on_and_off_its_support(name):
    arguments, theirs = CASES[name]
    ours, points = getattr(families, name)(*arguments), np.array([-1, 0, 0.5, 1, 2, 4, 7, 8])
    assert_allclose(ours.logpdf(points), log_density(theirs, points), rtol=1e-11)
    assert_allclose(ours.interval(0.8), theirs.interval(0.8))
    assert_allclose(
        [ours.cdf(2), ours.sf(2), ours.std()], [theirs.cdf(2), theirs.sf(2), theirs.std()]
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("end", [-np.inf, np.inf])
@pytest.mark.parametrize("name", [name for name in CASES if "Wishart" not in name])
def test_the_density_at_infinity_is_zero(name, end):
    ours = getattr(families, name)(*CASES[name][0])
    points = ours.sample(2, 0).astype(float)
    points.flat[0] = end
    assert_allclose(ours.logpdf(points), [-np.inf, ours.logpdf(points[1])])


@pytest.mark.parametrize("name", ["MultivariateNormal", "MultivariateT", "Dirichlet"])
def test_each_entry_of_a_vector_has_its_interval_and_spread(name):
    (first, *rest), theirs = CASES[name]
    draws = theirs.rvs(size=200_000, random_state=0)
    batch = getattr(families, name)(np.array([first] * 4), *rest)
    quantiles = np.quantile(draws, [0.1, 0.9], axis=0)
    assert_allclose(batch.interval(0.8), np.stack([quantiles] * 4, 1), atol=0.02)
    assert_allclose(batch.std(), [draws.std(0)] * 4, rtol=0.01)


@pytest.mark.parametrize("name", CASES)
def test_draws_and_mean(name):
    rng, count = np.random.default_rng(0), 3000
    ours = getattr(families, name)(*CASES[name][0])
    a, b = ours.sample(count, rng), their_draws(name, count, rng)
    assert a.shape == b.shape
    # Random projections see the correlations too.
    for direction in rng.normal(size=(3, a[0].size)):
        x, y = ((draws.reshape(count, -1) * direction).sum(1) for draws in (a, b))
        assert stats.ks_2samp(x, y, method="asymp").pvalue > 1e-4
    if name != "Categorical":  # labels have no mean
        assert np.all(abs(ours.mean() - b.mean(0)) < 4 * b.std(0) / np.sqrt(count))


@pytest.mark.parametrize("name", CASES)
def test_a_batch_is_drawn_independently_and_repeats_under_a_seed(name):
    first, *rest = CASES[name][0]
    batch = getattr(families, name)(np.array([first] * 2), *rest)
    draws = batch.sample((5, 8), 1)
    assert draws.shape[:3] == batch.logpdf(draws).shape == (5, 8, 2)
    assert batch.sample(rng=1).shape == draws.shape[2:]
    assert_array_equal(draws, batch.sample((5, 8), np.random.default_rng(1)))
    assert not np.array_equal(draws[:, :, 0], draws[:, :, 1])
    assert not np.array_equal(draws[0], draws[1])


@pytest.mark.parametrize("family", [families.Wishart, families.InverseWishart])
def test_a_matrix_that_is_drawn_all_but_singular_is_still_definite(family):
    law = family(2.2, B)
    draws = law.sample(5000, 0)
    assert np.linalg.cond(draws).max() > 1e14
    assert np.isfinite(law.logpdf(draws)).all()


def test_a_sweep_takes_back_its_own_all_but_singular_state():
    known = {"y": np.empty((0, 3)), "mu": np.zeros(3), "nu0": 2.2, "Lambda0": B}
    state, rng = {"Sigma": np.tile(B, (5000, 1, 1))}, np.random.default_rng(0)
    for _ in range(2):
        state = mvn_known_mean.gibbs_sweep(rng, **known, **state)
    assert np.linalg.cond(state["Sigma"]).max() > 1e14


def test_draws_that_would_underflow_stay_inside_the_support():
    assert (families.Gamma(1e-4, 1).sample(99, 0) > 0).all()
    assert np.isfinite(families.InverseGamma(1e-4, 1).sample(99, 0)).all()
    assert (families.Beta(1e-4, 1e-4).sample(99, 0) % 1 > 0).all()
    draws = families.Dirichlet([1e-5, 1e-5, 2e-5]).sample(4000, 0)
    assert (draws > 0).all()
    assert_allclose(draws.mean(0), [0.25, 0.25, 0.5], atol=0.03)
