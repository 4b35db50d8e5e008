"""Expectations, variances and covariances, as integrals against the model's densities."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce

from derive import budget
from derive.bayes import ModelError, Normal, expectations, tidy
from derive.bayes.expectations import Random
from derive.bayes.family import domain_facts
from derive.bayes.moments import closed, fisher, innermost_first, peak, total
from derive.bayes.rules import OUTCOMES
from derive.check import cues
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import densities, factors, filters, independent, laws, premises
from derive.check.elaborate.abstraction import outside
from derive.check.elaborate.reader import Reader, shaped
from derive.check.errors import NotRead
from derive.check.notation import habits
from derive.check.notation.laws import Written, written
from derive.check.notation.names import (
    Application,
    Name,
    call_of,
    callee,
    conditioned,
    density_of,
    is_greek,
    letters,
    listed,
    name_of,
    names_in,
    result_of,
    sides_of,
    unbold,
    variable_name,
    whole_of,
)
from derive.check.notation.spelling import HABITUALLY_RANDOM
from derive.check.notation.times import runs, timed
from derive.check.page.approximations import is_q, q_call, subject_of
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INTEGERS,
    ZERO,
    At,
    Density,
    Index,
    Integral,
    Over,
    Sum,
    Term,
    Var,
    fresh,
    log,
    multiply,
    substitute,
    subterms,
)
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode

_ONE_MORE = Assumption("the recursion from the step before", "recursion", Support.DEFAULT)
_integrated = budget.cached(512)(total)


def moment(reader: Reader, kind: str, body: t.Node, below: t.Node | None) -> Term:
    """E[f], Var[f] or Cov[f, g], under the law that a subscript or a bar names, or the model's."""
    arguments, given = conditioned(body)
    given = listed(given) if t.Dots() in given or not any(map(timed, arguments)) else given
    below = below or (None if given else _chain_law(reader))
    under_q = None if given else _of_pair(reader, arguments, below)
    under_q = under_q or factors.operator(reader, arguments, below, given)
    under_q = under_q or (None if below else independent.operator(reader, arguments, given))
    if (
        kind == "mean"
        and not (below or under_q)
        and len(arguments) == 1
        and (split := _termwise(reader, arguments[0], given)) is not None
    ):
        return split
    if len(arguments) > 1 + (kind == "covariance"):
        raise NotRead(f"the {kind} of a list is out of reach", body.span)
    mean = under_q or _operator(reader, arguments, given, below)
    first, last = arguments[0], arguments[-1]
    if kind == "mean":
        return mean(lambda inner: inner.term(first))
    product = mean(lambda inner: inner.term(first) * inner.term(last).T)
    return product - mean(lambda inner: inner.term(first)) * mean(lambda inner: inner.term(last)).T


def _of_pair(
    reader: Reader, arguments: Sequence[t.Node], below: t.Node | None
) -> factors.Average | None:
    """The mean over two variables that the text calls jointly normal, and gives the moments of.
    The second is its regression on the first, plus what is independent of that."""
    held = {x for node in arguments for x, _ in names_in(node)}
    for sentence in reader.page.places.around(reader.place.wording.sentence)[::-1]:
        said = cues.JOINTLY_NORMAL.search(sentence.text)
        places = [reader.page.places[int(k)] for k in said.groups()] if said else []
        names = [name for x in places if not x.links and (name := variable_name(x.head))]
        keys = {reader.key(x) for x in held - {x.head for x in places}} - {None}
        is_own = below is None or (is_q(below) and "under" in sentence.text.lower())
        if len(names) < 7 or not is_own or held.isdisjoint(x.head for x in places[:2]):
            continue
        if keys & {*reader.model.of, *factors.known(reader), *(x.base for x in names[:2])}:
            return None
        m, n, u, v, c = (reader.term(x.head) for x in places[2:])
        a, rest = Var("#first"), Var("#rest")
        inner = reader.binding({names[0].key: a, names[1].key: n + c / u * (a - m) + rest})
        randoms = [Random(a, Normal(m, u)), Random(rest, Normal(0, v - c**2 / u))]
        reader.notes.explained.update(key for x in places for key in x.mentioned)
        reader.notes.accounted.update(("jointly", "covariance"))
        reader.notes.use(f"the moments of line {places[0].line}")
        reader.notes.is_derived = True
        _doubt_constants(reader, filter(None, keys), is_strict=True)
        return lambda of: expectations.mean(of(inner), randoms, (u > 0, u * v > c**2)).value
    return None


