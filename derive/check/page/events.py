"""The chances and the conditions that a page gives a label in words, as formulas."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derive.check import cues
from derive.check.notation.laws import written
from derive.check.notation.names import SIM, as_law, event_of, name_of, names_in, sides_of
from derive.check.notation.rewriting import (
    called,
    given,
    linked_in,
    lone_in,
    mentioning,
    nodes_in,
    stating,
    with_formulas,
    words_before,
)
from derive.syntax import tree as t

_ZERO, _ONE = t.Numeral(0), t.Numeral(1)
POINT_MASS = t.Symbol(r"\delta")


def with_spoken_chances(document: t.Document) -> t.Document:
    """z ~ Bernoulli(w), of "z = 1 with probability w". So too for "zᵢ = k" and πₖ."""
    formulas = list(document.formulas)
    for k, (one, two) in enumerate(pairwise(document.formulas)):
        event, chance = _event_in(one), lone_in(two)
        if not (event and chance and cues.WITH_CHANCE.fullmatch(two.before)):
            continue
        lead = words_before(formulas, k)
        is_qualified = cues.UNSURE.search(lead) or cues.IN_A_PLACE.match(lead)
        if is_qualified or not cues.PHRASE_END.match(two.after):
            continue
        law = as_law(called(t.Symbol("p"), t.Relation(("=",), event)), chance)
        if event[1] in (_ZERO, _ONE) and _is_switch(document, event[0]):
            rest = t.Addition((_ONE, t.Negative(t.Bracket("(", chance))))
            law = event[0], called("Bernoulli", chance if event[1] == _ONE else rest)
        if law:
            new = stating(law[0], SIM, law[1], two.statements[0])
            formulas[k : k + 2] = _mention(one, event[0]), replace(two, statements=(new,))
            if [*map(_event_in, formulas[k + 2 : k + 3])] == [_opposite(*event)]:
                formulas[k + 2] = _mention(formulas[k + 2], event[0])
                formulas[k + 2 : k + 4] = map(_understood, formulas[k + 2 : k + 4])
    return with_formulas(document, formulas)


def with_spoken_conditions(document: t.Document) -> t.Document:
    """y | z = 1 ~ F, of "if z = 1 then y ~ F". An "otherwise" is for the other value of z."""
    formulas, last = list(document.formulas), None
    laws = ((x.members[0], written(x.members[-1], drawn=True)) for x in linked_in(document))
    binary = {x for x, law in laws if law and law.law.name == "Bernoulli"}
    for k, formula in enumerate(document.formulas):
        said = [*cues.CONDITION.finditer(lead := words_before(document.formulas, k))][-1:]
        between = cues.SLOT.findall(lead, said[0].end()) if said else []
        if len(formula.statements) != 1 or not all(lone_in(formulas[int(j)]) for j in between):
            continue
        event = _meant(document.formulas, k, said[0], last) if said else None
        if event and (new := _conditional(formula.statements[0], event, binary)):
            formulas[k], last = replace(_understood(formula), statements=(new,)), event
            for j in map(int, filter(None, said[0].groups())):
                formulas[j] = _mention(formulas[j], event[0])
    return with_formulas(document, formulas)


def _opposite(label: t.Node, value: t.Node) -> tuple[t.Node, t.Node]:
    return label, _ONE if value == _ZERO else _ZERO


def _mention(formula: t.Formula, label: t.Node) -> t.Formula:
    """An event that has been taken in gives its label no value."""
    return replace(formula, statements=(mentioning(label, formula.statements[0]),))


def _understood(formula: t.Formula) -> t.Formula:
    """Less an "otherwise" that has been taken in, which would count against the laws."""
    return replace(formula, before=cues.ELSE.sub("then", formula.before, count=1))


def _meant(
    formulas: Sequence[t.Formula], k: int, said: re.Match[str], last: tuple[t.Node, t.Node] | None
) -> tuple[t.Node, t.Node] | None:
    if said[1]:
        return _event_in(formulas[int(said[1])])
    if cues.ELSE.match(said[0]):
        return _opposite(*last) if last and last[1] in (_ZERO, _ONE) else None
    earlier = formulas[k - 1].statements if k else ()  # "in which case"
    before = earlier[0].members if earlier else ()
    law = written(before[1], drawn=True) if before[1:] else None
    return (before[0], _ONE) if law and not isinstance(law.parameters[0], t.Addition) else None


def _conditional(
    old: t.Calculation, event: tuple[t.Node, t.Node], binary: set[t.Node]
) -> t.Calculation | None:
    (label, value), signs = event, [link.sign for link in old.links]
    (subject, *more), conditions = sides_of(old.members[0])
    law = old.members[-1]
    is_picked = isinstance(value, t.Symbol) and any(value in x.parts for _, x in names_in(law))
    is_case = label in binary and value in (_ZERO, _ONE)
    is_stated = any(label in x.walk() for x in (subject, *conditions))
    if more or is_stated or not (name_of(subject) and (is_picked or is_case)):
        return None
    if signs == ["="] and isinstance(law, t.Numeral) and old.members[0] == subject:
        law = t.Subscript(POINT_MASS, law)
    elif signs != [SIM]:
        return None
    return stating(given(subject, t.Relation(("=",), event), *conditions), SIM, law, old)


def _event_in(formula: t.Formula) -> tuple[t.Node, t.Node] | None:
    match formula.statements:
        case (t.Calculation(members, (t.Link("="),)),) if not formula.display:
            return event_of(t.Relation(("=",), members))
    return None


def _is_switch(document: t.Document, label: t.Node) -> bool:
    """Whether it stands nowhere but in the events that it is 0 or 1."""
    statements, nodes = linked_in(document), nodes_in(document)
    pairs = [x.members for x in (*statements, *nodes) if isinstance(x, t.Calculation | t.Relation)]
    return nodes.count(label) == sum(x in ((label, _ZERO), (label, _ONE)) for x in pairs)
