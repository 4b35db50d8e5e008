"""Random terms of every kind that a model may hold, and their code against the evaluator.

A term is grown from the shape that is wanted of it. The evaluator shares nothing with either
printer, and the values are dyadic, so floats hold them exactly and ties in a relation do happen.
"""

import warnings
from fractions import Fraction
from random import Random
from types import SimpleNamespace

import numpy as np
from scipy import special

from derive import terms as t
from derive.bayes import symbols
from derive.emit.code import dimensions
from derive.emit.function import Function
from derive.emit.module import module
from derive.emit.promises import loaded
from derive.emit.reference import PlainNumpy
from derive.emit.scope import Bindings
from derive.refute import Inconclusive, Undefined, evaluate
from derive.terms import ONE

SIZES = n, d, K = symbols.natural("n, d, K")
INDICES = {n: "il", d: "jh", K: "kq"}
# Code is refused for these, by an error that names the term.
WITHOUT_CODE = (t.Atom, t.Block, t.Derivative, t.Integral, t.Kron, t.Probability, t.Unknown, t.Vec)


class Grower:
    """`loose` are the indices that stand around a term."""

    def __init__(self, random):
        self.random = random

    def pick(self, *options):
        return self.random.choice(options)

    def symbol(self, domain, rows, columns, loose):
        over = self.random.sample(loose, self.random.randint(0, min(2, len(loose))))
        over = [i for i in over if i.first is ONE]
        sizes = (rows, columns, *(i.last for i in over))
        name = f"{domain[:3]}{self.pick('A', 'B')}{''.join(map(str, sizes))}"
        variable = symbols.symbol(name, domain, rows, columns, over)
        return variable[*(self.place(i.last, loose, i) for i in over)] if over else variable

    def place(self, size, loose, usual=None):
        """An index, a label, or a number, from 1 to the size."""
        own = [i for i in loose if i.last is size]
        if own and self.random.random() < 0.75:
            return usual or self.pick(*own)
        over = [i for i in loose if i.first is ONE][-1:][: self.pick(0, 1, 1)]
        name = f"label{size}of{''.join(str(i.last) for i in over)}"
        label = symbols.symbol(name, "natural", over=over)
        return self.pick(label[*over] if over else label, label[*over] if over else ONE)

    def index(self, size, loose, whole=False):
        names = [name for name in (*INDICES[size], "u", "v", "w") if name not in map(str, loose)]
        return t.Index(names[0], size, 1 if whole else self.pick(1, 1, 1, 1, 1, 2))

    def ranged(self, binder, grow, loose, size=None):
        i = self.index(size or self.pick(*SIZES), loose, binder in (t.Stack, t.Maximum))
        return binder(grow([*loose, i]), i)

    def number(self):
        return t.lift(self.pick(1, 2, 3, Fraction(1, 2), Fraction(5, 4)))

    def whole(self, loose):
        domain = self.pick("count", "natural", "binary")
        return self.pick(self.symbol(domain, ONE, ONE, loose), t.lift(2), *SIZES[:1], *loose)

    def indicator(self, depth, loose):
        size = self.pick(*SIZES)
        side = self.pick(
            lambda: self.whole(loose),
            lambda: self.place(size, loose),
            lambda: self.pick(self.symbol("real", ONE, ONE, loose), self.number(), *loose),
        )
        return t.Indicator(side(), self.pick(*t.RELATIONS), side())

    def positive(self, depth, loose):
        def sub():
            return self.positive(depth - 1, loose)

        def moderate():
            """Γ of Γ would overflow."""
            a, b = (self.positive(0, loose) for _ in range(2))
            return self.pick(a, a + b, a / (1 + b))

        def definite():
            return self.definite(self.pick(d, K), depth - 1, loose)

        if depth <= 0:
            domain = self.pick("positive", "positive", "probability", "natural")
            return self.pick(*[self.symbol(domain, ONE, ONE, loose)] * 4, self.number(), t.PI, d)
        return self.pick(
            lambda: self.positive(0, loose),
            lambda: sub() + sub(),
            lambda: sub() * sub(),
            lambda: sub() / sub(),
            lambda: sub() ** self.pick(-1, -2, 2, Fraction(1, 2), Fraction(-3, 2)),
            lambda: sub() ** self.term(ONE, ONE, 0, loose),
            lambda: t.exp(self.term(ONE, ONE, min(1, depth - 1), loose)),
            lambda: t.gamma(moderate()),
            lambda: t.Call("beta", moderate(), moderate()),
            lambda: t.Call("factorial", self.whole(loose)),
            lambda: t.Call("binomial", (k := self.whole(loose)) + self.whole(loose), k),
            lambda: t.Call("multigamma", moderate() + d, d),
            lambda: t.Det(definite()),
            lambda: t.Trace(definite()),
            lambda: self.ranged(t.Product, lambda inner: self.positive(depth - 1, inner), loose),
        )()

    def definite(self, size, depth, loose):
        def sub():
            return self.definite(size, depth - 1, loose)

        def factor(other):
            return self.term(size, other, depth - 1, loose)

        def squares(inner):
            vector = self.term(size, ONE, depth - 2, inner)
            return self.pick(self.positive, self.indicator)(0, inner) * vector * vector.T

        if depth <= 0:
            return self.pick(*[self.symbol("spd", size, size, loose)] * 4, t.Identity(size))
        other = self.pick(*SIZES)
        return self.pick(
            lambda: sub() + sub(),
            lambda: self.positive(depth - 1, loose) * sub(),
            lambda: sub() / self.positive(depth - 1, loose),
            lambda: t.inverse(sub()),
            lambda: sub() + (a := factor(self.pick(ONE, other))) * a.T,
            lambda: sub() + (a := factor(other)) * self.definite(other, depth - 1, loose) * a.T,
            lambda: sub() + self.ranged(t.Sum, squares, loose),
            lambda: t.Diag(self.symbol(self.pick("positive", "simplex"), size, ONE, loose)),
            lambda: t.Defined(self.name(), sub()),
        )()

    def name(self):
        return self.pick("F", "G", "H")

    def term(self, rows, columns, depth, loose):
        def sub(rows=rows, columns=columns, loose=loose):
            return self.term(rows, columns, depth - 1, loose)

        def scalar(loose=loose):
            return sub(ONE, ONE, loose)

        def positive():
            return self.positive(depth - 1, loose)

        def entry():
            shape = [size, self.pick(ONE, ONE, *SIZES)]
            return sub(*shape)[*(self.place(s, loose) for s in shape if s is not ONE)]

        def function():
            name = self.pick("abs", "sin", "cos", "max", "min", "logistic", "Phi")
            return t.Call(name, *(scalar() for _ in range(t.FUNCTIONS[name])))

        if rows is ONE and columns is not ONE:
            return self.term(columns, rows, depth, loose).T
        if depth <= 0:
            leaves = [self.symbol("real", rows, columns, loose)] * 6
            if rows is ONE:
                return self.pick(*leaves, self.number(), -self.number(), self.whole(loose))
            leaves += [t.Filled(self.pick(0, 1), rows, columns)]
            leaves += [self.symbol(self.pick("binary", "count"), rows, columns, loose)]
            leaves += [self.symbol("symmetric", rows, rows, loose)] * (rows is columns)
            leaves += [t.Basis(self.place(rows, loose), rows)] * (columns is ONE)
            return self.pick(*leaves)
        size = self.pick(*SIZES)
        options = [
            lambda: self.term(rows, columns, 0, loose),
            lambda: sub() + sub(),
            lambda: sub() - sub(),
            lambda: -sub(),
            lambda: scalar() * sub(),
            lambda: sub() * scalar(),
            lambda: self.indicator(0, loose) * sub(),
            lambda: sub() / (self.pick(1, -1) * positive()),
            lambda: sub(rows, size) * sub(size, columns),
            lambda: sub(rows, ONE) * sub(ONE, columns),
            lambda: sub(columns, rows).T,
            lambda: self.ranged(t.Sum, lambda inner: sub(loose=inner), loose),
            lambda: self.ranged(t.Sum, lambda inner: sub(loose=inner), loose),
            lambda: t.Defined(self.name(), sub()),
        ]
        if rows is ONE:
            options += [
                entry,
                function,
                positive,
                lambda: self.indicator(0, loose),
                lambda: scalar() ** self.pick(2, 3, self.whole(loose)),
                lambda: t.log(self.positive(depth, loose)),
                lambda: t.Call("polygamma", self.pick(0, 1, 2), positive()),
                lambda: t.Call("besselk", self.number(), self.symbol("positive", ONE, ONE, loose)),
                lambda: self.pick(t.Trace, t.Det)(sub(size, size)),
                lambda: (x := sub(size, ONE)).T * self.definite(size, depth - 1, loose) * x,
                lambda: self.ranged(self.pick(t.Product, t.Maximum), scalar, loose),
                lambda: t.Density("f", x := scalar(), [y := scalar()], x * y),
            ]
        else:
            options += [lambda: self.definite(rows, depth - 1, loose) * sub()]
        if rows is not ONE and columns is ONE:
            options += [lambda: self.ranged(t.Stack, scalar, loose, rows)] * 2
        if rows is columns is not ONE:
            options += [
                lambda: self.definite(rows, depth, loose),
                lambda: t.Diag(sub(rows, ONE)),
                lambda: t.inverse(sub()),
            ]
        return self.pick(*options)()


