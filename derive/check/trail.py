"""What one reading of a link came across: its open choices, its guesses, and why it gave up."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from derive.syntax import Span
from derive.syntax.tree import Link
from derive.terms import Fact, ShapeError, Term, Var

# What follows if a link holds only under another option. "notation": it is proved, read that
# way. "convention": the same, if the document keeps to it. "doubt": it is just not refuted.
Kind: TypeAlias = Literal["notation", "convention", "doubt"]


class Beyond(Exception):
    """A formula that may well be right, but that can't be read. `wanted` would help."""

    def __init__(self, reason: str, span: Span | None = None, wanted: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.span, self.wanted = span, tuple(wanted)


class Malformed(Exception):
    """A formula that means nothing as written. `parts` are the terms whose shapes don't fit."""

    def __init__(self, reason: str, span: Span, parts: Sequence[Term] = ()) -> None:
        super().__init__(reason)
        self.span, self.parts = span, tuple(parts)


Taken: TypeAlias = Mapping[Hashable, int]  # the option taken at each choice
UNREAD = (Beyond, Malformed, ShapeError)


@dataclass(frozen=True)
class Choice:
    """The options beside the default, each as the words that name it."""

    kind: Kind
    options: tuple[str, ...]


@dataclass
class Trail:
    """`taken` steers a reading. The rest is filled in as it goes."""

    taken: Taken = field(default_factory=dict)
    choices: dict[Hashable, Choice] = field(default_factory=dict)
    guesses: dict[Var, str] = field(default_factory=dict)  # by the declaration that they amount to
    stated: dict[Var, str] = field(default_factory=dict)  # types that the prose gives
    untyped: set[Var] = field(default_factory=set)  # the guesses that nothing speaks for
    explained: set[str] = field(default_factory=set)  # names that hide no relation to others
    used: dict[str, None] = field(default_factory=dict)  # what the reading rests on
    defined: dict[str, Link] = field(default_factory=dict)  # the page's definitions, by key
    doubts: list[str] = field(default_factory=list)  # reasons not to refute
    unknown: dict[str, str] = field(default_factory=dict)  # functions and laws, and what would help
    conditions: list[Fact] = field(default_factory=list)  # of what the engine derived
    spans: dict[Term, Span] = field(default_factory=dict)
    meanings: dict[Hashable, Term | None] = field(default_factory=dict)
    variables: dict[Hashable, Var] = field(default_factory=dict)
    work: int = 0

    def type_of(self, variable: Var) -> str | None:
        """The declaration that was inferred for a variable, if the author gave none."""
        return self.stated.get(variable) or self.guesses.get(variable)

    def choose(self, key: Hashable, kind: Kind, *options: str) -> int:
        """Which option to take: 0 for the default, k for the kth."""
        if options:
            self.choices.setdefault(key, Choice(kind, options))
        return min(self.taken.get(key, 0), len(options))
