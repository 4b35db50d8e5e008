"""Ask the algebra for proofs, and write chains in which every step has one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from derive import algebra, budget
from derive.algebra import Proof
from derive.bayes.derivation import Chain, Step, Unproved
from derive.bayes.family import variable_of
from derive.bayes.tasks import Task
from derive.monomials import MINUS_ONE, closed, expand, is_symmetric, length, tidy, total
from derive.terms import (
    ONE,
    ZERO,
    At,
    Domain,
    Fact,
    Index,
    Plus,
    Power,
    Sum,
    Term,
    Var,
    definitions,
    substitute,
    subterms,
)


@dataclass(frozen=True)
class Prover:
    """Proves under `facts`. Unless it `unfolds`, it first tries with defined symbols unopened."""

    facts: tuple[Fact, ...]
    unfolds: bool = False

    def assuming(self, facts: Iterable[Fact]) -> Prover:
        return replace(self, facts=tuple(dict.fromkeys((*self.facts, *map(_balanced, facts)))))

    @property
    def totals(self) -> dict[Term, Term]:
        """The sums that a fact fixes. They are constant, though their terms vary."""
        return {
            f.left: f.right for f in self.facts if f.relation == "=" and isinstance(f.left, Sum)
        }

    def knows(self, fact: Fact) -> bool:
        known = fact in self.facts or any(_is_instance(fact, rule) for rule in self.facts)
        return known or _follows(fact, self.facts)

    def _stand_ins(self, symbols: Iterable[Term], variables: Sequence[Term]) -> dict[Term, Term]:
        """A variable for each defined symbol that is free of these. What holds for any κₙ > 0
        holds for κ₀ + n, and is quicker to prove."""
        table: dict[Term, Term] = {}
        for symbol in symbols:
            loose = any(isinstance(free, Index) for free in symbol.free)
            if not loose and not symbol.depends_on(*map(variable_of, variables)):
                domain: Domain = "real"
                if is_symmetric(symbol):
                    domains: tuple[Domain, Domain] = (
                        ("real", "positive") if symbol.is_scalar else ("symmetric", "spd")
                    )
                    signed = any(free.domain == "real" for free in symbol.free)
                    domain = domains[
                        (symbol > 0) in self.facts or (not signed and self.knows(symbol > 0))
                    ]
                table[symbol] = Var(f"#{len(table)}", domain, *symbol.shape)
        return table

    def refutes(self, fact: Fact) -> bool:
        """Whether an inequality is proved false, or divides by zero."""
        difference = tidy(fact.difference)
        if difference is ZERO:
            return fact.relation not in (">=", "=")
        if ZERO**-1 in subterms(difference):
            return True
        if not difference.is_scalar:
            return not expand(difference)
        return all(m.number < 0 for m in expand(difference)) and self.knows(difference <= 0)

    def open(self, facts: Iterable[Fact]) -> tuple[Fact, ...]:
        """Those of the facts that are not proved, as a person would state them."""
        kept: list[Fact] = []
        for fact in dict.fromkeys(map(_balanced, facts)):
            if not self.assuming(kept).knows(fact):
                kept.append(fact)
        return tuple(kept)

    def conditions(self, needed: Sequence[Fact], proof: Proof) -> tuple[Fact, ...]:
        """The conditions of a result: those of its proof, and what else was assumed for it."""
        kept = list(dict.fromkeys((*needed, *self.open(proof.conditions))))
        for fact in needed if kept[len(needed) :] else ():
            others = (x for x in (*self.facts, *kept) if x != fact)
            if replace(self, facts=tuple(dict.fromkeys(others))).knows(fact):
                kept.remove(fact)
        return tuple(kept)

    def prove(self, left: Term, right: Term, variables: Sequence[Term] = ()) -> Proof:
        """That the terms are equal or, given variables, proportional. Raises `Unproved`."""
        totals = self.totals
        for hidden in (
            ({},) if self.unfolds else (self._stand_ins(definitions(left), variables) | totals, {})
        ):
            facts = tuple(
                fact.substituted(hidden)
                for fact in self.facts
                if fact.left not in totals or not hidden
            )
            proof = _proof(
                substitute(left, hidden), substitute(right, hidden), tuple(variables), facts
            )
            if proof is not None:
                shown = {value: key for key, value in hidden.items() if key not in totals}
                return replace(
                    proof, conditions=tuple(f.substituted(shown) for f in proof.conditions)
                )
        raise Unproved(f"could not prove that {left} {'∝' if variables else '='} {right}")

    def simplified(self, term: Term, *variables: Term) -> Term:
        """The algebra's simplest form, as a proposal: the step to it finds its conditions. Symbols
        and residuals free of the variables stay whole."""
        residuals = [
            t
            for t in subterms(term)
            if isinstance(t, Plus) and any(v.domain == "real" for v in t.free)
        ]
        kept = self._stand_ins([*definitions(term), *(residuals if variables else ())], variables)
        facts = [fact.substituted(kept) for fact in self.facts if fact.relation != "="]
        try:
            simple = algebra.simplify(substitute(term, kept), facts).value
        except algebra.OutOfReach as error:
            raise Unproved(f"could not work out {term}: {error}") from error
        return tidy(substitute(simple, {variable: symbol for symbol, variable in kept.items()}))

    def shortest(self, term: Term) -> Term:
        """A scalar with brackets in brackets may cancel, as 1 − 1/(b + 1) does."""
        brackets = [
            t for m in expand(term) if not m.indices for t in m.factors if isinstance(t, Plus)
        ]
        if not term.is_scalar or not brackets:
            return term
        try:
            return min(term, self.simplified(term), key=length)
        except Unproved:
            return term


@lru_cache(maxsize=4096)
def _is_instance(fact: Fact, rule: Fact) -> bool:
    """Whether a fact about every member, such as K ≥ zₜ, says this of one: K ≥ z₁, or K ≥ zₜ₋₁."""
    members = [t for t in subterms(fact.left, fact.right) if isinstance(t, At) and len(t.axes) == 1]
    loose = [i for i in rule.difference.free if isinstance(i, Index)]
    return any(
        i.args == (x.axes[0], ONE) and rule.substituted({i: x.indices[0]}) == fact
        for i in loose
        for x in members
    )


@budget.cached(256)
def _proof(
    left: Term, right: Term, variables: tuple[Term, ...], facts: tuple[Fact, ...]
) -> Proof | None:
    if variables:
        return algebra.prove_proportional(left, right, variables, facts)
    return algebra.prove_equal(left, right, facts)


@budget.cached(1024)
def _follows(fact: Fact, facts: tuple[Fact, ...]) -> bool:
    return algebra.prove_fact(fact, facts)


@lru_cache(maxsize=1024)
def _balanced(fact: Fact) -> Fact:
    """n > d, of n − 1 > d − 1."""
    if fact.right is ZERO and fact.relation == ">":
        # A positive factor changes no sign, and nor does an inverse.
        m = closed(fact.left)
        scalars = tuple(
            p
            for p in m.scalars
            if not (isinstance(p[0], Var) and p[0].domain in ("positive", "natural"))
        )
        m = replace(m, scalars=scalars)
        inverted = len(m.word) == 1 and isinstance(m.word[0], Power) and not scalars
        fact = (m**MINUS_ONE if inverted else m).term > 0
    if not fact.left.is_scalar or fact.relation == "=":
        return fact
    parts = expand(fact.difference)
    scale = 1 / min((abs(m.number) for m in parts if m.factors), default=Fraction(1))
    sides = ([m * (sign * scale) for m in parts if m.number * sign > 0] for sign in (1, -1))
    return Fact(total(next(sides)), fact.relation, total(next(sides)))


class Writer:
    """A chain that is being written. A step that changes nothing is left out."""

    def __init__(
        self, head: Term, prover: Prover, variables: Sequence[Term] = (), *lead: str | Term | Fact
    ) -> None:
        self.prover = prover
        self.chain = Chain(head, (), tuple(variables), lead)
        self.last = head

    @property
    def proof(self) -> Proof:
        """That of the steps so far, together."""
        proofs = [step.proof for step in self.chain.steps if step.proof]
        conditions = dict.fromkeys(fact for proof in proofs for fact in proof.conditions)
        return Proof(
            tuple(conditions), tuple(dict.fromkeys(name for p in proofs for name in p.used))
        )

    def meaning(self, term: Term) -> Writer:
        """Say, without a line for it, what the last line is by the model."""
        self.last = term
        return self

    def rule(self, relation: Literal["=", "∝"], term: Term, *reason: str | Term) -> Writer:
        """A step that is the meaning of the model."""
        return self._add(Step(relation, term, reason, None))

    def step(
        self, relation: Literal["=", "∝"], term: Term, *reason: str | Term | Fact | Task
    ) -> Writer:
        if term is self.last:
            return self
        proof = self.prover.prove(self.last, term, self.chain.variables if relation == "∝" else ())
        proof = replace(proof, conditions=self.prover.open(proof.conditions))
        prose = tuple(part for part in reason if not isinstance(part, Task))
        task = next((part for part in reason if isinstance(part, Task)), None)
        return self._add(Step(relation, term, prose, proof, task))

    def _add(self, step: Step) -> Writer:
        self.chain = replace(self.chain, steps=(*self.chain.steps, step))
        return self.meaning(step.term)
