"""What the prose says of each symbol, graded by how much of that was understood."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import permutations, product
from math import inf

from derive.bayes.notation import SPELLED, WrittenLaw
from derive.check import cues, vocabulary
from derive.check.infer.lexicon import as_relation, range_of
from derive.check.infer.usage import domain_of
from derive.check.notation.laws import written
from derive.check.notation.names import (
    EQUALS,
    ORDERS,
    SIGNS,
    SIM,
    call_of,
    callee,
    calls_in,
    is_density,
    items,
    listed,
    name_of,
    names_in,
    sides_of,
    unbold,
    variable_name,
)
from derive.check.notation.spelling import INDICATORS
from derive.check.page.conventions import laws_in, laws_named
from derive.check.page.model import Factor
from derive.check.page.modelling import Models
from derive.check.page.places import NEAR, Place, Places
from derive.check.page.sentences import Sentence
from derive.check.page.supports import is_narrowed
from derive.check.vocabulary import Grade
from derive.syntax import spell
from derive.syntax import tree as t

_COMPARING = (*SIGNS, "<", ">", r"\le", r"\ge", r"\ne")
_BUILT_IN = frozenset(map(t.Symbol, ("e", "E", "B", r"\pi", r"\Gamma", r"\psi", r"\Psi", r"\Phi")))
Pair = tuple[t.Node, t.Node, tuple[t.Node, ...]]  # two variables, and what is given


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


def _laws_named(sentence: Sentence) -> Iterator[tuple[str, WrittenLaw | None]]:
    if sentence.is_heading:
        yield from ((word, None) for word in cues.NEW_PROBLEM.findall(sentence.text))
    elif cues.MODELLING.search(sentence.text) and not cues.POSTERIOR.search(sentence.text):
        yield from ((word, None) for word in cues.FLAT.findall(sentence.text))
        words = re.findall(r"\b[a-z]{4,}\b(?! link| family| function)", sentence.text.lower())
        yield from ((x, SPELLED[x]) for x in words if x in SPELLED)


def _negated(sentence: Sentence) -> set[int]:
    """The statements that a "not" or an "only" may be about: those up to the end of its clause."""
    last = [*cues.NEGATING.finditer(sentence.text)][-1]
    near = cues.CLAUSE_END.split(sentence.text[last.end() :])[0]
    return set(map(int, cues.SLOT.findall(sentence.text[: last.start()] + near)))


def _is_usual(letter: t.Node, sentence: Sentence) -> bool:
    """Whether it names what a built-in letter usually means."""
    words = cues.NOT_THAT.sub("", sentence.text)
    return bool((cues.GAUSSIAN if letter == t.Symbol(r"\Phi") else cues.BUILT_IN).search(words))


def _is_just(name: re.Pattern[str], words: str) -> bool:
    """Whether they say that and nothing more, as "the trace divided by n" does."""
    return bool(name.search(words)) and not cues.COMPUTED.search(words)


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


class Mentions:
    def __init__(self, places: Places, models: Models) -> None:
        self.places, self._models = places, models
        self.headings = {x.passage: x for x in places.sentences if x.is_heading}
        self.dropping = {
            x.passage
            for x in places.sentences
            if cues.DROPPING.search(x.text) and cues.THROUGHOUT.search(x.text)
        }
        self._lifted = [
            x.position for x in places.sentences if cues.LIFTED.search(x.text.rstrip(".。"))
        ]
        general = (x.position for x in places.sentences if cues.GENERAL.search(x.text))
        self.general = sorted([*general, *self._lifted])
        self._own: dict[tuple[Sentence, str], list[Mention]] = defaultdict(list)
        self._rising: dict[tuple[int, str], list[Mention]] = defaultdict(list)  # in a section
        self.introduced: dict[tuple[int, t.Node], int] = {}  # notation of its own, by section
        self._usual: set[tuple[int, t.Node]] = set()  # called by its usual name, by section
        self._singled: dict[tuple[int, t.Node], list[int]] = defaultdict(list)  # by passage
        self.tied: set[tuple[int, str, str]] = set()  # one symbol described by another, by passage
        self.independent = {x.passage for x in places.sentences if cues.INDEPENDENT.search(x.text)}
        updates = ((x.position, cues.POSTERIOR.search(x.text)) for x in places.sentences)
        self._updates = [(-1, ""), *((at, said[0]) for at, said in updates if said)]
        self._sentences: dict[tuple[int, str], list[Sentence]] = defaultdict(list)
        self._contested: dict[tuple[int, str], list[Mention]] = defaultdict(list)  # in a section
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
        self._modelling = [(x.position, *said) for x in places.sentences for said in _laws_named(x)]
        self._renewed: dict[tuple[int, str], list[int]] = defaultdict(list)  # in a section
        self._described: dict[tuple[int, str], str] = {}  # in a passage
        self._altered: dict[tuple[int, str], tuple[str, int]] = {}  # and from where on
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
            self._note_laws(sentence)
            self._note_doubts(sentence)
            self._note_meanings(sentence)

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

    def posterior_since(self, law: Place, place: Place) -> str | None:
        """The word by which the text has gone on from a law to data that update it."""
        found = self._updates[bisect_right(self._updates, place.position, key=lambda x: x[0]) - 1]
        return found[1] if found[0] > law.position else None

    def remodelled(self, factors: Sequence[Factor], place: Place) -> str | None:
        """The word by which the prose may have put another model in place of these factors."""
        general = self.general[: bisect_right(self.general, place.position)][-1:]
        since = max(*general, *(x.place.position for x in factors), -1)
        own = {law.law for x in self._models.before[place.position].factors for law in x.written}
        at = [bisect_right(self._modelling, k, key=lambda x: x[0]) for k in (since, place.position)]
        return next(
            (word for _, word, law in self._modelling[slice(*at)][-20:] if law not in own), None
        )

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
        return any(cues.UNIFORM.search(x.text) for x in self.sentences(key, place))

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
        for sentence in self.sentences(key, place):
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
        own = self.sentences(r"\phi", place) + self.sentences(r"\varphi", place)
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
        since = max(self.general[: bisect_right(self.general, place.position)], default=0)
        near = self.places.around(place.wording.sentence)
        if any(cues.FAILING.search(x.text) for x in near):
            return []
        return [
            pair
            for said, pair in self._pairs.get(place.passage, ())
            if said in place.wording.sentence.setting
            or (since <= said.position <= place.position and not cues.SUPPOSING.match(said.text))
        ]

    def altered(self, key: str, law: Place, place: Place) -> str | None:
        """The words by which the law of a variable is not just the one that is named there."""
        words, start = self._altered.get((law.passage, key), (None, 0))
        return words if start <= place.position else None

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

    def is_own(self, node: t.Node, place: Place) -> bool:
        """Whether the text has given this notation a meaning that is not the built-in one."""
        is_near = any(
            0 < place.position - x < 6 for x in self._singled.get((place.passage, node), ())
        )
        return is_near or self.introduced.get((place.section, node), inf) <= place.position + 3

    def _note_meanings(self, sentence: Sentence) -> None:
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
                    self.introduced.setdefault((place.section, node), place.position)
        for place in (self.places[k] for k in sentence.slots if not self.places[k].links):
            call = call_of(place.head)
            node = call.head if call else place.head
            is_named = call and call.bracket.kind == "(" and cues.NAMING.search(sentence.text)
            if node not in _BUILT_IN:
                continue
            is_known = (place.section, node) in self._usual
            if _is_usual(node, sentence):
                self._usual.add((place.section, node))
            elif is_named:
                self.introduced.setdefault((place.section, node), place.position)
            elif not (call or (is_known and not cues.RENEWING.search(sentence.text))):
                self._singled[place.passage, node].append(place.position)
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
