"""The declarations that let `derive check` read a printed derivation back."""

from collections.abc import Iterable, Iterator

from derive.terms import ONE, At, Index, Plus, Term, Var, latex, subterms
from derive.terms.printing.names import is_moment

_SHAPED = ("simplex", "symmetric", "spd")


def types(*roots: Term) -> list[str]:
    """A line for each type among the variables of the terms, bound ones too."""
    everything = list(subterms(*roots))
    members = [term for term in everything if isinstance(term, At)]
    indices = [term for term in everything if isinstance(term, Index)]
    by_type: dict[str, dict[str, None]] = {}
    for variable in everything:
        if type(variable) is Var and not (is_moment(variable.name) or "(" in variable.name):
            used = [at for at in members if at.base is variable]
            name, kind = _declare(variable, used, indices)
            by_type.setdefault(kind, {})[name] = None
    return [f"{', '.join(names)}: {kind}" for kind, names in by_type.items()]


def shaped(symbol: Term) -> str:
    """The line for a symbol that is used before it is defined."""
    kind = _declare(Var("x", "real", *symbol.shape), [], [])[1]
    return f"{latex(symbol)}: {kind}{ranges(x for x in symbol.free if isinstance(x, Index))}"


def ranges(indices: Iterable[Index]) -> str:
    """The clause " for i = 1..n", or nothing."""
    clauses = [f"{index.name} = {latex(index.first)}..{latex(index.last)}" for index in indices]
    return f" for {', '.join(clauses)}" if clauses else ""


def _declare(variable: Var, used: list[At], indices: list[Index]) -> tuple[str, str]:
    """The name to declare, and its type. Entries are declared where they carry the domain."""
    rows, columns = variable.shape
    sizes = [size for size in variable.shape if size is not ONE]
    axes, kind = list(variable.plates), str(variable.domain)
    if kind in _SHAPED:
        kind = f"{kind}({latex(rows)})"
    elif sizes and kind == "real" and not (len(sizes) == 1 and _is_chain(variable, used)):
        kind = (
            f"vector({latex(rows)})"
            if columns is ONE
            else f"matrix({latex(rows)}, {latex(columns)})"
        )
    else:
        axes += sizes
    if not axes:
        return latex(variable), kind
    chosen = list(_indices_over(axes, [i for at in used for i in at.indices] + list(indices)))
    return latex(At(variable, *chosen)), kind + ranges(chosen)


def _is_chain(variable: Var, used: list[At]) -> bool:
    return not variable.plates and any(isinstance(at.indices[0], Plus) for at in used)


def _indices_over(axes: list[Term], candidates: list[Term]) -> Iterator[Index]:
    """A distinct index for each axis, under the name that the derivation uses if there is one."""
    taken: set[str] = set()
    for size in axes:
        options = [c for c in candidates if isinstance(c, Index) and c.args == (size, ONE)]
        options += [
            Index(c.name, size) for c in candidates if isinstance(c, Index) and c.last is size
        ]
        index = next(
            i for i in (*options, *(Index(name, size) for name in "ijklm")) if i.name not in taken
        )
        taken.add(index.name)
        yield index
