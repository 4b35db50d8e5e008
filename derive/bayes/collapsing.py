"""Labels drawn one at a time, with conjugate variables integrated out.

Given all other points, each member of such a block has its prior's form with other parameters. So
a label's weight is a product of predictives, and a point enters and leaves the parameters by the
update for one observation, which is derived for any weight of it: 1 to add it, and −1 to remove it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.bayes.derivation import ModelError, Result
from derive.bayes.families import entry_index
from derive.bayes.family import Statement
from derive.bayes.kernel import Unmatched, of_member
from derive.bayes.naming import decorated
from derive.bayes.network import Network
from derive.bayes.notation import comparable
from derive.bayes.plain import Plain
from derive.bayes.precision import terms_in
from derive.monomials import Monomial, closed, spare_index, tidy, total
from derive.terms import (
    ONE,
    ZERO,
    At,
    Domain,
    Index,
    Indicator,
    Number,
    Sum,
    Term,
    Var,
    substitute,
    subterms,
    unfold,
)


@dataclass(frozen=True)
class Tally:
    """What is kept of each member: the values that it `starts` with, their new values by the
    `steps` of one point, and the `chance` of a point in those terms.

    Where a point only adds to one entry of a vector, as among counts, the sum of its entries is
    kept too. Where it does more than add, `size` counts the member's points, so that the member
    returns to its prior exactly when the last one leaves.
    """

    starts: dict[Var, Term]
    steps: dict[Term, Term]
    chance: Term
    size: Var | None


@dataclass(frozen=True)
class CollapsedBlock:
    """Variables that are integrated out together, and the `child` statement that they bear on.

    Its point meets the member at `place`. `small` is the model of one member and one point, in
    `plain` symbols, with the members' `priors` in the parameters. Those begin at `starts`, and
    become `updates` by a point of that `weight`.
    """

    statements: tuple[Statement, ...]
    label: Var
    child: Statement
    place: tuple[Term, ...]
    plain: Plain
    small: Network
    starts: dict[Var, Term]
    updates: dict[Var, Term]
    weight: Var
    predictive: Result

    @property
    def priors(self) -> tuple[Statement, ...]:
        return self.small.statements[:-1]

    @property
    def chance(self) -> Term:
        """The predictive density of the point."""
        return substitute(self.predictive.value, self._new_to_old)

    @cached_property
    def tally(self) -> Tally:
        starts, chance, steps = dict(self.starts), unfold(self.chance), dict[Term, Term]()
        gains = {c: tidy(value - c) for c, value in self.updates.items() if value is not c}
        size = None
        if any(gain.depends_on(*starts) for gain in gains.values()):
            size = self.plain.new([r"\mathrm{members}"], "count")
            starts[size], steps[size] = ZERO, size + self.weight
        for c, gain in gains.items():
            if size is not None or not (sparse := _one_entry(gain)):
                steps[c] = self.updates[c]
                continue
            steps[c[sparse[0]]] = c[sparse[0]] + sparse[1]
            sums = (x for x in subterms(chance) if isinstance(x, Sum) and x.body is c[x.index])
            for whole in sums:
                own = self.plain.new([decorated(c.name, below=r"\mathrm{sum}")], "positive")
                starts[own], steps[own] = substitute(whole, {c: starts[c]}), own + sparse[1]
                chance = substitute(chance, {whole: own})
        return Tally(starts, steps, chance, size)

    @property
    def odds(self) -> Term:
        """The tally's chance, less its factors that are the same for every label."""
        chance, meanings = closed(self.tally.chance), self.plain.meanings
        if any(place.depends_on(self.label) for place in self.place):
            return chance.term
        own = (
            p for p in chance.scalars if substitute(p[0] ** p[1], meanings).depends_on(self.label)
        )
        return replace(chance, scalars=tuple(own)).term

    @property
    def _new_to_old(self) -> dict[Term, Term]:
        old = self.small.statements[-1]
        new = self.small.replicate(old)
        assert old.distribution and new.distribution
        pairs = zip(
            (new.point, *new.distribution.arguments),
            (old.point, *old.distribution.arguments),
            strict=True,
        )
        return {a: b for a, b in pairs if a is not b}


