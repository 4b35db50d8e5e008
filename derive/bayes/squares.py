"""Centre the data and complete the square.

A log density that is quadratic in x is a sum of weighted squares of residuals r = b + L x R, so

    −2 log p = tr(xᵀ A x C) − 2 tr(hᵀx) + c = tr((x − m)ᵀ A (x − m) C) + (its value at m),

with m = A⁻¹ h C⁻¹. R and C are 1 unless x is a matrix. The value at m is again a sum of squares,
and of two squares it is one: that of the distance between their centres.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from derive.bayes.derivation import Prose, Reason
from derive.bayes.family import variable_of
from derive.bayes.kernel import Kernel, Line, Unmatched, rewritten
from derive.bayes.naming import Namer, decorated
from derive.bayes.tasks import Task
from derive.monomials import (
    MINUS_ONE,
    Monomial,
    atom,
    close,
    closed,
    expand,
    factor,
    length,
    merge,
    product,
    tidy,
    total,
    transposed,
)
from derive.terms import (
    ONE,
    At,
    Basis,
    Defined,
    Fact,
    Identity,
    Index,
    Number,
    Plus,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Var,
    add,
    identity,
    substitute,
    zeros,
)

UNIT = Monomial()
HALF = Fraction(1, 2)


def letters(scalar: Term) -> tuple[Term, ...]:
    """The word whose trace a scalar is: (rᵀ, P, r) of rᵀPr."""
    inner = scalar.args[0] if isinstance(scalar, Trace) else scalar
    return inner.args if isinstance(inner, Times) else (inner,)


def quadratic_form(left: Term, inner: Monomial, right: Term, outer: Monomial = UNIT) -> Monomial:
    """tr(leftᵀ inner right outer)."""
    ends = closed(left).T, closed(right)
    form = product([inner, *ends, outer] if left.is_scalar else [ends[0], inner, ends[1], outer])
    return closed(Trace(form.term)) if form.word else form


@dataclass(frozen=True)
class Square:
    """weight × tr(rᵀ P r Q), where r = offset + L x R. The weight carries the summed indices.

    With no `inner` P it is the linear term weight × tr(r Q).
    """

    weight: Monomial
    residual: Term
    inner: Monomial | None
    outer: Monomial
    left: Monomial
    right: Monomial
    offset: Term

    @property
    def centre(self) -> Term:
        """Where a residual b ± x vanishes."""
        return tidy(self.offset * -self.left.number)

    @property
    def variance(self) -> Monomial:
        """Of the residual, were the square the whole log density."""
        return (self.weight * (self.inner or UNIT) * -2) ** MINUS_ONE

    @property
    def shift(self) -> Monomial:
        """This term's part of h."""
        if self.inner is None:
            return self.weighted(self.left.T, self.outer.T, self.right.T)
        return (
            self.weighted(self.left.T, self.inner, closed(self.offset), self.outer, self.right.T)
            * 2
        )

    def weighted(self, *factors: Monomial) -> Monomial:
        return product([replace(self.weight, indices=()), *factors]).summed(self.weight.indices)


def _slope(residual: Term, x: Term) -> tuple[Monomial, Monomial]:
    """L and R of a residual b + L x R."""
    if residual is x:
        return UNIT, UNIT
    if isinstance(residual, At) and residual.base is x and x.shape[1] is ONE:
        return atom(Basis(residual.indices[0], x.shape[0]).T), UNIT
    if (
        isinstance(residual, At)
        and isinstance(residual.base, Times)
        and residual.base.shape[1] is ONE
    ):
        left, right = _slope(residual.base, x)
        return atom(Basis(residual.indices[0], residual.base.shape[0]).T) * left, right
    if isinstance(residual, Transpose) and isinstance(residual.args[0], Plus):
        return _slope(total(m.T for m in expand(residual.args[0])), x)
    variable = variable_of(x)
    lefts, rights = [], set()
    for m in expand(residual, variable):
        if m.holds(variable):
            rest, dependent = m.split(variable)
            word = [*m.word, *(letter for base, _ in dependent for letter in letters(base))]
            places = [k for k, letter in enumerate(word) if letter.depends_on(variable)]
            if dependent and isinstance(word[places[0]], Transpose):
                word[len(m.word) :] = map(transposed, reversed(letters(dependent[0][0])))
                places = [k for k, letter in enumerate(word) if letter.depends_on(variable)]
            linear = all(power is ONE and not isinstance(base, Trace) for base, power in dependent)
            if len(places) != 1 or not linear or word[places[0]] is residual:
                raise Unmatched(residual)
            left, right = _slope(word[places[0]], x)
            before = product(map(atom, word[: places[0]]))
            lefts.append(
                product([replace(rest, word=(), indices=()), before, left]).summed(m.indices)
            )
            rights.add(product([right, *map(atom, word[places[0] + 1 :])]))
    if len(rights) != 1:
        raise Unmatched(residual)
    if any(left.word for left in lefts):
        lefts = [sized(left, residual.shape[0]) for left in lefts]
    return close(lefts), rights.pop()


