"""Inequalities between sums, as instances of Jensen's and of the Cauchy-Schwarz inequality.

Each sum in a claim suggests some quantities that are known not to be negative. The claim is proved
if the difference of its sides is one of them, times a power of the total weight.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from derive.algebra.prove import Proof, prove_equal, prove_fact
from derive.algebra.series import factors_of
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Fact,
    Index,
    Sum,
    Term,
    Times,
    exp,
    fresh,
    log,
    multiply,
    substitute,
    subterms,
)

JENSEN = "Jensen's inequality"
GIBBS = "Gibbs' inequality"
CAUCHY = "the Cauchy-Schwarz inequality"
TANGENT = "the tangent bound on a convex function"


def prove_at_least(left: Term, right: Term, facts: Sequence[Fact]) -> Proof | None:
    """A proof that left ≥ right by one of these inequalities, or None if none was found.

    >>> from derive.terms import Var
    >>> x, y = (Var(name, "real", Var("d", "natural")) for name in "xy")
    >>> prove_at_least((x.T * x) * (y.T * y), (x.T * y) ** 2, ()).used
    ('the Cauchy-Schwarz inequality',)
    """
    if isinstance(left, Sum) and isinstance(right, Sum) and left.index.args == right.index.args:
        index = fresh(left.index, left, right)
        a, b = (substitute(x.body, {x.index: index}) for x in (left, right))
        proof = prove_at_least(a, b, facts)
        if proof and not any(x.difference.depends_on(index) for x in proof.conditions):
            return proof
    difference = left - right
    gaps = dict.fromkeys(_gaps(difference, facts) if left.is_scalar else ())
    for power, (name, gap, scale) in product((0, -1, -2, 1), gaps):
        is_apt = {*gap.free} <= {*difference.free} and not (power and scale is ONE)
        if is_apt and (proof := prove_equal(difference, gap * scale**power, facts)):
            return Proof(proof.conditions, (*proof.used, name))
    return None


def _gaps(term: Term, facts: Sequence[Fact]) -> Iterator[tuple[str, Term, Term]]:
    """Each with its source, and with a positive number that it may be scaled by."""
    parts = list(subterms(term))
    sums = [x for x in parts if isinstance(x, Sum) and x.is_scalar]
    for each in sums:
        index = each.index
        if not prove_fact(index.last >= index.first, facts):
            continue
        own = list(_weighted(each.body, index, facts))
        for other in (x for x in sums if x is not each and x.index.args == index.args):
            pairs = _weighted(substitute(other.body, {other.index: index}), index, facts)
            own += [(w, a - b) for v, b in pairs for w, a in own[:4] if w is v is not ONE][:2]
        for weight, value in own:
            total = Sum(weight, index)
            for g in (value, -value):
                name = GIBBS if weight in subterms(g) else JENSEN
                tilted, mean = Sum(weight * exp(g), index), Sum(weight * g, index)
                yield name, total * log(tilted / total) - mean, total
                yield JENSEN, tilted - total * exp(mean / total), total
            yield (
                JENSEN,
                total * Sum(weight * value**2, index) - Sum(weight * value, index) ** 2,
                total,
            )
            if prove_fact(value > ZERO, facts):
                mean = Sum(weight * value, index)
                yield JENSEN, Sum(weight / value, index) - total**2 / mean, total
        if len(factors := factors_of(each.body)) == 2:
            a, b = factors
            yield CAUCHY, Sum(a**2, index) * Sum(b**2, index) - Sum(a * b, index) ** 2, ONE
    for x in parts:
        if isinstance(x, Times) and x.is_scalar and len(x.args) == 2 and not x.args[0].is_scalar:
            a, b = x.args[0].T, x.args[1]
            yield CAUCHY, (a.T * a) * (b.T * b) - x**2, ONE
        if isinstance(x, Call) and x.label in ("log", "exp"):
            inner = x.args[0]
            yield TANGENT, inner - 1 - x if x.label == "log" else x - 1 - inner, ONE


def _weighted(body: Term, index: Index, facts: Sequence[Fact]) -> Iterator[tuple[Term, Term]]:
    """The ways to see a summand as a positive weight times a value."""
    factors = factors_of(body)
    yield ONE, body
    for k, value in enumerate(factors[:4]) if len(factors) > 1 else ():
        weight = multiply(*factors[:k], *factors[k + 1 :])
        if value.depends_on(index) and prove_fact(weight > ZERO, facts):
            yield weight, value
