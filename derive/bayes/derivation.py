"""Derivations and their results, as data. Finding them and printing them happen elsewhere.

A `Result` holds one `Derivation` for each method, a derivation chains, and a `Chain` steps.
Symbols such as κₙ are `Defined` terms, so a line carries its own definitions.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from derive.bayes.family import Law, Statement
from derive.bayes.tasks import Task
from derive.hooks import Displayed
from derive.terms import Defined, Fact, Probability, Term, definitions

if TYPE_CHECKING:
    from derive.algebra import Proof

# Words with mathematics between them, spaces included: ("complete the square in ", mu).
Prose: TypeAlias = tuple[str | Term | Fact, ...]
Reason: TypeAlias = tuple[str | Term | Fact | Task, ...]  # the task is not printed
SEE_BELOW = ", as is worked out below"  # in the reason of a step that has an aside
Method: TypeAlias = Literal["square", "derivative", "collect", "integration", "division", "fisher"]
Kind: TypeAlias = Literal[
    "conditional",
    "joint",
    "marginal",
    "predictive",
    "evidence",
    "prior",
    "objective",
    "identity",
    "block",
    "factor",
    "moments",
    "maximum",
]


def words(prose: Prose) -> str:
    """Prose as plain text."""
    return "".join(map(str, prose))


class ModelError(ValueError):
    """A model, or a question about it, that has no answer as it is stated."""


class Obstacle(ModelError):
    """The derivation of `head` stopped at `term`, in the log density of `variable`."""

    kind: str
    _wording: tuple[str, str, str]

    def __init__(self, head: Term, variable: Term, term: Term) -> None:
        self.head, self.variable, self.term = head, variable, term
        first, second, third = self._wording
        self.prose: Prose = (head, first, variable, second, term, third)
        super().__init__(words(self.prose))


class NotConjugate(Obstacle):
    """No family has the term."""

    kind = "not conjugate"
    _wording = (" is not conjugate: no family for ", " has the term ", " in its log density")


class NotDerived(Obstacle):
    """There may be a closed form, but the moves do not reach it."""

    kind = "not derived"
    _wording = (
        " could not be derived, though it may have a closed form: no step takes ",
        " out of the term ",
        "",
    )


class Unproved(ModelError):
    """The algebra could not certify a step, or the evaluator contradicts it, so nothing that rests
    on it is given out."""


@dataclass(frozen=True)
class Step:
    """One line of a chain. `proof` is None where the line is the model's own meaning: Bayes'
    rule, or the sum or product rule. `task` is what the reason asks of a student's line."""

    relation: Literal["=", "∝"]
    term: Term
    reason: Prose
    proof: Proof | None
    task: Task | None = None

    @property
    def conditions(self) -> tuple[Fact, ...]:
        return self.proof.conditions if self.proof else ()


@dataclass(frozen=True)
class Chain:
    """`head`, then each step related to the one before. `variables` are those of ∝, and `lead`
    is a sentence to put first. An aside works out a part of an earlier step."""

    head: Term
    steps: tuple[Step, ...]
    variables: tuple[Term, ...] = ()
    lead: Prose = ()
    is_aside: bool = False


@dataclass(frozen=True)
class Derivation(Displayed):
    """One way to a result. `value` is what this method alone arrives at."""

    title: Prose
    method: Method
    chains: tuple[Chain, ...]
    value: Term

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for chain in self.chains for step in chain.steps)


@dataclass(frozen=True, eq=False)
class Result(Displayed):
    """A proved answer: `head` has that `relation` to `value`, under `conditions`.

    `factors` name the families in `value`, each given those before it, so they are in the order
    to sample in. There are none for the evidence, nor for a density that has no name. `after`
    are the results that the derivations start from. `work` gives the derivations when they are
    first read. `replayed` counts the points at which the evaluator found it to fit the model.
    """

    kind: Kind
    title: Prose
    head: Term
    value: Term
    factors: tuple[Statement, ...]
    conditions: tuple[Fact, ...]
    proof: Proof
    work: Callable[[], tuple[tuple[Derivation, ...], Proof | None]]
    after: tuple[Result, ...] = ()
    replayed: int = 0

    @cached_property
    def _worked(self) -> tuple[tuple[Derivation, ...], Proof | None]:
        return self.work()

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return self._worked[0]

    @property
    def agreement(self) -> Proof | None:
        """The proof that the methods arrive at one value. None where there is one method."""
        return self._worked[1]

    @property
    def distribution(self) -> Law:
        """The family and parameters of a result about one variable."""
        if len(self.factors) != 1 or self.factors[0].distribution is None:
            raise ModelError(f"{self.head} is not one named distribution; see its value")
        return self.factors[0].distribution

    def of(self, factor: Statement) -> Result:
        """One factor, which is given those before it."""
        if len(self.factors) == 1:
            return self
        assert isinstance(self.head, Probability)
        before = (earlier.point for earlier in self.factors[: self.factors.index(factor)])
        head = Probability(factor.points, (*before, *self.head.given))
        title = ("The distribution of ", factor.point, " in its block")
        return replace(self, title=title, head=head, value=factor.density, factors=(factor,))

    @property
    def definitions(self) -> list[Defined]:
        """The symbols in the result, each after those that it uses."""
        laws = [factor.distribution for factor in reversed(self.factors) if factor.distribution]
        return definitions(*(value for law in laws for value in law.arguments), self.value)

    def __getitem__(self, name: str) -> Term:
        r"""What a symbol of the result stands for: `posterior[r"\kappa_n"]`."""
        symbols = {symbol.name: symbol.value for symbol in self.definitions}
        if name not in symbols:
            raise KeyError(f"{self.head} defines {', '.join(symbols) or 'nothing'}, not {name}")
        return symbols[name]

    def to_sympy(self, keep: Any = ()) -> Any:
        """The value in stock sympy, with the defined symbols written out unless in `keep`."""
        return self.value.doit(keep)

    @property
    def relation(self) -> Literal["=", "∝"]:
        return "∝" if self.kind in ("prior", "block") else "="

    def __repr__(self) -> str:
        lines = [f"{self.head} {self.relation} {self.value}"]
        lines += [f"  {d} = {d.value}" for d in self.definitions]
        return "\n".join([*lines, *(f"  if {fact}" for fact in self.conditions)])
