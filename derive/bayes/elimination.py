"""Factor one variable's distribution out of a kernel: k(x, rest) = p(x | rest) · k′(rest).

Every result comes from this one move. The factor is a conditional, what remains is the kernel of
the marginal, and what remains when no variable is left is the evidence.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive.bayes.coefficients import (
    Coefficients,
    coefficients,
    fit,
    merge_bounds,
    multiplied_out,
    paired,
)
from derive.bayes.derivation import ModelError, Prose
from derive.bayes.families import (
    Bernoulli,
    Categorical,
    MatrixNormal,
    MultivariateNormal,
    Normal,
    ScalarNormal,
    ScaledInverseChiSquared,
    StudentT,
    entry_index,
)
from derive.bayes.family import Distribution, Statement, product_over, variable_of
from derive.bayes.kernel import (
    Kernel,
    Line,
    Stray,
    as_density,
    log_kernel,
    of_member,
    opened,
    over_plates,
    partition,
    rewritten,
    sorted_by_label,
)
from derive.bayes.monomials import (
    MINUS_ONE,
    Monomial,
    atom,
    close,
    closed,
    expand,
    factor,
    length,
    logarithms,
    merge,
    tidy,
    total,
)
from derive.bayes.naming import Namer
from derive.bayes.proving import Prover
from derive.bayes.squares import HALF, Quadratic, as_square, centre, quadratic_form
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Density,
    Det,
    Fact,
    Index,
    Indicator,
    Number,
    Stack,
    Sum,
    Term,
    inverse,
    log,
    substitute,
    subterms,
    transform,
)


@dataclass
class Recognition:
    """The `lines` that lead from a kernel in x alone to `distribution` × exp(`constant`)."""

    distribution: Distribution
    constant: Kernel
    lines: list[Line] = field(default_factory=list)
    natural: Coefficients = field(default_factory=dict)
    by_gain: Distribution | None = None


@dataclass(frozen=True)
class Stage:
    """One variable factored out. `own` are its terms at the start, and `others` the rest."""

    factor: Statement
    plates: tuple[Index, ...]
    own: Kernel
    others: Kernel
    lines: Sequence[Line]
    constant: Kernel
    natural: Coefficients
    by_gain: Distribution | None

    @property
    def distribution(self) -> Distribution:
        assert self.factor.distribution is not None
        return self.factor.distribution

    @property
    def is_gaussian(self) -> bool:
        return self.distribution.family in (ScalarNormal, MultivariateNormal, MatrixNormal)

    @property
    def density(self) -> Term:
        return product_over(self.factor.density, self.plates)

    @property
    def remainder(self) -> Kernel:
        return merge([*self.others, *self.constant])


class Improper(ModelError):
    """A kernel with no finite integral."""

    def __init__(self, x: Term) -> None:
        super().__init__(f"the density of {x} has no finite integral; give it a proper prior")


def eliminate(
    kernel: Kernel, prior: Statement, later: Sequence[Term], namer: Namer, prover: Prover
) -> Stage:
    """Raises `Stray` where no family fits. `later` are the variables still to be factored out."""
    x, variable = prior.point, prior.variables[0]
    own, others = partition(kernel if prior.is_finite else opened(kernel, x), x)
    # A loose index says that the kernel is that of one member already.
    plates = () if any(m.holds(*prior.plates) for m in own) else prior.plates
    by_label = sorted_by_label(own, variable, plates)
    own = of_member(by_label, x) if plates else by_label
    if prior.support == "simplex":
        own = sorted_by_label(own, x, [entry_index(x.shape[0], x, *(m.term for m in own))])
    lines: list[Line] = []
    if any(isinstance(t, Indicator) and t.label == "=" for m in own for t in m.factors):
        lines.append(([*others, *over_plates(own, plates)], ("sort the terms by label",)))
    if not own:
        raise Improper(x)
    if prior.is_finite:
        found = _enumerated(own, prior, namer)
    elif prior.support != "real":
        found = _collected(own, prior, namer, prover)
    elif any(base.depends_on(variable) for base, _, _ in logarithms(own)[0]):
        found = _bell(own, x, prover)
    else:
        found = _gaussian(_quadratic(own, x, prover), prior, later, namer)
        # A least-squares residual in each member would tie the later variables into one knot.
        if plates and any(
            found.distribution.arguments[0] in subterms(m.term) and m.holds(*later)
            for m in found.constant
        ):
            raise Stray(over_plates(found.constant, plates)[-1].term)
    lines += [([*others, *over_plates(part, plates)], why) for part, why in found.lines]
    posterior = Statement((x,), found.distribution)
    return Stage(
        posterior,
        plates,
        own,
        others,
        lines,
        over_plates(found.constant, plates),
        found.natural,
        found.by_gain,
    )


def _normaliser(distribution: Distribution, x: Term) -> list[Monomial]:
    """The logarithm of what a family's kernel integrates to."""
    terms = log_kernel(distribution.at(x).value)
    terms = opened(terms, x) if distribution.family.support == "real" else multiplied_out(terms, x)
    return [-m for m in partition(terms, x)[1]]


