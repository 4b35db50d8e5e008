"""Fits against quadrature, enumeration and textbook formulas."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from derive import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Dirichlet,
    Exponential,
    Gamma,
    Indicator,
    Laplace,
    Model,
    Normal,
    Poisson,
    Uniform,
    exp,
    models,
    natural,
    plate,
    positive,
    real,
    vector,
)
from derive.cli import main
from derive.emit.kernel import kernels_of
from derive.emit.promises import hold, loaded
from derive.fit import NotMixed

n = natural("n")
i = plate("i", n)
PUMPS = Path(__file__).parents[2] / "notes" / "manual" / "pumps"


def agrees(variable, grid, log_density, place=()):
    weights = special.softmax(log_density)
    mean = np.sum(weights * grid)
    sd = np.sqrt(np.sum(weights * (grid - mean) ** 2))
    assert variable.mean[place] == pytest.approx(mean, abs=0.1 * sd)
    assert variable.sd[place] == pytest.approx(sd, rel=0.1)


def test_a_closed_form_is_exact():
    y = np.array([2.1, 3.4, 1.9, 5.0, 4.2])
    fit = models.find("normal-noninformative").fit({"y": y})
    mu = stats.t(4, y.mean(), y.std(ddof=1) / np.sqrt(5))
    assert (fit.method, fit.objective) == ("exact", None)
    found = fit["mu"].mean, fit["mu"].sd, fit["mu"].lower, fit["mu"].upper
    assert found == pytest.approx((mu.mean(), mu.std(), *mu.interval(0.9)))
    assert fit["sigma2"].mean == pytest.approx(2 * y.var(ddof=1))
    assert stats.kstest(fit.draws["mu"].ravel(), mu.cdf).pvalue > 1e-3


def test_a_moment_that_does_not_exist_is_not_estimated():
    fit = models.find("normal-noninformative").fit({"y": [1, 2, 4]})
    found = json.loads(fit.to_json())["variables"]
    assert found["sigma2"]["mean"] is found["sigma2"]["sd"] is found["mu"]["sd"] is None
    assert found["mu"]["mean"] == pytest.approx(7 / 3)


def test_the_readme_example(capsys, tmp_path):
    picture, draws = tmp_path / "p.png", tmp_path / "d.npz"
    files = [PUMPS / "model.md", "--data", PUMPS / "pumps.csv", "--plot", picture, "--save", draws]
    assert main(["fit", *map(str, files), "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)["variables"]
    t, y = np.loadtxt(PUMPS / "pumps.csv", delimiter=",", skiprows=1).T
    a, b = np.meshgrid(np.linspace(0.01, 4, 300), np.linspace(0.005, 8, 300))
    data = stats.nbinom.logpmf(y, a[..., None], b[..., None] / (b[..., None] + t)).sum(-1)
    weights = special.softmax(data - a + stats.gamma.logpdf(b, 0.1))
    assert found["alpha"]["mean"] == pytest.approx(np.sum(weights * a), abs=0.025)
    assert found["beta"]["mean"] == pytest.approx(np.sum(weights * b), abs=0.05)
    assert [own["update"] for own in found.values()] == ["slice", "conjugate", "conjugate"]
    assert min(found["theta"]["ess"]) > 2000 and max(found["theta"]["r_hat"]) < 1.01
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert np.load(draws)["alpha"].mean() == pytest.approx(found["alpha"]["mean"])


def test_independent_members_take_slice_steps_at_once():
    model = Model()
    u = model.draw("u", Normal(0, 1), over=i)
    model.observe("y", Poisson(exp(u[i])), over=i)
    fit, grid = model.fit({"y": [0, 300]}), np.linspace(-6, 7, 9000)
    for k, y in enumerate([0, 300]):
        agrees(fit["u"], grid, y * grid - np.exp(grid) - grid**2 / 2, k)


def test_the_entries_of_a_vector_take_slice_steps_in_turn():
    model, p = Model(), natural("p")
    beta = model.draw(r"\beta", Normal(vector("m", p), 4))
    model.observe("y", Bernoulli(1 / (1 + exp(-vector("x", p, over=i)[i].T * beta))), over=i)
    x, y = np.array([[1, -2], [1, -1], [1, 0], [1, 1], [1, 2.0]]), np.array([0, 1, 0, 1, 1])
    fit = model.fit({"x": x, "y": y, "m": 0})
    grid = np.stack(np.meshgrid(*[np.linspace(-8, 8, 200)] * 2), -1)
    density = stats.bernoulli.logpmf(y, special.expit(grid @ x.T)).sum(-1) - (grid**2).sum(-1) / 8
    for k in range(2):
        agrees(fit["beta"], grid[..., k], density, k)


@pytest.mark.parametrize(
    ("prior", "likelihood", "y", "grid", "density"),
    [
        (Beta(2, 2), lambda x: Normal(x, 1), 3, np.linspace(1e-4, 1 - 1e-4, 999),
         lambda x: np.log(x * (1 - x)) - (x - 3) ** 2 / 2),
        (Poisson(6), lambda x: Normal(x, 4), 11, np.arange(60),
         lambda x: stats.poisson.logpmf(x, 6) - (x - 11) ** 2 / 8),
        (Uniform(1000, 1002), lambda x: Laplace(x, 1), 1003, np.linspace(1000, 1002, 999),
         lambda x: x),
        (Exponential(1e-6), lambda x: Normal(x**2 / 10**6, 10**12), 9e6, np.linspace(1e6, 5e6, 999),
         lambda x: -x / 1e6 - (x**2 / 1e6 - 9e6) ** 2 / 2e12),
    ],
    ids=["probability", "count", "bounded", "large"],
)  # fmt: skip
def test_a_slice_step_on_each_kind_of_support(prior, likelihood, y, grid, density):
    model = Model()
    model.observe("y", likelihood(model.draw("x", prior)))
    fit = model.fit({"y": y})
    assert fit["x"].update == "slice"
    agrees(fit["x"], grid, density(grid))


def test_a_changepoint_is_conjugate():
    model = Model()
    a, b = (model.draw(name, Gamma(2, 1)) for name in "ab")
    m = model.draw("m", Categorical(vector("w", n, "simplex")))
    model.observe("y", Poisson(a * Indicator(i, "<=", m) + b * Indicator(i, ">", m)), over=i)
    y = np.array([5, 4, 6, 3, 1, 2, 0, 1])
    fit = model.fit({"y": y, "w": 1 / 8})
    assert {v.update for v in fit.variables.values()} == {"conjugate"}
    shapes, rates = 2 + np.array([y.cumsum(), y.sum() - y.cumsum()]), np.arange(2, 10)
    density = (special.gammaln(shapes) - shapes * np.log([rates, 10 - rates])).sum(0)
    agrees(fit["m"], np.arange(8), density)


def test_chains_in_different_modes_are_no_answer(capsys, tmp_path):
    path = tmp_path / "model.md"
    path.write_text(r"$$\mu \sim N(0, 100), \quad y \mid \mu \sim N(\mu^2, 0.000001)$$")
    assert main(["fit", str(path), "--set", "y=900", "--format", "json", "--sweeps", "1300"]) == 1
    out, err = capsys.readouterr()
    assert "have not mixed" in err and "mean" not in json.loads(out)["variables"]["mu"]


def test_a_step_that_stands_still_is_no_answer():
    with pytest.raises(NotMixed, match="lambda_") as caught:
        models.find("gamma-poisson").fit(
            {"y": [1], "a": 1, "b": 1}, steps={"lambda": lambda lambda_: lambda_}, sweeps=1300
        )
    assert "mean" not in str(caught.value.fit)


def test_a_step_that_stands_still_at_one_start_is_no_answer():
    with pytest.raises(NotMixed):
        models.find("gamma-poisson").fit(
            {"y": [1], "a": 1, "b": 1},
            steps={"lambda_": lambda lambda_: lambda_},
            start={"lambda_": 2},
            sweeps=1300,
        )


def test_labels_that_switch_are_told_apart_and_sorted():
    model, k = Model(), plate("k", natural("K"))
    mu = model.draw(r"\mu", Normal(0, 25), over=k)
    z = model.draw("z", Categorical(vector("w", k.last, "simplex")), over=i)
    model.observe("y", Normal(mu[z[i]], 1), over=i)
    y = np.array([-3.1, -2.4, 2.8, 3.5, 2.2])
    fit = model.fit({"y": y, "w": [0.5, 0.5]})
    assert fit.labels_switch and "sorted by mu" in str(fit)
    a, b = np.meshgrid(*[np.linspace(-12, 12, 400)] * 2)
    density = np.logaddexp(*(-((y - x[..., None]) ** 2) / 2 for x in (a, b))).sum(-1)
    agrees(fit["mu"], np.minimum(a, b), density - (a**2 + b**2) / 50, 0)
    assert fit["z"].mean.round().tolist() == [0, 0, 1, 1, 1]


def test_components_that_the_prior_tells_apart_are_not_sorted():
    model, k = Model(), plate("k", natural("K"))
    mu = model.draw(r"\mu", Normal(real("m", over=k)[k], 1), over=k)
    z = model.draw("z", Categorical(vector("w", k.last, "simplex")), over=i)
    model.observe("y", Normal(mu[z[i]], 1), over=i)
    fit = model.fit({"y": [-3, 3], "w": [0.5, 0.5], "m": [3, -3]})
    assert not fit.labels_switch and fit["mu"].mean == pytest.approx([3, -3], abs=0.1)


def test_one_seed_gives_one_answer():
    data = {"y": [1.0, 3, 2], "mu0": 0, "tau2_0": 4, "a": 3, "b": 1}
    model = models.find("normal-semi-conjugate")
    one, same, other = (model.fit(data, seed=seed).to_json() for seed in (1, 1, 2))
    assert one == same != other


def test_a_simplex_that_is_not_conjugate_needs_a_step():
    model = Model()
    w = model.draw("w", Dirichlet(vector("a", natural("K"), "positive")))
    model.observe("y", Normal(w[1], positive("v")))
    data = {"y": 0.9, "v": 0.1, "a": [1, 1]}
    with pytest.raises(ValueError, match="w has no conjugate conditional"):
        model.fit(data)

    def metropolis(rng, w, y, v):
        new = rng.dirichlet([1, 1])
        return new if np.log(rng.random()) < ((y - w[0]) ** 2 - (y - new[0]) ** 2) / 2 / v else w

    grid = np.linspace(0, 1, 999)
    agrees(model.fit(data, steps={"w": metropolis})["w"], grid, -((grid - 0.9) ** 2) / 0.2, 0)


def test_the_limit_on_memory_is_kept():
    with pytest.raises(ValueError, match="limit on memory"):
        models.find("gamma-poisson").fit({"y": [1], "a": 1, "b": 1}, method="gibbs", memory=0.01)


def test_the_prior_in_a_plot_is_the_prior():
    model = Model()
    a = model.draw("a", Gamma(6, 2))
    model.observe("y", Binomial(4, model.draw("p", Beta(a, 2))))
    prior = model.fit({"y": 4}).prior()
    assert stats.kstest(prior["a"], stats.gamma(6, scale=0.5).cdf).pvalue > 1e-3
    assert stats.kstest(stats.beta.cdf(prior["p"], prior["a"], 2), "uniform").pvalue > 1e-3


@pytest.mark.parametrize(("relation", "first"), list(product(["<", "<=", ">", ">="], [0, 1])))
def test_sums_up_to_a_label_take_linear_memory(relation, first):
    model = Model()
    m = model.draw("m", Categorical(vector("w", n, "simplex")))
    step = Indicator(i, relation, m) if first else Indicator(m, relation, i)
    model.observe("y", Poisson(2 + step), over=i)
    # A square of this size would take 320 GB.
    size = 200_000
    y = np.zeros(size, int)
    found = kernels_of(model)
    kernels = loaded(found.text)
    assert hold(kernels, found.promises) == []
    p = kernels.m_conditional(y=y, w=np.full(size, 1 / size)).p
    assert max(p[0], p[-1]) == pytest.approx(1 - np.exp(-1))
