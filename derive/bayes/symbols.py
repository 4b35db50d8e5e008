r"""Sizes, plates and known quantities, named in LaTeX.

Several names, with commas between them, give several symbols. With `over`, a quantity differs
along a plate and is used by its index.

>>> n, d = natural("n, d")
>>> i = plate("i", n)
>>> x = vector("x", d, over=i)
>>> x[i].shape
(d, 1)
"""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from derive.terms import Domain, Index, Like, Var

Plates: TypeAlias = Index | Sequence[Index]


def plate(name: str, size: Like, first: int = 1) -> Index:
    """An index from `first` to `size`."""
    return Index(name, size, first)


def indices(over: Plates) -> tuple[Index, ...]:
    plates = tuple(over) if isinstance(over, Sequence) else (over,)
    for index in plates:
        if not isinstance(index, Index):
            raise TypeError(f'`over` takes plates such as plate("i", n), and {index} is none')
    return plates


def symbol(name: str, domain: Domain, rows: Like = 1, columns: Like = 1, over: Plates = ()) -> Var:
    """One symbol. Scalars along one plate are a vector, and along two a matrix."""
    if not name or not name.isprintable():
        raise ValueError(f'a name is LaTeX in a raw string, such as r"\\beta", and {name!r} is not')
    if name.isidentifier():  # in LaTeX, slope_age has the subscript a
        name = re.sub(r"_(\w{2,})", lambda word: "_{" + word[1].replace("_", ",") + "}", name)
    sizes: list[Like] = [index.last for index in indices(over)]
    if Var(name, domain, rows, columns).is_scalar and len(sizes) <= 2:
        rows, columns = (*sizes, 1, 1)[:2]
        sizes = []
    return Var(name, domain, rows, columns, sizes)


def _symbols(names: str, domain: Domain, rows: Like, columns: Like, over: Plates) -> Any:
    outside_braces = r",(?![^{]*\})"
    made = [
        symbol(name.strip(" "), domain, rows, columns, over)
        for name in re.split(outside_braces, names)
    ]
    return made[0] if len(made) == 1 else tuple(made)


def real(names: str, over: Plates = ()) -> Any:
    return _symbols(names, "real", 1, 1, over)


def positive(names: str, over: Plates = ()) -> Any:
    return _symbols(names, "positive", 1, 1, over)


def probability(names: str, over: Plates = ()) -> Any:
    """Strictly between 0 and 1."""
    return _symbols(names, "probability", 1, 1, over)


def natural(names: str, over: Plates = ()) -> Any:
    """1, 2, ...: a size, or the label of a group."""
    return _symbols(names, "natural", 1, 1, over)


def count(names: str, over: Plates = ()) -> Any:
    """0, 1, ..."""
    return _symbols(names, "count", 1, 1, over)


def binary(names: str, over: Plates = ()) -> Any:
    """0 or 1: a mask."""
    return _symbols(names, "binary", 1, 1, over)


def vector(names: str, size: Like, domain: Domain = "real", over: Plates = ()) -> Any:
    return _symbols(names, domain, size, 1, over)


def matrix(names: str, rows: Like, columns: Like, over: Plates = ()) -> Any:
    return _symbols(names, "real", rows, columns, over)


def spd(names: str, size: Like, over: Plates = ()) -> Any:
    """Symmetric positive definite."""
    return _symbols(names, "spd", size, size, over)
