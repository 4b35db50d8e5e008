"""Plain loops, which numba compiles where it is installed. They give the same draws without it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from numeric.draws import Shape
from numeric.wide import Array


def can_compile() -> bool:
    return find_spec("numba") is not None


@dataclass
class Loop:
    """A function of one chain's numbers and arrays, which changes some of those in place."""

    function: Callable[..., None]

    @cached_property
    def _compiled(self) -> Callable[..., None] | None:
        njit = import_module("numba").njit if can_compile() else None
        return njit and njit(self.function, error_model="numpy")

    def __call__(
        self, batch: Shape, *arguments: tuple[Array, Shape, type], scalar: bool = False
    ) -> list[Array]:
        """Run it for each chain on copies of the arguments, each given with its own shape and its
        type, and give those copies. A `scalar` function only reads and writes single entries."""
        arrays: list[Array] = [
            np.array(np.broadcast_to(x, (*batch, *shape)), kind, order="C")
            for x, shape, kind in arguments
        ]
        for chain in np.ndindex(batch):
            own = [x[chain] if x.ndim > len(batch) else x[chain].item() for x in arrays]
            if self._compiled is None and scalar:  # Python's own numbers are the faster
                own = [x.data if isinstance(x, np.ndarray) else x for x in own]
            (self._compiled or self.function)(*own)
        return arrays
