"""Vectors that a note draws whole, and uses entry by entry."""

from collections.abc import Sequence
from dataclasses import replace

from derive.check.infer.lexicon import is_capital
from derive.check.notation.names import SIM, letters, name_of, replaced, sides_of
from derive.check.notation.rewriting import mentioning, series, stating
from derive.check.notation.spelling import law_named
from derive.check.note.draft import Draft, arguments_of, as_draw, with_arguments
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms.printing import identifier

_KINDS = {"normal": "vector", "Dirichlet": "simplex", "multinomial": "count"}


def of_entries(draft: Draft) -> Draft:
    """A normal f is as long as the range of i, where the other laws hold only the fᵢ."""
    heads = {name for x in draft.equations if (name := name_of(x.members[0]))}
    heads |= {name for x in draft.draws for name in x.names}
    for draw in (x for x in draft.draws if x.family == "normal" and len(x.subjects) == 1):
        (node,) = draw.subjects
        uses = {x for x in draft.used if x.base == spell(node) and x.parts != (t.Numeral(0),)}
        ends = {y.last for x in uses for part in x.parts for y in draft.ranges.get(part, ())}
        is_open = uses.isdisjoint(heads) and spell(node) not in draft.declared
        if is_open and len(ends) == 1 and all(len(x.parts) == 1 for x in uses):
            draft = draft.declaring(node, "vector", *ends, over=())
    return draft


def of_numbers(draft: Draft) -> Draft:
    """The numbers in θ ~ Dir(1, 2, 3) as a vector."""
    for draw in (x for x in draft.draws if len(x.names) == len(x.subjects) == 1):
        own, (name,) = arguments_of(draw.value), draw.names
        family = law_named(spell(draw.value.children[0])) if own[1:] else None
        if family and family.name == "Dirichlet" and all(isinstance(x, t.Numeral) for x in own):
            law = with_arguments(draw.value, [t.Transposed(t.Bracket("(", series(own)))])
            draft = draft.restated({draw.statement: [draw.anew(draw.subjects, law)]}.get)
            if name.base not in draft.declared:
                over = map(draft.range, name.parts)
                draft = draft.declaring(draw.subjects[0], "simplex", t.Numeral(len(own)), over=over)
    return draft


def listed(draft: Draft) -> Draft:
    """(β₀, β₁)ᵀ ~ N(m, V) as a law of the vector β, of which β₀ and β₁ are the entries."""
    for k in range(len(draft.statements)):
        if found := _vector(draft, draft.statements[k]):
            return listed(_joined(draft, *found))
    return draft


def _entries(node: t.Node) -> tuple[t.Node, ...]:
    inner = node.base if isinstance(node, t.Transposed | t.Prime) else node
    body = inner.body if isinstance(inner, t.Bracket) else inner
    is_column = isinstance(body, t.Matrix) and len(body.rows[0]) == 1
    is_list = isinstance(body, t.Series) and body.separator == "," and body is not inner
    own = tuple(body.children) if is_column or is_list else ()
    return own if all(map(name_of, own)) else ()


def _vector(
    draft: Draft, statement: t.Calculation
) -> tuple[t.Calculation, t.Node, tuple[t.Node, ...], str] | None:
    """The name, the entries and the family of a list that is drawn, or that a drawn name is."""
    signs, members = [link.sign for link in statement.links], statement.members
    name, law = None, members[-1]
    if signs == [SIM]:
        own = members[0].children[0] if sides_of(members[0])[1] else members[0]
    elif signs == ["=", SIM] and name_of(members[0]):
        name, own = members[:2]
    elif signs == ["="] and (draws := [x for x in draft.draws if x.subjects == members[:1]]):
        name, own, law = *members, draws[0].value
    else:
        return None
    head = law.children[0] if arguments_of(law) else law
    family = law_named(spell(head.base if isinstance(head, t.Subscript) else head))
    entries = _entries(own)
    if not (entries[1:] and family and family.name in _KINDS):
        return None
    spread = arguments_of(law)[-1:]
    is_array = any(isinstance(x, t.Matrix) for y in (own, *spread) for x in y.walk())
    is_array |= any(is_capital(x) for y in spread for x in letters(y))
    if not (family.name != "normal" or is_array or name) or draft.declared & {*letters(own)}:
        return None
    return statement, name or _name(entries), entries, family.name


def _name(entries: Sequence[t.Node]) -> t.Node:
    """β for β₀ and β₁, and alpha_betaᵢ for αᵢ and βᵢ."""
    names = [name for x in entries if (name := name_of(x))]
    bases = list(dict.fromkeys(x.base for x in names))
    shared = [x for x in names[0].parts if all(x in name.parts for name in names)]
    keys = [replace(x, parts=tuple(y for y in x.parts if y not in shared)).key for x in names]
    is_one = not bases[1:] and keys == sorted(keys)
    base = t.Symbol(bases[0]) if is_one else t.Word(" ".join(map(identifier, keys)))
    return t.Subscript(base, series(shared)) if shared else base


def _joined(
    draft: Draft, at: t.Calculation, name: t.Node, entries: tuple[t.Node, ...], family: str
) -> Draft:
    def statement(old: t.Calculation) -> list[t.Calculation] | None:
        if old != at:
            return None
        if old.links[-1].sign != SIM:
            return [mentioning(name, old)]
        law, draw = old.members[-1], as_draw(old)
        if family == "Dirichlet" and len(own := arguments_of(law)) == len(entries):
            law = with_arguments(law, [t.Transposed(t.Bracket("(", series(own)))])
        return [draw.anew([name], law) if draw else stating(name, SIM, law, old)]

    def whole(node: t.Node) -> t.Node | None:
        if _entries(node) == entries:
            return name
        if isinstance(node, t.Series) and node.items[-len(entries) :] == entries:
            return series([*node.items[: -len(entries)], name])
        return None

    size, own = t.Numeral(len(entries)), name_of(name)
    over = [draft.range(x) for x in (own.parts if own else ())]

    def entry(node: t.Node) -> t.Node | None:
        """The member may be at another index, or be picked by a label."""
        used = name_of(node)
        places = used.parts[-len(over) :] if used else ()
        at = {x.index: place for x, place in zip(over, places, strict=False)}
        for k, x in enumerate(entries, 1):
            if used and used == name_of(replaced(x, at)):
                return t.Subscript(t.Bracket("(", replaced(name, at)), t.Numeral(k), span=node.span)
        return None

    draft = draft.restated(statement).respelled(whole).respelled(entry)
    if family == "multinomial":
        each = t.Range(t.Symbol("k"), t.Numeral(1), size)
        member = t.Subscript(getattr(name, "base", name), series([x.index for x in (*over, each)]))
        return draft.declaring(member, "count", over=[*over, each])
    return draft.declaring(name, _KINDS[family], size, over=over)
