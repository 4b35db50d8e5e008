"""The law of a sum of independent variables, and of an affine function that holds its own mean."""

import pytest

from tests.check.pages import last

POISSONS = r"Let $U \sim \mathrm{Poisson}(a)$ and $V \sim \mathrm{Poisson}(b)$ be independent."
GAMMAS = r"Let $X \sim \mathrm{Gamma}(a, r)$ and $Y \sim \mathrm{Gamma}(b, r)$ be independent."
WAITS = r"Let $y_i \sim \mathrm{Exp}(\lambda)$ iid for $i = 1, \dots, n$."
COINS = r"Let $X_1, \dots, X_n \sim \mathrm{Bernoulli}(p)$ iid and $S = \sum_{i=1}^n X_i$."
COUNTS = (
    r"Let $y_i \mid \theta \sim \mathrm{Poisson}(e_i \theta)$ for $i = 1, \dots, n$ "
    r"and $\theta \sim \mathrm{Gamma}(a, b)$."
)


@pytest.mark.parametrize(
    ("prose", "form", "right", "slip"),
    [
        (POISSONS, r"U + V \sim \mathrm{Poisson}(%s)", "a + b", "a b"),
        (POISSONS, r"E[(U + V)^2] = (a + b)^2 + a %s b", "+", "-"),
        (GAMMAS, r"X + Y \sim \mathrm{Gamma}(a + b, %s)", "r", "2 r"),
        (WAITS, r"\sum_{i=1}^n y_i \sim \mathrm{Gamma}(n, %s)", r"\lambda", r"n \lambda"),
        (WAITS, r"\bar y \sim \mathrm{Gamma}(n, %s)", r"n \lambda", r"\lambda"),
        (WAITS, r"2 \lambda \sum_{i=1}^n y_i \sim \chi^2_{%s}", "2n", "n"),
        (COINS, r"S \sim \mathrm{Binomial}(%s, p)", "n", "n + 1"),
        (
            COUNTS,
            r"\sum_{i=1}^n y_i \mid \theta \sim \mathrm{Poisson}(%s \sum_{i=1}^n e_i)",
            r"\theta",
            r"n \theta",
        ),
        (r"Let $z \sim N(0, 1)$.", r"\mu + \sigma z \sim N(%s, \sigma^2)", r"\mu", r"-\mu"),
    ],
)
def test_it_is_proved_and_its_slip_refuted(prose, form, right, slip):
    assert (last(prose, form % right), last(prose, form % slip)) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("prose", "claim"),
    [
        (POISSONS, r"U + U \sim \mathrm{Poisson}(2 a)"),
        (POISSONS, r"U - V \sim \mathrm{Poisson}(a - b)"),
        (POISSONS.replace("independent", "dependent"), r"U + V \sim \mathrm{Poisson}(a + b)"),
        (
            r"Let $N \sim \mathrm{Poisson}(a)$ and $X_i \sim \mathrm{Bernoulli}(p)$.",
            r"\sum_{i=1}^N X_i \sim \mathrm{Poisson}(a p)",
        ),
        (
            r"Let $X \sim \mathrm{Poisson}(a)$ and $Y \mid X \sim \mathrm{Poisson}(X)$.",
            r"X + Y \sim \mathrm{Poisson}(2 a)",
        ),
    ],
)
def test_terms_that_are_not_independent_or_not_positive_get_no_verdict(prose, claim):
    assert last(prose, claim) == "unchecked"


@pytest.mark.parametrize(
    ("prose", "claim"),
    [
        (POISSONS.replace(" be independent", ""), r"U + V \sim \mathrm{Poisson}(a + b)"),
        (POISSONS + " We hold the total fixed.", r"U + V \sim \mathrm{Poisson}(a + b)"),
        (COINS + " When successes are rare,", r"S \sim \mathrm{Poisson}(n p)"),
        (WAITS, r"\hat\lambda \sum_{i=1}^n y_i \sim \mathrm{Gamma}(n, \lambda / \hat\lambda)"),
        (r"Let $z \sim N(0, 1)$ and let $s$ be its sign.", r"s z \sim N(0, s^2)"),
        (
            r"Let $X_0, \dots, X_n \sim \mathrm{Poisson}(a)$ be iid.",
            r"\sum_i X_i \sim \mathrm{Poisson}(n a)",
        ),
    ],
)
def test_what_the_words_leave_open_about_the_terms_gets_no_verdict(prose, claim):
    assert last(prose, claim) == "unchecked"
