"""Unnamed densities p(A | B).

Where the page states a model, p(A | B) = ∫ Π factors d(the rest) / (the same, integrated over A).
Elsewhere only the product and sum rules are known.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.bayes import graph, moments, rules, tidy
from derive.bayes.expectations import Random
from derive.bayes.family import DISCRETE, ENDS, product_over
from derive.bayes.moments import innermost_first, inverse_of
from derive.check import cues
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import engine, laws
from derive.check.elaborate.engine import Question
from derive.check.elaborate.reader import Reader
from derive.check.errors import Malformed, NotRead
from derive.check.notation.names import (
    ORDERS,
    Name,
    call_of,
    calls_in,
    conditioned,
    density_of,
    event_of,
    has_density,
    is_hatted,
    is_operator,
    items,
    letters,
    listed,
    name_of,
    names_in,
    sides_of,
    unbold,
    variable_name,
    whole_of,
)
from derive.check.notation.spelling import MODEL_LABELS
from derive.check.page.model import Factor
from derive.check.page.places import NEAR
from derive.check.page.supports import ends_beside
from derive.check.vocabulary import Grade, lasting
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INTEGERS,
    At,
    Call,
    Derivative,
    Fact,
    Index,
    Indicator,
    Integral,
    Number,
    ShapeError,
    Sum,
    Term,
    Unknown,
    Var,
    fresh,
    lift,
    multiply,
    substitute,
)
from derive.terms.printing.names import unicode

_DIRECT = Assumption("the model's own integral", "integral", Support.DEFAULT)


def of(reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]) -> Term:
    """p(subjects | given), perhaps up to a factor that is constant in the variables of ∝."""
    given = listed(given)
    kept, bounds = bounded(reader, subjects, given)
    if bounds and not reader.opaque and ask(reader, subjects, kept):
        return _truncated(reader, subjects[0], kept, bounds)
    if not reader.opaque and (found := _of_events(reader, subjects, given)) is not None:
        return found
    if not reader.opaque and (found := _of_count(reader, subjects, given)) is not None:
        return found
    if not reader.opaque:
        subjects, inner = _samples(reader, subjects), _setting(reader, given)
        if question := ask(inner, subjects, given):
            own, others = (
                {i for x in side for i in letters(x)} & reader.indices for side in (subjects, given)
            )
            if others and not own:
                reader.notes.doubt(f"{spell(subjects[0])} may stand for one of its members")
            try:
                return _answer(inner, question)
            except (Malformed, ShapeError) as error:  # which has its alarm where it stands
                raise NotRead(f"the model can't be used, since {error}") from None
    if (
        not reader.opaque
        and len(subjects) == 1
        and (moved := _transformed(reader, subjects[0], given))
    ):
        return moved
    if (
        reader.page.topics.is_improper(reader.place)
        and (reader.place.is_lone or t.Numeral(1) in reader.place.members)
        and not reader.varying
    ):
        reader.notes.doubt(
            "the text speaks of a density that need not integrate to 1", Weight.BLIND
        )
    sides = subjects[0].members if isinstance(subjects[0], t.Relation) else subjects[:1]
    subject = spell(sides[len(sides) > 2])  # the z of z ≠ k, or of a < z < b
    reader.notes.unknown[f"the law of {unicode(subject)}"] = rf"given {subject} \sim ..."
    conditions = [_variable(reader, node) for node in _random(reader, given)]
    return rules.conditional([_variable(reader, node) for node in subjects], conditions)


def bounded(
    reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]
) -> tuple[list[t.Node], list[t.Relation]]:
    """The conditions in two lists: the others, and those that bound a subject, as z > 0 does."""
    kept, bounds = list[t.Node](), list[t.Relation]()
    for node in given:
        event, own = event_of(node), node.body if isinstance(node, t.Bracket) else node
        if (
            event
            and event[1] in (t.Numeral(0), t.Numeral(1))
            and reader.key(event[0]) not in reader.model.of
        ) and (cut := reader.page.topics.threshold(reader.key(event[0]) or "", reader.place)):
            own = cut if event[1] == t.Numeral(1) else replace(cut, signs=(ORDERS[cut.signs[0]],))
        own = (event and _censored(reader, *event)) or own
        is_bound = isinstance(own, t.Relation) and own.signs[0] in ORDERS and len(own.signs) == 1
        if isinstance(own, t.Relation) and is_bound and list(subjects) == [own.members[0]]:
            bounds.append(own)
        else:
            kept.append(node)
    return kept, bounds


def _censored(reader: Reader, seen: t.Node, value: t.Node) -> t.Relation | None:
    """What y = c says of z, where y = max(z, c) or min(z, c)."""
    place = reader.place
    for other in reader.page.places[place.passage : place.position][-NEAR:]:
        match other.members:
            case (head, t.Apply("max" | "min" as name, (a, b))) if head == seen and value in (a, b):
                sign = r"\le" if name == "max" else r"\ge"
                return t.Relation((sign,), (b if a == value else a, value))
    return None


def _truncated(
    reader: Reader, subject: t.Node, given: Sequence[t.Node], bounds: Sequence[t.Relation]
) -> Term:
    point, exact = reader.term(subject), changed(reader, varying=frozenset())
    x = Var("#x", Random(point).variable.domain)
    reader.notes.accounted.update(("truncated", "restricted", "only", "censored", "cut off"))
    factors, is_discrete = [], x.domain in INTEGERS
    for bound in bounds:
        sign, edge = bound.signs[0], reader.term(bound.members[1])
        low, high = (edge, point) if sign in (">", r"\ge") else (point, edge)
        factors.append(Indicator(low, "<" if is_discrete and sign in "<>" else "<=", high))
        if spell(subject) not in reader.bound:  # a formula for the density is for its support
            reader.notes.conditions.append(high > low if sign in "<>" else high >= low)
    value = of(exact, [subject], given) * multiply(*factors)
    if not is_discrete:
        reader.notes.use("no regard to the boundary", Support.DEFAULT)
    reader.notes.is_derived = True
    return value / moments.total(substitute(value, {point: x}), x, ()).value


def _of_events(reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]) -> Term | None:
    """A density of one member of the data and its label, which is summed over if hidden."""
    model = reader.model
    nodes = [(event_of(x) or (x, None)) for x in (*subjects, *given)]
    own = [x for x, _ in nodes[: len(subjects)]]
    if not all(name_of(x) and reader.key(x) in model.of for x in own):
        return None
    question = ask(reader, own, [x for x, _ in nodes[len(own) :]])
    labels = [
        x
        for x in (question.factors if question else ())
        if [y.law.name for y in x.written] in (["categorical"], ["Bernoulli"])
        and (
            x.variables[0] in model.parents
            or any(v and reader.key(y) in x.variables for y, v in nodes)
        )
    ]
    values = {reader.term(x): reader.term(v) for x, v in nodes if v and reader.key(x) in model.of}
    if (
        not question
        or not (labels or values)
        or not {*question.hidden} <= {x.variables[0] for x in labels}
    ):
        return None
    if not (values or question.hidden) or len(values) < sum(v is not None for _, v in nodes):
        return None
    for point, value in values.items():
        domain = getattr(getattr(point, "base", point), "domain", "real")
        if _is_outside(value, domain):
            raise NotRead(f"{value} is no value of {point}")
        if domain == "binary" and isinstance(value, Var) and value.domain != domain:
            reader.notes.conditions.append(Fact(value**2, "=", value))
            if ends_beside(reader.page.places, reader.place) not in (None, (0, 1)):
                reader.notes.doubt(f"the range of {value} is not that of the law", Weight.BLIND)
    at, keys = reader.term(own[0]), [reader.key(x) or "" for x in own]
    drawn = [x for x, _ in nodes if reader.key(x) in model.of and isinstance(x, t.Subscript)]
    places = at.indices if isinstance(at, At) else ()
    outer = changed(
        reader, bound={k: x for k, x in reader.bound.items() if not isinstance(x, Index)}
    )
    parts = [laws.member_density(outer, x) for x in question.factors]
    if (
        not (places or labels)
        or len({x.index for x in drawn}) > 1
        or any(x.is_lagged for x in question.factors)
    ):
        return None
    if any(
        [i.args for i in indices] != [i.args for i in parts[0][1]] or len(indices) != len(places)
        for _, indices in parts
    ):
        return None
    members = {
        x: substitute(value, dict(zip(indices, places, strict=True)))
        for x, (value, indices) in zip(question.factors, parts, strict=True)
    }

    def total(factors: Sequence[Factor], over: Sequence[str]) -> Term:
        value = multiply(*(members[x] for x in factors))
        for label in (x for x in labels if x.variables[0] in over):
            ((point, law),) = laws.of_factor(outer, label)
            is_binary = law["p"].is_scalar
            k = fresh(
                Index("j", 1 if is_binary else law["p"].shape[0], 1 - is_binary),
                value,
                *values.values(),
            )
            value = Sum(substitute(value, {At(point.args[0], *places) if places else point: k}), k)
        return value

    value = total(question.factors, question.hidden)
    if question.is_posterior:
        if not {*keys} <= {x.variables[0] for x in labels}:
            return None
        value /= total(question.factors, [*question.hidden, *keys])
    note_factors(reader, question.factors)
    reader.notes.is_derived = True
    return substitute(value, values)


def _of_count(reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]) -> Term | None:
    """The chance that one count is a given whole number: its density there."""
    match [event_of(x) for x in subjects]:
        case [(t.Symbol(key) as count, number)] if key not in reader.bound:
            factor = reader.model.of.get(key)
        case _:
            return None
    if not (factor and factor.subjects == (count,) and ask(reader, [count], given)):
        return None
    if [x.law.family.support in INTEGERS for x in factor.written] != [True]:
        return None
    inner, x = changed(reader, varying=frozenset()).under(count)
    notes, start = reader.notes, len(reader.notes.conditions)
    value = reader.term(number)
    is_whole = value.value % 1 == 0 if isinstance(value, Number) else _is_count(reader, value)
    if not (x.is_scalar and is_whole) or reader.model.descendants([key]):
        return None
    doubt_data(reader, factor)
    if reader.goal and has_density(reader.goal):
        notes.doubt("it may be an equation for a parameter", Weight.TOTAL)
    ((point, _),), at = laws.of_factor(inner, factor), {x: value}
    ends = ends_beside(reader.page.places, reader.place)
    if ends and ends[0] is not None and tidy(x - point) is not lift(int(ends[0])):
        notes.doubt(f"the range of {value} is not that of the law", Weight.BLIND)
    density = of(inner, [count], given)
    notes.conditions[start:] = [y.substituted(at) for y in (*notes.conditions[start:], point >= 0)]
    notes.explained.update(y.name for y in value.free)
    return substitute(density, at)


def _is_count(reader: Reader, value: Term) -> bool:
    is_whole = isinstance(value, Var) and value.is_scalar and value.domain in INTEGERS
    return is_whole and all(x.name not in reader.model.of for x in value.free)


def doubt_data(reader: Reader, factor: Factor) -> None:
    """A law with no bar may be a posterior, once the text has gone on to data."""
    if said := reader.page.alterations.posterior_since(factor.place, reader.place):
        reader.notes.doubt(f'the text speaks of "{said}", so it may be given data', Weight.BLIND)


def _is_outside(value: Term, domain: str) -> bool:
    """Whether it is a number at which a density's formula does not hold."""
    if not isinstance(value := tidy(value), Number) or domain not in ENDS:
        return False
    low, high = (x.value if isinstance(x, Number) else value.value for x in ENDS[domain])
    return not low <= value.value <= high or (domain in INTEGERS and value.value.denominator > 1)


