"""Densities by scipy, and Bayes' rule with them. The engine's own formulas are never used."""

import itertools

import numpy as np
from scipy import stats

from derive.refute import evaluate
from derive.terms import ONE, Index

SCIPY = {
    "normal": lambda m, v: stats.norm(m, v**0.5),
    "multivariate normal": stats.multivariate_normal,
    "matrix normal": stats.matrix_normal,
    "Student t": lambda df, m, s2: stats.t(df, m, s2**0.5),
    "multivariate t": lambda df, m, S: stats.multivariate_t(m, S, df=df),
    "log-normal": lambda m, v: stats.lognorm(s=v**0.5, scale=np.exp(m)),
    "gamma": lambda a, b: stats.gamma(a, scale=1 / b),
    "scaled inverse chi-squared": lambda df, s2: stats.invgamma(df / 2, scale=df * s2 / 2),
    "inverse gamma": lambda a, b: stats.invgamma(a, scale=b),
    "exponential": lambda rate: stats.gamma(1, scale=1 / rate),
    "Laplace": stats.laplace,
    "Weibull": lambda k, s: stats.weibull_min(k, scale=s),
    "Pareto": lambda m, a: stats.pareto(a, scale=m),
    "Lomax": lambda a, s: stats.pareto(a, loc=-s, scale=s),
    "uniform": lambda a, b: stats.uniform(a, b - a),
    "root inverse gamma": lambda a, b: stats.gengamma(a, -2, scale=b**0.5),
    "truncated normal": lambda m, v: stats.truncnorm(-m / v**0.5, np.inf, m, v**0.5),
    "inverse Gaussian": lambda m, s: stats.invgauss(m / s, scale=s),
    "generalised inverse Gaussian": lambda p, a, b: stats.geninvgauss(
        p, (a * b) ** 0.5, 0, (b / a) ** 0.5
    ),
    "half-Cauchy": lambda s: stats.halfcauchy(0, s),
    "beta": stats.beta,
    "Dirichlet": stats.dirichlet,
    "Wishart": stats.wishart,
    "inverse Wishart": stats.invwishart,
    "Bernoulli": stats.bernoulli,
    "categorical": lambda p: stats.rv_discrete(values=(range(1, len(p) + 1), p)),
    "Poisson": stats.poisson,
    "geometric": lambda p: stats.nbinom(1, p),
    "negative binomial": stats.nbinom,
    "binomial": lambda m, p: stats.binom(round(m), p),
    "beta-binomial": lambda m, a, b: stats.betabinom(round(m), a, b),
    "multinomial": lambda m, p: stats.multinomial(round(m), p),
    "Dirichlet-multinomial": lambda m, a: stats.dirichlet_multinomial(a, round(m)),
}
SIZES = {"n": 5, "d": 2, "p": 3, "k": 3, "J": 3, "K": 2, "N": 3, "M": 4, "T": 4}


def number(term, values):
    return np.array(evaluate(term, {v: values[v] for v in term.free}), dtype=float)[()]


def frozen(distribution, values):
    return SCIPY[distribution.family.name](*(number(a, values) for a in distribution.arguments))


def log_density(law, x):
    return float(law.logpdf(x) if hasattr(law, "logpdf") else law.logpmf(x))


def members(statement, values):
    """The values with each setting of the statement's plates."""
    ranges = [
        range(int(index.first.value), int(number(index.last, values)) + 1)
        for index in statement.plates
    ]
    for setting in itertools.product(*ranges):
        yield values | dict(zip(statement.plates, setting, strict=True))


def log_factor(statement, values):
    if statement.distribution is None:
        return np.log(number(statement.kernel, values))
    law = frozen(statement.distribution, values)
    return number(statement.mask, values) * log_density(law, number(statement.point, values))


def log_product(statements, values):
    pieces = (piece for s in statements for piece in (*s.starts, s))
    return sum(log_factor(s, member) for s in pieces for member in members(s, values))


def anything(variable, values, rng):
    """A value in the variable's domain."""
    sizes = [s for s in (*variable.plates, *variable.shape) if s is not ONE]
    shape = tuple(int(number(size, values)) for size in sizes)
    if variable.domain == "spd":
        root = rng.normal(size=shape)
        return root @ root.swapaxes(-1, -2) + np.eye(shape[-1])
    return {
        "real": lambda: rng.normal(size=shape),
        "positive": lambda: rng.uniform(2, 4, size=shape),
        "probability": lambda: rng.uniform(0.2, 0.8, size=shape),
        "binary": lambda: rng.integers(0, 2, size=shape),
        "count": lambda: rng.integers(4, 9, size=shape),
        "natural": lambda: rng.integers(1, 3, size=shape),
        "simplex": lambda: rng.dirichlet(np.ones(shape[-1]), size=shape[:-1]),
    }[variable.domain]()[()]


def draw(statement, values, rng):
    """Values for all members of the statement's variables."""
    if statement.distribution is None or statement.is_chain:
        return {variable: anything(variable, values, rng) for variable in statement.variables}
    (variable,) = statement.variables
    laws = [frozen(statement.distribution, member) for member in members(statement, values)]
    drawn = np.array([law.rvs(random_state=rng) for law in laws])
    return {variable: drawn.reshape(np.shape(anything(variable, values, rng)))[()]}


def simulate(model, rng):
    values = {}
    for variable in model.known:
        sized = variable.domain == "natural" and variable.is_scalar
        values[variable] = SIZES.get(variable.name, 2) if sized else anything(variable, values, rng)
    for statement in model.statements:
        values |= draw(statement, values, rng)
    return values


def assert_bayes_rule(model, result, rng):
    """The joint density over the result's is the same at two draws from the result."""
    values, gaps = simulate(model, rng), []
    for _ in range(2):
        for factor in result.factors:
            values |= draw(factor, values, rng)
        gaps.append(log_product(model.statements, values) - log_product(result.factors, values))
    np.testing.assert_allclose(gaps[0], gaps[1], rtol=1e-8, atol=1e-8)
    return values, gaps[0]


def assert_alike(model, found, expected, seed=0):
    """Terms agree in value, at the second member of any plate."""
    values = simulate(model, np.random.default_rng(seed))
    for one, other in zip(found, expected, strict=True):
        loose = {v: 2 for v in (*one.free, *other.free) if isinstance(v, Index)}
        np.testing.assert_allclose(number(one, values | loose), number(other, values | loose))
