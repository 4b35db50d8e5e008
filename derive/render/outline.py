"""What a printed report says, and in which order. Every format but JSON prints this outline."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from derive import terms
from derive.bayes.derivation import Chain, Derivation, Obstacle, Prose, Result, Step
from derive.bayes.family import Law, Statement, variable_of
from derive.bayes.model import Model, ModelReport
from derive.monomials import length
from derive.render import declarations, selection
from derive.render.blocks import (
    Aligned,
    Block,
    Conditioned,
    Declarations,
    Footnote,
    Footnotes,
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
from derive.render.changes import changed
from derive.terms import Defined, Fact, Probability, Term, Var, latex
from derive.terms.printing import Latex, Layout

_LONG = 12  # symbols and signs in a definition that is too long to stand in a sentence


@dataclass
class Outline:
    """Turns a report into blocks, and keeps track of the symbols that the reader has met.

    The results come first, unless `parts` has the steps before them.
    """

    parts: Sequence[str] = ("model", "result", "steps")
    method: str | None = None
    continued: bool = False  # the reader has the symbols of the model's posterior from before
    is_checked: bool = True
    _meanings: dict[str, Defined] = field(default_factory=dict, init=False)
    _answered: set[Defined] = field(default_factory=set, init=False)
    _cited: list[Footnote] = field(default_factory=list, init=False)

    def report(self, whole: ModelReport, titled: bool = True) -> Iterator[Block]:
        for report in selection.reports(whole):
            model = report.model
            if titled:
                yield Heading(1, (model.title or model.name,))
            known = symbols_of(model.posterior()) if self.continued else []
            self._meanings, self._answered = {symbol.name: symbol for symbol in known}, set(known)
            yield self._declarations(report, known)
            if "model" in self.parts:
                if titled:
                    yield Paragraph(("The model is",))
                yield from self.model(model)
            for said in report.about if titled or "steps" in self.parts else ():
                if isinstance(said, Defined):
                    self._meet([said])
                    yield Aligned((Row(said, "=", said.value),))
                    yield from self._define(self._new([said.value]))
                else:
                    yield Paragraph(said)
            yield from self._results(report, titled or len(report.results) > 1, report is whole)
            if report.omitted:
                omitted = listing([(name,) for name in report.omitted])
                yield Paragraph(("Left out, since no proof was found: ", *omitted, "."))
        if self._cited:
            yield Footnotes(tuple(self._cited))

    def _results(self, report: ModelReport, titled: bool, is_main: bool) -> Iterator[Block]:
        results, order = report.results, [x for x in self.parts if x in ("result", "steps")]
        leads = is_main and order[:1] == ["result"] and "steps" in order
        if leads and report.is_iterative:
            # Each update is proved below, where the symbols that it uses have their meaning.
            preview = Outline(is_checked=False)
            yield Declarations(("off",))
            yield from preview._summary(results, titled)
            yield Declarations(("on",))
            leads, self._answered = False, preview._answered
        elif leads:
            yield from self._summary(results, titled)
        for result, ways in selection.worked(results, self.method):
            if isinstance(result, Obstacle):
                yield from () if leads else _obstacle(result, Heading(2, _kind(result)))
            elif ways or not leads:
                blocks = list(self._ways(result, ways)) if "steps" in self.parts else []
                if "result" in self.parts and not leads:
                    blocks += self.result(result)
                if "updates" in self.parts:
                    blocks += self._updates(result, report.model)
                if titled and blocks:
                    yield Heading(2, sentence(result.title))
                yield from blocks

    def _summary(self, results: Sequence[Result | Obstacle], titled: bool) -> Iterator[Block]:
        answers = [
            x
            for x in results
            if isinstance(x, Obstacle)
            or not (x.kind == "identity" or selection.joint_of(x, results))
        ]
        if titled and answers:
            yield Heading(2, ("Results" if answers[1:] else "Result",))
        for answer in answers:
            if isinstance(answer, Obstacle):
                yield from _obstacle(answer, Heading(3, _kind(answer)))
            else:
                lead = [Paragraph(sentence(answer.title, ":"))] if titled else []
                yield Group("answer", (*lead, *self._answer(answer)))

    def model(self, model: Model) -> Iterator[Block]:
        yield Aligned(tuple(_stated(piece, model) for piece in _pieces(model)))
        plates = dict.fromkeys(index for s in model.statements for index in s.plates)
        chains = [s for s in model.statements if s.is_chain]
        runs = [
            (i, " from ", i.first, " to ", i.last)
            + (
                (" in the law of ", *listing([(s.point,) for s in chains if i in s.plates]))
                if i.first is not terms.ONE
                else ()
            )
            for i in plates
        ]
        text: Prose = (
            ("for " if chains else "independently for ", *listing(runs), ".") if runs else ()
        )
        if text:
            yield Paragraph(text)
        for flat in (s for s in model.statements if not s.distribution and s.kernel is terms.ONE):
            if flat.variables[0].domain == "positive":
                yield Paragraph(("Here ", flat.point, " is positive."))
        yield from self._define(self._new(_terms_of(model)))

    def result(self, result: Result) -> Iterator[Block]:
        if "steps" not in self.parts:
            yield Group("answer", tuple(self._answer(result, is_whole=True)))
        elif result.kind not in ("identity", "moments"):
            yield Group("answer", (Paragraph(("Result:",)), *self._answer(result)))

    def _updates(self, result: Result, model: Model) -> Iterator[Block]:
        if laws := _named_laws(result):
            yield _table(result, model)
            parameters = [argument for _, law in laws for argument in law.arguments]
            self._meet(p for p in parameters if isinstance(p, Defined))
            yield from self._define(self._new(parameters))

    def _ways(self, result: Result, ways: Sequence[Derivation]) -> Iterator[Block]:
        if len(ways) > 1:
            columns = [(Heading(3, sentence(w.title)), *self.derivation(w)) for w in ways]
            yield Group("methods", tuple(Group("method", column) for column in columns))
            if result.agreement:
                yield Paragraph(("The methods are proved to agree.",))
        elif len(selection.derivations(result, self.method)) > 1:
            yield Paragraph(("Completing the square gave this above. Here it is by derivatives.",))
            yield from self.derivation(ways[0])
            yield Paragraph(("The methods are proved to agree.",))
        else:
            yield from (block for way in ways for block in self.derivation(way))

    def derivation(self, derivation: Derivation) -> Iterator[Block]:
        for chain in derivation.chains:
            yield from self._chain(chain)

    def _chain(self, chain: Chain) -> Iterator[Block]:
        """Each symbol is defined before its line: in a display where one can stand, which is at
        the start or where the chain can start again, and else in the reason."""
        yield from self._declared(chain)
        if isinstance(chain.head, Defined) and chain.head.value is chain.steps[0].term:
            self._meet([chain.head])  # the chain is its definition
        rows: list[Row] = []
        before, may_restart = chain.head, isinstance(chain.head, Probability)
        for k, step in enumerate(chain.steps):
            left, relation, reason = None if k else chain.head, step.relation, reason_of(chain, k)
            new = self._new([step.term, *([chain.head] if not k else [])])
            is_long = any(length(symbol.value) > _LONG for symbol in new)
            if not k or (may_restart and is_long and step is chain.steps[-1]):
                if rows:
                    yield Steps(tuple(rows))
                yield from self._define(new, "Let")
                rows, left, relation = [], chain.head, _relation_to_head(chain, k)
            marked = changed(before, step.term) if k else frozenset()
            reason = sentence((*self._let(new), *reason), ":")
            rows.append(Row(left, relation, step.term, reason, marked, self._footnote(step)))
            before = step.term
        yield Steps(tuple(rows))

    def _declared(self, chain: Chain) -> Iterator[Block]:
        members = [chain.head, *(step.term for step in chain.steps)]
        lines = [f"propto in {', '.join(map(latex, chain.variables))}"] if chain.variables else []
        lines += self._renamed(members)
        if (
            isinstance(chain.head, terms.Derivative)
            and (x := chain.head.variable).domain == "simplex"
        ):
            # With its multiplier, a point of the simplex is free to move.
            free = Var(x.name, "real" if x.plates else "positive", *x.shape, x.plates)
            lines += declarations.types(terms.At(free, *chain.head.indices))
        if lines:
            yield Declarations(tuple(lines))

    def _renamed(self, members: Sequence[Term]) -> list[str]:
        """A line for each symbol whose name has meant something else."""
        symbols = terms.definitions(*members)
        return [_given(_meaning(s)) for s in symbols if self._is_ambiguous(s)]

    def _is_ambiguous(self, symbol: Defined) -> bool:
        others = (x for x in self._meanings.values() if x is not symbol)
        return symbol.name in self._meanings and _pattern(symbol) in map(_pattern, others)

    def _let(self, symbols: Sequence[Defined]) -> Prose:
        """A sentence that defines those that are new."""
        symbols = [s for s in symbols if self._meanings.get(s.name) is not s]
        self._meet(symbols)
        return ("Let ", *listing([(_meaning(s),) for s in symbols]), ". ") if symbols else ()

    def _footnote(self, step: Step) -> Footnote | None:
        """What its proof cites, if no earlier one did."""
        cited = "; ".join(x.text for x in self._cited).lower()
        if not (
            new := [x for x in step.proof.used if x.lower() not in cited] if step.proof else []
        ):
            return None
        self._cited.append(Footnote(len(self._cited) + 1, f"The proof uses {'; '.join(new)}."))
        return self._cited[-1]

    def _meet(self, symbols: Iterable[Defined]) -> None:
        self._meanings |= {symbol.name: symbol for symbol in symbols}

    def _new(self, members: Sequence[Term]) -> list[Defined]:
        """In the order of a law's parameters, where they are those."""
        laws = (x for x in terms.subterms(*members) if isinstance(x, terms.Density))
        symbols = terms.definitions(*(y for x in laws for y in x.parameters), *members)
        return [s for s in symbols if self._meanings.get(s.name) is not s]

    def _define(self, symbols: list[Defined], word: str = "where") -> Iterator[Block]:
        self._meet(symbols)
        if symbols:
            yield Paragraph((word,))
            yield Aligned(
                tuple(Row(symbol, "=", symbol.value) for symbol in sorted(symbols, key=_rank))
            )

    def _answer(self, result: Result, is_whole: bool = False) -> Iterator[Block]:
        symbols = symbols_of(result)
        if self.is_checked and (lines := self._renamed(symbols)):
            yield Declarations(tuple(lines))
        yield stated(result)
        # An update that stands alone is given whole. What follows from it gives its own symbols.
        whole = is_whole and result.kind in ("conditional", "joint") and not self.continued
        unanswered = [
            symbol for symbol in symbols if symbol not in self._answered or self._new([symbol])
        ]
        yield from self._define(symbols if whole else unanswered)
        self._answered.update(symbols)
        if result.conditions:
            yield Paragraph(("provided that ", *listing([(f,) for f in result.conditions]), "."))

    def _declarations(self, report: ModelReport, known: list[Defined]) -> Declarations:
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


