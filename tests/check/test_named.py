"""Formulas that look like definitions, and that the page determines by what it calls them."""

import pytest

from tests.check.pages import last

RAYLEIGH = (
    r"A reading has the density $$f(x; s) = \frac{x}{s} e^{-x^2/(2s)}$$ where $s > 0$ and $x > 0$. "
    r"For a sample $x_1, \dots, x_n$ the %s is"
)
LOG_LIKELIHOOD = r"\ell(s) = %s \sum_{i=1}^n \log x_i - n \log s - \frac{1}{%s} \sum_{i=1}^n x_i^2"
NORMALISED = r"Let $b > 0$ and $u > 0$, with $$p(u) = \frac{1}{Z} u^2 e^{-b u}$$ The normaliser is"
POSTERIOR = r"The posterior is $\lambda \mid y \sim \mathrm{Gamma}(a, b)$, with $a > 1$. Then"


@pytest.mark.parametrize(
    ("prose", "form", "right", "slip"),
    [
        (RAYLEIGH % "log-likelihood", LOG_LIKELIHOOD % ("", "%s"), "2s", "s"),
        (
            r"Let $y \mid \theta \sim \mathrm{Binomial}(n, \theta)$. The likelihood is",
            r"L(\theta) \propto \theta^y (1 - \theta)^{n %s y}",
            "-",
            "+",
        ),
        (NORMALISED, r"Z = \frac{2}{b^%s}", "3", "2"),
        (POSTERIOR, r"\operatorname{mode}(\lambda \mid y) = \frac{a %s 1}{b}", "-", "+"),
        (
            r"Let $F(u, v) = u^2 v^3$. Subscripts denote derivatives, so",
            r"F_{uv} = 6 u v^%s",
            "2",
            "3",
        ),
        (r"Let $J(w) = w^T w + b^T w$. Then", r"\nabla J = 2 w %s b", "+", "-"),
        (
            r"The density is $$p_\theta(x) = \theta e^{-\theta x}$$ For a sample the likelihood is",
            r"L(\theta) = \theta^n \exp(%s \theta \sum_{i=1}^n x_i)",
            "-",
            "",
        ),
    ],
)
def test_a_named_formula_is_a_claim(prose, form, right, slip):
    assert (last(prose, form % right), last(prose, form % slip)) == ("proved", "refuted")


def test_a_likelihood_with_a_wrong_constant_is_not_proved():
    prose = RAYLEIGH % "log-likelihood"
    assert last(prose, LOG_LIKELIHOOD % ("-", "2s")) == "definition"
    assert last(prose, LOG_LIKELIHOOD % ("-", "2s") + r" + \text{const}") == "proved"


@pytest.mark.parametrize("kind", ["negative log-likelihood", "profile log-likelihood", "loss"])
def test_another_objective_is_not_held_to_the_law(kind):
    assert last(RAYLEIGH % kind, LOG_LIKELIHOOD % ("", "s")) == "definition"


def test_a_definition_does_not_prove_itself_by_a_stated_posterior():
    prose = POSTERIOR.replace("Then", "Skewed densities disagree wildly about their centres, and")
    assert last(prose, r"\operatorname{mode}(\lambda \mid y) = \frac{a + 7}{b^3}") != "proved"


def test_a_subscript_may_be_a_label():
    assert last(r"Let $F(u, v) = u^2 v^3$. Then", r"F_u = 2 u v^2") == "definition"
