"""What the words around a statement say of its events."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from derive.check import cues, vocabulary
from derive.check.notation.events import marked
from derive.check.notation.names import calls_in, result_of
from derive.check.page.places import NEAR, Place, Places
from derive.syntax import spell
from derive.syntax import tree as t


def before(places: Places, place: Place) -> Sequence[Place]:
    return places[max(place.passage, place.position - NEAR) : place.position]


def has_other_p(places: Places, place: Place) -> bool:
    """Whether P is a matrix or the like, so that P(AB) is a product."""
    letter = t.Symbol("P")
    calls = [x for member in place.members for x in calls_in(member) if x.head == letter]
    named = (x.wording.sentence.text for x in before(places, place) if x.head == letter)
    is_bare = place.nodes.count(letter) > len(calls) or place.scope.declares("P")
    return is_bare or not all(map(cues.MEASURE.search, named))


def said_of_two(places: Places, place: Place, cue: re.Pattern[str]) -> list[str]:
    """The two events that this sentence or the last plainly says it of."""
    near = places.around(place.wording.sentence, 2)
    rest = " ".join(cue.sub("", x.text) for x in near)
    if vocabulary.contrast(rest) or cues.GENERAL.search(rest):
        return []
    found = next(filter(None, (cue.match(x.text.strip()) for x in near)), None)
    return [spell(places[int(k)].head) for k in found.groups()] if found else []


def is_of_any(places: Places, place: Place) -> bool:
    """Whether the text speaks of any events, and does not go on to tie them."""
    near = places.around(place.wording.sentence, 2)
    text = " ".join(x.text for x in near)
    if not (said := cues.ANY_EVENTS.search(text)) or cues.TIED_EVENTS.search(text):
        return False
    rest = text[said.end() :]
    is_named = any(int(k) < place.position for k in cues.SLOT.findall(rest))
    is_narrowed = cues.NARROWED_EVENTS.search(rest) or vocabulary.contrast(rest)
    return not (is_named or is_narrowed or vocabulary.contrast(text[: said.start()]))


def changes(places: Places, numbers: Sequence[Place], place: Place) -> Iterator[str]:
    """What may have changed the chances since they were given those numbers."""
    for other in places[numbers[-1].position + 1 : place.position]:
        if not other.links and (result_of(other.head) or other.head in (x.head for x in numbers)):
            yield f"line {other.line}"
    first, last = numbers[0].wording.sentence, numbers[-1].wording.sentence
    for sentence in places.sentences_between(numbers[0], place) or [first]:
        words = cues.SLOT.sub("", sentence.text)
        yield from (f'"{x}"' for x in cues.TO_PLACES.findall(words))
        said = vocabulary.contrast(words) or cues.AMOUNT.search(words)
        if said and sentence.position > last.position:
            yield f'"{said[0]}"'
        if not (sentence.slots or "?" in words):
            yield from (f'"{x}"' for x in vocabulary.eventful(words))


def own_marks(places: Places, used: Collection[Place], place: Place) -> Iterator[str]:
    """An Aᶜ, A′ or Ā that the text speaks of may be no complement."""
    own = {x for other in used for member in other.members for x in marked(member)}
    for other in before(places, place):
        is_named = other.is_inline and other.head in own
        if is_named and not cues.COMPLEMENTARY.search(other.wording.sentence.text):
            yield spell(other.head)
