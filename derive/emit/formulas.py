"""Mathematics as the lines of a docstring."""

from derive.bayes.family import Statement
from derive.emit.layout import INDENT, WIDTH, indented
from derive.terms import Number, Term, definitions
from derive.terms.printing import Layout, Text


def formula(head: object, sign: str, term: Term) -> list[str]:
    """An equation for a docstring, broken to fit."""
    first, *rest = Layout(Text()).box(term).lines(WIDTH - 24 - len(str(head)))
    return [f"{head} {sign} {first}".strip(), *(INDENT + line for line in rest)]


def stated(statement: Statement) -> list[str]:
    """A line of a model or of a result, for a docstring."""
    law, points = statement.distribution, ", ".join(map(str, statement.points))
    if law is None:
        return formula(f"p({points})", "∝", statement.kernel)
    box = Layout(Text()).law(law.family.latex, law.arguments).box
    first, *rest = box.lines(WIDTH - 24 - len(points))
    where = [] if isinstance(statement.mask, Number) else [f"where {statement.mask} = 1"]
    starts = [line for start in statement.starts for line in stated(start)]
    return [*starts, f"{points} ~ {first}", *indented([*rest, *where])]


def where(*terms: Term) -> list[str]:
    """The definitions of the symbols in the terms, for a docstring."""
    return [line for symbol in definitions(*terms) for line in formula(symbol, "=", symbol.value)]
