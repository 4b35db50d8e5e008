"""The stable form of a Gaussian mean.

A mean P⁻¹h with P = Σ AᵀWA and h = Σ AᵀWb is pulled by each term towards Ax = b with weight W.
Forming P and h squares a condition number and rounds away the spread of data far from 0, so:

    scalar weights          (w₀b₀ + w₁b₁)/(w₀ + w₁), stepped from the heavier towards the other
    two covariances         b₀ + V₀Aᵀ(AV₀Aᵀ + V₁)⁻¹(b₁ − Ab₀), the gain form
    two precisions          b₀ + (W₀ + W₁)⁻¹W₁(b₁ − b₀)
    otherwise               the least squares solution, by QR
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.emit.code import Kind, dimensions
from derive.emit.routines import Routine, Rows
from derive.monomials import MINUS_ONE, Monomial, atom, closed, expand, product, total
from derive.terms import (
    ONE,
    Defined,
    Identity,
    Index,
    Plus,
    Power,
    Sum,
    Term,
    add,
    inverse,
    multiply,
    sqrt,
    substitute,
    zeros,
)


@dataclass(frozen=True)
class WeightedTarget:
    """The weight W, the design A and the target b, summed over `plate` if there is one."""

    weight: Term
    design: Term | None
    target: Term
    plate: Index | None = None

    def times(self, right: Term) -> Term:
        """AᵀW times a term."""
        left = ONE if self.design is None else self.design.T
        body = multiply(left, self.weight, right)
        return body if self.plate is None else Sum(body, self.plate)


def stable_mean(mean: Term) -> Term | None:
    """The mean in its stable form, or None if it is not of the form P⁻¹h."""
    terms = _target_terms(mean)
    if not terms or (len(terms) == 1 and terms[0].design is None):
        return None
    if all(term.design is None and term.weight.is_scalar for term in terms):
        return _average(terms)
    if len(terms) == 2 and terms[0].design is None and terms[1].plate is None:
        first, second = terms
        design = ONE if second.design is None else second.design
        if all(_is_covariance(term.weight) for term in terms):
            # The n of nΣ⁻¹ stays out of the denominator, for it may be 0.
            weight = closed(second.weight)
            count = Monomial(scalars=tuple(pair for pair in weight.scalars if pair[1] is ONE))
            V0, V1 = (count * closed(first.weight) ** MINUS_ONE, count * weight**MINUS_ONE)
            spread = multiply(design, V0.term, design.T) + V1.term
            gain = multiply(V0.term, design.T, inverse(spread))
            return _stepped(first.target, gain, second, design)
        if second.design is None and not any(term.weight.is_scalar for term in terms):
            gain = inverse(first.weight + second.weight) * second.weight
            return _stepped(first.target, gain, second, design)
    return _least_squares(terms)


def _is_covariance(weight: Term) -> bool:
    return any(_inverted(letter) is not None for letter in closed(weight).word)


def _inverted(term: Term) -> Term | None:
    return term.args[0] if isinstance(term, Power) and term.args[1] is MINUS_ONE else None


def _average(terms: list[WeightedTarget]) -> Term:
    weight, mean = terms[0].weight, terms[0].target
    template = (
        f"average({{0}}, {{1:location}}, {{2}}, {{3:location}}, axes={len(dimensions(mean))})"
    )
    for term in terms[1:]:
        value = (weight * mean + term.weight * term.target) / (weight + term.weight)
        operands = weight, mean, term.weight, term.target
        mean = Routine(template, *operands, value=value, kind=Kind.LOCATION)
        weight += term.weight
    return mean


def _stepped(origin: Term, gain: Term, term: WeightedTarget, design: Term) -> Term:
    step = Defined(r"\mathrm{step}", gain * (term.target - design * origin))
    return Routine("{0:wide} + {1}", origin, step, value=origin + step, kind=Kind.LOCATION)


def _least_squares(terms: list[WeightedTarget]) -> Term:
    operands: list[Term] = []
    triples = []
    for term in terms:
        parts = [term.weight, term.design, term.target]
        if term.plate is not None and term.design is not None:
            differs = term.weight.depends_on(term.plate)
            root = sqrt(term.weight) if differs else ONE
            rows = (Rows(root * part.T, term.plate) for part in (term.design, term.target))
            parts = [ONE if differs else term.weight, *rows]
        forms = ["" if parts[0] is None or parts[0].is_scalar else "definite", "", "exact"]
        fields = []
        for part, form in zip(parts, forms, strict=True):
            fields.append("None" if part is None or part is ONE else f"{{{len(operands)}:{form}}}")
            operands += [] if part is None or part is ONE else [part]
        triples.append(f"({', '.join(fields)})")
    shift = add(*(term.times(term.target) for term in terms))
    unit = Identity(shift.shape[0])
    precision = add(*(term.times(unit if term.design is None else term.design) for term in terms))
    flag = "" if shift.shape[1] is ONE else ", matrix=True"
    template = f"least_squares({', '.join(triples)}{flag})"
    return Routine(template, *operands, value=inverse(precision) * shift)


def _target_terms(mean: Term) -> list[WeightedTarget] | None:
    """Each term of the precision, with the terms of the shift that it is a factor of."""
    monomial = closed(mean)
    named = [base for base in monomial.factors if isinstance(base, Defined | Power)]
    symbols = [_inverted(base) or base for base in named]
    opened = {s: s.value for s in symbols if isinstance(s, Defined) and not _is_summed(s)}
    monomial = closed(substitute(mean, opened))
    sums = [base for base, e in monomial.scalars if isinstance(base, Plus) and e is MINUS_ONE]
    precision = (monomial.word and _inverted(monomial.word[0])) or (sums and sums[0])
    if not precision or (monomial.indices and not monomial.word):
        return None
    terms = [_without_identity(m) for m in expand(precision)]
    targets: list[list[Monomial]] = [[] for _ in terms]
    cancelled = atom(precision) * monomial
    for part in _multiplied_out(_without_identity(cancelled)):
        found = [(k, _target(term, part)) for k, term in enumerate(terms)]
        place, target = next((pair for pair in found if pair[1] is not None), (0, None))
        if target is None:
            return None
        targets[place].append(target)
    weighted = [_target_term(term, own, mean) for term, own in zip(terms, targets, strict=True)]
    if None in weighted:
        return None
    return sorted(filter(None, weighted), key=lambda term: term.design is not None)


def _is_summed(symbol: Defined) -> bool:
    return bool(closed(symbol.value).indices)


def _without_identity(monomial: Monomial) -> Monomial:
    return replace(monomial, word=tuple(w for w in monomial.word if not isinstance(w, Identity)))


def _multiplied_out(shift: Monomial) -> list[Monomial]:
    if shift.word and isinstance(shift.word[-1], Plus) and not shift.indices:
        return [replace(shift, word=shift.word[:-1]) * m for m in expand(shift.word[-1])]
    for base, exponent in () if shift.word or shift.indices else shift.scalars:
        if isinstance(base, Plus) and exponent is ONE:
            return [shift * atom(base) ** MINUS_ONE * m for m in expand(base)]
    return [shift]


def _target(term: Monomial, part: Monomial) -> Monomial | None:
    """The b with `part` = AᵀWb, if `term` is AᵀWA and b is one factor."""
    kept = len(term.word) - len(term.word) // 2
    if part.word[:kept] != term.word[:kept] or part.indices != term.indices:
        return None
    weight = Monomial(term.number, term.scalars)
    target = Monomial(part.number, part.scalars, part.word[kept:]) * weight**MINUS_ONE
    factors = [factor for factor in target.factors if factor is not ONE]
    located = any(v.domain == "real" for factor in factors for v in factor.free)
    return target if len(factors) == 1 and (located or _is_named_sum(factors[0])) else None


def _is_named_sum(term: Term) -> bool:
    return isinstance(term, Defined) and _is_summed(term)


def _target_term(term: Monomial, targets: list[Monomial], mean: Term) -> WeightedTarget | None:
    half = len(term.word) // 2
    design = product(map(atom, term.word[len(term.word) - half :])).term if half else None
    weight = Monomial(term.number, term.scalars, term.word[half : len(term.word) - half]).term
    rows = mean.shape[0] if design is None else design.shape[0]
    target = total(targets) if targets else zeros(rows, mean.shape[1])
    if not term.indices:
        return (
            None if design is not None and rows is ONE else WeightedTarget(weight, design, target)
        )
    plate, *others = term.indices
    if others or not weight.is_scalar or (design is not None and rows is not ONE):
        return None
    if design is not None:
        return WeightedTarget(weight, design, target, plate)
    own = Monomial(scalars=term.split(plate)[1]).term
    average = Defined(r"\bar{y}", Sum(own * target, plate) / Sum(own, plate))
    return WeightedTarget(term.term, None, average)
