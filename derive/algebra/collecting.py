"""Collect a scalar on statistics of one variable: Σₖ ⟨cₖ, Tₖ(x)⟩ + constant + unmatched terms.

This reads coefficients off the normal form, and takes no derivative.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from derive.algebra.context import Context, Word, WordSum
from derive.algebra.inverses import primitive
from derive.algebra.readback import matrix_term, scalar_term, word_term
from derive.algebra.scalar import UNIT, Scalar, total
from derive.algebra.words import rotations
from derive.terms import (
    ONE,
    SCALAR,
    At,
    Call,
    Kron,
    Stack,
    Term,
    Trace,
    Var,
    add,
    fresh,
    identity,
    inverse,
    transform,
    zeros,
)


@dataclass(frozen=True)
class Collected:
    """`coefficients` are in the order of the statistics; `unmatched` terms fit none of them."""

    coefficients: tuple[Term, ...]
    constant: Term
    unmatched: tuple[Term, ...]


def collect(ctx: Context, term: Term, x: Var, statistics: Sequence[Term]) -> Collected:
    """A statistic is a scalar, or is `x`, `x * x.T`, `inverse(x)` or `Stack(log(x[k]), k)`.

    For a matrix x the coefficient of `x * x.T` is `Kron(C, A)`, and stands for tr(xᵀAxC).
    """
    ctx.targets.add(x)
    if len(statistics) == 1 and isinstance(statistics[0], Stack):
        return _on_log_entries(ctx, term, x)
    forms = {ctx.scalar(s): s for s in statistics if s.is_scalar}
    found: dict[Term, list[Term]] = {statistic: [] for statistic in statistics}
    pairs: list[tuple[Term, Term]] = []
    constant, unmatched = [], []
    for coefficient, part in ctx.scalar(term).split(ctx.holding(x)):
        factor = scalar_term(ctx, coefficient)
        form = next((form for form in forms if (form / part).number is not None), None)
        statistic, words = (None, []) if x.is_scalar else _matrix_statistic(ctx, part, x)
        if part == UNIT:
            constant.append(coefficient)
        elif form is not None:
            found[forms[form]].append(factor / scalar_term(ctx, form / part))
        elif statistic not in found:
            unmatched.append(scalar_term(ctx, coefficient * part, factored=True))
        elif len(words) == 2 and x.shape[1] is not ONE:
            pairs.append((words[1], factor * words[0]))
        else:
            found[statistic].append(factor * words[0] * (words[1] if words[1:] else ONE))
    coefficients = {s: _coefficient(ctx, s, parts, x) for s, parts in found.items()}
    if pairs:
        if (kron := _one_product(ctx, pairs)) is None:
            unmatched += [Trace(x.T * a * x * c) for c, a in pairs]
        else:
            coefficients[x * x.T] = kron
    rest = scalar_term(ctx, total(constant))
    return Collected(tuple(coefficients.values()), rest, tuple(unmatched))


def _coefficient(ctx: Context, statistic: Term, parts: list[Term], x: Var) -> Term:
    whole = add(zeros(*statistic.shape), *parts)
    if x.domain in ("symmetric", "spd") or (statistic is x * x.T and not x.is_scalar):
        whole = Fraction(1, 2) * (whole + whole.T)
    return matrix_term(ctx, ctx.normal(whole), factored=True)


def _matrix_statistic(ctx: Context, part: Scalar, x: Var) -> tuple[Term | None, list[Term]]:
    """Read a product as ⟨C, x⟩, ⟨C, x⁻¹⟩ or tr(xᵀAxC): the statistic, and [C] or [A, C]."""
    ((monomial, _),) = part.top.items()
    if part.bottom or any(
        ctx.atoms[atom].kind not in ("word", "trace") or k not in (1, 2) for atom, k in monomial
    ):
        return None, []
    words: list[Word] = [ctx.atoms[atom].data for atom, k in monomial for _ in range(int(k))]
    if len(words) == 2 and all(ctx.shape(word) == SCALAR for word in words):
        words = [words[0] + words[1], words[0] + ctx.mirror(words[1])]
    elif len(words) != 1:
        return None, []

    def between(word: Word, size: Term) -> Term:
        return word_term(ctx, word) if word else identity(size)

    for word in (turned for w in words for turned in rotations(w) + rotations(ctx.mirror(w))):
        terms = [ctx.letters[letter].term for letter in word]
        dependent = [k for k, letter in enumerate(terms) if letter.depends_on(x)]
        if dependent == [0] and (terms[0] is x or (x.domain == "spd" and terms[0] is inverse(x))):
            return terms[0], [between(word[1:], x.shape[0]).T]
        if (
            len(dependent) == 2
            and dependent[0] == 0
            and terms[0] is x.T
            and terms[dependent[1]] is x
        ):
            inner, outer = word[1 : dependent[1]], word[dependent[1] + 1 :]
            return x * x.T, [between(inner, x.shape[0]), between(outer, x.shape[1])]
    return None, []


def _one_product(ctx: Context, pairs: list[tuple[Term, Term]]) -> Term | None:
    """Σ tr(xᵀAₖxCₖ) as one C ⊗ A, if it is one."""
    rows: dict[Word, WordSum] = {}
    for c, a in pairs:
        for column, row in ((c, a / 2), (c.T, a.T / 2)):
            for word, scalar in ctx.normal(column).words.items():
                part = ctx.normal(row).scaled(scalar)
                rows[word] = rows[word] + part if word in rows else part
    rows = {word: row for word, row in rows.items() if row.words}
    if not rows:
        return None
    common = next(iter(rows.values()))
    lead = next(iter(common.words))
    ratios = {word: row.words.get(lead, UNIT) / common.words[lead] for word, row in rows.items()}
    if any((row - common.scaled(ratios[word])).words for word, row in rows.items()):
        return None
    content, column_form = primitive(WordSum(pairs[0][0].shape, ratios))
    factors = column_form, common.scaled(content)
    return Kron(*(matrix_term(ctx, factor, factored=True) for factor in factors))


def _on_log_entries(ctx: Context, term: Term, x: Var) -> Collected:
    """Collect on the vector of log xₖ, by naming it."""
    logs = fresh(Var("logs", "real", x.shape[0]), term)

    def name(part: Term) -> Term:
        match part:
            case Call(label="log", args=(At() as entry,)) if entry.base is x:
                return logs[entry.indices]
        return part

    def unname(part: Term) -> Term:
        if isinstance(part, At) and part.base is logs:
            return Call("log", x[part.indices])
        return part

    named = transform(scalar_term(ctx, ctx.scalar(term)), name)
    inner = collect(ctx, named, logs, [logs])
    outer = collect(ctx, inner.constant, x, [])
    if inner.coefficients[0].depends_on(x):
        return Collected((zeros(*x.shape),), outer.constant, (term - outer.constant,))
    unmatched = tuple(transform(part, unname) for part in inner.unmatched) + outer.unmatched
    return Collected(inner.coefficients, outer.constant, unmatched)
