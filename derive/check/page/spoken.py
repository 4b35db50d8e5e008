"""Laws that a page states in words, as the formulas that would state them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.bayes.notation import SPELLED
from derive.check import cues
from derive.check.notation.laws import written_product
from derive.check.notation.names import (
    PROPTO,
    SIM,
    call_of,
    is_density,
    is_listing,
    sides_of,
    variable_name,
)
from derive.check.notation.rewriting import lone_in
from derive.syntax import tree as t

_Q = t.Symbol("q")


def with_spoken_laws(document: t.Document) -> t.Document:
    found = list(document.items)
    for k, item in enumerate(found):
        if not isinstance(item, t.Formula):
            continue
        before, after = found[k - 1] if k else None, found[k + 1 : k + 4]
        earlier = found[max(0, k - 4) : k]
        law = _spoken(item, before) or _described(item, after)
        if law := law or _under_q(item, earlier, after):
            found[k] = replace(item, statements=(law,))
    return replace(document, items=tuple(found))


def _spoken(formula: t.Formula, before: object) -> t.Calculation | None:
    """w ~ N(0, I), of "the prior is N(w | 0, I)" or of "w has a N(0, I) prior"."""
    node = lone_in(formula)
    lead, tail = (cues.MARKUP.sub("", x) for x in (formula.before[-200:], formula.after[:40]))
    found = written_product(node) if node else []
    points = tuple(x for law in found for x in law.points)
    if node and found and (own := lone_in(before)) and is_density(own) and lead.strip() == "is":
        return t.Calculation((own, node), (t.Link("=", node.span),), rivals=((), ()))
    if not (node and found) or cues.POSTERIOR.search(lead.rpartition(".")[2]):
        return None
    if points:
        is_said = bool(cues.PRIOR_BEFORE.search(lead)) and all(map(variable_name, points))
        head = t.Series(",", points, span=node.span) if points[1:] else points[0]
    else:
        head = lone_in(before) or t.Dots()
        has = cues.HAS_BETWEEN.fullmatch(lead) and cues.PRIOR_AFTER.match(tail)
        is_part = isinstance(before, t.Formula) and cues.PART_OF.search(before.before[-200:])
        is_drawn = (has or cues.DRAWN_BETWEEN.fullmatch(lead)) and not is_part
        opening = before.before[-200:] if isinstance(before, t.Formula) else ""
        is_prior = cues.PRIOR_FOR.search(f"{opening}⟦⟧{lead}")
        is_said = bool((is_drawn or is_prior) and (variable_name(head) or is_listing(head)))
    link = t.Link(SIM, node.span)
    return t.Calculation((head, node), (link,), rivals=((), ())) if is_said else None


def _drawn(head: t.Node, law: t.Node) -> t.Calculation:
    return t.Calculation((head, law), (t.Link(SIM, head.span),), rivals=((), ()))


def _described(formula: t.Formula, after: Sequence[object]) -> t.Calculation | None:
    """τ ~ Exponential(λ), of "τ is exponential with rate λ", and p(μ) ∝ 1 of a flat prior."""
    node = lone_in(formula)
    if not (node and all(variable_name(x) for x in sides_of(node)[0]) and not call_of(node)):
        return None
    if cues.FLAT_AROUND.search(f"{formula.before[-40:]}⟦⟧{formula.after[:20]}"):
        density = t.Juxtaposition((t.Symbol("p"), t.Bracket("(", node)), span=node.span)
        return t.Calculation(
            (density, t.Numeral(1, span=node.span)), (t.Link(PROPTO, node.span),), rivals=((), ())
        )
    said = cues.NAMED_AFTER.fullmatch(formula.after)
    law = said and SPELLED.get(re.sub(r"[- ]", "", said[1].lower()))
    if (
        not (said and law)
        or law.spread
        or cues.UNSURE.search(formula.before[-200:].rpartition(".")[2])
        or cues.PART_OF.search(formula.before[-200:])
    ):
        return None
    roles, values = [said[2].lower()], list[t.Node]()
    for item in after[: law.arity]:
        value = lone_in(item)
        values += [value] if value else []
        more = cues.AND_ROLE.fullmatch(item.after) if isinstance(item, t.Formula) else None
        roles += [more[1].lower()] if more and len(values) < law.arity else []
    roles = ["variance" if x == "covariance" else x for x in roles]
    is_usual = all(x in own for x, own in zip(roles, law.forms[0].roles, strict=False))
    is_usual &= law.name == "normal" or {"mean", "variance"}.isdisjoint(roles)  # of x, not log x
    is_usual |= law.name == "Poisson" and roles in (["mean"], ["rate"])
    if not (is_usual and len(roles) == len(values) == law.arity):
        return None
    head = t.Word(law.spellings.split()[law.name == "normal"])
    body = t.Series(",", tuple(values)) if values[1:] else values[0]
    return _drawn(node, t.Juxtaposition((head, t.Bracket("(", body)), span=node.span))


def _under_q(
    formula: t.Formula, earlier: Sequence[object], after: Sequence[object]
) -> t.Calculation | None:
    """q(β) = N(m, S), of "under q, β ~ N(m, S)"."""
    words = (
        x.before[-200:] + ("." if x.display else "q" if lone_in(x) == t.Symbol("q") else "⟦⟧")
        for x in earlier
        if isinstance(x, t.Formula)
    )
    lead = "".join(words) + formula.before[-200:]
    match formula.statements:
        case (t.Calculation((x, law), (t.Link(r"\sim") as link,)) as old,) if variable_name(x):
            said = cues.UNDER_Q.search(lead := lead.rpartition(".")[2])
            is_after = formula.after.strip() == "under" and _Q in map(lone_in, after[:1])
            if is_after or (said and not cues.OTHERWISE.search(lead, said.end())):
                head = t.Juxtaposition((t.Symbol("q"), t.Bracket("(", x)), span=x.span)
                return replace(old, members=(head, law), links=(replace(link, sign="="),))
    return None
