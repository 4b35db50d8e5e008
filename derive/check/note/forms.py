"""Laws that a note states in another form than `x ~ Law(…)`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.check.infer.lexicon import range_of
from derive.check.notation.laws import either, written
from derive.check.notation.names import (
    SIM,
    call_of,
    density_of,
    event_of,
    is_zero,
    items,
    name_of,
    names_in,
    operands,
    parts_of,
    replaced,
    sides_of,
    unbold,
    unlinked,
    unsigned,
    variable_name,
)
from derive.check.notation.rewriting import called, mentioning, series, stating
from derive.check.notation.spelling import INDICATORS, word
from derive.check.note.draft import Draft, Draw, arguments_of, as_range, ranging, with_arguments
from derive.syntax import spell
from derive.syntax import tree as t

_ZERO, _ONE = t.Numeral(0), t.Numeral(1)
_STARTS = ((_ZERO,), (_ONE,))
_LOCATED = ("normal", "Student t", "Laplace", "Cauchy")
_OPPOSITES = ({r"\le", ">"}, {"<", r"\ge"}, {"=", r"\ne"})


def products(draft: Draft) -> Draft:
    """p(t | w) = ∏ₙ N(tₙ | …) as the density of each tₙ. An exponent zₙₖ says that zₙ = k."""

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        if old not in draft.equations or not density_of(head := old.members[0]):
            return None
        value, found = old.members[1], []
        signs = [range_of(x.below, x.above) for x in value.walk() if isinstance(x, t.Big)]
        for factor in _factors(value):
            base, power = factor.children if isinstance(factor, t.Superscript) else (factor, None)
            event, law = _event(power) if power else None, written(base)
            label = _letter(event.members[0]) if event else ""
            given = [x for x in sides_of(head)[1] if _letter(x) != label]
            if law and law.points and (event or not power):
                points, given = law.points, [*given, *filter(None, [event])]
            elif event and name_of(base) and [*map(_letter, sides_of(head)[0])] == [label]:
                points = (event,)
            else:
                return None
            body = t.Series("|", (series(points), series(given))) if given else series(points)
            found.append(stating(called(t.Symbol("p"), body), "=", base, old))
        return [*found, *(ranging(x, old) for x in signs if x)] if signs and all(signs) else None

    return draft.restated(rule)


def _letter(node: t.Node) -> str:
    return unbold(name.base).lower() if (name := variable_name(node)) else spell(node)


def _factors(node: t.Node) -> Iterator[t.Node]:
    """Out of their product signs. A law goes with its bracket, and under that bracket's power."""
    if isinstance(node, t.Big) and node.operator == "prod":
        yield from _factors(node.body)
    elif len(parts := operands(node)) > 1:
        yield from (x for part in parts for x in _factors(part))
    elif isinstance(node, t.Juxtaposition):
        head, after, *rest = node.factors
        if isinstance(after, t.Superscript) and isinstance(after.base, t.Bracket):
            yield replace(after, base=t.Juxtaposition((head, after.base)))
        else:
            yield t.Juxtaposition((head, after))
        if rest:
            yield from _factors(t.Juxtaposition(tuple(rest)) if rest[1:] else rest[0])
    else:
        yield node


def _event(entry: t.Node) -> t.Relation | None:
    """zₙ = k, for the entry zₙₖ of a one-hot vector."""
    name = name_of(entry)
    if name and name.base in "zc" and len(name.parts) == 2:
        return t.Relation(("=",), (t.Subscript(t.Symbol(name.base), name.parts[0]), name.parts[1]))
    return None


def one_hot(draft: Draft) -> Draft:
    """A **z**ₙ of one draw as a label, where the other laws are given zₙₖ = 1."""
    for draw in (x for x in draft.draws if x.law and len(x.names) == 1):
        assert draw.law
        *trials, chances = draw.law.parameters
        if draw.family not in ("categorical", "multinomial") or trials not in ([], [_ONE]):
            continue
        own = unbold(draw.names[0].base)
        events = {x: event_of(x) for x in draft.nodes if isinstance(x, t.Relation)}
        labels: dict[t.Node, t.Node | None] = {
            x: _event(pair[0])
            for x, pair in events.items()
            if pair and pair[1] == _ONE and _letter(pair[0]) == own
        }
        if any(labels.values()) and not any(unbold(x.base) == own for x in draft.used):
            label = replaced(draw.subjects[0], {t.Symbol(draw.names[0].base): t.Symbol(own)})
            new = {draw.statement: [draw.anew([label], called("Cat", chances))]}
            return draft.restated(new.get).respelled(labels.get)
    return draft


