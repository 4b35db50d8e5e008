"""What the reason of a step asks for, as a property of the line that results.

Every line of a chain has the same value, so only its form tells whether the work was done. Each
test here is of the form alone, and takes any order of the terms and any constant factor.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from derive.monomials import expand
from derive.terms import (
    At,
    Call,
    Density,
    Derivative,
    Det,
    Integral,
    Number,
    Over,
    Plus,
    Power,
    Product,
    Sum,
    Term,
    Times,
)
from derive.terms.written import visible, written


@dataclass(frozen=True)
class Task:
    """One of `TASKS`, to be done in `variables` by a line that has none of `without`.

    >>> from derive.terms import Var, exp
    >>> x, m = Var("x"), Var("m")
    >>> task = Task("complete the square", (x,))
    >>> task.is_done(exp(-x * (x - 2 * m))), task.is_done(exp(-((m - x) ** 2)))
    (False, True)
    """

    name: str
    variables: tuple[Term, ...] = ()
    without: tuple[Term, ...] = ()
    keeps_integral: bool = True

    @property
    def allows_integral(self) -> bool:
        return self.keeps_integral or self.name == "take out of the integrals"

    def is_done(self, line: Term) -> bool:
        return self.fault(line) is None

    def fault(self, line: Term) -> str | None:
        """What is still to do in the line, if anything."""
        own = [_whole(x) for x in self.variables]
        if left := [x for x in self.without if _holds(line, [_whole(x)])]:
            return f"it should be written without {left[0]}"
        if not (self.allows_integral or _none(Integral)(line, ())):
            return TASKS["integrate"].hint
        is_named = any(_holds(x.point, own) for x in written(line) if isinstance(x, Density))
        if is_named and self.name != "name the law":
            return "it still has a named density"
        demand = TASKS[self.name]
        subject = ("each of " if own[1:] else "") + " and ".join(map(str, own))
        return None if demand.test(line, own) else demand.hint.format(subject or "the variable")


@dataclass(frozen=True)
class Demand:
    test: Callable[[Term, Sequence[Term]], bool]
    hint: str

    @property
    def needs_variables(self) -> bool:
        return "{}" in self.hint or self.test is _is_gathered


def _whole(point: Term) -> Term:
    return point.base if isinstance(point, At) else point


def _holds(term: Term, symbols: Sequence[Term]) -> bool:
    return any(
        part in symbols
        or (isinstance(part, Density) and any(_holds(x, symbols) for x in part.args[1:]))
        for part in written(term)
    )


def _none(*kinds: type) -> Callable[[Term, Sequence[Term]], bool]:
    """The test that no part of these kinds holds the variables, or anything if there are none."""
    return lambda line, own: (
        not any(isinstance(x, kinds) and (not own or _holds(x, own)) for x in written(line))
    )


def _bases(term: Term, indices: tuple[Term, ...] = ()) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The base of each factor of a kernel, with the indices of the products around it."""
    if isinstance(term, Times | Over | Integral) and all(x.is_scalar for x in visible(term)):
        for part in visible(term):
            yield from _bases(part, indices)
    elif isinstance(term, Product):
        yield from _bases(term.body, (*indices, term.index))
    elif isinstance(term, Power):
        yield from _bases(term.args[0], indices)
    else:
        yield term, indices


def _is_gathered(line: Term, own: Sequence[Term]) -> bool:
    """Each base once, and no product that could be a sum in the exponent."""
    found = [(base, indices) for base, indices in _bases(line) if _holds(base, own)]
    names = [base.label if base.label == "exp" else base for base, _ in found]
    is_repeated = any(
        base.label == "exp" or not base.depends_on(i) for base, indices in found for i in indices
    )
    inner = (part for base, _ in found for part in written(base) if part is not base)
    is_wrapped = any(_is_factorable(part) and _holds(part, own) for part in inner)
    return len(set(names)) == len(names) and not (is_repeated or is_wrapped)


def _is_factorable(term: Term) -> bool:
    """Whether a logarithm would turn it into a sum or a product."""
    is_power = isinstance(term, Power) and not isinstance(term.args[1], Number)
    return is_power or isinstance(term, Product) or term.label == "exp"


def _quadratics(term: Term, x: Term) -> Iterator[tuple[Term, Term]]:
    """The two factors of each product that is of second degree in x."""
    dependent = [part for part in visible(term) if _holds(part, [x])]
    is_plain = not any(isinstance(t, Call | Density) for part in dependent for t in written(part))
    if is_plain and isinstance(term, Power) and term.args[1] is Number(2) and dependent:
        yield dependent[0], dependent[0]
    elif is_plain and isinstance(term, Times) and len(dependent) == 2:
        yield dependent[0], dependent[1]
    else:
        for part in dependent:
            yield from _quadratics(part, x)


