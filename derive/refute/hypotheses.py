"""Find points that satisfy facts.

Random values rarely satisfy an equation, so a broken fact is mended by moving one variable. Each
move is a guess (that the fact is affine in the variable, say), and is kept only if the facts,
evaluated afresh, then hold. An inequality is solved as an equation with some slack.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from random import Random

from derive.refute import matrices
from derive.refute.evaluation import BITS, Budget, Environment, mirror
from derive.refute.matrices import Array, Value, entries, like
from derive.refute.numbers import (
    Extended,
    Inconclusive,
    Scalar,
    Undefined,
    apply,
    magnitude,
    reciprocal,
    sign,
)
from derive.refute.points import Pool, draw, in_domain, sizes_in
from derive.terms import INTEGERS, Fact, Index, Term, Var

ROUNDS = 12


def holds(relation: str, difference: Value, square: bool) -> bool | None:
    """Whether the difference stands so to zero, or None where its error leaves that open.

    An inequality is about definiteness for a square matrix, and else about every entry.
    """
    ordered = relation in (">", ">=")
    tested = matrices.definiteness(difference) if ordered and square else entries(difference)
    signs = set(map(sign, tested))
    if ordered:
        if -1 in signs or (relation == ">" and 0 in signs):
            return False
        return None if None in signs else True
    if signs & {-1, 1}:
        return relation == "!="
    return None if None in signs else relation == "="


def is_square(term: Term) -> bool:
    return term.shape[0] is term.shape[1] and not term.is_scalar


@dataclass(frozen=True)
class Hypothesis:
    """A fact, for every value of its loose indices but the `fixed` ones."""

    fact: Fact
    fixed: tuple[Var, ...] = ()

    @cached_property
    def difference(self) -> Term:
        return self.fact.difference

    @cached_property
    def loose(self) -> list[Index]:
        return [v for v in self.difference.free if isinstance(v, Index) and v not in self.fixed]

    @cached_property
    def variables(self) -> list[Var]:
        return [v for v in self.difference.free if v not in self.loose]

    def instances(self, scope: Environment) -> list[Value]:
        scopes = [scope]
        for index in self.loose:
            scopes = [outer.bind(index, k) for outer in scopes for k in outer.span(index)]
        return [inner(self.difference) for inner in scopes]

    def accepts(self, value: Value) -> bool:
        relation, square = self.fact.relation, is_square(self.difference)
        if square and relation in (">", ">=") and not matrices.is_symmetric(value):
            return False
        answer = holds(relation, value, square)
        if answer is None and relation == "=":  # solved by a root, and so true to every digit
            return all(magnitude(x) < -BITS * 3 // 4 for x in entries(value))
        return bool(answer)

    def faults(self, scope: Environment) -> float:
        try:
            return sum(not self.accepts(value) for value in self.instances(scope))
        except (Undefined, Inconclusive):
            return math.inf


class PointSampler:
    """Points for the variables of some terms, under those hypotheses that bear on them."""

    def __init__(self, roots: Sequence[Term], hypotheses: Sequence[Hypothesis], seed: int) -> None:
        self.random = Random(seed)
        variables = dict.fromkeys(free for root in roots for free in root.free)
        self.hypotheses: list[Hypothesis] = []
        rest = list(dict.fromkeys(hypotheses))
        while near := [h for h in rest if not h.variables or variables.keys() & h.variables]:
            self.hypotheses += near
            variables |= dict.fromkeys(free for h in near for free in h.variables)
            rest = [h for h in rest if h not in near]
        self.variables = list(variables)
        sizes = sizes_in(*roots, *(h.difference for h in self.hypotheses))
        self.shaping = sizes
        self.sizes = [v for v in variables if v in sizes and len(v.free) == 1 and v.is_scalar]
        # Integers that facts tie to the sizes are settled with them, before any array is drawn.
        tied = {v for h in self.hypotheses for v in h.variables if v.domain in INTEGERS}
        self._early = self.sizes + [v for v in variables if v in tied - sizes and len(v.free) == 1]
        self._ragged = [v for v in variables if v in sizes and v not in self.sizes]

    def point(
        self, sizes: Mapping[Var, int], pool: Pool, budget: Budget, bits: int = BITS
    ) -> Environment | None:
        """A point with sizes as near to those as the hypotheses allow, if one is found."""
        scope: Environment | None = Environment(sizes, budget, bits)
        for stage in (self._early, self._ragged, self.variables):
            if scope is None:
                break
            values = dict(scope.values)
            scope = Environment(values, budget, bits)
            for variable in stage:
                if variable not in values:
                    source = pool if stage is self.variables else Pool((1, 2, 3, 4))
                    values[variable] = draw(variable, scope, source, self.random)
            scope = self.mend(scope, pool) if stage else scope
        return scope

    def mend(self, scope: Environment, pool: Pool, rounds: int = ROUNDS) -> Environment | None:
        """A point near this one that satisfies each hypothesis whose variables all have values."""
        active = [h for h in self.hypotheses if all(v in scope.values for v in h.variables)]
        faults = {h: h.faults(scope) for h in active}
        if not any(faults.values()):
            return scope
        shaping = {free for variable in scope.values for free in variable.free[:-1]}
        for _ in range(rounds * sum(map(bool, faults.values()))):
            scope.budget.spend(100)
            broken = self.random.choice([h for h in active if faults[h]])
            if not (movable := [v for v in broken.variables if v not in shaping]):
                return None
            variable = self.random.choice(movable)
            touched = [h for h in active if variable in h.variables]
            for value in self._moves(variable, broken, touched, scope, pool):
                moved = Environment({**scope.values, variable: value}, scope.budget, scope.bits)
                scope.budget.spend(100 + 20 * len(entries(value)))
                if not in_domain(variable, moved):
                    continue
                after = {h: h.faults(moved) for h in touched}
                if after[broken] < faults[broken]:
                    scope, faults = moved, faults | after
                    break
            if not any(faults.values()):
                return scope
        return None

    def _moves(
        self,
        variable: Var,
        broken: Hypothesis,
        touched: list[Hypothesis],
        scope: Environment,
        pool: Pool,
    ) -> Iterator[Value]:
        value = scope.values[variable]
        equations = [h for h in touched if h is broken or h.fact.relation == "="]
        fresh = draw(variable, scope, pool, self.random)
        if broken.fact.relation != "=":
            yield fresh
            is_oblong = variable.domain not in ("symmetric", "spd") and not variable.is_scalar
            if is_oblong and is_square(broken.difference):
                return  # a Gram matrix is not affine in its rows, so nothing is to be solved
        for system in (equations, [broken]) if len(equations) > 1 else (equations,):
            with suppress(Undefined, Inconclusive):
                yield from self._solutions(variable, value, system, scope, pool)
        if variable.domain in INTEGERS:  # build up from the least values, as for one-hot rows
            with suppress(Undefined, Inconclusive):
                least = like(value, [int(variable.domain == "natural")] * len(entries(value)))
                yield from self._solutions(variable, least, equations, scope, pool)
        if isinstance(value, Array) and not variable.plates:
            scope.budget.spend(60 * max(value.sizes) ** 3)
            yield from self._orthogonal(*value.sizes)
        yield fresh

    def _solutions(
        self, variable: Var, start: Value, system: list[Hypothesis], scope: Environment, pool: Pool
    ) -> Iterator[Value]:
        """What solves the system if it is affine in the entries, or in a power of their scale."""

        def residual(flat: Sequence[Scalar]) -> list[Scalar]:
            inner = scope.bind(variable, like(start, flat))
            found = [x for h in system for value in h.instances(inner) for x in entries(value)]
            if variable.domain == "simplex":
                found += [sum(a.entries) - 1 for a in matrices.matrix(like(start, flat)).members]
            return found

        def change(flat: Sequence[Scalar]) -> list[Scalar]:
            found = residual(flat)
            scope.budget.spend(3 * len(found) * min(len(found), len(flat)))  # to eliminate it
            if len(found) != len(base):
                raise Inconclusive("the variable sets the range of an index")
            return [a - b for a, b in zip(found, base, strict=True)]

        flat = entries(start)
        base, inner = residual(flat), scope.bind(variable, start)
        goal = [x for h in system for v in h.instances(inner) for x in self._goal(h, v, pool)]
        wanted = [a - b for a, b in zip(goal + [0] * len(base), base, strict=False)]

        places = [k for k in range(len(flat)) if mirror(variable, start, k) >= k]
        self.random.shuffle(places)
        steps = [
            [int(j in (k, mirror(variable, start, k))) for j in range(len(flat))] for k in places
        ]
        columns = (change([x + y for x, y in zip(flat, step, strict=True)]) for step in steps)
        if (weights := solve(columns, wanted)) is not None:
            moved = list(flat)
            for weight, step in zip(weights, steps, strict=False):
                moved = [x + weight * y for x, y in zip(moved, step, strict=True)]
            yield like(start, [_whole(x, variable, self.random) for x in moved])
        doubled = solve(iter([change([2 * x for x in flat])]), wanted)
        if not doubled:
            return
        for degree in (1, 2, -1, -2):
            scale = 1 + doubled[0] * (Fraction(2) ** degree - 1)
            if sign(scale) == 1:
                root = apply("power", scale, scope.bits, Fraction(1, degree))
                yield matrices.multiply(root, start)

    def _goal(self, hypothesis: Hypothesis, value: Value, pool: Pool) -> Sequence[Scalar]:
        """A value near this one that the hypothesis accepts."""
        count = len(entries(value))
        if hypothesis.fact.relation == "=":
            return [0] * count
        if hypothesis.accepts(value):
            return entries(value)
        if is_square(hypothesis.difference):
            return pool.member("spd", value.sizes[0], value.sizes[1], self.random)
        return [
            self.random.choice((1, 1, 2, Fraction(1, 2), Fraction(1, 20))) for _ in range(count)
        ]

    def _orthogonal(self, rows: int, columns: int) -> Iterator[Array]:
        """Orthonormal rows or columns, from rational reflections, and a projection onto some."""
        n = max(rows, columns)
        q = matrices.diagonal([1] * n)
        for _ in range(self.random.choice((2, 3))):
            v = Array((n, 1), [self.random.choice((-2, -1, 1, 2, 3)) for _ in range(n)])
            weight = Fraction(-2, sum(x * x for x in v.entries))
            outer = matrices.multiply(matrices.multiply(q, v), v.T)
            q = matrices.add(q, matrices.multiply(weight, outer))
        yield Array.of([row[:columns] for row in q.rows[:rows]])
        if rows == columns:
            part = Array.of(q.rows[: self.random.randint(1, max(1, n - 1))])
            yield matrices.multiply(part.T, part)


def _whole(x: Scalar, variable: Var, random: Random) -> Scalar:
    if variable.domain not in INTEGERS or isinstance(x, Extended):
        return x
    return random.choice((math.floor, math.ceil))(x)


def solve(columns: Iterator[list[Scalar]], wanted: list[Scalar]) -> list[Scalar] | None:
    """Weights on as few of the first columns as will add up to the wanted one.

    >>> solve(iter([[1, 1], [2, 2], [0, 1]]), [3, 4]) == [3, 0, 1]
    True
    """
    # Each vector carries, after its n entries, minus its weights on the columns so far.
    n = len(wanted)
    basis: list[tuple[int, list[Scalar]]] = []

    def reduced(vector: list[Scalar], by: list[tuple[int, list[Scalar]]]) -> list[Scalar]:
        for pivot, unit in by:
            if sign(factor := vector[pivot]):
                padded = unit + [0] * (len(vector) - len(unit))
                vector = [x - factor * y for x, y in zip(vector, padded, strict=True)]
        return vector

    for count, column in enumerate(columns):
        column, wanted = reduced(column + [0] * count + [-1], basis), [*wanted, 0]
        if (pivot := next((k for k in range(n) if sign(column[k])), None)) is not None:
            basis.append((pivot, [x * reciprocal(column[pivot]) for x in column]))
            wanted = reduced(wanted, basis[-1:])
        if not any(map(sign, wanted[:n])):
            return wanted[n:]
    return None
