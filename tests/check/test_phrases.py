"""Laws and moments that a page states in words, and the words that take them back."""

import pytest

from derive.check import check_text
from tests.check.pages import last

COIN = (
    r"Give $\theta$ a Beta($a$,$b$) prior. Given $\theta$, $y$ is binomial with $n$ trials and "
    r"success probability $\theta$. "
)
SAMPLE = r"$X_1, \dots, X_n$ are iid with mean $\mu$ and variance $\sigma^2$. "
NORMAL = r"Let $X \sim N(\mu, \sigma^2)$. "


@pytest.mark.parametrize(
    ("prose", "form", "right", "slip"),
    [
        (r"Let $X$ be Poisson($\lambda$).", r"E[X^2] = \lambda^2 %s \lambda", "+", "-"),
        (r"Let $X \sim$ Beta($a$,$b$).", r"E[X] = \frac{%s}{a + b}", "a", "b"),
        (r"Let $Z$ be standard normal.", "E[Z^4] = %s", "3", "2"),
        (r"Let $U$ be uniform on $(0, \theta)$.", r"E[U^2] = \theta^2 / %s", "3", "4"),
        (r"Let $X$ be gamma with shape $a$ and scale $s$.", "E[X] = %s", "a s", "a s^2"),
        (r"Let $X$ be exponential with mean $m$.", "E[X^2] = %s", "2 m^2", "m^2"),
        (r"Let $X$ be gamma with mean $m$ and variance $v$.", "E[X^2] = m^2 %s v", "+", "-"),
        (r"设 $X$ 服从参数为 $\lambda$ 的泊松分布。", r"E[X^2] = \lambda^2 %s \lambda", "+", "-"),
        (r"Let $X \sim \mathrm{Bin}(n, p)$.", r"\mathrm{Var}(X) = n p (1 %s p)", "-", "+"),
        (SAMPLE, r"\mathrm{Var}(\bar X) = \sigma^2 / %s", "n", "n^2"),
        (
            r"Let $m \sim N(0, 1)$. The $y_1, \dots, y_n$ are independent $N(m, 1)$ given $m$.",
            r"E[m \mid y] = \frac{n \bar y}{n %s 1}",
            "+",
            "-",
        ),
        (
            r"Let $z \sim N(0, \Sigma)$, and let $c$ be a fixed vector.",
            r"\mathrm{Var}(c^T z) = c^T %s c",
            r"\Sigma",
            r"\Sigma^{-1}",
        ),
        (r"The error is $$E_D(w) = (t - w x)^2$$", r"\frac{dE_D}{dw} = 2 (w x %s t) x", "-", "+"),
        (SAMPLE, r"E\left[\sum_{i=1}^n (X_i - \bar X)^2\right] = (n %s 1) \sigma^2", "-", "+"),
        (
            COIN + "Now multiply the prior by the likelihood.",
            r"\theta \mid y \sim \mathrm{Beta}(a + y, b + n %s y)",
            "-",
            "+",
        ),
    ],
)
def test_it_is_proved_and_its_slip_refuted(prose, form, right, slip):
    assert (last(prose, form % right), last(prose, form % slip)) == ("proved", "refuted")


@pytest.mark.parametrize(("second", "verdict"), [("b+n-y", "proved"), ("b+n", "refuted")])
def test_a_posterior_in_words_gets_a_verdict(second, verdict):
    text = COIN + rf"The posterior of $\theta$ is Beta($a+y$, ${second}$)."
    assert check_text(text).findings[-1].verdict == verdict


def test_a_described_law_shows_no_convention():
    prose = r"Let $X$ be gamma with shape $k$ and scale $s$. Let $Y \sim \mathrm{Gamma}(a, b)$."
    assert last(prose, "E[Y] = a b") == "unchecked"


@pytest.mark.parametrize(
    "words",
    [
        "The logarithm of $X$ is standard normal.",
        "The difference between $Y$ and $X$ is standard normal.",
        "Twice $X$ is standard normal.",
        "On the log scale, $X$ is standard normal.",
        "When the null holds, $X$ is standard normal.",
        "It is not true that $X$ is standard normal.",
        "$X$ is standard normal, but is capped at $0$.",
        "The error in $X$ is normal with mean $0$ and variance $1$.",
        "$X$ is the standard normal density.",
        "取对数后，$X$ 服从标准正态分布。",
    ],
)
def test_a_law_of_something_else_is_not_given_to_the_symbol(words):
    assert last("Let $X$ be standard normal.", "E[X] = 0") == "proved"
    assert last(words, "E[X] = 0") not in ("proved", "tested", "refuted")


def test_two_variables_are_independent_only_if_that_is_said():
    words = "Let $X$ and $Y$ be %s standard normal."
    assert last(words % "independent", "E[X Y] = 0") == "proved"
    assert last(words % "", "E[X Y] = 0") == "unchecked"


@pytest.mark.parametrize(
    ("model", "remark", "old", "new"),
    [
        (NORMAL, "Assume the mean is zero.", r"E[X^2] = \mu^2 + \sigma^2", r"E[X^2] = \sigma^2"),
        (NORMAL, "Suppose we observe that it is positive.", r"E[X] = \mu", r"E[X] = \mu + 1"),
        (
            SAMPLE,
            "Now drop the independence assumption.",
            r"\mathrm{Var}(\bar X) = \sigma^2 / n",
            r"\mathrm{Var}(\bar X) = \sigma^2",
        ),
        (
            SAMPLE,
            r"One is lost, and $\bar X$ is the average of the remaining ones.",
            r"\mathrm{Var}(\bar X) = \sigma^2 / n",
            r"\mathrm{Var}(\bar X) = \sigma^2 / (n - 1)",
        ),
        (
            COIN,
            "Now use a uniform prior.",
            r"\theta \mid y \sim \mathrm{Beta}(a + y, b + n - y)",
            r"\theta \mid y \sim \mathrm{Beta}(1 + y, 1 + n - y)",
        ),
        (
            r"Let $\theta \sim \mathrm{Beta}(a, b)$. ",
            "After one success,",
            r"E[\theta] = \frac{a}{a + b}",
            r"E[\theta] = \frac{a + 1}{a + b + 1}",
        ),
    ],
)
def test_a_remark_that_may_change_the_model_leaves_no_verdict(model, remark, old, new):
    assert last(model, old) == "proved"
    assert {last(model + remark, x) for x in (old, new)} == {"unchecked"}


@pytest.mark.parametrize(
    ("start", "remark", "claim"),
    [
        ("Assume that $a = 2b$.", "This assumption must be abandoned.", "(a + b)^2 = 9 b^2"),
        ("Suppose $a = 2b + 1$.", "Now drop this assumption.", "a - 1 = 2b"),
        ("Let $u = 2$ and $v = 3$.", "We rescale, and keep the same names.", "u^2 + v^2 = 13"),
    ],
)
def test_what_is_taken_back_proves_nothing(start, remark, claim):
    assert (last(start, claim), last(f"{start} {remark}", claim)) == ("proved", "unchecked")


def test_a_function_of_the_page_beats_the_built_in_one():
    claim = r"\Psi(x + 1) = \Psi(x) + 1/x"
    assert last(r"Let $x > 0$.", claim) == "proved"
    assert last(r"Let $x > 0$ and $\Psi(x) = \exp(x)$.", claim) == "refuted"
