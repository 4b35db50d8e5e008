"""Putting values into a term, and handing it over to stock sympy."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy

from derive.terms import binders, nodes
from derive.terms.base import Term
from derive.terms.build import add, lift, multiply, zeros
from derive.terms.names import Abbreviation, Defined
from derive.terms.nodes import ONE, At, Block, Number, Var
from derive.terms.printing import identifier
from derive.terms.rewrite import substitute, subterms, transform

_FUNCTIONS = {
    "abs": sympy.Abs,
    "logistic": lambda x: 1 / (1 + sympy.exp(-x)),
    "Phi": lambda x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
    "polya": sympy.Function("polya"),
    "max": sympy.Max,
    "min": sympy.Min,
    "beta": lambda a, b: sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b),
    "multigamma": lambda a, d: sympy.multigamma(a, d).doit(),
}
_ASSUMED = {
    "natural": {"integer": True, "positive": True},
    "count": {"integer": True, "nonnegative": True},
    "real": {"real": True},
}


def with_values(term: Term, values: Mapping[Any, Any]) -> Any:
    """See `Term.subs`."""
    symbols = [part for part in subterms(term) if isinstance(part, Var | Defined)]
    names: dict[Any, Term] = {key: s for s in symbols for key in (identifier(s.name), s.name, s)}
    if unknown := [key for key in values if isinstance(key, str) and key not in names]:
        known = ", ".join(dict.fromkeys(identifier(symbol.name) for symbol in symbols))
        raise ValueError(f"there is no {unknown[0]} in {term}; it has {known}")
    table = {names.get(key, key): _plain(value) for key, value in values.items()}
    arrays = {key: value for key, value in table.items() if isinstance(value, list)}
    scalars = {key: lift(value) for key, value in table.items() if key not in arrays}
    for symbol, value in arrays.items():
        for size in (*getattr(symbol, "plates", ()), *(n for n in symbol.shape if n is not ONE)):
            if not isinstance(value, list) or scalars.setdefault(
                size, lift(len(value))
            ) is not lift(len(value)):
                raise ValueError(
                    f"the value of {symbol} does not have {size} entries along an axis"
                )
            value = value[0]
    # Defined symbols get their values before the sizes in them do, so they are named first.
    named: dict[Term, Term] = {
        s: Var(s.name, "real", *s.shape) for s in table if isinstance(s, Defined)
    }
    term = substitute(term, named)
    scalars = {
        named.get(key, key): value for key, value in scalars.items() if not isinstance(key, Number)
    }
    sized = {substitute(named.get(key, key), scalars): value for key, value in arrays.items()}
    result = _filled(transform(substitute(term, scalars), _written_out), sized)
    return result if result.free else to_sympy(result)


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else value


def _written_out(term: Term) -> Term:
    """Definitions looked through, and sums of a given length term by term."""
    if isinstance(term, Abbreviation):
        return term.value
    if not isinstance(term, binders.Ranged) or term.index.last.free or term.has(nodes.INFINITY):
        return term
    places = range(int(term.index.first.label), int(term.index.last.label) + 1)
    parts = [substitute(term.body, {term.index: place}) for place in places]
    if isinstance(term, binders.Maximum):
        return reduce(lambda a, b: nodes.Call("max", a, b), parts)
    if isinstance(term, binders.Stack):
        return Block([[part] for part in parts])
    return add(zeros(*term.shape), *parts) if isinstance(term, binders.Sum) else multiply(*parts)


def _filled(term: Term, arrays: dict[Term, list[Any]]) -> Term:
    def block(value: Any) -> Term:
        if not isinstance(value, list):
            return lift(value)
        entries = Block([row if isinstance(row, list) else [row] for row in value])
        return entries.args[0] if entries.is_scalar else entries

    def member(part: Term) -> Term:
        if not (isinstance(part, At) and part.base in arrays):
            return part
        places = (int(to_sympy(_filled(place, arrays))) - 1 for place in part.indices)
        return block(reduce(operator.getitem, places, arrays[part.base]))

    wholes = {key: block(value) for key, value in arrays.items() if not getattr(key, "plates", ())}
    return substitute(transform(term, member), wholes)


def to_sympy(term: Term) -> Any:
    """See `Term.doit`."""
    if isinstance(term, Abbreviation):
        return to_sympy(term.value)
    if type(term) not in _STOCK or (isinstance(term, Var) and term.plates):
        raise ValueError(f"stock sympy has nothing like {term}; substitute values for it first")
    value = _STOCK[type(term)](term, *map(to_sympy, term.args))
    return value[0, 0] if term.is_scalar and value.is_Matrix else value


def _symbol(term: Var, rows: Any, columns: Any) -> Any:
    if not term.is_scalar:
        return sympy.MatrixSymbol(term.name, rows, columns)
    return sympy.Symbol(term.name, **_ASSUMED.get(term.domain, {"positive": True}))


def _product(_: Term, *factors: Any) -> Any:
    def times(a: Any, b: Any) -> Any:
        value = a * b
        return value[0, 0] if getattr(value, "shape", None) == (1, 1) else value

    return reduce(times, factors)


def _matrix(value: Any) -> Any:
    return value if value.is_Matrix else sympy.ImmutableMatrix([[value]])


def _block(term: Block, *_: Any) -> Any:
    return sympy.ImmutableMatrix.vstack(
        *(sympy.ImmutableMatrix.hstack(*(_matrix(to_sympy(x)) for x in row)) for row in term.rows)
    )


_STOCK: dict[type, Callable[..., Any]] = {
    Number: lambda term: sympy.Rational(term.value.numerator, term.value.denominator),
    nodes.Constant: lambda term: sympy.pi if term is nodes.PI else sympy.oo,
    Var: _symbol,
    nodes.Index: lambda term, *_: sympy.Symbol(term.name, integer=True),
    At: lambda _, base, *places: base[(*(k - 1 for k in places), 0)[:2]],
    nodes.Plus: lambda _, *parts: reduce(operator.add, parts),
    nodes.Times: _product,
    nodes.Over: lambda _, top, bottom: top / bottom,
    nodes.Power: lambda _, base, exponent: base**exponent,
    nodes.Transpose: lambda _, matrix: _matrix(matrix).T,
    nodes.Trace: lambda _, matrix: sympy.trace(_matrix(matrix)),
    nodes.Det: lambda _, matrix: sympy.det(_matrix(matrix)),
    nodes.Call: lambda term, *args: (_FUNCTIONS.get(term.label) or getattr(sympy, term.label))(
        *args
    ),
    nodes.Indicator: lambda term, a, b: sympy.Piecewise(
        (1, sympy.Rel(a, b, "==" if term.label == "=" else term.label)), (0, True)
    ),
    nodes.Identity: lambda _, n: sympy.ImmutableMatrix.eye(n) if n.is_number else sympy.Identity(n),
    nodes.Filled: lambda term, rows, columns: (
        sympy.ImmutableMatrix.ones(rows, columns) * term.label
    ),
    nodes.Basis: lambda _, place, n: sympy.ImmutableMatrix.eye(n)[:, place - 1],
    nodes.Diag: lambda _, vector: sympy.ImmutableMatrix.diag(*_matrix(vector)),
    nodes.Kron: lambda _, a, b: sympy.kronecker_product(_matrix(a), _matrix(b)),
    nodes.Vec: lambda _, matrix: _matrix(matrix).vec(),
    Block: _block,
    binders.Sum: lambda term, body, i: sympy.Sum(body, (i, *map(to_sympy, term.index.args[::-1]))),
    binders.Product: lambda term, body, i: sympy.Product(
        body, (i, *map(to_sympy, term.index.args[::-1]))
    ),
}
