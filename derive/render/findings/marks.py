"""The marks of a class: a row for each file and a column for each box, and feedback for each."""

import csv
import io
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from derive.check.finding import BoxMark, Script
from derive.render.findings import wording
from derive.render.findings.wording import printable

_SIGNS: dict[BoxMark, str] = {
    "right": "✓",
    "wrong": "✗",
    "no progress": "=",
    "blank": "·",
    "undecided": "?",
}


def text(scripts: Sequence[Script]) -> str:
    count = _boxes(scripts)
    rows = [["file", *map(str, range(1, count + 1)), "right"]]
    for each in scripts:
        signs = [_SIGNS[x.mark] for x in each.answers] or [""] * count
        total = "not read" if each.error else f"{each.score}/{count}"
        rows.append([printable(each.file), *signs, total])
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = [
        " ".join(x + " " * (width - cell_len(x)) for x, width in zip(row, widths, strict=True))
        for row in rows
    ]
    legend = ", ".join(f"{sign} {mark}" for mark, sign in _SIGNS.items())
    notes = (feedback(x) for x in scripts if x.score < len(x.answers))
    return "\n".join([*map(str.rstrip, lines), "", f"{legend}\n", *notes])


def table(scripts: Sequence[Script]) -> str:
    """CSV. A cell that a spreadsheet would take for a formula starts with an apostrophe."""
    count, out = _boxes(scripts), io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["file", *(f"box {k + 1}" for k in range(count)), "right", "feedback"])
    for each in scripts:
        marks = [str(x.mark) for x in each.answers] or [""] * count
        notes = "\n".join(_notes(each))
        score = "" if each.error else each.score
        writer.writerow([_as_text(printable(each.file)), *marks, score, _as_text(notes)])
    return out.getvalue()


def feedback(script: Script) -> str:
    total = "not read" if script.error else f"{script.score} of {len(script.answers)} boxes right"
    return "\n".join(
        [f"{printable(script.file)}: {total}", *(f"  {x}" for x in _notes(script)), ""]
    )


def _notes(script: Script) -> Iterator[str]:
    if script.error:
        yield printable(script.error)
    for k, answer in enumerate(script.answers, 1):
        if answer.mark == "right":
            continue
        where = f" (line {answer.line})" if answer.line else ""
        yield printable(f"Box {k}{where}, {answer.mark}: {answer.message}")
        if answer.mark != "blank":
            yield printable(f"  written: {answer.written}")
        for label, said in wording.example(answer.counterexample):
            yield printable(f"  {label}: {said}")


def _boxes(scripts: Sequence[Script]) -> int:
    return max((len(x.answers) for x in scripts), default=0)


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
