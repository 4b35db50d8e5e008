"""From the untyped tree to terms: numbers, sums, products, powers, bars and matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive import terms
from derive.check.assumptions import Support, Weight
from derive.check.elaborate import calculus, functions, meanings, moments, subscripts
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import ANY_IDENTITY, fitted, settled
from derive.check.errors import Malformed, NotRead
from derive.check.notation.ellipsis import filled
from derive.check.notation.names import (
    Application,
    calls_in,
    items,
    loose_index,
    name_of,
    operands,
    parts_of,
    unsigned,
    variable_name,
)
from derive.check.notation.spelling import IDENTITIES, ONES
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    SCALAR,
    ZERO,
    Block,
    Det,
    Filled,
    Kron,
    Number,
    Term,
    Trace,
    add,
    identity,
    lift,
    multiply,
    power,
    sqrt,
    substitute,
)

LARGEST_EXPONENT = 1000


def elaborate(reader: Reader, node: t.Node) -> Term:
    if reader.page.notation.is_own(node, reader.place) and _is_notation(reader, node):
        reader.notes.doubt(
            words := f"the text gives {spell(node)} a meaning of its own", Weight.BLIND
        )
        raise NotRead(words, node.span)
    match node:
        case t.Symbol() | t.Word() | t.Accent() | t.Subscript() | t.Superscript():
            return _named(reader, node)
        case t.Numeral(value):
            return lift(value)
        case t.Unreadable(reason, malformed, at):
            raise Malformed(reason, at) if malformed else NotRead(reason, at)
        case t.UnknownMacro(name):
            raise NotRead(f"{name} is not known", node.span)
        case t.Negative(body):
            return -reader.term(body)
        case t.Addition(summands):
            return _sum(reader, [reader.term(summand) for summand in filled("sum", summands)])
        case t.Juxtaposition(factors) if t.Symbol("d") in factors[:-1] and _is_differential(
            reader, factors
        ):
            reader.notes.doubt(words := "differentials on their own are out of reach", Weight.BLIND)
            raise NotRead(words, node.span)
        case t.Juxtaposition((t.Numeral(2) as two, t.Symbol(r"\pi") as pi, *rest)) if (
            not reader.term(pi).is_scalar
        ):
            return product(
                [reader.term(two), terms.PI, *map(reader.term, functions.grouped(reader, rest))]
            )  # beside weights π
        case t.Juxtaposition(factors):
            return product(
                [reader.term(x) for x in filled("prod", functions.grouped(reader, factors))]
            )
        case t.Infix(r"\cdot" | r"\times") if t.Dots() in (dotted := operands(node)):
            return product([reader.term(x) for x in filled("prod", dotted)])
        case t.Quotient(top, bottom) | t.Infix("/", top, bottom):
            return reader.term(top) / settled(reader.term(bottom))
        case t.Infix(_, left, right) if _is_unit(reader, right):
            return reader.term(left)
        case t.Infix(r"\cdot" | r"\times" as sign, left, right):
            a, b = reader.term(left), reader.term(right)
            is_dot = sign == r"\cdot" and a.shape == b.shape and a.shape[1] is ONE
            return product([a.T if is_dot else a, b])
        case t.Infix(r"\otimes", left, right):
            return Kron(settled(reader.term(left)), settled(reader.term(right)))
        case t.Infix(r"\odot", left, right) if (a := reader.term(left)).shape[1] is ONE:
            return terms.Diag(a) * reader.term(right)
        case t.Transposed(base, bare):
            return _transpose(reader, base, bare)
        case t.Bracket():
            return _bracket(reader, node)
        case t.Matrix(rows):
            return _matrix([[reader.term(entry) for entry in row] for row in rows])
        case t.Apply():
            return functions.elementary(reader, node)
        case Application():
            return functions.applied(reader, node)
        case t.Big():
            return calculus.ranged(reader, node)
        case t.IntegralSign():
            return calculus.integral(reader, node)
        case t.DerivativeSign():
            return calculus.derivative(reader, node)
        case t.Evaluated(body, below, above):
            return calculus.evaluated(reader, body, below, above)
        case t.Series():
            if loose := loose_index(node):
                raise Malformed(*loose)
            raise NotRead("a list can't be read as a value", node.span)
        case t.Prime(base):
            return _prime(reader, node, base)
        case t.Infix(sign):
            raise NotRead(f"{sign} is out of reach", node.span)
    raise NotRead(f"{spell(node)} can't be read as a value", node.span)


def _is_unit(reader: Reader, node: t.Node) -> bool:
    """Whether it is a percent sign that goes without saying on the terms of a sum before it."""
    if node.span.text != r"\%":
        return False
    sums = (x for x in reader.place.members if isinstance(x, t.Addition))
    is_bare = any(all(isinstance(unsigned(y), t.Numeral) for y in x.terms) for x in sums)
    return is_bare and reader.notes.rival("each term as a percentage")


def _is_notation(reader: Reader, node: t.Node) -> bool:
    """Whether it has a built-in meaning, and no declaration has taken that away."""
    if isinstance(node, t.Symbol):
        return node.name in IDENTITIES and not reader.scope.declares(node.name)
    return isinstance(node, t.Superscript | t.Infix | t.Bracket) and not variable_name(node)


def _is_differential(reader: Reader, factors: Sequence[t.Node]) -> bool:
    """Whether they end in dx, with a d that is no size and has no meaning."""
    typed = reader.scope.plain.get("d")
    nodes = reader.place.nodes
    is_bare = any(  # as in d + 1
        t.Symbol("d") in x.children
        and not isinstance(x, t.Juxtaposition | t.Superscript | t.Subscript)
        for x in nodes
    )
    is_applied = any(x.head == t.Symbol("d") for y in reader.place.members for x in calls_in(y))
    is_size = typed and typed.line.kind == "natural" and not (typed.guessed and is_applied)
    is_bare |= any(  # as in exp(−dθ)
        isinstance(x, t.Superscript) and t.Symbol("d") in x.exponent.walk() for x in nodes
    )
    is_free = not (is_bare or is_size or reader.owns("d"))
    return (
        is_free
        and factors[-2] == t.Symbol("d")
        and "d" not in reader.model.symbols
        and bool(name_of(factors[-1]))
    )


def _named(reader: Reader, node: t.Node) -> Term:
    if node == t.BLANK:
        raise NotRead("a blank is still to be filled in", node.span)
    if isinstance(node, t.Symbol) and node.name in (r"\top", r"\intercal"):
        raise Malformed(f"{spell(node)} is no transpose without a ^ before it", node.span)
    name = name_of(node)
    if name:
        is_own = reader.scope.declares(name.key) or name.key in reader.bound
        built = None if is_own else _built_in(reader, node)
        return subscripts.symbol(reader, name) if built is None else built
    match node:
        case t.Superscript(base, exponent):
            defined = meanings.raised(reader, node)
            return raised(reader, base, exponent) if defined is None else defined
        case t.Subscript(base, index):
            built = _built_in(reader, node)
            return _subscripted(reader, base, index) if built is None else built
    raise NotRead(f"{spell(node)} can't be read", node.span)


def _built_in(reader: Reader, node: t.Node) -> Term | None:
    """I, 0 and 1 of a size, and the indicator 1_{x > 0}."""
    base, index = (node.base, node.index) if isinstance(node, t.Subscript) else (node, None)
    letter = spell(base)
    if letter in (r"\delta", *IDENTITIES) and (delta := _kronecker(reader, node)) is not None:
        return delta
    if letter not in (*IDENTITIES, *ONES, "0", "1", r"\mathbf{0}"):
        return None
    if index is None:
        return ANY_IDENTITY if letter in IDENTITIES else ZERO if "0" in letter else _ones(reader)
    if isinstance(condition := getattr(index, "body", index), t.Relation):
        return functions.indicator(reader, condition)
    if any(spell(part) in reader.indices for part in parts_of(index)):
        return None
    if isinstance(index, t.Infix) and index.sign == r"\times":
        sizes = [reader.size(index.left), reader.size(index.right)]
    else:
        sizes = [reader.size(part) for part in parts_of(index)]
    if letter in IDENTITIES:
        return identity(multiply(*sizes) if isinstance(index, t.Juxtaposition) else sizes[0])
    if len(sizes) > 2:
        return None
    return Filled(0 if "0" in letter else 1, *sizes)


def _kronecker(reader: Reader, node: t.Node) -> Term | None:
    """δᵢⱼ or Iᵢⱼ. An index with no range has that of the other."""
    name, scope = name_of(node), reader.scope
    if (
        not name
        or len(name.parts) != 2
        or scope.declares(name.base)
        or reader.definitions(name.base)
    ):
        return None
    names = [spell(part) for part in name.parts]
    ranged = [x for x in names if x in reader.bound or x in reader.place.ranges]
    ranged = ranged or [x for x in names[:1] if x in scope.ranges]
    known = {x: reader.bound[x] if x in reader.bound else reader.index(x) for x in ranged}
    axes = {x: at.last for x, at in known.items() if isinstance(at, terms.Index)}
    is_indexed = axes and {*names} <= reader.indices | {"k", "l"}
    if not is_indexed or name.base in reader.model.symbols:
        return None
    if name.base == r"\delta" and reader.notes.rival("δ as a symbol of its own"):
        return None
    other = next(iter(axes.values()))
    i, j = subscripts.indices(reader, name.parts, [axes.get(x, other) for x in names])
    return terms.Indicator(i, "=", j)


def _ones(reader: Reader) -> Term:
    """A bold 1 with no size, over the page's observations."""
    reader.notes.doubt("the vector of ones has no size")
    return Filled(1, reader.index("i").last)


