"""Rewrite a derived formula into the form that keeps its digits, and prove the two equal.

A rule only proposes. What the algebra does not prove equal to the textbook form is dropped, and
the textbook form is emitted.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from derive.bayes.derivation import Unproved
from derive.bayes.kernel import by_cases
from derive.bayes.proving import Prover
from derive.emit.logarithms import expanded
from derive.emit.means import stable_mean
from derive.emit.moments import as_mean, centred
from derive.emit.routines import Routine, Rows, meaning
from derive.monomials import MINUS_ONE, Monomial, atom, closed, expand, total
from derive.terms import (
    ONE,
    At,
    Defined,
    Index,
    Number,
    Over,
    Plus,
    Power,
    Stack,
    Sum,
    Term,
    Var,
    exp,
    log,
    substitute,
    subterms,
    transform,
)

Rule = Callable[[Term], Term | None]


@dataclass
class Stabiliser:
    """For the formulas of one model. Sums over the data are freed of `parameters` where they can
    be, so that they are sufficient statistics. `unproved` gathers the terms left as they were."""

    prover: Prover
    parameters: Sequence[Var] = ()
    unproved: list[Term] = field(default_factory=list)
    _proved: dict[tuple[Term, Term], bool] = field(default_factory=dict)

    def __call__(self, term: Term) -> Term:
        for rule in (_normalised, _mean, self._statistic, _masked_squares):
            term = self._everywhere(rule, term)
        return term

    def log_density(self, term: Term, point: Var | None = None) -> Term:
        stable = expanded(term, point)
        self.prover.prove(term, meaning(stable))  # the density itself would overflow
        return self(stable)

    def _everywhere(self, rule: Rule, root: Term) -> Term:
        return transform(root, lambda term: self._if_proved(term, rule(term)))

    def _if_proved(self, old: Term, new: Term | None) -> Term:
        if new is None or new is old:
            return old
        left, right = meaning(old), meaning(new)
        if (left, right) not in self._proved:
            try:
                self._proved[left, right] = bool(self.prover.prove(left, right))
            except Unproved:
                self._proved[left, right] = False
                self.unproved.append(left)
        return new if self._proved[left, right] else old

    def _statistic(self, term: Term) -> Term | None:
        if isinstance(term, Defined):
            return as_mean(term)
        return centred(term, self.parameters) if isinstance(term, Sum) else None


def _mean(term: Term) -> Term | None:
    # The members of a plate share one precision, or each has its own: neither gains from a QR.
    if isinstance(term, Defined) and not any(isinstance(free, Index) for free in term.free):
        mean = stable_mean(term.value)
        return None if mean is None else Defined(term.name, mean)
    return None


def _normalised(term: Term) -> Term | None:
    """Probabilities wₖ/Σw from the logarithms of the weights, which underflow far from a mode."""
    if isinstance(term, Stack) and isinstance(term.body, Over):
        weight, whole = term.body.args
        if isinstance(whole, Sum) and substitute(whole.body, {whole.index: term.index}) is weight:
            logs = Defined(r"\mathrm{logits}", Stack(expanded(log(by_cases(weight))), term.index))
            k, j = term.index, whole.index
            value = Stack(exp(logs[k]) / Sum(exp(logs[j]), j), k)
            return Routine("special.softmax({0}, axis=-1)", logs, value=value)
    if isinstance(term, Over) and term.is_scalar and isinstance(whole := term.args[1], Plus):
        one = closed(term.args[0])
        others = [m for m in expand(whole) if m != one]
        grows = any(
            t.label == "exp" or (isinstance(t, Power) and not isinstance(t.args[1], Number))
            for t in subterms(whole)
        )
        if grows and len(others) == 1 and one in expand(whole):
            odds = expanded(log((one * atom(total(others)) ** MINUS_ONE).term))
            return Routine("special.expit({0})", odds, value=1 / (1 + exp(-odds)))
    return None


def _masked_squares(term: Term) -> Term | None:
    """Σᵢⱼ wᵢⱼ (rᵢⱼ − uᵢᵀvⱼ)² over the entries that a sparse w stores, with no uᵢᵀvⱼ elsewhere."""
    if not (isinstance(term, Sum) and isinstance(term.body, Sum)):
        return None
    body = closed(term.body.body)
    members = [part for part in subterms(term.body.body) if isinstance(part, At)]
    for i, j in ((term.index, term.body.index), (term.body.index, term.index)):
        entries = [m for m in members if m.indices == (i, j)]
        vectors = [m for k in (i, j) for m in members if m.indices == (k,) and not m.is_scalar]
        if len(entries) == len(vectors) == 2 and len(members) == 4:
            (w, r), (u, v) = sorted(entries, key=lambda m: (m, ONE) not in body.scalars), vectors
            if not any(exponent is Number(2) for _, exponent in body.scalars):
                return None
            value = Sum(Sum(w * (r - u.T * v) ** 2, j), i)
            operands = w.base, r.base, Rows(u, i), Rows(v, j)
            call = Routine("masked_squares({0}, {1}, {2}, {3})", *operands, value=value)
            return Monomial(body.number, body.split(i, j)[0].scalars).term * call
    return None
