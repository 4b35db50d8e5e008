"""Jeffreys priors: p(θ) ∝ √det I(θ), where I(θ) = −E ∂² log p(y | θ) is the Fisher information.

The information in a symmetric matrix is a quadratic form in a symmetric direction H. Where it is
c · tr(AHAH), its determinant is a constant times |A|ᵈ⁺¹, the Jacobian of H ↦ AHA.
"""

from collections.abc import Sequence
from itertools import combinations

from derive.bayes import replay
from derive.bayes.derivation import Chain, Derivation, ModelError, Result
from derive.bayes.families import HALF
from derive.bayes.family import DISCRETE, Statement
from derive.bayes.kernel import as_density, as_log_density, log_kernel, partition
from derive.bayes.marginal import integral
from derive.bayes.naming import decorated
from derive.bayes.proving import Prover, Writer
from derive.bayes.squares import letters
from derive.bayes.tasks import Task
from derive.monomials import closed, expand
from derive.refute import Claim
from derive.terms import (
    ONE,
    Defined,
    Derivative,
    Det,
    Fact,
    Integral,
    Probability,
    Sum,
    Term,
    Trace,
    Var,
    fresh,
    multiply,
    substitute,
)


class Information:
    """The Fisher information of one observation, with the chains that find it."""

    def __init__(self, likelihood: Statement, prover: Prover) -> None:
        assert likelihood.distribution is not None
        self.likelihood, self.law, self.prover = likelihood, likelihood.distribution, prover
        name = decorated(likelihood.variables[0].name, "tilde")
        self.y = Var(name, likelihood.support, *self.law.shape)
        self.ell = Defined(r"\ell", as_log_density(log_kernel(self.law.at(self.y).value)))
        self.chains: list[Chain] = []
        self.lemmas: tuple[str | Term, ...] = ()
        self.conditions: list[Fact] = []  # under which the expectations exist

    def direction(self, theta: Var) -> Var:
        return fresh(Var("H", "symmetric", *theta.shape), self.ell)

    def _slope(self, term: Term, theta: Var) -> Term:
        gradient = Derivative(term, theta)
        return gradient if theta.shape[1] is ONE else Trace(self.direction(theta) * gradient)

    def between(self, theta: Var, phi: Var) -> Term:
        y, prover, law = self.y, self.prover, self.law
        first, second = sorted((theta, phi), key=lambda v: (v.shape[1] is ONE, not v.is_scalar))
        slope = self._slope(self.ell, first)
        gradient = prover.simplified(slope, first)
        along: tuple[str | Term, ...] = ()
        if first.shape[1] is not ONE:
            along = (", in a symmetric direction ", self.direction(first))
            slope = Defined(fresh(Var("g"), self.ell).name, slope)
        if theta is phi:
            named = Writer(slope, prover, (), "The slope in ", theta, *along, ":")
            if isinstance(slope, Defined):
                named.rule("=", slope.value)
            named.step("=", gradient, *(["differentiate"] if along else []), Task("differentiate"))
            self.chains.append(named.chain)
        curvature = prover.simplified(-self._slope(gradient, second), second)
        about: tuple[str | Term, ...] = (theta,) if theta is phi else (theta, " and ", phi)
        if theta is phi and along:
            about += (", in the same direction",)
        self._note(-self._slope(slope, second), curvature, "The curvature in ", *about, ":")
        if not curvature.depends_on(y):
            return curvature
        if y.domain in DISCRETE and law.mean is not None:
            low, high = (substitute(curvature, {y: value}) for value in (0, 1))
            prover.prove(curvature, low + y * (high - low))
            mean = substitute(curvature, {y: law.mean})
            self.conditions += law.mean_conditions
            lead: tuple[str | Term, ...] = (
                "That is linear in ",
                y,
                ", so its expectation is its value at the mean:",
            )
        else:
            mean = integral(law.at(y) * curvature, [y])
            lead = ("Its expectation is the Fisher information:",)
        information = prover.simplified(mean)
        self._note(mean, information, *lead)
        needs = prover.prove(mean, information).conditions
        self.conditions += (fact for fact in needs if not fact.difference.depends_on(y))
        return information

    def _note(self, head: Term, value: Term, *lead: str | Term) -> None:
        if value is not head:
            task = Task("integrate" if isinstance(head, Integral) else "differentiate")
            self.chains.append(Writer(head, self.prover, (), *lead).step("=", value, task).chain)

    def total(self, theta: Var, phi: Var) -> Term:
        """Of all observations where they differ. Where they do not, n is a constant factor."""
        information = self.between(theta, phi)
        for index in self.likelihood.plates:
            if self.law.at(self.y).depends_on(index):
                information = Sum(information, index)
        return information

    def determinant(self, theta: Var) -> Term:
        information = self.total(theta, theta)
        if theta.shape[1] is ONE:
            return information if theta.is_scalar else Det(information)
        direction = self.direction(theta)
        weight, dependent = closed(information).split(direction)
        matrix = next(letter for letter in letters(dependent[0][0]) if letter is not direction)
        form = Trace(matrix * direction * matrix * direction)
        self.prover.prove(information, weight.term * form)
        d = theta.shape[0]
        block = Det(matrix) ** (d + 1)
        self.lemmas += (
            "; as a form in ",
            direction,
            ", ",
            form,
            " has the determinant ",
            block,
            ", up to a constant",
        )
        return weight.term ** (d * (d + 1) / 2) * block if weight.factors else block