def _quadratic(own: Kernel, x: Term, prover: Prover) -> Kernel:
    """Have the algebra multiply out what is not a square as it is written, as (x − a)ᵀB(x − b)."""
    result: list[Monomial] = []
    for m in own:
        try:
            as_square(m, x)
        except Stray:
            if any(
                isinstance(part, Call) and part.depends_on(variable_of(x))
                for part in subterms(m.term)
            ):
                raise
            result += expand(prover.simplified(m.term, variable_of(x)), variable_of(x))
        else:
            result.append(m)
    return result


def _gaussian(own: Kernel, prior: Statement, later: Sequence[Term], namer: Namer) -> Recognition:
    x = prior.point
    own, aside = partition(own, x)
    lines = centre(own, x, lambda name, value: namer.define([name], value), namer.unbiased)
    lines = [([*kernel, *aside], reason) for kernel, reason in lines]
    if lines:
        own, aside = partition(lines[-1][0], x)
    quadratic = Quadratic.of(own, x)
    if not quadratic.precision:
        raise Improper(x)
    precision = _named_precision(quadratic.precision, prior, namer)
    mean = quadratic.mean(precision)
    if not quadratic.is_complete:
        like = prior.distribution.mean if prior.distribution else None
        mean = namer.parameter(prior, "mean", like, variable_of(x).name, mean)
        aside_and = [*aside, *quadratic.multiplied_out()]
        lines.append((aside_and, ("multiply out, and collect the powers of ", x)))
        aside += quadratic.minimum(mean, later)
        lines.append(([quadratic.square(precision, mean), *aside], ("complete the square in ", x)))
    covariance = (precision**MINUS_ONE).term
    if precision.word:
        covariance = min(covariance, inverse(precision.term), key=length)
    if x.shape[1] is ONE:
        distribution = Normal(mean, covariance)
    else:
        distribution = MatrixNormal(mean, covariance, (quadratic.columns**MINUS_ONE).term)
    gain = dict(prior.names).get("gain")
    moments = quadratic.by_gain(gain) if gain and x.shape[1] is ONE else None
    constant = [*_normaliser(distribution, x), *aside]
    return Recognition(distribution, constant, lines, by_gain=Normal(*moments) if moments else None)


def _named_precision(terms: Sequence[Monomial], prior: Statement, namer: Namer) -> Monomial:
    """Name what is left of a sum of precisions once their common factor is out: κₙ of κₙΣ⁻¹."""
    if len(terms) == 1 and not terms[0].indices:
        return terms[0]
    before, rest, after = factor(terms) if len(terms) > 1 else (Monomial(), list(terms), Monomial())
    core, first = total(rest), rest[0] if prior.distribution else Monomial()
    hinted = dict(prior.names)
    if "precision" in hinted or (namer.symbol(first.term) and "variance" not in hinted):
        named = closed(namer.parameter(prior, "precision", first.term, "", core))
        return named * before * after if core.is_scalar else before * named * after
    spread = 1 / core if core.is_scalar else inverse(core)
    stem = next(stem for stem in ("V", "C", r"\Omega", "") if stem not in namer.taken)
    spread = namer.parameter(prior, "variance", (first**MINUS_ONE).term, stem, spread)
    return before * closed(spread) ** MINUS_ONE * after


