"""Find the shapes under which a page makes most sense.

Juxtaposition scales or multiplies, so unification alone can't find shapes. First each symbol gets
a kind (scalar, vector, row or matrix) by a local search for the least cost. Shapes that don't fit
cost most, idle notation such as the transpose of a scalar costs less, and going against the habit
of the letter costs least. So one slip is outvoted by the rest of the page. With the kinds fixed,
the sizes follow by unification.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

from derive.check.infer.evidence import Key, Kind, Skeleton
from derive.check.infer.lexicon import letter, unaccented

KINDS: tuple[Kind, ...] = ("scalar", "vector", "matrix", "row")
MISFIT = 4.0
IDLE = 3.0
STATED = 50.0
EFFORT = 100  # how often a search may go over each formula, on average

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


class Fit:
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


class Sizes(Fit):
    """Unifies sizes as it goes. Two sizes that the page names stay two, and count as a misfit."""

    def __init__(self, kinds: Mapping[Key, Kind]) -> None:
        super().__init__(kinds)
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
        self.parent[b if isinstance(a, str) else a] = a if isinstance(a, str) else b
        return True


def habit(key: Key, among_matrices: float) -> dict[Kind, float]:
    """What each kind costs, going by the letter's case and weight, and the company it keeps."""
    base = letter(key.name)
    capital = base.lstrip("\\")[:1].isupper()
    if key.name.endswith("(") or key.name.startswith(r"\mathrm"):
        costs = (0.0, 0.2, 0.4, 0.8)
    elif r"\mathbf" in key.name or r"\vec" in key.name:
        costs = (
            (3.0, 0.8, 0.0, 2.0) if capital else (2.5 if key.indices < 2 else 0.0, 0.0, 2.0, 1.5)
        )
    elif key.indices > 1:
        costs = (0.0, 0.8, 1.2, 2.0)
    elif capital:
        greek = base.startswith("\\")
        vector = 2.2 if greek else 0.3 if key.indices else 1.2
        costs = (among_matrices * (1.5 if greek else 0.9), vector, 0.35, vector + 0.6)
    else:
        costs = (0.0, 9.0, 9.0, 9.0) if base in (r"\sigma", "n") else (0.0, 0.3, 7.0, 1.5)
    return dict(zip(KINDS, costs, strict=True))


def is_linear_algebra(skeleton: Skeleton) -> bool:
    if isinstance(skeleton, Key) or not isinstance(skeleton, tuple):
        return False
    signs = ("transpose", "determinant", "trace", "identity", "kronecker", "vec", "matrix", "norm")
    return skeleton[0] in signs or any(map(is_linear_algebra, skeleton[1:]))


def _under(skeleton: Skeleton, wanted: bool = False) -> Iterator[Key]:
    """The symbols that are transposed, alone or as terms of a sum, or that a matrix acts on."""
    if isinstance(skeleton, Key):
        yield from [skeleton] * wanted
    elif isinstance(skeleton, tuple):
        inside = skeleton[0] in ("transpose", "norm", "vector") or (
            wanted and skeleton[0] == "equal"
        )
        for before, part in pairwise(skeleton):
            acts = before.name[0] in "AXW" if isinstance(before, Key) else before[0] == "transpose"
            acts &= skeleton[0] == "times"
            yield from _under(part, inside or (acts and isinstance(part, Key)))


