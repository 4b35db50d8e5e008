"""The declarations in force at one place of a document."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive.check.infer import Guess
from derive.check.notation import habits
from derive.check.notation.names import Name, letters, variable_name
from derive.syntax import spell
from derive.syntax import tree as t

_SIZES = {"real": 0, "positive": 0, "probability": 0, "natural": 0, "count": 0, "binary": 0}
_SIZES |= {"vector": 1, "simplex": 1, "matrix": 2, "symmetric": 1, "spd": 1, "index": 1}


def fault(line: t.Declaration) -> str | None:
    """What is wrong with a line of declarations, if anything."""
    match line:
        case t.BadLine(_, reason):
            return reason
        case t.TypeLine(kind=kind) if kind not in _SIZES:
            return f"{kind} is not a type; the types are {', '.join(_SIZES)}"
        case t.TypeLine(kind=kind, sizes=sizes) if len(sizes) != _SIZES[kind]:
            return f"{kind} takes {('no size', 'one size', 'two sizes')[_SIZES[kind]]}"
        case t.TypeLine(names=names) if bad := [x for x in names if not variable_name(x)]:
            return f"{spell(bad[0])} is not a name"
        case t.ConventionLine(words=words) if not habits.named(words):
            return f"{words} is not a convention; the nearest is {habits.nearest(words)}"
    return None


@dataclass(frozen=True)
class Typed:
    """One name of a type line. `position` is the line's place, and −1 if it was inferred."""

    node: t.Node
    line: t.TypeLine
    ranges: tuple[t.Range, ...]
    position: int
    guessed: bool = False
    general: bool = False  # the text rules out any narrower type

    @property
    def is_declared(self) -> bool:
        return self.position >= 0

    def __str__(self) -> str:
        sizes = f"({', '.join(map(spell, self.line.sizes))})" if self.line.sizes else ""
        ranges = ", ".join(
            f"{spell(r.index)} = {spell(r.first)}..{spell(r.last)}" for r in self.ranges
        )
        return f"{spell(self.node)}: {self.line.kind}{sizes}{f' for {ranges}' if ranges else ''}"


@dataclass(frozen=True, eq=False)
class SymbolTable:
    """Types by name, those of families such as yᵢ by their name less the indices."""

    plain: Mapping[str, Typed] = field(default_factory=dict)
    families: Mapping[str, Typed] = field(default_factory=dict)
    ranges: Mapping[str, t.Range] = field(default_factory=dict)
    givens: tuple[t.GivenLine, ...] = ()
    habits: tuple[t.GivenLine, ...] = ()  # inferred, and yielding to the page's own word
    propto: tuple[t.Node, ...] = ()
    conventions: tuple[str, ...] = ()

    def declaring(self, lines: Sequence[t.Declaration], position: int) -> SymbolTable:
        """With the author's lines, which stand at that position."""
        table = self._typed(lines, position, Guess())
        propto = [line.variables for line in lines if isinstance(line, t.ProptoLine)]
        said = (line.words for line in lines if isinstance(line, t.ConventionLine))
        return replace(
            table,
            ranges={**self.ranges, **table.ranges},
            givens=self.givens + tuple(x for x in lines if isinstance(x, t.GivenLine)),
            propto=propto[-1] if propto else self.propto,
            conventions=(*self.conventions, *said),
        )

    def guessing(self, guess: Guess) -> SymbolTable:
        """With inferred lines, which never override what is declared."""
        table = self._typed(guess.lines, -1, guess)
        habits = tuple(line for line in guess.lines if isinstance(line, t.GivenLine))
        return replace(table, ranges={**table.ranges, **self.ranges}, habits=habits)

    def _typed(self, lines: Sequence[t.Declaration], position: int, guess: Guess) -> SymbolTable:
        """With the types of the lines, and with their ranges alone."""
        plain, families, ranges = dict(self.plain), dict(self.families), dict[str, t.Range]()
        for line in lines:
            if not isinstance(line, t.TypeLine | t.GivenLine) or fault(line):
                continue
            own = {spell(r.index): r for r in line.ranges}
            ranges |= own
            if isinstance(line, t.TypeLine) and line.kind == "index":
                ranges |= {spell(i): t.Range(i, t.Numeral(1), line.sizes[0]) for i in line.names}
            elif isinstance(line, t.TypeLine):
                for node in line.names:
                    name = variable_name(node) or Name(spell(node))
                    axes = tuple(own[x] for part in name.parts for x in letters(part) if x in own)
                    key = name.family(own) if axes else name.key
                    if position >= 0 or not self.declares(self.apart(key) if axes else key):
                        flags = (spell(node) in names for names in (guess.guessed, guess.general))
                        typed = Typed(node, line, axes, position, *flags)
                        (families if axes else plain)[key] = typed
                        families |= {f"{{{key}}}": typed} if axes else {}
        return replace(self, plain=plain, families=families, ranges=ranges)

    def apart(self, stem: str) -> str:
        """The key of a family. The yᵢ make up y, but the μⱼ are not a μ of their own type."""
        plain, family = self.plain.get(stem), self.families.get(stem)
        if plain is None or (
            plain.line.sizes and not (family and family.line.sizes and plain.line.kind != "matrix")
        ):
            return stem
        return f"{{{stem}}}"

    def key(self, name: Name, indices: Container[str]) -> str:
        """The key of the symbol, or of the family that it is a member of."""
        stem = name.key if name.key in self.plain else name.family(indices)
        return stem if stem == name.key else self.apart(stem)

    def transposed(self, name: Name) -> Name | None:
        """The xᵢ of x′ᵢ, if that is a declared vector or matrix and x′ᵢ has no type of its own."""
        if not name.marks.endswith("'") or self.declares(self.key(name, self.ranges)):
            return None
        bare = replace(name, marks=name.marks[:-1])
        typed = self.plain.get(bare.key) or self.families.get(bare.family({*self.ranges, "i", "j"}))
        return bare if typed and typed.is_declared and typed.line.sizes else None

    def typed(self, key: str) -> Typed | None:
        return self.plain.get(key) or self.families.get(key)

    def declared_at(self, key: str) -> int:
        """Where the author last gave the name a type, or −1."""
        plain, family = self.plain.get(key), self.families.get(key)
        return max(plain.position if plain else -1, family.position if family else -1)

    def declares(self, key: str) -> bool:
        return self.declared_at(key) >= 0
