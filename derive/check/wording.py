"""An outcome in words: what was found, what it rests on, and what would settle it."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.algebra import Theorem
from derive.check import cues
from derive.check.assumptions import Doubt, Support
from derive.check.decide import Refuted, Undecided
from derive.check.elaborate.reader import NUMBERS
from derive.check.errors import NotRead
from derive.check.finding import Counterexample, Repair
from derive.check.outcome import Outcome
from derive.check.readings import Reading
from derive.terms import Fact, Index, Term, text
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode

TOO_MUCH_WORK = "it takes more work than one step is allowed"
_RELATIONS = {
    **dict.fromkeys((">", ">="), ("the inequality holds", "the inequality does not hold")),
    "=": ("the two sides are equal", "the two sides are not equal"),
    "propto": ("the two sides are proportional in {}", "the two sides are not proportional in {}"),
    "offset": (
        "the two sides differ by a constant in {}",
        "the difference of the sides depends on {}",
    ),
}


def _relation(reading: Reading, holds: bool) -> str:
    assert reading.claim
    names = (
        re.sub(r"^\\omega_\{(.*)\}$", r"\1", getattr(x, "name", ""))
        for x in reading.claim.variables
    )
    variables = ", ".join(
        unicode(name) if isinstance(x, Index) else text(x)
        for x, name in zip(reading.claim.variables, names, strict=True)
    )
    return _RELATIONS[reading.claim.relation][not holds].format(variables)


def conventions(reading: Reading) -> str:
    """The conventions that it was read in, other than the defaults."""
    named = [x.words for x in reading.notes.used if x.declaration.startswith("convention")]
    return f", read with {' and '.join(named)}" if named else ""


def in_one_dimension(outcome: Outcome) -> str:
    is_small = outcome.reading and NUMBERS in outcome.reading.notes.used
    return f", with {NUMBERS.words}" if is_small else ""


def proved(reading: Reading, theorem: Theorem) -> Outcome:
    narrowing = [x for x in theorem.conditions if theorem.cites or len(x.difference.free) > 1]
    used = {x.words for x in reading.notes.used}  # a mean exists only where these hold
    narrowing += [x for x in reading.notes.conditions if str(x) in used]
    bounds = [text(x) for x in narrowing if x.relation != "!="]
    said = cues.GENERAL.search(reading.place.wording.sentence.text)
    if bounds and said and reading.place.is_short:
        message = f'it holds where {" and ".join(bounds)}, but the text says "{said[0]}"'
        return Outcome("unchecked", message, reading=reading)
    names = {x.name for fact in narrowing for x in fact.difference.free}
    if bounds and (word := _ruling_out(reading, names)):
        message = f'it holds where {" and ".join(bounds)}, but "{word}" may rule that out'
        return Outcome("unchecked", message, reading=reading)
    cited = f", by {', '.join(theorem.cites)}" if theorem.cites else ""
    message = _relation(reading, holds=True) + cited + conventions(reading)
    return Outcome(
        "proved",
        message,
        _assumptions(reading, *theorem.claim.facts, *theorem.conditions),
        reading=reading,
    )


def _ruling_out(reading: Reading, names: set[str]) -> str | None:
    """A word by which the text may bound these symbols, or a law's parameters."""
    page, place = reading.page, reading.place
    if not place.is_short or page.is_declared(place):
        return None
    told = {x for key in names for x in page.mentions.sentences(key, place)}
    told |= {x.place.wording.sentence for x in page.model(place).factors if x.parents & names}
    near = page.places.around(place.wording.sentence)
    found = (
        cues.COMPARATIVE.search(x.text) or (x in told and cues.BOUNDING.search(x.text))
        for x in near
    )
    return next((x[0] for x in found if x), None)


