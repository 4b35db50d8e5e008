"""Variational inference and EM, against scikit-learn, closed forms and dense algebra."""

import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import linalg, optimize, special, stats
from sklearn.decomposition import FactorAnalysis
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

from derive import (
    Bernoulli,
    Categorical,
    Diag,
    Gamma,
    Model,
    ModelError,
    Normal,
    Poisson,
    binary,
    identity,
    matrix,
    models,
    natural,
    plate,
    positive,
    probability,
    real,
    spd,
    vector,
    zeros,
)
from derive.emit import emit
from derive.emit.kernel import ascent_of
from derive.emit.promises import loaded
from derive.fit import NotMixed
from numeric.runtime import definite, distances, scatter

n, d, K, T = natural("n, d, K, T")
i, k, t, later = plate("i", n), plate("k", K), plate("t", T), plate("t", T, first=2)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def mixture():
    model = Model(name="mixture")
    z = model.draw("z", Categorical(vector("w", K, "simplex")), over=i)
    law = Normal(vector(r"\mu", d, over=k)[z[i]], spd(r"\Sigma", d, over=k)[z[i]])
    model.observe("y", law, over=i)
    return model


def scalar_mixture():
    model = Model(name="scalar-mixture")
    z = model.draw("z", Categorical(vector("w", K, "simplex")), over=i)
    model.observe("y", Normal(real(r"\mu", over=k)[z[i]], positive("v", over=k)[z[i]]), over=i)
    return model


def components():
    model, q = Model(name="components"), natural("q")
    z = model.draw("z", Normal(zeros(q), identity(q)), over=i)
    model.observe("y", Normal(matrix("W", d, q) * z[i] + vector("m", d), positive("v")), over=i)
    return model


def hidden_chain():
    model, z = Model(name="hidden-chain"), natural("z", over=t)
    model.draw(z[1], Categorical(vector("w", K, "simplex")))
    model.draw(z[later], Categorical(vector("A", K, "simplex", over=k)[z[later - 1]]))
    model.observe("y", Poisson(positive("r", over=k)[z[t]]), over=t)
    return model


def drifting():
    """A chain of second order, with a drift that is hidden too."""
    model, x, third = Model(name="drifting"), real("x", over=t), plate("t", T, first=3)
    c = model.draw("c", Normal(0, 4))
    model.draw(x[1], Normal(0, 1))
    model.draw(x[2], Normal(0, 1))
    model.draw(x[third], Normal(c + real("a") * x[third - 1] - x[third - 2] / 4, positive("q")))
    model.observe("y", Normal(x[t], 1), over=t)
    return model


def coins():
    model = Model(name="coins")
    z = model.draw("z", Bernoulli(probability("w")), over=i)
    a, b = positive("a, b")
    model.observe("y", Poisson(a ** z[i] * b ** (1 - z[i])), over=i)
    return model


def built(model, ascent):
    found, _ = ascent_of(model, ascent)
    return getattr(loaded(found.text), found.names[0])


def clusters(rng, count=300):
    centres = np.array([[0, 0, 0], [2, 1, 0], [-1, 2, 2]])
    return centres[rng.integers(3, size=count)] + rng.normal(size=(count, 3)) @ np.diag(
        [1, 0.5, 0.8]
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_for_a_mixture_takes_the_steps_of_scikit_learn(rng):
    y, w, Sigma = clusters(rng), [0.2, 0.3, 0.5], np.stack([np.eye(3)] * 3)
    start = {"weights_init": w, "means_init": y[:3], "precisions_init": Sigma}
    peer = GaussianMixture(3, reg_covar=0, tol=0, max_iter=25, **start).fit(y)
    run = built(model := mixture(), model.em())(y=y, w=w, mu=y[:3], Sigma=Sigma)
    for _ in range(25):
        run.sweep()
    found = run.values()
    for name, right in ("w", peer.weights_), ("mu", peer.means_), ("Sigma", peer.covariances_):
        np.testing.assert_allclose(found[name], right, atol=1e-10)
    assert run.objective() == pytest.approx(peer.score(y) * len(y), abs=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_variational_mixture_takes_the_steps_of_scikit_learn(rng):
    y, z = clusters(rng), rng.integers(3, size=300)

    class Started(BayesianGaussianMixture):
        def _initialize_parameters(self, X, *_, **__):
            self._initialize(X, np.eye(3)[z])

    peer = Started(
        n_components=3, reg_covar=0, tol=0, max_iter=25, mean_prior=np.ones(3),
        weight_concentration_prior_type="dirichlet_distribution", weight_concentration_prior=0.7,
        mean_precision_prior=0.5, degrees_of_freedom_prior=4, covariance_prior=2 * np.eye(3),
    ).fit(y)  # fmt: skip
    model = models.find("multivariate-mixture").grouped("mu", "Sigma")
    known = {
        "alpha": [0.7] * 3,
        "mu0": np.ones(3),
        "kappa0": 0.5,
        "nu0": 4,
        "Lambda0": 2 * np.eye(3),
    }
    start = {"z": z, "w": np.ones(3) / 3, "mu": y[:3], "Sigma": np.stack([np.eye(3)] * 3)}
    run = built(model, model.variational())(y=y, **known, **start)
    for _ in range(26):
        run.sweep()
    found = run.values()
    np.testing.assert_allclose(found["E_mu"], peer.means_, atol=1e-10)
    np.testing.assert_allclose(found["E_Sigma_inv"], peer.precisions_, atol=1e-10)
    np.testing.assert_allclose(found["r"], peer.predict_proba(y), atol=1e-10)
    np.testing.assert_allclose(run.factors["w"].mean(), peer.weights_, atol=1e-10)


def test_em_reaches_the_principal_components(rng):
    """Tipping and Bishop (1999) give the maximum in closed form."""
    y = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 5)) + rng.normal(3, 0.7, (200, 5))
    fit = components().fit({"y": y, "q": 2, "d": 5}, method="em")
    values, vectors = np.linalg.eigh(np.cov(y.T, bias=True))
    noise, W = values[:3].mean(), fit["W"].mean
    np.testing.assert_allclose(fit["v"].mean, noise, 1e-6)
    top = vectors[:, 3:] * (values[3:] - noise) @ vectors[:, 3:].T
    np.testing.assert_allclose(W @ W.T, top, atol=1e-5)
    law = stats.multivariate_normal(y.mean(0), top + noise * np.eye(5))
    assert fit.objective == pytest.approx(law.logpdf(y).sum())


