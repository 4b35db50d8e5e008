"""Recognise a kernel in a real variable: a Gaussian if its logarithm is quadratic, and a t if it
is a power of a quadratic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.bayes.derivation import SEE_BELOW, Prose, Reason
from derive.bayes.families import (
    MatrixNormal,
    Normal,
    StudentT,
)
from derive.bayes.family import Statement, variable_of
from derive.bayes.kernel import (
    Kernel,
    Line,
    Unmatched,
    log_kernel,
    partition,
)
from derive.bayes.naming import Namer
from derive.bayes.proving import Prover
from derive.bayes.recognition import Improper, Recognition, normaliser
from derive.bayes.squares import HALF, Quadratic, as_square, centre, quadratic_form
from derive.bayes.tasks import Task
from derive.monomials import (
    MINUS_ONE,
    Monomial,
    close,
    closed,
    expand,
    factor,
    length,
    logarithms,
    tidy,
    total,
)
from derive.terms import (
    ONE,
    Call,
    Defined,
    Det,
    Term,
    Var,
    inverse,
    log,
    subterms,
)
from derive.terms.written import written


def _quadratic(own: Kernel, x: Term, prover: Prover) -> Kernel:
    """Have the algebra multiply out what is not a square as it is written, as (x − a)ᵀB(x − b)."""
    result: list[Monomial] = []
    for m in own:
        try:
            as_square(m, x)
        except Unmatched:
            if any(
                isinstance(part, Call) and part.depends_on(variable_of(x))
                for part in subterms(m.term)
            ):
                raise
            result += expand(prover.simplified(m.term, variable_of(x)), variable_of(x))
        else:
            result.append(m)
    return result


def gaussian(
    own: Kernel, prior: Statement, later: Sequence[Term], namer: Namer, prover: Prover
) -> Recognition:
    """`later` are the variables whose squares are still to complete."""
    x = prior.point
    own, aside = partition(_quadratic(own, x, prover), x)
    lines: list[Line] = [([*kernel, *aside], reason) for kernel, reason in centre(own, x, namer)]
    if lines:
        own, aside = partition(lines[-1][0], x)
    quadratic = Quadratic.of(own, x)
    if not quadratic.precision:
        raise Improper(x)
    precision = _named_precision(quadratic.precision, prior, namer)
    mean = quadratic.mean(precision)
    leftover: Sequence[tuple[Term, Prose]] = ()
    if not quadratic.is_complete:
        like = prior.distribution.mean if prior.distribution else None
        mean = namer.parameter(prior, "mean", like, variable_of(x).name, mean)
        expanded = quadratic.multiplied_out()
        task = Task("multiply out", (x,))
        lines.append(([*expanded, *aside], ("multiply out, and collect the powers of ", x, task)))
        square, least = quadratic.square(precision, mean), quadratic.minimum(mean, later)
        rest = quadratic.left_over(precision, mean)
        about = (" about ", mean) if isinstance(mean, Defined) else ()
        task = Task("complete the square", (x,))
        lines.append(([square, *rest, *aside], ("complete the square in ", x, *about, task)))
        reason: Reason = ("what is left over is the value at ", mean)
        if leftover := quadratic.to_one_square(precision, mean, later):
            task = Task(
                "complete the square",
                (x, *[t for t in written(quadratic.gap) if isinstance(t, Var | Defined)][-1:]),
            )
            reason = ("what is left over is a square too", SEE_BELOW, task)
        elif not (quadratic.is_tilted or about):
            reason = ("what is left over is the value at the centre of that square",)
        aside += least
        lines.append(
            ([square, *aside], ("simplify what is left over",) if quadratic.is_tilted else reason)
        )
    covariance = (precision**MINUS_ONE).term
    if precision.word:
        covariance = min(covariance, inverse(precision.term), key=length)
    if x.shape[1] is ONE:
        distribution = Normal(mean, covariance)
    else:
        distribution = MatrixNormal(mean, covariance, (quadratic.columns**MINUS_ONE).term)
    unused = (name for name in "GKW" if name not in namer.taken and quadratic.is_denoising)
    gain = dict(prior.names).get("gain") or next(unused, None)
    moments = quadratic.by_gain(gain) if gain and x.shape[1] is ONE else None
    constant = [*normaliser(distribution, x), *aside]
    by_gain = Normal(*moments) if moments else None
    return Recognition(distribution, constant, lines, by_gain=by_gain, leftover=leftover)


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


def student(own: Kernel, x: Term, prover: Prover) -> Recognition:
    """(c + (x − m)ᵀA(x − m))^−e is a t with 2e − d degrees of freedom."""
    variable = variable_of(x)
    logs, rest = logarithms(own)
    base, power, indices = logs[0]
    if rest or len(logs) > 1 or indices or power.depends_on(variable) or x.shape[1] is not ONE:
        raise Unmatched(next(m for m in own if logarithms([m])[0]).term)
    lines: list[Line] = []
    aside: list[Monomial] = []
    if isinstance(base, Det):
        moving, fixed = partition(expand(base.args[0], variable), x)
        if len(moving) != 1 or not fixed or moving[0].indices or len(moving[0].word) != 2:
            raise Unmatched(power * log(base))
        (u, v), matrix = moving[0].word, total(fixed)
        form = quadratic_form(v.T, closed(matrix) ** MINUS_ONE, u)
        base = 1 + (replace(moving[0], word=()) * form).term
        aside += log_kernel(Det(matrix) ** power)
        reason = ("use the matrix determinant lemma", Task("expand the determinant", (x,)))
        lines.append(([*aside, *log_kernel(base**power)], reason))
    try:
        moving, fixed = partition(expand(base, variable), x)
        quadratic = Quadratic.of([m * -HALF for m in moving], x)
    except Unmatched:
        raise Unmatched(power * log(base)) from None
    precision = close(quadratic.precision)
    if not precision.number:
        raise Unmatched(power * log(base))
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
    return Recognition(distribution, [*aside, *normaliser(distribution, x)], lines)
