"""One member of a plate as a small model, in which plain symbols stand for members."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derive.bayes.family import Law, Statement
from derive.bayes.naming import decorated
from derive.bayes.symbols import symbol
from derive.terms import At, Binder, Domain, Index, Like, Term, Var, substitute


@dataclass
class Plain:
    """`symbols` has the one for each member that was met. New ones avoid the `taken` names.

    The indices that are `kept` stay, and so does a member that one of the `states` picks.
    """

    taken: set[str]
    kept: tuple[Index, ...] = ()
    symbols: dict[Term, Term] = field(default_factory=dict)
    states: tuple[Var, ...] = ()

    @property
    def meanings(self) -> dict[Term, Term]:
        return {symbol: member for member, symbol in self.symbols.items()}

    def new(self, names: Iterable[str], domain: Domain, rows: Like = 1, columns: Like = 1) -> Var:
        names = list(names)
        names += [decorated(names[0], accent) for accent in ("tilde", "check", "hat", "bar")]
        names += [decorated(names[0], below=str(k)) for k in range(1, 100)]
        self.taken.add(name := next(name for name in names if name not in self.taken))
        return Var(name, domain, rows, columns)

    def __call__(self, term: Term, bound: frozenset[Var] = frozenset()) -> Term:
        """The term with a symbol for each member at a loose index. The first of a variable's
        members takes the variable's name."""
        if term in self.symbols:
            return self.symbols[term]
        if isinstance(term, At) and isinstance(x := term.base, Var):
            own = term.indices[: len(x.plates)] if x.plates else term.indices
            if len(own) < len(term.indices) and At(x, *own) in self.symbols:
                return At(self.symbols[At(x, *own)], *term.indices[len(own) :])
            known = {old: new for old, new in self.symbols.items() if new in self.states}
            free = [
                v for place in own for v in substitute(place, known).free if isinstance(v, Index)
            ]
            along = [v for v in term.free if isinstance(v, Index) and v in (*self.kept, *bound)]
            if any(v not in along for v in free):
                return self._member(term, x, along)
        if isinstance(term, Var) or not term.args:
            return term
        inner = bound | {term.variable} if isinstance(term, Binder) else bound
        args = tuple(self(part, inner) for part in term.args)
        return term if args == term.args else term.func(*args)

    def _member(self, term: At, x: Var, along: list[Index]) -> Term:
        if not any(getattr(old, "base", None) is x for old in self.symbols):
            self.taken.discard(x.name)
        entries: dict[Domain, Domain] = {
            "simplex": "probability",
            "spd": "real",
            "symmetric": "real",
        }
        domain = entries.get(x.domain, x.domain) if term.is_scalar else x.domain
        new = symbol(self.new([x.name], domain).name, domain, *term.shape, over=along)
        return self.symbols.setdefault(term, At(new, *along) if along else new)

    def statement(self, statement: Statement) -> Statement:
        law, points = statement.distribution, tuple(map(self, statement.points))
        law = law and Law(law.family, tuple(map(self, law.arguments)))
        kernel, mask = self(statement.kernel), self(statement.mask)
        return replace(
            statement, points=points, distribution=law, kernel=kernel, mask=mask, starts=()
        )