def _transformed(reader: Reader, subject: t.Node, given: Sequence[t.Node]) -> Term | None:
    """The density of u, where u = g(x) or x = h(u) ties it one to one to a scalar of the model."""
    model, key = reader.model, reader.key(subject)
    if key is None or key in model.of or not name_of(subject):
        return None
    for equation in reader.page.equations.naming(subject, reader.place):
        nodes = {x for side in equation for x, _ in names_in(side) if reader.key(x) in model.of}
        if len(nodes) != 1 or not ask(reader, (old := [*nodes]), given):
            continue
        u = Var(rf"\square {key}", "real")
        inner, x = reader.holding(subject, u).under(old[0])
        left, right = map(inner.term, equation)
        value = inverse_of(x, left, right) if left.depends_on(x) else inverse_of(x, right, left)
        at = reader.term(subject)
        if value is not None and at.is_scalar and x.is_scalar and x.domain not in DISCRETE:
            reader.notes.use(f"{unicode(key)} as a change of variable")
            varying = frozenset([x.name] if key in reader.varying else [])
            density = of(changed(inner, varying=varying).holding(old[0], value), old, given)
            return substitute(density, {u: at}) * Call("abs", Derivative(value, u, at))
    return None


def _samples(reader: Reader, nodes: Sequence[t.Node]) -> list[t.Node]:
    keys = (reader.model.sample(spell(node)) for node in nodes)
    return [t.Symbol(key, span=x.span) if key else x for x, key in zip(nodes, keys, strict=True)]


