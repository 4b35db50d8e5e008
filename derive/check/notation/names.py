"""Names and applications, as far as the untyped tree shows them."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

from derive.check.notation.spelling import moment_named
from derive.records import cached_property, record
from derive.syntax import Span, spell
from derive.syntax import tree as t
from derive.terms.printing.names import unicode

_MARKS = ("*", r"\ast", r"\star", "+", "-", r"\dagger")
_DOT = t.Symbol(r"\cdot")
EQUALS = ("=", ":=", "=:")
PROPTO, SIM = r"\propto", r"\sim"
SIGNS = (*EQUALS, PROPTO, SIM)
ORDERS = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}  # each with its reverse


@record
class Name:
    r"""A base, the parts of its subscript, and marks: `\Lambda_{0,i}^*` is Λ, (0, i) and a star.

    Which parts are labels and which are indices is for types to say.
    """

    base: str
    parts: tuple[t.Node, ...] = ()
    marks: str = ""

    @cached_property
    def key(self) -> str:
        """The name in one spelling."""
        parts = [spell(part) for part in self.parts]
        label = ("" if all(len(part) == 1 for part in parts) else ",").join(parts)
        script = f"_{label}" if len(label) == 1 else f"_{{{label}}}"
        return self.base + script * bool(label) + self.marks

    def stem(self, labels: int) -> str:
        """The name with only its first so many parts."""
        return self._stems[min(labels, len(self.parts))]

    @cached_property
    def _stems(self) -> list[str]:
        return [Name(self.base, self.parts[:k], self.marks).key for k in range(len(self.parts) + 1)]

    def labels(self, indices: Container[str]) -> int:
        """How many parts come before the first that holds one of these indices."""
        for k, letter in self._letters:
            if letter in indices:
                return k
        return len(self.parts)

    @cached_property
    def _letters(self) -> list[tuple[int, str]]:
        return [(k, letter) for k, part in enumerate(self.parts) for letter in letters(part)]

    def family(self, indices: Container[str]) -> str:
        """The name less its indices."""
        return self.stem(self.labels(indices))


@t.per_node
def name_of(node: t.Node) -> Name | None:
    """The node as a name, if it can be one."""
    match node:
        case t.Symbol(letter):
            return Name(letter)
        case t.Word() | t.Accent():
            return Name(spell(node))
        case t.Subscript(base, index) if name := name_of(base):
            parts = parts_of(index)
            if _DOT in parts[1:] and (kept := tuple(x for x in parts if x != _DOT)):  # ȳᵢ., a mean
                places = "".join(r"\cdot" if x == _DOT else r"\circ" for x in parts)
                return Name(name.base, name.parts + kept, f"{name.marks}^{{{places}}}")
            return replace(name, parts=name.parts + parts)
        case t.Prime(base) if name := name_of(base):
            return replace(name, marks=name.marks + "'")
        case t.Superscript(base, t.Bracket("(", t.Symbol() | t.Numeral() as index)) if (
            name := name_of(base)
        ):
            if isinstance(index, t.Symbol) and index.name in set("ijklmnst"):
                return replace(name, parts=(index, *name.parts))
            return replace(name, marks=f"{name.marks}^{{({spell(index)})}}")
        case t.Superscript(base, t.Negative(left) | t.Bracket("(", t.Negative(left))) if (
            name := name_of(base)
        ) and _is_left_out(name, left):
            return replace(name, marks=f"{name.marks}^{{-}}", parts=(*name.parts, *parts_of(left)))
        case t.Superscript(base, t.Word() | t.Symbol() as mark) if name := name_of(base):
            if isinstance(mark, t.Word) or mark.name in _MARKS:
                return replace(name, marks=f"{name.marks}^{{{spell(mark)}}}")
    return None


def _is_left_out(name: Name, left: t.Node) -> bool:
    """Whether a raised −i leaves a member out of a count nₖ or of a whole **z**."""
    is_whole = re.fullmatch(r"\\mathbf\{[a-z]\}", name.base) or (
        name.parts and re.fullmatch(r"(\\[a-z]+\{)?[nNmc]\}?", name.base)
    )
    indices = [spell(x) for x in parts_of(left.body if isinstance(left, t.Bracket) else left)]
    return bool(is_whole) and set(indices) <= set("ijdt")


def parts_of(index: t.Node) -> tuple[t.Node, ...]:
    return index.factors if isinstance(index, t.Juxtaposition) else items(index, ",")


def items(node: t.Node, separators: str = ",") -> tuple[t.Node, ...]:
    """The node as a flat list, split at any of the one-character separators."""
    if isinstance(node, t.Series) and node.separator in separators:
        return tuple(part for item in node.items for part in items(item, separators))
    return (node,)


def unsigned(term: t.Node) -> t.Node:
    return term.body if isinstance(term, t.Negative) else term


def operands(node: t.Node) -> list[t.Node]:
    """The node as a flat list, split at each dot or cross of a product."""
    if isinstance(node, t.Infix) and node.sign in (r"\cdot", r"\times"):
        return [*operands(node.left), node.right]
    return [node]


def conditioned(node: t.Node) -> tuple[tuple[t.Node, ...], tuple[t.Node, ...]]:
    """What stands left of a bar or a semicolon, and what stands right of it."""
    if isinstance(node, t.Series) and node.separator in ("|", ";"):
        first, *rest = node.items
        return items(first, ",;"), tuple(part for item in rest for part in items(item, ",;|"))
    return items(node), ()


def listed(nodes: Sequence[t.Node]) -> tuple[t.Node, ...]:
    """Variables, with y₁, …, yₙ and y_{1:n} taken as y, and X = x as x."""
    plain = [
        _value_name(part)
        for node in nodes
        for part in (
            node.factors
            if t.Dots() in node.children and isinstance(node, t.Juxtaposition)
            else [node]
        )
    ]
    if t.Dots() in plain[1:-1]:
        k = plain.index(t.Dots())
        if isinstance(last := plain[k + 1], t.Subscript):
            before = (x for x in plain[:k] if getattr(x, "base", None) != last.base)
            return (*before, last.base, *plain[k + 2 :])
    return tuple(plain)


def _value_name(node: t.Node) -> t.Node:
    match node:
        case t.Quotient(t.Numeral(1), x) | t.Infix("/", t.Numeral(1), x) if variable_name(x):
            base, power = (x, t.Numeral(1)) if name_of(x) else x.children
            return (
                t.Superscript(base, t.Negative(power), span=node.span)
                if isinstance(power, t.Numeral)
                else node
            )
        case t.Relation(("=",), (variable, value)) if spell(variable).lower() == spell(value):
            return value
        case t.Subscript(base, t.Series(":", (t.Numeral(1), t.Symbol("n" | "N" | "m")))):
            return base
    return node


def sides_of(node: t.Node) -> tuple[tuple[t.Node, ...], tuple[t.Node, ...]]:
    """The variables left and right of the bar, in x | y or in p(x | y)."""
    call = node if isinstance(node, Application) else call_of(node)
    enclosed = (
        node.body if isinstance(node, t.Bracket) and isinstance(node.body, t.Series) else node
    )
    subjects, given = conditioned(call.bracket.body if call else enclosed)
    return listed(subjects), listed(given)


def replaced(node: t.Node, values: Mapping[t.Node, t.Node]) -> t.Node:
    """The node with those parts in place of others."""
    return values[node] if node in values else node.map(lambda x: replaced(x, values))


def unlinked(node: t.Node) -> tuple[str, t.Node] | None:
    """Of log λ, logit p or Φ⁻¹(p), the function that undoes the link, and the symbol."""
    match node:
        case t.Apply("log" | "logit" as link, (x,)) if variable_name(x):
            return "exp" if link == "log" else "logistic", x
        case t.Apply("log", (t.Quotient(x, rest) | t.Infix("/", x, t.Bracket(_, rest)),)) if (
            variable_name(x) and rest == t.Addition((t.Numeral(1), t.Negative(x)))
        ):
            return "logistic", x
        case t.Juxtaposition(
            (t.Superscript(t.Symbol(r"\Phi"), t.Negative(t.Numeral(1))), t.Bracket("(", x))
        ):
            return "Phi", x
    return None


def event_of(node: t.Node) -> tuple[t.Node, t.Node] | None:
    """The variable and the value of zᵢ = k."""
    match node.body if isinstance(node, t.Bracket) else node:
        case t.Relation(("=",), (label, t.Symbol() | t.Numeral() as value)) if name_of(label):
            return label, value
    return None


def as_law(head: t.Node, value: t.Node) -> tuple[t.Node, t.Node] | None:
    """p(zᵢ = k) = πₖ as zᵢ ~ Cat(π), and p(zᵢ = k) = 1/K alike."""
    subjects, given = sides_of(head)
    if not density_of(head) or len(subjects) != 1 or not (event := event_of(subjects[0])):
        return None
    (label, k), name = event, name_of(value)
    is_link = any(
        spell(x) in (r"\sigma", r"\Phi", "e") or getattr(x, "name", "") in ("exp", "logistic")
        for x in value.walk()
    )
    if (
        k == t.Numeral(1)
        and is_link
        and given
        and all(map(variable_name, given))
        and not has_density(value)
    ):
        left = t.Series("|", (label, t.Series(",", given)), span=head.span)
        return left, t.Juxtaposition((t.Word("Bernoulli"), t.Bracket("(", value)), span=value.span)
    rows = {x[1]: x[0] for x in map(event_of, given) if x}  # p(wₙ = v | zₙ = k) = βₖᵥ
    is_even = len(value.children) == 2 and value.children[0] == t.Numeral(1) and not rows
    chances: t.Node | None = None
    is_ratio = isinstance(value, t.Quotient) or (isinstance(value, t.Infix) and value.sign == "/")
    if is_even and is_ratio and name_of(value.children[1]):
        chances = value if spell(value.children[1]).isupper() else None
    elif (
        isinstance(value, t.Subscript)
        and name
        and name.parts == (*rows, k)
        and not rows.keys() & {k}
    ):
        chances = replace(value, index=next(iter(rows.values()))) if rows else value.base
    is_chain = any(letters(x)[:1] == letters(label)[:1] for x in rows.values())
    if (
        chances is None
        or not isinstance(label, t.Subscript)
        or is_chain
        or len(rows) > 1
        or not isinstance(k, t.Symbol)
    ):
        return None
    if not all(is_greek(x) or event_of(x) for x in given):
        return None
    given = tuple(event[0] if (event := event_of(x)) else x for x in given)
    drawn = t.Series("|", (label, t.Series(",", given)), span=head.span) if given else label
    return drawn, t.Juxtaposition((t.Word("Cat"), t.Bracket("(", chances)), span=value.span)


def at_labels(left: t.Node, law: t.Node) -> tuple[t.Node, t.Node]:
    """yᵢ | zᵢ = k ~ N(μₖ, 1) as yᵢ | zᵢ ~ N(μ_zᵢ, 1), where k is only ever a subscript."""
    points, given = sides_of(left)
    for node in given:
        match node:
            case t.Bracket(
                _, t.Relation(("=",), (t.Subscript() as label, t.Symbol(letter) as k))
            ) | t.Relation(("=",), (t.Subscript() as label, t.Symbol(letter) as k)):
                names = [name for _, name in names_in(law)]
                is_index = any(k in x.parts for x in names) and all(x.key != letter for x in names)
                if is_index and not any(letter in letters(point) for point in points):
                    left, law = replaced(left, {node: label}), replaced(law, {k: label})
    return left, law


def letters(node: t.Node) -> list[str]:
    return [part.name for part in node.walk() if isinstance(part, t.Symbol)]


@t.per_node
def names_in(node: t.Node) -> tuple[tuple[t.Node, Name], ...]:
    """The outermost names in the node. A prime is taken for a transpose or a derivative."""
    if not isinstance(node, t.Prime) and (name := name_of(node)):
        return ((node, name),)
    return tuple(chain.from_iterable(map(names_in, node.children)))


def variable_name(node: t.Node) -> Name | None:
    """The name in a node that can stand for a variable: x, and also σ² or Λ⁻¹."""
    match node:
        case t.Superscript(base, t.Numeral() | t.Negative(t.Numeral())):
            return name_of(base)
    return name_of(node)


@record
class Application(t.Node):
    """A head with a bracket after it, taken as a function and its arguments."""

    head: t.Node
    bracket: t.Bracket

    @property
    def arguments(self) -> tuple[t.Node, ...]:
        return items(self.bracket.body, ",;|")

    @property
    def is_conditional(self) -> bool:
        return isinstance(self.bracket.body, t.Series) and self.bracket.body.separator == "|"


@t.per_node
def call_of(node: t.Node) -> Application | None:
    """The node as a head and one bracket, whether or not it means an application."""
    match node:
        case t.Juxtaposition((head, t.Bracket("(" | "[" | "{") as bracket)) if variable_name(head):
            return Application(head, bracket, span=node.span)
    return None


@t.per_node
def calls_in(node: t.Node) -> tuple[Application, ...]:
    """Each name in the node that has a bracket after it."""
    own = (
        call_of(t.Juxtaposition((head, after.base if isinstance(after, t.Superscript) else after)))
        for head, after in pairwise(node.factors if isinstance(node, t.Juxtaposition) else ())
    )
    return (*filter(None, own), *chain.from_iterable(map(calls_in, node.children)))


@t.per_node
def density_of(node: t.Node) -> Application | None:
    """The node as an unnamed density, such as p(μ | y)."""
    call = node if isinstance(node, Application) else call_of(node)
    name = call and name_of(call.head)
    if not (call and name) or name.marks not in ("", "^{*}") or name.parts:
        return None
    if name.base in ("p", "P", r"\pi", r"\mathrm{p}", r"\mathrm{P}", r"\mathrm{Pr}", r"\mathbb{P}"):
        subjects, given = conditioned(call.bracket.body)
        plain = all(variable_name(x) or isinstance(x, t.Relation) or unlinked(x) for x in subjects)
        return call if plain or given or len(subjects) > 1 else None
    return call if name.base == "f" and conditioned(call.bracket.body)[1] else None


@t.per_node
def is_density(node: t.Node) -> bool:
    """Whether it has the look of one under any law, as q(z), p_θ(x | z) and p*(θ | y) have."""
    call = node if isinstance(node, Application) else call_of(node)
    name = call and name_of(call.head)
    if not (call and name) or "'" in name.marks or call.bracket.kind == "{":
        return False
    letter = re.sub(r"\\(?:bar|tilde|hat)\{(.)\}", r"\1", name.base)
    return bool(
        density_of(Application(t.Symbol("p" if letter in ("q", "Q") else letter), call.bracket))
    )


def is_operator(node: t.Node) -> bool:
    """Whether it is an E, a Var or a Cov."""
    name = name_of(node.base if isinstance(node, t.Subscript) else node)
    return name is not None and moment_named(name.base) is not None


def callee(node: t.Node) -> t.Node:
    """The f of f(x). Any other node is its own."""
    return call.head if (call := call_of(node)) else node


def has_mean(node: t.Node) -> bool:
    is_angled = any(isinstance(x, t.Bracket) and x.kind == "<" for x in node.walk())
    return is_angled or any(moment_named(name.base) for _, name in names_in(node))


@t.per_node
def has_density(node: t.Node) -> bool:
    return any(map(density_of, calls_in(node)))


def is_greek(node: t.Node) -> bool:
    """Parameters are mostly Greek, and data Latin."""
    name = variable_name(node)
    return name is not None and bool(re.search("[α-ωΑ-Ωϑ]", unicode(name.base)))


@cache
def unbold(key: str) -> str:
    return re.sub(r"\\(?:mathbf|vec)\{(.*?)\}", r"\1", key)


def capital(key: str) -> str:
    r"""The same letter in upper case.

    >>> capital("x"), capital(r"\mathbf{\phi}")
    ('X', '\\mathbf{\\Phi}')
    """
    return re.sub(r"(?:var)?([a-z])([a-z]*\}?)$", lambda x: x[1].upper() + x[2], key)


def whole_of(node: t.Node, key: str) -> t.Node:
    """y for yᵢ, and the node itself if it is no member."""
    name = name_of(node)
    return t.Symbol(key, span=node.span) if name and name.key != key else node


def differentiates(node: t.Node) -> list[t.Node]:
    """The variables that the node differentiates in. That of f′(x) is x."""
    found: list[t.Node] = []
    for part in node.walk():
        match part:
            case t.DerivativeSign(_, variables):
                found += variables or [part]
            case t.Juxtaposition(
                (t.Prime(), t.Bracket(_, x)) | (t.Symbol(), t.Prime(t.Bracket(_, x)))
            ):
                found += [x] if variable_name(x) else []
    return found


def is_zero(node: t.Node) -> bool:
    bare = node.base if isinstance(node, t.Subscript | t.Transposed) else node
    return bare in (t.Numeral(0), t.Symbol(r"\mathbf{0}"))


def hatted(plain: str, accent: str = r"\hat") -> str:
    base, bar, label = plain.partition("_")
    return f"{accent}{{{base}}}{bar}{label}"


def is_like(name: str, others: Sequence[str]) -> bool:
    """Whether the name is one of the others, or an estimate of one, or the other way round."""
    return any(name == key or is_hatted(name, key) or is_hatted(key, name) for key in others)


def is_hatted(name: str, plain: str) -> bool:
    r"""Whether the name is an estimate of the plain one: `\hat{\beta}_0` of `\beta_0`."""
    marked = (f"{plain}^{{", f"{plain}_{{\\mathrm")
    return name.startswith((hatted(plain), hatted(plain, r"\tilde"), *marked))


def like(variable: t.Node, name: t.Node) -> t.Node:
    """The name raised as the variable is: σ̂², like σ²."""
    if isinstance(variable, t.Superscript) and not name_of(variable):
        return replace(variable, base=name)
    return name


def blocks_of(node: t.Node) -> tuple[t.Node, ...]:
    """The names in a column, if it is one of names."""
    node = node.body if isinstance(node, t.Bracket) else node
    is_column = isinstance(node, t.Matrix) and len(node.rows[0]) == 1
    return tuple(node.children) if is_column and all(map(name_of, node.children)) else ()


def is_listing(node: t.Node) -> bool:
    """Whether the node just lists entries, as {y₁, …, yₙ} does."""
    while isinstance(node, t.Bracket | t.Transposed | t.Prime):
        node = node.children[0]
    entries = node.children if isinstance(node, t.Series | t.Matrix) else []
    return t.Dots() in entries


def loose_index(node: t.Node) -> tuple[str, Span] | None:
    """The fault and its place, in a list such as `R_i,j - x` whose comma belongs in a subscript."""
    listed = items(node)
    for before, after in pairwise(listed):
        letter = after.terms[0] if isinstance(after, t.Addition) else after
        if isinstance(before, t.Subscript) and before.span.end + 1 == letter.span.start:
            first, second = spell(before.index), spell(letter)
            if {first, second} <= set("ijk") and not before.span.text.endswith("}"):
                meant = f"{spell(before.base)}_{{{first},{second}}}"
                return f"the index {second} is loose: write {meant}", before.span.to(letter.span)
    return None


def result_of(member: t.Node) -> t.Numeral | None:
    """The number that the member is, perhaps with a sign, a power of ten or a percent sign."""
    while isinstance(member, t.Negative) or (isinstance(member, t.Infix) and _is_scale(member)):
        member = member.children[0]
    return member if isinstance(member, t.Numeral) else None


def _is_scale(node: t.Infix) -> bool:
    is_power = isinstance(node.right, t.Superscript) and node.right.base == t.Numeral(10)
    return node.sign != "/" and (is_power or node.right == t.Quotient(t.Numeral(1), t.Numeral(100)))
