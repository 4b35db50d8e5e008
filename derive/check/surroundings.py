"""Whether the prose around a short statement lets it be taken as it is read."""

from collections.abc import Sequence
from functools import reduce

from derive.check import cues, vocabulary
from derive.check.assumptions import Assumption, Notes, Support
from derive.check.elaborate.laws import is_spelled_as_usual
from derive.check.infer.lexicon import is_capital
from derive.check.notation.names import (
    SIM,
    density_of,
    name_of,
    sides_of,
)
from derive.check.page import Place
from derive.check.page.conventions import laws_in
from derive.check.page.sentences import Sentence
from derive.check.readings import Reading, reader_for
from derive.check.redefinitions import as_scalars, of_symbols, recast
from derive.check.revisions import definitions_at, is_used, remarked, revised, switched, unlogged
from derive.check.vocabulary import Grade
from derive.syntax import tree as t


def unread(reading: Reading, may_define: bool = False) -> str | None:
    """The words by which a statement that stands alone may mean something else than it was read to.

    A few count against one that rests on a law, a value, a habit or a narrow type. Against plain
    algebra they count only where they may be about notation.
    """
    place, notes = reading.place, reading.notes
    is_declared = reading.page.is_declared(place, *(x.name for x in notes.types))
    if place.formula is None or reading.page.is_set(place):
        return None
    near = reading.page.places.around(place.wording.sentence)
    if not place.is_short:
        is_general = any(cues.GENERAL_ARRAYS.search(x.text) for x in near[-1:])
        return f'"{said}"' if is_general and (said := as_scalars(reading, near)) else None
    if said := next(filter(None, (recast(reading, x, is_declared) for x in near)), None):
        return f'"{said}"'
    has_declared = any(map(place.scope.declares, place.mentioned))
    is_known = is_declared and place.mentioned - place.indices
    if has_declared and is_known:
        return None  # before the walk through the passage, which is costly
    stated = [x for x in reading.page.places[place.passage : place.position] if is_used(x, notes)]
    if not has_declared and (said := revised(reading, stated)):
        return f'"{said}"'
    has_value = any(x.is_special for x in definitions_at(reading, stated))
    if is_known or (may_define and not has_value):
        return None
    is_arithmetic = not (
        place.mentioned
        or any(
            isinstance(x, t.Apply | t.Superscript)
            for member in place.members
            for x in member.walk()
        )
    )
    if is_arithmetic and not any(cues.OTHER_NUMERALS.search(x.text) for x in near):
        return None
    laws = [x.place for x in reading.page.model(place).factors if is_used(x.place, notes)]
    told = [*laws, *(x for x in stated if x.gives_members_moment)]
    if said := switched(reading, told) or remarked(reading, told) or of_symbols(reading, near):
        return f'"{said}"'
    about = {x for key in place.mentioned for x in reading.page.mentions.sentences(key, place)}
    reusing = (x for x in near if laws or x in about)
    if reused := [word for x in reusing for word in cues.REUSED.findall(x.text)]:
        return f'"{cues.SLOT.sub("…", reused[0])}"'
    remarks = (x for x in near if laws and not x.slots and x.grade >= Grade.UNKNOWN)
    if against := next(filter(None, (vocabulary.contrast(x.text) for x in remarks)), None):
        return f'"{against[0]}"'
    is_modelled = bool(laws) and (reading.is_update or _is_of_a_model(place, laws))
    is_settled = any(x.is_convention and x.basis is Support.STATED for x in notes.used)
    is_taken = reading.page.conventions.is_taken_whole
    rest = [x for x in near if not (is_settled and is_taken(x, laws))]
    is_told = is_modelled or (rest != near if laws else notes.is_derived)
    words = _beyond_story(rest, (laws or stated) if is_told else [])
    is_explicit = bool(notes.used) and all(_is_displayed(reading, x) for x in notes.used)
    if notes.is_derived or is_modelled or is_explicit:
        words = [x for x in words if not vocabulary.is_of_the_trade(x)]
    if (is_lawful(notes) or notes.is_derived) and not is_settled:
        for sentence in (x for x in near if is_lawful(notes) or not x.slots):
            if said := _spelled_out(reading, sentence):
                return f'"{said}"'
    is_narrow = any(
        x.domain in ("positive", "spd", "probability")
        and any(y.unfamiliar for y in reading.page.mentions.sentences(x.name, place))
        for x in notes.guessed
    )
    is_notation = not is_settled and any(
        cues.NOTATION.search(x.text) and not _is_taken_in(reading, x) for x in near
    )
    capitals = [
        x
        for x in notes.types
        if is_capital(x.name) and reading.page.mentions.sentences(x.name, place)
        if x.name not in place.divisors
    ]
    if said := as_scalars(reading, near):
        return f'"{said}"'
    has_rate = any(isinstance(x, t.DerivativeSign) for x in place.members[-1].walk())
    is_array = len(capitals) + has_rate > 1 and any(
        x.is_scalar and x in notes.guessed for x in capitals
    )  # may not commute
    leans = any(_is_fragile(reading, x) for x in notes.used) or (is_narrow and not is_explicit)
    most = 0 if is_array else 1 if is_notation else 2 if leans else 4
    most = 4 - 2 * is_notation if notes.is_derived else most
    is_integral = any(isinstance(x, t.IntegralSign) and x.above for x in place.nodes)
    if is_integral and not (notes.used or is_notation or is_array):
        return None  # a definite integral in plain numbers is its own whole story
    return ", ".join(f'"{word}"' for word in words[:3]) if len(words) > most else None


