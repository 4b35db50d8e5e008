"""The factors of a page's q: which variables have one, and what is said of each."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from derive.check import cues
from derive.check.notation.laws import Written, written
from derive.check.notation.names import (
    EQUALS,
    SIM,
    Application,
    as_law,
    call_of,
    calls_in,
    density_of,
    event_of,
    has_mean,
    is_density,
    letters,
    name_of,
    names_in,
    operands,
    sides_of,
    unbold,
    variable_name,
)
from derive.check.notation.spelling import is_reserved
from derive.check.page.modelling import Models
from derive.check.page.places import NEAR, Place, Places
from derive.check.page.roles import Role
from derive.syntax import spell
from derive.syntax import tree as t


@dataclass(frozen=True, eq=False)
class Approximant:
    """One factor, of the variables at `points`. It may have a named `law`. That of a label may
    have a symbol for the `chance` of one `value`, which is a posterior's unless it `is_q`."""

    points: tuple[t.Node, ...]
    place: Place
    law: Written | None = None
    chance: t.Node | None = None
    value: t.Node | None = None
    is_q: bool = True
    moments: tuple[t.Node, ...] = ()  # its mean and covariance, where no more is said
    kernel: t.Node | None = None  # its density, where that is written out

    @cached_property
    def keys(self) -> list[str]:
        return self.place.keys(self.points)

    @property
    def name(self) -> str:
        call = subject_of(self.place.head)
        return _name(call.head) if call else "q"

    @property
    def parameters(self) -> tuple[t.Node, ...]:
        own = self.chance or self.kernel
        return self.law.parameters if self.law else (own,) if own else self.moments

    @cached_property
    def is_implicit(self) -> bool:
        """Whether its parameters are written in the means under other factors."""
        return any(map(has_mean, self.parameters))


def _name(q: t.Node) -> str:
    """The best q* is the q that the page goes on with."""
    return re.sub(r"\^\{?(\*|\\star|\\ast)\}?", "", spell(q))


def is_starred(q: t.Node) -> bool:
    return _name(q) != spell(q)


def is_q(node: t.Node) -> bool:
    """q, q*, q̂ or q_μ."""
    name = name_of(node)
    return name is not None and bool(re.fullmatch(r"q|\\(hat|tilde)\{q\}", name.base))


def q_call(node: t.Node) -> Application | None:
    """The node as q(θ) or q(z | x), but not as a step of a chain, such as q(xₜ | xₜ₋₁)."""
    call = node if isinstance(node, Application) else call_of(node)
    if call is None or not is_q(call.head) or call.bracket.kind != "(":
        return None
    points, given = (
        [variable_name(event[0] if (event := event_of(x)) else x) for x in side]
        for side in sides_of(call)
    )
    is_step = {x.base for x in points if x} & {x.base for x in given if x}
    return call if all(points) and not is_step else None


def subject_of(head: t.Node) -> Application | None:
    """The q(θ) of a statement that begins with it, or with its logarithm."""
    is_log = isinstance(head, t.Apply) and head.name == "log"
    return q_call(head.children[0] if is_log else head)


def _pieces(node: t.Node) -> list[t.Node]:
    """The factors of a product of laws, out of their product signs."""
    if isinstance(node, t.Big) and node.operator == "prod":
        return _pieces(node.body)
    if isinstance(node, t.Bracket):
        return _pieces(node.body)
    if len(parts := operands(node)) > 1:
        return [x for part in parts for x in _pieces(part)]
    if isinstance(node, t.Juxtaposition) and len(node.factors) > 2:
        cut = 2 if call_of(t.Juxtaposition(node.factors[:2])) else 1
        halves = node.factors[:cut], node.factors[cut:]
        return [y for x in halves for y in _pieces(t.Juxtaposition(x) if x[1:] else x[0])]
    return [node]


