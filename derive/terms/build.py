"""Build terms as a person writes them: numbers folded, and no `1·x`, `x + 0` or `(Aᵀ)ᵀ`.

The operators of `Term` call these. None of them drops a subterm that could be undefined.
"""

import math
from fractions import Fraction
from functools import lru_cache
from numbers import Rational

import sympy

from derive.terms.base import Like, ShapeError, Term, Var
from derive.terms.nodes import (
    ONE,
    SCALAR,
    ZERO,
    Call,
    Filled,
    Identity,
    Number,
    Over,
    Plus,
    Power,
    Times,
    Transpose,
    product_shape,
)


def lift(value: object) -> Term:
    """A term from a term or a number. A float is read as the decimal that it prints as."""
    if isinstance(value, Term):
        return value
    if type(value) is int:
        return _number(value, 1)
    if isinstance(value, (Fraction, Rational)):
        return _number(int(value.numerator), int(value.denominator))
    if isinstance(value, float | sympy.Float):
        return Number(Fraction(repr(float(value))))
    hint = "; a vector or a matrix needs a symbol" if hasattr(value, "__len__") else ""
    raise TypeError(f"expected a term or a number, not {type(value).__name__}: {value!r}{hint}")


@lru_cache(maxsize=1024)
def _number(numerator: int, denominator: int) -> Number:
    return Number(Fraction(numerator, denominator))


def add(*summands: Like) -> Term:
    """The flat sum, less its zeros. A scalar 0 fits any shape."""
    return _sum(tuple(map(lift, summands)))


@lru_cache(maxsize=1 << 13)
def _sum(summands: tuple[Term, ...]) -> Term:
    flat = [p for s in summands for p in (s.args if isinstance(s, Plus) else (s,))]
    flat = [part for part in flat if part is not ZERO]
    numbers = [part.value for part in flat if isinstance(part, Number)]
    if len(numbers) == len(flat):
        return lift(sum(numbers))
    Plus(*flat)  # checks the shapes of the zeros too
    kept = [part for part in flat if not (isinstance(part, Filled) and part.label == 0)] or flat[:1]
    return kept[0] if len(kept) == 1 else Plus(*kept)


def multiply(*factors: Like) -> Term:
    """The flat product with its number first. A 1×1 run is bracketed where it has to be."""
    return _product(tuple(map(lift, factors)))


@lru_cache(maxsize=1 << 13)
def _product(factors: tuple[Term, ...]) -> Term:
    flat: list[Term] = []
    for factor in factors:
        inner = isinstance(factor, Times) and (
            not factor.is_scalar or all(part.is_scalar for part in factor.args)
        )
        flat += factor.args if inner else (factor,)
    number = lift(math.prod(p.value for p in flat if isinstance(p, Number) and p is not ONE))
    rest = _bracket([part for part in flat if not isinstance(part, Number)])
    if number is not ONE or not rest:
        rest.insert(0, number)
    return rest[0] if len(rest) == 1 else Times(*rest)


def _bracket(factors: list[Term]) -> list[Term]:
    """Bracket each run like xᵀy that fits only as a scalar, as in A xᵀy."""
    done: list[Term] = []
    shape, start = SCALAR, 0
    while start < len(factors):
        end = start + 1
        if product_shape(shape, factors[start].shape) is None:
            run: tuple[Term, Term] | None = factors[start].shape
            while run not in (None, SCALAR) and end < len(factors):
                run, end = run and product_shape(run, factors[end].shape), end + 1
            if run != SCALAR:
                return factors
        done.append(Times(*factors[start:end]) if end > start + 1 else factors[start])
        shape, start = product_shape(shape, done[-1].shape) or shape, end
    return done


def divide(numerator: Like, denominator: Like) -> Term:
    top, bottom = lift(numerator), lift(denominator)
    if isinstance(top, Number) and isinstance(bottom, Number) and bottom is not ZERO:
        return Number(top.value / bottom.value)
    return top if bottom is ONE else Over(top, bottom)


def power(base: Like, exponent: Like) -> Term:
    return lift(base) if lift(exponent) is ONE else Power(base, exponent)


def transpose(term: Term) -> Term:
    symmetric = isinstance(term, Var) and term.domain in ("symmetric", "spd")
    if term.is_scalar or symmetric or isinstance(term, Identity):
        return term
    return term.args[0] if isinstance(term, Transpose) else Transpose(term)


def inverse(term: Like) -> Term:
    return Power(term, -1)


def sqrt(term: Like) -> Term:
    return Power(term, Fraction(1, 2))


def exp(term: Like) -> Term:
    return Call("exp", term)


def log(term: Like) -> Term:
    return Call("log", term)


def gamma(term: Like) -> Term:
    return Call("gamma", term)


def logistic(term: Like) -> Term:
    """1/(1 + e⁻ˣ)."""
    return Call("logistic", term)


def Phi(term: Like) -> Term:
    """The distribution function of the standard normal."""
    return Call("Phi", term)


def zeros(rows: Like, columns: Like = 1) -> Term:
    return ZERO if (lift(rows), lift(columns)) == SCALAR else Filled(0, rows, columns)


def identity(rows: Like) -> Term:
    return ONE if lift(rows) is ONE else Identity(rows)


@lru_cache(maxsize=4096, typed=True)
def size(value: Like) -> Term:
    """A size in canonical form, so that n + m and m + n are one term."""
    term = lift(value)
    if not term.is_scalar:
        raise ShapeError(f"a size must be a scalar, and {term} is not", term)
    if not isinstance(term, Plus | Times):
        return term
    monomials = sorted(_expand(term).items(), key=lambda item: (not item[0], str(item[0])))
    return add(*(multiply(number, *factors) for factors, number in monomials if number))


@lru_cache(maxsize=1024)
def _expand(term: Term) -> dict[tuple[Term, ...], Fraction]:
    if isinstance(term, Number):
        return {(): term.value}
    if isinstance(term, Plus):
        pairs = [pair for part in term.args for pair in _expand(part).items()]
    elif isinstance(term, Times) and all(part.is_scalar for part in term.args):
        first, rest = _expand(term.args[0]), _expand(multiply(*term.args[1:]))
        pairs = [(tuple(sorted(a + b, key=str)), first[a] * rest[b]) for a in first for b in rest]
    else:
        return {(term,): Fraction(1)}
    total: dict[tuple[Term, ...], Fraction] = {}
    for factors, number in pairs:
        total[factors] = total.get(factors, Fraction(0)) + number
    return total
