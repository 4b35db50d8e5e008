"""Read a family's natural parameters off a kernel: log p(x) = Σₖ ⟨ηₖ, Tₖ(x)⟩."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from derive.bayes.families import FAMILIES, entry_index
from derive.bayes.family import HOLE, Family, Law, is_binary, variable_of
from derive.bayes.kernel import Kernel, Line, Unmatched, opened, partition
from derive.bayes.squares import letters
from derive.monomials import (
    Monomial,
    atom,
    closed,
    expand,
    is_symmetric,
    product,
    tidy,
    total,
)
from derive.terms import (
    ONE,
    Call,
    Indicator,
    Maximum,
    Number,
    Plus,
    Power,
    Stack,
    Term,
    Times,
    Trace,
    identity,
    lift,
    log,
    substitute,
    subterms,
    transform,
    zeros,
)

Coefficients = dict[Term, Term]


def multiplied_out(kernel: Kernel, x: Term) -> list[Monomial]:
    """The kernel with every bracket that holds x opened, squared ones too, and with
    xᶜ = cx + 1 − c for a binary c."""
    variable = variable_of(x)

    def rule(term: Term) -> Term:
        if isinstance(term, Power) and term.is_scalar and term.args[0].depends_on(variable):
            base, power = term.args
            if power is Number(2):
                return Times(base, base)
            if is_binary(power):
                return power * base + 1 - power
        return term

    return [p for m in opened(kernel, x) for p in expand(transform(m.term, rule), variable)]


def coefficients(kernel: Kernel, x: Term) -> Coefficients:
    """η by statistic, for whatever statistics the kernel has."""
    groups: dict[Term, list[Monomial]] = {}
    for m in partition(multiplied_out(kernel, x), x)[0]:
        statistic, coefficient = _pair(m, x)
        groups.setdefault(statistic, []).append(coefficient)
    found = {statistic: tidy(total(group)) for statistic, group in groups.items()}
    return {
        statistic: eta if eta.shape[1] is ONE or is_symmetric(eta) else (eta + eta.T) / 2
        for statistic, eta in found.items()
    }


def _pair(monomial: Monomial, x: Term) -> tuple[Term, Monomial]:
    """A monomial as ⟨η, T(x)⟩."""
    variable = variable_of(x)
    rest, dependent = monomial.split(variable)
    statistic = Monomial(scalars=dependent).term
    word = letters(statistic) if isinstance(statistic, Trace | Times) else ()
    places = [k for k, letter in enumerate(word) if letter.depends_on(variable)]
    if x.shape[1] is not ONE and len(places) == 1 and not word[places[0]].is_scalar:
        # The trace trick: aᵀ T b = tr(b aᵀ T).
        rotated = product(map(atom, (*word[places[0] + 1 :], *word[: places[0]])))
        eta = replace(rest, indices=()) * (
            rotated if rotated.word else closed(identity(x.shape[0]))
        )
        statistic, rest = word[places[0]], eta.summed(rest.indices)
    entries = [k for k in rest.indices if x.shape == (k.last, ONE) and x[k] in subterms(statistic)]
    if len(entries) == 1:
        k, common = entries[0], entry_index(x.shape[0], x)
        entry = replace(rest, indices=tuple(index for index in rest.indices if index is not k))
        statistic = Stack(substitute(statistic, {k: common}), common)
        rest = closed(Stack(entry.term, k))
    if statistic.depends_on(*rest.indices):
        raise Unmatched(monomial.term)
    return statistic, rest


def _match(pattern: Term, term: Term, x: Term) -> list[Term] | None:
    """What stands in each hole of a statistic, if the term is that statistic."""
    variable = variable_of(x)
    if not pattern.depends_on(HOLE):
        return [] if tidy(pattern) is tidy(term) else None
    if pattern is HOLE:
        return None if term.depends_on(variable) else [term]
    if isinstance(pattern, Plus):
        shift = tidy(term - substitute(pattern, {HOLE: 0}))
        return None if shift.depends_on(variable) else [shift]
    if isinstance(pattern, Stack) and isinstance(term, Stack):
        entries = _match(pattern.body, term.body, x)
        return entries and [tidy(Stack(e, term.index)) for e in entries]
    if (type(pattern), pattern.label) != (type(term), term.label):
        return None
    parts = [_match(p, t, x) for p, t in zip(pattern.args, term.args, strict=True)]
    return None if None in parts else [hole for part in parts for hole in part or ()]


def _read(family: Family, found: Coefficients, x: Term) -> tuple[list[Term], list[Term]] | None:
    """The arguments of `from_natural`, and the statistics that the family has no place for."""
    assert family.statistics is not None
    etas: list[Term] = []
    holes: list[Term] = []
    left = dict(found)
    for statistic in family.statistics(x):
        matches = ((t, _match(statistic, t, x)) for t in left)
        term, filling = next((pair for pair in matches if pair[1] is not None), (None, None))
        if term is None and (statistic.depends_on(HOLE) or family.support == "count"):
            return None
        etas.append(zeros(*statistic.shape) if term is None else left.pop(term))
        holes += filling or ()
    return etas + holes, list(left)


def fit(found: Coefficients, x: Term, support: str, prior: Law | None) -> Iterator[Law]:
    """The members of families that have these coefficients, the prior's family first.

    Raises `Unmatched` where there is none, with the term that is in the way of the nearest.
    """
    unmatched_terms = []
    for family in dict.fromkeys((*([prior.family] if prior else []), *FAMILIES)):
        fits = family.support == support and (family.shaped_like is None) == x.is_scalar
        if fits and family.statistics and (reading := _read(family, found, x)):
            parameters = () if reading[1] else family.from_natural(*reading[0])
            if reading[1] or parameters:
                unmatched_terms.append(reading[1])
            if parameters:
                values = zip(family.parameters, parameters, strict=True)
                # A parameter that the kernel does not show, such as a number of trials, stays.
                old = prior.parameters if prior else {}
                yield family(*(old[k] if v is None else tidy(lift(v)) for k, v in values))
    if all(unmatched_terms):
        statistic = min(unmatched_terms, key=len, default=list(found))[0]
        raise Unmatched(paired(found[statistic], statistic).term)


def paired(eta: Term, statistic: Term) -> Monomial:
    """⟨η, T⟩."""
    if isinstance(statistic, Stack):
        return closed(eta[statistic.index] * statistic.body).summed([statistic.index])
    return closed(eta * statistic if statistic.is_scalar else Trace(eta * statistic))


def merge_bounds(kernel: Kernel, x: Term) -> list[Line]:
    """x is above each of several bounds if it is above the largest."""
    bounds, rest = [], []
    for m in kernel:
        bound = _match(log(Indicator(HOLE, "<=", x)), replace(m, indices=()).term, x)
        if bound:
            bounds.append(reduce(Maximum, m.indices, bound[0]))
        else:
            rest.append(m)
    if not bounds:
        return []
    largest = reduce(lambda a, b: Call("max", a, b), bounds)
    return [([*rest, atom(log(Indicator(largest, "<=", x)))], ("keep the largest lower bound",))]
