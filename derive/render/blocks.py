"""A page in no format yet: headings, paragraphs and displayed mathematics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from derive.bayes.derivation import Prose
from derive.bayes.family import Law
from derive.terms import Term
from derive.terms.printing import Layout
from derive.terms.printing.boxes import Box


@dataclass(frozen=True)
class Conditioned:
    """`points | given`, as it stands to the left of ~."""

    points: tuple[Term, ...]
    given: tuple[Term, ...]


Member: TypeAlias = Term | Conditioned | Law


@dataclass(frozen=True)
class Footnote:
    number: int
    text: str


@dataclass(frozen=True)
class Row:
    """`left relation right`. With no left it goes on from the row before."""

    left: Member | None
    relation: str
    right: Member
    reason: Prose = ()
    changed: frozenset[Term] = frozenset()
    footnote: Footnote | None = None  # on the reason


@dataclass(frozen=True)
class Heading:
    level: int
    text: Prose


@dataclass(frozen=True)
class Paragraph:
    text: Prose


@dataclass(frozen=True)
class Aligned:
    """Statements, aligned at their relations."""

    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Steps:
    """A chain, each row under its reason."""

    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[Prose, ...], ...]


@dataclass(frozen=True)
class Declarations:
    """Lines for the checker, which a reader does not see."""

    lines: tuple[str, ...]


@dataclass(frozen=True)
class Footnotes:
    notes: tuple[Footnote, ...]


@dataclass(frozen=True)
class Group:
    """Blocks that a format may set apart: `methods` side by side, or an `answer` in a frame."""

    role: str
    blocks: tuple[Block, ...]


Block: TypeAlias = Heading | Paragraph | Aligned | Steps | Table | Declarations | Footnotes | Group


def set_member(member: Member, layout: Layout) -> Box:
    if isinstance(member, Conditioned):
        return layout.listed(member.points, member.given)
    if isinstance(member, Law):
        return layout.law(member.family.latex, member.arguments).box
    return layout.box(member)


def set_row(row: Row, layout: Layout) -> Box:
    """The row on one line."""
    left = Box() if row.left is None else set_member(row.left, layout)
    return left + layout.infix(row.relation) + set_member(row.right, layout)


def sentence(prose: Prose, stop: str = "") -> Prose:
    """The prose with a capital letter, and with `stop` in place of any stop of its own."""
    parts = list(prose)
    if parts and isinstance(parts[0], str) and parts[0][:1].isascii():
        parts[0] = parts[0][:1].upper() + parts[0][1:]
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip(".:")
    return (*parts, stop) if parts else ()


def listing(items: Sequence[Prose]) -> Prose:
    """a, b and c"""
    joints = ["", *[", "] * (len(items) - 2), " and "]
    return tuple(
        part for joint, item in zip(joints, items, strict=False) for part in (joint, *item)
    )[1:]
