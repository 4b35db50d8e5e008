"""Chances of events, as ratios of sums of weights: one for each way that the events can turn out.

A chance that is given a number is a linear equation in those weights.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction

Way = frozenset[str]  # the events that happen
Weighted = dict[Way, Fraction]  # a sum of weights


@dataclass(frozen=True)
class Event:
    """One that has a name, or else "not", "and" or "or" of its `parts`."""

    name: str
    parts: tuple[Event, ...] = ()

    @property
    def names(self) -> list[str]:
        return [x for part in self.parts for x in part.names] if self.parts else [self.name]

    def holds(self, happened: Collection[str]) -> bool:
        if not self.parts:
            return self.name in happened
        own = [part.holds(happened) for part in self.parts]
        return {"not": not own[0], "and": all(own), "or": any(own)}[self.name]


@dataclass(frozen=True)
class EventChance:
    of: tuple[Event, ...]
    given: tuple[Event, ...]

    @property
    def names(self) -> list[str]:
        return [x for event in (*self.of, *self.given) for x in event.names]

    @property
    def is_compound(self) -> bool:
        """Whether it can be of nothing but events, where P(A, B | C) may be of variables."""
        return any(x.parts for x in (*self.of, *self.given))


@dataclass
class Space:
    """`solved` has the weights that the equations settle, each in those that are left free.

    >>> a, b = Event("A"), Event("B")
    >>> space = Space([frozenset(x) for x in ("", "A", "B", "AB")])
    >>> space.take(EventChance((a,), ()), Fraction(1, 2))
    >>> space.take(EventChance((b,), (a,)), Fraction(1, 3))
    >>> space.value(EventChance((a, b), ())), space.value(EventChance((b,), ()))
    (Fraction(1, 6), None)
    """

    ways: list[Way]
    solved: dict[Way, Weighted] = field(default_factory=dict)

    def forms(self, chance: EventChance) -> tuple[Weighted, Weighted]:
        """Its numerator and its denominator."""
        below = [x for x in self.ways if all(event.holds(x) for event in chance.given)]
        above = [x for x in below if all(event.holds(x) for event in chance.of)]
        return self._sum(dict.fromkeys(above, Fraction(1))), self._sum(
            dict.fromkeys(below, Fraction(1))
        )

    def value(self, chance: EventChance) -> Fraction | None:
        above, below = self.forms(chance)
        ratios = {above.get(x, 0) / below[x] for x in below}
        return ratios.pop() if len(ratios) == 1 and above.keys() <= below.keys() else None

    def take(self, chance: EventChance, value: Fraction) -> None:
        above, below = self.forms(chance)
        gap = self._sum({x: above.get(x, 0) - value * below.get(x, 0) for x in above | below})
        if not gap:
            return
        way, scale = gap.popitem()
        self.solved[way] = {x: -y / scale for x, y in gap.items()}
        self.solved = {x: self._sum(form) for x, form in self.solved.items()}

    def _sum(self, form: Weighted) -> Weighted:
        found: Weighted = {}
        for way, times in form.items():
            for free, part in self.solved.get(way, {way: Fraction(1)}).items():
                found[free] = found.get(free, 0) + times * part
        return {x: y for x, y in found.items() if y}
