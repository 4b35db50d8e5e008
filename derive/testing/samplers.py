"""Geweke's (2004) test: sweeps and fresh data, in turn, must keep the model's joint distribution.

Many short runs start from independent draws of the model, so that under a right sampler each ends
with the distribution that it began with, however slowly it mixes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from derive.bayes import Model
from derive.emit.kernel import sampler_of
from derive.emit.promises import loaded
from derive.emit.properties import Point, Reference
from derive.testing.oracle import Oracle, shown

RUNS, SWEEPS = 1000, 4
FALSE_ALARMS = 1e-6  # the chance of one, by Bonferroni's bound


def assert_sampler(
    model: Model | Reference,
    sweep: Callable[..., Any],
    /,
    *,
    seed: int = 0,
    runs: int = RUNS,
    **fixed: Any,
) -> None:
    """Assert that `sweep` leaves the posterior as it is.

    It takes `rng`, and by name the quantities that it needs, and gives the new state as a dict.
    `fixed` are values for sizes and known quantities. More `runs` find smaller slips.
    """
    __tracebackhide__ = True
    oracle = Oracle(model, fixed)
    if not oracle.is_proper:
        raise ValueError("the test draws from the prior, which is improper; use assert_conditional")
    ours, theirs = np.random.default_rng(seed).spawn(2)
    call, base = oracle.caller(sweep, "rng"), _base(oracle, ours)
    starts, firsts, ends = [], [], []
    for _ in range(runs):
        starts.append(v := oracle.redraw(base, [*oracle.latent, *oracle.observed], ours))
        for k in range(SWEEPS):
            v = _swept(oracle, call, oracle.redraw(v, oracle.observed, ours) if k else v, theirs)
            if not k:
                firsts.append(v)
        ends.append(v)
    known = {k: x for k, x in vars(base).items() if k not in (*oracle.latent, *oracle.observed)}
    for name in oracle.latent:
        if np.array_equal(_stacked(starts, name), _stacked(ends, name)):
            raise AssertionError(f"the sweep never changes {name}, at\n{shown(known)}")
    before, after = _features(oracle, starts), _features(oracle, ends)
    scores = {key: _score(before[key], after[key]) for key in before}
    limit = stats.t.isf(FALSE_ALARMS / 4 / len(scores), runs - 1)
    if max(scores.values()) <= limit:
        return
    culprits = (
        _culprits(model, oracle, starts, firsts, ours, limit) if isinstance(model, Model) else []
    )
    off = [key for key in scores if scores[key] > limit]
    name, what = key = max(off, key=lambda key: (key[0] in culprits, scores[key]))
    old, new = (
        ", ".join(f"{x:.3g}" for x in np.quantile(f[key], [0.25, 0.5, 0.75]))
        for f in (before, after)
    )
    raise AssertionError(
        f"the sweep is off in {' and '.join(culprits or [name])}. At\n{shown(known)}\n"
        f"{what} has the quartiles {old} under the model, and {new} after {SWEEPS} sweeps "
        f"(z = {scores[key]:.1f})."
    )


def _base(oracle: Oracle, rng: Generator) -> Point:
    """Small sizes, and known quantities that are moderate, unlike each other and not 0 or 1."""
    reference = oracle.reference
    sizes = {
        size: 6 if size == reference.count else 2 + k % 2 for k, size in enumerate(reference.sizes)
    }
    sizes |= oracle.sizes
    for attempt in range(200):
        kinds = oracle.kinds(sizes)
        values = {name: _value(*kind, rng, attempt)[()] for name, kind in kinds.items()}
        v = SimpleNamespace(**sizes | values | oracle.fixed)
        # At the edge of a condition, such as ν > d − 1, draws are singular to rounding.
        halved = {k: x / 2 for k, x in values.items() if kinds[k] == ("positive", [])}
        lower = SimpleNamespace(**vars(v) | halved | oracle.fixed)
        if all(reference.assumed(v)) and (attempt >= 100 or all(reference.assumed(lower))):
            return v
    raise ValueError("no values met the model's conditions; fix its known quantities by keyword")


def _value(domain: str, shape: list[int], rng: Generator, attempt: int) -> np.ndarray:
    match domain:
        case "label":
            return rng.integers(shape[-1], size=shape[:-1])
        case "spd" | "symmetric":
            root = rng.choice([-1, 1], shape) * rng.uniform(0.7, 1.5, shape).round(1)
            return root @ root.mT + np.eye(shape[-1])
        case "simplex":
            return rng.dirichlet(np.full(shape[-1], 4), shape[:-1])
        case "binary":
            return (rng.random(shape) < 0.75).astype(int)
        case "count" | "natural":
            return rng.integers(3, 8, shape)
        case "probability":
            return rng.uniform(0.15, 0.4, shape).round(2)
        case "positive" if shape:  # small concentrations give weights that differ
            return rng.uniform(0.6, 1.8 + attempt / 10, shape).round(1)
        case "positive":
            return rng.uniform(2.2, 4 + attempt / 10, shape).round(1)
    return np.asarray(
        rng.choice([-1, 1], shape) * rng.uniform(0.5, 2, shape).round(1) / (1 + attempt // 50)
    )


def _swept(oracle: Oracle, call: Callable[..., Any], v: Point, rng: Generator) -> Point:
    __tracebackhide__ = True
    try:
        state = call(v, rng=rng)
    except Exception as error:
        raise AssertionError(f"the sweep raises {error!r}, at\n{shown(vars(v))}") from error
    if not isinstance(state, Mapping) or not state.keys() >= set(oracle.latent):
        raise AssertionError(f"the sweep must give a dict with {', '.join(oracle.latent)}")
    new = {}
    for name, (domain, shape) in oracle.reference.variables(v).items():
        if name in oracle.latent:
            x, old = np.asarray(state[name], float), getattr(v, name)
            valid = x.shape == np.shape(old) and np.isfinite(x).all()
            valid = valid and (domain != "label" or np.isin(x, range(shape[-1])).all())
            valid = valid and (
                domain not in ("positive", "probability", "simplex") or (x >= 0).all()
            )
            if not valid:
                wanted = "a label from 0" if domain == "label" else domain
                raise AssertionError(
                    f"{name} must be {wanted}, of shape {np.shape(old)}, and the sweep gives"
                    f"\n{shown({name: x})}\nat\n{shown(vars(v))}"
                )
            new[name] = x.astype(old.dtype)[()]
    return SimpleNamespace(**vars(v) | new)


def _stacked(points: Sequence[Point], name: str) -> np.ndarray:
    return np.array([getattr(v, name) for v in points])


def _features(oracle: Oracle, points: Sequence[Point]) -> dict[tuple[str, str], np.ndarray]:
    """Entries, means, spreads and log densities, each with the unknown that it speaks of."""
    features = {}
    for name in oracle.latent:
        values = _stacked(points, name)
        for place in np.ndindex(values.shape[1:]):
            features[name, f"{name}{list(place)}" if place else name] = values[(..., *place)]
        if (flat := values.reshape(len(points), -1)).shape[1] > 1:
            features[name, f"the mean of {name}"] = flat.mean(1)
            gaps = flat[:, :, None] - flat[:, None]
            spread = gaps**2 if values.dtype.kind == "f" else gaps != 0
            features[name, f"the spread of {name}"] = spread.mean((1, 2))
    terms = list(map(oracle.log_densities, points))
    for name in terms[0]:
        own = name if name in oracle.latent else oracle.latent[-1]
        features[own, f"the log density of {name}"] = np.array([each[name] for each in terms])
    return features


def _score(before: np.ndarray, after: np.ndarray) -> float:
    """The larger of two paired t statistics, of normal scores and of their squares."""
    pooled = np.nan_to_num(np.concatenate([before, after]).astype(float), nan=-np.inf)
    # Values that differ by rounding alone are tied.
    mantissa, exponent = np.frexp(pooled)
    u = special.ndtri(stats.rankdata(np.ldexp(mantissa.round(10), exponent)) / (pooled.size + 1))
    gaps = np.diff(np.stack([u, u**2]).reshape(2, 2, -1), axis=1)[:, 0]
    return float(np.max(abs(gaps.mean(1)) * np.sqrt(len(before)) / (gaps.std(1, ddof=1) + 1e-12)))


def _culprits(
    model: Model,
    oracle: Oracle,
    starts: Sequence[Point],
    firsts: Sequence[Point],
    rng: Generator,
    limit: float,
) -> list[str]:
    """One wrong step moves all the variables. To name it, compare each variable's first draw with
    its derived conditional, given each mix of old and new values of the others."""
    kernels, scores = loaded(sampler_of(model).text), {}
    old, new = (
        {name: _stacked(points, name) for name in (*oracle.latent, *oracle.observed)}
        for points in (starts, firsts)
    )
    for name in oracle.latent:
        conditional = getattr(kernels, f"{name.rstrip('_')}_conditional", None)
        if conditional is None:
            continue
        call, others = oracle.caller(conditional), [x for x in oracle.latent if x != name]
        found = []
        for choice in product((old, new), repeat=min(len(others), 6)):
            given = old | {x: source[x] for x, source in zip(others, choice, strict=False)}
            try:
                law = call(SimpleNamespace(**vars(starts[0]) | given))
                theirs = new[name]
                right = law.rvs(theirs.shape[: theirs.ndim - _own_axes(law, theirs)], rng).reshape(
                    theirs.shape
                )
                pairs = [(law.logpdf(right), law.logpdf(theirs)), (right, theirs)]
            except ValueError:
                continue
            columns = (np.reshape(x, (len(starts), -1)).T for pair in pairs for x in pair)
            found.append(
                max(
                    _score(a, b)
                    for left, right in zip(columns, columns, strict=True)
                    for a, b in zip(left, right, strict=True)
                )
            )
        scores[name] = min(found, default=0)
    worst = max(scores.values(), default=0)
    unnamed = [name for name in oracle.latent if name not in scores]
    if worst < limit / 1.5:
        return unnamed
    return [name for name, score in scores.items() if score >= min(worst, limit)]


def _own_axes(law: Any, x: np.ndarray) -> int:
    return x.ndim - np.ndim(law.logpdf(x))
