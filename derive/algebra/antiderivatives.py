"""Integrals between limits, of xˢ (log x)ᵐ and of xˢ exp(c xᵏ).

The first is the m-th derivative in s of xˢ⁺¹/(s + 1). In the second, z = xᵏ and integration by
parts end after r steps where (s + 1)/k = r + 1 is a natural number.
"""

import math
from typing import cast

from derive.algebra.collecting import collect
from derive.algebra.context import Context
from derive.algebra.elementary import logarithm, sign_of
from derive.algebra.polynomial import LARGEST_EXPONENT
from derive.algebra.readback import scalar_term, tidy
from derive.algebra.scalar import UNIT, Scalar
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Call,
    Fact,
    Indicator,
    Maximum,
    Product,
    Term,
    Var,
    add,
    exp,
    log,
    substitute,
)
from derive.terms.facts import balanced

HIGHEST_MOMENT = 6

# An antiderivative, the limits at which it may tend to zero with the condition for that, and
# what it divides by.
Primitive = tuple[Term, dict[Term, Fact], Term]


def converges(ctx: Context, conditions: list[Fact]) -> bool:
    """Take on the conditions, unless one is known to fail."""
    differences = [tidy(ctx, fact.difference) for fact in conditions]
    if any(not ctx.normal(gap).words or ctx.knows(-gap >= 0) for gap in differences):
        return False
    for gap in differences:
        ctx.require(balanced(gap > 0))
    return True


def by_antiderivative(
    ctx: Context, x: Var, limits: tuple[Term, ...], kernel: Scalar, moments: list[Term]
) -> Term | None:
    if not x.is_scalar or any(moment not in (x, log(x)) for moment in moments):
        return None
    limits, kernel = _cut_off(ctx, x, limits, kernel)
    limits = limits or ((ZERO, ONE) if x.domain == "probability" else ())
    if not limits or ctx.has_indicator(kernel) or sign_of(ctx, kernel) != UNIT:
        return None
    exponent = scalar_term(ctx, logarithm(ctx, kernel))
    logs = [] if x.domain == "real" else [log(x)]
    fits = ((k, collect(ctx, exponent, x, [x**k, *logs])) for k in (1, 2))
    k, found = next(((k, found) for k, found in fits if not found.unmatched), (0, None))
    if found is None:
        return None
    c, m = found.coefficients[0], moments.count(log(x))
    s = add(moments.count(x), *found.coefficients[1:])
    known = _of_power(ctx, x, s, m) if c is ZERO else None if m else _by_parts(ctx, x, s, c, k)
    if known is None:
        return None
    primitive, vanishing, divisor = known
    if any(limit.has(INFINITY) and limit not in vanishing for limit in limits):
        return None
    ends = [limit for limit in limits if limit not in vanishing]
    conditions = [vanishing[limit] for limit in limits if limit in vanishing]
    if c is ZERO and (m or ctx.scalar(s).number not in range(LARGEST_EXPONENT)):
        conditions += [limit > 0 for limit in ends]
    if not converges(ctx, conditions):
        return None
    ctx.require(Fact(divisor, "!=", ZERO))
    ctx.used["the fundamental theorem of calculus"] = None
    lower, upper = (substitute(primitive, {x: end}) if end in ends else ZERO for end in limits)
    return exp(found.constant) * (upper - lower)


def _of_power(ctx: Context, x: Var, s: Term, m: int) -> Primitive:
    if ctx.scalar(s).number == -1:
        return log(x) ** (m + 1) / (m + 1), {}, ONE
    logs = [ONE, *(log(x) ** j for j in range(1, m + 1))]
    steps = ((-1) ** j * math.perm(m, j) * logs[m - j] / (s + 1) ** (j + 1) for j in range(m + 1))
    return x ** (s + 1) * add(*steps), {INFINITY: s + 1 < 0, ZERO: s + 1 > 0}, s + 1


def _by_parts(ctx: Context, x: Var, s: Term, c: Term, k: int) -> Primitive | None:
    whole = ctx.scalar((s + 1) / k - 1).number
    if whole is None or whole not in range(HIGHEST_MOMENT + 1):
        return None
    r = int(whole)
    steps = ((-1) ** j * math.perm(r, j) * x ** (k * (r - j)) / c ** (j + 1) for j in range(r + 1))
    return exp(c * x**k) * add(*steps) / k, {INFINITY: c < 0, -INFINITY: (-1) ** k * c < 0}, c


def _cut_off(
    ctx: Context, x: Var, limits: tuple[Term, ...], kernel: Scalar
) -> tuple[tuple[Term, ...], Scalar]:
    """Over positive x, factors [a ≤ x] become the lower limit max a."""
    cuts = [atom for atom in kernel.atoms() if ctx.atoms[atom].is_binary]
    if limits or x.domain != "positive" or not cuts or kernel.bottom:
        return limits, kernel
    lower: Term = ZERO
    rest = kernel
    for atom in cuts:
        term = ctx.atoms[atom].term
        step = term if isinstance(term, Indicator) else term.args[0]
        if not (isinstance(step, Indicator) and step.label == "<=" and step.args[1] is x):
            return limits, kernel
        bound = step.args[0] if step is term else Maximum(step.args[0], cast(Product, term).index)
        if bound.depends_on(x):
            return limits, kernel
        lower, rest = Call("max", lower, bound), rest / Scalar.of(1, ((atom, 1),))
    return (lower, INFINITY), rest
