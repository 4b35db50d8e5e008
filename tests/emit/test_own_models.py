"""Models that are not in the catalogue, each for a structure that the catalogue lacks."""

import numpy as np
import pytest

from derive.bayes import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Dirichlet,
    Exponential,
    Gamma,
    InverseGamma,
    InverseWishart,
    Model,
    Normal,
    Pareto,
    Poisson,
    binary,
    count,
    matrix,
    natural,
    plate,
    positive,
    real,
    spd,
    vector,
)
from derive.bayes.family import Family
from derive.emit.kernel import kernels_of
from derive.emit.promises import hold, loaded
from derive.terms import exp, zeros

n, d, K = natural("n, d, K")
i, k = plate("i", n), plate("k", K)


def regression_by_rows(model):
    variance = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
    w = model.draw("w", Normal(vector("m", d), variance * spd("V", d)))
    model.observe("y", Normal(w.T * vector("x", d, over=i)[i], variance), over=i)


def weighted_regression(model):
    w = model.draw("w", Normal(vector("m", d), precision=spd("P", d)))
    model.observe("y", Normal(w.T * vector("x", d, over=i)[i], positive("v", over=i)[i]), over=i)


def with_an_intercept(model):
    w = model.draw("w", Normal(vector("m", d + 1), spd("V", d + 1)))
    model.observe("y", Normal(matrix("X", n, d + 1) * w, positive("v")))


def ridge(model):
    w = model.draw("w", Normal(zeros(d), positive("t")))
    model.observe("y", Normal(matrix("X", n, d) * w, positive("v")))


def sensors(model):
    x = model.draw("x", Normal(vector("m", d), spd("P", d)))
    model.observe("y", Normal(x, spd("R", d, over=i)[i]), over=i)


def known_groups(model):
    effect = model.draw("b", Normal(zeros(d), spd("V", d)), over=k)
    x, group = vector("x", d, over=i), natural("g", over=i)
    model.observe("y", Normal(x[i].T * effect[group[i]], 1), over=i)


def mixture_of_vectors(model):
    weights = model.draw("w", Dirichlet(positive(r"\alpha", over=k)))
    Sigma = model.draw(r"\Sigma", InverseWishart(positive(r"\nu"), spd(r"\Psi", d)), over=k)
    mu = model.draw(r"\mu", Normal(vector("m", d), Sigma[k]), over=k)
    z = model.draw("z", Categorical(weights), over=i)
    model.observe("y", Normal(mu[z[i]], Sigma[z[i]]), over=i)


def spike(model):
    on = model.draw("g", Bernoulli(model.draw("q", Beta(1, 1))), over=i)
    model.observe("y", Normal(on[i] * model.draw(r"\mu", Normal(0, 4)), 1), over=i)


def ratings_of_unknown_noise(model):
    U, V = (model.draw(name, Normal(zeros(d), 1), over=j) for name, j in (("U", i), ("V", k)))
    noise = Normal(U[i].T * V[k], precision=model.draw("t", Gamma(2, 2)))
    model.observe("R", noise, over=(i, k), where=binary("I", over=(i, k))[i, k])


def one_count(model):
    model.observe("y", Binomial(count("m"), model.draw("p", Beta(*positive("a, b")))))


def by_standard_deviations(model):
    mu = model.draw(r"\mu", Normal(real("m"), positive("s") ** 2))
    model.observe("y", Normal(mu, positive(r"\sigma") ** 2), over=i)


def improper_rate(model):
    model.observe("y", Poisson(rate := positive(r"\lambda")), over=i)
    model.jeffreys(rate)


def names_that_python_has(model):
    model.title = 'A "title" with \\, """ and \n\x1b[0m"'
    rate = model.draw(r"\mathrm{log}", Gamma(*positive(r"\mathrm{mean}, \mathrm{class}")))
    model.observe(r"\mathrm{total}", Exponential(rate * positive(r"\mathrm{np}")), over=i)


def family_of_its_own(model):
    rayleigh = Family(
        "Rayleigh", r"\mathrm{Rayleigh}", {"variance": "positive"}, "positive",
        density=lambda x, v: x / v * exp(-(x**2 / (2 * v))),
        scipy="stats.rayleigh(scale=np.sqrt({variance}))",
    )  # fmt: skip
    model.observe("y", rayleigh(model.draw("v", InverseGamma(*positive("a, b")))), over=i)


def unknown_shape(model):
    shape, rate = (model.draw(name, Gamma(2, 2)) for name in "ab")
    model.observe("y", Gamma(shape, rate), over=i)


def stated(state):
    state(model := Model(name=state.__name__))
    return model


@pytest.mark.parametrize(
    ("state", "prior"),
    [
        (regression_by_rows, True),
        (weighted_regression, True),
        (with_an_intercept, True),
        (ridge, False),
        (sensors, True),
        (known_groups, False),
        (mixture_of_vectors, False),
        (spike, False),
        (ratings_of_unknown_noise, False),
        (one_count, True),
        (by_standard_deviations, True),
        (improper_rate, False),
        (names_that_python_has, True),
        (family_of_its_own, True),
    ],
)
def test_kernels_agree_with_bayes_rule(state, prior, check):
    model = stated(state)
    found = kernels_of(model)
    assert bool(found.prior) == prior
    assert "gibbs_sweep" in found.names
    assert "not proved" not in found.text
    assert all(line.isprintable() and len(line) <= 100 for line in found.text.split("\n"))
    kernels = loaded(found.text)
    assert hold(kernels, found.promises) == []
    check(model, kernels, found.names, examples=2)


def test_a_variable_that_is_not_conjugate_leaves_the_others_their_conditionals():
    found = kernels_of(stated(unknown_shape))
    assert found.names == ["b_conditional", "gibbs_sampler", "gibbs_sweep"]
    assert "a slice step" in loaded(found.text).__doc__


def test_sums_that_do_not_run_over_one_plate_refuse_to_merge():
    model = Model(name="two")
    mu = model.draw(r"\mu", Normal(real("m"), positive("t")))
    model.observe("y", Normal(mu, 1), over=i)
    model.observe("x", Normal(mu, 2), over=k)
    prior = loaded(kernels_of(model).text).Two(0, 1)
    assert prior.update([1, 2], [3]).m == pytest.approx((1 + 2 + 3 / 2) / (1 + 2 + 1 / 2))
    with pytest.raises(ValueError, match="merge"):
        prior.statistics([1, 2], [3]) + prior.statistics([4, 5], [6])


def test_data_off_the_support_are_refused():
    model = Model(name="tail")
    model.observe("y", Pareto(positive("m"), model.draw("s", Gamma(*positive("a, b")))), over=i)
    with pytest.raises(ValueError, match="y >= m"):
        loaded(kernels_of(model).text).Tail(1, 1, m=2).update([3, 1.5])


def test_labels_count_from_zero_and_are_checked():
    kernels = loaded(kernels_of(stated(known_groups)).text)
    given = {"y": [2.0, 6.0], "x": [[1.0], [1.0]], "V": [[1.0]], "K": 3}
    np.testing.assert_allclose(kernels.b_conditional(g=[0, 2], **given).mu, [[1], [0], [3]])
    with pytest.raises(ValueError, match="g must hold labels from 0"):
        kernels.b_conditional(g=[1, 3], **given)


def test_too_little_data_for_an_improper_prior_is_an_error():
    with pytest.raises(ValueError, match="too little data"):
        loaded(kernels_of(stated(improper_rate)).text).lambda_conditional([])
