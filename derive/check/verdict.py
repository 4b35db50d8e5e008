"""What each verdict means. This is the only policy, and a pure function of the page and the link.

1. A link is `proved` by a theorem, under what is stated and what is the default.
2. Nothing is proved or refuted about what was not understood.
3. A link that fails, but holds under a rival reading, is `unchecked` and names that reading.
4. Else a link that fails is an alarm if it is grounded, or if it is a near miss: one small edit
   makes it hold, or just what the text denies would. Where the text says something of a symbol
   that was not understood, only a near miss within a chain counts, or such a denial. What is
   supposed, quoted or assigned is never an alarm.
5. A step that is true by accident keeps its verdict, and names the sign that looks miscopied.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import cast

from derive import budget
from derive.algebra import Theorem
from derive.check import cases, cues, grounds, wording
from derive.check.account import special_case, unaccounted
from derive.check.assumptions import IMAGINARY, NO_CLAIM, Doubt, Weight
from derive.check.decide import (
    Refuted,
    Undecided,
    decide,
    fails_at_once,
    glance,
    holds_at_once,
    seems_true,
)
from derive.check.elaborate import properties
from derive.check.elaborate.claims import ANY_LAW, Equality
from derive.check.elaborate.orders import Inequality
from derive.check.elaborate.premises import EQUATIONS
from derive.check.elaborate.reader import NUMBERS
from derive.check.errors import Malformed, NotRead
from derive.check.finding import Repair, Verdict
from derive.check.outcome import Outcome
from derive.check.page import Page, Place
from derive.check.page.roles import Role
from derive.check.readings import Build, Readable, Reading, read, reader_for
from derive.check.repair import is_reshaped, near_miss, wrong_sign
from derive.check.rounding import rounding
from derive.check.surroundings import unread
from derive.check.written import as_written, changed_part, difference, flipped_term, rewritten
from derive.refute import Claim, divergence

TYPED_SHARE = 0.7  # of the budget, so that some is left for the link as it is written


def judge(page: Page, place: Place, build: Build, *doubts: Doubt) -> Outcome:
    """`doubts` are those that the caller knows of, beside the link's own."""
    outcome = _judged(read(page, place, build), doubts)
    reading = outcome.reading
    is_decided = (outcome.holds or outcome.fails) and not isinstance(build, Readable)
    said = (
        is_decided
        and reading
        and (unaccounted(reading) or (outcome.fails and special_case(reading)))
    )
    if said:
        message = f'what "{said}" means for the model was not understood'
        return Outcome("unchecked", message, reading=reading)
    is_claim = outcome.holds and not isinstance(build, Readable)
    if is_claim and outcome.reading and (words := unread(outcome.reading, NO_CLAIM in doubts)):
        message = f"it holds as read, but the text around it was not understood ({words})"
        return Outcome("unchecked", message, wanted=wording.declarations(outcome.reading))
    return outcome


def _judged(reading: Reading, doubts: Sequence[Doubt]) -> Outcome:
    if not isinstance(reading.build, Equality | Inequality):
        return _typed(reading, doubts)
    try:
        with budget.limit(budget.left() * TYPED_SHARE):
            outcome = _typed(reading, doubts)
    except budget.Exhausted:
        outcome = Outcome("unchecked", wording.TOO_MUCH_WORK)
    with suppress(budget.Exhausted):
        if outcome.verdict == "unchecked":
            found = _as_written(reading, outcome, doubts) or _by_part(reading)
            return found or _in_one_dimension(reading, doubts) or outcome
        if outcome.verdict == "refuted" and not reading.page.is_declared(reading.place):
            return _spared(reading) or outcome
        if outcome.holds and NO_CLAIM not in doubts and (edit := _miscopied(reading)):
            return wording.accidental(outcome, edit)
    return outcome


def _miscopied(typed: Reading) -> Repair | None:
    """A wrong sign may do no harm, as before a term that is zero, and is a slip all the same."""
    place = typed.place
    if place.is_short or typed.page.is_declared(place) or not isinstance(typed.build, Equality):
        return None
    plain = as_written(typed)
    if not (plain and plain.claim) or difference(plain)[0] or not fails_at_once(plain.claim):
        return None
    return wrong_sign(plain)


def _by_part(typed: Reading) -> Outcome | None:
    """Where only one part has changed, and that by an identity, the rest need not be read."""
    link = typed.build
    if typed.claim or typed.place.is_short or not isinstance(link, Equality) or link.sign != "=":
        return None
    if (parts := changed_part(link.left, link.right)) is None:
        return None
    reading = read(typed.page, typed.place, Equality(parts[0], "=", parts[1]))
    claim, notes = reading.claim, reading.notes
    if (
        not claim
        or claim.relation != "="
        or notes.unknown
        or notes.premises
        or any(x.weight >= Weight.TOTAL for x in notes.doubts)
    ):
        return None
    found = glance(replace(claim, facts=tuple(x for x in claim.facts if x.relation != "=")))
    return wording.proved(reading, found) if isinstance(found, Theorem) else None