def _subscripted(reader: Reader, base: t.Node, index: t.Node) -> Term:
    """A subscript on a bracket: a norm, an average, a point, or an entry."""
    if isinstance(base, t.Bracket) and base.kind == "<":
        return moments.moment(reader, "mean", base.body, index)
    if isinstance(index, t.Relation) and isinstance(base, t.Bracket):
        return calculus.evaluated(reader, base.body, index, None)
    if (squared := _squared_norm(reader, t.Subscript(base, index))) is not None:
        return sqrt(squared)
    value = reader.term(base)
    if (entry := subscripts.entry(reader, value, parts_of(index))) is None:
        raise NotRead(f"the subscript {spell(index)} can't be read", index.span)
    return entry


def _sum(reader: Reader, summands: Sequence[Term]) -> Term:
    """A plain scalar beside a vector is added to each entry. Beside a matrix it may be short for
    that multiple of I. A scalar that is made of vectors, as xᵀx is, is a slip."""
    rows, columns = shape = next((x.shape for x in summands if not x.is_scalar), SCALAR)
    parts = [fitted(x, shape) if x is not ZERO else x for x in summands]
    scalars = [x for x in parts if x.is_scalar and x is not ZERO]
    if (
        shape == SCALAR
        or not scalars
        or (reader.abstract and not any(x.depends_on(ANY_IDENTITY) for x in scalars))
        or any(map(_is_inner_product, terms.subterms(*scalars)))
    ):
        return add(*parts)
    if columns is ONE:
        reader.notes.use("a scalar beside a vector is added to each entry", Support.DEFAULT)
        return add(*(x * Filled(1, rows) if x.is_scalar else x for x in parts))
    is_ridge = rows is columns and reader.notes.rival(
        "a scalar beside a matrix as that multiple of I"
    )
    return add(*(x * identity(rows) if x.is_scalar and is_ridge else x for x in parts))


