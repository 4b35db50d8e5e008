"""Terms as sums of monomials, with their order and their brackets kept.

This is the bookkeeping that a person does without thought: numbers multiplied, like terms merged,
(A⁻¹)⁻¹ = A, |cA| = cᵈ|A|, log ab = log a + log b. Unlike the algebra's normal form it multiplies
out nothing that it need not, so (y − μ)ᵀΣ⁻¹(y − μ) stays whole. It only proposes: whatever is
built with it is proved by the algebra before anyone sees it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from operator import mul
from typing import cast

from derive.terms import (
    ONE,
    PI,
    SCALAR,
    ZERO,
    At,
    Basis,
    Call,
    Defined,
    Det,
    Diag,
    Filled,
    Identity,
    Index,
    Indicator,
    Number,
    Over,
    Plus,
    Power,
    Product,
    Stack,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Var,
    add,
    exp,
    fresh,
    inverse,
    log,
    multiply,
    substitute,
    subterms,
    zeros,
)

MINUS_ONE = Number(-1)


@dataclass(frozen=True)
class Monomial:
    """Σ over `indices` of number × Π base^exponent × a word of vectors and matrices."""

    number: Fraction = Fraction(1)
    scalars: tuple[tuple[Term, Term], ...] = ()
    word: tuple[Term, ...] = ()
    indices: tuple[Index, ...] = ()

    def __mul__(self, other: Monomial | Fraction | int) -> Monomial:
        if not isinstance(other, Monomial):
            return replace(self, number=self.number * other)
        left, right = self.apart_from(other), other.apart_from(self)
        if set(left.indices) & set(right.indices):
            right = right.apart_from(replace(left, indices=()))
        powers, word = dict(left.scalars), list(left.word)
        scalars = list(right.scalars)
        for letter in right.word:
            if word and letter.shape[0] is letter.shape[1] and _inverse(letter) is word[-1]:
                word.pop()
                letter = Identity(letter.shape[1])
            word = [part for part in (*word, letter) if not isinstance(part, Identity)] or [letter]
            if (word[0].shape[0], word[-1].shape[1]) == SCALAR:
                scalars.append((Times(*word), ONE))
                word = []
        for base, exponent in scalars:
            powers[base] = tidy(powers[base] + exponent) if base in powers else exponent
        kept = _kept(powers.items())
        return Monomial(left.number * right.number, kept, tuple(word), left.indices + right.indices)

    def __neg__(self) -> Monomial:
        return self * -1

    def __pow__(self, exponent: Term) -> Monomial:
        whole = (
            int(exponent.value) if isinstance(exponent, Number) and exponent.value % 1 == 0 else 0
        )
        square = all(letter.shape[0] is letter.shape[1] for letter in self.word)
        if self.indices or (self.number < 0 and not whole):
            return atom(self.term) ** exponent
        if self.word and exponent is not MINUS_ONE:
            return atom(self.term**exponent)
        scalars = self.scalars
        if not whole and self.number != 1:
            top, bottom = map(Number, self.number.as_integer_ratio())
            scalars = (*(p for p in ((top, ONE), (bottom, MINUS_ONE)) if p[0] is not ONE), *scalars)
        letters = self.word if square else (Times(*self.word),)
        return Monomial(
            self.number**whole,
            _kept(_raised(base, power, exponent) for base, power in scalars),
            tuple(map(_inverse, reversed(letters))),
        )

    @property
    def T(self) -> Monomial:
        return replace(self, word=tuple(map(transposed, reversed(self.word))))

    @property
    def factors(self) -> tuple[Term, ...]:
        return (*(part for pair in self.scalars for part in pair), *self.word)

    def holds(self, *variables: Term) -> bool:
        free = [variable for variable in variables if variable not in self.indices]
        return any(factor.depends_on(*free) for factor in self.factors)

    def split(self, *variables: Term) -> tuple[Monomial, tuple[tuple[Term, Term], ...]]:
        """The monomial without its scalar factors that hold the variables, and those factors."""
        dependent = tuple(p for p in self.scalars if any(part.depends_on(*variables) for part in p))
        rest = tuple(p for p in self.scalars if p not in dependent)
        return replace(self, scalars=rest), dependent

    def summed(self, indices: Iterable[Index]) -> Monomial:
        """The sum over more indices, outside those it has."""
        result = self
        for index in reversed(tuple(indices)):
            unit = Basis(index, index.last)
            if result.word == (unit, unit.T) and not result.indices:
                rest, dependent = result.split(index)
                diagonal = Diag(stacked(Monomial(scalars=dependent), index).term)
                result = replace(rest, word=(diagonal if dependent else Identity(index.last),))
            elif result.holds(index):
                result = replace(result, indices=(index, *result.indices))
            else:
                result = close(expand(index.last - index.first + 1)) * result
        return result

    def substituted(self, values: dict[Term, Term]) -> Monomial:
        """A renaming, of summed indices too."""
        return Monomial(
            self.number,
            tuple((substitute(b, values), substitute(e, values)) for b, e in self.scalars),
            tuple(substitute(letter, values) for letter in self.word),
            tuple(cast(Index, values.get(index, index)) for index in self.indices),
        )

    def apart_from(self, other: Monomial) -> Monomial:
        """The same sum, over indices that are not loose in the other."""
        clashing = [index for index in self.indices if other.holds(index)]
        if not clashing:
            return self
        return self.substituted(
            {i: spare_index(i, *self.factors, *other.factors) for i in clashing}
        )

    @cached_property
    def term(self) -> Term:
        """As a person writes it: a fraction of the small factors, and then the large ones."""
        scalars, word = self.scalars, self.word
        if self.indices:
            outside, inside = self.split(*self.indices)
            dependent = [k for k, letter in enumerate(word) if letter.depends_on(*self.indices)]
            start, end = (dependent[0], dependent[-1] + 1) if dependent else (0, 0)
            body = Monomial(Fraction(1), inside, word[start:end]).term
            body = reduce(Sum, reversed(self.indices), body)
            if body.is_scalar and dependent:
                return multiply(Monomial(self.number, outside.scalars).term, body)
            scalars = outside.scalars if dependent else (*outside.scalars, (body, ONE))
            word = (*word[:start], body, *word[end:]) if dependent else word
        top: list[Term] = []
        bottom: list[Term] = []
        large: list[Term] = []
        for base, exponent in scalars:
            if isinstance(exponent, Number) and exponent.value < 0:
                bottom.append(base ** Number(-exponent.value))
            else:
                (large if _is_large(base) else top).append(base**exponent)
        top.sort(key=_is_square)
        bottom.sort(key=lambda part: (_is_square(part), isinstance(part, Plus)))
        if bottom and len(word) == 1 and not (top or large or _is_large(word[0])):
            top, word = list(word), ()
        number = abs(self.number)
        fraction = multiply(number.numerator, *top) / multiply(number.denominator, *bottom)
        return multiply(-1 if self.number < 0 else 1, fraction, *large, *word)


def _kept(powers: Iterable[tuple[Term, Term]]) -> tuple[tuple[Term, Term], ...]:
    """The powers that are not 1. For a binary y, 2y − 1 is a sign, whose square is 1."""
    kept = []
    for base, k in powers:
        if isinstance(k, Number) and k.value % 1 == 0 and _is_sign(base):
            k = Number(k.value % 2)
        if k is not ZERO:
            kept.append((base, k))
    return tuple(kept)


def _is_sign(term: Term) -> bool:
    if not (binary := [free for free in term.free if free.domain == "binary"]):
        return False
    members = (y for y in subterms(term) if (y.base if isinstance(y, At) else y) in binary)
    return any(term in (2 * y - 1, 1 - 2 * y) for y in members if y.is_scalar)


def _raised(base: Term, power: Term, exponent: Term) -> tuple[Term, Term]:
    """(x²)^½ is |x|, where x may have either sign."""
    raised = tidy(power * exponent)
    was, now = (isinstance(k, Number) and k.value % 2 == 0 for k in (power, raised))
    is_signed = any(free.domain == "real" for free in base.free) and base.label != "exp"
    return Call("abs", base) if was and not now and is_signed else base, raised


def _is_square(term: Term) -> bool:
    return isinstance(term, Power) or (isinstance(term, Var | Defined) and term.name.endswith("^2"))


def _is_large(term: Term) -> bool:
    if isinstance(term, Plus):
        return any(isinstance(part, Over) for part in term.args) or any(
            _is_large(f) for m in expand(term) for f in (*m.factors, *m.indices)
        )
    return isinstance(term, Times | Trace | Sum | Call | Index) or (
        isinstance(term, Power) and not term.is_scalar
    )


def spare_index(index: Index, *taken: Term) -> Index:
    """An index with the same range, named like nothing in the terms."""
    names = {free.name for term in (index, *taken) for free in term.free}
    return fresh(index.renamed(next((c for c in "lhrquv" if c not in names), index.name)), *taken)


def _inverse(letter: Term) -> Term:
    if isinstance(letter, Power) and letter.args[1] is MINUS_ONE:
        return letter.args[0]
    return letter if isinstance(letter, Identity) else inverse(letter)


def transposed(letter: Term) -> Term:
    return letter if is_symmetric(letter) else letter.T


def is_symmetric(term: Term) -> bool:
    """Whether a matrix is symmetric by the way in which it is written."""
    if term.is_scalar or term.T is term or isinstance(term, Diag):
        return True
    if term.shape[0] is not term.shape[1]:
        return False
    if isinstance(term, At | Power | Defined | Sum):
        return is_symmetric(term.args[0])
    return isinstance(term, Plus | Times | Over) and {m.T for m in expand(term)} == {*expand(term)}


def atom(term: Term) -> Monomial:
    return Monomial(scalars=((term, ONE),)) if term.is_scalar else Monomial(word=(term,))


def product(factors: Iterable[Monomial]) -> Monomial:
    return reduce(mul, factors, Monomial())


def merge(monomials: Iterable[Monomial]) -> list[Monomial]:
    """Add up like terms, each where it first stood."""
    merged: dict[object, Monomial] = {}
    for m in monomials:
        key = (frozenset(m.scalars), m.word, frozenset(m.indices))
        merged[key] = (
            replace(merged[key], number=merged[key].number + m.number) if key in merged else m
        )
    return [m for m in merged.values() if m.number]


def total(monomials: Iterable[Monomial]) -> Term:
    """The sum as a term, with the number last, and a positive term first if there is one."""
    ordered = sorted(monomials, key=lambda m: not m.factors)
    first = next((m for m in ordered if m.number > 0 and (m.factors or len(ordered) == 2)), None)
    if len(ordered) == 2 and ordered[1] == Monomial() and length(ordered[0].term) > 3:
        first = ordered[1]
    if first:
        ordered.insert(0, ordered.pop(ordered.index(first)))
    return add(*(m.term for m in ordered))


def factor(monomials: Sequence[Monomial]) -> tuple[Monomial, list[Monomial], Monomial]:
    """A sum as before × (what is left of each term) × after, the outer two shared by all."""
    first = monomials[0]
    bound = [index for m in monomials for index in m.indices]
    # (ν + d + 2)/2 and (n + 2)/2, but ν/2 + 1.
    symbolic = [m for m in monomials if m.factors]
    whole = all(free.domain == "natural" for m in symbolic for free in m.term.free)
    shares = (
        len(symbolic) > 1
        or (first.number.denominator > 1 and whole)
        or all(m.number.denominator > 1 for m in monomials)
    )
    numbers = {abs(m.number) for m in (symbolic if shares else monomials)}
    number = numbers.pop() if len(numbers) == 1 else Fraction(1)
    if any((m.number / number).denominator > 1 for m in monomials if not m.factors):
        number = Fraction(1)
    number *= -1 if all(m.number < 0 for m in monomials) else 1
    shared = tuple(
        pair for pair in first.split(*bound)[0].scalars if all(pair in m.scalars for m in monomials)
    )
    words = [m.word for m in monomials]

    def common(end: int) -> tuple[Term, ...]:
        """Take off the letters that all words have at one end, and give them."""
        taken = []
        alike = len(set(words)) == 1
        while all(len(w) > (not alike) and w[end] is words[0][end] for w in words):
            if words[0][end].depends_on(*bound):
                break
            taken.append(words[0][end])
            words[:] = [w[:-1] if end else w[1:] for w in words]
        return tuple(taken)

    before, after = common(0), common(-1)[::-1]
    rest = [
        Monomial(m.number / number, tuple(p for p in m.scalars if p not in shared), word, m.indices)
        for m, word in zip(monomials, words, strict=True)
    ]
    return Monomial(number, shared, before), rest, Monomial(word=after)


def close(monomials: Iterable[Monomial]) -> Monomial:
    """A sum as one monomial: what its terms share, times a bracket."""
    merged = merge(monomials)
    if len(merged) < 2:
        return merged[0] if merged else Monomial(Fraction(0))
    before, rest, after = factor(merged)
    return before * atom(total(rest)) * after


def closed(term: Term) -> Monomial:
    return close(expand(term))


def tidy(term: Term) -> Term:
    """The term without what a careful writer would cancel or gather.

    >>> from derive.bayes import positive, spd, natural
    >>> (k, n), Sigma = positive("k, n"), spd("S", natural("d"))
    >>> tidy(inverse(k * inverse(Sigma) + n * inverse(Sigma))) is Sigma / (k + n)
    True
    """
    monomial = closed(term)
    return monomial.term if monomial.number else zeros(*term.shape)


def length(term: Term) -> int:
    return 1 if isinstance(term, Var | Defined) else 1 + sum(map(length, term.args))


def briefest(term: Term) -> Term:
    """A scalar tidied, with its brackets and definitions opened if enough cancels: νₙ − ν₀ = n."""
    return min(tidy(term), close(expand(term, *term.free)).term, key=length)


@lru_cache(maxsize=8192)
def expand(term: Term, *variables: Term) -> tuple[Monomial, ...]:
    """The monomials of a term. A bracket is opened if only numbers multiply it, or if it is a
    scalar that holds one of the variables; so is a defined symbol that holds one."""
    return tuple(merge(_expand(term, variables)))


def _expand(term: Term, variables: tuple[Term, ...]) -> Iterable[Monomial]:
    def inner(part: Term) -> Monomial:
        return close(expand(part, *variables))

    match term:
        case Number():
            return [Monomial(term.value)]
        case Filled(label=0):
            return []
        case Defined() if term.depends_on(*variables):
            return expand(term.value, *variables)
        case Plus():
            return [m for part in term.args for m in expand(part, *variables)]
        case Times():
            return _multiply_out([expand(part, *variables) for part in term.args], variables)
        case Over():
            return expand(Times(term.args[0], inverse(term.args[1])), *variables)
        case Power():
            base, exponent = inner(term.args[0]), tidy(term.args[1])
            if not base.number:
                return [] if isinstance(exponent, Number) and exponent.value > 0 else [atom(term)]
            return [Monomial()] if exponent is ZERO else _reopen(base**exponent, variables)
        case Transpose():
            return [inner(term.args[0]).T]
        case Trace():
            return [_trace(inner(term.args[0]))]
        case Det():
            return [_determinant(inner(term.args[0]), term.args[0].shape[0])]
        case Sum():
            parts = expand(term.body, *variables)
            # A sum of differences stays one sum, as in Σ(1 − yᵢ).
            if len({m.number > 0 for m in parts}) == 2 and not term.depends_on(*variables):
                parts = (close(parts),)
            return [m.summed([term.index]) for m in parts]
        case Stack():
            return [stacked(m, term.index) for m in expand(term.body, *variables)]
        case At(base=Stack() as stack):
            return expand(substitute(stack.body, {stack.index: term.indices[0]}), *variables)
        case At(base=Filled() as filled):
            return [Monomial(Fraction(filled.label))]
        case At(base=Plus() | Times() | Over() | Sum()) if len(term.indices) == 1:
            entries = [_entry(m, term.indices[0]) for m in expand(term.base, *variables)]
            return [m for entry in entries for m in _reopen(entry, variables)]
        case Call(label="log"):
            return _logarithm(inner(term.args[0]), variables)
        case Call(label="exp"):
            powers, rest = as_powers(expand(term.args[0], *variables))
            return [
                product([*map(closed, powers), *([atom(exp(close(rest).term))] if rest else [])])
            ]
        case Call():
            return [atom(term.func(*map(tidy, term.args)))]
    return [atom(term)]


def _multiply_out(parts: list[tuple[Monomial, ...]], variables: tuple[Term, ...]) -> list[Monomial]:
    symbolic = sum(any(m.factors for m in part) for part in parts)
    result = [Monomial()]
    for part in parts:
        if symbolic > 1:
            dependent = [m for m in part if m.holds(*variables) and not m.word]
            part = (*dependent, close(m for m in part if m not in dependent))
        result = [left * right for left in result for right in part if right.number]
    return [m for monomial in result for m in _reopen(monomial, variables)]


def _reopen(monomial: Monomial, variables: tuple[Term, ...]) -> list[Monomial]:
    """Open a bracket that a cancellation has left alone."""
    alone = [factor for factor in monomial.factors if factor is not ONE]
    plain = not monomial.indices and all(exponent is ONE for _, exponent in monomial.scalars)
    if plain and len(alone) == 1 and isinstance(alone[0], Plus):
        return [m * monomial.number for m in expand(alone[0], *variables)]
    return [monomial]


def _entry(vector: Monomial, index: Term) -> Monomial:
    vector = vector.apart_from(atom(index))
    entry = At(multiply(*vector.word), index)
    value = closed(entry) if isinstance(entry.base, Stack | Filled) else atom(entry)
    return (replace(vector, word=(), indices=()) * value).summed(vector.indices)


def stacked(entry: Monomial, k: Index) -> Monomial:
    """The vector that has these entries."""
    rest, dependent = entry.split(k)
    if not dependent:
        return replace(rest, word=(Filled(1, k.last),))
    (base, power), *others = dependent
    if isinstance(base, At) and base.indices == (k,) and power is ONE and not others:
        return replace(rest, word=(base.base,))
    return atom(Stack(entry.term, k))


def _trace(matrix: Monomial) -> Monomial:
    if not matrix.word:
        return matrix
    word = multiply(*matrix.word)
    value = word.shape[0] if isinstance(word, Identity) else Trace(word)
    return replace(matrix, word=(), scalars=(*matrix.scalars, (value, ONE)))


def _determinant(matrix: Monomial, size: Term) -> Monomial:
    if matrix.indices:
        return atom(Det(matrix.term))
    square = all(letter.shape[0] is letter.shape[1] for letter in matrix.word)
    result = replace(matrix, word=()) ** size
    for letter in matrix.word if square else (Times(*matrix.word),):
        if isinstance(letter, Power):
            result *= atom(Det(letter.args[0])) ** letter.args[1]
        elif not isinstance(letter, Identity):
            result *= atom(Det(letter))
    return result


def _logarithm(argument: Monomial, variables: tuple[Term, ...]) -> list[Monomial]:
    if argument.indices or argument.number <= 0:
        return [atom(log(argument.term))]
    top, bottom = map(Number, argument.number.as_integer_ratio())
    result = []
    for base, exponent in ((top, ONE), (bottom, MINUS_ONE), *argument.scalars):
        if isinstance(base, Product):
            logs = [m.summed([base.index]) for m in expand(log(base.body), *variables)]
        elif isinstance(base, Call) and base.label == "exp":
            logs = list(expand(base.args[0], *variables))
        elif isinstance(base, Indicator) and base.label == ">=":  # a bound has one spelling
            logs = [atom(log(Indicator(base.args[1], "<=", base.args[0])))]
        else:
            logs = [] if base is ONE else [atom(log(base))]
        weights = expand(exponent, *variables)
        opened = weights if exponent.depends_on(*variables) else (close(weights),)
        result += [weight * m for m in logs for weight in opened]
    return result


def logarithms(
    monomials: Iterable[Monomial],
) -> tuple[list[tuple[Term, Term, tuple[Index, ...]]], list[Monomial]]:
    """A sum as Σ over indices of weight × log base, each base once, and the other terms."""
    groups: dict[tuple[Term, tuple[Index, ...]], list[Monomial]] = {}
    rest = []
    for m in monomials:
        logs = [b for b, e in m.scalars if isinstance(b, Call) and b.label == "log" and e is ONE]
        if not logs:
            rest.append(m)
            continue
        outer = tuple(index for index in m.indices if logs[-1].depends_on(index))
        weight = replace(
            m,
            scalars=tuple(pair for pair in m.scalars if pair[0] is not logs[-1]),
            indices=tuple(index for index in m.indices if index not in outer),
        )
        groups.setdefault((logs[-1].args[0], outer), []).append(weight)
    weights = {key: briefest(total(group)) for key, group in groups.items()}
    two, pi = (Number(2), ()), (PI, ())
    if weights.get(two, ZERO) is weights.get(pi):
        weights = {
            (2 * PI, ()) if key == pi else key: w for key, w in weights.items() if key != two
        }
    return [(base, w, outer) for (base, outer), w in weights.items() if w is not ZERO], rest


def as_powers(monomials: Iterable[Monomial]) -> tuple[list[Term], list[Monomial]]:
    """The exponential of a sum, as powers and the terms that stay in the exponent."""
    logs, rest = logarithms(monomials)
    return [reduce(Product, reversed(outer), base**w) for base, w, outer in logs], rest
