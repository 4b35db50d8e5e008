"""The words by which a law, or a whole model, may be another than the one that is written."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from math import inf

from derive.bayes.notation import SPELLED, WrittenLaw
from derive.check import cues
from derive.check.notation.names import (
    items,
    sides_of,
)
from derive.check.page.conventions import laws_in, laws_named
from derive.check.page.model import Factor
from derive.check.page.modelling import Models
from derive.check.page.places import Place, Places
from derive.check.page.sentences import Sentence
from derive.check.page.supports import is_narrowed
from derive.syntax import spell
from derive.syntax import tree as t


def _laws_named(sentence: Sentence) -> Iterator[tuple[str, WrittenLaw | None]]:
    if sentence.is_heading:
        yield from ((word, None) for word in cues.NEW_PROBLEM.findall(sentence.text))
    elif cues.MODELLING.search(sentence.text) and not cues.POSTERIOR.search(sentence.text):
        yield from ((word, None) for word in cues.FLAT.findall(sentence.text))
        words = re.findall(r"\b[a-z]{4,}\b(?! link| family| function)", sentence.text.lower())
        yield from ((x, SPELLED[x]) for x in words if x in SPELLED)


class Alterations:
    """`general` are the positions where the text turns to the general case."""

    def __init__(self, places: Places, models: Models, general: Sequence[int]) -> None:
        self.places, self._models, self._general = places, models, general
        updates = ((x.position, cues.POSTERIOR.search(x.text)) for x in places.sentences)
        self._updates = [(-1, ""), *((at, said[0]) for at, said in updates if said)]
        self._modelling = [(x.position, *said) for x in places.sentences for said in _laws_named(x)]
        self._altered: dict[tuple[int, str], tuple[str, int]] = {}  # and from where on
        for sentence in places.sentences:
            self._note_laws(sentence)

    def altered(self, key: str, law: Place, place: Place) -> str | None:
        """The words by which the law of a variable is not just the one that is named there."""
        words, start = self._altered.get((law.passage, key), (None, 0))
        return words if start <= place.position else None

    def posterior_since(self, law: Place, place: Place) -> str | None:
        """The word by which the text has gone on from a law to data that update it."""
        found = self._updates[bisect_right(self._updates, place.position, key=lambda x: x[0]) - 1]
        return found[1] if found[0] > law.position else None

    def remodelled(self, factors: Sequence[Factor], place: Place) -> str | None:
        """The word by which the prose may have put another model in place of these factors."""
        general = self._general[: bisect_right(self._general, place.position)][-1:]
        since = max(*general, *(x.place.position for x in factors), -1)
        own = {law.law for x in self._models.before[place.position].factors for law in x.written}
        at = [bisect_right(self._modelling, k, key=lambda x: x[0]) for k in (since, place.position)]
        return next(
            (word for _, word, law in self._modelling[slice(*at)][-20:] if law not in own), None
        )

    def _note_laws(self, sentence: Sentence) -> None:
        self._note_cases(sentence)
        altered = cues.ALTERED.search(sentence.text)
        if not (said := altered or cues.DEPENDENT.search(sentence.text)):
            return
        named = (x.law.name.lower() for k in sentence.slots for x in laws_in(self.places[k]))
        is_recast = said[0].startswith("half-") and bool(cues.REPRESENTED.search(sentence.text))
        given = (x for k in sentence.slots for x in sides_of(self.places[k].head)[1])
        is_recast = is_recast or (
            said[0] == "truncated"
            and any(isinstance(getattr(x, "body", x), t.Relation) for x in given)
        )
        after = sentence.text[said.end() :].split()[:1]
        shown = {x.law for k in sentence.slots for x in laws_in(self.places[k])}
        if altered and shown and (own := laws_named("".join(after))) and own.isdisjoint(shown):
            return  # it qualifies another family
        if said[0].lower() in named or is_recast:  # the laws that are written make it up
            return
        slots = sentence.slots or (sentence.earlier.slots if sentence.earlier else [])
        held = {int(k) for k in cues.HELD_KNOWN.findall(sentence.text)}
        places = [self.places[k] for k in slots if k not in held or self.places[k].links]
        keys = {
            x
            for place in places
            for x in place.keys(place.subjects or ([] if place.links else items(place.head)))
        }
        model = self._models.before[slots[-1] + 1] if slots else None
        if not altered and cues.THE_DATA.search(sentence.text):
            model = self._models.before[min(sentence.position, len(self.places))]
            keys = keys & model.of.keys() or model.of.keys() - model.parents
        if not altered and model and any(model.of[x].parents & keys for x in keys if x in model.of):
            return  # the model has that dependence
        first = self._models.first_posterior.get(model.start, inf) if model else inf
        if not altered and first < sentence.position:
            return  # it is the posterior's
        if (
            altered
            or (model and not any(map(model.descendants, ([key] for key in keys))))
            or len(keys) > 1
        ):
            start = -1 if altered else sentence.position - 2
            for key in keys:
                self._altered.setdefault((sentence.passage, key), (said[0], start))

    def _note_cases(self, sentence: Sentence) -> None:
        """Neither law is the whole of one that has two cases, or of a pair that has a ρ beside."""
        own = [self.places[k] for k in sentence.slots]
        laws = [x for x in own if x.subjects and any(laws_in(x))]
        held = {key for x in laws for key in x.mentioned}
        is_tied = laws[1:] and any(x.links and spell(x.head) == r"\rho" for x in own)
        for law in laws:
            for key in law.keys(law.subjects) if is_narrowed(self.places, law) else ():
                words = cues.SLOT.split(law.wording.tail)[0].strip(" ,.") or "its stated values"
                self._altered.setdefault((sentence.passage, key), (words, law.position))
            said = cues.IN_A_CASE.search(sentence.text)
            earlier = self.places[max(0, law.position - 3) : law.position] if said else ()
            is_second = any(
                x.head == law.head and x.members != law.members and any(laws_in(x))
                for x in earlier
                if x.is_inline and cues.IN_A_CASE.search(x.wording.sentence.text)
            )
            if is_second or (is_tied and r"\rho" not in held):
                words = said[0] if said and is_second else "ρ"
                for key in law.keys(law.subjects):
                    self._altered.setdefault((sentence.passage, key), (words, law.position))
