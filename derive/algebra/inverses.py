"""Inverses, determinants and square roots of matrices.

Scalars come out first: (cP)⁻¹ = P⁻¹/c and |cP| = cⁿ|P|. A word is cut where its factors are
square, and only there: (AB)⁻¹ = B⁻¹A⁻¹ and |AB| = |A||B|, while (XᵀX)⁻¹ stays whole. What is left
is a new letter or atom, the same for P and, up to sign and transposition, for −P and Pᵀ.
"""

from collections.abc import Iterator
from functools import reduce as fold

from derive.algebra.context import Context, Letter, Word, WordSum
from derive.algebra.polynomial import OutOfReach, common_monomial, common_number
from derive.algebra.readback import matrix_term, scalar_term
from derive.algebra.scalar import UNIT, Scalar, product
from derive.algebra.structured import diagonal, kron_factors
from derive.algebra.words import reduce, times
from derive.terms import Basis, Det, Kron, Product, Sum, Term, identity, sqrt
from derive.terms import inverse as inverse_term


def primitive(matrix: WordSum) -> tuple[Scalar, WordSum]:
    """The greatest scalar that divides every coefficient, and what remains."""
    if not matrix.words:
        raise OutOfReach("it inverts a zero matrix")
    if len(matrix.words) == 1:
        ((word, scalar),) = matrix.words.items()
        return scalar, WordSum(matrix.shape, {word: UNIT})
    numbers, monomials, powers = zip(*(c.factors() for c in matrix.words.values()), strict=True)
    least = {f: min(table.get(f, 0) for table in powers) for table in powers for f in table}
    sign = 1 if max(numbers) > 0 else -1
    content = Scalar.from_factors(sign * common_number(numbers), common_monomial(monomials), least)
    return content, matrix.scaled(content**-1)


def _square_factors(ctx: Context, word: Word) -> Iterator[Word]:
    start = 0
    for end in range(1, len(word) + 1):
        rows, columns = ctx.shape(word[start:end])
        if rows is columns:
            yield word[start:end]
            start = end


def inverted(ctx: Context, letter: Letter) -> WordSum:
    """P, for the letter P⁻¹."""
    return ctx.transpose(letter.data) if letter.flipped else letter.data


def inverse(ctx: Context, matrix: WordSum) -> WordSum:
    content, rest = primitive(matrix)
    if len(rest.words) > 1:
        return _inverse_letter(ctx, rest).scaled(content**-1)
    factors = [_inverse_word(ctx, word) for word in _square_factors(ctx, *rest.words)]
    start = WordSum(matrix.shape, {(): content**-1})
    return fold(lambda done, factor: times(ctx, factor, done), factors, start)


def _inverse_word(ctx: Context, word: Word) -> WordSum:
    letter = ctx.letters[word[0]]
    if len(word) == 1:
        if letter.kind == "inverse":
            return ctx.normal(matrix_term(ctx, inverted(ctx, letter)))
        if letter.kind == "root":
            return ctx.normal(inverse_term(letter.term.args[0]) * letter.term)
        if factors := _square_kron(letter):
            return ctx.normal(Kron(*map(inverse_term, factors)))
        if entries := diagonal(ctx, letter):
            entry, index = entries
            unit = Basis(index, letter.term.shape[0])
            return ctx.normal(Sum(unit * unit.T / entry, index))
    return _inverse_letter(ctx, WordSum(ctx.shape(word), {word: UNIT}))


def _square_kron(letter: Letter) -> tuple[Term, Term] | None:
    if letter.kind == "kron" and letter.data[0].shape[0] is letter.data[0].shape[1]:
        return kron_factors(letter)
    return None


def _inverse_letter(ctx: Context, matrix: WordSum) -> WordSum:
    turned = ctx.transpose(matrix)
    for sign in (UNIT, -UNIT):
        if (known := ctx.find("inverse", matrix.scaled(sign))) is not None:
            return reduce(ctx, (known,)).scaled(sign)
        if (known := ctx.find("inverse", turned.scaled(sign))) is not None:
            return reduce(ctx, ctx.mirror((known,))).scaled(sign)
    new = ctx.letter("inverse", matrix, inverse_term(matrix_term(ctx, matrix)), turned == matrix)
    if len(matrix.words) == 1:
        (word,) = matrix.words
        for pair in ((*word, new), (new, *word)):
            ctx.word_rules[pair] = ctx.word_rules[ctx.mirror(pair)] = identity(matrix.shape[0])
    return reduce(ctx, (new,))


def determinant(ctx: Context, matrix: WordSum) -> Scalar:
    if not matrix.words:
        return ctx.scalar(0 ** matrix.shape[0])
    content, rest = primitive(matrix)
    scale = ctx.scalar(scalar_term(ctx, content, factored=True) ** matrix.shape[0])
    if len(rest.words) > 1:
        return scale * _determinant_atom(ctx, rest)
    return scale * product(_determinant_word(ctx, w) for w in _square_factors(ctx, *rest.words))


def _determinant_word(ctx: Context, word: Word) -> Scalar:
    letter = ctx.letters[word[0]]
    if len(word) == 1:
        if letter.kind == "inverse":
            return ctx.scalar(1 / Det(matrix_term(ctx, letter.data)))
        if letter.kind == "root":
            return ctx.scalar(sqrt(Det(letter.term.args[0])))
        if factors := _square_kron(letter):
            a, b = factors
            return ctx.scalar(Det(a) ** b.shape[0] * Det(b) ** a.shape[0])
        if entries := diagonal(ctx, letter):
            return ctx.scalar(Product(*entries))
    return _determinant_atom(ctx, WordSum(ctx.shape(word), {word: UNIT}))


def _determinant_atom(ctx: Context, matrix: WordSum) -> Scalar:
    forms = (matrix, ctx.transpose(matrix))
    if any(("atom", "det", -form) in ctx.numbers for form in forms):
        return ctx.scalar((-1) ** matrix.shape[0]) * _determinant_atom(ctx, -matrix)
    key = next((form for form in forms if ("atom", "det", form) in ctx.numbers), matrix)
    return ctx.atom("det", key, lambda: Det(matrix_term(ctx, key)))


def square_root(ctx: Context, matrix: WordSum) -> WordSum:
    """The positive definite root R of P, with RR = P. It commutes with P and P⁻¹."""
    content, rest = primitive(matrix)
    scale = scalar_term(ctx, content, factored=True)
    if not ctx.knows(scale > 0):
        scale, rest = scalar_term(ctx, UNIT), matrix
    whole = matrix_term(ctx, rest)
    if list(rest.words) == [()] and rest.scalar == UNIT:
        return ctx.normal(sqrt(scale) * whole)
    letters = [ctx.letters[k] for word in rest.words for k in word]
    if len(letters) == 1 and letters[0].kind == "inverse" and whole is letters[0].term:
        return ctx.normal(sqrt(scale) * inverse_term(sqrt(matrix_term(ctx, letters[0].data))))
    root = ctx.letter("root", rest, sqrt(whole), symmetric=True)
    ctx.word_rules[root, root] = whole
    for other in (whole, inverse_term(whole)):
        if len(words := list(ctx.normal(other).words)) == 1 and len(words[0]) == 1:
            ctx.word_rules[root, *words[0]] = ctx.letters[words[0][0]].term * sqrt(whole)
    return reduce(ctx, (root,)).scaled(ctx.scalar(sqrt(scale)))
