"""Properties that the text gives a symbol or denies it, as facts about a claim's variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import cast

from derive.check.elaborate.reader import Reader
from derive.check.errors import UNREAD
from derive.check.notation.names import name_of
from derive.check.page import properties
from derive.check.page.mentions import letter_of
from derive.check.page.places import NEAR
from derive.terms import ONE, ZERO, Fact, Index, Number, Sum, Var, identity, substitute
from derive.terms.claim import Claim
from derive.terms.isolate import quantities

_OF_MATRICES = ("symmetric", "orthogonal", "idempotent", "skew")
_STATED = ("total", "centred", "unit", "commuting")  # the others are types


def stated(reader: Reader, claim: Claim) -> Iterator[Fact]:
    """What the text says of the claim's variables."""
    page, place = reader.page, reader.place
    if (mark := ("properties", place)) not in page.memo:
        page.memo[mark] = list(properties.stated(page.places, place))
    for said in cast(list[properties.Said], page.memo[mark]):
        whole = [x for x in _named(claim, said) if not _may_be_part(reader, x)]
        yield from _facts(said.name, whole, claim) if said.name in _STATED else ()


def _may_be_part(reader: Reader, x: Var) -> bool:
    """Whether the members that the claim has may be just some, as K − 1 or m < n of them are."""
    size, place = x.shape[0], reader.place
    bounds = (y for y in reader.page.places[place.passage : place.position][-NEAR:] if y.is_bound)
    return not isinstance(size, Var | Number) or any(str(size) in y.mentioned for y in bounds)


def withheld(reader: Reader, claim: Claim) -> Iterator[tuple[str, Claim, list[Claim]]]:
    """What the text denies or has gone on from, the claim with that, and the claim with each other
    property that the same symbol might have."""
    page, place = reader.page, reader.place

    def having(fact: Fact) -> Claim:
        return replace(claim, facts=(*claim.facts, fact))

    for said in properties.denied(page.places, place):
        named = _named(claim, said)
        for fact in _facts(said.name, named, claim):
            own = [x for x in named if fact.difference.depends_on(x) and not x.is_scalar]
            own = [] if said.name in ("commuting", "definite") else own
            others = (x for name in _OF_MATRICES for x in _facts(name, own, claim) if x != fact)
            yield f"{fact}, which line {said.line} denies", having(fact), [*map(having, others)]
    variables = [x for x in claim.free if x.is_scalar and not isinstance(x, Index)]
    for x in variables if claim.relation == "=" else ():
        for entry in page.definitions.earlier(x.name, place)[:1]:
            is_value = (entry.is_special or entry.place.is_alias) and name_of(entry.left)
            freed = properties.claimed_for(page.places, entry.place, place) if is_value else ()
            if any(x.name in keys or not (keys or variables[1:]) for keys in freed):
                with suppress(*UNREAD):
                    value = reader.term(entry.value)
                    left, right = (substitute(y, {x: value}) for y in (claim.left, claim.right))
                    words = f"{x} = {value}, which is the case of line {entry.place.line} alone"
                    yield words, Claim(left, "=", right), []


def _named(claim: Claim, said: properties.Said) -> list[Var]:
    own = quantities(claim.left, claim.right)
    return [x for x in own if not said.letters or letter_of(x.name) in said.letters]


def _facts(name: str, variables: Sequence[Var], claim: Claim) -> list[Fact]:
    """The property of each variable that can have it."""
    square = [x for x in variables if x.shape[0] is x.shape[1] and not (x.plates or x.is_scalar)]
    if name == "commuting":
        return [Fact(a * b, "=", b * a) for a, b in combinations(square, 2) if a.shape == b.shape]
    return [fact for x in variables if not x.plates for fact in _of_one(name, x, claim)]


def _of_one(name: str, x: Var, claim: Claim) -> list[Fact]:
    rows, columns = x.shape
    k = Index("k", rows)
    match name, "scalar" if x.is_scalar else "vector" if columns is ONE else rows is columns:
        case "symmetric", True:
            return [Fact(x.T, "=", x)]
        case "skew", True if x.domain == "real":
            return [Fact(x.T, "=", -x)]
        case "orthogonal", True:
            return [Fact(x.T * x, "=", identity(rows))]
        case ("idempotent", True | "scalar") | ("binary", "scalar"):
            return [Fact(x * x, "=", x)]
        case ("positive", "scalar") | ("definite", True):
            return [x > 0]
        case "total" | "normalised", "vector":
            return [Fact(Sum(x[k], k), "=", ONE)]
        case "unit", "vector":
            return [Fact(x.T * x, "=", ONE)]
        case "centred", "vector":  # a variable that has any law is a vector over the outcomes
            chances = [p for p in claim.free if p.shape == x.shape and p.name == r"\mathrm{P}"]
            return [Fact(Sum((chances[0][k] if chances else ONE) * x[k], k), "=", ZERO)]
    return []
