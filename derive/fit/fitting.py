"""Choose the method, run it, and sum up what it gave."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from derive.bayes import Model
from derive.bayes.derivation import ModelError, Obstacle, Unproved
from derive.bayes.family import DISCRETE
from derive.emit.kernel import queries_of, sampler_of
from derive.emit.promises import hold, loaded
from derive.fit.climbing import climbed
from derive.fit.data import Data, squares_of
from derive.fit.exact import called, exact
from derive.fit.figures import figures_of, remarks, summarised
from derive.fit.result import Fit, NotMixed, Variable
from derive.fit.starts import given_start, started, unknown
from derive.fit.steps import own_step
from derive.fit.switching import mixtures
from derive.fit.whitening import whitened
from derive.terms import Term, Var
from numeric.compiling import can_compile
from numeric.sampler import Sampler

MEMORY = 1000  # MB of draws
_WORK = 1e9  # sweeps of a chain, times the numbers in the data and in its state
_SWEEPS = (5000, 200_000)


def fit(
    model: Model,
    *data: Any,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    method: str | None = None,
    seed: int | Generator = 0,
    start: Any = None,
    steps: Mapping[str, Callable[..., Any]] | None = None,
    sweeps: int | None = None,
    memory: float = MEMORY,
    progress: Callable[[int, int, str], None] = lambda done, total, name: None,
) -> Fit:
    """The posterior given the `data`: paths of JSON or CSV files, dicts, or data frames.

    `columns` says which columns a symbol stands for, where the names differ. `method` is "exact",
    "gibbs", "variational" or "em". `start` has first values, and `steps` your own updates. `sweeps`
    limits the work of a chain or an ascent, and `memory` the megabytes of draws. Raises `NotMixed`
    if the chains have not mixed, or the ascent has not settled.
    """
    if method not in (None, "exact", "gibbs", "variational", "em"):
        raise ValueError(f'the method is "exact", "gibbs", "variational" or "em", not {method!r}')
    if method == "exact" and (steps or start is not None):
        raise ValueError("an exact answer takes no start and no steps")
    if method in ("variational", "em") and steps:
        raise ValueError("steps of your own are for a Gibbs sampler")
    optional = model.estimable if method == "em" else ()
    scope, rng = queries_of(model, optional).scope, np.random.default_rng(seed)
    squares = squares_of(model.joint, model.known, scope)
    bound = Data(scope, [*model.observed, *model.known], data, columns or {}, optional, squares)
    bound.refuse(model.latent)
    with _with_rows(bound):
        if method in ("variational", "em"):
            found = climbed(model, bound, method, start, rng, sweeps, progress)
        else:
            model, hidden = whitened(model, bound)
            job = _Job(model, bound, rng, hidden)
            if method != "gibbs" and not steps and start is None:
                with suppress(*(() if method else (Obstacle, Unproved))):
                    return job.exactly()
            found = job.sampled(start, steps or {}, sweeps, memory, progress)
    if not found.mixed:
        raise NotMixed(found)
    return found


@contextmanager
def _with_rows(data: Data) -> Iterator[None]:
    """Say in which row a condition of the model fails."""
    try:
        yield
    except ValueError as error:
        holds = np.asarray(getattr(error, "holds", True))
        seen = (given for v, given in data.given.items() if v in data.scope.observed)
        for given in seen if holds.ndim else ():
            if holds.shape == given.cells.shape[: holds.ndim]:
                raise given.fault(np.argwhere(~holds)[0].tolist(), str(error)) from None
        raise


@dataclass
class _Job:
    model: Model
    data: Data
    rng: Generator
    hidden: Sequence[Var]  # unknowns that the user did not state
    apart: Sequence[Var] = ()

    @cached_property
    def names(self) -> dict[str, Var]:
        return {self.data.scope.name(v): v for v in self.model.latent}

    @cached_property
    def _reported(self) -> dict[str, Term]:
        return {**self.names, **{self.data.scope.name(x): x for x in self.model.quantities}}

    @cached_property
    def _kernels(self) -> tuple[Any, Mapping[Var, str]]:
        found = sampler_of(self.model, self.apart)
        hold(module := loaded(found.text), found.promises)
        return module, found.updates

    def _sampler(self, state: Mapping[str, Any]) -> Sampler:
        return called(
            self._kernels[0].gibbs_sampler, {"rng": self.rng, **self.data.values, **state}
        )

    def _variable(self, name: str, update: str, draws: np.ndarray, **exact: Any) -> Variable:
        return summarised(self._reported[name], self.data, update, draws, exact)

    def _prior(self, draws: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Draws from the prior of the variables that have a proper one."""
        proper: list[Var] = []
        for s in self.model.statements:
            if (
                s.distribution
                and not s.observed
                and not s.parents & ({*self.model.latent} - {*proper})
            ):
                proper += s.variables
        count = int(np.clip(4e6 / sum(own[0, 0].size for own in draws.values()), 200, 40_000))
        state = {
            name: np.broadcast_to(own[0, 0], (count, *own.shape[2:]))
            for name, own in draws.items()
            if name in self.names
        }
        with suppress(ValueError, np.linalg.LinAlgError):  # a vague prior's draws overflow
            drawn = replace(self, rng=np.random.default_rng(0))._sampler(state).from_prior()
            return {name: drawn[name] for name, v in self.names.items() if v in proper}
        return {}

    def _fit(
        self,
        method: str,
        variables: dict[str, Variable],
        draws: dict[str, np.ndarray],
        notes: list[str],
    ) -> Fit:
        variables = {
            name: v for name, v in variables.items() if self.names.get(name) not in self.hidden
        }
        notes += remarks(variables, self.data)
        return Fit(
            self.model.title,
            method,
            variables,
            {name: draws[name] for name in variables},
            notes,
            lambda: self._prior(draws),
        )

    def exactly(self) -> Fit:
        found, variables, sampled = exact(self.model, self.data, self.rng), {}, []
        for name in self.names:
            law, is_label = found.marginals.get(name), self.names[name] in self.data.scope.labels
            figures = figures_of(law) if law and not is_label else {}
            variables[name] = self._variable(name, "exact", found.draws[name], **figures)
            lacking = [
                word
                for key, word in (("mean", "mean"), ("sd", "sd"), ("lower", "interval"))
                if key not in figures
            ]
            if lacking and self.names[name] not in self.hidden:
                sampled.append(f"the {' and '.join(lacking)} of {name}")
        if self.model.quantities:
            first = {name: draws[0, 0] for name, draws in found.draws.items()}
            found.draws.update(defined := self._sampler(first).quantities(**found.draws))
            variables |= {name: self._variable(name, "defined", x) for name, x in defined.items()}
            sampled += defined
        notes = ["The posterior has a closed form."]
        if found.log_evidence is not None:
            notes[0] += f" The log evidence is {found.log_evidence:.4f}."
        count = np.prod(next(iter(found.draws.values())).shape[:2])
        if sampled:
            notes.append(f"From {count} independent draws: {'; '.join(sampled)}.")
        return replace(
            self._fit("exact", variables, found.draws, notes), objective=found.log_evidence
        )

    def sampled(
        self,
        start: Any,
        steps: Mapping[str, Callable[..., Any]],
        sweeps: int | None,
        memory: float,
        progress: Callable[[int, int, str], None],
    ) -> Fit:
        from derive.fit import chains  # arviz-stats is slow to import

        if sweeps is not None and sweeps < chains.WARM_UP + chains.FEWEST:
            raise ValueError(f"a chain takes at least {chains.WARM_UP + chains.FEWEST} sweeps")
        self.apart = [unknown(name, self.names, "a step") for name in steps]
        names = {variable: name for name, variable in self.names.items()}
        steps = {names[x]: step for x, step in zip(self.apart, steps.values(), strict=True)}
        updates = {name: self._kernels[1][v] for name, v in self.names.items()}
        updates |= dict.fromkeys(steps, "yours")
        for name in (name for name, update in updates.items() if not update):
            raise ModelError(
                f"{name} has no conjugate conditional and takes no slice step; "
                "in Python, pass your own in `steps`"
            )
        sampler = started(
            self._sampler,
            self.model.latent,
            self.data,
            given_start(start, self.names, self.data),
            self.rng,
        )
        for name, step in steps.items():
            sampler.steps[name] = own_step(name, step, self.names, self.data, self.rng)
        numbers = sum(map(np.size, self.data.values.values())) + sum(
            np.prod(self.data.shape(v)) for v in self.model.latent
        )
        limit = sweeps or int(np.clip(_WORK / numbers, *_SWEEPS))
        kinds = {name: self._kind(v) for name, v in self.names.items()}
        run = chains.run(
            sampler,
            kinds,
            list(mixtures(self.model.latent, self.data)),
            self.rng,
            limit,
            memory,
            progress,
        )
        log_joint = run.draws.pop(chains.LOG_JOINT)
        variables = {
            name: replace(
                self._variable(name, updates.get(name, "defined"), draws),
                r_hat=run.r_hat.get(name),
                ess=run.ess.get(name),
            )
            for name, draws in run.draws.items()
        }
        notes = run.notes(log_joint.shape[1])
        if "collapsed" in updates.values() and not can_compile():
            notes.append(
                "The collapsed labels were drawn by plain Python, which is most of the time that "
                'this took. `pip install ".[fast]"` compiles that loop: on large data it is then '
                "50 to 100 times as fast, with the same draws."
            )
        found = self._fit("gibbs", variables, run.draws, notes)
        return replace(
            found,
            log_joint=log_joint,
            mixed=not run.unmixed,
            labels_switch=any(run.sorted_by.values()),
        )

    def _kind(self, variable: Var) -> np.dtype:
        size = self.data.scope.labels.get(variable)
        if size is not None or variable.domain == "binary":
            return np.min_scalar_type(-1 - (1 if size is None else self.data.count(size)))
        return np.dtype(int if variable.domain in DISCRETE else float)
