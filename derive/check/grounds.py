"""The doubts that stand between a counterexample and an alarm.

A link is grounded if the meaning of each symbol is known, and the text says nothing of it that was
not understood. Then there are none.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain

from derive import budget, monomials
from derive.bayes.proving import Prover
from derive.check import cues, vocabulary
from derive.check.assumptions import AT_FIXED_POINT, Doubt, Notes, Support, Weight
from derive.check.decide import prove
from derive.check.elaborate import engine
from derive.check.errors import UNREAD
from derive.check.infer.usage import domain_of
from derive.check.notation.laws import Written
from derive.check.notation.names import (
    SIM,
    call_of,
    calls_in,
    letters,
    name_of,
    names_in,
    sides_of,
    variable_name,
)
from derive.check.notation.spelling import word
from derive.check.page import Place
from derive.check.page.conventions import laws_in
from derive.check.page.mentions import letter_of
from derive.check.page.roles import Role
from derive.check.page.sentences import Sentence
from derive.check.readings import Reading, reader_for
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
    "free": ((_SLIGHT, _SLIGHT, _FIRM), (_SLIGHT, _SLIGHT, _FIRM)),
}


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


def unread(reading: Reading) -> str | None:
    """The words by which a statement that stands alone may mean something else than it was read to.

    A few count against one that rests on a law, a value, a habit or a narrow type. Against plain
    algebra they count only where they may be about notation.
    """
    place, notes = reading.place, reading.notes
    is_declared = reading.page.is_declared(place, *(x.name for x in notes.types))
    if not place.is_short or place.formula is None or reading.page.is_set(place):
        return None
    near = reading.page.places.around(place.wording.sentence)
    if said := next(filter(None, (_recast(reading, x, is_declared) for x in near)), None):
        return f'"{said}"'
    if is_declared and place.mentioned - place.indices:
        return None
    is_arithmetic = not (
        place.mentioned
        or any(
            isinstance(x, t.Apply | t.Superscript)
            for member in place.members
            for x in member.walk()
        )
    )
    if is_arithmetic and not any(cues.OTHER_NUMERALS.search(x.text) for x in near):
        return None
    words = list(dict.fromkeys(word for x in near for word in x.unfamiliar))
    if notes.is_derived or (_is_lawful(notes) and sides_of(place.head)[1]):
        words = [x for x in words if not vocabulary.is_of_the_trade(x)]
    is_settled = any(x.is_convention and x.basis is Support.STATED for x in notes.used)
    if (_is_lawful(notes) or notes.is_derived) and not is_settled:
        for sentence in (x for x in near if _is_lawful(notes) or not x.slots):
            if said := _spelled_out(reading, sentence):
                return f'"{said}"'
    is_narrow = any(x.domain in ("positive", "spd", "probability") for x in notes.guessed)
    is_notation = any(cues.NOTATION.search(x.text) for x in near) and not is_settled
    capitals = [
        x
        for x in notes.types
        if x.name[0].isupper() and reading.page.mentions.sentences(x.name, place)
    ]
    is_array = len(capitals) > 1 and any(
        x.is_scalar and x in notes.guessed for x in capitals
    )  # may not commute
    most = 0 if is_array else 1 if is_notation else 2 if notes.used or is_narrow else 4
    most = 4 - 2 * is_notation if notes.is_derived else most
    return ", ".join(f'"{word}"' for word in words[:3]) if len(words) > most else None


def _recast(reading: Reading, sentence: Sentence, is_declared: bool) -> str | None:
    """The word by which a sentence makes the link's notation or symbols something else."""
    place, types = reading.place, reading.notes.types
    shown = [reading.page.places[k] for k in sentence.slots if k != place.position]
    functions = {
        x.name for member in place.members for x in member.walk() if isinstance(x, t.Apply)
    } - {"exp"}
    if sentence.grade >= Grade.UNKNOWN and (
        named := [x.statement.span.text for x in shown if word(x.statement.span.text) in functions]
    ):
        return named[0]
    is_about = any(not x.links and x.mentioned & place.mentioned for x in shown)
    if is_declared or not is_about:
        return None
    is_narrow = any(
        x.domain in ("positive", "spd") and any(x.name in y.mentioned for y in shown)
        for x in reading.notes.guessed
    )
    if said := cues.FOREIGN.search(sentence.text) or (
        is_narrow and cues.SIGNED.search(sentence.text)
    ):
        return said[0]
    if (
        len(types) > 1
        and all(x.is_scalar for x in types)
        and not place.indices & {*letters(place.head)}
    ):
        spaces = (x.statement.span.text for x in shown if (found := domain_of(x.head)) and found[1])
        return next(chain(cues.ARRAYS.findall(sentence.text), spaces), None)
    return None


def _is_lawful(notes: Notes) -> bool:
    return any(x.link and x.link.sign == SIM for x in notes.used)


