"""The notation to which a text gives a meaning of its own, in place of the built-in one."""

from __future__ import annotations

import re
from collections import defaultdict
from math import inf

from derive.check import cues
from derive.check.notation.names import (
    call_of,
    callee,
)
from derive.check.page.places import Place, Places
from derive.check.page.sentences import Sentence
from derive.syntax import tree as t

_BUILT_IN = frozenset(map(t.Symbol, ("e", "E", "B", r"\pi", r"\Gamma", r"\psi", r"\Psi", r"\Phi")))


def _is_usual(letter: t.Node, sentence: Sentence) -> bool:
    """Whether it names what a built-in letter usually means."""
    words = cues.NOT_THAT.sub("", sentence.text)
    return bool((cues.GAUSSIAN if letter == t.Symbol(r"\Phi") else cues.BUILT_IN).search(words))


def _is_just(name: re.Pattern[str], words: str) -> bool:
    """Whether they say that and nothing more, as "the trace divided by n" does."""
    return bool(name.search(words)) and not cues.COMPUTED.search(words)


class OwnNotation:
    def __init__(self, places: Places) -> None:
        self.places = places
        self._introduced: dict[tuple[int, t.Node], int] = {}  # notation of its own, by section
        self._usual: set[tuple[int, t.Node]] = set()  # called by its usual name, by section
        self._singled: dict[tuple[int, t.Node], list[int]] = defaultdict(list)  # by passage
        for sentence in places.sentences:
            self._note(sentence)

    def is_own(self, node: t.Node, place: Place) -> bool:
        """Whether the text has given this notation a meaning that is not the built-in one."""
        if not (self._singled or self._introduced):
            return False
        is_near = any(
            0 < place.position - x < 6 for x in self._singled.get((place.passage, node), ())
        )
        return is_near or self._introduced.get((place.section, node), inf) <= place.position + 3

    def _note(self, sentence: Sentence) -> None:
        for cue in (cues.INTRODUCED, cues.DESCRIBED):
            for match in cue.finditer(sentence.text):
                place = self.places[int(match[match.lastindex or 0])]
                node = callee(place.head)
                is_meant = cue is cues.INTRODUCED or isinstance(node, t.Symbol)
                rest = cues.NOT_THAT.sub("", sentence.text[match.end() :])
                words = cues.CLAUSE_END.split(rest)[0]
                is_usual = (
                    cues.NORMAL_DENSITY.search(rest)
                    or cues.BUILT_IN.search(words)
                    or (_is_just(cues.OPERATION, words) and node != t.Symbol("e"))
                )
                if is_meant and not (place.links or is_usual):
                    self._introduced.setdefault((place.section, node), place.position)
        for place in (self.places[k] for k in sentence.slots if not self.places[k].links):
            call, node = call_of(place.head), callee(place.head)
            is_named = call and call.bracket.kind == "(" and cues.NAMING.search(sentence.text)
            if node not in _BUILT_IN:
                continue
            is_known = (place.section, node) in self._usual
            if _is_usual(node, sentence):
                self._usual.add((place.section, node))
            elif is_named:
                self._introduced.setdefault((place.section, node), place.position)
            elif not (call or (is_known and not cues.RENEWING.search(sentence.text))):
                self._singled[place.passage, node].append(place.position)
