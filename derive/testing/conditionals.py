"""A full conditional must change with its variable as the joint density does."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, find, reject, settings, strategies
from hypothesis.errors import NoSuchExample, Unsatisfiable
from hypothesis.extra.numpy import arrays

from derive.bayes import Model
from derive.emit.properties import Point
from derive.emit.queries import answer
from derive.testing.oracle import Oracle, shown

_TOLERANCE = 1e-6
# Hypothesis shrinks towards the first of each.
_VALUES: dict[str, list[float]] = {
    "real": [0, 1, -1, 2, -2, 3, 0.5, -0.25, 1.75],
    "positive": [1, 2, 3, 4, 5, 0.5, 7, 9, 1.25, 12],
    "probability": [0.5, 0.25, 0.75, 0.1, 0.9],
    "binary": [0, 1],
    "count": [0, 1, 2, 3, 5, 8],
    "natural": [1, 2, 3, 5, 8],
}


def assert_conditional(
    model: Model, name: str, update: Callable[..., Any], /, **fixed: Any
) -> None:
    """Assert that `update` gives the full conditional of the variable `name`.

    It takes by name the quantities that it needs, and gives a frozen scipy distribution, one of
    `numeric`, or a list of them for a plate. For labels it may give their probabilities.
    `fixed` are values for sizes and known quantities, which are otherwise drawn.
    """
    __tracebackhide__ = True
    oracle = Oracle(model, fixed)
    if name not in oracle.latent:
        raise ValueError(f"{name} is no unknown of the model; those are {', '.join(oracle.latent)}")
    call, tried = oracle.caller(update), []

    def fault(case: tuple[Point, Point]) -> str:
        tried.append(True)
        with warnings.catch_warnings(action="ignore"):
            return _fault(oracle, name, call, *case)

    def failure(sizes: Mapping[str, int], examples: int, *shrink: Phase) -> Any:
        options = settings(
            max_examples=examples,
            deadline=None,
            derandomize=True,
            database=None,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate, *shrink],
        )
        with suppress(NoSuchExample, Unsatisfiable):
            return find(_cases(oracle, name, sizes), lambda x: bool(fault(x)), settings=options)

    count, case = oracle.reference.count, failure(oracle.sizes, 150)
    if not case and len(tried) < 5:
        raise ValueError(
            "too few points met the model's conditions; fix its known quantities by keyword"
        )
    if not case and count and oracle.is_proper and count not in oracle.sizes:
        case = failure(oracle.sizes | {count: 0}, 10)
    if case:
        # Hypothesis shrinks values well, but not the sizes that their shapes depend on.
        sizes = {size: getattr(case[0], size) for size in oracle.reference.sizes}
        for size in sorted(sizes.keys() - oracle.sizes.keys()) if oracle.is_proper else ():
            smaller = (sizes | {size: value} for value in range(1, sizes[size]))
            sizes = next((less for less in smaller if failure(less, 30)), sizes)
        v, w = failure(sizes, 150, Phase.shrink) or case
        given = {key: x for key, x in vars(v).items() if key != name}
        derived = answer(lambda: model.conditional(model.latent[oracle.latent.index(name)]))
        formula = (
            f"\nThe derived conditional is\n    {derived!r}".replace("\n  ", "\n    ")
            if derived
            else ""
        )
        raise AssertionError(
            f"the conditional of {name} is wrong. At\n{shown(given)}\n{fault((v, w))}{formula}"
        )


def _fault(oracle: Oracle, name: str, call: Callable[..., Any], v: Point, w: Point) -> str:
    """What is wrong between the two values of the variable, if anything."""
    a, b = getattr(v, name), getattr(w, name)
    is_empty = getattr(v, oracle.reference.count or "", 1) == 0
    try:
        law = call(v)
        here, there = _log_density(law, a), _log_density(law, b)
    except Exception as error:
        return f"it raises {error!r}" + (
            ". With no data, the answer is the prior." if is_empty else ""
        )
    wanted = oracle.log_joint(w) - oracle.log_joint(v)
    if is_empty and np.isnan(here):  # from the mean of nothing
        return ""
    if np.isclose(there - here, wanted, _TOLERANCE, _TOLERANCE):
        return ""
    return (
        f"from\n{shown({name: a})}\nto\n{shown({name: b})}\nits log density changes by "
        f"{there - here:.6g}, and the model's by {wanted:.6g}."
    )


def _log_density(law: Any, x: Any) -> float:
    if isinstance(law, list | tuple) and np.ndim(x):
        return sum(_log_density(own, member) for own, member in zip(law, x, strict=True))
    if isinstance(law, list | tuple | np.ndarray):
        p = np.asarray(law, float)
        if p.shape[:-1] != np.shape(x) or not np.allclose(p.sum(-1), 1):
            raise ValueError("an array must hold each label's probabilities, with sum 1")
        return float(np.log(np.take_along_axis(p, np.asarray(x, int)[..., None], -1)).sum())
    values = (law.logpmf if hasattr(law, "logpmf") else law.logpdf)(x)
    if np.size(values) > max(np.size(x), 1):
        raise ValueError(
            f"its densities have shape {np.shape(values)}, and the variable {np.shape(x)}"
        )
    return float(np.sum(values))


def _array(domain: str, shape: list[int]) -> strategies.SearchStrategy[Any]:
    def entries(values: Any, kind: type = float) -> strategies.SearchStrategy[Any]:
        own = strategies.sampled_from(values)
        return arrays(kind, tuple(shape), elements=own, fill=strategies.nothing())

    match domain:
        case "label":
            *shape, count = shape
            return entries(range(count), int)
        case "spd" | "symmetric":
            return entries([0, 1, -1, 2]).map(lambda root: root @ root.mT + np.eye(shape[-1]))
        case "simplex":
            return entries([1, 2, 3, 5]).map(lambda x: x / x.sum(-1, keepdims=True))
    return entries(_VALUES[domain], int if domain in ("binary", "count", "natural") else float)


@strategies.composite
def _cases(
    draw: strategies.DrawFn, oracle: Oracle, name: str, chosen: Mapping[str, int]
) -> tuple[Point, Point]:
    """A point of positive density, and the same with another value of the variable."""
    count = oracle.reference.count
    sizes = {
        size: chosen[size]
        if size in chosen
        else draw(strategies.integers(1, 5 if size == count else 3))
        for size in oracle.reference.sizes
    }
    if any(d == "simplex" and shape[-1] == 1 for d, shape in oracle.kinds(sizes).values()):
        sizes |= {size: value + 1 for size, value in sizes.items() if size not in chosen}
    if count and not oracle.is_proper and count not in chosen:  # enough data for a posterior
        sizes[count] += 1 + sum(value for size, value in sizes.items() if size != count)
    kinds = oracle.kinds(sizes)
    values = {
        key: draw(_array(*kind))[()] for key, kind in kinds.items() if key not in oracle.fixed
    }
    v = SimpleNamespace(**sizes, **values, **oracle.fixed)
    if not all(oracle.reference.assumed(v)):
        reject()
    rng = np.random.default_rng(0)
    if not oracle.is_proper:  # ties among small numbers could make the posterior improper
        for key in (
            key
            for key, (domain, _) in kinds.items()
            if domain == "real" and key not in oracle.fixed
        ):
            setattr(v, key, getattr(v, key) + rng.uniform(-0.5, 0.5, kinds[key][1]).round(3))
    try:
        for key in (*oracle.latent, *oracle.observed):
            if not np.isfinite(oracle.log_densities(v).get(key, 0)):  # off its support
                v = oracle.redraw(v, [key], rng)
        w = SimpleNamespace(**vars(v) | {name: draw(_array(*kinds[name]))[()]})
        if not np.isfinite(oracle.log_joint(w)):
            w = oracle.redraw(w, [name], rng)
        is_inside = np.isfinite(oracle.log_joint(v) + oracle.log_joint(w))
    except (ValueError, AttributeError, np.linalg.LinAlgError):  # scipy has no such member
        is_inside = False
    if not is_inside:
        reject()
    return v, w
