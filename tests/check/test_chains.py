"""Which links define, which claim, and who is blamed."""

# A case reads best on one line.
# ruff: noqa: E501
import pytest

from tests.check.pages import findings, verdicts

P, R, M, D, U = "proved", "refuted", "malformed", "definition", "unchecked"
REAL = r"a, b, x, y: real"
DATA = r"n: natural ; \mu, \mu_0: real ; \sigma, \tau, a, b: positive ; y_i: real for i = 1..n"
MEAN = DATA + r" ; given \bar{y} = \frac{1}{n} \sum_{i=1}^n y_i"
MATRICES = r"n, d: natural ; A, B: spd(d) ; x: vector(d) ; X: matrix(n, d) ; y: vector(n)"
COUNTS = r"n: natural ; a, b, \lambda: positive ; y_i: count for i = 1..n"
PRIOR, COUNTED = r"\lambda \sim \mathrm{Gamma}(a, b)", r"y_i \sim \mathrm{Poisson}(\lambda)"
POSTERIOR = r"\lambda \mid y \sim \mathrm{Gamma}(a_n, b_n)"
SCALED = r"\lambda \mid y \sim \mathrm{Gamma}(a + \sum_i y_i, b / (1 + n b))"
ROWS = [r"\nabla_x x^T x = 2 x^T", r"\nabla_x y^T X x = y^T X", r"\nabla_x x^T A x = 2 x^T A"]
LIKELIHOOD = r"\ell(\mu) = -\frac12 \sum_i (y_i - \mu)^2"

