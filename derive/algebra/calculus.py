"""Derivatives, by the rules for differentials.

    d(AB) = dA B + A dB        dA⁻¹ = −A⁻¹ dA A⁻¹        d|A| = |A| tr(A⁻¹ dA)

A gradient is Σ E · df(E) over the unit directions E, and the rules for sums put it back together.
A term that holds the variable and has no rule here is refused, never taken as constant.
"""

from collections.abc import Callable
from fractions import Fraction

from derive.algebra.context import Context
from derive.algebra.moving import displacement
from derive.algebra.polynomial import OutOfReach
from derive.algebra.readback import tidy
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Abbreviation,
    At,
    Basis,
    Block,
    Call,
    Derivative,
    Det,
    Diag,
    Fact,
    Index,
    Integral,
    Kron,
    Number,
    Over,
    Plus,
    Power,
    Probability,
    Product,
    Stack,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Unknown,
    Var,
    Vec,
    add,
    fresh,
    gamma,
    inverse,
    log,
    multiply,
    sqrt,
    substitute,
    subterms,
    zeros,
)

# A derivative moves its variable through an open set.
_OPEN = {"simplex": "positive", "natural": "positive", "count": "real", "binary": "real"}


def bound_copy(variable: Var, domain: str, *beside: Term) -> Var:
    """A variable to bind in this one's place, of which no hypothesis speaks."""
    return fresh(Var.of((variable.name.rstrip("°") + "°", domain), *variable.args), *beside)


def unit_directions(shape: tuple[Term, Term], *beside: Term) -> tuple[Term, list[Index]]:
    """eₖeₗᵀ of that shape, and the indices that run over it."""
    row, column = (fresh(Index(name, n), *beside) for name, n in zip("kl", shape, strict=True))
    factors = [Basis(row, shape[0]), Basis(column, shape[1]).T]
    kept = [k for k in (0, 1) if shape[k] is not ONE]
    return multiply(*(factors[k] for k in kept)), [(row, column)[k] for k in kept]


def summed_over(body: Term, indices: list[Index]) -> Term:
    for index in reversed(indices):
        body = Sum(body, index)
    return body


def derivative(ctx: Context, term: Derivative) -> Term | None:
    """The derivative with no derivative sign, or None if it is that of an unknown function."""
    old = term.variable
    x = bound_copy(old, _OPEN.get(old.domain, old.domain), term)
    body = substitute(term.body, {old: x})
    if _is_unknown(body) and body.depends_on(x):
        renamed = term.func(body, x, *term.args[2:])
        return None if renamed is term else renamed
    unit, indices = unit_directions(term.target.shape, term, body)
    symmetric = old.domain in ("symmetric", "spd") and not unit.is_scalar
    moved = displacement(x, term.indices, (unit + unit.T) / 2 if symmetric else unit)
    change = differential(ctx, body, x, moved, unit)
    for part in subterms(body):
        if isinstance(part, Det) and part.depends_on(x) and set(body.free).issuperset(part.free):
            ctx.require(Fact(substitute(part, {x: term.point}), "!=", ZERO))
    whole = unit * change if body.is_scalar else change * unit.T
    return substitute(summed_over(whole, indices), {x: term.point})


def _is_unknown(term: Term) -> bool:
    if isinstance(term, Derivative):
        return term.is_scalar and _is_unknown(term.body)
    return isinstance(term, Unknown | Probability)


