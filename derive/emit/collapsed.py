"""The collapsed sampler's pass over its labels, as plain loops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.bayes.collapsing import Collapsed, CollapsedBlock
from derive.bayes.family import Statement
from derive.bayes.naming import decorated
from derive.emit.layout import docstring, indented
from derive.emit.logarithms import expanded
from derive.emit.loops import Scalars
from derive.emit.routines import meaning
from derive.emit.scope import Bindings
from derive.monomials import tidy
from derive.terms import (
    ONE,
    ZERO,
    At,
    Call,
    Index,
    Power,
    Term,
    Var,
    log,
    multiply,
    substitute,
    subterms,
)

_SINGLE = Index("#", 1)  # the plate of a block that has none


@dataclass
class TallyArrays:
    """The `arrays` in which a block's tally is kept."""

    block: CollapsedBlock

    @cached_property
    def arrays(self) -> dict[Var, Var]:
        sizes = [index.last for index in self.plates]
        return {c: Var(c.name, "real", *c.shape, sizes) for c in self.block.tally.starts}

    @property
    def plates(self) -> tuple[Index, ...]:
        return self.block.statements[0].plates or (_SINGLE,)

    def at(self, term: Term, place: Sequence[Term]) -> Term:
        """A term of the small model, for the members at a place."""
        members = {c: At(array, *place or [ONE]) for c, array in self.arrays.items()}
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


class Scan:
    """The function that draws each label in turn. It changes the labels and the kept arrays, and
    reads the `rest` of the log weights, uniform `noise`, and the other `arguments`."""

    def __init__(self, found: Collapsed, scope: Bindings) -> None:
        self.found, self.scope, self.print = found, scope, Scalars(scope)
        self.kept = [TallyArrays(block) for block in found.blocks]
        (self.i,), self.k, (self.z,) = found.label.plates, found.k, found.label.variables
        self.rest = Var(r"\mathrm{rest}", "real", self.i.last, self.k.last)
        self.noise = Var(r"\mathrm{noise}", "real", self.i.last)
        self.changed = [self.z, *(array for kept in self.kept for array in kept.arrays.values())]
        self.body = self._body()
        self.arguments = [*dict.fromkeys([*self.changed, *self.print.read])]

    def _term(self, kept: TallyArrays, term: Term) -> Term:
        """For the point i, with the label k."""
        own = kept.at(term, kept.block.place)
        return substitute(own, {self.found.label.point: self.found.value})

    def _each(self, kept: TallyArrays, write: Callable[[], list[str]]) -> list[str]:
        """For each observation of the point i that is seen."""
        child = kept.block.child

        def seen() -> list[str]:
            lines = self.print.within([], write)
            return (
                lines if child.mask is ONE else [f"if {self.print(child.mask)}:", *indented(lines)]
            )

        return self.print.within([j for j in child.plates if j is not self.i], seen)

    def _moved(self, kept: TallyArrays, weight: int) -> list[str]:
        """The point joins the members of its label, or leaves them."""
        places = [self.print.place(self._term(kept, x)) for x in kept.block.tally.steps]

        def updated() -> list[str]:
            values = (
                tidy(substitute(x, {kept.block.weight: weight}))
                for x in kept.block.tally.steps.values()
            )
            codes = [self.print(self._term(kept, value)) for value in values]
            if kept.block.tally.size is None:
                return [f"{place} = {code}" for place, code in zip(places, codes, strict=True)]
            new = [self.print.local(f"new{k}") for k in range(len(codes))]
            pairs = (*zip(new, codes, strict=True), *zip(places, new, strict=True))
            return [f"{left} = {right}" for left, right in pairs]

        def left() -> list[str]:
            assert kept.block.tally.size is not None
            members = (self._term(kept, x) for x in kept.block.tally.steps)
            reset = [f"{self.print.place(x)} = {self.print.place(self._first(x))}" for x in members]
            last = f"if {self.print(self._term(kept, kept.block.tally.size))} == 1:"
            return [last, *indented(reset), "else:", *indented(self.print.within([], updated))]

        return self._each(
            kept, left if weight < 0 and kept.block.tally.size is not None else updated
        )

    def _first(self, member: Term) -> Term:
        """The member of the array's copy."""
        assert isinstance(member, At) and isinstance(member.base, Var)
        return At(
            member.base.renamed(decorated(member.base.name, below=r"\mathrm{prior}")),
            *member.indices,
        )

    def _weights(self, edges: str, total: str) -> list[str]:
        """Their running sums. Ratios of counts are multiplied, and all else goes by logarithms."""
        k = self.scope.name(self.k)
        is_product = all(
            x.block.tally.size is None and len(x.block.child.plates) == 1 for x in self.kept
        )
        is_product &= self.found.rest is ZERO and all(x.block.child.mask is ONE for x in self.kept)
        parts = subterms(*(tidy(x.block.tally.chance) for x in self.kept))
        if is_product and not any(isinstance(x, Call | Power) for x in parts):
            chances = [self._term(x, x.block.odds) for x in self.kept]
            lines = self.print.within(
                [self.k],
                lambda: [f"{total} += {self.print(multiply(*chances))}", f"{edges}[{k}] = {total}"],
            )
            return [f"{total} = 0.0", *lines]

        def logarithms() -> list[str]:
            rest = self.found.rest is not ZERO
            lines = [f"{edges}[{k}] = {self.print(self.rest[self.i, self.k]) if rest else 0.0}"]
            for kept in self.kept:
                own = self._term(kept, meaning(expanded(log(kept.block.tally.chance))))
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
                    return kept.block.tally.starts[c], kept.plates
        return None

    def source(self, name: str) -> list[str]:
        names = ", ".join(f"{self.scope.name(v)}: Any" for v in self.arguments)
        collapsed = " and ".join(map(str, self.found.variables[1:]))
        about = (
            f"Draw each {self.found.label.point} given the others, less {collapsed}.",
            "The parameters come as the prior's and take in every point. Then each point in turn "
            "leaves them, has its label drawn by its predictive densities, and joins them again.",
        )
        return [
            "@Loop",
            f"def {name}({names}) -> None:",
            *indented([*docstring(*about), *self.body]),
        ]
