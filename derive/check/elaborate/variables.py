"""From declarations, written or inferred, to variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from derive.check.scope import Typed
from derive.check.trail import Beyond
from derive.terms import (
    ONE,
    Domain,
    Index,
    Maximum,
    Term,
    Var,
    size,
)

if TYPE_CHECKING:
    from derive.check.reader import Reader


def variable(reader: Reader, key: str) -> Var:
    """The variable of that name, whether or not it is also defined."""
    plain, family = reader.scope.plain.get(key), reader.scope.families.get(key)
    if plain and family and plain.line.kind == "vector" and not family.line.sizes:
        return typed(reader, key, family)  # it says more: the domain of the entries
    if found := plain or family:
        return typed(reader, key, found)
    guess = _narrowed(reader, Var(key))
    reader.trail.guesses[guess] = f"{key}: real"
    reader.trail.untyped.add(guess)
    return guess


def typed(reader: Reader, key: str, line: Typed) -> Var:
    if (mark := (key, id(line))) not in reader.trail.variables:
        reader.trail.variables[mark] = _typed(reader, key, line)
    return reader.trail.variables[mark]


def _typed(reader: Reader, key: str, line: Typed) -> Var:
    if f"type {key}" in reader.unfolding:
        raise Beyond(f"the size of {key} is given by {key} itself")
    inner = replace(reader, bound={}, unfolding=reader.unfolding | {key, f"type {key}"})
    kind = line.line.kind
    sizes = [inner.size(node) for node in line.line.sizes] * (1 + (kind in ("symmetric", "spd")))
    axes = [size(_longest(inner.size(r.last)) - inner.size(r.first) + 1) for r in line.ranges]
    found = shaped(key, cast(Domain, "real" if kind in ("vector", "matrix") else kind), sizes, axes)
    if line.is_declared:
        reader.trail.explained.add(key)
    elif line.guessed:
        reader.trail.guesses[found := _narrowed(reader, found)] = str(line)
    else:
        reader.trail.stated[found] = str(line)
    return found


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


def _narrowed(reader: Reader, guess: Var) -> Var:
    """A guessed variable, perhaps in a narrower domain that the author may have in mind."""
    k = reader.trail.choose("narrow", "doubt", "positive values", "values between 0 and 1")
    rows, columns = guess.shape
    domain = guess.domain
    if k and rows is columns and rows is not ONE:
        domain = "spd"
    elif k and domain in ("real", "positive"):
        domain = "positive" if k == 1 else "probability"
    return Var(guess.name, domain, rows, columns, guess.plates)
