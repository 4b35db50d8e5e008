"""Claims about a model that `\\sim` lines state."""

# A case reads best on one line.
# ruff: noqa: E501
import pytest

from derive.check import check_text
from tests.check.pages import findings
from tests.check.test_steps import version

SIZES = r"n: natural ; a, b: positive ; "
MEAN = r" ; given \bar{y} = \frac{1}{n} \sum_{i=1}^n y_i"
COIN = SIZES + r"\theta: probability ; r: natural ; y_i: count for i = 1..n"
RATE = SIZES + r"\lambda, \theta, \alpha: positive ; y_i, x_i: positive for i = 1..n"
COUNTS = (
    SIZES + r"\lambda: positive ; y_i: count for i = 1..n ; x_i: positive for i = 1..n ; z: count"
)
NORMAL = SIZES + r"\mu, m, z: real ; \sigma, \tau, \kappa: positive ; y_i: real for i = 1..n" + MEAN
VECTORS = (
    r"n, d: natural ; \mu, m: vector(d) ; \Sigma, \Psi, \Lambda: spd(d) ; \nu, \kappa: positive ; "
    r"y_i: vector(d) for i = 1..n ; given \nu > d - 1" + MEAN
)
LINEAR = (
    SIZES
    + r"p: natural ; X: matrix(n, p) ; y: vector(n) ; \beta: vector(p) ; \sigma, \tau: positive"
)
ROWS = SIZES + r"d: natural ; w: vector(d) ; x_i: vector(d) for i = 1..n ; y_i: real for i = 1..n"
POISSON = [r"\lambda \sim \mathrm{Gamma}(a, b)", r"y_i \mid \lambda \sim \mathrm{Poisson}(\lambda)"]
KNOWN = [r"\mu \sim \mathcal{N}(m, \tau^2)", r"y_i \mid \mu \sim \mathcal{N}(\mu, \sigma^2)"]
FLAT = [r"p(\mu, \sigma^2) \propto 1/\sigma^2", r"y_i \sim N(\mu, \sigma^2)"]

