"""From one document to its report."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from derive import bayes
from derive.bayes import graph
from derive.check import hints, links, omissions
from derive.check.agreement import agreed
from derive.check.blame import Blame, Judged, within_budget
from derive.check.elaborate import engine, laws, premises
from derive.check.elaborate.reader import Reader
from derive.check.errors import UNREAD, NotRead
from derive.check.finding import Finding, Mark, Report
from derive.check.notation.names import name_of
from derive.check.outcome import Outcome
from derive.check.page import Page
from derive.check.page.definitions import Definition
from derive.check.page.model import StatedModel
from derive.check.page.scope import fault
from derive.check.readings import Readable, reader_for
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


def model(document: t.Document) -> bayes.Model:
    """The first model that the document states in full: a likelihood, and a prior for it."""
    page = Page.of(document)
    for stated in {x.start: x for x in page.models.before}.values():
        leaves = (key for own in stated.of for key in stated.data([own]))
        if data := [key for key in dict.fromkeys(leaves) if not stated.of[key].is_foreseen]:
            factors = graph.ancestry(stated.factors, data)
            reader = reader_for(page, max((x.place for x in factors), key=lambda x: x.position))
            seen = dict(_seen(page, stated, data))
            try:
                for reason in omissions.of_laws(page, stated, factors, data):
                    raise NotRead(reason)
                found = engine.stated(reader, factors, data, Path(document.path).stem, seen)
                for reason in omissions.Omissions(page, stated, factors, found):
                    raise NotRead(reason)
                return found.model
            except (*UNREAD, bayes.ModelError) as error:
                raise ValueError(f"{document.path}: its model can't be read: {error}") from None
    lines = ", ".join(dict.fromkeys(str(x.place.line) for x in page.models.before[-1].factors))
    raise ValueError(
        f"{document.path} states no model: that takes a prior and a likelihood, "
        r"such as `\mu \sim ...` and `y_i \mid \mu \sim ...`"
        + (f"; of the laws that were read (line {lines}), none depends on another" if lines else "")
    )


def _seen(page: Page, stated: StatedModel, data: list[str]) -> Iterator[tuple[str, Definition]]:
    """The definitions such as y = max(0, z), by the z that would else be taken for the data."""
    for entry in page.definitions.by_link.values():
        nodes = list(entry.value.walk())
        is_cut = any(
            isinstance(x, t.Relation) or getattr(x, "name", "") in ("max", "min") for x in nodes
        )
        is_own = page.model(entry.place).start == stated.start and name_of(entry.left)
        for key in entry.place.mentions(entry.value) if is_cut and is_own else ():
            if key in data and _indices(entry.left) == _indices(stated.of[key].subjects[0]):
                yield key, entry


def _indices(node: t.Node) -> tuple[t.Node, ...]:
    return name.parts if (name := name_of(node)) else ()