def _spelled_out(reading: Reading, sentence: Sentence) -> str | None:
    """The words by which a sentence about a law may be saying what its arguments are."""
    page = reading.page
    places = [page.places[k] for k in sentence.slots]
    laws = [law for x in places if x.is_inline for law in laws_in(x)]
    is_formula = any(
        x.is_inline and not x.links and not variable_name(x.head) and not call_of(x.head)
        for x in places
    )
    if is_formula and (density := cues.DENSITY.search(sentence.text)):
        return None if _is_usual(reading, laws, places) else density[0]
    if not (laws if places else cues.LAW_NAME.search(sentence.text)):
        return None
    means = {page.places[int(k)].head for k in cues.MEAN_SAID.findall(sentence.text)}
    if any(x.children for x in means.difference(*(law.parameters for law in laws))):
        return "mean"
    roles = {
        page.places[int(k)].head: role.lower()
        for role, k in cues.ROLE_BEFORE.findall(sentence.text)
    }
    if (
        laws
        and not any(x.subjects for x in places)
        and all(
            roles.get(x) in own
            for law in laws
            for x, own in zip(law.parameters, law.law.forms[0].roles, strict=False)
        )
    ):
        return None  # each argument has its usual role
    said = cues.SPELLING_OUT.search(sentence.text)
    if not said and any("sd)" in x.declaration for x in reading.notes.offered):
        said = cues.SPREAD.search(
            cues.ROLE_BEFORE.sub(
                "", cues.ROLE_AFTER.sub("", sentence.text.replace("⟪", "⟦").replace("⟫", "⟧"))
            )
        )
    return said[0] if said else None


def _is_usual(reading: Reading, laws: Sequence[Written], places: Sequence[Place]) -> bool:
    """Whether the density that is spelled out beside a law is the one that it has by default."""
    formulas = [x.head for x in places if not (x.links or variable_name(x.head) or call_of(x.head))]
    if len(laws) != 1 or len(formulas) != 1 or not all(map(name_of, laws[0].parameters)):
        return False
    law, names = laws[0].law, [spell(x) for x in laws[0].parameters]
    points = {x.key for _, x in names_in(formulas[0])} - {*names, "e", r"\pi", r"\Gamma"}
    if len(points) != 1 or law.spread or law.family.shaped_like is not None:
        return False
    own = [Var(x, domain) for x, domain in zip(names, law.family.parameters.values(), strict=False)]
    x, reader = Var(points.pop(), law.family.support), reader_for(reading.page, reading.place)
    with suppress(*UNREAD):
        value = reader.binding({y.name: y for y in (x, *own)}).term(formulas[0])
        return bool(
            prove(Claim(law.member(law.forms[0], *own).at(x), "propto", value, variables=(x,)))
        )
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
    names = (
        [x.name for x in quantities(reading.claim.left, reading.claim.right)]
        if reading.claim
        else []
    )
    is_lawful = any(x.words.startswith("the law at") for x in reading.notes.used)
    return is_lawful and reading.place.is_lone and not unread(reading) and symbols.issuperset(names)


def of_role(reading: Reading) -> Iterator[Doubt]:
    """A statement may be no claim that an identity holds."""
    place, notes = reading.place, reading.notes
    given = (f"given {place.statement.span.text}",)
    if place.role is Role.QUOTED:
        yield Doubt("the text does not claim it", Weight.TOTAL)
    yield from _objectives(reading.claim, notes) if reading.claim else ()
    if words := unread(reading):
        weight = Weight.TOTAL if place.is_inline or _is_lawful(notes) else Weight.SLIGHT
        yield Doubt(f"the text around it was not understood ({words})", weight)
    if (
        not place.is_lone
        or place.links[0].sign != "="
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
    for side, other in ((claim.right, claim.left), (_varying(claim), claim.right)):
        known = {x.name for x in other.free} | notes.explained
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
    if lone := one_sided(claim, notes)[:3]:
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
    setting = place.wording.sentence.setting
    for key, how in standing.items():
        for x in page.mentions.of(key, place):
            if reading.notes.is_derived and not _is_strange((x := x.beside()).grade, x.word):
                continue
            if weight := _WEIGHTS[how][x.sentence not in setting][x.grade - 1]:
                where = f"{unicode(key)} at line {page.places[x.position].line}"
                yield Doubt(f'what "{x.word}" says of {where} was not understood', weight)
    remarks = (x for x in cues.REMARK.findall(_rows(place)) if cues.REMARK_WORDS.search(x))
    grade, said = max([*(x.graded for x in setting), *map(vocabulary.graded, remarks)])
    if (
        heading := page.mentions.headings.get(place.passage)
    ) and heading.grade is Grade.RESTRICTING:
        grade, said = heading.graded
    kinds = set(standing.values())
    is_unexplained = place.is_lone and "free" in kinds and "defined" not in kinds
    if not kinds:
        others = (
            cues.OTHER_ARITHMETIC.search(_less_habits(x.text))
            for x in page.places.around(place.wording.sentence)
        )
        other = next(filter(None, others), cues.SCALED.search(_rows(place)))
        grade, said = (Grade.RESTRICTING, other[0]) if other else (Grade.PLAIN, "")
    if reading.notes.is_derived and cues.OPTIMISING.fullmatch(said):
        return  # it says what the formula is for
    if (grade is Grade.RESTRICTING and kinds != {"declared"}) or (
        grade is Grade.UNKNOWN and is_unexplained and not reading.notes.is_derived
    ):
        yield Doubt(f'it may rest on what the text says ("{said}")', Weight.SLIGHT)


def _is_strange(grade: Grade, word: str) -> bool:
    """Whether a word may be more than a name for what the page's laws make of a symbol."""
    is_unknown = vocabulary.unfamiliar(word) and not vocabulary.is_of_the_trade(word)
    return (grade is Grade.RESTRICTING and not cues.OPTIMISING.fullmatch(word)) or bool(is_unknown)


def _less_habits(words: str) -> str:
    return reduce(lambda rest, habit: habit[0].sub(" ", rest), cues.HABITS, words)


def _rows(place: Place) -> str:
    """The source of the statement, to the end of its last line."""
    span = place.statement.span
    limit = place.formula.span.end if place.formula else span.end
    newline = span.source.text.find("\n", span.end, limit)
    stop = newline if newline >= 0 else limit
    return span.source.text[max(span.start, stop - 2000) : stop]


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
