"""Sums, products, integrals and derivatives: the operators that bind a variable."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from derive.bayes import rules
from derive.check import cues
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import functions, laws, subscripts
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation import habits
from derive.check.notation.laws import written
from derive.check.notation.names import (
    call_of,
    calls_in,
    density_of,
    is_greek,
    is_hatted,
    items,
    letters,
    like,
    name_of,
    names_in,
    operands,
    parts_of,
    sides_of,
    unbold,
    variable_name,
)
from derive.check.page.mentions import letter_of
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    At,
    Defined,
    Derivative,
    Domain,
    Index,
    Integral,
    Maximum,
    Number,
    Product,
    Ranged,
    Stack,
    Sum,
    Term,
    Unknown,
    Var,
    add,
    definitions,
    fresh,
    multiply,
    substitute,
    subterms,
    unfold,
)
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode

_OPERATORS: dict[str, type[Ranged]] = {"sum": Sum, "prod": Product, "max": Maximum, "stack": Stack}
DOMAINS: dict[tuple[Term, ...], Domain] = {
    (-INFINITY, INFINITY): "real",
    (ZERO, INFINITY): "positive",
    (ZERO, ONE): "probability",
}


def ranged(reader: Reader, node: t.Big) -> Term:
    """A sum, product or maximum over one or more indices, perhaps under a condition."""
    if node.operator not in _OPERATORS:
        raise NotRead(f"{node.operator} is out of reach", node.span)
    match node.below:
        case t.Relation((r"\in",), (t.Symbol() as x, t.Bracket("{", values))) if (
            node.operator == "sum" and all(isinstance(v, t.Numeral) for v in items(values))
        ):
            return add(*(reader.holding(x, reader.term(v)).term(node.body) for v in items(values)))
    names, first, conditions = below(reader, node)
    indices: dict[str, Index] = {}
    for letter in names:
        index = (
            _index(reader, letter, first, node.above)
            if node.above
            else _usual(reader, letter, node)
        )
        outer = [term for key, term in reader.bound.items() if key != letter]
        indices[letter] = fresh(index, *outer)
    return folded(reader, node, indices, conditions)


def folded(
    reader: Reader, node: t.Big, indices: Mapping[str, Index], conditions: Sequence[t.Relation]
) -> Term:
    inner = reader.binding(indices)
    if node.operator == "prod":
        body, outside = reach(inner, node.body, list(indices.values()))
    else:
        body, outside = inner.term(node.body), ONE
    for condition in conditions:
        is_met = functions.indicator(inner, condition)
        body = is_met * body if node.operator == "sum" else body**is_met
    if (node.operator == "prod" and not body.is_scalar) or (node.operator == "max" and conditions):
        raise NotRead(f"this {node.operator} is out of reach", node.span)
    for index in reversed([*indices.values()]):
        is_whole = node.operator == "stack" and body.args[1:] == (index,) and index.first is ONE
        if is_whole and isinstance(body, At) and body.base.shape == (index.last, ONE):
            return body.base
        body = _OPERATORS[node.operator](body, index)
    return body * outside


def reach(reader: Reader, body: t.Node, indices: Sequence[Index]) -> tuple[Term, Term]:
    """What stands under a product sign, and what stands after it.

    Of the last factors, which don't hold the index, those are outside that follow a dot or a
    bracket around all the rest, or start at a density.
    """
    nodes: list[t.Node] = []
    breaks: list[int] = []
    for group in operands(body):
        breaks.append(len(nodes))
        nodes += (
            functions.grouped(reader, group.factors)
            if isinstance(group, t.Juxtaposition)
            else [group]
        )
    factors = [reader.term(node) for node in nodes]
    holding = [k for k, factor in enumerate(factors) if factor.depends_on(*indices)]
    narrow = holding[-1] + 1 if holding else 1
    if isinstance(nodes[0], t.Bracket):
        breaks.append(1)
    breaks += [
        k for k, x in enumerate(nodes) if density_of(x) or written(x) or isinstance(x, t.Big)
    ]
    breaks = sorted(k for k in breaks if k >= narrow)
    # Unmarked, the product takes in all. One factor that is left over is the usual dropped power.
    is_open = bool(breaks) or not all(
        reader.scope.declares(x.name) for x in quantities(*factors[narrow:])
    )
    cuts = list(dict.fromkeys([*breaks[:1], len(factors), *([narrow] if is_open else [])]))
    words = (f"a product that ends at `{spell(nodes[cut - 1])}`" for cut in cuts[1:])
    k = reader.notes.choose(*(Assumption(each, ("product", body)) for each in words))
    return multiply(*factors[: cuts[k]]), multiply(*factors[cuts[k] :])


def below(reader: Reader, node: t.Big) -> tuple[list[str], t.Node, list[t.Relation]]:
    """The indices under the sign, where they start, and the conditions on them."""
    first: t.Node = t.Numeral(ONE.value)
    if node.below is None:
        loose = {x for x in letters(node.body) if x in reader.indices and x not in reader.bound}
        if len(loose) != 1:
            raise NotRead("the sign names no index", node.span)
        return list(loose), first, []
    own, *rest = items(node.below, ":|")
    match own:
        case t.Relation(signs, (t.Series(":", (index, left)), *members)):  # i: zᵢ = k
            own, rest = index, [t.Relation(signs, (left, *members))]
    found: list[str] = []
    conditions = [part for item in rest for part in items(item)]
    for part in parts_of(own):
        match part:
            case t.Symbol(letter):
                found.append(letter)
            case t.Relation(("=",), (t.Symbol(letter), start)) if node.above is not None:
                found, first = [*found, letter], start
            case t.Relation((sign,), (t.Symbol(letter), t.Symbol(other))) if sign in (
                r"\ne",
                "<",
                ">",
            ):
                is_pair = sign != r"\ne" and other not in reader.bound
                found += [letter, other] if is_pair else [letter]
                conditions.append(part)
            case _:
                found = []
                break
    relations = [x for x in conditions if isinstance(x, t.Relation)]
    if not found or relations != conditions:
        raise NotRead(f"the range {spell(node.below)} is out of reach", node.below.span)
    return list(dict.fromkeys(found)), first, relations


def _index(reader: Reader, letter: str, first: t.Node, last: t.Node) -> Index:
    return Index(letter, reader.size(last), reader.size(first))


def _usual(reader: Reader, letter: str, node: t.Big) -> Index:
    """The range of an index with no limits: that of the axis on which it stands in the body."""
    if letter in reader.scope.plain or letter in reader.scope.families:
        raise NotRead(f"a {node.operator} over all values of {letter} is out of reach", node.span)
    if letter not in (
        *reader.place.ranges,
        *reader.place.declared.ranges,
    ) and reader.page.mentions.sentences(letter, reader.place):
        reader.notes.doubt(f"the text may give {letter} another range")
    outer = changed(reader, bound={k: v for k, v in reader.bound.items() if k != letter})
    for _, name in names_in(node.body):
        if any(spell(part) == letter for part in name.parts):
            for free in subscripts.symbol(outer, name).free:
                if isinstance(free, Index) and free.name == letter:
                    return free
    if letter in reader.indices and (
        letter in reader.scope.ranges or letter in reader.place.ranges
    ):
        return reader.index(letter)
    if letter not in ("i", "j", "k"):
        raise NotRead(f"a {node.operator} over all values of {letter} is out of reach", node.span)
    reader.notes.doubt(f"the index {letter} has no range")
    return Index(letter, Var("n" if letter == "i" else letter.upper(), "natural"))


def bracketed(reader: Reader, body: t.Node, below: t.Relation, above: t.Node) -> Term:
    """[f]_{i=1}^n is a vector if i is an index, and else the difference of f between limits."""
    letter = spell(below.members[0])
    if letter in reader.scope.plain or letter not in (*reader.indices, "k"):
        return evaluated(reader, body, below, above)
    index = _index(reader, letter, below.members[1], above)
    return Stack(reader.binding({letter: index}).term(body), index)


def is_limit(reader: Reader, node: t.Node) -> bool:
    names = (name_of(part) for part in parts_of(node))
    is_label = any(
        name and reader.place.key(name) in reader.model.of and name.parts for name in names
    )
    return not is_label and not any(spell(part) in reader.indices for part in parts_of(node))


def evaluated(reader: Reader, body: t.Node, below: t.Node, above: t.Node | None) -> Term:
    """f at x = a, or between a and b."""
    integrals = (x for x in reader.place.nodes if isinstance(x, t.IntegralSign))
    if (
        above
        and not isinstance(below, t.Relation)
        and len(own := {x.variable for x in integrals}) == 1
    ):
        below = t.Relation(
            ("=",), (own.pop() or below, below)
        )  # the variable of the chain's integral
    settings = [x for x in items(below) if isinstance(x, t.Relation) and x.signs == ("=",)]
    if len(settings) != len(items(below)):
        raise NotRead("the limits name no variable", below.span)
    last = above.members[-1] if isinstance(above, t.Relation) else above
    limits = [reader.term(x) for x in (settings[0].members[1], last)] if last else []
    if {INFINITY, -INFINITY} & {*limits}:  # [F] is ∫ F′, which needs no limit
        inner, x = reader.under(settings[0].members[0], DOMAINS.get(tuple(limits), "real"))
        return Integral(
            Derivative(inner.term(body), x), x, () if tuple(limits) in DOMAINS else limits
        )
    lower = reader
    for setting in settings:
        lower = lower.holding(setting.members[0], _finite(reader, setting.members[1]))
    if not limits:
        return lower.term(body)
    return reader.holding(settings[0].members[0], limits[1]).term(body) - lower.term(body)


def _finite(reader: Reader, node: t.Node) -> Term:
    if (value := reader.term(node)) in (INFINITY, -INFINITY):
        raise NotRead("a limit at infinity is out of reach", node.span)
    return value


def integral(reader: Reader, node: t.IntegralSign) -> Term:
    """With no limits, or with a set below the sign, it is over the whole domain of the variable."""
    if node.variable is None:
        raise NotRead("the integral has no differential", node.span)
    limits: tuple[Term, ...] = ()
    if node.below is not None and node.above is not None:
        ends = (x.members[-1] if isinstance(x, t.Relation) else x for x in (node.below, node.above))
        limits = tuple(map(reader.term, ends))
    elif node.above is not None or isinstance(node.below, t.Relation | t.Bracket):
        raise NotRead("the region of the integral is out of reach", node.span)
    elif node.below is not None and not spell(node.below).startswith(r"\mathbb{R}"):
        reader.notes.doubt(f"the region {spell(node.below)} is taken as the whole domain")
    is_real = limits or node.below == t.Symbol(r"\mathbb{R}")
    domain = DOMAINS.get(limits, "real") if is_real else None
    for law in filter(None, map(written, calls_in(node.body))) if domain == "real" else ():
        if law.points == (node.variable,) and limits in DOMAINS:
            domain = laws.support(law) or domain  # a density is 0 off its support
    limits = () if limits in DOMAINS else limits
    if (member := _member(reader, node.variable)) is not None:
        variable = Var(spell(node.variable), domain or _base(member).domain, *member.shape)
        body = substitute(reader.term(node.body), {member: variable})
        if body.depends_on(_base(member)) or _base(member).domain == "simplex":
            raise NotRead("an integral over one member of several is out of reach", node.span)
        return Integral(body, variable, limits)
    inner, variable = reader.under(node.variable, domain)
    body = inner.term(node.body)
    _doubt_constancy(reader, node.body, body, variable)
    return Integral(body, variable, limits) if limits else rules.integrated(body, variable)


def _member(reader: Reader, node: t.Node) -> At | None:
    """The variable as θⱼ, if it is one of a family."""
    name = name_of(node)
    term = subscripts.symbol(reader, name) if name and name.parts else None
    return term if isinstance(term, At) and isinstance(term.base, Var) else None


def _base(member: At) -> Var:
    assert isinstance(member.base, Var)
    return member.base


def _doubt_constancy(reader: Reader, node: t.Node, body: Term, variable: Var) -> None:
    """p_θ(x) is a function of θ. Any undeclared symbol may be one, if the body is not."""
    unknown = {x.label for x in subterms(body) if isinstance(x, Unknown)}
    for part, name in names_in(node):
        if spell(part) in unknown and variable.name in map(spell, name.parts):
            raise NotRead(f"how {name.key} depends on {variable} is not known", node.span)
    for free in quantities(body) if not body.depends_on(variable) else ():
        if free.name not in reader.notes.explained and free not in reader.bound.values():
            raise NotRead(f"how {free} depends on {variable} is not known", node.span)


def derivative(reader: Reader, node: t.DerivativeSign) -> Term:
    """The derivatives in turn. That of f(μ̂) in μ is the one of f(μ), taken at μ̂."""
    if not node.variables and (own := _argument(reader, node.body)):
        node = replace(node, variables=(own,))
    if not node.variables and (said := reader.page.topics.respected(reader.place)):
        node = replace(node, variables=(said,))
    if not node.variables and (own := _only_parameter(reader, node.body)):
        reader.notes.use(f"the gradient in {unicode(spell(own))}", Support.DEFAULT)
        reader.notes.doubt("the gradient may be in another variable", Weight.SLIGHT)
        node = replace(node, variables=(own,))
    if not node.variables:
        raise NotRead("the gradient names no variable; write it as a subscript", node.span)
    *earlier, last = node.variables
    flipped = isinstance(last, t.Transposed) or (
        isinstance(last, t.Prime) and not reader.term(last.base).is_scalar
    )
    last = last.children[0] if flipped else last
    inner_node = (
        t.DerivativeSign(node.body, tuple(earlier), span=node.span) if earlier else node.body
    )
    if moving := _dependent(reader, last):
        return _chained(reader, inner_node, last, moving)
    _doubt_ties(reader, node.body, last)
    if (member := _member(reader, last)) is not None:
        base = _base(member)
        if base.domain == "simplex":  # an entry varies on its own, off the simplex
            free = Var(base.name, "positive", *base.shape)
            body = reader.binding({base.name: free}).term(inner_node)
            return Derivative(body, free, base, member.indices)
        _doubt_constancy(reader, node.body, body := reader.term(inner_node), base)
        _doubt_held(reader, body, base)
        return Derivative(body, base, None, member.indices)
    at = _estimate(reader, node.body, last) or last
    inner, variable = reader.under(last)
    if variable.domain == "spd" and variable in reader.notes.guessed:  # each entry varies alone
        inner = reader.holding(last, variable := Var(variable.name + "'", "real", *variable.shape))
    body = (inner if at is last else inner.holding(at, variable)).term(inner_node)
    if name_of(node.body) and isinstance(unfold(body), Number):  # its value at one point
        raise NotRead(f"how {spell(node.body)} depends on {variable} is not known", node.span)
    point = reader.term(at)
    is_inverse = (
        isinstance(point, Defined) and variable_name(node.body) and set(body.free) & set(point.free)
    )
    if is_inverse and not body.depends_on(variable):  # dx/dz, where z is given by x
        return 1 / derivative(reader, t.DerivativeSign(last, (node.body,)))
    _doubt_constancy(reader, node.body, body, variable)
    _doubt_held(reader, body, variable)
    value = Derivative(body, variable, point)
    if flipped or earlier or variable.is_scalar:
        return value.T if flipped and body.is_scalar else value
    return value.T if _is_transposed(reader, body, variable) else value


def _argument(reader: Reader, body: t.Node) -> t.Node | None:
    """What the text near by says that gradients are in. Where it is silent, the one argument of
    a function, as that is written here or else where it is defined."""
    places = reader.page.places
    near = places.around(reader.place.wording.sentence)
    if said := [k for x in near for k in cues.RESPECT.findall(x.text)]:
        return places[int(said[-1])].head
    signs = (places[k].statement.span.text for x in near for k in x.slots)
    if any(cues.RESPECTING.search(x.text) for x in near) or r"\nabla" in signs:
        return None
    while isinstance(body, t.DerivativeSign):
        body = body.body
    name = name_of(body)
    defined = reader.definitions(name.key + "(") if name else []
    call = call_of(defined[0].target if defined else body)
    return call.arguments[0] if call and len(call.arguments) == 1 else None


def _only_parameter(reader: Reader, body: t.Node) -> t.Node | None:
    """The one vector in a formula that is Greek or w, as parameters are."""
    own = {x for x, name in names_in(body) if is_greek(x) or unbold(name.key) == "w"}
    typed = {x: reader.scope.plain.get(reader.key(x) or "") for x in own}
    vectors = [x for x, found in typed.items() if found and found.line.kind == "vector"]
    return vectors[0] if len(vectors) == 1 else None


def _doubt_held(reader: Reader, body: Term, variable: Var) -> None:
    """Data and weights that have a formula in the variable are often held fixed all the same."""
    kept = {name.key for _, name in names_in(reader.goal)} if reader.goal else set()
    for x in definitions(body):
        if x is not body and x.name in kept and x.depends_on(variable):
            reader.notes.doubt(f"{unicode(x.name)} may be held fixed", Weight.SLIGHT)


def _dependent(reader: Reader, variable: t.Node) -> list[t.Node]:
    """The symbols with no formula whose own derivative in a scalar stands in the statement."""
    nodes = (x for x in reader.place.nodes if isinstance(x, t.DerivativeSign))
    bodies = (x.body for x in nodes if x.variables == (variable,) and x.body != variable)
    keys = {x: key for x in bodies if name_of(x) and (key := reader.key(x)) == spell(x)}
    found = [x for x, key in keys.items() if key and reader.meaning(key) is None]
    if not (found and name_of(variable) and (point := reader.term(variable)).is_scalar):
        return []
    return [x for x in found if keys[x] not in {y.name for y in point.free}]


def _chained(reader: Reader, body: t.Node, variable: t.Node, moving: Sequence[t.Node]) -> Term:
    """A first derivative, in which each of those symbols moves at a rate of its own."""
    if any(isinstance(x, t.DerivativeSign) for x in body.walk()):
        raise NotRead("a second derivative of a symbol with no formula is out of reach", body.span)
    step, inner = Var(r"\Delta"), reader.holding(variable, reader.term(variable) + Var(r"\Delta"))
    for node in moving:
        value = reader.term(node)
        domain: Domain = (
            "symmetric" if getattr(value, "domain", "") in ("spd", "symmetric") else "real"
        )
        reader.notes.explained.update((spell(node), rf"\dot{{{spell(node)}}}", spell(variable)))
        rate = Var(rf"\dot{{{spell(node)}}}", domain, *value.shape)
        inner = inner.holding(node, value + step * rate)
    reader.notes.doubt(
        f"{spell(moving[0])} may depend on {spell(variable)} in a known way", Weight.SLIGHT
    )
    return Derivative(inner.term(body), step, ZERO)


def _doubt_ties(reader: Reader, body: t.Node, variable: t.Node) -> None:
    """x̄ moves with the xᵢ, and so may whatever the text describes by x."""
    own, place = variable_name(variable), reader.place
    if own is None:
        return
    points = (x for call in calls_in(body) if density_of(call) for x in sides_of(call)[0])
    laws = [x.value for key in place.keys(points) if (x := reader.model.of.get(key))]
    shown = [name for node in (body, *laws) for _, name in names_in(node)]
    defined = reader.page.definitions.within(shown[0], place)[1:] if name_of(body) else []
    for name in (*shown, *defined):
        is_tied = any(
            (place.passage, letter_of(place.key(name)), letter_of(key)) in reader.page.mentions.tied
            for key in (place.key(own), own.base)
        )
        is_open = not (
            name.key == own.key
            or reader.scope.declares(name.key)
            or reader.definitions(name.key + "(")
        )
        is_mean = name.base == rf"\bar{{{own.base}}}"
        is_apart = is_mean and own.parts and _member(reader, variable) is None
        if (is_tied or is_mean) and is_open and (is_apart or reader.meaning(name.key) is None):
            reader.notes.doubt(
                f"how {name.key} depends on {spell(variable)} is not known", Weight.BLIND
            )


def _is_transposed(reader: Reader, body: Term, variable: Var) -> bool:
    """Whether the page lays a first derivative out the other way."""
    if not body.is_scalar:
        return bool(reader.notes.choose(habits.TURNED_JACOBIANS))
    is_open = (
        variable.shape[1] is ONE
        or variable in reader.notes.types
        or "gradient" in reader.notes.settled
    )
    return is_open and bool(reader.notes.choose(habits.ROW_GRADIENTS))


def _estimate(reader: Reader, body: t.Node, variable: t.Node) -> t.Node | None:
    """The hatted variable that the body holds in place of the plain one."""
    plain = variable_name(variable)
    names = list(names_in(body))
    if plain is None or any(name.key == plain.key for _, name in names):
        return None
    for node, name in names:
        if is_hatted(name.key, plain.key):
            return like(variable, node)
    return None
