"""The conventions that the links of a passage agree on, where its text states none."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf

from derive.check.assumptions import Assumption, Support
from derive.check.blame import Judged, within_budget
from derive.check.decide import seems_true
from derive.check.notation.laws import written
from derive.check.notation.names import density_of, name_of
from derive.check.page import Page
from derive.check.readings import Reading
from derive.syntax import tree as t

VOTES = 3  # so that each link has two others to speak for its reading


def agreed(page: Page, judged: Sequence[Judged]) -> dict[int, tuple[Assumption, ...]]:
    """A rival convention is taken up if several links, or one density that is written out, hold in
    it. One link that holds only without it rules it out, unless that density goes with the law."""
    votes: Counter[tuple[int, Assumption]] = Counter()
    spelled: set[tuple[int, Assumption]] = set()
    proved: dict[tuple[int, Assumption], list[Reading]] = defaultdict(list)
    for each in judged:
        outcome, passage = each.outcome, each.place.passage
        if len(outcome.rivals) == 1 and outcome.rivals[0].is_convention:
            habit = outcome.rivals[0]  # a member has only two links to speak for it
            votes[passage, habit] += (
                2 if habit.is_reach else VOTES if _writes_density(page, each) else 1
            )
            if page.conventions.is_spelling(each.place):
                spelled.add((passage, habit))
        elif outcome.holds and outcome.reading:
            for habit in outcome.reading.notes.offered:
                proved[passage, habit].append(outcome.reading)
    found: dict[int, tuple[Assumption, ...]] = defaultdict(tuple)
    for (passage, habit), count in votes.items():
        others = (reading.taking(habit).claim for reading in proved[passage, habit][:5])
        if (passage, habit) not in spelled and not all(
            claim and within_budget(partial(seems_true, claim)) is not False for claim in others
        ):
            if count < VOTES:
                found[passage] += (Assumption("the default", habit.topic, Support.DEFAULT),)
        elif count >= VOTES:
            found[passage] += (replace(habit, basis=Support.DEFAULT),)
    return {passage: habits for passage, habits in found.items() if habits}


def _writes_density(page: Page, each: Judged) -> bool:
    """Whether it spells out the density of a law, as an author does to say which one is meant."""
    place = each.place
    is_early = place.position < page.models.first_posterior.get(page.model(place).start, inf)
    events = (x for x in place.subjects if isinstance(x, t.Relation))
    is_whole = all(x.signs == ("=",) and name_of(x.members[1]) for x in events)  # unlike P(T > 5)
    is_own = written(place.head) or (density_of(place.head) and is_early and is_whole)
    return each.link is place.links[0] and bool(is_own)
