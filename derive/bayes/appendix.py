"""What a report says of a sampler's moves, beyond the full conditionals.

A move that runs along a plate is derived for one step, as a small model in plain symbols.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, starmap

from derive.bayes import replay
from derive.bayes.augmentation import as_sums, augmentations
from derive.bayes.collapsing import Collapsed, CollapsedBlock
from derive.bayes.derivation import Derivation, Kind, Method, Prose, Result
from derive.bayes.families import Bernoulli, Categorical, Normal
from derive.bayes.family import Law, Statement, product_over
from derive.bayes.kernel import as_density, laid_open
from derive.bayes.marginal import integral
from derive.bayes.moves import Move
from derive.bayes.naming import decorated
from derive.bayes.network import Network
from derive.bayes.placing import places
from derive.bayes.plain import Plain
from derive.bayes.posterior import listed
from derive.bayes.precision import Precision, as_products, at_origin
from derive.bayes.proving import Writer
from derive.bayes.symbols import symbol
from derive.bayes.tasks import Task
from derive.monomials import spare_index, tidy, total
from derive.terms import (
    ZERO,
    At,
    Defined,
    Index,
    Indicator,
    Probability,
    Sum,
    Term,
    Var,
    add,
    exp,
    multiply,
    substitute,
    transform,
)

Question = Callable[[], Result]
_HOW = {
    "conjugate": "from its full conditional", "block": "together, as one block",
    "chain": "whole, by filtering forward and sampling backward", "in turn": "a member at a time",
    "slice": "by a slice step", "": "by a step of your own",
}  # fmt: skip


@dataclass(frozen=True)
class Submodel:
    """A model of its own, with what is said `about` it, and the `questions` to answer by name."""

    title: str
    network: Network
    about: tuple[Prose | Defined, ...]
    questions: dict[str, Question]
    is_brief: bool = True  # one method will do


def summary(moves: Sequence[Move]) -> Iterator[Prose | Defined]:
    """A sentence for each move."""
    plain = [move for move in moves if move.update == "conjugate"]
    if plain:
        own = "its full conditional" if len(plain) == 1 else "their full conditionals"
        yield ("The sampler draws ", *listed([x.variables[0] for x in plain]), f" from {own}.")
    for move in (x for x in moves if x.update != "conjugate"):
        first, *others = move.variables
        helpers = [each.variable for each in move.augmentations]
        given = (", given a fresh draw of the auxiliary ", *listed(helpers)) if helpers else ()
        if move.kind in ("collapsed", "in turn") and others:
            how = ("a member at a time, with ", *listed(others), " integrated out and drawn after")
            yield ("The sampler draws ", first, " ", *how, ".")
        else:
            how = (
                ("from one normal",) if move.kind == "block" and not others else (_HOW[move.kind],)
            )
            yield ("The sampler draws ", *listed(move.variables), " ", *how, *given, ".")
        if move.jumps:
            yield (
                "Just before, a Metropolis step moves ",
                *listed(move.jumps),
                " with ",
                *listed(move.variables),
                " integrated out.",
            )
        if isinstance(move.law, Collapsed):
            yield from _weights(move.law, move.network)


def parts(moves: Sequence[Move]) -> Iterator[Submodel]:
    """The identities, each augmented model, and the steps along plates."""
    used = (each for move in moves for each in move.augmentations)
    yield from starmap(_identity, dict.fromkeys((x.pattern, x.name, x.source) for x in used))
    for network in {id(x.network): x.network for x in moves if x.augmentations}.values():
        own = [move for move in moves if move.network is network]
        helpers = [*dict.fromkeys(each for move in own for each in move.augmentations)]
        asked = [each.variable for each in helpers if not each.conditional]
        questions: dict[str, Question] = {
            f"the conditional of {v}": partial(network.conditional, v) for v in asked
        }
        for move in own:
            questions |= question(move)
        names = " and ".join(str(each.variable) for each in helpers)
        yield Submodel(f"The model with {names}", network, (), questions, is_brief=False)
    for move in moves:
        if move.kind == "chain" and _is_markov(move):
            yield from _chain(move)
        elif move.kind == "in turn":
            yield from _in_turn(move)
        elif isinstance(move.law, Collapsed):
            yield from map(_collapsed, move.law.blocks)


def question(move: Move) -> dict[str, Question]:
    """The law of a move's variables, unless a small model shows it."""
    law, names = move.law, " and ".join(map(str, move.variables))
    is_stepped = move.kind == "in turn" or (move.kind == "chain" and _is_markov(move))
    if isinstance(law, Precision) and not is_stepped:
        return {f"the conditional of {names}": partial(_quadratic, law, move.network)}
    return {f"the conditional of {names}": lambda: law} if isinstance(law, Result) else {}


