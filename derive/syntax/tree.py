r"""The untyped tree: what a formula looks like, before types say what it means.

`p(x)`, `|A|`, `A'` and `x_i` stay as they are written, since only types tell a density from a
product, a determinant from a modulus, a transpose from a derivative, and an index from a label.
Spacing, `\left`, `\underbrace`, colour and grouping braces are gone. Nodes compare and hash by
their structure, whatever their spans.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import wraps
from itertools import chain
from typing import Any, Literal, TypeVar, dataclass_transform

from derive.records import cached_property, changed, record
from derive.syntax.definitions import Table
from derive.syntax.source import NOWHERE, Span

N = TypeVar("N")

HEADING = re.compile(
    r"^#{1,6} |^(?:-{3,}|={3,})[ \t]*$|\\(?:sub)*section|\\chapter|\\paragraph|<h\d|"
    r"^\*\*[^*\n]+\*\*[ \t]*$|^\*\*(?:Exercise|Problem|Question|Example) \d|"
    r"^(?:\*\*)?\([b-h]\)",
    re.MULTILINE,
)


@record
class Node:
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)
    # What stands under a brace below it.
    label: Node | None = field(default=None, compare=False, repr=False, kw_only=True)

    @cached_property
    def children(self) -> list[Node]:
        """The nodes just below this one. The list is shared, so leave it as it is."""
        found: list[Node] = []
        for name in _parts(self):
            _gather(getattr(self, name), found)
        return found

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each before its children."""
        return chain([self], self._below)

    @cached_property
    def _below(self) -> list[Node]:
        return [node for child in self.children for node in child.walk()]

    def map(self, change: Callable[[Node], Node]) -> Node:
        """This node with each child changed."""
        return changed(self, **{x: _map(getattr(self, x), change) for x in _parts(self)})


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(cls: type[N]) -> type[N]:
    """A record that hashes its subtree once."""
    made: Any = record(cls)
    made._hash = cached_property(made.__hash__)
    made._hash.__set_name__(made, "_hash")
    made.__hash__ = lambda self: self._hash
    return made


def per_node(function: Callable[[Node], N]) -> Callable[[Node], N]:
    """Keep the result on the node itself, since equal nodes differ in their spans."""

    name = function.__name__

    @wraps(function)
    def cached(node: Node) -> N:
        if name not in (known := node.__dict__):
            known[name] = function(node)
        return known[name]

    return cached


def _parts(node: Any) -> tuple[str, ...]:
    return node.__match_args__


def _gather(value: object, found: list[Node]) -> None:
    if isinstance(value, Node):
        found.append(value)
    elif isinstance(value, tuple):
        for part in value:
            _gather(part, found)


def _map(value: Any, change: Callable[[Node], Node]) -> Any:
    if isinstance(value, tuple):
        return tuple(_map(part, change) for part in value)
    return change(value) if isinstance(value, Node) else value


@_node
class Numeral(Node):
    """A literal, never negative. `12` in `\\Sigma_{12}` is one number."""

    value: Fraction | int


@_node
class Symbol(Node):
    r"""One letter with its font and accents, in one spelling: `x`, `\mu`, `\pi`, `\infty`,
    `\bar{y}`, `\hat{\beta}`, `\mathbf{x}` (any bold), `\mathbf{1}`, `\mathcal{N}`, `\mathbb{E}`.

    A mark in a script is a symbol too: `*`, `+`, `-`, `\cdot`. `\hat{\beta_0}` is `\hat{\beta}_0`.
    """

    name: str


@_node
class Word(Node):
    r"""An upright name: `Gam`, `N`, `Var`, `RSS`, `const`, `Inv-Gamma`, `N-Inv-chi2`."""

    text: str


@_node
class UnknownMacro(Node):
    """A macro that is not defined, and whose name gives no clue, with the groups that follow it."""

    name: str
    arguments: tuple[Node, ...] = ()


@_node
class Dots(Node):
    r"""`\ldots`, `\cdots`, `\vdots` or `...`, as an item, a summand or a factor."""


@_node
class Accent(Node):
    r"""An accent (`bar`, `hat`, `tilde`, ...) over more than a letter: `\overline{xy}`."""

    mark: str
    body: Node


@_node
class Subscript(Node):
    """`x_{ij}` has a `Juxtaposition` as its index, and `x_{i,j}` a `Series`."""

    base: Node
    index: Node


