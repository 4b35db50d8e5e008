"""Terms of a log density, sorted by the member of a plate that they hold."""

from __future__ import annotations

from collections.abc import Sequence

from derive.monomials import Monomial, atom, spare_index, tidy
from derive.terms import (
    At,
    Binder,
    Index,
    Indicator,
    Number,
    Plus,
    Term,
    Var,
    size,
    substitute,
    subterms,
)


def places(term: Term, x: Var) -> list[Term] | None:
    """The first indices at which a term holds members of x. None if it holds x whole, or sums over
    its members."""
    parts = [part for part in subterms(term) if part.depends_on(x)]
    if term is x or any(x in part.args and not isinstance(part, At) for part in parts):
        return None
    found = [part.indices[0] for part in parts if isinstance(part, At) and part.base is x]
    bound = [part.variable for part in parts if isinstance(part, Binder)]
    return None if any(place.depends_on(*bound) for place in found) else [*dict.fromkeys(found)]


def lag(later: Term, earlier: Term) -> int | None:
    """By how many members one place comes after another, if that is always the same."""
    gap = tidy(later - earlier)
    return int(gap.value) if isinstance(gap, Number) and gap.value.denominator == 1 else None


def tidy_places(term: Term) -> Term:
    """x at t + 1 − 1 as xₜ."""
    is_shifted = isinstance(term, At) and any(isinstance(k, Plus) for k in term.indices)
    return term.func(term.args[0], *map(size, term.args[1:])) if is_shifted else term


def at_member(piece: Monomial, summed: Sequence[Index], place: Term, j: Index) -> Monomial:
    """Of the sum of a piece over some indices, the terms in which the place is j."""
    spare = {i: spare_index(i, j, place, *piece.factors) for i in summed if i.name == j.name}
    piece, place = piece.substituted(dict(spare.items())), substitute(place, spare)
    summed = [spare.get(i, i) for i in summed]
    for i in summed:
        shift = lag(place, i)
        if shift is not None and (lag(j.first, i.first), lag(j.last, i.last)) == (shift, shift):
            return piece.substituted({i: j - shift}).summed(k for k in summed if k is not i)
    return (atom(Indicator(place, "=", j)) * piece).summed(summed)
