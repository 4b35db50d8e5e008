"""Integrals.

An integrand is a sum of kernels exp L(x), each times a polynomial in statistics. A kernel is
looked up in the table, and moments follow by differentiating its integral:

    ∫ T(x) exp L(x) dx = d/dt ∫ exp(L(x) + t T(x)) dx  at t = 0

What is not in the table stays as an atom, with what is free of x taken out.
"""

from collections.abc import Iterator

from derive.algebra.antiderivatives import HIGHEST_MOMENT, by_antiderivative, converges
from derive.algebra.calculus import (
    bound_copy,
    differential,
    summed_over,
    unit_directions,
)
from derive.algebra.collecting import collect
from derive.algebra.conditions import possible_squares
from derive.algebra.context import Context, WordSum
from derive.algebra.elementary import logarithm, opaque, sign_of
from derive.algebra.moving import displacement
from derive.algebra.polynomial import Monomial, OutOfReach, Rational
from derive.algebra.readback import scalar_term, tidy
from derive.algebra.scalar import UNIT, Scalar, total
from derive.algebra.table import Entry, entries
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    At,
    Call,
    Domain,
    Fact,
    Integral,
    Power,
    Probability,
    Term,
    Trace,
    Var,
    add,
    exp,
    fresh,
    log,
    multiply,
    substitute,
    subterms,
    unfold,
)

_DOMAINS: dict[tuple[Term, ...], Domain] = {
    (ZERO, INFINITY): "positive",
    (ZERO, ONE): "probability",
    (-INFINITY, INFINITY): "real",
}


def integral(ctx: Context, term: Integral) -> WordSum:
    if not term.is_scalar:
        unit, indices = unit_directions(term.shape, term, term.body)
        entry = term.func(Trace(unit.T * term.body), *term.args[1:])
        return ctx.normal(summed_over(unit * entry, indices))
    limits = tuple(unfold(limit) for limit in term.limits)
    domain = _DOMAINS.get(limits, term.variable.domain)
    if domain in ("natural", "count", "binary"):
        raise OutOfReach(f"{term.variable} is a whole number, and is integrated over")
    unnamed = any(isinstance(part, Probability) for part in subterms(term.body))
    if limits in _DOMAINS and (domain == term.variable.domain or not unnamed):
        limits = ()
    if term.variable.plates or not (
        term.variable.is_scalar or (domain == term.variable.domain and not limits)
    ):
        raise OutOfReach(f"there is no rule to integrate over {term.variable} like that")
    if limits and (half := _from_zero(term.body, term.variable, *limits)):
        return ctx.normal(half)
    if limits:
        finite = [limit for limit in limits if limit is not INFINITY]
        positive = not any(k.has(INFINITY) for k in finite) and ctx.knows(*(k >= 0 for k in finite))
        domain = "positive" if positive else "real"
        limits = tuple(limit if limit.has(INFINITY) else tidy(ctx, limit) for limit in limits)
    x = bound_copy(term.variable, domain, term)
    body = substitute(term.body, {term.variable: x})
    if domain == "real" and x.is_scalar and not limits and (halves := _folded(ctx, body, x)):
        return ctx.normal(halves)
    ctx.targets.add(x)
    ctx.squares += possible_squares(body)
    ctx.introduce(x)
    groups: dict[Scalar, list[tuple[Scalar, Monomial]]] = {}
    integrand, common = ctx.scalar(body), UNIT
    if integrand and domain == "probability":  # powers of 1 − x belong to the kernel
        edge = ctx.scalar(x - 1)
        common = edge ** max(0, int(dict(integrand.primes()).get(edge, 0)))
    for coefficient, part in (integrand / common).split(ctx.holding(x)):
        moments = tuple(pair for pair in next(iter(part.top)) if _is_moment(ctx, x, *pair))
        groups.setdefault(common * part / Scalar.of(1, moments), []).append((coefficient, moments))
    return WordSum.of(total(_integrate(ctx, x, limits, *group) for group in groups.items()))


def _from_zero(body: Term, x: Var, lower: Term, upper: Term) -> Term | None:
    """A Gaussian's integral over any half line, as one from 0 to ∞."""
    exponents = (part for part in subterms(body) if part.label == "exp")
    powers = (isinstance(part, Power) and part.depends_on(x) for part in subterms(*exponents))
    if (lower is -INFINITY) == (upper is INFINITY) or not any(powers):
        return None
    t = bound_copy(x, "positive", body)
    return Integral(substitute(body, {x: lower + t if upper is INFINITY else upper - t}), t)


def _folded(ctx: Context, body: Term, x: Var) -> Term | None:
    """Where the integrand has |ax + b|, the integral over both sides of its kink."""
    for part in subterms(body):
        if isinstance(part, Call) and part.label == "abs" and part.depends_on(x):
            line = collect(ctx, part.args[0], x, [x])
            if not line.unmatched and ctx.knows(Fact(line.coefficients[0], "!=", ZERO)):
                kink, t = -line.constant / line.coefficients[0], bound_copy(x, "positive", body)
                return Integral(add(*(substitute(body, {x: kink + k * t}) for k in (1, -1))), t)
    return None