def _bracket(factor: Term, x: Term) -> Term:
    """The x − m of (x − m)ᵀ/σ²."""
    return next((t for t in written(factor) if isinstance(t, Plus) and _holds(t, [x])), x)


def _is_multiplied_out(line: Term, own: Sequence[Term]) -> bool:
    """One term of second degree, with no bracket around x."""
    return all(
        [_bracket(factor, x) for pair in _quadratics(line, x) for factor in pair] == [x, x]
        for x in own
    )


def _is_square(line: Term, own: Sequence[Term]) -> bool:
    """Each variable stands in one square, but for the squares of those before it."""
    for k, x in enumerate(own):
        pairs = list(_quadratics(line, x))
        squares = [pair for pair in pairs if not _holds(pair[0], own[:k])]
        inside = sum(
            _count(a, x) + _count(b, x) * (a is not b or _is_twice(line, a)) for a, b in pairs
        )
        if len(squares) != 1 or inside != _count(line, x) or _is_summed(line, x, own[:k]):
            return False
        a, b = (_bracket(factor, x) for factor in squares[0])
        a = a if a.shape == b.shape else a.T
        if a.shape != b.shape or (expand(a - b) and expand(a + b)):
            return False
    return True


def _is_twice(line: Term, factor: Term) -> bool:
    return any(isinstance(t, Times) and t.args.count(factor) == 2 for t in written(line))


def _is_summed(line: Term, x: Term, earlier: Sequence[Term]) -> bool:
    """Whether the square is one of many, as in Σ (yᵢ − x)²."""
    members: list[Term] = [t for t in written(line) if isinstance(t, At) and t.base is x] or [x]
    return not earlier and any(
        isinstance(t, Sum | Product) and _holds(t, [x]) and not members[0].depends_on(t.index)
        for t in written(line)
    )


def _count(term: Term, x: Term) -> int:
    return sum(part is x for part in written(term))


def _is_collected(line: Term, own: Sequence[Term]) -> bool:
    return all(_count(line, x) <= 1 for x in own) and _none(Derivative)(line, ())


def _is_one_trace(line: Term, own: Sequence[Term]) -> bool:
    exponents = [t for t in written(line) if t.label == "exp"]
    return all(sum(_count(t, x) for t in exponents) == 1 for x in own)


def _is_named(line: Term, own: Sequence[Term]) -> bool:
    """Each variable has one density, and is else only in those of the variables before it."""
    factors = [base for base, _ in _bases(line)]
    for k, x in enumerate(own):
        later = [t for t in factors if not (isinstance(t, Density) and _holds(t.point, own[:k]))]
        dependent = [t for t in later if _holds(t, [x])]
        if len(dependent) != 1 or not (
            isinstance(dependent[0], Density) and _holds(dependent[0].point, [x])
        ):
            return False
    return True


def _is_logarithm(line: Term, _: Sequence[Term]) -> bool:
    inner = (part for t in written(line) if t.label == "log" for part in written(t))
    return _none(Density)(line, ()) and not any(map(_is_factorable, inner))


TASKS = {
    "rewrite": Demand(lambda line, own: True, ""),
    "write out": Demand(_none(Density), "it still has a named density"),
    "gather": Demand(_is_gathered, "each base should stand once, beside one exponential"),
    "take out of the sums": Demand(_none(Sum, Product), "{} should stand under no sum"),
    "take out of the integrals": Demand(_none(Integral), "{} should stand under no integral"),
    "expand the determinant": Demand(_none(Det), "{} should stand in no determinant"),
    "multiply out": Demand(
        _is_multiplied_out, "there should be one term of second degree, and no bracket around {}"
    ),
    "complete the square": Demand(_is_square, "{} should stand in one square and nowhere else"),
    "collect": Demand(_is_collected, "{} should stand once"),
    "use one trace": Demand(_is_one_trace, "{} should stand once in the exponent"),
    "differentiate": Demand(_none(Derivative), "a derivative is still to be worked out"),
    "integrate": Demand(_none(Integral), "an integral is still to be worked out"),
    "take the logarithm": Demand(_is_logarithm, "a logarithm still holds a ∏, a power or an exp"),
    "name the law": Demand(
        _is_named, "{} should stand in one named density, and in no other factor"
    ),
}
