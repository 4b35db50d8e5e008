"""What a link shows of its own symbols, for a reading that knows no more of them than that."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from derive.check.notation.names import (
    Application,
    Name,
    calls_in,
    is_density,
    is_greek,
    is_operator,
    items,
    letters,
    name_of,
    names_in,
    sides_of,
    unbold,
    variable_name,
)
from derive.check.notation.spelling import ENTROPIES, HABITUALLY_RANDOM, is_divergence
from derive.check.page import Page, Place
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Index, Shape, Term, Var


@dataclass(frozen=True)
class BoundVariable:
    """What an integral, a sum or an expectation runs over.

    It is one `node`, or else all that holds one of the letters `moved`, or all but those `kept`.
    """

    label: str
    node: t.Node | None = None
    moved: frozenset[str] | None = None
    kept: frozenset[str] = frozenset()
    values: t.Big | None = field(default=None, compare=False)  # the Σⱼ of Σⱼ p(z = j)

    @staticmethod
    def of(node: t.Node) -> BoundVariable:
        return BoundVariable(spell(node), node)

    def index(self, measure: str = "") -> Index:
        """Over any number of its values. What holds for each such sum holds for the integral."""
        return Index(rf"\omega_{{{self.label}}}", Var(f"#{self.label}{measure}", "natural"))

    def moves(self, name: Name) -> bool:
        if self.moved is not None:
            inside = (x for part in name.parts for x in letters(part))
            return not self.moved.isdisjoint(map(unbold, (name.base, *inside)))
        if self.node is None:
            return name.key not in self.kept
        return any(_overlap(own, name) for _, own in names_in(self.node))


def _overlap(a: Name, b: Name) -> bool:
    """Whether two names may share an entry, as z and zᵢ do, and xₜ and xₜ₋₁ don't."""
    if len({(unbold(x.base), x.marks.removesuffix("^{-}")) for x in (a, b)}) > 1:
        return False
    for own, other in zip(a.parts, b.parts, strict=False):
        is_run = isinstance(own, t.Series) or isinstance(other, t.Series)
        is_start = is_run and t.Numeral(0) in (own, other) and t.Numeral(0) not in own.children
        is_shifted = own != other and letters(own) == letters(other) and not is_run
        if is_shifted or (is_start and t.Numeral(0) not in other.children):
            return False
    return True


