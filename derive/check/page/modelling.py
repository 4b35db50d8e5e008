"""Which laws and densities state the model, and which are claims about it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.bayes import graph
from derive.check import cues
from derive.check.notation.laws import Written, written, written_product
from derive.check.notation.names import (
    EQUALS,
    PROPTO,
    SIGNS,
    SIM,
    Name,
    as_law,
    at_labels,
    blocks_of,
    call_of,
    calls_in,
    density_of,
    event_of,
    has_density,
    is_greek,
    letters,
    name_of,
    names_in,
    sides_of,
    variable_name,
)
from derive.check.notation.spelling import OBSERVED, SPECIAL, is_reserved
from derive.check.page.definitions import Definition, Definitions
from derive.check.page.model import Factor, StatedModel
from derive.check.page.places import Place, Places
from derive.check.page.roles import Role
from derive.check.page.samples import foreseen, sampled
from derive.syntax import tree as t
from derive.syntax.source import NOWHERE


@dataclass(frozen=True)
class LawLink:
    """A link that gives `left` a law or a density. It is a claim, unless it states a `factor`.

    That takes the place of the `earlier` ones. `kernel` is the formula that leads up to a law.
    """

    place: Place
    left: t.Node
    sign: str
    right: t.Node
    factor: Factor | None = None
    earlier: tuple[Factor, ...] = ()
    kernel: t.Node | None = None

    @property
    def written(self) -> list[Written]:
        return written_product(self.right, drawn=self.sign == SIM)

    @property
    def into_kernel(self) -> list[t.Link]:
        pairs = zip(self.place.links, self.place.members[1:], strict=True)
        return [link for link, member in pairs if member is self.kernel]

    @property
    def is_repeat(self) -> bool:
        own = self.factor and (self.factor.points, self.factor.value)
        return [(x.points, x.value) for x in self.earlier] == [own]


@dataclass(frozen=True)
class ClaimedParameter:
    """A symbol such as μₙ in a claimed law, whose value the model settles from `start` on.

    The page's own `formula` for it is then a claim.
    """

    key: str
    law: LawLink
    start: int
    formula: Definition | None


class Models:
    """The model before each position, and the links that concern it."""

    def __init__(self, places: Places, definitions: Definitions) -> None:
        self.places, self.definitions = places, definitions
        self.before: list[StatedModel] = []
        self.links: dict[t.Link, LawLink] = {}
        self.omitted: dict[int, list[str]] = {}  # the data that a posterior leaves unsaid
        self.first_posterior: dict[int, int] = {}  # by the start of the model
        self.drawn: dict[tuple[int, str], int] = {}  # where first, by passage
        self.results: list[Factor] = []  # conditional laws that are no part of a model
        self._parameters: dict[tuple[int, str], list[ClaimedParameter]] = defaultdict(list)
        self._model = StatedModel()
        for place in places:
            if place.section == place.position:
                self._model = StatedModel(start=place.position)
            typed_at, old = place.declared.declared_at, self._model.factors  # a type ends a law
            kept = tuple(x for x in old if max(map(typed_at, x.variables)) <= x.place.position)
            self._model = self._model if kept == old else StatedModel(kept, place.position)
            self._model = sampled(self._model, place)
            if new := foreseen(self._model, place, places.uses):
                self._model = self._model.stating(new)
            self.before.append(self._model)
            self._read(place)
            if result := self._result(place):
                self.results.append(result)
        self.before.append(self._model)

    def parameters(self, key: str, place: Place) -> list[ClaimedParameter]:
        """The laws that settle the symbol there, the first one first."""
        start = self.before[place.position].start if place.position >= 0 else -1
        if (start, key) not in self._parameters:
            return []
        found = [x for x in self._parameters[start, key] if x.start <= place.position]
        for formula in self.definitions.candidates(key, place)[:1] if found else ():
            if formula.is_given and (since := formula.place.position) <= place.position:
                found = [x for x in found if x.law.place.position >= since]
        return [x for x in found if x.start == found[-1].start][:3]

    def _read(self, place: Place) -> None:
        head, members, signs = place.head, place.members, [link.sign for link in place.links]
        if not density_of(head):
            if (
                place.subjects
                and place.links[k := signs.index(SIM)] not in self.definitions.by_link
            ):
                left, right = at_labels(head, members[k + 1])
                law = LawLink(place, left, SIM, right)
                stated = None if call_of(head) else self._stated(law, is_direct=True)
                self.links[place.links[k]] = stated or self._claimed(law)
            elif (own := written(members[-1])) and own.points and (kernel := self._kernel(place)):
                self._claimed(LawLink(place, own.points[0], PROPTO, members[-1], kernel=kernel))
            return
        # In p(x, y) = p(x | y) p(y) = …, it is the first explicit member that may state a density.
        k = next((k for k, member in enumerate(members[1:]) if not has_density(member)), -1)
        if k < 0 or not set(signs[: k + 1]) <= set(SIGNS):
            return
        sign = "=" if set(signs[: k + 1]) <= set(EQUALS) else PROPTO
        left, right = at_labels(head, members[k + 1])
        law = LawLink(place, left, sign, right)
        drawn = as_law(head, members[1]) if signs == ["="] else None
        keys = place.keys(sides_of(drawn[0])[0]) if drawn else []
        if drawn and not any(
            x in self._model.of or self.definitions.earlier(x, place) for x in keys
        ):
            law = LawLink(place, drawn[0], SIM, drawn[1])
        if place.subjects and (stated := self._stated(law, is_direct=k == 0)):
            self.links[place.links[k]] = stated
        elif place.subjects and len(signs) == 1 and law.written:
            self.links[place.links[0]] = self._claimed(law)
        if place.links[-1] not in self.links and written_product(members[-1], signs[-1] == SIM):
            self._claimed(LawLink(place, head, PROPTO, members[-1], kernel=self._kernel(place)))

    def _kernel(self, place: Place) -> t.Node | None:
        """The last formula before the law that a chain ends on, which holds none of the symbols
        that are defined for that law."""
        if not place.formula or any(link.sign not in SIGNS for link in place.links):
            return None
        own = {
            name.key
            for _, name in names_in(place.members[-1])
            for formula in self.definitions.candidates(name.key, place)[:1]
            if _is_parameter(name, formula, place)
        }
        for node in place.members[-2::-1]:
            if name_of(node) or (call_of(node) and not written(node)) or has_density(node):
                break
            if own.isdisjoint(place.mentions(node)):
                return node
        return None

    def _result(self, place: Place) -> Factor | None:
        """What a statement ends on, if that is a conditional law or an explicit kernel."""
        (points, given), value = sides_of(place.head), place.members[-1]
        signs = {link.sign for link in place.links}
        is_law = density_of(place.head) or (signs == {SIM} and not call_of(place.head))
        is_stated = any(law.factor for x in place.links if (law := self.links.get(x)))
        is_result = place.formula and not (is_stated or place.has_box or place.role is Role.QUOTED)
        if not (given and signs and is_law and is_result and signs <= set(SIGNS)):
            return None
        beside = (self.places[k] for k in place.wording.sentence.slots)
        bounds = (x for x in beside if x.is_bound and x.mentioned & {*place.keys(points)})
        is_cut = any(len(x.mentioned) > 1 for x in bounds)  # as by θ > x
        if has_density(value) or is_cut or not all(map(variable_name, points)):
            return None
        drawn = place.links[-1].sign == SIM
        laws, keys = written_product(value, drawn), tuple(place.keys(points))
        parents = frozenset(self._symbols(value, place, laws).union(place.keys(given)) - {*keys})
        is_exact = bool(laws) or signs <= set(EQUALS)
        return Factor(points, points, value, place, keys, parents, is_exact, drawn, is_result=True)

    def _stated(self, law: LawLink, is_direct: bool) -> LawLink | None:
        """The link as part of the model, unless it is a claim about it."""
        model, place, factor = self._model, law.place, self._factor(law)
        is_answer = t.BLANK in law.right.walk() or place.has_box
        if factor is None or is_answer or place.role is Role.QUOTED:
            return None
        samples = [model.of[x] for key in factor.variables if (x := model.sample(key))]
        is_mixed = any(x.parents & model.of.keys() - factor.parents for x in samples)
        if is_mixed and place.formula and not place.role.is_supposed:
            return None  # the marginal of a whole sample
        if place.formula and self._is_posterior(factor, law):
            self.first_posterior.setdefault(model.start, place.position)
            return None
        old = tuple(dict.fromkeys(model.of[key] for key in factor.variables if key in model.of))
        stated = replace(law, factor=factor, earlier=old)
        if not stated.is_repeat:
            if place.formula and old and not (is_direct and self._is_anew(factor, old, law)):
                return None
            self._model = model.stating(factor)
            for key in factor.variables:
                self.drawn.setdefault((place.passage, key), place.position)
            if flat := _flat_prior(self._model, factor):
                self._model = self._model.stating(flat)
        return stated

    def _factor(self, law: LawLink) -> Factor | None:
        """The link as a factor, if it is about variables that can be drawn."""
        place, (points, given) = law.place, sides_of(law.left)
        points = self._parts(place, points[0]) if len(points) == 1 else points
        subjects = tuple(filter(None, (self._drawn_by(law, x, len(points) == 1) for x in points)))
        labels = place.keys([event[0] for event in map(event_of, given) if event])
        is_case = any(isinstance(x, t.Bracket) for x in given) or self._model.of.keys() & labels
        if len(subjects) != len(points) or is_case:
            return None
        keys = tuple(place.keys(subjects))
        contained = self._symbols(law.right, place, law.written)
        names = contained | {x for point in points for x in self._symbols(point, place)}
        names |= self._model.of.keys() & place.keys(given)
        is_exact, parents = law.sign != PROPTO or bool(law.written), frozenset(names - {*keys})
        found = Factor(subjects, points, law.right, place, keys, parents, is_exact, law.sign == SIM)
        for rest in (
            x for point in points if isinstance(point, t.Addition) for x in point.terms[1:]
        ):
            contained |= self._symbols(rest, place)
        if law.sign != SIM or keys[0] not in contained:
            return found
        return replace(found, is_lagged=True, parents=parents | {f"{keys[0]}_{k}" for k in "012"})

    def _parts(self, place: Place, point: t.Node) -> tuple[t.Node, ...]:
        """The blocks of z = (z₁; z₂), or the residual that the ε of y = Xβ + ε stands for."""
        for entry in (
            x for key in place.keys([point]) for x in self.definitions.candidates(key, place)[:1]
        ):
            if isinstance(entry.left, t.Addition) and entry.left.terms[-1] == point:
                return (t.Addition((entry.value, *map(t.Negative, entry.left.terms[:-1]))),)
            return blocks_of(entry.value) or (point,)
        return blocks_of(point) or (point,)

    def _symbols(self, node: t.Node, place: Place, laws: Sequence[Written] = ()) -> set[str]:
        """The quantities that the node holds, with the page's definitions written out."""
        found, seen = set[str](), set[str]()
        stack = [x for law in laws for x in (*law.points, *law.parameters)] or [node]
        while stack and len(seen) < 200:
            for key in set(_quantities(stack.pop(), place)) - seen:
                seen.add(key)
                entries = [x for x in self.definitions.candidates(key, place) if not x.is_special]
                if entries and key not in self._model.of:
                    stack += [entries[0].value, entries[0].left]
                if not entries or key in self._model.of or entries[0].start > place.position:
                    found.add(
                        key.removeprefix(r"\bar{").removesuffix("}")
                        if _is_mean(key, place) and key not in self._model.of
                        else key
                    )
        return found

    def _drawn_by(self, law: LawLink, point: t.Node, is_alone: bool) -> t.Node | None:
        """What a law of the point draws: itself, or the y in a residual y − Xβ. The m of
        m + Lz ∼ N(m, LLᵀ) is not drawn, since the law holds it."""
        place, held = law.place, set(law.place.mentions(law.right))
        if is_alone and isinstance(point, t.Addition):
            is_new = self._model.of.keys().isdisjoint(place.keys(point.terms[:1]))
            is_new &= law.sign != SIM or held.isdisjoint(place.keys(point.terms[:1]))
            point = point.terms[0] if is_new or point.span is NOWHERE else point
        if not (name := variable_name(point)):
            return None
        is_datum = name.base.startswith(r"\bar") and name.base[5:-1] not in self._model.symbols
        is_made = name.base.startswith((r"\hat", r"\bar")) and not is_datum
        if is_made and not place.scope.declares(place.key(name)):
            return None  # the law of an estimate is a result
        for entry in self.definitions.candidates(place.key(name), place)[:1]:
            if not entry.is_special and entry.place.position < place.position:
                return None
        return point

    def _is_posterior(self, factor: Factor, law: LawLink) -> bool:
        """Whether it conditions on what was drawn from it, or on what may be data."""
        model, place, given = self._model, factor.place, sides_of(law.left)[1]
        meant = [model.meant(node, place, factor.variables) for node in given]
        descendants = model.descendants(factor.variables)
        if any(key in descendants for keys in meant for key in keys or ()):
            return True
        if data := [key for key in model.data(factor.variables) if key in factor.parents]:
            self.omitted[place.position] = data
            return True
        strange = [
            x for x, keys in zip(given, meant, strict=True) if keys is None and not is_greek(x)
        ]
        if descendants and any(factor.parents.isdisjoint(place.mentions(x)) for x in strange):
            return True
        has_data = any((name := variable_name(x)) and name.base in OBSERVED for x in given)
        is_known = set(place.keys(given)) <= model.of.keys()
        return has_data and any(map(is_greek, factor.subjects)) and not is_known

    def _is_anew(self, factor: Factor, old: Sequence[Factor], law: LawLink) -> bool:
        """Whether a second law for a variable replaces the first, rather than following from it."""
        model, place, now = self._model, factor.place, factor.parents
        if not all(key in model.of for key in factor.variables):
            return factor.drawn
        if old[0].is_carried and not factor.drawn and factor.parents <= old[0].parents:
            return False
        if old[0].is_foreseen:
            return not old[0].parents.isdisjoint(
                model.of.keys() & place.keys(sides_of(law.left)[1])
            )
        before = frozenset().union(*(x.parents.union(x.variables) for x in old)) - {
            *factor.variables
        }
        hidden = [
            x for x in graph.ancestry(model.factors, before - now) if now.isdisjoint(x.variables)
        ]
        if any(x.parents & (now - before) for x in hidden):
            return False  # a marginal
        is_same = old[0].place.passage == place.passage and not place.role.is_supposed
        above = {key for x in hidden for key in x.parents}
        if hidden and is_same and factor.drawn and now <= before | above and not place.is_inline:
            return False  # a marginal too, of a prior with no symbols of its own
        is_within = all(x in before or x.partition("_")[0] in before for x in now)
        is_within |= is_same and all(
            len({key.partition("_")[0] for key in x.variables}) == 1 for x in old
        )
        if is_within and any(len(x.variables) > len(factor.variables) for x in old):
            return False  # a part of a joint law
        if factor.drawn or min(x.place.passage for x in old) < place.passage:
            return True
        if not any(map(is_greek, factor.subjects)):  # a likelihood, in other parameters
            conditions = set(place.keys(sides_of(law.left)[1])) - {"m", "M"}
            return bool((conditions & now if old[0].exact else now) - before)
        was, is_now = ([each.law for each in x.written] for x in (old[0], factor))
        is_other_family = len(old) == 1 and bool(was and is_now) and was != is_now
        return is_other_family or bool(now - before) or bool(before and not now & before)

    def _claimed(self, law: LawLink) -> LawLink:
        """Note the symbols that stand for the parameters of a law that is claimed."""
        model, place = self._model, law.place
        if place.has_box:
            return law
        names = (name for each in law.written for x in each.parameters for _, name in names_in(x))
        for name in dict.fromkeys(names):
            formula = next(iter(self.definitions.candidates(name.key, place)), None)
            wholes = (variable_name(x) for each in law.written for x in each.parameters)
            is_said = formula and cues.ESTIMATOR.search(formula.place.wording.tail)
            if formula and name.base.startswith(r"\hat") and (is_said or name not in wholes):
                continue  # an estimate from the data
            if formula is None and name.base in model.of and not is_greek(t.Symbol(name.base)):
                continue  # y₁ is one of the data
            is_explained = formula and formula.place.position > place.position
            if law.kernel and not (is_explained or density_of(place.head)):
                continue
            if name.key not in model.symbols and _is_parameter(name, formula, place):
                stated = model.factors[-1].place.position if model.factors else place.position
                start = min(formula.start, place.position) if formula else stated
                for old in self.parameters(name.key, place)[:1]:  # only a new formula renews it
                    is_new = formula and old.formula and old.formula.value != formula.value
                    start = start if is_new and start > old.law.place.position else old.start
                self._parameters[model.start, name.key].append(
                    ClaimedParameter(name.key, law, start, formula)
                )
        return law


