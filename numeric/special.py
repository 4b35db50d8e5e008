"""Logarithms and log Γ to about 24 digits, so that their differences keep a float's 15.

    log x   = e log 2 + log t + 2 artanh((m − t)/(m + t))   for x = 2ᵉm and a tabled t near m
    log Γ(x) = (x − ½) log x − x + ½ log 2π + Σₖ B₂ₖ / (2k (2k − 1) x²ᵏ⁻¹)        (Stirling)

Only the leading terms need more than a float.
"""

from collections.abc import Callable
from decimal import MIN_EMIN, Context, Decimal, localcontext
from functools import cache, partial, wraps
from itertools import count

import numpy as np
from scipy import special

from numeric.wide import Array, Wide, quietly, rounded, select, wide

_SLICE = 8192
_STEPS = 256  # tabled points in a unit interval
_STIRLING = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_STIRLING_FROM = 16  # from here on, the terms left out are below 1e-17


@cache
def _table() -> Wide:
    """log(k/256), for k up to 512."""
    digits = Context(prec=40)
    exact = [digits.ln(Decimal(max(k, 1) / _STEPS)) for k in range(2 * _STEPS + 1)]
    low = [float(digits.subtract(value, Decimal(float(value)))) for value in exact]
    return Wide(np.array(exact, dtype=float), np.array(low))


def _by_slices(function: Callable[[Wide], Wide]) -> Callable[[Array], Wide]:
    """A hundred passes over a long array are several times faster a cacheful at a time."""

    @wraps(function)
    @quietly
    def sliced(x: Array) -> Wide:
        x = wide(x)
        if x.high.size <= _SLICE:
            return function(x)
        flat, result = Wide(x.high.ravel(), x.low.ravel()), np.empty((2, x.high.size))
        for start in range(0, x.high.size, _SLICE):
            part = function(flat[start : start + _SLICE])
            result[:, start : start + _SLICE] = part.high, part.low
        return Wide(*result.reshape(2, *x.shape))

    return sliced


@_by_slices
def log(x: Wide) -> Wide:
    """The natural logarithm: −∞ at zero and NaN below, without a warning."""
    regular = (x.high > 0) & (x.high < np.inf)
    if not regular.all():
        return select(regular, log(select(regular, x, 1.0)), np.log(x.high))
    exponent = np.frexp(x.high / 1.5)[1]  # m in [¾, 1½), so that nothing cancels near x = 1
    m = Wide(np.ldexp(x.high, -exponent), np.ldexp(x.low, -exponent))
    k = np.rint(m.high * _STEPS).astype(int)
    s = (m - k / _STEPS) / (m + k / _STEPS)
    square = s.high**2
    tail = 2 * s.high * square * (1 / 3 + square * (1 / 5 + square / 7))
    return _table()[-1] * exponent + _table()[k] + Wide(2 * s.high, 2 * s.low + tail)


def xlogy(x: Array, y: Array) -> Wide:
    """x log y, and zero where x is."""
    return x * log(select(rounded(x) == 0, 1.0, y))


@_by_slices
def log_gamma(x: Wide) -> Wide:
    large = (x.high >= _STIRLING_FROM) & (x.high < np.inf)
    plain = wide(special.gammaln(x.high))
    if not large.any():
        return plain
    if x.shape and x.high.min() >= 0 and x.high.max() + 1 < x.high.size:
        whole = x.high.astype(int)
        if (whole == x.high).all() and not x.low.any():  # counts repeat
            return log_gamma(np.arange(whole.max() + 1))[whole]
    x = select(large, x, _STIRLING_FROM)
    series = np.polyval(_STIRLING, x.high**-2) / x.high + np.log(2 * np.pi) / 2
    return select(large, (x - 0.5) * log(x) - x + series, plain)


@_by_slices
def digamma(x: Wide) -> Wide:
    """The derivative of Stirling's series, where that holds."""
    large = (x.high >= _STIRLING_FROM) & (x.high < np.inf)
    far = select(large, x, _STIRLING_FROM)
    slopes = np.array(_STIRLING) * np.arange(2 * len(_STIRLING) - 1, 0, -2)
    series = np.polyval(slopes, far.high**-2) * far.high**-2
    return select(large, log(far) - 0.5 / far - series, wide(special.digamma(x.high)))


def log_multigamma(a: Array, d: int) -> Wide:
    """log Γ_d(a) = d(d − 1)/4 log π + Σⱼ log Γ(a − j/2), for j from 0 to d − 1.

    >>> bool(rounded(log_multigamma(1e9 + 1, 1) - log_multigamma(1e9, 1)) == np.log(1e9))
    True
    """
    terms = log_gamma(wide(a)[..., None] - np.arange(d) / 2)
    return terms.sum() + d * (d - 1) / 4 * log(np.pi)


_FAR = 100  # where the density is below e⁻⁴⁰⁰


def log_besselk(order: Array, z: Array) -> Array:
    """log K_p(z), from ∫ exp(pt − z cosh t) dt / 2 about its peak where K itself overflows."""
    order, z = np.broadcast_arrays(np.abs(order), z)
    value = np.array(np.log(special.kve(order, z)) - z)
    p, x = (part[np.isposinf(value) & (z > 0)][:, None] for part in (order, z))
    step = 0.05 / np.sqrt(np.hypot(p, x) + 1)
    t = np.arcsinh(p / x) + step * np.arange(-2000, 2000)
    value[np.isposinf(value) & (z > 0)] = special.logsumexp(p * t - x * np.cosh(t), 1, step / 2)
    return value[()]


@partial(np.vectorize, otypes=[float])
def log_polya(x: float, b: float) -> float:
    """The log density of PG(b, 0). Its alternating series cancels, so it is summed in decimals."""
    if not 0 < x < np.inf:
        return -np.inf
    if x > _FAR * (1 + b):
        raise ValueError(f"the Pólya-gamma density is out of reach at {x:g}")
    with localcontext(prec=30 + int(3 * x + b), Emin=MIN_EMIN):
        u, shape, total, weight = Decimal(float(x)), Decimal(float(b)), Decimal(0), Decimal(1)
        for n in count():
            term = weight * (2 * n + shape) * (-n * (n + shape) / (2 * u)).exp()
            total += term
            if n > 2 * x + 2 and abs(term) < abs(total) / 10**20:
                break
            weight *= -(n + shape) / (n + 1)
        outside = (b - 1) * np.log(2) - np.log(2 * np.pi) / 2 - 1.5 * np.log(x) - b * b / (8 * x)
        return float(total.ln()) + outside
