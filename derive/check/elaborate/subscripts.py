"""A subscript is a label, as in μ₀, or it picks a member, an entry, a row or a column."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain, repeat

from derive import terms
from derive.check import cues
from derive.check.assumptions import Assumption, Support
from derive.check.elaborate import meanings, parameters, spectra
from derive.check.elaborate.reader import Reader, shaped
from derive.check.errors import Malformed, NotRead
from derive.check.notation.names import Name, capital, has_mean, is_listing, items, letters
from derive.check.page.places import NEAR
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    At,
    Defined,
    Index,
    Maximum,
    Number,
    ShapeError,
    Term,
    Var,
    substitute,
)

_ROW_AS_COLUMN = Assumption("a row written as a column", "row", Support.DEFAULT)
_PARTS = Assumption("each member as a part of the array of its letter", "parts", Support.DEFAULT)


def symbol(reader: Reader, name: Name) -> Term:
    """A plain symbol, or a member or an entry of one."""
    if name.key not in reader.bound and (bare := reader.scope.transposed(name)):
        return symbol(reader, bare).T
    if (listed := _of_list(reader, name)) is not None:
        return listed
    if reader.page.spectra and (part := spectra.part(reader, name, indices)) is not None:
        return part
    contained = [letter for part in name.parts for letter in letters(part)]
    is_summed = any(isinstance(reader.bound.get(letter), Index) for letter in contained)
    if (
        name.key in reader.bound
        or not name.parts
        or (not is_summed and _is_plain(reader, name.key) and not _may_pick(reader, name))
    ):
        return reader.whole(name.key)
    first_index = name.labels(reader.indices)
    for labels in reversed(range(1 if _is_first_member(reader, name) else len(name.parts))):
        is_stem = labels <= first_index or name.stem(labels) in reader.scope.plain
        if is_stem and (member := _member(reader, name, labels)) is not None:
            return member
    if first_index < len(name.parts) and (is_summed or reader.scope.ranges.keys() & contained):
        return _guessed_member(reader, name, first_index)
    return reader.whole(name.key)


def _is_first_member(reader: Reader, name: Name) -> bool:
    """Whether r₁ₖ is an entry of the first of the declared rₜ, and no family of its own."""
    own = reader.scope.families.get(name.stem(0))
    is_free = not (reader.scope.declares(name.stem(1)) or reader.definitions(name.stem(1)))
    return bool(own and own.is_declared and name.parts[0] == t.Numeral(1) and is_free)


def _of_list(reader: Reader, name: Name) -> Term | None:
    """η₁, after η = (a, b)."""
    if (
        len(name.parts) != 1
        or not isinstance(k := name.parts[0], t.Numeral)
        or reader.definitions(name.key)
    ):
        return None
    for own in (
        x for stem in (name.base, rf"\mathbf{{{name.base}}}") for x in reader.definitions(stem)[:1]
    ):
        value = own.value.base if isinstance(own.value, t.Transposed) else own.value
        entries = items(value.body) if isinstance(value, t.Bracket) else ()
        if 1 <= k.value <= len(entries) > 1 and not reader.scope.declares(name.key):
            return Defined(name.key, meanings.inside(reader, own).term(entries[int(k.value) - 1]))
    return None


def _is_plain(reader: Reader, key: str) -> bool:
    is_parameter = reader.page.models.parameters(key, reader.place)
    return key in reader.scope.plain or bool(reader.definitions(key) or is_parameter)


def _may_pick(reader: Reader, name: Name) -> bool:
    """Whether y₁ or βₖ has only a guessed type, which yields to that declared for yᵢ or β."""
    scope, stem = reader.scope, name.stem(0)
    own = scope.plain.get(name.key)
    if own is None or own.is_declared or reader.definitions(name.key) or not scope.declares(stem):
        return False
    is_label = stem not in scope.families and spell(name.parts[0]) not in ("k", "l", "m")
    if (is_label and not _is_drawn_label(reader, name.parts[0])) or reader.page.models.parameters(
        name.key, reader.place
    ):
        return False
    return not reader.notes.rival(f"{name.key} as a symbol of its own")


def _is_drawn_label(reader: Reader, part: t.Node) -> bool:
    is_first = isinstance(part, t.Subscript) and isinstance(part.index, t.Numeral)
    key = spell(part.children[0] if is_first else part)
    typed = (reader.scope.families if is_first else reader.scope.plain).get(key)
    return key in reader.model.of and typed is not None and typed.line.kind == "natural"


def indices(
    reader: Reader, parts: Sequence[t.Node], axes: Sequence[Term], first: Sequence[Term] = ()
) -> list[Term]:
    """Indices as terms. A letter that nothing binds runs over its axis, from the `first` on."""
    found: list[Term] = []
    for part, axis, start in zip(parts, axes, chain(first, repeat(ONE)), strict=False):
        if isinstance(axis, Maximum) and found:  # this row's own length
            axis = substitute(axis.body, {axis.index: found[-1]})
        taken = {*reader.bound, *(free.name for free in axis.free)}
        contained = letters(part) if not isinstance(part, t.Subscript) else []
        loose = {
            x: Index(x, axis + (start - 1), start)
            for x in contained
            if x not in taken and not _is_plain(reader, x)
        }
        found.append((reader.binding(loose) if loose else reader).term(part))
    return found


def _member(reader: Reader, name: Name, labels: int) -> Term | None:
    """The name as its first so many parts, indexed by the rest."""
    scope = reader.scope
    stem, parts = scope.apart(name.stem(labels)), name.parts[labels:]
    is_indexed = name.labels(reader.indices) < len(name.parts)
    is_own = is_indexed and stem not in reader.bound and parameters.value(reader, stem) is None
    for own in meanings.chosen(reader, stem)[:1] if is_own else ():
        letters_ = meanings.own_indices(reader, own)
        if len(letters_) == len(parts) or 0 < len(letters_) == len(parts) - 1:
            at = indices(reader, parts, [reader.index(letter).last for letter in letters_])
            try:
                value = meanings.value(reader, own, dict(zip(letters_, at, strict=True)))
            except (Malformed, ShapeError):  # which has its alarm where it stands
                raise NotRead(f"the definition at line {own.link.span.line} is malformed") from None
            except NotRead:
                if not has_mean(own.value):
                    raise
                continue  # it is some number, as a whole symbol with such a formula is
            if len(at) == len(parts):
                return Defined(name.key, value)
            if value.shape[1] is ONE is not value.shape[0]:  # an entry of a member
                return At(value, *indices(reader, parts[-1:], value.shape[:1]))
    family, plain = scope.families.get(stem), scope.plain.get(stem)
    if not (
        family
        or (plain and plain.line.sizes)
        or stem in reader.bound
        or meanings.chosen(reader, stem)
    ):
        return _part_of_matrix(reader, stem, None, parts) if is_indexed else None
    base = reader.whole(stem)
    if family and not plain:
        declared = reader.typed(stem, family)
        is_rows = stem in reader.bound and isinstance(base, Var) and base.plates
        base = base if base.shape == declared.shape or is_rows else declared
        if family.line.sizes and (row := _part_of_matrix(reader, stem, base, parts)) is not None:
            return row
        if not family.line.sizes and (bold := _bold_whole(reader, stem, declared)) is not None:
            base = bold
    if len(parts) == 1 and isinstance(parts[0], t.Numeral) and 10 < parts[0].value < 100:
        parts = tuple(t.Numeral(Fraction(digit)) for digit in divmod(parts[0].value, 10))
    first = [reader.size(r.first) for r in family.ranges] if family else []
    if not is_indexed and not all(_picks(reader, part, base, first) for part in parts):
        return None
    return entry(reader, base, parts, first)


def _picks(reader: Reader, part: t.Node, base: Term, first: Sequence[Term]) -> bool:
    """Whether y₁, yₙ or y_k is one of the yᵢ, rather than a symbol of its own."""
    if isinstance(part, t.Numeral):
        if part.value and not (first or all(isinstance(x, Number) for x in base.shape)):
            reader.notes.doubt(f"the subscript {spell(part)} may be a label")
        return part.value != 0 or ZERO in first
    if _is_drawn_label(reader, part):
        return True
    sizes = {free.name for free in base.free[:-1]} if first else set()
    return spell(part) in sizes | ({"k", "l", "m"} - reader.scope.plain.keys())


def entry(
    reader: Reader, base: Term, parts: Sequence[t.Node], first: Sequence[Term] = ()
) -> Term | None:
    """A member, an entry, or a row or column of a matrix. None if the indices don't fit."""
    plates = base.plates if isinstance(base, Var) else ()
    rows, columns = base.shape
    axes = [*plates, *(axis for axis in base.shape if axis is not ONE)]
    if len(parts) in (len(plates), len(axes)):
        at = indices(reader, parts, axes[: len(parts)], first)
        shifted = [k + (1 - start) for k, start in zip(at, first, strict=False)]
        return At(base, *shifted, *at[len(shifted) :])
    if (
        len(parts) != 1
        or len(axes) != 2
        or plates
        or (letter := spell(parts[0])) not in reader.indices
    ):
        return None
    known = reader.bound[letter] if letter in reader.bound else reader.index(letter)
    is_column = isinstance(known, Index) and known.last is columns
    if rows is columns:
        is_column = reader.notes.rival("a single index as a column")
    (index,) = indices(reader, parts, [columns if is_column else rows])
    if is_column:
        return base * terms.Basis(index, columns)
    row = terms.Basis(index, rows).T * base
    return row.T if reader.notes.choose(_ROW_AS_COLUMN) else row


