"""The one place that says "proved"."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from derive.algebra.blocks import blocks, invert_blocks, write_out
from derive.algebra.calculus import bound_copy
from derive.algebra.conditions import conditions
from derive.algebra.context import Context, WordSum, domain_of
from derive.algebra.elementary import settle
from derive.algebra.moving import moved, own_factors, second_point
from derive.algebra.normal import Normaliser
from derive.algebra.polynomial import OutOfReach
from derive.algebra.rank_one import peel_rank_one, relate_rank_one
from derive.algebra.readback import matrix_term
from derive.algebra.relations import (
    equate_inverted,
    reglue,
    relate_determinants,
    relate_moments,
    relate_traces,
    relate_words,
    series_is_zero,
)
from derive.algebra.residual import Residual
from derive.algebra.scalar import Scalar
from derive.algebra.special import duplicate
from derive.terms import (
    At,
    Fact,
    Index,
    Integral,
    ShapeError,
    Sum,
    Term,
    Var,
    fresh,
    substitute,
)

# A lemma rewrites some atoms or letters of the residual through others, and says whether it did.
Lemma = Callable[[Context, Residual], bool]


def _multiply_out(ctx: Context, _: Residual) -> bool:
    deferred, ctx.eager, ctx.deferred = ctx.deferred, True, False
    if deferred:
        ctx.memo.clear()
    return deferred


LEMMAS = (
    invert_blocks,
    relate_rank_one,
    equate_inverted,
    relate_words,
    relate_traces,
    relate_determinants,
    relate_moments,
    reglue,
    duplicate,
    _multiply_out,
    peel_rank_one,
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
        ctx = Normaliser(terms, facts)
        return Proof(tuple(ctx.conditions), tuple(ctx.used)) if succeeds(ctx) else None
    except (OutOfReach, RecursionError):
        return None


def _until(
    ctx: Context, term: Term, done: Callable[[WordSum], bool], lemmas: Sequence[Lemma]
) -> bool:
    """Apply lemmas to what is left of the term until it is `done`, or none applies."""
    for _ in range(MOST_LEMMAS):
        form = ctx.normal(term)
        if done(form):
            return True
        residual = Residual(ctx, form)
        if not any(lemma(ctx, residual) for lemma in lemmas):
            break
    return False


def _is_zero(ctx: Context, term: Term) -> bool:
    if _until(ctx, term, lambda form: _cancels(ctx, form), (*LEMMAS, write_out)):
        return True
    rest = matrix_term(ctx, ctx.normal(term))
    for atom in ctx.atoms:  # what holds at 0 and at 1 holds for an indicator
        if atom.is_binary and set(rest.free).issuperset(atom.term.free):
            cases = [substitute(rest, {atom.term: value}) for value in (0, 1)]
            if cases[0] is not rest:
                return all(_is_zero(ctx, case) for case in cases)
    return False


def _cancels(ctx: Context, form: WordSum) -> bool:
    if all(_vanishes(ctx, scalar) for scalar in form.words.values()):
        return True
    if parts := blocks(ctx, form):
        return all(_cancels(ctx, ctx.normal(part)) for row in parts for part in row)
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
        gap = left - right
    except ShapeError:
        return None
    given = list(facts)
    return _termwise(left, right, lambda a, b, _: prove_equal(a, b, given)) or _attempt(
        [left, right], given, lambda ctx: _is_zero(ctx, gap)
    )


def _termwise(
    left: Term, right: Term, prove: Callable[[Term, Term, Var], Proof | None]
) -> Proof | None:
    """Two integrals or sums over one range, by their bodies at a new variable."""
    if not (isinstance(left, Integral | Sum) and isinstance(right, type(left))):
        return None
    if left.args[1:] != right.args[1:]:
        return None
    old = left.variable
    domain = "real" if left.args[2:] else old.domain  # limits override the domain
    x = fresh(old, left, right) if isinstance(old, Index) else bound_copy(old, domain, left, right)
    bodies = [substitute(side.body, {old: x}) for side in (left, right)]
    proof = prove(bodies[0], bodies[1], x)
    if proof is None:
        return None
    # Where the bodies are defined goes without saying. Any other condition on x is too much.
    defined = conditions(*bodies) if isinstance(left, Integral) else []
    own = [
        fact
        for fact in proof.conditions
        if fact not in defined or not fact.difference.depends_on(x)
    ]
    if isinstance(left, Integral) and any(fact.difference.depends_on(x) for fact in own):
        return None
    return Proof(tuple(own), proof.used)


def prove_constant(
    term: Term, variables: Iterable[Term], facts: Iterable[Fact] = ()
) -> Proof | None:
    """A proof that the term keeps its value when only those variables, or members, change."""
    chosen, given = _varying(variables, facts)
    return _attempt([term], given, lambda ctx: _loses(ctx, term, chosen)) or _at_two_points(
        [term], chosen, given, lambda here, there: here - there
    )


def prove_proportional(
    left: Term, right: Term, variables: Iterable[Term], facts: Iterable[Fact] = ()
) -> Proof | None:
    """A proof that left = c·right, for a c > 0 that is free of the variables.

    Where the sign of c is not known, that it is positive is one of the conditions.
    """
    if not (left.is_scalar and right.is_scalar):
        return None
    sides = [left, right]
    chosen, given = _varying(variables, facts)

    if (
        len(chosen) == 1
        and isinstance(chosen[0], At)
        and (proof := _in_one_member(sides, chosen[0], given))
    ):
        return proof

    def by_ratio(ctx: Context) -> bool:
        if not (_loses(ctx, left / right, chosen) and ctx.scalar(left / right)):
            return False
        return _agree_in_sign(ctx, left, right, matrix_term(ctx, ctx.normal(left / right), True))

    def nonzero(ctx: Context) -> bool:
        return not any(_is_zero(ctx, side) for side in sides)

    if isinstance(left, Integral) and not any(
        limit.depends_on(*map(_whole, chosen)) for limit in left.limits
    ):
        proof = _termwise(
            left, right, lambda a, b, x: prove_proportional(a, b, [*chosen, x], given)
        )
        if proof:
            return proof
    if proof := _attempt(sides, given, by_ratio):
        return proof
    signs = _attempt(sides, given, nonzero) and _attempt(
        sides, given, lambda ctx: _agree_in_sign(ctx, left, right, left / right)
    )
    proof = signs and _at_two_points(sides, chosen, given, lambda a, b, c, d: a * d - b * c)
    if not (signs and proof):
        return None
    return Proof(tuple(dict.fromkeys((*proof.conditions, *signs.conditions))), proof.used)


def _agree_in_sign(ctx: Context, left: Term, right: Term, ratio: Term) -> bool:
    if ctx.knows(left >= 0, right >= 0) or ctx.knows(ratio >= 0):
        return True
    if ctx.knows(ratio <= 0):
        return False
    ctx.require(ratio > 0)
    return True


def _in_one_member(sides: list[Term], member: At, facts: list[Fact]) -> Proof | None:
    """Where the sides' own factors hold no other member, treat this one as a variable."""
    tied = member.shape != member.base.shape and domain_of(member) in (
        "simplex",
        "symmetric",
        "spd",
    )
    if tied or not isinstance(member.base, Var):
        return None
    (copy,) = second_point([member], *sides).values()
    left, right = (substitute(own_factors(side, member), {member: copy}) for side in sides)
    if left.depends_on(member.base) or right.depends_on(member.base):
        return None
    proof = prove_proportional(left, right, [copy], facts)
    return proof and Proof(
        tuple(f.substituted({copy: member}) for f in proof.conditions), proof.used
    )


