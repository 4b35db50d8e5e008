"""What a family's parameters mean: by default, and in the other published conventions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.bayes import families as f
from derive.bayes.family import Distribution
from derive.check.elaborate.sizeless import ANY_IDENTITY, fitted
from derive.check.trail import Beyond, Kind
from derive.syntax import spell
from derive.terms import ONE, At, Filled, Number, Power, Term, Var, inverse

if TYPE_CHECKING:
    from derive.check.elaborate.laws import Written
    from derive.check.reader import Reader

RECORDS = {family.name: family for family in f.FAMILIES}
_GELMAN = "Gelman et al.'s convention, in which Inv-Wishart_ν(Λ⁻¹) has the scale Λ"


@dataclass(frozen=True)
class Usage:
    """One use of a family on a page."""

    reader: Reader
    law: Written

    @property
    def last(self) -> str:
        """The last parameter of the family's first use, which shows the author's habit."""
        first = next(iter(self.reader.context.laws(self.law.family)), self.law)
        return spell(first.parameters[-1])

    def option(self, *options: str, is_likely: bool = True) -> int:
        """The convention to read it in. An author who declares types is held to the default,
        unless another is likely and the family is used more than once, in more than one step."""
        reader, family = self.reader, self.law.family
        is_once = (
            len(reader.context.laws(family)) < 2 or reader.place is reader.context.page.question
        )
        if reader.scope.has_types and (is_once or not is_likely):
            return 0
        return reader.trail.choose(family, "convention", *options)

    def single(self, point: Term, values: Sequence[Term]) -> tuple[Term, Distribution]:
        """The law of one variable, and the point at which its density is taken."""
        square = (point.shape[0], point.shape[0])
        match self.law.family, values:
            case "normal", [mean, spread]:
                options = [
                    "N(mean, precision)",
                    *["N(mean, standard deviation)"] * spread.is_scalar,
                ]
                k = self.option(*options, is_likely="^" not in self.last)
                spread = fitted(spread, square)
                return point, f.Normal(fitted(mean, point.shape), _spread(spread, k))
            case "matrix normal", [mean, rows, columns]:
                width = (point.shape[1], point.shape[1])
                values = fitted(mean, point.shape), fitted(rows, square), fitted(columns, width)
            case "t", [a, b, c]:
                is_last = (c.is_scalar and not b.is_scalar) or r"\nu" in self.last
                orders = ["t's parameters in the other order"] * (
                    not self.law.subscripted and b.is_scalar
                )
                k = self.option("St(location, precision)", "t(location, unsquared scale)", *orders)
                df, mean, spread = (
                    (c, a, b) if (is_last and not self.law.subscripted) != (k == 3) else values
                )
                return point, f.StudentT(
                    df, fitted(mean, point.shape), _spread(fitted(spread, square), k)
                )
            case "Wishart" | "inverse Wishart", [df, scale]:
                if not df.is_scalar or df.depends_on(ANY_IDENTITY):
                    df, scale = scale, df
                values = df, _spread(fitted(scale, square), self._is_inverted())
            case "gamma", [shape, rate] if self.option("Gamma(shape, scale)"):
                values = shape, 1 / rate
            case "exponential", [rate] if self.option("Exponential(mean)"):
                values = [1 / rate]
            case "log-normal", [mean, spread]:
                is_sd = self.option("LogNormal(mean, standard deviation)", is_likely=False)
                values = mean, spread**2 if is_sd else spread
            case "Pareto", [minimum, shape] if self.option("Pareto(shape, minimum)"):
                values = shape, minimum
            case "chi-squared", [df]:
                return point, f.Gamma(df / 2, ONE / 2)
            case "geometric", _:
                base = point.base if isinstance(point, At) else point
                is_trials = isinstance(base, Var) and base.domain == "natural"
                other = (
                    "a geometric count of failures" if is_trials else "a geometric count of trials"
                )
                point = (
                    point - 1 if is_trials != bool(self.option(other, is_likely=False)) else point
                )
            case "negative binomial", [r, p]:
                kind: Kind = "doubt" if self.reader.scope.has_types else "convention"
                if self.reader.trail.choose(
                    self.law.family, kind, "NegBinomial(r, chance of a failure)"
                ):
                    values = r, 1 - p
            case "binomial" | "multinomial", [a, b]:
                is_chance = not a.is_scalar or (isinstance(a, Var) and a.domain == "probability")
                values = (b, a) if is_chance else values
            case "Dirichlet", [alpha] if alpha.is_scalar:
                values = [alpha * Filled(1, point.shape[0])]
            case "categorical", [p] if not point.is_scalar:
                return point, f.Multinomial(1, p)
        return point, RECORDS[self.law.family](*values)

    def _is_inverted(self) -> bool:
        """Whether the matrix of a Wishart or an inverse Wishart is the inverse of its scale."""
        if self.law.family == "Wishart":
            return bool(self.option("Wishart(ν, inverse scale)", is_likely=False))
        if not (self.law.subscripted and self.last.endswith("^{-1}")):
            return bool(self.option(_GELMAN, is_likely=self.law.subscripted))
        if self.option("the scale of the inverse Wishart as it is written"):
            return False
        self.reader.trail.used[_GELMAN] = None
        return True

    def pair(
        self, points: Sequence[Term], values: Sequence[Term]
    ) -> list[tuple[Term, Distribution]]:
        """A normal given its spread, and the spread's own law."""
        family = self.law.family
        if len(points) != 2:
            raise Beyond(f"the {family} law is of two variables")
        (x, spread), (mean, weight, *own) = points, values
        is_precision = family in ("normal-gamma", "normal-Wishart")
        second = family.removeprefix("normal-").replace("inverse-", "inverse ")
        second = second.replace("inverse chi", "scaled inverse chi")
        if weight.depends_on(*own[1].free[-1:]) or not (weight.is_scalar or spread.is_scalar):
            raise Beyond(f"this form of the {family} law is out of reach")
        if weight.is_scalar:  # else the shapes show which parameter is which
            self.reader.trail.doubts.append(f"authors differ on the parameters of the {family} law")
        is_other = self.option(
            f"the inverse of the {family} law's second parameter", is_likely=False
        )
        weight = _spread(weight, (not weight.is_scalar and not is_precision) != bool(is_other))
        variance = inverse(weight * spread) if is_precision else spread * _spread(weight, 1)
        rest = replace(self.law, family=second, points=(), parameters=self.law.parameters[2:])
        return [(x, f.Normal(mean, variance)), Usage(self.reader, rest).single(spread, own)]


def _spread(term: Term, k: int) -> Term:
    """A variance, from itself, from a precision (k = 1), or from a standard deviation (k = 2)."""
    if k == 1:
        is_inverse = isinstance(term, Power) and term.args[1] is Number(-1)
        return term.args[0] if is_inverse else inverse(term)
    return term**2 if k == 2 else term
