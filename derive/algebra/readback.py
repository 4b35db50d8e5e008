"""Normal forms as terms again, with atoms in the order in which they were first met."""

from derive.algebra.context import Context, Word, WordSum
from derive.algebra.polynomial import Monomial, Polynomial, Rational
from derive.algebra.scalar import UNIT, Scalar
from derive.terms import Call, Plus, Term, Times, add, identity, lift, multiply, zeros


def _product(ctx: Context, number: Rational, monomial: Monomial, *more: tuple[Term, int]) -> Term:
    powers: list[tuple[Term, Rational]] = []
    exponents = []
    for atom, exponent in reversed(monomial):
        term = ctx.atoms[atom].term
        if ctx.atoms[atom].kind == "exp":
            exponents.append(exponent * term.args[0])
        else:
            powers.append((term, exponent))
    powers += [*more, (Call("exp", add(*exponents)), 1)] if exponents else more
    above = [base**k for base, k in powers if k > 0]
    below = [base**-k for base, k in powers if k < 0]
    if not below:
        return multiply(number, *above)
    fraction = multiply(abs(number.numerator), *above) / multiply(number.denominator, *below)
    return fraction if number > 0 else -fraction


def _polynomial(ctx: Context, p: Polynomial) -> Term:
    order = sorted(p, key=lambda monomial: (not monomial, monomial[::-1]))
    order.insert(0, order.pop(next((k for k, m in enumerate(order) if p[m] > 0), 0)))
    return add(*(_product(ctx, p[monomial], monomial) for monomial in order))


def scalar_term(ctx: Context, scalar: Scalar, factored: bool = False) -> Term:
    if not scalar:
        return lift(0)
    if not (factored or scalar.bottom):
        return _polynomial(ctx, scalar.top)
    if factored or len(scalar.top) == 1:
        number, monomial, powers = scalar.factors()
    else:
        number, monomial = 1, ()
        powers = {tuple(scalar.top.items()): 1} | {f: -k for f, k in scalar.bottom}
    factors = []
    for factor, power in powers.items():
        p = Scalar(dict(factor))
        known = ctx.signs.get(p)
        mixed = min(p.top.values()) < 0 < max(p.top.values())
        if known == -UNIT or (known is None and mixed and number < 0 and power % 2):
            p, number = -p, -number if power % 2 else number
        factors.append((_polynomial(ctx, p.top), power))
    return _product(ctx, number, monomial, *factors)


def word_term(ctx: Context, word: Word) -> Term:
    factors = [ctx.letters[letter].term for letter in word]
    return Times(*factors) if len(factors) > 1 else factors[0] if factors else lift(1)


def matrix_term(ctx: Context, matrix: WordSum, factored: bool = False) -> Term:
    parts = [
        scalar_term(ctx, scalar, factored)
        * (word_term(ctx, word) if word else identity(matrix.shape[0]))
        for word, scalar in matrix.words.items()
    ]
    return Plus(*parts) if len(parts) > 1 else parts[0] if parts else zeros(*matrix.shape)


def tidy(ctx: Context, term: Term) -> Term:
    """The one term of this proof for everything with the same normal form."""
    form = ctx.normal(term)
    return matrix_term(ctx, WordSum(form.shape, dict(sorted(form.words.items()))))
