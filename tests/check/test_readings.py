"""Ordinary lines of notes with no declarations, each right and wrong: `«right¦wrong»`."""

# A case reads best on one line.
# ruff: noqa: E501
import pytest

from tests.check.pages import findings, verdicts
from tests.check.test_steps import version

SAMPLE = r">Let $y_i \sim N(\mu, \sigma^2)$ for $i = 1, \dots, n$."
BLOCKS = r"N\left(0, \begin{bmatrix} A & C \\ C^T & B \end{bmatrix}\right)"
PAIR = r"\begin{bmatrix} x \\ y \end{bmatrix}"

PAGES = [
    [r">Let $y_i \sim \mathrm{Poisson}(\lambda)$ for $i = 1, \dots, n$. The maximum likelihood estimate is", r"\hat\lambda = \frac{1}{n«¦ + 1»} \sum_{i=1}^n y_i"],
    [SAMPLE, r"\hat\sigma^2_{ML} = \frac{1}{n«¦ - 1»} \sum_{i=1}^n (y_i - \bar{y})^2"],
    [r"y \sim \mathrm{Bin}(n, \theta), \quad \theta \sim \mathrm{Beta}(a, b)", r"\hat\theta_{MAP} = \frac{y + a - 1}{n + a + b - «2¦1»}"],
    [r">Let $y \sim N(X\beta, \sigma^2 I)$. The MLE is", r"\hat\beta = (X^T X)«^{-1}¦» X^T y"],
    [r"\hat\beta = \arg\min_\beta \|y - X\beta\|^2 + \lambda \|\beta\|^2 = (X^T X «+¦-» \lambda I)^{-1} X^T y"],
    [rf"z = {PAIR}, \quad z \sim {BLOCKS}", r"E[x \mid y] = «¦-» C B^{-1} y"],
    [rf"{PAIR} \sim {BLOCKS}", r"x \mid y \sim N(C B^{-1} y, A «-¦+» C B^{-1} C^T)"],
    [r"F(\mu) = R \ln\mu + S \ln(1 - \mu)", r">Solving $dF/d\mu = 0$,", r"\hat\mu = \frac{«R¦S»}{R + S}"],
    [r"X^T X \hat\beta = X^T y", r"\hat\beta = (X^T X)^{«-1¦T»} X^T y"],
    [r"\pi \sim \mathrm{Dir}(\alpha), \quad c \mid \pi \sim \mathrm{Mult}(N, \pi)", r"\pi \mid c \sim \mathrm{Dir}(\alpha^*)", r"\alpha^*_k = \alpha_k «+¦-» c_k"],
    [r"\lambda \sim \mathrm{Ga}(a, b), \quad y_i \mid \lambda \sim \mathcal{P}(\lambda), \quad i = 1, \dots, n", r"E[\lambda \mid y_1, \dots, y_n] = \frac{a + \sum_i y_i}{b «+¦-» n}"],
    [r"\bar{y} \mid \theta \sim N(\theta, \sigma^2 / n), \quad \theta \sim N(0, 1)", r"E[\theta \mid \bar{y}] = \frac{n \bar{y}}{n «+¦-» \sigma^2}"],
    [r"\theta \mid y \sim \mathrm{Beta}(15, 27)", r"E[\theta \mid y] \approx «0.357¦0.643»"],
    [r"\theta \mid y \sim N(m, \tau^2), \quad z \mid \theta \sim N(\theta, \sigma^2)", r"E[z \mid y] = «¦-» m"],
    [r"p(x \mid \theta) = \begin{cases} \theta e^{-\theta x}, & x \ge 0 \\ 0, & \text{otherwise.} \end{cases}", r"\int_0^\infty x \, p(x \mid \theta) \, dx = \theta^{«-1¦-2»}"],
    [r"p(\mu \mid y) \propto \exp(h^T \mu - \tfrac12 \mu^T B^{-1} \mu)", r"E[\mu \mid y] = «¦-» B h"],
]  # fmt: skip


@pytest.mark.parametrize("lines", PAGES, ids=[lines[-1][:50] for lines in PAGES])
def test_the_right_line_is_proved_and_the_wrong_one_alone_is_caught(lines):
    right, wrong = (findings("", *(version(x, k) for x in lines)) for k in (1, 2))
    assert right[-1].verdict == "proved", right[-1].message
    assert not any(x.is_faulty for x in right)
    assert [x for x in wrong if x.is_faulty] == [wrong[-1]], wrong[-1].message


def test_a_subscript_keeps_its_leading_zero():
    assert verdicts("", r"S_{01} = a", r"S_1 = b", r"S_{01} + S_1 = a + b")[-1] == "proved"


@pytest.mark.parametrize(("value", "is_true"), [("-x", True), ("x", False)])
def test_the_first_case_that_holds_counts(value, is_true):
    cases = rf"\begin{{cases}} x & \text{{if }} x \ge 0 \\ {value} & x \le 1 \end{{cases}}"
    (found,) = verdicts("x: real", rf"\sqrt{{x^2}} = {cases}")
    assert found in (("proved", "tested") if is_true else ("refuted",))
