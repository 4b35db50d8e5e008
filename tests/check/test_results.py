"""Lines that are held to the page's own results, where it states no model."""

# A case reads best on one line.
# ruff: noqa: E501
import pytest

from tests.check.pages import findings, verdicts
from tests.check.test_steps import version

BETA = r"\theta \mid y \sim \mathrm{Beta}(a + y, b + n - y)"
PAIR = [r"\tau \mid y \sim \mathrm{Gamma}(a, b)", r"\mu \mid \tau, y \sim N(m, 1 / (k \tau))"]
PRODUCT = r"N(x \mid u, 1/a) N(x \mid v, 1/b) \propto N(x \mid m, 1/c)"

CASES = [
    ([BETA], r"p(\theta \mid y) \propto \theta^{a + y «-¦+» 1} (1 - \theta)^{b + n - y - 1}"),
    ([BETA], r"E[\theta \mid y] = \frac{a «+¦-» y}{a + b + n}"),
    ([r"p(\lambda \mid y) \propto \lambda^{a + y - 1} e^{-(b + 1) \lambda}"], r"\lambda \mid y \sim \mathrm{Gamma}(a + y, b «+¦-» 1)"),
    (PAIR, r"p(\mu, \tau \mid y) \propto \tau^{a «-¦+» 1/2} \exp(-b \tau - \frac{k \tau}{2} (\mu - m)^2)"),
    ([PRODUCT, ">where", "c = a + b"], r"m = \frac{a u «+¦-» b v}{a + b}"),
    ([r"p(t \mid y) \propto \exp(-\frac{a}{2} (t - u)^2 - \frac{b}{2} (t - y)^2) \propto N(t \mid m, 1/c)", ">where"], r"c = a «+¦-» b"),
    ([r"N(x \mid u, 1/a) N(x \mid v, 1/b) \propto e^{-c (x - m)^2 / 2} \propto N(x \mid m, 1/c)", ">where", "c = a + b"], r"m = \frac{a u «+¦-» b v}{a + b}"),
]  # fmt: skip


@pytest.mark.parametrize(("before", "last"), CASES)
def test_the_right_line_is_proved_and_the_wrong_one_caught(before, last):
    right, wrong = (findings("", *before, version(last, k)) for k in (1, 2))
    assert right[-1].verdict == "proved", right[-1].message
    assert [x.is_faulty for x in wrong] == [False] * (len(wrong) - 1) + [True]


@pytest.mark.parametrize(
    "lines",
    [
        [BETA, r"E[\theta] = \frac{a + y}{a + b + n}"],  # the prior's
        [BETA, r"E[\theta \mid z] = \frac{a + y}{a + b + n}"],
        [BETA, "># Another example", r"E[\theta \mid y] = \frac{a - y}{a + b + n}"],
        [BETA, r"p(\theta \mid y) \propto \theta^y (1 - \theta)^{n - y}"],  # under a flat prior
        [r"u \mid y \sim N(0, 1)", r"v \mid y \sim N(0, 1)", r"p(u, v \mid y) \propto e^{-u^2/2 - v^2/2}"],
    ],
)  # fmt: skip
def test_a_result_settles_nothing_else(lines):
    assert verdicts("", *lines)[-1] == "unchecked"


@pytest.mark.parametrize(
    "before",
    [
        [r"e^{-c (x - m)^2 / 2} \propto N(x \mid m, 1/c)"],
        [r"q(x) = N(x \mid m, 1/c)"],
        [r"p(\mu \mid y) \propto e^{-c (\mu - m)^2 / 2}", r"\mu \mid y \sim N(m, 1/c)"],
    ],
)
def test_a_formula_does_not_vouch_for_itself(before):
    assert verdicts("", *before, ">where", "c = a + b")[-1] == "definition"


def test_a_joint_kernel_is_checked_in_each_of_its_variables():
    wrong = r"p(\mu, \tau \mid y) \propto \tau^{a - 1/2} \exp(-b \tau - \frac{k \tau}{2} (\mu - m)^2 + \mu)"
    assert verdicts("", *PAIR, wrong)[-1] not in ("proved", "tested")


@pytest.mark.parametrize(("sign", "verdict"), [("-", "unchecked"), ("+", "refuted")])
def test_a_faulty_definition_does_not_hide_a_second_slip(sign, verdict):
    found = verdicts(
        r"x, y: vector(d) ; A: spd(d)",
        r"S = x^T x",
        r"\mathrm{tr}(A S) = x^T A x",
        rf"\mathrm{{tr}}(A S) - y^T A y = x^T A x {sign} y^T A y",
    )
    assert found[1:] == ["refuted", verdict]


@pytest.mark.parametrize(("prior", "verdict"), [("0", "unchecked"), ("2", "refuted")])
def test_shapes_that_do_not_fit_leave_a_near_miss_in_one_dimension(prior, verdict):
    found = findings(
        "",
        r"\mu_1 = (V V^T)^{-1} V R_i, \quad \Lambda_1 = V V^T, \quad s = R_i^T R_i",
        r"N(x \mid \mu_1, \Lambda_1^{-1}) N(x \mid \mu_0, \Lambda_0^{-1}) \propto N(x \mid \mu_n, \Lambda_n^{-1})",
        rf"\mu_n = (V V^T + \Lambda_{prior})^{{-1}} (R_i V + \mu_0 \Lambda_0)",
    )
    assert found[-1].verdict == verdict
    assert ("1×1" in found[-1].message) or verdict == "unchecked"
