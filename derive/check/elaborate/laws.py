"""From a law as it is written to distributions and densities, in the form that the page means."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.bayes import ModelError, families, tidy
from derive.bayes.family import Form, Law, product_over
from derive.bayes.proving import Prover
from derive.check import cues
from derive.check.assumptions import Support, Weight
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import ANY_IDENTITY, fitted
from derive.check.errors import UNREAD, NotRead
from derive.check.notation import habits
from derive.check.notation.laws import Written, written_product
from derive.check.notation.names import (
    call_of,
    density_of,
    is_zero,
    letters,
    name_of,
    names_in,
    sides_of,
)
from derive.check.page import Page, Place
from derive.check.page.model import Factor
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    SCALAR,
    ZERO,
    At,
    Block,
    Domain,
    Filled,
    Index,
    Over,
    Power,
    Term,
    Var,
    multiply,
)
from derive.terms.nodes import need_scalars
from derive.terms.printing.names import unicode

Pairs = list[tuple[Term, Law]]


def support(written: Written | None) -> Domain | None:
    return written.law.family.support if written and not written.law.spread else None


def density(reader: Reader, written: Written) -> Term:
    """The law's density at its own point, or at the variables that the chain is about."""
    nodes = written.points or reader.point
    if not nodes or (not written.points and len(nodes) > 1 and not written.law.spread):
        raise NotRead(f"the {written.law.name} density names no point")
    pairs = distributions(reader, written, [reader.term(node) for node in nodes])
    return multiply(*(distribution.at(point) for point, distribution in pairs))


def at_any_point(reader: Reader, laws: Sequence[Written]) -> tuple[Var, list[Term]]:
    """A variable that ranges over the support of the first law, and each law's density there."""
    shapes = (reader.term(x).shape for x in laws[0].parameters if not is_zero(x))
    rows, columns = next((shape for shape in shapes if shape != SCALAR), SCALAR)
    domain = laws[0].law.family.support
    is_matrix = domain == "spd" or laws[0].law.family is families.MatrixNormal
    point = Var(r"\xi", domain, rows, columns if is_matrix else 1)
    return point, [law.at(x) for each in laws for x, law in distributions(reader, each, [point])]


def distributions(
    reader: Reader, written: Written, points: Sequence[Term], place: Place | None = None
) -> Pairs:
    """Each point with its distribution. A scalar law of a vector is that of each entry."""
    values = [ZERO if is_zero(node) else reader.term(node) for node in written.parameters]
    place, rows = place or reader.place, values[-1].shape[0]
    if written.law.name == "uniform" and _may_count(*map(spell, written.parameters)):
        is_said = any(map(cues.WHOLE.search, (x.text for x in place.wording.sentence.setting)))
        weight = Weight.BLIND if is_said else Weight.TOTAL
        reader.notes.doubt("the uniform law may be on the whole numbers", weight)
    if written.law.spread:
        pairs = _pair(reader, written, place, points, values)
    elif len(points) > 1 and written.law.name == "normal" and rows not in (ONE, points[0].shape[0]):
        pairs = [
            _single(reader, written, place, Block([[x] for x in points]), values)
        ]  # x₁, x₂ ~ N(μ, Σ)
    else:
        pairs = [_single(reader, written, place, _each(written, x, values), values) for x in points]
    for point, law in pairs:
        reader.notes.conditions += law.family.requires(*law.arguments)
        domains = zip(law.family.parameters.values(), law.arguments, strict=True)
        spreads = (x.args[0] if isinstance(x, Power) else x for y, x in domains if y == "spd")
        reader.notes.conditions += (x > 0 for x in spreads if isinstance(x, Block))
        reader.notes.conditions += law.family.restricts(point, *law.arguments)
    return pairs


def _may_count(first: str, last: str) -> bool:
    return first == "1" or (first == "0" and bool(re.fullmatch(r"[KMNn]|[2-9]|\d\d+", last)))


