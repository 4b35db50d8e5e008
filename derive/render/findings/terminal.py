"""Findings as a compiler's diagnostics: the place, the marked source, and what to do about it."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from derive.check.finding import Finding, Mark, Report
from derive.render.findings import wording
from derive.render.findings.wording import printable

_STYLES = {"refuted": "red", "malformed": "red", "proved": "green", "definition": "blue"}
_FRAME = "bold blue"


def render(
    reports: Sequence[Report], strict: bool = False, everything: bool = False, width: int = 100
) -> Text:
    """The findings that fail, or else `everything`, and the closing count."""
    lines: list[Text] = []
    hidden = False
    for report in reports:
        if not (report.formulas or report.findings or report.error):
            lines.append(Text(f"{printable(report.file)}: no formula found"))
        for finding in report.findings:
            if everything or wording.is_listed(finding, strict):
                source = report.sources.get((finding.file, finding.cell), "")
                lines += [*_diagnostic(finding, source.split("\n"), width), Text()]
            else:
                hidden |= wording.fails(finding, strict=True)
    if wanted := wording.most_wanted(reports):
        lines.append(Text("These declarations would let more steps be decided:"))
        for declaration, steps in wanted:
            lines.append(Text(f"  {printable(declaration)}  ({wording.counted(steps, 'step')})"))
    lines.append(Text(wording.tally(reports), "bold"))
    if hidden:
        lines.append(Text("Run with --strict to see the steps that are tested or unchecked."))
    return Text("\n").join([*lines, Text()])


def _diagnostic(finding: Finding, source: list[str], width: int) -> Iterator[Text]:
    style = f"bold {_STYLES.get(finding.verdict, 'yellow')}"
    mark = finding.mark or Mark(finding.line, finding.column, finding.line, finding.column + 1)
    repair = finding.repair
    gutter = len(str(max(mark.end_line, repair.line if repair else 0)))
    margin = " " * gutter

    yield from _labelled("", finding.verdict, finding.message, style, width)
    yield Text.assemble((f"{margin}--> ", _FRAME), printable(wording.place(finding)))
    yield Text(f"{margin} |", _FRAME)
    marked = range(mark.line, min(mark.end_line, len(source)) + 1)
    for number in marked:
        line = source[number - 1]
        if number in marked[2:-1]:
            if number == marked[2]:
                yield Text(f"{margin} ⋮", _FRAME)
            continue
        start = mark.column - 1 if number == mark.line else len(line) - len(line.lstrip())
        end = mark.end_column - 1 if number == mark.end_line else len(line)
        yield from _excerpt(f"{number:{gutter}}", line, start, end, Text("^", style), width)
    for label, text in wording.notes(finding):
        yield from _labelled(f"{margin} = ", label, text, "bold", width)
    if repair and repair.new and repair.line <= len(source):
        line, start = source[repair.line - 1], repair.column - 1
        mended = line[:start] + repair.new + line[start + len(repair.old) :]
        number_, end = f"{repair.line:{gutter}}", start + len(repair.new)
        yield from _excerpt(number_, mended, start, end, Text("~", "bold green"), width)


def _labelled(lead: str, label: str, text: str, style: str, width: int) -> Iterator[Text]:
    first, *rest = textwrap.wrap(
        f"{label}: {printable(text)}",
        width - len(lead) - 2,
        break_long_words=False,
        break_on_hyphens=False,
    )
    yield Text.assemble((lead, _FRAME), (label, style), first[len(label) :])
    yield from (Text(" " * (len(lead) + 2) + line) for line in rest)


def _excerpt(number: str, line: str, start: int, end: int, pen: Text, width: int) -> Iterator[Text]:
    """The line with `line[start:end]` underlined, cut to the width around that part."""
    before, part, after = map(printable, (line[:start], line[start:end], line[end:]))
    room = width - len(number) - 3
    if cell_len(part) > room - 16:
        half = (room - 20) // 2
        if cell_len(before + part + after) > room:
            part = f"{_head(part, half)} {_head(part[::-1], half)[::-1].lstrip('…')}"
    room -= cell_len(part)
    before = _head(before[::-1], max(room - cell_len(after), room * 2 // 3))[::-1]
    after = _head(after, room - cell_len(before))
    yield Text.assemble((f"{number} | ", _FRAME), before, part, after)
    underline = (pen.plain * max(cell_len(part), 1), pen.style)
    yield Text.assemble((f"{' ' * len(number)} | ", _FRAME), " " * cell_len(before), underline)


def _head(text: str, room: int) -> str:
    """As much of the text's start as fits, and an ellipsis if that is not all."""
    if cell_len(text) <= room:
        return text
    text = text[: max(room - 1, 0)]
    while text and cell_len(text) >= room:
        text = text[:-1]
    return text + "…"