def entropy(reader: Reader, body: t.Node) -> Term | None:
    """H(X) = −E log p(X), where the model has a law for X."""
    if q_call(body := reader.page.with_point(body, reader.place)):
        return -moment(reader, "mean", t.Apply("log", (body,)), body)
    subjects, given = sides_of(body)
    if given or not (all(map(variable_name, subjects)) and densities.ask(reader, subjects, given)):
        return None
    reader.notes.doubt("H may be no entropy, or be in other units", Weight.SLIGHT)
    unit = [
        log(base) for base, x in habits.LOG_BASES.items() if reader.notes.settled.get("log") == x
    ]
    nats = average(reader, lambda at: -log(densities.of(at, subjects, ())), subjects, (), None)
    return nats / multiply(*unit)


def information(reader: Reader, name: Name, parameter: t.Node) -> Term | None:
    """Fisher's, −E[∂² log p], where the text speaks of it and one law holds the parameter."""
    key, label = reader.key(parameter), "".join(map(spell, name.parts))
    own = [x for x in reader.model.factors if key in x.parents and x.exact]
    is_meant = label in ("", "1", "n") and reader.page.topics.has_fisher(reader.place)
    if not is_meant or len(own) != 1 or len(own[0].subjects) != 1:
        return None
    families = (x.law.family for x in own[0].written)
    inner, variable = changed(reader, varying=frozenset()).under(parameter)
    is_bounded = any(x.is_restricted and x.support not in INTEGERS for x in families)
    if is_bounded or not variable.is_scalar:
        return None  # the support may move with the parameter
    density, members = laws.member_density(inner, own[0])
    point = inner.term(own[0].subjects[0])
    x = Var("#x", Random(point).variable.domain, *point.shape)
    density = substitute(density, {point: x})
    facts = premises.so_far(reader)
    if not (found := fisher(density, x, variable, facts)):
        raise NotRead("this information is out of reach")
    value, conditions = found[:2]
    reader.notes.need(conditions)
    densities.note_factors(reader, own)
    is_open = members and not label
    if label != "1" and not (is_open and reader.notes.rival("the information of one observation")):
        value = reduce(Sum, members, value)
    return substitute(value, {variable: reader.term(parameter)})


def tail(
    reader: Reader, x: t.Node, bound: t.Node, given: Sequence[t.Node], met: Callable[[Reader], Term]
) -> Term:
    """The chance that x lies beyond a bound."""
    keys, notes = reader.place.mentions(bound), reader.notes
    if any(key in reader.model.of for key in keys):
        raise NotRead("an order between random variables is out of reach", bound.span)
    families = [law.law.family for law in reader.model.of[reader.key(x) or ""].written]
    support = families[0].support if len(families) == 1 and not families[0].is_restricted else None
    is_inside = support == "real" or (
        support == "positive" and getattr(reader.term(bound), "domain", "") == "positive"
    )
    if not (is_inside or all(map(reader.scope.declares, keys))):
        notes.doubt(f"the range of {spell(bound)} may go without saying", Weight.TOTAL)
    if reader.goal and not any(names_in(reader.goal)) and result_of(reader.goal):
        notes.doubt("it may be an estimate, or come from a table", Weight.TOTAL)
    if not given and is_greek(x):
        notes.doubt("it may be meant under a posterior", Weight.TOTAL)
    return average(reader, met, [x], given or _data(reader, [x]), None)


def _termwise(reader: Reader, body: t.Node, given: Sequence[t.Node]) -> Term | None:
    """E[a + c Σᵢ f(zᵢ)] as a + c Σᵢ E[f(zᵢ)], since each member has a law though all have none."""
    bar = (lambda x: t.Series("|", (x, t.Series(",", tuple(given))))) if given else (lambda x: x)

    def is_random(node: t.Node) -> bool:
        return any(x.name in reader.model.of for x in quantities(reader.term(node)))

    def inward(node: t.Node) -> t.Node:
        if isinstance(node, t.Addition | t.Negative) or (
            isinstance(node, t.Bracket) and node.kind in "(["
        ):
            return node.map(inward)
        if (
            isinstance(node, t.Juxtaposition)
            and isinstance(last := node.factors[-1], t.Big)
            and not any(map(is_random, node.factors[:-1]))
        ):
            return replace(node, factors=(*node.factors[:-1], inward(last)))
        if isinstance(node, t.Big) and node.operator == "sum":
            return replace(node, body=inward(node.body))
        is_fixed = not any(x in reader.model.of for x in reader.place.mentions(node))
        return (
            node
            if is_fixed
            and all(
                map(reader.scope.declares, filter(reader.scope.typed, reader.place.mentions(node)))
            )
            else Application(t.Symbol(r"\mathbb{E}"), t.Bracket("[", bar(node)))
        )

    has_sum = any(isinstance(x, t.Big) and x.operator == "sum" for x in body.walk())
    moved = inward(body) if has_sum and is_random(body) else None
    return None if moved is None or isinstance(moved, Application) else reader.term(moved)


