"""Letters with structure, and what two of them make side by side.

    eᵢᵀeⱼ = [i = j]        1ᵀeᵢ = 1        1ᵀ1 = n
    (A ⊗ B)(C ⊗ D) = AC ⊗ BD        (A ⊗ B) vec X = vec BXAᵀ        (vec X)ᵀ vec Y = tr XᵀY

A block matrix is Σ Jₖ Aₖₗ Jₗᵀ, where Jₖ puts a vector in the k-th part of a longer one. So JₖᵀJₗ
is I or 0. A diagonal matrix is Σ vᵢ eᵢeᵢᵀ, and a vector given by its entries is Σ vᵢ eᵢ.
"""

from derive.algebra.context import Context, Letter, Word
from derive.algebra.readback import scalar_term, word_term
from derive.terms import (
    ONE,
    Basis,
    Block,
    Filled,
    Index,
    Indicator,
    Kron,
    Number,
    Sum,
    Term,
    Trace,
    Vec,
    add,
    fresh,
    identity,
    size,
    substitute,
    zeros,
)

Partition = tuple[Term, ...]


def embedding(ctx: Context, sizes: Partition, place: int) -> Term:
    """Jₖ. It is also entered as a letter, so that its term is not taken apart again."""
    if len(sizes) == 1:
        return identity(sizes[0])
    if all(part is ONE for part in sizes):
        return Basis(place + 1, len(sizes))
    own = sizes[place]
    term = Block([[identity(own) if k == place else zeros(n, own)] for k, n in enumerate(sizes)])
    ctx.first_seen[term] = ctx.letter("block", (sizes, place), term)
    return term


def from_blocks(ctx: Context, block: Block) -> Term:
    heights = tuple(row[0].shape[0] for row in block.rows)
    widths = tuple(entry.shape[1] for entry in block.rows[0])
    return add(
        *(
            embedding(ctx, heights, k) * entry * embedding(ctx, widths, m).T
            for k, row in enumerate(block.rows)
            for m, entry in enumerate(row)
        )
    )


def partition(ctx: Context, words: list[Word], end: int) -> Partition | None:
    """How the rows (end 0) or the columns (end −1) of some of these words come in parts."""
    for letter in (ctx.letters[word[end]] for word in words if word):
        if letter.flipped == bool(end):
            if letter.kind == "block":
                return letter.data[0]
            if letter.kind == "basis" and all(isinstance(n, Number) for n in letter.data.args):
                return (ONE,) * int(letter.data.args[1].value)
    return None


def kron_factors(letter: Letter) -> tuple[Term, Term]:
    a, b = letter.data
    return (a.T, b.T) if letter.flipped else (a, b)


def _is_stack(ctx: Context, letter: Letter, end: int) -> bool:
    """Whether it is a sum whose word starts (end 0) or ends (end −1) on a basis vector."""
    if letter.kind != "sum":
        return False
    word = ctx.mirror(letter.data[1]) if letter.flipped else letter.data[1]
    edge = ctx.letters[word[end]]
    return (edge.kind == "basis" and edge.flipped == bool(end)) or _is_stack(ctx, edge, end)


def opened(ctx: Context, letter: Letter, *beside: Term) -> tuple[Term, Index]:
    """The summand of a sum, and its index, which is free in none of the terms beside it."""
    weight, word, old = letter.data
    body = scalar_term(ctx, weight) * word_term(ctx, ctx.mirror(word) if letter.flipped else word)
    index = fresh(old, letter.term, *beside)
    return substitute(body, {old: index}), index


def fuse(ctx: Context, first: int, second: int) -> Term | None:
    """The product of two adjacent letters, where it is simpler than they are."""
    left, right = ctx.letters[first], ctx.letters[second]
    if left.term.shape[1] is ONE:
        return None
    value = _fuse(ctx, left, right)
    if value is None:
        value = _fuse(ctx, ctx.letters[right.mirror], ctx.letters[left.mirror])
        return None if value is None else value.T
    return value


def _fuse(ctx: Context, left: Letter, right: Letter) -> Term | None:
    match left.kind, right.kind:
        case "basis", "basis":
            return Indicator(left.data.args[0], "=", right.data.args[0])
        case "ones", "basis":
            return ONE
        case "ones", "ones":
            return right.term.shape[0]
        case "block", "ones" if left.flipped:
            return Filled(1, left.term.shape[0])
        case "block", "block" if left.flipped and left.data[0] == right.data[0]:
            rows, columns = left.term.shape[0], right.term.shape[1]
            return identity(rows) if left.data == right.data else zeros(rows, columns)
        case "kron", "kron":
            (a, b), (c, d) = kron_factors(left), kron_factors(right)
            if a.shape[1] is c.shape[0] and b.shape[1] is d.shape[0]:
                return Kron(a * c, b * d)
        case "kron", "vec":
            a, b = kron_factors(left)
            if (b.shape[1], a.shape[1]) == right.data.shape:
                return Vec(b * right.data * a.T)
        case "vec", "vec" if left.data.shape == right.data.shape:
            return Trace(left.data.T * right.data)
        case "sum", _ if _is_stack(ctx, left, -1) and _has_entries(ctx, right):
            body, index = opened(ctx, left, right.term)
            return Sum(body * right.term, index)
    return None


def _has_entries(ctx: Context, letter: Letter) -> bool:
    vector = letter.kind == "plain" and letter.term.shape[1] is ONE
    known = vector and not letter.term.depends_on(*ctx.targets) and not ctx.defers()
    return known or letter.kind in ("basis", "ones") or _is_stack(ctx, letter, 0)


def diagonal(ctx: Context, letter: Letter) -> tuple[Term, Index] | None:
    """The entry and the index, if the letter is Σ vᵢ eᵢeᵢᵀ."""
    if letter.kind != "sum":
        return None
    weight, word, index = letter.data
    unit = Basis(index, index.last)
    is_diagonal = word_term(ctx, word) is unit * unit.T and index.first is ONE
    return (scalar_term(ctx, weight), index) if is_diagonal else None


def structured_trace(ctx: Context, number: int) -> Term | None:
    letter = ctx.letters[number]
    if letter.kind == "kron" and letter.data[0].shape[0] is size(letter.data[0].shape[1]):
        return Trace(letter.data[0]) * Trace(letter.data[1])
    return Sum(*entries) if (entries := diagonal(ctx, letter)) else None
