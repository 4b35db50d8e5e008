"""What the prose says of each symbol, graded by how much of that was understood."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import permutations, product

from derive.check import cues, vocabulary
from derive.check.infer.lexicon import as_relation, range_of
from derive.check.infer.usage import domain_of
from derive.check.notation.names import (
    SIGNS,
    SIM,
    call_of,
    calls_in,
    is_density,
    items,
    listed,
    names_in,
    sides_of,
    unbold,
    variable_name,
)
from derive.check.page.modelling import Models
from derive.check.page.places import Place, Places
from derive.check.page.sentences import Sentence
from derive.check.vocabulary import Grade
from derive.syntax import tree as t

_COMPARING = (*SIGNS, "<", ">", r"\le", r"\ge", r"\ne")


@dataclass(frozen=True)
class Mention:
    grade: Grade
    word: str
    sentence: Sentence
    position: int  # of the statement in which the symbol stands
    clause: str = ""

    def at(self, place: Place) -> Mention:
        """As it bears on a statement. On a later step of a chain, only words that stand by the
        symbol do, and from another passage only those that name a property."""
        if place.is_short or not self.clause or self.sentence in place.wording.sentence.setting:
            return self
        near = self.beside()
        is_over = self.sentence.passage != place.passage and near.grade < Grade.RESTRICTING
        return replace(near, grade=Grade.PLAIN) if is_over else near

    def less(self, words: Collection[str]) -> Mention:
        """Without the words, or the formula, that a reading has taken in."""
        if self.word not in words:
            return self
        text = "" if not self.word.isalpha() else self.clause or self.sentence.text
        own = sorted(words, key=len, reverse=True)
        grade, word = vocabulary.graded(reduce(lambda rest, x: rest.replace(x, " "), own, text))
        return replace(self, grade=grade, word=word)

    def beside(self) -> Mention:
        """By just the words that stand by the symbol."""
        near = re.search(cues.BESIDE.replace("?slot", str(self.position)), self.clause)
        grade, word = vocabulary.lasting(near[0] if near else "")
        return replace(self, grade=grade, word=word) if self.clause else self


def letter_of(key: str) -> str:
    """One name for x, **x** and the xᵢ."""
    return unbold(key[1:-1] if key.startswith("{") else key)


def _is_array(place: Place, key: str) -> bool:
    """A letter that changes its shape has a new meaning, of which the old words don't speak."""
    typed = place.scope.typed(key) or place.scope.typed(rf"\mathbf{{{key}}}")
    return bool(typed and typed.line.sizes)


def _is_value(place: Place) -> bool:
    """As p = 1/2 is. The words about it speak of that case, which is tried as a rival."""
    return place.is_lone and place.links[0].sign == "=" and not names_in(place.members[1])


def _negated(sentence: Sentence) -> set[int]:
    """The statements that a "not" or an "only" may be about: those up to the end of its clause."""
    last = [*cues.NEGATING.finditer(sentence.text)][-1]
    near = cues.CLAUSE_END.split(sentence.text[last.end() :])[0]
    return set(map(int, cues.SLOT.findall(sentence.text[: last.start()] + near)))


