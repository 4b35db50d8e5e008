"""Sums and matrices of stock sympy, built by their entries, which count from 0.

sympy takes a `Sum` of matrices for a scalar, and can neither differentiate nor lambdify most traces
and 1×1 products. It does all that with sums of entries, so those are what is built here.
"""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import chain, count
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

SHORT = 10  # a product of matrices is written out along an axis of so few entries
# Dummies of one name and number are equal, so a term that is converted twice gives one expression.
_NUMBER = 1_000_000


def bound(body: Any, index: Any) -> tuple[Any, Any]:
    """The body and its index, as a dummy that nothing in the body is named like."""
    taken = {part.name for part in body.atoms(sympy.Symbol, sympy.MatrixSymbol) - {index}}
    names = chain([index.name], "jklpqrs", (f"j_{k}" for k in count(1)))
    name = next(name for name in names if name not in taken)
    dummy = sympy.Dummy(name, dummy_index=_NUMBER, integer=True)
    return body.xreplace({index: dummy}), dummy


def over(kind: Any, body: Callable[[Any], Any], first: Any, last: Any, name: str = "j") -> Any:
    """The `sympy.Sum` or `sympy.Product` of a scalar function of an index."""
    index = sympy.Dummy(name, integer=True)
    value, index = bound(body(index), index)
    return kind(value, (index, first, last))


def along(kind: Any, body: Callable[[Any], Any], size: Any) -> Any:
    """The same over the places of an axis, written out if their number is known."""
    if sympy.S(size).is_Integer:
        parts = (body(sympy.Integer(place)) for place in range(size))
        return sympy.Add(*parts) if kind is sympy.Sum else sympy.Mul(*parts)
    return over(kind, body, 0, size - 1)


def matrix_of(body: Callable[[Any, Any], Any], rows: Any, columns: Any) -> Any:
    """The matrix with those entries, which is explicit where its size is known."""
    if rows.is_Integer and columns.is_Integer:
        return sympy.ImmutableMatrix(rows, columns, body)
    row, column = sympy.Dummy("j", integer=True), sympy.Dummy("k", integer=True)
    value = body(sympy.S.Zero if rows == 1 else row, sympy.S.Zero if columns == 1 else column)
    value, row = bound(sympy.Tuple(value, column), row)
    value, column = bound(sympy.Tuple(value[0], row), column)
    return sympy.FunctionMatrix(rows, columns, sympy.Lambda((row, column), value[0]))


def as_matrix(value: Any) -> Any:
    return value if value.is_Matrix else sympy.ImmutableMatrix([[value]])


def entry(matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]`, without the sums that sympy would try to do on the way."""
    if not matrix.is_Matrix:
        return matrix
    if isinstance(matrix, sympy.MatAdd):
        return sympy.Add(*(entry(part, row, column) for part in matrix.args))
    if isinstance(matrix, sympy.Transpose):
        return entry(matrix.arg, column, row)
    if isinstance(matrix, sympy.MatMul):
        scale, factors = matrix.as_coeff_matrices()
        return scale * _of_product(factors, row, column)
    if isinstance(matrix, sympy.MatPow):
        return MatrixElement(matrix, row, column)
    if isinstance(matrix, sympy.Identity):
        return sympy.KroneckerDelta(row, column)  # sympy's has a range, which `lambdify` refuses
    return matrix[row, column]


def _of_product(factors: list[Any], row: Any, column: Any) -> Any:
    first, *rest = factors
    if not rest:
        return entry(first, row, column)

    def term(k: Any) -> Any:
        return entry(first, row, k) * _of_product(rest, k, column)

    size = sympy.S(first.cols)
    is_long = size.is_Integer and size > SHORT
    return over(sympy.Sum, term, 0, size - 1) if is_long else along(sympy.Sum, term, size)


def add(*parts: Any) -> Any:
    if any(map(_is_lazy, parts)):
        return sympy.MatAdd(*chain.from_iterable(map(sympy.MatAdd.make_args, parts)))
    return reduce(operator.add, parts)


def times(left: Any, right: Any) -> Any:
    """The product, which is a scalar where it is 1×1."""
    if _is_lazy(left) or _is_lazy(right):
        (a, before), (b, after) = _factors(left), _factors(right)
        value = _product(a * b, before + after)
    else:
        value = left * right
    return entry(value, 0, 0) if value.is_Matrix and value.shape == (1, 1) else value


def _factors(value: Any) -> tuple[Any, list[Any]]:
    """Its scalar factor, and the matrices."""
    if isinstance(value, sympy.MatMul):
        return value.as_coeff_matrices()
    return (sympy.S.One, [value]) if value.is_Matrix else (value, [])


def _product(scale: Any, matrices: list[Any]) -> Any:
    """sympy's own `*` looks for a closed form of every sum in the factors, which takes minutes."""
    parts = matrices if scale == 1 else [scale, *matrices]
    return sympy.MatMul(*parts) if len(parts) > 1 else parts[0]


def power(base: Any, exponent: Any) -> Any:
    if not _is_lazy(base):
        return base**exponent
    if exponent == -1:
        scale, matrices = _factors(base)
        matrix = _product(1, matrices)
        is_inverse = isinstance(matrix, sympy.Inverse)
        return times(1 / scale, matrix.arg if is_inverse else sympy.Inverse(matrix))
    if isinstance(base, sympy.MatPow | sympy.MatMul) and not exponent.is_integer:
        # sympy would take the root of A² for A.
        return sympy.MatPow(matrix_of(lambda r, c: entry(base, r, c), *base.shape), exponent)
    return sympy.MatPow(base, exponent)


def transpose(value: Any) -> Any:
    matrix = as_matrix(value)
    return sympy.Transpose(matrix) if _is_lazy(matrix) else matrix.T


def determinant(value: Any) -> Any:
    if not _is_lazy(value):
        return as_matrix(value).det()
    scale, matrices = _factors(value)
    return scale**value.rows * sympy.Determinant(_product(1, matrices))


def blocks(rows: list[list[Any]]) -> Any:
    rows = [list(map(as_matrix, row)) for row in rows]
    if any(_is_lazy(block) for row in rows for block in row):
        return sympy.BlockMatrix(rows)
    return sympy.ImmutableMatrix.vstack(*(sympy.ImmutableMatrix.hstack(*row) for row in rows))


def _is_lazy(value: Any) -> bool:
    """Whether it is a matrix that does not hold its entries."""
    return value.is_Matrix and not isinstance(value, sympy.MatrixBase)
