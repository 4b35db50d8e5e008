"""The small edits of a member's source that undo the slips people make.

Each has a cost: low for a common slip in a place that looks wrong. An edit is only text, and
may well be nonsense, since it is parsed and proved before anyone sees it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise, product
from typing import TypeGuard

from derive.check.notation.names import (
    call_of,
    calls_in,
    is_operator,
    name_of,
    names_in,
    unbold,
    unsigned,
)
from derive.check.repair.member import (
    LONGEST_PIECE,
    TOKEN,
    Edit,
    Member,
    factors_of,
    splice,
    terms_of,
    together,
)
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import SCALAR, latex


def edits(member: Member) -> list[Edit]:
    found = list(_punctuation(member))
    if isinstance(member.root, t.Unreadable):
        return found
    copies = _Copies(member)
    alike: dict[tuple[t.Node, tuple[str, ...]], list[Edit]] = defaultdict(list)
    for node in member.nodes:
        trust = member.trust(node)
        for edit in _edits_at(member, node, copies):
            found.append(edit._replace(cost=edit.cost + trust))
            if edit.cost < 4:
                alike[node, tuple(change.new for change in edit.changes)].append(edit)
    for (node, _), group in alike.items():  # the same slip wherever the node occurs
        if len(group) > 1 and len({edit.toggle for edit in group}) == 1:
            cost = group[0].cost + (3 if isinstance(node, t.Numeral) else -0.1)
            found.append(together(cost, group, group[0].toggle if len(group) < 4 else ""))
    toggles = sorted(edit for edit in found if edit.toggle)[:40]
    for a, b in combinations(toggles, 2):
        found.append(together(a.cost / 2 + b.cost + (2.6 if a.toggle == b.toggle else 4), (a, b)))
    return found + list(_exchanges(member))


def slips(member: Member) -> Iterator[Edit]:
    """The edits that make a near miss. None adds or drops a term, as a hypothesis might."""
    for node in member.nodes:
        parent, terms = member.parent(node), terms_of(node)
        if isinstance(parent, t.Subscript) and node is parent.index:
            others = (
                x
                for x in (*member.others, *member.nodes)
                if isinstance(x, t.Subscript) and x.base == parent.base
            )
            lists = (x for x in member.ancestors(node) if isinstance(x, t.Series))
            beside = {x for each in lists for x in each.walk()} or {parent}
            is_odd = parent not in member.there and not _is_averaged(member, parent)
            others = (x for x in dict.fromkeys(others) if x not in beside and is_odd)
            yield from (member.put(2.4, node, x.index.span.text) for x in others)
        if any(isinstance(x, t.Subscript) and name_of(x) for x in member.ancestors(node)):
            continue
        found = list(_signs(member, terms)) if member.is_slot(node) else []
        found += (
            _undone(member, node)
            if isinstance(node, t.Numeral | t.Transposed | t.Prime | t.Superscript)
            else ()
        )
        found += (
            *_miscopied(member, node),
            *_crossed(member, node),
            *_dropped(member, node),
            *_constants(member, node),
            *_stray(member, node),
            *_shifted(member, node),
        )
        found += (edit for edit in _left_off(member, node) if edit.cost < 2)
        if isinstance(node, t.Series) and node.separator == "||" and len(node.items) == 2:
            p, q = (x.span.text for x in node.items)  # a divergence the wrong way round
            found.append(
                splice(2.2, node.items[0].span.start, node.items[1].span.end, rf"{q} \| {p}")
            )
        for term in terms if member.is_slot(node) and (terms[1:] or factors_of(node)[2:]) else ():
            first = factors_of(term)[0]
            if isinstance(first, t.Numeral):
                found += [
                    splice(2.2, first.span.start, x.span.start) for x in factors_of(term)[1:2]
                ]
            elif not isinstance(first, t.Quotient):
                found.append(member.put(2.2, first, f"2 {first.span.text}"))
        yield from (edit._replace(cost=edit.cost + member.trust(node)) for edit in found)


def lapses(member: Member) -> Iterator[Edit]:
    """Fainter near misses, which a size of 1 or two equal values would explain as well."""
    for node in member.nodes:
        if not any(isinstance(x, t.Subscript) and name_of(x) for x in member.ancestors(node)):
            yield from (*_unrepeated(member, node), *_swapped(member, node), *_off(member, node))


def _off(member: Member, node: t.Node) -> Iterator[Edit]:
    """A power that is off by one from the limit of a sum, or a root for its reciprocal."""
    limits = {x.above for x in member.others if isinstance(x, t.Big)}
    if isinstance(node, t.Superscript) and node.exponent in limits:
        text = node.exponent.span.text
        yield from (member.put(2.8, node.exponent, f"{text} {sign} 1") for sign in "+-")
    if isinstance(node, t.Apply) and node.name == "sqrt" and member.is_slot(node):
        yield member.put(2.8, node, f"1 / {node.span.text}")


def signs(member: Member) -> Iterator[Edit]:
    """Each sign changed on its own, outside subscripts."""
    for node in filter(member.is_slot, member.nodes):
        if not any(isinstance(x, t.Subscript) and name_of(x) for x in member.ancestors(node)):
            own = (x for x in _signs(member, terms_of(node)) if x.toggle)
            yield from (x._replace(cost=x.cost + member.trust(node)) for x in own)


def _shifted(member: Member, node: t.Node) -> Iterator[Edit]:
    """A sum of symbols that is off by one."""
    if isinstance(node, t.Addition) and member.is_slot(node) and member.parent(node):
        ones = [pair for pair in pairwise(node.terms) if unsigned(pair[1]) == t.Numeral(1)]
        yield from (splice(2.5, before.span.end, one.span.end) for before, one in ones)
        if not ones and node not in member.there:
            yield from (member.put(2.7, node, f"{node.span.text} {x} 1") for x in "-+")


def _unrepeated(member: Member, node: t.Node) -> Iterator[Edit]:
    """What comes out of a determinant or a product once for each row or factor, taken just once."""
    if member.shape(node) != SCALAR or not any(node is x for x in _parts(member.root)):
        return
    counts = [x.above.span.text for x in member.others if _is_product(x) and x.above]
    bodies = (x.children[0] for x in member.others if _is_determinant(x))
    counts += (latex(shape[0]) for shape in map(member.shape, bodies) if shape and shape != SCALAR)
    text = node.span.text if name_of(node) or isinstance(node, t.Numeral | t.Bracket) else None
    for count in dict.fromkeys(counts):
        if isinstance(node, t.Apply) and node.name == "log":
            yield member.put(2.6, node, f"{count} {node.span.text}")
        elif text:
            yield member.put(2.6, node, f"{text}^{{{count}}}")


def _parts(root: t.Node) -> Iterator[t.Node]:
    """The factors of its terms, and those above a line."""
    for factor in (x for term in terms_of(root) for x in factors_of(term)):
        yield from factors_of(factor.children[0]) if isinstance(factor, t.Quotient) else [factor]


def _is_product(node: t.Node) -> TypeGuard[t.Big]:
    return isinstance(node, t.Big) and node.operator == "prod"


def _is_determinant(node: t.Node) -> bool:
    return getattr(node, "kind", "") == "|" or (isinstance(node, t.Apply) and node.name == "det")


def _swapped(member: Member, node: t.Node) -> Iterator[Edit]:
    """Two scalars that have changed places between the terms of a new sum."""
    if isinstance(node, t.Addition) and len(node.terms) == 2 and node not in member.there:
        for a, b in product(*([x for x, _ in names_in(term)][:3] for term in node.terms)):
            if a != b and member.shape(a) == member.shape(b) == SCALAR:
                yield member.exchange(2.8, (a, b), (b, a))


def _stray(member: Member, node: t.Node) -> Iterator[Edit]:
    """A letter that has crept into a new product, or a number of terms that a new term has lost."""
    counts = {x.above for x in member.others if isinstance(x, t.Big) and x.operator == "sum"}
    for term in terms_of(node)[1:] if node not in member.there else ():
        first = factors_of(term)[0]
        for count in (x for x in counts if isinstance(x, t.Symbol) and x not in term.walk()):
            yield member.put(2.9, first, f"{count.span.text} {first.span.text}")
    is_new = isinstance(node, t.Juxtaposition) and node not in member.there
    heads = {id(call.head) for call in calls_in(node)}
    for factor, after in pairwise(node.children) if is_new else ():
        if isinstance(factor, t.Symbol) and factor in member.there and id(factor) not in heads:
            yield splice(2.9, factor.span.start, after.span.start)


def _miscopied(member: Member, node: t.Node) -> Iterator[Edit]:
    """A long number that only this member has, for one that only the other has."""
    if isinstance(node, t.Numeral) and node not in member.there and len(spell(node)) > 1:
        for other in member.there - member.here:
            if isinstance(other, t.Numeral) and len(spell(other)) == len(spell(node)):
                yield member.put(2.2, node, spell(other))


def _crossed(member: Member, node: t.Node) -> Iterator[Edit]:
    """A fraction upside down, or two parts on the wrong sides of its line or of a bar."""
    match node:
        case t.Quotient(top, bottom) if not isinstance(top, t.Numeral):
            yield member.exchange(2, (top, bottom), (bottom, top))
            calls = [call for call in calls_in(top) if call.head in factors_of(top)]
            for call in calls if call_of(bottom) and len(calls) > 1 else ():
                whole = replace(call, span=call.head.span.to(call.bracket.span))
                yield member.exchange(2.2, (whole, bottom), (bottom, whole))
        case t.Series("|", (a, b)) if name_of(a) and name_of(b) and node not in member.there:
            yield member.exchange(2.8, (a, b), (b, a))
        case t.Big("argmax" | "argmin" as operator) if found := re.search(
            "max|min", node.span.text
        ):
            at = node.span.start + found.start()
            yield splice(1, at, at + 3, "min" if operator == "argmax" else "max")


def _is_averaged(member: Member, node: t.Node) -> bool:
    """Whether it is an expectation or stands in one, where a law may make two names alike."""
    around = (node, *member.ancestors(node))
    return any(is_operator(x) for each in around for x in (each, *getattr(each, "factors", ())))


def _constants(member: Member, node: t.Node) -> Iterator[Edit]:
    """A half, a root, an inverse, a complement or a shift by one, lost where they often are."""
    put, text, parent = member.put, node.span.text, member.parent(node)
    match node:
        case t.Quotient(_, bottom) if not isinstance(factors_of(bottom)[0], t.Numeral):
            yield put(2.6, bottom, f"2 {_tight(bottom)}")
        case t.Bracket("|") if not isinstance(parent, t.Superscript):
            yield put(2.6, node, f"{text}^{{1/2}}")
        case t.Matrix() | t.Juxtaposition((t.Transposed(), _)) if (
            shape := member.shape(node)
        ) and shape != SCALAR:
            yield put(2.8, node, f"({text})^{{-1}}")
        case t.Juxtaposition((*_, t.Transposed() as first, last)) if member.shape(node) != SCALAR:
            yield splice(
                2.8, first.span.start, last.span.end, f"({first.span.text} {last.span.text})^{{-1}}"
            )
        case t.Juxtaposition(factors) if (
            len(powers := [x.exponent for x in factors if isinstance(x, t.Superscript)]) == 2
        ):
            yield member.exchange(2.6, powers, powers[::-1])
    match node:
        case t.Addition((t.Numeral(1), t.Negative(part))) if name_of(part):
            yield put(2.4, node, part.span.text)
        case _ if (
            name_of(node)
            and not isinstance(parent, t.Negative)
            and (rest := t.Addition((t.Numeral(1), t.Negative(node)))) in member.there | member.here
        ):
            yield put(2.4, node, spell(rest) if member.is_slot(node) else f"({spell(rest)})")
    for call in calls_in(node) if isinstance(node, t.Juxtaposition) else ():
        if call.head in node.children and spell(call.head) == r"\Gamma":
            yield from (
                put(2.8, call.bracket.body, f"{call.bracket.body.span.text} {sign} 1")
                for sign in "+-"
            )


def _dropped(member: Member, node: t.Node) -> Iterator[Edit]:
    """A matrix that the other terms have kept, put back between two factors."""
    for a, b in pairwise(node.factors) if isinstance(node, t.Juxtaposition) else ():
        for piece in member.stock if isinstance(a, t.Transposed | t.Prime) else ():
            is_kept = piece in member.here and piece in member.there and piece not in node.walk()
            if (
                is_kept
                and (shape := member.shape(piece))
                and shape != SCALAR
                and shape[0] is shape[1]
            ):
                yield member.put(2.5, b, f"{piece.span.text} {b.span.text}")


def typos(member: Member, counts: Mapping[t.Node, int]) -> Iterator[Edit]:
    """A name that the page has nowhere else, for a like one that only the other member has."""
    others = [x for x, _ in names_in(member.other) if x not in member.here]
    for node, name in names_in(member.root):
        for other in (
            dict.fromkeys(others)
            if counts.get(node) == 1 and not _is_averaged(member, node)
            else ()
        ):
            like = name_of(other)
            if (
                like
                and name.parts
                and (unbold(like.base) == unbold(name.base)) != (like.parts == name.parts)
            ):
                yield member.put(2, node, other.span.text)


def turns(member: Member) -> list[Edit]:
    """One or two transposes put on or taken off, or two neighbours exchanged."""
    own = (e for x in member.nodes for e in (*_undone(member, x), *_left_off(member, x)))
    found = sorted(edit for edit in own if edit.toggle == "transpose")[:40]
    found += [together(a.cost + b.cost, (a, b)) for a, b in combinations(found, 2)]
    pairs = (
        pair for x in member.nodes if isinstance(x, t.Juxtaposition) for pair in pairwise(x.factors)
    )
    return found + [member.exchange(2, pair, pair[::-1]) for pair in pairs]


def _edits_at(member: Member, node: t.Node, copies: _Copies) -> Iterator[Edit]:
    if isinstance(parent := member.parent(node), t.Subscript):
        yield from _subscripts(member, node) if node is parent.index else ()
        return
    if member.is_slot(node):
        yield from _sum(member, node)
    if len(factors := factors_of(node)) > 1 and not isinstance(node, t.Negative):
        yield from _product(member, factors)
    yield from _left_off(member, node)
    yield from _undone(member, node)
    yield from copies.at(node)


def _undone(member: Member, node: t.Node) -> Iterator[Edit]:
    """The node's own operation taken off or changed."""
    put, (start, end) = member.put, (node.span.start, node.span.end)
    match node:
        case t.Numeral(value):
            for near in dict.fromkeys((value + 1, value - 1, value * 2, Fraction(value, 2))):
                if near > 0 and near % 1 == value % 1:
                    yield put(2, node, spell(t.Numeral(near)))
        case t.Transposed(base) | t.Prime(base):
            yield put(1 + member.rigidity(node), node, base.span.text, "transpose")
        case t.Superscript(base, exponent):
            yield put(
                1, node, base.span.text, ("inverse" if isinstance(exponent, t.Negative) else "")
            )
        case t.Quotient(top, bottom) | t.Infix("/", top, bottom):
            yield member.exchange(1.5, (top, bottom), (bottom, top))
            yield put(5.2, node, _tight(top))
        case t.Apply(_, (body,)) | t.Bracket("|" | "||", body):
            yield put(2.5, node, body.span.text if member.is_slot(node) else _tight(body))
        case t.Big(operator, _, _, body):
            sign = r"\prod" if operator == "sum" else r"\sum"
            yield splice(2.5, start, start + 1 + len(operator), sign)
            yield splice(3.5, start, end, body.span.text)
        case t.Bracket("(" | "[" | "{", t.Addition(terms) as body):
            closer = member.source[body.span.end : end]
            for last in (terms[-2], *factors_of(terms[-1])[:-1]):  # close it sooner
                inside = member.source[start : last.span.end]
                outside = member.source[last.span.end : body.span.end]
                yield splice(2.5, start, end, inside + closer + outside)
            yield splice(3, start, end, body.span.text)
            for term in terms:
                yield put(len(terms) - 0.4, node, unsigned(term).span.text)


