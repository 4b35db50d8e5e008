"""What a defined symbol or function stands for: its formula, read where it is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import parameters
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import fitted, settled
from derive.check.errors import UNREAD, NotRead
from derive.check.notation.names import call_of, name_of, unlinked, variable_name
from derive.check.page.definitions import Definition
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Call, Defined, Index, Power, Stack, Term, Var, sqrt, substitute
from derive.terms.isolate import isolate
from derive.terms.printing.names import unicode

MOST_NESTED = 20  # definitions within definitions
MOST_RIVALS = 3


def meaning(reader: Reader, key: str) -> Term | None:
    """What the model, the page or the field's habit makes of a symbol, if anything."""
    if (derived := parameters.value(reader, key)) is not None:
        moved = {x: reader.bound[x.name] for x in derived.free if x.name in reader.bound}
        return Defined(key, substitute(derived, moved))
    for entry in _with_habit(reader, key):
        doubts = len(reader.notes.doubts)
        try:
            return Defined(key, _whole(reader, entry))
        except UNREAD as error:
            del reader.notes.doubts[doubts:]  # they are about what was not used
            if entry.is_given and entry.start >= 0:
                raise NotRead(f"{key} is given by a line that can't be read: {error}") from None
            if reader.place.is_short or reader.place.is_near(entry.place):
                reader.notes.doubt(
                    f"what line {entry.link.span.line} says of {unicode(key)} is of no use",
                    Weight.SLIGHT if not reader.scope.declares(key) else Weight.FIRM,
                )
            reader.notes.used = {x: None for x in reader.notes.used if x.link is not entry.link}
    for entry in chosen(reader, key + "(")[:1] if not reader.scope.declares(key) else ():
        with suppress(*UNREAD):  # a function's bare name is its value at its own variables
            return Defined(key, inside(reader, entry).member(entry.value, entry.place))
    return None


def _with_habit(reader: Reader, key: str) -> list[Definition]:
    """The definitions, and then what the field takes a symbol such as ȳ to mean."""
    found = chosen(reader, key)
    for line in (
        reader.scope.habits if not (reader.scope.declares(key) or key in reader.unfolding) else ()
    ):
        left, right = line.statement.members[0], line.statement.members[-1]
        link = line.statement.links[0]
        if reader.key(left) == key and link.sign == "=":
            said = reader.page.mentions.described(key, reader.place)
            if said and not reader.notes.rival(
                f"{unicode(key)} in its usual sense", declaration=line.span.text
            ):
                reader.notes.doubt(f'what "{said}" says of {unicode(key)} was not understood')
                return found
            place = replace(reader.place, statement=line.statement, formula=None)
            return [*found, Definition(key, left, left, right, place, link, start=-1)]
    return found


def chosen(reader: Reader, key: str) -> list[Definition]:
    """The definitions of a symbol in the order to try them, under this reading.

    The latest that stands is meant. The others that stand say the same. The rest are rivals: a
    line that has failed or was replaced, a value of another example, a result that is still to
    come.
    """
    page, place = reader.page, reader.place
    if not reader.definitions(key):
        return []
    standing, rivals = list[Definition](), list[Definition]()
    for entry in reversed({(x.left, x.value): x for x in reader.definitions(key)[::-1]}.values()):
        is_ahead = entry.start > place.position
        is_over = not entry.is_given and page.mentions.is_renewed(key, entry.place, place)
        if is_over and entry.is_special and not page.reach(entry.place, place):
            continue  # the text has gone back to the general case
        is_update = entry.place.wording.is_maximising and key in reader.model.parents
        if entry.link in page.fallen or (is_ahead and (entry.is_moving or is_update)) or is_over:
            rivals.append(entry)
        elif not entry.is_special:
            standing.append(entry)
        elif not (standing or any(x.is_special for x in rivals)) and (
            basis := page.value_holds(entry, place, reader.goal)
        ):
            (standing if basis is Support.STATED else rivals).append(entry)
    if (
        rivals
        and rivals[0].link in page.contested
        and not (standing and standing[0].start > rivals[0].start)
        and place.keys([place.head]) != [key]
    ):
        reader.notes.doubt(
            f"whether line {rivals[0].link.span.line} defines {unicode(key)} anew is not known",
            Weight.BLIND,
        )
    others = [*standing[1:], *rivals][:MOST_RIVALS]
    options = [
        Assumption(
            _as_at(x), ("definition", key),
            Support.DEFAULT if x in standing else Support.RIVAL,
            f"given {spell(x.left)} = {spell(x.value)}", x.link,
        )
        for x in others
    ]  # fmt: skip
    k = reader.notes.choose(*options)
    if k:
        reader.notes.used.pop(options[k - 1], None)
    return [others[k - 1], *standing] if k else standing


