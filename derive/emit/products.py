"""Code for products: an inverse is a solve, xᵀPx a sum of squares, and APAᵀ stays in factors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from derive.bayes.squares import letters
from derive.emit.code import Binding, Code, Kind
from derive.emit.coder import Coder
from derive.emit.routines import meaning
from derive.monomials import MINUS_ONE, is_symmetric
from derive.terms import ONE, SCALAR, At, Number, Over, Plus, Power, Term, Times, Var, multiply


def product(printer: Coder, term: Term) -> Code:
    sign, term = signed(term)
    if sign == "-":
        code = printer.code(term).exact
        binding = min(max(code.binding, Binding.PRODUCT), Binding.SIGN)
        return replace(code, text=f"-{code.within(Binding.PRODUCT)}", binding=binding)
    top, bottom, word = _fraction(term)
    if not word and not bottom and top == [term]:
        return _word(printer, term.args)
    codes, divisors = [printer.code(t) for t in top], [printer.code(t) for t in bottom]
    if len(top) == 2 and any(map(_is_mask, top)) and {*codes[0].indices} == {*codes[1].indices}:
        codes = [printer.call("masked({0}, {1})", *codes)]
    matrix = _word(printer, word) if word else None
    operate = printer.infix
    if matrix and matrix.kind is Kind.DEFINITE:
        scale = multiply(*top) / multiply(*bottom)
        operate = printer.in_factors if printer.scope.knows(scale >= 0) else operate
    if matrix and not codes:
        return reduce(lambda a, b: operate(a, "/", b), divisors, matrix)
    code = reduce(lambda a, b: printer.infix(a, "*", b), codes or [printer.code(ONE)])
    code = reduce(lambda a, b: printer.infix(a, "/", b), divisors, code)
    return operate(code, "*", matrix) if matrix else code


def _word(printer: Coder, word: Sequence[Term]) -> Code:
    """A product of vectors and matrices, from the right, so that a vector is met first."""
    head, half = word[0], len(word) // 2
    if not half:
        return printer.code(head)
    rows, columns = head.shape[0], word[-1].shape[1]
    mirrored = _mirrored(word)
    if mirrored == list(word) and (square := _square(printer, word[:half], word[half:-half])):
        return square
    if rows is ONE and columns is not ONE:
        return _word(printer, mirrored)
    rest, axes = _word(printer, word[1:]), (rows is not ONE) + (columns is not ONE)
    if rows is ONE:
        return printer.call("dot({0}, {1})", printer.code(head), rest)
    if head.shape[1] is columns is ONE:  # the rest is a scalar, as in u vᵀw
        return printer.infix(printer.code(head), "*", rest)
    if head.shape[1] is ONE:
        return printer.call(
            "({0}[..., None] * {1}[..., None, :])", printer.code(head), rest, axes=2
        )
    inverted = isinstance(head, Power) and head.args[1] is MINUS_ONE
    matrix = printer.code(head.args[0] if inverted else head)
    if matrix.kind is Kind.DEFINITE:
        method = ("solve" if inverted else "times") + ("_matrix" if axes == 2 else "")
        return printer.call(f"{{0:own}}.{method}({{1}})", matrix, rest, axes=axes)
    if inverted:
        template = "np.linalg.solve({0}, {1}" + (")" if axes == 2 else "[..., None])[..., 0]")
        return printer.call(template, matrix, rest, axes=axes)
    if axes == 2:
        return printer.infix(matrix, "@", rest)
    return printer.call("matvec({0}, {1})", matrix, rest, axes=1)


def crossed_difference(printer: Coder, vector: Term) -> tuple[Term, Term] | None:
    """yᵢ and mₖ, of yᵢ − mₖ. The array of all such differences need not be made."""
    if not isinstance(vector, Plus) or len(vector.args) != 2 or vector.shape[1] is not ONE:
        return None
    a, (sign, b) = vector.args[0], signed(vector.args[1])
    one, two = printer.code(a), printer.code(b)
    is_crossed = {*one.indices} - {*two.indices} and {*two.indices} - {*one.indices}
    return (a, b) if sign == "-" and is_crossed and one.kind is two.kind is Kind.PLAIN else None


def _square(printer: Coder, left: Sequence[Term], middle: Sequence[Term]) -> Code | None:
    """L M Lᵀ, where M is definite or absent."""
    inner = [printer.code(letter) for letter in middle]
    if inner and inner[0].kind is not Kind.DEFINITE:
        return None
    right = _mirrored(left)
    if inner and len(right) == 1 and (pair := crossed_difference(printer, right[0])):
        return printer.call("distances({0:own}, {1}, {2})", *inner, *map(printer.code, pair))
    if left[0].shape[0] is ONE:
        template = "{1:own}.quadratic({0})" if inner else "squared_norm({0})"
        return printer.call(template, _word(printer, right), *inner)
    if inner:
        template, side = "{1:own}.congruent({0})", left
    else:
        template, side = ("outer({0})", left) if left[-1].shape[1] is ONE else ("gram({0})", right)
    return printer.call(template, _word(printer, side), *inner, axes=2, kind=Kind.DEFINITE)


def trace(printer: Coder, term: Term) -> Code:
    word = letters(term)
    for k in range(len(word) if len(word) > 1 else 0):
        one, rest = word[k], [*word[k + 1 :], *word[:k]]
        if one.shape[0] is one.shape[1] and not any(letter.is_scalar for letter in word):
            pair = printer.code(one), _word(printer, rest)
            if all(code.kind is Kind.DEFINITE for code in pair):
                return printer.call("{0:own}.trace_with({1:own})", *pair)
    return printer.call("np.linalg.trace({0})", printer.code(term.args[0]))


def _mirrored(word: Sequence[Term]) -> list[Term]:
    """The transpose of a product."""
    return [letter if is_symmetric(meaning(letter)) else letter.T for letter in reversed(word)]


def signed(term: Term) -> tuple[str, Term]:
    """The sign that a term is written with, and the term without it."""
    if isinstance(term, Number) and term.value < 0:
        return "-", -term
    if isinstance(term, Times | Over) and (first := signed(term.args[0]))[0] == "-":
        rest = term.args[1:]
        return "-", first[1] / rest[0] if isinstance(term, Over) else multiply(first[1], *rest)
    return "+", term


def _fraction(term: Term) -> tuple[list[Term], list[Term], list[Term]]:
    """A product as the scalars above the line, those below it, and a word of matrices."""
    top: list[Term] = []
    bottom: list[Term] = []
    word: list[Term] = []

    def take(factor: Term) -> None:
        if isinstance(factor, Over):
            take(factor.args[0])
            bottom.append(factor.args[1])
        elif isinstance(factor, Number):
            top.append(Number(factor.value.numerator))
            bottom.append(Number(factor.value.denominator))
        elif isinstance(factor, Times) and (not factor.is_scalar or not word):
            for part in factor.args:
                take(part)
        elif factor.is_scalar:
            top.append(factor)
        else:
            word.append(factor)
            if (word[0].shape[0], factor.shape[1]) == SCALAR:
                top.append(Times(*word))
                word.clear()

    take(term)
    return [t for t in top if t is not ONE], [t for t in bottom if t is not ONE], word


def _is_mask(term: Term) -> bool:
    """Whether a factor is an entry of a matrix of zeros and ones, which may come sparse."""
    base = term.args[0] if isinstance(term, At) else None
    return isinstance(base, Var) and base.domain == "binary" and len(term.args) == 3
