"""From a stretch of math to its statements."""

from __future__ import annotations

from derive.syntax import limits, tree
from derive.syntax.brackets import pair
from derive.syntax.chains import chains
from derive.syntax.definitions import Table
from derive.syntax.macros import Macros
from derive.syntax.source import Source, Span
from derive.syntax.tokens import Token, Tokens, tokenize
from derive.syntax.typeset import typeset


def statements(latex: str, macros: Table | None = None) -> tuple[tree.Calculation, ...]:
    r"""The statements in one formula.

    >>> [len(chain.links) for chain in statements(r"a &= b \\ &= c, \quad x > 0")]
    [2, 1]
    """
    span = Source("<formula>", latex).whole
    return statements_in(prepare(span, Macros(macros)), span)


def expression(latex: str, macros: Table | None = None) -> tree.Node:
    """The tree of a formula that holds no relation, or an `Unreadable`."""
    found = statements(latex, macros)
    if len(found) == 1 and not found[0].links:
        return found[0].members[0]
    return tree.Unreadable("expected one expression")


def prepare(span: Span, macros: Macros, text: str | None = None) -> Tokens:
    """The tokens of a formula as a reader sees them. `text` is as for `tokenize`."""
    try:
        if span.end - span.start > limits.FORMULA_CHARACTERS:
            raise limits.TooLarge(f"the formula is over {limits.FORMULA_CHARACTERS:,} characters")
        return typeset(macros.expand(tokenize(span, text)))
    except limits.TooLarge as error:
        return _refused(error, span)


def statements_in(
    tokens: Tokens, span: Span, previous: tree.Calculation | None = None
) -> tuple[tree.Calculation, ...]:
    try:
        return chains(pair(tokens), previous)
    except limits.TooLarge as error:
        return chains(_refused(error, span), None)


def _refused(error: limits.TooLarge, span: Span) -> Tokens:
    """One link between unreadable members, so that the formula gets its finding."""
    reason = Token(str(error), span, "unknown")
    return [reason, Token("=", Span(span.source, span.start, span.start + 1), "relation"), reason]
