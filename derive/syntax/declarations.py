"""The lines of a declaration block."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.syntax import tree
from derive.syntax.definitions import DEFINER, definition_end
from derive.syntax.formulas import prepare, statements_in
from derive.syntax.macros import Macros
from derive.syntax.source import Span
from derive.syntax.tree import Node

_RANGES = re.compile(r"\sfor\s+(?=\S+\s*=.*\.\.)")
_RANGE = re.compile(r"\s*(?:(?:,|and|for)\s+)?([^=,]+)=([^=]+?)\.\.+(.+?)(?=,|\sand\s|\sfor\s|$)")
_TYPE = re.compile(r"(.+):\s*([a-z]+)\s*(?:\((.*)\))?\s*$")
_BOX = re.compile(
    r"box(?:\s+([a-z][a-z ]*?))??(\s+under\s+the\s+integral)?(?:\s+in\s(.+?))?(?:\s+without\s(.+))?"
)
_LINE = re.compile(r"(?=\S)(?:%+[ \t]*derive:[ \t]*)?([^\n]*)")
_DEFINER = re.compile(rf"[ \t$]*({DEFINER.pattern})")
_PREAMBLE = re.compile(
    rf"{_DEFINER.pattern}|\$+$|\\(?:usepackage|RequirePackage|ProvidesPackage|input|makeat\w+)\b"
)
_LONGEST_LINE = 5_000


class _Bad(Exception):
    pass


@dataclass(frozen=True)
class DeclarationRange:
    """Lines that hold from a cell and a line on. (0, 0) is at once."""

    span: Span
    start: tuple[int, int] = (0, 0)
    fresh: bool = False
    lines: list[Span] = field(default_factory=list)


def scopes(block: Span) -> list[DeclarationRange]:
    """The lines of a block or a file, cut at each `reset`, `from line N` and `from cell N`."""
    found = [DeclarationRange(block)]
    for line in _lines(block):
        if _PREAMBLE.match(line.text):
            continue
        if start := re.fullmatch(r"from\s+(line|cell)\s+(\d{1,9}):?", line.text):
            number = int(start[2])
            found.append(
                DeclarationRange(line, (0, number) if start[1] == "line" else (number, 0), True)
            )
        elif line.text == "reset":
            found.append(DeclarationRange(line, found[-1].start, True))
        elif not re.fullmatch(r"<!--\s*derive|-->|[#%].*|", line.text):
            found[-1].lines.append(line)
    return sorted((scope for scope in found if scope.fresh or scope.lines), key=lambda s: s.start)


def preamble(block: Span) -> list[Span]:
    """The parts of a block or a file that define or load macros."""
    return [line for line in _lines(block) if _PREAMBLE.match(line.text)]


def _lines(block: Span) -> Iterator[Span]:
    """A macro's definition is one line, however many it takes."""
    text, at = block.source.text, block.start
    while match := _LINE.search(text, at, block.end):
        start, at = match.start(1), match.end()
        while (definer := _DEFINER.match(text, start, block.end)) and start < at:
            start = min(definition_end(text, definer[1], definer.end()), block.end)
            at = max(at, start)
        start = match.start(1)
        yield Span(block.source, start, start + len(text[start:at].rstrip()))


def declaration(line: Span, macros: Macros) -> tree.Declaration:
    try:
        return _Line(line, macros).read()
    except _Bad as error:
        return tree.BadLine(line, str(error))


class _Line:
    def __init__(self, span: Span, macros: Macros) -> None:
        self.span, self.text, self.macros = span, span.text, macros

    def read(self) -> tree.Declaration:
        if len(self.text) > _LONGEST_LINE:
            raise _Bad(f"the line is over {_LONGEST_LINE:,} characters")
        if self.text in ("on", "off"):
            return tree.SwitchLine(self.span, self.text == "on")
        if match := re.match(r"propto\s+in\s", self.text):
            return tree.ProptoLine(self.span, self.items(match.end(), len(self.text)))
        if match := re.match(r"convention\s+(\w.*)", self.text):
            return tree.ConventionLine(self.span, match[1])
        if match := _BOX.fullmatch(self.text):
            inside, without = (self.items(*match.span(k)) if match[k] else () for k in (3, 4))
            task = match[1] or tree.BoxLine.task
            return tree.BoxLine(self.span, task, inside, without, bool(match[2]))
        clause = _RANGES.search(self.text)
        end = clause.start() if clause else len(self.text)
        ranges = tuple(self.ranges(clause.end())) if clause else ()
        if match := re.match(r"given\s", self.text):
            statement = self.statement(match.end(), end)
            if not statement.links:
                raise _Bad(r"`given` needs a relation, such as =, > or \sim")
            return tree.GivenLine(self.span, statement, ranges)
        if match := _TYPE.match(self.text, 0, end):
            sizes = self.items(*match.span(3)) if match[3] else ()
            return tree.TypeLine(self.span, self.items(*match.span(1)), match[2], sizes, ranges)
        raise _Bad(
            "expected `NAMES: TYPE`, `given ...`, `propto in ...`, `convention ...`, `box ...`, "
            "`reset`, `off` or `on`"
        )

    def ranges(self, at: int) -> Iterator[tree.Range]:
        while at < len(self.text):
            if not (match := _RANGE.match(self.text, at)):
                raise _Bad("a range is written `for i = 1..n`")
            yield tree.Range(*(self.expression(*match.span(k)) for k in (1, 2, 3)))
            at = match.end()

    def statement(self, start: int, end: int) -> tree.Calculation:
        span = Span(self.span.source, self.span.start + start, self.span.start + end)
        found = statements_in(prepare(span, self.macros), span)
        if len(found) != 1:
            raise _Bad(f"expected one formula in `{span.text.strip()}`")
        for member in found[0].members:
            if isinstance(member, tree.Unreadable):
                raise _Bad(member.reason)
        return found[0]

    def expression(self, start: int, end: int) -> Node:
        statement = self.statement(start, end)
        if statement.links:
            raise _Bad(f"{statement.links[0].span.text} is out of place")
        return statement.members[0]

    def items(self, start: int, end: int) -> tuple[Node, ...]:
        node = self.expression(start, end)
        return node.items if isinstance(node, tree.Series) and node.separator == "," else (node,)
