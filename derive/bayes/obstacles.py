"""Tell a term that no family has from one that the moves could not handle.

A log density L is of an exponential family only if it is a combination of 1 and the statistics
T₁, …, Tₘ. So one set of m + 2 points at which det[1, T(xₖ), L(xₖ)] ≠ 0 rules the family out.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from derive.bayes.derivation import NotConjugate, NotDerived, Obstacle
from derive.bayes.families import FAMILIES
from derive.bayes.family import HOLE, Statement
from derive.bayes.kernel import Tangled, Unmatched, Unwieldy
from derive.monomials import total
from derive.refute import Claim, refute
from derive.terms import (
    ONE,
    ZERO,
    Basis,
    Block,
    Det,
    Fact,
    Indicator,
    Term,
    Var,
    substitute,
    subterms,
)

_EXPLAINED = ContextVar("explained", default=True)


@contextmanager
def unexplained() -> Iterator[None]:
    """Every obstacle is `NotDerived`, which saves the search where nobody is told of it."""
    token = _EXPLAINED.set(False)
    try:
        yield
    finally:
        _EXPLAINED.reset(token)


def obstacle(head: Term, prior: Statement, unmatched: Unmatched, facts: Sequence[Fact]) -> Obstacle:
    kind = (
        NotConjugate if _EXPLAINED.get() and _rules_out_all(prior, unmatched, facts) else NotDerived
    )
    return kind(head, prior.point, unmatched.term)


def _rules_out_all(prior: Statement, unmatched: Unmatched, facts: Sequence[Fact]) -> bool:
    if isinstance(unmatched, Unwieldy):
        return False
    x, support = prior.point, prior.support
    log_density = total(unmatched.kernel)
    if isinstance(unmatched, Tangled):
        if prior.is_finite or not x.is_scalar or len(prior.plates) != 1:
            return False
        # Only one member moves.
        whole, (j,), x = prior.variables[0], prior.plates, Var("#member", support)
        moved = whole + (x - prior.point) * Basis(j, j.last)
        log_density = substitute(log_density, {whole: moved})
    steps = (part for part in subterms(unmatched.term) if isinstance(part, Indicator))
    is_cut_off = any(step.depends_on(*prior.variables) for step in steps)
    if is_cut_off or not (x.is_scalar or support in ("real", "spd")):
        return True

    def along(t: Term) -> Term:
        """A scalar itself, a ray of matrices, or a line."""
        if x.is_scalar:
            return t
        return t * x if support == "spd" else x + t * Var("#direction", "real", *x.shape)

    def misses(statistics: Callable[[Term], Sequence[Term]]) -> bool:
        start, count = x if x.is_scalar else ONE, len(statistics(ONE)) + 2
        places = [start / (k + 1) if support == "probability" else start + k for k in range(count)]
        rows = [[ONE, *statistics(t), substitute(log_density, {x: along(t)})] for t in places]
        moved = (fact.substituted({x: along(t)}) for t in places for fact in facts)
        claim = Claim(Det(Block(rows)), "=", ZERO, (*facts, *moved))
        return refute(claim, shrink=False).counterexample is not None

    own = [prior.distribution.family] if prior.distribution else []
    tried = [
        family.statistics
        for family in dict.fromkeys((*own, *FAMILIES))
        if family.support == support and family.statistics
        if support == "spd" or (x.is_scalar and family.shaped_like is None)
        if not any(statistic.depends_on(HOLE) for statistic in family.statistics(x))
    ]
    if support == "real":
        tried.append(lambda t: [t, t * t])
    return all(map(misses, tried))
