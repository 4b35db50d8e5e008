"""The page's own equations, as rules that put one side in place of the other."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from derive.check.notation.names import (
    EQUALS,
    SIM,
    Application,
    call_of,
    calls_in,
    is_density,
    is_listing,
    letters,
    name_of,
    names_in,
    sides_of,
    variable_name,
)
from derive.check.notation.spelling import is_divergence, moment_named
from derive.check.page.places import Place, Places
from derive.check.page.roles import Role
from derive.syntax import spell
from derive.syntax import tree as t

NEAREST = 12  # equations with one head that are looked at


@dataclass(frozen=True, eq=False)
class Equation:
    """`pattern` is the `value`, whatever its `variables` are. It rests on the `links`."""

    pattern: t.Node
    value: t.Node
    variables: frozenset[t.Node]
    place: Place
    links: tuple[t.Link, ...]

    @property
    def is_recursive(self) -> bool:
        return any(_head(x) == _head(self.pattern) for x in self.value.walk())

    def match(self, node: t.Node) -> dict[t.Node, t.Node] | None:
        """What the variables stand for, if the node has the form of the pattern."""
        found: dict[t.Node, t.Node] = {}
        return found if self._fits(found, self.pattern, node) else None

    def _fits(self, found: dict[t.Node, t.Node], own: t.Node, other: t.Node) -> bool:
        if own in self.variables:
            return found.setdefault(own, other) == other
        if (
            isinstance(own, t.Addition)
            and own.terms[0] in self.variables
            and not any(map(letters, own.terms[1:]))
        ):
            # k + 1 matches n with k = n − 1.
            return self._fits(
                found, own.terms[0], t.Addition((other, *map(t.Negative, own.terms[1:])))
            )
        if isinstance(own, t.Word | t.Symbol) and moment_named(spell(own)):
            return moment_named(spell(own)) == moment_named(spell(other))
        if isinstance(own, t.Bracket) and own.kind in "([{" and isinstance(other, t.Bracket):
            return other.kind in "([{" and self._fits(found, own.body, other.body)
        is_alike = own.map(lambda _: t.BLANK) == other.map(lambda _: t.BLANK)
        return is_alike and all(map(partial(self._fits, found), own.children, other.children))

    def applied(self, node: t.Node) -> t.Node:
        """The value for a node that matches. Its own indices step aside for the node's."""
        put = {a: b for a, b in (self.match(node) or {}).items() if a != b}
        taken = {x for each in put.values() for x in letters(each)}
        own = (letters(x.below)[:1] for x in self.value.walk() if isinstance(x, t.Big) and x.below)
        put |= {t.Symbol(x): t.Symbol(f"{x}'") for each in own for x in each if x in taken}

        def change(part: t.Node) -> t.Node:
            if (new := put.get(part)) is None:
                return part.map(change)
            return new if name_of(new) or not new.children else t.Bracket("(", new)

        return _tidied(change(self.value)) if put else self.value


def is_pochhammer(node: t.Node) -> bool:
    """Whether it has the look of (a)ₙ, which means what the page says."""
    return isinstance(node, t.Subscript) and getattr(node.base, "kind", "") == "("


def _head(node: t.Node) -> object:
    """What a node and a pattern for it have in common."""
    if is_pochhammer(node):
        return t.Bracket
    node = node.head if isinstance(node, Application) else node
    name = name_of(node) or next((name for _, name in names_in(node)), None)
    return (name and moment_named(name.base)) or (type(node), name and name.base)


