"""Expectations, variances and covariances, as integrals against the model's densities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.check import densities, engine, laws
from derive.check.isolate import held
from derive.check.model import written_laws
from derive.check.names import conditioned, density_of, name_of, variable_name
from derive.check.trail import Beyond
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import INFINITY, At, Index, Integral, Sum, Term, Var, fresh, substitute, subterms

if TYPE_CHECKING:
    from derive.check.reader import Reader

_OUTCOMES = Var(r"\#\Omega", "natural")
_HABITUAL = ("X", "Y", "Z", r"\epsilon", r"\varepsilon")
_SUPPORTS = {"binary": (1, 0), "count": (INFINITY, 0), "natural": (INFINITY, 1)}


def moment(reader: Reader, kind: str, body: t.Node, below: t.Node | None) -> Term:
    """E[f], Var[f] or Cov[f, g], under the law that a subscript or a bar names, or the model's."""
    arguments, given = conditioned(body)
    if len(arguments) > 1 + (kind == "covariance"):
        raise Beyond(f"the {kind} of a list is out of reach", body.span)
    law = None
    if (
        below is not None
        and name_of(below)
        and reader.key(below) not in reader.context.model(reader.place).of
    ):
        reader.trail.doubts.append(f"the law {spell(below)} is not known")
        return _combined(kind, arguments, lambda of: _under_any_law(reader, of, arguments))
    subjects: Sequence[t.Node] = ()
    if isinstance(below, t.Relation) and below.signs == (r"\sim",):
        subjects, below = below.members[:1], below.members[1]
    if below is not None and (call := density_of(below)):
        subjects, given = conditioned(call.bracket.body)
    elif below is not None and (law := laws.written(below, drawn=True)):
        subjects = subjects or law.points or _drawn_like(reader, arguments, law)
    elif below is not None:
        subjects, given = conditioned(below)
    if not subjects:
        subjects = _random(reader, arguments, given)
        is_bare = not given
        given = given or _data(reader, subjects)

    def mean(of: Callable[[Reader], Term]) -> Term:
        if below is None and is_bare and not (subjects and _is_whole(reader, arguments, subjects)):
            return _under_any_law(reader, of, arguments)
        return _mean(reader, of, subjects, given, law)

    return _combined(kind, arguments, mean)


def _combined(
    kind: str, arguments: Sequence[t.Node], mean: Callable[[Callable[[Reader], Term]], Term]
) -> Term:
    """E[f], or Cov[f, g] = E[fgᵀ] − E[f] E[g]ᵀ."""
    first, last = arguments[0], arguments[-1]
    if kind == "mean":
        return mean(lambda inner: inner.term(first))
    product = mean(lambda inner: inner.term(first) * inner.term(last).T)
    return product - mean(lambda inner: inner.term(first)) * mean(lambda inner: inner.term(last)).T


def _is_whole(reader: Reader, arguments: Sequence[t.Node], subjects: Sequence[t.Node]) -> bool:
    """Whether no subject is a family of several members, such as the yᵢ in ȳ."""
    values = [reader.term(node) for node in arguments]
    families = {x.base for x in subterms(*values) if isinstance(x, At)}
    return not any(reader.term(node) in families for node in subjects)


def _under_any_law(
    reader: Reader, of: Callable[[Reader], Term], arguments: Sequence[t.Node]
) -> Term:
    """Σ_ω P(ω) f(ω), over any number of outcomes. A relation among finitely many moments that
    holds for all such laws holds for every law (Richter's theorem)."""
    model, averaged = reader.context.model(reader.place), reader.context.averaged
    free = replace(
        reader, bound={k: x for k, x in reader.bound.items() if not x.depends_on(_OUTCOMES)}
    )
    variables = held(*(free.term(node) for node in arguments))
    random = [
        x
        for x in variables
        if x.name in averaged
        or x.name in model.of
        or (x.name.strip("{}") in _HABITUAL and not reader.scope.declares(x.name) and x.is_scalar)
    ]
    if not random or any(x.plates for x in random):
        raise Beyond(f"no law is known for {spell(arguments[0])}", arguments[0].span)
    if (
        len(random) > 1
        or random[0].name in model.of
        or not random[0].is_scalar
        or random[0].name not in averaged
    ):
        reader.trail.doubts.append("it may rest on independence, or on the law")
    if constants := [x.name for x in variables if x not in random]:
        reader.trail.used[f"{', '.join(constants)} as constant"] = None
    outcome = fresh(Index(r"\omega", _OUTCOMES), *reader.bound.values())
    chance = Var("P", "simplex", _OUTCOMES)
    reader.trail.explained.add(chance.name)
    values = {}
    for x in random:
        shape = (_OUTCOMES,) if x.is_scalar else (*x.shape, [_OUTCOMES])
        values[x.name] = Var(x.name, x.domain, *shape)[outcome]
    return Sum(chance[outcome] * of(reader.binding(values)), outcome)


