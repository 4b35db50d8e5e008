"""Whether the laws that were read are the whole of a page's model.

A result that is worked out from them is wrong, either way, if a remark changes the model or picks
a special case. So it gives a verdict only where all that is said beside them is accounted for.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.check import cases, cues, vocabulary
from derive.check.elaborate.claims import Equality, Follows
from derive.check.elaborate.events import OfEvents
from derive.check.elaborate.factors import INDEPENDENT
from derive.check.elaborate.markov import Markovian
from derive.check.elaborate.maxima import Maximiser
from derive.check.notation.iterates import bare
from derive.check.notation.names import (
    ORDERS,
    call_of,
    has_density,
    name_of,
    names_in,
    operands,
    sides_of,
    variable_name,
)
from derive.check.notation.spelling import moment_named
from derive.check.page import Place
from derive.check.page.approximations import q_call
from derive.check.page.conventions import laws_in
from derive.check.page.places import NEAR
from derive.check.page.sentences import Sentence
from derive.check.readings import Reading
from derive.syntax import tree as t

FARTHEST = 8  # sentences back that a remark still counts


def unaccounted(reading: Reading) -> str | None:
    """The first word or formula that may make the model another."""
    place = reading.place
    if isinstance(reading.build, OfEvents) or not _is_worked_out(reading):
        return None
    near = reading.page.places.around(place.wording.sentence, FARTHEST)
    return next((x for sentence in near for x in _of_sentence(reading, sentence)), None)


def _of_sentence(reading: Reading, sentence: Sentence) -> Iterator[str]:
    page, place = reading.page, reading.place
    places = [page.places[k] for k in sentence.slots]
    before = page.places[place.passage : sentence.position][-NEAR:]
    drawn = _bases(*(node for x in before for node in x.subjects))
    objective = reading.build.objective if isinstance(reading.build, Maximiser) else None
    is_summed_up = bool(objective and places and places[0].line <= objective.line)
    if reading.is_update and not (objective and any(x.line == objective.line for x in places)):
        yield from cues.ADJUSTING.findall(sentence.text)
    if is_summed_up and not any(x.mentioned & {*place.mentions(bare(place.head))} for x in places):
        return  # what it says of the other symbols is in the objective
    said = vocabulary.qualifying(sentence.text, reading.is_update, is_summed_up)
    said = [x for x in said if x.partition(" ")[0] not in reading.notes.accounted]
    is_remark = drawn and not sentence.slots and sides_of(place.head)[1]
    if not (reading.notes.is_derived or is_remark):  # laws that are written out say the rest
        said = [x for x in said if cues.CUTTING.match(x)]
    if any(x.subjects or any(laws_in(x)) for x in places):
        said = [x for x in said if not x.endswith("prior")]  # it is the one that is written
    if INDEPENDENT in reading.notes.used:
        has_chain = any(x.is_lagged for x in page.model(place).factors)
        said += (x for x in cues.TYING.findall(sentence.text) if x != "chain" or not has_chain)
        said += (x.statement.span.text for x in places if _is_covariance(x))
    if drawn and not sentence.slots and reading.notes.is_derived:
        said += vocabulary.eventful(sentence.text)
    yield from (x for x in said if x not in reading.notes.accounted)
    for other in (x for x in places if x is not place):
        if other.is_inline and (_is_term(reading, other) or _is_constraint(reading, other, drawn)):
            yield other.statement.span.text


def special_case(reading: Reading) -> str | None:
    """A word that may give a value to a parameter which the page's side of a claim lacks."""
    claim, place = reading.claim, reading.place
    if not (claim and _is_worked_out(reading)):
        return None
    if not (isinstance(reading.build, Markovian) or cases.lacking(reading, claim)):
        return None
    near = reading.page.places.around(place.wording.sentence, 2)
    remarks = (
        x
        for x in near
        if all(k >= place.position or not reading.page.places[k].links for k in x.slots)
    )
    return next((word for x in remarks for word in vocabulary.specialising(x.text)), None)


def _is_worked_out(reading: Reading) -> bool:
    place = reading.place
    if reading.page.is_set(place):
        return False
    return reading.notes.is_derived or (
        place.is_short
        and isinstance(reading.build, Follows)
        and not reading.page.is_declared(place)
    )


def _is_covariance(place: Place) -> bool:
    call = call_of(place.head)
    name = call and name_of(call.head)
    return bool(call and name and moment_named(name.base) and call.arguments[1:] and place.links)


def _bases(*nodes: t.Node) -> set[str]:
    return {name.base for node in nodes for _, name in names_in(node)}


def _is_term(reading: Reading, place: Place) -> bool:
    """Whether it is an objective, or a part of one, that the reading made nothing of."""
    is_formula = isinstance(place.head, t.Addition | t.Juxtaposition | t.Quotient) and not call_of(
        place.head
    )
    return (
        is_formula
        and not (
            place.links or q_call(operands(place.head)[0]) or isinstance(reading.build, Equality)
        )
        and bool(cues.TERM.search(place.wording.lead))
        and not any(x.words.endswith(f"line {place.line}") for x in reading.notes.used)
    )


def _is_constraint(reading: Reading, place: Place, drawn: set[str]) -> bool:
    """Whether it bounds the symbol that is solved for, or ties random variables together."""
    page, own = reading.page, {*reading.place.mentions(reading.place.head)} - place.indices
    if not place.is_lone or place.subjects or place.range or not reading.is_update:
        return False
    (head, value), (link,) = place.members, place.links
    if any(page.approximations.is_chance(x, place) for x in place.mentioned):
        return False
    if not own.isdisjoint(place.mentions(head)) and cues.CONSTRAINED.search(place.wording.lead):
        return link.sign in ORDERS or isinstance(head, t.Big)
    is_read = link in reading.notes.defined.values() or page.sequences.stated(place) or q_call(head)
    sides = [drawn & _bases(x) for x in (head, value)]
    is_tie = all(sides) if variable_name(head) else len(sides[0]) > 1 and value != t.Numeral(0)
    return link.sign == "=" and is_tie and not (is_read or has_density(head) or has_density(value))
