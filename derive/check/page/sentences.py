"""The prose of a passage as sentences, with a numbered slot for each statement."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.check import cues, vocabulary
from derive.syntax import tree as t

NEAR = 300  # characters on either side of a statement that may give it a role


@dataclass(frozen=True, eq=False)
class Sentence:
    """`position` is that of the first statement from its start. It may lean on an `earlier` one."""

    text: str
    position: int
    passage: int
    earlier: Sentence | None = None
    is_heading: bool = False

    @cached_property
    def slots(self) -> list[int]:
        return [int(slot[1]) for slot in cues.SLOT.finditer(self.text)]

    @cached_property
    def graded(self) -> tuple[vocabulary.Grade, str]:
        return vocabulary.graded(self.text)

    @cached_property
    def unfamiliar(self) -> list[str]:
        return vocabulary.unfamiliar(self.text)

    @property
    def grade(self) -> vocabulary.Grade:
        return self.graded[0]

    @property
    def setting(self) -> tuple[Sentence, ...]:
        """It, and the sentence that it goes on from."""
        return (self, self.earlier) if self.earlier else (self,)


@dataclass(frozen=True)
class Wording:
    """A statement's sentence, and the words just before and after it."""

    sentence: Sentence
    lead: str = ""
    tail: str = ""
    next: str = ""  # the sentence after

    @property
    def is_explaining(self) -> bool:
        """Whether it explains a formula before it. A "with" does so only within one sentence."""
        slot = cues.SLOT.search(self.lead)
        start = slot.start() if slot else len(self.lead)
        opening = re.sub(r"(?i)\bwith\b", "", self.lead[:start])
        return bool(cues.EXPLAINING.search(opening + self.lead[start:]))

    @property
    def is_chance(self) -> bool:
        """Whether the words call it a responsibility."""
        is_given = cues.E_STEP_GIVES.search(f"{self.lead}⟦⟧{self.tail}")
        return bool(
            is_given or cues.CHANCE_BEFORE.search(self.lead) or cues.CHANCE_AFTER.match(self.tail)
        )

    @property
    def is_maximising(self) -> bool:
        return any(cues.MAXIMISING.search(x.text) for x in self.sentence.setting)

    @property
    def is_m_step(self) -> bool:
        return any(cues.M_STEP.search(x.text) for x in self.sentence.setting)

    @property
    def is_constrained(self) -> bool:
        return bool(cues.CONSTRAINED.search(self.sentence.text))


def slots(formula: t.Formula, position: int) -> str:
    """The formula as it stands in a sentence, its first statement at that position."""
    left, right = "⟪⟫" if formula.display else "⟦⟧"
    parts = (f"{_lead(x)}{left}{k}{right}" for k, x in enumerate(formula.statements, position))
    is_last = formula.span.text.rstrip().endswith(".")
    return " ".join(parts) + ("." if is_last else "")


def _lead(statement: t.Calculation) -> str:
    words = "so" if statement.lead.startswith(("\\", "⇒")) else statement.lead
    return f"{cues.MARKUP.sub('', words)} " if words else ""


def sentences(parts: Sequence[str], passage: int) -> Iterator[Sentence]:
    """`parts` are prose and slots in turn."""
    position = passage
    if heading := cues.HEADING.match(parts[0]):
        yield Sentence(cues.MARKUP.sub("", heading[1]), position, passage, is_heading=True)
        parts = [parts[0][heading.end() :], *parts[1:]]
    text = "".join(part if k % 2 else _plain(part) for k, part in enumerate(parts))
    last: Sentence | None = None
    for piece in filter(str.strip, cues.SENTENCE_END.split(text)):
        earlier = last if cues.LEANING.match(piece) else None
        if earlier and earlier.earlier and not cues.SLOT.sub("", earlier.text).strip(" .\n"):
            earlier = earlier.earlier
        yield (last := Sentence(" ".join(piece.split()), position, passage, earlier))
        position = last.slots[-1] + 1 if last.slots else position


def _plain(prose: str) -> str:
    prose = cues.ABBREVIATION.sub(lambda match: match[0].replace(".", ""), prose)
    return cues.SLOT.sub(" ", cues.MARKUP.sub("", prose))


def wordings(sentence: Sentence, following: Sentence | None) -> Iterator[tuple[int, Wording]]:
    text = sentence.text
    for slot in cues.SLOT.finditer(text):
        start, end = slot.span()
        yield (
            int(slot[1]),
            Wording(
                sentence,
                text[max(0, start - NEAR) : start],
                text[end : end + NEAR],
                following.text[:NEAR] if following else "",
            ),
        )
