"""Terms as text and as LaTeX."""

from derive.terms.base import Term
from derive.terms.facts import Fact
from derive.terms.nodes import Number, Var


def text(term: Term | Fact) -> str:
    if isinstance(term, Fact):
        return f"{text(term.left)} {term.relation} {text(term.right)}"
    if isinstance(term, Var) or type(term).__name__ == "Defined":
        return term.name
    if isinstance(term, Number):
        return str(term.value)
    label = "" if term.label is None else f"[{term.label}]"
    return f"{type(term).__name__}{label}({', '.join(map(text, term.args))})"


latex = text
