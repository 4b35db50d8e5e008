r"""Find the math, the declarations, the macros and the `\input`s in Markdown or LaTeX."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

from derive.syntax import limits
from derive.syntax.macros import Macros
from derive.syntax.source import Source, Span
from derive.syntax.vocabulary import DEFINERS, DISPLAYS


@dataclass(frozen=True)
class Piece:
    """`inner` is the content: the math, the declaration lines, or the name of a file."""

    kind: Literal["inline", "display", "declarations", "macro", "input", "unclosed", "hidden"]
    outer: Span
    inner: Span


_COMMON = r"\$\$?|\\begin\s*\{\w+\*?\}|\\[a-zA-Z]+|"
_MARKDOWN = re.compile(_COMMON + r"\\\\[(\[]|\\.|`+|<!--|<(?:pre|code|script|style)\b")
_TEX = re.compile(_COMMON + r"\\.|%")
_TEX_BLOCK = re.compile(r"%+[ \t]*derive:.*(?:\n[ \t]*%+[ \t]*derive:.*)*")
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", r"\\[": r"\\]", r"\\(": r"\\)"}
_VERBATIM = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "tikzpicture")
_INPUT = re.compile(r"\s*(?:\[[^\]\n]{0,200}\])?\{([^{}\n]{1,500})\}|[ \t]+([\w./-]{1,500})")
_TEXT = re.compile(r"\\(?:text\w*|[mh]box|tag|label)\s*\{[^{}]*\}|\\[a-zA-Z]+")
_SENTENCE = re.compile(r"[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}|[\u4e00-\u9fff]{6}|^#+ ", re.M)


class Scanner:
    def __init__(self, source: Source, tex: bool, macros: Macros) -> None:
        self.source, self.tex, self.macros = source, tex, macros
        self.text = source.text
        self.blocks: dict[int, Piece] = {}
        self._next: dict[str, tuple[int, int]] = {}
        if not tex:
            self._read_blocks()
        self._block_starts = [*sorted(self.blocks), len(self.text)]

    def _read_blocks(self) -> None:
        """Note where the code is, and blank out the `>` of quoted lines."""
        starts = [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text)]
        parser = MarkdownIt("commonmark").disable(["inline", "reference"])
        lines = self.text.split("\n")
        for token in parser.parse(self.text):
            first, last = token.map or (0, 0)
            if token.type == "blockquote_open" and lines[first].lstrip().startswith(">"):
                for k in range(first, last):
                    lines[k] = re.sub(r"^[ >]+", lambda margin: " " * len(margin[0]), lines[k])
            elif token.type == "fence":
                math = token.info.strip(" {}") == "math"
                end = starts[min(first + 1 + token.content.count("\n"), len(starts) - 1)]
                inner = self.span(starts[first + 1], end)
                outer = self.span(starts[first], starts[last])
                self.blocks[outer.start] = Piece("display" if math else "hidden", outer, inner)
            elif token.type == "code_block" and not re.match(
                r"\s*(\$\$|\\\[|\\begin)", token.content
            ):
                outer = self.span(starts[first], starts[last])
                self.blocks[outer.start] = Piece("hidden", outer, outer)
        self.text = "\n".join(lines)

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, start, end)

    def find(self, pattern: str, start: int) -> int:
        """The next match, or the end of the text. No stretch is searched twice for one pattern."""
        since, found = self._next.get(pattern, (0, -1))
        if not since <= start <= found:
            match = re.compile(pattern).search(self.text, start)
            found = match.start() if match else len(self.text)
            self._next[pattern] = start, found
        return found

    def __iter__(self) -> Iterator[Piece]:
        at = 0
        pattern = _TEX if self.tex else _MARKDOWN
        while at < len(self.text):
            block = self._block_starts[bisect_right(self._block_starts, at - 1)]
            match = pattern.search(self.text, at, block)
            piece = self._piece(match) if match else self.blocks.get(block)
            if piece:
                yield piece
            at = piece.outer.end if piece else match.end() if match else block

    def _piece(self, match: re.Match[str]) -> Piece | None:
        opener, (start, end) = match[0], match.span()
        if opener == "$":
            return self._dollar(start)
        if opener in _CLOSERS:
            return self._math(match, re.escape(_CLOSERS[opener]), len(_CLOSERS[opener]))
        if name := re.fullmatch(r"\\begin\s*\{(\w+)(\*?)\}", opener):
            closer = rf"\end{{{name[1]}{name[2]}}}"
            if name[1] in _VERBATIM:
                return self._hidden(start, self.find(re.escape(closer), end))
            if name[1] in DISPLAYS:
                return self._math(match, re.escape(closer), len(closer), whole=True)
        elif opener in DEFINERS:
            span = self.span(start, self._definition_end(opener, end))
            return Piece("macro", span, span)
        elif opener == "<!--":
            close = self.find("-->", end)
            heading = re.compile(r"\s*derive\b:?").match(self.text, end)
            if close == len(self.text):
                return Piece("unclosed", self.span(start, end), self.span(start, end))
            kind: Literal["declarations", "hidden"] = "declarations" if heading else "hidden"
            inner = self.span(heading.end() if heading else end, close)
            return Piece(kind, self.span(start, close + 3), inner)
        elif opener.startswith("<"):
            close = self.find(f"</{opener[1:]}>", end)
            return self._hidden(start, close) if close < len(self.text) else None
        elif opener.startswith("`"):
            close = self.find(f"(?<!`){opener}(?!`)", end) if len(opener) < 9 else len(self.text)
            if close < self.find(r"\n\s*\n", end):
                return self._hidden(start, close + len(opener))
        elif self.tex:
            return self._tex(match)
        return None

    def _tex(self, match: re.Match[str]) -> Piece | None:
        opener, (start, end) = match[0], match.span()
        if opener == "%":
            if block := _TEX_BLOCK.match(self.text, start):
                return Piece("declarations", self.span(*block.span()), self.span(*block.span()))
            return self._hidden(start, self.find("\n", end))
        if opener == r"\verb" and end < len(self.text):
            close = min(self.find(re.escape(self.text[end]), end + 1), self.find("\n", end))
            return self._hidden(start, close + 1)
        if opener == r"\iffalse":
            return self._hidden(start, self.find(r"\\(?:fi|else)\b", end))
        if opener == r"\end" and self.text.startswith("{document}", end):
            return self._hidden(start, len(self.text))
        if opener in (r"\input", r"\include", r"\subfile", r"\usepackage"):
            name = _INPUT.match(self.text, end)
            inner = name and self.span(*name.span(name.lastindex or 0))
            return Piece("input", self.span(start, name.end()), inner) if name and inner else None
        macro = self.macros.table.get(opener)  # \be ... \ee for an environment
        body = "".join(token.text for token in macro.body[:3]).strip() if macro else ""
        if body.startswith(r"\begin{") and body[7:-1] in DISPLAYS:
            for name_, other in self.macros.table.items():
                if [t.text for t in other.body[:3] if t.text != " "] == [r"\end" + body[6:]]:
                    return self._math(match, re.escape(name_) + r"\b", len(name_), whole=True)
        return None

    def _hidden(self, start: int, end: int) -> Piece:
        span = self.span(start, min(end, len(self.text)))
        return Piece("hidden", span, span)

    def _math(
        self, match: re.Match[str], closer: str, width: int, whole: bool = False
    ) -> Piece | None:
        start, end = match.span()
        close = self.find(r"(?<!\\)" + closer if closer == r"\$\$" else closer, end)
        # Math may hold a blank line, but a paragraph of prose means that its closer is missing.
        blank = self.find(r"\n\s*\n", end)
        rest = self.text[blank : min(close, blank + 2000)]
        if close == len(self.text) or _SENTENCE.search(_TEXT.sub("", rest)):
            escaped = not self.tex and match[0][-1] in "(["
            if escaped and not re.search(r"=|\\[a-z]", self.text[end : min(blank, end + 500)]):
                return None
            return Piece("unclosed", self.span(start, end), self.span(start, end))
        outer = self.span(start, close + width)
        inline = match[0].endswith("(") or match[0] == r"\begin{math}"
        if match[0] == "$$" and close - end < 60:  # kramdown has no other inline math
            line = self.text[max(0, start - 3) : start], self.text[outer.end : outer.end + 1]
            inline = bool(line[0].rpartition("\n")[2].strip() and line[1].strip("\n"))
        return Piece(
            "inline" if inline else "display", outer, outer if whole else self.span(end, close)
        )

    def _dollar(self, start: int) -> Piece | None:
        """Inline math, unless the sign is that of a price."""
        close, end = self.find(r"(?<!\\)\$", start + 1), self.find(r"\n\s*\n", start)
        if close >= end:
            return None
        inside = self.text[start + 1 : close]
        if re.search(r"\\(?:text\w*|mbox)\{[^{}]*$", inside[-200:]):  # $a \text{ if $b$}$
            close = self.find(r"\$", self.find(r"\$", close + 1) + 1)
            if close >= end:
                return None
        elif not self.tex:
            worded = re.search(
                r"(?<![\\a-zA-Z{])[a-zA-Z]{3,}|[^\x00-\u2fff]", _TEXT.sub("", inside)
            )
            mathematical = re.search(r"[\\^_=]", inside)
            loose = inside[-1].isspace() and not inside[0].isspace()
            if inside[0].isdigit() and (
                self.text[close + 1 : close + 2].isdigit()
                or (loose and not mathematical)
                or (worded and (loose or not mathematical))
            ):
                return None
            if not mathematical and worded and (loose or self.text[start - 1 : start].isdigit()):
                return None
            if _SENTENCE.search(_TEXT.sub("", inside)) and not mathematical:
                return None
        return Piece("inline", self.span(start, close + 1), self.span(start + 1, close))

    def _definition_end(self, definer: str, at: int) -> int:
        """The end of a macro's definition in the prose: of its name and then of its body."""
        wanted = 3 if definer == r"\DeclarePairedDelimiter" else 2
        depth, last = 0, min(len(self.text), at + limits.FORMULA_CHARACTERS)
        parts = re.compile(r"\\[a-zA-Z@]+|\\.|[{}]|\[[^\[\]\n]{0,80}\]|%[^\n]*|\n\s*\n")
        for match in parts.finditer(self.text, at, last):
            if match[0][0] == "\n":
                return match.start()
            depth += (match[0] == "{") - (match[0] == "}")
            wanted -= depth <= 0 and match[0][0] not in "[%"
            if not wanted:
                return match.end()
        return last
