"""Whether the prose around a short statement lets it be taken as it is read."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import chain

from derive.check import cues, vocabulary
from derive.check.assumptions import Assumption, Notes, Support
from derive.check.elaborate.atoms import SCALARS
from derive.check.elaborate.claims import Equality
from derive.check.elaborate.laws import is_spelled_as_usual
from derive.check.infer.lexicon import is_capital
from derive.check.infer.usage import domain_of
from derive.check.notation.names import (
    SIM,
    calls_in,
    density_of,
    letters,
    name_of,
    sides_of,
)
from derive.check.notation.spelling import moment_named, word
from derive.check.page import Place
from derive.check.page.conventions import laws_in
from derive.check.page.definitions import Definition
from derive.check.page.roles import Role
from derive.check.page.sentences import Sentence
from derive.check.readings import Reading, reader_for
from derive.check.vocabulary import Grade
from derive.syntax import spell
from derive.syntax import tree as t


def unread(reading: Reading, may_define: bool = False) -> str | None:
    """The words by which a statement that stands alone may mean something else than it was read to.

    A few count against one that rests on a law, a value, a habit or a narrow type. Against plain
    algebra they count only where they may be about notation.
    """
    place, notes = reading.place, reading.notes
    is_declared = reading.page.is_declared(place, *(x.name for x in notes.types))
    if not place.is_short or place.formula is None or reading.page.is_set(place):
        return None
    near = reading.page.places.around(place.wording.sentence)
    if said := next(filter(None, (_recast(reading, x, is_declared) for x in near)), None):
        return f'"{said}"'
    stated = [x for x in reading.page.places[place.passage : place.position] if _is_used(x, notes)]
    if not any(map(place.scope.declares, place.mentioned)) and (said := _revised(reading, stated)):
        return f'"{said}"'
    has_value = any(x.is_special for x in _entries(reading, stated))
    if (may_define and not has_value) or (is_declared and place.mentioned - place.indices):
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
    laws = [x.place for x in reading.page.model(place).factors if _is_used(x.place, notes)]
    if said := _since(reading, laws) or _remarked(reading, laws) or _of_symbols(reading, near):
        return f'"{said}"'
    if reused := [word for x in near if laws for word in cues.REUSED.findall(x.text)]:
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
    if said := _as_scalars(reading, near):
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
    head = _bare(place.head)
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


def _bare(head: t.Node) -> t.Node:
    return head.arguments[0] if isinstance(head, t.Apply) else head


def _is_used(place: Place, notes: Notes) -> bool:
    own = {(link.span.line, link.sign) for link in place.links}  # two on a line are listed as one
    return any(x.link and (x.link.span.line, x.link.sign) in own for x in notes.used)


def _is_taken_in(reading: Reading, sentence: Sentence) -> bool:
    """Whether it names a law's form or a usual function, or has a formula that is used."""
    page = reading.page
    is_used = any(_is_used(page.places[k], reading.notes) for k in sentence.slots)
    is_usual = len(sentence.slots) == 1 and cues.SPECIAL_FUNCTION.search(sentence.text)
    return bool(is_used or is_usual or page.conventions.is_named_in(sentence))


def _beyond_story(near: Sequence[Sentence], laws: Sequence[Place]) -> list[str]:
    """The unfamiliar words. Those that lead up to a model's laws only say what the symbols count,
    there and wherever they come again."""
    last = max((x.position for x in laws), default=-1)
    story = (x for x in near if x.position <= last and not vocabulary.contrast(x.text))
    story = (x for x in story if x.slots or not cues.NOTATION.search(x.text))
    known = {word.removesuffix("s") for x in story for word in x.unfamiliar}
    words = (word for x in near for word in x.unfamiliar if word.removesuffix("s") not in known)
    return list(dict.fromkeys(words))


def _since(reading: Reading, laws: Sequence[Place]) -> str | None:
    """The word by which the text may have gone on to another case since the laws, or may be tying
    together variables that are taken to be independent."""
    page, place = reading.page, reading.place
    if not laws or reading.notes.is_derived or density_of(_bare(place.head)):
        return None
    near, last = page.places.around(place.wording.sentence), max(x.position for x in laws)
    is_named = place.subjects and sides_of(place.head)[1]  # the bar says which case it is
    for sentence in (x for x in near if x.position > last):
        words = vocabulary.eventful(sentence.text)
        if said := cues.SWITCHING.search(sentence.text):
            return said[0]
        if words[1:] and not (sentence.slots or is_named):
            return words[0]
    model = page.model(place)
    roots = [x for x in model.factors if x.place in laws and x.parents.isdisjoint(model.of)]
    is_open = roots[1:] and not any(model.descendants(x.variables) for x in roots)
    words = [word for x in near for word in vocabulary.eventful(x.text)]
    is_open = is_open and place.passage not in page.mentions.independent
    return words[0] if is_open and words[1:] else None


