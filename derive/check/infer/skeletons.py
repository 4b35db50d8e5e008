"""What an expression shows of its symbols by the way it uses them."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from derive.check.infer.evidence import Evidence, Key, Kind, Skeleton
from derive.check.infer.lexicon import ONE, Lexicon, bound_by, is_capital, range_of
from derive.check.notation.names import (
    conditioned,
    density_of,
    items,
    letters,
    name_of,
    variable_name,
)
from derive.check.notation.spelling import IDENTITIES, ONES, is_reserved, moment_named
from derive.syntax import spell
from derive.syntax import tree as t

SCALAR: Skeleton = ("scalar",)
ANY: Skeleton = ("any",)
_ROOT = t.Apply("sqrt", (t.Juxtaposition((t.Numeral(2), t.Symbol(r"\pi"))),))


def bare(node: t.Node) -> t.Node:
    while isinstance(node, t.Bracket) and node.kind in ("(", "[", "{"):
        node = node.body
    return node


class Skeletons(ABC):
    """Reduces expressions to skeletons, and notes the domains that they hint at."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.found = lexicon, Evidence()
        self.bound: dict[str, t.Range | None] = {}
        self.seen: list[Key] = []

    def key(self, node: t.Node) -> Key | None:
        """The symbol that the node is, or is the square or inverse of."""
        name = variable_name(node)
        if not name or is_reserved(name.base):
            return None
        if "'" in name.marks and self.lexicon.primes_transpose:
            return None
        key = self.lexicon.key(name, self.bound)
        node = node if name_of(node) else node.children[0]
        indices = name.parts[len(name.parts) - key.indices :]
        if all(spell(part) in self.lexicon.indices for part in indices):
            self.found.nodes.setdefault(key, node)
        for axis, part in enumerate(indices):
            if isinstance(part, t.Subscript) and (label := self.key(part)) and label.indices:
                self.found.used.add(label)
                self.found.stated.add((label, "natural"))
                self.found.picked.append((label, key, axis))
                if isinstance(node, t.Subscript) and node.index == part:
                    self.found.chosen.setdefault(key, node.base)
            match part:  # xₜ₋₁ for t from 2 shows an x₁
                case t.Addition((t.Symbol(index), t.Negative(t.Numeral(lag)))) if (
                    each := self.bound.get(index)
                ) and isinstance(each.first, t.Numeral):
                    first = t.Numeral(max(each.first.value - lag, Fraction(1)))
                    self.found.ranges[key, axis, first, each.last] += 10 * int(lag)
        for axis, index in enumerate(map(spell, indices)):
            if each := self.bound.get(index):
                self.found.ranges[key, axis, each.first, each.last] += 1
            elif index in self.lexicon.indices:
                self.found.loose.setdefault((key, axis), index)
                self.found.axes.append((index, key, axis))
                self.found.indices.setdefault(index, None)
        return key

    def note_range(self, each: t.Range) -> None:
        self.found.indices[spell(each.index)] = each.first, each.last
        self.size(each.last)

    def size(self, node: t.Node) -> None:
        """A size is a natural number, and so are its parts."""
        self.found.skeletons.append(("scalars", self.skeleton(node)))
        for part in node.terms if isinstance(node, t.Addition) else (node,):
            self.mark(part, "natural", stated=True)

    def state(self, node: t.Node, sizes: tuple[t.Node, ...], kind: Kind | None = None) -> None:
        """Note a shape that the page states."""
        if not (key := self.key(node)):
            return
        if kind is None:
            rows, columns = (size != ONE for size in (*sizes, ONE, ONE)[:2])
            kind = ("matrix" if columns else "vector") if rows else "row" if columns else "scalar"
        self.found.kinds.setdefault(key, kind)
        if sizes := tuple(size for size in sizes if size != ONE):
            self.found.sizes.setdefault(key, sizes)
        for size in sizes:
            self.size(size)

    def mark(self, node: t.Node, domain: str, stated: bool = False) -> None:
        """The node lies in the domain. A positive product is taken to have positive factors."""
        node = bare(node)
        if (stated or name_of(node)) and (key := self.key(node)):
            (self.found.stated if stated else self.found.domains).add((key, domain))
        elif domain == "positive":
            match node:
                case t.Addition((t.Numeral(1), t.Negative(part))):
                    self.mark(part, "probability")
                case t.Matrix(rows) if len(rows) == len(rows[0]):
                    for k, row in enumerate(rows):
                        self.mark(row[k], domain)
                case t.Superscript(_, t.Numeral(value)) if value % 2 == 0:
                    pass
                case t.Superscript(base):
                    self.mark(base, domain)
                case t.Bracket("|", body) | t.Apply("det", (body,)):
                    for factor in body.factors if isinstance(body, t.Juxtaposition) else (body,):
                        if is_capital(spell(factor)) and not _transposes(body):
                            self.mark(factor, domain)
                case t.Juxtaposition() | t.Quotient() | t.Infix() if not _transposes(node):
                    factors = node.children
                    if not any(self.is_call(*pair) for pair in pairwise(factors)):
                        for factor in factors:
                            self.mark(factor, domain)

    def mention(self, node: t.Node) -> Skeleton:
        """An argument of a function or a density, which may stand for all of a family."""
        for item in items(node, ",;:||"):
            if not self.key(item) and not isinstance(item, t.Dots):
                self.found.skeletons.append(self.skeleton(item))
        self.note_list(items(node, ",;|"))
        return ANY

    def note_list(self, parts: tuple[t.Node, ...]) -> None:
        """x₁, …, xₙ tells the length of the family."""
        for before, after in pairwise(parts):
            name = name_of(after)
            if isinstance(before, t.Dots) and name and name.parts:
                key = Key(name.stem(len(name.parts) - 1), 1)
                self.found.ranges[key, 0, ONE, name.parts[-1]] += 1
                if (
                    isinstance(after, t.Subscript)
                    and len(name.parts) == 1
                    and re.fullmatch("[nmA-Z]", spell(after.index))
                ):
                    self.found.nodes.setdefault(key, t.Subscript(after.base, t.Symbol("i")))
                    self.found.used.add(key)

    @abstractmethod
    def density(self, node: t.Node) -> Skeleton | None:
        """The skeleton of a named density, if the node is one."""

    def is_call(self, head: t.Node, following: t.Node) -> bool:
        while isinstance(following, t.Superscript | t.Transposed | t.Prime):
            following = following.base
        if not isinstance(following, t.Bracket) or following.kind not in ("(", "[", "{"):
            return False
        if isinstance(head, t.Prime) and self.lexicon.primes_transpose:
            return spell(head.base) in self.lexicon.functions
        name = variable_name(head)
        if name is None or isinstance(following.body, t.Matrix):
            return False
        is_special = (
            name.base in (r"\Gamma", r"\psi", r"\mathbb{E}") and name.key not in self.lexicon.plain
        )
        if isinstance(following.body, t.Series) or is_special:
            return True
        named = name.base.startswith((r"\mathrm", r"\mathcal", r"\mathbb"))
        return (
            named or name.key in self.lexicon.functions or (name.base, following.kind) == ("E", "[")
        )

    def call(self, head: t.Node, following: t.Node) -> Skeleton:
        if not isinstance(following, t.Bracket):
            inner = self.call(head, following.children[0])
            return ("transpose", inner) if isinstance(following, t.Transposed) else inner
        node, name = t.Juxtaposition((head, following)), variable_name(head)
        assert name is not None
        if density := self.density(node):
            return density
        arguments = items(following.body, ",;")
        if name.base in (r"\Gamma", r"\psi", "B", r"\mathrm{B}"):
            for argument in arguments:
                for part in argument.terms[:1] if isinstance(argument, t.Addition) else (argument,):
                    self.mark(part, "positive")
            if name.base == r"\Gamma" and name.parts:
                self.found.dimensions.append((spell(name.parts[0]), tuple(self.seen)))
            return ("scalars", *map(self.skeleton, arguments))
        moment = moment_named(name.base)
        if moment and len(arguments) == 1:
            inner = self.skeleton(conditioned(following.body)[0][0])
            return inner if moment == "mean" else ("times", inner, ("transpose?", inner))
        self.mention(following.body)
        return SCALAR if density_of(node) else Key(name.key + "(")

    def factors(self, factors: tuple[t.Node, ...]) -> Iterator[Skeleton]:
        stack = list(reversed(factors))
        while stack:
            factor = stack.pop()
            if stack and self.is_call(factor, stack[-1]):
                yield self.call(factor, stack.pop())
            else:
                yield self.skeleton(factor)

    def skeleton(self, node: t.Node) -> Skeleton:
        found = self._skeleton(node)
        match found:
            case ("inverse" | "power" | "determinant" | "trace", Key() as key):
                self.found.squares.add(key)
            case ("inverse", ("times", ("transpose", Key() as key), *_, last)) if last == key:
                self.found.designs.add(key)
        return found

    def _skeleton(self, node: t.Node) -> Skeleton:
        transposing = isinstance(node, t.Prime) and self.lexicon.primes_transpose
        if not transposing and (name := name_of(node)):
            if name.base in IDENTITIES and len(name.parts) < 2:
                return ("identity", *map(self.dimension, name.parts))
            if name.base in ONES:
                return ("ones", *map(self.dimension, name.parts[:1]))
            if not (key := self.key(node)):
                return ANY
            self.found.used.add(key)
            self.seen.append(key)
            return key
        match node:
            case t.Numeral(value):
                return SCALAR if value else ANY
            case t.Subscript(t.Numeral(1), size):
                return ("ones", self.dimension(size))
            case t.Subscript(t.Bracket("||" | "<") as base):
                return self.skeleton(base)
            case t.Subscript(t.Numeral(0)) | t.Dots() | t.Unreadable():
                return ANY
            case t.Subscript(base, _):
                return ("entry", self.skeleton(base))
            case t.Transposed(base) | t.Prime(base) if transposing or isinstance(
                node, t.Transposed
            ):
                self.found.transposed.update(filter(None, [self.key(base)]))
                return ("transpose", self.skeleton(base))
            case t.Superscript(t.Symbol("e"), exponent):
                return ("scalars", self.skeleton(exponent))
            case t.Superscript(base, exponent):
                return self.power(base, exponent)
            case t.Addition(terms):
                return ("equal", *map(self.skeleton, terms))
            case t.Juxtaposition(factors):
                for factor in factors if _ROOT in factors and len(factors) == 2 else ():
                    self.mark(factor, "positive")  # the s of s√(2π)
                return ("times", *self.factors(factors))
            case t.Quotient(top, bottom) | t.Infix("/", top, bottom):
                return ("times", self.skeleton(top), ("scalars", self.skeleton(bottom)))
            case t.Infix(sign, left, right):
                operation = {r"\otimes": "kronecker", r"\cdot": "dot", r"\times": "times"}
                return (operation.get(sign, "equal"), self.skeleton(left), self.skeleton(right))
            case t.Bracket("|", body):
                capital = any(map(is_capital, letters(body)))
                return ("determinant" if capital else "modulus", self.skeleton(body))
            case t.Bracket("||", body):
                return ("norm", self.skeleton(body))
            case t.Bracket("<", t.Series(",", (left, right))):
                return ("norm", ("equal", self.skeleton(left), self.skeleton(right)))
            case t.Negative(body) | t.Bracket(_, body) | t.Evaluated(body) | t.Accent(_, body):
                return self.skeleton(body)
            case t.Apply(function, arguments):
                return self.function(function, arguments)
            case t.Big():
                return self.big(node)
            case t.IntegralSign(below, _, body, variable):
                if variable and (key := self.key(variable)) and below is None:
                    self.found.integrated.add(key)
                return self.skeleton(body)
            case t.DerivativeSign(body, variables):
                return ("derivative", *map(self.skeleton, (body, *variables)))
            case t.Matrix(rows):
                self.note_list(tuple(node.children))
                if t.Dots() in node.children:
                    return ("apart", *map(self.mention, node.children))
                return ("block", *(("apart", *map(self.skeleton, row)) for row in rows))
            case t.Series():
                return self.mention(node)
        return ("apart", *map(self.skeleton, node.children))

    def dimension(self, size: t.Node) -> str:
        self.size(size)
        return spell(size)

    def power(self, base: t.Node, exponent: t.Node) -> Skeleton:
        inverse = exponent == t.Negative(ONE)
        whole = exponent.body if isinstance(exponent, t.Negative) else exponent
        if not isinstance(whole, t.Numeral):
            self.mark(base, "positive")
        if isinstance(exponent, t.Addition) and exponent.terms[1:] == (t.Negative(ONE),):
            self.mark(exponent.terms[0], "positive")  # the shape of a gamma or beta kernel
        self.found.skeletons.append(("scalars", self.skeleton(exponent)))
        root = spell(bare(whole)) in ("1 / 2", r"\frac{1}{2}")
        return ("inverse" if inverse or root else "power", self.skeleton(base))

    def function(self, name: str, arguments: tuple[t.Node, ...]) -> Skeleton:
        parts = [self.skeleton(argument) for argument in arguments]
        if name in ("log", "sqrt"):
            self.mark(arguments[0], "positive")
        elif name == "exp":  # the matrix of a Gaussian kernel
            products = (x.factors for x in arguments[0].walk() if isinstance(x, t.Juxtaposition))
            for a, b, c in (x[-3:] for x in products if x[2:]):
                if isinstance(a, t.Transposed) and a.base == c and variable_name(b):
                    self.mark(b, "positive")
        elif name in ("factorial", "binom"):
            for argument in arguments:
                self.mark(argument, "count")
            if name == "binom" and not isinstance(arguments[1], t.Series):
                self.found.bounds.append((arguments[0], arguments[1]))
        operation = {"tr": "trace", "det": "determinant", "vec": "vec", "diag": "diagonal"}.get(
            name
        )
        if operation and len(parts) == 1:
            return (operation, *parts)
        return ("apart" if operation or name in ("rank", "dim", "etr") else "scalars", *parts)

    def big(self, node: t.Big) -> Skeleton:
        outer, each = self.bound, range_of(node.below, node.above)
        self.bound = outer | dict.fromkeys(bound_by(node))
        if each and node.operator in ("sum", "prod"):
            self.bound[spell(each.index)] = each
            self.note_range(each)
        body = self.skeleton(node.body)
        self.bound = outer
        if node.operator.startswith("arg"):
            return ("apart", body)
        return ("scalars", body) if node.operator == "prod" else body


def _transposes(node: t.Node) -> bool:
    return any(isinstance(part, t.Transposed | t.Prime) for part in node.walk())