def _form(reader: Reader, written: Written, place: Place) -> Form:
    """The form that is stated or agreed on, or else the default. The others are its rivals."""
    law, notes = written.law, reader.notes
    if len(law.forms) == 1 and reader.page.conventions.forms(written, place).forms:
        return law.forms[0]
    if form := written.form or _form_by_mean(reader, written, place):
        if form is not law.forms[0]:
            notes.used[replace(habits.of_form(law, form), basis=Support.STATED)] = None
        return form
    shown, settled = reader.page.conventions.forms(written, place), notes.settled.get(law.name)
    named = [form for form in law.forms if habits.of_form(law, form) == settled]
    if settled and named and (settled.basis is Support.STATED or not shown.is_stated):
        notes.used[settled] = None
        return named[0]
    if not shown.forms:
        raise NotRead(
            f"what line {place.line} says of the {law.name} law's parameters is not understood"
        )
    is_open = law.arity == 1 and len({x.roles[0][0] for x in shown.forms}) > 1  # a rate or a mean
    for key in place.keys(written.parameters) if is_open and not shown.is_stated else ():
        for said in reader.page.mentions.of(key, place)[:1]:
            words = f'what "{said.word}" says of {unicode(key)} was not understood'
            notes.doubt(words, Weight.BLIND)
    options = [habits.of_form(law, form) for form in shown.forms]
    k = 0 if settled else notes.choose(*options[1:])

    if not k and shown.forms[0] is not law.forms[0]:
        notes.used[replace(options[0], basis=Support.STATED)] = None
    return shown.forms[k]


def _form_by_mean(reader: Reader, written: Written, place: Place) -> Form | None:
    """The one form that gives the mean which the passage has stated for a prior of this family."""
    said = reader.page.conventions.means.get((place.passage, written.law))
    if not said or not any(x.place is said[0] for x in reader.model.factors):
        return None
    law, inner = written.law, changed(reader.aside(), abstract=None)
    fitting: dict[tuple[object, ...], Form] = {}  # two forms may be one law
    with suppress(*UNREAD):
        mean, *values = map(inner.term, said[1])
        for form in law.forms:
            own = law.member(form, *values)
            if own.family.mean:
                gap = own.family.mean(*own.arguments) + form.shift(*values) - mean
                if tidy(gap) is ZERO:
                    fitting.setdefault((*own.arguments, form.shift(*values)), form)
    return next(iter(fitting.values())) if len(fitting) == 1 else None


def _single(
    reader: Reader, written: Written, place: Place, point: Term, values: Sequence[Term]
) -> tuple[Term, Law]:
    """The law of one variable, and the point at which its density is taken."""
    law, form = written.law, _form(reader, written, place)
    domains = list(law.family.parameters.values())
    if (
        len(values) == 2
        and domains[-1] in ("spd", "probability", "simplex")
        and domains[0] != "real"
    ):
        first = values[0]  # the types show which parameter is which
        is_chance = (
            isinstance(first, Var) and first.domain == "probability" and domains[0] == "count"
        )
        if is_chance or not first.is_scalar or first.depends_on(ANY_IDENTITY):
            values = values[::-1]
    rows, columns = point.shape
    shapes = {
        "mean": point.shape,
        "location": point.shape,
        "columns": (columns, columns),
        "df": SCALAR,
    }
    is_shaped = law.family.support in ("real", "spd") and not point.is_scalar
    if is_shaped:
        values = [
            fitted(x, shapes.get(role[0], (rows, rows)))
            for x, role in zip(values, form.roles, strict=True)
        ]
    if law.family is families.Dirichlet and values[0].is_scalar:
        values = [values[0] * Filled(1, rows)]
    if law.family is families.Categorical and isinstance(values[0], Over) and values[0].is_scalar:
        values = [values[0] * Filled(1, values[0].args[1])]  # 1/K
    if law.family is families.Categorical and not point.is_scalar:
        return point, families.Multinomial(1, *values)
    return point - form.shift(*values), law.member(form, *values)


def _pair(
    reader: Reader, written: Written, place: Place, points: Sequence[Term], values: Sequence[Term]
) -> Pairs:
    """A normal given its spread, and the spread's own law."""
    law = written.law
    assert law.spread and law.variance
    if len(points) != 2:
        raise NotRead(f"the {law.name} law is of two variables")
    (x, spread), (mean, weight, *own) = points, values
    if weight.depends_on(*own[-1].free[-1:]) or not (weight.is_scalar or spread.is_scalar):
        raise NotRead(f"this form of the {law.name} law is out of reach")
    if weight.is_scalar:  # else the shapes show which parameter is which
        reader.notes.doubt(f"authors differ on the parameters of the {law.name} law", Weight.TOTAL)
    is_covariance = not weight.is_scalar and "inverse" in law.spread.name
    if is_covariance != (_form(reader, written, place) is law.forms[1]):
        weight = families.inverted(weight)
    rest = Written(law.spread, (), written.parameters[2:])
    return [
        (x, families.Normal(mean, law.variance(weight, spread))),
        _single(reader, rest, place, spread, own),
    ]