@_node
class Superscript(Node):
    """Any superscript but a transpose or a prime. `x_i^2` and `x^2_i` are both `(x_i)^2`."""

    base: Node
    exponent: Node


@_node
class Transposed(Node):
    """`bare` marks a plain `^T`, which might be a power. `^{-T}` is the transpose of `^{-1}`."""

    base: Node
    bare: bool = field(default=False, compare=False)


@_node
class Prime(Node):
    """`'`, `^{'}` or `^\\prime`. Two primes nest."""

    base: Node


@_node
class Negative(Node):
    body: Node


@_node
class Addition(Node):
    """Two or more terms. One that is subtracted is a `Negative`, whose span takes in the sign."""

    terms: tuple[Node, ...]


@_node
class Juxtaposition(Node):
    r"""Two or more factors side by side. `f(x)^2` is `f` beside `(x)^2`."""

    factors: tuple[Node, ...]


@_node
class Infix(Node):
    r"""Two operands with a sign between, grouped from the left and looser than `Juxtaposition`.

    The sign is `\cdot` (also for `*`), `\times`, `/`, `\otimes`, `\odot` or `\circ`; `\pm` and
    `\mp` bind like `+`. So `a / b c` has `b c` on the right.
    """

    sign: str
    left: Node
    right: Node


@_node
class Quotient(Node):
    r"""`\frac` or `\over`."""

    numerator: Node
    denominator: Node


@_node
class Bracket(Node):
    """`kind` is `(`, `[`, `{`, `|`, `||`, `<` (angle), `floor`, `ceil`, `(]` or `[)`."""

    kind: str
    body: Node


@_node
class Series(Node):
    """Items between separators. From loose to tight: `||`, `|`, `;`, `,`, `:`.

    `x | a, b` is `Series("|", (x, Series(",", (a, b))))`.
    """

    separator: str
    items: tuple[Node, ...]


@_node
class Relation(Node):
    """A relation within brackets or a script: `i=1`, `z_i = k`, `0 < x < 1`.

    It binds tighter than a comma. The signs are those of `Link`.
    """

    signs: tuple[str, ...]
    members: tuple[Node, ...]


@_node
class Apply(Node):
    r"""A function that is never a variable, with its brackets taken off.

    One argument: exp, log (also ln), sqrt, tr, det, diag, vec, rank, sin, cos, tan, tanh,
    factorial, logit, ...; several: binom, max, min. `\exp^{x}` is exp, and `e^{x}` a `Superscript`.
    `\log_2 x` has the name `log_2`. Without brackets the argument is the factors that follow, up
    to the next such function, big operator or sign. `\Gamma`, `B`, `\psi` and `E` are symbols.
    """

    name: str
    arguments: tuple[Node, ...]


@_node
class Big(Node):
    r"""`sum`, `prod`, `max`, `min`, `argmax`, `argmin`, `lim`, `sup` or `inf`.

    The body runs to the next `+` or `-`, or to the next operator over the same index.
    `below` is often a `Relation` (`i=1`) or a `Symbol`.
    """

    operator: str
    below: Node | None
    above: Node | None
    body: Node


@_node
class IntegralSign(Node):
    r"""One integral sign with its differential. `\iint f dx dy` is two, with x the inner."""

    below: Node | None
    above: Node | None
    body: Node
    variable: Node | None


@_node
class DerivativeSign(Node):
    r"""`\frac{d f}{d x}`, `\frac{\partial}{\partial x} f` or `\nabla_x f`.

    A second derivative lists its variable twice; `d\sigma^2` in a first one is in σ². A bare
    `\nabla` lists none.
    """

    body: Node
    variables: tuple[Node, ...]


@_node
class Evaluated(Node):
    r"""`\left. f \right|_{x=a}`, or `\left. F \right|_a^b`."""

    body: Node
    below: Node
    above: Node | None


@_node
class Matrix(Node):
    """A matrix environment or an array, without the brackets around it."""

    rows: tuple[tuple[Node, ...], ...]


@_node
class Unreadable(Node):
    """A member that could not be parsed. `at` is the place of the trouble.

    It is `malformed` if it means nothing to any reader, and else merely beyond this one.
    """

    reason: str
    malformed: bool = False
    at: Span = field(default=NOWHERE, compare=False, repr=False)


BLANK = Symbol(r"\square")


