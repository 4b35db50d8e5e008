"""Links with parts that can't be read, judged on what changed in them."""

# A case reads best on one line.
# ruff: noqa: E501
import re

import pytest

from derive.check import check_text
from tests.check.pages import findings

# Each page's last formula is written once, as «right¦wrong».
PAGES = {
    "undefined macros": [r"(\bx - \vmu)^T (\bx - \vmu) = \bx^T \bx «-¦+» 2 \vmu^T \bx + \vmu^T \vmu"],
    "a macro with no clue in its name": [r"2 (\foo{a} - \foo{b}) = 2 \foo{a} «-¦+» 2 \foo{b}"],
    "unknown functions": [r"\log \frac{f(x)}{g(x)} = \log f(x) «-¦+» \log g(x)"],
    "the evidence lower bound": [r"\E_{q(z)}\left[\log \frac{p(x, z)}{q(z)}\right] = \log p(x) «-¦+» \KL(q(z) \| p(z \mid x))"],
    "an expectation as an integral": [r"\E_{q(z)}[f(z) - g(z)] = \int q(z) f(z) \, dz «-¦+» \E_{q(z)}[g(z)]"],
    "a sum over states": [r"\sum_Z q(Z) (\log p(X, Z) - \log p(Z \mid X)) = «¦-»\log p(X)"],
    "the mean of an indicator": [r"\E_{p(h \mid x)}[1 - \mathbb{I}(h = k)] = 1 «-¦+» p(h = k \mid x)"],
    "a sum over a set": [r"\sum_{j \in S} (u_j - v_j) = \sum_{j \in S} u_j «-¦+» \sum_{j \in S} v_j"],
    "a sum over a bold variable": [r"\log p(\mathbf{w}) + b = \log \sum_z p(\mathbf{w}, \mathbf{z}) «+¦-» b"],
    "a character by its code": [r"\E_{p(h \mid x)}[1 - \unicode{x1D7D9}(h = k)] = 1 «-¦+» p(h = k \mid x)"],
    "an integral with no differential": [r"\int_z q(z) (f(z) - c) = \E_{q(z)}[f(z)] «-¦+» c"],
    "differentials with a comma": [r"\int \int q(u, v) (f(u) - c) du, dv = \E_{q(u, v)}[f(u)] «-¦+» c"],
    "the derivative of a logarithm": [r"\nabla_\phi q(z) = «¦-» q(z) \nabla_\phi \log q(z)"],
        "the product rule of derivatives": [r"\frac{d}{dt} \frac{f(t)}{g(t)} = \frac{1}{g(t)} \frac{d f(t)}{dt} «-¦+» \frac{f(t)}{g(t)^2} \frac{d g(t)}{dt}"],
    "a derivative in one member": [r"J = \frac{\partial}{\partial w_k} (w_k + \log \sum_{j=1}^K w_j h_j(x)) = 1 «+¦-» \frac{h_k(x)}{\sum_{j=1}^K w_j h_j(x)}"],
    "a one-hot sum": [r">Here $z$ is a one-hot vector.", r"J = \sum_z \prod_k (w_k f_k(x))^{z_k} = «¦-»\sum_k w_k f_k(x)"],
    "a primed dummy": [r"J = 1 + \int q(y \mid u') q(u') \, du' = 1 «+¦-» q(y)"],
    "a sum that names no variable": [r"J = \sum q(z) (f(z) - c) = \E_{q(z)}[f(z)] «-¦+» c"],
    "a whole less one member": [r"J = \E_{q(\mathbf{z}^{-i})}[1 - \mathbb{I}(z_j = k)] = 1 «-¦+» q(z_j = k)"],
        "a sum over the values of a label": [r"J = \sum_{j=1}^K q(z = j) q(x \mid z = j) = «¦-»q(x)"],
    "the law of total variance": [r"J = \mathrm{Var}(u) = E[\mathrm{Var}(u \mid v)] «+¦-» \mathrm{Var}(E[u \mid v])"],
    "an integral beside what is not read": [r"J = \foo{a} \int_0^\infty u^2 e^{-u} \, du = «2¦3» \foo{a}"],
    "π as a chance": [r"\log \frac{\pi}{1 - \pi} = \log \pi «-¦+» \log (1 - \pi)"],
    "a mean under q": [r"q(t) = \mathrm{Ga}(a, b)", r"\langle t \rangle^2 = «a^2 / b^2¦a^2 / b»"],
    "a letter d with an index": [r"\frac{d_j^2}{d_j^2 + c} = 1 «-¦+» \frac{c}{d_j^2 + c}"],
        "a bracket that a macro closes": [r"\newcommand{\av}[1]{\left\langle #1 \right\rangle} \av{u - c}= \av{u} «-¦+» c"],
    "a remark beside a row": [r"\begin{aligned} J &= (a - b)^2 && a \text{ real} \\" "\n" r"&= a^2 «-¦+» 2 a b + b^2 \end{aligned}"],
    "a change of font": [r"J = (x - f(u))^2 = \mathbf{x}^2 «-¦+» 2 \mathbf{x} f(u) + f(u)^2"],
    "a letter in place of a term": [r"\begin{aligned} J &= \sum_i u_i^2 + (a - b)^2 \\" "\n" r"&= S + (a^2 «-¦+» 2 a b + b^2) \end{aligned}"],
    "a mean given a parameter": [r"r \sim \mathrm{Ga}(a, b), \quad y \mid r \sim \mathrm{Poisson}(r)", r"\begin{aligned} I &= E[y] / r^2 \\" "\n" r"&= 1 / r«¦^2» \end{aligned}"],
    "limits that name their variables": [r"\int_{r=0}^1 \int_{s=0}^2 r \, dr \, ds = «1¦2»"],
    "a miscopied number": [r"J = \int f(t) t^{41} dt / 2 = \frac{1}{2} \int f(t) t^{«41¦47»} dt"],
    "Bayes' rule": [r"q(a \mid b) = \frac{q(b \mid a) q(«a¦b»)}{q(«b¦a»)} = \frac{q(a, b)}{q(b)}"],
    "the chain rule of entropy": [">The entropy is", r"H(X, Y) = H(X) «+¦-» H(Y \mid X)"],
    "an equation of the page": [r"\E_q[z] = m", r"2 \E_q[z - c] + c = 2 \E_q[z] - c = 2 m «-¦+» c"],
    "an equation at another index": [r"u_{k+1} = A_k u_k", r"u_k - f(w_k) = A_{k-1} u_{k-1} «-¦+» f(w_k)"],
    "a name under a brace": [r"f(a) - \sum_k \underbrace{(g_k h_k)}_{r_k} = f(a) «-¦+» \sum_k r_k"],
    "an equation that follows from the last": [r"\frac{\sum_n r(z_n)}{w} + \lambda = 0", r"\sum_n r(z_n) = «-¦»\lambda w"],
    "stated independence": [">Let $X$ and $Y$ be independent.", r"\mathrm{Var}(X - Y) = \mathrm{Var}(X) «+¦-» \mathrm{Var}(Y)"],
    "one law for a sample": [r"K \sim \mathrm{Exp}(b)", r"\prod_{j=1}^m p(k_j \mid b) = b^m e^{«-¦»b \sum_j k_j}"],
    "the density of a named law": [r"W \sim \mathrm{Exp}(b)", r"p(w) = b e^{«-¦»b w}"],
    "a density as R writes it": [r"\mathrm{dnorm}(x, 0, s) \propto e^{«-¦»x^2 / (2 s^2)}"],
    "the law of a reciprocal": [r"1/v \sim \mathrm{Ga}(a, b), \quad y \mid v \sim N(0, v)", r"1/v \mid y \sim \mathrm{Ga}(a + 1/2, b + y^2«/2¦»)"],
    "a change of variable": [r"s \sim \mathrm{Ga}(a, b)", r"u = \log s", r"p(u) \propto \exp(a u «-¦+» b e^u)"],
    "a mode": [r"\theta \sim \mathrm{Beta}(a, b)", r"\mathrm{mode}(\theta) = \frac{a «-¦+» 1}{a + b - 2}"],
    "an optimum": [r"\arg\min_w ((y - w)^2 + w^2) = y / «2¦3»"],
    "two objectives": [r"\arg\max_w \exp(-(y - w)^2) = \arg«\min¦\max»_w (y - w)^2"],
    "a symbol that moves with the variable": [r"\frac{d}{dt} u^3 = «3¦2» u^2 \frac{du}{dt}"],
    "a stacked design": [r"Z = (u_1, \dots, u_m)^T", r"\sum_{j=1}^m (b^T u_j)^2 = «¦2» b^T Z^T Z b"],
    "Jensen's inequality": [r"\E_{q(z)}[\log f(z)] «\le¦\ge» \log \E_{q(z)}[f(z)]"],
    "the Cauchy-Schwarz inequality": [r"(\sum_{i=1}^n a_i b_i)^2 «\le¦\ge» (\sum_{i=1}^n a_i^2) (\sum_{i=1}^n b_i^2)"],
    "rounded arithmetic": [r"9 / 19 \approx 0.«47¦74»"],
}  # fmt: skip