PAGES = {
    "a wrong member between right ones": (REAL, [r"(a+b)^2 = a^2 + b^2 = (b+a)^2 = (a+b)(a+b)"], [R, P, P]),
    "a slip that is carried on": (REAL, [r"(a+b)^2 = a^2 + b^2 = b^2 + a^2"], [R, P]),
    "two slips": (REAL, [r"2a = 3a = 3a + 0 = 4a"], [R, P, R]),
    "a malformed member": (MATRICES, [r"x^T A x = x A x = \mathrm{tr}(A x x^T)"], [M, P]),
    "a malformed head": (MATRICES, [r"x A x = x^T A x = \mathrm{tr}(A x x^T)"], [M, P]),
    "an open bracket": (REAL, [r"2a + 2b = 2 (a + b = 2b + 2a"], [M, P]),
    "a chain over two displays": (REAL, [r"2a = a + a", ">so, with $x$ real,", r"= 3a - a"], [P, P]),
    "a blank": (REAL, [r"(a+b)^2 = \square = a^2 + 2ab + b^2"], [U, U]),
    "a slip after a blank": (REAL, [r"(a+b)^2 = \square = a^2 + b^2"], [U, R]),
    "a blank definition": (REAL, [r"c = \square"], [U]),
    "a deliberate error": (REAL, ["><!-- derive off -->", "a = 2a", "><!-- derive on -->", "a + a = 2a"], [P]),
    "a definition": (REAL, [r"c = a + b", r"c - b = a"], [D, P]),
    "a definition after its use": (REAL, [r"c^2 - a^2 = b (2a + b)", ">where $c = a + b$."], [P, D]),
    "a definition of a square": (MEAN, [r"s^2 = \frac{1}{n} \sum_i (y_i - \bar y)^2", r"n s^2 + n \bar y^2 = y^T y"], [D, P]),
    "a definition of an inverse": (MATRICES, [r"C^{-1} = A + B", r"C A + C B = I"], [D, P]),
    "a definition of a reciprocal": (DATA, [r"1/t^2 = a + b", r"t^2 a = 1 - t^2 b"], [D, P]),
    "an implicit definition": (DATA, [r"\nu = a + n", r"\nu s^2 = b", r"\frac{b}{s^2} = a + n"], [D, D, P]),
    "a new symbol on the right": (DATA, [r"z = \frac{a + b}{\sigma^2} = A / \sigma^2", r"A - a = b"], [D, D, P]),
    "a square has two roots": (REAL, [r"x^2 = a^2", r"x - a = 0", "2 x^2 = 2 a^2"], [D, U, P]),
    "members defined one by one": (DATA, [r"r_i = y_i - \mu", r"\sum_j r_j = \sum_j y_j - n \mu"], [D, P]),
    "a repeated definition is not proved": (REAL, [r"c = a + b", r"c = a + b"], [D, D]),
    "a restated definition": (REAL, [r"c = (a + b)^2", r"c = a^2 + 2ab + b^2"], [D, P]),
    "a restatement with a slip": (REAL, [r"c = (a + b)^2", r"c = a^2 + 3ab + b^2", r"c - (a - b)^2 = 4ab"], [D, R, P]),
    "a replaced definition": (REAL, [r"c = a + b", ">Now let", r"c = a - b", r"c + b = a", r"c - b = a"], [D, D, P, R]),
    "a given symbol is not redefined": (MEAN, [r"\bar y = \sum_i y_i"], [R]),
    "a drawn symbol is not redefined": (COUNTS, [PRIOR, r"\lambda = a / b"], [D, R]),
    "a special case does not reach back": (REAL, [r"(a+b)^2 = a^2 + b^2", ">Take $b = 0$."], [R, D]),
    "a worked example": (REAL, [r"c = a + b", ">With $a = 1$ and $b = 2$,", r"2c = 6"], [D, D, D, P]),
    "values set together": (REAL, ["a = b = 1", "a + b = 2"], [D, D, P]),
    "a prime on a matrix": (r"A: matrix(d, d)", [r"\sqrt{|A' A|} = \det(A)"], [R]),
    "an expectation after the posterior": (COUNTS, [PRIOR, COUNTED, POSTERIOR, r"\langle \lambda \sum_i y_i \rangle = \frac{a_n}{b_n} \sum_i y_i"], [D, D, D, P]),
    "a habit is not read into a declared symbol": (DATA + r" ; \bar{y}: real", [r"\sum_i y_i - n \bar y = 0"], [R]),
    "a malformed likelihood is charged once": (MATRICES, [r"p(y \mid x) \propto \exp(y X x)", r"p(y \mid x) \propto \exp(y^T X x)"], [M, U]),
    "a declared symbol is defined where it is of use": (REAL, [r"x = a + b", r"x - b = a"], [D, P]),
    "a declared symbol is defined where the page says so": (REAL, [">Let", r"x = a + b"], [D]),
    "a derivative set to zero on its own": (REAL, [r"\frac{d}{dx} (x - a)^2 = 0"], [D]),
    "an integral that diverges only for some values": (REAL, [r"\int_0^\infty e^{-a x} \sin x \, dx = \frac{1}{1 + a^2}"], ["tested"]),
    "antiderivatives do not diverge": (REAL, [r"\int 2 e^x dx = \int e^x dx + \int e^x dx"], [P]),
    "a posterior that repeats the prior": (COUNTS, [PRIOR, COUNTED, r"\lambda \mid y \sim \mathrm{Gamma}(a, b)"], [D, D, R]),
    "one step shows no layout": (MATRICES, [r"\frac{\partial X x}{\partial x} = X^T"], [U]),
    "two steps show no layout": (MATRICES, ROWS[:2], [U, U]),
    "a layout that is kept to": (MATRICES, ROWS, [P, P, P]),
    "a layout that is declared": (MATRICES + " ; convention numerator layout", [ROWS[0], r"\nabla_x x^T x = 2 x"], [P, M]),
    "a layout that the text names": (MATRICES, [">We use the numerator layout.", ROWS[0]], [P]),
    "a convention that is declared": (COUNTS + " ; convention Gamma(shape, scale)", [PRIOR, COUNTED, SCALED], [D, D, P]),
    "a convention that the text states": (COUNTS, [">With scale $b$, let $" + PRIOR + "$.", COUNTED, SCALED, r"\lambda \mid y \sim \mathrm{Gamma}(a + \sum_i y_i, b + n)"], [D, D, P, R]),
    "a convention that a density shows": (COUNTS, [PRIOR, COUNTED, r"p(\lambda) \propto \lambda^{a-1} e^{-\lambda / b}", SCALED], [D, D, P, P]),
    "a convention that does not exist": ("convention Gamma(rate)", [], [M]),
    "a family that starts at 0": (COUNTS.replace("1..n", "0..n"), [PRIOR, COUNTED, r"\lambda \mid y \sim \mathrm{Gamma}(a + \sum_{i=0}^n y_i, b + n + 1)"], [D, D, P]),
    "an autoregression": (DATA.replace("1..n", "0..n"), [r"\mu \sim N(0, 1)", r"y_i \mid y_{i-1}, \mu \sim N(\mu y_{i-1}, 1)", r"v = 1 / (1 + \sum_{i=1}^n y_{i-1}^2)", r"\mu \mid y \sim N(v \sum_{i=1}^n y_i y_{i-1}, v)"], [D, D, D, P]),
    "groups of unequal sizes": (r"J: natural ; n_j: natural for j = 1..J ; \theta_j: positive for j = 1..J ; y_{ji}: count for j = 1..J, i = 1..n_j", [r"\theta_j \sim \mathrm{Gamma}(1, 1)", r"y_{ji} \sim \mathrm{Poisson}(\theta_j)", r"\theta_j \mid y \sim \mathrm{Gamma}(1 + \sum_{i=1}^{n_j} y_{ji}, 1 + n_j)"], [D, D, P]),
    "a declared mean as the data": (r"\mu, \bar{y}: real", [r"\mu \sim N(0, 1)", r"\bar{y} \mid \mu \sim N(\mu, 1)", r"\mu \mid \bar{y} \sim N(\bar{y} / 2, 1/2)"], [D, D, P]),
    "a Laplace likelihood": (DATA, [r"\tau \sim \mathrm{InvGamma}(a, b)", r"y_i \sim \mathrm{Laplace}(0, \tau)", r"\tau \mid y \sim \mathrm{InvGamma}(a + n, b + \sum_i |y_i|)"], [D, D, P]),
    "a definition of the wrong shape": (MATRICES, [r"B = x^T x"], [M]),
    "a function": (REAL, [r"f(x) = x^2", r"f(a + b) - f(a - b) = 4ab", r"f'(a) = a"], [D, P, R]),
    "a function of a variance": (DATA, [r"L(\sigma^2) = \log \sigma", r"L(a) = \frac12 \log a"], [D, P]),
    "a later block": (REAL, [r"\sqrt{x^2} = x", "><!-- derive\nx: positive\n-->", r"\sqrt{x^2} = x"], [R, P]),
    "a hypothesis": (REAL + " ; given a > b", [r"|a - b| = a - b"], [P]),
    "dots": (MEAN, [r"y_1 + y_2 + \cdots + y_n = n \bar y", r"y_1^2 + \dots + y_n^2 = n \bar y^2"], [P, R]),
    "an equation solved": (MEAN, [LIKELIHOOD, r"\frac{d \ell(\mu)}{d \mu} = \sum_i (y_i - \mu) = 0", r"n \mu = \sum_i y_i", r"\hat\mu = \bar y"], [D, P, D, P, P]),
    "a wrong solution": (MEAN, [LIKELIHOOD, r"\ell'(\mu) = 0", r"n \mu = \sum_i y_i", r"\mu = n \bar y"], [D, D, P, R]),
    "a slip carried to the solution": (MEAN, [LIKELIHOOD, r"\ell'(\mu) = 0", r"2 n \mu = \sum_i y_i", r"\mu = \bar y / 2"], [D, D, R, P]),
    "a slip on the way to the solution": (MEAN, [LIKELIHOOD, r"\ell'(\mu) = 0", r"\mu + n = \sum_i y_i", r"\mu = \bar y"], [D, D, R, P]),
    "solved by the next statement": (MATRICES, [r"X^T X x = X^T y \Rightarrow x = (X^T X)^{-1} X^T y"], [D, P]),
    "not solved by the next statement": (REAL, [r"2x + a = b \Rightarrow x = (a + b)/2"], [D, R]),
    "an equation that nothing solves": (REAL, [r"2x + a = b"], [R]),
    "the product rule": ("", [r"p(a \mid b) = \frac{p(b \mid a) p(a)}{p(b)} \propto p(a, b)"], [P, P]),
    "the sum rule": ("", [r"p(y) = \int p(y \mid \theta) p(\theta) \, d\theta"], [P]),
    "independence is not taken for granted": ("", [r"p(a, b) = p(a) p(b)", r"p(a \mid b) = p(b \mid a)"], [U, U]),
    "a posterior with no model": ("", [r"p(\theta \mid y) \propto \theta^2"], [U]),
    "formulas for a posterior's parameters": (COUNTS, [PRIOR, COUNTED, POSTERIOR, r">where $a_n = a + \sum_i y_i$ and $b_n = b + 1$."], [D, D, P, P, R]),
    "a wrong formula before the posterior": (COUNTS, [PRIOR, COUNTED, r"a_n = a + n", r"b_n = b + n", POSTERIOR], [D, D, R, P, U]),
    "a posterior that only names its parameters": (COUNTS, [PRIOR, COUNTED, POSTERIOR], [D, D, D]),
    "a second prior": (COUNTS, [PRIOR, COUNTED, r"\lambda \sim \mathrm{Exp}(b)", r"\lambda \mid y \sim \mathrm{Gamma}(1 + \sum_i y_i, b + n)"], [D, D, D, P]),
    "a prior that holds the data": (COUNTS, [PRIOR, COUNTED, r"\lambda \sim \mathrm{Gamma}(a + \sum_i y_i, b)"], [D, D, R]),
    "a claim is no evidence for its own convention": (COUNTS, [PRIOR, COUNTED, SCALED], [D, D, U]),
    "a convention that a density rules out": (COUNTS, [PRIOR, COUNTED, r"p(\lambda) \propto \lambda^{a-1} e^{-b \lambda}", SCALED], [D, D, P, R]),
    "the dropped normaliser": (MEAN + " ; given n > 1", [r"p(\mu, \sigma^2) \propto \sigma^{-2}", r"y_i \sim N(\mu, \sigma^2)", r"p(\mu \mid y) = \frac{p(\mu, \sigma^2 \mid y)}{p(\sigma^2 \mid \mu, y)} \propto 1"], [D, D, P, R]),
    "members named like their parent": (r"J: natural ; \mu: real ; \mu_j: real for j = 1..J", [r"\mu \sim N(0, 1)", r"\mu_j \mid \mu \sim N(\mu, 1)", r"\mu \mid \mu_1, \ldots, \mu_J \sim N(\sum_j \mu_j / (J + 1), 1 / (J + 1))"], [D, D, P]),
    "expectations under any law": ("", [r"\mathrm{Var}(X) = E[X^2] - E[X]^2", r"\mathrm{Var}(aX + b) = a^2 \mathrm{Var}(X)", r"E[X^2] = E[X]^2"], [P, P, R]),
    "independence may be meant": ("", [r"E[XY] = E[X] E[Y]"], [U]),
    "no declarations": ("", [r"(a + b)^2 = a^2 + b^2"], [R]),
    "an undeclared symbol may be short for something": ("", [r"(a + b)^2 = s + t + a^2"], [U]),
    "a guessed sign never refutes": ("", [r"|x y| = x y"], [U]),
    "a supposition is no slip": ("", [r">Suppose that $A^2 = A$. Then", r"A^3 = A^2"], [U, P]),
    "an update is no identity": ("", [r"\theta = \theta - \alpha g"], [U]),
    "a rounded decimal": ("", [r"\frac{1}{3} = 0.33"], [P]),
    "a decimal that is cut off": ("", [r"\frac{2}{3} = 0.66"], [U]),
    "a wrong decimal": ("", [r"\frac{1}{3} = 0.43"], [R]),
    "a percentage": ("", [r"\frac{1}{8} = 12.5\%"], [P]),
    "a ratio": ("", [r"6 : 4 = 3 : 2"], [U]),
}  # fmt: skip


