"""Finite sums.

A sum splits by linearity, and what is free of the index comes out. Scalars that hold the index
are first glued back into words, so that more can come out:

    Σ (uᵀvᵢ)² = uᵀ(Σ vᵢvᵢᵀ)u        Σ yᵢᵀAyᵢ = tr(A Σ yᵢyᵢᵀ)

What remains is a moment: a new atom or letter. An entry xᵢ is eᵢᵀx, and Σ eᵢ = 1, Σ eᵢeᵢᵀ = I, so
Σ xᵢyᵢ and xᵀy meet. An indicator [i = j] picks out one term.
"""

from collections.abc import Iterator

from derive import budget
from derive.algebra.conditions import indexed
from derive.algebra.context import Context, Word, WordSum, domain_of
from derive.algebra.readback import matrix_term, scalar_term, word_term
from derive.algebra.scalar import UNIT, Scalar, product
from derive.algebra.series import closed_form, factors_of
from derive.algebra.signs import is_integer
from derive.algebra.words import reduce, rotations, times, trace
from derive.terms import (
    ONE,
    SCALAR,
    ZERO,
    At,
    Basis,
    Filled,
    Index,
    Indicator,
    Number,
    Shape,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    add,
    fresh,
    identity,
    multiply,
    size,
    substitute,
    subterms,
    zeros,
)

LONGEST_WRITTEN_OUT = 24
WALK_WORK = 10  # on each part of a summand, which is searched and rebuilt several times


def summation(ctx: Context, term: Sum) -> WordSum:
    budget.spend(WALK_WORK * len([*subterms(term)]))
    if (shifted := _on_usual_range(ctx, term)) is not None:
        return ctx.normal(shifted)
    index = ctx.index_for(term.index, term)
    body = substitute(term.body, {term.index: index})
    if (picked := _pick(ctx, body, index)) is not None:
        return ctx.normal(picked)
    parts = [
        _moment(ctx, index, inside, word, term.shape).scaled(outside)
        for word, scalar in ctx.normal(body).words.items()
        for outside, inside in scalar.split(ctx.holding(index))
    ]
    return WordSum.gather(term.shape, (pair for part in parts for pair in part.words.items()))


def _on_usual_range(ctx: Context, term: Sum) -> Term | None:
    """Where the range is a few terms off the usual one, that sum with the difference added."""
    index = term.index
    places = [
        (size(place - index), axis)
        for part in subterms(term.body)
        for place, axis in indexed(part)
        if place.depends_on(index) and not isinstance(place, At)
    ]
    shifts = {shift for shift, _ in places}
    numbers = [shift.value for shift in shifts if isinstance(shift, Number)]
    is_even = bool(shifts) and len(numbers) == len(shifts)
    first = 1 + max(numbers) - min(numbers) if is_even else 1  # Σ xₜxₜ₋₁ begins at 2
    if is_even:
        shift = Number(max(numbers))
        moved = Index(index.name, index.last + shift, index.first + shift)
        if moved is not index and not term.depends_on(moved):  # Σ f(j + 1) over j from 0
            return Sum(substitute(term.body, {index: moved - shift}), moved)
    axes = [axis for shift, axis in places if shift is ZERO]
    if not axes and isinstance(index.last, Number):
        return written_out(term)
    free_part = ctx.scalar(index.last) - Scalar.of(ctx.scalar(index.last).top.get((), 0))
    usual = ctx.first_seen.setdefault(("range", free_part), index.last)
    last = axes[0] if axes else usual
    gaps = size(index.last - last), size(first - index.first)
    if not all(isinstance(gap, Number) and abs(gap.value) <= 3 for gap in gaps):
        return written_out(term)
    above, below = (int(gap.label) for gap in gaps)
    # A sum from a to b is F(b) − F(a − 1) unless b is further below a than that.
    if not (above or below) or not ctx.knows(index.last + 1 >= index.first):
        return None
    ends = [(1 if above > 0 else -1, last + k + 1) for k in range(min(above, 0), max(above, 0))]
    ends += [(1 if below > 0 else -1, first - 1 - k) for k in range(min(below, 0), max(below, 0))]
    whole = Index(index.name, last, first)
    if not ctx.knows(last >= first - 1):
        return None
    return Sum(substitute(term.body, {index: whole}), whole) + add(
        *(direction * substitute(term.body, {index: place}) for direction, place in ends)
    )


def written_out(term: Sum) -> Term | None:
    first, last = term.index.first, term.index.last
    if not (isinstance(first, Number) and isinstance(last, Number)):
        return None
    places = range(int(first.value), int(last.value) + 1)
    if len(places) > LONGEST_WRITTEN_OUT:
        return None
    return add(zeros(*term.shape), *(substitute(term.body, {term.index: k}) for k in places))


