"""The law of one observation given the others in its cluster, whose parameters are integrated out.

The others are a sample of their own, which the page's symbols for its size, sum and mean sum up.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive import bayes
from derive.bayes.expectations import Random
from derive.bayes.family import plates_of
from derive.check import cues
from derive.check.assumptions import Support
from derive.check.elaborate import densities, engine, laws
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.names import name_of
from derive.check.page import Place
from derive.check.page.model import Factor
from derive.records import changed
from derive.syntax import spell
from derive.terms import At, Index, Sum, Term, Var, substitute, subterms
from derive.terms.printing.names import unicode

SIZE = Var(r"n^{\mathrm{others}}", "natural")


@dataclass(frozen=True)
class Cluster:
    """The `reader` has the page's symbols for the others. `chance` is the density of `point`."""

    reader: Reader
    point: Term
    chance: Term
    variables: tuple[Var, ...]


def cluster(reader: Reader, child: Factor, label: str, k: Index) -> Cluster:
    model = reader.model
    priors = [x for x in model.factors if {*x.variables} & child.parents - {label}]
    holders = [x for x in model.factors if any({*y.variables} & x.parents for y in priors)]
    own = {key for x in priors for key in x.variables}
    if (
        not priors
        or {*holders} - {child, *priors}
        or any(x.parents & model.of.keys() - own for x in priors)
    ):
        raise NotRead("more than the parameters of its cluster is integrated out")
    ((point, law),), small = laws.of_factor(reader, child), bayes.Model()
    put: dict[Term, Term] = {}
    for at, prior in (pair for x in priors for pair in laws.of_factor(reader, x)):
        member, x = Random(at).own, Random(at).variable
        if at is not member or len(plates_of(member)) != 1:
            raise NotRead(f"{x} has no member for each cluster")
        put[member] = Var(f"#{x.name}", prior.family.support, *member.shape)
        small.draw(put[member], prior.substituted(put))
        put |= {
            y: put[member] for y in subterms(*law.arguments) if isinstance(y, At) and y.base is x
        }
    j, law = Index("j", SIZE), law.substituted(put)
    if any(isinstance(x, Index) for part in law.arguments for x in part.free):
        raise NotRead("the observations of a cluster differ in more than their values")
    name = Random(point).variable.name
    others = small.observe(rf"{name}^{{\mathrm{{others}}}}", law, over=j)
    new = small.draw("#new", law)
    found = engine.solved(reader.aside(), small, (new,), (others,), {})
    if not found:
        raise NotRead("the predictive of a cluster is out of reach")
    total = Sum(others[j], j)
    values = {"size": SIZE, "sum": total, "mean": total / SIZE}
    said = dict(_statistics(reader, k))
    for key, kind in said.items():
        reader.notes.use(
            f"{unicode(key)} as the {kind} of the others in its cluster", Support.DEFAULT
        )
    densities.note_factors(reader, [*priors, child])
    reader.notes.explained.update((others.name, SIZE.name))
    inner = changed(reader, bound={**reader.bound, **{x: values[kind] for x, kind in said.items()}})
    return Cluster(
        inner,
        point,
        substitute(engine.plain_law(found[0][1]).at(new), {new: point}),
        (others, SIZE),
    )


def _statistics(reader: Reader, k: Index) -> Iterator[tuple[str, str]]:
    """The symbols that a sentence about the other observations introduces, with their kinds."""
    page, place = reader.page, reader.place
    near = [x for x in page.places.sentences if place.passage <= x.position <= place.position + 1]
    if not any(cues.LEAVING_OUT.search(x.text) for x in near):
        raise NotRead("whether its statistics leave one observation out is not known")
    for other in page.places[place.passage : place.position + 6]:
        name = name_of(other.head)
        if name and not other.links and k.name in map(spell, name.parts) and (kind := _kind(other)):
            yield name.key, kind


def _kind(place: Place) -> str | None:
    words = f"{place.wording.lead[-40:]}⟦⟧{place.wording.tail[:60]}"
    return next((kind for kind, cue in cues.STATISTICS.items() if cue.search(words)), None)
