"""Laws and formulas that a note gives to a function of a variable, or to the chance of an event."""

from collections import Counter
from collections.abc import Sequence

from derive.check.notation import rewriting
from derive.check.notation.names import (
    PROPTO,
    SIM,
    calls_in,
    density_of,
    event_of,
    name_of,
    names_in,
    replaced,
    sides_of,
    unlinked,
    unsigned,
    variable_name,
)
from derive.check.notation.rewriting import called, pairwise_rule, series, stating
from derive.check.notation.spelling import LINKS
from derive.check.note.draft import Draft, arguments_of, as_draw, times
from derive.syntax import tree as t
from derive.terms.printing import identifier

REPORTED = "reported"  # the note on a link that gives a variable by the one that stands in for it
_ZERO, _ONE = t.Numeral(0), t.Numeral(1)
_LINKS = {"exp": "log", "logistic": "logit", "Phi": "probit"}


def sigmoids(draft: Draft) -> Draft:
    """σ(x) and Φ(x) as those functions, where the letter only ever stands before a bracket."""
    members = [x for each in draft.statements for x in each.members]
    calls = Counter(x.head for each in members for x in calls_in(each))
    uses = Counter(x for each in members for x in each.walk())
    own = {x: LINKS[x.name] for x in map(t.Symbol, LINKS) if calls[x] == uses[x]}
    is_chance = any(x.family in ("Bernoulli", "binomial") for x in draft.draws)
    is_chance |= any(density_of(x.members[0]) for x in draft.equations)

    def applied(head: t.Node, after: t.Node) -> t.Node | None:
        match head, after:
            case t.Symbol(key) as x, t.Bracket("(", body) if x in own and key not in draft.declared:
                return t.Apply(own[x], (body,), span=head.span.to(after.span))
        return None

    return draft.respelled(pairwise_rule(applied)) if is_chance else draft


def chances(draft: Draft) -> Draft:
    """P(y = 1) = p, P(y = 0) = 1 − p or logit P(y = 1) = η as a Bernoulli law."""
    calls = (x for each in draft.equations for x in calls_in(each.members[0]) if density_of(x))
    events = [event for x in calls for y in sides_of(x)[0] if (event := event_of(y))]
    others = {y for y, value in events if value not in (_ZERO, _ONE)}

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        if old not in draft.equations or not (own := calls_in(old.members[0])):
            return None
        (head, value), call = old.members, t.Juxtaposition(tuple(own[-1].children))
        subjects, given = sides_of(call)
        event = event_of(subjects[0]) if density_of(call) and len(subjects) == 1 else None
        name = name_of(event[0]) if event and event[0] not in others else None
        if not (event and name) or name.base in draft.drawn or any(map(event_of, given)):
            return None
        if not (chance := inverted(head, call, value)) or any(map(density_of, calls_in(value))):
            return None
        others.add(event[0])
        return [_bernoulli(event, given, chance, old)]

    return draft.restated(rule)


def conditional_chances(draft: Draft) -> Draft:
    """P(y = 1 | z = 1) = a and P(y = 1 | z = 0) = b as two Bernoulli laws, where z is drawn."""

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        if old not in draft.equations or not density_of(old.members[0]):
            return None
        value, (subjects, given) = old.members[1], sides_of(old.members[0])
        match [event_of(x) for x in (*subjects, *given)]:
            case [(y, outcome), (z, state)] if {outcome, state} <= {_ZERO, _ONE} and given:
                own, cause = (name.base if (name := name_of(x)) else "" for x in (y, z))
                is_stated = not any(map(density_of, calls_in(value)))
                if is_stated and own not in ("", *draft.drawn) and cause in draft.drawn:
                    return [_bernoulli((y, outcome), given[:1], value, old)]
        return None

    return draft.restated(rule)


def _bernoulli(
    event: tuple[t.Node, t.Node], conditions: Sequence[t.Node], chance: t.Node, old: t.Calculation
) -> t.Calculation:
    """The law of y, of the chance that y is 1 or that it is 0."""
    y, outcome = event
    chance = chance if outcome == _ONE else t.Addition((_ONE, t.Negative(_held(chance))))
    return stating(rewriting.given(y, *conditions), SIM, called("Bernoulli", chance), old)


