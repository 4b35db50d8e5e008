"""Exponentials, logarithms, powers and absolute values.

Where r = c·p₁^k₁·p₂^k₂⋯ is positive, log r = log|c| + Σ kⱼ log|pⱼ|, whatever the signs of the
pⱼ. A power rᵉ is exp(e log r), times a sign if e is an integer and r may be negative. An
exponential is split into atoms so that exp(a)exp(b) and exp(a + b) meet, and exp(k log|p|) gives
back |p|ᵏ = (sign p · p)ᵏ. So √(x²) is x only where x is known not to be negative.
"""

import math

import sympy

from derive.algebra.context import Context, WordSum
from derive.algebra.polynomial import Monomial, OutOfReach, Rational, common_number
from derive.algebra.readback import scalar_term
from derive.algebra.scalar import NIL, UNIT, Scalar, product, total
from derive.algebra.signs import POSITIVE, is_whole, orientation, scalar_sign
from derive.terms import Call, Index, Product, Sum, Term, substitute

HIGH_POWER = 6


def _magnitude_term(ctx: Context, prime: Scalar) -> Term:
    direction = UNIT if prime.number else orientation(ctx, prime)
    if direction is None or direction.number is None:
        return Call("abs", scalar_term(ctx, prime))
    return scalar_term(ctx, prime * direction)


def _sign_atom(ctx: Context, term: Term) -> Scalar:
    return ctx.atom("sign", term, lambda: term)


def _prime_sign(ctx: Context, prime: Scalar) -> Scalar:
    if prime.atom is not None and ctx.atoms[prime.atom].kind == "sign":
        return prime
    direction = UNIT if prime.number else orientation(ctx, prime)
    if direction is None:
        term = scalar_term(ctx, prime)
        return _sign_atom(ctx, Call("abs", term) / term)
    return direction


def sign_of(ctx: Context, scalar: Scalar) -> Scalar:
    """s = ±1 with |r| = s·r."""
    odd = (_prime_sign(ctx, prime) for prime, power in scalar.primes() if power % 2 == 1)
    return settle(ctx, product(odd) * Scalar.of(1 if scalar.factors()[0] > 0 else -1))


def logarithm(ctx: Context, scalar: Scalar) -> Scalar:
    """log|r|."""
    number = scalar.factors()[0]
    primes = [
        (Scalar.of(int(prime)), direction * int(power))
        for whole, direction in ((abs(number.numerator), 1), (number.denominator, -1))
        for prime, power in _integer_factors(whole).items()
    ]
    return total(Scalar.of(k) * _log_prime(ctx, p) for p, k in [*primes, *scalar.primes()])


def _integer_factors(whole: int) -> dict[int, int]:
    return (
        sympy.factorint(
            whole,
            limit=1 << 16 if whole < 1 << 32 else 1000,
            use_rho=False,
            use_pm1=False,
            use_ecm=False,
        )
        if whole < 1 << 4096
        else {whole: 1}
    )


def _log_prime(ctx: Context, prime: Scalar) -> Scalar:
    if prime.atom is not None:
        atom = ctx.atoms[prime.atom]
        if atom.kind == "exp":
            return atom.data[0] * atom.data[1]
        if atom.kind == "root":
            return _log_prime(ctx, atom.data)
        if atom.kind == "sign":
            return NIL
        if isinstance(atom.term, Product):
            return ctx.scalar(Sum(Call("log", Call("abs", atom.term.body)), atom.term.index))
    return ctx.atom("log", prime, lambda: Call("log", _magnitude_term(ctx, prime)))


def exponential(ctx: Context, exponent: Scalar) -> Scalar:
    parts = exponent.split(lambda atom: ctx.atoms[atom].kind == "log")
    return product(_exponential(ctx, logs, coefficient) for coefficient, logs in parts)


def _exponential(ctx: Context, logs: Scalar, coefficient: Scalar) -> Scalar:
    def atom(part: Scalar, power: Rational) -> Scalar:
        def term() -> Term:
            return Call("exp", scalar_term(ctx, part * logs))

        return _raise(ctx, ctx.atom("exp", (logs, part), term), power)

    if coefficient.bottom:
        top = coefficient.top
        number = common_number(top.values()) * (1 if top[max(top)] > 0 else -1)
        return atom(coefficient / Scalar.of(number), number)
    return product(
        _magnitude(ctx, ctx.atoms[logs.atom].data, number)
        if not monomial and logs.atom is not None
        else atom(Scalar.of(1, monomial), number)
        for monomial, number in coefficient.top.items()
    )


def _raise(ctx: Context, positive: Scalar, power: Rational) -> Scalar:
    """An exponential or a root to a rational power. A hypothesis may have rewritten its atom."""
    if positive.atom is not None and ctx.atoms[positive.atom].kind in ("exp", "root"):
        return Scalar.of(1, ((positive.atom, power),))
    return exponential(ctx, Scalar.of(power) * logarithm(ctx, positive))


def _stays_whole(ctx: Context, base: Scalar, power: Rational) -> bool:
    return len(base.top) > 1 and not -HIGH_POWER <= power <= HIGH_POWER and ctx.defers()