def _left_off(member: Member, node: t.Node) -> Iterator[Edit]:
    """A mark or a function put on the node."""
    kinds = (
        t.Bracket | t.Transposed | t.Superscript | t.Big | t.Apply | t.Quotient | t.Juxtaposition
    )
    if not ((name := name_of(node)) or isinstance(node, kinds)):
        return
    put, shape, text, parent = member.put, member.shape(node), node.span.text, member.parent(node)
    raised = isinstance(parent, t.Superscript | t.Transposed | t.Prime) and node is parent.base
    bare = (name or isinstance(node, t.Bracket)) and not raised
    base, extra = (text, 0) if bare else (f"({text})", 3)
    wraps: tuple[str, ...] = ()
    if shape == SCALAR:
        yield put(1.8 + extra, node, base + "^2")
        yield put(3.5 + extra, node, base + "^{-1}")
        if name and not member.is_slot(node):
            yield from (put(4, node, f"({text} {sign} 1)") for sign in "+-")
        wraps = (r"\log ?", r"\sqrt{?}", "|?|")
    elif not isinstance(node, t.Transposed) and member.kind(node)[1] not in ("symmetric", "spd"):
        yield put(1.2 + extra + member.rigidity(node), node, base + member.transpose, "transpose")
    if shape is None or (shape != SCALAR and shape[0] is shape[1]):
        yield put(1.2 + extra, node, base + "^{-1}", "inverse")
        yield put(4 + extra, node, base + "^2")
        wraps = ("|?|", r"\mathrm{tr}(?)")
    yield from (put(3 + len(node.children) / 4, node, wrap.replace("?", text)) for wrap in wraps)
    for big in member.others:
        if isinstance(big, t.Big):
            yield put(5, node, big.span.source.text[big.span.start : big.body.span.start] + text)