class Search:
    """Kinds of least cost, found by changing one symbol, or one group of symbols, at a time."""

    def __init__(
        self,
        skeletons: Iterable[Skeleton],
        stated: Mapping[Key, Kind],
        earlier: Mapping[Key, Kind],
        mentioned: Iterable[Key] = (),
    ) -> None:
        self.skeletons = [s for s in dict.fromkeys(skeletons) if any(keys_in(s))]
        self.uses: dict[Key, list[int]] = {key: [] for key in (*mentioned, *stated)}
        for k, skeleton in enumerate(self.skeletons):
            for key in dict.fromkeys(keys_in(skeleton)):
                self.uses.setdefault(key, []).append(k)
        algebraic = [is_linear_algebra(skeleton) for skeleton in self.skeletons]
        around = 0.5 * any(algebraic)
        self.priors = {
            key: habit(key, any(algebraic[k] for k in uses) or around)
            for key, uses in self.uses.items()
        }
        self.kin: dict[str, list[Key]] = defaultdict(list)
        for key, prior in self.priors.items():
            for kind in KINDS:
                prior[kind] += STATED * (stated.get(key, kind) != kind)
                prior[kind] += 0.9 * (earlier.get(key, kind) != kind)
            if not key.indices and Key(key.name, 1) in self.uses:
                prior["vector"] -= 0.35
            if key.indices and Key(key.name, key.indices + 1) in self.uses:
                prior["scalar"] += 2.5  # a row or a column of the xᵢⱼ
            self.kin[_stem(key)].append(key)
        self.kinds = {key: min(KINDS, key=prior.__getitem__) for key, prior in self.priors.items()}
        for key in (key for skeleton in self.skeletons for key in _under(skeleton)):
            self.kinds[key] = min(KINDS, key=lambda k: self.priors[key][k] + 9 * (k == "scalar"))
        self.fit = Fit(self.kinds)
        self.weights = [sum(1 for _ in keys_in(skeleton)) for skeleton in self.skeletons]
        self.budget = EFFORT * sum(self.weights)
        self.costs = [self.fit.of(skeleton) for skeleton in self.skeletons]

    @property
    def cost(self) -> float:
        """How badly the formulas fit, leaving aside the habits of letters."""
        return sum(self.costs)

    @property
    def total(self) -> float:
        return self.cost + self.habits(list(self.kinds))

    def run(self, start: Mapping[Key, Kind] | None = None) -> Search:
        if start:
            self.kinds.update({key: kind for key, kind in start.items() if key in self.kinds})
            self.costs = [self.fit.of(skeleton) for skeleton in self.skeletons]
        groups = [[key] for key in self.kinds] + [kin for kin in self.kin.values() if len(kin) > 1]
        for sweep in range(6):
            changed = [self.attempt(group, kind) for group in groups for kind in KINDS]
            if sweep == 0:
                groups += self.companions()
            elif not any(changed):
                break
        return self

    def companions(self) -> list[list[Key]]:
        """Symbols of one kind in a formula that costs something, which may have to move as one."""
        found: dict[tuple[Key, ...], None] = {}
        for skeleton, cost in zip(self.skeletons, self.costs, strict=True):
            keys = list(dict.fromkeys(keys_in(skeleton))) if cost else []
            for kind in KINDS:
                alike = [key for key in keys if self.kinds[key] == kind]
                found[tuple(alike)] = None
                if len(alike) < 7:
                    found |= {(a, b): None for k, a in enumerate(alike) for b in alike[:k]}
        return [list(group) for group in found if len(group) > 1][:200]

    def habits(self, group: Sequence[Key]) -> float:
        """A symbol is also expected to be like the others with its letter: μ, μ₀ and μ̂."""
        cost = 0.0
        for key in group:
            kin = [other for other in self.kin[_stem(key)][:12] if other != key]
            unlike = sum(self.kinds[other] != self.kinds[key] for other in kin)
            cost += self.priors[key][self.kinds[key]] + 0.8 * unlike / max(1, len(kin))
        return cost

    def attempt(self, group: Sequence[Key], kind: Kind) -> bool:
        old = {key: self.kinds[key] for key in group}
        if self.budget < 0 or all(was == kind for was in old.values()):
            return False
        touched = list(dict.fromkeys(k for key in group for k in self.uses[key]))
        gain = self.habits(group) + sum(self.costs[k] for k in touched) - 1e-6
        self.kinds.update(dict.fromkeys(group, kind))
        gain -= self.habits(group)
        costs = {}
        for k in touched:
            if gain <= 0:
                break
            costs[k] = self.fit.of(self.skeletons[k])
            gain -= costs[k]
            self.budget -= self.weights[k]
        if gain <= 0:
            self.kinds.update(old)
            return False
        for k, cost in costs.items():
            self.costs[k] = cost
        return True


def best_kinds(
    skeletons: Sequence[Skeleton],
    stated: Mapping[Key, Kind],
    earlier: Mapping[Key, Kind],
    mentioned: Collection[Key],
    starts: Sequence[Mapping[Key, Kind]] = (),
) -> Search:
    """The best of a few searches. One that leaves misfits may only be stuck, so others follow,
    from the `starts` if there are any."""
    best = Search(skeletons, stated, earlier, mentioned).run()
    small = [key for key in best.kinds if best.priors[key]["matrix"] > 1 and key not in stated]
    others: list[Mapping[Key, Kind]] = [
        dict.fromkeys((key for key in best.kinds if key.indices == 1), "vector"),
        dict.fromkeys(small, "vector"),
        dict.fromkeys(small, "scalar"),
    ]
    for start in starts or others:
        if best.cost >= IDLE:
            again = Search(skeletons, stated, earlier, mentioned).run(start)
            best = min(best, again, key=lambda search: search.total)
    return best


def _is_intercept(operand: Skeleton) -> bool:
    """In y = β₀ + β₁x, the scalar β₀ is added to each entry."""
    return isinstance(operand, Key) and unaccented(operand.name) in (r"\beta_0", "w_0", "b_0")


def _stem(key: Key) -> str:
    name = re.sub(r"^\\bar\{(.*)\}", r"\1", key.name.partition("_")[0])
    return unaccented(name) + "_" * (key.indices or name != key.name.partition("_")[0])
