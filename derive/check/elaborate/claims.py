"""What a link claims: an equality, a proportionality in its own variables, or a law.

Each kind of link is two members and a sign. Called with a reader, it gives their claim.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.bayes.family import product_over
from derive.check import cues
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import (
    atoms,
    densities,
    expressions,
    laws,
    parameters,
    subscripts,
)
from derive.check.elaborate.orders import is_optimum, optimum, same_optimum
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import NotRead
from derive.check.notation.laws import written
from derive.check.notation.names import (
    PROPTO,
    SIM,
    Name,
    call_of,
    density_of,
    event_of,
    has_density,
    is_greek,
    items,
    listed,
    name_of,
    names_in,
    operands,
    sides_of,
    unsigned,
    variable_name,
)
from derive.check.notation.shorthand import written_out
from derive.check.notation.spelling import CONSTANTS, word
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    At,
    Derivative,
    Index,
    Indicator,
    Integral,
    Term,
    Var,
    multiply,
    subterms,
    unfold,
)
from derive.terms.claim import Claim
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode

ANY_LAW = Assumption("the product and sum rules alone", "densities", Support.DEFAULT)
_DROPPED = (
    Assumption("a constant term dropped", "dropped"),
    Assumption("a constant factor dropped", "dropped"),
)


@dataclass(frozen=True)
class Equality:
    """=, or ∝, or = up to a constant."""

    left: t.Node
    sign: str
    right: t.Node

    def __call__(self, reader: Reader) -> Claim:
        head = reader.place.head
        if (
            isinstance(self.left, t.Big)
            and isinstance(self.right, t.Big)
            and is_optimum(self.left)
            and is_optimum(self.right)
        ):
            return same_optimum(reader, self.left, self.right)
        if isinstance(self.left, t.Big) and is_optimum(self.left) and not reader.abstract:
            return compared(optimum(reader, self.left), reader.member(self.right))
        if reader.abstract:
            return self._as_written(reader)
        if has_density(self.left) and has_density(self.right) and reader.model.factors:
            reader = changed(reader, opaque=bool(reader.notes.choose(ANY_LAW)))
        sides = [written_out(less_constant(reader, side)) for side in (self.left, self.right)]
        pair = [law for side in sides if (law := written(side, drawn=True)) and not law.points]
        if len(pair) == 2 and not subjects_of(head):
            return compared(*laws.at_any_point(reader, pair)[1])
        relation = self._relation(reader)
        is_exact, varying = relation == "=", tuple[t.Node, ...]()
        if not is_exact:
            varying = _value(reader, head) or _variables(reader, head) or _points(sides)
        for node in varying:
            if (name := variable_name(node)) and reader.definitions(name.key):
                reader = reader.holding(
                    node if name_of(node) else node.children[0], reader.plain(name)
                )
        sums = (x for side in sides for x in side.walk() if isinstance(x, t.Addition))
        is_mixture = relation != "offset" and any(map(has_density, sums))
        keys = frozenset(() if is_mixture else (reader.key(node) or "" for node in varying))
        reader = changed(_abbreviating(reader, *sides), point=subjects_of(head), varying=keys)
        claim = compared(*(reader.member(side) for side in sides))
        if is_exact:
            is_cut = density_of(self.left) and _is_cut(claim.left) and not _is_cut(claim.right)
            if is_cut and (asked := densities.ask(reader, *sides_of(self.left))) and asked.hidden:
                reader.notes.doubt("the formula may be for a part of the range", Weight.TOTAL)
            return _antiderivative(reader, sides, claim)
        if not claim.left.is_scalar:
            raise NotRead("∝ between vectors or matrices is out of reach")
        variables = variables_of(reader, varying) if varying else _shared(reader, claim)
        if [spell(x) for x in varying[:1]] == [r"\theta"] and variables[0] not in claim.free:
            greek = (x for x in quantities(claim.left, claim.right) if is_greek(t.Symbol(x.name)))
            variables = tuple(greek) or variables
            reader.notes.doubt(
                "θ may stand for other parameters than these", Weight.FIRM, "propto in ..."
            )
        own = (x for each in variables for x in (each, *quantities(each)))
        if claim.free and not any(x in claim.free for x in own):
            raise NotRead(f"neither side holds {variables[0]}", wanted=["propto in ..."])
        return replace(
            claim, relation="offset" if relation == "offset" else "propto", variables=variables
        )

    def _as_written(self, reader: Reader) -> Claim:
        sides = [written_out(less_constant(reader, side)) for side in (self.left, self.right)]
        relation, head = self._relation(reader), reader.place.head
        varying = _variables(changed(reader, abstract=None), head) if relation != "=" else ()
        varying = tuple(
            x.base if isinstance(x, t.Superscript) and not name_of(x) else x for x in varying
        )
        reader = replace(atoms.entering(reader, sides, varying), point=subjects_of(head))
        claim = compared(*(reader.member(side) for side in sides))
        if relation == "=":
            return atoms.following(reader, claim)
        if not claim.left.is_scalar:
            raise NotRead("∝ between vectors or matrices is out of reach")
        variables = atoms.varying(varying)
        if not (variables and claim.left.depends_on(*variables)):
            return claim  # it holds if nothing was dropped after all
        return replace(
            claim, relation="offset" if relation == "offset" else "propto", variables=variables
        )

    def _relation(self, reader: Reader) -> str:
        place, notes = reader.place, reader.notes
        sides = [less_constant(reader, side) for side in (self.left, self.right)]
        if sides != [self.left, self.right] and not (
            isinstance(place.head, t.IntegralSign) and place.head.below is None
        ):
            pairs = zip(sides, (self.left, self.right), strict=True)
            return (
                "offset"
                if any(isinstance(b, t.Addition) and a != b for a, b in pairs)
                else "propto"
            )
        if self.sign == PROPTO and _logarithm_of(place.head):
            if not all(map(reader.scope.declares, place.keys(subjects_of(place.head)))):
                notes.doubt("∝ on a logarithm may drop both a term and a factor", Weight.SLIGHT)
            return "propto" if notes.rival("∝ as up to a factor") else "offset"
        if self.sign in (PROPTO, SIM):
            return "propto"
        said = [*(x.text for x in place.wording.sentence.setting), *cues.REMARK.findall(place.rows)]
        is_dropping = place.passage in reader.page.topics.dropping
        is_dropping = is_dropping or any(map(cues.DROPPING.search, said))
        *scale, last = (
            place.head.factors if isinstance(place.head, t.Juxtaposition) else [place.head]
        )
        is_symbol = name_of(last) and all(isinstance(x, t.Numeral) for x in scale)  # m, or 2m
        is_exact = is_symbol or reader.page.is_set(place)
        return ("=", "offset", "propto")[
            notes.choose(*_DROPPED) if is_dropping and not is_exact else 0
        ]


@dataclass(frozen=True)
class Follows:
    """`left`, a variable or a function of one, follows the law on the right."""

    left: t.Node
    sign: str
    right: t.Node

    def __call__(self, reader: Reader) -> Claim:
        subjects, given = sides_of(self.left)
        if self.sign != SIM or call_of(self.left):
            return Equality(self.left, self.sign, self.right)(reader)
        subjects = tuple(_recast(reader, x) for x in subjects)
        given = tuple(map(_observed, given))
        are_variables = all(map(variable_name, subjects))
        if not (are_variables and densities.ask(reader, subjects, given)):
            named = written(self.right, drawn=True) if len(subjects) == 1 else None
            if named and (claim := expressions.follows(reader, subjects[0], given, named)):
                return claim
            if not are_variables:
                raise NotRead("the law of this expression is out of reach")
            raise NotRead(
                "no model that is stated gives this law",
                wanted=[rf"given {spell(subjects[0])} \sim ..."],
            )
        if not (pairs := laws.named(reader, self.right, subjects, drawn=True)):
            raise NotRead(f"the law {spell(self.right)} is not known", self.right.span)
        asked = {free for node in subjects for free in reader.term(node).free}
        members = [x for p, _ in pairs for x in p.free if isinstance(x, Index) and x not in asked]
        value = product_over(multiply(*(law.at(point) for point, law in pairs)), members)
        varying = frozenset(reader.key(node) or "" for node in subjects)
        truth = densities.of(changed(reader, varying=varying), subjects, given)
        return Claim(truth, "propto", value, variables=variables_of(reader, subjects))


@dataclass(frozen=True)
class NotDefining:
    """An equation, read as if it did not define the function of that `key`."""

    left: t.Node
    sign: str
    right: t.Node
    key: str

    def __call__(self, reader: Reader) -> Claim:
        call, reader = call_of(self.left), changed(reader, unfolding=reader.unfolding | {self.key})
        if call is None:
            raise NotRead("it is no function")
        return compared(reader.term(call), reader.member(self.right))


@dataclass(frozen=True)
class OneParameter:
    """The claim of a law, cut down to its kth parameter. `right` stands in for its `part`."""

    left: t.Node
    sign: str
    right: t.Node
    law: Follows
    part: t.Node
    k: int

    def __call__(self, reader: Reader) -> Claim:
        def edited(node: t.Node) -> t.Node:
            return self.right if node is self.part else node.map(edited)

        law, truth = self.law, parameters.derived_laws(reader, self.left)
        old, new = (
            list(parameters.side_by_side(reader, law.left, law.sign, right, truth))
            for right in (law.right, edited(law.right))
        )
        if (
            self.sign != "="
            or not new
            or any(a != b for k, (a, b) in enumerate(zip(old, new, strict=False)) if k != self.k)
        ):
            raise NotRead("more than that parameter has changed")
        return compared(*new[self.k][1:])


def _observed(node: t.Node) -> t.Node:
    """The y = 4 of θ | y = 4, as it would stand in p(θ | y = 4)."""
    event = event_of(node)
    is_datum = event and isinstance(event[0], t.Symbol) and isinstance(event[1], t.Numeral)
    return node.body if is_datum and isinstance(node, t.Bracket) else node


def _recast(reader: Reader, node: t.Node) -> t.Node:
    """η, after η = 1/τ², as that power of the model's τ."""
    key = reader.key(node) or ""
    for entry in reader.definitions(key)[:1] if key not in reader.model.of else ():
        (value,) = listed([entry.value])
        if entry.left == node and reader.key(value) in reader.model.of:
            return value
    return node


