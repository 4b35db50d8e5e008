"""The doubts that stand between a counterexample and an alarm.

A link is grounded if the meaning of each symbol is known, and the text says nothing of it that was
not understood. Then there are none.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce

from derive import budget, monomials
from derive.bayes.proving import Prover
from derive.check import cases, cues, vocabulary
from derive.check.assumptions import AT_FIXED_POINT, Doubt, Notes, Weight
from derive.check.elaborate import engine
from derive.check.notation.names import (
    calls_in,
    hatted,
    is_density,
    name_of,
    sides_of,
)
from derive.check.notation.spelling import moment_named
from derive.check.page import Place
from derive.check.page.conventions import laws_named
from derive.check.page.mentions import letter_of
from derive.check.page.phrases import MOMENT
from derive.check.page.roles import Role
from derive.check.readings import Reading
from derive.check.surroundings import is_lawful, unread
from derive.check.vocabulary import Grade
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    Derivative,
    Index,
    Over,
    Term,
    Times,
    Var,
    definitions,
    subterms,
    text,
    unfold,
)
from derive.terms.claim import Claim
from derive.terms.isolate import quantities
from derive.terms.printing.names import is_moment, unicode

SIGN_WORK = 100_000

# By how well a symbol is known, the weight of what is said of it in the link's own sentence, and
# elsewhere. Each has a weight for words that name, that are unknown, and that restrict.
_NO, _SLIGHT, _FIRM = None, Weight.SLIGHT, Weight.FIRM
_WEIGHTS = {
    "declared": ((_NO, _NO, _FIRM), (_NO, _NO, _NO)),
    "defined": ((_NO, _NO, _SLIGHT), (_NO, _NO, _SLIGHT)),
    "free": ((_SLIGHT, _SLIGHT, _SLIGHT), (_SLIGHT, _SLIGHT, _SLIGHT)),
}
# A lone statement may rest on what was just said of a declared symbol, in its sentence or the last.
_BESIDE_DECLARED = {(True, Grade.UNKNOWN): _SLIGHT, (False, Grade.RESTRICTING): _SLIGHT}


def doubts(reading: Reading) -> list[Doubt]:
    """The weightiest first."""
    found = [*reading.notes.doubts, *of_role(reading)]
    if reading.claim:
        if AT_FIXED_POINT in found and _never_meet(reading.claim):
            found.remove(AT_FIXED_POINT)
        found += _one_sided(reading, reading.claim)
        is_settled = reading.notes.settles & {*reading.place.mentions(reading.place.head)}
        if not (is_settled or reading.page.is_set(reading.place)):
            found += of_prose(reading)
        found += cases.doubts(reading, reading.claim)
        found += _indices(reading.claim)
        found += _moments(reading.claim)
        found += _parts(reading.claim, reading.notes)
        found += _means(reading.claim, reading.notes)
    return sorted(found, key=lambda doubt: -doubt.weight)


def _never_meet(claim: Claim) -> bool:
    """Whether the sides differ by a term of one sign."""
    gap = monomials.total(monomials.expand(engine.plain(claim.left - claim.right)))
    with suppress(budget.Exhausted), budget.limit(SIGN_WORK):
        return gap.is_scalar and any(map(Prover(claim.facts).knows, (gap > 0, gap < 0)))
    return False


def revived(place: Place, left: t.Node, right: t.Node) -> Iterator[Doubt]:
    """A link that brings back a value from earlier in its chain may rest on that link."""
    earlier = place.members[: next((k for k, x in enumerate(place.members) if x is left), 0)]
    old = {x for member in earlier for x in calls_in(member)} - {*calls_in(left)}
    if old.intersection(calls_in(right)) and {x.head for x in old} & {
        x.head for x in calls_in(left)
    }:
        yield Doubt("it may rest on an earlier link of its chain", Weight.TOTAL)


def is_determined(reading: Reading) -> bool:
    """Whether the model settles all that the link speaks of, so no hypothesis is to be had."""
    symbols = reading.page.model(reading.place).symbols
    sides = (reading.claim.left, reading.claim.right) if reading.claim else ()
    names = [x.name for x in quantities(*sides)]
    has_law = any(x.words.startswith("the law at") for x in reading.notes.used)
    return has_law and reading.place.is_lone and not unread(reading) and symbols.issuperset(names)


def of_role(reading: Reading) -> Iterator[Doubt]:
    """A statement may be no claim that an identity holds."""
    place, notes = reading.place, reading.notes
    given = (f"given {place.statement.span.text}",)
    if place.role is Role.QUOTED:
        yield Doubt("the text does not claim it", Weight.TOTAL)
    yield from _objectives(reading.claim, notes) if reading.claim else ()
    if words := unread(reading):
        is_frail = is_lawful(notes) or any(x.link and x.link.note == MOMENT for x in notes.used)
        weight = Weight.TOTAL if place.is_inline or is_frail else Weight.SLIGHT
        yield Doubt(f"the text around it was not understood ({words})", weight)
    if place.is_inline and all(map(is_density, place.members[:-1])) and not place.is_lone:
        yield Doubt("it may only give chances their values", Weight.TOTAL)
    if (
        not place.is_lone
        or not (place.links[0].sign == "=" or place.is_update)
        or notes.settles & {*place.mentions(place.head)}
    ):
        return
    if place.role.is_supposed:
        yield Doubt("it is supposed, and not claimed", Weight.TOTAL, given)
    elif (
        place.is_inline
        and place.wording.sentence.grade >= Grade.UNKNOWN
        and (said := vocabulary.contrast(place.wording.sentence.text))
    ):
        yield Doubt(f'the text may not be claiming it ("{said[0]}")', Weight.TOTAL)
    elif place.is_update:
        yield Doubt("it may be an update", Weight.TOTAL)
    elif place.is_inline and not all(map(place.scope.declares, place.mentioned)):
        yield Doubt("it may be a property or a hypothesis", Weight.SLIGHT, given)


def _objectives(claim: Claim, notes: Notes) -> Iterator[Doubt]:
    """An F or a Q that has no formula is no constant under a derivative."""
    slopes = [x for x in subterms(claim.left) if isinstance(x, Derivative)]
    contained = (
        x for x in quantities(*slopes) if x in notes.types and x not in quantities(claim.right)
    )
    for x in (x for x in contained if x.is_scalar and x.name.isupper()):
        if cues.OBJECTIVE.fullmatch(x.name):
            yield Doubt(f"{x} may be a function of the variable", Weight.TOTAL)


def one_sided(claim: Claim, notes: Notes) -> list[Var]:
    """Undeclared symbols that stand on one side only: any of them may be short for something."""
    lone: list[Var] = []
    slopes = [x for x in subterms(claim.left) if isinstance(x, Derivative)]
    spent = {x.name for x in quantities(*definitions(*slopes))}  # a derivative may remove them
    spent |= {x.variable.name for x in slopes if x.body.depends_on(x.variable)}
    for side, other in ((claim.right, claim.left), (_varying(claim), claim.right)):
        known = {x.name for x in other.free} | notes.explained | spent
        loose = (x for x in side.free if isinstance(x, Index) and notes.types)
        lone += (x for x in (*quantities(side), *loose) if x.name not in known)
    return lone


def _varying(claim: Claim) -> Term:
    """The left side less its constant factors, where those don't count."""
    side = unfold(claim.left)
    if claim.relation == "propto" and isinstance(side, Times | Over):
        variables = [x if isinstance(x, Var) else x.args[0] for x in claim.variables]
        varying = [part for part in side.args if part.depends_on(*variables)]
        if varying and all(part.is_scalar for part in side.args):
            return Times(*varying)
    return side


