r"""Operator-precedence parsing of one member of a chain.

From loose to tight: `||`, `|`, `;`, `,`, relations, `:`, `+ -`, `\cdot /`, juxtaposition, scripts.
Where notation leaves open how far an operator reaches, the parser takes the usual reading and
notes the doubt; parsing again with a doubt turned round gives a rival reading.
"""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from derive.syntax import limits, tree
from derive.syntax.source import Span
from derive.syntax.tokens import Token, Tokens, cover, flatten, split
from derive.syntax.tree import Node
from derive.syntax.vocabulary import ADDING

_SERIES = ("||", "|", ";", ",", "", ":")  # the blank stands for the relations
_OPERATORS = ("function", "big", "int", "nabla")
_STARTS = (
    "symbol", "word", "number", "dots", "bracket", "group", "frac", "binom", "sqrt", "accent",
    "matrix", "partial", "prose", *_OPERATORS,
)  # fmt: skip
_LAYOUT = ("row", "&", "gap", "label", "reference")
_END = Token("", tree.NOWHERE, "end")


class _Stuck(Exception):
    def __init__(self, reason: str, at: Span) -> None:
        super().__init__(reason)
        self.at = at


def readings(tokens: Tokens, place: Span) -> tuple[Node, ...]:
    """The member that the tokens make, then its rivals. `place` is where an empty one stands."""
    span = cover(tokens) if tokens else place
    for kind in ("fault", "unknown"):
        if bad := next((token for token in flatten(tokens) if token.kind == kind), None):
            return (tree.Unreadable(bad.text, kind == "fault", bad.span, span=span),)
    doubts: dict[str, bool] = {}
    try:
        found = [_Parser(tokens, span, doubts, 0).whole()]
    except _Stuck as stuck:
        return (tree.Unreadable(str(stuck), at=stuck.at, span=span),)
    if _depth(found[0]) > limits.TREE_DEPTH:
        reason = f"operations are nested more than {limits.TREE_DEPTH} deep"
        return (tree.Unreadable(reason, at=span, span=span),)
    for turned in (c for k in (1, 2) for c in combinations(doubts, k)):
        try:
            found.append(_Parser(tokens, span, dict.fromkeys(turned, True), 0).whole())
        except _Stuck:
            continue
    return tuple(dict.fromkeys(node for node in found if _depth(node) <= limits.TREE_DEPTH))


def _depth(node: Node) -> int:
    level, depth = [node], 0
    while level:
        level, depth = [child for parent in level for child in parent.children], depth + 1
    return depth


def _join(kind: type[tree.Sum | tree.Product], parts: list[Node]) -> Node:
    if len(parts) == 1:
        return parts[0]
    return kind(tuple(parts), span=parts[0].span.to(parts[-1].span))


def _is_d(token: Token) -> bool:
    return token.kind == "partial" or (token.text == "d" and token.kind in ("symbol", "word"))


def _is_derivative(token: Token) -> bool:
    if token.kind != "frac" or not all(part and _is_d(part[0]) for part in token.parts):
        return False
    below = token.parts[1]
    return len(below) > 1 and below[1].kind != "sign" and (below[1].kind != "^" or len(below) > 2)


def _holds(token: Token, index: str) -> bool:
    return any(t.text == index and t.kind == "symbol" for t in flatten([token]))


def _index(big: Tokens) -> str:
    """The letter that the operator at the head of the tokens runs over."""
    below = next((t.parts[0] for t in big[1:3] if t.kind == "_"), [])
    return next((t.text for t in below if t.kind == "symbol"), "")


