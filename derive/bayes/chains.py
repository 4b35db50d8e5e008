"""A variable that is stated in pieces: its first members, and the others given those before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.bayes.derivation import ModelError
from derive.bayes.family import Statement
from derive.bayes.placing import lag, places
from derive.terms import ONE, At, Index, Number, Term, substitute


def is_start(point: Term) -> bool:
    """Whether it is a member such as x₁."""
    return isinstance(point, At) and len(point.indices) == 1 and isinstance(point.args[1], Number)


def _first(statement: Statement) -> Term:
    place = statement.point.args[1]
    return place.first if isinstance(place, Index) else place


def are_apart(a: Statement, b: Statement) -> bool:
    """Whether two statements are of different members of one variable."""
    if not all(is_start(s.point) or s.is_chain for s in (a, b)) or a.observed != b.observed:
        return False
    gap = lag(_first(a), _first(b)) or 0
    return gap != 0 and is_start((b if gap > 0 else a).point)


def need_order(statement: Statement) -> None:
    """A member may depend on those before it, along its one plate, and on no others."""
    law, x, point = statement.distribution, statement.variables[0], statement.point
    if statement.is_chain and (
        len(statement.plates) > 1 or not isinstance(_first(statement), Number)
    ):
        raise ModelError(f"{point} is a chain, which takes one plate that begins at a number")
    for part in law.arguments if law else ():
        found = places(part, x) if part.depends_on(x) else []
        gaps = [lag(point.args[1], place) for place in found or () if isinstance(point, At)]
        if found is None or len(gaps) < len(found) or not all(gap and gap > 0 for gap in gaps):
            raise ModelError(f"{point} depends on itself, or on a member that is not before it")
        for place in found:
            earliest = substitute(place, dict.fromkeys(statement.plates, _first(statement)))
            if (lag(earliest, ONE) or 0) < 0:
                raise ModelError(
                    f"{At(x, place)} comes before the first member; "
                    'begin the plate later, as plate("t", T, first=2) does'
                )


def joined(pieces: Sequence[Statement]) -> list[Statement]:
    """One statement for each variable. Data may lack their first members' laws, and are then
    taken as given there."""
    starts = sorted((s for s in pieces if is_start(s.point)), key=lambda s: _first(s).label)
    whole = [
        replace(s, starts=tuple(x for x in starts if x.variables == s.variables))
        for s in pieces
        if not is_start(s.point)
    ]
    for start in (x for x in starts if all(x.variables != s.variables for s in whole)):
        raise ModelError(f"{start.point} is one member; state them all, at the index of a plate")
    for s in (s for s in whole if s.is_chain and not s.observed):
        stated = [start.point for start in s.starts]
        for k in range(1, int(_first(s).label)):
            if At(s.variables[0], k) not in stated:
                raise ModelError(
                    f"{At(s.variables[0], k)} has no law, and the chain starts from it"
                )
    return whole
