"""From one document to its report."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from derive.check import hints, links
from derive.check.agreement import agreed
from derive.check.blame import Blame, Judged, within_budget
from derive.check.elaborate import laws, premises
from derive.check.elaborate.reader import Reader
from derive.check.finding import Finding, Mark, Report
from derive.check.outcome import Outcome
from derive.check.page import Page
from derive.check.page.scope import fault
from derive.check.readings import Readable
from derive.check.verdict import judge
from derive.syntax import Span
from derive.syntax import tree as t

NEAR = 12  # lines


def report(
    document: t.Document, repairs: bool = True, progress: Callable[[int, int], None] | None = None
) -> Report:
    """`progress` is told how many links are done, of how many."""
    page = Page.of(document)
    judged = _judged(page, repairs, progress)
    if adopted := agreed(page, judged):
        kept = {x.link: x.outcome for x in judged if x.place.passage not in adopted}
        judged = list(Blame(replace(page, adopted=adopted), repairs, kept))
    found = [(at, _finding(at, at, outcome)) for at, outcome in _unlinked(page, document)]
    for each in judged:
        is_unparsed = isinstance(each.right, t.Unreadable) and each.outcome.mark == each.right.at
        at = (
            each.outcome.mark if each.outcome.is_faulty and is_unparsed else None
        ) or each.link.span
        wanted = hints.unstated(page, each.place, each.outcome.wanted)
        box = (each.outcome.box or "undecided") if each.link.box else None
        outcome = replace(each.outcome, wanted=() if box else wanted, box=box)
        found.append((at, _finding(at, each.right.span, outcome)))
    spans = (*(item.span for item in document.items), *(at for at, _ in found))
    order = {source: k for k, source in enumerate(dict.fromkeys(span.source for span in spans))}
    found.sort(key=lambda pair: (order[pair[0].source], pair[0].start))
    return Report(
        document.path,
        tuple(finding for _, finding in found),
        {(source.path, source.cell): source.text for source in order},
        len(document.formulas),
        page.places.inference.lines,
    )


def _judged(page: Page, repairs: bool, progress: Callable[[int, int], None] | None) -> list[Judged]:
    judged, total = [], sum(len(place.links) for place in page.places)
    for each in Blame(page, repairs):
        judged.append(each)
        if progress:
            progress(len(judged), total)
    return judged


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
        outcome.counterexample,
        outcome.repair,
        Mark(part.line, part.column, end_line, end_column + 1),
        at.source.cell,
        outcome.wanted,
        tuple(x.words for x in outcome.rivals) if outcome.verdict == "unchecked" else (),
        outcome.box,
        outcome.by_accident,
    )


def _unlinked(page: Page, document: t.Document) -> Iterator[tuple[Span, Outcome]]:
    """What is wrong outside any link: declarations, and formulas that can't be parsed."""
    for item in document.items:
        if isinstance(item, t.Skipped):
            yield item.span, Outcome("unchecked", item.reason)
        for line in item.lines if isinstance(item, t.DeclarationBlock) else ():
            if reason := fault(line):
                yield line.span, Outcome("malformed", reason)
    for place in page.places:
        lone = place.members[0]
        if place.formula is None:
            outcome = within_budget(partial(judge, page, place, Readable(lone, lone, _given)))
            if not outcome.holds:
                message = f"this `given` can't be used: {outcome.message}"
                yield place.statement.span, outcome.saying(message)
        elif not place.links and isinstance(lone, t.Unreadable):
            if lone.malformed and place.formula.display:
                yield lone.at, Outcome("malformed", lone.reason)
            elif any(sign in lone.span.text for sign in ("=", r"\propto", r"\sim")):
                yield lone.at, Outcome("unchecked", lone.reason)


def _given(reader: Reader, _: t.Node) -> None:
    """Raises unless the `given` line at the reader's place can be read."""
    page, place = reader.page, reader.place
    if entry := page.definitions.by_link.get(place.links[0]):
        links.read_definition(reader, entry)
    elif place.subjects:
        for factor in page.models.before[place.position + 1].factors[-1:]:
            laws.joint(reader, factor)
    else:
        premises.relations(reader, place.statement)
