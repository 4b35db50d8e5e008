"""Recognise a kernel in one variable as a member of a family, by its sufficient statistics or, on
a finite support, by weighing each value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive.bayes.coefficients import (
    Coefficients,
    coefficients,
    fit,
    merge_bounds,
    multiplied_out,
    paired,
)
from derive.bayes.derivation import ModelError, Prose, Reason
from derive.bayes.families import (
    Bernoulli,
    Categorical,
    ScaledInverseChiSquared,
    entry_index,
)
from derive.bayes.family import Law, Statement
from derive.bayes.kernel import (
    Kernel,
    Line,
    as_density,
    log_kernel,
    opened,
    partition,
    rewritten,
)
from derive.bayes.naming import Namer
from derive.bayes.proving import Prover
from derive.bayes.tasks import Task
from derive.monomials import (
    Monomial,
    atom,
    tidy,
)
from derive.terms import (
    ONE,
    ZERO,
    Density,
    Number,
    Stack,
    Sum,
    Term,
    log,
    substitute,
    transform,
)


@dataclass
class Recognition:
    """The `lines` that lead from a kernel in x alone to `distribution` × exp(`constant`).

    `leftover` works out what completing a square has left, term by term.
    """

    distribution: Law
    constant: Kernel
    lines: list[Line] = field(default_factory=list)
    natural: Coefficients = field(default_factory=dict)
    by_gain: Law | None = None
    leftover: Sequence[tuple[Term, Prose]] = ()


class Improper(ModelError):
    """A kernel with no finite integral."""

    def __init__(self, x: Term) -> None:
        super().__init__(f"the density of {x} has no finite integral; give it a proper prior")


def normaliser(distribution: Law, x: Term) -> list[Monomial]:
    """The logarithm of what a family's kernel integrates to."""
    terms = log_kernel(distribution.at(x).value)
    terms = opened(terms, x) if distribution.family.support == "real" else multiplied_out(terms, x)
    return [-m for m in partition(terms, x)[1]]


def collected(own: Kernel, prior: Statement, namer: Namer, prover: Prover) -> Recognition:
    x = prior.point
    lines = merge_bounds(own, x) if x.is_scalar else []
    own = lines[-1][0] if lines else own
    own = rewritten(own, prover.totals) if prover.totals else own
    natural, aside = coefficients(own, x), partition(multiplied_out(own, x), x)[1]
    if x.shape[1] is not ONE:
        gathered = [*aside, *(paired(eta, statistic) for statistic, eta in natural.items())]
        reason: Reason = ("use the trace trick, and gather the terms in ", x, " under one trace")
        reason += (Task("use one trace", (x,)),)
        if len(gathered) < len(own):
            lines.append((gathered, reason))
    for candidate in fit(natural, x, prior.support, prior.distribution):
        if not any(map(prover.refutes, candidate.conditions)):
            distribution = _named(candidate, prior, namer, prover)
            return Recognition(distribution, [*normaliser(distribution, x), *aside], lines, natural)
    raise Improper(x)


def _named(found: Law, prior: Statement, namer: Namer, prover: Prover) -> Law:
    own = prior.distribution
    before = own.parameters if own and own.family is found.family else {}
    # The entries of a vector would have two subscripts.
    namer = replace(namer, suffix=namer.suffix and "") if prior.support == "simplex" else namer
    named: dict[Term, Term] = {}
    arguments = []
    for key, value in found.parameters.items():
        short = prover.shortest(substitute(value, named))
        # The scale of an inverse χ² is an estimate of the variable itself.
        estimate = found.family is ScaledInverseChiSquared and key == "scale"
        stem = prior.variables[0].name if estimate else ""
        arguments.append(namer.parameter(prior, key, before.get(key), stem, short))
        named |= {} if isinstance(value, Number) else {value: arguments[-1]}
    return found.family(*arguments)


def _tidy_density(term: Term) -> Term:
    if isinstance(term, Density):
        return Density(term.name, term.point, [tidy(p) for p in term.parameters], term.value)
    return term


def enumerated(own: Kernel, prior: Statement, namer: Namer) -> Recognition:
    """On a finite support any kernel will do: weigh each value, and divide by the total."""
    x = prior.point
    weight = as_density(own)
    if prior.support == "binary":
        one, zero = (
            transform(as_density(rewritten(own, {x: value})), _tidy_density)
            for value in (ONE, ZERO)
        )
        whole = one + zero
        distribution = Bernoulli(one / whole)
    else:
        assert prior.distribution is not None
        size = prior.distribution["p"].shape[0]
        k = entry_index(size, weight)
        j = entry_index(size, weight, k)
        whole = Sum(substitute(weight, {x: j}), j)
        distribution = Categorical(Stack(substitute(weight, {x: k}) / whole, k))
    like = namer.parameter(prior, "p", None, "r", distribution["p"])
    return Recognition(distribution.family(like), [atom(log(whole))])
