"""Each built-in model's prior and likelihood, by scipy. No posterior is written here.

A function is named after the module of kernels that it checks, and a value after their argument.
scipy's last positional arguments are `loc` and `scale`.
"""

import numpy as np
from numpy import eye, sqrt
from numpy.linalg import inv, slogdet
from scipy import stats


class normal_rows:
    """Normal vectors along the last axis, whose means may differ."""

    ppf = None  # so that it is asked for a whole shape, like a scalar family

    def rvs(mean, covariance, size, random_state):
        return mean + random_state.multivariate_normal(0 * covariance[0], covariance, size[:-1])

    def logpdf(x, mean, covariance):
        centred = np.reshape(x - mean, (-1, len(covariance)))
        return stats.multivariate_normal.logpdf(centred, cov=covariance)


class categorical:
    ppf = None

    def rvs(p, size, random_state):
        return random_state.choice(len(p), size, p=p)

    def logpmf(x, p):
        return np.log(p[x])


def _probability(m):
    return m.draw("theta", (), stats.beta, m.positive("a", above=2), m.positive("b"))


def _rate(m, name="lambda_", a="a", b="b"):
    return m.draw(name, (), stats.gamma, m.positive(a, above=2), 0, 1 / m.positive(b))


def _variance(m, name="sigma2", a="a", b="b", shape=()):
    return m.draw(name, shape, stats.invgamma, m.positive(a), 0, m.positive(b))


def _mean(m, variance=None):
    variance = m.positive("tau2_0") if variance is None else variance
    return m.draw("mu", (), stats.norm, m.real("mu0"), sqrt(variance))


def _covariance(m, d):
    nu0 = m.positive("nu0", above=d + 1)
    return m.draw("Sigma", (d, d), stats.invwishart, nu0, m.spd("Lambda0", d))


def _normal_data(m, mean, variance):
    m.observe("y", (m.n,), stats.norm, mean, sqrt(variance))


def _vector_data(m, mean, covariance):
    m.observe("y", (m.n, len(covariance)), normal_rows, mean, covariance)


def beta_bernoulli(m):
    m.observe("y", (m.n,), stats.bernoulli, _probability(m))


def beta_binomial(m):
    trials = m.given("m", lambda: m.rng.integers(1, 9, m.n), rows=True)
    m.observe("y", (m.n,), stats.binom, trials, _probability(m))


def beta_geometric(m):
    m.observe("y", (m.n,), stats.geom, _probability(m), -1)


def beta_negative_binomial(m):
    m.observe("y", (m.n,), stats.nbinom, m.positive("r"), _probability(m))


def _probabilities(m, name="theta"):
    k = m.size("k", 2)
    return m.draw(name, (k,), stats.dirichlet, m.positive("alpha", k))


def dirichlet_categorical(m):
    m.observe("y", (m.n,), categorical, _probabilities(m))


def dirichlet_multinomial(m):
    theta, trials = _probabilities(m), m.given("m", lambda: m.rng.integers(1, 20))
    m.observe("y", theta.shape, stats.multinomial, trials, theta, rows=False)


def gamma_exponential(m):
    m.observe("y", (m.n,), stats.expon, 0, 1 / _rate(m))


def gamma_gamma(m):
    m.observe("y", (m.n,), stats.gamma, m.positive("k"), 0, 1 / _rate(m))


def gamma_pareto(m):
    m.observe("y", (m.n,), stats.pareto, _rate(m, "alpha"), 0, m.positive("m"))


def gamma_poisson(m):
    m.observe("y", (m.n,), stats.poisson, _rate(m))


def gamma_poisson_exposure(m):
    m.observe("y", (m.n,), stats.poisson, m.positive("t", m.n, rows=True) * _rate(m))


def inverse_gamma_weibull(m):
    k = m.positive("k")
    m.observe("y", (m.n,), stats.weibull_min, k, 0, _variance(m, "theta") ** (1 / k))


def pareto_uniform(m):
    theta = m.draw("theta", (), stats.pareto, m.positive("a"), 0, m.positive("m"))
    m.observe("y", (m.n,), stats.uniform, 0, theta)


def lognormal_known_variance(m):
    m.observe("y", (m.n,), stats.lognorm, sqrt(m.positive("sigma2")), 0, np.exp(_mean(m)))


def normal_known_variance(m):
    _normal_data(m, _mean(m), m.positive("sigma2"))


def normal_unequal_variances(m):
    _normal_data(m, _mean(m), m.positive("v", m.n, rows=True))


def normal_known_mean(m):
    _normal_data(m, m.real("mu"), _variance(m))


def normal_semi_conjugate(m):
    _normal_data(m, _mean(m), _variance(m))


def normal_gamma(m):
    tau = _rate(m, "tau", "a0", "b0")
    _normal_data(m, _mean(m, 1 / (m.positive("kappa0") * tau)), 1 / tau)


def normal_inverse_chi_squared(m):
    nu0 = m.positive("nu0", above=2)
    sigma2 = m.draw("sigma2", (), stats.invgamma, nu0 / 2, 0, nu0 * m.positive("sigma2_0") / 2)
    _normal_data(m, _mean(m, sigma2 / m.positive("kappa0")), sigma2)


def normal_noninformative(m):
    m.improper(-np.log(m.positive("sigma2")), "sigma2", "mu")
    _normal_data(m, m.real("mu"), m.positive("sigma2"))


def mvn_known_covariance(m):
    d = m.size("d")
    mu = m.draw("mu", (d,), normal_rows, m.real("mu0", d), m.spd("Lambda0", d))
    _vector_data(m, mu, m.spd("Sigma", d))


