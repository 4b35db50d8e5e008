"""Terms as Unicode text and as LaTeX, on one line or broken to a width."""

from derive.terms.base import Fact, Term
from derive.terms.printing.layout import Layout
from derive.terms.printing.names import identifier
from derive.terms.printing.notation import Latex, Text

__all__ = ["Latex", "Layout", "Text", "identifier", "latex", "text"]


def text(term: Term | Fact) -> str:
    r"""The term in Unicode.

    >>> from derive.terms import Var
    >>> kappa, n, mean = Var(r"\kappa_0"), Var("n"), Var(r"\bar{y}", "real", Var("d"))
    >>> text(kappa * n / (kappa + n) * mean * mean.T)
    'κ₀n/(κ₀+n)·ȳȳᵀ'
    """
    return Layout(Text()).box(term).source


def latex(term: Term | Fact) -> str:
    r"""The term in LaTeX, with amsmath and amssymb.

    >>> from derive.terms import Var
    >>> print(latex(Var(r"\sigma^2") ** (-Var("n") / 2)))
    (\sigma^2)^{-n/2}
    """
    return Layout(Latex()).box(term).source
