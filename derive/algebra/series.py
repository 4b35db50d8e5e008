"""Series, known by the ratio of each term to the one before.

    Σ zᵏ/k! = exp z        Σ a(a + 1)⋯(a + k − 1) zᵏ/k! = (1 − z)⁻ᵃ

The second (DLMF 4.6.7) holds for |z| < 1. It is the geometric series at a = 1, and at a = −n it
ends and is the binomial theorem, for every z. A polynomial factor in k is a sum of falling powers,
and k(k − 1)⋯(k − m + 1) in the sum is zᵐ times the m-th derivative in z.
"""

import math
from fractions import Fraction

from sympy.polys.appellseqs import bernoulli_poly

from derive.algebra.context import Context
from derive.algebra.elementary import settle
from derive.algebra.readback import scalar_term, tidy
from derive.algebra.scalar import NIL, UNIT
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Abbreviation,
    At,
    Atom,
    Basis,
    Call,
    Fact,
    Index,
    Number,
    Over,
    Plus,
    Sum,
    Term,
    Times,
    add,
    exp,
    fresh,
    gamma,
    log,
    multiply,
    substitute,
    subterms,
)

HIGHEST_MOMENT = 4


def series(ctx: Context, term: Sum) -> Term | None:
    """The sum in closed form, if it is one of these."""
    k, body = term.index, term.body
    is_open = any(isinstance(p, At | Basis | Atom) and k in p.free for p in subterms(body))
    if not term.is_scalar or is_open:
        return None
    if isinstance(body, Plus):
        return add(*(Sum(part, k) for part in body.args))
    factors = factors_of(body)
    polynomial = [part for part in factors if _degree(ctx, part, k)]
    kernel = multiply(*(part for part in factors if part not in polynomial))
    return _closed(ctx, kernel, multiply(*polynomial), k) if kernel.depends_on(k) else None


def factors_of(term: Term) -> list[Term]:
    match term:
        case Abbreviation():
            return factors_of(term.value)
        case Times() if all(part.is_scalar for part in term.args):
            return [factor for part in term.args for factor in factors_of(part)]
        case Over(args=(top, bottom)):
            return [*factors_of(top), 1 / bottom]
    return [term]


def _degree(ctx: Context, term: Term, k: Index) -> int | None:
    """Its degree, if it is a polynomial in k."""
    itself = ctx.scalar(k)
    parts = [part for _, part in ctx.scalar(term).split(ctx.holding(k))]
    degrees = {itself**m: m for m in range(HIGHEST_MOMENT + 1)}
    return max((degrees[p] for p in parts), default=0) if set(parts) <= set(degrees) else None


def _closed(ctx: Context, kernel: Term, polynomial: Term, k: Index) -> Term | None:
    degree = _degree(ctx, polynomial, k)
    if degree is None or not isinstance(k.first, Number):
        return None
    first = int(k.first.value)
    for start in (first, 0) if first in range(1, 4) else (first,):
        j = fresh(Index("j", INFINITY, 0), kernel, polynomial, k)
        here, after = (ctx.scalar(substitute(kernel, {k: j + start + m})) for m in (0, 1))
        if not here:
            return None
        ratio = settle(ctx, after / here * ctx.scalar(j + 1))  # z, or z(j + a)
        if _degree(ctx, scalar_term(ctx, ratio), j) not in (0, 1):
            continue
        parts = {part: c for c, part in ratio.split(ctx.holding(j))}
        constant, slope = (scalar_term(ctx, parts.get(p, NIL)) for p in (UNIT, ctx.scalar(j)))
        if slope is ZERO or ctx.scalar(constant) != ctx.scalar(slope) or k.last is INFINITY:
            moments = _moments(ctx, constant, slope, k.last - start, degree)
        elif degree:
            continue
        else:
            ctx.require(Fact(1 - slope, "!=", ZERO))
            ctx.require(k.last + 1 >= start)
            moments = [(1 - slope ** (k.last - start + 1)) / (1 - slope)]
        if moments is None:
            continue
        values = [substitute(polynomial, {k: start + m}) for m in range(degree + 1)]
        # Newton's formula gives the coefficient of each falling power.
        weights = [
            add(*((-1) ** (m - r) * math.comb(m, r) * values[r] for r in range(m + 1)))
            / math.factorial(m)
            for m in range(degree + 1)
        ]
        whole = substitute(kernel, {k: start}) * add(*map(multiply, weights, moments))
        skipped = (substitute(kernel * polynomial, {k: m}) for m in range(start, first))
        return whole - add(*skipped)
    return None


def _moments(ctx: Context, constant: Term, z: Term, last: Term, degree: int) -> list[Term] | None:
    """Σ j(j − 1)⋯(j − m + 1) tⱼ for each m, where t₀ = 1 and tⱼ₊₁/tⱼ = (zj + constant)/(j + 1)."""
    orders = range(degree + 1)
    if z is ZERO:
        if not last.has(INFINITY):
            return None
        ctx.used["the exponential series"] = None
        return [constant**m * exp(constant) for m in orders]
    a = constant / z
    if last.has(INFINITY):
        if ctx.knows(z >= 1) or ctx.knows(z <= -1):
            return None
        ctx.require(z < 1)
        ctx.require(z > -1)
    elif ctx.scalar(a + last) or not ctx.knows(last >= 0):
        return None
    ctx.used["the binomial series (DLMF 4.6.7)"] = None
    return [multiply(*(z * (a + r) for r in range(m))) * (1 - z) ** (-a - m) for m in orders]


def closed_form(ctx: Context, body: Term, index: Index) -> Term | None:
    """Σ iᵏ, Σ log(c + i) and Σ log Γ(c − i/2), the last by the definition of Γ_d."""
    first, last = index.first, index.last
    match body:
        case Call(label="log", args=(Call(label="gamma", args=(z,)),)) if first is ONE:
            a = tidy(ctx, z + (index - 1) / 2)
            whole = log(Call("multigamma", a, last)) - last * (last - 1) / 4 * log(PI)
            return None if a.depends_on(index) else whole
        case Call(label="log", args=(z,)) if not (c := tidy(ctx, z - index)).depends_on(index):
            positive = ctx.knows(c + first > 0, last + 1 >= first)
            return log(gamma(c + last + 1)) - log(gamma(c + first)) if positive else None
    k = next((k for k in range(1, 9) if body is index**k), None)
    if k is None or not ctx.knows(last + 1 >= first):
        return None
    return add(
        *(
            Fraction(int(c.p), int(c.q) * (k + 1)) * ((last + 1) ** m - first**m)
            for (m,), c in bernoulli_poly(k + 1, polys=True).terms()
            if m
        )
    )
