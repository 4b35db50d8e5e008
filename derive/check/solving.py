"""Equations that are set up and then solved, step by step.

The page's own solution is put into each equation of the run. Where it stops solving them, or
starts to, is the slip.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from derive.check.context import Context
from derive.check.judge import Outcome, judge
from derive.check.links import Step
from derive.check.names import is_hatted, is_zero, name_of, names_in, variable_name
from derive.check.page import Place
from derive.check.reader import Reader
from derive.refute import Claim
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms.printing.names import unicode

LONGEST_RUN = 16
_THUS = re.compile(
    r"arrow|implies|iff|therefore|\b(so|thus|hence|gives?|yields?|solv\w+|get|obtain)\b|得|所以|因此|故",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Equation:
    place: Place
    k: int

    @property
    def link(self) -> t.Link:
        return self.place.links[self.k]

    @property
    def step(self) -> Step:
        return Step(self.place.members[self.k], "=", self.place.members[self.k + 1])


@dataclass(frozen=True)
class Solved:
    """An equation with the unknowns at the value that the last statement of the run gives."""

    left: t.Node
    sign: str
    right: t.Node
    unknowns: tuple[t.Node, ...]
    solution: Equation
    first: Equation

    def __call__(self, reader: Reader) -> Claim:
        free = reader
        for node in self.unknowns:
            free = free.holding(node, free.under(node)[1])
        first = self.first.step(free)
        reader.trail.explained |= {x.name for x in (*first.left.free, *first.right.free)}
        value = reader.member(self.solution.step.right)
        inner = reader
        for node in self.unknowns:
            inner = inner.holding(node, value)
        return Step(self.left, "=", self.right)(inner)


def differentiates(node: t.Node) -> list[t.Node]:
    """The variables that the node differentiates in; a prime after a bracket names its argument."""
    found: list[t.Node] = []
    for part in node.walk():
        match part:
            case t.Derivative(_, variables):
                found += variables or [part]
            case t.Product((t.Prime(), t.Bracket(_, x))) | t.Product(
                (t.Symbol(), t.Prime(t.Bracket(_, x)))
            ):
                found += [x] if variable_name(x) else []
    return found


def _stationary(context: Context, place: Place) -> tuple[int, list[t.Node]] | None:
    """The link that sets a derivative to zero, and the variables of the derivative."""
    ends = [k for k in (len(place.links) - 1, 0) if place.links and place.links[k].sign == "="]
    k = next((k for k in ends if any(map(is_zero, place.members[k : k + 2]))), None)
    if k is None:
        return None
    if variables := [x for member in (place.head, *place.members) for x in differentiates(member)]:
        return k, variables
    before = context.page.places[max(place.section, place.position - 4) : place.position]
    variables = [x for other in before if other.links for x in differentiates(other.head)]
    return (
        (k, variables)
        if variables and len(place.links) == 1 and not variable_name(place.head)
        else None
    )


def _is_like(name: str, unknowns: list[str]) -> bool:
    return any(name == key or is_hatted(name, key) or is_hatted(key, name) for key in unknowns)


def solve(
    context: Context, place: Place, doubted: bool
) -> dict[t.Link, tuple[Outcome, Solved | None]]:
    """The outcomes of the run that starts at the place, if one does.

    `doubted` says that the derivative has just been found wrong, which is alarm enough.
    """
    if stationary := _stationary(context, place):
        k, variables = stationary
    elif len(place.links) == 1 and place.links[0].sign == "=" and not variable_name(place.head):
        k, variables = 0, []
    else:
        return {}
    first = Equation(place, k)
    run, unknowns = _run(context, first, context.page.keys(tuple(variables), place))
    if (not stationary and not unknowns) or (
        place.links[k] in context.definitions.by_link and not unknowns
    ):
        return {}
    setup = Outcome(
        "definition", "sets a derivative to zero" if stationary else "sets up an equation to solve"
    )

    def free(reader: Reader) -> Claim:
        for node in unknowns:
            reader = reader.holding(node, reader.under(node)[1])
        return first.step(reader)

    identity = judge(context, place, free)
    if identity.holds or identity.verdict == "malformed":
        return {}
    if not unknowns:
        if not any(map(differentiates, (place.head, *place.members))):
            return {}
        context.hypotheses.append(place)
        unsolved = Outcome(
            "unchecked", f"it may follow from line {place.line}, but no solution is given"
        )
        return {first.link: (setup, None)} | {x.link: (unsolved, None) for x in run[1:]}
    *equations, solution = run
    builds = [Solved(x.step.left, "=", x.step.right, unknowns, solution, first) for x in equations]
    results = [judge(context, x.place, build) for x, build in zip(equations, builds, strict=True)]
    is_led = bool(_THUS.search(solution.place.lead)) and solution.place.formula is place.formula
    if not stationary and not results[0].holds and not (is_led and results[0].verdict == "refuted"):
        return {}
    several = sum(
        bool(_stationary(context, x.place))
        and x.step.left != first.step.left
        and bool(differentiates(x.place.head) or len(set(variables)) > 1)
        for x in equations[1:]
    )
    shown = unicode(spell(solution.step.left))
    outcomes: dict[t.Link, tuple[Outcome, Solved | None]] = {first.link: (setup, None)}
    lost = results[0].verdict == "refuted"
    last = first if results[0].holds else None
    for before, equation, result, build in zip(
        run, run[1:], [*results[1:], None], [*builds[1:], None], strict=False
    ):
        failing = results[run.index(before)]
        if (
            any(map(differentiates, equation.place.members))
            and _stationary(context, equation.place)
            and result
        ):
            outcome = setup
        elif lost and (result is None or result.holds):
            outcome = (
                replace(
                    failing,
                    message=f"this does not follow: the {shown} that it gives does not solve line {before.link.span.line}",
                )
                if failing.verdict == "refuted"
                else Outcome("unchecked", failing.message)
            )
            lost, build = False, None
        elif result is None:
            solved = results[run.index(last)] if last else results[-1]
            outcome = (
                replace(
                    solved,
                    message=f"this {shown} solves the equation of line {last.link.span.line}",
                )
                if last
                else replace(solved, verdict="unchecked", counterexample=None)
            )
        elif result.holds:
            outcome = replace(
                result, message=f"it holds at the {shown} of line {solution.link.span.line}"
            )
        elif lost:
            outcome = Outcome(
                "unchecked",
                f"the {shown} of line {solution.link.span.line} is wrong, and nothing else solves this",
            )
        else:
            outcome = (
                result.noting(
                    f"at the {shown} of line {solution.link.span.line}, which solves line {first.link.span.line}"
                )
                if result.verdict == "refuted"
                else result
            )
        if outcome.verdict == "refuted" and (doubted or several):
            outcome = Outcome("unchecked", "it does not follow from the first equation alone")
        last = last or (equation if result and result.holds else None)
        outcomes[equation.link] = outcome, build
    return outcomes


def _run(
    context: Context, first: Equation, keys: list[str]
) -> tuple[list[Equation], tuple[t.Node, ...]]:
    """The equations from the first to the solution, and the ways that the unknown is written."""
    page, start = context.page, first.place
    held = [(node, page.key(name, start)) for x in start.members for node, name in names_in(x)]
    run = [first]
    for place in page.places[start.position + 1 : start.position + LONGEST_RUN]:
        if place.formula is None or place.topic != start.topic:
            break
        if not place.links or place.range:
            continue
        if place.links[0].sign != "=" or place.statement.continues:
            break
        head = next(iter(page.keys(place.members[:1], place)), None)
        mentions = [key for member in place.members[:2] for key in page.mentions(member, place)]
        unknowns = keys or [key for _, key in held]
        entry = context.definitions.by_link.get(place.links[0])
        is_next = len(run) == 1 and place.formula is start.formula and bool(keys)
        if head and not any(_is_like(key, [head]) for key in mentions[1:]):
            is_explained = entry is not None and entry.start < place.position
            is_adjacent = place.formula is run[-1].place.formula or _THUS.search(place.lead)
            if (_is_like(head, unknowns) and (keys or (is_adjacent and not is_explained))) or (
                is_next and head not in [key for _, key in held]
            ):
                target = place.members[0]
                own = head if _is_like(head, unknowns) else keys[0]
                forms = [node for node, key in held if _is_like(key, [own])]
                forms = [
                    node for node in forms if any(node == x for x in _outside_derivatives(start))
                ] or forms
                like = [
                    t.Power(node, target.exponent)
                    if isinstance(target, t.Power) and not name_of(target)
                    else node
                    for node in forms
                ]
                return [*run, Equation(place, 0)], tuple(dict.fromkeys([target, *like]))
        if not any(_is_like(key, unknowns) for key in mentions) or (
            entry and head and not _is_like(head, unknowns)
        ):
            if place.formula.display:
                break
        elif not keys and place.formula is not start.formula and not _THUS.search(place.lead):
            break
        else:
            stationary = _stationary(context, place)
            run.append(Equation(place, stationary[0] if stationary else 0))
    return run, ()


def _outside_derivatives(place: Place) -> list[t.Node]:
    """The names in the statement, less those that only say what a derivative is in."""

    def bare(node: t.Node) -> t.Node:
        return bare(node.body) if isinstance(node, t.Derivative) else node.map(bare)

    return [node for member in place.members for node, _ in names_in(bare(member))]