@pytest.mark.parametrize("name", PAGES)
def test_verdicts(name):
    declarations, formulas, expected = PAGES[name]
    assert verdicts(declarations, *formulas) == expected


def test_a_link_checked_against_an_earlier_member_says_so():
    _, second = findings(REAL, r"2a = 3a = a + a")
    assert "the member between is wrong" in second.message


def test_a_shape_error_is_in_the_fields_words_and_marks_its_part():
    (finding,) = findings(MATRICES, r"A + x x^T = A + x^T x")
    assert finding.message == "a 1×1 scalar is added to a d×d matrix"
    assert (finding.mark.column, finding.mark.end_column) == (19, 24)


def test_a_wrong_law_names_the_parameter_and_is_repaired():
    claim = r"\lambda \mid y \sim \mathrm{Gamma}(a + \sum_i y_i, b + 1)"
    *_, finding = findings(COUNTS, PRIOR, COUNTED, claim, repairs=True)
    assert finding.message == "the model gives the rate b + n"
    assert (finding.repair.old, finding.repair.new) == ("1", "n")


def test_a_rival_reading_is_named_with_its_declaration():
    finding = findings(COUNTS, PRIOR, COUNTED, SCALED)[-1]
    assert finding.holds_if == ("Gamma(shape, scale)",)
    assert finding.wanted == ("convention Gamma(shape, scale)",)


