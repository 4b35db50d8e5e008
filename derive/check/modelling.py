"""Statements of a model, and claims of a law that are checked against it.

`x | y ~ F(a, b)` is compared with what the model gives. Where a or b is a symbol that the page
gives a formula for, the model says what it must be, and so that formula becomes a claim.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.bayes.family import product_over
from derive.check import affine, densities, engine, laws
from derive.check.context import Context
from derive.check.definitions import EQUALS, Definition, Derived
from derive.check.isolate import isolate
from derive.check.judge import Outcome, attempt, judge
from derive.check.links import PROPTO, SIM, Step, has_density, is_greek, variables_of
from derive.check.model import Factor, Model, named, written_laws
from derive.check.names import (
    BLANK,
    call_of,
    conditioned,
    density_of,
    is_hatted,
    letters,
    name_of,
    names_in,
    variable_name,
)
from derive.check.page import Place
from derive.check.reader import Reader
from derive.check.sizeless import compared
from derive.check.trail import Beyond, Malformed
from derive.refute import Claim
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import Index, ShapeError, Term, Var, multiply, text
from derive.terms.printing.names import unicode

_PARAMETERS = {
    "df": "degrees of freedom",
    "a": "first parameter",
    "b": "second parameter",
    "alpha": "parameter",
}
_UNREAD = (Beyond, Malformed, ShapeError)


@dataclass(frozen=True)
class LawClaim:
    """The claim that `left`, a variable or a function of one, follows the law on the right."""

    left: t.Node
    sign: str
    right: t.Node

    @property
    def sides(self) -> tuple[tuple[t.Node, ...], tuple[t.Node, ...]]:
        call = call_of(self.left)
        subjects, given = conditioned(call.bracket.body if call else self.left)
        return densities.listed(subjects), densities.listed(given)

    def __call__(self, reader: Reader) -> Claim:
        subjects, given = self.sides
        if self.sign != SIM or call_of(self.left):
            return Step(self.left, self.sign, self.right)(reader)
        if not all(map(variable_name, subjects)) or not densities.ask(reader, subjects, given):
            if len(subjects) == 1 and (
                claim := affine.claim(reader, subjects[0], given, self.right)
            ):
                return claim
            if not all(map(variable_name, subjects)):
                raise Beyond("the law of this expression is out of reach")
            raise Beyond(
                "no model that is stated gives this law",
                wanted=[f"given {spell(subjects[0])} \\sim ..."],
            )
        pairs = named(reader, self.right, subjects, drawn=True)
        if not pairs:
            raise Beyond(f"the law {spell(self.right)} is not known", self.right.span)
        value = multiply(*(law.at(point) for point, law in pairs))
        loose = [
            x
            for x in value.free
            if isinstance(x, Index) and not any(reader.term(s).depends_on(x) for s in subjects)
        ]
        value = product_over(value, loose)
        truth = densities.of(
            replace(reader, varying=frozenset(reader.key(x) or "" for x in subjects)),
            subjects,
            given,
        )
        return Claim(truth, "propto", value, variables=variables_of(reader, subjects))

    def truth(self, reader: Reader) -> engine.Laws | None:
        """The laws that the engine derives for the left side."""
        subjects, given = self.sides
        if call_of(self.left) and not density_of(self.left):
            inner, variable = reader.under(subjects[0])
            return engine.recognised(inner, inner.term(self.left), variable)
        question = densities.ask(reader, subjects, given)
        found = engine.answer(reader, question) if question else None
        return found.laws if found else None

    def pairs(self, reader: Reader, truth: engine.Laws) -> Iterator[tuple[str, Term, Term]]:
        """Each parameter's name, as derived, and as written."""
        derived = dict(truth)
        for point, law in named(reader, self.right, self.sides[0], self.sign == SIM):
            other = derived.get(point)
            if other is not None and other.family is not law.family:
                law, other = laws.comparable(law), laws.comparable(other)
            if other is not None and other.family is law.family:
                yield from zip(law.parameters, other.arguments, law.arguments, strict=True)


