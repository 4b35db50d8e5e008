"""The gamma function and its kin, and indicators.

Arguments that differ by a small integer share one atom, the first that was met:

    Γ(z + 1) = z Γ(z)        ψ⁽ᵐ⁾(z + 1) = ψ⁽ᵐ⁾(z) + (−1)ᵐ m! / zᵐ⁺¹
    Γ_d(a + ½) = Γ_d(a) Γ(a + ½) / Γ(a + ½ − d/2)
"""

import itertools
import math
from fractions import Fraction

from derive.algebra.context import Context
from derive.algebra.elementary import opaque
from derive.algebra.polynomial import OutOfReach, Rational
from derive.algebra.readback import scalar_term, tidy
from derive.algebra.residual import Residual
from derive.algebra.scalar import NIL, UNIT, Scalar, product, total
from derive.algebra.signs import POSITIVE, is_nonzero, scalar_sign
from derive.terms import (
    PI,
    Call,
    Indicator,
    Maximum,
    Number,
    Product,
    Term,
    fresh,
    gamma,
    multiply,
    sqrt,
    substitute,
)

HALF = Fraction(1, 2)
LONGEST_SHIFT = 6
LARGEST_FACTORIAL = 300


def _anchor(ctx: Context, family: object, z: Scalar, step: Rational) -> tuple[Scalar, int]:
    """The argument that stands for z's class, and how many steps z is above it."""
    constant = Scalar.of(z.top.get((), 0) // step * step) if not z.bottom else NIL
    start = z - constant
    anchors = ctx.first_seen.setdefault((family, start), [])
    if z.number is not None and -LARGEST_FACTORIAL <= z.number <= LARGEST_FACTORIAL:
        anchor = start if start else Scalar.of(step)
        return anchor, int(((z - anchor).number or 0) / Fraction(step))
    for anchor in anchors:
        if abs(steps := int(((z - anchor).number or 0) / Fraction(step))) <= LONGEST_SHIFT:
            return anchor, steps
    anchors.append(z)
    return z, 0


def _between(anchor: Scalar, steps: int, step: Rational = 1) -> list[Scalar]:
    return [anchor + Scalar.of(k * step) for k in range(min(steps, 0), max(steps, 0))]


def _gamma(ctx: Context, z: Scalar) -> Scalar:
    anchor, steps = _anchor(ctx, "gamma", z, 1)
    if anchor.number in (1, HALF):
        value = UNIT if anchor.number == 1 else ctx.scalar(sqrt(PI))
    else:
        value = opaque(ctx, gamma(scalar_term(ctx, anchor)))
    return value * product(x if steps > 0 else x**-1 for x in _between(anchor, steps))


def _polygamma(ctx: Context, order: Term, z: Scalar) -> Scalar:
    if not isinstance(order, Number) or order.value not in range(10):
        return opaque(ctx, Call("polygamma", order, scalar_term(ctx, z)))
    m = int(order.value)
    anchor, steps = _anchor(ctx, "gamma", z, 1)
    shift = total(x ** (-m - 1) for x in _between(anchor, steps))
    value = opaque(ctx, Call("polygamma", order, scalar_term(ctx, anchor)))
    return value + shift * Scalar.of((-1) ** (m + (steps < 0)) * math.factorial(m))


def _multigamma(ctx: Context, a: Term, d: Term) -> Scalar:
    if isinstance(d, Number) and d.value in range(1, 10):
        gammas = (gamma(a - HALF * j) for j in range(int(d.value)))
        return ctx.scalar(PI ** (d * (d - 1) / 4) * multiply(*gammas))
    anchor, steps = _anchor(ctx, ("multigamma", d), ctx.scalar(a), HALF)
    value = opaque(ctx, Call("multigamma", scalar_term(ctx, anchor), d))
    for below in _between(anchor, steps, HALF):
        top = scalar_term(ctx, below) + HALF
        value *= ctx.scalar(gamma(top) / gamma(top - d / 2)) ** (1 if steps > 0 else -1)
    return value


def _extreme(ctx: Context, name: str, a: Term, b: Term) -> Scalar:
    """max or min, where min(a, b) = a + b − max(a, b)."""
    if name == "min":
        return ctx.scalar(a + b - Call("max", a, b))
    for larger, smaller in ((a, b), (b, a)):
        if scalar_sign(ctx, ctx.scalar(larger - smaller)):
            return ctx.scalar(larger)
    pair = (tidy(ctx, a), tidy(ctx, b))
    return opaque(ctx, ctx.first_seen.setdefault(frozenset(pair), Call("max", *pair)))


def _cumulative(ctx: Context, x: Term) -> Scalar:
    """Φ(x) or, where Φ(−x) was met first, 1 − Φ(−x)."""
    if not (value := ctx.scalar(x)):
        return ctx.scalar(Number(HALF))
    first = ctx.first_seen.setdefault(frozenset((value, -value, "Φ")), Call("Phi", tidy(ctx, x)))
    return opaque(ctx, first) if ctx.scalar(first.args[0]) == value else UNIT - opaque(ctx, first)


def function(ctx: Context, term: Call) -> Scalar:
    match term.label, term.args:
        case "gamma", (z,):
            return _gamma(ctx, ctx.scalar(z))
        case "factorial", (n,):
            return ctx.scalar(gamma(n + 1))
        case "beta", (a, b):
            return ctx.scalar(gamma(a) * gamma(b) / gamma(a + b))
        case "binomial", (n, k):
            return ctx.scalar(gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)))
        case "polygamma", (order, z):
            return _polygamma(ctx, tidy(ctx, order), ctx.scalar(z))
        case "multigamma", (a, d):
            return _multigamma(ctx, a, tidy(ctx, d))
        case "max" | "min", (a, b):
            return _extreme(ctx, term.label, a, b)
        case "logistic", (x,):
            return ctx.scalar(1 / (1 + Call("exp", -x)))
        case "Phi", (x,):
            return _cumulative(ctx, x)
        case "besselk", (order, z) if ctx.scalar(order * order).number == Fraction(1, 4):
            return ctx.scalar(sqrt(PI / (2 * z)) * Call("exp", -z))
        case "besselk" | "polya", _:
            return opaque(ctx, term.func(*(tidy(ctx, arg) for arg in term.args)))
        case "sin", (x,):
            return opaque(ctx, Call("sin", tidy(ctx, x))) if ctx.scalar(x) else NIL
        case "cos", (x,):
            cosine = opaque(ctx, Call("cos", tidy(ctx, x))) if ctx.scalar(x) else UNIT
            if circle := cosine**2 + ctx.scalar(Call("sin", x)) ** 2 - UNIT:
                ctx.zeros.append(circle)
            return cosine
    raise OutOfReach(f"nothing is known of the function {term.label}")