class Mentions:
    def __init__(self, places: Places, models: Models) -> None:
        self.places, self._models = places, models
        self.headings = {x.passage: x for x in places.sentences if x.is_heading}
        self._lifted = [
            x.position for x in places.sentences if cues.LIFTED.search(x.text.rstrip(".。"))
        ]
        general = (x.position for x in places.sentences if cues.GENERAL.search(x.text))
        self.general = sorted([*general, *self._lifted])
        self._own: dict[tuple[Sentence, str], list[Mention]] = defaultdict(list)
        self._rising: dict[tuple[int, str], list[Mention]] = defaultdict(list)  # in a section
        self.tied: set[tuple[int, str, str]] = set()  # one symbol described by another, by passage
        self._sentences: dict[tuple[int, str], list[Sentence]] = defaultdict(list)
        self._contested: dict[tuple[int, str], list[Mention]] = defaultdict(list)  # in a section
        self._renewed: dict[tuple[int, str], list[int]] = defaultdict(list)  # in a section
        self._described: dict[tuple[int, str], str] = {}  # in a passage
        for sentence in places.sentences:
            for key, mention in self._found(sentence):
                self._own[sentence, key] = sorted(
                    [*self._own[sentence, key], mention], key=lambda x: -x.grade
                )[:2]
                known = self._rising[places[mention.position].section, key]
                last = known[-1] if known else None
                if (
                    not last
                    or last.sentence.passage < sentence.passage
                    or last.grade < mention.grade
                    or (mention.grade is Grade.RESTRICTING and last.word != mention.word)
                ):
                    known.append(mention)
            for key, k in self._spoken(sentence.slots):
                if sentence.grade is Grade.RESTRICTING:  # in any clause
                    self._own[sentence, key][2:] = [Mention(*sentence.graded, sentence, k)]
                self._sentences[sentence.passage, key].append(sentence)
            self._note_doubts(sentence)
            self._note_ties(sentence)

    def of(self, key: str, place: Place) -> list[Mention]:
        """The mentions in the place's own sentence, and the weightiest earlier ones."""
        key = letter_of(key)
        own = [x for each in place.wording.sentence.setting for x in self._own.get((each, key), ())]
        earlier = [
            x
            for x in self._rising.get((place.section, key), ())[-50:]
            if x.position < place.position
        ]
        kept = (
            x
            for x in earlier
            if x.sentence.passage == place.passage or x.grade is Grade.RESTRICTING
        )
        kept = (x for x in kept if _is_array(self.places[x.position], key) == _is_array(place, key))
        law = self._models.before[place.position].of.get(key)
        since = law.place.passage if law and not place.is_short else -1  # which made it anew
        found = (x.at(place) for x in (*own, *kept) if place.position != x.position >= since)
        return [x for x in found if x.grade]

    def sentences(self, key: str, place: Place) -> list[Sentence]:
        """The first few of the passage that speak of the symbol."""
        return self._sentences.get((place.passage, letter_of(key)), [])[:8]

    def is_general(self, key: str, place: Place) -> bool:
        """Whether the text says no more of the symbol than that it is arbitrary, or not special."""
        said = self.sentences(key, place)
        is_free = any(cues.GENERAL.search(x.text) or vocabulary.denies(x.text) for x in said)
        near = self.places.around(place.wording.sentence)
        return is_free and all(x.grade is Grade.PLAIN for x in (*said, *near))

    def against(self, key: str, since: Place, place: Place, renewed: bool = False) -> str | None:
        """The word by which the text may take back or qualify what it had stated of a symbol.

        Against a type, only a meaning that is `renewed` counts."""
        for said in self._contested.get((place.section, letter_of(key)), ())[-50:]:
            if renewed and said.grade is Grade.RESTRICTING:
                continue
            if said.grade is Grade.RESTRICTING and said.sentence.passage not in (
                since.passage,
                place.passage,
            ):
                continue
            is_own = said.sentence is since.wording.sentence
            if (is_own and said.grade is Grade.RESTRICTING) or (
                since.position < said.position <= place.position and not is_own
            ):
                return said.word
        return None

    def _note_doubts(self, sentence: Sentence) -> None:
        """A sentence that is not understood counts against a symbol if it draws a contrast, gives
        the symbol a new meaning, or spells out a density beside its law."""
        slots = sentence.slots or (sentence.earlier.slots if sentence.earlier else [])
        places = [self.places[k] for k in slots]
        contrast = vocabulary.contrast(sentence.text) if sentence.grade >= Grade.UNKNOWN else None
        drawn = {
            key
            for x in places
            if x.subjects and x.links[0].sign == SIM
            for key in x.keys(x.subjects)
        }
        is_spelled = any(
            drawn & x.mentioned
            for x in places
            if not (x.links or variable_name(x.head) or call_of(x.head))
        )
        word = contrast or (cues.DENSITY.search(sentence.text) if is_spelled else None)
        named = [
            k
            for k, x in zip(slots, places, strict=True)
            if x.subjects or x.links or variable_name(x.head) or not contrast
        ]
        if contrast and not vocabulary.contrast(cues.NEGATING.sub(" ", sentence.text)):
            named = [k for k in named if k in _negated(sentence) or not sentence.slots]
        for key, k in self._spoken(named) if word else ():
            assert word
            own = sentence if sentence.slots else sentence.earlier or sentence
            self._contested[self.places[k].section, key].append(
                Mention(Grade.RESTRICTING, word[0], own, k)
            )
        renewing = cues.RENEWING.search(sentence.text)
        for match in cues.SAID_TO_BE.finditer(sentence.text):
            place = self.places[int(match[1])]
            words = cues.CLAUSE_END.split(sentence.text[match.end() :])[0]
            grade, unread = vocabulary.graded(words)
            if (renewing or cues.HEREAFTER.search(sentence.text)) and not place.links:
                for key in place.keys([place.head]):
                    self._renewed[place.section, key].append(place.position)
            if other := cues.TRANSFORMED.search(words):
                grade, unread = Grade.UNKNOWN, other[0]
            is_usual = cues.USUAL_STATISTIC.search(words) and not other
            if grade >= Grade.UNKNOWN and not (place.links or is_usual):
                self._described |= {
                    (place.passage, letter_of(x)): unread for x in place.keys([place.head])
                }
            for key in place.keys([place.head]) if grade >= Grade.UNKNOWN else ():
                is_first = self.places.first_use.get((place.passage, key)) == (place.position, 0)
                if (renewing or is_first) and not place.links:
                    said = Mention(Grade.UNKNOWN, unread, sentence, place.position)
                    self._contested[place.section, letter_of(key)].append(said)

    def is_renewed(self, key: str, since: Place, place: Place) -> bool:
        """Whether a later passage has said in words what the symbol is now, or the text has
        left the case that was assumed there."""
        ends = self.general if since.is_alias else self._lifted
        first, last = (bisect_right(ends, x.position) for x in (since, place))
        is_left = first < last or (since.is_alias and since.passage != place.passage)
        if is_left and (since.is_alias or cues.ASSUMING.search(since.wording.lead)):
            return True
        said = (self.places[k] for k in self._renewed.get((place.section, key), ())[-20:])
        return any(x.passage > since.passage and x.position <= place.position for x in said)

    def described(self, key: str, place: Place) -> str | None:
        """The word by which the text says what a symbol is, other than by its usual name."""
        return self._described.get((place.passage, letter_of(key)))

    def _spoken(self, positions: Iterable[int]) -> Iterator[tuple[str, int]]:
        """The symbols that the statements put into a sentence as its subjects."""
        for place in map(self.places.__getitem__, positions):
            if place.is_inline or not place.links:
                heads = (
                    place.mentions(place.head) if not place.subjects else place.keys(place.subjects)
                )
                if not place.subjects and t.Dots() in items(place.head):  # w₁, …, wₙ are the wᵢ
                    heads = [*heads, *place.keys(listed(items(place.head)))]
                yield from ((letter_of(key), place.position) for key in heads)

    def _found(self, sentence: Sentence) -> Iterator[tuple[str, Mention]]:
        # "It is ..." speaks of the formulas of the sentence before.
        last = sentence.earlier.slots if sentence.earlier and not sentence.slots else []
        for clause in cues.CLAUSE_END.split(sentence.text):
            own = [int(slot) for slot in cues.SLOT.findall(clause)]
            last, slots = own or last, own or (last if cues.GOING_ON.search(clause) else [])
            if slots and (graded := vocabulary.graded(clause))[0]:
                named = [k for k in slots if not _is_value(self.places[k])]
                if graded[0] is Grade.NAMING:  # "the mean of p(x | y)" says nothing of x
                    named = [
                        k
                        for k in named
                        if self.places[k].links or not is_density(self.places[k].head)
                    ]
                yield from (
                    (key, Mention(*graded, sentence, k, clause)) for key, k in self._spoken(named)
                )
        for place in map(self.places.__getitem__, sentence.slots):
            for key in self._constrained(place):
                text = place.statement.span.text
                sign = place.links[0].sign
                is_region = (
                    sign == r"\in" and variable_name(place.members[1]) and not _is_array(place, key)
                )
                clause = " " if is_region or sign in (r"\approx", r"\to", r"\gets") else ""
                yield (
                    letter_of(key),
                    Mention(Grade.RESTRICTING, text, sentence, place.position, clause),
                )

    def _constrained(self, place: Place) -> Iterable[str]:
        """The symbols of a formula that says more of them than can be used."""
        if place.links and cues.FACTORED.search(place.wording.sentence.text):
            uses = {key: self.places.first_use[place.passage, key] for key in place.mentioned}
            return [key for key, (at, member) in uses.items() if at == place.position and member]
        if not place.is_lone or range_of(as_relation(place.statement)):
            return ()
        left, right = place.members
        if place.links[0].sign == r"\in":
            return (
                ()
                if domain_of(right)
                else [x for node in items(left) for x in place.mentions(node)]
            )
        if place.links[0].sign not in _COMPARING:
            return place.mentioned if place.is_inline else ()
        # The factors of X = UDVᵀ have properties that go without saying.
        keys = (
            place.mentions(right)
            if isinstance(right, t.Juxtaposition) and not any(calls_in(right))
            else []
        )
        firsts = {self.places.first_use[place.passage, key] for key in keys}
        is_new = len(keys) > 1 and firsts == {(place.position, 1)}
        return keys if is_new and all(unbold(key).lstrip("\\")[0].isupper() for key in keys) else ()

    def _note_ties(self, sentence: Sentence) -> None:
        heads = (self.places[k] for k in sentence.slots)
        given = [letter_of(key) for x in heads for key in x.keys(sides_of(x.head)[1])]
        for total, _ in self._spoken(map(int, cues.NORMALISER.findall(sentence.text))):
            self.tied |= {(sentence.passage, total, key) for key in given}
        spoken = [key for key, _ in self._spoken(sentence.slots)]
        if cues.EQUATED.search(sentence.text) and len(spoken) == 2:
            self.tied |= {(sentence.passage, a, b) for a, b in permutations(spoken)}
        for match in cues.TIED.finditer(sentence.text):
            first, second = (self._spoken([int(slot)]) for slot in match.groups())
            self.tied |= {(sentence.passage, a, b) for (a, _), (b, _) in product(first, second)}
