"""Runs of equations that may be set up and then solved, step by step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.check import cues
from derive.check.notation.names import (
    differentiates,
    has_density,
    is_like,
    is_zero,
    like,
    names_in,
    variable_name,
)
from derive.check.page.definitions import Definitions
from derive.check.page.places import Place
from derive.syntax import tree as t

LONGEST_RUN = 16


@dataclass(frozen=True)
class RunStep:
    place: Place
    k: int = 0

    @property
    def link(self) -> t.Link:
        return self.place.links[self.k]

    @property
    def line(self) -> int:
        return self.link.span.line

    @property
    def members(self) -> tuple[t.Node, ...]:
        return self.place.members[self.k : self.k + 2]


@dataclass(frozen=True)
class Run:
    """Equations, the last of which is the solution if the `unknown` is known, in all its forms.

    `variables` are those of the derivative that the first one sets to zero, if it does.
    """

    equations: Sequence[RunStep]
    variables: tuple[t.Node, ...]
    unknown: tuple[t.Node, ...] = ()


def _zero(place: Place) -> int | None:
    """The link at either end of the chain that sets something to zero."""
    ends = (k for k in (len(place.links) - 1, 0) if place.links and place.links[k].sign == "=")
    return next((k for k in ends if any(map(is_zero, place.members[k : k + 2]))), None)


def own_variables(place: Place) -> list[t.Node]:
    return [x for member in (place.head, *place.members) for x in differentiates(member)]


def stationary_in(places: Sequence[Place], place: Place) -> list[t.Node]:
    """The variables of the derivative that it sets to zero: its own, or one just taken."""
    if _zero(place) is None:
        return []
    if (own := own_variables(place)) or len(place.links) > 1 or variable_name(place.head):
        return own
    before = places[max(place.passage, place.position - 4) : place.position]
    return [x for other in before if other.links for x in differentiates(other.head)]


def is_concluded(place: Place) -> bool:
    lead = cues.SLOT.split(place.wording.lead)[-1]
    return bool(cues.CONCLUDING.search(lead)) or is_next(place)


def is_next(place: Place) -> bool:
    """Whether it is a display right under the formula before it."""
    return bool(place.formula and place.formula.display and not place.formula.before.strip())


def run_from(definitions: Definitions, start: Place) -> Run | None:
    """The run that starts at the place, if one may."""
    places = definitions.places
    variables = tuple(stationary_in(places, start))
    is_free = [link.sign for link in start.links] == ["="] and not variable_name(start.head)
    is_free = (
        is_free
        and not (has_density(start.head) or differentiates(start.head))
        and start.links[0] not in definitions.by_link
    )
    if not (variables or is_free):
        return None
    keys = start.keys(variables)
    written = {x: start.key(name) for m in start.members for x, name in names_in(_bare(m))}
    if not any(is_like(key, keys) for key in written.values()):  # as in dF/dμ = 0
        written |= dict(zip(variables, keys, strict=False))
    unknowns = keys or list(written.values())
    equations = [RunStep(start, _zero(start) or 0)]
    for place in places[start.position + 1 : start.position + LONGEST_RUN]:
        if place.formula is None or place.passage != start.passage:
            break
        if not place.links or place.range:
            continue
        if place.links[0].sign != "=" or place.statement.continues:
            break
        if not keys and differentiates(place.head) and _zero(place) is None:
            break  # a derivative that is worked out is an identity
        follows = place.formula is equations[-1].place.formula or is_concluded(place)
        entry = definitions.by_link.get(place.links[0])
        is_own = entry is None or entry.start == place.position or place.formula is start.formula
        if not keys and not (follows and is_own):
            break
        head, right = next(iter(place.keys([place.head])), ""), place.mentions(place.members[1])
        is_unknown = is_like(head, unknowns)
        if (
            is_unknown
            and not keys
            and any(not x.is_special for x in definitions.earlier(head, start))
        ):
            break  # these are facts about what has a formula
        # "h′(x) = 0, so μ = …" gives the solution a name of its own.
        is_named = keys and len(equations) == 1 and place.formula is start.formula
        is_solved = head and not any(is_like(key, [head]) for key in right)
        if is_solved and (is_unknown or (is_named and head not in written.values())):
            own = [head] if is_unknown else keys[:1]
            forms = (like(place.head, x) for x, key in written.items() if is_like(key, own))
            unknown = tuple(dict.fromkeys([place.head, *forms]))
            return Run([*equations, RunStep(place)], variables, unknown)
        is_about = any(is_like(key, unknowns) for key in place.mentions(place.head) + right)
        if is_about and (is_unknown or not (entry and head)):
            equations.append(RunStep(place, _zero(place) or 0))
        elif place.formula.display:
            break
    return Run(equations, variables) if variables and own_variables(start) else None


def _bare(node: t.Node) -> t.Node:
    """The node less the variables that only say what a derivative is in."""
    return _bare(node.body) if isinstance(node, t.DerivativeSign) else node.map(_bare)
