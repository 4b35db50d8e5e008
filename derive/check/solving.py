"""The outcomes of equations that are set up and then solved, step by step.

The page's own solution is put into each equation of the run. Where it stops solving them, or
starts to, is the slip.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from derive import algebra
from derive.check import cues
from derive.check.assumptions import NO_CLAIM, Assumption, Support, Weight
from derive.check.elaborate.claims import Equality
from derive.check.elaborate.reader import Reader
from derive.check.errors import NotRead
from derive.check.notation.names import hatted, is_like, is_zero
from derive.check.outcome import Outcome
from derive.check.page import Page
from derive.check.page.runs import Run, RunStep, is_concluded, is_next, own_variables, stationary_in
from derive.check.verdict import judge
from derive.syntax import tree as t
from derive.terms import ZERO, Derivative, Index, Number
from derive.terms.claim import Claim
from derive.terms.isolate import quantities

_ESTIMATES = Assumption("the others at their estimates", "estimates", Support.DEFAULT)


def _relation(equation: RunStep) -> Equality:
    return Equality(equation.members[0], "=", equation.members[1])


def _unsolved(run: Run, reader: Reader, k: int = 0) -> Claim:
    """An equation of the run, with the unknown free."""
    reader.notes.solving.update(x.link for x in run.equations)
    for node in run.unknown:
        reader = reader.under(node)[0]
    return _relation(run.equations[k])(reader)


@dataclass(frozen=True)
class Solved:
    """An equation, with the unknown at the value that the run ends on."""

    left: t.Node
    sign: str
    right: t.Node
    run: Run

    def __call__(self, reader: Reader) -> Claim:
        first, notes, last = _unsolved(self.run, reader), reader.notes, self.run.equations[-1]
        names = [x.name for x in quantities(first.left, first.right)]
        own = {reader.key(node) for node in self.run.unknown}
        plain = reader.place.mentions(t.Juxtaposition((self.left, self.right)))
        notes.explained.update(x.name for x in first.free if isinstance(x, Index))
        notes.explained.update(names, (x for x in plain if hatted(x) in own))  # a hat is left off
        estimated = [x for x in names if x not in own and reader.definitions(hatted(x))]
        if estimated and notes.choose(_ESTIMATES):
            reader = reader.binding({x: reader.whole(hatted(x)) for x in estimated})
        value = reader.member(last.members[1], last.place)
        if r"\lambda" in {*names} - own - {x.name for x in value.free}:
            notes.doubt("λ may be a multiplier that has been solved for", Weight.TOTAL)
        typed = reader.scope.typed(reader.key(self.run.unknown[0]) or "")
        if (
            typed
            and typed.line.kind == "positive"
            and isinstance(value, Number)
            and value.value < 0
        ):
            notes.doubt("the solution is negative, and its symbol is not", Weight.BLIND)
        lead = self.run.equations[0].place.wording.lead
        for word in cues.PREPARED.findall(lead)[:1]:
            notes.doubt(f'it may rest on what the text says ("{word}")', Weight.TOTAL)
        for node in self.run.unknown:
            reader = reader.holding(node, value)
        notes.settles.update(filter(None, own), plain)
        return Equality(self.left, self.sign, self.right)(reader)


def solve(page: Page, run: Run, doubted: bool) -> dict[t.Link, Outcome]:
    """Nothing if it is no run after all. `doubted` says that the derivative has just been found
    wrong, which is alarm enough."""
    first, variables = run.equations[0], run.variables
    identity = judge(page, first.place, partial(_unsolved, run), NO_CLAIM)
    if identity.holds or identity.verdict == "malformed" or _has_no_unknown(page, run, identity):
        return {}
    setup = Outcome(
        "definition", "sets a derivative to zero" if variables else "sets up an equation"
    )
    if not run.unknown:
        open_ = Outcome(
            "unchecked", f"it may follow from line {first.line}, but no solution is given"
        )
        return {
            x.link: _follows(page, run, k, open_) if k else setup
            for k, x in enumerate(run.equations)
        }
    *equations, solution = run.equations
    results = [
        judge(page, x.place, Solved(x.members[0], "=", x.members[1], run)) for x in equations
    ]
    is_near = solution.place.formula is first.place.formula or cues.SOLVING.search(
        solution.place.wording.lead
    )
    is_row = solution.place.formula is first.place.formula and solution.line > first.line
    is_led = (is_near and is_concluded(solution.place)) or is_next(solution.place) or is_row
    if not (variables or results[0].holds or (is_led and results[0].verdict == "refuted")):
        return {}
    outcomes = {first.link: setup}
    is_system = len(set(variables)) > 1 or sum(bool(own_variables(x.place)) for x in equations) > 1
    is_system |= any(
        a.line == b.line and b.place.formula is a.place.formula and not b.place.statement.lead
        for a, b in pairwise(equations)
    )
    for k, outcome in enumerate(_blamed(run, results), 1):
        equation = run.equations[k]
        if equation is not solution and stationary_in(page.places, equation.place) and is_system:
            outcome = setup if own_variables(equation.place) or not outcome.holds else outcome
        elif outcome.verdict == "refuted" and (doubted or is_system):
            outcome = Outcome("unchecked", f"it does not follow from line {first.line} alone")
        elif equation is not solution:
            outcome = _follows(page, run, k, outcome)
        elif outcome.holds and (other := _other_extreme(page, run)):
            outcome = Outcome("unchecked", f"it solves line {first.line}, but is a {other}")
        is_own = k < len(results) and results[k].is_faulty
        outcomes[equation.link] = outcome if is_own else replace(outcome, reading=None, repair=None)
    return outcomes


def _other_extreme(page: Page, run: Run) -> str | None:
    """What the solution is, if the text calls it a maximum and it is a minimum, or the reverse."""
    first, solution = run.equations[0], run.equations[-1]
    said = cues.EXTREME.search(solution.place.wording.lead)
    if not (said and len({*run.variables}) == 1 and own_variables(first.place)):
        return None

    def claim(reader: Reader) -> Claim:
        inner, x = reader.under(run.variables[0])
        slope = inner.term(next(side for side in first.members if not is_zero(side)))
        if not (x.is_scalar and slope.is_scalar):
            raise NotRead("its curvature is a matrix")
        at = reader.member(solution.members[1], solution.place)
        return Claim(Derivative(slope, x, at) * (1 if said[1] else -1), ">", ZERO)

    is_other = judge(page, first.place, claim, NO_CLAIM).holds
    return ("minimum" if said[1] else "maximum") if is_other else None


def _has_no_unknown(page: Page, run: Run, identity: Outcome) -> bool:
    """Whether a derivative that stands alone is free of its variable, so nothing solves it."""
    place = run.equations[0].place
    if identity.claim and page.definitions.is_question(place) and run.variables:
        with suppress(algebra.OutOfReach):
            gap = algebra.simplify(identity.claim.left - identity.claim.right).value
            return not any(is_like(x.name, place.keys(run.variables)) for x in gap.free)
    return False


def _blamed(run: Run, results: Sequence[Outcome]) -> Iterator[Outcome]:
    """The outcome of each equation after the first, given whether the solution fits each."""
    equations, first = run.equations, results[0]
    where = f"the solution of line {equations[-1].line}"
    fits = next((k for k, result in enumerate(results) if result.holds), len(results))
    for k in range(1, len(equations)):
        before, line = results[k - 1], equations[k - 1].line
        if k == fits and before.verdict == first.verdict == "refuted":
            yield before.saying(f"this does not follow: {where} does not solve line {line}")
        elif k < fits or (k == fits == len(results)):
            known = results[min(k, len(results) - 1)]
            yield Outcome("unchecked", f"{where} is wrong") if known.verdict == "refuted" else known
        elif k == len(results) and first.fails and not first.is_faulty:
            yield first.noting(f"that is line {equations[0].line}, at this solution")
        elif k == len(results):
            yield results[fits].saying(f"this solves line {equations[fits].line}")
        elif results[k].holds:
            yield results[k].saying(f"it holds at {where}")
        elif before.verdict == results[k].verdict == "refuted":
            yield Outcome("unchecked", f"it carries on the fault of line {line}")
        else:
            yield results[k].noting(f"at {where}")


def _follows(page: Page, run: Run, k: int, outcome: Outcome) -> Outcome:
    """An undecided equation may be the one before it, times something that has no unknown in it."""

    def claim(sign: int, reader: Reader) -> Claim:
        sides = [
            x.left - x.right for x in (_unsolved(run, reader, k - 1), _unsolved(run, reader, k))
        ]
        own = reader.place.keys(run.unknown or run.variables)
        unknowns = tuple(x for x in quantities(*sides) if is_like(x.name.removesuffix("^2"), own))
        if not (unknowns and all(side.is_scalar for side in sides)):
            raise NotRead("the equations are not of scalars")
        return Claim(sign * sides[0], "propto", sides[1], variables=unknowns)

    for sign in (1, -1) if outcome.verdict == "unchecked" else ():
        if (found := judge(page, run.equations[k].place, partial(claim, sign), NO_CLAIM)).holds:
            return found.saying(f"it is a multiple of line {run.equations[k - 1].line}")
    return outcome