def _is_inner_product(term: Term) -> bool:
    return isinstance(term, terms.Times) and not all(part.is_scalar for part in term.args)


def product(factors: Sequence[Term]) -> Term:
    if not all(factor.is_scalar for factor in factors):
        factors = [
            substitute(x, {ANY_IDENTITY: ONE}) if x.depends_on(ANY_IDENTITY) else x for x in factors
        ]
    return multiply(*factors)


def _transpose(reader: Reader, base: t.Node, bare: bool) -> Term:
    value = reader.term(base)
    typed = reader.scope.plain.get("T")
    is_named = not typed.line.sizes if typed else reader.page.mentions.sentences("T", reader.place)
    is_power = bare and value.is_scalar and is_named
    if is_power and not reader.notes.rival("^T as a transpose"):
        return raised(reader, base, t.Symbol("T"))
    return value.T


def _prime(reader: Reader, node: t.Prime, base: t.Node) -> Term:
    """A symbol of its own, a transpose, or a derivative."""
    name = name_of(node)
    key = reader.key(node) or ""
    if name and (reader.scope.declares(key) or key in reader.bound or reader.definitions(key)):
        return subscripts.symbol(reader, name)
    inner = base
    while isinstance(inner, t.Prime):
        inner = inner.base
    if isinstance(inner, Application):
        return functions.applied(
            reader, Application(node.map(_headed(inner)), inner.bracket, span=node.span)
        )
    value = reader.term(base)
    if not value.is_scalar:
        return value.T
    if name is None or isinstance(value, terms.Defined):
        if any(not part.is_scalar for part in terms.subterms(value)) and name is None:
            return value
        raise NotRead(
            f"the prime in {spell(node)} names no variable to differentiate in", node.span
        )
    return subscripts.symbol(reader, name)