@dataclass(frozen=True)
class Collapsed:
    """`rest` is what the other statements add to the log weight of the label's value k."""

    label: Statement
    k: Index
    blocks: tuple[CollapsedBlock, ...]
    rest: Term

    @property
    def variables(self) -> tuple[Var, ...]:
        own = (s.variables[0] for block in self.blocks for s in block.statements)
        return (self.label.variables[0], *own)

    @property
    def value(self) -> Term:
        """The label itself at k, which counts from 1."""
        return self.k - int(self.label.support == "binary")


def collapsed(network: Network, variables: Sequence[Var]) -> Iterator[Collapsed]:
    """One for each label that the variables bear on. Raises `ModelError` with the cause."""
    groups: list[set[Var]] = []
    for statement in network.statements:
        if dependent := {v for v in variables if statement.joint.depends_on(v)}:
            joined = dependent.union(*(group for group in groups if group & dependent))
            groups = [*(group for group in groups if not group & dependent), joined]
    taken = network.names
    by_label: dict[Statement, list[CollapsedBlock]] = {}
    for group in groups:
        statements = tuple(s for s in network.statements if group & {*s.variables})
        try:
            label, child = _bearing(network, statements)
            by_label.setdefault(label, []).append(
                _block(label.variables[0], statements, child, taken)
            )
        except ModelError as error:
            names = " and ".join(str(s.variables[0]) for s in statements)
            raise ModelError(f"{names} can't be collapsed: {error}") from None
    for label, blocks in by_label.items():
        (z,), law = label.variables, label.distribution
        assert law is not None
        size = Number(2) if label.support == "binary" else law["p"].shape[0]
        k = entry_index(size, network.joint, *(b.child.density for b in blocks))
        others = [
            s for s in network.statements if all(s.variables != b.child.variables for b in blocks)
        ]
        try:
            rest = total(of_member(terms_in(others, [z]), label.point))
        except Unmatched as unmatched:
            raise ModelError(
                f"the term {unmatched.term} ties the members of {z} together"
            ) from None
        found = Collapsed(label, k, tuple(blocks), rest)
        yield replace(found, rest=substitute(rest, {label.point: found.value}))


def _bearing(network: Network, priors: Sequence[Statement]) -> tuple[Statement, Statement]:
    """The label, and the one statement that the block bears on, along the label's own index."""
    block = [s.variables[0] for s in priors]
    children = [s for s in network.statements if s not in priors and s.joint.depends_on(*block)]
    if len(children) != 1 or not all(s.distribution for s in (*priors, *children)):
        raise ModelError("that takes proper priors, and one law that depends on them")
    (child,) = children
    labels = [s for s in map(network.statement, network.latent) if s.is_finite]
    labels = [s for s in labels if child.density.depends_on(*s.variables) and s not in priors]
    if len(labels) != 1 or len(labels[0].plates) != 1 or not child.plates:
        raise ModelError(
            f"the law of {child.point} must hold one label that is drawn along a plate"
        )
    (label,), (i,) = labels, labels[0].plates
    first = next((own for own in child.plates if own.args == i.args), None)
    members = {
        t for t in subterms(child.density) if isinstance(t, At) and t.base in label.variables
    }
    if first is None or members != {At(label.variables[0], first)} or label.is_chain:
        raise ModelError(f"each {child.point} must have a label of its own, with no chain")
    law = child.distribution
    assert law is not None
    point, mask = (substitute(x, {first: i}) for x in (child.point, child.mask))
    return label, replace(
        child, points=(point,), mask=mask, distribution=law.substituted({first: i})
    )


