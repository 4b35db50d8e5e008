"""Means under a page's q, and the best factor for one variable given the others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from derive.bayes import Bernoulli, Categorical, ModelError, Normal, expectations
from derive.bayes.expectations import Random
from derive.bayes.family import product_over, variable_of
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import engine, laws, premises
from derive.check.elaborate.abstraction import outside
from derive.check.elaborate.reader import Reader
from derive.check.errors import Malformed, NotRead
from derive.check.notation.names import (
    calls_in,
    density_of,
    name_of,
    names_in,
    sides_of,
    unbold,
)
from derive.check.page.approximations import Approximant, is_q, q_call, subject_of
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    At,
    Index,
    Indicator,
    Power,
    ShapeError,
    Stack,
    Term,
    Var,
    multiply,
    subterms,
)
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode

Average = Callable[[Callable[[Reader], Term]], Term]
INDEPENDENT = Assumption("the factors of q as independent", basis=Support.DEFAULT)


def known(reader: Reader) -> Mapping[str, Approximant]:
    if reader.approximants is not None:
        return reader.approximants
    if (mark := ("q", reader.place)) not in (memo := reader.page.memo):
        memo[mark] = reader.page.approximations.at(reader.place)
    return memo[mark]  # type: ignore[return-value]


def key_of(reader: Reader, node: t.Node) -> str:
    """That of **z** is z, where the model draws the zᵢ."""
    key = reader.key(node) or ""
    own = (x for x in (key, unbold(key), unbold(key).lower()) if x in known(reader))
    return next(own, None) or reader.model.sample(key) or key


def density(reader: Reader, call: t.Node) -> Term | None:
    """q at its own variables, where each has a named law."""
    own = q_call(call)
    points = sides_of(own)[0] if own else ()
    found = [known(reader).get(key_of(reader, x)) for x in points]
    if not (own and all(x and x.law and x.place is not reader.place for x in found)):
        return None
    values = []
    for factor in dict.fromkeys(filter(None, found)):
        head = subject_of(factor.place.head)
        is_other = head and name_of(head.head) != name_of(own.head) and len(head.arguments) == 1
        if (is_other and head and head.head != t.Symbol("q") != own.head) or not factor.law:
            return None
        name = name_of(points[0]) if len(points) == 1 else None
        if name and name.parts and factor.points[0] != points[0]:
            return None
        asked = {x for node in points for x in reader.term(node).free}
        for point, law in laws.named_as(_outside(reader), factor.law, factor.place):
            loose = [x for x in point.free if isinstance(x, Index) and x not in asked]
            values.append(product_over(law.at(point), loose))
        _explain(reader, factor)
    return multiply(*values)


def _outside(reader: Reader) -> Reader:
    return changed(reader, varying=frozenset())


def _explain(reader: Reader, factor: Approximant) -> None:
    place = factor.place
    reader.notes.explained.update(*map(place.mentions, (*factor.points, *factor.parameters)))
    if factor.parameters and place is not reader.place:
        shown = ", ".join(unicode(spell(x)) for x in factor.points)
        reader.notes.use(f"the q of {shown} at line {place.line}", Support.DEFAULT)


def _named(reader: Reader, below: t.Node | None, given: Sequence[t.Node]) -> list[str] | None:
    """The variables that a subscript says to average over. None if it speaks of no q."""
    factors, head = known(reader), subject_of(reader.place.head)
    own = {key_of(reader, x) for x in sides_of(head)[0]} if head else set()
    others = [x for x in factors if x not in own]
    if isinstance(below, t.Relation) and below.signs == (r"\sim",):
        below = below.members[1]
    if below is None:
        return [x for x in others if factors[x].is_q != bool(given)]
    if isinstance(below, t.Subscript) and is_q(below):
        return _named(reader, below.index, ()) or others
    if is_q(below):
        return others
    if isinstance(below, t.Negative | t.Relation):
        left = [key_of(reader, x) for x, _ in names_in(below)] if not own else []
        return [x for x in others if x not in left] if own or {*left} <= {*factors} else None
    calls = [x for x in calls_in(below) if q_call(x) or density_of(x)]
    nodes = [x for call in calls for x in sides_of(call)[0]] or sides_of(below)[0]
    is_posterior = any(map(density_of, calls)) or (not calls and sides_of(below)[1])
    keys: list[str] = []
    for node in nodes:
        if isinstance(node, t.Subscript) and isinstance(node.index, t.Negative):
            keys += others if own else (_named(reader, node.index, ()) or [""])
        else:
            keys.append(key_of(reader, node))
    is_meant = all(x in factors and not (is_posterior and factors[x].is_q) for x in keys)
    is_prior = any(density_of(x) and not x.is_conditional for x in calls)
    return keys if is_meant and not is_prior else None


def operator(
    reader: Reader, arguments: Sequence[t.Node], below: t.Node | None, given: Sequence[t.Node]
) -> Average | None:
    """Once a page has a q for a variable, that is what its means are taken under."""
    if not known(reader) or not (keys := _named(reader, below, given)):
        return None
    inner, model, notes = _outside(reader), reader.model, reader.notes
    aside = inner.aside()
    try:
        contained = {x.name for x in quantities(*map(aside.term, arguments))}
    except (Malformed, ShapeError) as error:
        raise NotRead(f"what it is the mean of can't be read: {error}") from None
    if contained.isdisjoint(keys):
        return None
    if not any(known(reader)[x].parameters for x in keys if x in contained) and (
        aside.notes.unknown
        or not (reader.approximants or contained.intersection(keys) <= {*model.of})
    ):
        raise NotRead("it may be a mean under q, which has no named law here")
    _check_name(reader, below, contained.intersection(keys))
    is_open = below is None or is_q(below)
    kept = {reader.place.key(x) for x in outside(reader.goal)} if reader.goal else set()
    head = subject_of(reader.place.head)
    kept |= {key_of(reader, x) for x in sides_of(head)[0]} if head else set()
    latent = (x for x in contained - {*keys} - kept if x in model.of and model.descendants([x]))
    if is_open and any(latent):
        raise NotRead("not all that it holds has a q")
    # A symbol that is averaged away may have a q that was not read.
    shown = {key for x in arguments for key in reader.place.mentions(x)} & contained
    kept |= {*(reader.place.mentions(reader.goal) if reader.goal else ()), *keys}
    is_bare = (
        below is None and not (head or reader.approximants) and contained & {*keys} & {*model.of}
    )
    if is_bare or not shown <= kept | model.symbols:
        notes.doubt("it may be a mean under another law than q", Weight.SLIGHT)
    return lambda of: mean(reader, of(inner), keys)


def _check_name(reader: Reader, below: t.Node | None, keys: Collection[str]) -> None:
    heads = [x.head for x in calls_in(below) if is_q(x.head)] if below else []
    q = below if below and is_q(below) else next(iter(heads), None)
    if any(reader.page.approximations.is_rival(q, known(reader)[x], reader.place) for x in keys):
        raise NotRead("the page has more than one q for it")


def mean(reader: Reader, term: Term, keys: Collection[str]) -> Term:
    factors, found = known(reader), dict[Approximant, list[Random]]()
    contained, outer = [term], changed(_outside(reader), bound={})
    while new := [
        factors[x.name]
        for x in quantities(*contained)
        if x.name in keys and factors[x.name] not in found
    ]:
        for factor in dict.fromkeys(new):
            is_chain = _is_chain(reader, factor)
            found[factor] = [replace(x, is_chain=is_chain) for x in _randoms(outer, factor, term)]
            contained += [y for x in found[factor] if x.law for y in x.law.arguments]
    randoms = [x for each in found.values() for x in _together(each, term, keys)]
    if len(found) > 1:
        reader.notes.used[INDEPENDENT] = None
    facts = premises.so_far(reader)
    try:
        value, conditions = expectations.mean(term, randoms, facts)
    except ModelError as error:
        raise NotRead(str(error)) from None
    if value.depends_on(*(y.variable for x in randoms for y in (x, *x.partners))):
        raise NotRead("this mean under q is out of reach")
    if any(x.is_chain for x in randoms):
        reader.notes.doubt("q may part the neighbours of the chain, or tie their moments")
    if any(x.partners for x in randoms):
        reader.notes.doubt("the joint q may be a product of factors")
    reader.notes.explained.update(x.name for x in value.free if "[" in x.name)
    reader.notes.conditions += conditions
    reader.notes.is_derived = True
    for condition in conditions:
        reader.notes.use(str(condition))
    return value


def _together(own: Sequence[Random], term: Term, keys: Collection[str]) -> list[Random]:
    """The real variables of one unnamed factor are averaged at once, and have covariances."""
    unnamed = [x for x in own if x.law is None and term.depends_on(x.variable)]
    if not unnamed[1:]:
        return [x for x in own if x.variable.name in keys]
    if not all(
        x.variable.domain == "real" and x.point is x.own and x.variable.name in keys
        for x in unnamed
    ):
        raise NotRead("it is a mean under a joint q that has no name")
    first, *others = sorted(unnamed, key=lambda x: not isinstance(x.own, At))
    return [replace(first, partners=tuple(others))]


def _is_chain(reader: Reader, factor: Approximant) -> bool:
    """Whether the model ties its neighbours together, and q gives no law that would part them."""
    drawn = reader.model.of.get(factor.keys[0])
    return bool(drawn and drawn.is_lagged and not (factor.law or factor.moments or factor.kernel))


def _randoms(reader: Reader, factor: Approximant, term: Term) -> Iterator[Random]:
    page, (key, *_) = reader.page, factor.keys
    is_named = not page.has_failed(factor.place) and f"q {key}" not in reader.unfolding
    is_named = is_named and (not factor.is_implicit or reader.opens(factor))
    reader = changed(reader, unfolding=reader.unfolding | {f"q {key}"})
    if factor.law and is_named:
        _explain(reader, factor)
        yield from (Random(*pair) for pair in laws.named_as(reader, factor.law, factor.place))
    elif factor.moments:
        _explain(reader, factor)
        centre, spread = map(reader.term, factor.moments)
        point = reader.term(factor.points[0])
        yield Random(point, Normal(centre, spread), is_partial=True)
    elif factor.kernel and is_named:
        _explain(reader, factor)
        point = reader.term(factor.points[0])
        kernel = reader.member(factor.kernel, factor.place)
        if not (isinstance(point, Var) and (found := engine.recognised(reader, kernel, point))):
            raise NotRead(f"the q of line {factor.place.line} is no known law")
        reader.notes.conditions += found[0][1].conditions
        yield Random(point, engine.plain_law(found[0][1]))
    elif factor.chance and factor.value and is_named:
        _explain(reader, factor)
        point, chance = reader.term(factor.points[0]), reader.term(factor.chance)
        k = next((x for x in chance.free if x.name == spell(factor.value)), None)
        if factor.value == t.Numeral(1):
            yield Random(point, Bernoulli(chance))
        elif isinstance(k, Index) and isinstance(chance, At) and variable_of(chance).plates:
            yield Random(point, Categorical(At(chance.base, *chance.indices[:-1])))
        elif isinstance(k, Index):
            yield Random(point, Categorical(Stack(chance, k)))
        else:
            raise NotRead(f"the values of {spell(factor.points[0])} are not known")
    else:
        for key in factor.keys:
            if not isinstance(point := member_of(reader, key, factor), Var | At | Power):
                raise NotRead(f"{unicode(key)} is no variable")
            yield Random(point, None, values_of(Random(point).variable, term))


def member_of(reader: Reader, key: str, factor: Approximant) -> Term:
    """The variable, or its member if that is how it is drawn."""
    node = factor.points[factor.keys.index(key)]
    point = reader.term(node)
    drawn = reader.model.of.get(key)
    if isinstance(point, Var) and drawn and name_of(own := drawn.subject(key)):
        is_local = point.plates or point.domain != "real" or not point.is_scalar
        is_member = (is_local and point.domain != "real") or point.plates or drawn.is_lagged
        return reader.term(own) if is_member or factor.keys[1:] else point
    return point


def values_of(z: Var, term: Term) -> Term | None:
    """How many values a label has, by what it picks from."""
    if z.domain == "binary":
        return ONE + ONE
    picks = (x for x in subterms(term) if isinstance(x, At))
    sizes = (
        size
        for x in picks
        for place, size in zip(x.indices, x.axes, strict=False)
        if place.depends_on(z)
    )
    events = (x.args for x in subterms(term) if isinstance(x, Indicator) and x.label == "=")
    ends = (k.last for own in events if own[0].depends_on(z) for k in own if isinstance(k, Index))
    return next(chain(sizes, ends), None) if z.domain == "natural" else None
