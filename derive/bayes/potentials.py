"""A chain on finitely many values: log p(z) = Σₜ uₜ(zₜ) + Σₜ wₜ(zₜ₋₁, zₜ) + const."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.bayes.families import entry_index
from derive.bayes.family import Statement
from derive.bayes.kernel import Kernel, Unmatched
from derive.bayes.placing import at_member, lag, places
from derive.monomials import Monomial, merge, total
from derive.terms import At, Index, Number, Term, Var


@dataclass(frozen=True)
class Potentials:
    """`single` is u at the place t and the value k. `pair` is w at the place s, from 2 on, and the
    values j and k. Values count from 1, so a binary one is k − 1."""

    variable: Var
    t: Index
    s: Index
    j: Index
    k: Index
    single: Term
    pair: Term
    kernel: Kernel


def potentials(kernel: Kernel, statement: Statement) -> Potentials:
    """Raises `Unmatched` unless each term holds one member, or two neighbours."""
    z, (own,), law = statement.variables[0], statement.plates, statement.distribution
    assert law is not None
    is_binary, terms = statement.support == "binary", [m.term for m in kernel]
    k = entry_index(Number(2) if is_binary else law["p"].shape[0], *terms, own)
    j = entry_index(k.last, *terms, own, k)
    t, s = Index(own.name, own.last), Index(own.name, own.last, 2)
    singles, pairs = list[Monomial](), list[Monomial]()
    for m in kernel:
        body = replace(m, indices=())
        found = places(body.term, z) or []
        found = found[::-1] if len(found) == 2 and lag(*found) == -1 else found
        if len(found) != 1 and (len(found) != 2 or lag(*found) != 1):
            raise Unmatched(m.term)
        values = zip(found, (k, j), strict=False)
        piece = body.substituted({At(z, at): value - int(is_binary) for at, value in values})
        (pairs if found[1:] else singles).append(
            at_member(piece, m.indices, found[0], s if found[1:] else t)
        )
    return Potentials(z, t, s, j, k, total(merge(singles)), total(merge(pairs)), kernel)
