"""Read a link again and again with one member changed."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from derive.bayes import ModelError
from derive.check.elaborate import premises
from derive.check.elaborate.reader import Reader
from derive.check.errors import UNREAD
from derive.check.readings import Build, Reading, read, reader_for
from derive.check.vocabulary import Grade
from derive.syntax import Span
from derive.syntax import tree as t
from derive.terms import Term
from derive.terms.claim import Claim


class Rereader:
    """`link` has a `left` and a `right` member, and `claim` is its claim as written, if any."""

    def __init__(self, reading: Reading, link: Any) -> None:
        self.page, self.place, self.link = reading.page, reading.place, link
        self._taken, self.has_formulas = reading.notes.taken, bool(reading.notes.defined)
        reader = replace(reader_for(self.page, self.place, self._taken), goal=link.right)
        self._node, self._known = reader.rules.node, dict[Hashable, Term]()
        self._reader = replace(reader, rules=reader.rules._replace(node=self._remembered))
        self._meanings: dict[t.Node, Term | None] = {}
        self.fault: Span | None = getattr(reading.error, "span", None)
        self.claim = reading.claim if link is reading.build else self.read(link)
        self._facts = self.claim.facts if self.claim else tuple(premises.given(reader))

    @property
    def is_amid_story(self) -> bool:
        """Whether more was not understood than a few words that lead up to the link."""
        own = self.place.wording.sentence
        near = self.page.places.around(own, 2)
        return any(x.grade >= (Grade.RESTRICTING if x is own else Grade.UNKNOWN) for x in near)

    def _remembered(self, reader: Reader, node: t.Node) -> Term:
        """Each subtree is read once, and so the notes are not whole."""
        key = (
            node,
            reader.place,
            reader.unfolding,
            reader.point,
            reader.opaque,
            reader.abstract and (reader.abstract.moving, reader.abstract.varied),
            *reader.bound.items(),
        )
        if key not in self._known:
            self._known[key] = self._node(reader, node)
        return self._known[key]

    def read(self, link: Build) -> Claim | None:
        """The claim as the checker itself would read it."""
        return read(self.page, self.place, link, self._taken).claim

    def sketch(self, link: Build) -> Claim | None:
        """Much quicker, and good enough to sift by."""
        with suppress(*UNREAD, ModelError):
            return replace(link(self._reader), facts=self._facts)
        return None

    def meaning(self, node: t.Node) -> Term | None:
        if node not in self._meanings:
            self._meanings[node] = None
            with suppress(*UNREAD, ModelError):
                self._meanings[node] = replace(self._reader, abstract=None).term(node)
        return self._meanings[node]
