"""The macros in force, expanded on tokens so that each token keeps a place in the source."""

from __future__ import annotations

import re
from functools import cache

from derive.syntax import limits
from derive.syntax.definitions import (
    DEFINERS,
    NO_VALUE,
    TRUE,
    Macro,
    Table,
    TokenStack,
    argument,
    definitions,
    supplied,
    take,
)
from derive.syntax.prelude import PACKAGES, PRELUDE
from derive.syntax.source import Source, Span
from derive.syntax.tokens import Token, Tokens, tokenize

DELIMITERS = ("$", r"\[", r"\]", r"\(", r"\)")
_TEST = re.compile(r"\\If(Boolean|NoValue|Value|Blank)(TF|T|F)")


class Macros:
    """The macros in force as a document is read. A definition makes a new table."""

    def __init__(self, table: Table | None = None, is_inner: bool = False) -> None:
        self._is_inner = is_inner  # within an \edef, where another must not expand in its turn
        self.table = _prelude() if table is None else table
        self.switches = {r"\iftrue": True, r"\iffalse": False}
        self._outer: list[Table] = []

    def open(self) -> None:
        """Start a group, at whose end its definitions are forgotten."""
        self._outer.append(self.table)

    def close(self) -> None:
        self.table = self._outer.pop() if self._outer else self.table

    def defines(self, name: str) -> bool:
        """Whether the document has defined the name. The prelude only guesses."""
        macro = self.table.get(name)
        if macro is None or macro is _prelude().get(name):
            return False
        return [token.text for token in macro.body] not in ([r"\relax"], [r"\undefined"])

    def load(self, package: str) -> None:
        self.expand(tokenize(Source("", PACKAGES.get(package, "")).whole))

    def expand(self, tokens: Tokens) -> Tokens:
        """The tokens with each definition noted and dropped, and each call replaced."""
        stack, work, depth = TokenStack(tokens), 0, 0
        done: Tokens = []
        previous = ""
        while stack:
            token = stack.next()
            text = token.text
            if text in DEFINERS:
                work += self._define(text, stack, previous == r"\global")
            elif (body := self._replacement(token, stack)) is not None:
                stack += reversed(body)
                work += len(body) + 1
                if work > limits.EXPANDED_TOKENS:
                    raise limits.TooLarge(
                        f"{text} expands to more than {limits.EXPANDED_TOKENS:,} tokens"
                    )
            elif depth or text not in DELIMITERS or token.span.text == text:
                depth += (text == "{") - (text == "}")
                done.append(token)  # but not the `\[` with which a macro starts the formula
            previous = text
        return done

    def _replacement(self, token: Token, stack: TokenStack) -> Tokens | None:
        text = token.text
        if text[:1] != "\\":
            return None
        if text in self.table and token.kind != "primitive":
            return _call(self.table[text], token.span, stack)
        if text in self.switches or text == r"\ifmmode":
            return _branch(stack, self.switches.get(text, True))
        if text in (r"\begingroup", r"\endgroup"):
            (self.open if text == r"\begingroup" else self.close)()
            return []
        if text == r"\require":
            self.load("".join(each.text for each in argument(stack)))
            return []
        if text == r"\@ifstar":
            starred, bare = argument(stack), argument(stack)
            return starred if take(stack, "*") else bare
        if test := _TEST.fullmatch(text):
            value = "".join(each.text for each in argument(stack)).strip()
            holds = {"Boolean": TRUE, "Blank": ""}.get(test[1], NO_VALUE) == value
            branches = {letter: argument(stack) for letter in test[2]}
            return branches.get("T" if holds != (test[1] == "Value") else "F", [])
        return None

    def _define(self, definer: str, stack: TokenStack, is_global: bool) -> int:
        """Note a definition, and return the work of it."""
        work = 0
        made = definitions(definer, stack, self.table)
        name = next(iter(made))
        if not name.startswith("\\") or len(self.table) >= limits.MACROS:
            return work
        if definer.lower().startswith(r"\provide") and self.defines(name):
            return work
        if definer in (r"\edef", r"\xdef") and not self._is_inner:
            body = Macros(self.table, is_inner=True).expand(made[name].body)
            made = {name: Macro(body, made[name].parameters)}
            work = len(body)
        self.table = {**self.table, **made}
        if is_global or definer in (r"\gdef", r"\xdef"):
            self._outer[-limits.NESTING :] = [{**x, **made} for x in self._outer[-limits.NESTING :]]
        return work


@cache
def _prelude() -> Table:
    macros = Macros({})
    macros.expand(tokenize(Source("", PRELUDE).whole))
    return macros.table


def _call(macro: Macro, span: Span, stack: TokenStack) -> Tokens:
    """The body with the arguments in it. All else in it has the span of the whole call."""
    stack.last = span
    for parameter in macro.ignored:
        supplied(parameter, stack)
    given = [supplied(parameter, stack) for parameter in macro.parameters]
    span = span.to(stack.last)
    named = {
        f"#{k}": [_placed(token, span) for token in parameter.default or []] if x is None else x
        for k, (parameter, x) in enumerate(zip(macro.parameters, given, strict=True), 1)
    }
    body: Tokens = []
    for token in macro.body:
        if token.text[0] == "#" and body and body[-1].text == "#":  # ##1, of a definition inside
            body[-1] = _placed(token, span)
        else:
            body += named.get(token.text, [_placed(token, span)])
        if len(body) > limits.EXPANDED_TOKENS:
            break
    return body


def _placed(token: Token, span: Span) -> Token:
    return Token(token.text, span, token.kind)


def _branch(stack: TokenStack, holds: bool) -> Tokens:
    r"""What is kept of `... \else ... \fi`."""
    branches: list[Tokens] = [[]]
    depth = 0
    while stack and ((token := stack.next()).text != r"\fi" or depth):
        depth += (token.text.startswith(r"\if") and token.text != r"\iff") - (token.text == r"\fi")
        if token.text == r"\else" and not depth:
            branches.append([])
        else:
            branches[-1].append(token)
    return branches[0] if holds else [*branches, []][1]