def _each(written: Written, point: Term, values: Sequence[Term]) -> Term:
    """The member yᵢ, where the law of one is written for all of y."""
    if isinstance(point, Var) and point.plates:
        return At(point, *(Index(i, n) for i, n in zip("ijk", point.plates, strict=False)))
    is_scalar = all(x.is_scalar and not x.depends_on(ANY_IDENTITY) for x in values)
    is_vector = not point.is_scalar and point.shape[1] is ONE
    if (
        is_scalar
        and is_vector
        and not written.points
        and written.law.family is not families.Dirichlet
    ):
        return At(point, Index("i", point.shape[0]))
    return point


def named(
    reader: Reader, value: t.Node, points: Sequence[t.Node], drawn: bool, place: Place | None = None
) -> Pairs:
    """The laws of the value, where they are laws of just those points."""
    found = written_product(value, drawn)
    own = [point for law in found for point in law.points]
    if (len(found) > 1 and not own) or (
        own and sorted(map(repr, own)) != sorted(map(repr, points))
    ):
        return []
    return [
        pair
        for law in found
        for pair in distributions(
            reader, law, [reader.term(x) for x in law.points or points], place
        )
    ]


def named_as(reader: Reader, law: Written, place: Place) -> Pairs:
    """A law at its own points."""
    pairs = distributions(reader, law, [reader.term(x) for x in law.points], place)
    loose = {x for point, each in pairs for x in each.at(point).free if isinstance(x, Index)}
    if len({x.name for x in loose}) < len(loose):
        raise NotRead(f"an index has two ranges in the law at line {place.line}")
    return pairs


def of_factor(reader: Reader, factor: Factor) -> Pairs:
    """The named laws that the factor is the product of, if it is."""
    page, place = reader.page, reader.place
    slots = {*factor.place.wording.sentence.slots} - {place.position, factor.place.position}
    beside = [page.places[k] for k in sorted(slots)]
    spelled = [x for x in beside if factor.drawn and _density_in(x) and _is_about(x, factor)]
    is_usual = spelled and is_spelled_as_usual(reader, factor.written, spelled)
    for key in factor.variables:
        against = page.mentions.against(key, factor.place, place) if place.is_lone else None
        said = (against or "").lower()
        if said in reader.notes.accounted or (is_usual and cues.DENSITY.search(said)):
            against = None
        elif not (against or is_usual) and any(_is_open(page, x) for x in spelled):
            against = "density"
        altered = page.alterations.altered(key, factor.place, place)
        is_latent = altered == "censored" and altered in reader.notes.accounted
        if words := (not is_latent and altered) or against:
            reader.notes.doubt(
                f'what "{words}" means for the law at line {factor.place.line} is not understood',
                Weight.BLIND,
            )
    return named(_lagged(reader, factor), factor.value, factor.points, factor.drawn, factor.place)


def _density_in(place: Place) -> t.Node | None:
    """A formula in the running text that may spell out a density."""
    is_said = call_of(place.head) and cues.DENSITY.search(cues.SLOT.split(place.wording.lead)[-1])
    is_equated = place.is_lone and (place.is_inline if density_of(place.head) else is_said)
    return place.members[-1] if place.is_formula or is_equated else None


def _is_about(place: Place, factor: Factor) -> bool:
    """Whether it may give the density of the factor's variable, and not of another."""
    own = [x.lower() for node in sides_of(place.head)[0] for x in letters(node)[:1]]
    return not place.links or own == [x.lower() for x in letters(factor.subjects[0])[:1]]


def _is_open(page: Page, place: Place) -> bool:
    """Whether it equates a density to a formula that the law has not vouched for."""
    laws = (page.models.links.get(x) for x in place.links)
    is_stated = any(x in page.definitions.by_link for x in place.links)
    return is_stated or page.has_failed(place) or any(x and x.factor for x in laws)


