"""Solve for a missing factor.

A term is doubled, and the claim is evaluated again. Suppose that left − right is linear in the
factor t, or that log(left/right) is linear in t or in log t: each gives a t at each point. It is
then recognised as a simple fraction, times a power of something that the step already holds.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from derive.check.names import name_of
from derive.check.repair.member import Edit, Member, factors_of
from derive.syntax import tree as t

Pairs = Sequence[tuple[float, float]]


class Factor(NamedTuple):
    """number · baseᵖᵒʷᵉʳ."""

    number: Fraction
    base: t.Node | None = None
    power: float = 1


def missing_factors(
    before: Pairs, doubled: Pairs, known: Mapping[t.Node, list[float]]
) -> Iterator[Factor]:
    """Each factor that fits. `known` has the values of expressions at the same points.

    >>> next(missing_factors([(6, 4), (9, 4)], [(6, 8), (9, 8)], {t.Symbol("n"): [2, 3]}))
    Factor(number=Fraction(3, 4), base=Symbol(name='n'), power=1)
    """
    for wanted in _solutions(before, doubled):
        if number := _simple(wanted):
            yield Factor(number)
            continue
        for power in (1, -1, 2, -2, 0.5, -0.5):
            for base, values in known.items():
                with suppress(ArithmeticError, ValueError):
                    rest = [y / math.pow(x, power) for y, x in zip(wanted, values, strict=True)]
                    if number := _simple(rest):
                        yield Factor(number, base, power)


def scaled(member: Member, term: t.Node, factor: Factor) -> Edit:
    """The term times a factor. It costs more where a person would write that in another way."""
    factors, (number, base, power) = factors_of(term), factor
    first = factors[0]
    while isinstance(first, t.Operation) and first.sign == "/":
        first = factors_of(first.left)[0]
    own = first.span.text
    if isinstance(first, t.Number):
        number, own = number * first.value, ""
    parts, cost = [[str(k)] * (k != 1) for k in (number.numerator, number.denominator)], 0.0
    if base:
        form = {1: "?", 2: "?^2", 0.5: r"\sqrt{?}"}[abs(power)]
        parts[power < 0].append(form.replace("?", base.span.text))
        repeats = any(base in (x, getattr(x, "base", x)) for x in factors)
        cost = 0.3 + (not name_of(base)) + (abs(power) != 1) + 2 * repeats
    top, bottom = (" ".join(part) for part in parts)
    new = rf"\frac{{{top or 1}}}{{{bottom}}}" if bottom else top or "1" * (not own)
    if isinstance(first, t.Quotient) or isinstance(member.parent(term), t.Quotient):
        cost += 0.7 * isinstance(first, t.Quotient) + bool(bottom)
    dot = r" \cdot " if own[:1].isdigit() else " "
    return member.put(cost + len(new) / 40 + bool(bottom) / 2, first, f"{new}{dot}{own}".strip())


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


def _simple(values: list[float]) -> Fraction | None:
    """The simple positive fraction that all the values are, if there is one."""
    if not 0 < values[0] < 1000:
        return None
    c = Fraction(values[0]).limit_denominator(12)
    return c if all(math.isclose(x, c, rel_tol=1e-6) for x in values) else None
