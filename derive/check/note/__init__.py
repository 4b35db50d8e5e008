"""The model that a note states, for the commands that derive from it or fit it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from derive import bayes
from derive.bayes import graph
from derive.check import cues
from derive.check.elaborate import engine
from derive.check.errors import UNREAD, NotRead
from derive.check.notation.names import items, name_of
from derive.check.note import forms, links, members, omissions, symbols, wholes, worded
from derive.check.note.draft import Draft
from derive.check.page import Page
from derive.check.page.definitions import Definition
from derive.check.page.model import StatedModel
from derive.check.page.phrases import with_worded_laws
from derive.check.readings import reader_for
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Index, Stack, unfold

# Each puts one way of writing a model into the plain one: a `~` line for each variable or family.
_RESTATEMENTS = (
    *(worded.priors, worded.roles, members.shared_ranges),
    *(symbols.words, symbols.index_maps, symbols.arms, symbols.labels_first, symbols.epsilons),
    *(links.sigmoids, forms.products, forms.one_hot, forms.transitions, links.chances),
    *(links.conditional_chances, forms.noises, links.solved, links.transformed, links.kernels),
    members.lagged,
    *(forms.positive, forms.by_ranges, forms.by_cases, forms.on_whole_numbers),
    *(members.starts, members.dots, members.binary_picks, members.one_by_one),
    *(wholes.listed, wholes.of_numbers, symbols.fonts, members.missing_ranges),
    *(wholes.of_entries, symbols.accented),
)


def restated(document: t.Document) -> t.Document:
    draft = Draft(with_worded_laws(document))
    for restatement in _RESTATEMENTS:
        draft = restatement(draft)
    return draft.document


def model(document: t.Document) -> bayes.Model:
    """The first model that the document states in full: a likelihood, and a prior for it."""
    page = Page.of(restated(document))
    for stated in {x.start: x for x in page.models.before}.values():
        leaves = (key for own in stated.of for key in stated.data([own]))
        if data := [key for key in dict.fromkeys(leaves) if not stated.of[key].is_foreseen]:
            data += [x for x in _said_observed(page, stated) if x not in data]
            factors = graph.ancestry(stated.factors, data)
            last = max((x.place for x in factors), key=lambda x: x.position)
            reader = reader_for(replace(page, trusting=(last, stated)), last)
            seen = dict(_seen(page, stated, data))
            try:
                for reason in omissions.of_laws(page, stated, factors, data):
                    raise NotRead(reason)
                found = engine.stated(reader, factors, data, Path(document.path).stem, seen)
                for reason in omissions.Omissions(page, stated, factors, found):
                    raise NotRead(reason)
                return _reporting(page, found)
            except (*UNREAD, bayes.ModelError) as error:
                raise ValueError(f"{document.path}: its model can't be read: {error}") from None
    lines = ", ".join(dict.fromkeys(str(x.place.line) for x in page.models.before[-1].factors))
    raise ValueError(
        f"{document.path} states no model: that takes a prior and a likelihood, "
        r"such as `\mu \sim ...` and `y_i \mid \mu \sim ...`"
        + (f"; of the laws that were read (line {lines}), none depends on another" if lines else "")
    )


def _said_observed(page: Page, stated: StatedModel) -> Iterator[str]:
    passages = {x.place.passage for x in stated.factors}
    for sentence in (x for x in page.places.sentences if x.passage in passages):
        for said in cues.OBSERVED.findall(sentence.text):
            for place in (page.places[int(k)] for k in cues.SLOT.findall("".join(said))):
                keys = () if place.links else place.keys(items(place.head))
                yield from (key for key in keys if key in stated.of)


def _reporting(page: Page, found: engine.Stated) -> bayes.Model:
    """The model, with a name for each variable that was drawn through a function of it."""
    for link, entry in page.definitions.by_link.items():
        if link.note == links.REPORTED:
            value = unfold(found.inward(found.reader.term(entry.target)))
            plates = [x for x in value.free if isinstance(x, Index)]
            if value.depends_on(*found.model.latent) and not plates[1:]:
                name = entry.key if plates else spell(entry.target)
                found.model.define(name, Stack(value, *plates) if plates else value)
    return found.model


def _seen(page: Page, stated: StatedModel, data: list[str]) -> Iterator[tuple[str, Definition]]:
    """The definitions such as y = max(0, z), by the z that would else be taken for the data."""
    for entry in page.definitions.by_link.values():
        nodes = list(entry.value.walk())
        is_cut = any(
            isinstance(x, t.Relation) or getattr(x, "name", "") in ("max", "min") for x in nodes
        )
        is_own = page.model(entry.place).start == stated.start and name_of(entry.left)
        for key in entry.place.mentions(entry.value) if is_cut and is_own else ():
            if key in data and _indices(entry.left) == _indices(stated.of[key].subjects[0]):
                yield key, entry


def _indices(node: t.Node) -> tuple[t.Node, ...]:
    return name.parts if (name := name_of(node)) else ()
