"""The answers of a model: in what order to take the factors that a question needs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any

from derive.bayes import graph, replay
from derive.bayes.derivation import ModelError, NotDerived, Result
from derive.bayes.factorisation import Factorisation, factorise
from derive.bayes.family import Law, Statement, domain_facts, plates_of, variable_of
from derive.bayes.kernel import Unmatched, as_density, log_kernel, of_members, written_out
from derive.bayes.marginal import averaged, marginal
from derive.bayes.naming import Namer, decorated
from derive.bayes.obstacles import obstacle
from derive.bayes.posterior import evidence, posterior
from derive.bayes.proving import Prover
from derive.terms import (
    ONE,
    At,
    Diag,
    Fact,
    Index,
    Probability,
    Term,
    Var,
    definitions,
    log,
    multiply,
    substitute,
    subterms,
)


@dataclass(frozen=True)
class Network:
    """Statements, parents first, with the answers that were found so far."""

    statements: tuple[Statement, ...]
    assumed: tuple[Fact, ...]
    _factorised: dict[object, tuple[Factorisation, Namer]] = field(default_factory=dict)
    _joints: dict[object, tuple[Result, Factorisation]] = field(default_factory=dict)
    plans: dict[object, Any] = field(default_factory=dict)
    _answers: dict[object, Result] = field(default_factory=dict)

    @cached_property
    def random(self) -> tuple[Var, ...]:
        return tuple(v for statement in self.statements for v in statement.variables)

    @cached_property
    def latent(self) -> tuple[Var, ...]:
        return tuple(v for s in self.statements if not s.observed for v in s.variables)

    @cached_property
    def joint(self) -> Term:
        return multiply(*(statement.joint for statement in self.statements))

    @cached_property
    def prover(self) -> Prover:
        facts = Prover(self.assumed).open(f for s in self.statements for f in stated_facts(s))
        return Prover((*self.assumed, *facts))

    @property
    def names(self) -> set[str]:
        """Those of all its symbols."""
        variables = {v.name for v in (*self.joint.free, *self.random)}
        return variables | {symbol.name for symbol in definitions(self.joint)}

    def statement(self, point: Term) -> Statement:
        variable = variable_of(point)
        for statement in self.statements:
            if variable in statement.variables:
                return statement
        raise ModelError(f"{variable} is not a random variable of the model")

    def ancestry(self, variables: Sequence[Var]) -> list[Statement]:
        """The statements of the variables and their ancestors. All others integrate to 1."""
        return graph.ancestry(self.statements, variables)

    def namer(self, suffix: str | None = None, *terms: Term) -> Namer:
        names = self.names | {symbol.name for symbol in definitions(*terms)}
        # αₖ would be read as an entry of α.
        arrays = [v.name for v in self.joint.free if v.plates or not v.is_scalar]
        plates = [i.name for s in self.statements for i in s.plates]
        names |= {f"{x}_{i}" for x in arrays for i in plates}
        # s² needs two observations, and so does a posterior under no proper prior.
        unknowns = [s for s in self.statements if not s.observed]
        by_variance = not any(s.distribution for s in unknowns) and any(
            v.domain == "positive" for s in unknowns for v in s.variables
        )
        return Namer(names, self.random, suffix, by_variance)

    def _unknown(self, point: Term) -> Statement:
        """The statement of one variable, at the indices that the question has."""
        statement = self.statement(point)
        own = next(p for p in statement.points if variable_of(p) is variable_of(point))
        if isinstance(point, At) and len(plates_of(point)) != len(plates_of(own)):
            raise ModelError(f"ask for {variable_of(point)} whole, or for its member {own}")
        own = point if isinstance(point, At) else own
        variable = variable_of(own)
        if statement.support == "real" and len(plates_of(own)) == 1 and not variable.plates:
            try:
                for other in self.statements:
                    _of_member(other.joint if other.joint.depends_on(variable) else ONE, own)
            except Unmatched:
                # Scalars that share a term, as in Xβ, may still be one normal vector.
                return Statement((variable,), None, names=statement.names)
        return replace(statement, points=(own,))

    def conditional(self, *targets: Term) -> Result:
        own = set(map(variable_of, targets))
        return self.posterior(targets, [v for v in self.random if v not in own])

    def posterior(self, targets: Sequence[Term], given: Sequence[Var]) -> Result:
        variables = [variable_of(target) for target in targets]
        for variable in variables:
            if variable in given:
                raise ModelError(f"{variable} is both asked for and given")
        linked = {*variables, *graph.bearing(self.statements, variables, given)[1]}
        for chain in (s for s in self.statements if s.is_chain and linked & {*s.variables}):
            raise NotDerived(Probability(targets, given), chain.point, log(chain.density))
        hidden = [self._unknown(v) for v in self.random if v in linked - set(variables)]
        wanted = [self._unknown(target) for target in targets]
        is_member = len(wanted) == 1 or _is_one_member(targets)
        targets = [unknown.point for unknown in wanted] if is_member else variables
        if not hidden:
            return self._joint(wanted, targets, given)[0]
        members = [unknown.point for unknown in (*hidden, *wanted)]
        if len(wanted) == 1 and _is_one_member(members):
            with suppress(ModelError):
                joint = self._joint([*hidden, *wanted], members, given)[0]
                if joint.factors[0].point is targets[0]:
                    return replace(joint.of(joint.factors[0]), kind="marginal")
        key = ("marginal", tuple(targets), tuple(given))
        if key not in self._answers:
            unknowns = [*hidden, *wanted]
            whole = [v for v in self.random if v in linked]
            joint, found = self._joint(unknowns, whole, given, last=variables)
            densities = [
                stage.factor.density if stage.factor.point in targets else stage.density
                for stage in reversed(found.stages)
            ]
            head, namer = Probability(targets, given), self.namer(None, joint.value)
            nuisance, wanted = self._ordered(hidden), self._ordered(wanted)
            self._answers[key] = marginal(
                "marginal", head, densities, nuisance, wanted, joint, namer, self.prover
            )
        return self._answers[key]

    def factorised(self, order: Sequence[Var]) -> Result:
        """The joint law of all the variables, each given those after it."""
        head = Probability(order)
        found, _ = self._factorise(head, list(map(self._unknown, order)))
        result = posterior(head, self.joint, found, not self.statements[0].is_finite)
        return replay.posterior(result, self.statements, self.prover.facts)

    def _ordered(
        self, unknowns: Sequence[Statement], last: Sequence[Var] = (), given: Sequence[Var] = ()
    ) -> list[Statement]:
        """What nothing given bears on comes first, as a new observation does. Then members of
        plates, locations before scales, and children before parents."""
        informed = [v for s in self.ancestry(given) for v in s.variables] if given else self.random

        def rank(s: Statement) -> tuple[bool | int, ...]:
            variable = s.variables[0]
            place, late = self.random.index(variable), variable in last or s.observed
            if variable not in informed:
                return (False, -place)
            return True, not s.plates, s.support != "real", late, -place

        return sorted(unknowns, key=rank)

    def _joint(
        self,
        unknowns: Sequence[Statement],
        targets: Sequence[Term],
        given: Sequence[Var],
        last: Sequence[Var] = (),
    ) -> tuple[Result, Factorisation]:
        order = self._ordered(unknowns, last, given)
        key = (tuple(s.point for s in order), frozenset(targets), frozenset(given))
        if key not in self._joints:
            variables = [s.variables[0] for s in order]
            statements = self.ancestry([*variables, *given])
            head = Probability(
                targets if len(targets) == 1 or _is_one_member(targets) else variables, given
            )
            normalised = not given and len(order) > 1 and all(s.distribution for s in statements)
            found, _ = self._factorise(head, order)
            result = posterior(head, multiply(*self._densities(head)), found, normalised)
            self._joints[key] = replay.posterior(result, statements, self.prover.facts), found
        return self._joints[key]

    def _densities(self, head: Probability) -> list[Term]:
        """The factors of the joint density that hold a subject."""
        variables = [*map(variable_of, head.subjects)]
        statements = self.ancestry([*variables, *map(variable_of, head.given)])
        return [s.joint for s in statements if s.joint.depends_on(*variables)]

    def _factorise(
        self, head: Probability, order: Sequence[Statement]
    ) -> tuple[Factorisation, Namer]:
        key = (head, *(s.point for s in order))
        if key not in self._factorised:
            densities, (first, *others) = self._densities(head), head.subjects
            if isinstance(first, At):
                try:
                    densities = [_of_member(density, first, *others) for density in densities]
                except Unmatched as unmatched:
                    raise obstacle(head, order[0], unmatched, self.prover.facts) from None
            namer = self._namer_for(head)
            self._factorised[key] = factorise(head, densities, order, namer, self.prover), namer
        return self._factorised[key]

    def _namer_for(self, head: Probability) -> Namer:
        """The full conditionals stand in one report, so each leaves to those of the variables
        before it the names that they have taken."""
        variables = [*map(variable_of, head.subjects)]
        # A Gibbs conditional is given an unknown that is not among its ancestors.
        earlier = [v for s in self.ancestry(variables) for v in s.variables]
        gibbs = any(v not in earlier and not self.statement(v).observed for v in head.given)
        sized = any(free.name == "n" for term in self._densities(head) for free in term.free)
        namer = self.namer("n" if sized and not gibbs else "")
        is_full = len(head.args) == len(self.random)
        if not (is_full and (gibbs or isinstance(head.subjects[0], At))):
            return namer
        for variable in takewhile(lambda v: v not in variables, self.random):
            unknown, rest = self._unknown(variable), [v for v in self.random if v is not variable]
            if not self.statement(variable).observed:
                with suppress(ModelError):
                    namer.follow(self._factorise(Probability(unknown.points, rest), [unknown])[1])
        return namer

    def evidence(self, observed: Sequence[Var], given: Sequence[Var]) -> Result:
        key = ("evidence", tuple(given))
        if key not in self._answers:
            statements = [s for s in self.ancestry(observed) if s.variables[0] not in given]
            if any(s.distribution is None for s in statements):
                raise ModelError("under an improper prior there is no evidence")
            latent = [s.variables[0] for s in statements if s.variables[0] not in observed]
            unknowns = list(map(self._unknown, latent))
            joint, found = self._joint(unknowns, latent, [*given, *observed])
            if len(found.densities) > sum(s.joint.depends_on(*latent) for s in statements):
                raise ModelError("the evidence can be given only variables that come first")
            constants = [s for s in statements if not s.joint.depends_on(*latent)]
            result = evidence(Probability(observed, given), found, constants, joint)
            self._answers[key] = replay.evidence(result, statements, self.prover.facts)
        return self._answers[key]

    def predictive(self, of: Statement, given: Sequence[Var]) -> Result:
        key = ("predictive", of, tuple(given))
        if key not in self._answers:
            self._answers[key] = self._predictive(self.replicate(of), given)
        return self._answers[key]

    def _predictive(self, new: Statement, given: Sequence[Var]) -> Result:
        density = new.density
        for term in subterms(density):
            places = (part for part in term.args if isinstance(part, Index))
            if not isinstance(term, At) and any(place in density.free for place in places):
                raise ModelError(f"{new.point} depends on its place, which a new one lacks")
        members = {
            t.base: t
            for t in subterms(density)
            if isinstance(t, At) and plates_of(t) == t.indices and density.depends_on(*t.indices)
        }
        points = [members.get(v, v) for v in self.random if v in density.free and v not in given]
        if not points:
            raise ModelError(f"{new.point} depends on no unknown, so there is nothing to average")
        after, head = self.posterior(points, given), Probability([new.point], given)
        prover = self.prover.assuming(self.prover.open(stated_facts(new)))
        linear = new.is_finite and density.args[2:] == (*points,) and isinstance(points[0], Var)
        if linear and after.factors:
            return averaged(head, new, after, prover)
        hidden = self._ordered(list(map(self._unknown, points)))
        namer = self.namer(None, after.value)
        result = marginal(
            "predictive", head, [after.value, density], hidden, [new], after, namer, prover
        )
        totals = (fact for fact in stated_facts(new) if fact.relation == "=")
        return replace(result, conditions=(*result.conditions, *totals))

    def replicate(self, of: Statement) -> Statement:
        """A new observation. What is known of each observation is new too, and has a tilde."""
        if of.distribution is None:
            raise ModelError(f"{of.point} has no distribution to draw from")
        latent = [v for v in self.random if v not in of.variables]
        new: dict[Term, Term] = {}
        # Off a plate, the observations are the rows of one vector or matrix.
        rows = of.point.shape[0]
        if isinstance(rows, Var) and not (of.plates or any(v.depends_on(rows) for v in latent)):
            new[rows] = rows.renamed(decorated(rows.name, "tilde"))
        for term in subterms(of.point, *of.distribution.arguments):
            base = term.base if isinstance(term, At) else term
            own = set(plates_of(term)) & set(of.plates) or (rows in new and rows in term.shape)
            own = own or term in (of.point, of.distribution.parameters.get("trials"))
            if own and isinstance(base, Var) and base not in latent:
                height, width = (new.get(size, size) for size in term.shape)
                new[term] = Var(decorated(base.name, "tilde"), base.domain, height, width)
        arguments = tuple(substitute(argument, new) for argument in of.distribution.arguments)
        return Statement((new[of.point],), Law(of.distribution.family, arguments))


def _is_one_member(points: Sequence[Term]) -> bool:
    """Whether all are members at the same place."""
    return isinstance(points[0], At) and len({x.args[1:] for x in points}) == 1


def _of_member(density: Term, *points: Term) -> Term:
    """The factors of a product over plates that hold the members at one place."""
    variables = [*map(variable_of, points)]
    if any(isinstance(t, Diag) and t.depends_on(*variables) for t in subterms(density)):
        density = written_out(density)  # its entries are apart only in the formula
    return as_density(of_members(log_kernel(density), points))


def stated_facts(statement: Statement) -> tuple[Fact, ...]:
    """What a statement takes for granted: sound parameters, and a point in the support."""
    if statement.distribution is None:
        return ()
    law, x = statement.distribution, statement.point
    if len(statement.starts) == 1 and statement.is_finite:  # the same holds of every member
        x = substitute(x, {i: Index(i.name, i.last) for i in statement.plates})
    restricts = law.family.restricts(x, *law.arguments)
    return (
        *(restricts if statement.is_chain else ()),
        *(i.last >= i.first - 1 for i in statement.plates if statement.is_chain),
        *(fact for start in statement.starts for fact in stated_facts(start)),
        *law.conditions,
        *restricts,
        *domain_facts(x, statement.support),
    )
