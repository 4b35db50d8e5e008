"""The blocks and templates of Markdown, as MyST, knitr, Pandoc, MkDocs and Jekyll extend it."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from derive.syntax import limits, rst
from derive.syntax.layout import CODE, FileLayout
from derive.syntax.source import Span
from derive.syntax.tokens import COMPUTED

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_KNITR = (".rmd", ".qmd", ".rmarkdown")
_PROSE_ENGINES = re.compile(
    "theorem|lemma|corollary|proposition|conjecture|definition|example|exercise|hypothesis|proof"
    "|remark|solution|block2?|asis"
)
_FRONT_MATTER = re.compile(
    r"(?:\s*<!--(?:(?!-->)[\s\S])*-->)?\s*?^---[ \t]*\n"
    r"((?:#.*\n)*[\w\"'-]+:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*$",
    re.MULTILINE,
)
_SHOWN = re.compile("(?:sub)?title|abstract|description|summary|excerpt|substitutions|myst")
_FENCE = re.compile(r"(?:`{3,}|~{3,}|:{3,})[ \t]*(\{?)[ \t]*([=.]?)([\w:-]*)\}?")
_COLONS = re.compile(r"(?m)^[ \t>]*(?:(:{3,})[ \t]*\{[\w:-]+\}|(/{3,})[ \t]*math\b).*\n")
_SNIPPETS = re.compile(r'(?m)^[ \t]*-+8<-+(?:[ \t]+"(.+)"|\n((?:.+\n){1,99}?)[ \t]*-+8<-+)[ \t]*$')
_CAPTION = re.compile(r"""(?<=-cap:).*\$.*|\bfig\.cap *= *(["'])[^"'\n]*\$.*?\1""")
_DISPLAY = re.compile(r"\s*(\$\$|\\\[|\\begin)")
_EQUATION = re.compile(r"(?:\$|\\[(\[])(?=[^$]{0,500}=)[^$]{0,500}(?:\\[a-z]{2}|\^)")

# Each is shown to the parser as the construct that holds its content in the same way.
_LOOKALIKES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r'^([ \t]*)===[+!]{0,2} (?=")', r"\1!!! tab "),  # a tab of MkDocs
        (r"^( *)(?:\(?(?:@[\w-]*|#|[a-zA-Z]|[ivx]+|[IVX]+)[.)]|\(\d+\))[ \t]+", r"\1-   "),  # lists
        (r"^([ \t>]*)</?(?!pre|script|style)[a-zA-Z]", r"\1x"),  # Markdown goes on inside HTML
        (r"^$", " " * 40),  # two blank lines do not end an admonition
    )
]
_NAME = r"[A-Za-z_][\w.\[\]'\"-]*(?:\([^{}\n]*\))?(?:[ ]*\|[ ]*[a-z]{3}[^{}\n\\]*?)?"
_TEMPLATE = re.compile(
    r"(?P<raw>\{%-? *(?:end)?raw *-?%\})"
    r"|(?<![`\w])`(?:r[ #]|\{(?:r|python|julia)\} )[^`]{1,500}`|\{(?:eval|glue[:\w]*)\}`[^`\n]+`"
    r"|\{\{< *(?:var|meta|env|param|include) [^\n]{1,500}?>\}\}"
    rf"|(?P<liquid>\{{\{{-? [^{{}}\\\n]{{1,200}} -?\}}\}}|(?<![\w^}}{{])\{{\{{{_NAME}\}}\}}"
    r"|\{\{[a-z]\w+\.[\w.]+\}\})"
)


