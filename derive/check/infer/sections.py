"""Cut a page where its letters change their meaning, as from a scalar model to a vector one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.check.infer.evidence import Evidence, Key, Kind
from derive.check.infer.lexicon import Lexicon
from derive.check.infer.prose import Prose
from derive.check.infer.search import Search, best_kinds
from derive.check.infer.shapes import MISFIT
from derive.check.infer.usage import Usage
from derive.check.notation.names import variable_name
from derive.syntax import spell
from derive.syntax import tree as t

# In text copied from a web page, a heading is a short paragraph that more prose follows.
_TITLE = re.compile(r"\n\n[^\n.,:。，：]{2,40}\n\n(?=\S)")
_LONGEST = 250  # formulas, which keeps the work linear in the length of a book


@dataclass
class Section:
    """Formulas in which each symbol has one type. What follows a heading has no say in the types
    before it, and nothing carries over into a `fresh` section."""

    formulas: list[tuple[t.Formula, Evidence]] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    kinds: dict[Key, Kind] = field(default_factory=dict)
    cost: float = 0.0
    lemmas: list[Section] = field(default_factory=list)  # each in letters of its own
    headed: bool = False
    fresh: bool = False


def sections(document: t.Document) -> Iterator[Section]:
    current: Section | None = None
    earlier: dict[Key, Kind] = {}
    for part in _parts(document):
        _solve(part, {})
        if current and not part.headed and _absorbs(current, part, earlier):
            continue
        if current:
            yield current
            earlier = {} if part.fresh else earlier | current.kinds
            _solve(part, earlier)
        current = part
    if current:
        yield current


def _search(evidence: Evidence, earlier: dict[Key, Kind], *starts: dict[Key, Kind]) -> Search:
    return best_kinds(evidence.skeletons, evidence.kinds, earlier, evidence.nodes, starts)


def _solve(section: Section, earlier: dict[Key, Kind]) -> None:
    section.evidence.name_chosen()
    search = _search(section.evidence, earlier)
    section.kinds, section.cost = search.kinds, search.cost
    for lemma in section.lemmas:
        _solve(lemma, {})


def _absorbs(section: Section, part: Section, earlier: dict[Key, Kind]) -> bool:
    """Join the part to the section, if the two fit together about as well as apart."""
    if section.evidence.contradicts(part.evidence) or len(section.formulas) > _LONGEST:
        return False
    mine, theirs = _lengths(section.evidence), _lengths(part.evidence)
    if any(key in mine and mine[key].isdisjoint(lengths) for key, lengths in theirs.items()):
        return False
    joint = Evidence()
    joint.add(section.evidence)
    joint.add(part.evidence)
    kinds, cost = section.kinds | part.kinds, section.cost + part.cost
    if kinds != part.kinds | section.kinds:
        best = _search(joint, earlier, part.kinds | section.kinds, kinds)
        strain = sum(
            max(0.0, prior[best.kinds[key]] - prior[kinds[key]])
            for key, prior in best.priors.items()
            if (key in section.kinds) != (key in part.kinds)
        )
        if best.cost + strain - cost > MISFIT * 1.4:
            return False
        kinds, cost = best.kinds, best.cost
    section.formulas += part.formulas
    section.lemmas += part.lemmas
    section.evidence, section.kinds, section.cost = joint, kinds, cost
    return True


def _lengths(evidence: Evidence) -> dict[tuple[Key, int], set[t.Node]]:
    found: dict[tuple[Key, int], set[t.Node]] = {}
    for key, axis, _, last in evidence.ranges:
        if isinstance(last, t.Symbol):
            found.setdefault((key, axis), set()).add(last)
    return found


def _parts(document: t.Document) -> Iterator[Section]:
    """The page cut at headings, and wherever it states another type for a symbol."""
    declared, lines = Evidence(), list[t.Declaration]()
    for items in passages(document):
        is_fresh = isinstance(items[0], t.DeclarationBlock) and items[0].fresh
        if is_fresh:
            declared, lines = Evidence(), []
        lines += [
            line for item in items if isinstance(item, t.DeclarationBlock) for line in item.lines
        ]
        lexicon, gathered = _gathered([x for x in items if isinstance(x, t.Formula)], lines)
        own = {key for found in gathered for key in (*found.kinds, *found.defined, *found.supports)}
        own |= {key for found in gathered if not _is_generic(found) for key in found.used}
        part, evidence = Section(headed=True, fresh=is_fresh), iter(gathered)
        part.evidence.add(_standing(declared))
        for item in items:
            if isinstance(item, t.DeclarationBlock):
                found, lemma = _declare(item.lines, Usage(lexicon)), False
                found.add(_standing(declared))
                declared = found
            else:
                found = next(evidence)
                lemma = _is_rule(item) or (_is_generic(found) and not found.used <= own)
                lemma &= found.used.isdisjoint(declared.declared)
            is_titled = isinstance(item, t.Formula) and _TITLE.search(item.before) and part.formulas
            if (
                is_titled
                or len(part.formulas) > _LONGEST
                or (not lemma and part.evidence.contradicts(found))
            ):
                yield part
                part = Section()
                part.evidence.add(_standing(declared))
            if isinstance(item, t.Formula) and lemma:
                part.lemmas.append(Section([(item, found)], found))
                continue
            part.evidence.add(found)
            if isinstance(item, t.Formula):
                part.formulas.append((item, found))
        yield part


def passages(document: t.Document) -> list[list[t.Formula | t.DeclarationBlock]]:
    """The formulas and declarations, cut at each heading and wherever declarations start afresh."""
    found: list[list[t.Formula | t.DeclarationBlock]] = []
    for item in (item for item in document.items if not isinstance(item, t.Skipped)):
        if not found or (
            item.fresh if isinstance(item, t.DeclarationBlock) else item.heading is not None
        ):
            found.append([])
        found[-1].append(item)
    return found


def _gathered(
    formulas: Sequence[t.Formula], lines: Sequence[t.Declaration]
) -> tuple[Lexicon, list[Evidence]]:
    statements = [statement for formula in formulas for statement in formula.statements]
    statements += [line.statement for line in lines if isinstance(line, t.GivenLine)]
    lexicon = Lexicon(statements, [line for line in lines if isinstance(line, t.TypeLine)])
    prose, gathered = Prose(formulas), []
    for at, formula in enumerate(formulas):
        usage = Usage(lexicon)
        gathered.append(usage.statements(formula.statements))
        prose.describe(at, usage)
    for size, later in filter(None, map(prose.dimension, range(len(formulas)))):
        for found in map(gathered.__getitem__, later[:1]):
            found.counted.append((size, tuple(x for x in found.nodes if not x.indices)))
    return lexicon, gathered


def _is_rule(formula: t.Formula) -> bool:
    """X ∼ χ²(k) ⇒ ... speaks of any X."""
    match formula.statements:
        case (t.Calculation(_, (t.Link(r"\sim"),)), t.Calculation(lead=r"\Rightarrow"), *_):
            return True
    return False


def _is_generic(found: Evidence) -> bool:
    """Whether it may speak of any matrices, as tr(ABC) = tr(BCA) does."""
    capitals = [key for key in found.used if re.fullmatch(r"(\\mathbf\{)?[A-D]\}?", key.name)]
    others = [key.name for key in found.used if key not in capitals]
    return len(capitals) > 1 and set(others) <= {"m", "n"} and not found.defined


def _standing(declared: Evidence) -> Evidence:
    """What the author has declared holds in every later part."""
    return Evidence(
        kinds=declared.kinds,
        sizes=declared.sizes,
        stated=declared.stated,
        ranges=+declared.ranges,
        indices=declared.indices,
        defined=declared.defined,
        declared=declared.declared,
    )


def _declare(lines: Sequence[t.Declaration], usage: Usage) -> Evidence:
    for line in lines:
        if isinstance(line, t.TypeLine | t.GivenLine):
            usage.bound = {spell(each.index): each for each in line.ranges}
            for each in line.ranges:
                usage.note_range(each)
        if isinstance(line, t.GivenLine):
            usage.statement(line.statement)
        elif isinstance(line, t.TypeLine):
            square = line.kind in ("spd", "symmetric")
            for node in filter(variable_name, line.names):
                usage.state(node, () if line.kind == "index" else line.sizes * (1 + square))
                usage.mark(node, "positive" if line.kind == "spd" else line.kind, stated=True)
                usage.found.declared.update(filter(None, [usage.key(node)]))
    return usage.found
