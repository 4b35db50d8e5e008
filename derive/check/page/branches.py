"""A law for z = 1 and one for z = 0, as the one law given a binary z."""

from collections import defaultdict

from derive.check.notation.laws import either, mixed, written
from derive.check.notation.names import SIM, call_of, density_of, event_of, sides_of
from derive.check.notation.rewriting import called, given, linked_in, mentioning, stating
from derive.check.page.events import POINT_MASS
from derive.check.page.supports import narrows
from derive.syntax import tree as t

_ZERO, _ONE = t.Numeral(0), t.Numeral(1)


def with_joined_branches(document: t.Document) -> t.Document:
    """The first of the two is left as a mention of its variable."""
    laws: dict[t.Node, list[t.Calculation]] = defaultdict(list)
    narrowed = {x for each in document.formulas if narrows(each.after) for x in each.statements}
    for each in (x for x in linked_in(document) if len(x.links) == 1 and not x.continues):
        subjects, is_drawn = sides_of(each.members[0])[0], each.links[0].sign == SIM
        is_law = is_drawn or written(each.members[1]) or any(map(event_of, subjects))
        if is_law and len(subjects) == 1 and is_drawn != bool(density_of(each.members[0])):
            laws[subjects[0]].append(each)
    new: dict[t.Calculation, t.Calculation] = {}
    for x, own in laws.items():
        branches = [[*sides_of(each.members[0])[1]] for each in own[:2]]
        events = [[y for y in map(event_of, conditions) if y] for conditions in branches]
        match events:
            case [[(z, a)], [(other, b)]] if z == other and {a, b} == {_ZERO, _ONE}:
                one, zero = (y.members[1] for y in (own[:2] if a == _ONE else own[1::-1]))
                rest = dict.fromkeys(y for each in branches for y in each if not event_of(y))
                joined = _joined(x, z, given(x, z, *rest), one, zero) if not event_of(x) else None
                if joined and narrowed.isdisjoint(own[:2]) and (prior := _prior(laws, z)):
                    new[prior[0]] = prior[1]
                    new[own[0]], new[own[1]] = mentioning(x, own[0]), stating(*joined, own[1])
    return document.map(lambda x: new.get(x, x)) if new else document


def _joined(
    x: t.Node, z: t.Node, left: t.Node, one: t.Node, zero: t.Node
) -> tuple[t.Node, str, t.Node] | None:
    """One law whose parameters switch, or else a density that does."""
    if law := either(z, one, zero):
        return left, SIM, law
    points = [y for y in (one, zero) if isinstance(y, t.Subscript) and y.base == POINT_MASS]
    families = [law.law.family for law in map(written, (one, zero)) if law]
    supports = {family.support for family in families}
    # The variable takes one support, and a density's formula is not 0 outside its own.
    is_cut = any(family.is_restricted for family in families)
    is_fit = supports < {"count", "binary"} if points else not is_cut
    if not is_fit or len(supports) != 1 or len(families) + len(points) < 2:
        return None
    masses = {y: t.Bracket("[", t.Relation(("=",), (x, y.index))) for y in points}
    densities = (masses.get(y) or _at(x, y) for y in (one, zero))  # type: ignore[call-overload]
    return called(t.Symbol("p"), left), "=", mixed(z, *densities)


def _at(x: t.Node, law: t.Node) -> t.Node:
    """The law's density at x."""
    call, own = call_of(law), written(law)
    return called(call.head, given(x, *call.arguments)) if call and own and not own.points else law


def _prior(
    laws: dict[t.Node, list[t.Calculation]], z: t.Node
) -> tuple[t.Calculation, t.Calculation] | None:
    """The statement that makes z binary, and the same as a Bernoulli law."""
    for each in laws.get(z, [])[:1]:
        law = written(each.members[1], drawn=True)
        return (each, each) if law and law.law.name == "Bernoulli" else None
    for each in laws.get(t.Relation(("=",), (z, _ONE)), [])[:1]:
        if not sides_of(each.members[0])[1] and each.links[0].sign == "=":
            return each, stating(z, SIM, called("Bernoulli", each.members[1]), each)
    return None
