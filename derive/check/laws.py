"""Named distributions as people write them, in the default and the other published conventions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive.bayes import families as f
from derive.bayes.family import Distribution
from derive.check.names import Call, call_of, is_zero, items, name_of
from derive.check.sizeless import ANY_IDENTITY, fitted
from derive.check.spelling import family_named
from derive.check.trail import Beyond, Kind
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    ZERO,
    At,
    Block,
    Fact,
    Filled,
    Index,
    Number,
    Power,
    Sum,
    Term,
    Var,
    inverse,
    multiply,
    zeros,
)

if TYPE_CHECKING:
    from derive.check.reader import Reader

_RECORDS = {family.name: family for family in f.FAMILIES}
_ARITIES = {name: len(family.parameters) for name, family in _RECORDS.items()}
_ARITIES |= {"t": 3, "chi-squared": 1}
_PAIRS = 4  # parameters of a normal whose spread has a prior of its own


@dataclass(frozen=True)
class Written:
    """A law as it stands in the tree. `points` are empty in N(μ, Σ)."""

    family: str
    points: tuple[t.Node, ...]
    parameters: tuple[t.Node, ...]
    subscripted: bool = False  # as in Inv-Wishart_ν(Λ⁻¹)


def written(node: t.Node, drawn: bool = False) -> Written | None:
    """The node as a law. Only after ~, where something is `drawn`, may it be a bare t_ν or χ²_ν."""
    call = node if isinstance(node, Call) else call_of(node)
    head = call.head if call else node
    raised = f"^{spell(head.exponent)}" if isinstance(head, t.Power) else ""
    name = name_of(head.base if isinstance(head, t.Power) else head)
    if name is None or name.marks:
        return None
    family = family_named(name.base + raised)
    arguments = call.arguments if call else ()
    is_letter = not name.base.startswith(r"\math") and name.base != r"\chi"
    if drawn and name.base == "B":
        family = "binomial"
    if family is None or ((is_letter or not call) and not drawn and len(arguments) < 2):
        return None
    inner = head.base if isinstance(head, t.Power) else head
    degrees = ("t", "chi-squared", "scaled inverse chi-squared", "Wishart", "inverse Wishart")
    df = (inner.index,) if isinstance(inner, t.Subscript) and family in degrees else ()
    arity = _ARITIES.get(family, _PAIRS)
    body = call.bracket.body if call else None
    points: tuple[t.Node, ...] = ()
    if isinstance(body, t.Series) and body.separator in "|;" and len(arguments) + len(df) != arity:
        points = items(body.items[0])
    elif len(arguments) == arity + 1 or (isinstance(body, t.Series) and body.separator == "|"):
        points = arguments[:1]
    parameters = arguments[len(points) :]
    if len(parameters) < arity:
        parameters = df + parameters
    if family == "t" and len(parameters) == 1:
        parameters += (t.Number(ZERO.value), t.Number(ONE.value))
    if family == "multinomial" and len(parameters) == 1:
        return None
    return Written(family, points, parameters, bool(df)) if len(parameters) == arity else None


def density(reader: Reader, law: Written) -> Term:
    """The law's density at its own point, or at the variables that the chain is about."""
    nodes = law.points or reader.point
    if not nodes:
        raise Beyond(f"the {law.family} density names no point")
    pairs = distributions(reader, law, [reader.term(node) for node in nodes])
    if not law.points and len(nodes) > 1 and law.family in _ARITIES:
        raise Beyond(f"the {law.family} density names no point")
    return multiply(*(distribution.at(point) for point, distribution in pairs))


def distributions(
    reader: Reader, law: Written, points: Sequence[Term]
) -> list[tuple[Term, Distribution]]:
    """Each point with its distribution. A scalar law of a vector is that of each entry."""
    values = [ZERO if is_zero(node) else reader.term(node) for node in law.parameters]
    if law.family not in _ARITIES:
        if len(points) != 2:
            raise Beyond(f"the {law.family} law is of two variables")
        pairs = _pair(reader, law, points, values)
    elif (
        len(points) > 1
        and law.family == "normal"
        and values[1].shape[0] is not points[0].shape[0]
        and not values[1].is_scalar
    ):
        pairs = [_single(reader, law, Block([[x] for x in points]), values)]
    else:
        pairs = [_single(reader, law, point, values) for point in points]
    for point, distribution in pairs:
        reader.trail.conditions += distribution.family.requires(*distribution.arguments)
        if distribution.family in (f.Binomial, f.BetaBinomial):
            reader.trail.conditions.append(distribution["trials"] >= point)
        if distribution.family in (f.Multinomial, f.DirichletMultinomial):
            k = f.entry_index(point.shape[0], point)
            reader.trail.conditions.append(Fact(Sum(point[k], k), "=", distribution["trials"]))
    return pairs


def _option(reader: Reader, law: Written, *options: str, declared: bool = True) -> int:
    """The convention to read a family in. With declarations, one use doesn't make a convention."""
    uses = reader.context.laws(law.family)
    if reader.scope.has_types and (len(uses) < 2 or not declared):
        return 0
    kind: Kind = "convention"
    return reader.trail.choose(law.family, kind, *options)


