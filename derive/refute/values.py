"""Values as callers give and get them: numbers and nested lists."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import cycle
from numbers import Rational
from typing import Any

import mpmath
from mpmath import libmp

from derive.refute import points
from derive.refute.evaluation import BITS, Budget, Environment
from derive.refute.hypotheses import Hypothesis, PointSampler
from derive.refute.matrices import Array, Value
from derive.refute.numbers import Inconclusive, Interval, Scalar, Undefined, length, sign
from derive.terms import ONE, Fact, Term, Var

WORK = 50_000_000


def evaluate(term: Term, values: Mapping[Var, Any], bits: int = BITS, work: int = WORK) -> Any:
    """The value of a term: a number, a list for a vector, or a list of rows.

    A number is a Fraction where it is exact, and else an mpmath float with about 60 correct digits
    (up to 10 after an integral). A size that is not given is read off the arrays.

    >>> d = Var("d", "natural")
    >>> x = Var("x", "real", d)
    >>> evaluate(x.T * x / d, {x: [1, 2, 0.5]})
    Fraction(7, 4)
    """
    point: dict[Var, Value] = {}
    scope = Environment(point, Budget(work), bits)
    read = {variable: _flatten(given) for variable, given in values.items()}
    for variable, (lengths, flat) in read.items():
        axes = _axes(variable)
        if len(lengths) != len(axes):
            raise ValueError(f"{variable.name} has {len(axes)} axes, and its value {len(lengths)}")
        point |= {variable: flat[0]} if not axes else {}
        sizes = zip(axes, lengths, strict=True)
        point |= {axis: n for axis, n in sizes if isinstance(axis, Var) and axis not in values}
    if missing := [free.name for free in term.free if free not in point and free not in read]:
        raise ValueError(f"no value is given for {', '.join(missing)}")
    for variable, (lengths, flat) in read.items():
        if lengths:
            if lengths != (needed := tuple(map(scope.size, _axes(variable)))):
                raise ValueError(f"{variable.name} has the sizes {needed}, and its value {lengths}")
            point[variable] = Array(scope.sizes(variable), flat)
    return _nested(term, scope(term), _plain)


def sample(
    roots: Iterable[Term],
    facts: Iterable[Fact] = (),
    seed: int = 0,
    sizes: Sequence[int] = (1, 2, 3, 4),
    tries: int = 50,
) -> Iterator[dict[Var, Any]]:
    """Points for `evaluate`, that satisfy the domains and the facts.

    Their sizes are near to some of `sizes`, and differ where there are enough of those. They go on
    until so many `tries` in a row have failed.
    """
    sampler = PointSampler(list(roots), [Hypothesis(fact) for fact in facts], seed)
    failures = 0
    while (failures := failures + 1) <= tries:
        chosen = dict(zip(sampler.sizes, cycle(sampler.random.sample(sizes, len(sizes)))))
        with suppress(Undefined, Inconclusive):
            if scope := sampler.point(chosen, points.MILD, Budget(WORK // 100)):
                failures = 0
                yield {v: _nested(v, value, _plain) for v, value in scope.values.items()}


def spell(term: Term, value: Value, digits: int = 6) -> str:
    """A value as text. A long rational is rounded, unless it is the value of a variable."""

    def number(x: Scalar) -> str:
        if not isinstance(x, Interval) and (isinstance(term, Var) or length(x) < 40):
            return str(x)
        return libmp.to_str(Interval.of(x, 4 * digits).middle, digits) if sign(x) else "0"

    return str(_nested(term, value, number)).replace("'", "")


def _axes(term: Term) -> list[Term]:
    plates = term.plates if isinstance(term, Var) else ()
    return [*plates, *(size for size in term.shape if size is not ONE)]


def _nested(term: Term, value: Value, convert: Callable[[Scalar], Any]) -> Any:
    if not isinstance(value, Array):
        return convert(value)
    *plates, rows, columns = value.sizes
    kept = [n for n, size in zip((rows, columns), term.shape, strict=True) if size is not ONE]
    nested = list(map(convert, value.entries))
    for n in reversed([*plates, *kept][1:]):
        nested = [nested[k : k + n] for k in range(0, len(nested), n)]
    return nested


def _plain(x: Scalar) -> Any:
    return mpmath.mp.make_mpf(x.middle) if isinstance(x, Interval) else Fraction(x)


def _flatten(given: Any) -> tuple[tuple[int, ...], list[Scalar]]:
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, mpmath.mpf):
        return (), [Interval((given._mpf_, given._mpf_), BITS)]
    if isinstance(given, Rational | float):
        return (), [Fraction(given)]
    parts = [_flatten(part) for part in given]
    if len({lengths for lengths, _ in parts}) != 1:
        raise ValueError("an array is empty, or its rows differ in length")
    return (len(parts), *parts[0][0]), [x for _, flat in parts for x in flat]
