"""M-steps: the value of one parameter at which an averaged log density is largest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from derive.bayes.coefficients import coefficients, paired
from derive.bayes.derivation import Chain, Derivation, ModelError, NotDerived, Prose, Result, Step
from derive.bayes.families import entry_index
from derive.bayes.family import plates_of, variable_of
from derive.bayes.kernel import Kernel, Unmatched, of_member, opened, partition, sorted_by_label
from derive.bayes.naming import Namer, decorated
from derive.bayes.proving import Prover, Writer
from derive.bayes.squares import Quadratic
from derive.bayes.tasks import Task
from derive.monomials import MINUS_ONE, Monomial, close, closed, expand, length, tidy, total
from derive.terms import (
    ONE,
    ZERO,
    At,
    Defined,
    Derivative,
    Det,
    Domain,
    Index,
    Number,
    Stack,
    Sum,
    Term,
    Var,
    add,
    inverse,
    log,
    substitute,
    subterms,
    zeros,
)


@dataclass(frozen=True)
class MStep:
    """Given all else, Q is largest where the `point` has that `value`, if the `counts` that
    multiply its logarithms are positive."""

    point: Term
    value: Term
    counts: tuple[Term, ...]
    result: Result

    @property
    def variables(self) -> tuple[Var, ...]:
        return (variable_of(self.point),)


def maximum(kernel: Kernel, x: Var, namer: Namer, prover: Prover) -> MStep:
    """A member at a time if the members are apart, and else whole."""
    whole, failures = partition(opened(kernel, x), x)[0], []
    for point in _points(whole, x):
        is_matrix = x.domain == "real" and point.shape[0] is point.shape[1] is not ONE
        if is_matrix and any(f.left.depends_on(x) and not f.left.is_scalar for f in prover.facts):
            raise ModelError(f"{x} must be positive definite, so declare it as spd")
        try:
            own = of_member(sorted_by_label(whole, x, plates_of(point)), point)
            return _maximum(own, point, namer, prover)
        except Unmatched as unmatched:
            failures.append(unmatched.term)
    raise NotDerived(Defined("Q", total(kernel)), x, failures[0])


def _points(kernel: Kernel, x: Var) -> list[Term]:
    sizes = x.plates
    if not sizes and x.domain not in ("simplex", "spd"):
        sizes = tuple(size for size in x.shape if size is not ONE)
    terms, indices = [m.term for m in kernel], list[Index]()
    uses = [t for t in subterms(*terms) if isinstance(t, At) and t.base is x]
    for axis, size in enumerate(sizes):
        places = [t.indices[axis] for t in uses]
        own = [
            i for i in places if isinstance(i, Index) and i.args == (size, ONE) and i not in indices
        ]
        indices.append(
            own[0]
            if own
            else entry_index(size, *indices, *(i for m in kernel[:1] for i in m.indices), *terms)
        )
    return [*([At(x, *indices)] if indices else []), *([] if x.plates else [x])]


def _maximum(own: Kernel, x: Term, namer: Namer, prover: Prover) -> MStep:
    variable, plates = variable_of(x), plates_of(x)
    below, plain = "".join(i.name for i in plates) or None, dict[Term, Term]()

    def named(stems: str, value: Term, domain: Domain = "positive") -> Term:
        scripts = (below, ",".join(filter(None, (variable.name, below))))
        usable = [s for s in stems.split() if value.is_scalar or not _has_members(s, namer)]
        new = namer.define((decorated(stem, below=s) for s in scripts for stem in usable), value)
        if isinstance(new, Defined) and variable.domain != "real":
            plain[new] = Var(f"#{len(plain)}", domain, *new.shape)
        return new

    lead: Prose = ()
    slope: Term | None = None
    weights: tuple[Term, ...] = ()
    whole = gathered = total(own)
    if variable.domain == "real":
        slope, value = _centre(Quadratic.of(own, x), named)
    elif variable.domain == "simplex":
        k = entry_index(x.shape[0], x, *(factor for m in own for factor in m.factors))
        found = coefficients(sorted_by_label(own, x, [k]), x)
        for statistic in (t for t in found if not (isinstance(t, Stack) and t.body.label == "log")):
            raise Unmatched(statistic)
        counts = named("N n c", add(*found.values()))
        multiplier = namer.define([r"\lambda", r"\nu", r"\eta"], Sum(counts[k], k))
        constraint = multiplier * (1 - Sum(x[k], k))
        whole, gathered = whole + constraint, Sum(counts[k] * log(x[k]), k) + constraint
        value, weights = counts / multiplier, (counts,)
        lead = ("The entries sum to 1, which the multiplier ", multiplier, " brings about.")
    else:
        gathered, value, weights = _peak(coefficients(own, x), x, named)

    gather = Writer(whole, prover, (), *lead).step("=", gathered, "gather the terms of Q in ", x)
    # The algebra differentiates by a variable that is free to move, for any coefficients.
    free = Var("#x", "positive" if variable.domain == "simplex" else variable.domain, *x.shape)
    objective = substitute(substitute(gathered, plain), {x: free})
    slope = (
        substitute(slope, {x: free})
        if slope is not None
        else prover.simplified(Derivative(objective, free), free)
    )
    proofs = (
        prover.prove(Derivative(objective, free), slope),
        prover.prove(substitute(slope, {free: substitute(value, plain)}), zeros(*slope.shape)),
    )
    proof, root = (replace(each, conditions=()) for each in proofs)
    slope = substitute(slope, {new: old for old, new in plain.items()})
    shown, at = value, x
    if variable.domain == "simplex":  # it reads better by its entries
        k = entry_index(x.shape[0], x, k, gathered, *(i for m in own for i in m.indices))
        entry = counts[k] / free[k] - multiplier
        prover.prove(At(substitute(slope, plain), k), substitute(entry, plain))
        plates, shown, at = (*plates, k), counts[k] / multiplier, At(variable, *plates, k)
        slope = substitute(entry, {free[k]: (free := Var("#x", "positive"))})
    below = "".join(i.name for i in plates) or None
    stems = (decorated(variable.name, accent) for accent in ("hat", "check", "tilde", "bar"))
    names = (decorated(x, below=below) for x in stems if not (below and _has_members(x, namer)))
    best = Defined(next(name for name in names if name not in namer.taken), shown)
    step = Step(
        "=", substitute(slope, {free: at}), ("differentiate",), proof, Task("differentiate")
    )
    chains = (
        *([gather.chain] if gather.chain.steps else []),
        Chain(Derivative(gathered, variable, indices=plates), (step,)),
        Chain(
            substitute(slope, {free: best}),
            (Step("=", zeros(*slope.shape), ("it vanishes at ", best), root),),
        ),
    )
    ways = (Derivation(("By derivatives",), "derivative", chains, shown),)
    title = ("The M-step for ", x)
    return MStep(
        x, value, weights, Result("maximum", title, best, shown, (), (), root, lambda: (ways, None))
    )


def _has_members(stem: str, namer: Namer) -> bool:
    return any(name.startswith(f"{stem}_") for name in namer.taken)


def _centre(quadratic: Quadratic, named: Callable[[str, Term], Term]) -> tuple[Term, Term]:
    """The slope of a quadratic, and its peak. What stands outside the precision's sums cancels."""
    if not quadratic.precision:
        raise Unmatched(total(quadratic.kernel))
    parts = []
    for m in quadratic.precision:
        outside, inside = replace(m, indices=()).split(*m.indices)
        word = m.word if any(letter.depends_on(*m.indices) for letter in m.word) else ()
        summed = Monomial(scalars=inside, word=word).summed(m.indices).term
        summed = named("P G" if word else "N n", summed) if m.indices else summed
        parts.append(replace(outside, word=() if word else m.word) * closed(summed))
    linear = close(parts) * closed(quadratic.x) * quadratic.columns
    return total([quadratic.shift, -linear]), quadratic.mean(close(parts))


