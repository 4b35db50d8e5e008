"""What every format says of findings."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from derive.check.finding import Counterexample, Finding, Report, Verdict

VERDICTS: tuple[Verdict, ...] = (
    "refuted",
    "malformed",
    "proved",
    "tested",
    "unchecked",
    "definition",
)


def findings(reports: Sequence[Report]) -> list[Finding]:
    return [finding for report in reports for finding in report.findings]


def fails(finding: Finding, strict: bool) -> bool:
    return finding.is_faulty or (strict and finding.verdict in ("tested", "unchecked"))


def is_listed(finding: Finding, strict: bool) -> bool:
    """What holds only under a rival reading is the likeliest of slips, and so is always shown.
    So are a step that is true by accident and a box that is not right."""
    is_suspect = bool(finding.holds_if) or finding.by_accident
    return is_suspect or fails(finding, strict or bool(finding.box))


def printable(text: str) -> str:
    """The text with nothing in it that a terminal would obey, a character for a character."""
    return "".join(
        " " if c in "\t\n" else "�" if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c
        for c in text
    )


def place(finding: Finding) -> str:
    cell = "" if finding.cell is None else f":cell {finding.cell}"
    return f"{finding.file}{cell}:{finding.line}:{finding.column}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' if number != 1 else ''}"


def tally(reports: Sequence[Report]) -> str:
    """The closing count, such as "9 steps in 1 file: 1 refuted, 8 proved"."""
    counts = Counter(finding.verdict for finding in findings(reports))
    parts = [
        counted(counts[verdict], verdict)
        if verdict == "definition"
        else f"{counts[verdict]} {verdict}"
        for verdict in VERDICTS
        if counts[verdict]
    ]
    files = counted(sum(report.error is None for report in reports), "file")
    total = f"{counted(counts.total(), 'step')} in {files}"
    claims = counts.total() - counts["definition"]
    decided = claims - counts["unchecked"]
    share = f"; {decided} of {counted(claims, 'claim')} decided" if decided < claims else ""
    return f"{total}: {', '.join(parts)}{share}" if parts else total


def most_wanted(reports: Sequence[Report]) -> list[tuple[str, int]]:
    """The few declarations that the most unchecked steps are waiting for."""
    return Counter(line for finding in findings(reports) for line in finding.wanted).most_common(5)


def values(example: Counterexample) -> str:
    from derive.terms.printing.names import unicode

    return ", ".join(f"{unicode(name)} = {value}" for name, value in example.values.items())


def example(found: Counterexample | None) -> list[tuple[str, str]]:
    if found is None:
        return []
    sides = [("left side", found.left), ("right side", found.right)]
    return [("counterexample", values(found)), *sides] if found.values else sides


def notes(finding: Finding) -> list[tuple[str, str]]:
    """What there is to say beyond the message, as labels and texts."""
    said = example(finding.counterexample)
    if finding.assumptions:
        said.append(("assuming", "; ".join(finding.assumptions)))
    if finding.holds_if and finding.wanted:
        said.append(("if that is meant, declare", "; ".join(finding.wanted)))
    if repair := finding.repair:
        edit = f"replace `{repair.old}` by `{repair.new}`"
        if not repair.old.strip():
            edit = f"insert `{repair.new.strip()}`"
        elif not repair.new.strip():
            edit = f"delete `{repair.old.strip()}`"
        said.append(("proved repair", edit))
    return said
