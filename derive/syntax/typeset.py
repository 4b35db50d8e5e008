r"""From TeX's tokens to what a reader sees: commands take their arguments, and decoration goes.

The kinds of token that come out:

    symbol word number dots prose    atoms, and words that are no part of the mathematics
    sign relation punctuation        + \cdot, = \sim, and , ; : . ! '
    open close bar null              delimiters, not yet paired, and the empty one of \left.
    function big int partial nabla   \log, \sum, \int, \partial, \nabla
    ^ _ group frac binom sqrt accent matrix     with their contents in `parts`
    row & gap                        layout
    macro                            one that is not defined, with its groups in `parts`
    label reference                  \label, \eqref
    fault unknown                    what is wrong, and what is beyond this reader
"""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import accumulate

from derive.syntax import limits
from derive.syntax import vocabulary as v
from derive.syntax.tokens import Token, Tokens, cover, flatten, split
from derive.syntax.undefined import APPLIED, DERIVATIVE, TRANSPOSE, guessed

_PLAIN = {
    "\\\\": "row", "&": "&", r"\int": "int", r"\partial": "partial", r"\nabla": "nabla",
    r"\over": "over", r"\choose": "over", **dict.fromkeys(",;:.!'", "punctuation"),
    **dict.fromkeys(v.GAPS, "gap"), **dict.fromkeys(v.DOTS, "dots"),
    **dict.fromkeys(v.LETTERS, "symbol"),
}  # fmt: skip
_TABLES = (
    ("relation", v.RELATIONS), ("sign", v.SIGNS), ("prose", v.ARROWS), ("open", v.OPENING),
    ("close", v.CLOSING), ("bar", v.BARS),
)  # fmt: skip
_ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, "^": 1, "_": 1}


def typeset(tokens: Tokens) -> Tokens:
    return _Typesetter(_nest(tokens), 0).run()


def _nest(tokens: Tokens) -> Tokens:
    """Gather each brace group and environment into a token. A stray brace becomes a fault."""
    done: Tokens = []
    opened: list[int] = []

    def abandon() -> None:
        at = opened.pop()
        done[at] = Token(f"{done[at].text} is never closed", done[at].span, "fault")

    for token in tokens:
        if token.text == "{" or token.text.startswith(r"\begin{"):
            opened.append(len(done))
            if len(opened) > limits.NESTING:
                raise limits.TooLarge(f"groups are nested more than {limits.NESTING} deep")
        elif token.text == "}" or token.text.startswith(r"\end{"):
            wanted = "{" if token.text == "}" else r"\begin" + token.text[4:]
            while wanted != "{" and opened and done[opened[-1]].text == "{":
                abandon()
            if opened and done[opened[-1]].text == wanted:
                at = opened.pop()
                span, inside = done[at].span.to(token.span), done[at + 1 :]
                del done[at:]
                token = Token(wanted[7:-1], span, "{" if wanted == "{" else "begin", (inside,))
            else:
                token = Token(f"{token.text} closes nothing", token.span, "fault")
        done.append(token)
    while opened:
        abandon()
    return done


