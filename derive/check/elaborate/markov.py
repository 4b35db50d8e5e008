"""Unnamed densities of a Markov chain, whose states may be seen through noise.

Over the few steps that a link speaks of, the joint law is a start, the transitions, and the chance
of each observation, of all earlier ones and of all later ones, given a state. Each of those is an
atom, so what holds of them holds of every such chain.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from derive.bayes import graph
from derive.check.assumptions import Support
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import NotRead
from derive.check.notation.names import (
    PROPTO,
    Application,
    call_of,
    calls_in,
    event_of,
    is_density,
    is_greek,
    items,
    letters,
    name_of,
    unbold,
)
from derive.check.notation.spelling import MODEL_LABELS
from derive.check.notation.times import Time, Timed, shifted, sides, timed
from derive.check.page.equations import Equation
from derive.check.page.sequences import Named
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Atom, Index, Sum, Term, Var, fresh, multiply
from derive.terms.claim import Claim

LONGEST = 4  # steps


class _Node(NamedTuple):
    """A state or an observation at a time, or all observations before or after."""

    kind: str
    shift: int


class _Factor(NamedTuple):
    variables: tuple[_Node, ...]
    parents: frozenset[_Node]


@dataclass(frozen=True)
class _Window:
    letter: str
    state: str
    seen: str | None
    first: int
    last: int
    size: Term
    is_homogeneous: bool

    def nodes(self, at: Timed) -> list[_Node]:
        times, now = range(self.first, self.last + 1), at.last
        is_inside = now.letter == self.letter and now.shift in times
        if not at.first and is_inside and at.sequence in (self.state, self.seen):
            return [_Node("state" if at.sequence == self.state else "seen", now.shift)]
        if at == Timed(self.state, Time("", 0)) and self.seen is None:
            return [_Node("past", self.first)]
        if at.first and at.sequence == self.seen:
            every = [
                _Node("past", self.first - 1),
                *(_Node("seen", k) for k in times),
                _Node("future", self.last + 1),
            ]
            start = self.first - 1 if at.first == Time("", 1) else at.first.shift
            end = now.shift if now.letter == self.letter else self.last + 1
            is_whole = at.first == Time("", 1) or (
                at.first.letter == self.letter and start >= self.first
            )
            is_ended = (
                end <= self.last
                if now.letter == self.letter
                else bool(now.letter) and not now.shift and now.letter not in "ijkst"
            )
            if is_whole and is_ended and self.first - 1 <= end and start <= self.last + 1:
                return [x for x in every if start <= x.shift <= end]
        raise NotRead("it is no part of one chain")

    def factors(self, asked: Sequence[_Node]) -> list[_Factor]:
        def state(k: int) -> frozenset[_Node]:
            return frozenset([_Node("state", min(max(k, self.first), self.last))])

        times = range(self.first, self.last + 1)
        found = [
            _Factor((_Node("state", k),), state(k - 1) if k > self.first else frozenset())
            for k in times
        ]
        return found + [
            _Factor((x,), state(x.shift)) for x in dict.fromkeys(asked) if x.kind != "state"
        ]

    def chance(self, factor: _Factor, values: Mapping[_Node, Term]) -> Term:
        (own,), given = factor.variables, [values[x] for x in factor.parents]
        if own.kind != "state":
            return Atom(f"the chance of the {own.kind} {own.shift:+}", "positive", *given)
        name = (
            "the start"
            if not given
            else "the step" + (f" {own.shift:+}" if not self.is_homogeneous else "")
        )
        each = fresh(Index("s", self.size), values[own], *given)
        top, bottom = (Atom(name, "positive", *given, x) for x in (values[own], each))
        return top / Sum(bottom, each)

    def density(
        self, asked: Mapping[_Node, Term | None], given: Mapping[_Node, Term | None]
    ) -> Term:
        own, hidden = graph.bearing(self.factors([*asked, *given]), list(asked), list(given))

        def total(
            factors: Sequence[_Factor], values: dict[_Node, Term], over: Sequence[_Node]
        ) -> Term:
            if not over:
                return multiply(*(self.chance(x, values) for x in factors))
            node, index = over[0], fresh(Index("s", self.size), *values.values())
            inside = [x for x in factors if {*over} & {*x.variables, *x.parents}]
            body = total(inside, values | {node: index}, over[1:])
            return total([x for x in factors if x not in inside], values, ()) * Sum(body, index)

        values = {x: value for x, value in {**asked, **given}.items() if value is not None}
        top = total(own, values, hidden)
        if not (below := [x for x in own if x.variables[0] in given]):
            return top
        above = graph.ancestry(own, [x.variables[0] for x in below])
        free = [x.variables[0] for x in above if x.variables[0] not in given]
        return top / total(above, values, free)


@dataclass(frozen=True)
class Markovian:
    """A link that holds nothing but such densities, and the page's names for them."""

    left: t.Node
    sign: str
    right: t.Node

    def __call__(self, reader: Reader) -> Claim:
        sequences, place = reader.page.sequences, reader.place
        found = [at for side in (self.left, self.right) for x in side.walk() if (at := timed(x))]
        named = sequences.named(place)
        own = [x.last.letter for each in named for y in each.density.walk() if (x := timed(y))]
        own = [x.last.letter for x in found if x.last.shift] + own
        letter = next((x for x in own if x.islower()), None)
        shifts = [x.last.shift for x in found if x.last.letter == letter]
        if letter is None or not shifts:
            raise NotRead("it speaks of no steps")
        members = [
            _unfolded(reader, x, named, letter, max(shifts)) for x in (self.left, self.right)
        ]
        window, before = _window(reader, members, letter), reader.rules.node

        def node(at: Reader, part: t.Node) -> Term:
            call = part if isinstance(part, Application) else call_of(part)
            if call and is_density(call):
                return window.density(*(_values(at, window, x) for x in sides(call.bracket.body)))
            over = (
                part.variable if isinstance(part, t.IntegralSign) else getattr(part, "below", None)
            )
            if isinstance(over, t.Relation) and timed(over.members[0]):
                over = over.members[0]
            is_total = (isinstance(part, t.IntegralSign) and not part.above) or getattr(
                part, "operator", ""
            ) == "sum"
            if over and is_total and isinstance(part, t.IntegralSign | t.Big):
                keys = [_key(window, x) for x in items(over)] if timed(items(over)[0]) else []
                keys = keys or (
                    letters(over)[:1] if not isinstance(over, t.Relation) or part.above else []
                )
                indices = [fresh(Index(x, window.size), *at.bound.values()) for x in keys]
                value = at.binding(dict(zip(keys, indices, strict=True))).term(part.body)
                for index in indices:
                    value = Sum(value, index)
                if indices:
                    return value
            if name_of(part) or isinstance(part, t.IntegralSign | t.Big):
                raise NotRead(f"{spell(part)} is no density of the chain")
            return before(at, part)

        reader = changed(reader, rules=reader.rules._replace(node=node))
        claim = compared(*map(reader.term, members))
        reader.notes.use("the Markov property", Support.DEFAULT)
        reader.notes.explained.update(x.name for x in claim.free)
        reader.notes.settles.update(place.mentions(place.head))
        reader.notes.is_derived = True
        if self.sign != PROPTO:
            return claim
        head = call_of(_unfolded(reader, place.head, named, letter, max(shifts)))
        asked = _values(reader, window, sides(head.bracket.body)[0]).values() if head else ()
        if not (variables := tuple(x for x in asked if x is not None)):
            raise NotRead("nothing says in which variables this is proportional")
        return replace(claim, relation="propto", variables=variables)


