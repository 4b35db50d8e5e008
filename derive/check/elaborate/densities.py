"""Unnamed densities p(A | B).

Where the page states a model, p(A | B) = ∫ Π factors d(the rest) / (the same, integrated over A).
Elsewhere only the product rule p(A | B) = p(A, B)/p(B) and the sum rule ∫ p(A, x) dx = p(A) are
known.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.bayes.family import product_over
from derive.check import engine
from derive.check.model import Factor
from derive.check.names import (
    Call,
    Name,
    calls_in,
    conditioned,
    density_of,
    is_hatted,
    items,
    letters,
    listed,
    name_of,
    sides_of,
    variable_name,
)
from derive.check.trail import Beyond, Malformed
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    ONE,
    At,
    Index,
    Integral,
    Over,
    Probability,
    ShapeError,
    Term,
    Times,
    Unknown,
    Var,
    multiply,
    substitute,
)
from derive.terms.printing.names import unicode

if TYPE_CHECKING:
    from derive.check.reader import Reader

_LABELS = ("m", "M", "H", r"\mathcal{M}", r"\mathcal{H}")
_DATA = ("D", r"\mathcal{D}", r"\mathrm{data}", r"\mathrm{Data}")


@dataclass(frozen=True)
class Question:
    """p(subjects | given) of a model: the factors that bear on it, and the keys integrated out."""

    subjects: tuple[t.Node, ...]
    given: tuple[str, ...]
    factors: tuple[Factor, ...]
    hidden: tuple[str, ...]

    @property
    def is_posterior(self) -> bool:
        return any(key in self.given for factor in self.factors for key in factor.keys)


def density(reader: Reader, call: Call) -> Term:
    return of(reader, *sides_of(call))


def of(reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]) -> Term:
    """p(subjects | given), perhaps up to a factor that is constant in the variables of ∝."""
    given = listed(given)
    if not reader.opaque:
        subjects, given = _samples(reader, subjects), _samples(reader, given)
        inner = _setting(reader, given)
        if question := ask(inner, subjects, given):
            loose = [
                {i for x in side for i in letters(x) if i in reader.indices}
                for side in (subjects, given)
            ]
            if loose[1] and not loose[0]:
                reader.trail.doubts.append(f"{spell(subjects[0])} may stand for one of its members")
            try:
                return _answer(inner, question)
            except (Malformed, ShapeError) as error:  # which has its alarm where it stands
                raise Beyond(f"the model can't be used, since {error}") from None
    reader.trail.unknown[f"the law of {unicode(spell(subjects[0]))}"] = (
        rf"given {spell(subjects[0])} \sim ..."
    )
    conditions = [_variable(reader, node) for node in _random(reader, given)]
    return _joint([_variable(reader, node) for node in subjects] + conditions) / _joint(conditions)


def _samples(reader: Reader, nodes: Sequence[t.Node]) -> tuple[t.Node, ...]:
    """The nodes, with X taken as x where the model draws the xᵢ and knows no X."""
    model = reader.context.model(reader.place)

    def meant(node: t.Node) -> t.Node:
        factor = model.of.get(key := spell(node).lower())
        is_family = factor and all(isinstance(x, t.Subscript) for x in factor.variables)
        return (
            t.Symbol(key, span=node.span)
            if is_family and spell(node) not in model.symbols
            else node
        )

    return tuple(map(meant, nodes))


def _variable(reader: Reader, node: t.Node) -> Term:
    if isinstance(node, t.Relation):
        return Unknown(" ".join(node.signs), *map(reader.term, node.members))
    return reader.term(node)


def _joint(variables: Sequence[Term]) -> Term:
    def order(term: Term) -> str:
        return str(term if isinstance(term, At) else [x.name for x in term.free])

    return Probability(sorted(dict.fromkeys(variables), key=order)) if variables else ONE


def _random(reader: Reader, given: Sequence[t.Node]) -> list[t.Node]:
    """The conditions, perhaps less those that stay right of the bar throughout the statement."""
    calls = (call for member in reader.place.members for call in calls_in(member))
    sides = [conditioned(call.bracket.body) for call in calls if density_of(call)]
    fixed = {x for _, right in sides for x in right} - {x for left, _ in sides for x in left}
    bases = [name.base for x in fixed if (name := variable_name(x)) and name.base in _LABELS]
    is_rule = len(sides) > 2 or any(isinstance(x, t.Integral) for x in reader.place.members)
    if not (is_rule and fixed & set(given)) or len(bases) > 1:
        return list(given)
    words = f"{', '.join(sorted(map(spell, fixed)))} as known in every density"
    dropped = reader.trail.choose("fixed", "doubt" if reader.scope.has_types else "notation", words)
    return [node for node in given if not (dropped and node in fixed)]


def integrated(body: Term, variable: Var) -> Term:
    """The integral over the whole domain, by the sum rule where that applies."""
    powers: Counter[Term] = Counter()
    stack = [(body, 1)]
    while stack:
        term, exponent = stack.pop()
        if isinstance(term, Over):
            stack += [(term.args[0], exponent), (term.args[1], -exponent)]
        elif isinstance(term, Times) and all(part.is_scalar for part in term.args):
            stack += [(part, exponent) for part in term.args]
        else:
            powers[term] += exponent
    holding = [term for term, exponent in powers.items() if exponent and term.depends_on(variable)]
    if len(holding) == 1 and isinstance(joint := holding[0], Probability) and powers[joint] == 1:
        rest = [term for term in joint.subjects if term is not variable]
        if not any(term.depends_on(variable) for term in rest):
            others = (x**k for x, k in powers.items() if k and x is not joint)
            return multiply(_joint(rest), *others)
    return Integral(body, variable)


def _setting(reader: Reader, given: Sequence[t.Node]) -> Reader:
    """The reader for p(y | μ = 0) and p(y | μ̂)."""
    symbols = reader.context.model(reader.place).symbols
    inner = reader
    for node in given:
        if isinstance(node, t.Relation) and node.signs == ("=",):
            inner = inner.holding(node.members[0], reader.term(node.members[1]))
        elif (key := reader.key(node)) and key not in symbols:
            bare = node.base if isinstance(node, t.Power) and not name_of(node) else node
            for plain in sorted(x for x in symbols if is_hatted(key, x)):
                inner = inner.binding({plain: reader.term(bare)})
    return inner


def ask(reader: Reader, subjects: Sequence[t.Node], given: Sequence[t.Node]) -> Question | None:
    """The question to the model, if the model holds all that it names."""
    model = reader.context.model(reader.place)
    keys = [reader.key(node) or "" for node in subjects]
    if not all(key in model.of for key in keys):
        return None
    known: list[str] = []
    if (tuple(subjects), tuple(given)) == sides_of(reader.place.head):
        known += reader.context.omitted.get(reader.place.position, ())
    for node in given:
        if (meant := _meant(reader, node, keys)) is None:
            return None
        known += [key for key in meant if key not in keys]
    known += [
        key
        for key in model.of
        if key in reader.bound and key not in keys and not isinstance(reader.bound[key], Var)
    ]
    question = _question(reader, subjects, keys, known)
    if not question.hidden:
        return question
    left_over = [x for x in question.hidden if model.of[x].place.position < model.start]
    doubtful = left_over or ([] if reader.scope.has_types else list(question.hidden))
    words = [f"{', '.join(doubtful)} as known"] * bool(doubtful)
    if reader.trail.choose("held", "notation" if left_over else "doubt", *words):
        return _question(reader, subjects, keys, known + doubtful)
    return question


def _meant(reader: Reader, node: t.Node, subjects: Sequence[str]) -> list[str] | None:
    """The model's variables that a condition fixes."""
    model = reader.context.model(reader.place)
    name = variable_name(node.members[0] if isinstance(node, t.Relation) else node)
    if name is None:
        return None
    key = name.key if name.key in model.symbols else reader.scope.key(name, reader.indices)
    if key in model.symbols:
        return [key]
    if hatted := sorted(x for x in model.symbols if is_hatted(key, x)):
        return hatted
    if key in _DATA:
        return model.data(subjects) or None
    if name.base in _LABELS:
        if name.parts:
            reader.trail.doubts.append(f"which model {key} is, is not known")
        return []
    for entry in reader.definitions(key)[:1]:
        if len(parts := items(getattr(entry.value, "body", entry.value))) > 1:  # θ = (μ, σ²)
            return [reader.key(x) or "" for x in parts]
    held = [x.name for x in reader.term(node).free if x.name in model.symbols]
    if not reader.definitions(key) or not held:
        return [] if reader.scope.declares(key) and not model.descendants(subjects) else None
    if (
        len(held) > 1
        or reader.plain(Name(held[0])).plates
        or not reader.plain(Name(held[0])).is_scalar
    ):
        reader.trail.doubts.append(f"{key} may say less than the variables in it")
    return held


