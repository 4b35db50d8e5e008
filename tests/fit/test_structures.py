"""Fits of chains, mixtures and Gaussian processes, against quadrature and textbook formulas."""

import numpy as np
import pytest
from scipy import stats

from derive import Categorical, Model, Normal, NotDerived, models, natural, plate, real, vector
from numeric import compiling
from tests.fit.test_answers import agrees

rng = np.random.default_rng(0)


def test_the_variances_of_a_walk():
    T = 25
    y = rng.normal(size=T).cumsum() + rng.normal(size=T)
    priors = {"a_q": 3, "b_q": 2, "a_r": 3, "b_r": 2, "m0": 0, "v0": 4}
    fit = models.find("local-level").fit({"y": y}, priors)
    q, r = np.meshgrid(*[np.geomspace(0.05, 20, 60)] * 2)
    covariance = 4 + np.multiply.outer(q, np.minimum.outer(*[range(T)] * 2))
    covariance += np.multiply.outer(r, np.eye(T))
    logs = -np.linalg.slogdet(covariance)[1] / 2 - np.linalg.solve(covariance, y) @ y / 2
    logs += stats.invgamma.logpdf([q, r], 3, scale=2).sum(0) + np.log(q * r)
    agrees(fit["q"], q, logs)
    agrees(fit["r"], r, logs)


def test_components_that_start_the_wrong_way_round_are_swapped():
    model, k, i = Model(), plate("k", K := natural("K")), plate("i", natural("n"))
    mu = model.draw("m", Normal(real("c", over=k)[k], 1), over=k)
    z = model.draw("z", Categorical(vector("w", K, "simplex")), over=i)
    model.observe("y", Normal(mu[z[i]], 0.01), over=i)
    data = {"y": [-3] * 10 + [3] * 10, "c": [-3, 3], "w": 0.5}
    assert model.fit(data, start={"m": [3, -3]})["m"].mean == pytest.approx([-3, 3], abs=0.01)


def test_a_gaussian_process_takes_a_singular_kernel():
    x, model = np.linspace(0, 3, 40), models.find("gaussian-process")
    K, y = np.exp(-(np.subtract.outer(x, x) ** 2) / 2), np.sin(x) + rng.normal(0, 0.3, 40)
    fit, gain = (
        model.fit({"y": y, "K": K, "m": 0, "sigma2": 0.1}),
        K @ np.linalg.inv(K + np.eye(40) / 10),
    )
    assert list(fit.variables) == ["f"] and fit["f"].mean == pytest.approx(gain @ y, abs=0.01)
    assert fit["f"].sd == pytest.approx(np.sqrt(np.diag(K - gain @ K)), rel=0.04)
    assert fit.objective == pytest.approx(
        stats.multivariate_normal(cov=K + np.eye(40) / 10).logpdf(y)
    )
    with pytest.raises(ValueError, match="K must be positive semidefinite"):
        model.fit({"y": y, "K": K - np.eye(40), "m": 0, "sigma2": 0.1})


def test_collapsed_variables_are_reported_and_numba_is_offered(monkeypatch):
    monkeypatch.setattr(compiling, "find_spec", lambda name: None)
    data = {"w": [0, 0, 1], "g": [0, 0, 0], "D": 1, "K": 1, "V": 2, "alpha": 1, "eta": 1}
    fit = models.find("lda").fit(data)
    assert fit["phi"].update == "collapsed" and fit["phi"].mean[0, 0] == pytest.approx(
        0.6, abs=0.02
    )
    assert ".[fast]" in str(fit)


def test_a_closed_form_that_only_grows_is_given_up():
    model, i = Model(), plate("i", natural("n"))
    mean = sum(model.draw(name, Normal(0, 1)) * real(f"x_{name}", over=i)[i] for name in "abcd")
    model.observe("y", Normal(mean, 1), over=i)
    with pytest.raises(NotDerived):
        model.posterior()
