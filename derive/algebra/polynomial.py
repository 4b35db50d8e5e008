"""Sparse polynomials over the rationals, in numbered atoms.

Exponents may be negative or fractional. A monomial lists (atom, exponent) with the highest atom
first, so on monomials with positive exponents Python's order of tuples is the lexicographic one.
"""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import sympy

from derive import budget

Rational: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple[int, Rational], ...]
Polynomial: TypeAlias = dict[Monomial, Rational]
Factor: TypeAlias = tuple[tuple[Monomial, Rational], ...]  # a polynomial that can be a key

LARGEST_PRODUCT = 40_000  # pairs of terms
LARGEST_EXPONENT = 1_000


class OutOfReach(Exception):
    """The algebra cannot handle a term, or has used up its work. The message says which."""


def ratio(a: Rational, b: Rational) -> Rational:
    return plain(a if b == 1 else -a if b == -1 else Fraction(a, b))


def plain(value: Rational) -> Rational:
    """An int where it is one, since ints are many times faster."""
    return value if type(value) is int or value.denominator != 1 else value.numerator


@lru_cache(maxsize=1 << 15)
def join(a: Monomial, b: Monomial) -> Monomial:
    """The product of two monomials."""
    exponents = dict(a)
    for atom, exponent in b:
        exponents[atom] = plain(exponents.get(atom, 0) + exponent)
    return tuple(sorted((pair for pair in exponents.items() if pair[1]), reverse=True))


def raised(monomial: Monomial, power: Rational) -> Monomial:
    return tuple((atom, plain(exponent * power)) for atom, exponent in monomial) if power else ()


def gather(terms: Iterable[tuple[Monomial, Rational]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, number in terms:
        total[monomial] = total[monomial] + number if monomial in total else number
    return {monomial: plain(number) for monomial, number in total.items() if number}


def times(p: Polynomial, q: Polynomial) -> Polynomial:
    if p == {(): 1} or q == {(): 1}:
        return q if p == {(): 1} else p
    if len(p) * len(q) > LARGEST_PRODUCT:
        raise OutOfReach("multiplying out gives too many terms")
    budget.spend(4 + 3 * len(p) * len(q))
    return gather((join(a, b), x * y) for a, x in p.items() for b, y in q.items())


def atoms_of(p: Iterable[Monomial]) -> list[int]:
    return sorted({atom for monomial in p for atom, _ in monomial})


def by_power(p: Polynomial, atom: int) -> dict[Rational, Polynomial]:
    """The coefficient of each power of one atom."""
    budget.spend(3 * len(p))
    parts: dict[Rational, Polynomial] = {}
    for monomial, number in p.items():
        rest = dict(monomial)
        own = parts.setdefault(rest.pop(atom, 0), {})
        own[tuple(rest.items())] = number
    return parts


def common_monomial(monomials: Iterable[Monomial]) -> Monomial:
    """The greatest monomial that leaves no negative exponent when divided out of each."""
    tables = [dict(monomial) for monomial in monomials]
    budget.spend(2 * len(tables))
    atoms = sorted({atom for table in tables for atom in table}, reverse=True)
    least = ((atom, min(table.get(atom, 0) for table in tables)) for atom in atoms)
    return tuple(pair for pair in least if pair[1])


def common_number(numbers: Iterable[Rational]) -> Rational:
    listed = list(numbers)
    return ratio(
        math.gcd(*(x.numerator for x in listed)), math.lcm(*(x.denominator for x in listed))
    )


def quotient(p: Polynomial, divisor: Factor) -> Polynomial | None:
    """p / divisor, if that is a polynomial. The divisor has no monomial factor."""
    if len(p) < 2 or not set(atoms_of(p)).issuperset(atoms_of(m for m, _ in divisor)):
        return None
    shift = common_monomial(p)
    rest = dict(times(p, {raised(shift, -1): 1}))
    lead, lead_number = divisor[-1]
    result: Polynomial = {}
    while rest:
        budget.spend(len(rest) // 4 + 3 * len(divisor))
        top = max(rest)
        step = join(top, raised(lead, -1))
        if any(exponent < 0 for _, exponent in step) or len(result) > LARGEST_EXPONENT:
            return None
        number = result[join(step, shift)] = ratio(rest[top], lead_number)
        for monomial, x in divisor:
            product = join(monomial, step)
            if left := rest.get(product, 0) - x * number:
                rest[product] = left
            else:
                del rest[product]
    return result


Factors: TypeAlias = tuple[Rational, Monomial, Mapping[Factor, int]]


def factorise(p: Polynomial) -> Factors:
    """p as a number, times a monomial, times powers of primitive polynomials."""
    if len(p) == 1:
        ((monomial, number),) = p.items()
        return number, monomial, {}
    return _factorised(frozenset(p.items()))


@lru_cache(maxsize=1 << 12)
def _factorised(terms: frozenset[tuple[Monomial, Rational]]) -> Factors:
    p = dict(terms)
    monomial = common_monomial(p)
    rest = times(p, {raised(monomial, -1): 1})
    number = common_number(rest.values()) * (1 if rest[max(rest)] > 0 else -1)
    factors: dict[Factor, int] = {}
    for factor in _irreducible(tuple(sorted((m, ratio(x, number)) for m, x in rest.items()))):
        factors[factor] = factors.get(factor, 0) + 1
    return number, monomial, factors


@lru_cache(maxsize=1 << 12)
def _irreducible(primitive: Factor) -> tuple[Factor, ...]:
    """Split as far as is cheap. A factor left whole can lose a proof, and never gain one."""
    p = dict(primitive)
    splits = [by_power(p, atom) for atom in atoms_of(p)]
    # A factor that lacks an atom divides the coefficient of every power of that atom.
    smallest = min((part for split in splits for part in split.values()), key=len)
    for candidate in factorise(smallest)[2]:
        if rest := quotient(p, candidate):
            found = factorise(rest)[2]
            return (candidate, *(factor for factor, k in found.items() for _ in range(k)))
    if any(len(s) == 2 and max(s) == 1 and min(map(len, s.values())) == 1 for s in splits):
        return (primitive,)
    return _by_sympy(primitive)


def _by_sympy(primitive: Factor) -> tuple[Factor, ...]:
    atoms = atoms_of(monomial for monomial, _ in primitive)[::-1]
    exponents = [e for monomial, _ in primitive for _, e in monomial]
    if len(atoms) > 7 or len(primitive) > 80 or any(e % 1 or e > 12 for e in exponents):
        return (primitive,)
    budget.spend(400 * len(atoms) * len(primitive))
    ring = sympy.ring([f"x{k}" for k in range(len(atoms))], sympy.ZZ)[0]
    dense = ring({tuple(int(dict(m).get(a, 0)) for a in atoms): int(x) for m, x in primitive})
    found: list[Factor] = []
    for factor, multiplicity in dense.factor_list()[1]:  # each with a positive leading term
        terms = (
            (tuple((a, e) for a, e in zip(atoms, powers, strict=True) if e), int(x))
            for powers, x in factor.items()
        )
        found += [tuple(sorted(terms))] * multiplicity
    return tuple(found)