def _question(
    reader: Reader, subjects: Sequence[t.Node], keys: Sequence[str], known: Sequence[str]
) -> Question:
    """A factor bears on it if it holds a subject, or a hidden variable that another one holds."""
    model = reader.context.model(reader.place)
    ancestors, open_ = model.ancestors([*keys, *known]), set(keys)
    while True:
        factors = [x for x in ancestors if open_ & {*x.keys, *x.parents}]
        reached = {
            k for x in factors for k in (*x.keys, *x.parents) if k in model.of and k not in known
        }
        if reached <= open_:
            hidden = tuple(k for x in factors for k in x.keys if k in open_ and k not in keys)
            return Question(tuple(subjects), tuple(known), tuple(factors), hidden)
        open_ |= reached


def _answer(reader: Reader, question: Question) -> Term:
    model = reader.context.model(reader.place)
    outside = {k: term for k, term in reader.bound.items() if not isinstance(term, Index)}
    whole = replace(reader, bound=outside)
    # The normaliser is a function of the conditions, so it is constant only if they are.
    exact = not reader.varying or bool({*reader.varying, *outside} & set(question.given))
    for factor in question.factors:
        reader.trail.explained |= {*factor.keys, *factor.parents}
        if factor.place.formula and factor.place is not reader.place:
            reader.trail.used[f"the law at line {factor.place.line}"] = None
    for node in question.subjects:
        factor = model.of[key := reader.key(node) or ""]
        own = factor.variables[factor.keys.index(key)]
        if own != node and not (name_of(own) and name_of(node)):
            raise Beyond(
                f"the model has a density of {spell(own)}, not of {spell(node)}", node.span
            )
    members = [x for node in question.subjects if isinstance(x := reader.term(node), At)]
    is_hard = question.hidden or (question.is_posterior and (exact or members))
    words = ["the model's own integral"] * bool(is_hard and not exact and not members)
    if (
        is_hard
        and not reader.trail.choose("integral", "notation", *words)
        and (found := engine.answer(reader, question))
    ):
        return found.value
    if members and question.is_posterior:
        reader.trail.doubts.append("the other members are held fixed here")
    if members and (question.hidden or (question.is_posterior and exact)):
        raise Beyond("the model gives no closed form for this member")
    if members and not question.is_posterior:
        return multiply(*(_member(whole, x, members) for x in question.factors))
    value = _marginal(whole, question, question.hidden)
    if not exact:
        return value
    if question.is_posterior:
        keys = [reader.key(node) or "" for node in question.subjects]
        parents = {key for factor in question.factors for key in factor.parents}
        # The factor of a subject that nothing is drawn from integrates to 1.
        rest = [x for x in question.factors if not (x.exact and set(x.keys) <= set(keys) - parents)]
        return value / _marginal(
            whole, replace(question, factors=tuple(rest)), (*question.hidden, *keys)
        )
    if not reader.varying and not all(factor.exact for factor in question.factors):
        reader.trail.unknown["the normalising constant"] = ""
        return value * Unknown("Z", *(x for x in value.free if x.name in question.given))
    return value