def _block(
    label: Var, statements: tuple[Statement, ...], child: Statement, taken: set[str]
) -> CollapsedBlock:
    block = [s.variables[0] for s in statements]
    axes = len(statements[0].plates)
    found = {
        t.indices[:axes] for t in subterms(child.density) if isinstance(t, At) and t.base in block
    }
    if len(found) > 1 or any(len(s.plates) != axes for s in statements):
        raise ModelError(f"each {child.point} must meet one member of them")
    place = found.pop() if axes and found else ()
    plain = Plain(taken)
    small = plain.statement(replace(child, mask=ONE, observed=True))
    members = {v: plain(At(v, *place)) if axes else v for v in block}
    priors, starts = [], {}
    for statement in statements:
        assert statement.distribution is not None
        law, arguments = comparable(statement.distribution), []
        own = {At(v, *statement.plates): members[v] for v in block} if axes else {}
        for (key, domain), argument in zip(
            law.family.parameters.items(), law.arguments, strict=True
        ):
            free, dependent = _split(substitute(argument, own), [*members.values()])
            shaped: Domain = "positive" if free.is_scalar and domain == "spd" else domain
            symbol = plain.new(_LETTERS.get(key, key[0]).split(), shaped, *free.shape)
            starts[symbol] = substitute(
                free, dict(zip(statement.plates, statements[0].plates, strict=True))
            )
            arguments.append((closed(symbol) * dependent).term)
        priors.append(Statement((members[statement.variables[0]],), law.family(*arguments)))
    weight = plain.new(["w", "v", "c"], "positive")
    weighted = Network((*priors, replace(small, mask=weight)), ())
    updates = _updates(weighted, priors, starts)
    model = Network((*priors, small), ())
    return CollapsedBlock(
        statements,
        label,
        child,
        place,
        plain,
        model,
        starts,
        updates,
        weight,
        model.predictive(small, ()),
    )


_LETTERS = {
    "mean": "m", "variance": "c v", "covariance": "C V", "shape": "a c s", "rate": "b d",
    "df": r"\nu", "scale": "b S", "alpha": r"a b c \gamma",
}  # fmt: skip


def _split(parameter: Term, block: Sequence[Term]) -> tuple[Term, Monomial]:
    """A parameter as what is free of the block, times what holds it: 1/κ and Σ."""
    if not parameter.depends_on(*block):
        return parameter, Monomial()
    whole = closed(parameter)
    free, dependent = whole.split(*block)
    word = whole.word if any(letter.depends_on(*block) for letter in whole.word) else ()
    free = replace(free, word=()) if word else free
    return free.term, Monomial(scalars=dependent, word=word)


def _updates(
    weighted: Network, priors: Sequence[Statement], starts: dict[Var, Term]
) -> dict[Var, Term]:
    """The parameters after one point. The prior at those values is proved to be the posterior."""
    block = [s.point for s in priors]
    after = weighted.posterior(block, weighted.statements[-1].variables)
    laws = {factor.point: factor.distribution for factor in after.factors}
    updates = {}
    for prior in priors:
        old, new = prior.distribution, laws.get(prior.point)
        if not (old and new and new.family is old.family):
            raise ModelError(f"the prior of {prior.point} is not conjugate")
        for before, value in zip(old.arguments, map(unfold, new.arguments), strict=True):
            (symbol, dependent), (update, still) = _split(before, block), _split(value, block)
            if dependent != still:
                raise ModelError(f"their prior is not conjugate for {prior.point} with the others")
            updates[symbol] = update
    return {symbol: updates[symbol] for symbol in starts}


def _one_entry(gain: Term) -> tuple[Term, Term] | None:
    """The place and the value of a vector's one entry that is not 0."""
    if gain.is_scalar or gain.shape[1] is not ONE:
        return None
    k = spare_index(Index("k", gain.shape[0]), gain)
    rest, dependent = closed(At(gain, k)).split(k)
    match dependent:
        case ((Indicator(label="=", args=(place, index)), power),) if index is k and power is ONE:
            return place, rest.term
    return None
