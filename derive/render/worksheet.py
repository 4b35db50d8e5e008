"""A derivation as an exercise: its first lines and its reasons, and a box for each other line.

A posterior's parameters are named in its law, and their formulas are boxes too. So later parts can
use them, and nothing on the sheet says what they are. Where that could not be marked, they have no
names, and the last box asks for the law with its formulas.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from derive.bayes.derivation import SEE_BELOW, Chain, ModelError, Prose, Result, Step, words
from derive.bayes.family import variable_of
from derive.bayes.model import Model, ModelReport
from derive.bayes.notation import LAWS
from derive.bayes.tasks import Task
from derive.check import check_text
from derive.monomials import length
from derive.render import markdown, selection
from derive.render.blocks import (
    Block,
    Declarations,
    Heading,
    Paragraph,
    Row,
    Steps,
    listing,
    sentence,
)
from derive.render.outline import Outline, is_statistic, laws_of, reason_of, stated
from derive.terms import Defined, Density, Term, Var, definitions, latex, transform
from derive.terms.written import written

_SHORT = 6  # symbols and signs in an answer that may turn up elsewhere by chance
BLANK = Var(r"\square")
_INSTRUCTIONS = (
    "Replace each box by the line that its reason leads to, in the symbols of this sheet. Any form "
    "will do that is true and does what the reason asks. To have your work marked, run derive "
    "check --strict on this file."
)


def worksheet(
    report: ModelReport, blank: Worksheet, titled: bool, tell: Callable[[str], None]
) -> list[Block]:
    """The sheet, less each part whose key the checker can't prove. `tell` is told of those."""
    about = report.about if report.is_iterative else ()  # it says what the means and chances are
    report = replace(report, companions=(), omitted=(), about=about)
    failures = Counter[Result]()
    while failed := _failed(report, replace(blank, failures=failures, is_key=True)):
        failures[failed] += 1
    sheet = replace(blank, failures=failures)
    blocks = list(sheet.report(report, titled))
    if not sheet.results:
        raise ModelError("this derivation has no step to leave as an exercise")
    for result in (x for x in failures if x not in (*sheet.results, *sheet.telling)):
        tell(f"left out, since its answers could not be marked: {words(result.title)}")
    for result in sheet.telling:
        tell(f"left out, since it shows an answer; set it apart by --result: {words(result.title)}")
    return [*blocks[:titled], Paragraph((_INSTRUCTIONS,)), *blocks[titled:]]


def _forms(report: ModelReport) -> list[str]:
    """How the families that have several forms are written."""
    factors = (factor for x in report.results if isinstance(x, Result) for factor in x.factors)
    parts = (*report.model.statements, *factors)
    laws = dict.fromkeys(LAWS.get(x.distribution.family.name) for x in parts if x.distribution)
    return [law.title(law.forms[0]) for law in laws if law and law.forms[1:]]


def _failed(report: ModelReport, key: Worksheet) -> Result | None:
    """The first whose key is not proved. Those after it may fail only through it."""
    text = markdown.render(list(key.report(report)))
    starts = [k for k, line in enumerate(text.split("\n"), 1) if line.startswith("## ")]
    findings = check_text(text, repairs=False).findings if key.results else ()
    lines = (x.line for x in findings if x.verdict not in ("proved", "definition"))
    return next((key.results[bisect(starts, line) - 1] for line in lines if line > starts[0]), None)


