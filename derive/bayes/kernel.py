"""A kernel is a density up to a constant factor, held as the monomials of its logarithm.

So a product of densities is a list, a product over a plate is a summed index, and dropping a
constant factor is dropping a monomial.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from derive.bayes.derivation import Reason
from derive.bayes.family import plates_of, product_over, variable_of
from derive.monomials import (
    MINUS_ONE,
    Monomial,
    as_powers,
    atom,
    close,
    closed,
    expand,
    logarithms,
    merge,
    spare_index,
    tidy,
    total,
)
from derive.terms import (
    ONE,
    Abbreviation,
    At,
    Binder,
    Call,
    Defined,
    Density,
    Det,
    Diag,
    Index,
    Indicator,
    Power,
    Stack,
    Term,
    Times,
    Trace,
    Var,
    add,
    exp,
    log,
    multiply,
    substitute,
    subterms,
    transform,
)
from derive.terms.base import Relation

Kernel: TypeAlias = Sequence[Monomial]
# A kernel rewritten, and why it is still the same.
Line: TypeAlias = tuple[Kernel, Reason]
# Each order's negation, its mirror image, and the mirror image of its negation.
_ORDERS: dict[str, tuple[Relation, Relation, Relation]] = {
    "<": (">=", ">", "<="), "<=": (">", ">=", "<"), ">": ("<=", "<", ">="), ">=": ("<", "<=", ">"),
}  # fmt: skip


class Unmatched(Exception):
    """A term of a log density that the family being tried has no place for.

    `kernel` is that log density, once it is known.
    """

    def __init__(self, term: Term, kernel: Kernel = ()) -> None:
        self.term, self.kernel = term, kernel


class Tangled(Unmatched):
    """A term that ties variables together, so that they cannot be taken one at a time."""


class Unwieldy(Unmatched):
    """A term that has grown too large to go on with."""


def log_kernel(density: Term) -> Kernel:
    return expand(log(density))


def written_out(term: Term, only: Sequence[Term] | None = None) -> Term:
    """Put in the formula of each named density, or of those at some points."""

    def rule(part: Term) -> Term:
        return (
            part.value
            if isinstance(part, Density) and (only is None or part.point in only)
            else part
        )

    return transform(term, rule)


def laid_open(term: Term, *variables: Term) -> Term:
    """Put in the value of each defined symbol that holds one of the variables."""

    def rule(part: Term) -> Term:
        return part.value if isinstance(part, Defined) and part.depends_on(*variables) else part

    return transform(term, rule)


def _comparisons(*terms: Term) -> list[Indicator]:
    """Those that have one outcome in the whole of a term, and so stand in no sum."""
    found = [term for term in terms if isinstance(term, Indicator) and term.label in _ORDERS]
    parts = [
        part for term in terms if not isinstance(term, Binder | Abbreviation) for part in term.args
    ]
    return found + _comparisons(*parts) if parts else found


def by_cases(term: Term) -> Term:
    """Each density whose parameters hold a comparison, as a product over its two outcomes.

    So Poisson(y | a 𝟙(i ≤ m) + b 𝟙(m < i)) is Poisson(y | a)^𝟙(i ≤ m) Poisson(y | b)^𝟙(m < i).
    """

    def rule(part: Term) -> Term:
        steps = _comparisons(*part.parameters) if isinstance(part, Density) else ()
        if not steps:
            return part
        (a, b), label = steps[0].args, steps[0].label
        opposite, mirrored, both = _ORDERS[label]
        yes = [steps[0], Indicator(b, mirrored, a)]
        no = [Indicator(a, opposite, b), Indicator(b, both, a)]
        first, second = (
            rule(tidy(substitute(part, dict.fromkeys(true, 1) | dict.fromkeys(false, 0))))
            for true, false in ((yes, no), (no, yes))
        )
        return first ** yes[0] * second ** next((step for step in no if step in steps), no[0])

    return transform(term, rule)


def rewritten(kernel: Kernel, values: dict[Term, Term]) -> list[Monomial]:
    """The kernel with values put in for variables or subterms."""
    return merge(part for m in kernel for part in expand(substitute(m.term, values)))


def opened(kernel: Kernel, point: Term) -> list[Monomial]:
    """The kernel with the brackets that hold the point's variable multiplied out."""
    x = variable_of(point)
    return merge(part for m in kernel for part in (expand(m.term, x) if m.holds(x) else (m,)))