def prior(
    likelihood: Sequence[Statement], variables: Sequence[Var], joint: bool, facts: Sequence[Fact]
) -> Result:
    if len(likelihood) != 1 or likelihood[0].distribution is None or not variables:
        raise ModelError("a Jeffreys prior needs variables with one likelihood, stated before it")
    for theta in variables:
        if (
            theta.domain == "simplex"
            or theta.plates
            or not (theta.shape[1] is ONE or theta.domain == "spd")
        ):
            raise ModelError(
                f"a Jeffreys prior is for scalars, vectors and covariances, and {theta} is none"
            )
    prover = Prover(tuple(facts))
    information = Information(likelihood[0], prover)
    blocks = [information.determinant(theta) for theta in variables]
    if joint:
        cross = [information.total(*pair) for pair in combinations(variables, 2)]
        if any(map(expand, cross)):
            if len(variables) > 2 or not all(theta.is_scalar for theta in variables):
                raise ModelError(
                    "a joint Jeffreys prior is for two scalars or for orthogonal parameters"
                )
            blocks = [blocks[0] * blocks[1] - cross[0] ** 2]
        root = multiply(*blocks) ** HALF
        reason = "Jeffreys' rule: the root of the determinant of the whole information"
    else:
        own = [partition(log_kernel(b), v)[0] for b, v in zip(blocks, variables, strict=True)]
        root = multiply(*(as_density(kernel) ** HALF for kernel in own if kernel))
        reason = "Jeffreys' rule for each unknown, with the others held fixed"
    value = as_density(partition(log_kernel(root), *variables)[0])
    proof = prover.prove(root, value, variables)
    head = Probability(variables)
    writer = (
        Writer(head, prover, variables)
        .rule("∝", root, reason, *information.lemmas)
        .step("∝", value, "simplify")
    )
    derivation = Derivation(
        ("From the Fisher information",), "fisher", (*information.chains, writer.chain), value
    )
    kind = "" if len(variables) == 1 else "joint " if joint else "independence "
    title = (f"The {kind}Jeffreys prior",)
    result = Result(
        "prior",
        title,
        head,
        value,
        (),
        prover.conditions(prover.open(information.conditions), proof),
        proof,
        lambda: ((derivation,), None),
    )
    # The information has no formula but its own steps, so each of those is replayed.
    steps = (Claim(c.head, "=", c.steps[-1].term, prover.facts) for c in information.chains)
    rule = Claim(root, "propto", value, prover.facts, tuple(variables))
    return replay.agreeing(result, rule, *steps)