def _one_sided(reading: Reading, claim: Claim) -> Iterator[Doubt]:
    notes, place = reading.notes, reading.place
    is_general = partial(reading.page.mentions.is_general, place=place)
    if lone := [x for x in one_sided(claim, notes) if not is_general(x.name)][:3]:
        wanted = tuple(f"given {x.name} = ..." for x in lone)
        yield Doubt(f"{', '.join(map(text, lone))} may stand for something", Weight.SLIGHT, wanted)
    own = (
        set(place.keys(sides_of(place.head)[0]))
        if sides_of(place.head)[1] or claim.variables
        else set()
    )
    left, right = ({x.name for x in quantities(side)} - own for side in (claim.left, claim.right))
    is_prior = any(x.value == place.members[-1] for x in reading.page.model(place).factors)
    if not (
        right
        or is_prior
        or notes.settles
        or all(x in place.mentioned or place.scope.declares(x) for x in left)
    ):
        yield Doubt("its numbers may be those of an example", Weight.SLIGHT)


def _standing(reading: Reading, claim: Claim) -> dict[str, str]:
    """How well each symbol of the link is known."""
    notes, scope = reading.notes, reading.place.scope
    defined = [x.name for x in definitions(claim.left, claim.right) if not x.name.endswith(")")]
    names = [*(x.name for x in quantities(claim.left, claim.right)), *defined]
    known = notes.explained | notes.defined.keys() | reading.page.model(reading.place).symbols
    sides = (line.statement.members[0] for line in scope.habits)
    known |= {
        x
        for side in sides
        if isinstance(side, t.Juxtaposition)
        for x in reading.place.mentions(side)
    }
    known |= {x for x in defined if reading.page.models.parameters(x, reading.place)}
    names = [name.removesuffix("^2").removesuffix("^{-1}") for name in names if "#" not in name]
    declared = {
        x
        for x in names
        if scope.declares(x)
        or any(y.is_given for y in reading.page.definitions.earlier(x, reading.place))
    }
    return {x: "declared" if x in declared else "defined" if x in known else "free" for x in names}


