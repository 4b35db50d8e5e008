"""A term as an expression of sympy's own classes, for `diff`, `limit`, `lambdify` and the rest."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, TypeAlias

import sympy

from derive.terms import binders, entries, functions, nodes
from derive.terms.base import Fact, Term, Var
from derive.terms.build import lift
from derive.terms.entries import entry, matrix_of
from derive.terms.names import Abbreviation, Defined
from derive.terms.nodes import ONE, At, Call, Index
from derive.terms.printing import identifier
from derive.terms.rewrite import definitions
from derive.terms.symbols import is_whole, least_sign, spelling, symbol

Keep: TypeAlias = bool | str | Defined | Iterable[str | Defined]
_ENDS = {"real": (-sympy.oo, sympy.oo), "positive": (0, sympy.oo), "probability": (0, 1)}


def to_sympy(x: Any, keep: Keep = ()) -> Any:
    r"""A term or a fact in stock sympy, or each in a list, tuple or dict of them.

    Of a result it gives the value, and of a distribution the parameters. Defined symbols are
    written out, except those in `keep`, which takes them or their names, or True for all.

    >>> kappa, n = Var(r"\kappa_0", "positive"), Var("n", "natural")
    >>> weight = n / Defined(r"\kappa_n", kappa + n)
    >>> to_sympy(weight), to_sympy(weight, keep=r"\kappa_n")
    (n/(kappa_0 + n), n/kappa_n)
    """
    found: list[Term] = []
    _each(x, lambda leaf: found.extend(_sides(leaf)))
    return _each(x, _Converter(set(_kept(keep, definitions(*found)))).whole)


def _each(x: Any, convert: Any) -> Any:
    if isinstance(x, Term | Fact):
        return convert(x)
    if isinstance(x, Mapping):
        return {key: _each(part, convert) for key, part in x.items()}
    if isinstance(x, list | tuple):
        return (list if isinstance(x, list) else tuple)(_each(part, convert) for part in x)
    inner = getattr(x, "parameters", getattr(x, "value", None))
    return convert(lift(x)) if inner is None else _each(inner, convert)


def _sides(x: Term | Fact) -> tuple[Term, ...]:
    return (x.left, x.right) if isinstance(x, Fact) else (x,)


def _kept(keep: Keep, defined: list[Defined]) -> Iterator[Defined]:
    if isinstance(keep, bool):
        keep = defined if keep else ()
    for key in [keep] if isinstance(keep, str | Term) else keep:
        named = [
            d for d in defined if key in (d.name, identifier(d.name), spelling(d.name), str(d))
        ]
        if not (named or isinstance(key, Defined)):
            known = ", ".join(dict.fromkeys(spelling(d.name) for d in defined)) or "none"
            raise ValueError(f"{key} is no defined symbol to keep; here there are: {known}")
        yield from [key] if isinstance(key, Defined) else named


class _Converter:
    """Each index is a dummy of its own until a sum binds it, or it is found to be loose."""

    def __init__(self, kept: set[Defined]) -> None:
        self.kept = kept
        self.done: dict[Term, Any] = {}
        self.owners: dict[str, Var | Defined] = {}

    def whole(self, x: Term | Fact) -> Any:
        value = self._fact(x) if isinstance(x, Fact) else self(x)
        loose = {v for side in _sides(x) for v in side.free if isinstance(v, Index)}
        return value.xreplace({self(index): self._symbol(index) for index in loose})

    def __call__(self, term: Term) -> Any:
        if term not in self.done:
            value = self._convert(term)
            is_family = isinstance(term, Var) and term.plates
            self.done[term] = entry(value, 0, 0) if term.is_scalar and not is_family else value
        return self.done[term]

    def _fact(self, fact: Fact) -> Any:
        relation = "==" if fact.relation == "=" else fact.relation
        if fact.left.is_scalar and fact.right.is_scalar:
            return sympy.Rel(self(fact.left), self(fact.right), relation)
        gap = self(fact.difference)
        if relation in ("==", "!="):
            return sympy.Rel(gap, sympy.ZeroMatrix(*gap.shape), relation, evaluate=False)
        if relation == ">" and gap.rows == gap.cols:
            return sympy.Q.positive_definite(gap)
        raise ValueError(f"stock sympy has nothing like {fact}")

    def _convert(self, term: Term) -> Any:
        match term:
            case nodes.Number():
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case nodes.Constant():
                return sympy.pi if term is nodes.PI else sympy.oo
            case Index():
                return sympy.Dummy(spelling(term.name), integer=True)
            case Var():
                return self._symbol(term, *map(self, term.plates))
            case Defined() if term in self.kept:
                return self._keep(term)
            case Abbreviation():
                return self(term.value)
            case At():
                return self._at(term)
            case Call():
                return self._call(term)
            case nodes.Indicator():
                a, b = map(self, term.args)
                if any(isinstance(v, Index) for v in term.free):
                    return functions.step(a, term.label, b, all(map(is_whole, term.args)))
                return sympy.Piecewise((1, self._fact(term.fact)), (0, True))
            case binders.Ranged():
                return self._ranged(term)
            case binders.Integral() | binders.Derivative():
                return self._calculus(term)
        return self._algebra(term)

    def _symbol(self, term: Var | Defined, *plates: Any) -> Any:
        name = spelling(term.name)
        if (other := self.owners.setdefault(name, term)) is not term:
            raise ValueError(
                f"two different symbols, {other.name} and {term.name}, would both be {name} in "
                "sympy; rename one, or do not keep it"
            )
        return symbol(term, list(plates), list(map(self, term.shape)))

    def _keep(self, term: Defined) -> Any:
        """One that differs along indices is an array, or a sum would take it for a constant."""
        indices = [v for v in term.free if isinstance(v, Index)]
        if any(end.depends_on(*indices) for index in indices for end in index.args):
            raise ValueError(f"{term} cannot be kept, for its members do not make up an array")
        array = self._symbol(term, *(self(i.last) - self(i.first) + 1 for i in indices))
        places = [self(i) - self(i.first) for i in indices]
        return self._member(term, array, places) if indices else array

    def _at(self, term: At) -> Any:
        places = [self(index) - 1 for index in term.indices]
        if any(place.is_negative for place in places):
            raise ValueError(f"indices count from 1, so there is no {term}")
        if term.plates:
            return self._member(term, self(term.base), places)
        row, column = (0, *places) if term.base.shape[0] is ONE else (*places, 0)[:2]
        return entry(self(term.base), row, column)

    def _member(self, term: Term, array: Any, places: list[Any]) -> Any:
        def body(*own: Any) -> Any:
            at = (*places, *(k for k, n in zip(own, term.shape, strict=True) if n is not ONE))
            return array[(*at, 0)[:2] if array.is_Matrix else at]

        return matrix_of(body, *map(self, term.shape))

    def _call(self, term: Call) -> Any:
        inner = term.args[0]
        if term.label == "log" and isinstance(inner, Call) and inner.label in functions.LOGARITHMS:
            least = 0 if inner.label == "factorial" else 1
            if inner.free and all(least_sign(arg) >= least for arg in inner.args):
                return functions.LOGARITHMS[inner.label](*map(self, inner.args))
        return functions.CALLS[term.label](*map(self, term.args))

    def _ranged(self, term: binders.Ranged) -> Any:
        value, index = self(term.body), self(term.index)
        span = self(term.index.first), self(term.index.last), index.name

        def body(place: Any, row: Any = 0, column: Any = 0) -> Any:
            return entry(value, row, column).xreplace({index: place})

        if isinstance(term, binders.Maximum):
            return functions.maximum(body, *span)
        if isinstance(term, binders.Stack):
            if term.index.first is not ONE:
                raise ValueError(f"the entries of {term} do not count from 1")
            return matrix_of(lambda row, _: body(row + 1), *map(self, term.shape))
        kind = sympy.Sum if isinstance(term, binders.Sum) else sympy.Product
        return matrix_of(
            lambda *at: entries.over(kind, lambda i: body(i, *at), *span), *map(self, term.shape)
        )

    def _calculus(self, term: binders.Integral | binders.Derivative) -> Any:
        x = term.variable
        if not (term.is_scalar and x.is_scalar and x.domain in _ENDS) or x.plates:
            raise ValueError(f"stock sympy has nothing like {term}; it takes real scalars only")
        for name in self.kept.intersection(definitions(term.body)):
            if name.depends_on(x):
                raise ValueError(f"{name} cannot be kept, for it varies with {x} in {term}")
        if isinstance(term, binders.Integral):
            limits = list(map(self, term.limits)) or _ENDS[x.domain]
            return sympy.Integral(self(term.body), (self(x), *limits))
        slope = sympy.Derivative(self(term.body), self(x))
        return slope if term.point is x else sympy.Subs(slope, self(x), self(term.point))

    def _algebra(self, term: Term) -> Any:
        if not isinstance(term, nodes.Operation | nodes.Filled | nodes.Block):
            raise ValueError(f"stock sympy has nothing like {term}")
        args = list(map(self, term.args))
        a, (rows, columns) = args[0], map(self, term.shape)
        match term:
            case nodes.Plus():
                return entries.add(*args)
            case nodes.Times():
                return reduce(entries.times, args)
            case nodes.Over():
                return entries.times(a, 1 / args[1])
            case nodes.Power():
                return entries.power(*args)
            case nodes.Transpose():
                return entries.transpose(a)
            case nodes.Det():
                return entries.determinant(a)
            case nodes.Trace():
                return entries.along(sympy.Sum, lambda k: entry(a, k, k), entries.as_matrix(a).rows)
            case nodes.Identity():
                return sympy.ImmutableMatrix.eye(rows) if rows.is_Integer else sympy.Identity(rows)
            case nodes.Filled():
                filled = (sympy.OneMatrix if term.label else sympy.ZeroMatrix)(rows, columns)
                return filled if term.free else filled.as_explicit()
            case nodes.Basis():
                return matrix_of(lambda r, _: sympy.KroneckerDelta(r, a - 1), rows, columns)
            case nodes.Diag():
                delta = sympy.KroneckerDelta
                return matrix_of(lambda r, c: delta(r, c) * entry(a, r, 0), rows, columns)
            case nodes.Vec():
                height = self(term.args[0].shape[0])
                return matrix_of(lambda r, _: entry(a, r % height, r // height), rows, columns)
            case nodes.Kron():
                return sympy.kronecker_product(*map(entries.as_matrix, args))
            case nodes.Block():
                return entries.blocks([list(map(self, row)) for row in term.rows])
        raise ValueError(f"stock sympy has nothing like {term}")