def _headed(call: Application) -> Callable[[t.Node], t.Node]:
    """Moves the primes of f(x)′′ onto f."""

    def move(node: t.Node) -> t.Node:
        return call.head if node is call else node.map(move)

    return move


def raised(reader: Reader, base: t.Node, exponent: t.Node) -> Term:
    match base:
        case t.Subscript(t.Bracket("[" | "(") as body, t.Relation() as below):
            return calculus.bracketed(reader, body.body, below, exponent)
        case t.Subscript(t.Bracket("[") as body, below) if calculus.is_limit(reader, below):
            return calculus.evaluated(reader, body.body, below, exponent)
        case t.Symbol("e") if exponent == t.Symbol("T") and not reader.whole("e").is_scalar:
            return reader.whole("e").T
        case t.Symbol("e") if _is_euler(reader, exponent):
            return functions.scalar(reader, "exp", reader.term(exponent))
    value = reader.term(exponent)
    if isinstance(value, Number) and abs(value.value) > LARGEST_EXPONENT:
        raise NotRead(f"an exponent is beyond the limit of {LARGEST_EXPONENT}", exponent.span)
    if (squared := _squared_norm(reader, base)) is not None:
        return power(squared, value / 2)
    return power(reader.term(base), value)


def _is_euler(reader: Reader, exponent: t.Node) -> bool:
    """Whether e under this exponent is the constant, though the page may have an e of its own."""
    if not reader.owns("e"):
        return True
    is_said = reader.scope.declares("e") or reader.page.notation.is_own(t.Symbol("e"), reader.place)
    is_variable = is_said and reader.whole("e").is_scalar
    if not is_variable and name_of(exponent) and reader.place.is_short and reader.definitions("e"):
        reader.notes.doubt("e may be the page's own, or Euler's number", Weight.BLIND)
    return not is_variable and not isinstance(exponent, t.Numeral)


