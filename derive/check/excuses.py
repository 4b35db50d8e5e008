"""Why an equation that is false as it stands may yet be no slip."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.check import doubts
from derive.check.context import Context
from derive.check.judge import Outcome, judge
from derive.check.links import PROPTO, Step, has_density
from derive.check.names import density_of
from derive.check.page import Place
from derive.syntax import tree as t
from derive.terms import definitions

_DROPPING = re.compile(
    r"\b(constants|up to an? |drop|ignor|omit|neglect|discard|irrelevant|not depend)|常数|忽略|省略|无关",
    re.IGNORECASE,
)


def excuse(
    context: Context, place: Place, step: Step, refuted: Outcome, before: Sequence[Outcome]
) -> Outcome:
    """The outcome of a refuted link, given those of the links before it in its chain."""
    if step.sign != "=" or refuted.claim is None:
        return refuted
    follows_propto = step.left is not place.head and any(x.sign == PROPTO for x in place.links)
    if (
        density_of(place.head)
        and follows_propto
        and judge(context, place, Step(place.head, "=", step.right)).holds
    ):
        return Outcome("unchecked", "it holds if = refers back to the head of the chain")
    if place.scope.has_types:
        return refuted
    for earlier in before:  # a symbol that was short for something there is so here
        if earlier.is_open and earlier.reading and earlier.claim:
            hidden = doubts.unexplained(earlier.claim, earlier.reading.trail)
            if len(hidden) == 1 and hidden[0] in (
                *refuted.claim.left.free,
                *refuted.claim.right.free,
            ):
                return earlier
    if _drops_constants(context, place, step):
        return Outcome("unchecked", "it holds only up to a constant, which the text may drop")
    if _may_be_supposed(context, place):
        message = "it does not hold in general, and may be a hypothesis"
        return Outcome(
            "unchecked", message, wanted=(f"given {place.statement.span.text}",), is_open=True
        )
    is_worked = refuted.reading and "special" in refuted.reading.trail.choices
    if is_worked and not refuted.claim.right.free:
        return Outcome("unchecked", "it may rest on values that were set in the prose")
    numbers = (x for x in (step.left, step.right, *step.right.children) if isinstance(x, t.Number))
    if not refuted.claim.right.free and any(x.value.denominator > 1 for x in numbers):
        return Outcome("unchecked", "the decimal is not exact, and may be rounded")
    return refuted


def _drops_constants(context: Context, place: Place, step: Step) -> bool:
    """Whether the words around speak of leaving something out, and a constant is all that is."""
    near = context.page.places[max(place.topic, place.position - 4) : place.position + 1]
    words = "".join(x.lead for x in near) + (place.formula.after[:200] if place.formula else "")
    loose = replace(step, sign=PROPTO)
    return bool(_DROPPING.search(words)) and (
        judge(context, place, lambda reader: replace(loose(reader), relation="offset")).holds
        or judge(context, place, loose).holds
    )


def _may_be_supposed(context: Context, place: Place) -> bool:
    """One link, in the prose or after "if", about nothing that has a meaning already."""
    reader, keys = context.reader(place), context.page.keys((place.head,), place)
    if has_density(place.head) or any(reader.meaning(key) is not None for key in keys):
        return False
    return place.is_lone and (place.is_supposed or not (place.formula and place.formula.display))


def written_out(outcome: Outcome) -> dict[str, t.Link]:
    """The page's definitions that one side of the link holds and the other does not."""
    if outcome.reading is None or outcome.claim is None:
        return {}
    sides = (outcome.claim.left, outcome.claim.right)
    left, right = ({x.name for x in definitions(side)} for side in sides)
    return {key: link for key, link in outcome.reading.trail.defined.items() if key in left ^ right}
