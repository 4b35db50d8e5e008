"""Posteriors, evidence and densities as textbooks print them, in sixty digits.

At that precision the naive form is the right one, and it shares nothing with the stable forms.
"""

import numpy as np

from tests.oracles.exact import exact, log_det, log_multigamma, mp, solve


def raw_moments(y, repeats=1):
    """n, Σy and Σyyᵀ of the rows of y, each taken `repeats` times."""
    y = exact(y)
    return len(y) * repeats, y.sum(0) * repeats, y.T @ y * repeats


def niw_posterior(prior, moments):
    (mu, kappa, nu, Lambda), (n, first, second) = map(exact, prior), moments
    mu_n = (mu * kappa + first) / (kappa + n)
    Lambda_n = Lambda + second + np.outer(mu, mu) * kappa - np.outer(mu_n, mu_n) * (kappa + n)
    return mu_n, kappa + n, nu + n, Lambda_n


def niw_log_normaliser(mu, kappa, nu, Lambda):
    """The evidence is the posterior's over the prior's, over (2π)^(nd/2)."""
    d = len(mu)
    powers = d * nu * mp.log(2) - d * mp.log(kappa) - nu * log_det(Lambda)
    return log_multigamma(nu / 2, d) + powers / 2


def niw_log_evidence(prior, moments):
    ratio = niw_log_normaliser(*niw_posterior(prior, moments)) - niw_log_normaliser(
        *map(exact, prior)
    )
    return ratio - mp.log(2 * mp.pi) * moments[0] * len(prior[0]) / 2


def known_covariance_posterior(mu, Lambda, Sigma, y):
    mu, Lambda, Sigma, y, unit = map(exact, (mu, Lambda, Sigma, y, np.eye(len(mu))))
    precision = solve(Lambda, unit) + len(y) * solve(Sigma, unit)
    return solve(precision, solve(Lambda, mu) + solve(Sigma, y.sum(0))), solve(precision, unit)


def dirichlet_multinomial_log_pmf(alpha, y):
    def log_beta(a):
        return mp.fsum(map(mp.loggamma, a)) - mp.loggamma(a.sum())

    alpha, y = exact(alpha), exact(y)
    arrangements = mp.loggamma(y.sum() + 1) - mp.fsum(map(mp.loggamma, y + 1))
    return arrangements + log_beta(alpha + y) - log_beta(alpha)


def poisson_log_evidence(a, b, y):
    a, b, y = map(exact, (a, b, y))
    normalisers = mp.loggamma(a + y.sum()) - (a + y.sum()) * mp.log(b + len(y))
    return normalisers - mp.loggamma(a) + a * mp.log(b) - mp.fsum(map(mp.loggamma, y + 1))
