"""The facts that a link may rest on: what is given, what the model demands, what is supposed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Literal, cast

from derive.bayes.proving import Prover
from derive.check.assumptions import Assumption, Notes, Support, Weight
from derive.check.elaborate import laws, properties
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import UNREAD, NotRead
from derive.check.notation.names import EQUALS, SIM, density_of, items
from derive.check.page import Place
from derive.check.page.approximations import subject_of
from derive.check.page.mentions import letter_of
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INFINITY,
    ONE,
    At,
    Fact,
    Index,
    Sum,
    Term,
    Times,
    Var,
    latex,
    subterms,
    text,
)
from derive.terms.claim import Claim
from derive.terms.isolate import quantities

_SIGNS: dict[str, Literal["=", "!=", ">", ">=", "<", "<="]] = {
    "=": "=", ":=": "=", r"\ne": "!=", ">": ">", r"\ge": ">=", "<": "<", r"\le": "<=",
}  # fmt: skip
_COMPLEMENTS = [("p", "q")] + [
    (f"{x}_{k}", f"{x}_{k + 1}") for x in ("p", "w", r"\pi", r"\omega") for k in (0, 1)
]

# Equations make points hard to find, so they are brought in only for a link that needs them.
EQUATIONS = Assumption("the equations that the page states", "equations", Support.DEFAULT)


def facts_for(reader: Reader, claim: Claim) -> tuple[Fact, ...]:
    """Those that bear on a claim that this reader has read."""
    if reader.abstract:
        known = given(changed(reader, abstract=None))
        return tuple(x for x in known if {*x.difference.free} <= {*claim.free})
    for fact in (x for x in reader.notes.conditions if not x.difference.free):
        if Prover(()).refutes(fact):
            raise NotRead(f"it would take {text(fact)}")
    names = {x.name for x in claim.free}
    facts = [*claim.facts, *given(reader), *reader.notes.conditions, *_supports(reader, names)]
    facts += _supposed(reader, claim, names)
    if (said := [*properties.stated(reader, claim)]) and reader.notes.choose(EQUATIONS):
        reader.notes.used.pop(EQUATIONS)
        reader.notes.premises |= {x: Assumption(f"{x}, as the text says") for x in said}
        facts += said
    match [x for x in claim.free if isinstance(x, Index)]:
        case [i, j]:
            ways = [(f"{i} ≠ {j}", r"\ne"), (f"{i} = {j}", "=")]
            if not any({*x.keys(x.members)} == {i.name, j.name} for x in _beside(reader)):
                ways.pop()  # many a slip vanishes there
            options = (
                Assumption(a, "indices", declaration=f"given {i.name} {b} {j.name}")
                for a, b in ways
            )
            if k := reader.notes.choose(*options):
                facts.append(Fact(i, _SIGNS[ways[k - 1][1]], j))
    facts += _totals(reader, claim)
    reached = set(claim.free)
    while (
        new := {
            x for fact in facts if reached & {*fact.difference.free} for x in fact.difference.free
        }
        - reached
    ):
        reached |= new
    return tuple(x for x in dict.fromkeys(facts) if reached & {*x.difference.free})


def so_far(reader: Reader) -> tuple[Fact, ...]:
    """What is given, and what the reading has needed up to now."""
    return tuple(dict.fromkeys((*given(reader), *reader.notes.conditions)))


def _beside(reader: Reader) -> list[Place]:
    return [reader.page.places[k] for k in reader.place.wording.sentence.slots]


def _totals(reader: Reader, claim: Claim) -> Iterator[Fact]:
    """Numbers of which nothing is said may add up to 1, if they weigh logarithms, or are a pair
    such as p and q."""
    weights: list[Term] = []
    sums = (x for x in subterms(claim.left) if isinstance(x, Sum) and isinstance(x.body, Times))
    for total in (x for x in sums if any(y.label == "log" for y in x.body.args)):
        for x in total.body.args:
            if isinstance(x, At) and x.indices == (total.index,) and x.base in reader.notes.guessed:
                weights.append(Sum(x, total.index))
    free = {x.name: x for x in claim.free if x in reader.notes.types and x.is_scalar}
    free = {name: x for name, x in free.items() if x.domain != "natural"}
    weights += (free[a] + free[b] for a, b in _COMPLEMENTS if a in free and b in free)
    for own in (Fact(x, "=", ONE) for x in weights):
        if reader.notes.rival(text(own), declaration=f"given {latex(own.left)} = 1"):
            yield own


def relations(reader: Reader, statement: t.Calculation) -> list[Fact]:
    """A statement's links as facts. Reading them leaves no trace in the reader's notes."""
    aside, facts = reader.aside(), []
    for link, sides in zip(statement.links, pairwise(statement.members), strict=True):
        if link.sign not in _SIGNS:
            raise NotRead(f"{link.sign} is not a relation that a hypothesis can have", link.span)
        for left, right in ((a, b) for a in items(sides[0]) for b in items(sides[1])):
            claim = compared(aside.term(left), aside.term(right))
            facts.append(Fact(claim.left, _SIGNS[link.sign], claim.right))
    return [x for x in facts if not _says_finite(x)]


def _says_finite(fact: Fact) -> bool:
    """Whether it is x < ∞ or x > −∞, for a variable, which is finite anyway."""
    is_endless = fact.left is INFINITY or fact.right is -INFINITY
    is_plain = any(isinstance(x, Var) for x in (fact.left, fact.right))
    return is_endless and is_plain and fact.relation == ">"


def given(reader: Reader) -> list[Fact]:
    """The `given` lines that neither define a symbol nor state a law."""
    scope, facts = reader.scope, []
    statements = [
        x.statement
        for x in scope.givens
        if x.statement.links[0] not in reader.page.definitions.by_link
    ]
    habits = (x.statement for x in scope.habits)
    statements += (x for x in habits if not reader.key(x.members[0]) or x.links[0].sign != "=")
    for statement in statements:
        if statement.links[0].sign != SIM and not density_of(statement.members[0]):
            try:
                facts += relations(reader, statement)
            except UNREAD:
                keys = (key for x in statement.members for key in reader.place.mentions(x))
                if reader.notes.explained.intersection(keys):
                    reader.notes.doubt(f"`given {statement.span.text}` can't be used", Weight.TOTAL)
    return facts


def _supports(reader: Reader, names: set[str]) -> list[Fact]:
    """What the model's laws demand of these variables, such as Σyⱼ = n or ν > d − 1."""
    aside = reader.aside()
    for factor in reader.model.factors:
        family = factor.written[0].law.family if factor.written else None
        if family and family.is_restricted and names & {*factor.variables, *factor.parents}:
            with suppress(*UNREAD):
                laws.of_factor(aside, factor)
    return [x for x in aside.notes.conditions if names & _names(x)]