def stated(result: Result) -> Aligned:
    """The result as a line for each law, if all have a name."""
    if result.kind == "moments":
        chains = result.derivations[0].chains
        return Aligned(tuple(Row(x.head, "=", x.steps[-1].term) for x in chains))
    given = result.head.given if isinstance(result.head, Probability) else ()
    rows = []
    for points, law in laws_of(result):
        rows.append(Row(Conditioned(points, given), "~", law))
        given = (*points, *given)
    return Aligned(tuple(rows) or (Row(result.head, result.relation, result.value),))


def reason_of(chain: Chain, k: int) -> Prose:
    reason = sentence(chain.steps[k].reason)
    if k or not chain.lead:
        return reason
    return (*sentence(chain.lead, "."), " ", *reason) if reason else sentence(chain.lead)


def _relation_to_head(chain: Chain, k: int) -> Literal["=", "∝"]:
    return "∝" if any(step.relation == "∝" for step in chain.steps[: k + 1]) else "="


def _kind(obstacle: Obstacle) -> Prose:
    return f"{obstacle.kind.capitalize()} in ", obstacle.variable


def _obstacle(obstacle: Obstacle, heading: Heading) -> tuple[Block, ...]:
    return heading, Paragraph(sentence(obstacle.prose, "."))


def _pattern(symbol: Defined) -> str:
    """Its name without the letters of its indices: Cᵢ and Cⱼ read as one symbol."""
    stem, _, below = symbol.name.partition("_")
    indices = {x.name for x in symbol.free if isinstance(x, terms.Index)}
    return stem + "".join("#" if x in indices else x for x in below)


