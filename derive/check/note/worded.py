"""Priors that a note gives in a table, or to several symbols in one sentence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from derive.check import cues
from derive.check.notation.laws import written
from derive.check.notation.names import SIM, items, variable_name
from derive.check.notation.rewriting import lone_in, series, stating
from derive.check.note.draft import Draft, arguments_of, as_draw, with_arguments
from derive.syntax import Span
from derive.syntax import tree as t


def priors(draft: Draft) -> Draft:
    formulas, found = draft.document.formulas, {}
    for k, formula in enumerate(formulas):
        if cues.POSTERIOR.search(formula.before):
            break
        law = written(node, drawn=True) if (node := lone_in(formula)) else None
        after = formulas[k + 1 : k + 2]
        is_qualified = any(cues.NEXT_CELL.fullmatch(x.before) for x in after)  # as by a range
        if not (node and law) or law.points or is_qualified:
            continue
        named = [lone_in(x) for x in after if cues.PRIOR_ON.fullmatch(x.before)]
        subjects = [x for x in named if x and variable_name(x)] or [*_subjects(formulas[: k + 1])]
        if subjects:
            found[formula.span] = stating(series(subjects), SIM, node, formula.statements[0])
    return _stated(draft, found)


def uniform(draft: Draft) -> Draft:
    """m ~ U{1, …, n}, of "m is uniform on {1, …, n}". An interval goes the same way."""
    found = {}
    for one, two in pairwise(draft.document.formulas):
        x, values = lone_in(one), lone_in(two)
        is_said = cues.UNIFORM_ON.fullmatch(two.before) and not cues.PART_OF.search(one.before)
        if is_said and x and variable_name(x) and isinstance(values, t.Bracket):
            kind = "{" if values.kind == "{" else "("
            law = t.Juxtaposition((t.Word("Uniform"), replace(values, kind=kind)))
            if not cues.UNSURE.search(one.before.rpartition(".")[2]):
                found[two.span] = stating(x, SIM, law, two.statements[0])
    return _stated(draft, found)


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


def _stated(draft: Draft, found: Mapping[Span, t.Calculation]) -> Draft:
    restated = (
        replace(x, statements=(found[x.span],))
        if isinstance(x, t.Formula) and x.span in found
        else x
        for x in draft.document.items
    )
    return Draft(replace(draft.document, items=tuple(restated)))


def _subjects(formulas: Sequence[t.Formula]) -> Iterator[t.Node]:
    """The symbols that the last formula is said to be the prior of."""
    *before, law = formulas
    is_said = cues.HAVE.fullmatch(law.before) and cues.A_PRIORI.match(law.after)
    is_said = is_said or cues.ARE_IID.fullmatch(law.before)
    if not (before and (is_said or cues.NEXT_CELL.fullmatch(law.before))):
        return
    own = [before.pop()]
    while before and cues.IN_A_LIST.fullmatch(own[0].before) and lone_in(before[-1]):
        own.insert(0, before.pop())
    nodes = [x for each in own for x in items(lone_in(each) or t.BLANK)]
    is_named = all(variable_name(x) or x == t.Dots() for x in nodes) and t.BLANK not in nodes
    if is_named and not cues.PART_OF.search(own[0].before):
        yield from nodes
