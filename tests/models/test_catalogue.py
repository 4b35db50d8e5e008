"""The built-in models: every step proved, every result true under scipy, and in textbook form."""

import numpy as np
import pytest

from derive import Model, ModelError, Result, models
from derive.bayes import families
from tests.bayes.densities import (
    anything,
    assert_bayes_rule,
    log_factor,
    log_product,
    number,
    simulate,
)

GAUSSIANS = (families.ScalarNormal, families.MultivariateNormal, families.MatrixNormal)
each_model = pytest.mark.parametrize("name", models.names())


@each_model
def test_every_step_is_proved_and_the_methods_agree(name):
    report = models.find(name).report()
    assert not any(part.omitted for part in (report, *report.companions))
    assert report.results or (all(part.results for part in report.companions) and report.companions)
    for result in report.results:
        assert isinstance(result, Result)
        methods = {derivation.method for derivation in result.derivations}
        assert (result.agreement is not None) == (len(methods) > 1)
        if len(result.factors) == 1 and result.distribution.family in GAUSSIANS:
            assert "derivative" in methods
        if result.kind == "marginal":
            assert {"integration", "division"} <= methods
        for chain in (chain for derivation in result.derivations for chain in derivation.chains):
            assert all(step.proof is not None for step in chain.steps[1:])


@each_model
def test_results_meet_bayes_rule(name):
    model, rng = models.find(name), np.random.default_rng(0)
    for result in model.report().results:
        if result.kind in ("conditional", "joint") and name != "gaussian-conditioning":
            assert_bayes_rule(model, result, rng)
        elif result.kind == "evidence":
            values, evidence = assert_bayes_rule(model, model.posterior(), rng)
            assert number(result.value, values) == pytest.approx(evidence)


@pytest.mark.parametrize("name", ["normal-noninformative", "normal-gamma", "niw", "regression"])
def test_marginals_and_predictives_are_quotients(name):
    """p(x | y) = p(x, h | y) / p(h | x, y), and p(ỹ | y) = p(θ | y) p(ỹ | θ) / p(θ | y, ỹ)."""
    model, rng = models.find(name), np.random.default_rng(0)
    values, new = simulate(model, rng), model.replicate()
    joint = log_product(model.posterior().factors, values)
    for x, h in (model.latent, model.latent[::-1]):
        parts = (*model.marginal(x).factors, *model.conditional(h).factors)
        assert log_product(parts, values) == pytest.approx(joint)
    for variable in new.density.free:
        if variable not in values:
            values[variable] = anything(variable, values, rng)
    more = Model()
    for s in (*model.statements, new):
        if s.distribution is None:
            more.improper(s.kernel, *s.points)
        else:
            (more.observe if s.observed or s is new else more.draw)(s.point, s.distribution)
    quotient = joint + log_factor(new, values) - log_product(more.posterior().factors, values)
    assert log_product(model.predictive().factors, values) == pytest.approx(quotient)


