"""Relations that a page may leave unsaid, and that a counterexample would overlook."""

import re

from derive.check.isolate import held
from derive.check.trail import Trail
from derive.refute import Claim
from derive.terms import Over, Term, Times, Var, unfold


def unexplained(claim: Claim, trail: Trail) -> list[Var]:
    """Undeclared symbols that stand on one side only: any of them may be short for something."""
    lone: list[Var] = []
    for side, other in ((claim.right, claim.left), (_varying(claim), claim.right)):
        known = {x.name for x in other.free} | trail.explained
        lone += (x for x in held(side) if x.name not in known)
    return lone


def _varying(claim: Claim) -> Term:
    """The left side less its constant factors, where those don't count."""
    side = unfold(claim.left)
    if claim.relation == "propto" and isinstance(side, Times | Over):
        variables = [x if isinstance(x, Var) else x.args[0] for x in claim.variables]
        varying = [part for part in side.args if part.depends_on(*variables)]
        if varying and all(part.is_scalar for part in side.args):
            return Times(*varying)
    return side


def blocks(claim: Claim, trail: Trail) -> list[str]:
    """An undeclared x₁ or Σ₁₂ may be a block of an x or Σ of another shape."""
    inferred = {x.name: x for x in held(claim.left, claim.right) if trail.type_of(x)}
    matches = ((x, re.fullmatch(r"(.*)_\{?[1-9]+\}?", name)) for name, x in inferred.items())
    pairs = ((x, inferred.get(match[1], x)) for x, match in matches if match)
    return [f"{x} may be a part of {whole}" for x, whole in pairs if whole.shape != x.shape]