class Equations:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._by_head: dict[tuple[int, object], list[Equation]] = defaultdict(list)
        for place in places:
            is_stated = place.role is not Role.QUOTED and not (
                place.is_update or place.range or place.has_box
            )
            for equation in (*_equations(place), *_named_terms(places, place)) if is_stated else ():
                self._by_head[place.section, _head(equation.pattern)].append(equation)
        for known in self._by_head.values():
            known.sort(key=lambda x: x.place.position)

    def naming(self, node: t.Node, place: Place) -> list[tuple[t.Node, t.Node]]:
        """The two sides of the last few equations that hold the name."""
        start = max(place.section, place.position - NEAREST)
        lone = (
            x.members
            for x in self._places[start : place.position][::-1]
            if x.is_lone and x.links[0].sign in EQUALS
        )
        return [
            (a, b)
            for a, b in lone
            if node in (*a.walk(), *b.walk()) and not any(calls_in(t.Addition((a, b))))
        ]

    def of(self, node: t.Node, place: Place, fallen: Container[t.Link]) -> list[Equation]:
        """The nearest few that give the node a value, outside the place's chain."""
        known = self._by_head.get((place.section, _head(node)), [])
        at = bisect_left(known, place.position, key=lambda x: x.place.position)
        after = [x for x in known[at : at + NEAREST] if x.place.position - place.position < 4]
        after = [x for x in after if x.place.passage == place.passage and x.place.is_lone]
        near = [x for x in after if x.place.is_inline or x.place.wording.is_explaining]
        # A posterior is a result, and so is a later value of the same head.
        near = [x for x in near if not (sides_of(x.place.head)[1] or x.place.head == place.head)]
        near += known[max(0, at - NEAREST) : at][::-1]
        near = [x for x in known[at : at + NEAREST] if x.place is place] + near
        others = (
            x
            for x in near
            if (x.place.head is not place.head or not x.links or _is_shifted(x, node))
            and x.match(node) is not None
        )
        found = [x for x in others if not any(link in fallen for link in x.links)]
        return found[:4]


def _is_shifted(equation: Equation, node: t.Node) -> bool:
    """Whether it is the first link of a chain, at another index: a recursion may use that."""
    return (
        equation.links == equation.place.links[:1]
        and node != equation.pattern
        and bool(name_of(node))
    )


def _tidied(node: t.Node) -> t.Node:
    """(k − 1) + 1 as k, in a subscript."""
    if not isinstance(node, t.Subscript):
        return node.map(_tidied)

    def terms(part: t.Node, sign: int) -> Iterator[tuple[t.Node, int]]:
        if isinstance(part, t.Addition | t.Negative) or (
            isinstance(part, t.Bracket) and part.kind == "("
        ):
            for child in part.children:
                yield from terms(child, -sign if isinstance(part, t.Negative) else sign)
        else:
            yield part, sign

    def plain(index: t.Node) -> t.Node:
        found = list(terms(index, 1))
        rest = [x for x in found if not isinstance(x[0], t.Numeral)]
        shift = sum(x.value * sign for x, sign in found if isinstance(x, t.Numeral))
        if len(rest) != 1 or rest[0][1] < 0:
            return index
        step = t.Numeral(shift) if shift > 0 else t.Negative(t.Numeral(-shift))
        return t.Addition((rest[0][0], step)) if shift else rest[0][0]

    index = node.index
    return replace(node, index=index.map(plain) if isinstance(index, t.Series) else plain(index))


def _equations(place: Place) -> Iterator[Equation]:
    """The head is each later member. A name or a call at the end is the member before it."""
    for node in (x for x in place.nodes if x.label):
        assert node.label
        label = call_of(node.label) or node.label
        if _is_named(label):  # under a brace
            yield Equation(label, node, _variables(label, node, place), place, ())
    if (
        place.subjects
        and place.links[0].sign == SIM
        and (law := call_of(place.members[1]))
        and len(place.subjects) == 1
    ):
        density = Application(t.Symbol("p"), t.Bracket("(", place.head))
        body = t.Series("|", (place.subjects[0], law.bracket.body))
        value = Application(law.head, t.Bracket("(", body), span=law.span)
        if not (call_of(place.head) or law.is_conditional):
            yield Equation(
                density,
                t.Juxtaposition((value.head, value.bracket), span=law.span),
                _variables(density, value, place),
                place,
                place.links[:1],
            )
    count = next((k for k, x in enumerate(place.links) if x.sign not in EQUALS), len(place.links))
    members = [call_of(x) or x for x in place.members[: count + 1]]
    pairs = [(0, k) for k in dict.fromkeys((count, 1))] if count else []
    pairs += [(count, count - 1)] if count and _is_named(members[count]) else []
    for a, b in pairs:
        pattern, other = _isolated(members[a], place.members[b])
        is_unread = any(isinstance(x, t.Unreadable) or x == t.BLANK for x in (pattern, other))
        is_unit = not isinstance(pattern, t.Numeral | t.Addition | t.Negative)
        if is_unit and not (is_unread or is_listing(other)):
            links = place.links[min(a, b) : max(a, b)]
            yield Equation(pattern, other, _variables(pattern, other, place), place, links)
            if isinstance(pattern, Application) and a == 0 and _is_objective(pattern):
                yield Equation(pattern.head, other, frozenset(), place, links)


