"""Moving one variable, or one member or entry of it, while all else stays.

When θⱼ moves by t, each θᵢ moves by [i = j]·t. The rules for sums then pick out the term of j.
"""

from collections.abc import Callable

from derive.algebra.context import domain_of
from derive.algebra.polynomial import OutOfReach
from derive.terms import (
    ONE,
    At,
    Basis,
    Binder,
    Index,
    Indicator,
    Product,
    Term,
    Times,
    Var,
    fresh,
    multiply,
    substitute,
)


def displacement(x: Var, indices: tuple[Term, ...], change: Term) -> Callable[[Term], Term | None]:
    """How each mention of x moves when its member or entry at `indices` moves by `change`."""
    members, entries = indices[: len(x.plates)], indices[len(x.plates) :]
    if entries:
        if x.domain in ("symmetric", "spd"):
            raise OutOfReach("one entry of a symmetric matrix cannot vary alone")
        places = iter(entries)
        row, column = (ONE if n is ONE else Basis(next(places), n) for n in x.shape)
        change = row * column.T * change

    def moved(term: Term) -> Term | None:
        if not x.plates:
            return change if term is x else None
        if not (isinstance(term, At) and term.base is x):
            return None
        if not members:
            raise OutOfReach(f"{x} is a family, and only a member of it can vary")
        same = [Indicator(a, "=", b) for a, b in zip(term.indices, members, strict=False)]
        inner = term.indices[len(members) :]
        return multiply(*same, At(change, *inner) if inner else change)

    return moved


def second_point(variables: list[Term], *beside: Term) -> dict[Term, Var]:
    """A new variable for each variable, member or entry, with its domain."""
    copies: dict[Term, Var] = {}
    for variable in variables:
        whole = variable.base if isinstance(variable, At) else variable
        if not isinstance(whole, Var):
            raise OutOfReach(f"{variable} is not a variable")
        is_entry = variable.shape != whole.shape
        domain = "positive" if is_entry and domain_of(whole) == "simplex" else whole.domain
        rows, columns = variable.shape
        copy = whole if variable is whole else Var(whole.name, domain, rows, columns)
        copies[variable] = fresh(copy.renamed(whole.name + "°°"), *beside, *copies.values())
    return copies


def moved(term: Term, copies: dict[Term, Var]) -> Term:
    """The term with each copy in the place of its variable."""
    for variable, copy in copies.items():
        if isinstance(variable, At) and isinstance(x := variable.base, Var):
            term = _displaced(term, x, displacement(x, variable.indices, copy - variable), variable)
        else:
            term = substitute(term, {variable: copy})
    return term


def _displaced(term: Term, x: Var, move: Callable[[Term], Term | None], member: Term) -> Term:
    if not term.depends_on(x):
        return term
    if (change := move(term)) is not None:
        return term + change
    if isinstance(term, Binder):
        bound = fresh(term.variable, term, member)
        term = term.func(substitute(term.body, {term.variable: bound}), bound, *term.args[2:])
    return term.func(*(_displaced(arg, x, move, member) for arg in term.args))


def own_factors(term: Term, member: At) -> Term:
    """A product less the factors that hold only other members: ∏ᵢ f(xᵢ) ∝ f(xⱼ) in xⱼ."""
    if isinstance(term, Times) and all(part.is_scalar for part in term.args):
        return multiply(*(own_factors(part, member) for part in term.args))
    if not (isinstance(term, Product) and term.depends_on(member.base)):
        return term
    index = fresh(term.index, term, member)
    body = substitute(term.body, {term.index: index})

    def only_at(part: Term, axis: int) -> bool:
        if isinstance(part, At) and part.base is member.base:
            inside = any(place.depends_on(part.base) for place in part.indices)
            return part.indices[axis : axis + 1] == (index,) and not inside
        if part is member.base or (isinstance(part, Binder) and part.variable is index):
            return not part.depends_on(member.base)
        return not part.depends_on(member.base) or all(only_at(arg, axis) for arg in part.args)

    for axis, place in enumerate(member.indices):
        if isinstance(place, Index) and place.args == index.args and only_at(body, axis):
            return own_factors(substitute(body, {index: place}), member)
    return Product(own_factors(body, member), index)