def _squared_norm(reader: Reader, node: t.Node) -> Term | None:
    """‖x‖², where the node is a norm."""
    base, kind = (node.base, spell(node.index)) if isinstance(node, t.Subscript) else (node, "")
    if not isinstance(base, t.Bracket) or base.kind not in ("|", "||"):
        return None
    value = reader.term(base.body)
    columns = value.shape[1]
    is_vector = ONE in value.shape and not value.is_scalar
    if (base.kind == "|" and not is_vector) or (value.is_scalar and not kind):
        return None
    if ONE in value.shape and kind in ("", "2"):
        return value.T * value if columns is ONE else value * value.T
    if columns is ONE and kind == "1":
        k = terms.fresh(terms.Index("k", value.shape[0]), value)
        return terms.Sum(terms.Call("abs", value[k]), k) ** 2
    if kind in ("F", r"\mathrm{F}", r"\mathrm{Fro}"):
        return Trace(value.T * value)
    raise NotRead("this norm is out of reach", node.span)


def _bracket(reader: Reader, node: t.Bracket) -> Term:
    body = node.body
    if node.kind in ("|", "||"):
        if (squared := _squared_norm(reader, node)) is not None:
            return sqrt(squared)
        value = settled(reader.term(body))
        return terms.Call("abs", value) if value.is_scalar else Det(value)
    if node.kind == "<":
        if len(pair := items(body)) != 2:
            return moments.moment(reader, "mean", body, None)
        left, right = map(reader.term, pair)
        return Trace(left.T * right) if left.shape[1] is not ONE else left.T * right
    if node.kind not in ("(", "[", "{"):
        raise NotRead(f"{spell(node)} is out of reach", node.span)
    if isinstance(body, t.Relation) and node.kind == "[":
        return functions.indicator(reader, body)
    if node.kind == "[" and len(items(body)) > 1 and t.Dots() not in items(body):
        columns = [reader.term(x) for x in items(body)]
        if len({x.shape[0] for x in columns} | {ONE}) == 2 and not any(
            x.is_scalar for x in columns
        ):
            return Block([columns])
    return (
        _listed(reader, items(body))
        if len(items(body)) > 1 and node.kind != "{"
        else reader.term(body)
    )


def _listed(reader: Reader, nodes: Sequence[t.Node]) -> Term:
    """(a, b) and (x₁, …, xₙ) are rows, and the vectors in one are its columns."""
    if loose := loose_index(t.Series(",", tuple(nodes))):
        raise Malformed(*loose)
    reader.notes.use("a list as a row", Support.DEFAULT)
    reader.notes.doubt("a list may be a column, or no vector", Weight.SLIGHT)
    match filled("sum", nodes):
        case [
            t.Bracket(_, t.Big(_, t.Relation(_, (t.Symbol(letter), first)), t.Node() as last, body))
        ]:
            k = terms.Index(letter, reader.size(last))
            column = reader.binding({letter: k}).term(body)
            if first == t.Numeral(1) and column.shape[1] is ONE:
                return (
                    terms.Stack(column, k).T
                    if column.is_scalar
                    else terms.Sum(column * terms.Basis(k, k.last).T, k)
                )
        case plain if t.Dots() not in nodes and all(reader.term(x).is_scalar for x in plain):
            return Block([[reader.term(x) for x in plain]])
    raise NotRead("this list can't be read as a value", nodes[0].span)


def _matrix(rows: Sequence[Sequence[Term]]) -> Term:
    """A matrix of entries or blocks. A bare 0 or I takes its size from its row and column."""
    if len({len(row) for row in rows}) != 1:
        return Block(rows)

    def extent(line: Sequence[Term], axis: int) -> Term | None:
        sized = (x for x in line if x is not ZERO and not x.depends_on(ANY_IDENTITY))
        return next((x.shape[axis] for x in sized), None)

    heights = [extent(row, 0) for row in rows]
    widths = [extent(column, 1) for column in zip(*rows, strict=True)]
    if len(heights) == len(widths):
        heights = [h or w for h, w in zip(heights, widths, strict=True)]
        widths = [w or h for h, w in zip(heights, widths, strict=True)]
    blocks = [
        [
            settled(fitted(x, (height or ONE, width or ONE)))
            for x, width in zip(row, widths, strict=True)
        ]
        for row, height in zip(rows, heights, strict=True)
    ]
    return blocks[0][0] if len(blocks) == len(widths) == 1 else Block(blocks)