class _Typesetter:
    def __init__(self, tokens: Tokens, depth: int) -> None:
        if depth > 2 * limits.NESTING:
            raise limits.TooLarge(f"commands are nested more than {limits.NESTING} deep")
        self.stack, self.depth = tokens[::-1], depth
        self.done: Tokens = []

    def run(self) -> Tokens:
        while self.stack:
            self.done += self.step(self.stack.pop())
        return _infix_fraction(_join(self.done))

    def inner(self, tokens: Tokens) -> Tokens:
        return _Typesetter(tokens, self.depth + 1).run()

    def peek(self) -> str:
        while self.stack and self.stack[-1].text == " ":
            self.stack.pop()
        return self.stack[-1].text if self.stack else "\n"

    def raw_argument(self, command: Token, depth: int = 0) -> Tokens:
        r"""A group, or one token with the arguments that it takes itself: `^\mathrm{T}`."""
        if self.peek() in ("\n", "&", "\\\\") or depth > limits.NESTING:
            return [Token(f"{command.text} lacks an argument", command.span, "unknown")]
        taken = [token := self.stack.pop()]
        for _ in range(_ARITY.get(token.text, token.text in v.FONTS or token.text in v.ACCENTS)):
            taken += self.raw_argument(token, depth + 1)
        return taken

    def arguments(self, command: Token, count: int) -> tuple[Token, list[Tokens]]:
        """The command, its span grown over its arguments, and those without their braces."""
        taken = [self.raw_argument(command) for _ in range(count)]
        grown = replace(command, span=command.span.to(taken[-1][-1].span))
        return grown, [raw[0].parts[0] if raw[0].kind == "{" else raw for raw in taken]

    def optional(self) -> Tokens:
        taken: Tokens = []
        if self.peek() == "[":
            while self.stack and (token := self.stack.pop()).text != "]":
                taken.append(token)
        return taken[1:]

    def step(self, token: Token) -> Tokens:
        text = token.text
        if token.kind in ("fault", "unknown"):
            return [token]
        if token.kind == "{":
            return self.group(token)
        if token.kind == "begin":
            return self.environment(token)
        if len(text) == 1 and text.isascii() and text.isalpha():
            return self.letters(token)
        if text in v.SPACES and self.peek() in v.SPACES:
            return [Token(r"\quad", token.span, "gap")]
        if text in v.SILENT:
            return []
        if len(text) == 1 and text in "0123456789":
            return [Token(text, token.span, "number")]
        if text == r"\partial" and self.peek() == "_":  # ∂ₓ f
            return [Token(text, token.span, "nabla")]
        if text in _PLAIN:
            return [Token(text, token.span, _PLAIN[text])]
        for kind, table in _TABLES:
            if text in table:
                side = {r"\mid": "middle", r"\lvert": "left", r"\rvert": "right"}.get(text)
                marks = ([Token(side, token.span)],) if side else ()
                return [Token(table[text], token.span, kind, marks)]
        if (text[1:] in v.FUNCTIONS and text != r"\vec") or text[1:] in v.BIG:
            return [_name(text[1:], token)]
        return self.command(token)

    def command(self, token: Token) -> Tokens:
        text = token.text
        if text in (r"\operatorname", r"\tag") and self.peek() == "*":
            self.stack.pop()
        if text in _ARITY:
            degree = [self.inner(self.optional())] if text == r"\sqrt" else []
            token, raw = self.arguments(token, _ARITY[text])
            parts = (*map(self.inner, raw), *filter(None, degree))
            if text == r"\sqrt" and parts[0] and parts[0][0].span.end == token.span.end:
                token, parts = self.under_root(token, parts)
            return [Token(text, token.span, text.lstrip("\\"), parts)]
        if text in v.SIZES:
            return self.sized(token)
        if text in v.FONTS:
            return self.font(token)
        if text in v.ACCENTS:
            token, [body] = self.arguments(token, 1)
            if text == r"\underline" and all(t.kind == "gap" for t in self.inner(body)):
                return [Token(r"\square", token.span, "symbol")]
            return _accent(v.ACCENTS[text], token, self.inner(body))
        if text in ("\\addtocounter", "\\setcounter"):
            self.arguments(token, 2)
            return []
        if text in v.DECORATIONS:
            self.optional()
            count, content = v.DECORATIONS[text]
            token, raw = self.arguments(token, count)
            if text.startswith((r"\under", r"\over")) and self.peek() in ("^", "_"):
                return _braced(
                    token, self.inner(raw[0]), self.inner(self.arguments(self.stack.pop(), 1)[1][0])
                )
            return [] if content is None else self.inner(raw[content])
        if text in (r"\label", r"\eqref"):
            token, [name] = self.arguments(token, 1)
            return [Token(_words(name), token.span, "label" if text == r"\label" else "reference")]
        if text in (r"\overset", r"\underset"):
            token, raw = self.arguments(token, 2)
            return _stacked(token, self.inner(raw[0]), self.inner(raw[1]))
        if text == r"\not" and self.peek() in v.RELATIONS:
            return [Token(r"\ne", token.span.to(self.stack.pop().span), "relation")]
        if not text.isascii() and text.isalpha():
            return [Token(text, token.span, "prose")]
        return self.undefined(token)

    def undefined(self, token: Token) -> Tokens:
        if not re.fullmatch(r"\\(?!o?i+nt)[a-zA-Z]+", token.text):
            return [Token(f"{token.text} is not known", token.span, "unknown")]
        meant, is_called = guessed(token.text), self.peek() == "" and self.stack[-1].kind == "{"
        if (
            is_called
            and DERIVATIVE.fullmatch(token.text)
            and not any(t.kind == "int" for t in self.done)
        ):
            token, [variable] = self.arguments(token, 1)
            d = Token(r"\partial", token.span, "partial")
            return [Token("", token.span, "frac", ([d], [d, *self.inner(variable)]))]
        if is_called and TRANSPOSE.fullmatch(token.text):
            self.stack[-1:-1] = [Token(x, self.stack[-1].span) for x in (r"\top", "^")]
            return []
        if meant is not None:
            if "K" in meant and "L" in meant and is_called:  # \KL{p}{q}
                token, (p, q) = self.arguments(token, 2)
                left, bar, right = (Token(x, token.span) for x in ("(", r"\|", ")"))
                self.stack += reversed([left, *p, bar, *q, right])
            elif "".join(meant) in APPLIED and is_called:
                self.stack += reversed(self.operands(is_pair="C" in meant))
            self.stack += reversed(_nest([Token(x, token.span) for x in meant]))
            return []
        groups: list[Tokens] = []
        while self.stack and self.stack[-1].kind == "{":
            token = replace(token, span=token.span.to(self.stack[-1].span))
            groups.append(self.inner(self.stack.pop().parts[0]))
        return [Token(token.text, token.span, "macro", tuple(filter(None, groups)))]

    def operands(self, is_pair: bool) -> Tokens:
        r"""The groups of `\E{f}`, `\E{q}{f}`, `\E{q}[f]` or `\Cov{x}{y}`."""
        first = self.stack.pop()
        second = self.stack.pop() if self.stack and self.stack[-1].kind == "{" else None
        below = [Token("_", first.span), first]
        after = [x.text for x in self.stack[:-3:-1] if x.text != r"\left"]
        if not second and after[:1] == ["["]:
            return below
        last = second or first
        left, right = Token("[", first.span), Token("]", last.span)
        if second and is_pair:
            return [left, *first.parts[0], Token(",", first.span), *second.parts[0], right]
        return [*(below if second else ()), left, *last.parts[0], right]

    def under_root(
        self, root: Token, parts: tuple[Tokens, ...]
    ) -> tuple[Token, tuple[Tokens, ...]]:
        r"""`\sqrt \Lambda_1` is the root of Λ₁."""
        if self.peek() != "_":
            return root, parts
        [script] = self.command(self.stack.pop())
        return replace(root, span=root.span.to(script.span)), ([*parts[0], script], *parts[1:])

    def group(self, token: Token) -> Tokens:
        r"""Braces are invisible, so they group only after `\exp` or `\sum`, or under a script."""
        inside = self.inner(token.parts[0])
        before = next((t.kind for t in self.done[:-4:-1] if t.kind not in ("^", "_")), "")
        scripted = self.peek() in ("^", "_") and len(inside) > 1
        is_argument = before == "function" and inside[:1] and inside[0].kind == "frac"
        if len(inside) == 1 and inside[0].kind in ("symbol", "frac", "binom") and not is_argument:
            return [replace(inside[0], span=token.span)]
        is_closed = sum((t.kind == "open") - (t.kind == "close") for t in inside) == 0
        if inside and is_closed and (scripted or before in ("function", "big")):
            return [Token("", token.span, "group", (inside,))]
        return inside

    def environment(self, token: Token) -> Tokens:
        name, body = token.text, _Typesetter(token.parts[0], self.depth + 1)
        if name in ("array", "aligned", "alignedat") and body.peek() == "[":
            position = [t.text for t in body.stack[-3:]]
            body.stack = body.stack[:-3] if position[0] == "]" else body.stack
        if name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
            body.raw_argument(token)
        inside = body.run()
        related = any(t.kind == "relation" for t in inside)
        enclosed = bool(self.done) and self.done[-1].kind == "open"
        if enclosed and related and not self.after_relation():  # a brace beside a system
            self.done.pop()
            enclosed = False
        if name in v.DISPLAYS and not (enclosed and related):
            return inside
        if name in v.MATRICES and not related:
            return [Token(v.MATRICES[name], token.span, "matrix", (inside,))]
        if (name in v.MATRICES or "cases" in name) and related and not self.after_relation():
            return [Token(";", token.span, "punctuation"), *inside]
        if "cases" in name and self.after_relation():
            return [Token("cases", token.span, "matrix", (inside,))]
        what = "a definition by cases" if related or "cases" in name else f"the environment {name}"
        return [Token(f"{what} is not read", token.span, "unknown")]

    def after_relation(self) -> bool:
        last = next((t for t in self.done[:-3:-1] if t.kind not in ("open", "&")), None)
        return last is not None and last.kind not in ("prose", "row", "gap", "label")

    def sized(self, size: Token) -> Tokens:
        r"""`\left(`, `\big|`: the delimiter, which notes its side."""
        side = next((s for s in ("left", "right", "middle") if size.text.endswith(s)), "")
        following = self.peek()
        if following not in (".", "<", ">", *v.OPENING, *v.CLOSING, *v.BARS):
            return []
        span = size.span.to(self.stack.pop().span)
        if following == ".":
            return [Token(side, span, "null")]
        [token] = self.step(
            Token({"<": r"\langle", ">": r"\rangle"}.get(following, following), span)
        )
        return [replace(token, parts=([Token(side, span)],)) if side else token]

    def letters(self, first: Token) -> Tokens:
        """A run of letters is a product, unless it spells a name: `exp`, `Beta(`, `prior`."""
        run = [first]
        while self.stack and _is_letter(self.stack[-1]) and _touch(run[-1], self.stack[-1]):
            run.append(self.stack.pop())
        text = "".join(token.text for token in run)
        called = len(text) > 1 and self.peek() in ("(", "[", r"\left", r"\{")
        symbols = [Token(token.text, token.span, "symbol") for token in run]
        if run_on := re.fullmatch("(.{0,2}?)(exp|log|ln)(?!it|o)(.?)", text):  # nlogx
            start, end = run_on.span(2)
            symbols[start:end] = [_name(run_on[2], Token("", cover(run[start:end])))]
            return symbols
        if text in v.CONNECTIVES and len(text) > 2:
            return [Token(text, cover(run), "prose")]
        if (
            (text in v.FUNCTIONS and (called or len(text) > 2 or text == "ln"))
            or text in v.NAMES
            or text in ("max", "min", "argmax", "argmin")
            or (called and (text in v.LAWS or re.fullmatch("(?:[A-Z][a-z]{2,})+", text)))
            or re.fullmatch("(?=.*[aeou])[A-Za-z][a-z]{4,}", text)
        ):
            return [_name(text, Token(text, cover(run)))]
        return symbols

    def font(self, token: Token) -> Tokens:
        font = v.FONTS[token.text]
        if token.text in v.FONT_SWITCHES:
            raw, self.stack = self.stack[::-1], []
            token = replace(token, span=cover([token, *raw]))
        else:
            token, [raw] = self.arguments(token, 1)
        words = _words(raw)
        if token.text == r"\textbf" and len(words) == 1:
            font = "mathbf"
        if font == "text" and any(t.text == "$" for t in raw):
            pieces = enumerate(split(raw, "$"))
            done = [t for k, p in pieces if p for t in (self.inner(p) if k % 2 else _prose(p))]
            is_remark = done[-1:] and done[-1].kind == "prose" and done[-1].text.strip(" .,")
            is_apart = self.done and self.done[-1].kind in ("&", "gap")
            return _prose(raw) if is_remark and is_apart else done
        name = re.fullmatch(r"[A-Za-z][A-Za-z. -]*\d?|-", words)
        is_law = [x.text for x in self.done[-1:]] == [r"\sim"] and self.peek() in ("(", r"\left")
        if name and font == "text" and is_law:  # ~ i.i.d. multivariate normal(
            return [_name(re.sub(r"^i\.?i\.?d\.? +", "", words), token)]
        if font == "text" and (not name or " " in words):
            plain = re.fullmatch(r"[\d.,;:=+()-]*|\\[a-zA-Z]+", words) and "(" not in words[:1]
            return self.inner(raw) if plain else [Token(words, token.span, "prose")]
        if name and font in ("text", "mathrm"):
            return [_name(words, token)]
        if name and len(words) > 1 and (font == "mathcal" or words in {*v.FUNCTIONS, *v.NAMES}):
            return [_name(words, token)]
        inside = [_in_font(font, t) for t in self.inner(raw)]
        return [replace(inside[0], span=token.span)] if len(inside) == 1 else inside


