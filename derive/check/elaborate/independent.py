"""Moments of sums over a sample, from the mean and the variance of its independent members."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.bayes import expectations
from derive.bayes.expectations import Random
from derive.check import cues
from derive.check.assumptions import Weight
from derive.check.elaborate import densities, laws, premises
from derive.check.elaborate.factors import Average
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.names import call_of
from derive.check.notation.spelling import HABITUALLY_RANDOM, moment_named
from derive.check.page.places import NEAR
from derive.check.page.roles import Role
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import At, Index, Sum, Term, subterms, unfold
from derive.terms.isolate import quantities

Moments = tuple[At, Term, Term]  # a member, its mean and its variance


def operator(
    reader: Reader, arguments: Sequence[t.Node], given: Sequence[t.Node]
) -> Average | None:
    """The mean over one sample, if the arguments hold it and nothing else that is random."""
    model, place = reader.model, reader.place
    if not place.scope.families:
        return None
    values = [reader.aside().term(node) for node in arguments]
    averaged = reader.page.averaged.get(place.passage, set())
    fixed = {reader.key(x) for x in given}
    random = [
        x
        for x in quantities(*values)
        if x.name in model.of or x.name in averaged or x.name in HABITUALLY_RANDOM
        if x.name not in fixed
    ]
    if len(random) != 1 or not all(x.is_scalar for x in values):
        return None
    key = random[0].name
    is_summed = any(isinstance(x, Sum) and x.depends_on(*random) for x in subterms(*values))
    if key in model.of:
        found = _by_law(reader, key, fixed) if is_summed else None
    else:
        found = None if given else _as_stated(reader, key)
    if found is None:
        return None

    def mean(of: Callable[[Reader], Term]) -> Term:
        value = expectations.of_quadratic(unfold(of(reader)), *found, premises.so_far(reader))
        if value is None:
            raise NotRead("a moment of a sum is out of reach, beyond the second")
        return value

    return mean


def _by_law(reader: Reader, key: str, fixed: set[str | None]) -> Moments | None:
    """A normal law is left to the integral, which reaches further."""
    factor = reader.model.of[key]
    is_named = len(factor.written) == 1 and factor.written[0].law.name != "normal"
    parents = factor.parents & reader.model.of.keys()
    if not is_named or factor.is_lagged or not parents <= fixed <= factor.parents:
        return None
    if not (factor.parents - fixed).isdisjoint(reader.page.averaged.get(reader.place.passage, ())):
        return None
    (point, law), *others = laws.of_factor(reader, factor)
    if others or not _is_member(point):
        return None
    assert isinstance(point, At)
    densities.note_factors(reader, [factor])
    first, second = (
        expectations.mean(x, [Random(point, law)], premises.so_far(reader))
        for x in (point, point**2)
    )
    reader.notes.need(first.conditions)
    return point, first.value, second.value - first.value**2


def _as_stated(reader: Reader, key: str) -> Moments | None:
    """Those of "the Xᵢ are independent, with E[Xᵢ] = μ and Var(Xᵢ) = σ²"."""
    page, place = reader.page, reader.place
    found = {}
    for own in page.places[place.passage : place.position][-NEAR:]:
        call = call_of(own.head)
        if call and own.links and own.keys([call.bracket.body]) == [key]:
            is_held = own.role in (Role.CLAIM, Role.STANDING) or place.shares_sentence(own)
            if own.gives_members_moment and is_held:
                found[moment_named(spell(call.head))] = own, call.bracket.body
    mean, variance = found.get("mean"), found.get("variance")
    if not (mean and variance) or mean[1] != variance[1]:
        return None
    point, centre, spread = map(reader.term, (mean[1], mean[0].members[1], variance[0].members[1]))
    if not (isinstance(point, At) and _is_member(point)):
        return None
    since = (x for x in page.places.sentences if mean[0].position <= x.position <= place.position)
    if said := next(filter(None, (cues.DEPENDENT.search(x.text) for x in since)), None):
        reader.notes.doubt(f'what "{said[0]}" means for the sample is not understood', Weight.BLIND)
    reader.notes.use(f"the moments of line {mean[0].line}", link=mean[0].links[0])
    reader.notes.explained |= {key, *mean[0].mentioned, *variance[0].mentioned}
    return point, centre, spread


def _is_member(point: Term) -> bool:
    indices = point.indices if isinstance(point, At) else ()
    return point.is_scalar and len(indices) == 1 and isinstance(indices[0], Index)
