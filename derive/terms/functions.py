"""The scalar functions of terms in stock sympy, as formulas where it has no class for them."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import Heaviside, Product, Sum, exp, gamma, loggamma, pi, sqrt

from derive.terms.entries import along, over


def _multigamma(a: Any, d: Any) -> Any:
    return pi ** (d * (d - 1) / 4) * along(Product, lambda j: gamma(a - j / 2), d)


def _log_multigamma(a: Any, d: Any) -> Any:
    return d * (d - 1) / 4 * sympy.log(pi) + along(Sum, lambda j: loggamma(a - j / 2), d)


def _polya(x: Any, b: Any) -> Any:
    """The density of PG(b, 0), as its alternating series."""

    def term(k: Any) -> Any:
        weight = (-1) ** k * gamma(k + b) / (gamma(b) * gamma(k + 1))
        return weight * (2 * k + b) * exp(-((2 * k + b) ** 2) / (8 * x))

    return 2 ** (b - 1) / sqrt(2 * pi * x**3) * over(Sum, term, 0, sympy.oo, "k")


CALLS: dict[str, Callable[..., Any]] = {
    "exp": exp, "log": sympy.log, "abs": sympy.Abs, "sin": sympy.sin, "cos": sympy.cos,
    "gamma": gamma, "factorial": sympy.factorial, "multigamma": _multigamma,
    "polygamma": sympy.polygamma, "binomial": sympy.binomial, "max": sympy.Max, "min": sympy.Min,
    "besselk": sympy.besselk, "polya": _polya,
    "beta": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "logistic": lambda x: 1 / (1 + exp(-x)),
    "Phi": lambda x: sympy.erfc(-x / sqrt(2)) / 2,
}  # fmt: skip
# Their logarithms at positive arguments, in forms that do not overflow as floats.
LOGARITHMS: dict[str, Callable[..., Any]] = {
    "gamma": loggamma,
    "factorial": lambda k: loggamma(k + 1),
    "beta": lambda a, b: loggamma(a) + loggamma(b) - loggamma(a + b),
    "multigamma": _log_multigamma,
}


def step(a: Any, relation: str, b: Any, is_whole: bool = False) -> Any:
    """An indicator that may stand under a sum.

    A `Piecewise` may not: sympy lifts it out of an inner sum, and its index with it.
    """
    if relation == "!=":
        return 1 - step(a, "=", b, is_whole)
    if relation == "=":
        return sympy.KroneckerDelta(a, b) if is_whole else step(a, "<=", b) * step(a, ">=", b)
    return Heaviside(a - b if ">" in relation else b - a, int("=" in relation))


def maximum(body: Callable[[Any], Any], first: Any, last: Any, name: str) -> Any:
    """The mean of the values that no other exceeds, for `Max` takes a fixed number of them."""

    def is_top(i: Any) -> Any:
        above = over(Sum, lambda j: step(body(j), ">", body(i)), first, last)
        return sympy.KroneckerDelta(above, 0)

    tops = over(Sum, lambda i: body(i) * is_top(i), first, last, name)
    return tops / over(Sum, is_top, first, last, name)
