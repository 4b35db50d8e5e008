"""Terms that bind a variable: sums, products, integrals and derivatives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Self, cast

from derive.terms.base import Like, Shape, ShapeError, Term, Var
from derive.terms.nodes import ONE, At, Index, describe, need_scalars


class Binder(Term):
    """`variable` is bound in `body`, and in no other subterm."""

    @property
    def body(self) -> Term:
        return self.args[0]

    @property
    def variable(self) -> Var:
        return cast(Var, self.args[1])

    def _free(self) -> Iterator[Var]:
        yield from self.variable.free[:-1]
        yield from (free for free in self.body.free if free is not self.variable)
        for arg in self.args[2:]:
            yield from arg.free

    def _shape(self) -> Shape:
        return self.body.shape


class Ranged(Binder):
    """A binder over the range of an index."""

    def __new__(cls, body: Like, index: Index) -> Self:
        return cls.of(None, body, index)

    @property
    def index(self) -> Index:
        return cast(Index, self.args[1])


class Sum(Ranged):
    """The sum of the body over the index."""


class Product(Ranged):
    def _shape(self) -> Shape:
        return need_scalars("a factor under a product sign", self.body)


class Maximum(Ranged):
    def _shape(self) -> Shape:
        return need_scalars("a term under max", self.body)


class Stack(Ranged):
    """The vector whose entries are the body at 1, 2, ..."""

    def _shape(self) -> Shape:
        need_scalars("an entry", self.body)
        return self.index.last, ONE


class Integral(Binder):
    """An integral between limits or, with none, over the whole domain of the variable.

    The measure is Lebesgue's on the free entries: all but the last of a simplex, and one
    triangle of a symmetric matrix.
    """

    def __new__(cls, body: Like, variable: Var, limits: Sequence[Like] = ()) -> Self:
        return cls.of(None, body, variable, *limits)

    @property
    def limits(self) -> tuple[Term, ...]:
        return self.args[2:]


class Derivative(Binder):
    """The derivative in `variable`, or in its member or entry at `indices`, taken at `point`.

    Of a scalar it is the gradient: the G of the variable's shape with df = tr(Gᵀ dX), symmetric
    where X is. Of a vector in a vector it is the Jacobian, a row for each entry of the body.
    """

    def __new__(
        cls, body: Like, variable: Var, point: Like | None = None, indices: Sequence[Like] = ()
    ) -> Self:
        return cls.of(None, body, variable, variable if point is None else point, *indices)

    @property
    def point(self) -> Term:
        return self.args[2]

    @property
    def indices(self) -> tuple[Term, ...]:
        return self.args[3:]

    @property
    def target(self) -> Term:
        return At(self.variable, *self.indices) if self.indices else self.variable

    def _shape(self) -> Shape:
        body, target = self.body.shape, self.target.shape
        if self.point.shape != self.variable.shape:
            needed = describe(self.variable.shape)
            raise ShapeError(f"{describe(self.point.shape)} where {needed} is needed", self.point)
        if self.body.is_scalar or self.target.is_scalar:
            return target if self.body.is_scalar else body
        if body[1] is ONE and target[1] is ONE:
            return body[0], target[0]
        message = f"the derivative of {describe(body)} in {describe(target)} is not a matrix"
        raise ShapeError(message, self.body)
