import numpy as np
import pytest
from scipy import stats

from derive import models
from derive.cli import main
from derive.testing import assert_conditional, assert_sampler
from numeric import generated
from tests.testing.samplers import (
    blocked,
    mixture,
    responsibilities,
    semi_conjugate,
    wishart_update,
)


def test_right_conditionals_pass():
    assert_conditional(models.find("normal-wishart"), "Lambda", wishart_update())
    assert_conditional(models.find("gaussian-mixture"), "z", responsibilities)

    def members(y, mu, tau2, v):
        variances = 1 / (1 / tau2 + 1 / v)
        return [*map(stats.norm, variances * (mu / tau2 + y / v), np.sqrt(variances))]

    assert_conditional(models.find("hierarchical-normal"), "theta", members)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("regression-noninformative", "beta"),
        ("pareto-uniform", "theta"),
        ("dirichlet-multinomial", "theta"),
        ("beta-binomial", "theta"),
        ("bpmf", "U"),
    ],
)
def test_emitted_conditionals_pass(model, name):
    kernels = getattr(generated, model.replace("-", "_"))
    assert_conditional(models.find(model), name, getattr(kernels, f"{name}_conditional"))


@pytest.mark.parametrize(
    ("slip", "report"),
    [
        ("scatter", r"d = 1\n.*changes by.*derived conditional is"),
        ("df", r"n = 1\n"),
        ("no data", r"n = 0\n.*ZeroDivisionError"),
    ],
)
def test_a_slip_in_a_conditional_is_shrunk(slip, report):
    with pytest.raises(AssertionError, match=f"(?s)conditional of Lambda is wrong.*({report})"):
        assert_conditional(models.find("normal-wishart"), "Lambda", wishart_update(slip))


def test_a_variance_for_an_sd_is_caught():
    def update(y, sigma2, mu0, tau2_0):
        variance = 1 / (1 / tau2_0 + len(y) / sigma2)
        return stats.norm(variance * (mu0 / tau2_0 + y.sum() / sigma2), variance)

    with pytest.raises(AssertionError, match="conditional of mu is wrong"):
        assert_conditional(models.find("normal-semi-conjugate"), "mu", update)


@pytest.mark.parametrize(
    ("model", "sweep"),
    [
        ("normal-semi-conjugate", semi_conjugate),
        ("normal-inverse-wishart", blocked),
        ("gaussian-mixture", mixture),
    ],
)
def test_right_samplers_pass(model, sweep):
    assert_sampler(models.find(model), sweep(), runs=400)


@pytest.mark.parametrize(
    ("model", "sweep", "name"),
    [
        ("normal-semi-conjugate", semi_conjugate("seed"), "mu"),
        ("normal-semi-conjugate", semi_conjugate("squared scale"), "mu"),
        ("normal-semi-conjugate", semi_conjugate("n - 1"), "sigma2"),
        ("normal-inverse-wishart", blocked("over kappa"), "(mu and )?Sigma( and mu)?"),
        ("gaussian-mixture", mixture("no weights"), "z"),
        ("gaussian-mixture", mixture("no half"), "v"),
    ],
)
def test_a_slip_in_a_sampler_is_named(model, sweep, name):
    with pytest.raises(AssertionError, match=rf"off in {name}\."):
        assert_sampler(models.find(model), sweep)


@pytest.mark.parametrize(
    ("sweep", "report"),
    [
        (lambda lambda_: {"lambda_": lambda_}, "never changes lambda_"),
        (lambda: {"lambda_": -1}, "must be positive"),
        (lambda: {"lambda_": [1, 2]}, "of shape"),
        (lambda: 1, "must give a dict with lambda_"),
        (lambda y: y[9], "raises IndexError"),
    ],
)
def test_a_broken_sweep(sweep, report):
    with pytest.raises(AssertionError, match=report):
        assert_sampler(models.find("gamma-poisson"), sweep, runs=20)


def test_bad_usage_is_no_verdict():
    model = models.find("gamma-poisson")
    with pytest.raises(TypeError, match="takes counts, and the model has"):
        assert_conditional(model, "lambda_", lambda counts: None)
    with pytest.raises(ValueError, match="rate is no unknown"):
        assert_conditional(model, "rate", lambda: None)
    with pytest.raises(ValueError, match="improper"):
        assert_sampler(models.find("normal-noninformative"), lambda: None)


def test_known_quantities_may_be_fixed():
    def update(y):
        return stats.gamma(2 + y.sum(), scale=1 / 6)

    assert_conditional(models.find("gamma-poisson"), "lambda_", update, a=2, b=1, n=5)


def test_check_points_code_to_these_tests(tmp_path, capsys):
    (path := tmp_path / "mycode.py").write_text("x = 1\n")
    assert main(["check", str(path)]) == 2
    assert "derive.testing" in capsys.readouterr().err