def _remarked(reading: Reading, laws: Sequence[Place]) -> str | None:
    """The word by which the text speaks of the model or the data after the last law, in no formula.
    That may change either, unless it is about the working or about how a law is written."""
    page, place = reading.page, reading.place
    near = page.places.around(place.wording.sentence)
    own = (page.places[k] for x in near for k in x.slots if k != place.position)
    laws = [*laws, *(x for x in own if x.gives_members_moment and _is_used(x, reading.notes))]
    if not laws:
        return None
    last, drawn = max(x.position for x in laws), {key for x in laws for key in x.mentioned}
    for sentence in (x for x in near if x.position > last):
        if sentence is place.wording.sentence:
            is_given = any(sides_of(x)[1] for x in place.nodes)
            said = None if is_given else cues.GIVEN_IN_WORDS.match(place.wording.lead)
        elif any(page.places[k].links for k in sentence.slots):
            continue
        elif sentence.slots:
            is_about = any(page.places[k].mentioned <= drawn for k in sentence.slots)
            said = _is_anew(sentence.text) if is_about else None
        elif page.conventions.is_taken_whole(sentence, laws):
            continue
        elif sentence.text.lstrip().startswith("Given") and sides_of(place.head)[1]:
            continue  # it tells of the condition that the bar shows
        else:
            is_working = cues.WORKING.search(sentence.text)
            said = (cues.ASSUMING if is_working else cues.SUBJECT_MATTER).search(sentence.text)
        if said:
            return said[0].strip()
    return None


def _is_anew(words: str) -> re.Match[str] | None:
    return cues.RENEWING.search(words) or cues.INSTEAD.search(words)


def _is_introduced(place: Place) -> bool:
    found = cues.INTRODUCED.finditer(place.wording.sentence.text)
    return any(int(x[x.lastindex or 0]) == place.position for x in found)


def _entries(reading: Reading, stated: Sequence[Place]) -> list[Definition]:
    links = (link for place in stated for link in place.links)
    return list(filter(None, map(reading.page.definitions.by_link.get, links)))


def _revised(reading: Reading, stated: Sequence[Place]) -> str | None:
    """The word by which the text may change a value or a formula that is used, in no formula."""
    page, place, entries = reading.page, reading.place, _entries(reading, stated)
    if quoted := [x.place for x in entries if x.place.role is Role.QUOTED]:
        return " ".join(cues.SLOT.sub("…", quoted[0].wording.lead).split()[-4:])
    values = [x for x in entries if x.is_special or (x.place.is_inline and name_of(x.value))]
    for tail in (x.place.wording.tail for x in values):
        if said := cues.MULTIPLE.match(tail) or cues.BUT.match(tail):
            return said[0].strip(" ,，")
    for sentence in page.places.around(place.wording.sentence):
        own = [page.places[k] for k in sentence.slots]
        earlier = [x for x in entries if x.place.position < sentence.position]
        anew = [x for x in own if not x.links and (_is_anew(sentence.text) or _is_introduced(x))]
        named = {key for x in anew for key in x.keys([x.head])}
        is_value = any(x in values for x in earlier)
        is_told = any(x.key.rstrip("(") in named for x in earlier)
        if sentence is place.wording.sentence:
            lead = cues.SLOT.split(sentence.text)[0]
            is_turning = _is_anew(lead) or vocabulary.contrast(lead)
            is_other = cues.PICKING.match(lead) or (is_turning and vocabulary.eventful(lead))
            is_told |= bool(is_value and is_other and place is own[0])
        elif not own:
            is_told = is_value and not cues.WORKING.search(sentence.text)
            is_told |= bool(earlier and cues.REUSED.search(sentence.text))
        if is_told:
            return " ".join(cues.SLOT.sub("…", sentence.text).split()[:4])
    return None


def _of_symbols(reading: Reading, near: Sequence[Sentence]) -> str | None:
    """The word by which a sentence may take back what a symbol of the link is taken for: a constant
    under a sum or a derivative, or what its look makes it by habit."""
    page, place, notes = reading.page, reading.place, reading.notes
    nodes = place.nodes
    is_moved = any(isinstance(x, t.Big | t.DerivativeSign | t.IntegralSign) for x in nodes)
    habits = [x.words for x in notes.used if x.words.endswith("by convention")]
    for sentence in near if not notes.is_derived else ():
        shown = (page.places[k] for k in sentence.slots)
        own = [x.head for x in shown if not x.links and x.mentioned & place.mentioned]
        said = own and is_moved and cues.MOVING.search(sentence.text)
        if said:
            return said[0]
        words = vocabulary.eventful(sentence.text)
        is_habit = any(x.startswith(f"{spell(node)} =") for x in habits for node in own)
        if is_habit and words[1:] and not cues.AVERAGE.search(sentence.text):
            return words[0]
    return None