def transitions(draft: Draft) -> Draft:
    """P(zₜ = k | zₜ₋₁ = j) = Aⱼₖ as zₜ ~ Cat(A_zₜ₋₁). Both j and k count the states."""

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        for head, value in (old.members, old.members[::-1]) if old in draft.equations else ():
            events = [event_of(x) for side in sides_of(head) for x in side]
            match density_of(head) and events, value:
                case [(now, k), (before, j)], t.Subscript(base, index):
                    if _letter(now) != _letter(before) or parts_of(index) != (j, k):
                        continue
                    known = [x for own in (k, j) for x in draft.ranges.get(own, ())]
                    last = known[0].last if known else t.Symbol("K")
                    own = (t.Range(x, _ONE, last) for x in (j, k) if x not in draft.ranges)
                    law = stating(now, SIM, called("Cat", t.Subscript(base, before)), old)
                    return [law, *(ranging(x, old) for x in own)]
        return None

    return draft.restated(rule)


def noises(draft: Draft) -> Draft:
    """y = m + e with e ~ N(0, v) as y ~ N(m, v), and y = m + s e with e ~ N(0, 1) alike. That is
    for a y that is data or a chain, and an e that nothing else holds."""
    uses = Counter(x.base for x in draft.used)
    drawn = {x.base for each in draft.draws for x in each.names if x.parts not in _STARTS}
    for old in draft.equations:
        y, value = old.members
        point = link[1] if (link := unlinked(y)) else y
        own = name_of(point)
        if not own or own.base in drawn or any(isinstance(x, t.Relation) for x in value.walk()):
            continue
        is_chain = own.base in {name.base for _, name in names_in(value)}
        terms = value.terms if isinstance(value, t.Addition) else (value,)
        for k in reversed(range(len(terms))) if is_chain or not uses[own.base] else ():
            term = unsigned(terms[k])
            *scale, e = term.factors if isinstance(term, t.Juxtaposition) else (term,)
            name = name_of(e)
            draw = draft.drawn.get(name.base) if name and uses[name.base] == 1 else None
            if not (name and draw and e in draw.subjects and _indices(e) == _indices(point)):
                continue
            rest = [*terms[:k], *terms[k + 1 :]] or [_ZERO]
            mean = t.Addition(tuple(rest)) if rest[1:] else rest[0]
            if (scale or terms[1:]) and (law := _moved(draw, mean, scale)):
                others = [x for x in draw.subjects if x != e]
                kept = [draw.anew(others)] if others else []
                new = {
                    old: [mentioning(y, old)],
                    draw.statement: [stating(y, SIM, law, draw.statement), *kept],
                }
                return noises(draft.restated(new.get))
    return draft


def _indices(node: t.Node) -> set[str]:
    parts = name.parts if (name := name_of(node)) else ()
    return {x.name for part in parts for x in part.walk() if isinstance(x, t.Symbol)}


def _moved(draw: Draw, mean: t.Node, scale: Sequence[t.Node]) -> t.Node | None:
    own = list(arguments_of(draw.value))
    sd = t.Juxtaposition(tuple(scale)) if scale[1:] else scale[0] if scale else _ONE
    variance = t.Superscript(sd if name_of(sd) else t.Bracket("(", sd), t.Numeral(2))
    spread = t.Relation(("=",), (t.Word("variance"), variance))
    if draw.law and draw.family == "Student t" and len(own) < 2:
        return called("t", draw.law.parameters[0], mean, spread)
    centres = [k for k, x in enumerate(own) if is_zero(x)]
    if draw.family not in _LOCATED or len(centres) != 1 or draw.statement.links[0].sign != SIM:
        return None
    if not scale:
        return with_arguments(draw.value, [*own[: centres[0]], mean, *own[centres[0] + 1 :]])
    return called("Normal", mean, spread) if draw.family == "normal" and own[1:] == [_ONE] else None


