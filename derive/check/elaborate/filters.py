"""The law of one member of a normal chain, from the page's laws of single steps.

Each is a small model of its own: it starts at one state, whose law sums up all that came before,
and goes on by the transitions. That rests on the Markov property, and on nothing else.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive import bayes
from derive.bayes import affine
from derive.bayes.family import variable_of
from derive.bayes.proving import Prover
from derive.check.assumptions import Assumption, Support, Weight
from derive.check.elaborate import engine, laws, premises
from derive.check.elaborate.chains import SHIFTS, Conditions, MarkovChain
from derive.check.elaborate.reader import Reader
from derive.check.notation.laws import Written
from derive.check.notation.names import (
    callee,
    name_of,
    names_in,
    replaced,
    variable_name,
)
from derive.check.notation.spelling import IDENTITIES
from derive.check.notation.times import Time, Timed, shifted, timed
from derive.check.page.equations import Equation
from derive.check.page.sequences import StepLaw
from derive.records import changed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import ONE, SCALAR, At, Fact, Index, Term, Var, latex, sqrt, substitute, subterms
from derive.terms.claim import Claim
from derive.terms.isolate import isolate
from derive.terms.printing.names import unicode

_OPENED = Assumption("the formulas for the earlier laws", "update", Support.DEFAULT)


def symbols(step: StepLaw, others: Sequence[StepLaw]) -> dict[str, t.Node]:
    """The names that stand alone for its parameters, and that no earlier law has."""
    parts = (y for x in others for y in (x.subject, *x.law.parameters, *filter(None, [x.value])))
    known = {name.key for part in parts for _, name in names_in(part)}
    found = {}
    for node in step.law.parameters if not step.value else ():
        if isinstance(node, t.Juxtaposition) and spell(node.factors[-1]) in IDENTITIES:
            node = t.Juxtaposition(node.factors[:-1]) if node.factors[2:] else node.factors[0]
        node = callee(node)
        if (name := variable_name(node)) and name.key not in known and name.base not in IDENTITIES:
            found[name.key] = node if name_of(node) else node.children[0]
    return found


def law(
    reader: Reader,
    subject: t.Node,
    given: Sequence[t.Node],
    letter: t.Node | None,
    is_stated: bool = False,
) -> tuple[Reader, laws.Pairs] | None:
    """From the laws so far, with the reader in whose terms it is. One that `is_stated` may start
    from itself at another time, as a recursion does."""
    place = reader.place
    at, every = timed(subject), reader.page.sequences.laws(place)
    steps = [x for x in every if letter is None or x.letter in (None, letter)]
    steps = [x for x in steps if not reader.page.has_failed(x.place)]
    if not (at and at.last.letter and not at.first and steps and given):
        return None
    chain = MarkovChain(steps, at.last.letter)
    if marginal := _unrolled(reader, chain):
        chain = MarkovChain([marginal, *steps], at.last.letter)
    own = chain.conditions(given)
    is_plain = own and not (own.history or own.fixed) and letter in (None, t.Symbol("p"))
    if own is None or (is_plain and all(x.last == at.last for x in own.members)):
        return None
    chain.barred = (at, own) if is_stated else None
    plan, after = chain.plan(at, own), None
    if plan is None and own.history and own.history.letter != chain.letter and not own.members:
        later = Timed(at.sequence, Time(chain.letter, at.last.shift + 1))  # a smoother goes back
        starts = (x.later(later.last.shift - x.at.last.shift) for x in chain.steps)
        after = next(
            (x for x in starts if x.at == later and chain.conditions(x.given) == own), None
        )
        plan = chain.plan(at, Conditions(frozenset([later]), at.last)) if after else None
    if not plan or at not in [x.at for x in plan[0]]:
        return None
    used = [*plan[0], *filter(None, [after])]
    if any((x.at, chain.conditions(x.given)) == chain.barred for x in used):
        return None
    stated = (reader.page.models.links.get(link) for x in used for link in x.place.links)
    if not chain.is_recurrent and all(x and not x.factor for x in stated):
        return None  # these are claims about a model, and the model itself has the answer
    names = (
        variable_name(x)
        for k, step in enumerate(every)
        for x in symbols(step, every[k + 1 :]).values()
    )
    closed = {place.key(x) for x in names if x and reader.definitions(place.key(x))}
    reader = changed(
        reader,
        unfolding=reader.unfolding | {*place.keys(x.place.head for x in every if x.is_named)},
    )
    closed -= {
        place.key(y)
        for x in chain.transitions.values()
        for part in x.law.parameters
        for _, y in names_in(part)
    }
    if closed and not reader.notes.choose(_OPENED):
        reader = changed(reader, unfolding=reader.unfolding | closed)
    drawn = place.keys(x.later(k).subject for x in chain.steps for k in SHIFTS)
    reader = _recurring(changed(reader, unfolding=reader.unfolding | {*drawn}), chain.letter, used)
    pairs = _solve(reader, plan[0], at, plan[1])
    if after and pairs:
        pairs = _solve_pairs(reader, [_pair(reader, after), *pairs], pairs[0][0], [])
    for step in used:
        reader.notes.use(
            f"the law at line {step.place.line}", link=next(iter(step.place.links), None)
        )
        reader.notes.explained.update(step.place.mentioned)
    reader.notes.explained.update(
        x.name for _, each in pairs for y in each.arguments for x in y.free
    )
    reader.notes.use("the Markov property", Support.DEFAULT)
    reader.notes.is_derived = True
    return (_noises(reader, steps), pairs) if pairs else None


def _unrolled(reader: Reader, chain: MarkovChain) -> StepLaw | None:
    """Where each step keeps a share aₜ of the variance and adds noise for the rest, so do any
    number of steps, with the product of their shares. The page must have a name for that."""
    step, now = next(iter(chain.transitions.values()), None), t.Symbol(chain.letter)
    if step is None or len(chain.steps) != 1 or step.at.last.shift:
        return None
    near = reader.page.places[reader.place.passage : reader.place.position]
    for head, value in (x.members for x in near if x.is_lone and timed(x.head)):
        match value:
            case t.Big("prod", t.Relation(_, (index, t.Numeral(1))), top, body) if top == now:
                inner = changed(
                    reader.aside(), unfolding=reader.unfolding | {reader.key(step.subject) or ""}
                )
                (_, law), share = _pair(inner, step), inner.term(replaced(body, {index: now}))
                earlier = inner.term(shifted(step.subject, chain.letter, -1))
                kept = bayes.Normal(sqrt(share) * earlier, 1 - share).arguments
                if not all(
                    Prover((share > 0, share < 1)).knows(Fact(a, "=", b))
                    for a, b in zip(law.arguments, kept, strict=True)
                ):
                    continue
                start = t.Subscript(step.subject.children[0], t.Numeral(0))
                rest = t.Addition((t.Numeral(1), t.Negative(head)))
                parameters = t.Juxtaposition((t.Apply("sqrt", (head,)), start)), rest
                reader.notes.use("induction over the steps", Support.DEFAULT)
                return StepLaw(
                    step.place,
                    step.subject,
                    (start,),
                    replace(step.law, points=(step.subject,), parameters=parameters),
                )
    return None


def _recurring(reader: Reader, letter: str, steps: Sequence[StepLaw]) -> Reader:
    """With each recursion of the page, such as ᾱₜ = αₜ ᾱₜ₋₁, put in at its own time."""
    page, place = reader.page, reader.place
    parts = [y for x in steps for y in (*x.law.parameters, x.value, reader.goal) if y]
    found = {x: at for part in parts for x, _ in names_in(part) if (at := timed(x))}
    drawn = {x.at.sequence for x in steps}
    known = {
        at.sequence
        for x in page.places[place.passage : place.position]
        for y in x.members
        for z in y.walk()
        if (at := timed(z))
    }
    lagged = [x for x, at in found.items() if at.sequence in known - drawn and at.last.shift]
    reader.notes.explained.update(map(spell, lagged), (x.key for x in map(name_of, lagged) if x))
    for node, at in found.items():
        is_lagged = Timed(at.sequence, Time(letter, at.last.shift - 1)) in found.values()
        if at.sequence in drawn or not is_lagged:
            continue
        stated = page.equations.of(node, place, page.fallen)
        if own := next(filter(None, (_recursion(x, node, letter) for x in stated)), None):
            reader = changed(
                reader,
                unfolding=reader.unfolding
                | {reader.key(node) or "", *place.keys([shifted(node, letter, -1)])},
            )
            reader = reader.holding(node, reader.term(own))
            reader.notes.use(f"{unicode(spell(node))} = {unicode(spell(own))}")
        elif at.sequence.startswith("\\bar") and not stated:
            reader.notes.doubt(f"how {unicode(spell(node))} goes on is not stated", Weight.TOTAL)
    return reader


def _recursion(equation: Equation, node: t.Node, letter: str) -> t.Node | None:
    """A member by the one before it. A product or a sum up to its own time is a recursion too."""
    value, before = equation.applied(node), shifted(node, letter, -1)
    match value:
        case t.Big("prod" | "sum" as operator, t.Relation(_, (index, _)), top, body) if (
            top == node.children[1] and t.Symbol(letter) not in body.walk()
        ):
            parts = (t.Bracket("(", replaced(body, {index: node.children[1]})), before)
            return t.Infix(r"\cdot", *parts) if operator == "prod" else t.Addition(parts)
    return value if before in value.walk() else None


def _noises(reader: Reader, steps: Sequence[StepLaw]) -> Reader:
    """A link that is written in the noise of an equation has it as what that equation makes it."""
    shown = {x for x, _ in names_in(reader.goal)} if reader.goal else set()
    for step in (x for x in steps if x.value and x.law.points[0] in shown):
        assert step.value
        (node,), point = step.law.points, reader.term(step.subject)
        noise = Var("#noise", "real", *point.shape)
        value = isolate(noise, reader.holding(node, noise).term(step.value), point)
        reader = reader.holding(node, value) if value is not None else reader
    return reader


def apart(reader: Reader, claim: Claim) -> Claim:
    """With σₜ and σₜ₋₁ as two numbers, so that what is asked of them is not asked at every time."""
    members = [
        x
        for x in subterms(claim.left, claim.right)
        if isinstance(x, At) and isinstance(x.base, Var)
    ]
    loose = {x for x in members if len(x.indices) == 1 and {*x.free} <= {*claim.free}}
    times = {
        i
        for x in loose
        if not isinstance(x.indices[0], Var | At)
        for i in x.indices[0].free
        if isinstance(i, Index)
    }
    own = {
        x: Var(latex(x), variable_of(x).domain, *x.shape)
        for x in members
        if x in loose and x.depends_on(*times)
    }
    reader.notes.conditions[:] = [x.substituted(own) for x in reader.notes.conditions]
    reader.notes.explained.update(x.name for x in own.values())
    return replace(claim, left=substitute(claim.left, own), right=substitute(claim.right, own))


def shaping(reader: Reader, law: Written) -> Reader:
    """A mean or a covariance that stands in no formula of the page has the shape that it needs."""
    rows = reader.term(law.points[0]).shape[0]
    models = Var("m", "real", rows), Var("P", "positive" if rows is ONE else "spd", rows, rows)
    for node, own in zip(law.parameters, models, strict=True):
        name = name_of(node)
        if name and not reader.knows(reader.key(node) or "") and name.key not in reader.bound:
            reader = reader.binding({name.key: own.renamed(name.key)})
    return reader


def _pair(reader: Reader, step: StepLaw) -> tuple[Term, bayes.Law]:
    if step.value is None:
        return laws.named_as(shaping(reader, step.law), step.law, step.place)[0]
    shapes = (reader.term(x).shape for x in (step.law.points[0], step.subject))
    noise = Var("#noise", "real", *max(shapes, key=lambda x: x != SCALAR))
    ((_, own),) = laws.distributions(reader, step.law, [noise], step.place)
    value = reader.holding(step.law.points[0], noise).term(step.value)
    _, spread, needs = affine.moments(value, {noise: (noise, own)}, premises.given(reader))
    reader.notes.conditions += needs
    centre = substitute(value, {noise: own.arguments[0]})
    return reader.term(step.subject), bayes.Normal(engine.plain(centre), engine.plain(spread))


def _solve(reader: Reader, steps: Sequence[StepLaw], at: Timed, given: set[Timed]) -> laws.Pairs:
    pairs = {x.at: _pair(reader, x) for x in steps}
    return _solve_pairs(
        reader, list(pairs.values()), pairs[at][0], [pairs[x][0] for x in pairs if x in given]
    )


def _solve_pairs(
    reader: Reader, pairs: laws.Pairs, target: Term, given: Sequence[Term]
) -> laws.Pairs:
    """A normal chain has its laws wherever its variances are positive."""
    own = {x: Var(f"#x{k}", "real", *x.shape) for k, (x, _) in enumerate(pairs)}
    plain = [(own[x], each.substituted(own)) for x, each in pairs]
    fixed, model = engine.fixing(*(y for _, each in plain for y in each.arguments)), bayes.Model()
    for x, each in plain:
        model.draw(x, each.substituted(fixed))
    put: dict[Term, Term] = {**own, **fixed}
    reader.notes.conditions += (x for _, each in pairs for x in each.conditions if x.left.is_scalar)
    return engine.solved(reader.aside(), model, (own[target],), tuple(own[x] for x in given), put)
