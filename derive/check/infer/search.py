"""Find the kinds under which a page makes most sense.

Juxtaposition scales or multiplies, so unification alone can't find shapes. First each symbol gets
a kind (scalar, vector, row or matrix) by a local search for the least cost. Shapes that don't fit
cost most, idle notation such as the transpose of a scalar costs less, and going against the habit
of the letter costs least. So one slip is outvoted by the rest of the page. With the kinds fixed,
the sizes follow by unification.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from derive.check.infer.evidence import Key, Kind, Skeleton
from derive.check.infer.lexicon import is_capital, letter, unaccented
from derive.check.infer.shapes import IDLE, MISFIT, ShapeCost, keys_in

KINDS: tuple[Kind, ...] = ("scalar", "vector", "matrix", "row")
STATED = 50.0
EFFORT = 100  # how often a search may go over each formula, on average


def habit(key: Key, among_matrices: float) -> dict[Kind, float]:
    """What each kind costs, going by the letter's case and weight, and the company it keeps."""
    base, capital = letter(key.name), is_capital(key.name)
    if key.name.endswith("(") or key.name.startswith(r"\mathrm"):
        costs = (0.0, 0.2, 0.4, 0.8)
    elif r"\mathbf" in key.name or r"\vec" in key.name:
        costs = (
            (3.0, 0.8, 0.0, 2.0) if capital else (2.5 if key.indices < 2 else 0.0, 0.0, 2.0, 1.5)
        )
    elif key.indices > 1:
        costs = (0.0, 0.8, 1.2, 2.0)
    elif capital:
        greek = base.startswith("\\")
        vector = 2.2 if greek else 0.3 if key.indices else 1.2
        costs = (among_matrices * (1.5 if greek else 0.9), vector, 0.35, vector + 0.6)
    else:
        costs = (0.0, 9.0, 9.0, 9.0) if base in (r"\sigma", "n") else (0.0, 0.3, 7.0, 1.5)
    return dict(zip(KINDS, costs, strict=True))


def _is_matrix_letter(key: Key) -> bool:
    base = letter(key.name).lstrip("\\")
    return base[:1].isupper() and base not in ("N", "Z", "T") and not key.name.endswith("(")


def is_linear_algebra(skeleton: Skeleton) -> bool:
    if isinstance(skeleton, Key) or not isinstance(skeleton, tuple):
        return False
    signs = ("transpose", "determinant", "trace", "identity", "kronecker", "vec", "matrix", "norm")
    if skeleton[0] == "inverse" and all(map(_is_matrix_letter, keys_in(skeleton))):
        return any(keys_in(skeleton))
    return skeleton[0] in signs or any(map(is_linear_algebra, skeleton[1:]))


def _under(skeleton: Skeleton, wanted: bool = False) -> Iterator[Key]:
    """The symbols that are transposed, alone or as terms of a sum, or that a matrix acts on."""
    if isinstance(skeleton, Key):
        if wanted:
            yield skeleton
    elif isinstance(skeleton, tuple):
        inside = skeleton[0] in ("transpose", "norm", "vector") or (
            wanted and skeleton[0] == "equal"
        )
        for before, part in pairwise(skeleton):
            acts = before.name[0] in "AXW" if isinstance(before, Key) else before[0] == "transpose"
            acts &= skeleton[0] == "times"
            yield from _under(part, inside or (acts and isinstance(part, Key)))


def _designs(skeleton: Skeleton) -> Iterator[Key]:
    """The X of Xβ and Xw."""
    if isinstance(skeleton, tuple) and not isinstance(skeleton, Key):
        for before, part in pairwise(skeleton):
            if skeleton[0] == "times" and before == Key("X") and isinstance(part, Key):
                yield from [before] if letter(part.name) in ("w", r"\beta", r"\theta") else ()
            yield from _designs(part)


class _Costed:
    """A skeleton, with what each search asks of it again."""

    def __init__(self, skeleton: Skeleton) -> None:
        keys = list(keys_in(skeleton))
        self.skeleton, self.keys, self.weight = skeleton, list(dict.fromkeys(keys)), len(keys)
        self.is_algebraic = is_linear_algebra(skeleton)
        self.designs, self.arrays = list(_designs(skeleton)), list(_under(skeleton))
        self._costs: dict[tuple[Kind, ...], float] = {}

    def cost(self, kinds: Mapping[Key, Kind]) -> float:
        if (own := tuple(map(kinds.__getitem__, self.keys))) not in self._costs:
            self._costs[own] = ShapeCost(kinds).of(self.skeleton)
        return self._costs[own]


_costed = lru_cache(maxsize=1024)(_Costed)


