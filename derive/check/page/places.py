"""A document as a list of statements, each with its declarations, its sentence and its role."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive.check import cues
from derive.check.infer import Guess, Inference
from derive.check.infer.sections import passages
from derive.check.notation.ellipsis import INDEX
from derive.check.notation.laws import Written, written
from derive.check.notation.names import (
    EQUALS,
    ORDERS,
    PROPTO,
    SIM,
    Application,
    Name,
    as_law,
    call_of,
    calls_in,
    conditioned,
    density_of,
    is_greek,
    is_listing,
    items,
    listed,
    name_of,
    names_in,
    sides_of,
    unbold,
    variable_name,
)
from derive.check.notation.spelling import LINKS, moment_named
from derive.check.page.roles import Role, role
from derive.check.page.scope import SymbolTable
from derive.check.page.sentences import Sentence, Wording, sentences, slots, wordings
from derive.check.vocabulary import contrast
from derive.syntax import spell
from derive.syntax import tree as t

NEAR = 40  # statements


@dataclass(frozen=True, eq=False)
class Place:
    """A statement of a formula, or of a `given` line if there is no formula.

    `scope` is what is `declared`, with the best guess at the rest. `section` is the position where
    the declarations began afresh, and `passage` that of the last heading. `ranges` are those that
    indices have in its passage, or else had before.
    """

    position: int
    statement: t.Calculation
    formula: t.Formula | None
    declared: SymbolTable
    scope: SymbolTable
    section: int
    passage: int
    wording: Wording
    role: Role
    ranges: Mapping[str, t.Range]

    @property
    def members(self) -> tuple[t.Node, ...]:
        return self.statement.members

    @property
    def links(self) -> tuple[t.Link, ...]:
        return self.statement.links

    @property
    def head(self) -> t.Node:
        return self.statement.head or self.members[0]

    @property
    def line(self) -> int:
        return self.statement.span.line

    @property
    def rows(self) -> str:
        """The source of the statement, to the end of its last line."""
        span = self.statement.span
        limit = self.formula.span.end if self.formula else span.end
        newline = span.source.text.find("\n", span.end, limit)
        stop = newline if newline >= 0 else limit
        return span.source.text[max(span.start, stop - 2000) : stop]

    @property
    def has_box(self) -> bool:
        """Whether it holds a student's answer, which tells the rest of the page nothing."""
        return any(link.box for link in self.links)

    @property
    def is_inline(self) -> bool:
        return self.formula is not None and not self.formula.display

    @property
    def is_lone(self) -> bool:
        """Whether it is one link that is part of no chain."""
        return len(self.links) == 1 and not self.statement.continues

    @property
    def is_update(self) -> bool:
        """Whether it has the look of an assignment, such as n = n + 1."""
        head, value, signs = self.head, self.members[-1], [x.sign for x in self.links]
        if signs not in (["="], [":="], [r"\gets"]) or not name_of(head):
            return False
        is_told = isinstance(value, t.Addition) or self.wording.sentence.unfamiliar
        is_open = bool(is_told) or not all(map(self.scope.declares, self.keys([head])))
        return signs == [r"\gets"] or (head in value.walk() and (is_open or signs == [":="]))

    @property
    def is_assignment(self) -> bool:
        """Whether it is an update from the symbol's old value, and not from its members."""
        value = self.members[-1]
        is_called = any(x.head == self.head for x in calls_in(value))
        is_held = any(name == name_of(self.head) for _, name in names_in(value))
        return self.is_update and (self.links[0].sign == r"\gets" or (is_held and not is_called))

    @property
    def range(self) -> t.Range | None:
        return _range(self.statement)

    @cached_property
    def subjects(self) -> tuple[t.Node, ...]:
        """What the statement gives a law or a density of."""
        if not self.links or self.statement.continues:
            return ()
        if self.links[0].sign in ("=", ":=", PROPTO, SIM) and (density := density_of(self.head)):
            return conditioned(density.bracket.body)[0]
        signs = [link.sign for link in self.links[: 1 + is_listing(self.members[1])]]
        head = (
            self.head.body
            if sides_of(self.head)[1] and isinstance(self.head, t.Bracket)
            else self.head
        )
        return tuple(listed([x])[0] for x in conditioned(head)[0]) if SIM in signs else ()

    @cached_property
    def indices(self) -> frozenset[str]:
        """The letters that are indices here."""
        return frozenset(
            {*self.ranges, "i", "j", INDEX.name} - self.scope.plain.keys()
            | self.scope.ranges.keys()
        )

    @cached_property
    def rivals(self) -> dict[int, tuple[t.Node, ...]]:
        """The other ways to parse each member, by its id."""
        return dict(zip(map(id, self.members), self.statement.rivals, strict=False))

    @cached_property
    def nodes(self) -> list[t.Node]:
        return [x for member in self.members for x in member.walk()]

    @cached_property
    def mentioned(self) -> frozenset[str]:
        return frozenset(key for member in self.members for key in self.mentions(member))

    @cached_property
    def has_arrays(self) -> bool:
        """Whether anything in it shows a vector or a matrix, whose order might matter."""
        for node in self.nodes:
            match node:
                case t.Transposed() | t.Matrix() | t.Bracket("||") | t.Apply("tr" | "det"):
                    return True
                case t.Juxtaposition(factors):
                    names = [variable_name(x) for x in factors]
                    large = [bool(x and unbold(x.base).lstrip("\\")[0].isupper()) for x in names]
                    if any(a and b for a, b in pairwise(large)):
                        return True
        return False

    @cached_property
    def divisors(self) -> frozenset[str]:
        """What stands below a line, and so is no matrix."""
        nodes = (x for x in self.nodes if isinstance(x, t.Quotient))
        return frozenset(key for x in nodes for key in self.mentions(x.children[1]))

    @cached_property
    def has_chance(self) -> bool:
        """Whether it has 1 − π, so that π is no constant here."""
        rest = t.Addition((t.Numeral(1), t.Negative(t.Symbol(r"\pi"))))
        return any(rest in member.walk() for member in self.members)

    def claims_order(self, k: int) -> bool:
        """Whether an inequality is a result, and not a condition such as 0 < x < 1."""
        sides = self.members[k : k + 2]
        is_bound = any(variable_name(x) or isinstance(x, t.Series | t.Dots) for x in sides)
        is_cited = self.role is not Role.QUOTED and cues.JENSEN.search(self.wording.lead)
        is_own = (self.role is Role.CLAIM or is_cited) and not (
            self.is_inline or self.statement.lead
        )
        is_first = self.formula and self.formula.statements[0] is self.statement
        is_step = any(link.sign in EQUALS for link in self.links)
        return bool(is_own and (is_step or (is_first and not is_bound)))

    @cached_property
    def turned(self) -> frozenset[str]:
        """What the formula's other statements transpose, and so don't take to be symmetric."""
        others = (
            x for x in (self.formula.statements if self.formula else ()) if x is not self.statement
        )
        nodes = (x for each in others for member in each.members for x in member.walk())
        return frozenset(self.keys(x.base for x in nodes if isinstance(x, t.Transposed)))

    @property
    def is_alias(self) -> bool:
        """Whether it only equates two letters, as m = n does."""
        is_passing = self.formula and self.is_lone and (self.is_inline or self.links[0].sign == "=")
        return bool(is_passing) and all(isinstance(x, t.Symbol) for x in self.members)

    @property
    def gives_members_moment(self) -> bool:
        """Whether it says what each member of an independent sample has, as E[Xᵢ] = μ does."""
        call, words = call_of(self.head), self.wording.sentence.text
        if not (call and self.is_lone and self.is_inline and self.links[0].sign == "="):
            return False
        member = name_of(call.bracket.body)
        is_each = member and len(member.parts) == 1 and spell(member.parts[0]) in self.indices
        is_said = cues.INDEPENDENT.search(words) and not contrast(words)
        is_own = not any(calls_in(self.members[1])) and self.role is not Role.QUOTED
        return bool(is_each and is_said and is_own and moment_named(spell(call.head)))

    @property
    def is_formula(self) -> bool:
        """Whether it is an expression in the running text, and more than a name."""
        is_name = variable_name(self.head) or call_of(self.head)
        return self.is_inline and not (self.links or is_name)

    @property
    def is_bound(self) -> bool:
        return bool(self.links) and all(link.sign in ORDERS for link in self.links)

    @property
    def is_point(self) -> bool:
        """Whether it names a place that the text speaks of, as in "at q = p" or "about x = n"."""
        return self.is_inline and self.is_lone and bool(cues.AT.search(self.wording.lead))

    @property
    def is_short(self) -> bool:
        """Whether it is a statement of a link or two, and no derivation."""
        return (
            len(self.links) <= 2
            and not self.statement.continues
            and self.line == self.statement.span.end_line
        )

    def is_subscript(self, letter: str) -> bool:
        nodes = (x for x in self.nodes if isinstance(x, t.Subscript))
        return any(t.Symbol(letter) in node.index.walk() for node in nodes)

    def key(self, name: Name) -> str:
        return self.scope.key(name, self.indices)

    def keys(self, nodes: Iterable[t.Node]) -> list[str]:
        """The keys of those nodes that are variables."""
        return [self.key(name) for node in nodes if (name := variable_name(node))]

    def mentions(self, node: t.Node) -> list[str]:
        """The keys of the names in the node, but for those of laws."""
        laws = {id(call.head) for call in calls_in(node) if written(call)}
        return [self.key(name) for part, name in names_in(node) if id(part) not in laws]

    def is_near(self, other: Place) -> bool:
        return other.passage == self.passage and abs(other.position - self.position) < NEAR

    def shares_sentence(self, other: Place) -> bool:
        return other.wording.sentence in self.wording.sentence.setting


