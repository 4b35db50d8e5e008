r"""Find the math, the declarations, the macros and the inputs in the prose of a text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator

from derive.syntax import latex, markdown, rst
from derive.syntax.definitions import DEFINERS, Table, definition_end
from derive.syntax.layout import FileLayout, Kind, Piece
from derive.syntax.macros import Macros
from derive.syntax.source import Source, Span
from derive.syntax.tokens import COMPUTED
from derive.syntax.vocabulary import DISPLAYS

# What holds no math for the reader, and the pattern that ends it.
_UNSEEN = {
    r"\{%-? *comment *-?%\}": r"\{%-? *endcomment *-?%\}",
    r"\{%-? *highlight\b": r"\{%-? *endhighlight *-?%\}",
    r"\{\{< *highlight\b": r"\{\{< */ *highlight *>\}\}",
    r"\{::comment\}": r"\{:/(?:comment)?\}",
    r"\{#\s": r"#\}",
    r"\{/\*": r"\*/\}",
    r"\{>>": r"<<\}",
    r"\{--": r"--\}",
    r"(?<![^\n])\[[^\]\n]{1,20}\]: *(?:#|<>)\s": r"(?m)[)\"'][ \t]*$|\n\s*\n",
    **{rf"<{tag}\b": f"</{tag}>" for tag in ("pre", "code", "style", "textarea", "del", "d-code")},
}
# Tags around bare math.
_TAGS = {
    r"<script[^<>]{0,99}math/tex[^<>]{0,99}>(?:\s*% *<!\[CDATA\[)?": r"(?:% *\]\]>\s*)?</script>",
    r"<d-math[^<>]{0,99}>": "</d-math>",
    r"\{% *(?:katex|math|latex)\b[^%\n]{0,99}%\}": r"\{% *end(?:katex|math|latex) *%\}",
    r"\{\{< *(?:katex|math)\b[^>\n]{0,99}>\}\}": r"\{\{< */ *(?:katex|math) *>\}\}",
}
_COMMON = rf"\$\$?|\\begin\s*\{{\w+\*?\}}|\\[a-zA-Z@]+|{COMPUTED}+|"
_MARKUP = re.compile(
    _COMMON
    + r"\\\\[(\[]|\\.|(?:\{[\w:-]{1,40}\}|:[\w-]{1,40}:)?`+|<!--|%%?|\.\. math::|"
    + "|".join([*_TAGS, *_UNSEEN, r"<script\b", r"\{%-? *include(?:_relative|-markdown)? "])
)
_TEX = re.compile(_COMMON + r"\\.|[%{}]")
_TEX_BLOCK = re.compile(r"%+[ \t]*derive:.*(?:\n[ \t]*%+[ \t]*derive:.*)*")
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", r"\\[": r"\\]", r"\\(": r"\\)"}
_VERBATIM = re.compile(
    r"[BL]?[vV]erbatim|lstlisting|minted|comment|tikzpicture|alltt|filecontents|pycode|S(?:in|out)put"
)
_INLINE_CODE = re.compile(
    r"\\(?:url|href|path)\{[^{}\n]*\}|\\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?|mintinline\{\w+\})"
    r"(?:\{[^\n}]*\}|(\S).*?(?:\1|$))",
    re.MULTILINE,
)
_INPUTS = (r"\input", r"\include", r"\subfile", r"\InputIfFileExists", r"\import", r"\subimport")
_PACKAGES = (r"\usepackage", r"\RequirePackage", r"\documentclass", r"\LoadClass")
_HIDERS = (r"\excludecomment", r"\lstnewenvironment", r"\DefineVerbatimEnvironment")
_NAME = re.compile(r"\*?\s*(?:\[[^\]]{0,500}\]\s*)?\{([^{}]{1,500})\}|[ \t]+([\w./-]{1,500})")
_SHORTCODE = re.compile(r"""\{\{< *include +["']?([^\n"'>]+?)["']? *>\}\}""")
_LABEL = re.compile(r"[ \t]*(?:\{#([\w:.-]+)[^{}\n]*\}|\(([\w:.-]+)\)[ \t]*(?:\n|$))")
_TEXT = re.compile(r"\\(?:text\w*|[mh]box|tag|label)\s*\{[^{}]*\}|\\[a-zA-Z]+")
_SENTENCE = re.compile(r"[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}|[\u4e00-\u9fff]{6}|^#+ ", re.M)


class Scanner:
    """`roles` are further roles of inline math, which the project's settings name."""

    def __init__(
        self, source: Source, tex: bool, macros: Macros, roles: Collection[str] = ()
    ) -> None:
        self.source, self.macros = source, macros
        self.tex = tex or source.suffix in latex.SUFFIXES
        layout = FileLayout(source)
        if self.tex:
            latex.lay_out(layout)
        elif source.suffix == ".rst":
            layout.roles.update(roles)
            rst.lay_out(layout, 0, len(source.line_starts))
        else:
            markdown.lay_out(layout)
        self.text, self.blocks, self.roles = layout.text(), layout.blocks, layout.roles
        self.flow = latex.Flow(self.text, macros)
        self._next: dict[str, tuple[int, int]] = {}
        self._ends: tuple[Table, list[str]] = {}, []
        self._raw_ends: set[int] = set()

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
        at, k = 0, 0
        pattern = _TEX if self.tex else _MARKUP
        starts = [*sorted(self.blocks), len(self.text)]
        while at < len(self.text):
            k = bisect_left(starts, at, k)
            if match := pattern.search(self.text, at, starts[k]):
                piece, at = self._piece(match), match.end()
            else:
                piece, at, k = self.blocks.get(starts[k]), starts[k], k + 1
            if piece:
                if piece.kind in ("inline", "display"):
                    yield from self._includes(piece.inner, piece.outer.start)
                yield piece
                at = max(at, piece.outer.end)
        self.flow.finish()

    def _includes(self, span: Span, at: int) -> Iterator[Piece]:
        """Quarto's includes in a formula, which come before it since they hold its macros."""
        for name in _SHORTCODE.finditer(self.source.text, span.start, span.end):
            yield Piece("input", self.span(at, at), self.span(*name.span(1)))

    def _piece(self, match: re.Match[str]) -> Piece | None:
        opener, (start, end) = match[0], match.span()
        if opener == "$":
            return self._dollar(start)
        if opener in _CLOSERS:
            return self._math(match, re.escape(_CLOSERS[opener]))
        if opener[0] == COMPUTED:
            if name := _SHORTCODE.match(self.source.text, start):
                return Piece("input", self.span(start, name.end()), self.span(*name.span(1)))
            return self._hidden(start, end)
        if opener[0] == "%":
            return self._comment(start, end)
        if opener[0] == "\\" or self.tex:
            return self._command(match)
        return self._backticks(match) if opener[-1] == "`" else self._tag(match)

    def _comment(self, start: int, end: int) -> Piece | None:
        """TeX's comment, MyST's at the start of a line, or Obsidian's between two `%%`."""
        before = self.text[max(0, start - 99) : start].rpartition("\n")[2]
        is_line = self.tex or (not before.strip() and self.source.suffix != ".rst")
        if is_line and (block := _TEX_BLOCK.match(self.text, start)):
            return Piece("declarations", self.span(*block.span()), self.span(*block.span()))
        line = self.find("\n", end)
        if end - start == 2 and self.text[end : end + 1] != "%":
            close = self.find("%%", end)
            if close < line or (
                close < len(self.text) and not (before + self.text[end:line]).strip()
            ):
                return self._hidden(start, close + 2)
        return self._hidden(start, line) if is_line else None

    def _backticks(self, match: re.Match[str]) -> Piece | None:
        """Code, a role, or raw TeX."""
        role, (start, end) = match[0].rstrip("`"), match.span()
        ticks = match[0][len(role) :]
        if end - len(ticks) in self._raw_ends:
            return self._hidden(end - len(ticks), end)
        closer = f"{ticks}(?!`)" if self.source.suffix == ".rst" else f"(?<!`){ticks}(?!`)"
        close = self.find(closer, end) if len(ticks) < 9 else len(self.text)
        if close >= self.find(r"\n\s*\n", end):
            is_math = role[1:-1] == "math"
            return self._skipped(start, end, f"{match[0]} is never closed") if is_math else None
        stop = close + len(ticks)
        after = re.match(r":([\w-]+):|\{(=\w+|\.math)\}|_", self.text[stop : stop + 40])
        name = role[1:-1] or (after and (after[1] or after[2] or "link")) or ""
        outer = self.span(start, stop + (after.end() if after and not role else 0))
        if self.text.startswith("#!math ", end):
            return Piece("inline", outer, self.span(end + 7, close))
        if name in ("=latex", "=tex", "=html", "raw-latex", "raw-tex"):
            self._raw_ends.add(close)
            return self._hidden(start, end)
        if name.lstrip(".") in self.roles and (name or len(ticks) == 1):
            return Piece("inline", outer, self.span(end, close))
        return self._hidden(end - len(ticks), stop)

    def _tag(self, match: re.Match[str]) -> Piece | None:
        """HTML, and the tags of templates."""
        opener, (start, end) = match[0], match.span()
        if opener == "<!--":
            close = self.find("-->", end)
            heading = re.compile(r"\s*derive\b:?").match(self.text, end)
            if close == len(self.text):
                return self._skipped(start, end, "<!-- is never closed")
            inner = self.span(heading.end() if heading else end, close)
            return Piece(
                "declarations" if heading else "hidden", self.span(start, close + 3), inner
            )
        if opener == ".. math::":
            return self._skipped(start, end, "a math directive is not read in this place")
        if re.match(r"\{%-? *include", opener):
            name = re.compile(r""" *["']?([\w./-]+\.\w+)["']?""").match(self.text, end)
            if not name:
                return None
            kind: Kind = "package" if name[1].endswith((".html", ".liquid")) else "input"
            folder = "_includes/" if opener.endswith("include ") else ""
            return Piece(kind, self.span(start, name.end()), self.span(*name.span(1)), folder)
        closers = {**_TAGS, **_UNSEEN, "<script": "</script>"}
        pattern = next(each for each in closers if re.match(each, opener))
        close = self.find(closers[pattern], end)
        if not (closing := re.compile(closers[pattern]).match(self.text, close)):
            return None
        outer, inner = self.span(start, closing.end()), self.span(end, close)
        if pattern not in _TAGS:
            return Piece("settings" if opener == "<script" else "hidden", outer, inner, ".js")
        if re.match(r"\s*(?:\$|\\[(\[])", inner.text):  # the tags only shield it from Markdown
            return None
        return Piece(
            "display" if re.search("display|block|\n", outer.text) else "inline", outer, inner
        )

    def _command(self, match: re.Match[str]) -> Piece | None:
        """TeX in the prose, which Pandoc and MathJax let Markdown have too."""
        (start, end), command = match.span(), re.sub(r"[\s*]", "", match[0])
        if command in DEFINERS:
            is_global = self.text.endswith(r"\global", 0, start)
            span = self.span(start - 7 * is_global, definition_end(self.text, command, end))
            return Piece("macro", span, span)
        if command in _INPUTS or command in _PACKAGES:
            return self._input(command, start, end)
        if code := _INLINE_CODE.match(self.text, start):
            return self._hidden(start, code.end()) if self.tex or "verb" in command else None
        if command in _HIDERS and (name := _NAME.match(self.text, end)):
            self.macros.switches[rf"\begin{{{name[1]}}}"] = False
        if command.startswith(r"\begin{"):
            closer = r"\\end\s*" + re.escape(match[0][match[0].index("{") :])
            if _VERBATIM.fullmatch(command[7:-1]) or command in self.macros.switches:
                close = self.find(closer, end)
                return self._hidden(start, self.find(r"\}", close) + 1)
            if command[7:-1] in DISPLAYS:
                return self._math(match, closer, whole=True)
        if self.tex and (command == r"\endinput" or self.text.startswith(r"\end{document}", start)):
            return self._hidden(start, len(self.text))
        if stop := self.flow.passed_over(command, start, end):
            return self._hidden(start, stop)
        if piece := self._call(match, command):
            return piece
        if self.tex or command.endswith("group"):
            self.flow.group(command, start, end)
        return None

    def _input(self, command: str, start: int, end: int) -> Piece | None:
        name, folder = _NAME.match(self.text, end), ""
        if name and command.endswith("import"):
            folder, name = f"{name[1]}/", _NAME.match(self.text, name.end())
        if not name or not (self.tex or name[1]):
            return None
        kind: Kind = "package" if command in _PACKAGES else "input"
        inner = self.span(*name.span(name.lastindex or 0))
        return Piece(kind, self.span(start, name.end()), inner, folder)

    def _call(self, match: re.Match[str], name: str) -> Piece | None:
        """A macro or an environment that starts math, holds it, or drops its argument."""
        (start, end), macros = match.span(), self.macros
        if name == r"\ensuremath":
            span = self.span(start, latex.call_end(self.text, end, name, macros))
            return Piece("inline", span, span)
        if name not in macros.table or name.startswith(r"\end"):
            return None
        texts, parameters = latex.body(name, macros), macros.table[name].parameters
        marks = latex.math_marks(texts)
        closer = parameters[-1].closer if parameters and not parameters[-1].opener else ""
        if latex.balance(texts) > 0:
            closers = [name.replace("begin", "end", 1)] if name.startswith(r"\begin{") else []
            closers = closers or [other for other in self._math_ends() if other != name]
            closers += [rf"\end{texts[marks[0]][6:]}"] if len(texts[marks[0]]) > 2 else [r"\]"]
            return self._math(match, "|".join(map(_pattern, closers)), whole=True)
        if closer and marks:
            return self._math(match, _pattern(closer), whole=True)
        if name.startswith(r"\begin{") and {r"\comment", r"\verbatim"} & {*texts}:
            closer, texts = name.replace("begin", "end", 1), []
        if closer and not texts:
            return self._hidden(start, self.find(_pattern(closer), end))
        if not macros.defines(name) or name.startswith(r"\begin{"):
            return None
        span = self.span(start, latex.call_end(self.text, end, name, macros))
        if parameters and not any(token.text[0] == "#" for token in macros.table[name].body):
            return self._hidden(start, span.end)
        if texts[:1] == [r"\ensuremath"]:
            marks = [0, len(texts)]
        if not marks or not re.search(
            r"=|\\(?:propto|sim|le|ge|approx)", span.text + "".join(texts)
        ):
            return None
        if any(text.isalpha() for text in texts[: marks[0]] + texts[marks[-1] :]):
            if "$" in span.text:
                return None
            return self._skipped(start, span.end, f"{name} mixes words and math, and is not read")
        return Piece(
            "inline" if texts[marks[0]] in ("$", r"\ensuremath") else "display", span, span
        )

    def _math_ends(self) -> list[str]:
        """The macros that end a formula."""
        if self._ends[0] is not self.macros.table:
            bodies = {name: latex.body(name, self.macros) for name in self.macros.table}
            ends = [name for name, x in bodies.items() if latex.balance(x) < 0 or {*x} == {"$"}]
            self._ends = self.macros.table, ends
        return self._ends[1]

    def _hidden(self, start: int, end: int) -> Piece:
        span = self.span(start, min(end, len(self.text)))
        return Piece("hidden", span, span)

    def _skipped(self, start: int, end: int, reason: str) -> Piece:
        return Piece("skipped", self.span(start, end), self.span(start, end), reason)

    def _math(self, match: re.Match[str], closer: str, whole: bool = False) -> Piece | None:
        """The math up to a match of `closer`. If `whole`, the delimiters are part of it."""
        start, end = match.span()
        close = self.find(r"(?<!\\)" + closer if closer == r"\$\$" else closer, end)
        # Math may hold a blank line, but a paragraph of prose means that its closer is missing.
        blank = self.find(r"\n\s*\n", end)
        rest = self.text[blank : min(close, blank + 2000)]
        if close == len(self.text) or _SENTENCE.search(_TEXT.sub("", rest)):
            escaped = not self.tex and match[0][-1] in "(["
            if escaped and not re.search(r"=|\\[a-z]", self.text[end : min(blank, end + 500)]):
                return None
            return self._skipped(start, end, f"{match[0]} is never closed")
        closing = re.compile(closer).match(self.text, close)
        outer = self.span(start, closing.end() if closing else close)
        inline = match[0].endswith("(") or match[0] == r"\begin{math}"
        if match[0] == "$$" and close - end < 60:  # kramdown has no other inline math
            line = self.text[max(0, start - 3) : start], self.text[outer.end : outer.end + 1]
            inline = bool(line[0].rpartition("\n")[2].strip() and line[1].strip("\n"))
        label = _LABEL.match(self.text, outer.end)
        inner = outer if whole else self.span(end, close)
        name = (label[1] or label[2]) if label else ""
        return Piece("inline" if inline else "display", outer, inner, name)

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


def _pattern(command: str) -> str:
    """What matches a token in the source, where an environment may have a star."""
    return re.escape(command).replace(r"\}", r"\*?\}") + (
        r"(?![a-zA-Z])" if command[-1].isalpha() else ""
    )
