"""How a page uses its letters: which are indices, which are functions, and what a prime means."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from functools import cache
from itertools import pairwise

from derive.check.infer.evidence import Key
from derive.check.notation.names import (
    Name,
    event_of,
    items,
    letters,
    name_of,
    names_in,
    unbold,
    variable_name,
)
from derive.syntax import spell
from derive.syntax import tree as t

ONE = t.Numeral(1)


@cache
def letter(name: str) -> str:
    r"""The letter in a name.

    >>> letter(r"\hat{\mathbf{\beta}}_0"), letter("X_{ij}")
    ('\\beta', 'X')
    """
    match = re.match(r"(?:\\[a-z]+\{)*(\\?[A-Za-z]+|.)", name)
    return match[1] if match else name


def is_capital(name: str) -> bool:
    return letter(name).lstrip("\\")[:1].isupper()


@cache
def unaccented(name: str) -> str:
    r"""`\hat{\beta}_0` and `\beta_0^{*}` are both of the kind of `\beta_0`."""
    name = re.sub(r"^\\(?:hat|tilde|check)\{(.*?)\}(?=$|[_^'])", r"\1", name)
    return re.sub(r"(\^.*|'+)$", "", name)


def range_of(node: t.Node | None, above: t.Node | None = None) -> t.Range | None:
    r"""`i = 1, ..., n`, `i \in \{1, ..., n\}`, `1 \le i \le n`, or the limits of a sum."""
    match node:
        case t.Relation(("=" | r"\in",), (t.Symbol() as index, values)):
            listed = items(values.body if isinstance(values, t.Bracket) else values, ",:")
            if above or (isinstance(listed[0], t.Numeral) and t.Dots() in listed[1:-1]):
                return t.Range(index, listed[0], above or listed[-1])
        case t.Relation((r"\le", r"\le"), (t.Numeral() as first, t.Symbol() as index, last)):
            return t.Range(index, first, last)
        case t.Symbol() if above:
            return t.Range(node, ONE, above)
    return None


def as_relation(statement: t.Calculation) -> t.Relation:
    return t.Relation(tuple(link.sign for link in statement.links), statement.members)


def bound_by(big: t.Big) -> list[str]:
    below = big.below.members[0] if isinstance(big.below, t.Relation) else big.below
    return letters(below) if below and big.operator in ("sum", "prod") else []


class Lexicon:
    def __init__(self, statements: Iterable[t.Calculation], lines: Iterable[t.TypeLine]) -> None:
        self.indices, self.sizes = {"i", "j"}, set[str]()
        self.functions: set[str] = set()
        self.plain: set[str] = set()
        self.lagged: set[t.Node] = set()  # the x of xₜ₋₁
        self.primes_transpose, self._ranges = False, list[t.Range]()
        nodes, statements = list[t.Node](), list(statements)
        for statement in statements:
            nodes += (node for member in statement.members for node in member.walk())
            self._note_range(range_of(as_relation(statement)))
            self._note_labels(statement)
        for node in nodes:
            self._note(node)
        inner = {x.last.index for x in self._ranges if isinstance(x.last, t.Subscript)}
        self.sizes -= {spell(x.index) for x in self._ranges if x.index in inner}  # the j of nⱼ
        lone = {x.members[0] for x in statements if not x.links}
        lone -= {x.members[0] for x in statements if x.links}
        names = [name for node in nodes if (name := name_of(node))]
        scripts = {x for name in names for x in name.parts}
        indexed = {x.base for x in names if {*map(spell, x.parts)} & self.indices}
        is_entry = any(x.base in indexed and x.parts[-1:] == (t.Symbol("k"),) for x in names)
        is_entry = is_entry and (
            t.Symbol("K") in nodes
            or any(
                x.parts[1:] == (t.Symbol("k"),) and spell(x.parts[0]) in self.indices for x in names
            )
        )
        k = t.Symbol("k")
        wholes = {x for own in statements for y in own.members for _, x in names_in(y)}
        is_bare = Name("k") in wholes or any(k in x.children for x in scripts)
        is_entry |= not is_bare and any(
            x.parts == (k,) and (replace(x, parts=()) in wholes or x.base in indexed)
            for x in wholes
        )  # αₖ beside α or αⱼ
        # "There are K features", and πₖ.
        if (t.Symbol("K") in lone or is_entry) and t.Symbol("k") in scripts:
            self.indices.add("k")
        bare = {
            x.key for own in statements if own.links for y in own.members for _, x in names_in(y)
        }
        ends = (name_of(x.children[-1]) for x in nodes if t.Dots() in x.children[1:-1])
        listed = {  # x₁, …, x_N beside xₙ
            spell(x.parts[0])
            for x in ends
            if x and len(x.parts) == 1
            if replace(x, parts=(t.Symbol(spell(x.parts[0]).lower()),)) in wholes
        }
        counted = {x.lower() for x in self.sizes | listed if x.isupper()} - bare - self.sizes
        self.indices |= {x for x in counted if t.Symbol(x) in scripts}  # the m beside an M
        # For each family, its number of indices and the letters in which its length is given.
        self.families: dict[str, int] = {}
        self.lengths: dict[str, set[str]] = defaultdict(set)
        for line in lines:
            own = {spell(each.index) for each in line.ranges}
            self.indices |= own
            for name in filter(None, map(variable_name, line.names)):
                self._note_family(name, own)
                self.plain |= {name.key} if name.family(own) == name.key else set()
        for node in nodes:
            if isinstance(node, t.Big) and (bound := bound_by(node)):
                for name in filter(None, map(name_of, node.body.walk())):
                    if self._note_family(name, bound) and node.above:
                        self.lengths[name.family(bound)].update(letters(node.above))
            elif (
                t.Dots() in node.children[1:-1]
                and (last := name_of(node.children[-1]))
                and last.parts
            ):
                self.lengths[last.stem(len(last.parts) - 1)].update(letters(last.parts[-1]))
            elif isinstance(node, t.Subscript | t.Superscript) and (loose := name_of(node)):
                self._note_family(loose, self.indices - self.sizes)

    def _note_labels(self, statement: t.Calculation) -> None:
        """The k of zₙ = k is an index if it is a subscript too, and the n of that or of μ_zₙ is."""
        nodes = [x for member in statement.members for x in member.walk()]
        parts = {x for node in nodes if (name := name_of(node)) for x in name.parts}
        events = [x for node in nodes if (x := event_of(node)) and x[1] in parts]
        own = [*(x.index for x, _ in events if isinstance(x, t.Subscript)), *(k for _, k in events)]
        own += (
            x.index for x in parts if isinstance(x, t.Subscript) and spell(x.base) in ("z", "c")
        )
        self.indices.update(x.name for x in own if isinstance(x, t.Symbol) and x.name.islower())

    def _note_range(self, found: t.Range | None) -> None:
        if found:
            self.indices.add(spell(found.index))
            self.sizes.update(letters(found.last))
            self._ranges.append(found)

    def _note(self, node: t.Node) -> None:
        if isinstance(node, t.Subscript) and isinstance(node.index, t.Addition):
            self.lagged.add(node.base)
        if isinstance(node, t.Big):
            self.indices.update(bound_by(node))
            self._note_range(range_of(node.below, node.above))
        for left, right in pairwise(node.factors if isinstance(node, t.Juxtaposition) else ()):
            if isinstance(left, t.Prime):
                called = isinstance(right, t.Bracket) and variable_name(items(right.body)[0])
                capital = any(spell(x)[:1].isupper() for x in (left, right))
                mirrored = left.base in node.children or isinstance(left.base, t.Bracket)
                own = name_of(right) if isinstance(left.base, t.Subscript) else None
                is_row = own and unbold(own.base) == r"\beta"
                self.primes_transpose |= not called and bool(mirrored or capital or is_row)
            elif isinstance(right, t.Bracket) and right.kind in "([" and (name := name_of(left)):
                listed = isinstance(right.body, t.Series | t.Relation)
                self.functions.update([name.key] if listed or name_of(right.body) else [])

    def _note_family(self, name: Name, indices: Container[str]) -> bool:
        labels = name.labels(indices)
        if labels == len(name.parts) or any(isinstance(part, t.Series) for part in name.parts):
            return False
        labels = min(labels, name.labels(self.indices - self.sizes))
        self.families.setdefault(name.stem(labels), len(name.parts) - labels)
        return True

    def key(self, name: Name, bound: Container[str] = ()) -> Key:
        """x₁ and xₙ are members of the family xᵢ, but μ₀ and μₙ are symbols beside μᵢ."""
        if name.key in self.plain or any(isinstance(part, t.Series) for part in name.parts):
            return Key(name.key)
        for labels, part in enumerate(name.parts):
            stem, contained = name.stem(labels), letters(part)
            known = stem in self.families and name.key not in self.families
            last = labels == len(name.parts) - 1
            if (
                any(x in bound or (x in self.indices and x not in self.sizes) for x in contained)
                or (
                    known
                    and any(x in self.indices or x in self.lengths[stem] for x in contained)
                    and last
                )
                or (known and last and isinstance(part, t.Numeral) and 0 < part.value < 10)
            ):
                return Key(stem, len(name.parts) - labels)
        return Key(name.key)