def _variable(reader: Reader, node: t.Node) -> Term:
    if isinstance(node, t.Relation):
        return Unknown(" ".join(node.signs), *map(reader.term, node.members))
    return reader.term(node)


def _random(reader: Reader, given: Sequence[t.Node]) -> list[t.Node]:
    """The conditions, perhaps less those that stay right of the bar throughout the statement.

    The name of the one model that is at hand may go without saying. Any other condition is a rival.
    """
    calls = (call for member in reader.place.members for call in calls_in(member))
    sides = [conditioned(call.bracket.body) for call in calls if density_of(call)]
    fixed = {x for _, right in sides for x in right} - {x for left, _ in sides for x in left}
    labels = {x for x in fixed if (name := variable_name(x)) and name.base in MODEL_LABELS}
    is_rule = len(sides) > 2 or any(isinstance(x, t.IntegralSign) for x in reader.place.members)
    if not (is_rule and fixed & set(given)) or len(labels) > 1:
        return list(given)
    words = f"{', '.join(sorted(unicode(spell(x)) for x in fixed))} as known in every density"
    is_dropped = reader.notes.choose(
        Assumption(words, "fixed", Support.DEFAULT if fixed == labels else Support.RIVAL)
    )
    return [node for node in given if not (is_dropped and node in fixed)]