def partition(kernel: Kernel, *points: Term) -> tuple[list[Monomial], list[Monomial]]:
    """The monomials that hold the points' variables, and the constants."""
    variables = [variable_of(point) for point in points]
    return (
        [m for m in kernel if m.holds(*variables)],
        [m for m in kernel if not m.holds(*variables)],
    )


def _bracketed(terms: Kernel) -> Term:
    """A sum with its common factor out, and with −½ out if that is the factor of a square."""
    half = Fraction(-1, 2)
    if any(m.number == half for m in terms) and any(m.number > 0 for m in terms):
        return (close(m * (1 / half) for m in terms) * half).term
    return close(terms).term


def as_density(kernel: Kernel) -> Term:
    """Powers, each base once, times one exponential."""
    powers, rest = as_powers(kernel)
    return multiply(*powers, *([exp(_bracketed(rest))] if rest else []))


def as_log_density(kernel: Kernel) -> Term:
    """Logarithms, each base once and like beside like, plus the other terms."""
    logs, rest = logarithms(kernel)
    kinds = [base.label if isinstance(base, Call) else type(base) for base, _, _ in logs]
    terms = [(closed(weight) * atom(log(base))).summed(outer) for base, weight, outer in logs]
    ranked = sorted(
        zip(kinds, terms, strict=True), key=lambda p: (kinds.index(p[0]), p[1].number < 0)
    )
    return add(total(term for _, term in ranked), _bracketed(rest))


def as_fraction(kernel: Kernel) -> Term:
    """A density with its divisors below the line, and like powers together: √(2πσ²/n)."""
    logs, rest = logarithms(kernel)
    groups: dict[tuple[Term, tuple[Index, ...]], tuple[list[Term], list[Term]]] = {}
    for base, weight, outer in logs:
        below = closed(weight).number < 0
        groups.setdefault((tidy(-weight) if below else weight, outer), ([], []))[below].append(base)
    top, bottom = groups.pop((ONE, ()), ([], []))
    for (power, outer), (over, under) in groups.items():
        base = multiply(*over) / multiply(*under) if over else multiply(*under)
        (top if over else bottom).append(product_over(base**power, outer))
    return multiply(*top) / multiply(*bottom) * (exp(_bracketed(rest)) if rest else 1)


def _uses(monomial: Monomial, x: Term) -> list[Term]:
    """The members of x in a monomial, or x itself where it is used whole."""
    members = [t for t in subterms(*monomial.factors) if isinstance(t, At) and t.base is x]
    whole = any(
        part is x or (x in part.args and part not in members)
        for factor in monomial.factors
        for part in subterms(factor)
        if part is not x or factor is x
    )
    return [x] if whole else [*members]


def diagonal_in(letter: Term, x: Term) -> Term | None:
    """The vector of a diagonal matrix that holds x, or of the inverse of one."""
    is_inverse = isinstance(letter, Power) and letter.args[1] is MINUS_ONE
    matrix = letter.args[0] if is_inverse else letter
    if not (isinstance(matrix, Diag) and matrix.depends_on(x)):
        return None
    k = spare_index(Index("k", matrix.shape[0]), matrix)
    return Stack(tidy(At(matrix.args[0], k) ** (-1 if is_inverse else 1)), k)


