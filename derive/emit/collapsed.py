"""The collapsed sampler's pass over its labels, as plain loops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from derive.bayes.collapsing import Block, Collapsed
from derive.bayes.family import Statement
from derive.bayes.monomials import closed, spare_index, tidy
from derive.bayes.naming import decorated
from derive.emit.layout import docstring, indented
from derive.emit.logarithms import expanded
from derive.emit.loops import Scalars
from derive.emit.routines import meaning
from derive.emit.scope import Scope
from derive.terms import (
    ONE,
    ZERO,
    At,
    Call,
    Index,
    Indicator,
    Power,
    Sum,
    Term,
    Var,
    log,
    multiply,
    substitute,
    subterms,
    unfold,
)

_SINGLE = Index("#", 1)  # the plate of a block that has none


@dataclass
class Kept:
    """The `arrays` in which a block's parameters are kept, with their `starts`.

    `steps` are the new values after a point. Where they only add to one entry of a vector, as among
    counts, the sum of its entries is kept too. Otherwise `size` counts a member's points, so that
    it returns to its prior exactly when the last one leaves.
    """

    block: Block
    arrays: dict[Var, Var]
    starts: dict[Var, Term]
    steps: dict[Term, Term]
    chance: Term
    size: Var | None

    @classmethod
    def of(cls, block: Block) -> Kept:
        starts, chance, steps = dict(block.starts), unfold(block.chance), dict[Term, Term]()
        gains = {c: tidy(value - c) for c, value in block.updates.items() if value is not c}
        size = None
        if any(gain.depends_on(*starts) for gain in gains.values()):
            size = block.plain.new([r"\mathrm{members}"], "count")
            starts[size], steps[size] = ZERO, size + block.weight
        for c, gain in gains.items():
            if size is not None or not (sparse := _one_entry(gain)):
                steps[c] = block.updates[c]
                continue
            steps[c[sparse[0]]] = c[sparse[0]] + sparse[1]
            for whole in (
                x for x in subterms(chance) if isinstance(x, Sum) and x.body is c[x.index]
            ):
                own = block.plain.new([decorated(c.name, below=r"\mathrm{sum}")], "positive")
                starts[own], steps[own] = substitute(whole, {c: starts[c]}), own + sparse[1]
                chance = substitute(chance, {whole: own})
        sizes = [index.last for index in block.statements[0].plates or [_SINGLE]]
        arrays = {c: Var(c.name, "real", *c.shape, sizes) for c in starts}
        return cls(block, arrays, starts, steps, chance, size)

    @property
    def plates(self) -> tuple[Index, ...]:
        return self.block.statements[0].plates or (_SINGLE,)

    def at(self, term: Term, place: Sequence[Term]) -> Term:
        """A term of the small model, for the members at a place."""
        members = {c: At(array, *place or [1]) for c, array in self.arrays.items()}
        return substitute(term, {**self.block.plain.meanings, **members})

    def posteriors(self) -> list[Statement]:
        """The block's laws at the kept parameters."""
        block, plates = self.block, self.block.statements[0].plates
        points = [s.variables[0][plates] if plates else s.point for s in block.statements]
        values: dict[Term, Term] = {
            c: At(array, *plates or [1]) for c, array in self.arrays.items()
        }
        values |= {prior.point: x for prior, x in zip(block.priors, points, strict=True)}
        laws = (
            prior.distribution.substituted(values) for prior in block.priors if prior.distribution
        )
        return [Statement((x,), law) for x, law in zip(points, laws, strict=True)]


def _one_entry(gain: Term) -> tuple[Term, Term] | None:
    """The place and the value of a vector's one entry that is not 0."""
    if gain.is_scalar or gain.shape[1] is not ONE:
        return None
    k = spare_index(Index("k", gain.shape[0]), gain)
    rest, held = closed(At(gain, k)).split(k)
    match held:
        case ((Indicator(label="=", args=(place, index)), power),) if index is k and power is ONE:
            return place, rest.term
    return None


