"""The average of a log density over one factor of q, in symbols for that factor's moments.

Each term is linear in a few statistics of the factor's variables, so it averages to the same term
in their moments. A term that is not raises `Unmatched`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations, product

from derive.bayes.coefficients import multiplied_out
from derive.bayes.derivation import Prose
from derive.bayes.families import entry_index
from derive.bayes.family import Statement, plates_of, variable_of
from derive.bayes.kernel import Kernel, Unmatched, by_entries, diagonal_in
from derive.bayes.naming import decorated
from derive.bayes.placing import lag
from derive.bayes.plain import Plain
from derive.bayes.precision import as_products
from derive.bayes.proving import Prover
from derive.bayes.squares import UNIT, as_square, letters, sized
from derive.bayes.symbols import symbol
from derive.monomials import (
    Monomial,
    closed,
    expand,
    merge,
    spare_index,
    stacked,
    tidy,
    transposed,
)
from derive.terms import (
    ONE,
    ZERO,
    At,
    Binder,
    Det,
    Diag,
    Domain,
    Index,
    Indicator,
    Number,
    Over,
    Plus,
    Power,
    Stack,
    Term,
    Trace,
    Var,
    add,
    identity,
    inverse,
    log,
    multiply,
    substitute,
    subterms,
    transform,
    zeros,
)
from derive.terms.printing import Latex, Layout
from derive.terms.printing.names import SLOT

Places = tuple[Term, ...]
MEAN, VARIANCE, COVARIANCE = r"\mathbb{E}", r"\mathrm{Var}", r"\mathrm{Cov}"


@dataclass(frozen=True)
class Moment:
    """`point`, a symbol or its member, is the mean under q of the statistic `of`. A covariance has
    the two members that it is `between`, and may be a multiple of a random `unit`. `start` is its
    value where q is a single point."""

    point: Term
    of: Term
    start: Term
    between: tuple[Term, ...] = ()
    unit: Term = ONE

    @property
    def symbol(self) -> Var:
        return variable_of(self.point)

    @property
    def plates(self) -> tuple[Index, ...]:
        return plates_of(self.point)

    @property
    def prose(self) -> Prose:
        """What it is."""
        unit = () if self.unit is ONE else (" in units of ", self.unit)
        if len(set(self.between)) == 2:
            return ("the covariance of ", self.between[0], " and ", self.between[1], *unit)
        if self.between:
            return (f"the {'variance' if self.of.is_scalar else 'covariance'} of ", self.of, *unit)
        if isinstance(self.of, Indicator):
            return ("the chance that ", self.of.fact)
        return ("the mean of ", self.of)


def member(variable: Var, places: Sequence[Term]) -> Term:
    return At(variable, *places) if places else variable


def put_in(term: Term, values: dict[Moment, Term]) -> Term:
    """The term with the value of each moment."""

    def rule(part: Term) -> Term:
        for moment, value in values.items():
            if part is moment.point or (isinstance(part, At) and part.base is moment.symbol):
                places = part.indices if isinstance(part, At) else ()
                own, rest = zip(moment.plates, places, strict=False), places[len(moment.plates) :]
                found = substitute(value, dict(own))
                return At(found, *rest) if rest and not found.is_scalar else found
        return part

    return transform(term, rule)


@dataclass
class Averager:
    """`plates` has those of each variable that is taken a member at a time. The `moments` are made
    as the terms call for them, with names from `names`."""

    statements: tuple[Statement, ...]
    plates: dict[Var, tuple[Index, ...]]
    names: Plain
    prover: Prover
    moments: dict[object, Moment] = field(default_factory=dict)

    @property
    def variables(self) -> tuple[Var, ...]:
        return tuple(self.plates)

    def point(self, x: Var) -> Term:
        return member(x, self.plates[x])

    def __call__(self, kernel: Kernel) -> list[Monomial]:
        own, done = self.variables, list[Monomial]()
        for m in (part for whole in kernel for part in self._opened(whole)):
            if not m.holds(*own):
                done.append(m)
                continue
            try:
                parts = [x for p in self._average(replace(m, indices=())) for x in expand(p)]
            except Unmatched:
                raise Unmatched(m.term) from None
            if any(part.holds(*own) for part in parts):
                raise Unmatched(m.term)
            done += (_apart(part, m.indices).summed(m.indices) for part in parts)
        return merge(done)

    def _opened(self, m: Monomial) -> Sequence[Monomial]:
        return expand(m.term, *self.variables) if m.holds(*self.variables) else [m]

    def _average(self, body: Monomial) -> Iterator[Term]:
        raise NotImplementedError

    def _places(self, body: Monomial, x: Var) -> list[Places]:
        """Those of the members of x in a term."""
        axes, parts = len(self.plates[x]), list(subterms(body.term))
        if not axes:
            return [()] if body.holds(x) else []
        found = [t.indices[:axes] for t in parts if isinstance(t, At) and t.base is x]
        bound = [t.variable for t in parts if isinstance(t, Binder)]
        is_whole = any(x in t.args and not isinstance(t, At) for t in parts)
        if is_whole or any(place.depends_on(*bound) for own in found for place in own):
            raise Unmatched(body.term)
        return [*dict.fromkeys(found)]

    def _moment(self, of: Term, domain: Domain, plates: Sequence[Index]) -> Var:
        """The symbol for the mean of a statistic."""
        if of not in self.moments:
            name = self.names.new([moment_name(MEAN, of, plates)], domain).name
            new = symbol(name, domain, *of.shape, over=plates)
            self.moments[of] = Moment(member(new, plates), of, of)
        return self.moments[of].symbol


def moment_name(operator: str, of: Term, plates: Sequence[Index]) -> str:
    """E[log τ], with a slot for each index."""
    slotted = substitute(of, {i: Index(SLOT, i.last) for i in plates})
    is_reciprocal = isinstance(slotted, Over) and slotted.args[0] is ONE
    inner = Layout(Latex(), flat=True).box(slotted.args[1] if is_reciprocal else slotted)
    return f"{operator}[{'1/' if is_reciprocal else ''}{inner.source}]"


def _apart(m: Monomial, indices: Sequence[Index]) -> Monomial:
    """The same sum, over indices that are named like none of these."""
    names = {i.name for i in indices}
    clashing = [i for i in m.indices if i.name in names]
    return m.substituted({i: spare_index(i, *indices, *m.factors) for i in clashing})


def _with_member(term: Term, x: Var, places: Places, new: Term) -> Term:
    """The term with something else for one member of x."""

    def rule(part: Term) -> Term:
        if isinstance(part, At) and part.base is x and part.indices[: len(places)] == places:
            rest = part.indices[len(places) :]
            return At(new, *rest) if rest else new
        return part

    return transform(term, rule) if places else substitute(term, {x: new})


class LabelAverager(Averager):
    """A variable with finitely many values. Each is weighed by its chance, and each pair of
    neighbours in a chain by theirs."""

    def _values(self, *taken: Term) -> tuple[Index, Term]:
        """An index from 1 over the values, and the value there."""
        law, is_binary = self.statements[0].distribution, self.statements[0].support == "binary"
        assert law is not None
        names = {v.name for term in taken for v in term.free} | self.names.taken
        name = next(x for x in ("k", "l", "h", "v", "u", "c", "k'", "l'") if x not in names)
        k = Index(name, Number(2) if is_binary else law["p"].shape[0])
        return k, k - int(is_binary)

    @property
    def is_single(self) -> bool:
        """Whether one number, the chance of 1, says all of a member."""
        return self.statements[0].support == "binary" and not self.statements[0].is_chain

    def chances(self) -> Var:
        (z,), (k, value) = self.variables, self._values(*self.plates[self.variables[0]])
        point, plates = self.point(z), self.plates[z]
        if self.is_single:
            return self._moment(point, "probability", plates)
        if "chances" not in self.moments:
            name = self.names.new(["r", r"\gamma", decorated("r", below=z.name)], "real").name
            r, of = symbol(name, "simplex", k.last, over=plates), Indicator(point, "=", value)
            self.moments["chances"] = Moment(At(r, *plates, k), of, of)
        return self.moments["chances"].symbol

    def pairs(self) -> Var:
        """At the first member, which has none before it, the chances are not used."""
        (z,), (t,) = self.variables, self.plates[self.variables[0]]
        if "pairs" not in self.moments:
            k, now = self._values(t)
            j, before = self._values(t, k)
            name = self.names.new([r"\xi", r"\zeta"], "real").name
            xi = symbol(name, "positive", k.last, k.last, over=t)
            of = Indicator(z[t - 1], "=", before) * Indicator(z[t], "=", now)
            self.moments["pairs"] = Moment(At(xi, t, j, k), of, 1 / k.last**2)
        return self.moments["pairs"].symbol

    def _average(self, body: Monomial) -> Iterator[Term]:
        (z,), term = self.variables, body.term
        found = self._places(body, z)
        if self.is_single and len(found) == 1:
            chance = member(self.chances(), found[0])
            one, zero = (tidy(_with_member(term, z, found[0], x)) for x in (ONE, ZERO))
            yield from (chance * one, (1 - chance) * zero)
            return
        k, value = self._values(term)
        if len(found) == 1:
            weight, summed = At(self.chances(), *found[0], k), [k]
        elif len(found) == 2 and self.statements[0].is_chain:
            found = found[::-1] if lag(found[0][0], found[1][0]) == -1 else found
            if lag(found[0][0], found[1][0]) != 1:
                raise Unmatched(term)
            j, before = self._values(term, k)
            weight, summed = At(self.pairs(), *found[0], j, k), [j, k]
            term = _with_member(term, z, found[1], before)
        else:
            raise Unmatched(term)
        term = weight * _with_member(term, z, found[0], value)
        if self.statements[0].support != "binary":
            yield closed(term).summed(summed).term
            return
        for values in product((1, 2), repeat=len(summed)):  # each value picks its own parameters
            at = substitute(term, dict(zip(summed, values, strict=True)))
            yield transform(at, lambda x: tidy(x) if isinstance(x, Plus | Power) else x)


@dataclass
class Normals(Averager):
    """Variables that are normal together. A square averages to that at the means, plus a trace.

    Where they share a factor with a scale, their covariance is a moment times that `scale`.
    """

    scale: Monomial = UNIT

    def mean(self, x: Var) -> Var:
        return self._moment(self.point(x), "real", self.plates[x])

    def covariance(self, a: Var, b: Var, back: int = 0) -> Term:
        """Of a, and the member of b that is so many places back, in the order of the variables."""
        plates, own = self.plates[a], a is b and not back
        one, two = self.point(a), At(b, plates[0] - back) if back else self.point(b)
        two = member(b, plates) if self.plates[b] and not back else two
        rows, columns = (ONE, ONE) if self.scale.word else (one.shape[0], two.shape[0])
        if (a, b, back) not in self.moments:
            domain: Domain = "real" if not own else "positive" if rows is ONE else "spd"
            stems = ("C", "V") if self.scale == UNIT else ("c",)
            below = ",".join(dict.fromkeys((a.name, b.name)))
            names = [decorated(x, below=below) for x in stems]
            if own and self.scale == UNIT:
                names = [moment_name(VARIANCE if rows is ONE else COVARIANCE, one, plates)]
            name = self.names.new(names, domain).name
            shape = (columns, rows) if rows is ONE else (rows, columns)
            point = member(symbol(name, domain, *shape, over=plates), plates)
            start = ZERO * identity(rows) if domain == "spd" else zeros(*shape)
            self.moments[a, b, back] = Moment(point, one, start, (one, two), self.scale.term)
        point = self.moments[a, b, back].point
        return (closed(point.T if rows is ONE else point) * self.scale).term

    def _between(self, one: tuple[Var, Places], two: tuple[Var, Places]) -> Term:
        (a, here), (b, there), order = one, two, self.variables
        gap = lag(here[0], there[0]) if len(here) == len(there) == 1 else 0
        if gap is None or (here[1:] and here != there):
            raise Unmatched(member(a, here) * member(b, there).T)
        if (gap, order.index(b)) < (0, order.index(a)):
            return transposed(self._between(two, one))
        return substitute(self.covariance(a, b, gap), dict(zip(self.plates[a], here, strict=True)))

    def _average(self, body: Monomial) -> Iterator[Term]:
        whole = [x for x in self.variables if not self.plates[x]]
        term = transform(body.term, lambda part: as_products(part, whole))
        stand: dict[tuple[Var, Places], Var] = {}
        for x in self.variables:
            for places in self._places(body, x):
                stand[x, places] = e = Var(f"#e{len(stand)}", "real", *member(x, places).shape)
                term = _with_member(term, x, places, e)
        if any(e.shape[1] is not ONE for e in stand.values()):
            raise Unmatched(term)
        errors, body = list(stand.values()), closed(term)
        means = {e: member(self.mean(x), places) for (x, places), e in stand.items()}
        for a, b in permutations(stand, 2):
            if body == closed(stand[a] * stand[b].T):
                yield from (substitute(term, means), self._between(a, b))
                return
        if not term.is_scalar:
            yield from self._of_array(term, stand, means)
            return
        squares = {use: as_square(body, e) for use, e in stand.items()}
        forms, traces = [], []
        for (a, one), (b, two) in product(squares.items(), repeat=2):
            fixed = (one.weight, one.left, one.inner or UNIT, one.outer)
            if one.right != UNIT or any(part.holds(*errors) for part in fixed):
                raise Unmatched(member(*a))
            if one.inner is not None:
                block = one.weighted(one.left.T, one.inner, two.left, one.outer)
                block = block if stand[a].is_scalar else sized(block, stand[a].shape[0])
                forms.append(stand[a].T * block.term * stand[b])
                traces.append(_trace(block * closed(self._between(b, a))))
        # The terms of first degree in x − m average to 0, and those of second are the forms.
        centre = substitute(term, means)
        sides = (substitute(term, {e: m + sign * e for e, m in means.items()}) for sign in (1, -1))
        self.prover.prove(add(*sides) / 2, add(centre, *forms))
        yield from (centre, *traces)

    def _of_array(
        self, term: Term, stand: dict[tuple[Var, Places], Var], means: dict[Var, Term]
    ) -> Iterator[Term]:
        """A vector or a matrix that is linear in one member x, or in xxᵀ."""
        if len(stand) != 1:
            raise Unmatched(term)
        ((use, e),) = stand.items()
        for m in multiplied_out(expand(term, e), e):
            places = [k for k, letter in enumerate(m.word) if letter.depends_on(e)]
            dependent, (rest, own) = [m.word[k] for k in places], m.split(e)
            if (dependent in ([], [e], [e.T]) and not own) or (
                not dependent and own == ((e, ONE),)
            ):
                yield substitute(m.term, means)
            elif dependent == [e, e.T] and places[1] == places[0] + 1 and not own:
                word = (*m.word[: places[0]], self._between(use, use), *m.word[places[1] + 1 :])
                yield from (substitute(m.term, means), replace(rest, word=word).term)
            else:
                raise Unmatched(term)


def _trace(m: Monomial) -> Term:
    """tr(xxᵀV) as xᵀVx."""
    first = next((k for k, letter in enumerate(m.word) if letter.shape[0] is ONE), None)
    if first is None:
        return Trace(m.term) if m.word else m.term
    form = multiply(*m.word[first:], *m.word[:first])
    return (replace(m, word=(), indices=()) * closed(form)).summed(m.indices).term


class StatisticAverager(Averager):
    """Any other variable. A term must be linear in one statistic of one member or entry."""

    def _opened(self, m: Monomial) -> Sequence[Monomial]:
        (x,) = self.variables
        if not m.holds(x):
            return [m]
        is_log = any(base.label == "log" for base, _ in m.split(x)[1])
        return multiplied_out(by_entries(m, x) if is_log else [m], x)

    def moment(self, of: Term) -> Var:
        """The symbol for a statistic of the variable's member, or of that member's entry."""
        (x,), point = self.variables, self.point(self.variables[0])
        loose = [i for i in of.free if isinstance(i, Index) and i not in self.plates[x]]
        is_signed = of.label == "log" or x.domain == "real"
        domain: Domain = "real" if is_signed else "positive" if of.is_scalar else "spd"
        if loose and of not in self.moments:
            name = self.names.new([moment_name(MEAN, of, (*self.plates[x], *loose))], domain).name
            new = symbol(name, domain, *point.shape, self.plates[x])
            self.moments[of] = Moment(At(new, *self.plates[x], *loose), of, of)
        return self._moment(of, domain, self.plates[x])

    def _average(self, body: Monomial) -> Iterator[Term]:
        (x,), point = self.variables, self.point(self.variables[0])
        rest, dependent = body.split(x)
        statistic = Monomial(scalars=dependent).term
        word = [part for part in letters(statistic) if part.depends_on(x)]
        if len(word) == 1 and isinstance(vector := diagonal_in(word[0], x), Stack):
            (mean,) = self._average(closed(vector.body))
            yield rest.term * substitute(
                statistic, {word[0]: Diag(stacked(closed(mean), vector.index).term)}
            )
            return
        found = self._places(body, x)
        if len(found) != 1:
            raise Unmatched(body.term)
        (places,), own = found, member(x, found[0])
        if not dependent and point.shape[1] is not ONE:  # a matrix, linear in x or in x⁻¹
            for form in (inverse, lambda y: y):
                if [part for part in body.word if part.depends_on(x)] == [form(own)]:
                    mean = member(self.moment(form(point)), places)
                    yield substitute(body.term, {form(own): mean})
                    return
        if point.shape[1] is not ONE:
            for form in (lambda y: log(Det(y)), inverse, lambda y: y):
                if word == [form(own)] and len(dependent) == 1:
                    mean = member(self.moment(form(point)), places)
                    yield rest.term * substitute(statistic, {form(own): mean})
                    return
            raise Unmatched(body.term)
        if not point.is_scalar:
            parts = (t for t in subterms(statistic) if isinstance(t, At) and t.is_scalar)
            if len(entries := {t for t in parts if t.base in (x, own)}) != 1:
                raise Unmatched(body.term)
            own, k = entries.pop(), entry_index(point.shape[0], point)
            places, point = (*places, own.indices[-1]), At(x, *self.plates[x], k)
        marked = substitute(statistic, {own: (mark := Var("#x"))})
        if marked.free != (mark,):
            raise Unmatched(body.term)
        yield rest.term * member(self.moment(substitute(marked, {mark: point})), places)
