"""What every kernel must satisfy, given its model in scipy's densities. Emitted tests call this.

Bayes' rule says that log p(θ, y) − log p(θ | y) is the same at every θ, and is the log evidence.
A predictive is the ratio of two evidences. The rest is bookkeeping: chunks, order, batches.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any, TypeAlias
from unittest import SkipTest

import numpy as np
from hypothesis import reject, strategies
from numpy.random import Generator
from scipy import stats

from numeric.draws import inside

Point: TypeAlias = SimpleNamespace

_same = partial(np.testing.assert_allclose, rtol=1e-8, atol=1e-8)


def _value(rng: Generator, domain: str, shape: list[int], spread: float) -> Any:
    """Moderate values in a domain, at which scipy keeps its digits."""
    match domain:
        case "label":
            return rng.integers(shape[-1], size=shape[:-1])
        case "spd" | "symmetric":
            root = rng.normal(size=shape)
            return root @ root.mT + np.eye(shape[-1]) / 2
        case "simplex":
            return rng.dirichlet(np.full(shape[-1], 2), shape[:-1])
        case "count" | "natural" | "binary":
            return rng.integers(domain == "natural", 2 if domain == "binary" else 9, size=shape)
    low, high = {"positive": (0.3, 6), "probability": (0.05, 0.95)}.get(domain, (-spread, spread))
    return rng.uniform(low, high, shape)


def censored(location: float, scale: float, bound: float, side: int) -> SimpleNamespace:
    """A normal whose values beyond the bound, above it if `side` is 1, are moved to it."""

    def logpdf(x: float) -> float:
        if x == bound:
            return float(stats.norm.logsf(side * (bound - location) / scale))
        return stats.norm.logpdf(x, location, scale) if side * (bound - x) > 0 else -np.inf

    def rvs(random_state: Generator) -> float:
        return (min if side > 0 else max)(random_state.normal(location, scale), bound)

    return SimpleNamespace(logpdf=logpdf, rvs=rvs)


def _changed(v: Point, /, **values: Any) -> Point:
    return SimpleNamespace(**vars(v) | values)


def _called(function: Callable[..., Any], v: Point) -> Any:
    """The function at the values that its arguments are named for."""
    names = inspect.signature(function).parameters
    try:
        return function(**{name: getattr(v, name) for name in names})
    except ValueError as error:
        if "the result needs" in str(error):  # a condition of the result, and not of the model
            reject()
        raise


@dataclass(frozen=True)
class Reference:
    """A model. `count` is the number of observations, and the first axis of each of `rows`."""

    statements: Callable[[Point], Iterator[tuple[str, tuple[int, ...], Any]]]
    assumed: Callable[[Point], Sequence[bool]]
    variables: Callable[[Point], dict[str, tuple[str, list[int]]]]
    sizes: Sequence[str]
    latent: Sequence[str]
    observed: Sequence[str]
    count: str | None = None
    rows: Sequence[str] = ()

    def points(self, /, **fixed: int) -> strategies.SearchStrategy[tuple[Point, Point]]:
        """Two points of positive density that have the same sizes, of which some may be fixed."""
        ranges = {s: (fixed.get(s, 1), fixed.get(s, 4)) for s in self.sizes}
        sizes = strategies.fixed_dictionaries({s: strategies.integers(*ranges[s]) for s in ranges})
        # Small real values meet conditions such as C > BᵀA⁻¹B, which large ones seldom do.
        spread = strategies.sampled_from([3, 0.1])
        return strategies.builds(self._pair, sizes, spread, strategies.integers(0, 2**32))

    def _pair(self, sizes: dict[str, int], spread: float, seed: int) -> tuple[Point, Point]:
        rng, sizes = np.random.default_rng(seed), dict(sizes)
        kinds = self.variables(SimpleNamespace(**sizes)).values()
        if any(domain == "simplex" and shape[-1] == 1 for domain, shape in kinds):
            sizes = {name: size + 1 for name, size in sizes.items()}
        if self.count:
            sizes[self.count] += 1  # to hold out
        if self.count and self._is_improper(self._point(sizes, spread, rng)):
            # Enough data for an improper prior.
            sizes[self.count] += 1 + sum(sizes[name] for name in sizes if name != self.count)
        return self._point(sizes, spread, rng), self._point(sizes, spread, rng)

    def _point(self, sizes: dict[str, int], spread: float, rng: Generator) -> Point:
        v = SimpleNamespace(**sizes)
        for _ in range(100):
            for name, (domain, shape) in self.variables(v).items():
                setattr(v, name, np.asarray(_value(rng, domain, shape, spread))[()])
            if all(self.assumed(v)):
                break
        else:
            reject()
        for name, place, law in self.statements(v):
            if not np.isfinite(self._log_density(v, name, place, law)):  # off the law's support
                values = np.array(getattr(v, name))
                values[place] = np.reshape(law.rvs(random_state=rng), values[place].shape)
                setattr(v, name, values[()])
        for name in self.variables(v):
            np.asarray(getattr(v, name)).setflags(write=False)  # no kernel may change its input
        return v

    def _log_density(self, v: Point, name: str, place: tuple[int, ...], law: Any) -> float:
        if np.isscalar(law):
            return float(np.real(law))
        x = getattr(v, name)[place] + (self.variables(v)[name][0] == "label")
        return np.sum(law.logpmf(x) if hasattr(law, "logpmf") else law.logpdf(x))

    def log_joint(self, v: Point) -> float:
        return sum(self._log_density(v, *statement) for statement in self.statements(v))

    def _members(self, v: Point, name: str) -> int:
        return max(1, sum(name == stated for stated, _, _ in self.statements(v)))

    def _is_plated(self, v: Point) -> bool:
        return all(place for name, place, _ in self.statements(v) if name in self.observed)

    def _both(self, v: Point, w: Point) -> Point:
        """The two points as one batch."""
        return _changed(v, **{n: np.stack([vars(v)[n], vars(w)[n]]) for n in self.variables(v)})

    def _rows(self, v: Point, rows: Any) -> Point:
        """The point with only these observations."""
        taken = {name: getattr(v, name)[rows] for name in self.rows}
        count = np.arange(getattr(v, str(self.count)))[rows].size
        return _changed(v, **taken, **{str(self.count): count})

    def check(self, kernels: ModuleType, name: str, v: Point, w: Point) -> None:
        """Assert the properties of the function or the class that has this name."""
        kernel = getattr(kernels, name)
        variable = next((x for x in self.latent if name.rpartition("_")[0] == x.rstrip("_")), None)
        evidence = partial(self._evidence, kernels)
        if inspect.isclass(kernel):
            self._check_prior(kernels, kernel, v, w)
        elif name == "gibbs_sampler":
            self._check_sampler(kernels, v, w)
        elif name == "gibbs_sweep":
            self._check_sweep(kernel, v, w)
        elif variable and name.endswith("_conditional"):
            self._check_density(partial(_called, kernel), variable, v, w)
        elif variable:
            self._check_marginal(kernels, partial(_called, kernel), variable, v, w)
        elif name == "log_evidence":
            _same(_called(kernel, self._both(v, w)), [evidence(v), evidence(w)])
        elif self.count:
            self._check_predictive(partial(_called, kernel), evidence, v, "_tilde")
        else:
            raise SkipTest("the model has no observation to hold out")

    def _check_density(self, law: Callable[[Point], Any], name: str, v: Point, w: Point) -> None:
        """The law of a variable changes with it as the joint density does."""
        drawn = np.broadcast_to(law(v).sample(rng=0), getattr(v, name).shape)[()]
        other = _changed(v, **{name: getattr(w, name)})
        if not np.isfinite(self.log_joint(other)):
            other = _changed(v, **{name: drawn})
        here, there = (np.sum(law(v).logpdf(getattr(u, name))) for u in (v, other))
        _same(here - there, self.log_joint(v) - self.log_joint(other))
        self._check_batch(lambda u: law(u).logpdf(getattr(u, name)), v, w)
        if self.count and not self._is_improper(v):  # no data are no error
            assert np.all(np.isfinite(law(self._rows(v, slice(0))).logpdf(getattr(v, name))))

    def _is_improper(self, v: Point) -> bool:
        return any(np.isscalar(law) for _, _, law in self.statements(v))

    def _check_batch(self, compute: Callable[[Point], Any], v: Point, w: Point) -> None:
        _same(compute(self._both(v, w)), [compute(v), compute(w)])

    def _conditional(self, kernels: ModuleType, name: str, v: Point) -> float:
        law = _called(getattr(kernels, f"{name.rstrip('_')}_conditional"), v)
        return np.sum(law.logpdf(getattr(v, name)))

    def _check_marginal(
        self, kernels: ModuleType, law: Callable[[Point], Any], name: str, v: Point, w: Point
    ) -> None:
        """p(a | y) p(b | a, y) is the posterior. On a plate, a is one member only if it is all."""
        others = [other for other in self.latent if other != name]
        self._check_batch(lambda u: law(u).logpdf(getattr(u, name)), v, w)
        moved = _changed(v, **{x: getattr(w, x) for x in self.latent})
        if len(others) < 2 and self._members(v, name) == 1 and np.isfinite(self.log_joint(moved)):
            here, there = (
                self.log_joint(u)
                - np.sum(law(v).logpdf(getattr(u, name)))
                - sum(self._conditional(kernels, other, u) for other in others)
                for u in (v, moved)
            )
            _same(here, there)

    def _evidence(self, kernels: ModuleType, v: Point) -> float:
        """log p(θ, y) − log p(θ | y), with the posterior from the module's functions."""
        first, *others = sorted(self.latent, key=partial(self._members, v))
        if not others:
            return self.log_joint(v) - self._conditional(kernels, first, v)
        marginal = getattr(kernels, f"{first.rstrip('_')}_marginal", None)
        if len(others) > 1 or marginal is None or self._members(v, first) > 1:
            raise SkipTest("no marginal and conditional make up the posterior")
        posterior = np.sum(_called(marginal, v).logpdf(getattr(v, first)))
        return self.log_joint(v) - posterior - self._conditional(kernels, others[0], v)

    def _check_predictive(
        self, law: Callable[[Point], Any], evidence: Callable[[Point], Any], v: Point, mark: str
    ) -> None:
        """The last observation, given the others, has the ratio of the two evidences."""
        plated = self._is_plated(v)
        places = [place[:1] for name, place, _ in self.statements(v) if name in self.observed]
        if not places or (plated and (getattr(v, str(self.count)) - 1,) not in places):
            return  # a mask hides the last observation
        before, last = self._rows(v, slice(-1)), self._rows(v, -1 if plated else slice(-1, None))
        new = {name + mark: value for name, value in vars(last).items()}
        predictive = law(_changed(before, **new))
        (y,) = (getattr(last, name) for name in self.observed)
        _same(predictive.logpdf(y), evidence(v) - evidence(before))
        assert np.isfinite(predictive.logpdf(predictive.sample(rng=0)))

    def _check_prior(self, kernels: ModuleType, family: Any, v: Point, w: Point) -> None:
        def prior(u: Point) -> Any:
            known = {name: value for name, value in vars(u).items() if name not in self.latent}
            names = inspect.signature(family).parameters
            spelt = [[name.rstrip("_") + end for end in ("0", "_0", "", "_")] for name in names]
            return family(*(next(known[n] for n in own if n in known) for own in spelt))

        def summary(u: Point) -> Any:
            return _called(prior(u).statistics, u)

        def posterior(u: Point) -> Any:
            return prior(u).update(summary(u))

        def evidence(u: Point) -> Any:
            return self.log_joint(u) - _called(posterior(u).logpdf, u)

        def agree(other: Any) -> None:
            for name, value in posterior(v).parameters.items():
                _same(getattr(other, name), value, err_msg=name)

        both = self._both(v, w)
        _same(prior(both).log_evidence(summary(both)), [evidence(v), evidence(w)])
        self._check_batch(lambda u: _called(posterior(u).logpdf, u), v, w)
        drawn = posterior(v).sample(rng=0)
        values = drawn._asdict() if len(self.latent) > 1 else {self.latent[0]: drawn}
        assert np.isfinite(posterior(v).logpdf(**values))
        for name in posterior(v)._marginals():
            self._check_marginal(kernels, lambda u, x=name: posterior(u).marginal(x), name, v, w)  # type: ignore[misc]
        if hasattr(family, "predictive") and not self.count and not self._is_plated(v):
            (y,) = (getattr(v, name) for name in self.observed)
            _same(_called(prior(v).predictive, v).logpdf(y), evidence(v))
        if not self.count:
            return
        head, tail = summary(self._rows(v, slice(1))), summary(self._rows(v, slice(1, None)))
        agree(prior(v).update(tail).update(head))
        agree(prior(v).update(tail + head))
        agree(posterior(self._rows(v, slice(None, None, -1))))
        agree(posterior(v).update(summary(self._rows(v, slice(0)))))
        if hasattr(family, "predictive"):
            start = posterior(self._rows(v, slice(-1)))

            def law(u: Point) -> Any:
                marked = {name + "_tilde": value for name, value in vars(u).items()}
                return _called(start.predictive, _changed(u, **marked))

            self._check_predictive(law, evidence, v, "")

    def _check_sampler(self, kernels: ModuleType, v: Point, w: Point) -> None:
        """Its log joint, and the density of a slice step, change as the model's joint does. Any
        other step draws what the variable's conditional does."""

        def built(u: Point) -> Any:
            return _called(kernels.gibbs_sampler, _changed(u, rng=np.random.default_rng(0)))

        chains = _changed(v, **{x: np.stack([getattr(v, x)] * 50) for x in self.latent})
        for name in self.latent:
            u = _changed(v, **{name: getattr(w, name)})
            if np.isfinite(change := self.log_joint(u) - self.log_joint(v)):
                old, new = built(v), built(u)
                _same(new.log_joint() - old.log_joint(), change)
                if density := getattr(old.steps.get(name), "log_density", None):
                    here, there = (density(*sampler.state.values()) for sampler in (old, new))
                    _same(np.sum(there - here), change)
            conditional = getattr(kernels, f"{name.rstrip('_')}_conditional", None)
            if conditional and name in built(v).steps:
                sampler, law = built(chains), _called(conditional, chains)
                drawn = inside(sampler.steps[name](*sampler.state.values()))
                shape = np.shape(law.logpdf(getattr(chains, name)))
                _same(drawn, inside(law._draw(shape, np.random.default_rng(0))))

    def _check_sweep(self, sweep: Any, v: Point, w: Point) -> None:
        """A sweep stays in the support, repeats under a seed, and runs chains side by side."""
        state, again = (_called(sweep, _changed(v, rng=np.random.default_rng(0))) for _ in range(2))
        np.testing.assert_equal(state, again)
        chains = _called(sweep, _changed(self._both(v, w), rng=np.random.default_rng(0)))
        for name in self.latent:
            assert np.shape(state[name]) == getattr(v, name).shape == chains[name].shape[1:]
        assert np.isfinite(self.log_joint(_changed(v, **state)))
