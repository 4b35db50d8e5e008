"""Sums over data as centred statistics: the total weight W, the mean f̄ and the scatter S.

    Σᵢ wᵢ (fᵢ − c)(fᵢ − c)ᵀ = S + W (f̄ − c)(f̄ − c)ᵀ,   S = Σᵢ wᵢ (fᵢ − f̄)(fᵢ − f̄)ᵀ

The runtime finds f̄ and S about an origin inside the data, and merges them without loss.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.bayes.squares import letters
from derive.emit.code import Kind
from derive.emit.routines import Routine, Rows, Summary, meaning
from derive.monomials import Monomial, atom, closed, expand, product, tidy, total
from derive.terms import ONE, At, Defined, Index, Number, Plus, Sum, Term, Trace, Var, unfold


@dataclass(frozen=True)
class Sample:
    """The values fᵢ with the weights wᵢ."""

    value: Term
    weight: Term
    plate: Index

    @property
    def _name(self) -> str:
        base = self.value.base if isinstance(self.value, At) else None
        return base.name if isinstance(base, Var) else "f"

    def _part(self, name: str, value: Term, kind: Kind) -> Term:
        rows = [Rows(part, self.plate) for part in (self.value, self.weight) if part is not ONE]
        call = "scalar_moments" if self.value.is_scalar else "moments"
        summary = Summary(f"{call}({', '.join(['{0}', '{1}'][: len(rows)])})", *rows)
        moments = Defined(rf"{self._name}_{{\mathrm{{moments}}}}", summary)
        return Routine(f"{{0}}.{name}", moments, value=value, kind=kind)

    @property
    def count(self) -> Term:
        if self.weight is ONE:
            return self.plate.last
        return self._part("count", Sum(self.weight, self.plate), Kind.PLAIN)

    @property
    def mean(self) -> Term:
        value = 1 / meaning(self.count) * Sum(self.weight * self.value, self.plate)
        return Defined(rf"\bar{{{self._name}}}", self._part("mean", value, Kind.LOCATION))

    @property
    def scatter(self) -> Term:
        value = Sum(self.weight * _squared(self.value - meaning(self.mean)), self.plate)
        return self._part("scatter", value, Kind.PLAIN if value.is_scalar else Kind.DEFINITE)


def _squared(residual: Term) -> Term:
    return residual**2 if residual.is_scalar else residual * residual.T


def as_mean(symbol: Defined) -> Term | None:
    """The mean of a sample, if that is what the symbol is."""
    monomial = closed(symbol.value)
    if len(monomial.indices) != 1 or monomial.indices[0].first is not ONE:
        return None
    (i,) = monomial.indices
    inside = Monomial(scalars=monomial.split(i)[1], word=monomial.word)
    values = inside.word or [base for base, exponent in inside.scalars if exponent is ONE]
    for value in (inside.term, *values):
        if value.shape[1] is ONE and value.shape == symbol.shape:
            weight = Monomial(scalars=tuple(p for p in inside.scalars if p[0] is not value))
            sample = Sample(value, ONE if value is inside.term else weight.term, i)
            if tidy(unfold(sample.mean)) is tidy(unfold(symbol)):
                return sample.mean
    return None


def centred(term: Sum, parameters: Sequence[Var]) -> Term | None:
    """A sum of squares about the mean, or about a centre that holds one of the parameters."""
    i, body = term.index, closed(term.body)
    outside, dependent = body.split(i)
    found = _square(dependent, body.word, i)
    if found is None or body.indices or i.first is not ONE:
        return None
    residual, metric, weight = found
    moving = [m for m in expand(residual) if m.holds(i)]
    sign = -1 if moving[0].number < 0 else 1
    value = total(m * sign for m in moving)
    centre = total(m * -sign for m in expand(residual) if not m.holds(i))
    sample = Sample(value, weight, i)
    if value.depends_on(*parameters) or weight.depends_on(*parameters):
        return None
    scale, gap = replace(outside, word=()).term, sample.mean - centre
    spread = sample.scatter if metric is None else Trace(metric * sample.scatter)
    if centre is sample.mean:
        return scale * spread
    if not centre.depends_on(*parameters):
        return None
    distance = _squared(gap) if metric is None else gap.T * metric * gap
    return scale * (spread + sample.count * distance)


def _square(
    scalars: Sequence[tuple[Term, Term]], word: Sequence[Term], i: Index
) -> tuple[Term, Term | None, Term] | None:
    """The r, P and w of w r², of w rrᵀ or of w rᵀPr."""
    candidates = [(None, tuple(word))] if word else [
        (pair, (pair[0],) * 2 if pair[1] is Number(2) else letters(pair[0])) for pair in scalars
    ]  # fmt: skip
    for pair, parts in candidates:
        first, last = parts[0], parts[-1]
        residual, middle = first if word else last, product(map(atom, parts[1:-1]))
        square = len(parts) > 1 and first.T is last and residual.shape[1] is ONE
        if square and isinstance(residual, Plus) and residual.depends_on(i) and not middle.holds(i):
            metric = None if word or residual.is_scalar else middle.term
            return residual, metric, Monomial(scalars=tuple(p for p in scalars if p != pair)).term
    return None
