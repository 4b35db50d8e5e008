"""From text to formulas, tokens and an untyped tree, in which every node knows its place.

documents -> scanner -> tokens -> macros -> typeset -> brackets -> chains -> parser -> tree

The scanner goes by a `layout` that `markdown`, `rst` or `latex` draws up. `project` and `settings`
find the macros that a document has from elsewhere.
"""

from derive.syntax.documents import SUFFIXES, parse, read, read_formulas
from derive.syntax.formulas import expression, statements
from derive.syntax.project import ReadError, read_text
from derive.syntax.source import Source, Span
from derive.syntax.spelling import spell

__all__ = [
    "SUFFIXES",
    "ReadError",
    "Source",
    "Span",
    "expression",
    "parse",
    "read",
    "read_formulas",
    "read_text",
    "spell",
    "statements",
]
