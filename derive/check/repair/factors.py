"""Solve for a missing factor.

A term is doubled, and the claim is evaluated again. Suppose that left − right is linear in the
factor t, or that log(left/right) is linear in t or in log t: each gives a t at each point. It is
then recognised as a simple fraction, times a power of something that the step already holds.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

Pairs = Sequence[tuple[float, float]]

# How a power of x is written beside a fraction's numerator and beside its denominator.
_POWERS = {1: ("?", ""), -1: ("", "?"), 2: ("?^2", ""), -2: ("", "?^2"),
           0.5: (r"\sqrt{?}", ""), -0.5: ("", r"\sqrt{?}")}  # fmt: skip


def missing_factors(
    before: Pairs, doubled: Pairs, known: Mapping[str, list[float]]
) -> Iterator[str]:
    r"""LaTeX for each factor that fits. `known` has the values of expressions at the same points.

    >>> list(missing_factors([(6, 4), (9, 4)], [(6, 8), (9, 8)], {"n": [2, 3]}))
    ['\\frac{3 n}{4}']
    """
    for wanted in _solutions(before, doubled):
        if written := _fraction(wanted, "", ""):
            yield written
            continue
        for power, forms in _POWERS.items():
            for text, values in known.items():
                with suppress(ArithmeticError, ValueError):
                    rest = [t / math.pow(x, power) for t, x in zip(wanted, values, strict=True)]
                    if written := _fraction(rest, *(form.replace("?", text) for form in forms)):
                        yield written


def _solutions(before: Pairs, doubled: Pairs) -> Iterator[list[float]]:
    with suppress(ArithmeticError):
        yield [
            1 - (a - b) / (c - d - (a - b)) for (a, b), (c, d) in zip(before, doubled, strict=True)
        ]
    with suppress(ArithmeticError, ValueError):
        logs = (
            (math.log(a / b), math.log(c / d))
            for (a, b), (c, d) in zip(before, doubled, strict=True)
        )
        steps = [old / (old - new) for old, new in logs]
        yield [1 + step for step in steps]
        yield [2**step for step in steps]


def _fraction(values: list[float], above: str, below: str) -> str | None:
    """c·above/below, if the values are all one simple positive fraction c."""
    if not 0 < values[0] < 1000:
        return None
    c = Fraction(values[0]).limit_denominator(12)
    if not all(math.isclose(x, c, rel_tol=1e-6) for x in values):
        return None
    top, bottom = (
        f"{number} {text}".strip() if number != 1 or not text else text
        for number, text in ((c.numerator, above), (c.denominator, below))
    )
    return top if bottom == "1" else rf"\frac{{{top}}}{{{bottom}}}"
