"""Repairs as a patch for `git apply` or `patch -p1`, which keeps every other byte of a file."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from derive import files
from derive.check.finding import Finding, Repair, Report


def render(reports: Sequence[Report]) -> tuple[str, list[Finding]]:
    """The patch, and the findings whose repair could not be placed among the file's bytes."""
    edits: dict[str, dict[tuple[int | None, Repair], tuple[Finding, str]]] = {}
    for report in reports:
        for finding in report.findings:
            if repair := finding.repair:
                line = report.sources[finding.file, finding.cell].split("\n")[repair.line - 1]
                name = os.path.relpath(finding.file)
                edits.setdefault(name, {})[finding.cell, repair] = finding, line
    patch, left_out = "", []
    for name, repairs in edits.items():
        old = files.read(Path(name))
        text, reached = old, len(old)
        places = [(_locate(old, f.cell, r, line), f) for (_, r), (f, line) in repairs.items()]
        left_out += [finding for place, finding in places if place is None]
        for (start, end, new), finding in sorted(
            ((place, f) for place, f in places if place), key=lambda p: p[0], reverse=True
        ):
            if end > reached:
                left_out.append(finding)
            else:
                text, reached = text[:start] + new + text[end:], start
        patch += files.difference(Path(name), old, text)
    return patch, left_out


def _locate(text: str, cell: int | None, repair: Repair, line: str) -> tuple[int, int, str] | None:
    """Where the repair starts and ends in the file's own text, and what goes there."""
    before, old, new = line[: repair.column - 1], repair.old, repair.new
    if cell is not None:  # a notebook holds the line inside a JSON string
        for ascii_only in (False, True):
            whole, lead, gone, put = (
                json.dumps(part, ensure_ascii=ascii_only)[1:-1] for part in (line, before, old, new)
            )
            if text.count(whole) == 1:
                start = text.index(whole) + len(lead)
                return start, start + len(gone), put
        return None
    lines = text.split("\n")
    if repair.line > len(lines) or (column := lines[repair.line - 1].find(line)) < 0:
        return None
    start = sum(len(earlier) + 1 for earlier in lines[: repair.line - 1]) + column + len(before)
    return start, start + len(old), new
