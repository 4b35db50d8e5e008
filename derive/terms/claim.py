"""What is to be proved or refuted."""

from dataclasses import dataclass
from typing import Literal

from derive.terms.base import INTEGERS, Fact, ShapeError, Term, Var
from derive.terms.nodes import ZERO, describe


@dataclass(frozen=True)
class Claim:
    """A relation between two terms, wherever the facts hold and the left side has a value. Off a
    thin set the right side must have one there too, unless it is for want of knowing the domain of
    a `guessed` variable.

    "propto" says that the ratio of the sides is positive and free of the `variables`, and "offset"
    that their difference is free of them. The other relations are those of `Fact`. The scalar 0
    fits any shape.
    """

    left: Term
    relation: Literal["=", "!=", ">", ">=", "propto", "offset"]
    right: Term
    facts: tuple[Fact, ...] = ()
    variables: tuple[Term, ...] = ()
    guessed: frozenset[Var] = frozenset()

    def __post_init__(self) -> None:
        if self.left.shape != self.right.shape and ZERO not in (self.left, self.right):
            message = f"{describe(self.left.shape)} is compared with {describe(self.right.shape)}"
            raise ShapeError(message, self.left, self.right)

    @property
    def free(self) -> tuple[Var, ...]:
        return tuple(dict.fromkeys((*self.left.free, *self.right.free)))

    def ranges_freely(self, part: Term) -> bool:
        """Whether the claim speaks of a whole interval about each value of this part."""
        is_discrete = part.free and all(v.domain in INTEGERS for v in part.free)
        return not is_discrete and self.guessed.isdisjoint(part.free)