def _pick(ctx: Context, body: Term, index: Index) -> Term | None:
    """Σ f(i, [i = j]) = Σ f(i, 0) + f(j, 1) − f(j, 0), for j in the range."""
    for part in subterms(body):
        if isinstance(part, Indicator) and part.label == "=" and index in part.args:
            place = part.args[part.args[0] is index]
            if place.depends_on(index) or not set(body.free).issuperset(place.free):
                continue
            if is_integer(place) and ctx.knows(place >= index.first, place <= index.last):
                off, on = (substitute(body, {part: value}) for value in (0, 1))
                if off is not body:
                    return Sum(off, index) + substitute(on - off, {index: place})
    return None


def _moment(ctx: Context, index: Index, weight: Scalar, word: Word, shape: Shape) -> WordSum:
    """Σ weight · word, where each atom of the weight holds the index."""
    if not _holds(ctx, word, index) and shape != SCALAR:
        return WordSum(shape, {word: UNIT}).scaled(_moment(ctx, index, weight, (), SCALAR).scalar)
    if weight == UNIT and not word:
        ctx.require(index.last + 1 >= index.first)
        result = ctx.normal(1 + index.last - index.first)
    else:
        body = scalar_term(ctx, weight) * word_term(ctx, word)
        other = None if index.first is ONE else _on_usual_range(ctx, Sum(body, index))
        other = (
            other
            or _pick(ctx, body, index)
            or closed_form(ctx, body, index)
            or _by_cases(body, index)
        )
        found = ctx.normal(other) if other else _swapped(ctx, body, index)
        result = found or _glued(ctx, index, weight, word)
    ctx.summed.setdefault((index, word), {})[weight] = matrix_term(ctx, result)
    return result


def _holds(ctx: Context, word: Word, index: Index) -> list[int]:
    return [k for k, letter in enumerate(word) if ctx.letters[letter].term.depends_on(index)]


def _by_cases(body: Term, index: Index) -> Term | None:
    """f(δ) = f(0) + δ(f(1) − f(0)), and where δ is [zᵢ = k], zᵢ is k in f(1)."""
    first, *others = body.args if isinstance(body, Times) else (body,)
    factors = [*factors_of(first), *others]
    for part in subterms(body):
        binary = isinstance(part, Indicator) or (domain_of(part) == "binary" and part.is_scalar)
        if not (binary and index in part.free and set(body.free).issuperset(part.free)):
            continue
        rest = multiply(*(factor for factor in factors if factor is not part))
        off, on = (substitute(rest, {part: value}) for value in (0, 1))
        for label, place in (part.args, part.args[::-1]) if part.label == "=" else ():
            if isinstance(label, At) and not place.depends_on(index):
                on = substitute(on, {label: place})
                break
        if on is not rest and (part in factors or off is not rest):
            return Sum(part * on if part in factors else off + part * (on - off), index)
    return None


def _inner_sum(term: Term, index: Index, whole: Term) -> tuple[Term, Index] | None:
    """The term with a sum that holds the index, and in which it is linear, moved outside."""
    if isinstance(term, Sum) and term.depends_on(index):
        inner = fresh(term.index, whole)
        body = substitute(term.body, {term.index: inner})
        return None if inner.depends_on(index) else (body, inner)
    if isinstance(term, Times | Trace | Transpose):
        for k, part in enumerate(term.args):
            if found := _inner_sum(part, index, whole):
                return term.func(*term.args[:k], found[0], *term.args[k + 1 :]), found[1]
    return None


def _swapped(ctx: Context, body: Term, index: Index) -> WordSum | None:
    """ΣᵢΣⱼ as ΣⱼΣᵢ, where the sum over i then goes away, or else to put the ranges in order."""
    if (found := _inner_sum(body, index, body)) is None:
        return None
    summand, inner = found
    if (ranges := frozenset((index.args, inner.args))) in ctx.swapping:
        return None
    ctx.admit(inner)
    ctx.swapping.add(ranges)
    first = matrix_term(ctx, ctx.normal(Sum(summand, index)))
    sums = (part for part in subterms(first) if isinstance(part, Sum) and part.depends_on(inner))
    stays = any(part.index.args == index.args for part in sums)
    order = [known.args for known in ctx.indices]
    in_order = order.index(index.args) <= order.index(inner.args)
    result = None if stays and in_order else ctx.normal(Sum(first, inner))
    ctx.swapping.remove(ranges)
    return result