def undecided(reading: Reading, decision: Undecided) -> Outcome:
    assert reading.claim
    tried = {x.name for x in reading.notes.types}
    if decision.is_tested and (word := _ruling_out(reading, tried)):
        message = f'it held where it was tried, but "{word}" may rule those points out'
        return Outcome("unchecked", message, reading=reading)
    if decision.is_tested:
        return Outcome(
            "tested", decision.reason, _assumptions(reading, *reading.claim.facts), reading=reading
        )
    if names := list(reading.notes.unknown)[:3]:
        wanted = tuple(filter(None, map(reading.notes.unknown.get, names)))
        return Outcome(
            "unchecked",
            f"nothing says what {' or '.join(names)} is",
            wanted=wanted,
            reading=reading,
        )
    return Outcome("unchecked", decision.reason, reading=reading)


def unread(reading: Reading, error: NotRead) -> Outcome:
    return Outcome("unchecked", str(error), mark=error.span, wanted=error.wanted, reading=reading)


def rival(reading: Reading, other: Reading, is_sure: bool) -> Outcome:
    taken = tuple(x for x in other.notes.offered if x in other.notes.taken)
    words = " and ".join(x.words for x in taken) or "narrower types"
    wanted = [line for x in taken for line in x.declaration.split("\n")] + other.notes.narrowed
    message = f"it fails as read, but {'holds' if is_sure else 'may hold'} if read with {words}"
    lines = tuple(filter(None, dict.fromkeys(wanted)))[:4]
    return Outcome(
        "unchecked",
        message,
        wanted=lines,
        fails=True,
        rivals=taken if is_sure else (),
        reading=reading,
    )


def accidental(outcome: Outcome, edit: Repair) -> Outcome:
    return replace(outcome, by_accident=True).noting(
        f"but a sign may be miscopied, since with `{edit.new}` for `{edit.old}` at line "
        f"{edit.line}, column {edit.column} the step is plain algebra"
    )


def doubted(reading: Reading, doubt: Doubt) -> Outcome:
    fault = reading.error or "it fails as read"
    return Outcome(
        "unchecked", f"{fault}, but {doubt.words}", wanted=doubt.wanted, fails=True, reading=reading
    )


def faulty(reading: Reading, refuted: Refuted | None) -> Outcome:
    if refuted is None:
        types = _types(reading, *getattr(reading.error, "parts", ()))
        mark = getattr(reading.error, "span", None)
        return Outcome(
            "malformed", str(reading.error), types, mark=mark, fails=True, reading=reading
        )
    assert reading.claim
    message = _relation(reading, holds=False) + conventions(reading)
    assumptions = _assumptions(reading, *reading.claim.facts)
    return Outcome("refuted", message, assumptions, shown(refuted), fails=True, reading=reading)


def shown(refuted: Refuted) -> Counterexample:
    example = refuted.smallest()
    return Counterexample(example.values, example.left, example.right)


def guesses(reading: Reading) -> tuple[str, ...]:
    """Blanks for the guessed types that a fault of shape rests on: one of them may be wrong."""
    types, parts = reading.notes.types, getattr(reading.error, "parts", ())
    guessed = (x for x in quantities(*parts) if x in types and types[x].basis is Support.DEFAULT)
    return tuple(f"{types[x].words.rpartition(': ')[0]}: ..." for x in guessed)[:4]


def declarations(reading: Reading) -> tuple[str, ...]:
    """Those that would make the link stand without its prose, unless that states some of them."""
    types = reading.notes.types.values()
    return (
        () if any(x.basis is Support.STATED for x in types) else tuple(x.words for x in types)[:6]
    )


def _types(reading: Reading, *terms: Term) -> tuple[str, ...]:
    types = reading.notes.types
    return tuple(dict.fromkeys(types[x].words for term in terms for x in term.free if x in types))


def _assumptions(reading: Reading, *facts: Fact) -> tuple[str, ...]:
    claim, notes = reading.claim, reading.notes
    assert claim
    names = {x for x in claim.free if not isinstance(x, Index)}
    about = (x for x in facts if x not in claim.facts or names.intersection(x.difference.free))
    stated = (notes.premises[x].words if x in notes.premises else text(x) for x in about)
    return tuple(
        dict.fromkeys(
            [*stated, *(x.words for x in notes.used), *_types(reading, claim.left, claim.right)]
        )
    )
