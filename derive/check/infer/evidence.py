"""What a stretch of a page says about its symbols, before any of it is weighed."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from derive.syntax import tree as t

Kind: TypeAlias = Literal["scalar", "vector", "row", "matrix"]

# An expression reduced to what bears on shapes: a key, or an operation and its operands.
Skeleton: TypeAlias = "Key | tuple[Any, ...]"


class Key(NamedTuple):
    r"""A symbol: `\mu_0` has no indices, and the family `y_i` is `y` with one."""

    name: str
    indices: int = 0


@dataclass
class Evidence:
    """`domains` are hinted by usage, and `stated` by a law, by ∈ or in words.

    For a matrix, "positive" means positive definite.
    """

    skeletons: list[Skeleton] = field(default_factory=list)
    nodes: dict[Key, t.Node] = field(default_factory=dict)  # each symbol, as first written
    used: set[Key] = field(default_factory=set)  # more than mentioned as an argument
    kinds: dict[Key, Kind] = field(default_factory=dict)
    sizes: dict[Key, tuple[t.Node, ...]] = field(default_factory=dict)
    domains: set[tuple[Key, str]] = field(default_factory=set)
    stated: set[tuple[Key, str]] = field(default_factory=set)
    supports: dict[Key, str] = field(default_factory=dict)
    ranges: Counter[tuple[Key, int, t.Node, t.Node]] = field(default_factory=Counter)
    indices: dict[str, tuple[t.Node, t.Node] | None] = field(default_factory=dict)
    loose: dict[tuple[Key, int], str] = field(default_factory=dict)
    axes: list[tuple[str, Key, int]] = field(default_factory=list)  # each use of a loose index
    dimensions: list[tuple[str, tuple[Key, ...]]] = field(default_factory=list)  # d in (2π)ᵈ
    counted: list[tuple[str, tuple[Key, ...]]] = field(default_factory=list)  # "the p weights w"
    bounds: list[tuple[t.Node, t.Node]] = field(default_factory=list)  # n ≥ y in a binomial
    conversions: list[tuple[t.Node, t.Node]] = field(default_factory=list)  # τ and 1/σ²
    picked: list[tuple[Key, Key, int]] = field(default_factory=list)  # z, μ and the axis, of μ_zᵢ
    chosen: dict[Key, t.Node] = field(default_factory=dict)  # the letter of each such family
    chances: list[tuple[Key, Key]] = field(default_factory=list)  # z and π, of zᵢ ~ Cat(π)
    defined: set[Key] = field(default_factory=set)
    declared: set[Key] = field(default_factory=set)
    transposed: set[Key] = field(default_factory=set)
    squares: set[Key] = field(default_factory=set)  # under an inverse, a trace or bars
    oblong: set[Key] = field(default_factory=set)  # known not to be square
    designs: set[Key] = field(default_factory=set)  # the X of (XᵀX)⁻¹
    modelled: set[Key] = field(default_factory=set)  # in a law
    integrated: set[Key] = field(default_factory=set)

    def add(self, other: Evidence) -> None:
        """Take in later evidence. Where the two differ, the earlier stands."""
        for name, mine in vars(self).items():
            theirs = getattr(other, name)
            if isinstance(mine, list):
                mine += theirs
            elif isinstance(mine, set | Counter):
                mine.update(theirs)
            else:
                mine.update({k: v for k, v in theirs.items() if mine.get(k) is None})

    def name_chosen(self) -> None:
        """A family whose members only a label picks, as in μ_zᵢ, has the index k."""
        for key, letter in self.chosen.items():
            if key not in self.nodes and ("k" in self.indices or Key("k") not in self.used):
                self.nodes[key] = t.Subscript(letter, t.Symbol("k"))
                self.loose.setdefault((key, 0), "k")
                self.indices.setdefault("k", None)

    def contradicts(self, later: Evidence) -> bool:
        """Whether the later evidence gives a symbol another stated type."""
        tables = [(vars(self)[name], vars(later)[name]) for name in ("kinds", "sizes", "supports")]
        oblong = (key for key, sizes in self.sizes.items() if len(set(sizes)) == 2)
        narrow = (key for key, said in self.stated if said in ("symmetric", "positive", "binary"))
        is_lifted = any((key, "general") in later.stated for key in narrow)
        if is_lifted or any((key, "square") in later.stated for key in oblong):
            return True
        return any(mine.get(k, v) != v for mine, theirs in tables for k, v in theirs.items())