def _in_one_dimension(typed: Reading, doubts: Sequence[Doubt]) -> Outcome | None:
    """Where the shapes that were guessed don't fit, the right ones are not known. But whatever they
    are, the link must hold where each size is 1."""
    if not (typed.error and typed.notes.guessed) or isinstance(typed.error, NotRead):
        return None
    reading, limit = typed.taking(NUMBERS), _limit(typed.place)
    if not reading.claim or any(x.weight > limit for x in (*doubts, *grounds.doubts(reading))):
        return None
    decision = glance(reading.claim)
    return _near_miss(reading, decision) if isinstance(decision, Refuted) else None


def _spared(typed: Reading) -> Outcome | None:
    """A step that follows from the page's equations is no slip, however else they can be read."""
    if typed.place.is_short or not typed.notes.used or (plain := as_written(typed)) is None:
        return None
    if not difference(plain)[0] and near_miss(plain, is_any_edit=False):
        return None
    for reading in chain([plain], rewritten(plain)):
        if (
            reading.claim
            and not difference(reading)[0]
            and isinstance(found := glance(reading.claim), Theorem)
        ):
            return wording.proved(reading, found)
    return None


def _as_written(typed: Reading, outcome: Outcome, doubts: Sequence[Doubt]) -> Outcome | None:
    """A counterexample among atoms says little, so only a near miss is an alarm."""
    is_blind = any(x.weight is Weight.BLIND for x in typed.notes.doubts)
    if (is_blind and typed.place.is_short) or (plain := as_written(typed)) is None:
        return None
    place, link = typed.place, cast(Equality, typed.build)
    doubts = [*doubts, *grounds.of_role(typed), *(grounds.of_prose(plain) if place.is_lone else ())]
    doubts += {IMAGINARY}.intersection(typed.notes.doubts)
    doubts += grounds.revived(place, link.left, link.right)
    doubts += cases.doubts(typed, typed.claim or plain.claim) if plain.claim else ()
    may_accuse = (
        isinstance(link, Equality)
        and not outcome.rivals
        and all(x.weight <= _limit(place) for x in doubts)
    )
    suspects: list[tuple[Reading, Refuted]] = []
    open_: Reading | None = None
    for reading in chain([plain], rewritten(plain)):
        assert reading.claim
        if isinstance(decision := glance(reading.claim), Theorem):
            return wording.proved(reading, decision)
        if isinstance(decision, Undecided) and not difference(reading)[0] and not place.is_short:
            open_ = open_ or reading
        if isinstance(decision, Refuted) and may_accuse:
            suspects.append((reading, decision))
            if reading is plain and (found := _near_miss(reading, decision)):
                return found
    if (
        open_
        and open_.claim
        and isinstance(test := decide(open_.claim), Undecided)
        and test.is_tested
    ):
        return wording.undecided(open_, test)
    others = sorted((x for x in suspects if x[0] is not plain), key=lambda x: difference(x[0])[0])
    if found := next(filter(None, (_near_miss(*pair) for pair in others[:2])), None):
        return found
    if suspects and not place.is_lone and (term := flipped_term(link.left, link.right)):
        return replace(wording.faulty(*suspects[0]), mark=term.span).noting(
            "a term has changed its sign"
        )
    return None


def _limit(place: Place) -> Weight:
    """The weightiest doubt that a near miss outweighs."""
    return Weight.SLIGHT if place.is_lone else Weight.FIRM


def _near_miss(reading: Reading, decision: Refuted) -> Outcome | None:
    repair = near_miss(reading, is_any_edit=False) if difference(reading)[0] <= 2 else None
    if not repair or any(x.claim and seems_true(x.claim) for x in reading.rivals()):
        return None
    return replace(wording.faulty(reading, decision), repair=repair)


def _typed(reading: Reading, doubts: Sequence[Doubt]) -> Outcome:
    general = reading.taking(ANY_LAW) if ANY_LAW in reading.notes.offered else None
    if general and general.claim and isinstance(theorem := decide(general.claim), Theorem):
        return wording.proved(general, theorem)
    if blind := next((x for x in reading.notes.doubts if x.weight is Weight.BLIND), None):
        return Outcome("unchecked", blind.words, reading=reading)
    decision = decide(reading.claim) if reading.claim else None
    is_lost = reading.error and not isinstance(reading.error, NotRead) and reading.notes.guessed
    for other in reading.defaults(1 if is_lost else 5) if not isinstance(decision, Theorem) else ():
        if other.claim is None or ANY_LAW in other.notes.taken:
            continue
        found, has_premises = decide(other.claim), EQUATIONS in other.notes.taken
        holds = isinstance(found, Theorem) or (isinstance(found, Undecided) and found.is_tested)
        is_nearer = has_premises or _lone(other) < _lone(reading)
        if holds or decision is None or (is_nearer and isinstance(found, Refuted)):
            reading, decision = other, found
        elif has_premises:  # a counterexample must meet them
            doubts = (*doubts, Doubt("it may rest on an earlier equation"))
        if isinstance(found, Theorem):
            break
    if isinstance(decision, Theorem):
        return wording.proved(reading, decision)
    if isinstance(decision, Undecided):
        return _undecided(reading, decision)
    if isinstance(reading.error, NotRead):
        return wording.unread(reading, reading.error)
    return _failed(reading, decision, [*doubts, *grounds.doubts(reading)])