def _is_letter(token: Token) -> bool:
    return (
        len(token.text) == 1 and token.text.isascii() and token.text.isalpha() and not token.parts
    )


def _touch(left: Token, right: Token) -> bool:
    return left.span.end == right.span.start or left.span == right.span


def _words(raw: Tokens) -> str:
    texts = (t.text for t in flatten(raw) if t.text not in v.FONTS and t.kind != "{")
    return " ".join("".join(" " if text in v.SILENT else text for text in texts).split())


def _prose(raw: Tokens) -> Tokens:
    return [Token(_words(raw), cover(raw), "prose")]


def _name(text: str, token: Token) -> Token:
    bare = text.replace(" ", "")
    if bare in v.FUNCTIONS:
        return Token(v.FUNCTIONS[bare], token.span, "function")
    if bare in v.BIG:
        return Token(bare, token.span, "big")
    if text.replace(".", "").lower() in v.CONNECTIVES:
        return Token(text, token.span, "prose")
    return Token(bare.rstrip("."), token.span, "word")


def _in_font(font: str, token: Token) -> Token:
    """Fonts go under accents, and leave scripts alone."""
    if font == "mathrm" or token.kind not in ("symbol", "number", "group", "accent"):
        return token
    if token.parts:
        return replace(token, parts=([_in_font(font, t) for t in token.parts[0]],))
    if r"\math" in token.text or (token.kind == "number" and token.text not in ("0", "1")):
        return token
    name = re.sub(r"\\?\w+(?=\}*$)", lambda m: f"\\{font}{{{m[0]}}}", token.text, count=1)
    return Token(name, token.span, "symbol")


