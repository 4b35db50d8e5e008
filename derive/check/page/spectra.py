"""The spectral decompositions that a page writes out: C = Q D Qᵀ = Σⱼ dⱼ qⱼ qⱼᵀ."""

from __future__ import annotations

from dataclasses import dataclass

from derive.check import vocabulary
from derive.check.cues import any_of, cue
from derive.check.notation.names import name_of
from derive.check.page.places import Place, Places
from derive.syntax import spell
from derive.syntax import tree as t

_SAID = cue(
    any_of(r"eigen\w+|spectral|diagonali[sz]\w+|(?:ortho(?:normal|gonal))", "特征[值向分]|谱分解")
)
_OTHER = cue(
    any_of(
        r"leading|largest|top|dominant|truncat\w+|rank|approx\w+|generali[sz]ed|complex|scaled"
        r"|un-?normali[sz]ed|non-?zero|metric|inner product|kernel pca|weighted",
        "近似|广义|截断|最大",
    )
)


@dataclass(frozen=True)
class Spectrum:
    """`vectors` and `values` are the letters of the qⱼ and the dⱼ, and `words` those of the text
    that say no more than that. With no product written, Q and D have no letters."""

    place: Place
    size: t.Node
    vectors: str
    values: str
    words: frozenset[str]
    basis: str = ""
    diagonal: str = ""


def spectra(places: Places) -> dict[int, list[Spectrum]]:
    """By passage. Each is of a matrix whose stated size is the number of terms."""
    found: dict[int, list[Spectrum]] = {}
    for place in places:
        is_chain = place.formula and [x.sign for x in place.links] in (["="], ["=", "="])
        if is_chain and (own := _spectrum(places, place)):
            found.setdefault(place.passage, []).append(own)
    return found


def _spectrum(places: Places, place: Place) -> Spectrum | None:
    head, *middle, total = place.members
    match total:
        case t.Big(
            "sum", t.Relation(("=",), (j, t.Numeral(1))), t.Node() as size, t.Juxtaposition(factors)
        ) if len(factors) == 3 and isinstance(factors[2], t.Transposed):
            vector = factors[2].base
        case _:
            return None
    names = [name_of(x) for x in (vector, *(x for x in factors[:2] if x != vector))]
    letters = [x.base for x in names if x and x.parts == (j,) and not x.marks]
    match middle:
        case [t.Juxtaposition((t.Symbol(q), t.Symbol(d), t.Transposed(t.Symbol(again))))]:
            letters += [q, d] if q == again else []
    typed = place.scope.plain.get(spell(head))
    is_full = typed and {*typed.line.sizes} == {size} and typed.line.kind != "vector"
    if len(names) != 2 or len({*letters}) != 2 + 2 * len(middle) or not is_full:
        return None
    text = " ".join(x.text for x in places.around(place.wording.sentence, 2))
    words = {*_SAID.findall(text)}
    is_named = any(not x.startswith("ortho") for x in words)
    is_other = _OTHER.search(text) or vocabulary.contrast(text)
    if not is_named or is_other or any(map(place.scope.declares, letters)):
        return None
    said = frozenset({*words, "decomposition", place.statement.span.text})
    return Spectrum(place, size, letters[0], letters[1], said, *letters[2:])
