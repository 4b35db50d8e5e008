r"""Operator-precedence parsing of one member of a chain.

From loose to tight: `||`, `|`, `;`, `,`, relations, `:`, `+ -`, `\cdot /`, juxtaposition, scripts.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from derive.syntax import limits, tree
from derive.syntax.source import Span
from derive.syntax.tokens import Token, Tokens, cover, flatten, split
from derive.syntax.tree import Node
from derive.syntax.vocabulary import ADDING

_SERIES = ("||", "|", ";", ",", "", ":")  # the blank stands for the relations
_OPERATORS = ("function", "big", "int", "nabla")
STARTS = (
    "symbol", "word", "number", "dots", "bracket", "group", "frac", "binom", "sqrt", "accent",
    "matrix", "partial", "prose", "macro", *_OPERATORS,
)  # fmt: skip
_LAYOUT = ("row", "&", "gap", "label", "reference")
END = Token("", tree.NOWHERE, "end")
_IF = re.compile("(?:if|for|when|若|当)?", re.IGNORECASE)
_ELSE = re.compile(r"otherwise|else(?:where)?|o\.?w|其[他它]", re.IGNORECASE)


class Stuck(Exception):
    def __init__(self, reason: str, at: Span) -> None:
        super().__init__(reason)
        self.at = at


def join(kind: type[tree.Addition | tree.Juxtaposition], parts: list[Node]) -> Node:
    if len(parts) == 1:
        return parts[0]
    return kind(tuple(parts), span=parts[0].span.to(parts[-1].span))


def is_d(token: Token) -> bool:
    return token.kind == "partial" or (token.text == "d" and token.kind in ("symbol", "word"))


def is_derivative(token: Token) -> bool:
    if token.kind != "frac" or not all(part and is_d(part[0]) for part in token.parts):
        return False
    below = token.parts[1]
    return (
        len(below) > 1
        and below[1].kind not in ("sign", "_")
        and (below[1].kind != "^" or (len(below) > 2 and below[2].kind != "sign"))
    )


class Grammar(ABC):
    def __init__(self, tokens: Tokens, span: Span, doubts: dict[str, bool], depth: int) -> None:
        self.tokens: Tokens = []
        for token in tokens:
            if token.kind in _LAYOUT:
                continue
            # A sign at the end of a row is often repeated at the start of the next.
            last = self.tokens[-1] if self.tokens else END
            broken = last.kind == token.kind == "sign" and last.span.line != token.span.line
            if not (broken and last.text == token.text):
                self.tokens.append(token)
        self.span, self.doubts, self.depth = span, doubts, depth
        self.at, self.end, self.integrals = 0, len(self.tokens), 0

    def doubt(self, kind: str) -> bool:
        """Whether to take the less usual reading."""
        return self.doubts.setdefault(kind, False)

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < self.end else END

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def since(self, first: Token) -> Span:
        return first.span.to(self.tokens[self.at - 1].span)

    def inner(self, tokens: Tokens, around: Token) -> Grammar:
        return type(self)(tokens, around.span, self.doubts, self.depth + 1)

    def part(self, token: Token, which: int = 0) -> Node:
        return self.inner(token.parts[which], token).whole()

    def stuck(self) -> Stuck:
        token = self.peek()
        if token is END:
            last = self.tokens[self.end - 1] if self.end else None
            where = f" after {last.span.text}" if last else ""
            return Stuck(f"a term is missing{where}", last.span if last else self.span)
        if token.kind == "prose":
            return Stuck(f'the words "{token.text}" stand for a term', token.span)
        return Stuck(f"{token.span.text} is not understood here", token.span)

    def whole(self) -> Node:
        node = self.series(0)
        if self.peek() is not END:
            raise self.stuck()
        return node

    def series(self, level: int) -> Node:
        """Items between the separators of this level or a tighter one."""
        first, after = self.peek(), self.peek(1)
        is_event = first.text in ("+", "-") and (after is END or after.kind == "given")
        is_event = is_event and any(x.kind == "given" for x in self.tokens)  # P(D | +)
        node = tree.Word(self.take().text, span=first.span) if is_event else self.sum()
        for inner in reversed(range(level, len(_SERIES))):
            items, signs = [node], []
            while self.separates(_SERIES[inner]):
                signs.append(self.take().text)
                items.append(self.series(inner + 1))
            if signs and _SERIES[inner]:
                node = tree.Series(signs[0], tuple(items), span=self.since(first))
            elif signs:
                node = tree.Relation(tuple(signs), tuple(items), span=self.since(first))
        return node

    def separates(self, separator: str) -> bool:
        token = self.peek()
        if not separator:
            return token.kind == "relation"
        return token.kind in ("given", "punctuation") and token.text == separator

    def sum(self) -> Node:
        first, terms = self.peek(), [self.term()]
        while (sign := self.peek()).text in ADDING and sign.kind == "sign":
            if sign.text != "-":
                self.take()
            terms.append(self.term())
            if sign.text in (r"\pm", r"\mp"):
                left, span = join(tree.Addition, terms[:-1]), self.since(first)
                terms = [tree.Infix(sign.text, left, terms[-1], span=span)]
        return join(tree.Addition, terms)

    def term(self) -> Node:
        first = self.peek()
        if first.text == "-" and self.peek(1).kind in STARTS:
            self.take()
            return tree.Negative(self.term(), span=self.since(first))
        node = self.product()
        while self.peek().kind == "at" or (
            self.peek().kind == "sign" and self.peek().text not in ADDING
        ):
            sign = self.take()
            if sign.kind == "at":
                below, above = self.limits()
                node = tree.Evaluated(node, below or tree.Dots(), above, span=self.since(first))
            elif self.at_differential():
                break
            else:
                node = self.operation(sign.text, node, self.product())
        return node

    def operation(self, sign: str, left: Node, right: Node) -> Node:
        span = left.span.to(right.span)
        if sign == "/" and isinstance(right, tree.Juxtaposition) and self.doubt("slash"):
            count = 2 if is_call(*right.factors[:2]) else 1
            divisor = join(tree.Juxtaposition, list(right.factors[:count]))
            quotient = tree.Infix("/", left, divisor, span=left.span.to(divisor.span))
            return join(tree.Juxtaposition, [quotient, *right.factors[count:]])
        return tree.Infix(sign, left, right, span=span)

    def product(self, argument: bool = False) -> Node:
        """Factors side by side. The argument of a function ends at the next log or sum."""
        factors = [self.factor()]
        while self.peek().kind in STARTS and not self.at_differential():
            operator = self.peek().kind in _OPERATORS or is_derivative(self.peek())
            if argument and operator and self.peek().text not in ("exp", "prod"):
                break
            if argument and self.is_set_apart() and not self.doubt("pause"):
                break
            factors.append(self.factor())
        if _is_mixed_number(factors) and self.doubt("mixed") != (factors[0] == tree.Numeral(1)):
            return tree.Bracket("(", whole := join(tree.Addition, factors), span=whole.span)
        return join(tree.Juxtaposition, factors)

    def exponent(self, number: Token) -> int:
        """The −3 of 1e-3, with no space in it. 2e-1 may be either, and is first 2e − 1."""
        own = [self.peek(k) for k in range(2 + (self.peek(1).text in ("+", "-")))]
        text = "".join(x.text for x in own)
        is_power = re.fullmatch(r"[eE][+-]?\d\d?", text) and self.peek(len(own)).kind != "^"
        if not is_power or number.span.to(own[-1].span).text != number.text + text:
            return 0
        is_euler = number.text in "23456789" and re.fullmatch("e[+-][12]", text)
        if self.doubt("exponent") != bool(is_euler):
            return 0
        self.at += len(own)
        return int(text[1:])

    def is_set_apart(self) -> bool:
        """Whether a thin space comes before the next factor, or it is a named density."""
        last, token = self.tokens[self.at - 1].span, self.peek()
        between = last.source.text[last.end : token.span.start]
        named = token.kind == "word" or token.text.startswith(r"\mathcal")
        spaced = token.kind != "bracket" and re.search(r"\\[,;: ]", between) is not None
        return spaced or (named and self.peek(1).kind == "bracket")

    def factor(self) -> Node:
        self.depth += 1
        first = self.peek()
        if self.depth > 2 * limits.NESTING:
            raise Stuck(f"operators are nested more than {limits.NESTING} deep", first.span)
        if first.kind == "sign" and first.text in ("+", "-") and self.peek(1) is not END:
            self.take()
            node = self.product()
            node = node if first.text == "+" else tree.Negative(node, span=self.since(first))
        else:
            node = self.scripts(self.atom(), first)
        self.depth -= 1
        return node

    def scripts(self, node: Node, first: Token) -> Node:
        run: Tokens = []
        while self.peek().kind in ("^", "_") or self.peek().text in ("'", "!"):
            run.append(self.take())
        # A subscript belongs to the letter, whichever script is written first.
        if [token.kind for token in run[:2]] in (["^", "_"], ["punctuation", "_"]):
            # But Σ⁻¹ᵢⱼ is an entry of the inverse.
            inverted = [token.text for token in run[0].parts[0]] if run[0].parts else []
            entry = len([t for t in run[1].parts[0] if t.text in ("i", "j", "k", "l")]) == 2
            if not (entry and inverted in (["-", "1"], ["T"], [r"\top"])) or self.doubt("entry"):
                run[:2] = run[1], run[0]
        if node == tree.Symbol("C") and [token.kind for token in run] == ["_", "^"]:
            top, bottom = map(self.script, run)
            letters = isinstance(bottom, tree.Symbol) and bottom.name in "ijkmrxy"
            numbers = isinstance(top, tree.Numeral) and isinstance(bottom, tree.Numeral)
            if (letters or numbers) and self.doubt("choose") != letters:
                return tree.Apply("binom", (top, bottom), span=self.since(first))
        span = first.span
        for token in run:
            span = span.to(token.span)
            if token.kind == "_":
                node = tree.Subscript(node, self.script(token), span=span)
            elif token.kind == "^":
                node = self.raised(node, token, span)
            elif token.text == "!" and isinstance(node, tree.Apply) and node.name == "factorial":
                raise Stuck("the double factorial is out of reach", span)
            elif token.text == "!":
                node = tree.Apply("factorial", (bare(node),), span=span)
            else:
                node = tree.Prime(node, span=span)
        return node

    def raised(self, base: Node, script: Token, span: Span) -> Node:
        texts = [token.text for token in script.parts[0]]
        if texts and set(texts) == {"'"}:
            for _ in texts:
                base = tree.Prime(base, span=span)
            return base
        if len(texts) == 2 and texts[0] == r"\cdot" and texts[1] in ("T", r"\top"):  # X^{*T}
            star = tree.Symbol("*", span=script.span)
            return tree.Transposed(tree.Superscript(base, star, span=span), span=span)
        if texts in (["T"], [r"\top"], ["-", "T"], ["-", r"\top"]) and base != tree.Symbol("e"):
            if len(texts) == 2:
                one = tree.Numeral(1, span=script.span)
                base = tree.Superscript(base, tree.Negative(one, span=script.span), span=span)
            bare = texts[-1] == "T" and script.parts[0][-1].kind == "symbol"
            return tree.Transposed(base, bare, span=span)
        if texts == ["t"] and base != tree.Symbol("e") and self.doubt("t") != self.transposes_by_t:
            return tree.Transposed(base, span=span)
        step = "".join(token.text for token in flatten(script.parts[0]))
        if re.fullmatch(r"\((?:t[-+]|[ijkmns]\+)1", step) and not self.doubt("iterate"):
            return tree.Superscript(base, tree.Word(f"{step})", span=script.span), span=span)
        if texts in (["11"], ["12"], ["21"], ["22"]) and _is_capital(base):  # a block of an inverse
            return tree.Superscript(base, tree.Word(texts[0], span=script.span), span=span)
        return tree.Superscript(base, self.script(script), span=span) if texts else base

    @cached_property
    def transposes_by_t(self) -> bool:
        """Whether t is only ever a superscript, and stands between factors as in XᵗX."""
        tokens = list(flatten(self.tokens))
        marks = [k for k, token in enumerate(tokens) if token.text == "t"]
        raised = all(k and tokens[k - 1].kind == "^" for k in marks)
        return raised and any(t.kind in STARTS for k in marks for t in tokens[k + 1 : k + 2])

    def script(self, script: Token) -> Node:
        r"""A script, in which a lone sign is a mark and `new` or `\max` is a label."""
        tokens = script.parts[0]
        text = "".join(token.text for token in tokens)
        if tokens and all(token.kind in ("sign", "relation") for token in tokens):
            starred = text.startswith(r"\cdot") and "dot" not in cover(tokens).text
            return tree.Symbol("*" * len(tokens) if starred else text, span=cover(tokens))
        if script.kind == "_" and re.fullmatch(r"0\d", text):  # S₀₁ is not S₁
            digits = (tree.Numeral(int(x), span=cover(tokens)) for x in text)
            return tree.Juxtaposition(tuple(digits), span=cover(tokens))
        if re.fullmatch(r"0\d", text):  # nor is ξ⁰¹ a power
            return tree.Word(text, span=cover(tokens))
        dots = [token.text in (r"\cdot", ".") for token in tokens]
        plain = all(dot or x.kind == "symbol" for dot, x in zip(dots, tokens, strict=True))
        if script.kind == "_" and plain and len(dots) > 1 and (dots[0] or dots[-1]):  # ȳ.ⱼ, a mean
            parts = (tree.Symbol(x.text.replace(".", r"\cdot"), span=x.span) for x in tokens)
            return tree.Juxtaposition(tuple(parts), span=cover(tokens))
        spelled = all(token.kind == "symbol" for token in tokens) and re.fullmatch(
            "(?=.*[aeoA-Z])[A-Za-z]{3,}" if script.kind == "_" else "new|old|MAP|MLE", text
        )
        if spelled or (len(tokens) == 1 and tokens[0].kind in ("prose", "big", "function")):
            return tree.Word(text, span=cover(tokens))
        return _primed(self.part(script)) if script.kind == "_" else self.part(script)

    def limits(self) -> tuple[Node | None, Node | None]:
        found: dict[str, Node] = {}
        while self.peek().kind in ("_", "^"):
            if (token := self.take()).parts[0]:
                found[token.kind] = self.script(token)
        return found.get("_"), found.get("^")

    def slope(self) -> Node | None:
        """∂f/∂x in one line, or the same with an upright d."""
        first, rest = self.peek(), self.tokens[self.at + 1 :]
        k = next((k for k, x in enumerate(rest) if x.kind in ("sign", "partial")), 0)
        if not k or [x.text for x in rest[k : k + 2]] != ["/", first.text] or rest[0].kind in "^_":
            return None
        body = self.inner(rest[:k], first).whole()
        self.at += k + 3
        return tree.DerivativeSign(body, (bare(self.factor()),), span=self.since(first))

    def atom(self) -> Node:
        token = self.peek()
        if token.text in (r"\setminus", r"\neg", r"\lnot"):  # y_{∖1}, which is y₋₁
            self.take()
            return tree.Negative(self.factor(), span=self.since(token))
        if token.text == r"\cdot" and self.peek(1).kind in ("end", "given", "punctuation"):
            return tree.Symbol(self.take().text, span=token.span)
        if is_d(token) and token.kind != "symbol" and (slope := self.slope()):
            return slope
        if token.kind not in STARTS or token.kind in ("prose", "partial"):
            raise self.stuck()
        span = self.take().span
        match token.kind:
            case "symbol":
                return tree.Symbol(token.text, span=span)
            case "word":
                ahead = 1 if self.peek().kind == "_" else 0
                named = len(token.text) > 1 or self.peek(ahead).kind == "bracket"
                return (tree.Word if named else tree.Symbol)(token.text, span=span)
            case "number" if len(token.text) > limits.DIGITS:
                raise Stuck(f"a number has more than {limits.DIGITS} digits", span)
            case "number":
                value = Fraction(token.text) * Fraction(10) ** self.exponent(token)
                return tree.Numeral(value, span=self.since(token))
            case "macro":
                parts = (self.part(token, k) for k in range(len(token.parts)))
                return tree.UnknownMacro(token.text, tuple(parts), span=span)
            case "dots":
                return tree.Dots(span=span)
            case "group" | "bracket" if not token.text:
                label = self.part(token, 1) if token.kind == "group" and token.parts[1:] else None
                return replace(self.part(token), span=span, label=label)
            case "bracket":
                return tree.Bracket(token.text, self.part(token), span=span)
            case "accent":
                return tree.Accent(token.text, self.part(token), span=span)
            case "frac" if not is_derivative(token):
                return tree.Quotient(self.part(token), self.part(token, 1), span=span)
            case "binom":
                return tree.Apply("binom", (self.part(token), self.part(token, 1)), span=span)
            case "sqrt" if len(token.parts) == 2:
                one = tree.Numeral(1, span=span)
                exponent = tree.Quotient(one, self.part(token, 1), span=span)
                return tree.Superscript(
                    tree.Bracket("(", self.part(token), span=span), exponent, span=span
                )
            case "sqrt":
                return tree.Apply("sqrt", (self.part(token),), span=span)
            case "matrix":
                return self.matrix(token)
        return self.operator(token)

    def matrix(self, token: Token) -> Node:
        rows = [split(row, "&") for row in split(token.parts[0], "\\\\") if row]
        if not rows:
            raise Stuck("the matrix is empty", token.span)
        if token.text == "cases":
            return self.cases(rows, token)
        entries = tuple(tuple(self.inner(cell, token).whole() for cell in row) for row in rows)
        node = tree.Matrix(entries, span=token.span)
        return tree.Bracket(token.text, node, span=token.span) if token.text else node

    def cases(self, rows: list[list[Tokens]], token: Token) -> Node:
        """The sum of each value times the indicator that its condition is the first to hold."""
        terms, unmet, span = list[Node](), list[Node](), token.span
        for row in rows:
            cells = [[x for x in cell if x.kind != "gap"] for cell in row if cell]
            value, said = (_unpunctuated(x) for x in (*cells, [], [])[:2])
            words = " ".join(x.text for x in said if x.kind in ("prose", "word")).strip(" .,")
            said = [x for x in said if x.kind not in ("prose", "word")]
            condition = self.inner(said, token).whole() if said else None
            is_plain = _IF.fullmatch(words) and isinstance(condition, tree.Relation)
            if len(cells) != 2 or not (is_plain or (_ELSE.fullmatch(words) and not said)):
                raise Stuck("a definition by such cases is not read", span)
            node = self.inner(value, token).whole()
            own = _indicator(condition) if condition else []
            if node != tree.Numeral(0):
                factors = (tree.Bracket("(", node, span=node.span), *own, *unmet)
                terms.append(tree.Juxtaposition(factors, span=span) if factors[1:] else node)
            rest = tree.Addition((tree.Numeral(1), tree.Negative(tree.Juxtaposition(tuple(own)))))
            unmet.append(tree.Bracket("(", rest, span=span))
        if not terms or (condition and "=" in getattr(condition, "signs", ())):  # it lists values
            raise Stuck("a definition by such cases is not read", span)
        return tree.Bracket("(", join(tree.Addition, terms), span=span)

    def at_differential(self, ahead: int = 0) -> bool:
        return (
            self.integrals > 0
            and is_d(self.peek(ahead))
            and self.peek(ahead + 1).kind in ("symbol", "bracket", "group", "word", "function")
        )

    @abstractmethod
    def operator(self, token: Token) -> Node:
        """A function, a big operator, an integral or a derivative, with what it applies to."""


def _unpunctuated(tokens: Tokens) -> Tokens:
    return tokens[:-1] if tokens and tokens[-1].text in (",", ".", ";") else tokens


def _indicator(condition: Node) -> list[Node]:
    span = condition.span
    return [tree.Symbol(r"\mathbb{1}", span=span), tree.Bracket("[", condition, span=span)]


def _primed(node: Node) -> Node:
    """In a subscript, k′ is a letter of its own."""
    match node:
        case tree.Prime(tree.Symbol(letter)) if len(letter) == 1:
            return tree.Symbol(f"{letter}'", span=node.span)
    return node.map(_primed) if node.children else node


def is_call(head: Node, following: Node) -> bool:
    while isinstance(following, tree.Superscript):
        following = following.base
    named = isinstance(head, tree.Symbol | tree.Word | tree.Subscript)
    return named and isinstance(following, tree.Bracket) and following.kind in "(["


def _is_mixed_number(factors: list[Node]) -> bool:
    """As in 1½. Nobody writes a product with a factor of 1, but 2½ may be one."""
    match factors:
        case [tree.Numeral(), tree.Quotient(tree.Numeral(top), tree.Numeral(bottom))]:
            return top < bottom
    return False


def _is_capital(node: Node) -> bool:
    return isinstance(node, tree.Symbol) and node.name != node.name.lower()


def bare(node: Node) -> Node:
    """The node without the brackets that only enclose it."""
    return node.body if isinstance(node, tree.Bracket) and node.kind in ("(", "[", "{") else node