def _accent(mark: str, token: Token, body: Tokens) -> Tokens:
    r"""`\hat{\sigma_0^2}` is `\hat{\sigma}_0^2`, but `\overline{x^2}` is a mean of squares."""
    if len(body) == 1 and body[0].kind == "word" and len(body[0].text) == 1:
        body = [replace(body[0], kind="symbol")]
    scripts = ("_",) if mark == "bar" else ("_", "^")
    if body and body[0].kind == "symbol" and all(t.kind in scripts for t in body[1:]):
        return [Token(f"\\{mark}{{{body[0].text}}}", token.span, "symbol"), *body[1:]]
    return [Token(mark, token.span, "accent", (body,))]


def _braced(token: Token, body: Tokens, label: Tokens) -> Tokens:
    """One term over a brace keeps the name that stands below it."""
    if label and label[0].kind == "relation":
        label = [t for t in label if t.kind != "relation"]
    depths = accumulate((t.kind == "open") - (t.kind == "close") for t in body)
    loose = [t for t, depth in zip(body, depths, strict=True) if depth <= 0]
    is_term = body and not any(
        t.text in v.ADDING or t.kind in ("relation", "row", "&", "bar") for t in loose
    )
    is_name = label and label[0].kind == "symbol" and all(t.kind in ("^", "_") for t in label[1:])
    is_closed = sum(t.kind == "open" for t in body) == sum(t.kind == "close" for t in body)
    if is_term and is_name and is_closed:
        return [Token("", token.span, "group", (body, label))]
    return body


