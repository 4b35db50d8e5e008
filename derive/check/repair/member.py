"""A member of a link as text to be edited, with what is known of its parts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from derive.syntax import tree as t
from derive.terms import At, Shape, Term, Var

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
LONGEST_PIECE = 40  # characters that an edit may bring in

_TAKES_ONE_TOKEN = re.compile(r"([_^]|\\sqrt|\\[dt]?frac\w?)\s*$")
_COMMAND = re.compile(r"\\[a-zA-Z]+$")


class Change(NamedTuple):
    """Put `new` in place of the source from `start` to `end`."""

    start: int
    end: int
    new: str


class Edit(NamedTuple):
    """`toggle` marks a sign, an inverse or a transpose, which often go wrong in pairs."""

    cost: float
    changes: tuple[Change, ...]
    toggle: str = ""


def splice(cost: float, start: int, end: int, new: str = "") -> Edit:
    return Edit(cost, (Change(start, end, new),))


def together(cost: float, edits: Sequence[Edit], toggle: str = "") -> Edit:
    return Edit(cost, tuple(change for edit in edits for change in edit.changes), toggle)


def pieces(roots: Sequence[t.Node]) -> list[t.Node]:
    """The distinct short subexpressions, which an edit may copy from one place to another."""
    kinds = t.Symbol | t.Subscript | t.Accent | t.Superscript | t.Bracket | t.Quotient | t.Apply
    found = (node for root in roots for node in root.walk() if isinstance(node, kinds))
    return list(dict.fromkeys(node for node in found if len(node.span.text) <= LONGEST_PIECE))


def terms_of(node: t.Node) -> tuple[t.Node, ...]:
    return node.terms if isinstance(node, t.Addition) else (node,)


def factors_of(node: t.Node) -> tuple[t.Node, ...]:
    """The factors of a term, less its sign."""
    match node:
        case t.Negative(body):
            return factors_of(body)
        case t.Infix(r"\cdot" | r"\times", left, right):
            return factors_of(left) + factors_of(right)
    return node.factors if isinstance(node, t.Juxtaposition) else (node,)


class Member:
    """`other` is the member across the sign, and `stock` the pieces that may be copied in."""

    def __init__(
        self,
        root: t.Node,
        other: t.Node,
        stock: Sequence[t.Node],
        meaning: Callable[[t.Node], Term | None],
    ) -> None:
        self.root, self.other, self.stock, self.meaning = root, other, stock, meaning
        self.source = root.span.source.text
        self.nodes, self.others = list(root.walk()), list(other.walk())
        self.here, self.there = set(self.nodes), set(self.others)
        self._parents = {id(child): node for node in self.nodes for child in node.children}

    @cached_property
    def transpose(self) -> str:
        """The author's own mark."""
        marked = (x for x in self.nodes + self.others if isinstance(x, t.Transposed | t.Prime))
        marks = (x.span.source.text[x.base.span.end : x.span.end] for x in marked)
        plain = (mark for mark in marks if re.fullmatch(r"'|\^[^-_]+|\\[a-zA-Z]+", mark))
        return next(plain, r"^\top")

    def parent(self, node: t.Node) -> t.Node | None:
        return self._parents.get(id(node))

    def ancestors(self, node: t.Node) -> Iterator[t.Node]:
        while parent := self.parent(node):
            yield (node := parent)

    def is_slot(self, node: t.Node) -> bool:
        """Whether a sum could stand there without further brackets."""
        match self.parent(node):
            case None | t.Bracket() | t.Quotient() | t.Apply() | t.Series() | t.Relation():
                return not isinstance(node, t.Series | t.Relation)
            case t.Superscript(_, above) | t.Big(_, _, above):
                return node is above
        return False

    def shape(self, node: t.Node) -> Shape | None:
        term = self.meaning(node)
        return None if term is None else term.shape

    def kind(self, node: t.Node) -> tuple[Shape | None, str | None]:
        term = self.meaning(node)
        whole = term.base if isinstance(term, At) else term
        return self.shape(node), whole.domain if isinstance(whole, Var) else None

    def rigidity(self, node: t.Node) -> float:
        """Shapes that fit as they are will hardly fit with a vector turned or dropped."""
        shape, whole = self.shape(node), self.shape(self.root)
        fits = whole is not None and whole == self.shape(self.other)
        return 2.5 * bool(fits and shape and shape[0] is not shape[1])

    def trust(self, node: t.Node) -> float:
        """What was copied from the other member, or is to be worked out, is seldom at fault."""
        line = [node, *self.ancestors(node)]
        if any(isinstance(outer, t.DerivativeSign | t.IntegralSign) for outer in line[1:]):
            return 1.5
        copied = next((outer for outer in reversed(line) if outer in self.there), None)
        return min(2.5, len(list(copied.walk())) / 5) if copied else 0

    def put(self, cost: float, node: t.Node, new: str, toggle: str = "") -> Edit:
        """Replace the node, with the braces and spaces that keep the tokens as they are meant."""
        start, end = node.span.start, node.span.end
        before = self.source[max(0, start - 12) : start]
        if _TAKES_ONE_TOKEN.search(before) and not TOKEN.fullmatch(new):
            new = f"{{{new}}}"
        if _COMMAND.search(before) and new[:1].isalpha():
            new = " " + new
        if _COMMAND.search(new) and self.source[end : end + 1].isalpha():
            new += " "
        return Edit(cost, (Change(start, end, new),), toggle)

    def exchange(self, cost: float, old: Sequence[t.Node], new: Sequence[t.Node]) -> Edit:
        return together(cost, [self.put(0, a, b.span.text) for a, b in zip(old, new, strict=True)])
