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
    [r"P(z = 1) = w, \quad x \mid z = 1 \sim N(a, 1), \quad x \mid z = 0 \sim N(b, 1)", r"P(z = 1 \mid x) = \frac{w N(x \mid a, 1)}{w N(x \mid a, 1) + (1 «-¦+» w) N(x \mid b, 1)}"],
    [r"c_i \sim Bern(w), \quad k_i \mid c_i = 0 \sim Poisson(b), \quad k_i \mid c_i = 1 \sim Poisson(a)", r"p(c_i = 1 \mid k_i) = \frac{w a^{k_i} e^{«-¦»a}}{w a^{k_i} e^{-a} + (1 - w) b^{k_i} e^{-b}}"],
    [r">Let $u \sim N(m, s^2)$.", r"E(u - m)^2 = «¦2»s^2"],
    [r"k(x, x') = (x - x')^2", r"\frac{\partial k}{\partial x'} = «-¦»2 (x - x')"],
    [r"2.\frac{1}{4} + 3.(1/2) = «2¦3»"],
    [r">Let $\lambda \sim \mathrm{Gamma}(a, b)$, with mean $a b$, and $k \sim \mathrm{Poisson}(\lambda)$.", r"\lambda \mid k \sim \mathrm{Gamma}(a + k, «b / (1 + b)¦b + 1»)"],
    [r"\lambda \sim \mathrm{Gamma}(\text{scale} = b, \text{shape} = a)", r"E[\lambda] = «a b¦a / b»"],
    [r">Let $v \sim IG(a, b)$, so that", r"p(v) = \frac{1}{\Gamma(a) b^a} v^{-a - 1} e^{-1 / (b v)}", r"E[v] = \frac{«1¦b^2»}{b (a - 1)}"],
    [r"w \sim \text{multivariate normal}(m, \Sigma)", r"E[w w^T] = \Sigma «+¦-» m m^T"],
    [r">Let $Y \sim \mathrm{Gamma}(a, b)$, with density", r"f(y) = \frac{b^a}{\Gamma(a)} y^{a «-¦+» 1} e^{-b y}"],
    [r"\frac{\Gamma(a + y + 1)}{\Gamma(a + y)} \frac{1}{c + n} = \frac{a + y«¦ + 1»}{c + n}"],
    [r">With $\Phi$ the standard normal distribution function,", r"\int_{-\infty}^{c} \frac{1}{\sqrt{2 \pi}} e^{-u^2 / 2} du = \Phi(«¦-»c)"],
    [r"G \sim \mathrm{Gamma}(a, r)", r"3 G \sim \mathrm{Gamma}(a, «r / 3¦r / 2»)"],
    [r"Y \sim \mathrm{LogNormal}(m, s^2)", r"f_Y(y) = \frac{1}{«y¦» \sqrt{2 \pi s^2}} e^{-(\ln y - m)^2 / (2 s^2)}"],
    [r"\theta \sim \mathrm{Beta}(a, b)", r"w = \theta / (1 - \theta)", r"p(w) = \frac{w^{a - 1}}{B(a, b) (1 + w)^{a + b«¦ - 2»}}"],
    [r"\phi \mid y \sim \mathrm{InvGamma}(a, b)", r"\hat{\phi}_{MAP} = \frac{b}{a «+¦-» 1}"],
    [r">Let $k \sim \mathrm{Poisson}(\lambda)$. The Fisher information is", r"I(\lambda) = \lambda^{«-1¦-2»}"],
    [r">Let $k \sim \mathrm{Poisson}(\lambda)$. The Jeffreys prior is", r"p(\lambda) \propto \lambda^{«-1/2¦-1»}"],
    [r"\arg\max_{0 < u < 1} (3 \log u + \log(1 - u)) = «3/4¦1/4»"],
    [r"\nabla (y - X \beta)^T (y - X \beta) = «-¦»2 X^T (y - X \beta)"],
    [r"[y \mid \lambda] = \mathrm{Poisson}(y \mid \lambda), \quad [\lambda] = \mathrm{Ga}(\lambda \mid a, b)", r"[\lambda \mid y] = \mathrm{Ga}(\lambda \mid a + y, b + «1¦y»)"],
    [r"P(h = c) = w_c, \quad y \mid h = c \sim \mathrm{Poisson}(\lambda_c)", r"P(h = c \mid y) = \frac{w_c \lambda_c^y e^{«-¦»\lambda_c}}{\sum_{l=1}^C w_l \lambda_l^y e^{-\lambda_l}}"],
    [r"z \sim \mathrm{Cat}(\pi), \quad x \mid z = k \sim N(\mu_k, 1)", r"p(z = k \mid x) \propto \pi_k«¦^2» N(x \mid \mu_k, 1)"],
    [r"\mathrm{KL}(r(h) \| p(h \mid v)) = \ln p(v) «-¦+» E_{r(h)}[\ln p(v, h) - \ln r(h)]"],
    [r"\sum_{n=1}^N (t_n - w^T \phi(x_n))^2 = \| \mathbf{t} «-¦+» \Phi w \|^2"],
    [r">The $x_j$ are independent draws from a normal law with mean $m$ and variance $v$.", r"E[x_j^2] = v «+¦-» m^2"],
    [r">Let $v \sim \mathrm{InvGamma}(c, d)$, with density proportional to $v^{-c-1} e^{-d/v}$.", r"E[1/v] = «c / d¦c d»"],
    [r"k_t \mid p \sim \mathrm{Bernoulli}(p), \quad t = 1, \dots, T, \quad p \sim \mathrm{Beta}(1, 1)", r"p \mid k_{1:T} \sim \mathrm{Beta}(1 + \sum_t k_t, 1 + T «-¦+» \sum_t k_t)"],
    [r"\eta \sim \mathrm{Ga}(a, b), \quad t \mid \eta \sim \mathrm{Exp}(\eta)", r"\eta \mid - \sim \mathrm{Ga}(a + 1, b «+¦-» t)"],
    [r"(a)_m := \frac{\Gamma(a + m)}{\Gamma(a)}", r"(b)_{k + 1} = (b «+¦-» k) (b)_k"],
    [r"X \sim N(m, s^2)", r"P(X > c) = \Phi(«(m - c)¦(c - m)» / s)"],
    [r"\theta \mid y \sim \mathrm{Ga}(a, b), \quad \tilde{y} \mid \theta \sim \mathrm{Exp}(\theta)", r"p(\tilde{y} \mid y) = \int p(\tilde{y} \mid \theta) p(\theta \mid y) d\theta = \frac{a b^a}{(b + \tilde{y})^{a«+1¦»}}"],
    [r"\ell(\phi) = \log \phi + y \log(1 - \phi)", r"\ell_{\phi\phi}(\phi) = -\frac{1}{\phi^2} «-¦+» \frac{y}{(1 - \phi)^2}"],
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
    [r">Let $y \sim \mathrm{Bin}(n, \theta)$ with a uniform prior. Then", r"\theta \mid y \sim \mathrm{Beta}(y «+¦-» 1, n - y + 1)"],
    [r"\theta \sim N(0, 1), \quad x \mid \theta \sim N(\theta, \sigma^2)", r"x \sim N(0, 1 + \sigma^2)", r"\mathrm{Var}(\theta \mid x) = «\frac{\sigma^2}{1 + \sigma^2}¦1»"],
    [r">Let $y \sim N(\theta, 1)$, $\theta \sim N(\mu, 1)$, $\mu \sim N(0, 1)$.", r"\theta \mid \mu, y \sim N(m, 1/2), \quad m = (y + \mu) / 2", r"\mu \mid \theta, y \sim N(m, 1/2), \quad m = «¦-»\theta / 2"],
    [SAMPLE, r"\mu \sim N(0, 1)", r"\mu \mid y \sim N(\mu_n, \tau_n^2)", r"\frac{1}{\tau_n^2} = 1 + \frac{n}{\sigma^2}", r"\tilde y \mid y \sim N(\mu_n, \tau_n^2 «+ \sigma^2¦»)"],
    [r">Let $y \sim N(X\beta, I)$, $\beta \sim N(0, \Lambda_0^{-1})$. Define", r"\Lambda_n = \Lambda_0 + X^T X", r"\mu_n = \Lambda_n^{-1} X^T y", ">Then", r"\beta \mid y \sim N(\mu_n, \Lambda_n«^{-1}¦»)"],
    [r"\frac{\partial}{\partial X} \log \det X = X^{-T}", r"\frac{\partial}{\partial X} a^T X^{-1} b = «-¦» X^{-T} a b^T X^{-T}"],
    [r">Let $p_i = \frac{e^{z_i}}{\sum_k e^{z_k}}$. Then", r"\frac{\partial p_i}{\partial z_j} = p_i (\delta_{ij} «-¦+» p_j)"],
    [">The derivative of the sigmoid is", r"\sigma'(z) = \sigma(z) (1 «-¦+» \sigma(z))"],
    [r"\frac{\partial}{\partial\theta_j} \sum_{i=1}^n \frac12 (y_i - f_i)^2 = «-¦»\sum_{i=1}^n (y_i - f_i) \frac{\partial f_i}{\partial\theta_j}"],
    [r">The bound is tight at $q = p$. In general", r"F = \sum_k q_k \log\frac{p_k}{q_k} = «-¦»\sum_k q_k \log\frac{q_k}{p_k}"],
    [">The normal equations are", r"\begin{aligned} X^T X \hat\beta &= X^T y \\" "\n" r"\hat\beta &= (X^T X)«^{-1}¦» X^T y \end{aligned}"],
    [r">Let $y_i \sim N(\beta x_i, 1)$ and $\beta \sim N(0, 1)$. Then $\beta \mid y \sim N(m, v)$ with $v = 1 / (1 + \sum_i x_i^2)$ and", r"m = «¦-»v \sum_i x_i y_i"],
    [r"P = s^2 + (\Delta t \, v)^2 = s^2 «+¦-» \Delta t^2 v^2"],
    [r"\log p(\theta \mid D) = (h + a - 1) \log\theta + (t + b - 1) \log(1 - \theta) + \text{const}", r"\hat\theta_{\text{MAP}} = \frac{h + a - 1}{h + t + a + b - «2¦1»}"],
    [r"\lambda \mid x \sim \mathrm{Ga}(a, b)", r"\hat\lambda = E(\lambda \mid x) = \frac{a«¦ - 1»}{b}"],
    [r"SS = \sum_{i=1}^n (y_i - \mu)^2", r"2 SS = «2¦4» \sum_{i=1}^n (y_i - \mu)^2"],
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