def _identity(pattern: Statement, name: str, source: str) -> Submodel:
    """For a law in plain symbols. The algebra proves it from its table of integrals."""
    found = next(
        augmentations(pattern, [*pattern.parents], frozenset(v.name for v in pattern.joint.free))
    )
    helper, u = found.auxiliary, found.variable
    joint = helper.joint * found.replacement.joint
    head, value = pattern.joint, integral(joint, [u])
    if found.conditional:
        head, value = joint, pattern.joint * found.conditional.at(u)
    if helper.plates:  # the count is the sum of its parts
        whole = Sum(helper.point, helper.plates[0])
        head, value = helper.joint, substitute(value, {pattern.point: whole})
    small = Network((helper, found.replacement), ())

    def answer() -> Result:
        writer = Writer(head, small.prover).step("=", value, f"after {source}")
        return _result("identity", ("The identity",), "integration", writer)

    about = ("Here ", u, " is an auxiliary variable. Without it, this is the law that was stated.")
    return Submodel(name[0].upper() + name[1:], small, (about,), {"the identity": answer})


def _result(kind: Kind, title: Prose, method: Method, writer: Writer) -> Result:
    derivations, proof = (Derivation(title, method, (writer.chain,), writer.last),), writer.proof
    return Result(
        kind,
        title,
        writer.chain.head,
        writer.last,
        (),
        proof.conditions,
        proof,
        lambda: (derivations, None),
    )


def _quadratic(law: Precision, network: Network) -> Result:
    """The kernel of a normal block, by the parts of its precision."""
    taken, j, order = network.names, law.index, law.variables
    terms: dict[tuple[bool, int], list[Term]] = {}

    def named(stem: str, value: Term, *variables: Var) -> Term:
        below = "".join(str(order.index(v) + 1) for v in variables)
        index = f",{j.name}" if j is not None and value.depends_on(j) else ""
        stems = (stem, *"QRBC", r"\Omega")
        name = next(x for s in stems if (x := decorated(s, below=below + index)) not in taken)
        taken.add(name)
        return Defined(name, value)

    for (a, b, back), block in law.blocks.items():
        form = law.point(a).T * named("P", block, a, b) * law.point(b, back)
        own = terms.setdefault((a in law.local, back), [])
        own.append(-form / 2 if a is b and not back else -form)
    for a, shift in law.shifts.items():
        terms.setdefault((a in law.local, 0), []).append(named("h", shift, a).T * law.point(a))
    summands = []
    for (is_local, back), own in terms.items():
        later = j and Index(j.name, j.last, 1 + back)
        summands.append(
            Sum(substitute(add(*own), {j: later}), later) if is_local and later else add(*own)
        )
    value, given = exp(add(*summands)), [v for v in network.random if v not in order]
    head = Probability(order, given)
    densities = [s.joint for s in network.statements if s.joint.depends_on(*order)]
    writer = Writer(head, network.prover, order).rule("∝", multiply(*densities), "Bayes' rule")
    writer.step(
        "∝",
        as_density(law.kernel),
        "write out the densities, and drop constants",
        Task("write out"),
    )
    writer.step(
        "=",
        transform(writer.last, partial(as_products, variables=law.shared)),
        "write the sum as a product",
    )
    constant = tidy(at_origin(total(law.kernel), order))
    reason = "multiply out, and collect the terms of first and second degree"
    writer.step("=", exp(add(*summands, constant)), reason).step("∝", value, "drop the constant")
    title = ("The normal distribution of ", *listed(order), ", with precision P and mean P⁻¹h")
    found = _result("block", title, "collect", writer)
    return replay.posterior(found, network.statements, network.prover.facts)


def _is_markov(move: Move) -> bool:
    """Whether the move has one chain, whose members bear only on the next and on their own data."""
    chains = [v for v in move.variables if move.network.statement(v).is_chain]
    if len(chains) != 1:
        return False
    own = move.network.statement(x := chains[0])
    dependent = (places(s.density, x) for s in move.network.statements if x in s.parents)
    is_first_order = {*(places(own.density, x) or ())} == {*own.plates, own.plates[0] - 1}
    return is_first_order and all(found and len(found) == 1 for found in dependent)


