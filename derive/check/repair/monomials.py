"""Solve for a missing factor or term.

A part is doubled, or has 1 added, and the claim is evaluated again. Suppose that left − right, or
log(left/right), is linear in that change t or in log t: each gives a t at each point. It is then
recognised as a simple fraction, times powers of one or two things that the step already holds.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from derive.check.notation.names import name_of, unsigned
from derive.check.repair.member import Edit, Member, factors_of, terms_of
from derive.syntax import tree as t

Pairs = Sequence[tuple[float, float]]
Powers = tuple[tuple[t.Node, float], ...]

MOST_PAIRED = 10


class WrittenMonomial(NamedTuple):
    number: Fraction
    powers: Powers = ()

    @property
    def cost(self) -> float:
        parts = (0.3 + (not name_of(base)) + (abs(k) != 1) + (k < 0) / 2 for base, k in self.powers)
        return sum(parts) + (self.number.denominator > 1) / 2 + (len(self.powers) > 1)

    def latex(self) -> str:
        """Without its sign."""
        parts = [([str(abs(k))] if abs(k) != 1 else []) for k in self.number.as_integer_ratio()]
        for base, power in self.powers:
            form = {1: "?", 2: "?^2", 0.5: r"\sqrt{?}"}[abs(power)]
            parts[power < 0].append(form.replace("?", base.span.text))
        top, bottom = (" ".join(part) for part in parts)
        return rf"\frac{{{top or 1}}}{{{bottom}}}" if bottom else top or "1"


def solutions(before: Pairs, after: Pairs, is_factor: bool) -> Iterator[list[float]]:
    """The factor, or the added term, that would close the gap at each point."""
    pairs = list(zip(before, after, strict=True))
    for gap in (lambda a, b: a - b, lambda a, b: math.log(a / b)):
        with suppress(ArithmeticError, ValueError):
            steps = [gap(*old) / (gap(*old) - gap(*new)) for old, new in pairs]
            yield [step + is_factor for step in steps]
            if is_factor:
                yield [2**step for step in steps]


def recognised(
    wanted: list[float], known: Mapping[t.Node, list[float]]
) -> Iterator[WrittenMonomial]:
    """Each monomial with those values. `known` has the values of expressions at the same points.

    >>> next(recognised([1.5, 2.25], {t.Symbol("n"): [2, 3]}))
    WrittenMonomial(number=Fraction(3, 4), powers=((Symbol(name='n'), 1),))
    """
    short = sorted(known, key=lambda node: len(node.span.text))[:MOST_PAIRED]
    tried: list[Powers] = [((base, k),) for k in (1, -1, 2, -2, 0.5, -0.5) for base in known]
    tried += [((a, 1), (b, k)) for a, b in permutations(short, 2) for k in (1, -1)]
    for powers in [(), *tried]:
        with suppress(ArithmeticError, ValueError):
            rest = wanted
            for base, k in powers:
                rest = [y / math.pow(x, k) for y, x in zip(rest, known[base], strict=False)]
            if math.isclose(min(rest), max(rest), rel_tol=1e-6) and abs(rest[0]) < 1000:
                number = Fraction(rest[0]).limit_denominator(12)
                if number and math.isclose(number, rest[0], rel_tol=1e-6):
                    yield WrittenMonomial(number, powers)


def added(member: Member, slot: t.Node, term: WrittenMonomial) -> Edit:
    new = f"{slot.span.text} {'+' if term.number > 0 else '-'} {term.latex()}"
    numbers = any(isinstance(unsigned(part), t.Numeral) for part in terms_of(slot))
    return member.put(term.cost + 3 * (numbers and not term.powers), slot, new)


def scaled(member: Member, term: t.Node, factor: WrittenMonomial) -> Edit:
    """The term times a factor. It costs more where a person would write that in another way."""
    factors = factors_of(term)
    first = factors[0]
    while isinstance(first, t.Infix) and first.sign == "/":
        first = factors_of(first.left)[0]
    if factor == (1, ((term, -1),)):
        return member.put(0, term, "1")
    own, cost = first.span.text, factor.cost
    if isinstance(first, t.Numeral):
        factor, own = factor._replace(number=factor.number * first.value), ""
    new = factor.latex()
    bases = [getattr(x, "base", x) for x in factors]
    cost += 2 * any(base in (*factors, *bases) for base, _ in factor.powers)
    if isinstance(first, t.Quotient) or isinstance(member.parent(term), t.Quotient):
        cost += 0.7 * isinstance(first, t.Quotient) + new.startswith(r"\frac")
    dot = r" \cdot " if own[:1].isdigit() else " "
    return member.put(cost + len(new) / 40, first, f"{new}{dot}{own}".strip())
