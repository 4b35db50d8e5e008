"""A law for z = 1 and one for z = 0, as the one law given a binary z."""

from collections import defaultdict
from dataclasses import replace

from derive.check.notation.laws import either, written
from derive.check.notation.names import SIM, density_of, event_of, sides_of
from derive.check.notation.rewriting import linked_in
from derive.syntax import tree as t

_ZERO, _ONE = t.Numeral(0), t.Numeral(1)


def with_joined_branches(document: t.Document) -> t.Document:
    """The first of the two is left as a mention of its variable."""
    laws: dict[t.Node, list[t.Calculation]] = defaultdict(list)
    for each in (x for x in linked_in(document) if len(x.links) == 1 and not x.continues):
        subjects, is_drawn = sides_of(each.members[0])[0], each.links[0].sign == SIM
        is_law = is_drawn or written(each.members[1]) or any(map(event_of, subjects))
        if is_law and len(subjects) == 1 and is_drawn != bool(density_of(each.members[0])):
            laws[subjects[0]].append(each)
    new: dict[t.Calculation, t.Calculation] = {}
    for x, own in laws.items():
        branches = [[*sides_of(each.members[0])[1]] for each in own[:2]]
        events = [[y for y in map(event_of, given) if y] for given in branches]
        match events:
            case [[(z, a)], [(other, b)]] if z == other and {a, b} == {_ZERO, _ONE}:
                one, zero = own[:2] if a == _ONE else own[1::-1]
                law = either(z, one.members[1], zero.members[1])
                prior = _prior(laws, z) if law and not event_of(x) else None
                if law and prior:
                    given = [y for each in branches for y in each if not event_of(y)]
                    new[prior[0]] = prior[1]
                    new[own[0]] = t.Calculation((x,), (), own[0].lead, rivals=((),))
                    new[own[1]] = _drawn(own[1], x, (z, *dict.fromkeys(given)), law)
    return document.map(lambda x: new.get(x, x)) if new else document


def _prior(
    laws: dict[t.Node, list[t.Calculation]], z: t.Node
) -> tuple[t.Calculation, t.Calculation] | None:
    """The statement that makes z binary, and the same as a Bernoulli law."""
    for each in laws.get(z, [])[:1]:
        law = written(each.members[1], drawn=True)
        return (each, each) if law and law.law.name == "Bernoulli" else None
    for each in laws.get(t.Relation(("=",), (z, _ONE)), [])[:1]:
        if not sides_of(each.members[0])[1] and each.links[0].sign == "=":
            chance = t.Juxtaposition((t.Word("Bernoulli"), t.Bracket("(", each.members[1])))
            return each, _drawn(each, z, (), chance)
    return None


def _drawn(old: t.Calculation, x: t.Node, given: tuple[t.Node, ...], law: t.Node) -> t.Calculation:
    left = t.Series("|", (x, t.Series(",", given) if given[1:] else given[0])) if given else x
    members = tuple(replace(a, span=b.span) for a, b in zip((left, law), old.members, strict=True))
    return replace(old, members=members, links=(replace(old.links[0], sign=SIM),), rivals=((), ()))
