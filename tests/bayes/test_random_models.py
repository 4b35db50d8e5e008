"""Random conjugate models: each full conditional meets Bayes' rule under scipy's densities."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from derive import (
    ONE,
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Dirichlet,
    Exponential,
    Gamma,
    InverseGamma,
    InverseWishart,
    LogNormal,
    Model,
    Multinomial,
    NegativeBinomial,
    Normal,
    Pareto,
    Poisson,
    ScaledInverseChiSquared,
    Statement,
    Sum,
    Weibull,
    Wishart,
    binary,
    inverse,
    natural,
    plate,
    positive,
)
from derive.bayes import symbols
from tests.bayes.densities import assert_bayes_rule

d, p = natural("d, p")
PLATES = plate("i", natural("N")), plate("j", natural("K"))


class Builder:
    """Grows a model backwards from its data. Each slot of a family takes a known quantity, or a
    new unknown whose prior is conjugate in that slot."""

    def __init__(self, choose):
        self.model, self.choose, self.numbers = Model(), choose, itertools.count(1)

    def pick(self, *options):
        return self.choose(st.sampled_from(options))

    def known(self, over, domain, *shape):
        over = over[: self.pick(0, len(over))]
        symbol = symbols.symbol(f"c_{{{next(self.numbers)}}}", domain, *shape, over=over)
        return symbol[over] if over else symbol

    def unknown(self, over, prior):
        over = over[: self.pick(*range(len(over) + 1))]
        distribution = prior(over)
        variable = self.model.draw(f"x_{{{next(self.numbers)}}}", distribution, over)
        return variable[over] if over else variable

    def slot(self, over, prior, domain, *shape):
        if len(self.model.statements) + next(self.numbers) < 9 and self.pick(True, True, False):
            return self.unknown(over, prior)
        return self.known(over, domain, *shape)

    def shape(self, over):
        return self.known(over, "positive")

    def rate(self, over):
        def prior(over):
            family = self.pick(Gamma, Exponential)
            return family(*[self.shape(over)] * (family is Gamma), self.rate(over))

        return self.slot(over, prior, "positive") * self.pick(1, self.shape(over))

    def scale(self, over):
        def prior(over):
            family = self.pick(InverseGamma, ScaledInverseChiSquared)
            return family(self.shape(over), self.rate(over))

        return self.slot(over, prior, "positive") if self.pick(True, False) else 1 / self.rate(over)

    def chance(self, over):
        return self.slot(over, lambda o: Beta(self.shape(o), self.shape(o)), "probability")

    def chances(self, over):
        return self.unknown(over, lambda o: Dirichlet(self.known(o, "positive", p)))

    def covariance(self, over, size):
        if size is ONE:
            return self.scale(over)
        family = self.pick(InverseWishart, Wishart, None)
        if family is None:
            return self.scale(over) * self.known((), "spd", size, size)
        drawn = self.unknown(over, lambda o: family(size + 2, self.known(o, "spd", size, size)))
        return drawn if family is InverseWishart else inverse(drawn)

    def location(self, over, size):
        inner = self.pick(size, p)
        centre = self.slot(over, lambda o: self.normal(o, inner), "real", inner)
        if inner is not size:
            design = self.known(over, "real", inner, size)
            centre = design.T * centre
        return centre + self.known(over, "real", size) if self.pick(False, True) else centre

    def normal(self, over, size):
        return Normal(self.location(over, size), self.covariance(over, size))

    def data(self, kind):
        over = PLATES[: self.pick(1, 0, 2)]
        law = LIKELIHOODS[kind](self, over)
        mask = binary("I", over=over)[over] if over and self.pick(False, True) else 1
        self.model.observe("y", law, over, where=mask)
        return self.model


LIKELIHOODS = {
    "normal": lambda b, o: b.normal(o, ONE),
    "vector": lambda b, o: b.normal(o, d),
    "log-normal": lambda b, o: LogNormal(b.location(o, ONE), b.scale(o)),
    "Poisson": lambda b, o: Poisson(b.rate(o)),
    "gamma": lambda b, o: Gamma(b.shape(o), b.rate(o)),
    "Weibull": lambda b, o: Weibull(k := b.shape(()), b.scale(o) ** (1 / k)),
    "Pareto": lambda b, o: Pareto(b.shape(o), b.rate(o)),
    "Bernoulli": lambda b, o: Bernoulli(b.chance(o)),
    "binomial": lambda b, o: Binomial(b.known(o, "count"), b.chance(o)),
    "negative binomial": lambda b, o: NegativeBinomial(b.shape(o), b.chance(o)),
    "categorical": lambda b, o: Categorical(b.chances(o)),
    "multinomial": lambda b, o: Multinomial(b.known(o, "count"), b.chances(o)),
}


@pytest.mark.parametrize("kind", LIKELIHOODS)
@settings(
    max_examples=4,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(data=st.data(), seed=st.integers(0, 999))
def test_every_conditional_meets_bayes_rule(kind, data, seed):
    model = Builder(data.draw).data(kind)
    for variable in model.latent:
        assert_bayes_rule(model, model.conditional(variable), np.random.default_rng(seed))


def test_bayes_rule_catches_a_wrong_posterior():
    model, (a, b), i = Model(), positive("a, b"), PLATES[0]
    y = model.observe("y", Poisson(rate := model.draw("x", Gamma(a, b))), over=i)
    wrong = Statement((rate,), Gamma(a + Sum(y[i], i), b + 1))
    with pytest.raises(AssertionError):
        assert_bayes_rule(
            model, replace(model.posterior(), factors=(wrong,)), np.random.default_rng(0)
        )
