"""The evaluator replays each result, and confirms each term that is said to be in the way."""

from dataclasses import replace

import pytest

from derive import (
    Beta,
    Binomial,
    Categorical,
    Dirichlet,
    Exponential,
    Gamma,
    Indicator,
    InverseGamma,
    InverseWishart,
    Laplace,
    MatrixNormal,
    Model,
    Normal,
    NotConjugate,
    NotDerived,
    Pareto,
    Poisson,
    Result,
    Uniform,
    Unproved,
    algebra,
    exp,
    matrix,
    models,
    natural,
    plate,
    positive,
    real,
    spd,
    unfold,
    vector,
)
from derive.bayes import elimination, posterior, proving

n, J, p = natural("n, J, p")
i, j = plate("i", n), plate("j", J)
a, b = positive("a, b")


@pytest.mark.parametrize("name", models.names())
def test_every_result_of_the_catalogue_is_replayed_and_a_name_has_one_meaning(name):
    results = [r for r in models.find(name).report().results if isinstance(r, Result)]
    assert all(result.replayed for result in results)
    meanings = {(s.name, unfold(s.value)) for result in results for s in result.definitions}
    assert len(meanings) == len(dict(meanings))


@pytest.fixture
def credulous(monkeypatch):
    """An algebra that proves whatever it is asked."""
    monkeypatch.setattr(proving, "_proof", lambda *claim: algebra.Proof())


def counts(prior=None):
    model = Model()
    rate = model.draw("r", prior or Gamma(a, b))
    model.observe("y", Poisson(rate), over=i)
    return model


def test_a_wrong_parameter_is_withheld(credulous):
    slipped = replace(Gamma, from_natural=lambda power, rate: (power, -rate))
    with pytest.raises(Unproved, match=r"p\(r \| y\) is withheld, for it disagrees with the model"):
        counts(slipped(a, b)).posterior()


def test_a_wrong_support_is_withheld(credulous):
    slipped = replace(Pareto, from_natural=lambda power, _, least: (least / 2, -power - 1))
    model = Model()
    model.observe("y", Uniform(0, model.draw("t", slipped(a, b))), over=i)
    with pytest.raises(Unproved, match="withheld"):
        model.posterior()


def test_a_wrong_constant_is_withheld(credulous, monkeypatch):
    whole = posterior.as_log_density
    monkeypatch.setattr(posterior, "as_log_density", lambda kernel: whole(kernel[1:]))
    with pytest.raises(Unproved, match="withheld"):
        counts().evidence()


def test_a_wrong_marginal_is_withheld(credulous, monkeypatch):
    model = Model()
    model.observe("y", Exponential(model.draw("r", Gamma(a, b))), over=i)
    assert model.posterior().replayed
    monkeypatch.setattr(elimination, "over_plates", lambda kernel, _: [m * 2 for m in kernel])
    with pytest.raises(Unproved, match="withheld"):
        model.predictive()


def test_two_conditionals_do_not_share_a_name():
    model = Model()
    beta = model.draw(r"\beta", Normal(vector("b_0", p), spd("B_0", p)))
    variance = model.draw(r"\sigma^2", InverseGamma(a, b))
    model.observe("y", Normal(matrix("X", n, p) * beta, variance))
    assert str(model.conditional(variance).value) == "InvGamma(σ² | â, b̂_σ)"
    assert str(model.conditional(beta).value) == "N(β | b̂, B̂)"


def test_a_jointly_normal_model_is_never_called_not_conjugate():
    model = Model()
    mu = model.draw(r"\mu", Normal(0, 1))
    u = model.draw("u", Normal(0, a), over=j)
    model.observe("y", Normal(mu + u[natural("g", over=i)[i]], b), over=i)
    with pytest.raises(NotDerived, match=r"could not be derived"):
        model.marginal(mu)


def test_a_sum_of_kronecker_products_is_quadratic():
    model = Model()
    B = model.draw("B", MatrixNormal(0, spd("U", p), spd("V", J)))
    model.observe("Y", MatrixNormal(matrix("X", n, p) * B, 1, spd("S", J)))
    with pytest.raises(NotDerived):
        model.posterior()


def test_a_term_that_cancels_is_not_in_the_way():
    model = Model()
    r = model.draw("r", Gamma(a, b))
    model.observe("y", Poisson((r * r + r) / (r + 1)), over=i)
    with pytest.raises(NotDerived):
        model.posterior()


def in_the_way():
    x = real("x", over=i)
    yield Normal(0, 1), lambda t: Poisson(exp(t * x[i]))
    yield Laplace(0, 1), lambda t: Normal(t, 1)
    yield Normal(0, 1), lambda t: Normal(Indicator(t, ">", x[i]), 1)
    yield Gamma(a, b), lambda t: Normal(0, t**2)
    yield Gamma(a, b), lambda t: Poisson(t + 1)
    yield Beta(a, b), lambda t: Binomial(5, t / 2)
    yield Normal(0, spd("V", p)), lambda t: Poisson(exp(t.T * vector("w", p)))
    yield InverseWishart(a + p, spd("V", p)), lambda t: Normal(0, t + spd("W", p))
    yield Dirichlet(vector("c", p, "positive")), lambda t: Categorical(matrix("M", J, p) * t)


@pytest.mark.parametrize(("prior", "likelihood"), list(in_the_way()))
def test_a_term_that_no_family_has_is_not_conjugate(prior, likelihood):
    model = Model()
    model.observe("y", likelihood(model.draw("t", prior)), over=i)
    with pytest.raises(NotConjugate):
        model.posterior()
