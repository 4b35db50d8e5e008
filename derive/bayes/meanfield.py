"""Coordinate ascent on the evidence lower bound, 𝓛 = E log p(x, y) − E log q(x).

Given the other factors, the best q(x) is proportional to the exponential of the log joint averaged
over them, and is recognised as any conditional is. EM is the same with an exact q for the hidden
variables, and a single point for each parameter.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive import algebra
from derive.bayes import replay
from derive.bayes.averaging import (
    Averager,
    LabelAverager,
    Moment,
    Normals,
    StatisticAverager,
    member,
    put_in,
)
from derive.bayes.derivation import Derivation, ModelError, NotDerived, Result, Unproved
from derive.bayes.factorisation import Sheet, factorise
from derive.bayes.family import Law, Statement, plates_of, variable_of
from derive.bayes.kernel import (
    Kernel,
    Unmatched,
    as_density,
    laid_open,
    log_kernel,
    of_members,
    partition,
    written_out,
)
from derive.bayes.marginal import integral
from derive.bayes.maximising import MStep, maximum
from derive.bayes.naming import decorated
from derive.bayes.network import Network
from derive.bayes.plain import Plain
from derive.bayes.posterior import listed
from derive.bayes.potentials import Potentials, potentials
from derive.bayes.precision import Precision, is_local, precision, terms_in
from derive.bayes.proving import Writer
from derive.monomials import Monomial, closed, expand, merge, tidy, total
from derive.refute import Claim
from derive.terms import (
    ONE,
    At,
    Index,
    Integral,
    Probability,
    Term,
    Var,
    add,
    log,
    substitute,
    subterms,
)

_STEMS = {
    "shape": "a", "rate": "b", "scale": "b", "df": r"\nu", "a": "a", "b": "b", "alpha": r"\alpha",
    "variance": "V",
}  # fmt: skip


@dataclass(frozen=True)
class Belief:
    """One factor of q at its best, given the others' moments.

    A named `law` comes with the `values` of its own moments, and its `entropy`.
    Those of a chain or a normal block are computed by a scan.
    """

    variables: tuple[Var, ...]
    law: Result | Precision | Potentials
    moments: dict[object, Moment]
    symbol: Var  # of its entropy
    values: dict[Moment, Term]
    in_moments: Term | None = None  # its entropy

    @cached_property
    def entropy(self) -> Term | None:
        return None if self.in_moments is None else put_in(self.in_moments, self.values)


@dataclass(frozen=True)
class Approximation:
    """`expected` is E log p(x, y) in the moments of the `beliefs`. With their entropies it makes
    the `objective`, which each belief and each of the `maxima` raises in turn."""

    network: Network
    beliefs: tuple[Belief, ...]
    maxima: tuple[MStep, ...]
    expected: Kernel

    @property
    def objective(self) -> Term:
        return add(total(self.expected), *(belief.symbol for belief in self.beliefs))

    def __getitem__(self, variable: Term) -> Belief | MStep:
        steps: tuple[Belief | MStep, ...] = (*self.beliefs, *self.maxima)
        for step in steps:
            if variable_of(variable) in step.variables:
                return step
        raise KeyError(f"{variable} has no update")


class MeanField:
    """q has a factor for each of the `groups`, and is a single point in each of the `points`."""

    def __init__(
        self, network: Network, groups: Sequence[Sequence[Var]], points: Sequence[Var] = ()
    ) -> None:
        self.network, self.groups, self.points = network, groups, points
        self.names = Plain(network.names)
        self.averagers = [list(self._averagers(group)) for group in groups]

    @cached_property
    def _joint(self) -> Kernel:
        unknowns = (*self.network.latent, *self.points)
        terms = log_kernel(laid_open(written_out(self.network.joint), *unknowns))
        return merge(part for m in terms for part in expand(m.term, *unknowns))

    def _statement(self, x: Var) -> Statement:
        """An improper prior may be of several variables."""
        whole = self.network.statement(x)
        return replace(whole, points=(whole.points[whole.variables.index(x)],))

    def _plates(self, x: Var) -> tuple[Index, ...]:
        """Scalars that share a term, as in Xβ, are one vector."""
        statement = self._statement(x)
        plates = tuple(Index(i.name, i.last) for i in statement.plates)
        is_vector = statement.support == "real" and len(plates) == 1 and not x.plates
        return () if is_vector and not is_local(x, self._joint) else plates

    def _averagers(self, group: Sequence[Var]) -> Iterator[Averager]:
        """Locations come before the scale in their prior."""
        network, plates = self.network, {x: self._plates(x) for x in group}
        reals = [x for x in group if self._statement(x).support == "real"]
        reals.sort(key=lambda x: not plates[x])
        others = [x for x in group if x not in reals]
        if others[1:] or (others and reals[1:]) or (reals and others and self._is_label(*others)):
            raise ModelError(
                f"the joint law of {' and '.join(map(str, group))} is out of reach: one factor "
                "takes variables that are normal together, or a location with its prior's scale"
            )
        if reals:
            statements, dependent = tuple(map(self._statement, reals)), Monomial()
            if others and (prior := statements[0].distribution):
                spread = closed(laid_open(prior.arguments[-1], *others))
                word = spread.word if any(x.depends_on(*others) for x in spread.word) else ()
                dependent = Monomial(scalars=spread.split(*others)[1], word=word)
            own = {x: plates[x] for x in reals}
            yield Normals(statements, own, self.names, network.prover, scale=dependent)
        for x in others:
            kind = LabelAverager if self._is_label(x) else StatisticAverager
            along = plates[reals[0]] if reals and plates[x] else plates[x]
            yield kind((self._statement(x),), {x: along}, self.names, network.prover)

    def _is_label(self, x: Var) -> bool:
        return self._statement(x).is_finite

    def averaged(self, kernel: Kernel, but: Sequence[Averager] = ()) -> Kernel:
        """Labels first, for they pick the members of others; and locations before scales."""
        every = [x for own in self.averagers if own is not but for x in own]
        for averager in sorted(
            every, key=lambda x: [LabelAverager, Normals, StatisticAverager].index(type(x))
        ):
            try:
                kernel = averager(kernel)
            except Unmatched as unmatched:
                head = Probability(averager.variables, name="q")
                raise NotDerived(head, averager.variables[0], unmatched.term) from None
        return kernel

    def ascent(self) -> Approximation:
        laws = [self._law(own) for own in self.averagers]
        expected = self.averaged(self._joint)
        beliefs = tuple(map(self._belief, self.averagers, laws))
        points = sorted(self.points, key=lambda x: x.domain != "real")
        namer = self.network.namer("")
        namer.taken |= self.names.taken
        maxima = tuple(maximum(expected, x, namer, self.network.prover) for x in points)
        return Approximation(self.network, beliefs, maxima, expected)

    def _law(self, own: Sequence[Averager]) -> Result | Precision | Potentials:
        first, variables = own[0], [x for each in own for x in each.variables]
        kernel = self.averaged(partition(self._joint, *variables)[0], own)
        opened = merge(part for m in kernel for part in expand(m.term, *variables))
        kernel = partition(opened, *variables)[0]
        head = Probability([each.point(x) for each in own for x in each.variables], name="q")
        try:
            if first.statements[0].is_chain and isinstance(first, LabelAverager):
                return potentials(kernel, first.statements[0])
            with suppress(*([Unmatched] if isinstance(first, Normals) and not own[1:] else [])):
                if len(first.variables) == 1:
                    return self._recognised(head, of_members(kernel, head.subjects), own)
            local = [x for x in variables if first.plates[x]]
            if len({first.plates[x][0].last for x in local}) > 1:
                raise Unmatched(next(m for m in kernel if sum(map(m.holds, local)) > 1).term)
            shared, index = variables[len(local) :], first.plates[local[0]][0] if local else None
            return precision(kernel, local, shared, index, self.network.prover)
        except Unmatched as unmatched:
            raise NotDerived(head, variables[0], unmatched.term) from None

    def _unknown(self, statement: Statement, point: Term) -> Statement:
        """A parameter is named after the prior's, and where that has no symbol, by its role."""
        law, x, plates = statement.distribution, variable_of(point), plates_of(point)
        given = law.parameters if law else {}
        spelt = [
            key
            for key, value in given.items()
            if {*value.free} - {*self.network.random, *plates, *value.shape}
        ]
        if "covariance" in spelt:
            spelt.append("variance")
        below = "".join(i.name for i in plates)
        scripts = (below or None, ",".join(filter(None, (x.name, below))))
        letters = _STEMS | ({"variance": "C"} if "V" in self.network.names else {})
        stems = {k: decorated(v, "hat") for k, v in letters.items() if k not in spelt}
        stems = {"p": r"\rho"} if statement.is_finite else stems
        hints = tuple((k, decorated(v, below=s)) for k, v in stems.items() for s in scripts)
        if bool(statement.plates) != isinstance(point, At):
            return Statement((point,), None, names=hints)
        return replace(statement, points=(point,), names=hints)

    def _rivals(self, point: Term) -> set[str]:
        """Names that would read as another member of a symbol, as Cⱼ does after Cᵢ."""
        below = "".join(i.name for i in plates_of(point))
        plates = {i.name for x in self.network.statements for i in x.plates}
        split = (name.partition("_") for name in self.names.taken)
        stems = [stem for stem, _, script in split if script in plates]
        return {decorated(x, below=below) for x in stems if below}

    def _recognised(self, head: Probability, kernel: Kernel, own: Sequence[Averager]) -> Result:
        whole, points, namer = as_density(kernel), head.subjects, self.network.namer("")
        namer.taken |= self.names.taken
        rivals = self._rivals(points[0]) - namer.taken
        namer.taken |= rivals
        unknowns = [self._unknown(x.statements[0], at) for x, at in zip(own, points, strict=True)]
        found = factorise(head, [whole], unknowns, namer, self.network.prover)
        self.names.taken |= namer.taken - rivals - self.network.namer("").taken
        prover = found.prover
        proof = prover.prove(whole, found.value, points)

        def work() -> tuple[tuple[Derivation, ...], None]:
            reason = "average the log joint over the other factors"
            reason = reason if self.groups[1:] else "Bayes' rule"
            sheet = Sheet(Writer(head, prover, points).rule("∝", whole, reason), points)
            sheet.line(found.kernel, ("gather the terms", sheet.gathering))
            sheet.recognise(found.stages)
            way = Derivation(("By averaging",), "collect", sheet.chains, found.value)
            return (way,), None

        factors = tuple(stage.factor for stage in reversed(found.stages))
        title = ("The factor of ", *listed(points))
        conditions = prover.conditions(found.conditions, proof)
        result = Result("factor", title, head, found.value, factors, conditions, proof, work)
        return replay.agreeing(result, Claim(whole, "propto", found.value, prover.facts, points))

    def _belief(self, own: Sequence[Averager], law: Result | Precision | Potentials) -> Belief:
        first, variables = own[0], tuple(x for each in own for x in each.variables)
        name = decorated("H", below=",".join(x.name for x in variables))
        symbol = self.names.new([name], "real")
        if not isinstance(law, Result):
            if isinstance(first, Normals):
                for x in variables:  # asking for a moment enters it in `moments`
                    first.mean(x)
                for x in variables:
                    first.covariance(x, x)
            elif isinstance(first, LabelAverager):
                first.chances()
            return Belief(variables, law, first.moments, symbol, {})
        laws = {factor.variables[0]: factor.distribution for factor in law.factors}
        values: dict[Moment, Term] = {}
        logs = list[Monomial]()
        for each in own:
            (x,), found = each.variables, laws[each.variables[0]]
            assert found is not None
            if isinstance(each, LabelAverager):
                each.chances()
                (r,) = each.moments.values()
                values[r] = found["p"] if each.is_single else found["p"][plates_of(r.point)[-1]]
                chances = (r.point, 1 - r.point) if each.is_single else (r.point,)
                logs += (closed(p * log(p)).summed(plates_of(r.point)) for p in chances)
                continue
            if isinstance(each, Normals):
                values |= self._of_normal(each, found, variables)
                found = found.family(member(each.mean(x), each.plates[x]), each.covariance(x, x))
            terms = log_kernel(found.at(each.point(x)).value)
            logs += (m.summed(each.plates[x]) for m in terms)
        for each in own:
            if not isinstance(each, LabelAverager):
                logs = each(logs)
        for each in (each for each in own if isinstance(each, StatisticAverager)):
            for moment in each.moments.values():
                found = laws[each.variables[0]]
                assert found is not None
                values[moment] = _expectation(found, each.point(*each.variables), moment.of)
        moments = {key: x for each in own for key, x in each.moments.items()}
        return Belief(variables, law, moments, symbol, values, total(merge(-m for m in logs)))

    def _of_normal(self, own: Normals, law: Law, others: Sequence[Var]) -> dict[Moment, Term]:
        (x,) = own.variables
        own.mean(x)
        own.covariance(x, x)
        mean, spread = law.arguments[0], (closed(law.arguments[-1]) * own.scale**-ONE).term
        if own.scale.word and not spread.is_scalar:
            spread = replace(closed(spread), word=()).term
        if law.family.name not in ("normal", "multivariate normal") or any(
            value.depends_on(*others) for value in (mean, spread)
        ):
            raise NotDerived(Probability([x], name="q"), x, law.at(own.point(x)))
        return {own.moments[own.point(x)]: mean, own.moments[x, x, 0]: spread}


