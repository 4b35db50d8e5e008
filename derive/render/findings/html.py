"""The checked document as a web page, with each verdict beside its formula."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt

from derive.check.finding import Finding, Report
from derive.render import page
from derive.render.findings import wording
from derive.syntax.macros import Macros
from derive.syntax.scanner import Piece, Scanner
from derive.syntax.source import Source

_SIGNS = {"proved": "✓", "definition": "≔", "tested": "?", "unchecked": "?"}
# A private-use character stands on each side of a formula's number while the prose is set.
_SLOT = "\ue000"


def render(reports: Sequence[Report]) -> str:
    return page.document("derive check", body(reports))


def body(reports: Sequence[Report]) -> str:
    parts = [f"<p><strong>{escape(wording.tally(reports))}</strong></p>"]
    for report in reports:
        parts.append(f"<h2><code>{escape(report.file)}</code></h2>")
        if report.error or not report.formulas:
            parts.append(f"<p>{escape(report.error or 'No formula found.')}</p>")
        typeset = page.Typesetter()
        for (file, cell), text in report.sources.items():
            findings = [f for f in report.findings if (f.file, f.cell) == (file, cell)]
            parts.append(_document(file, text.replace(_SLOT, "�"), findings, typeset))
    return "\n".join(parts)


def _document(file: str, text: str, findings: list[Finding], typeset: page.Typesetter) -> str:
    """The text with its formulas typeset. Its own HTML, links and images stay mere text."""
    tex = file.lower().endswith(".tex")
    waiting = sorted(findings, key=lambda finding: (finding.line, finding.column))
    prose, done = "", 0
    slots: list[str] = []
    source = Source(file, text)
    for piece in Scanner(source, tex, Macros()):
        if piece.kind == "macro":
            typeset(piece.inner.text)  # so that it knows the macro
        elif piece.kind in ("inline", "display"):
            own = [f for f in waiting if (f.line, f.column) < source.place(piece.outer.end)]
            waiting = waiting[len(own) :]
            prose += f"{text[done : piece.outer.start]}{_SLOT}{len(slots)}{_SLOT}"
            # A stop after an inline formula comes before its verdicts.
            after = text[piece.outer.end : piece.outer.end + 1]
            stop = after if piece.kind == "inline" and after in ".,;:。，" else ""
            slots.append(_formula(piece, stop, own, typeset))
            done = piece.outer.end + len(stop)
    prose += text[done:]
    if tex:
        html = escape(prose)
    else:
        prose = re.sub(r"<!--.*?-->", "", prose, flags=re.DOTALL)
        parser = MarkdownIt("commonmark", {"html": False}).enable("table")
        html = parser.disable(["image", "link", "autolink", "reference"]).render(prose)
    html = re.sub(f"{_SLOT}([0-9]+){_SLOT}", lambda match: slots[int(match[1])], html)
    rest = "".join(card(finding, typeset) for finding in waiting)
    return f'<div class="document{(" plain" if tex else "")}">{html}{rest}</div>'


def _formula(piece: Piece, stop: str, findings: list[Finding], typeset: page.Typesetter) -> str:
    source, display = piece.inner.text, piece.kind == "display"
    if not display:
        return (
            typeset(source)
            + stop
            + "".join(card(f, typeset, brief=not f.is_faulty) for f in findings)
        )
    # Where there are several links, a number over each sign leads to its verdict.
    numbers = {(f.line, f.column): k for k, f in enumerate(findings, 1) if len(findings) > 1}

    def numbered(sign: re.Match[str]) -> str:
        number = numbers.get(piece.inner.source.place(piece.inner.start + sign.start()))
        return rf"\overset{{\color{{gray}}[{number}]}}{{{sign[0]}}}" if number else sign[0]

    source = re.sub(r"=|\\(?:propto|sim)\b", numbered, source).replace("{split}", "{aligned}")
    if r"\\" in source and not source.lstrip().startswith(r"\begin"):
        source = rf"\begin{{gathered}}{source}\end{{gathered}}"
    cards = (card(f, typeset, numbers.get((f.line, f.column))) for f in findings)
    return f'<span class="display">{typeset(source, display=True)}</span>{"".join(cards)}'


def card(
    finding: Finding, typeset: page.Typesetter, number: int | None = None, brief: bool = False
) -> str:
    """One finding. A `brief` one is a sign, with the message as its tooltip."""
    verdict, message = finding.verdict, escape(finding.message)
    if brief:
        opening = f'<span class="finding brief {verdict}" title="{verdict}: {message}">'
        return f"{opening}<b>{_SIGNS[verdict]}</b></span>"
    notes = {label: escape(text) for label, text in wording.notes(finding)}
    if finding.counterexample and finding.counterexample.values:
        values = finding.counterexample.values.items()
        notes["counterexample"] = ", ".join(f"{typeset(k)} = {escape(v)}" for k, v in values)
    said = "".join(
        f"<span><i>{label}:</i> {re.sub('`(.*?)`', _code, text)}</span>"
        for label, text in notes.items()
    )
    line = f"<small>{f'[{number}] ' if number else ''}line {finding.line}</small>"
    return f'<span class="finding {verdict}"><b>{verdict}</b> {line} {message}{said}</span>'


def _code(match: re.Match[str]) -> str:
    return f"<code>{match[1]}</code>"
