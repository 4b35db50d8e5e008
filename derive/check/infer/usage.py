r"""What statements show of their symbols: by `=`, by `\in`, by inequalities and by laws."""

from __future__ import annotations

import re

from derive.bayes.notation import LAWS, WrittenLaw
from derive.check.infer.evidence import Evidence, Key, Skeleton
from derive.check.infer.lexicon import ONE, as_relation, is_capital, range_of
from derive.check.infer.skeletons import ANY, SCALAR, Skeletons, bare
from derive.check.notation.laws import binomial_order, written
from derive.check.notation.names import (
    as_law,
    at_labels,
    call_of,
    conditioned,
    density_of,
    event_of,
    is_density,
    is_listing,
    items,
    letters,
    name_of,
    names_in,
    sides_of,
    variable_name,
)
from derive.check.notation.spelling import law_named
from derive.check.notation.times import timed
from derive.syntax import spell
from derive.syntax import tree as t

_SETS = dict.fromkeys((r"\mathbb{R}", r"\mathbf{R}", "R", r"\mathcal{R}"), "signed")
_SETS |= {r"\mathbb{N}": "natural", r"\mathbb{S}": "symmetric"}
_COUNTS = (r"\mathbb{N}_0", r"\mathbb{Z}_{\ge 0}")
_EQUATING = ("=", ":=", "=:", r"\approx", r"\gets", r"\propto")
_TWO_PI = t.Juxtaposition((t.Numeral(2), t.Symbol(r"\pi")))


def shape_in(node: t.Node) -> tuple[t.Node, ...]:
    r"""The two sizes in `n \times p`, or else the node as one size."""
    node = bare(node)
    if isinstance(node, t.Infix) and node.sign in (r"\times", r"\cdot"):
        return bare(node.left), bare(node.right)
    return (node,)


def domain_of(space: t.Node) -> tuple[str, tuple[t.Node, ...]] | None:
    """The domain and the sizes that a set stands for, if it is a type."""
    sizes: tuple[t.Node, ...] = ()
    if spell(space) in _COUNTS:
        return "count", ()
    is_positive = "+" in spell(space).replace(" + ", "") or ">" in spell(space)
    while isinstance(space, t.Superscript | t.Subscript):
        if isinstance(space, t.Superscript) and space.exponent != t.Symbol("+"):
            sizes = shape_in(space.exponent)
        space = space.base
    ends = tuple(map(spell, items(space.body))) if isinstance(space, t.Bracket) else ()
    if ends == ("0", "1"):
        domain = "binary" if spell(space).startswith("\\{") else "probability"
    elif ends == ("0", r"\infty"):
        domain = "positive"
    elif not (domain := _SETS.get(spell(space), "")):
        return None
    sizes *= 2 if domain == "symmetric" and len(sizes) == 1 else 1
    return "positive" if is_positive else domain, sizes


def _slots(law: WrittenLaw) -> list[str]:
    """What the law asks of its variable, and then of each parameter.

    A `mean` has the shape of the variable, and a `scale` is square to match its rows, as `across`
    does its columns. `each` asks for a vector.
    """
    family, domains = law.family, list(law.family.parameters.values())
    if law.spread or "lower" in family.parameters:
        return (
            ["real", "mean", "scale", "positive", "positive"] if law.name == "normal-gamma" else []
        )
    if family.support == "real" and family.name != "Laplace":
        return ["real", "mean", "scale", "across" if domains[-1] == "spd" else "positive"][
            : law.arity + 1
        ]
    if len({form.roles[-1][0] for form in law.forms}) > 3:
        domains = ["positive"] * len(domains)  # its forms agree on no more
    words = {"spd": "scale", "count": "natural"}
    slots = [family.support, *(words.get(domain, domain) for domain in domains)][: law.arity + 1]
    is_vector = family.shaped_like is not None and family.support != "spd"
    return [f"each:{x}" if is_vector and x != "natural" else x for x in slots]