def _as_scalars(reading: Reading, near: Sequence[Sentence]) -> str | None:
    """The word by which the text speaks of arrays, where capitals were taken for numbers."""
    notes = reading.notes
    capitals = [
        x for x in notes.guessed if x.is_scalar and x.domain != "natural" and is_capital(x.name)
    ]
    is_flat = len(capitals) > 1 or SCALARS in notes.used
    said = (cues.ARRAYS.search(x.text) for x in near[-1:] if is_flat and not notes.is_derived)
    return next((x[0] for x in said if x), None)


def _recast(reading: Reading, sentence: Sentence, is_declared: bool) -> str | None:
    """The word by which a sentence makes the link's notation or symbols something else."""
    place, types = reading.place, reading.notes.types
    shown = [reading.page.places[k] for k in sentence.slots if k != place.position]
    functions = {x.name for x in place.nodes if isinstance(x, t.Apply)} - {"exp"}
    if (sentence.grade >= Grade.UNKNOWN or cues.COMPUTED.search(sentence.text)) and (
        named := [x.statement.span.text for x in shown if word(x.statement.span.text) in functions]
    ):
        return named[0]
    calls = [x for member in place.members for x in calls_in(member)]
    for head in {x.head for x in shown if not x.links} & {x.head for x in calls}:
        is_factor = any(x.name in place.keys([head]) for x in reading.notes.guessed)
        is_applied = any(x.head == head and name_of(x.bracket.body) for x in calls)
        is_applied &= isinstance(reading.build, Equality)
        is_moment = moment_named(spell(head)) and vocabulary.eventful(sentence.text)
        is_defined = reading.page.definitions.earlier(f"{spell(head)}(", place)
        if is_applied if is_factor else is_moment and not is_defined:
            return spell(head)
    is_usual = cues.BUILT_IN.search(sentence.text) or cues.AVERAGE.search(sentence.text)
    if (brackets := cues.BRACKETS.search(sentence.text)) and not is_usual:
        return brackets[0]
    is_shaped = any(not x.is_scalar for x in reading.notes.guessed)
    if is_shaped and shown[1:] and (more := cues.MORE_THAN.search(sentence.text)):
        return more[0]
    if _has_open_sum(place) and (listing := next(filter(_starts_elsewhere, shown), None)):
        return listing.statement.span.text
    powers = (x.exponent for x in place.nodes if isinstance(x, t.Superscript))
    if any(isinstance(x, t.Numeral) for x in powers) and (
        said := cues.NO_POWER.search(sentence.text)
    ):
        return said[0]
    has_norm = any(isinstance(x, t.Bracket) and x.kind == "||" for x in place.nodes)
    if has_norm and not cues.EUCLIDEAN.search(sentence.text):
        norms = [x.statement.span.text for x in shown if not x.links and cues.NORM.match(x.rows)]
        if norms and (sentence.unfamiliar or cues.COMPUTED.search(sentence.text)):
            return norms[0]
    is_about = any(not x.links and x.mentioned & place.mentioned for x in shown)
    is_about |= bool(cues.LETTERS.search(sentence.text) or (not shown and _is_anew(sentence.text)))
    if is_declared or not is_about:
        return None
    is_sized = any(x.domain == "natural" for x in reading.notes.guessed)
    if is_sized and (more := cues.ONE_MORE.search(sentence.text)):
        return more[0]
    is_narrow = any(
        x.domain in ("positive", "spd") and (not shown or any(x.name in y.mentioned for y in shown))
        for x in reading.notes.guessed
    )
    if other := cues.FOREIGN.search(sentence.text) or (
        is_narrow and cues.SIGNED.search(sentence.text)
    ):
        return other[0]
    if (
        len(types) > 1
        and all(x.is_scalar for x in types)
        and not place.indices & {*letters(place.head)}
    ):
        spaces = (x.statement.span.text for x in shown if (found := domain_of(x.head)) and found[1])
        return next(chain(cues.ARRAYS.findall(sentence.text), spaces), None)
    return None


def _has_open_sum(place: Place) -> bool:
    """Whether it has a sum or a mean with no limits, which is taken to start at 1."""
    is_barred = any(x.startswith(r"\bar") for x in place.mentioned)
    return is_barred or any(isinstance(x, t.Big) and not x.above for x in place.nodes)


def _starts_elsewhere(place: Place) -> bool:
    """Whether it lists members from another than the first, as x₀, …, xₙ does."""
    firsts = (x.items[0] for x in place.nodes if isinstance(x, t.Series) and t.Dots() in x.items)
    starts = (x.index for x in firsts if isinstance(x, t.Subscript))
    return any(isinstance(x, t.Numeral) and x.value != 1 for x in starts)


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
