"""Try edits from the likeliest on: parse each, sift it at a few points, and prove a survivor."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, pairwise
from typing import Literal, TypeAlias

from derive.check.decide import decide
from derive.check.finding import Repair
from derive.check.repair.edits import (
    LONGEST_PIECE,
    TOKEN,
    Change,
    Edit,
    Editor,
    factors_of,
    pieces,
    terms_of,
)
from derive.check.repair.factors import missing_factors
from derive.refute import Claim, Inconclusive, Sieve, Undefined
from derive.syntax import Source, expression
from derive.syntax import tree as t
from derive.syntax.macros import Macros
from derive.terms import Shape, Term

Read: TypeAlias = Callable[[t.Node, str, t.Node], Claim | None]

WORK = 150_000  # characters of edited members that may be read
PROOF_WORK = 8_000
PROPTO_COST = 3
FACTOR_COST = 1.6


def repair(
    left: t.Node,
    link: t.Link,
    right: t.Node,
    read: Read,
    *,
    macros: Macros | None = None,
    suspect: Literal["left", "right"] | None = None,
    others: Sequence[t.Node] = (),
    effort: float = 1,
) -> Repair | None:
    """An edit of one member, or of the sign, after which the link is proved.

    `read` gives the claim that two members and a sign make, or None if they make none. `others`
    hold further symbols to try, and `effort` scales the work that is allowed.
    """
    search = _Search([left, right], link, read, macros, others, WORK * effort)
    return search.run([0, 1] if suspect is None else [int(suspect == "right")])


class _Search:
    def __init__(
        self,
        members: list[t.Node],
        link: t.Link,
        read: Read,
        macros: Macros | None,
        others: Sequence[t.Node],
        work: float,
    ) -> None:
        self.members, self.link, self.read, self.macros = members, link, read, macros
        self.stock, self.work = pieces([*members, *others]), work
        self.meanings: dict[t.Node, Term | None] = {}
        self.claim = read(members[0], link.sign, members[1])
        self.sieves = [Sieve(self.claim)] if self.claim else []
        self.seen: set[Claim | None] = {None, self.claim}

    def run(self, sides: list[int]) -> Repair | None:
        broken = [side for side in (0, 1) if self.meaning(self.members[side]) is None]
        if len(broken) == 1 and not self.claim:
            sides = broken
        queue: list[tuple[float, int, Iterator[tuple[Source, Change, Claim | None]]]] = []
        order = count()
        for side in reversed(sides):
            editor = Editor(self.members[side], self.members[1 - side], self.stock, self.shape)
            doubt = 0.3 * (side == 0)  # the left member was most often checked a line before
            for edit in editor.edits():
                queue.append((edit.cost + doubt, next(order), self._edited(side, edit)))
            for term in (term for slot in editor.slots() for term in terms_of(slot)):
                cost = FACTOR_COST + doubt + editor.trust(term)
                queue.append((cost, next(order), self._scaled(side, editor, term)))
        queue.append((PROPTO_COST, next(order), self._proportional()))
        heapq.heapify(queue)
        while queue and self.work > 0:
            for source, change, claim in heapq.heappop(queue)[2]:
                if (found := _as_repair(source, change)) and self._is_proved(claim):
                    return found
        return None

    def meaning(self, node: t.Node) -> Term | None:
        if node not in self.meanings:
            self.work -= len(node.span.text) / 2
            claim = self.read(node, "=", node)
            self.meanings[node] = claim.left if claim else None
        return self.meanings[node]

    def shape(self, node: t.Node) -> Shape | None:
        term = self.meaning(node)
        return None if term is None else term.shape

    def _edited(self, side: int, edit: Edit) -> Iterator[tuple[Source, Change, Claim | None]]:
        span, changes = self.members[side].span, sorted(edit.changes)
        text = span.source.text
        if any(a.end > b.start for a, b in pairwise(changes)):
            return
        joints = [text[a.end : b.start] for a, b in pairwise(changes)]
        new = "".join(c.new + joint for c, joint in zip(changes, [*joints, ""], strict=True))
        change = Change(changes[0].start, changes[-1].end, new)
        if span.start <= change.start and change.end <= span.end:
            edited = text[span.start : change.start] + new + text[change.end : span.end]
            self.work -= 40 + len(edited)
            member, other = expression(edited, self.macros), self.members[1 - side]
            if member != other and not isinstance(member, t.Unreadable):  # x = x mends nothing
                left, right = (other, member) if side else (member, other)
                yield span.source, change, self.read(left, self.link.sign, right)

    def _scaled(
        self, side: int, editor: Editor, term: t.Node
    ) -> Iterator[tuple[Source, Change, Claim | None]]:
        """The term times the factor that it seems to lack."""
        first = factors_of(term)[0]

        def times(factor: str) -> Edit:
            if first == t.Number(1):
                return editor.put(0, first, factor)
            dot = r" \cdot " if first.span.text[:1].isdigit() else " "
            return editor.put(0, first, factor + dot + first.span.text)

        if not self.claim:
            return
        sieve = self.sieves[0]
        for _, _, doubled in self._edited(side, times("2")):
            if doubled and sieve.covers(doubled):
                with suppress(Undefined, Inconclusive):
                    pairs = sieve.compared(self.claim), sieve.compared(doubled)
                    for factor in missing_factors(*pairs, self._scalars):
                        yield from self._edited(side, times(factor))

    @cached_property
    def _scalars(self) -> dict[str, list[float]]:
        """The values of the short scalar expressions, the shortest first."""
        found = {}
        for node in sorted(self.stock, key=lambda node: len(node.span.text)):
            if (term := self.meaning(node)) is not None and term.is_scalar:
                with suppress(Undefined, Inconclusive):
                    found[node.span.text] = self.sieves[0].values(term)
        return found

    def _proportional(self) -> Iterator[tuple[Source, Change, Claim | None]]:
        span, (left, right) = self.link.span, self.members
        if self.link.sign == "=" == span.text:
            gap = " " * span.source.text[span.end : span.end + 1].isalpha()
            claim = self.read(left, r"\propto", right)
            if claim and all(side.depends_on(*_bases(claim)) for side in (claim.left, claim.right)):
                yield span.source, Change(span.start, span.end, r"\propto" + gap), claim

    def _is_proved(self, claim: Claim | None) -> bool:
        if claim is None or claim in self.seen:
            return False
        self.seen.add(claim)
        if sieve := next((sieve for sieve in self.sieves if sieve.covers(claim)), None):
            if not sieve.passes(claim):
                return False
        else:
            self.work -= 300
            self.sieves.append(sieve := Sieve(claim))
            if sieve.points:
                return False
        self.work -= PROOF_WORK
        return decide(claim).verdict == "proved"


def _bases(claim: Claim) -> list[Term]:
    return [part.args[0] if part.args and not part.is_symbol else part for part in claim.variables]


def _as_repair(source: Source, change: Change) -> Repair | None:
    """The change, cut down to a token around what differs if it is long. None if it spans lines."""
    start, old, new = change.start, source.text[change.start : change.end], change.new
    if len(old) > LONGEST_PIECE or "\n" in old:
        before, after = TOKEN.findall(old), TOKEN.findall(new)
        head = _shared(before, after)
        before, after, start = before[head:], after[head:], start + len("".join(before[:head]))
        tail = _shared(before[::-1], after[::-1])
        old, new = ("".join(tokens[: len(tokens) - tail]) for tokens in (before, after))
    return None if "\n" in old + new else Repair(*source.place(start), old, new)


def _shared(old: list[str], new: list[str]) -> int:
    """How many tokens both start with, leaving at least one of the old."""
    return next((k for k, a in enumerate(old[:-1]) if [a] != new[k : k + 1]), max(0, len(old) - 1))