def _as_at(entry: Definition) -> str:
    shown = unicode(spell(entry.left))
    is_short = entry.is_special and len(spell(entry.value)) < 20
    return (
        f"{shown} = {unicode(spell(entry.value))} (line {entry.link.span.line})"
        if is_short
        else f"{shown} as at line {entry.link.span.line}"
    )


def inside(reader: Reader, entry: Definition) -> Reader:
    """The reader for a definition's own formula, to which no outer sum reaches."""
    if len(reader.unfolding) > MOST_NESTED:
        raise NotRead(f"definitions are nested more than {MOST_NESTED} deep")
    if entry.start < 0:
        reader.notes.use(
            f"{spell(entry.left)} = {spell(entry.value)}, by convention", Support.DEFAULT
        )
    elif not entry.is_given:
        reader.notes.defined[entry.key] = entry.link
        reader.notes.use(_as_at(entry), link=entry.link)
    outer = {key: term for key, term in reader.bound.items() if not isinstance(term, Index)}
    return changed(reader, bound=outer, unfolding=reader.unfolding | {entry.key}, point=())


def own_indices(reader: Reader, entry: Definition) -> list[str]:
    """The j of a definition of each αⱼ."""
    name = variable_name(entry.target)
    if name is None or name.key == entry.key:
        return []
    return [spell(part) for part in name.parts[name.labels(reader.indices) :]]


def _whole(reader: Reader, entry: Definition) -> Term:
    if not (own := own_indices(reader, entry)):
        return value(reader, entry, {})
    index = reader.index(own[0])
    member = value(reader, entry, {own[0]: index}) if len(own) == 1 else None
    if member is None or not member.is_scalar:
        raise NotRead(f"{entry.key} is defined member by member")
    return Stack(member, index)


def value(reader: Reader, entry: Definition, at: Mapping[str, Term]) -> Term:
    """The value of the symbol that a definition is about, or of its member at those indices."""
    inner, scope = inside(reader, entry).binding(at), reader.scope
    name = variable_name(entry.target)
    assert name is not None
    found = inner.member(entry.value, entry.place)
    is_typed = not at and (entry.key in scope.plain or entry.key in scope.families)
    like = inner.variable(entry.key) if is_typed else Var("x", "real", *found.shape)
    is_declared = is_typed and scope.declares(entry.key)
    found = settled(fitted(found, like.shape))
    left = entry.left
    if (linked := unlinked(left)) and found.is_scalar:
        found, left = Call(linked[0], found), linked[1]
    if name_of(left) != name:
        domain = like.domain if is_declared else "positive" if found.is_scalar else "real"
        unknown = Var(r"\square", domain, *like.shape)
        solved = isolate(unknown, inner.binding({name.key: unknown}).term(left), found)
        if solved is None:
            raise NotRead(f"line {entry.link.span.line} does not settle {entry.key}")
        found = solved
    if is_declared and found.shape != like.shape:
        raise NotRead(f"{entry.key} is defined as something of another shape")
    if is_declared and not reader.bound:  # its type is a hypothesis on its value
        is_positive = like.domain == "spd" or (
            like.domain in ("positive", "probability") and like.is_scalar
        )
        if is_positive:
            reader.notes.conditions.append(Defined(entry.key, found) > 0)
    return found


def raised(reader: Reader, node: t.Node) -> Term | None:
    """s² or Λ⁻¹ as it stands, where that very power is bound or defined."""
    key, spelled = reader.key(node), spell(node)
    if key is None or spelled in reader.bound:
        return reader.bound.get(spelled)
    if key not in reader.bound and parameters.value(reader, key) is not None:
        root = reader.whole(key).args[0]
        is_square = isinstance(node, t.Superscript) and spell(node.exponent) == "2"
        if is_square and isinstance(root, Power) and root is sqrt(root.args[0]):
            return Defined(spelled, root.args[0])
    elif key not in reader.bound:
        for entry in _with_habit(reader, key)[:1]:
            if entry.left == node and not own_indices(reader, entry):
                with suppress(*UNREAD):
                    return Defined(
                        spelled, settled(inside(reader, entry).member(entry.value, entry.place))
                    )
    return None


def applied(reader: Reader, entry: Definition, arguments: Sequence[Term], shown: str) -> Term:
    """A function of the page at those arguments."""
    call = call_of(entry.target)
    assert call is not None
    inner = inside(reader, entry)
    for parameter, argument in zip(call.arguments, arguments, strict=True):
        inner = inner.holding(parameter, argument)
    return Defined(shown, changed(inner, point=call.arguments[:1]).member(entry.value, entry.place))