@dataclass
class Worksheet(Outline):
    """A result that has failed once has its parameters written out, and one that has failed twice
    is left out. `results` are those that have been set, and `telling` those that would give an
    earlier answer away."""

    is_key: bool = False
    failures: Counter[Result] = field(default_factory=Counter)
    results: list[Result] = field(default_factory=list, init=False)
    telling: list[Result] = field(default_factory=list, init=False)
    _answers: list[Term] = field(default_factory=list, init=False)
    _unnamed: set[Term] = field(default_factory=set, init=False)
    _named: set[Term] = field(default_factory=set, init=False)  # the densities that are shown

    def _results(self, report: ModelReport, titled: bool, is_main: bool) -> Iterator[Block]:
        if forms := _forms(report):
            yield Declarations(tuple(f"convention {x}" for x in forms))
            yield Paragraph(("Write the families as ", *listing([(x,) for x in forms]), "."))
        is_secret = False  # whether a posterior was set without names for its parameters
        for result, ways in selection.worked(report.results, self.method):
            if not isinstance(result, Result):
                continue
            if is_secret and result.kind in ("marginal", "predictive", "evidence"):
                self.telling.append(result)
                continue
            asked, failures = self._parameters(result, report.model), self.failures[result]
            if failures:
                self._unnamed.update(asked)
            # A second way to a law would show the lines of the first.
            is_again = selection.joint_of(result, report.results) and not self.method
            chains = [x for way in ways[: not is_again] for x in way.chains if not x.is_aside]
            if failures <= bool(asked) and any(x.task for chain in chains for x in chain.steps):
                self.results.append(result)
                is_posterior = result.kind in ("conditional", "joint")
                is_secret |= is_posterior and bool(failures or not asked)
                if titled:
                    yield Heading(2, sentence(result.title))
                yield from self._exercise(result, chains, () if failures else asked)

    def _new_in_laws(self, result: Result) -> list[Defined]:
        """The new symbols that are visible in the parameters of its laws."""
        shown = [part for _, law in laws_of(result) for x in law.arguments for part in written(x)]
        return [x for x in self._new(shown) if x in shown]

    def _parameters(self, result: Result, model: Model) -> list[Defined]:
        """Those that are new and that the student is to find."""
        conditioned = definitions(*(fact.difference for fact in result.conditions))
        new = self._new_in_laws(result)
        own = (x for x in new if x.name not in self._meanings and x not in self._unnamed)
        return [x for x in own if not (_is_of_data(x, model) or x in conditioned)]

    def _exercise(
        self, result: Result, chains: Sequence[Chain], asked: Sequence[Defined]
    ) -> Iterator[Block]:
        if asked:
            self._meet(asked)
            self._named.update(factor.density for factor in result.factors)
            yield Paragraph(("You will find that",))
            yield stated(result)
            yield from self._define(self._new_in_laws(result))
        tasks = [k for k, chain in enumerate(chains) if any(x.task for x in chain.steps)]
        for chain in chains[: tasks[-1] + 1]:  # what follows would only restate the answers
            plain = replace(chain, steps=tuple(map(self._plain, chain.steps)))
            given = {*written(plain.head), *written(plain.steps[0].term)}
            if not any(x in given and length(x) > _SHORT for x in self._answers):
                yield from self._gaps(plain, asked)
        unknowns = tuple(variable_of(factor.point) for factor in result.factors)
        lines = (definitions(step.term) for chain in chains for step in chain.steps)
        met = [x for line in lines for x in asked if x in line]
        asked = [*dict.fromkeys((*met, *asked))]
        for k, symbol in enumerate(asked):
            let = self._let(self._new([symbol.value]))
            later = listing([(x,) for x in asked[k + 1 :]])
            reason = (*let, "Read off the formula", *((", without ", *later) if later else ()))
            task = Task("rewrite", without=(*unknowns, *asked[k:]))
            yield from self._box(symbol, "=", symbol.value, reason, task)
        if result.conditions:
            facts = listing([(fact,) for fact in result.conditions])
            yield Paragraph(("All this holds provided that ", *facts, "."))

    def _plain(self, step: Step) -> Step:
        """The step with formulas in the place of the parameters that have no name here."""
        reason = step.reason
        if any(x in self._unnamed for x in reason if isinstance(x, Term)):
            reason = tuple(takewhile(lambda x: x != " about " and x not in self._unnamed, reason))
        return replace(step, term=_unfolded(step.term, self._unnamed), reason=reason)

    def _gaps(self, chain: Chain, asked: Sequence[Defined]) -> Iterator[Block]:
        """A step that can't be marked has no line, and its reason joins the next."""
        if isinstance(chain.head, Defined) and chain.head.value is chain.steps[0].term:
            self._meet([chain.head])
        chain = _without_telling(chain, asked)
        yield from self._declared(chain)
        last, has_box, is_scaled = chain.head, False, False
        unmet, reasons = list(asked), list[Prose]()
        for k, step in enumerate(chain.steps):
            reasons += filter(None, [tuple(x for x in reason_of(chain, k) if x != SEE_BELOW)])
            is_scaled |= step.relation == "∝"
            unmet = [x for x in unmet if x not in definitions(step.term)]
            task = step.task and replace(step.task, without=(*step.task.without, *unmet))
            if task and (not task.is_done(step.term) or (k and task.is_done(last))):
                task = None
            if task and task.name == "name the law" and self._is_shown(step.term):
                task = None
            if k and not task and (has_box or step is not chain.steps[-1]):
                continue
            let = self._let(self._new([step.term] if k else [step.term, chain.head]))
            reason = (*let, *(x for each in reasons for x in (*sentence(each, "."), " ")))[:-1]
            left, relation = None if k else chain.head, "∝" if is_scaled else "="
            if task:
                has_box = True
                yield from self._box(left, relation, step.term, reason, task)
            else:
                yield Steps((Row(left, relation, step.term, _led(reason)),))
                is_scaled = False
            last, reasons = step.term, []

    def _is_shown(self, line: Term) -> bool:
        densities = {x for x in written(line) if isinstance(x, Density)}
        return bool(densities) and densities <= self._named

    def _box(
        self, left: Term | None, relation: str, answer: Term, reason: Prose, task: Task
    ) -> Iterator[Block]:
        self._answers.append(answer)
        clauses = (("in", task.variables), ("without", task.without))
        said = (f" {word} {', '.join(map(latex, xs))}" for word, xs in clauses if xs)
        is_allowed = replace(task, keeps_integral=False).allows_integral
        under = "" if is_allowed or Task("integrate").is_done(answer) else " under the integral"
        yield Declarations((f"box {task.name}{under}{''.join(said)}",))
        reason = (f"Box {len(self._answers)}. ", *_led(reason))
        yield Steps((Row(left, relation, answer if self.is_key else BLANK, reason),))


