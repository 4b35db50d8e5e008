"""Terms that stand for calls of `numeric.runtime`.

A routine carries the formula that it computes, so the algebra can prove a term that holds one.
"""

from __future__ import annotations

from typing import Self

from derive.emit.code import Kind
from derive.terms import ONE, ZERO, Abbreviation, Like, Ranged, Shape, Term, transform


class Routine(Abbreviation):
    """`template` with the code of the operands put in. It means `value`.

    A field of the template may name the form in which the operand is wanted: `{0:definite}`,
    `{0:exact}`, `{0:wide}`, `{0:array}`, `{0:location}`, or `{0:own}` for as it comes.
    Else it is plain floats.
    """

    def __new__(
        cls, template: str, *operands: Like, value: Term = ZERO, kind: Kind = Kind.PLAIN
    ) -> Self:
        return cls.of((template, kind), value, *operands)

    @property
    def template(self) -> str:
        return self.label[0]

    @property
    def kind(self) -> Kind:
        return self.label[1]

    @property
    def operands(self) -> tuple[Term, ...]:
        return self.args[1:]


class Summary(Routine):
    """A routine over all observations whose results, for two sets of them, merge by `+`."""


class Exactly(Routine):
    """Its one operand, computed in Wide numbers even where floats would do for all else."""


class Rows(Ranged):
    """The scalars or vectors of a plate as one array, a row for each."""

    def _shape(self) -> Shape:
        return self.index.last, ONE if self.body.is_scalar else self.body.shape[0]


def meaning(term: Term) -> Term:
    """The term with each routine replaced by its formula."""
    return transform(term, lambda part: part.value if isinstance(part, Routine) else part)
