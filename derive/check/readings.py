"""The readings of a link: the one that the page and the defaults give, and the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeAlias

from derive import budget
from derive.bayes import ModelError
from derive.check.assumptions import Assumption, Notes, Support
from derive.check.elaborate import arithmetic, atoms, meanings, premises
from derive.check.elaborate.abstraction import Abstraction
from derive.check.elaborate.claims import Equality, Follows
from derive.check.elaborate.orders import Inequality
from derive.check.elaborate.reader import POSITIVE, Reader, Rules
from derive.check.errors import UNREAD, Malformed, NotRead
from derive.check.page import Page, Place
from derive.check.page.equations import is_pochhammer
from derive.check.page.scope import SymbolTable
from derive.syntax import tree as t
from derive.terms import ONE, ShapeError, Term
from derive.terms.claim import Claim

Build: TypeAlias = Callable[[Reader], Claim]
MOST_RIVALS = 14
PAIR_WORK = 300_000


def _node(reader: Reader, node: t.Node) -> Term:
    is_own = isinstance(node, t.Infix) or is_pochhammer(node)
    for own in reader.page.equations.of(node, reader.place, ())[:1] if is_own else ():
        is_defined = [x.sign for x in own.links] == [":="] or is_pochhammer(own.pattern)
        if is_defined and node not in own.value.walk():
            reader.notes.use(f"the notation of line {own.place.line}")
            return reader.term(own.applied(node))
    return (atoms if reader.abstract else arithmetic).elaborate(reader, node)


_RULES = Rules(_node, meanings.meaning)


@dataclass(frozen=True)
class Reading:
    """A link under some alternatives: the claim that it gives, or why there is none."""

    page: Page
    place: Place
    build: Build
    notes: Notes
    claim: Claim | None = None
    error: NotRead | Malformed | ShapeError | None = None

    @property
    def is_update(self) -> bool:
        """Whether the link is read as a step that the model settles, and not as it stands."""
        return not isinstance(self.build, Equality | Follows | Inequality)

    def taking(self, *alternatives: Assumption) -> Reading:
        return read(self.page, self.place, self.build, self.notes.taken.union(alternatives))

    def defaults(self, most: int) -> Iterator[Reading]:
        """The other readings that say the same, or rest on habit alone."""
        offered = [x for x in self.notes.offered if x.basis is Support.DEFAULT]
        return (other for x in offered[:most] if (other := self.taking(x)).claim != self.claim)

    def rivals(self, conventions: bool = False) -> Iterator[Reading]:
        """What else may be meant: one choice changed, then all premises at once, and then two
        choices while that is cheap. With `conventions`, no other choice is changed."""
        offered = [x for x in self.notes.offered if x not in self.notes.taken]
        offered = [x for x in offered if not conventions or x.is_convention]
        offered = [x for x in offered if not isinstance(x.topic, t.Node)]  # see written.py
        if self.notes.is_derived:  # the laws give each symbol its type, if not always its sign
            offered = [POSITIVE, *(x for x in offered if x.topic not in ("types", "domains"))]
        supposed = tuple(x for x in offered if x.link is not None and x.topic == x.link)
        sets: list[tuple[Assumption, ...]] = [(x,) for x in offered if x.basis is Support.RIVAL]
        sets += [supposed] if len(supposed) > 1 else []
        sets += (pair for pair in combinations(offered, 2) if pair[0].topic != pair[1].topic)
        seen, floor = {self.claim, None}, budget.left() - PAIR_WORK
        for alternatives in sets[:MOST_RIVALS]:
            if len(alternatives) == 2 and alternatives != supposed and budget.left() < floor:
                return
            other = self.taking(*alternatives)
            if other.claim not in seen and other.notes.settles >= self.notes.settles:
                seen.add(other.claim)
                yield other


def reader_for(page: Page, place: Place, taken: frozenset[Assumption] = frozenset()) -> Reader:
    notes, places = Notes(taken, page.settled(place)), page.places
    guesses = places.inference.guesses(place.formula)[1:] if place.formula else []
    if (mark := ("types", place)) not in page.memo:
        scopes = [places.scope(place.declared, guess) for guess in guesses]
        page.memo[mark] = {_retyping(place, scope): scope for scope in scopes}
    rivals: dict[Assumption, SymbolTable] = page.memo[mark]  # type: ignore[assignment]
    k = notes.choose(*rivals)
    uniform = next((shape for x, shape in atoms.UNIFORM.items() if x in taken), None)
    abstract = Abstraction(uniform) if atoms.AS_WRITTEN in taken else None
    notes.used |= {x: None for x in (atoms.AS_WRITTEN, *atoms.UNIFORM) if x in taken}
    return Reader(_RULES, page, place, [place.scope, *rivals.values()][k], notes, abstract=abstract)


def _retyping(place: Place, scope: SymbolTable) -> Assumption:
    """The rival types, by the declarations in which they differ from the best guess."""
    keys = sorted(place.mentioned, key=lambda key: key not in place.scope.plain)
    keys += [*scope.plain, *scope.families]
    pairs = ((scope.typed(key), place.scope.typed(key)) for key in dict.fromkeys(keys))
    lines = [str(new) for new, old in pairs if new and (not old or new.line is not old.line)]
    lines += (line.span.text for line in scope.habits if line not in place.scope.habits)
    lines = list(dict.fromkeys(lines))[:4]
    return Assumption("; ".join(lines) or "other types", "types", declaration="\n".join(lines))


def read(
    page: Page, place: Place, build: Build, taken: frozenset[Assumption] = frozenset()
) -> Reading:
    reader = replace(reader_for(page, place, taken), goal=getattr(build, "right", None))
    try:
        claim = build(reader)
        facts = premises.facts_for(reader, claim)
    except UNREAD as error:
        return Reading(page, place, build, reader.notes, error=error.with_traceback(None))
    except ModelError as error:
        return Reading(page, place, build, reader.notes, error=NotRead(str(error)))
    guessed = reader.notes.guessed.intersection(claim.free)
    return Reading(page, place, build, reader.notes, replace(claim, facts=facts, guessed=guessed))


@dataclass(frozen=True)
class Readable:
    """A claim that holds if the `right` member can be read, to be judged as any other is."""

    left: t.Node
    right: t.Node
    reads: Callable[[Reader, t.Node], object]

    def __call__(self, reader: Reader) -> Claim:
        self.reads(reader, self.right)
        return Claim(ONE, "=", ONE)
