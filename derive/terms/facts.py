"""Hypotheses and side conditions."""

from dataclasses import dataclass
from typing import Literal

from derive import terms
from derive.terms.base import Term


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

    def __str__(self) -> str:
        return terms.text(self)

    def _repr_latex_(self) -> str:
        return f"${terms.latex(self)}$"

    def __bool__(self) -> bool:
        raise TypeError("a Fact is neither true nor false until it is proved or evaluated")
