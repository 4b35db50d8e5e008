"""A box of an exercise is right if its line is true and does what its reason asks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derive.bayes.tasks import TASKS, Task
from derive.check.elaborate.claims import less_constant, subjects_of
from derive.check.elaborate.reader import Reader
from derive.check.errors import UNREAD
from derive.check.notation.names import SIM, has_density, has_mean, variable_name
from derive.check.outcome import Outcome
from derive.check.page import Page, Place
from derive.check.page.approximations import q_call
from derive.check.readings import reader_for
from derive.syntax import spell
from derive.syntax import tree as t
from derive.terms import (
    INTEGERS,
    At,
    Integral,
    Number,
    Term,
    Times,
    Var,
    multiply,
    substitute,
    subterms,
    transform,
)


def misstated(page: Page, place: Place, box: t.BoxLine) -> Outcome | None:
    """What is wrong with the `box` line itself."""
    names = {key for x in page.places[place.section :] for key in x.mentioned}
    strange = [
        x
        for x in (*box.variables, *box.without)
        if not all(key in names or place.scope.declares(key) for key in place.mentions(x))
    ]
    if box.task not in TASKS:
        message = f'"{box.task}" is no task; the tasks are {", ".join(TASKS)}'
    elif TASKS[box.task].needs_variables and not box.variables:
        message = f"`box {box.task}` needs its variables, as in `box {box.task} in x`"
    elif strange:
        message = f"the box names {spell(strange[0])}, which is not on the sheet"
    else:
        return None
    return Outcome("malformed", message, box="undecided")


def marked(page: Page, place: Place, link: t.Link, answer: t.Node, found: Outcome) -> Outcome:
    """`found` says whether the answer is true. Nothing that is said gives the right one away."""
    if found.verdict == "definition" or _is_open(place, found):
        return Outcome("unchecked", "nothing on the sheet settles it", box="undecided")
    if found.is_faulty:
        giver, is_telling, _ = found.message.partition(" gives ")
        message = f"this is not what {giver} gives" if is_telling else found.message
        return replace(found, message=message, repair=None, box="wrong")
    if not found.holds:
        return replace(found, box="undecided")
    reader = replace(reader_for(page, place), point=subjects_of(place.head))
    try:
        fault = _shortfall(reader, link, answer)
    except UNREAD as error:
        return Outcome("unchecked", f"it is true, but its form was not read: {error}")
    if fault:
        message = f"it is true, but makes no progress: {fault}"
        return Outcome("unchecked", message, box="no progress")
    return replace(found, box="right" if found.verdict == "proved" else "undecided")


def _is_open(place: Place, found: Outcome) -> bool:
    """Whether it was refuted as an identity, though it gives a value to a free symbol."""
    if not (found.verdict == "refuted" and found.claim and variable_name(place.head)):
        return False
    left = found.claim.left
    symbol = left.base if isinstance(left, At) else left
    equations = (x.difference for x in found.claim.facts if x.relation == "=")
    return isinstance(symbol, Var) and not any(x.depends_on(symbol) for x in equations)


def _shortfall(reader: Reader, link: t.Link, answer: t.Node) -> str | None:
    assert link.box
    is_formal = link.box.task not in ("rewrite", "write out")  # the form alone shows the work
    others = list(_other_lines(reader, link, with_answers=not is_formal))
    if answer in others:
        return "it repeats another line"
    if link.sign == SIM:
        return None
    is_plain = link.box.task == t.BoxLine.task and not (link.box.variables or link.box.without)
    is_abstract = is_plain and any(has_density(x) or has_mean(x) for x in others[1:])
    is_averaged = q_call(reader.place.head) is not None  # its means are known quantities
    if (has_density(answer) or (has_mean(answer) and not is_averaged)) and not is_abstract:
        return "it has a density or a mean that is still to be worked out"
    line = reader.member(less_constant(reader, answer))
    for other in (x for x in others if not (has_density(x) or has_mean(x))):
        with suppress(*UNREAD):
            if _outline(reader.term(less_constant(reader, other))) is _outline(line):
                return "it repeats another line"
    if is_plain:
        return None
    place = reader.place
    given = (x for x in reader.page.places[place.section : place.position] if not x.has_box)
    met = {*place.mentions(place.head), *(key for x in given for key in x.mentioned)}
    met.update(key for x in (*others, *link.box.variables) for key in place.mentions(x))
    new = {*place.mentions(answer)} - met
    if strange := [x for x in line.free if x.name in new and x.domain not in INTEGERS]:
        return f"{strange[0]} is in no line that is given"
    variables, without = (
        tuple(map(reader.term, x)) for x in (link.box.variables, link.box.without)
    )
    return Task(link.box.task, variables, without, link.box.keeps_integral).fault(line)


def _outline(line: Term) -> Term:
    """The line with one name for what each integral runs over, and no number before an integral."""

    def plain(part: Term) -> Term:
        if isinstance(part, Integral):
            name = f"#{sum(isinstance(x, Integral) for x in subterms(part))}"
            old, new = part.variable, part.variable.renamed(name)
            return part.func(*(substitute(x, {old: new}) for x in part.args))
        if isinstance(part, Times) and any(isinstance(x, Integral) for x in part.args):
            return multiply(*(x for x in part.args if not isinstance(x, Number)))
        return part

    return transform(line, plain)


def _other_lines(reader: Reader, link: t.Link, with_answers: bool) -> Iterator[t.Node]:
    """The head of the chain, every line that is given, and perhaps the answers before this one."""
    place, is_before = reader.place, with_answers
    yield place.head
    for other in reader.page.places[place.passage :]:
        if other.passage != place.passage:
            return
        if other.head is place.head:
            for own, member in zip(other.links, other.members[1:], strict=True):
                is_before &= own is not link
                if is_before or not own.box:
                    yield member
