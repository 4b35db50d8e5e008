"""What a page says of a Markov chain: the laws of its steps, and its names for densities."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.bayes.notation import LAWS
from derive.check import cues
from derive.check.infer.lexicon import letter
from derive.check.notation.laws import Written, written
from derive.check.notation.names import (
    EQUALS,
    SIM,
    call_of,
    calls_in,
    event_of,
    is_density,
    is_zero,
    letters,
    name_of,
    names_in,
    replaced,
    unbold,
)
from derive.check.notation.spelling import NOISES, moment_named
from derive.check.notation.times import Time, Timed, shifted, sides, timed
from derive.check.page.places import Place, Places
from derive.check.page.roles import Role
from derive.syntax import spell
from derive.syntax import tree as t


@dataclass(frozen=True, eq=False)
class StepLaw:
    """The normal law of one member, `given` others. An equation gives it as a `value` that holds a
    noise with that law. `letter` is the p or q of its density, if it has one."""

    place: Place
    subject: t.Node
    given: tuple[t.Node, ...]
    law: Written
    value: t.Node | None = None
    letter: t.Node | None = None
    is_named: bool = False  # its statement only names a mean or a covariance

    @property
    def at(self) -> Timed:
        found = timed(self.subject)
        assert found
        return found

    def later(self, by: int) -> StepLaw:
        if by not in self._later:
            self._later[by] = self._moved(by)
        return self._later[by]

    @cached_property
    def _later(self) -> dict[int, StepLaw]:
        return {}

    def _moved(self, by: int) -> StepLaw:
        def move(node: t.Node) -> t.Node:
            return shifted(node, self.at.last.letter, by)

        points, parameters = (tuple(map(move, x)) for x in (self.law.points, self.law.parameters))
        return replace(
            self,
            subject=move(self.subject),
            given=tuple(map(move, self.given)),
            law=replace(self.law, points=points, parameters=parameters),
            value=self.value and move(self.value),
        )


@dataclass(frozen=True, eq=False)
class Named:
    """αₜ(j) = p(x₁:ₜ, zₜ = j)."""

    place: Place
    name: t.Node
    density: t.Node


class Sequences:
    def __init__(self, places: Places) -> None:
        self._laws: dict[int, list[StepLaw]] = defaultdict(list)  # in a section
        self._named: dict[int, list[Named]] = defaultdict(list)
        self._markov: dict[int, int] = {}  # where a section first says so
        self._seen: dict[int, Counter[str]] = defaultdict(Counter)  # the sequences in runs
        own = [x for x in places if x.links and x.role is not Role.QUOTED]
        noises = [x for place in own if (x := _noise(place))]
        for place in own:
            self._laws[place.section] += filter(None, [_law(place) or _equation(place, noises)])
            self._named[place.section] += _named(place)
            self._note_moment(place)
            calls = (x for member in place.members for x in calls_in(member) if is_density(x))
            found = (timed(x) for call in calls for side in sides(call.bracket.body) for x in side)
            self._seen[place.section].update(x.sequence for x in found if x and x.first)
        for section, laws in self._laws.items():
            laws += _filtered([x for x in own if x.section == section], laws)
            laws.sort(key=lambda x: x.place.position)
        for sentence in (x for x in places.sentences if x.position < len(places)):
            section = places[sentence.position].section
            moments = (x.search(sentence.text) for x in cues.MOMENTS_OF)
            if said := next(filter(None, moments), None):
                self._laws[section] += _spoken(
                    {key: places[int(k)] for key, k in said.groupdict().items()}
                )
                self._laws[section].sort(key=lambda x: x.place.position)
            if cues.NOT_MARKOV.search(sentence.text):
                self._markov[section] = len(places)
            elif cues.MARKOV.search(sentence.text):
                self._markov.setdefault(section, sentence.position)

    def _note_moment(self, place: Place) -> None:
        """mₜ = E[xₜ | y₁:ₜ] names the mean of that law, and Pₜ = Var[xₜ | y₁:ₜ] its covariance."""
        call = call_of(place.members[1]) if place.links[0].sign in EQUALS else None
        kind = call and name_of(place.head) and moment_named(spell(call.head))
        subjects, given = sides(call.bracket.body) if call and kind else ([], [])
        if len(subjects) != 1 or not (given and (at := timed(subjects[0])) and at.last.letter):
            return
        own = self._laws[place.section]
        same = [x for x in own if (x.subject, x.given) == (subjects[0], tuple(given))]
        parameters = list(same[-1].law.parameters if same else _blanks(subjects[0]))
        parameters[kind != "mean"] = place.head
        if not same or not is_density(same[-1].place.head):
            law = Written(LAWS["normal"], (subjects[0],), tuple(parameters))
            own[:] = [
                *(x for x in own if x not in same),
                StepLaw(place, subjects[0], tuple(given), law, is_named=True),
            ]

    def laws(self, place: Place) -> list[StepLaw]:
        """Those before the place, the latest first."""
        found = self._laws.get(place.section, ())
        return [x for x in found if x.place.position < place.position][:-13:-1]

    def stated(self, place: Place) -> StepLaw | None:
        return next(
            (x for x in self._laws.get(place.section, ()) if x.place is place and not x.is_named),
            None,
        )

    def named(self, place: Place) -> list[Named]:
        found = self._named.get(place.section, ())
        return [x for x in found if x.place.position <= place.position][::-1]

    def is_markov(self, place: Place) -> bool:
        return self._markov.get(place.section, place.position + 1) <= place.position

    def observed(self, place: Place) -> list[str]:
        """The sequences that stand in runs, the commonest first."""
        return [x for x, _ in self._seen[place.section].most_common()]


def _normal(node: t.Node) -> Written | None:
    law = written(node, drawn=True)
    return law if law and law.law.name == "normal" else None


def _law(place: Place) -> StepLaw | None:
    call = call_of(place.head) if is_density(place.head) else None
    signs = {link.sign for link in place.links}
    head = place.head.body if isinstance(place.head, t.Bracket) else place.head
    subjects, given = sides(call.bracket.body if call else head)
    law = _normal(place.members[-1])
    if not (law and signs <= ({*EQUALS, SIM} if call else {SIM}) and len(subjects) == 1):
        return None
    at = timed(subjects[0])
    if not (at and at.last.letter and not at.first and law.points in ((), (subjects[0],))):
        return None
    if _noise(place):
        return None
    law = replace(law, points=(subjects[0],))
    return StepLaw(place, subjects[0], tuple(given), law, None, call and call.head)


def _blanks(subject: t.Node) -> list[t.Node]:
    """For a mean and a covariance that have no name."""
    return [t.Subscript(t.Symbol(f"#{x}"), subject.children[1]) for x in ("mean", "spread")]


def _spoken(said: Mapping[str, Place]) -> Iterator[StepLaw]:
    """The law that a sentence gives the mean and covariance of. p(xₜ | y₁:ₛ) is for each s."""
    place, call = said["law"], call_of(said["law"].head)
    subjects, given = sides(call.bracket.body) if call and is_density(call) else ([], [])
    at = timed(subjects[0]) if len(subjects) == 1 else None
    if not (call and at and at.last.letter) or place.links:
        return
    pairs = zip(("mean", "spread"), _blanks(subjects[0]), strict=True)
    parameters = [said[x].head if x in said else blank for x, blank in pairs]
    ends = [
        x.last
        for x in map(timed, given)
        if x and x.first and x.last.letter not in (at.last.letter, "")
    ]
    is_free = ends and ends[0].letter.islower()
    times = (at.last, Time(at.last.letter, at.last.shift - 1), Time(at.last.letter.upper(), 0))
    for values in [{ends[0].node: x.node} for x in times] if is_free else [{}]:
        own = tuple(replaced(x, values) for x in parameters)
        law = Written(LAWS["normal"], (subjects[0],), own)
        yield StepLaw(
            place, subjects[0], tuple(replaced(x, values) for x in given), law, None, call.head
        )


def _filtered(places: Sequence[Place], laws: Sequence[StepLaw]) -> Iterator[StepLaw]:
    """The laws that x̂ₖ|ⱼ and Pₖ|ⱼ are the mean and covariance of, where only the model has any."""
    if len(laws) != 2 or any(x.first for law in laws for x in filter(None, map(timed, law.given))):
        return
    (state, seen), now = laws, t.Symbol(laws[0].at.last.letter)
    nodes = (x for place in places for x in place.nodes if isinstance(x, t.Subscript))
    bases = {x.base for x in nodes if isinstance(x.index, t.Series) and x.index.separator == "|"}
    means = [x for x in bases if letter(spell(x)) in (state.at.sequence, "m", r"\mu")]
    spreads = [x for x in bases if letter(spell(x)) in ("P", "V", "C", r"\Sigma")]
    for last in (now, Time(now.name, -1).node) if len(means) == len(spreads) == 1 else ():
        subject, index = t.Subscript(state.subject.children[0], now), t.Series("|", (now, last))
        history = t.Subscript(seen.subject.children[0], t.Series(":", (t.Numeral(1), last)))
        parameters = tuple(t.Subscript(x, index) for x in (*means, *spreads))
        law = Written(LAWS["normal"], (subject,), parameters)
        yield StepLaw(seen.place, subject, (history,), law, is_named=True)


def _noise(place: Place) -> tuple[Place, Written] | None:
    law = _normal(place.members[-1]) if place.is_lone and place.links[0].sign == SIM else None
    is_noise = law and name_of(place.head) and is_zero(law.parameters[0])
    return (place, replace(law, points=(place.head,))) if law and is_noise else None


def _equation(place: Place, noises: list[tuple[Place, Written]]) -> StepLaw | None:
    at, value = timed(place.head), place.members[-1]
    if not (
        at and at.last.letter and not at.first and place.is_lone and isinstance(value, t.Addition)
    ):
        return None
    contained = {x for x, _ in names_in(value)}
    near = [x for x in noises if x[1].points[0] in contained and place.is_near(x[0])]
    if (
        not near
        and len(usual := [x for x in contained if unbold("".join(letters(x)[:1])) in NOISES]) == 1
    ):
        is_standard = any(cues.STANDARD.search(x.text) for x in place.wording.sentence.setting)
        law = Written(LAWS["normal"], tuple(usual), (t.Numeral(0), t.Symbol("I")))
        near = [(place, law)] if is_standard else []
    near.sort(key=lambda x: abs(x[0].position - place.position))
    if place.links[0].sign not in EQUALS or len({law.points for _, law in near}) != 1:
        return None
    return StepLaw(place, place.head, (), near[0][1], value)


def _named(place: Place) -> Iterator[Named]:
    pair = (
        place.members[:2] if place.links[0].sign in EQUALS and not place.statement.continues else ()
    )
    for name, density in (pair, pair[::-1]) if pair else ():
        call = call_of(density)
        if call and is_density(call) and not is_density(name) and (name_of(name) or call_of(name)):
            nodes = (x for side in sides(call.bracket.body) for x in side)
            if any(timed(event[0] if (event := event_of(x)) else x) for x in nodes):
                yield Named(place, *_at_member(name, density))


def _at_member(name: t.Node, density: t.Node) -> tuple[t.Node, t.Node]:
    """g(y) = p(yₜ = y | zₜ) as g(yₜ) = p(yₜ | zₜ)."""
    for node in density.walk():
        match event_of(node):
            case t.Subscript(base) as member, value if base == value:
                return replaced(name, {value: member}), replaced(density, {node: member})
    return name, density
