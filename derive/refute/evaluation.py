"""The value of a term at a point, computed from what each node means and from nothing else."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from derive import terms
from derive.budget import spend
from derive.refute import functions, matrices
from derive.refute.matrices import Array, Value, entries, like, matrix
from derive.refute.numbers import (
    LONGEST_RATIONAL,
    Divergent,
    Dual,
    Extended,
    Immoderate,
    Inconclusive,
    Interval,
    Scalar,
    Undefined,
    Unreal,
    integer,
    length,
    magnitude,
    reciprocal,
    sign,
)
from derive.terms import INFINITY, INTEGERS, ONE, Index, Term, Var

BITS = 200
LARGEST_SIZE = 2000
SERIES_TERMS = 400


@dataclass
class Budget:
    """Work that may still be done, in operations on numbers. One takes about a microsecond."""

    left: float
    ran_out: bool = False

    def spend(self, work: float) -> None:
        if work > self.left:
            self.ran_out = True
            raise Inconclusive("it takes too much work to evaluate")
        self.left -= work
        spend(work)


@dataclass
class Environment:
    """Values of variables, and of the terms met so far.

    An inner environment binds one variable, and leaves to its `parent` all that is free of it.
    """

    values: Mapping[Var, Value]
    budget: Budget
    bits: int = BITS
    parent: Environment | None = None
    variable: Var | None = None
    depth: int = 0
    cost: float = 1  # of one operation, which under an integral acts on many nodes
    known: dict[Term, Value] = field(default_factory=dict)

    def bind(self, variable: Var, value: Value, cost: float = 1) -> Environment:
        values = {**self.values, variable: value}
        cost = max(cost, self.cost)
        return Environment(values, self.budget, self.bits, self, variable, self.depth + 1, cost)

    def __call__(self, term: Term) -> Value:
        value = self.known.get(term)
        if value is None:
            if self.parent and self.variable not in term.free:
                return self.parent(term)
            try:
                value = self._compute(term)
            except Unreal as error:
                error.term = error.term or term
                raise
            if term.is_scalar:
                value = value.entries[0] if isinstance(value, Array) else value
                count, longest = 1, length(value)
            else:
                value = matrix(value)
                count, longest = len(value.entries), max(map(length, value.entries))
            self.budget.spend(10 + count * self.cost)
            if longest > LONGEST_RATIONAL:
                raise Inconclusive("a number grows too large")
            self.known[term] = value
        return value

    def _spend(self, operations: float) -> None:
        self.budget.spend(10 + operations * self.cost)

    def size(self, term: Term) -> int:
        size = integer(self(term), "a size")
        if size < 1:
            raise Undefined("a size is not positive")
        if size > LARGEST_SIZE:
            raise Inconclusive("a size is too large")
        return size

    def sizes(self, term: Term) -> tuple[int, ...]:
        """The plates, rows and columns of a term. Its entries are paid for before they are made."""
        plates = term.plates if isinstance(term, Var) else ()
        sizes = tuple(map(self.size, (*plates, *term.shape)))
        self.budget.spend(math.prod(sizes))
        return sizes

    def span(self, index: Index) -> range:
        first, last = (integer(self(end), "a limit") for end in (index.first, index.last))
        if last < first - 1:  # some take such a sum as empty, and some as negative
            raise Undefined("the limits of an index are the wrong way round")
        self.budget.spend(last - first + 1)
        return range(first, last + 1)

    def _whole(self, term: Term) -> Value:
        """Like a call, but also for a family, which has no value of its own."""
        if not isinstance(term, Var):
            return self(term)
        if term not in self.values:
            raise Inconclusive(f"{term.name} has no value")
        return self.values[term]

    def _compute(self, term: Term) -> Value:
        args = term.args
        match term:
            case Var():
                if term.plates:
                    raise Inconclusive(f"{term.name} is used without its index")
                return self._whole(term)
            case terms.Number():
                return x.numerator if (x := term.value).denominator == 1 else x
            case terms.Times():
                return reduce(self._multiply, map(self, args))
            case terms.At():
                return self._at(term)
            case terms.Plus():
                return reduce(matrices.add, map(self, args))
            case terms.Over():
                return matrices.multiply(self(args[0]), reciprocal(self(args[1])))
            case terms.Power():
                base, exponent = matrix(self(args[0])), self(args[1])
                is_count = term.is_scalar and all(v.domain in INTEGERS for v in args[1].free)
                return 1 if is_count and exponent == 0 else self._power(base, exponent)  # 0⁰ too
            case terms.Abbreviation():
                return self(term.value)
            case terms.Call():
                self._spend(20)
                return functions.call(term.label, list(map(self, args)), self.bits)
            case terms.Indicator():
                return functions.indicator(term.label, self(args[0]) - self(args[1]), self.bits)
            case terms.Ranged():
                return self._ranged(term)
            case terms.Derivative():
                return self._derivative(term)
            case terms.Integral():
                from derive.refute.quadrature import integrate  # numpy is slow to import

                return integrate(term, self)
            case terms.Constant():
                if term is INFINITY:
                    raise Inconclusive("∞ is not a number")
                return functions.pi(self.bits)
            case terms.Atom():
                values = [x for part in args for x in entries(self(part))]
                self._spend(5 * len(values))
                return functions.arbitrary(term.name, term.domain, values)
            case terms.Probability() | terms.Unknown():
                raise Inconclusive(f"nothing is known of {term}")
        return self._matrix(term)

    def _matrix(self, term: Term) -> Value:
        rows, columns = self.sizes(term)
        match term:
            case terms.Identity():
                return matrices.diagonal([1] * rows)
            case terms.Filled():
                return Array((rows, columns), [term.label] * (rows * columns))
            case terms.Basis():
                place = self._place(term.args[0], rows)
                return Array((rows, 1), [int(k == place) for k in range(rows)])
            case terms.Block():
                bands = ([matrix(self(block)).rows for block in row] for row in term.rows)
                lines = (line for band in bands for line in zip(*band, strict=True))
                return Array.of([[x for part in line for x in part] for line in lines])
        a = matrix(self(term.args[0]))
        match term:
            case terms.Transpose():
                return a.T
            case terms.Trace():
                return a.trace
            case terms.Det():
                self._spend(a.sizes[0] ** 4)
                return matrices.determinant(a)
            case terms.Diag():
                return matrices.diagonal(a.entries)
            case terms.Vec():
                return Array((rows, 1), a.T.entries)
            case terms.Kron():
                return matrices.kronecker(a, matrix(self(term.args[1])))
        raise Inconclusive(f"{type(term).__name__} cannot be evaluated")

    def _multiply(self, a: Value, b: Value) -> Value:
        if not (isinstance(a, Array) or isinstance(b, Array)):
            self._spend(1)
            return a * b
        self._spend(len(entries(a)) * len(entries(b)) / matrix(a).sizes[1])
        return matrices.multiply(a, b)

    def _power(self, base: Array, exponent: Scalar) -> Value:
        if base.sizes == (1, 1):
            self._spend(5)
            return functions.power(base.entries[0], exponent, self.bits)
        if isinstance(exponent, Extended) or abs(exponent) > 64:
            raise Inconclusive("the power of a matrix is too large, or not rational")
        self._spend(base.sizes[0] ** 4 * (1 if exponent.denominator == 1 else 100))
        if exponent.denominator == 1:
            return matrices.integer_power(base, int(exponent))
        return matrices.real_power(base, exponent, self.bits)

    def _place(self, index: Term, size: int) -> int:
        place = integer(self(index), "an index")
        if not 1 <= place <= size:
            raise Undefined("an index is out of its range")
        return place - 1

    def _places(self, at: terms.At, whole: Array) -> range:
        """Where a member or an entry lies among the entries of the whole."""
        *sizes, rows, columns = whole.sizes
        sizes += (columns,) if at.base.shape[0] is ONE else (rows, columns)
        start, step = 0, len(whole.entries)
        for index, size in zip(at.indices, sizes, strict=False):
            step //= size
            start += step * self._place(index, size)
        return range(start, start + step)

    def _at(self, term: terms.At) -> Value:
        whole = self._whole(term.base)
        places = self._places(term, whole)
        found = whole.entries[places.start : places.stop]
        return found[0] if term.is_scalar else Array(whole.sizes[-2:], found)

    def _ranged(self, term: terms.Ranged) -> Value:
        if term.index.last is INFINITY:
            return self._series(term)
        values = [self.bind(term.index, k)(term.body) for k in self.span(term.index)]
        if isinstance(term, terms.Sum):
            return reduce(matrices.add, values) if values else self(terms.zeros(*term.shape))
        if isinstance(term, terms.Product):
            if sum(map(length, values)) > LONGEST_RATIONAL:
                values[0] = values[0] * Interval.of(1, self.bits)
            return math.prod(values)
        if not values or (isinstance(term, terms.Stack) and term.index.first is not ONE):
            raise Undefined("an index has no range")
        if isinstance(term, terms.Stack):
            return Array((len(values), 1), values)
        return reduce(lambda a, b: functions.call("max", [a, b], self.bits), values)

    def _series(self, term: terms.Ranged) -> Scalar:
        """A series whose terms have come to fall by 9/10 or faster, its tail taken as geometric."""
        if not isinstance(term, terms.Sum) or not term.is_scalar:
            raise Inconclusive("only a sum of scalars is taken to ∞")
        self.need_moderate_constants(term)
        first = integer(self(term.index.first), "a limit")
        one = Interval.of(1, self.bits)
        values = [one * self.bind(term.index, first + k)(term.body) for k in range(SERIES_TERMS)]
        tail = [x * (sign(x) or 0) for x in values[SERIES_TERMS // 2 :]]
        if all(sign(b - a) == 1 for a, b in pairwise(tail)):
            raise Divergent("a series diverges")
        if any(sign(a * Fraction(9, 10) - b) not in (0, 1) for a, b in pairwise(tail)):
            raise Inconclusive("a series converges slowly or not at all")
        return Interval.of(sum(values), self.bits).widened(100 * values[-1])

    def constants(self, *roots: Term) -> list[Scalar]:
        """The values, other than zero, of the subterms that hold no variable, free or bound."""
        found: list[Scalar] = []
        closed: set[Term] = set()
        for term in terms.subterms(*roots):
            if not isinstance(term, Var) and closed.issuperset(term.args):
                closed.add(term)
                with suppress(Undefined, Inconclusive):
                    found += [x for x in entries(self(term)) if sign(x)]
        return found

    def need_moderate_constants(self, term: Term) -> None:
        """A far-off or narrow peak could fall between the points of a series or a quadrature."""
        if any(abs(magnitude(x)) > 7 for x in self.constants(term)):
            raise Immoderate("an integral or a series holds a very large or small number")

    def _derivative(self, term: terms.Derivative) -> Value:
        point = self._whole(term.point)
        if term.variable.plates and not term.indices:
            raise Inconclusive(f"{term.variable.name} is used without its index")
        rank = 3 + self.depth
        slopes = []
        for direction in self._directions(term, point):
            moved = [
                Dual(x, direction[k], rank) if k in direction else x
                for k, x in enumerate(entries(point))
            ]
            value = self.bind(term.variable, like(point, moved), 10 * self.cost)(term.body)
            slopes.append([Dual(0, 0, rank).parts(x)[1] for x in entries(value)])
        return Array(self.sizes(term), Array.of(slopes).T.entries)

    def _directions(self, term: terms.Derivative, point: Value) -> Iterator[dict[int, Scalar]]:
        """For each entry of the target, how the entries of the variable move with it."""
        target = term.target
        whole = range(len(entries(point)))
        for place in self._places(target, point) if isinstance(target, terms.At) else whole:
            twin = mirror(term.variable, point, place)
            yield {place: 1} if twin == place else dict.fromkeys((place, twin), functions.HALF)


def mirror(variable: Var, value: Value, place: int) -> int:
    """The entry that symmetry ties to this one, which may be itself."""
    if variable.domain not in ("symmetric", "spd") or not isinstance(value, Array):
        return place
    n = value.sizes[-1]
    row, column = divmod(place % (n * n), n)
    return place + (column - row) * (n - 1)
