"""An atom: its shape, its domain, and the spelling and the indices that it is known by."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from derive.check.assumptions import Notes
from derive.check.elaborate.abstraction import Abstraction
from derive.check.elaborate.reader import Reader
from derive.check.errors import UNREAD, NotRead
from derive.check.notation.names import (
    Application,
    Name,
    name_of,
    unbold,
)
from derive.check.notation.spelling import INDICATORS
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    SCALAR,
    At,
    Atom,
    Domain,
    Index,
    Number,
    Shape,
    Term,
    Var,
    add,
    size,
)

_ENTRIES: dict[Domain, Domain] = {"spd": "real", "simplex": "probability"}
SIZE = Var("d", "natural")


def state_of(reader: Reader) -> Abstraction:
    assert reader.abstract
    return reader.abstract


def atom_for(reader: Reader, node: t.Node, domain: Domain | None = None) -> Term:
    if (mark := ("kind", node)) not in (memo := reader.notes.memo):
        memo[mark] = (
            shape_for(reader, node),
            domain_for(reader, node.head if isinstance(node, Application) else node),
        )
    shape, usual = cast(tuple[Shape, Domain], memo[mark])
    domain = domain or usual
    words, arguments = signature(reader, node, shape == SCALAR)
    if not arguments:
        return Var(spell(node) if name_of(node) else words, domain, *shape)
    if shape == SCALAR:
        return Atom(words, domain, *arguments)
    indices = [x for x in arguments if isinstance(x, Index)]
    return At(Var(words, domain, *shape, [x.last for x in indices]), *indices)


def _type(reader: Reader, node: t.Node) -> Term | None:
    """A term with the type that the page gives the name, or a member of its family."""
    notes, memo = reader.notes, reader.page.memo
    if (own := ("type", node)) not in notes.memo:
        taken = frozenset(x for x in notes.taken if not isinstance(x.topic, t.Node))
        if (mark := (*own, reader.place, reader.indices, taken)) not in memo:
            aside = reader.aside()
            memo[mark] = _typed(aside, node), aside.notes
        notes.memo[own], seen = cast(tuple[Term | None, Notes], memo[mark])
        notes.include(seen)
    return cast(Term | None, notes.memo[own])


def _typed(reader: Reader, node: t.Node) -> Term | None:
    key = reader.key(node) if name_of(node) else None
    if key is None or not (typed := reader.scope.typed(key)):
        return None
    with suppress(*UNREAD):
        whole = changed(reader, abstract=None).typed(key, replace(typed, ranges=()))
        is_member = key != spell(node) and not typed.ranges
        return Var(key, _ENTRIES.get(whole.domain, whole.domain)) if is_member else whole
    return None


def shape_for(reader: Reader, node: t.Node) -> tuple[Term, Term]:
    head, state = node.head if isinstance(node, Application) else node, state_of(reader)
    typed, name = _type(reader, head), name_of(head)
    if state.uniform:
        is_small = (
            name
            and typed is not None
            and typed.is_scalar
            and name.base not in reader.page.places.arrays
        )
        is_scalar = (
            is_small or (name and name.base in state.scalars) or isinstance(node, Application)
        )
        if state.uniform[1] is ONE and name and state.uniform != SCALAR:
            is_bold, is_large = (
                "mathbf" in name.base,
                _is_large(name)
                and not (isinstance(node, Application) and name.base in state.transposed),
            )
            is_array = is_bold or name.base in state.transposed or not is_scalar
            return (SIZE, SIZE if is_large else ONE) if is_array else SCALAR
        return SCALAR if is_scalar else state.uniform
    is_array = (
        isinstance(node, Application) and "mathbf" in spell(head) and spell(head) not in INDICATORS
    )
    if (
        typed is None
        and (is_array or isinstance(node, t.DerivativeSign | t.Matrix))
        and reader.place.has_arrays
    ):
        with suppress(*UNREAD):
            return replace(reader.aside(), abstract=None).term(node).shape
    return typed.shape if typed is not None else SCALAR


def _is_large(name: Name) -> bool:
    return re.sub(r"\\(mathbf|hat|bar|tilde)|[\\{}]", "", name.base)[0].isupper()


def domain_for(reader: Reader, node: t.Node) -> Domain:
    typed, name = _type(reader, node), name_of(node)
    domain = typed.domain if isinstance(typed, Var) else "real"
    if domain in ("spd", "symmetric", "simplex") and state_of(reader).uniform:
        domain = (
            "symmetric" if domain != "simplex" and shape_for(reader, node) != SCALAR else "real"
        )
    if state_of(reader).uniform and shape_for(reader, node) != SCALAR:
        is_usual = (
            name and unbold(name.base) in (r"\Sigma", r"\Lambda", r"\Omega") and len(name.parts) < 2
        )
        is_square = shape_for(reader, node) == (SIZE, SIZE)
        return "symmetric" if is_square and (domain == "symmetric" or is_usual) else "real"
    line = reader.scope.typed(reader.key(node) or "")
    is_said = line and not line.guessed and reader.place.is_short
    is_free = not (line and (line.is_declared or line.general or line.line.sizes or is_said))
    is_positive = name is not None and name.base in state_of(reader).positive and is_free
    return "positive" if domain == "real" and is_positive else domain


def signature(reader: Reader, node: t.Node, by_value: bool = True) -> tuple[str, list[Term]]:
    """The spelling with a gap for each index, and all that the node moves with."""
    arguments: list[Term] = []
    return spell(_blanked(reader, by_value, arguments, False, node)), arguments


def _blanked(
    reader: Reader, by_value: bool, arguments: list[Term], is_index: bool, part: t.Node
) -> t.Node:
    blanked = partial(_blanked, reader, by_value, arguments)
    value = index_of(reader, part) if is_index else None
    bound = (x for x in reader.bound.values() if isinstance(x, Index))
    if value is not None and not by_value and not value.depends_on(*bound):
        return t.Symbol(str(size(value)))
    if not by_value and not isinstance(value, Index):
        value = None
    if value is None and isinstance(part, t.Symbol) and part.name in reader.bound:
        value = reader.bound[part.name]
        if not (by_value or isinstance(value, Index)):
            raise NotRead("a matrix has an index that is out of reach")
    if value is not None:
        arguments.append(value)
        return t.Symbol(r"\cdot")
    if not is_index and (name := name_of(part)):
        arguments.extend(_moving(reader, name))
        is_less = name.marks.endswith("^{-}") and len(name.parts) == 1  # one whole, in any sum
        inner = name.parts if is_less else tuple(blanked(True, x) for x in name.parts)
        return t.Symbol(replace(name, parts=inner).key)
    if isinstance(part, Application):
        bracket = replace(part.bracket, kind="(")
        return t.Juxtaposition((blanked(False, part.head), blanked(False, bracket)))
    return part.map(partial(blanked, is_index and not isinstance(part, t.Subscript)))


def _moving(reader: Reader, name: Name) -> list[Index]:
    """The indices of the variables that a symbol is a part of, or is defined by."""
    moving, memo, place = state_of(reader).moving, reader.page.memo, reader.place
    if moving and (mark := ("within", name, place)) not in memo:
        memo[mark] = reader.page.definitions.within(name, place)
    names = (
        cast(list[Name], memo[mark])
        if moving and name.base not in state_of(reader).drawn
        else [name]
    )
    return [at for x, at in moving if name.key not in x.kept and any(map(x.moves, names))]


def index_of(reader: Reader, node: t.Node) -> Term | None:
    """A subscript as a whole number, if it is one."""
    match node:
        case t.Numeral(number):
            return Number(number)
        case t.Symbol(letter) if letter in reader.bound:
            return reader.bound[letter]
        case t.Symbol(letter) if len(letter.rstrip("'")) == 1 and letter[0].isalpha():
            ends = (
                x.above
                for member in reader.place.members
                for x in member.walk()
                if isinstance(x, t.Big)
            )
            is_size = letter.isupper() or (node in ends and letter not in reader.place.ranges)
            return Var(letter, "natural") if is_size else usual_index(reader, letter)
        case t.Negative(body) if (value := index_of(reader, body)) is not None:
            return -value
        case t.Bracket("(", body):
            return index_of(reader, body)
        case t.Addition(terms) if not isinstance(terms[0], t.Negative):
            values = [value for x in terms if (value := index_of(reader, x)) is not None]
            return add(*values) if len(values) == len(terms) else None
    return None


def limit(reader: Reader, node: t.Node) -> Term:
    if (
        isinstance(node, t.Symbol)
        and node.name not in reader.bound
        and not reader.place.is_subscript(node.name)
    ):
        return Var(node.name, "natural")
    value = index_of(reader, node)
    return (
        Var(spell(node), "natural")
        if value is None and not signature(reader, node)[1]
        else value or atom_for(reader, node, "natural")
    )


def usual_index(reader: Reader, letter: str) -> Index:
    """An index with no limits has the range that the page gives it, or any on the same axis."""
    axes, ranges = state_of(reader).axes, reader.place.ranges
    own = [axis for x, axis in axes if x == letter]
    alike = (letter, letter.rstrip("'"), *(x for x, axis in axes if axis in own))
    known = (ranges[x] for x in alike if x in ranges and isinstance(ranges[x].last, t.Symbol))
    if found := next(
        (x for x in known if x.first == t.Numeral(1) and x.last != t.Symbol(letter)), None
    ):
        return Index(letter, Var(spell(found.last), "natural"))
    return Index(letter, Var(f"#{min(own, default=letter)}", "natural"))
