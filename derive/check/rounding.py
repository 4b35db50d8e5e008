"""Whether two sides differ by no more than the rounding of their decimals."""

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import isclose
from typing import Literal

from derive.check.elaborate.claims import Equality, Follows
from derive.check.notation.events import chance_of
from derive.check.notation.laws import written_product
from derive.check.notation.names import call_of, names_in, result_of, unsigned
from derive.check.notation.spelling import is_summary
from derive.check.readings import Reading, read
from derive.refute import Claim, Inconclusive, Sieve, Undefined
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Number

NEAR = 0.1
MOST_DECIMALS = 12
MOST_DIGITS = 12  # a longer number is taken as exact
_LITERAL = re.compile(r"\d*\.(\d+)|\d+")


def rounding(reading: Reading) -> Claim | Literal["possible"] | None:
    """The claim that the right side is the left one, rounded, if it is. "possible" if a last digit
    may be off by one, here or in what it was computed from."""
    link, claim = reading.build, reading.claim
    if not (claim and isinstance(link, Equality | Follows)):
        return None
    result = result_of(link.right)
    result = None if claim.free and result == t.Numeral(0) else result
    numbers = [
        x for side in (link.left, link.right) for x in side.walk() if isinstance(x, t.Numeral)
    ]
    decimals = [x for x in numbers if x is result or (_unit(x) < 1 and x.value >= 10 * _unit(x))]
    if not (claim.free or result):
        own = {*decimals, *_rounded_wholes(link, claim)}
        decimals = [x for x in numbers if x in own]
    wholes = _whole_parameters(link) if claim.free else []
    decimals += wholes
    if any(_unit(x) * 10**MOST_DIGITS < x.value for x in decimals):
        return None
    if (
        not decimals
        or len(decimals) > MOST_DECIMALS
        or not (sieve := Sieve(claim, points=2)).points
    ):
        return None
    with suppress(Undefined, Inconclusive):
        gaps, slack = _gaps(sieve, reading), dict[int, list[float]]()
        for number in decimals:
            left, right = (_nudged(side, number) for side in (link.left, link.right))
            nudged = replace(link, left=left, right=right)
            other = read(reading.page, reading.place, nudged, reading.notes.taken)
            slack[id(number)] = [abs(a - b) for a, b in zip(gaps, _gaps(sieve, other), strict=True)]
        slack |= {id(x): [y / 2 for y in slack[id(x)]] for x in wholes}  # off by one is a slip
        if (
            result
            and not claim.free
            and abs(gaps[0]) < slack[id(result)][0] / 2
            and result.value >= 10 * _unit(result)
        ):
            error = Fraction(slack[id(result)][0]).limit_denominator(10**15) / 2
            return Claim(Number(error**2), ">=", (claim.left - claim.right) ** 2)
        if result and _unit(result) == 1 and result.value < 10:
            slack[id(result)] = [x / 50 for x in slack[id(result)]]  # all but exact
        if all(abs(gap) < sum(each[k] for each in slack.values()) for k, gap in enumerate(gaps)):
            return "possible"
    return None


def _whole_parameters(link: Equality | Follows) -> list[t.Numeral]:
    """The 118 of N(118, 26.5), which may be rounded too. That of Beta(118, 12) counts something."""
    laws = written_product(link.right, drawn=isinstance(link, Follows))
    own = (unsigned(x) for law in laws if law.law.family.support == "real" for x in law.parameters)
    return [x for x in own if isinstance(x, t.Numeral) and _unit(x) == 1 and x.value >= 10]


def _rounded_wholes(link: Equality | Follows, claim: Claim) -> set[t.Node]:
    """The whole numbers that a step brings in, where the value before it was not whole."""
    with suppress(Undefined, Inconclusive):
        if any(left % 1 for left, _ in Sieve(claim, points=1).compared(claim)):
            new = {*link.right.walk()} - {*link.left.walk()}
            is_worked = not any(isinstance(x, t.Quotient | t.Apply) for x in new)
            return {x for x in new if isinstance(x, t.Numeral) and x.value >= 10 and is_worked}
    return set()


def is_numeric(left: t.Node, right: t.Node) -> bool:
    """Whether it is arithmetic, a moment or a chance, with a result of two digits or more."""
    result = result_of(right)
    is_plain = (
        all(name.key in ("e", r"\pi", r"\Phi") for _, name in names_in(left)) and left.children
    )
    is_moment = (call := call_of(left)) and is_summary(spell(call.head))
    return bool(
        (is_plain or is_moment or chance_of(left))
        and result
        and result.value >= 10 * _unit(result)
        and _unit(result) < 1
    )


def is_close(claim: Claim) -> bool:
    """Whether two numbers are as near as ≈ may well mean."""
    with suppress(Undefined, Inconclusive):
        return all(isclose(*pair, rel_tol=NEAR) for pair in Sieve(claim, points=1).compared(claim))
    return True


def _gaps(sieve: Sieve, reading: Reading) -> list[float]:
    if reading.claim is None or not sieve.covers(reading.claim):
        raise Inconclusive("it can't be read with another number")
    return sieve.gaps(reading.claim)


def _unit(number: t.Numeral) -> Fraction:
    """The value of its last digit."""
    match = _LITERAL.search(number.span.text)
    return Fraction(1, 10 ** len(match[1] or "")) if match else Fraction(1)


def _nudged(node: t.Node, number: t.Numeral) -> t.Node:
    if node is number:
        return replace(number, value=number.value + _unit(number))
    return node.map(lambda child: _nudged(child, number))
