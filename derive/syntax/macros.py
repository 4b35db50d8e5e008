r"""`\newcommand` and its kin, expanded on tokens so that each keeps a place in the source."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from derive.syntax import limits
from derive.syntax.source import Source, Span
from derive.syntax.tokens import Token, Tokens, tokenize
from derive.syntax.vocabulary import DEFINERS, PRELUDE


@dataclass(frozen=True)
class Macro:
    body: Tokens
    arity: int = 0
    default: Tokens | None = None


Table = Mapping[str, Macro]


class Macros:
    """The macros in force as a document is read. A definition makes a new table."""

    def __init__(self, table: Table | None = None) -> None:
        self.table = _prelude() if table is None else table

    def expand(self, tokens: Tokens) -> Tokens:
        """The tokens with each definition noted and dropped, and each call replaced."""
        stack, done, work = tokens[::-1], [], 0
        while stack:
            token = stack.pop()
            if token.text in DEFINERS:
                self._define(token, stack)
            elif token.text in self.table and token.kind != "primitive":
                body = self._call(token, stack)
                stack += reversed(body)
                work += len(body) + 1
                if work > limits.EXPANDED_TOKENS:
                    raise limits.TooLarge(
                        f"{token.text} expands to more than {limits.EXPANDED_TOKENS:,} tokens"
                    )
            else:
                done.append(token)
        return done

    def _call(self, call: Token, stack: Tokens) -> Tokens:
        macro, span = self.table[call.text], call.span
        arguments: list[Tokens] = []
        if macro.arity:
            _take(stack, "*")
        if macro.default is not None:
            given = _optional(stack)
            default = [Token(token.text, span) for token in macro.default]
            arguments.append(default if given is None else given)
        while len(arguments) < macro.arity and stack:
            argument, last = _argument(stack)
            arguments.append(argument)
            span = span.to(last.span) if last else span
        named = {f"#{k}": argument for k, argument in enumerate(arguments, 1)}
        body: Tokens = []
        for token in macro.body:
            body += named.get(token.text, [Token(token.text, span, token.kind)])
            if len(body) > limits.EXPANDED_TOKENS:
                break
        return body

    def _define(self, definer: Token, stack: Tokens) -> None:
        def plain(*texts: str) -> Tokens:
            return [Token(text, definer.span) for text in texts]

        _take(stack, "*")
        name = "".join(token.text for token in _argument(stack)[0]).strip()
        if definer.text == r"\let":
            _take(stack, "=")
            old = "".join(token.text for token in _argument(stack)[0])
            macro = self.table.get(old, Macro([Token(old, definer.span, "primitive")]))
        elif definer.text == r"\DeclareMathOperator":
            macro = Macro([*plain(r"\operatorname", "{"), *_argument(stack)[0], *plain("}")])
        elif definer.text == r"\DeclarePairedDelimiter":
            left, right = _argument(stack)[0], _argument(stack)[0]
            macro = Macro([*plain(r"\left"), *left, *plain("#1", r"\right"), *right], 1)
        elif definer.text in (r"\def", r"\gdef"):
            arity = 0
            while _take(stack, f"#{arity + 1}"):
                arity += 1
            macro = Macro(_argument(stack)[0], arity)
        else:
            count = "".join(token.text for token in _optional(stack) or []).strip()
            default = _optional(stack)
            arity = int(count) if len(count) == 1 and count in "123456789" else 0
            macro = Macro(_argument(stack)[0], arity, default)
        if name.startswith("\\") and len(self.table) < limits.MACROS:
            self.table = {**self.table, name: macro}


@cache
def _prelude() -> Table:
    macros = Macros({})
    macros.expand(tokenize(Span(Source("", PRELUDE), 0, len(PRELUDE))))
    return macros.table


def _take(stack: Tokens, text: str) -> bool:
    while stack and stack[-1].text == " ":
        stack.pop()
    return bool(stack and stack[-1].text == text and stack.pop())


def _until(stack: Tokens, closer: str) -> tuple[Tokens, Token | None]:
    taken: Tokens = []
    depth = 0
    while stack:
        token = stack.pop()
        if token.text == closer and depth == 0:
            return taken, token
        depth += (token.text == "{") - (token.text == "}")
        taken.append(token)
    return taken, None


def _argument(stack: Tokens) -> tuple[Tokens, Token | None]:
    """One token or one group, and the token that ends it."""
    if _take(stack, "{"):
        return _until(stack, "}")
    return ([stack[-1]], stack.pop()) if stack else ([], None)


def _optional(stack: Tokens) -> Tokens | None:
    return _until(stack, "]")[0] if _take(stack, "[") else None
