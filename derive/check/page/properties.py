"""The properties that a sentence gives a symbol or denies it, such as "the weights sum to one"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.check import cues, vocabulary
from derive.check.cues import any_of, cue
from derive.check.notation.names import items, listed
from derive.check.page.mentions import letter_of
from derive.check.page.places import Place, Places
from derive.check.page.sentences import Sentence
from derive.check.vocabulary import Grade
from derive.syntax import tree as t

_WORDS = {
    "symmetric": ("symmetric", "对称"),
    "orthogonal": ("orthogonal(?! to)", "正交"),
    "idempotent": ("idempotent|projection(?: matrix)?", "幂等"),
    "commuting": ("commute|commuting", "可?交换"),
    "positive": ("(?:positive|non-?negative)(?![ -](?:def|semi))", "正数?(?![定交态])|非负"),
    "definite": ("positive[ -](?:semi-? ?)?definite", "半?正定"),
    "binary": ("binary", "二值"),
    "total": ("(?:sums?|adds?)(?: up)? to (?:one|1|unity)", "之?和为[一1]"),
    "normalised": ("normali[sz]ed", "归一化?"),
    "centred": (
        "cent(?:e|r)r?ed(?! at| on)|(?:sums?|adds?)(?: up)? to (?:zero|0)|mean zero|zero mean",
        "中心化|之?和为[零0]",
    ),
    "unit": ("unit (?:length|norm|vector)|(?:length|norm) (?:one|1)", "单位向量"),
}
_PROPERTY = "|".join(rf"(?P<{name}>(?:{a})\b|{b})" for name, (a, b) in _WORDS.items())
_FILLER = (
    r"(?: (?:necessarily|always|in general|generally|even|yet|an?|of|to|be|been|ha(?:ve|s)"
    r"|assumed|required|guaranteed))*"
)
_DENIED = cue(
    rf"(?:{cues.DENYING}{_FILLER} |{cues.NOT_ASSUMING}[^,.;:]{{1,50}} (?:is|are|to){_FILLER} "
    r"|\b(?:un|non-?)|[不未](?:假[定设]|要求)[^，。,]{0,20}[是为]"
    r"|[不未非没](?:必|再|一定|是|为|有|经|做)*)"
    rf"(?:{_PROPERTY})"
)
_STATED = cue(
    r"^\W*(?:(?:since|because|as|here|suppose|assume|let|that|both|all|the|由于|因为|设)\s*)*"
    r"(?P<name>[^⟦.,;:]{0,40}?)(?P<slots>⟦\d+⟧(?:(?: and |\s*[和与]\s*)⟦\d+⟧)?)"
    rf"(?: (?:is|are|be|been|ha(?:s|ve)|an?|of))*\s*(?:是|已经?)?(?:{_PROPERTY})"
    r"(?=\s*(?:[.。]?$|[,，:]?\s*(?:⟪|(?:and )?(?:so|hence|then|thus|therefore|we)\b"
    r"|因此|所以|则)))"
)
_ONE_HOT = cue(r"^(?:for|with) an? one-hot (?:\w+ )?⟦(\d+)⟧,?(?: the [a-z ]{1,40} is)?\W*$")
# Before a symbol, these make the subject something else: "the squares of the weights w".
_WITHIN = cue(
    any_of(
        r"of|in|on|for|if|when|unless|whether|that|is|are|squared?|absolute|log|exponent\w+|each"
        r"|scaled|inverse|neither|nor|only|no|not|would|were",
        "的|若|如果|平方|对数",
    )
)
# Random variables are centred too, and have mean zero, but they do not add up to zero.
_DONE = cue("been cent|to (?:zero|0)|中心化|和为")
_SUPPOSING = cue(any_of("if|unless|whether|were|would|suppose|or", "若|如果|除非|否则"))
# After a denial, any other word may be doing something about it: "so we divide by their total".
_CONNECTING = cue(
    any_of(
        "and|so|then|hence|thus|therefore|for|an?|the|any|with|its|it|is|are|has|that|in|general"
        "|of|we (?:have|get|obtain)|follows|gives|still|constant|real|positive|finite|variance"
        "|vectors?|matrix|scalar|number|expanding|gradient|hessian|quadratic|form|square|takes?"
        "|values?|either|sign|here|there|at all",
        "[则故而且，。：]|于是|因此|所以|我们有|的",
    )
    + r"|[⟦⟪]\d+[⟧⟫]"
)
_ANY = cue(rf"(?:{cues.GENERAL.pattern}|\ban unknown|\bcan be any\w*)(?P<about>[^,.;，。⟪]*)")


@dataclass(frozen=True)
class Said:
    """`letters` are the symbols that it is about, or none if it names none."""

    name: str
    letters: tuple[str, ...]
    line: int


def stated(places: Places, place: Place) -> Iterator[Said]:
    """What the place's sentence, or the one before it, says in so many words and no more."""
    near = places.around(place.wording.sentence, 2)
    for k in _ONE_HOT.findall(place.wording.lead):
        if letters := _letters([places[int(k)]]):
            yield Said("total", letters, place.line)
    for k, sentence in enumerate(near):
        said = _STATED.search(sentence.text)
        if said and not _WITHIN.search(said["name"]) and _only_connects(said, near[k + 1 :]):
            slots = [places[int(x)] for x in cues.SLOT.findall(said["slots"])]
            is_whole = not any(x.links or t.Dots() in x.nodes for x in slots)  # of w₀, …, wₙ too
            is_of_a_law = said["centred"] and not _DONE.search(said[0])
            if is_whole and not is_of_a_law and (letters := _letters(slots)):
                yield _said(said, letters, slots[0].line)