COIN = r">Let $\theta \sim \mathrm{Beta}(a, b)$ and $y \sim \mathrm{Bin}(n, \theta)$."
TRUE = [
    [r"P(D \mid +) = \frac{0.0095}{0.059}", r"P(D^c \mid +) = \frac{0.0495}{0.059}"],
    [r"p(\theta) = 4\theta, \quad 0 \le \theta \le 1/2", r"p(\theta) = 4(1 - \theta), \quad 1/2 < \theta \le 1"],
    [r"p(x \mid \theta) = \begin{cases} \theta & x = 1 \\ 1 - \theta & x = 0 \end{cases}", r"p(x \mid \theta) = \theta^x (1 - \theta)^{1 - x}"],
    [COIN, ">For a symmetric prior", r"E[\theta \mid y] = \frac{a + y}{2a + n}"],
    [COIN, ">After 7 successes the posterior is", r"\theta \mid y \sim \mathrm{Beta}(a + 7, b + n - 7)"],
    [r"\theta \mid y \sim \mathrm{Beta}(8, 4)", ">With a Jeffreys prior it is", r"\theta \mid y \sim \mathrm{Beta}(7.5, 3.5)"],
    [">For the fair coin", r"p(D) = 0.5^3 = 0.125", ">For the biased coin", r"p(D) = 0.9^3 = 0.729"],
    [r"\ell(\theta) = s \log\theta + (n - s) \log(1 - \theta)", ">For the Poisson,", r"\frac{d\ell}{d\theta} = \frac{s}{\theta} - n"],
    [">The squared loss is", r"J(w) = \|Xw - y\|^2", ">We work with", r"J(w) = \frac12 \|Xw - y\|^2"],
    [r">The softmax is $p_i = \frac{e^{z_i}}{\sum_k e^{z_k}}$. If $i = j$,", r"\frac{\partial p_i}{\partial z_j} = p_i (1 - p_j)"],
    [r">Let $p_k = \frac{e^{z_k}}{\sum_j e^{z_j}}$ and $L = -\sum_k y_k \log p_k$. Then", r"\frac{\partial L}{\partial z_i} = p_i - y_i"],
    [">The hat matrix satisfies", r"(I - H)^2 = I - 2H + H^2 = I - H"],
    [r"d(X^{-1}) = -X^{-1} (dX) X^{-1}"],
    [r">Let $x_t = \rho x_{t-1} + \varepsilon_t$, $\varepsilon_t \sim N(0, \sigma^2)$.", r"\mathrm{Var}(x_t) = \frac{\sigma^2}{1 - \rho^2}"],
    [r">The prior is $\Pr(\theta = 1) = \Pr(\theta = 0) = \frac12$."],
    [">Two priors are Jeffreys'", r"p(\theta) \propto \theta^{-1/2}", ">and Haldane's", r"p(\theta) \propto \theta^{-1}"],
    [">The first group gives", r"\theta \mid y \sim \mathrm{Ga}(12, 5)", ">and the second group gives", r"\theta \mid y \sim \mathrm{Ga}(20, 5)"],
    [r"\frac{\partial}{\partial\mu_k} \log\sum_j \pi_j f_j = \frac{\pi_k}{\sum_j \pi_j f_j} \frac{\partial f_k}{\partial\mu_k}"],
    [r">Let $x_i \mid u_i \sim N(\mu, \sigma^2 / u_i)$ and $u_i \sim \mathrm{Ga}(a, a)$. With $w_i = E[u_i \mid x_i]$ the M-step is", r"\mu = \frac{\sum_i w_i x_i}{\sum_i w_i}"],
    [r">With $p(w \mid \alpha) = N(w \mid 0, \alpha^{-1} I)$ and $p(\alpha) = \mathrm{Gam}(\alpha \mid a, b)$,", r"\ln q^\star(\alpha) = \ln p(\alpha) + E_w[\ln p(w \mid \alpha)] + \text{const}"],
    [r"\sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 - n \bar x^2.", r">With $n = 5$ and $\bar x = 3$, the last term is 45."],
    [r">The counts $y_i \sim \mathrm{Poisson}(\lambda)$ are $2, 0, 3, 1$, and $\lambda \sim \mathrm{Gamma}(2, 1)$. Thus", r"\lambda \mid y \sim \mathrm{Gamma}(8, 5)"],
    [">After a head,", r"\theta \mid D \sim \mathrm{Beta}(2, 1), \quad E[\theta \mid D] = 2/3.", ">After a tail,", r"\theta \mid D \sim \mathrm{Beta}(2, 2), \quad E[\theta \mid D] = 1/2"],
    [r">Let $f(w) = \frac12 (w - z)^2 + \lambda |w|$. For $w > 0$,", r"f'(w) = w - z + \lambda.", r">For $w < 0$,", r"f'(w) = w - z - \lambda = 0"],
    [r"\frac{a}{b} = 2, \quad \frac{a}{b^2} = 0.5.", ">The first gives $a = 2b$."],
    [">## Bernoulli", r"x \sim \mathrm{Bernoulli}(\theta)", ">## Exponential", r"E[x] = 1/\theta"],
    [r"p(\theta \mid x) \propto e^{-\theta}, \quad \theta > x", r"E[\theta \mid x] = x + 1"],
]  # fmt: skip
FALSE = [
    [r"p(\theta \mid y) \propto \theta^{y - 1} (1 - \theta)^{n - y}", r">so $\theta \mid y \sim \mathrm{Beta}(y, n - y + 1)$."],
    [">For square matrices,", r"(A + B)^2 = A^2 + 2AB + B^2"],
    [r">For the kernel matrix $K$,", r"\frac{\partial}{\partial\theta} \log|K| = K^{-1} \frac{\partial K}{\partial\theta}"],
    [r"d(X^{-1}) = X^{-1} (dX) X^{-1}"],
]  # fmt: skip


