"""Putting values into a term."""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any

from derive.terms import binders, nodes
from derive.terms.base import Term, Var
from derive.terms.build import add, lift, multiply, zeros
from derive.terms.names import Abbreviation, Defined
from derive.terms.nodes import ONE, At, Block, Number
from derive.terms.printing import identifier
from derive.terms.rewrite import substitute, subterms, transform
from derive.terms.stock import to_sympy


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
            length = lift(len(value)) if isinstance(value, list) else None
            if length is None or scalars.setdefault(size, length) is not length:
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
    if not isinstance(term, binders.Ranged) or term.index.free[1:] or term.has(nodes.INFINITY):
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
        places = [int(to_sympy(_filled(place, arrays))) - 1 for place in part.indices]
        if min(places) < 0:
            raise ValueError(f"indices count from 1, but one in {part} is {min(places) + 1}")
        return block(reduce(operator.getitem, places, arrays[part.base]))

    wholes = {key: block(value) for key, value in arrays.items() if not getattr(key, "plates", ())}
    return substitute(transform(term, member), wholes)