@dataclass(frozen=True)
class Parameter:
    """The claim of a law, cut down to its kth parameter. `right` stands in for `part` of the law."""

    left: t.Node
    sign: str
    right: t.Node
    law: LawClaim
    part: t.Node
    k: int

    def __call__(self, reader: Reader) -> Claim:
        def edited(node: t.Node) -> t.Node:
            return self.right if node is self.part else node.map(edited)

        law = replace(self.law, right=edited(self.law.right))
        pairs = list(law.pairs(reader, self.law.truth(reader) or []))
        others = [x for x in self.law.pairs(reader, self.law.truth(reader) or [])]
        if (
            self.sign != "="
            or len(pairs) != len(others)
            or any(
                a != b for j, (a, b) in enumerate(zip(pairs, others, strict=True)) if j != self.k
            )
        ):
            raise Beyond("more than one parameter has changed")
        return compared(*pairs[self.k][1:])


class Modeller:
    """Goes through the page once, before all else, and settles the links that concern its model."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.model = Model()
        self.outcomes: dict[t.Link, Outcome] = {}
        self.builds: dict[t.Link, LawClaim | Parameter] = {}
        self.stated: list[Model] = []  # the model after each statement of a factor
        self._open: list[Derived] = []
        section, scope = 0, None
        for place in context.page.places:
            if place.section != section:
                self._begin(Model(start=place.position), place)
            elif place.declared is not scope:  # a new type ends a variable's law
                kept = [
                    x
                    for x in self.model.factors
                    if max(map(place.scope.declared_at, x.keys)) <= x.place.position
                ]
                self.model = replace(self.model, factors=tuple(kept))
            section, scope = place.section, place.declared
            context.models[place.position] = self.model
            with context.guarded(place):
                self._foresee(place)
                self._read(place)

    def _begin(self, model: Model, place: Place) -> None:
        if model.start != self.model.start or place.section == place.position:
            for derived in self._open:
                derived.end = place.position
            self._open = []
        self.model = model

    def _foresee(self, place: Place) -> None:
        """ỹ, y* or y_{n+1} given y is a new observation. It follows the law of the yᵢ, with x̃ in
        place of xᵢ where the page has one."""
        page = self.context.page
        subjects, given = (
            LawClaim(place.head, SIM, place.head).sides if place.subjects else ((), ())
        )
        name = name_of(subjects[0]) if len(subjects) == 1 else None
        if name is None or name.key in self.model.of:
            return
        for key in page.keys(given, place):
            factor = self.model.of.get(key)
            is_new = is_hatted(name.key, key) or name.key in (f"{key}_{{n + 1}}", f"{key}'")
            found = written_laws(factor.value, factor.drawn) if factor else []
            if factor and is_new and len(found) == 1 and not found[0].points:

                def renewed(node: t.Node, key: str = key) -> t.Node:
                    own = (own_name := name_of(node)) and page.key(own_name, place)
                    new = name.key.replace(key, own or "")
                    is_used = new in page.uses or new in place.scope.plain
                    return t.Symbol(new) if own and is_used else node.map(renewed)

                value = renewed(factor.value)
                if not page.indices(place.scope) & set(letters(value)):
                    parents = factor.parents | {*page.mentions(value, place)}
                    new = replace(
                        factor,
                        variables=subjects,
                        points=subjects,
                        value=value,
                        keys=(name.key,),
                        parents=parents,
                    )
                    self.model = self.context.models[place.position] = self.model.stating(new)

    def _read(self, place: Place) -> None:
        if not place.links or (place.statement.continues and not place.statement.head):
            return
        head, links, members = place.head, place.links, place.members
        is_density = density_of(head) is not None
        if place.statement.continues or (not is_density and not place.subjects):
            if is_density and written_laws(members[-1]) and not has_density(members[-1]):
                self._name(place, LawClaim(head, PROPTO, members[-1]), None)
            return
        if not is_density:
            k = [link.sign for link in links].index(SIM)
            return self._drawn(place, links[k], LawClaim(head, SIM, members[k + 1]))
        k = next((k for k in range(len(links)) if not has_density(members[k + 1])), None)
        if k is None or any(link.sign not in (*EQUALS, PROPTO, SIM) for link in links[: k + 1]):
            return None
        sign = PROPTO if any(link.sign in (PROPTO, SIM) for link in links[: k + 1]) else "="
        claim = LawClaim(head, sign, members[k + 1])
        if not self._states(place, links[k], claim, is_first=k == 0) and written_laws(members[-1]):
            if len(links) == 1:
                self._judge(place, links[0], claim)
            else:
                self._name(place, LawClaim(head, PROPTO, members[-1]), None)
        return None

    def _drawn(self, place: Place, link: t.Link, claim: LawClaim) -> None:
        if call_of(claim.left):  # f(x) ~ N(μ, Σ)
            entry = self.context.definitions.by_link.get(link)
            if entry and self.context.definitions.earlier(entry.key, place):
                self.context.definitions.withdraw(entry)
                self._judge(place, link, claim)
        elif not self._states(place, link, claim, is_first=True):
            self._judge(place, link, claim)

    def _states(self, place: Place, link: t.Link, claim: LawClaim, is_first: bool) -> bool:
        """Take the link as part of the model, unless it is a claim about it."""
        context, model = self.context, self.model
        reader = context.reader(place)
        points, given = claim.sides
        variables = self._variables(reader, points)
        if not variables:
            return False
        keys = tuple(reader.key(node) or "" for node in variables)
        conditions = {reader.key(node) or "" for node in given}
        is_posterior = (
            not conditions <= set(model.of)
            and any(map(is_greek, variables))
            and any(
                (name := variable_name(x))
                and name.base in ("y", "x", "Y", "D", r"\mathcal{D}", r"\mathbf{y}", r"\mathbf{x}")
                for x in given
            )
        )
        children = set(model.descendants(keys))
        if place.formula and (is_posterior or conditions & children):
            context.posteriors.setdefault(model.start, place.position)
            return False
        factor = Factor(
            variables,
            points,
            claim.right,
            place,
            keys,
            frozenset(conditions),
            claim.sign != PROPTO,
            claim.sign == SIM,
        )
        factor = replace(factor, exact=factor.exact or bool(written_laws(claim.right)))
        read = attempt(context, place, lambda inner: compared(*[factor.joint(inner)] * 2), {})
        held = (
            {x.name for x in read.claim.left.free}
            if read.claim
            else set(context.page.mentions(claim.right, place))
        )
        sizes = {
            x.name for free in (read.claim.left.free if read.claim else ()) for x in free.free[:-1]
        }
        held -= {*keys, *reader.indices, *sizes}
        if place.formula and (data := [key for key in model.data(keys) if key in held]):
            context.omitted[place.position] = data
            return False
        factor = replace(
            factor,
            parents=frozenset((conditions - {""}) & (held | set(model.of)) | held) - set(keys),
        )
        if (
            place.formula
            and any(key in model.of for key in keys)
            and not self._is_anew(factor, claim, link, is_first)
        ):
            return False
        if read.claim is None and BLANK in claim.right.walk():
            return False
        again = any(key in model.of for key in keys)
        self._begin(model.stating(factor), place)
        self.stated.append(self.model)
        what = f"the {'law' if claim.sign == SIM else 'density'} of {', '.join(unicode(spell(x)) for x in variables)}"
        outcome = Outcome("definition", f"states {what}{' anew, which starts a new model' * again}")
        if read.claim is None:
            fault = judge(context, place, lambda inner: compared(*[factor.joint(inner)] * 2))
            outcome = (
                fault
                if fault.is_faulty
                else outcome
                if fault.holds
                else outcome.noting(f"but {fault.message}")
            )
        self.outcomes[link] = outcome
        return True

    def _variables(self, reader: Reader, points: Sequence[t.Node]) -> tuple[t.Node, ...]:
        """What a law of these points draws: themselves, or the y in a residual y − Xβ."""
        found: list[t.Node] = []
        for node in points:
            if (
                isinstance(node, t.Sum)
                and len(points) == 1
                and reader.key(node.terms[0]) not in self.model.of
            ):
                node = node.terms[0]
            if (key := reader.key(node)) is None:
                return ()
            entries = reader.definitions(key)
            if entries and isinstance(entries[0].left, t.Sum):  # the ε of y = Xβ + ε
                node = entries[0].value
            elif (
                entries
                and not entries[0].is_special
                and entries[0].place.position < reader.place.position
            ):
                return ()
            elif (name := variable_name(node)) and name.base.startswith((r"\hat", r"\bar")):
                return ()  # the law of an estimate is a result
            found.append(node)
        return tuple(found)

    def _is_anew(self, factor: Factor, claim: LawClaim, link: t.Link, is_first: bool) -> bool:
        """Whether a second law for a variable replaces the first, rather than restating it."""
        model, place = self.model, factor.place
        if not is_first or not all(key in model.of for key in factor.keys):
            return is_first and claim.sign == SIM
        old = list(dict.fromkeys(model.of[key] for key in factor.keys))
        if len(old) == 1 and (old[0].points, old[0].value) == (factor.points, factor.value):
            self.outcomes[link] = Outcome("definition", f"repeats line {old[0].place.line}")
            return False
        before = frozenset().union(*(x.parents for x in old)) - set(factor.keys)
        hidden = [
            x for x in model.ancestors(before - factor.parents) if not set(x.keys) & factor.parents
        ]
        if any(x.parents & factor.parents - before for x in hidden):  # a marginal
            return False
        if judge(self.context, place, claim).holds:
            return False
        if claim.sign == SIM or min(x.place.topic for x in old) < place.topic:
            return True
        if not any(map(is_greek, factor.variables)):
            conditions = {self.context.reader(place).key(node) for node in claim.sides[1]}
            return bool(conditions - before - {"m", "M"}) or (
                not old[0].exact and bool(factor.parents - before)
            )
        families = [
            [law.family for law in written_laws(x.value, x.drawn)] for x in (old[0], factor)
        ]
        is_other = all(families) and len(old) == 1 and families[0] != families[1]
        return (
            is_other
            or bool(factor.parents - before)
            or (bool(before) and not factor.parents & before)
        )

    def _judge(self, place: Place, link: t.Link, claim: LawClaim) -> None:
        if link in self.outcomes:
            return
        self.builds[link] = claim
        outcome = judge(self.context, place, claim)
        named_, wrong = self._name(place, claim, outcome)
        if named_ and not outcome.holds:
            outcome = judge(self.context, place, claim)
        if outcome.verdict == "proved":
            outcome = replace(
                outcome,
                message="the model gives this law"
                + (outcome.reading.how if outcome.reading else ""),
            )
            unwritten = [key for key, derived in named_.items() if derived.formula is None]
            if wrong:
                outcome = Outcome(
                    "unchecked",
                    f"the model gives this law, but not with {unicode(wrong[0].key)} as at line {wrong[0].link.span.line}",
                )
            elif unwritten:
                outcome = replace(outcome, verdict="definition").noting(
                    f"this defines {', '.join(map(unicode, unwritten))}"
                )
        elif outcome.verdict == "refuted":
            outcome = self._by_parameter(place, link, claim, outcome)
        self.outcomes[link] = outcome

    def _by_parameter(
        self, place: Place, link: t.Link, claim: LawClaim, outcome: Outcome
    ) -> Outcome:
        """Say which parameters are wrong, and what the model gives for them."""
        reader = self.context.reader(place)
        truth = claim.truth(reader)
        if not truth:
            return replace(outcome, message="the model does not give this law")
        facts = outcome.claim.facts if outcome.claim else ()
        wrong = [
            (k, name, derived, written, decision.counterexample)
            for k, (name, derived, written) in enumerate(claim.pairs(reader, truth))
            if (decision := self.context.decide(Claim(derived, "=", written, facts))).counterexample
        ]
        if not wrong:
            families = " and ".join(law.family.name for _, law in truth)
            return replace(outcome, message=f"the model gives another family: {families}")
        k, _, _, written, example = wrong[0]
        nodes = [x for law in written_laws(claim.right, claim.sign == SIM) for x in law.parameters]
        node = next((x for x in nodes if x.span == reader.trail.spans.get(written)), None)
        del self.builds[link]
        if len(wrong) == 1:
            self.builds[link] = Parameter(
                claim.left, "=", node or claim.right, claim, node or claim.right, k
            )
        said = (
            f"the {_PARAMETERS.get(name, name)} {text(engine.plain(value))}"
            for _, name, value, *_ in wrong
        )
        message = f"the model gives {' and '.join(said)}"
        return replace(outcome, message=message, counterexample=example, mark=node and node.span)

    def _name(
        self, place: Place, claim: LawClaim, outcome: Outcome | None
    ) -> tuple[dict[str, Derived], list[Definition]]:
        """Derive the symbols that stand for the law's parameters. Also gives those of their
        formulas that came before, and that the claim fails with."""
        context, definitions = self.context, self.context.definitions
        reader = context.reader(place, outcome.taken if outcome else {})
        found: dict[str, Derived] = {}
        try:
            unknowns = self._unknowns(reader, claim)
            truth = claim.truth(reader) if unknowns else None
            while truth and (step := _isolated(reader, claim, truth, unknowns)):
                key, value = step
                del unknowns[key]
                formula = next(iter(reader.definitions(key)), None)
                start = (
                    min(formula.start, place.position)
                    if formula
                    else self.model.factors[-1].place.position
                    if self.model.factors
                    else place.position
                )
                found[key] = Derived(value, start, len(context.page.places), place.line, formula)
                definitions.derived[key].append(found[key])
                reader = context.reader(place, outcome.taken if outcome else {})
        except _UNREAD:
            pass
        if found and not (outcome and outcome.holds) and not judge(context, place, claim).holds:
            for key in found:
                definitions.derived[key].pop()
            return {}, []
        self._open += found.values()
        if outcome is None or outcome.verdict != "refuted":
            return found, []
        formulas = [x.formula for x in found.values() if x.formula]
        return found, [
            x
            for x in formulas
            if x.place.position < place.position
            and judge(context, x.place, Step(x.left, "=", x.value)).is_faulty
        ]

    def _unknowns(self, reader: Reader, claim: LawClaim) -> dict[str, Var]:
        """The symbols in the law that stand for its parameters, each as a variable."""
        place, found = reader.place, {}
        written = written_laws(claim.right, claim.sign == SIM)
        known = set(self.model.symbols)
        if call_of(claim.left) and not density_of(claim.left):
            known = {x.name for x in reader.term(claim.left).free}
        for _, name in (pair for law in written for x in law.parameters for pair in names_in(x)):
            key = name.key
            formula = next(iter(reader.definitions(key)), None)
            if (
                key in known
                or reader.key(t.Symbol(key)) in known
                or (name.family(reader.indices) != key and key not in reader.scope.plain)
                or name.base.startswith(r"\bar")
            ):
                continue
            if derived := self.context.definitions.derived_at(key, place):
                if (
                    formula is None
                    or derived.formula is None
                    or derived.formula.value == formula.value
                    or formula.place.position < derived.formula.place.position
                ):
                    continue
            is_labelled = bool(name.parts or name.marks) or name.base.startswith(
                (r"\hat", r"\tilde")
            )
            if formula:
                follows = formula.place.position > place.position and name.base not in ("s", "S")
                if formula.is_given or formula.is_special or not (is_labelled or follows):
                    continue
            elif (
                reader.scope.declares(key)
                or self.context.convention(key, reader)
                or not (is_labelled or is_greek(t.Symbol(key)))
            ):
                continue
            shape = (
                reader.plain(name).shape
                if not formula or key in reader.scope.plain
                else reader.whole(key).shape
            )
            found[key] = Var(f"\\square {key}", "positive", *shape)
        return found


def _isolated(
    reader: Reader, claim: LawClaim, truth: engine.Laws, unknowns: dict[str, Var]
) -> tuple[str, Term] | None:
    """An unknown that some parameter settles on its own, with its value."""
    for _, derived, written in claim.pairs(reader.binding(unknowns), truth):
        held = [key for key, unknown in unknowns.items() if written.depends_on(unknown)]
        if len(held) == 1 and (value := isolate(unknowns[held[0]], written, derived)) is not None:
            value = engine.plain(value)
            if not any(
                x.name in reader.context.model(reader.place).of
                and x.name not in reader.context.page.keys(claim.sides[1], reader.place)
                and reader.context.model(reader.place).descendants([x.name])
                for x in value.free
            ):
                return held[0], value
    return None
