"""A link among chances of events, as one among the weights of all the ways they can turn out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations
from math import isclose

from derive.bayes import tidy
from derive.bayes.events import Event, EventChance, Space, Way, Weighted
from derive.check import cues
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate.claims import Equality, compared
from derive.check.elaborate.reader import Reader
from derive.check.errors import UNREAD, NotRead
from derive.check.notation.events import chance_of, chances_in
from derive.check.notation.names import Application
from derive.check.page import Page, Place
from derive.check.page.chances import (
    before,
    changes,
    has_other_p,
    is_of_any,
    own_marks,
    said_of_two,
)
from derive.check.page.roles import Role
from derive.syntax import tree as t
from derive.terms import Number, Term, Var, add, lift, multiply
from derive.terms.claim import Claim

MOST_EVENTS = 5
ROUNDING = 0.05  # by which a result may differ from what the earlier numbers give


def is_about_events(page: Page, place: Place) -> bool:
    """Whether its capitals name events: they are joined as events are, or given numbers."""
    own = _chances(place)
    if not own or any(isinstance(x, t.Big | t.IntegralSign | t.Dots) for x in place.nodes):
        return False
    names = {x for chance in own for x in chance.names}
    drawn = {key for x in page.model(place).factors if x.drawn for key in x.variables}
    if names & drawn or any(map(place.scope.declares, names)) or len(names) > MOST_EVENTS:
        return False
    if has_other_p(page.places, place):
        return False
    shown = (
        chance
        for other in (*before(page.places, place), place)
        for chance in _chances(other)
        if chance.is_compound or (_is_stated(other) and other.members[-1] != t.Numeral(1))
    )
    return any(names.intersection(x.names) for x in shown)


@lru_cache(maxsize=64)  # a chain asks at each link
def _chances(place: Place) -> tuple[EventChance, ...]:
    found = [x for member in place.members for x in chances_in(member)]
    return tuple(dict.fromkeys(filter(None, found))) if all(found) else ()


def _is_stated(place: Place) -> bool:
    """Whether it equates a chance to a number."""
    is_equated = place.links and all(x.sign == "=" for x in place.links)
    return bool(is_equated and chance_of(place.head) and not place.mentions(place.members[-1]))


@dataclass(frozen=True)
class OfEvents(Equality):
    def __call__(self, reader: Reader) -> Claim:
        if reader.abstract:
            return super().__call__(reader)
        notes, chances = reader.notes, [*_chances(reader.place)]
        told = _told(reader, {x for chance in chances for x in chance.names})
        chances += (x for other in told for x in _chances(other))
        names = sorted({x for chance in chances for x in chance.names})
        if len(names) > MOST_EVENTS:
            raise NotRead(f"more than {MOST_EVENTS} events are out of reach")
        numbers = dict(_numbers(reader, told))
        space = Space(_ways(reader, names, {chance_of(x.head): y for x, y in numbers.items()}))
        _take(reader, space, numbers)
        pair = _said(reader, cues.INDEPENDENT_EVENTS, names)
        for a, b in permutations(map(Event, pair), 2):
            if (own := space.value(EventChance((a,), ()))) is not None:
                space.take(EventChance((a,), (b,)), own)
        for mark in own_marks(reader.page.places, [*numbers, reader.place], reader.place):
            notes.doubt(f"{mark} may be no complement", Weight.BLIND)
        weights = _weights(reader, names, space, {*pair} == {*names})
        values: dict[str, Term] = {}

        def valued(node: t.Node) -> t.Node:
            if not (chance := chance_of(node)):
                return _grouped(node).map(valued)
            if not {*chance.names} <= {*names} or not (forms := space.forms(chance))[1]:
                raise NotRead("it is given an event that can't happen", node.span)
            above, below = (_total(x, weights) for x in forms)
            known = space.value(chance)
            is_void = known == 0 or any(x.weight is Weight.BLIND for x in notes.doubts)
            if is_void and any(x.topic == "ties" for x in notes.taken):
                raise NotRead("the chances that are written rule this reading out")
            values[key := f"#{len(values)}"] = above / below if known is None else lift(known)
            return t.Symbol(key, span=node.span)

        sides = valued(self.left), valued(self.right)
        claim = compared(*map(reader.binding(values).term, sides))
        notes.is_derived = True
        notes.explained.update(x.name for weight in weights.values() for x in weight.free)
        if any(x.name.startswith("w_") for x in claim.free):
            notes.use("each w weighs one way that the events turn out")
        if claim.free:
            is_lost = len(numbers) < len(told)
            words = "the events may be tied in a way that was not understood"
            if told or not _is_general(reader):
                notes.doubt(words, Weight.TOTAL if is_lost else Weight.SLIGHT)
            totals = (
                _total(x, weights) for x in space.solved.values() if min(x.values(), default=0) < 0
            )
            notes.conditions += (x >= 0 for x in totals)
        return claim


def is_given(reader: Reader, step: Equality) -> bool:
    """Whether it gives a chance its number, which the earlier ones leave open."""
    place = reader.place
    if step.left is not place.head or not _is_stated(place):
        return False
    is_after = any(x.is_inline and _is_stated(x) for x in before(reader.page.places, place))
    near = reader.page.places.around(place.wording.sentence, 2)
    is_tied = any(cues.TIED_EVENTS.search(x.text) for x in near)
    is_claimed = cues.CONCLUDING.search(place.wording.lead) or is_after or is_tied
    if is_claimed and not (place.is_inline or place.role.is_supposed):
        return False
    with suppress(*UNREAD):
        return bool(OfEvents(step.left, "=", step.right)(reader).left.free)
    return False


def _grouped(node: t.Node) -> t.Node:
    """A product, with each P joined to its bracket."""
    if not isinstance(node, t.Juxtaposition):
        return node
    done: list[t.Node] = []
    for factor in node.factors:
        inner = factor.base if isinstance(factor, t.Superscript) else factor
        if not (done and isinstance(inner, t.Bracket) and chance_of(Application(done[-1], inner))):
            done.append(factor)
            continue
        call = t.Juxtaposition((done.pop(), inner), span=inner.span)
        is_raised = isinstance(factor, t.Superscript)
        done.append(
            t.Superscript(call, factor.children[1], span=factor.span) if is_raised else call
        )
    return t.Juxtaposition(tuple(done), span=node.span) if done[1:] else t.Bracket("(", done[0])


def _told(reader: Reader, names: set[str]) -> list[Place]:
    """The earlier statements that bear on these events, directly or through others."""
    earlier = [x for x in before(reader.page.places, reader.place) if x.links]
    earlier = [x for x in earlier if not _only_bounds(x)]
    earlier = [x for x in earlier if x.is_inline or not reader.page.has_failed(x)]
    named = {x: {y for chance in _chances(x) for y in chance.names} for x in earlier}
    while (
        more := {y for x in earlier if _is_stated(x) and named[x] & names for y in named[x]} - names
    ):
        names = names | more
    premises = (x for x in earlier if _is_stated(x) or x.is_inline or x.role.is_supposed)
    return [x for x in premises if names & (named[x] or x.mentioned)]


def _only_bounds(place: Place) -> bool:
    """As 0 < P(B) < 1 does."""
    ends = [x for x in place.members if not chance_of(x)]
    is_strict = all(x.sign in ("<", ">", r"\ne") for x in place.links)
    return bool(is_strict and ends) and {*ends} <= {t.Numeral(0), t.Numeral(1)}


def _numbers(reader: Reader, told: Sequence[Place]) -> Iterator[tuple[Place, Fraction]]:
    for other in told:
        if _is_stated(other) and other.role is not Role.QUOTED and other.is_lone | other.is_inline:
            with suppress(*UNREAD):
                value = tidy(reader.aside().term(other.members[-1]))
                if isinstance(value, Number) and 0 <= value.value <= 1:
                    yield other, Fraction(value.value)


def _take(reader: Reader, space: Space, numbers: Mapping[Place, Fraction]) -> None:
    """A second number for a chance may open another example, and so may the words between."""
    notes, taken = reader.notes, set[EventChance]()
    for other, value in numbers.items():
        chance = chance_of(other.head)
        assert chance
        if (known := space.value(chance)) is None:
            space.take(chance, value)
            words = f"{' '.join(other.statement.span.text.split())} (line {other.line})"
            notes.use(words, link=other.links[0])
        elif not isclose(known, value, rel_tol=0 if chance in taken else ROUNDING):
            notes.doubt(f"line {other.line} may be of another example", Weight.BLIND)
        taken.add(chance)
    if any(x and max(x.values()) < 0 for x in space.solved.values()):
        raise NotRead("no events have the chances that are given")
    for said in changes(reader.page.places, [*numbers], reader.place) if numbers else ():
        notes.doubt(f"{said} may change the chances", Weight.BLIND)


def _ways(
    reader: Reader, names: Sequence[str], numbers: Mapping[EventChance | None, Fraction]
) -> list[Way]:
    """Events that are each a condition, and whose chances add up to 1, part the possibilities."""
    ways = [frozenset(x) for k in range(len(names) + 1) for x in combinations(names, k)]
    plain = [x for x in numbers if x and len(x.names) == 1 + len(x.given) and not x.is_compound]
    causes = {x.names[1] for x in plain if len(x.given) == 1}
    priors = {x.names[0]: numbers[x] for x in plain if not x.given and x.names[0] in causes}
    is_series = len({x.partition("_")[0] for x in priors}) == 1 and len({*priors.values()}) > 1
    if (is_series or len(priors) > 2) and sum(priors.values()) == 1:
        reader.notes.use(f"just one of {', '.join(priors)} happens", Support.DEFAULT)
        ways = [x for x in ways if len(x & priors.keys()) == 1]
    if pair := _said(reader, cues.DISJOINT_EVENTS, names):
        ways = [x for x in ways if not x.issuperset(pair)]
    ties = {
        f"no more than one of {', '.join(names)}": [x for x in ways if len(x) < 2],
        **{
            f"{a} within {b}": [x for x in ways if b in x or a not in x]
            for a, b in permutations(names, 2)
            if len(names) < 3
        },
    }
    is_open = names[1:] and not _is_general(reader)
    k = reader.notes.choose(*(Assumption(x, "ties") for x in ties)) if is_open else 0
    return [ways, *ties.values()][k]


def _weights(reader: Reader, names: Sequence[str], space: Space, is_said: bool) -> dict[Way, Term]:
    is_open = names[1:] and not space.solved and not _is_general(reader)
    if is_open and (is_said or reader.notes.rival("independent events", "ties")):
        chances = {x: Var(f"P({x})", "probability") for x in names}
        return {
            way: multiply(*(y if x in way else 1 - y for x, y in chances.items()))
            for way in space.ways
        }
    spelled = {x: ",".join(y if y in x else rf"\bar{{{y}}}" for y in names) for x in space.ways}
    return {x: Var(f"w_{{{spelled[x]}}}", "positive") for x in space.ways}


def _said(reader: Reader, cue: re.Pattern[str], names: Sequence[str]) -> list[str]:
    pair = said_of_two(reader.page.places, reader.place, cue)
    if not (pair and {*pair} <= {*names}):
        return []
    reader.notes.use(f"what the text says of {' and '.join(pair)}")
    return pair


def _is_general(reader: Reader) -> bool:
    return is_of_any(reader.page.places, reader.place)


def _total(form: Weighted, weights: Mapping[Way, Term]) -> Term:
    return add(*(lift(times) * weights[way] for way, times in form.items()))
