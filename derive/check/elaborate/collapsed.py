"""A density of labels whose chances are integrated out, as a claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from derive.bayes.expectations import Random
from derive.check import cues
from derive.check.assumptions import Support
from derive.check.elaborate import clusters, densities, engine, laws
from derive.check.elaborate.counts import (
    GROUP,
    LABEL,
    WORD,
    CountTable,
    DirichletBlock,
    count_of,
    drawn_key,
)
from derive.check.elaborate.reader import Reader
from derive.check.elaborate.sizeless import compared
from derive.check.errors import NotRead
from derive.check.notation.names import (
    PROPTO,
    density_of,
    event_of,
    letters,
    name_of,
    replaced,
    sides_of,
)
from derive.monomials import Monomial, closed
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    At,
    Index,
    Stack,
    Sum,
    Term,
    Var,
    fresh,
    multiply,
    substitute,
)
from derive.terms.claim import Claim
from derive.terms.printing.names import unicode

_ANY = "[a-zA-Z]"


def _is_others(node: t.Node) -> bool:
    return any(isinstance(x, t.Negative) for x in node.walk())


def _blocks(reader: Reader, label: str, seen: set[str]) -> Iterator[DirichletBlock]:
    model = reader.model
    for prior in model.factors:
        if [x.law.name for x in prior.written] != ["Dirichlet"] or prior.variables[0] in seen:
            continue
        children = [x for x in model.factors if prior.variables[0] in x.parents]
        own = [x for x in children if {label, *seen} & {*x.variables}]
        law = own[0].written[0] if len(own) == len(children) == 1 and own[0].written else None
        name = (
            name_of(law.parameters[-1])
            if law and law.law.name in ("categorical", "multinomial")
            else None
        )
        if own and not (
            name and law and law.parameters[:-1] in ((), (t.Numeral(1),)) and not name.parts[1:]
        ):
            raise NotRead(f"{unicode(prior.variables[0])} is not the chances of one draw")
        if own and name:
            rows = [LABEL if drawn_key(reader, x) == label else GROUP for x in name.parts]
            yield DirichletBlock(
                prior, own[0], (*rows, LABEL if own[0].variables == (label,) else WORD)
            )


@dataclass(frozen=True)
class CollapsedClaim:
    """p(zᵢ = k | z₋ᵢ, …), or the law of all the labels."""

    left: t.Node
    sign: str
    right: t.Node

    def __call__(self, reader: Reader) -> Claim:
        call, model = density_of(self.left), reader.model
        subjects, given = sides_of(call) if call else ((), ())
        event = event_of(subjects[0]) if len(subjects) == 1 else None
        if any(_is_others(x) for x in given) and (
            found := self._clustered(reader, subjects, given)
        ):
            return found
        if event and isinstance(event[1], t.Numeral):
            return self._binary(reader, *event, given)
        nodes = [(event_of(x) or (x,))[0] for x in (*subjects, *given)]
        drawn = {drawn_key(reader, x) for x in nodes} & model.of.keys()
        picking = [
            x
            for x in model.of
            if [y.law.name for y in model.of[x].written] in (["categorical"], ["multinomial"])
        ]
        label = drawn_key(reader, event[0]) if event else next(iter(picking), "")
        others = [x for x in nodes[len(subjects) :] if drawn_key(reader, x) == label]
        is_whole = (
            not event and not any(map(_is_others, nodes)) and not any(letters(x)[1:] for x in nodes)
        )
        if not (is_whole or (len(others) == 1 and _is_others(others[0]))) or label not in picking:
            raise NotRead("it is no law of labels")
        if any(
            drawn_key(reader, x) not in model.symbols
            and drawn_key(reader, x) not in ("d", "K", "V")
            for x in nodes
        ):
            raise NotRead("what stands right of the bar is not all part of the model")
        asked = {drawn_key(reader, x) for x in nodes[: len(subjects)]}
        blocks = list(_blocks(reader, label, drawn))
        counted = [x for x in blocks if event or x.child.variables[0] in asked]
        rest = [x for x in model.factors if label in x.parents and {*x.variables} <= drawn]
        rest = [x for x in rest if all(x is not y.child for y in blocks)]
        is_posterior = not event and any(
            drawn.intersection(model.descendants([x])) - asked for x in asked
        )
        is_partial = any(
            _is_others(x) and drawn_key(reader, x) != label for x in nodes
        ) and not any(map(event_of, given))
        if (
            not counted
            or label not in drawn
            or is_posterior
            or is_partial
            or (rest and not event)
            or len({x.axes for x in blocks}) < len(blocks)
        ):
            raise NotRead("no chances are integrated out of it")
        if any(x.parents & model.of.keys() - drawn for x in rest) or any(
            x.prior.parents & model.of.keys() for x in blocks
        ):
            raise NotRead("more than its chances is integrated out")
        if label in asked and all(x.child.variables != (label,) for x in blocks):
            raise NotRead(f"the chances of {label} are not integrated out")
        densities.note_factors(reader, [*rest, *(y for x in counted for y in (x.prior, x.child))])
        table = CountTable(reader, self.right, counted, event[1] if event else None)
        right = table.reader.member(table.written(self.right))
        reader.notes.is_derived = True
        reader.notes.settles.update(reader.place.mentions(self.left))
        if event is None:
            left = multiply(*map(table.marginal, counted))
            claim = compared(left, right)
            return table.closed(
                claim
                if self.sign != PROPTO
                else replace(claim, relation="propto", variables=tuple(table.free)),
                label,
            )
        k = table.index(LABEL)

        def weight(at: Index) -> Term:
            members = (
                substitute(laws.member_density(reader, x)[0], {reader.term(event[0]): at})
                for x in rest
            )
            return multiply(*(table.predictive(x, at) for x in counted), *members)

        if self.sign == PROPTO:
            return table.closed(Claim(weight(k), "propto", right, variables=(k,)), label)
        each = fresh(Index("l", k.last), k, right)
        is_alone = len(counted) == 1 and not rest
        return table.closed(
            compared(weight(k) if is_alone else weight(k) / Sum(weight(each), each), right), label
        )

    def _clustered(
        self, reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]
    ) -> Claim | None:
        """p(xᵢ | zᵢ = k, z₋ᵢ, x₋ᵢ), or p(zᵢ = k | z₋ᵢ, x), where no Dirichlet is behind xᵢ."""
        model, events = reader.model, [x for node in (*subjects, *given) if (x := event_of(node))]
        labels = [
            (z, k)
            for z, k in events
            if isinstance(k, t.Symbol) and drawn_key(reader, z) in model.parents
        ]
        drawn = {
            drawn_key(reader, (event_of(x) or (x,))[0]) for x in (*subjects, *given)
        } & model.of.keys()
        if (
            len(subjects) != 1
            or len(labels) != 1
            or not isinstance(k := reader.term(labels[0][1]), Index)
        ):
            return None
        label = drawn_key(reader, labels[0][0])
        children = [x for x in model.factors if label in x.parents and {*x.variables} <= drawn]
        hidden = {key for x in children for key in x.parents & model.of.keys() - drawn - {label}}
        if (
            len(children) != 1
            or not hidden
            or drawn - {label, *children[0].variables}
            or any(y.law.name == "Dirichlet" for x in hidden for y in model.of[x].written)
        ):
            return None
        own, event = clusters.cluster(reader, children[0], label, k), event_of(subjects[0])
        is_label = event == labels[0]
        rest = {drawn_key(reader, x) for x in given if _is_others(x)}
        whole = {drawn_key(reader, x) for x in given if not _is_others(x) and not event_of(x)}
        if label not in rest or not {*children[0].variables} <= (whole if is_label else rest):
            raise NotRead("which of the others it is given is not plain")
        reader.notes.is_derived = True
        reader.notes.settles.update(reader.place.mentions(self.left))
        if not is_label:
            right = changed(own.reader, point=tuple(subjects)).member(self.right)
            left = (
                substitute(own.chance, {own.point: reader.term(event[1])}) if event else own.chance
            )
            return (
                compared(left, right)
                if self.sign != PROPTO
                else Claim(left, "propto", right, variables=(own.point,))
            )
        if self.sign != PROPTO or label not in model.of:
            raise NotRead("the sum over the clusters is out of reach")
        if not (blocks := list(_blocks(reader, label, {label}))):
            prior, right = (
                laws.of_factor(reader, model.of[label])[0][1]["p"][k],
                own.reader.member(self.right),
            )
        else:
            table = CountTable(reader, self.right, blocks, labels[0][1])
            prior = table.predictive(blocks[0], k := table.index(LABEL))
            varying = Monomial(scalars=closed(prior).split(k)[1]).term
            prior = substitute(varying, {table.free[0]: Stack(clusters.SIZE, k.renamed("#j"))})
            right = changed(own.reader, bound={**table.reader.bound, **own.reader.bound}).member(
                self.right
            )
        # The others differ from one cluster to the next, so the sides are compared at two of them.
        other = {k: k.renamed("#k"), clusters.SIZE: Var("n'", "natural")}
        sample = own.variables[0]
        other[sample] = cast(Var, substitute(sample, other)).renamed(sample.name + "'")
        reader.notes.explained.update(y.name for y in other.values())
        left = prior * own.chance
        return compared(left / substitute(left, other), right / substitute(right, other))

    def _binary(
        self, reader: Reader, point: t.Node, value: t.Node, given: Sequence[t.Node]
    ) -> Claim:
        """The chance of 1 or of 0, given how many of the other draws are 1."""
        model, key = reader.model, drawn_key(reader, point)
        child = model.of.get(key)
        priors = [model.of[x] for x in (child.parents if child else ()) if x in model.of]
        names = [[x.law.name for x in each.written] for each in (child, *priors) if each]
        others = [x for x in given if drawn_key(reader, x) in model.of]
        counts = {x: own for x in _outermost(self.right) if (own := count_of(x, _ANY))}
        if (
            not child
            or names != [["Bernoulli"], ["beta"]]
            or [(drawn_key(reader, x), _is_others(x)) for x in others] != [(key, True)]
        ):
            raise NotRead("it is no law of labels")
        if (
            len(counts) != 1
            or not all(
                x.is_less and not any(isinstance(y, t.Numeral) for y in x.parts)
                for x in counts.values()
            )
            or self.sign == PROPTO
        ):
            raise NotRead("it is not in terms of one count")
        _need_ones(reader, *counts)
        ((z, draw),), ((chance, prior),) = (laws.of_factor(reader, x) for x in (child, *priors))
        if (
            not isinstance(z, At)
            or Random(draw["p"]).variable is not Random(chance).variable
            or priors[0].parents & model.of.keys()
        ):
            raise NotRead("it is no law of labels")
        (size,) = [
            n for n, i in zip(z.axes, z.indices, strict=True) if not draw["p"].depends_on(i)
        ][:1]
        ones, zeros, p = (
            Var(spell(*counts), "count"),
            Var(r"n^{\mathrm{zeros}}", "count"),
            Var("#p", "probability"),
        )
        found = engine.recognised(reader, prior.at(p) * p**ones * (1 - p) ** zeros, p)
        if not found or (mean := found[0][1].mean) is None:
            raise NotRead("the law of its chance is out of reach")
        densities.note_factors(reader, [child, *priors])
        right = reader.binding({"#ones": ones}).member(
            replaced(self.right, dict.fromkeys(counts, t.Symbol("#ones")))
        )
        reader.notes.is_derived = True
        reader.notes.explained.update((ones.name, zeros.name))
        reader.notes.accounted.add("equal")
        reader.notes.use(
            f"{unicode(ones.name)} as the number of other draws that are 1", Support.DEFAULT
        )
        left = engine.plain(mean if value == t.Numeral(1) else 1 - mean)
        return compared(left, substitute(right, {size: ones + zeros + 1}))


def _need_ones(reader: Reader, count: t.Node) -> None:
    """A count is of the ones by its letter, or because the text says so."""
    near = reader.page.places[reader.place.passage : reader.place.position + 6]
    said = [x.wording.tail for x in near if x.head == count]
    is_said = any(map(cues.ONES.match, said))
    if not is_said and (not count_of(count) or any(map(cues.ZEROS.search, said))):
        raise NotRead(f"what {unicode(spell(count))} counts is not known")


def _outermost(node: t.Node) -> list[t.Node]:
    if (own := count_of(node, _ANY)) and (own.is_less or count_of(node)):
        return [node]
    return [x for part in node.children for x in _outermost(part)]
