"""What is to be tested."""

from dataclasses import dataclass
from typing import Literal

from derive.terms import ZERO, Fact, ShapeError, Term, describe


@dataclass(frozen=True)
class Claim:
    """A relation between two terms, wherever the facts hold and both sides are defined.

    "propto" says that the ratio of the sides is free of the `variables`, and "offset" that their
    difference is. The other relations are those of `Fact`. The scalar 0 fits any shape.
    """

    left: Term
    relation: Literal["=", "!=", ">", ">=", "propto", "offset"]
    right: Term
    facts: tuple[Fact, ...] = ()
    variables: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        if self.left.shape != self.right.shape and ZERO not in (self.left, self.right):
            message = f"{describe(self.left.shape)} is compared with {describe(self.right.shape)}"
            raise ShapeError(message, self.left, self.right)
