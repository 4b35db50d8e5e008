"""Which equations define a symbol, and which definition holds where.

A definition is kept as it was written, and is read anew where its symbol is used. So it may
follow its use, and it follows the variables of an integral or a function that it stands in.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from math import inf

from derive.check.names import (
    call_of,
    calls_in,
    density_of,
    is_listing,
    is_zero,
    name_of,
    names_in,
    variable_name,
)
from derive.check.page import Page, Place
from derive.check.spelling import is_reserved
from derive.syntax import tree as t
from derive.terms import Term

EQUALS = ("=", ":=", "=:")
_WHERE = re.compile(r"\b(where|with|in which)\b[^.]*$|其中[^。]*$|这里[^。]*$", re.IGNORECASE)
_AND = re.compile(r"[\s,;，、]*(and|和|且)?\s*", re.IGNORECASE)


@dataclass(eq=False)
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
    is_wrong: bool = False  # refuted against an earlier one
    replaces: bool = False  # the earlier ones no longer hold

    @property
    def is_given(self) -> bool:
        return self.place.formula is None


@dataclass
class Derived:
    """The value that a model gives a posterior's parameter, between two positions."""

    value: Term
    start: int
    line: int
    formula: Definition | None  # the page's own
    symbols: frozenset[str]  # of the part of the model that it comes from
    end: int | None = None


def _is_constant(key: str, place: Place) -> bool:
    return key in (r"\pi", "e") and not place.scope.declares(key)


def _is_unsettled(key: str, place: Place) -> bool:
    """Whether a symbol is one that an implicit definition may be about: σₙ, but not a size."""
    typed = place.scope.plain.get(key)
    return typed is None or (typed.line.kind != "natural" and ("_" in key or not typed.is_declared))