def _flat_prior(model: StatedModel, factor: Factor) -> Factor | None:
    """That of "y ~ Bin(n, θ) with a uniform prior", where just one parameter can be meant."""
    place = factor.place
    own = [x for law in factor.written for x in law.parameters if any(map(is_greek, x.walk()))]
    if not (cues.FLAT_AFTER.match(place.wording.tail) and len(own) == 1 and name_of(own[0])):
        return None
    keys, one = tuple(place.keys(own)), t.Numeral(1)
    is_new = keys[0] not in model.of
    return Factor(tuple(own), tuple(own), one, place, keys, exact=False) if is_new else None


def _is_mean(key: str, place: Place) -> bool:
    return key.startswith(r"\bar{") and key.endswith("}") and not place.scope.declares(key)


def _quantities(node: t.Node, place: Place) -> list[str]:
    """The keys in the node, less indices, sizes, constants and the names of functions."""
    others = {*place.indices, r"\pi", "e"} - place.scope.plain.keys() - place.scope.families.keys()
    typed = (*place.scope.plain.values(), *place.scope.families.values())
    others |= {
        x
        for each in typed
        for size in (*each.line.sizes, *(r.last for r in each.ranges))
        for x in letters(size)
    }
    others |= {
        x for big in node.walk() if isinstance(big, t.Big) and big.above for x in letters(big.above)
    }
    others |= {
        *place.keys(x.variable for x in node.walk() if isinstance(x, t.IntegralSign) and x.variable)
    }
    heads = [name for call in calls_in(node) if (name := variable_name(call.head))]
    heads = [name for name in heads if not place.scope.declares(name.key)]
    others |= {
        name.key for name in heads if name.base in SPECIAL or name.base.startswith(r"\mathrm")
    }
    labels = [x for _, name in names_in(node) for x in name.parts if isinstance(x, t.Subscript)]
    keys = [*place.mentions(node), *place.keys(labels)]
    return [x for x in keys if x not in others and not is_reserved(x.partition("_")[0])]


def _is_parameter(name: Name, formula: Definition | None, place: Place) -> bool:
    """μₙ, Λ* and a symbol explained after the claim are. Statistics such as ȳ and s² are not."""
    if place.key(name) != name.key or name.base.startswith(r"\bar"):
        return False
    is_labelled = bool(name.parts or name.marks) or name.base.startswith((r"\hat", r"\tilde"))
    if formula is None:
        is_habit = any(
            place.keys(x.statement.members[:1]) == [name.key] for x in place.scope.habits
        )
        is_known = place.scope.declares(name.key) or is_habit or is_reserved(name.base)
        return not is_known and (is_labelled or is_greek(t.Symbol(name.key)))
    follows = formula.place.position > place.position and name.base not in ("s", "S")
    is_set = formula.place.position < place.position and cues.DEFINING.search(
        formula.place.wording.lead
    )
    return not (formula.is_given or formula.is_special or is_set) and (is_labelled or follows)
