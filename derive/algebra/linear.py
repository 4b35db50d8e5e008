"""Linear dependence of sparse vectors over the rational functions."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, TypeAlias

from derive.algebra.context import Context
from derive.algebra.scalar import UNIT, Scalar

Vector: TypeAlias = dict[Any, Scalar]


def _less(vector: Vector, scale: Scalar, other: Vector) -> Vector:
    result, scale = dict(vector), -scale
    for key, value in other.items():
        result[key] = result[key] + scale * value if key in result else scale * value
    return {key: value for key, value in result.items() if value}


class Subspace:
    """Gaussian elimination, one vector at a time."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.rows: list[tuple[Hashable, Vector, Vector]] = []  # pivot, row, and how it was made

    def add(self, vector: Vector, recipe: Vector) -> Vector | None:
        """Keep the vector if it is new. If not, give the combination of recipes that is zero."""
        for pivot, row, made in self.rows:
            if pivot in vector:
                scale = vector[pivot]
                self.ctx.spend(scale.size * sum(value.size for value in row.values()))
                vector, recipe = _less(vector, scale, row), _less(recipe, scale, made)
        if not vector:
            return recipe
        pivot = min(vector, key=lambda key: vector[key].size)
        scale = -(vector[pivot] ** -1)
        self.rows.append((pivot, _less({}, scale, vector), _less({}, scale, recipe)))
        return None


def dependencies(
    ctx: Context, vectors: Iterable[Vector]
) -> Iterator[tuple[int, dict[int, Scalar]]]:
    """Each vector that is a combination of earlier ones: its place, and their coefficients."""
    span = Subspace(ctx)
    for place, vector in enumerate(vectors):
        zero = span.add(vector, {place: UNIT})
        if zero is not None:
            earlier = {k: -zero[k] for k in range(place) if k in zero}
            divisors = (p for c in earlier.values() for p, power in c.primes() if power < 0)
            if not any(map(ctx.has_indicator, divisors)):
                yield place, earlier