def _chain(move: Move) -> Iterator[Submodel]:
    network = move.network
    own = next(s for s in map(network.statement, move.variables) if s.is_chain)
    (x,), (t,) = own.variables, own.plates
    plain = Plain(network.names)
    old, new = (
        plain.new([decorated(x.name, below=rf"\mathrm{{{word}}}")], x.domain, *own.point.shape)
        for word in ("old", "new")
    )
    if own.is_finite:  # they stand in subscripts
        old, new = plain.new("hgo", x.domain), Var(x.name, x.domain)
    children = [s for s in network.statements if x in s.parents]
    plain.symbols |= {At(x, at): new for s in children for at in places(s.density, x) or ()}
    plain.symbols |= {At(x, t): new}
    plain.states = (old, new)
    seen = [replace(plain.statement(s), observed=True) for s in children]
    plain.symbols |= {At(x, t - 1): old}
    transition = replace(plain.statement(own), names=(("p", plain.new("gh", "real").name),))

    def message(point: Var, *names: str) -> Statement:
        if own.support == "binary":
            law = Bernoulli(plain.new(names[0], "probability"))
            return Statement((point,), law, names=(("p", plain.new("bcde", "real").name),))
        if own.is_finite:
            assert own.distribution is not None
            size = own.distribution["p"].shape[0]
            law = Categorical(plain.new(names[0], "simplex", size))
            return Statement((point,), law, names=(("p", plain.new("bcde", "real").name),))
        rows = point.shape[0]
        spread = plain.new(names[1], "positive" if point.is_scalar else "spd", rows, rows)
        law = Normal(plain.new(names[0], "real", rows), spread)
        return Statement((point,), law, names=() if point.is_scalar else (("gain", "K"),))

    before = Network((message(old, "mf", "CV"), transition), ())
    both = partial(_pair, before, new, old)
    about: Prose = (
        "Here ", old, " is one member of the chain and ", new, " the next. The law of ", old,
        " is the filter's, given the data up to it. Later data bear on it only through ", new,
        ". So the last member is drawn from its filter, and each one before given the next.",
    )  # fmt: skip
    yield Submodel(
        f"One step of {x}: prediction, and backward sampling", before, (about,),
        {"the prediction and the backward step": both},
    )  # fmt: skip
    if seen:
        after = Network((message(new, "ag", "RW"), *seen), ())
        about = (
            "The law of ", new, " is the prediction. The posterior is the filter's next law, of "
            "the same family as the one before, and so by induction is each later one.",
        )  # fmt: skip
        yield Submodel(
            f"One step of {x}: the update",
            after,
            (about,),
            {"the update": partial(after.conditional, new)},
        )
    law = before.posterior([old], [new]).distribution
    law = Law(law.family, tuple(laid_open(value, new) for value in law.arguments))
    backward: Prose = ()
    if law.family is Categorical:
        k = Index("k", size := law["p"].shape[0])
        chances = symbol(plain.new("BDG", "real").name, "simplex", size, over=k)[new]
        law, backward = Categorical(chances), (", whose chances are now called ", chances)
    hints = (("p", plain.new("qrv", "real").name),)
    smooth = Network((message(new, "su", "SU"), Statement((old,), law, names=hints)), ())
    about = (
        "Now ", new, " has its law given all the data, and ", old, " the backward step's",
        *backward, ".",
    )  # fmt: skip
    yield Submodel(
        f"One step of {x}: smoothing",
        smooth,
        (about,),
        {"the smoother": partial(_pair, smooth, old, new)},
    )


def _pair(network: Network, marginal: Var, other: Var) -> Result:
    """The law of one neighbour alone, and that of the other given it."""
    return network.factorised([other, marginal])