def mvn_known_mean(m):
    d = m.size("d")
    _vector_data(m, m.real("mu", d), _covariance(m, d))


def normal_inverse_wishart(m):
    d = m.size("d")
    Sigma = _covariance(m, d)
    mu = m.draw("mu", (d,), normal_rows, m.real("mu0", d), Sigma / m.positive("kappa0"))
    _vector_data(m, mu, Sigma)


def _normal_wishart(m, d, side="", kappa="kappa0"):
    nu0, W0 = m.positive("nu0", above=d + 1), m.spd("W0", d)
    Sigma = inv(m.draw("Lambda" + side, (d, d), stats.wishart, nu0, W0))
    return m.draw(
        "mu" + side, (d,), normal_rows, m.real("mu0", d), Sigma / m.positive(kappa)
    ), Sigma


def normal_wishart(m):
    _vector_data(m, *_normal_wishart(m, m.size("d")))


def mvn_jeffreys(m, more=1):
    d = m.size("d")
    m.improper(-(d + more) / 2 * slogdet(m.spd("Sigma", d)).logabsdet, "Sigma", "mu")
    _vector_data(m, m.real("mu", d), m.spd("Sigma", d))


def mvn_joint_jeffreys(m):
    mvn_jeffreys(m, more=2)


def gaussian_product(m):
    d = m.size("d")
    x = m.draw("x", (d,), normal_rows, m.real("mu1", d), inv(m.spd("Lambda1", d)))
    m.observe("mu2", (d,), normal_rows, x, inv(m.spd("Lambda2", d)), rows=False)


def gaussian_product_scalar(m):
    x = m.draw("x", (), stats.norm, m.real("mu1"), m.positive("Lambda1") ** -0.5)
    m.observe("mu2", (), stats.norm, x, m.positive("Lambda2") ** -0.5, rows=False)


def gaussian_conditioning(m):
    p, q = m.size("p"), m.size("q")
    joint = m.spd("#precision", p + q)
    A, B, C = (
        m.given(name, block.copy)
        for name, block in zip("ABC", (joint[:p, :p], joint[:p, p:], joint[p:, p:]), strict=True)
    )
    gap = np.append(m.real("x", p) - m.real("mu_x", p), m.real("y", q) - m.real("mu_y", q))
    m.improper(-gap @ np.block([[A, B], [B.T, C]]) @ gap / 2, "x", "y")


def kalman_update(m):
    d, k = m.size("d"), m.size("k")
    x = m.draw("x", (d,), normal_rows, m.real("m0", d), m.spd("P0", d))
    m.observe("y", (k,), normal_rows, m.real("H", (k, d)) @ x, m.spd("R", k), rows=False)


def probabilistic_pca(m):
    d, k = m.size("d"), m.size("k")
    mean = m.real("W", (d, k)) @ m.draw("z", (k,), stats.norm) + m.real("mu", d)
    m.observe("x", (d,), stats.norm, mean, sqrt(m.positive("sigma2")), rows=False)


def _design(m):
    return m.real("X", (m.n, m.size("p")), rows=True)


def regression_known_variance(m):
    p = m.size("p")
    beta = m.draw("beta", (p,), normal_rows, m.real("m0", p), m.spd("V0", p))
    _normal_data(m, _design(m) @ beta, m.positive("sigma2"))


def regression(m):
    p, sigma2 = m.size("p"), _variance(m, a="a0", b="b0")
    beta = m.draw("beta", (p,), normal_rows, m.real("m0", p), sigma2 * m.spd("V0", p))
    _normal_data(m, _design(m) @ beta, sigma2)


def regression_noninformative(m):
    m.improper(-np.log(m.positive("sigma2")), "sigma2", "beta")
    _normal_data(m, _design(m) @ m.real("beta", m.size("p")), m.positive("sigma2"))


def matrix_normal_regression(m):
    p, d = m.size("p"), m.size("d")
    Sigma = _covariance(m, d)
    B = m.draw("B", (p, d), stats.matrix_normal, m.real("M0", (p, d)), m.spd("V0", p), Sigma)
    m.observe("Y", (m.n, d), normal_rows, _design(m) @ B, Sigma)


def hierarchical_normal(m):
    mu, tau2 = _mean(m, m.positive("gamma2")), _variance(m, "tau2")
    _normal_data(m, m.draw("theta", (m.n,), stats.norm, mu, sqrt(tau2)), m.positive("v", m.n))


def gaussian_mixture(m):
    w = _probabilities(m, "w")
    mu = m.draw("mu", w.shape, stats.norm, m.real("m0"), sqrt(m.positive("tau2_0")))
    v, z = _variance(m, "v", shape=w.shape), m.draw("z", (m.n,), categorical, w)
    _normal_data(m, mu[z], v[z])


def _ratings(m, U, V, variance):
    seen = m.given("I", lambda: m.rng.random((len(U), len(V))) < 0.7)
    m.observe("R", seen.shape, stats.norm, U @ V.T, sqrt(variance), rows=False, where=seen)


def pmf(m):
    d = m.size("d")
    U = m.draw("U", (m.size("N"), d), normal_rows, 0, m.positive("sigma2_U") * eye(d))
    V = m.draw("V", (m.size("M", 4), d), normal_rows, 0, m.positive("sigma2_V") * eye(d))
    _ratings(m, U, V, m.positive("sigma2"))


def bpmf(m):
    d = m.size("d")
    U = m.draw("U", (m.size("N"), d), normal_rows, *_normal_wishart(m, d, "_U", "beta0"))
    V = m.draw("V", (m.size("M", 4), d), normal_rows, *_normal_wishart(m, d, "_V", "beta0"))
    _ratings(m, U, V, 1 / m.positive("alpha"))
