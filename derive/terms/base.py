"""Terms, variables and facts, which refer to each other. A term has a shape and operators.

A term is a sympy expression that never rewrites itself: it keeps the order and the brackets that
it was built with, so it prints as it was written, and `x / x` still says that x is not zero.
Terms are interned, so equal terms are one object and comparing or hashing them is cheap.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self, TypeAlias, get_args
from weakref import WeakValueDictionary

from derive.records import cached_property

if TYPE_CHECKING:
    from fractions import Fraction

    class Expr:
        """sympy has no annotations, and an untyped base would hide the types of `1 - x`."""

        def has(self, *parts: object) -> bool: ...

else:
    from sympy import Expr

Shape: TypeAlias = "tuple[Term, Term]"
Like: TypeAlias = "Term | int | Fraction"

# The first six hold for every entry. A simplex is a vector of positive entries that sum to 1.
Domain: TypeAlias = Literal[
    "real", "positive", "probability", "natural", "count", "binary", "simplex", "symmetric", "spd"
]

Relation: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]
DOMAINS: tuple[Domain, ...] = get_args(Domain)
INTEGERS: tuple[Domain, ...] = ("natural", "count", "binary")
RELATIONS: tuple[Relation, ...] = get_args(Relation)


class Builders(Protocol):
    """What the operators and methods here are short for. `derive/terms/__init__.py` supplies it."""

    def lift(self, value: object) -> Term: ...
    def size(self, value: Like) -> Term: ...
    def add(self, *terms: Like) -> Term: ...
    def multiply(self, *factors: Like) -> Term: ...
    def divide(self, top: Like, bottom: Like, /) -> Term: ...
    def power(self, base: Like, exponent: Like, /) -> Term: ...
    def transpose(self, term: Term, /) -> Term: ...
    def At(self, base: Term, *indices: Like) -> Term: ...
    def substitute(self, term: Term, values: Mapping[Any, Like], /) -> Term: ...
    def with_values(self, term: Term, values: Mapping[Any, Any], /) -> Any: ...
    def to_sympy(self, term: Term, keep: Any, /) -> Any: ...
    def text(self, term: Term | Fact, /) -> str: ...
    def latex(self, term: Term | Fact, /) -> str: ...


def need_one_of(what: str, given: object, known: Collection[object]) -> None:
    if given not in known:
        raise ValueError(f"{what} is one of {', '.join(map(repr, known))}, and not {given!r}")


class ShapeError(ValueError):
    """The parts of a term do not fit. `parts` are the terms at fault."""

    def __init__(self, message: str, *parts: Term) -> None:
        super().__init__(message)
        self.parts = parts


_interned: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


@lru_cache(maxsize=30_000)  # which keeps them alive, since most are soon made again
def _made(cls: Any, label: Any, parts: tuple[Term, ...]) -> Any:
    term = _interned.get(key := (cls, label, parts))
    if term is None:
        term = Expr.__new__(cls, *parts)
        term.label, term.args = label, parts
        term.shape = rows, columns = term._shape()
        term.is_scalar = rows is columns and rows.label == 1 and not rows.args
        _interned[key] = term
    return term


class Term(Expr):
    """A scalar, vector or matrix of symbolic size. A 1×1 matrix is a scalar.

    `label` holds a node's plain data, such as a name, and `args` its subterms.
    """

    _op_priority = 20.0
    is_number = False
    builders: ClassVar[Builders]
    label: Any
    shape: Shape
    is_scalar: bool
    args: tuple[Term, ...] = ()  # in place of sympy's property, which is slow

    @classmethod
    def of(cls, label: Any, *args: Like) -> Self:
        """The node of this class with that label and those subterms, its shape checked."""
        for arg in args:
            if not isinstance(arg, Term):
                args = tuple(map(Term.builders.lift, args))
                break
        return _made(cls, label, args)  # type: ignore[arg-type]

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
        return Term.builders.transpose(self)

    def __getitem__(self, indices: Like | tuple[Like, ...]) -> Term:
        return Term.builders.At(self, *(indices if isinstance(indices, tuple) else (indices,)))

    __iter__ = None  # or Python would iterate by indexing

    def __add__(self, other: Like) -> Term:
        return Term.builders.add(self, other)

    def __radd__(self, other: Like) -> Term:
        return Term.builders.add(other, self)

    def __sub__(self, other: Like) -> Term:
        return Term.builders.add(self, -Term.builders.lift(other))

    def __rsub__(self, other: Like) -> Term:
        return Term.builders.add(other, -self)

    def __neg__(self) -> Term:
        return Term.builders.multiply(-1, self)

    def __mul__(self, other: Like) -> Term:
        return Term.builders.multiply(self, other)

    def __rmul__(self, other: Like) -> Term:
        return Term.builders.multiply(other, self)

    __matmul__ = __mul__

    def __truediv__(self, other: Like) -> Term:
        return Term.builders.divide(self, other)

    def __rtruediv__(self, other: Like) -> Term:
        return Term.builders.divide(other, self)

    def __pow__(self, exponent: Like) -> Term:
        return Term.builders.power(self, exponent)

    def __rpow__(self, base: Like) -> Term:
        return Term.builders.power(base, self)

    def __gt__(self, other: Like) -> Fact:
        return Fact(self, ">", Term.builders.lift(other))

    def __ge__(self, other: Like) -> Fact:
        return Fact(self, ">=", Term.builders.lift(other))

    def __lt__(self, other: Like) -> Fact:
        return Fact(Term.builders.lift(other), ">", self)

    def __le__(self, other: Like) -> Fact:
        return Fact(Term.builders.lift(other), ">=", self)

    def subs(self, values: Any, new: Any = None) -> Any:
        """Put in numbers, arrays or terms, keyed by symbol or by name: `subs({"kappa0": 1})`.

        Sizes are read off the arrays. Once nothing is free, the result is an exact sympy number
        or matrix.
        """
        return Term.builders.with_values(self, dict(values) if new is None else {values: new})

    def doit(self, keep: Any = (), **hints: object) -> Any:
        """The same expression in stock sympy's classes. See `to_sympy`."""
        return Term.builders.to_sympy(self, keep)

    def __str__(self) -> str:
        return Term.builders.text(self)

    __repr__ = __str__

    def _sympystr(self, printer: object) -> str:
        return Term.builders.text(self)

    def _latex(self, printer: object) -> str:
        return Term.builders.latex(self)