def _unfolded(term: Term, symbols: Container[Term]) -> Term:
    return transform(term, lambda x: x.value if isinstance(x, Defined) and x in symbols else x)


def _without_telling(chain: Chain, asked: Sequence[Defined]) -> Chain:
    """The chain less the steps whose symbols are defined by a part of an earlier answer."""
    steps, is_skipping = list[Step](), False
    for step in chain.steps:
        answers = {part for x in steps[1:] if x.task for part in written(x.term)}
        hidden = answers.difference(written(chain.steps[0].term))
        known = [*definitions(*(x.term for x in steps)), *asked]
        if any(x.value in hidden and x not in known for x in definitions(step.term)):
            is_skipping = True
        elif is_skipping:
            task = step.task and replace(step.task, without=step.task.without[:1])
            steps.append(replace(step, relation="∝", reason=("work out the integral",), task=task))
            is_skipping = False
        else:
            steps.append(step)
    return replace(chain, steps=tuple(steps))


def _is_of_data(symbol: Defined, model: Model) -> bool:
    """Whether it is a statistic that has nothing of the prior in it."""
    priors = (model.statement(x).density for x in model.latent)
    fixed = {x for prior in priors for x in prior.free if x.domain != "natural"}
    return is_statistic(symbol) and fixed.difference(model.latent).isdisjoint(symbol.free)


def _led(reason: Prose) -> Prose:
    """The reason, with a colon that leads to its line."""
    return sentence(reason[:-1] if reason[-1:] == (".",) else reason, ":")
