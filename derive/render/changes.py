"""What a step changes, so that a page can show it in colour."""

from collections.abc import Iterator

from derive import terms
from derive.terms import Term


def changed(before: Term, after: Term) -> frozenset[Term]:
    """The parts of a line that are new since the line before, each as large as it can be read."""
    old = set(_written(before))
    frames = {(type(term), term.label) for term in old}

    def new(term: Term) -> list[Term]:
        if term in old or isinstance(term, terms.Number):
            return []
        parts = _visible(term)
        solid = [part for part in parts if not isinstance(part, terms.Number)]
        wrapper = isinstance(term, terms.Call | terms.Binder) and (type(term), term.label) in frames
        keeps = any(part in old and _visible(part) for part in solid)
        holds = any(isinstance(part, terms.Call | terms.Binder) for part in solid)
        if wrapper or (
            isinstance(term, terms.Plus | terms.Times) and (keeps or holds or len(solid) == 1)
        ):
            return [found for part in parts for found in new(part)]
        return [term]

    return frozenset(new(after))


def _visible(term: Term) -> tuple[Term, ...]:
    if isinstance(term, terms.Var | terms.Abbreviation):
        return ()
    return term.args[:1] if isinstance(term, terms.Binder) else term.args


def _written(term: Term) -> Iterator[Term]:
    yield term
    for part in _visible(term):
        yield from _written(part)
