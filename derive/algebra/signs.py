"""What is known to be positive.

A term may be positive by its form: a sum of squares, XᵀAX for a definite A. A polynomial is
nonnegative if its terms are, after some positive multiples of known inequalities are taken off.
"""

from collections.abc import Hashable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import product

from derive import budget, terms
from derive.algebra.context import Context, domain_of
from derive.algebra.polynomial import (
    Monomial,
    Polynomial,
    atoms_of,
    gather,
    join,
    raised,
    ratio,
    times,
)
from derive.algebra.readback import scalar_term
from derive.algebra.scalar import UNIT, Scalar
from derive.terms import (
    ONE,
    Abbreviation,
    At,
    Call,
    Constant,
    Det,
    Diag,
    Identity,
    Index,
    Indicator,
    Kron,
    Maximum,
    Number,
    Over,
    Plus,
    Power,
    Probability,
    Product,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Var,
    multiply,
    substitute,
)


class Sign(IntEnum):
    """Of a square matrix: semidefinite and definite."""

    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


UNKNOWN, NONNEGATIVE, POSITIVE = Sign
_ENTRIES = dict.fromkeys(("positive", "probability", "natural", "simplex"), POSITIVE) | {
    "count": NONNEGATIVE,
    "binary": NONNEGATIVE,
}


def is_integer(term: Term) -> bool:
    match term:
        case Number():
            return term.value.denominator == 1
        case Plus() | Times():
            return all(part.is_scalar and is_integer(part) for part in term.args)
        case Sum() | Product() | Maximum() | Abbreviation():
            return is_integer(term.args[0])
        case Power(args=(base, Number() as exponent)):
            return is_integer(base) and is_integer(exponent) and exponent.value >= 0
    return isinstance(term, Indicator) or domain_of(term) in ("natural", "count", "binary")


def is_whole(ctx: Context, scalar: Scalar) -> bool:
    return not scalar.bottom and all(
        x % 1 == 0 and all(k > 0 and k % 1 == 0 and is_integer(ctx.atoms[a].term) for a, k in m)
        for m, x in scalar.top.items()
    )


def sign(ctx: Context, term: Term) -> Sign:
    key = ("sign", term)
    if key not in ctx.memo or not ctx.memo[key]:
        found = _by_form(ctx, term)
        if found < POSITIVE and term.is_scalar:
            found = max(found, scalar_sign(ctx, ctx.scalar(term)))
        elif found < POSITIVE and ctx.definite and ctx.normal(term) in ctx.definite:
            found = POSITIVE
        ctx.spend(1)
        ctx.memo[key] = found
    return ctx.memo[key]


def _by_form(ctx: Context, term: Term) -> Sign:
    def least(*parts: Term) -> Sign:
        found = POSITIVE
        for part in parts:
            found = found and min(found, sign(ctx, part))
        return found

    if term.shape[0] is not term.shape[1]:
        return UNKNOWN
    match term:
        case Number():
            return POSITIVE if term.value > 0 else Sign(term.value == 0)
        case Constant() | Identity() | Probability() | Call(label="exp" | "logistic" | "Phi"):
            return POSITIVE
        case Index():
            return least(term.first)
        case Var() | At() | terms.Atom():
            entry = isinstance(term, At) and len(term.indices) > len(term.plates)
            if domain_of(term) == "spd":
                return UNKNOWN if entry and term.args[-1] is not term.args[-2] else POSITIVE
            return _ENTRIES.get(domain_of(term) or "", UNKNOWN) if term.is_scalar else UNKNOWN
        case Plus(args=(one, Times(args=(minus, Call(label="logistic" | "Phi"))))) if (
            one is ONE and minus is Number(-1)
        ):
            return POSITIVE
        case Plus():
            return least(*term.args) and max(sign(ctx, part) for part in term.args)
        case Times():
            return _product_sign(ctx, term)
        case Over():
            return least(term.args[1]) and least(term.args[0])
        case Power(args=(base, exponent)):
            even = base.is_scalar and isinstance(exponent, Number) and exponent.value % 2 == 0
            return max(least(base), Sign(even))
        case Sum():
            return min(
                least(term.body), max(NONNEGATIVE, least(1 + term.index.last - term.index.first))
            )
        case Trace(args=(Times(args=(a, b)),)) if a.shape == b.shape:
            return least(a, b) or least(term.args[0])
        case Abbreviation() | Transpose() | Trace() | Det() | Product() | Maximum():
            return least(term.args[0])
        case Kron() | Call(label="min"):
            return least(*term.args)
        case Call(label="max"):
            return max(map(least, term.args))
        case Diag() if term.is_scalar:
            return least(term.args[0])
        case Diag():
            return least(At(term.args[0], ctx.index_for(Index("i", term.shape[0]), term)))
        case Call(label="gamma" | "beta" | "polya"):
            return POSITIVE if least(*term.args) == POSITIVE else UNKNOWN
        case Call(label="multigamma", args=(a, d)):
            return POSITIVE if least(2 * a - d + 1) == POSITIVE else UNKNOWN
        case Call(label="besselk"):
            return POSITIVE if least(term.args[1]) == POSITIVE else UNKNOWN
        case Call(label="abs"):
            return POSITIVE if is_nonzero(ctx, ctx.scalar(term.args[0])) else NONNEGATIVE
        case Indicator():
            return NONNEGATIVE
    return UNKNOWN


