"""Ask the algebra for proofs, and write chains in which every step has one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from derive import algebra
from derive.algebra import Proof
from derive.bayes.derivation import Chain, Step, Unproved
from derive.bayes.monomials import MINUS_ONE, closed, expand, is_symmetric, length, tidy, total
from derive.terms import (
    ZERO,
    Defined,
    Fact,
    Index,
    Integral,
    Plus,
    Power,
    Term,
    Var,
    definitions,
    substitute,
    subterms,
)


@dataclass(frozen=True)
class Prover:
    """Proves under `facts`. What holds for any κₙ > 0 holds for κ₀ + n, so the symbols in `opaque`
    are not written out."""

    facts: tuple[Fact, ...]
    opaque: dict[Term, Term] = field(default_factory=dict)

    def assuming(self, facts: Iterable[Fact]) -> Prover:
        return replace(self, facts=tuple(dict.fromkeys((*self.facts, *facts))))

    def hiding(self, symbols: Iterable[Defined]) -> Prover:
        """Treat the symbols as variables, positive where that is proved."""
        opaque = dict(self.opaque)
        for symbol in symbols:
            if not any(isinstance(free, Index) for free in symbol.free):
                symmetric = is_symmetric(symbol)
                domains = ("real", "positive") if symbol.is_scalar else ("symmetric", "spd")
                domain = domains[self.knows(symbol > 0)] if symmetric else "real"
                opaque[symbol] = Var(symbol.name, domain, *symbol.shape)
        return replace(self, opaque=opaque)

    def knows(self, fact: Fact) -> bool:
        return _key(fact) in map(_key, self.facts) or algebra.prove_fact(fact, self.facts)

    def refutes(self, fact: Fact) -> bool:
        """Whether a strict inequality is proved false."""
        difference = tidy(fact.difference)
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
        """The conditions of a result: those that were assumed for it, and those of its proof."""
        return tuple(dict.fromkeys((*needed, *self.open(proof.conditions))))

    def prove(self, left: Term, right: Term, variables: Sequence[Term] = ()) -> Proof:
        """That the terms are equal or, given variables, proportional. Raises `Unproved`."""
        while (
            isinstance(left, Integral)
            and type(right) is Integral
            and left.args[1:] == right.args[1:]
        ):
            # Integrals are alike if what is under them is.
            variables = (*variables, left.variable) if variables else ()
            left, right = left.body, right.args[0]
        for hidden in (self.opaque, {}) if self.opaque else ({},):
            facts = [_substituted(fact, hidden) for fact in self.facts]
            a, b = substitute(left, hidden), substitute(right, hidden)
            proof = (
                algebra.prove_proportional(a, b, variables, facts)
                if variables
                else algebra.prove_equal(a, b, facts)
            )
            if proof is not None:
                shown = {variable: symbol for symbol, variable in hidden.items()}
                conditions = [_substituted(fact, shown) for fact in proof.conditions]
                return replace(proof, conditions=tuple(conditions))
        raise Unproved(f"could not prove that {left} {'∝' if variables else '='} {right}")

    def simplified(self, term: Term, *variables: Term) -> Term:
        """The algebra's simplest form, with the defined symbols free of the variables kept."""
        kept = self.hiding(d for d in definitions(term) if not d.depends_on(*variables)).opaque
        facts = [_substituted(fact, kept) for fact in self.facts if fact.relation != "="]
        try:
            simple = algebra.simplify(substitute(term, kept), facts)
        except algebra.OutOfReach as error:
            raise Unproved(f"could not work out {term}: {error}") from error
        return tidy(substitute(simple, {variable: symbol for symbol, variable in kept.items()}))

    def shortest(self, term: Term) -> Term:
        """A scalar with brackets in brackets may cancel, as 1 − 1/(b + 1) does."""
        nested = any(
            isinstance(t, Plus) and len(t.free) for m in expand(term) for t in m.factors
        ) or any(getattr(t, "label", None) == "beta" for t in subterms(term))
        if not term.is_scalar or not nested:
            return term
        try:
            return min(term, self.simplified(term), key=length)
        except Unproved:
            return term


def _key(fact: Fact) -> tuple[Term, str]:
    return tidy(fact.difference), fact.relation


def _substituted(fact: Fact, values: dict[Term, Term]) -> Fact:
    return Fact(substitute(fact.left, values), fact.relation, substitute(fact.right, values))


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
    if not fact.left.is_scalar:
        return fact
    parts = expand(fact.difference)
    scale = 1 / min((abs(m.number) for m in parts if m.factors), default=Fraction(1))
    sides = ([m * (sign * scale) for m in parts if m.number * sign > 0] for sign in (1, -1))
    return Fact(total(next(sides)), fact.relation, total(next(sides)))


class Writer:
    """A chain that is being written. A step that changes nothing is left out."""

    def __init__(
        self, head: Term, prover: Prover, variables: Sequence[Term] = (), *lead: str | Term
    ) -> None:
        self.prover = prover
        self.chain = Chain(head, (), tuple(variables), lead)

    @property
    def last(self) -> Term:
        return self.chain.steps[-1].term if self.chain.steps else self.chain.head

    def rule(self, relation: Literal["=", "∝"], term: Term, *reason: str | Term) -> Writer:
        """A step that is the meaning of the model."""
        return self._add(Step(relation, term, reason, None))

    def step(self, relation: Literal["=", "∝"], term: Term, *reason: str | Term | Fact) -> Writer:
        if term is self.last:
            return self
        proof = self.prover.prove(self.last, term, self.chain.variables if relation == "∝" else ())
        proof = replace(proof, conditions=self.prover.open(proof.conditions))
        return self._add(Step(relation, term, reason, proof))

    def _add(self, step: Step) -> Writer:
        self.chain = replace(self.chain, steps=(*self.chain.steps, step))
        return self
