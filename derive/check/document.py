"""From one document to its report."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from derive import bayes
from derive.check import defining, engine, hypotheses
from derive.check.chains import Chains
from derive.check.context import Context
from derive.check.finding import Finding, Mark, Report
from derive.check.judge import Outcome, judge, readable
from derive.check.modelling import Modeller
from derive.check.reader import Reader
from derive.check.repair import mend
from derive.check.scope import fault
from derive.check.trail import UNREAD, Malformed
from derive.syntax import Span
from derive.syntax import tree as t

NEAR = 12  # lines


def report(document: t.Document, repairs: bool = True) -> Report:
    context = Context(document)
    judged = list(Chains(context).judged.values())
    effort = max(1 / (sum(each.outcome.is_faulty for each in judged) or 1), 0.08)
    found = [(at, _finding(at, at, outcome)) for at, outcome in _unlinked(context, document)]
    for each in judged:
        is_unparsed = isinstance(each.right, t.Unreadable) and each.outcome.mark == each.right.at
        at = each.outcome.mark if each.outcome.is_faulty and is_unparsed else None
        finding = _finding(at := at or each.link.span, each.right.span, each.outcome)
        if repairs and finding.is_faulty:
            with context.guarded(each.place):
                finding = replace(finding, repair=mend(context, each, effort=effort))
        found.append((at, finding))
    spans = (*(item.span for item in document.items), *(at for at, _ in found))
    order = {source: k for k, source in enumerate(dict.fromkeys(span.source for span in spans))}
    found.sort(key=lambda pair: (order[pair[0].source], pair[0].start))
    return Report(
        document.path,
        tuple(finding for _, finding in found),
        {(source.path, source.cell): source.text for source in order},
        len(document.formulas),
        context.page.inference.lines,
    )


def _finding(at: Span, member: Span, outcome: Outcome) -> Finding:
    """The fault is marked if it lies in this link, and not in a definition far away."""
    member = member if member.source is at.source else at
    part = outcome.mark
    if not (part and part.source is at.source and at.line - NEAR < part.line <= member.end_line):
        part = member
    end_line, end_column = part.source.place(max(part.start, part.end - 1))
    return Finding(
        at.source.path,
        at.line,
        at.column,
        max(at.line, member.end_line),
        outcome.verdict,
        outcome.message,
        outcome.assumptions,
        outcome.refutation.counterexample if outcome.refutation else None,
        mark=Mark(part.line, part.column, end_line, end_column + 1),
        cell=at.source.cell,
        wanted=outcome.wanted,
    )


def _unlinked(context: Context, document: t.Document) -> Iterator[tuple[Span, Outcome]]:
    """What is wrong outside any link: declarations, and formulas that can't be parsed."""
    for item in document.items:
        if isinstance(item, t.Skipped):
            yield item.span, Outcome("unchecked", item.reason)
        for line in item.lines if isinstance(item, t.Block) else ():
            if reason := fault(line):
                yield line.span, Outcome("malformed", reason)
    for place in context.page.places:
        lone = place.members[0]
        if place.formula is None:
            outcome = None
            with context.guarded(place):
                outcome = judge(context, place, readable(_given))
            if outcome and not outcome.holds:
                yield (
                    place.statement.span,
                    replace(outcome, message=f"this `given` can't be used: {outcome.message}"),
                )
        elif not place.links and isinstance(lone, t.Unreadable):
            if lone.malformed and place.formula.display:
                yield lone.at, Outcome("malformed", lone.reason)
            elif any(sign in lone.span.text for sign in ("=", r"\propto", r"\sim")):
                yield lone.at, Outcome("unchecked", lone.reason)


def _given(reader: Reader) -> None:
    """Raises unless the `given` line at the reader's place can be read."""
    context, place = reader.context, reader.place
    if not place.links:
        raise Malformed("it states no relation", place.statement.span)
    if entry := context.definitions.by_link.get(place.links[0]):
        defining.read(reader, entry)
    elif place.subjects:
        for factor in context.models[place.position + 1].factors[-1:]:
            factor.joint(reader)
    else:
        hypotheses.relations(reader, place.statement)


def model(document: t.Document) -> bayes.Model:
    """The first model that the document states in full: a likelihood, and a prior for it."""
    context = Context(document)
    Modeller(context)
    for stated in {x.start: x for x in context.models.values()}.values():
        leaves = (key for own in stated.of for key in stated.data([own]))
        if data := [key for key in dict.fromkeys(leaves) if not stated.of[key].is_foreseen]:
            factors, name = stated.ancestors(data), Path(document.path).stem
            place = max((x.place for x in factors), key=lambda x: x.position)
            try:
                return engine.stated(context.reader(place), factors, data, name)[0]
            except UNREAD as error:
                raise ValueError(f"{document.path}: its model can't be read: {error}") from None
    raise ValueError(
        f"{document.path} states no model: that takes a prior and a likelihood, "
        r"such as `\mu \sim ...` and `y_i \mid \mu \sim ...`"
    )
