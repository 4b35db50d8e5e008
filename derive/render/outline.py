"""What a printed report says, and in which order. Every format but JSON prints this outline."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from derive import terms
from derive.bayes.derivation import Chain, Derivation, NotConjugate, Prose, Report, Result
from derive.bayes.family import Statement, variable_of
from derive.bayes.model import Model
from derive.render import declarations, selection
from derive.render.blocks import (
    BLANK,
    Block,
    Declarations,
    Equations,
    Given,
    Group,
    Heading,
    Paragraph,
    Row,
    Steps,
    Table,
    listing,
    sentence,
    set_row,
)
from derive.terms import Defined, Fact, Probability, Term, latex
from derive.terms.printing import Latex, Layout

PARTS = ("model", "steps", "result", "updates")

_INSTRUCTIONS = (
    "Replace each box by the line that its reason leads to. Any right form will do. To have your "
    "work marked, run derive check --strict on this file."
)


@dataclass
class Outline:
    """Turns a report into blocks, and keeps track of the symbols that the reader has met."""

    parts: Sequence[str] = PARTS[:3]
    method: str | None = None
    exercise: bool = False
    _meanings: dict[str, Defined] = field(default_factory=dict)
    _answered: set[Defined] = field(default_factory=set)

    def report(self, whole: Report, titled: bool = True) -> Iterator[Block]:
        for report in selection.reports(whole):
            model = report.model
            if titled:
                yield Heading(1, (model.title or model.name,))
            if self.exercise and report is whole:
                yield Paragraph((_INSTRUCTIONS,))
            yield self._declarations(report)
            if "model" in self.parts:
                yield from self.model(model)
            for result in report.results if set(self.parts) != {"model"} else ():
                if isinstance(result, NotConjugate):
                    yield Heading(2, ("Not conjugate: ", result.head))
                    yield Paragraph(sentence(result.prose, "."))
                    continue
                if titled or len(report.results) > 1:
                    yield Heading(2, sentence(result.title))
                yield from self.result(result, model)
            self._answered.clear()

    def model(self, model: Model) -> Iterator[Block]:
        yield Equations(tuple(_stated(statement, model) for statement in model.statements))
        plates = dict.fromkeys(index for s in model.statements for index in s.plates)
        runs = [(index, " from ", index.first, " to ", index.last) for index in plates]
        text: Prose = ("independently for ", *listing(runs), ".") if runs else ()
        yield from [Paragraph(text)] * bool(text)
        yield from self._where(_terms_of(model), "Here")

    def result(self, result: Result, model: Model | None = None) -> Iterator[Block]:
        if "steps" in self.parts:
            ways = selection.derivations(result, self.method)
            yield from self._methods(ways)
            if len(ways) > 1 and result.agreement:
                yield Paragraph(("The two methods are proved to agree.",))
        if "result" in self.parts:
            yield Group("answer", tuple(self._answer(result)))
        if "updates" in self.parts and model:
            yield _updates(result, model)

    def derivation(self, derivation: Derivation) -> Iterator[Block]:
        for chain in derivation.chains:
            yield from self._chain(chain)
        used = [name for step in derivation.steps if step.proof for name in step.proof.used]
        if used:
            cited = listing([(name,) for name in dict.fromkeys(used)])
            yield Paragraph(("These steps rest on ", *cited, "."))

    def _methods(self, ways: list[Derivation]) -> Iterator[Block]:
        if len(ways) == 1:
            yield from self.derivation(ways[0])
            return
        before, after, columns = self._meanings, {}, []
        for way in ways:  # each method can be read without the other
            self._meanings = dict(before)
            blocks = (Heading(3, sentence(way.title)), *self.derivation(way))
            columns.append(Group("method", blocks))
            after |= self._meanings
        self._meanings = before | after
        yield Group("methods", tuple(columns))

    def _chain(self, chain: Chain) -> Iterator[Block]:
        members = [chain.head, *(step.term for step in chain.steps)]
        lines = [f"propto in {', '.join(map(latex, chain.variables))}"] * bool(chain.variables)
        lines += [
            _given(Fact(symbol, "=", symbol.value))
            for symbol in terms.definitions(*members)
            if self._meanings.get(symbol.name, symbol) is not symbol
        ]
        if lines:
            yield Declarations(tuple(lines))
        if chain.lead:
            yield Paragraph(sentence(chain.lead, "."))
        # An exercise leaves out every other line, so each blank has a given line to start from.
        blanks = range(len(chain.steps) > 1, len(chain.steps), 2)
        rows = [
            Row(
                None if k else chain.head,
                step.relation,
                BLANK if self.exercise and k in blanks else step.term,
                sentence(step.reason, ":"),
                changed(members[k], step.term) if k else frozenset(),
            )
            for k, step in enumerate(chain.steps)
        ]
        yield Steps(tuple(rows))
        spoken = [part for step in chain.steps for part in step.reason if isinstance(part, Term)]
        yield from self._where([*members, *spoken], "where")

    def _where(self, members: Iterable[Term], lead: str) -> Iterator[Block]:
        new = [s for s in terms.definitions(*members) if self._meanings.get(s.name) is not s]
        yield from self._define(new, lead)

    def _define(self, symbols: list[Defined], lead: str) -> Iterator[Block]:
        self._meanings |= {symbol.name: symbol for symbol in symbols}
        if symbols:
            yield Paragraph((lead,))
            yield Equations(tuple(Row(symbol, "=", symbol.value) for symbol in symbols))

    def _answer(self, result: Result) -> Iterator[Block]:
        rows = [Row(result.head, "∝" if result.kind == "prior" else "=", result.value)]
        shown = [result.value]
        if result.factors and all(factor.distribution for factor in result.factors):
            given = result.head.given if isinstance(result.head, Probability) else ()
            rows, shown = [], []
            for factor in result.factors:
                assert factor.distribution
                rows.append(Row(Given(factor.points, given), "~", factor.distribution))
                shown += factor.distribution.arguments
                given = (*factor.points, *given)
        if "steps" in self.parts:
            yield Paragraph(("Result:",))
        yield Equations(tuple(rows))
        symbols = [
            symbol
            for symbol in terms.definitions(*shown)
            if symbol not in self._answered or self._meanings[symbol.name] is not symbol
        ]
        self._answered.update(symbols)
        yield from self._define(symbols, "where")
        if result.conditions:
            yield Paragraph(("provided that ", *listing([(f,) for f in result.conditions]), "."))

    def _declarations(self, report: Report) -> Declarations:
        model = report.model
        results = [result for result in report.results if isinstance(result, Result)]
        roots = [*_terms_of(model), *(result.value for result in results)]
        if "steps" in self.parts:
            ways = [way for result in results for way in selection.derivations(result, self.method)]
            roots += [step.term for way in ways for step in way.steps]
        facts = dict.fromkeys([*model.facts, *(f for result in results for f in result.conditions)])
        lines = ["reset", *declarations.types(*roots), *map(_given, facts)]
        if "model" not in self.parts:
            for statement in model.statements:
                row = set_row(_stated(statement, model), Layout(Latex()))
                lines.append(f"given {row.source}")
        return Declarations(tuple(lines))


def _given(fact: Fact) -> str:
    loose = (
        v for v in dict.fromkeys(fact.left.free + fact.right.free) if isinstance(v, terms.Index)
    )
    return f"given {latex(fact)}{declarations.ranges(loose)}"


def _terms_of(model: Model) -> list[Term]:
    return [statement.density for statement in model.statements]


def _stated(statement: Statement, model: Model) -> Row:
    """A line of the model, with the random variables that it is conditional on."""
    random = [v for v in (*model.latent, *model.observed) if v not in statement.variables]
    parents = tuple(variable for variable in random if statement.density.depends_on(variable))
    if statement.distribution is None:
        return Row(Probability(statement.points, parents), "∝", statement.kernel)
    if statement.mask is not terms.ONE:
        return Row(Probability(statement.variables, parents), "=", statement.joint)
    return Row(Given(statement.points, parents), "~", statement.distribution)


def _updates(result: Result, model: Model) -> Table:
    """Each parameter of the result beside the prior's, where the prior is of the same family."""
    rows: list[tuple[Prose, ...]] = []
    for factor in result.factors:
        prior = model.statement(variable_of(factor.point)).distribution
        for name, value in factor.distribution.parameters.items() if factor.distribution else ():
            assert factor.distribution
            same = prior is not None and prior.family is factor.distribution.family
            before: Prose = (prior[name],) if prior and same else ("none",)
            after = Fact(value, "=", value.value) if isinstance(value, Defined) else value
            rows.append(((f"{name} of ", factor.point), before, (after,)))
    return Table(("Parameter", "Prior", "Posterior"), tuple(rows))


def changed(before: Term, after: Term) -> frozenset[Term]:
    """The parts of a line that are new since the line before, each as large as it can be read."""
    old = set(_written(before))
    frames = {(type(term), term.label) for term in old}

    def new(term: Term) -> list[Term]:
        if term in old or isinstance(term, terms.Number):
            return []
        parts = _visible(term)
        solid = [part for part in parts if not isinstance(part, terms.Number)]
        wrapper = isinstance(term, terms.Call | terms.Binder) and (type(term), term.label) in frames
        keeps = any(part in old and _visible(part) for part in solid)
        holds = any(isinstance(part, terms.Call | terms.Binder) for part in solid)
        if wrapper or (
            isinstance(term, terms.Plus | terms.Times) and (keeps or holds or len(solid) == 1)
        ):
            return [found for part in parts for found in new(part)]
        return [term]

    return frozenset(new(after))


def _visible(term: Term) -> tuple[Term, ...]:
    if isinstance(term, terms.Var | terms.Abbreviation):
        return ()
    return term.args[:1] if isinstance(term, terms.Binder) else term.args


def _written(term: Term) -> Iterator[Term]:
    yield term
    for part in _visible(term):
        yield from _written(part)
