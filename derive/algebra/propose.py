"""A term through the normal form and back. This proposes; only `prove` certifies."""

from collections.abc import Iterable

from derive.algebra.blocks import invert_blocks
from derive.algebra.normal import Normaliser
from derive.algebra.readback import matrix_term, scalar_term
from derive.algebra.sight import Sight
from derive.terms import Fact, Term, Var, add


def simplify(term: Term, facts: Iterable[Fact] = ()) -> Term:
    """Multiply out, merge like terms, and carry out derivatives and the integrals of the table.

    An equation among the facts eliminates its left side where it can. Raises `OutOfReach`.

    >>> from derive.terms import Derivative
    >>> x = Var("x")
    >>> simplify(Derivative(x**3, x))
    3x²
    """
    ctx = Normaliser([term], facts)
    invert_blocks(ctx, Sight(ctx, ctx.normal(term)))
    form = ctx.normal(term)
    if not term.is_scalar:
        return matrix_term(ctx, form, factored=True)
    parts = form.scalar.split(lambda atom: not isinstance(ctx.atoms[atom].term, Var))
    return add(*(scalar_term(ctx, c * part, factored=True) for c, part in parts))
