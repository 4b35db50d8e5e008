"""What the model API refuses, and how it says so."""

import numpy as np
import pytest

from derive import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Defined,
    Dirichlet,
    Filled,
    Gamma,
    InverseGamma,
    MatrixNormal,
    Model,
    ModelError,
    Normal,
    NotConjugate,
    NotDerived,
    Poisson,
    StudentT,
    Uniform,
    Unproved,
    exp,
    identity,
    natural,
    plate,
    positive,
    real,
    spd,
    vector,
    zeros,
)
from derive.bayes.proving import Prover, Writer
from tests.bayes.densities import assert_bayes_rule

n, p, J, K = natural("n, p, J, K")
i, j, k = plate("i", n), plate("j", J), plate("k", K)
a, b = positive("a, b")


def test_poisson_regression_shows_its_term_and_keeps_the_other_conditional():
    model, x = Model(), vector("x", p, over=i)
    w = model.draw("w", Normal(zeros(p), precision=model.draw(r"\tau", Gamma(a, b))))
    model.observe("y", Poisson(exp(w.T * x[i])), over=i)
    precision, weights = model.report().results
    assert precision.distribution.family is Gamma
    assert isinstance(weights, NotConjugate)
    assert "exp(wᵀxᵢ)" in str(weights.term)


@pytest.mark.parametrize(
    ("prior", "likelihood", "term"),
    [
        (Gamma(a, b), lambda x: Gamma(x, 1), "log Γ(x)"),
        (Normal(0, a), lambda x: StudentT(b, x, 1), "log(1 + "),
        (Normal(0, a), lambda x: Normal(x**2, 1), "x⁴"),
        (Normal(0, a), lambda x: Poisson(exp(x)), "exp(x)"),
        (Gamma(a, b), lambda x: Normal(0, x**2), "x"),
        (Gamma(a, b), lambda x: Normal(x, 1), "x²"),
        (Gamma(a, b), lambda x: Uniform(0, x), "x"),
        (Uniform(-a, a), lambda x: Normal(x, 1), "𝟙"),
        (Poisson(a), lambda x: Binomial(x, 0.5), "binom"),
        (Beta(a, b), lambda x: Bernoulli(x / 2), "log"),
    ],
)
def test_no_family_is_forced_on_a_kernel(prior, likelihood, term):
    model = Model()
    model.observe("y", likelihood(model.draw("x", prior)), over=i)
    with pytest.raises(NotConjugate) as answer:
        model.posterior()
    assert term in str(answer.value.term)


def crossed(model):
    u, w = model.draw("u", Normal(0, a), over=i), model.draw("w", Normal(0, b), over=j)
    model.observe("y", Normal(u[i] + w[j], model.draw("v", InverseGamma(2, 3))), over=(i, j))


def labelled_counts(model):
    rate = model.draw(r"\lambda", Gamma(a, b), over=k)
    z = model.draw("z", Categorical(model.draw("w", Dirichlet(a * Filled(1, K)))), over=i)
    model.observe("y", Poisson(rate[z[i]]), over=i)


def switches(model):
    z = model.draw("z", Bernoulli(model.draw("q", Uniform(0, 1))), over=i)
    model.observe("y", Normal(z[i] * real("c"), a), over=i)


def loadings(model):
    W = model.draw("W", MatrixNormal(zeros(p, K), identity(p), spd("C", K)))
    z = model.draw("z", Normal(0, identity(K)), over=i)
    model.observe("x", Normal(W * z[i], a), over=i)


@pytest.mark.parametrize("state", [crossed, labelled_counts, switches, loadings])
def test_a_model_with_no_closed_posterior_has_its_conditionals(state):
    state(model := Model())
    with pytest.raises(NotDerived if state is crossed else NotConjugate):
        model.posterior()
    results = model.report().results
    assert len(results) == len(model.latent)
    for result in results:
        assert_bayes_rule(model, result, np.random.default_rng(0))


def test_a_posterior_with_no_finite_integral_is_refused():
    model, x = Model(), positive("x")
    model.improper(1 / x, x)
    with pytest.raises(ModelError, match="no finite integral"):
        model.posterior()


def test_an_improper_prior_has_no_evidence():
    model, x = Model(), real("x")
    model.improper(1, x)
    model.observe("y", Normal(x, 1), over=i)
    with pytest.raises(ModelError, match="no evidence"):
        model.evidence()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda m, x: m.draw("x", Gamma(a, b)), "has a distribution already"),
        (lambda m, x: m.observe("y", Poisson(positive("t", over=i)[i] * x)), "add it to `over`"),
        (lambda m, x: m.observe("y", Normal(real("a"), x)), "two different symbols are named a"),
        (lambda m, x: m.posterior(a), "not a random variable"),
        (lambda m, x: m.posterior(x, given=[x]), "both asked for and given"),
        (lambda m, x: m.evidence(), "no data"),
        (lambda m, x: m.draw("v", Normal(vector("u", p, over=i), x), over=i), "needs an index"),
        (
            lambda m, x: m.draw(u := real("u", over=i), Normal(u[i - 1], x), over=i),
            "before the first",
        ),
        (lambda m, x: m.observe("y", Normal(real("t", over=i), x), over=i), "its index"),
        (lambda m, x: m.predictive(), "observes 0 variables"),
        (lambda m, x: m.draw(vector("v", p), Gamma(a, b)), "that of a 1×1 scalar"),
        (lambda m, x: (m.draw(a, Gamma(x, b)), m.posterior()), "depends on itself"),
        (lambda m, x: m.observe("y", Normal(x, -1)), "needs"),
        (lambda m, x: m.observe("y", Bernoulli(2)), "needs"),
        (lambda m, x: m.observe("y", Poisson(x), over=i, where=0.5), "mask"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    model = Model()
    with pytest.raises(ModelError, match=message):
        mistake(model, model.draw("x", Gamma(a, b)))


def test_a_name_with_an_escape_in_it_is_refused():
    with pytest.raises(ValueError, match="raw string"):
        positive("\tau")


def test_values_in_place_of_a_name_are_refused():
    with pytest.raises(TypeError, match="takes a name"):
        Model().observe([1, 2], Poisson(a), over=i)


def test_plain_words_serve_as_names():
    model = Model()
    mu, tau = model.draw("mu", Normal(0, 1)), model.draw("tau", Gamma(a, b))
    model.observe("y", Normal(mu, precision=tau), over=i)
    assert str(model.conditional(mu).value) == "N(μ | μ̂, V_μ)"
    assert str(real("x_ij")) == "xᵢⱼ"


def test_a_new_statement_changes_the_answer():
    model = Model()
    rate = model.draw("x", Gamma(a, b))
    model.observe("y", Poisson(rate))
    first = model.posterior()
    assert model.posterior() is first
    model.observe("z", Poisson(rate))
    assert str(model.posterior()[r"\hat{b}"]) == "b + 2"


def test_a_false_step_is_never_written():
    writer = Writer(a * b, Prover(()), [a])
    assert writer.step("∝", a).chain.steps[0].proof is not None
    with pytest.raises(Unproved):
        writer.step("∝", a**2)
    with pytest.raises(Unproved):
        writer.step("=", 2 * a)


def test_a_symbol_that_holds_the_variable_is_not_taken_for_a_constant():
    with pytest.raises(Unproved):
        Prover(()).prove(Defined("A", a + b) * a, a, [a])
