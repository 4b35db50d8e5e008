"""A product of densities, factored into one distribution for each unknown, and its steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from derive.bayes.derivation import SEE_BELOW, Chain, Reason, Unproved
from derive.bayes.elimination import Stage, eliminate
from derive.bayes.family import Statement
from derive.bayes.kernel import (
    Kernel,
    Unmatched,
    Unwieldy,
    as_density,
    by_cases,
    log_kernel,
    partition,
    written_out,
)
from derive.bayes.naming import Namer
from derive.bayes.obstacles import obstacle
from derive.bayes.proving import Prover, Writer
from derive.bayes.tasks import Task
from derive.monomials import merge
from derive.terms import ONE, Fact, Product, Term, Var, multiply, substitute

_LARGEST = 3000  # symbols and signs in a term that one more variable is to be taken out of


@cache
def _size(term: Term) -> int:
    return 1 if isinstance(term, Var) else 1 + sum(map(_size, term.args))


@dataclass(frozen=True)
class Factorisation:
    """The product of `densities` is that of the stages' factors, times exp(`remainder`).

    `prover` knows the `conditions` under which those factors are distributions.
    """

    densities: Sequence[Term]
    formulas: Sequence[Term]
    stages: Sequence[Stage]
    conditions: tuple[Fact, ...]
    prover: Prover

    @property
    def kernel(self) -> Kernel:
        return merge(m for formula in self.formulas for m in log_kernel(formula))

    @property
    def remainder(self) -> Kernel:
        return self.stages[-1].remainder if self.stages else self.kernel

    @property
    def value(self) -> Term:
        """The factors, in the order to sample in."""
        return multiply(*(stage.density for stage in reversed(self.stages)))

    def extended(self, prior: Statement, later: Sequence[Term], namer: Namer) -> Factorisation:
        """With one more variable factored out. Raises `Unmatched`."""
        for m in partition(self.remainder, prior.point)[0] if self.stages else ():
            if _size(m.term) > _LARGEST:  # each elimination multiplies the size
                raise Unwieldy(self.stages[-1].density)
        stage = eliminate(self.remainder, prior, later, namer, self.prover)
        needs = () if prior.is_finite else stage.distribution.conditions
        stages, conditions = (*self.stages, stage), (*self.conditions, *self.prover.open(needs))
        return Factorisation(
            self.densities, self.formulas, stages, conditions, self.prover.assuming(needs)
        )


def factorise(
    head: Term,
    densities: Sequence[Term],
    unknowns: Sequence[Statement],
    namer: Namer,
    prover: Prover,
    later: Sequence[Term] = (),
) -> Factorisation:
    """Factor the unknowns out in order. `later` are variables that are to be factored out after."""
    # The weights of a label read best as named densities.
    only = (
        [unknowns[0].point] if len(unknowns) == 1 and unknowns[0].is_finite and not later else None
    )
    failures = []
    for forms in dict.fromkeys((tuple(densities), tuple(map(by_cases, densities)))):
        found = Factorisation(densities, [written_out(d, only) for d in forms], (), (), prover)
        try:
            for place, prior in enumerate(unknowns):
                following = [u.variables[0] for u in unknowns[place + 1 :] if u.support == "real"]
                found = found.extended(prior, [*following, *later], namer)
        except Unmatched as unmatched:
            failures.append(obstacle(head, prior, unmatched, found.prover.facts))
        else:
            return found
    raise failures[0]


class Sheet:
    """Writes kernels into a chain, without their factors that are free of `points`."""

    def __init__(self, writer: Writer, points: Sequence[Term]) -> None:
        self.writer, self.points = writer, points
        # What stands around a kernel: the factors that are done, or integrals.
        self.around: Callable[[Term], Term] = lambda kernel: kernel
        self.dropped: set[Term] | None = None
        self.before: Kernel = ()
        self.asides: list[Chain] = []

    @property
    def gathering(self) -> Task:
        return Task("gather", tuple(self.points))

    def shown(self, kernel: Kernel) -> Term:
        return as_density(partition(kernel, *self.points)[0])

    def line(self, kernel: Kernel, reason: Reason) -> None:
        # Terms keep their places, and new ones take that of the first to have gone.
        places = {m: place for place, m in enumerate(self.before)}
        gap = next((place for m, place in places.items() if m not in kernel), len(places))
        self.before, constants = partition(
            sorted(kernel, key=lambda m: places.get(m, gap)), *self.points
        )
        dropped = {m.term for m in constants}
        term = self.around(as_density(self.before))
        self.writer.step("=" if dropped == self.dropped else "∝", term, *reason)
        self.dropped = dropped
        for total, value in self.writer.prover.totals.items():
            fixed = substitute(self.writer.last, {total: value})
            self.writer.step("=", fixed, "use that ", Fact(total, "=", value))

    def start(self, found: Factorisation) -> None:
        """From the named densities to one kernel."""
        apart = multiply(*map(self._trimmed, found.formulas))
        reason = "write out the densities, and drop constants"
        self.writer.step("∝", self.around(apart), reason, Task("write out"))
        self.dropped = {m.term for m in partition(found.kernel, *self.points)[1]}
        self.line(found.kernel, ("gather the powers and the exponents", self.gathering))

    def _trimmed(self, formula: Term) -> Term:
        if isinstance(formula, Product):
            body = self._trimmed(formula.body)
            return ONE if body is ONE else Product(body, formula.index)
        return self.shown(log_kernel(formula))

    def recognise(self, stages: Sequence[Stage]) -> None:
        """From the kernel to a named density for each stage."""
        done: list[Term] = []
        self.around = lambda kernel: multiply(*done, kernel)
        for k, stage in enumerate(stages):
            self.work(stage)
            done.insert(0, stage.density)
            name, x = stage.distribution.family.name, stage.factor.point
            self.dropped = None
            task = Task("name the law", tuple(each.factor.point for each in stages[: k + 1]))
            self.line(stage.remainder, (f"recognise the {name} family in ", x, task))

    def work(self, stage: Stage, first: int = 0) -> None:
        """The stage's lines, from that one on."""
        for kernel, reason in stage.lines[first:]:
            self.line(kernel, reason)
        if stage.found.leftover and SEE_BELOW in self.writer.chain.steps[-1].reason:
            (head, _), *lines = stage.found.leftover
            aside = Writer(head, self.writer.prover, (), "The term that was left over:")
            with suppress(Unproved):
                for term, why in lines:
                    aside.step("=", term, *why)
                self.asides.append(replace(aside.chain, is_aside=True))

    @property
    def chains(self) -> tuple[Chain, ...]:
        return self.writer.chain, *self.asides
