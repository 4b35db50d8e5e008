"""The letters of a spectral decomposition, as parts of one orthogonal matrix and one vector."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.check.elaborate.reader import Reader
from derive.check.notation.names import Name
from derive.check.page.spectra import is_left_at_that
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Basis, Diag, Fact, Term, Var, identity
from derive.terms.printing.names import unicode

Indices = Callable[[Reader, Sequence[t.Node], Sequence[Term]], list[Term]]


def part(reader: Reader, name: Name, indices: Indices) -> Term | None:
    """What the name is in the passage's last decomposition, if it is one of its letters."""
    place, notes = reader.place, reader.notes
    known = reader.page.spectra.get(place.passage, ())
    own = next((x for x in known[::-1] if x.place.position <= place.position), None)
    if own is None or name.marks or name.base in reader.bound or not place.is_near(own.place):
        return None
    is_member = len(name.parts) == 1 and name.base in (own.vectors, own.values)
    if not (is_member or name.key in (own.basis, own.diagonal)):
        return None
    if any(x.place.position > own.place.position for x in reader.definitions(name.base)):
        return None
    if not is_left_at_that(reader.page.places, own, place):
        return None
    n, whole = reader.size(own.size), own.place.scope.plain.get(spell(own.place.head))
    basis = Var(own.basis or own.vectors, "real", n, n)
    is_definite = whole and whole.line.kind == "spd" and not whole.guessed
    values = Var(own.values, "positive" if is_definite else "real", n, 1)
    notes.conditions.append(Fact(basis.T * basis, "=", identity(n)))
    notes.use(f"the {unicode(basis.name)} of line {own.place.line} as orthonormal eigenvectors")
    notes.explained |= {basis.name, values.name}
    notes.accounted |= own.words
    if not is_member:
        return basis if name.key == own.basis else Diag(values)
    (j,) = indices(reader, name.parts, [n])
    return basis * Basis(j, n) if name.base == own.vectors else values[j]
