"""Going over a document's formulas, and rewriting their nodes by a rule."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.check.notation.names import letters
from derive.syntax import tree as t

Rule = Callable[[t.Node], t.Node | None]  # None leaves the node as it is


def linked_in(document: t.Document) -> Iterator[t.Calculation]:
    """The statements that have a link."""
    return (x for each in document.formulas for x in each.statements if x.links)


def members_in(document: t.Document) -> Iterator[t.Node]:
    return (x for each in document.formulas for own in each.statements for x in own.members)


def nodes_in(document: t.Document) -> list[t.Node]:
    return [x for member in members_in(document) for x in member.walk()]


def lone_in(item: object) -> t.Node | None:
    """The expression of a formula that has no more than that."""
    match item:
        case t.Formula(statements=(t.Calculation(members=(node,)),)):
            return node
    return None


def declared_in(document: t.Document) -> set[str]:
    """The letters that the author gives a type."""
    blocks = (x for x in document.items if isinstance(x, t.DeclarationBlock))
    types = (line for x in blocks for line in x.lines if isinstance(line, t.TypeLine))
    return {y for line in types for x in line.names for y in letters(x)[:1]}


def visitor(rule: Rule) -> Callable[[t.Node], t.Node]:
    """What applies the rule to a node's parts, and then to the node."""
    done: dict[int, t.Node] = {}  # a chain that goes on shares members with its start

    def visit(node: t.Node) -> t.Node:
        if id(node) not in done:
            parts = [visit(x) for x in node.children]
            is_same = all(a is b for a, b in zip(parts, node.children, strict=True))
            own = node if is_same else node.map(visit)
            done[id(node)] = rule(own) or own
        return done[id(node)]

    return visit


def rewritten(document: t.Document, rule: Rule) -> t.Document:
    visit = visitor(rule)

    def statement(old: t.Calculation) -> t.Calculation:
        rivals = tuple(tuple(map(visit, each)) for each in old.rivals)
        members, head = tuple(map(visit, old.members)), old.head and visit(old.head)
        return replace(old, members=members, head=head, rivals=rivals)

    return document.map(statement)
