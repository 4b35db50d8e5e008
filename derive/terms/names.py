"""Terms that are written as a name: defined symbols, densities and unknown functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from derive.terms.base import Domain, Like, Shape, Term
from derive.terms.nodes import SCALAR


class Abbreviation(Term):
    """Prints as a name and means `value`, so a term carries its own definitions."""

    @property
    def name(self) -> str:
        return self.label

    @property
    def value(self) -> Term:
        return self.args[0]

    def _shape(self) -> Shape:
        return self.value.shape


class Defined(Abbreviation):
    r"""A symbol that stands for a term: `Defined(r"\kappa_n", kappa_0 + n)`."""

    def __new__(cls, name: str, value: Like) -> Self:
        return cls.of(name, value)


class Density(Abbreviation):
    r"""A family's density at a point, such as N(x | μ, Σ). `name` is LaTeX: `\mathcal{N}`."""

    def __new__(cls, name: str, point: Term, parameters: Sequence[Like], value: Term) -> Self:
        return cls.of(name, value, point, *parameters)

    @property
    def point(self) -> Term:
        return self.args[1]

    @property
    def parameters(self) -> tuple[Term, ...]:
        return self.args[2:]


class Probability(Term):
    """An unnamed density p(of | given). Only the product and sum rules are known of it."""

    def __new__(cls, of: Sequence[Term], given: Sequence[Term] = (), name: str = "p") -> Self:
        return cls.of((name, len(of)), *of, *given)

    @property
    def name(self) -> str:
        return self.label[0]

    @property
    def subjects(self) -> tuple[Term, ...]:
        return self.args[: self.label[1]]

    @property
    def given(self) -> tuple[Term, ...]:
        return self.args[self.label[1] :]

    def _shape(self) -> Shape:
        return SCALAR


class Unknown(Term):
    """A scalar function of which nothing is known, applied to terms: `Unknown("f", x)`."""

    def __new__(cls, name: str, *args: Like) -> Self:
        return cls.of(name, *args)

    def _shape(self) -> Shape:
        return SCALAR


class Atom(Term):
    """A scalar function with values in a domain, which may be any: `Atom("f", "positive", x)`.

    The evaluator takes one such function, so a claim that fails there does not hold for all.
    """

    def __new__(cls, name: str, domain: Domain, *args: Like) -> Self:
        return cls.of((name, domain), *args)

    @property
    def name(self) -> str:
        return self.label[0]

    @property
    def domain(self) -> Domain:
        return self.label[1]

    def _shape(self) -> Shape:
        return SCALAR