def _in_turn(move: Move) -> Iterator[Submodel]:
    """One member, with what the others add to each sum as a known quantity."""
    network, z = move.network, move.variables[0]
    own = network.statement(z)
    children = [s for s in network.statements if z in s.parents]
    if len(own.plates) != 1 or own.is_chain or not all(s.distribution for s in children):
        return
    (j,), taken, rests = own.plates, network.names, list[Term]()

    def split(term: Term, statement: Statement) -> Term:
        if not (isinstance(term, Sum) and term.index.args == j.args and term.depends_on(z)):
            return term
        name = Plain(taken).new(["r", "s"], "real").name
        rest = symbol(name, "real", *term.shape, over=statement.plates)
        rests.append(rest[statement.plates] if statement.plates else rest)
        return rests[-1] + tidy(substitute(term.body, {term.index: j}))

    plain = Plain(taken, kept=tuple(i for s in children for i in s.plates if i is not j))
    along = [s for s in map(network.statement, move.variables) if s.plates == (j,)]
    small = [plain.statement(s) for s in along]
    for s in children:
        assert s.distribution is not None
        sums = (as_sums(laid_open(value, z)) for value in s.distribution.arguments)
        law = s.distribution.family(*(transform(x, partial(split, statement=s)) for x in sums))
        small.append(plain.statement(replace(s, distribution=law, observed=True)))
    if any(s.joint.depends_on(z) for s in small):
        return
    member = Network(tuple(small), ())
    about: Prose = (
        "All symbols are those of one place ", j, ". The other members are held fixed, and add ",
        *listed(rests), ".",
    )  # fmt: skip
    questions: dict[str, Question] = {
        f"the conditional of {s.point}": partial(member.conditional, s.point)
        for s in small[: len(along)]
    }
    yield Submodel(f"One member of {z}", member, (about,), questions)


def _collapsed(block: CollapsedBlock) -> Submodel:
    small, names = block.small, " and ".join(str(s.variables[0]) for s in block.statements)
    about: Prose = (
        "This is one observation, and the parameter that its label picks. The prior is conjugate, "
        "so given all other observations the parameter has a law of the same family, with ",
        *listed([*block.starts]), " updated by them.",
    )  # fmt: skip
    questions: dict[str, Question] = {
        "the update": partial(small.conditional, *small.latent),
        "the predictive": lambda: block.predictive,
    }
    return Submodel(f"Integrating out {names}", small, (about,), questions)


def _weights(found: Collapsed, network: Network) -> Iterator[Prose | Defined]:
    """The label's weights. Parameters that a point only adds to are put in as counts."""
    (i,), k, z = found.label.plates, found.k, found.label.point
    taken, kept, counts = network.names, list[Var](), dict[Term, Term]()
    factors = [] if found.rest is ZERO else [exp(found.rest)]
    for block in found.blocks:
        tally, real = block.tally, block.plain.meanings
        values: dict[Term, Term] = {}
        other = spare_index(i, network.joint, k)
        for target, new in tally.steps.items() if tally.size is None else ():
            c = target.base if isinstance(target, At) else target
            assert isinstance(c, Var)
            at = [
                substitute(x, real)
                for x in (*block.place, *(target.indices if isinstance(target, At) else ()))
            ]
            gain = substitute(tidy(substitute(new - target, {block.weight: 1})), real)
            same = (
                Indicator(substitute(x, {i: other}), "=", substitute(x, {z: found.value}))
                for x in at
                if x.depends_on(i)
            )
            body = multiply(Indicator(other, "!=", i), *same, substitute(gain, {i: other}))
            value = Sum(body, other)
            below = "".join(x.name for x in (k, *block.child.plates[1:]) if value.depends_on(x))
            names = (decorated(stem, below=below or None) + "^{-" + i.name + "}" for stem in "nmcN")
            spare = (f"s_{{{q},{i.name}{below}}}" for q in count(1))
            if value not in counts:
                name = next(x for x in chain(names if below else (), spare) if x not in taken)
                taken.add(name)
                counts[value] = Defined(name, value)
            start = substitute(
                tally.starts[c], dict(zip(block.statements[0].plates, block.place, strict=True))
            )
            start = tidy(At(start, *at[len(block.place) :])) if isinstance(target, At) else start
            values[target] = add(start, counts[value])
        kept += [] if tally.size is None else block.starts
        is_by_entry = any(isinstance(target, At) for target in values)
        chance = substitute(block.odds if is_by_entry else block.chance, {**real, **values})
        factors.append(
            product_over(
                substitute(chance, {z: found.value}), [x for x in block.child.plates if x is not i]
            )
        )
    weight = Defined(
        Plain(taken).new([decorated(x, below=k.name) for x in "rqv"], "real").name,
        multiply(*factors),
    )
    yield (
        "By the model, the chance that ", z, " is ", found.value, " given all other labels is "
        "proportional to the product of the predictive densities that are derived below,",
    )  # fmt: skip
    yield weight
    if kept:
        yield (
            "Here ",
            *listed(kept),
            " are the parameters given the other points with that label.",
        )
