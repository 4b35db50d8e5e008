"""The parameters of a law that is claimed: as the model gives them, and as they are written.

Where one is a symbol such as bₙ, the model says what that symbol must be.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from derive.bayes.notation import comparable
from derive.check.assumptions import Assumption, Notes, Support
from derive.check.elaborate import densities, engine, laws
from derive.check.elaborate.reader import Reader
from derive.check.errors import UNREAD
from derive.check.notation.names import SIM, call_of, density_of, names_in, sides_of
from derive.check.page.modelling import LawLink
from derive.records import changed
from derive.syntax import tree as t
from derive.terms import Term, Var
from derive.terms.isolate import isolate
from derive.terms.printing.names import unicode

OWN_FORMULAS = Assumption(
    "the page's own formulas for the parameters", "parameters", Support.DEFAULT
)


def derived_laws(reader: Reader, left: t.Node) -> laws.Pairs:
    """The laws that the engine derives for a variable, a density or a function, if it does."""
    subjects, given = sides_of(left)
    if call_of(left) and not density_of(left):
        inner, variable = reader.under(subjects[0])
        return engine.recognised(inner, inner.term(left), variable)
    if not (question := densities.ask(reader, subjects, given)):
        return []
    densities.note_factors(reader, question.factors)
    found = engine.answer(reader, question)
    return found.laws if found else []


def side_by_side(
    reader: Reader, left: t.Node, sign: str, right: t.Node, truth: laws.Pairs
) -> Iterator[tuple[str, Term, Term]]:
    """Each parameter's name, as derived, and as written."""
    derived, pairs = dict(truth), laws.named(reader, right, sides_of(left)[0], sign == SIM)
    for point, law in pairs:
        given = [x for x in derived if x is not point and isinstance(x, Var)]
        ours, theirs = (
            {x for x in given for part in each.arguments if part.depends_on(x)}
            for each in (derived.get(point, law), law)
        )
        if not ours <= theirs:
            return  # the product is factored in another order
    for point, law in pairs:
        other = derived.get(point)
        if other is not None and other.family is not law.family:
            law, other = comparable(law), comparable(other)
        if other is not None and other.family is law.family:
            yield from zip(law.parameters, other.arguments, law.arguments, strict=True)


def value(reader: Reader, key: str) -> Term | None:
    """What the model gives for a symbol that stands in a claimed law, if anything."""
    if OWN_FORMULAS in reader.notes.taken or key in reader.unfolding:
        return None
    for parameter in reader.page.models.parameters(key, reader.place):
        law = parameter.law
        is_sure = reader.page.unproved.isdisjoint(law.into_kernel)
        mark = (id(law), is_sure, reader.scope, reader.notes.taken, *reader.notes.settled.values())
        if f"law {id(law)}" in reader.unfolding:
            break  # a later law has no say in what an earlier one settles
        if mark not in reader.page.memo:
            inner = changed(
                reader.aside(),
                place=law.place,
                goal=None,
                bound={},
                varying=frozenset(),
                opaque=False,
                unfolding=frozenset({f"law {id(law)}"})
                | {x for x in reader.unfolding if x.startswith("law ")},
            )
            reader.page.memo[mark] = _solved(inner, law), inner.notes
        values, notes = cast(tuple[dict[str, Term], Notes], reader.page.memo[mark])
        if key in values and (law.place.passage == reader.place.passage or not notes.giver):
            reader.notes.include(notes)
            reader.notes.settles.add(key)
            reader.notes.explained.update(x.name for x in values[key].free)
            giver = notes.giver or "the model"
            reader.notes.use(f"{unicode(key)} as {giver} gives it (line {law.place.line})")
            return values[key]
    return None


def _solved(reader: Reader, law: LawLink) -> dict[str, Term]:
    """The symbols that some parameter settles on its own, one after another."""
    found: dict[str, Term] = {}
    keys = [name.key for each in law.written for x in each.parameters for _, name in names_in(x)]
    keys = [
        x
        for x in keys
        if any(each.law is law for each in reader.page.models.parameters(x, law.place))
    ]
    with suppress(*UNREAD):
        own = [key for key in dict.fromkeys(keys) if value(reader, key) is None]
        shapes = changed(reader, notes=reader.notes.aside())
        shapes.notes.taken |= {OWN_FORMULAS}
        reader, truth = _settling(reader, law) if own else (reader, [])
        known = {x.name for _, each in truth for part in each.arguments for x in part.free}
        known |= reader.notes.defined.keys()  # a formula that was used can't vouch for itself
        unknowns = {
            x: Var(rf"\square {x}", "positive", *shapes.whole(x).shape)
            for x in own
            if x not in known
        }
        while truth and (step := _isolated(reader.binding(unknowns | found), law, truth, unknowns)):
            found[step[0]] = step[1]
            del unknowns[step[0]]
    return found


def _settling(reader: Reader, law: LawLink) -> tuple[Reader, laws.Pairs]:
    """What a claimed law must be, by the model, the kernel before it, or earlier results. A kernel
    that the model has not vouched for comes first."""
    page, points, before = reader.page, sides_of(law.left)[0], law.into_kernel
    is_usable = law.kernel and len(points) == 1 and page.fallen.isdisjoint(before)
    is_open = is_usable and not page.unproved.isdisjoint(before)
    with suppress(*UNREAD):
        is_asked = (density_of(law.left) or not law.kernel) and not is_open
        if is_asked and (found := derived_laws(reader, law.left)):
            return reader, found
    if law.kernel and is_usable:
        inner, variable = changed(reader, point=points).under(points[0])
        inner.notes.giver = f"line {law.kernel.span.line}"
        return inner, engine.recognised(inner, inner.member(law.kernel), variable)
    if other := page.by_results(law.place, law.left):
        return (inner := changed(reader, page=other)), derived_laws(inner, law.left)
    return reader, []


def _isolated(
    reader: Reader, law: LawLink, truth: laws.Pairs, unknowns: dict[str, Var]
) -> tuple[str, Term] | None:
    model, given = reader.model, set(map(reader.key, sides_of(law.left)[1]))
    if question := densities.ask(reader, *sides_of(law.left)):
        given.update(question.given)  # those that "rest" stands for
    for _, derived, written in side_by_side(reader, law.left, law.sign, law.right, truth):
        keys = [key for key, unknown in unknowns.items() if written.depends_on(unknown)]
        if len(keys) == 1 and (found := isolate(unknowns[keys[0]], written, derived)) is not None:
            found = engine.plain(found)
            random = (x.name for x in found.free if x.name in model.of and x.name not in given)
            if not any(model.descendants([name]) for name in random):
                return keys[0], found
    return None
