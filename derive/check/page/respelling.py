"""A document in one notation, where the field has several for the same thing."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, pairwise

from derive.check import cues
from derive.check.notation.laws import written
from derive.check.notation.names import (
    EQUALS,
    SIGNS,
    SIM,
    Name,
    call_of,
    calls_in,
    capital,
    conditioned,
    event_of,
    has_density,
    is_density,
    is_greek,
    is_operator,
    items,
    letters,
    name_of,
    names_in,
    sides_of,
    unbold,
    unsigned,
    variable_name,
)
from derive.check.notation.rewriting import (
    Rule,
    called,
    declared_in,
    linked_in,
    members_in,
    nodes_in,
    pairwise_rule,
    rewritten,
    told_apart,
    visitor,
    with_factors,
)
from derive.check.notation.spelling import is_divergence, word
from derive.check.notation.times import Time, timed
from derive.check.page.branches import with_joined_branches
from derive.check.page.events import with_spoken_chances, with_spoken_conditions
from derive.check.page.phrases import with_worded_laws
from derive.check.page.spoken import of_named_densities, with_spoken_laws
from derive.check.page.supports import with_open_ranges
from derive.syntax import spell
from derive.syntax import tree as t

_I = t.Symbol("i")


def respelled(document: t.Document) -> tuple[t.Document, Callable[[t.Node], t.Node]]:
    """The document, and what respells a formula as those in it were."""
    document = with_worded_laws(document)
    for step in (with_open_ranges, with_spoken_laws, with_spoken_chances, with_spoken_conditions):
        document = step(document)
    document = _with_lognormals(with_joined_branches(document))
    declared, visits = declared_in(document), []
    for rule in (
        _slopes,
        _fonts,
        _parametrised,
        of_named_densities,
        _variances,
        _joined,
        _responsibilities,
        _totals,
        _one_hot,
        _chances,
        _squared,
        _density,
        _weight,
        _forward,
        _one_draw,
        _features,
        _marks,
        _earlier,
    ):
        own = rule(document)
        if own and (rule is _slopes or declared.isdisjoint(_changed(document, own))):
            document = rewritten(document, own)
            visits.append(own)
    return document, lambda node: reduce(lambda x, own: visitor(own)(x), visits, node)


def _changed(document: t.Document, rule: Rule) -> Iterator[str]:
    """The letters that a rule rewrites. What is declared stays as it is written."""
    nodes = nodes_in(document)
    return (letter for x in nodes if rule(x) for letter in letters(x))


def _with_lognormals(document: t.Document) -> t.Document:
    """log Y ~ N(μ, σ²) as a log-normal law of Y, where nothing else gives Y a law or a value."""
    heads = (x.members[0] for x in linked_in(document))
    stated = (x for x in heads if not call_of(x) or is_density(x))
    subjects = Counter(
        y.lower() for x in stated for each in sides_of(x)[0] for y in letters(each)[:1]
    )

    def statement(old: t.Calculation) -> t.Calculation:
        match old.members, old.links:
            case (t.Apply("log", (x,)), value), (t.Link(r"\sim"),) if name_of(x):
                law = written(value, drawn=True)
                is_square = law and spell(law.parameters[-1]).endswith("^2")
                is_new = [subjects[y.lower()] for y in letters(x)[:1]] == [1]
                if law and law.law.name == "normal" and is_square and is_new and not law.points:
                    new = replace(called("LogNormal", *law.parameters), span=value.span)
                    return replace(old, members=(x, new), head=None, rivals=((), ()))
        return old

    is_other = any(cues.OTHER_BASE.search(x.before + x.after) for x in document.formulas)
    return document if is_other else document.map(statement)


def _slopes(document: t.Document) -> Rule | None:
    """dF/dx as a derivative, unless d is a number of the page."""
    nodes = nodes_in(document)
    sized = (x for x in nodes if t.Symbol("d") in x.children and not isinstance(x, t.Juxtaposition))
    is_number = any(sized) or "d" in declared_in(document)

    def rule(node: t.Node) -> t.Node | None:
        match node:
            case t.Infix("/", t.Juxtaposition((a, *top)), t.Juxtaposition((b, x))) if (
                a == b == t.Symbol("d") and variable_name(x)
            ):
                span = top[0].span.to(top[-1].span)
                body = t.Juxtaposition(tuple(top), span=span) if top[1:] else top[0]
                return t.DerivativeSign(body, (x,), span=node.span)
        return None

    return rule if not is_number and any(map(rule, nodes)) else None


def _fonts(document: t.Document) -> Rule | None:
    """A plain y as **y**, where the page has both, has the plain one in or after a transpose, and
    never treats it as a number or a function."""
    nodes = nodes_in(document)
    names = {x for member in members_in(document) for _, x in names_in(member)}
    shapes = {(x.base, len(x.parts)) for x in names}
    bold = {(unbold(base), count): base for base, count in shapes if base != unbold(base)}

    def among(parts: Iterable[t.Node]) -> set[tuple[str, int]]:
        return {(x.base, len(x.parts)) for x in map(name_of, parts) if x}

    pairs = (y for x in nodes if isinstance(x, t.Juxtaposition) for y in pairwise(x.factors))
    turned = [getattr(x.base, "body", x.base) for x in nodes if isinstance(x, t.Transposed)]
    arrays = among(unsigned(y) for x in turned for y in getattr(x, "terms", (x,)))
    arrays |= among(b for a, b in pairs if isinstance(a, t.Transposed))
    if not (own := arrays & bold.keys()):
        return None
    heads = (x.head for member in members_in(document) for x in calls_in(member))
    own -= among((*heads, *(y for x in nodes for y in _numbers_in(x))))
    own -= {x for x in own if x[0] in told_apart(document)}
    own -= {(base, 0) for base, _ in (bold.keys() & shapes) - own}
    back = {(bold[base, 0], n): base for base, n in shapes - own if (base, 0) in own}
    new = {x: bold[x] for x in own} | back  # the yᵢ of a **y** stay plain

    def rule(node: t.Node) -> t.Node | None:
        name = name_of(node) if isinstance(node, t.Symbol | t.Subscript) else None
        if name and isinstance(stem := _stem(node), t.Symbol):
            base = new.get((name.base, len(name.parts)))
            return _restemmed(node, replace(stem, name=base)) if base else None
        return None

    return rule if own else None


def _numbers_in(node: t.Node) -> tuple[t.Node, ...]:
    """The parts that only a number can be."""
    match node:
        case t.Superscript(base, t.Numeral()):
            return (base,)
        case t.Quotient(_, x) | t.Superscript(_, x) | t.Big(above=t.Node() as x):
            return x, *x.children
        case t.Subscript(_, x) if not is_greek(x):
            return x, *x.children
    return ()


def _parametrised(document: t.Document) -> Rule | None:
    """p_θ(x) and f_θ(x) as p(x | θ), where the first such has a formula in θ, and no q or other
    density is about."""
    calls = [x for member in members_in(document) for x in calls_in(member)]

    def density(head: t.Node, after: t.Node) -> t.Node | None:
        match head, after:
            case t.Subscript(t.Symbol("p" | "f") as letter, theta), t.Bracket("(", x) if (
                is_greek(theta) and name_of(x) and not is_greek(x)
            ):
                body = t.Series("|", (x, theta), span=after.span)
                return t.Juxtaposition(
                    (letter, replace(after, body=body)), span=head.span.to(after.span)
                )
        return None

    heads = ((call_of(x.members[0]), x.members[1]) for x in linked_in(document))
    given = (
        x.head.children[1] in value.walk() and not any(map(is_density, calls_in(value)))
        for x, value in heads
        if x and density(x.head, x.bracket)
    )
    others = [x for x in calls if is_density(x) and not density(x.head, x.bracket)]
    is_said = any(cues.DENSITY.search(x.before[-200:]) for x in document.formulas)
    return pairwise_rule(density) if is_said and next(given, False) and not others else None


def _variances(document: t.Document) -> Rule | None:
    """V(x) as Var(x), where V has no other use and the page is about moments."""
    v, members = t.Symbol("V"), list(members_in(document))
    calls = [x for member in members for x in calls_in(member)]
    count = sum(x.head == v for x in calls)
    if not count or count < nodes_in(document).count(v):
        return None
    words = " ".join(x.before for x in document.formulas)
    is_said = cues.VARIANCE.search(words) or any(word(spell(x.head)) == "cov" for x in calls)
    if not is_said or cues.OTHER_V.search(words):
        return None
    return lambda node: t.Word("Var", span=node.span) if node == v else None


def _joined(document: t.Document) -> Rule | None:
    """Δt as one symbol, and so the SS of SS = …, where their letters never stand apart."""
    heads = (x.members[0] for x in linked_in(document) if x.links[0].sign in EQUALS)
    runs = {spelled_run(x) for x in heads if _is_acronym(x)}
    nodes = nodes_in(document)
    products = [x.factors for x in nodes if isinstance(x, t.Juxtaposition)]
    runs |= {(r"\Delta", "t")} if any(_places(x, (r"\Delta", "t")) for x in products) else set()
    counts = Counter(x.name for x in nodes if isinstance(x, t.Symbol))
    found = {run: sum(len(_places(x, run)) for x in products) for run in runs}
    runs = {x for x in runs if all(counts[y] == found[x] * x.count(y) for y in x if y != "t")}
    return joining(runs) if runs else None


def spelled_run(node: t.Node) -> tuple[str, ...]:
    """The letters of a product, less their scripts."""
    return tuple(spell(_stem(x)) for x in node.children)


def joining(runs: Collection[tuple[str, ...]]) -> Rule:
    """The rule that makes one name of each run of letters."""

    def rule(node: t.Node) -> t.Node | None:
        factors = list(node.factors) if isinstance(node, t.Juxtaposition) else []
        for run in sorted(runs):
            for k in _places(factors, run)[::-1]:
                first, last = factors[k], factors[k + len(run) - 1]
                name = t.Word("".join(run).replace(r"\Delta", "Δ"), span=first.span.to(last.span))
                factors[k : k + len(run)] = [_restemmed(last, name)]
        return with_factors(node, factors)

    return rule


def _stem(node: t.Node) -> t.Node:
    return _stem(node.base) if isinstance(node, t.Subscript | t.Superscript) else node


def _restemmed(node: t.Node, stem: t.Node) -> t.Node:
    if not isinstance(node, t.Subscript | t.Superscript):
        return stem
    return replace(node, base=_restemmed(node.base, stem), span=stem.span.to(node.span))


def _is_acronym(node: t.Node) -> bool:
    is_spelled = re.fullmatch(r"[A-Z]{2,4}(_.*)?", node.span.text)
    is_plain = all(isinstance(_stem(x), t.Symbol) for x in node.children)
    return bool(isinstance(node, t.Juxtaposition) and is_spelled and is_plain)


def _places(factors: Sequence[t.Node], run: tuple[str, ...]) -> list[int]:
    """Where those letters stand side by side. The last may have scripts."""
    own, n = list(map(t.Symbol, run)), len(run)
    starts = range(len(factors) - n + 1)
    return [k for k in starts if [*factors[k : k + n - 1], _stem(factors[k + n - 1])] == own]


def _squared(document: t.Document) -> Rule | None:
    """[y | θ] and [θ] as densities, where a statement gives the first a value."""

    def is_law(node: t.Node) -> bool:
        is_square = isinstance(node, t.Bracket) and node.kind == "["
        return is_square and all(map(variable_name, chain(*conditioned(node.children[0]))))

    def rule(node: t.Node) -> t.Node | None:
        if not (isinstance(node, t.Bracket) and is_law(node)):
            return None
        letter = t.Symbol("p", span=node.span)
        return t.Juxtaposition((letter, replace(node, kind="(")), span=node.span)

    heads = (x.members[0] for x in linked_in(document))
    is_used = any(is_law(x) and conditioned(x.children[0])[1] for x in heads)
    is_mixed = any(is_operator(x.head) for each in members_in(document) for x in calls_in(each))
    return rule if is_used and not is_mixed else None


def _density(document: t.Document) -> Rule | None:
    """f(y) as p(y), where it follows the law of Y as its density, and f has no other use."""
    f, own = t.Symbol("f"), set[str]()
    for law, formula in pairwise(x for x in document.formulas if _is_linked(x)):
        first, head = law.statements[0], call_of(formula.statements[0].members[0])
        is_led = cues.DENSITY.search(formula.before[-80:]) or cues.THAT_IS.fullmatch(formula.before)
        if head and head.head == f and first.links[0].sign == SIM and is_led:
            own |= {spell(head.bracket.body)} & {spell(first.members[0]).lower()}
    members = list(members_in(document))
    calls = [x for member in members for x in calls_in(member) if x.head == f]
    uses = sum(x == f for member in members for x in member.walk())
    if not own or uses > len(calls) or any(own.isdisjoint(letters(x.bracket)[:1]) for x in calls):
        return None
    return lambda node: replace(f, name="p", span=node.span) if node == f else None


def _is_linked(formula: t.Formula) -> bool:
    return any(link.sign in SIGNS for x in formula.statements[:1] for link in x.links)


def _weight(document: t.Document) -> Rule | None:
    """Another letter as q, where the page has no q and takes means under that one. So is a Q that
    has a named law, or whose logarithm is taken."""
    nodes = nodes_in(document)
    statements = linked_in(document)
    named = [x.members[0] for x in statements if any(map(written, calls_in(x.members[1])[:1]))]
    named += (x.children[0] for x in nodes if isinstance(x, t.Apply) and x.name == "log")
    named += (
        t.Juxtaposition((x.index, t.Bracket("(", x.index)))
        for x in nodes
        if isinstance(x, t.Subscript) and isinstance(x.base, t.Bracket)
    )
    calls = [x for x in map(call_of, named) if x and x.head == t.Symbol("Q")]
    under = [x.index for x in nodes if isinstance(x, t.Subscript) and is_operator(x)]
    under += (
        items(x.bracket.body, "||,")[0]
        for member in members_in(document)
        for x in calls_in(member)
        if is_divergence(spell(x.head))
    )
    calls += (x for x in map(call_of, under) if x and not (is_density(x) or written(x, True)))
    own = {x.head for x in calls if all(map(variable_name, x.arguments))}
    if len(own) != 1 or t.Symbol("q") in nodes or not isinstance(letter := own.pop(), t.Symbol):
        return None
    return lambda node: replace(letter, name="q", span=node.span) if node == letter else None


def _forward(document: t.Document) -> Rule | None:
    """q as p, where it only gives some single steps their laws, as q(z₁ | z₀) does."""
    q, nodes = t.Symbol("q"), nodes_in(document)
    calls = [x for member in members_in(document) for x in calls_in(member) if x.head == q]
    heads = (call_of(x.members[0]) for x in linked_in(document) if written(x.members[-1]))
    times = [[x.last for x in map(timed, chain(*sides_of(call))) if x] for call in calls]
    is_running = any(sum(bool(x.letter) for x in each) > 1 for each in times)
    is_stepped = all(times) and all(x.is_conditional for x in calls) and {*calls} <= {*heads}
    if not calls or is_running or not is_stepped or nodes.count(q) > len(calls):
        return None
    drawn = {x.members[0] for x in linked_in(document) if x.links[0].sign == SIM}
    is_linked = calls[1:] or drawn.intersection(sides_of(calls[0])[1])
    if not is_linked or any(map(has_density, members_in(document))):
        return None
    return lambda node: replace(q, name="p", span=node.span) if node == q else None


def _one_draw(document: t.Document) -> Rule | None:
    """The y and z of y | z = k ~ F(θₖ) as yᵢ and zᵢ, where no line has more than one of them."""
    own: set[t.Node] = set()
    for head, *_, law in (x.members for x in linked_in(document)):
        points, given = sides_of(head)
        for label, k in filter(None, map(event_of, given)) if written(law, drawn=True) else ():
            if any(k in x.parts for _, x in names_in(law)) and isinstance(k, t.Symbol):
                own |= {label, *points}
    nodes = nodes_in(document)
    is_indexed = any(isinstance(x, t.Subscript) and x.base in own for x in nodes)
    is_summed = any(isinstance(x, t.Big) and x.below in own for x in nodes)
    if is_indexed or is_summed or _I in nodes or not all(isinstance(x, t.Symbol) for x in own):
        return None
    return (lambda x: t.Subscript(x, _I, span=x.span) if x in own else None) if own else None


def _features(document: t.Document) -> Rule | None:
    """φ(xₙ) as φₙ, where it is a vector, and no function of the page's own holds a φ(x)."""
    members = list(members_in(document))
    calls = [x for member in members for x in calls_in(member) if isinstance(x.head, t.Symbol)]
    names = {name.base for x in members for _, name in names_in(x)}
    names -= {spell(x.head) for x in calls if name_of(x.bracket.body)}
    calls = [x for x in calls if x.bracket.kind == "(" and not is_density(x)]
    bodies = (x.members[1] for x in linked_in(document) if call_of(x.members[0]))
    kept = {x.head for body in bodies for x in calls_in(body) if not timed(x.bracket.body)}
    transposed = {y for x in members for y in x.walk() if isinstance(y, t.Transposed)}
    points: dict[t.Node, set[str]] = defaultdict(set)
    for call in (x for x in calls if x.head not in kept):
        letter = spell(call.head)
        is_vector = letter != unbold(letter) or letter in (r"\phi", r"\varphi")
        if is_vector and transposed and (at := timed(call.bracket.body)) and at.last.letter:
            points[call.head].add(at.sequence)
    products = (y.factors for x in members for y in x.walk() if isinstance(y, t.Juxtaposition))
    rows = {b for x in products for a, b in pairwise(x) if a in transposed}  # as in wᵀφ(xₙ)
    rows |= {x for x in points if unbold(capital(spell(x))) in map(unbold, names - {spell(x)})}
    own = {x for x in rows & points.keys() if len(points[x]) == 1}

    def member(head: t.Node, after: t.Node) -> t.Node | None:
        match after:
            case t.Transposed(base) if found := member(head, base):
                return replace(after, base=found, span=head.span.to(after.span))
            case t.Bracket("(", t.Subscript(_, t.Symbol() as index)) if head in own:
                return t.Subscript(head, index, span=head.span.to(after.span))
        return None

    return pairwise_rule(member) if own else None