def _lone(reading: Reading) -> int:
    return len(grounds.one_sided(reading.claim, reading.notes)) if reading.claim else 0


def _undecided(reading: Reading, decision: Undecided) -> Outcome:
    claim, notes = reading.claim, reading.notes
    if isinstance(reading.build, Inequality) and decision.is_tested and notes.types:
        return Outcome("unchecked", "no proof was found, and an inequality may fail far out")
    is_sure = not (decision.is_tested or notes.guessed or notes.doubts)
    if claim and is_sure and "diverges" in decision.reason and (reason := divergence(claim)):
        return Outcome(
            "malformed", f"{reason} at every point that was tried", fails=True, reading=reading
        )
    return wording.undecided(reading, decision)


def _failed(reading: Reading, decision: Refuted | None, doubts: Sequence[Doubt]) -> Outcome:
    """It has a counterexample, or its shapes don't fit."""
    rounded = rounding(reading) if decision else None
    near = reading.page.places.around(reading.place.wording.sentence)
    if rounded and (
        cues.EXACT.search(reading.place.wording.lead)
        or any(cues.UNROUNDED.search(x.text) for x in near)
    ):
        return Outcome("unchecked", "it holds only if its decimals are rounded", reading=reading)
    if isinstance(rounded, Claim):
        verdict: Verdict = "proved" if isinstance(decide(rounded), Theorem) else "tested"
        return Outcome(verdict, "it holds to the digits that are shown", reading=reading)
    if rounded:
        return Outcome("unchecked", "it holds if its decimals are rounded", reading=reading)
    if decision is None:
        doubts = [*filter(None, [_shapes_in_doubt(reading)])]
    doubt = max(doubts, key=lambda doubt: doubt.weight, default=None)
    counts = doubt and doubt.weight <= _limit(reading.place)
    is_order = isinstance(reading.build, Inequality)
    is_open = decision and reading.place.is_short and not (doubt and doubt.weight > Weight.FIRM)
    needed = _withheld(reading) if is_open and not is_order else None
    ways = (reading.taking(x) for x in reading.notes.offered if x.topic == "objective")
    misses = (near_miss(x, grounds.is_determined(x)) for x in chain([reading], ways))
    repair = next(filter(None, misses), None) if counts and not (is_order or needed) else None
    is_alarm = (repair or not doubt) and not needed
    is_misspelt = isinstance(reading.error, Malformed) and not (reading.error.parts or doubt)
    # What is no alarm anyway is worth only the search for a convention.
    rivals = reading.rivals(conventions=not (is_alarm or is_order))
    for rival in () if is_misspelt or NO_CLAIM in doubts else rivals:
        assert rival.claim
        holds = True if not rival.claim.free and rounding(rival) else seems_true(rival.claim)
        if holds or (holds is None and decision is None):
            return wording.rival(reading, rival, is_sure=bool(holds))
    if doubt and not (repair or needed):
        return wording.doubted(reading, doubt)
    found = replace(wording.faulty(reading, decision), repair=repair)
    return found.noting(f"it would hold if {needed}") if needed else found


def _withheld(reading: Reading) -> str | None:
    """What the text denies or has gone on from, if that, and no other property, makes it hold."""
    assert reading.claim
    reader = reader_for(reading.page, reading.place, reading.notes.taken)
    for words, claim, others in properties.withheld(reader, reading.claim):
        if holds_at_once(claim) and not any(map(holds_at_once, others)):
            return words
    return None


def _shapes_in_doubt(reading: Reading) -> Doubt | None:
    """Shapes that were only guessed are no ground for an alarm, and nor is another line's fault."""
    error, notes, place = reading.error, reading.notes, reading.place
    assert error is not None and not isinstance(error, NotRead)
    own = place.statement.span.to(place.members[0].span)
    if (
        isinstance(error, Malformed)
        and error.span.source is own.source
        and own.to(error.span) != own
    ):
        return Doubt(f"it rests on line {error.span.line}", Weight.TOTAL)
    free = {x for part in error.parts for x in part.free}
    is_listed = any("list" in doubt.words for doubt in notes.doubts)
    is_open = is_listed or notes.untyped & free or (notes.unknown and error.parts)
    is_guess = is_open or (
        notes.types and "family" in str(error) and all(x.is_scalar for x in error.parts)
    )
    if is_guess or (
        free & notes.types.keys() and reading.page.places.inference.fits(place.formula)
    ):
        return Doubt("the types were guessed", Weight.TOTAL, wording.guesses(reading))
    if free & notes.types.keys() and not is_reshaped(reading):
        return Doubt("its notation may mean something else", Weight.TOTAL, wording.guesses(reading))
    return Doubt("the text does not claim it", Weight.TOTAL) if place.role is Role.QUOTED else None
