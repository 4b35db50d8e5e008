"""Which equations define a symbol, and which definitions may be meant where.

A definition is kept as it was written, and is read anew where its symbol is used. So it may
follow its use, and it follows the variables of an integral or a function that it stands in.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

from derive.check import cues
from derive.check.notation.names import (
    EQUALS,
    SIM,
    Application,
    Name,
    as_law,
    blocks_of,
    call_of,
    calls_in,
    density_of,
    has_density,
    has_mean,
    is_listing,
    is_zero,
    name_of,
    names_in,
    sides_of,
    unbold,
    unlinked,
    variable_name,
)
from derive.check.notation.spelling import NOISES, is_reserved
from derive.check.page.places import Place, Places
from derive.syntax import spell
from derive.syntax import tree as t

MOST = 8  # definitions of one symbol that are looked at


@dataclass(frozen=True, eq=False)
class Definition:
    """`left = value` at `link`, read as saying what the `target` in `left` is.

    It may be used from the position `start` on, which is before its own where it follows a
    "where". A function's key ends in "(".
    """

    key: str
    target: t.Node
    left: t.Node
    value: t.Node
    place: Place
    link: t.Link
    start: int
    is_special: bool = False  # such as μ = 0 or V = I: a case, which need not hold elsewhere
    is_moving: bool = False  # its value holds a variable of a derivative

    @property
    def is_given(self) -> bool:
        return self.place.formula is None

    def replaces(self, earlier: Definition) -> bool:
        """Whether the author means it in place of that one, and not as a restatement."""
        is_overloaded = self.key.endswith("(") and earlier.left != self.left
        is_said = self.place.role.is_supposed or self.link.sign != "="
        is_elsewhere = earlier.place.passage < self.place.passage
        return is_elsewhere or is_overloaded or is_said or earlier.is_special or self.is_special


def _stacks(name: t.Node, listing: t.Node) -> bool:
    """Whether a transposed list makes an array with a new letter, as X = (x₁, …, xₙ)ᵀ does."""
    own, contained = name_of(name), {unbold(x.base) for _, x in names_in(listing)}
    return (
        isinstance(listing, t.Transposed) and own is not None and unbold(own.base) not in contained
    )


def _is_partition(whole: t.Node, value: t.Node) -> bool:
    """As x = (xₐ; x_b) is, which names the blocks of a variable that may have been drawn."""
    parts = blocks_of(value)
    return bool(parts) and all(isinstance(x, t.Subscript) and x.base == whole for x in parts)


def _are_siblings(left: t.Node, right: t.Node) -> bool:
    """As n₁ and n₂ are, which are equal in a case and not by definition."""
    return (
        isinstance(left, t.Subscript) and isinstance(right, t.Subscript) and left.base == right.base
    )


def _is_factorisation(place: Place) -> bool:
    """q(a, b) = q(a) q(b) is the choice of an approximation, and says nothing of its factors."""
    if [x.sign for x in place.links] != ["="] or not (head := call_of(place.head)):
        return False
    factors = list(calls_in(place.members[1]))
    is_plain = all(spell(x.head) == "q" and not x.is_conditional for x in (head, *factors))
    is_product = not any(
        isinstance(x, t.Addition | t.Quotient | t.Numeral) for x in place.members[1].children
    )
    return is_plain and is_product and len(head.arguments) > 1 and len(factors) > 1


def _is_constant(key: str, place: Place) -> bool:
    return key in (r"\pi", "e") and not place.scope.declares(key)


def _is_unsettled(key: str, place: Place) -> bool:
    """Whether a symbol is one that an implicit definition may be about: σₙ, but not a size."""
    typed = place.scope.plain.get(key)
    return typed is None or (typed.line.kind != "natural" and ("_" in key or not typed.is_declared))


def _keeps(place: Place, call: Application) -> bool:
    """Whether the call's value holds its arguments, as that of E_D(w) = w² does and no mean can."""
    value, own = place.members[-1], {*place.keys(call.arguments)}
    bound = (x.below for x in value.walk() if isinstance(x, t.Big) and x.below)
    is_averaged = has_mean(value) or any(isinstance(x, t.IntegralSign) for x in value.walk())
    is_averaged |= has_density(value) or any(own.intersection(place.mentions(x)) for x in bound)
    return (
        place.is_lone
        and not is_averaged
        and {*map(unbold, own)} <= {*map(unbold, place.mentions(value))}
    )