def _totals(document: t.Document) -> Rule | None:
    """The rₖ of rₖ = Σᵢ rᵢₖ as a symbol of its own."""
    own = set[str]()
    for head, value, *_ in (x.members for x in linked_in(document)):
        name = name_of(head)
        body = name_of(value.body) if isinstance(value, t.Big) and value.operator == "sum" else None
        if name and body and name.base == body.base and not (name.marks or body.marks):
            is_total = len(name.parts) == 1 and body.parts[1:] == name.parts
            if is_total and name.base not in "nN":
                own.add(name.base)

    def rule(node: t.Node) -> t.Node | None:
        name = name_of(node) if isinstance(node, t.Subscript) else None
        is_total = (
            name and name.base in own and len(name.parts) == 1 and spell(name.parts[0]) in "jkl"
        )
        return t.Superscript(node, t.Word("sum"), span=node.span) if is_total else None

    return rule if own else None


def _marks(document: t.Document) -> Rule | None:
    """The s of a smoothed mₖˢ as a mark, where such a symbol is given a formula."""
    heads = (x.members[0] for x in linked_in(document))
    own = {
        x.exponent
        for x in heads
        if isinstance(x, t.Superscript) and timed(x.base) and spell(x.exponent) in ("s", "f")
    }
    nodes = nodes_in(document)
    own = {
        x for x in own if nodes.count(x) == sum(getattr(y, "exponent", None) == x for y in nodes)
    }

    def rule(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Superscript) and node.exponent in own:
            return replace(node, exponent=t.Word(spell(node.exponent)))
        return None

    return rule if own else None