def _abbreviating(reader: Reader, left: t.Node, right: t.Node) -> Reader:
    """In a chain, a letter with no meaning may stand for the term whose place it takes, if each
    other term keeps its symbols."""
    if reader.place.is_short or not (
        isinstance(left, t.Addition) and isinstance(right, t.Addition)
    ):
        return reader
    keys_in, pairs = reader.place.mentions, zip(left.terms, right.terms, strict=False)
    match [(old, new) for old, new in pairs if {*keys_in(old)} != {*keys_in(new)}]:
        case [(old, (t.Symbol(key) | t.Superscript(t.Symbol(key), t.Numeral(2))) as new)] if (
            len(left.terms) == len(right.terms)
            and key not in keys_in(left)
            and keys_in(right).count(key) == 1
            and key not in reader.model.symbols
            and not (reader.scope.declares(key) or name_of(old) or isinstance(old, t.Negative))
            and reader.aside().meaning(key) is None
        ):
            reader.notes.use(
                f"{unicode(spell(new))} as short for the term in its place", Support.DEFAULT
            )
            return reader.binding({spell(new): reader.term(old)})
    return reader


def less_constant(reader: Reader, node: t.Node) -> t.Node:
    """The member less a term or a first factor that stands for any constant."""
    if isinstance(node, t.Infix) and density_of(reader.place.head):
        first, *rest = operands(node)
        is_letter = spell(first) in ("c", "C", "K") and not reader.scope.declares(spell(first))
        is_new = spell(first) not in reader.model.symbols and (
            is_letter or word(spell(first)) in CONSTANTS
        )
        if rest and is_new and not any(first in x.walk() for x in rest):
            return t.Juxtaposition(
                tuple(t.Bracket("(", x, span=x.span) for x in rest), span=node.span
            )
    if not isinstance(node, t.Addition):
        return node

    def is_constant(term: t.Node) -> bool:
        name = name_of(term.body if isinstance(term, t.Negative) else term)
        if name is None or reader.scope.declares(name.key) or reader.definitions(name.key):
            return False
        head = reader.place.head
        is_open = (
            ((reader.abstract or not reader.place.is_short) and not isinstance(term, t.Negative))
            or _logarithm_of(head)
            or (isinstance(head, t.IntegralSign) and head.below is None)
        )
        is_last = term is node.terms[-1] and not (reader.abstract and name.parts)
        lettered = name.base in ("C", "c") and is_last and is_open and not _is_used(reader, name)
        if lettered:
            reader.notes.use(f"{name.key} as any constant", Support.DEFAULT)
        return word(name.base) in CONSTANTS or bool(lettered)

    kept = tuple(term for term in node.terms if not is_constant(term))
    if not kept or kept == node.terms:
        return node
    return kept[0] if len(kept) == 1 else replace(node, terms=kept)


