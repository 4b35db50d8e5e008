"""A maximum-likelihood or MAP estimate, as a claim about the model."""

from __future__ import annotations

from dataclasses import dataclass

from derive.bayes import graph
from derive.check.elaborate import densities, engine, laws
from derive.check.elaborate.orders import turning
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import NotRead
from derive.check.notation.iterates import bare
from derive.check.notation.names import is_greek
from derive.records import changed
from derive.syntax import tree as t
from derive.terms import At, Term, log, multiply, substitute
from derive.terms.claim import Claim
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode


@dataclass(frozen=True)
class PointEstimate:
    """Where the likelihood peaks, or with `has_prior` the posterior. The other parameters are known
    if the formula holds them, and else at their own estimates."""

    left: t.Node
    sign: str
    right: t.Node
    has_prior: bool

    def __call__(self, reader: Reader) -> Claim:
        model, node = reader.model, bare(self.left)
        key = reader.key(node) or ""
        data = [x for x in model.factors if key in x.parents]
        priors = [model.of[key]] if self.has_prior and key in model.of else []
        is_seen = all(not graph.descendants(model.factors, x.variables) for x in data)
        if not (data and is_seen) or self.has_prior != bool(priors):
            raise NotRead("the model has no such estimate")
        if isinstance(reader.term(node), At) or not all(x.exact for x in data):
            raise NotRead("this estimate is out of reach")
        densities.note_factors(reader, [*data, *priors])
        value = reader.member(self.right)
        inner, x = changed(reader, goal=None).under(node)
        joint = multiply(*(laws.joint(inner, each) for each in (*data, *priors)))
        if not any(isinstance(each.subjects[0], t.Subscript) for each in data) and any(
            isinstance(each, t.Big) for each in self.right.walk()
        ):
            raise NotRead("the law is of one observation, and the estimate of several")
        best = turning(inner, log(joint), x, joint)
        reader.notes.is_derived = True
        reader.notes.settles.update(reader.place.mentions(self.left))
        return compared(self._profiled(reader, joint, best, value), value)

    def _profiled(self, reader: Reader, joint: Term, best: Term, value: Term) -> Term:
        unknown = (x for x in quantities(best) if x not in quantities(value))
        for other in (x for x in unknown if is_greek(t.Symbol(x.name)) and not self.has_prior):
            own = engine.plain(turning(reader, log(joint), other, joint))
            if any(is_greek(t.Symbol(x.name)) for x in quantities(own)):
                raise NotRead("the estimates depend on each other")
            reader.notes.use(f"{unicode(other.name)} at its own estimate")
            best = substitute(best, {other: own})
        return best
