"""A model as scipy's densities and draws, at points that hold every symbol by its name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from derive.bayes import Model
from derive.emit.properties import Point, Reference, censored
from derive.emit.reference import reference


@dataclass(frozen=True)
class _Law:
    """A member of a scipy family. Freezing one takes twenty times as long as a draw."""

    family: Any
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]

    def rvs(self, random_state: Generator) -> Any:
        if self.family is stats.dirichlet_multinomial:  # which scipy can't draw
            alpha, trials = self.arguments
            return random_state.multinomial(int(trials), random_state.dirichlet(alpha))
        return self.family.rvs(*self.arguments, **self.keywords, random_state=random_state)

    def logpdf(self, x: Any) -> Any:
        density = getattr(self.family, "logpmf", None) or self.family.logpdf
        return density(x, *self.arguments, **self.keywords)


@dataclass(frozen=True)
class _Table:
    """scipy's `rv_discrete` on the values 1, 2, ..."""

    values: tuple[np.ndarray, np.ndarray]

    def rvs(self, random_state: Generator) -> Any:
        edges = np.cumsum(self.values[1])
        return 1 + np.searchsorted(edges[:-1], random_state.random() * edges[-1], "right")

    def logpdf(self, x: Any) -> Any:
        return np.log(self.values[1][int(x) - 1])


class _Stats:
    rv_discrete = _Table

    def __getattr__(self, name: str) -> Callable[..., _Law]:
        return lambda *arguments, **keywords: _Law(getattr(stats, name), arguments, keywords)


class Oracle:
    """`fixed` are values that the user has chosen for sizes and known quantities."""

    def __init__(self, model: Model | Reference, fixed: Mapping[str, Any]) -> None:
        names: dict[str, Any] = {
            "np": np,
            "special": special,
            "stats": _Stats(),
            "Reference": Reference,
            "censored": censored,
        }
        if isinstance(model, Model):
            exec("\n".join(line for lines in reference(model) for line in lines), names)
            self.reference: Reference = names["REFERENCE"]
        else:  # that of emitted tests, with the faster stand-in for scipy's frozen laws
            statements = FunctionType(model.statements.__code__, names)
            self.reference = replace(model, statements=statements)
        self.is_proper = not isinstance(model, Model) or all(
            s.distribution for s in model.statements
        )
        self.latent, self.observed = list(self.reference.latent), list(self.reference.observed)
        sizes = self.reference.sizes
        self.names = [*sizes, *self.kinds(dict.fromkeys(sizes, 2))]
        known = [name for name in self.names if name not in (*self.latent, *self.observed)]
        for name in fixed.keys() - set(known):
            raise ValueError(f"{name} is not known in the model; these are: {', '.join(known)}")
        self.sizes = {name: int(fixed[name]) for name in sizes if name in fixed}
        self.fixed = {name: np.asarray(x)[()] for name, x in fixed.items() if name not in sizes}
        symbolic = SimpleNamespace(**{name: 10**6 + 1000 * k for k, name in enumerate(sizes)})
        for name, (_, axes) in self.reference.variables(symbolic).items():
            for axis, length in zip(axes, np.shape(self.fixed.get(name, 0)), strict=False):
                self.sizes |= {
                    size: length for size, code in vars(symbolic).items() if code == axis
                }

    def kinds(self, sizes: Mapping[str, int]) -> dict[str, tuple[str, list[int]]]:
        return self.reference.variables(SimpleNamespace(**sizes))

    def caller(self, function: Callable[..., Any], *more: str) -> Callable[..., Any]:
        """The function as one of a point. It is passed copies of the values that it names."""
        offered, wanted = [*self.names, *more], []
        for p in inspect.signature(function).parameters.values():
            if p.kind is p.VAR_KEYWORD:
                wanted = offered
            elif p.name in offered:
                wanted.append(p.name)
            elif p.default is p.empty and p.kind is not p.VAR_POSITIONAL:
                raise TypeError(
                    f"the function takes {p.name}, and the model has {', '.join(offered)}"
                )

        def call(v: Point, **others: Any) -> Any:
            values = {
                name: others[name] if name in others else deepcopy(vars(v)[name]) for name in wanted
            }
            return function(**values)

        return call

    def log_densities(self, v: Point) -> dict[str, float]:
        """Each variable's term of the log joint."""
        terms, labels = dict[str, float](), self._labels(v)
        with np.errstate(all="ignore"):
            for name, place, law in self.reference.statements(v):
                x = getattr(v, name)[place] + (name in labels)
                term = np.real(law) if np.isscalar(law) else np.sum(law.logpdf(x))
                terms[name] = terms.get(name, 0.0) + float(term)
        return terms

    def log_joint(self, v: Point) -> float:
        return sum(self.log_densities(v).values())

    def _labels(self, v: Point) -> list[str]:
        return [
            name for name, (domain, _) in self.reference.variables(v).items() if domain == "label"
        ]

    def redraw(self, v: Point, names: Iterable[str], rng: Generator) -> Point:
        """The point with these variables drawn from the model, each given those before it."""
        fresh = {name: np.array(getattr(v, name)) for name in names}
        v, labels = SimpleNamespace(**vars(v) | fresh), self._labels(v)
        for name, place, law in self.reference.statements(v):
            if name in fresh:
                drawn = law.rvs(random_state=rng) - (name in labels)
                fresh[name][place] = np.reshape(drawn, fresh[name][place].shape)
                setattr(v, name, fresh[name][()])
        return v


def shown(values: Mapping[str, Any]) -> str:
    """Values on one line each."""
    digits = partial(np.array2string, precision=4, separator=", ", max_line_width=10**4)
    return "\n".join(
        f"    {name} = {' '.join(digits(np.asarray(x)).split())}" for name, x in values.items()
    )