def as_square(monomial: Monomial, x: Term) -> Square:
    """Raises `Unmatched` unless the monomial is a square or is linear in x."""
    variable = variable_of(x)
    weight, dependent = monomial.split(variable)
    if not dependent:
        raise Unmatched(monomial.term)
    (base, power), *others = dependent
    word = (base, base) if power is Number(2) else letters(base)
    places = [k for k, letter in enumerate(word) if letter.depends_on(variable)]
    if others or power not in (ONE, Number(2)) or len(places) > 2:
        raise Unmatched(monomial.term)
    first, last = places[0], places[-1]
    if first != last and transposed(word[first]) is not word[last]:
        raise Unmatched(monomial.term)
    inner = product(map(atom, word[first + 1 : last]))
    outer = product(map(atom, (*word[last + 1 :], *word[:first])))
    readings = (
        [(word[last], inner, outer), (word[first], outer, inner)]
        if first != last
        else [(word[last], None, outer), (transposed(word[last]), None, outer.T)]
    )
    for residual, p, q in readings:
        try:
            left, right = _slope(residual, x)
        except Unmatched:
            continue
        offset = tidy(substitute(residual, {x: zeros(*x.shape)}))
        return Square(weight, residual, p, q, left, right, offset)
    raise Unmatched(monomial.term)


def centre(kernel: Kernel, x: Term, namer: Namer) -> list[Line]:
    """Σᵢ (yᵢ − μ)ᵀP(yᵢ − μ) = tr(SP) + n (ȳ − μ)ᵀP(ȳ − μ), for the cross terms sum to zero."""
    apart: list[Monomial] = []
    result: list[Monomial] = []
    means, metrics = [], list[Term]()
    for m in kernel:
        square = as_square(m, x)
        moving = [part for part in expand(square.residual) if part.holds(*m.indices)]
        fixed = (replace(square.weight, indices=()), square.inner or m, square.outer, square.left)
        if (
            len(m.indices) != 1
            or [(abs(part.number), len({*part.factors} - {ONE})) for part in moving] != [(1, 1)]
            or any(part.holds(*m.indices) for part in fixed)
            or square.inner is None
            or square.residual.shape[1] is not ONE
        ):
            apart.append(m)
            result.append(m)
            continue
        (i,), y = m.indices, replace(moving[0], number=Fraction(1)).term
        mean, scatter = _moments(y, i, namer)
        weight = fixed[0]
        spread = closed(scatter) * square.inner
        residual = substitute(square.residual, {y: mean})
        at_mean = closed(i.last) * weight * quadratic_form(residual, square.inner, residual)
        result += [weight * (closed(Trace(spread.term)) if spread.word else spread), at_mean]
        own = (weight * quadratic_form(y - mean, square.inner, y - mean)).summed([i])
        apart += [own if spread.word else result[-2], at_mean]
        means.append(mean)
        metrics += [v for v in square.inner.term.free if v.shape[1] is not ONE]
    task = Task("take out of the sums", (x,))
    centred: Reason = ("centre the data at ", *means[:1], "; the cross terms sum to zero", task)
    task = Task("take out of the sums", (x, *metrics))
    traced = ("write the sum by the trace trick, uᵀBu = tr(uuᵀB)", task)
    if apart == result:
        return [(apart, centred)] if means else []
    return [(apart, centred), (result, traced)]


def _moments(y: Term, i: Index, namer: Namer) -> tuple[Term, Term]:
    """The mean of y over i and the scatter about it, under their usual names."""
    n, below = i.last, "".join(j.name for j in y.free if isinstance(j, Index) and j is not i)
    stem = y.base.name if isinstance(y, At) and isinstance(y.base, Var) else "r"
    mean = namer.define([decorated(stem, "bar", below or None)], 1 / n * Sum(y, i))
    scatter = Sum((y - mean) ** 2 if y.is_scalar else (y - mean) * (y - mean).T, i)
    if y.is_scalar and namer.unbiased:
        return mean, (n - 1) * namer.define([decorated("s^2", below=below)], 1 / (n - 1) * scatter)
    names = [decorated("S", below=below), decorated("S", below=stem + below)]
    return mean, namer.define(names, scatter)