def _member(reader: Reader, factor: Factor, members: Sequence[At]) -> Term:
    """A factor at the one member that is asked for."""
    value, indices = factor.density(reader)
    for member in members:
        if getattr(member.base, "name", None) in factor.keys:
            if len(indices) != len(member.indices):
                raise Beyond(f"the model has no density of {member} alone")
            return substitute(value, dict(zip(indices, member.indices, strict=True)))
    return product_over(value, indices)


def _marginal(reader: Reader, question: Question, keys: Sequence[str]) -> Term:
    """The product of the factors, integrated over those variables, children first."""
    variables: list[Var] = []
    for factor in question.factors:
        for node, key in zip(factor.variables, factor.keys, strict=True):
            if key in keys:
                reader, variable = reader.under(engine.whole(node, key))
                if variable.domain in ("count", "natural", "binary"):
                    raise Beyond(f"a sum over all values of {variable} is out of reach")
                variables.append(variable)
    joints = [factor.joint(reader) for factor in question.factors]
    for factor, joint in zip(question.factors, joints, strict=True):
        random = [
            x
            for x in joint.free
            if x.name in factor.parents & {*keys, *map(reader.key, question.subjects)}
        ]
        if not factor.exact and random and not set(factor.keys) <= set(question.given):
            reader.trail.doubts.append(
                f"the constant at line {factor.place.line} may hold {random[0]}"
            )
    value = multiply(*joints)
    for variable in innermost_first(variables):
        value = Integral(value, variable)
    return value


def innermost_first(variables: Sequence[Var]) -> list[Var]:
    """The order to integrate in: means before spreads, and else children before parents."""
    return sorted(variables, key=lambda x: x.domain == "real")[::-1]