def solved(draft: Draft) -> Draft:
    """log(μ/E) = η, or any other link, as a formula for the one parameter that it holds."""
    parameters = {name for x in draft.draws if x.law for _, name in names_in(x.value)}
    parameters -= {name_of(x.members[0]) for x in draft.equations}

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        head = old.members[0]
        if old not in draft.equations or not isinstance(head, t.Apply):
            return None
        own = [x for x, name in names_in(head) if name in parameters]
        own = [x for x in own if (name := name_of(x)) and name.base not in draft.drawn]
        value = inverted(head, own[0], old.members[1]) if len(own) == 1 else None
        return [stating(own[0], "=", value, old)] if value else None

    return draft.restated(rule)


def transformed(draft: Draft) -> Draft:
    """A law of log θ, logit p or (φ + 1)/2 as one of a new symbol, which gives the old. A normal
    law of log θ is a log-normal one of θ."""

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        draw = as_draw(old)
        if not draw or len(draw.subjects) != 1:
            return None
        (head,), link = draw.subjects, unlinked(draw.subjects[0])
        own = [link[1]] if link else [x for x, _ in names_in(head)]
        name = variable_name(own[0]) if len(own) == 1 else None
        if not name or name.base in draft.drawn or variable_name(sides_of(head)[0][0]):
            return None
        if link and link[0] == "exp" and draw.family == "normal" and draft.is_plain(draw):
            return [draw.anew(own, called("LogNormal", *arguments_of(draw.value)))]
        letter = identifier(name.base) + "2" * (not name_of(own[0]))
        label = t.Word(f"{_LINKS[link[0]]} {letter}" if link else f"{letter} raw")
        new = t.Subscript(label, series(name.parts)) if name.parts else label
        if not (value := inverted(head, own[0], new)):
            return None
        return [draw.anew([new]), stating(own[0], "=", value, old, REPORTED)]

    return draft.restated(rule)


def kernels(draft: Draft) -> Draft:
    """A kernel in log τ as one in τ, divided by τ."""

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        head, value = old.members[0], old.members[-1]
        links = {x: unlinked(x) for x in sides_of(head)[0]} if density_of(head) else {}
        logs = {x: link[1] for x, link in links.items() if link and link[0] == "exp"}
        if not logs or [x.sign for x in old.links] != [PROPTO]:
            return None
        for x in logs.values():
            value = t.Quotient(value, x)
        return [stating(replaced(head, logs), PROPTO, value, old)]

    return draft.restated(rule)


def inverted(node: t.Node, x: t.Node, value: t.Node) -> t.Node | None:
    """The x at which the node has that value, where it holds x once."""
    if node == x:
        return value
    if (link := unlinked(node)) and link[1] == x:
        return t.Apply(link[0], (value,))
    holding = [y for y in node.children if x in y.walk()]
    if len(holding) != 1:
        return None
    rest, held = [y for y in node.children if y is not holding[0]], _held(value)
    match node:
        case t.Bracket("(" | "[" | "{"):
            inner = value
        case t.Negative():
            inner = t.Negative(held)
        case t.Addition():
            inner = t.Addition((held, *map(_opposite, rest)))
        case t.Apply("log" | "logit" as name):
            inner = t.Apply("exp" if name == "log" else "logistic", (value,))
        case t.Apply("log_10" | "log_2" as name):
            inner = t.Superscript(t.Numeral(int(name[4:])), value)
        case t.Quotient(top, bottom) | t.Infix("/", top, bottom):
            inner = times(value, bottom) if top is holding[0] else t.Quotient(top, value)
        case t.Juxtaposition((t.Numeral(), _)):
            inner = t.Quotient(value, rest[0])
        case _:
            return None
    return inverted(holding[0], x, inner)


def _held(node: t.Node) -> t.Node:
    return t.Bracket("(", node)


def _opposite(term: t.Node) -> t.Node:
    return unsigned(term) if isinstance(term, t.Negative) else t.Negative(term)
