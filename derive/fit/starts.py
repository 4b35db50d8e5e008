"""Where the chains start: far apart, and where the density is positive."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.fit.data import Data
from derive.fit.tables import source_of
from derive.terms import Var
from numeric.sampler import Sampler

CHAINS = 4
_TRIES = 200
_MODERATE = 1e3  # times the data's scale. A vague prior's draws overflow, or take long to forget.


def unknown(name: str, names: Mapping[str, Var], what: str) -> Var:
    name = name if name in names or f"{name}_" not in names else f"{name}_"
    if name not in names:
        raise ValueError(f"there is {what} for {name}, and the unknowns are {', '.join(names)}")
    return names[name]


def given_start(
    start: Any, names: Mapping[str, Var], data: Data, chains: bool = True
) -> dict[str, np.ndarray]:
    """The user's first values, with an axis for the `chains`."""
    chosen = {}
    for name, value in (
        {} if start is None else source_of(start, names.__contains__).values
    ).items():
        own = data.shape(x := unknown(name, names, "a start"))
        shape = ((CHAINS,) if chains else ()) + own
        try:
            chosen[data.scope.name(x)] = np.broadcast_to(np.asarray(value, float), shape).copy()
        except (ValueError, TypeError):
            each = f", or {shape} with one for each chain" if chains else ""
            raise ValueError(f"the start of {name} must be numbers of shape {own}{each}") from None
    return chosen


def started(
    build: Callable[[Mapping[str, Any]], Sampler],
    latent: Sequence[Var],
    data: Data,
    chosen: Mapping[str, Any],
    rng: Generator,
) -> Sampler:
    """Two chains start at draws from the prior, and two opposite each other at the data's scale.
    Where such a start is impossible or extreme, others are tried. `chosen` values are kept."""
    seen = [data.values[data.scope.name(v)] for v in data.scope.observed]
    scale = max([1.0, *(float(np.sqrt(np.mean(np.square(y)))) for y in seen if np.size(y))])
    names = [data.scope.name(v) for v in latent]

    def spread(width: float) -> dict[str, Any]:
        pairs = zip(names, latent, strict=True)
        return {name: spread_out(v, data, scale, width, rng) for name, v in pairs} | dict(chosen)

    sampler, best = build(spread(2)), spread(2)
    settled = np.zeros(CHAINS, bool)
    for attempt in range(_TRIES):
        plain = spread(2 + attempt / 10)
        sampler.state = build(plain).state
        try:
            prior = sampler.from_prior() | dict(chosen)
        except (ValueError, np.linalg.LinAlgError):  # a parent's draw overflowed
            prior = plain
        for chain in np.flatnonzero(~settled):
            source = prior if (attempt + (chain < 2)) % 2 else plain
            limit = _MODERATE * scale**2 if attempt < _TRIES / 2 else 1e100
            own = {name: source[name][chain] for name in names}
            trial = {name: np.stack([value] * CHAINS) for name, value in own.items()}
            free = [
                (v, own[name]) for v, name in zip(latent, names, strict=True) if name not in chosen
            ]
            if all(_is_moderate(v, x, limit) for v, x in free):
                settled[chain] = np.isfinite(build(trial).log_joint()[0])
                for name in names if settled[chain] else ():
                    best[name][chain] = own[name]
        if settled.all():
            return build(best)
    raise ValueError(
        "no start was found at which the model gives these data a positive density; "
        "check them against the model's support, or give a start"
    )


def _is_moderate(variable: Var, x: np.ndarray, limit: float) -> bool:
    if not np.all(abs(x) < limit):
        return False
    if variable.domain == "spd":
        values = np.linalg.eigvalsh(x)
        return bool(np.all(values > np.maximum(1 / limit, values[..., -1:] * 1e-10)))
    return variable.domain != "positive" or bool(np.all(x > 1 / limit))


def spread_out(variable: Var, data: Data, scale: float, width: float, rng: Generator) -> np.ndarray:
    """Random values in the variable's domain, one for each chain."""
    shape = (CHAINS, *data.shape(variable))
    if variable in data.scope.labels:
        return rng.integers(data.count(data.scope.labels[variable]), size=shape)
    u = rng.uniform(-width, width, shape)
    u[1::2] = -u[::2]
    match variable.domain:
        case "positive":
            return np.exp(u)
        case "probability":
            return 1 / (1 + np.exp(-u))
        case "simplex":
            return np.exp(u) / np.exp(u).sum(-1, keepdims=True)
        case "spd" | "symmetric":
            return np.exp(u) * np.eye(shape[-1])
        case "binary":
            return (u > 0).astype(float)
        case "count" | "natural":
            return np.ceil(np.exp(u) * scale)
    return u * scale
