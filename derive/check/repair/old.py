"""Try edits from the likeliest on: parse each, sift it at a few points, and prove a survivor."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import count, pairwise
from typing import Literal, TypeAlias

from derive import algebra
from derive.check.decide import decide, prove
from derive.check.finding import Repair
from derive.check.repair.edits import edits
from derive.check.repair.factors import Factor, missing_factors, scaled
from derive.check.repair.member import (
    LONGEST_PIECE,
    TOKEN,
    Change,
    Edit,
    Member,
    pieces,
    terms_of,
)
from derive.refute import Claim, Inconclusive, Sieve, Undefined
from derive.syntax import Source, expression
from derive.syntax import tree as t
from derive.syntax.macros import Macro
from derive.terms import Plus, Power, Term, latex, subterms

Read: TypeAlias = Callable[[t.Node, str, t.Node], Claim | None]

WORK = 150_000  # in characters of edited members that are read, each like ten operations
SIEVE_WORK = 500
PROOF_WORK = 8_000
LEFT_COST = 2  # the left member is the question, or was checked a line before
PROPTO_COST = 3
FACTOR_COST = 1.6
HIGHEST_COST = 8.5


def repair(
    left: t.Node,
    link: t.Link,
    right: t.Node,
    read: Read,
    *,
    macros: Mapping[str, Macro] | None = None,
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
        macros: Mapping[str, Macro] | None,
        others: Sequence[t.Node],
        work: float,
    ) -> None:
        self.members, self.link, self.read, self.macros = members, link, read, macros
        self.stock, self.work = pieces([*members, *others]), work
        self.meanings: dict[t.Node, Term | None] = {}
        self.claim = read(members[0], link.sign, members[1])
        self.sieves = [Sieve(self.claim)] if self.claim else []
        self.queue: list[tuple[float, int, Callable[[], Repair | None]]] = []
        self.order = count()
        self.seen: set[Claim | None] = {None, self.claim}

    def run(self, sides: list[int]) -> Repair | None:
        broken = [side for side in (0, 1) if self.meaning(self.members[side]) is None]
        if len(broken) == 1 and not self.claim:
            sides = broken
        for side in reversed(sides):
            member = Member(self.members[side], self.members[1 - side], self.stock, self.meaning)
            doubt = LEFT_COST * (side == 0 and len(sides) == 2)
            for edit in edits(member):
                self._plan(edit.cost + doubt, partial(self._edit, side, edit))
            for slot in filter(member.is_slot, member.nodes if self.claim else ()):
                for term in terms_of(slot):
                    cost = FACTOR_COST + doubt + member.trust(term) / 2
                    self._plan(cost, partial(self._scale, side, member, term, cost))
        if self._is_density():
            self._plan(PROPTO_COST, self._proportional)
        while self.queue and self.work > sum(sieve.spent for sieve in self.sieves) / 10:
            if found := heapq.heappop(self.queue)[2]():
                return found
        return self._solved(sides[-1]) or self._proportional()

    def _plan(self, cost: float, attempt: Callable[[], Repair | None]) -> None:
        if cost < HIGHEST_COST:
            heapq.heappush(self.queue, (cost, next(self.order), attempt))

    def meaning(self, node: t.Node) -> Term | None:
        if node not in self.meanings:
            self.work -= len(node.span.text) / 2
            claim = self.read(node, "=", node)
            self.meanings[node] = claim.left if claim else None
        return self.meanings[node]

    def _edited(self, side: int, change: Change) -> Claim | None:
        span = self.members[side].span
        if change.start < span.start or span.end < change.end:
            return None
        text = span.source.text
        edited = text[span.start : change.start] + change.new + text[change.end : span.end]
        self.work -= 40 + len(edited)
        member, other = expression(edited, self.macros), self.members[1 - side]
        if member == other or isinstance(member, t.Unreadable):  # x = x mends nothing
            return None
        left, right = (other, member) if side else (member, other)
        return self.read(left, self.link.sign, right)

    def _edit(self, side: int, edit: Edit) -> Repair | None:
        source, changes = self.members[side].span.source, sorted(edit.changes)
        if any(a.end > b.start for a, b in pairwise(changes)):
            return None
        joints = [source.text[a.end : b.start] for a, b in pairwise(changes)]
        new = "".join(c.new + joint for c, joint in zip(changes, [*joints, ""], strict=True))
        change = Change(changes[0].start, changes[-1].end, new)
        found = _as_repair(source, change, whole=len(changes) > 1)
        return found if found and self._is_proved(self._edited(side, change)) else None

    def _scale(self, side: int, member: Member, term: t.Node, cost: float) -> None:
        """Plan to put before the term each factor that it seems to lack."""
        doubled = self._edited(side, scaled(member, term, Factor(Fraction(2))).changes[0])
        sieve = self.sieves[0]
        if doubled and sieve.covers(doubled):
            with suppress(Undefined, Inconclusive):
                pairs = sieve.compared(sieve.claim), sieve.compared(doubled)
                for factor in missing_factors(*pairs, self._scalars):
                    edit = scaled(member, term, factor)
                    self._plan(cost + edit.cost, partial(self._edit, side, edit))

    @cached_property
    def _scalars(self) -> dict[t.Node, list[float]]:
        """The values of the short scalar expressions."""
        found = {}
        for node in self.stock:
            if (term := self.meaning(node)) is not None and term.is_scalar:
                with suppress(Undefined, Inconclusive):
                    found[node] = self.sieves[0].values(term)
        return found

    def _solved(self, side: int) -> Repair | None:
        """Add the short term or factor by which the sides differ, unless it cancels the member."""
        if not self.claim or self.claim.relation != "=":
            return None
        own, other = (self.claim.left, self.claim.right)[:: -1 if side else 1]
        span, is_sum = self.members[side].span, isinstance(self.members[side], t.Sum)
        forms = [(other - own, "? + @")]
        if own.is_scalar:
            forms.insert(is_sum, (other / own, r"@ \left( ? \right)" if is_sum else r"? \cdot @"))
        for gap, form in forms:
            with suppress(algebra.OutOfReach):
                plain = [algebra.simplify(term, self.claim.facts) for term in (gap, own, other)]
                missing, before, after = map(latex, plain)
                adds = len(before) + len(missing) / 2 <= len(after)
                if adds and not isinstance(plain[0], Plus) and len(missing) < LONGEST_PIECE - 7:
                    new = form.replace("@", missing).replace("+ -", "- ")
                    change = Change(span.start, span.end, new.replace("?", span.text))
                    if found := self._edit(side, Edit(0, (change,))):
                        return found
        return None

    def _is_density(self) -> bool:
        """Whether the step has the look of one, and so may well have meant ∝."""
        parts = subterms(self.claim.left, self.claim.right) if self.claim else ()
        return any(x.label == "exp" or (isinstance(x, Power) and x.args[1].free) for x in parts)

    def _proportional(self) -> Repair | None:
        span, (left, right) = self.link.span, self.members
        claim = self.read(left, r"\propto", right) if self.link.sign == "=" == span.text else None
        varying = [free for part in claim.variables for free in part.free] if claim else []
        if claim and claim.left.depends_on(*varying) and self._is_proved(claim):
            gap = " " * span.source.text[span.end : span.end + 1].isalpha()
            return Repair(span.line, span.column, "=", r"\propto" + gap)
        return None

    def _is_proved(self, claim: Claim | None) -> bool:
        if claim is None or claim in self.seen:
            return False
        self.seen.add(claim)
        if sieve := next((sieve for sieve in self.sieves if sieve.covers(claim)), None):
            if not sieve.passes(claim):
                return False
        else:
            self.work -= SIEVE_WORK
            self.sieves.append(sieve := Sieve(claim, points=1))
            if sieve.points:
                return False
        self.work -= PROOF_WORK
        return prove(claim) is not None and decide(claim).verdict == "proved"


def _as_repair(source: Source, change: Change, whole: bool) -> Repair | None:
    """The change on one line, if it can be. A long one is cut down to what differs."""
    start, old, new = change.start, source.text[change.start : change.end], change.new
    if (len(old) > LONGEST_PIECE and not whole) or "\n" in old:
        before, after = TOKEN.findall(old), TOKEN.findall(new)
        head = _shared(before, after)
        before, after, start = before[head:], after[head:], start + len("".join(before[:head]))
        tail = _shared(before[::-1], after[::-1])
        old, new = ("".join(tokens[: len(tokens) - tail]) for tokens in (before, after))
    return None if "\n" in old + new else Repair(*source.place(start), old, new)


def _shared(old: list[str], new: list[str]) -> int:
    """How many tokens both start with, leaving at least one of the old."""
    return next((k for k, a in enumerate(old[:-1]) if [a] != new[k : k + 1]), max(0, len(old) - 1))
