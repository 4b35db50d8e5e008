"""Each link of each chain gets one outcome, and one slip raises one alarm."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TypeAlias

from derive.check import doubts, engine, solving
from derive.check.context import FACT_SIGNS, Context
from derive.check.definitions import EQUALS, Definition
from derive.check.judge import Outcome, judge
from derive.check.links import PROPTO, SIM, Step, has_density
from derive.check.model import written_laws
from derive.check.modelling import LawClaim, Modeller, Parameter
from derive.check.names import BLANK, call_of, density_of, is_listing, name_of, variable_name
from derive.check.page import Place
from derive.check.reader import Reader
from derive.check.sizeless import compared
from derive.refute import Claim
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import ONE
from derive.terms.printing.names import unicode

SIGNS = (*EQUALS, PROPTO, SIM)
Rereadable: TypeAlias = Step | LawClaim | Parameter | solving.Solved

_SUPPOSING = re.compile(
    r"(\b(if|iff|assum\w+|suppos\w+|when(ever)?|provided|such that|subject to|s\.t\.|constraints?|"
    r"satisf\w+|conditions?|requir\w+|hypothes\w+|solv\w+|equations?|set(ting)?|let|defin\w+|consider|unless)\b"
    r"[^.:。]*|(假设|假定|如果|若|满足|当|令|设)[^。]*):?\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Judged:
    """A link with its outcome, and how to read it again with a member changed."""

    place: Place
    link: t.Link
    right: t.Node
    outcome: Outcome
    build: Rereadable | None = None
    suspect: str | None = None


@dataclass(frozen=True)
class _Good:
    """The last member of a chain that is not in doubt, and the sign that leads on from it."""

    member: t.Node
    sign: str
    line: int
    fault: Outcome | None = None  # of the member after it


class Chains:
    """Works through the statements of a page in order."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.modeller = Modeller(context)
        self.judged: dict[t.Link, Judged] = {}
        self._solved: dict[t.Link, tuple[Outcome, solving.Solved | None]] = {}
        self._good: dict[int, _Good] = {}  # by the id of the member that a chain has come to
        self._stated: dict[tuple[int, int, t.Node], Judged] = {}  # the last link after each head
        self._failed: dict[t.Link, t.Link | None] = {}  # where each definition first failed
        self._wrong_at = -100
        for place in context.page.places:
            if place.formula is not None:
                with context.guarded(place):
                    self._statement(place)
                for link, right in zip(place.links, place.members[1:], strict=True):
                    if link.sign in SIGNS and link not in self.judged:
                        outcome = Outcome("unchecked", context.failures[place.position])
                        self.judged[link] = Judged(place, link, right, outcome)

    def _statement(self, place: Place) -> None:
        signs = [link.sign for link in place.links]
        if signs and not set(signs) & set(SIGNS) and set(signs) <= set(FACT_SIGNS):
            self.context.hypotheses.append(place)
        if not any(link in self._solved or link in self.modeller.outcomes for link in place.links):
            self._solved |= solving.solve(self.context, place, place.position - self._wrong_at < 4)
        last: Judged | None = None
        for k, link in enumerate(place.links):
            if link.sign not in SIGNS:
                last = None
                continue
            judged = self.judged[link] = self._link(place, k)
            if judged.outcome.is_faulty:
                self._wrong_at = (
                    place.position if solving.differentiates(place.head) else self._wrong_at
                )
            if entry := self.context.definitions.by_link.get(link):
                entry.is_wrong |= judged.outcome.is_faulty or id(judged.right) in self._good
            last = judged if last or k == 0 else None
        if last and place.formula and place.formula.display:
            is_exact = all(sign in EQUALS for sign in signs)
            self._stated[self._key(place)] = replace(
                last, build=Step(place.head, "=" if is_exact else PROPTO, last.right)
            )

    def _key(self, place: Place) -> tuple[int, int, t.Node]:
        return place.topic, self.context.model(place).start, place.head

    def _link(self, place: Place, k: int) -> Judged:
        link, left, right = place.links[k], place.members[k], place.members[k + 1]
        step = Step(left, "=" if link.sign in EQUALS else link.sign, right)
        judged = Judged(place, link, right, Outcome("unchecked", ""), step)
        entry = self.context.definitions.by_link.get(link)
        if link in self.modeller.outcomes:
            judged = replace(
                judged,
                outcome=self.modeller.outcomes[link],
                build=self.modeller.builds.get(link),
                suspect="right",
            )
        elif link in self._solved:
            judged = replace(judged, outcome=self._solved[link][0], build=self._solved[link][1])
        elif place.range:
            judged = replace(
                judged, outcome=Outcome("definition", f"gives the range of {unicode(spell(left))}")
            )
        elif is_listing(right) and variable_name(left):
            judged = replace(
                judged,
                outcome=Outcome("definition", f"lists the entries of {unicode(spell(left))}"),
            )
        elif entry and (entry.left is left or entry.left is right):
            judged = replace(judged, outcome=self._definition(entry, step))
            judged = replace(judged, suspect="right" if name_of(left) else None)
        else:
            judged = self._claim(judged, step, k)
        self._advance(judged, step)
        return judged

    def _advance(self, judged: Judged, step: Step) -> None:
        """Note the member to go back to, if the one just reached is at fault or blank."""
        good = self._good.get(id(step.left))
        is_blank = BLANK in step.right.walk()
        mark = judged.outcome.mark
        is_left = mark is not None and mark.end <= judged.link.span.start
        if (judged.outcome.is_faulty and not is_left) or is_blank:
            sign = PROPTO if (good and good.sign != "=") or step.sign != "=" else "="
            base = good or _Good(step.left, sign, step.left.span.line)
            self._good[id(step.right)] = replace(
                base, sign=sign, fault=None if is_blank else judged.outcome
            )

    def _claim(self, judged: Judged, step: Step, k: int) -> Judged:
        context, place = self.context, judged.place
        if step.sign == SIM and not written_laws(step.left, drawn=True) and not call_of(place.head):
            law = LawClaim(step.left, SIM, step.right)
            return replace(judged, outcome=judge(context, place, law), build=law, suspect="right")
        outcome = judge(context, place, step)
        good = self._good.get(id(step.left))
        if good and not outcome.holds:
            back = Step(good.member, PROPTO if good.sign != "=" else step.sign, step.right)
            again = judge(context, place, back).noting(
                f"checked against line {good.line}, since the member between is {'wrong' if good.fault else 'blank'}"
            )
            if good.fault is None:
                outcome = again if again.is_faulty else outcome
            elif again.holds or good.fault.verdict == "malformed":
                return replace(judged, outcome=again, build=back, suspect="right")
            elif outcome.is_faulty and not again.is_faulty:
                outcome = Outcome("unchecked", "the member before is wrong").noting(again.message)
        is_first = k == 0 and not place.statement.continues
        if is_first and not outcome.holds and (before := self._stated.get(self._key(place))):
            if restated := self._restated(judged, step, outcome, before):
                return restated
        if outcome.verdict == "refuted":
            outcome = self._excused(place, step, outcome) or outcome
        outcome = self._once(judged.link, outcome)
        is_update = variable_name(step.left) and step.left in step.right.walk()
        if (
            outcome.is_open
            and len(place.links) == 1
            and is_first
            and step.sign == "="
            and not is_update
        ):
            context.hypotheses.append(place)
        is_vouched = (
            k > 0
            and (previous := self.judged.get(place.links[k - 1])) is not None
            and previous.outcome.holds
        )
        return replace(
            judged,
            outcome=outcome,
            suspect="right" if is_vouched or has_density(step.left) else None,
        )

    def _once(self, link: t.Link, outcome: Outcome) -> Outcome:
        """A definition that failed when it was first written out is not charged again."""
        if outcome.reading is None or outcome.claim is None:
            return outcome
        trail = outcome.reading.trail
        for key in doubts.written_out(outcome.claim, trail):
            entry = trail.defined[key]
            if outcome.holds:
                self._failed[entry] = None
            elif outcome.is_faulty and (first := self._failed.setdefault(entry, link)) not in (
                None,
                link,
            ):
                assert first is not None
                where = f"{unicode(key)} of line {entry.span.line}"
                return Outcome(
                    "unchecked", f"it fails with the {where}, as line {first.span.line} does"
                )
        return outcome

    def _restated(
        self, judged: Judged, step: Step, outcome: Outcome, before: Judged
    ) -> Judged | None:
        """A head that comes again goes on from its last value."""
        assert before.build is not None
        if (before.right == step.right and not outcome.is_faulty) or has_density(before.right):
            return None
        onward = Step(before.right, PROPTO if before.build.sign != "=" else step.sign, step.right)
        if onward.sign != step.sign:
            return None
        again = judge(self.context, judged.place, onward)
        line = before.link.span.line
        if outcome.is_faulty:
            carried = Outcome(
                "unchecked", f"it carries on the fault before it, and agrees with line {line}"
            )
            return (
                replace(judged, outcome=carried)
                if again.holds and outcome.verdict == "refuted"
                else None
            )
        if (again.holds and before.outcome.is_faulty) or again.verdict == "unchecked":
            return None
        if again.verdict == "refuted" and (
            before.outcome.is_faulty or _SUPPOSING.search(judged.place.lead)
        ):
            return None
        again = replace(again, assumptions=(f"line {line}", *again.assumptions))
        return replace(
            judged,
            outcome=again.noting(f"checked against line {line}"),
            build=onward,
            suspect="right",
        )

    def _excused(self, place: Place, step: Step, outcome: Outcome) -> Outcome | None:
        """Why an equation that is false as it stands may yet be no slip."""
        if step.sign != "=":
            return None
        if (
            density_of(place.head)
            and step.left is not place.head
            and any(x.sign == PROPTO for x in place.links)
        ):
            if judge(self.context, place, Step(place.head, "=", step.right)).holds:
                return Outcome("unchecked", "this holds if = refers back to the head of the chain")
        if place.scope.has_types:
            return None
        names = (
            {x.name for side in (outcome.claim.left, outcome.claim.right) for x in side.free}
            if outcome.claim
            else set()
        )
        for before in (self.judged[x].outcome for x in place.links if x in self.judged):
            hidden = (
                doubts.unexplained(before.claim, before.reading.trail)
                if before.is_open and before.reading and before.claim
                else []
            )
            if len(hidden) == 1 and hidden[0].name in names:
                return before
        assert place.formula is not None
        is_lone = len(place.links) == 1 and not place.statement.continues
        reader = self.context.reader(place)
        is_defined = any(
            reader.meaning(key) is not None for key in self.context.page.keys((place.head,), place)
        )
        if is_lone and not has_density(place.head) and not is_defined:
            if not place.formula.display or _SUPPOSING.search(place.lead):
                return Outcome(
                    "unchecked",
                    "it does not hold in general, and may be a hypothesis",
                    wanted=(f"given {place.statement.span.text}",),
                    is_open=True,
                )
        if any(
            isinstance(x, t.Number) and x.value.denominator > 1
            for x in (step.left, step.right, *step.right.children)
        ):
            return Outcome("unchecked", "the decimal is not exact, and may be rounded")
        return None

    def _definition(self, entry: Definition, step: Step) -> Outcome:
        """A first definition is taken as it is. A second is a claim, or else replaces the first."""
        context, place = self.context, entry.place
        shown = unicode(spell(entry.target))
        if context.definitions.derived_at(entry.key, place):
            outcome = judge(context, place, step)
            if outcome.verdict == "refuted" and outcome.claim:
                return replace(
                    outcome,
                    message=f"the model gives another {shown}: {engine.plain(outcome.claim.left)}",
                )
            return (
                replace(outcome, message=f"the model gives this {shown}")
                if outcome.verdict == "proved"
                else outcome
            )
        earlier = context.definitions.earlier(entry.key, place)
        same = next((x for x in earlier if (x.left, x.value) == (entry.left, entry.value)), None)
        if not earlier or same:
            defined = Outcome(
                "definition", f"repeats line {same.link.span.line}" if same else f"defines {shown}"
            )
            if BLANK in entry.value.walk():
                return Outcome("unchecked", "a blank is still to be filled in")
            outcome = judge(context, place, lambda reader: well_formed(reader, entry))
            return outcome if outcome.is_faulty else defined
        outcome = judge(context, place, step)
        line = earlier[0].link.span.line
        if outcome.holds or (outcome.verdict == "malformed" and outcome.mark):
            return outcome
        if BLANK in entry.value.walk():
            return outcome
        is_anew = earlier[0].place.topic < place.topic or earlier[0].is_special or entry.is_special
        is_anew |= context.model(place).start > earlier[0].place.position or (
            earlier[0].left != entry.left and call_of(entry.left) is not None
        )
        is_anew |= (
            bool(_SUPPOSING.search(place.lead))
            or entry.link.sign != "="
            or (entry.start < place.position and outcome.verdict != "refuted")
        )
        is_small = len(list(entry.value.walk())) < 8
        if (
            is_anew
            or (outcome.is_faulty and is_small)
            or (outcome.is_open and place.scope.has_types)
        ):
            entry.replaces = True
            return Outcome("definition", f"defines {shown} anew, in place of line {line}")
        if outcome.verdict == "refuted" and outcome.claim:
            left, right = (
                {x.name for x in side.free} for side in (outcome.claim.left, outcome.claim.right)
            )
            if left != right:
                entry.replaces = True
                return Outcome("definition", f"defines {shown} anew, in place of line {line}")
            return replace(outcome, message=f"this is not the {shown} of line {line}")
        return replace(
            outcome,
            verdict="unchecked",
            message=f"whether this is the {shown} of line {line} is not known: {outcome.message}",
        )


def well_formed(reader: Reader, entry: Definition) -> Claim:
    """A claim that holds if the definition can be read, and has the type that is declared."""
    call = call_of(entry.left) if entry.key.endswith("(") else None
    reader = replace(reader.inside(entry, {}), point=call.arguments[:1] if call else ())
    value = reader.member(entry.value)
    if reader.scope.declares(entry.key) and variable_name(entry.left):
        compared(reader.term(entry.left), value)
    return Claim(ONE, "=", ONE)
