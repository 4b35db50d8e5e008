"""The normal form, and the state of one proof.

A matrix is a sum of words over letters. Its coefficients are rational functions of scalar atoms.
A scalar is a 1×1 matrix, and has the empty word alone. Each atom and letter keeps the term that
it stands for: that says what it depends on, and lets any normal form be read back as a term.

Atoms and letters are treated as independent, so what cancels is zero for all their values. What
is known beyond that, from a hypothesis or a lemma, is a rewrite of one atom or word.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

from derive import budget, terms
from derive.algebra.polynomial import OutOfReach, Polynomial
from derive.algebra.scalar import NIL, UNIT, Scalar, total
from derive.terms import (
    SCALAR,
    At,
    Fact,
    Index,
    Indicator,
    Product,
    Shape,
    Term,
    Transpose,
    Var,
    fresh,
)

Word: TypeAlias = tuple[int, ...]

WORK = 300_000  # in products of two terms, about a second

# What `data` holds for each kind:
AtomKind = Literal[
    "plain",  # the term
    "word",  # a 1×1 word
    "trace",  # a word
    "det",  # a WordSum
    "log",  # p, for log|p|
    "root",  # p, for |p| to an exponent between 0 and 1
    "exp",  # a product of logarithms, and its coefficient in the exponent
    "sign",  # the term; its square is 1
]
LetterKind = Literal[
    "plain",  # the term
    "inverse",  # a WordSum
    "root",  # a WordSum
    "sum",  # a scalar weight, a word, and the index
    "basis",  # the term
    "ones",  # the term
    "block",  # the sizes of a partition, and the place of one part
    "kron",  # two terms
    "vec",  # a term
]


def domain_of(term: Term) -> str | None:
    """The domain of a variable, or of the variable that this is a member or entry of."""
    while isinstance(term, At):
        term = term.base
    return term.domain if isinstance(term, Var | terms.Atom) else None


@dataclass(frozen=True)
class Indeterminate:
    kind: AtomKind
    data: Any
    term: Term

    @cached_property
    def is_binary(self) -> bool:
        """Whether it is 0 or 1, and so its own square."""
        term = self.term.body if isinstance(self.term, Product) else self.term
        return self.kind != "root" and (isinstance(term, Indicator) or domain_of(term) == "binary")


@dataclass(frozen=True)
class Letter:
    """`mirror` is the transposed letter. One that is `flipped` has its mirror's data."""

    kind: LetterKind
    data: Any
    term: Term
    mirror: int
    flipped: bool = False


@dataclass
class WordSum:
    shape: Shape
    words: dict[Word, Scalar]

    @staticmethod
    def of(scalar: Scalar) -> WordSum:
        return WordSum(SCALAR, {(): scalar} if scalar else {})

    @staticmethod
    def gather(shape: Shape, terms: Iterable[tuple[Word, Scalar]]) -> WordSum:
        groups: dict[Word, list[Scalar]] = {}
        for word, scalar in terms:
            groups.setdefault(word, []).append(scalar)
        return WordSum(shape, {w: s for w, group in groups.items() if (s := total(group))})

    def __hash__(self) -> int:
        return hash((self.shape, frozenset(self.words.items())))

    def __add__(self, other: WordSum) -> WordSum:
        return WordSum.gather(self.shape, [*self.words.items(), *other.words.items()])

    def __neg__(self) -> WordSum:
        return self.scaled(-UNIT)

    def __sub__(self, other: WordSum) -> WordSum:
        return self + -other

    def scaled(self, scalar: Scalar) -> WordSum:
        return WordSum(self.shape, {w: c * scalar for w, c in self.words.items() if scalar})

    @property
    def scalar(self) -> Scalar:
        return self.words.get((), NIL)


