"""The formula for a parameter of a factor of q, or of a step of a chain, as a claim."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.bayes.notation import comparable
from derive.check.elaborate import engine, factors, filters, laws
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.elaborate.updates import averaging, derived, keys_of, note_others
from derive.check.errors import NotRead
from derive.check.notation.laws import Written, written
from derive.check.notation.names import Name, variable_name
from derive.check.page import Place
from derive.check.page.approximations import Approximant
from derive.check.page.sequences import StepLaw
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    At,
    Block,
    Index,
    Term,
    Var,
)
from derive.terms.claim import Claim
from derive.terms.isolate import isolate
from derive.terms.printing.names import unicode


@dataclass(frozen=True)
class ParameterFormula:
    """The formula of a symbol in the `law` at a `place`, whose true parameters are derived."""

    left: t.Node
    sign: str
    right: t.Node
    law: Written
    place: Place
    truth: Callable[[Reader], tuple[Reader, laws.Pairs]]
    names: tuple[tuple[str, t.Node], ...]

    def __call__(self, reader: Reader) -> Claim:
        names, page = dict(self.names), reader.page
        symbols = set(self.place.keys(names.values()))
        reader, truth = self.truth(changed(reader, unfolding=reader.unfolding | symbols))
        if self.law.law.name == "normal":
            reader = filters.shaping(reader, self.law)
        values = solved(reader, self.law, self.place, truth, names)
        own = variable_name(self.left)
        entry = None
        if own and own.key not in values and own.parts and own.stem(len(own.parts) - 1) in values:
            entry, own = own.parts[-1], Name(own.base, own.parts[:-1], own.marks)
        if own is None or own.key not in values:
            raise NotRead(f"the model does not settle {spell(self.left)}")
        reader.notes.settles.update(symbols)
        reader.notes.explained.update(x.name for value in values.values() for x in value.free)
        reader.notes.use(f"{unicode(own.key)} as the model gives it (line {self.place.line})")
        inner = reader.binding(values)
        if entry is not None:
            k = Index(spell(entry), values[own.key].shape[0])
            inner = inner.binding({spell(entry): k, spell(self.left): At(values[own.key], k)})
            return compared(At(values[own.key], k), inner.member(self.right))
        claim = compared(inner.term(self.left), inner.member(self.right))
        others = (y for x in factors.known(reader).values() for y in page.approximations.symbols(x))
        note_others(reader, claim, {*others})
        return filters.apart(reader, claim)


def solved(
    reader: Reader, law: Written, place: Place, truth: laws.Pairs, names: dict[str, t.Node]
) -> dict[str, Term]:
    """The symbols that some parameter settles on its own, one after another."""
    unknowns = {
        key: Var(rf"\square {key}", "positive", *reader.term(node).shape)
        for key, node in names.items()
    }
    found: dict[str, Term] = {}
    for _ in names:
        stated = laws.named_as(reader.binding(unknowns | found), law, place)
        for (_, ours), (_, theirs) in zip(truth, stated, strict=False):
            if ours.family is not theirs.family:
                ours, theirs = comparable(ours), comparable(theirs)
            if ours.family is not theirs.family:
                raise NotRead(f"the model gives another family: {ours.family.name}")
            for value, form in zip(ours.arguments, theirs.arguments, strict=True):
                keys = [key for key, x in unknowns.items() if form.depends_on(x)]
                if len(keys) == 1 and (x := isolate(unknowns[keys[0]], form, value)) is not None:
                    found[keys[0]] = engine.plain(x)
    return found


@dataclass(frozen=True)
class Best:
    """The truth for the parameters of a factor of q."""

    factor: Approximant

    def __call__(self, reader: Reader) -> tuple[Reader, laws.Pairs]:
        reader = averaging(reader, keys_of(reader, self.factor))
        return reader, derived(reader, self.factor)


@dataclass(frozen=True)
class Filtered:
    """The truth for the parameters of a step of a chain."""

    step: StepLaw

    def __call__(self, reader: Reader) -> tuple[Reader, laws.Pairs]:
        step = self.step
        if not (
            found := filters.law(reader, step.subject, step.given, step.letter, is_stated=True)
        ):
            raise NotRead("the laws of the chain's steps do not give this one")
        return found


@dataclass(frozen=True)
class Stepped:
    """The law of a step of a chain. The `names` in it stand for whatever makes it right."""

    left: t.Node
    sign: str
    right: t.Node
    step: StepLaw
    names: tuple[tuple[str, t.Node], ...]

    def __call__(self, reader: Reader) -> Claim:
        reader, truth = Filtered(self.step)(reader)
        if (law := written(self.right, drawn=True)) is None:
            raise NotRead("it is no named law")
        law = replace(law, points=self.step.law.points)
        values = solved(reader, law, self.step.place, truth, dict(self.names))
        ((_, own),) = laws.named_as(reader.binding(values), law, self.step.place)
        reader.notes.settles.update(reader.place.mentions(self.left))
        claim = compared(
            Block([[*map(engine.plain, truth[0][1].arguments)]]), Block([own.arguments])
        )
        return filters.apart(reader, claim)