def _earlier(document: t.Document) -> Rule | None:
    """The time s of a step q(zₜ | zₛ) as t − 1."""
    s, now = t.Symbol("s"), t.Symbol("t")
    steps = (sides_of(x.members[0]) for x in linked_in(document) if is_density(x.members[0]))
    is_step = any(
        isinstance(a, t.Subscript) and a.index == now and given == (replace(a, index=s),)
        for subjects, given in steps
        for a in subjects[:1]
    )
    bound = (
        x.below for member in members_in(document) for x in member.walk() if isinstance(x, t.Big)
    )
    if not is_step or any(x and s in x.walk() for x in bound):
        return None
    return lambda node: (
        replace(node, index=Time("t", -1).node)
        if isinstance(node, t.Subscript) and node.index == s
        else None
    )


def _responsibilities(document: t.Document) -> Rule | None:
    """γ(zₙₖ) as γₙₖ."""

    def weight(head: t.Node, after: t.Node) -> t.Node | None:
        match head, after:
            case t.Symbol(r"\gamma"), t.Bracket("(", t.Subscript(t.Symbol("z"), index) as z):
                name = name_of(z)
                span = head.span.to(after.span)
                return t.Subscript(head, index, span=span) if name and name.parts[1:] else None
        return None

    calls = (x for member in members_in(document) for x in calls_in(member))
    own = [weight(x.head, x.bracket) for x in calls if letters(x.head)[:1] == [r"\gamma"]]
    return pairwise_rule(weight) if own and all(own) else None


