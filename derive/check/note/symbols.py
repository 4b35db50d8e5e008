"""Symbols that a note spells in a way of its field."""

import re
from dataclasses import replace

from derive.check.infer.lexicon import unaccented
from derive.check.notation.names import Name, items, name_of, names_in, unbold
from derive.check.notation.rewriting import mentioning, series
from derive.check.notation.spelling import NOISES
from derive.check.note.draft import Draft
from derive.check.page.respelling import joining, spelled_run
from derive.syntax import tree as t


def index_maps(draft: Draft) -> Draft:
    """α_j[i] and α_j(i) as α_jᵢ. Where i and j index one variable, j is nested in i: αᵢⱼ."""
    crossed = [{*name.parts} for x in draft.draws for name in x.names]

    def parts(node: t.Node) -> list[t.Node]:
        match node:
            case t.Juxtaposition((j, t.Bracket("(" | "[", t.Symbol() as i))):
                is_nested = any({i, j} <= each for each in crossed)
                return [i, j] if is_nested else [t.Subscript(j, i, span=node.span)]
        return [node]

    def rule(node: t.Node) -> t.Node | None:
        if not isinstance(node, t.Subscript):
            return None
        own = tuple(x for each in items(node.index) for x in parts(each))
        return replace(node, index=series(own)) if own != items(node.index) else None

    return draft.respelled(rule)


def arms(draft: Draft) -> Draft:
    """The C and T of rᶜ and rᵀ as labels, where rᶜ is drawn."""
    subjects = (x for each in draft.draws for x in each.subjects)
    raised = (x.exponent for x in subjects if isinstance(x, t.Superscript))
    marks = {x for x in raised if isinstance(x, t.Symbol) and x.name.isupper()}
    marked = (x.base for x in draft.nodes if isinstance(x, t.Superscript) and x.exponent in marks)
    own = {name.base for x in marked if (name := name_of(x))}

    def rule(node: t.Node) -> t.Node | None:
        match node:
            case t.Superscript(base, t.Symbol(mark) as exponent) if exponent in marks:
                pass
            case t.Transposed(base, True):
                mark = "T"
            case _:
                return None
        is_own = (name := name_of(base)) and name.base in own
        return t.Superscript(base, t.Word(mark), span=node.span) if is_own else None

    return draft.respelled(rule)


def labels_first(draft: Draft) -> Draft:
    """yᵢ₁ and yᵢ₂ as the families y₁ and y₂, where each has a law or a formula."""
    heads = [name for x in draft.draws for name in x.names]
    heads += (name for x in draft.equations for _, name in names_in(x.members[0]))
    own = {x.base for x in heads if x.parts[1:] and isinstance(x.parts[0], t.Symbol)}
    own -= {x.base for x in (*heads, *draft.used) if not _ends_in_number(x)} | draft.declared

    def rule(node: t.Node) -> t.Node | None:
        if not (isinstance(node, t.Subscript) and (name := name_of(node)) and name.base in own):
            return None
        return replace(node, index=series([*name.parts[-1:], *name.parts[:-1]]))

    return draft.respelled(rule)


def _ends_in_number(name: Name) -> bool:
    return any(isinstance(x, t.Numeral) for x in name.parts[-1:])


def epsilons(draft: Draft) -> Draft:
    """ϵ and ε as one letter, where one is drawn and only the other is used."""
    used = {x.base for x in draft.used}
    for own, other in (NOISES, NOISES[::-1]):
        if own in draft.drawn.keys() - used and other in used - draft.drawn.keys():
            return _renamed(draft, {other: own})
    return draft


def fonts(draft: Draft) -> Draft:
    """**W** as W, where the Wᵢⱼ are drawn and only **W** is used, or the other way round."""
    wholes = {x.base for x in draft.used if not x.parts}
    entries = {x.base for x in draft.used if x.parts and {*x.parts} <= draft.ranges.keys()}
    names = [name for x in draft.draws for name in x.names]
    drawn = {x.base for x in names if x.parts}
    own = {x for x in wholes - draft.drawn.keys() if unbold(x) in drawn}
    own |= {x.base for x in names if not x.parts and unbold(x.base) in entries - draft.drawn.keys()}
    return _renamed(draft, {x: unbold(x) for x in own - draft.declared if unbold(x) not in wholes})


def _renamed(draft: Draft, names: dict[str, str]) -> Draft:
    return draft.respelled(
        lambda x: (
            replace(x, name=names[x.name]) if isinstance(x, t.Symbol) and x.name in names else None
        )
    )


def accented(draft: Draft) -> Draft:
    """A θ̂ᵢ that heads the note, or an x̃ᵢ that is drawn about xᵢ, is data. An ᾱ that a law holds is
    a variable. Another ỹ, a y_new or a yₙ₊₁ is still to be observed, and is left out."""
    defined = {x.members[0] for x in draft.equations}
    for draw in (x for x in draft.draws if x.law and len(x.names) == len(x.subjects) == 1):
        (node,), (name,) = draw.subjects, draw.names
        if name.base in draft.declared or node in defined:
            continue
        ranges = [draft.range(x) for x in name.parts if isinstance(x, t.Symbol)]
        is_first = name.base.startswith(r"\hat") and ranges and draw == draft.draws[0]
        held = {x.base for _, x in names_in(draw.value)}
        is_copy = name.base.startswith((r"\hat", r"\tilde")) and unaccented(name.base) in held
        is_datum = is_first or (is_copy and ranges and unaccented(name.base) in draft.drawn)
        is_held = name.base.startswith("\\bar{\\") and name in draft.used
        plain = re.fullmatch(r"\\tilde\{(.+)\}.*|(.+?)[_^].*(?:new|rep|pred).*", name.key)
        is_new = plain and (plain[1] or plain[2]) in draft.drawn and not is_copy
        is_next = name.base not in held and _is_next(name, draft)
        if (is_datum or is_held) and draw.family == "normal":
            draft = draft.declaring(node, "real", over=ranges)
        elif (is_new or is_next) and name not in draft.used:
            draft = draft.restated({draw.statement: [mentioning(node, draw.statement)]}.get)
    return draft


def _is_next(name: Name, draft: Draft) -> bool:
    """Whether it is the yₙ₊₁ of a sample that ends at n."""
    ends = (draft.range(x).last for x in draft.drawn[name.base].names[0].parts)
    return name.parts in [(t.Addition((x, t.Numeral(1))),) for x in ends]


def words(draft: Draft) -> Draft:
    """Se or RTᵢ as one symbol, where it is drawn."""
    subjects = (x for each in draft.draws for x in each.subjects if isinstance(x, t.Juxtaposition))
    runs = (spelled_run(x) for x in subjects if re.fullmatch(r"[A-Za-z]+(_.*)?", x.span.text))
    return draft.respelled(joining({*runs}))
