"""The claim that a function of the model's variables follows a law."""

from __future__ import annotations

from collections.abc import Sequence

from derive.bayes import ModelError, affine, expectations
from derive.bayes.expectations import Random
from derive.bayes.family import Law, domain_facts, plates_of
from derive.bayes.moments import closed
from derive.bayes.proving import Prover
from derive.check import cues, vocabulary
from derive.check.assumptions import Weight
from derive.check.elaborate import densities, laws, premises
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.laws import Written
from derive.check.notation.names import names_in, sides_of
from derive.check.page.model import Factor
from derive.check.vocabulary import Grade
from derive.syntax import tree as t
from derive.terms import (
    INTEGERS,
    ONE,
    At,
    Block,
    Call,
    Derivative,
    Index,
    Over,
    Plus,
    Product,
    Sum,
    Term,
    Times,
    Var,
    exp,
    multiply,
    unfold,
)
from derive.terms.claim import Claim
from derive.terms.isolate import quantities
from derive.terms.printing.names import unicode

Given = Sequence[t.Node]
Drawn = dict[Var, tuple[Term, Law]]  # each variable's point, such as yᵢ, and its law
_CONTINUOUS = ("real", "positive", "probability")
_NOT_NEGATIVE = ("positive", "probability", "natural", "count", "binary")
_OUT_OF_REACH = "the law of this expression is out of reach"


def follows(reader: Reader, subject: t.Node, given: Given, named: Written) -> Claim | None:
    ways = (_affine, _mapped, _summed) if reader.model.factors else ()
    try:
        return next(filter(None, (way(reader, subject, given, named) for way in ways)), None)
    except ModelError as error:
        raise NotRead(str(error)) from None


def _drawn(reader: Reader, value: Term, given: Given, law: Law) -> Drawn | None:
    """The random variables in the value, if they are independent given what is held fixed."""
    model = reader.model
    own = {x.name for x in quantities(value, *law.arguments)}
    others = [x for x in given if reader.key(x) not in own - model.of.keys()]
    if (fixed := densities.conditions(reader, others, ())) is None:
        raise NotRead("what stands right of the bar is not all part of the model")
    known = {*fixed, *(x.name for x in quantities(*law.arguments))}
    random = {
        x: model.of[x.name] for x in quantities(value) if x.name in model.of and x.name not in known
    }
    parents = {key for factor in random.values() for key in factor.parents}
    is_posterior = known.intersection(model.descendants(x.name for x in random))
    if not random or (parents - known) & set(model.of) or is_posterior:
        return None
    densities.note_factors(reader, list(random.values()))
    densities.doubt_independence(reader, [x.name for x in random])
    mentions, place = reader.page.mentions, reader.place
    for key in sorted({x.name for x in quantities(value)} - model.symbols):
        told = (x.text for x in mentions.sentences(key, place))
        if key.startswith((r"\hat", r"\bar")) or any(map(cues.OF_THE_DATA.search, told)):
            reader.notes.doubt(f"{unicode(key)} may be random too", Weight.BLIND)
    for factor in () if given else random.values():
        densities.doubt_data(reader, factor)
    pairs = {x: laws.of_factor(reader, factor) for x, factor in random.items()}
    if any(len(each) != 1 for each in pairs.values()):
        raise NotRead(_OUT_OF_REACH)
    return {x: each[0] for x, each in pairs.items()}


def _affine(reader: Reader, subject: t.Node, given: Given, named: Written) -> Claim | None:
    """That the subject's mean and covariance are those of the normal law."""
    if named.law.name != "normal":
        return None
    ((point, law),) = laws.distributions(reader, named, [value := reader.term(subject)])
    if point is not value or not (drawn := _drawn(reader, value, given, law)):
        return None
    *moments, needs = affine.moments(value, drawn, premises.given(reader))
    reader.notes.conditions += needs
    return Claim(Block([moments]), "=", Block([law.arguments]))


def _mapped(reader: Reader, subject: t.Node, given: Given, named: Written) -> Claim | None:
    """That a function of one variable, one to one, has the law's density."""
    model = reader.model
    if (support := laws.support(named)) not in _CONTINUOUS:
        return None
    own = {x.name for x in quantities(reader.term(subject))} - {*reader.place.keys(given)}
    nodes = [model.of[x].subject(x) for x in own if x in model.of]
    if len(nodes) != 1 or names_in(nodes[0])[0][1].key not in own:
        return None
    inner, x = reader.under(nodes[0])
    u, value = Var(r"\xi", support), inner.term(subject)
    is_plain = x.is_scalar and value.is_scalar and x.domain in _CONTINUOUS
    if not (is_plain and densities.ask(reader, nodes, given)):
        return None
    if (back := densities.inverse_of(x, unfold(value), u)) is None:
        return None
    ((_, law),) = laws.distributions(reader, named, [u])
    truth = densities.of(reader.holding(nodes[0], back), nodes, given)
    prover = Prover(premises.so_far(reader))
    if not all(map(prover.knows, domain_facts(back, x.domain))):
        return None
    if not given:
        densities.doubt_data(reader, model.of[reader.key(nodes[0]) or ""])
    for key in sorted(own - model.symbols):
        reader.notes.doubt(f"{unicode(key)} may be random too", Weight.SLIGHT)
    reader.notes.explained.add(u.name)
    return Claim(truth * Call("abs", Derivative(back, u)), "=", law.at(u))