class Approximations:
    def __init__(self, places: Places, models: Models) -> None:
        self._places, self._models = places, models
        self._stated: dict[int, list[Approximant]] = defaultdict(list)  # in a section
        self._met: dict[int, list[Approximant]] = defaultdict(list)
        self._weights: dict[int, list[Place]] = defaultdict(list)  # called responsibilities
        # From here on, the moments of the laws so far are mere numbers.
        self._fixed = [x.position for x in places.sentences if cues.HELD.search(x.text)]
        self._chances: set[tuple[int, str]] = set()
        for place in (x for x in places if x.role is not Role.QUOTED):
            stated = [*self._laws(place), *self._labels(place)]
            self._stated[place.section] += stated
            for member in place.members[1:] if len(stated) > 1 else place.members:
                calls = filter(None, map(q_call, calls_in(member)))
                points = (tuple(filter(variable_name, sides_of(x)[0])) for x in calls)
                self._met[place.section] += (Approximant(x, place) for x in points if x)
            if (
                place.is_lone
                and (law := as_law(*place.members))
                and name_of(law[1].children[1].children[0])
            ):
                rows = (x for _, x in names_in(law[1].children[1]) if x.parts)
                self._chances |= {(place.section, x.base) for x in rows}
            match place.members:
                case (t.Big("sum", below=t.Node() as below, body=body), t.Numeral(1)):
                    name = name_of(body)
                    if name and name.parts and spell(name.parts[-1]) in letters(below)[:1]:
                        self._chances.add((place.section, place.key(name)))
        for sentence in (x for x in places.sentences if cues.APPROXIMATING.search(x.text)):
            for match in (x for x in cues.MOMENTS_SAID.finditer(sentence.text) if x[3]):
                x, *moments = (places[int(k)] for k in match.groups())
                if name_of(x.head) and not any(y.links for y in (x, *moments)):
                    own = Approximant((x.head,), x, moments=tuple(y.head for y in moments))
                    self._stated[x.section].append(own)
        for section, stated in self._stated.items():
            stated.sort(key=lambda x: x.place.position)
            chances = (x for x in stated if x.chance and isinstance(x.value, t.Symbol))
            self._chances |= {(section, y) for x in chances for y in self.symbols(x)}

    def _laws(self, place: Place) -> Iterator[Approximant]:
        if not place.links or place.statement.continues or not (call := subject_of(place.head)):
            return
        points = sides_of(call)[0]
        if not all(map(variable_name, points)):
            return
        is_exact = call_of(place.head) is not None
        for link, member in zip(place.links, place.members[1:], strict=True):
            is_exact &= link.sign in (*EQUALS, SIM)
            parts = _pieces(member)
            found = [self._piece(x, points, len(parts) == 1, place) for x in parts]
            if is_exact and all(found):
                yield from filter(None, found)
                return
        value, is_plain = place.members[-1], call.head == t.Symbol("q") and call_of(place.head)
        is_named = any(x.law and x.points == points for x in self._stated[place.section])
        if not is_plain or has_mean(value) or any(map(is_density, calls_in(value))):
            yield Approximant(points, place)
        elif not is_named:  # else it spells out that law
            is_drawn = {*place.keys(points)} & self._models.before[place.position].symbols
            yield Approximant(points, place, kernel=None if is_drawn or points[1:] else value)

    @staticmethod
    def _piece(
        node: t.Node, whole: tuple[t.Node, ...], is_alone: bool, place: Place
    ) -> Approximant | None:
        if call := q_call(node):
            return Approximant(tuple(filter(variable_name, sides_of(call)[0])), place)
        if (law := written(node, drawn=True)) is None or not (law.points or is_alone):
            return None
        bold = {unbold(spell(x)): x for x in whole if name_of(x)}  # the zⱼ are the entries of **z**
        points = tuple(
            replace(x, base=bold.get(spell(x.base), x.base)) if isinstance(x, t.Subscript) else x
            for x in law.points or whole
        )
        is_plain = all(map(variable_name, points))
        return Approximant(points, place, replace(law, points=points)) if is_plain else None

    def _labels(self, place: Place) -> Iterator[Approximant]:
        """q(zᵢ = k) = rᵢₖ, rᵢₖ = p(zᵢ = k | xᵢ), or a sentence that says so of rᵢₖ."""
        pair = place.members[:2] if place.links and place.links[0].sign in EQUALS else ()
        for node, other in (pair, pair[::-1]) if pair else ():
            call = q_call(other) or density_of(other)
            subjects, given = sides_of(call) if call else ((), ())
            event, name = event_of(subjects[0]) if len(subjects) == 1 else None, name_of(node)
            if not (call and event and name):
                continue
            own = name_of(event[0])
            if is_q(call.head) and event[1] == t.Numeral(1) and own and own.parts == name.parts:
                yield Approximant((event[0],), place, None, node, event[1])
                return
            if event[1] not in name.parts[-1:]:
                continue
            is_posterior = given and own and own.base not in {y for x in given for y in letters(x)}
            if own and own.parts == name.parts[:-1] and (is_q(call.head) or is_posterior):
                yield Approximant((event[0],), place, None, node, event[1], is_q(call.head))
                return
        for node, other in (pair, pair[::-1]) if pair else ():
            call, name = call_of(other), name_of(node)
            own = name_of(call.bracket.body) if call and has_mean(call.head) else None
            if (
                call
                and name
                and own
                and own.parts == name.parts
                and own.parts[1:]
                and own.base in "zZ"
            ):
                yield Approximant((call.bracket.body,), place, None, node, t.Numeral(1))
                return
        name = name_of(place.head)
        if not (name and len(name.parts) == 2 and place.wording.is_chance):
            return
        self._chances.add((place.section, place.key(name)))
        self._weights[place.section].append(place)
        model = self._models.before[place.position]
        labels = [x for x in model.factors if [y.law.name for y in x.written] == ["categorical"]]
        is_known = any(x.chance for x in self._stated[place.section])
        if (
            len(labels) == 1
            and isinstance(z := labels[0].subjects[0], t.Subscript)
            and not is_known
        ):
            point = replace(z, index=name.parts[0])
            yield Approximant((point,), place, None, place.head, name.parts[1], is_q=False)

    def at(self, place: Place) -> dict[str, Approximant]:
        """The factor of each variable that has one. It has its last law so far, if any, unless the
        statement is in that law's means alone, and q is fixed or another factor is updated."""
        met = (x for x in self._met.get(place.section, ()) if x.place.passage <= place.passage)
        found = {key: x for x in sorted(met, key=lambda x: -len(x.points)) for key in x.keys}
        chances: dict[str, Approximant] = {}
        for x in self._stated.get(place.section, ()):
            is_explaining = x.place.wording.is_explaining and place.shares_sentence(x.place)
            is_reset = (call := subject_of(x.place.head)) and sides_of(call)[0] == x.points
            if x.place.position < place.position or (is_explaining and x.place is not place):
                is_anew = is_reset and not x.points[1:]
                is_new = x.parameters or (is_anew and chances.keys().isdisjoint(x.keys))
                found |= {key: x for key in x.keys if is_new or key not in found}
                chances |= dict.fromkeys(x.keys if x.chance else (), x)
        own = place.mentions(place.head)
        for key, x in found.items():
            is_fixed = any(x.place.position < k <= place.position for k in self._fixed)
            is_update = subject_of(place.head) and has_mean(place.members[-1]) and key not in own
            is_apart = x.law and not self.is_joint(x.place)  # else means don't say how they vary
            if is_apart and (is_fixed or is_update) and place.mentioned.isdisjoint(self.symbols(x)):
                found[key] = chances.get(key) or Approximant(x.points, x.place)
        return found

    def is_rival(self, q: t.Node | None, factor: Approximant, place: Place) -> bool:
        """Whether a mean under `q`, which may go unnamed, may be under another law than this."""
        stated = (x for x in self._stated.get(place.section, ()) if x.parameters)
        names = {x.name for x in stated if x.keys == factor.keys and x.place.is_near(place)}
        if q is None:
            return len(names) > 1
        own = _name(q)
        return own != factor.name and (own in names or bool(re.search(r"[\\^]", own.split("_")[0])))

    def is_structured(self, place: Place) -> bool:
        """Whether one factor is conditional on the variable of another."""
        near = self._places[place.passage : place.position + 1][-NEAR:]
        calls = (q_call(y) for x in near for member in x.members for y in calls_in(member))
        given = {key for x in calls if x for key in place.keys(sides_of(x)[1])}
        return not given.isdisjoint(self.at(place))

    def stated(self, place: Place) -> list[Approximant]:
        return [x for x in self._stated.get(place.section, ()) if x.place is place]

    def is_joint(self, place: Place) -> bool:
        """Whether it gives one law given the variable of another."""
        own = self.stated(place)
        given = (part for x in own for part in x.parameters if not has_mean(part))
        keys = {key for x in own for key in x.keys}
        return bool(own[1:]) and any(keys.intersection(place.mentions(x)) for x in given)

    def symbols(self, factor: Approximant) -> list[str]:
        """Those in its parameters that are none of the model's."""
        place = factor.place
        model = self._models.before[place.position]
        if factor.kernel:
            return []
        names = (x for part in factor.parameters if not has_mean(part) for _, x in names_in(part))
        keys = (place.key(x) for x in names if not is_reserved(x.base))
        sizes = {y for x in place.ranges.values() for y in letters(x.last)}
        return [x for x in keys if x not in model.symbols and x not in {*sizes, *place.indices}]

    @cached_property
    def _by_symbol(self) -> dict[tuple[int, str], list[Approximant]]:
        found = defaultdict(list)
        for section, factors in self._stated.items():
            for factor in factors:
                for key in dict.fromkeys(self.symbols(factor)):
                    found[section, key].append(factor)
        return found

    def having(self, key: str, place: Place) -> Approximant | None:
        """The factor that has this symbol for a parameter: the last so far, or one just ahead."""
        own = self._by_symbol.get((place.section, key), [])
        before = [x for x in own if x.place.position <= place.position]
        return next(iter(before[::-1] + [x for x in own if place.is_near(x.place)]), None)

    def responsibility(self, place: Place) -> t.Node | None:
        """The last symbol that the text has called one."""
        found = [x for x in self._weights.get(place.section, ()) if x.position <= place.position]
        return found[-1].head if found else None

    def is_chance(self, key: str, place: Place) -> bool:
        """Whether the πₖ or the rᵢₖ are probabilities that sum to 1 over k."""
        return (place.section, key) in self._chances
