"""What a page states in words: a label's chance and cases, a factor of q, a total and a size."""

import pytest

from tests.check.pages import last

COIN = r"A site is empty ($z = 1$) with probability $w$%s. If $z = 1$ then $y = 0$, and otherwise "
INFLATED = COIN + r"$y \sim \mathrm{Poisson}(\mu)$. Then"
FACTOR = r"We use a gamma factor $q(\nu)$ with shape $k$ and scale $s$%s. Then"
TOSSES = (
    r"Let $y_i \mid \theta \sim \mathrm{Bernoulli}(\theta)$ for $i = 1, \dots, n$ and "
    r"$\theta \sim \mathrm{Beta}(a, b)$. Let $k$ be the number of %s. Then"
)
POSTERIOR = r"\theta \mid y \sim \mathrm{Beta}(a + k, b + n %s k)"
STATES = (
    r"Let $x_k = F x_{k-1} + w_k$ with $w_k \sim N(0, Q)$, and $z_k = H x_k + v_k$ with "
    r"$v_k \sim N(0, R)$. The filter predicts $\hat{x}_{k|k-1} = F \hat{x}_{k-1|k-1}$ and"
)
BUMP = r"Let $f(x) = x^2 e^{-x}$. Setting $f'(x) = (2x - x^2) e^{-x} = 0$, it is largest at"


@pytest.mark.parametrize(
    ("prose", "form", "right", "slip"),
    [
        (
            r"Take $z = 1$ with probability $w$ and $z = 0$ otherwise. If $z = 1$ then $y"
            r" = 0$, and "
            r"otherwise $y \sim \mathrm{Poisson}(\mu)$. Then",
            r"P(z = 1 \mid y = 0) = \frac{w}{w + (1 - w) e^{%s\mu}}",
            "-",
            "",
        ),
        (
            r"Let $o \sim \mathrm{Bernoulli}(w)$, $r \mid o = 0 \sim N(0, s^2)$ and "
            r"$r \mid o = 1 \sim N(0, c^2 s^2)$, for a factor $c > 1$. Then",
            r"\log \frac{P(o = 1 \mid r)}{P(o = 0 \mid r)} = \log \frac{w}{1 - w} %s \log c"
            r" + \frac{r^2}{2 s^2} (1 - c^{-2})",
            "-",
            "+",
        ),
        (FACTOR % "", r"E_q[\log \nu] = \psi(k) %s \log s", "+", "-"),
        (TOSSES % "successes", POSTERIOR, "-", "+"),
        (STATES, r"P_{k|k-1} = %s + Q", "F P_{k-1|k-1} F^T", "F^T P_{k-1|k-1} F"),
        (
            r"Let $s \sim \mathrm{Poisson}(\lambda)$, $b \sim \mathrm{Poisson}(\xi)$ and"
            r" $y = s + b$.",
            r"s \mid y \sim \mathrm{Binomial}(y, \frac{%s}{\lambda + \xi})",
            r"\lambda",
            r"\xi",
        ),
        (
            r"Let $u \sim N(\mu, 1)$ and $y = \max(u, 0)$. Let $\phi$ and $\Phi$ be the"
            r" pdf and cdf "
            r"of $N(0, 1)$.",
            r"E[u \mid y = 0] = \mu %s \frac{\phi(\mu)}{\Phi(-\mu)}",
            "-",
            "+",
        ),
        (
            r"Let $s \sim \mathrm{Bernoulli}(\rho)$, $b \sim N(0, 1)$ and $y \mid s, b"
            r" \sim N(s b, 1)$."
            r" With $q(s = 1) = \gamma$ and $q(b) = N(m, v)$, the update is",
            r"\log \frac{\gamma}{1 - \gamma} = \log \frac{\rho}{1 - \rho} + y m -"
            r" \frac{m^2 %s v}{2}",
            "+",
            "-",
        ),
        (
            r"There are $N$ points. The $M$ inducing values $u$ have the prior $u \sim"
            r" N(0, K)$, so",
            r"E[u^T K^{-1} u] = %s",
            "M",
            "2M",
        ),
        (r"Let $f = n \log s - a / s$. Then", r"\partial f / \partial s = n/s %s a/s^2", "+", "-"),
    ],
)
def test_it_is_proved_and_its_slip_refuted(prose, form, right, slip):
    assert (last(prose, form % right), last(prose, form % slip)) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (INFLATED % " percent", r"P(z = 1 \mid y = 0) = \frac{w}{w + (1 - w) e^{-\mu}}"),
        (FACTOR % ", shifted to start at 2", r"E_q[\nu] = k s"),
        (TOSSES % "successes in the first half", POSTERIOR % "-"),
        (BUMP, "x = 0"),
        (r"The tempered density is $p_\beta(x) = p(x)^\beta$.", r"\int p_\beta(x) dx = 1"),
        (
            r"The labels $y_i$ are binary, coded $-1$ and $+1$.",
            r"\sum_{i=1}^n y_i^2 = \sum_{i=1}^n y_i",
        ),
    ],
)
def test_words_that_say_more_leave_no_proof(prose, formula):
    assert last(prose, formula) not in ("proved", "tested")


def test_the_same_statements_are_proved_without_those_words():
    assert last(INFLATED % "", r"P(z = 1 \mid y = 0) = \frac{w}{w + (1 - w) e^{-\mu}}") == "proved"
    assert last(FACTOR % "", r"E_q[\nu] = k s") == "proved"
    assert last(BUMP, "x = 2") == "proved"


LABEL = r"Let $s \sim \mathrm{Bernoulli}(w)$. "


@pytest.mark.parametrize(
    ("prose", "right", "slip"),
    [
        (r"If $s = 1$, $x \sim N(0, 1)$, and if $s = 0$, $x \sim Exp(1)$.", "1 - w", "1"),
        (
            r"$p(x | s = 1) = N(x | 0, 1)$, and $p(x | s = 0) = Exp(x | 1)$.",
            "1 - w",
            "0",
        ),
        (
            r"If $s = 1$, $x \sim Poisson(2)$, and if $s = 0$, $x \sim Bin(2, 0.5)$.",
            "1 + w",
            "1",
        ),
    ],
)
def test_the_law_of_one_case_is_not_taken_for_that_of_both(prose, right, slip):
    assert last(LABEL + prose, f"E[x] = {right}") != "refuted"
    assert last(LABEL + prose, f"E[x] = {slip}") not in ("proved", "tested")


def test_two_families_on_one_support_give_it_to_their_variable():
    prose = LABEL + r"If $s = 1$, $x \sim Gamma(3, 1)$, and if $s = 0$, $x \sim Exp(1)$."
    assert (last(prose, "E[x] = 1 + 2w"), last(prose, "E[x] = 1 + 3w")) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("law", "value"), [("Bernoulli(w)", "2"), ("Poisson(w)", "1.5"), ("Poisson(w)", "-1")]
)
def test_a_mass_function_is_not_taken_outside_its_support(law, value):
    assert last(rf"Let $x \sim {law}$.", f"P(x = {value}) = 0") != "refuted"


@pytest.mark.parametrize(
    "values",
    [
        r" on $[0, \infty)$",
        r" on $\mathbb{R}_+$",
        " conditioned on $x > 0$",
        " with $x > 0$",
        " subject to $0 < x < 1$",
        r", $x \in [0, 1]$",
    ],
)
def test_a_law_on_a_part_of_its_support_is_not_the_plain_one(values):
    assert last(rf"Let $x \sim N(0, 1)${values}.", "E[x] = 0") == "unchecked"
    assert last(r"Let $x \sim N(0, 1)$ on $(-\infty, \infty)$.", "E[x] = 0") == "proved"


@pytest.mark.parametrize(
    ("values", "right", "slip"),
    [
        (r" on $\{1, 2, \dots\}$", "1/p", "(1 - p)/p"),
        (r", $x = 1, 2, \dots$", "1/p", "(1 - p)/p"),
        (r" on $\{0, 1, 2, \dots\}$", "(1 - p)/p", "1/p"),
        (" conditioned on $x > 0$", "1/p", "(1 - p)/p"),
    ],
)
def test_a_geometric_law_starts_where_the_text_says(values, right, slip):
    prose = rf"Let $x \sim Geometric(p)${values}."
    assert (last(prose, f"E[x] = {right}"), last(prose, f"E[x] = {slip}")) == ("proved", "refuted")


@pytest.mark.parametrize("values", [r"For $k = 1, 2, \dots$,", "For a positive count $k$,"])
def test_a_range_with_no_end_still_has_a_start(values):
    prose, form = f"{INFLATED[:-4] % ''}{values}", r"P(y = k) = %s \frac{\mu^k e^{-\mu}}{k!}"
    assert (last(prose, form % "(1 - w)"), last(prose, form % "w")) == ("proved", "refuted")


def test_a_strict_bound_takes_the_first_count_away():
    prose = r"Let $x \sim Poisson(a)$ with $x %s 0$."
    assert [last(prose % sign, "E[x] = a") for sign in (">", r"\ge")] == ["unchecked", "proved"]