def _sum(member: Member, node: t.Node) -> Iterator[Edit]:
    """The signs, terms and brackets of a sum, which may have a single term."""
    put, terms, text = member.put, terms_of(node), node.span.text
    first, is_sum = terms[0], len(terms) > 1
    yield from _signs(member, terms)
    for k, (before, term) in enumerate(pairwise(terms)):
        yield splice(1 if term in terms[: k + 1] else 3, before.span.end, term.span.end)
        yield splice(3, before.span.end, factors_of(term)[0].span.start, " ")
        yield from _brackets(member, node, before, term)
    if is_sum:
        yield splice(3.2, first.span.start, terms[1].span.start)
    if node is member.root and not is_sum:
        for factor in factors_of(member.other):
            if factor not in member.here and len(factor.span.text) <= LONGEST_PIECE:
                yield put(3, start := factors_of(node)[0], f"{factor.span.text} {start.span.text}")
    if member.shape(node) in (SCALAR, None) and not isinstance(node, t.Numeral):
        cost = 2 if isinstance(member.parent(node), t.Superscript | t.Big) else 3.5
        yield from (put(cost, node, f"{text} {sign} 1") for sign in "+-")
    if is_sum or node is member.root:
        sums = [member.other, *(x for x in member.others if isinstance(x, t.Addition | t.Negative))]
        for term in dict.fromkeys(term for each in sums for term in terms_of(each)):
            body = unsigned(term)
            if body not in member.here and len(body.span.text) <= LONGEST_PIECE:
                yield from (put(4, node, f"{text} {sign} {body.span.text}") for sign in "+-")


