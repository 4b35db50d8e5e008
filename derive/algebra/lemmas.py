"""Relations between atoms that the normal form does not see.

Each lemma looks at the atoms and letters of a difference that did not cancel, and rewrites some
of them in terms of others. It says whether it did.
"""

from collections.abc import Callable, Iterator

from derive.algebra.context import Context, Matrix, Word
from derive.algebra.expansion import Expansion, Words
from derive.algebra.hypotheses import assume_zero
from derive.algebra.inverses import inverse as inverse_form
from derive.algebra.linear import Vector, dependencies
from derive.algebra.readback import matrix_term, scalar_term, tidy
from derive.algebra.scalar import UNIT, Scalar, common_denominator
from derive.algebra.structured import embedding, partition
from derive.algebra.sums import written_out
from derive.terms import (
    ONE,
    ZERO,
    At,
    Block,
    Det,
    Fact,
    Number,
    Sum,
    Term,
    Var,
    add,
    inverse,
    multiply,
)

Live = set[Term]
LARGEST_WRITTEN_OUT = 4


def _atoms(ctx: Context, live: Live, kind: str) -> list[int]:
    """Simplest first, since a relation rewrites the later atom."""
    found = [k for k, atom in enumerate(ctx.atoms) if atom.kind == kind and atom.term in live]
    return sorted(
        (k for k in found if k not in ctx.atom_rules), key=lambda k: _weight(ctx.atoms[k].term)
    )


def _weight(term: Term) -> int:
    return 1 if isinstance(term, Var) else 1 + sum(map(_weight, term.args))


def _has_inverse_of_sum(ctx: Context, words: list[Word]) -> bool:
    letters = (ctx.letters[number] for word in words for number in word)
    return any(letter.kind == "inverse" and len(letter.data.words) > 1 for letter in letters)


def series_is_zero(ctx: Context, gap: Matrix) -> bool:
    if not _has_inverse_of_sum(ctx, list(gap.words)):
        return False
    expansion = Expansion(ctx, gap.words)
    return not expansion.signatures([expansion.named(gap.words)])[0]


def relate_words(ctx: Context, live: Live) -> bool:
    """Linear relations among the xᵀRy with the same x and y."""
    groups: dict[tuple[int, int], list[int]] = {}
    for atom in _atoms(ctx, live, "word"):
        word = ctx.atoms[atom].data
        groups.setdefault((word[0], word[-1]), []).append(atom)
    before = len(ctx.atom_rules)
    for (first, last), atoms in groups.items():
        words = [ctx.atoms[atom].data for atom in atoms]
        if len(words) < 2 or not _has_inverse_of_sum(ctx, words):
            continue
        middles = [word[1:-1] for word in words]
        expansion = Expansion(ctx, middles)
        elements = [{middle: UNIT} for middle in middles]
        if ctx.letters[first].mirror == last:
            elements = [_with_mirror(ctx, middle) for middle in middles]
        signatures = expansion.signatures([expansion.named(element) for element in elements])
        for place, earlier in dependencies(ctx, signatures):
            parts = (scalar_term(ctx, c) * ctx.atoms[atoms[k]].term for k, c in earlier.items())
            ctx.rewrite_atom(atoms[place], add(*parts))
    return len(ctx.atom_rules) > before


def _with_mirror(ctx: Context, word: Word) -> Words:
    return Matrix.gather((ONE, ONE), [(word, UNIT), (ctx.mirror(word), UNIT)]).words


def _sum(a: Words, b: Words) -> Words:
    return Matrix.gather((ONE, ONE), [*a.items(), *b.items()]).words


