"""Inverses and determinants of Q + uvᵀ, by Sherman-Morrison and the determinant lemma."""

from derive.algebra.context import Context, Word, WordSum
from derive.algebra.readback import matrix_term, tidy
from derive.algebra.residual import Residual
from derive.terms import (
    ONE,
    ZERO,
    Det,
    Fact,
    Term,
    inverse,
)


def _joint(ctx: Context, word: Word) -> int | None:
    """Where the word is a column times a row, if it is."""
    return next((k for k in range(1, len(word)) if ctx.shape(word[:k])[1] is ONE), None)


def _full_rank_part(ctx: Context, form: WordSum) -> WordSum:
    return WordSum(form.shape, {w: c for w, c in form.words.items() if _joint(ctx, w) is None})


def _peel(ctx: Context, form: WordSum) -> tuple[Term, Term] | None:
    """u and vᵀ such that the rank-one words of P − uvᵀ have a lower rank than those of P."""
    table = {(w[:k], w[k:]): c for w, c in form.words.items() if (k := _joint(ctx, w))}
    safe = [pair for pair, c in table.items() if not ctx.has_indicator(c)]
    if not safe:
        return None
    left, right = min(safe, key=lambda pair: (pair[0] != ctx.mirror(pair[1]), table[pair].size))
    column = {u: c / table[left, right] for (u, v), c in table.items() if v == right}
    row = {v: c for (u, v), c in table.items() if u == left}
    u, v = WordSum((form.shape[0], ONE), column), WordSum((ONE, form.shape[1]), row)
    return matrix_term(ctx, u), matrix_term(ctx, v)


def _update(ctx: Context, base: Term, u: Term, v: Term) -> tuple[Term, Term]:
    """(Q + uv)⁻¹ = Q⁻¹ − Q⁻¹uvQ⁻¹/(1 + vQ⁻¹u), and |Q + uv| = |Q|(1 + vQ⁻¹u)."""
    ctx.require(Fact(Det(base), "!=", ZERO))
    ctx.used["the Sherman-Morrison formula and the matrix determinant lemma"] = None
    undone = inverse(base)
    gain = 1 + v * undone * u
    return undone - (undone * u) * (v * undone) / gain, Det(base) * gain


def relate_rank_one(ctx: Context, residual: Residual) -> bool:
    """Write P⁻¹ and |P| through a simpler Q in the residual, where P − cQ has rank one."""
    found = sorted(residual.inverted(), key=lambda item: len(item.form.words))
    forms = list(dict.fromkeys(item.form for item in found))
    changed = False
    for item in found:
        for other in forms[: forms.index(item.form)]:
            if update := _rank_one_apart(ctx, item.form, other):
                item.replace(*_update(ctx, *update))
                changed = True
                break
    return changed


def _rank_one_apart(ctx: Context, form: WordSum, other: WordSum) -> tuple[Term, Term, Term] | None:
    lead = next(iter(_full_rank_part(ctx, form).words), None)
    if lead not in other.words or lead is None or ctx.has_indicator(other.words[lead]):
        return None
    base = other.scaled(form.words[lead] / other.words[lead])
    gap = form - base
    pair = None if _full_rank_part(ctx, gap).words else _peel(ctx, gap)
    if pair is None or (gap - ctx.normal(pair[0] * pair[1])).words:
        return None
    return matrix_term(ctx, base), *pair


def peel_rank_one(ctx: Context, residual: Residual) -> bool:
    """Take one rank-one term out of each inverse and determinant that has one."""
    changed = False
    for found in residual.inverted():
        form = found.form
        if _full_rank_part(ctx, form).words and (pair := _peel(ctx, form)):
            base = tidy(ctx, matrix_term(ctx, form) - pair[0] * pair[1])
            found.replace(*_update(ctx, base, *pair))
            changed = True
    return changed
