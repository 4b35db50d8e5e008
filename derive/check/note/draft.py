"""A note while it is being restated, and the pieces that new statements are made of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.check import cues
from derive.check.infer.lexicon import as_relation, range_of
from derive.check.notation.laws import Written, written
from derive.check.notation.names import (
    SIM,
    Name,
    conditioned,
    density_of,
    items,
    names_in,
    sides_of,
    variable_name,
)
from derive.check.notation.rewriting import (
    Rule,
    called,
    declared_in,
    given,
    linked_in,
    nodes_in,
    rewritten,
    series,
    stating,
)
from derive.syntax import spell
from derive.syntax import tree as t
from derive.syntax.source import NOWHERE

Restating = Callable[[t.Calculation], Sequence[t.Calculation] | None]


@dataclass(frozen=True)
class Draw:
    """A statement that gives its `subjects` a law."""

    statement: t.Calculation
    subjects: tuple[t.Node, ...]

    @property
    def value(self) -> t.Node:
        return self.statement.members[-1]

    @cached_property
    def law(self) -> Written | None:
        return written(self.value, drawn=True)

    @property
    def family(self) -> str:
        return self.law.law.name if self.law else ""

    @property
    def names(self) -> list[Name]:
        return [name for x in self.subjects if (name := variable_name(x))]

    def anew(self, subjects: Sequence[t.Node], law: t.Node | None = None) -> t.Calculation:
        """The statement for other subjects, with the conditions that it has."""
        left = given(series(subjects), *sides_of(self.statement.members[0])[1])
        return stating(left, SIM, law or self.value, self.statement)


@dataclass(frozen=True)
class Draft:
    document: t.Document

    @cached_property
    def statements(self) -> list[t.Calculation]:
        """Those that have a link."""
        return list(linked_in(self.document))

    @cached_property
    def nodes(self) -> list[t.Node]:
        return nodes_in(self.document)

    @cached_property
    def declared(self) -> set[str]:
        return declared_in(self.document)

    @cached_property
    def draws(self) -> list[Draw]:
        return [draw for x in self.statements if (draw := as_draw(x))]

    @cached_property
    def drawn(self) -> dict[str, Draw]:
        """The first law of each letter."""
        return {name.base: x for x in reversed(self.draws) for name in x.names}

    @cached_property
    def equations(self) -> list[t.Calculation]:
        own = (x for x in self.statements if [link.sign for link in x.links] == ["="])
        return [x for x in own if not (as_draw(x) or as_range(x))]

    @cached_property
    def used(self) -> list[Name]:
        """The names in the laws' parameters, and in the equations' right sides."""
        nodes = [x.members[-1] for x in self.equations]
        nodes += (y for x in self.draws for y in (x.law.parameters if x.law else [x.value]))
        return [name for x in nodes for _, name in names_in(x)]

    @cached_property
    def ranges(self) -> dict[t.Node, list[t.Range]]:
        found = defaultdict(list)
        sums = (range_of(x.below, x.above) for x in self.nodes if isinstance(x, t.Big))
        for each in filter(None, (*map(as_range, self.statements), *sums)):
            found[each.index].append(each)
        return dict(found)

    def range(self, index: t.Node) -> t.Range:
        """The first that is given, or else that from 1 to its capital."""
        usual = t.Symbol("n" if spell(index) == "i" else spell(index).upper())
        return self.ranges.get(index, [t.Range(index, t.Numeral(1), usual)])[0]

    def is_plain(self, draw: Draw) -> bool:
        """Whether a normal law's spread would be read the same in a law of another name."""
        blocks = (x for x in self.document.items if isinstance(x, t.DeclarationBlock))
        if any(isinstance(line, t.ConventionLine) for x in blocks for line in x.lines):
            return False
        words = (x.before + x.after for x in self.document.formulas)
        is_shown = isinstance(arguments_of(draw.value)[-1], t.Superscript)
        is_other = any(cues.SPREAD.search(x) or cues.BUGS.search(x) for x in words)
        return bool(draw.law and not draw.law.is_from_r and (is_shown or not is_other))

    def respelled(self, rule: Rule) -> Draft:
        return Draft(rewritten(self.document, rule))

    def restated(self, rule: Restating) -> Draft:
        """With the statements that the rule gives in place of each. None leaves one as it is."""

        def statements(formula: t.Formula) -> Iterator[t.Calculation]:
            for old in formula.statements:
                yield from [old] if (new := rule(old)) is None else new

        found = (
            replace(x, statements=tuple(statements(x))) if isinstance(x, t.Formula) else x
            for x in self.document.items
        )
        return Draft(replace(self.document, items=tuple(found)))

    def redrawn(self, rule: Callable[[Draw], Sequence[t.Calculation] | None]) -> Draft:
        return self.restated(lambda x: rule(draw) if (draw := as_draw(x)) else None)

    def declaring(self, node: t.Node, kind: str, *sizes: t.Node, over: Iterable[t.Range]) -> Draft:
        line = t.TypeLine(NOWHERE, (node,), kind, sizes, tuple(over))
        block = t.DeclarationBlock(NOWHERE, (line,))
        return Draft(replace(self.document, items=(block, *self.document.items)))

    def beside(self, statement: t.Calculation) -> Sequence[t.Calculation]:
        """Those that follow it in its formula."""
        own = next(x.statements for x in self.document.formulas if statement in x.statements)
        return own[own.index(statement) + 1 :]


def as_draw(statement: t.Calculation) -> Draw | None:
    head, signs = statement.members[0], [link.sign for link in statement.links]
    if signs == [SIM] and not density_of(head):
        is_set = isinstance(head, t.Bracket) and head.kind == "{"
        return Draw(statement, conditioned(head.children[0] if is_set else head)[0])
    is_named = signs == ["="] and density_of(head) and written(statement.members[1])
    return Draw(statement, sides_of(head)[0]) if is_named else None


def as_range(statement: t.Calculation) -> t.Range | None:
    """The statement as `i = 1, ..., n`, which may start at any value."""
    match statement.members:
        case (t.Symbol() as index, t.Series(",", (first, *_, t.Dots(), last))):
            return t.Range(index, first, last)
    return range_of(as_relation(statement))


def ranging(each: t.Range, at: t.Calculation) -> t.Calculation:
    return stating(each.index, "=", t.Series(",", (each.first, t.Dots(), each.last)), at)


def times(*factors: t.Node) -> t.Node:
    parts = [t.Bracket("(", x) for x in factors]
    return t.Bracket("(", t.Infix(r"\cdot", *parts))


def with_arguments(law: t.Node, arguments: Sequence[t.Node]) -> t.Node:
    return called(law.children[0], *arguments)


def arguments_of(law: t.Node) -> tuple[t.Node, ...]:
    match law:
        case t.Juxtaposition((_, t.Bracket(_, body))):
            return items(body, ",;")
    return ()
