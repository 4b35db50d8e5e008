"""Walk over terms and substitute into them, without capturing a bound variable."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from derive.terms.base import Like, Term, Var
from derive.terms.binders import Binder
from derive.terms.build import lift
from derive.terms.names import Abbreviation, Defined

V = TypeVar("V", bound=Var)


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct subterm once, after its own subterms."""
    return iter(_listed(roots))


@lru_cache(maxsize=512)
def _listed(roots: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(_gathered(roots, {}))


# The recursions of this module are no closures, each of which would be garbage in a cycle.
def _gathered(parts: tuple[Term, ...], seen: dict[Term, None]) -> dict[Term, None]:
    for term in parts:
        if term not in seen:
            if term.args:
                _gathered(term.args, seen)
            seen[term] = None
    return seen


def definitions(*roots: Term) -> list[Defined]:
    """The defined symbols in the terms, each after those that its value uses."""
    return [term for term in subterms(*roots) if isinstance(term, Defined)]


def transform(root: Term, rule: Callable[[Term], Term]) -> Term:
    """Rebuild from the leaves up, passing each node through `rule`. It does not mind binders."""
    done: dict[Term, Term] = {}
    for term in subterms(root):
        args = tuple(done[arg] for arg in term.args)
        done[term] = rule(term if args == term.args else term.func(*args))
    return done[root]


def unfold(root: Term) -> Term:
    """The term with every defined symbol and named density written out."""
    return transform(root, lambda term: term.value if isinstance(term, Abbreviation) else term)


def fresh(variable: V, *taken: Term) -> V:
    """The variable, primed until its name is that of nothing free in `taken`."""
    names = {free.name for term in taken for free in term.free}
    while variable.name in names:
        variable = variable.renamed(variable.name + "'")
    return variable


def substitute(root: Term, values: Mapping[Any, Like]) -> Term:
    """Replace the free occurrences of variables, or of whole subterms, all at once."""
    return _Substitution({key: lift(value) for key, value in values.items()}).visit(root)


class _Substitution:
    def __init__(self, table: dict[Term, Term]) -> None:
        self.table, self.done = table, dict(table)
        # A term that holds a key holds its last variable, if it has one.
        self.marks = {key.free[-1] for key in table} if all(key.free for key in table) else None

    def visit(self, term: Term) -> Term:
        if term not in self.done:
            if self.marks is not None and self.marks.isdisjoint(term.free):
                return term
            self.done[term] = self.under(term) if isinstance(term, Binder) else self.rebuild(term)
        return self.done[term]

    def rebuild(self, term: Term) -> Term:
        args = tuple(map(self.visit, term.args))
        return term if args == term.args else term.func(*args)

    def under(self, binder: Binder) -> Term:
        old = binder.variable
        inside = set(binder.body.free) - {old}
        inner = {key: value for key, value in self.table.items() if inside.issuperset(key.free)}
        new = old.of(old.label, *map(self.visit, old.args))
        arriving = list(inner.values())
        if any(free.name == new.name for value in arriving for free in value.free):
            new = fresh(new, binder.body, *arriving)
        body = substitute(binder.body, {**inner, old: new})
        return binder.func(body, new, *map(self.visit, binder.args[2:]))
