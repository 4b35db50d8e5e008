"""What the symbols of a model are called in its kernels, and what is known of them."""

from __future__ import annotations

import keyword
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from derive.bayes.proving import Prover
from derive.emit.code import Code, Kind, dimensions
from derive.emit.routines import meaning
from derive.terms import At, Basis, Call, Defined, Fact, Index, Indicator, Term, Var, subterms
from derive.terms.printing import identifier

# The names of `numeric.runtime`, in the order in which a module imports them.
RUNTIME = (
    "BATCH", "LABELS", "Array", "Ascent", "Counterpart", "Distribution", "FiniteChain", "InTurn",
    "JointNormal", "Jump", "Loop", "Parameter", "Prior", "Sampler", "Shape", "Slice", "Statistics",
    "average", "by_position", "checked", "definite", "diagonal", "difference", "digamma",
    "distances", "dot", "fixed", "gram", "group_sums", "identity", "in_domain", "inside",
    "is_definite", "joint_moments", "kept", "labelled", "largest", "least_squares", "log",
    "log_besselk", "log_det_ratio", "log_gamma", "log_multigamma", "log_polya", "masked",
    "masked_squares", "matvec", "moments", "outer", "pick", "pick_entry", "quietly", "require",
    "rounded", "running_sums", "scalar_moments", "scatter", "squared_norm", "total", "transposed",
    "weighted_gram", "where_supported", "wide", "xlogy",
)  # fmt: skip
_OURS = (
    "np", "math", "special", "stats", "families", "self", "cls", "sizes", "statistics", "rng",
    "batch",
)  # fmt: skip
_TYPES = ("Any", "ArrayLike", "Callable", "Iterator", "Self")
_BUILTINS = (
    "abs", "classmethod", "dict", "float", "int", "max", "min", "range", "str", "super", "tuple",
)  # fmt: skip


def is_free(name: str) -> bool:
    """Whether generated code may give this name to something of the model's."""
    taken = (*RUNTIME, *_OURS, *_TYPES, *_BUILTINS)
    return name.isidentifier() and not keyword.iskeyword(name) and name not in taken


def words_of(text: str) -> list[str]:
    """The runs of letters and digits, as Python reads them in a name."""
    text = unicodedata.normalize("NFKC", text)
    return "".join(c if c != "_" and f"a{c}".isidentifier() else " " for c in text).split()


def _places(term: Term) -> Iterable[tuple[Term, Term]]:
    """The subterms that pick a member, each with the number of members."""
    match term:
        case At():
            return zip(term.indices, term.axes, strict=False)
        case Basis(args=(place, size)):
            return [(place, size)]
        case Indicator(label="=" | "!="):
            return [(a, b.last) for a, b in (term.args, term.args[::-1]) if isinstance(b, Index)]
    return ()


@dataclass
class Bindings:
    """`labels` number the members of a plate, from 0 in Python, and come with the plate's size."""

    prover: Prover
    sizes: tuple[Var, ...]
    labels: dict[Var, Term]
    names: dict[Term, str] = field(default_factory=dict)
    fields: tuple[Var, ...] = ()  # of the class that the function belongs to
    shared: tuple[Var, ...] = ()  # known scalars along a plate, for which one number may stand
    observed: dict[Var, int] = field(default_factory=dict)  # each with its number of plates
    summaries: tuple[Term, ...] = ()  # sums over the data that are kept to be merged

    @classmethod
    def of(
        cls,
        density: Term,
        facts: Iterable[Fact],
        fields: Iterable[Var] = (),
        names: Mapping[Term, str] | None = None,
    ) -> Bindings:
        """The scope of the symbols in a density. Some may have `names` already."""
        parts = list(subterms(density))
        ranges = [size for p in parts for size in (p.args if isinstance(p, Var) else p.shape)]
        ranges += [p.args[1] for p in parts if isinstance(p, Call) and p.label == "multigamma"]
        labels: dict[Var, Term] = {}
        for part in parts:
            for index, size in _places(part):
                base = index.base if isinstance(index, At) else index
                # A count or a measurement that is merely compared with an index keeps its value.
                if type(base) is Var and (base.domain == "natural" or type(part) is not Indicator):
                    labels[base] = size
        sizes = tuple(dict.fromkeys(free for size in ranges for free in size.free))
        labels = {v: size for v, size in labels.items() if v not in sizes}
        scope = cls(Prover(tuple(facts)), sizes, labels, dict(names or {}), tuple(fields))
        for variable in density.free:
            scope.name(variable)
        return scope

    def inner(self, facts: Iterable[Fact] = ()) -> Bindings:
        """The scope of one function, which may name more symbols and know more facts."""
        return replace(self, prover=self.prover.assuming(facts), names={**self.names})

    def name(self, symbol: Var | Defined) -> str:
        if symbol not in self.names:
            name = identifier(symbol.name)
            while not is_free(name) or name in self.names.values():
                name += "_"
            self.names[symbol] = name
        return self.names[symbol]

    def call(self, function: str, arguments: Iterable[Var]) -> str:
        return f"{function}({', '.join(map(self.name, arguments))})"

    def read(self, variable: Var) -> Code:
        kind = Kind.DEFINITE if variable.domain == "spd" else Kind.PLAIN
        if variable.domain in ("real", "probability") and variable in self.fields:
            kind = Kind.LOCATION
        axes = len(dimensions(variable))
        return Code(self.name(variable), axes, kind=kind, batched=variable not in self.sizes)

    def knows(self, fact: Fact) -> bool:
        return self.prover.knows(Fact(meaning(fact.left), fact.relation, meaning(fact.right)))
