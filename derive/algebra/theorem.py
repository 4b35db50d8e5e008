"""A claim that has been proved. Nothing outside this file can make one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import InitVar, dataclass, replace

from derive import budget, terms
from derive.algebra.inequalities import prove_at_least
from derive.algebra.polynomial import OutOfReach
from derive.algebra.propose import simplify
from derive.algebra.prove import Proof, prove_constant, prove_equal, prove_fact, prove_proportional
from derive.terms import Fact, Integral, Term, substitute, subterms
from derive.terms.claim import Claim

_SEAL = object()


@dataclass(frozen=True)
class Theorem:
    """The claim holds wherever its facts and the `conditions` do. `cites` names its sources."""

    claim: Claim
    conditions: tuple[Fact, ...]
    cites: tuple[str, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the algebra makes a theorem")


def theorem(claim: Claim) -> Theorem | None:
    """The claim as a theorem, or None if no proof was found.

    >>> x = terms.Var("x")
    >>> theorem(Claim(x / x, "=", terms.ONE)).conditions
    (Fact(left=x, relation='!=', right=0),)
    """
    proof = None
    with suppress(budget.Exhausted), budget.limit(budget.left() * 2 / 3):
        proof = _prove(claim)
    proof = proof or _prove_in_general(claim)
    return Theorem(claim, proof.conditions, proof.used, _SEAL) if proof else None


def _prove(claim: Claim) -> Proof | None:
    left, right, facts = claim.left, claim.right, claim.facts
    if claim.relation == "=":
        return prove_equal(left, right, facts)
    if claim.relation == "propto":
        return prove_proportional(left, right, claim.variables, facts)
    if claim.relation == "offset":
        return prove_constant(left - right, claim.variables, facts)
    if prove_fact(Fact(left, claim.relation, right), facts):
        return Proof()
    return prove_at_least(left, right, facts) if claim.relation == ">=" else None


def _prove_in_general(claim: Claim) -> Proof | None:
    """A proof for any values of the defined symbols, which is far shorter than their formulas."""
    parts = list(subterms(claim.left, claim.right))
    moving: list[Term] = [part.variable for part in parts if isinstance(part, terms.Binder)]
    moving += [part.base if isinstance(part, terms.At) else part for part in claim.variables]
    names: dict[Term, Term] = {}
    for defined in terms.definitions(claim.left, claim.right):
        if defined.free and not defined.depends_on(*moving):
            name = f"{defined.name} as {len(names)}"
            names[defined] = terms.Var(name, _domain(defined, claim), *defined.shape)
    if not names:
        return None
    left, right = (substitute(side, names) for side in (claim.left, claim.right))
    proof = _prove(replace(claim, left=left, right=right))
    back = {variable: defined for defined, variable in names.items()}
    return proof and replace(proof, conditions=tuple(c.substituted(back) for c in proof.conditions))


def _domain(term: Term, claim: Claim) -> terms.Domain:
    def follows(fact: Fact) -> bool:
        return prove_fact(fact, claim.facts)

    if term.is_scalar:
        return "positive" if follows(term > 0) else "real"
    if term.shape[0] is not term.shape[1] or not follows(Fact(term, "=", term.T)):
        return "real"
    return "spd" if follows(term > 0) else "symmetric"


def uncovered(claim: Claim, found: Theorem) -> Iterator[Claim]:
    """The claim on each open set where its left side may have a value and the theorem is silent."""
    wide = [
        fact
        for fact in found.conditions
        if fact.relation != "!=" and fact.left.is_scalar and claim.ranges_freely(fact.difference)
    ]
    own = prove_equal(claim.left, claim.left + 0 * claim.left, claim.facts) if wide else None
    facts = (*claim.facts, *(own.conditions if own else ()))
    for fact in wide:
        if fact not in facts and not prove_fact(fact, facts):
            yield replace(claim, facts=(*facts, fact.left < fact.right))


def with_closed_integrals(claim: Claim) -> Claim | None:
    """The claim with its integrals in forms proved equal to them, where those proofs hold."""
    closed: dict[Term, Term] = {}
    facts = list(claim.facts)
    for integral in subterms(claim.left, claim.right):
        if isinstance(integral, Integral) and {*integral.free} <= {*claim.free}:
            with suppress(OutOfReach):
                value = simplify(integral, claim.facts).value
                is_open = any(isinstance(part, Integral) for part in subterms(value))
                if proof := None if is_open else prove_equal(integral, value, claim.facts):
                    closed[integral] = value
                    facts += proof.conditions
    # Substitution leaves alone an integral whose variables are bound further out.
    left, right = (substitute(side, closed) for side in (claim.left, claim.right))
    if (left, right) == (claim.left, claim.right):
        return None
    return replace(claim, left=left, right=right, facts=tuple(facts))
