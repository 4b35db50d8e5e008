"""A term through the normal form and back, with what was assumed on the way."""

from collections.abc import Iterable
from typing import NamedTuple

from derive.algebra.blocks import invert_blocks
from derive.algebra.normal import Normaliser
from derive.algebra.readback import matrix_term, scalar_term
from derive.algebra.residual import Residual
from derive.terms import Fact, Term, Var, add


class Simplified(NamedTuple):
    """A term equals `value` wherever the facts and the `conditions` hold."""

    value: Term
    conditions: tuple[Fact, ...]


def simplify(term: Term, facts: Iterable[Fact] = ()) -> Simplified:
    """Multiply out, merge like terms, and carry out derivatives and the integrals of the table.

    An equation among the facts eliminates its left side where it can. Raises `OutOfReach`.

    >>> from derive.terms import Derivative
    >>> x = Var("x")
    >>> simplify(Derivative(x**3, x) / x)
    Simplified(value=3x, conditions=(Fact(left=x, relation='!=', right=0),))
    """
    ctx = Normaliser([term], facts)
    invert_blocks(ctx, Residual(ctx, ctx.normal(term)))
    form = ctx.normal(term)
    if not term.is_scalar:
        return Simplified(matrix_term(ctx, form, factored=True), tuple(ctx.conditions))
    parts = form.scalar.split(lambda atom: not isinstance(ctx.atoms[atom].term, Var))
    value = add(*(scalar_term(ctx, c * part, factored=True) for c, part in parts))
    return Simplified(value, tuple(ctx.conditions))
