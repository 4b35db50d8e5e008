"""Draw values from the domains of variables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import TypeAlias

from derive import terms
from derive.refute import matrices
from derive.refute.evaluation import Environment
from derive.refute.matrices import Array, Value, entries, matrix
from derive.refute.numbers import Extended, Scalar, Undefined, sign
from derive.terms import INTEGERS, Index, Term, Var

Point: TypeAlias = Mapping[Var, Value]


@dataclass(frozen=True)
class Pool:
    """The numbers that one point is made of: `moduli` for the reals, each with one of `signs`."""

    moduli: Sequence[Scalar]
    signs: Sequence[int] = (-1, 1)

    def entry(self, domain: str, random: Random) -> Scalar:
        x = random.choice(self.moduli)
        match domain:
            case "real":
                return x * random.choice(self.signs)
            case "probability":
                return Fraction(x, x + random.choice(self.moduli))
            case "natural" | "count":
                return max(1, int(x)) - (domain == "count" and random.random() < 0.5)
            case "binary":
                return random.randrange(2)
        return x

    def member(self, domain: str, rows: int, columns: int, random: Random) -> Sequence[Scalar]:
        if domain in ("symmetric", "spd"):
            lower = Array.of(
                [[self.entry("real", random) * (j <= i) for j in range(rows)] for i in range(rows)]
            )
            if domain == "symmetric":
                return matrices.add(lower, lower.T).entries
            shift = matrices.diagonal([random.choice(self.moduli) for _ in range(rows)])
            if random.random() < 0.25:  # far from round
                lower = Array((rows, 1), lower.columns[0])
            gram = matrices.multiply(lower, lower.T) if rows > 1 else Array((1, 1), [0])
            return matrices.add(gram, shift).entries
        drawn = [self.entry(domain, random) for _ in range(rows * columns)]
        return [Fraction(x, sum(drawn)) for x in drawn] if domain == "simplex" else drawn


# Small numbers are quick, and keep integrands wide enough for quadrature.
GENERAL = Pool((1, 2, 3, 4, 5, 6, 7, 9, 11, Fraction(1, 2), Fraction(1, 3), Fraction(5, 2)))
NEGATIVE = Pool(GENERAL.moduli, (-1,))
POSITIVE = Pool(GENERAL.moduli, (1,))
FRACTIONS = Pool(tuple(Fraction(k, 7) for k in (1, 2, 3, 4, 5, 6, 8)))
MILD = Pool((1, 2, 3, Fraction(3, 2), Fraction(5, 2), Fraction(2, 3)))
SMALL = Pool((1, 1, 2, 3), (-1, 0, 1, 1))
SPARSE = Pool((1,), (0, 0, 0, 1))
EXTREME = Pool((1, 2, 30, 1000, Fraction(1, 30), Fraction(1, 1000)), (-1, -1, 0, 1, 1))


def draw(variable: Var, scope: Environment, pool: Pool, random: Random) -> Value:
    if isinstance(variable, Index):
        if variable.last is terms.INFINITY:
            return scope(variable.first) + pool.entry("count", random)
        if not (span := scope.span(variable)):
            raise Undefined("an index has no range")
        return random.choice(span)
    if variable.is_scalar and not variable.plates:
        return pool.member(variable.domain, 1, 1, random)[0]
    sizes = scope.sizes(variable)
    drawn: list[Scalar] = []
    for _ in range(math.prod(sizes[:-2])):
        drawn += pool.member(variable.domain, sizes[-2], sizes[-1], random)
    return Array(sizes, drawn)


def in_domain(variable: Var, scope: Environment) -> bool:
    value, domain = scope.values[variable], variable.domain
    flat = entries(value)
    if domain in INTEGERS and any(isinstance(x, Extended) or x.denominator != 1 for x in flat):
        return False
    if isinstance(variable, Index):
        last = value if variable.last is terms.INFINITY else scope(variable.last)
        return scope(variable.first) <= value <= last
    members = matrix(value).members
    match domain:
        case "count" | "binary":
            return all(x >= 0 and (domain == "count" or x <= 1) for x in flat)
        case "positive" | "natural":
            return _positive(flat)
        case "probability":
            return _positive(flat) and _positive([1 - x for x in flat])
        case "simplex":
            return _positive(flat) and not any(sign(sum(a.entries) - 1) for a in members)
        case "symmetric":
            return all(map(matrices.is_symmetric, members))
        case "spd":
            return all(
                matrices.is_symmetric(a) and _positive(matrices.definiteness(a)) for a in members
            )
    return True


def _positive(values: Sequence[Scalar]) -> bool:
    return all(sign(x) == 1 for x in values)


def sizes_in(*roots: Term) -> set[Var]:
    """The variables that decide a shape or the range of an index."""
    sizes: set[Var] = set()
    for term in terms.subterms(*roots):
        if isinstance(term, Var | terms.Identity | terms.Filled | terms.Basis):
            for part in term.args if isinstance(term, Var) else term.shape:
                sizes.update(part.free)
    return sizes
