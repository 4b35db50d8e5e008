"""Laws that a page states in words, as the formulas that would state them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import contains

from derive.bayes.notation import SPELLED, WrittenLaw
from derive.check import cues
from derive.check.notation.laws import written, written_product
from derive.check.notation.names import (
    PROPTO,
    SIM,
    call_of,
    conditioned,
    is_density,
    is_greek,
    is_listing,
    sides_of,
    variable_name,
)
from derive.check.notation.rewriting import called, linked_in, lone_in, stating, words_before
from derive.check.page.approximations import is_q
from derive.check.vocabulary import contrast
from derive.syntax import tree as t

_Q = t.Symbol("q")
_ONLY = (("Poisson", "mean"), ("Poisson", "rate"), ("Bernoulli", "probability"))


def with_spoken_laws(document: t.Document) -> t.Document:
    found = list(document.items)
    for k, item in enumerate(found):
        if not isinstance(item, t.Formula):
            continue
        before, after = found[k - 1] if k else None, found[k + 1 : k + 4]
        earlier = found[max(0, k - 4) : k]
        law = _spoken(item, before) or _given_to(item, earlier, after)
        if not law and (said := _described(item, after)) and not _is_part(item, earlier):
            law = said
        if law := law or _under_q(item, earlier, after) or _summed(item, document):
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


def _given_to(
    formula: t.Formula, earlier: Sequence[object], after: Sequence[object]
) -> t.Calculation | None:
    """θ ~ Be(a, b), of "take a Be(a, b) prior for θ"."""
    node, next_ = lone_in(formula), after[0] if after else None
    law, subject = node and written(node, drawn=True), lone_in(next_)
    if not (node and law and subject and isinstance(next_, t.Formula)) or law.points:
        return None
    formulas = [x for x in (*earlier, formula) if isinstance(x, t.Formula)]
    lead = words_before(formulas, len(formulas) - 1)
    is_said = cues.PRIOR_ON.fullmatch(next_.before) and cues.PHRASE_END.match(next_.after)
    is_plain = cues.CHOOSING.search(lead) and not (cues.UNSURE.search(lead) or contrast(lead))
    is_law = is_said and is_plain and variable_name(subject)
    return stating(subject, SIM, node, formula.statements[0]) if is_law else None


def _described(formula: t.Formula, after: Sequence[object]) -> t.Calculation | None:
    """τ ~ Exponential(λ), of "τ is exponential with rate λ", and p(μ) ∝ 1 of a flat prior. A factor
    of q is described in the same way."""
    node, lead = lone_in(formula), formula.before[-200:]
    call = call_of(node) if node else None
    if not (node and all(map(variable_name, sides_of(node)[0]))) or (call and not is_q(call.head)):
        return None
    old = formula.statements[0]
    if not call and cues.FLAT_AROUND.search(f"{lead[-40:]}⟦⟧{formula.after[:20]}"):
        return stating(called(t.Symbol("p"), node), PROPTO, t.Numeral(1), old)
    family = cues.FACTOR_BEFORE.search(lead) if call else None
    said = cues.NAMED_AFTER.fullmatch((family[1] if family else "") + formula.after)
    law = said and SPELLED.get(re.sub(r"[- ]", "", said[1].lower()))
    is_unsure = cues.UNSURE.search(lead.rpartition(".")[2]) or cues.PART_OF.search(lead)
    if not (said and law) or law.spread or (is_unsure and not call):
        return None
    if not (arguments := _arguments(law, said[3], after)):
        return None
    value = called(law.spellings.split()[law.name == "normal"], *arguments)
    if call or said[2]:
        return stating(node if call else called(_Q, node), "=", value, old)
    return stating(node, SIM, value, old)


def _is_part(formula: t.Formula, earlier: Sequence[object]) -> bool:
    """Whether the law that is described may be one part of a mixture, or be given a random sign."""
    formulas = [x for x in earlier if isinstance(x, t.Formula)]
    is_signed = any(r"\pm" in x.span.text for x in formulas)
    return is_signed or bool(cues.MIXED.search(words_before([*formulas, formula], len(formulas))))


def _arguments(law: WrittenLaw, first: str, after: Sequence[object]) -> list[t.Node]:
    """The formulas that follow, each by its role unless that is the usual one."""
    roles, values = [first], list[t.Node]()
    for item in after[: law.arity]:
        value = lone_in(item)
        values += [value] if value else []
        more = cues.AND_ROLE.fullmatch(item.after) if isinstance(item, t.Formula) else None
        roles += [more[1]] if more and len(values) < law.arity else []
    roles = [x.lower().replace("covariance", "variance") for x in roles]
    ends = [x.after for x in after[law.arity - 1 : law.arity] if isinstance(x, t.Formula)]
    if not len(roles) == len(values) == law.arity or not all(map(cues.PHRASE_END.match, ends)):
        return []
    if (law.name, *roles) in _ONLY:
        return values
    if law.name != "normal" and {"mean", "variance"} & {*roles}:  # of x, where it may be log x
        return []
    fitting = [x for x in law.forms if all(map(contains, x.roles, roles))]
    named = [t.Relation(("=",), (t.Word(x), y)) for x, y in zip(roles, values, strict=True)]
    return values if law.forms[0] in fitting else [*named] if fitting else []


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


def _summed(formula: t.Formula, document: t.Document) -> t.Calculation | None:
    """k = Σᵢ yᵢ, of "k is the number of successes" or "the sum of the counts", where the page draws
    just one sample."""
    total, said = lone_in(formula), cues.TOTAL_AFTER.match(formula.after)
    if not (isinstance(total, t.Symbol) and said) or cues.PART_OF.search(formula.before[-20:]):
        return None
    statements = list(linked_in(document))
    laws = {
        (x, law.law.name)
        for each in statements
        if (law := written(each.members[-1], drawn=True)) and each.links[0].sign == SIM
        for x in conditioned(each.members[0])[0]
        if isinstance(x, t.Subscript) and not is_greek(x)
    }
    match [*laws]:
        case [(t.Subscript(_, t.Symbol("i" | "j" | "n" | "t") as i) as member, family)]:
            is_free = all(total not in sides_of(x.members[0])[0] for x in statements)
            if is_free and (family == "Bernoulli" or not said[1]):
                return stating(total, "=", t.Big("sum", i, None, member), formula.statements[0])
    return None