def _chain_law(reader: Reader) -> t.Node | None:
    """The one law that the chain's averages ⟨f⟩ₚ name, under which a bare ⟨f⟩ is taken too."""
    nodes = reader.place.nodes
    named = {
        x.index
        for x in nodes
        if isinstance(x, t.Subscript) and isinstance(x.base, t.Bracket) and x.base.kind == "<"
    }
    if len(named) > 1:
        reader.notes.doubt("a bare mean may be under any law that the chain names", Weight.TOTAL)
    return named.pop() if len(named) == 1 else None


def _operator(
    reader: Reader, arguments: Sequence[t.Node], given: Sequence[t.Node], below: t.Node | None
) -> Callable[[Callable[[Reader], Term]], Term]:
    """The expectation that is meant, as a function of what to average."""
    subjects: Sequence[t.Node] = ()
    law = None
    if isinstance(below, t.Relation) and below.signs == (r"\sim",):
        subjects, below = below.members[:1], below.members[1]
    members = list({x: None for node in arguments for x, _ in names_in(node) if timed(x)})
    for member in members if (below is None or is_q(below)) and len(members) == 1 else ():
        is_anew = _ONE_MORE in reader.notes.taken
        if found := filters.law(reader, member, runs(given), None, is_stated=is_anew):
            reader.notes.choose(_ONE_MORE)
            inner, ((point, own),) = found
            return lambda of: expectations.mean(of(inner), [Random(point, own)], ()).value
    named = reader.page.labelled(below, reader.place) if below and name_of(below) else None
    if named and not given and (inside := _only_inside(reader, arguments, named)):
        return lambda of: average(reader, of, inside, (), named)
    if below is None or name_of(below):
        drawn = _random(reader, arguments, given) if below is None else [below]
        is_known = drawn and reader.key(drawn[0]) in reader.model.of
        earlier = reader.page.places[reader.place.passage : reader.place.position + 1]
        if is_known and not given and any(subject_of(x.head) for x in earlier):
            reader.notes.doubt("a mean in it may be under q", Weight.TOTAL)
        conditions = given or (
            (_conditioned_on(reader, drawn) or _data(reader, drawn)) if is_known else ()
        )
        subjects = [x for x in drawn if reader.key(x) not in map(reader.key, conditions)]
        if not given and not (is_known and _is_whole(reader, arguments, subjects)):
            return lambda of: _under_any_law(reader, of, arguments, below)
        given = conditions
    elif law := written(below, drawn=True) or reader.page.labelled(below, reader.place):
        subjects = subjects or law.points or _drawn_like(reader, arguments, law)
    else:
        subjects, given = sides_of(below)
    if below is not None and call_of(below) and not (law or density_of(below)):
        raise NotRead(f"the law {spell(below)} is not known", below.span)
    return lambda of: average(reader, of, subjects, given, law)


def _only_inside(reader: Reader, arguments: Sequence[t.Node], law: Written) -> list[t.Node]:
    """The variable of a law that names none: the one Latin letter that stands under means alone."""
    seen = {x for node in reader.place.members for x in outside(node)}
    seen |= {name for node in law.parameters for _, name in names_in(node)}
    own = {
        x
        for node in arguments
        for x, name in names_in(node)
        if name not in seen and unbold(name.key).lower() in ("x", "y", "z")
    }
    return [*own] if len(own) == 1 and not reader.definitions(spell(min(own, key=spell))) else []


def _conditioned_on(reader: Reader, drawn: Sequence[t.Node]) -> tuple[t.Node, ...]:
    """In E[y] = nθ, the mean is given θ. Outside a chain, it only may be."""
    model, place, keys = reader.model, reader.place, [reader.key(x) or "" for x in drawn]
    free = {place.key(x) for member in place.members for x in outside(member)}
    above = [x for x in model.of if set(keys).intersection(model.descendants([x]))]
    if free.isdisjoint(above):
        return ()
    words = f"the mean given {', '.join(map(unicode, above))}"
    if place.is_short and not reader.notes.rival(words, "posterior"):
        return ()
    reader.notes.use(words, Support.DEFAULT)
    return tuple(whole_of(model.of[x].subject(x), x) for x in above)


