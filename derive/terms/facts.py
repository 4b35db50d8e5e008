"""Hypotheses and side conditions, as a person would state them."""

from derive.terms.base import Fact, Term
from derive.terms.build import add
from derive.terms.nodes import ZERO, Number, Plus, Times


def balanced(fact: Fact) -> Fact:
    """a > 1, of a − 1 > 0."""
    if not (isinstance(fact.left, Plus) and fact.left.is_scalar and fact.right is ZERO):
        return fact
    taken = [part for part in fact.left.args if _is_negative(part)]
    rest = (part for part in fact.left.args if part not in taken)
    return Fact(add(*rest), fact.relation, add(*(-part for part in taken)))


def _is_negative(term: Term) -> bool:
    first = term.args[0] if isinstance(term, Times) else term
    return isinstance(first, Number) and first.value < 0