def _stacked(token: Token, note: Tokens, base: Tokens) -> Tokens:
    r"""A note over a relation stays with it, and one under `\max` is its script."""
    if len(base) == 1 and base[0].kind == "relation":
        return [Token(base[0].text, token.span, "relation", (note,))]
    if (base and base[0].kind in ("big", "word")) or [t.text for t in base] == [r"\mathbb{E}"]:
        return [*base, Token("", token.span, "_" if token.text == r"\underset" else "^", (note,))]
    return base


def _infix_fraction(tokens: Tokens) -> Tokens:
    overs = [k for k, token in enumerate(tokens) if token.kind == "over"]
    if len(overs) != 1:
        return tokens
    [at] = overs
    kind = "frac" if tokens[at].text == r"\over" else "binom"
    return [Token("", cover(tokens), kind, (tokens[:at], tokens[at + 1 :]))]


_THOUSANDS = re.compile(r"\\[,; ]\s*\d{3}(?!\d)")  # as in 12\,000


def _join(tokens: Tokens) -> Tokens:
    """Make one token of `1 2 . 5`, `: =`, `arg max`, `Inv - χ ²`, and of a run of words."""
    done: Tokens = []
    for token in tokens:
        if _is_times(done[-2:], token):
            done[-1] = Token(r"\cdot", done[-1].span, "sign")
        if _is_decimal(done[-2:], token):
            token = Token(f"0.{token.text}", done.pop().span.to(token.span), "number")
        done.append(token)
        while joined := _joined(done[-3:]):
            count, text, kind = joined
            done[-count:] = [Token(text, cover(done[-count:]), kind)]
    return done


