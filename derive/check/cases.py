"""Statements that a few words make a case of their own: "for a flat prior", "after 7 successes"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.check import cues, vocabulary
from derive.check.assumptions import Doubt, Weight
from derive.check.elaborate.claims import Equality, Follows
from derive.check.notation.names import ORDERS, call_of, sides_of
from derive.check.page import Page, Place
from derive.check.page.places import NEAR
from derive.check.readings import Reading
from derive.syntax import tree as t
from derive.terms.claim import Claim
from derive.terms.isolate import quantities


def doubts(reading: Reading, claim: Claim) -> Iterator[Doubt]:
    """Such words count against an alarm where the formula shows a case too: it gives a second value
    to a head, or lacks a symbol of the general result."""
    page, place, link = reading.page, reading.place, reading.build
    if not isinstance(link, Equality | Follows) or link.left != place.head or page.is_set(place):
        return
    before = page.places[max(place.section, place.position - NEAR) : place.position]
    if again := [x for x in before if x.links and _is_alike(x, place)]:
        used = {x.link for x in reading.notes.used}
        is_held = any(used.intersection(x.links) for x in again)
        yield from of_second(page, place, is_held)
    lacks = {*quantities(claim.left)} - {*quantities(claim.right)}
    is_result = call_of(place.head) or place.subjects or reading.notes.settles
    if (lacks or not claim.free) and is_result:
        yield from _doubts(cues.OPENING_CASE.search(place.wording.lead))
    if reading.notes.defined:
        yield from _doubts(cues.OTHER_LAW.match(place.wording.lead.rpartition("⟫")[2].strip()))
    for other in map(page.places.__getitem__, place.wording.sentence.slots):
        is_update = [x.sign for x in other.links] == [r"\gets"]
        if is_update and place.mentioned.intersection(other.keys([other.head])):
            yield Doubt(f"line {other.line} gives its symbols new values", Weight.TOTAL)


def of_second(page: Page, place: Place, is_held: bool = True) -> Iterator[Doubt]:
    """Why a head that comes again may have another value. If it `is_held` to its earlier value
    alone, any word will do that does more than lead in to it."""
    sentence = place.wording.sentence
    lead = place.wording.lead.rpartition("⟫")[2]
    if sentence.earlier and lead.strip() and "⟪" not in sentence.earlier.text:
        lead = f"{sentence.earlier.text} {lead}"
    values = (x for x in cues.VALUE_CASE.finditer(lead) if _is_value(page.places[int(x[1])]))
    yield from _doubts(cues.CASE.search(lead) or next(values, None))
    words = [] if cues.CONTINUING.search(lead) else vocabulary.eventful(lead)
    turning = [*cues.TURNING.findall(lead), *words] if is_held else []
    yield from (Doubt(f'it may be another case ("{word}")') for word in turning[:1])
    beside = page.places[place.position + 1 : place.position + 2]
    if any(_bounds(x) and x.formula is place.formula for x in beside):
        yield Doubt("it may be one piece of several")


def _doubts(said: re.Match[str] | None) -> Iterator[Doubt]:
    if said:
        words = cues.SLOT.sub("…", said[0]).strip()
        yield Doubt(f'it may be a case of its own ("{words}")')


def _is_alike(first: Place, second: Place) -> bool:
    """Whether they have one head, or are densities of one variable given much the same."""
    given = [set(sides_of(x.head)[1]) for x in (first, second)]
    is_density = call_of(first.head) and call_of(second.head) and first.subjects == second.subjects
    return first.head == second.head or bool(is_density and first.subjects and given[0] == given[1])


def _is_value(place: Place) -> bool:
    return place.is_lone and isinstance(place.members[1], t.Numeral)


def _bounds(place: Place) -> bool:
    return bool(place.links) and all(link.sign in ORDERS for link in place.links)