def denied(places: Places, place: Place) -> Iterator[Said]:
    """What the text denies just before the place, and leaves at that."""
    near = places.around(place.wording.sentence)
    for k, sentence in enumerate(near):
        said = [None, *_DENIED.finditer(sentence.text)][-1]
        if not said or _SUPPOSING.search(sentence.text) or not _only_connects(said, near[k + 1 :]):
            continue
        lead = sentence.text[: said.end()]
        if len(cues.NEGATING.findall(cues.CLAUSE_END.split(lead)[-1])) > 1:
            continue
        slots = [places[int(x)] for x in cues.SLOT.findall(lead)]
        letters = _letters([x for x in slots if not x.links][-2:])
        letters = letters if said["commuting"] else letters[-1:]
        yield _said(said, letters, places[sentence.position].line)


def opened(places: Places, value: Place, place: Place) -> list[set[str]]:
    """Each time that the text calls something arbitrary after it gave a value, the symbols that it
    names there."""
    since = (x for x in places.sentences_between(value, place) if x is not value.wording.sentence)
    return [_about(places, said) for x in since for said in _ANY.finditer(x.text)]


def claimed_for(places: Places, value: Place, place: Place) -> Iterator[set[str]]:
    """The same, where it is said of this very statement, and nothing turns back to the value."""
    sentence, words = place.wording.sentence, {*vocabulary.eventful(value.wording.sentence.text)}
    others = (places[k] for k in sentence.slots if k != place.position)
    if sentence is value.wording.sentence or any(
        x.is_formula or (x.links and not x.is_bound) for x in others
    ):
        return
    between = places.sentences_between(value, place)[1:]
    heading = [x.text for x in between[-2:] if x.is_heading]
    for said in _ANY.finditer(text := ". ".join([*heading, sentence.text])):
        rest = text[said.end() :]
        is_back = words.intersection(vocabulary.eventful(rest)) or cues.SWITCHING.search(rest)
        is_qualified = vocabulary.contrast(text) or cues.CASE.search(rest)
        if not (is_back or is_qualified or vocabulary.graded(rest)[0] is Grade.RESTRICTING):
            noun = cues.SLOT.sub("", value.wording.lead).lower().split()[-1:]
            is_named = noun and noun == said["about"].lower().split()[-1:]
            yield {*value.keys([value.head])} if is_named else _about(places, said)


def _about(places: Places, said: re.Match[str]) -> set[str]:
    """The symbols that it names. A "p-value" is something, and no symbol."""
    slots = (places[int(x)] for x in re.findall(r"⟦(\d+)⟧(?!-)", said["about"]))
    return {key for x in slots for key in x.mentioned} or {*re.findall("⟧-", said["about"])}


def _said(match: re.Match[str], letters: tuple[str, ...], line: int) -> Said:
    name = next(x for x in _WORDS if match[x])
    return Said(name, letters, line)


def _letters(slots: Sequence[Place]) -> tuple[str, ...]:
    return tuple(letter_of(key) for x in slots for key in x.keys(listed(items(x.head))))


def _only_connects(said: re.Match[str], later: Sequence[Sentence]) -> bool:
    rest = " ".join([said.string[said.end() :], *(x.text for x in later)])
    return not re.search(r"\w", _CONNECTING.sub("", rest))