def grown(seed):
    grower = Grower(Random(seed))
    rows = grower.pick(ONE, ONE, d, d, n)
    return grower.term(rows, ONE if rows is ONE else grower.pick(ONE, d, K), 2 + seed % 3, [])


def drawn(variable, sizes, rng):
    """A batch of two values."""
    shape = (2, *(sizes[size] for size in dimensions(variable)))
    if variable.name.startswith("label"):
        return rng.integers(1, 1 + sizes[t.Var(variable.name[5], "natural")], shape)
    match variable.domain:
        case "spd" | "symmetric":
            root = rng.integers(-3, 4, shape) / 2
            return root @ root.mT + np.eye(shape[-1]) * (1 if variable.domain == "spd" else -1)
        case "simplex":
            *lead, k = shape
            return (1 + rng.multinomial(16 - k, [1 / k] * k, lead)) / 16
        case "probability":
            return rng.integers(1, 8, shape) / 8
    low, high, unit = {
        "binary": (0, 2, 1), "count": (0, 4, 1), "natural": (1, 4, 1), "positive": (1, 12, 4),
        "real": (-6, 7, 2),
    }[variable.domain]  # fmt: skip
    return rng.integers(low, high, shape) / unit


def compiled(term, exact=False):
    """The emitted function, and its arguments."""
    scope = Bindings.of(term, [])
    function = Function(scope, exact)
    function.takes(term.free)
    function.add("return ", "{0}", term)
    return loaded(module(["A formula."], [function.source("formula", "Array")])).formula, scope