@pytest.mark.parametrize("lines", TRUE, ids=[lines[-1][:50] for lines in TRUE])
def test_a_true_page_raises_no_alarm(lines):
    assert [x.message for x in findings("", *lines) if x.is_faulty] == []


@pytest.mark.parametrize("lines", FALSE, ids=[lines[-1][:50] for lines in FALSE])
def test_what_nothing_vouches_for_does_not_pass(lines):
    assert verdicts("", *lines)[0] == "unchecked"


def test_a_later_update_of_a_parameter_is_not_put_into_an_earlier_step():
    model = r">Let $z_i \sim N(0, 1)$ and $x_i \mid z_i \sim N(w z_i, \sigma^2)$. The E-step gives"
    wrong = r"E[z_i] = \frac{w x_i}{w^2 - \sigma^2}"
    update = r"w = \frac{\sum_i x_i E[z_i]}{\sum_i E[z_i^2]}"
    assert "proved" not in verdicts("", model, wrong, ">and the M-step", update)


def test_a_slip_in_arithmetic_stays_on_its_own_link():
    chain = r"E = \frac{(\sum_i w_i)^2}{\sum_i w_i^2} = \frac{8^2}{4 + 1 + 1 + 16} = \frac{64}{20}"
    assert verdicts("", chain)[1:] == ["unchecked", "refuted"]


