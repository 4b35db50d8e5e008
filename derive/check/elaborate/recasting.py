"""Laws that people write in several lines or as a sum, recast as the statements of a model."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.bayes import Bernoulli, LeftCensored, RightCensored, tidy
from derive.bayes.families import ScalarNormal
from derive.bayes.family import Law, is_binary
from derive.bayes.placing import lag, tidy_places
from derive.check.elaborate import laws
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.laws import Written, written
from derive.check.page.definitions import Definition
from derive.check.page.model import Factor
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    At,
    Call,
    Index,
    Indicator,
    Phi,
    Term,
    Var,
    sqrt,
    subterms,
    transform,
)


def pieces(reader: Reader, point: Term, law: Law) -> laws.Pairs:
    """A law at plain indices. That of xₜ from x₀ on is counted from 1, and where x₀ is a symbol of
    its own, the law of x₁ is stated apart."""
    if not isinstance(point, At) or not isinstance(x := point.base, Var) or point.indices[1:]:
        return [(point, law)]
    indices = [v for v in point.indices[0].free if isinstance(v, Index)]
    if len(indices) != 1 or (shift := lag(point.indices[0], i := indices[0])) is None:
        return [(point, law)]
    if shift:
        new = Index(i.name, i.last + shift, i.first + shift)
        point, i, law = At(x, new), new, law.substituted({i: new - shift})
    law = law.family(*(transform(value, tidy_places) for value in law.arguments))
    if i.first is not ONE or not any(At(x, i - 1) in subterms(value) for value in law.arguments):
        return [(point, law)]
    origin = reader.term(t.Subscript(t.Symbol(x.name), t.Numeral(0)))
    first = law.substituted({At(x, i - 1): origin}).substituted({i: 1})
    later = Index(i.name, i.last, 2)
    return [(At(x, 1), first), (At(x, later), law.substituted({i: later}))]


def seen(reader: Reader, entry: Definition, point: Term, law: Law) -> tuple[Term, Law]:
    """The law of y = max(c, z), min(c, z) or 𝟙(z > c), where z is normal and is not seen."""
    reader = reader.binding({i.name: i for i in point.free if isinstance(i, Index)})
    value, y = reader.term(entry.value), reader.variable(entry.key)
    others = [part for part in value.args if not part.depends_on(getattr(point, "base", point))]
    if law.family is ScalarNormal and point in value.args and len(others) == 1:
        (mean, variance), (bound,) = law.arguments, others
        indices = point.indices if isinstance(point, At) else ()
        domain = "binary" if isinstance(value, Indicator) else "real"
        y = y.of((y.name, domain), *getattr(point, "base", point).args)
        point = At(y, *indices) if indices else y
        if isinstance(value, Call) and value.label in ("max", "min"):
            return point, (LeftCensored if value.label == "max" else RightCensored)(
                mean, variance, bound
            )
        if isinstance(value, Indicator) and value.label in ("<", "<="):
            gap = mean - bound if value.args[0] is bound else bound - mean
            return point, Bernoulli(Phi(gap if variance is ONE else gap / sqrt(variance)))
    raise NotRead(f"what line {entry.link.span.line} makes of {point} is out of reach")


@dataclass(frozen=True)
class Mixture:
    """w P + (1 − w) Q, as written. Q is None where it is the point mass at 0."""

    weights: tuple[t.Node, t.Node]
    first: Written
    second: Written | None

    @classmethod
    def of(cls, value: t.Node) -> Mixture | None:
        terms = value.terms if isinstance(value, t.Addition) else ()
        parts = sorted(filter(None, map(_weighted, terms)), key=lambda part: part[1] is None)
        if len(terms) != 2 or len(parts) != 2 or parts[0][1] is None:
            return None
        return cls((parts[0][0], parts[1][0]), parts[0][1], parts[1][1])

    def weight(self, reader: Reader) -> Term:
        first, second = map(reader.term, self.weights)
        if tidy(first + second) is not ONE:
            raise NotRead(f"the weights {first} and {second} do not sum to 1")
        return first

    def given(self, reader: Reader, factor: Factor, point: Term, choice: Term) -> Law:
        """The law where the binary `choice` is 1 for P. That beside a point mass is P itself."""
        assert is_binary(choice) or is_binary(tidy(1 - choice))
        found = [
            laws.distributions(reader, replace(law, points=()), [point], factor.place)[0][1]
            for law in (self.first, self.second or self.first)
        ]
        if found[0].family is not found[1].family:
            raise NotRead(f"the mixture at line {factor.place.line} is of two families")
        pairs = zip(found[0].arguments, found[1].arguments, strict=True)
        return found[0].family(
            *(a if a is b else choice * a + tidy(1 - choice) * b for a, b in pairs)
        )


def _weighted(term: t.Node) -> tuple[t.Node, Written | None] | None:
    """A weight times a law, or times δ₀."""
    factors = term.factors if isinstance(term, t.Juxtaposition) else ()
    if isinstance(term, t.Infix) and term.sign in (r"\cdot", r"\times"):
        factors = (
            term.left,
            *(term.right.factors if isinstance(term.right, t.Juxtaposition) else [term.right]),
        )
    for k in range(1, len(factors)):
        weight = t.Juxtaposition(factors[:k]) if k > 1 else factors[0]
        is_spike = spell(factors[k]) in (r"\delta_0", r"\delta", r"\delta_{\{0\}}")
        if is_spike and all(isinstance(x, t.Bracket) for x in factors[k + 1 :]):
            return weight, None
        if len(factors) == k + 2 and (law := written(t.Juxtaposition(factors[k:]), drawn=True)):
            return weight, law
    return None