def relate_traces(ctx: Context, live: Live) -> bool:
    """A sum of traces with no gradient is constant, and equals its value at the base point."""
    atoms = _atoms(ctx, live, "trace")
    words = [ctx.atoms[atom].data for atom in atoms]
    if not _has_inverse_of_sum(ctx, words):
        return False
    expansion = Expansion(ctx, words)
    gradients, moved = [], []
    for atom, word in zip(atoms, words, strict=True):
        both = [expansion.cyclic(word), expansion.cyclic(ctx.mirror(word))]
        gradients.append(_sum(*(expansion.gradient({named: UNIT}) for _, named in both)))
        values = (
            ctx.shape(turned)[0] * scalar_term(ctx, expansion.constant({named: UNIT}))
            for turned, named in both
        )
        moved.append((ctx.atoms[atom].term, add(*values) / 2))
    found = list(dependencies(ctx, expansion.signatures(gradients)))
    for place, earlier in found:
        parts = (scalar_term(ctx, c) * (moved[k][0] - moved[k][1]) for k, c in earlier.items())
        ctx.rewrite_atom(atoms[place], add(moved[place][1], *parts))
    return bool(found)


def relate_determinants(ctx: Context, live: Live) -> bool:
    """The same for log determinants, whose differential is tr(P⁻¹dP)."""
    atoms = _atoms(ctx, live, "det")
    forms: list[Matrix] = [ctx.atoms[atom].data for atom in atoms]
    if len(atoms) < 2 or all(len(form.words) == 1 for form in forms):
        return False
    pairs = [[(f, inverse_form(ctx, f)) for f in (form, ctx.transpose(form))] for form in forms]
    words = [w for pair in pairs for both in pair for form in both for w in form.words]
    expansion = Expansion(ctx, words)
    gradients, values = [], []
    for pair in pairs:
        gradient: Words = {}
        for form, undone in pair:
            for word, scalar in expansion.named(undone.words).items():
                scaled = expansion.named(form.scaled(scalar).words)
                gradient = _sum(gradient, expansion.gradient(scaled, word))
        gradients.append(gradient)
        values.append([expansion.constant(expansion.named(form.words)) for form, _ in pair])
    before = len(ctx.atom_rules)
    for place, earlier in dependencies(ctx, expansion.signatures(gradients)):
        powers = {k: c.number for k, c in earlier.items()}
        involved = [values[k] for k in (place, *powers)]
        if any(p is None or p % 1 for p in powers.values()) or not all(map(all, involved)):
            continue
        if any(a != b for a, b in involved):
            continue
        at_base = [
            scalar_term(ctx, v[0], True) ** f.shape[0] for v, f in zip(values, forms, strict=True)
        ]
        ratios = ((ctx.atoms[atoms[k]].term / at_base[k]) ** (p or 0) for k, p in powers.items())
        ctx.rewrite_atom(atoms[place], multiply(at_base[place], *ratios))
    return len(ctx.atom_rules) > before


def relate_moments(ctx: Context, live: Live) -> bool:
    """Sums whose summands are linearly related, as Σ sᵢ/(sᵢ + t) + t Σ 1/(sᵢ + t) = n."""
    changed = False
    for (index, _), table in list(ctx.summed.items()):
        weights = sorted(table, key=lambda weight: weight.size)
        if not any(weight.bottom for weight in weights):
            continue
        vectors: list[Vector] = [
            {part: c for c, part in Scalar(top).split(ctx.holding(index))}
            for top in common_denominator(weights)[0]
        ]
        for place, earlier in list(dependencies(ctx, vectors)):
            parts = (scalar_term(ctx, c) * table[weights[k]] for k, c in earlier.items())
            own = table[weights[place]]
            changed |= assume_zero(ctx, ctx.normal(own - add(*parts)), own)
    return changed


def _inverted(ctx: Context, live: Live) -> Iterator[tuple[Matrix, Callable[[Term, Term], None]]]:
    """Each P under an inverse or a determinant, and how to rewrite that given P⁻¹ and |P|."""
    for atom in _atoms(ctx, live, "det"):
        yield ctx.atoms[atom].data, lambda _, det, k=atom: ctx.rewrite_atom(k, det)  # type: ignore[misc]
    for number, letter in enumerate(ctx.letters[:]):
        fresh = letter.kind == "inverse" and (number,) not in ctx.word_rules
        if fresh and not letter.flipped and letter.term in live:
            yield letter.data, lambda undone, _, k=number: ctx.rewrite_word((k,), undone)  # type: ignore[misc]