def of_prose(reading: Reading) -> Iterator[Doubt]:
    assert reading.claim
    page, place, standing = reading.page, reading.place, _standing(reading, reading.claim)
    setting, near = place.wording.sentence.setting, page.places.around(place.wording.sentence, 2)
    for key, how in standing.items():
        for x in page.mentions.of(key, place) if _may_matter(reading, key) else ():
            if reading.notes.is_derived and not _is_strange((x := x.beside()).grade, x.word):
                continue
            if not (x := x.less(reading.notes.accounted)).grade:
                continue
            typed = place.scope.typed(key)
            if cues.TYPING.fullmatch(x.word) and (
                reading.notes.is_derived or (typed and typed.line.kind == "binary")
            ):
                continue
            weight = _WEIGHTS[how][x.sentence not in setting][x.grade - 1]
            if how == "declared" and place.is_lone and x.sentence in near:
                weight = weight or _BESIDE_DECLARED.get((x.sentence in setting, x.grade))
            if weight:
                weight = _FIRM if how == "free" and cues.VALUE.search(x.word) else weight
                where = f"{unicode(key)} at line {page.places[x.position].line}"
                yield Doubt(f'what "{x.word}" says of {where} was not understood', weight)
    yield from _of_any_law(reading)
    yield from _of_bounds(reading)
    yield from _of_data(reading, reading.claim)
    remarks = (x for x in cues.REMARK.findall(place.rows) if cues.REMARK_WORDS.search(x))
    told = (x.graded for x in setting if not page.conventions.is_taken_whole(x, [place]))
    grade, said = max([(Grade.PLAIN, ""), *told, *map(vocabulary.graded, remarks)])
    if (
        heading := page.mentions.headings.get(place.passage)
    ) and heading.grade is Grade.RESTRICTING:
        grade, said = heading.graded
    kinds = set(standing.values())
    is_unexplained = "free" in kinds and "defined" not in kinds
    if not kinds:
        others = (
            cues.OTHER_ARITHMETIC.search(_less_habits(x.text))
            for x in page.places.around(place.wording.sentence)
        )
        other = next(filter(None, others), cues.SCALED.search(place.rows))
        grade, said = (Grade.RESTRICTING, other[0]) if other else (Grade.PLAIN, "")
    if said in reading.notes.accounted and "free" not in kinds:
        return
    if reading.notes.is_derived and cues.OPTIMISING.fullmatch(said):
        return  # it says what the formula is for
    if grade is Grade.UNKNOWN and not any(x.unfamiliar for x in setting):
        grade, said = max(vocabulary.lasting(x.text) for x in setting)
    if (grade is Grade.RESTRICTING and kinds != {"declared"}) or (
        grade >= Grade.NAMING and is_unexplained and not reading.notes.is_derived
    ):
        yield Doubt(f'it may rest on what the text says ("{said}")', Weight.SLIGHT)
    free = [x for x, how in standing.items() if how == "free"]
    if fitted := next((x for x in free if any(hatted(y) == x for y in free)), None):
        yield Doubt(f"{unicode(fitted)} may be an estimate", Weight.SLIGHT)
    elif free and place.wording.is_maximising and not reading.notes.is_derived:
        yield Doubt(f"{unicode(free[0])} may be an estimate", Weight.SLIGHT)


def _of_any_law(reading: Reading) -> Iterator[Doubt]:
    """Moments under any law may be off where the text has named a family, with no parameters."""
    calls = (x for member in reading.place.members for x in calls_in(member))
    held = {y for x in calls if moment_named(spell(x.head)) for y in reading.place.mentions(x)}
    is_lawful = reading.notes.is_derived or any(x.link for x in reading.notes.used)
    for key in () if is_lawful else held - reading.page.model(reading.place).symbols:
        for sentence in reading.page.mentions.sentences(key, reading.place):
            is_shaped = any(x.search(sentence.text) for x in (cues.SYMMETRIC, cues.UNIT_VARIANCE))
            if is_shaped or laws_named(sentence.text):
                yield Doubt(f"what the text says of {unicode(key)}'s law is not read", Weight.TOTAL)


