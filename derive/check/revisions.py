"""Words by which the text may change a law or a value after it has stated it."""

import re
from collections.abc import Sequence

from derive.check import cues, vocabulary
from derive.check.assumptions import Notes
from derive.check.notation.names import (
    density_of,
    name_of,
    sides_of,
)
from derive.check.page import Place
from derive.check.page.definitions import Definition
from derive.check.page.roles import Role
from derive.check.readings import Reading
from derive.syntax import tree as t


def is_used(place: Place, notes: Notes) -> bool:
    own = {(link.span.line, link.sign) for link in place.links}  # two on a line are listed as one
    return any(x.link and (x.link.span.line, x.link.sign) in own for x in notes.used)


def unlogged(head: t.Node) -> t.Node:
    """The p(x) of log p(x)."""
    return head.arguments[0] if isinstance(head, t.Apply) else head


def definitions_at(reading: Reading, stated: Sequence[Place]) -> list[Definition]:
    links = (link for place in stated for link in place.links)
    return list(filter(None, map(reading.page.definitions.by_link.get, links)))


def is_anew(words: str) -> re.Match[str] | None:
    return cues.RENEWING.search(words) or cues.INSTEAD.search(words)


def switched(reading: Reading, laws: Sequence[Place]) -> str | None:
    """The word by which the text may have gone on to another case since the laws, or may be tying
    together variables that are taken to be independent."""
    page, place = reading.page, reading.place
    if not laws or reading.notes.is_derived or density_of(unlogged(place.head)):
        return None
    near, last = page.places.around(place.wording.sentence), max(x.position for x in laws)
    is_named = place.subjects and sides_of(place.head)[1]  # the bar says which case it is
    for sentence in (x for x in near if x.position > last):
        words = vocabulary.eventful(sentence.text)
        if said := cues.SWITCHING.search(sentence.text):
            return said[0]
        if words[1:] and not (sentence.slots or is_named):
            return words[0]
    model = page.model(place)
    roots = [x for x in model.factors if x.place in laws and x.parents.isdisjoint(model.of)]
    is_open = len({x.place for x in roots}) > 1 and not any(
        model.descendants(x.variables) for x in roots
    )
    words = [word for x in near for word in vocabulary.eventful(x.text)]
    is_open = is_open and place.passage not in page.topics.independent
    return words[0] if is_open and words[1:] else None


def remarked(reading: Reading, laws: Sequence[Place]) -> str | None:
    """The word by which the text speaks of the model or the data after the last law, in no formula.
    That may change either, unless it is about the working or about how a law is written."""
    page, place = reading.page, reading.place
    near = page.places.around(place.wording.sentence)
    if not laws:
        return None
    last, drawn = max(x.position for x in laws), {key for x in laws for key in x.mentioned}
    for sentence in (x for x in near if x.position > last):
        if sentence is place.wording.sentence:
            is_given = any(sides_of(x)[1] for x in place.nodes)
            said = None if is_given else cues.GIVEN_IN_WORDS.match(place.wording.lead)
        elif any(page.places[k].links for k in sentence.slots):
            continue
        elif sentence.slots:
            is_about = any(page.places[k].mentioned <= drawn for k in sentence.slots)
            said = is_anew(sentence.text) if is_about else None
        elif page.conventions.is_taken_whole(sentence, laws):
            continue
        elif sentence.text.lstrip().startswith("Given") and sides_of(place.head)[1]:
            continue  # it tells of the condition that the bar shows
        else:
            is_working = cues.WORKING.search(sentence.text)
            said = (cues.ASSUMING if is_working else cues.SUBJECT_MATTER).search(sentence.text)
        if said:
            return said[0].strip()
    return None


def revised(reading: Reading, stated: Sequence[Place]) -> str | None:
    """The word by which the text may change a value or a formula that is used, in no formula."""
    page, place, entries = reading.page, reading.place, definitions_at(reading, stated)
    if quoted := [x.place for x in entries if x.place.role is Role.QUOTED]:
        return " ".join(cues.SLOT.sub("…", quoted[0].wording.lead).split()[-4:])
    values = [x for x in entries if x.is_special or (x.place.is_inline and name_of(x.value))]
    for tail in (x.place.wording.tail for x in values):
        if said := cues.MULTIPLE.match(tail) or cues.BUT.match(tail):
            return said[0].strip(" ,，")
    for sentence in page.places.around(place.wording.sentence):
        own = [page.places[k] for k in sentence.slots]
        earlier = [x for x in entries if x.place.position < sentence.position]
        anew = [x for x in own if not x.links and (is_anew(sentence.text) or _is_introduced(x))]
        named = {key for x in anew for key in x.keys([x.head])}
        is_value = any(x in values for x in earlier)
        is_told = any(x.key.rstrip("(") in named for x in earlier)
        if sentence is place.wording.sentence:
            lead = cues.SLOT.split(sentence.text)[0]
            is_turning = is_anew(lead) or vocabulary.contrast(lead)
            is_other = cues.PICKING.match(lead) or (is_turning and vocabulary.eventful(lead))
            is_told |= bool(is_value and is_other and place is own[0])
        elif not own:
            is_told = is_value and not cues.WORKING.search(sentence.text)
            is_told |= bool(earlier and cues.REUSED.search(sentence.text))
        if is_told:
            return " ".join(cues.SLOT.sub("…", sentence.text).split()[:4])
    return None


def _is_introduced(place: Place) -> bool:
    found = cues.INTRODUCED.finditer(place.wording.sentence.text)
    return any(int(x[x.lastindex or 0]) == place.position for x in found)
