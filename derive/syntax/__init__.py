"""From text to formulas, tokens and an untyped tree, in which every node knows its place.

documents -> scanner -> tokens -> macros -> typeset -> brackets -> chains -> parser -> tree
"""

from derive.syntax.documents import SUFFIXES, ReadError, parse, read, read_text
from derive.syntax.formulas import expression, statements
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
    "read_text",
    "spell",
    "statements",
]
