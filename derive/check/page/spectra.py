"""The spectral decompositions that a page writes out: C = Q D Qᵀ = Σⱼ dⱼ qⱼ qⱼᵀ."""

from __future__ import annotations

from dataclasses import dataclass

from derive.check import vocabulary
from derive.check.cues import any_of, cue
from derive.check.notation.names import name_of, names_in, unbold
from derive.check.page.places import Place, Places
from derive.syntax import spell
from derive.syntax import tree as t

FARTHEST = 20  # sentences
_SAID = cue(
    any_of(r"eigen\w+|spectral|diagonali[sz]\w+|(?:ortho(?:normal|gonal))", "特征[值向分]|谱分解")
)
_ORTHOGONAL = cue(r"⟧ (?:is |an )*orthogonal\b(?! col)|\borthogonal (?:matrix )?⟦|正交矩阵")
_OTHER = cue(
    any_of(
        r"leading|largest|top|dominant|truncat\w+|rank|approx\w+|generali[sz]ed|complex|scaled"
        r"|un-?normali[sz]ed|non-?zero|metric|inner product|kernel pca|weighted|rows?|singular",
        "近似|广义|截断|最大",
    )
)


@dataclass(frozen=True)
class Spectrum:
    """`vectors` and `values` are the letters of the qⱼ and the dⱼ, and `words` those of the text
    that say no more than that. What the page does not write has no letter."""

    place: Place
    size: t.Node
    vectors: str
    values: str
    words: frozenset[str]
    basis: str = ""
    diagonal: str = ""


def is_left_at_that(places: Places, own: Spectrum, place: Place) -> bool:
    """Whether no other sentence up to the place speaks of its letters, or of eigenvectors."""
    letters, first = {own.vectors, own.values, own.basis, own.diagonal}, own.place.wording.sentence
    for sentence in places.around(place.wording.sentence, FARTHEST):
        shown = (places[k] for k in sentence.slots if not places[k].links)
        names = {name.base for x in shown for _, name in names_in(x.head)}
        is_later = sentence.position > own.place.position and _SAID.search(sentence.text)
        if sentence is not first and (is_later or names & letters):
            return False
    return True


def spectra(places: Places) -> dict[int, list[Spectrum]]:
    """By passage. Each is whole, and not of a few leading terms."""
    found: dict[int, list[Spectrum]] = {}
    for place in places:
        is_chain = place.formula and [x.sign for x in place.links] in (["="], ["=", "="])
        if is_chain and (own := _spectrum(places, place)):
            found.setdefault(place.passage, []).append(own)
    return found


def _spectrum(places: Places, place: Place) -> Spectrum | None:
    head, *forms = place.members
    whole, summed = _product(forms[0]), _sum(forms[-1])
    text = " ".join(x.text for x in places.around(place.wording.sentence, 2))
    words = {*_SAID.findall(text)} if whole or summed else set()
    if len(forms) != bool(whole) + bool(summed) or all(x.startswith("ortho") for x in words):
        return None
    if summed:  # as many terms as the matrix is said to have rows
        size, letters, typed = summed[0], summed[1:], place.scope.plain.get(spell(head))
        is_full = bool(typed and {*typed.line.sizes} == {size} and typed.line.kind != "vector")
    else:
        assert whole
        typed, letters = place.scope.plain.get(whole[0]), (_small(whole[0]), _small(whole[1]))
        is_full = bool(typed and typed.line.sizes and _ORTHOGONAL.search(text))
        size = typed.line.sizes[0] if typed and is_full else head
    every = [*letters, *(whole or ())]
    is_other = _OTHER.search(text) or vocabulary.contrast(text) or len({*every}) < len(every)
    beside = (places[k] for k in place.wording.sentence.slots)
    is_other = is_other or any(x.is_formula and len(x.mentioned) > 1 for x in beside)
    if not is_full or is_other or any(map(place.scope.declares, every)):
        return None
    said = frozenset({*words, "decomposition", "diagonal", place.statement.span.text})
    vectors = letters[0] if summed or letters[0] in ("u", "v") else ""  # a pⱼ is something else
    return Spectrum(place, size, vectors, letters[1], said, *(whole or ()))


def _small(letter: str) -> str:
    return unbold(letter).lower()


def _product(node: t.Node) -> tuple[str, str] | None:
    """The Q and the D of Q D Qᵀ."""
    match node:
        case t.Juxtaposition((t.Symbol(q), t.Symbol(d), t.Transposed(again) | t.Prime(again))):
            return (q, d) if again == t.Symbol(q) else None
    return None


def _sum(node: t.Node) -> tuple[t.Node, str, str] | None:
    """The number of terms, the q and the d of Σⱼ dⱼ qⱼ qⱼᵀ."""
    match node:
        case t.Big(
            "sum", t.Relation(("=",), (j, t.Numeral(1))), t.Node() as size, t.Juxtaposition(factors)
        ) if len(factors) == 3 and isinstance(last := factors[2], t.Transposed | t.Prime):
            names = [name_of(x) for x in (last.base, *(x for x in factors[:2] if x != last.base))]
            letters = [x.base for x in names if x and x.parts == (j,) and not x.marks]
            return (size, letters[0], letters[1]) if len(names) == len(letters) == 2 else None
    return None