def _one_hot(document: t.Document) -> Rule | None:
    """zₙₖ = 1 as zₙ = k, where z is one-hot and its entries stand in such events alone."""

    def rule(node: t.Node) -> t.Node | None:
        match event_of(node) if isinstance(node, t.Relation) else None:
            case t.Subscript(t.Symbol("z") as z) as entry, t.Numeral(1) if name := name_of(entry):
                *rest, k = name.parts
                label = replace(entry, index=rest[0]) if rest else z
                return (
                    t.Relation(("=",), (label, k), span=node.span)
                    if not rest[1:] and spell(k) in "jk"
                    else None
                )
        return None

    if not any(
        cues.ONE_HOT.search(x.before + x.after) or cues.ONE_OF.search(x.before)
        for x in document.formulas
    ):
        return None
    members = [x for own in linked_in(document) for x in own.members]
    events = sum(bool(rule(x)) for member in members for x in member.walk())
    entries = sum(x.base == "z" for member in members for _, x in names_in(member))
    return rule if events == entries > 0 else None


def _chances(document: t.Document) -> Rule | None:
    """A bold π as π where the πₖ are written plain, if it is in a Dirichlet or a categorical law,
    or is a parameter whose entries are drawn."""
    members = list(members_in(document))
    laws = [law for x in members for call in calls_in(x) if (law := written(call, drawn=True))]
    drawn = [
        x.members[0]
        for x in linked_in(document)
        if (own := written(x.members[-1], drawn=True)) and own.law.name == "Dirichlet"
    ]
    parts = [
        x
        for law in laws
        if law.law.name in ("Dirichlet", "categorical")
        for x in (*law.points, *law.parameters)
    ]
    bold = {name.base for x in (*parts, *drawn) for node, name in names_in(x) if is_greek(node)}
    names = [name for x in members for _, name in names_in(x)]
    subjects = (sides_of(x.members[0])[0] for x in linked_in(document) if x.links[0].sign == SIM)
    entries = {y.base for x in chain(*subjects) if (y := variable_name(x)) and y.parts}
    given = {x.base for law in laws for part in law.parameters for _, x in names_in(part)}
    plain = {x.base for x in names if x.parts}
    bold |= {x for x in given - plain if unbold(x) in entries and Name(unbold(x)) not in names}
    both = {x for x in bold if x != unbold(x) in plain}

    def rule(node: t.Node) -> t.Node | None:
        return (
            replace(node, name=unbold(node.name))
            if isinstance(node, t.Symbol) and node.name in both
            else None
        )

    return rule if both else None
