"""Priors that a note gives in a table, and the roles that it gives to a law's numbers."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from derive.check import cues
from derive.check.notation.laws import written
from derive.check.notation.names import SIM, items, variable_name
from derive.check.notation.rewriting import lone_in, series, stating, with_formulas
from derive.check.note.draft import Draft, arguments_of, as_draw, with_arguments
from derive.syntax import tree as t


def priors(draft: Draft) -> Draft:
    formulas, found = draft.document.formulas, {}
    for k, (cell, formula) in enumerate(pairwise(formulas), 2):
        if cues.POSTERIOR.search(cell.before + formula.before):
            break
        law = written(node, drawn=True) if (node := lone_in(formula)) else None
        is_qualified = any(cues.NEXT_CELL.fullmatch(x.before) for x in formulas[k : k + 1])
        is_row = cues.NEXT_CELL.fullmatch(formula.before) and not is_qualified  # as by a range
        if node and law and is_row and not law.points and (own := _subjects(formulas[: k - 1])):
            found[formula.span] = stating(series(own), SIM, node, formula.statements[0])
    restated = (replace(x, statements=(found[x.span],)) if x.span in found else x for x in formulas)
    return Draft(with_formulas(draft.document, restated))


def _subjects(formulas: Sequence[t.Formula]) -> list[t.Node]:
    """The symbols in the cell that the last formula ends."""
    *before, last = formulas
    own = [last]
    while before and cues.IN_A_LIST.fullmatch(own[0].before) and lone_in(before[-1]):
        own.insert(0, before.pop())
    nodes = [x for each in own for x in items(lone_in(each) or t.BLANK)]
    is_named = all(variable_name(x) or x == t.Dots() for x in nodes) and t.BLANK not in nodes
    return nodes if is_named and not cues.PART_OF.search(own[0].before) else []


def roles(draft: Draft) -> Draft:
    """Gamma(2, 5) "with shape 2 and scale 5" as Gamma(shape = 2, scale = 5)."""
    found = {}
    for formula in draft.document.formulas:
        draw = as_draw(formula.statements[-1]) if formula.statements else None
        said = cues.NUMBERED_ROLE.findall(cues.SENTENCE_END.split(formula.after)[0])
        *first, last = (arguments_of(draw.value) if draw and draw.law else ()) or [t.BLANK]
        roles = {role for role, number in said if last == t.Numeral(Fraction(number))}
        if draw and len(roles) == 1:
            role = t.Word(roles.pop().lower().replace("standard deviation", "sd"))
            law = with_arguments(draw.value, [*first, t.Relation(("=",), (role, last))])
            if (own := written(law, drawn=True)) and own.form:
                found[draw.statement] = [draw.anew(draw.subjects, law)]
    return draft.restated(found.get)