def _of_bounds(reading: Reading) -> Iterator[Doubt]:
    """A bound beside a posterior, in a symbol of its own, may be the one that the data set."""
    page, place = reading.page, reading.place
    model = page.model(place)
    laws = (law for factor in model.factors for law in factor.written)
    if sides_of(place.head)[1] and any(x.law.family.is_restricted for x in laws):
        beside = (page.places[k] for k in place.wording.sentence.slots)
        for x in (x for x in beside if x.is_bound and x.mentioned & model.parents):
            for node, name in ((y, own) for y in x.members if (own := name_of(y))):
                is_ranked = any(isinstance(part, t.Bracket) for part in name.parts)
                is_known = name.key in model.symbols or page.definitions.earlier(name.key, place)
                if is_ranked or not is_known:
                    yield Doubt(f"{unicode(spell(node))} may be set by the data", Weight.TOTAL)


def _of_data(reading: Reading, claim: Claim) -> Iterator[Doubt]:
    """A remark after the model may give a value to a datum that the page's side lacks."""
    place, model = reading.place, reading.page.model(reading.place)
    lacking = {x.name for x in quantities(claim.left)} - {x.name for x in quantities(claim.right)}
    near = reading.page.places.around(place.wording.sentence) if place.is_short else []
    for key in sorted(lacking & model.of.keys() - model.parents):
        if any(x.position > model.factors[-1].place.position and not x.slots for x in near):
            yield Doubt(f"the text may give {unicode(key)} a value", Weight.TOTAL)


def _may_matter(reading: Reading, key: str) -> bool:
    """What is said of a symbol can't mend a link whose error is free of it, unless it has a law."""
    claim, model = reading.claim, reading.page.model(reading.place)
    if not claim or claim.relation != "=" or (reading.notes.is_derived and key in model.symbols):
        return True
    own = [x for x in quantities(claim.left) if x.name == key and x in quantities(claim.right)]
    if own and reading.page.mentions.of(key, reading.place):
        with suppress(budget.Exhausted), budget.limit(SIGN_WORK):
            gap = monomials.total(monomials.expand(engine.plain(claim.left - claim.right)))
            return gap.depends_on(*own)
    return True


def _is_strange(grade: Grade, word: str) -> bool:
    """Whether a word may be more than a name for what the page's laws make of a symbol."""
    is_unknown = vocabulary.unfamiliar(word) and not vocabulary.is_of_the_trade(word)
    return (grade is Grade.RESTRICTING and not cues.OPTIMISING.fullmatch(word)) or bool(is_unknown)


def _less_habits(words: str) -> str:
    return reduce(lambda rest, habit: habit[0].sub(" ", rest), cues.HABITS, words)


def _indices(claim: Claim) -> Iterator[Doubt]:
    names = Counter(x.name for x in claim.free if isinstance(x, Index))
    yield from (Doubt(f"{x} was given two ranges", Weight.TOTAL) for x in names if names[x] > 1)


def _means(claim: Claim, notes: Notes) -> Iterator[Doubt]:
    """An x̄ that has no formula may still be a mean of the xᵢ beside it."""
    names = {letter_of(x.name): x for x in quantities(claim.left, claim.right) if x in notes.types}
    for name, x in names.items():
        if (
            (match := re.match(r"\\bar\{(.*?)\}", name))
            and match[1] in names
            and not (notes.is_derived and x.name in notes.explained)
        ):
            yield Doubt(f"{x} may be a mean", Weight.SLIGHT, (f"given {x.name} = ...",))


def _moments(claim: Claim) -> Iterator[Doubt]:
    """A symbol that only the page's side has may be its name for a moment of the derived side."""
    left, right = ({x.name for x in quantities(side)} for side in (claim.left, claim.right))
    own = sorted(x for x in right - left if not is_moment(x))
    if own and any(map(is_moment, left - right)):
        yield Doubt(f"{unicode(own[0])} may stand for a mean")


def _parts(claim: Claim, notes: Notes) -> Iterator[Doubt]:
    """An undeclared x₁ or Σ₁₂ may be a block of an x or Σ of another shape."""
    inferred = {x.name: x for x in quantities(claim.left, claim.right) if x in notes.types}
    for name, x in inferred.items():
        match = re.fullmatch(r"(.*)_\{?[1-9]+\}?", name)
        if match and (whole := inferred.get(match[1], x)).shape != x.shape:
            yield Doubt(f"{x} may be a part of {whole}")