class Context:
    """The atoms, letters and knowledge of one proof. Nothing outlives it."""

    def __init__(self) -> None:
        self.atoms: list[Indeterminate] = []
        self.letters: list[Letter] = []
        self.numbers: dict[Hashable, int] = {}
        self.memo: dict[Hashable, Any] = {}
        self.work = 0
        # Rewrites are kept as terms, so that later ones apply to them too.
        self.atom_rules: dict[int, Term] = {}
        self.word_rules: dict[Word, Term] = {}
        self.zeros: list[Scalar] = []  # hypotheses that solve for nothing
        self.signs: dict[Scalar, Scalar] = {}  # of atoms and irreducible polynomials
        self.nonzero: set[Scalar] = set()
        self.bounds: list[tuple[Polynomial, bool]] = []  # p ≥ 0, and whether p > 0
        self.squares: list[Term] = []  # subterms that may be nonnegative by their form
        self.definite: set[WordSum] = set()
        self.targets: set[Var] = set()  # whose entries are kept outside sums
        self.indices: list[Index] = []
        self.swapping: set[Hashable] = set()  # pairs of ranges whose sums are being swapped
        # High powers of sums, and diagonal matrices times vectors, are at first left as they are.
        self.eager = False
        self.deferred = False
        self.first_seen: dict[Hashable, Any] = {}
        self.summed: dict[tuple[Index, Word], dict[Scalar, Term]] = {}
        self.conditions: dict[Fact, None] = {}
        self.used: dict[str, None] = {}

    def normal(self, term: Term) -> WordSum:
        raise NotImplementedError

    def admit(self, index: Index) -> None:
        """Take up, for this index, what is known of every index with its range."""
        raise NotImplementedError

    def introduce(self, variable: Var) -> None:
        """Take up what the domain of a variable says beyond the signs of its entries."""
        raise NotImplementedError

    def require(self, fact: Fact) -> None:
        """Assume a fact, and list it as a side condition unless it is known."""
        raise NotImplementedError

    def knows(self, *facts: Fact) -> bool:
        raise NotImplementedError

    def scalar(self, term: Term) -> Scalar:
        return self.normal(term).scalar

    def defers(self) -> bool:
        self.deferred = not self.eager
        return self.deferred

    def spend(self, work: int) -> None:
        budget.spend(6 * work)
        self.work += work
        if self.work > WORK:
            raise OutOfReach("it takes more algebra than one step is allowed")

    def atom(self, kind: AtomKind, data: Hashable, term: Callable[[], Term]) -> Scalar:
        key = ("atom", kind, data)
        if key not in self.numbers:
            atom = Indeterminate(kind, data, term())  # which may itself enter this atom
            if self.numbers.setdefault(key, len(self.atoms)) == len(self.atoms):
                self.atoms.append(atom)
        number = self.numbers[key]
        if number in self.atom_rules:
            return self.scalar(self.atom_rules[number])
        return Scalar.of(1, ((number, 1),))

    def find(self, kind: LetterKind, data: Hashable) -> int | None:
        return self.numbers.get(("letter", kind, data))

    def letter(self, kind: LetterKind, data: Hashable, term: Term, symmetric: bool = False) -> int:
        number = self.find(kind, data)
        if number is None:
            number = self.numbers["letter", kind, data] = len(self.letters)
            self.letters.append(Letter(kind, data, term, number if symmetric else number + 1))
            if not symmetric:
                self.letters.append(Letter(kind, data, Transpose(term), number, flipped=True))
        return number

    def rewrite_atom(self, atom: int, value: Term) -> None:
        self.atom_rules[atom] = value
        self.memo.clear()

    def rewrite_word(self, word: Word, value: Term) -> None:
        self.word_rules[self.mirror(word)] = value.T
        self.word_rules[word] = value
        self.memo.clear()

    def mirror(self, word: Word) -> Word:
        return tuple(self.letters[letter].mirror for letter in reversed(word))

    def transpose(self, matrix: WordSum) -> WordSum:
        return WordSum(matrix.shape[::-1], {self.mirror(w): c for w, c in matrix.words.items()})

    def shape(self, word: Word) -> Shape:
        return self.letters[word[0]].term.shape[0], self.letters[word[-1]].term.shape[1]

    def holding(self, *variables: Term) -> Callable[[int], bool]:
        """The test of whether an atom depends on any of the variables."""
        return lambda atom: self.atoms[atom].term.depends_on(*variables)

    def has_indicator(self, scalar: Scalar) -> bool:
        """Dividing by such a scalar is unsafe: it can vanish on more than a thin set."""
        atoms = (self.atoms[atom] for atom in scalar.atoms())
        return any(atom.is_binary or atom.kind == "sign" for atom in atoms)

    def index_for(self, like: Index, *beside: Term) -> Index:
        """The first index with this range that clashes with nothing free in the terms."""
        names = {free.name for term in beside for free in term.free}
        for index in self.indices:
            if index.args == like.args and index.name not in names:
                return index
        spare = (like.renamed(name) for name in (like.name, *"ijklm") if name not in names)
        index = next(spare, None) or fresh(like, *beside)
        self.admit(index)
        return index