def _part_of_matrix(
    reader: Reader, stem: str, own: Term | None, parts: Sequence[t.Node]
) -> Term | None:
    """xᵢ or xᵢⱼ as part of the matrix X. With a type of its own, it only may be."""
    large = capital(stem)
    matrix = reader.scope.plain.get(large)
    if large == stem or matrix is None or matrix.line.kind != "matrix":
        return None
    words = f"{stem}_i as part of the matrix {large}"
    if own is not None and not reader.notes.choose(_PARTS):
        return None
    reader.notes.use(words, Support.DEFAULT)
    part = entry(reader, reader.whole(large), parts)
    is_column = part is not None and any(isinstance(x, terms.Basis) for x in part.args[-1:])
    if len(parts) == 1 and _layout(reader, large) == ("row" if is_column else "column"):
        return None
    return part.T if part is not None and own is not None and part.shape != own.shape else part


def _layout(reader: Reader, key: str) -> str | None:
    """Whether the page makes each member a row or a column of the matrix, if it says."""
    page, place = reader.page, reader.place
    for other in page.places[place.passage : place.position][-NEAR:]:
        value = other.members[-1]
        if other.is_lone and other.keys([other.head]) == [key] and is_listing(value):
            is_across = isinstance(value, t.Bracket) and isinstance(value.body, t.Series)
            return "column" if is_across else "row"
    sentences = page.mentions.sentences(key, place)
    said = {x.lower() for sentence in sentences for x in cues.LAYOUT.findall(sentence.text)}
    return said.pop() if len(said) == 1 else None


