"""Code for sums over a plate. The index is an axis, unless a product or a count saves the array."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from derive.emit.code import Code, Kind
from derive.emit.coder import Coder
from derive.emit.products import crossed_difference
from derive.emit.routines import Rows
from derive.monomials import Monomial, closed
from derive.terms import ONE, Index, Indicator, Plus, Ranged, Sum, Term, add, sqrt, substitute


def members(printer: Coder, term: Ranged) -> Code:
    """The members side by side: the index becomes the first own axis."""
    with printer.ranging(term.index):
        code = printer.code(term.body)
        if term.index not in code.indices:
            ones = f"np.ones({printer.code(term.index.last - (term.index.first - 1))})"
            each = Code(ones, indices=(term.index,), batched=False)
            code = each if term.body is ONE else printer.infix(code, "*", each)
        code = code.aligned(printer.loose(code))
    return replace(code, axes=code.axes + 1, indices=code.indices[:-1])


def summed(printer: Coder, term: Ranged) -> Code:
    body = closed(term.body)
    for shortcut in () if body.indices else (_by_label, _running, _as_product):
        if code := shortcut(printer, body, term.index):
            return code
    summands = members(printer, term)
    axes = summands.axes - 1
    if summands.kind is Kind.DEFINITE:
        return printer.call("{0}.sum(-3)", summands, axes=2).definite
    if printer.exact or term in printer.scope.summaries:
        template = f"total({{0:exact}}, {-1 - axes})" if axes else "total({0:exact})"
        return printer.call(template, summands, axes=axes, kind=Kind.WIDE)
    return printer.call(f"{{0}}.sum({-1 - axes})", summands, axes=axes)


def loose(term: Term) -> list[Index]:
    return [free for free in term.free if isinstance(free, Index)]


def _by_label(printer: Coder, body: Monomial, i: Index) -> Code | None:
    """Σᵢ 𝟙(zᵢ = k) f(i, k) for every k at once, by adding each f(i, zᵢ) to its group. Several such
    indicators make a table of groups."""
    groups: dict[Index, Term] = {}
    rest = list(body.scalars)
    for pair in body.scalars:
        if isinstance(pair[0], Indicator) and pair[0].label == "=":
            label, k = pair[0].args
            is_group = isinstance(k, Index) and k is not i and k.first is ONE and k not in groups
            if is_group and not any(
                own.depends_on(k, *groups) for own in (label, *groups.values())
            ):
                assert isinstance(k, Index)
                groups[k] = label
                rest.remove(pair)
    if not groups:
        return None
    summand = substitute(replace(body, scalars=tuple(rest)).term, dict(groups.items()))
    values, labels = members(printer, Rows(summand, i)), []
    for label in groups.values():
        with printer.ranging(i):
            code = printer.label(label)
            code = code.aligned([*(j for j in code.indices if j is not i), i])
        labels += [replace(code, axes=1, indices=code.indices[:-1])]
    sizes, axes = [printer.code(k.last) for k in groups], values.axes - 1
    fields = ", ".join(f"{{{k}}}" for k in range(1 + 2 * len(groups)))
    template = f"group_sums({fields}{f', axes={axes}' if axes else ''})"
    code = printer.call(template, values, *chain(*zip(labels, sizes, strict=True)), axes=axes)
    code = replace(code, indices=(*code.indices, *groups), batched=True)
    return code.definite if values.kind is Kind.DEFINITE else code


def _is_order(term: Term) -> bool:
    return isinstance(term, Indicator) and term.label[0] in "<>"


def _running(printer: Coder, body: Monomial, i: Index) -> Code | None:
    """Σᵢ 𝟙(i ≤ k) f(i) for every k at once, as a running sum. So for <, > and ≥."""
    for pair in body.scalars if not body.word and i.first is ONE else ():
        step, rest = pair[0], replace(body, scalars=tuple(p for p in body.scalars if p != pair))
        if isinstance(step, Plus) and pair[1] is ONE and all(map(_is_order, step.args)):
            return printer.code(add(*(Sum(part * rest.term, i) for part in step.args)))
        if _is_order(step) and i in step.args:
            k = step.args[step.args[0] is i]
            if isinstance(k, Index) and k.first is ONE and not rest.term.depends_on(k):
                after = (step.label[0] == ">") == (step.args[0] is i)
                flags = (", after=True" if after else "") + (
                    ", strict=True" if "=" not in step.label else ""
                )
                values, size = members(printer, Rows(rest.term, i)), printer.code(k.last)
                code = printer.call(f"running_sums({{0}}, {{1}}{flags})", values, size)
                return replace(code, indices=(*code.indices, k), batched=True)
    return None


def _as_product(printer: Coder, body: Monomial, j: Index) -> Code | None:
    """Σⱼ wᵢⱼ vⱼ and Σⱼ wᵢⱼ vⱼvⱼᵀ as matrix products, in which w may be sparse."""
    if not body.word or body.word[0].shape[1] is not ONE:
        return None
    vector, weight = body.word[0], Monomial(body.number, body.scalars).term
    squared = body.word == (vector, vector.T) and printer.scope.knows(weight >= 0)
    crossed = len(loose(weight)) == 2 and j in loose(weight) and loose(vector) == [j]
    if crossed and (squared or len(body.word) == 1):
        weights, rows = (printer.code(Rows(part, j)).plain for part in (weight, vector))
        if squared:
            return Code(f"weighted_gram({weights}, {rows})", 2, weights.indices, Kind.DEFINITE)
        return weights.joined("@", rows)
    if squared and (pair := crossed_difference(printer, vector)) and not pair[1].depends_on(j):
        codes = (*(printer.code(Rows(x, j)) for x in (weight, pair[0])), printer.code(pair[1]))
        return printer.call("scatter({0}, {1}, {2})", *codes, axes=2, kind=Kind.DEFINITE)
    if squared:
        rows = printer.code(Rows(vector if weight is ONE else sqrt(weight) * vector, j))
        return printer.call("gram({0})", rows, axes=2, kind=Kind.DEFINITE)
    return None