def is_spelled_as_usual(reader: Reader, laws: Sequence[Written], places: Sequence[Place]) -> bool:
    """Whether the density that stands beside a law is the one that it has by default."""
    formulas = list(filter(None, map(_density_in, places)))
    if len(laws) != 1 or len(formulas) != 1:
        return False
    law, parameters = laws[0].law, laws[0].parameters
    names = {x.key for node in parameters for _, x in names_in(node)}
    points = {x.key for _, x in names_in(formulas[0])} - {*names, "e", r"\pi", r"\Gamma", "B"}
    if len(points) != 1 or law.spread or law.family.support in ("spd", "simplex"):
        return False
    domains = zip(parameters, law.family.parameters.values(), strict=False)
    own = [Var(spell(node), domain) for node, domain in domains if name_of(node)]
    x = Var(points.pop(), law.family.support)
    inner = reader.aside().binding({y.name: y for y in (x, *own)})
    with suppress(*UNREAD, ModelError):
        value = inner.term(formulas[0])
        usual = law.member(law.forms[0], *map(inner.term, parameters)).at(x)
        Prover(()).prove(usual, value, (x,))
        return True
    return False


def along(reader: Reader, factor: Factor) -> Reader:
    """A law's own index has the range of its variable, whatever others that letter has."""
    name, typed = name_of(factor.subjects[0]), reader.scope.typed(factor.variables[0])
    if not (name and typed and len(name.parts) == 1 and isinstance(name.parts[0], t.Symbol)):
        return reader
    if (letter := name.parts[0].name) in reader.bound or letter not in reader.indices:
        return reader
    if len(typed.ranges) == 1:
        last, first = (reader.size(end) for end in (typed.ranges[0].last, typed.ranges[0].first))
        return reader.binding({letter: Index(letter, last, first)})
    is_vector = typed.line.kind == "vector" and not typed.ranges and typed.is_declared
    return (
        reader.binding({letter: Index(letter, reader.size(typed.line.sizes[0]))})
        if is_vector
        else reader
    )


def _lagged(reader: Reader, factor: Factor) -> Reader:
    """A law of yₜ that holds yₜ₋₁ starts one later, unless there is a y₀ to start from."""
    reader, lags = along(reader, factor), dict[str, int]()
    values = [factor.value, *factor.points]
    for key in reader.place.mentions(factor.value):
        values += [entry.value for entry in reader.definitions(key)[:1]]
    for name in (name_of(node) for value in values for node in value.walk()):
        match name and name.parts:
            case (t.Addition((t.Symbol(letter), t.Negative(t.Numeral(lag)))),) if (
                name and name.base in factor.variables and letter in reader.scope.ranges
            ):
                origin, typed = f"{name.base}_0", reader.scope.families.get(name.base)
                has_origin = reader.scope.declares(origin) or origin in reader.model.of
                has_origin &= f"{name.base}_1" not in reader.model.of
                if not has_origin or (typed and typed.ranges[0].first == t.Numeral(0)):
                    lags[letter] = max(int(lag), lags.get(letter, 0))
    for letter, lag in lags.items():
        index = own if isinstance(own := reader.bound.get(letter), Index) else reader.index(letter)
        reader = reader.binding({letter: Index(letter, index.last, index.first + lag)})
    return reader


def member_density(reader: Reader, factor: Factor) -> tuple[Term, list[Index]]:
    """The factor of one member, and the indices that run over the members."""
    if pairs := of_factor(reader, factor):
        points = [point for point, _ in pairs]
        value = multiply(*(law.at(point) for point, law in pairs))
    elif factor.drawn:
        raise NotRead(f"the law at line {factor.place.line} is not known")
    else:
        reader = _lagged(reader, factor)
        points = [reader.term(node) for node in factor.points]
        value = changed(reader, point=factor.points).member(factor.value, factor.place)
    need_scalars("a density", value)
    loose = (free for point in points for free in point.free if isinstance(free, Index))
    return value, list(dict.fromkeys(loose))


def joint(reader: Reader, factor: Factor) -> Term:
    return product_over(*member_density(reader, factor))
