"""Products and traces of words.

A word is reduced by the rules in force, such as AA⁻¹ = I, and by what adjacent letters make of
each other. A 1×1 stretch leaves the word as a scalar atom, and equals its own transpose. A trace
is unchanged by rotating or transposing its word, so its atom has the least such word.
"""

from derive.algebra.context import Context, Word, WordSum
from derive.algebra.readback import word_term
from derive.algebra.scalar import UNIT, Scalar, total
from derive.algebra.structured import fuse, structured_trace
from derive.terms import ONE, SCALAR, At, Index, Sum, Term, Trace


def times(ctx: Context, a: WordSum, b: WordSum) -> WordSum:
    ctx.spend(_size(a) * _size(b))
    if SCALAR in (a.shape, b.shape):
        return b.scaled(a.scalar) if a.shape == SCALAR else a.scaled(b.scalar)
    terms = []
    for left, x in a.words.items():
        for right, y in b.words.items():
            reduced = reduce(ctx, left + right).words if left and right else {left + right: UNIT}
            terms += [(word, x * y * z) for word, z in reduced.items()]
    return WordSum.gather((a.shape[0], b.shape[1]), terms)


def _size(matrix: WordSum) -> int:
    return sum(scalar.size for scalar in matrix.words.values())


def reduce(ctx: Context, word: Word) -> WordSum:
    """The normal form of a word of one letter or more."""
    key = ("word", word)
    if key not in ctx.memo:
        ctx.spend(len(word))
        ctx.memo[key] = _reduce(ctx, word)
    return ctx.memo[key]


def _reduce(ctx: Context, word: Word) -> WordSum:
    stretches = [(k - n, k) for n in range(1, len(word) + 1) for k in range(n, len(word) + 1)]
    for start, end in stretches:
        value = ctx.word_rules.get(word[start:end])
        if value is None and end - start == 2:
            value = fuse(ctx, *word[start:end])
        if value is not None:
            return _replace(ctx, word, start, end, ctx.normal(value))
    for start, end in stretches:
        if ctx.shape(word[start:end]) == SCALAR:
            least = min(word[start:end], ctx.mirror(word[start:end]))
            return _replace(ctx, word, start, end, WordSum.of(_word_atom(ctx, least)))
    return WordSum(ctx.shape(word), {word: UNIT})


def _replace(ctx: Context, word: Word, start: int, end: int, value: WordSum) -> WordSum:
    if start:
        value = times(ctx, reduce(ctx, word[:start]), value)
    return times(ctx, value, reduce(ctx, word[end:])) if word[end:] else value


def _word_atom(ctx: Context, word: Word) -> Scalar:
    def term() -> Term:
        return entry(ctx, word) or entry(ctx, ctx.mirror(word)) or word_term(ctx, word)

    return ctx.atom("word", word, term)


def entry(ctx: Context, word: Word) -> Term | None:
    """eᵢᵀx as xᵢ, eᵢᵀXeⱼ as Xᵢⱼ, and 1ᵀx as Σxᵢ."""
    first, middle, *last = (ctx.letters[letter] for letter in word)
    ends = [first, *last]
    if len(last) > 1 or middle.kind != "plain" or middle.flipped:
        return None
    if any(end.kind not in ("basis", "ones") for end in ends):
        return None
    places = [end.data.args[0] for end in ends if end.kind == "basis"]
    summed = []
    for position, end in enumerate(ends):
        if end.kind == "ones":
            summed.append(ctx.index_for(Index("i", end.data.shape[0]), middle.term, *places))
            places.insert(position, summed[-1])
    term: Term = At(middle.term, *places)
    for index in reversed(summed):
        term = Sum(term, index)
    return term


def rotations(word: Word) -> list[Word]:
    return [word[k:] + word[:k] for k in range(len(word))]


def trace(ctx: Context, matrix: WordSum) -> Scalar:
    return total(
        scalar * (_trace(ctx, word) if word else ctx.scalar(matrix.shape[0]))
        for word, scalar in matrix.words.items()
    )


def _trace(ctx: Context, word: Word) -> Scalar:
    for turned in sorted(rotations(word), key=lambda w: ctx.shape(w)[0] is not ONE):
        reduced = reduce(ctx, turned)
        if all(sorted(other) != sorted(word) for other in reduced.words):
            return trace(ctx, reduced)
    if len(word) == 1 and (known := structured_trace(ctx, word[0])):
        return ctx.scalar(known)
    least = min(rotations(word) + rotations(ctx.mirror(word)))
    return ctx.atom("trace", least, lambda: Trace(word_term(ctx, least)))
