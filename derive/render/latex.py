"""Derivations as a LaTeX document, or as a piece of one that needs amsmath and amssymb."""

import re
from collections.abc import Iterable, Iterator

from derive.bayes.derivation import Prose
from derive.render import displays
from derive.render.blocks import (
    Aligned,
    Block,
    Declarations,
    Group,
    Heading,
    Paragraph,
    Row,
    Steps,
    Table,
)
from derive.terms.printing.names import commands

_PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage[a4paper, margin=25mm]{geometry}
\usepackage{amsmath, amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex}
\raggedright
\raggedbottom
\begin{document}
"""
_SECTIONS = {1: "section", 2: "subsection", 3: "subsubsection"}
_ESCAPES = {
    "\\": "backslash",
    "~": "asciitilde",
    "^": "asciicircum",
    "<": "less",
    ">": "greater",
    "|": "bar",
}


def render(blocks: Iterable[Block]) -> str:
    return _PREAMBLE + "\n".join(_chunks(blocks, 41)) + "\n\\end{document}\n"


def fragment(blocks: Iterable[Block]) -> str:
    """The body alone, narrow enough for the article class with its own margins."""
    return "\n".join(_chunks(blocks, 32)) + "\n"


def _chunks(blocks: Iterable[Block], width: float) -> Iterator[str]:
    def display(*rows: Row) -> str:
        return f"\\[\n{displays.aligned(rows, width)}\n\\]"

    for block in blocks:
        match block:
            case Heading(level, text):
                yield f"\n\\{_SECTIONS[level]}*{{\\raggedright\\boldmath {_prose(text)}}}"
            case Paragraph(text):
                yield _paragraph(text)
            case Aligned(rows):
                yield display(*rows)
            case Steps(rows):
                for row in rows:
                    note = f"\\footnote{{{_escape(row.footnote.text)}}}" if row.footnote else ""
                    yield from filter(None, [_prose(row.reason) + note])
                    yield display(row)
            case Table(header, rows):
                cells = [header, *(map(_prose, row) for row in rows)]
                first, *rest = (" & ".join(row) + r" \\[1ex]" for row in cells)
                opening = f"\n\\begin{{tabular}}{{{'l' * len(header)}}}"
                yield "\n".join([opening, first, r"\hline", *rest, "\\end{tabular}\n"])
            case Declarations(lines):
                yield from (f"% derive: {line}" for line in lines)
            case Group(_, inner):
                yield from _chunks(inner, width)


def _paragraph(text: Prose) -> str:
    """A new paragraph, unless it goes on with the sentence before, as "where" does."""
    source = _prose(text)
    return source if source[:1].islower() else f"\n{source}"


def _prose(prose: Prose) -> str:
    return "".join(_escape(p) if isinstance(p, str) else f"${displays.in_prose(p)}$" for p in prose)


def _escape(text: str) -> str:
    text = re.sub(r"[\x00-\x1f]", " ", text)
    text = re.sub(
        r"[\\~^<>|#$%&_{}]",
        lambda m: f"\\text{_ESCAPES[m[0]]}{{}}" if m[0] in _ESCAPES else f"\\{m[0]}",
        text,
    )
    return re.sub(
        r"[^\x00-\x7f]", lambda m: m[0] if commands(m[0]) == m[0] else f"${commands(m[0])}$", text
    )