@dataclass(frozen=True)
class Link:
    r"""A relation sign between two members.

    The sign is `=`, `:=` (also `\equiv`, `\triangleq`), `=:`, `\propto`, `\sim`, `\approx`, `<`,
    `>`, `\le`, `\ge`, `\ne`, `\in`, `\to`, `\gets`, `\subset` or `\perp`. `note` is the text set
    over it (`iid`, `!`), and `references` are the labels that the note cites. With a `box`, the
    right member is a student's answer.
    """

    sign: str
    span: Span
    note: str = ""
    references: tuple[str, ...] = ()
    box: BoxLine | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Calculation:
    r"""A chain: `links[k]` joins `members[k]` and `members[k + 1]`. It may be a lone member.

    `lead` holds the words and arrows between the last statement of the formula and this one, such
    as `where` or `\Rightarrow`. If the chain `continues` one from the display before, its first
    member is that chain's last, and `head` is that chain's first.

    `rivals[k]` are the other ways to read `members[k]`, where notation leaves open how far an
    operator reaches: `a/bc`, `\log a b`, `\log(a)^2`, `\sum_i a_i + b_i`.
    """

    members: tuple[Node, ...]
    links: tuple[Link, ...]
    lead: str = ""
    continues: bool = False
    head: Node | None = None
    rivals: tuple[tuple[Node, ...], ...] = ()

    @property
    def span(self) -> Span:
        first = self.links[0].span if self.continues else self.members[0].span
        return first.to(self.members[-1].span)


@dataclass(frozen=True)
class Formula:
    """A stretch of math. `before` and `after` are the prose up to the neighbouring formulas."""

    span: Span
    display: bool
    statements: tuple[Calculation, ...]
    labels: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    macros: Table | None = field(default=None, compare=False, repr=False)

    @cached_property
    def heading(self) -> int | None:
        """Where in `before` the last heading or rule starts, if there is one."""
        return max((match.start() for match in HEADING.finditer(self.before)), default=None)


@dataclass(frozen=True)
class Range:
    """`i = 1..n`."""

    index: Node
    first: Node
    last: Node


@dataclass(frozen=True)
class TypeLine:
    """`y_i, x_i: vector(d) for i = 1..n`."""

    span: Span
    names: tuple[Node, ...]
    kind: str
    sizes: tuple[Node, ...] = ()
    ranges: tuple[Range, ...] = ()


@dataclass(frozen=True)
class GivenLine:
    """`given STATEMENT`, perhaps with `for i = 1..n`."""

    span: Span
    statement: Calculation
    ranges: tuple[Range, ...] = ()


@dataclass(frozen=True)
class ProptoLine:
    r"""`propto in \mu, \Sigma`."""

    span: Span
    variables: tuple[Node, ...]


@dataclass(frozen=True)
class ConventionLine:
    """`convention Gamma(shape, scale)`."""

    span: Span
    words: str


@dataclass(frozen=True)
class SwitchLine:
    """`off` or `on`. A document leaves out the formulas between them."""

    span: Span
    on: bool


@dataclass(frozen=True)
class BoxLine:
    r"""`box complete the square in \mu without b_n`. It is about the end of the next display."""

    span: Span
    task: str = "rewrite"
    variables: tuple[Node, ...] = ()
    without: tuple[Node, ...] = ()
    keeps_integral: bool = False


@dataclass(frozen=True)
class BadLine:
    """A line that declares nothing, and why."""

    span: Span
    reason: str


Declaration = TypeLine | GivenLine | ProptoLine | ConventionLine | SwitchLine | BoxLine | BadLine


@dataclass(frozen=True)
class DeclarationBlock:
    """Declarations that hold from here on. A `fresh` block drops all that came before it."""

    span: Span
    lines: tuple[Declaration, ...]
    fresh: bool = False


@dataclass(frozen=True)
class Skipped:
    r"""A part of the document that was not read, such as an `\input` that was refused."""

    span: Span
    reason: str


@dataclass(frozen=True)
class Document:
    """Formulas and declarations in reading order, those of a `--declare` file in their places."""

    path: str
    kind: Literal["markdown", "tex", "notebook"]
    items: tuple[Formula | DeclarationBlock | Skipped, ...]

    @property
    def formulas(self) -> list[Formula]:
        return [item for item in self.items if isinstance(item, Formula)]

    def map(self, change: Callable[[Calculation], Calculation]) -> Document:
        """This document with each statement of its formulas changed."""
        items = (
            replace(x, statements=tuple(map(change, x.statements))) if isinstance(x, Formula) else x
            for x in self.items
        )
        return replace(self, items=tuple(items))