def _is_whole(reader: Reader, arguments: Sequence[t.Node], subjects: Sequence[t.Node]) -> bool:
    """Whether each subject is normal, or else no family of several members, as the yᵢ in ȳ are."""
    model = reader.model
    values = [reader.term(node) for node in arguments]
    families = {x.base for x in subterms(*values) if isinstance(x, At)}
    factors = (model.of[reader.key(x) or ""] for x in subjects if reader.term(x) in families)
    several = (x for x in factors if isinstance(x.subjects[0], t.Subscript))
    return all([each.law.name for each in x.written] == ["normal"] for x in several)


def _under_any_law(
    reader: Reader, of: Callable[[Reader], Term], arguments: Sequence[t.Node], below: t.Node | None
) -> Term:
    """Σ_ω P(ω) f(ω), over any number of outcomes. A relation among finitely many moments that
    holds for all such laws holds for every law (Richter, 1957)."""
    model, averaged = reader.model, reader.page.averaged.get(reader.place.passage, set())
    outer = {key: x for key, x in reader.bound.items() if not x.depends_on(OUTCOMES)}
    values = list(map(changed(reader, bound=outer).term, arguments))
    variables = [x for x in quantities(*values) if not x.depends_on(OUTCOMES)]
    habitual = {x for x in HABITUALLY_RANDOM if not reader.scope.declares(x)}
    random = [x for x in variables if below and x.name == reader.key(below)]
    random = random or [
        x
        for x in variables
        if x.name in averaged or x.name in model.of or (x.name in habitual and x.is_scalar)
    ]
    if not random or any(x.plates for x in random):
        raise NotRead(f"no law is known for {spell(arguments[0])}", arguments[0].span)
    if (
        below
        or len(random) > 1
        or random[0].name not in averaged - model.of.keys()
        or not random[0].is_scalar
    ):
        reader.notes.doubt(
            "it may rest on independence, or on the law",
            Weight.SLIGHT if len(random) > 1 else Weight.FIRM,
        )
    if constants := [x.name for x in variables if x not in random]:
        reader.notes.use(f"{', '.join(constants)} as constant", Support.DEFAULT)
        if not (reader.place.is_short or all(map(reader.scope.declares, constants))):
            reader.notes.doubt(f"{unicode(constants[0])} may be random too", Weight.SLIGHT)
    sizes = (x.name for value in values for x in value.free if x.domain == "natural")
    _doubt_constants(reader, (*constants, *sizes))
    outcome = fresh(Index(r"\omega", OUTCOMES), *reader.bound.values())
    chance = Var(
        rf"\mathrm{{P}}_{{{spell(below)}}}" if below else r"\mathrm{P}", "simplex", OUTCOMES
    )
    reader.notes.explained.add(chance.name)
    drawn = {x.name: shaped(x.name, x.domain, x.shape, [OUTCOMES])[outcome] for x in random}
    return Sum(chance[outcome] * of(reader.binding(drawn)), outcome)


def _doubt_constants(reader: Reader, keys: Iterable[str], is_strict: bool = False) -> None:
    """With `is_strict`, a sentence counts only if it has no other formula."""
    for key in keys:
        own = reader.page.mentions.sentences(key, reader.place)
        said = [x.text for x in own if not (is_strict and x.slots[1:])]
        made = (reader.page.places[int(x[1] or x[2])] for y in said for x in cues.MADE.finditer(y))
        is_random = any(map(cues.RANDOM.search, said)) or any(key in x.mentioned for x in made)
        if is_random and not any(map(cues.CONSTANT.search, said)):
            reader.notes.doubt(f"{key} may be random too", Weight.BLIND)


def _data(reader: Reader, subjects: Sequence[t.Node]) -> tuple[t.Node, ...]:
    """What a bare expectation is given: the data, once the page has come to a posterior."""
    model, position = reader.model, reader.place.position
    data = list(dict.fromkeys(x for node in subjects for x in model.data([reader.key(node) or ""])))
    is_after = reader.page.models.first_posterior.get(model.start, position) < position
    words = reader.place.wording.lead
    if bool(cues.PRIOR.search(words)) != bool(cues.POSTERIOR.search(words)):
        is_after = bool(cues.POSTERIOR.search(words))
    is_open = not data or (reader.place.is_short and not is_after and not cues.PRIOR.search(words))
    if is_open:
        densities.doubt_data(reader, model.of[reader.key(subjects[0]) or ""])
    other = f"the expectation under the {'prior' if is_after else 'posterior'}"
    is_other = data and reader.notes.rival(other, "posterior")
    return tuple(map(t.Symbol, data)) if is_after != bool(is_other) else ()


