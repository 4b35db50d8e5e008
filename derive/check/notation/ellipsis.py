"""x₁ + ⋯ + xₙ and x₁ ⋯ xₙ, written out as a sum and a product, and x₁, …, xₙ as a stack."""

from collections.abc import Sequence
from dataclasses import replace

from derive.check.errors import NotRead
from derive.check.notation.names import replaced
from derive.syntax import tree as t

INDEX = t.Symbol(r"\iota")


def filled(operator: str, parts: Sequence[t.Node]) -> list[t.Node]:
    """The parts, with the dots and the run that they continue under one operator."""
    if t.Dots() not in parts:
        return list(parts)
    k = list(parts).index(t.Dots())
    if 0 < k < len(parts) - 1:
        for start in range(max(0, k - 3), k):
            ends: set[tuple[t.Node, t.Node]] = set()
            body = _general(parts[start], parts[k + 1], ends)
            if len(ends) == 1 and isinstance((pair := ends.pop())[0], t.Numeral):
                run = [
                    replaced(body, {INDEX: t.Numeral(pair[0].value + j)}) for j in range(k - start)
                ]
                if run == list(parts[start:k]):
                    below = t.Relation(("=",), (INDEX, pair[0]))
                    whole = t.Big(operator, below, pair[1], body, span=parts[start].span)
                    return [
                        *parts[:start],
                        t.Bracket("(", whole),
                        *filled(operator, parts[k + 2 :]),
                    ]
    raise NotRead("what the dots stand for is not plain", parts[k].span)


def _general(first: t.Node, last: t.Node, ends: set[tuple[t.Node, t.Node]]) -> t.Node:
    """The two nodes as one, with the index wherever they differ. `ends` gathers those places."""
    if first == last:
        return first
    others = iter(last.children)
    is_alike = type(first) is type(last) and len(first.children) == len(last.children) > 0
    if is_alike and first.map(lambda _: INDEX) == last.map(lambda _: INDEX):
        return first.map(lambda child: _general(child, next(others), ends))
    ends.add((first, last))
    return replace(INDEX, span=first.span)