def _product_sign(ctx: Context, term: Times) -> Sign:
    """Scalars, times BᵀAB with A semidefinite. That is definite if A and B are."""
    found = min((sign(ctx, part) for part in term.args if part.is_scalar), default=POSITIVE)
    rest = [part for part in term.args if not part.is_scalar]
    if not found or not rest:
        return found
    if len(rest) == 1:
        return min(found, sign(ctx, rest[0]))
    first, *middle, last = rest
    if first.T is not last and ctx.normal(first.T) != ctx.normal(last):
        return UNKNOWN
    return min(found, sign(ctx, multiply(*middle)), max(NONNEGATIVE, sign(ctx, last)))


def _atom_sign(ctx: Context, atom: int) -> Sign:
    key = ("atom sign", atom)
    if key not in ctx.memo:
        ctx.memo[key] = UNKNOWN  # while it is being found
        kind, term = ctx.atoms[atom].kind, ctx.atoms[atom].term
        found = max(NONNEGATIVE, sign(ctx, term)) if kind == "root" else _by_form(ctx, term)
        if kind == "exp":  # exp(n log|p|) stands for |p|ⁿ, which vanishes with p
            inner = (ctx.atoms[k] for k in ctx.atoms[atom].data[0].atoms())
            bases = (other.data for other in inner if other.kind == "log")
            found = POSITIVE if all(is_nonzero(ctx, base) for base in bases) else NONNEGATIVE
        ctx.memo[key] = found
    itself = Scalar.of(1, ((atom, 1),))
    found = max(ctx.memo[key], Sign(ctx.signs.get(itself) == UNIT))
    return POSITIVE if found and itself in ctx.nonzero else found


def _monomial_sign(ctx: Context, monomial: Monomial) -> Sign:
    signs = (max(_atom_sign(ctx, atom), Sign(k % 2 == 0)) for atom, k in monomial)
    return min(signs, default=POSITIVE)


def scalar_sign(ctx: Context, scalar: Scalar) -> Sign:
    if not scalar:
        return NONNEGATIVE
    if not scalar.bottom and (found := _polynomial_sign(ctx, scalar.top, 0)) == POSITIVE:
        return found
    found, negative = POSITIVE, scalar.factors()[0] < 0
    for prime, power in scalar.primes():
        direction = orientation(ctx, prime) if power % 2 else UNIT
        if direction is None or direction.number is None:
            found = UNKNOWN
            break
        negative ^= direction != UNIT
        if power > 0 and not _prime_is_nonzero(ctx, prime):
            found = NONNEGATIVE
    if found and not negative:
        return found
    return UNKNOWN if found or scalar.bottom else _polynomial_sign(ctx, scalar.top, 3)


def orientation(ctx: Context, prime: Scalar) -> Scalar | None:
    """s with |p| = s·p, for an atom or an irreducible polynomial p, if that is known."""
    if prime not in ctx.signs:
        _take_squares(ctx, prime.top)  # first, since working one out may ask for this very sign
    key = ("orientation", prime, len(ctx.bounds))
    if prime not in ctx.signs and key not in ctx.memo:
        ctx.memo[key] = None
        for direction in (UNIT, -UNIT):
            turned = prime * direction
            if found := _polynomial_sign(ctx, turned.top, 3) or _by_cases(ctx, turned):
                ctx.signs[prime] = direction
                if found == POSITIVE:
                    ctx.nonzero.add(prime)
                break
    return ctx.signs.get(prime)


def _by_cases(ctx: Context, p: Scalar) -> Sign:
    """The sign of a polynomial in [a = b], where a is b and where it is not."""
    for part in (ctx.atoms[atom].term for atom in p.atoms() if p.atom is None):
        if isinstance(part, Indicator) and part.label == "=":
            off, on = (substitute(scalar_term(ctx, p), {part: value}) for value in (0, 1))
            same = (substitute(on, {a: b}) for a, b in (part.args, part.args[::-1]) if a.free)
            found = sign(ctx, off)
            return found and min(found, max(sign(ctx, case) for case in same))
    return UNKNOWN


