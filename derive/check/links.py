"""The outcome of a link that has the form of a definition or of a law."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from math import inf

from derive import budget
from derive.check import cases, cues, grounds, wording
from derive.check.assumptions import NO_CLAIM, Doubt, Weight
from derive.check.decide import Refuted, decide, glance
from derive.check.elaborate import engine, laws, meanings, parameters
from derive.check.elaborate.claims import Equality, Follows, NotDefining, OneParameter
from derive.check.elaborate.orders import Inequality
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import UNREAD
from derive.check.finding import Repair
from derive.check.notation.laws import written_product
from derive.check.notation.names import (
    ORDERS,
    SIM,
    call_of,
    calls_in,
    density_of,
    has_mean,
    name_of,
    names_in,
    sides_of,
    variable_name,
)
from derive.check.notation.spelling import is_summary, moment_named
from derive.check.outcome import Outcome
from derive.check.page import Page, Place
from derive.check.page.definitions import Definition
from derive.check.page.modelling import LawLink
from derive.check.page.posteriors import conditions
from derive.check.page.runs import is_concluded
from derive.check.readings import Readable, read, reader_for
from derive.check.repair import near_miss
from derive.check.rounding import is_close
from derive.check.surroundings import is_lawful
from derive.check.verdict import judge
from derive.check.vocabulary import Grade
from derive.check.written import as_written, difference, rewritten
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import text
from derive.terms.claim import Claim
from derive.terms.printing.names import unicode

RESTATED_WORK = 250_000  # on whether a definition that replaces another agrees with it
SMALL = 8  # nodes: two formulas as short as this are two examples, and not one with a slip
_WORDS = {
    "df": "degrees of freedom",
    "a": "first parameter",
    "b": "second parameter",
    "alpha": "parameter",
}


def defining(page: Page, entry: Definition, step: Equality) -> Outcome:
    """A first definition is taken as it is, unless the model settles its symbol."""
    place, shown = entry.place, unicode(spell(entry.target))
    if t.BLANK in entry.value.walk():
        return Outcome("unchecked", "a blank is still to be filled in")
    if parameters.value(reader_for(page, place), entry.key) is not None:
        found = judge(page, place, step)
        if found.holds and found.reading and entry.link in found.reading.notes.defined.values():
            return Outcome("definition", f"defines {shown}")  # it can't vouch for itself
        if found.verdict == "refuted" and found.claim:
            return found.saying(
                f"{found.giver} gives {unicode(spell(step.left))} = "
                f"{engine.plain(found.claim.left)}{wording.in_one_dimension(found)}"
            )
        is_proved = found.verdict == "proved"
        return found.saying(f"{found.giver} gives this {shown}") if is_proved else found
    for parameter in page.models.parameters(entry.key, place)[-1:]:
        law = parameter.law
        if (
            parameter.formula is entry
            and law.place.links[-1] not in page.unproved
            and law.place.position < place.position
        ):
            found = judge(page, law.place, Follows(law.left, law.sign, law.right))
            if (
                found.verdict == "proved"
                and found.reading
                and entry.link in found.reading.notes.defined.values()
            ):
                return found.saying(
                    f"with this {shown}, the model gives the law of line {law.place.line}"
                )
    if entry.key.endswith("(") and not entry.is_given and (own := _determined(page, entry, step)):
        return own
    earlier = [x for x in page.definitions.earlier(entry.key, place) if _arity(x) == _arity(entry)]
    earlier = [x for x in earlier if x.link not in page.fallen] or earlier
    same = next((x for x in earlier if (x.left, x.value) == (entry.left, entry.value)), None)
    if earlier and _is_factored(page, entry):
        earlier = []
    if earlier and not same and (second := _second(page, entry, earlier[0], step)):
        return second
    fault = judge(
        page,
        place,
        Readable(
            entry.left,
            entry.value,
            lambda reader, x: read_definition(reader, replace(entry, value=x)),
        ),
    )
    message = f"repeats line {same.link.span.line}" if same else f"defines {shown}"
    if earlier and not same:
        message += f" anew, in place of line {earlier[0].link.span.line}"
    start = page.model(place).start
    replaced = tuple(
        x.link for x in earlier if not same or (x is not same and x.place.position < start)
    )
    is_fallen = same is not None and same.link in page.fallen
    return (
        fault
        if fault.is_faulty
        else Outcome("definition", message, fails=is_fallen, replaces=replaced)
    )


def _is_factored(page: Page, entry: Definition) -> bool:
    """Whether it gives factors to a matrix, as K = LLᵀ does, and so leaves its formula standing."""
    place, value = entry.place, entry.value
    firsts = {page.places.first_use[place.passage, key] for key in place.mentions(value)}
    is_turned = any(isinstance(x, t.Transposed | t.Prime) for x in value.children)
    return is_turned and isinstance(value, t.Juxtaposition) and firsts == {(place.position, 1)}


def _determined(page: Page, entry: Definition, step: Equality) -> Outcome | None:
    """A function that has a meaning already, as B(a, b) and Mode(X) have, is claimed to be so."""
    if entry.place.role.is_supposed or page.definitions.earlier(entry.key, entry.place):
        return None
    claim = NotDefining(step.left, step.sign, step.right, entry.key)
    if not read(page, entry.place, claim).claim and sides_of(step.left)[1]:
        page = page.by_results(entry.place, step.left) or page
    if not (reading := read(page, entry.place, claim)).claim or reading.notes.unknown:
        return None
    doubts = [] if is_lawful(reading.notes) else [Doubt("it may be a definition", Weight.SLIGHT)]
    found = judge(page, entry.place, claim, *doubts)
    return found if found.holds or found.verdict == "refuted" or not doubts else None


def _arity(entry: Definition) -> int:
    call = call_of(entry.target)
    return len(call.arguments) if call else 0


def read_definition(reader: Reader, entry: Definition) -> None:
    """Raises unless the definition can be read, and has the shape that is declared."""
    call = call_of(entry.left) if entry.key.endswith("(") else None
    reader = replace(meanings.inside(reader, entry), point=call.arguments[:1] if call else ())
    value = reader.member(entry.value, entry.place)
    if reader.scope.declares(entry.key) and variable_name(entry.left):
        compared(reader.term(entry.left), value)


def _second(page: Page, entry: Definition, first: Definition, step: Equality) -> Outcome | None:
    """A second formula agrees with the first, or has a slip. None if it replaces the first."""
    place, shown, line = entry.place, unicode(spell(entry.target)), first.link.span.line
    is_anew = entry.replaces(first) or first.place.position < page.model(place).start
    claim = read(page, place, step).claim
    sides = [{x.name for x in side.free} for side in (claim.left, claim.right)] if claim else []
    is_other = bool(sides) and (sides[0] != sides[1] or len(list(entry.value.walk())) < SMALL)
    # A mean or an integral, and then a formula in no other symbols, is that worked out.
    is_total = has_mean(first.value) or any(
        isinstance(x, t.IntegralSign) for x in first.value.walk()
    )
    is_worked = (
        is_total and entry.left == first.left and not (is_anew or (sides and sides[1] - sides[0]))
    )
    is_other &= not is_worked
    is_renamed = not is_worked and _is_renamed(page, first.place, place)
    is_renamed |= bool(cues.NEGATED.search(place.wording.lead))
    doubts = [NO_CLAIM] if is_anew or is_other or is_renamed else []
    is_drawn = place.shares_sentence(first.place) and is_concluded(place)  # "so ..."
    if not (is_worked or is_drawn) and (
        max(x.grade for x in place.wording.sentence.setting) > Grade.PLAIN
    ):  # it may be another estimate
        weight = Weight.FIRM if entry.key.startswith((r"\hat", r"\tilde")) else Weight.SLIGHT
        doubts.append(Doubt(f"it may define another {shown}", weight))
    try:
        with budget.limit(RESTATED_WORK if is_anew else inf):
            found = judge(page, place, step, *doubts)
    except budget.Exhausted:
        if not is_anew:
            raise
        return None
    if found.holds or (found.verdict == "malformed" and found.mark):
        return found
    if (
        is_anew
        or (found.fails and (is_other or is_renamed or not (claim or found.repair)))
        or (not found.fails and entry.start < place.position)
    ):
        return None
    if found.verdict == "refuted":
        return found.saying(f"this is not the {shown} of line {line}")
    return found.saying(f"whether this is the {shown} of line {line} is not known: {found.message}")


def _is_renamed(page: Page, first: Place, place: Place) -> bool:
    """Whether the words that lead in to a second formula call it something else, or prefer it."""
    lead = cues.SLOT.split(place.wording.lead)[-1]
    named = cues.CALLED.match(lead)
    is_new = named and named[1].lower() not in first.wording.sentence.text.lower()
    return bool(is_new or cues.PREFERRING.search(lead) or any(cases.of_second(page, place)))


def ordered(page: Page, place: Place, claim: Inequality, link: t.Link) -> Outcome:
    """An inequality whose reverse is a theorem is a near miss."""
    found, reverse = judge(page, place, claim), ORDERS[claim.sign]
    if found.holds or found.rivals:
        return found
    if found.verdict == "unchecked" and (moved := _by_jensen(page, place, claim)):
        return moved
    other = judge(page, place, replace(claim, sign=reverse), NO_CLAIM)
    if other.verdict != "proved" or other.reading is None:
        return _misapplied(page, place, claim) or found
    reading = read(page, place, claim, other.reading.notes.taken)
    decision = decide(reading.claim) if reading.claim else None
    if not isinstance(decision, Refuted) or any(
        x.weight > Weight.FIRM for x in grounds.of_role(reading)
    ):
        return found
    at = link.span
    repair = Repair(at.line, at.column, at.text, reverse + (" " if len(reverse) > 1 else ""))
    return replace(wording.faulty(reading, decision), repair=repair).noting("its reverse does")


def _by_jensen(page: Page, place: Place, claim: Inequality) -> Outcome | None:
    """E[log f] ≤ log E[f], where the other side is that with the mean worked out."""
    low, high = (claim.left, claim.right)[:: 1 if claim.sign == r"\le" else -1]
    call = call_of(low) if claim.sign in (r"\le", r"\ge") else None
    name = name_of(call.head) if call else None
    match name and moment_named(name.base) == "mean" and call and call.bracket.body:
        case t.Apply("log", (body,)) if call:
            mean = t.Juxtaposition((call.head, replace(call.bracket, body=body)), span=low.span)
            inside = t.Apply("log", (mean,), span=low.span)
            found = judge(page, place, Equality(inside, "=", high), NO_CLAIM)
            if found.verdict == "proved":
                return found.saying("it is Jensen's inequality, with the mean worked out")
    return None


def _misapplied(page: Page, place: Place, claim: Inequality) -> Outcome | None:
    """One that the text takes from Jensen, and that would follow but for one small edit."""
    if not cues.JENSEN.search(place.wording.sentence.text) or place.role.is_supposed:
        return None
    plain = as_written(read(page, place, claim))
    for reading in [plain, *islice(rewritten(plain), 3)] if plain else ():
        decision = glance(reading.claim) if reading.claim and not difference(reading)[0] else None
        if isinstance(decision, Refuted) and (repair := near_miss(reading, is_any_edit=False)):
            return replace(
                wording.faulty(reading, decision), repair=repair if repair.line else None
            )
    return None


def approximate(page: Page, place: Place, step: Equality) -> Outcome:
    found = judge(page, place, step)
    if found.verdict == "unchecked" and not found.fails and step.left is place.head:
        found = by_results(page, place, step) or found
    if found.verdict == "refuted" and found.claim and is_close(found.claim):
        return Outcome("unchecked", "it is near, but not right to the digits that are shown")
    return replace(found, repair=None)


def lawful(page: Page, link: LawLink) -> Outcome:
    """A law states a part of the model, or restates one, or is a claim about it."""
    place, claim = link.place, Follows(link.left, link.sign, link.right)
    if (factor := link.factor) is None:
        return claimed(page, place, claim)
    if link.is_repeat:
        return Outcome("definition", f"repeats line {link.earlier[0].place.line}")
    is_narrower = factor.parents <= frozenset().union(*(x.parents for x in link.earlier))
    if link.earlier and is_narrower and (found := judge(page, place, claim, NO_CLAIM)).holds:
        return found.saying("the model gives this law") if found.verdict == "proved" else found
    shown = ", ".join(unicode(spell(node)) for node in factor.subjects)
    message = f"states the {'law' if factor.drawn else 'density'} of {shown}"
    outcome = Outcome(
        "definition", f"{message} anew, which starts a new model" if link.earlier else message
    )
    fault = judge(
        page,
        place,
        Readable(
            link.left, link.right, lambda reader, x: laws.joint(reader, replace(factor, value=x))
        ),
    )
    if fault.holds:
        return outcome
    return fault if fault.is_faulty else outcome.noting(f"but {fault.message}")


def claimed(page: Page, place: Place, claim: Follows) -> Outcome:
    """The model settles a symbol that stands for a parameter, so the formula for it counts."""
    outcome = judge(page, place, claim)
    if outcome.verdict == "refuted":
        return _by_parameter(page, place, claim, outcome)
    if not outcome.holds or outcome.reading is None:
        return outcome
    reader, unwritten = reader_for(page, place), []
    if outcome.verdict == "proved":
        outcome = outcome.saying(
            f"{outcome.giver} gives this law{wording.conventions(outcome.reading)}"
        )
    for key in dict.fromkeys(name.key for _, name in names_in(claim.right)):
        named = page.models.parameters(key, place)
        if not named or parameters.value(reader, key) is None:
            continue
        formula = named[-1].formula
        if formula and formula.link in page.unproved:
            where = f"the {unicode(key)} of line {formula.link.span.line}"
            return Outcome(
                "unchecked",
                f"{outcome.message}, but not with {where}"
                if formula.link in page.fallen
                else f"{outcome.message}, if {where} is right",
            )
        unwritten += [unicode(key)] if formula is None and named[0].law.place is place else []
    if unwritten:
        return replace(outcome, verdict="definition").noting(f"it defines {', '.join(unwritten)}")
    return outcome


def by_results(page: Page, place: Place, step: Equality) -> Outcome | None:
    """A statement about a posterior that no model gives, held to the lines that state it."""
    asked = step.left if sides_of(step.left)[1] else place.head
    calls = (x for side in (step.left, step.right) for x in calls_in(side))
    calls = (x for x in calls if density_of(x) or is_summary(spell(x.head)))
    earlier = (x for x in page.models.results if x.place.position < place.position)
    drawn = {key for x in earlier for key in x.variables}
    about = (x for x in calls if drawn.intersection(place.keys(sides_of(x)[0])))
    is_alike = all(conditions(place, x) >= conditions(place, asked) for x in about)
    if not is_alike or not (own := page.by_results(place, asked)):
        return None
    if step.sign == SIM and not call_of(step.left):
        found = claimed(own, place, Follows(step.left, SIM, step.right))
    else:
        found = judge(own, place, step)
    if found.verdict == "refuted" and found.giver not in found.message:
        found = found.noting(f"checked against {found.giver}")
    return found if found.verdict != "unchecked" or found.fails else None


def _by_parameter(page: Page, place: Place, claim: Follows, outcome: Outcome) -> Outcome:
    """Say which parameters are wrong, and what the model gives for them."""
    reader, facts = reader_for(page, place), outcome.claim.facts if outcome.claim else ()
    try:
        truth = parameters.derived_laws(reader, claim.left)
        pairs = list(parameters.side_by_side(reader, claim.left, claim.sign, claim.right, truth))
    except UNREAD:
        truth = []
    if not truth:
        return outcome.saying(f"{outcome.giver} does not give this law")
    if any(a.shape != b.shape for _, a, b in pairs):
        return Outcome("unchecked", "its parameters have other shapes than those that are derived")
    decisions = [decide(Claim(a, "=", b, facts)) for _, a, b in pairs]
    if not (wrong := {k: x for k, x in enumerate(decisions) if isinstance(x, Refuted)}):
        return outcome.saying(
            f"{outcome.giver} gives another family: "
            + " and ".join(law.family.name for _, law in truth)
        )
    said = (
        f"the {_WORDS.get(name, name.replace('_', ' '))} {text(engine.plain(x))}"
        for name, x, _ in map(pairs.__getitem__, wrong)
    )
    k = min(wrong)
    nodes = [x for law in written_product(claim.right, claim.sign == SIM) for x in law.parameters]
    part = next((x for x in nodes if reader.term(x) is pairs[k][2]), claim.right)
    assert outcome.reading
    message = f"{outcome.giver} gives {' and '.join(said)}{wording.conventions(outcome.reading)}"
    if len(wrong) == 1:
        outcome = replace(
            outcome, reading=read(page, place, OneParameter(claim.left, "=", part, claim, part, k))
        )
    return replace(outcome, message=message, counterexample=wording.shown(wrong[k]), mark=part.span)