def _range(statement: t.Calculation) -> t.Range | None:
    """The statement as `i = 1, ..., n`."""
    match statement.members:
        case (t.Symbol() as index, t.Series(",", (first, *_, t.Dots(), last))):
            return t.Range(index, first, last)
    return None


def _ranges(statement: t.Calculation) -> Iterable[t.Range]:
    yield from filter(None, [_range(statement)])
    for node in (node for member in statement.members for node in member.walk()):
        match node:
            case t.Big(_, t.Relation(("=",), (t.Symbol() as i, first)), t.Node() as last):
                yield t.Range(i, first, last)
            case t.Big("sum" | "prod", t.Symbol() as i, t.Node() as last):
                yield t.Range(i, t.Numeral(1), last)


class Places(list[Place]):
    """The statements in order, with the sentences around them."""

    def __init__(self, document: t.Document) -> None:
        super().__init__()
        self.inference = Inference(document)
        self.sentences: list[Sentence] = []
        self._next: dict[Sentence, Sentence] = {}
        self._scopes: dict[tuple[SymbolTable, int], SymbolTable] = {}
        self._declared, self._section, self._ranges = SymbolTable(), 0, dict[str, t.Range]()
        self._formulas = iter(document.formulas)
        self._coming = next(self._formulas, None)
        for passage in passages(document):
            self._add(passage)
        self._order = {sentence: k for k, sentence in enumerate(self.sentences)}
        self.written = Counter(
            x
            for place in self
            for member in place.members[place.statement.continues :]
            for x, _ in names_in(member)
        )
        self.uses = Counter((place.passage, key) for place in self for key in place.mentioned)
        self.last_use = {(x.section, key): x.position for x in self for key in x.mentioned}
        self.first_use: dict[tuple[int, str], tuple[int, int]] = {}  # the position and the member
        for place in self:
            for k, member in enumerate(place.members):
                for key in place.mentions(member):
                    self.first_use.setdefault((place.passage, key), (place.position, k))
        typings = (x for x in self if x.is_lone and x.links[0].sign == r"\in")
        self.typed_at = {(x.passage, key): x for x in typings for key in x.keys(items(x.head))}
        calls = [x for place in self for member in place.members for x in calls_in(member)]
        subjects = [x for place in self for x in place.subjects]
        subjects += (
            x for call in calls if density_of(call) for x in sides_of(call)[1] if not is_greek(x)
        )
        self.drawn = frozenset(unbold(x.base) for x in map(variable_name, subjects) if x)
        plain = (x.head for x in calls if all(map(variable_name, x.arguments)))
        self.functions = frozenset(x.base for x in map(name_of, plain) if x) | {
            *"fgh",
            r"\sigma",
            r"\ell",
        }
        tables = {id(x): x for place in self for x in (place.scope.plain, place.scope.families)}
        sized = (x.node for table in tables.values() for x in table.values() if x.line.sizes)
        self.arrays = frozenset(x.base for x in map(name_of, sized) if x)  # somewhere on the page
        self._bare: set[tuple[int, t.Node]] = set()
        for place, member in ((x, member) for x in self if x.links for member in x.members):
            heads = {id(call.head) for call in calls_in(member)}
            self._bare |= {(place.passage, x) for x, _ in names_in(member) if id(x) not in heads}
        self.sizes = Counter(place.passage for place in self if place.formula)

    @cached_property
    def chances(self) -> set[tuple[int, t.Node]]:
        """What stands for a probability in a law, with its section."""
        return {
            (place.section, node)
            for place, law in self._laws
            for node, domain in zip(
                law.parameters, law.law.family.parameters.values(), strict=False
            )
            if domain == "probability"
        }

    @cached_property
    def parameters(self) -> set[tuple[int, str]]:
        """The symbols that are a law's parameters by themselves, with their sections."""
        return {(at.section, key) for at, law in self._laws for key in at.keys(law.parameters)}

    @cached_property
    def links(self) -> set[tuple[int, str]]:
        """Φ and σ, in the sections where they make such a probability."""
        values = {
            (x.section, x.members[1])
            for x in self
            if x.is_lone and (x.section, x.head) in self.chances
        }
        calls = ((at, call_of(_complemented(node))) for at, node in self.chances | values)
        return {(at, spell(call.head)) for at, call in calls if call and spell(call.head) in LINKS}

    @cached_property
    def _laws(self) -> list[tuple[Place, Written]]:
        drawn = [(x, written(x.members[-1], drawn=True)) for x in self if x.subjects]
        events = ((x, as_law(*x.members)) for x in self if x.is_lone)
        drawn += [(x, written(law[1], drawn=True)) for x, law in events if law]
        drawn += [(x, written(call)) for x in self for own in x.members for call in calls_in(own)]
        return [(place, law) for place, law in drawn if law]

    def is_factor(self, call: Application, place: Place) -> bool:
        """Whether the head of a call stands in the passage's equations with no bracket after it."""
        return (place.passage, call.head) in self._bare

    def around(self, sentence: Sentence, count: int = 3) -> list[Sentence]:
        """It and those just before it, within its passage. Those with no words don't count."""
        at = self._order.get(sentence, -1)
        near = self.sentences[max(0, at - count - 5) : at + 1]
        worded = (x for x in near if cues.SLOT.sub("", x.text).strip(" ,.") and not x.is_heading)
        return [x for x in worded if x.passage == sentence.passage][-count:]

    def sentences_between(self, first: Place, last: Place) -> list[Sentence]:
        """Those of the two and, if they are few, all between."""
        start, end = (self._order.get(x.wording.sentence, -1) for x in (first, last))
        return self.sentences[start : end + 1] if start >= 0 and end - start < NEAR else []

    def sentences_after(self, sentence: Sentence) -> list[Sentence]:
        """The next sentence of the passage, if it has no law of its own."""
        found = self._next.get(sentence)
        return [found] if found and not any(self[k].subjects for k in found.slots) else []

    def scope(self, declared: SymbolTable, guess: Guess) -> SymbolTable:
        if (key := (declared, id(guess))) not in self._scopes:
            self._scopes[key] = declared.guessing(guess)
        return self._scopes[key]

    def _add_aside(self, formula: t.Formula, position: int) -> None:
        """Take in the passages with no formula that come before this one."""
        starts = [match.start() for match in t.HEADING.finditer(formula.before)]
        for start, end in pairwise(starts if self else [0, *starts]):
            self.sentences += (
                replace(x, passage=-1) for x in sentences([formula.before[start:end]], position)
            )

    def _add(self, items: list[t.Formula | t.DeclarationBlock]) -> None:
        """Take in one passage."""
        start = position = len(self)
        parts, own = list[str](), dict[str, t.Range]()
        for item in items:
            if isinstance(item, t.Formula):
                parts += [item.before[item.heading or 0 :], slots(item, position)]
                self._add_aside(item, position)
            for each in (each for x in _statements(item) for each in _ranges(x)):
                own.setdefault(spell(each.index), each)
            position += len(_statements(item))
        last = next((item for item in reversed(items) if isinstance(item, t.Formula)), None)
        after = t.HEADING.split(last.after)[0] if last else ""
        found = list(sentences([*parts, after], start))
        self.sentences += found
        self._next |= dict(pairwise(found))
        worded = {
            k: wording
            for sentence in found
            for k, wording in wordings(sentence, self._next.get(sentence))
        }
        silence = Wording(Sentence("", start, start))
        if isinstance(items[0], t.DeclarationBlock) and items[0].fresh:
            self._declared, self._section, self._ranges = SymbolTable(), start, {}
        self._ranges = self._ranges | own
        for item in items:
            formula = item if isinstance(item, t.Formula) else None
            if isinstance(item, t.DeclarationBlock):
                self._declared = self._declared.declaring(item.lines, len(self))
            for statement in _statements(item):
                wording = worded.get(len(self), silence)
                goes_on = self and (
                    self[-1].wording.sentence is wording.sentence or statement.continues
                )
                before = self[-1].role if goes_on else Role.CLAIM
                scope = self.scope(self._declared, self.inference.guesses(self._coming)[0])
                own_role = role(statement, formula, wording, before) if formula else Role.STANDING
                where = self._declared, scope, self._section, start, wording, own_role, self._ranges
                self.append(Place(len(self), statement, formula, *where))
            self._coming = next(self._formulas, self._coming) if formula else self._coming


def _complemented(node: t.Node) -> t.Node:
    """p, of p or of 1 − p."""
    match node:
        case t.Addition((t.Numeral(1), t.Negative(part))):
            return part
    return node


def _statements(item: t.Formula | t.DeclarationBlock) -> tuple[t.Calculation, ...]:
    if isinstance(item, t.Formula):
        return item.statements
    return tuple(line.statement for line in item.lines if isinstance(line, t.GivenLine))
