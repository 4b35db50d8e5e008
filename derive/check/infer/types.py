"""Turn the kinds and the evidence of a section into declarations."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count

from derive.check.infer.evidence import Evidence, Key, Kind, Skeleton
from derive.check.infer.lexicon import ONE, letter, unaccented
from derive.check.infer.shapes import Size, Sizes, keys_in
from derive.check.notation.names import capital, name_of
from derive.syntax import expression, spell
from derive.syntax import tree as t

_NARROWEST_FIRST = ("binary", "probability", "natural", "count", "positive", "real")
_POSITIVE = (r"\sigma", r"\tau", r"\kappa", r"\nu")
_COVARIANCES = (r"\Sigma", r"\Lambda", r"\Omega", r"\Psi")
# Letters that name a size, and the symbols whose rows they usually count.
_USUAL_SIZES = {"n": "y|X", "N": "y|X|t", "p": r"\\beta", "k": r"\\beta", "d": ".*", "D": ".*"}
_CONSTANTS = (r"\pi", "e", r"\top", r"\cdot", "*", r"\mathbb{R}", r"\mathrm{const}")


@dataclass(frozen=True)
class Type:
    """The type of one symbol, as a declaration would give it."""

    node: t.Node
    kind: str
    sizes: tuple[str, ...] = ()
    ranges: tuple[t.Range, ...] = ()
    stated: bool = False
    general: bool = False  # the text rules out any narrower type
    lasts: bool = False  # a law gives it its domain, which then holds beyond the passage

    def __str__(self) -> str:
        sizes = f"({', '.join(self.sizes)})" if self.sizes else ""
        return f"{self.kind}{sizes}{clause(self.ranges)}"


def clause(ranges: Iterable[t.Range]) -> str:
    text = ", ".join(f"{spell(r.index)} = {spell(r.first)}..{spell(r.last)}" for r in ranges)
    return f" for {text}" if text else ""


class Typing:
    """The types of a section's symbols.

    `earlier` are those of the sections before it, and `letters` are all that the page uses.
    """

    def __init__(
        self,
        evidence: Evidence,
        kinds: Mapping[Key, Kind],
        earlier: Mapping[Key, Type],
        letters: Container[str],
    ) -> None:
        self.evidence, self.kinds, self.earlier = evidence, kinds, earlier
        self.letters = letters
        self.hinted, self.stated = _grouped(evidence.domains), _grouped(evidence.stated)
        for key, hinted in self.hinted.items():  # z > 0 is an event, where z has a law on the line
            if "above" in hinted and evidence.supports.get(key) != "real":
                hinted.add("positive")
        self.ranges: dict[tuple[Key, int], tuple[t.Node, t.Node]] = {}
        for key, axis, first, last in sorted(
            evidence.ranges, key=lambda r: (not name_of(r[3]), -evidence.ranges[r])
        ):
            self.ranges.setdefault((key, axis), (first, last))
        self.names = {key.name for key in evidence.nodes}
        self.sizes = Sizes(kinds, self._oblong())
        self.guessed_sizes: set[str] = set()
        self._unify()
        self.types = {
            key: replace(
                self._type(key, node),
                general="general" in self.stated[key],
                lasts=key in evidence.modelled or (key in earlier and earlier[key].lasts),
            )
            for key, node in evidence.nodes.items()
            if self._is_needed(key)
        }
        for size in sorted(size for size in self.guessed_sizes if name_of(expression(size))):
            self.types[Key(size)] = Type(expression(size), "natural")
        for index, known in evidence.indices.items():
            _, last = self._family_range(index) or known or self._usual_range(index)
            self.types[Key(index)] = Type(t.Symbol(index), "index", (spell(last),), (), bool(known))

    def kind(self, key: Key) -> Kind:
        return self.kinds.get(key, "scalar")

    def _family_range(self, index: str) -> tuple[t.Node, t.Node] | None:
        places = [place for place, loose in self.evidence.loose.items() if loose == index]
        places += ((key, axis) for loose, key, axis in self.evidence.axes if loose == index)
        return next((self.ranges[place] for place in places if place in self.ranges), None)

    def _usual_range(self, index: str) -> tuple[t.Node, t.Node]:
        """The range of an index that never has limits: that of a vector, or else by its letter."""
        for place, letter_ in self.evidence.loose.items():
            whole = Key(place[0].name)
            if letter_ == index and self._is_whole(whole, place[0]):
                size = self.sizes.find((whole, place[1]))
                if isinstance(size, str):
                    return ONE, expression(size)
        stems = {key.name for key in self.evidence.nodes if key.indices}  # no size, as the n of nₖ
        old = self.earlier.get(Key(index))
        if old and old.kind == "index" and old.sizes[0] not in stems:
            return ONE, expression(old.sizes[0])
        usual = {"i": "nNm", "j": "Jpd", "k": "Km", "t": "T", "n": "N"}.get(index, "Mm")
        free = [x for x in (*usual, "M") if x not in stems or Key(x) in self.evidence.nodes]
        free = [x for x in free if Key(x) not in self.evidence.defined or x == usual[0]]
        free = [x for x in free if self.evidence.supports.get(Key(x), "count") == "count"]
        last = next((x for x in free if x in self.names), (free or usual)[0])
        self.guessed_sizes.add(last)
        return ONE, t.Symbol(last)

    def range(self, key: Key, axis: int) -> tuple[t.Node, t.Node]:
        index = self.evidence.loose.get((key, axis), "i")
        known = self.ranges.get((key, axis)) or self._family_range(index)
        return known or self.evidence.indices.get(index) or self._usual_range(index)

    def _is_whole(self, whole: Key, family: Key) -> bool:
        """Whether y is the vector of the yᵢ, or X the matrix of the Xᵢⱼ."""
        wanted = {1: "vector", 2: "matrix"}.get(family.indices)
        return self.kind(whole) == wanted and self.kind(family) == "scalar"

    def _is_definite(self, key: Key) -> bool:
        label = key.name.partition("_")[2].strip("{}")
        crossed = len(label) == 2 and label[0] != label[1] and not label.startswith("\\")
        if crossed or re.search(r"\^\{?\(?\d", key.name):
            return False
        if "general" in self.stated[key]:
            return False
        if "positive" not in self.stated[key] and self.stated[key] & {"special", "oblong"}:
            return False
        is_usual = letter(key.name) in _COVARIANCES and "described" not in self.stated[key]
        whole = Key(key.name.partition("_")[0])
        is_block = len(label) == 2 and whole in self.evidence.defined and self._is_definite(whole)
        return "positive" in self.stated[key] | self.hinted[key] or is_usual or is_block

    def _axes(self, key: Key) -> list[tuple[Key, int]]:
        axes = {"scalar": (), "vector": (0,), "row": (1,), "matrix": (0, 1)}[self.kind(key)]
        return [(key, axis) for axis in axes]

    def _oblong(self) -> list[Key]:
        """The matrices that many formulas transpose and only one makes square, by a slip."""
        evidence = self.evidence
        skeletons = list(dict.fromkeys(evidence.skeletons))
        uses = Counter(key for each in skeletons for key in set(keys_in(each)))
        suspects = [
            key
            for key in evidence.nodes
            if key in evidence.transposed and self.kind(key) == "matrix" and uses[key] > 3
            if self.stated[key] <= {"described"} and not self._is_definite(key)
        ][:20]
        trial, against = Sizes(self.kinds, suspects), Counter[Key]()
        for skeleton in skeletons if suspects else ():
            trial.of(skeleton)
            against.update(set(trial.squared))
            trial.squared.clear()
        slipped = [key for key in suspects if against[key] == 1 and key not in evidence.squares]
        square = {"square", "symmetric", "positive"}
        said = {key for key in evidence.nodes if "oblong" in self.stated[key]} | evidence.designs
        oblong = {
            key for key in said if not self.stated[key] & square and key not in evidence.sizes
        }
        return [key for key in evidence.nodes if key in {*slipped, *oblong, *evidence.oblong}]

    def fit(self, skeletons: Iterable[Skeleton]) -> Sizes:
        """How the skeletons fit under these types."""
        fit = Sizes(self.kinds, self.sizes.oblong)
        fit.parent = dict(self.sizes.parent)
        fit.of(("apart", *skeletons))
        return fit

    def _unify(self) -> None:
        """Stated sizes come first, then usage, then what is only likely."""
        evidence, unify = self.evidence, self.sizes.unify
        for key, stated in evidence.sizes.items():
            for axis, size in zip(self._axes(key), stated, strict=False):
                unify(axis, spell(size))
        for skeleton in dict.fromkeys(evidence.skeletons):
            self.sizes.of(skeleton)
        families = [key for key in evidence.nodes if key.indices]
        for place in self.ranges:
            self._unify_entries(*place)
        for key in evidence.nodes:
            axes = self._axes(key)
            is_square = self.stated[key] & {"symmetric", "square", "identity", "special"}
            if len(axes) == 2 and (is_square or self._is_definite(key)):
                unify(*axes)
            for kin in (Key(unaccented(key.name), key.indices), Key(key.name), _mean_of(key)):
                if kin in evidence.nodes and self.kind(kin) == self.kind(key):
                    for a, b in zip(axes, self._axes(kin), strict=True):
                        unify(a, b)
        for label, chances in evidence.chances:
            for own, family, along in evidence.picked:
                if own == label and self.kind(chances) == "vector":
                    unify((chances, 0), spell(self.range(family, along)[1]))
        self._unify_blocks()
        for key in families:
            for k in range(key.indices):
                self._unify_entries(key, k)
        self._inherit_sizes(stated=True)
        self._name_sizes()

    def _unify_blocks(self) -> None:
        """Σᵤᵥ has the rows of each xᵤ, and the columns of each xᵥ."""
        nodes = self.evidence.nodes
        for key in nodes:
            block = re.fullmatch(r"(.*)_\{(\w)(\w)\}", key.name)
            is_block = block and Key(f"{block[1]}_{{{block[3]}{block[3]}}}") in nodes
            for axis, label in enumerate(block.groups()[1:] if block and is_block else ()):
                for part in (x for x in nodes if x.name.endswith(f"_{label}")):
                    if (self.kind(key), self.kind(part)) == ("matrix", "vector"):
                        self.sizes.unify((key, axis), (part, 0))

    def _inherit_sizes(self, stated: bool) -> None:
        for key in self.evidence.nodes:
            if (old := self.earlier.get(key)) and old.stated == stated:
                sizes = old.sizes * (2 if old.kind in ("spd", "symmetric") else 1)
                for axis, size in zip(self._axes(key), sizes, strict=False):
                    if self._is_open(axis) and len(sizes) == len(self._axes(key)):
                        self.sizes.unify(axis, size)
                        self.guessed_sizes |= set() if stated else {size}

    def _unify_entries(self, key: Key, axis: int) -> None:
        last, member = spell(self.range(key, axis)[1]), Key(key.name, key.indices - 1)
        if self._is_whole(Key(key.name), key):
            self.sizes.unify((Key(key.name), axis), last)
        if self._is_whole(bold := Key(rf"\mathbf{{{key.name}}}"), key):
            self.sizes.unify((bold, axis), last)
        rows = Key(capital(key.name))
        is_row = (self.kind(rows), self.kind(key), key.indices) == ("matrix", "vector", 1)
        if (
            letter(key.name) in ("x", "h", r"\phi", r"\varphi", r"\psi")
            and is_row
            and (
                self.sizes.find((rows, 1))
                == self.sizes.find((key, 0))
                != self.sizes.find((rows, 0))
            )
        ):
            self.sizes.unify((rows, 0), last)
        if axis == member.indices and self.kind(key) == "scalar" and self.kind(member) == "vector":
            self.sizes.unify((member, 0), last)

    def _is_open(self, size: Size) -> bool:
        return not isinstance(self.sizes.find(size), str)

    def _name_sizes(self) -> None:
        """Give each size with no name the page's spare dimension, or else a letter of its own."""
        axes = [axis for key in self.evidence.nodes for axis in self._axes(key)]
        taken = {size for size in map(self.sizes.find, axes) if isinstance(size, str)}
        lengths = {spell(last) for _, last in self.ranges.values()}
        keys = [key for key in self.evidence.nodes if key in self.evidence.used]
        scalars = {key.name for key in keys if not key.indices and self.kind(key) == "scalar"}
        offers = [offer for offer in self.evidence.dimensions if offer[0] not in lengths]
        counts = lengths | {spell(x[1]) for x in self.evidence.indices.values() if x}
        chances = {key for key in keys if self.stated[key] & {"simplex", "entries"}}
        for size, usual in _USUAL_SIZES.items():
            if size in scalars and self._domain(Key(size))[0] in ("natural", "real"):
                fits = (k for k in keys if re.fullmatch(usual, _plain(k)))
                others = chances if size in counts else ()  # D documents have other words
                offers.append((size, tuple(k for k in fits if k not in others)))
        scalars |= {size for size, _ in self.evidence.counted}
        for size, fitting in self.evidence.counted + offers + self.evidence.dimensions:
            open_ = [axis for key in fitting for axis in self._axes(key)[:1] if self._is_open(axis)]
            if open_ and size not in taken and size in scalars:
                self._guess(open_[0], size, taken)
        self._inherit_sizes(stated=False)
        taken |= self.guessed_sizes
        fresh = chain("dpqrkm", (f"d_{k}" if k < 10 else f"d_{{{k}}}" for k in count(1)))
        taken |= self.names
        unused = (size for size in fresh if size not in taken and size not in self.letters)
        for axis in axes:
            if self._is_open(axis) and self._is_needed(axis[0]):
                self._guess(axis, next(unused), taken)

    def _guess(self, axis: Size, size: str, taken: set[str]) -> None:
        self.sizes.unify(axis, size)
        taken.add(size)
        self.guessed_sizes.add(size)

    def _domain(self, key: Key) -> tuple[str, bool]:
        """The narrowest domain that the page gives the entries, and whether it states it."""
        related = [Key(key.name)] if self._is_whole(Key(key.name), key) else []
        for keys in ([key, *related], [Key(unaccented(key.name), key.indices)]):
            stated = {domain for each in keys for domain in self.stated[each]}
            stated -= {"positive"} if "either sign" in stated else set()  # though it is a "rate"
            if "index" in stated:
                return "natural", True
            if stated & {"signed", "general", "negative", "nonnegative"}:  # usage hints nothing
                return next((d for d in _NARROWEST_FIRST if d in stated), "real"), True
            found = stated | {domain for each in keys for domain in self.hinted[each]}
            found |= {"probability"} if "simplex" in found else set()
            if domain := next((d for d in _NARROWEST_FIRST if d in found), None):
                is_drawn = self.evidence.supports.get(key) == "count"
                if is_drawn and domain in ("natural", "count"):
                    return "count", True  # though it is a number of trials, or is called n
                if domain == "count" and letter(key.name) in "nN":
                    domain = "natural"
                return domain, domain in stated and key in keys
        base, old = letter(key.name), self.earlier.get(key)
        if old and old.lasts and old.kind in _NARROWEST_FIRST:
            return old.kind, False
        is_usual = base in _POSITIVE and "described" not in self.stated[key]
        return "positive" if is_usual else "natural" if base in "nN" else "real", False

    def _type(self, key: Key, node: t.Node) -> Type:
        name = name_of(node)
        indices = name.parts[len(name.parts) - key.indices :] if name else ()
        ranges = tuple(t.Range(index, *self.range(key, k)) for k, index in enumerate(indices))
        sizes = tuple(str(self.sizes.find(axis)) for axis in self._axes(key))
        stated = key in self.evidence.sizes
        match self.kind(key):
            case "scalar":
                domain, stated = self._domain(key)
                return Type(node, domain, (), ranges, stated)
            case "row":
                return Type(node, "matrix", ("1", *sizes), ranges, stated)
            case "vector":
                simplex = "simplex" in self.stated[key] | self.hinted[key]
                is_alone = "entries" in self.stated[key] or not self._is_whole(
                    key, Key(key.name, 1)
                )
                if not simplex and not key.indices and is_alone:
                    domain, stated = self._domain(key)
                    if (
                        domain in ("count", "binary", "probability")
                        or "positive" in self.stated[key]
                    ):
                        each = t.Range(t.Symbol("j"), ONE, expression(sizes[0]))
                        return Type(_indexed(node, each.index), domain, (), (each,), stated)
                return Type(node, "simplex" if simplex else "vector", sizes, ranges, stated)
        if sizes[0] == sizes[1] and self._is_definite(key):
            return Type(node, "spd", sizes[:1], ranges, stated and "positive" in self.stated[key])
        if sizes[0] == sizes[1] and "symmetric" in self.stated[key]:
            return Type(node, "symmetric", sizes[:1], ranges, stated)
        # A covariance is known by its letter, and by never being transposed where others are.
        transposed = self.evidence.transposed
        usual = letter(key.name) in "CKPQRSV" and not self.stated[key] and not stated
        if sizes[0] == sizes[1] and usual and transposed and key not in transposed:
            return Type(node, "spd", sizes[:1], ranges)
        return Type(node, "matrix", sizes, ranges, stated)

    def _is_needed(self, key: Key) -> bool:
        """Of a whole and its entries, one line declares both."""
        evidence, whole = self.evidence, Key(key.name)
        if key.name in _CONSTANTS and not (
            key.indices or self.stated[key] or key in evidence.defined
        ):
            return False
        simplex = self.kind(whole) == "vector" and "simplex" in self.stated[whole]
        if key.indices:
            if self._is_whole(whole, key) and whole in evidence.nodes:
                return key.indices == 1 and not simplex
            member = Key(key.name, key.indices - 1)
            if member.indices and member in evidence.nodes:
                return self.kind(member) == "scalar"
            return (
                self.kind(key) != "scalar" or Key(key.name, key.indices + 1) not in evidence.nodes
            )
        families = [Key(key.name, k) for k in (1, 2, 3) if Key(key.name, k) in evidence.nodes]
        if any(self._is_whole(key, family) for family in families):
            return simplex or self.kind(key) == "matrix"
        described = key in evidence.kinds or self.stated[key] or key in evidence.integrated
        described = described or Key(unaccented(key.name)) in evidence.used
        return key in evidence.used or (bool(described) and not families)


def narrowed(found: Type) -> Type:
    """The type with a square matrix taken to be positive definite, unless the page says more."""
    is_square = found.kind == "symmetric" or (found.kind == "matrix" and len(set(found.sizes)) == 1)
    if is_square and not found.general:
        return replace(found, kind="spd", sizes=found.sizes[:1], stated=False)
    return found


def _indexed(node: t.Node, index: t.Node) -> t.Node:
    if isinstance(node, t.Subscript):
        return t.Subscript(node.base, t.Series(",", (node.index, index)))
    return t.Subscript(node, index)


def _plain(key: Key) -> str:
    return unaccented(re.sub(r"\\mathbf\{(.*?)\}", r"\1", key.name)) + "_" * key.indices


def _mean_of(key: Key) -> Key:
    return Key(re.sub(r"^\\bar\{(.*)\}$", r"\1", key.name), 1)


def _grouped(pairs: Iterable[tuple[Key, str]]) -> dict[Key, set[str]]:
    groups: dict[Key, set[str]] = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups
