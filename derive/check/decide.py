"""From a claim to a theorem, a counterexample, or neither. It knows nothing of pages.

The evaluator goes first, since it is quick. A theorem counts only if there is a point where its
conditions hold and both sides have a value. Without one the evaluator looks much harder.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeAlias

from derive import algebra, budget
from derive import refute as evaluator
from derive.algebra import Theorem
from derive.refute import NO_POINT, refute, refute_divergent, refute_outside, why_undefined
from derive.terms import ONE, Atom, Density, Derivative, Fact, Integral, Unknown, Var, subterms
from derive.terms.claim import Claim

CLOSING_WORK = 250_000
PROOF_WORK = 1_500_000
BLIND_WORK = 100_000  # where the evaluator could not say that the claim seems true


@dataclass(frozen=True)
class Refuted:
    claim: Claim
    example: evaluator.Witness
    is_thorough: bool = False

    def smallest(self) -> evaluator.Witness:
        """Made small only when it is asked for, since most refutations are never shown."""
        with suppress(budget.Exhausted):
            return refute(self.claim, thorough=self.is_thorough).counterexample or self.example
        return self.example


@dataclass(frozen=True)
class Undecided:
    """`is_tested` says that it held at every point, of many."""

    reason: str
    is_tested: bool = False


Decision: TypeAlias = Theorem | Refuted | Undecided


def decide(claim: Claim) -> Decision:
    """
    >>> A, B = (Var(name, "real", 2, 2) for name in "AB")
    >>> [type(decide(Claim((A * B).T, "=", x))).__name__ for x in (B.T * A.T, A.T * B.T)]
    ['Theorem', 'Refuted']
    """
    thorough = claim.relation in ("!=", ">", ">=")  # they fail at the edges
    # Quadrature reaches three dimensions and some ten digits, and a closed form has no limit.
    closed_form = cache(partial(algebra.with_closed_integrals, claim))
    is_multiple = _has_multiple_integral(claim)
    if is_multiple and (refuted := _soon_refuted(closed_form)):
        return refuted
    trial = refute(claim, thorough=thorough, shrink=False)
    if trial.counterexample:
        return Refuted(claim, trial.counterexample, thorough)
    if not (trial.agreed or is_multiple) and (refuted := _soon_refuted(closed_form)):
        return refuted
    if (theorem := prove(claim)) and (decision := _applied(claim, theorem)):
        return decision
    if trial.reason != NO_POINT:
        trial = refute(claim, thorough=True, shrink=False)
    if not trial.counterexample and (closed := closed_form()):
        second = refute(closed, thorough=True, shrink=False)
        if second.counterexample or not trial.agreed:
            claim, trial = closed, second
    if trial.counterexample:
        return Refuted(claim, trial.counterexample, is_thorough=True)
    if not trial.agreed:
        return Undecided(trial.reason)
    if reason := why_undefined(claim, strict=True):
        return Undecided(f"it could be tested only where a size is 1, as {reason}")
    return Undecided(
        "no proof was found, and it held at every point that was tried", is_tested=True
    )


def _refuted(claim: Claim | None) -> Refuted | None:
    example = claim and refute(claim, shrink=False).counterexample
    return Refuted(claim, example) if claim and example else None


def _soon_refuted(form: Callable[[], Claim | None]) -> Refuted | None:
    """With so little work that a proof keeps its share."""
    with suppress(budget.Exhausted), budget.limit(CLOSING_WORK):
        return _refuted(form())
    return None


def _has_multiple_integral(claim: Claim) -> bool:
    """Whether quadrature would take far longer than the algebra."""
    parts = subterms(claim.left, claim.right)
    return any(isinstance(x, Integral) and isinstance(x.body, Integral) for x in parts)


def glance(claim: Claim) -> Decision:
    """The same, but with no long search where there is no proof."""
    if example := (trial := refute(claim, shrink=False)).counterexample:
        return Refuted(claim, example)
    theorem = prove(claim) if trial.agreed or not has_stray(claim) else None
    return (theorem and _applied(claim, theorem)) or Undecided("no proof was found")


def has_stray(claim: Claim) -> bool:
    """Whether some quantity stands just once in an equation, which can then hardly hold.

    >>> a, b = Var("a"), Var("b")
    >>> has_stray(Claim(a + b, "=", a)), has_stray(Claim(a + b, "=", a - b))
    (True, False)
    """
    paths, named = Counter([claim.left, claim.right]), Counter[str]()
    for term in reversed([*subterms(claim.left, claim.right)]):
        is_lost = isinstance(term, Derivative | Integral | Density)  # what it holds may drop out
        for part in term.args:
            paths[part] += paths[term] * (1 + is_lost)
        if isinstance(term, Var | Atom) and term.domain != "natural":
            named[term.name] += paths[term]
    is_tied = any(x.relation == "=" for x in claim.facts)
    return claim.relation == "=" and not is_tied and 1 in named.values()


def seems_true(claim: Claim) -> bool | None:
    """Whether it holds at every point that is tried. None if it has a value at none of them."""
    if _has_multiple_integral(claim):
        claim = algebra.with_closed_integrals(claim) or claim
    trial = refute(claim, shrink=False)
    if not (trial.counterexample or trial.agreed) and (
        closed := algebra.with_closed_integrals(claim)
    ):
        trial = refute(claim := closed, shrink=False)
    if trial.agreed and not trial.counterexample:
        trial = refute(claim, thorough=True, shrink=False)
    return False if trial.counterexample else True if trial.agreed else None


def fails_at_once(claim: Claim) -> bool:
    return bool(_refuted(claim))


def holds_at_once(claim: Claim) -> bool:
    trial = refute(claim, shrink=False)
    return bool(trial.agreed) and not trial.counterexample


def fails_apart(claim: Claim, other: Claim) -> bool:
    """Whether it fails even where each array is 1×1, and the other false claim holds there."""
    sizes = {n for x in other.free for side in x.shape for n in side.free}
    own, others = (
        replace(x, facts=(*x.facts, *(Fact(n, "=", ONE) for n in sizes))) for x in (claim, other)
    )
    return bool(sizes and seems_true(others) and fails_at_once(own))


def prove(claim: Claim) -> Theorem | None:
    """A theorem that gives the claim, with no fact in it that the proof can do without."""
    found = _without(claim, replace(claim, facts=())) if claim.facts else None
    found = found or _attempt(claim)
    for fact in found.claim.facts if found and len(found.claim.facts) > 1 else ():
        assert found
        fewer = tuple(x for x in found.claim.facts if x is not fact)
        found = _without(claim, replace(claim, facts=fewer)) or found
    return found


def _without(claim: Claim, wider: Claim) -> Theorem | None:
    """A proof from fewer facts, unless it needs a condition that the others would have spared."""
    needs_equation = any(x.relation == "=" for x in claim.facts if x not in wider.facts)
    found = None if needs_equation and fails_at_once(wider) else _attempt(wider)
    own = [x for x in found.conditions if x.relation != "!="] if found else []
    related = (
        x for x in own if any({*x.difference.free} & {*y.difference.free} for y in claim.facts)
    )
    return found if all(algebra.prove_fact(x, claim.facts) for x in related) else None


def _attempt(claim: Claim) -> Theorem | None:
    is_blind = any(isinstance(x, Unknown) for x in subterms(claim.left, claim.right))
    with suppress(budget.Exhausted), budget.limit(BLIND_WORK if is_blind else PROOF_WORK):
        return algebra.theorem(claim)
    return None


def _applied(claim: Claim, theorem: Theorem) -> Decision | None:
    """The theorem, if it says something and loses no value. A lost value refutes."""
    outside = algebra.uncovered(claim, theorem)
    uncovered = [x for x in outside if not why_undefined(Claim(x.left, "=", x.left, x.facts))]
    losses = filter(None, map(refute_divergent, uncovered))
    if found := refute_outside(claim, theorem.conditions) or next(losses, None):
        return Refuted(claim, found)
    conditional = replace(claim, facts=(*claim.facts, *theorem.conditions))
    if uncovered:
        return None
    if why_undefined(conditional) is None:
        return theorem
    closed = algebra.with_closed_integrals(conditional)
    # Facts can make a point too costly to find, and a theorem that needs none needs no such point.
    for other in (
        closed,
        replace(theorem.claim, facts=(*theorem.claim.facts, *theorem.conditions)),
    ):
        if (
            other
            and other != conditional
            and not why_undefined(other)
            and (other is closed or refute(claim, thorough=True, shrink=False).agreed)
        ):
            return theorem
    return None
