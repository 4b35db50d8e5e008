"""One LaTeX spelling for each tree, which serves as the name of a symbol."""

import re
from decimal import Decimal, localcontext

from derive.syntax import limits, tree
from derive.syntax.tree import Node

_FENCES = {
    "(": ("(", ")"), "[": ("[", "]"), "{": (r"\{", r"\}"), "|": (r"\left|", r"\right|"),
    "||": (r"\left\|", r"\right\|"), "<": (r"\langle ", r"\rangle"), "(]": ("(", "]"),
    "[)": ("[", ")"), "floor": (r"\lfloor ", r"\rfloor"), "ceil": (r"\lceil ", r"\rceil"),
}  # fmt: skip
_SEPARATORS = {"|": r" \mid ", "||": r" \| ", ",": ", ", ";": "; ", ":": ":"}


@tree.per_node
def spell(node: Node) -> str:
    r"""LaTeX that parses to the node.

    >>> from derive.syntax import expression
    >>> print(spell(expression(r"\widehat{\bm\beta_0}^{2} + \Sigma_{1 2}")))
    \hat{\mathbf{\beta}}_0^2 + \Sigma_{12}
    """
    match node:
        case tree.Numeral(value):
            with localcontext(prec=limits.DIGITS):
                return f"{Decimal(value.numerator) / value.denominator:f}"
        case tree.Symbol(name):
            return name
        case tree.Word(text):
            return text if not text[:1].isalpha() else rf"\mathrm{{{text}}}"
        case tree.UnknownMacro(name, arguments):
            return name + "".join(f"{{{spell(argument)}}}" for argument in arguments)
        case tree.Dots():
            return r"\dots"
        case tree.Accent(mark, body):
            return rf"\{'overline' if mark == 'bar' else mark}{{{spell(body)}}}"
        case tree.Subscript(base, index):
            return spell(base) + _script("_", index)
        case tree.Superscript(base, exponent):
            return _raised(base) + _script("^", exponent)
        case tree.Transposed(base):
            return _raised(base) + r"^\top"
        case tree.Prime(base):
            return _raised(base) + "'"
        case tree.Negative(body):
            return "-" + spell(body)
        case tree.Addition((first, *rest)):
            signed = (
                f" - {spell(t.body)}" if isinstance(t, tree.Negative) else f" + {spell(t)}"
                for t in rest
            )
            return spell(first) + "".join(signed)
        case tree.Juxtaposition(factors):
            return " ".join(map(spell, factors))
        case tree.Infix(sign, left, right):
            return f"{spell(left)} {sign} {spell(right)}"
        case tree.Quotient(top, bottom):
            return rf"\frac{{{spell(top)}}}{{{spell(bottom)}}}"
        case tree.Bracket(kind, body):
            return spell(body).join(_FENCES[kind])
        case tree.Series(separator, items):
            return _SEPARATORS[separator].join(map(spell, items))
        case tree.Relation(signs, (first, *rest)):
            return spell(first) + "".join(
                f" {s} {spell(m)}" for s, m in zip(signs, rest, strict=True)
            )
        case tree.Apply("sqrt" | "binom" as name, arguments):
            return f"\\{name}" + "".join(f"{{{spell(argument)}}}" for argument in arguments)
        case tree.Apply("factorial", (argument,)):
            return f"({spell(argument)})!"
        case tree.Apply(name, arguments):
            name, _, radix = name.partition("_")
            script = f"_{{{radix}}}" if radix else ""
            return rf"\operatorname{{{name}}}{script}({', '.join(map(spell, arguments))})"
        case tree.Big(operator, below, above, body):
            return rf"\{operator}{_script('_', below)}{_script('^', above)} {spell(body)}"
        case tree.IntegralSign(below, above, body, variable):
            measure = rf" \, \mathrm{{d}}{spell(variable)}" if variable else ""
            return rf"\int{_script('_', below)}{_script('^', above)} {spell(body)}{measure}"
        case tree.DerivativeSign(body, ()):
            return rf"\nabla {spell(body)}"
        case tree.DerivativeSign(body, variables):
            order = f"^{len(variables)}" if len(variables) > 1 else ""
            under = " ".join(rf"\partial {spell(variable)}" for variable in variables)
            return rf"\frac{{\partial{order} {spell(body)}}}{{{under}}}"
        case tree.Evaluated(body, below, above):
            return rf"\left. {spell(body)} \right|{_script('_', below)}{_script('^', above)}"
        case tree.Matrix(rows):
            entries = r" \\ ".join(" & ".join(map(spell, row)) for row in rows)
            return rf"\begin{{matrix}} {entries} \end{{matrix}}"
    return node.span.text


def _raised(base: Node) -> str:
    stacked = isinstance(
        base, tree.Superscript | tree.Transposed | tree.Juxtaposition | tree.Addition
    )
    return f"{{{spell(base)}}}" if stacked else spell(base)


def _script(mark: str, node: Node | None) -> str:
    if node is None:
        return ""
    text = spell(node).replace(r" \mid ", "|")
    if mark == "_":
        text = re.sub(r"(\\[a-zA-Z]+ (?=[a-zA-Z]))| ", r"\1", text)
    return mark + (text if re.fullmatch(r".|\\[a-zA-Z]+", text) else f"{{{text}}}")