def _data(reader: Reader, subjects: Sequence[t.Node]) -> tuple[t.Node, ...]:
    """What a bare expectation is given: the data, once the page has come to a posterior."""
    context, place = reader.context, reader.place
    keys = [reader.key(node) or "" for node in subjects]
    data = [key for key in context.model(place).data(keys) if key not in keys]
    is_after = context.model(place).start <= context.first_posterior(place) < place.position
    other = f"the expectation under the {'prior' if is_after else 'posterior'}"
    is_other = reader.trail.choose(
        "posterior", "notation" if is_after else "doubt", *[other] * bool(data)
    )
    return tuple(map(t.Symbol, data)) if is_after != bool(is_other) else ()


def _random(reader: Reader, arguments: Sequence[t.Node], given: Sequence[t.Node]) -> list[t.Node]:
    """The model's variables in the arguments, but for those that are given."""
    model = reader.context.model(reader.place)
    values = [reader.term(node) for node in arguments]
    names = {free.name for value in values for free in value.free} - set(map(reader.key, given))
    if names & model.of.keys() and (
        unsure := [
            x for x in held(*values) if x.name not in {*model.symbols, *reader.trail.explained}
        ]
    ):
        reader.trail.doubts.append(f"{unsure[0]} may be random too")
    found = []
    for factor in model.factors:
        for node, key in zip(factor.variables, factor.keys, strict=True):
            members = {
                x
                for x in subterms(*values)
                if isinstance(x, At) and getattr(x.base, "name", "") == key
            }
            written = [
                x
                for a in arguments
                for x in a.walk()
                if isinstance(x, t.Subscript) and reader.key(x) == key
            ]
            if key in names:
                found.append(
                    written[0] if len(members) == 1 and written else engine.whole(node, key)
                )
    return found


def _drawn_like(reader: Reader, arguments: Sequence[t.Node], law: laws.Written) -> list[t.Node]:
    """The variable that a law with no point is meant for: the one whose prior is of its family."""
    model = reader.context.model(reader.place)
    for factor in model.factors:
        for own in written_laws(factor.value, factor.drawn):
            points = own.points or factor.variables
            if own.family == law.family and model.descendants(reader.key(x) or "" for x in points):
                return list(points)
    return _random(reader, arguments, ())


def _mean(
    reader: Reader,
    of: Callable[[Reader], Term],
    subjects: Sequence[t.Node],
    given: Sequence[t.Node],
    law: laws.Written | None,
) -> Term:
    inner, variables, members = replace(reader, varying=frozenset()), [], {}
    for node in subjects:
        if variable_name(node) is None:
            raise Beyond(f"{spell(node)} is not a variable", node.span)
        if isinstance(member := reader.term(node), At) and isinstance(member.base, Var):
            members[member] = variable = Var(spell(node), member.base.domain, *member.shape)
        else:
            inner, variable = inner.under(node)
        variables.append(variable)
    if law:
        weight = laws.density(replace(inner, point=tuple(subjects)), law)
    elif subjects and densities.ask(inner, subjects, given):
        weight = densities.of(inner, subjects, given)
    else:
        raise Beyond("no law is known to take the expectation under")
    value = substitute(of(inner) * weight, members)
    if value.depends_on(*(member.base for member in members)):
        raise Beyond("an expectation over several members is out of reach")
    for variable in sorted(reversed(variables), key=lambda x: x.domain != "real"):
        if variable.domain not in _SUPPORTS:
            value = reader.context.closed(Integral(value, variable), reader)
        elif variable.is_scalar:
            index = Index(variable.name, *_SUPPORTS[variable.domain])
            value = Sum(substitute(value, {variable: index}), index)
        else:
            raise Beyond(f"a sum over all values of {variable} is out of reach")
    return value
