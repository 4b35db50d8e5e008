"""The readings of a link as it is written, with ever more of the page's equations put in."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import product

from derive.check.assumptions import Assumption
from derive.check.elaborate.atoms import ARRAYS, AS_WRITTEN, SCALARS, VECTORS
from derive.check.notation.names import Application, letters, name_of, unsigned, variable_name
from derive.check.notation.spelling import moment_named
from derive.check.readings import Reading
from derive.syntax import tree as t
from derive.terms import At, Atom, Index, Term, Var, subterms

MOST_EQUATIONS = 4
FARTHEST = 9  # atoms on one side only, beyond which a few equations will not do
MOST_TRIED = 5  # at each depth


def as_written(typed: Reading) -> Reading | None:
    """In the page's types if those fit. Else by the look of its letters, or as scalars."""
    plain = typed.taking(AS_WRITTEN)
    if plain.claim:
        return plain

    choices = [VECTORS, ARRAYS] if typed.place.has_arrays else [SCALARS]
    return next((other for x in choices if (other := plain.taking(x)).claim), None)


def rewritten(reading: Reading) -> Iterator[Reading]:
    """Each next equation is the one that leaves the sides most alike. Those that tie come too."""
    gaps = [difference(reading)[0]]
    while len(gaps) <= MOST_EQUATIONS and not (len(gaps) > 2 and gaps[-1] >= gaps[-3]):
        if gaps[-1] > FARTHEST:
            return
        others = (reading.taking(x) for x in _wanted(reading)[:MOST_TRIED])
        ranked = sorted((x for x in others if x.claim and x.claim != reading.claim), key=difference)
        if not ranked:
            return
        yield from (x for x in ranked if not difference(x)[0] or x is ranked[0])
        gaps.append(difference(reading := ranked[0])[0])


def _wanted(reading: Reading) -> list[Assumption]:
    """The equations still to be had: those for what stands on one side only, if any."""
    topics = {x.topic for x in reading.notes.taken}
    lone = {"", *(re.split(r"[_^( ]", name)[0] for name in _one_sided(reading))}
    found = [
        x for x in reading.notes.offered if isinstance(x.topic, t.Node) and x.topic not in topics
    ]
    line = reading.place.line
    found.sort(key=lambda x: abs(x.link.span.line - line) if x.link else 0)
    return [x for x in found if _head(x.topic) in lone or _head(x.topic) in ("p", "P")] or found


def _head(pattern: Hashable) -> str:
    """The name of what an equation is about, if it is about one thing."""
    node = pattern.head if isinstance(pattern, Application) else pattern
    name = (
        variable_name(node.base if isinstance(node, t.Superscript) else node)
        if isinstance(node, t.Node)
        else None
    )
    return name.base if name and not moment_named(name.base) else ""


def _one_sided(reading: Reading) -> set[str]:
    assert reading.claim
    return _atoms(reading.claim.left) ^ _atoms(reading.claim.right)


def difference(reading: Reading) -> tuple[int, int]:
    """How many atoms stand on one side only, and how many there are."""
    assert reading.claim
    return len(_one_sided(reading)), len(_atoms(reading.claim.left) | _atoms(reading.claim.right))


def _atoms(term: Term) -> set[str]:
    parts = [x.base if isinstance(x, At) else x for x in subterms(term)]
    named = (x for x in parts if isinstance(x, Atom | Var) and not isinstance(x, Index))
    return {x.name for x in named if x.domain != "natural" and x.name[0] != "#"}


def changed_part(left: t.Node, right: t.Node) -> tuple[t.Node, t.Node] | None:
    """The least pair of values within two members, outside which they are the same."""
    found = None
    while left.map(lambda _: t.BLANK) == right.map(lambda _: t.BLANK) and not name_of(left):
        pairs = [(a, b) for a, b in zip(left.children, right.children, strict=True) if a != b]
        if len(pairs) != 1 or isinstance(
            left, t.DerivativeSign | t.Series | t.Relation | t.Subscript
        ):
            break
        is_value = isinstance(left, t.Bracket | t.Addition) or pairs[0][0] is getattr(
            left, "body", None
        )
        (left, right), found = pairs[0], pairs[0] if is_value else found
    return found


def flipped_term(left: t.Node, right: t.Node) -> t.Node | None:
    """A term of the right member that has changed its sign against a neighbour that it had on the
    left, where no term that came or went could make up for that."""
    counts = [Counter(side.walk()) for side in (left, right)]
    sums = [[_signs(x) for x in side.walk() if isinstance(x, t.Addition)] for side in (left, right)]
    for before, after in product(*sums):
        kept = [x for x in after if x in before and counts[0][x] == counts[1][x] == 1]
        changed = [x for x in kept if before[x] != after[x]]
        same = [x for x in kept if x not in changed]
        moved = {letter for x in {*before, *after} - {*kept} for letter in letters(x)}
        odd = min(changed, same, key=len)[-1:]
        if odd and letters(odd[0]) and moved.isdisjoint(letters(odd[0])):
            return odd[0]
    shifted = {x.variable for x in (*counts[0], *counts[1]) if isinstance(x, t.IntegralSign)}
    for node in (x for x in right.walk() if isinstance(x, t.Addition) and counts[1][x] == 1):
        for k, term in enumerate(
            node.terms if not counts[0][node] and shifted.isdisjoint(node.walk()) else ()
        ):
            flipped = term.body if isinstance(term, t.Negative) else t.Negative(term)
            old = t.Addition((*node.terms[:k], flipped, *node.terms[k + 1 :]))
            if k and counts[0][old] > 1 and counts[1][old] and all(map(letters, node.terms)):
                return unsigned(term)  # one of several like brackets
    return None


def _signs(node: t.Addition) -> dict[t.Node, bool]:
    return {unsigned(term): isinstance(term, t.Negative) for term in node.terms}