def _key(window: _Window, node: t.Node) -> str:
    at = timed(node)
    if not at or [x.kind for x in window.nodes(at)] != ["state"]:
        raise NotRead("only the states can be summed over")
    return unbold(spell(node))


def _values(reader: Reader, window: _Window, nodes: Sequence[t.Node]) -> dict[_Node, Term | None]:
    found: dict[_Node, Term | None] = {}
    for node in nodes:
        own, value = event_of(node) or (node, None)
        if (at := timed(own)) is None:
            if not (is_greek(node) or spell(node) in MODEL_LABELS) or name_of(node) != name_of(
                t.Symbol(spell(node))
            ):
                raise NotRead(f"{spell(node)} is no part of the chain")
            continue
        for each in window.nodes(at):
            if isinstance(value, t.Numeral) or (value and each.kind != "state"):
                raise NotRead("a single value is out of reach")
            key = spell(value) if value else unbold(spell(own))
            found[each] = (
                reader.bound.get(key, Index(key, window.size)) if each.kind == "state" else None
            )
    return found


def _window(reader: Reader, members: Sequence[t.Node], letter: str) -> _Window:
    calls = [x for member in members for x in calls_in(member) if is_density(x)]
    nodes = [x for call in calls for side in sides(call.bracket.body) for x in side]
    found = [at for x in nodes if (at := timed(event[0] if (event := event_of(x)) else x))]
    observed = reader.page.sequences.observed(reader.place)
    states = {x.sequence for x in found} - {*observed[:1]}
    seen = next(iter(observed), None) if states else None
    states = states or {x.sequence for x in found}
    shifts = [x.last.shift for x in found if x.last.letter == letter and not x.first]
    if len(states) != 1 or not shifts or len({spell(x.head).lower() for x in calls}) != 1:
        raise NotRead("its densities are not those of one chain")
    shifts += [
        x.last.shift + 1
        for x in found
        if x.first and x.last.letter == letter and x.last.shift < min(shifts)
    ]
    shifts += [
        x.last.shift
        for x in found
        if x.first and x.last.letter == letter and x.last.shift > max(shifts)
    ]
    limits = {x.above for member in members for x in member.walk() if isinstance(x, t.Big)}
    limits -= {None}
    if max(shifts) - min(shifts) >= LONGEST or len(limits) > 1:
        raise NotRead("it speaks of too many steps")
    size = Var(spell(limits.pop() or t.Dots()) if limits else r"\#\mathrm{states}", "natural")
    return _Window(
        letter, states.pop(), seen, min(shifts), max(shifts), size, any(map(event_of, nodes))
    )


