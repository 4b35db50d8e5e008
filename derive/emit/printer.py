"""The printer that `sympy.lambdify` is given: terms as batched numpy.

It chooses only how an expression is evaluated, never another expression: an inverse is a solve,
xᵀPx a sum of squares, a sum of definite matrices stays in factors, and a loose index is an axis.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from string import Formatter

import sympy

from derive import terms
from derive.bayes.placing import lag
from derive.bayes.squares import HALF
from derive.emit import products, sums
from derive.emit.code import Binding, Code, EmitError, Kind, dimensions
from derive.emit.routines import Routine, meaning
from derive.emit.scope import Bindings
from derive.monomials import MINUS_ONE
from derive.terms import (
    ONE,
    PI,
    ZERO,
    At,
    Block,
    Call,
    Defined,
    Density,
    Det,
    Filled,
    Index,
    Indicator,
    Number,
    Over,
    Plus,
    Power,
    Ranged,
    Term,
    Times,
    Var,
    substitute,
)

_FUNCTIONS = {
    "exp": "np.exp", "log": "np.log", "abs": "np.abs", "sin": "np.sin", "cos": "np.cos",
    "max": "np.maximum", "min": "np.minimum", "gamma": "special.gamma", "beta": "special.beta",
    "factorial": "special.factorial", "binomial": "special.binom", "polygamma": "special.polygamma",
    "logistic": "special.expit", "Phi": "special.ndtr", "besselk": "special.kv",
}  # fmt: skip
_ROUGH_LOGARITHMS = {
    "logistic": "special.log_expit({0})", "Phi": "special.log_ndtr({0})",
    "besselk": "log_besselk({0}, {1})", "polya": "log_polya({0}, {1})",
}  # fmt: skip
_LOGARITHMS = {"gamma": "log_gamma({0:exact})", "multigamma": "log_multigamma({0:exact}, {1})"}


def _running(place: Term) -> Index | None:
    """The t of a place t + c, which picks a slice."""
    loose = [free for free in place.free if isinstance(free, Index)]
    is_plain = len(loose) == 1 and isinstance(loose[0].first, Number)
    return loose[0] if is_plain and lag(place, loose[0]) is not None else None


class Printer(sympy.printing.printer.Printer):
    """Prints the terms of one function. With `exact`, scalars are computed as Wide numbers."""

    def __init__(self, scope: Bindings, exact: bool = False) -> None:
        super().__init__()
        self.scope, self.exact = scope, exact
        self.rough = False  # whether floats will do for the logarithm of Γ
        self.codes: dict[Term, Code] = {}
        self._inexact: set[Term] = set()  # arithmetic whose code was written without `exact`
        self.indices: list[Index] = []  # of the axes of loose indices
        self.definitions: list[Defined] = []  # each after those that it uses

    def code(self, term: Term) -> Code:
        if self.exact and term in self._inexact:
            return self._print(term)
        if term not in self.codes:
            self.codes[term] = self._print(term)
            if not self.exact and isinstance(term, Plus | Times | Over | Power):
                self._inexact.add(term)
        return self.codes[term]

    def doprint(self, term: Term) -> str:
        return self.code(term).text

    def emptyPrinter(self, term: Term) -> Code:
        raise EmitError(f"no kernel can be written for {meaning(term)}")

    def loose(self, *codes: Code) -> tuple[Index, ...]:
        loose = dict.fromkeys(index for code in codes for index in code.indices)
        place = {index: k for k, index in enumerate(self.indices)}
        return tuple(sorted(loose, key=lambda index: place.get(index, -1)))

    def call(self, template: str, *codes: Code, axes: int = 0, kind: Kind = Kind.PLAIN) -> Code:
        """The template of a `Routine`, filled with the codes on common axes."""
        indices, text = self.loose(*codes), ""
        fields = list(Formatter().parse(template))
        for k, (before, field, form, _) in enumerate(fields):
            text += before
            if field:
                code = codes[int(field)].aligned(indices)
                code = code if form == "own" else getattr(code, form or "plain")
                reached_into = k + 1 < len(fields) and fields[k + 1][0].startswith((".", "["))
                text += code.within() if reached_into else code.text
        batched = any(code.batched for code in codes)
        return Code(text, axes, indices, kind, Binding.ATOM, batched)

    def infix(self, left: Code, operator: str, right: Code) -> Code:
        """Entrywise arithmetic, in which a scalar meets every entry."""
        axes, indices = max(left.axes, right.axes), self.loose(left, right)
        batched, kind = left.batched or right.batched, Kind.PLAIN
        if self.exact and not axes and (batched or Kind.WIDE in (left.kind, right.kind)):
            kind = Kind.WIDE
            if Kind.WIDE not in (left.kind, right.kind):
                left, right = (left.wide, right) if left.batched else (left, right.wide)
        else:
            left, right = left.plain, right.plain
        joined = left.aligned(indices, axes).joined(operator, right.aligned(indices, axes))
        return replace(joined, axes=axes, indices=indices, kind=kind)

    def in_factors(self, left: Code, operator: str, right: Code) -> Code:
        """A sum of definite matrices, or a multiple of one."""
        indices = self.loose(left, right)
        left, right = (c if c.axes else c.plain for c in (left, right))
        joined = left.aligned(indices).joined(operator, right.aligned(indices))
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
        return code.joined("+", self.code(ONE)) if term in self.scope.labels else code

    def _print_Index(self, term: Index) -> Code:
        return self.label(term).joined("+", self.code(ONE))

    def label(self, term: Term) -> Code:
        """An integer that counts from 1, as one that counts from 0."""
        if isinstance(term, Index):
            start = "" if term.first is ONE else f"{self.code(term.first - 1)}, "
            return Code(f"np.arange({start}{self.code(term.last)})", 0, (term,), batched=False)
        base = term.base if isinstance(term, At) else term
        if isinstance(base, Var) and base in self.scope.labels:
            code = self.scope.read(base)
            return self._entry(code, term) if isinstance(term, At) else code
        if isinstance(term, Plus) and len(term.args) == 2 and isinstance(term.args[1], Number):
            sign, step = products.signed(term.args[1])
            return self.infix(self.label(term.args[0]), sign, self.code(step)).plain
        return self.code(term - 1).plain

    def _print_Defined(self, term: Defined) -> Code:
        value = self.code(term.value)
        self.definitions.append(term)
        return value.becomes(self.scope.name(term))

    def _print_Density(self, term: Density) -> Code:
        return self.code(term.value)

    def _print_Routine(self, term: Routine) -> Code:
        codes = map(self.code, term.operands)
        return self.call(term.template, *codes, axes=len(dimensions(term)), kind=term.kind)

    def _print_Exactly(self, term: Routine) -> Code:
        before, self.exact = self.exact, True
        code = self.code(term.operands[0])
        self.exact = before
        return code

    def _print_At(self, term: At) -> Code:
        base, places = term.base, term.indices
        if isinstance(base, At):
            places, base = base.indices + places, base.base
        code = self.code(base)
        is_table = term.is_scalar and len(places) == code.axes == 2 and code.kind is Kind.PLAIN
        if is_table and not any(
            isinstance(place, Index) and place.first is ONE for place in places
        ):
            # Picking a row first would take a row's memory for each entry.
            return self.call("pick_entry({0}, {1}, {2})", code, *map(self.label, places))
        return self._entry(self.code(term.base), term)

    def _entry(self, code: Code, term: At) -> Code:
        code = code.exact if term.is_scalar else code
        for index, size in zip(term.indices, term.axes, strict=False):
            axes = code.axes - 1
            whole = isinstance(index, Index) and index.args == (size, ONE)
            if isinstance(index, Index) and whole and index not in code.indices:
                code = replace(code, axes=axes, indices=(*code.indices, index))
            elif (i := _running(index)) and i not in code.indices and code.kind is Kind.PLAIN:
                ends = (terms.size(substitute(index, {i: end})) for end in (i.first - 1, i.last))
                span = ":".join(self.code(end).text for end in ends) + ", :" * axes
                text = f"{code.within()}[..., {span}]"
                code = replace(code.becomes(text), axes=axes, indices=(*code.indices, i))
            else:
                template = f"pick({{0:own}}, {{1}}, axes={axes})" if axes else "pick({0:own}, {1})"
                code = self.call(template, code, self.label(index), axes=axes, kind=code.kind)
        return code

    def _print_Plus(self, term: Term) -> Code:
        signs, parts = zip(*map(products.signed, term.args), strict=True)
        codes = [self.code(part) for part in parts]
        if "-" not in signs and all(code.kind is Kind.DEFINITE for code in codes):
            return reduce(lambda a, b: self.in_factors(a, "+", b), codes)
        located = any(code.kind is Kind.LOCATION for code in codes)
        if signs == ("+", "-") and located and all(code.batched for code in codes):
            return self.call("difference({0:exact}, {1:exact})", *codes, axes=codes[0].axes)
        total = self.code(term.args[0])
        for sign, code in zip(signs[1:], codes[1:], strict=True):
            total = self.infix(total, sign, code)
        return total

    def _print_Times(self, term: Term) -> Code:
        return products.product(self, term)

    _print_Over = _print_Times

    def _print_Trace(self, term: Term) -> Code:
        return products.trace(self, term)

    def _print_Power(self, term: Power) -> Code:
        base, exponent = self.code(term.args[0]), term.args[1]
        if not term.is_scalar:
            if exponent is not MINUS_ONE:
                return self.emptyPrinter(term)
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

    def _print_Det(self, term: Det) -> Code:
        return self.call("np.linalg.det({0})", self.code(term.args[0]))

    def _print_Call(self, term: Call) -> Code:
        inner = term.args[0]
        if term.label == "log" and isinstance(inner, Det):
            matrix = self.code(inner.args[0])
            factored = matrix.kind is Kind.DEFINITE
            return self.call("{0:own}.log_det" if factored else "np.linalg.slogdet({0})[1]", matrix)
        match term:
            case Call(label="log", args=(Call(label="gamma", args=(x,)),)) if self.rough:
                return self.call("special.gammaln({0})", self.code(x))
            case Call(label="log", args=(Call() as f,)) if f.label in _LOGARITHMS:
                return self.call(_LOGARITHMS[f.label], *map(self.code, f.args), kind=Kind.WIDE)
            case Call(label="log", args=(Call() as f,)) if f.label in _ROUGH_LOGARITHMS:
                return self.call(_ROUGH_LOGARITHMS[f.label], *map(self.code, f.args))
            case Call(label="log", args=(Plus(args=(_, Times(args=(_, Call() as f)))),)) if (
                f.label in ("logistic", "Phi") and inner is 1 - f
            ):
                return self.code(Call("log", f.func(-f.args[0])))
        if term.label == "log" and self.exact and not inner.has(PI):
            return self.call("log({0:exact})", self.code(inner), kind=Kind.WIDE)
        if term.label == "polygamma" and self.exact and inner is ZERO:
            return self.call("digamma({0:exact})", self.code(term.args[1]), kind=Kind.WIDE)
        if term.label in ("multigamma", "polya"):
            return self.call("np.exp({0})", self.code(Call("log", term)))
        fields = ", ".join(f"{{{k}}}" for k in range(len(term.args)))
        return self.call(f"{_FUNCTIONS[term.label]}({fields})", *map(self.code, term.args))

    def _print_Indicator(self, term: Indicator) -> Code:
        counted = any(isinstance(side, Index) for side in term.args)
        relation = "==" if term.label == "=" else term.label
        is_turned = relation == "==" and isinstance(term.args[0], Number)
        sides = map(self.label if counted else self.code, term.args[:: -1 if is_turned else 1])
        return self.call(f"np.where({{0}} {relation} {{1}}, 1.0, 0.0)", *sides)

    def _print_Identity(self, term: Term) -> Code:
        return Code(f"identity({self.code(term.args[0])})", 2, kind=Kind.DEFINITE, batched=False)

    def _print_Filled(self, term: Filled) -> Code:
        sizes = [self.code(size).text for size in dimensions(term)]
        shape = sizes[0] if len(sizes) == 1 else f"({', '.join(sizes)})"
        return Code(f"np.{'ones' if term.label else 'zeros'}({shape})", len(sizes), batched=False)

    def _print_Block(self, term: Block) -> Code:
        if not all(entry.is_scalar for entry in term.args):
            return self.emptyPrinter(term)

        def stacked(codes: list[Code]) -> Code:
            fields, axes = ", ".join(f"{{{k}}}" for k in range(len(codes))), codes[0].axes + 1
            if term.free:
                template = f"np.stack(np.broadcast_arrays({fields}), {-axes})"
                return self.call(template, *codes, axes=axes)
            return self.call(f"np.array([{fields}], float)", *codes, axes=axes)

        rows = term.rows if len(dimensions(term)) == 2 else [term.args]
        codes = [stacked([self.code(entry) for entry in row]) for row in rows]
        return stacked(codes) if codes[1:] else codes[0]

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
        return sums.members(self, term)

    def _print_Sum(self, term: Ranged) -> Code:
        return sums.summed(self, term)

    def _print_Maximum(self, term: Ranged) -> Code:
        return self.call("{0}.astype(float).max(-1, initial=-np.inf)", self._print_Ranged(term))

    def _print_Product(self, term: Ranged) -> Code:
        return self.call("{0}.prod(-1)", self._print_Ranged(term))
