"""Samplers that augment, block, chain or collapse keep the joint distribution (Geweke, 2004)."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import integrate, stats

from derive import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Gamma,
    HalfCauchy,
    InverseGamma,
    Laplace,
    Model,
    ModelError,
    NegativeBinomial,
    Normal,
    Phi,
    Poisson,
    RightCensored,
    StudentT,
    binary,
    count,
    exp,
    logistic,
    models,
    natural,
    plate,
    positive,
    real,
    sqrt,
    vector,
)
from derive.bayes.augmentation import augmentations
from derive.emit import emit
from derive.emit.kernel import sampler_of
from derive.emit.promises import hold, loaded
from derive.testing import assert_sampler
from numeric import compiling
from tests.bayes.densities import frozen, log_density, number

T, K = natural("T, K")
i, j, k = plate("i", natural("n")), plate("j", natural("J")), plate("k", K)
t, later = plate("t", T), plate("t", T, first=2)

# How each variable is drawn, and a slip to plant in the sampler's source.
CATALOGUE = {
    "probit-regression": ("augmented", "(2 * y - 1) * u", "u"),
    "logistic-regression": ("augmented", "y - 1 / 2", "y"),
    "student-regression": ("augmented, augmented", "(nu + 1) / 2", "nu / 2"),
    "censored-regression": ("augmented, augmented", "y <= c", "y < c"),
    "bayesian-lasso": ("augmented, augmented", "lambda_**2 * diagonal(w)", "lambda_ * diagonal(w)"),
    "horseshoe": ("augmented, augmented, conjugate", "(J + 1) / 2", "J / 2"),
    "spike-and-slab": ("in turn, in turn", "return gamma, beta", "return 1 - gamma, beta"),
    "lda": ("collapsed, collapsed, collapsed", "] - 1\n", "] - 0\n"),
    "multivariate-mixture": ("conjugate, block, block, conjugate", "Sigma / kappa_k", "Sigma / 1"),
    "local-level": ("conjugate, conjugate, chain", "(0, 0, 1): -", "(0, 0, 1): 0 * "),
    "state-space": ("chain", "transposed(F)", "F"),
    "poisson-hmm": ("conjugate, conjugate, chain", "- lambda_[", "- 0 * lambda_["),
    "autoregression": ("conjugate, block, block", "T / 2 - 1 / 2", "T / 2 + 1"),
    "random-intercepts": ("block, conjugate, conjugate, block", "1 / tau2", "2 / tau2"),
    "poisson-factorisation": (
        "augmented, augmented",
        "transposed(phi).sum(",
        "transposed(phi).max(",
    ),
}


def updates(model):
    found = {v: move.update for move in model.moves() for v in move.variables}
    return ", ".join(found[v] for v in model.latent)


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_sampler_passes_and_a_planted_slip_fails(name):
    (how, right, wrong), model = CATALOGUE[name], models.find(name)
    source = sampler_of(model).text
    assert updates(model) == how and right in source
    assert_sampler(model, loaded(source).gibbs_sweep, runs=400)
    slipped = loaded(source.replace(right, wrong)).gibbs_sweep
    with pytest.raises(AssertionError, match="the sweep is off"):
        for runs in (200, 1500):  # most slips show in the short run
            assert_sampler(model, slipped, runs=runs)


def crossed_binomial(model):
    u, v = model.draw("u", Normal(0, 1), over=j), model.draw("v", Normal(0, 2), over=k)
    g, h = natural("g, h", over=i)
    odds = model.draw("c", Normal(0, 1)) + u[g[i]] + v[h[i]]
    model.observe("y", Binomial(count("m", over=i)[i], logistic(odds)), over=i)
    return "augmented block, augmented block, augmented block"


def negative_binomial(model):
    r, mean = (
        model.draw("r", Gamma(3, 1)),
        exp(model.draw("b", Normal(0, 1)) * real("x", over=i)[i]),
    )
    model.observe("y", NegativeBinomial(r, r / (r + mean)), over=i)
    return "slice, augmented"


def masked_probit(model):
    m, v = model.draw("m", Normal(0, 1)), model.draw("v", InverseGamma(3, 2))
    model.observe("y", Bernoulli(1 - Phi((m - 1) / sqrt(v))), over=i, where=binary("w", over=i)[i])
    model.observe("x", RightCensored(m, v, real("c", over=i)[i]), over=i)
    return "augmented, augmented"


def background(model):
    a, b = (model.draw(name, Gamma(2, 1)) for name in "ab")
    model.observe("y", Poisson(a + b * binary("x", over=i)[i]), over=i)
    return "augmented, augmented"


def heavy_walk_with_drift(model):
    x, drift, s = real("x", over=t), model.draw("c", Normal(0, 1)), model.draw("s", HalfCauchy(1))
    model.draw(x[1], Normal(0, 1))
    model.draw(x[later], StudentT(4, x[later - 1] + drift, 1))
    model.observe("y", Laplace(x[t], s), over=t)
    return "augmented chain, augmented, augmented chain"


def binary_chain(model):
    z, stay = binary("z", over=t), model.draw("p", Beta(3, 2))
    model.draw(z[1], Bernoulli(0.3))
    model.draw(z[later], Bernoulli(stay * z[later - 1] + (1 - z[later - 1]) / 4))
    model.observe("y", Normal(2 * z[t], 1), over=t)
    return "slice, chain"


def paired_comparisons(model):
    skill, (g, h) = model.draw("s", Normal(0, 1), over=j), natural("g, h", over=i)
    model.observe("y", Bernoulli(Phi(skill[g[i]] - skill[h[i]])), over=i)
    return "augmented block"


def collapsed_normals(model):
    v = model.draw("v", InverseGamma(3, 2), over=k)
    m = model.draw("m", Normal(real("c", over=k)[k], 4 * v[k]), over=k)
    z = model.draw("z", Categorical(vector("w", K, "simplex")), over=i)
    model.observe("y", Normal(m[z[i]], v[z[i]]), over=i)
    return "collapsed, collapsed, collapsed"


def collapsed_classes(model):
    chances = model.draw("m", Beta(1, 2), over=(k, j))
    z = model.draw("z", Categorical(vector("w", K, "simplex")), over=i)
    model.observe("y", Bernoulli(chances[z[i], j]), over=(i, j))
    return "collapsed, collapsed"


def made(state):
    how = state(model := Model())
    return (
        model.collapsed(*(v for v in model.latent if v.name != "z"))
        if "collapsed" in how
        else model
    ), how


@pytest.mark.parametrize(
    "state",
    [crossed_binomial, negative_binomial, masked_probit, background, heavy_walk_with_drift,
     binary_chain, paired_comparisons, collapsed_normals, collapsed_classes],
)  # fmt: skip
def test_the_moves_combine(state):
    model, how = made(state)
    found = sampler_of(model)
    assert updates(model) == how
    kernels = loaded(found.text)
    assert not hold(kernels, found.promises)
    assert_sampler(model, kernels.gibbs_sweep, runs=400)


@pytest.mark.parametrize("model", [models.find("lda"), made(collapsed_normals)[0]])
def test_a_loop_draws_the_same_with_and_without_numba(model, monkeypatch):
    pytest.importorskip("numba")
    rng, ends = np.random.default_rng(0), []
    values = {"z": rng.integers(2, size=40), "v": np.ones(2), "m": np.zeros(2), "c": np.zeros(2)}
    values |= {"y": rng.normal(size=40), "w": [0.4, 0.6]}
    if model.name == "lda":
        values = {"z": values["z"], "w": rng.integers(2, size=40), "g": rng.integers(2, size=40)}
        values |= {"theta": np.eye(2) / 2 + 0.25, "phi": np.eye(2) / 2 + 0.25}
        values |= {"alpha": np.ones(2), "eta": np.ones(2)}
    for compiled in True, False:
        monkeypatch.setattr(compiling, "can_compile", lambda compiled=compiled: compiled)
        sampler = loaded(sampler_of(model).text).gibbs_sampler(np.random.default_rng(1), **values)
        for _ in range(10):
            sampler.sweep()
        ends.append(sampler.values()["z"])
    assert np.array_equal(*ends) and not np.array_equal(ends[0], values["z"])


@pytest.mark.parametrize(
    ("law", "y"),
    [
        (lambda x: StudentT(3, x, 2), 2.5),
        (lambda x: Laplace(x, 2), -1.0),
        (lambda x: HalfCauchy(x), 3.0),
        (lambda x: Bernoulli(Phi(x / 2)), 0),
        (lambda x: RightCensored(x, 2, 1.5), 1.5),
        (lambda x: RightCensored(x, 2, 1.5), -0.5),
        (lambda x: Bernoulli(logistic(x)), 1),
        (lambda x: Binomial(5, 1 / (1 + exp(x))), 2),
        (lambda x: NegativeBinomial(2.5, logistic(x)), 3),
        (lambda x: Poisson(x + 2), 4),
    ],
)
def test_each_identity_by_quadrature(law, y):
    model, x = Model(), positive("x")
    point = model.observe("y", law(x))
    (found,) = augmentations(model.statements[0], [x], frozenset("xy"))
    both, values = found.auxiliary.density * found.replacement.density, {x: 0.7, point: y}

    def at(u):
        return float(number(both, values | {found.variable: u}))

    if found.conditional:
        whole = sum(map(at, range(y + 1)))
    else:
        end = 20 if "Pólya" in found.name else 100 if "truncated" in found.name else np.inf
        whole = integrate.quad(at, 0, end, epsabs=1e-8)[0]
    if "censored" in found.original.distribution.family.name:
        normal = stats.norm(0.7, np.sqrt(2))
        assert whole == pytest.approx(normal.sf(y) if y == 1.5 else normal.pdf(y))
    else:
        assert np.log(whole) == pytest.approx(log_density(frozen(law(x), values), y), abs=1e-6)


def test_emitted_tests_take_gewekes_too(tmp_path):
    kernels, _ = emit(models.find("logistic-regression"), tmp_path)
    command = [sys.executable, "-m", "pytest", "-q", "-k", "keeps", "-p", "no:cacheprovider"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    kernels.write_text(kernels.read_text("utf-8").replace("y - 1 / 2", "y"), "utf-8")
    assert b"the sweep is off" in subprocess.run(command, cwd=tmp_path, capture_output=True).stdout


@pytest.mark.parametrize(
    ("name", "variables", "cause"),
    [
        ("lda", ["psi"], "the unknowns are theta, phi, z"),
        ("hierarchical-normal", ["theta"], "one label"),
        ("gaussian-mixture", ["mu", "v"], "μ and v can't be collapsed"),
        ("poisson-hmm", ["lambda"], "no chain"),
    ],
)
def test_what_cannot_be_collapsed_is_named(name, variables, cause):
    with pytest.raises(ModelError, match=cause):
        models.find(name).collapsed(*variables).moves()


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        (lambda m, x: m.draw(x[later], Normal(x[later - 1], 1)), "x₁ has no law"),
        (lambda m, x: m.draw(x[t], Normal(x[t - 1], 1)), "before the first"),
        (lambda m, x: m.draw(x[later], Normal(x[later + 1], 1)), "not before it"),
        (lambda m, x: m.draw(x[1], Normal(0, 1)), "state them all"),
        (lambda m, x: [m.draw(x[at], Normal(0, 1)) for at in (later, 2)], "already"),
    ],
)
def test_a_chain_that_is_misstated(state, cause):
    with pytest.raises(ModelError, match=cause):
        state(model := Model(), real("x", over=t))
        model.moves()


def test_the_latent_score_of_a_probit_has_unit_variance():
    ((_, score),) = models.find("probit-regression").moves()[0].auxiliaries()
    assert str(score.value) == "TruncNormal(uᵢ | (2yᵢ − 1)xᵢᵀβ, 1)"