def _is_used(reader: Reader, name: Name) -> bool:
    """Whether the letter stands in the chain other than as a last term."""
    ends = (x.terms[:-1] if isinstance(x, t.Addition) else (x,) for x in reader.place.members)
    return any(own == name for part in ends for x in part for _, own in names_in(x) if x.children)


def _logarithm_of(head: t.Node) -> t.Node | None:
    """The p(θ | y) in log p(θ | y), or the ℓ(θ) that stands for such a logarithm."""
    match head := unsigned(head):
        case t.Juxtaposition((t.Numeral(), t.Apply("log") as scaled)):  # as −2 log p is
            head = scaled
    if isinstance(head, t.Apply) and head.name == "log":
        return call_of(head.arguments[0]) and head.arguments[0]
    call = call_of(head)
    return head if call and spell(call.head) in (r"\ell", "l", r"\mathrm{LL}") else None


def subjects_of(head: t.Node) -> tuple[t.Node, ...]:
    """What the head is a density, a law or a function of."""
    call = call_of(_logarithm_of(head) or head)
    if call and (law := written(call)):
        return law.points
    if call or isinstance(head, t.Series):
        subjects = sides_of(call or head)[0]
        return subjects if all(map(variable_name, subjects)) else ()
    return ()


def _variables(reader: Reader, head: t.Node) -> tuple[t.Node, ...]:
    """The variables of ∝: as declared, or left of the bar, or a likelihood's parameters."""
    if reader.scope.propto:
        return reader.scope.propto
    near = reader.page.places.around(reader.place.wording.sentence)[-2:]
    if said := next(filter(None, (cues.VARYING.search(x.text) for x in near[::-1])), None):
        return tuple(
            x
            for slot in cues.SLOT.findall(said[1])
            for x in items(reader.page.places[int(slot)].head)
        )
    model, subjects = reader.model, subjects_of(head)
    unknowns = tuple(x for x in subjects if model.descendants([reader.key(x) or ""]))
    if unknowns:  # the others are data, unless they are Greek or have a posterior
        is_result = any(x.is_result for x in model.factors)
        unknowns = tuple(x for x in subjects if x in unknowns or is_greek(x) or is_result)
    call = density_of(_logarithm_of(head) or head)
    if call and not unknowns and not any(map(is_greek, subjects)):
        given = tuple(x for x in sides_of(call)[1] if variable_name(x))
        drawn = tuple(x for x in given if reader.key(x) in model.of)
        unknowns = drawn or tuple(filter(is_greek, given))
        if given and not unknowns:
            declaration = f"propto in {', '.join(map(spell, given))}"
            return (
                given
                if reader.notes.rival("∝ in the conditions", declaration=declaration)
                else subjects
            )
    declaration = f"propto in {', '.join(map(spell, subjects))}"
    if unknowns in ((), subjects) or reader.notes.rival("∝ in the data", declaration=declaration):
        return subjects
    return unknowns


