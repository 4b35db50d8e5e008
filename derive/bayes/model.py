"""State a model, and ask it questions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from derive import hooks
from derive.bayes import appendix, ascending, chains, jeffreys, meanfield, objective
from derive.bayes.appendix import Question
from derive.bayes.derivation import ModelError, Obstacle, Prose, Result, Unproved
from derive.bayes.families import FAMILIES
from derive.bayes.family import Law, Statement, is_binary, plates_of, variable_of
from derive.bayes.moves import Move, Planner
from derive.bayes.network import Network
from derive.bayes.normalising import need_normalised
from derive.bayes.obstacles import unexplained
from derive.bayes.proving import Prover
from derive.bayes.symbols import Plates, indices, symbol
from derive.hooks import Displayed
from derive.terms import (
    INTEGERS,
    ONE,
    ZERO,
    At,
    Defined,
    Fact,
    Index,
    Like,
    Term,
    Var,
    describe,
    lift,
    subterms,
)
from derive.terms.printing import identifier


class Model(Displayed):
    r"""Priors and a likelihood. Whatever they mention and do not draw is known.

    >>> from derive import Gamma, Poisson, natural, plate, positive
    >>> model = Model("Counts with an unknown rate")
    >>> rate = model.draw(r"\lambda", Gamma(*positive("a, b")))
    >>> y = model.observe("y", Poisson(rate), over=plate("i", natural("n")))
    >>> model.posterior()["b_n"]
    b + n
    """

    def __init__(self, title: str = "", name: str = "model", aliases: Sequence[str] = ()) -> None:
        self.title, self.name, self.aliases = title, name, tuple(aliases)
        self._stated: list[Statement] = []
        self._assumed: list[Fact] = []
        self._priors: list[Result] = []
        self._shown: list[Question | Model] = []
        self._usual = True
        self.quantities: tuple[Defined, ...] = ()
        self._collapsed: tuple[Var, ...] = ()
        self._groups: tuple[tuple[Var, ...], ...] = ()

    def __repr__(self) -> str:
        lines = (f"{s.point} ~ {s.distribution or f'improper({s.kernel})'}" for s in self._stated)
        return "\n  ".join([f"Model({self.title!r})", *lines])

    def draw(
        self,
        name: str | Term,
        distribution: Law,
        over: Plates = (),
        *,
        names: Mapping[str, str] | None = None,
    ) -> Var:
        """An unknown with this prior, or one for each value of the plates `over`.

        `name` may be a variable or its member. `names` names the parameters of its posterior.
        """
        point = _point(name, distribution, over)
        return self._state(Statement((point,), distribution, names=tuple((names or {}).items())))

    def observe(
        self, name: str | Term, distribution: Law, over: Plates = (), *, where: Like = 1
    ) -> Var:
        """Data with this likelihood. `where` is a mask: 1 where a value is seen, else 0."""
        point, mask = _point(name, distribution, over), lift(where)
        square = any(i.last is point.shape[0] and i.last.free for i in plates_of(point))
        if square and isinstance(name, str) and distribution.family.support == "real":
            raise ModelError(
                f"{point} would be {describe(point.shape)}, as long as its own plate: give what "
                "differs along the plate its index, as in x[i], or leave out `over`"
            )
        if not (mask is ONE or any(map(is_binary, subterms(mask)))):
            raise ModelError(f"a mask is 0 or 1, as a `binary` symbol is, and {mask} is not")
        return self._state(Statement((point,), distribution, mask=mask, observed=True))

    def improper(self, kernel: Like, *variables: Term, observed: bool = False) -> None:
        """A prior on the variables that is proportional to `kernel`, whatever its integral. If they
        are `observed`, it is their likelihood."""
        if not variables or not lift(kernel).is_scalar:
            raise ModelError("an improper prior takes a scalar kernel, and then its variables")
        self._state(Statement(variables, None, lift(kernel), observed=observed))

    def jeffreys(self, *variables: Var, joint: bool = False) -> Result:
        """State the Jeffreys prior of the variables, after their likelihood, and give its
        derivation. By default it is the product of each one's own, the others held fixed."""
        likelihood = [s for s in self._stated if s.joint.depends_on(*variables)]
        self._priors.append(prior := jeffreys.prior(likelihood, variables, joint, self.facts))
        self.improper(prior.value, *variables)
        return prior

    def define(self, name: str, value: Like) -> Defined:
        """A name for a function of the unknowns. `fit` reports it beside them."""
        self.quantities += (quantity := Defined(name, lift(value)),)
        if any(isinstance(free, Index) for free in quantity.free):
            raise ModelError(f"{name} has a loose index; make a vector of it with `Stack`")
        return quantity

    def assume(self, *facts: Fact) -> None:
        """Take facts such as `n > d` for granted."""
        self._assumed += facts
        vars(self).pop("_network", None)

    def show(self, *questions: Question | Model, alone: bool = False) -> None:
        """Add to the report what these functions give, as in `model.show(model.objective)`, or
        other models. With `alone`, the report has nothing else."""
        self._shown += questions
        self._usual = self._usual and not alone

    def _state(self, statement: Statement) -> Var:
        for variable in statement.variables:
            for old in (s for s in self._stated if variable.name in [v.name for v in s.variables]):
                if not chains.are_apart(old, statement):
                    raise ModelError(f"{variable} has a distribution already")
        loose = [free for free in statement.joint.free if isinstance(free, Index)]
        if loose:
            raise ModelError(
                f"the distribution of {statement.point} uses the plate {loose[0]}; add it to `over`"
            )
        for term in subterms(statement.joint):
            for part in term.args[isinstance(term, At) :]:
                if isinstance(part, Var) and part.plates:
                    raise ModelError(
                        f"{part} differs along a plate, so it needs an index: {part}[i]"
                    )
        chains.need_order(statement)
        seen: dict[str, Var] = {}
        for free in (v for s in (*self._stated, statement) for v in s.joint.free):
            if seen.setdefault(free.name, free) is not free:
                raise ModelError(f"two different symbols are named {free}")
        self._stated.append(statement)
        vars(self).pop("_network", None)
        return statement.variables[0]

    @cached_property
    def _network(self) -> Network:
        ordered: dict[Statement, None] = {}
        stated = chains.joined(self._stated)

        def place(statement: Statement, path: tuple[Statement, ...]) -> None:
            if statement in path:
                raise ModelError(f"{statement.point} depends on itself, through the model")
            for other in stated:
                if (
                    other is not statement
                    and other not in ordered
                    and statement.joint.depends_on(*other.variables)
                ):
                    place(other, (*path, statement))
            ordered[statement] = None

        hidden = {x: s.support for s in stated if not s.observed for x in s.variables}
        for statement in stated:
            place(statement, ())
            if statement.distribution:
                _need_no_point_mass(statement.distribution, hidden)
        return Network(tuple(ordered), tuple(self._assumed))

    @property
    def statements(self) -> tuple[Statement, ...]:
        """Each after those of the variables that it depends on."""
        return self._network.statements

    def statement(self, variable: Term) -> Statement:
        return self._network.statement(variable)

    @property
    def latent(self) -> tuple[Var, ...]:
        return self._network.latent

    @property
    def observed(self) -> tuple[Var, ...]:
        return tuple(v for s in self.statements if s.observed for v in s.variables)

    @property
    def known(self) -> tuple[Var, ...]:
        """Sizes, hyperparameters and covariates."""
        return tuple(free for free in self.joint.free if free not in self._network.random)

    @property
    def facts(self) -> tuple[Fact, ...]:
        """What is assumed, and what the distributions need beyond the domains of the symbols."""
        return self._network.prover.facts

    @property
    def joint(self) -> Term:
        """The joint density."""
        return self._network.joint

    def _given(self, given: Sequence[Term] | Term | None) -> tuple[Var, ...]:
        if given is None:
            return self.observed
        variables = set(map(variable_of, [given] if isinstance(given, Term) else given))
        return tuple(v for v in self._network.random if v in variables)

    def posterior(self, *targets: Term, given: Sequence[Term] | None = None) -> Result:
        """The distribution of the targets, by default all unknowns, given the data or `given`.

        Other random variables are integrated out. Raises an `Obstacle`.
        """
        known = self._given(given)
        targets = targets or tuple(v for v in self.latent if v not in known)
        if not targets:
            raise ModelError("the model has no unknown; state a prior with `draw`")
        return self._network.posterior(targets, known)

    def marginal(self, target: Term) -> Result:
        """The distribution of one unknown given the data alone."""
        return self.posterior(target)

    def conditional(self, *targets: Term) -> Result:
        """The full conditional of a variable, of one member if it is on a plate, or of a block."""
        return (
            self._network.conditional(*targets)
            if targets
            else self.posterior(given=self._network.random)
        )

    def predictive(self, of: Term | None = None, given: Sequence[Term] | None = None) -> Result:
        """The distribution of a new observation like `of`. With `given=()` it is the prior's."""
        return self._network.predictive(self._likelihood(of), self._given(given))

    def replicate(self, of: Term | None = None) -> Statement:
        """The new observation that `predictive` is of, and its likelihood."""
        return self._network.replicate(self._likelihood(of))

    def _likelihood(self, of: Term | None) -> Statement:
        if of is None and len(self.observed) != 1:
            raise ModelError(f"the model observes {len(self.observed)} variables; name one")
        return self.statement(self.observed[0] if of is None else of)

    def evidence(self, given: Sequence[Term] = ()) -> Result:
        """The logarithm of the density of the data, the unknowns not `given` integrated out."""
        if not self.observed:
            raise ModelError("the model has no data; state a likelihood with `observe`")
        return self._network.evidence(self.observed, self._given(given))

    def objective(self, *variables: Var) -> Result:
        """What the MAP estimate of the variables minimises."""
        return objective.objective(self._network, variables or self.latent)

    def _twin(self, variables: Sequence[Term | str], how: str) -> tuple[Model, tuple[Var, ...]]:
        """A copy, and these unknowns, which may be named as in emitted code."""
        names = {identifier(v.name).rstrip("_"): v for v in self.latent}
        twin, chosen = copy(self), []
        twin._stated, twin._assumed = list(self._stated), list(self._assumed)
        twin._shown, twin._priors = list(self._shown), list(self._priors)
        for x in variables:
            found = names.get(x.strip().rstrip("_")) if isinstance(x, str) else variable_of(x)
            if found is None or found not in self.latent:
                raise ModelError(f"{x} can't be {how}; the unknowns are {', '.join(names)}")
            chosen.append(found)
        return twin, tuple(dict.fromkeys(chosen))

    def collapsed(self, *variables: Term | str) -> Model:
        """The same model, whose sampler draws its labels with these variables integrated out."""
        twin, chosen = self._twin(variables, "collapsed")
        twin._collapsed += chosen
        return twin

    def grouped(self, *variables: Term | str) -> Model:
        """The same model, whose variational approximation has one factor for these variables."""
        twin, chosen = self._twin(variables, "grouped")
        if both := [x for x in chosen if any(x in group for group in self._groups)]:
            raise ModelError(f"{both[0]} is in two groups")
        if chosen:
            twin._groups += (chosen,)
        return twin

    def variational(self) -> meanfield.Approximation:
        """The best factor for each unknown or group given the others, and the lower bound."""
        if not self.latent:
            raise ModelError("the model has no unknown; state a prior with `draw`")
        if (key := ("variational", self._groups)) not in (plans := self._network.plans):
            plans[key] = meanfield.variational(self._network, self._groups)
        return plans[key]

    def em(self, *parameters: Term) -> meanfield.Approximation:
        """The E-step and the M-steps. A parameter that has a prior is taken at its posterior mode.

        By default they are the `estimable` symbols if EM reaches those, and else random variables.
        """
        network, chosen = self._network, tuple(map(variable_of, parameters))
        for x in (
            x for x in chosen if x not in (*self.latent, *self.known) or x.domain in INTEGERS
        ):
            raise ModelError(f"{x} is no continuous parameter of the model")
        if chosen:
            return meanfield.em(network, chosen)
        try:
            return meanfield.em(network, self.estimable) if self.estimable else self.em_for(())
        except ModelError:
            if all(meanfield.per_observation(network, x) for x in self.latent):
                raise
            return self.em_for(())

    def em_for(self, unknown: Sequence[Var]) -> meanfield.Approximation:
        """EM for these known symbols, and for those random variables that the E-step can't take."""
        return meanfield.estimating(self._network, unknown)

    def report_of(self, ascent: meanfield.Approximation) -> ModelReport:
        """What `derive show` prints of `variational()` or `em()`."""
        about = tuple(ascending.about(ascent))
        return ModelReport(self, tuple(ascending.results(ascent)), about=about)

    @property
    def estimable(self) -> tuple[Var, ...]:
        """The continuous known symbols, less those with a value for each observation."""
        own = (x for x in self.known if x.domain not in INTEGERS)
        return tuple(x for x in own if not meanfield.per_observation(self._network, x))

    def moves(self, apart: Sequence[Var] = ()) -> tuple[Move, ...]:
        """How the sampler draws the unknowns, less those `apart`, which have steps of your own."""
        if both := [v for v in apart if v in self._collapsed]:
            raise ModelError(f"{both[0]} is collapsed, so it takes no step of its own")
        if (key := (self._collapsed, *apart)) not in (plans := self._network.plans):
            plans[key] = Planner(self._network, self._collapsed, apart).moves
        return plans[key]

    @classmethod
    def of(cls, network: Network, title: str = "") -> Model:
        """The model of statements that are known to be sound."""
        model = cls(title)
        model._stated = [
            piece for s in network.statements for piece in (*s.starts, replace(s, starts=()))
        ]
        model._assumed, vars(model)["_network"] = list(network.assumed), network
        return model

    def fit(self, *data: Any, **options: Any) -> Any:
        """The posterior given data, exact or sampled. See `derive.fit.fit`."""
        return hooks.fit(self, *data, **options)

    def report(self) -> ModelReport:
        """The results worth showing: the full conditionals that a sampler needs, and all about
        the posterior if it has a closed form."""
        results: list[Result | Obstacle] = list(self._priors)
        omitted = []
        needed, further = self._usual_questions() if self._usual else ({}, {})
        moves = self.moves() if self._usual and (self._collapsed or not further) else ()
        if all(
            move.kind in ("conjugate", "slice", "") and not move.augmentations for move in moves
        ):
            moves = ()
        else:
            needed, further = self._sampler_questions(moves), {}
        for name, question in needed.items():
            try:
                results += _answer(question)
            except Unproved:
                if len(needed) == 1 and not moves:
                    raise
                omitted.append(name)
        for name, question in further.items():
            try:
                results += [r for r in _with_grounds(question()) if r.derivations]
            except (Obstacle, Unproved):
                omitted.append(name)
        models = [shown for shown in self._shown if isinstance(shown, Model)]
        for shown in self._shown:
            results += [] if isinstance(shown, Model) else _answer(shown)
        companions = tuple(model.report() for model in models)
        companions = (*map(_reported, appendix.parts(moves)), *companions)
        about = tuple(appendix.summary(moves))
        return ModelReport(self, tuple(dict.fromkeys(results)), companions, tuple(omitted), about)

    def _sampler_questions(self, moves: Sequence[Move]) -> dict[str, Question]:
        """The full conditionals that have a closed form, the obstacles that remain, and the laws of
        the blocks."""
        questions: dict[str, Question] = {}
        for move in (x for x in moves if not x.augmentations and x.kind != "collapsed"):
            is_joint = move.kind == "block" and isinstance(move.law, Result)
            for v in () if is_joint else move.variables:
                with suppress(Obstacle, Unproved), unexplained():
                    if move.kind not in ("slice", ""):
                        self.conditional(v)
                    questions[f"the conditional of {v}"] = partial(self.conditional, v)
            questions |= appendix.question(move)
        return questions

    def _usual_questions(self) -> tuple[dict[str, Question], dict[str, Question]]:
        latent = self.latent
        conditionals: dict[str, Question] = {
            f"the conditional of {v}": partial(self.conditional, v) for v in latent
        }
        try:
            joint = self.posterior()
        except (Obstacle, Unproved):
            return conditionals, {}
        further: dict[str, Question] = {"the joint posterior": self.posterior}
        further |= {f"the marginal of {v}": partial(self.marginal, v) for v in latent}
        plated = any(factor.plates for factor in joint.factors)
        if len(self.observed) == 1 and not plated and self._likelihood(None).distribution:
            further["the predictive"] = self.predictive
        if self.observed and all(s.distribution for s in self.statements):
            further["the evidence"] = self.evidence
        innermost = partial(self.conditional, joint.factors[-1].point)
        return conditionals if plated else {"the posterior": innermost}, further


