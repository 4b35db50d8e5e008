"""The conventions that a page states: by a declaration, in its prose, or by its symbols."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from math import inf

from derive.bayes.family import Form
from derive.bayes.notation import LAWS, SPELLED, WrittenLaw
from derive.check import cues, vocabulary
from derive.check.assumptions import Assumption
from derive.check.notation import habits
from derive.check.notation.laws import Written, written, written_product
from derive.check.notation.names import SIM, call_of, calls_in, density_of, name_of, unbold
from derive.check.notation.spelling import moment_named
from derive.check.page.phrases import DESCRIBED
from derive.check.page.places import Place, Places
from derive.check.page.sentences import Sentence
from derive.check.page.supports import ends_beside, stated_ends
from derive.syntax import spell
from derive.syntax import tree as t


@dataclass(frozen=True)
class Forms:
    """The forms that a law may be in, the default first. With none, it was not understood."""

    forms: tuple[Form, ...]
    is_stated: bool = False


def laws_in(place: Place) -> Iterator[Written]:
    for k, member in enumerate(place.members):
        if k and place.links[k - 1].sign == SIM and (found := written_product(member, drawn=True)):
            yield from found
        else:
            yield from filter(None, map(written, calls_in(member)))


class Conventions:
    def __init__(self, places: Places) -> None:
        self.places = places
        self._said: dict[int, list[tuple[int, Assumption]]] = defaultdict(list)  # by section
        # By passage and symbol, the roles that the first sentence to speak of it gives it.
        self._roles: dict[tuple[int, t.Node], tuple[set[str], Sentence]] = {}
        self._loose: dict[Sentence, set[str]] = {}  # roles that belong to no one symbol
        self._beside: dict[Sentence, set[str]] = {}  # the same, with no word of a convention
        self._general: dict[tuple[int, WrittenLaw], list[tuple[int, set[str]]]] = defaultdict(list)
        self._counted: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self._forms: dict[tuple[int, WrittenLaw], list[tuple[int, Forms]]] = defaultdict(list)
        self._unclear: dict[tuple[int, WrittenLaw], int] = {}  # from that position of a section
        self._own: dict[tuple[int, Written], Forms] = {}
        self._spelled: set[tuple[int, WrittenLaw]] = set()  # with a density beside it, by passage
        # By passage, the first law that "with mean" follows, then that mean and its parameters.
        self.means: dict[tuple[int, WrittenLaw], tuple[Place, tuple[t.Node, ...]]] = {}
        for sentence in places.sentences if places else ():
            self._read(sentence, places[min(sentence.position, len(places) - 1)].section)
        for place in places:
            for law in laws_in(place):
                self._settle(law, place)
                self._note_shown(law, place)

    def _note_shown(self, law: Written, place: Place) -> None:
        """A mean or a density that follows a law in its sentence may show its form."""
        key = place.passage, law.law
        for mean in self._means(place):
            self.means.setdefault(key, (place, (mean, *law.parameters)))
        after = self.places[place.position + 1 : place.position + 4]
        after = [x for x in after if not x.is_bound][:1]
        if any(map(self.is_spelling, after)):
            self._spelled.add(key)

    def _means(self, law: Place) -> Iterator[t.Node]:
        """What its sentence says the mean is, in words or as "where E[x] = m"."""
        sentence = law.wording.sentence
        if (said := cues.WITH_MEAN.search(sentence.text)) and int(said[1]) == law.position:
            yield self.places[int(said[2])].members[-1] if said[2] else t.Numeral(Fraction(said[3]))
        for place in (self.places[k] for k in sentence.slots if k > law.position):
            call = call_of(place.head) if cues.STATING.search(place.wording.lead) else None
            is_mean = call and moment_named(spell(call.head)) == "mean" and place.is_lone
            if call and is_mean and call.bracket.body in law.subjects:
                yield place.members[1]

    def is_spelling(self, place: Place) -> bool:
        """Whether it gives the density of the law that its sentence has just named."""
        before = self.places[max(0, place.position - 3) : place.position]
        law = next((x for x in before[::-1] if not x.is_bound), place)
        own = [[spell(x).lower() for x in each.subjects] for each in (law, place)]
        is_density = place.subjects and density_of(place.head) and own[0] == own[1]
        return bool(
            is_density and law is not place and any(laws_in(law)) and place.shares_sentence(law)
        )

    def settled(self, place: Place) -> dict[Hashable, Assumption]:
        """What the prose has said of layouts and logarithms, and what is declared."""
        said = [
            habit for start, habit in self._said.get(place.section, ()) if start <= place.position
        ]
        said += [habit for words in place.scope.conventions for habit in habits.named(words)]
        return {habit.topic: habit for habit in said}

    def is_named_in(self, sentence: Sentence) -> bool:
        """Whether it names both parameters of a form, as "the shape-rate convention" does."""
        return len(self._loose.get(sentence, ())) > 1

    def is_taken_whole(self, sentence: Sentence, laws: Sequence[Place]) -> bool:
        """Whether it says how a law is written, and names only roles of one of these."""
        forms = (form for place in laws for x in laws_in(place) for form in x.law.forms)
        return any(self._loose.get(sentence, {""}) <= {*chain(*form.roles)} for form in forms)

    def forms(self, law: Written, place: Place) -> Forms:
        is_unclear = self._unclear.get((place.section, law.law), inf) <= place.position
        if is_unclear and not _by_symbols(law, place):
            return Forms(())
        if own := self._own.get((place.position, law)):
            return own
        running = self._forms.get((place.section, law.law), [])
        at = bisect_right(running, place.position, key=lambda x: x[0])
        ahead = [
            x for x in running[at : at + 1] if not _is_onward(self.places[x[0]].wording.sentence)
        ]
        start, found = running[at - 1] if at else (-1, Forms(_possible(law)))
        if start < place.passage and ahead and self.places[ahead[0][0]].passage == place.passage:
            start, found = ahead[0]
        fitting = tuple(form for form in found.forms if form in _possible(law, stated=True))
        if start >= place.passage and (fitting or not found.forms):
            return replace(found, forms=fitting)
        others = _possible(law, stated=(place.passage, law.law) in self._spelled)
        return Forms(tuple(dict.fromkeys((*fitting[:1], *others))))

    def _read(self, sentence: Sentence, section: int) -> None:
        text = cues.SLOT.sub(lambda x: _legend(self.places[int(x[1])]) or x[0], sentence.text)
        text = cues.ARGUMENT_OF.sub("", cues.NOT_ROLE.sub(" ", text))
        spelled = cues.BASE.sub(lambda x: f"base {spell(self.places[int(x[1])].head)}", text)
        for cue, name in cues.HABITS:
            if cue.search(spelled):
                self._said[section] += [(sentence.position, habit) for habit in habits.named(name)]
        if counted := cues.COUNTED.search(text):
            what = cues.COUNTED_WORDS.get(counted[counted.lastindex or 0].lower(), "trials")
            self._counted[sentence.passage].append((sentence.position, what))
        roles = {*map(_role, cues.ROLE.findall(text))}
        is_plain = roles and cues.PARAMETRISED.search(text) and not vocabulary.contrast(text)
        if cues.OTHER_FORM.search(text) and (not is_plain or cues.OF_A_ROLE.search(text)):
            shown = (x.law for k in sentence.slots for x in laws_in(self.places[k]))
            for law in laws_named(text) or {*shown}:
                self._unclear.setdefault((section, law), sentence.position)
        if not roles:
            return
        for first in map(_role, cues.ROLE_FIRST.findall(text)):
            for law in laws_named(text) or LAWS.values():
                places = {k for form in law.forms for k, x in enumerate(form.roles) if first in x}
                if places and 0 not in places and law.family.support != "spd":
                    self._unclear.setdefault((section, law), sentence.position)
        text = cues.ROLES_BEFORE.sub(r"\1 \3, \2 \4", cues.ROLES_AFTER.sub(r"\3 \1, \4 \2", text))
        text = cues.ROLE_OF_BOTH.sub(r"\3 \1, \3 \2", text)
        pairs = [(match[2], match[1]) for match in cues.ROLE_BEFORE.finditer(text)]
        after = (
            x
            for x in cues.ROLE_AFTER.finditer(text)
            if not (" its " in x[0] and self.places[int(x[1])].links)
        )
        pairs += [(match[1], match[2]) for match in after]
        for slot, words in pairs:
            place = self.places[int(slot)]
            for node in place.members if not place.subjects else ():
                own, where = self._roles.setdefault((place.passage, node), (set(), sentence))
                own.update([_role(words)] if where is sentence else ())
        loose = cues.ROLE_AFTER.sub(" ", cues.ROLE_BEFORE.sub(" ", text))
        self._beside[sentence] = roles = set(map(_role, cues.ROLE.findall(loose)))
        is_rule = cues.AS_A_RULE.search(loose) and "unknown" not in loose
        forms = (form.roles for law in laws_named(text) for form in law.forms if is_rule)
        is_form = roles and (
            cues.PARAMETRISED.search(loose)
            or any(len(x) == len(roles) > 1 and all(map(roles.intersection, x)) for x in forms)
        )
        if is_form and cues.OTHER_AUTHORS.search(loose):
            for law in laws_named(text):
                self._unclear.setdefault((section, law), sentence.position)
        elif is_form:
            self._loose[sentence] = roles
            named = laws_named(text)
            named = {x for x in named if _has_roles(x, roles)} or named
            is_local = any(self.places[k].subjects for k in sentence.slots)
            for law in named or (() if is_local else LAWS.values()):
                self._general[section, law].append((sentence.position, roles))
            for law in named if len(named) == 1 and not is_local else ():
                if not _has_roles(law, roles):
                    self._unclear.setdefault((section, law), sentence.position)

    def _settle(self, law: Written, place: Place) -> None:
        """A law whose form is shown settles it for its family, until another one does."""
        if len(law.law.forms) == 1 or (law.form and law.law.family.support == "real"):
            return  # an sd is named because the other normal laws have variances
        if any(link.note == DESCRIBED for link in place.links):
            return
        running = self._forms[place.section, law.law]
        possible = _possible(law, stated=True)
        forms = (law.form,) if law.form else self._by_prose(law, place, possible)
        if forms != possible:
            found = Forms(tuple(x for x in forms if x.rival) or forms, is_stated=True)
        elif running and running[-1][0] >= place.passage:
            last = law.parameters[-1]
            if isinstance(last, t.Superscript) and spell(last.exponent) == "2":  # no sd is a σ²
                self._own[place.position, law] = Forms(_by_symbols(law, place) or _possible(law))
            return
        elif shown := _by_symbols(law, place):
            found = Forms(shown)
        else:
            return
        self._own[place.position, law] = found
        running.append((place.position, found))

    def _speaks_of_log(self, sentence: Sentence) -> bool:
        shown = (self.places[k].statement.span.text for k in sentence.slots)
        return any(map(cues.OF_THE_LOG.search, (sentence.text, *shown)))

    def _by_prose(self, law: Written, place: Place, forms: tuple[Form, ...]) -> tuple[Form, ...]:
        sentence = place.wording.sentence
        known = {word for form in forms for role in form.roles for word in role}
        for k, node in enumerate(law.parameters[: len(forms[0].roles)]):
            own, where = self._roles.get((place.passage, node), (set(), None))
            is_moment = "mean" in own and law.law.name == "log-normal"
            if where and is_moment and not self._speaks_of_log(where):
                return ()  # it may be the variable's own mean, and not that of its logarithm
            if own & known or (where is sentence and law.law.family.support != "spd"):
                # The two parameters of a law of matrices are told apart by their shapes.
                at = [0, 1] if law.law.family.support == "spd" else [k]
                forms = tuple(form for form in forms if any(own & {*form.roles[j]} for j in at))
        general = [
            x for at, x in self._general.get((place.section, law.law), ()) if at <= place.position
        ]
        following = [x for x in self.places.sentences_after(sentence) if not _is_onward(x)]
        near = [self._loose[x] for x in (*sentence.setting, *following) if self._loose.get(x)]
        is_shown = any(_role_of(node, law) == ("variance", True) for node in law.parameters)
        for roles in (near or general)[-1:] if not is_shown else ():
            forms = tuple(
                x for x in forms if roles & known <= {w for role in x.roles for w in role}
            ) or (() if near else forms)
        beside = self._beside.get(sentence, set()) & known
        if general and not (near or any(beside <= {*chain(*x.roles)} for x in forms)):
            forms = ()  # its own sentence goes against the rule
        counted = [
            x for at, x in self._counted.get(place.passage, ()) if abs(at - place.position) < 5
        ]
        if law.law.name == "geometric":
            after = self.places[place.position + 1 : place.position + 5]
            masses = (ends_beside(self.places, x) for x in after if x.mentioned & place.mentioned)
            ends = stated_ends(self.places, place)
            if ends := ends or (None if counted else next(filter(None, masses), None)):
                counted = ["trials" if ends[0] == 1 else "failures"]
        if counted and any(form.counts for form in forms):
            forms = tuple(form for form in forms if form.counts == counted[0])
        return forms


def _has_roles(law: WrittenLaw, roles: set[str]) -> bool:
    return any(roles <= {*chain(*form.roles)} for form in law.forms)


def _is_onward(sentence: Sentence) -> bool:
    """Whether what it says is for the laws from there on, and not for earlier ones."""
    return bool(cues.RENEWING.search(sentence.text))


def _legend(place: Place) -> str | None:
    """The words for a formula such as N(mean, precision)."""
    law = None if place.links else written(place.head, drawn=True)
    words = [spell(x) for x in law.parameters if isinstance(x, t.Word)] if law else []
    roles = [found[0] for x in words if (found := cues.ROLE.search(x))]
    is_legend = law and len(roles) == len(law.parameters) > 0
    return f"{law.law.name} parametrised by {', '.join(roles)}" if law and is_legend else None


def laws_named(text: str) -> set[WrittenLaw]:
    words = {x.removesuffix("s") for x in re.findall(r"(?<!inverse )\b[a-z]{4,}", text.lower())}
    words |= {name for word, name in cues.CHINESE_LAWS.items() if word in text}
    return {SPELLED[word] for word in words if word in SPELLED}


def _role(words: str) -> str:
    return next(
        role for role, pattern in cues.ROLES.items() if re.fullmatch(pattern, words, re.IGNORECASE)
    )


def _possible(law: Written, stated: bool = False) -> tuple[Form, ...]:
    forms = (form for form in law.law.forms if stated or form.rival)
    return tuple(form for form in forms if not law.subscripted or form.roles[0] == ["df"])


def _by_symbols(law: Written, place: Place) -> tuple[Form, ...]:
    """σ² and Σ are variances, and ν counts degrees of freedom. Other symbols only hint."""
    if law.law.family.support == "count" and spell(law.parameters[0]) == r"\mu":  # NB(μ, φ)
        by_mean = [x for x in law.law.forms if "mean" in x.roles[0] and not x.rival]
        if by_mean and spell(law.parameters[-1]) != "p":
            return tuple(by_mean)
    possible = forms = _possible(law)
    likely: Sequence[Form] = [x for x in possible if law.is_from_r and "sd" in x.roles[-1]]
    for k, node in enumerate(law.parameters[: len(possible[0].roles)]):
        role, is_sure = _role_of(node, law)
        fitting = tuple(form for form in forms if role in form.roles[k])
        forms, likely = (fitting or forms, likely) if is_sure else (forms, fitting or likely)
    counted = [place.scope.typed(key) for key in place.keys(law.points or place.subjects)]
    if any(x and x.line.kind == "natural" and not x.guessed for x in counted):
        likely = [form for form in forms if form.counts == "trials"]
    found = tuple(dict.fromkeys((*(form for form in likely if form in forms), *forms)))
    return found if likely or found != possible else ()


def _role_of(node: t.Node, law: Written) -> tuple[str, bool]:
    """The role that a parameter's own look gives it, and whether that is sure."""
    while isinstance(node, t.Quotient) or (isinstance(node, t.Infix) and node.sign == "/"):
        node = node.children[0]
    for factor in node.factors if isinstance(node, t.Juxtaposition) else [node]:
        base = unbold(name.base) if (name := name_of(factor)) else ""
        if isinstance(factor, t.Superscript) and spell(factor.exponent) == "-1":
            is_gelman = law.subscripted and law.law.name == "inverse Wishart"
            return (
                ("inverse scale", False)
                if is_gelman
                else ("variance", law.law.arity == 2 and law.law.family.support == "real")
            )
        if base == r"\Sigma" or (
            isinstance(factor, t.Superscript) and spell(factor.exponent) == "2"
        ):
            return "variance", law.law.family.support != "spd"
        if base in _LETTERS and factor is node:
            return _LETTERS[base]
    return "", False


_LETTERS: Mapping[str, tuple[str, bool]] = {r"\nu": ("df", True), r"\sigma": ("sd", False)}