def lay_out(layout: FileLayout) -> None:
    text = layout.source.text
    if front := _FRONT_MATTER.match(text):
        _front_matter(layout, layout.span(*front.span(1)))
    first = text.count("\n", 0, front.end()) if front else 0
    body = text[front.end() :] if front else text
    for pattern, replacement in _LOOKALIKES:
        body = pattern.sub(replacement, body)
    _blocks(layout, body, first, 0)
    _colon_fences(layout)
    for match in _SNIPPETS.finditer(text):
        names = layout.span(*match.span(match.lastindex or 0))
        for name in layout.find(r"(?m)(?:^[ \t]*|(?<=\"))([^\s;:][^\n:]*)", names):
            layout.add("input", layout.span(*name.span(1)))
    _templates(layout)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).use(admon_plugin).use(deflist_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    return parser.disable(["inline", "reference"])


def _front_matter(layout: FileLayout, yaml: Span) -> None:
    """Math in a title or an abstract is read. TeX in any other entry is a setting."""
    layout.add("settings", layout.span(yaml.start, yaml.start), yaml, ".yml")
    for entry in layout.find(r"(?m)^\S.*\n(?:[ \t-].*\n|\n)*", yaml):
        if re.search(r"[\\$]", entry[0]) and not _SHOWN.match(entry[0]):
            layout.blank(*entry.span())


def _blocks(layout: FileLayout, text: str, offset: int, depth: int) -> None:
    """Note the code and the fences of a text that starts at a line, and blank out `>`."""
    for token in _parser().parse(text):
        if token.type not in ("blockquote_open", "code_block", "fence") or not token.map:
            continue
        first, last = (offset + line for line in token.map)
        outer = layout.lines(first, last)
        if token.type == "blockquote_open":
            paragraph = layout.span(max(0, outer.start - 2000), outer.start).text.split("\n\n")[-1]
            if paragraph.count("$$") % 2 and not re.search(r"(?m)^[ \t]*>", paragraph):
                continue  # a row of a display that opens with "greater than"
            for margin in layout.find(r"(?m)^(?:[ \t]*(?:[-*+]|\d+\.)(?= +>))?[ \t]*>[ >]*", outer):
                layout.blank(*margin.span())
        elif token.type == "fence":
            end = min(first + 1 + len(token.content.removesuffix("\n").split("\n")), last)
            end = end if token.content else first + 1
            if not _fence(layout, first, end, last):
                continue
            if depth < limits.NESTING:
                _blocks(layout, token.content, first + 1, depth + 1)
            else:
                layout.add("skipped", outer, note=f"fences are nested over {limits.NESTING} deep")
        elif not _DISPLAY.match(token.content):
            reason = "this is indented as code, so the math in it is not read"
            layout.add("skipped" if _EQUATION.search(outer.text) else "hidden", outer, note=reason)


def _fence(layout: FileLayout, first: int, end: int, last: int) -> bool:
    """Take in a fence whose content stops at the line `end`. True if that is Markdown."""
    head, body = layout.lines(first, first + 1), layout.lines(first + 1, end)
    outer = layout.lines(first, last)
    [opening, *_] = layout.find(_FENCE, head)
    braced, mark, name = opening[1], opening[2], opening[3].lower()
    argument = layout.span(opening.end(), head.end)
    is_knitr = layout.source.suffix in _KNITR or opening[0][-1] != "}"
    is_chunk = braced and not mark and is_knitr and opening[0][0] != ":"
    layout.blank(*opening.span())
    layout.blank(body.end, outer.end)
    if name in ("math", "katex") and (mark or not braced or is_chunk):
        layout.equations(outer, body, parted=False)
    elif mark == "=":
        layout.directive("raw", outer, layout.span(*opening.span(3)), body)
    elif is_chunk and (children := _children(layout, argument, body)):
        ends = [outer.start, *(child.end for child in children[:-1]), outer.end]
        for k, child in enumerate(children):
            layout.add("input", layout.span(ends[k], ends[k + 1]), child)
    elif is_chunk and _PROSE_ENGINES.fullmatch(name):
        if not re.search(r"(?:echo|eval|include) *= *F", argument.text):
            return True
        layout.add("hidden", outer)
    elif is_chunk and name not in CODE and _EQUATION.search(body.text):
        layout.add("skipped", outer, note=f"this {name} chunk is taken for code, and is not read")
    elif is_chunk and (captions := layout.find(_CAPTION, outer)):
        edges = [outer.start, *(at for caption in captions for at in caption.span()), outer.end]
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            layout.add("hidden", layout.span(start, stop))
    elif is_chunk or mark or not braced:
        layout.add("hidden", outer)
    elif name == "eval-rst":
        rst.lay_out(layout, first + 1, end)
    else:
        return layout.directive(name, outer, argument, body)
    return False


def _children(layout: FileLayout, options: Span, body: Span) -> list[Span]:
    """The files that a chunk of knitr takes in."""
    given = layout.find(r"""\bchild *= *(c\([^()]*\)|"[^"]*"|'[^']*')""", options)
    given += layout.find(r"(?m)^#\| *child:(.*)", body)
    names = r"""(?<=["'])[^"',]+\.\w+(?=["'])|[^\s"',(\[]+\.\w+"""
    found = (name for match in given for name in layout.find(names, layout.span(*match.span(1))))
    return [layout.span(*name.span()) for name in found]


def _colon_fences(layout: FileLayout) -> None:
    """MyST's `:::{name}`. Pandoc's divs look alike but nest otherwise, and are mere prose."""
    source = layout.source
    for match in _COLONS.finditer(source.text):
        marks = match[1] or match[2]
        closing = re.compile(rf"(?m)^[ \t>]*{marks}+[ \t]*$")
        close = closing.search(source.text, match.end(), match.end() + limits.FORMULA_CHARACTERS)
        if close and match[2]:
            outer = layout.span(match.start(), close.end())
            layout.equations(outer, layout.span(match.end(), close.start()), parted=False)
        elif close:
            first, end = (source.place(at)[0] - 1 for at in (match.start(), close.start()))
            _fence(layout, first, end, end + 1)
        elif "math" in match[0]:
            layout.add("skipped", layout.span(*match.span()), note=f"{marks} is never closed")


def _templates(layout: FileLayout) -> None:
    """Mark what is computed as the page is built, with any `\\text` that it stands in."""
    text, is_raw = layout.source.text, False
    for match in _TEMPLATE.finditer(text):
        start, end = match.span()
        is_github = text[start - 1 : start + 1] == "$`" and text[end : end + 1] == "$"
        if match["raw"]:
            is_raw = "end" not in match[0]
            layout.blank(start, end)
        elif not (is_raw and match["liquid"]) and not (
            is_github and layout.source.suffix not in _KNITR
        ):
            before = re.search(
                r"\\(?:text\w*|math\w+|mbox)\{[^{}$]*$", text[max(0, start - 99) : start]
            )
            after = re.match(r"[^{}$]*\}", text[end : end + 99])
            if before and after:
                start, end = start - len(before[0]), end + after.end()
            layout.blank(start, end, COMPUTED)
