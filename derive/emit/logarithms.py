"""The stable form of a log density.

The logarithm is taken factor by factor, so that no power, Γ or determinant is ever formed, and
like terms are merged, so that whatever cancels does so before it is rounded. The differences of
log Γ that remain are between Wide numbers. For log determinants, by the determinant lemma,

    a log|P| + b log|P + Q| = −a (log|P + Q| − log|P|) + (a + b) log|P + Q|,

where the bracket is computed without a subtraction, and a + b is simplified first.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import permutations

from derive.emit.code import Kind
from derive.emit.routines import Routine
from derive.monomials import (
    MINUS_ONE,
    Monomial,
    closed,
    expand,
    logarithms,
    merge,
    tidy,
    total,
)
from derive.terms import (
    ZERO,
    At,
    Call,
    Defined,
    Density,
    Det,
    Index,
    Number,
    Plus,
    Power,
    Stack,
    Sum,
    Term,
    Var,
    add,
    gamma,
    log,
    subterms,
    transform,
    unfold,
)

# weight × log base, summed over the indices
Logarithm = tuple[Term, Term, tuple[Index, ...]]


def expanded(log_density: Term, point: Var | None = None) -> Term:
    """The stable form. Terms in `point` take 0 log 0 as 0, for the edge of its support."""
    logs, rest = logarithms(expand(transform(log_density, _in_gammas)))
    summands = [
        -reduce(Sum, reversed(indices), _weighted(base, tidy(-weight), point))
        if indices and closed(weight).number < 0
        else reduce(Sum, reversed(indices), _weighted(base, weight, point))
        for base, weight, indices in _by_determinant_lemma(logs)
    ]
    return add(*summands, *map(_gathered, rest))


def has_logarithm(term: Term) -> bool:
    """Logarithms tend to be subtracted from each other, so they are worth Wide numbers."""
    return any(isinstance(part, Call) and part.label == "log" for part in subterms(term))


def _in_gammas(term: Term) -> Term:
    match term:
        case Density():
            return term.value
        case Call(label="factorial", args=(n,)):
            return gamma(n + 1)
        case Call(label="binomial", args=(n, k)):
            return gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))
        case Call(label="beta", args=(a, b)):
            return gamma(a) * gamma(b) / gamma(a + b)
        case At(base=Defined(value=Plus() | Stack() as entries)):
            return tidy(At(entries, *term.indices))  # so that α + y is a sum of Wide scalars
        case Det(args=(Defined(value=Power(args=(inner, exponent))),)) if exponent is MINUS_ONE:
            return 1 / Det(inner)
    return term


def _weighted(base: Term, weight: Term, point: Var | None) -> Term:
    if isinstance(base, Routine):
        return weight * base
    both = weight * log(base)
    if point is not None and both.depends_on(point) and weight.free and _may_vanish(base):
        return Routine("xlogy({0:exact}, {1:exact})", weight, base, value=both, kind=Kind.WIDE)
    return both


def _may_vanish(base: Term) -> bool:
    """Whether it is an entry of the point or of a parameter, or one minus that."""
    return all(
        isinstance(part, Var | At | Number) for m in expand(base) for part in m.factors
    ) and (not isinstance(base, Plus) or any(m.number < 0 for m in expand(base)))


def _gathered(monomial: Monomial) -> Term:
    """The term with xᵏs⁻ᵏ as (x/s)ᵏ, since either power alone may overflow."""
    for top, bottom in permutations(monomial.scalars, 2):
        if top[1].free and closed(top[1]).number > 0 and tidy(top[1] + bottom[1]) is ZERO:
            rest = tuple(pair for pair in monomial.scalars if pair not in (top, bottom))
            return replace(monomial, scalars=(*rest, (top[0] / bottom[0], top[1]))).term
    return monomial.term


def _by_determinant_lemma(logs: list[Logarithm]) -> Iterator[Logarithm]:
    determinants = [entry for entry in logs if isinstance(entry[0], Det) and not entry[2]]
    for one, other in permutations(determinants, 2):
        (small, a, _), (large, b, _) = one, other
        whole = large.args[0].value if isinstance(large.args[0], Defined) else large.args[0]
        for sign, part in ((1, closed(small.args[0])), (-1, closed(small.args[0]) ** MINUS_ONE)):
            if isinstance(whole, Plus) and part in expand(whole):
                added = Defined(r"\mathrm{added}", total(merge([*expand(whole), -part])))
                ratio = Routine(
                    "log_det_ratio({0:definite}, {1:definite})",
                    part.term,
                    added,
                    value=log(large) - log(Det(part.term)),
                )
                rest = tidy(unfold(sign * a + b))
                yield from (entry for entry in logs if entry not in (one, other))
                yield ratio, tidy(-sign * a), ()
                if rest is not ZERO:
                    yield (Det(part.term + added), rest, ())
                return
    yield from logs
