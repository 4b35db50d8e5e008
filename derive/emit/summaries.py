"""What a conjugate prior keeps of its data: statistics that merge, where the formulas allow it.

A sum over the observations that holds no hyperparameter is kept as it is. A regression's sums do
hold one, in its residuals. But they are quadratic in the rows of [y X], so any rows with the same
sums of products give them the same value, and a few such rows stand for all. Other data are kept
whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.emit.code import Code, Kind, dimensions
from derive.emit.function import Function
from derive.emit.routines import Routine, Rows, Summary
from derive.terms import (
    ONE,
    At,
    Defined,
    Index,
    Maximum,
    Number,
    Over,
    Plus,
    Power,
    Ranged,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Var,
)


@dataclass(frozen=True)
class Summaries:
    """`merging` are sums over the `data`, and `whole` says whether the formulas need more. If they
    need only its sums of products, it is `reduced`. `count` is the number of observations."""

    data: Sequence[Var]
    count: Var | None
    merging: dict[Term, str]
    whole: Sequence[Var]
    reduced: bool

    @classmethod
    def of(
        cls,
        formulas: Sequence[Term],
        data: Sequence[Var],
        count: Var | None,
        updated: Sequence[Var],
    ) -> Summaries:
        def pieces(term: Term) -> Iterator[Term]:
            """The largest subterms that run over the observations."""
            own = isinstance(term, Ranged) and term.index.last is count
            if own or isinstance(term, Summary) or count in dimensions(term) or term in data:
                yield from [term] * term.depends_on(*data)
            else:
                for part in term.operands if isinstance(term, Routine) else term.args:
                    yield from pieces(part)

        found = list(dict.fromkeys(piece for formula in formulas for piece in pieces(formula)))
        merging = [
            piece
            for piece in found
            if isinstance(piece, Summary | Sum | Maximum) and count and count not in piece.shape
            if not any(operand.depends_on(*updated) for operand in piece.args)
        ]
        raw = [piece for piece in found if piece not in merging]
        reduced = bool(raw and count) and all(_is_quadratic(piece, count) for piece in raw)
        merging = [piece for piece in merging if not (reduced and _is_quadratic(piece, count))]
        whole = [v for v in data if any(p.depends_on(v) for p in found if p not in merging)]
        stems = ["moments" if isinstance(p, Summary) else type(p).__name__.lower() for p in merging]
        keys = [
            stem + f"_{stems[:k].count(stem) + 1}" * (stems.count(stem) > 1)
            for k, stem in enumerate(stems)
        ]
        return cls(data, count, dict(zip(merging, keys, strict=True)), whole, reduced)

    def _fixed(self, function: Function) -> list[Var]:
        """The known parameters that the statistics depend on."""
        operands = [operand for piece in self.merging for operand in piece.args]
        return [v for v in function.scope.fields if any(o.depends_on(v) for o in operands)]

    def write(self, function: Function) -> dict[Term, Kind]:
        """End the function that takes the data. Gives the kind of each statistic."""
        scope, fields, kinds = function.scope, [], {}
        scope.summaries = tuple(self.merging)
        for piece, key in self.merging.items():
            call = piece
            if isinstance(piece, Maximum):
                call = Routine("largest({0})", Rows(piece.body, piece.index))
            code, kinds[piece] = function.lambdified(call), function.printer.code(piece).kind
            fields.append(f"{key}={code}{'.compact()' * (kinds[piece] is Kind.DEFINITE)}")
        names = [scope.name(variable) for variable in self.whole]
        if self.reduced:
            blocks = [
                n + "[..., None]" * _is_flat(v) for n, v in zip(names, self.whole, strict=True)
            ]
            fields.append(f"rows=joint_moments({', '.join(blocks)})")
        else:
            fields += [f"{name}=kept({name})" for name in names]
        fields += [f"{name}=fixed({name})" for name in map(scope.name, self._fixed(function))]
        count = f'sizes.pop("{scope.name(self.count)}")' if self.count else "1"
        function.lines.append(f"return Statistics({', '.join(['sizes', count, *fields])})")
        return kinds

    def read(self, function: Function, kinds: dict[Term, Kind], formula: Term) -> None:
        """Begin a function that takes the statistics, and is to compute the formula."""
        scope, lines = function.scope, function.lines
        function.sizes = {size: f'statistics.sizes["{scope.name(size)}"]' for size in scope.sizes}
        function.sizes |= {self.count: "statistics.n"} if self.count else {}
        for piece, key in self.merging.items():
            text = f'statistics["{key}"]{".value" * isinstance(piece, Maximum)}'
            function.printer.codes[piece] = Code(text, len(dimensions(piece)), kind=kinds[piece])
        lines += [f'statistics["{n}"].same({n})' for n in map(scope.name, self._fixed(function))]
        names = {scope.name(v): v for v in self.whole if self.reduced or formula.depends_on(v)}
        if not self.reduced:
            lines += [f'{name} = statistics["{name}"].value' for name in names]
        elif names:
            widths = [function.lambdified((*dimensions(v), ONE)[1]) for v in self.whole]
            targets = ", ".join(names) if len(names) > 1 else f"({next(iter(names))},)"
            lines.append(f'{targets} = statistics["rows"].reduced({", ".join(widths)})')
            lines += [f"{name} = {name}[..., 0]" for name, v in names.items() if _is_flat(v)]


def _is_flat(variable: Var) -> bool:
    return len(dimensions(variable)) == 1


def _is_quadratic(piece: Term, count: Var | None) -> bool:
    """Whether the piece is a sum of products of two entries of a row, or is linear in the rows.
    Such rows can leave a formula only through a product with others."""
    if isinstance(piece, Sum | Rows) and piece.index.last is count:
        return _degree(piece.body, count) == (2 if isinstance(piece, Sum) else 1)
    return not isinstance(piece, Summary | Maximum) and _degree(piece, count) == 1


def _degree(term: Term, count: Var | None) -> float:
    """The degree of a homogeneous polynomial in the rows. NaN is that of anything else."""
    nan = float("nan")
    runs = any(isinstance(free, Index) and free.last is count for free in term.free)
    if not runs and count not in dimensions(term):
        return 0
    degrees = [_degree(part, count) for part in term.args]
    match term:
        case Index():
            return nan
        case Var():
            return 1 if dimensions(term).count(count) == 1 and len(dimensions(term)) < 3 else nan
        case At() | Defined() | Transpose() | Trace():
            return degrees[0]
        case Plus() if len(set(degrees)) == 1:
            return degrees[0]
        case Times():
            return sum(degrees)
        case Over() if not degrees[1]:
            return degrees[0]
        case Power(args=(_, Number() as exponent)) if exponent.value in (1, 2):
            return degrees[0] * float(exponent.value)
    return nan