def _is_moment(ctx: Context, x: Var, number: int, power: Rational) -> bool:
    """Whether this factor is a statistic in front of the kernel, and not a part of it."""
    atom = ctx.atoms[number]
    if atom.kind in ("exp", "root", "det", "sign") or atom.is_binary or power < 1:
        return False
    if isinstance(atom.term, Probability) or atom.term.label == "polya":
        return False
    return x.domain in ("real", "spd") or not (atom.term is x or isinstance(atom.term, At))


def _integrate(
    ctx: Context,
    x: Var,
    limits: tuple[Term, ...],
    kernel: Scalar,
    terms: list[tuple[Scalar, Monomial]],
) -> Scalar:
    def one(moments: list[Term]) -> Scalar | None:
        value = _sum_rule(ctx, x, kernel) if not (moments or limits) else None
        value = value or (None if limits else _by_table(ctx, x, kernel, moments))
        if not (value or limits) and (k := _power_of(ctx, x, kernel)) in (1, 2):
            # A moment of a kernel that takes no power, as on a half line
            value = _by_table(ctx, x, kernel / ctx.scalar(x ** int(k)), [*moments, *[x] * int(k)])
        value = value or by_antiderivative(ctx, x, limits, kernel, moments)
        return None if value is None else ctx.scalar(value)

    def each(coefficient: Scalar, monomial: Monomial) -> Scalar:
        value = one([ctx.atoms[atom].term for atom, k in monomial for _ in range(int(k))])
        if value is None:
            body = scalar_term(ctx, kernel * Scalar.of(1, monomial))
            value = opaque(ctx, Integral(body, x, limits))
        return coefficient * value

    # The terms of first degree make one statistic, and so take one derivative between them.
    first = [term for term in terms if sum(k for _, k in term[1]) == 1]
    statistic = total(coefficient * Scalar.of(1, monomial) for coefficient, monomial in first)
    together = one([scalar_term(ctx, statistic)]) if len(first) > 1 else None
    if together is None:
        return total(each(*term) for term in terms)
    return total([together, *(each(*term) for term in terms if term not in first)])


def _power_of(ctx: Context, x: Var, kernel: Scalar) -> Rational:
    return sum(k for atom, k in next(iter(kernel.top), ()) if ctx.atoms[atom].term is x)


def _sum_rule(ctx: Context, x: Var, kernel: Scalar) -> Term | None:
    """∫ p(x, y) dx = p(y)."""
    joint = None if kernel.atom is None else ctx.atoms[kernel.atom].term
    if not isinstance(joint, Probability):
        return None
    rest = [part for part in joint.subjects if part is not x]
    if any(part.depends_on(x) for part in rest):
        return None
    ctx.used["the sum rule of probability"] = None
    return Probability(rest, name=joint.name) if rest else ONE


def _by_table(ctx: Context, x: Var, kernel: Scalar, moments: list[Term]) -> Term | None:
    if len(moments) > HIGHEST_MOMENT or ctx.has_indicator(kernel):
        return None
    exponent = logarithm(ctx, kernel)
    direction = sign_of(ctx, kernel)
    tilts = [
        fresh(Var(f"t°{k}"), x, *moments, scalar_term(ctx, kernel)) for k in range(len(moments))
    ]
    tilted = add(scalar_term(ctx, exponent), *map(multiply, tilts, moments))
    for entry in _candidates(ctx, x, ctx.scalar(tilted)):
        found = collect(ctx, tilted, x, entry.statistics)
        if found.unmatched or any(map(ctx.holding(x), direction.atoms())):
            continue
        value, conditions = entry.value(*found.coefficients)
        rest = dict.fromkeys(tilts, 0)
        if not converges(ctx, [condition.substituted(rest) for condition in conditions]):
            continue
        value *= exp(found.constant)
        for t in tilts:
            value = differential(ctx, value, t, displacement(t, (), ONE))
        ctx.used[entry.name] = None
        return scalar_term(ctx, direction) * substitute(value, rest)
    return None


def _candidates(ctx: Context, x: Var, exponent: Scalar) -> Iterator[Entry]:
    powers, logs, shapes = [], [], []
    for _, part in exponent.split(ctx.holding(x)):
        statistic = scalar_term(ctx, part)
        if part.atom is not None and ctx.atoms[part.atom].kind == "log":
            q = statistic.args[0]
            if isinstance(q, Call) and q.label == "abs":
                q = q.args[0]
            if isinstance(q, Call) and q.label == "polya" and not q.args[1].depends_on(x):
                shapes.append(q.args[1])
            for degrees in ([x], [x, x * x.T]) if x.shape[1] is ONE else ():
                found = collect(ctx, q, x, degrees)
                if (
                    not found.unmatched
                    and q is not x
                    and (len(degrees) == 2) == (x.domain == "real")
                ):
                    logs.append((statistic, (found.constant, *found.coefficients)))
        elif x.is_scalar and x.domain == "positive" and part != UNIT:
            k = scalar_term(ctx, logarithm(ctx, part) / ctx.scalar(log(x)))
            if not k.depends_on(x) and sign_of(ctx, part) == UNIT:
                powers.append((statistic, k))
    return entries(x, powers, logs, shapes)
