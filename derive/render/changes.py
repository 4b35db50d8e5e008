"""What a step changes, so that a page can show it in colour."""

from derive import terms
from derive.terms import Term
from derive.terms.written import visible, written


def changed(before: Term, after: Term) -> frozenset[Term]:
    """The parts of a line that are new since the line before, each as large as it can be read."""
    old = set(written(before))
    frames = {(type(term), term.label) for term in old}

    def new(term: Term) -> list[Term]:
        if term in old or isinstance(term, terms.Number):
            return []
        parts = visible(term)
        solid = [part for part in parts if not isinstance(part, terms.Number)]
        match term:
            case terms.Call() | terms.Binder():
                look_inside = (type(term), term.label) in frames
            case terms.Plus():
                look_inside = any(part in old and visible(part) for part in solid)
            case terms.Times():
                framed = any(isinstance(part, terms.Call | terms.Binder) for part in solid)
                look_inside = framed or len(solid) == 1
            case _:
                look_inside = False
        if look_inside:
            return [found for part in parts for found in new(part)]
        return [term]

    return frozenset(new(after))