def _random(reader: Reader, arguments: Sequence[t.Node], given: Sequence[t.Node]) -> list[t.Node]:
    """The model's variables in the arguments, but for those that are given."""
    model, variables = reader.model, quantities(*map(reader.term, arguments))
    keys = [
        x.name for x in variables if x.name in model.of and x.name not in map(reader.key, given)
    ]
    unsure = [x for x in variables if x.name not in model.symbols | reader.notes.explained]
    said = (each for x in unsure for each in reader.page.mentions.sentences(x.name, reader.place))
    named = (x[1] or x[2] for each in said for x in cues.FIXED.finditer(each.text))
    slots = [reader.page.places[int(k)] for k in named]
    fixed = {key for place in slots for key in place.keys([callee(place.head)])}
    unsure = [x for x in unsure if x.name not in fixed]
    for x in (x for x in unsure if (reader.place.passage, x.name) in reader.page.models.drawn):
        if reader.page.models.drawn[reader.place.passage, x.name] < reader.place.position:
            reader.notes.doubt(f"{x} had a law, which a later one has replaced", Weight.BLIND)
    place = reader.place  # what stands outside every mean too is taken for a constant
    shown = {place.key(x) for member in place.members for x in outside(member)}
    for x in [x for x in unsure if x.name not in shown][:1] if keys else ():
        reader.notes.doubt(f"{x} may be random too")
    sums = (x for node in arguments for x in node.walk() if isinstance(x, t.Big))
    sizes = [y for x in sums if x.above for y in letters(x.above)]
    _doubt_constants(reader, [*(x.name for x in unsure), *sizes] if keys else (), is_strict=True)
    parents = {x for key in keys for x in model.of[key].parents} - {*map(reader.key, given)}
    for key in sorted(parents & reader.page.averaged.get(reader.place.passage, set())):
        if key not in model.of:
            reader.notes.doubt(f"{unicode(key)} is random too, and has no law", Weight.BLIND)
    for factor in (model.of[key] for key in keys if not given):
        own = factor.subjects[0]
        names = names_in(t.Addition((factor.value, *factor.points)))
        others = (x for x, _ in names if timed(x) and x != own and letters(x)[0] == letters(own)[0])
        if other := next(others, None) if timed(own) else None:
            reader.notes.doubt(f"{unicode(spell(other))} is random too", Weight.TOTAL)
    densities.doubt_independence(reader, keys)
    found = []
    rivals = [place for _, place in reader.page.labels.get(reader.place.section, ())]
    if len(rivals) > 1 and any(model.of[key].place in rivals for key in keys):
        reader.notes.doubt("it may be meant under another of the labelled laws")
    for key in (key for key in model.of if key in keys):
        own = whole_of(model.of[key].subject(key), key)
        forms = {x for node in arguments for x, _ in names_in(node) if reader.key(x) == key}
        is_lone = (
            len(forms) == 1
            and name_of(own)
            and (own != model.of[key].subject(key) or own in forms or reader.term(own).is_scalar)
            and not _holds_others(reader, arguments, *forms)
        )
        found.append(forms.pop() if is_lone else own)
    return found


def _holds_others(reader: Reader, arguments: Sequence[t.Node], node: t.Node) -> bool:
    """Whether the node is a member, and the arguments hold more of its family than that."""
    if any(isinstance(x, t.Big) for argument in arguments for x in argument.walk()):
        return True
    member = reader.term(node)
    rest = (
        substitute(reader.term(x), {member: Var("x", "real", *member.shape)}) for x in arguments
    )
    return isinstance(member, At) and any(x.depends_on(member.base) for x in rest)


def _drawn_like(reader: Reader, arguments: Sequence[t.Node], law: Written) -> list[t.Node]:
    """The variable that a law with no point is meant for: the one whose prior is of its family."""
    model = reader.model
    for factor in model.factors:
        for own in factor.written:
            points = own.points or factor.subjects
            if own.law is law.law and model.descendants(reader.key(x) or "" for x in points):
                return list(points)
    return _random(reader, arguments, ())


