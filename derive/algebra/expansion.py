"""Linear relations among words with inverses, by power series.

Expand about a point where each square letter is a number times I and the others are 0. Let c(P)
be the constant term, and qₓ(P) what follows a first letter x:

    qₓ(PQ) = qₓ(P)Q + c(P)qₓ(Q)        c(P⁻¹) = 1/c(P)        qₓ(P⁻¹) = −qₓ(P)P⁻¹/c(P)

Every coefficient of the series is c(qₓ(q_y(⋯))). Only finitely many words arise under the qₓ, so
these functionals span a finite space, and a sum of words is zero if all of them vanish on it. A
rational expression that is zero near one point is zero wherever it is defined, at every size.

An inverse that is singular at every such point, like (XᵀX)⁻¹, has its words named as new letters.
"""

from collections.abc import Iterable

from derive.algebra.context import Context, Word
from derive.algebra.inverses import inverted
from derive.algebra.linear import Subspace, Vector
from derive.algebra.polynomial import OutOfReach
from derive.algebra.scalar import NIL, UNIT, Scalar, product, total
from derive.algebra.words import rotations

Words = dict[Word, Scalar]
MARK = 1 << 20  # x + MARK is the letter dx


def _gather(terms: Iterable[tuple[Word, Scalar]]) -> Words:
    result: Words = {}
    for word, scalar in terms:
        result[word] = result[word] + scalar if word in result else scalar
    return {word: scalar for word, scalar in result.items() if scalar}


