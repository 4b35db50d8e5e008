"""Texts, and places in them."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from derive.records import record


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook (counted from 1). Its lines end in a line feed.

    `written_as` is the suffix of its markup, where the path does not tell.
    """

    path: str
    text: str = field(repr=False)
    cell: int | None = None
    written_as: str = ""

    @cached_property
    def suffix(self) -> str:
        return self.written_as or PurePath(self.path).suffix.lower()

    @property
    def whole(self) -> Span:
        return Span(self, 0, len(self.text))

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> tuple[int, int]:
        r"""The line and column of an offset, both from 1.

        >>> Source("notes.md", "ab\ncd").place(4)
        (2, 2)
        """
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


@record
class Span:
    """`source.text[start:end]`. What a macro's body supplies has the span of the whole call."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.place(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.place(self.start)[1]

    @property
    def end_line(self) -> int:
        return self.source.place(max(self.start, self.end - 1))[0]

    def to(self, other: Span) -> Span:
        """The least span that covers both, or this one if they lie in different sources."""
        if other.source is not self.source:
            return self
        return Span(self.source, min(self.start, other.start), max(self.end, other.end))


NOWHERE = Span(Source("", ""), 0, 0)