# Each is false, though it may look like formal algebra.
TRAPS = [
    r"\int f(x) g(x) \, dx = f(x) \int g(x) \, dx",
    r"\E_{q(z)}[\log f(z)] = \log \E_{q(z)}[f(z)]",
    r"\E_{q(z)}[f(z)] = \E_{p(z)}[f(z)]",
    r"\int q(x \mid y) \, dy = 1",
    r"\int_0^1 q(x) f(x) \, dx = \E_{q(x)}[f(x)]",
    r"\sumall a_d b_d = a_d \sumall b_d",
    r"\bA \bB f(x) = \bB \bA f(x)",
    r"f(x) (\bX^T \bX)^{-1} \bX^T \by = f(x) \bX^{-1} \by + \bB^T",
    r"q(a, b) = q(a) q(b)",
    r"J = \sum_z \prod_k w_k^{z_k} = \sum_k w_k",
    r"J = \nabla_\phi \E_{q(z)}[f(z, \phi)] = \E_{q(z)}[\nabla_\phi f(z, \phi)]",
    r"J = \frac{d}{dt} (t f(t)) = f(t)",
    r"\nabla_\theta \int q(x) \log p_\theta(x) \, dx = \int q(x) \nabla_\theta \log p_\theta(x) \, dx = 0",
    r"J = \int f(u) q(u') \, du' = \int f(u) q(u) \, du",
    r"f(x) + c = f(x) - c",
    r"\E[X Y] = X \E[Y]",
    r"\sum_{j \in S} u_j = \sum_{j \in T} u_j",
]


