"""The boxes of an exercise: where they are in a sheet, and what a copy of it has in them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.syntax import tree as t
from derive.syntax.spelling import spell

_SAME, _FILLED, _EDITED = 8, 5, 1  # what it is worth to pair a part of a sheet with one of a copy


def with_boxes(
    items: Iterable[t.Formula | t.DeclarationBlock | t.Skipped],
) -> Iterator[t.Formula | t.DeclarationBlock | t.Skipped]:
    """Give each `box` line to the last link of the first chain in the next display."""
    waiting: list[t.BoxLine] = []
    for item in items:
        if isinstance(item, t.DeclarationBlock):
            waiting += (line for line in item.lines if isinstance(line, t.BoxLine))
        elif isinstance(item, t.Formula) and item.display and waiting:
            if item.statements and (own := item.statements[0]).links:
                links = (*own.links[:-1], replace(own.links[-1], box=waiting.pop()))
                item = replace(item, statements=(replace(own, links=links), *item.statements[1:]))
            yield from _lost(waiting)
            waiting = []
        yield item
    yield from _lost(waiting)


def _lost(boxes: Sequence[t.BoxLine]) -> Iterator[t.Skipped]:
    return (t.Skipped(x.span, "no line with a sign such as = follows this box") for x in boxes)


@dataclass(frozen=True)
class Slot:
    """A member, with the link that leads to it and its other readings. A paragraph is a member
    that can't be read."""

    member: t.Node
    link: t.Link | None = None
    rivals: tuple[t.Node, ...] = ()

    @cached_property
    def is_box(self) -> bool:
        return self.link is not None and (bool(self.link.box) or t.BLANK in self.member.walk())


def parts(document: t.Document) -> list[Slot]:
    found = []
    for formula in document.formulas:
        paragraphs = (" ".join(x.split()) for x in re.split(r"\n\s*\n", formula.before))
        found += [Slot(t.Unreadable(x)) for x in paragraphs if x]
        for each in formula.statements:
            members = zip(each.members, (None, *each.links), each.rivals, strict=False)
            found += [Slot(*x) for x in members][each.continues :]
    return found


def is_copy(sheet: t.Document, copy: t.Document) -> bool:
    """Whether it has at least half of the sheet's given formulas, lone symbols aside."""
    ours, theirs = (
        {x.member for x in parts(each) if x.member.children and not x.is_box}
        for each in (sheet, copy)
    )
    return 2 * len(ours & theirs) >= len(ours)


def answers(sheet: t.Document, copy: t.Document) -> dict[t.Link, Slot]:
    """What stands in the place of each box, found by the best alignment of the two documents.

    Where a box has become several lines of one chain, the last is the answer.
    """
    ours, theirs = parts(sheet), parts(copy)
    best = [[0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for i in reversed(range(len(ours))):
        for j in reversed(range(len(theirs))):
            paired = best[i + 1][j + 1] + _worth(ours[i], theirs[j])
            best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
    pairs, i, j = {}, 0, 0
    while best[i][j]:
        if (worth := _worth(ours[i], theirs[j])) and best[i][j] == best[i + 1][j + 1] + worth:
            pairs[j], i, j = ours[i], i + 1, j + 1
        else:
            i, j = (i, j + 1) if best[i][j] == best[i][j + 1] else (i + 1, j)
    found = {}
    for j, own in pairs.items():
        if own.link and own.is_box:
            while j + 1 < len(theirs) and j + 1 not in pairs and theirs[j + 1].link:
                j += 1
            found[own.link] = theirs[j]
    return found


def _worth(ours: Slot, theirs: Slot) -> int:
    if ours.is_box:
        return _FILLED if theirs.link else 0
    if ours.member == theirs.member and bool(ours.link) == bool(theirs.link):
        return _SAME
    return _EDITED if ours.link and theirs.link else 0


def fits(answer: t.Node, blanked: t.Node) -> bool:
    """Whether the answer keeps what stands around the blanks, as in N(□, σ²)."""
    whole, around = (re.sub(r"[\s{}]", "", spell(x)) for x in (answer, blanked))
    first, *rest = around.split(spell(t.BLANK))
    if not rest:
        return True
    at = len(first)
    for piece in rest[:-1]:
        if (at := whole.find(piece, at)) < 0:
            return False
        at += len(piece)
    return whole.startswith(first) and whole[at:].endswith(rest[-1])


def filled(sheet: t.Document, given: dict[t.Link, Slot]) -> t.Document:
    """The sheet with these answers. Each other box is blank."""
    boxes = {x.link: x for x in parts(sheet) if x.link and x.is_box}
    new = {id(x.member): given.get(link, Slot(replace(t.BLANK))) for link, x in boxes.items()}

    def statement(old: t.Calculation) -> t.Calculation:
        own = [
            new.get(id(x)) or Slot(x, None, y) for x, y in zip(old.members, old.rivals, strict=True)
        ]
        links = (replace(x, box=x.box or t.BoxLine(x.span)) if x in boxes else x for x in old.links)
        members, rivals = tuple(x.member for x in own), tuple(x.rivals for x in own)
        return replace(old, members=members, links=tuple(links), rivals=rivals)

    return sheet.map(statement)
