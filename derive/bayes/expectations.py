"""The mean of a term under a product of laws, of which some may have no name.

Under a law with no name the moments stay, as symbols such as E[τ] and Cov[μ]. They are free, so
what holds of them holds under every law.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from derive.algebra import OutOfReach, Simplified, simplify
from derive.bayes import moments
from derive.bayes.averaging import (
    COVARIANCE,
    MEAN,
    Averager,
    LabelAverager,
    Moment,
    Normals,
    StatisticAverager,
    member,
    moment_name,
    put_in,
)
from derive.bayes.derivation import ModelError
from derive.bayes.families import Bernoulli, Categorical, MultivariateNormal, ScalarNormal
from derive.bayes.family import Law, Statement, plates_of
from derive.bayes.kernel import Kernel, Unmatched, laid_open, written_out
from derive.bayes.plain import Plain
from derive.bayes.proving import Prover
from derive.monomials import expand, merge, total
from derive.terms import (
    At,
    Derivative,
    Diag,
    Fact,
    Index,
    Plus,
    Stack,
    Sum,
    Term,
    Times,
    Var,
    fresh,
    substitute,
    subterms,
    transform,
)
from derive.terms.isolate import isolate
from derive.terms.printing.names import is_moment


@dataclass(frozen=True)
class Random:
    """A variable, or each of its members, at a `point` such as μ, μₖ or σₖ². A label with no law
    has that many `values`."""

    point: Term
    law: Law | None = None
    values: Term | None = None
    is_partial: bool = False  # the normal law stands for any with its mean and covariance
    is_chain: bool = False  # neighbours have moments of their own, which stay as symbols
    partners: tuple[Random, ...] = ()  # those that share its law, which has no name

    @property
    def own(self) -> Term:
        """The variable or its member, under any power."""
        found = self.point
        while found.args and not isinstance(found, Var | At):
            found = found.args[0]
        return found

    @property
    def variable(self) -> Var:
        base = self.own.base if isinstance(self.own, At) else self.own
        if not isinstance(base, Var):
            raise ModelError(f"{self.point} is not a variable")
        return base

    @property
    def is_label(self) -> bool:
        return self.law.family in (Categorical, Bernoulli) if self.law else bool(self.values)


def terms_of(term: Term, *variables: Var) -> Kernel:
    """The term as a sum, multiplied out as far as it holds the variables."""

    def rule(part: Term) -> Term:  # the kernels take an entry of a member in two steps
        if (
            isinstance(part, At)
            and part.base in variables
            and 0 < len(part.plates) < len(part.indices)
        ):
            return At(
                At(part.base, *part.indices[: len(part.plates)]), *part.indices[len(part.plates) :]
            )
        return part

    return merge(expand(transform(laid_open(written_out(term), *variables), rule), *variables))


def mean(term: Term, randoms: Sequence[Random], facts: Sequence[Fact]) -> Simplified:
    """Labels go first, and a variable before those in its law. Raises `ModelError`."""

    def rank(x: Random) -> tuple[bool, int, bool]:
        holders = [y for y in randoms if y.law and y.law.at(y.point).depends_on(x.variable)]
        return not x.is_label, len({*holders} - {x}), x.variable.domain != "real"

    conditions = list[Fact]()
    for x in sorted(randoms, key=rank):
        if term.depends_on(*(y.variable for y in (x, *x.partners))):
            term, needs = _over(term, x, (*facts, *conditions))
            conditions += needs
    return Simplified(term, tuple(dict.fromkeys(conditions)))


def _over(term: Term, x: Random, facts: Sequence[Fact]) -> Simplified:
    try:
        return _by_moments(term, x, facts)
    except Unmatched as unmatched:
        if x.law is None or x.is_partial:
            raise ModelError(f"the mean of {unmatched.term} is out of reach") from None
        if not isinstance(x.own, At):
            return _integral(term, x, facts)
        plates = plates_of(x.own)
        if x.law.family is ScalarNormal and len(plates) == 1 and x.point is x.own:
            centre, spread = (Stack(each, plates[0]) for each in x.law.arguments)
            with suppress(Unmatched):
                whole = Random(x.variable, MultivariateNormal(centre, Diag(spread)))
                return _by_moments(term, whole, facts)
        with suppress(Unmatched):
            return _by_members(term, x, facts)
        raise ModelError(f"the mean of {unmatched.term} is out of reach") from None


def _by_members(term: Term, x: Random, facts: Sequence[Fact]) -> Simplified:
    """Of a sum whose terms each hold one member."""
    conditions: list[Fact] = []

    def averaged(part: Term) -> Term:
        held = [y for y in part.args if y.depends_on(x.variable)]
        if not part.depends_on(x.variable):
            return part
        if isinstance(part, Plus | Sum) or (isinstance(part, Times) and len(held) == 1):
            return part.func(*(averaged(y) if y in held else y for y in part.args))
        members = [y for y in subterms(part) if isinstance(y, At) and y.base is x.variable]
        if len(members) != 1 or not {*members[0].free} <= {*part.free}:
            raise Unmatched(part)
        if len(plates := plates_of(x.own)) != len(members[0].indices) or not x.law:
            raise Unmatched(part)
        at = dict(zip(plates, members[0].indices, strict=True))
        value, needs = _integral(
            part, Random(substitute(x.point, at), x.law.substituted(at)), facts
        )
        conditions.extend(needs)
        return value

    return Simplified(averaged(term), tuple(conditions))


def in_terms_of(term: Term, x: Random, free: Var) -> Term | None:
    """The term in a symbol for the point that has the law, such as σ² or 1/τ, if it can be."""
    unknown = Var("#u", x.variable.domain if x.point is x.own else free.domain, *x.own.shape)
    value = isolate(unknown, substitute(x.point, {x.own: unknown}), free)
    if value is None:
        return None
    entries = {
        part: At(value, part.indices[-1])
        for part in subterms(term)
        if isinstance(part, At) and part.base is x.variable and part.shape != x.own.shape
    }
    return substitute(term, {x.own: value} | entries)


def _integral(term: Term, x: Random, facts: Sequence[Fact]) -> Simplified:
    """Of a term that holds one member."""
    assert x.law
    free = Var("#x", x.law.family.support, *x.point.shape)
    if (changed := in_terms_of(term, x, free)) is None:
        raise ModelError(f"a law of {x.point} is out of reach")
    law, plain = x.law.generic()
    body = law.at(free).value * changed
    found, needs = moments.total(body, free, (*facts, *law.conditions))
    return Simplified(substitute(found, plain), tuple(fact.substituted(plain) for fact in needs))


def _by_moments(term: Term, x: Random, facts: Sequence[Fact]) -> Simplified:
    plates = {y.variable: plates_of(y.own) for y in (x, *x.partners)}
    kernel, is_tied = terms_of(term, *plates), x.is_chain or bool(x.partners)
    normals = (ScalarNormal, MultivariateNormal)
    is_normal = x.law.family in normals if x.law else x.variable.domain == "real"
    if is_normal and x.point is not x.own:
        raise Unmatched(term)
    law = x.law
    if x.values is not None and law is None:
        is_binary = x.variable.domain == "binary"
        law = Bernoulli(Var("#p")) if is_binary else Categorical(Var("#p", "simplex", x.values))
    kind = LabelAverager if x.is_label else Normals if is_normal else StatisticAverager
    parts = subterms(term, *(law.arguments if law else ()))
    names = Plain({y.name for part in parts for y in part.free if not is_moment(y.name)})
    later = {i: Index(i.name, i.last, 2) for i in plates[x.variable] if x.is_chain}
    statement = Statement((substitute(x.own, later),), law)
    averager: Averager = kind((statement,), plates, names, Prover(tuple(facts)))
    found, values, conditions = total(averager(kernel)), {}, list[Fact]()
    for key, moment in averager.moments.items():
        if len({*moment.between}) > 1 and not is_tied:
            raise Unmatched(moment.between[0] * moment.between[1].T)
        if key == "pairs" or len({*moment.between}) > 1:
            values[moment] = _symbol(moment)
        elif x.law is None:
            values[moment] = moment.point if is_moment(moment.symbol.name) else _symbol(moment)
        elif x.is_label:
            p = x.law["p"]
            values[moment] = p if p.is_scalar else At(p, moment.plates[-1])
        elif is_normal:
            values[moment] = x.law.arguments[bool(moment.between)]
        else:
            values[moment], needs = _integral(moment.of, x, facts)
            conditions += needs
    return Simplified(put_in(found, values), tuple(conditions))


def _symbol(moment: Moment) -> Term:
    """A moment that has a letter, under a name that is the same in each mean."""
    if moment.between:
        name = moment_name(COVARIANCE, moment.between[0] * moment.between[1].T, moment.plates)
    else:
        name = moment_name(MEAN, moment.of, moment.plates)
    return member(moment.symbol.renamed(name), moment.plates)


def of_quadratic(
    term: Term, x: At, centre: Term, spread: Term, facts: Sequence[Fact]
) -> Term | None:
    """The mean of a term of at most second degree in uncorrelated members xᵢ, under any laws with
    these means and variances. By Taylor's formula it is f(m) + ½ Σᵢ vᵢ ∂²f/∂xᵢ²."""
    (i,) = plates_of(x)
    j = fresh(i, term)
    k = fresh(i, term, j)
    whole = Random(x).variable
    slope = Derivative(term, whole, None, [j])
    try:
        mixed, own = (simplify(Derivative(slope, whole, None, [at]), facts) for at in (k, j))
    except OutOfReach:
        return None

    def at_mean(part: Term) -> Term:
        is_member = isinstance(part, At) and part.base is x.base
        return substitute(centre, {i: part.args[1]}) if is_member else part

    value = transform(term, at_mean) + Sum(substitute(spread, {i: j}) * own.value, j) / 2
    is_exact = not (mixed.value.depends_on(x.base) or value.depends_on(x.base))
    return value if is_exact else None
