"""Walk over terms and substitute into them, without capturing a bound variable."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from derive.terms.base import Like, Term, Var
from derive.terms.binders import Binder
from derive.terms.build import lift
from derive.terms.names import Abbreviation, Defined

V = TypeVar("V", bound=Var)


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct subterm once, after its own subterms."""
    seen: dict[Term, None] = {}

    def visit(parts: tuple[Term, ...]) -> None:
        for term in parts:
            if term not in seen:
                visit(term.args)
                seen[term] = None

    visit(roots)
    return iter(seen)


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
    table: dict[Term, Term] = {key: lift(value) for key, value in values.items()}
    done = dict(table)
    # A term that holds a key holds its last variable, if it has one.
    marks = {key.free[-1] for key in table} if all(key.free for key in table) else None

    def visit(term: Term) -> Term:
        if term not in done:
            if marks is not None and marks.isdisjoint(term.free):
                return term
            done[term] = under(term) if isinstance(term, Binder) else rebuild(term)
        return done[term]

    def rebuild(term: Term) -> Term:
        args = tuple(map(visit, term.args))
        return term if args == term.args else term.func(*args)

    def under(binder: Binder) -> Term:
        old = binder.variable
        inside = set(binder.body.free) - {old}
        inner = {key: value for key, value in table.items() if inside.issuperset(key.free)}
        new = old.of(old.label, *map(visit, old.args))
        arriving = list(inner.values())
        if any(free.name == new.name for value in arriving for free in value.free):
            new = fresh(new, binder.body, *arriving)
        body = substitute(binder.body, {**inner, old: new})
        return binder.func(body, new, *map(visit, binder.args[2:]))

    return visit(root)