def _reported(part: appendix.Submodel) -> ModelReport:
    results, omitted = list[Result](), []
    for name, question in part.questions.items():
        try:
            results.append(_by_methods(question(), 1 if part.is_brief else None))
        except (Obstacle, Unproved):
            omitted.append(name)
    model = Model.of(part.network, part.title)
    return ModelReport(model, tuple(dict.fromkeys(results)), (), tuple(omitted), part.about)


def _by_methods(result: Result, most: int | None) -> Result:
    """The result with its first derivations, which are worked out now."""
    ways = result.derivations[:most]
    return replace(result, work=lambda: (ways, result.agreement if ways[1:] else None))


def _answer(question: Question) -> Sequence[Result | Obstacle]:
    try:
        return _with_grounds(question())
    except Obstacle as obstacle:
        return [obstacle]


def _with_grounds(result: Result) -> list[Result]:
    return [*(earlier for ground in result.after for earlier in _with_grounds(ground)), result]


def _point(name: str | Term, distribution: Law, over: Plates) -> Term:
    if not isinstance(distribution, Law):
        raise TypeError(f"expected a distribution such as Normal(0, 1), not {distribution!r}")
    if not isinstance(name, str | Term):
        raise TypeError(f'a model takes a name such as "y", not a {type(name).__name__} of values')
    if distribution.family not in FAMILIES:
        need_normalised(distribution.family)
    for fact in distribution.conditions:
        if Prover(()).refutes(fact):
            raise ModelError(f"{distribution} needs {fact}")
    plates = indices(over)
    if isinstance(name, str):
        support = distribution.family.support
        if distribution.parameters.get("lower") is ZERO:
            support = "probability" if distribution["upper"] is ONE else "positive"
        name = symbol(name, support, *distribution.shape, plates)
    point = name[plates] if plates and not isinstance(name, At) else name
    if isinstance(point, At) and plates_of(point) != point.indices and not chains.is_start(point):
        raise ModelError(f"{point} is one member; state them all, at the index of a plate")
    if point.shape != distribution.shape:
        found, needed = describe(point.shape), describe(distribution.shape)
        raise ModelError(f"{point} is {found}, and its distribution is that of {needed}")
    return point