class Definitions:
    """All the definitions of a page."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.by_key: dict[tuple[int, str], list[Definition]] = defaultdict(list)
        self.by_link: dict[t.Link, Definition] = {}
        self.derived: dict[str, list[Derived]] = defaultdict(list)
        self._needs: dict[tuple[int, str], list[str]] = {}
        self._drawn: dict[tuple[int, str], int] = {}
        self._headed: set[tuple[int, str]] = set()
        self._varied: set[tuple[int, str]] = set()
        self._fixed: dict[tuple[int, str], int] = {}  # by a given equation that defines nothing
        for place in page.places:
            for node in (x for member in place.members for x in member.walk()):
                if isinstance(node, t.Derivative):
                    self._varied |= {(place.section, x) for x in page.keys(node.variables, place)}
            for key in page.keys(place.subjects, place):
                self._drawn.setdefault((place.section, key), place.position)
            if place.links and place.links[0].sign in EQUALS:
                self._headed |= {(place.section, key) for key in page.keys((place.head,), place)}
        start = anchor = 0
        for before, place in zip([None, *page.places], page.places, strict=False):
            start = self._start(place, before, start, anchor)
            if not (before and before.formula is place.formula) and start == place.position:
                anchor = place.position
            for definition in self._found(place, start):
                self.by_key[place.section, definition.key].append(definition)
                self.by_link[definition.link] = definition
            is_equation = [x.sign for x in place.links if x not in self.by_link] == ["="]
            if is_equation and not (place.formula or place.subjects):
                names = Counter(name.key for x in place.members for _, name in names_in(x))
                self._fixed |= {(place.section, x): place.position for x in names if names[x] == 1}

    @staticmethod
    def _start(place: Place, before: Place | None, start: int, anchor: int) -> int:
        """After "where", a definition holds from the formula that it explains."""
        if before is None or place.formula is None:
            return place.position
        goes_on = start < before.position and _AND.fullmatch(place.lead)
        return start if goes_on else anchor if _WHERE.search(place.lead) else place.position

    def candidates(self, key: str, place: Place) -> list[Definition]:
        """The definitions that may be meant at the place, the likeliest first."""
        entries = self.by_key.get((place.section, key), [])
        at = bisect_left(entries, place.position, key=lambda entry: entry.place.position)
        later = [e for e in entries[at : at + 8] if e.place is not place and not e.is_given]
        earlier = self.earlier(key, place)
        if (earlier and earlier[0].is_given) or any(e.place is place for e in entries[at : at + 1]):
            own = [e for e in entries[at : at + 1] if e.place is place]
            return earlier or own
        explaining = [entry for entry in later if entry.start <= place.position]
        if not earlier or earlier[0].place.topic < place.topic:
            explaining = explaining or [
                e for e in later if not earlier or e.place.topic == place.topic
            ]
            explaining = [entry for entry in explaining if not entry.is_special]
        return sorted((explaining[:3] + earlier), key=lambda entry: entry.is_wrong)

    def earlier(self, key: str, place: Place) -> list[Definition]:
        """The last few that still hold, the latest first."""
        entries = self.by_key.get((place.section, key), [])
        at = bisect_left(entries, place.position, key=lambda entry: entry.place.position)
        found: list[Definition] = []
        for entry in reversed(entries[max(0, at - 8) : at]):
            if entry.place.position < place.scope.declared_at(key):
                break
            found.append(entry)
            if entry.replaces or entry.is_given:
                break
        return sorted(found, key=lambda entry: entry.is_wrong)

    def derived_at(self, key: str, place: Place) -> Derived | None:
        spans = self.derived.get(key, [])
        return next(
            (x for x in reversed(spans) if x.start <= place.position < (x.end or inf)), None
        )

    def end_derived(self, position: int) -> None:
        """What the model has given so far does not hold in the new one from that position."""
        for spans in self.derived.values():
            for derived in takewhile(lambda x: x.end is None, reversed(spans)):
                derived.end = position

    def withdraw(self, definition: Definition) -> None:
        self.by_key[definition.place.section, definition.key].remove(definition)
        del self.by_link[definition.link]

    def _found(self, place: Place, start: int) -> Iterator[Definition]:
        """A chain defines its head by each member in turn, or else a symbol new in a later one."""
        *names, value = place.members
        keys = [self._symbol(x, place) for x in names] if isinstance(value, t.Number) else []
        if (
            len(keys) > 1 and all(keys) and all(link.sign == "=" for link in place.links)
        ):  # a = b = 1
            for each, name, link in zip(filter(None, keys), names, place.links, strict=True):
                yield Definition(each, name, name, value, place, link, start, bool(place.formula))
            return
        last = self._last(place) if place.statement.continues else None
        subject = last and (last.key, last.target, last.left)
        for k, link in enumerate(place.links):
            left, right = place.members[k : k + 2]
            if link.sign == r"\sim" and k == 0 and (key := self._function(left, place)):
                yield Definition(key, left, left, right, place, link, place.position)
            if link.sign not in EQUALS or place.range or is_listing(right):
                subject = None
                continue
            turned = (self._turned(place) if place.is_lone else None) or self._newcomer(
                right, place, link
            )
            if turned and self._admits(*turned, right, left, place):
                yield Definition(*turned, right, left, place, link, start)
                continue
            if subject is None and (own := self._subject(left, right, place, k)):
                is_number = not any(names_in(right))
                subject = None if is_number and _is_constant(own[0], place) else (*own, left)
            if subject and self._admits(*subject, right, place):
                varied = {
                    x
                    for x in (subject[0], *self.page.mentions(right, place))
                    if (place.section, x) in self._varied
                }
                is_plain = all(is_reserved(name.base) for _, name in names_in(right))
                is_case = (is_plain and place.is_lone and link.sign == "=") or subject[0] in varied
                is_special = is_case and place.formula is not None and not subject[0].endswith("(")
                yield Definition(*subject, right, place, link, start, is_special, bool(varied))

    def _last(self, place: Place) -> Definition | None:
        """The definition that the chain was making when it broke off."""
        for before in reversed(self.page.places[max(0, place.position - 20) : place.position]):
            if before.links and before.members[-1] is place.members[0]:
                return self.by_link.get(before.links[-1])
        return None

    def _symbol(self, node: t.Node, place: Place) -> str | None:
        """The key of a node that may be defined: not drawn, not given, and not built in."""
        name = variable_name(node)
        if name is None or (is_reserved(name.base) and not place.scope.declares(name.key)):
            return None
        key = self.page.key(name, place)
        indices = name.parts[name.labels(self.page.indices(place.scope)) :]
        if key != name.key and not all(isinstance(index, t.Symbol) for index in indices):
            return None
        scope, mark = place.scope, (place.section, key)
        if scope.transposed(name):
            return None
        is_typed = scope.declares(key) or (
            name.base in scope.families and scope.declares(name.base)
        )
        if is_typed and place is self.page.question and place.links[0].sign == "=":
            return None
        is_drawn = self._drawn.get(mark, inf) < place.position
        is_fixed = is_drawn or self._fixed.get(mark, -inf) >= scope.declared_at(key)
        return None if (is_fixed and place.formula) or self._is_given(key, place) else key

    def _is_given(self, key: str, place: Place) -> bool:
        earlier = self.earlier(key, place)
        return bool(place.formula and earlier and earlier[0].is_given)

    def _function(self, node: t.Node, place: Place) -> str | None:
        call = call_of(node)
        name = call and name_of(call.head)
        if not (call and name) or density_of(node) or is_reserved(name.base, applied=True):
            return None
        if name.base == "E" and (
            call.bracket.kind != "("
            or name.parts
            or call.is_conditional
            or {(place.section, x) for x in self.page.keys(call.arguments, place)}
            & self._drawn.keys()
        ):
            return None
        if place.scope.declares(name.key) or not all(map(variable_name, call.arguments)):
            return None
        return (
            None
            if name.marks.endswith("'") or self._is_given(name.key + "(", place)
            else name.key + "("
        )

    def _subject(
        self, left: t.Node, right: t.Node, place: Place, k: int
    ) -> tuple[str, t.Node] | None:
        """What the left member defines: itself, or the one undefined factor in it."""
        if key := self._function(left, place) or self._symbol(left, place):
            return key, left
        match left:
            case t.Quotient(t.Number(), under) | t.Operation("/", t.Number(), under):
                key = self._symbol(under, place)
                is_used = key and (self.page.uses[key] > 1 or not place.scope.declares(key))
                return (key, under) if key and is_used and k == 0 else None
        if k or place.statement.continues or not isinstance(left, t.Product):
            return None
        first, *rest = left.factors
        is_plain = variable_name(first) or isinstance(first, t.Number | t.Bracket)
        if is_zero(right) or len(rest) > 2 or not (is_plain and all(map(variable_name, rest))):
            return None
        known = self.page.mentions(right, place)
        open_ = [
            (key, factor)
            for factor in left.factors
            if (key := self._symbol(factor, place))
            and key not in known
            and _is_unsettled(key, place)
            and (place.section, key) not in self._headed
            and (place.section, key) not in self._drawn
        ]
        if len(open_) != 1 or self.page.mentions(left, place).count(open_[0][0]) != 1:
            return None
        others = set(self.page.mentions(left, place)) - {open_[0][0], *known}
        if any((place.section, key) not in self._headed for key in others):
            return None
        return open_[0] if self.page.uses[open_[0][0]] > 1 else None

    def _turned(self, place: Place) -> tuple[str, t.Node] | None:
        """A random variable stays one. So τ = 1/σ² defines σ, and y = Xβ + ε defines ε."""
        left, right = place.members[:2]
        own = self.page.keys((left,), place)
        if not own:
            return None
        terms = right.terms if isinstance(right, t.Sum) else ()
        for node in terms[-1:]:
            keys = self.page.keys((node,), place)
            position = self._drawn.get((place.section, keys[0])) if keys else None
            if position is not None and abs(position - place.position) <= 3:
                law = self.page.places[position].members[1]
                if any(t.Number(0) in part.children for part in law.walk()):
                    return keys[0], node
        others = list(names_in(right))
        if (place.section, own[0]) in self._drawn and len(others) == 1:
            key = self._symbol(others[0][0], place)
            if key and (place.section, key) not in self._drawn:
                return key, others[0][0]
        return None

    def _newcomer(self, node: t.Node, place: Place, link: t.Link) -> tuple[str, t.Node] | None:
        """A symbol first seen as a right member or a factor of one, such as A in `… = A/σ²`."""
        if link.sign == "=:":
            key = self._function(node, place) or self._symbol(node, place)
            return (key, node) if key else None
        factors: tuple[t.Node, ...] = (node,)
        if isinstance(node, t.Product | t.Quotient | t.Operation) and not any(calls_in(node)):
            factors = tuple(node.children)
        is_first = link is place.links[0] and not place.statement.continues
        if place.formula is None or (is_first and (len(factors) > 1 or variable_name(place.head))):
            return None
        mentions = self.page.mentions(node, place)
        new = [key for key in mentions if self.page.first_use[key] == place.position]
        before = place.members[: place.links.index(link) + 1]
        seen = {key for member in before for key in self.page.mentions(member, place)}
        new = [key for key in new if key not in seen and not _is_constant(key, place)]
        if len(new) != 1 or place.scope.declares(new[0]) or (place.section, new[0]) in self._headed:
            return None
        if (self.page.uses[new[0]] == 1 and len(factors) > 1) or (
            place.section,
            new[0],
        ) in self._drawn:
            return None
        return next(((new[0], x) for x in factors if self._symbol(x, place) == new[0]), None)

    def _admits(self, key: str, target: t.Node, left: t.Node, value: t.Node, place: Place) -> bool:
        """Whether the value is free of the symbol, also through other definitions."""
        call = call_of(target) if key.endswith("(") else None
        bound = self.page.keys(call.arguments, place) if call else []
        needs = [x for x in self.page.mentions(value, place) if x not in bound]
        needs += [] if call else [x for x in self.page.mentions(left, place) if x != key]
        seen, stack = set(), list(needs)
        while stack:
            if (other := stack.pop()) == key.removesuffix("("):
                return False
            if other not in seen:
                seen.add(other)
                stack += self._needs.get((place.section, other), [])
        self._needs[place.section, key.removesuffix("(")] = needs
        return True
