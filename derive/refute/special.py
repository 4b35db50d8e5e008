"""Functions that mpmath has no interval for. They are taken at the corners of a narrow box."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count, product
from typing import Any

import mpmath

from derive.refute.numbers import Extended, Inconclusive, Interval, Scalar, Undefined

LARGEST = 200  # of an argument
MOST_BITS = 400


def _polya(x: Any, b: Any) -> Any:
    """The alternating series, with as many more bits as its terms cancel."""
    with mpmath.extraprec(int(8 * x + 2 * b) + 20):
        total, weight = 0, mpmath.mpf(1)
        for n in count():
            term = weight * (2 * n + b) * mpmath.exp(-((2 * n + b) ** 2) / (8 * x))
            total += term
            if n > 2 * x + 2 and abs(term) < abs(total) * mpmath.eps:
                break
            weight *= -(n + b) / (n + 1)
        return 2 ** (b - 1) * total / mpmath.sqrt(2 * mpmath.pi * x**3)


_FUNCTIONS = {"Phi": mpmath.ncdf, "besselk": mpmath.besselk, "polya": _polya}
_POSITIVE = {"Phi": 1, "besselk": 1, "polya": 0}  # the first argument that must be


def call(name: str, arguments: Sequence[Scalar], bits: int) -> Interval:
    if any(isinstance(x, Extended) and not isinstance(x, Interval) for x in arguments):
        raise Inconclusive(f"{name} is not integrated or differentiated")
    bits = min(bits, MOST_BITS)
    with mpmath.workprec(bits + 30):
        boxes = [[*map(mpmath.mpf, Interval.of(x, bits).ends)] for x in arguments]
        if any(high <= 0 for _, high in boxes[_POSITIVE[name] :]):
            raise Undefined(f"an argument of {name} is not positive")
        is_wide = any(high - low > abs(low) * 2 ** -(bits // 2) for low, high in boxes)
        if is_wide or max(abs(end) for box in boxes for end in box) > LARGEST:
            raise Inconclusive(f"the argument of {name} is too large, or too little known")
        values = [_FUNCTIONS[name](*corner) for corner in product(*map(set, boxes))]
    hull = Interval((min(values)._mpf_, max(values)._mpf_), bits)
    return hull.widened(hull * Fraction(1, 2 ** (bits - 20)))