def _is_decimal(before: Tokens, token: Token) -> bool:
    """Whether a digit goes on from a point that no number stands before, as in (.5, .5)."""
    if not before or before[-1].text != "." or token.kind != "number":
        return False
    is_open = before[1:] == [] or before[0].kind in ("open", "sign", "relation")
    return _touch(before[-1], token) and (is_open or before[0].text == ",")


def _is_times(before: Tokens, token: Token) -> bool:
    """Whether a full stop is set tight between a number and a fraction or a bracket."""
    if len(before) < 2 or before[0].kind != "number" or before[1].text != ".":
        return False
    return _touch(before[1], token) and (token.kind == "frac" or token.text == "(")


def _joined(tail: Tokens) -> tuple[int, str, str] | None:
    if len(tail) < 2:
        return None
    first, a, b = tail[0], tail[-2], tail[-1]
    if a.kind == b.kind == "number" and (
        a.span.end + 1 >= b.span.start or _THOUSANDS.match(a.span.source.text, a.span.end)
    ):
        return 2, a.text + b.text, "number"
    if first.kind == b.kind == "number" and a.text == "." and "." not in first.text:
        return 3, f"{first.text}.{b.text}", "number"
    if first.kind == b.kind == "number" and a.text == "," and re.fullmatch(r"0\d\d", b.text):
        return 3, first.text + b.text, "number"
    if a.kind == b.kind == "prose" and not (a.text + b.text).isascii() and "\\" not in a.text:
        return 2, a.text + b.text, "prose"
    if b.text == "." and a.text in (".", r"\dots") and _touch(a, b):
        return 2, r"\dots", "dots"
    pair = {":=": ":=", "=:": "=:", "<=": r"\le", ">=": r"\ge", "==": "="}.get(a.text + b.text)
    if pair and _touch(a, b) and a.kind not in ("open", "close"):
        return 2, pair, "relation"
    if a.kind == b.kind == "relation" and a.text == b.text == r"\perp":
        return 2, a.text, "relation"
    if a.text == "arg" and b.text in ("max", "min"):
        return 2, a.text + b.text, "big"
    if a.kind == "word" and a.text.endswith("-chi") and b.kind == "^":
        return 2, a.text + "2", "word"
    if b.kind == "word" or b.text in (r"\chi", r"\Gamma"):
        name = b.text.lstrip("\\")
        if a.kind == "word" and (a.text.endswith("-") or name == "-"):
            return 2, a.text + name, "word"
        if a.text == "-" and re.search("(?i)(inv|inverse|scaled?|normal)$", first.text):
            return 3, f"{first.text}-{name}", "word"
    return None
