"""Which of a page's laws of single steps lead to the law that is asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.check.notation.names import is_greek, names_in
from derive.check.notation.times import Time, Timed, timed
from derive.check.page.sequences import StepLaw
from derive.syntax import spell
from derive.syntax import tree as t

SHIFTS = (0, -1, 1, -2, 2)


_HISTORIES = ("Y", "D", r"\mathcal{D}", r"\mathcal{F}", r"\mathcal{Y}", "Z")


@dataclass(frozen=True)
class Conditions:
    """Single members, and the last time of the history, if there is one."""

    members: frozenset[Timed]
    history: Time | None

    @property
    def fixed(self) -> set[Timed]:
        return {x for x in self.members if not x.last.letter}


class MarkovChain:
    def __init__(self, steps: Sequence[StepLaw], letter: str) -> None:
        self.letter, self.steps = letter, [x for x in steps if x.at.last.letter == letter]
        self.sequences = {x.at.sequence for x in self.steps}
        self.barred: tuple[Timed, Conditions] | None = None
        plain = (
            x
            for step in self.steps
            for x in step.given
            if isinstance(x, t.Symbol) and not is_greek(x)
        )
        # The x of q(zₜ | x) stands at time 0.
        self.origins: dict[t.Node, Timed] = {x: Timed(spell(x), Time("", 0)) for x in plain}
        self.transitions: dict[str, StepLaw] = {}
        self.seen = [*self.sequences]  # those that are observed, once the transitions are known
        for step in self.steps[::-1]:
            parents, now = self.parents(step), step.at.last.shift
            is_forward = all(x.last.letter == letter and x.last.shift <= now for x in parents)
            is_back = any(
                x.sequence in self.transitions
                and x.last.shift == now
                and x.sequence != step.at.sequence
                and step.at.sequence
                in {y.sequence for y in self.parents(self.transitions[x.sequence])}
                for x in parents
            )
            own = self.conditions(step.given)
            if parents and is_forward and not is_back and own and not own.history:
                self.transitions[step.at.sequence] = step
        lagged = {
            key: {x.sequence for x in self.parents(step)} for key, step in self.transitions.items()
        }
        self.seen = [key for key, parents in lagged.items() if key not in parents]
        self.is_recurrent = len(self.seen) < len(lagged)

    def parents(self, step: StepLaw) -> set[Timed]:
        parts = (step.value,) if step.value else step.law.parameters
        found = (timed(x) for part in (*parts, *step.given) for x, _ in names_in(part))
        own = {x for x in found if x and x.sequence in self.sequences and not x.first}
        return own | {self.origins[x] for x in step.given if x in self.origins}

    def conditions(self, nodes: Sequence[t.Node]) -> Conditions | None:
        """None if one of them is not understood. Parameters and inputs go without saying."""
        members, history = set[Timed](), None
        for node in nodes:
            at = timed(node) or self.origins.get(node)
            if at and (node in self.origins or (at.sequence in self.sequences and not at.first)):
                members.add(at)
            elif at and not history and (at.first == Time("", 1) or at.sequence in _HISTORIES):
                if self.sequences.intersection(at.sequence) and at.sequence not in self.seen:
                    return None
                history = at.last
            elif not (is_greek(node) and not at) and not (at and at.sequence == "u"):
                return None
        return Conditions(frozenset(members), history)

    def plan(self, subject: Timed, given: Conditions) -> tuple[list[StepLaw], set[Timed]] | None:
        """The steps of the small model, parents first, and what is given in it."""
        history = given.history
        if history and history.letter != self.letter:
            return None
        for start, before in self._starts(given):
            asked = {x for x in given.members if x.last.letter}
            if history and before:
                if len(self.seen) != 1 and history != before:
                    continue
                later = range(before.shift + 1, history.shift + 1)
                asked |= {Timed(self.seen[0], Time(self.letter, k)) for k in later}
            root = start if isinstance(start, Timed) else start.at
            steps = dict[Timed, StepLaw]() if isinstance(start, Timed) else {root: start}
            is_past = before and any(
                x.sequence in self.seen and x.last <= before for x in {*asked, subject}
            )
            if not is_past and all(self._reach(x, root, steps) for x in (subject, *sorted(asked))):
                return list(steps.values()), asked
        return None

    def _starts(self, given: Conditions) -> Iterator[tuple[StepLaw | Timed, Time | None]]:
        """A state that is given, or else the law of one, with the history that it sums up."""
        history, found = given.history, list[tuple[StepLaw, Time | None]]()
        for at in sorted(x for x in given.members if x.last.letter and x.sequence not in self.seen)[
            :1
        ]:
            if history is None or history <= at.last:
                yield at, history
        for step in (
            x.later(k)
            for k in SHIFTS
            for x in self.steps
            if x.at.sequence not in self.seen and not (k and self._is_once(x))
        ):
            own, parents = self.conditions(step.given), self.parents(step)
            if (
                own is None
                or (step.at, own) == self.barred
                or any(x.last.letter for x in parents)
                or parents != given.fixed
            ):
                continue
            if own.history is None and step in self.steps and history and not parents:
                found.append(
                    (
                        step,
                        min(
                            Time(self.letter, history.shift - (step.at.last >= history)),
                            step.at.last,
                        ),
                    )
                )
            elif own.history is None and history is None:
                found.append((step, None))
            elif (
                own.history
                and history
                and own.history.letter == self.letter
                and own.history <= min(history, step.at.last)
            ):
                found.append((step, own.history))
        yield from sorted(found, key=lambda x: (x[1] or Time("", 0), x[0].at.last), reverse=True)

    def _is_once(self, step: StepLaw) -> bool:
        """Whether it sums up a history in symbols with no time, which can't serve at another."""
        own = self.conditions(step.given)
        nodes = (x for part in step.law.parameters for x in part.walk())
        return bool(own and own.history) and t.Symbol(self.letter) not in nodes

    def _reach(self, at: Timed, root: Timed, steps: dict[Timed, StepLaw]) -> bool:
        if at == root or at in steps:
            return True
        if at.last < root.last or at.sequence not in self.transitions:
            return False
        step = self.transitions[at.sequence]
        step = step.later(at.last.shift - step.at.last.shift)
        if at in self.parents(step) or not all(
            self._reach(x, root, steps) for x in self.parents(step)
        ):
            return False
        steps[at] = step
        return True