def test_em_on_a_chain_with_a_hidden_drift_maximises_the_dense_likelihood(rng):
    y = np.zeros(40)
    for s in range(2, 40):
        y[s] = 1 + 0.9 * y[s - 1] - y[s - 2] / 4 + 2 * rng.normal()

    def loss(a, q):
        steps = np.eye(40) - a * np.eye(40, k=-1) + np.eye(40, k=-2) / 4
        steps[1, 0], moved = 0, np.arange(40) > 1
        shocks = np.diag(np.where(moved, q, 1)) + 4 * np.outer(moved, moved)
        spread = linalg.solve(steps, linalg.solve(steps, shocks).T) + np.eye(40)
        return -stats.multivariate_normal(cov=spread).logpdf(y)

    best = optimize.minimize(
        lambda x: loss(x[0], np.exp(x[1])), [0.5, 0], method="Nelder-Mead", tol=1e-9
    )
    fit = drifting().fit({"y": y}, method="em")
    np.testing.assert_allclose([fit["a"].mean, np.log(fit["q"].mean)], best.x, atol=1e-4)
    assert fit.objective == pytest.approx(-best.fun)


def test_the_e_step_of_a_hidden_chain_sums_over_every_path():
    y, w, A, r = (
        [0, 4, 5, 1, 0],
        np.array([0.3, 0.7]),
        np.array([[0.8, 0.2], [0.4, 0.6]]),
        np.array([0.5, 4]),
    )
    paths = np.array([*itertools.product((0, 1), repeat=5)])
    weights = w[paths[:, 0]] * A[paths[:, :-1], paths[:, 1:]].prod(1)
    weights *= stats.poisson(r[paths]).pmf(y).prod(1)
    run = built(model := hidden_chain(), model.em())(y=y, w=w, A=A, r=r)
    assert run.objective() == pytest.approx(np.log(weights.sum()))
    counts = np.zeros((2, 2))
    np.add.at(counts, (paths[:, :-1], paths[:, 1:]), weights[:, None])
    np.testing.assert_allclose(run.after("A")["A"], counts / counts.sum(1, keepdims=True))


def test_a_binary_chain_is_a_chain_of_two_labels(rng):
    model, z, (a, b) = Model(), binary("z", over=t), probability("a, b")
    model.draw(z[1], Bernoulli(probability("w")))
    model.draw(z[later], Bernoulli(a ** z[later - 1] * b ** (1 - z[later - 1])))
    model.observe("y", Poisson(positive("c") ** z[t]), over=t)
    y = rng.poisson(np.repeat([1, 5, 1, 5], 6))
    one = built(model, model.em(a, b))(y=y, w=0.7, a=0.6, b=0.2, c=5)
    other = hidden_chain()
    A = [[0.8, 0.2], [0.4, 0.6]]
    two = built(other, other.em())(y=y, w=[0.3, 0.7], A=A, r=[1, 5])
    assert one.objective() == pytest.approx(two.objective())
    found = [one.after(name)[name] for name in "ba"]
    np.testing.assert_allclose(found, two.after("A")["A"][:, 1])


