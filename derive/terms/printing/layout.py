"""Where brackets and signs go, decided once for text and for LaTeX.

Each term is set as a phrase that knows how tightly it holds together, and is bracketed where its
place asks for more. A sum sign, an integral, a derivative and `log x` reach to the end of their
product, so they are bracketed if a factor follows.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction

from derive.terms import binders, nodes
from derive.terms.base import Fact, Term, Var
from derive.terms.build import multiply
from derive.terms.names import Atom, Defined, Density, Probability, Unknown
from derive.terms.nodes import ONE, Number, Over, Times
from derive.terms.printing import names
from derive.terms.printing.boxes import Box
from derive.terms.printing.notation import Latex, Notation

Level = IntEnum("Level", "SUM SIGNED SLASH PRODUCT FUNCTION POWER INDEXED ATOM")

_SYMBOLS = Var | Defined | Number
_RELATIONS = {"!=": "≠", ">=": "≥", "<=": "≤"}
_FUNCTIONS = {"gamma": "Γ", "beta": "B", "binomial": "binom", "Phi": "Φ"}
_RANGED = {binders.Sum: "∑", binders.Product: "∏", binders.Maximum: "max"}


@dataclass(frozen=True)
class Phrase:
    box: Box
    level: Level = Level.ATOM
    reaches_right: bool = False


def unsigned(term: Term) -> Term | None:
    """The term less the minus sign that it opens with, if it has one."""
    if isinstance(term, Number):
        return Number(-term.value) if term.value < 0 else None
    first = unsigned(term.args[0]) if isinstance(term, Times | Over) else None
    if first is None:
        return None
    if first is ONE and isinstance(term, Times) and len(term.args) > 1:
        return term.args[1] if len(term.args) == 2 else Times(*term.args[1:])
    return term.func(first, *term.args[1:])


@dataclass(frozen=True)
class Layout:
    """Sets terms in a notation.

    `small` is the style of an exponent: fractions on the line, and no space around signs. `flat`
    is that of a list of parameters, where one symbol over another stays on the line. A
    fraction or a root that is wider than `width` is set so that it can break. The `marked`
    subterms are put between the two strings of `marks`.
    """

    notation: Notation
    width: float = math.inf
    marked: frozenset[Term] = frozenset()
    marks: tuple[str, str] = ("", "")
    small: bool = False
    flat: bool = False

    def box(self, term: Term | Fact, level: Level = Level.SUM) -> Box:
        if isinstance(term, Fact):
            relation = _RELATIONS.get(term.relation, term.relation)
            if term.left.shape[0] is term.left.shape[1] is not ONE:
                relation = {">": "≻", "≥": "⪰"}.get(relation, relation)
            return self.box(term.left) + self.infix(relation, -1) + self.box(term.right)
        return self.at_least(self.phrase(term), level).box

    def phrase(self, term: Term) -> Phrase:
        if term not in self.marked:
            return self._phrase(term)
        phrase = replace(self, marked=frozenset())._phrase(term)
        return replace(phrase, box=phrase.box.wrapped(*self.marks))

    def at_least(self, phrase: Phrase, level: Level) -> Phrase:
        loose = phrase.level < level or (phrase.reaches_right and level > Level.PRODUCT)
        return Phrase(self.notation.fence(phrase.box)) if loose else phrase

    def infix(self, sign: str, cost: float = 0) -> Box:
        return self.notation.infix(sign, cost, self.small)

    def script(self, term: Term) -> Box:
        return replace(self, small=True).box(term)

    def listed(self, parts: tuple[Term, ...], given: tuple[Term, ...] = ()) -> Box:
        """a, b | c, d"""
        if given:
            return self.listed(parts) + self.infix("|", -1) + self.listed(given)
        comma = self.notation.sign(",") + self.notation.space(cost=-1)
        return comma.join([self.box(part) for part in parts])

    def applied(self, head: Box, args: tuple[Term, ...], given: tuple[Term, ...] = ()) -> Phrase:
        """f(args), or f(args | given)."""
        return Phrase(head + self.notation.fence(self.listed(args, given)), Level.FUNCTION)

    def law(self, name: str, parameters: tuple[Term, ...], point: Term | None = None) -> Phrase:
        """A named distribution, or its density at a point."""
        head = self.notation.name(name)
        if name == "t":  # by custom its degrees of freedom are a subscript
            head, parameters = self._indexed(head, parameters[0]).box, parameters[1:]
        inner = replace(self, flat=True)
        if point is None:
            return inner.applied(head, parameters)
        return inner.applied(head, (point,), parameters)

    def _phrase(self, term: Term) -> Phrase:
        write, args = self.notation, term.args
        if (positive := unsigned(term)) is not None:
            rest = self.at_least(self.phrase(positive), Level.SLASH)
            return Phrase(write.sign("−") + rest.box, Level.SIGNED)
        match term:
            case Number():
                return self._number(term.value)
            case nodes.Constant():
                return self.symbol(r"\pi" if term is nodes.PI else r"\infty")
            case Var() | Defined():
                return self.symbol(term.name)
            case nodes.At(base=Var() | Defined() as base):
                return self.symbol(base.name, term.indices)
            case nodes.At():
                return self._indexed(write.fence(self.box(term.base), "[]"), *term.indices)
            case nodes.Plus():
                return self._sum(args)
            case Times():
                return self._product(args)
            case Over():
                return self._quotient(*args)
            case nodes.Power():
                return self._power(*args)
            case nodes.Transpose():
                return self._raised(args[0], write.sign("T"))
            case nodes.Det() if not args[0].is_scalar:
                return Phrase(write.fence(self.box(args[0]), "||"))
            case nodes.Det() | nodes.Trace() | nodes.Diag() | nodes.Vec():
                word = type(term).__name__.lower().replace("trace", "tr")
                return self.applied(write.sign(word), args)
            case nodes.Call():
                return self._call(term.label, args)
            case nodes.Indicator():
                relation = self.infix(_RELATIONS.get(term.label, term.label))
                inside = relation.join([self.box(arg) for arg in args])
                return Phrase(write.sign("𝟙") + write.fence(inside), Level.FUNCTION)
            case nodes.Identity():
                return self._indexed(write.name("I"), args[0])
            case nodes.Filled():
                return self._filled(term)
            case nodes.Basis():
                return self._indexed(write.name("e"), args[0])
            case nodes.Kron():
                sides = [self.at_least(self.phrase(arg), Level.FUNCTION).box for arg in args]
                return Phrase(self.infix("⊗", 1).join(sides), Level.SUM)
            case nodes.Block():
                return self._block(term.rows)
            case binders.Ranged():
                return self._ranged(term)
            case binders.Integral():
                return self._integral(term)
            case binders.Derivative():
                return self._derivative(term)
            case Density():
                return self.law(term.name, term.parameters, term.point)
            case Probability():
                return self.applied(self.symbol(term.name).box, term.subjects, term.given)
            case Atom():
                return self.applied(self.symbol(term.name).box, args)
            case Unknown():
                return self.applied(self.symbol(term.label).box, args)
        raise NotImplementedError(f"no notation for {type(term).__name__}")

    def symbol(self, name: str, indices: tuple[Term, ...] = ()) -> Phrase:
        """A name. Indices join its own subscript."""
        if names.is_moment(name):
            plain = Layout(Latex(), flat=True)
            name, count = names.filled(name, [plain.script(x).source for x in indices])
            indices = indices[count:]
        write, parts = self.notation, names.parse(name)
        if parts.is_product:
            box = write.name(name)
            return (
                self._indexed(write.fence(box), *indices) if indices else Phrase(box, Level.PRODUCT)
            )
        subs = [write.name(parts.sub)] if parts.sub else []
        subs += [self._indices(indices)] if indices else []
        sub = write.sign(",").join(subs) if subs else None
        sup = write.name(parts.sup) if parts.sup else None
        box = write.scripts(write.name(parts.base + "'" * parts.primes), sub, sup)
        if sup or parts.primes:
            return Phrase(box, Level.POWER)
        return Phrase(box, Level.INDEXED if sub else Level.ATOM)

    def _indices(self, indices: tuple[Term, ...]) -> Box:
        boxes = [self.script(index) for index in indices]
        letters = all(len(box.source) == 1 and box.source.isalpha() for box in boxes)
        return (Box() if letters else self.notation.sign(",")).join(boxes)

    def _indexed(self, base: Box, *indices: Term) -> Phrase:
        return Phrase(self.notation.scripts(base, self._indices(indices)), Level.INDEXED)

    def _raised(self, base: Term, exponent: Box) -> Phrase:
        level = Level.FUNCTION if _is_named_function(base) else Level.INDEXED
        box = self.notation.scripts(self.box(base, level), sup=exponent)
        return Phrase(box, min(level, Level.POWER))

    def _number(self, value: Fraction) -> Phrase:
        if value.denominator == 1:
            return Phrase(self.notation.name(str(value)))
        if value == Fraction(1, 2) and not (self.notation.stacks or self.small):
            return Phrase(self.notation.sign("½"), Level.FUNCTION)
        return self._quotient(Number(value.numerator), Number(value.denominator))

    def _filled(self, term: nodes.Filled) -> Phrase:
        rows, columns = term.shape
        if term.label == 0:
            return self._number(Fraction(0))
        if columns is ONE:
            return self._indexed(self.notation.name("1"), rows)
        row = nodes.Transpose(nodes.Filled(1, columns))
        return self.phrase(row if rows is ONE else Times(nodes.Filled(1, rows), row))

    def _sum(self, summands: tuple[Term, ...]) -> Phrase:
        box = self.box(summands[0], Level.SIGNED)
        for term in summands[1:]:
            positive = unsigned(term)
            phrase = self.phrase(term if positive is None else positive)
            rest = self.at_least(phrase, Level.SLASH).box
            if positive is not None and term in self.marked:
                rest = rest.wrapped(*self.marks)
            box += self.infix("+" if positive is None else "−") + rest
        return Phrase(box, Level.SUM)

    def _product(self, factors: tuple[Term, ...]) -> Phrase:
        write, first = self.notation, factors[0]
        if self.small and isinstance(first, Number) and first.value.denominator > 1:
            top = multiply(first.value.numerator, *factors[1:])
            return self._quotient(top, Number(first.value.denominator))
        # A run like xᵀy is bracketed unless it is the only linear algebra in the product.
        linear = sum(not factor.is_scalar or _is_run(factor) for factor in factors)
        box, before, level = Box(), None, Level.PRODUCT
        for position, factor in enumerate(factors, 1):
            phrase = self.at_least(
                replace(self, flat=self.flat and isinstance(factor, nodes.Plus)).phrase(factor),
                Level.SLASH,
            )
            followed = position < len(factors)
            slash = phrase.level is Level.SLASH
            if (
                (_is_run(factor) and linear > 1)
                or (phrase.reaches_right and followed)
                or (slash and (write.stacks or self.small))
            ):
                phrase, slash = Phrase(write.fence(phrase.box)), False
            if before is not None:
                box += self._between(before, phrase)
            box, before = box + phrase.box, phrase
            level = Level.SLASH if slash else level
        return Phrase(box, level, phrase.reaches_right)

    def _between(self, left: Phrase, right: Phrase) -> Box:
        """A dot where the factors would run together, as in 2·3 and a/b·c, and else a gap."""
        write, start = self.notation, right.box.source
        numeral = start[0] in "0123456789½" and right.level is not Level.INDEXED
        mixed = left.box.source.isdigit() and start.startswith(r"\frac")
        if numeral or mixed or Level.SLASH in (left.level, right.level):
            dot = write.infix("·", 3, tight=not write.stacks)
            return Box((replace(dot.pieces[0], restart=write.sign("×").source + " "),))
        spaced = right.reaches_right or Level.FUNCTION in (left.level, right.level)
        return write.gap(
            left.box, right.box, (spaced and left.box.source != "½") or right.reaches_right
        )

    def _quotient(self, top: Term, bottom: Term) -> Phrase:
        write = self.notation
        simple = self.flat and all(isinstance(part, _SYMBOLS) for part in (top, bottom))
        if isinstance(write, Latex) and not (self.small or simple):
            box = write.stack("frac", *map(replace(self, flat=True).box, (top, bottom)))
            if box.width <= self.width:
                return Phrase(box, Level.PRODUCT)
        above = self.at_least(self.phrase(top), Level.PRODUCT)
        above = self.at_least(above, Level.ATOM) if above.reaches_right else above
        short = isinstance(bottom, nodes.Plus) and all(
            isinstance(arg, _SYMBOLS) for arg in bottom.args
        )
        below = replace(self, small=self.small or short).box(bottom, Level.FUNCTION)
        if self.small or simple or (not write.stacks and min(above.box.width, below.width) < 13):
            slash = write.infix("/", 6, tight=True)
        else:
            slash = write.infix("big /" if write.stacks else "/", 0)
        return Phrase(above.box + slash + below, Level.SLASH)

    def _power(self, base: Term, exponent: Term) -> Phrase:
        write = self.notation
        if base.is_scalar and exponent is Number(Fraction(1, 2)):
            if not isinstance(write, Latex):
                return Phrase(write.sign("√") + self.box(base, Level.INDEXED), Level.FUNCTION)
            root = write.root(self.box(base))
            if root.width <= self.width:
                return Phrase(root, Level.FUNCTION)
        return self._raised(base, self.script(exponent))

    def _call(self, name: str, args: tuple[Term, ...]) -> Phrase:
        write = self.notation
        match name:
            case "abs":
                return Phrase(write.fence(self.box(args[0]), "||"))
            case "factorial":
                return Phrase(self.box(args[0], Level.INDEXED) + write.sign("!"), Level.POWER)
            case "multigamma":
                return self.applied(self._indexed(write.sign("Γ"), args[1]).box, args[:1])
            case "polygamma":
                order = None if args[0] is nodes.ZERO else write.fence(self.script(args[0]))
                return self.applied(write.scripts(write.sign("ψ"), sup=order), args[1:])
            case "binomial" if isinstance(write, Latex):
                return Phrase(write.stack("binom", *map(self.box, args)))
            case "log" if _is_plain(args[0]):
                box = write.sign("log") + write.space() + self.box(args[0])
                return Phrase(box, Level.FUNCTION, reaches_right=True)
        return self.applied(write.sign(_FUNCTIONS.get(name, name)), args)

    def _block(self, rows: list[tuple[Term, ...]]) -> Phrase:
        write = self.notation
        if isinstance(write, Latex):
            return Phrase(write.grid([[self.box(cell) for cell in row] for row in rows]))
        semicolon = write.sign(";") + write.space(cost=-2)
        return Phrase(write.fence(semicolon.join([self.listed(row) for row in rows]), "[]"))

    def _governed(self, head: Box, body: Term, tail: Box | None = None) -> Phrase:
        """An operator such as ∑, and the product that it reaches over."""
        box = head + self.notation.space() + self.box(body, Level.SLASH) + (tail or Box())
        return Phrase(box, Level.PRODUCT, reaches_right=True)

    def _ranged(self, term: binders.Ranged) -> Phrase:
        write, index = self.notation, term.index
        lower = self.script(index) + write.sign("=") + self.script(index.first)
        upper = self.script(index.last)
        if isinstance(term, binders.Stack):
            box = write.scripts(write.fence(self.box(term.body), "[]"), lower, upper)
            return Phrase(box, Level.POWER)
        head = write.scripts(write.sign(_RANGED[type(term)]), lower, upper)
        if isinstance(write, Latex):  # the limits stand above and below the sign
            head = write.solid(head.source, max(1.6, 0.8 * lower.width, 0.8 * upper.width), 2)
        return self._governed(head, term.body)

    def _integral(self, term: binders.Integral) -> Phrase:
        write = self.notation
        head = write.scripts(write.sign("∫"), *map(self.script, term.limits))
        measure = write.space(r" \, " if write.stacks else " ") + write.sign("d")
        return self._governed(head, term.body, measure + self.box(term.variable))

    def _derivative(self, term: binders.Derivative) -> Phrase:
        write, body = self.notation, term.body
        partial = write.sign("∂") + (write.space() if write.stacks else Box())
        top, bottom = write.sign("∂"), partial + self.box(term.target)
        again = isinstance(body, binders.Derivative) and body.args[1:] == (
            term.variable,
            term.variable,
            *term.indices,
        )
        if again and body.args[0].is_scalar:
            body, top = body.args[0], write.scripts(top, sup=write.name("2"))
            if term.target.is_scalar:
                bottom = partial + self.box(nodes.Power(term.target, 2))
            else:
                thin = write.space(r" \, " if write.stacks else "")
                bottom += thin + partial + self.box(nodes.Transpose(term.target))
        if isinstance(write, Latex):
            phrase = self._governed(write.stack("frac", top, bottom), body)
        else:
            phrase = self._governed(top + write.sign("/") + bottom, body)
            phrase = replace(phrase, level=Level.SLASH)
        if term.point is term.variable:
            return phrase
        where = self.script(term.variable) + write.sign("=") + self.script(term.point)
        return Phrase(write.scripts(write.fence(phrase.box, "[]"), where), Level.INDEXED)


def _is_run(factor: Term) -> bool:
    return isinstance(factor, Times) and not all(part.is_scalar for part in factor.args)


def _is_plain(term: Term) -> bool:
    """Whether `log term` is clear with no brackets."""
    if isinstance(term, Var | Defined):
        return not names.parse(term.name).is_product
    if isinstance(term, Number):
        return term.value.denominator == 1 and term.value >= 0
    return isinstance(term, nodes.Constant | nodes.At | nodes.Det) or _is_named_function(term)


def _is_named_function(term: Term) -> bool:
    """Whether the term is like Γ(a), which takes a power or a logarithm as it stands."""
    special = isinstance(term, nodes.Call) and term.label in (
        "gamma",
        "multigamma",
        "beta",
        "binomial",
    )
    return special or isinstance(term, Density | Probability | Unknown | Atom)
