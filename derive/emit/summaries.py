"""What a conjugate prior keeps of its data: statistics that merge, where the formulas allow it.

A sum over the observations that holds no hyperparameter is kept as it is. A regression's sums do
hold one, in its residuals. But they are quadratic in the rows of [y X], so any rows with the same
sums of products give them the same value, and a few such rows stand for all. A lone observation,
such as a vector of counts, is its own statistic if two updates are proved to be one by the sum.
Other data are kept whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from derive.bayes.derivation import Unproved
from derive.bayes.proving import Prover
from derive.emit.closure import is_rowwise
from derive.emit.code import Code, Kind, dimensions
from derive.emit.function import Function, targets
from derive.emit.logarithms import has_logarithm
from derive.emit.routines import Routine, Rows, Summary
from derive.terms import (
    ONE,
    ZERO,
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
    add,
    fresh,
    substitute,
    unfold,
)

_STEMS: dict[type, str] = {Sum: "sum", Maximum: "largest"}


@dataclass(frozen=True)
class Summaries:
    """`merging` are sums over the `data`, and `whole` says whether the formulas need more. If they
    need only its sums of products, it is `reduced`, and if it merges by addition, `added`. `count`
    is the number of observations."""

    data: Sequence[Var]
    count: Var | None
    merging: dict[Term, str]
    whole: Sequence[Var]
    reduced: bool
    added: bool

    @classmethod
    def of(
        cls,
        formulas: Sequence[Term],
        data: Sequence[Var],
        count: Var | None,
        updated: Sequence[Var],
        added: bool,
    ) -> Summaries:
        def pieces(term: Term) -> Iterator[Term]:
            """The largest subterms that run over the observations."""
            own = isinstance(term, Ranged) and term.index.last is count
            if own or isinstance(term, Summary) or count in dimensions(term) or term in data:
                yield from ([term] if term.depends_on(*data) else [])
            else:
                for part in term.operands if isinstance(term, Routine) else term.args:
                    yield from pieces(part)

        found = list(dict.fromkeys(piece for formula in formulas for piece in pieces(formula)))
        if count:
            merging = [p for p in found if _merges(p, count) and not p.depends_on(*updated)]
        else:
            merging = [piece for piece in found if added and isinstance(piece, Summary)]
        raw = [piece for piece in found if piece not in merging]
        reduced = bool(raw and count) and all(_is_quadratic(piece, count) for piece in raw)
        merging = [piece for piece in merging if not (reduced and _is_quadratic(piece, count))]
        whole = [v for v in data if any(p.depends_on(v) for p in found if p not in merging)]
        stems = [_STEMS.get(type(p), "constant" if added else "moments") for p in merging]
        keys = [
            stem + (f"_{stems[:k].count(stem) + 1}" if stems.count(stem) > 1 else "")
            for k, stem in enumerate(stems)
        ]
        return cls(data, count, dict(zip(merging, keys, strict=True)), whole, reduced, added)

    @property
    def _widths(self) -> tuple[Term, ...]:
        """The number of columns of each of the data that are reduced side by side."""
        return tuple((*dimensions(v), ONE)[1] for v in self.whole)

    def _fixed(self, function: Function) -> list[Var]:
        """The known parameters that the statistics depend on."""
        operands = [operand for piece in self.merging for operand in piece.args]
        return [v for v in function.scope.fields if any(o.depends_on(v) for o in operands)]

    def write(self, function: Function) -> dict[Term, Code]:
        """End the function that takes the data. Gives the code that reads each statistic."""
        scope, fields, stored = function.scope, [], {}
        scope.summaries = tuple(self.merging)
        dims: dict[str, tuple[Any, ...]] = {}  # the fields' own axes, along which labels may move
        for piece, key in self.merging.items():
            call = piece
            if isinstance(piece, Maximum):
                call = Routine("largest({0})", Rows(piece.body, piece.index))
            function.printer.exact = (isinstance(piece, Sum) or self.added) and has_logarithm(piece)
            text, code = function.lambdified(call), function.printer.code(piece)
            fields.append(f"{key}={text}{'.compact()' if code.kind is Kind.DEFINITE else ''}")
            part = "" if call is piece else ".value"
            stored[piece] = code.becomes(f'statistics["{key}"]{part}')
            own = dimensions(piece.operands[0])[1:] if isinstance(piece, Summary) else None
            dims[key] = (*(index.last for index in code.indices), *(own or dimensions(piece)))
        names = [scope.name(variable) for variable in self.whole]
        if self.reduced:
            blocks = [
                n + ("[..., None]" if _is_flat(v) else "")
                for n, v in zip(names, self.whole, strict=True)
            ]
            fields.append(f"rows=joint_moments({', '.join(blocks)})")
            dims["rows"] = (self._widths,)
        elif self.added:
            fields += [f"{name}=wide({name})" for name in names]
        else:
            axes = [(f", axes={len(dimensions(v))}" if self.count else "") for v in self.whole]
            fields += [f"{name}=kept({name}{own})" for name, own in zip(names, axes, strict=True)]
        fields += [f"{name}=fixed({name})" for name in map(scope.name, self._fixed(function))]
        for variable in (*(() if self.reduced else self.whole), *self._fixed(function)):
            dims[scope.name(variable)] = dimensions(variable)
        table = ", ".join(f'"{key}": {function.quoted(own)}' for key, own in dims.items() if own)
        count = f'sizes.pop("{scope.name(self.count)}")' if self.count else "1"
        function.lines.append(
            f"return self._summary({', '.join(['sizes', count, f'{{{table}}}', *fields])})"
        )
        return stored

    def read(self, function: Function, stored: dict[Term, Code]) -> None:
        """Begin a function that takes the statistics."""
        scope, lines = function.scope, function.lines
        if self.count:
            lines.append(f"{scope.name(self.count)} = statistics.n")
        function.tables["statistics.sizes"] = self.data
        function.printer.codes |= stored
        lines += [f'statistics["{n}"].same({n})' for n in map(scope.name, self._fixed(function))]
        names = {scope.name(v): v for v in self.whole}
        if not self.reduced:
            form = 'rounded(statistics["{}"])' if self.added else 'statistics["{}"].value'
            lines += [f"{name} = {form.format(name)}" for name in names]
        else:
            widths = [function.lambdified(width) for width in self._widths]
            lines.append(f'{targets([*names])} = statistics["rows"].reduced({", ".join(widths)})')
            lines += [f"{name} = {name}[..., 0]" for name, v in names.items() if _is_flat(v)]


def additive(
    step: Mapping[Var, Term], evidence: Term, data: Sequence[Var], prover: Prover
) -> Term | None:
    """The log evidence with its terms in the data alone as one statistic, if updating by y and then
    by y′ gives the posterior, and the other terms of the evidence, that y + y′ gives."""
    summands = evidence.args if isinstance(evidence, Plus) else (evidence,)
    alone = [term for term in summands if term.depends_on(*data) and not term.depends_on(*step)]
    rest = add(*(term for term in summands if term not in alone))
    if any(variable.domain not in ("count", "positive") for variable in data):
        return None
    other: dict[Var, Term] = {v: fresh(v, evidence) for v in data}
    both = {v: v + other[v] for v in data}
    first = {v: unfold(value) for v, value in step.items()}
    try:
        for term, before in (*((value, ZERO) for value in first.values()), (unfold(rest),) * 2):
            then = substitute(term, other | first)
            prover.prove(then if before is ZERO else before + then, substitute(term, both))
    except Unproved:
        return None
    return (
        rest + Summary("{0:wide}", add(*alone), value=add(*alone), kind=Kind.WIDE)
        if alone
        else rest
    )


def _merges(piece: Term, count: Var) -> bool:
    if isinstance(piece, Summary):
        return all(isinstance(r, Rows) and is_rowwise(r.body, count) for r in piece.operands)
    return isinstance(piece, Sum | Maximum) and is_rowwise(piece.body, count)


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