@dataclass(frozen=True)
class Abstraction:
    """`moving` has each variable with its index here. `calls` are the link's, and `bare` the names
    that stand in it without a bracket after them."""

    uniform: Shape | None = None  # of each symbol, where the page's types don't fit
    moving: tuple[tuple[BoundVariable, Index], ...] = ()
    varied: tuple[t.Node, Term] | None = None  # the variable of a derivative, and its step
    calls: tuple[Application, ...] = ()
    bare: frozenset[t.Node] = frozenset()
    functions: frozenset[str] = frozenset()
    measured: frozenset[t.Node] = frozenset()  # what has its entropy taken
    positive: frozenset[str] = frozenset()
    transposed: frozenset[str] = frozenset()
    scalars: frozenset[str] = frozenset()  # what stands below a line, in an exponent or as a limit
    drawn: frozenset[str] = frozenset()  # what stands in a density
    plain: frozenset[str] = frozenset()  # letters that no member has both plain and bold
    constant: frozenset[str] = frozenset()  # under an expectation that names no variable
    axes: tuple[tuple[str, str], ...] = ()  # each letter in a subscript, with where it stands

    def at(self, variable: BoundVariable, index: Index) -> Abstraction:
        return replace(self, moving=tuple((dict(self.moving) | {variable: index}).items()))

    def is_function(self, call: Application) -> bool:
        is_lone = variable_name(call.bracket.body) is not None and call.bracket.kind == "("
        name = name_of(call.head)
        if name is None or (name.base == r"\pi" and not name.parts and not is_lone):
            return False
        is_usual = name.base in self.functions or not re.fullmatch(
            r"\\?[a-zA-Z]+|\\(mathbf|hat|bar|tilde).*", name.base
        )
        return is_lone or (is_usual and call.head not in self.bare)

    def of(self, page: Page, place: Place, members: Sequence[t.Node]) -> Abstraction:
        nodes = [x for member in members for x in member.walk()]
        calls = tuple(x for member in members for x in calls_in(member))
        heads = {id(call.head) for call in calls}
        named = [(x, name) for member in members for x, name in names_in(member)]
        bare = {x for x, _ in named if id(x) not in heads}
        bare |= {x.head for x in calls if page.places.is_factor(x, place)}
        informing = (
            x for x in calls if spell(x.head) in ENTROPIES and page.topics.has_entropy(place)
        )
        measured = [
            x for call in informing for x in call.arguments if spell(x)[-1].isupper() and name_of(x)
        ]
        random = {*page.averaged.get(place.passage, ()), *HABITUALLY_RANDOM}
        random |= {*page.model(place).of} if place.is_short else set()
        free = (name for member in members for name in outside(member))
        parts = ((name, k, x) for _, name in named for k, x in enumerate(name.parts))
        return replace(
            self,
            moving=tuple(
                (x, x.index())
                for x in dict.fromkeys(
                    (*_variables(nodes, calls, place), *map(BoundVariable.of, measured))
                )
            ),
            measured=frozenset(measured),
            calls=calls,
            bare=frozenset(bare),
            functions=page.places.functions,
            positive=frozenset(key for node in nodes for key in _positive(node)),
            transposed=frozenset(
                x.base
                for node in nodes
                if isinstance(node, t.Transposed)
                for _, x in names_in(node)
                if name_of(node.base) or isinstance(getattr(node.base, "body", None), t.Addition)
            )
            | {x.base for node in nodes for x in _multiplied(node)},
            scalars=frozenset(
                x.base for node in nodes for part in _scalar_parts(node) for _, x in names_in(part)
            ),
            drawn=frozenset(
                x.base for call in calls if is_density(call) for _, x in names_in(call.bracket)
            ),
            plain=frozenset(x.base for _, x in named)
            - {x for member in members for x in _both_fonts(member)}
            - page.apart,
            constant=frozenset(x.key for x in free if place.key(x) not in random),
            axes=tuple(
                sorted({(x, f"{n.base} {k}") for n, k, part in parts for x in letters(part)})
            ),
        )


def _multiplied(node: t.Node) -> Iterator[Name]:
    """The T of ηᵀT(x), a function whose values are vectors."""
    factors = node.factors if isinstance(node, t.Juxtaposition) else ()
    for a, b, c in zip(factors, factors[1:], factors[2:], strict=False):
        if (
            isinstance(a, t.Transposed)
            and c is factors[-1]
            and (name := name_of(b))
            and isinstance(c, t.Bracket)
            and name_of(c.body)
        ):
            yield name


def _scalar_parts(node: t.Node) -> list[t.Node]:
    match node:
        case t.Quotient(top, t.Numeral()) if name_of(top):
            return [top]
        case t.Quotient(_, part) | t.Big(above=t.Node() as part):
            return [part]
        case t.Superscript(_, part) if not name_of(node) and not any(
            isinstance(x, t.Transposed) for x in part.walk()
        ):
            return [part]
    return []


def _both_fonts(member: t.Node) -> set[str]:
    bases = {name.base for _, name in names_in(member)}
    return {unbold(x) for x in bases if unbold(x) != x} & bases


def is_variable(node: t.Node) -> bool:
    """A name, perhaps with any superscript, as z⁻ⁱ has."""
    return name_of(node.base if isinstance(node, t.Superscript) else node) is not None


def _is_index(letter: str, place: Place) -> bool:
    """Whether it stands in a subscript, other than that of an expectation."""
    nodes = (x for x in place.nodes if isinstance(x, t.Subscript))
    return any(t.Symbol(letter) in x.index.walk() and not is_operator(x) for x in nodes)


def summed(node: t.Big, place: Place) -> tuple[t.Node, ...]:
    """The variables whose values a sum runs over, if it is not over indices."""
    below = node.below
    if isinstance(below, t.Relation) and below.signs == ("=",) and below.members[1] == t.Numeral(1):
        below = below.members[0] if isinstance(below.members[0], t.Subscript) else None
    nodes = items(below) if below and node.operator == "sum" else ()
    is_index = any(_is_index(spell(x), place) or spell(x) in "ijkn" for x in nodes)
    if is_index or not all(map(name_of, nodes)):
        return ()
    # There may be a z below the sign, and a **z** after it.
    contained = {unbold(spell(x)): x for x, _ in names_in(node.body)}
    return tuple(x if x in node.body.walk() else contained.get(spell(x), x) for x in nodes)