class Search:
    """Kinds of least cost, found by changing one symbol, or one group of symbols, at a time."""

    def __init__(
        self,
        skeletons: Iterable[Skeleton],
        stated: Mapping[Key, Kind],
        earlier: Mapping[Key, Kind],
        mentioned: Iterable[Key] = (),
    ) -> None:
        self.skeletons = [x for x in map(_costed, dict.fromkeys(skeletons)) if x.keys]
        self.uses: dict[Key, list[int]] = {key: [] for key in (*mentioned, *stated)}
        for k, skeleton in enumerate(self.skeletons):
            for key in skeleton.keys:
                self.uses.setdefault(key, []).append(k)
        algebraic = [skeleton.is_algebraic for skeleton in self.skeletons]
        around = 0.5 * any(algebraic)
        self.priors = {
            key: habit(key, any(algebraic[k] for k in uses) or around)
            for key, uses in self.uses.items()
        }
        self.kin: dict[str, list[Key]] = defaultdict(list)
        for key, prior in self.priors.items():
            for kind in KINDS:
                prior[kind] += STATED * (stated.get(key, kind) != kind)
                prior[kind] += 0.9 * (earlier.get(key, kind) != kind)
            if not key.indices and Key(key.name, 1) in self.uses:
                prior["vector"] -= 0.35
            if key.indices and Key(key.name, key.indices + 1) in self.uses:
                prior["scalar"] += 2.5  # a row or a column of the xᵢⱼ
            self.kin[_stem(key)].append(key)
        for key in {key for skeleton in self.skeletons for key in skeleton.designs}:
            for kind in ("vector", "row"):  # which would hide a slip in the order of a product
                self.priors[key][kind] += 2 * MISFIT
        self.kinds = {key: min(KINDS, key=prior.__getitem__) for key, prior in self.priors.items()}
        for key in (key for skeleton in self.skeletons for key in skeleton.arrays):
            self.kinds[key] = min(KINDS, key=lambda k: self.priors[key][k] + 9 * (k == "scalar"))
        self.budget = EFFORT * sum(skeleton.weight for skeleton in self.skeletons)
        self.costs = [skeleton.cost(self.kinds) for skeleton in self.skeletons]

    @property
    def cost(self) -> float:
        """How badly the formulas fit, leaving aside the habits of letters."""
        return sum(self.costs)

    @property
    def total(self) -> float:
        return self.cost + self.habits(list(self.kinds))

    def run(self, start: Mapping[Key, Kind] | None = None) -> Search:
        if start:
            self.kinds.update({key: kind for key, kind in start.items() if key in self.kinds})
            self.costs = [skeleton.cost(self.kinds) for skeleton in self.skeletons]
        groups = [[key] for key in self.kinds] + [kin for kin in self.kin.values() if len(kin) > 1]
        for sweep in range(6):
            changed = [self.attempt(group, kind) for group in groups for kind in KINDS]
            if sweep == 0:
                groups += self.companions()
            elif not any(changed):
                break
        return self

    def companions(self) -> list[list[Key]]:
        """Symbols of one kind in a formula that costs something, which may have to move as one."""
        found: dict[tuple[Key, ...], None] = {}
        for skeleton, cost in zip(self.skeletons, self.costs, strict=True):
            keys = skeleton.keys if cost else []
            for kind in KINDS:
                alike = [key for key in keys if self.kinds[key] == kind]
                found[tuple(alike)] = None
                if len(alike) < 7:
                    found |= {(a, b): None for k, a in enumerate(alike) for b in alike[:k]}
        return [list(group) for group in found if len(group) > 1][:200]

    def habits(self, group: Sequence[Key]) -> float:
        """A symbol is also expected to be like the others with its letter: μ, μ₀ and μ̂."""
        cost = 0.0
        for key in group:
            kin = [other for other in self.kin[_stem(key)][:12] if other != key]
            unlike = sum(self.kinds[other] != self.kinds[key] for other in kin)
            cost += self.priors[key][self.kinds[key]] + 0.8 * unlike / max(1, len(kin))
        return cost

    def attempt(self, group: Sequence[Key], kind: Kind) -> bool:
        old = {key: self.kinds[key] for key in group}
        if self.budget < 0 or all(was == kind for was in old.values()):
            return False
        touched = list(dict.fromkeys(k for key in group for k in self.uses[key]))
        gain = self.habits(group) + sum(self.costs[k] for k in touched) - 1e-6
        self.kinds.update(dict.fromkeys(group, kind))
        gain -= self.habits(group)
        costs = {}
        for k in touched:
            if gain <= 0:
                break
            costs[k] = self.skeletons[k].cost(self.kinds)
            gain -= costs[k]
            self.budget -= self.skeletons[k].weight
        if gain <= 0:
            self.kinds.update(old)
            return False
        for k, cost in costs.items():
            self.costs[k] = cost
        return True


def best_kinds(
    skeletons: Sequence[Skeleton],
    stated: Mapping[Key, Kind],
    earlier: Mapping[Key, Kind],
    mentioned: Collection[Key],
    starts: Sequence[Mapping[Key, Kind]] = (),
) -> Search:
    """The best of a few searches. One that leaves misfits may only be stuck, so others follow,
    from the `starts` if there are any."""
    best = Search(skeletons, stated, earlier, mentioned).run()
    small = [key for key in best.kinds if best.priors[key]["matrix"] > 1 and key not in stated]
    others: list[Mapping[Key, Kind]] = [
        dict.fromkeys((key for key in best.kinds if key.indices == 1), "vector"),
        dict.fromkeys(small, "vector"),
        dict.fromkeys(small, "scalar"),
    ]
    for start in starts or others:
        if best.cost >= IDLE:
            again = Search(skeletons, stated, earlier, mentioned).run(start)
            best = min(best, again, key=lambda search: search.total)
    return best


@cache
def _stem(key: Key) -> str:
    name = re.sub(r"^\\bar\{(.*)\}", r"\1", key.name.partition("_")[0])
    return unaccented(name) + ("_" if key.indices or name != key.name.partition("_")[0] else "")
