"""Variational updates, the steps of EM, collapsed conditionals and filters, as pages state them."""

import pytest

from derive.check import check_text
from derive.cli import main

MIXTURE = (
    r"Let $z_n \sim \mathrm{Cat}(\pi)$ and $x_n \mid z_n = k \sim N(\mu_k, \sigma_k^2)$ "
    r"for $n = 1, \dots, N$. "
)
M_STEP = r"With responsibilities $r_{nk}$ the M-step is"
MEAN = r"\mu_k = \frac{\sum_{n=1}^N r_{nk} x_n}{\sum_{n=1}^N r_{nk}}"
SPREAD = r"\sigma_k^2 = \frac{\sum_{n=1}^N r_{nk} (x_n - \mu_k)^2}{\sum_{n=1}^N r_{nk}}"
PAIR = (
    r"Let $y \mid u, v \sim N(u + v, 1)$, $u \sim N(0, 1)$ and $v \sim N(0, 1)$. The factors are "
    r"$q(u) = N(u \mid m_1, s_1^2)$ and $q(v) = N(v \mid m_2, s_2^2)$. At the optimum"
)
FILTER = (
    r"Let $x_t = a x_{t-1} + w_t$ with $w_t \sim N(0, q)$, and $y_t = x_t + v_t$ with "
    r"$v_t \sim N(0, r)$. Write $p(x_t \mid y_{1:t}) = N(m_t, P_t)$ and "
    r"$p(x_t \mid y_{1:t-1}) = N(m_t^-, P_t^-)$. "
)
COUNTS = (
    r"Let $\pi \sim \mathrm{Dir}(\alpha)$ and $z_i \mid \pi \sim \mathrm{Cat}(\pi)$ for "
    r"$i = 1, \dots, N$. Let $n_k^{-%s}$ be the number of other items in class $k$. Then"
)
CONDITIONAL = r"p(z_i = k \mid z_{-i}) \propto n_k^{-%s} + \alpha_k"
PREDICTED = r"P_t^- = a^2 P_{t-1} + q"


def found(prose, *formulas, repairs=True):
    text = "\n".join([prose, *(f"$${x}$$" for x in formulas)])
    return check_text(text, repairs=repairs).findings


def last(prose, *formulas):
    return found(prose, *formulas)[-1].verdict


@pytest.mark.parametrize(
    ("prose", "right", "slip"),
    [
        (MIXTURE + M_STEP, SPREAD, SPREAD.replace("- \\mu", "+ \\mu")),
        (r"Let $w \sim N(m, s^2)$ under $q$.", r"E_q[w^2] = m^2 + s^2", r"E_q[w^2] = m^2 - s^2"),
        (r"The optimal density is $t \sim Ga(a, b)$.", r"E_q[t] = a / b", r"E_q[t] = b / a"),
        (PAIR, r"m_1 = \frac{y - m_2}{2}", r"m_1 = \frac{y + m_2}{2}"),
        (FILTER + "Then", PREDICTED, PREDICTED.replace("a^2", "a")),
        (COUNTS % "i", CONDITIONAL % "i", (CONDITIONAL % "i").replace("+", "-")),
        (r"Let $q(w) = N(w \mid m, s^2)$. Then", r"E_q[w^2] = m^2 + s^2", r"E_q[w^2] = m^2 - s^2"),
    ],
)
def test_an_update_is_proved_and_its_slip_refuted(prose, right, slip):
    assert (last(prose, right), last(prose, slip)) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("prose", "formula", "cause"),
    [
        (MIXTURE + "The variances are constrained to be equal. " + M_STEP, SPREAD, "constrained"),
        (MIXTURE + r"We impose $\sum_{k=1}^K \mu_k = 0$. " + M_STEP, MEAN, "impose"),
        (MIXTURE + "The kiln drifts overnight. " + M_STEP, MEAN, "kiln"),
        (FILTER + "The process noise is coloured. Then", PREDICTED, "coloured"),
        (FILTER + r"We have $\mathrm{Cov}(w_{t+1}, v_t) = c$. Then", PREDICTED, "Cov"),
        (FILTER + "In the steady state", "P_t = P_{t-1}", "steady"),
    ],
)
def test_a_remark_that_may_change_the_model_withholds_the_verdict(prose, formula, cause):
    finding = found(prose, formula)[-1]
    assert finding.verdict == "unchecked"
    assert cause in finding.message


def test_a_maximum_may_use_the_new_value_of_another_parameter():
    short = r"\sigma_k^2 = \frac{\sum_{n=1}^N r_{nk} x_n^2}{\sum_{n=1}^N r_{nk}} - \mu_k^2"
    assert last(MIXTURE + M_STEP, MEAN, short) == "proved"
    assert last(MIXTURE + M_STEP, short) == "unchecked"


