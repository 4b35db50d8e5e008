"""Pair brackets and bars, so that each pair is one token of the kind `bracket`.

A bracket with no partner becomes a fault in place, and spoils only the member that it stands in.
A bar with no partner is a condition (`given`) or, under a subscript, an evaluation (`at`).
"""

from __future__ import annotations

from dataclasses import replace

from derive.syntax import limits
from derive.syntax.tokens import Token, Tokens

_LAYOUT = ("row", "&", "gap", "null", "label")
_ENDS_OPERAND = (
    "symbol", "word", "number", "dots", "bracket", "group", "frac", "binom", "sqrt", "accent",
    "matrix", "^", "_",
)  # fmt: skip


def pair(tokens: Tokens, depth: int = 0) -> Tokens:
    done: Tokens = []
    opened: list[int] = []

    def abandon() -> None:
        at = opened.pop()
        token = done[at]
        # \left\{ ... \right. is a brace beside a list, or a bracket that a later display closes.
        meant = any(t.kind == "null" and t.text == "right" for t in done[at:])
        if meant and token.text == "{":
            done[at] = Token("", token.span, "null")
        else:
            reason = f"{token.span.text} is never closed"
            done[at] = Token(reason, token.span, "unknown" if meant else "fault")

    for k, token in enumerate(tokens):
        is_aligned = token.kind == "relation" and done and done[-1].kind in ("row", "&")
        if is_aligned and not _closes_first(tokens, k, len(opened)):
            while opened:
                abandon()
        if token.kind == "open":
            opened.append(len(done))
            if depth + len(opened) > limits.NESTING:
                raise limits.TooLarge(f"brackets are nested more than {limits.NESTING} deep")
        elif token.kind == "close":
            kinds = [done[at].text for at in opened]
            inside = done[opened[-1] + 1 :] if opened and kinds[-1] != token.text else []
            interval = [t.text for t in inside].count(",") == 1 and kinds[-1] + token.text in (
                "([",
                "[(",
            )
            if interval or token.text in kinds:
                while not interval and done[opened[-1]].text != token.text:
                    abandon()
                at = opened.pop()
                kind = {"(": "(]", "[": "[)"}[kinds[-1]] if interval else token.text
                done[at:] = [_bracket(kind, done[at], _bars(done[at + 1 :]), token)]
                continue
            meant = any(t.kind == "null" and t.text == "left" for t in done[-200:])
            reason = f"{token.span.text} closes nothing"
            token = Token(reason, token.span, "unknown" if meant else "fault")
            if meant and reason.startswith((r"\right\}", r"\right\rbrace")):
                continue
        elif token.parts and token.kind not in ("bar", "relation"):
            inner = depth + len(opened) + 1
            token = replace(token, parts=tuple(pair(part, inner) for part in token.parts))
        done.append(token)
    while opened:
        abandon()
    return _bars(done)


def _closes_first(tokens: Tokens, at: int, depth: int) -> bool:
    """Whether the open brackets close before the row ends, as in P(X &= 1)."""
    is_new_row = any(x.kind == "row" for x in tokens[max(0, at - 2) : at])
    for token in tokens[at : at + 200] if depth and not is_new_row else ():
        depth += (token.kind == "open") - (token.kind == "close")
        if token.kind == "row" or not depth:
            break
    return not depth


def _bracket(kind: str, left: Token, inside: Tokens, right: Token) -> Token:
    return Token(kind, left.span.to(right.span), "bracket", (inside,))


def _side(bar: Token) -> str:
    return bar.parts[0][0].text if bar.parts else ""


def _bars(tokens: Tokens) -> Tokens:
    """A bar after an operand closes the last open one. Else it opens, if a later one closes it."""
    done: Tokens = []
    opened: list[int] = []
    start = None
    after_operand = False
    stack = tokens[::-1]
    while stack:
        token = stack.pop()
        if token.kind == "null":
            start = len(done) if token.text == "left" else start
            continue
        if token.kind == "relation" or token.text in (",", ";"):
            opened.clear()
        if token.kind == "bar":
            last = done[opened[-1]].text if opened and after_operand else None
            doubled = stack and stack[-1].kind == "bar" and stack[-1].text == token.text == "|"
            if doubled and last != "|" and _side(stack[-1]) == _side(token):
                token = replace(token, text="||", span=token.span.to(stack.pop().span))
            nested = _side(token) == "left" and any(_side(t) == "right" for t in stack[-200:])
            if last == token.text and not nested:
                at = opened.pop()
                token = _bracket(token.text, done[at], done[at + 1 :], token)
                del done[at:]
            elif after_operand and stack and stack[-1].kind in ("_", "^"):
                if start is not None and start < len(done) and not opened:
                    done[start:] = [_bracket("", done[start], done[start:], done[-1])]
                token, start = Token("|", token.span, "at"), None
            else:
                if _side(token) != "middle" or not after_operand or _closed_later(stack):
                    opened.append(len(done))
                if len(opened) > limits.NESTING:
                    raise limits.TooLarge(f"bars are nested more than {limits.NESTING} deep")
                token = Token(token.text, token.span, "given")
        done.append(token)
        if token.kind not in _LAYOUT:
            after_operand = token.kind in _ENDS_OPERAND or token.text in ("!", "'")
    return done


def _closed_later(stack: Tokens) -> bool:
    r"""Whether a `\mid` is the first of two that stand for a determinant."""
    for token in stack[:-30:-1]:
        if token.kind in ("bar", "relation", "punctuation"):
            return _side(token) == "middle" and token.kind == "bar"
    return False
