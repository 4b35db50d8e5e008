"""Terms through the normal form and back. These propose; only `prove` certifies."""

from collections.abc import Iterable, Sequence

from derive.algebra import collecting
from derive.algebra.blocks import invert_blocks
from derive.algebra.collecting import Collected
from derive.algebra.context import Context
from derive.algebra.normal import Normaliser
from derive.algebra.readback import matrix_term, scalar_term
from derive.algebra.scalar import Scalar
from derive.algebra.sight import Sight
from derive.terms import Fact, Term, Var, add


def _context(term: Term, facts: Iterable[Fact]) -> Context:
    return Normaliser([term], facts, name_moments=True)


def _spread(ctx: Context, scalar: Scalar) -> Term:
    """A sum over the products of logarithms, traces and the like, with factored coefficients."""
    parts = scalar.split(lambda atom: not isinstance(ctx.atoms[atom].term, Var))
    return add(*(scalar_term(ctx, c * part, factored=True) for c, part in parts))


def simplify(term: Term, facts: Iterable[Fact] = ()) -> Term:
    """Multiply out, merge like terms, and carry out derivatives and the integrals of the table.

    >>> from derive.terms import Derivative
    >>> x = Var("x")
    >>> simplify(Derivative(x**3, x)) is 3 * x**2
    True
    """
    ctx = _context(term, facts)
    invert_blocks(ctx, Sight(ctx, ctx.normal(term)))
    form = ctx.normal(term)
    return _spread(ctx, form.scalar) if term.is_scalar else matrix_term(ctx, form, factored=True)


def monomials(term: Term, facts: Iterable[Fact] = ()) -> list[tuple[Term, tuple[Term, ...]]]:
    """The term as a sum of scalar coefficients times matrix factors. No factor means I, or 1."""
    ctx = _context(term, facts)
    return [
        (scalar_term(ctx, scalar, factored=True), tuple(ctx.letters[k].term for k in word))
        for word, scalar in ctx.normal(term).words.items()
    ]


def split(
    term: Term, variables: Iterable[Term], facts: Iterable[Fact] = ()
) -> list[tuple[Term, Term]]:
    """A scalar as a sum of coefficients free of the variables, times products that hold them."""
    ctx = _context(term, facts)
    parts = ctx.scalar(term).split(ctx.holding(*variables))
    return [(scalar_term(ctx, c, True), scalar_term(ctx, part, True)) for c, part in parts]


def collect(
    term: Term, x: Var, statistics: Sequence[Term], facts: Iterable[Fact] = ()
) -> Collected:
    """A scalar as Σₖ ⟨cₖ, Tₖ⟩ + constant + stray terms, where ⟨A, B⟩ = tr(AᵀB).

    A statistic T is a scalar product of powers and logarithms of x, or is `x`, `x * x.T`,
    `inverse(x)` or `Stack(log(x[k]), k)`. For a matrix x the coefficient of `x * x.T` is
    `Kron(C, A)`, and stands for tr(xᵀAxC).
    """
    ctx = _context(term, facts)
    ctx.targets.add(x)
    ctx.memo.clear()
    return collecting.collect(ctx, term, x, statistics)
