"""Derivations in Unicode, for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator

from derive import terms
from derive.bayes.derivation import Prose
from derive.render.blocks import (
    Aligned,
    Block,
    Footnotes,
    Group,
    Heading,
    Paragraph,
    Row,
    Steps,
    Table,
    set_member,
)
from derive.render.findings.wording import printable
from derive.terms.printing import Layout, Text
from derive.terms.printing.notation import columns

_LAYOUT = Layout(Text())
_RULES = {1: "═", 2: "─", 3: "╌"}
_INDENT = " " * 4
_TIE = "\N{NO-BREAK SPACE}"


def render(blocks: Iterable[Block], width: int = 80) -> str:
    chunks = ["\n".join(map(printable, lines)) for lines in _chunks(blocks, width)]
    return "\n\n".join(chunks) + "\n"


def _chunks(blocks: Iterable[Block], width: int) -> Iterator[list[str]]:
    for block in blocks:
        match block:
            case Heading(level, text):
                lines = _wrapped(text, width)
                yield [*lines, _RULES[level] * max(map(columns, lines))]
            case Paragraph(text):
                yield _wrapped(text, width)
            case Aligned(rows):
                margin = max(columns(_left(row)) for row in rows)
                yield [line for row in rows for line in _row(row, margin, width)]
            case Steps(rows):
                yield [
                    line
                    for row in rows
                    for line in (*_wrapped(_marked(row), width, "  "), *_row(row, 0, width))
                ]
            case Table(header, rows):
                cells = [header, *([_words(cell) for cell in row] for row in rows)]
                sizes = [max(map(columns, column)) for column in zip(*cells, strict=True)]
                padded = (zip(row, sizes, strict=True) for row in cells)
                yield ["  ".join(c + " " * (n - columns(c)) for c, n in r).rstrip() for r in padded]
            case Footnotes(notes):
                lines = [y for x in notes for y in _wrapped((f"[{x.number}] {x.text}",), width)]
                yield [_RULES[2] * 12, *lines]
            case Group(_, inner):
                yield from _chunks(inner, width)


def _marked(row: Row) -> Prose:
    return (*row.reason, f"{_TIE}[{row.footnote.number}]") if row.footnote else row.reason


def _words(prose: Prose, space: str = " ") -> str:
    return "".join(p if isinstance(p, str) else terms.text(p).replace(" ", space) for p in prose)


def _wrapped(prose: Prose, width: int, indent: str = "") -> list[str]:
    """Prose in lines, broken outside its formulas where they are short enough."""
    words = _words(prose, _TIE).split(" ")
    text = " ".join(word if len(word) < width // 2 else word.replace(_TIE, " ") for word in words)
    lines = textwrap.wrap(text, width - len(indent), break_long_words=False, break_on_hyphens=False)
    return [indent + line.replace(_TIE, " ") for line in lines]


def _left(row: Row) -> str:
    return "" if row.left is None else set_member(row.left, _LAYOUT).source


def _row(row: Row, margin: int, width: int) -> Iterator[str]:
    """The row, with its right member on lines of its own if it is long and has little room."""
    left, right = _left(row), set_member(row.right, _LAYOUT)
    lead = f"{_INDENT}{' ' * (margin - columns(left))}{left}{' ' if left else ''}{row.relation} "
    if columns(lead) + right.width > width and columns(lead) > width // 5 and row.left is not None:
        for line in set_member(row.left, _LAYOUT).lines(width - len(_INDENT)):
            yield _INDENT + line
        lead = f"{_INDENT}{row.relation} "
    fits = columns(lead) + right.width <= width
    first, *rest = [right.source] if fits else right.lines(width - columns(lead) - 4)
    yield lead + first
    yield from (" " * (columns(lead) + 2) + line for line in rest)
