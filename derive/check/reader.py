"""What the symbols of a formula stand for at one place of a page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from derive.check import arithmetic
from derive.check.definitions import Definition
from derive.check.isolate import isolate
from derive.check.names import Name, call_of, letters, name_of, variable_name
from derive.check.page import Place
from derive.check.scope import Scope, Typed
from derive.check.sizeless import fitted, settled
from derive.check.trail import Beyond, Malformed, Trail
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    At,
    Basis,
    Defined,
    Domain,
    Index,
    Number,
    ShapeError,
    Stack,
    Term,
    Var,
    exp,
    fresh,
    size,
    substitute,
    unfold,
)

if TYPE_CHECKING:
    from derive.check.context import Context

MOST_WORK = 50_000  # nodes read for one link, definitions included
_SPOKEN = {"vector": "real", "matrix": "real"}


@dataclass(frozen=True)
class Reader:
    """Turns trees into terms.

    `bound` holds the variables of enclosing sums, integrals and functions, by name. `point` is
    where a law is taken that names none, and `varying` are the variables of ∝, if any.
    """

    context: Context
    place: Place
    scope: Scope
    trail: Trail
    bound: Mapping[str, Term] = field(default_factory=dict)
    unfolding: frozenset[str] = frozenset()
    point: tuple[t.Node, ...] = ()
    varying: frozenset[str] = frozenset()
    opaque: bool = False  # whether unnamed densities are left to the product rule

    @cached_property
    def indices(self) -> set[str]:
        bound = {name for name, term in self.bound.items() if isinstance(term, Index)}
        return self.context.page.indices(self.scope) | bound

    @cached_property
    def _symbols(self) -> dict[str, Term | None]:
        return {}

    def binding(self, values: Mapping[str, Term]) -> Reader:
        return replace(self, bound={**self.bound, **values})

    def term(self, node: t.Node) -> Term:
        self.trail.work += 1
        if self.trail.work > MOST_WORK:
            raise Beyond("with its definitions written out, the formula is too long")
        with self.blaming(node):
            term = arithmetic.elaborate(self, node)
        self.trail.spans[term] = node.span
        return term

    def member(self, node: t.Node) -> Term:
        """A whole member, under the chosen reach of its operators."""
        rivals = self.context.page.rivals.get(id(node), ())
        words = ["another reach of a sum, a logarithm or a slash"] * len(rivals)
        k = self.trail.choose(id(node), "notation", *words)
        return self.term(rivals[k - 1] if k else node)

    @contextmanager
    def blaming(self, node: t.Node) -> Iterator[None]:
        """Lay a shape error at the smallest part of the node that shows it."""
        try:
            yield
        except ShapeError as error:
            span, within = node.span, node.span
            last = self.trail.spans.get(error.parts[-1]) if 0 < len(error.parts) < 3 else None
            if last and last.source is within.source and within.start <= last.start < within.end:
                span = last if isinstance(node, t.Sum) else span
            raise Malformed(str(error), span, error.parts) from error

    def key(self, node: t.Node) -> str | None:
        """The key of the variable in x, xᵢ or σ²."""
        name = variable_name(node)
        return self.scope.key(name, self.indices) if name else None

    def knows(self, key: str) -> bool:
        """Whether a name has a meaning, declared, inferred or defined."""
        known = key in self.bound or key in self.scope.plain or key in self.scope.families
        return known or bool(self.definitions(key))

    def definitions(self, key: str) -> list[Definition]:
        return [] if key in self.unfolding else self.context.definitions.candidates(key, self.place)

    # Symbols

    def symbol(self, name: Name) -> Term:
        """A plain symbol, or a member or an entry of one."""
        key, held = name.key, [letter for part in name.parts for letter in letters(part)]
        summed = any(isinstance(self.bound.get(letter), Index) for letter in held)
        if key in self.bound or not name.parts or (not summed and self._is_plain(name)):
            return self.whole(key)
        for labels in reversed(range(len(name.parts))):
            is_stem = labels <= name.labels(self.indices) or name.stem(labels) in self.scope.plain
            if is_stem and (member := self._member(name, labels)) is not None:
                return member
        labels = name.labels(self.indices)
        if labels < len(name.parts) and (summed or self.scope.ranges.keys() & held):
            return self._guessed_member(name, labels)
        return self.whole(key)

    def _is_plain(self, name: Name) -> bool:
        derived = self.context.definitions.derived_at(name.key, self.place)
        return name.key in self.scope.plain or bool(self.definitions(name.key) or derived)

    def whole(self, key: str) -> Term:
        if key in self.bound:
            return self.bound[key]
        if (meaning := self.meaning(key)) is not None:
            return meaning
        if key == "i" and not self.scope.has_types:
            self.trail.doubts.append("i may be √−1")
        if key in self.scope.ranges and key not in self.scope.plain:
            return self.index(key)
        if key in _CONSTANTS and not (
            self.scope.declares(key)
            or (key in self.scope.plain and self.scope.plain[key].line.sizes)
            or key in self.context.model(self.place).of
        ):
            return _CONSTANTS[key]
        return self.variable(key)

    def variable(self, key: str) -> Var:
        """The variable of that name, whether or not it is also defined."""
        plain, family = self.scope.plain.get(key), self.scope.families.get(key)
        if (
            plain
            and family
            and self.scope.apart(key) == key
            and plain.line.kind == "vector"
            and not family.line.sizes
        ):
            plain = None  # the family says more: the domain of the entries
        typed = plain or family
        if typed is None:
            variable = self._narrowed(Var(key))
            self.trail.guesses[variable] = f"{key}: real"
            self.trail.untyped.add(variable)
            return variable
        return self._typed(key, typed)

    def _typed(self, key: str, typed: Typed) -> Var:
        if key in self.unfolding and f"type {key}" in self.unfolding:
            raise Beyond(f"the size of {key} is given by {key} itself")
        inner = replace(self, bound={}, unfolding=self.unfolding | {key, f"type {key}"})
        sizes = [inner.size(node) for node in typed.line.sizes]
        axes = [size(inner.size(r.last) - inner.size(r.first) + 1) for r in typed.ranges]
        kind = typed.line.kind
        domain = cast(Domain, _SPOKEN.get(kind, kind))
        if kind in ("symmetric", "spd"):
            sizes *= 2
        if sizes or len(axes) > 2:
            variable = Var(key, domain, *sizes, plates=axes)
        else:
            variable = Var(key, domain, *axes)
        if typed.is_declared:
            self.trail.explained.add(key)
            return variable
        variable = self._narrowed(variable) if typed.guessed else variable
        (self.trail.guesses if typed.guessed else self.trail.stated)[variable] = str(typed)
        return variable

    def _narrowed(self, variable: Var) -> Var:
        """A guessed variable, perhaps in a narrower domain that the author may have in mind."""
        k = self.trail.choose("narrow", "doubt", "positive values", "values between 0 and 1")
        rows, columns = variable.shape
        domain = variable.domain
        if k and rows is columns and rows is not ONE:
            domain = "spd"
        elif k and domain in ("real", "positive"):
            domain = "positive" if k == 1 else "probability"
        return Var(variable.name, domain, rows, columns, variable.plates)

    def size(self, node: t.Node) -> Term:
        """A size. A symbol in it that has no type is a natural number."""
        untyped = [key for _, key in self._plain_names(node) if not self.knows(key)]
        sizes = {key: Var(key, "natural") for key in untyped}
        return size(unfold((self.binding(sizes) if sizes else self).term(node)))

    def _plain_names(self, node: t.Node) -> list[tuple[t.Node, str]]:
        names = [(x, name.key) for x in node.walk() if (name := name_of(x))]
        return [(x, key) for x, key in names if key not in _CONSTANTS]

    def index(self, letter: str, axis: Term | None = None) -> Index:
        """A loose index, over the axis that it stands on or else over its usual range."""
        if axis is not None:
            return Index(letter, axis)
        known = self.scope.ranges.get(letter) or self.context.page.ranges.get(letter)
        if known is None:
            raise Beyond(f"the index {letter} has no range", wanted=[f"{letter}: index(n)"])
        return Index(letter, self.size(known.last), self.size(known.first))

    def subscripts(self, parts: Sequence[t.Node], axes: Sequence[Term]) -> list[Term]:
        """Indices as terms. A letter that nothing binds runs over its axis."""
        terms = []
        for part, axis in zip(parts, axes, strict=True):
            loose = [
                x for x in letters(part) if x not in self.bound and not self._is_plain(Name(x))
            ]
            loose = loose if not isinstance(part, t.Subscript) else []
            loose = [x for x in loose if not any(x == free.name for free in axis.free)]
            reader = self.binding({x: Index(x, axis) for x in loose}) if loose else self
            terms.append(reader.term(part))
        return terms

    def _member(self, name: Name, labels: int) -> Term | None:
        """The name as its first so many parts, indexed by the rest."""
        stem, parts = self.scope.apart(name.stem(labels)), name.parts[labels:]
        indexed = name.labels(self.indices) < len(name.parts)
        for entry in self.definitions(stem)[:1] if stem not in self.bound else ():
            if len(own := self._own_indices(entry)) == len(parts) and indexed:
                return self._defined_member(name, entry, own, parts)
        family, plain = self.scope.families.get(stem), self.scope.plain.get(stem)
        if family and not (plain and plain.line.sizes):
            base = self._typed(stem, family)
            held = self.bound.get(stem)
            whole = held if held is not None else self.meaning(stem) if not plain else None
            base = whole if whole is not None and whole.shape == base.shape and not plain else base
            if family.line.sizes and (row := self._row(stem, base, parts)) is not None:
                return row
        elif (plain and plain.line.sizes) or stem in self.bound or self.definitions(stem):
            base = self.whole(stem)
        else:
            return self._row(stem, None, parts) if indexed else None
        if len(parts) == 1 and isinstance(parts[0], t.Number) and 10 < parts[0].value < 100:
            parts = tuple(t.Number(digit) for digit in divmod(parts[0].value, 10))
        if not indexed and not self._names_entry(parts, base, family is not None):
            return None
        first = [self.size(r.first) for r in family.ranges] if family else []
        return self.entry(base, parts, first)

    def _names_entry(self, parts: Sequence[t.Node], base: Term, is_family: bool) -> bool:
        """Whether y₁, yₙ or y_k is one of the yᵢ, rather than a symbol of its own."""
        sizes = {free.name for free in base.free[:-1]} if is_family else set()
        for part in parts:
            if isinstance(part, t.Number):
                known = all(isinstance(x, Number) for x in base.shape) or is_family
                if not known:
                    self.trail.doubts.append(f"a subscript {spell(part)} may be a label")
                if part.value == 0:
                    return False
            elif not isinstance(part, t.Symbol) or part.name not in sizes | set("klm") - set(
                self.scope.plain
            ):
                return False
        return True

    def entry(self, base: Term, parts: Sequence[t.Node], first: Sequence[Term] = ()) -> Term | None:
        """A member, an entry, or a row or column of a matrix. None if the indices don't fit."""
        plates = base.plates if isinstance(base, Var) else ()
        rows, columns = base.shape
        axes = [*plates, *(axis for axis in base.shape if axis is not ONE)]
        if len(parts) in (len(plates), len(axes)):
            indices = self.subscripts(parts, axes[: len(parts)])
            for k, start in enumerate(first):
                indices[k] = indices[k] if start is ONE else indices[k] + (1 - start)
            return At(base, *indices)
        if len(parts) != 1 or len(axes) != 2 or plates:
            return None
        letter = spell(parts[0])
        if letter not in self.indices:
            return None
        known = self.bound.get(letter) or self.index(letter)
        is_row = not (isinstance(known, Index) and known.last is columns and rows is not columns)
        if rows is columns and self.trail.choose(
            "column", "notation", "a single index as a column"
        ):
            is_row = False
        (index,) = self.subscripts(parts, [rows if is_row else columns])
        if not is_row:
            return base * Basis(index, columns)
        row = Basis(index, rows).T * base
        return row.T if self.trail.choose("row", "notation", "a row written as a column") else row

    def _row(self, stem: str, own: Term | None, parts: Sequence[t.Node]) -> Term | None:
        """xᵢ or xᵢⱼ as part of the matrix X, which it is if it has no type of its own."""
        capital = stem[:-2] + stem[-2:].upper() if stem.startswith(r"\mathbf") else stem.upper()
        typed = self.scope.plain.get(capital)
        if capital == stem or typed is None or typed.line.kind != "matrix":
            return None
        words = f"{stem}_i as part of the matrix {capital}"
        if own is not None and not self.trail.choose(("rows", stem), "notation", words):
            return None
        self.trail.used[words] = None
        part = self.entry(self.whole(capital), parts)
        return part.T if part is not None and own is not None and part.shape != own.shape else part

    def _guessed_member(self, name: Name, labels: int) -> Term:
        """A member of a family that no line declares as one."""
        stem, parts = self.scope.apart(name.stem(labels)), name.parts[labels:]
        indices = [
            self.bound.get(spell(x)) or self.index(spell(x))
            for x in parts
            if isinstance(x, t.Symbol)
        ]
        axes = [index.last for index in indices if isinstance(index, Index) and index.first is ONE]
        if len(axes) != len(parts) or INFINITY in axes:
            raise Beyond(f"{name.key} has no type", wanted=[f"{name.key}: real for i = 1..n"])
        one = self.variable(name.key)
        if one.is_scalar and len(axes) < 3:
            family = Var(stem, one.domain, *axes)
        else:
            family = Var(stem, one.domain, *one.shape, plates=axes)
        if one in self.trail.guesses:
            ranges = ", ".join(f"{spell(x)} = 1..{n}" for x, n in zip(parts, axes, strict=True))
            self.trail.guesses[family] = f"{self.trail.guesses[one]} for {ranges}"
            self.trail.untyped |= {family} if one in self.trail.untyped else set()
        else:
            self.trail.explained.add(stem)
        return At(family, *indices)

    # Definitions

    def meaning(self, key: str) -> Term | None:
        """What a symbol is defined to be, if anything."""
        if key not in self._symbols:
            self._symbols[key] = self._meaning(key)
        return self._symbols[key]

    def _meaning(self, key: str) -> Term | None:
        if derived := self.context.definitions.derived_at(key, self.place):
            self.trail.used[f"{key} as the model gives it (line {derived.line})"] = None
            self.trail.explained |= self.context.model(self.place).symbols | {
                x.name for x in derived.value.free
            }
            moved = {x: self.bound[x.name] for x in derived.value.free if x.name in self.bound}
            return Defined(key, substitute(derived.value, moved))
        convention = self.context.convention(key, self) if key not in self.unfolding else None
        for entry in self.chosen(key):
            try:
                return self.defined(entry)
            except (Beyond, Malformed, ShapeError) as error:
                if entry.is_given:
                    raise Beyond(f"{key} is given by a line that can't be read: {error}") from None
        with suppress(Beyond, Malformed, ShapeError):
            if convention:
                return self.defined(convention)
            for entry in self.chosen(key + "(")[:1] if not self.scope.declares(key) else ():
                # A function's bare name is its value at its own variables.
                return Defined(key, self.inside(entry, {}).member(entry.value))
        return None

    def chosen(self, key: str) -> list[Definition]:
        """The definitions of a symbol in the order to try them, under this reading."""
        entries = self.definitions(key)
        if entries and entries[0].is_special:
            cases = self.trail.choose("special", "notation", "the values that were set before")
            entries = entries[:1] if cases else [x for x in entries if not x.is_special]
        is_ahead = entries and entries[0].start > self.place.position
        if is_ahead and (entries[0].is_moving or entries[0].place.topic > self.place.topic):
            is_taken = self.trail.choose("later", "notation", "a later definition")
            entries = entries if is_taken else []
        distinct = list({entry.value: entry for entry in reversed(entries)}.values())[::-1][:4]
        words = (f"{spell(x.left)} as at line {x.link.span.line}" for x in distinct[1:])
        return distinct[self.trail.choose(("definition", key), "notation", *words) :]

    def inside(self, entry: Definition, values: Mapping[str, Term]) -> Reader:
        """The reader for a definition's own formula, to which no outer sum reaches."""
        outer = {key: term for key, term in self.bound.items() if not isinstance(term, Index)}
        unfolding = self.unfolding | {entry.key}
        return replace(self, bound={**outer, **values}, unfolding=unfolding, point=())

    def defined(self, entry: Definition) -> Term:
        if own := self._own_indices(entry):
            index = self.index(own[0])
            member = self._solved(entry, {own[0]: index}) if len(own) == 1 else None
            if member is None or not member.is_scalar:
                raise Beyond(f"{entry.key} is defined member by member")
            return Defined(entry.key, Stack(member, index))
        return Defined(entry.key, self._solved(entry, {}))

    def _own_indices(self, entry: Definition) -> list[str]:
        name = variable_name(entry.target)
        if name is None or name.key == entry.key:
            return []
        return [spell(part) for part in name.parts[name.labels(self.indices) :]]

    def _defined_member(
        self, name: Name, entry: Definition, own: list[str], parts: Sequence[t.Node]
    ) -> Term:
        at = self.subscripts(parts, [self.index(letter).last for letter in own])
        return Defined(name.key, self._solved(entry, dict(zip(own, at, strict=True))))

    def _solved(self, entry: Definition, indices: Mapping[str, Term]) -> Term:
        """The value of the symbol that a definition is about."""
        reader, name = self.inside(entry, indices), variable_name(entry.target)
        assert name is not None
        right = settled(reader.member(entry.value))
        typed = self.scope.plain.get(entry.key) or self.scope.families.get(entry.key)
        like = reader.variable(entry.key) if typed else None
        if name_of(entry.left) != name:
            shape = like.shape if like is not None and not indices else right.shape
            usual: Domain = "positive" if right.is_scalar else "real"
            domain = like.domain if like is not None and typed and typed.is_declared else usual
            unknown = Var(r"\square", domain, *shape)
            left = reader.binding({name.key: unknown}).term(entry.left)
            if (value := isolate(unknown, left, right)) is None:
                raise Beyond(f"line {entry.link.span.line} does not settle {entry.key}")
            right = value
        elif like is not None and typed and typed.is_declared and not indices:
            right = fitted(right, like.shape)
            if right.shape != like.shape:
                raise Beyond(f"{entry.key} is defined as something of another shape")
        self.note(entry)
        return right

    def note(self, entry: Definition) -> None:
        """Record that the reading rests on a definition."""
        if entry.place.position < 0:
            self.trail.used[f"{spell(entry.left)} = {spell(entry.value)}, by convention"] = None
        elif not entry.is_given:
            self.trail.defined[entry.key] = entry.link
            self.trail.used[f"{spell(entry.left)} as at line {entry.link.span.line}"] = None

    def headed(self, node: t.Node) -> Term | None:
        """s² or Λ⁻¹ as it stands, where that very power is bound or defined."""
        if (key := self.key(node)) is None or (spelled := spell(node)) in self.bound:
            return self.bound.get(spell(node))
        if key in self.bound or self.context.definitions.derived_at(key, self.place):
            return None
        if not isinstance(self.meaning(key), Defined):
            return None
        convention = self.context.convention(key, self)
        for entry in (self.chosen(key) or ([convention] if convention else []))[:1]:
            if entry.left == node and not self._own_indices(entry):
                return Defined(spelled, self.inside(entry, {}).member(entry.value))
        return None

    def under(self, node: t.Node, domain: Domain | None = None) -> tuple[Reader, Var]:
        """A reader in which x, σ² or log σ is a variable of its own, and that variable."""
        inner = node.arguments[0] if isinstance(node, t.Apply) else node
        name = variable_name(inner)
        if name is None:
            raise Beyond(f"{spell(node)} is not a variable", node.span)
        plain = self.plain(name)
        taken = [term for key, term in self.bound.items() if key not in (name.key, spell(node))]
        if name_of(node):
            domain = domain if domain and plain.is_scalar else plain.domain
            variable = fresh(Var(name.key, domain, *plain.shape, plain.plates), *taken)
            return self.holding(node, variable), variable
        usual: Domain = "real" if isinstance(node, t.Apply) else "positive"
        variable = Var(spell(node), usual if plain.is_scalar else plain.domain, *plain.shape)
        return self.holding(node, variable := fresh(variable, *taken)), variable

    def plain(self, name: Name) -> Var:
        """A variable of the name's shape, with no regard to its definition."""
        if (
            name.key in self.scope.plain
            or name.key in self.scope.families
            or not self.knows(name.key)
        ):
            return self.variable(name.key)
        return Var(name.key, "real", *self.whole(name.key).shape)

    def holding(self, node: t.Node, value: Term) -> Reader:
        """A reader in which x, σ² or log σ has that value."""
        if name := name_of(node):
            stale = {f"{name.key}^2", f"{name.key}^{{-1}}"}
            kept = {key: term for key, term in self.bound.items() if key not in stale}
            return replace(self, bound={**kept, name.key: value})
        name = variable_name(node.arguments[0] if isinstance(node, t.Apply) else node)
        if name is not None:
            unknown = Var(r"\square", "positive" if value.is_scalar else "spd", *value.shape)
            inverted = isolate(unknown, self.holding(node.children[0], unknown).term(node), value)
            if inverted is not None:
                return self.holding(node.children[0], inverted).binding({spell(node): value})
        raise Beyond(f"{spell(node)} can't be taken as a variable", node.span)

    def applied(self, entry: Definition, arguments: Sequence[Term], shown: str) -> Term:
        """A function of the page at those arguments."""
        call = call_of(entry.target)
        assert call is not None
        reader = self.inside(entry, {})
        for parameter, argument in zip(call.arguments, arguments, strict=True):
            reader = reader.holding(parameter, argument)
        self.note(entry)
        return Defined(shown, replace(reader, point=call.arguments[:1]).member(entry.value))


_CONSTANTS = {r"\pi": PI, r"\infty": INFINITY, "e": exp(1)}