def _unfolded(
    reader: Reader, node: t.Node, named: Sequence[Named], letter: str, now: int
) -> t.Node:
    """The node with each of the page's names for a density written out, at its own time."""

    def meaning(part: t.Node) -> t.Node | None:
        for each in named:
            is_timed = letter in letters(each.name)
            for by in (0, -1, 1, -2, 2) if is_timed else (now - _latest(each.density, letter),):
                name, density = (shifted(x, letter, by) for x in (each.name, each.density))
                events = (event_of(x) for x in density.walk())
                values = frozenset(x[1] for x in events if x and isinstance(x[1], t.Symbol))
                rule = Equation(name, density, values, each.place, ())
                if rule.match(part) is not None:
                    reader.notes.use(f"the equation at line {each.place.line}")
                    return t.Bracket("(", rule.applied(part))
        return None

    if (own := meaning(node)) is not None:
        return own.children[0]
    if not isinstance(node, t.Juxtaposition):
        return (
            node if name_of(node) else node.map(lambda x: _unfolded(reader, x, named, letter, now))
        )
    factors, rest = [], list(node.factors)
    while rest:
        pair = meaning(t.Juxtaposition(tuple(rest[:2])))
        if pair is None and rest[1:] and is_density(call := t.Juxtaposition(tuple(rest[:2]))):
            pair = t.Bracket("(", call)
        factors.append(pair or _unfolded(reader, rest[0], named, letter, now))
        rest = rest[1 + bool(pair) :]
    return replace(node, factors=tuple(factors)) if factors[1:] else factors[0].children[0]


def _latest(node: t.Node, letter: str) -> int:
    found = (timed(x) for x in node.walk())
    return max((x.last.shift for x in found if x and x.last.letter == letter), default=0)
