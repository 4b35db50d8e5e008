"""Laws that a page states in words, put into symbols.

"Let X be Poisson with mean λ" becomes "Let X ~ Poisson(mean = λ) with mean λ". The words that were
understood are gone, so the page is then read as if its author had written the formula.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from derive.bayes.notation import SPELLED, WrittenLaw
from derive.check import cues
from derive.check.notation.laws import written
from derive.check.notation.names import (
    ORDERS,
    SIM,
    call_of,
    callee,
    conditioned,
    density_of,
    is_greek,
    is_listing,
    items,
    listed,
    name_of,
    sides_of,
    variable_name,
)
from derive.check.notation.rewriting import called, given, lone_in, series, stating
from derive.check.notation.spelling import is_summary, word
from derive.check.page import grammar
from derive.check.page.approximations import is_q
from derive.syntax import spell
from derive.syntax import tree as t

DESCRIBED = "described"  # the note of a law whose parameters were named, which shows no notation
MOMENT = "moment"  # that of a mean or a variance that was given in words
NEAR = 12  # formulas
Stated = tuple[int, tuple[t.Calculation, ...]]  # the formula that is to hold some statements


def with_worded_laws(document: t.Document) -> t.Document:
    formulas = list(document.formulas)
    if not formulas:
        return document
    gaps = [cues.SLOT.sub(" ", x) for x in (*(x.before for x in formulas), formulas[-1].after)]
    slots = [f"⟪{k}⟫" if x.display else f"⟦{k}⟧" for k, x in enumerate(formulas)]
    text = "".join(gap + slot for gap, slot in zip(gaps, [*slots, ""], strict=True))
    pieces, done = list[str](), 0
    for start, end, said in grammar.phrases(text):
        if start >= done and (found := _Phrase(formulas, said).stated()):
            host, statements = found
            formulas[host] = replace(formulas[host], statements=statements)
            pieces += text[done:start], grammar.restated(said, slots[host])
            done = end
    if not pieces:
        return document
    parts, kept = cues.SLOT.split("".join([*pieces, text[done:]])), {}
    for before, k, after in zip(parts[::2], map(int, parts[1::2]), parts[2::2], strict=False):
        old = formulas[k]
        kept[old.span] = replace(
            old, before=before, after=old.after if after == gaps[k + 1] else after
        )
    new = iter(kept.values())
    own = (x for x in document.items if not isinstance(x, t.Formula) or x.span in kept)
    return replace(document, items=tuple(next(new) if isinstance(x, t.Formula) else x for x in own))


class _Phrase:
    def __init__(self, formulas: Sequence[t.Formula], said: Mapping[str, str]) -> None:
        self.formulas, self.said = formulas, said
        self.subjects = grammar.slots(said["subjects"])
        self.host = [*grammar.slots(said["formula"]), *self.subjects, None][0]

    def stated(self) -> Stated | None:
        if self.host is None or not self.formulas[self.host].statements:
            return None
        at = self.formulas[self.host].statements[0]
        law, note = self._law()
        if not law and (self.said["moments"] or self._is_by_moments()):
            return (self.host, found) if (found := tuple(self._moments(at))) else None
        if not (law and (left := self._left(law))):
            return None
        *chain, last = left.members
        call = call_of(last)
        is_factor = self.said["kind"] == "factor" or (call and is_q(call.head))
        if is_factor and not call:
            last = called(t.Symbol("q"), last)
        if not self.said["formula"]:
            law = replace(law, span=at.span)
        link = t.Link("=" if is_factor else SIM, at.span, note)
        members = *chain, replace(last, span=at.span), law
        rivals = ((),) * len(members)
        return self.host, (t.Calculation(members, (*left.links, link), at.lead, rivals=rivals),)

    def _is_by_moments(self) -> bool:
        """Whether a family with no such form is given by its moments, which then still hold."""
        said, law = self.said, SPELLED.get(grammar.family(self.said["family"]))
        is_plain = not (said["given"] or said["whose"] or said["kind"] == "factor")
        return bool(law and self.subjects and is_plain and not _is_of_a_normal(law))

    def _left(self, law: t.Node) -> t.Calculation | None:
        """What the law is of, with its conditions, and with the list that it names if it does."""
        own = [x for k in self.subjects for x in self.formulas[k].statements]
        if len(own) != len(self.subjects):
            return None
        is_open = own and [x.sign for x in own[-1].links] == [SIM] and _is_missing(own[-1])
        if bool(is_open) != bool(self.said["open"]):
            return None
        if len(own) == 1 and [x.sign for x in own[0].links] == ["="]:
            return own[0] if is_listing(own[0].members[1]) and not self.said["posterior"] else None
        if any(x.links for x in own[: len(own) - bool(is_open)]):
            return None
        heads = [x.members[0] for x in own] or self._updated(law)
        if len(heads) == 1 and (call := call_of(heads[0])) and is_q(call.head):
            return t.Calculation((heads[0],), ())
        sides = [conditioned(call.bracket.body if (call := call_of(x)) else x) for x in heads]
        subjects = [x for left, _ in sides for x in left]
        conditions = [_condition(self.formulas[k]) for k in grammar.slots(self.said["given"])]
        is_plain = all(variable_name(x) or x == t.Dots() for x in subjects)
        if not subjects or not all(conditions) or any(map(_is_no_subject, heads)):
            return None
        if grammar.names_a_law(self.said) and not all(map(density_of, heads)):
            return None
        if (heads[1:] and not is_plain) or (subjects[1:] and not self._is_each(subjects)):
            return None
        known = [x for each in conditions if each for x in items(each)]
        known += (x for _, right in sides for x in right)
        if self.said["posterior"] and all(map(is_greek, known)):
            known += self._data(subjects)
        return t.Calculation((given(series(subjects), *known),), ())

    def _is_each(self, subjects: Sequence[t.Node]) -> bool:
        """Whether several variables have the law one by one, and independently."""
        is_said = grammar.is_independent(self.said) or "prior" in self.said["kind"]
        return bool(is_said or t.Dots() in subjects) and not self.said["posterior"]

    def _updated(self, law: t.Node) -> list[t.Node]:
        """The one parameter that "the posterior" is of, which has a prior of that family."""
        assert self.host is not None
        own, found = written(law, drawn=True), dict[t.Node, bool]()
        for formula in self.formulas[max(0, self.host - 3 * NEAR) : self.host]:
            found = {} if formula.heading is not None else found
            for x in (x for x in formula.statements if [y.sign for y in x.links] == [SIM]):
                prior = written(x.members[1], drawn=True)
                for subject in filter(is_greek, sides_of(x.members[0])[0]):
                    found[subject] = bool(own and prior and prior.law is own.law)
        is_over = self.formulas[self.host].heading is not None
        return [*found] if len(found) == 1 and all(found.values()) and not is_over else []

    def _data(self, subjects: Sequence[t.Node]) -> Sequence[t.Node]:
        """What a posterior is given: what the next formula about it is, or else "data"."""
        assert self.host is not None
        later = self.formulas[self.host + 1 : self.host + NEAR]
        for head in (x.members[0] for formula in later for x in formula.statements):
            call = call_of(head)
            left, right = sides_of(call.bracket.body if call else head)
            is_about = any(x in part.walk() for x in subjects for part in left)
            if is_about and len(right) == 1 and name_of(right[0]) and not is_greek(right[0]):
                return right
        return [t.Word("data")]

    def _law(self) -> tuple[t.Node | None, str]:
        said = self.said
        if said["formula"]:
            node = lone_in(self.formulas[grammar.slots(said["formula"])[0]])
            found = node and written(node, drawn=True)
            head = node and name_of(callee(node))
            is_letter = head and len(word(head.base)) == 1 and word(head.base) != "n"
            is_other = is_letter and not (said["each"] or said["kind"] or said["verb"] == "~")
            return (node if found and not (found.points or is_other) else None), ""
        name = grammar.family(said["family"])
        law = SPELLED.get(name)
        if law is None or (law.spread and not said["bracket"]):
            return None, ""
        pairs = [(role, self._values(text)) for role, text in grammar.parameters(said)]
        roles = [role for role, _ in pairs]
        values = [x for _, each in pairs for x in each]
        if not all(each for _, each in pairs):
            return None, ""
        is_named = any(roles)
        arguments = _by_roles(law, roles, values) if is_named else values
        node = called(name, *arguments) if arguments else None
        if node and law.name == "uniform" and "{" in self._kinds(said["interval"]):
            return t.Juxtaposition((t.Word(name), t.Bracket("{", series(values)))), ""
        found = node and written(node, drawn=True)
        return (node if found and not found.points else None), DESCRIBED * is_named

    def _kinds(self, text: str) -> list[str]:
        nodes = (lone_in(self.formulas[k]) for k in grammar.slots(text))
        return [x.kind for x in nodes if isinstance(x, t.Bracket)]

    def _values(self, text: str) -> list[t.Node]:
        """A number, a letter or a formula, or those of a list in brackets. None if one is not."""
        found: list[t.Node] = []
        for part in text.strip("()[] ").split(","):
            if slot := cues.SLOT.fullmatch(part := part.strip()):
                node = _value_in(self.formulas[int(slot[1])], may_link=not self.said["bracket"])
                is_list = isinstance(node, t.Bracket) and text in (
                    self.said["interval"],
                    self.said["bracket"],
                )
                own = list(items(node.children[0])) if node and is_list else [node] if node else []
            else:
                own = list(filter(None, [_literal(part)]))
            if not own:
                return []
            found += own
        return found

    def _moments(self, at: t.Calculation) -> Iterator[t.Calculation]:
        """E[X] = μ and Var(X) = σ², of a variable that has no law, or of each Xᵢ of a list."""
        whole = subject = lone_in(self.formulas[self.subjects[0]])
        pairs = [(role, self._values(text)) for role, text in grammar.parameters(self.said)]
        is_read = all(len(x) == 1 and role in ("mean", "variance", "sd") for role, x in pairs)
        if self.subjects[1:] or not (whole and is_read):
            return
        if is_listing(whole) and grammar.is_independent(self.said):
            whole = listed(items(whole))[0]
            subject = t.Subscript(whole, t.Symbol("i"))
        statements = (x for formula in self.formulas for x in formula.statements if x.links)
        heads = (x.members[0] for x in statements if x.links[0].sign == SIM or _is_density(x))
        if not (subject and variable_name(subject)) or any(whole in x.walk() for x in heads):
            return
        yield from [at] if whole is not subject else []
        for role, (value,) in pairs:
            left = called(t.Symbol(r"\mathbb{E}") if role == "mean" else "Var", subject)
            right = t.Superscript(t.Bracket("(", value), t.Numeral(2)) if role == "sd" else value
            yield stating(left, "=", right, at, MOMENT)


def _by_roles(law: WrittenLaw, roles: Sequence[str], values: Sequence[t.Node]) -> list[t.Node]:
    """The arguments of the one form that has these roles, each by its name."""
    if law.name == "Student t" and roles == ["df"]:
        return list(values)
    fitting = [
        (form, [k for own in form.roles for k, role in enumerate(roles) if role in own])
        for form in law.forms
    ]
    fitting = [(form, order) for form, order in fitting if sorted(order) == [*range(law.arity)]]
    is_moment = {"mean", "variance", "sd"} & {*roles} and _is_of_a_normal(law)
    if not fitting or len(values) != law.arity or is_moment:
        return []
    (_, order), *others = fitting
    if len(law.forms) == 1 or (others and all(x.counts for x, _ in fitting)):
        return [values[k] for k in order]
    named = [t.Relation(("=",), (t.Word(roles[k]), values[k])) for k in order]
    return [] if others else [*named]


def _is_of_a_normal(law: WrittenLaw) -> bool:
    """Whether its "mean" may be that of the normal law behind it."""
    return law.name.endswith(("-normal", " normal"))


def _condition(formula: t.Formula) -> t.Node | None:
    match formula.statements:
        case (t.Calculation(members, (t.Link("="),)),):
            return t.Relation(("=",), members, span=formula.statements[0].span)
    return lone_in(formula)


def _value_in(formula: t.Formula, may_link: bool) -> t.Node | None:
    """The formula itself, or the symbol that it gives a bound, a domain or a value."""
    match formula.statements:
        case (t.Calculation((node,)),):
            return node
        case (t.Calculation(members, links),) if may_link:
            own = members[1 if links[1:] and links[0].sign in ORDERS else 0]
            is_said = all(x.sign in (*ORDERS, "=", r"\in") for x in links)
            return own if is_said and variable_name(own) else None
    return None


def _literal(text: str) -> t.Node | None:
    if re.fullmatch("[A-Za-z]", text):
        return t.Symbol(text)
    if not re.fullmatch(grammar.NUMBER, text):
        return None
    top, _, bottom = grammar.WORDS.get(text, text).removeprefix("-").partition("/")
    size: t.Node = t.Numeral(Fraction(top))
    size = t.Quotient(size, t.Numeral(Fraction(bottom))) if bottom else size
    return t.Negative(size) if text.startswith("-") else size


def _is_missing(statement: t.Calculation) -> bool:
    """Whether its formula ends on the sign."""
    last = statement.members[-1]
    return isinstance(last, t.Unreadable) and last.span.text.strip() in ("", SIM)


def _is_density(statement: t.Calculation) -> bool:
    return bool(density_of(statement.members[0]))


def _is_no_subject(node: t.Node) -> bool:
    call = call_of(node)
    is_function = call and (not density_of(node) or is_summary(spell(call.head)))
    return bool(is_function or written(node) or isinstance(node, t.Numeral | t.Unreadable))