def by_entries(m: Monomial, x: Term) -> list[Monomial]:
    """log |diag x| and tr(A diag x) as sums over the entries of x."""
    rest, dependent = m.split(x)
    if len(dependent) != 1 or dependent[0][1] is not ONE:
        return [m]
    base = dependent[0][0]
    is_log = base.label == "log" and isinstance(base.args[0], Det)
    inner = base.args[0].args[0] if is_log else base.args[0] if isinstance(base, Trace) else base
    word = inner.args if isinstance(inner, Times) and not is_log else (inner,)
    places = [k for k, letter in enumerate(word) if letter.depends_on(x)]
    if len(places) != 1 or (vector := diagonal_in(word[places[0]], x)) is None:
        return [m]
    k = spare_index(Index("k", vector.shape[0]), m.term, *m.indices)
    entry, others = tidy(vector[k]), (*word[places[0] + 1 :], *word[: places[0]])
    cut = next((j + 1 for j, letter in enumerate(others) if letter.shape[1] is ONE), 0)
    if cut:
        entry *= At(multiply(*others[:cut]), k) * At(multiply(*others[cut:]).T, k)
    elif others:
        entry *= At(multiply(*others), k, k)
    parts = expand(replace(rest, indices=()).term * (log(entry) if is_log else entry))
    return [part.summed((*m.indices, k)) for part in parts]


def sorted_by_label(kernel: Kernel, x: Term, plates: Sequence[Index]) -> list[Monomial]:
    """Rewrite f(x[z]) as Σₖ 1[z = k] f(x[k]) wherever the index z is a label and not a plate."""
    result = []
    for m in (part for whole in kernel for part in (by_entries(whole, x) if plates else [whole])):
        uses = _uses(m, x)
        if len(uses) == 1 and isinstance(uses[0], At):
            places = list(uses[0].indices)
            for axis, (label, k) in enumerate(zip(uses[0].indices, plates, strict=False)):
                if not isinstance(label, Index) or label.args != k.args:
                    if any(v.name == k.name for factor in m.factors for v in factor.free):
                        k = spare_index(k, *m.factors)
                    old, places[axis] = At(x, *places), k
                    # A number or an index is this label only where it picks the member.
                    values: dict[Term, Term]
                    values = (
                        {label: k}
                        if isinstance(label, At) or type(label) is Var
                        else {old: At(x, *places)}
                    )
                    body = replace(m, indices=()).substituted(values)
                    m = (atom(Indicator(label, "=", k)) * body).summed((k, *m.indices))
        result.append(m)
    return result


def of_member(kernel: Kernel, point: Term) -> list[Monomial]:
    """Of a sum over a plate's members, the terms of the one at `point`.

    Raises `Tangled` where a term holds several members, which are then not independent.
    """
    plates = plates_of(point)
    result = []
    for m in kernel if plates else ():
        uses = _uses(m, variable_of(point))
        if len(uses) != 1 or not isinstance(uses[0], At):
            raise Tangled(m.term, kernel)
        found = uses[0].indices
        if not all(index in m.indices for index in found) or len(set(found)) < len(plates):
            raise Tangled(m.term, kernel)
        others = tuple(index for index in m.indices if index not in found)
        renaming: dict[Term, Term] = dict(zip(found, plates, strict=True))
        renaming |= {
            i: spare_index(i, point, *m.factors)
            for i in others
            if i.name in [j.name for j in plates]
        }
        result.append(replace(m, indices=others).substituted(renaming))
    return result if plates else list(kernel)


def of_members(kernel: Kernel, points: Sequence[Term]) -> list[Monomial]:
    """The terms that hold any of these members, each term once."""
    found = list[Monomial]()
    for point in points:
        own, kernel = partition(kernel, point)
        found += of_member(sorted_by_label(own, variable_of(point), plates_of(point)), point)
    return found


def over_plates(kernel: Kernel, plates: Sequence[Index]) -> list[Monomial]:
    """The inverse of `of_member`."""
    return [m.summed(plates) for m in kernel]
