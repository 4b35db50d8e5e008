"""A Gaussian by derivatives: the gradient of the log density vanishes at the mean, and minus its
second derivative is the precision.

The algebra does the differentiating. Nothing here reads a square or completes one.
"""

from dataclasses import replace

from derive.bayes.derivation import Derivation, Prose
from derive.bayes.elimination import Stage
from derive.bayes.families import MatrixNormal, Normal
from derive.bayes.family import plates_of, variable_of
from derive.bayes.kernel import as_log_density
from derive.bayes.proving import Prover, Writer
from derive.bayes.tasks import Task
from derive.monomials import MINUS_ONE, Monomial, close, closed, expand, merge, total
from derive.terms import (
    ONE,
    Basis,
    Defined,
    Derivative,
    Stack,
    Sum,
    Term,
    Trace,
    Var,
    add,
    definitions,
    exp,
    fresh,
    identity,
    substitute,
    transform,
    zeros,
)


def by_derivatives(start: Writer, stage: Stage, prover: Prover) -> Derivation:
    """`start` is a chain that ends in a kernel of the stage's variable."""
    x, known = stage.factor.point, stage.distribution
    variable = variable_of(x)

    def slope(term: Term) -> Term:
        return Derivative(term, variable, indices=plates_of(x))

    ell = Defined(r"\ell", as_log_density(stage.own))
    start.step("∝", exp(ell), "write the kernel as an exponential")
    slopes = (prover.simplified(slope(m.term), variable) for m in stage.own)
    gradient = transform(add(*slopes), _by_entries)
    first = Writer(slope(ell), prover, (), "The first derivative:")
    first.step("=", gradient, "differentiate term by term", Task("differentiate"))
    # A total is n times its mean, where the result has a name for that.
    means = [d for d in definitions(*known.arguments) if d.name.startswith(r"\bar")]
    totals: dict[Term, Term] = {
        t: t.index.last * d for d in means for t in d.value.args if isinstance(t, Sum)
    }
    at_zero = closed(substitute(substitute(gradient, {x: zeros(*x.shape)}), totals))

    if x.shape[1] is ONE:
        lead: Prose = ("Minus the second derivative is the precision:",)
        head, curvature = -slope(slope(ell)), prover.simplified(-slope(gradient), variable)
        precision, columns = closed(curvature), Monomial()
    else:
        step = fresh(Var("H", "real", *x.shape), ell)
        along = Defined(fresh(Var("g"), ell).name, Trace(step.T * slope(ell)))
        lead = (
            "That is the slope in a direction ",
            step,
            ". Minus its derivative shows both precisions:",
        )
        head = -slope(along)
        curvature = prover.simplified(-slope(Trace(step.T * gradient)), variable)
        precision, columns = _sides(curvature, step)
    second = Writer(head, prover, (), *lead).step("=", curvature, Task("differentiate"))
    linear = total(merge([at_zero, -precision * closed(x) * columns]))
    first.step("=", linear, "collect the terms in ", x, Task("collect", (x,)))

    spread = [(part**MINUS_ONE).term for part in (precision, columns)]
    mean = (
        (precision**MINUS_ONE * at_zero * columns**MINUS_ONE).term
        if at_zero.number
        else zeros(*x.shape)
    )
    found = (Normal(mean, spread[0]) if x.shape[1] is ONE else MatrixNormal(mean, *spread)).at(x)
    lead = ("That is constant, so ", ell, " is a parabola. Its peak is the mean:")
    third = Writer(exp(ell), prover, [x], *lead)
    reason = ("set the first derivative to zero, and solve for ", x)
    third.step("∝", found, *reason, Task("name the law", (x,)))
    third.step("=", known.at(x), "name the parameters")
    chains = tuple(writer.chain for writer in (start, first, second, third))
    return Derivation(("By derivatives",), "derivative", chains, found)


def _by_entries(term: Term) -> Term:
    """Σⱼ cⱼeⱼ as the vector of the cⱼ."""
    if isinstance(term, Sum) and (body := closed(term.body)).word == (
        Basis(term.index, term.index.last),
    ):
        return Stack(replace(body, word=()).term, term.index)
    return term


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