def _expectation(law: Law, point: Term, of: Term) -> Term:
    """The mean of a statistic, by the algebra's integral for any parameters. It is one of the
    family's own statistics, so it exists."""
    (generic, plain), x = law.generic(), Var("x", law.family.support, *law.shape)
    entries = {t: At(x, t.args[-1]) for t in subterms(of) if _is_entry(t, point)}
    whole = integral(generic.at(x) * substitute(of, entries or {point: x}), [x])
    try:
        found = algebra.simplify(written_out(whole), generic.conditions)
    except algebra.OutOfReach:
        found = None
    if found is None or found.value.depends_on(x) or _has_integral(found.value):
        raise Unproved(f"the mean of {of} under the {law.family.name} family is out of reach")
    return tidy(substitute(found.value, plain))


def _is_entry(term: Term, point: Term) -> bool:
    return isinstance(term, At) and term.base is variable_of(point) and term.shape != point.shape


def _has_integral(term: Term) -> bool:
    return any(isinstance(part, Integral) for part in subterms(term))


def variational(network: Network, groups: Sequence[Sequence[Var]] = ()) -> Approximation:
    """Labels come last in a sweep, so that theirs is the start that counts."""
    grouped = [x for group in groups for x in group]
    every = [*groups, *((x,) for x in network.latent if x not in grouped)]
    every.sort(key=lambda own: (network.statement(own[0]).is_finite, network.latent.index(own[0])))
    return MeanField(network, every).ascent()


