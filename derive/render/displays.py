"""Rows of mathematics as LaTeX, broken to a width in ems. Markdown and LaTeX share them."""

from collections.abc import Sequence

from derive.render.blocks import Member, Row, set_member, set_row
from derive.terms import Fact, Term
from derive.terms.printing import Latex, Layout

_CONTINUATION = 3  # ems that a broken line is set in by, with its sign


def in_prose(term: Term | Fact) -> str:
    return Layout(Latex(), flat=True).box(term).source


def aligned(rows: Sequence[Row], width: float) -> str:
    """The body of one display."""
    layout = Layout(Latex())
    if len(rows) == 1 and (box := set_row(rows[0], layout)).width <= width:
        return box.source.strip()
    margin = max((set_member(r.left, layout).width for r in rows if r.left is not None), default=0)
    hanging = margin > width / 4 and any(
        margin + set_member(row.right, layout).width + 1.3 > width for row in rows
    )
    lines = []
    for row in rows:
        left = "" if row.left is None else set_member(row.left, layout).source
        if hanging and row.left is not None:  # the left member has lines of its own
            first, *rest = _broken(row.left, width)
            lines += [f"&{first}", *(rf"&\qquad {{}} {line}" for line in rest)]
            left = ""
        first, *rest = _broken(row.right, width - 1.3 - (0 if hanging else margin))
        lines.append(f"{left} &{layout.notation.sign(row.relation).source} {first}".strip())
        lines += [rf"&\qquad {{}} {line}" for line in rest]
    body = " \\\\\n".join(lines)
    return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"


def _broken(member: Member, width: float) -> list[str]:
    box = set_member(member, Layout(Latex()))
    if box.width <= width:
        return [box.source]
    room = width - _CONTINUATION
    return set_member(member, Layout(Latex(breakable=True), room)).lines(room)
