"""A Gaussian by derivatives: the gradient of the log density vanishes at the mean, and minus its
second derivative is the precision.

The algebra does the differentiating. Nothing here reads a square or completes one.
"""

from dataclasses import replace

from derive.bayes.derivation import Derivation
from derive.bayes.elimination import Stage
from derive.bayes.families import MatrixNormal, Normal
from derive.bayes.family import plates_of, variable_of
from derive.bayes.kernel import as_log_density
from derive.bayes.monomials import MINUS_ONE, Monomial, close, closed, expand, tidy
from derive.bayes.proving import Prover, Writer
from derive.terms import (
    ONE,
    Defined,
    Derivative,
    Term,
    Trace,
    Var,
    add,
    exp,
    fresh,
    identity,
    inverse,
    substitute,
    zeros,
)


def by_derivatives(start: Writer, stage: Stage, prover: Prover) -> Derivation:
    """`start` is a chain that ends in a kernel of the stage's variable."""
    x, known = stage.factor.point, stage.distribution
    variable = variable_of(x)

    def slope(term: Term) -> Term:
        return Derivative(term, variable, indices=plates_of(x))

    ell = Defined(r"\ell", as_log_density(stage.own))
    start.step("∝", exp(ell), "take the logarithm of the kernel, and call it ", ell)
    gradient = add(*(prover.simplified(slope(m.term), variable) for m in stage.own))
    first = Writer(slope(ell), prover, (), "The first derivative:")
    first.step("=", gradient, "differentiate term by term")
    at_zero = close(expand(substitute(gradient, {x: zeros(*x.shape)})))

    columns = Monomial()
    if x.shape[1] is ONE:
        second = Writer(
            -slope(slope(ell)), prover, (), "Minus the second derivative is the precision:"
        )
        precision = closed(prover.simplified(-slope(gradient), variable))
        second.step("=", precision.term, "differentiate again")
        second.step("=", tidy(inverse(known.arguments[1])), "name it")
    else:
        step = fresh(Var("H", "real", *x.shape), ell)
        lead = ("Minus the second derivative, in a direction ", step, ", shows both precisions:")
        second = Writer(-slope(Trace(step.T * slope(ell))), prover, (), *lead)
        curvature = prover.simplified(-slope(Trace(step.T * gradient)), variable)
        second.step("=", curvature, "differentiate again")
        precision, columns = _sides(curvature, step)
    mode = precision**MINUS_ONE * at_zero * columns**MINUS_ONE
    mean = mode.term if mode.number else zeros(*x.shape)
    linear = (at_zero.term if at_zero.number else 0) - (precision * closed(x) * columns).term
    first.step("=", linear, "collect the terms in ", x)
    third = Writer(mean, prover, (), "The first derivative vanishes at the mean:")
    third.step("=", known.arguments[0], "simplify")
    spread = [(part**MINUS_ONE).term for part in (precision, columns)]
    found = Normal(mean, spread[0]) if x.shape[1] is ONE else MatrixNormal(mean, *spread)
    chains = tuple(writer.chain for writer in (start, first, second, third) if writer.chain.steps)
    return Derivation(("By derivatives",), "derivative", chains, found.at(x))


def _sides(curvature: Term, step: Term) -> tuple[Monomial, Monomial]:
    """A and C of A H C."""
    lefts, right = [], Monomial()
    for m in _spread(closed(curvature), step):
        place = m.word.index(step)
        lefts.append(replace(m, word=m.word[:place] or (identity(step.shape[0]),)))
        right = Monomial(word=m.word[place + 1 :] or (identity(step.shape[1]),))
    return close(lefts), right


def _spread(monomial: Monomial, step: Term) -> list[Monomial]:
    """Multiply out the bracket that holds the direction."""
    word = monomial.word
    if step in word:
        return [monomial]
    place = next(k for k, letter in enumerate(word) if letter.depends_on(step))
    before, after = replace(monomial, word=word[:place]), Monomial(word=word[place + 1 :])
    return [part for m in expand(word[place]) for part in _spread(before * m * after, step)]
