"""The table of integrals. Everything else about integrals is derived from these lines.

Each entry gives ∫ exp(Σₖ ⟨cₖ, Tₖ(x)⟩) dx over the domain of x, and the conditions for it to
converge. DLMF is the NIST Digital Library of Mathematical Functions, whose formula an entry is
after a change of variable.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive.terms import (
    ONE,
    PI,
    ZERO,
    Call,
    Det,
    Fact,
    Index,
    Kron,
    Number,
    Phi,
    Power,
    Product,
    Stack,
    Sum,
    Term,
    Times,
    Trace,
    Var,
    exp,
    fresh,
    gamma,
    inverse,
    log,
    multiply,
    sqrt,
)

Value = tuple[Term, list[Fact]]


@dataclass(frozen=True)
class Entry:
    name: str
    statistics: list[Term]
    value: Callable[..., Value]  # of the coefficients


def _gaussian(linear: Term, quadratic: Term) -> Value:
    rows, columns = linear.shape
    across, down = quadratic.args if isinstance(quadratic, Kron) else (ONE, quadratic)
    precision = -2 * down
    peak = exp(Trace(linear.T * inverse(precision) * linear * inverse(across)) / 2)
    volume = sqrt((2 * PI) ** (rows * columns) / (Det(precision) ** columns * Det(across) ** rows))
    return volume * peak, [precision > 0, across > 0]


def _gamma(power: Term, rate: Term, k: Term) -> Value:
    """∫ xᵖ exp(r xᵏ) dx, by z = −r xᵏ."""
    shape = (power + 1) / k
    return gamma(shape) / (Call("abs", k) * (-rate) ** shape), [shape > 0, -rate > 0]


def _beta(first: Term, second: Term) -> Value:
    return Call("beta", first + 1, second + 1), [first + 1 > 0, second + 1 > 0]


def _beta_prime(power: Term, tail: Term, base: Term, slope: Term) -> Value:
    """∫ xᵖ (b + sx)ᵗ dx, by z = sx/(b + sx)."""
    value, conditions = _beta(power, -tail - power - 2)
    return base**tail * (base / slope) ** (power + 1) * value, [base > 0, slope > 0, *conditions]


def _student(tail: Term, constant: Term, linear: Term, quadratic: Term) -> Value:
    """∫ (c + bᵀx + xᵀAx)ᵗ dx: a Gaussian integral under a gamma integral."""
    half = linear.shape[0] / 2
    least = constant - linear.T * inverse(quadratic) * linear / 4
    ratio = gamma(-tail - half) / gamma(-tail)
    value = PI**half * ratio * least ** (tail + half) / sqrt(Det(quadratic))
    return value, [quadratic > 0, least > 0, -tail - half > 0]


def _half_line(linear: Term, quadratic: Term) -> Value:
    value, conditions = _gaussian(linear, quadratic)
    return value * Phi(linear / sqrt(-2 * quadratic)), conditions


def _bessel(power: Term, up: Term, down: Term) -> Value:
    """∫ xᵖ exp(ax + b/x) dx."""
    value = (down / up) ** ((power + 1) / 2) * Call("besselk", power + 1, 2 * sqrt(up * down))
    return 2 * value, [-up > 0, -down > 0]


def _polya(power: Term, rate: Term, shape: Term) -> Value:
    """∫ PG(x | b, 0) exp(rx) dx = cosh(√(−r/2))⁻ᵇ."""
    factors = rate.args if isinstance(rate, Times) else (rate,)
    square = next((x for x in factors if isinstance(x, Power) and x.args[1] is Number(2)), ONE)
    rest = multiply(*(x for x in factors if x is not square))
    root = sqrt(-rest / 2) * (ONE if square is ONE else square.args[0])  # cosh is even
    return (2 / (exp(root) + exp(-root))) ** shape, [-rest > 0 if power is ONE else ZERO > 0]


def _dirichlet(powers: Term) -> Value:
    k = fresh(Index("k", powers.shape[0]), powers)
    alpha = powers[k] + 1
    return Product(gamma(alpha), k) / gamma(Sum(alpha, k)), [alpha > 0]


def _wishart(power: Term, rate: Term, k: int) -> Value:
    """∫ |X|ᵖ exp tr(R Xᵏ) dX for k = ±1. Inversion has the Jacobian |X|^−(d+1)."""
    d = rate.shape[0]
    shape = k * (power + (d + 1) / 2)
    return Call("multigamma", shape, d) / Det(-rate) ** shape, [2 * shape > d - 1, -rate > 0]


def entries(
    x: Var,
    powers: list[tuple[Term, Term]],
    logs: list[tuple[Term, tuple[Term, ...]]],
    shapes: list[Term],
) -> Iterator[Entry]:
    """The entries for x's domain.

    Some have a statistic that is read off the integrand: `powers` are its (xᵏ, k), and `logs`
    are its (log q, coefficients of q in rising degree) for a q of degree 1 or 2. `shapes` are the
    b of each Pólya-gamma density in it.
    """
    if x.domain == "real":
        yield Entry("the Gaussian integral", [x, x * x.T], _gaussian)
        for statistic, q in logs:
            yield Entry("Student's integral", [statistic], lambda tail, q=q: _student(tail, *q))
    elif x.domain == "positive" and x.is_scalar:
        for statistic, k in powers:
            name = "the gamma integral (DLMF 5.2.1)"
            yield Entry(name, [log(x), statistic], lambda p, r, k=k: _gamma(p, r, k))
        name = "the Gaussian integral"
        yield Entry(name, [log(x), log(x) ** 2], lambda p, q: _gaussian(p + 1, q))
        yield Entry("the Gaussian integral over a half line (DLMF 7.7.3)", [x, x * x], _half_line)
        yield Entry("the Bessel integral (DLMF 10.32.10)", [log(x), x, 1 / x], _bessel)
        for b in shapes:
            name = "the Pólya-gamma transform (Polson, Scott and Windle, 2013)"
            yield Entry(name, [log(Call("polya", x, b)), x], lambda p, r, b=b: _polya(p, r, b))
        for statistic, q in logs:
            if len(q) == 2:
                name = "the beta integral (DLMF 5.12.3)"
                yield Entry(name, [log(x), statistic], lambda p, t, q=q: _beta_prime(p, t, *q))
    elif x.domain == "probability" and x.is_scalar:
        yield Entry("the beta integral (DLMF 5.12.1)", [log(x), log(1 - x)], _beta)
    elif x.domain == "simplex":
        k = fresh(Index("k", x.shape[0]), x)
        yield Entry("Dirichlet's integral (DLMF 5.14.2)", [Stack(log(x[k]), k)], _dirichlet)
    elif x.domain == "spd":
        for sign in (1, -1):
            name = "the Wishart integral (DLMF 35.3.1)"
            yield Entry(name, [log(Det(x)), x**sign], lambda p, r, k=sign: _wishart(p, r, k))
