"""Where a term is defined: a condition for each denominator, inverse, logarithm and root."""

from collections.abc import Iterator

from derive.algebra.context import domain_of
from derive.algebra.signs import is_integer
from derive.terms import (
    ZERO,
    At,
    Basis,
    Call,
    Derivative,
    Det,
    Fact,
    Index,
    Indicator,
    Integral,
    Number,
    Over,
    Power,
    Sum,
    Term,
    Times,
    Trace,
    subterms,
)


def conditions(*roots: Term) -> list[Fact]:
    """Inner conditions come first. One under a sum has the index loose, and holds for each."""
    found: dict[Term, list[Fact]] = {}
    for term in subterms(*roots):
        below = [fact for arg in term.args for fact in found[arg]]
        if isinstance(term, Integral | Derivative):
            inside = [fact for fact in found[term.body] if _holds(fact, term.variable)]
            below = [fact for fact in below if fact not in inside]
            if isinstance(term, Derivative) and not term.variable.plates:
                below += [fact.substituted({term.variable: term.point}) for fact in inside]
        found[term] = list(dict.fromkeys([*below, *_own(term)]))
    return list(dict.fromkeys(fact for root in roots for fact in found[root]))


def _holds(fact: Fact, variable: Term) -> bool:
    return fact.left.depends_on(variable) or fact.right.depends_on(variable)


def _is_polynomial(base: Term, exponent: Term) -> bool:
    if isinstance(exponent, Number):
        return exponent.value >= 0
    # Such a power is handled through log|base|, which is right at a zero only by continuity.
    steps = any(isinstance(p, Indicator) or domain_of(p) == "binary" for p in subterms(base))
    return domain_of(exponent) is not None and not isinstance(exponent, Index) and not steps


def _own(term: Term) -> Iterator[Fact]:
    match term:
        case Over(args=(_, denominator)):
            yield Fact(denominator, "!=", ZERO)
        case Power(args=(base, exponent)):
            if not is_integer(exponent):
                yield base > 0
            elif not _is_polynomial(base, exponent):
                yield Fact(base if base.is_scalar else Det(base), "!=", ZERO)
        case Call(label="log" | "gamma" | "beta" | "polya"):
            yield from (arg > 0 for arg in term.args)
        case Call(label="polygamma" | "besselk", args=(_, z)):
            yield z > 0
        case Call(label="multigamma", args=(a, d)):
            yield 2 * a > d - 1
        case Call(label="factorial", args=(n,)):
            yield n + 1 > 0
        case Call(label="binomial", args=(n, k)):
            yield from (k + 1 > 0, n >= k if is_integer(n - k) else n + 1 > k)
        case At() | Basis():
            for place, size in indexed(term):
                if not (isinstance(place, Index) and place is Index(place.name, size)):
                    yield from (place >= 1, size >= place)


def indexed(term: Term) -> list[tuple[Term, ...]]:
    """Each index of an entry or a basis vector, with the size that it runs over."""
    if isinstance(term, At):
        return list(zip(term.indices, term.axes, strict=False))
    return [term.args] if isinstance(term, Basis) else []


def possible_squares(*roots: Term) -> list[Term]:
    """The scalar subterms that may be nonnegative by a form that multiplying out would hide."""
    return [
        term
        for term in subterms(*roots)
        if term.is_scalar
        and (
            isinstance(term, Sum | Trace)
            or (isinstance(term, Times) and not term.args[-1].is_scalar)
            or (isinstance(term, Power) and term.args[1] is Number(2))
        )
    ]
