"""One member of a plate as a small model, in which plain symbols stand for members."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derive.bayes.family import Distribution, Statement
from derive.bayes.naming import decorated
from derive.terms import At, Binder, Domain, Index, Term, Var


@dataclass
class Plain:
    """`symbols` has the one for each member that was met. New ones avoid the `taken` names."""

    taken: set[str]
    symbols: dict[Term, Var] = field(default_factory=dict)

    @property
    def meanings(self) -> dict[Term, Term]:
        return {symbol: member for member, symbol in self.symbols.items()}

    def new(self, names: Iterable[str], domain: Domain, *shape: Term) -> Var:
        names = list(names)
        names += [decorated(names[0], accent) for accent in ("tilde", "check", "hat", "bar")]
        names += [decorated(names[0], below=str(k)) for k in range(1, 100)]
        self.taken.add(name := next(name for name in names if name not in self.taken))
        return Var(name, domain, *shape)

    def __call__(self, term: Term, bound: frozenset[Var] = frozenset()) -> Term:
        """The term with a symbol for each member at a loose index. The first of a variable's
        members takes the variable's name."""
        if term in self.symbols:
            return self.symbols[term]
        if isinstance(term, At) and isinstance(x := term.base, Var):
            own = term.indices[: len(x.plates)] if x.plates else term.indices
            is_loose = any(isinstance(v, Index) for place in own for v in place.free)
            if len(own) < len(term.indices):
                entries = (self(place, bound) for place in term.indices[len(own) :])
                return At(self(At(x, *own), bound), *entries)
            if is_loose and not term.depends_on(*bound):
                if not any(getattr(old, "base", None) is x for old in self.symbols):
                    self.taken.discard(x.name)
                is_entry = term.is_scalar and x.domain in ("simplex", "spd", "symmetric")
                domain = (
                    ("probability" if x.domain == "simplex" else "real") if is_entry else x.domain
                )
                return self.symbols.setdefault(term, self.new([x.name], domain, *term.shape))
        if isinstance(term, Var) or not term.args:
            return term
        inner = bound | {term.variable} if isinstance(term, Binder) else bound
        args = tuple(self(part, inner) for part in term.args)
        return term if args == term.args else term.func(*args)

    def statement(self, statement: Statement) -> Statement:
        law, points = statement.distribution, tuple(map(self, statement.points))
        law = law and Distribution(law.family, tuple(map(self, law.arguments)))
        kernel, mask = self(statement.kernel), self(statement.mask)
        return replace(
            statement, points=points, distribution=law, kernel=kernel, mask=mask, starts=()
        )
