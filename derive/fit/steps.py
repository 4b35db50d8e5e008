"""A user's own update, as a step of the sampler."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.fit.data import Data
from derive.fit.starts import CHAINS
from derive.terms import Var
from numeric.draws import inside
from numeric.validation import checked


def own_step(
    name: str, update: Callable[..., Any], latent: Mapping[str, Var], data: Data, rng: Generator
) -> Callable[..., Any]:
    """`update` takes by name what it needs of one chain, and `rng`. It gives the new value."""
    wanted = [p.name for p in inspect.signature(update).parameters.values() if p.default is p.empty]
    offered = ["rng", *data.values, *latent]
    for unknown in (argument for argument in wanted if argument not in offered):
        raise ValueError(f"the step for {name} takes {unknown}, and there are {', '.join(offered)}")
    variable, shape = latent[name], data.shape(latent[name])
    size = data.scope.labels.get(variable)
    # Broadcasting gives read-only views.
    known = {key: np.broadcast_to(x, np.shape(x))[()] for key, x in data.values.items()}

    def step(*state: Any) -> Any:
        arrays = {
            key: np.asarray(inside(x), int if v in data.scope.labels else float)
            for (key, v), x in zip(latent.items(), state, strict=True)
        }
        drawn = []
        for chain in range(CHAINS):
            values = {"rng": rng, **known, **{key: x[chain].copy() for key, x in arrays.items()}}
            drawn.append(new := update(**{key: values[key] for key in wanted}))
            if np.shape(new) != shape:
                raise ValueError(f"the step for {name} gave shape {np.shape(new)}, not {shape}")
            if size is not None and np.any(np.greater_equal(new, data.count(size))):
                raise ValueError(f"the step for {name} gave a label that is not below {size}")
        domain = variable.domain if size is None else "count"
        return checked(f"what the step for {name} gave", drawn, domain, shape, {})

    return step