class _Parser:
    def __init__(self, tokens: Tokens, span: Span, doubts: dict[str, bool], depth: int) -> None:
        self.tokens: Tokens = []
        for token in tokens:
            if token.kind in _LAYOUT:
                continue
            # A sign at the end of a row is often repeated at the start of the next.
            last = self.tokens[-1] if self.tokens else _END
            broken = last.kind == token.kind == "sign" and last.span.line != token.span.line
            if not (broken and last.text == token.text):
                self.tokens.append(token)
        self.span, self.doubts, self.depth = span, doubts, depth
        self.at, self.end, self.integrals = 0, len(self.tokens), 0

    def doubt(self, kind: str) -> bool:
        """Whether to take the less usual reading."""
        return self.doubts.setdefault(kind, False)

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < self.end else _END

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def since(self, first: Token) -> Span:
        return first.span.to(self.tokens[self.at - 1].span)

    def inner(self, tokens: Tokens, around: Token) -> _Parser:
        return _Parser(tokens, around.span, self.doubts, self.depth + 1)

    def part(self, token: Token, which: int = 0) -> Node:
        return self.inner(token.parts[which], token).whole()

    def stuck(self) -> _Stuck:
        token = self.peek()
        if token is _END:
            last = self.tokens[self.end - 1] if self.end else None
            where = f" after {last.span.text}" if last else ""
            return _Stuck(f"a term is missing{where}", last.span if last else self.span)
        if token.kind == "prose":
            return _Stuck(f'the words "{token.text}" stand for a term', token.span)
        return _Stuck(f"{token.span.text} is not understood here", token.span)

    def whole(self) -> Node:
        node = self.series(0)
        if self.peek() is not _END:
            raise self.stuck()
        return node

    def series(self, level: int) -> Node:
        """Items between the separators of this level or a tighter one."""
        first, node = self.peek(), self.sum()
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
                left, span = _join(tree.Sum, terms[:-1]), self.since(first)
                terms = [tree.Operation(sign.text, left, terms[-1], span=span)]
        return _join(tree.Sum, terms)

    def term(self) -> Node:
        first = self.peek()
        if first.text == "-" and self.peek(1).kind in _STARTS:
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
        if sign == "/" and isinstance(right, tree.Product) and self.doubt("slash"):
            count = 2 if _is_call(*right.factors[:2]) else 1
            under, rest = list(right.factors[:count]), right.factors[count:]
            quotient = self.operation("//", left, _join(tree.Product, under))
            return _join(tree.Product, [quotient, *rest])
        return tree.Operation(sign[0] if sign == "//" else sign, left, right, span=span)

    def product(self, argument: bool = False) -> Node:
        """Factors side by side. The argument of a function ends at the next operator."""
        factors = [self.factor()]
        while self.peek().kind in _STARTS and not self.at_differential():
            if argument and (self.peek().kind in _OPERATORS or _is_derivative(self.peek())):
                break
            factors.append(self.factor())
        return _join(tree.Product, factors)

    def factor(self) -> Node:
        self.depth += 1
        first = self.peek()
        if self.depth > 2 * limits.NESTING:
            raise _Stuck(f"operators are nested more than {limits.NESTING} deep", first.span)
        if first.kind == "sign" and first.text in ("+", "-") and self.peek(1) is not _END:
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
            run[:2] = run[1], run[0]
        span = first.span
        for token in run:
            span = span.to(token.span)
            if token.kind == "_":
                node = tree.Subscript(node, self.script(token), span=span)
            elif token.kind == "^":
                node = self.raised(node, token, span)
            elif token.text == "!":
                node = tree.Apply("factorial", (_bare(node),), span=span)
            else:
                node = tree.Prime(node, span=span)
        return node

    def raised(self, base: Node, script: Token, span: Span) -> Node:
        texts = [token.text for token in script.parts[0]]
        if texts and set(texts) == {"'"}:
            for _ in texts:
                base = tree.Prime(base, span=span)
            return base
        if texts in (["T"], [r"\top"], ["-", "T"], ["-", r"\top"]) and base != tree.Symbol("e"):
            if len(texts) == 2:
                one = tree.Number(Fraction(1), span=script.span)
                base = tree.Power(base, tree.Negative(one, span=script.span), span=span)
            bare = texts[-1] == "T" and script.parts[0][-1].kind == "symbol"
            return tree.Transpose(base, bare, span=span)
        if texts in (["11"], ["12"], ["21"], ["22"]) and _is_capital(base):  # a block of an inverse
            return tree.Power(base, tree.Word(texts[0], span=script.span), span=span)
        return tree.Power(base, self.script(script), span=span) if texts else base

    def script(self, script: Token) -> Node:
        r"""A script, in which a lone sign is a mark and `new` or `\max` is a label."""
        tokens = script.parts[0]
        text = "".join(token.text for token in tokens)
        if len(tokens) == 1 and tokens[0].kind in ("sign", "relation"):
            starred = text == r"\cdot" and script.kind == "^"
            return tree.Symbol("*" if starred else text, span=tokens[0].span)
        spelled = all(token.kind == "symbol" for token in tokens) and re.fullmatch(
            "(?=.*[aeoA-Z])[A-Za-z]{3,}" if script.kind == "_" else "new|old|MAP|MLE", text
        )
        if spelled or (len(tokens) == 1 and tokens[0].kind in ("prose", "big", "function")):
            return tree.Word(text, span=cover(tokens))
        return self.part(script)

    def limits(self) -> tuple[Node | None, Node | None]:
        found: dict[str, Node] = {}
        while self.peek().kind in ("_", "^"):
            if (token := self.take()).parts[0]:
                found[token.kind] = self.script(token)
        return found.get("_"), found.get("^")

    def atom(self) -> Node:
        token = self.peek()
        if token.text == r"\cdot" and self.peek(1).kind in ("end", "given", "punctuation"):
            return tree.Symbol(self.take().text, span=token.span)
        if token.kind not in _STARTS or token.kind in ("prose", "partial"):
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
                raise _Stuck(f"a number has more than {limits.DIGITS} digits", span)
            case "number":
                return tree.Number(Fraction(token.text), span=span)
            case "dots":
                return tree.Dots(span=span)
            case "group" | "bracket" if not token.text:
                return replace(self.part(token), span=span)
            case "bracket":
                return tree.Bracket(token.text, self.part(token), span=span)
            case "accent":
                return tree.Accent(token.text, self.part(token), span=span)
            case "frac" if _is_derivative(token):
                return self.derivative(token)
            case "frac":
                return tree.Quotient(self.part(token), self.part(token, 1), span=span)
            case "binom":
                return tree.Apply("binom", (self.part(token), self.part(token, 1)), span=span)
            case "sqrt" if len(token.parts) == 2:
                one = tree.Number(Fraction(1), span=span)
                exponent = tree.Quotient(one, self.part(token, 1), span=span)
                return tree.Power(
                    tree.Bracket("(", self.part(token), span=span), exponent, span=span
                )
            case "sqrt":
                return tree.Apply("sqrt", (self.part(token),), span=span)
            case "matrix":
                return self.matrix(token)
            case "function":
                return self.function(token)
            case "big":
                return self.big(token)
            case "int":
                return self.integral(token)
        return self.gradient(token)

    def matrix(self, token: Token) -> Node:
        rows = [split(row, "&") for row in split(token.parts[0], "\\\\") if row]
        if not rows:
            raise _Stuck("the matrix is empty", token.span)
        entries = tuple(tuple(self.inner(cell, token).whole() for cell in row) for row in rows)
        node = tree.Matrix(entries, span=token.span)
        return tree.Bracket(token.text, node, span=token.span) if token.text else node

    def function(self, token: Token) -> Node:
        name = token.text
        below, above = self.limits()
        if isinstance(below, tree.Number):
            name += f"_{below.value}"
        elif below not in (None, tree.Symbol("e")):
            raise _Stuck(f"{name} with this subscript is not known", token.span)
        if name == "exp" and above:
            return tree.Apply(name, (_bare(above),), span=self.since(token))
        if above not in (None, tree.Number(Fraction(2)), tree.Number(Fraction(3))):
            raise _Stuck(f"{name} with this superscript is not known", token.span)
        argument = _bare(self.argument(name))
        several = isinstance(argument, tree.Series) and argument.separator == ","
        arguments = argument.children if several else [argument]
        node = tree.Apply(name, tuple(arguments), span=self.since(token))
        return tree.Power(node, above, span=node.span) if above else node

    def argument(self, name: str) -> Node:
        r"""What a function applies to. `\log (1-p)^n` is the log of a power; `\det(A)^n` is not."""
        first, start = self.peek(), self.at
        if first.kind == "group" or (first.kind == "bracket" and first.text in "([{"):
            raised = name == "log" and self.peek(1).kind == "^"
            if not raised or self.doubt("power"):
                return self.atom()
        node = self.product(argument=True)
        if isinstance(node, tree.Product):
            count = 2 if _is_call(*node.factors[:2]) else 1
            if len(node.factors) > count and self.doubt("argument"):
                kept = _join(tree.Product, list(node.factors[:count]))
                self.at = start + 1
                while self.peek() is not _END and self.peek().span.end <= kept.span.end:
                    self.take()
                return kept
        while self.peek().text in ("/", r"\cdot", r"\times") and self.doubt("reach"):
            node = self.operation(self.take().text, node, self.product(argument=True))
        return node

    def big(self, token: Token) -> Node:
        index = _index(self.tokens[self.at - 1 : self.at + 2])
        below, above = self.limits()
        if token.text in ("max", "min") and not below and self.peek().kind == "bracket":
            inside = _bare(self.atom())
            arguments = inside.children if isinstance(inside, tree.Series) else [inside]
            return tree.Apply(token.text, tuple(arguments), span=self.since(token))
        outer, self.end = self.end, self.reach(token.text, index)
        body = self.sum()
        self.end = outer
        return tree.Big(token.text, below, above, body, span=self.since(token))

    def reach(self, operator: str, index: str) -> int:
        """Where the body of a big operator ends, as the index shows it."""
        ends: list[int] = []  # of its terms
        holding = stop = self.at  # past the last token that holds the index
        for stop in range(self.at, self.end + 1):
            token = self.tokens[stop] if stop < self.end else _END
            again = token.kind == "big" and _index(self.tokens[stop : stop + 3]) == index
            if stop > self.at and (again or token.kind in ("end", "given", "relation")):
                break
            if token.text in (",", ";"):
                break
            if token.text in ADDING and stop > self.at and self.tokens[stop - 1].kind != "sign":
                ends.append(stop)
            elif (_holds(token, index) and not any(t.kind == "big" for t in flatten([token]))) or (
                not ends and _holds(token, index)
            ):
                holding = stop + 1
        while stop > self.at + 1 and self.tokens[stop - 1].kind == "sign":
            stop -= 1
        ends = [end for end in ends if end < stop] + [stop]
        if operator not in ("sum", "prod"):
            return ends[-1 if len(ends) > 1 and not self.doubt("extremum") else 0]
        if operator == "sum" and holding > ends[0] and not self.doubt("first term"):
            last = next(end for end in [*ends, stop] if end >= min(holding, stop))
            return stop if last < stop and self.doubt("all terms") else last
        if operator == "prod":
            tail = self.factor_end(min(max(holding, self.at + 1), ends[0]), ends[0])
            if tail < ends[0] and self.doubt("product"):
                return tail
        return ends[0]

    def factor_end(self, at: int, end: int) -> int:
        """The end of the factor that holds the token before `at`."""
        while at < end and (
            self.tokens[at].kind in ("^", "_")
            or self.tokens[at].text in ("!", "'")
            or self.tokens[at - 1].kind in ("function", "sign")
        ):
            at += 1
        return at

    def at_differential(self, ahead: int = 0) -> bool:
        return (
            self.integrals > 0
            and _is_d(self.peek(ahead))
            and self.peek(ahead + 1).kind in ("symbol", "bracket", "group", "word", "function")
        )

    def differential(self) -> Node:
        self.take()
        return _bare(self.factor())

    def integral(self, token: Token) -> Node:
        below, above = self.limits()
        self.integrals += 1
        variables: list[Node] = []
        while self.at_differential():
            variables.append(self.differential())
        closed = not variables and any(map(self.at_differential, range(self.end - self.at)))
        if variables and self.peek().kind not in _STARTS:
            body: Node = tree.Number(Fraction(1), span=token.span)
        else:
            body = self.sum() if closed else self.term()
        # One sign may stand for several, but the outer signs take a differential each.
        while closed and self.at_differential() and (not variables or self.integrals == 1):
            variables.append(self.differential())
        self.integrals -= 1
        for variable in variables or [None]:
            body = tree.Integral(below, above, body, variable, span=self.since(token))
        return body

    def derivative(self, token: Token) -> Node:
        top, bottom = self.inner(token.parts[0], token), self.inner(token.parts[1], token)
        top.take()
        order = top.limits()[1]
        variables: list[Node] = []
        while _is_d(bottom.peek()):
            bottom.take()
            squared = bottom.limits()[1] == order == tree.Number(Fraction(2))
            variables += [_bare(bottom.factor())] * (1 + squared)
        if bottom.peek() is not _END:
            raise bottom.stuck()
        if order and len(variables) == 1 and isinstance(variables[0], tree.Power):
            if not variables[0].exponent == order == tree.Number(Fraction(2)):
                raise _Stuck("a derivative of this order is not read", token.span)
            variables = [_bare(variables[0].base)] * 2
        if order and order != tree.Number(Fraction(len(variables))):
            raise _Stuck("the order of this derivative is not clear", token.span)
        body = self.operand() if top.peek() is _END else top.whole()
        return tree.Derivative(body, tuple(variables), span=self.since(token))

    def gradient(self, token: Token) -> Node:
        below, above = self.limits()
        if above not in (None, tree.Number(Fraction(2))):
            raise _Stuck("∇ with this superscript is not known", token.span)
        variables = (below,) * (2 if above else 1) if below else ()
        node = tree.Derivative(self.operand(), variables, span=self.since(token))
        return tree.Derivative(node, (), span=node.span) if above and not below else node

    def operand(self) -> Node:
        """What d/dx applies to: the whole term, or perhaps only the bracket that follows."""
        enclosed = self.peek().kind == "bracket" and self.peek(1).kind not in ("^", "_")
        more = self.peek(1).kind in _STARTS or self.peek(1).text in (r"\cdot", r"\times")
        if enclosed and more and self.doubt("derivative"):
            return self.factor()
        node = self.product()
        while self.peek().text in ("/", r"\cdot", r"\times") and not self.doubt("derivative"):
            node = self.operation(self.take().text, node, self.product())
        return node


def _is_call(head: Node, following: Node) -> bool:
    while isinstance(following, tree.Power):
        following = following.base
    named = isinstance(head, tree.Symbol | tree.Word | tree.Subscript)
    return named and isinstance(following, tree.Bracket) and following.kind in "(["


def _is_capital(node: Node) -> bool:
    return isinstance(node, tree.Symbol) and node.name != node.name.lower()


def _bare(node: Node) -> Node:
    """The node without the brackets that only enclose it."""
    return node.body if isinstance(node, tree.Bracket) and node.kind in ("(", "[", "{") else node
