"""Terms as the statements of plain loops, for one chain. numba can compile them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from derive.emit.code import EmitError
from derive.emit.layout import indented
from derive.emit.products import signed
from derive.emit.scope import Bindings
from derive.monomials import MINUS_ONE, tidy
from derive.terms import (
    ONE,
    PI,
    At,
    Call,
    Det,
    Identity,
    Index,
    Indicator,
    Number,
    Over,
    Plus,
    Power,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Var,
    multiply,
)

_FUNCTIONS = {"log": "math.log", "exp": "math.exp", "abs": "abs", "max": "max", "min": "min"}


@dataclass
class Scalars:
    """Prints terms for one chain and one value of each index. A sum adds its loop to `lines`."""

    scope: Bindings
    lines: list[str] = field(default_factory=list)
    read: dict[Var, None] = field(default_factory=dict)
    is_scalar: bool = True  # whether no vector or matrix was used whole

    def __call__(self, term: Term, tight: bool = False) -> str:
        self.is_scalar &= term.is_scalar
        self.read.update(dict.fromkeys(v for v in term.free if type(v) is Var))
        code = self._bare(term)
        is_open = isinstance(term, Plus | Times | Over | Power) or self._is_label(term)
        is_open |= isinstance(term, Number) and not code.isdigit()
        return f"({code})" if tight and is_open else code

    def _is_label(self, term: Term) -> bool:
        return isinstance(term, Index) or getattr(term, "base", term) in self.scope.labels

    def place(self, term: Term) -> str:
        """A variable or its entry as it is stored, so that a label counts from 0."""
        self.read.update(dict.fromkeys(v for v in term.free if type(v) is Var))
        if isinstance(term, At):
            base, places = term.base, term.indices
            while isinstance(base, At):
                places, base = base.indices + places, base.base
            name = self.scope.name(base) if isinstance(base, Var) else self(base, True)
            return f"{name}[{', '.join(map(self.label, places))}]"
        assert isinstance(term, Var)
        return self.scope.name(term)

    def label(self, term: Term) -> str:
        if self._is_label(tidy(term)):
            return self.place(tidy(term))
        return f"int({self(tidy(term - 1))})"

    def _bare(self, term: Term) -> str:
        parts = term.args
        match term:
            case Number():
                return str(term.value).replace("/", " / ")
            case Var() | At():
                return self.place(term) + (" + 1" if self._is_label(term) else "")
            case Plus():
                rest = (
                    f" {sign} {self(x, isinstance(x, Plus))}" for sign, x in map(signed, parts[1:])
                )
                return self(parts[0]) + "".join(rest)
            case Times() if signed(term)[0] == "-":
                return f"-{self(signed(term)[1], True)}"
            case Times():
                before, last = multiply(*parts[:-1]), parts[-1]
                left, right = self(before, not isinstance(before, Times)), self(last, True)
                if before.is_scalar or last.is_scalar:
                    return f"{left} * {right}"
                return (
                    f"np.outer({left}, {right})" if before.shape[1] is ONE else f"{left} @ {right}"
                )
            case Over():
                return f"{self(parts[0], not isinstance(parts[0], Times))} / {self(parts[1], True)}"
            case Power() if term.is_scalar:
                return f"{self(parts[0], True)} ** {self(parts[1], True)}"
            case Power() if parts[1] is MINUS_ONE:
                return f"np.linalg.inv({self(parts[0])})"
            case Transpose():
                return self(parts[0], True) + (".T" if ONE not in term.shape else "")
            case Trace():
                return f"np.trace({self(parts[0])})"
            case Identity():
                return f"np.eye({self(parts[0])})"
            case Indicator():
                sign = "==" if term.label == "=" else term.label
                return f"(1.0 if {self(parts[0])} {sign} {self(parts[1])} else 0.0)"
            case Call(label="log", args=(Call(label="gamma", args=(x,)),)):
                return f"math.lgamma({self(x)})"
            case Call(label="log", args=(Det(args=(x,)),)):
                return f"np.linalg.slogdet({self(x)})[1]"
            case Call() if term.label in _FUNCTIONS:
                return f"{_FUNCTIONS[term.label]}({', '.join(map(self, parts))})"
            case Sum() if term.is_scalar:
                name = self.local("part")
                body = self.within([term.index], lambda: [f"{name} += {self(term.body)}"])
                self.lines += [f"{name} = 0.0", *body]
                return name
        if term is PI:
            return "math.pi"
        raise EmitError(f"no loop can be written for {term}")

    def local(self, word: str) -> str:
        return self.scope.name(Var(rf"\mathrm{{{word}}}", "real", len(self.scope.names) + 2))

    def within(self, indices: Sequence[Index], write: Callable[[], list[str]]) -> list[str]:
        """The statements, and the sums that they need, in a loop over each index."""
        outer, self.lines = self.lines, []
        body = write()
        body, self.lines = [*self.lines, *body], outer
        for index in reversed(indices):
            body = [f"for {self.scope.name(index)} in range({self(index.last)}):", *indented(body)]
        return body
