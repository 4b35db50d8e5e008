"""Try edits from the likeliest on: parse each, sift it at a few points, and prove a survivor."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import count, islice, pairwise
from typing import cast

from derive import algebra, budget
from derive.check.decide import Undecided, glance, has_stray, seems_true
from derive.check.elaborate.claims import Equality
from derive.check.finding import Repair
from derive.check.notation.names import is_operator, name_of, names_in, unsigned
from derive.check.notation.spelling import moment_named
from derive.check.readings import Build, Reading
from derive.check.repair.edits import edits, lapses, signs, slips, turns, typos
from derive.check.repair.member import (
    LONGEST_PIECE,
    TOKEN,
    Change,
    Edit,
    Member,
    factors_of,
    pieces,
    splice,
    terms_of,
)
from derive.check.repair.monomials import WrittenMonomial, added, recognised, scaled, solutions
from derive.check.repair.rereading import Rereader
from derive.refute import Claim, Inconclusive, Sieve, Undefined
from derive.syntax import Source, Span, expression
from derive.syntax import tree as t
from derive.syntax.source import NOWHERE
from derive.terms import SCALAR, Plus, Power, latex, subterms

REPAIR_WORK = 450_000
NEAR_MISS_WORK = 200_000
CHARACTER_WORK = 7
NEAR = 40  # characters from a part that is malformed, within which an edit may mend it
PROPTO_COST = 2.5
FACTOR_COST = 1.6
TERM_COST = 2.6
SOLVED_COST = 4.6
HIGHEST_COST = 8.5
UNPROVED = Repair(0, 0, "", "")  # a near miss that was only tested, which is never offered
_LETTER = re.compile(r"\\[a-zA-Z]+|[^\W_]")  # or a digit, which may be a part of a name
_ENCLOSING = t.Addition | t.Bracket | t.Quotient


def mend(reading: Reading, step: Equality, sign: t.Link) -> Repair | None:
    """An edit of the right member or of the sign, after which the link is proved.

    The left member is what was asked, or was checked a line before. It is edited only if it is the
    one that can't be read.
    """
    link = reading.build if hasattr(reading.build, "sign") else step
    with suppress(budget.Exhausted), budget.limit(REPAIR_WORK):
        return _Search(Rereader(reading, link), sign.span).repair()
    return None


def near_miss(reading: Reading, is_any_edit: bool) -> Repair | None:
    """An edit after which it is proved: of a sign, a number, an exponent, an index, a transpose or
    an inverse, unless any small one will do."""
    if hasattr(reading.build, "right") and reading.claim:
        with (
            suppress(budget.Exhausted),
            budget.limit(REPAIR_WORK if is_any_edit else NEAR_MISS_WORK),
        ):
            search = _Search(Rereader(reading, reading.build), NOWHERE)
            return search.repair() if is_any_edit else search.near_miss()
    return None


def wrong_sign(reading: Reading) -> Repair | None:
    """One sign of the right member, with which changed it is proved."""
    with suppress(budget.Exhausted), budget.limit(NEAR_MISS_WORK):
        return _Search(Rereader(reading, reading.build), NOWHERE).wrong_sign()
    return None


def earlier_slip(reading: Reading) -> Repair | None:
    """A near miss in the left member, if the right has none, or if it turns a sum that the page
    has nowhere else into one that it has."""
    with suppress(budget.Exhausted), budget.limit(REPAIR_WORK):
        return _Search(Rereader(reading, reading.build), NOWHERE).earlier_slip()
    return None


def is_reshaped(reading: Reading) -> bool:
    """Whether shapes that don't fit would, with a transpose put on, taken off or moved, or with two
    factors exchanged."""
    if hasattr(reading.build, "right"):
        with suppress(budget.Exhausted), budget.limit(REPAIR_WORK):
            return _Search(Rereader(reading, reading.build), NOWHERE).is_reshaped()
    return False


class _Search:
    def __init__(self, reading: Rereader, sign: Span) -> None:
        self.reading, self.claim, self.sign = reading, reading.claim, sign
        self.members = reading.link.left, reading.link.right
        scope = reading.place.scope
        declared = [typed.node for typed in (*scope.plain.values(), *scope.families.values())]
        given = [line.statement.members[0] for line in scope.givens]
        self.stock = pieces([*self.members, *declared, *given])
        self.sieves = [Sieve(self.claim)] if self.claim else []
        self.queue: list[tuple[float, int, Callable[[], Repair | None]]] = []
        self.order = count()
        self.open: Claim | None = None  # the last that passed the sieve and had no proof
        self._is_whole: dict[int, bool] = {}  # whether a part's own text gives that part
        self.seen: set[Claim | None] = {None, self.claim}

    def _member(self, side: int) -> Member:
        return Member(self.members[side], self.members[1 - side], self.stock, self.reading.meaning)

    def near_miss(self) -> Repair | None:
        if not self.sieves[0].points:
            return None
        place = self.reading.place
        if place.is_lone and not any(names_in(self.members[1])):
            return None  # any number is near some other
        left, right = map(_function, self.members)
        if place.is_lone and left and left == right and not is_operator(left):
            return None  # f(−x) = f(x) is one sign from saying nothing
        sides = (1, 0) if place.head is self.members[0] and not place.is_lone else (1,)
        tried = [(side, x) for side in sides for x in sorted(slips(self._member(side)))]
        if place.is_lone and self.members[0].children:
            toggles = ("transpose", "sign") if self.reading.has_formulas else ("transpose",)
            tried += ((0, x) for x in sorted(slips(self._member(0))) if x.toggle in toggles)
        if not (place.is_lone and self.reading.is_amid_story):
            tried += ((1, x) for x in sorted(lapses(self._member(1))))
        tried[:0] = (
            (side, x)
            for side in (1, 0)
            for x in typos(self._member(side), self.reading.page.places.written)
        )
        if self.claim and has_stray(self.claim):
            tried = [(side, x) for side, x in tried if _changes_letters(self.members[side], x)]
        for each in tried:
            if found := self._edit(*each):
                return found
            if self.open and seems_true(self.open):
                return UNPROVED
            self.open = None
        return None

    def _signs(self, side: int) -> list[Edit]:
        return sorted(signs(self._member(side))) if self.sieves[0].points else []

    def wrong_sign(self) -> Repair | None:
        return next(filter(None, (self._edit(1, x) for x in self._signs(1))), None)

    def earlier_slip(self) -> Repair | None:
        place, left = self.reading.place, self.members[0]
        for edit in self._signs(0):
            if repair := self._edit(0, edit):
                mended = getattr(self._edited(0, edit.changes[0]), "left", left)
                old, new = _sums(left), _sums(mended)
                others = (
                    x
                    for each in self.reading.page.places
                    for x in each.members
                    if each.head is not place.head or x.span.end <= left.span.end
                )
                seen = _sums(*others)
                is_odd = all(seen[x] <= old[x] for x in old - new) and any(
                    seen[x] for x in new - old
                )
                return repair if is_odd or not self.near_miss() else None
        return None

    def is_reshaped(self) -> bool:
        for side in (1, 0):
            for edit in sorted(turns(self._member(side))):
                change = _joined(self.members[side].span.source, edit)
                link = change and self._edited(side, change)
                if link and self.reading.sketch(link):
                    return True
        return False

    def repair(self) -> Repair | None:
        is_broken = [self.reading.meaning(member) is None for member in self.members]
        side = int(self.claim is not None or is_broken != [True, False])
        self._propose(side, self._member(side))
        self._plan(SOLVED_COST, partial(self._solved, side))
        self._plan(PROPTO_COST * (1 if self.reading.place.scope.propto else 2), self._proportional)
        while self.queue:
            if found := heapq.heappop(self.queue)[2]():
                return found
        return None

    def _plan(self, cost: float, attempt: Callable[[], Repair | None]) -> None:
        if cost < HIGHEST_COST:
            heapq.heappush(self.queue, (cost, next(self.order), attempt))

    def _propose(self, side: int, member: Member) -> None:
        for edit in edits(member):
            self._plan(edit.cost, partial(self._edit, side, edit))
        for slot in filter(member.is_slot, member.nodes if self.claim and self.claim.free else ()):
            for term in terms_of(slot):
                cost = FACTOR_COST + member.trust(term) / 2
                write = partial(scaled, member, term)
                self._plan(cost, partial(self._complete, side, cost, write, 2))
            if member.shape(slot) == SCALAR and not isinstance(slot, t.Numeral):
                cost, write = TERM_COST + member.trust(slot) / 2, partial(added, member, slot)
                self._plan(cost, partial(self._complete, side, cost, write, 1))

    def _parsed(self, text: str) -> t.Node:
        budget.spend(CHARACTER_WORK * (40 + len(text)))
        formula = self.reading.place.formula
        page, macros = self.reading.page, formula.macros if formula else None
        if (mark := ("parsed", text, id(macros))) not in page.memo:
            page.memo[mark] = page.respell(expression(text, macros))
        return cast(t.Node, page.memo[mark])

    def _in_part(self, node: t.Node, change: Change) -> t.Node | None:
        """The node with just the term that holds the change parsed anew. That is much quicker,
        and the same but for how far an operator reaches."""
        for part in node.children:
            span, text = part.span, part.span.source.text
            if (
                span.source is node.span.source
                and span.start <= change.start <= change.end <= span.end
            ):
                new = self._in_part(part, change)
                if new is None and isinstance(node, _ENCLOSING) and span != node.span:
                    if id(part) not in self._is_whole:
                        self._is_whole[id(part)] = self._parsed(span.text) == part
                    if self._is_whole[id(part)]:
                        new = self._parsed(
                            text[span.start : change.start]
                            + change.new
                            + text[change.end : span.end]
                        )
                if new is None or isinstance(new, t.Unreadable):
                    return None
                return node.map(lambda x: new if x is part else x)  # noqa: B023
        return None

    def _edited(self, side: int, change: Change, is_rough: bool = True) -> Build | None:
        old, other, formula = self.members[side], self.members[1 - side], self.reading.place.formula
        span, fault = old.span, self.reading.fault or old.span
        if change.start < span.start or span.end < change.end or formula is None:
            return None
        if span.to(fault) == span and (
            change.end < fault.start - NEAR or fault.end + NEAR < change.start
        ):
            return None
        text = span.source.text
        edited = text[span.start : change.start] + change.new + text[change.end : span.end]
        member = (is_rough and self._in_part(old, change)) or self._parsed(edited)
        is_copy = member == other or (other.children and other in factors_of(member))
        if is_copy or isinstance(member, t.Unreadable) or _operators(member) < _operators(old):
            return None  # x = x mends nothing, and nor does dropping an E
        build = self.reading.link
        return replace(build, right=member) if side else replace(build, left=member)

    def _edit(self, side: int, edit: Edit) -> Repair | None:
        source = self.members[side].span.source
        if (change := _joined(source, edit)) is None:
            return None
        found = _as_repair(source, change, whole=len(edit.changes) > 1)
        if not (found and self._passes(self._edited(side, change))):
            return None
        return found if self._is_proved(self._edited(side, change, is_rough=False)) else None

    def _complete(
        self, side: int, cost: float, write: Callable[[WrittenMonomial], Edit], unit: int
    ) -> None:
        """Plan to write in what seems to be missing. `unit` is 2 for a factor, and 1 for a term."""
        build = self._edited(side, write(WrittenMonomial(Fraction(unit))).changes[0])
        changed, sieve = build and self.reading.sketch(build), self.sieves[0]
        if changed and sieve.covers(changed):
            with suppress(Undefined, Inconclusive):
                pairs = sieve.compared(sieve.claim), sieve.compared(changed)
                found = (
                    m for x in solutions(*pairs, unit == 2) for m in recognised(x, self._scalars)
                )
                for edit in islice(map(write, dict.fromkeys(found)), 4):
                    self._plan(cost + edit.cost, partial(self._edit, side, edit))

    @cached_property
    def _scalars(self) -> dict[t.Node, list[float]]:
        """The values of the short scalar expressions."""
        found = {}
        for node in self.stock:
            if (term := self.reading.meaning(node)) is not None and term.is_scalar:
                with suppress(Undefined, Inconclusive):
                    found[node] = self.sieves[0].values(term)
        return found

    def _solved(self, side: int) -> Repair | None:
        """Add the short term by which the sides differ, unless it cancels the member."""
        if not self.claim or self.claim.relation != "=" or not self.claim.free:
            return None
        own, other = (self.claim.left, self.claim.right)[:: -1 if side else 1]
        span, facts = self.members[side].span, self.claim.facts
        with suppress(algebra.OutOfReach):
            missing, before, after = (
                algebra.simplify(x, facts).value for x in (other - own, own, other)
            )
            text = latex(missing)
            adds = len(latex(before)) + 0.7 * len(text) <= len(latex(after))
            if adds and not isinstance(missing, Plus) and len(text) <= LONGEST_PIECE - 8:
                new = f"{span.text} + {text}".replace("+ -", "- ")
                return self._edit(side, splice(0, span.start, span.end, new))
        return None

    def _is_density(self) -> bool:
        """Whether the step has the look of one, and so may well have meant ∝."""
        parts = subterms(self.claim.left, self.claim.right) if self.claim else ()
        return any(x.label == "exp" or (isinstance(x, Power) and x.args[1].free) for x in parts)

    def _proportional(self) -> Repair | None:
        span, build = self.sign, replace(self.reading.link, sign=r"\propto")
        claim = self.reading.sketch(build) if span.text == "=" and self._is_density() else None
        varying = [free for part in claim.variables for free in part.free] if claim else []
        if (
            claim
            and claim.left.depends_on(*varying)
            and self._passes(build)
            and self._is_proved(build)
        ):
            gap = " " if span.source.text[span.end : span.end + 1].isalpha() else ""
            return Repair(span.line, span.column, "=", r"\propto" + gap)
        return None

    def _passes(self, build: Build | None) -> bool:
        claim = build and self.reading.sketch(build)
        if not (build and claim) or claim in self.seen:
            return False
        self.seen.add(claim)
        if sieve := next((sieve for sieve in self.sieves if sieve.covers(claim)), None):
            return sieve.passes(claim)
        self.sieves.append(sieve := Sieve(claim, points=1))
        return not sieve.points

    def _is_proved(self, build: Build | None) -> bool:
        claim = build and self.reading.read(build)
        found = claim and glance(claim)
        if claim and isinstance(found, Undecided):
            self.open = claim
        return isinstance(found, algebra.Theorem)


def _changes_letters(member: t.Node, edit: Edit) -> bool:
    text = member.span.source.text
    old = [x for change in edit.changes for x in _LETTER.findall(text[change.start : change.end])]
    return Counter(old) != Counter(x for each in edit.changes for x in _LETTER.findall(each.new))


def _joined(source: Source, edit: Edit) -> Change | None:
    """The changes as one, unless they overlap."""
    changes = sorted(edit.changes)
    if any(a.end > b.start for a, b in pairwise(changes)):
        return None
    joints = [source.text[a.end : b.start] for a, b in pairwise(changes)]
    new = "".join(c.new + joint for c, joint in zip(changes, [*joints, ""], strict=True))
    return Change(changes[0].start, changes[-1].end, new)


def _function(member: t.Node) -> t.Node | None:
    """The f of a member that is f(…), perhaps with a sign or a transpose."""
    match unsigned(member):
        case t.Juxtaposition((head, t.Bracket("(") | t.Transposed(t.Bracket("(")))):
            return head if name_of(head) else None
    return None


def _sums(*members: t.Node) -> Counter[frozenset[t.Node]]:
    return Counter(
        frozenset(x.terms) for each in members for x in each.walk() if isinstance(x, t.Addition)
    )


@t.per_node
def _operators(node: t.Node) -> set[str]:
    """The E, Var and Cov that are applied in it."""
    factors = node.factors if isinstance(node, t.Juxtaposition) else ()
    heads = (a for a, b in pairwise(factors) if isinstance(b, t.Bracket | t.Superscript))
    own = {name.base for name in map(name_of, heads) if name and moment_named(name.base)}
    return own.union(*map(_operators, node.children))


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
