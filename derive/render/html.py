"""Derivations as a web page, with what each step changes in colour and the methods side by side."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from derive.bayes.derivation import Prose, words
from derive.render import displays, page
from derive.render.blocks import (
    Aligned,
    Block,
    Footnotes,
    Group,
    Heading,
    Member,
    Paragraph,
    Row,
    Steps,
    Table,
    set_member,
)
from derive.terms import Term
from derive.terms.printing import Latex, Layout

# A formula is cut into pieces of at most this many ems, which flow like words at any width.
_PIECE = 19
# The converter has no classes, so the style sheet finds what changed by this colour.
_CHANGED = r"{\color[RGB]{192,64,0} ", "}"


def render(blocks: Iterable[Block]) -> str:
    blocks = list(blocks)
    title = next((words(b.text) for b in blocks if isinstance(b, Heading)), "Derivation")
    return page.document(title, "\n".join(_Writer().chunks(blocks)))


class _Writer:
    def __init__(self) -> None:
        self.typeset = page.Typesetter()

    def chunks(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Heading(level, text):
                    yield f"<h{level}>{self.prose(text)}</h{level}>"
                case Paragraph(text):
                    yield f"<p>{self.prose(text)}</p>"
                case Aligned(rows):
                    yield from map(self.row, rows)
                case Steps(rows):
                    for row in rows:
                        k = row.footnote and row.footnote.number
                        mark = f'<sup><a href="#note-{k}">{k}</a></sup>' if k else ""
                        yield f'<p class="reason">{self.prose(row.reason)}{mark}</p>{self.row(row)}'
                case Footnotes(notes):
                    items = (f'<li id="note-{x.number}">{escape(x.text)}</li>' for x in notes)
                    yield f'<ol class="footnotes">{"".join(items)}</ol>'
                case Table(header, rows):
                    yield "<table><tr>" + "".join(f"<th>{escape(c)}</th>" for c in header) + "</tr>"
                    for cells in rows:
                        yield f"<tr>{''.join(f'<td>{self.prose(c)}</td>' for c in cells)}</tr>"
                    yield "</table>"
                case Group(role, inner):
                    yield from (f'<section class="{role}">', *self.chunks(inner), "</section>")

    def prose(self, prose: Prose) -> str:
        parts = (
            escape(p) if isinstance(p, str) else self.typeset(displays.in_prose(p)) for p in prose
        )
        # A stop stays on the line of the formula before it.
        return re.sub(r"<math>(?:(?!</math>).)*</math>[.,:;]", _unbroken, "".join(parts))

    def row(self, row: Row) -> str:
        left = [] if row.left is None else _pieces(row.left, frozenset())
        first, *rest = _pieces(row.right, row.changed)
        pieces = [
            *left,
            f"{{}} {Latex().sign(row.relation).source} {first}",
            *(f"{{}} {piece}" for piece in rest),
        ]
        formulas = (self.typeset(rf"\displaystyle {piece}") for piece in pieces)
        return f'<div class="row">{"<wbr>".join(formulas)}</div>'


def _unbroken(match: re.Match[str]) -> str:
    return f'<span class="unbroken">{match[0]}</span>'


def _pieces(member: Member, changed: frozenset[Term]) -> list[str]:
    layout = Layout(Latex(breakable=True), _PIECE, changed, _CHANGED)
    pieces = set_member(member, layout).lines(_PIECE, line_cost=-9)
    return [re.sub(r"^\\times |(?<=,)$", r"\\,", piece) for piece in pieces]