def _meaning(symbol: Defined) -> Fact:
    return Fact(symbol, "=", symbol.value)


def _given(fact: Fact) -> str:
    loose = (
        v for v in dict.fromkeys(fact.left.free + fact.right.free) if isinstance(v, terms.Index)
    )
    return f"given {latex(fact)}{declarations.ranges(loose)}"


def _named_laws(result: Result) -> list[tuple[tuple[Term, ...], Law]]:
    """Each factor's points and distribution, if all have a name."""
    laws = [(f.points, f.distribution) for f in result.factors if f.distribution]
    return laws if len(laws) == len(result.factors) else []


def laws_of(result: Result) -> list[tuple[tuple[Term, ...], Law]]:
    """Those that are stated with ~, as a factor of an approximation is not."""
    return [] if result.kind == "factor" else _named_laws(result)


def symbols_of(result: Result) -> list[Defined]:
    """The defined symbols in the answer as it is printed."""
    laws = [factor.distribution for factor in result.factors if factor.distribution]
    parameters = [argument for law in laws for argument in law.arguments]
    is_named = laws and len(laws) == len(result.factors)
    return terms.definitions(*parameters, *() if is_named else [result.value])


def is_statistic(symbol: Defined) -> bool:
    """Whether it is a sum over the data, and so are those that it uses."""
    return all(_is_total(s.value) for s in terms.definitions(symbol))


def _is_total(term: Term) -> bool:
    parts = term.args if isinstance(term, terms.Times | terms.Over) else ()
    return isinstance(term, terms.Binder) or any(map(_is_total, parts))


def _rank(symbol: Defined) -> tuple[bool, int]:
    """Statistics of the data come first, and each symbol after those that it uses."""
    return not is_statistic(symbol), len(terms.definitions(symbol))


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
    return Row(Conditioned(statement.points, parents), "~", statement.distribution)


def _table(result: Result, model: Model) -> Table:
    """Each parameter of the result beside the prior's, where the prior is of the same family."""
    rows: list[tuple[Prose, ...]] = []
    for (point, *_), law in _named_laws(result):
        prior = model.statement(variable_of(point)).distribution
        for name, value in law.parameters.items():
            before = prior[name] if prior and prior.family is law.family else "none"
            after = _meaning(value) if isinstance(value, Defined) else value
            rows.append(((f"{name} of ", point), (before,), (after,)))
    return Table(("Parameter", "Prior", "Posterior"), tuple(rows))
