"""One law that a page states, carried over to what else it is meant for."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from derive.check import cues
from derive.check.notation.names import (
    calls_in,
    conditioned,
    density_of,
    event_of,
    is_hatted,
    letters,
    listed,
    name_of,
    sides_of,
    unbold,
)
from derive.check.page.model import Factor, StatedModel
from derive.check.page.places import Place
from derive.syntax import spell
from derive.syntax import tree as t

_NEW = ("'", "_*", *(f"_{{{n} + 1}}" for n in "nNm"))


def sampled(model: StatedModel, place: Place) -> StatedModel:
    """The law of X is that of its value x, and of each member xⱼ of a sample that the place has."""
    calls = (x for member in place.members for x in calls_in(member) if density_of(x))
    lists = [x.bracket.body for x in calls] + ([place.head] if place.subjects else [])
    for node in (x for each in lists for side in conditioned(each) for x in _members(side, place)):
        name = name_of(node)
        assert name
        key, letter = place.key(name), unbold(name.base)
        old = next(
            (model.of[x] for x in (name.base, letter, letter.upper()) if x in model.of), None
        )
        is_known = old is None or (key in model.of and model.of[key].subject(key) == node)
        if is_known or not old or len(old.subjects) > 1 or model.descendants(old.variables):
            continue
        (subject,), is_own = old.subjects, place.links and place.links[0].sign == r"\sim"
        if (
            isinstance(subject, t.Symbol)
            and not (is_own and node in place.subjects)
            and (name.parts or key not in model.symbols)
        ):
            kept = replace(
                model, factors=tuple(x for x in model.factors if x is not old or not name.parts)
            )
            model = replace(kept.stating(_renamed(old, node, place)), start=model.start)
    return model


def for_sample(factor: Factor, formula: t.Node, place: Place) -> Factor:
    """The law of X as that of each xᵢ, where a formula sums or multiplies over them."""
    bodies = (x.body for x in formula.walk() if isinstance(x, t.Big))
    own = spell(factor.subjects[0]).lower()
    members = (y for x in bodies for y in _members(tuple(x.walk()), place))
    member = next(
        (x for x in members if isinstance(x, t.Subscript) and spell(x.base).lower() == own), None
    )
    return _renamed(factor, member, place) if member and not factor.subjects[1:] else factor


def _members(nodes: tuple[t.Node, ...], place: Place) -> list[t.Node]:
    """Plain letters, and members xⱼ. A list x₁, …, xₙ has one that stands for all."""
    last = nodes[nodes.index(t.Dots()) + 1] if t.Dots() in nodes[:-1] else None
    nodes = tuple(listed([x])[0] if event_of(x) else x for x in nodes)  # X = x
    if isinstance(last, t.Subscript):
        typed = place.scope.families.get(spell(last.base))
        return [typed.node] if typed and len(typed.ranges) == 1 else []
    indexed = (x for x in nodes if isinstance(x, t.Subscript) and spell(x.index) in place.indices)
    return [*(x for x in nodes if isinstance(x, t.Symbol)), *indexed]


def _renamed(old: Factor, subject: t.Node, place: Place) -> Factor:
    """Its covariates get the index too, where the place gives them one."""
    index = subject.index if isinstance(subject, t.Subscript) else None
    written = {*place.nodes}
    parents = set(old.parents)

    def change(node: t.Node) -> t.Node:
        if node == old.subjects[0]:
            return subject
        if index and isinstance(node, t.Symbol) and (member := t.Subscript(node, index)) in written:
            parents.update(place.keys([member]))
            return member
        return node if name_of(node) else node.map(change)

    points, value = tuple(map(change, old.points)), change(old.value)
    keys = tuple(place.keys([subject]))
    return replace(
        old,
        subjects=(subject,),
        points=points,
        value=value,
        variables=keys,
        parents=frozenset(parents),
        is_carried=True,
    )


def foreseen(model: StatedModel, place: Place, used: Container[tuple[int, str]]) -> Factor | None:
    """ỹ, y* or y_{n+1} given y is a new observation. It follows the law of the yᵢ, with x̃ in place
    of xᵢ where the page has one."""
    subjects, given = sides_of(place.head)
    name = name_of(subjects[0]) if place.subjects and len(subjects) == 1 else None
    is_summary = any(cues.SUMMARY.search(x.text) for x in place.wording.sentence.setting)
    if name is None or name.key in model.of or is_summary:
        return None
    olds = (x for node in given for x in model.meant(node, place, ()) or () if x in model.of)
    old = next(
        (x for x in olds if is_hatted(name.key, x) or name.key in map(x.__add__, _NEW)), None
    )
    if old is None:
        return None
    factor, parents = model.of[old], set(model.of[old].parents)

    def renewed(node: t.Node) -> t.Node:
        new = name.key.replace(old, place.key(own)) if (own := name_of(node)) else ""
        if (place.passage, new) in used or new in place.scope.plain:
            parents.add(new)
            return t.Symbol(new)
        return node.map(renewed)

    value, laws = renewed(factor.value), factor.written
    if len(laws) != 1 or laws[0].points or place.indices & {*letters(value)}:
        return None
    new = replace(factor, subjects=subjects, points=subjects, variables=(name.key,), value=value)
    return replace(new, parents=frozenset(parents), drawn=True, is_foreseen=True)