def _peak(
    found: dict[Term, Term], x: Term, named: Callable[..., Term]
) -> tuple[Term, Term, tuple[Term, ...]]:
    """a log x + b T(x), where it is stationary, and its counts. T is a power, or log(1 − x)."""
    logarithm = log(Det(x)) if x.shape[1] is not ONE else log(x) if x.is_scalar else ZERO
    others = [statistic for statistic in found if statistic is not logarithm]
    if logarithm not in found or len(others) != 1:
        raise Unmatched(max(others or [logarithm], key=length))
    (statistic,) = others

    def part(eta: Term, stems: str, sign: Fraction | int) -> Monomial:
        """A coefficient as a number of that sign times a symbol."""
        number = abs(closed(eta).number) * (1 if sign > 0 else -1)
        value = total(m * (1 / number) for m in expand(eta))
        return closed(named(stems, value, "positive" if eta.is_scalar else "spd")) * number

    if x.is_scalar and statistic is tidy(log(1 - x)):
        ones, rest = (
            part(found[t], stems, 1).term for t, stems in ((logarithm, "a c"), (statistic, "b d"))
        )
        return ones * logarithm + rest * statistic, ones / (ones + rest), (ones, rest)
    power: Term | None = {x: ONE, inverse(x): MINUS_ONE}.get(statistic)
    if x.is_scalar and (own := closed(statistic).scalars)[0][0] is x and not own[1:]:
        power = own[0][1]
    if not isinstance(power, Number):
        raise Unmatched(statistic)
    a, b = part(found[logarithm], "N n a", power.value), part(found[statistic], "S s b", -1)
    ratio, exponent = b * closed(-power) * a**MINUS_ONE, tidy(-1 / power)
    value = ratio.term if exponent is ONE else (ratio**exponent).term
    return (
        (a * closed(logarithm)).term + paired(b.term, statistic).term,
        value,
        (replace(a, number=Fraction(1)).term,),
    )