@dataclass(frozen=True)
class ModelReport(Displayed):
    """What `derive show` prints of a model, in order, and then of its `companions`."""

    model: Model
    results: tuple[Result | Obstacle, ...]
    companions: tuple[ModelReport, ...] = ()
    # What is left out because the algebra could not certify it, such as "the evidence".
    omitted: tuple[str, ...] = ()
    about: tuple[Prose | Defined, ...] = ()  # sentences and formulas that follow the model

    @property
    def is_iterative(self) -> bool:
        """Whether its results are updates, each in terms of the others."""
        kinds = {x.kind for x in self.results if isinstance(x, Result)}
        return not kinds.isdisjoint(("factor", "maximum"))


def _need_no_point_mass(law: Law, hidden: Mapping[Var, str]) -> None:
    """A condition on the parameters would else rule out a value of a variable, in silence."""
    for fact in law.conditions:
        parts = [x for x in subterms(fact.difference) if isinstance(x, Var | At) and x.is_scalar]
        for x in (x for x in parts if isinstance(x, Var) or isinstance(x.base, Var)):
            for value in {"binary": (0, 1), "count": (0,)}.get(hidden.get(variable_of(x), ""), ()):
                if fact.relation == ">" and Prover(()).refutes(fact.substituted({x: value})):
                    raise ModelError(
                        f"where {x} = {value}, {law} is a point mass: it is out of reach"
                    )
