"""Derivations in the Markdown that GitHub renders, with their declarations in comments."""

import re
from collections.abc import Iterable, Iterator

from derive.bayes.derivation import Prose
from derive.render import displays
from derive.render.blocks import (
    Aligned,
    Block,
    Declarations,
    Footnotes,
    Group,
    Heading,
    Paragraph,
    Row,
    Steps,
    Table,
)
from derive.terms import Fact, Term

_WIDTH = 38  # ems of mathematics across GitHub's column of text


def render(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_chunks(blocks)) + "\n"


def _chunks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(level, text):
                yield f"{'#' * level} {_prose(text)}"
            case Paragraph(text):
                yield _prose(text)
            case Aligned(rows):
                yield _display(*rows)
            case Steps(rows):
                for row in rows:
                    mark = f"<sup>{row.footnote.number}</sup>" if row.footnote else ""
                    yield from filter(None, [_prose(row.reason) + mark])
                    yield _display(row)
            case Table(header, rows):
                cells = [header, ["---"] * len(header), *(map(_prose, row) for row in rows)]
                yield "\n".join(f"| {' | '.join(row)} |" for row in cells)
            case Declarations(lines):
                yield "\n".join(["<!-- derive", *lines]).replace("-->", "-- >") + "\n-->"
            case Footnotes(notes):
                yield from (f"<sub>{x.number}. {_prose((x.text,))}</sub>" for x in notes)
            case Group(_, inner):
                yield from _chunks(inner)


def _display(*rows: Row) -> str:
    return f"$$\n{_inert(displays.aligned(rows, _WIDTH))}\n$$"


def _prose(prose: Prose) -> str:
    return _inert("".join(map(_part, prose)))


def _part(part: str | Term | Fact) -> str:
    if isinstance(part, str):
        return re.sub(r"[\\`*_\[\]$|&]", r"\\\g<0>", part)
    # GitHub reads Markdown within an inline formula, so nothing there may look like any.
    source = displays.in_prose(part).replace(r"\, ", "").replace("*", r"\ast ")
    return f"${re.sub('(?<![A-Za-z0-9])_', '_ ', source).strip()}$"


def _inert(source: str) -> str:
    """A space after < keeps it from opening a tag, and means nothing in a formula."""
    return re.sub(r"<(?=\S)", "< ", source)
