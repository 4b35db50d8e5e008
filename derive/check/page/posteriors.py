"""Conditional laws that a page states as results. Where no model gives them, later lines are
still held to them."""

from __future__ import annotations

from collections.abc import Sequence

from derive.check.notation.names import sides_of
from derive.check.page.model import Factor
from derive.check.page.places import Place
from derive.syntax import spell
from derive.syntax import tree as t

LONGEST = 3  # factors in one product


def conditions(place: Place, node: t.Node | None = None) -> frozenset[str]:
    given = sides_of(node or place.head)[1]
    return frozenset(next(iter(place.keys([x])), spell(x)) for x in given)


def chain_rule(
    results: Sequence[Factor], place: Place, asked: t.Node, new: Sequence[Factor]
) -> tuple[Factor, ...]:
    """Results p(a | c), p(b | a, c), … whose product holds all that is asked about.

    The latest are taken, and they come first in `results`. The law of a `new` observation stands in
    for its parameters.
    """
    drawn, given = {key for x in results for key in x.variables}, conditions(place, asked)
    wanted = drawn & {key for x in sides_of(asked)[0] for key in place.mentions(x)}
    wanted |= drawn & {key for x in new for key in x.parents}
    for first in (x for x in results if wanted and conditions(x.place) <= given):
        chain, covered = [first], conditions(first.place).union(first.variables)
        while not wanted | given <= covered and len(chain) < LONGEST:
            if not (more := [x for x in results if conditions(x.place) == covered]):
                break
            chain.append(more[0])
            covered = covered.union(more[0].variables)
        if wanted | given <= covered and covered.isdisjoint(x.variables[0] for x in new):
            return (*chain, *new)
    return ()