def _joint(ctx: Context, word: Word) -> int | None:
    """Where the word is a column times a row, if it is."""
    return next((k for k in range(1, len(word)) if ctx.shape(word[:k])[1] is ONE), None)


def _full_rank_part(ctx: Context, form: Matrix) -> Matrix:
    return Matrix(form.shape, {w: c for w, c in form.words.items() if _joint(ctx, w) is None})


def _peel(ctx: Context, form: Matrix) -> tuple[Term, Term] | None:
    """u and vᵀ such that the rank-one words of P − uvᵀ have a lower rank than those of P."""
    table = {(w[:k], w[k:]): c for w, c in form.words.items() if (k := _joint(ctx, w))}
    safe = [pair for pair, c in table.items() if not ctx.has_indicator(c)]
    if not safe:
        return None
    left, right = min(safe, key=lambda pair: (pair[0] != ctx.mirror(pair[1]), table[pair].size))
    column = {u: c / table[left, right] for (u, v), c in table.items() if v == right}
    row = {v: c for (u, v), c in table.items() if u == left}
    u, v = Matrix((form.shape[0], ONE), column), Matrix((ONE, form.shape[1]), row)
    return matrix_term(ctx, u), matrix_term(ctx, v)


def _update(ctx: Context, base: Term, u: Term, v: Term) -> tuple[Term, Term]:
    """(Q + uv)⁻¹ = Q⁻¹ − Q⁻¹uvQ⁻¹/(1 + vQ⁻¹u), and |Q + uv| = |Q|(1 + vQ⁻¹u)."""
    ctx.require(Fact(Det(base), "!=", ZERO))
    ctx.used["the Sherman-Morrison formula and the matrix determinant lemma"] = None
    undone = inverse(base)
    gain = 1 + v * undone * u
    return undone - (undone * u) * (v * undone) / gain, Det(base) * gain


def relate_rank_one(ctx: Context, live: Live) -> bool:
    """Write P⁻¹ and |P| through a simpler Q in sight, where P − cQ has rank one."""
    found = sorted(_inverted(ctx, live), key=lambda pair: len(pair[0].words))
    changed = False
    for place, (form, rewrite) in enumerate(found):
        core = _full_rank_part(ctx, form)
        for other, _ in found[:place] if core.words else ():
            lead = next(iter(core.words))
            if lead not in other.words or ctx.has_indicator(other.words[lead]):
                continue
            base = other.scaled(core.words[lead] / other.words[lead])
            gap = form - base
            if gap.words and not _full_rank_part(ctx, gap).words and (pair := _peel(ctx, gap)):
                earlier = [f for f, _ in found].index(other) < [f for f, _ in found].index(form)
                if earlier and not (gap - ctx.normal(pair[0] * pair[1])).words:
                    rewrite(*_update(ctx, matrix_term(ctx, base), *pair))
                    changed = True
                    break
    return changed


def peel_rank_one(ctx: Context, live: Live) -> bool:
    """Take one rank-one term out of each inverse and determinant that has one."""
    changed = False
    for form, rewrite in list(_inverted(ctx, live)):
        if _full_rank_part(ctx, form).words and (pair := _peel(ctx, form)):
            base = tidy(ctx, matrix_term(ctx, form) - pair[0] * pair[1])
            rewrite(*_update(ctx, base, *pair))
            changed = True
    return changed


def blocks(ctx: Context, form: Matrix) -> list[list[Term]] | None:
    """The blocks JₖᵀPJₗ, if P comes in parts."""
    rows, columns = (partition(ctx, list(form.words), end) for end in (0, -1))
    if rows is None and columns is None:
        return None
    if form.shape[0] is form.shape[1]:
        rows, columns = rows or columns, columns or rows
    rows, columns = rows or (form.shape[0],), columns or (form.shape[1],)
    whole = matrix_term(ctx, form)
    return [
        [
            embedding(ctx, rows, k).T * whole * embedding(ctx, columns, m)
            for m in range(len(columns))
        ]
        for k in range(len(rows))
    ]