class Scan:
    """The function that draws each label in turn. It changes the labels and the kept arrays, and
    reads the `rest` of the log weights, uniform `noise`, and the other `arguments`."""

    def __init__(self, found: Collapsed, scope: Scope) -> None:
        self.found, self.scope, self.print = found, scope, Scalars(scope)
        self.kept = [Kept.of(block) for block in found.blocks]
        (self.i,), self.k, (self.z,) = found.label.plates, found.k, found.label.variables
        self.rest = Var(r"\mathrm{rest}", "real", self.i.last, self.k.last)
        self.noise = Var(r"\mathrm{noise}", "real", self.i.last)
        self.changed = [self.z, *(array for kept in self.kept for array in kept.arrays.values())]
        self.body = self._body()
        self.arguments = [*dict.fromkeys([*self.changed, *self.print.read])]

    def _term(self, kept: Kept, term: Term) -> Term:
        """For the point i, with the label k."""
        own = kept.at(term, kept.block.place)
        return substitute(own, {self.found.label.point: self.found.value})

    def _each(self, kept: Kept, write: Callable[[], list[str]]) -> list[str]:
        """For each observation of the point i that is seen."""
        child = kept.block.child

        def seen() -> list[str]:
            lines = self.print.within([], write)
            return (
                lines if child.mask is ONE else [f"if {self.print(child.mask)}:", *indented(lines)]
            )

        return self.print.within([j for j in child.plates if j is not self.i], seen)

    def _moved(self, kept: Kept, weight: int) -> list[str]:
        """The point joins the members of its label, or leaves them."""
        places = [self.print.place(self._term(kept, x)) for x in kept.steps]

        def updated() -> list[str]:
            values = (tidy(substitute(x, {kept.block.weight: weight})) for x in kept.steps.values())
            codes = [self.print(self._term(kept, value)) for value in values]
            if kept.size is None:
                return [f"{place} = {code}" for place, code in zip(places, codes, strict=True)]
            new = [self.print.local(f"new{k}") for k in range(len(codes))]
            pairs = (*zip(new, codes, strict=True), *zip(places, new, strict=True))
            return [f"{left} = {right}" for left, right in pairs]

        def left() -> list[str]:
            assert kept.size is not None
            members = (self._term(kept, x) for x in kept.steps)
            reset = [f"{self.print.place(x)} = {self.print.place(self._first(x))}" for x in members]
            last = f"if {self.print(self._term(kept, kept.size))} == 1:"
            return [last, *indented(reset), "else:", *indented(self.print.within([], updated))]

        return self._each(kept, left if weight < 0 and kept.size is not None else updated)

    def _first(self, member: Term) -> Term:
        """The member of the array's copy."""
        assert isinstance(member, At) and isinstance(member.base, Var)
        return At(
            member.base.renamed(decorated(member.base.name, below=r"\mathrm{prior}")),
            *member.indices,
        )

    def _weights(self, edges: str, total: str) -> list[str]:
        """Their running sums. Ratios of counts are multiplied, and all else goes by logarithms."""
        k, chances = self.scope.name(self.k), [self._term(x, x.chance) for x in self.kept]
        is_product = all(x.size is None and len(x.block.child.plates) == 1 for x in self.kept)
        is_product &= self.found.rest is ZERO and all(x.block.child.mask is ONE for x in self.kept)
        parts = subterms(*(tidy(x.chance) for x in self.kept))
        if is_product and not any(isinstance(x, Call | Power) for x in parts):
            chances = [self._term(x, _proportional(x, self.found)) for x in self.kept]
            lines = self.print.within(
                [self.k],
                lambda: [f"{total} += {self.print(multiply(*chances))}", f"{edges}[{k}] = {total}"],
            )
            return [f"{total} = 0.0", *lines]

        def logarithms() -> list[str]:
            rest = self.found.rest is not ZERO
            lines = [f"{edges}[{k}] = {self.print(self.rest[self.i, self.k]) if rest else 0.0}"]
            for kept in self.kept:
                own = self._term(kept, meaning(expanded(log(kept.chance))))
                lines += self._each(kept, lambda own=own: [f"{edges}[{k}] += {self.print(own)}"])  # type: ignore[misc]
            return lines

        top = self.print.local("top")
        summed = [f"{total} += math.exp({edges}[{k}] - {top})", f"{edges}[{k}] = {total}"]
        return [
            *self.print.within([self.k], logarithms),
            f"{top}, {total} = max({edges}), 0.0",
            *self.print.within([self.k], lambda: summed),
        ]

    def _body(self) -> list[str]:
        k, edges, total = self.scope.name(self.k), *map(self.print.local, ("edges", "edge"))
        label, size = self.print.place(self.found.label.point), self.print(self.k.last)

        def moved(weight: int) -> list[str]:
            return [line for kept in self.kept for line in self._moved(kept, weight)]

        def drawn() -> list[str]:
            return [
                f"{k} = {label}",
                *moved(-1),
                *self._weights(edges, total),
                f"{k}, {total} = 0, {total} * {self.print(self.noise[self.i])}",
                f"while {k} < {size} - 1 and {edges}[{k}] <= {total}:",
                f"    {k} += 1",
                f"{label} = {k}",
                *moved(1),
            ]

        return [
            *self.print.within([self.i], lambda: [f"{k} = {label}", *moved(1)]),
            f"{edges} = [0.0] * {size}",
            *self.print.within([self.i], drawn),
        ]

    def start(self, variable: Var) -> tuple[Term, Sequence[Index]] | None:
        """What an argument begins as, along its plates, unless the sampler has it."""
        if variable is self.rest:
            return self.found.rest, (self.i, self.k)
        for kept in self.kept:
            for c, array in kept.arrays.items():
                if variable in (array, self._first(At(array, *kept.plates)).args[0]):
                    return kept.starts[c], kept.plates
        return None

    def source(self, name: str) -> list[str]:
        names = ", ".join(f"{self.scope.name(v)}: Any" for v in self.arguments)
        collapsed = " and ".join(map(str, self.found.variables[1:]))
        about = (
            f"Draw each {self.found.label.point} given the others, with {collapsed} integrated out.",
            "The parameters come as the prior's and take in every point. Then each point in turn "
            "leaves them, has its label drawn by its predictive densities, and joins them again.",
        )
        return [
            "@Loop",
            f"def {name}({names}) -> None:",
            *indented([*docstring(*about), *self.body]),
        ]


def _proportional(kept: Kept, found: Collapsed) -> Term:
    """The predictive, less its factors that are the same for every label."""
    chance, label = closed(kept.chance), found.label.variables[0]
    varying = (p for p in chance.scalars if kept.at(p[0], kept.block.place).depends_on(label))
    return replace(chance, scalars=tuple(varying)).term
