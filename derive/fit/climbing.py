"""Variational inference and EM: start in several places, and take the best one to its end."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import isfunction
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special

from derive.bayes import Model, meanfield
from derive.emit.kernel import ascent_of
from derive.emit.promises import hold, loaded
from derive.fit.data import Data
from derive.fit.exact import called
from derive.fit.figures import figures_of, remarks, summarised
from derive.fit.result import Fit, Variable
from derive.fit.starts import CHAINS, given_start, spread_out
from derive.terms import Var
from numeric.ascent import Ascent
from numeric.definite import definite

STARTS = 10
_WORK = 2e9  # sweeps, times the numbers in the data and in the state
_SWEEPS = (2000, 50_000)
_TRIAL = 100  # a start has this share of the sweeps, within these limits
_TRIAL_SWEEPS = (20, 200)
_FAULTS = (FloatingPointError, np.linalg.LinAlgError, ValueError)


def climbed(
    model: Model,
    data: Data,
    method: str,
    start: Any,
    rng: Generator,
    sweeps: int | None,
    progress: Callable[[int, int, str], None],
) -> Fit:
    unknown = [x for x in model.estimable if x not in data.given]
    plan = model.em_for(unknown) if method == "em" else model.variational()
    found, scope = ascent_of(model, plan)
    hold(module := loaded(found.text), found.promises)
    climb = _Climb(model, data, plan, getattr(module, method), scope.name, rng)
    squares = {data.scope.name(data.squares[x]): x for x in climb.points if x in data.squares}
    names = climb.names | {name: data.squares[x] for name, x in squares.items()}
    chosen = given_start(start, names, data, chains=False)
    for name in squares.keys() & chosen:  # it is reported as it was started
        chosen[data.scope.name(squares[name])] = np.sqrt(chosen.pop(name))
        climb.squared.add(squares[name])
    numbers = sum(map(np.size, data.values.values()))
    numbers += sum(
        math.prod(data.shape(x.symbol)) for b in plan.beliefs for x in b.moments.values()
    )
    limit = sweeps or int(np.clip(_WORK / numbers, *_SWEEPS))
    trial = min(limit, int(np.clip(limit / _TRIAL, *_TRIAL_SWEEPS)))
    runs, faults = list[Ascent](), list[str]()
    for attempt in range(count := 1 if chosen else STARTS):
        progress(attempt, count + 1, "starts")
        run = climb.started(chosen, attempt)
        try:
            run.settle(trial, 1e-4)
            runs += [climb.sound(run)]
        except _FAULTS as fault:
            faults.append(str(fault))
    progress(count, count + 1, "the best start")
    for run in sorted(runs, key=Ascent.objective, reverse=True):
        try:
            settled = run.settle(limit - run.sweeps)
            return climb.answer(method, climb.sound(run), settled, count)
        except _FAULTS as fault:
            faults.append(str(fault))
    raise ValueError(f"no start led to a maximum: {faults[-1]}")


@dataclass
class _Climb:
    model: Model
    data: Data
    plan: meanfield.Approximation
    build: Callable[..., Ascent]
    state: Callable[[Var], str]  # the name of a moment
    rng: Generator
    squared: set[Var] = field(default_factory=set)
    drawn: list[str] = field(default_factory=list)  # those with a figure that has no formula

    @cached_property
    def points(self) -> list[Var]:
        return [step.variables[0] for step in self.plan.maxima]

    @cached_property
    def names(self) -> dict[str, Var]:
        """Of what has a start."""
        return {self.data.scope.name(x): x for x in self.points or self.model.latent}

    @cached_property
    def _seen(self) -> list[np.ndarray]:
        return [self.data.values[self.data.scope.name(y)] for y in self.model.observed]

    def started(self, chosen: Mapping[str, np.ndarray], attempt: int) -> Ascent:
        """Positive numbers start near the data's variance, its inverse, or 1. Labels start by the
        nearest of a few observations, and at every third attempt at random."""
        data = self.data
        spread = max((float(y.var()) for y in self._seen if y.size), default=1.0) or 1.0
        values = {}
        for key, x in self.names.items():
            values[key] = spread_out(x, data, spread**0.5, 1, self.rng)[0]
            values[key] *= (
                spread ** (1, -1, 0)[attempt % 3] if x.domain in ("positive", "spd") else 1
            )
        run = called(self.build, data.values | values | dict(chosen))
        for belief in self.plan.beliefs:
            z = belief.variables[0]
            if not chosen and self.model.statement(z).is_finite and attempt % 3 != 2:
                r = belief.moments.get("chances") or next(iter(belief.moments.values()))
                size = data.shape(r.symbol)[len(data.shape(z)) :]
                if (labels := self._nearest(data.shape(z), size[0] if size else 2)) is not None:
                    run.change(
                        **{self.state(r.symbol): np.eye(size[0])[labels] if size else labels}
                    )
        for key in run.steps if chosen and not self.points else ():
            if not chosen.keys() & key.split(", "):
                run.update(key)
        return run

    def _nearest(self, shape: Sequence[int], count: int) -> np.ndarray | None:
        """Each of `count` seeds is drawn by its squared distance from those before (k-means++)."""
        own = [y.reshape(len(y), -1) for y in self._seen if y.size and y.shape[:1] == shape]
        if not own:
            return None
        rows = np.hstack(own)
        rows = rows / (rows.std(0) + 1e-300)
        distances = [np.ones(len(rows))]
        for k in range(count):
            weights = np.min(distances[k > 0 :], 0) + 1e-12
            seed = rows[self.rng.choice(len(rows), p=weights / weights.sum())]
            distances.append(((rows - seed) ** 2).sum(1))
        return np.argmin(distances[1:], 0)

    def sound(self, run: Ascent) -> Ascent:
        """Raises `FloatingPointError` where the likelihood has run off to infinity."""
        height, values = run.objective(), run.values()
        for name, x in self.names.items() if self.points else ():
            if x.domain == "spd":
                roots = np.linalg.eigvalsh(values[name])
                is_sound = np.all(roots[..., 0] > 1e-14 * roots[..., -1]) and roots.min() > 1e-60
            elif x.domain == "positive":
                scale = max(float(np.abs(y).max(initial=0)) for y in self._seen) + 1e-300
                low, high = sorted((scale**2, scale**-2))
                is_far = (values[name] < 1e-20 * low) | (values[name] > 1e20 * high)
                moved = run.objective(**{name: values[name] * (1 + is_far)})
                is_sound = np.all(values[name] > 0) and abs(moved - height) < 1e-3
            else:
                continue
            if not is_sound:
                raise FloatingPointError(
                    f"the likelihood has no bound as {name} runs to the edge of its domain, as "
                    "where a component closes in on single points; give it a prior, or use fewer"
                )
        if not np.isfinite(height):
            raise FloatingPointError("the objective is not finite")
        return run

    def _beliefs(self, run: Ascent) -> Iterator[tuple[str, Variable, np.ndarray]]:
        data, values, update = self.data, run.values(), "E-step" if self.points else "variational"
        size = sum(np.prod(data.shape(x)) for b in self.plan.beliefs for x in b.variables)
        count = int(np.clip(4e6 / CHAINS / max(size, 1), 5, 2500))
        draws = run.sample(CHAINS * count, self.rng)[0]
        for belief in self.plan.beliefs:
            for x in belief.variables:
                name = data.scope.name(x)
                law = run.factors[name] if belief.values else None
                if isfunction(law):  # it is given a draw of its scale
                    scale = draws[data.scope.name(belief.variables[-1])]
                    law = law(definite(scale) if belief.variables[-1].domain == "spd" else scale)
                own = draws[name].reshape(CHAINS, count, *data.shape(x))
                exact = self._exact(belief, x, values, law)
                if not {"mean", "sd", "lower"} <= exact.keys():
                    self.drawn.append(name)
                yield name, summarised(x, data, update, own, exact), own

    def _exact(
        self, belief: meanfield.Belief, x: Var, values: Mapping[str, Any], law: Any
    ) -> dict[str, Any]:
        """The figures that need no draws."""
        moments = {key: values[self.state(own.symbol)] for key, own in belief.moments.items()}
        if self.model.statement(x).is_finite:
            r = moments.get("chances", next(iter(moments.values())))
            r = r if "chances" in moments else np.stack([1 - r, r], -1)
            k = np.arange(r.shape[-1])
            ends = ((r.cumsum(-1) < p).sum(-1) for p in (0.05, 0.95))
            sd = np.sqrt((r * (k - (r @ k)[..., None]) ** 2).sum(-1))
            return dict(zip(("lower", "upper"), ends, strict=True), mean=r @ k, sd=sd, chances=r)
        if law is not None and x is belief.variables[-1]:
            return figures_of(law)
        mean = next(
            moments[key]
            for key, own in belief.moments.items()
            if own.of is key and own.of.depends_on(x)
        )
        if law is not None:
            return {"mean": mean, "sd": np.sqrt(np.mean(law.var(), 0))}
        spread = moments[x, x, 0]
        sd = np.sqrt(spread if spread.ndim == mean.ndim else spread.diagonal(0, -2, -1))
        reach = special.ndtri(0.95) * sd
        return {"mean": mean, "sd": sd, "lower": mean - reach, "upper": mean + reach}

    def answer(self, method: str, run: Ascent, settled: bool, starts: int) -> Fit:
        data, values, variables, draws = self.data, run.values(), {}, {}
        for name, x in self.names.items() if self.points else ():
            update = "posterior mode" if x in self.model.latent else "maximum likelihood"
            value, x = (
                (values[name] ** 2, data.squares[x]) if x in self.squared else (values[name], x)
            )
            name = data.scope.name(x)
            twice = np.broadcast_to(value, (1, 2, *value.shape))
            lacking = dict.fromkeys(("sd", "lower", "upper"), np.nan)
            variables[name] = summarised(x, data, update, twice, lacking)
        for name, variable, own in self._beliefs(run):
            variables[name], draws[name] = variable, own
        is_map = any(x in self.model.latent for x in self.points)
        what = "lower bound of the log evidence" if not self.points else "log likelihood"
        if is_map:
            what += " plus the log prior"
        is_proper = all(s.distribution for s in self.model.statements)
        notes = [f"It settled in {run.sweeps} sweeps. The {what} is {run.objective():.4f}"]
        notes[0] += "." if is_proper else ", up to the constant of the improper prior."
        if not settled:
            notes = [f"It has not settled in {run.sweeps} sweeps; allow more, or give a start."]
        elif starts > 1:
            notes.append(f"That is the best of {starts} starts.")
        if not self.points and self.plan.beliefs[1:]:
            notes.append("The factors are independent, so their spreads are apt to be too small.")
        for count in {math.prod(draws[name].shape[:2]) for name in self.drawn}:
            notes.append(f"Some figures of {' and '.join(self.drawn)} are from {count} draws.")
        notes += remarks(variables, data)
        objective = run.objective() if is_proper and settled else None
        return Fit(
            self.model.title, method, variables, draws, notes, dict, objective, mixed=settled
        )