def test_an_estimate_within_a_parameter_keeps_its_formula():
    model = r"\beta \sim N(0, g (X^T X)^{-1}), \quad y \mid \beta \sim N(X\beta, I)"
    wrong = r"\beta \mid y \sim N(\frac{1}{g + 1} \hat\beta, \frac{g}{g + 1} (X^T X)^{-1})"
    estimate = r">where $\hat\beta = (X^T X)^{-1} X^T y$."
    assert verdicts("", model, wrong, estimate)[-2:] == ["refuted", "definition"]


def test_a_later_example_does_not_reach_back():
    law = r">Then $\theta \mid y \sim \mathrm{Beta}(a_n, b_n)$ with"
    example = ">For example, with $a = 1$ and $b = 1$ the prior is flat."
    assert "refuted" in verdicts("", COIN, law, r"a_n = a + y, \quad b_n = a + n - y.", example)


def test_independence_that_is_supposed_ends_with_its_sentence():
    supposed = ">If $X$ and $Y$ are independent, then $E[XY] = E[X] E[Y]$. Next,"
    wrong = r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) - 2 \mathrm{Cov}(X, Y)"
    first, second = verdicts("", supposed, wrong)
    assert (first, second == "proved") == ("proved", False)


# What a reading may take for granted, and the words that take it back.
UNSURE = [
    (False, [r"p(x) = \pi(x) / Z, \quad Z = \int \pi(x) dx", r"F = E_{q(x)}[\log q(x) - \log \pi(x)]", r"KL(q(x) \| p(x)) = F - \log Z"]),
    (True, [r"g(-x) = g(x)"]),
    (True, [r">Keeping only the terms that depend on $m$,", r"-(y - m)^2 / 2 = y m - m^2 / 2"]),
    (False, [r">The transition probabilities are $\xi^{01}$ and $\xi^{10}$.", r"\xi^{01} = \xi"]),
    (True, [r"p \sim \mathrm{Beta}(a, b), \quad y \mid p \sim \mathrm{Bin}(n, p)", r">We reuse the names $a$ and $b$ for the posterior, so", r"E[p \mid y] = a / (a + b)"]),
    (True, [r">We maximise $f(\lambda) = -(\lambda - c)^2$ over $\lambda \ge 0$. The maximiser is", r"\hat\lambda = \max(0, c)"]),
    (False, [r">Let $x \sim N(0, \sigma^2)$. The Fisher information is", r"I(\sigma^2) = \frac{1}{2 \sigma^4}", r"I(\sigma) = \frac{1}{2 \sigma^2}"]),
    (True, [r"\theta \mid y \sim \mathrm{Beta}(1/2, 11/2)", r"\hat\theta_{MAP} = 0"]),
    (True, [r"\lambda \mid y \sim \mathrm{Ga}(a, b)", ">Unlike the MAP estimate, the Bayes estimate is", r"\hat\lambda = a / b"]),
    (True, [r">Let $\theta \sim \mathrm{Pareto}(m, k)$ and $y \mid \theta \sim U(0, \theta)$. For $y < m$,", r"p(y) = \frac{k}{(k + 1) m}"]),
    (False, [r">Let $\Phi$ have the rows $\phi(x_n)^T$.", r"\sum_{n=1}^N \phi(x_n) t_n = \Phi \mathbf{t}"]),
    (False, [r"\mathbf{w} = (w_0, w_1, \dots, w_M)^T", r"\mathbf{w}^T \mathbf{w} = \sum_{j=1}^M w_j^2"]),
    (True, [">$X$ is log-normal with mean $m$ and variance $v$.", "E[X] = m"]),
    (True, [r">$R \sim \mathrm{LogNormal}(g, s^2)$ is given by its median $g$.", r"E[R] = g e^{s^2 / 2}"]),
    (False, [r">Let $X \sim \mathrm{Exp}(\theta)$, with density $f(x) = e^{-x / \theta} / \theta$.", r"E[X] = 1 / \theta"]),
    (True, [r">Let $G \sim \mathrm{Geometric}(r)$, so that $P(G = g) = (1 - r) r^g$.", r"E[G] = r / (1 - r)"]),
    (False, [r">Under $q$, $z \sim N(m, s^2)$, while the prior is $z \sim N(0, 1)$.", r"E_q[z^2] = 1"]),
    (False, [r">Let $\theta \sim \mathrm{Beta}(a, b)$. After $y$ successes,", r"1 - \theta \sim \mathrm{Beta}(b, a)"]),
    (False, [r"u \sim \mathrm{Beta}(1, 1)", r"u + 5 \sim \mathrm{Beta}(1, 1)"]),
    (False, [r">Here $\bar{z}$ is the average of $z_1, \dots, z_m$.", r"\frac{\partial}{\partial z_2} (z_2 \bar{z}) = \bar{z}"]),
    (True, [r"\begin{bmatrix} x \\ y \end{bmatrix} \sim N\left(0, \begin{bmatrix} J_{11} & J_{12} \\ J_{21} & J_{22} \end{bmatrix}^{-1}\right)", r"E[x \mid y] = -J_{11}^{-1} J_{12} y"]),
]  # fmt: skip


@pytest.mark.parametrize(("is_true", "lines"), UNSURE)
def test_a_default_yields_to_what_the_page_says(is_true, lines):
    wrong = ("refuted", "malformed") if is_true else ("proved", "tested")
    assert verdicts("", *lines)[-1] not in wrong
