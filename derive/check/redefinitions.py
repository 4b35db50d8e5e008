"""Words by which the text may give a notation or a symbol another meaning than the usual one."""

from collections.abc import Sequence
from itertools import chain

from derive.check import cues, vocabulary
from derive.check.elaborate.atoms import SCALARS
from derive.check.elaborate.claims import Equality
from derive.check.infer.lexicon import is_capital
from derive.check.infer.usage import domain_of
from derive.check.notation.names import (
    calls_in,
    letters,
    name_of,
)
from derive.check.notation.spelling import moment_named, word
from derive.check.page import Place
from derive.check.page.sentences import Sentence
from derive.check.readings import Reading
from derive.check.revisions import is_anew
from derive.check.vocabulary import Grade
from derive.syntax import spell
from derive.syntax import tree as t


def recast(reading: Reading, sentence: Sentence, is_declared: bool) -> str | None:
    """The word by which a sentence makes the link's notation or symbols something else."""
    shown = [reading.page.places[k] for k in sentence.slots if k != reading.place.position]
    rules = (_of_functions, _of_marks, _of_sizes) + (() if is_declared else (_of_types,))
    return next(filter(None, (rule(reading, sentence, shown) for rule in rules)), None)


def _of_functions(reading: Reading, sentence: Sentence, shown: Sequence[Place]) -> str | None:
    """It describes a built-in function or operator, or a letter that was taken for a factor."""
    place = reading.place
    functions = {x.name for x in place.nodes if isinstance(x, t.Apply)} - {"exp"}
    if (sentence.grade >= Grade.UNKNOWN or cues.COMPUTED.search(sentence.text)) and (
        named := [x.statement.span.text for x in shown if word(x.statement.span.text) in functions]
    ):
        return named[0]
    calls = [x for member in place.members for x in calls_in(member)]
    heads = {x.head for x in calls}
    for head in (x.head for x in shown if not x.links and x.head in heads):
        is_factor = any(x.name in place.keys([head]) for x in reading.notes.guessed)
        is_applied = any(x.head == head and name_of(x.bracket.body) for x in calls)
        is_applied &= isinstance(reading.build, Equality)
        is_moment = moment_named(spell(head)) and vocabulary.eventful(sentence.text)
        is_defined = reading.page.definitions.earlier(f"{spell(head)}(", place)
        if is_applied if is_factor else is_moment and not is_defined:
            return spell(head)
    return None


def _of_marks(reading: Reading, sentence: Sentence, shown: Sequence[Place]) -> str | None:
    """It says what brackets, superscripts or a norm mean."""
    place = reading.place
    is_usual = cues.BUILT_IN.search(sentence.text) or cues.AVERAGE.search(sentence.text)
    if (brackets := cues.BRACKETS.search(sentence.text)) and not is_usual:
        return brackets[0]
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
    return None


def _of_sizes(reading: Reading, sentence: Sentence, shown: Sequence[Place]) -> str | None:
    """It sets apart sizes that may have been taken as equal, or starts a list elsewhere."""
    place = reading.place
    arrays = {x.name for x in reading.notes.guessed if not x.is_scalar}
    compared = arrays.intersection(key for x in shown if not x.links for key in x.mentioned)
    if len(compared) > 1 and (more := cues.MORE_THAN.search(sentence.text)):
        return more[0]
    if _has_open_sum(place) and (listing := next(filter(_starts_elsewhere, shown), None)):
        return listing.statement.span.text
    return None


def _of_types(reading: Reading, sentence: Sentence, shown: Sequence[Place]) -> str | None:
    """It speaks of the link's symbols in words that go against their guessed types."""
    place, types = reading.place, reading.notes.types
    is_about = any(not x.links and x.mentioned & place.mentioned for x in shown)
    is_about |= bool(cues.LETTERS.search(sentence.text) or (not shown and is_anew(sentence.text)))
    if not is_about:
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


def of_symbols(reading: Reading, near: Sequence[Sentence]) -> str | None:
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


def as_scalars(reading: Reading, near: Sequence[Sentence]) -> str | None:
    """The word by which the text speaks of arrays, where capitals were taken for numbers."""
    notes = reading.notes
    capitals = [
        x for x in notes.guessed if x.is_scalar and x.domain != "natural" and is_capital(x.name)
    ]
    place = reading.place
    raised = (x.base for x in place.nodes if isinstance(x, t.Superscript))
    is_inverted = {x.name for x in capitals}.intersection(place.keys(raised)) - place.divisors
    is_beside = is_inverted and any(not x.is_scalar for x in notes.guessed)
    is_flat = len(capitals) > 1 or is_beside or SCALARS in notes.used
    said = (cues.ARRAYS.search(x.text) for x in near[-1:] if is_flat and not notes.is_derived)
    return next((x[0] for x in said if x), None)