def test_the_solution_of_all_updates_together_is_no_slip():
    assert last(PAIR, r"m_1 = \frac{y}{3}") == "unchecked"


def test_a_count_that_leaves_out_another_draw_proves_nothing():
    assert last(COUNTS % "j", CONDITIONAL % "j") != "proved"


@pytest.mark.parametrize("below", ["q_1", r"\tilde q"])
def test_a_mean_is_not_taken_under_another_q(below):
    prose = r"Let $q_1(w) = N(w \mid a, 1)$ and $q_2(w) = N(w \mid b, 1)$. Then"
    assert last(prose, f"E_{{{below}}}[w] = b") != "proved"


@pytest.mark.parametrize("law", ["normal with mean $m$ and variance $v$", "drawn from $N(m, v)$"])
def test_the_law_of_a_function_of_a_symbol_is_not_its_own(law):
    assert last(f"Suppose $s$ is {law}. Then", "E[s] = m") == "proved"
    assert last(f"The logarithm of $s$ is {law}. Then", "E[s] = m") != "proved"


@pytest.mark.parametrize("repairs", [False, True])
def test_bayes_rule_among_the_steps_of_a_chain_raises_no_alarm(repairs):
    prose = (
        r"Let $x_t = \sqrt{\alpha_t} x_{t-1} + \sqrt{1 - \alpha_t} \epsilon_t$ with "
        r"$\epsilon_t \sim N(0, 1)$ and $\bar{\alpha}_t = \prod_{i=1}^t \alpha_i$. Then"
    )
    rule = r"q(x_{t-1}|x_t,x_0) = \frac{q(x_t|x_{t-1}) q(x_{t-1}|x_0)}{q(x_t|x_0)}"
    assert not any(x.is_faulty for x in found(prose, rule, repairs=repairs))


def test_an_objective_that_has_no_formula_is_no_constant_under_a_derivative():
    prose = r"Let $G = F + \lambda (\pi - 1)$. Then"
    assert last(prose, r"\frac{\partial G}{\partial \pi} = 2 \lambda") == "unchecked"


def test_a_mean_beside_a_factor_is_not_refuted_as_one_under_the_model():
    model = r"Let $\tau \sim \mathrm{Gamma}(2, 1)$ and $\mu \mid \tau \sim N(0, 1/\tau)$."
    factor = r"q(\tau) \propto \tau^{3/2} \exp(-\tau (1 + E[\mu]^2 / 2 + \mathrm{Var}[\mu] / 2))"
    assert last(model, factor) in ("proved", "unchecked")


def test_a_derivative_after_an_identity_is_no_equation_to_solve():
    total = r"\sum_{j=1}^K (c_j \log w_j - a w_j)"
    text = rf"""
<!-- derive
K: natural
a: positive
w_l, c_l: positive for l = 1..K
\hat{{w}}_l: real for l = 1..K
-->

$$\sum_{{k=1}}^K c_k \log w_k - a \sum_{{j=1}}^K w_j = {total}$$

Differentiate:

$$\frac{{\partial}}{{\partial w_l}} {total} = \frac{{c_l}}{{w_l}} - a$$

So

$$\hat{{w}}_l = \frac{{c_l}}{{a}}$$
"""
    assert [x.verdict for x in check_text(text).findings] == ["proved", "proved", "definition"]


@pytest.mark.parametrize(
    ("name", "group", "right", "slip"),
    [
        ("normal-gamma", "mu,tau", r"a_0 + \frac{n}{2}", r"a_0 + \frac{n + 1}{2}"),
        ("hierarchical-normal", "theta,mu", r"- 2 \sum_{j=1}^J C", r"+ 2 \sum_{j=1}^J C"),
    ],
)
def test_a_printed_joint_factor_is_proved_again(name, group, right, slip, capsys):
    main(["show", name, "--result", "variational", "--group", group, "--format", "markdown"])
    text = capsys.readouterr().out
    verdicts = [
        {x.verdict for x in check_text(page, repairs=False).findings}
        for page in (text, text.replace(right, slip))
    ]
    assert verdicts[0] == {"proved", "definition"} < verdicts[1]


def test_claims_may_be_those_of_an_insurer():
    model = r"Claims follow $c \mid t \sim Poisson(t)$, with $t \sim Ga(a, b)$."
    assert last(model, r"t \mid c \sim Ga(a + c, b + 1)") == "proved"
    assert last("A friend claims that", "(a + b)^2 = a^2 + b^2") == "unchecked"
