"""What the author does with a statement: claims it, supposes it, or only shows it."""

from enum import Enum, auto

from derive.check import cues
from derive.check.page.sentences import Wording
from derive.syntax import tree as t


class Role(Enum):
    CLAIM = auto()
    REASON = auto()  # a claim that the rest of its sentence builds on: "since ..."
    CASE = auto()  # supposed for its own sentence: "if ...", "for ..."
    STANDING = auto()  # supposed for the rest of its passage: "let ...", "assume ..."
    HYPOTHESIS = auto()  # to be tested: "H₀: ..."
    QUOTED = auto()  # shown in order to be denied

    @property
    def is_supposed(self) -> bool:
        return self in (Role.CASE, Role.STANDING, Role.HYPOTHESIS)


def role(statement: t.Calculation, formula: t.Formula, wording: Wording, before: Role) -> Role:
    """`before` is the role of the last statement of the sentence."""
    between = cues.SLOT.split(wording.lead)[-1]
    if cues.HYPOTHESIS.search(statement.lead):
        return Role.HYPOTHESIS
    earlier = wording.sentence.earlier
    opening = f"{earlier.text.rstrip('.。')} " if earlier and not earlier.slots else ""
    is_misprint = not formula.display and cues.MISPRINT.search(wording.sentence.text)
    is_denied = cues.DENIED.match(wording.tail if wording.tail.strip(" .。") else wording.next)
    if (
        cues.QUOTED.search(opening + wording.lead)
        or is_misprint
        or is_denied
        or cues.OPTION.search(between)
    ):
        return Role.QUOTED
    if cues.LASTING.search(between):
        return (
            Role.CASE
            if cues.YIELDING.match(wording.tail) and not formula.display
            else Role.STANDING
        )
    if cues.CONDITIONAL.search(between) and not cues.AS_A_LAW.fullmatch(wording.lead):
        return Role.CASE
    is_inline = not formula.display or bool(statement.lead)
    if is_inline and cues.PASSING.search(between):
        return (
            Role.STANDING
            if cues.EXPLAINING.search(between) and before in (Role.CLAIM, Role.STANDING)
            else Role.CASE
        )
    if is_inline and cues.REASON.search(between):
        return Role.REASON
    is_listed = before is Role.STANDING or formula.statements[0] is not statement
    goes_on = cues.JOINED.fullmatch(between) or (is_listed and cues.LISTED.fullmatch(between))
    is_alike = formula.statements[0] is not statement or not formula.display
    return before if statement.continues or (goes_on and is_alike) else Role.CLAIM
