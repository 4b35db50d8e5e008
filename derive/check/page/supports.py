"""The values that a page says a symbol takes: k = 1, 2, …, or "on [0, ∞)" after a law."""

from dataclasses import replace
from itertools import pairwise
from math import inf

from derive.check import cues
from derive.check.infer.usage import domain_of
from derive.check.notation.laws import written
from derive.check.notation.names import (
    ORDERS,
    SIM,
    density_of,
    event_of,
    items,
    letters,
    name_of,
    sides_of,
)
from derive.check.notation.rewriting import nodes_in, stating, with_formulas
from derive.check.page.places import Place, Places
from derive.syntax import spell
from derive.syntax import tree as t

Ends = tuple[float | None, float | None]
_ENDLESS = {r"\infty": inf, r"-\infty": -inf}
_WHOLE = t.Symbol(r"\mathbb{N}")
_COUNTS = t.Subscript(_WHOLE, t.Numeral(0))


def with_open_ranges(document: t.Document) -> t.Document:
    """k ∈ ℕ and k ≥ 2, of k = 2, 3, …. So too y ∈ ℕ₀ and y ≤ n, of y = 0, 1, …, n, where that
    letter is a value and no index."""
    indices = {x for node in nodes_in(document) for x in _indices(node)}

    def restated(old: t.Calculation) -> tuple[t.Calculation, ...]:
        is_said = [link.sign for link in old.links] in (["="], [r"\in"])
        if not (is_said and isinstance(x := old.members[0], t.Symbol)):
            return (old,)
        first, last = _run(old.members[1]) or (None, None)
        if first is None or ((last or not first) and x.name in indices):
            return (old,)
        found = [stating(x, r"\in", _WHOLE if first else _COUNTS, old)]
        found += [stating(x, r"\ge", t.Numeral(first), old)] if first else []
        return (*found, stating(x, r"\le", last, old)) if last else tuple(found)

    return with_formulas(
        document,
        (
            replace(x, statements=tuple(new for old in x.statements for new in restated(old)))
            for x in document.formulas
        ),
    )


def _indices(node: t.Node) -> list[str]:
    """The letters that stand below a name or an operator, or in brackets above a name."""
    match node:
        case (
            t.Subscript(_, part)
            | t.Big(_, t.Node() as part)
            | t.Superscript(_, t.Bracket() as part)
        ):
            return letters(part)
    return []


def _run(node: t.Node) -> tuple[int, t.Node | None] | None:
    """The ends of 2, 3, … or of 0, 1, …, n."""
    listed = items(node.body if isinstance(node, t.Bracket) and node.kind == "{" else node)
    if t.Dots() not in listed[-2:]:
        return None
    first, last = listed[: (k := listed.index(t.Dots()))], listed[k + 1 :]
    values = [x.value for x in first if isinstance(x, t.Numeral) and x.value.denominator == 1]
    is_run = len(values) == len(first) > 1 and all(b == a + 1 for a, b in pairwise(values))
    return (int(values[0]), last[0] if last else None) if is_run and not last[1:] else None


def narrows(words: str) -> bool:
    """Whether these words after a law may go on to limit its variable's values."""
    return bool(
        cues.STARTING.match(words) or ((said := cues.SUPPORTED.fullmatch(words)) and said[1])
    )


def stated_ends(places: Places, law: Place) -> Ends | None:
    """The least and the greatest value that the words right after a law give its variable, each
    None if it is no number."""
    if [link.sign for link in law.links] != [SIM] or not all(map(name_of, law.subjects)):
        return None
    if start := cues.STARTING.match(law.wording.tail):
        return {"0": 0, "zero": 0, "1": 1, "one": 1}.get(start[1]), inf
    after = [places[k] for k in law.wording.sentence.slots if law.position < k <= law.position + 2]
    if not (after and (said := cues.SUPPORTED.fullmatch(cues.SLOT.split(law.wording.tail)[0]))):
        return None
    is_whole = after[0].members[1:] in ((_WHOLE,), (_COUNTS,))
    next_ = after[-1] if is_whole else after[0]  # its bound comes next
    if not next_.links:
        return _ends(next_.head) if said[1] else None
    if next_.links[0].sign == r"\in" and next_.head in law.subjects:
        return _ends(next_.members[1])
    ends: Ends = (-inf, inf)
    found = written(law.members[-1], drawn=True)
    is_count = bool(found and found.law.family.support == "count")
    for link, (a, b) in zip(next_.links, pairwise(next_.members), strict=True):
        small, large = (a, b) if link.sign in ("<", r"\le") else (b, a)
        if link.sign in ORDERS and small in law.subjects:
            ends = ends[0], _number(large)
        elif link.sign in ORDERS and large in law.subjects:
            low = _number(small)
            ends = low if low is None else low + (is_count and link.sign in "<>"), ends[1]
    return None if ends == (-inf, inf) else ends


def ends_beside(places: Places, mass: Place) -> Ends | None:
    """The ends of the k = 0, 1, … that follows a formula for P(X = k)."""
    events = map(event_of, sides_of(mass.head)[0] if density_of(mass.head) else ())
    values = [x[1] for x in events if x]
    after = places[mass.position + 1 : mass.position + 4]
    own = (x for x in after if x.links and x.head in values and x.shares_sentence(mass))
    said = {x.links[0].sign: x.members[1] for x in own}
    if said.get(r"\in") not in (_WHOLE, _COUNTS):
        return None
    low = said.get(r"\ge", t.Numeral(int(said[r"\in"] == _WHOLE)))
    return _number(low), _number(said[r"\le"]) if r"\le" in said else inf


def is_narrowed(places: Places, law: Place) -> bool:
    """Whether those are not the ends of its family, in any of its forms."""
    ends, found = stated_ends(places, law), written(law.members[-1], drawn=True)
    if not (ends and found) or (family := found.law.family).is_restricted:
        return False
    if family.support not in ("real", "positive", "count"):
        return False
    low, high = (-inf if family.support == "real" else 0), inf
    is_of_trials = family.name == "geometric" and ends == (1, high)
    return ends != (low, high) and not is_of_trials


def _ends(values: t.Node) -> Ends | None:
    if not isinstance(values, t.Bracket):
        return (0, inf) if domain_of(values) in (("positive", ()), ("count", ())) else None
    listed = items(values.children[0])
    return _number(listed[0]), inf if listed[-1] == t.Dots() else _number(listed[-1])


def _number(node: t.Node) -> float | None:
    return float(node.value) if isinstance(node, t.Numeral) else _ENDLESS.get(spell(node))