@dataclass(frozen=True)
class Quadratic:
    """A kernel as −½ tr(xᵀ A x C) + tr(hᵀx) + c: `precision` A, `columns` C and `shift` h."""

    x: Term
    kernel: Kernel
    squares: Sequence[Square]
    precision: Sequence[Monomial]
    columns: Monomial
    shift: Monomial

    @classmethod
    def of(cls, kernel: Kernel, x: Term) -> Quadratic:
        squares = [as_square(m, x) for m in kernel]
        shift = close(square.shift for square in squares)
        # Each square adds a Kronecker product. Their sum is one if they share either side.
        sides = [
            (
                s,
                sized(s.left.T * s.inner * s.left, x.shape[0]),
                sized(s.right * s.outer * s.right.T, x.shape[1]),
            )
            for s in squares
            if s.inner is not None
        ]
        if len({c for _, _, c in sides}) <= 1 and not any(
            c.holds(*s.weight.indices) for s, _, c in sides
        ):
            rows = merge(s.weighted(a) * -2 for s, a, _ in sides)
            return cls(x, kernel, squares, rows, sides[0][2] if sides else UNIT, shift)
        if len({a.word for _, a, _ in sides}) > 1 or any(
            a.holds(*s.weight.indices) for s, a, _ in sides
        ):
            raise Unmatched(kernel[-1].term)
        columns = close(s.weighted(replace(a, word=()), c) * -2 for s, a, c in sides)
        return cls(x, kernel, squares, [Monomial(word=sides[0][1].word)], columns, shift)

    @property
    def is_complete(self) -> bool:
        """Whether the kernel is the one square (x − m)ᵀA(x − m) already."""
        return len(self.squares) == 1 and _centred_on_x(self.squares[0])

    def mean(self, precision: Monomial) -> Term:
        if self.is_complete:
            return self.squares[0].centre
        if tilted := self._tilted():
            centre, linear = tilted
            return centre + (precision**MINUS_ONE * linear * self.columns**MINUS_ONE).term
        if not self.shift.number:
            return zeros(*self.x.shape)
        # Under its name the precision would not cancel against the same factor in h.
        both = (precision, close(self.precision))
        return min(
            ((p**MINUS_ONE * self.shift * self.columns**MINUS_ONE).term for p in both), key=length
        )

    def _tilted(self) -> tuple[Term, Monomial] | None:
        """The centre and the slope, if the kernel is one square in x and linear terms."""
        squares = [s for s in self.squares if s.inner is not None]
        if len(squares) != 1 or not _centred_on_x(squares[0]):
            return None
        return squares[0].centre, close(s.shift for s in self.squares if s.inner is None)

    def square(self, precision: Monomial, mean: Term) -> Monomial:
        distance = self.x - mean
        return quadratic_form(distance, precision, distance, self.columns) * -HALF

    def multiplied_out(self) -> list[Monomial]:
        origin = zeros(*self.x.shape)
        pair = (self.shift.term, self.x) if self.x.is_scalar else (self.x, self.shift.term)
        linear = [quadratic_form(pair[0], UNIT, pair[1])] if self.shift.number else []
        constant = rewritten(self.kernel, {self.x: origin})
        return [self.square(close(self.precision), origin), *linear, *constant]

    def left_over(self, precision: Monomial, mean: Term) -> list[Monomial]:
        """c − mᵀAm: what stands beside the completed square, as it first comes."""
        taken = quadratic_form(mean, precision, mean, self.columns) * HALF
        constant = rewritten(self.kernel, {self.x: zeros(*self.x.shape)})
        return [*constant, taken] if self.shift.number else constant

    @property
    def is_tilted(self) -> bool:
        return self._tilted() is not None

    @property
    def gap(self) -> Term:
        """Of two squares, the residual of the second at the centre of the first."""
        one, two = self._pair() or self.squares
        return tidy(substitute(two.residual, {self.x: one.centre}))

    def to_one_square(
        self, precision: Monomial, mean: Term, later: Sequence[Term]
    ) -> list[tuple[Term, Prose]]:
        """The lines from −2 × `left_over` to the square of the `gap` r, where it is one.

        With (x − a)ᵀA(x − a) + (r − L(x − a))ᵀB(…), the mean is a + P⁻¹LᵀBr, and what is left is
        rᵀBr − rᵀBLP⁻¹LᵀBr.
        """
        if not (pair := self._apart(later)) or self.columns.word or not expand(self.gap):
            return []
        (one, two), r = pair, self.gap
        a, inverse, weight = one.centre, precision**MINUS_ONE, two.variance**MINUS_ONE
        slope = (-two.left).T * weight
        linear = slope * closed(r)
        moved = a + (inverse * linear).term
        *constant, _ = rest = [m * -2 for m in self.left_over(precision, mean)]
        gained = quadratic_form(r, slope.T * inverse * slope, r)
        opened = [*constant, -gained]
        if expand(a):
            opened[-1:-1] = -quadratic_form(a, precision, a), quadratic_form(a, slope, r) * -2
        distance, is_common = self._distance(one, two), precision.word == weight.word
        lines: list[tuple[Sequence[Monomial], Prose]] = [
            (rest, ()),
            (
                [*constant, -quadratic_form(moved, precision, moved)],
                ("put in ", Fact(mean, "=", moved)),
            ),
            (opened, ("multiply out the last square",)),
            (
                [quadratic_form(r, weight, r), -gained],
                ("all terms but the last make a square in ", r),
            ),
            (
                [distance * -2],
                ("take a common denominator" if is_common else "use Woodbury's identity",),
            ),
        ]
        return [(add(*(m.term for m in line)), reason) for line, reason in lines]

    def _apart(self, later: Sequence[Term]) -> tuple[Square, Square] | None:
        """The pair of squares, if what they leave reads best as the distance of their centres."""
        pair = self._pair()
        is_best = pair and (
            not pair[1].left.word or any(s.residual.depends_on(*later) for s in pair)
        )
        return pair if is_best else None

    def minimum(self, mean: Term, later: Sequence[Term]) -> list[Monomial]:
        """The value at the mean. `later` are the variables whose squares are still to complete."""
        if self.is_complete:
            return []
        if tilted := self._tilted():
            centre, linear = tilted
            inner, outer = close(self.precision) ** MINUS_ONE, self.columns**MINUS_ONE
            gained = quadratic_form(linear.term, inner, linear.term, outer) * HALF
            return [*rewritten(self.kernel, {self.x: centre}), gained]
        if pair := self._apart(later):
            return [self._distance(*pair)]
        return rewritten(self.kernel, {self.x: mean})

    def _pair(self) -> tuple[Square, Square] | None:
        """The squares, if they are two and the first is centred on x."""
        for one, two in (self.squares, self.squares[::-1]) if len(self.squares) == 2 else ():
            if _centred_on_x(one) and _is_plain(two) and two.outer == one.outer:
                return one, two
        return None

    @property
    def is_denoising(self) -> bool:
        """Whether x, with a known covariance, is itself seen through white noise."""
        if not (pair := self._pair()) or not _centred_on_x(pair[1]):
            return False
        prior, noise = (square.variance.word for square in pair)
        is_white = all(isinstance(letter, Identity) for letter in noise)
        return is_white and len(prior) == 1 and isinstance(prior[0], Var)

    def by_gain(self, name: str) -> tuple[Term, Term] | None:
        """The mean m + K r and the covariance P − KHP, with the gain K = PHᵀ(HPHᵀ + R)⁻¹."""
        if not (pair := self._pair()):
            return None
        one, two = pair
        prior, design = one.variance, -two.left
        gain = Defined(name, (prior * design.T * _total_variance(one, two) ** MINUS_ONE).term)
        return one.centre + gain * self.gap, prior.term - (closed(gain) * design * prior).term

    def _distance(self, one: Square, two: Square) -> Monomial:
        """The square of the distance between two centres, whose variances add."""
        residual = self.gap
        shared, rest, _ = factor(self.precision)
        if shared.factors and not two.left.factors and not any(m.word for m in rest):
            inner = (one.variance * close(self.precision) * two.variance) ** MINUS_ONE
        else:
            inner = _total_variance(one, two) ** MINUS_ONE
        return quadratic_form(residual, inner, residual, one.outer) * -HALF


def _total_variance(one: Square, two: Square) -> Monomial:
    """HPHᵀ + R."""
    parts = two.left * one.variance * two.left.T, two.variance
    return close(sized(part, two.residual.shape[0]) for part in parts)


def sized(matrix: Monomial, size: Term) -> Monomial:
    """A scalar as that multiple of I."""
    return matrix if matrix.word else matrix * closed(identity(size))


def _is_plain(square: Square) -> bool:
    return square.inner is not None and not square.weight.indices and square.right == UNIT


def _centred_on_x(square: Square) -> bool:
    return _is_plain(square) and square.left in (UNIT, -UNIT)
