"""Whether the density of a family integrates to 1."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial, reduce

from derive import algebra
from derive.bayes.derivation import ModelError
from derive.bayes.family import DISCRETE, ENDS, Family, Law, bounds
from derive.refute import Claim, divergence, refute
from derive.terms import INFINITY, ONE, Call, Index, Integral, Sum, Term, Var, substitute

PARTIAL_SUM = 60  # terms, of a series that is too slow to be summed


@cache
def need_normalised(family: Family) -> None:
    """Raises `ModelError` where the evaluator shows that it does not."""
    law = family.generic
    if law is None or (total := _total(law)) is None:
        return
    if algebra.prove_equal(total, ONE, law.conditions):
        return
    whole = Claim(total, "=", ONE, law.conditions)
    claims = [whole]
    with suppress(algebra.OutOfReach):
        value, needs = algebra.simplify(total, law.conditions)
        claims.insert(0, Claim(value, "=", ONE, (*law.conditions, *needs)))
    if isinstance(total, Sum) and total.index.last is INFINITY:
        first = Index(total.index.name, PARTIAL_SUM, total.index.first)
        start = Sum(substitute(total.body, {total.index: first}), first)
        claims.append(replace(whole, left=-start, relation=">=", right=-ONE))
    fault = f"the density of the {family.name} family does not integrate to 1"
    for claim in claims:
        if found := refute(claim).counterexample:
            at = ", ".join(f"{Var(name)} = {value}" for name, value in found.values.items())
            size = found.left if claim.relation == "=" else f"at least {found.left.lstrip('-')}"
            raise ModelError(f"{fault}, but to {size}{' at ' if at else ''}{at}")
    if reason := divergence(whole):
        raise ModelError(f"{fault}: {reason}")


def _total(law: Law) -> Term | None:
    """The sum or integral over the support, if that is the whole domain or a range."""
    support = law.family.support
    x = Var("#x", support, *law.shape)
    density = law.at(x).value
    edges = bounds(density)
    limits = [*(edge.fact for edge in edges), *law.family.restricts(x, *law.arguments)]
    if not x.is_scalar or support not in ENDS:
        return None if limits or support in DISCRETE else Integral(density, x)
    lower, upper = ([end] for end in ENDS[support])
    for fact in limits:
        gap = int(support in DISCRETE and fact.relation == ">")
        if fact.relation not in (">", ">="):
            return None
        if fact.left is x and not fact.right.depends_on(x):
            lower.append(fact.right + gap)
        elif fact.right is x and not fact.left.depends_on(x):
            upper.append(fact.left - gap)
        else:
            return None
    first, last = (
        reduce(partial(Call, name), [end for end in ends if not end.has(INFINITY)] or ends)
        for name, ends in (("max", lower), ("min", upper))
    )
    inside = substitute(density, dict.fromkeys(edges, 1))
    if support not in DISCRETE:
        return Integral(inside, x, (first, last))
    k = Index("#k", last, first)
    return Sum(substitute(inside, {x: k}), k)
