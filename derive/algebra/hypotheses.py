"""Putting hypotheses to use.

An inequality fixes the sign of a factor. An equation is solved for one atom or word, which is
rewritten from then on. It is solved only through a coefficient that is known not to vanish.
"""

from derive.algebra.context import Context, Word, WordSum
from derive.algebra.elementary import sign_of
from derive.algebra.inverses import inverted
from derive.algebra.polynomial import OutOfReach, atoms_of, by_power
from derive.algebra.readback import matrix_term, scalar_term, word_term
from derive.algebra.scalar import UNIT, Scalar
from derive.algebra.signs import (
    NONNEGATIVE,
    POSITIVE,
    is_integer,
    is_nonzero,
    is_whole,
    orientation,
    scalar_sign,
    sign,
)
from derive.terms import ONE, ZERO, At, Det, Fact, Term, Var, identity, inverse, subterms


def follows(ctx: Context, fact: Fact) -> bool:
    gap = fact.difference
    if fact.relation == "=":
        return not ctx.normal(gap).words
    if fact.relation == "!=":
        return gap.is_scalar and (sign(ctx, gap) == POSITIVE or is_nonzero(ctx, ctx.scalar(gap)))
    needed = POSITIVE if fact.relation == ">" else NONNEGATIVE
    if sign(ctx, gap) >= needed:
        return True
    return not gap.is_scalar and sign(ctx, matrix_term(ctx, ctx.normal(gap), True)) >= needed


def assume_inequality(ctx: Context, fact: Fact) -> None:
    gap = fact.difference
    if not gap.is_scalar:
        if fact.relation == ">" and gap.shape[0] is gap.shape[1]:
            ctx.definite.add(ctx.normal(gap))
            assume_inequality(ctx, Det(gap) > 0)
        return
    scalar = ctx.scalar(gap)
    strict = fact.relation != ">="
    if scalar.number is not None:
        if (scalar.number == 0 and strict) or (scalar.number < 0 and fact.relation != "!="):
            raise OutOfReach(f"it needs {fact.left} {fact.relation} {fact.right}, which is false")
        return
    if any(atom.kind == "sign" or atom.is_binary for atom in ctx.atoms):
        ctx.memo.clear()  # these may stand only because this was not yet known
    primes = list(scalar.primes())
    if strict:
        ctx.nonzero.update(prime for prime, _ in primes)
        for prime, _ in primes:
            if prime.atom is not None and ctx.atoms[prime.atom].is_binary:
                ctx.rewrite_atom(prime.atom, ONE)
    if fact.relation == "!=":
        return
    unknown = [p for p, k in primes if k % 2 == 1 and orientation(ctx, p) is None]
    unknown = [p for p in unknown if p.atom is None or ctx.atoms[p.atom].kind != "sign"]
    if unknown and (strict or is_nonzero(ctx, scalar / unknown[-1])):
        direction = ctx.signs[unknown[-1]] = sign_of(ctx, scalar / unknown[-1])
        if direction.number is not None:
            scalar = unknown[-1] * direction
    if not scalar.bottom:
        whole = strict and is_whole(ctx, scalar)
        bound = ((scalar - UNIT).top, False) if whole else (scalar.top, strict)
        if bound not in ctx.bounds:
            ctx.bounds.append(bound)


def assume_zero(ctx: Context, gap: WordSum, prefer: Term | None = None) -> bool:
    """Solve for `prefer` if it can, or else for what is most complex. Says whether it could."""
    if not gap.words:
        return False
    if gap.shape != (ONE, ONE):
        return _solve_for_vector(ctx, gap, prefer) or _solve_for_word(ctx, gap, prefer)
    scalar = Scalar(gap.scalar.top)
    if scalar.number is not None:
        raise OutOfReach("the hypotheses contradict each other")
    atoms = atoms_of(scalar.top)
    terms = {atom: ctx.atoms[atom].term for atom in atoms}
    for atom in sorted(atoms, key=lambda k: _priority(terms[k], prefer), reverse=True):
        others = subterms(*(term for k, term in terms.items() if k != atom))
        powers = by_power(scalar.top, atom)
        if ctx.atoms[atom].kind in ("root", "exp", "sign") or terms[atom] in others:
            continue
        low, high = min(powers), max(powers)
        itself = Scalar.of(1, ((atom, 1),))
        if len(powers) > 2 or not is_nonzero(ctx, Scalar(powers[high])):
            continue
        if low == high and low > 0:
            ctx.rewrite_atom(atom, ZERO)
            return True
        if low == high or (low > 0 and not is_nonzero(ctx, itself)):
            continue
        if high - low == 1 or scalar_sign(ctx, itself):
            value = scalar_term(ctx, -Scalar(powers[low]) / Scalar(powers[high]))
            known = scalar_sign(ctx, itself)
            ctx.rewrite_atom(atom, value ** (ONE / (high - low)))
            if known and ctx.scalar(value):
                assume_inequality(ctx, value > 0 if known == POSITIVE else value >= 0)
            return True
    if scalar not in ctx.zeros:
        ctx.zeros.append(scalar)
    return False


