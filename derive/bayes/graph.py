"""A model as a directed graph: which factors a question needs.

The variables may be terms, or the names that a document gives them.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any, Protocol, TypeVar


class FactorNode(Protocol):
    """A factor: the law of its `variables`, given its `parents`."""

    @property
    def variables(self) -> Sequence[Any]: ...

    @property
    def parents(self) -> frozenset[Any]: ...


N = TypeVar("N", bound=FactorNode)
V = TypeVar("V", bound=Hashable)


def ancestry(nodes: Sequence[N], variables: Iterable[Hashable]) -> list[N]:
    """The factors of the variables and their ancestors, in order. All others integrate to 1."""
    wanted = set(variables)
    while True:
        found = [node for node in nodes if wanted.intersection(node.variables)]
        if not (new := {parent for node in found for parent in node.parents} - wanted):
            return found
        wanted |= new


def descendants(nodes: Sequence[FactorNode], variables: Iterable[V]) -> list[V]:
    """What is drawn from the variables, at any remove."""
    reached, found = set(variables), []
    while new := [v for x in nodes if x.parents & reached for v in x.variables if v not in reached]:
        reached.update(new)
        found += new
    return found


def bearing(
    nodes: Sequence[N], asked: Collection[V], given: Collection[V]
) -> tuple[list[N], list[V]]:
    """The factors of p(asked | given), and the variables to integrate out of them.

    A factor bears on it if it holds a variable that is asked for, or a hidden one that another such
    factor holds.
    """
    ancestors, open_ = ancestry(nodes, [*asked, *given]), set(asked)
    hidden = {v for node in ancestors for v in node.variables if v not in given}
    while True:
        found = [node for node in ancestors if open_ & {*node.variables, *node.parents}]
        reached = {v for node in found for v in (*node.variables, *node.parents)} & hidden
        if reached <= open_:
            return found, [v for x in found for v in x.variables if v in open_ and v not in asked]
        open_ |= reached