def _summed(reader: Reader, subject: t.Node, given: Given, named: Written) -> Claim | None:
    """That a sum of independent terms, none negative, has the law's Laplace transform E[exp(−ux)].
    That transform, for all u > 0, determines a law on [0, ∞)."""
    support, model = laws.support(named), reader.model
    if support not in _NOT_NEGATIVE or not (value := unfold(reader.term(subject))).is_scalar:
        return None
    ((_, law),) = laws.distributions(reader, named, [Var("#x", support)])
    if not (drawn := _drawn(reader, value, given, law)):
        return None
    is_whole = all(own.family.support in INTEGERS for _, own in drawn.values())
    u = Var(r"\xi", "probability" if is_whole else "positive")  # then exp(−u) is the variable
    facts, unused = premises.so_far(reader), {*drawn}

    def of_law(own: Law, scale: Term) -> Term:
        x = Var("#x", own.family.support)
        if x.domain not in _NOT_NEGATIVE or not Prover(facts).knows(scale > 0):
            raise NotRead(_OUT_OF_REACH)
        kernel = u ** (scale * x) if is_whole else exp(-u * scale * x)
        found, needs = expectations.mean(kernel, [Random(x, own)], facts)
        found, more = closed(found, tuple(facts))
        reader.notes.need((*needs, *more))
        return found

    def of(part: Term, scale: Term, over: tuple[Index, ...]) -> Term:
        held = [x for x in part.args if x.depends_on(*drawn)]
        if isinstance(part, Plus) and len(held) == len(part.args):
            return multiply(*(of(x, scale, over) for x in held))
        if isinstance(part, Times) and len(held) == 1:
            return of(held[0], multiply(scale, *(x for x in part.args if x is not held[0])), over)
        if isinstance(part, Over) and held == [part.args[0]]:
            return of(held[0], scale / part.args[1], over)
        if isinstance(part, Sum) and not any(x.name in model.of for x in part.index.last.free):
            return Product(of(part.body, scale, (*over, part.index)), part.index)
        variable = part.base if isinstance(part, At) else part
        if not isinstance(variable, Var) or variable not in unused or plates_of(part) != over:
            raise NotRead(_OUT_OF_REACH)
        unused.remove(variable)  # two terms that hold it would not be independent
        point, own = drawn[variable]
        plates = plates_of(point)
        is_plain = point is (variable[plates] if plates else variable) and point.is_scalar
        if (
            not is_plain
            or len(plates) != len(over)
            or any(x.depends_on(*drawn) for x in own.arguments)
        ):
            raise NotRead(_OUT_OF_REACH)
        return of_law(own.substituted(dict(zip(plates, over, strict=True))), scale)

    _doubt_words(
        reader,
        [model.of[x.name] for x in drawn],
        is_one=len(unused) == 1 and not any(x.plates for x in unused),
    )
    claim = Claim(of(value, ONE, ()), "=", of_law(law, ONE))
    reader.notes.explained.add(u.name)
    reader.notes.use(f"the two laws compared by {'E[ξˣ]' if is_whole else 'E[exp(−ξx)]'}")
    return claim


def _doubt_words(reader: Reader, factors: Sequence[Factor], is_one: bool) -> None:
    """The law of a sum is often given as an approximation, or of terms that a story ties together.
    So the terms must be called independent where they are drawn, and nothing else be said."""
    page, place = reader.page, reader.place
    for factor in () if is_one else factors:
        words = factor.place.wording.sentence.text + factor.place.rows
        is_said = cues.INDEPENDENT.search(cues.INDEPENDENT_OF.sub("", words).replace(".", ""))
        if factor.place.formula and not (is_said or sides_of(factor.place.head)[1]):
            reader.notes.doubt("its terms are not said to be independent", Weight.BLIND)
    first = min(x.place.wording.sentence.position for x in factors)
    near = page.places.around(place.wording.sentence, 6) if not page.is_declared(place) else []
    for sentence in (x for x in near if x.position >= first):
        said = vocabulary.eventful(sentence.text)
        if sentence.grade is Grade.RESTRICTING:
            said.append(sentence.graded[1])
        if sentence.position > first and not sentence.slots:
            said.append(" ".join(sentence.text.split()[:4]))
        if said:
            words = f'what "{said[0]}" means for the sum is not understood'
            reader.notes.doubt(words, Weight.BLIND)