def version(formulas, k):
    return [re.sub("«(.*?)¦(.*?)»", lambda match: match[k], x) for x in formulas]


@pytest.mark.parametrize("name", PAGES)
def test_the_right_link_is_proved_and_the_wrong_one_refuted(name):
    right, wrong = (findings("", *version(PAGES[name], k)) for k in (1, 2))
    assert right[-1].verdict == "proved", right[-1].message
    assert not any(x.is_faulty for x in right)
    assert [x.verdict for x in wrong if x.is_faulty] == ["refuted"], wrong[-1].message


@pytest.mark.parametrize("formula", TRAPS)
def test_a_false_link_does_not_pass(formula):
    assert findings("", formula)[-1].verdict not in ("proved", "tested")


def test_a_term_that_changes_its_sign_is_marked_whatever_else_changed():
    last = findings("", r"J = f(a) + g(b) + \foo = f(a) - g(b) + h(c)")[-1]
    assert (last.verdict, last.repair) == ("refuted", None)
    assert "changed its sign" in last.message


def test_a_slip_is_laid_on_the_member_that_nothing_vouches_for():
    rows = r"\log p(y \mid u) &= \log (e^{u y} / (1 - e^u)) \\" "\n" r"&= u y - \log (1 + e^u)"
    found = findings("", r"m = e^u / (1 + e^u)", rf"\begin{{aligned}} {rows} \end{{aligned}}")
    assert [x.verdict for x in found[-2:]] == ["refuted", "unchecked"]
    assert (found[-2].repair.old, found[-2].repair.new) == ("-", "+")