def test_one_factor_for_all_unknowns_is_the_posterior(rng):
    model = models.find("normal-gamma")
    data = {"y": rng.normal(size=7), "mu0": 1, "kappa0": 2, "a0": 3, "b0": 2}
    exact, found = model.fit(data), model.grouped("mu", "tau").fit(data, method="variational")
    assert found.objective == pytest.approx(exact.objective)
    assert model.fit(data, method="variational").objective < exact.objective
    for name in exact.variables:
        np.testing.assert_allclose(found[name].mean, exact[name].mean)
        np.testing.assert_allclose(found[name].sd, exact[name].sd, 0.01)


def test_an_empty_component_gives_no_nan(rng):
    y, start = rng.normal(size=50), {"w": [0.5, 0.5], "mu": [0, 1e4], "v": [1, 1]}
    run = built(model := scalar_mixture(), model.em())(y=y, **start)
    run.sweep()
    assert all(np.isfinite(x).all() for x in run.values().values())
    assert run.objective() == pytest.approx(stats.norm(y.mean(), y.std()).logpdf(y).sum())


def test_a_component_that_closes_in_on_one_point_is_no_answer(rng):
    y, start = [*rng.normal(size=30), 50], {"w": [0.5, 0.5], "mu": [0, 50], "v": [1, 1]}
    with pytest.raises(ValueError, match="no start led to a maximum"):
        scalar_mixture().fit({"y": y, "K": 2}, method="em", start=start)


def test_a_run_that_has_not_settled_is_no_answer(rng):
    with pytest.raises(NotMixed, match="has not settled in 3 sweeps") as caught:
        mixture().fit({"y": clusters(rng), "K": 3}, method="em", sweeps=3)
    answer = json.loads(caught.value.fit.to_json())
    assert answer["objective"] is None
    assert "mean" not in answer["variables"]["mu"]


def test_a_flat_objective_does_not_end_a_run(rng):
    """Components that overlap make EM crawl: the objective is flat long before the end."""
    y = rng.poisson(rng.choice([4, 6.5], 2000))
    fit = coins().fit({"y": y}, method="em", start={"w": 0.5, "a": 3, "b": 8})
    w, a, b = (fit[name].mean for name in "wab")
    one, two = w * stats.poisson(a).pmf(y), (1 - w) * stats.poisson(b).pmf(y)

    def score(x):
        one, two = x[0] * stats.poisson(x[1]).pmf(y), (1 - x[0]) * stats.poisson(x[2]).pmf(y)
        slopes = one / x[0] - two / (1 - x[0]), one * (y / x[1] - 1), two * (y / x[2] - 1)
        return (slopes / (one + two)).sum(1)

    np.testing.assert_allclose([w, a, b], optimize.fsolve(score, [w, a, b], xtol=1e-12), 1e-6)
    np.testing.assert_allclose(fit["z"].chances[:, 1], one / (one + two))


def test_a_variable_with_a_prior_is_taken_at_its_mode():
    model = models.find("gamma-poisson")
    fit = model.fit({"y": [3, 0, 2], "a": 2, "b": 1}, method="em")
    (rate,) = fit.variables.values()
    assert (rate.mean, rate.update) == (pytest.approx(6 / 4), "posterior mode")
    with pytest.raises(ValueError, match="no mode inside its domain"):
        model.fit({"y": [0, 0], "a": 0.5, "b": 1}, method="em")


def test_a_covariate_that_is_lacking_is_not_estimated():
    model = Model()
    model.observe("y", Normal(real("b") * real("x", over=i)[i], 1), over=i)
    with pytest.raises(ValueError, match="the data lack x"):
        model.fit({"y": [1, 2]}, method="em")
    assert model.fit({"y": [1, 3], "x": [1, 2]}, method="em")["b"].mean == pytest.approx(7 / 5)


def test_what_has_no_update_names_the_term():
    model = Model()
    model.observe("y", Gamma(positive("a"), 1), over=i)
    with pytest.raises(ModelError, match=r"log Γ\(a\)"):
        model.em(*model.estimable)
    with pytest.raises(ModelError, match="takes β out of the term"):
        models.find("bayesian-lasso").variational()


def test_the_bound_of_a_topic_model_is_below_its_evidence():
    g, w, alpha, eta = [0, 0, 1, 1, 1], [0, 0, 1, 2, 1], [0.5, 1.5], [0.4, 0.4, 0.9]
    logs = []
    for z in itertools.product((0, 1), repeat=5):
        logs.append(0)
        for rows, columns, prior in (g, z, alpha), (z, w, eta):
            counts = np.zeros((2, len(prior)))
            np.add.at(counts, (rows, columns), 1)
            for sign, x in (1, counts + prior), (-1, 0 * counts + prior):
                logs[-1] += sign * (special.gammaln(x).sum() - special.gammaln(x.sum(1)).sum())
    data = {"g": g, "w": w, "alpha": alpha, "eta": eta, "D": 2}
    assert (
        max(logs)
        < models.find("lda").fit(data, method="variational").objective
        < special.logsumexp(logs)
    )


