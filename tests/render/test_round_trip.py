"""The checker reads printed LaTeX as the term that it came from, whole or broken into lines."""

import random
from fractions import Fraction

from derive import terms as t
from derive.check import check_text
from derive.render import declarations, displays
from derive.render.blocks import Row

n = t.Var("n", "natural")
SCALARS = [t.Var(name, "positive") for name in ("a", r"\sigma^2", r"\kappa_0")]
NUMBERS = [t.Number(value) for value in (2, 3, -1, Fraction(1, 2), Fraction(-2, 3))]
x, A = t.Var("x", "real", n), t.Var("A", "spd", n, n)
w, i = t.Var("w", "positive", n), t.Index("i", n)


def draw(rng, depth):
    """A random scalar, and its LaTeX with every subterm in brackets."""
    if depth == 0:
        leaf = rng.choice(SCALARS + NUMBERS)
        number = isinstance(leaf, t.Number)
        return (
            leaf,
            rf"\frac{{{leaf.value.numerator}}}{{{leaf.value.denominator}}}"
            if number
            else leaf.name,
        )
    (p, left), (q, right) = (draw(rng, rng.randrange(depth)) for _ in range(2))
    left, right, a = f"({left})", f"({right})", SCALARS[0]
    return rng.choice(
        [
            (t.Plus(p, q), f"{left} + {right}"),
            (t.Plus(p, t.Times(-1, q)), f"{left} - {right}"),
            (t.Times(p, q), rf"{left} \cdot {right}"),
            (t.Times(p, q, a), rf"{left} \cdot {right} \cdot a"),
            (t.Over(p, t.Plus(t.Power(q, 2), 1)), rf"\frac{{{left}}}{{{right}^2 + 1}}"),
            (t.Over(p, a), rf"\frac{{{left}}}{{a}}"),
            (t.Power(p, 2), f"{left}^2"),
            (t.Power(SCALARS[1], p), rf"(\sigma^2)^{{{left}}}"),
            (t.Times(t.log(a), p), rf"(\log(a)) \cdot {left}"),
            (
                t.Times(t.Sum(t.Times(p, w[i]), i), q),
                rf"(\sum_{{i=1}}^n ({left} \cdot w_i)) \cdot {right}",
            ),
            (t.Times(p, t.Times(x.T, A, x)), rf"{left} \cdot (x^\top A x)"),
            (
                t.Trace(t.Times(t.inverse(A), t.Times(x.T, x), p)),
                rf"\mathrm{{tr}}(A^{{-1}}) \cdot (x^\top x) \cdot {left}",
            ),
            (t.Times(t.Det(A), p, t.Det(A)), rf"(\det(A))^2 \cdot {left}"),
        ]
    )


def test_printed_latex_equals_the_fully_bracketed_form():
    rng = random.Random(0)
    page = "\n".join(["<!-- derive", *declarations.types(*SCALARS, x, A, w[i]), "-->"])
    for _ in range(60):
        term, bracketed = draw(rng, 4)
        body = displays.aligned([Row(None, "=", term)], width=rng.choice([12, 100]))
        opening = "\\begin{aligned}\n"
        body = (
            body.replace(opening, f"{opening}0 + ({bracketed}) ")
            if opening in body
            else f"0 + ({bracketed}) {body}"
        )
        page += f"\n\n$$\n{body}\n$$"
    findings = check_text(page).findings
    lines = page.split("\n")
    assert [(f.message, lines[f.line - 1]) for f in findings if f.verdict != "proved"] == []
    assert len(findings) == 60