def differential(
    ctx: Context, root: Term, x: Var, moved: Callable[[Term], Term | None], *beside: Term
) -> Term:
    """The change in a term, to first order, when x moves as `moved` says."""
    done: dict[Term, Term] = {}

    def d(term: Term) -> Term:
        if term not in done:
            ctx.spend(5)
            if not term.depends_on(x):
                return zeros(*term.shape)
            done[term] = moved(term) or rule(term)
        return done[term]

    def rule(term: Term) -> Term:
        args = term.args
        match term:
            case Abbreviation():
                return d(term.value)
            case Plus() | Transpose() | Trace() | Vec() | Diag() | Block():
                return term.func(*map(d, args))
            case At() if not any(place.depends_on(x) for place in term.indices):
                return At(d(term.base), *term.indices)
            case Times() | Kron():
                live = (k for k, part in enumerate(args) if part.depends_on(x))
                return add(*(term.func(*args[:k], d(args[k]), *args[k + 1 :]) for k in live))
            case Over(args=(top, bottom)):
                return d(top) / bottom - top * d(bottom) / bottom**2
            case Power(args=(base, exponent)) if base.is_scalar:
                plain = exponent * base ** (exponent - 1) * d(base) if base.depends_on(x) else ZERO
                return plain + (term * log(base) * d(exponent) if exponent.depends_on(x) else ZERO)
            case Power(args=(base, Number() as exponent)) if exponent.value in range(-8, 9):
                k = int(exponent.value)
                if k == -1:
                    return -term * d(base) * term
                factors = [inverse(base) if k < 0 else base] * abs(k)
                return d(multiply(*factors)) if k else zeros(*term.shape)
            case Det(args=(matrix,)):
                return term * Trace(inverse(matrix) * d(matrix))
            case Call():
                live = (k for k, part in enumerate(args) if part.depends_on(x))
                return add(*(_partial(term, k) * d(args[k]) for k in live))
            case Sum() | Stack() | Product() if not (
                term.index.depends_on(x) or term.index.last is INFINITY
            ):
                index = fresh(term.index, term, root, *beside, moved(x) or x)
                body = substitute(term.body, {term.index: index})
                change = differential(ctx, body, x, moved, *beside, index)
                if isinstance(term, Product):
                    return term * Sum(change / body, index)
                return term.func(change, index)
            case Integral(args=(body, _, lower, upper)) if not (
                body.depends_on(x) and term.variable is not x
            ):
                ends = [(k, end) for k, end in ((-1, lower), (1, upper)) if end.depends_on(x)]
                return add(*(k * substitute(body, {term.variable: e}) * d(e) for k, e in ends))
            case _ if _is_unknown(term) and not x.plates:
                return Trace(Derivative(term, x).T * d(x))
            case Derivative() | Integral() | Sum() if (worked := tidy(ctx, term)) is not term:
                if term not in subterms(worked):
                    return d(worked)
        raise OutOfReach(f"there is no rule to differentiate {term}")

    return d(root)


def _partial(term: Call, k: int) -> Term:
    """The derivative of a function in its k-th argument."""

    def psi(z: Term) -> Term:
        return Call("polygamma", 0, z)

    match term.label, term.args:
        case "exp", _:
            return term
        case "log", (z,):
            return 1 / z
        case "abs", (z,):
            return term / z
        case "logistic", _:
            return term * (1 - term)
        case "Phi", (z,):
            return Call("exp", -(z**2) / 2) / sqrt(2 * PI)
        case "besselk", (p, z) if k == 1:
            return -(Call("besselk", p - 1, z) + Call("besselk", p + 1, z)) / 2
        case "sin", (z,):
            return Call("cos", z)
        case "cos", (z,):
            return -Call("sin", z)
        case "gamma", (z,):
            return gamma(z) * psi(z)
        case "factorial", (z,):
            return term * psi(z + 1)
        case "polygamma", (order, z) if k == 1:
            return Call("polygamma", order + 1, z)
        case "beta", (a, b):
            return term * (psi(term.args[k]) - psi(a + b))
        case "binomial", (n, m):
            return term * (psi(n - m + 1) - psi(m + 1) if k else psi(n + 1) - psi(n - m + 1))
        case "multigamma", (a, size) if k == 0:
            j = fresh(Index("j", size), term)
            return term * Sum(psi(a + Fraction(1, 2) * (1 - j)), j)
    raise OutOfReach(f"there is no rule to differentiate {term}")
