"""The model that a document has stated so far: a factor for each law or density."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from derive.bayes.family import Distribution, product_over
from derive.check.elaborate import laws
from derive.check.names import names_in
from derive.check.page import Place
from derive.check.trail import Beyond
from derive.syntax import tree as t
from derive.terms import Index, Term, multiply
from derive.terms.nodes import need_scalars

if TYPE_CHECKING:
    from derive.check.reader import Reader


@dataclass(frozen=True, eq=False)
class Factor:
    """`value` is the law of `points`, or their density, or just its kernel if not `exact`.

    The points are the `variables` themselves, or a residual such as y − Xβ. `keys` name those
    variables, and `parents` all else that the factor holds.
    """

    variables: tuple[t.Node, ...]
    points: tuple[t.Node, ...]
    value: t.Node
    place: Place
    keys: tuple[str, ...]
    parents: frozenset[str] = frozenset()
    exact: bool = True
    drawn: bool = False
    is_foreseen: bool = False  # of a new observation, which no line draws

    def distributions(self, reader: Reader) -> list[tuple[Term, Distribution]]:
        """The named laws that the factor is the product of, if it is."""
        return named(self._lagged(reader), self.value, self.points, self.drawn)

    def _lagged(self, reader: Reader) -> Reader:
        """A law of yₜ that holds yₜ₋₁ starts one later, unless there is a y₀ to start from."""
        for _, name in names_in(self.value):
            match name.parts:
                case (t.Sum((t.Symbol(letter), t.Negative(t.Number(lag)))),) if (
                    name.base in self.keys
                    and letter in reader.scope.ranges
                    and not reader.scope.declares(f"{name.base}_0")
                ):
                    index = reader.index(letter)
                    reader = reader.binding({letter: Index(letter, index.last, index.first + lag)})
        return reader

    def density(self, reader: Reader) -> tuple[Term, list[Index]]:
        """The factor of one member, and the indices that run over the members."""
        reader = self._lagged(reader)
        if pairs := self.distributions(reader):
            points = [point for point, _ in pairs]
            value = multiply(*(law.at(point) for point, law in pairs))
        elif self.drawn:
            raise Beyond(f"the law at line {self.place.line} is not known")
        else:
            points = [reader.term(node) for node in self.points]
            value = replace(reader, point=self.points).member(self.value)
        need_scalars("a density", value)
        loose = (free for point in points for free in point.free if isinstance(free, Index))
        return value, list(dict.fromkeys(loose))

    def joint(self, reader: Reader) -> Term:
        return product_over(*self.density(reader))


def written_laws(value: t.Node, drawn: bool = False) -> list[laws.Written]:
    """The value as one named law, or as a product of them."""
    if law := laws.written(value, drawn):
        return [law]
    parts: list[t.Node] = []
    if isinstance(value, t.Operation) and value.sign in (r"\cdot", r"\times"):
        parts = [value.left, value.right]
    elif isinstance(value, t.Product) and len(value.factors) > 3:
        parts = [t.Product(value.factors[:2]), t.Product(value.factors[2:])]
    found = [written_laws(part) for part in parts]
    return [law for each in found for law in each] if all(found) else []


def named(
    reader: Reader, value: t.Node, points: tuple[t.Node, ...], drawn: bool
) -> list[tuple[Term, Distribution]]:
    """The laws of the value, where they are laws of just those points."""
    found = written_laws(value, drawn)
    own = [point for law in found for point in law.points]
    if (len(found) > 1 and not own) or (
        own and sorted(map(repr, own)) != sorted(map(repr, points))
    ):
        return []
    return [
        pair
        for law in found
        for pair in laws.distributions(reader, law, [reader.term(x) for x in law.points or points])
    ]


@dataclass(frozen=True, eq=False)
class Model:
    """The factors before the position `start` are left over from an earlier model."""

    factors: tuple[Factor, ...] = ()
    start: int = 0

    @cached_property
    def of(self) -> dict[str, Factor]:
        return {key: factor for factor in self.factors for key in factor.keys}

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(self.of).union(*(factor.parents for factor in self.factors))

    def ancestors(self, keys: Iterable[str]) -> list[Factor]:
        """The factors of these variables and of all that they are drawn from, in order."""
        found, stack = set(), list(keys)
        while stack:
            if (factor := self.of.get(stack.pop())) and factor not in found:
                found.add(factor)
                stack += factor.parents
        return [factor for factor in self.factors if factor in found]

    def descendants(self, keys: Iterable[str]) -> list[str]:
        """What is drawn from these variables, at any remove."""
        reached, found = set(keys), []
        while new := [
            k for x in self.factors if x.parents & reached for k in x.keys if k not in reached
        ]:
            reached.update(new)
            found += new
        return found

    def data(self, keys: Iterable[str]) -> list[str]:
        """The descendants from which nothing more is drawn."""
        parents = frozenset().union(*(factor.parents for factor in self.factors))
        return [key for key in self.descendants(keys) if key not in parents]

    def stating(self, factor: Factor) -> Model:
        """The model with one more factor. A second one for a variable starts a new model."""
        old = [self.of[key] for key in factor.keys if key in self.of]
        is_new = any(x.place.position >= self.start for x in old)
        kept = tuple(x for x in self.factors if x not in old)[-MOST_FACTORS:]
        return Model((*kept, factor), factor.place.position if is_new else self.start)


MOST_FACTORS = 40
