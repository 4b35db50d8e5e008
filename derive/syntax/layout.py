"""What a text's block structure settles before its prose is scanned for math.

Markup is blanked out and never cut, so that every offset stays that of the source.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from derive.syntax.source import Source, Span

Kind = Literal[
    "inline", "display", "declarations", "macro", "input", "package", "settings", "skipped",
    "hidden",
]  # fmt: skip


@dataclass(frozen=True)
class Piece:
    """`inner` is the content: math, declaration lines, settings, or the name of a file.

    `note` is the label of math, the reason why it is skipped, the language of settings, or what
    goes before the name of an input. A `package` is an input of which only the macros count, and
    which need not be there.
    """

    kind: Kind
    outer: Span
    inner: Span
    note: str = ""


CODE = frozenset(
    """code code-block code-cell sourcecode literalinclude highlight raw-cell doctest testcode
    testoutput testsetup testcleanup ipython ipython3 jupyter-execute jupyter-input jupyter-output
    nbinput nboutput plot graphviz digraph graph mermaid dot uml tikz comment verbatim toctree
    bibliography r python julia bash sh sql stan js ojs css c cpp rcpp octave matlab""".split()  # noqa: SIM905
)
_OPTIONS = re.compile(
    r"[ \t>]*---[ \t]*\n(?:.*\n){0,50}?[ \t>]*---[ \t]*(?:\n|$)"
    r"|(?:[ \t>]*:[\w-]+:(?:[ \t].*)?(?:\n|$))*"
)
_LABEL = re.compile(r"\b(?:label|name):[ \t]*(.*\S)")
_TEX_COMMENT = re.compile(
    r"\\verb\*?(\S).*?\1|\\(?:url|href)\{[^{}\n]*\}|\\.|%(?!%*[ \t]*derive:)(?P<comment>.+)"
)


class FileLayout:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.blocks: dict[int, Piece] = {}
        self.roles = {"math"}  # those of inline math; "" is that of bare backticks
        self._blanks: list[tuple[int, int, str]] = []

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, start, end)

    def lines(self, first: int, last: int) -> Span:
        """From the start of one line to that of another, counted from 0."""
        starts, size = self.source.line_starts, len(self.source.text)
        return self.span(*(starts[k] if k < len(starts) else size for k in (first, last)))

    def add(self, kind: Kind, outer: Span, inner: Span | None = None, note: str = "") -> None:
        self.blocks[outer.start] = Piece(kind, outer, inner or outer, note)

    def find(self, pattern: str | re.Pattern[str], span: Span) -> list[re.Match[str]]:
        return list(re.compile(pattern).finditer(self.source.text, span.start, span.end))

    def blank(self, start: int, end: int, fill: str = " ") -> None:
        self._blanks.append((start, end, fill))

    def text(self) -> str:
        """The source, with what is blanked out."""
        text, at = self.source.text, 0
        parts = []
        for start, end, fill in sorted(self._blanks):
            if end > (start := max(at, start)):
                parts += [
                    text[at:start],
                    re.sub("[^\n]" if fill == " " else "(?s).", fill, text[start:end]),
                ]
                at = end
        return "".join(parts) + text[at:]

    def tex_comments(self, span: Span) -> None:
        """The `%` stays, so that a line of comment is no blank line."""
        for match in self.find(_TEX_COMMENT, span):
            if match["comment"]:
                self.blank(*match.span("comment"))

    def directive(self, name: str, outer: Span, argument: Span, body: Span) -> bool:
        """Take in a directive of Sphinx or MyST. True if its body is more of the same markup."""
        options = _OPTIONS.match(self.source.text, body.start, body.end)
        assert options
        body, words = self.span(options.end(), body.end), argument.text.lower().split()
        if name == "math":
            label = _LABEL.search(options[0])
            self.blank(*options.span())
            body = argument.to(body) if words else body
            self.equations(outer, body, label[1].strip("'\"") if label else "")
        elif name in ("include", "mdinclude") and not re.search("(literal|code):", options[0]):
            self.add("hidden" if argument.text.strip()[:1] == "<" else "input", outer, argument)
        elif name == "raw" and {"latex", "tex", "html", "markdown"} & {*words}:
            if file := next(iter(self.find(r"file:[ \t]*(.+)", self.span(*options.span()))), None):
                self.add("input", outer, self.span(*file.span(1)))
            self.blank(outer.start, body.start)
            if "html" not in words:
                self.tex_comments(body)
                for quote in self.find("`", body):
                    self.blank(*quote.span())
        elif name in CODE or name in ("raw", "include"):
            self.add("hidden", outer)
        else:
            if not re.search(r"[$`\\]", options[0]):
                self.blank(*options.span())
            return True
        return False

    def equations(self, outer: Span, body: Span, label: str = "", parted: bool = True) -> None:
        """Bare math. If `parted`, a blank line outside any group starts another equation."""
        for dollars in self.find(r"(?m)^[ \t>]*\$\$|\$\$[ \t]*$", body):
            self.blank(*dollars.span())
        start, inner, depth = outer.start, body.start, 0
        for match in self.find(r"\\begin\b|\\end\b|\\.|[{}]|\n[\s>]*\n(?=[ \t>]*[^\s>])", body):
            depth += (match[0] in ("{", r"\begin")) - (match[0] in ("}", r"\end"))
            if parted and match[0][0] == "\n" and not depth:
                part = self.span(inner, match.start())
                if re.search(r"(?m)^[ \t>]*(?!:[\w-]+:)[^\s>]", part.text):
                    self.add("display", self.span(start, match.end()), part, label)
                    start, inner, label = match.end(), match.end(), ""
        self.add("display", self.span(start, outer.end), self.span(inner, body.end), label)
