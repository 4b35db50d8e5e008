"""The law of labels whose chances are integrated out, in terms of the page's counts.

Draws with the chances θ enter the law of θ only by their counts, as the factor Πₖ θₖ^nₖ. So the
chance of one more is the mean of θ under that kernel, and the chance of them all is its integral.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from derive.bayes import Dirichlet, moments
from derive.check import cues
from derive.check.assumptions import Support, Weight
from derive.check.elaborate import engine
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.names import (
    letters,
    name_of,
    names_in,
    parts_of,
    unbold,
)
from derive.check.notation.spelling import ONES
from derive.check.page.model import Factor
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    At,
    Index,
    Product,
    Stack,
    Sum,
    Term,
    Var,
    substitute,
)
from derive.terms.claim import Claim
from derive.terms.printing.names import unicode

GROUP, LABEL, WORD = "group", "label", "word"


@dataclass(frozen=True)
class DirichletBlock:
    """Dirichlet chances, and the draws from them. `axes` are the roles of their counts' indices."""

    prior: Factor
    child: Factor
    axes: tuple[str, ...]


@dataclass(frozen=True)
class _Count:
    parts: tuple[t.Node, ...]
    is_less: bool  # one draw is left out


def count_of(node: t.Node, letter: str = "[nNmMcC]") -> _Count | None:
    """nₖ, n_{dk}^{−i}, N_{k,−i} or n_{k·}, by its look."""
    parts, is_less = list[t.Node](), False
    while isinstance(node, t.Subscript | t.Superscript):
        script = node.index if isinstance(node, t.Subscript) else node.exponent
        is_bracketed = isinstance(script, t.Bracket)
        own = [
            y for x in parts_of(script.children[0] if is_bracketed else script) for y in parts_of(x)
        ]
        if isinstance(node, t.Superscript) and not (is_bracketed or isinstance(script, t.Negative)):
            return None
        if any(isinstance(y, t.Numeral) for x in own for y in x.walk()):
            return None
        for part in own:
            head, *rest = part.terms if isinstance(part, t.Addition) else (part,)
            is_less |= bool(rest) or isinstance(head, t.Negative)
            parts += (
                []
                if isinstance(head, t.Negative | t.Dots) or spell(head) in (r"\cdot", r"\bullet")
                else [head]
            )
        node = node.base
    is_lettered = isinstance(node, t.Symbol) and re.fullmatch(letter, node.name)
    return _Count(tuple(parts), is_less) if is_lettered and (parts or is_less) else None


def _left_out(node: t.Node) -> set[str]:
    return {y for x in node.walk() if isinstance(x, t.Negative) for y in letters(x)}


def drawn_key(reader: Reader, node: t.Node) -> str:
    """That of z, for **z**, z₋ᵢ and z₁:ₙ."""
    while isinstance(node, t.Subscript | t.Superscript):
        node = node.base
    key, plain = spell(node), unbold(spell(node))
    return reader.model.sample(key) or (key if key in reader.model.symbols else plain)