def averaged(below: t.Node | None) -> tuple[t.Node, ...]:
    """The variables that the subscript of an expectation names."""
    if isinstance(below, t.Relation) and below.signs == (r"\sim",):
        return below.members[:1]
    if laws := [call for call in calls_in(below) if is_density(call)] if below else []:
        return tuple(x for law in laws for x in sides_of(law)[0])
    return sides_of(below)[0] if isinstance(below, t.Series) else ()


def labelled(calls: Sequence[Application], letter: t.Node) -> list[Application]:
    """Those of q, or else of a q with its parameters in a subscript."""
    own = (x for x in calls if isinstance(x.head, t.Subscript) and is_greek(x.head.index))
    return [x for x in calls if x.head == letter] or [
        x for x in own if x.head.children[0] == letter
    ]


def _variables(
    nodes: Sequence[t.Node], calls: Sequence[Application], place: Place
) -> Iterator[BoundVariable]:
    found: list[t.Node] = []
    for node in nodes:
        match node:
            case t.IntegralSign(variable=t.Node() as variable):
                found.append(variable)
            case t.Big():
                found += summed(node, place)
            case t.Subscript(_, below) if is_operator(node):
                found += averaged(below)
                found += (x for call in labelled(calls, below) for x in sides_of(call)[0])
    for call in filter(lambda x: is_divergence(spell(x.head)), calls):
        first = items(call.bracket.body, "||,")[0]
        found += (
            *averaged(first),
            *(x for each in labelled(calls, first) for x in sides_of(each)[0]),
        )
    yield from (BoundVariable.of(x) for x in found if is_variable(x))
    for big in (x for x in nodes if isinstance(x, t.Big) and x.operator == "sum" and x.below):
        index = t.Symbol(next(iter(letters(big.below or big)), ""))
        events = (x for call in calls_in(big.body) if is_density(call) for x in sides_of(call)[0])
        for event in events:
            match event:
                case t.Relation(("=",), (x, value)) if value == index and name_of(x):
                    yield replace(BoundVariable.of(x), values=big)


def outside(node: t.Node) -> Iterator[Name]:
    """The names that stand under no expectation."""
    if name := name_of(node):
        yield name
        return
    angled = node.base if isinstance(node, t.Subscript) else node
    if isinstance(angled, t.Bracket) and angled.kind == "<" and len(items(angled.body)) == 1:
        return
    children, skipped = node.children, 0
    for k, child in enumerate(children):
        if isinstance(node, t.Juxtaposition) and is_operator(child):
            after = children[k + 1 : k + 2]
            is_enclosed = after and any(
                isinstance(x, t.Bracket) for x in (*after, *after[0].children[:1])
            )
            skipped = k + 2 if is_enclosed else len(children)
        if k >= skipped:
            yield from outside(child)


def _positive(node: t.Node) -> Iterator[str]:
    """The factors under a logarithm or a root, or in a power that is not whole."""
    match node:
        case t.Apply("log" | "sqrt", (body,)) if not (
            isinstance(body, t.Superscript) and body.exponent == t.Numeral(2)
        ):
            stack = [body]
        case t.Superscript(body, exponent) if not isinstance(exponent, t.Numeral) and not name_of(
            node
        ):
            stack = [body]
        case t.Juxtaposition(factors):
            calls = (b for a, b in pairwise(factors) if a == t.Symbol(r"\Gamma"))
            stack = [x for call in calls for x, _ in names_in(call)]
        case _:
            return
    while stack:
        if name := name_of(part := stack.pop()):
            yield name.base
        elif isinstance(part, t.Superscript):
            is_even = isinstance(part.exponent, t.Numeral) and part.exponent.value % 2 == 0
            stack += [] if is_even and not spell(part.base).startswith(r"\sigma") else [part.base]
        elif isinstance(part, t.Juxtaposition | t.Quotient | t.Infix | t.Big):
            stack += part.children
        elif isinstance(part, t.Bracket) and part.kind in "([{":
            stack.append(part.body)
