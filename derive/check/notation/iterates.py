"""The marks of an iteration, as in μ^new, μ^(t+1) and μ̂."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from dataclasses import replace

from derive.check.notation.names import Name, variable_name
from derive.syntax import spell
from derive.syntax import tree as t

_MARK = re.compile(r"(?:\\math\w+\{)?\(?(?:new|old|ML|MLE|MAP|\*|[tm](?: ?[-+] ?1)?(?=\)))\)?\}?")


def bare(node: t.Node) -> t.Node:
    """A name, or its square, with no such mark."""
    match node:
        case t.Superscript(base, t.Juxtaposition((t.Numeral() as power, mark))) if _MARK.fullmatch(
            spell(mark)
        ):
            return replace(node, base=bare(base), exponent=power)
        case t.Superscript(base, mark) if _MARK.fullmatch(spell(mark)):
            return bare(base)
        case t.Superscript(t.Bracket("(", base), t.Numeral()) if variable_name(inner := bare(base)):
            return replace(node, base=inner)
        case t.Bracket("(", base) if variable_name(inner := bare(base)):
            return inner
        case t.Symbol(name) if name.startswith(r"\hat{"):
            return replace(node, name=name[5:-1])
        case t.Subscript(base, t.Word() | t.Juxtaposition() as mark) if _MARK.fullmatch(
            spell(mark).replace("M L", "ML")
        ):
            return bare(base)
        case t.Subscript(base) | t.Superscript(base, t.Numeral()):
            return replace(node, base=bare(base))
    return node


def unmarked(node: t.Node, keys: Container[str], key: Callable[[Name], str]) -> t.Node:
    """The node with each iterate of these symbols as the symbol itself."""
    own, plain = variable_name(node), variable_name(bare(node))
    if own and key(own) in keys and not (plain and len(plain.parts) != len(own.parts)):
        return node
    if plain and key(plain) in keys and not isinstance(node, t.Bracket):
        return bare(node)
    return node if own else node.map(lambda x: unmarked(x, keys, key))


def has_old(node: t.Node) -> bool:
    """Whether some symbol in it is marked as the iterate before."""
    marks = (spell(x.exponent) for x in node.walk() if isinstance(x, t.Superscript))
    return any(re.search(r"old|\([tm](?: ?- ?1)?\)", x) for x in marks)