def shown(name):
    """All that a model's results say, without spaces."""
    results = models.find(name).report().results
    lines = [f"{r.head}={r.value} if {[str(c) for c in r.conditions]}" for r in results]
    lines += [f"{d}={d.value};" for r in results for d in r.definitions]
    return "\n".join(lines).replace(" ", "").replace("·", "")


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("gaussian-product", "μ = Λ⁻¹(Λ₁μ₁ + Λ₂μ₂);"),
        ("gaussian-product", "N(μ₂ | μ₁, Λ₁⁻¹ + Λ₂⁻¹) N(x | μ, Λ⁻¹)"),
        ("normal-noninformative", "p(σ² | y) = Inv-χ²(σ² | n − 1, s²)"),
        ("normal-noninformative", "p(μ | y) = tₙ₋₁(μ | ȳ, s²/n) if ['n > 1'"),
        ("normal-inverse-chi-squared", "(ν₀σ₀² + S + κ₀n(ȳ − μ₀)²/(κ₀ + n))"),
        ("normal-inverse-chi-squared", "(μ | μₙ, σₙ²/κₙ)"),
        ("dirichlet-multinomial", "= α + y;"),
        ("dirichlet-multinomial", "DirMult("),
        ("mvn-known-covariance", "Λₙ = (Λ₀⁻¹ + nΣ⁻¹)⁻¹;"),
        ("mvn-known-covariance", "μₙ = Λₙ(Λ₀⁻¹μ₀ + nΣ⁻¹ȳ);"),
        ("niw", "μₙ = (κ₀μ₀ + nȳ)/κₙ;"),
        ("niw", "Λₙ = Λ₀ + S + κ₀n/(κ₀ + n) (ȳ − μ₀)(ȳ − μ₀)ᵀ;"),
        ("niw", "(μ | μₙ, Λₙ/(κₙ(νₙ − d + 1)))"),
        ("mvn-jeffreys", "= |Σ|^(−(d + 1)/2)"),
        ("mvn-jeffreys", "InvWishart(Σ | n − 1, S) if ['n > d'"),
        ("mvn-jeffreys", "(μ | ȳ, S/(n(n − d)))"),
        ("mvn-joint-jeffreys", "= |Σ|^(−(d + 2)/2)"),
        ("mvn-joint-jeffreys", "(μ | ȳ, S/(n(n − d + 1)))"),
        ("bpmf", "Pᵢ = Λ_U + α ∑ⱼ₌₁ᴹ IᵢⱼVⱼVⱼᵀ;"),
        ("bpmf", "W_U = (W₀⁻¹ + S + β₀N/(β₀ + N) (Ū − μ₀)(Ū − μ₀)ᵀ)⁻¹;"),
        ("pmf", "Iᵢⱼ(Rᵢⱼ − UᵢᵀVⱼ)² + λ_U/2 ∑ᵢ₌₁ᴺ UᵢᵀUᵢ"),
        ("pmf", "λ_U = σ²/σ_U²;"),
        ("gaussian-conditioning", "= μₓ − A⁻¹B(y − μ_y);"),
        ("gaussian-conditioning", "= (C − BᵀA⁻¹B)⁻¹;"),
        ("gamma-poisson", "NegBinomial(ỹ | aₙ, bₙ/(bₙ + 1))"),
        ("gamma-exponential", "Lomax(ỹ | aₙ, bₙ)"),
        ("beta-binomial", "BetaBinomial(ỹ | m̃, aₙ, bₙ)"),
    ],
)
def test_results_are_in_textbook_form(name, formula):
    assert formula.replace(" ", "") in shown(name)


def test_the_marginal_of_the_mean_shows_its_substitution_and_keeps_its_normaliser():
    model = models.find("normal-noninformative")
    integration, division = model.marginal(model.latent[1]).derivations
    assert any("z = A/σ²" in "".join(map(str, step.reason)) for step in integration.steps)
    denominator = division.chains[1].steps[1].term.args[1]
    assert "((n − 1)s² + n(μ − ȳ)²)^(n/2)" in str(denominator)


def test_the_catalogue_has_titles_and_suggests_a_name():
    assert len({model.title for model in models.catalogue()}) == len(models.names()) >= 30
    with pytest.raises(ModelError, match="did you mean gamma-poisson"):
        models.find("gamma-poison")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("from derive import *\nGamma(1)", r"mine.py:2: TypeError: the gamma family takes"),
        ("x = (", r"mine.py:1: SyntaxError: .\(. was never closed$"),
        ("x = 1", "makes 0 models"),
    ],
)
def test_a_fault_in_a_file_is_placed(tmp_path, source, message):
    (path := tmp_path / "mine.py").write_text(source)
    with pytest.raises(ModelError, match=message):
        models.load(path)


def test_a_file_gives_its_one_model(tmp_path):
    (path := tmp_path / "mine.py").write_text("from derive import Model\nm = Model('Mine')")
    assert (models.load(path).name, models.load(path).title) == ("mine", "Mine")
