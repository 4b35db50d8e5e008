"""Go through the links in order, so that each gets one outcome and each slip one alarm.

A line that fails is no premise. A link after a wrong member is checked against the last good one.
What only repeats an earlier fault is not charged again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import TypeVar

from derive import budget
from derive.check import boxes, cases, grounds, links, solving, stated, wording
from derive.check.assumptions import NO_CLAIM, Assumption, Doubt
from derive.check.decide import fails_apart
from derive.check.elaborate import events
from derive.check.elaborate.atoms import AS_WRITTEN
from derive.check.elaborate.claims import Equality, Follows
from derive.check.elaborate.orders import Inequality
from derive.check.notation.laws import written_product
from derive.check.notation.names import (
    EQUALS,
    ORDERS,
    PROPTO,
    SIGNS,
    SIM,
    call_of,
    differentiates,
    has_density,
    is_listing,
    names_in,
    sides_of,
    variable_name,
)
from derive.check.outcome import Outcome
from derive.check.page import Page, Place
from derive.check.page.phrases import MOMENT
from derive.check.page.runs import run_from
from derive.check.readings import reader_for
from derive.check.repair import earlier_slip, mend, near_miss
from derive.check.rounding import is_numeric
from derive.check.verdict import judge
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import definitions
from derive.terms.claim import Claim
from derive.terms.printing.names import unicode

T = TypeVar("T")
WORK = 4_000_000  # on one link, its repair included
GUESSED_SHARE = 0.3  # of that, for a link with undeclared symbols


_SCALED = Assumption("= as ∝, like the links before it")


@dataclass(frozen=True)
class Judged:
    place: Place
    link: t.Link
    right: t.Node
    outcome: Outcome


@dataclass(frozen=True)
class _Detour:
    """The way back from a member that fails or is blank, to the last one that is not in doubt."""

    member: t.Node
    sign: str
    fault: Outcome | None
    last: t.Node | None = None  # the member before the one at fault


def within_budget(work: Callable[[], T], count: float = 1) -> T | Outcome:
    """One link that is too hard, or that breaks the checker, never ends the run."""
    try:
        with budget.limit(WORK * count):
            return work()
    except budget.Exhausted:
        return Outcome("unchecked", wording.TOO_MUCH_WORK)
    except (RecursionError, MemoryError, OverflowError):
        return Outcome("unchecked", "it is too large")
    except Exception as error:
        return Outcome("unchecked", f"the checker failed on it ({error!r})")


def _moved_back(before: Judged, after: Judged) -> tuple[Judged, Judged] | None:
    """Where a step fails and nothing vouches for the member that it starts from, the slip may be
    in that member."""
    outcome, reading = after.outcome, after.outcome.reading
    is_open = before.outcome.verdict in ("unchecked", "definition") and not before.outcome.rivals
    if not (is_open and reading and getattr(reading.build, "left", None) is before.right):
        return None
    if not names_in(before.right) or (repair := earlier_slip(reading)) is None:
        return None
    message = f"this is not what line {after.link.span.line} goes on from"
    return (
        replace(before, outcome=replace(outcome, message=message, repair=repair, mark=None)),
        replace(after, outcome=Outcome("unchecked", f"it holds once line {repair.line} is mended")),
    )


class Blame:
    """Iterating gives each link with its outcome, which for some is `known` already."""

    def __init__(self, page: Page, repairs: bool, known: Mapping[t.Link, Outcome] = {}) -> None:
        self.page, self.repairs, self._known = page, repairs, known
        self._solved: dict[t.Link, Outcome] = {}
        self._detours: dict[int, _Detour] = {}  # by the id of the member
        self._last: dict[Hashable, tuple[Judged, str]] = {}  # where each head's chain ended
        self._first_use: dict[t.Link, tuple[t.Link, Claim] | None] = {}  # if it failed there
        self._open: dict[int, set[str]] = defaultdict(set)  # by the id of a head: see `_note`
        self._tainted: set[int] = set()  # members that carry on a fault
        self._wrong_derivative = -inf

    def __iter__(self) -> Iterator[Judged]:
        """Each link is held back until the next, which may show that the slip is in it."""
        last = None
        for judged in self._judged():
            is_fresh = not (
                judged.link in self._known or judged.link.box or (last and last.link.box)
            )
            if last and judged.outcome.verdict == "refuted" and is_fresh:
                moved = within_budget(partial(_moved_back, last, judged), GUESSED_SHARE)
                last, judged = moved if isinstance(moved, tuple) else (last, judged)
            yield from [last] if last else []
            last = judged
        yield from [last] if last else []

    def _judged(self) -> Iterator[Judged]:
        for place in (place for place in self.page.places if place.formula):
            judged, signs = None, {link.sign for link in place.links}
            self._solve(place)
            is_set = self.page.is_declared(place) or place.has_box
            share = 1 if is_set else GUESSED_SHARE
            for k, link in enumerate(place.links):
                if link.sign in SIGNS or link.box:
                    step = Equality(
                        place.members[k],
                        "=" if link.sign in EQUALS else link.sign,
                        place.members[k + 1],
                    )
                    judged = Judged(
                        place,
                        link,
                        step.right,
                        within_budget(partial(self._repaired, place, link, step), share),
                    )
                    self._note(judged, step)
                    yield judged
                elif link.sign == r"\approx" and is_numeric(*place.members[k : k + 2]):
                    kind = events.OfEvents if events.is_about_events(self.page, place) else Equality
                    step = kind(place.members[k], "=", place.members[k + 1])
                    yield Judged(
                        place,
                        link,
                        step.right,
                        within_budget(partial(links.approximate, self.page, place, step), share),
                    )
                elif link.sign in ORDERS and place.claims_order(k):
                    order = Inequality(place.members[k], link.sign, place.members[k + 1])
                    yield Judged(
                        place,
                        link,
                        order.right,
                        within_budget(partial(links.ordered, self.page, place, order, link), share),
                    )
            if judged and signs <= set(SIGNS) and not place.is_inline:
                self._last[self._head(place)] = judged, "=" if signs <= set(EQUALS) else PROPTO

    def _solve(self, place: Place) -> None:
        """Settle the run of equations that starts here, if any, on the budgets of its links."""
        is_open = not any(
            x in self._solved or x in self._known or x in self.page.models.links
            for x in place.links
        )
        if is_open and (run := run_from(self.page.definitions, place)):
            doubted = place.position - self._wrong_derivative < 4
            found = within_budget(
                partial(solving.solve, self.page, run, doubted), len(run.equations)
            )
            self._solved |= found if isinstance(found, dict) else {run.equations[0].link: found}

    def _head(self, place: Place) -> Hashable:
        return place.passage, self.page.model(place).start, place.head

    def _repaired(self, place: Place, link: t.Link, step: Equality) -> Outcome:
        if link in self._known:
            return self._known[link]
        if link.box:
            return self._box(place, link, step)
        outcome = self._outcome(place, link, step)
        if outcome.verdict in ("unchecked", "definition") and id(step.left) not in self._detours:
            outcome = stated.of_densities(self.page, place, step) or outcome
        is_given = sides_of(step.left)[1] or (has_density(step.left) and sides_of(place.head)[1])
        entry = self.page.definitions.by_link.get(link)
        is_open = is_given and not (entry and entry.left is step.left)  # or it would prove itself
        if outcome.verdict == "unchecked" and not outcome.rivals and is_open:
            outcome = self._once(link, links.by_results(self.page, place, step) or outcome)
        if not (self.repairs and outcome.is_faulty):
            return replace(outcome, repair=None)
        reading = outcome.reading
        is_right = outcome.repair and (outcome.repair.line, outcome.repair.column) >= (
            link.span.line,
            link.span.column,
        )
        return (
            outcome
            if is_right or not reading
            else replace(outcome, repair=mend(reading, step, link))
        )

    def _box(self, place: Place, link: t.Link, step: Equality) -> Outcome:
        """An answer is held to the last line that is right, and not to a wrong answer before it."""
        assert link.box
        if fault := boxes.misstated(self.page, place, link.box):
            return fault
        detour = self._detours.get(id(step.left))
        if t.BLANK in step.right.walk():
            return Outcome("unchecked", "the box is still to be filled in", box="blank")
        if detour is None:
            found = self._outcome(place, link, step)
        elif (found := self._around(place, detour, step)).is_faulty and detour.fault:
            is_carried = detour.fault.is_faulty and judge(self.page, place, step).holds
            found = found.noting("it carries on the slip before it") if is_carried else found
        return boxes.marked(self.page, place, link, step.right, found)

    def _outcome(self, place: Place, link: t.Link, step: Equality) -> Outcome:
        page, entry = self.page, self.page.definitions.by_link.get(link)
        if self._is_hypothesis(place):
            return Outcome("definition", f"states {unicode(spell(step.left))}")
        if step.sign == "=" and events.is_about_events(page, place):
            if events.is_given(reader_for(page, place), step):
                return Outcome("definition", "gives a chance its value")
            return self._step(place, events.OfEvents(step.left, step.sign, step.right))
        is_solved = link in self._solved and self._solved[link].verdict != "unchecked"
        if not is_solved and (update := stated.outcome(page, place, step)):
            return update
        if law := page.models.links.get(link):
            return links.lawful(page, law)
        if solved := self._solved.get(link):
            found = (
                judge(page, place, step)
                if solved.verdict == "unchecked" and not solved.fails
                else None
            )
            return (
                found
                if found and found.reading and AS_WRITTEN in found.reading.notes.taken
                else solved
            )
        if link.sign == ":=" and isinstance(step.left, t.Infix | t.Subscript) and not entry:
            return Outcome("definition", f"defines {unicode(spell(step.left))}")
        if place.range or (is_listing(step.right) and variable_name(step.left)):
            return Outcome(
                "definition",
                f"gives the {'range' if place.range else 'entries'} of {unicode(spell(step.left))}",
            )
        if entry and (entry.left is step.left or entry.left is step.right):
            return links.defining(page, entry, step)
        if step.sign == SIM and not (written_product(step.left, drawn=True) or call_of(place.head)):
            return links.claimed(page, place, Follows(step.left, SIM, step.right))
        outcome = self._step(place, step)
        return outcome if link.box else self._once(link, outcome)

    def _is_hypothesis(self, place: Place) -> bool:
        """Whether it gives a moment to a variable that has no law to hold it to."""
        is_said = place.gives_members_moment or place.links[0].note == MOMENT
        return is_said and self.page.model(place).of.keys().isdisjoint(place.mentioned)

    def _step(self, place: Place, step: Equality) -> Outcome:
        detour = self._detours.get(id(step.left))
        around = detour and self._around(place, detour, step)
        if around and detour and detour.fault and around.holds:
            return around
        open_ = self._open.get(id(place.head), set()).intersection(
            place.mentions(t.Juxtaposition((step.left, step.right)))
        )
        doubts = [
            Doubt(f"{unicode(x)} may stand for something, as earlier in the chain")
            for x in sorted(open_)
        ]
        found = judge(self.page, place, step, *doubts)
        if found.holds:
            return found
        if (
            detour
            and detour.last
            and detour.last is not detour.member
            and detour.fault
            and found.fails
        ):
            nearer = replace(detour, member=detour.last)  # which had a slip of its own
            if (again := self._around(place, nearer, step)).holds:
                return again
        if detour and around:
            # A member that agrees neither with the wrong one nor with the good has its own slip.
            is_own = detour.fault and detour.fault.verdict != "malformed" and around.fails
            return found if is_own or not (detour.fault or around.is_faulty) else around
        is_scaled = step.left is not place.head and any(x.sign == PROPTO for x in place.links[:50])
        is_back = found.fails and step.sign == "=" and is_scaled and call_of(place.head)
        if is_back and judge(self.page, place, replace(step, sign=PROPTO), NO_CLAIM).holds:
            return Outcome(
                "unchecked", "it fails as read, but holds if read with = as ∝", rivals=(_SCALED,)
            )
        return self._restated(place, step, found) or found

    def _around(self, place: Place, detour: _Detour, step: Equality) -> Outcome:
        back = Equality(detour.member, step.sign if detour.sign == "=" else PROPTO, step.right)
        why = "blank" if not detour.fault else "wrong" if detour.fault.is_faulty else "in doubt"
        return judge(self.page, place, back).noting(
            f"checked against line {detour.member.span.line}, since the member between is {why}"
        )

    def _restated(self, place: Place, step: Equality, own: Outcome) -> Outcome | None:
        """A head that comes again goes on from its last value."""
        is_named = step.left is place.head and not isinstance(place.head, t.Unreadable)
        if not is_named or self._head(place) not in self._last:
            return None
        before, sign = self._last[self._head(place)]
        is_repeat = before.right == step.right and not own.is_faulty
        if is_repeat or has_density(before.right) or sign not in ("=", step.sign):
            return None
        line = before.link.span.line
        is_case = any(cases.of_second(self.page, place))
        doubts = [NO_CLAIM] if own.fails or before.outcome.fails or is_case else []
        onward = judge(self.page, place, Equality(before.right, step.sign, step.right), *doubts)
        if own.verdict == "refuted" and onward.holds and before.outcome.is_faulty:
            return Outcome(
                "unchecked", f"it agrees with line {line}, and carries on its fault", fails=True
            )
        is_open = (
            own.verdict == "unchecked" and onward.holds and not (before.outcome.fails or own.rivals)
        )
        if (doubts and not is_open) or onward.verdict == "unchecked":
            return None
        onward = replace(onward, assumptions=(f"line {line}", *onward.assumptions))
        return onward.noting(f"checked against line {line}")

    def _once(self, link: t.Link, outcome: Outcome) -> Outcome:
        """A definition that failed when it was first written out is not charged again."""
        if not (outcome.reading and outcome.claim):
            return outcome
        left, right = (
            {x.name for x in definitions(side)}
            for side in (outcome.claim.left, outcome.claim.right)
        )
        for key, entry in outcome.reading.notes.defined.items():
            if key in left ^ right and outcome.holds:
                self._first_use[entry] = None
            elif (
                key in left ^ right
                and outcome.is_faulty
                and (first := self._first_use.setdefault(entry, (link, outcome.claim)))
                and first[0] != link
                and not fails_apart(outcome.claim, first[1])
                and not (outcome.repair or near_miss(outcome.reading, is_any_edit=False))
            ):
                return Outcome(
                    "unchecked",
                    f"it fails with the {unicode(key)} of line {entry.span.line}, as line "
                    f"{first[0].span.line} does",
                )
        return outcome

    def _note(self, judged: Judged, step: Equality) -> None:
        """Keep what later links need to know of this one."""
        page, place, link, outcome = self.page, judged.place, judged.link, judged.outcome
        is_blank, is_left = (
            t.BLANK in step.right.walk() or step.right == t.Dots(),
            outcome.mark and outcome.mark.end <= link.span.start,
        )
        # An equation with a symbol on one side only says something of that symbol, and is no slip.
        reading, claim = outcome.reading, outcome.claim
        lone = (
            grounds.one_sided(claim, reading.notes) if outcome.fails and reading and claim else []
        )
        is_condition = not outcome.is_faulty and reading and (lone or not claim)
        self._open[id(place.head)].update(x.name for x in lone if is_condition)
        has_failed = outcome.fails and not is_condition
        start = self._detours.get(id(step.left))
        is_carried = start and start.fault and outcome.holds and reading and reading.build == step
        is_astray = is_blank or (has_failed and not is_left) or (link.box and not outcome.holds)
        if is_astray:
            start = start or _Detour(step.left, "=", None)
            sign = "=" if start.sign == step.sign == "=" else PROPTO
            self._detours[id(step.right)] = _Detour(
                start.member, sign, None if is_blank else outcome, step.left
            )
        is_tainted = is_carried or (id(step.left) in self._tainted and outcome.holds)
        self._tainted |= {id(step.right)} if is_tainted else set()
        is_law = link in page.models.links and not outcome.rivals
        is_definition = link is place.links[0] and link in page.definitions.by_link
        if has_failed and not outcome.is_faulty and (is_law or is_definition):
            page = replace(page, contested=page.contested | {link})
        if outcome.replaces:
            page = replace(page, fallen=page.fallen.union(outcome.replaces))
        if is_astray or is_tainted:
            page = replace(page, fallen=page.fallen | {link})
        is_premise = link in self._solved or self._is_hypothesis(place)
        if not outcome.holds and (outcome.verdict != "definition" or is_premise):
            page = replace(page, unproved=page.unproved | {link})
        self.page = page
        if outcome.is_faulty and differentiates(place.head):
            self._wrong_derivative = place.position