def _glued(ctx: Context, index: Index, weight: Scalar, host: Word) -> WordSum:
    """Glue the 1×1 words of the weight into the host, and name the stretch with the index."""
    ((monomial, _),) = weight.top.items()
    loose = [
        (atom, ctx.atoms[atom].data)
        for atom, power in monomial
        if ctx.atoms[atom].kind in ("word", "trace") and power in (1, 2)
        for _ in range(int(power))
    ]
    # Entries are glued only if the sum then goes away. Otherwise they are weights.
    for pieces in (loose, [piece for piece in loose if not _is_weight(ctx, piece[0], index)]):
        entries = [] if pieces is loose else [x for x, _ in pieces if _is_entry(ctx, x, index)]
        if not 1 <= len(pieces) + bool(host) <= 2 + (len(entries) == 1):
            continue
        words = ([host] if host else []) + [word for _, word in pieces]
        rest = weight / product(Scalar.of(1, ((atom, 1),)) for atom, _ in pieces)
        cuts = [_cut(ctx, word, index) for word in _joinings(ctx, words, cyclic=not host)]
        if not cuts:
            continue
        before, core, after = min(cuts, key=lambda cut: _rank(ctx, cut[1], index))
        value = _contracted(ctx, index, core) if rest == UNIT else None
        if value is None and pieces is loose:
            continue
        value = _between(ctx, before, value or _named(ctx, index, rest, core), after)
        return value if host else WordSum.of(trace(ctx, value))
    if not host:
        return _named(ctx, index, weight, ())
    before, core, after = _cut(ctx, host, index)
    return _between(ctx, before, _named(ctx, index, weight, core), after)


def _between(ctx: Context, before: Word, value: WordSum, after: Word) -> WordSum:
    value = times(ctx, reduce(ctx, before), value) if before else value
    return times(ctx, value, reduce(ctx, after)) if after else value


def _is_entry(ctx: Context, number: int, index: Index) -> bool:
    atom = ctx.atoms[number]
    once = isinstance(atom.term, At) and len(_holds(ctx, atom.data, index)) == 1
    return once and not atom.term.depends_on(*ctx.targets)


def _is_weight(ctx: Context, number: int, index: Index) -> bool:
    term = ctx.atoms[number].term
    places = isinstance(term, At) and any(k.depends_on(index) for k in term.indices)
    return places and _is_entry(ctx, number, index)


def _joinings(ctx: Context, words: list[Word], cyclic: bool) -> Iterator[Word]:
    """Each way to write the product as one word, or as one word under a trace."""
    host, *rest = words
    if not rest:
        yield from rotations(host) + rotations(ctx.mirror(host)) if cyclic else [host]
    sizes = [ctx.shape(host)[0], *(ctx.letters[letter].term.shape[1] for letter in host)]
    for n, word in enumerate(rest):
        for k in (k for k, joint in enumerate(sizes) if joint is ONE and ctx.shape(word) == SCALAR):
            for piece in (word, ctx.mirror(word)):
                joined = host[:k] + piece + host[k:]
                yield from _joinings(ctx, [joined, *rest[:n], *rest[n + 1 :]], cyclic)


def _cut(ctx: Context, word: Word, index: Index) -> tuple[Word, Word, Word]:
    places = _holds(ctx, word, index)
    return word[: places[0]], word[places[0] : places[-1] + 1], word[places[-1] + 1 :]


def _rank(ctx: Context, core: Word, index: Index) -> tuple[int, int, bool, Word]:
    """Of two as long, the one that leaves more of the constants outside."""
    letters = (ctx.letters[x] for x in core)
    constants = sum(x.kind != "basis" and not x.term.depends_on(index) for x in letters)
    return len(core), constants, ctx.shape(core) == SCALAR, min(core, ctx.mirror(core))


def _contracted(ctx: Context, index: Index, core: Word) -> WordSum | None:
    unit = Basis(index, index.last)
    ones = Filled(1, index.last)
    known = {unit: ones, unit.T: ones.T, unit * unit.T: identity(index.last)}
    value = known.get(word_term(ctx, core)) if index.first is ONE else None
    return None if value is None else ctx.normal(value)


def _is_symmetric(ctx: Context, core: Word) -> bool:
    """So is x (aᵀb) xᵀ, whichever way the number in it is written."""
    joints = [k + 1 for k, x in enumerate(core[:-1]) if ctx.letters[x].term.shape[1] is ONE]
    is_outer = bool(joints) and core[: joints[0]] == ctx.mirror(core[joints[-1] :])
    return is_outer or core == ctx.mirror(core)


def _named(ctx: Context, index: Index, weight: Scalar, core: Word) -> WordSum:
    least = min(core, ctx.mirror(core))
    term = Sum(scalar_term(ctx, weight) * word_term(ctx, least), index)
    if ctx.index_for(index, term) is not index:  # what clashed with the usual index came out
        return ctx.normal(term if least == core else term.T)
    if term.is_scalar:
        return WordSum.of(ctx.atom("plain", term, lambda: term))
    letter = ctx.letter("sum", (weight, least, index), term, symmetric=_is_symmetric(ctx, core))
    return reduce(ctx, (letter,) if least == core else ctx.mirror((letter,)))