def _value(reader: Reader, head: t.Node) -> tuple[t.Node, ...]:
    """p(z = k | x) is a function of k, where z is hidden."""
    events = map(event_of, sides_of(head)[0] if density_of(head) else ())
    hidden = (x for x in events if x and reader.key(x[0]) in reader.model.parents)
    return () if reader.scope.propto else tuple(k for _, k in hidden if isinstance(k, t.Symbol))


def _is_cut(term: Term) -> bool:
    return any(isinstance(x, Indicator) and x.label != "=" for x in subterms(unfold(term)))


def _points(sides: Sequence[t.Node]) -> tuple[t.Node, ...]:
    """Where a side is one named density, it is a function of its point."""
    return tuple(
        x for side in sides if (law := written(side)) for x in law.points if variable_name(x)
    )


def variables_of(reader: Reader, nodes: Sequence[t.Node]) -> tuple[Term, ...]:
    found: list[Term] = []
    for node in nodes:
        name = variable_name(node)
        name = Name(sample) if name and (sample := reader.model.sample(name.key)) else name
        term = unfold(subscripts.symbol(reader, name)) if name else None
        if term is None or not isinstance(term, Var | At):
            inner = quantities(term) if term is not None else []
            if len(inner) != 1:
                raise NotRead(f"{spell(node)} is not a variable", node.span)
            term = inner[0]
        found.append(term)
    return tuple(dict.fromkeys(found))


def _shared(reader: Reader, claim: Claim) -> tuple[Term, ...]:
    """With no variables named, the unknowns of the model; or else all that both sides hold."""
    model, variables = reader.model, quantities(claim.left, claim.right)
    unknowns = [x for x in variables if x.name in model.of and model.descendants([x.name])]
    shared = [x for x in variables if x in claim.left.free and x in claim.right.free]
    words = "nothing says in which variables this is proportional"
    if not (unknowns or shared):
        raise NotRead(words, wanted=["propto in ..."])
    if len(unknowns or shared) > 1:
        reader.notes.doubt(words, Weight.FIRM, "propto in ...")
    return tuple(unknowns or shared)


def _antiderivative(reader: Reader, sides: Sequence[t.Node], claim: Claim) -> Claim:
    """∫ f dx = F(x), with no limits and x on the other side, says that F′ = f."""
    for node, own, other in zip(
        sides, (claim.left, claim.right), (claim.right, claim.left), strict=True
    ):
        signs = (x for x in node.walk() if isinstance(x, t.IntegralSign) and not x.below)
        open_ = {spell(x.variable) for x in signs if x.variable}
        for part in (x for x in subterms(own) if isinstance(x, Integral)) if open_ else ():
            if part.variable.name in open_ and other.depends_on(part.variable):
                if part is not own or not part.variable.is_scalar:
                    raise NotRead("an antiderivative within a formula is out of reach", node.span)
                if not has_density(sides[0]):
                    return compared(part.body, Derivative(other, part.variable))
    return claim
