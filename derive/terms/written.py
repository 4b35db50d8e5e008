"""A term as a reader sees it: without what its names stand for."""

from collections.abc import Iterator

from derive.terms.base import Term, Var
from derive.terms.binders import Binder
from derive.terms.names import Abbreviation


def visible(term: Term) -> tuple[Term, ...]:
    """The parts of a term. A symbol has none, and a named density is one thing."""
    if isinstance(term, Var | Abbreviation):
        return ()
    return term.args[:1] if isinstance(term, Binder) else term.args


def written(term: Term) -> Iterator[Term]:
    """The term and each visible part, as often as it stands there."""
    yield term
    for part in visible(term):
        yield from written(part)
