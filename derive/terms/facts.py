"""Hypotheses and side conditions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from derive import terms
from derive.terms.base import Like, Term


@dataclass(frozen=True)
class Fact:
    """A relation between two terms, for every value of the indices that are loose in it.

    `n > d` builds one. A square matrix `> 0` is positive definite, and an invertible one has
    `Det(A) != 0`. The scalar 0 may stand on the right for a zero of any shape.
    """

    left: Term
    relation: Literal["=", "!=", ">", ">="]
    right: Term

    @property
    def difference(self) -> Term:
        return self.left - self.right

    def substituted(self, values: Mapping[Any, Like]) -> "Fact":
        left, right = (terms.substitute(side, values) for side in (self.left, self.right))
        return Fact(left, self.relation, right)

    def __str__(self) -> str:
        return terms.text(self)

    def _repr_latex_(self) -> str:
        return f"${terms.latex(self)}$"

    def __bool__(self) -> bool:
        raise TypeError("a Fact is neither true nor false until it is proved or evaluated")
