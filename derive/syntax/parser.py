r"""Operators with no closing mark: `\log`, `\sum`, `\int` and derivatives.

Where notation leaves open how far one reaches, the parser takes the usual reading and notes the
doubt. Parsing again with a doubt turned round gives a rival reading.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations

from derive.records import changed
from derive.syntax import limits, tree
from derive.syntax.grammar import END, STARTS, Grammar, Stuck, bare, is_call, is_d, join
from derive.syntax.source import Span
from derive.syntax.tokens import Token, Tokens, cover, flatten
from derive.syntax.tree import Node
from derive.syntax.vocabulary import ADDING

_RAISED = ("sin", "cos", "tan", "sinh", "cosh", "tanh")  # sinⁿ is a power, and logⁿ may not be


def readings(tokens: Tokens, place: Span) -> tuple[Node, ...]:
    """The member that the tokens make, then its rivals. `place` is where an empty one stands."""
    span = cover(tokens) if tokens else place
    for kind in ("fault", "unknown"):
        if bad := next((token for token in flatten(tokens) if token.kind == kind), None):
            return (tree.Unreadable(bad.text, kind == "fault", bad.span, span=span),)
    doubts: dict[str, bool] = {}
    try:
        found = [_Parser(tokens, span, doubts, 0).whole()]
    except Stuck as stuck:
        return (tree.Unreadable(str(stuck), at=stuck.at, span=span),)
    if _depth(found[0]) > limits.TREE_DEPTH:
        reason = f"operations are nested more than {limits.TREE_DEPTH} deep"
        return (tree.Unreadable(reason, at=span, span=span),)
    for turned in (c for k in (1, 2) for c in combinations(doubts, k)):
        try:
            found.append(_Parser(tokens, span, dict.fromkeys(turned, True), 0).whole())
        except Stuck:
            continue
    return tuple(dict.fromkeys(node for node in found if _depth(node) <= limits.TREE_DEPTH))


def _depth(node: Node) -> int:
    level, depth = [node], 0
    while level:
        level, depth = [child for parent in level for child in parent.children], depth + 1
    return depth


def _holds(token: Token, index: str) -> bool:
    return any(t.text == index and t.kind == "symbol" for t in flatten([token]))


def _index(big: Tokens) -> str:
    """The letter that the operator at the head of the tokens runs over."""
    below = next((t.parts[0] for t in big[1:3] if t.kind == "_"), [])
    return next((t.text for t in below if t.kind == "symbol"), "")


def _binds(token: Token) -> bool:
    return any(t.kind == "big" for t in flatten([token]))


class _Parser(Grammar):
    def operator(self, token: Token) -> Node:
        read = {
            "function": self.function,
            "big": self.big,
            "int": self.integral,
            "frac": self.derivative,
            "nabla": self.gradient,
        }
        return read[token.kind](token)

    def function(self, token: Token) -> Node:
        name = token.text
        below, above = self.limits()
        if isinstance(below, tree.Numeral):
            name += f"_{below.value}"
        elif below not in (None, tree.Symbol("e")):
            raise Stuck(f"{name} with this subscript is not known", token.span)
        if name == "exp" and above:
            return tree.Apply(name, (bare(above),), span=self.since(token))
        if name == "logit" and above == tree.Negative(tree.Numeral(1)):
            name, above = "logistic", None
        is_power = isinstance(above, tree.Symbol) and above.name.isalpha() and name in _RAISED
        if above not in (None, tree.Numeral(2), tree.Numeral(3)) and not is_power:
            raise Stuck(f"{name} with this superscript is not known", token.span)
        argument = bare(self.argument(name))
        several = isinstance(argument, tree.Series) and argument.separator == ","
        arguments = argument.children if several else [argument]
        node = tree.Apply(name, tuple(arguments), span=self.since(token))
        return tree.Superscript(node, above, span=node.span) if above else node

    def argument(self, name: str) -> Node:
        r"""What a function applies to. `\log (1-p)^n` is the log of a power; `\det(A)^n` is not."""
        first, start = self.peek(), self.at
        if first.kind == "group" or (first.kind == "bracket" and first.text in "([{"):
            raised = name == "log" and self.peek(1).kind == "^"
            if not raised or self.doubt("power"):
                return self.atom()
        node = self.product(argument=True)
        if isinstance(node, tree.Juxtaposition):
            count = 2 if is_call(*node.factors[:2]) else 1
            if len(node.factors) > count and self.doubt("argument"):
                kept = join(tree.Juxtaposition, list(node.factors[:count]))
                self.at = start + 1
                while self.peek() is not END and self.peek().span.end <= kept.span.end:
                    self.take()
                return kept
        while self.peek().text in ("/", r"\cdot", r"\times") and self.doubt("reach"):
            node = self.operation(self.take().text, node, self.product(argument=True))
        return node

    def big(self, token: Token) -> Node:
        index = _index(self.tokens[self.at - 1 : self.at + 2])
        below, above = self.limits()
        if token.text in ("max", "min") and not below and self.peek().kind == "bracket":
            inside = bare(self.atom())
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
            token = self.tokens[stop] if stop < self.end else END
            again = token.kind == "big" and _index(self.tokens[stop : stop + 3]) == index
            if stop > self.at and (again or token.kind in ("end", "given", "relation")):
                break
            if token.text in (",", ";"):
                break
            if token.text in ADDING and stop > self.at and self.tokens[stop - 1].kind != "sign":
                ends.append(stop)
            elif _holds(token, index) and not (ends and _binds(token)):
                holding = stop + 1
        while stop > self.at + 1 and self.tokens[stop - 1].kind == "sign":
            stop -= 1
        last = stop - 1
        while last > self.at and self.tokens[last].kind in ("^", "_"):
            last -= 1
        if last > self.at and self.tokens[last].kind == "big":  # its body is still to come
            stop = last
        elif self.tokens[last : last + 1] and self.tokens[last].kind == "big":
            stop = self.end
        ends = [end for end in ends if end < stop] + [stop]
        if operator not in ("sum", "prod"):
            return ends[-1 if len(ends) > 1 and not self.doubt("extremum") else 0]
        if operator == "sum" and holding > ends[0] and not self.doubt("first term"):
            last = next(end for end in [*ends, stop] if end >= min(holding, stop))
            return stop if last < stop and self.doubt("all terms") else last
        return ends[0]

    def differential(self) -> Node:
        self.take()
        return bare(self.factor())

    def integral(self, token: Token) -> Node:
        below, above = self.limits()
        self.integrals += 1
        variables: list[Node] = []
        while self.at_differential():
            variables.append(self.differential())
        closed = not variables and any(map(self.at_differential, range(self.end - self.at)))
        if variables and self.peek().kind not in STARTS:
            body: Node = tree.Numeral(1, span=token.span)
        else:
            body = self.sum() if closed else self.term()
        # One sign may stand for several, but the outer signs take a differential each.
        while closed and self.at_differential() and (not variables or self.integrals == 1):
            variables.append(self.differential())
            self.at += self.peek().text == "," and self.at_differential(1)
        self.integrals -= 1
        if not variables and (found := _in_numerator(body)):
            body, variables = found[0], [found[1]]
        is_named = isinstance(below, tree.Symbol | tree.Subscript) and below in body.walk()
        if below and is_named and not (variables or above):
            variables, below = [below], None  # as under a sum
        if (
            variables
            and isinstance(variables[-1], tree.Subscript)
            and (count := self.run_of(variables[-1]))
        ):
            self.at += count  # dx₁ ⋯ dxₙ
            variables = [x for x in variables if getattr(x, "base", x) != variables[-1].base] + [
                variables[-1].base
            ]
        for variable in variables[:-1]:
            body = tree.IntegralSign(below, above, body, variable, span=self.since(token))
        last = variables[-1] if variables else None
        if (
            isinstance(below, tree.Relation)
            and isinstance(body, tree.IntegralSign)
            and last
            and body.variable == below.members[0]
        ):
            body, last = changed(body, variable=last), body.variable  # as the limits name them
        return tree.IntegralSign(below, above, body, last, span=self.since(token))

    def run_of(self, first: tree.Subscript) -> int:
        """How many tokens go on from a differential to the last of its family, if any do."""
        ahead = [self.peek(k) for k in range(7)]
        for k, token in enumerate(ahead[:-1]):
            if tree.Symbol(token.text) == first.base and ahead[k + 1].kind == "_":
                between = {x.kind if x.text not in (",", "d") else "dots" for x in ahead[:k]}
                return (
                    k + 2 if between == {"dots"} and any(x.kind == "dots" for x in ahead[:k]) else 0
                )
        return 0

    def derivative(self, token: Token) -> Node:
        top, bottom = self.inner(token.parts[0], token), self.inner(token.parts[1], token)
        top.take()
        order = top.limits()[1]
        variables: list[Node] = []
        while is_d(bottom.peek()):
            bottom.take()
            squared = bottom.limits()[1] == order == tree.Numeral(2)
            variables += [bare(bottom.factor())] * (1 + squared)
        if bottom.peek() is not END:
            raise bottom.stuck()
        if order and len(variables) == 1 and isinstance(variables[0], tree.Superscript):
            if not variables[0].exponent == order == tree.Numeral(2):
                raise Stuck("a derivative of this order is not read", token.span)
            variables = [bare(variables[0].base)] * 2
        if order and order != tree.Numeral(Fraction(len(variables))):
            raise Stuck("the order of this derivative is not clear", token.span)
        body = self.operand() if top.peek() is END else top.whole()
        return tree.DerivativeSign(body, tuple(variables), span=self.since(token))

    def gradient(self, token: Token) -> Node:
        below, above = self.limits()
        if above not in (None, tree.Numeral(2)):
            raise Stuck("∇ with this superscript is not known", token.span)
        variables = (below,) * (2 if above else 1) if below else ()
        outer, ahead = self.end, range(self.at + 1, self.end)
        if self.peek().kind in ("symbol", "function"):  # ∇f ∇g is a product of two gradients
            self.end = next((k for k in ahead if self.tokens[k].kind == "nabla"), outer)
        body, self.end = self.operand(), outer
        is_one = len(body.children) == 2 and is_call(*body.children)
        if (
            token.text != r"\nabla"
            and isinstance(body, tree.Juxtaposition | tree.Infix)
            and not is_one
        ):
            raise Stuck("how far this ∂ reaches is not clear", token.span)
        node = tree.DerivativeSign(body, variables, span=self.since(token))
        return tree.DerivativeSign(node, (), span=node.span) if above and not below else node

    def operand(self) -> Node:
        """What d/dx applies to: the whole term, or perhaps only the bracket that follows."""
        enclosed = self.peek().kind == "bracket" and self.peek(1).kind not in ("^", "_")
        more = self.peek(1).kind in STARTS or self.peek(1).text in (r"\cdot", r"\times")
        if enclosed and more and self.doubt("derivative"):
            return self.factor()
        node = self.product()
        while self.peek().text in ("/", r"\cdot", r"\times") and not self.doubt("derivative"):
            node = self.operation(self.take().text, node, self.product())
        return node


def _in_numerator(body: Node) -> tuple[Node, Node] | None:
    """The integrand and the variable, where the last factor is such as x dx / (1 + x)."""
    match body:
        case tree.Quotient(tree.Juxtaposition((*rest, tree.Symbol("d"), x)) as top) if isinstance(
            x, tree.Symbol | tree.Subscript
        ):
            kept = rest or [tree.Numeral(1, span=top.span)]
            return changed(body, numerator=join(tree.Juxtaposition, kept)), x
        case tree.Juxtaposition((*rest, last)) if found := _in_numerator(last):
            return changed(body, factors=(*rest, found[0])), found[1]
    return None
