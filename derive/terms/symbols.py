"""The stock sympy symbol of a variable or a defined name: its spelling and its assumptions."""

import keyword
import re
from typing import Any

import sympy

from derive.terms import nodes
from derive.terms.base import INTEGERS, Term, Var
from derive.terms.binders import Maximum, Stack, Sum
from derive.terms.names import Abbreviation, Defined
from derive.terms.nodes import ONE, Index
from derive.terms.printing.names import identifier, parse

# What the code from `lambdify` calls. An argument of such a name would hide it.
_CALLED = {"abs", "array", "e", "exp", "gamma", "inf", "log", "max", "min", "pi", "range", "sqrt"}
_FONTS = {r"\mathbf": "bold", r"\boldsymbol": "bm", r"\bm{": "bm", r"\mathcal": "cal"}
_SIGNS = {"positive": 1, "probability": 1, "simplex": 1, "natural": 1, "count": 0, "binary": 0}


def spelling(name: str) -> str:
    r"""An identifier of Python and C that sympy's printers typeset as the LaTeX name.

    >>> [spelling(name) for name in (r"\kappa_0", r"\bar{y}", r"\hat{\sigma}_n^2", r"\lambda")]
    ['kappa_0', 'ybar', 'sigmahat_n__2', 'lambda_']
    """
    parts = parse(name)
    spelled = identifier(parts.base).rstrip("_")
    spelled += "".join(suffix for font, suffix in _FONTS.items() if font in parts.base)
    spelled += "prime" * parts.primes
    for sign, script in (("_", parts.sub), ("__", parts.sup)):
        if script:
            spelled += sign + identifier(f"x^{{{script}}}")[1:].lstrip("_")
    spelled = re.sub("(?<!_)_(?=bar|hat|tilde|dot|check|vec)", "", spelled)
    return f"{spelled}_" if keyword.iskeyword(spelled) or spelled in _CALLED else spelled


def symbol(term: Var | Defined, plates: list[Any], shape: list[Any]) -> Any:
    """A symbol, or one array of all members, with an axis for each plate and then their own."""
    name = spelling(term.name)
    axes = [*plates, *(n for n, own in zip(shape, term.shape, strict=True) if own is not ONE)]
    if not axes:
        return sympy.Symbol(name, **_assumptions(term))
    if len(axes) > 2:
        return sympy.IndexedBase(name, tuple(axes), **_assumptions(term))
    return sympy.MatrixSymbol(name, *([*axes, 1][:2] if plates else shape))


def _assumptions(term: Term) -> dict[str, bool]:
    known = {1: "positive", 0: "nonnegative", -1: "real"}[least_sign(term)]
    return {known: True, "integer": True} if is_whole(term) else {known: True}


def least_sign(term: Term) -> int:
    """1 where its form shows every entry to be positive, 0 where none is negative, and else −1."""
    match term:
        case nodes.Number():
            return (term.value > 0) - (term.value < 0)
        case Index():
            return least_sign(term.first)
        case Var():
            return 1 if term.domain == "spd" and term.is_scalar else _SIGNS.get(term.domain, -1)
        case nodes.At() | Abbreviation() | Maximum() | Stack():
            return least_sign(term.args[0])
        case nodes.Plus():
            signs = list(map(least_sign, term.args))
            return -1 if -1 in signs else max(signs)
        case nodes.Times() | nodes.Over():
            return min(map(least_sign, term.args))
        case Sum():
            has_terms = term.index.first is ONE and least_sign(term.index.last) == 1
            return min(least_sign(term.body), int(has_terms))
    return 0 if isinstance(term, nodes.Indicator) else -1


def is_whole(term: Term) -> bool:
    """Whether it is an integer, or a variable or an entry of one whose domain says so."""
    if isinstance(term, nodes.At):
        return is_whole(term.base)
    if isinstance(term, nodes.Number):
        return term.value.denominator == 1
    return isinstance(term, Var) and term.domain in INTEGERS
