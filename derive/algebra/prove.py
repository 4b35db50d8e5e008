"""The one place that says "proved"."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from derive.algebra.calculus import displacement
from derive.algebra.context import Context, Matrix
from derive.algebra.elementary import settle
from derive.algebra.lemmas import LEMMAS, blocks, series_is_zero
from derive.algebra.normal import Normaliser
from derive.algebra.polynomial import OutOfReach
from derive.algebra.readback import matrix_term
from derive.algebra.scalar import Scalar
from derive.terms import (
    ZERO,
    At,
    Binder,
    Fact,
    ShapeError,
    Term,
    Var,
    fresh,
    substitute,
    subterms,
)

MOST_LEMMAS = 24


@dataclass(frozen=True)
class Proof:
    """The claim holds wherever the facts and `conditions` do. `used` names the cited results."""

    conditions: tuple[Fact, ...] = ()
    used: tuple[str, ...] = ()


def _attempt(
    terms: Sequence[Term], facts: Iterable[Fact], succeeds: Callable[[Context], bool]
) -> Proof | None:
    try:
        ctx = Normaliser(terms, facts, name_moments=False)
        return Proof(tuple(ctx.conditions), tuple(ctx.used)) if succeeds(ctx) else None
    except (OutOfReach, RecursionError):
        return None


def _until(ctx: Context, term: Term, done: Callable[[Matrix], bool]) -> bool:
    """Apply lemmas to what is left of the term until it is `done`, or none applies."""
    for _ in range(MOST_LEMMAS):
        form = ctx.normal(term)
        if done(form):
            return True
        live = set(subterms(matrix_term(ctx, form)))
        if not any(lemma(ctx, live) for lemma in LEMMAS):
            break
    return False


def _is_zero(ctx: Context, form: Matrix) -> bool:
    if all(_vanishes(ctx, scalar) for scalar in form.words.values()):
        return True
    if parts := blocks(ctx, form):
        return all(_is_zero(ctx, ctx.normal(part)) for row in parts for part in row)
    return series_is_zero(ctx, form)


def _vanishes(ctx: Context, scalar: Scalar) -> bool:
    """Whether the numerator is a multiple of a hypothesis."""
    top = settle(ctx, Scalar(scalar.top))
    for zero in ctx.zeros if top else ():
        rest = top / zero
        if not rest.bottom and all(k >= 0 for monomial in rest.top for _, k in monomial):
            return True
    return not top


def prove_equal(left: Term, right: Term, facts: Iterable[Fact] = ()) -> Proof | None:
    """A proof that two terms are equal for every size and value, or None if none was found.

    >>> from derive.terms import Trace
    >>> d = Var("d", "natural")
    >>> A, B = Var("A", "real", d, d), Var("B", "real", d, d)
    >>> prove_equal(Trace(A * B), Trace(B * A))
    Proof(conditions=(), used=())
    >>> prove_equal(A * B, B * A) is None
    True
    """
    try:
        gap = left if right is ZERO else right if left is ZERO else left - right
    except ShapeError:
        return None
    return _attempt([left, right], facts, lambda c: _until(c, gap, lambda f: _is_zero(c, f)))


def prove_constant(
    term: Term, variables: Iterable[Term], facts: Iterable[Fact] = ()
) -> Proof | None:
    """A proof that the term keeps its value when only those variables, or members, change."""
    return _unchanged(term, list(variables), list(facts))


def prove_proportional(
    left: Term, right: Term, variables: Iterable[Term], facts: Iterable[Fact] = ()
) -> Proof | None:
    """A proof that left = c·right for a c that is not zero and is free of the variables."""
    if not (left.is_scalar and right.is_scalar):
        return None
    return _proportional(left, right, list(variables), list(facts))


def _free_of(ctx: Context, form: Matrix, variables: list[Term]) -> bool:
    wholes = [v.base if isinstance(v, At) else v for v in variables]
    return not matrix_term(ctx, form).depends_on(*wholes)


def _moved(term: Term, variables: list[Term], copies: list[Var]) -> Term:
    """The term with the copies in the places of the variables."""
    for variable, copy in zip(variables, copies, strict=True):
        if isinstance(variable, At):
            move = displacement(variable.base, variable.indices, copy - variable)
            term = _displace(term, variable.base, move, variable)
        else:
            term = substitute(term, {variable: copy})
    return term


def _displace(term: Term, x: Var, move: Callable[[Term], Term | None], member: Term) -> Term:
    if not term.depends_on(x):
        return term
    if (change := move(term)) is not None:
        return term + change
    if isinstance(term, Binder):
        if term.variable is x:
            raise OutOfReach(f"{x} is both bound and free")
        index = fresh(term.variable, term, member)
        body = _displace(substitute(term.body, {term.variable: index}), x, move, member)
        return term.func(body, index, *(_displace(arg, x, move, member) for arg in term.args[2:]))
    return term.func(*(_displace(arg, x, move, member) for arg in term.args))


def _copy(variable: Term, *beside: Term) -> Var:
    whole = variable.base if isinstance(variable, At) else variable
    if not isinstance(whole, Var):
        raise OutOfReach(f"{variable} is not a variable")
    if whole is variable:
        return fresh(whole.renamed(whole.name + "°°"), *beside)
    domain = (
        whole.domain if variable.shape == whole.shape or whole.domain != "simplex" else "positive"
    )
    return fresh(Var(whole.name + "°°", domain, *variable.shape), *beside)


def _by_copies(
    sides: list[Term], variables: list[Term], facts: list[Fact], claim: Callable[..., Term]
) -> Proof | None:
    """Prove that `claim`, of the sides and of the sides at a second point, is zero."""
    try:
        copies: list[Var] = []
        for variable in variables:
            copies.append(_copy(variable, *sides, *copies))
        others = [_moved(side, variables, copies) for side in sides]
        more = [
            Fact(_moved(f.left, variables, copies), f.relation, _moved(f.right, variables, copies))
            for f in facts
            if not any(isinstance(v, At) for v in variables)
        ]
    except OutOfReach:
        return None
    gap = claim(*sides, *others)
    proof = _attempt(
        [*sides, *others], facts + more, lambda c: _until(c, gap, lambda f: _is_zero(c, f))
    )
    if proof is None:
        return None
    # Each condition at the second point is one at the first, moved.
    own = (f for f in proof.conditions if not f.difference.depends_on(*copies))
    return Proof(tuple(own), proof.used)


def _unchanged(term: Term, variables: list[Term], facts: list[Fact]) -> Proof | None:
    return _attempt(
        [term], facts, lambda c: _until(c, term, lambda f: _free_of(c, f, variables))
    ) or _by_copies([term], variables, facts, lambda here, there: here - there)


def _proportional(
    left: Term, right: Term, variables: list[Term], facts: list[Fact]
) -> Proof | None:
    def constant_ratio(ctx: Context) -> bool:
        def done(form: Matrix) -> bool:
            return bool(form.words) and _free_of(ctx, form, variables)

        if any(ctx.has_indicator(ctx.scalar(side)) for side in (left, right)):
            # Dividing would hide a difference in where the two sides vanish.
            if _support(ctx, left, variables) != _support(ctx, right, variables):
                return False
        return _until(ctx, left / right, done)

    def nonzero(ctx: Context) -> bool:
        return bool(ctx.scalar(left)) and bool(ctx.scalar(right))

    return _attempt([left, right], facts, constant_ratio) or (
        _attempt([left, right], facts, nonzero)
        and _by_copies([left, right], variables, facts, lambda a, b, c, d: a * d - b * c)
    )


def _support(ctx: Context, side: Term, variables: list[Term]) -> set[Scalar]:
    """The factors with an indicator of the variables in them."""
    return {
        prime
        for prime, _ in ctx.scalar(side).primes()
        if any(ctx.atoms[atom].is_binary for atom in prime.atoms())
        and not _free_of(ctx, Matrix.of(prime), variables)
    }


def prove_fact(fact: Fact, facts: Iterable[Fact] = ()) -> bool:
    """Whether the fact follows from the others, wherever its terms are defined."""
    if fact.relation == "=":
        return prove_equal(fact.left, fact.right, facts) is not None
    return _attempt([fact.left, fact.right], facts, lambda ctx: ctx.knows(fact)) is not None
