"""What all terms share: a shape, free variables, operators and identity.

A term is a sympy expression that never rewrites itself: it keeps the order and the brackets that
it was built with, so it prints as it was written, and `x / x` still says that x is not zero.
Terms are interned, so equal terms are one object and comparing or hashing them is cheap.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias
from weakref import WeakValueDictionary

from derive import terms

if TYPE_CHECKING:
    from fractions import Fraction

    from derive.terms.nodes import Var

    class Expr:
        """sympy has no annotations, and an untyped base would hide the types of `1 - x`."""

        def has(self, *parts: object) -> bool: ...

else:
    from sympy import Expr

Shape: TypeAlias = "tuple[Term, Term]"
Like: TypeAlias = "Term | int | Fraction"


class ShapeError(ValueError):
    """The parts of a term do not fit. `parts` are the terms at fault."""

    def __init__(self, message: str, *parts: Term) -> None:
        super().__init__(message)
        self.parts = parts


_interned: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()
_recent: deque[Term] = deque(maxlen=20_000)  # kept alive, since most are soon made again


class Term(Expr):
    """A scalar, vector or matrix of symbolic size. A 1×1 matrix is a scalar.

    `label` holds a node's plain data, such as a name, and `args` its subterms.
    """

    _op_priority = 20.0
    is_number = False
    label: Any
    shape: Shape
    is_scalar: bool
    args: tuple[Term, ...]

    @classmethod
    def of(cls, label: Any, *args: Like) -> Self:
        """The node of this class with that label and those subterms, its shape checked."""
        parts = tuple([arg if isinstance(arg, Term) else terms.lift(arg) for arg in args])
        key = (cls, label, parts)
        term = _interned.get(key)
        if term is None:
            term = Expr.__new__(cls, *parts)
            term.label = label
            term.shape = rows, columns = term._shape()
            term.is_scalar = rows is columns and rows.label == 1 and not rows.args
            _interned[key] = term
            _recent.append(term)
        return term

    def _shape(self) -> Shape:
        raise NotImplementedError

    def func(self, *args: Like) -> Term:
        """This node over other subterms."""
        return self.of(self.label, *args)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return self.of, (self.label, *self.args)

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def _hashable_content(self) -> tuple[Any, ...]:
        return (str(self.label), *self.args)

    @property
    def is_commutative(self) -> bool:
        return self.is_scalar

    @cached_property
    def free(self) -> tuple[Var, ...]:
        """The variables, sizes and loose indices in the term, each after those it depends on."""
        return tuple(dict.fromkeys(self._free()))

    def _free(self) -> Iterator[Var]:
        for arg in self.args:
            yield from arg.free

    @property
    def free_symbols(self) -> set[Var]:
        return set(self.free)

    def depends_on(self, *variables: Term) -> bool:
        return any(map(self.free.__contains__, variables))

    @property
    def T(self) -> Term:
        return terms.transpose(self)

    def __getitem__(self, indices: Like | tuple[Like, ...]) -> Term:
        return terms.At(self, *(indices if isinstance(indices, tuple) else (indices,)))

    __iter__ = None  # or Python would iterate by indexing

    def __add__(self, other: Like) -> Term:
        return terms.add(self, other)

    def __radd__(self, other: Like) -> Term:
        return terms.add(other, self)

    def __sub__(self, other: Like) -> Term:
        return terms.add(self, -terms.lift(other))

    def __rsub__(self, other: Like) -> Term:
        return terms.add(other, -self)

    def __neg__(self) -> Term:
        return terms.multiply(-1, self)

    def __mul__(self, other: Like) -> Term:
        return terms.multiply(self, other)

    def __rmul__(self, other: Like) -> Term:
        return terms.multiply(other, self)

    __matmul__ = __mul__

    def __truediv__(self, other: Like) -> Term:
        return terms.divide(self, other)

    def __rtruediv__(self, other: Like) -> Term:
        return terms.divide(other, self)

    def __pow__(self, exponent: Like) -> Term:
        return terms.power(self, exponent)

    def __rpow__(self, base: Like) -> Term:
        return terms.power(base, self)

    def __gt__(self, other: Like) -> terms.Fact:
        return terms.Fact(self, ">", terms.lift(other))

    def __ge__(self, other: Like) -> terms.Fact:
        return terms.Fact(self, ">=", terms.lift(other))

    def __lt__(self, other: Like) -> terms.Fact:
        return terms.Fact(terms.lift(other), ">", self)

    def __le__(self, other: Like) -> terms.Fact:
        return terms.Fact(terms.lift(other), ">=", self)

    def subs(self, values: Any, new: Any = None) -> Any:
        """Put in numbers, arrays or terms, keyed by symbol or by name: `subs({"kappa0": 1})`.

        Sizes are read off the arrays. Once nothing is free, the result is an exact sympy number
        or matrix.
        """
        return terms.with_values(self, dict(values) if new is None else {values: new})

    def doit(self, keep: Any = (), **hints: object) -> Any:
        """The same expression in stock sympy's classes. See `to_sympy`."""
        return terms.to_sympy(self, keep)

    def __str__(self) -> str:
        return terms.text(self)

    __repr__ = __str__

    def _sympystr(self, printer: object) -> str:
        return terms.text(self)

    def _latex(self, printer: object) -> str:
        return terms.latex(self)
