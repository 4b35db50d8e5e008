"""Each link of each chain gets one outcome, and one slip raises one alarm."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import TypeAlias

from derive.check import defining, excuses, solving
from derive.check.context import Context
from derive.check.definitions import EQUALS
from derive.check.hypotheses import FACT_SIGNS
from derive.check.judge import Outcome, judge
from derive.check.links import PROPTO, SIM, Step, has_density
from derive.check.model import written_laws
from derive.check.modelling import Modeller
from derive.check.names import BLANK, call_of, is_listing, name_of, variable_name
from derive.check.page import Place
from derive.check.posteriors import LawClaim, Parameter
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms.printing.names import unicode

SIGNS = (*EQUALS, PROPTO, SIM)
Rereadable: TypeAlias = Step | LawClaim | Parameter | solving.Solved


@dataclass(frozen=True)
class Judged:
    """A link with its outcome, how to read it again with a member changed, and which member."""

    place: Place
    link: t.Link
    right: t.Node
    outcome: Outcome
    build: Rereadable | None = None
    suspect: str | None = None


@dataclass(frozen=True)
class _Detour:
    """The way back from a member that is wrong or blank, to the last one that is not in doubt."""

    member: t.Node
    sign: str
    fault: Outcome | None


class Chains:
    """Works through the statements of a page in order. `judged` is the result."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.judged: dict[t.Link, Judged] = {}
        self._settled: dict[t.Link, tuple[Outcome, Rereadable | None]] = {}
        self._settled |= Modeller(context).outcomes
        self._detours: dict[int, _Detour] = {}  # by the id of the member
        self._last: dict[Hashable, tuple[Judged, str]] = {}  # where each head's chain ended
        self._failed: dict[t.Link, t.Link | None] = {}  # where each definition first failed
        self._wrong_derivative = -inf
        for place in (place for place in context.page.places if place.formula):
            with context.guarded(place):
                self._statement(place)
            for link, right in zip(place.links, place.members[1:], strict=True):
                if link.sign in SIGNS and link not in self.judged:
                    outcome = Outcome("unchecked", context.failures[place.position])
                    self.judged[link] = Judged(place, link, right, outcome)

    def _statement(self, place: Place) -> None:
        context, signs = self.context, {link.sign for link in place.links}
        if signs and signs <= set(FACT_SIGNS) - set(SIGNS):
            context.hypotheses.append(place)
        if not any(link in self._settled for link in place.links):
            doubted = place.position - self._wrong_derivative < 4
            self._settled |= solving.solve(context, place, doubted)
        for k, link in enumerate(place.links):
            if link.sign in SIGNS:
                step = Step(
                    place.members[k],
                    "=" if link.sign in EQUALS else link.sign,
                    place.members[k + 1],
                )
                judged = self.judged[link] = self._link(place, link, step)
                self._note(judged, step)
        if signs and signs <= set(SIGNS) and place.formula and place.formula.display:
            sign = "=" if signs <= set(EQUALS) else PROPTO
            self._last[self._head(place)] = self.judged[place.links[-1]], sign

    def _head(self, place: Place) -> Hashable:
        return place.topic, self.context.model(place).start, place.head

    def _link(self, place: Place, link: t.Link, step: Step) -> Judged:
        entry = self.context.definitions.by_link.get(link)
        judged = partial(Judged, place, link, step.right)
        if link in self._settled:
            outcome, build = self._settled[link]
            return judged(outcome, build, None if isinstance(build, solving.Solved) else "right")
        if place.range or (is_listing(step.right) and variable_name(step.left)):
            what = "range" if place.range else "entries"
            return judged(Outcome("definition", f"gives the {what} of {unicode(spell(step.left))}"))
        if entry and (entry.left is step.left or entry.left is step.right):
            outcome = defining.outcome(self.context, entry, step)
            return judged(outcome, step, "right" if name_of(step.left) else None)
        if step.sign == SIM and not (written_laws(step.left, drawn=True) or call_of(place.head)):
            law = LawClaim(step.left, SIM, step.right)
            return judged(judge(self.context, place, law), law, "right")
        is_vouched = any(x.holds for x in self._before(place, link)[-1:]) or has_density(step.left)
        detour = self._detours.get(id(step.left))
        around = detour and judged(*self._around(place, detour, step), "right")
        if around and detour and detour.fault and around.outcome.holds:
            return around
        found = judged(judge(self.context, place, step), step, "right" if is_vouched else None)
        if detour and around and not found.outcome.holds:
            # A member that agrees neither with the wrong one nor with the good has its own slip.
            is_own = detour.fault and detour.fault.verdict == "refuted"
            is_faulty = around.outcome.is_faulty
            found = (
                around if (is_faulty and not is_own) or (detour.fault and not is_faulty) else found
            )
        elif not found.outcome.holds:
            found = self._restated(found, step) or found
        outcome = found.outcome
        if outcome.verdict == "refuted" and found.build is step:
            outcome = excuses.excuse(self.context, place, step, outcome, self._before(place, link))
        return replace(found, outcome=self._once(link, outcome))

    def _before(self, place: Place, link: t.Link) -> list[Outcome]:
        earlier = place.links[: place.links.index(link)]
        return [self.judged[x].outcome for x in earlier[-8:] if x in self.judged]

    def _note(self, judged: Judged, step: Step) -> None:
        """Keep what later links need to know of this one."""
        place, outcome = judged.place, judged.outcome
        is_blank = BLANK in step.right.walk()
        is_left = outcome.mark is not None and outcome.mark.end <= judged.link.span.start
        if is_blank or (outcome.is_faulty and not is_left):
            start = self._detours.get(id(step.left)) or _Detour(step.left, "=", None)
            sign = "=" if start.sign == step.sign == "=" else PROPTO
            self._detours[id(step.right)] = _Detour(
                start.member, sign, None if is_blank else outcome
            )
        if entry := self.context.definitions.by_link.get(judged.link):
            entry.is_wrong = outcome.is_faulty or is_blank
        if outcome.is_faulty and solving.differentiates(place.head):
            self._wrong_derivative = place.position
        is_update = variable_name(step.left) and step.left in step.right.walk()
        if outcome.is_open and place.is_lone and step.sign == "=" and not is_update:
            self.context.hypotheses.append(place)

    def _around(self, place: Place, detour: _Detour, step: Step) -> tuple[Outcome, Step]:
        """The link from the last good member, where the one between is wrong or blank."""
        back = Step(detour.member, step.sign if detour.sign == "=" else PROPTO, step.right)
        why = f"since the member between is {'wrong' if detour.fault else 'blank'}"
        outcome = judge(self.context, place, back)
        return outcome.noting(f"checked against line {detour.member.span.line}, {why}"), back

    def _restated(self, judged: Judged, step: Step) -> Judged | None:
        """A head that comes again goes on from its last value."""
        place, own = judged.place, judged.outcome
        if step.left is not place.head or self._head(place) not in self._last:
            return None
        before, sign = self._last[self._head(place)]
        is_repeat = before.right == step.right and not own.is_faulty
        if is_repeat or has_density(before.right) or sign not in ("=", step.sign):
            return None
        onward, line = Step(before.right, step.sign, step.right), before.link.span.line
        outcome = judge(self.context, place, onward)
        if own.verdict == "refuted" and outcome.holds:
            carried = f"it agrees with line {line}, and carries on the fault before it"
            return replace(judged, outcome=Outcome("unchecked", carried))
        is_excused = outcome.verdict == "unchecked" or (outcome.is_faulty and place.is_supposed)
        if own.is_faulty or before.outcome.is_faulty or is_excused:
            return None
        outcome = replace(outcome, assumptions=(f"line {line}", *outcome.assumptions))
        return replace(
            judged,
            outcome=outcome.noting(f"checked against line {line}"),
            build=onward,
            suspect="right",
        )

    def _once(self, link: t.Link, outcome: Outcome) -> Outcome:
        """A definition that failed when it was first written out is not charged again."""
        for key, entry in excuses.written_out(outcome).items():
            if outcome.holds:
                self._failed[entry] = None
            elif (
                outcome.is_faulty
                and (first := self._failed.setdefault(entry, link))
                and first != link
            ):
                where = f"{unicode(key)} of line {entry.span.line}"
                return Outcome(
                    "unchecked", f"it fails with the {where}, as line {first.span.line} does"
                )
        return outcome