def _single(
    reader: Reader, law: Written, point: Term, values: list[Term]
) -> tuple[Term, Distribution]:
    scalars = all(x.is_scalar for x in values) and not any(
        x.depends_on(ANY_IDENTITY) for x in values
    )
    if isinstance(point, Var) and point.plates:
        point = At(point, *(Index(i, n) for i, n in zip("ijk", point.plates, strict=False)))
    elif scalars and not point.is_scalar and point.shape[1] is ONE:
        if not law.points and law.family != "Dirichlet":
            point = At(point, Index("i", point.shape[0]))
    square = (point.shape[0], point.shape[0])
    first = reader.context.laws(law.family)[:1] or [law]
    last = spell(first[0].parameters[-1])
    match law.family, values:
        case "normal", [mean, spread]:
            options = ["N(mean, precision)", *["N(mean, standard deviation)"] * spread.is_scalar]
            k = _option(reader, law, *options, declared="^" not in last)
            spread = fitted(spread, square)
            mean = zeros(*point.shape) if mean is ZERO else mean
            return point, f.Normal(
                mean, (spread, _inverse(spread), spread**2 if k == 2 else spread)[k]
            )
        case "matrix normal", [mean, rows, columns]:
            width = (point.shape[1], point.shape[1])
            spreads = fitted(rows, square), fitted(columns, width)
            return point, f.MatrixNormal(fitted(mean, point.shape), *spreads)
        case "t", [a, b, c]:
            is_last = not law.subscripted and ((c.is_scalar and not b.is_scalar) or r"\nu" in last)
            options = ["t(location, scale) with the scale not squared", "St(location, precision)"]
            if not law.subscripted and b.is_scalar:
                options.append("the other order of t's parameters")
            k = _option(reader, law, *options)
            df, mean, spread = (c, a, b) if is_last != (k == 3) else (a, b, c)
            spread = fitted(spread, square)
            spread = spread**2 if k == 1 else _inverse(spread) if k == 2 else spread
            return point, f.StudentT(df, fitted(mean, point.shape), spread)
        case "Wishart" | "inverse Wishart", [df, scale]:
            if not df.is_scalar or df.depends_on(ANY_IDENTITY):
                df, scale = scale, df
            scale = fitted(scale, square)
            gelman = law.family != "Wishart" and law.subscripted and last.endswith("^{-1}")
            words = "Gelman et al.'s convention, in which Inv-Wishart_ν(Λ⁻¹) has the scale Λ"
            other = (
                "the scale as written"
                if gelman
                else words
                if law.family != "Wishart"
                else "Wishart(ν, inverse scale)"
            )
            flipped = _option(
                reader, law, other, declared=law.subscripted and law.family != "Wishart"
            )
            if gelman and not flipped:
                reader.trail.used[words] = None
            values = [df, _inverse(scale) if gelman != bool(flipped) else scale]
        case "gamma", [shape, rate] if _option(reader, law, "Gamma(shape, scale)"):
            values = [shape, 1 / rate]
        case "exponential", [rate] if _option(reader, law, "Exponential(mean)"):
            values = [1 / rate]
        case "log-normal", [mean, spread] if _option(
            reader, law, "LogNormal(mean, standard deviation)", declared=False
        ):
            values = [mean, spread**2]
        case "Pareto", [minimum, shape] if _option(reader, law, "Pareto(shape, minimum)"):
            values = [shape, minimum]
        case "chi-squared", [df]:
            return point, f.Gamma(df / 2, ONE / 2)
        case "geometric", [p]:
            from_one = getattr(getattr(point, "base", point), "domain", "") == "natural"
            if from_one != bool(
                _option(reader, law, "the other origin of a geometric count", declared=False)
            ):
                point = point - 1
        case "negative binomial", [r, p]:
            kind: Kind = "doubt" if reader.scope.has_types else "convention"
            if reader.trail.choose(law.family, kind, "NegBinomial(r, chance of a failure)"):
                values = [r, 1 - p]
        case "binomial" | "multinomial", [trials, p]:
            swapped = not trials.is_scalar or (
                isinstance(trials, Var) and trials.domain == "probability"
            )
            values = [p, trials] if swapped else values
        case "Dirichlet", [alpha] if alpha.is_scalar:
            values = [alpha * Filled(1, point.shape[0])]
        case "categorical", _ if not point.is_scalar:
            return point, f.Multinomial(1, values[0])
    return point, _RECORDS[law.family](*values)


def _pair(
    reader: Reader, law: Written, points: Sequence[Term], values: list[Term]
) -> list[tuple[Term, Distribution]]:
    """A normal given its spread, and the spread's own law. Authors differ on the parameters."""
    (x, spread), (mean, weight, a, b) = points, values
    is_precision = law.family in ("normal-gamma", "normal-Wishart")
    second = law.family.removeprefix("normal-").replace("inverse-", "inverse ")
    second = second.replace("inverse chi", "scaled inverse chi")
    if (second.endswith("chi-squared") and weight.depends_on(*b.free)) or (
        not weight.is_scalar and not spread.is_scalar
    ):
        raise Beyond(f"this form of the {law.family} law is out of reach")
    inverted = _option(
        reader, law, f"the inverse of the {law.family} law's second parameter", declared=False
    )
    reader.trail.doubts.append(f"authors differ on the parameters of the {law.family} law")
    if (not weight.is_scalar and not is_precision) != bool(inverted):
        weight = _inverse(weight)
    variance = inverse(weight * spread) if is_precision else spread * _inverse(weight)
    own = _single(reader, Written(second, (), law.parameters[2:]), spread, [a, b])
    return [(x, f.Normal(mean, variance)), own]


def _inverse(term: Term) -> Term:
    return term.args[0] if isinstance(term, Power) and term.args[1] is Number(-1) else inverse(term)


def comparable(distribution: Distribution) -> Distribution:
    """The distribution in the one family, of those that hold it, in which laws are compared."""
    if distribution.family is f.ScaledInverseChiSquared:
        df, scale = distribution.arguments
        return f.InverseGamma(df / 2, df * scale / 2)
    return (
        f.Gamma(1, *distribution.arguments)
        if distribution.family is f.Exponential
        else distribution
    )
