"""A document as a list of statements, each with the declarations that hold there."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from derive.check.infer import Reading, infer
from derive.check.names import Name, conditioned, density_of, is_listing, names_in, variable_name
from derive.check.scope import Scope
from derive.syntax import spell
from derive.syntax import tree as t

_SUPPOSING = re.compile(
    r"(\b(if|iff|assum\w+|suppos\w+|when(ever)?|provided|such that|subject to|s\.t\.|constraints?"
    r"|satisf\w+|conditions?|requir\w+|hypothes\w+|solv\w+|equations?|set(ting)?|let|defin\w+"
    r"|consider|unless|match\w*|equating|obeys?|meets?|intersect\w*|boundary|roots of)\b[^.:。]*"
    r"|(假设|假定|如果|若|满足|当|令|设|约束|方程|比较|条件[为是])[^。]*):?\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Place:
    """A statement of a formula, or of a `given` line if there is no formula.

    `scope` is what is `declared` with the best guess at the rest. `section` is the position where
    its scope began afresh, and `topic` that of the last heading.
    """

    position: int
    statement: t.Statement
    formula: t.Formula | None
    declared: Scope
    scope: Scope
    section: int
    topic: int

    @property
    def members(self) -> tuple[t.Node, ...]:
        return self.statement.members

    @property
    def links(self) -> tuple[t.Link, ...]:
        return self.statement.links

    @property
    def head(self) -> t.Node:
        return self.statement.head or self.members[0]

    @property
    def line(self) -> int:
        return self.statement.span.line

    @property
    def lead(self) -> str:
        """The words just before the statement."""
        first = self.formula is not None and self.formula.statements[0] is self.statement
        return (self.formula.before[-200:] if first and self.formula else "") + self.statement.lead

    @property
    def is_lone(self) -> bool:
        """Whether it is one link that is part of no chain."""
        return len(self.links) == 1 and not self.statement.continues

    @property
    def is_supposed(self) -> bool:
        """Whether the sentence before it supposes or defines, rather than concludes."""
        return bool(_SUPPOSING.search(self.lead))

    @cached_property
    def range(self) -> t.Range | None:
        """The statement as `i = 1, ..., n`."""
        match self.members:
            case (t.Symbol() as index, t.Series(",", (first, *_, t.Dots(), last))):
                return t.Range(index, first, last)
        return None

    @cached_property
    def subjects(self) -> tuple[t.Node, ...]:
        """What the statement gives a law or a density of."""
        if not self.links or self.statement.continues:
            return ()
        if self.links[0].sign in ("=", ":=", r"\propto", r"\sim") and (
            density := density_of(self.head)
        ):
            return conditioned(density.bracket.body)[0]
        signs = [link.sign for link in self.links[: 1 + is_listing(self.members[1])]]
        return conditioned(self.head)[0] if r"\sim" in signs else ()


class Page:
    """The statements in order, and what is known of the whole before any is read."""

    def __init__(self, document: t.Document) -> None:
        self.inference = infer(document)
        self._readings: dict[int, list[Reading]] = {}
        self._scopes: dict[tuple[Scope, int], Scope] = {}
        self._indices: dict[Scope, set[str]] = {}
        formulas = iter(document.formulas)
        coming = next(formulas, None)
        self.places: list[Place] = []
        self.ranges: dict[str, t.Range] = {}
        scope, section, topic = Scope(), 0, 0
        for item in document.items:
            statements: list[t.Statement] = []
            position = len(self.places)
            if isinstance(item, t.Block):
                if item.fresh:
                    scope, section, topic = Scope(), position, position
                scope = scope.extended(item.lines, position)
                statements = [x.statement for x in item.lines if isinstance(x, t.GivenLine)]
                self.ranges |= scope.ranges
            elif isinstance(item, t.Formula):
                statements = list(item.statements)
                topic = position if item.is_headed else topic
            formula = item if isinstance(item, t.Formula) else None
            best = self.scope(scope, self.readings(coming)[0]) if statements else scope
            for k, statement in enumerate(statements, position):
                self.places.append(Place(k, statement, formula, scope, best, section, topic))
            coming = next(formulas, coming) if formula else coming
        written = [place for place in self.places if place.formula]
        # The only statement of a page has no later use to define or set up anything for.
        self.question = written[0] if len(written) == 1 and not written[0].is_supposed else None
        self.rivals: dict[int, tuple[t.Node, ...]] = {}  # by the id of a member
        self.labelled: dict[str, list[Place]] = {}  # the P of "P: x ~ ..."
        for place in self.places:
            if (label := re.search(r"\b([A-Z]):$", place.statement.lead)) and place.subjects:
                self.labelled.setdefault(label[1], []).append(place)
            self._note_ranges(place)
            self.rivals.update(zip(map(id, place.members), place.statement.rivals, strict=False))
        self.uses: Counter[str] = Counter()
        self.first_use: dict[str, int] = {}
        for place in self.places:
            for key in dict.fromkeys(key for x in place.members for key in self.mentions(x, place)):
                self.uses[key] += 1
                self.first_use.setdefault(key, place.position)

    def _note_ranges(self, place: Place) -> None:
        found = [place.range] if place.range else []
        for node in (node for member in place.members for node in member.walk()):
            match node:
                case t.Big(_, t.Relation(("=",), (t.Symbol() as i, first)), t.Node() as last):
                    found.append(t.Range(i, first, last))
                case t.Big("sum" | "prod", t.Symbol() as i, t.Node() as last):
                    found.append(t.Range(i, t.Number(1), last))
        for each in found:
            self.ranges.setdefault(spell(each.index), each)

    def lead(self, place: Place) -> str:
        """The words before the statement, back over a few inline formulas."""
        words = place.lead
        for before in reversed(self.places[max(0, place.position - 5) : place.position]):
            if before.formula is None or before.formula.display:
                break
            words = f"{before.lead} {words}"
        return words

    def readings(self, formula: t.Formula | None) -> list[Reading]:
        if id(formula) not in self._readings:
            self._readings[id(formula)] = self.inference.readings(formula)
        return self._readings[id(formula)]

    def scope(self, declared: Scope, reading: Reading) -> Scope:
        if (key := (declared, id(reading))) not in self._scopes:
            self._scopes[key] = declared.extended(reading.lines, guessed=reading.guessed)
        return self._scopes[key]

    def indices(self, scope: Scope) -> set[str]:
        """The letters that are indices there."""
        if scope not in self._indices:
            letters = {*self.ranges, "i", "j"} - scope.plain.keys()
            self._indices[scope] = letters | scope.ranges.keys()
        return self._indices[scope]

    def key(self, name: Name, place: Place) -> str:
        return place.scope.key(name, self.indices(place.scope))

    def keys(self, nodes: tuple[t.Node, ...], place: Place) -> list[str]:
        """The keys of those nodes that are variables."""
        return [self.key(name, place) for node in nodes if (name := variable_name(node))]

    def mentions(self, node: t.Node, place: Place) -> list[str]:
        return [self.key(name, place) for _, name in names_in(node)]