def _bold_whole(reader: Reader, stem: str, family: Var) -> Term | None:
    """The bold vector that the statement has beside the yᵢ, if this reading makes them one."""
    key = rf"\mathbf{{{stem}}}"
    typed = reader.scope.plain.get(key)
    if not typed or key not in reader.place.mentioned or stem in reader.model.of:
        return None
    if t.Subscript(t.Symbol(stem), t.Numeral(0)) in reader.page.places.written:
        return None  # it may start there
    whole = reader.whole(key)
    return whole if whole.shape == family.shape and reader.notes.choose(_PARTS) else None


def _values(reader: Reader, label: t.Node) -> Term | None:
    """How many values a member of a categorical variable has."""
    key = reader.key(label) if isinstance(label, t.Subscript) else None
    drawn, mark = reader.model.of.get(key or ""), f"values {key}"  # a chain's law holds its label
    if drawn and [x.law.name for x in drawn.written] == ["categorical"]:
        inner = changed(reader, unfolding=reader.unfolding | {mark})
        if mark not in reader.unfolding:
            return inner.term(drawn.written[0].parameters[-1]).shape[0]
    return None


def _guessed_member(reader: Reader, name: Name, labels: int) -> Term:
    """A member of a family that no line declares as one."""
    stem, notes = reader.scope.apart(name.stem(labels)), reader.notes
    contained = [x.name for x in name.parts[labels:] if isinstance(x, t.Symbol)]
    at = [reader.bound[x] if x in reader.bound else reader.index(x) for x in contained]
    axes = [index.last for index in at if isinstance(index, Index) and index.first is ONE]
    if len(name.parts) == labels + 1 and (count := _values(reader, name.parts[-1])):
        contained, at, axes = ["k"], [reader.term(name.parts[-1])], [count]
    if len(axes) != len(name.parts) - labels or INFINITY in axes:
        raise NotRead(f"{name.key} has no type", wanted=[f"{name.key}: real for i = 1..n"])
    one = reader.variable(name.key)
    family = shaped(stem, one.domain, one.shape, axes)
    if guess := notes.types.get(one):
        ranges = ", ".join(f"{x} = 1..{n}" for x, n in zip(contained, axes, strict=True))
        notes.types[family] = Assumption(f"{guess.words} for {ranges}", basis=Support.DEFAULT)
        notes.untyped |= {family} if one in notes.untyped else set()
    else:
        notes.explained.add(stem)
    return At(family, *at)
