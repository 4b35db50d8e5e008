"""What a report says of variational inference or EM."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra import Proof
from derive.bayes.averaging import COVARIANCE, MEAN, Moment
from derive.bayes.derivation import Chain, Derivation, Kind, Prose, Result, Step
from derive.bayes.kernel import Kernel, as_density
from derive.bayes.meanfield import Approximation, Belief
from derive.bayes.posterior import listed
from derive.bayes.potentials import Potentials
from derive.monomials import closed, merge, tidy, total
from derive.terms import (
    PI,
    Defined,
    Fact,
    Indicator,
    Number,
    Plus,
    Probability,
    Term,
    Var,
    add,
    latex,
    log,
    substitute,
    unfold,
)
from derive.terms.printing.names import is_moment

_Q = Var("q")


def about(ascent: Approximation) -> Iterator[Prose]:
    """What is approximated or estimated, and what the symbols for the moments mean."""
    points = [step.variables[0] for step in ascent.maxima]
    hidden = [x for belief in ascent.beliefs for x in belief.variables]
    if not points:
        factors = [_q(belief) for belief in ascent.beliefs]
        yield (
            "The posterior is approximated by the product ", _Q, " of ", *listed(factors),
            ". Given the others, the best factor is proportional to the exponential of the log "
            "joint averaged over them. Each update raises a lower bound of the log evidence.",
        )  # fmt: skip
    elif hidden:
        yield (
            "EM estimates ", *listed(points), ". The E-step takes the law ", _Q, " of ",
            *listed(hidden), " given the data and the present estimates. Each M-step maximises Q, "
            "the log joint averaged over ", _Q, ", in one parameter with the others held.",
        )  # fmt: skip
    else:
        yield ("Each step maximises the log joint Q in one of ", *listed(points), ".")
    if modes := [x for x in points if x in ascent.network.latent]:
        yield ("Q holds the prior of ", *listed(modes), ", so the estimate is a posterior mode.")
    for belief in ascent.beliefs:
        lettered = [x for x in belief.moments.values() if not is_moment(x.symbol.name)]
        for x in lettered:
            if isinstance(x.of, Indicator):
                yield ("Write ", Fact(x.point, "=", _chance(x.of)), ".")
        lettered = [x for x in lettered if not isinstance(x.of, Indicator)]
        if not isinstance(belief.law, Result):
            yield from (("Write ", Fact(x.point, "=", _spelled(x)), ".") for x in lettered)
        elif parts := [part for x in lettered for part in (x.point, " is ", *x.prose, "; ")][:-1]:
            yield ("Under ", _q(belief), ", ", *parts, ".")


def results(ascent: Approximation) -> Iterator[Result]:
    for belief in ascent.beliefs:
        yield belief.law if isinstance(belief.law, Result) else _scanned(belief)
        if belief.values:
            chains = (_moment(x, value) for x, value in belief.values.items())
            yield _stated("moments", ("The moments of ", *listed(belief.variables)), *chains)
        if (
            belief.entropy is not None
            and belief.values
            and not (ascent.maxima or _is_of_labels(belief))
        ):
            value = _readable(merge(map(closed, _summands(belief.entropy))))
            chain = Chain(
                _entropy(belief), (Step("=", value, ("minus the mean of its logarithm",), None),)
            )
            yield _stated("identity", ("The entropy of ", _q(belief)), chain)
    expected, mean = _readable(ascent.expected), _mean(ascent)
    reason = "average each term" if ascent.beliefs else "sum the terms"
    steps = [Step("=", expected, (reason,), None)]
    lead = ("In what follows q is held fixed",) if ascent.beliefs else ()
    if ascent.maxima:
        name = next(x for x in ("Q", r"\mathcal{Q}") if x not in ascent.network.names)
        steps[:0] = [Step("=", mean, (), None)] if mean else []
        chain = Chain(Defined(name, steps[0].term), tuple(steps), lead=lead)
        yield _stated("identity", ("The function Q",), chain)
        yield from (step.result for step in ascent.maxima)
        return
    bound = Defined(r"\mathcal{L}", add(mean or expected, *map(_entropy, ascent.beliefs)))
    last = Chain(bound, (Step("=", bound.value, ("add the entropy of each factor",), None),))
    first = [Chain(mean, tuple(steps), lead=lead)] if mean else []
    yield _stated("identity", ("The lower bound",), *first, last)


def _summands(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Plus) else (term,)


def _readable(kernel: Kernel) -> Term:
    """The terms in their order, with log 2 and log π together."""
    two, pi = log(Number(2)), log(PI)
    found = list(kernel)
    for m in (m for m in kernel if pi in m.factors):
        if (twin := closed(substitute(m.term, {pi: two}))) in found:
            found[found.index(m)] = closed(substitute(m.term, {pi: Defined("2 pi", 2 * PI)}))
            found.remove(twin)
    return substitute(total(found), {Defined("2 pi", 2 * PI): log(2 * PI)})


def _q(belief: Belief) -> Term:
    return Probability(belief.variables, name="q")


def _mean(ascent: Approximation) -> Term | None:
    """The mean of the log joint, as a symbol. With an improper prior there is no such density."""
    if any(x.distribution is None for x in ascent.network.statements):
        return None
    joint = log(Probability(ascent.network.random))
    below = " ".join(latex(_q(x)) for x in ascent.beliefs) if ascent.maxima else "q"
    return Var(rf"\mathbb{{E}}_{{{below}}}[{latex(joint)}]") if ascent.beliefs else joint


def _is_of_labels(belief: Belief) -> bool:
    return belief.variables[0].domain in ("natural", "binary")


def _entropy(belief: Belief) -> Term:
    """That of labels is short enough to stand in the bound itself."""
    if belief.in_moments is not None and _is_of_labels(belief):
        return belief.in_moments
    return Var(rf"\mathrm{{H}}[{latex(_q(belief))}]")


def _stated(kind: Kind, title: Prose, *chains: Chain) -> Result:
    """Lines whose averages were proved one by one, as they were taken."""
    head, value = chains[-1].head, chains[-1].steps[-1].term
    ways = (Derivation(title, "collect", chains, value),)
    return Result(kind, title, head, value, (), (), Proof((), ()), lambda: (ways, None))


def _scanned(belief: Belief) -> Result:
    law, head = belief.law, _q(belief)
    assert not isinstance(law, Result)
    how = (
        "a chain, whose chances come from filtering forward and smoothing backward"
        if isinstance(law, Potentials)
        else "a normal, whose moments come from the Cholesky factor of its banded precision"
    )
    title = ("The factor of ", *listed(belief.variables))
    step = Step("∝", as_density(law.kernel), (f"the terms that hold it make {how}",), None)
    return _stated("block", title, Chain(head, (step,), variables=belief.variables))


def _moment(moment: Moment, value: Term) -> Chain:
    if isinstance(moment.of, Indicator):
        step = Step("=", tidy(unfold(value)), ("the chance of each value",), None)
    else:
        step = Step("=", value, moment.prose, None)
    return Chain(moment.point, (step,))


def _spelled(moment: Moment) -> Term:
    """A moment of two members, in the notation for any."""
    operator = COVARIANCE if moment.between else MEAN
    members = sorted(moment.between or (moment.of,), key=lambda x: x.is_scalar)  # it is a column
    inside = ", ".join(map(latex, members))
    return Var(f"{operator}_q[{inside}]", "real", *moment.point.shape)


def _chance(event: Indicator) -> Term:
    return Var(f"q({latex(event.fact)})")