def _supposed(reader: Reader, claim: Claim, names: set[str]) -> list[Fact]:
    """The page's lone relations among the claim's symbols. Those it only may mean are rivals."""
    notes, facts, letters = reader.notes, [], set(map(letter_of, names))
    for place, basis in reader.page.premises(reader.place):
        if letters.isdisjoint(map(letter_of, place.mentioned)) or _is_solved(reader, place):
            continue
        found = [x for x in _stated(reader, place) if {*claim.free} & {*x.difference.free}]
        link, is_near = place.links[0], reader.place.shares_sentence(place)
        is_in_force = reader.place.is_short or reader.place.is_near(place)
        is_in_force &= place.passage == reader.place.passage
        is_taken_in = spell(place.head) in notes.explained or subject_of(place.head)
        if notes.is_derived and is_taken_in and not place.is_bound:
            continue  # a count or a factor, whose meaning the reading has taken in
        if not found and (
            is_near or (is_in_force and link.sign == "=" and link not in reader.page.fallen)
        ):
            notes.doubt(
                f"it may rest on line {place.line}", Weight.FIRM if is_near else Weight.SLIGHT
            )
        words = f"{' '.join(place.statement.span.text.split())} (line {place.line})"
        premise = Assumption(words, link, basis, f"given {place.statement.span.text}", link)
        found = [x for x in found if {x.left, x.right} != {claim.left, claim.right}]
        option = premise if basis is Support.RIVAL else EQUATIONS if link.sign in EQUALS else None
        if found and (option is None or notes.choose(option)):
            notes.premises |= dict.fromkeys(found, premise)
            notes.used.pop(option or premise, None)
            facts += found
    return facts


def _is_solved(reader: Reader, place: Place) -> bool:
    """Whether it is about the unknown that is being solved for, and so says nothing of the rest."""
    is_beside = reader.notes.solving and place.formula is reader.place.formula
    return bool(is_beside) or place.links[0] in reader.notes.solving


def _stated(reader: Reader, place: Place) -> list[Fact]:
    """An earlier statement as facts, in the reader's types. A formula that is on trial is no part
    of them."""
    defined = map(reader.page.definitions.by_link.get, reader.place.links)
    own = frozenset(x.key for x in defined if x and reader.notes.is_derived)
    memo, mark = reader.page.memo, ("facts", place, reader.scope, reader.place.passage, own)
    if mark not in memo:
        memo[mark], notes = [], Notes(settled=reader.notes.settled)
        with suppress(*UNREAD):
            inner = changed(reader, notes=notes, unfolding=reader.unfolding | own)
            memo[mark] = relations(inner, place.statement)
    return cast(list[Fact], memo[mark])


def _names(fact: Fact) -> set[str]:
    return {x.name for x in quantities(fact.left, fact.right)} or {
        x.name for x in fact.difference.free
    }
