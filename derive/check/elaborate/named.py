"""Formulas for what a page calls by a name that has a meaning: a likelihood, or a normaliser."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.check.assumptions import Weight
from derive.check.elaborate import densities, engine, laws, moments
from derive.check.elaborate.claims import less_constant, variables_of
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import NotRead
from derive.check.page.model import Factor
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import ONE, Unknown, Var, log, substitute, subterms, unfold
from derive.terms.claim import Claim
from derive.terms.isolate import isolate


@dataclass(frozen=True)
class Likelihood:
    """The density of the data under a `factor`, as a function of the `parameters`. Authors drop
    constants from it without a word, so one that `is_loose` is held to no more than its shape."""

    left: t.Node
    sign: str
    right: t.Node
    factor: Factor
    parameters: tuple[t.Node, ...]
    is_log: bool
    is_loose: bool = False

    def __call__(self, reader: Reader) -> Claim:
        densities.note_factors(reader, [self.factor])
        joint = laws.joint(reader, self.factor)
        right = less_constant(reader, self.right)
        claim = compared(log(joint) if self.is_log else joint, reader.member(right))
        reader.notes.doubt("it may be the likelihood of other data", Weight.SLIGHT)
        if right is self.right and self.sign == "=" and not self.is_loose:
            return claim
        return replace(
            claim,
            relation="offset" if self.is_log else "propto",
            variables=variables_of(reader, self.parameters),
        )


@dataclass(frozen=True)
class Normaliser:
    """The value with which the density of a `factor` integrates to 1."""

    left: t.Node
    sign: str
    right: t.Node
    factor: Factor
    key: str

    def __call__(self, reader: Reader) -> Claim:
        inner, own = changed(reader, unfolding=reader.unfolding | {self.key}), Var(r"\square")
        name = inner.term(self.left)
        total = unfold(moments.average(inner, lambda _: ONE, self.factor.subjects, (), None))
        total = substitute(total, {name: own})
        is_open = any(isinstance(x, Unknown) for x in subterms(total))
        if is_open or (value := isolate(own, total, ONE)) is None:
            raise NotRead(f"the density does not settle {spell(self.left)}")
        reader.notes.unknown.clear()
        reader.notes.is_derived = True
        reader.notes.settles.update(reader.place.mentions(self.left))
        reader.notes.doubt("the density may have another support", Weight.SLIGHT)
        return compared(engine.plain(value), reader.member(self.right))