class Definitions:
    """All the definitions of a page."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.by_link: dict[t.Link, Definition] = {}
        self._by_key: dict[tuple[int, str], list[Definition]] = defaultdict(list)  # in a section
        self._needs: dict[tuple[int, str], list[str]] = {}
        self._fixed: dict[tuple[int, str], int] = {}  # by a given equation that defines nothing
        self._drawn: dict[tuple[int, str], list[Place]] = defaultdict(list)
        self._headed: set[tuple[int, str]] = set()  # in a passage
        self._varied: dict[tuple[int, str], set[str]] = defaultdict(set)  # and what moves with it
        self._updated: dict[tuple[int, str], list[int]] = defaultdict(list)  # in a section
        for place in places:
            for node in place.nodes:
                if isinstance(node, t.DerivativeSign):
                    for key in place.keys(node.variables):
                        self._varied[place.passage, key].update(place.keys([node.body]))
            for key in place.keys([place.head]) if place.is_assignment else ():
                self._updated[place.section, key].append(place.position)
            law = as_law(*place.members) if place.is_lone else None
            for key in place.keys(sides_of(law[0])[0] if law else place.subjects):
                self._drawn[place.section, key].append(place)
            if place.links and place.links[0].sign in EQUALS:
                self._headed |= {(place.passage, key) for key in place.keys([place.head])}
        start = anchor = 0
        for before, place in zip([None, *places], places, strict=False):
            start = self._start(place, before, start, anchor)
            if not (before and before.formula is place.formula) and start == place.position:
                anchor = place.position
            for definition in (x for x in self._found(place, start) if not x.link.box):
                if not (self._is_event(definition) or _is_factorisation(place)):
                    self._by_key[place.section, definition.key].append(definition)
                self.by_link[definition.link] = definition
            is_equation = [x.sign for x in place.links if x not in self.by_link] == ["="]
            if is_equation and not (place.formula or place.subjects):
                names = Counter(name.key for x in place.members for _, name in names_in(x))
                self._fixed |= {(place.section, x): place.position for x in names if names[x] == 1}

    def _is_event(self, definition: Definition) -> bool:
        """zᵢ = k, for a random zᵢ, leaves the index k free."""
        place = definition.place
        is_random = any(self._law(key, place) for key in place.keys([definition.value]))
        return is_random and definition.key in place.indices

    @staticmethod
    def _start(place: Place, before: Place | None, start: int, anchor: int) -> int:
        """After "where", a definition holds from the formula that it explains."""
        if before is None or place.formula is None:
            return place.position
        lead = cues.SLOT.split(place.wording.lead)[-1]
        is_joined = cues.JOINED.fullmatch(lead) or cues.LISTED.fullmatch(lead)
        if before.formula is place.formula and before.subjects and before.line == place.line:
            return before.position  # x ~ N(m, 1), m = …
        if (
            start < before.position
            and is_joined
            and (place.is_inline or not place.subjects)
            and before.wording.sentence is place.wording.sentence
        ):
            return start
        is_explaining = cues.EXPLAINING.search(lead) and place.wording.is_explaining
        return max(anchor, place.passage) if is_explaining else place.position

    def candidates(self, key: str, place: Place) -> list[Definition]:
        """The definitions that may be meant at the place, the likeliest first."""
        entries, at = self._around(key, place)
        earlier = self.earlier(key, place)
        own = [e for e in entries[at : at + 1] if e.place is place]
        if own or (earlier and earlier[0].is_given):
            return earlier or own
        later = [
            x
            for x in entries[at : at + MOST]
            if x.place.passage == place.passage and not x.is_given
        ]
        explaining = [entry for entry in later if entry.start <= place.position]
        if not earlier or earlier[0].place.passage < place.passage:
            explaining = explaining or [entry for entry in later if not entry.is_special]
        return [x for x in explaining if x.place is explaining[0].place][:3] + earlier

    def within(self, name: Name, place: Place) -> list[Name]:
        """The name, and the first few that its definition holds, however deep. Data hold none."""
        found = [name]
        for each in found:
            is_open = len(found) < 30 and unbold(each.base) not in self.places.drawn
            for entry in self.candidates(place.key(each), place)[:1] if is_open else ():
                is_chance = has_density(entry.value) and any(
                    isinstance(x, t.Relation) for x in entry.value.walk()
                )
                contained = names_in(entry.value) if not is_chance else ()
                found += {own: None for _, own in contained if own not in found}
        return found

    def earlier(self, key: str, place: Place) -> list[Definition]:
        """The last few that may still hold, the latest first."""
        entries, at = self._around(key, place)
        found, start = list[Definition](), self.renewed_at(key, place)
        for entry in reversed(entries[max(0, at - MOST) : at]):
            if entry.place.position < start or self._is_redrawn(entry, place):
                break
            is_last = found and (found[-1].is_given or not found[-1].is_special)
            if is_last and found[-1].place is not entry.place and found[-1].replaces(entry):
                break
            found.append(entry)
        return found

    def renewed_at(self, key: str, place: Place) -> float:
        """Where the symbol was last declared, or updated as in n = n + 1."""
        updates = self._updated.get((place.section, key), [])
        return max([place.scope.declared_at(key), *updates[: bisect_left(updates, place.position)]])

    def _is_redrawn(self, entry: Definition, place: Place) -> bool:
        """Whether blocks were named for one law, and a later passage has given another."""
        laws = self._drawn.get((place.section, entry.key), ()) if blocks_of(entry.value) else ()
        passages = {x.passage for x in laws if x.position <= place.position}
        return entry.place.passage in passages and max(passages) > entry.place.passage

    def _around(self, key: str, place: Place) -> tuple[list[Definition], int]:
        entries = self._by_key.get((place.section, key), [])
        return entries, bisect_left(entries, place.position, key=lambda x: x.place.position)

    def _law(self, key: str, place: Place) -> Place | None:
        """The first statement that draws the symbol, if it is no later than this passage."""
        laws = self._drawn.get((place.section, key), [])[:1]
        return next((law for law in laws if law.passage <= place.passage), None)

    def _found(self, place: Place, start: int) -> Iterator[Definition]:
        """A chain defines its head by each member in turn, or else a symbol new in a later one."""
        *names, value = place.members
        if place.is_lone and (as_law(*place.members) or place.gives_members_moment):
            return
        if _is_factorisation(place):
            yield Definition("q(", names[0], names[0], value, place, place.links[0], start)
            return
        keys = [self._symbol(x, place) for x in names] if isinstance(value, t.Numeral) else []
        if len(keys) > 1 and all(keys) and {x.sign for x in place.links} == {"="}:  # a = b = 1
            for each, name, link in zip(filter(None, keys), names, place.links, strict=True):
                yield Definition(each, name, name, value, place, link, start, bool(place.formula))
            return
        last = self._last(place) if place.statement.continues else None
        subject = last and (last.key, last.target, last.left)
        for k, link in enumerate(place.links):
            left, right = place.members[k : k + 2]
            function = self._function(left, place) if link.sign == SIM and k == 0 else None
            if function and not self.earlier(function, place):  # f(x) ~ N(μ, Σ)
                yield Definition(function, left, left, right, place, link, place.position)
            if (
                link.sign not in EQUALS
                or place.range
                or (is_listing(right) and not _stacks(left, right))
            ):
                subject = None
                continue
            turned = (self._turned(place) if place.is_lone else None) or self._newcomer(place, k)
            if turned and self._admits(*turned, right, left, place):
                yield Definition(*turned, right, left, place, link, start)
                continue
            if subject is None and (own := self._subject(left, right, place, k)):
                is_number = not any(names_in(right))
                subject = None if is_number and _is_constant(own[0], place) else (*own, left)
            if subject and self._admits(*subject, right, place):
                key = subject[0]
                varied = {
                    x for x in (key, *place.mentions(right)) if (place.passage, x) in self._varied
                }
                is_plain = all(is_reserved(name.base) for _, name in names_in(right))
                is_case = is_plain and place.is_lone and link.sign == "="
                is_case |= key in varied and not self._varied[place.passage, key] & place.mentioned
                is_case |= place.is_inline and bool(cues.IF.search(place.wording.lead))
                is_case |= place.is_point
                is_case |= place.is_inline and place.is_lone and _are_siblings(left, right)
                is_special = is_case and place.formula is not None and not key.endswith("(")
                yield Definition(*subject, right, place, link, start, is_special, bool(varied))

    def _last(self, place: Place) -> Definition | None:
        """The definition that the chain was making when it broke off."""
        for before in reversed(self.places[max(0, place.position - 20) : place.position]):
            if before.links and before.members[-1] is place.members[0]:
                return self.by_link.get(before.links[-1])
        return None

    def _symbol(self, node: t.Node, place: Place) -> str | None:
        """The key of a node that may be defined: not drawn, not given, and not built in."""
        name, scope = variable_name(node), place.scope
        if name is None or (is_reserved(name.base) and not scope.declares(name.key)):
            return None
        key, indices = place.key(name), name.parts[name.labels(place.indices) :]
        if key != name.key and not all(isinstance(index, t.Symbol) for index in indices):
            return None
        is_typed = scope.declares(key) or (
            name.base in scope.families and scope.declares(name.base)
        )
        if scope.transposed(name) or (is_typed and self.is_question(place)):
            return None
        law = self._law(key, place)
        is_drawn = law is not None and law.position < place.position
        is_fixed = is_drawn or self._fixed.get((place.section, key), -inf) >= scope.declared_at(key)
        return None if (is_fixed and place.formula) or self._is_given(key, place) else key

    def is_question(self, place: Place) -> bool:
        """Whether it is the only statement of its passage, and what it might define is unused."""
        is_alone = place.formula is not None and self.places.sizes[place.passage] == 1
        is_used = any(
            self.places.last_use.get((place.section, key), 0) > place.position
            for key in place.keys([place.head])
        )
        return is_alone and place.links[0].sign == "=" and not (is_used or place.role.is_supposed)

    def _is_given(self, key: str, place: Place) -> bool:
        earlier = self.earlier(key, place)
        return bool(place.formula and earlier and earlier[0].is_given)

    def _function(self, node: t.Node, place: Place) -> str | None:
        call = call_of(node)
        name = call and name_of(call.head)
        if not (call and name) or density_of(node) or is_reserved(name.base, applied=True):
            return None
        is_random = any(self._law(key, place) for key in place.keys(call.arguments))
        if name.base == "E" and (
            call.bracket.kind != "("
            or (name.parts and not _keeps(place, call))
            or call.is_conditional
            or (is_random and not name.parts)
        ):
            return None
        is_factor = name.key == "q" and is_random  # though a variable is named q too
        is_variable = place.scope.declares(name.key) and not is_factor
        if is_variable or not all(map(variable_name, call.arguments)):
            return None
        key = name.key + "("
        return None if name.marks.endswith("'") or self._is_given(key, place) else key

    def _subject(
        self, left: t.Node, right: t.Node, place: Place, k: int
    ) -> tuple[str, t.Node] | None:
        """What the left member defines: itself, or the one undefined factor in it."""
        if key := self._function(left, place) or self._symbol(left, place):
            return key, left
        if isinstance(left, t.Symbol) and _is_partition(left, right) and place.formula:
            return None if self.earlier(left.name, place) else (left.name, left)
        uses = self.places.uses
        if k == 0 and (linked := unlinked(left)) and (key := self._symbol(linked[1], place)):
            return (key, linked[1]) if (place.section, key) in self.places.parameters else None
        match left:
            case t.Quotient(t.Numeral(), under) | t.Infix("/", t.Numeral(), under):
                key = self._symbol(under, place)
                is_used = key and (uses[place.passage, key] > 1 or not place.scope.declares(key))
                return (key, under) if key and is_used and k == 0 else None
        if k or place.statement.continues or not isinstance(left, t.Juxtaposition):
            return None
        first, *rest = left.factors
        is_plain = variable_name(first) or isinstance(first, t.Numeral | t.Bracket)
        if is_zero(right) or len(rest) > 2 or not (is_plain and all(map(variable_name, rest))):
            return None
        known, own = place.mentions(right), place.mentions(left)
        new = [x for x in own if x not in known and not self._has_meaning(x, place)]
        factors = [x for x in left.factors if [self._symbol(x, place)] == new]
        is_open = factors and _is_unsettled(new[0], place) and not self._law(new[0], place)
        return (new[0], factors[0]) if is_open and uses[place.passage, new[0]] > 1 else None

    def _has_meaning(self, key: str, place: Place) -> bool:
        return (place.passage, key) in self._headed or bool(self.earlier(key, place))

    def _turned(self, place: Place) -> tuple[str, t.Node] | None:
        """A random variable stays one. So τ = 1/σ² defines σ, and y = Xβ + ε defines ε."""
        left, right = place.members[:2]
        if not (own := place.keys([left])):
            return None
        for key in place.keys(right.terms[-1:]) if isinstance(right, t.Addition) else ():
            for law in self._drawn.get((place.section, key), []):
                is_centred = any(map(is_zero, law.members[1].walk()))
                if (
                    (is_centred or self._is_split(place, right.children[:-1]))
                    and abs(law.position - place.position) <= 3
                    and law.passage == place.passage
                ):
                    return key, right.children[-1]
        noise = name_of(right.terms[-1]) if isinstance(right, t.Addition) else None
        if noise and unbold(noise.base) in NOISES and unbold(own[0]).strip("{}") in ("y", "Y", "t"):
            return place.key(noise), right.children[-1]
        others = [node for node, _ in names_in(right)]
        if self._law(own[0], place) and len(others) == 1:
            other = self._symbol(others[0], place)
            is_value = other and others[0] is right and self.earlier(other, place)  # at μ = μ̂
            is_new = other and not (is_value or self._law(other, place))
            return (other, others[0]) if other and is_new else None
        return None

    def _is_split(self, place: Place, others: Sequence[t.Node]) -> bool:
        """Whether the text goes on to the law of the other term of a sum, given that sum."""
        later = self.places[place.position : place.position + 8]
        asked = (sides_of(x.head) for x in later if x.passage == place.passage and x.subjects)
        return any([*subjects] == others and place.head in given for subjects, given in asked)

    def _newcomer(self, place: Place, k: int) -> tuple[str, t.Node] | None:
        """A symbol first seen as a right member or a factor of one, such as A in `… = A/σ²`."""
        node = place.members[k + 1]
        if place.links[k].sign == "=:":
            named = self._function(node, place) or self._symbol(node, place)
            return (named, node) if named else None
        factors: tuple[t.Node, ...] = (node,)
        if isinstance(node, t.Juxtaposition | t.Quotient | t.Infix) and not any(calls_in(node)):
            factors = tuple(node.children)
        is_first = k == 0 and not place.statement.continues
        if place.formula is None or (is_first and (len(factors) > 1 or variable_name(place.head))):
            return None
        firsts = self.places.first_use
        new = [
            key
            for key in place.mentions(node)
            if firsts[place.passage, key] == (place.position, k + 1)
            and not _is_constant(key, place)
        ]
        if len(new) != 1 or place.scope.declares(key := new[0]) or self._has_meaning(key, place):
            return None
        if (self.places.uses[place.passage, key] == 1 and len(factors) > 1) or self._law(
            key, place
        ):
            return None
        return next(((key, x) for x in factors if self._symbol(x, place) == key), None)

    def _admits(self, key: str, target: t.Node, left: t.Node, value: t.Node, place: Place) -> bool:
        """Whether the value is free of the symbol, also through other definitions."""
        call = call_of(target) if key.endswith("(") else None
        bound = place.keys(call.arguments) if call else []
        needs = [x for x in place.mentions(value) if x not in bound]
        needs += [] if call else [x for x in place.mentions(left) if x != key]
        if key == "q(":  # each factor has a formula of its own
            return "q" not in needs
        seen, stack = set[str](), list(needs)
        while stack and len(seen) < 200:
            if (other := stack.pop()) == key.removesuffix("("):
                return False
            if other not in seen:
                seen.add(other)
                stack += self._needs.get((place.section, other), [])
        self._needs[place.section, key.removesuffix("(")] = needs
        return True