def _setting(reader: Reader, given: Sequence[t.Node]) -> Reader:
    """The reader for p(y | μ = 0) and p(y | μ̂)."""
    symbols, inner = reader.model.symbols, reader
    for node in given:
        if isinstance(node, t.Relation) and node.signs == ("=",):
            inner = inner.holding(node.members[0], reader.term(node.members[1]))
        elif (key := reader.key(node)) and key not in symbols:
            bare = node.base if isinstance(node, t.Superscript) and not name_of(node) else node
            for plain in sorted(x for x in symbols if is_hatted(key, x)):
                inner = inner.binding({plain: reader.term(bare)})
    return inner


def ask(reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]) -> Question | None:
    """The question to the model, if the model holds all that it names."""
    model, keys = reader.model, [reader.key(node) or "" for node in subjects]
    if (
        not all(key in model.of for key in keys)
        or (known := conditions(reader, given, keys)) is None
    ):
        return None
    if (tuple(subjects), tuple(given)) == sides_of(reader.place.head):
        known += reader.page.models.omitted.get(reader.place.position, ())
    calls = (x for member in reader.place.members for x in calls_in(member) if density_of(x))
    random = {reader.key(x) for call in calls for x in sides_of(call)[0]}
    if reader.goal is not None and all(model.of[key].is_carried for key in keys):
        parents = {x for key in keys for x in model.of[key].parents}
        known += sorted(parents.intersection(reader.place.mentions(reader.goal)) - random)
    fixed = (key for key, x in reader.bound.items() if key in model.of and not isinstance(x, Var))
    known += [key for key in fixed if key not in keys]
    wholes = (key for x, key in zip(subjects, keys, strict=True) if not isinstance(x, t.Subscript))
    keys = [*keys, *(x for key in wholes for x in model.starts(key, reader.place))]
    factors, hidden = graph.bearing(model.factors, keys, known)
    lawless = random - {*model.of, *known}
    if any(not x.parents.isdisjoint(lawless) for x in factors):
        return None  # p(y) beside p(θ), where only y | θ has a law
    left_over = [x for x in hidden if model.of[x].place.position < model.start]
    doubtful = left_over or [x for x in hidden if not reader.scope.declares(x)]
    words = f"{', '.join(map(unicode, doubtful))} as known"
    if doubtful and reader.notes.rival(words, "known"):
        factors, hidden = graph.bearing(model.factors, keys, known := known + doubtful)
    return Question(tuple(subjects), tuple(known), tuple(factors), tuple(hidden))


def conditions(
    reader: Reader, given: Sequence[t.Node], subjects: Sequence[str]
) -> list[str] | None:
    """The model's symbols that stand right of the bar. None if one of them is not understood."""
    known: list[str] = []
    for node in given:
        if (meant := _meant(reader, node, subjects)) is None:
            return None
        known += [key for key in meant if key not in subjects]
    return known


