"""From terms to normal forms, under hypotheses."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import product

from derive import terms
from derive.algebra import elementary, hypotheses, inverses, special, words
from derive.algebra.calculus import derivative
from derive.algebra.conditions import conditions, possible_squares
from derive.algebra.context import Context, WordSum, domain_of
from derive.algebra.integrals import integral
from derive.algebra.polynomial import OutOfReach
from derive.algebra.readback import matrix_term, tidy
from derive.algebra.scalar import UNIT, Scalar
from derive.algebra.series import series
from derive.algebra.structured import from_blocks
from derive.algebra.sums import summation
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    Abbreviation,
    At,
    Basis,
    Block,
    Call,
    Derivative,
    Det,
    Diag,
    Fact,
    Filled,
    Identity,
    Index,
    Indicator,
    Integral,
    Kron,
    Maximum,
    Number,
    Over,
    Plus,
    Power,
    Probability,
    Product,
    Stack,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Unknown,
    Var,
    Vec,
    fresh,
    identity,
    inverse,
    size,
    substitute,
    subterms,
)


class Normaliser(Context):
    """A context that knows the facts, and that the terms are defined."""

    def __init__(self, terms: Iterable[Term], facts: Iterable[Fact]) -> None:
        super().__init__()
        self.universal: list[Fact] = []
        self.taken: set[Fact] = set()
        roots, given = list(terms), list(facts)
        sides = [side for fact in given for side in (fact.left, fact.right)]
        self.indices = [part for part in subterms(*roots, *sides) if isinstance(part, Index)]
        self.squares = possible_squares(*roots)
        for variable in dict.fromkeys(v for term in (*roots, *sides) for v in term.free):
            self.introduce(variable)
        equations = [fact for fact in given if fact.relation == "="]
        inequalities = [fact for fact in given if fact.relation != "="]
        named = [fact for fact in equations if isinstance(fact.left, Var)]
        for fact in [*named, *inequalities]:
            self.assume(fact)
        for fact in conditions(*roots):
            self.require(fact)
        for fact in equations:
            self.assume(fact)
        if len(equations) > len(named):  # what they rewrote needs its signs again
            for fact in [*inequalities, *self.conditions]:
                self.taken.discard(fact)
                self.assume(fact)

    def introduce(self, variable: Var) -> None:
        if variable.domain == "simplex":
            places = [Index("j" + "'" * k, plate) for k, plate in enumerate(variable.plates)]
            member = variable[tuple(places)] if places else variable
            ones = Filled(1, variable.shape[0]).T
            self.assume(Fact(ones * member, "=", ONE))
            for j in places if len(places) == 1 else ():
                self.assume(Fact(ones * Sum(member, j), "=", j.last))

    def admit(self, index: Index) -> None:
        if index not in self.indices:
            self.indices.append(index)
            for fact in self.universal[:]:
                self.assume(fact)

    def assume(self, fact: Fact) -> None:
        loose = [v for v in fact.difference.free if isinstance(v, Index)]
        if loose and fact not in self.universal:
            self.universal.append(fact)
        choices = [[index for index in self.indices if index.args == v.args] for v in loose]
        for chosen in product(*choices):
            case = fact.substituted(dict(zip(loose, chosen, strict=True))) if loose else fact
            if case in self.taken:
                continue
            self.taken.add(case)
            if case.relation == "=":
                hypotheses.assume_zero(self, self.normal(case.difference), case.left)
            else:
                hypotheses.assume_inequality(self, case)

    def knows(self, *facts: Fact) -> bool:
        return all(hypotheses.follows(self, fact) for fact in facts)

    def require(self, fact: Fact) -> None:
        if fact not in self.conditions and not self.knows(fact):
            self.conditions[fact] = None
        # A definite matrix is invertible by its form, which is cheaper to see again than to store.
        if fact in self.conditions or fact.relation != "!=":
            self.assume(fact)

    def normal(self, term: Term) -> WordSum:
        form = self.memo.get(term)
        if form is None:
            self.spend(3)
            found = self._normal(term)
            found = WordSum.of(found) if isinstance(found, Scalar) else found
            form = (
                self.normal(found) if isinstance(found, Term) else elementary.settled(self, found)
            )
            self.memo[term] = form
        return form

    def _normal(self, term: Term) -> WordSum | Scalar | Term:
        """The normal form, or a simpler term with the same value."""
        match term:
            case Number():
                return Scalar.of(term.value)
            case Var() if not term.plates:
                return self._opaque(term)
            case Abbreviation():
                return term.value
            case At():
                return self._entry(term)
            case Plus():
                parts = [self.normal(part).words.items() for part in term.args]
                return WordSum.gather(term.shape, (pair for part in parts for pair in part))
            case Times():
                form = self.normal(term.args[0])
                for factor in term.args[1:]:
                    form = words.times(self, form, self.normal(factor))
                return form
            case Over(args=(top, bottom)):
                return Times(top, inverse(bottom))
            case Power(args=(base, exponent)):
                return self._power(base, exponent)
            case Transpose(args=(inner,)):
                flipped = self.transpose(self.normal(inner))
                return self._reduced(flipped) if self.word_rules else flipped
            case Trace(args=(inner,)):
                return words.trace(self, self.normal(inner))
            case Det(args=(inner,)):
                return self._determinant(inner)
            case Call(label="exp", args=(inner,)):
                return elementary.exponential(self, self.scalar(inner))
            case Call(label="log", args=(inner,)):
                return self._logarithm(inner)
            case Call(label="abs", args=(inner,)):
                value = self.scalar(inner)
                return value * elementary.sign_of(self, value) if value else value
            case Call():
                return special.function(self, term)
            case Indicator():
                return special.indicator(self, term)
            case Sum() if closed := series(self, term):
                return closed
            case Sum() if term.index.last is not INFINITY:
                return summation(self, term)
            case Product() if term.index.last is not INFINITY:
                return elementary.product_over(self, term)
            case Maximum():
                index = self.index_for(term.index, term)
                body = tidy(self, substitute(term.body, {term.index: index}))
                return self._opaque(Maximum(body, index))
            case Derivative():
                return derivative(self, term) or self._opaque(term)
            case Integral():
                return integral(self, term)
            case Probability():
                return self._joint(term.name, term.args) / self._joint(term.name, term.given)
            case Unknown() | terms.Atom():
                return self._opaque(term.func(*(_argument(self, arg) for arg in term.args)))
            case _ if term is PI:
                return self._opaque(term)
        return self._structured(term)

    def _structured(self, term: Term) -> WordSum | Term:
        rows, columns = term.shape
        match term:
            case Identity():
                return WordSum(term.shape, {(): UNIT})
            case Filled(label=0):
                return WordSum(term.shape, {})
            case Filled() | Basis() if term.is_scalar:
                return ONE
            case Filled() if columns is not ONE:
                return Filled(1, rows) * Filled(1, columns).T
            case Filled():
                ones = Filled(1, rows)
                return words.reduce(self, (self.letter("ones", ones, ones),))
            case Basis(args=(place, _)):
                unit = Basis(tidy(self, place), rows)
                return words.reduce(self, (self.letter("basis", unit, unit),))
            case Stack() if term.index.first is ONE:
                return Sum(term.body * Basis(term.index, rows), term.index)
            case Diag(args=(vector,)):
                index = fresh(Index("i", rows), term)
                unit = Basis(index, rows)
                return Sum((unit.T * vector) * (unit * unit.T), index)
            case Block() if term in self.first_seen:
                return words.reduce(self, (self.first_seen[term],))
            case Block():
                return from_blocks(self, term)
            case Kron(args=(a, b)) if a.is_scalar or b.is_scalar:
                return a * b
            case Vec(args=(inner,)) if ONE in inner.shape:
                return inner if inner.shape[1] is ONE else inner.T
            case Kron() | Vec():
                return self._multilinear(term)
        raise OutOfReach(f"there is no rule for {term}")

    def _multilinear(self, term: Term) -> WordSum:
        """A Kronecker product or a vec, spread over the words of its arguments."""
        result = WordSum(term.shape, {})
        for chosen in product(*(self.normal(arg).words.items() for arg in term.args)):
            parts = tuple(
                matrix_term(self, WordSum(arg.shape, {word: UNIT}))
                for arg, (word, _) in zip(term.args, chosen, strict=True)
            )
            if isinstance(term, Vec):
                form = words.reduce(self, (self.letter("vec", parts[0], Vec(*parts)),))
            elif not any(word for word, _ in chosen):
                form = self.normal(identity(term.shape[0]))
            else:
                mirrors = tuple(tidy(self, part.T) for part in parts)
                known = self.find("kron", mirrors)
                if known is None:
                    word = (self.letter("kron", parts, Kron(*parts), mirrors == parts),)
                form = words.reduce(self, word if known is None else self.mirror((known,)))
            for _, scalar in chosen:
                form = form.scaled(scalar)
            result += form
        return result

    def _reduced(self, form: WordSum) -> WordSum:
        parts = [
            words.reduce(self, word).scaled(c) if word else WordSum(form.shape, {(): c})
            for word, c in form.words.items()
        ]
        return WordSum.gather(form.shape, (pair for part in parts for pair in part.words.items()))

    def _opaque(self, term: Term) -> WordSum | Scalar:
        if term.is_scalar:
            return elementary.opaque(self, term)
        letter = self.letter("plain", term, term, symmetric=domain_of(term) in ("symmetric", "spd"))
        return words.reduce(self, (letter,))

    def _entry(self, term: At) -> WordSum | Scalar | Term:
        members, entries = term.indices[: len(term.plates)], term.indices[len(term.plates) :]
        if not entries:
            return self._opaque(At(term.base, *(tidy(self, place) for place in members)))
        whole = At(term.base, *members) if members else term.base
        places = iter(entries)
        row, column = (ONE if n is ONE else Basis(next(places), n) for n in whole.shape)
        return Times(row.T, whole, column)

    def _power(self, base: Term, exponent: Term) -> WordSum | Scalar | Term:
        if isinstance(base, Abbreviation):
            return Power(base.value, exponent)
        value = self.scalar(exponent)
        number = value.number
        whole = number is not None and number.denominator == 1
        if base.is_scalar:
            # (ab)ᵏ is taken apart before it is multiplied out, which saves factoring it again.
            if whole and isinstance(base, Times | Over) and all(a.is_scalar for a in base.args):
                return base.func(*(Power(arg, exponent) for arg in base.args))
            if whole and isinstance(base, Power):
                return Power(base.args[0], base.args[1] * exponent)
            return elementary.power(self, self.scalar(base), value)
        if number == -1:
            if isinstance(base, Kron) and base.args[0].shape[0] is base.args[0].shape[1]:
                return Kron(*map(inverse, base.args))
            return inverses.inverse(self, self.normal(base))
        if number == Fraction(1, 2):
            return inverses.square_root(self, self.normal(base))
        if number is None or number.denominator > 2 or not -16 <= number <= 16:
            raise OutOfReach(f"there is no rule for a matrix to the power {exponent}")
        root = base if whole else Power(base, Fraction(1, 2))
        factor = root if number > 0 else inverse(root)
        return Times(Identity(size(base.shape[0])), *[factor] * abs(number.numerator))

    def _determinant(self, inner: Term) -> Scalar | Term:
        """A product of square factors is taken apart before it is multiplied out."""
        n = inner.shape[0]
        match inner:
            case _ if inner.is_scalar:
                return inner
            case Abbreviation() | Transpose():
                return Det(inner.args[0])
            case Times() if all(part.shape[0] is part.shape[1] for part in inner.args):
                return Times(*(part**n if part.is_scalar else Det(part) for part in inner.args))
            case Power(args=(base, Number() as exponent)):
                return Det(base) ** exponent
            case Kron(args=(a, b)) if a.shape[0] is a.shape[1]:
                return Det(a) ** b.shape[0] * Det(b) ** a.shape[0]
        return inverses.determinant(self, self.normal(inner))

    def _logarithm(self, inner: Term) -> Scalar | Term:
        """log|inner|. A product is taken apart before it is multiplied out."""
        match inner:
            case Abbreviation():
                return Call("log", inner.value)
            case Times() if all(part.is_scalar for part in inner.args):
                return Plus(*(Call("log", part) for part in inner.args))
            case Over(args=(top, bottom)):
                return Call("log", top) - Call("log", bottom)
            case Power(args=(base, exponent)) if self.scalar(base):
                return exponent * Call("log", base)
            case Call(label="exp", args=(exponent,)):
                return exponent
        return elementary.logarithm(self, self.scalar(inner))

    def _joint(self, name: str, variables: tuple[Term, ...]) -> Scalar:
        if not variables:
            return UNIT
        key = (name, frozenset(variables))
        joint = self.first_seen.setdefault(key, Probability([*dict.fromkeys(variables)], name=name))
        return elementary.opaque(self, joint)


def _argument(ctx: Context, term: Term) -> Term:
    ctx.spend(1)
    return (
        term
        if isinstance(term, Var) and (term.plates or isinstance(term, Index))
        else tidy(ctx, term)
    )
