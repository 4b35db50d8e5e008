"""Several variables that are normal together: log p(x) = −½ xᵀPx + hᵀx + const.

P and h are read off each square of the log density. A *local* variable has a member at each place
of one plate, and meets only members a fixed number of places away. So its part of P is banded:
random effects are independent of each other, and a chain's members meet their neighbours.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from derive.bayes.family import Statement
from derive.bayes.kernel import Kernel, Unmatched, laid_open, log_kernel, partition, written_out
from derive.bayes.placing import at_member, lag, places
from derive.bayes.proving import Prover
from derive.bayes.squares import UNIT, as_square, sized
from derive.monomials import Monomial, closed, expand, merge, tidy, total
from derive.terms import (
    ONE,
    At,
    Diag,
    Index,
    Stack,
    Sum,
    Term,
    Var,
    add,
    substitute,
    transform,
    zeros,
)


@dataclass(frozen=True)
class Precision:
    """`blocks[a, b, k]` is P between member j of a and member j − k of b, for the `index` j. Of a
    block and its transpose, the one with the later member or variable first is kept."""

    local: tuple[Var, ...]
    shared: tuple[Var, ...]
    index: Index | None
    blocks: dict[tuple[Var, Var, int], Term]
    shifts: dict[Var, Term]
    kernel: Kernel

    @property
    def variables(self) -> tuple[Var, ...]:
        return (*self.local, *self.shared)

    def point(self, variable: Var, back: int = 0) -> Term:
        return At(variable, self.index - back) if variable in self.local else variable  # type: ignore[operator]


@dataclass(frozen=True)
class _Use:
    """A variable, or its member at a place, under a `symbol` of its own."""

    variable: Var
    place: Term | None
    symbol: Var


def terms_in(statements: Sequence[Statement], variables: Sequence[Var]) -> list[Monomial]:
    """The terms of the log joint density that hold the variables."""
    densities = (s.joint for s in statements if s.joint.depends_on(*variables))
    terms = (m for d in densities for m in log_kernel(laid_open(written_out(d), *variables)))
    return partition(merge(p for m in terms for p in expand(m.term, *variables)), *variables)[0]


def is_local(x: Var, kernel: Kernel) -> bool:
    """Whether each term holds only members of x, and those at fixed distances."""
    found = (places(replace(m, indices=()).term, x) for m in kernel if m.holds(x))
    return all(own is not None and None not in [lag(p, own[0]) for p in own] for own in found)


def precision(
    kernel: Kernel, local: Sequence[Var], shared: Sequence[Var], index: Index | None, prover: Prover
) -> Precision:
    """Raises `Unmatched` unless the kernel is quadratic in all of them together. Each term is
    proved equal to the quadratic that is read off it."""
    order = [*local, *shared]
    blocks, shifts = defaultdict(list), defaultdict(list)
    kernel = partition(kernel, *order)[0]
    for m in kernel:
        body, uses = _with_symbols(m, local, shared)
        symbols = [use.symbol for use in uses]
        origin = {x: zeros(*x.shape) for x in symbols}
        squares = {use: as_square(body, use.symbol) for use in uses}
        parts = [substitute(body.term, origin)]

        def placed(piece: Monomial, use: _Use, m: Monomial = m) -> Monomial:
            if use.place is None or index is None:
                return piece.summed(m.indices)
            return at_member(piece, m.indices, use.place, index)

        for use, square in squares.items():
            fixed = (square.weight, square.left, square.inner or UNIT, square.outer)
            if square.right != UNIT or any(part.holds(*symbols) for part in fixed):
                raise Unmatched(m.term)
            shift = replace(square, offset=tidy(substitute(square.offset, origin))).shift
            if shift.number:
                parts.append(shift.term.T * use.symbol)
                shifts[use.variable].append(placed(shift, use))
        for (a, one), (b, two) in product(squares.items(), repeat=2):
            if one.inner is None:
                continue
            block = one.weighted(one.left.T, one.inner, two.left, one.outer) * -2
            block = block if a.symbol.is_scalar else sized(block, a.symbol.shape[0])
            parts.append(-(a.symbol.T * block.term * b.symbol) / 2)
            gap = 0 if a.place is None or b.place is None else lag(a.place, b.place)
            if gap is None:
                raise Unmatched(m.term)
            if (gap, order.index(b.variable)) >= (0, order.index(a.variable)):
                blocks[a.variable, b.variable, gap].append(placed(block, a))
        prover.prove(body.term, add(*parts))
    if lacking := [v for v in order if (v, v, 0) not in blocks]:
        raise Unmatched(lacking[0])
    return Precision(
        tuple(local),
        tuple(shared),
        index,
        {key: total(merge(own)) for key, own in blocks.items()},
        {v: total(own) for v, pieces in shifts.items() if (own := merge(pieces))},
        kernel,
    )


def at_origin(term: Term, variables: Sequence[Var]) -> Term:
    """The term with the variables at zero."""

    def rule(part: Term) -> Term:
        is_whole = part in variables and not getattr(part, "plates", ())
        is_member = isinstance(part, At) and part.base in variables
        return zeros(*part.shape) if is_whole or is_member else part

    return transform(term, rule)


def _with_symbols(
    m: Monomial, local: Sequence[Var], shared: Sequence[Var]
) -> tuple[Monomial, list[_Use]]:
    """A term's summand, with a symbol for each member that it holds."""
    body, uses = replace(m, indices=()), [_Use(x, None, x) for x in shared if m.holds(x)]
    members: dict[tuple[Term, Term], Var] = {}
    for x in local:
        for place in places(body.term, x) or ():
            members[x, place] = Var(f"#x{len(members)}", "real", *At(x, place).shape)
            uses.append(_Use(x, place, members[x, place]))

    def rule(term: Term) -> Term:
        if isinstance(term, At) and (key := (term.base, term.indices[0])) in members:
            return At(members[key], *term.indices[1:]) if term.indices[1:] else members[key]
        return as_products(term, shared)

    scalars = tuple((transform(base, rule), power) for base, power in body.scalars)
    return replace(body, scalars=scalars), uses


def as_products(term: Term, variables: Sequence[Var]) -> Term:
    """Σⱼ cⱼxⱼ as cᵀx, and the vector of the cⱼxⱼ as diag(c) x."""
    if isinstance(term, Sum | Stack) and term.body.is_scalar:
        for x in (x for x in variables if x.shape[0] is term.index.last):
            rest, dependent = closed(term.body).split(x)
            if dependent == ((At(x, term.index), ONE),):
                c = Stack(rest.term, term.index)
                return (c.T if isinstance(term, Sum) else Diag(c)) * x
    return term
