"""What a text is about, where that decides a reading: entropies, independence, one-hot labels."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations, product

from derive.check import cues, vocabulary
from derive.check.infer.lexicon import as_relation
from derive.check.notation.laws import written
from derive.check.notation.names import (
    EQUALS,
    ORDERS,
    call_of,
    calls_in,
    is_density,
    items,
    name_of,
    names_in,
    unbold,
)
from derive.check.notation.spelling import INDICATORS
from derive.check.page.conventions import laws_in
from derive.check.page.mentions import Mentions
from derive.check.page.places import NEAR, Place, Places
from derive.check.page.sentences import Sentence
from derive.syntax import spell
from derive.syntax import tree as t

Pair = tuple[t.Node, t.Node, tuple[t.Node, ...]]  # two variables, and what is given


def _is_standard(node: t.Node) -> bool:
    law = written(node)
    return bool(law and (law.law.name, *map(spell, law.parameters)) == ("normal", "0", "1"))


def _shows_one_hot(place: Place) -> bool:
    """Whether it shows that just one entry is 1, if each is 0 or 1."""
    is_sum = isinstance(place.head, t.Big) and name_of(place.head.body)
    is_drawn = any(x.law.name == "categorical" for x in laws_in(place))
    is_said = place.is_inline and cues.ONE_HOT.search(place.wording.sentence.text)
    return bool((is_sum and place.members[-1] == t.Numeral(1)) or is_drawn or is_said)


def _totalled(place: Place) -> Iterator[t.Node]:
    """The π of Z = ∫ π(θ) dθ, and that of π(θ) = p(θ)ᵝ or p(θ) eᶠ, which has no normaliser."""
    if place.is_lone and (call := call_of(place.head)) and place.links[0].sign in EQUALS:
        value = place.members[1]
        is_scaled = any(isinstance(x, t.Quotient | t.Infix | t.Negative) for x in value.walk())
        is_tilted = any(isinstance(x, t.Superscript | t.Apply) for x in (value, *value.children))
        if is_tilted and not is_scaled and any(map(is_density, calls_in(value))):
            yield call.head
    for name, total in permutations(place.members[:2] if place.links else (), 2):
        if isinstance(total, t.IntegralSign | t.Big) and name_of(name):
            call = call_of(total.body)
            own = total.variable if isinstance(total, t.IntegralSign) else total.below
            yield from [call.head] if call and call.bracket.body == own else ()


class Topics:
    def __init__(self, places: Places, mentions: Mentions) -> None:
        self.places, self._mentions = places, mentions
        self.dropping = {
            x.passage
            for x in places.sentences
            if cues.DROPPING.search(x.text) and cues.THROUGHOUT.search(x.text)
        }
        self.independent = {x.passage for x in places.sentences if cues.INDEPENDENT.search(x.text)}
        self._improper = {x.passage for x in places.sentences if cues.IMPROPER.search(x.text)}
        self._totals = {(x.section, head) for x in places for head in _totalled(x)}
        self._respected: dict[int, list[int]] = defaultdict(list)
        for sentence in places.sentences:
            self._respected[sentence.passage] += map(int, cues.RESPECT.findall(sentence.text))
        said = (x for x in places.sentences if x.slots and cues.ENTROPY.search(x.text))
        self._entropies = {places[x.slots[0]].section for x in said}
        said = (x for x in places.sentences if x.slots and cues.CUMULATIVE.search(x.text))
        self._cumulative = {places[x.slots[0]].section for x in said}
        self._cumulative |= {
            x.section for x in places for y in laws_in(x) if y.law.name == "normal"
        }
        said = (x for x in places.sentences if cues.SIGMOID.search(x.text))
        self.sigmoids = {x.passage for x in said}
        self._pairs: dict[int, list[tuple[Sentence, Pair]]] = defaultdict(list)
        for sentence, pattern in product(places.sentences, cues.INDEPENDENT_PAIR):
            if (match := pattern.search(sentence.text)) and not vocabulary.contrast(sentence.text):
                first = cues.GIVEN_FIRST.findall(sentence.text[: match.start()])
                a, b, *given = (places[int(k)].head for k in (*match.groups(), *first) if k)
                pair = a, b, tuple(x for each in given for x in items(each))
                if given or not cues.CONDITIONED.search(sentence.text):
                    self._pairs[sentence.passage].append((sentence, pair))
        self._one_hot = {
            (place.section, unbold(name.base))
            for place in places
            if _shows_one_hot(place)
            for _, name in names_in(place.head)
        }

    def is_improper(self, place: Place, head: t.Node | None = None) -> bool:
        """Whether the passage speaks of a density that need not integrate to 1, or the page gives
        a name to the total of this one."""
        is_marked = head == t.Symbol(r"\tilde{p}")
        return place.passage in self._improper or is_marked or (place.section, head) in self._totals

    def respected(self, place: Place) -> t.Node | None:
        """The variable in which the text last said that it differentiates."""
        earlier = [x for x in self._respected.get(place.passage, ()) if x <= place.position]
        return self.places[earlier[-1]].head if earlier else None

    def is_one_hot(self, node: t.Node, place: Place) -> bool:
        name = name_of(node)
        return name is not None and (place.section, unbold(name.base)) in self._one_hot

    def is_uniform(self, key: str, place: Place) -> bool:
        """Whether the text says that a label takes its values with equal chances."""
        return any(cues.UNIFORM.search(x.text) for x in self._mentions.sentences(key, place))

    def counted(self, cue: re.Pattern[str], place: Place) -> t.Node | None:
        """The symbol that the section last gave as the number of some things."""
        earlier = (
            x for x in self.places.sentences if place.section <= x.position <= place.position + 3
        )
        found = [
            self.places[int(m[m.lastindex or 0])] for x in earlier for m in cue.finditer(x.text)
        ]
        return next((x.head for x in found[::-1] if not x.links and name_of(x.head)), None)

    def threshold(self, key: str, place: Place) -> t.Relation | None:
        """The zᵢ > 0 that makes a binary yᵢ one."""
        for own in self.places[place.passage : place.position][-NEAR:]:
            call = (
                call_of(own.members[-1]) if own.is_lone and own.keys([own.head]) == [key] else None
            )
            if (
                call
                and spell(call.head) in INDICATORS
                and isinstance(call.bracket.body, t.Relation)
            ):
                return call.bracket.body if call.bracket.body.signs[0] in ORDERS else None
        for sentence in self._mentions.sentences(key, place):
            for match in cues.THRESHOLD.finditer(sentence.text):
                own, event = (self.places[int(match[k])] for k in (1, 3))
                is_one = match[2] or own.members[1:] == (t.Numeral(1),)
                if (
                    is_one
                    and own.keys([own.head]) == [key]
                    and event.is_lone
                    and event.links[0].sign in ORDERS
                ):
                    return as_relation(event.statement)
        return None

    def has_normal_density(self, place: Place) -> bool:
        own = self._mentions.sentences(r"\phi", place) + self._mentions.sentences(r"\varphi", place)
        said = filter(None, (cues.NORMAL_DENSITY.search(x.text) for x in own))
        return any(not x[1] or _is_standard(self.places[int(x[1])].head) for x in said)

    def has_fisher(self, place: Place) -> bool:
        near = self.places.around(place.wording.sentence)
        return any(cues.FISHER.search(x.text) or cues.JEFFREYS.search(x.text) for x in near)

    def has_cdf(self, place: Place) -> bool:
        return place.section in self._cumulative

    def has_entropy(self, place: Place) -> bool:
        return place.section in self._entropies

    def pairs(self, place: Place) -> list[Pair]:
        """Those that the passage has called independent. An "if" ends with its sentence, and all
        else where the text turns to the general case."""
        since = max(
            self._mentions.general[: bisect_right(self._mentions.general, place.position)],
            default=0,
        )
        near = self.places.around(place.wording.sentence)
        if any(cues.FAILING.search(x.text) for x in near):
            return []
        return [
            pair
            for said, pair in self._pairs.get(place.passage, ())
            if said in place.wording.sentence.setting
            or (since <= said.position <= place.position and not cues.SUPPOSING.match(said.text))
        ]