def _bell(own: Kernel, x: Term, prover: Prover) -> Recognition:
    """(c + (x − m)ᵀA(x − m))^−e is a t with 2e − d degrees of freedom."""
    variable = variable_of(x)
    logs, rest = logarithms(own)
    base, power, indices = logs[0]
    if rest or len(logs) > 1 or indices or power.depends_on(variable) or x.shape[1] is not ONE:
        raise Stray(next(m for m in own if logarithms([m])[0]).term)
    lines: list[Line] = []
    aside: list[Monomial] = []
    if isinstance(base, Det):
        moving, fixed = partition(expand(base.args[0], variable), x)
        if len(moving) != 1 or not fixed or moving[0].indices or len(moving[0].word) != 2:
            raise Stray(power * log(base))
        (u, v), matrix = moving[0].word, total(fixed)
        form = quadratic_form(v.T, closed(matrix) ** MINUS_ONE, u)
        base = 1 + (replace(moving[0], word=()) * form).term
        aside += log_kernel(Det(matrix) ** power)
        reason = ("use the matrix determinant lemma",)
        lines.append(([*aside, *log_kernel(base**power)], reason))
    try:
        moving, fixed = partition(expand(base, variable), x)
        quadratic = Quadratic.of([m * -HALF for m in moving], x)
    except Stray:
        raise Stray(power * log(base)) from None
    precision = close(quadratic.precision)
    if not precision.number:
        raise Stray(power * log(base))
    mean = quadratic.mean(precision)
    floor = close([*fixed, *(m * -2 for m in quadratic.minimum(mean, ()))])
    df = prover.shortest(tidy(-2 * power - x.shape[0]))
    if not floor.number or prover.refutes(df > 0):
        raise Improper(x)
    precision *= floor**MINUS_ONE
    bell = 1 + (quadratic.square(precision, mean) * -2).term
    aside += log_kernel(floor.term**power)
    lines.append(([*aside, *log_kernel(bell**power)], ("take a constant out of the bracket",)))
    distribution = StudentT(df, mean, ((closed(df) * precision) ** MINUS_ONE).term)
    return Recognition(distribution, [*aside, *_normaliser(distribution, x)], lines)


def _collected(own: Kernel, prior: Statement, namer: Namer, prover: Prover) -> Recognition:
    x = prior.point
    lines = merge_bounds(own, x) if x.is_scalar else []
    totals = {
        f.left: f.right
        for f in prover.facts
        if f.relation == "=" and f.left.depends_on(x) and not f.right.depends_on(x)
    }
    if totals and (fixed := rewritten(own, totals)) != own:
        lines.append((fixed, ("use that ", *(Fact(a, "=", b) for a, b in totals.items()))))
    own = lines[-1][0] if lines else own
    natural, aside = coefficients(own, x), partition(multiplied_out(own, x), x)[1]
    if x.shape[1] is not ONE:
        gathered = [*aside, *(paired(eta, statistic) for statistic, eta in natural.items())]
        reason: Prose = ("use the trace trick, and gather the terms in ", x, " under one trace")
        lines += [(gathered, reason)] * (len(gathered) < len(own))
    for candidate in fit(natural, x, prior.support, prior.distribution):
        if not any(map(prover.refutes, candidate.conditions)):
            distribution = _named(candidate, prior, namer, prover)
            return Recognition(
                distribution, [*_normaliser(distribution, x), *aside], lines, natural
            )
    raise Improper(x)


def _named(found: Distribution, prior: Statement, namer: Namer, prover: Prover) -> Distribution:
    own = prior.distribution
    before = own.parameters if own and own.family is found.family else {}
    # The entries of a vector would have two subscripts.
    namer = replace(namer, suffix=namer.suffix and "") if prior.support == "simplex" else namer
    named: dict[Term, Term] = {}
    arguments = []
    for key, value in found.parameters.items():
        short = prover.shortest(substitute(value, named))
        # The scale of an inverse χ² is an estimate of the variable itself.
        estimate = found.family is ScaledInverseChiSquared and key == "scale"
        stem = prior.variables[0].name if estimate else ""
        arguments.append(namer.parameter(prior, key, before.get(key), stem, short))
        named |= {} if isinstance(value, Number) else {value: arguments[-1]}
    return found.family(*arguments)


def _tidy_density(term: Term) -> Term:
    if isinstance(term, Density):
        return Density(term.name, term.point, [tidy(p) for p in term.parameters], term.value)
    return term


def _enumerated(own: Kernel, prior: Statement, namer: Namer) -> Recognition:
    """On a finite support any kernel will do: weigh each value, and divide by the total."""
    x = prior.point
    weight = as_density(own)
    if prior.support == "binary":
        one, zero = (
            transform(as_density(rewritten(own, {x: value})), _tidy_density)
            for value in (ONE, ZERO)
        )
        whole = one + zero
        distribution = Bernoulli(one / whole)
    else:
        assert prior.distribution is not None
        size = prior.distribution["p"].shape[0]
        k = entry_index(size, weight)
        j = entry_index(size, weight, k)
        whole = Sum(substitute(weight, {x: j}), j)
        distribution = Categorical(Stack(substitute(weight, {x: k}) / whole, k))
    like = namer.parameter(prior, "p", None, "r", distribution["p"])
    return Recognition(distribution.family(like), [atom(log(whole))])
