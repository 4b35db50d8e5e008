"""Matrices in parts: their inverses and determinants, and small ones entry by entry."""

from derive.algebra.context import Context, WordSum
from derive.algebra.readback import matrix_term, tidy
from derive.algebra.residual import Residual
from derive.algebra.structured import embedding, partition
from derive.algebra.sums import written_out
from derive.terms import (
    ONE,
    ZERO,
    At,
    Block,
    Det,
    Fact,
    Number,
    Sum,
    Term,
    Var,
    add,
    inverse,
)

LARGEST_WRITTEN_OUT = 4


def blocks(ctx: Context, form: WordSum) -> list[list[Term]] | None:
    """The blocks JₖᵀPJₗ, if P comes in parts."""
    rows, columns = (partition(ctx, list(form.words), end) for end in (0, -1))
    if rows is None and columns is None:
        return None
    if form.shape[0] is form.shape[1]:
        rows, columns = rows or columns, columns or rows
    rows, columns = rows or (form.shape[0],), columns or (form.shape[1],)
    whole = matrix_term(ctx, form)
    return [
        [
            embedding(ctx, rows, k).T * whole * embedding(ctx, columns, m)
            for m in range(len(columns))
        ]
        for k in range(len(rows))
    ]


def _laplace(rows: list[list[Term]]) -> Term:
    return add(*(entry * _cofactor(rows, 0, k) for k, entry in enumerate(rows[0]))) if rows else ONE


def _cofactor(rows: list[list[Term]], i: int, j: int) -> Term:
    return (-1) ** (i + j) * _laplace([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]])


def invert_blocks(ctx: Context, residual: Residual) -> bool:
    """Cofactors for a small matrix of entries, and the Schur complement for 2×2 blocks."""
    changed = False
    for found in residual.inverted():
        form = found.form
        parts = [[tidy(ctx, part) for part in row] for row in blocks(ctx, form) or []]
        places = range(len(parts))
        if not parts or any(len(row) != len(parts) for row in parts):
            continue
        if all(part.is_scalar for row in parts for part in row):
            if len(parts) > LARGEST_WRITTEN_OUT:
                continue
            adjugate = Block([[_cofactor(parts, j, i) for j in places] for i in places])
            found.replace(adjugate / _laplace(parts), _laplace(parts))
        elif len(parts) == 2 and parts[0][0].shape[0] is parts[0][0].shape[1]:
            pivots = [k for k in places if ctx.normal(parts[k][k]).words]
            if not pivots:
                continue
            k = max(pivots, key=lambda k: ctx.knows(Fact(Det(parts[k][k]), "!=", ZERO)))
            found.replace(*_schur(ctx, parts, k))
        else:
            continue
        changed = True
    return changed


def _schur(ctx: Context, parts: list[list[Term]], k: int) -> tuple[Term, Term]:
    a, b, c, d = parts[k][k], parts[k][1 - k], parts[1 - k][k], parts[1 - k][1 - k]
    ctx.require(Fact(Det(a), "!=", ZERO))
    ctx.used["the Schur complement"] = None
    complement = d - c * inverse(a) * b
    left, right, middle = inverse(a) * b, c * inverse(a), inverse(complement)
    rows = [[inverse(a) + left * middle * right, -left * middle], [-middle * right, middle]]
    return Block([row[::-1] for row in rows[::-1]] if k else rows), Det(a) * Det(complement)


def write_out(ctx: Context, residual: Residual) -> bool:
    """Write vectors, matrices and sums of a small given size entry by entry."""
    changed = False
    for atom in residual.atoms("plain"):
        term = ctx.atoms[atom].term
        if isinstance(term, Sum) and (terms := written_out(term)):
            ctx.rewrite_atom(atom, terms)
            changed = True
    for number in residual.letters():
        letter = ctx.letters[number]
        value = written_out(letter.term) if isinstance(letter.term, Sum) else _entries(letter.term)
        if value is not None and letter.kind in ("plain", "ones", "sum"):
            ctx.rewrite_word((number,), value)
            changed = True
    return changed


def _entries(term: Term) -> Term | None:
    if not all(isinstance(n, Number) and n.value <= LARGEST_WRITTEN_OUT for n in term.shape):
        return None
    variable = term.base if isinstance(term, At) else term
    rows, columns = (range(int(n.label)) for n in term.shape)
    if not isinstance(variable, Var):
        return Block([[1] for _ in rows]) if term.label == 1 else None
    if term.free_symbols - {variable} or variable.plates:
        return None
    symmetric = variable.domain in ("symmetric", "spd")
    entry = {"simplex": "positive", "symmetric": "real", "spd": "real"}.get(
        variable.domain, variable.domain
    )

    def at(i: int, j: int) -> Term:
        i, j = sorted((i, j)) if symmetric else (i, j)
        domain = "positive" if variable.domain == "spd" and i == j else entry
        return Var.of((f"{variable.name}°{i}{j}", domain), ONE, ONE)

    return Block([[at(i, j) for j in columns] for i in rows])