CLAIMS = [
    (COIN.replace("count", "binary"), [r"\theta \sim \mathrm{Beta}(a, b)", r"y_i \mid \theta \sim \mathrm{Bernoulli}(\theta)"],
     r"\theta \mid y \sim \mathrm{Beta}(a + \sum_i y_i, b + n «- \sum_i y_i¦»)"),
    (COIN, [r"\theta \sim \mathrm{Beta}(a, b)", r"y_i \mid \theta \sim \mathrm{Geometric}(\theta)"],
     r"\theta \mid y_1, \ldots, y_n \sim \mathrm{Beta}(a + «n¦1», b + \sum_i y_i)"),
    (COIN, [r"\theta \sim \mathrm{Beta}(a, b)", r"y_i \mid \theta \sim \mathrm{NegBin}(r, \theta)"],
     r"\theta \mid y \sim \mathrm{Beta}(a + «n¦» r, b + \sum_i y_i)"),
    (COUNTS, [POISSON[0], r"y_i \mid \lambda \sim \mathrm{Poisson}(\lambda x_i)"],
     r"p(\lambda \mid y) \propto \lambda^{a + \sum_i y_i - 1} e^{-(b + «\sum_i x_i¦n») \lambda}"),
    (COUNTS, POISSON, r"p(\lambda \mid y) «\propto¦=» p(y \mid \lambda) p(\lambda)"),
    (COUNTS, POISSON, r"\mathbb{E}[\lambda \mid y] = \frac{a + \sum_i y_i}{b + «n¦1»}"),
    (COUNTS, POISSON, r"\mathrm{Var}(\lambda) = a / b«^2¦»"),
    (COUNTS, POISSON, r"p(y) = \frac{b^a}{\Gamma(a) \prod_i y_i!} \frac{\Gamma(a + \sum_i y_i)}{(b + n)^{a «+ \sum_i y_i¦»}}"),
    (COUNTS, [*POISSON, r"z \mid \lambda \sim \mathrm{Poisson}(\lambda)"],
     r"z \mid y \sim \mathrm{NegBin}\left(a + \sum_i y_i, \frac{b + n}{b + n + «1¦2»}\right)"),
    (RATE, [r"\lambda \sim \mathrm{Gamma}(a, b)", r"y_i \mid \lambda \sim \mathrm{Gamma}(\alpha, \lambda)"],
     r"\lambda \mid y \sim \mathrm{Gamma}(a + «n¦» \alpha, b + \sum_i y_i)"),
    (RATE, [r"\theta \sim \mathrm{Pareto}(b, a)", r"y_i \mid \theta \sim \mathrm{Uniform}(0, \theta)"],
     r"\theta \mid y \sim \mathrm{Pareto}(\max(b, \max_i y_i), a + «n¦1»)"),
    (RATE, [r"\lambda \sim \mathrm{Gamma}(a, b)", r"y_i \mid \lambda \sim \mathrm{LogNormal}(0, 1/\lambda)"],
     r"\lambda \mid y \sim \mathrm{Gamma}(a + n/2, b + \frac12 \sum_i («\log¦» y_i)^2)"),
    (r"k, n: natural ; \theta: simplex(k) ; \alpha_j: positive for j = 1..k ; y_j: count for j = 1..k",
     [r"\theta \sim \mathrm{Dirichlet}(\alpha)", r"y \mid \theta \sim \mathrm{Multinomial}(n, \theta)"],
     r"\theta \mid y \sim \mathrm{Dirichlet}(\alpha + y «¦+ 1_k»)"),
    (r"k, n: natural ; \theta: simplex(k) ; \alpha_j: positive for j = 1..k ; y_j: count for j = 1..k",
     [r"\theta \sim \mathrm{Dir}(\alpha_1, \ldots, \alpha_k)", r"y \sim \mathrm{Mult}(n; \theta_1, \ldots, \theta_k)"],
     r"\theta \mid y \sim \mathrm{Dir}(\alpha_1 + «¦2» y_1, \ldots, \alpha_k + «¦2» y_k)"),
    (NORMAL, KNOWN, r"p(\mu \mid y) = \mathcal{N}\left(\mu \mid \frac{m \sigma^2 + n \bar y \tau^2}{\sigma^2 + n \tau^2}, \frac{\sigma^2 \tau^2}{\sigma^2 + «n¦» \tau^2}\right)"),
    (NORMAL, [*KNOWN, r"z \mid \mu \sim \mathcal{N}(\mu, \sigma^2)"], r"z \sim \mathcal{N}(m, «\sigma^2 +¦» \tau^2)"),
    (NORMAL, KNOWN, r"\tilde{y} \mid y \sim \mathcal{N}\left(\frac{m \sigma^2 + n \bar y \tau^2}{\sigma^2 + n \tau^2}, «\sigma^2 +¦» \frac{\sigma^2 \tau^2}{\sigma^2 + n \tau^2}\right)"),
    (NORMAL + " ; given n > 1", FLAT, r"\sigma^2 \mid y \sim \mathrm{InvGamma}\left(\frac{n «- 1¦»}{2}, \frac12 \sum_i (y_i - \bar y)^2\right)"),
    (NORMAL + " ; given n > 1", FLAT, r"\mu \sim t_{n - 1}\left(\bar y, \frac{\sum_i (y_i - \bar y)^2}{«n¦» (n - 1)}\right)"),
    (NORMAL + " ; given n > 1", FLAT, r"p(\mu \mid y) \propto \left(\sum_i (y_i - \mu)^2\right)^{-«n¦(n + 2)»/2}"),
    (NORMAL, [r"\tau \sim \mathrm{Gamma}(a, b)", r"\mu \mid \tau \sim \mathcal{N}(m, (\kappa \tau)^{-1})", r"y_i \mid \mu, \tau \sim \mathcal{N}(\mu, \tau^{-1})"],
     r"\tau \mid y \sim \mathrm{Gamma}\left(a + \frac{n}{2}, b + \frac12 \sum_i (y_i - \bar y)^2 + \frac{\kappa n (\bar y - m)^2}{«2¦» (\kappa + n)}\right)"),
    (VECTORS, [r"\mu \sim \mathcal{N}(m, \Lambda^{-1})", r"y_i \mid \mu \sim \mathcal{N}(\mu, \Sigma)", r"V = (\Lambda + n \Sigma^{-1})^{-1}"],
     r"\mu \mid y \sim \mathcal{N}(V (\Lambda m + «n¦» \Sigma^{-1} \bar y), V)"),
    (VECTORS + " ; convention Wishart(df, scale)", [r"\Lambda \sim \mathcal{W}(\nu, \Psi)", r"y_i \mid \Lambda \sim \mathcal{N}(0, \Lambda^{-1})"],
     r"\Lambda \mid y \sim \mathcal{W}(\nu + n, «(\Psi^{-1} + \sum_i y_i y_i^T)^{-1}¦\Psi + \sum_i y_i y_i^T»)"),
    (LINEAR, [r"y = X \beta + \varepsilon, \quad \varepsilon \sim \mathcal{N}(0, \sigma^2 I)", r"\beta \sim \mathcal{N}(0, \tau^2 I)"],
     r"\beta \mid y \sim \mathcal{N}((X^T X + \frac{\sigma^2}{\tau^2} I)^{-1} X^T y, «\sigma^2¦» (X^T X + \frac{\sigma^2}{\tau^2} I)^{-1})"),
    (LINEAR, [r"\beta \sim \mathcal{N}(0, \tau^2 I_p)", r"y \mid \beta \sim \mathcal{N}(X \beta, \sigma^2 I_n)"],
     r"y \sim \mathcal{N}(0, \sigma^2 I_n + «\tau^2¦\tau» X X^T)"),
    (LINEAR, [r"y \sim \mathcal{N}(X \beta, \sigma^2 I_n)", r"\hat\beta = (X^T X)^{-1} X^T y"],
     r"\hat\beta \sim \mathcal{N}(\beta, \sigma^2 (X^T X)«^{-1}¦»)"),
    (ROWS, [r"w \sim \mathcal{N}(0, a^{-1} I_d)", r"y_i \mid w \sim \mathcal{N}(w^T x_i, b^{-1})", r">Let $A = a I_d + b \sum_i x_i x_i^T$."],
     r"w \mid y \sim \mathcal{N}(«b¦» A^{-1} \sum_i y_i x_i, A^{-1})"),
    (r"n, K: natural ; \pi: simplex(K) ; z_i: natural for i = 1..n ; x_i: real for i = 1..n ; \mu_k: real for k = 1..K",
     [r"\mu_k \sim N(0, 1)", r"z_i \sim \mathrm{Categorical}(\pi)", r"x_i \mid z_i, \mu \sim N(\mu_{z_i}, 1)", r"n_k = \sum_{i=1}^n \mathbb{I}(z_i = k)"],
     r"\mu_k \mid x, z \sim N\left(\frac{\sum_{i: z_i = k} x_i}{1 + n_k}, \frac{1}{1 + «n_k¦n»}\right)"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("declarations", "model", "claim"), CLAIMS, ids=[x[2][:50] for x in CLAIMS]
)
def test_the_right_claim_is_proved_and_the_wrong_one_refuted(declarations, model, claim):
    *stated, right = findings(declarations, *model, version(claim, 1))
    assert right.verdict == "proved", right.message
    assert {finding.verdict for finding in stated} == {"definition"}
    wrong = findings(declarations, *model, version(claim, 2))[-1]
    assert wrong.verdict == "refuted", wrong.message


@pytest.mark.parametrize(
    ("law", "right", "wrong"),
    [
        (r"U \sim \mathrm{Uniform}(2, 6)", "E[U] = 4", "E[U] = 3"),
        (r"U \sim \mathrm{Uniform}(a, b)", r"\mathrm{Var}(U) = (b - a)^2/12", r"\mathrm{Var}(U) = (b - a)^2/6"),
        (r"T \sim \mathrm{Exp}(m)", "P(T > 2) = e^{-2m}", "P(T > 2) = 1 - e^{-2m}"),
        (r"T \sim \mathrm{Exp}(m)", r"P(T \le 2) = 1 - e^{-2m}", r"P(T \le 2) = e^{-2m}"),
        (r"T \sim \mathrm{Exp}(m)", "P(T > -1) = 1", "P(T > -1) = e^m"),
        (r"W \sim \mathrm{Beta}(2, 1)", "P(W < 1/2) = 1/4", "P(W < 1/2) = 3/4"),
    ],
)  # fmt: skip
def test_bounds_and_tails_are_limits_of_the_integral(law, right, wrong):
    assert findings("", law, right)[-1].verdict == "proved"
    assert findings("", law, wrong)[-1].verdict == "refuted"


@pytest.mark.parametrize(
    ("law", "claim"),
    [
        (r"U \sim \mathrm{Uniform}\{2, 7\}", r"\mathrm{Var}(U) = 35/12"),
        (r"U \sim \mathrm{Uniform}(1, K)", "E[U^2] = (K + 1)(2K + 1)/6"),
        (r"N \sim \mathrm{Geometric}(q)", "P(N > k) = (1 - q)^k"),
        (r"X \sim N(0, 1), \quad Y \sim N(0, 1)", "P(X < Y) = 1/2"),
        (r"Z \sim N(0, 1)", "P(Z > 2) = 0.025"),
        (r"\theta \sim \mathrm{Beta}(1, 1)", r"P(\theta > 1/2) = 7/8"),
    ],
)
def test_what_may_go_without_saying_raises_no_alarm(law, claim):
    assert findings("", law, claim)[-1].verdict == "unchecked"


@pytest.mark.parametrize(
    ("formula", "is_true"),
    [
        (r"p(y \mid y > 0) = \frac{\lambda^y e^{-\lambda}}{y!}", False),
        (r"p(y \mid y > 0) = \frac{\lambda^y e^{-\lambda}}{y! (1 - e^{-\lambda})}", True),
        (r"p(y \mid y \ge 1) = \frac{\lambda^y e^{-\lambda}}{y! (1 - e^{-\lambda})}", True),
        (r"p(y \mid y \ge 0) = \frac{\lambda^y e^{-\lambda}}{y!}", True),
        (r"E[y \mid y > 0] = \frac{\lambda}{1 - e^{-\lambda}}", True),
        (r"E[y \mid y > 0] = \lambda", False),
    ],
)
def test_a_strict_bound_on_a_count_leaves_its_edge_out(formula, is_true):
    declared = "<!-- derive\ny: count\n\\lambda: positive\n-->\n"
    text = rf"{declared}Let $y \sim \mathrm{{Poisson}}(\lambda)$. Then $${formula}$$"
    verdict = check_text(text, repairs=False).findings[-1].verdict
    assert verdict in (("proved", "tested") if is_true else ("refuted",))


def test_an_upright_condition_does_not_stop_the_check():
    report = check_text(r"$$p(z_i = k \mid \mathrm{foo} = 1) = \pi_k$$ $$1 + 1 = 3$$")
    assert report.findings[-1].verdict == "refuted"