def _laplace(rows: list[list[Term]]) -> Term:
    return add(*(entry * _cofactor(rows, 0, k) for k, entry in enumerate(rows[0]))) if rows else ONE


def _cofactor(rows: list[list[Term]], i: int, j: int) -> Term:
    return (-1) ** (i + j) * _laplace([row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]])


def invert_blocks(ctx: Context, live: Live) -> bool:
    """Cofactors for a small matrix of entries, and the Schur complement for 2×2 blocks."""
    changed = False
    for form, rewrite in list(_inverted(ctx, live)):
        parts = [[tidy(ctx, part) for part in row] for row in blocks(ctx, form) or []]
        places = range(len(parts))
        if not parts or any(len(row) != len(parts) for row in parts):
            continue
        if all(part.is_scalar for row in parts for part in row):
            if len(parts) > LARGEST_WRITTEN_OUT:
                continue
            adjugate = Block([[_cofactor(parts, j, i) for j in places] for i in places])
            rewrite(adjugate / _laplace(parts), _laplace(parts))
        elif len(parts) == 2 and parts[0][0].shape[0] is parts[0][0].shape[1]:
            pivots = [k for k in places if ctx.normal(parts[k][k]).words]
            if not pivots:
                continue
            k = max(pivots, key=lambda k: ctx.knows(Fact(Det(parts[k][k]), "!=", ZERO)))
            rewrite(*_schur(ctx, parts, k))
        else:
            continue
        changed = True
    return changed


def _schur(ctx: Context, parts: list[list[Term]], k: int) -> tuple[Term, Term]:
    a, b, c, d = parts[k][k], parts[k][1 - k], parts[1 - k][k], parts[1 - k][1 - k]
    ctx.require(Fact(Det(a), "!=", ZERO))
    ctx.used["the Schur complement"] = None
    complement = d - c * inverse(a) * b
    left, right, middle = inverse(a) * b, c * inverse(a), inverse(complement)
    rows = [[inverse(a) + left * middle * right, -left * middle], [-middle * right, middle]]
    return Block([row[::-1] for row in rows[::-1]] if k else rows), Det(a) * Det(complement)


def write_out(ctx: Context, live: Live) -> bool:
    """Write vectors, matrices and sums of a small given size entry by entry."""
    changed = False
    for atom in _atoms(ctx, live, "plain"):
        term = ctx.atoms[atom].term
        if isinstance(term, Sum) and (terms := written_out(term)):
            ctx.rewrite_atom(atom, terms)
            changed = True
    for number, letter in enumerate(ctx.letters[:]):
        if letter.flipped or letter.term not in live or (number,) in ctx.word_rules:
            continue
        value = written_out(letter.term) if isinstance(letter.term, Sum) else _entries(letter.term)
        if value is not None and letter.kind in ("plain", "ones", "sum"):
            ctx.rewrite_word((number,), value)
            changed = True
    return changed


def _entries(term: Term) -> Term | None:
    if not all(isinstance(n, Number) and n.value <= LARGEST_WRITTEN_OUT for n in term.shape):
        return None
    variable = term.base if isinstance(term, At) else term
    rows, columns = (range(int(n.value)) for n in term.shape)
    if not isinstance(variable, Var):
        return Block([[1] for _ in rows]) if term.label == 1 else None
    if term.free_symbols - {variable} or variable.plates:
        return None
    symmetric = variable.domain in ("symmetric", "spd")
    entry = {"simplex": "positive", "symmetric": "real", "spd": "real"}.get(
        variable.domain, variable.domain
    )

    def at(i: int, j: int) -> Term:
        i, j = sorted((i, j)) if symmetric else (i, j)
        domain = "positive" if variable.domain == "spd" and i == j else entry
        return Var.of((f"{variable.name}°{i}{j}", domain), ONE, ONE)

    return Block([[at(i, j) for j in columns] for i in rows])


LEMMAS = (
    invert_blocks,
    relate_rank_one,
    relate_words,
    relate_traces,
    relate_determinants,
    relate_moments,
    peel_rank_one,
    write_out,
)