def _meant(reader: Reader, node: t.Node, subjects: Sequence[str]) -> list[str] | None:
    model, name = reader.model, variable_name(node)
    if isinstance(node, t.Relation) and node.signs != ("=",):
        return None
    found, key = model.meant(node, reader.place, subjects), reader.key(node) or ""
    if found == [key] and key not in model.of and reader.definitions(key):
        return [key, *(x.name for x in reader.term(node).free if x.name in model.of)]
    cut = reader.page.topics.threshold(unbold(key), reader.place) if found is None else None
    if cut and (reader.key(cut.members[0]) or "") in map(
        unbold, reader.place.keys(sides_of(reader.place.head)[1])
    ):
        return []  # it is a function of what is given anyway
    if found is not None or name is None:
        if name and found == [] and name.parts:
            reader.notes.doubt(f"which model {name.key} is, is not known")
        return found
    for entry in reader.definitions(key)[:1]:
        if len(parts := items(getattr(entry.value, "body", entry.value))) > 1:  # θ = (μ, σ²)
            own = [reader.key(x) or "" for x in parts]
            return own if model.symbols.issuperset(own) else None
    inside = [x.name for x in reader.term(node).free if x.name in model.symbols]
    if not reader.definitions(key) or not inside:
        return [] if reader.scope.declares(key) and not model.descendants(subjects) else None
    first = reader.plain(Name(inside[0]))
    if len(inside) > 1 or first.plates or not first.is_scalar:
        reader.notes.doubt(f"{key} may say less than the variables in it", Weight.TOTAL)
    return inside


def note_factors(reader: Reader, factors: Sequence[Factor]) -> None:
    stated = [x for x in factors if x.place.formula]
    if word := stated and reader.page.alterations.remodelled(stated, reader.place):
        reader.notes.doubt(f'the text may have gone on to another model ("{word}")', Weight.SLIGHT)
    if lines := sorted({x.place.line for x in factors if x.is_result}):
        reader.notes.giver = f"line {' with line '.join(map(str, lines))}"
    for factor in factors:
        own = [reader.page.models.links.get(x) for x in factor.place.links]
        before = [old.parents for x in own if x for old in x.earlier]
        random = factor.parents & reader.model.of.keys()
        is_turned = any(random - parents for parents in before)  # it may be a posterior
        is_open = is_turned or factor.is_result  # it may be of another example
        reader.notes.explained |= {*factor.variables, *(random if is_open else factor.parents)}
        if factor.place.formula and factor.place is not reader.place:
            reader.notes.use(f"the law at line {factor.place.line}", link=factor.place.links[0])
            wording = factor.place.wording
            grade, word = lasting(f"{cues.CLAUSE_END.split(wording.lead)[-1]}⟦⟧{wording.tail}")
            if grade is Grade.RESTRICTING and not cues.TYPING.fullmatch(word):
                reader.notes.doubt(
                    f'"{word}" may qualify the law at line {factor.place.line}', Weight.SLIGHT
                )


def doubt_independence(reader: Reader, keys: Sequence[str]) -> None:
    """Variables with laws of their own are independent, unless the text may be tying them."""
    factors = {reader.model.of[key] for key in keys}
    roots = [x for x in factors if x.parents.isdisjoint(reader.model.of) and x.place.formula]
    near = reader.page.places.around(reader.place.wording.sentence) if roots[1:] else []
    for said in filter(None, (cues.PAIRWISE.search(x.text) for x in near)):
        reader.notes.doubt(f'"{said[0]}" may leave the variables tied', Weight.BLIND)
    if len(roots) < 2 or reader.place.passage in reader.page.topics.independent:
        return
    grades = (x.place.wording.sentence.graded for x in roots)
    ties = [word for grade, word in grades if grade is Grade.RESTRICTING]
    told = [x.place.wording.sentence for x in roots]
    ties += (word for x in told if told.count(x) > 1 for word in cues.COVARIANCE.findall(x.text))
    page, place = reader.page, reader.place
    for other in page.places[place.passage : place.position][-NEAR:]:
        is_joint = sum(not other.mentioned.isdisjoint(x.variables) for x in roots) > 1
        if is_joint and other.is_lone and other.is_inline and not other.subjects:
            link = other.links[0]
            is_named = (call := call_of(other.head)) and is_operator(call.head)
            if link.sign == "=" and (is_named or link not in page.definitions.by_link):
                ties.append(other.statement.span.text)
    for words in ties[:1]:
        reader.notes.doubt(
            f'whether "{words}" ties the variables together is not understood', Weight.BLIND
        )


