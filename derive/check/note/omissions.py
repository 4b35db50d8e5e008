"""What a note says of its model, and the model that was read from it lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf

from derive.bayes.proving import Prover
from derive.check import cues
from derive.check.elaborate import premises
from derive.check.elaborate.engine import Stated
from derive.check.errors import UNREAD
from derive.check.infer.lexicon import unaccented
from derive.check.notation.laws import Written, written
from derive.check.notation.names import (
    SIM,
    calls_in,
    density_of,
    event_of,
    is_greek,
    is_zero,
    items,
    letters,
    name_of,
    names_in,
    sides_of,
    unbold,
)
from derive.check.notation.spelling import OBSERVED
from derive.check.page import Page, Place
from derive.check.page.conventions import laws_named
from derive.check.page.model import Factor, StatedModel
from derive.check.page.roles import Role
from derive.check.page.sentences import Sentence
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Diag, Fact, subterms
from derive.terms.printing.names import unicode


def of_laws(
    page: Page, stated: StatedModel, factors: Sequence[Factor], data: list[str]
) -> Iterator[str]:
    """A law that the model lacks must be a claim about it: of its variables, of what is made from
    them, or of a new observation."""
    drawn = {name.base for x in stated.factors for s in x.subjects for _, name in names_in(s)}
    used = {factor.place for factor in stated.factors}
    for place in page.places:
        points, given = sides_of(place.head)
        is_law = any(link.sign == SIM for link in place.links)
        is_aside = place.is_inline and not any(map(event_of, given))
        if not is_law or is_aside or place in used or page.model(place).start != stated.start:
            continue
        names = [name for point in points for _, name in names_in(point)]
        is_own = any(x.base in drawn or page.definitions.candidates(x.key, place) for x in names)
        is_new = all(x.base == unaccented(x.base) for x in names) and not is_own
        is_posterior = set(data) & set(place.keys(given)) and place.links[0].sign == SIM
        if is_new and not is_posterior:
            yield f"the law at line {place.line} is not understood as a part of it"
    for x in (x for x in stated.factors if x not in factors and not x.is_foreseen):
        if x.place.position < page.models.first_posterior.get(stated.start, inf):
            name = unicode(x.variables[0])
            yield f"no other law holds {name}, whose own is at line {x.place.line}"


def _variables(nodes: Sequence[t.Node]) -> list[t.Node]:
    return [event[0] if (event := event_of(x)) else x for x in nodes]


def _differ(one: Factor, two: Factor) -> bool:
    first, second = ([(y.law, y.parameters) for y in x.written] or x.value for x in (one, two))
    return first != second


class Omissions:
    """Of the `factors` that made the model, and the text around them up to its first result."""

    def __init__(
        self, page: Page, stated: StatedModel, factors: Sequence[Factor], found: Stated
    ) -> None:
        self.page, self.stated, self.factors, self.found = page, stated, factors, found
        passages = {x.place.passage for x in factors}
        later = (x.start for x in page.models.before if x.start > stated.start)
        end = min(page.models.first_posterior.get(stated.start, inf), min(later, default=inf))
        near = (x for x in page.places if x.passage in passages and x.position < end)
        self.places = [x for x in near if x.formula and x.role is not Role.QUOTED]
        self.sentences = [
            x for x in page.places.sentences if x.passage in passages and x.position <= end
        ]
        self._laws = [law for x in factors for law in x.written]
        self.known = {x for factor in factors for x in factor.parents} - stated.of.keys()

    def __iter__(self) -> Iterator[str]:
        for factor in self.factors:
            yield from self._of_factor(factor)
        for place in self.places:
            yield from self._of_formula(place)
        yield from self._of_words()
        yield from self._of_known()
        statements = self.found.model.statements
        for own, x in ((each, x) for each in statements for x in each.variables):
            if not (own.observed or any(y.joint.depends_on(x) for y in statements if y is not own)):
                yield f"no other law holds {x}"

    def _of_known(self) -> Iterator[str]:
        """What the model takes from the data must have no formula in the unknowns."""
        last = self.found.reader.place
        for x in self.found.model.known:
            for entry in self.page.definitions.candidates(x.name, last)[:1]:
                held = {name.base for _, name in names_in(entry.value)}
                if entry.place in self.places and held & {y.name for y in self.found.model.latent}:
                    yield f"the formula for {x} at line {entry.place.line} is out of reach"

    @cached_property
    def _free(self) -> set[str]:
        """The variables whose laws put no bound on them."""
        own = (x for x in self.factors for y in x.written if y.law.family.support == "real")
        return {key for x in own for key in x.variables}

    def _of_factor(self, factor: Factor) -> Iterator[str]:
        place, key = factor.place, factor.variables[0]
        line, held = place.line, place.mentions(factor.value)
        if not factor.written and key not in held and unbold(key).lower() in map(unbold, held):
            yield f"the density at line {line} is not in its own variable; state it by `\\sim`"
        laws = (x.factor for x in self.page.models.links.values() if x.factor)
        own = [x for x in laws if x.variables[0] == key and x.place.passage == place.passage]
        for other in (x for x in own if x.drawn and factor.drawn and _differ(x, factor)):
            is_other_model = other.place.position > place.position and not self._is_partial(other)
            if not is_other_model or other.place.shares_sentence(place):
                lines = sorted((line, other.place.line))
                yield f"{unicode(key)} has two laws, at lines {lines[0]} and {lines[1]}"
        if self._is_partial(factor):
            yield f"the law at line {line} is for a part of {unicode(key)} alone"
        for law in (x for x in factor.written if x.law.name == "normal"):
            yield from self._of_normal(law, place)

    def _is_partial(self, factor: Factor) -> bool:
        """Whether it is for the members from some place on, or for those that meet a condition."""
        place, indices = factor.place, letters(factor.subjects[0])[1:]
        beside = [self.page.places[k] for k in place.wording.sentence.slots]
        beside = [x for x in beside if x.formula is place.formula or x.is_inline]
        ranges = (x.range for x in beside if x.range)
        starts = {spell(x.first) for x in ranges if spell(x.index) in indices}
        is_late = starts and starts.isdisjoint("01") and not any(x.is_lagged for x in self.factors)
        conditions = (x for x in beside if x.position == place.position + 1 and x.links)
        return bool(is_late) or any(
            cues.PROVIDED.search(x.wording.lead) and {*letters(x.head)} & {*indices}
            for x in conditions
            if not (x.subjects or x.range or x.mentioned & factor.parents)
        )

    def _of_normal(self, law: Written, place: Place) -> Iterator[str]:
        roles = [y for x in self.page.conventions.forms(law, place).forms[:1] for y in x.roles[-1]]
        for role, number in cues.NUMBERED_ROLE.findall(place.wording.sentence.text):
            is_read = role.lower().replace("standard deviation", "sd") in roles
            if number == spell(law.parameters[-1]) != "1" and not (is_read or law.form):
                yield f'"{role} {number}" is not read at line {place.line}; write the variance'
        spread = law.parameters[-1]
        is_bare = (name := name_of(spread)) and name.base == r"\tau" and "variance" in roles
        own = [x for y in place.keys([spread]) if (x := self.stated.of.get(y))]
        is_said = any(cues.PRECISION.search(x.text) for x in self.sentences)
        is_gamma = [y.law.name for x in own for y in x.written] == ["gamma"]
        is_open = not (self.page.conventions.forms(law, place).is_stated or law.form)
        if is_bare and (is_said or is_gamma) and is_open and not place.declared.conventions:
            yield (
                f"{unicode(spell(spread))} at line {place.line} may be a precision; declare "
                "`convention Normal(mean, precision)` or `convention Normal(mean, variance)`"
            )
        is_bugs = any(x.law.name == "gamma" and x.is_from_r for x in self._laws)
        is_bugs |= any(cues.BUGS.search(x.text) for x in self.sentences)
        if law.is_from_r and is_bugs and not place.declared.conventions:
            yield (
                f"`dnorm` at line {place.line} may take a precision; declare "
                "`convention Normal(mean, precision)` or `convention Normal(mean, sd)`"
            )

    def _of_formula(self, place: Place) -> Iterator[str]:
        line, signs = place.line, [link.sign for link in place.links]
        if any(x.place is place for x in self.factors):
            return
        points, given = sides_of(place.head) if density_of(place.head) and signs else ((), ())
        subjects = place.members[: signs.index(SIM) + 1] if SIM in signs else points
        outcomes, causes = ({*place.keys(_variables(side))} for side in (points, given))
        is_apart = any(map(event_of, points)) and not outcomes & self.stated.symbols
        if is_apart and causes & self.stated.of.keys():
            yield f"the chance at line {line} is not understood as a part of it"
        is_prior = not (given or sides_of(place.head)[1])
        if is_prior and any(self.known.intersection(place.mentions(x)) for x in subjects):
            yield f"the law at line {line} is not understood as a part of it"
        if not signs and (lone := written(place.head)) and not lone.points and self._is_for(place):
            is_new = not {*place.mentions(place.head)} <= self.stated.symbols | {"I"}
            is_aside = cues.EVENT.search(place.wording.lead)
            if not (is_new or is_aside) and all(x.value != place.head for x in self.factors):
                yield f"the law at line {line} is given to no variable; state it by `\\sim`"
        if (datum := self._datum_in(place)) is not None:
            yield f"what line {line} makes of {unicode(datum)} is not understood"
        if self._is_cut(place) or self._is_pinned(place):
            yield f"none of its laws has the condition `{place.statement.span.text}` of line {line}"

    def _datum_in(self, place: Place) -> str | None:
        """What is taken for data, though it only goes into a chance, or into what is recorded."""
        name = name_of(place.head)
        if not place.is_lone or place.links[0].sign != "=":
            return None
        is_record = name and name.base in OBSERVED and name.base not in self.stated.of
        subjects = (y for x in calls_in(place.head) if density_of(x) for y in sides_of(x)[0])
        events = (event[0] for x in subjects if (event := event_of(x)))
        if not (is_record or {*place.keys(events)} - self.stated.of.keys()):
            return None
        beside = (self.page.places[k] for k in place.wording.sentence.slots)
        nodes = [place.members[1], *(x.head for x in beside if x.is_bound and is_record)]
        data = {x.name for x in self.found.model.observed}
        return next((key for x in nodes for key in place.mentions(x) if key in data), None)

    def _is_pinned(self, place: Place) -> bool:
        """Whether it fixes one member of a family that is drawn whole, as α₁ = 0 does."""
        name = name_of(place.head) if place.is_lone and place.links[0].sign == "=" else None
        if not (name and (law := self.stated.of.get(name.base))) or law.is_lagged:
            return False
        return any(isinstance(x, t.Numeral) for x in name.parts) and is_zero(place.members[1])

    def _is_for(self, law: Place) -> bool:
        """Whether its sentence names a symbol that has no law."""
        beside = (self.page.places[k] for k in law.wording.sentence.slots)
        names = (y for x in beside if not (x.links or written(x.head)) for _, y in names_in(x.head))
        known = {unbold(x.partition("_")[0]) for x in self.known}
        return any(unbold(x.base) in known for x in names)

    def _is_cut(self, place: Place) -> bool:
        """Whether it narrows the values of a variable, or the members that a law is for."""
        beside = [x for x in self.factors if x.place.shares_sentence(place)]
        match place.members, [link.sign for link in place.links]:
            case (t.Bracket(body=t.Series()) as pair, t.Symbol()), [r"\in"]:
                return bool(beside) and {*letters(pair)} <= place.indices
        is_event = cues.EVENT.search(place.wording.lead)
        bases = {x.base for member in place.members for _, x in names_in(member)}
        held = self.stated.of.keys() & {*place.mentioned, *bases}
        is_imposed = cues.IMPOSING.search(place.wording.lead)
        is_support = len(held) > 1 and any(x.law.family.is_restricted for x in self._laws)
        if not (place.is_bound and held and (is_imposed or (beside and not is_event))):
            return False
        if is_support and held - self.stated.parents:
            return False  # as θ ≥ max xᵢ follows from a uniform law
        if {*letters(place.head)} & self._free and len(items(place.head)) > 1:
            return True
        reader, prover = changed(self.found.reader, place=place), Prover(self.found.model.facts)
        try:
            facts = list(premises.relations(reader, place.statement))
        except UNREAD:
            return not self._free.isdisjoint(held)
        inward = self.found.inward
        return not all(
            prover.knows(Fact(inward(x.left), x.relation, inward(x.right))) for x in facts
        )

    def _of_words(self) -> Iterator[str]:
        model = self.found.model
        names = " ".join(x.distribution.family.name for x in model.statements if x.distribution)
        is_full = any(x.domain == "spd" for x in model.joint.free)
        has_diagonal = any(isinstance(x, Diag) for x in subterms(model.joint))
        names += " diagonal" * (has_diagonal or not is_full)
        names += " 截断" * ("truncated" in names) + " 删失" * ("censored" in names)
        for sentence in self.sentences:
            drawn = (k for k, x in cues.SAID_DRAWN.findall(sentence.text) if laws_named(x))
            for said in (*cues.GIVEN_A_PRIOR.findall(sentence.text), *drawn):
                slots = (self.page.places[int(k)] for k in re.findall(r"\d+", "".join(said)))
                for place in (x for x in slots if not x.links and self.known & {*x.keys([x.head])}):
                    name = unicode(spell(place.head))
                    yield f"line {place.line} gives {name} a prior in words; state it by `\\sim`"
            yield from self._of_prior(sentence)
            is_denied = sentence.is_heading or cues.NOT_NARROWING.search(sentence.text)
            for word in () if is_denied else cues.NARROWING.findall(sentence.text):
                is_free = self._free or not word.lower().startswith(("constr", "restr"))
                if is_free and word.lower().removeprefix("is ")[:6] not in names:
                    yield f'the text says "{word}", and none of its laws does'

    def _of_prior(self, sentence: Sentence) -> Iterator[str]:
        """A prior of a family that the model lacks, while a parameter of it has none."""
        open_ = [x for x in self.found.model.known if is_greek(t.Symbol(x.name))]
        open_ = [x for x in open_ if not x.name.endswith("_0")]
        shown = (y for k in sentence.slots if (y := written(self.page.places[k].head)))
        said = laws_named(sentence.text) | {x.law for x in shown if not x.points}
        lacking = sorted(x.name for x in said - {x.law for x in self._laws})
        if open_ and lacking and cues.GIVING.search(sentence.text) and not sentence.is_heading:
            yield f"the text's {lacking[0]} prior is given to no variable; state it by `\\sim`"
