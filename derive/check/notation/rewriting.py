"""Going over a document's formulas, rewriting their nodes by a rule, and making statements."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from derive.check import cues
from derive.check.notation.names import letters, name_of, unbold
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


def words_before(formulas: Sequence[t.Formula], k: int) -> str:
    """The sentence up to the kth formula, with a slot for each earlier one."""
    text = formulas[k].before[-200:]
    for j in range(k - 1, max(-1, k - 8), -1):
        end = ". " if formulas[j].display else ""
        text = f"{formulas[j].before[-200:]}⟦{j}⟧{end}{text}"
    return cues.SENTENCE_END.split(cues.MARKUP.sub("", text))[-1]


def told_apart(document: t.Document) -> frozenset[str]:
    """The letters that one sentence names both plain and bold."""
    formulas, found = document.formulas, set[str]()
    names = [name_of(node) if (node := lone_in(x)) else None for x in formulas]
    for k, name in enumerate(names):
        for j in range(max(0, k - 4), k) if name else ():
            other = names[j]
            is_twin = name and other and name != other and unbold(name.key) == unbold(other.key)
            if name and is_twin and f"⟦{j}⟧" in words_before(formulas, k):
                found.add(unbold(name.base))
    return frozenset(found)


def with_formulas(document: t.Document, formulas: Iterable[t.Formula]) -> t.Document:
    """The document with these in place of its own, in order."""
    new = iter(formulas)
    found = (next(new) if isinstance(x, t.Formula) else x for x in document.items)
    return replace(document, items=tuple(found))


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


def pairwise_rule(join: Callable[[t.Node, t.Node], t.Node | None]) -> Rule:
    """The rule that puts one factor in place of each two that can be joined."""

    def rule(node: t.Node) -> t.Node | None:
        factors = list(node.factors) if isinstance(node, t.Juxtaposition) else []
        for k in reversed(range(len(factors) - 1)):
            if own := join(*factors[k : k + 2]):
                factors[k : k + 2] = [own]
        return with_factors(node, factors)

    return rule


def with_factors(node: t.Node, factors: Sequence[t.Node]) -> t.Node | None:
    if len(factors) in (0, len(node.children)):
        return None
    return t.Juxtaposition(tuple(factors), span=node.span) if factors[1:] else factors[0]


def stating(
    left: t.Node, sign: str, right: t.Node, at: t.Calculation, note: str = ""
) -> t.Calculation:
    """A new statement in the place of another. Its link cites its head, to differ from its
    siblings."""
    link = t.Link(sign, at.links[0].span if at.links else at.span, note, (repr(left),))
    members = replace(left, span=at.span), replace(right, span=at.span)
    return t.Calculation(members, (link,), at.lead, rivals=((), ()))


def mentioning(node: t.Node, at: t.Calculation) -> t.Calculation:
    """What keeps a statement's place in its sentence, once it is stated elsewhere."""
    return t.Calculation((replace(node, span=at.span),), (), at.lead, rivals=((),))


def series(nodes: Sequence[t.Node]) -> t.Node:
    return t.Series(",", tuple(nodes)) if nodes[1:] else nodes[0]


def called(head: t.Node | str, *arguments: t.Node) -> t.Node:
    name = t.Word(head) if isinstance(head, str) else head
    return t.Juxtaposition((name, t.Bracket("(", series(arguments))))


def given(subject: t.Node, *conditions: t.Node) -> t.Node:
    return t.Series("|", (subject, series(conditions))) if conditions else subject
