"""The small edits of a member's source that undo the slips people make.

Each has a cost: low for a common slip in a place that looks wrong. An edit is only text, and
may well be nonsense, since it is parsed and proved before anyone sees it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import NamedTuple

from derive.check.names import name_of, names_in
from derive.check.repair.factors import Factor
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import SCALAR, At, Shape, Term, Var

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
LONGEST_PIECE = 40  # characters that an edit may bring in


class Change(NamedTuple):
    """Put `new` in place of the source from `start` to `end`."""

    start: int
    end: int
    new: str


@dataclass(frozen=True)
class Edit:
    """`toggle` marks a sign, an inverse or a transpose, which often go wrong in pairs."""

    cost: float
    changes: tuple[Change, ...]
    toggle: str = ""


def edit(cost: float, node: t.Node, new: str, toggle: str = "") -> Edit:
    return Edit(cost, (Change(node.span.start, node.span.end, new),), toggle)


def pieces(roots: Sequence[t.Node]) -> list[t.Node]:
    """The distinct short subexpressions, which an edit may copy from one place to another."""
    kinds = t.Symbol | t.Subscript | t.Accent | t.Power | t.Bracket | t.Quotient | t.Apply
    found = (node for root in roots for node in root.walk() if isinstance(node, kinds))
    return [node for node in dict.fromkeys(found) if len(node.span.text) <= LONGEST_PIECE]


def terms_of(node: t.Node) -> tuple[t.Node, ...]:
    return node.terms if isinstance(node, t.Sum) else (node,)


def factors_of(node: t.Node) -> tuple[t.Node, ...]:
    """The factors of a term, less its sign."""
    match node:
        case t.Negative(body):
            return factors_of(body)
        case t.Operation(r"\cdot" | r"\times", left, right):
            return factors_of(left) + factors_of(right)
    return node.factors if isinstance(node, t.Product) else (node,)


class Editor:
    """The edits of one member, given the other and what their parts mean."""

    def __init__(
        self,
        member: t.Node,
        other: t.Node,
        stock: Sequence[t.Node],
        meaning: Callable[[t.Node], Term | None],
    ) -> None:
        self.member, self.other, self.stock, self.meaning = member, other, stock, meaning
        self.source = member.span.source.text
        self.here, self.there = set(member.walk()), set(other.walk())
        self.parents = {id(child): node for node in member.walk() for child in node.children}
        marks = (x for root in (member, other) for x in root.walk() if isinstance(x, t.Transpose))
        written = (x.span.source.text[x.base.span.end : x.span.end] for x in marks)
        self.transpose = next((w for w in written if w.startswith("^") and "-" not in w), r"^\top")

    def edits(self) -> list[Edit]:
        if isinstance(self.member, t.Unreadable):
            return list(self._punctuation())
        found: list[Edit] = []
        alike: dict[tuple[t.Node, tuple[str, ...]], list[Edit]] = defaultdict(list)
        for node in self.member.walk():
            trust = self.trust(node)
            for each in self._edits_at(node):
                alike[node, tuple(change.new for change in each.changes)].append(each)
                found.append(replace(each, cost=each.cost + trust))
        for (node, _), group in alike.items():  # the same slip wherever the node occurs
            if len(group) > 1 and len({each.toggle for each in group}) == 1:
                changes = tuple(change for each in group for change in each.changes)
                found.append(
                    replace(
                        group[0],
                        cost=group[0].cost + (3 if isinstance(node, t.Number) else -0.1),
                        changes=changes,
                    )
                )
        found += self._exchanges()
        toggles = sorted((each for each in found if each.toggle), key=lambda each: each.cost)
        for a, b in combinations(toggles[:40], 2):
            cost = a.cost + b.cost + (0.5 if a.toggle == b.toggle else 4)
            found.append(Edit(cost, a.changes + b.changes))
        return found

    def trust(self, node: t.Node) -> float:
        """What was copied from the other member, or is to be worked out, is seldom at fault."""
        copied = outer = node
        while (parent := self.parents.get(id(outer))) and not isinstance(
            outer, t.Derivative | t.Integral
        ):
            outer = parent
        if outer is not node and isinstance(outer, t.Derivative | t.Integral):
            return 1.5
        while (parent := self.parents.get(id(copied))) and parent in self.there:
            copied = parent
        return min(4, len(list(copied.walk())) / 3) if copied in self.there else 0

    def put(self, cost: float, node: t.Node, new: str, toggle: str = "") -> Edit:
        """Replace the node, in braces if it was the bare argument of a script or a command."""
        before = self.source[max(0, node.span.start - 12) : node.span.start]
        if re.search(r"([_^]|\\sqrt|\\[dt]?frac\w?)\s*$", before) and not TOKEN.fullmatch(new):
            new = f"{{{new}}}"
        gap = bool(re.search(r"\\[a-zA-Z]+$", before)) and new[:1].isalpha()
        end = self.source[node.span.end : node.span.end + 1].isalpha()
        return edit(cost, node, " " * gap + new + " " * (end and new[-1:].isalpha()), toggle)

    def shape(self, node: t.Node) -> Shape | None:
        term = self.meaning(node)
        return None if term is None else term.shape

    def _kind(self, node: t.Node) -> tuple[Shape | None, str | None]:
        term = self.meaning(node)
        whole = term.base if isinstance(term, At) else term
        return self.shape(node), whole.domain if isinstance(whole, Var) else None

    def scaled(self, term: t.Node, factor: Factor) -> Edit:
        """The term times a factor. It costs more where a person would write that another way."""
        factors = factors_of(term)
        first, number, base = factors[0], factor.number, factor.base
        own = first.span.text
        if isinstance(first, t.Number):
            number, own = number * first.value, ""
        parts = [[str(k)] * (k != 1) for k in (number.numerator, number.denominator)]
        if base:
            form = {1: "?", 2: "?^2", 0.5: r"\sqrt{?}"}[abs(factor.power)]
            parts[factor.power < 0].append(form.replace("?", base.span.text))
        top, bottom = (" ".join(part) for part in parts)
        new = rf"\frac{{{top or 1}}}{{{bottom}}}" if bottom else top or "1" * (not own)
        cost = len(new) / 40 + bool(bottom) * (2 if isinstance(first, t.Quotient) else 0.5)
        cost += 0.3 + (not name_of(base)) + (abs(factor.power) != 1) if base else 0
        cost += 2 * any(base in (x, getattr(x, "base", x)) for x in factors)
        return self.put(cost, first, f"{new} {own}".strip())

    def slots(self) -> Iterator[t.Node]:
        """The nodes that could be a sum without further brackets."""
        return filter(self._is_slot, self.member.walk())

    def _is_slot(self, node: t.Node) -> bool:
        match self.parents.get(id(node)):
            case None | t.Bracket() | t.Quotient() | t.Apply() | t.Series() | t.Relation():
                return not isinstance(node, t.Series | t.Relation)
            case t.Power(_, exponent) | t.Big(_, _, exponent):
                return node is exponent
        return False

    def _edits_at(self, node: t.Node) -> Iterator[Edit]:
        parent, text = self.parents.get(id(node)), node.span.text
        if isinstance(parent, t.Subscript):
            if node is parent.index:
                yield from self._subscripts(node)
            return
        if self._is_slot(node):
            yield from self._sum(node)
        if len(factors := factors_of(node)) > 1 and not isinstance(node, t.Negative):
            yield from self._product(factors)
        yield from self._operand(node, parent)
        yield from self._copies(node)
        match node:
            case t.Number(value):
                numbers = dict.fromkeys((value + 1, value - 1, value * 2, value / 2))
                yield from (self.put(2, node, spell(t.Number(x))) for x in numbers if x >= 0)
            case t.Transpose(base) | t.Prime(base):
                yield self.put(1, node, base.span.text, "transpose")
            case t.Power(base, exponent):
                inverse = isinstance(exponent, t.Negative)
                yield self.put(1, node, base.span.text, "inverse" * inverse)
            case t.Quotient(top, bottom):
                swap = self.put(0, top, bottom.span.text), self.put(0, bottom, top.span.text)
                yield Edit(1.5, swap[0].changes + swap[1].changes)
                yield self.put(3.5, node, _tight(top))
            case t.Apply(_, (body,)) | t.Bracket("|" | "||", body):
                yield self.put(2.5, node, body.span.text if self._is_slot(node) else _tight(body))
            case t.Big(operator, _, _, body):
                swapped = r"\prod" if operator == "sum" else r"\sum"
                yield edit(2.5, node, text.replace("\\" + operator, swapped, 1))
                yield edit(2.5, node, body.span.text)
            case t.Bracket("(" | "[" | "{", t.Sum(inner) as body):
                closer = self.source[body.span.end : node.span.end]
                for last in (inner[-2], *factors_of(inner[-1])[:-1]):  # close it sooner
                    kept = self.source[node.span.start : last.span.end]
                    yield edit(
                        2.5, node, kept + closer + self.source[last.span.end : body.span.end]
                    )
                yield edit(3, node, body.span.text)

    def _sum(self, node: t.Node) -> Iterator[Edit]:
        terms, text = terms_of(node), node.span.text
        first = terms[0]
        signs = [self._sign(before, term) for before, term in pairwise(terms)]
        opposite = first.body.span.text if isinstance(first, t.Negative) else "-" + first.span.text
        lone = len(terms) == 1 and not isinstance(first, t.Negative)
        yield self.put(1 + lone, first, opposite, "sign")
        for k, (sign, (before, term)) in enumerate(zip(signs, pairwise(terms), strict=True)):
            yield Edit(0.8, (sign,), "sign")
            if k < len(signs) - 1:
                yield Edit(1.5, tuple(signs[k:]))  # a bracket was opened without minding its sign
            twice = term in terms[: k + 1]
            yield Edit(1 if twice else 3, (Change(before.span.end, term.span.end, ""),))
            yield Edit(3, (Change(before.span.end, factors_of(term)[0].span.start, " "),))
            yield from self._brackets(node, before, term)
        if signs:
            minus = isinstance(terms[1], t.Negative)
            end = signs[0].start if minus else terms[1].span.start
            yield Edit(3.2, (Change(first.span.start, end, ""),))
        if self.shape(node) in (SCALAR, None):
            power = isinstance(self.parents.get(id(node)), t.Power | t.Big)
            for step in () if isinstance(node, t.Number) else (" + 1", " - 1"):
                yield self.put(2 if power else 3.5, node, text + step)
        if signs or node is self.member:
            sums = (
                x for x in self.other.walk() if isinstance(x, t.Sum | t.Negative) or x is self.other
            )
            for term in dict.fromkeys(term for x in sums for term in terms_of(x)):
                body = term.body if isinstance(term, t.Negative) else term
                if body not in self.here and len(body.span.text) <= LONGEST_PIECE:
                    yield from (self.put(4, node, f"{text} {s} {body.span.text}") for s in "+-")

    def _sign(self, before: t.Node, term: t.Node) -> Change:
        if isinstance(term, t.Negative):
            return Change(term.span.start, term.span.start + 1, "+")
        at = max(before.span.end, self.source.rfind("+", before.span.end, term.span.start))
        return Change(at, at + 1, "-")

    def _brackets(self, whole: t.Node, before: t.Node, after: t.Node) -> Iterator[Edit]:
        """Brackets around the sign between two terms."""

        def around(start: int, end: int) -> Edit:
            return Edit(3.2, (Change(start, end, f"({self.source[start:end]})"),))

        last = factors_of(before)[-1]
        for end in dict.fromkeys((after.span.end, whole.span.end)):
            if isinstance(last, t.Big):
                yield around(last.body.span.start, end)
            elif isinstance(last, t.Bracket):  # close it later
                closer = self.source[last.body.span.end : last.span.end]
                moved = self.source[last.span.end : end] + closer
                yield Edit(3, (Change(last.body.span.end, end, moved),))
            if last is not before:
                yield around(last.span.start, end)
        for factor in factors_of(after)[:-1]:
            yield around(whole.span.start, factor.span.end)

    def _product(self, factors: Sequence[t.Node]) -> Iterator[Edit]:
        def exchange(cost: float, order: Sequence[t.Node], new: Sequence[t.Node]) -> Edit:
            pairs = zip(order, new, strict=True)
            return Edit(cost, tuple(self.put(0, a, b.span.text).changes[0] for a, b in pairs))

        yield Edit(2, (Change(factors[0].span.start, factors[1].span.start, ""),))
        for a, b in pairwise(factors):
            yield Edit(2.2, (Change(a.span.end, b.span.end, ""),))
            yield from (Edit(3.8, (Change(a.span.end, b.span.start, f" {s} "),)) for s in "+-")
        ordered = [x for x in factors if self.shape(x) != SCALAR]
        for a, b in combinations(ordered, 2):
            yield exchange(2 if (a, b) in pairwise(ordered) else 3.5, (a, b), (b, a))
        if len(ordered) > 3:
            yield exchange(3.5, ordered, ordered[::-1])

    def _operand(self, node: t.Node, parent: t.Node | None) -> Iterator[Edit]:
        """A mark or a function that was left off."""
        kinds = t.Bracket | t.Transpose | t.Power | t.Big | t.Apply | t.Quotient | t.Product
        if not (name_of(node) or isinstance(node, kinds)):
            return
        shape, text = self.shape(node), node.span.text
        raised = isinstance(parent, t.Power | t.Transpose | t.Prime) and node is parent.base
        plain = (name_of(node) or isinstance(node, t.Bracket)) and not raised
        base, extra = (text, 0) if plain else (f"({text})", 3)
        if shape != SCALAR and not isinstance(node, t.Transpose):
            yield self.put(1.2 + extra, node, base + self.transpose, "transpose")
        if shape is None or shape[0] is shape[1]:
            inverse = 1.2 if shape != SCALAR else 3.5
            yield self.put(inverse + extra, node, base + "^{-1}", "inverse" * (shape != SCALAR))
            yield self.put((1.8 if shape == SCALAR else 4) + extra, node, base + "^2")
            wraps = (
                (r"\log ?", r"\sqrt{?}", "|?|") if shape == SCALAR else ("|?|", r"\mathrm{tr}(?)")
            )
            yield from (self.put(3.5, node, wrap.replace("?", text)) for wrap in wraps)
        if shape == SCALAR and name_of(node) and not self._is_slot(node):
            yield from (self.put(4, node, f"({text} {sign} 1)") for sign in "+-")
        for big in dict.fromkeys(x for x in self.other.walk() if isinstance(x, t.Big)):
            sign = big.span.source.text[big.span.start : big.body.span.start]
            yield self.put(5, node, sign + text)

    def _copies(self, node: t.Node) -> Iterator[Edit]:
        """Another symbol or short expression in place of this one, the more alike the better."""
        text, named = node.span.text, bool(name_of(node))
        if not isinstance(node, t.Number) and node not in self.stock:
            return
        old = set(TOKEN.findall(text)) - set("{}_^ ")
        for piece in self.stock:
            if piece == node or self.shape(piece) is None:
                continue
            new = set(TOKEN.findall(piece.span.text)) - set("{}_^ ")
            cost = 4.2 - 2.5 * len(old & new) / len(old | new)
            cost += 2 * (not named and not isinstance(node, t.Number)) + 2 * (not name_of(piece))
            cost += 2 * (self.shape(node) not in (None, self.shape(piece))) + len(text) / 20
            cost -= 0.7 * (named and self._kind(node) == self._kind(piece))
            cost -= (named and node not in self.there) + (
                piece not in self.here and piece in self.there
            )
            yield self.put(cost, node, piece.span.text)

    def _exchanges(self) -> Iterator[Edit]:
        """Two symbols of one kind in each other's places: everywhere, or within one node."""
        for scope in self.member.walk():
            if scope is self.member or isinstance(scope, t.Power | t.Quotient | t.Bracket | t.Sum):
                found = [node for node, _ in names_in(scope) if self.meaning(node) is not None]
                for a, b in combinations(dict.fromkeys(found), 2):
                    if self._kind(a) == self._kind(b):
                        swaps = ((x, b if x == a else a) for x in found if x in (a, b))
                        changes = tuple(self.put(0, x, y.span.text).changes[0] for x, y in swaps)
                        yield Edit(2.5 + len(found) / 4 + self.trust(scope), changes)

    def _subscripts(self, index: t.Node) -> Iterator[Edit]:
        subscripts = (x for x in self.stock if isinstance(x, t.Subscript))
        for other in dict.fromkeys(x.index for x in subscripts if x.index != index):
            yield self.put(3, index, other.span.text)
        if isinstance(index, t.Product) and len(index.factors) == 2:
            yield self.put(2, index, " ".join(x.span.text for x in index.factors[::-1]))

    def _punctuation(self) -> Iterator[Edit]:
        """For a member that does not parse: a bracket too many or too few, or a lost `^`."""
        span = self.member.span

        def matches(pattern: str) -> list[re.Match[str]]:
            return list(re.compile(pattern).finditer(self.source, span.start, span.end))

        for mark in matches(r"(?<![\^{])\\(top|intercal)"):
            yield Edit(1, (Change(*mark.span(), "^" + mark[0]),))
        breaks = matches(r"\s*(?:[-+]|(?:\\left|\\right)?[][()]|[{}]|$)|\s+")
        for opener, closer in (("(", ")"), ("[", "]"), ("{", "}"), (r"\{", r"\}")):
            opened = matches(rf"(?<!\\)(\\left)?{re.escape(opener)}")
            closed = matches(rf"(?<!\\)(\\right)?{re.escape(closer)}")
            if surplus := len(opened) - len(closed):
                sized = sum(bool(m[1]) for m in opened) != sum(bool(m[1]) for m in closed)
                new = r"\right" * sized + closer if surplus > 0 else r"\left" * sized + opener
                places = [m.start() if surplus > 0 else m.end() for m in breaks] + [span.start]
                yield from (Edit(1, (Change(at, at, new),)) for at in places)
                for extra in opened if surplus > 0 else closed:
                    yield Edit(2, (Change(*extra.span(), ""),))


def _tight(node: t.Node) -> str:
    """The node's text, bracketed if it could not stand as a factor."""
    return f"({node.span.text})" if isinstance(node, t.Sum | t.Negative) else node.span.text
