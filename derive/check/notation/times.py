"""Members and runs of a sequence: xₜ₋₁, x₀, y₁:ₜ and y₁, …, yₜ."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.check.notation.names import conditioned, name_of, unbold
from derive.syntax import spell
from derive.syntax import tree as t


class Time(NamedTuple):
    """A letter plus a shift, or with no letter a number."""

    letter: str
    shift: int

    @property
    def node(self) -> t.Node:
        step = t.Numeral(abs(self.shift))
        if not (self.letter and self.shift):
            return t.Symbol(self.letter) if self.letter else step
        return t.Addition((t.Symbol(self.letter), step if self.shift > 0 else t.Negative(step)))


class Timed(NamedTuple):
    """The member of a sequence at the time `last`, or the run from `first` to then."""

    sequence: str
    last: Time
    first: Time | None = None


def time_of(node: t.Node) -> Time | None:
    match node:
        case t.Symbol(letter):
            return Time(letter, 0)
        case t.Numeral(value):
            return Time("", int(value))
        case t.Addition((t.Symbol(letter), t.Numeral(value))):
            return Time(letter, int(value))
        case t.Addition((t.Symbol(letter), t.Negative(t.Numeral(value)))):
            return Time(letter, -int(value))
    return None


def timed(node: t.Node) -> Timed | None:
    if not (isinstance(node, t.Subscript) and isinstance(node.base, t.Symbol | t.Accent)):
        return None
    index, sequence = node.index, unbold(spell(node.base))
    ends = index.items if isinstance(index, t.Series) and index.separator == ":" else (index,)
    times = [time for x in ends if (time := time_of(x))]
    return Timed(sequence, *times[::-1]) if len(times) == len(ends) <= 2 else None


def runs(nodes: Sequence[t.Node]) -> list[t.Node]:
    """The list, with each y₁, …, yₜ as y₁:ₜ."""
    found = list(nodes)
    while t.Dots() in found[1:-1]:
        k = found.index(t.Dots(), 1)
        last, start = found[k + 1], k
        while start and getattr(found[start - 1], "base", None) == getattr(last, "base", 0):
            start -= 1
        first = found[start]
        if not (isinstance(first, t.Subscript) and isinstance(last, t.Subscript)):
            break
        ends = [x.index for x in sorted((first, last), key=lambda x: x.index != t.Numeral(1))]
        found[start : k + 2] = [replace(last, index=t.Series(":", tuple(ends)))]
    return found


def sides(body: t.Node) -> tuple[list[t.Node], list[t.Node]]:
    """What stands left and right of the bar."""
    left, right = conditioned(body)
    return runs(left), runs(right)


def shifted(node: t.Node, letter: str, by: int) -> t.Node:
    """The node so many steps later."""

    def moved(part: t.Node) -> t.Node:
        if time := time_of(part):
            return Time(letter, time.shift + by).node if time.letter == letter else part
        return part.map(moved) if isinstance(part, t.Series | t.Juxtaposition) else part

    if not by:
        return node
    if isinstance(node, t.Subscript) and name_of(node):
        return replace(node, base=shifted(node.base, letter, by), index=moved(node.index))
    return node.map(lambda x: shifted(x, letter, by))