def disagreement(seed):
    """What is wrong with the code of this seed's term: "" for nothing, and None where the term has
    no value, or one that floats cannot be expected to find."""
    term, rng = grown(seed), np.random.default_rng(seed)
    choices = rng.permutation([2, 3, 4]) if seed % 4 else rng.integers(1, 4, 3)
    sizes = dict(zip(SIZES, map(int, choices), strict=True))
    values = {v: drawn(v, sizes, rng) for v in term.free if v not in sizes}
    # Some arguments have no batch, and must broadcast with the others'.
    single = [v for v in values if rng.random() < 0.4]
    points = [{v: x[k * (v not in single)] for v, x in values.items()} | sizes for k in range(2)]
    try:
        wanted = np.array([evaluate(term, point) for point in points], dtype=float)
    except (Undefined, Inconclusive, OverflowError):
        return None
    if not np.all(np.abs(wanted) < 1e12):
        return None
    formula, scope = compiled(term, exact=seed % 2 == 1)

    def arguments(point):
        return {scope.name(v): point[v] - (v in scope.labels) for v in term.free}

    if any(np.max(point[v]) > sizes[top] for v, top in scope.labels.items() for point in points):
        return None  # a whole number that is compared with an index is a label, and has its range
    parts = list(t.subterms(term))
    shortened = [x for x in parts if isinstance(x, t.Index) and x.first is not ONE]
    inverts = any(isinstance(x, t.Power) and not x.is_scalar for x in parts)
    if inverts and any(sizes[x.last] == 1 for x in shortened):
        return None  # a kernel inverts even what stands under an empty sum, and may raise
    names = {"np": np, "special": special}
    batch = points[0] | {v: values[v] for v in values.keys() - single}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = {
            "kernel": formula(**arguments(batch)),
            "reference": [
                eval(PlainNumpy(scope)(term), names | {"v": SimpleNamespace(**arguments(point))})
                for point in points
            ],
        }
    for name, value in found.items():
        if np.shape(value) not in (wanted.shape, wanted.shape[1:]):
            return f"the {name} has the shape {np.shape(value)}, not {wanted.shape}, for {term}"
        if not np.all(np.abs(value - wanted) <= 1e-7 * (1 + np.abs(wanted).max())):
            return f"the {name} gives {value}, not {wanted}, for {term}"
    return ""