def emitted_tests(model, ascent, folder, slip=None):
    module, _ = emit(model, folder, lambda _: None, ascent)
    if slip:
        text = module.read_text()
        assert slip[0] in text
        module.write_text(text.replace(*slip))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("name", "method", "slip"),
    [
        ("normal-gamma", "variational", None),
        ("local-level", "variational", None),
        ("poisson-hmm", "em", None),
        ("normal-gamma", "variational", ("+ n * Var_mu / 2", "")),
    ],
)
def test_emitted_tests_pass_and_catch_a_missing_variance(name, method, slip, tmp_path):
    run = emitted_tests(model := models.find(name), getattr(model, method)(), tmp_path, slip)
    assert ("1 failed" if slip else "1 passed") in run.stdout, run.stdout


def test_responsibilities_that_are_zero_to_a_float_give_no_nan(rng):
    y = np.repeat([3, 4000], 20) + rng.integers(3, size=40)
    fit = coins().fit({"y": y}, method="em")
    rates = np.repeat([y[:20].mean(), y[20:].mean()], 20)
    assert fit.objective == pytest.approx((stats.poisson(rates).logpmf(y) + np.log(0.5)).sum())
    fit = scalar_mixture().fit({"y": y, "K": 2}, method="em")
    laws = stats.norm(rates, np.repeat([y[:20].std(), y[20:].std()], 20))
    assert fit.objective == pytest.approx((laws.logpdf(y) + np.log(0.5)).sum())


def test_factor_analysis_agrees_with_scikit_learn(rng):
    model, q = Model(), natural("q")
    z = model.draw("z", Normal(zeros(q), identity(q)), over=i)
    noise = Diag(vector(r"\psi", d, "positive"))
    model.observe("y", Normal(matrix("W", d, q) * z[i] + vector("m", d), noise), over=i)
    y = rng.normal(size=(300, 1)) * [1, 2, -1, 1.5] + rng.normal(size=(300, 4)) * [1, 2, 0.7, 1]
    peer = FactorAnalysis(1, tol=1e-12, max_iter=5000, svd_method="lapack").fit(y)
    fit = model.fit({"y": y, "q": 1}, method="em")
    np.testing.assert_allclose(fit["psi"].mean, peer.noise_variance_, 1e-4)
    assert fit.objective == pytest.approx(peer.score(y) * len(y))


def test_the_entries_of_a_diagonal_precision_are_apart():
    model = Model()
    alpha = model.draw(r"\alpha", Gamma(2, 3), over=plate("j", d))
    model.observe("y", Normal(0, Diag(alpha) ** -1))
    for method in "exact", "variational":
        fit = model.fit({"y": [1, 4]}, method=method)
        np.testing.assert_allclose(fit["alpha"].mean, [2.5 / 3.5, 2.5 / 11])


def test_a_symbol_that_is_only_squared_may_be_given_by_its_square():
    model = Model()
    model.observe("y", Normal(real(r"\lambda"), positive(r"\sigma") ** 2), over=i)
    y = {"y": [1, 2, 6]}
    fit = model.fit(y, method="em", start={"lambda": 0, "sigma2": 1})
    assert fit["sigma2"].mean == pytest.approx(14 / 3)
    right = stats.norm(3, 2).logpdf(y["y"]).sum()
    assert model.fit(y, {"sigma2": 4}, method="em").objective == pytest.approx(right)
    with pytest.raises(ValueError, match="both sigma and sigma2"):
        model.fit(y, {"sigma2": 4, "sigma": 2}, method="em")


@pytest.mark.parametrize("count", [7, 5000])
def test_rows_about_centres_a_piece_at_a_time(count, rng):
    y, m, w = rng.normal(size=(count, 3)), rng.normal(size=(2, 4, 3)), rng.random((2, 4, count))
    P = stats.wishart(5, np.eye(3)).rvs((2, 4), rng)
    gaps = y[:, None] - m[:, None]
    found = distances(definite(P[:, None]), y[:, None], m[:, None])
    np.testing.assert_allclose(found, np.einsum("cika,ckab,cikb->cik", gaps, P, gaps))
    right = np.einsum("cki,cika,cikb->ckab", w, gaps, gaps)
    np.testing.assert_allclose(scatter(w, y, m).dense, right)


def test_an_estimate_is_plotted_as_a_line_and_has_no_draws():
    fit = coins().fit({"y": [0, 1, 0, 9, 12]}, method="em")
    assert list(fit.to_arviz()["posterior"]) == ["z"]
    (line,) = fit.plot().axes[0].lines
    assert line.get_xdata()[0] == fit["w"].mean
