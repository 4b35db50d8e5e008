"""A posterior in closed form: its marginals, its evidence, and independent draws from it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.bayes import Model
from derive.bayes.derivation import Unproved
from derive.emit.kernel import module_of, queries_of
from derive.emit.promises import hold, loaded
from derive.emit.queries import answer
from derive.fit.data import Data
from derive.fit.starts import CHAINS
from numeric.distribution import Distribution
from numeric.draws import inside

_DRAWS = 2500  # of each of the four chains
_NUMBERS = 2e7  # drawn in all, at the most


def called(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    """The function, at the values that its arguments are named for."""
    return function(**{name: values[name] for name in inspect.signature(function).parameters})


@dataclass(frozen=True)
class Exact:
    """`marginals` has the variables whose marginal has a name."""

    marginals: dict[str, Distribution]
    draws: dict[str, np.ndarray]
    log_evidence: float | None


def exact(model: Model, data: Data, rng: Generator) -> Exact:
    """Raises a `ModelError` if the posterior has no closed form."""
    order = [factor.variables[0] for factor in model.posterior().factors]
    queries = queries_of(model)
    names = {v: queries.scope.name(v) for v in order}
    results = {
        f"{names[v]}_given": model.posterior(v, given=[*model.observed, *order[:k]])
        for k, v in enumerate(order)
    }
    for v in (v for v in order if not results[f"{names[v]}_given"].factors):
        raise Unproved(f"the law of {v} is not recognised once the others are integrated out")
    named = {f"{names[v]}_marginal": answer(partial(model.marginal, v)) for v in order}
    results |= {
        name: result for name, result in named.items() if result and len(result.factors) == 1
    }
    if evidence := answer(model.evidence):
        results["log_evidence"] = evidence
    sources = [queries.function(name, result) for name, result in results.items()]
    kernels = loaded(module_of(queries, ["The posterior."], sources))
    hold(kernels, queries.promises)
    marginals = {
        name: called(getattr(kernels, f"{name}_marginal"), data.values)
        for name in names.values()
        if f"{name}_marginal" in results
    }
    entries = sum(np.prod(data.shape(v)) for v in order)
    batch = CHAINS, int(np.clip(_NUMBERS / CHAINS / entries, 100, _DRAWS))
    draws: dict[str, np.ndarray] = {}
    for name in names.values():
        law = called(getattr(kernels, f"{name}_given"), data.values | draws)
        plates = [data.count(i.last) for i in results[f"{name}_given"].factors[0].plates]
        draws[name] = inside(law._draw((*batch, *plates), rng))
    value = float(called(kernels.log_evidence, data.values)) if evidence else None
    return Exact(marginals, draws, value)
