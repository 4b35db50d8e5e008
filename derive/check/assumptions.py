"""What a reading of a link takes for granted, what else it might have taken, and its doubts."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

from derive.syntax import Span
from derive.syntax.tree import Link
from derive.terms import Fact, Term, Var


class Support(Enum):
    STATED = auto()  # by a declaration, a formula or the prose
    DEFAULT = auto()  # a habit that the manual lists
    RIVAL = auto()  # what the author might have meant instead


@dataclass(frozen=True)
class Assumption:
    """A type, a convention, a value or a premise. Those of one `topic` exclude each other.

    `declaration` would state it, and `link` is the line that it comes from.
    """

    words: str
    topic: Hashable = None
    basis: Support = field(default=Support.RIVAL, compare=False)
    declaration: str = field(default="", compare=False)
    link: Link | None = field(default=None, compare=False)

    @property
    def is_reach(self) -> bool:
        """Whether it says how far an operator reaches in one member."""
        return isinstance(self.topic, tuple) and self.topic[0] == "reach"

    @property
    def is_convention(self) -> bool:
        """Whether links can agree on it."""
        return self.is_reach or self.declaration.startswith("convention")


class Weight(IntEnum):
    """How much a doubt counts. `verdict.py` says what follows."""

    SLIGHT = auto()  # the meaning of a symbol is not known for certain
    FIRM = auto()  # the text says something of a symbol that was not understood
    TOTAL = auto()  # the link may not be meant as an identity at all
    BLIND = auto()  # a condition, a law or a qualifier was not understood


@dataclass(frozen=True)
class Doubt:
    words: str
    weight: Weight = Weight.FIRM
    wanted: tuple[str, ...] = ()


NO_CLAIM = Doubt("it is not claimed", Weight.TOTAL)  # for a question that the checker puts itself
IMAGINARY = Doubt("i may be √−1", Weight.TOTAL)
AT_FIXED_POINT = Doubt("it may hold where the other updates hold too", Weight.SLIGHT)


@dataclass
class Notes:
    """The record of one reading. `taken` and `settled` steer it, and it fills in the rest."""

    taken: frozenset[Assumption] = frozenset()
    settled: Mapping[Hashable, Assumption] = field(default_factory=dict)  # conventions, by topic
    offered: dict[Assumption, None] = field(default_factory=dict)  # the alternatives that it met
    used: dict[Assumption, None] = field(default_factory=dict)
    types: dict[Var, Assumption] = field(default_factory=dict)  # of what is not declared
    premises: dict[Fact, Assumption] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    untyped: set[Var] = field(default_factory=set)  # nothing speaks for any type
    explained: set[str] = field(default_factory=set)  # names that hide no relation to others
    defined: dict[str, Link] = field(default_factory=dict)  # the page's definitions, by name
    unknown: dict[str, str] = field(default_factory=dict)  # functions and laws, and what would help
    conditions: list[Fact] = field(default_factory=list)  # of the laws and of what was derived
    narrowed: list[str] = field(default_factory=list)  # declarations of a rival's domains
    spans: dict[Term, Span] = field(default_factory=dict)
    settles: set[str] = field(default_factory=set)  # symbols whose value a model or equation gives
    is_derived: bool = False  # one side is worked out in full from the page's laws
    solving: set[Link] = field(default_factory=set)  # equations that are no premises of it
    giver: str = ""  # the lines that stand in for the model, if any
    accounted: set[str] = field(default_factory=set)  # qualifying words that it has taken in
    memo: dict[Hashable, object] = field(default_factory=dict)

    def choose(self, *options: Assumption) -> int:
        """Which alternative this reading takes: 0 for none, and k for the kth."""
        settled = self.settled.get(options[0].topic) if options else None
        if settled is None:
            self.offered.update(dict.fromkeys(options))
        for k, option in enumerate(options, 1):
            if option == settled or (settled is None and option in self.taken):
                self.used[settled or option] = None
                return k
        return 0

    def rival(self, words: str, topic: Hashable = None, declaration: str = "") -> bool:
        """Whether this reading takes the one alternative."""
        return bool(self.choose(Assumption(words, topic or words, Support.RIVAL, declaration)))

    def use(self, words: str, basis: Support = Support.STATED, link: Link | None = None) -> None:
        self.used[Assumption(words, None, basis, link=link)] = None

    def need(self, conditions: Sequence[Fact]) -> None:
        """What a value was worked out under. A proof lists it, though it may not use it again."""
        self.conditions += conditions
        for condition in conditions:
            self.use(str(condition))

    def doubt(self, words: str, weight: Weight = Weight.FIRM, *wanted: str) -> None:
        self.doubts.append(Doubt(words, weight, wanted))

    def aside(self) -> Notes:
        """Fresh notes for the same reading, for what may turn out not to matter."""
        return Notes(self.taken, self.settled)

    def include(self, other: Notes) -> None:
        for name in ("offered", "used", "types", "untyped", "explained", "defined", "unknown"):
            getattr(self, name).update(getattr(other, name))
        self.giver = self.giver or other.giver
        self.doubts += other.doubts
        self.conditions += other.conditions

    @property
    def guessed(self) -> frozenset[Var]:
        return frozenset(x for x, type_ in self.types.items() if type_.basis is not Support.STATED)