def _signs(member: Member, terms: Sequence[t.Node]) -> Iterator[Edit]:
    first = terms[0]
    if isinstance(first, t.Negative):
        yield member.put(1, first, first.body.span.text, "sign")
    else:
        yield member.put(1 + (len(terms) == 1), first, "-" + first.span.text, "sign")
    inner = [_sign(member, before, term) for before, term in pairwise(terms)]
    yield from inner
    # A bracket was opened without minding its sign.
    yield from (together(1.5, inner[k:]) for k in range(len(inner) - 1))


def _sign(member: Member, before: t.Node, term: t.Node) -> Edit:
    """The other sign between two terms."""
    minus = isinstance(term, t.Negative)
    at = term.span.start if minus else member.source.rfind("+", before.span.end, term.span.start)
    return splice(0.8, at, at + 1, "+" if minus else "-")._replace(toggle="sign")


def _brackets(member: Member, whole: t.Node, before: t.Node, after: t.Node) -> Iterator[Edit]:
    """Brackets around the sign between two terms."""
    source = member.source

    def around(start: int, end: int) -> Edit:
        return splice(3.2, start, end, f"({source[start:end]})")

    last = factors_of(before)[-1]
    for end in dict.fromkeys((after.span.end, whole.span.end)):
        if isinstance(last, t.Big):
            yield around(last.body.span.start, end)
        elif isinstance(last, t.Bracket):  # close it later
            closer = source[last.body.span.end : last.span.end]
            yield splice(3, last.body.span.end, end, source[last.span.end : end] + closer)
        if last is not before:
            yield around(last.span.start, end)
    for factor in factors_of(after)[:-1]:
        yield around(whole.span.start, factor.span.end)