def positive(draft: Draft) -> Draft:
    """β ~ N(m, v) 𝟙(β > 0), or with β > 0 right after it, as a truncated law. Where m or v is
    drawn, authors differ on whether the constant counts."""
    for draw in (x for x in draft.draws if len(x.subjects) == 1):
        x, value = draw.subjects[0], draw.value
        bounds = [t.Relation((sign,), (x, _ZERO)) for sign in (">", r"\ge")]
        new: dict[t.Calculation, list[t.Calculation]] = {}
        for after in draft.beside(draw.statement)[:1]:
            if t.Relation(tuple(y.sign for y in after.links), after.members) in bounds:
                new[after] = [] if not after.lead else [after]
        if isinstance(value, t.Juxtaposition) and _is_positive(value.factors[2:], bounds):
            value = t.Juxtaposition(value.factors[:2])
        elif [] not in new.values():
            continue
        plain = Draw(replace(draw.statement, members=(x, value)), (x,))
        is_fixed = draft.drawn.keys().isdisjoint(y.base for _, y in names_in(value))
        if plain.family == "normal" and is_fixed and draft.is_plain(plain):
            new[draw.statement] = [draw.anew([x], called("TruncNormal", *arguments_of(value)))]
            return positive(draft.restated(new.get))
    return draft


def _is_positive(factors: Sequence[t.Node], bounds: Sequence[t.Node]) -> bool:
    match factors:
        case [t.Subscript(sign, t.Bracket(_, ends)), _]:
            return spell(sign) in INDICATORS and items(ends) == (_ZERO, t.Symbol(r"\infty"))
        case [sign, t.Bracket(_, bound)]:
            return spell(sign) in INDICATORS and bound in bounds
    return False


def by_ranges(draft: Draft) -> Draft:
    """One law for t = 1, …, m and another for t = m + 1, …, n as one that changes at m."""
    for one, two in (x for x in combinations(draft.draws, 2) if x[0].subjects == x[1].subjects):
        ats = [x for draw in (one, two) for x in draft.beside(draw.statement)[:1]]
        match [as_range(x) for x in ats]:
            case [t.Range(index, first, m), t.Range(other, start, last)] if index == other:
                event = t.Relation((r"\le",), (index, m))
                if start == _successor(m) and (law := _either(event, one.value, two.value)):
                    new = {
                        one.statement: [one.anew(one.subjects, law)],
                        ats[0]: [ranging(t.Range(index, first, last), ats[0])],
                        two.statement: [mentioning(two.subjects[0], two.statement)],
                        ats[1]: [],
                    }
                    return draft.restated(new.get)
    return draft


def _successor(m: t.Node) -> t.Node:
    return t.Numeral(m.value + 1) if isinstance(m, t.Numeral) else t.Addition((m, _ONE))


def by_cases(draft: Draft) -> Draft:
    """Two laws of one family under opposite conditions as one law, with indicators in it."""

    def rule(draw: Draw) -> list[t.Calculation] | None:
        body = draw.value.body if isinstance(draw.value, t.Bracket) else None
        cases = [x.children for x in body.terms] if isinstance(body, t.Addition) else []
        match cases:
            case [[t.Bracket(_, one), _, t.Bracket(_, event)], [t.Bracket(_, two), *rest]]:
                if isinstance(event, t.Relation) and _is_opposite(event, rest):
                    law = _either(event, one, two)
                    return [draw.anew(draw.subjects, law)] if law else None
        return None

    return draft.redrawn(rule)


def _is_opposite(event: t.Relation, factors: Sequence[t.Node]) -> bool:
    """Whether the second case has no condition of its own, or has the opposite one."""
    own = (y for x in factors for y in x.children if isinstance(y, t.Relation))
    return all(x.members == event.members and {*event.signs, *x.signs} in _OPPOSITES for x in own)


def _either(event: t.Relation, one: t.Node, two: t.Node) -> t.Node | None:
    return either(t.Juxtaposition((t.Symbol(r"\mathbb{1}"), t.Bracket("(", event))), one, two)


def on_whole_numbers(draft: Draft) -> Draft:
    """A uniform law on {1, …, T} as a categorical one."""

    def rule(draw: Draw) -> list[t.Calculation] | None:
        if not (call := call_of(draw.value)):
            return None
        name, inner = word(spell(call.head)), call.bracket.body
        bracket = inner if isinstance(inner, t.Bracket) else call.bracket
        own = items(bracket.body, ",:")
        is_uniform = name.removeprefix("discrete").removeprefix("d") in ("u", "unif", "uniform")
        is_whole = bracket.kind == "{" or t.Dots() in own or name.startswith("disc")
        if is_uniform and is_whole and own[0] == _ONE and (len(own) == 2 or t.Dots() in own):
            return [draw.anew(draw.subjects, called("Cat", t.Quotient(_ONE, own[-1])))]
        return None

    return draft.redrawn(rule)