def indicator(ctx: Context, term: Indicator) -> Scalar:
    """Every relation in terms of = and ≤."""
    fact = term.fact
    if term.label not in ("=", "<="):
        a, b = fact.left, fact.right
        forms = {
            "!=": 1 - Indicator(a, "=", b),
            ">": 1 - Indicator(a, "<=", b),
            ">=": Indicator(b, "<=", a),
        }
        return ctx.scalar(forms[fact.relation])
    left, right = (tidy(ctx, side) for side in term.args)
    gap = ctx.scalar(right - left)
    if not gap:
        return UNIT
    if term.label == "=":
        if is_nonzero(ctx, gap):
            return NIL
        first = ctx.first_seen.setdefault(frozenset((gap, -gap)), Indicator(left, "=", right))
        return opaque(ctx, first)
    if scalar_sign(ctx, gap):
        return UNIT
    if scalar_sign(ctx, -gap) == POSITIVE:
        return NIL
    if isinstance(left, Call) and left.label == "max":
        return product(ctx.scalar(Indicator(part, "<=", right)) for part in left.args)
    if isinstance(left, Maximum):
        index = fresh(left.index, left, right)
        each = Indicator(substitute(left.body, {left.index: index}), "<=", right)
        return ctx.scalar(Product(each, index))
    return opaque(ctx, Indicator(left, "<=", right))


def duplicate(ctx: Context, residual: Residual) -> bool:
    """The lemma Γ(2z) = 2²ᶻ⁻¹ Γ(z) Γ(z + ½) / √π, where Γ(z) or a shift of it occurs too."""
    terms = {number: ctx.atoms[number].term for number in residual.atoms("plain")}
    arguments = {
        k: t.args[0] for k, t in terms.items() if isinstance(t, Call) and t.label == "gamma"
    }
    for (number, w), z in itertools.product(arguments.items(), arguments.values()):
        if w.free and ctx.scalar(2 * z - w).number in range(-LONGEST_SHIFT, LONGEST_SHIFT):
            ctx.rewrite_atom(number, 2 ** (w - 1) * gamma(w / 2) * gamma((w + 1) / 2) / sqrt(PI))
            return True
    return False
