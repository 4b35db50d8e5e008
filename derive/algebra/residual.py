"""The atoms and letters of a difference that did not cancel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from derive.algebra.context import Context, WordSum
from derive.algebra.readback import matrix_term
from derive.terms import Term, subterms


@dataclass(frozen=True)
class Inverted:
    """A matrix P under an inverse or a determinant, and how to rewrite that."""

    form: WordSum
    is_determinant: bool
    rewrite: Callable[[Term], None]

    def replace(self, inverse: Term, determinant: Term) -> None:
        self.rewrite(determinant if self.is_determinant else inverse)


class Residual:
    def __init__(self, ctx: Context, form: WordSum) -> None:
        self.ctx = ctx
        self.terms = set(subterms(matrix_term(ctx, form)))

    def atoms(self, kind: str) -> list[int]:
        """Simplest first, since a relation rewrites the later atom."""
        sizes = {
            number: len([*subterms(atom.term)]) + (len(atom.data) if kind == "word" else 0)
            for number, atom in enumerate(self.ctx.atoms)
            if atom.kind == kind and atom.term in self.terms and number not in self.ctx.atom_rules
        }
        return sorted(sizes, key=sizes.__getitem__)

    def letters(self) -> list[int]:
        return [
            number
            for number, letter in enumerate(self.ctx.letters)
            if letter.term in self.terms
            and not letter.flipped
            and (number,) not in self.ctx.word_rules
        ]

    def inverted(self) -> list[Inverted]:
        ctx = self.ctx
        return [
            *(
                Inverted(ctx.atoms[k].data, True, partial(ctx.rewrite_atom, k))
                for k in self.atoms("det")
            ),
            *(
                Inverted(ctx.letters[k].data, False, partial(ctx.rewrite_word, (k,)))
                for k in self.letters()
                if ctx.letters[k].kind == "inverse"
            ),
        ]