def test_an_equation_of_the_page_keeps_its_random_variable():
    rows = r"J &= (m - u)^2 + f(w) \\" "\n" r"&= (m + u)(m - u) + f(w)"
    found = findings("", r"\E[u] = m", rf"\begin{{aligned}} {rows} \end{{aligned}}")
    assert found[-1].verdict in ("unchecked", "refuted")


@pytest.mark.parametrize(
    "page",
    [
        [r"J = 1 - G(2 u) = G(-2 u)"],
        [r"y \mid t \sim \mathrm{Bin}(n, t), \quad t \sim \mathrm{Beta}(a, b)", ">Under the uniform prior this is", r"p(y) = \int p(y \mid t) p(t) dt = 1 / (n + 1)"],
        [r"y = X b + \epsilon", r"\frac{\partial}{\partial b} (y - X b)^T (y - X b) = -2 X^T y + 2 X^T X b"],
        [r"u \sim N(0, 1)", r"\log q(u) = -\lambda (u - m)^2 / 2 + \text{const}", r"J = \langle u^2 \rangle = m^2 + 1 / \lambda"],
        [r"J = \sum_{i=1}^{n_j} (y_{ij} - \bar{y}_j + 1)^2 = \sum_{i=1}^{n_j} (y_{ij} - \bar{y}_j)^2 + n_j"],
    ],
        ids=["a function with no name", "another prior", "data held fixed", "a mean under q", "a group's mean"],
)  # fmt: skip
def test_a_right_line_that_rests_on_prose_or_habit_gets_no_alarm(page):
    assert not any(x.is_faulty for x in findings("", *page))


def test_a_condition_gets_no_finding():
    assert findings("", r"0 < x < 1", r"\theta > 0") == ()


def test_a_name_that_has_its_mean_taken_is_no_constant():
    formulas = [
        r"D(b, t) = n \log t + t f(b)",
        r"J = 2 D(\langle b \rangle, \langle t \rangle) = 2 n \log \langle t \rangle + 2 t f(\langle b \rangle) = 0",
    ]
    assert "proved" not in [x.verdict for x in findings("", *formulas)]


@pytest.mark.parametrize(
    ("stated", "claim", "hint"),
    [
        (r"y \sim \foo(a)", r"J = p(y) = 2 a", r"given y \sim ..."),
        (r"h \sim \foo(a)", r"J = 2 p(h = k) = 2 a", r"given h \sim ..."),
        (r"f(x) = \oint x", r"J = 2 f(a) = a", "given f(x) = ..."),
    ],
)
def test_a_hint_asks_only_for_what_the_page_lacks(stated, claim, hint):
    assert findings("", claim)[-1].wanted == (hint,)
    assert findings("", stated, claim)[-1].wanted == ()


def test_a_hyphen_inside_the_math_is_no_part_of_a_size():
    page = r"For a $p-$vector $x$," "\n\n" r"$$x^T x = \mathrm{tr}(x x^T)$$"
    assert "x: vector(p)" in check_text(page).inferred


def test_a_contrast_counts_only_against_the_variable_that_it_names():
    laws = r"\lambda \sim \mathrm{Ga}(a, b), \quad y_i \sim \mathrm{Poisson}(\lambda), \quad i = 1, \dots, n"
    claim = r"\lambda \mid y \sim \mathrm{Ga}(a + \sum_i y_i, b + n)"
    verdicts = [
        findings("", laws, f">{said} It follows that", claim)[-1].verdict
        for said in (r"One only needs $\sum_i y_i$.", r"But $y_i$ is only seen when it is large.")
    ]
    assert verdicts == ["proved", "unchecked"]
