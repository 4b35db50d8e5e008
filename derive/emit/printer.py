"""The printer that `sympy.lambdify` is given: terms as batched numpy.

It chooses only how an expression is evaluated, never another expression: an inverse is a solve,
xᵀPx a sum of squares, a sum of definite matrices stays in factors, and a loose index is an axis.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from string import Formatter

import sympy

from derive.bayes.monomials import MINUS_ONE, Monomial, closed, is_symmetric
from derive.bayes.squares import HALF, letters
from derive.emit.code import Binding, Code, EmitError, Kind, dimensions
from derive.emit.routines import Routine, Rows, meaning
from derive.emit.scope import Scope
from derive.terms import (
    ONE,
    PI,
    SCALAR,
    At,
    Call,
    Defined,
    Det,
    Filled,
    Index,
    Indicator,
    Number,
    Over,
    Power,
    Ranged,
    Term,
    Times,
    Var,
    multiply,
    sqrt,
)

_FUNCTIONS = {
    "exp": "np.exp", "log": "np.log", "abs": "np.abs", "sin": "np.sin", "cos": "np.cos",
    "max": "np.maximum", "min": "np.minimum", "gamma": "special.gamma", "beta": "special.beta",
    "factorial": "special.factorial", "binomial": "special.binom", "polygamma": "special.polygamma",
}  # fmt: skip
_OPERATORS = {"+": Binding.SUM, "-": Binding.SUM} | dict.fromkeys("*/@", Binding.PRODUCT)


class Printer(sympy.printing.printer.Printer):
    """Prints the terms of one function. With `exact`, scalars are computed as Wide numbers."""

    def __init__(self, scope: Scope, exact: bool = False) -> None:
        super().__init__()
        self.scope, self.exact = scope, exact
        self.codes: dict[Term, Code] = {}
        self.indices: list[Index] = []  # of the axes of loose indices
        self.definitions: list[Defined] = []  # each after those that it uses

    def code(self, term: Term) -> Code:
        if term not in self.codes:
            self.codes[term] = self._print(term)
        return self.codes[term]

    def doprint(self, term: Term) -> str:
        return self.code(term).text

    def emptyPrinter(self, term: Term) -> Code:
        raise EmitError(f"no kernel can be written for {meaning(term)}")

    def _loose(self, *codes: Code) -> tuple[Index, ...]:
        loose = dict.fromkeys(index for code in codes for index in code.indices)
        place = {index: k for k, index in enumerate(self.indices)}
        return tuple(sorted(loose, key=lambda index: place.get(index, -1)))

    def call(self, template: str, *codes: Code, axes: int = 0, kind: Kind = Kind.PLAIN) -> Code:
        """The template of a `Routine`, filled with the codes on common axes."""
        indices, text = self._loose(*codes), ""
        fields = list(Formatter().parse(template))
        for k, (before, field, form, _) in enumerate(fields):
            text += before
            if field:
                code = codes[int(field)].aligned(indices)
                code = code if form == "own" else getattr(code, form or "plain")
                reached_into = k + 1 < len(fields) and fields[k + 1][0].startswith((".", "["))
                text += code.within() if reached_into else code.text
        batched = any(code.batched for code in codes) or not codes
        return Code(text, axes, indices, kind, Binding.ATOM, batched)

    def infix(self, left: Code, operator: str, right: Code) -> Code:
        """Entrywise arithmetic, in which a scalar meets every entry."""
        axes, indices = max(left.axes, right.axes), self._loose(left, right)
        batched, kind = left.batched or right.batched, Kind.PLAIN
        if self.exact and not axes and (batched or Kind.WIDE in (left.kind, right.kind)):
            kind = Kind.WIDE
            if Kind.WIDE not in (left.kind, right.kind):
                left, right = (left.wide, right) if left.batched else (left, right.wide)
        else:
            left, right = left.plain, right.plain
        joined = _joined(left.aligned(indices, axes), operator, right.aligned(indices, axes))
        return replace(joined, axes=axes, indices=indices, kind=kind)

    def _in_factors(self, left: Code, operator: str, right: Code) -> Code:
        """A sum of definite matrices, or a multiple of one."""
        indices = self._loose(left, right)
        left, right = (c if c.axes else c.plain for c in (left, right))
        joined = _joined(left.aligned(indices), operator, right.aligned(indices))
        return replace(joined, axes=2, indices=indices, kind=Kind.DEFINITE)

    def _print_Number(self, term: Number) -> Code:
        top, bottom = term.value.as_integer_ratio()
        if bottom != 1:
            return Code(f"{top} / {bottom}", binding=Binding.PRODUCT, batched=False)
        return Code(str(top), binding=Binding.SIGN if top < 0 else Binding.ATOM, batched=False)

    def _print_Constant(self, term: Term) -> Code:
        return Code({"pi": "np.pi", "infinity": "np.inf"}[term.label], batched=False)

    def _print_Var(self, term: Var) -> Code:
        code = self.scope.read(term)
        return _joined(code, "+", self.code(ONE)) if term in self.scope.labels else code

    def _print_Index(self, term: Index) -> Code:
        return _joined(self.label(term), "+", self.code(ONE))

    def label(self, term: Term) -> Code:
        """An integer that counts from 1, as one that counts from 0."""
        if isinstance(term, Index):
            start = "" if term.first is ONE else f"{self.code(term.first - 1)}, "
            return Code(f"np.arange({start}{self.code(term.last)})", 0, (term,), batched=False)
        base = term.base if isinstance(term, At) else term
        if isinstance(base, Var) and base in self.scope.labels:
            code = self.scope.read(base)
            return self._entry(code, term) if isinstance(term, At) else code
        return self.code(term - 1).plain

    def _print_Defined(self, term: Defined) -> Code:
        value = self.code(term.value)
        self.definitions.append(term)
        return value.becomes(self.scope.name(term))

    def _print_Routine(self, term: Routine) -> Code:
        codes = map(self.code, term.operands)
        return self.call(term.template, *codes, axes=len(dimensions(term)), kind=term.kind)

    def _print_At(self, term: At) -> Code:
        return self._entry(self.code(term.base), term)

    def _entry(self, code: Code, term: At) -> Code:
        code = code.exact if term.is_scalar else code
        for index, size in zip(term.indices, term.axes, strict=False):
            axes = code.axes - 1
            whole = isinstance(index, Index) and index.args == (size, ONE)
            if isinstance(index, Index) and whole and index not in code.indices:
                code = replace(code, axes=axes, indices=(*code.indices, index))
            else:
                template = f"pick({{0:own}}, {{1}}, axes={axes})" if axes else "pick({0:own}, {1})"
                code = self.call(template, code, self.label(index), axes=axes, kind=code.kind)
        return code

    def _print_Plus(self, term: Term) -> Code:
        signs, parts = zip(*map(_signed, term.args), strict=True)
        codes = [self.code(part) for part in parts]
        if "-" not in signs and all(code.kind is Kind.DEFINITE for code in codes):
            return reduce(lambda a, b: self._in_factors(a, "+", b), codes)
        if signs == ("+", "-") and any(code.kind is Kind.LOCATION for code in codes):
            return self.call("difference({0:exact}, {1:exact})", *codes, axes=codes[0].axes)
        total = self.code(term.args[0])
        for sign, code in zip(signs[1:], codes[1:], strict=True):
            total = self.infix(total, sign, code)
        return total

    def _print_Times(self, term: Term) -> Code:
        sign, term = _signed(term)
        if sign == "-":
            code = self.code(term).exact
            binding = min(max(code.binding, Binding.PRODUCT), Binding.SIGN)
            return replace(code, text=f"-{code.within(Binding.PRODUCT)}", binding=binding)
        top, bottom, word = _fraction(term)
        if not word and not bottom and top == [term]:
            return self._word(term.args)
        codes, divisors = [self.code(t) for t in top], [self.code(t) for t in bottom]
        if len(top) == 2 and any(map(_is_mask, top)) and {*codes[0].indices} == {*codes[1].indices}:
            codes = [self.call("masked({0}, {1})", *codes)]
        matrix = self._word(word) if word else None
        operate = self.infix
        if matrix and matrix.kind is Kind.DEFINITE:
            scale = multiply(*top) / multiply(*bottom)
            operate = self._in_factors if self.scope.knows(scale >= 0) else operate
        if matrix and not codes:
            return reduce(lambda a, b: operate(a, "/", b), divisors, matrix)
        code = reduce(lambda a, b: self.infix(a, "*", b), codes or [self.code(ONE)])
        code = reduce(lambda a, b: self.infix(a, "/", b), divisors, code)
        return operate(code, "*", matrix) if matrix else code

    _print_Over = _print_Times

    def _word(self, word: Sequence[Term]) -> Code:
        """A product of vectors and matrices, from the right, so that a vector is met first."""
        head, half = word[0], len(word) // 2
        if not half:
            return self.code(head)
        rows, columns = head.shape[0], word[-1].shape[1]
        mirrored = _mirrored(word)
        if mirrored == list(word) and (square := self._square(word[:half], word[half:-half])):
            return square
        if rows is ONE and columns is not ONE:
            return self._word(mirrored)
        rest, axes = self._word(word[1:]), (rows is not ONE) + (columns is not ONE)
        if rows is ONE:
            return self.call("dot({0}, {1})", self.code(head), rest)
        if head.shape[1] is ONE:
            return self.call("({0}[..., None] * {1}[..., None, :])", self.code(head), rest, axes=2)
        inverted = isinstance(head, Power) and head.args[1] is MINUS_ONE
        matrix = self.code(head.args[0] if inverted else head)
        if matrix.kind is Kind.DEFINITE:
            method = ("solve" if inverted else "times") + "_matrix" * (axes == 2)
            return self.call(f"{{0:own}}.{method}({{1}})", matrix, rest, axes=axes)
        if inverted:
            template = "np.linalg.solve({0}, {1}" + (")" if axes == 2 else "[..., None])[..., 0]")
            return self.call(template, matrix, rest, axes=axes)
        if axes == 2:
            return self.infix(matrix, "@", rest)
        return self.call("matvec({0}, {1})", matrix, rest, axes=1)

    def _square(self, left: Sequence[Term], middle: Sequence[Term]) -> Code | None:
        """L M Lᵀ, where M is definite or absent."""
        inner = [self.code(letter) for letter in middle]
        if inner and inner[0].kind is not Kind.DEFINITE:
            return None
        right = _mirrored(left)
        if left[0].shape[0] is ONE:
            template = "{1:own}.quadratic({0})" if inner else "squared_norm({0})"
            return self.call(template, self._word(right), *inner)
        if inner:
            template, side = "{1:own}.congruent({0})", left
        else:
            template, side = (
                ("outer({0})", left) if left[-1].shape[1] is ONE else ("gram({0})", right)
            )
        return self.call(template, self._word(side), *inner, axes=2, kind=Kind.DEFINITE)

    def _print_Power(self, term: Power) -> Code:
        base, exponent = self.code(term.args[0]), term.args[1]
        if not term.is_scalar:
            if exponent is not MINUS_ONE:
                whole = isinstance(exponent, Number) and exponent.value.numerator == exponent.value
                if not whole or exponent.value < 1:
                    return self.emptyPrinter(term)
                return self._word([term.args[0]] * int(exponent.value))
            if base.kind is Kind.DEFINITE:
                return base.becomes(f"{base.within()}.inverse")
            return self.call("np.linalg.inv({0})", base, axes=2)
        if isinstance(exponent, Number) and exponent.value < 0:
            return self.code(1 / term.args[0] ** -exponent)
        if exponent is Number(HALF):
            return self.call("np.sqrt({0})", base)
        if exponent is Number(2):
            base = base if self.exact and base.kind is Kind.WIDE else base.plain
            text = f"{base}**2" if base.text.isidentifier() else f"{base.within()} ** 2"
            return replace(base, text=text, binding=Binding.POWER)
        return self.call("np.power({0:array}, {1})", base, self.code(exponent))

    def _print_Transpose(self, term: Term) -> Code:
        code = self.code(term.args[0])
        if code.axes < 2 or code.kind is Kind.DEFINITE:
            return code
        return self.call("transposed({0})", code, axes=2)

    def _print_Trace(self, term: Term) -> Code:
        word = letters(term)
        for k in range(len(word) if len(word) > 1 else 0):
            one, rest = word[k], [*word[k + 1 :], *word[:k]]
            if one.shape[0] is one.shape[1] and not any(letter.is_scalar for letter in word):
                pair = self.code(one), self._word(rest)
                if all(code.kind is Kind.DEFINITE for code in pair):
                    return self.call("{0:own}.trace_with({1:own})", *pair)
        return self.call("np.linalg.trace({0})", self.code(term.args[0]))

    def _print_Det(self, term: Det) -> Code:
        return self.call("np.linalg.det({0})", self.code(term.args[0]))

    def _print_Call(self, term: Call) -> Code:
        inner = term.args[0]
        if term.label == "log" and isinstance(inner, Det):
            matrix = self.code(inner.args[0])
            factored = matrix.kind is Kind.DEFINITE
            return self.call("{0:own}.log_det" if factored else "np.linalg.slogdet({0})[1]", matrix)
        if term.label == "log" and isinstance(inner, Call) and inner.label.endswith("gamma"):
            template = {
                "gamma": "log_gamma({0:exact})",
                "multigamma": "log_multigamma({0:exact}, {1})",
            }
            if inner.label in template:
                return self.call(template[inner.label], *map(self.code, inner.args), kind=Kind.WIDE)
        if term.label == "log" and self.exact and not inner.has(PI):
            return self.call("log({0:exact})", self.code(inner), kind=Kind.WIDE)
        if term.label not in _FUNCTIONS:
            return self.emptyPrinter(term)
        fields = ", ".join(f"{{{k}}}" for k in range(len(term.args)))
        return self.call(f"{_FUNCTIONS[term.label]}({fields})", *map(self.code, term.args))

    def _print_Indicator(self, term: Indicator) -> Code:
        counted = any(isinstance(side, Index) for side in term.args)
        sides = map(self.label if counted else self.code, term.args)
        relation = "==" if term.label == "=" else "<="
        return self.call(f"np.where({{0}} {relation} {{1}}, 1.0, 0.0)", *sides)

    def _print_Identity(self, term: Term) -> Code:
        return Code(f"identity({self.code(term.args[0])})", 2, kind=Kind.DEFINITE, batched=False)

    def _print_Filled(self, term: Filled) -> Code:
        sizes = [self.code(size).text for size in dimensions(term)]
        shape = sizes[0] if len(sizes) == 1 else f"({', '.join(sizes)})"
        return Code(f"np.{'ones' if term.label else 'zeros'}({shape})", len(sizes), batched=False)

    def _print_Basis(self, term: Term) -> Code:
        unit = Code(f"np.eye({self.code(term.args[1])})", 2, batched=False)
        return self.call("pick({0}, {1}, axes=1)", unit, self.label(term.args[0]), axes=1)

    def _print_Diag(self, term: Term) -> Code:
        k = Index("k", term.shape[0])
        code = self.call("diagonal({0})", self.code(term.args[0]), axes=2, kind=Kind.DEFINITE)
        return code if self.scope.knows(term.args[0][k] >= 0) else code.plain

    @contextmanager
    def ranging(self, *indices: Index) -> Iterator[None]:
        """Lay these indices out after all others."""
        self.indices += indices
        yield
        del self.indices[len(self.indices) - len(indices) :]

    def _print_Ranged(self, term: Ranged) -> Code:
        """The members side by side: the index becomes the first own axis."""
        with self.ranging(term.index):
            code = self.code(term.body)
            if term.index not in code.indices:
                ones = f"np.ones({self.code(term.index.last - (term.index.first - 1))})"
                code = self.infix(code, "*", Code(ones, indices=(term.index,), batched=False))
            code = code.aligned(self._loose(code))
        return replace(code, axes=code.axes + 1, indices=code.indices[:-1])

    def _print_Maximum(self, term: Ranged) -> Code:
        return self.call("{0}.max(-1, initial=-np.inf)", self._print_Ranged(term))

    def _print_Product(self, term: Ranged) -> Code:
        return self.call("{0}.prod(-1)", self._print_Ranged(term))

    def _print_Sum(self, term: Ranged) -> Code:
        if product := self._as_matrix_product(term):
            return product
        members = self._print_Ranged(term)
        axes = members.axes - 1
        if members.kind is Kind.DEFINITE:
            return self.call("{0}.sum(-3)", members, axes=2).definite
        if self.exact or term in self.scope.summaries:
            template = f"total({{0:exact}}, {-1 - axes})" if axes else "total({0:exact})"
            return self.call(template, members, axes=axes, kind=Kind.WIDE)
        return self.call(f"{{0}}.sum({-1 - axes})", members, axes=axes)

    def _as_matrix_product(self, term: Ranged) -> Code | None:
        """Σⱼ wᵢⱼ vⱼ and Σⱼ wᵢⱼ vⱼvⱼᵀ, with no array of all the summands."""
        j, body = term.index, closed(term.body)
        if body.indices or not body.word or body.word[0].shape[1] is not ONE:
            return None
        vector, weight = body.word[0], Monomial(body.number, body.scalars).term
        squared = body.word == (vector, vector.T) and self.scope.knows(weight >= 0)
        loose = [[i for i in t.free if isinstance(i, Index)] for t in (weight, vector)]
        if len(loose[0]) == 2 and j in loose[0] and loose[1] == [j]:
            if squared or len(body.word) == 1:
                weights, rows = self.code(Rows(weight, j)), self.code(Rows(vector, j))
                text = f"weighted_gram({weights.plain}, {rows.plain})"
                code = Code(text, 2, kind=Kind.DEFINITE)
                code = code if squared else replace(_joined(weights.plain, "@", rows.plain), axes=1)
                return replace(code, indices=weights.indices)
        elif squared:
            rows = self.code(Rows(vector if weight is ONE else sqrt(weight) * vector, j))
            return self.call("gram({0})", rows, axes=2, kind=Kind.DEFINITE)
        return None


def _joined(left: Code, operator: str, right: Code) -> Code:
    binding = _OPERATORS[operator]
    text = f"{left.within(binding)} {operator} {right.within(Binding(binding + 1))}"
    return replace(left, text=text, binding=binding, batched=left.batched or right.batched)


def _mirrored(word: Sequence[Term]) -> list[Term]:
    """The transpose of a product."""
    return [letter if is_symmetric(meaning(letter)) else letter.T for letter in reversed(word)]


def _signed(term: Term) -> tuple[str, Term]:
    """The sign that a term is written with, and the term without it."""
    if isinstance(term, Number) and term.value < 0:
        return "-", -term
    if isinstance(term, Times | Over) and (first := _signed(term.args[0]))[0] == "-":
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
