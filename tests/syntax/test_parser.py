import pytest

from derive.syntax import expression, spell, statements
from derive.syntax import tree as t

x, y, a, b = map(t.Symbol, "xyab")


def test_precedence():
    square = t.Superscript(t.Subscript(x, t.Symbol("i")), t.Numeral(2))
    product = t.Infix(r"\cdot", t.Juxtaposition((a, square)), y)
    assert expression(r"b - a x_i^2 \cdot y") == t.Addition((b, t.Negative(product)))


def test_series_nest_from_the_bar_down():
    call = expression(r"p(x, y \mid a; b)")
    sides = (t.Series(",", (x, y)), t.Series(";", (a, b)))
    assert call == t.Juxtaposition((t.Symbol("p"), t.Bracket("(", t.Series("|", sides))))


@pytest.mark.parametrize(
    "spellings",
    [
        [r"A^\top", "A^T", r"A^\intercal", r"A^\mathrm{T}", r"A^{\mathsf T}", "Aᵀ", r"A^{\rm T}"],
        [r"|A|", r"\lvert A \rvert", r"\left| A \right|", r"\vert A\vert", r"\bigl| A \bigr|"],
        [r"\|x\|", "||x||", r"\lVert x \rVert", r"\left|\left|x\right|\right|", r"\norm{x}", "‖x‖"],
        [
            r"p(x|y)",
            r"p(x \mid y)",
            r"p(x\lvert y)",
            r"p\left(x \,\middle|\, y\right)",
            "p（x｜y）",
        ],
        [r"\exp(x)", r"\exp\{x\}", r"\exp\left[x\right]", r"\exp^{x}", r"\exp{x}", "exp(x)"],
        [r"\frac{1}{2}", r"\frac12", r"\tfrac 1 2", r"{1 \over 2}", "½"],
        [r"\binom{n}{k}", r"{n \choose k}", r"\dbinom nk"],
        [r"\hat{\mathbf{\beta}}_0", r"\widehat{\bm\beta_0}", r"\boldsymbol{\hat\beta_0}"],
        [r"\bar{y}", r"\overline y", "ȳ"],
        [r"\sqrt{\Lambda_1}", r"\sqrt \Lambda_1"],
        [r"x_i^2", r"x^2_i", r"{x_i}^2", r"x\_i^{2}", "xᵢ²"],
        [r"x^{\frac{n}{2}}", r"x^\frac{n}{2}"],
        [r"f'", r"f^{'}", r"f^\prime", "f′"],
        [r"\mathrm{tr}(A)", r"\operatorname{Tr}[A]", r"\text{trace}(A)", r"\tr A", "tr(A)"],
        [r"\mathrm{N}(a)", r"\mbox{N}(a)", r"\text{N}\!\left(a\right)"],
        [r"\mathrm{Inv-}\chi^2(a)", r"\text{Inv}-\chi^2(a)", r"\text{Inv-}\chi^{2}(a)"],
        [r"\mu_{\mathrm{new}}", r"\mu_{new}", r"\mu_\text{new}"],
        [r"a + b", r"\underbrace{a + b}_{\text{sum}}", r"\color{red}{a} + {\color{blue} b}"],
        [r"\mu - 2 \times \sigma", "μ − 2×σ", "𝜇 – 2 × 𝜎"],
        [r"\frac{d f}{d x}", r"\frac{\mathrm{d}}{\mathrm{d}x} f", r"\nabla_x f", r"\pdv{f}{x}"],
        [r"\frac{d f}{d x}", r"\partial f / \partial x", r"\mathrm{d} f / \mathrm{d} x"],
        [r"\frac{\partial^2 f}{\partial x^2}", r"\frac{\partial^2}{\partial x \partial x} f"],
        [r"\int\int f \, dx \, dy", r"\iint f \mathrm{d}x \mathrm{d}y", r"\int f dx dy"],
        [
            r"\begin{pmatrix} a & b \end{pmatrix}",
            r"\left(\begin{array}{cc} a & b \end{array}\right)",
        ],
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_one_thing(spellings):
    first, *others = map(expression, spellings)
    assert not isinstance(first, t.Unreadable)
    assert others == [first] * len(others)


def test_bars_side_by_side():
    determinants = t.Juxtaposition((t.Bracket("|", a), t.Bracket("|", b)))
    assert expression("|a||b|") == expression("|a| |b|") == determinants
    assert expression("D(a||b)").factors[1].body == t.Series("||", (a, b))
    assert expression("|a - |b||") == t.Bracket("|", t.Addition((a, t.Negative(t.Bracket("|", b)))))
    assert expression("x_{a|b}") == t.Subscript(x, t.Series("|", (a, b)))


def test_braces_group_nothing_that_the_reader_cannot_see():
    assert expression("2{a + b}") == expression("2a + b")


def test_a_derivative_in_the_variance():
    variance = expression(r"\sigma^2")
    assert expression(r"\frac{d f}{d\sigma^2}").variables == (variance,)
    assert expression(r"\frac{d^2 f}{d(\sigma^2)^2}").variables == (variance, variance)
    assert isinstance(expression(r"\frac{d}{d+1}"), t.Quotient)


def test_evaluation_bar():
    at = t.Relation(("=",), (x, a))
    assert expression(r"\left. x + y \right|_{x=a}") == t.Evaluated(t.Addition((x, y)), at, None)


def unbracketed(node):
    while isinstance(node, t.Bracket) and node.kind == "[":
        node = node.body
    return node.map(unbracketed)


@pytest.mark.parametrize(
    ("written", "usual", "rival"),
    [
        ("x / 2 y", "x / [2 y]", "[x / 2] y"),
        (r"\log 2 \pi", r"\log(2 \pi)", r"\log(2) \pi"),
        (r"\log (1 - p)^n", r"\log((1 - p)^n)", r"[\log(1 - p)]^n"),
        (r"\log a \exp(x)", r"\log(a \exp(x))", r"[\log(a)] \exp(x)"),
        (r"\log a \, b", r"\log(a) b", r"\log(a b)"),
        (r"\log a \mathrm{Gam}(a)", r"\log(a) \mathrm{Gam}(a)", r"\log(a \mathrm{Gam}(a))"),
        (r"A^{-1}_{ij}", r"{A^{-1}}_{ij}", r"A_{ij}^{-1}"),
        ("C_n^k", r"\binom{n}{k}", "{C_n}^k"),
        ("X^t y", r"X^\top y", "{X}^{[t]} y"),
        (r"\sum_i x_i + y_i", r"\sum_i [x_i + y_i]", r"[\sum_i x_i] + y_i"),
        (r"\frac{d}{dx}(x) y", r"\frac{d}{dx}[(x) y]", r"[\frac{d}{dx}(x)] y"),
    ],
)
def test_rival_readings(written, usual, rival):
    [statement] = statements(written)
    assert unbracketed(statement.members[0]) == unbracketed(expression(usual))
    assert unbracketed(expression(rival)) in map(unbracketed, statement.rivals[0])


@pytest.mark.parametrize(
    "plain",
    [r"\sum_i x_i + b", r"\log(a) b", r"\log p(x)", r"\sum_i x_i + \sum_i y_i", "a / f(x)"],
)
def test_plain_notation_has_no_rival(plain):
    assert statements(plain)[0].rivals == ((),)


def test_every_node_spans_its_own_text():
    latex = r"\frac{1}{2\sigma^2} \sum_{i=1}^{n} \left( y_i - \hat{\mu} \right)^2 - \log|\Sigma|"
    for node in expression(latex).walk():
        if not isinstance(node, t.Relation):
            assert expression(node.span.text) == node


@pytest.mark.parametrize(
    "latex",
    [
        r"\int_0^\infty e^{-x} \, dx + \sum_{j=1}^k \alpha_{0j}",
        r"\frac{\partial^2 f}{\partial x \partial y} - 0.25 (n - 1)!",
        r"\mathcal{N}(x; \mu_{1|2}, \Sigma^{-T}) \|x\|_2^2 \otimes A'",
    ],
)
def test_spelling_reads_back(latex):
    assert expression(spell(expression(latex))) == expression(latex)
