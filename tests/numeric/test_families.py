"""Each family's density, mean and draws, against scipy's under the conventions of the manual."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from numeric import GammaGamma, NormalInverseWishart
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
    "RootInverseGamma": ((7, 4), stats.gengamma(7, -2, scale=2)),
    "TruncatedNormal": ((-1, 4), stats.truncnorm(0.5, np.inf, -1, 2)),
    "InverseGaussian": ((3, 2), stats.invgauss(1.5, scale=2)),
    "GeneralisedInverseGaussian": ((-0.7, 1, 4), stats.geninvgauss(-0.7, 2, scale=2)),
    "HalfCauchy": ((3,), stats.halfcauchy(0, 3)),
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
    assert sorted(own) == sorted(
        [*CASES, "LeftCensoredNormal", "RightCensoredNormal", "PolyaGamma"]
    )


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
    assert_allclose(np.exp(ours.logcdf(points)), theirs.cdf(points))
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
    if name not in ("Categorical", "HalfCauchy"):  # which have no mean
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


@pytest.mark.parametrize("size", [{}, {"size": 1}, {"size": 4}, {"size": (1, 4)}], ids=str)
@pytest.mark.parametrize("name", [name for name in CASES if hasattr(CASES[name][1], "rvs")])
def test_rvs_has_the_shape_of_scipys(name, size):
    arguments, theirs = CASES[name]
    if name == "MatrixNormal" and size == {"size": (1, 4)}:
        size = {"size": 2}  # scipy takes no tuple
    ours = getattr(families, name)(*arguments)
    drawn = ours.rvs(**size, random_state=3)
    assert np.shape(drawn) == np.shape(theirs.rvs(**size))
    assert_array_equal(np.ravel(drawn), np.ravel(ours.sample(**size, rng=3)))


def test_the_size_of_rvs_includes_the_batch():
    batch = families.Normal([0, 100], 1)
    assert batch.rvs().shape == batch.rvs(2).shape == (2,)
    assert_allclose(batch.rvs((999, 2), 0).mean(0), [0, 100], atol=0.1)
    assert families.MultivariateNormal(M.T, A).rvs((1, 3)).shape == (1, 3, 2)
    for size in 5, (), (2, 1):
        with pytest.raises(ValueError, match=r"size must end with the batch shape \(2,\)"):
            batch.rvs(size)


def test_rvs_takes_each_kind_of_random_state():
    def seeded_globally(seed):
        np.random.seed(seed)

    law = families.Gamma(3, 4)
    for state in int, np.random.default_rng, np.random.RandomState, seeded_globally:
        assert law.rvs(random_state=state(1)) == law.rvs(random_state=state(1))
        assert law.rvs(random_state=state(1)) != law.rvs(random_state=state(2))
    for state in np.random.default_rng(0), np.random.RandomState(0), None:
        assert law.rvs(random_state=state) != law.rvs(random_state=state)


def test_rvs_where_scipy_has_no_counterpart():
    mu, Sigma = NormalInverseWishart([0, 0], 1, 4, A).rvs(5)
    assert (mu.shape, Sigma.shape) == ((5, 2), (5, 2, 2))
    assert GammaGamma(1, 1, 2).predictive().rvs(5).shape == (5,)
    with pytest.raises(ValueError, match="improper"):
        NormalInverseWishart.noninformative(2).rvs()


def test_logcdf_in_a_tail_and_of_a_vector():
    assert families.Normal(0, 1).logcdf(-40) == pytest.approx(-804.608442)
    assert families.Normal(0, 1).logcdf([-np.inf, 1e300]).tolist() == [-np.inf, 0]
    quadrant = np.log(1 / 4 + np.arcsin(0.9 / np.sqrt(2)) / (2 * np.pi))
    for name in "MultivariateNormal", "MultivariateT":
        law = getattr(families, name)(*CASES[name][0])
        assert law.logcdf([1, -2]) == pytest.approx(quadrant, abs=0.01)


@pytest.mark.parametrize(
    "law",
    [
        *(getattr(families, name)(*arguments) for name, (arguments, _) in CASES.items()),
        families.InverseWishart(4.5, A),
        families.StudentT(1, 0, 1),
        families.MultivariateT(1, [0, 0], A),
        NormalInverseWishart([0, 0], 1, 4, A),
        GammaGamma(1, 1, 2).predictive(),
    ],
    ids=lambda law: type(law).__name__,
)
def test_a_method_gives_numbers_or_says_why_not(law):
    questions = dict.fromkeys(["mean", "median", "var", "std", "entropy", "rvs"], ())
    questions |= dict.fromkeys(["cdf", "logcdf", "sf", "ppf", "interval"], (0.5,))
    for method, arguments in questions.items():
        try:
            answer = getattr(law, method)(*arguments)
        except ValueError as error:
            assert type(law).__name__ in str(error) or re.search("exists only|x must", str(error))
        else:
            parts = answer if isinstance(answer, tuple) else [answer]
            assert not any(np.isnan(part).any() for part in parts), method


@pytest.mark.parametrize(
    "name",
    [
        "MultivariateNormal",
        "MatrixNormal",
        "MultivariateT",
        "Dirichlet",
        "Wishart",
        "InverseWishart",
    ],
)
def test_an_entropy_is_the_mean_surprise(name):
    law = getattr(families, name)(*CASES[name][0])
    surprise = -law.logpdf(law.sample(40_000, 0))
    assert law.entropy() == pytest.approx(surprise.mean(), abs=4 * surprise.std() / 200)


def test_the_entropy_of_an_inverse_wishart_follows_from_the_wisharts():
    """Inverting a 3×3 matrix W has the Jacobian |W|⁻⁴."""
    log_det = special.digamma((7 - np.arange(3)) / 2).sum() + np.log(8 / np.linalg.det(B))
    wanted = stats.wishart(7, np.linalg.inv(B)).entropy() - 4 * log_det
    assert_allclose(families.InverseWishart([7, 7], B).entropy(), [wanted, wanted])


def test_the_variance_of_an_inverse_wishart():
    found = families.InverseWishart(16, B)
    assert_allclose(found.var(), stats.invwishart(16, B).var())
    assert_allclose(found.var(), found.sample(200_000, 0).var(axis=0), rtol=0.05)


def test_entropies_that_scipy_refuses():
    thin = families.MultivariateNormal([0, 0], np.diag([1e-9, 1e9]))
    assert thin.entropy() == pytest.approx(np.log(2 * np.pi * np.e))
    assert families.Poisson(1e5).entropy() == pytest.approx(np.log(2e5 * np.pi * np.e) / 2)


def test_a_question_without_an_answer_is_an_error():
    for ask in families.InverseWishart(4.5, A).std, families.StudentT(1, 0, 1).var:
        with pytest.raises(ValueError, match=r"has no var for these|exists only for df"):
            ask()
    with pytest.raises(ValueError, match="q must be between 0 and 1"):
        families.Normal(0, 1).ppf(95)
    with pytest.raises(ValueError, match="x must be finite, but is NaN"):
        families.Normal(0, 1).cdf(np.nan)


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