def _magnitude(ctx: Context, prime: Scalar, power: Rational) -> Scalar:
    """|p| to a rational power."""
    whole = 0 if _stays_whole(ctx, prime, power) else math.floor(power)
    result = prime**whole * (_prime_sign(ctx, prime) if whole % 2 else UNIT)
    if whole == power:
        return result
    root = ctx.atom("root", prime, lambda: _magnitude_term(ctx, prime))
    return result * _raise(ctx, root, power - whole)


def power(ctx: Context, base: Scalar, exponent: Scalar) -> Scalar:
    number = exponent.number
    if number is not None and number.denominator == 1 and not _stays_whole(ctx, base, number):
        return base ** int(number)
    if base == UNIT:
        return base
    if not base:
        if scalar_sign(ctx, exponent) == POSITIVE:
            return NIL
        raise OutOfReach("it raises zero to a power that may not be positive")
    size = exponential(ctx, exponent * logarithm(ctx, base))
    if not is_whole(ctx, exponent):
        return size  # the base is positive wherever this is defined
    direction = sign_of(ctx, base)
    signs = list(direction.primes()) + ([(-UNIT, 1)] if direction.factors()[0] < 0 else [])
    return size * product(
        _sign_atom(ctx, scalar_term(ctx, s) ** scalar_term(ctx, Scalar.of(1, m))) if m else s
        for s, _ in signs
        for m, k in exponent.top.items()
        if k % 2
    )


def product_over(ctx: Context, term: Product) -> Scalar:
    """∏ rᵢ, as exp Σ log for the positive factors of r and as atoms for the others."""
    index = ctx.index_for(term.index, term)
    body = ctx.scalar(substitute(term.body, {term.index: index}))
    count = 1 + index.last - index.first
    ctx.require(count >= 0)
    if not body:
        return ctx.scalar(0**count)
    parts = [ctx.scalar(body.factors()[0] ** count)]
    for prime, k in body.primes():
        if orientation(ctx, prime) == -UNIT:
            prime = -prime
            parts.append(ctx.scalar((-1) ** (k * count)))
        factor = scalar_term(ctx, prime)
        if not factor.depends_on(index):
            parts.append(ctx.scalar(factor ** (k * count)))
        elif k % 1 or ctx.knows(factor > 0):
            parts.append(ctx.scalar(Call("exp", k * Sum(Call("log", factor), index))))
        elif _is_misordered(factor, index):
            assert isinstance(factor, Product)
            parts.append(ctx.scalar(Product(Product(factor.body, index), factor.index)) ** int(k))
        else:
            parts.append(opaque(ctx, Product(factor, index)) ** int(k))
    return product(parts)


def _is_misordered(inner: Term, index: Index) -> bool:
    """Products over ranges that have nothing to do with each other are nested in one order."""
    is_apart = isinstance(inner, Product) and not inner.index.depends_on(index)
    return is_apart and str(inner.args[1].args) < str(index.args)


def opaque(ctx: Context, term: Term) -> Scalar:
    return ctx.atom("plain", term, lambda: term)


def settle(ctx: Context, scalar: Scalar) -> Scalar:
    """Use s² = 1, δ² = δ, (√p)² = |p| and exp(a)exp(b) = exp(a + b) where a product needs it."""
    unsettled = [monomial for monomial in scalar.top if not _is_settled(ctx, monomial)]
    if not unsettled:
        return scalar
    ctx.spend(10 * len(unsettled))
    rest = Scalar({m: x for m, x in scalar.top.items() if m not in unsettled})
    top = total([rest, *(Scalar.of(scalar.top[m]) * _settled(ctx, m) for m in unsettled)])
    return settle(ctx, top * Scalar({(): 1}, scalar.bottom))


def _is_settled(ctx: Context, monomial: Monomial) -> bool:
    fractions: dict[Scalar, bool] = {}
    for number, power in monomial:
        atom = ctx.atoms[number]
        if atom.kind == "exp":
            logs, fraction = atom.data[0], bool(atom.data[1].bottom)
            if logs in fractions and (fraction or fractions[logs]):
                return False
            fractions[logs] = fraction
        elif (
            (atom.kind == "sign" and power != 1)
            or (atom.is_binary and power > 1)
            or (atom.kind == "root" and not (0 < power < 1 or _stays_whole(ctx, atom.data, power)))
        ):
            return False
    return True


def _settled(ctx: Context, monomial: Monomial) -> Scalar:
    parts = []
    exponents: dict[Scalar, list[Scalar]] = {}
    for number, power in monomial:
        atom = ctx.atoms[number]
        if atom.kind == "exp":
            exponents.setdefault(atom.data[0], []).append(Scalar.of(power) * atom.data[1])
        elif atom.kind == "root":
            parts.append(_magnitude(ctx, atom.data, power))
        else:
            kept = power % 2 if atom.kind == "sign" else min(power, 1) if atom.is_binary else power
            parts.append(Scalar.of(1, ((number, kept),) if kept else ()))
    return product([*parts, *(_exponential(ctx, g, total(c)) for g, c in exponents.items())])


def settled(ctx: Context, matrix: WordSum) -> WordSum:
    return WordSum(matrix.shape, {w: s for w, c in matrix.words.items() if (s := settle(ctx, c))})
