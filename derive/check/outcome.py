"""What is found of one link, before it has a place in a report."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from derive.check.assumptions import Assumption
from derive.check.finding import BoxMark, Counterexample, Repair, Verdict
from derive.check.readings import Reading
from derive.syntax import Span
from derive.syntax.tree import Link
from derive.terms.claim import Claim


@dataclass(frozen=True)
class Outcome:
    """`fails` says that it is false as it was read, whatever the verdict. `rivals` are the
    alternatives under which it holds all the same."""

    verdict: Verdict
    message: str
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    repair: Repair | None = None
    mark: Span | None = None
    wanted: tuple[str, ...] = ()
    fails: bool = False
    rivals: tuple[Assumption, ...] = ()
    replaces: tuple[Link, ...] = ()  # the definitions that no longer hold
    box: BoxMark | None = None
    by_accident: bool = False
    reading: Reading | None = field(default=None, repr=False)

    @property
    def claim(self) -> Claim | None:
        return self.reading.claim if self.reading else None

    @property
    def is_faulty(self) -> bool:
        return self.verdict in ("refuted", "malformed")

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "tested")

    def noting(self, words: str) -> Outcome:
        return replace(self, message=f"{self.message}; {words}")

    @property
    def giver(self) -> str:
        """What a law or a parameter was derived from."""
        return (self.reading and self.reading.notes.giver) or "the model"

    def saying(self, message: str) -> Outcome:
        return replace(self, message=message)
