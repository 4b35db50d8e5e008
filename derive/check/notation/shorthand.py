"""Shorthand for the variable of a sum or an integral, written out."""

from __future__ import annotations

from derive.check.notation.names import (
    Application,
    call_of,
    calls_in,
    is_density,
    name_of,
    names_in,
    replaced,
    sides_of,
)
from derive.records import changed
from derive.syntax import tree as t


@t.per_node
def written_out(node: t.Node) -> t.Node:
    """The node itself, if it has no such shorthand."""
    parts = {id(x): written_out(x) for x in node.children}
    if any(parts[id(x)] is not x for x in node.children):
        node = node.map(lambda x: parts[id(x)])
    match node:
        case t.IntegralSign(variable=t.Prime() as dummy) | t.Big("sum", t.Prime() as dummy, None):
            return _unprimed(node, dummy)
        case t.Big("sum", None, None, body) if law := _weight(body):
            subjects = sides_of(law)[0]
            return changed(node, below=t.Series(",", subjects) if subjects[1:] else subjects[0])
    return node


def _unprimed(node: t.Node, dummy: t.Prime) -> t.Node:
    """∫ p(θ′) dθ′ is ∫ p(θ) dθ, where no other θ stands in it."""

    is_taken = dummy.base in replaced(node, {dummy: t.Dots()}).walk()
    return node if is_taken or not name_of(dummy) else replaced(node, {dummy: dummy.base})


def _weight(body: t.Node) -> Application | None:
    """The q(z) of a sum that names no variable, and has no index to run over."""
    first = (
        call_of(t.Juxtaposition(body.factors[:2])) if isinstance(body, t.Juxtaposition) else None
    )
    if first not in calls_in(body) or any(name.parts for _, name in names_in(body)):
        return None
    return first if first and is_density(first) and all(map(name_of, sides_of(first)[0])) else None


def one_hot(node: t.Big, index: t.Symbol) -> tuple[t.Big, t.Node] | None:
    """In Σ_z f(z), where each zₖ is an exponent or a factor: a product over k, and f with z at the
    corner that the index picks."""
    own = name_of(node.below) if node.below and node.operator == "sum" else None
    found = [(x, name) for x, name in names_in(node.body) if own and name.base == own.base]
    if not own or any(not name.parts or name.parts[:-1] != own.parts for _, name in found):
        return None
    members = {x: name.parts[-1] for x, name in found}
    products = (
        big
        for big in node.body.walk()
        if isinstance(big, t.Big) and big.operator == "prod"
        if any(isinstance(x, t.Superscript) and x.exponent in members for x in big.body.walk())
    )

    picked: dict[t.Node, t.Node] = {
        x: t.Bracket("[", t.Relation(("=",), (k, index))) for x, k in members.items()
    }

    return next(((x, replaced(node.body, picked)) for x in products), None)
