"""What the words around a formula make of it: a prior, a factor of q, or a total."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.check import cues
from derive.check.notation.laws import written, written_product
from derive.check.notation.names import (
    PROPTO,
    SIM,
    call_of,
    conditioned,
    density_of,
    is_density,
    is_greek,
    items,
    name_of,
    sides_of,
    variable_name,
)
from derive.check.notation.rewriting import Rule, called, linked_in, lone_in, pairwise_rule, stating
from derive.syntax import tree as t

_Q = t.Symbol("q")


def with_spoken_laws(document: t.Document) -> t.Document:
    found = list(document.items)
    for k, item in enumerate(found):
        if not isinstance(item, t.Formula):
            continue
        before, after = found[k - 1] if k else None, found[k + 1 : k + 4]
        law = _density(item, before) or _flat(item) or _summed(item, document)
        if law := law or _under_q(item, found[max(0, k - 4) : k], after):
            found[k] = replace(item, statements=(law,))
    return replace(document, items=tuple(found))


def of_named_densities(document: t.Document) -> Rule | None:
    """p(θ | a + 1, b) as Beta(θ | a + 1, b), after "the beta density p(θ | a, b)"."""
    named = []
    for k, formula in enumerate(document.formulas):
        said = cues.FAMILY_BEFORE.search(formula.before[-60:])
        later = (x.after for x in document.formulas[k:]) if said else ()
        if any(
            cue.search(x) for x in later for cue in (cues.ROLE, cues.LAW_NAME, cues.PARAMETRISED)
        ):
            continue  # the text may go on to say how that density is written, or to another
        call = call_of(node) if (node := lone_in(formula)) and density_of(node) else None
        law = said and call and written(t.Juxtaposition((t.Word(said[1].title()), call.bracket)))
        if said and call and law and law.points and all(map(name_of, law.parameters)):
            named.append((call, t.Word(said[1].title())))

    def density(head: t.Node, after: t.Node) -> t.Node | None:
        for call, name in named if isinstance(after, t.Bracket) else ():
            old, new = call.arguments, items(after.children[0], ",;|")
            is_alike = head == call.head and len(old) == len(new) and old[0] == new[0]
            if is_alike and all(a in b.walk() for a, b in zip(old, new, strict=True)):
                span = head.span.to(after.span)
                return t.Juxtaposition((replace(name, span=head.span), after), span=span)
        return None

    return pairwise_rule(density) if named else None


def _density(formula: t.Formula, before: object) -> t.Calculation | None:
    """w ~ N(w | 0, I), of "the prior is N(w | 0, I)"."""
    node, lead = lone_in(formula), cues.MARKUP.sub("", formula.before[-200:])
    if not (node and (found := written_product(node))):
        return None
    if (own := lone_in(before)) and is_density(own) and lead.strip() == "is":
        return t.Calculation((own, node), (t.Link("=", node.span),), rivals=((), ()))
    points = tuple(x for law in found for x in law.points)
    is_said = cues.PRIOR_BEFORE.search(lead) and not cues.POSTERIOR.search(lead.rpartition(".")[2])
    if not (is_said and points and all(map(variable_name, points))):
        return None
    head = t.Series(",", points, span=node.span) if points[1:] else points[0]
    return t.Calculation((head, node), (t.Link(SIM, node.span),), rivals=((), ()))


def _flat(formula: t.Formula) -> t.Calculation | None:
    """p(μ) ∝ 1, of "a flat prior on μ"."""
    node, words = lone_in(formula), f"{formula.before[-40:]}⟦⟧{formula.after[:20]}"
    if not node or call_of(node) or not all(map(variable_name, sides_of(node)[0])):
        return None
    flat = stating(called(t.Symbol("p"), node), PROPTO, t.Numeral(1), formula.statements[0])
    return flat if cues.FLAT_AROUND.search(words) else None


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