class CountTable:
    """The counts of each block, as free variables, and the page's symbols for them."""

    def __init__(
        self, reader: Reader, right: t.Node, blocks: list[DirichletBlock], value: t.Node | None
    ) -> None:
        self.page, self.place, self.notes = reader.page, reader.place, reader.notes
        self.right = right
        self.is_conditional = value is not None
        rows = (
            x
            for block in blocks
            if GROUP in block.axes
            for x in parts_of(block.child.written[0].parameters[-1].children[1])
        )
        self.letters = {
            GROUP: next((letters(x)[0] for x in rows), "d"),
            LABEL: spell(value) if value else "k",
        }
        self.roles = {x for block in blocks for x in block.axes}
        self.sizes = {role: self._size(reader, role, blocks) for role in sorted(self.roles)}
        words = (x for node in right.walk() if (own := count_of(node)) for x in own.parts)
        self.bound = {
            letters(x.below)[0]: x.above for x in right.walk() if isinstance(x, t.Big) and x.below
        }
        free = {
            spell(x) for x in words if self._role(x) == WORD and letters(x)[0] not in self.bound
        }
        self.letters[WORD] = "v" if not free or "_" in min(free) else min(free)
        self.words = {x for node in right.walk() for x in node.children if spell(x) in free}
        if len(free) > 1:
            raise NotRead("its counts are of several words")
        self.counts: dict[tuple[str, ...], Term] = {}
        self.free: list[Var] = []
        for block in sorted(blocks, key=lambda x: WORD not in x.axes):
            if block.axes == (LABEL,) and (LABEL, WORD) in self.counts:
                k, v = self.index(LABEL), self.index(WORD)
                self.counts[block.axes] = Stack(Sum(self.counts[LABEL, WORD][k, v], v), k)
            else:
                name = rf"n^{{\mathrm{{{block.axes[-1]}s}}}}"
                first, *rest = (self.sizes[x] for x in block.axes)
                self.free.append(Var(name, "count", first, rest[0] if rest else 1))
                self.counts[block.axes] = self.free[-1]
        bound: dict[str, Term] = {self.letters[x]: self.index(x) for x in self.roles if value}
        bound |= {f"#{''.join(axes)}": x for axes, x in self.counts.items()}
        bound |= {x.name: x for x in self.sizes.values()}
        self.reader = reader.binding(bound)
        self.priors = {x: self._prior(x) for x in blocks}
        self.notes.explained.update(
            x.name for x in (*self.free, *self.sizes.values(), *map(self.index, self.roles))
        )

    def index(self, role: str) -> Index:
        return Index(self.letters[role], self.sizes[role])

    def _size(self, reader: Reader, role: str, blocks: list[DirichletBlock]) -> Var:
        said = self.page.topics.counted(cues.COUNTED_KINDS[role], self.place)
        lists = (x.prior.written[0].parameters[0] for x in blocks if x.axes[-1] == role)
        parts = [y for x in lists for y in x.walk()]
        ends = [y.above for y in parts if isinstance(y, t.Big)]
        ends += [y.index for y in parts if isinstance(y, t.Subscript) and spell(y.base) in ONES]
        own = self.letters.get(role, "v")
        ends += [self.place.ranges[own].last] if own in self.place.ranges else []
        node = next(filter(None, [said, *ends]), t.Symbol(own.upper()))
        if not (
            said
            or ends
            or role == GROUP
            or any(spell(node) in x.prior.place.mentioned for x in blocks)
        ):
            self.notes.doubt(f"nothing says how many {role}s there are", Weight.SLIGHT)
        return Var(spell(node), "natural")

    def _prior(self, block: DirichletBlock) -> Term:
        """A parameter that the link never indexes is the same for each entry."""
        node, size = block.prior.written[0].parameters[0], self.sizes[block.axes[-1]]
        if isinstance(node, t.Juxtaposition) and letters(node.factors[-1])[:1] in (
            [x] for x in ONES
        ):  # α1
            node = t.Juxtaposition(node.factors[:-1]) if node.factors[2:] else node.factors[0]
        bodies = [x.body for x in node.walk() if isinstance(x, t.Big)]
        names = [
            x for _, x in names_in(bodies[0] if bodies else node) if x.key not in self.reader.bound
        ]
        if len(names) != 1 or (names[0].parts and not bodies and spell(names[0].parts[0]) != "0"):
            raise NotRead(f"the prior at line {block.prior.place.line} is out of reach")
        key = unbold(names[0].base if bodies else names[0].key)
        used = [x for _, x in names_in(self.right) if unbold(x.base) == key and x.key != key]
        is_vector = bodies or used or key != names[0].key
        own = Var(key, "positive", size if is_vector else 1)
        self.reader = self.reader.binding(
            {key: own, names[0].base if bodies else names[0].key: own}
        )
        self.notes.explained.add(key)
        if is_vector and not (bodies or name_of(node)):
            raise NotRead(f"the prior at line {block.prior.place.line} is out of reach")
        return own if is_vector else Stack(self.reader.term(node), Index("j", size))

    def _role(self, part: t.Node) -> str:
        letter = letters(part)[0]
        limit = self.bound.get(letter)
        by_limit = (
            role for role, size in self.sizes.items() if limit and size.name == spell(limit)
        )
        by_letter = (role for role in (GROUP, LABEL) if self.letters[role] == letter.rstrip("'"))
        usual = (
            WORD if WORD in self.roles and not (letter in self.bound and letter in "jl") else LABEL
        )
        return next(by_limit, next(by_letter, usual))

    def written(self, node: t.Node) -> t.Node:
        """The node with each count as an entry or a total of a block's."""
        if (count := count_of(node)) is None or not self._is_meant(node, count):
            if isinstance(node, t.Big) and node.below and not node.above and name_of(node.below):
                node = replace(node, above=t.Symbol(self.sizes[self._role(node.below)].name))
            is_word = node in self.words and WORD in self.roles
            return t.Symbol(self.letters[WORD]) if is_word else node.map(self.written)
        own = {self._role(x): x for x in count.parts}
        tables = sorted(
            (x for x in self.counts if {*own} <= {*x}), key=lambda x: (len(x), GROUP in x)
        )
        if len(own) < len(count.parts) or not tables:
            raise NotRead(f"what {spell(node)} counts is not known")
        at = [
            t.Symbol(
                self.letters[x]
                if isinstance(own.get(x), t.Subscript)
                else spell(own[x])
                if x in own
                else f"{x[0]}''"
            )
            for x in tables[0]
        ]
        found: t.Node = t.Subscript(t.Symbol(f"#{''.join(tables[0])}"), t.Series(",", tuple(at)))
        for role, letter in zip(tables[0], at, strict=True):
            if role not in own:
                found = t.Bracket("(", t.Big("sum", letter, t.Symbol(self.sizes[role].name), found))
        is_total = LABEL not in own and not count.is_less and self.is_conditional
        if self.is_conditional != (count.is_less or self._is_said_less(node)) and not is_total:
            raise NotRead(f"whether {unicode(spell(node))} leaves one draw out is not known")
        if (left := _left_out(node)) and not left <= {*letters(self.place.head)}:
            raise NotRead(f"{unicode(spell(node))} leaves out another draw")
        if is_total and not self._has_mark:
            self.notes.doubt(f"{unicode(spell(node))} may leave one draw out", Weight.TOTAL)
        self.notes.use(f"{unicode(spell(node))} as a count", Support.DEFAULT)
        self.notes.explained.add(spell(node))
        return t.Bracket("(", t.Addition((found, t.Numeral(1)))) if is_total else found

    @property
    def _has_mark(self) -> bool:
        return any(x.is_less for x in map(count_of, self.right.walk()) if x)

    def _about(self, node: t.Node) -> list[str]:
        """The sentences and formulas of the passage that introduce a symbol of this look."""
        near = self.page.places[self.place.passage : self.place.position + 6]
        own = [
            x
            for x in near
            if x is not self.place and count_of(x.head) and letters(x.head)[0] == letters(node)[0]
        ]
        return [f"{x.wording.sentence.text} {' '.join(map(spell, x.members[1:]))}" for x in own]

    def _is_meant(self, node: t.Node, count: _Count) -> bool:
        return count.is_less or any(map(cues.COUNTING.search, self._about(node)))

    def _is_said_less(self, node: t.Node) -> bool:
        said = self._about(node)
        return (
            self.is_conditional and not self._has_mark and any(map(cues.LEAVING_OUT.search, said))
        )

    def _kernel(self, block: DirichletBlock, row: Term | None) -> tuple[Var, Term]:
        counts, size = self.counts[block.axes], self.sizes[block.axes[-1]]
        theta, j = Var("#theta", "simplex", size), Index("#j", size)
        power = counts[j] if row is None else counts[row, j]
        return theta, Dirichlet(self.priors[block]).at(theta) * Product(theta[j] ** power, j)

    def predictive(self, block: DirichletBlock, k: Index) -> Term:
        at = [k if x == LABEL else self.index(x) for x in block.axes]
        theta, kernel = self._kernel(block, at[0] if at[1:] else None)
        found = engine.recognised(self.reader, kernel, theta)
        if not found or (mean := found[0][1].mean) is None:
            raise NotRead("the law of its chances is out of reach")
        return engine.plain(At(mean, at[-1]))

    def marginal(self, block: DirichletBlock) -> Term:
        row = self.index(block.axes[0]) if block.axes[1:] else None
        theta, kernel = self._kernel(block, row)
        value = moments.total(kernel, theta, ()).value
        if row is not None and not any(
            isinstance(x, t.Big) and isinstance(y, t.Big) and x is not y
            for x in self.right.walk()
            for y in x.walk()
        ):
            raise NotRead("it may be of one row of the counts")
        return value if row is None else Product(value, row)

    def closed(self, claim: Claim, label: str) -> Claim:
        """With the number of draws as the total of the counts."""
        typed = self.place.scope.families.get(label)
        if (LABEL,) not in self.counts or not typed or len(typed.ranges) != 1:
            return claim
        size, k = spell(typed.ranges[0].last), Index("j", self.sizes[LABEL])
        total = Sum(self.counts[(LABEL,)][k], k) + int(self.is_conditional)
        sizes = {x for free in claim.free for x in free.free[:-1]}
        own = {x: total for x in claim.free if x.name == size and x not in sizes}
        return replace(claim, left=substitute(claim.left, own), right=substitute(claim.right, own))
