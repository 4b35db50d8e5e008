"""The declarations in force at one place of a document."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace

from derive.check.names import Name, letters, variable_name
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
        case t.TypeLine(names=names) if strays := [x for x in names if not variable_name(x)]:
            return f"{spell(strays[0])} is not a name"
    return None


@dataclass(frozen=True)
class Typed:
    """One name of a type line. `position` is the line's place, and −1 if it was inferred."""

    node: t.Node
    line: t.TypeLine
    ranges: tuple[t.Range, ...]
    position: int
    guessed: bool = False

    @property
    def is_declared(self) -> bool:
        return self.position >= 0

    def __str__(self) -> str:
        sizes = f"({', '.join(map(spell, self.line.sizes))})" * bool(self.line.sizes)
        ranges = ", ".join(
            f"{spell(r.index)} = {spell(r.first)}..{spell(r.last)}" for r in self.ranges
        )
        return f"{spell(self.node)}: {self.line.kind}{sizes}{f' for {ranges}' * bool(ranges)}"


@dataclass(frozen=True, eq=False)
class Scope:
    """Types by name, those of families such as yᵢ by their name less the indices."""

    plain: Mapping[str, Typed] = field(default_factory=dict)
    families: Mapping[str, Typed] = field(default_factory=dict)
    ranges: Mapping[str, t.Range] = field(default_factory=dict)
    givens: tuple[t.GivenLine, ...] = ()
    conventions: tuple[t.GivenLine, ...] = ()  # inferred, and yielding to the page's own word
    propto: tuple[t.Node, ...] = ()
    has_types: bool = False  # whether the author declares any

    def extended(
        self, lines: Iterable[t.Declaration], position: int = -1, guessed: Container[str] = ()
    ) -> Scope:
        """This scope with more lines. Inferred ones never override what is there."""
        plain, families, ranges = dict(self.plain), dict(self.families), dict(self.ranges)
        givens: list[t.GivenLine] = []
        propto, has_types, declared = self.propto, self.has_types, position >= 0
        for line in lines:
            match line:
                case t.TypeLine() if fault(line):
                    continue
                case t.TypeLine(kind="index"):
                    ranges |= {spell(i): t.Range(i, t.Number(1), line.sizes[0]) for i in line.names}
                case t.TypeLine():
                    has_types |= declared
                    for node in line.names:
                        name = variable_name(node) or Name(spell(node))
                        held = [letter for part in name.parts for letter in letters(part)]
                        own = {spell(r.index): r for r in line.ranges}
                        axes = tuple(own[letter] for letter in held if letter in own)
                        table, key = (families, name.family(own)) if axes else (plain, name.key)
                        is_guess = spell(node) in guessed or key in guessed
                        if declared or not self.declares(self.apart(key) if axes else key):
                            table[key] = Typed(node, line, axes, position, is_guess)
                            if axes:
                                table[f"{{{key}}}"] = table[key]
                case t.GivenLine():
                    givens.append(line)
                case t.ProptoLine():
                    propto = line.variables
            if isinstance(line, t.TypeLine | t.GivenLine):
                ranges |= {spell(r.index): r for r in line.ranges}
        return Scope(
            plain,
            families,
            ranges if declared else ranges | dict(self.ranges),
            self.givens + tuple(givens) * declared,
            self.conventions + tuple(givens) * (not declared),
            propto,
            has_types,
        )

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
        bare = replace(name, marks=name.marks.removesuffix("'"))
        if bare == name or self.declares(self.key(name, self.ranges)):
            return None
        typed = self.plain.get(bare.key) or self.families.get(bare.family({*self.ranges, "i", "j"}))
        return bare if typed and typed.is_declared and typed.line.sizes else None

    def declared_at(self, key: str) -> int:
        """Where the author last gave the name a type, or −1."""
        return max(
            (table[key].position for table in (self.plain, self.families) if key in table),
            default=-1,
        )

    def declares(self, key: str) -> bool:
        return self.declared_at(key) >= 0
