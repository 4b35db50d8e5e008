"""Mark a copy of a sheet. Only its answers are taken from it, and put in the sheet's own boxes."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

from derive.check.blame import Blame
from derive.check.finding import MarkedBox, Script
from derive.check.outcome import Outcome
from derive.check.page import Page
from derive.syntax import boxes, read, read_formulas
from derive.syntax import tree as t


@cache
def sheet_at(path: Path, _: int) -> tuple[t.Document, dict[t.Link, Outcome]]:
    """The sheet as it was last changed at that time, and the outcomes of its given lines."""
    sheet = read(path)
    page = Page.of(boxes.filled(sheet, {}))
    judged = list(Blame(page, repairs=False))
    if not any(x.link.box for x in judged):
        raise ValueError(rf"{path} has no box: a box is a line of a chain that is \square")
    for each in (x for x in judged if x.outcome.is_faulty):
        at, message = each.link.span.line, each.outcome.message
        raise ValueError(f"{path}:{at}: the sheet itself has a fault: {message}")
    return sheet, {x.link: x.outcome for x in judged if not x.link.box}


def script(sheet_path: Path, path: Path) -> Script:
    sheet, given = sheet_at(sheet_path, sheet_path.stat().st_mtime_ns)
    copy = read_formulas(path)
    if not boxes.is_copy(sheet, copy):
        return Script(str(path), error=f"{path}: it lacks most of the sheet's given formulas")
    found = boxes.answers(sheet, copy)
    blanks = {x.link: x.member for x in boxes.parts(sheet) if x.link}
    kept = {link: x for link, x in found.items() if boxes.fits(x.member, blanks[link])}
    answers = []
    for each in Blame(Page.of(boxes.filled(sheet, kept)), False, given):
        if each.link.box:
            outcome, own = each.outcome, found.get(each.link)
            if own is None:
                outcome = replace(outcome, message="no answer was found for it")
            elif each.link not in kept:
                outcome = replace(outcome, message="what was given beside the box is changed")
            at = own.member.span if own else None
            answers.append(
                MarkedBox(
                    outcome.box or "undecided",
                    outcome.message,
                    " ".join(at.text.split()) if at else "",
                    at.line if at else None,
                    outcome.counterexample,
                )
            )
    return Script(str(path), tuple(answers))