def em(network: Network, parameters: Sequence[Var]) -> Approximation:
    """The E-step is exact: hidden variables that share a term share a factor."""
    groups: list[list[Var]] = []
    hidden = [x for x in network.latent if x not in parameters]
    for x in hidden:
        near = {v for m in terms_in(network.statements, [x]) for v in hidden if m.holds(v)}
        joined = [v for group in groups if near & {*group} for v in group]
        groups = [*(group for group in groups if not near & {*group}), [*joined, x]]
    return MeanField(network, groups, parameters).ascent()


def per_observation(network: Network, x: Var) -> bool:
    """Whether a symbol has a value for each observation, as a covariate or a label has."""
    seen = (s for s in network.statements if s.observed)
    sizes = {s.plates[0].last if s.plates else s.point.shape[0] for s in seen}
    return bool((sizes - {ONE}) & {*x.plates, *x.shape})


def estimating(network: Network, unknown: Sequence[Var]) -> Approximation:
    """EM for symbols that have no law. Random variables are hidden as far as the E-step is exact,
    and else taken at their posterior mode: first those with no random parent, and then all but
    those of single observations."""
    shared = [x for x in network.latent if not per_observation(network, x)]
    roots = [x for x in shared if not network.statement(x).parents & {*network.latent}]
    choices = dict.fromkeys(filter(None, ((*unknown, *more) for more in ((), roots, shared))))
    errors = [ModelError("EM has nothing to estimate: every symbol has a law or data")]
    for points in choices:
        try:
            return em(network, points)
        except ModelError as error:
            errors.append(error)
    raise errors[-1]