class Usage(Skeletons):
    """Gathers the evidence in statements."""

    def statements(self, statements: tuple[t.Calculation, ...]) -> Evidence:
        ranges = [range_of(as_relation(statement)) for statement in statements]
        self.bound = {spell(each.index): each for each in ranges if each}
        for statement, each in zip(statements, ranges, strict=True):
            if each:
                self.note_range(each)
            else:
                self.statement(statement)
        return self.found

    def statement(self, statement: t.Calculation) -> None:
        self.seen = []
        members = statement.members
        if [link.sign for link in statement.links] == [r"\sim"]:
            members = at_labels(*members)
        elif [link.sign for link in statement.links] == ["="]:
            if drawn := as_law(*members):
                self.drawn(conditioned(drawn[0])[0], drawn[1])
            elif is_density(members[0]) and self.law_of(members[1]):
                members = at_labels(*members)
        for event in sides_of(members[0])[0] if density_of(members[0]) else ():
            match event_of(event):
                case t.Symbol(), t.Symbol("j" | "k" | "m" | "r") as value:  # P(Y = k)
                    self.mark(value, "count")
        if len(members) == 2 and is_listing(members[1]) and statement.links[0].sign == "=":
            self.found.defined.update(filter(None, [self.key(members[0])]))
            self.skeleton(members[1])
            return
        if not statement.links:
            call = call_of(members[0])  # "where Γ(x) is ..." says nothing of x
            self.mention(call.bracket.body if call else members[0])
            return
        runs: list[list[Skeleton]] = [[self.skeleton(members[0])]]
        for k, link in enumerate(statement.links):
            left, right = members[k : k + 2]
            if not k and is_density(left) and self.law_of(right) and not self.is_density(right):
                runs += [[self.drawn(sides_of(left)[0], right)], []]
            elif link.sign == r"\sim" or (k and self.law_of(right) and not self.is_density(right)):
                subject = left if link.sign == r"\sim" and not self.law_of(left) else members[0]
                runs += [[self.drawn(conditioned(subject)[0], right)], []]
            elif link.sign == r"\in":
                self.member_of(items(left), right)
            elif link.sign in _EQUATING:
                runs[-1].append(self.skeleton(right))
                self.equated(left, right, link.sign)
            else:
                runs.append([self.skeleton(right)])
                self.compared(left, link.sign, right, members)
        self.found.skeletons += [("equal", *run) for run in runs if run]
        if now := timed(members[0]):  # the members of a sequence have one shape
            others = ((x, timed(x)) for x, _ in names_in(members[-1]))
            alike = [x for x, at in others if at and at.last.shift and at.sequence == now.sequence]
            if alike and not now.first:
                self.found.skeletons.append(("equal", *map(self.skeleton, (members[0], *alike))))
        self.note_dimensions(members)

    def equated(self, left: t.Node, right: t.Node, sign: str) -> None:
        if key := self.key(left):
            self.found.defined.add(key)
        reciprocal = re.fullmatch(r"\\frac\{1\}\{[^_]+\}|1 / [^_]+|[^_ ]+\^\{-[12]\}", spell(right))
        if isinstance(left, t.Symbol) and reciprocal and len(letters(right)) == 1:
            self.found.conversions.append((left, right))
        match left, right:
            case t.Big("sum", body=body), t.Numeral(1) if (key := self.key(body)) and key.indices:
                self.found.stated.add((Key(key.name), "simplex"))

    def compared(self, left: t.Node, sign: str, right: t.Node, chain: tuple[t.Node, ...]) -> None:
        if t.Numeral(0) in (left, right) and sign in ("<", ">"):
            small, large = (left, right) if sign == "<" else (right, left)
            for node in items(large) if small == t.Numeral(0) else ():
                if name_of(node) or not isinstance(node, t.Superscript):
                    between = len(chain) == 3 and chain[-1] == ONE
                    self.mark(node if name_of(node) else ONE, "probability" if between else "above")

    def member_of(self, nodes: tuple[t.Node, ...], space: t.Node) -> None:
        if found := domain_of(space):
            for node in nodes:
                self.state(node, found[1])
                self.mark(node, found[0], stated=True)

    def note_dimensions(self, members: tuple[t.Node, ...]) -> None:
        """The power of 2π in a Gaussian tells what the page calls its dimension."""
        for node in (node for member in members for node in member.walk()):
            match node:
                case t.Superscript(t.Bracket(_, base), exponent) if base == _TWO_PI:
                    sizes = exponent
                case t.Juxtaposition((sizes, *_, t.Apply("log", (base,)))) | t.Infix(
                    _, sizes, t.Apply("log", (base,))
                ) if base == _TWO_PI:
                    pass
                case _:
                    continue
            self.found.dimensions += [(size, tuple(self.seen)) for size in letters(sizes)]

    def law_of(self, node: t.Node) -> tuple[WrittenLaw, t.Node, t.Bracket] | None:
        match node:
            case t.Juxtaposition((head, t.Bracket("(" | "[" | "{") as bracket)):
                base = head.base if isinstance(head, t.Subscript) else head
                if law := law_named(spell(base)):
                    return law, head, bracket
        return None

    def is_density(self, node: t.Node) -> bool:
        law = self.law_of(node)
        return bool(law and conditioned(law[2].body)[1])

    def _whole(self, entries: tuple[t.Node, ...]) -> tuple[t.Node, ...]:
        """π₁, …, πₖ as the vector π."""
        match entries:
            case t.Subscript(a, t.Numeral(1)), *_, t.Dots(), t.Subscript(b, last) if a == b:
                self.state(a, (last,))
                return (a,)
        return entries

    def drawn(self, subjects: tuple[t.Node, ...], node: t.Node) -> Skeleton:
        """The subjects follow the law in the node."""
        self.note_list(subjects)
        if not (law := self.law_of(node)) and (own := written(node, drawn=True)):  # as χ²ₖ is
            for subject in subjects if own.law.family.support == "positive" else ():
                self.mark(subject, "positive", stated=True)
        if not law or not _slots(law[0]):
            return self.mention(law[2].body if law else node)
        family, head, bracket = law[0].name, law[1], law[2]
        first = len(self.seen)
        point, given = conditioned(bracket.body)
        subjects, arguments = (point, given) if given else (subjects, point)
        if (own := written(node, drawn=True)) and own.form:
            arguments = own.parameters
        is_one_draw = family == "multinomial" and len(arguments) == 1
        family = "categorical" if is_one_draw else family
        if family == "binomial":
            arguments = binomial_order(arguments)
        elif family == "categorical":
            arguments = self._whole(arguments)
        elif family == "Dirichlet" and len(arguments) == len(subjects) == 1:
            subjects = self._whole(items(bare(subjects[0])))
        support, *slots = _slots(LAWS[family] if is_one_draw else law[0])
        if isinstance(head, t.Subscript) and family != "normal":
            self.mark(head.index, "positive")
        bases = [name.base for x in arguments[:1] for _, name in names_in(x)]
        if "Wishart" in family and any(map(is_capital, bases)) and r"\nu" not in bases:
            slots.reverse()
        if family == "Student t" and len(arguments) == 1:
            slots = slots[-1:]
        lone = len(subjects) == 1 or t.Dots() in subjects or family == "normal-gamma"
        is_bare = not subjects and family == "normal" and len(arguments) == 2
        variable = self.skeleton((*subjects, *arguments)[0]) if lone or is_bare else ANY
        start = subjects[0] if lone else None
        if isinstance(start, t.Subscript) and isinstance(start.index, t.Numeral):
            members = Key(spell(start.base), 1)
            is_listed = t.Dots() in subjects and members in self.found.nodes
            if is_listed or start.base in self.lexicon.lagged:  # it has the shape of the rest
                self.found.skeletons.append(("equal", variable, members))
        if family == "normal-gamma" and len(subjects) == 2:
            self.state(subjects[1], ())
            self.mark(subjects[1], "positive", stated=True)
        if lone and (key := self.key(subjects[0])):
            domain = support.removeprefix("each:").replace("spd", "positive")
            self.found.supports.setdefault(key, domain)
            self.found.stated.add((key, domain))
        shapes: list[Skeleton] = []
        if family == "binomial" and lone and arguments:
            self.found.bounds.append((arguments[0], subjects[0]))
        if family == "categorical" and lone and len(arguments) == 1:
            label, chances = self.key(subjects[0]), self.key(arguments[0])
            self.found.chances += [(label, chances)] if label and chances else []
        spread = len(arguments) > len(slots) or (family == "Dirichlet" and len(arguments) > 1)
        for slot, argument in zip([support, *slots], [None, *arguments], strict=False):
            part = variable if argument is None else self.skeleton(argument)
            if slot in ("mean", "scale", "across"):
                shapes.append((slot, variable, part))
                blocks = _blocks(subjects[0], argument) if lone and argument else []
                shapes += ((slot, *map(self.skeleton, pair)) for pair in blocks)
            elif slot.startswith("each:") and not (argument and spread):
                shapes.append(("equal", ("vector", part), variable))
            elif slot == "spd" or family == "matrix normal":
                shapes.append(("matrix", part))
            elif slot == "simplex" and len(arguments) == 1 and family == "categorical":
                shapes.append(("vector", part))
            elif slot != "simplex" and (argument or slot != "real"):
                shapes.append(("scalars", part))
            if argument and slot not in ("mean", "real"):
                domain = "positive" if slot in ("scale", "across") else slot.removeprefix("each:")
                self.mark(argument, domain, stated=variable_name(argument) is not None)
            elif argument and (key := self.key(argument)):
                self.found.stated.add((key, "real"))
        if family == "Dirichlet" and len(arguments) == 1 and (key := self.key(arguments[0])):
            self.found.stated.add((key, "entries"))
        self.found.skeletons.append(("apart", *shapes))
        self.found.modelled.update(self.seen[first:])
        return SCALAR

    def density(self, node: t.Node) -> Skeleton | None:
        law = written(node, drawn=True)
        is_normal = law and law.law.name == "normal" and len(law.parameters) == 2
        return self.drawn((), node) if is_normal or self.is_density(node) else None


def _blocks(point: t.Node, parameter: t.Node) -> list[tuple[t.Node, t.Node]]:
    """Each block of a column, with its own block of a mean or a covariance."""
    match bare(point), bare(parameter):
        case t.Matrix(own), t.Matrix(rows) if len(own) == len(rows) and len(own[0]) == 1:
            return [(own[k][0], row[min(k, len(row) - 1)]) for k, row in enumerate(rows)]
    return []
