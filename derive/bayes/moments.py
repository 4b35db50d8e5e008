"""Expectations, entropies and variances, as integrals that the algebra carries out."""

from collections.abc import Sequence
from contextlib import suppress

from derive import algebra, budget
from derive.algebra import Simplified
from derive.algebra.series import factors_of
from derive.bayes.derivation import ModelError
from derive.bayes.family import DISCRETE, ENDS, Law, domain_facts
from derive.terms import (
    INFINITY,
    ONE,
    Call,
    Derivative,
    Fact,
    Index,
    Indicator,
    Integral,
    Over,
    Sum,
    Term,
    Var,
    exp,
    fresh,
    log,
    multiply,
    substitute,
    subterms,
    unfold,
)
from derive.terms.isolate import isolate


def entropy(law: Law) -> Simplified | None:
    """−E log p(x)."""
    return _expectation(law, -log(law.at(_point(law)).value))


def divergence(law: Law, other: Law) -> Simplified | None:
    """E log p(x) − E log q(x) under p, of two laws with one support."""
    pairs = zip(law.arguments, other.arguments, law.family.parameters.values(), strict=True)
    # Locations enter by their gap, which keeps its digits where both are large.
    gaps = {b: (a, Var(f"#gap{b}", "real", *b.shape)) for a, b, kind in pairs if kind == "real"}
    x, moved = _point(law), other.substituted({b: a + gap for b, (a, gap) in gaps.items()})
    found = _expectation(law, log(law.at(x).value) - log(moved.at(x).value), other.conditions)
    back: dict[Term, Term] = {gap: b - a for b, (a, gap) in gaps.items()}
    return found and Simplified(substitute(found.value, back), found.conditions)


def variance(law: Law) -> Simplified | None:
    """E (x − E x)², of the entry at the loose indices i and j."""
    indices = [Index(name, n) for name, n in zip("ij", law.shape, strict=True) if n is not ONE]
    if law.family.variance:
        value, needs = law.family.variance(*indices, *law.arguments)
        return Simplified(value, tuple(needs))
    if law.mean is None:
        return None
    gap = _point(law) - law.mean
    return _expectation(law, (gap[*indices] if indices else gap) ** 2)


def fisher(density: Term, x: Var, parameter: Var, facts: Sequence[Fact]) -> Simplified | None:
    """−E ∂² log p(x), in a scalar parameter that the support does not move with."""
    try:
        curvature = algebra.simplify(Derivative(Derivative(log(density), parameter), parameter))
        mean = total(-curvature.value * density, x, facts)
        value, needs = algebra.simplify(mean.value, (*facts, *mean.conditions))[:2]
    except (algebra.OutOfReach, ModelError):
        return None
    return Simplified(value, (*mean.conditions, *needs))


def _point(law: Law) -> Var:
    return Var("#x", law.family.support, *law.shape)


def _expectation(law: Law, of: Term, facts: Sequence[Fact] = ()) -> Simplified | None:
    if law.family.support in DISCRETE:
        return None
    x = _point(law)
    try:
        found = algebra.simplify(Integral(law.at(x).value * of, x), (*law.conditions, *facts))
    except algebra.OutOfReach:
        return None
    return None if any(isinstance(part, Integral) for part in subterms(found.value)) else found


def total(body: Term, variable: Var, facts: Sequence[Fact]) -> Simplified:
    """The integral or sum over all values of the variable, closed where the algebra can."""
    if variable.domain in DISCRETE:
        if not variable.is_scalar:
            raise ModelError(f"a sum over all values of {variable} is out of reach")
        choices = (x.args for x in subterms(body) if isinstance(x, Call) and x.label == "binomial")
        trials = [n for n, k in choices if k is variable and not n.depends_on(variable)]
        last = ONE if variable.domain == "binary" else trials[0] if len(trials) == 1 else INFINITY
        index = Index(variable.name, last, int(variable.domain == "natural"))
        return Simplified(Sum(substitute(body, {variable: index}), index), ())
    return closed(_bounded(body, variable, facts), tuple(facts))


def _bounded(body: Term, x: Var, facts: Sequence[Fact]) -> Term:
    """The integral, with the indicators that cut off its ends as its limits."""
    if not x.is_scalar or x.domain not in ENDS:
        return Integral(body, x)

    def is_ordered(a: Term, b: Term) -> bool:
        return a is -INFINITY or b is INFINITY or bool(algebra.prove_fact(b >= a, facts))

    (lower, upper), factors = ENDS[x.domain], factors_of(body)
    kept = []
    for factor in factors:
        fact = factor.fact if isinstance(factor, Indicator) else None
        ends = (
            (fact.right, fact.left) if fact is not None and fact.relation in (">", ">=") else (x, x)
        )
        cut = ends[ends[0] is x]
        if (
            x in ends
            and not cut.depends_on(x)
            and is_ordered(lower, cut)
            and is_ordered(cut, upper)
        ):
            lower, upper = (cut, upper) if ends[1] is x else (lower, cut)
        else:
            kept.append(factor)
    return Integral(body, x) if kept == factors else Integral(multiply(*kept), x, (lower, upper))


@budget.cached(256)
def closed(integral: Term, facts: tuple[Fact, ...]) -> Simplified:
    """An integral or a series worked out, or as it is where the algebra can't."""
    try:
        return algebra.simplify(integral, facts)
    except algebra.OutOfReach:
        return Simplified(integral, ())


def peak(objective: Term, x: Var, facts: Sequence[Fact]) -> Simplified | None:
    """Where a function of a scalar stops rising and starts to fall, and the conditions that it
    does.

    Its slope, times what keeps the edges of the domain out of the denominator, must be a line, in
    x or in log x.
    """
    edges: dict[str, list[Term]] = {
        "real": [ONE],
        "positive": [x, x**2],
        "probability": [x * (1 - x)],
    }
    for edge in edges.get(x.domain, ()) if x.is_scalar else ():
        with suppress(algebra.OutOfReach):
            line = edge * Derivative(objective, x)
            slope = algebra.simplify(Derivative(line, x), facts).value
            start = algebra.simplify(line - slope * x, facts).value
            if not (slope.depends_on(x) or start.depends_on(x)):
                at = -start / slope
                return Simplified(at, (-slope > 0, *domain_facts(at, x.domain)))
    if x.domain == "positive" and x.is_scalar:
        u = fresh(Var("u"), objective)
        if found := peak(substitute(unfold(objective), {x: exp(u)}), u, facts):
            return Simplified(exp(found.value), found.conditions)
    return None


def inverse_of(x: Var, left: Term, right: Term) -> Term | None:
    """The one x at which left = right, also where x stands on both sides of a fraction."""
    while isinstance(left, Call) and left.label == "log":
        left, right = left.args[0], exp(right)
    if (found := isolate(x, left, right)) is not None or not isinstance(left, Over):
        return found
    with suppress(algebra.OutOfReach):
        line = left.args[0] - right * left.args[1]
        slope = algebra.simplify(Derivative(line, x), ()).value
        return None if slope.depends_on(x) else -substitute(line, {x: 0}) / slope
    return None


def innermost_first(variables: Sequence[Var]) -> list[Var]:
    """The order to integrate in: means before spreads, and else children before parents."""
    return sorted(variables, key=lambda x: x.domain == "real")[::-1]
