"""What a report says of variational inference or EM."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra import Proof
from derive.bayes.derivation import Chain, Derivation, Kind, Prose, Result, Step
from derive.bayes.kernel import as_density
from derive.bayes.meanfield import Ascent, Belief
from derive.bayes.monomials import total
from derive.bayes.posterior import listed
from derive.bayes.potentials import Potentials
from derive.terms import Defined, Probability, Term, add


def about(ascent: Ascent) -> Iterator[Prose]:
    """What is approximated or estimated, and what the symbols for the moments mean."""
    points = [step.variables[0] for step in ascent.maxima]
    hidden = [x for belief in ascent.beliefs for x in belief.variables]
    if not points:
        factors = [Probability(belief.variables, name="q") for belief in ascent.beliefs]
        yield (
            "The posterior is approximated by the product q of ", *listed(factors),
            ". Given the others, the best factor is proportional to the exponential of the log "
            "joint averaged over them. Each update raises a lower bound of the log evidence.",
        )  # fmt: skip
    elif hidden:
        yield (
            "EM estimates ", *listed(points), ". The E-step takes the law q of ", *listed(hidden),
            " given the data and the present estimates. Each M-step maximises Q, the log joint "
            "averaged over q, in one parameter with the others held.",
        )  # fmt: skip
    else:
        yield ("Each step maximises the log joint Q in one of ", *listed(points), ".")
    if modes := [x for x in points if x in ascent.network.latent]:
        yield ("Q holds the prior of ", *listed(modes), ", so the estimate is a posterior mode.")
    for belief in ascent.beliefs:
        said = [(x.point, " is ", *x.prose) for x in belief.moments.values()]
        parts = [part for own in said for part in (*own, "; ")][:-1]
        yield ("Under ", Probability(belief.variables, name="q"), ", ", *parts, ".")


def results(ascent: Ascent) -> Iterator[Result]:
    for belief in ascent.beliefs:
        yield belief.law if isinstance(belief.law, Result) else _scanned(belief)
        if belief.values:
            yield _moments(belief)
    taken, expected = ascent.network.names, total(ascent.expected)
    if ascent.maxima:
        head = Defined(next(x for x in ("Q", r"\mathcal{Q}") if x not in taken), expected)
        yield _stated("identity", ("The function Q",), head, expected, "average each term")
        yield from (step.result for step in ascent.maxima)
        return
    entropies = (
        x.symbol if x.entropy is None else Defined(x.symbol.name, x.entropy) for x in ascent.beliefs
    )
    bound = add(expected, *entropies)
    reason = "average each term of the log joint, and add the entropy of each factor"
    yield _stated("identity", ("The lower bound",), Defined(r"\mathcal{L}", bound), bound, reason)


def _stated(kind: Kind, title: Prose, head: Term, value: Term, reason: str) -> Result:
    """A line whose averages were proved one by one, as they were taken."""
    chain = Chain(head, (Step("∝" if kind == "block" else "=", value, (reason,), None),))
    ways = (Derivation(title, "collect", (chain,), value),)
    return Result(kind, title, head, value, (), (), Proof((), ()), lambda: (ways, None))


def _scanned(belief: Belief) -> Result:
    law, head = belief.law, Probability(belief.variables, name="q")
    assert not isinstance(law, Result)
    how = (
        "a chain, whose chances come from filtering forward and smoothing backward"
        if isinstance(law, Potentials)
        else "a normal, whose moments come from the Cholesky factor of its banded precision"
    )
    title = ("The factor of ", *listed(belief.variables))
    return _stated(
        "block", title, head, as_density(law.kernel), f"the terms that hold it make {how}"
    )


def _moments(belief: Belief) -> Result:
    title = ("The moments of ", *listed(belief.variables))
    chains = tuple(
        Chain(x.point, (Step("=", value, x.prose, None),)) for x, value in belief.values.items()
    )
    head, value = chains[-1].head, chains[-1].steps[0].term
    ways = (Derivation(title, "integration", chains, value),)
    return Result("identity", title, head, value, (), (), Proof((), ()), lambda: (ways, None))
