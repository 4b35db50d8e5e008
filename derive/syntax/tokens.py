"""TeX's tokens, with Unicode and Markdown's escapes read as the commands they stand for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from derive.records import record
from derive.syntax.source import Span
from derive.syntax.vocabulary import GREEK, UNICODE


@record
class Token:
    """At first a command or a character, of no `kind`. Later passes classify and nest them."""

    text: str
    span: Span
    kind: str = ""
    parts: tuple[Tokens, ...] = ()


Tokens = list[Token]

# Stands in for each character of inline code or of a template, whose value only a build knows.
COMPUTED = "\ue001"

_TEMPLATE = re.compile(COMPUTED + r"+|\{%[^\n%]{1,200}%\}|\{\{<[^\n]{1,200}?>\}\}")
_BOOKDOWN = re.compile(r"(?:\(\\?#|\\@ref\()(eq:[\w/:.-]+)\)")
_CODE = re.compile(r"\\unicode\{x([0-9a-fA-F]{4,5})\}")
_TOKEN = re.compile(
    rf"{_BOOKDOWN.pattern}|{_TEMPLATE.pattern}|<!--.{{0,2000}}?-->|{_CODE.pattern}|"
    r"\\(?:begin|end)\s*\{\w+\*?\}|\\[a-zA-Z@]+|\\\\\*?\[-?[\d.]+\s*[a-z]{2}\]|\\.|%[^\n]*|\s+"
    r"|&(?:lt|gt|amp|nbsp);|<br\s*/?>|#\d|\.\.\.|[⁰¹²³⁴-⁹⁺⁻ⁿᵀ]+|[₀-₉ᵢⱼₖₙₜ]+|.[\u0300-\u036f]*",
    re.DOTALL,
)
# Some Markdown engines eat one backslash, so their users write two.
_DOUBLED = re.compile(
    r"(?<!\\)\\\\(?:\{[^\n]{0,300}(?<!\\)\\\\\}|[,;!|])|^[^\\]*\\\\[a-z]{3}(?:[^\\]|\\\\)*$"
)
_ESCAPES = {
    r"\_": "_", r"\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " ", "...": r"\dots",
    "`": " ", "\\\n": "\\\\", "\\\t": r"\ ",
}  # fmt: skip
_MARKS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}
_FONTS = {"BOLD": r"\mathbf", "SCRIPT": r"\mathcal", "DOUBLE-STRUCK": r"\mathbb"}


def tokenize(span: Span, text: str | None = None) -> Tokens:
    r"""The tokens in the span. `text` is the source's text with parts blanked out.

    >>> from derive.syntax.source import Source
    >>> [token.text for token in tokenize(Span(Source("", "μ²−ȳ"), 0, 4))]
    ['\\mu', '^', '{', '2', '}', '-', '\\bar', 'y']
    """
    latex, at = (text or span.source.text)[span.start : span.end], span.start
    if _DOUBLED.search(latex):
        latex = re.sub(
            r"\\(\\[^\s\\]|\\{3})", lambda match: " " + match[1][-2:].rjust(len(match[1])), latex
        )
    return [
        token
        for match in _TOKEN.finditer(latex)
        for token in _tokens(match[0], Span(span.source, at + match.start(), at + match.end()))
    ]


def _tokens(text: str, span: Span) -> Tokens:
    if len(text) > 1 and _TEMPLATE.match(text):
        return [Token(f"{span.text} is filled in when the page is built", span, "unknown")]
    return [Token(piece, span) for piece in _pieces(text)]


@lru_cache(maxsize=1024)
def _pieces(text: str) -> tuple[str, ...]:
    return tuple(_plain(text))


def _plain(text: str) -> Iterator[str]:
    if text in _ESCAPES:
        yield _ESCAPES[text]
    elif text.isspace() or text.startswith(("<br", "<!--")):
        yield " "
    elif label := _BOOKDOWN.match(text):
        yield from (r"\label" if text[0] == "(" else r"\eqref", "{", *label[1], "}")
    elif code := _CODE.match(text):
        yield from _from_unicode(chr(int(code[1], 16)))
    elif text.startswith("\\\\"):
        yield "\\\\"
    elif text.startswith((r"\begin", r"\end")):
        yield re.sub(r"[\s*]", "", text)
    elif text[0] != "%":
        yield from (text,) if text.isascii() else _from_unicode(text)


def _from_unicode(text: str) -> Iterator[str]:
    if text in UNICODE:
        yield UNICODE[text]
        return
    form = unicodedata.decomposition(text[0])
    letters = unicodedata.normalize("NFKD", text)
    name = unicodedata.name(text[0], "")
    if form.startswith(("<super>", "<sub>")):
        yield from ("^" if form.startswith("<super>") else "_", "{")
        yield from (UNICODE.get(letter, letter) for letter in letters)
        yield "}"
    elif form.startswith("<fraction>"):
        top, _, bottom = letters.partition("⁄")
        yield from (r"\frac", "{", *top, "}", "{", *bottom, "}")
    elif unicodedata.category(text[0]) == "Cf":
        yield " "
    elif all(mark in _MARKS for mark in letters[1:]):
        yield from (_MARKS[mark] for mark in reversed(letters[1:]))
        yield from (font for style, font in _FONTS.items() if style in name)
        yield GREEK.get(letters[0]) or UNICODE.get(letters[0], letters[0])
    else:
        yield text


def cover(tokens: Tokens) -> Span:
    """The span from the first token to the last."""
    return tokens[0].span.to(tokens[-1].span)


def flatten(tokens: Tokens) -> Iterator[Token]:
    """The tokens and all that are nested in them."""
    for token in tokens:
        yield token
        for part in token.parts:
            yield from flatten(part)


def split(tokens: Tokens, *separators: str) -> list[Tokens]:
    pieces: list[Tokens] = [[]]
    for token in tokens:
        if token.text in separators:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces
