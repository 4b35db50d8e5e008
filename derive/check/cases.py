"""Statements that a few words make a case of their own: "for a flat prior", "after 7 successes"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive import budget
from derive.check import cues, vocabulary
from derive.check.assumptions import Doubt, Weight
from derive.check.elaborate import engine
from derive.check.elaborate.claims import Equality, Follows
from derive.check.notation.names import call_of, density_of, has_density, items, sides_of
from derive.check.page import Page, Place
from derive.check.page.conventions import laws_named
from derive.check.page.places import NEAR
from derive.check.readings import Reading
from derive.syntax import tree as t
from derive.terms import ZERO, At, Number, Var, subterms, unfold
from derive.terms.claim import Claim
from derive.terms.isolate import quantities

PLAIN_WORK = 100_000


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
    if density_of(place.head) and claim.right is ZERO and claim.free:
        yield Doubt("it may be meant outside the support")
    is_result = call_of(place.head) or place.subjects or reading.notes.settles
    if is_result:
        lacks = lacking(reading, claim)
        picked = (x for x in subterms(claim.right) if isinstance(x, At))
        is_one = any(isinstance(x.indices[0], Number) for x in picked)  # y₁ of all the yᵢ
        if lacks or is_one or not claim.free:
            yield from _doubts(cues.OPENING_CASE.search(place.wording.lead))
            yield from _of_numbers(reading) if lacks and not place.mentions(link.right) else ()
        yield from _doubts(cues.OTHER_PRIOR.search(_lead(place)))
    after = page.places[place.position + 1 : place.position + 3] if place.is_inline else ()
    for other in (x for x in after if x.links and not x.is_inline and x.head == place.head):
        if place.subjects and place.is_near(other):
            yield Doubt(f"line {other.line} may be its correction", Weight.TOTAL)
    yield from _of_number_words(page, place, claim) if is_result else ()
    yield from _of_bounds(page, place, claim)
    yield from _of_heading(reading)
    if reading.notes.defined:
        yield from _doubts(cues.OTHER_LAW.match(_lead(place).strip()))
    for other in map(page.places.__getitem__, place.wording.sentence.slots):
        is_update = [x.sign for x in other.links] == [r"\gets"]
        if is_update and place.mentioned.intersection(other.keys([other.head])):
            yield Doubt(f"line {other.line} gives its symbols new values", Weight.TOTAL)


def lacking(reading: Reading, claim: Claim) -> set[Var]:
    """The symbols that the page's side lacks, and that a case may have given a value. One that
    drops out of the other side has none, nor one that its sentence only calls known."""
    found = {*quantities(claim.left)} - {*quantities(claim.right)}
    with suppress(budget.Exhausted), budget.limit(PLAIN_WORK):
        found &= {*quantities(engine.plain(claim.left))} if found else set()
    slots = (x[1] or x[2] for x in cues.KNOWN.finditer(reading.place.wording.lead))
    known = {key for k in slots for key in reading.page.places[int(k)].mentioned}
    return {x for x in found if x.name not in known}


def _of_numbers(reading: Reading) -> Iterator[Doubt]:
    """Data that are given as numbers may have been put in, where this reading has not done so."""
    page, place, notes = reading.page, reading.place, reading.notes
    used = {x.link for x in (*notes.used, *notes.premises.values())}
    for sentence in page.places.around(place.wording.sentence):
        earlier = (page.places[k] for k in sentence.slots if k < place.position)
        for other in (x for x in earlier if x.is_inline and used.isdisjoint(x.links)):
            if all(isinstance(x, t.Numeral) for x in items(other.members[-1])):
                yield Doubt(f"the numbers of line {other.line} may have been put in")


def _of_number_words(page: Page, place: Place, claim: Claim) -> Iterator[Doubt]:
    """A number that only the page's side has may be one that the text has spelled out."""
    own, derived = ({*subterms(unfold(side))} for side in (claim.right, claim.left))
    for sentence in page.places.around(place.wording.sentence, 2):
        for said in cues.NUMBER.finditer(sentence.text):
            if Number(cues.NUMBERS.index(said[0].lower()) + 3) in own - derived:
                yield from _doubts(said)


def _of_bounds(page: Page, place: Place, claim: Claim) -> Iterator[Doubt]:
    """A bound in a symbol that the claim lacks tells it nothing."""
    names = {x.name for x in claim.free}
    for said in cues.VALUE_CASE.finditer(place.wording.lead):
        other = page.places[int(said[1])]
        if other.is_bound and other.mentioned & names and other.mentioned - names:
            yield Doubt(f"it may rest on the bound at line {other.line}", Weight.SLIGHT)


def _of_heading(reading: Reading) -> Iterator[Doubt]:
    """Headings that name two laws part two models."""
    page, place = reading.page, reading.place
    headings = page.mentions.headings
    if place.passage not in headings or not (here := laws_named(headings[place.passage].text)):
        return
    used = {x.link for x in reading.notes.used}
    for other in page.places[place.section : place.passage]:
        heading = headings.get(other.passage) if used.intersection(other.links) else None
        if heading and (own := laws_named(heading.text)) and own.isdisjoint(here):
            yield Doubt(f"line {other.line} may be of another model")


def of_second(page: Page, place: Place, is_held: bool = True) -> Iterator[Doubt]:
    """Why a head that comes again may have another value. If it `is_held` to its earlier value
    alone, any word will do that does more than lead in to it."""
    sentence = place.wording.sentence
    lead = _lead(place)
    if sentence.earlier and lead.strip() and "⟪" not in sentence.earlier.text:
        lead = f"{sentence.earlier.text} {lead}"
    values = (x for x in cues.VALUE_CASE.finditer(lead) if _is_value(page.places[int(x[1])]))
    goes_on = cues.CONTINUING.search(lead)
    case = cues.CASE.match(lead.strip()) if goes_on else cues.CASE.search(lead)
    yield from _doubts(case or next(values, None), Weight.TOTAL)
    is_abstract = has_density(place.members[-1]) and not place.subjects
    words = [] if goes_on or is_abstract else vocabulary.eventful(lead)
    turning = [*cues.TURNING.findall(lead), *words] if is_held else []
    yield from (Doubt(f'it may be another case ("{word}")') for word in turning[:1])
    beside = page.places[place.position + 1 : place.position + 2]
    if any(x.is_bound and x.formula is place.formula for x in beside):
        yield Doubt("it may be one piece of several")


def _lead(place: Place) -> str:
    """The words between the display before and the place's own."""
    is_later = place.formula and place.formula.statements[0] is not place.statement
    lead = re.sub(r"(?:⟪\d+⟫\s*)+$", "", place.wording.lead) if is_later else place.wording.lead
    return lead.rpartition("⟫")[2]


def _doubts(said: re.Match[str] | None, weight: Weight = Weight.FIRM) -> Iterator[Doubt]:
    if said:
        words = cues.SLOT.sub("…", said[0]).strip()
        yield Doubt(f'it may be a case of its own ("{words}")', weight)


def _is_alike(first: Place, second: Place) -> bool:
    """Whether they have one head, or are densities of one variable given much the same."""
    given = [set(sides_of(x.head)[1]) for x in (first, second)]
    is_density = call_of(first.head) and call_of(second.head) and first.subjects == second.subjects
    return first.head == second.head or bool(is_density and first.subjects and given[0] == given[1])


def _is_value(place: Place) -> bool:
    return place.is_bound or (place.is_lone and isinstance(place.members[1], t.Numeral))
