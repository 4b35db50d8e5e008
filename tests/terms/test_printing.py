import keyword
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import terms as t
from derive.terms import Index, Var, exp, inverse, latex, log, text
from derive.terms.printing import Latex, Layout, Text, identifier

n, d = Var("n", "natural"), Var("d", "natural")
i, j = Index("i", n), Index("j", d)
a, b, x = Var("a"), Var("b"), Var("x")
kappa, sigma2 = Var(r"\kappa_0", "positive"), Var(r"\sigma^2", "positive")
mu, mu0, mean = (Var(name, "real", d) for name in (r"\mu", r"\mu_0", r"\bar{y}"))
Sigma, Lambda = Var(r"\Sigma", "spd", d, d), Var(r"\Lambda_U", "spd", d, d)
y, R = Var("y", "real", d, plates=[n]), Var("R", "real", n, d)
half = Fraction(1, 2)

CASES = [
    (
        Sigma + kappa * n / (kappa + n) * (mean - mu0) * (mean - mu0).T,
        "Σ + κ₀n/(κ₀+n)·(ȳ − μ₀)(ȳ − μ₀)ᵀ",
        r"\Sigma + \frac{\kappa_0 n}{\kappa_0 + n} (\bar{y} - \mu_0) (\bar{y} - \mu_0)^\top",
    ),
    (a - (b + x), "a − (b + x)", "a - (b + x)"),
    (a + (-b) / x, "a − b/x", r"a - \frac{b}{x}"),
    (t.Times(a, -b), "a(−b)", "a (-b)"),
    (t.Times(2, 3), "2·3", r"2 \cdot 3"),
    (2 * (x / 3), "2·x/3", r"2 \cdot \frac{x}{3}"),
    (a / (b * x), "a/(bx)", r"\frac{a}{b x}"),
    ((-a) ** 2, "(−a)²", "(-a)^2"),
    ((a**b) ** x, "(a^b)^x", "(a^b)^x"),
    ((a / b) ** 2, "(a/b)²", r"\left(\frac{a}{b}\right)^2"),
    (sigma2 ** (-half * n), "(σ²)^(−n/2)", r"(\sigma^2)^{-n/2}"),
    (x ** (a / b * n), "x^((a/b)n)", "x^{(a/b) n}"),
    (inverse(Sigma + Lambda).T, "((Σ + Λ_U)⁻¹)ᵀ", r"\bigl((\Sigma + \Lambda_U)^{-1}\bigr)^\top"),
    (Lambda * mu, "Λ_U μ", r"\Lambda_U \mu"),
    (a * (mu.T * mu), "aμᵀμ", r"a \mu^\top \mu"),
    ((mu.T * mu) * mu, "(μᵀμ)μ", r"(\mu^\top \mu) \mu"),
    (n * log(x), "n log x", r"n \log x"),
    (log(x) * n, "(log x)n", r"(\log x) n"),
    (log(x) ** 2, "(log x)²", r"(\log x)^2"),
    (log(a * x), "log(ax)", r"\log(a x)"),
    (half * t.Trace(Sigma), "½ tr(Σ)", r"\frac{1}{2} \, \mathrm{tr}(\Sigma)"),
    (t.Det(Sigma) ** n, "|Σ|ⁿ", r"\lvert \Sigma \rvert^n"),
    (t.Sum(y[i], i) * a, "(∑ᵢ₌₁ⁿ yᵢ)a", r"\left(\sum_{i=1}^n y_i\right) a"),
    (t.Sum(y[i] - mu, i), "∑ᵢ₌₁ⁿ (yᵢ − μ)", r"\sum_{i=1}^n (y_i - \mu)"),
    (R[i, j] * mu0[j], "Rᵢⱼμ₀,ⱼ", r"R_{ij} \mu_{0,j}"),
    (t.sqrt(2 * t.PI), "√(2π)", r"\sqrt{2 \pi}"),
    (
        t.Integral(exp(-x), x, [0, t.INFINITY]),
        "∫₀^∞ exp(−x) dx",
        r"\int_0^{\infty} \exp(-x) \, \mathrm{d}x",
    ),
    (
        t.Derivative(t.Derivative(mu.T * mu, mu), mu),
        "∂²/∂μ∂μᵀ μᵀμ",
        r"\frac{\partial^2}{\partial \mu \, \partial \mu^\top} \mu^\top \mu",
    ),
    (t.Call("multigamma", a, d), "Γ_d(a)", r"\Gamma_d(a)"),
    (t.Call("factorial", n + 1), "(n + 1)!", "(n + 1)!"),
    (t.Indicator(x, "<=", a), "𝟙(x ≤ a)", r"\mathbb{I}(x \le a)"),
    (
        t.Kron(Sigma, Sigma) * t.Vec(Sigma),
        "(Σ ⊗ Σ) vec(Σ)",
        r"(\Sigma \otimes \Sigma) \, \mathrm{vec}(\Sigma)",
    ),
    (t.Block([[a, b], [b, x]]), "[a, b; b, x]", r"\begin{pmatrix} a & b \\ b & x \end{pmatrix}"),
    (t.Probability([mu, Sigma], [y]), "p(μ, Σ | y)", r"p(\mu, \Sigma \mid y)"),
    (t.Density("t", x, [n, a, b], x), "tₙ(x | a, b)", r"t_n(x \mid a, b)"),
    (Var("rate") * Var("mu_0") * Var("τ"), "rate μ₀τ", r"\mathrm{rate} \, \mu_0 \tau"),
    (Sigma > 0, "Σ ≻ 0", r"\Sigma \succ 0"),
    (n > d, "n > d", "n > d"),
]


@pytest.mark.parametrize(("term", "plain", "typeset"), CASES, ids=[case[1] for case in CASES])
def test_term_prints_as_a_person_writes_it(term, plain, typeset):
    assert (text(term), latex(term)) == (plain, typeset)


LONG = t.Det(Sigma) ** (-(n + d) / 2) * exp(
    -half * (kappa * (mu - mu0).T * inverse(Sigma) * (mu - mu0) + t.Trace(Lambda * inverse(Sigma)))
)


def test_lines_break_before_the_outermost_sign_that_fits():
    assert Layout(Text()).box(LONG).lines(36) == [
        "|Σ|^(−(n+d)/2)",
        "× exp(−½(κ₀(μ − μ₀)ᵀΣ⁻¹(μ − μ₀)",
        "+ tr(Λ_U Σ⁻¹)))",
    ]


def test_broken_latex_has_no_bracket_that_must_close_on_its_line():
    lines = Layout(Latex(breakable=True)).box(LONG).lines(15)
    assert len(lines) > 1
    assert not any(r"\left" in line or line.count("{") != line.count("}") for line in lines)


def test_fraction_too_wide_for_the_page_is_set_so_that_it_breaks():
    wide = t.add(*(k * x**k for k in range(2, 20))) / (a + b)
    assert len(Layout(Latex(breakable=True), width=20).box(wide).lines(20)) > 2


@pytest.mark.parametrize(
    ("name", "python"),
    [
        (r"\hat{\beta}_1", "beta_hat1"),
        (r"\sigma_0^2", "sigma2_0"),
        (r"\mathbf{x}_{\text{new}}", "x_new"),
        ("x'", "x_prime"),
        ("μ", "mu"),
    ],
)
def test_identifier(name, python):
    assert identifier(name) == python


@settings(derandomize=True, max_examples=200)
@given(st.text(r"\{}_^'ab2 -*if()é" + "\n", max_size=12))
def test_any_name_gives_an_identifier(name):
    assert identifier(name).isidentifier() and not keyword.iskeyword(identifier(name))
