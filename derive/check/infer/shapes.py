"""How well skeletons fit under given kinds, and the sizes that follow by unification."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from derive.check.infer.evidence import Key, Kind, Skeleton
from derive.check.infer.lexicon import unaccented

MISFIT = 4.0
IDLE = 3.0

# A size is 1, a size of the page in LaTeX, the rows or columns of a symbol, or 0 for "some size".
Size: TypeAlias = "int | str | tuple[Key, int]"
Shape: TypeAlias = "tuple[Size, Size]"
_SCALAR: Shape = (1, 1)


def keys_in(skeleton: Skeleton) -> Iterator[Key]:
    if isinstance(skeleton, Key):
        yield skeleton
    elif isinstance(skeleton, tuple):
        for part in skeleton[1:]:
            yield from keys_in(part)


class ShapeCost:
    """The cost of skeletons under given kinds. A shape of None fits anything."""

    def __init__(self, kinds: Mapping[Key, Kind]) -> None:
        self.kinds, self.cost, self.misfits, self.idle = kinds, 0.0, 0, 0

    def of(self, skeleton: Skeleton) -> float:
        self.cost, self.misfits, self.idle = 0.0, 0, 0
        shape = self.shape(skeleton)
        is_row = shape is not None and shape[0] == 1 and shape[1] != 1
        misfits = min(self.misfits, 1 + self.misfits / 8)
        return self.cost + 0.7 * is_row + IDLE * self.idle + MISFIT * misfits

    def unify(self, a: Size, b: Size) -> bool:
        return (a == 1) == (b == 1)

    def same(self, a: Shape | None, b: Shape | None) -> Shape | None:
        if a and b:
            flat = (a[0] == 1, a[1] == 1) == (b[0] == 1, b[1] == 1)
            self.misfits += not (flat and self.unify(a[0], b[0]) & self.unify(a[1], b[1]))
            return (a[0] or b[0], a[1] or b[1]) if flat else a
        return a or b

    def square(self, shape: Shape | None, idle: float) -> None:
        if shape:
            self.cost += idle * (shape == _SCALAR)
            self.misfits += not self.unify(*shape)

    def shape(self, skeleton: Skeleton) -> Shape | None:
        if isinstance(skeleton, Key):
            kind = self.kinds.get(skeleton, "scalar")
            rows: Size = (skeleton, 0) if kind in ("vector", "matrix") else 1
            return rows, (skeleton, 1) if kind in ("row", "matrix") else 1
        operation, *operands = skeleton
        if operation in ("identity", "ones"):
            size = operands[0] if operands else 0
            return size, size if operation == "identity" else 1
        if operation == "block":
            return self.block([[self.shape(x) for x in row[1:]] for row in operands])
        parts = [self.shape(operand) for operand in operands]
        if operation in ("times", "dot"):
            columns = all(part and part[0] != 1 and part[1] == 1 for part in parts)
            if operation == "dot" and columns:
                self.same(*parts)
                return _SCALAR
            # Scalars are written before vectors and matrices.
            for before, part, operand in zip(parts, parts[1:], operands[1:], strict=False):
                late = isinstance(operand, Key) and part == _SCALAR
                self.cost += 0.6 * (late and before not in (None, _SCALAR))
            return self.product(parts)
        if operation == "equal":
            shape = None
            arrays = any(part not in (None, _SCALAR) for part in parts)
            for part, operand in zip(parts, operands, strict=True):
                if arrays and part == _SCALAR and _is_intercept(operand):
                    self.cost += 0.5
                else:
                    shape = self.same(shape, part)
            return shape
        if operation in ("scalars", "scalar"):
            self.misfits += sum(part not in (None, _SCALAR) for part in parts)
            return _SCALAR
        if operation in ("apart", "any", "entry") or (first := parts[0]) is None:
            return _SCALAR if operation in ("determinant", "modulus", "norm", "trace") else None
        return self.operate(operation, first, parts[-1], len(parts))

    def operate(self, operation: str, first: Shape, last: Shape | None, count: int) -> Shape | None:
        rows, columns = first
        match operation:
            case "transpose" | "transpose?":
                self.idle += first == _SCALAR and operation == "transpose"
                return columns, rows
            case "inverse" | "power":
                self.square(first, 0)
                self.cost += 1.2 * (operation == "power" and first != _SCALAR)
                return first
            case "determinant" | "trace":
                self.square(first, IDLE if operation == "determinant" else 0.8)
                return _SCALAR
            case "modulus":
                self.cost += 1.0 * (first != _SCALAR)
                return _SCALAR
            case "norm":
                self.cost += IDLE * (first == _SCALAR) + 0.3 * (columns != 1)
                return _SCALAR
            case "vector":
                self.misfits += rows == 1 or columns != 1
                return first
            case "matrix" | "vec":
                self.cost += IDLE * (1 in first)
                return (0, 1) if operation == "vec" else first
            case "diagonal":
                self.cost += IDLE * (first == _SCALAR)
                return (rows, rows) if columns == 1 else None
            case "mean":
                self.same(first, last)
            case "scale" | "across":
                size = rows if operation == "scale" else columns
                self.same((size, size), last)
            case "kronecker" if last:
                self.cost += IDLE * (_SCALAR in (first, last))
                return int(rows == last[0] == 1), int(columns == last[1] == 1)
            case "derivative" if last and count == 2:
                # A gradient is a column to some authors and a row to others.
                return first if last == _SCALAR else None if first != _SCALAR else last
        return None

    def product(self, parts: list[Shape | None]) -> Shape | None:
        """A run such as xᵀy in A xᵀy is a scalar of its own."""
        waiting: list[Shape] = []
        shape, known = _SCALAR, True
        for part in parts:
            if part is None:
                shape, known = _SCALAR, False
            elif shape == _SCALAR or part == _SCALAR:
                shape = part if shape == _SCALAR else shape
            elif part[0] == 1 and shape[1] != 1:
                waiting.append(shape)
                shape = part
            else:
                self.misfits += not self.unify(shape[1], part[0])
                shape = shape[0], part[1]
                if shape == _SCALAR and waiting:
                    shape = waiting.pop()
        self.misfits += len(waiting)
        return shape if known else None

    def block(self, rows: list[list[Shape | None]]) -> Shape | None:
        if len({len(row) for row in rows}) != 1 or not all(map(all, rows)):
            return None
        shapes = [[shape for shape in row if shape] for row in rows]
        for row in shapes:
            for shape, top in zip(row, shapes[0], strict=True):
                self.same(shape, (row[0][0], top[1]))
        scalars = {shape == _SCALAR for row in shapes for shape in row}
        self.cost += IDLE * (len(scalars) > 1 and 1 in (len(rows), len(rows[0]))) / 2
        height, width = shapes[0][0]
        if all(scalars):
            return tuple(n if n == 1 else str(n) for n in (len(rows), len(rows[0])))  # type: ignore[return-value]
        return height if len(rows) == 1 else 0, width if len(rows[0]) == 1 else 0


class Sizes(ShapeCost):
    """Unifies sizes as it goes.

    Two sizes that the page names stay two, and so do the sides of an `oblong` matrix. A formula
    that would join them counts as a misfit.
    """

    def __init__(self, kinds: Mapping[Key, Kind], oblong: Iterable[Key] = ()) -> None:
        super().__init__(kinds)
        self.oblong = list(oblong)
        self.squared: list[Key] = []  # each time that one was refused
        self.parent: dict[Size, Size] = {}

    def find(self, size: Size) -> Size:
        while size in self.parent:
            self.parent[size] = self.parent.get(self.parent[size], self.parent[size])
            size = self.parent[size]
        return size

    def unify(self, a: Size, b: Size) -> bool:
        a, b = self.find(a), self.find(b)
        if a == b or isinstance(a, int) or isinstance(b, int):
            return (a == 1) == (b == 1)
        if isinstance(a, str) and isinstance(b, str):
            return False
        for key in self.oblong:
            if {self.find((key, 0)), self.find((key, 1))} == {a, b}:
                self.squared.append(key)
                return False
        self.parent[b if isinstance(a, str) else a] = a if isinstance(a, str) else b
        return True


def _is_intercept(operand: Skeleton) -> bool:
    """In y = β₀ + β₁x, the scalar β₀ is added to each entry."""
    return isinstance(operand, Key) and unaccented(operand.name) in (r"\beta_0", "w_0", "b_0")
