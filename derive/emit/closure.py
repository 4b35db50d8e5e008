"""Whether a posterior is the prior again, with other hyperparameters.

Each parameter of the prior is solved for the one hyperparameter that is new in it: Σ/κ₀ = Σ/κₙ
gives κ₀ ↦ κₙ. The algebra then proves that the prior at those values is the posterior.
"""

from collections.abc import Sequence
from dataclasses import replace

from derive.bayes import Model
from derive.bayes.coefficients import coefficients, fit
from derive.bayes.derivation import ModelError, Unproved
from derive.bayes.family import Statement
from derive.bayes.kernel import log_kernel
from derive.bayes.proving import Prover
from derive.emit.code import dimensions
from derive.monomials import MINUS_ONE, closed, tidy
from derive.terms import (
    ONE,
    At,
    Identity,
    Index,
    Term,
    Var,
    inverse,
    substitute,
    unfold,
    zeros,
)


def priors(model: Model) -> list[Statement]:
    return [statement for statement in model.statements if not statement.observed]


def hyperparameters(model: Model) -> list[Var]:
    """The known quantities in the priors, those of the variable nearest the data first."""
    laws = [s.distribution for s in reversed(priors(model)) if s.distribution]
    free = dict.fromkeys(v for law in laws for argument in law.arguments for v in argument.free)
    sizes = {size for v in model.joint.free for size in v.free[:-1]}
    return [v for v in free if v in model.known and v not in sizes]


def observations(model: Model) -> Var | None:
    """The number of observations, if there is one: a size that no prior knows of, and that is the
    first axis of the data and of whatever else has it."""
    size, *others = {(*dimensions(variable), None)[0] for variable in model.observed} or {None}
    if others or not isinstance(size, Var) or any(s.is_chain for s in model.statements):
        return None
    if any(s.joint.depends_on(size) for s in priors(model)):
        return None
    holders = [dimensions(v) for v in model.joint.free if v is not size and v.depends_on(size)]
    members = [s.density for s in model.statements if s.observed and s.plates]
    first = all(axes[0] is size and size not in axes[1:] for axes in holders)
    return size if first and all(is_rowwise(member, size) for member in members) else None


def is_rowwise(term: Term, count: Var) -> bool:
    """Whether a term in one observation sees no other, nor their number, nor its own place."""
    if isinstance(term, At) and isinstance(term.base, Var):
        return all(isinstance(i, Index) or is_rowwise(i, count) for i in term.indices)
    if isinstance(term, Var):
        return not term.depends_on(count)
    return all(is_rowwise(part, count) for part in term.args)


def update(model: Model, posterior: Sequence[Statement]) -> dict[Var, Term] | None:
    """The hyperparameters at which the model's prior has these factors, if there are any."""
    unknown, solved = hyperparameters(model), dict[Var, Term]()
    found = {factor.point: factor.distribution for factor in posterior}
    pairs: list[tuple[Term, Term]] = []
    for prior in priors(model):
        before, after = prior.distribution, found.get(prior.point)
        if prior.plates or not before or not after or before.family is not after.family:
            return None
        pairs += zip(before.arguments, after.arguments, strict=True)
    for old, new in sorted(pairs, key=lambda pair: len(pair[0].free)):
        open_ = [v for v in unknown if old.depends_on(v) and v not in solved]
        if len(open_) == 1 and (value := _solved(old, new, open_[0], solved)) is not None:
            solved[open_[0]] = value
    if any(v not in solved or solved[v].depends_on(*model.latent) for v in unknown):
        return None
    if any(s.observed and s.joint.depends_on(*unknown) for s in model.statements):
        return None  # to change the hyperparameter would change the likelihood too
    try:
        for old, new in pairs:
            Prover(model.facts).prove(substitute(old, solved), new)
    except Unproved:
        return None
    return {v: solved[v] for v in unknown}


def _solved(old: Term, new: Term, unknown: Var, solved: dict[Var, Term]) -> Term | None:
    """The value of a factor, or of a power of one, from that of the product."""
    if old is unknown:
        return new
    monomial = closed(old)
    exponent = dict(monomial.scalars).get(unknown)
    if exponent is not None:
        rest = monomial.split(unknown)[0]
    elif unknown.domain == "spd" and monomial.word in ((unknown,), (inverse(unknown),)):
        rest, exponent = replace(monomial, word=()), ONE if unknown in monomial.word else MINUS_ONE
    else:
        return None
    value = closed(substitute(rest.term, solved)) ** MINUS_ONE * closed(new)
    if unknown.is_scalar and all(isinstance(letter, Identity) for letter in value.word):
        value = replace(value, word=())
    result = (value ** tidy(1 / exponent)).term
    return result if result.shape == unknown.shape else None


def _recast(factor: Statement, prior: Statement, prover: Prover) -> Statement:
    """The factor in the prior's family, as an inverse χ² is an inverse gamma."""
    law, wanted, x = factor.distribution, prior.distribution, factor.point
    if not law or not wanted or law.family is wanted.family:
        return factor
    same = next(fit(coefficients(log_kernel(law.at(x).value), x), x, prior.support, wanted), law)
    prover.prove(same.at(x), law.at(x), [x])
    return replace(factor, distribution=same)


def limit(model: Model, improper: Model) -> dict[Term, Term] | None:
    """The hyperparameters at which a conjugate prior acts as the improper prior of another model
    with the same likelihood: those of that model's posterior, at no data. A matrix that grows
    without bound there is given by its inverse, which is 0."""
    data = [[s for s in m.statements if s.observed] for m in (model, improper)]
    if data[0] != data[1] or all(s.distribution for s in improper.statements):
        return None
    try:
        posterior = improper.posterior()
        prover = Prover(posterior.conditions)
        factors = [_recast(f, model.statement(f.point), prover) for f in posterior.factors]
        wanted, step = update(model, factors), update(model, model.posterior().factors)
    except ModelError:
        return None
    if wanted is None or step is None:
        return None
    rows = {size for v in model.observed for size in v.free[:-1]}
    rows -= {size for v in model.latent for size in v.free}

    start: dict[Term, Term] = {}
    for variable, value in wanted.items():
        if value.depends_on(*model.observed):
            start[variable] = zeros(*value.shape)
        elif variable.domain == "spd":
            start[inverse(variable)] = zeros(*value.shape)
        else:
            start[variable] = tidy(substitute(unfold(value), dict.fromkeys(rows, 0)))
    try:
        for variable, value in step.items():
            prover.prove(substitute(value, start), wanted[variable])
    except Unproved:
        return None
    return start
