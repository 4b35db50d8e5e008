"""Run emitted code against the evaluator, before it is written.

Each function makes a promise: that a call of it, as a user would write one, comes to the value of
the textbook formula. The stable form, the printer and the runtime stand between the two.
"""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from types import ModuleType, SimpleNamespace
from typing import Any

import mpmath
import numpy as np

from derive.bayes.family import bounds
from derive.emit.code import EmitError
from derive.emit.scope import Bindings
from derive.refute import Inconclusive, Undefined, evaluate, sample
from derive.terms import Fact, Index, Indicator, Term, Var, subterms

POINTS = 2
SIZES = (2, 3, 4)
BITS = 200  # 1 − Φ(x) loses over a hundred at the points that are tried
WORK = 500_000
TOLERANCE = 1e-7
_TINY_CHANCE = -18  # in logarithms


@dataclass(frozen=True)
class Promise:
    """`call` is Python in the names of the module and of the `arguments`. Wherever the facts hold,
    it gives the `formula`, with an axis for each loose index. If the formula `is_density`, it gives
    its logarithm. A chance is a float, so one that is tiny beside 1 has no digits to compare."""

    call: str
    formula: Term
    scope: Bindings
    arguments: Sequence[Var]
    facts: Sequence[Fact] = ()
    is_density: bool = False
    is_chance: bool = False


def loaded(text: str, families: ModuleType | None = None) -> ModuleType:
    """The module of that text. `families` takes the place of the one on disk."""

    def find(name: str, *arguments: Any) -> Any:
        if families and name == "numeric.generated":
            return SimpleNamespace(families=families)
        return __import__(name, *arguments)

    module = ModuleType("kernels")
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": find}
    exec(compile(text, "<kernels>", "exec"), vars(module))
    return module


def hold(module: ModuleType, promises: Iterable[Promise]) -> list[str]:
    """Raises `EmitError` for a promise that is broken. Gives the calls that are beyond the
    evaluator, as where a size is fixed and large."""
    return [
        promise.call
        for promise in promises
        if not sum(_compare(module, promise, point) for point in _points(promise))
    ]


def _points(promise: Promise) -> Iterator[dict[Var, Any]]:
    """General points in the support. An indicator calls for more: for both of its values, and for
    the tie that tells < from ≤."""
    roots = [promise.formula, *promise.arguments]
    edges = bounds(promise.formula)
    inside = [*promise.facts, *(edge.fact for edge in edges)]
    steps = [part for part in subterms(promise.formula) if isinstance(part, Indicator)]
    yield from islice(sample(roots, inside, sizes=SIZES, tries=10), POINTS * (3 if steps else 1))
    for step in (step for step in steps if step.label != "="):
        others = [*promise.facts, *(edge.fact for edge in edges if edge is not step)]
        for relation in ("=", "<", ">"):
            facts = [*others, Fact(step.args[0], relation, step.args[1])]
            yield from islice(sample(roots, facts, sizes=SIZES, tries=3), 1)


def _compare(module: ModuleType, promise: Promise, point: Mapping[Var, Any]) -> bool:
    """Whether the formula has a value at the point to compare with."""
    with suppress(Undefined, Inconclusive):
        wanted = np.array(_values(promise, point), dtype=float)
        scope = promise.scope
        given = {
            scope.name(v): int(point[v])
            if v in scope.sizes
            else np.array(point[v], dtype=float) - (v in scope.labels)
            for v in promise.arguments
        }
        try:
            found = eval(promise.call, vars(module) | given)
            margin = TOLERANCE * (1 + np.abs(wanted[np.isfinite(wanted)]).max(initial=0))
            if np.shape(found) == wanted.shape and np.allclose(found, wanted, 0, margin):
                return True
            if promise.is_chance and max(found, wanted) < _TINY_CHANCE:
                return False
        except Exception as error:
            found = f"the error {error!r}"
        at = ", ".join(f"{name} = {np.round(value, 6).tolist()}" for name, value in given.items())
        raise EmitError(
            f"{promise.call} gives {found} where its formula gives {wanted}, at {at}. "
            "That is a fault in derive, and nothing is written"
        )
    return False


def _values(promise: Promise, point: Mapping[Var, Any], *indices: Index) -> Any:
    loose = sorted((v for v in promise.formula.free if isinstance(v, Index)), key=str)
    if rest := [index for index in loose if index not in indices]:
        places = range(1, 1 + int(evaluate(rest[0].last, point)))
        return [_values(promise, {**point, rest[0]: k}, *indices, rest[0]) for k in places]
    value = evaluate(promise.formula, point, BITS, WORK)
    return mpmath.log(value) if promise.is_density else value
