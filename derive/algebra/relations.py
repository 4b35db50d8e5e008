"""Linear relations among atoms: bilinear forms, traces, log determinants and moments."""

from derive.algebra.context import Context, Word, WordSum
from derive.algebra.expansion import Expansion, Words
from derive.algebra.hypotheses import assume_zero
from derive.algebra.inverses import inverse as inverse_form
from derive.algebra.linear import Vector, dependencies
from derive.algebra.readback import matrix_term, scalar_term, word_term
from derive.algebra.residual import Residual
from derive.algebra.scalar import UNIT, Scalar, common_denominator
from derive.algebra.structured import opened
from derive.terms import (
    ONE,
    Det,
    Sum,
    Trace,
    add,
    inverse,
    multiply,
)


def _has_inverse_of_sum(ctx: Context, words: list[Word]) -> bool:
    letters = (ctx.letters[number] for word in words for number in word)
    return any(letter.kind == "inverse" and len(letter.data.words) > 1 for letter in letters)


def series_is_zero(ctx: Context, gap: WordSum) -> bool:
    if not _has_inverse_of_sum(ctx, list(gap.words)):
        return False
    expansion = Expansion(ctx, gap.words)
    return not expansion.signatures([expansion.named(gap.words)])[0]


def equate_inverted(ctx: Context, residual: Residual) -> bool:
    """Inverses, and determinants, of two forms of one matrix."""
    changed = False
    found = sorted(residual.inverted(), key=lambda item: len(item.form.words))
    nested = [item for item in found if _has_inverse_of_sum(ctx, list(item.form.words))]
    for place, item in enumerate(nested):
        for other in nested[:place]:
            gap = item.form - other.form if item.form.shape == other.form.shape else None
            if gap and gap.words and series_is_zero(ctx, gap):
                same = matrix_term(ctx, other.form)
                item.replace(inverse(same), Det(same))
                changed = True
                break
    return changed


def relate_words(ctx: Context, residual: Residual) -> bool:
    """Linear relations among the xᵀRy with the same x and y."""
    groups: dict[tuple[int, int], list[int]] = {}
    for atom in residual.atoms("word"):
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
    return WordSum.gather((ONE, ONE), [(word, UNIT), (ctx.mirror(word), UNIT)]).words


def _sum(a: Words, b: Words) -> Words:
    return WordSum.gather((ONE, ONE), [*a.items(), *b.items()]).words


def relate_traces(ctx: Context, residual: Residual) -> bool:
    """A sum of traces with no gradient is constant, and equals its value at the base point."""
    words = {atom: ctx.atoms[atom].data for atom in residual.atoms("trace")}
    if not _has_inverse_of_sum(ctx, list(words.values())):
        return False
    # A relation is homogeneous in each letter that stands under no inverse.
    tied = Expansion(ctx, words.values()).tied()
    groups: dict[Word, list[int]] = {}
    for atom, word in words.items():
        loose = (min(k, ctx.letters[k].mirror) for k in word if k not in tied)
        groups.setdefault(tuple(sorted(loose)), []).append(atom)
    found = [_relate_traces(ctx, atoms, loose[:1]) for loose, atoms in groups.items()]
    return any(found)


def _relate_traces(ctx: Context, atoms: list[int], loose: Word) -> bool:
    """If a loose letter is in every word, the gradient in it alone decides."""
    words = [ctx.atoms[atom].data for atom in atoms]
    expansion = Expansion(ctx, words)
    only = () if expansion.names or expansion.tied() & set(loose) else loose + ctx.mirror(loose)
    gradients, moved = [], []
    for atom, word in zip(atoms, words, strict=True):
        both = [expansion.cyclic(word), expansion.cyclic(ctx.mirror(word))]
        gradients.append(_sum(*(expansion.gradient({named: UNIT}, only=only) for _, named in both)))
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


def relate_determinants(ctx: Context, residual: Residual) -> bool:
    """The same for log determinants, whose differential is tr(P⁻¹dP)."""
    atoms = residual.atoms("det")
    forms: list[WordSum] = [ctx.atoms[atom].data for atom in atoms]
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


def relate_moments(ctx: Context, residual: Residual) -> bool:
    """Sums whose summands are linearly related, as Σ sᵢ/(sᵢ + t) + t Σ 1/(sᵢ + t) = n."""
    changed = False
    for (index, word), known in list(ctx.summed.items()):
        table = {UNIT: Sum(word_term(ctx, word), index)} | known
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


def reglue(ctx: Context, residual: Residual) -> bool:
    """Move a trace or a form under its one sum, where it may be glued in a shorter way."""
    before = len(ctx.atom_rules)
    for number in residual.atoms("word") + residual.atoms("trace"):
        atom = ctx.atoms[number]
        places = [k for k, letter in enumerate(atom.data) if ctx.letters[letter].kind == "sum"]
        if len(places) == 1 and len(ctx.letters[atom.data[places[0]]].data[1]) > 2:
            (k,) = places
            body, index = opened(ctx, ctx.letters[atom.data[k]], atom.term)
            whole = word_term(ctx, atom.data[:k]) * body * word_term(ctx, atom.data[k + 1 :])
            form = ctx.scalar(Sum(Trace(whole), index))
            if number not in form.atoms():
                ctx.rewrite_atom(number, scalar_term(ctx, form))
    return len(ctx.atom_rules) > before