def average(
    reader: Reader,
    of: Callable[[Reader], Term],
    subjects: Sequence[t.Node],
    given: Sequence[t.Node],
    law: Written | None,
) -> Term:
    inner, variables, members = changed(reader, varying=frozenset()), [], {}
    for node in subjects:
        if variable_name(node) is None:
            raise NotRead(f"{spell(node)} is not a variable", node.span)
        if isinstance(member := reader.term(node), At) and isinstance(member.base, Var):
            members[member] = variable = Var(spell(node), member.base.domain, *member.shape)
        else:
            inner, variable = inner.under(node, laws.support(law))
        variables.append(variable)
    if law:
        weight = laws.density(changed(inner, point=tuple(subjects)), law)
    elif subjects and densities.ask(inner, subjects, densities.bounded(inner, subjects, given)[0]):
        weight = densities.of(inner, subjects, given)
        match weight:
            case Over(args=(_, Integral(body=Integral()))):  # the engine has failed on these
                raise NotRead("the posterior that this mean is under has no closed form")
    else:
        raise NotRead("no law is known to take the expectation under")
    poles = (x.args[1] for x in subterms(of(inner)) if isinstance(x, Over))
    poles = (x for x in poles if not isinstance(x, Density))
    if len(variables) > 1 and any(
        x.depends_on(*(y for y in variables if y.domain == "real")) for x in poles
    ):
        raise NotRead("the mean of this ratio may not exist")
    value = substitute(of(inner) * weight, members)
    if value.depends_on(*(member.base for member in members)):
        raise NotRead("an expectation over several members is out of reach")
    own = [x.point for x in subterms(substitute(weight, members)) if isinstance(x, Density)]
    for k, x in enumerate(variables):  # a count of trials starts at the successes wanted
        is_count = x.domain in INTEGERS and x.is_scalar
        starts = [*{tidy(x - point) for point in own if is_count and point.depends_on(x)}]
        if starts[1:] or any(start.depends_on(x) for start in starts):
            raise NotRead(f"the least value of {x} is not known")
        if starts and starts[0] is not ZERO:
            variables[k] = Var(x.name, "count")
            value = substitute(value, {x: variables[k] + starts[0]})
    return _total(reader, value, variables)


def mode(reader: Reader, body: t.Node) -> Term:
    subjects, given = sides_of(body)
    if len(subjects) != 1 or not densities.ask(reader, subjects, given):
        raise NotRead("no law is known to take the mode of", body.span)
    inner, variable = reader.under(subjects[0])
    kernel = densities.of(changed(inner, varying=frozenset([variable.name])), subjects, given)
    if (found := peak(log(kernel), variable, premises.so_far(reader))) is None:
        raise NotRead("this mode is out of reach", body.span)
    reader.notes.need(found.conditions)
    reader.notes.conditions += domain_facts(found.value, variable.domain)
    return found.value


def divergence(reader: Reader, pair: Sequence[t.Node]) -> Term:
    """KL(P ‖ Q) = E[log p − log q] under P."""
    pair = [reader.page.with_point(x, reader.place) for x in pair]
    if len(pair) == 2 and (density_of(pair[0]) or q_call(pair[0])):
        ratio = t.Addition((t.Apply("log", (pair[0],)), t.Negative(t.Apply("log", (pair[1],)))))
        return moment(reader, "mean", ratio, pair[0])
    found = [
        law
        for x in pair
        if (law := written(x, drawn=True) or reader.page.labelled(x, reader.place))
    ]
    if not len(found) == len(pair) == 2:
        raise NotRead("the two laws of the divergence are not known")
    point, (p, q) = laws.at_any_point(reader, found)
    reader.notes.is_derived = True
    is_shown = all(written(x, drawn=True) for x in pair)
    if not is_shown and not reader.place.mentioned >= {
        x.name for x in quantities(p, q) if x is not point and x.domain != "natural"
    }:
        reader.notes.doubt("the formula may be that of other laws")
    return _total(reader, p * (log(p) - log(q)), [point])


def _total(reader: Reader, value: Term, variables: Sequence[Var]) -> Term:
    """The integral or sum over all values of the variables."""
    for variable in innermost_first(variables):
        facts = premises.so_far(reader)
        try:
            value, conditions = _integrated(value, variable, facts)
        except ModelError as error:
            raise NotRead(str(error)) from None
        reader.notes.need(conditions)
        if variables[1:] and variable.domain == "count":  # or the series would nest
            value, conditions = closed(value, tuple(facts))
            reader.notes.need(conditions)
    return value
