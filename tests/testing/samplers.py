"""Samplers as a user would write them, each right unless a `slip` is named."""

import numpy as np
from scipy import special, stats


def wishart_update(slip=""):
    def update(y, mu, mu0, kappa0, nu0, W0):
        rows = np.vstack([y - mu, np.sqrt(kappa0) * (mu - mu0)])
        scatter = rows.T @ rows
        if slip == "no data":
            scatter = sum(np.outer(row, row) for row in rows) * (1 / len(y)) * len(y)
        scale = W0 + scatter if slip == "scatter" else np.linalg.inv(np.linalg.inv(W0) + scatter)
        return stats.wishart(nu0 + len(y) + (slip != "df"), scale)

    return update


def semi_conjugate(slip=""):
    def sweep(rng, y, sigma2, mu0, tau2_0, a, b):
        n = len(y)
        variance = 1 / (1 / tau2_0 + n / sigma2)
        noise = (np.random.default_rng(0) if slip == "seed" else rng).normal()
        sd = variance if slip == "squared scale" else np.sqrt(variance)
        mu = variance * (mu0 / tau2_0 + y.sum() / sigma2) + sd * noise
        squares = 2 * b + np.sum((y - mu) ** 2)
        return {"mu": mu, "sigma2": squares / rng.chisquare(2 * a + n - (slip == "n - 1"))}

    return sweep


def blocked(slip=""):
    def sweep(rng, y, mu0, kappa0, nu0, Lambda0):
        n, mean = len(y), y.mean(0)
        kappa = kappa0 + n
        pull = kappa0 * n / kappa * np.outer(mean - mu0, mean - mu0)
        scale = Lambda0 + (y - mean).T @ (y - mean) + pull
        Sigma = stats.invwishart.rvs(nu0 + n, scale, random_state=rng)
        mu = rng.multivariate_normal((kappa0 * mu0 + n * mean) / kappa, Sigma / kappa)
        return {"mu": mu, "Sigma": Sigma / kappa if slip == "over kappa" else Sigma}

    return sweep


def responsibilities(y, w, mu, v):
    logs = np.log(w) - (np.log(v) + (y[:, None] - mu) ** 2 / v) / 2
    return special.softmax(logs, axis=1)


def mixture(slip=""):
    def sweep(rng, y, mu, v, w, a, b, m0, tau2_0, alpha, K):
        p = responsibilities(y, np.ones(K) if slip == "no weights" else w, mu, v)
        z = (p.cumsum(1)[:, :-1] < rng.random((len(y), 1))).sum(1)
        counts = np.bincount(z, minlength=K)
        variance = 1 / (1 / tau2_0 + counts / v)
        mu = rng.normal(variance * (m0 / tau2_0 + np.bincount(z, y, K) / v), np.sqrt(variance))
        squares = np.bincount(z, (y - mu[z]) ** 2, K) / (1 if slip == "no half" else 2)
        v = (b + squares) / rng.gamma(a + counts / 2)
        return {"z": z, "mu": mu, "v": v, "w": rng.dirichlet(alpha + counts)}

    return sweep