def _product(member: Member, factors: Sequence[t.Node]) -> Iterator[Edit]:
    """A factor dropped, a sign or a matrix put between two, or matrices in another order."""
    yield splice(2 + member.rigidity(factors[0]), factors[0].span.start, factors[1].span.start)
    for a, b in pairwise(factors):
        yield splice(2.2 + member.rigidity(b), a.span.end, b.span.end)
        for sign in "+-":
            yield splice(3.3, a.span.start, b.span.end, f"{a.span.text} {sign} {b.span.text}")
    matrices = [factor for factor in factors if member.shape(factor) != SCALAR]
    for (j, a), (k, b) in combinations(enumerate(matrices), 2):
        yield member.exchange((2 if k == j + 1 else 3.5) + member.rigidity(a) / 2, (a, b), (b, a))
    for piece in member.stock if len(matrices) > 1 else ():
        shape = member.shape(piece)
        if shape and shape != SCALAR and shape[0] is shape[1] and piece in member.there:
            for a in matrices[:-1]:
                if (own := member.shape(a)) and own[1] is shape[0]:
                    yield member.put(3.6, a, f"{a.span.text} {piece.span.text}")
    if len(matrices) > 3:
        yield member.exchange(3.5, matrices, matrices[::-1])


class _Copies:
    """Another symbol or short expression in place of one, the more alike the better."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.stock = [
            (piece, _letters(piece), kind, self._cost(piece))
            for piece in member.stock
            if (kind := member.kind(piece))[0] is not None
        ]

    def _cost(self, piece: t.Node) -> float:
        is_missing = piece in self.member.there and piece not in self.member.here
        return 4.2 + 2 * (not name_of(piece)) - is_missing

    def at(self, node: t.Node) -> Iterator[Edit]:
        member, old = self.member, _letters(node)
        if not isinstance(node, t.Numeral) and node not in member.stock:
            return
        own = member.kind(node)
        base = len(node.span.text) / 20
        if named := name_of(node):
            base -= node not in member.there
        elif not isinstance(node, t.Numeral):
            base += 2
        for piece, new, kind, cost in self.stock:
            cost += base - 2.5 * len(old & new) / max(1, len(old | new))
            cost += 2 * (own[0] not in (None, kind[0])) - 0.7 * bool(named and own == kind)
            if cost < 7 and piece != node:
                yield member.put(cost, node, piece.span.text)


def _letters(node: t.Node) -> set[str]:
    return set(TOKEN.findall(node.span.text)) - set("{}_^ ")


def _exchanges(member: Member) -> Iterator[Edit]:
    """Two symbols of one kind in each other's places: everywhere, or within one node."""
    for scope in member.nodes:
        if scope is member.root or isinstance(
            scope, t.Superscript | t.Quotient | t.Bracket | t.Addition
        ):
            found = [node for node, _ in names_in(scope)]
            kinds = {node: kind for node in found if (kind := member.kind(node))[0]}
            cost = 3 + len(found) / 4 + member.trust(scope)
            for a, b in combinations(kinds, 2) if cost < 7 else ():
                if kinds[a] == kinds[b]:
                    places = [node for node in found if node in (a, b)]
                    yield member.exchange(cost, places, [b if x == a else a for x in places])