def test_a_proof_lists_no_fact_that_it_did_not_use():
    (finding,) = findings(REAL + " ; given a > b ; given x > y", r"|a - b| + x - y = a - b + x - y")
    assert finding.assumptions == ("a > b",)


def test_a_proof_lists_what_it_rests_on():
    _, finding = findings("", r"c = 1 / x", r"c x = 1")
    assert {"x ≠ 0", "c as at line 3", "x: real"} <= set(finding.assumptions)


def test_an_unchecked_link_names_what_would_help():
    (finding,) = findings("", r"(a + b)^2 = s + t + a^2")
    assert "given s = ..." in finding.wanted


def test_a_bad_declaration_is_a_finding():
    assert verdicts("a: reel", "a + a = 2a") == [M, P]


@pytest.mark.parametrize("sign", "+-")
def test_a_step_that_is_true_by_accident_is_proved_and_names_its_sign(sign):
    chain = (
        r"\begin{aligned} Q &= \sum_{i=1}^n ((u_i - \bar{u}) + c)^2 \\"
        "\n"
        rf"&= \sum_{{i=1}}^n (u_i - \bar{{u}})^2 {sign} 2 c \sum_{{i=1}}^n (u_i - \bar{{u}}) + n c^2"
        r"\end{aligned}"
    )
    step = findings("", r"\bar{u} = \frac{1}{n} \sum_{i=1}^n u_i", chain)[-1]
    assert (step.verdict, step.by_accident) == ("proved", sign == "-")
    assert ("`+` for `-`" in step.message) == (sign == "-")
