"""A name beside a bracket: a product, or a function, a density or an expectation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from derive import terms
from derive.bayes import Normal
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import densities, engine, factors, filters, laws, meanings, moments
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import settled
from derive.check.errors import NotRead
from derive.check.notation import habits
from derive.check.notation.ellipsis import filled
from derive.check.notation.iterates import bare
from derive.check.notation.laws import written
from derive.check.notation.names import (
    ORDERS,
    Application,
    Name,
    call_of,
    calls_in,
    density_of,
    is_density,
    is_greek,
    items,
    loose_index,
    name_of,
    sides_of,
    variable_name,
)
from derive.check.notation.spelling import (
    ENTROPIES,
    INDICATORS,
    INFORMATION,
    LINKS,
    SPECIAL,
    SPREADS,
    is_divergence,
    is_reserved,
    moment_named,
    word,
)
from derive.check.notation.times import sides
from derive.check.page.approximations import q_call
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    Derivative,
    Det,
    Diag,
    Index,
    Indicator,
    Number,
    Product,
    Stack,
    Sum,
    Term,
    Trace,
    Unknown,
    Vec,
    exp,
    fresh,
    gamma,
    log,
    multiply,
    sqrt,
)
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode

_LOOSE = Assumption("no regard to the boundary", "boundary", Support.DEFAULT)
_FIRST_BRACKET = Assumption("a mean of the first bracket alone", "reach of a mean")
_POSTFIX = t.Superscript | t.Transposed | t.Prime | t.Subscript


def grouped(reader: Reader, factors: Sequence[t.Node]) -> list[t.Node]:
    """The factors, with each function joined to its bracket. In Γ(a)ⁿ the power is of the whole."""
    done: list[t.Node] = []
    for factor in _enclosed(reader, factors):
        inner = _stripped(factor)
        if done and isinstance(inner, t.Bracket) and inner.kind in ("(", "[", "{"):
            call = Application(done[-1], inner, span=done[-1].span.to(inner.span))
            after_number = len(done) > 1 and isinstance(done[-2], t.Numeral)
            if _is_application(reader, call) and not (after_number and spell(call.head) == r"\pi"):
                done[-1] = _replacing(factor, inner, call)
                continue
            if _is_never_bare(reader, call):
                reader.notes.doubt(f"{unicode(spell(call.head))} may be a function", Weight.SLIGHT)
        done.append(factor)
    return done


def _stripped(node: t.Node) -> t.Node:
    return _stripped(node.base) if isinstance(node, _POSTFIX) else node


def _enclosed(reader: Reader, factors: Sequence[t.Node]) -> Sequence[t.Node]:
    """In E(X − μ)² and E(X − μ)(Y − ν), the round brackets are those of the differences."""

    def is_difference(node: t.Node) -> bool:
        inner = _stripped(node)
        is_round = isinstance(inner, t.Bracket) and inner.kind == "("
        return is_round and isinstance(inner.children[0], t.Addition)

    for k, head in enumerate(factors[:-1]):
        if not ((name := name_of(head)) and moment_named(name.base) == "mean"):
            continue
        own = list(takewhile(is_difference, factors[k + 1 :]))
        match factors[k + 1 : k + 3]:
            case t.Bracket("(", x) as first, t.Bracket("(", t.Addition(terms)) if x in terms:
                own = [first, *takewhile(is_difference, factors[k + 2 :])]  # E(X)(X − 1)
        is_open = own and (own[1:] or isinstance(own[0], t.Superscript))
        if is_open and not (reader.owns(name.key) or reader.notes.choose(_FIRST_BRACKET)):
            span = own[0].span.to(own[-1].span)
            body = t.Juxtaposition(tuple(own), span=span) if own[1:] else own[0]
            rest = _enclosed(reader, factors[k + 1 + len(own) :])
            return [*factors[: k + 1], t.Bracket("[", body, span=span), *rest]
    return factors


def _is_never_bare(reader: Reader, call: Application) -> bool:
    """Whether a letter that the page does not explain stands only before brackets."""
    key = reader.key(call.head) if name_of(call.head) else None
    if key is None or call.bracket.kind != "(" or reader.page.places.is_factor(call, reader.place):
        return False
    is_known = reader.scope.declares(key) or key in reader.model.symbols or key in reader.bound
    is_known |= reader.page.approximations.is_chance(key, reader.place)
    return not (is_known or reader.definitions(key) or key in "nN")


def _is_applied(reader: Reader, head: t.Node) -> bool:
    """Whether the statement has it before a bracket around one variable."""
    calls = (x for member in reader.place.members for x in calls_in(member))
    return any(x.head == head and variable_name(x.bracket.body) for x in calls)


def _replacing(node: t.Node, bracket: t.Node, call: Application) -> t.Node:
    if not isinstance(node, _POSTFIX):
        return call
    return replace(node, base=_replacing(node.base, bracket, call), span=call.span.to(node.span))


def _function_name(head: t.Node) -> tuple[Name | None, int]:
    """The name of a function less its primes, and how many there are."""
    primes = 0
    while isinstance(head, t.Prime):
        head, primes = head.base, primes + 1
    return name_of(head), primes


def _is_application(reader: Reader, call: Application) -> bool:
    name, primes = _function_name(call.head)
    body = call.bracket.body
    if loose_index(body):
        return False
    if isinstance(call.head, t.UnknownMacro) or (
        reader.abstract and reader.abstract.is_function(call)
    ):
        return True
    if (
        reader.abstract
        and call.head in reader.abstract.bare
        and isinstance(body, t.Addition)
        and not is_reserved(spell(call.head), applied=True)
    ):
        return False
    if isinstance(body, t.Series | t.Relation):
        return variable_name(call.head) is not None or call.head == t.Numeral(ONE.value)
    if name is None:
        base = spell(call.head.base) if isinstance(call.head, t.Superscript) else ""
        is_inverse = isinstance(call.head, t.Superscript) and isinstance(
            call.head.exponent, t.Negative
        )
        is_word = isinstance(getattr(call.head, "base", None), t.Word)  # Bias²(θ)
        return (is_word or base in SPECIAL) and not (
            reader.owns(base) or (is_inverse and base != r"\Gamma")
        )
    if reader.definitions(name.key + "(") or name.key + "(" in reader.unfolding:
        return True
    is_information = name.base in INFORMATION and is_greek(body)
    if _link(reader, name.key) or (is_information and reader.page.topics.has_fisher(reader.place)):
        return True
    is_lone = variable_name(body) is not None and call.bracket.kind == "("
    if density_of(call) or (is_lone and q_call(call) and reader.key(body) in reader.model.of):
        typed = reader.scope.plain.get(name.key)
        return (is_lone and not (typed and typed.line.sizes and name.key == "P")) or typed is None
    if (
        reader.page.notation.is_own(call.head, reader.place)
        and _is_applied(reader, call.head)
        and not reader.scope.declares(name.key)
        and not reader.page.places.is_factor(call, reader.place)
    ):
        return True
    if name.key in (r"\Phi", r"\phi", r"\varphi") and _is_never_bare(reader, call):
        return True
    if reader.owns(name.key):
        entries = reader.definitions(name.key)
        return is_lone and bool(entries) and all(x.start > reader.place.position for x in entries)
    is_law = name.base == "p" and any(reader.key(x) in reader.model.of for x in name.parts)
    if name.base in (r"\Gamma", r"\psi", r"\Psi") or moment_named(name.base) or is_law:
        return True
    if name.base.startswith(r"\math") and not name.base.startswith(r"\mathbf"):
        return not reader.knows(name.key)
    habitual = name.base in ("f", "g", "h", "F", r"\ell", r"\Phi", r"\phi") or primes > 0
    is_weight = reader.page.approximations.is_chance(reader.key(call.head) or "", reader.place)
    habitual &= not (name.parts and (is_weight or reader.page.places.is_factor(call, reader.place)))

    return not reader.knows(name.key) and (is_lone or habitual)


def applied(reader: Reader, call: Application) -> Term:
    name, primes = _function_name(call.head)
    if isinstance(call.bracket.body, t.Relation) and spell(call.head) in INDICATORS:
        return indicator(reader, call.bracket.body)
    if (approximate := factors.density(reader, call)) is not None:
        return approximate
    if name and (own := _own(reader, call, name, primes)) is not None:
        return own
    subjects, seen = sides(call.bracket.body)
    is_single = is_density(call) and len(subjects) == 1 and not reader.opaque
    if is_single and (step := filters.law(reader, subjects[0], seen, call.head)):
        if reader.goal and sum(map(is_density, calls_in(reader.goal))) > 1:
            reader.notes.doubt("it may rest on how the steps of the chain are tied", Weight.TOTAL)
        return engine.plain_law(step[1][0][1]).at(reader.term(subjects[0]))
    if not reader.place.subjects and (law := reader.page.labelled(call, reader.place)):
        return laws.density(reader, law)
    if density_of(call):
        match sides_of(call):
            case (t.Relation((sign,), (x, bound)) as event,), given if (
                sign in ORDERS and variable_name(x) and densities.ask(reader, [x], given)
            ):
                return moments.tail(reader, x, bound, given, lambda at: indicator(at, event))
        return densities.of(reader, *sides_of(call))
    if law := written(call):
        return laws.density(reader, law)
    if is_divergence(spell(call.head)):
        return moments.divergence(reader, items(call.bracket.body, "||,"))
    is_taken = name and not name.parts and reader.page.notation.is_own(call.head, reader.place)
    if name and not is_taken and (kind := moment_named(name.base)):
        below = call.head.index if isinstance(call.head, t.Subscript) else None
        return moments.moment(reader, kind, call.bracket.body, below)
    if name and (known := _determined(reader, call, name)) is not None:
        return known
    arguments = [reader.term(node) for node in call.arguments]
    if name is None:
        if not isinstance(call.head, t.Superscript):
            raise NotRead(f"{spell(call.head)} is not known", call.head.span)
        raised = reader.term(call.head.exponent)
        if raised is Number(-1) and spell(call.head.base) not in SPECIAL:
            raise NotRead(f"the function {spell(call.head)} is not known", call.span)
        return applied(reader, replace(call, head=call.head.base)) ** raised
    is_own = (
        reader.page.notation.is_own(call.head, reader.place)
        if len(arguments) > 1
        else reader.owns(name.key)
    )
    if not is_own and (found := special(reader, name, primes, arguments)) is not None:
        return found
    reader.notes.unknown[unicode(spell(call.head))] = f"given {spell(call.head)}(x) = ..."
    return Unknown(spell(call.head), *arguments)


def _determined(reader: Reader, call: Application, name: Name) -> Term | None:
    """A summary of a law, a density in another variable, or a derivative by a subscript."""
    body, label = call.bracket.body, word(name.base)
    if label in SPREADS and len(name.base) > 2:
        return sqrt(moments.moment(reader, "variance", body, None))
    if name.key in ENTROPIES[:-1] and (found := moments.entropy(reader, body)) is not None:
        return found
    if label in ("corr", "cor") and len(call.arguments) == 2 and not call.is_conditional:
        a, b = (sqrt(moments.moment(reader, "variance", x, None)) for x in call.arguments)
        return moments.moment(reader, "covariance", body, None) / (a * b)
    if label == "mode":
        return moments.mode(reader, body)
    if name.base in INFORMATION and (found := moments.information(reader, name, body)) is not None:
        return found
    if not name.parts or reader.scope.declares(name.key):
        return None
    part, plain = name.parts[0], replace(call, head=t.Symbol(name.base))
    if name.base in ("p", "f") and name_of(part) and len(call.arguments) == len(name.parts) == 1:
        inner = reader.aside()
        inner = inner if body == part else inner.holding(part, reader.term(body))
        value = densities.of(inner, [part], ())
        if not inner.notes.unknown:
            reader.notes.include(inner.notes)
            return value
    if {*name.parts} <= {*call.arguments} and reader.definitions(name.base + "("):
        reader.notes.doubt("the subscript may be a label", Weight.SLIGHT)
        return reader.term(t.DerivativeSign(plain, name.parts))
    return None


def _own(reader: Reader, call: Application, name: Name, primes: int) -> Term | None:
    """A function that the page defines. Of D(β, σ²) and D(β, τ), the one written so is meant."""
    entries = meanings.chosen(reader, name.key + "(")
    heads = [(entry, head) for entry in entries if (head := call_of(entry.target))]
    heads = [pair for pair in heads if len(pair[1].arguments) == len(call.arguments)]
    if is_density(call):  # p(θ) says nothing of p(ψ)
        heads = [
            x
            for x in heads
            if x[1].arguments == call.arguments or x[0].place.passage == reader.place.passage
        ]
    if name.base in INFORMATION and any(map(is_greek, call.arguments)):  # nor I(σ²) of I(σ)
        points = tuple(map(bare, call.arguments))
        heads = [x for x in heads if x[1].arguments in (points, call.arguments)]
    heads.sort(key=lambda pair: pair[1].arguments != call.arguments)
    for entry, head in heads:
        own, asked = (list(map(variable_name, x.arguments)) for x in (head, call))
        if (
            own == asked
            and not all(map(name_of, head.arguments))
            and head.arguments != call.arguments
        ):
            reader.notes.doubt(
                f"{spell(call.bracket)} may be short for {spell(head.bracket)}", Weight.TOTAL
            )
        if len({other.arguments for _, other in heads}) > 1 and head.arguments != call.arguments:
            reader.notes.doubt(f"{name.key} is defined in several sets of variables")
        arguments = [reader.term(node) for node in call.arguments]
        try:
            if not primes:
                shown = f"{name.key}({spell(call.bracket.body)})"
                value = meanings.applied(reader, entry, arguments, shown)
                free = quantities(*arguments)
                if head.arguments == call.arguments or not free or value.depends_on(*free):
                    return value
                continue  # E(X) = np says nothing of E(X²)
            if len(arguments) != 1:
                return None
            variable = reader.under(head.arguments[0])[1]
            value = meanings.applied(reader, entry, [variable], spell(entry.target))
            for order in range(primes):
                value = Derivative(value, variable, arguments[0] if order == primes - 1 else None)
            return value
        except NotRead:
            if entry is heads[-1][0]:
                raise
    return None


def special(reader: Reader, name: Name, primes: int, arguments: Sequence[Term]) -> Term | None:
    """Γ, Γ_d, ψ, ψ_d, ψ′, ψ⁽ᵏ⁾, B and Φ."""
    if name.base == r"\Gamma" and len(arguments) == 1 and not (primes or name.marks):
        if name.parts:
            return terms.Call("multigamma", arguments[0], reader.size(name.parts[0]))
        return scalar(reader, "gamma", arguments[0])
    if name.base in (r"\psi", r"\Psi", r"\digamma") and len(arguments) == 1:
        if name.parts and isinstance(name.parts[0], t.Symbol) and not primes:
            j = fresh(Index("j", reader.size(name.parts[0])), *arguments)
            return Sum(terms.Call("polygamma", 0, arguments[0] + (1 - j) / 2), j)
        order = name.marks[3:-2] or "".join(map(spell, name.parts)) or "0"
        return terms.Call("polygamma", int(order) + primes, *arguments) if order.isdigit() else None
    if primes == len(arguments) == 1 and (link := _link(reader, name.key)):
        u = fresh(terms.Var("u"), *arguments)
        return Derivative(terms.Call(link, u), u, arguments[0])
    if not primes and len(arguments) == 1 and arguments[0].is_scalar:
        if link := _link(reader, name.key):
            return terms.Call(link, *arguments)
        if name.key == r"\Phi" and reader.page.topics.has_cdf(reader.place):
            return terms.Phi(arguments[0])
        if name.key in (r"\phi", r"\varphi") and reader.page.topics.has_normal_density(
            reader.place
        ):
            return Normal(0, 1).at(arguments[0])
    if name.key in SPECIAL[3:] and len(arguments) == 2:
        return terms.Call("beta", *arguments)
    if name.key in SPECIAL[3:] and len(arguments) == 1 and not arguments[0].is_scalar:
        (alpha,) = arguments
        k = fresh(Index("k", alpha.shape[0]), alpha)
        return Product(gamma(alpha[k]), k) / gamma(Sum(alpha[k], k))
    return None


def _link(reader: Reader, key: str) -> str | None:
    """Φ or σ, where the model makes a chance of it and it is no variable."""
    is_free = key not in reader.model.of and not reader.scope.declares(key)
    is_link = (reader.place.section, key) in reader.page.places.links
    is_said = key == r"\sigma" and reader.place.passage in reader.page.topics.sigmoids
    is_said &= not (
        reader.owns(key) or reader.definitions(key + "(") or key in reader.model.symbols
    )
    return LINKS[key] if is_free and (is_link or is_said) else None


def scalar(reader: Reader, name: str, argument: Term) -> Term:
    """A scalar function. That of a vector is taken entry by entry. That of a matrix is a slip if it
    is an outer product, and else a function that is not known."""
    rows, columns = argument.shape
    if rows is not ONE and columns is ONE:
        return _entrywise(argument, lambda entry: terms.Call(name, entry))
    if not argument.is_scalar and not any(
        x.shape[0] is not ONE is x.shape[1] for x in terms.subterms(argument)
    ):
        raise NotRead(f"{name} of a matrix is out of reach")
    return terms.Call(name, settled(argument))


def _entrywise(vector: Term, function: Callable[[Term], Term]) -> Term:
    k = fresh(Index("k", vector.shape[0]), vector)
    return Stack(function(vector[k]), k)


def elementary(reader: Reader, node: t.Apply) -> Term:
    name = node.name
    if name == "binom" and len(counts := items(node.arguments[1])) > 1:
        return _multinomial(reader, node.arguments[0], counts)
    arguments = filled("stack", node.arguments) if name == "diag" else node.arguments
    values = [settled(reader.term(argument)) for argument in arguments]
    return _elementary(reader, node, values)


def _elementary(reader: Reader, node: t.Apply, values: Sequence[Term]) -> Term:
    name, _, base = node.name.partition("_")
    match name, values:
        case "tan" | "sinh" | "cosh" | "tanh" | "erf" | "logit", [x] if (
            x.shape[0] is not ONE is x.shape[1]
        ):
            return _entrywise(x, lambda entry: _elementary(reader, node, [entry]))
        case "log", [x] if base:
            return log(x) / (
                1 if base == "e" else log(int(base) if base.isdigit() else reader.whole(base))
            )
        case "log", [x] if not node.span.text.startswith(r"\ln") and (
            not x.free or "log" in reader.notes.settled
        ):
            radix = [None, *habits.LOG_BASES][reader.notes.choose(*habits.LOG_BASES.values())]
            return scalar(reader, name, x) / (log(radix) if radix else 1)
        case "besselk" | "polya", [a, b]:
            return terms.Call(name, a, b)
        case "exp" | "log" | "sin" | "cos" | "factorial" | "logistic" | "Phi", [x]:
            return scalar(reader, name, x)
        case "sqrt", [x]:
            return sqrt(x)
        case "tr", [x]:
            return Trace(x)
        case "det", [x]:
            return Det(x)
        case "vec", [x]:
            return Vec(x)
        case "diag", [x] if (
            x.is_scalar and len(own := [k for k in x.free if isinstance(k, Index)]) == 1
        ):
            return Diag(Stack(x, own[0]))
        case "diag", [x] if x.shape[1] is ONE:
            return Diag(x)
        case "tan", [x]:
            return terms.Call("sin", x) / terms.Call("cos", x)
        case "sinh" | "cosh" | "tanh", [x]:
            odd, even = (exp(x) - exp(-x)) / 2, (exp(x) + exp(-x)) / 2
            return {"sinh": odd, "cosh": even, "tanh": odd / even}[name]
        case "erf", [x]:
            return _erf(x)
        case "logit", [x]:
            return log(x / (1 - x))
        case "binom" | "max" | "min", [a, b]:
            return terms.Call("binomial" if name == "binom" else name, a, b)
    raise NotRead(f"{name} is out of reach here", node.span)


def _erf(x: Term) -> Term:
    u = fresh(terms.Var("u"), x)
    return 2 / sqrt(terms.PI) * terms.Integral(exp(-(u**2)), u, (0, x))


def _multinomial(reader: Reader, total: t.Node, counts: Sequence[t.Node]) -> Term:
    """n over y₁, …, y_k."""
    below = [x if x == t.Dots() else t.Apply("factorial", (x,)) for x in counts]
    return terms.Call("factorial", reader.term(total)) / multiply(
        *map(reader.term, filled("prod", below))
    )


def indicator(reader: Reader, relation: t.Relation) -> Term:
    values = [reader.term(member) for member in relation.members]
    factors: list[Term] = []
    for sign, (a, b) in zip(relation.signs, pairwise(values), strict=True):
        low, high = (b, a) if sign in (">", r"\ge") else (a, b)
        if sign in ("=", r"\ne"):
            factors.append(Indicator(a, "=", b) if sign == "=" else 1 - Indicator(a, "=", b))
        elif sign in (r"\le", r"\ge", "<", ">"):
            # On a continuum the boundary has no mass, and authors don't mind it.
            is_whole = all(x.domain in ("natural", "count", "binary") for x in (*a.free, *b.free))
            is_strict = sign in "<>" and (is_whole or not reader.notes.choose(_LOOSE))
            factors.append(Indicator(low, "<" if is_strict else "<=", high))
        else:
            raise NotRead(f"the condition {spell(relation)} is out of reach", relation.span)
    return multiply(*factors)
