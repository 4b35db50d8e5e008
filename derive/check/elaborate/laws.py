"""Named distributions as people write them: N(x | μ, Σ), Gam(a, b), t_ν(μ, s²)."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.bayes import families as f
from derive.bayes.family import Distribution
from derive.check.elaborate.conventions import RECORDS, Usage
from derive.check.elaborate.ellipsis import filled
from derive.check.elaborate.sizeless import ANY_IDENTITY
from derive.check.names import Call, call_of, is_zero, items, name_of
from derive.check.spelling import family_named
from derive.check.trail import Beyond
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    SCALAR,
    ZERO,
    At,
    Block,
    Domain,
    Fact,
    Index,
    Sum,
    Term,
    Var,
    multiply,
)

if TYPE_CHECKING:
    from derive.check.reader import Reader

_ARITIES = {name: len(family.parameters) for name, family in RECORDS.items()}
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
    if call and family in ("Dirichlet", "multinomial", "categorical"):
        with suppress(Beyond):
            call = replace(call, bracket=replace(call.bracket, body=_stacked(call.bracket.body)))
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


def labelled(reader: Reader, node: t.Node) -> Written | None:
    """The law that P stands for after "P: X ~ N(μ, Σ)", or that p(x) is the density of."""
    call = node if isinstance(node, Call) else call_of(node)
    points = items(call.bracket.body) if call else ()
    places = reader.context.page.labelled.get(spell(call.head if call else node).upper(), [])
    for place in reversed(places):
        if reader.place.section <= place.position < reader.place.position:
            own, asked = ([spell(x).lower() for x in each] for each in (place.subjects, points))
            law = written(place.members[1], drawn=True)
            return replace(law, points=points) if law and asked in ([], own) else None
    return None


def support(law: Written | None) -> Domain | None:
    return RECORDS[law.family].support if law and law.family in RECORDS else None


def at_any_point(reader: Reader, laws: Sequence[Written]) -> tuple[Var, list[Term]]:
    """A variable that ranges over the support of the first law, and each law's density there."""
    shapes = (reader.term(x).shape for x in laws[0].parameters if not is_zero(x))
    rows, columns = next((shape for shape in shapes if shape != SCALAR), SCALAR)
    is_vector = laws[0].family in ("normal", "t", "Dirichlet", "multinomial")
    point = Var(r"\xi", "real", rows, 1 if is_vector else columns)
    domain = distributions(reader, laws[0], [point])[0][1].family.support
    point = Var(point.name, domain, *point.shape)
    return point, [law.at(x) for each in laws for x, law in distributions(reader, each, [point])]


def _stacked(node: t.Node) -> t.Node:
    """The arguments, with α₁, …, α_k as one vector."""
    if not isinstance(node, t.Series):
        return node
    parts = filled("stack", [_stacked(item) for item in node.items])
    return parts[0] if len(parts) == 1 else replace(node, items=tuple(parts))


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
    usage, (rows, _) = Usage(reader, law), values[-1].shape
    if law.family not in _ARITIES:
        pairs = usage.pair(points, values)
    elif len(points) > 1 and law.family == "normal" and rows not in (ONE, points[0].shape[0]):
        pairs = [usage.single(Block([[x] for x in points]), values)]  # x₁, x₂ ~ N(μ, Σ)
    else:
        pairs = [usage.single(_each(law, point, values), values) for point in points]
    for point, distribution in pairs:
        reader.trail.conditions += distribution.family.requires(*distribution.arguments)
        if distribution.family in (f.Binomial, f.BetaBinomial):
            reader.trail.conditions.append(distribution["trials"] >= point)
        if distribution.family in (f.Multinomial, f.DirichletMultinomial):
            k = f.entry_index(point.shape[0], point)
            reader.trail.conditions.append(Fact(Sum(point[k], k), "=", distribution["trials"]))
    return pairs


def _each(law: Written, point: Term, values: Sequence[Term]) -> Term:
    """The member yᵢ, where the law of one is written for all of y."""
    if isinstance(point, Var) and point.plates:
        return At(point, *(Index(i, n) for i, n in zip("ijk", point.plates, strict=False)))
    is_scalar = all(x.is_scalar and not x.depends_on(ANY_IDENTITY) for x in values)
    is_vector = not point.is_scalar and point.shape[1] is ONE
    if is_scalar and is_vector and not law.points and law.family != "Dirichlet":
        return At(point, Index("i", point.shape[0]))
    return point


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