def _prime_is_nonzero(ctx: Context, prime: Scalar) -> bool:
    if prime in ctx.nonzero:
        return True
    if prime.atom is not None and ctx.atoms[prime.atom].kind == "sign":
        return True
    direction = orientation(ctx, prime)
    known = direction is not None and direction.number is not None
    return known and _polynomial_sign(ctx, (prime * ctx.signs[prime]).top, 3) == POSITIVE


def is_nonzero(ctx: Context, scalar: Scalar) -> bool:
    return bool(scalar) and all(k < 0 or _prime_is_nonzero(ctx, p) for p, k in scalar.primes())


def _polynomial_sign(ctx: Context, p: Polynomial, depth: int) -> Sign:
    key = ("polynomial sign", frozenset(p.items()), depth, len(ctx.bounds), len(ctx.signs))
    if key not in ctx.memo:
        ctx.memo[key] = _search(ctx, p, depth)
    return ctx.memo[key]


def _search(ctx: Context, p: Polynomial, depth: int) -> Sign:
    ctx.spend(len(p))
    signs = {m: _monomial_sign(ctx, m) if x > 0 else UNKNOWN for m, x in p.items()}
    doubtful = [monomial for monomial, found in signs.items() if not found]
    best = UNKNOWN if doubtful else max(signs.values(), default=NONNEGATIVE)
    if best == POSITIVE or not depth or not p:
        return best
    linear = all(sum(k for _, k in monomial) <= 1 for monomial in p)
    aims = list(p) if linear and len(p) <= 4 else [max(doubtful or p)]
    for (bound, strict), aim in product(list(_bounds(ctx, p)), aims):
        budget.spend(3 * len(bound))
        for monomial, number in bound.items():
            shift, scale = join(aim, raised(monomial, -1)), ratio(p[aim], number)
            if scale < 0 or (aim and not monomial) or any(k < 0 for _, k in shift):
                continue
            rest = gather([*p.items(), *times(bound, {shift: -scale}).items()])
            weight = _monomial_sign(ctx, shift) if len(rest) <= len(p) else UNKNOWN
            if weight and (found := _polynomial_sign(ctx, rest, depth - 1)):
                best = max(best, found, weight if strict else found)
                if best == POSITIVE:
                    return best
    return best


def _take_squares(ctx: Context, p: Polynomial) -> None:
    """Make bounds of the terms in p's variables that have a sign by their form."""
    own = (_unknowns(ctx.atoms[atom].term) for atom in atoms_of(p) if ctx.squares)
    unknowns = frozenset().union(*own)
    for term in ctx.squares[:]:
        if term in ctx.squares and _unknowns(term) <= unknowns:
            ctx.squares.remove(term)
            if (found := _by_form(ctx, term)) and not (square := ctx.scalar(term)).bottom:
                ctx.bounds.append((square.top, found == POSITIVE))


@lru_cache(maxsize=4096)
def _unknowns(term: Term) -> frozenset[Hashable]:
    """Its variables and arbitrary functions, but for those that are whole numbers."""
    functions = (x for x in terms.subterms(term) if isinstance(x, terms.Atom))
    own = (x for x in (*term.free, *functions) if not is_integer(x))
    return frozenset(x if isinstance(x, Var) else x.label for x in own)


def _bounds(ctx: Context, p: Polynomial) -> Iterator[tuple[Polynomial, bool]]:
    """The known inequalities that bear on p, those of its atoms' domains among them."""
    _take_squares(ctx, p)
    atoms = atoms_of(p)
    budget.spend(sum(len(bound) + 1 for bound, _ in ctx.bounds))
    yield from (b for b in ctx.bounds[:] if not set(atoms).isdisjoint(atoms_of(b[0])))
    for atom in atoms:
        term, itself = ctx.atoms[atom].term, Scalar.of(1, ((atom, 1),))
        if ctx.atoms[atom].kind == "root":
            continue
        if isinstance(term, Index):
            yield (itself - ctx.scalar(term.first)).top, False
            if not isinstance(term.last, Constant):
                yield (ctx.scalar(term.last) - itself).top, False
        elif is_integer(term) and _atom_sign(ctx, atom) == POSITIVE:
            yield (itself - UNIT).top, False
        if isinstance(term, Indicator) or domain_of(term) in ("probability", "binary", "simplex"):
            yield (ctx.scalar(ONE) - itself).top, domain_of(term) == "probability"