def _is_objective(call: Application) -> bool:
    """Whether its bare name stands for its value, as the Q of ∂Q/∂μ does."""
    name = name_of(call.head)
    is_plain = name and not (
        moment_named(name.base) or name.parts or (is_density(call) and name.base != "Q")
    )
    return bool(is_plain and all(map(variable_name, call.arguments)))


def _named_terms(places: Places, place: Place) -> Iterator[Equation]:
    """A function that is first seen in the place of a term, as in a + b = L(q) + c, names it."""
    for k, (left, right) in enumerate(pairwise(place.members) if not place.is_short else (), 1):
        if (
            isinstance(left, t.Addition)
            and isinstance(right, t.Addition)
            and len(left.terms) == len(right.terms)
        ):
            for old, new in zip(left.terms, right.terms, strict=True):
                call = call_of(new)
                keys = place.keys([call.head]) if call and _is_objective(call) else []
                here = place.position, k
                is_new = keys and places.first_use.get((place.passage, keys[0])) == here
                if (
                    call
                    and is_new
                    and not is_divergence(keys[0])
                    and not isinstance(old, t.Negative)
                ):
                    yield Equation(call, old, frozenset(), place, ())


def _isolated(pattern: t.Node, value: t.Node) -> tuple[t.Node, t.Node]:
    """What f(x)⁻¹ = v and log f(x) = v say of f(x)."""
    match pattern:
        case t.Juxtaposition(
            (head, t.Superscript(t.Bracket() as bracket, t.Negative(t.Numeral(1)) as power))
        ):
            return Application(head, bracket), t.Superscript(
                t.Bracket("(", value), power, span=value.span
            )
        case t.Apply("log", (inner,)) if call := call_of(inner):
            return call, t.Apply("exp", (value,), span=value.span)
    return pattern, value


def _is_named(node: t.Node) -> bool:
    return (
        isinstance(node, Application)
        or name_of(node.base if isinstance(node, t.Superscript) else node) is not None
    )


def _variables(pattern: t.Node, value: t.Node, place: Place) -> frozenset[t.Node]:
    """Its loose indices, and the arguments of a function that it defines."""
    if is_pochhammer(pattern) and len(own := letters(pattern)) == len([*pattern.walk()]) - 2:
        return frozenset(map(t.Symbol, own))
    indices = (x.index for x in pattern.walk() if isinstance(x, t.Subscript))
    found: set[t.Node] = {t.Symbol(x) for index in indices for x in letters(index)}
    bound = (x.below for x in pattern.walk() if isinstance(x, t.Big) and x.below)
    found -= {part for below in bound for part in below.walk()}
    found = {x for x in found if letters(x)[0] in {*place.indices, *"kt"} and x in value.walk()}
    if isinstance(pattern, Application) and not is_density(pattern):
        name = name_of(pattern.head)
        is_function = name and not moment_named(name.base) and pattern not in calls_in(value)
        arguments = (x for x in pattern.arguments if name_of(x) and x in value.walk())
        found |= set(arguments) if is_function else set()
    return frozenset(found)
