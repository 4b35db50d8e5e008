"""What the checker says of a document, as data. It imports no sympy, and it pickles."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from derive.hooks import Displayed

Verdict: TypeAlias = Literal["proved", "tested", "refuted", "malformed", "definition", "unchecked"]
BoxMark: TypeAlias = Literal["right", "wrong", "no progress", "blank", "undecided"]


@dataclass(frozen=True)
class Counterexample:
    """Values that satisfy the assumptions, by LaTeX name, and the two sides at those values."""

    values: dict[str, str]
    left: str
    right: str


@dataclass(frozen=True)
class Repair:
    """Replace `old`, which starts at that line and column and stays on the line, by `new`."""

    line: int
    column: int
    old: str
    new: str


@dataclass(frozen=True)
class Mark:
    """A stretch of the source. Lines and columns count from 1, and `end_column` is past its end."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Finding(Displayed):
    """The verdict on one link of a chain, or on a formula or declaration that can't be read.

    `line` and `column` are those of the relation sign, or of the fault in an unreadable formula,
    and `end_line` is where the right member ends. In a notebook they count within `cell`.
    """

    file: str
    line: int
    column: int
    end_line: int
    verdict: Verdict
    message: str
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    repair: Repair | None = None
    mark: Mark | None = None  # the part at fault, or else the right member
    cell: int | None = None
    wanted: tuple[str, ...] = ()  # declarations that would let an unchecked link be decided
    holds_if: tuple[str, ...] = ()  # the rival reading under which an unchecked link holds
    box: BoxMark | None = None  # if the link is a box of an exercise
    by_accident: bool = False  # it holds, with a sign that looks miscopied and does no harm

    @property
    def is_faulty(self) -> bool:
        return self.verdict in ("refuted", "malformed")


@dataclass(frozen=True)
class Report(Displayed):
    """All that is known of one file.

    `sources` holds the text that findings point into, by their (file, cell). `error` says why
    the file could not be read. `inferred` are declarations, a line each, that were not written.
    """

    file: str
    findings: tuple[Finding, ...]
    sources: dict[tuple[str, int | None], str]
    formulas: int = 0
    inferred: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class MarkedBox:
    """What a student has `written` in one box, at that `line` of their file, and its mark."""

    mark: BoxMark
    message: str
    written: str
    line: int | None
    counterexample: Counterexample | None


@dataclass(frozen=True)
class Script:
    """One student's copy of a sheet, with an answer for each box unless there is an `error`."""

    file: str
    answers: tuple[MarkedBox, ...] = ()
    error: str | None = None

    @property
    def score(self) -> int:
        return sum(answer.mark == "right" for answer in self.answers)
