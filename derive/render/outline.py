"""What a printed report says, and in which order. Every format but JSON prints this outline."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from derive import terms
from derive.bayes.derivation import Chain, Derivation, Obstacle, Prose, Report, Result
from derive.bayes.family import Distribution, Statement, variable_of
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
from derive.render.changes import changed, written
from derive.terms import Defined, Fact, Probability, Term, Var, latex
from derive.terms.printing import Latex, Layout

PARTS = ("model", "steps", "result", "updates")

_INSTRUCTIONS = (
    "Replace each box by the line that its reason leads to. Any form that fits the sign will do. "
    "To have your work marked, run derive check --strict on this file."
)


@dataclass
class Outline:
    """Turns a report into blocks, and keeps track of the symbols that the reader has met."""

    parts: Sequence[str] = PARTS[:3]
    method: str | None = None
    exercise: bool = False
    continued: bool = False  # the reader has the symbols of the model's posterior from before
    _meanings: dict[str, Defined] = field(default_factory=dict)
    _answered: set[Defined] = field(default_factory=set)

    def report(self, whole: Report, titled: bool = True) -> Iterator[Block]:
        for report in selection.reports(whole):
            model = report.model
            if titled:
                yield Heading(1, (model.title or model.name,))
            if self.exercise and report is whole:
                yield Paragraph((_INSTRUCTIONS,))
            known = _symbols(model.posterior()) if self.continued else []
            self._meanings, self._answered = {symbol.name: symbol for symbol in known}, set(known)
            yield self._declarations(report, known) if report.is_read else Declarations(("off",))
            if "model" in self.parts:
                yield from [Paragraph(("The model is",))] * titled
                yield from self.model(model)
            for said in report.about if titled or "steps" in self.parts else ():
                if isinstance(said, Defined):
                    self._meet([said])
                    yield Equations((Row(said, "=", said.value),))
                    yield from self._define(self._new([said.value]))
                else:
                    yield Paragraph(said)
            for result in report.results:
                if isinstance(result, Obstacle):
                    yield Heading(2, (f"{result.kind.capitalize()} in ", result.variable))
                    yield Paragraph(sentence(result.prose, "."))
                    continue
                if titled or len(report.results) > 1:
                    yield Heading(2, sentence(result.title))
                yield from self.result(result, model)
            if report.omitted:
                omitted = listing([(name,) for name in report.omitted])
                yield Paragraph(("Left out, since no proof was found: ", *omitted, "."))
            if not report.is_read:
                yield Declarations(("on",))

    def model(self, model: Model) -> Iterator[Block]:
        yield Equations(tuple(_stated(piece, model) for piece in _pieces(model)))
        plates = dict.fromkeys(index for s in model.statements for index in s.plates)
        chains = [s for s in model.statements if s.is_chain]
        runs = [
            (i, " from ", i.first, " to ", i.last)
            + (" in the law of ", *listing([(s.point,) for s in chains if i in s.plates]))
            * (i.first is not terms.ONE)
            for i in plates
        ]
        text: Prose = (
            ("for " if chains else "independently for ", *listing(runs), ".") if runs else ()
        )
        yield from [Paragraph(text)] * bool(text)
        yield from self._define(self._new(_terms_of(model)))

    def result(self, result: Result, model: Model | None = None) -> Iterator[Block]:
        if "steps" in self.parts:
            ways = selection.derivations(result, self.method)
            if len(ways) == 1:  # the answer is next, so its symbols can wait for it
                later = (
                    [result.head, *_symbols(result)]
                    if "result" in self.parts and result.kind != "identity"
                    else []
                )
                yield from self.derivation(ways[0], later)
            else:
                columns = [(Heading(3, sentence(w.title)), *self.derivation(w)) for w in ways]
                yield Group("methods", tuple(Group("method", column) for column in columns))
            if len(ways) > 1 and result.agreement:
                yield Paragraph(("The methods are proved to agree.",))
        if "result" in self.parts and not (result.kind == "identity" and "steps" in self.parts):
            yield Group("answer", tuple(self._answer(result)))
        if "updates" in self.parts and model and (laws := _laws(result)):
            yield _updates(result, model)
            parameters = [argument for _, law in laws for argument in law.arguments]
            self._meet(p for p in parameters if isinstance(p, Defined))
            yield from self._define(self._new(parameters))

    def derivation(self, derivation: Derivation, later: Sequence[Term] = ()) -> Iterator[Block]:
        for chain in derivation.chains:
            yield from self._chain(chain)
            waiting = later if chain is derivation.chains[-1] else ()
            new = self._new([chain.head, *(step.term for step in chain.steps)])
            yield from self._define([symbol for symbol in new if symbol not in waiting])
        used = [name for step in derivation.steps if step.proof for name in step.proof.used]
        if used:
            yield Paragraph((f"The proofs use {'; '.join(dict.fromkeys(used))}.",))

    def _chain(self, chain: Chain) -> Iterator[Block]:
        members = [chain.head, *(step.term for step in chain.steps)]
        lines = [f"propto in {', '.join(map(latex, chain.variables))}"] * bool(chain.variables)
        lines += [
            _given(_meaning(symbol))
            for symbol in terms.definitions(*members)
            if self._meanings.get(symbol.name, symbol) is not symbol
        ]
        if (
            isinstance(chain.head, terms.Derivative)
            and (x := chain.head.variable).domain == "simplex"
        ):
            # With its multiplier, a point of the simplex is free to move.
            free = Var(x.name, "real" if x.plates else "positive", *x.shape, x.plates)
            lines += declarations.types(terms.At(free, *chain.head.indices))
        if lines:
            yield Declarations(tuple(lines))
        # An exercise leaves out every other line, so each blank has a given line to start from.
        blanks = range(len(chain.steps) > 1, len(chain.steps), 2) if self.exercise else ()
        rows = []
        if isinstance(chain.head, Defined) and chain.head.value is chain.steps[0].term:
            self._meet([chain.head])  # the chain is its definition
        for k, step in enumerate(chain.steps):
            reason = sentence(step.reason)
            if chain.lead and not k:
                reason = (*sentence(chain.lead, "."), " ", *reason) if reason else chain.lead
            # A definition cannot be displayed within a chain, so it joins the reason.
            if k < len(chain.steps) - 1 and (new := self._new(members[k : k + 2])):
                self._meet(new)
                meanings = listing([(_meaning(symbol),) for symbol in new])
                reason = (*sentence(reason), ". Here " if reason else "Here ", *meanings)
            term = BLANK if k in blanks else step.term
            marked = changed(members[k], term) if k else frozenset()
            left = None if k else chain.head
            # A right answer to ∝ may differ from ours by a factor, which the next link must allow.
            loose = k - 1 in blanks and chain.steps[k - 1].relation == "∝"
            rows.append(
                Row(left, "∝" if loose else step.relation, term, sentence(reason, ":"), marked)
            )
        yield Steps(tuple(rows))

    def _meet(self, symbols: Iterable[Defined]) -> None:
        self._meanings |= {symbol.name: symbol for symbol in symbols}

    def _new(self, members: Iterable[Term]) -> list[Defined]:
        return [s for s in terms.definitions(*members) if self._meanings.get(s.name) is not s]

    def _define(self, symbols: list[Defined]) -> Iterator[Block]:
        self._meet(symbols)
        if symbols:
            yield Paragraph(("where",))
            yield Equations(
                tuple(Row(symbol, "=", symbol.value) for symbol in sorted(symbols, key=_rank))
            )

    def _answer(self, result: Result) -> Iterator[Block]:
        rows = [Row(result.head, result.relation, result.value)]
        if laws := _laws(result):
            given = result.head.given if isinstance(result.head, Probability) else ()
            rows = []
            for points, law in laws:
                rows.append(Row(Given(points, given), "~", law))
                given = (*points, *given)
        if "steps" in self.parts:
            yield Paragraph(("Result:",))
        yield Equations(tuple(rows))
        # An update is given whole. What follows from it gives only its own symbols.
        symbols = _symbols(result)
        whole = result.kind in ("conditional", "joint") and not self.continued
        unanswered = [
            symbol for symbol in symbols if symbol not in self._answered or self._new([symbol])
        ]
        yield from self._define(symbols if whole else unanswered)
        self._answered.update(symbols)
        if result.conditions:
            yield Paragraph(("provided that ", *listing([(f,) for f in result.conditions]), "."))

    def _declarations(self, report: Report, known: list[Defined]) -> Declarations:
        model = report.model
        results = [result for result in report.results if isinstance(result, Result)]
        roots = [*_terms_of(model), *(result.value for result in results)]
        roots += [said for said in report.about if isinstance(said, Defined)]
        if "steps" in self.parts:
            ways = [way for result in results for way in selection.derivations(result, self.method)]
            roots += [step.term for way in ways for step in way.steps]
        facts = dict.fromkeys([*model.facts, *(f for result in results for f in result.conditions)])
        defined = terms.definitions(*known, *(side for f in facts for side in (f.left, f.right)))
        stated = [*(_meaning(symbol) for symbol in defined), *facts]
        lines = ["reset", *declarations.types(*roots, *known), *map(_given, stated)]
        lines += (declarations.shaped(x.head) for x in results if x.kind == "maximum")
        if "model" not in self.parts:
            for statement in _pieces(model):
                row = set_row(_stated(statement, model), Layout(Latex()))
                lines.append(f"given {row.source}")
        return Declarations(tuple(lines))


def _meaning(symbol: Defined) -> Fact:
    return Fact(symbol, "=", symbol.value)


def _given(fact: Fact) -> str:
    loose = (
        v for v in dict.fromkeys(fact.left.free + fact.right.free) if isinstance(v, terms.Index)
    )
    return f"given {latex(fact)}{declarations.ranges(loose)}"


def _laws(result: Result) -> list[tuple[tuple[Term, ...], Distribution]]:
    """Each factor's points and distribution, if all have a name."""
    laws = [(f.points, f.distribution) for f in result.factors if f.distribution]
    return laws if len(laws) == len(result.factors) and result.kind != "factor" else []