def _subscripts(member: Member, index: t.Node) -> Iterator[Edit]:
    subscripts = (piece.index for piece in member.stock if isinstance(piece, t.Subscript))
    yield from (member.put(3, index, x.span.text) for x in dict.fromkeys(subscripts) if x != index)
    if isinstance(index, t.Juxtaposition) and len(index.factors) == 2:
        yield member.exchange(2, index.factors, index.factors[::-1])


def _punctuation(member: Member) -> Iterator[Edit]:
    """A bracket too many or too few, or a lost `^`."""
    span = member.root.span

    def matches(pattern: str) -> list[re.Match[str]]:
        return list(re.compile(pattern).finditer(member.source, span.start, span.end))

    for mark in matches(r"(?<![\^{])\\(top|intercal)"):
        yield splice(0.5, *mark.span(), "^" + mark[0])
    breaks = matches(r"\s*(?:[-+]|(?:\\left|\\right)?[][()]|[{}]|$)|\s+")
    for opener, closer in (("(", ")"), ("[", "]"), ("{", "}"), (r"\{", r"\}")):
        opened = matches(rf"(?<!\\)(\\left)?{re.escape(opener)}")
        closed = matches(rf"(?<!\\)(\\right)?{re.escape(closer)}")
        sized = sum(bool(m[1]) for m in opened) != sum(bool(m[1]) for m in closed)
        if len(opened) > len(closed):
            yield from (
                splice(1, m.start(), m.start(), (r"\right" if sized else "") + closer)
                for m in breaks
            )
            yield from (splice(2, *m.span()) for m in opened)
        elif len(opened) < len(closed):
            places = (span.start, *(m.end() for m in breaks))
            yield from (splice(1, at, at, (r"\left" if sized else "") + opener) for at in places)
            yield from (splice(2, *m.span()) for m in closed)


def _tight(node: t.Node) -> str:
    """The node's text, bracketed if it could not stand as a factor."""
    return f"({node.span.text})" if isinstance(node, t.Addition | t.Negative) else node.span.text
