"""Claims about order: that one side is the larger, or that two objectives peak at one place."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import cast

from derive.bayes.family import domain_facts
from derive.bayes.moments import peak
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import atoms, engine, premises
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import NotRead
from derive.check.infer.usage import domain_of
from derive.check.notation.names import items, variable_name
from derive.records import changed
from derive.syntax import tree as t
from derive.terms import Domain, Term, Var, exp, log
from derive.terms.claim import Claim

_WAYS = [
    Assumption(words, "objective", Support.DEFAULT)
    for words in ("a positive factor dropped", "a logarithm taken", "a logarithm undone")
]
_DOMAINS = {"signed": "real", "positive": "positive", "probability": "probability"}


@dataclass(frozen=True)
class Inequality:
    left: t.Node
    sign: str
    right: t.Node

    def __call__(self, reader: Reader) -> Claim:
        sides = [self.left, self.right]
        reader = atoms.entering(reader, sides, ()) if reader.abstract else reader
        claim = compared(*map(reader.member, sides if self.sign in (">", r"\ge") else sides[::-1]))
        if not all(map(reader.scope.declares, reader.place.mentioned - reader.indices)):
            reader.notes.doubt(
                "it may be a condition, or hold for the values at hand", Weight.SLIGHT
            )
        if not claim.left.is_scalar:
            raise NotRead("an order between vectors or matrices is out of reach")
        return replace(claim, relation=">" if self.sign in "<>" else ">=")


def is_optimum(node: t.Node) -> bool:
    return isinstance(node, t.Big) and node.operator in ("argmax", "argmin")


def optimum(reader: Reader, node: t.Big) -> Term:
    """The one place where an objective turns."""
    below, domain = node.below, None
    match below:
        case t.Relation((">",), (x, t.Numeral(0))):
            below, domain = x, "positive"
        case t.Relation(("<", "<"), (t.Numeral(0), x, t.Numeral(1))):
            below, domain = x, "probability"
        case t.Relation((r"\in",), (x, space)) if (own := domain_of(space)) and not own[1]:
            below, domain = (x, _DOMAINS[own[0]]) if own[0] in _DOMAINS else (None, None)
    if below is None or not variable_name(below):
        raise NotRead("the range of this optimum is out of reach", node.span)
    inner, variable = reader.under(below, cast(Domain | None, domain))
    value = changed(inner, varying=frozenset([variable.name])).term(node.body) * (
        1 if node.operator == "argmax" else -1
    )
    return turning(reader, value, variable, exp(value))


def turning(reader: Reader, value: Term, x: Var, kernel: Term) -> Term:
    """Where a function peaks. For a vector, its exponential must be a normal `kernel`."""
    if not x.is_scalar:
        for _, law in engine.recognised(reader, kernel, x):
            if law.family.support == "real" and "mean" in law.parameters:
                return law["mean"]
        raise NotRead("this optimum is out of reach")
    facts = premises.so_far(reader)
    if not (found := peak(value, x, facts) or peak(log(value), x, facts)):
        raise NotRead("this optimum is out of reach")
    reader.notes.need(found.conditions)
    reader.notes.conditions += domain_facts(found.value, x.domain)
    return found.value


def same_optimum(reader: Reader, left: t.Big, right: t.Big) -> Claim:
    """That one objective rises with the other: less a constant, scaled, or as its logarithm."""
    nodes = items(left.below) if left.below else ()
    if left.below != right.below or not (nodes and all(map(variable_name, nodes))):
        raise NotRead("the two optima are not plainly over the same variables")
    reader.notes.doubt("the objectives may be related in another way", Weight.SLIGHT)
    variables: list[Term] = []
    if reader.abstract:
        reader = atoms.entering(reader, [left.body, right.body], nodes)
        variables += atoms.varying(nodes)
    for node in nodes if not reader.abstract else ():
        reader, variable = reader.under(node)
        variables.append(variable)
    a, b = (reader.term(x.body) for x in (left, right))
    signs = [1 if x.operator == "argmax" else -1 for x in (left, right)]
    way = reader.notes.choose(*_WAYS)
    a, b = log(a) if way == 2 else a, log(b) if way == 3 else b
    if not (a.depends_on(*variables) and b.depends_on(*variables)):
        raise NotRead("how the objectives depend on their variables is not known")
    return Claim(
        signs[0] * a, "propto" if way == 1 else "offset", signs[1] * b, (), tuple(variables)
    )