class Expansion:
    """A point at which the given words and their transposes are defined. Names are negative."""

    def __init__(self, ctx: Context, words: Iterable[Word]) -> None:
        self.ctx = ctx
        self.names: dict[Word, int] = {}
        self.inverses: dict[int, Words] = {}  # inner ones first
        self.values: dict[int, Scalar] = {}
        for word in words:
            self._meet(word + ctx.mirror(word))
        for letter in [k for k in self.values if ctx.letters[k].kind == "inverse"]:
            # A⁻¹ is a free letter, unless A occurs too.
            below = inverted(ctx, ctx.letters[letter]).words
            if next(iter(below))[0] in self.values:
                self.inverses = {letter: below} | self.inverses
        self.spelled = dict(self.inverses)
        while (singular := self._singular()) is not None:
            self._name(singular)
        for letter in reversed([k for k in self.values if k not in self.inverses]):
            value, self.values[letter] = self.values[letter], NIL  # zeros keep the series sparse
            if self._singular() is not None:
                self.values[letter] = value
        self._singular()

    def _meet(self, word: Word) -> None:
        for number in word:
            if number in self.values or number in self.inverses:
                continue
            letter = self.ctx.letters[number]
            below = inverted(self.ctx, letter).words if letter.kind == "inverse" else {}
            if len(below) > 1 or any(len(inner) > 1 for inner in below):
                for inner in below:
                    self._meet(inner)
                self.inverses[number] = below
            else:
                square = letter.term.shape[0] is letter.term.shape[1]
                self.values[number] = self._new_value() if square else NIL

    def _new_value(self) -> Scalar:
        """Any number will do. Cubes are unlikely to make a sum such as a − b − c + d vanish."""
        return Scalar.of(len(self.values) ** 3 + 2)

    def _singular(self) -> int | None:
        """Work out the value of each inverse, and give the first that has none."""
        for letter, below in self.inverses.items():
            if not (value := self.constant(below)):
                return letter
            self.values[letter] = value**-1
        return None

    def _name(self, letter: int) -> None:
        new = [w for w in self.spelled[letter] if len(w) > 1 and w not in self.names]
        # A name hides its letters, so a word that needs one anyway goes first.
        alone = [w for w in new if any(list(below) == [w] for below in self.spelled.values())]
        for word in alone or new:
            self.names[word] = -1 - len(self.names)
            self.values[self.names[word]] = self._new_value()
        if not new:
            del self.spelled[letter]
            self.values[letter] = self._new_value()
        self.inverses = {k: self.named(below) for k, below in self.spelled.items()}

    def named(self, words: Words) -> Words:
        return _gather((self._named(word), scalar) for word, scalar in words.items())

    def _named(self, word: Word) -> Word:
        for long in sorted(self.names, key=len, reverse=True):
            for k in range(len(word) - len(long) + 1):
                if word[k : k + len(long)] == long:
                    return self._named((*word[:k], self.names[long], *word[k + len(long) :]))
        return word

    def cyclic(self, word: Word) -> tuple[Word, Word]:
        """The rotation that names most of the word, before and after naming."""
        return min(
            ((turned, self._named(turned)) for turned in rotations(word)), key=lambda p: len(p[1])
        )

    def constant(self, words: Words) -> Scalar:
        self.ctx.spend(len(words))
        return total(c * product(self.values.get(k, NIL) for k in w) for w, c in words.items())

    def tied(self) -> set[int]:
        """The inverses, and the letters under them."""
        below = (k for words in self.spelled.values() for word in words for k in word)
        return {*self.spelled, *below}

    def gradient(self, words: Words, after: Word = (), only: Word = ()) -> Words:
        """tr(d(words)·after), as words that each start with a letter dx; `only` picks the x."""
        terms: list[tuple[Word, Scalar]] = []
        for word, scalar in words.items():
            for k, letter in enumerate(word):
                rest = word[k + 1 :] + after + word[:k]
                if only and letter not in only:
                    continue
                if letter in self.inverses:
                    inner = self.gradient(self.inverses[letter], (letter, *rest, letter))
                    terms += [(w, -(c * scalar)) for w, c in inner.items()]
                else:
                    terms.append(((letter + MARK, *rest), scalar))
        return _gather(terms)

    def _quotients(self, word: Word) -> dict[int, Words]:
        terms: dict[int, list[tuple[Word, Scalar]]] = {}
        before = UNIT
        for k, letter in enumerate(word):
            if letter in self.inverses:
                for inner, c in self.inverses[letter].items():
                    scale = -(c * before * self.values[letter])
                    for x, rest in self._quotients(inner).items():
                        terms.setdefault(x, []).extend(
                            (w + word[k:], s * scale) for w, s in rest.items()
                        )
            else:
                terms.setdefault(letter, []).append((word[k + 1 :], before))
            if not (before := before * self.values.get(letter, NIL)):
                break
        self.ctx.spend(5 * sum(map(len, terms.values())))
        return {x: _gather(listed) for x, listed in terms.items()}

    def signatures(self, elements: list[Words]) -> list[Vector]:
        """Vectors with the same linear relations as these sums of named words."""
        queue = list(dict.fromkeys(word for element in elements for word in element))
        seen = set(queue)
        sources: dict[Word, list[tuple[int, Word, Scalar]]] = {}
        for word in queue:
            for x, rest in self._quotients(word).items():
                for other, scalar in rest.items():
                    sources.setdefault(other, []).append((x, word, scalar))
                    if other not in seen:
                        seen.add(other)
                        queue.append(other)
            if len(queue) > 2000:
                raise OutOfReach("the inverses are nested too deeply")
        span = Subspace(self.ctx)
        pending = [_gather((word, self.constant({word: UNIT})) for word in queue)]
        for functional in pending:
            if span.add(dict(functional.items()), {}) is None:
                shifted: dict[int, list[tuple[Word, Scalar]]] = {}
                for other, value in span.rows[-1][1].items():
                    for x, word, scalar in sources.get(other, ()):
                        shifted.setdefault(x, []).append((word, scalar * value))
                pending += map(_gather, shifted.values())
        return [
            {
                k: value
                for k, (_, row, _) in enumerate(span.rows)
                if (value := total(c * row[w] for w, c in element.items() if w in row))
            }
            for element in elements
        ]
