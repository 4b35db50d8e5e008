"""Read a link again and again with one member changed."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace

from derive.check.chains import Rereadable
from derive.check.context import Context
from derive.check.judge import attempt
from derive.check.page import Place
from derive.check.reader import Reader
from derive.check.trail import Beyond, Malformed
from derive.refute import Claim
from derive.syntax import tree as t
from derive.terms import ShapeError, Term


@dataclass(frozen=True)
class _Remembering(Reader):
    """It reads each subtree once, and so leaves no full trail of what a reading rests on."""

    known: dict[Hashable, Term] = field(default_factory=dict)

    def term(self, node: t.Node) -> Term:
        key = (node, self.place, self.unfolding, self.point, self.opaque, *self.bound.items())
        if key not in self.known:
            self.known[key] = super().term(node)
        return self.known[key]


class Reading:
    """`claim` is that of the link as written, if it makes one. `work` counts the nodes read."""

    def __init__(self, context: Context, place: Place, build: Rereadable) -> None:
        self.context, self.place, self.build, self.work = context, place, build, 0
        reader = context.reader(place)
        self._reader = _Remembering(**{f.name: getattr(reader, f.name) for f in fields(reader)})
        self._meanings: dict[t.Node, Term | None] = {}
        self.claim = self.read(build)
        self._facts = self.claim.facts if self.claim else tuple(context.facts(reader))

    def read(self, build: Rereadable) -> Claim | None:
        """The claim as the checker itself would read it."""
        found = attempt(self.context, self.place, build, {})
        self.work += found.trail.work
        return found.claim

    def sketch(self, build: Rereadable) -> Claim | None:
        """Much quicker, and good enough to sift by."""
        with suppress(Beyond, Malformed, ShapeError):
            return replace(build(self._fresh()), facts=self._facts)
        return None

    def meaning(self, node: t.Node) -> Term | None:
        if node not in self._meanings:
            self._meanings[node] = None
            with suppress(Beyond, Malformed, ShapeError):
                self._meanings[node] = self._fresh().term(node)
        return self._meanings[node]

    def _fresh(self) -> Reader:
        trail = self._reader.trail
        self.work, trail.work = self.work + trail.work, 0
        return self._reader
