"""The model that a document has stated so far: a factor for each law or density."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.bayes import graph
from derive.check.notation.laws import Written, written_product
from derive.check.notation.names import is_greek, is_hatted, unbold, variable_name
from derive.check.notation.spelling import DATA, MODEL_LABELS, REST, word
from derive.check.page.places import Place
from derive.syntax import spell
from derive.syntax import tree as t

MOST_FACTORS = 40


@dataclass(frozen=True, eq=False)
class Factor:
    """`value` is the law of `points`, or their density, or just its kernel if not `exact`.

    The points are the `subjects` themselves, or a residual such as y − Xβ. `variables` are the keys
    of the subjects, and `parents` those of all else that the factor holds.
    """

    subjects: tuple[t.Node, ...]
    points: tuple[t.Node, ...]
    value: t.Node
    place: Place
    variables: tuple[str, ...]
    parents: frozenset[str] = frozenset()
    exact: bool = True
    drawn: bool = False
    is_carried: bool = False  # from one variable to its value, or to a sample
    is_foreseen: bool = False  # of a new observation, which no line draws
    is_lagged: bool = False  # it holds an earlier member of its own variable
    is_result: bool = False  # a line that is taken at its word, since no model gives it

    @cached_property
    def written(self) -> list[Written]:
        return written_product(self.value, self.drawn)

    def subject(self, key: str) -> t.Node:
        return self.subjects[self.variables.index(key)]


def chain_of(start: Factor, factors: Iterable[Factor]) -> str | None:
    """The x of a law of x₀ or x₁, where another law of xₜ holds a member before it."""
    match start.subjects:
        case (t.Subscript(t.Symbol(key), t.Numeral()),):
            return next((key for x in factors if x.variables == (key,) and x.is_lagged), None)
    return None


@dataclass(frozen=True, eq=False)
class StatedModel:
    """The factors before the position `start` are left over from an earlier model."""

    factors: tuple[Factor, ...] = ()
    start: int = 0

    @cached_property
    def of(self) -> dict[str, Factor]:
        return {key: factor for factor in self.factors for key in factor.variables}

    @cached_property
    def parents(self) -> frozenset[str]:
        return frozenset().union(*(factor.parents for factor in self.factors))

    @cached_property
    def symbols(self) -> frozenset[str]:
        return self.parents.union(self.of)

    def descendants(self, keys: Iterable[str]) -> list[str]:
        return graph.descendants(self.factors, keys)

    def data(self, keys: Iterable[str]) -> list[str]:
        """The descendants from which nothing more is drawn."""
        return [key for key in self.descendants(keys) if key not in self.parents]

    def stating(self, factor: Factor) -> StatedModel:
        """The model with one more factor. A second one for a variable starts a new model."""
        old = [self.of[key] for key in factor.variables if key in self.of]
        is_new = any(x.place.position >= self.start for x in old)
        kept = tuple(x for x in self.factors if x not in old)[-MOST_FACTORS:]
        return StatedModel((*kept, factor), factor.place.position if is_new else self.start)

    def sample(self, key: str) -> str | None:
        """The y meant by **y** or Y, where the model draws the yᵢ and knows no such symbol."""
        if key not in self.of:
            for plain in (unbold(key), unbold(key).lower(), f"{{{key}}}", rf"\mathbf{{{key}}}"):
                subjects = self.of[plain].subjects if plain in self.of else ()
                if subjects and all(isinstance(x, t.Subscript) for x in subjects):
                    return plain
        return None

    def starts(self, key: str, place: Place) -> list[str]:
        """The first members of a chain that have laws of their own. x₀ may be none of x."""
        typed = place.scope.families.get(key)
        apart = f"{key}_0" if not typed or typed.ranges[0].first != t.Numeral(0) else None
        own = (x.variables[0] for x in self.factors if chain_of(x, self.factors) == key)
        return [x for x in own if x != apart]

    def _all_of(self, node: t.Node, place: Place) -> t.Node | None:
        """The y of y₁:ₜ, where that is the whole of a sample."""
        match node:
            case t.Subscript(base, t.Series(":", ends)) if not any(
                x.is_lagged for x in self.factors
            ):
                typed = place.scope.families.get(spell(base))
                is_all = typed and [(x.first, x.last) for x in typed.ranges] == [ends]
                return base if is_all else None
        return None

    def meant(self, node: t.Node, place: Place, subjects: Sequence[str]) -> list[str] | None:
        """The symbols that a condition right of the bar fixes. None if that is not plain."""
        if word(spell(node)) in REST or spell(node) == "-":
            return [x for x in self.of if x not in subjects and not self.of[x].is_foreseen]
        node = self._all_of(node, place) or node
        name = variable_name(node.members[0] if isinstance(node, t.Relation) else node)
        if name is None:
            return None
        key = name.key if name.key in self.symbols else place.key(name)
        if (sample := self.sample(key)) and (key not in self.symbols or key in sample):
            return [sample]
        if key in self.symbols:
            return [key, *self.starts(key, place)]
        if unbold(key) in self.parents - self.of.keys():
            return [unbold(key)]
        if hatted := sorted(x for x in self.symbols if is_hatted(key, x)):
            return hatted
        if key in DATA:
            return self.data(subjects) or None
        is_all = unbold(name.key) in (r"\theta", r"\Theta") and not any(
            is_greek(x) for each in self.factors for x in each.subjects
        )  # all the parameters, where none is drawn
        return [] if name.base in MODEL_LABELS or is_all else None