def _is_of_a_model(place: Place, laws: Sequence[Place]) -> bool:
    """Whether it is about a posterior or an evidence, and not about one law."""
    head = unlogged(place.head)
    return bool(sides_of(place.head)[1] or sides_of(head)[1] or (laws[1:] and density_of(head)))


def _is_fragile(reading: Reading, used: Assumption) -> bool:
    """Whether a few words could undo it, as they can a law, a value or a habit."""
    entry = reading.page.definitions.by_link.get(used.link) if used.link else None
    if entry:
        return (
            entry.is_special or entry.place.is_alias or entry.place.passage != reading.place.passage
        )
    if law := reading.page.models.links.get(used.link) if used.link else None:
        return law.sign == SIM or bool(law.written)  # and not a density that is written out
    return used.topic not in ("atoms", "densities", "objective")


def _is_displayed(reading: Reading, used: Assumption) -> bool:
    """Whether it is a formula that the passage has set out, which no story changes."""
    entry = reading.page.definitions.by_link.get(used.link) if used.link else None
    is_own = entry and entry.place.passage == reading.place.passage
    return bool(entry and is_own and not (entry.is_special or entry.place.is_inline))


def _is_taken_in(reading: Reading, sentence: Sentence) -> bool:
    """Whether it names a law's form or a usual function, or has a formula that is used."""
    page = reading.page
    has_used = any(is_used(page.places[k], reading.notes) for k in sentence.slots)
    is_usual = len(sentence.slots) == 1 and cues.SPECIAL_FUNCTION.search(sentence.text)
    return bool(has_used or is_usual or page.conventions.is_named_in(sentence))


def _beyond_story(near: Sequence[Sentence], laws: Sequence[Place]) -> list[str]:
    """The unfamiliar words. Those that lead up to a model's laws only say what the symbols count,
    there and wherever they come again."""
    last = max((x.position for x in laws), default=-1)
    story = (x for x in near if x.position <= last and not vocabulary.contrast(x.text))
    story = (x for x in story if x.slots or not cues.NOTATION.search(x.text))
    known = {word.removesuffix("s") for x in story for word in x.unfamiliar}
    words = (word for x in near for word in x.unfamiliar if word.removesuffix("s") not in known)
    return list(dict.fromkeys(words))


def is_lawful(notes: Notes) -> bool:
    return any(x.link and x.link.sign == SIM for x in notes.used)


def _spelled_out(reading: Reading, sentence: Sentence) -> str | None:
    """The words by which a sentence about a law may be saying what its arguments are."""
    page = reading.page
    places = [page.places[k] for k in sentence.slots]
    laws = [law for x in places if x.is_inline for law in laws_in(x)]
    if any(x.is_formula for x in places) and (density := cues.DENSITY.search(sentence.text)):
        reader = reader_for(page, reading.place)
        return None if is_spelled_as_usual(reader, laws, places) else density[0]
    if not (laws if places else cues.LAW_NAME.search(sentence.text)):
        return None
    means = {page.places[int(k)].head for k in cues.MEAN_SAID.findall(sentence.text)}
    if not all(map(name_of, means.difference(*(law.parameters for law in laws)))):
        return "mean"
    roles = {
        page.places[int(k)].head: role.lower()
        for role, k in cues.ROLE_BEFORE.findall(sentence.text)
    }
    if (
        laws
        and not any(x.subjects for x in places)
        and all(
            roles.get(x) in own
            for law in laws
            for x, own in zip(law.parameters, law.law.forms[0].roles, strict=False)
        )
    ):
        return None  # each argument has its usual role
    named = [k for k in sentence.slots if page.places[k].links and not any(laws_in(page.places[k]))]
    text = reduce(lambda rest, k: rest.replace(f"write ⟦{k}⟧", ""), named, sentence.text)
    said = cues.SPELLING_OUT.search(text)
    if not said and any("sd)" in x.declaration for x in reading.notes.offered):
        said = cues.SPREAD.search(
            cues.ROLE_BEFORE.sub(
                "", cues.ROLE_AFTER.sub("", sentence.text.replace("⟪", "⟦").replace("⟫", "⟧"))
            )
        )
    return said[0] if said else None
