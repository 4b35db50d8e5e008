"""The outcome of a statement that has the look of a definition, but that the model settles: a
variational update, an E-step or an M-step, a step of a filter, or an estimate."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from derive.check import cues, vocabulary
from derive.check.assumptions import NO_CLAIM
from derive.check.elaborate import engine, filters, formulas, maxima, updates
from derive.check.elaborate.claims import Equality
from derive.check.elaborate.collapsed import CollapsedClaim
from derive.check.elaborate.estimates import PointEstimate
from derive.check.elaborate.markov import Markovian
from derive.check.elaborate.named import Likelihood, Normaliser
from derive.check.notation.iterates import bare
from derive.check.notation.names import (
    EQUALS,
    PROPTO,
    call_of,
    calls_in,
    density_of,
    event_of,
    has_density,
    has_mean,
    is_greek,
    letters,
    name_of,
    names_in,
    replaced,
    sides_of,
    unlinked,
    variable_name,
)
from derive.check.notation.rewriting import called
from derive.check.notation.spelling import moment_named, word
from derive.check.outcome import Outcome
from derive.check.page import Page, Place
from derive.check.page.approximations import (
    Approximant,
    is_q,
    is_starred,
    q_call,
    subject_of,
)
from derive.check.page.roles import Role
from derive.check.page.samples import for_sample
from derive.check.readings import Build, read
from derive.check.verdict import judge
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms.printing.names import unicode

FARTHEST = 16  # statements back that an objective may stand
_AVERAGED = "the model, averaged over the other factors,"


def outcome(page: Page, place: Place, step: Equality) -> Outcome | None:
    """Where the text does not call it an update, it may be a choice, so it can only be proved."""
    if step.left is not place.head or place.role is Role.QUOTED or t.BLANK in step.right.walk():
        return None
    for claim, is_said, words in (x for each in _KINDS for x in each(page, place, step)):
        if not (reading := read(page, place, claim)).claim:
            if (
                is_said
                and isinstance(claim, updates.Optimal)
                and page.model(place).of.keys() & {*claim.factor.keys}
            ):
                return Outcome("unchecked", f"the best factor was not derived: {reading.error}")
            continue
        found = judge(page, place, claim, *([NO_CLAIM] if not is_said else []))
        if isinstance(claim, Likelihood) and claim.is_loose and not found.is_faulty:
            continue  # a constant that is wrong is no constant that was dropped
        if found.verdict == "proved":
            return found.saying(f"{words} gives this")
        wrong = found.claim if found.verdict == "refuted" else None
        if wrong and wrong.relation == "=" and not isinstance(claim, PointEstimate):
            value = engine.plain(wrong.left)
            return found.saying(f"{words} gives {unicode(spell(step.left))} = {value}")
        if found.verdict == "refuted":
            return found.saying(f"{words} does not give this")
        if found.holds or is_said:
            return found
    return _of_result(page, place, step)


def _of_result(page: Page, place: Place, step: Equality) -> Outcome | None:
    """A MAP estimate, as the mode of a posterior that no model gives."""
    if _is_called(place, step.left) != (False, True) or step.sign != "=" or place.role.is_supposed:
        return None
    key, near = place.keys([step.left]), page.places.around(place.wording.sentence, 2)
    words = {x for each in near for x in vocabulary.eventful(each.text)} - {"map"}
    is_qualified = len(words) > 1 or any(vocabulary.contrast(x.text) for x in near)
    if is_qualified or any(page.definitions.earlier(x, place) for x in key):
        return None
    subjects = (bare(step.left),)
    own = [x for x in page.models.results if x.subjects == subjects and place.is_near(x.place)]
    for result in [x for x in own if x.place.position < place.position][-1:]:
        call = density_of(head := result.place.head)
        mode = t.Juxtaposition((t.Word("mode"), call.bracket if call else t.Bracket("(", head)))
        if other := page.by_results(place, head):
            found = judge(other, place, Equality(mode, "=", step.right))
            if found.holds or found.fails:
                return found.noting(f"checked against the mode of line {result.place.line}")
    return None


def _is_said(page: Page, *places: Place) -> bool:
    texts = [x.text for place in places for x in page.places.around(place.wording.sentence)]
    heads = (call.head for place in places if (call := subject_of(place.head)))
    return not any(map(cues.INEXACT.search, texts)) and (
        any(map(is_starred, heads)) or any(map(cues.UPDATING.search, texts))
    )


def _is_best(place: Place) -> bool:
    """Whether its "when" or "such that" says where the bound is greatest."""
    return bool(not place.is_inline and cues.UPDATING.search(place.wording.lead))


def _of_q(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    known, words = page.approximations, _AVERAGED
    left, sign, right = step.left, step.sign, step.right
    if not page.model(place).factors or not any(names_in(right)):
        return
    if call := subject_of(left):
        points, own = sides_of(call)[0], known.stated(place)
        is_said, is_one = _is_said(page, place), not own[1:] or known.is_joint(place)
        if len(points) == 1 and (event := event_of(points[0])):
            if not any(x.chance is right for x in own):
                label = Approximant((event[0],), place, value=event[1])
                yield updates.Chance(left, sign, right, label), is_said, words
        elif not any(known.symbols(x) and _is_bare(page, x) for x in own) and is_one:
            is_kernel = sign == PROPTO or isinstance(left, t.Apply)
            is_said = is_said or (is_kernel and not cues.INEXACT.search(place.wording.lead))
            yield updates.Optimal(left, sign, right, Approximant(points, place)), is_said, words
        return
    node = linked[1] if (linked := unlinked(left)) else left
    node = left.children[0] if not linked and getattr(left, "name", "") == "log" else node
    name = variable_name(bare(node))
    factor = known.having(place.key(name), place) if name else None
    if (
        not (name and factor)
        or q_call(right)
        or density_of(right)
        or (place.role.is_supposed and not (place.wording.is_explaining or _is_best(place)))
    ):
        return
    contained = (x for part in factor.parameters for _, x in names_in(part))
    first = next(x for x in contained if factor.place.key(x) == place.key(name))
    values = dict(zip(first.parts, name.parts, strict=False))
    points = tuple(replaced(x, values) for x in factor.points)
    is_said = _is_said(page, place, factor.place)
    if factor.law and factor.law.law.name == "categorical" and len(name.parts) > len(first.parts):
        factor = replace(factor, value=name.parts[-1])
    if factor.law and factor.law.law.name == "Bernoulli" and node is not left:
        factor = replace(factor, value=t.Numeral(1))
    if factor.value is not None:
        factor = replace(factor, points=points, value=replaced(factor.value, values))
        yield updates.Chance(left, sign, right, factor), is_said or not factor.is_q, words
    elif factor.law and sign in EQUALS and node is left:
        parameters = tuple(replaced(x, values) for x in factor.law.parameters)
        law = replace(factor.law, points=points, parameters=parameters)
        found = (x for part in parameters for x in names_in(part))
        names = tuple(
            (x.key, at) for at, x in found if factor.place.key(x) in known.symbols(factor)
        )
        truth = formulas.Best(replace(factor, points=points))
        yield (
            formulas.ParameterFormula(bare(left), sign, right, law, factor.place, truth, names),
            is_said,
            words,
        )


def _of_moment(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    """E[x] or Var[x] under a best factor that has no named law."""
    match step.left:
        case t.Juxtaposition((t.Subscript(operator, q), t.Bracket(_, x))) if is_q(q) and name_of(x):
            kind, own = moment_named(spell(operator)), Approximant((x,), place)
            is_named = page.approximations.at(place).get(own.keys[0], own).parameters
            is_best = is_starred(q) or cues.BEST_FACTOR.search(place.wording.lead)
            if kind and step.sign == "=" and is_best and not is_named:
                claim = updates.OptimalMoment(step.left, "=", step.right, own, kind)
                yield claim, _is_said(page, place), _AVERAGED


def _of_chain(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    sequences, words = page.sequences, "Bayes' rule, with the laws of the steps,"
    texts = [x.text for x in page.places.around(place.wording.sentence)]
    is_said = not (any(map(cues.APPROXIMATE.search, texts)) or place.role.is_supposed)
    earlier = sequences.laws(place)
    if (own := sequences.stated(place)) and not own.value and place.is_lone:
        names = filters.symbols(own, earlier)
        open_ = {
            key: x
            for key, x in names.items()
            if not page.definitions.earlier(place.keys([x])[0], place)
        }
        if len(open_) < len(own.law.parameters):
            yield (
                formulas.Stepped(step.left, step.sign, step.right, own, tuple(open_.items())),
                is_said,
                words,
            )
        return
    left = _uncalled(step.left)
    name = variable_name(left)
    for by, (k, law) in product(
        (0, 1, -1), enumerate(earlier if name and step.sign in EQUALS else ())
    ):
        own = law.later(by)
        names = filters.symbols(own, [x for x in earlier[k + 1 :] if x.place is not law.place])
        if name and name.key in names and (law.is_named or place.is_near(law.place)):
            plain = replace(own.law, parameters=tuple(map(_uncalled, own.law.parameters)))
            texts.append(law.place.wording.sentence.text)
            is_said = not any(map(cues.APPROXIMATE.search, texts))
            truth = formulas.Filtered(own)
            yield (
                formulas.ParameterFormula(
                    left, "=", step.right, plain, law.place, truth, tuple(names.items())
                ),
                is_said,
                words,
            )
            return


def _uncalled(node: t.Node) -> t.Node:
    """μₜ(xₜ, x₀) as μₜ."""
    call = call_of(node)
    return call.head if call and all(map(name_of, call.arguments)) else node


def of_densities(page: Page, place: Place, step: Equality) -> Outcome | None:
    """A link about unnamed densities that nothing else has decided."""
    sequences, claims = page.sequences, list[Build]()
    if place.role is Role.QUOTED or step.sign not in ("=", PROPTO):
        return None
    is_naming = any(x.place is place for x in sequences.named(place)) and step.left is place.head
    if sequences.is_markov(place) and not is_naming:
        claims.append(Markovian(step.left, step.sign, step.right))
    if density_of(step.left) and page.model(place).factors:
        claims.append(CollapsedClaim(step.left, step.sign, step.right))
    for claim in (x for x in claims if read(page, place, x).claim):
        found = judge(page, place, claim)
        if found.holds or found.fails or "not understood" in found.message:
            return found
    return None


def _is_bare(page: Page, factor: Approximant) -> bool:
    """Whether it only names its parameters, and claims nothing of them."""
    own = {*page.approximations.symbols(factor)}
    model = page.model(factor.place)
    contained = {key for x in factor.parameters for key in factor.place.mentions(x)}
    return not factor.is_implicit and (contained - own).isdisjoint(model.symbols - model.of.keys())


def _of_maximum(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    name, near = variable_name(bare(step.left)), page.places.around(place.wording.sentence)
    is_solution = cues.SOLUTION.search(place.wording.lead) and any(
        cues.MAXIMISING.search(x.text) for x in near
    )
    if not (
        name
        and step.sign == "="
        and (place.wording.is_maximising or is_solution or _is_called(place, step.left))
        and any(names_in(step.right))
    ):
        return
    key = place.key(name)
    if place.role.is_supposed or any(
        isinstance(x, t.Big) and "arg" in x.operator for x in step.right.walk()
    ):
        return
    before = page.places[max(place.passage, place.position - FARTHEST) : place.position]
    objectives = [x for x in before if _is_objective(x, key) and not page.has_failed(x)]
    if (called := _is_called(place, step.left)) and not place.wording.is_maximising:
        objectives = [x for x in objectives[-1:] if _is_posterior(x, key) == called[1] != called[0]]
    shown = (maxima.Objective(x.members[-1], x.line, *x.links[-1:]) for x in objectives[-1:])
    objective = next(shown, None)
    if (
        not objective
        and (own := _mixed_objective(page, place))
        and key in place.mentions(own.value)
    ):
        objective = own
    has_label = any(x.parameters for x in page.approximations.at(place).values())
    if not objective and not (
        key in page.model(place).parents and (has_label or place.wording.is_m_step)
    ):
        return
    is_said = not cues.INEXACT.search(place.wording.sentence.text)
    words = (
        f"maximising line {objective.line}" if objective else "maximising the expected log joint"
    )
    yield maxima.Maximiser(step.left, "=", step.right, objective), is_said, words


def _mixture(page: Page, place: Place, n: t.Node) -> tuple[t.Big, Place] | None:
    """The last p(x) = Σₖ πₖ f(x | θₖ), at the nth observation."""
    for other in page.places[max(place.section, place.position - FARTHEST) : place.position][::-1]:
        call, total = density_of(other.head), other.members[-1]
        if (
            call
            and other.links
            and isinstance(total, t.Big)
            and total.operator == "sum"
            and total.above
        ):
            x, *more = sides_of(call)[0]
            if not (more or has_density(total)) and isinstance(x, t.Symbol | t.Subscript):
                own = t.Subscript(getattr(x, "base", x), n)
                return replace(total, body=replaced(total.body, {x: own})), other
    return None


def _mixed_objective(page: Page, place: Place) -> maxima.Objective | None:
    """Σₙ Σₖ rₙₖ log πₖ f(xₙ | θₖ), for a mixture and its responsibilities."""
    weight = page.approximations.responsibility(place)
    name = weight and name_of(weight)
    if not (weight and name and (found := _mixture(page, place, name.parts[0]))):
        return None
    total, own = found[0], place.ranges.get(spell(name.parts[0]))
    if own is None or total.below is None:
        return None
    weight = replaced(weight, {name.parts[1]: t.Symbol(letters(total.below)[0])})
    body = t.Juxtaposition((weight, t.Apply("log", (total.body,))))
    below = t.Relation(("=",), (own.index, own.first))
    return maxima.Objective(t.Big("sum", below, own.last, replace(total, body=body)), found[1].line)


def _of_mixture(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    name, call = name_of(bare(step.left)), call_of(step.left)
    is_said = not cues.INEXACT.search(place.wording.sentence.text)
    if has_density(step.right) or has_mean(step.right) or place.role.is_supposed:
        return
    weight = page.approximations.responsibility(place)
    is_weight = name and weight and len(name.parts) == 2 and name.base == letters(weight)[0]
    is_exact = not any(x.is_q for x in page.approximations.at(place).values())
    found = _mixture(page, place, name.parts[0]) if name and is_weight and is_exact else None
    if name and found and (below := (total := found[0]).below):
        own = replaced(total.body, {t.Symbol(letters(below)[0]): name.parts[1]})
        claim = maxima.Responsibility(
            bare(step.left), step.sign, step.right, t.Quotient(own, total)
        )
        yield claim, is_said, f"the mixture of line {found[1].line}"
    head = call.head if call else step.left
    is_expected = any(cues.EXPECTED.search(x.text) for x in place.wording.sentence.setting)
    if word(spell(head)) == "q" != spell(head) and is_expected and step.sign == "=":
        yield (
            maxima.Expected(step.left, "=", step.right, _mixed_objective(page, place)),
            is_said,
            "the log joint, averaged over the labels,",
        )


def _is_posterior(place: Place, key: str) -> bool:
    call = next(map(density_of, place.head.children), None)
    return bool(call and key in place.keys(sides_of(call)[0]) and sides_of(call)[1])


def _is_objective(place: Place, key: str) -> bool:
    """Whether it gives a function of the symbol that is worth maximising."""
    if not place.links and not variable_name(place.head) and not call_of(place.head):
        return bool(cues.MAXIMAND.search(place.wording.lead)) and key in place.mentioned
    if (
        not place.links
        or any(x.sign not in EQUALS for x in place.links)
        or (place.subjects and density_of(place.head))
    ):
        return False
    call = call_of(place.head)
    name = name_of(call.head if call else place.head)
    is_named = name and (
        cues.OBJECTIVE.fullmatch(name.base) or cues.MAXIMAND.search(place.wording.lead)
    )
    is_log = isinstance(place.head, t.Apply) and place.head.name == "log"
    return bool(is_named or is_log) and key in place.mentions(place.members[-1])


def _is_called(place: Place, left: t.Node) -> tuple[bool, bool] | None:
    """Whether it is called a maximum-likelihood estimate, and a MAP one, if either."""
    marks = " ".join(re.findall("[A-Za-z]+", left.span.text))
    lead = cues.SLOT.split(place.wording.lead)[-1]
    said = marks if vocabulary.contrast(lead) else f"{marks} {lead}"
    is_ml, is_map = (bool(x.search(said)) for x in (cues.LIKELIEST, cues.MOST_PROBABLE))
    return (is_ml, is_map) if is_ml or is_map else None


def _of_estimate(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    is_ml, is_map = _is_called(place, step.left) or (False, False)
    is_marked = variable_name(bare(step.left)) and bare(step.left) != step.left
    if is_marked and step.sign == "=" and is_ml != is_map and not place.role.is_supposed:
        words = f"maximising the {'posterior' if is_map else 'likelihood'}"
        is_said = not cues.INEXACT.search(place.wording.sentence.text)
        yield PointEstimate(step.left, "=", step.right, is_map), is_said, words


def _of_jeffreys(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    """The root of the information, where the law has no other parameter to estimate."""
    call, lead = call_of(step.left), cues.SLOT.split(place.wording.lead)[-1]
    if not (call and step.sign == PROPTO and cues.JEFFREYS.search(lead)) or calls_in(step.right):
        return
    keys = {*place.keys(call.arguments)}
    own = [x for x in page.model(place).factors if keys & x.parents]
    is_alone = all(key in keys or not is_greek(t.Symbol(key)) for x in own for key in x.parents)
    if len(own) == len(call.arguments) == 1 and is_alone and place.is_near(own[0].place):
        root = t.Apply("sqrt", (t.Juxtaposition((t.Symbol(r"\mathcal{I}"), call.bracket)),))
        yield Equality(root, PROPTO, step.right), True, "Jeffreys' rule"


def _of_likelihood(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    """L(θ) or ℓ(θ), where the text calls it so and one law holds θ."""
    call, model = call_of(step.left), page.model(place)
    near = page.places.around(place.wording.sentence)
    said = [x for each in near for x in cues.LIKELIHOOD.finditer(each.text)][-1:]
    if not (call and said and cues.LIKELIHOOD_NAME.fullmatch(spell(call.head))):
        return
    parameters = sides_of(call)[0]
    keys = {*place.keys(parameters)}
    own = [x for x in model.factors if keys & x.parents and not x.is_foreseen]
    if len(own) != 1 or len(keys) < len(parameters) or has_density(step.right):
        return
    factor, is_log = for_sample(own[0], step.right, place), bool(said[0]["log"])
    is_plain = not (
        cues.OTHER_LIKELIHOOD.search(said[0].string) or (is_log and step.sign == PROPTO)
    )
    is_plain &= not _is_told_more(page, max([-1, *factor.place.wording.sentence.slots]) + 1, place)
    if factor.exact and keys <= factor.parents and is_plain and place.is_near(factor.place):
        claim = Likelihood(step.left, step.sign, step.right, factor, parameters, is_log)
        words = f"the law at line {factor.place.line}"
        yield claim, False, words
        yield replace(claim, is_loose=True), not place.role.is_supposed, words


def _of_normaliser(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    """A factor of a density that is written out, where the text calls it the normaliser."""
    entry = page.definitions.by_link.get(place.links[0])
    near = page.places.around(place.wording.sentence)
    if not (entry and step.sign == "=" and any(cues.NORMALISING.search(x.text) for x in near)):
        return
    key = entry.key.removesuffix("(")
    for factor in page.model(place).factors[-1:]:
        is_open = factor.exact and not (
            factor.written or page.definitions.earlier(entry.key, place)
        )
        is_open = is_open and not _is_told_more(page, factor.place.position, place)
        if is_open and key in place.mentions(factor.value) and place.is_near(factor.place):
            claim = Normaliser(step.left, "=", step.right, factor, entry.key)
            yield claim, True, f"the density of line {factor.place.line}"


def _of_function(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    """F(x) or M(t), where the text calls it the distribution function or the moment generating
    function, and its subscript or the words say that it is that of a variable with a law."""
    call = call_of(step.left)
    name = call and name_of(call.head)
    if not (call and name and len(call.arguments) == 1 and step.sign == "=") or name.marks:
        return
    model = page.model(place)
    own = name.parts or [x for factor in model.factors for x in factor.subjects]
    factor = model.of.get(spell(own[0])) if len(own) == 1 else None
    is_new = not page.definitions.earlier(f"{name.key}(", place) and name_of(call.arguments[0])
    if not (factor and is_new and place.is_near(factor.place)) or place.role.is_supposed:
        return
    x, at, words = own[0], call.arguments[0], f"the law at line {factor.place.line}"
    if has_mean(step.right) or has_density(step.right):
        return  # it says what the function is
    near = " ".join(x.text for x in page.places.around(place.wording.sentence, 2))
    if name.base == "F" and (said := cues.DISTRIBUTION_FUNCTION.search(near)):
        left = called(t.Symbol("P"), t.Relation((r"\le",), (x, at)))
    elif name.base in ("M", "m") and (said := cues.GENERATING.search(near)):
        left = called(t.Symbol(r"\mathbb{E}"), t.Apply("exp", (t.Juxtaposition((at, x)),)))
    else:
        return
    owner = cues.BELONGING.match(near, said.end()) or (
        not near.startswith(" of ", said.end()) and cues.HAVING.search(near, 0, said.start())
    )
    if name.parts or (owner and page.places[int(owner[1])].head == x):
        yield Equality(replace(left, span=step.left.span), "=", step.right), True, words


def _of_subscript(page: Page, place: Place, step: Equality) -> Iterator[tuple[Build, bool, str]]:
    """The L_xy of a function L(x, y), where the text says that subscripts are derivatives."""
    name, near = name_of(step.left), page.places.around(place.wording.sentence)
    if not (name and name.parts and any(cues.SUBSCRIPT_DERIVATIVE.search(x.text) for x in near)):
        return
    for entry in page.definitions.earlier(name.base + "(", place)[:1]:
        call = call_of(entry.target)
        if call and {*name.parts} <= {*call.arguments} and not name.marks:
            slope = t.DerivativeSign(entry.target, name.parts, span=step.left.span)
            yield Equality(slope, step.sign, step.right), True, "the derivative"


def _is_told_more(page: Page, start: int, place: Place) -> bool:
    """Whether a sentence from that position on may change the data or the support."""
    near = page.places.around(place.wording.sentence, FARTHEST)
    own = (x for x in near if max([x.position, *x.slots]) >= start)
    return any(
        x.unfamiliar or vocabulary.contrast(x.text) or cues.COMPARATIVE.search(x.text) for x in own
    )


_KINDS = (
    *(_of_q, _of_moment, _of_mixture, _of_chain, _of_maximum, _of_estimate, _of_jeffreys),
    *(_of_likelihood, _of_normaliser, _of_function, _of_subscript),
)
