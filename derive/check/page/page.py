"""All that is known of a document before a link is judged. It is never changed."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from derive.check import cues
from derive.check.assumptions import Assumption, Support
from derive.check.notation.laws import Written, written
from derive.check.notation.names import (
    Application,
    call_of,
    calls_in,
    is_density,
    items,
    name_of,
    names_in,
    sides_of,
)
from derive.check.notation.rewriting import told_apart
from derive.check.notation.spelling import moment_named
from derive.check.page import properties
from derive.check.page.alterations import Alterations
from derive.check.page.approximations import Approximations
from derive.check.page.conventions import Conventions
from derive.check.page.definitions import Definition, Definitions
from derive.check.page.equations import Equations
from derive.check.page.mentions import Mentions
from derive.check.page.model import StatedModel
from derive.check.page.modelling import Models
from derive.check.page.ownership import OwnNotation
from derive.check.page.places import Place, Places
from derive.check.page.posteriors import chain_rule, conditions
from derive.check.page.respelling import respelled
from derive.check.page.roles import Role
from derive.check.page.sequences import Sequences
from derive.check.page.spectra import Spectrum, spectra
from derive.check.page.topics import Topics
from derive.check.vocabulary import Grade
from derive.syntax import spell
from derive.syntax import tree as t

RELATIONS = ("=", ":=", r"\ne", ">", r"\ge", "<", r"\le")
MOST_PREMISES = 12
FARTHEST = 60  # statements back that a premise may stand


@dataclass(frozen=True)
class Page:
    """`unproved` are the earlier links that are no identities, and `fallen` those of them that
    failed. A `contested` definition or law failed too, but the fault may lie in its ground.
    `adopted` are the conventions that the links of a passage agree on. `trusting` is a place
    at which the page's results stand in for its model. `memo` only saves work."""

    places: Places
    definitions: Definitions
    models: Models
    conventions: Conventions
    mentions: Mentions
    notation: OwnNotation
    alterations: Alterations
    topics: Topics
    equations: Equations
    averaged: Mapping[int, set[str]]  # what stands alone in an expectation, by passage
    approximations: Approximations
    sequences: Sequences
    respell: Callable[[t.Node], t.Node]
    labels: Mapping[int, list[tuple[str, Place]]]  # the P of "P: x ~ ...", by section
    apart: frozenset[str]  # letters that are one thing plain, and another bold
    spectra: Mapping[int, list[Spectrum]]  # by passage
    unproved: frozenset[t.Link] = frozenset()
    fallen: frozenset[t.Link] = frozenset()
    contested: frozenset[t.Link] = frozenset()
    adopted: Mapping[int, tuple[Assumption, ...]] = field(default_factory=dict)
    trusting: tuple[Place, StatedModel] | None = None
    memo: dict[Hashable, object] = field(default_factory=dict)

    @staticmethod
    def of(document: t.Document) -> Page:
        document, respell = respelled(document)
        places = Places(document)
        definitions = Definitions(places)
        models = Models(places, definitions)
        averaged, labels = defaultdict(set), defaultdict(list)
        for place in places:
            for call in (call for member in place.members for call in calls_in(member)):
                if (name := name_of(call.head)) and moment_named(name.base):
                    averaged[place.passage].update(place.keys(call.arguments))
            for node in place.nodes:
                if isinstance(node, t.Bracket) and node.kind == "<" and name_of(node.body):
                    averaged[place.passage].update(place.keys([node.body]))
            if (label := re.search(r"\b([A-Z]):$", place.statement.lead)) and place.subjects:
                labels[place.section].append((label[1], place))
        mentions = Mentions(places, models)
        return Page(
            places,
            definitions,
            models,
            Conventions(places),
            mentions,
            OwnNotation(places),
            Alterations(places, models, mentions.general),
            Topics(places, mentions),
            Equations(places),
            averaged,
            Approximations(places, models),
            Sequences(places),
            respell,
            labels,
            told_apart(document),
            spectra(places),
        )

    def is_declared(self, place: Place, *more: str) -> bool:
        """Whether each symbol with a type is declared, or is defined beside some that are."""
        typed = {*filter(place.scope.typed, place.mentioned - place.indices), *more}
        others = [x for x in typed if not place.scope.declares(x)]
        is_defined = all(
            self.definitions.candidates(x, place) or self.models.parameters(x, place)
            for x in others
        )
        return is_defined and (not others or len(others) < len(typed))

    def is_set(self, place: Place) -> bool:
        """Whether it is a box in declared symbols, so that the prose is only an instruction."""
        return place.has_box and self.is_declared(place)

    def model(self, place: Place) -> StatedModel:
        if self.trusting and self.trusting[0] is place:
            return self.trusting[1]
        return self.models.before[max(0, place.position)]

    def by_results(self, place: Place, asked: t.Node) -> Page | None:
        """The page for a statement about a posterior that earlier lines have stated, if they have,
        and no part of the model has been stated since but laws of what is drawn from it."""
        model, results = self.model(place), self.models.results
        drawn = {key for x in results if x.place.position < place.position for key in x.variables}
        new = [x for x in model.factors if x.parents & drawn and drawn.isdisjoint(x.variables)]
        new = [x for x in new if x.variables == tuple(place.keys(sides_of(asked)[0]))]
        stated = (x.place.position for x in model.factors if x not in new)
        start = max(place.passage, place.position - FARTHEST, *stated)
        first, last = (
            bisect_left(results, at, key=lambda x: x.place.position)
            for at in (start, place.position)
        )
        latest = {(x.variables, conditions(x.place)): x for x in results[first:last]}.values()
        standing = [
            x for x in latest if x.place.links[-1] in self.contested or not self.has_failed(x.place)
        ]
        standing.sort(key=lambda x: -x.place.position)
        factors = chain_rule(standing, place, asked, new)
        own = place, StatedModel(factors, model.start)
        return replace(self, trusting=own) if factors and not self.trusting else None

    def settled(self, place: Place) -> dict[Hashable, Assumption]:
        agreed = {habit.topic: habit for habit in self.adopted.get(place.passage, ())}
        return agreed | self.conventions.settled(place)

    def labelled(self, node: t.Node, place: Place) -> Written | None:
        """The law that P stands for after "P: X ~ N(μ, Σ)", or that p(x) is the density of."""
        call = node if isinstance(node, Application) else call_of(node)
        for entry in self.definitions.earlier(spell(node), place)[:1] if name_of(node) else ():
            if (law := written(entry.value, drawn=True)) and not law.points:  # q = N(μ, Σ)
                return law
        points = items(call.bracket.body) if call else ()
        for label, stated in reversed(self.labels.get(place.section, [])):
            if (
                label == spell(call.head if call else node).upper()
                and stated.position < place.position
            ):
                own, asked = (
                    [spell(x).lower() for x in each] for each in (stated.subjects, points)
                )
                law = written(stated.members[1], drawn=True)
                return replace(law, points=points) if law and asked in ([], own) else None
        return None

    def has_failed(self, place: Place) -> bool:
        """Whether its last link is false as read, and not merely replaced by a later one."""
        return any(x in self.fallen and x in self.unproved for x in place.links[-1:])

    def with_point(self, node: t.Node, place: Place) -> t.Node:
        """The q(z) that a bare q is short for, if the passage gives just one of them a formula."""
        heads = (x.head for x in self.places[place.passage : place.position] if x.links)
        own = {x for x in heads if is_density(x) and getattr(call_of(x), "head", None) == node}
        return own.pop() if len(own) == 1 else node

    def reach(self, supposed: Place, place: Place) -> Support | None:
        """Whether what was supposed there holds here, or may be meant to, or has been lifted."""
        if place.shares_sentence(supposed) and supposed.role is not Role.HYPOTHESIS:
            return Support.STATED
        general = self.mentions.general
        at = bisect_right(general, supposed.position)
        if at < len(general) and general[at] <= place.position:
            return None
        is_standing = supposed.role is Role.STANDING and supposed.passage == place.passage
        return Support.STATED if is_standing else Support.RIVAL

    def value_holds(self, value: Definition, place: Place, goal: t.Node | None) -> Support | None:
        """The same for a special value. It also holds where it is put in to reach the goal."""
        basis = self.reach(value.place, place)
        freed = (
            []
            if basis or not place.is_short
            else properties.opened(self.places, value.place, place)
        )
        if freed and all(keys and value.key not in keys for keys in freed):
            return Support.RIVAL  # what it calls arbitrary is something else
        is_put_in = goal is not None and value.key not in place.mentions(goal)
        if value.place.is_point and not is_put_in:
            return basis and Support.RIVAL  # the goal is still in that symbol
        since = (
            x
            for x in self.mentions.sentences(value.key, place)
            if value.place.position < x.position <= place.position
        )
        if any(x.grade >= Grade.UNKNOWN and x is not value.place.wording.sentence for x in since):
            return basis and Support.RIVAL  # the text has spoken of the symbol again
        near = self.places.around(place.wording.sentence) if place.is_short and goal else []
        between = [x for x in near if x.position > value.place.position]
        is_passing = bool(value.place.role is not Role.STANDING and goal and names_in(goal))
        is_passing |= bool(self.definitions.earlier(value.key, value.place))  # one of two
        if not place.shares_sentence(value.place) and any(
            (x.grade >= Grade.UNKNOWN and is_passing)
            or (x.grade is Grade.RESTRICTING and not x.slots)
            or cues.NEW_PROBLEM.match(x.text)
            for x in between
        ):
            return basis and Support.RIVAL  # the text may have left that case
        is_example = (
            value.place.passage == place.passage and value.place.role is not Role.HYPOTHESIS
        )
        return Support.STATED if basis and is_put_in and is_example else basis

    def premises(self, place: Place) -> Iterator[tuple[Place, Support]]:
        """The lone relations that the statement may rest on, the nearest first."""
        start = max(place.section, place.position - FARTHEST)
        ahead = self.places[place.position + 1 : place.position + 5]
        trailing = [x for x in ahead if x.wording.sentence is place.wording.sentence]
        found = 0
        for other in [
            *(x for x in trailing if x.role.is_supposed or _bounds(x)),
            *self.places[start : max(start, place.position)][::-1],
        ]:
            if (basis := self._premise(other, place)) and (found := found + 1) <= MOST_PREMISES:
                yield other, basis

    def _premise(self, other: Place, place: Place) -> Support | None:
        """What is supposed holds as far as it reaches. So does any other relation that has not
        failed, but for an inequality on display, which may be a result that nothing has checked."""
        link, is_ahead = other.links[-1] if other.links else None, other.position > place.position
        if (
            not (link and other.formula)
            or other.range
            or other.subjects
            or other.has_box
            or other.role is Role.QUOTED
        ):
            return None
        if link in self.definitions.by_link or any(x.sign not in RELATIONS for x in other.links):
            return None
        if not (_bounds(other) or (other.is_lone and (is_ahead or link in self.unproved))):
            return None
        if other.role.is_supposed or is_ahead:
            return self.reach(other, place)
        if other.is_update:
            return None
        is_sound = other.is_inline if _bounds(other) else link not in self.fallen
        basis = self.reach(replace(other, role=Role.STANDING), place)
        return basis if is_sound or basis is None else Support.RIVAL


def _bounds(place: Place) -> bool:
    """Whether it is made of inequalities, which get no verdict of their own."""
    return bool(place.links) and all(link.sign in RELATIONS[2:] for link in place.links)
