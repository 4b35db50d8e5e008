"""Named distributions as people write them: N(x | μ, Σ), Gam(a, b), t_ν(μ, s²)."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from derive.bayes.family import Form
from derive.bayes.notation import LAWS, WrittenLaw
from derive.check.errors import NotRead
from derive.check.notation.ellipsis import filled
from derive.check.notation.names import Application, call_of, items, name_of
from derive.check.notation.spelling import is_from_r, law_named, word
from derive.syntax import spell
from derive.syntax import tree as t

_AFTER_SIM = {"B": "binomial", r"\mathcal{P}": "Poisson", r"\mathcal{E}": "exponential"}
_ROLES = {"var": "variance", "cov": "variance", "std": "sd", "loc": "location", "prec": "precision"}


@dataclass(frozen=True)
class Written:
    """A law as it stands in the tree. `points` are empty in N(μ, Σ)."""

    law: WrittenLaw
    points: tuple[t.Node, ...]
    parameters: tuple[t.Node, ...]
    subscripted: bool = False  # as in Inv-Wishart_ν(Λ⁻¹)
    is_from_r: bool = False  # as dnorm is
    form: Form | None = None  # where its arguments are named, as in Gamma(shape = a, scale = s)


def written(node: t.Node, drawn: bool = False) -> Written | None:
    """The node as a law. Only after ~, where something is `drawn`, may it be a bare t_ν or χ²_ν."""
    call = node if isinstance(node, Application) else call_of(node)
    head = call.head if call else node
    inner = head.base if isinstance(head, t.Superscript) else head
    raised = f"^{spell(head.exponent)}" if isinstance(head, t.Superscript) else ""
    if isinstance(inner, t.Subscript) and inner.index == t.Symbol("+"):
        inner, raised = inner.base, "_+"
    name = name_of(inner)
    if name is None or name.marks:
        return None
    own = _AFTER_SIM.get(name.base) if drawn else None
    law = LAWS[own] if own else law_named(name.base + raised)
    if law is None or (law.name == "uniform" and call and call.bracket.kind == "{"):  # on a set
        return None
    if call and "simplex" in (law.family.support, *law.family.parameters.values()):
        with suppress(NotRead):
            call = replace(call, bracket=replace(call.bracket, body=_stacked(call.bracket.body)))
    arguments = call.arguments if call else ()
    if (
        law.name == "multinomial"
        and call
        and len(arguments) == 1 + call.is_conditional
        and drawn | call.is_conditional
    ):
        law = LAWS["categorical"]  # of one draw
    is_letter = not name.base.startswith(r"\math") and name.base != r"\chi"
    if (is_letter or not call) and not drawn and len(arguments) < 2:
        return None
    has_df = isinstance(inner, t.Subscript) and law.forms[0].roles[0] == ["df"]
    df = (inner.index,) if has_df and isinstance(inner, t.Subscript) else ()
    body = call.bracket.body if call else None
    separator = body.separator if isinstance(body, t.Series) else ","
    points: tuple[t.Node, ...] = ()
    is_centred = law.name == "half-Cauchy" and t.Numeral(0) in arguments[-2:-1]  # C⁺(0, s)
    if isinstance(body, t.Series) and separator in "|;" and len(arguments) + len(df) != law.arity:
        points = items(body.items[0])
    elif (len(arguments) == law.arity + 1 and not is_centred) or separator == "|":
        points = arguments[:1]
    parameters = arguments[len(points) :]
    parameters = parameters[is_centred:]
    if len(parameters) < law.arity:
        parameters = df + parameters
    if law.name == "truncated normal" and len(parameters) == 1:  # HalfNormal(σ)
        parameters = (t.Numeral(0), t.Superscript(t.Bracket("(", parameters[0]), t.Numeral(2)))
    if law.name == "Student t" and len(parameters) == 1:
        parameters += (t.Numeral(0), t.Numeral(1))
    if len(parameters) != law.arity:
        return None
    form, parameters = _by_names(law, parameters)
    if law.name == "binomial":
        parameters = binomial_order(parameters)
    return Written(law, points, parameters, bool(df), is_from_r(name.base), form)


def _by_names(
    law: WrittenLaw, arguments: tuple[t.Node, ...]
) -> tuple[Form | None, tuple[t.Node, ...]]:
    """The first form that has the roles which the arguments name, and their values in its order."""
    pairs = (x.members for x in arguments if isinstance(x, t.Relation) and x.signs == ("=",))
    named = {_ROLES.get(role := word(spell(name)), role): value for name, value in pairs}
    plain = [x for x in arguments if not isinstance(x, t.Relation)]
    for form in law.forms if named and not law.spread else ():
        found = [
            named[x] for roles in form.roles[len(plain) :] for x in map(word, roles) if x in named
        ]
        if len(plain) + len(found) == len(arguments):
            return form, (*plain, *found)
    return None, arguments


def written_product(value: t.Node, drawn: bool = False) -> list[Written]:
    """The value as one named law, or as a product of them."""
    if law := written(value, drawn):
        return [law]
    parts: list[t.Node] = []
    if isinstance(value, t.Infix) and value.sign in (r"\cdot", r"\times"):
        parts = [value.left, value.right]
    elif isinstance(value, t.Juxtaposition) and len(value.factors) > 3:
        parts = [t.Juxtaposition(value.factors[:2]), t.Juxtaposition(value.factors[2:])]
    found = [written_product(part) for part in parts]
    return [law for each in found for law in each] if all(found) else []


def _stacked(node: t.Node) -> t.Node:
    """The arguments, with α₁, …, α_k as one vector."""
    if not isinstance(node, t.Series):
        return node
    if t.Dots() in node.items and len({*node.items}) == 2 < len(node.items):  # α, …, α
        return node.items[0]
    parts = filled("stack", [_stacked(item) for item in node.items])
    return parts[0] if len(parts) == 1 else replace(node, items=tuple(parts))


def binomial_order(parameters: tuple[t.Node, ...]) -> tuple[t.Node, ...]:
    """The trials first, where they are written second, as in Bin(p, n)."""
    bases = [name.base if (name := name_of(x)) else "" for x in parameters]
    is_swapped = bases[1:] in (["n"], ["N"]) and bases[0] in ("p", r"\pi", r"\theta")
    return parameters[::-1] if is_swapped else parameters


def either(chosen: t.Node, one: t.Node, zero: t.Node) -> t.Node | None:
    """The law that is the first where `chosen` is 1, and the second where it is 0."""
    first, second = (written(x, drawn=True) for x in (one, zero))
    if not (first and second) or one.children[0] != zero.children[0] or first.form:
        return None
    pairs = list(zip(first.parameters, second.parameters, strict=False))
    spreads = [pair for pair in pairs[-1:] if pair[0] != pair[1] and first.law.forms[1:]]
    if first.subscripted or not all(isinstance(x, t.Superscript) for y in spreads for x in y):
        return None  # a spread would lose the look that shows its role
    own = tuple(a if a == b else mixed(chosen, a, b) for a, b in pairs)
    body = t.Series(",", own) if own[1:] else own[0]
    return t.Juxtaposition((one.children[0], t.Bracket("(", body)), span=one.span)


def mixed(chosen: t.Node, *values: t.Node) -> t.Node:
    """The first of two values where `chosen` is 1, and the second where it is 0."""
    weights = chosen, t.Addition((t.Numeral(1), t.Negative(chosen)))
    terms = ([t.Bracket("(", x) for x in y] for y in zip(weights, values, strict=True))
    return t.Addition(tuple(t.Infix(r"\cdot", *x) for x in terms))
