"""The ranges of a note's indices, and members that it names one by one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.check.errors import NotRead
from derive.check.infer.lexicon import is_capital
from derive.check.notation.ellipsis import INDEX, filled
from derive.check.notation.names import (
    Name,
    is_greek,
    items,
    letters,
    name_of,
    names_in,
    replaced,
    sides_of,
    variable_name,
)
from derive.check.notation.rewriting import stating
from derive.check.notation.times import Time, shifted, timed
from derive.check.note.draft import Draft, Draw, as_draw, as_range, ranging, times
from derive.syntax import spell
from derive.syntax import tree as t

MOST_MEMBERS = 12
_ZERO, _ONE = t.Numeral(0), t.Numeral(1)


def shared_ranges(draft: Draft) -> Draft:
    """k, l = 1, …, K as two ranges, and 1..K or 1:K as 1, …, K."""

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        match old.members:
            case (t.Symbol() as index, t.Juxtaposition((first, t.Dots(), last))) | (
                t.Symbol() as index,
                t.Series(":", (first, last)),
            ) if old.links[0].sign == "=":
                return [ranging(t.Range(index, first, last), old)]
            case (t.Series(",", indices), values) if t.Dots() in values.children:
                own = [stating(x, old.links[0].sign, values, old) for x in indices]
                return own if all(map(as_range, own)) else None
        return None

    return draft.restated(rule)


def missing_ranges(draft: Draft) -> Draft:
    """An index that is given no range runs to its capital. Labels of one kind pick along axes of
    one length."""
    known = {*draft.ranges, *map(t.Symbol, (*"ij", *draft.declared))}
    ends = [x.last for each in draft.ranges.values() for x in each]
    ends += (x.children[-1] for x in draft.nodes if t.Dots() in x.children[:-1])
    own = _indices(draft) - known - {x for end in ends for x in end.walk()}
    groups = {x.index for x in ends if isinstance(x, t.Subscript)}  # the j of nⱼ
    own |= groups.intersection(map(t.Symbol, "ij")) - draft.ranges.keys()

    def rule(draw: Draw) -> list[t.Calculation]:
        found = [draw.statement]
        for name in (x for x in draw.names if x.base not in draft.declared):
            for index in [x for x in name.parts if x in own]:
                own.discard(index)
                last = draft.range(name.parts[0] if _is_square(draft, name) else index).last
                found.append(ranging(t.Range(index, _ONE, last), draw.statement))
        return found

    return draft.redrawn(rule)


def _indices(draft: Draft) -> set[t.Node]:
    """The letters that count members: k, one that stands beside an index, and that of a Latin
    symbol. Two letters on one symbol, as in y_t and y_c, are labels."""
    names = [x for each in draft.draws for x in each.names]
    bases = {x.base for x in (*names, *draft.used)}
    picking = {spell(y.base) for x in draft.used for y in x.parts if isinstance(y, t.Subscript)}
    usual = {*draft.ranges, *map(t.Symbol, "ijk")}
    found: set[t.Node] = set()
    for name in names:
        own = [x for x in name.parts if isinstance(x, t.Symbol) and x.name.islower()]
        own = [x for x in own if x.name not in bases - picking - {"t"} or x.name in "kn"]
        siblings = {y for x in names if x.base == name.base for y in x.parts if letters(y)}
        is_counted = not is_greek(t.Symbol(name.base)) or _is_picked(draft, name)
        if sum(bool(letters(x)) for x in name.parts) > 1:
            is_capped = all(draft.range(x).last in draft.nodes or x.name in "klmn" for x in own)
            found |= {*own} if is_capped or is_counted or usual.intersection(name.parts) else set()
        elif len(siblings) == 1 and (is_counted or usual.intersection(own)):
            found |= {*own}
    return found


def _is_picked(draft: Draft, name: Name) -> bool:
    own = (x.parts for x in draft.used if x.base == name.base)
    return any(isinstance(part, t.Subscript) for parts in own for part in parts)


def lagged(draft: Draft) -> Draft:
    """A law of xₜ₊₁ as one of xₜ, unless its own range stops short for it."""

    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        at = timed(sides_of(old.members[0])[0][0]) if old.links else None
        if not at or at.last.shift != 1 or not at.last.letter or old.links[1:]:
            return None
        ranges = draft.ranges.get(t.Symbol(at.last.letter), ())
        ends = (draft.range(y).last for x in draft.draws for own in x.names for y in own.parts)
        is_size = t.Symbol(at.last.letter) in ends
        if is_size or any(x.first != _ONE or isinstance(x.last, t.Addition) for x in ranges):
            return None
        return [replace(old, members=tuple(shifted(x, at.last.letter, -1) for x in old.members))]

    return draft.restated(rule)


def _is_square(draft: Draft, name: Name) -> bool:
    picks = (x.parts for x in draft.used if x.base == name.base and x.parts[1:])
    labels = ([y.base if isinstance(y, t.Subscript) else None for y in x] for x in picks)
    return any(first and {first} == {*rest} for first, *rest in labels)


def starts(draft: Draft) -> Draft:
    """μ₁, ν₁ ~ N(0, v) as a law of each, where they are the first members of two chains. An x₀ that
    is set to a number is known."""
    chains = {x.base for x in draft.used if x.parts and x.base in draft.drawn}

    def rule(draw: Draw) -> list[t.Calculation] | None:
        own = {x.base for x in draw.names if x.parts in ((_ZERO,), (_ONE,))} & chains
        is_each = len(own) == len(draw.subjects) > 1 and draw.law and not draw.law.law.spread
        is_each = is_each and not any(map(is_capital, letters(draw.value.children[-1])))
        return [draw.anew([x]) for x in draw.subjects] if is_each else None

    for start, value in (x.members for x in draft.equations):
        at = timed(start)
        if at and at.last == Time("", 0) and isinstance(value, t.Numeral):
            own = (y for x in draft.used if x.base == at.sequence for y in x.parts)
            is_chain = any(isinstance(x, t.Addition) for x in own)
            is_open = is_chain and at.sequence not in draft.declared
            draft = draft.declaring(start, "real", over=()) if is_open else draft
    return draft.redrawn(rule)


def dots(draft: Draft) -> Draft:
    """β₁x₁ + … + βₚxₚ as a sum over the index that the βⱼ are drawn by."""

    def rule(node: t.Node) -> t.Node | None:
        if not (isinstance(node, t.Addition) and t.Dots() in node.terms):
            return None
        own = {name.base for _, name in names_in(node)}
        drawn = (x.parts for each in draft.draws for x in each.names if x.base in own)
        indices = [x[0] for x in drawn if len(x) == 1 and x[0] in draft.ranges]
        indices += (x for x in map(t.Symbol, "jklm") if x not in draft.nodes)
        for index in [x for x in indices if x not in node.walk()][:1]:
            with suppress(NotRead):
                terms = [replaced(x, {INDEX: index}) for x in filled("sum", node.terms)]
                starts = (x.below for y in terms for x in y.children if isinstance(x, t.Big))
                if all(x and x.children[-1] in (_ZERO, _ONE) for x in starts):
                    return replace(node, terms=tuple(terms)) if terms[1:] else terms[0]
        return None

    return draft.respelled(rule)


def binary_picks(draft: Draft) -> Draft:
    """The μ_z of a z that is 0 or 1 as z μ₁ + (1 − z) μ₀."""
    binary = {name.base for x in draft.draws if x.family == "Bernoulli" for name in x.names}

    def picked(node: t.Node) -> t.Node:
        name = variable_name(node)
        if not name or name.base in draft.declared:
            return node.map(picked)
        match name.parts:
            case (z,) if (label := name_of(z)) and label.base in binary and label.parts:
                rest = t.Addition((_ONE, t.Negative(z)))
                both = (times(x, replaced(node, {z: k})) for x, k in ((z, _ONE), (rest, _ZERO)))
                return t.Bracket("(", t.Addition(tuple(both)), span=node.span)
        return node

    def rule(draw: Draw) -> list[t.Calculation] | None:
        value = picked(draw.value)
        return [draw.anew(draw.subjects, value)] if value != draw.value else None

    return draft.redrawn(rule)


def one_by_one(draft: Draft) -> Draft:
    """A law of the μₖ for k = 1, 2 as one of each, where the others only hold μ₁ and μ₂. One of the
    βⱼ from j = 0 on is split likewise, where they hold β₀."""
    for statement in draft.statements:
        index, each = statement.members[0], as_range(statement)
        own = [x for x in draft.draws if [y.parts for y in x.names] == [(index,)]]
        bases = {x.names[0].base for x in own} - draft.declared
        inside = {name for x in own for _, name in names_in(x.value)}
        held = {x.parts for x in draft.used if x.base in bases and x not in inside}
        values = _values(statement)
        if held and held <= {(x,) for x in values}:
            draft = _apart(draft, statement, own, values, None)
        elif each and each.first == _ZERO and (_ZERO,) in held:
            draft = _apart(draft, statement, own, [_ZERO], replace(each, first=_ONE))
    return draft


def _values(statement: t.Calculation) -> list[t.Node]:
    """The few numbers that an index is said to take."""
    last = statement.members[-1]
    own = items(last.body if isinstance(last, t.Bracket) else last)
    match own:
        case (t.Numeral(first), *_, t.Numeral(end)) if end - first < MOST_MEMBERS:
            run: list[t.Node] = [t.Numeral(k) for k in range(int(first), int(end) + 1)]
            return run if t.Dots() in own or [*own] == run else []
    return []


def _apart(
    draft: Draft,
    at: t.Calculation,
    draws: Sequence[Draw],
    values: Sequence[t.Node],
    rest: t.Range | None,
) -> Draft:
    def rule(old: t.Calculation) -> list[t.Calculation] | None:
        if old == at:
            return [ranging(rest, at)] if rest else None
        if (draw := as_draw(old)) not in draws or not draw:
            return None
        nodes = draw.subjects[0], draw.value
        pairs = ([replaced(x, {at.members[0]: k}) for x in nodes] for k in values)
        return [*(draw.anew([x], law) for x, law in pairs), *([old] if rest else [])]

    return draft.restated(rule)