class Var(Term):
    r"""A variable, named in LaTeX: `Var(r"\Sigma", "spd", d, d)`.

    Scalars y₁..yₙ are one vector, and scalars with two indices one matrix. `plates` is for
    families of vectors or matrices, which mean something only when indexed: `y[i]`.
    """

    is_symbol = True

    def __new__(
        cls,
        name: str,
        domain: Domain = "real",
        rows: Like = 1,
        columns: Like = 1,
        plates: Sequence[Like] = (),
    ) -> Self:
        return cls.of((name, domain), *map(Term.builders.size, (rows, columns, *plates)))

    @property
    def name(self) -> str:
        return self.label[0]

    @property
    def domain(self) -> Domain:
        return self.label[1]

    @property
    def plates(self) -> tuple[Term, ...]:
        return self.args[2:]

    def renamed(self, name: str) -> Self:
        return self.of((name, self.domain), *self.args)

    def _shape(self) -> Shape:
        need_one_of("a domain", self.domain, DOMAINS)
        return Term.builders.size(self.args[0]), Term.builders.size(self.args[1])

    def _free(self) -> Iterator[Var]:
        yield from super()._free()
        yield self


@dataclass(frozen=True)
class Fact:
    """A relation between two terms, for every value of the indices that are loose in it.

    `n > d` builds one. A square matrix `> 0` is positive definite, and an invertible one has
    `Det(A) != 0`. The scalar 0 may stand on the right for a zero of any shape. The sides
    of < and ≤ are exchanged, so `relation` is never one of those.
    """

    left: Term
    relation: Relation
    right: Term

    def __post_init__(self) -> None:
        need_one_of("a relation", self.relation, RELATIONS)
        left, right = Term.builders.lift(self.left), Term.builders.lift(self.right)
        if self.relation in ("<", "<="):
            left, right = right, left
        vars(self).update(left=left, relation=self.relation.replace("<", ">"), right=right)

    @cached_property
    def difference(self) -> Term:
        return self.left - self.right

    def substituted(self, values: Mapping[Any, Like]) -> Fact:
        left, right = (Term.builders.substitute(side, values) for side in (self.left, self.right))
        return Fact(left, self.relation, right)

    def __str__(self) -> str:
        return Term.builders.text(self)

    def _repr_latex_(self) -> str:
        return f"${Term.builders.latex(self)}$"

    def __bool__(self) -> bool:
        raise TypeError("a Fact is neither true nor false until it is proved or evaluated")
