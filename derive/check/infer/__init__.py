"""Infer the declarations that a document does not make.

Types come from usage, from the prose, and from the habits of the field. Each formula has a best
guess, under which it is judged, and a few rivals.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from derive.check.infer.conventions import Convention, conventions, properties
from derive.check.infer.evidence import Evidence, Key
from derive.check.infer.search import best_kinds
from derive.check.infer.sections import Section, sections
from derive.check.infer.types import Type, Typing, narrowed
from derive.check.notation.names import letters
from derive.syntax import Source, Span, expression, spell
from derive.syntax import tree as t
from derive.syntax.declarations import declaration
from derive.syntax.macros import Macros
from derive.syntax.source import NOWHERE


@dataclass(frozen=True)
class Guess:
    """Declarations for a page's symbols. The page does not state the types of the `guessed`, and
    rules out narrower ones for the `general`."""

    lines: tuple[t.TypeLine | t.GivenLine, ...] = ()
    guessed: frozenset[str] = frozenset()
    general: frozenset[str] = frozenset()


class Inference:
    """The guesses for each formula. `lines` are the best ones, as text for `--declare`."""

    def __init__(self, document: t.Document) -> None:
        self._parts: dict[Span, tuple[_Part, Evidence]] = {}
        self._lines: dict[Type | str, t.Declaration] = {}
        self._guesses: dict[Span, list[Guess]] = {}
        self._first: _Part | None = None
        members = (x for f in document.formulas for s in f.statements for x in s.members)
        self.letters = {letter for member in members for letter in letters(member)}
        blocks = (item for item in document.items if isinstance(item, t.DeclarationBlock))
        lines = (line for block in blocks for line in block.lines)
        self.written = {line.span.text for line in lines}
        text: list[str] = []
        part: _Part | None = None
        for section in sections(document):
            before = None if section.fresh else part
            part = _Part(section, before, self)
            self._first = self._first or part
            self._parts |= {formula.span: (part, found) for formula, found in section.formulas}
            for lemma in section.lemmas:
                [(formula, found)] = lemma.formulas
                self._parts[formula.span] = _Part(lemma, None, self), found
            if section.formulas and (own := part.text()):
                start = section.formulas[0][0].span
                cell = start.source.cell
                place = f"from cell {cell}" if cell else f"from line {start.line}"
                text += ([place] if text else []) + own
        self.lines = tuple(text)

    def guesses(self, formula: t.Formula | None) -> list[Guess]:
        """The best guess, which is one object throughout a section, and then its rivals."""
        if formula is None or formula.span not in self._parts:
            return [self._first.best if self._first else Guess()]
        if formula.span not in self._guesses:
            part, evidence = self._parts[formula.span]
            found = list(part.guesses(evidence))
            self._guesses[formula.span] = [x for k, x in enumerate(found) if x not in found[:k]]
        return self._guesses[formula.span]

    def fits(self, formula: t.Formula | None) -> bool:
        """Whether the formula's shapes fit as inference sees them.

        If they do, a shape error in it comes from a guess or from a far definition, and is no slip.
        """
        if formula is None or formula.span not in self._parts:
            return False
        part, evidence = self._parts[formula.span]
        if not part.typing.fit(evidence.skeletons).misfits:
            return True
        alone = part.alone(evidence).fit(evidence.skeletons)
        return not (alone.misfits or alone.idle)

    def guess(self, types: Mapping[Key, Type], givens: Sequence[str]) -> Guess:
        lines = [*map(self._line, types.values()), *map(self._line, givens)]
        guessed = (spell(found.node) for found in types.values() if not found.stated)
        kept = (line for line in lines if isinstance(line, t.TypeLine | t.GivenLine))
        general = (spell(found.node) for found in types.values() if found.general)
        return Guess(tuple(kept), frozenset(guessed), frozenset(general))

    def _line(self, meaning: Type | str) -> t.Declaration:
        if meaning not in self._lines:
            if isinstance(meaning, Type):
                sizes = tuple(map(expression, meaning.sizes))
                line: t.Declaration = t.TypeLine(
                    NOWHERE, (meaning.node,), meaning.kind, sizes, meaning.ranges
                )
            else:
                line = declaration(Source("<inferred>", f"given {meaning}").whole, Macros())
            self._lines[meaning] = line
        return self._lines[meaning]


def infer(document: t.Document) -> Inference:
    r"""The inferred declarations of a document.

    >>> from derive.syntax import parse
    >>> page = parse(r"For an $n \times p$ matrix $X$, $$X^T (y - X \beta) = X^T r$$")
    >>> print("\n".join(infer(page).lines))
    n, p: natural
    X: matrix(n, p)
    y, r: vector(n)
    \beta: vector(p)
    """
    return Inference(document)


class _Part:
    """The guesses for one section."""

    def __init__(self, section: Section, before: _Part | None, inference: Inference) -> None:
        self.section, self.inference = section, inference
        self.earlier: dict[Key, Type] = before.types if before else {}
        self.uses = Counter(key for _, found in section.formulas for key in found.used)
        self.needs: dict[Key, dict[Key, t.Node]] = defaultdict(dict)
        for _, found in section.formulas:
            for key in found.defined:
                self.needs[key] |= found.nodes
        self.typing = Typing(section.evidence, section.kinds, self.earlier, inference.letters)
        self.types: dict[Key, Type] = self._over_earlier(self.typing)
        self.own = conventions(self.typing)
        self.conventions: list[Convention] = [*self.own, *(self._lasting(before) if before else ())]
        self.givens = [each.ways[0] for each in self.conventions]
        self.best = inference.guess(self.types, self.givens)

    def _over_earlier(self, typing: Typing) -> dict[Key, Type]:
        """Earlier types stay for the sake of earlier definitions, the latest few hundred."""
        names = {key.name for key in typing.types}
        kept = [(key, found) for key, found in self.earlier.items() if key.name not in names]
        return dict(kept[-300:]) | typing.types

    def _lasting(self, before: _Part) -> list[Convention]:
        """So does an earlier ȳ, unless this section has that symbol or has retyped one in it."""
        old, new = before.types, self.typing.types
        retyped = {x.name for x in new if x in old and str(old[x]) != str(new[x])} - {"i"}
        return [
            each
            for each in before.conventions[-20:]
            if each.key.name.startswith(r"\bar") and each.key not in self.section.evidence.nodes
            if retyped.isdisjoint(letters(expression(each.ways[0].partition(" = ")[2])))
        ]

    def text(self) -> list[str]:
        groups: dict[str, list[str]] = defaultdict(list)
        evidence = self.section.evidence
        for key, found in sorted(self.typing.types.items(), key=lambda x: x[1].kind != "natural"):
            named = key in evidence.used or found.sizes or found.kind != "real"
            if named and key not in evidence.declared and found.kind != "index":
                groups[str(found)].append(spell(found.node))
        lines = [f"{', '.join(names)}: {kind}" for kind, names in groups.items()]
        givens = (f"given {each.ways[0]}" for each in self.own)
        return lines + [line for line in givens if line not in self.inference.written]

    def guesses(self, own: Evidence) -> Iterator[Guess]:
        guess, types = self.inference.guess, self.types
        open_ = [key for key in own.nodes if key not in self.section.evidence.declared]
        fit, both = self.typing.fit(own.skeletons), [self.best]
        # A formula that does not fit may reuse the page's letters. It surely does if it transposes
        # the page's scalars, or needs only other sizes.
        if open_ and (fit.misfits or fit.idle):
            alone = self.alone(own)
            resized = all(alone.kind(key) == self.typing.kind(key) for key in own.used)
            surely = not fit.misfits or (resized and not alone.fit(own.skeletons).misfits)
            both.insert(not surely, guess(types | alone.types, self.givens))
        yield from both
        if not open_:
            return
        # Authors leave symmetry unsaid, and differ on conventions.
        near = self._near(own)
        is_list = sum(x[0] == "equal" for x in own.skeletons if isinstance(x, tuple)) > 1
        narrow = {
            key: narrowed(types[key])
            for key in near
            if key in types and not (is_list and key in own.transposed)
        }
        others = [each.ways[-1 if each.key in near else 0] for each in self.conventions]
        yield guess(types | narrow, [*others, *properties(self.typing, open_)])
        widened = {
            key: replace(types[key], kind="positive" if types[key].kind == "real" else "real")
            for key in open_
            if key in own.integrated and key in types and not types[key].stated
            if types[key].kind in ("real", "positive", "probability")
        }
        if widened:
            yield guess(types | widened, self.givens)
        yield from self._resized(open_)

    def _near(self, own: Evidence) -> dict[Key, None]:
        """The formula's symbols, and those that their definitions bring in."""
        near = dict.fromkeys(own.nodes)
        queue = list(near)
        while queue:
            new = [key for key in self.needs.get(queue.pop(), ()) if key not in near]
            near |= dict.fromkeys(new)
            queue += new
        return near

    def alone(self, own: Evidence) -> Typing:
        """Types from the formula alone, and from what the page has settled."""
        page = self.section.evidence
        shown = (key for key in own.nodes if key in page.transposed and self.uses[key] > 2)
        kinds = self.section.kinds
        stated = {key: kinds[key] for key in shown if kinds.get(key, "scalar") != "scalar"}
        stated |= {key: kind for key, kind in page.kinds.items() if key in own.used}
        if any(self.uses[key] == 1 for key in own.used - own.defined):  # a lemma, it may be
            stated = {key: kind for key, kind in stated.items() if key in page.declared}
        evidence = Evidence(sizes={key: page.sizes[key] for key in stated if key in page.sizes})
        evidence.add(own)
        evidence.add(Evidence(stated=page.stated, ranges=+page.ranges, indices=page.indices))
        evidence.oblong = set(self.typing.sizes.oblong) & set(stated)
        kinds = best_kinds(own.skeletons, stated | own.kinds, {}, own.nodes).kinds
        return Typing(evidence, kinds, {}, self.inference.letters)

    def _resized(self, keys: list[Key]) -> Iterator[Guess]:
        """A size that was only guessed may be one that the formula names."""
        types = self.types
        guessed = {size for key in keys if key in types for size in types[key].sizes}
        guessed &= self.typing.guessed_sizes
        named = [
            key.name
            for key in keys
            if key in types and key.name in "nNpdDkKmMqr" and {key.name} != guessed
            if types[key].kind in ("natural", "real", "positive") and not key.indices
        ]
        for name in named[:2] if guessed else ():
            # A matrix that is transposed and has that size on one side keeps its other side.
            flipped = (types[key].sizes for key in self.section.evidence.transposed if key in types)
            moved = guessed.difference(*(sizes for sizes in flipped if name in sizes))
            resized = {
                key: replace(found, sizes=tuple(name if s in moved else s for s in found.sizes))
                for key, found in types.items()
            }
            resized[Key(name)] = replace(types[Key(name)], kind="natural")
            yield self.inference.guess(resized, self.givens)
