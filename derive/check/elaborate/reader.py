"""What the symbols of a formula stand for at one place of a page."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import NamedTuple, cast

from derive import budget
from derive.check.assumptions import IMAGINARY, Assumption, Notes, Support, Weight
from derive.check.elaborate.abstraction import Abstraction
from derive.check.errors import Malformed, NotRead
from derive.check.notation.names import Name, has_mean, name_of, names_in, variable_name
from derive.check.page import Page, Place
from derive.check.page.approximations import Approximant
from derive.check.page.definitions import Definition
from derive.check.page.model import StatedModel
from derive.check.page.scope import SymbolTable, Typed
from derive.records import changed, record
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    Domain,
    Fact,
    Index,
    Maximum,
    ShapeError,
    Term,
    Var,
    exp,
    fresh,
    size,
    unfold,
)
from derive.terms.isolate import isolate
from derive.terms.printing.names import unicode

NODE_WORK = 60
_CONSTANTS = {r"\pi": PI, r"\infty": INFINITY, "e": exp(1)}
_NARROWER = (
    Assumption("positive values", "domains"),
    Assumption("values between 0 and 1", "domains"),
)
POSITIVE = Assumption("positive scalars", "domains")
NUMBERS = Assumption("each array as 1×1", "numbers", Support.DEFAULT)


class Rules(NamedTuple):
    """The two ways in which reading calls itself: on a node, and on a defined symbol."""

    node: Callable[[Reader, t.Node], Term]
    meaning: Callable[[Reader, str], Term | None]


@record
class Reader:
    """Turns trees into terms.

    `goal` is the member that the link arrives at. `bound` holds the variables of enclosing sums,
    integrals and functions, by name. `point` is where a law is taken that names none, and `varying`
    are the variables of ∝, if any.
    """

    rules: Rules
    page: Page
    place: Place
    scope: SymbolTable
    notes: Notes
    goal: t.Node | None = None
    bound: Mapping[str, Term] = field(default_factory=dict)
    unfolding: frozenset[str] = frozenset()
    point: tuple[t.Node, ...] = ()
    varying: frozenset[str] = frozenset()
    abstract: Abstraction | None = None  # if the link is read as it is written
    opaque: bool = False  # whether unnamed densities are left to the product rule
    approximants: Mapping[str, Approximant] | None = None  # what an update averages over

    @cached_property
    def indices(self) -> frozenset[str]:
        bound = {name for name, term in self.bound.items() if isinstance(term, Index)}
        return self.place.indices | bound

    @property
    def model(self) -> StatedModel:
        return self.page.model(self.place)

    def binding(self, values: Mapping[str, Term]) -> Reader:
        return changed(self, bound={**self.bound, **values})

    def aside(self) -> Reader:
        """A reader whose notes are kept only if passed to `Notes.include`."""
        return changed(self, notes=self.notes.aside(), point=())

    def term(self, node: t.Node) -> Term:
        budget.spend(NODE_WORK)
        try:
            term = self.rules.node(self, node)
        except ShapeError as error:
            # Of a sum, the term that doesn't fit is at fault; of anything else, the whole.
            odd = self.notes.spans.get(error.parts[-1]) if isinstance(node, t.Addition) else None
            is_within = odd is not None and node.span.to(odd) == node.span
            raise Malformed(
                str(error), odd if odd and is_within else node.span, error.parts
            ) from None
        self.notes.spans[term] = node.span
        return term

    def member(self, node: t.Node, place: Place | None = None) -> Term:
        """A whole member of the statement at a place, under the chosen reach of its operators."""
        rivals = (place or self.place).rivals.get(id(node), ())
        k = self.notes.choose(*(Assumption(f"`{spell(x)}`", ("reach", node.span)) for x in rivals))
        return self.term(rivals[k - 1] if k else node)

    def key(self, node: t.Node) -> str | None:
        """The key of the variable in x, xᵢ or σ²."""
        name = variable_name(node)
        return self.scope.key(name, self.indices) if name else None

    def knows(self, key: str) -> bool:
        """Whether a name has a meaning, declared, inferred or defined."""
        return key in self.bound or bool(self.scope.typed(key) or self.definitions(key))

    def owns(self, key: str) -> bool:
        """Whether the page gives the letter a meaning, which then beats any built-in one."""
        typed = self.scope.plain.get(key)
        is_typed = typed is not None and bool(typed.line.sizes or not typed.guessed)
        return (
            is_typed
            or (key == r"\pi" and self.place.has_chance)
            or (key == "e" and t.Symbol(r"\hat{e}") in self.page.places.written)
            or self.page.notation.is_own(t.Symbol(key), self.place)
            or key in self.bound
            or key in self.model.of
            or bool(self.definitions(key))
        )

    def definitions(self, key: str) -> list[Definition]:
        if (mark := ("definitions", key, self.place)) not in (memo := self.page.memo):
            memo[mark] = self.page.definitions.candidates(key, self.place)
        found = [] if key in self.unfolding else cast(list[Definition], memo[mark])
        factor = self.page.approximations.having(key, self.place) if found else None
        if factor and factor.chance and all(x.place is factor.place for x in found):
            return []  # it only names the chance
        is_update = factor and (
            {*factor.keys} & self.model.symbols or factor.chance or has_mean(found[0].value)
        )
        return [] if factor and is_update and not self.opens(factor) else found

    def opens(self, factor: Approximant, is_doubted: bool = True) -> bool:
        """Whether this reading puts in the update of one factor. Those of all would go round."""
        known = self.page.approximations
        whole = known.stated(factor.place) if known.is_joint(factor.place) else [factor]
        shown = ", ".join(unicode(key) for x in whole for key in x.keys)
        if self.notes.choose(Assumption(f"the update of {shown}", "update", Support.DEFAULT)):
            return True
        if is_doubted and self.approximants is None:
            self.notes.doubt(f"it may rest on the update of {shown}", Weight.SLIGHT)
        return False

    def whole(self, key: str) -> Term:
        """What a name with no index stands for."""
        if key in self.bound:
            return self.bound[key]
        if (meaning := self.meaning(key)) is not None:
            return meaning
        typed = self.scope.plain.get(key)
        is_declared = self.scope.declares(key) or key in self.place.declared.ranges
        if key == "i" and not is_declared and key not in self.scope.ranges:
            self.notes.doubts.append(IMAGINARY)
        if key in self.scope.ranges and not typed:
            if not (is_declared or self.place.is_subscript(key)):
                self.notes.doubt(f"{key} may be no index here")
            return self.index(key)
        is_own = is_declared or self.owns(key)
        return _CONSTANTS[key] if key in _CONSTANTS and not is_own else self.variable(key)

    def size(self, node: t.Node) -> Term:
        """A size. A symbol in it that has no type is a natural number."""
        is_own = any(
            not isinstance(x, Index) or key in spell(node) for key, x in self.bound.items()
        )
        if (mark := ("size", node, self.place, self.unfolding)) in self.notes.memo and not is_own:
            return cast(Term, self.notes.memo[mark])
        keys = (
            x.key for part, x in names_in(node) if not self.scope.declares(self.key(part) or "")
        )
        sizes = {x: Var(x, "natural") for x in keys if not self.knows(x) and x not in _CONSTANTS}
        if (key := name_of(node) and self.key(node)) and self._is_no_size(key, node):
            self.notes.doubt(f"{key} is a size, and has a formula too")
            value: Term = Var(key, "natural")
        else:
            value = unfold((self.binding(sizes) if sizes else self).term(node))
        found = size(value)
        if not is_own:
            self.notes.memo[mark] = found
        return found

    def _is_no_size(self, key: str, node: t.Node) -> bool:
        """Whether the symbol has a formula that no size could have, as N = −λ is."""
        if key in self.bound or not self.definitions(key):
            return False
        if (mark := ("no size", key, self.place)) not in (memo := self.page.memo):
            inner = changed(self, notes=Notes(), bound={}, abstract=None)
            memo[mark] = any(x.domain == "real" for x in unfold(inner.term(node)).free)
        return bool(memo[mark])

    def index(self, letter: str) -> Index:
        """A loose index, over its usual range."""
        known = self.scope.ranges.get(letter) or self.place.ranges.get(letter)
        if known is None:
            raise NotRead(f"the index {letter} has no range", wanted=[f"{letter}: index(n)"])
        return Index(letter, self.size(known.last), self.size(known.first))

    def meaning(self, key: str) -> Term | None:
        """What a symbol is defined to be, if anything."""
        if key in self.unfolding:
            return None
        outer = (pair for pair in self.bound.items() if not isinstance(pair[1], Index))
        mark = (key, self.place, self.varying, self.opaque, *outer)
        if mark not in self.notes.memo:
            self.notes.memo[mark] = self.rules.meaning(self, key)
        return cast(Term | None, self.notes.memo[mark])

    def under(self, node: t.Node, domain: Domain | None = None) -> tuple[Reader, Var]:
        """A reader in which x, σ² or log σ is a variable of its own, and that variable."""
        name = variable_name(node.arguments[0] if isinstance(node, t.Apply) else node)
        if name is None:
            raise NotRead(f"{spell(node)} is not a variable", node.span)
        plain = self.plain(name)
        taken = [term for key, term in self.bound.items() if key not in (name.key, spell(node))]
        if name_of(node):
            domain = domain if domain and plain.is_scalar else plain.domain
            variable = Var(name.key, domain, *plain.shape, plain.plates)
        else:
            usual: Domain = "real" if isinstance(node, t.Apply) else "positive"
            variable = Var(spell(node), usual if plain.is_scalar else plain.domain, *plain.shape)
        return self.holding(node, variable := fresh(variable, *taken)), variable

    def plain(self, name: Name) -> Var:
        """A variable of the name's shape, with no regard to its definition."""
        family = self.scope.families.get(stem := self.scope.key(name, self.indices))
        if (
            family
            and family.is_declared
            and family.line.sizes
            and len(name.parts) == len(family.ranges)
        ):
            whole = self.typed(stem, family)
            return Var(name.key, whole.domain, *whole.shape)
        if self.scope.typed(name.key) or not self.knows(name.key):
            return self.variable(name.key)
        return Var(name.key, "real", *self.whole(name.key).shape)

    def holding(self, node: t.Node, value: Term) -> Reader:
        """A reader in which x, σ² or log σ has that value."""
        if name := name_of(node):
            stale = {f"{name.key}^2", f"{name.key}^{{-1}}"}
            kept = {key: term for key, term in self.bound.items() if key not in stale}
            return changed(self, bound={**kept, name.key: value})
        if variable_name(node.arguments[0] if isinstance(node, t.Apply) else node):
            unknown = Var(r"\square", "positive" if value.is_scalar else "spd", *value.shape)
            inverted = isolate(unknown, self.holding(node.children[0], unknown).term(node), value)
            if inverted is not None:
                return self.holding(node.children[0], inverted).binding({spell(node): value})
        raise NotRead(f"{spell(node)} can't be taken as a variable", node.span)

    def variable(self, key: str) -> Var:
        """The variable of that name, whether or not it is also defined."""
        plain, family = self.scope.plain.get(key), self.scope.families.get(key)
        if plain and family and plain.line.kind == "vector" and not family.line.sizes:
            return self.typed(key, family)  # it says more: the domain of the entries
        if found := plain or family:
            return self.typed(key, found)
        if any(x.last == t.Symbol(key) for own in self.scope.families.values() for x in own.ranges):
            return Var(key, "natural")  # as it is where it is a size
        guess = self._narrowed(Var(key))
        self.notes.types[guess] = Assumption(f"{key}: real", basis=Support.DEFAULT)
        self.notes.untyped.add(guess)
        return guess

    def typed(self, key: str, line: Typed) -> Var:
        if (mark := (key, id(line))) in self.notes.memo:
            return cast(Var, self.notes.memo[mark])
        if f"type {key}" in self.unfolding:
            raise NotRead(f"the size of {key} is given by {key} itself")
        inner = changed(self, bound={}, goal=None, unfolding=self.unfolding | {key, f"type {key}"})
        kind = line.line.kind
        sizes = [inner.size(node) for node in line.line.sizes] * (
            1 + (kind in ("symmetric", "spd"))
        )
        if sizes and line.guessed and NUMBERS in self.notes.taken:
            self.notes.used[NUMBERS] = None
            self.notes.conditions += (Fact(x, "=", ONE) for x in sizes if isinstance(x, Var))
            kind, sizes = "positive" if kind == "spd" else "real", []
        axes = [size(_longest(inner.size(r.last)) - inner.size(r.first) + 1) for r in line.ranges]
        found = shaped(
            key, cast(Domain, "real" if kind in ("vector", "matrix") else kind), sizes, axes
        )
        is_chance = self.page.approximations.is_chance(key, self.place) and not line.is_declared
        if is_chance and not found.plates and ONE not in found.shape:
            found = Var(key, "simplex", found.shape[1], 1, found.shape[:1])
        if line.is_declared:
            self.notes.explained.add(key)
        else:
            stated = self.page.places.typed_at.get((self.place.passage, key))
            if stated and (
                words := self.page.mentions.against(key, stated, self.place, renewed=True)
            ):
                self.notes.doubt(
                    f'what "{words}" means for the type of {key} is not understood', Weight.BLIND
                )
            is_open = not line.general and (line.guessed or key not in self.model.symbols)
            is_drawn = key in self.model.of and self.model.of[key].written  # its law has the say
            found = self._narrowed(found) if is_open and not is_drawn else found
            self.notes.types[found] = Assumption(
                str(line), basis=Support.DEFAULT if line.guessed else Support.STATED
            )
        self.notes.memo[mark] = found
        return found

    def _narrowed(self, guess: Var) -> Var:
        """The variable, perhaps in a narrower domain that the author may have in mind."""
        (rows, columns), domain = guess.shape, guess.domain
        if rows is columns and rows is not ONE:
            is_open = domain != "spd" and guess.name not in self.place.turned
            domain = "spd" if is_open and self.notes.choose(*_NARROWER) else domain
        elif POSITIVE in self.notes.taken and domain == "real" and guess.is_scalar:
            self.notes.used[POSITIVE], domain = None, "positive"
        elif domain in ("real", "positive"):
            domain = (domain, "positive", "probability")[self.notes.choose(*_NARROWER)]
        if domain != guess.domain:
            kind = f"spd({rows})" if domain == "spd" else domain
            self.notes.narrowed.append(
                f"{guess.name}: {kind}" if guess.is_scalar or domain == "spd" else ""
            )
        return Var(guess.name, domain, rows, columns, guess.plates)


def _longest(last: Term) -> Term:
    """Rows of unequal lengths nᵢ lie in an array as wide as the longest."""
    for index in last.free:
        last = Maximum(last, index) if isinstance(index, Index) else last
    return last


def shaped(key: str, domain: Domain, sizes: Sequence[Term], axes: Sequence[Term]) -> Var:
    """A family of that size over those axes. Scalars on one or two make a vector or a matrix."""
    if any(x is not ONE for x in sizes) or len(axes) > 2:
        rows, columns = [*sizes, ONE, ONE][:2]
        return Var(key, domain, rows, columns, axes)
    rows, columns = [*axes, ONE, ONE][:2]
    return Var(key, domain, rows, columns)