def _symbols(result: Result) -> list[Defined]:
    """The defined symbols in the answer as it is printed."""
    parameters = [argument for _, law in _laws(result) for argument in law.arguments]
    return terms.definitions(*parameters or [result.value])


def _rank(symbol: Defined) -> tuple[bool, int]:
    """Statistics of the data come first, and each symbol after those that it uses."""
    used = terms.definitions(symbol)
    is_statistic = all(any(isinstance(t, terms.Binder) for t in written(s.value)) for s in used)
    return not is_statistic, len(used)


def _terms_of(model: Model) -> list[Term]:
    return [term for statement in _pieces(model) for term in (statement.density, statement.point)]


def _pieces(model: Model) -> list[Statement]:
    return [piece for statement in model.statements for piece in (*statement.starts, statement)]


def _stated(statement: Statement, model: Model) -> Row:
    """A line of the model, with the random variables that it is conditional on."""
    random = [v for v in (*model.latent, *model.observed) if v not in statement.variables]
    parents: tuple[Term, ...] = tuple(
        variable for variable in random if statement.density.depends_on(variable)
    )
    earlier = (x for x in terms.subterms(statement.density) if isinstance(x, terms.At))
    parents = (
        (
            *(
                x
                for x in earlier
                if x.base in statement.variables and x.indices[0] is not statement.point.args[1]
            ),
            *parents,
        )
        if statement.is_chain
        else parents
    )
    if statement.distribution is None:
        return Row(Probability(statement.points, parents), "∝", statement.kernel)
    if statement.mask is not terms.ONE:
        return Row(Probability(statement.variables, parents), "=", statement.joint)
    return Row(Given(statement.points, parents), "~", statement.distribution)


def _updates(result: Result, model: Model) -> Table:
    """Each parameter of the result beside the prior's, where the prior is of the same family."""
    rows: list[tuple[Prose, ...]] = []
    for (point, *_), law in _laws(result):
        prior = model.statement(variable_of(point)).distribution
        for name, value in law.parameters.items():
            before = prior[name] if prior and prior.family is law.family else "none"
            after = _meaning(value) if isinstance(value, Defined) else value
            rows.append(((f"{name} of ", point), (before,), (after,)))
    return Table(("Parameter", "Prior", "Posterior"), tuple(rows))