def _answer(reader: Reader, question: Question) -> Term:
    outside = {k: term for k, term in reader.bound.items() if not isinstance(term, Index)}
    whole = changed(reader, bound=outside)
    # The normaliser is a function of the conditions, so it is constant only if they are.
    exact = not reader.varying or bool({*reader.varying, *outside} & set(question.given))
    note_factors(reader, question.factors)
    keys = [reader.key(node) or "" for node in question.subjects]
    for node, key in zip(question.subjects, keys, strict=True):
        own = reader.model.of[key].subject(key)
        is_power = variable_name(own) == variable_name(node) and not (
            name_of(own) and name_of(node)
        )
        if own != node and is_power and reader.term(node).is_scalar:
            if name_of(own) or name_of(node):
                reader.notes.doubt(f"it may be meant as a density of {spell(own)}", Weight.TOTAL)
            inner, point = reader.under(node)  # the density of σ², from that of 1/σ²
            slope = Derivative(inner.term(own), point, reader.term(node))
            subjects = tuple(own if x is node else x for x in question.subjects)
            return _answer(reader, replace(question, subjects=subjects)) * Call("abs", slope)
        if own != node and not (name_of(own) and name_of(node)):
            raise NotRead(
                f"the model has a density of {spell(own)}, not of {spell(node)}", node.span
            )
    members = [x for node in question.subjects if isinstance(x := reader.term(node), At)]
    is_hard = question.hidden or (question.is_posterior and (exact or members))
    is_hard = is_hard or (exact and any(x.is_result and not x.exact for x in question.factors))
    is_direct = not is_hard or (not (exact or members) and reader.notes.choose(_DIRECT))
    if not is_direct and (found := engine.answer(reader, question)):
        return found.value
    if members and question.is_posterior:
        reader.notes.doubt("the other members are held fixed here", Weight.TOTAL)
    if members and (question.hidden or (question.is_posterior and exact)):
        raise NotRead("the model gives no closed form for this member")
    if members and not question.is_posterior:
        return multiply(*(_member(whole, x, members) for x in question.factors))
    value = _marginal(whole, question, question.hidden)
    if exact and question.is_posterior:
        parents = {key for factor in question.factors for key in factor.parents}
        # The factor of a subject that nothing is drawn from integrates to 1.
        rest = [
            x for x in question.factors if not (x.exact and {*x.variables} <= {*keys} - parents)
        ]
        return value / _marginal(
            whole, replace(question, factors=tuple(rest)), (*question.hidden, *keys)
        )
    if not reader.varying and not all(factor.exact for factor in question.factors):
        reader.notes.unknown["the normalising constant"] = ""
        return value * Unknown("Z", *(x for x in value.free if x.name in question.given))
    return value


def _member(reader: Reader, factor: Factor, members: Sequence[At]) -> Term:
    """A factor at the one member that is asked for."""
    value, indices = laws.member_density(reader, factor)
    for member in members:
        if getattr(member.base, "name", None) in factor.variables:
            if len(indices) != len(member.indices):
                raise NotRead(f"the model has no density of {member} alone")
            return substitute(value, dict(zip(indices, member.indices, strict=True)))
    return product_over(value, indices)


def _marginal(reader: Reader, question: Question, keys: Sequence[str]) -> Term:
    """The product of the factors, integrated over those variables, children first."""
    variables: list[Var] = []
    for key, factor in ((k, x) for x in question.factors for k in x.variables if k in keys):
        reader, variable = reader.under(whole_of(factor.subject(key), key))
        if variable.domain in DISCRETE:
            raise NotRead(f"a sum over all values of {variable} is out of reach")
        variables.append(variable)
    moving = {*keys, *map(reader.key, question.subjects)}
    for factor in question.factors:
        random = sorted(factor.parents & moving)
        if not factor.exact and random and not set(factor.variables) <= set(question.given):
            words = f"the constant at line {factor.place.line} may hold {unicode(random[0])}"
            reader.notes.doubt(words, Weight.TOTAL)
    value = multiply(*(laws.joint(reader, factor) for factor in question.factors))
    for variable in innermost_first(variables):
        value = Integral(value, variable)
    return value