def test_the_support_of_one_law_says_nothing_of_another():
    prose = r"Let $u \sim Gamma(2, 1)$ on $(0, \infty)$, and $x \sim Geometric(p)$."
    assert last(prose, "E[x] = 1/p") != "refuted"


def test_a_case_may_follow_a_formula_that_holds_nothing():
    assert last(r"It rains$\,$, in which case $x \sim N(0, 1)$.", "(a + b) - b = a") == "proved"


@pytest.mark.parametrize(
    "words",
    [
        r"Every normal is written as $N(\text{mean}, \text{precision})$.",
        "We give a normal by its mean and its precision.",
        "Our second normal parameter is always the precision.",
    ],
)
def test_a_convention_in_words_is_followed(words):
    prose, form = rf"{words} Let $x \sim N(m, v)$. Then", r"\operatorname{Var}(x) = %s"
    assert (last(prose, form % "1/v"), last(prose, form % "v")) == ("proved", "refuted")


def test_a_law_by_roles_that_it_has_no_form_for_is_not_read():
    prose = r"We name a gamma law by its mean and its shape. Let $x \sim Gamma(a, b)$. Then"
    assert {last(prose, f"E[x] = {x}") for x in ("a", "a/b")} == {"unchecked"}


@pytest.mark.parametrize(
    "prior",
    [
        r"Take a $Gamma(a, b)$ prior for $r$.",
        "$r$ has a gamma prior with shape $a$ and rate $b$.",
    ],
)
def test_a_prior_in_words_is_part_of_the_model(prior):
    prose = rf"Let $y \mid r \sim Poisson(r)$. {prior} Then"
    form = r"r \mid y \sim Gamma(a + y, b + %s)"
    assert (last(prose, form % 1), last(prose, form % 2)) == ("proved", "refuted")


@pytest.mark.parametrize(
    "words",
    [
        "Let $E$ denote the energy, not the expectation.",
        "我们用 $E$ 表示能量，而不是期望。",
    ],
)
def test_a_meaning_that_is_denied_is_not_taken(words):
    assert last(words, "E(2q) = 4 E(q)") == "unchecked"


def test_no_rounding_may_be_said_a_sentence_before():
    assert last("We do no rounding. The ratio is", r"\frac{999}{1000} = 1.00") == "unchecked"


def test_what_is_said_of_a_list_is_said_of_its_members():
    prose = r"Let $w_1, \dots, w_n$ be %s. Let $c$ be a constant. Then"
    claim = r"\sum_{i=1}^n w_i (w_i + c) = c + \sum_{i=1}^n w_i^2"
    found = [last(prose % x, claim) for x in ("real numbers", "normalised weights")]
    assert found == ["refuted", "unchecked"]


def test_a_negation_is_read_past_a_size():
    prose = r"Let $A$ be a real $n \times n$ matrix which is not symmetric. Then"
    assert last(prose, r"\nabla_x (x^\top A x) = 2 A x") == "refuted"


@pytest.mark.parametrize(
    ("prose", "claim"),
    [
        (r"Let $a = 2$. Example 2. We take more. Now", "a + 1 = 4"),
        (r"Let $e = y - m$ be positive. Then", r"\frac{d}{dk} e^k = e^k"),
        (r"Let $f(x) = x^2$ and $g(x) = x^3$. Then", r"\partial_x f \, g = 2 x^4"),
        (
            r"Let $x \sim N(0, 4)$. Some authors give a normal by its mean and its precision. So",
            "Var(x) = 1/4",
        ),
        (
            r"Let $t \sim Beta(1, 1)$ and $y \mid t \sim Bin(n, t)$. Every trial was a success. So",
            r"E[t \mid y] = \frac{n + 1}{n + 2}",
        ),
        (
            r"Write $\mathbf{y}$ for one vector and $y$ for another. Then",
            r"y^T y = \mathbf{y}^T \mathbf{y}",
        ),
    ],
)
def test_what_the_words_leave_open_gets_no_verdict(prose, claim):
    assert last(prose, claim) == "unchecked"


def test_a_new_convention_does_not_reach_back():
    prose = r"Let $x \sim N(0, 4)$. From now on we give a normal by its mean and its precision. So"
    assert last(prose, "Var(x) = 1/4") != "proved"


def test_two_gradients_side_by_side_are_a_product():
    form = r"\nabla_x f \nabla_x f = %s x^4"
    assert [last("Let $f(x) = x^3$. Then", form % k) for k in (9, 8)] == ["proved", "refuted"]
