"""Read a link as it is written: with no model, and with whatever can't be read as an atom.

An atom is known by its spelling and by what it moves with. An integral or an expectation is a sum
over any number of values, and the densities of one letter come from one joint law. So only the laws
that hold for all of these are of use, and a proof holds for whatever the atoms are.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from derive.check.assumptions import Assumption, Support
from derive.check.elaborate import arithmetic, calculus, functions, laws, rates
from derive.check.elaborate.abstraction import (
    Abstraction,
    BoundVariable,
    outside,
)
from derive.check.elaborate.averages import (
    MARGINALS,
    density_for,
    indicator,
    marginals,
    mean,
    over,
    ranged,
    with_point,
)
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.signatures import (
    SIZE,
    atom_for,
    domain_for,
    shape_for,
    signature,
    state_of,
    usual_index,
)
from derive.check.elaborate.sizeless import ANY_IDENTITY, compared
from derive.check.errors import UNREAD, NotRead
from derive.check.notation.ellipsis import INDEX, filled
from derive.check.notation.laws import written
from derive.check.notation.names import (
    Application,
    call_of,
    calls_in,
    conditioned,
    is_density,
    is_operator,
    items,
    name_of,
    names_in,
    operands,
    replaced,
    sides_of,
    unbold,
)
from derive.check.notation.rewriting import given as barred
from derive.check.notation.rewriting import series
from derive.check.notation.spelling import (
    ENTROPIES,
    INDICATORS,
    is_divergence,
    is_reserved,
    moment_named,
)
from derive.check.page.equations import Equation
from derive.check.page.roles import Role
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.syntax.undefined import OPERATOR
from derive.terms import (
    ONE,
    PI,
    SCALAR,
    ZERO,
    Atom,
    Domain,
    Index,
    Indicator,
    Integral,
    Term,
    Var,
    log,
    substitute,
    subterms,
    zeros,
)
from derive.terms.claim import Claim
from derive.terms.isolate import isolate

AS_WRITTEN = Assumption("what is not read as arbitrary", "atoms", Support.DEFAULT)
SCALARS = Assumption("each symbol as a scalar", "scalars", Support.DEFAULT)
# With no inverse of a product, what holds for square matrices holds for any that fit together.
ARRAYS = Assumption("each symbol as an array", "scalars", Support.DEFAULT)
VECTORS = Assumption(
    "capitals as matrices, and small letters as vectors", "scalars", Support.DEFAULT
)
_FONTS = Assumption("a bold letter as the plain one", t.Matrix(()), Support.DEFAULT)
_WORKED = Assumption(
    "each integral over all values of its variable", t.Series(",", ()), Support.DEFAULT
)
UNIFORM = {SCALARS: SCALAR, ARRAYS: (SIZE, SIZE), VECTORS: (SIZE, ONE)}


def entering(reader: Reader, sides: Sequence[t.Node], varying: Sequence[t.Node]) -> Reader:
    """The reader for a link with these members, and with these variables of ∝."""
    if "abstraction" not in reader.notes.memo:  # a search for a repair keeps the first
        state = state_of(reader).of(reader.page, reader.place, sides)
        for variable in map(BoundVariable.of, varying):
            state = state.at(variable, variable.index())
        reader.notes.memo["abstraction"] = state
    return changed(reader, abstract=cast(Abstraction, reader.notes.memo["abstraction"]))


def varying(nodes: Sequence[t.Node]) -> tuple[Term, ...]:
    return tuple(BoundVariable.of(x).index() for x in nodes)


def elaborate(reader: Reader, node: t.Node) -> Term:
    if isinstance(node, t.Unreadable) or node == t.BLANK:
        return arithmetic.elaborate(reader, node)
    if (value := _by_equation(reader, node)) is not None:
        return value
    if state_of(reader).varied and rates.is_leaf(node) and not _is_written_out(reader, node):
        return rates.moved(reader, node)
    try:
        return _read(reader, node)
    except NotRead:
        is_open = (
            isinstance(node, t.Addition | t.Juxtaposition | t.Negative | t.Bracket)
            and t.Dots() not in node.children
        )
        if (
            is_open
            or state_of(reader).varied
            or isinstance(node, t.Dots | t.Series | t.Relation)
            or t.BLANK in node.walk()
        ):
            raise
        return atom_for(reader, node)


def _read(reader: Reader, node: t.Node) -> Term:
    if reader.page.notation.is_own(node, reader.place) and not name_of(node):
        raise NotRead("the text gives it a meaning of its own")
    match node:
        case t.Juxtaposition(factors):
            return arithmetic.product([reader.term(x) for x in _factors(reader, factors)])
        case t.Infix() if t.Dots() in (dotted := operands(node)):
            parts = (x.factors if isinstance(x, t.Juxtaposition) else [x] for x in dotted)
            return reader.term(t.Juxtaposition(tuple(x for each in parts for x in each)))
        case Application():
            return _applied(reader, node)
        case t.Big("sum" | "prod"):
            return ranged(reader, node)
        case t.Bracket("[", t.Relation(("=",), (t.Symbol(k), j))) if j == INDEX:
            at = reader.bound[k] if k in reader.bound else usual_index(reader, k)
            return Indicator(at, "=", reader.bound[INDEX.name])
        case t.IntegralSign(variable=t.Node()) if (worked := _worked_out(reader, node)) is not None:
            return worked
        case t.IntegralSign(below, above, body, t.Node() as variable):
            limits = "".join(spell(x) for x in (below, above) if x)
            is_whole = limits in (r"-\infty\infty", r"\mathbb{R}") or (
                limits in (r"0\infty", "01") and domain_for(reader, variable) != "real"
            )
            if any(
                name.base != r"\infty"
                for x in (below, above)
                if x and above
                for _, name in names_in(x)
            ):
                raise NotRead("its limits vary")
            return over(
                reader,
                [BoundVariable.of(variable)],
                lambda x: x.term(body),
                "" if is_whole else limits,
            )
        case t.DerivativeSign(body, (variable,)):
            return rates.derivative(reader, body, variable)
        case t.Big() | t.IntegralSign() | t.DerivativeSign() | t.Evaluated():
            raise NotRead("it is taken whole")
        case t.Bracket("<", body) | t.Subscript(t.Bracket("<", body)) if len(items(body)) == 1:
            return mean(reader, getattr(node, "index", None), (), lambda x: x.term(body))
        case t.Prime(base) if not (value := reader.term(base)).is_scalar:
            return value.T
        case t.Prime() if not name_of(node):
            raise NotRead("the prime may be a derivative")
        case t.Superscript(base, t.Negative()) | t.Bracket("|", base) | t.Apply("det", (base,)) if (
            state_of(reader).uniform not in (None, SCALAR)
            and not reader.term(base).is_scalar
            and base.children
            and not name_of(base)
        ):
            return (
                atom_for(reader, node)
                if isinstance(node, t.Superscript)
                else _function(reader, Application(t.Symbol("det"), t.Bracket("(", base)))
            )
        case t.Superscript(base, exponent) if not name_of(node):
            return arithmetic.raised(reader, base, exponent)
    name = name_of(node)
    if name is None:
        return arithmetic.elaborate(reader, node)
    if name.key in reader.bound:
        return reader.bound[name.key]
    if (
        (plain := unbold(name.base)) != name.base
        and plain in state_of(reader).plain
        and reader.notes.choose(_FONTS)
    ):
        return reader.term(replaced(node, {t.Symbol(name.base): t.Symbol(plain)}))
    if name.key in (r"\pi", "e") and not reader.owns(name.key):
        return PI if name.key != "e" else arithmetic.elaborate(reader, node)
    if is_reserved(name.base) and not reader.owns(name.key):
        return arithmetic.elaborate(reader, node)
    return atom_for(reader, node)


def _worked_out(reader: Reader, node: t.IntegralSign) -> Term | None:
    """The integral itself, where its variable is seen in all that depends on it."""
    assert node.variable
    own, inside = name_of(node.variable), [x for _, x in names_in(node.body)]
    moves = BoundVariable.of(node.variable).moves
    is_open = any(is_density(x) or is_operator(x.head) for x in calls_in(node.body))
    if own is None or is_open or (node.below is None) != (node.above is None):
        return None
    within = (y for x in inside for y in reader.page.definitions.within(x, reader.place)[1:])
    if (
        any(moves(x) and x != own for x in inside)
        or any(map(moves, within))
        or not reader.notes.choose(_WORKED)
    ):
        return None
    limits = tuple(
        reader.term(x.members[-1] if isinstance(x, t.Relation) else x)
        for x in (node.below, node.above)
        if x
    )
    domain = calculus.DOMAINS.get(limits, "real") if limits else domain_for(reader, node.variable)
    variable = Var(own.key, domain, *shape_for(reader, node.variable))
    body = reader.binding({own.key: variable}).term(node.body)
    if not body.depends_on(variable) or (
        not limits
        and any(
            own.key in map(spell, x.walk())
            for x in reader.place.members
            if node not in x.walk() and not any(isinstance(y, t.IntegralSign) for y in x.walk())
        )
    ):
        return None  # it may be an antiderivative
    return Integral(body, variable, () if limits in calculus.DOMAINS else limits)


def _factors(reader: Reader, factors: Sequence[t.Node]) -> list[t.Node]:
    """An expectation with no bracket, or a macro that may be an operator, takes in all the rest."""
    found = functions.grouped(reader, factors)
    for k, factor in enumerate(found[:-1]):
        is_mean = is_operator(factor) and not reader.owns(spell(factor))
        if is_mean or _is_prefix(factor):
            start = next(
                j for j, x in enumerate(factors) if x.span.start >= found[k + 1].span.start
            )
            rest = (
                t.Juxtaposition(tuple(factors[start:])) if factors[start + 1 :] else factors[start]
            )
            return [*found[:k], Application(factor, t.Bracket("[", rest), span=factor.span)]
    return filled("prod", found)


def _is_prefix(node: t.Node) -> bool:
    is_macro = isinstance(node, t.UnknownMacro) and (
        not node.arguments or OPERATOR.search(node.name)
    )
    return bool(is_macro) or (
        isinstance(node, t.Subscript | t.Superscript) and _is_prefix(node.base)
    )


def _by_equation(reader: Reader, node: t.Node) -> Term | None:
    """The other side of an equation of the page, if this reading puts it in."""
    page, place = reader.page, reader.place
    if isinstance(node, t.Numeral | t.Bracket) or (name_of(node) and spell(node) in reader.bound):
        return None
    if (mark := ("equations", node, place)) not in page.memo:
        found = [x for x in page.equations.of(node, place, page.fallen) if _stands(reader, x, node)]
        words = (f"the equation at line {x.value.span.line}" for x in found)
        page.memo[mark] = {
            Assumption(
                each,
                node if x.is_recursive else x.pattern,
                Support.DEFAULT,
                link=next(iter(x.links), None),
            ): x
            for each, x in zip(words, found, strict=True)
        }
    known = cast(dict[Assumption, Equation], page.memo[mark])
    options = [x for x in known if f"line {id(known[x].place)}" not in reader.unfolding]
    if reader.goal and options and node in reader.goal.walk():  # "about x = n" leaves x free
        options = [x for x in options if not known[x].place.is_point]
    if not (k := reader.notes.choose(*options)):
        return None
    equation = known[options[k - 1]]
    value, state = equation.applied(node), state_of(reader)
    random = {x.key for _, x in names_in(value)} - {x.key for x in outside(value)}
    inner = changed(reader, unfolding=reader.unfolding | {f"line {id(equation.place)}"})
    return changed(inner, abstract=replace(state, constant=state.constant - random)).term(value)


def following(reader: Reader, claim: Claim) -> Claim:
    """The claim, perhaps given the equation just before it, solved for one of its atoms."""
    place, places = reader.place, reader.page.places
    before = (
        x for x in places[max(place.passage, place.position - 3) : place.position][::-1] if x.links
    )
    last = next(before, None) if place.is_lone else None
    if (
        last is None
        or last.links[-1].sign != "="
        or last.role is Role.QUOTED
        or last.links[-1] in reader.page.definitions.by_link
    ):
        return claim
    sides, line = last.members[-2:], last.links[-1].span.line
    is_equation = last.is_lone or t.Numeral(0) in sides
    if not (
        is_equation
        and sides != place.members
        and reader.notes.choose(
            Assumption(f"the equation at line {line}", sides[0], Support.DEFAULT)
        )
    ):
        return claim
    given = compared(*map(reader.term, sides))
    for atom in subterms(given.left, given.right):
        if (
            isinstance(atom, Var | Atom)
            and not isinstance(atom, Index)
            and {*atom.free} <= {*given.free}
        ):
            unknown = Var(r"\square", "real", *atom.shape)
            gap = substitute(given.left - given.right, {atom: unknown})
            if (
                atom in subterms(claim.left, claim.right)
                and (value := isolate(unknown, gap, zeros(*gap.shape))) is not None
            ):
                return compared(
                    *(substitute(side, {atom: value}) for side in (claim.left, claim.right))
                )
    return claim


def _stands(reader: Reader, equation: Equation, node: t.Node) -> bool:
    own, place = equation.place, reader.place
    is_case = own.role.is_supposed and own.role is not Role.STANDING
    is_value = name_of(equation.pattern) and not any(names_in(equation.value))
    entries = (reader.page.definitions.by_link.get(x) for x in equation.links)
    values = (x for x in entries if x and x.is_special and place.is_short)
    bases = [reader.page.value_holds(x, place, reader.goal) for x in values]
    bases += [reader.page.reach(own, place)] if bases or is_case or is_value else []
    if any(x is not Support.STATED for x in bases):
        return False
    keys = own.keys([equation.pattern]) if own.formula else ()
    is_renewed = any(reader.page.mentions.is_renewed(x, own, place) for x in keys)
    is_renewed |= any(own.position < reader.page.definitions.renewed_at(x, place) for x in keys)
    if is_renewed:
        return False
    is_same = equation.links and {call_of(x) or x for x in place.members} >= {
        equation.pattern,
        call_of(equation.value) or equation.value,
    }
    return not is_same or (own is place and node != equation.pattern)


def _applied(reader: Reader, call: Application) -> Term:
    name, body = name_of(call.head), call.bracket.body
    if (
        name
        and (kind := moment_named(name.base))
        and not (len(name.base) == 1 and reader.owns(name.key))
    ):
        arguments, given = conditioned(body)
        below = call.head.index if isinstance(call.head, t.Subscript) else None
        if len(arguments) > 1 + (kind == "covariance"):
            raise NotRead("it is of a list")
        a, b = arguments[0], arguments[-1]
        if kind == "mean" and not below and (total := _tower(a, given)) is not None:
            reader.notes.use("the law of total expectation", Support.DEFAULT)
            return reader.term(total)
        if kind == "mean":
            split = marginals(reader, call.head, a) if below and not given else None
            if split is not None and reader.notes.choose(MARGINALS):
                return reader.term(split)
            return mean(reader, below, given, lambda x: x.term(a))
        first, second = (mean(reader, below, given, lambda x, y=y: x.term(y)) for y in (a, b))  # type: ignore[misc]
        return mean(reader, below, given, lambda x: x.term(a) * x.term(b).T) - first * second.T
    if isinstance(body, t.Relation) and spell(call.head) in INDICATORS:
        return indicator(reader, body)
    if is_density(call):
        return density_for(reader, call.head, *sides_of(call))
    if (
        name
        and name.key in ENTROPIES
        and (found := _information(reader, name.key, body)) is not None
    ):
        return found
    pair = [with_point(state_of(reader), x) for x in items(body, "||,")]
    if is_divergence(spell(call.head)) and len(pair) == 2 and all(map(is_density, pair)):
        p, q = pair
        return mean(reader, p, (), lambda x: log(x.term(p)) - log(x.term(q)))
    if law := written(call):
        if _is_written_out(reader, call):
            return laws.density(reader, law)
        return _function(reader, call, "positive")
    if (
        name
        and name.base in (r"\Gamma", r"\psi", r"\Psi", r"\mathrm{B}", "B")
        and not (reader.owns(name.key) or reader.definitions(name.key + "("))
    ):
        values = [reader.term(x) for x in call.arguments]
        if (
            all(x.is_scalar for x in values)
            and (found := functions.special(reader, name, 0, values)) is not None
        ):
            return found
    return _function(reader, call)


def _tower(body: t.Node, outer: Sequence[t.Node]) -> t.Node | None:
    """E[E(x | y, z) | z] is E[x | z], and so E[Var(x | y)] is Var(x) − Var(E(x | y))."""
    call = call_of(body)
    name = call and call.is_conditional and name_of(call.head)
    if not (call and name) or name.parts or not (kind := moment_named(name.base)):
        return None
    arguments, inner = conditioned(call.bracket.body)
    if len(arguments) > 1 + (kind == "covariance") or not {*outer} < {*inner}:
        return None

    def moment(head: t.Node, nodes: Sequence[t.Node], known: Sequence[t.Node]) -> t.Node:
        return Application(head, t.Bracket("[", barred(series(nodes), *known)))

    whole = moment(call.head, arguments, outer)
    between = moment(call.head, [moment(t.Word("E"), [x], inner) for x in arguments], outer)
    return whole if kind == "mean" else t.Addition((whole, t.Negative(between)))


def _is_written_out(reader: Reader, node: t.Node) -> bool:
    law = written(node) if isinstance(node, Application) else None
    words = f"the {law.law.name} density written out" if law else ""
    return bool(law and reader.notes.choose(Assumption(words, node, Support.DEFAULT)))


def _information(reader: Reader, letter: str, body: t.Node) -> Term | None:
    """H(q), H(X, Y | Z) and I(X; Y), where the text speaks of entropy or information."""
    if not reader.page.topics.has_entropy(reader.place):
        return None
    if is_density(law := with_point(state_of(reader), body)):
        return mean(reader, law, (), lambda at: -log(at.term(law)))
    subjects, given = sides_of(body)
    if not all(BoundVariable.of(x) in dict(state_of(reader).moving) for x in (*subjects, *given)):
        return None

    def joint(*nodes: t.Node) -> Term:
        def surprise(at: Reader) -> Term:
            return -(p := density_for(at, t.Symbol("p"), nodes, ())) * log(p)

        return over(reader, [BoundVariable.of(x) for x in nodes], surprise) if nodes else ZERO

    if letter == "I":
        is_pair = (
            isinstance(body, t.Series)
            and body.separator == ";"
            and len(subjects) == len(given) == 1
        )
        return joint(*subjects) + joint(*given) - joint(*subjects, *given) if is_pair else None
    return joint(*subjects, *given) - joint(*given)


def _function(reader: Reader, call: Application, domain: Domain | None = None) -> Term:
    """An unknown function is known by the values of its arguments, where those can be read."""
    if (
        shape_for(reader, call) == SCALAR
        and call.bracket.kind != "["
        and not any(map(is_operator, call.walk()))
    ):
        with suppress(*UNREAD):
            words, arguments = signature(reader, call.head)
            values = [substitute(reader.term(x), {ANY_IDENTITY: ONE}) for x in call.arguments]
            return Atom(words, domain or domain_for(reader, call.head), *arguments, *values)
    return atom_for(reader, call, domain)
