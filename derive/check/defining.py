"""The outcome of a link that has the form of a definition.

A first definition is taken as it is. A second one is a claim, or else it replaces the first.
"""

from __future__ import annotations

from dataclasses import replace

from derive.check import engine
from derive.check.context import Context
from derive.check.definitions import Definition
from derive.check.elaborate import meanings
from derive.check.elaborate.sizeless import compared
from derive.check.judge import Outcome, judge, readable
from derive.check.links import Step
from derive.check.names import BLANK, call_of, variable_name
from derive.check.reader import Reader
from derive.syntax import spell
from derive.terms.printing.names import unicode

SMALL = 8  # nodes: two formulas as short as this are two examples, and not one with a slip


def outcome(context: Context, entry: Definition, step: Step) -> Outcome:
    place, shown = entry.place, unicode(spell(entry.target))
    if BLANK in entry.value.walk():
        return Outcome("unchecked", "a blank is still to be filled in")
    if context.definitions.derived_at(entry.key, place):
        found = judge(context, place, step)
        if found.verdict == "refuted" and found.claim:
            derived = engine.plain(found.claim.left)
            return replace(
                found, message=f"the model gives {unicode(spell(step.left))} = {derived}"
            )
        return (
            replace(found, message=f"the model gives this {shown}")
            if found.verdict == "proved"
            else found
        )
    earlier = context.definitions.earlier(entry.key, place)
    earlier = [x for x in earlier if _arity(x) == _arity(entry)]
    same = next((x for x in earlier if (x.left, x.value) == (entry.left, entry.value)), None)
    if earlier and not same:
        return _second(context, entry, earlier[0], judge(context, place, step))
    fault = judge(context, place, readable(lambda reader: read(reader, entry)))
    message = f"repeats line {same.link.span.line}" if same else f"defines {shown}"
    return fault if fault.is_faulty else Outcome("definition", message)


def _arity(entry: Definition) -> int:
    call = call_of(entry.target)
    return len(call.arguments) if call else 0


def read(reader: Reader, entry: Definition) -> None:
    """Raises unless the definition can be read, and has the shape that is declared."""
    call = call_of(entry.left) if entry.key.endswith("(") else None
    reader = replace(meanings.inside(reader, entry), point=call.arguments[:1] if call else ())
    value = reader.member(entry.value)
    if reader.scope.declares(entry.key) and variable_name(entry.left):
        compared(reader.term(entry.left), value)


def _second(context: Context, entry: Definition, first: Definition, found: Outcome) -> Outcome:
    """`found` is the outcome of the claim that the two definitions agree."""
    shown, line = unicode(spell(entry.target)), first.link.span.line
    if found.holds or (found.verdict == "malformed" and found.mark):
        return found
    if _is_meant_anew(context, entry, first) or _is_other(entry, found):
        entry.replaces = True
        return Outcome("definition", f"defines {shown} anew, in place of line {line}")
    if found.verdict == "refuted":
        return replace(found, message=f"this is not the {shown} of line {line}")
    message = f"whether this is the {shown} of line {line} is not known: {found.message}"
    return replace(found, verdict="unchecked", message=message)


def _is_meant_anew(context: Context, entry: Definition, first: Definition) -> bool:
    place = entry.place
    is_elsewhere = (
        first.place.topic < place.topic or first.place.position < context.model(place).start
    )
    is_overloaded = entry.key.endswith("(") and first.left != entry.left
    is_said = place.is_supposed or entry.link.sign != "="
    return is_elsewhere or is_overloaded or is_said or first.is_special or entry.is_special


def _is_other(entry: Definition, found: Outcome) -> bool:
    """Whether the new formula is of other things than the old one, and so no slip in it."""
    if found.verdict != "refuted" or found.claim is None:
        is_explained = entry.start < entry.place.position
        return is_explained or found.is_faulty or (found.is_open and entry.place.scope.has_types)
    left, right = ({x.name for x in side.free} for side in (found.claim.left, found.claim.right))
    return left != right or len(list(entry.value.walk())) < SMALL
