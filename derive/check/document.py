"""From one document to its report."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from derive import bayes
from derive.check import engine
from derive.check.chains import Chains, well_formed
from derive.check.context import Context
from derive.check.finding import Finding, Mark, Report
from derive.check.judge import Outcome, attempt, unread
from derive.check.modelling import Modeller
from derive.check.page import Place
from derive.check.reader import Reader
from derive.check.repair import mend
from derive.check.scope import fault
from derive.check.trail import Beyond, Malformed
from derive.refute import Claim
from derive.syntax import Span
from derive.syntax import tree as t
from derive.terms import ONE, ShapeError


def report(document: t.Document, repairs: bool = True) -> Report:
    context = Context(document)
    judged = list(Chains(context).judged.values())
    faults = sum(each.outcome.is_faulty for each in judged)
    found = [
        (span, _finding(span, span, outcome)) for span, outcome in _unlinked(context, document)
    ]
    for each in judged:
        mended = None
        if repairs and each.outcome.is_faulty:
            with context.guarded(each.place):
                mended = mend(context, each, effort=max(1 / faults, 0.08))
        is_unread = (
            isinstance(each.right, t.Unreadable) and each.right.malformed and each.outcome.mark
        )
        at = each.outcome.mark if is_unread and each.outcome.mark else each.link.span
        found.append((at, replace(_finding(at, each.right.span, each.outcome), repair=mended)))
    sources = dict.fromkeys(
        [*(item.span.source for item in document.items), *(at.source for at, _ in found)]
    )
    order = {source: k for k, source in enumerate(sources)}
    found.sort(key=lambda pair: (order[pair[0].source], pair[0].start))
    return Report(
        document.path,
        tuple(finding for _, finding in found),
        {(source.path, source.cell): source.text for source in sources},
        len(document.formulas),
        context.inference.lines,
    )


def _finding(at: Span, member: Span, outcome: Outcome) -> Finding:
    part = outcome.mark if outcome.mark and outcome.mark.source is at.source else member
    near = abs(part.line - at.line) < 12 and part.source is at.source
    part = part if near else member if member.source is at.source else at
    end_line, end_column = part.source.place(max(part.start, part.end - 1))
    return Finding(
        at.source.path,
        at.line,
        at.column,
        max(at.line, member.end_line) if member.source is at.source else at.line,
        outcome.verdict,
        outcome.message,
        outcome.assumptions,
        outcome.counterexample,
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
            with context.guarded(place):
                given = attempt(
                    context, place, lambda reader, place=place: _given(reader, place), {}
                )
                if given.claim is None:
                    outcome = unread(context, given)
                    yield (
                        place.statement.span,
                        replace(outcome, message=f"this `given` is of no use: {outcome.message}"),
                    )
        elif not place.links and isinstance(lone, t.Unreadable):
            if lone.malformed and place.formula.display:
                yield lone.at, Outcome("malformed", lone.reason)
            elif any(sign in lone.span.text for sign in ("=", r"\propto", r"\sim")):
                yield lone.at, Outcome("unchecked", lone.reason)


def _given(reader: Reader, place: Place) -> Claim:
    """A claim that holds if the `given` line can be read."""
    entry = reader.context.definitions.by_link.get(place.links[0]) if place.links else None
    if entry:
        return well_formed(reader, entry)
    if not place.subjects:
        reader.context.relations(reader, place.statement, strict=True)
    return Claim(ONE, "=", ONE)


def model(document: t.Document) -> bayes.Model:
    """The first model that the document states in full: a likelihood, and a prior for it."""
    context = Context(document)
    stated = Modeller(context).stated
    ends = [
        x
        for x, after in zip(stated, [*stated[1:], None], strict=False)
        if not after or after.start != x.start
    ]
    whole = next((x for x in ends if x.data(x.of)), None) or next(
        (x for x in ends if any(x.descendants([k]) for k in x.of)), None
    )
    if whole is None:
        raise ValueError(
            f"{document.path} states no model: it needs a prior and a likelihood, such as `\\mu \\sim ...` and `y_i \\mid \\mu \\sim ...`"
        )
    data = list(dict.fromkeys(key for own in whole.of for key in whole.data([own])))
    factors = whole.ancestors(data)
    place = max((x.place for x in factors), key=lambda x: x.position)
    try:
        found = engine.stated(context.reader(place), factors, data, title=Path(document.path).stem)[
            0
        ]
    except (Beyond, Malformed, ShapeError) as error:
        raise ValueError(f"{document.path}: its model can't be read: {error}") from None
    found.name = Path(document.path).stem
    return found
