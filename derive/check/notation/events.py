"""Chances of named events, such as P(A ∩ Bᶜ | C)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.bayes.events import Event, EventChance
from derive.check.notation.names import Application, call_of, calls_in, conditioned, name_of
from derive.syntax import spell
from derive.syntax import tree as t

_CHANCE = re.compile(r"(\\(mathrm|mathbb|mathsf|operatorname)\{)?Pr?\}?")
_EVENT = re.compile(r"[A-Z](_\{?\w\}?)?")
_COMPLEMENT = re.compile(r"(\\math\w+\{)?[cC]\}?|\\complement")
_BARRED = re.compile(r"\\bar\{([A-Z])\}(_\{?\w\}?)?")


def chance_of(node: t.Node) -> EventChance | None:
    call = node if isinstance(node, Application) else call_of(node)
    if not (call and _is_chance(call)):
        return None
    of, given = (tuple(map(_event, side)) for side in conditioned(call.bracket.body))
    is_read = of and all((*of, *given))
    return EventChance(tuple(filter(None, of)), tuple(filter(None, given))) if is_read else None


def chances_in(node: t.Node) -> list[EventChance | None]:
    """None stands for a chance of something else."""
    return [chance_of(x) for x in calls_in(node) if _is_chance(x)]


def marked(node: t.Node) -> Iterator[t.Node]:
    """Each Aᶜ, Ā and A′, which may be an event of its own."""
    return (x for x in node.walk() if (own := _event(x)) and own.name == "not" and own.parts)


def _is_chance(call: Application) -> bool:
    name = name_of(call.head)
    return bool(name and not (name.parts or name.marks) and _CHANCE.fullmatch(name.base))


def _event(node: t.Node) -> Event | None:
    match node:
        case t.Bracket("(" | "[", body):
            return _event(body)
        case t.Negative(body) | t.Prime(body) | t.Accent("bar", body):
            return _joined("not", body)
        case t.Superscript(body, mark) if _COMPLEMENT.fullmatch(spell(mark)):
            return _joined("not", body)
        case t.Infix(sign, left, right) if getattr(left, "sign", sign) != sign:
            return None  # authors differ on which binds first
        case t.Infix(r"\cap" | r"\cup" as sign, left, right):
            return _joined("and" if sign == r"\cap" else "or", left, right)
        case t.Infix(r"\setminus", left, right):
            return _joined("and", left, t.Negative(right))
        case t.Juxtaposition(factors) if not call_of(node):
            return _joined("and", *factors)
        case t.Word("-"):
            return Event("not", (Event("+"),))
        case t.Word(text) if text == "+" or text.isalpha():
            return Event(text)
    if barred := _BARRED.fullmatch(spell(node)):
        return Event("not", (Event(barred[1] + (barred[2] or "")),))
    return Event(spell(node)) if _EVENT.fullmatch(spell(node)) else None


def _joined(name: str, *nodes: t.Node) -> Event | None:
    parts = [*map(_event, nodes)]
    return Event(name, tuple(filter(None, parts))) if all(parts) else None
