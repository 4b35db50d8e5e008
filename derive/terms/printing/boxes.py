"""Mathematics that has been set: its source, its size, and the places where a line may end."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

_LAST_RESORT = 40  # the cost of a break within short brackets


@dataclass(frozen=True)
class Fragment:
    """A run of source. A line may end before one that has a `cost`, which then reads `restart`."""

    source: str
    width: float
    cost: float | None = None
    restart: str = ""


@dataclass(frozen=True)
class Box:
    """Fragments in a row. `height` is 0 for a line of type, 1 with brackets, 2 with a fraction."""

    pieces: tuple[Fragment, ...] = ()
    height: int = 0

    @property
    def source(self) -> str:
        return "".join(piece.source for piece in self.pieces)

    @property
    def width(self) -> float:
        return sum(piece.width for piece in self.pieces)

    def __add__(self, other: Box) -> Box:
        return Box(self.pieces + other.pieces, max(self.height, other.height))

    def join(self, boxes: list[Box]) -> Box:
        pieces = [piece for box in boxes for piece in (*self.pieces, *box.pieces)]
        return Box(tuple(pieces[len(self.pieces) :]), max((b.height for b in boxes), default=0))

    def nested(self, short: float) -> Box:
        """This box inside brackets, where a break is harder to read, the more so if it is short."""
        extra = _LAST_RESORT if self.width <= short else 4
        pieces = (p if p.cost is None else replace(p, cost=p.cost + extra) for p in self.pieces)
        return Box(tuple(pieces), self.height)

    def wrapped(self, before: str, after: str) -> Box:
        """This box with each run between two likely breaks put between `before` and `after`."""
        pieces: list[Fragment] = []
        for solid, run in groupby(
            self.pieces, lambda p: p.cost is None or p.cost > _LAST_RESORT / 2
        ):
            box = Box(tuple(run))
            pieces += [Fragment(before + box.source + after, box.width)] if solid else box.pieces
        return Box(tuple(pieces), self.height)

    def lines(self, width: float, line_cost: float = 3) -> list[str]:
        """The source in lines of that width, by the cheapest breaks, as in Knuth and Plass.

        With a negative `line_cost`, a long formula is cut at every place that reads well.
        """
        pieces = self.pieces
        if self.width <= width:
            return [self.source]
        offsets = [0.0, *accumulate(piece.width for piece in pieces)]
        stops = [k for k, piece in enumerate(pieces) if piece.cost is not None]
        best: dict[int, tuple[float, list[int]]] = {0: (0.0, [0])}
        for stop in [*stops, len(pieces)]:
            cost, before = math.inf, [0]
            for start, (spent, path) in reversed(best.items()):
                fill = (offsets[stop] - offsets[start]) / width
                if fill > 1 and cost < math.inf:
                    break
                spent += line_cost + (1000 * fill if fill > 1 else 3 * (1 - fill) ** 2)
                if spent < cost:
                    cost, before = spent, path
            if stop < len(pieces):
                cost += pieces[stop].cost or 0
            best[stop] = cost, [*before, stop]
        path = best[len(pieces)][1]
        return [
            (pieces[start].restart if start else pieces[0].source)
            + Box(pieces[start + 1 : stop]).source
            for start, stop in pairwise(path)
        ]