def _priority(term: Term, prefer: Term | None) -> tuple[bool, bool, bool, int]:
    """Sums and traces go before variables, and those before other functions and before sizes."""
    is_variable = isinstance(term, Var | At)
    is_moment = not is_variable and not hasattr(term, "name") and term.label is None
    return term is prefer, is_moment, is_variable and not is_integer(term), len([*subterms(term)])


def _solve_for_word(ctx: Context, gap: WordSum, prefer: Term | None) -> bool:
    def priority(word: Word) -> tuple[bool, bool, int, bool, Word]:
        kinds = [ctx.letters[letter].kind for letter in word]
        return word_term(ctx, word) is prefer, "sum" in kinds, len(word), "plain" in kinds, word

    for word in sorted(filter(None, gap.words), key=priority, reverse=True):
        rest = WordSum(gap.shape, {w: c for w, c in gap.words.items() if w != word})
        if not is_nonzero(ctx, gap.words[word]):
            continue
        value = matrix_term(ctx, rest.scaled(-(gap.words[word] ** -1)))
        first = ctx.letters[min(word[0], ctx.letters[word[0]].mirror)].term
        if len(word) == 1 and ctx.letters[word[0]].kind == "inverse":  # P⁻¹ = B says P = B⁻¹
            below = inverted(ctx, ctx.letters[word[0]])
            if len(below.words) == 1 and rest.words and first.args[0] not in subterms(value):
                return _solve_for_word(
                    ctx, below - ctx.normal(inverse(value)), matrix_term(ctx, below)
                )
        if len(word) > 1 or first not in subterms(value):
            if len(word) == 2 and list(rest.words) == [()]:
                _note_inverses(ctx, word, value)
            ctx.rewrite_word(word, value)
            return True
        if list(rest.words) == [ctx.mirror(word)] and ctx.letters[word[0]].flipped:
            ctx.word_rules[word] = value  # Aᵀ = ±A
            ctx.memo.clear()
            return True
    return False


def _note_inverses(ctx: Context, word: Word, scaled_identity: Term) -> None:
    """AB = cI, for square A and B and c ≠ 0, gives BA = cI, both inverses and |A||B| = cⁿ."""
    a, b = (ctx.letters[letter].term for letter in word)
    if a.shape[0] is not a.shape[1] or not follows(ctx, Fact(Det(scaled_identity), "!=", ZERO)):
        return
    for one, other in ((a, b), (b, a)):
        found = list(ctx.normal(inverse(one)).words)
        if len(found) == 1 and ctx.letters[found[0][0]].kind == "inverse" and not found[0][1:]:
            ctx.rewrite_word(found[0], other * inverse(scaled_identity))
    ctx.rewrite_word(word[::-1], scaled_identity)
    assume_zero(ctx, ctx.normal(Det(a) * Det(b) - Det(scaled_identity)))


def _solve_for_vector(ctx: Context, gap: WordSum, prefer: Term | None) -> bool:
    """Mx + b = 0 gives x = −M⁻¹b, where M is more than a scalar and known to be invertible."""
    if any(ctx.letters[word[0]].term is prefer for word in gap.words if len(word) == 1):
        return False
    for last in dict.fromkeys(word[-1] for word in gap.words if len(word) > 1):
        x = ctx.letters[last].term
        if not isinstance(x, Var) or x.shape != gap.shape:
            continue
        ending = {w[:-1]: c for w, c in gap.words.items() if w[-1:] == (last,)}
        others = {w: c for w, c in gap.words.items() if w[-1:] != (last,)}
        matrix = matrix_term(ctx, WordSum(identity(x.shape[0]).shape, ending))
        rest = matrix_term(ctx, WordSum(gap.shape, others))
        if not (matrix.depends_on(x) or rest.depends_on(x)) and follows(
            ctx, Fact(Det(matrix), "!=", ZERO)
        ):
            ctx.rewrite_word((last,), -inverse(matrix) * rest)
            return True
    return False