def prove_fact(fact: Fact, facts: Iterable[Fact] = ()) -> bool:
    """Whether the fact follows from the others, wherever its terms are defined."""
    if fact.relation == "=":
        return prove_equal(fact.left, fact.right, facts) is not None
    proof = _attempt([fact.left, fact.right], facts, lambda ctx: ctx.knows(fact))
    return proof is not None and all(condition.relation == "!=" for condition in proof.conditions)


def _varying(variables: Iterable[Term], facts: Iterable[Fact]) -> tuple[list[Term], list[Fact]]:
    """The variables with those defined from them, and the facts that let them all vary."""
    chosen, kept = list(variables), list(facts)
    for fact in kept * len(kept):  # enough passes for any chain of definitions
        defines = fact.relation == "=" and isinstance(fact.left, Var) and fact.left not in chosen
        if defines and fact.right.depends_on(*map(_whole, chosen)):
            chosen.append(fact.left)
    wholes = [_whole(variable) for variable in chosen]

    def ties_down(fact: Fact) -> bool:
        free = fact.difference.free
        dependent = [v for v in free if v in wholes]
        alone = all(
            v in wholes or any(v in other.free for other in dependent) or isinstance(v, Index)
            for v in free
        )
        defines = fact.left in wholes and fact.right.depends_on(*wholes)
        return fact.relation == "=" and bool(dependent) and not (alone or defines)

    return chosen, [fact for fact in kept if not ties_down(fact)]


def _whole(variable: Term) -> Term:
    return variable.base if isinstance(variable, At) else variable


def _loses(ctx: Context, term: Term, variables: list[Term]) -> bool:
    """Whether the variables cancel out of the term."""
    wholes = [_whole(variable) for variable in variables]

    def done(form: WordSum) -> bool:
        return not matrix_term(ctx, form).depends_on(*wholes)

    return all(isinstance(whole, Var) for whole in wholes) and _until(ctx, term, done, LEMMAS)


def _at_two_points(
    sides: list[Term], variables: list[Term], facts: list[Fact], gap: Callable[..., Term]
) -> Proof | None:
    """Prove that `gap`, of the sides and of the sides with the variables moved, is zero."""
    try:
        copies = second_point(variables, *sides)
        others = [moved(side, copies) for side in sides]
        wholes = {old: new for old, new in copies.items() if isinstance(old, Var)}
        both = facts + [fact.substituted(wholes) for fact in facts]
    except OutOfReach:
        return None
    proof = _attempt([*sides, *others], both, lambda ctx: _is_zero(ctx, gap(*sides, *others)))
    if proof is None:
        return None
    # Each condition at the second point is one at the first, moved.
    own = (f for f in proof.conditions if not f.difference.depends_on(*copies.values()))
    return Proof(tuple(own), proof.used)
