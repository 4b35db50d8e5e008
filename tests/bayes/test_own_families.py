"""A family of the user's own is held to being one."""

from dataclasses import replace

import pytest

from derive import (
    FAMILIES,
    PI,
    Call,
    Family,
    Indicator,
    Model,
    ModelError,
    exp,
    gamma,
    log,
    sqrt,
)
from derive.bayes.normalising import need_normalised

# The support, and the density in x and one positive parameter.
SOUND = {
    "Rayleigh": ("positive", lambda x, v: x / v * exp(-(x**2) / (2 * v))),
    "half-normal": ("positive", lambda x, v: sqrt(2 / (PI * v)) * exp(-(x**2) / (2 * v))),
    "logistic": ("real", lambda x, s: exp(-x / s) / (s * (1 + exp(-x / s)) ** 2)),
    "Gumbel": ("real", lambda x, m: exp(m - x - exp(m - x))),
    "shifted": ("real", lambda x, m: exp(m - x) * Indicator(x, ">", m)),
    "ramp": ("positive", lambda x, b: 2 * x / b**2 * Indicator(x, "<", b)),
    "Kumaraswamy": ("probability", lambda x, b: 2 * b * x * (1 - x**2) ** (b - 1)),
    "odds": ("binary", lambda x, w: w**x / (1 + w)),
    "truncated Poisson": ("natural", lambda x, r: r**x / (Call("factorial", x) * (exp(r) - 1))),
    "logarithmic": ("natural", lambda x, w: (w / (1 + w)) ** x / (x * log(1 + w))),
    "Yule": ("natural", lambda x, r: r * gamma(x) * gamma(r + 1) / gamma(x + r + 1)),
}


def state(support, density):
    family = Family("own", "F", {"a": "positive"}, support, density=density, scipy="")
    Model().observe("y", family(2))


@pytest.mark.parametrize("name", SOUND)
def test_only_a_normalised_density_is_accepted(name):
    support, density = SOUND[name]
    state(support, density)
    with pytest.raises(ModelError, match="own family does not integrate to 1, but to"):
        state(support, lambda x, a: (1 + a) * density(x, a))


def test_the_error_gives_the_total():
    with pytest.raises(ModelError, match="but to 1/2"):
        state("positive", lambda x, a: a * exp(-2 * a * x))
    with pytest.raises(ModelError, match="diverges"):
        state("real", lambda x, a: a * exp(-a * x))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_each_built_in_family_passes_and_its_double_does_not(family):
    if "censored" in family.name:
        pytest.skip("it has mass at a point; tests/numeric/test_variates.py adds that up")
    need_normalised(family)
    double = replace(family, density=lambda *arguments: 2 * family.density(*arguments))
    if family.support == "count" and family.shaped_like is not None:
        pytest.skip("a sum over vectors of counts is out of reach")
    with pytest.raises(ModelError, match="does not integrate to 1"):
        need_normalised(double)
