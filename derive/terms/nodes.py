"""Numbers, variables and the operations of linear algebra.

A constructor checks shapes and changes nothing else. The functions in `build` also drop what a
person would not write, such as `1·x`.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, Self

from derive.records import cached_property
from derive.terms.base import (
    RELATIONS,
    Fact,
    Like,
    Relation,
    Shape,
    ShapeError,
    Term,
    Var,
    need_one_of,
)

# Scalar functions, with their numbers of arguments. `multigamma(a, d)` is Γ_d(a), and
# `polygamma(0, x)` the digamma function. `Phi` is the standard normal's cdf, `besselk(p, z)` is
# K_p(z), and `polya(x, b)` the density of the Pólya-gamma law PG(b, 0).
FUNCTIONS = {
    "exp": 1, "log": 1, "abs": 1, "sin": 1, "cos": 1, "gamma": 1, "factorial": 1,
    "multigamma": 2, "polygamma": 2, "beta": 2, "binomial": 2, "max": 2, "min": 2,
    "logistic": 1, "Phi": 1, "besselk": 2, "polya": 2,
}  # fmt: skip


def describe(shape: Shape) -> str:
    """A shape in words, such as "a d×d matrix"."""
    rows, columns = (f"({size})" if isinstance(size, Plus) else str(size) for size in shape)
    noun = {(True, True): "scalar", (False, True): "vector", (True, False): "row vector"}.get(
        (shape[0] is ONE, shape[1] is ONE), "matrix"
    )
    return f"{'an' if rows[0] in 'aefhilmnorsxAEFHILMNORSX8' else 'a'} {rows}×{columns} {noun}"


def need_scalars(what: str, *parts: Term) -> Shape:
    for part in parts:
        if not part.is_scalar:
            raise ShapeError(f"{what} must be a scalar, but is {describe(part.shape)}", part)
    return SCALAR


def _need_square(what: str, part: Term) -> None:
    if part.shape[0] is not part.shape[1]:
        raise ShapeError(f"{what} needs a square matrix, but has {describe(part.shape)}", part)


class Number(Term):
    """An exact rational."""

    def __new__(cls, value: int | Fraction) -> Self:
        return cls.of(Fraction(value))

    @property
    def value(self) -> Fraction:
        return self.label

    def _shape(self) -> Shape:
        return (self, self) if self.label == 1 else SCALAR


class Constant(Term):
    """`PI`, or `INFINITY` as the limit of an integral or a sum."""

    def _shape(self) -> Shape:
        need_one_of("a constant", self.label, ("pi", "infinity"))
        return SCALAR


ONE = Number(1)
SCALAR: Shape = (ONE, ONE)
ZERO = Number(0)
PI = Constant.of("pi")
INFINITY = Constant.of("infinity")


class Index(Var):
    """An integer from `first` to `last`. Left loose in a claim, it stands for each of them."""

    def __new__(cls, name: str, last: Like, first: Like = 1) -> Self:
        return cls.of((name, "count"), Term.builders.size(last), Term.builders.size(first))

    @property
    def last(self) -> Term:
        return self.args[0]

    @property
    def first(self) -> Term:
        return self.args[1]

    @property
    def plates(self) -> tuple[Term, ...]:
        return ()

    def _shape(self) -> Shape:
        return SCALAR


class At(Term):
    """A member of a family, an entry of a vector or matrix, or an entry of a member.

    Indices count from 1, and are any integer terms: `mu[z[i]]`.
    """

    def __new__(cls, base: Term, *indices: Like) -> Self:
        return cls.of(None, base, *indices)

    @property
    def base(self) -> Term:
        return self.args[0]

    @property
    def indices(self) -> tuple[Term, ...]:
        return self.args[1:]

    @property
    def plates(self) -> tuple[Term, ...]:
        return self.base.plates if isinstance(self.base, Var) else ()

    @cached_property
    def axes(self) -> tuple[Term, ...]:
        """The sizes that the indices run over."""
        return (*self.plates, *(size for size in self.base.shape if size is not ONE))

    def _shape(self) -> Shape:
        need_scalars("an index", *self.indices)
        if not self.indices or len(self.indices) not in (len(self.plates), len(self.axes)):
            wanted = len(self.plates) or len(self.axes)
            message = f"{self.base} takes {wanted} indices, but has {len(self.indices)}"
            raise ShapeError(message, self.base)
        return self.base.shape if len(self.indices) == len(self.plates) else SCALAR


class Operation(Term):
    """A node that is built from its subterms alone."""

    def __new__(cls, *args: Like) -> Self:
        return cls.of(None, *args)


class Plus(Operation):
    """A sum of terms of one shape. A difference has a term with the factor −1."""

    def _shape(self) -> Shape:
        first = self.args[0]
        for term in self.args:
            if term.shape != first.shape:
                message = f"{describe(term.shape)} is added to {describe(first.shape)}"
                raise ShapeError(message, first, term)
        return first.shape


class Times(Operation):
    """A product, taken from the left. A scalar factor, or a scalar so far, scales the rest."""

    def _shape(self) -> Shape:
        shape = SCALAR
        for factor in self.args:
            after = product_shape(shape, factor.shape)
            if after is None:
                message = f"{describe(shape)} is multiplied by {describe(factor.shape)}"
                raise ShapeError(message, *self.args)
            shape = after
        return shape


def product_shape(left: Shape, right: Shape) -> Shape | None:
    if SCALAR in (left, right):
        return right if left == SCALAR else left
    return (left[0], right[1]) if left[1] is right[0] else None


class Over(Operation):
    """`Over(numerator, denominator)`, the denominator a scalar."""

    def _shape(self) -> Shape:
        need_scalars("a denominator", self.args[1])
        return self.args[0].shape


class Power(Operation):
    """`Power(base, exponent)`. Of a matrix, −1 gives the inverse and ½ the positive root."""

    def _shape(self) -> Shape:
        base, exponent = self.args
        need_scalars("an exponent", exponent)
        _need_square("an inverse" if exponent is Number(-1) else "a power", base)
        return base.shape


class Transpose(Operation):
    def _shape(self) -> Shape:
        rows, columns = self.args[0].shape
        return columns, rows


class Trace(Operation):
    def _shape(self) -> Shape:
        _need_square("a trace", self.args[0])
        return SCALAR


class Det(Operation):
    def _shape(self) -> Shape:
        _need_square("a determinant", self.args[0])
        return SCALAR


class Call(Term):
    """One of `FUNCTIONS`, applied to scalars: `Call("log", x)`."""

    def __new__(cls, name: str, *args: Like) -> Self:
        return cls.of(name, *args)

    def _shape(self) -> Shape:
        need_one_of("a function", self.label, FUNCTIONS)
        if len(self.args) != FUNCTIONS[self.label]:
            message = f"{self.label} takes {FUNCTIONS[self.label]} arguments, not {len(self.args)}"
            raise ShapeError(message, *self.args)
        return need_scalars(f"the argument of {self.label}", *self.args)


class Indicator(Term):
    """1 where the relation holds between two scalars, else 0: `Indicator(x, ">", c)`."""

    def __new__(cls, left: Like, relation: Relation | Literal["=="], right: Like) -> Self:
        return cls.of("=" if relation == "==" else relation, left, right)

    @property
    def fact(self) -> Fact:
        """That it is 1."""
        return Fact(self.args[0], self.label, self.args[1])

    def _shape(self) -> Shape:
        need_one_of("a relation", self.label, RELATIONS)
        return need_scalars("each side of a comparison", *self.args)


class Identity(Operation):
    """`Identity(size)`."""

    def _shape(self) -> Shape:
        return Term.builders.size(self.args[0]), Term.builders.size(self.args[0])


class Filled(Term):
    """A vector or matrix of zeros or of ones. The label is the entry."""

    def __new__(cls, entry: Literal[0, 1], rows: Like, columns: Like = 1) -> Self:
        return cls.of(entry, rows, columns)

    def _shape(self) -> Shape:
        need_one_of("the entry of a filled matrix", self.label, (0, 1))
        return Term.builders.size(self.args[0]), Term.builders.size(self.args[1])


class Basis(Operation):
    """`Basis(i, size)` is column i of the identity, so `X * Basis(j, p)` is column j of X."""

    def _shape(self) -> Shape:
        return Term.builders.size(self.args[1]), ONE


class Diag(Operation):
    """The diagonal matrix of a vector."""

    def _shape(self) -> Shape:
        rows, columns = self.args[0].shape
        if columns is not ONE:
            message = f"diag needs a vector, but has {describe(self.args[0].shape)}"
            raise ShapeError(message, *self.args)
        return rows, rows


class Kron(Operation):
    """The Kronecker product of two terms."""

    def _shape(self) -> Shape:
        (a, b), (c, d) = (part.shape for part in self.args)
        return Term.builders.size(a * c), Term.builders.size(b * d)


class Vec(Operation):
    """The columns of a matrix, one below the other."""

    def _shape(self) -> Shape:
        rows, columns = self.args[0].shape
        return Term.builders.size(rows * columns), ONE


class Block(Term):
    """A matrix given by its rows of blocks or entries: `Block([[A, B], [C, D]])`."""

    def __new__(cls, rows: Sequence[Sequence[Like]]) -> Self:
        if len({len(row) for row in rows}) != 1:
            raise ShapeError("the rows of a matrix differ in length")
        return cls.of(len(rows[0]), *(entry for row in rows for entry in row))

    @property
    def rows(self) -> list[tuple[Term, ...]]:
        return [self.args[k : k + self.label] for k in range(0, len(self.args), self.label)]

    def _shape(self) -> Shape:
        heights = [row[0].shape[0] for row in self.rows]
        widths = [entry.shape[1] for entry in self.rows[0]]
        for row, height in zip(self.rows, heights, strict=True):
            for entry, width in zip(row, widths, strict=True):
                if entry.shape != (height, width):
                    needed = describe((height, width))
                    message = f"a block is {describe(entry.shape)} where {needed} is needed"
                    raise ShapeError(message, entry)
        return Term.builders.size(Term.builders.add(*heights)), Term.builders.size(
            Term.builders.add(*widths)
        )
