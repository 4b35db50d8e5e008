"""Each lemma proves its own direction, and no other."""

import pytest

from derive.algebra.inequalities import CAUCHY, JENSEN, TANGENT, prove_at_least
from derive.terms import At, Index, Sum, Var, exp, log

n = Var("n", "natural")
i = Index("i", n)
w, u, a, b = (
    At(Var(name, domain, 1, 1, [n]), i)
    for name, domain in (("w", "positive"), ("u", "positive"), ("a", "real"), ("b", "real"))
)
x = Var("x", "positive")


def mean(value, weight=w):
    return Sum(weight * value, i) / Sum(weight, i)


TRUE = {
    "logarithm": (log(mean(u)), mean(log(u)), JENSEN),
    "exponential": (mean(exp(a)), exp(mean(a)), JENSEN),
    "square": (mean(a**2), mean(a) ** 2, JENSEN),
    "reciprocal": (mean(1 / u), 1 / mean(u), JENSEN),
    "inner product": (Sum(a**2, i) * Sum(b**2, i), Sum(a * b, i) ** 2, CAUCHY),
    "term by term": (Sum(u - 1, i), Sum(log(u), i), TANGENT),
    "tangent": (x - 1, log(x), TANGENT),
}


@pytest.mark.parametrize("name", TRUE)
def test_an_instance_is_proved_by_its_lemma_and_its_reverse_is_not(name):
    larger, smaller, lemma = TRUE[name]
    assert lemma in prove_at_least(larger, smaller, ()).used
    assert prove_at_least(smaller, larger, ()) is None


def test_weights_must_be_positive():
    assert prove_at_least(mean(a**2, b), mean(a, b) ** 2, ()) is None


def test_weights_must_sum_to_one():
    assert prove_at_least(Sum(w * a**2, i), Sum(w * a, i) ** 2, ()) is None
