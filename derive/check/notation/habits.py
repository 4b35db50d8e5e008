"""The conventions on which authors differ, each by the words that declare it."""

from dataclasses import replace
from difflib import get_close_matches

from derive.bayes.family import Form
from derive.bayes.notation import LAWS, WrittenLaw
from derive.check.assumptions import Assumption, Support


def _habit(words: str, topic: str, name: str = "") -> Assumption:
    return Assumption(words, topic, declaration=f"convention {name or words}")


def of_form(law: WrittenLaw, form: Form) -> Assumption:
    return _habit(law.title(form), law.name)


ROW_GRADIENTS = _habit("gradients in the numerator layout", "gradient", "numerator layout")
TURNED_JACOBIANS = _habit("Jacobians in the denominator layout", "jacobian", "denominator layout")
LOG_BASES = {base: _habit(f"log base {base}", "log") for base in (10, 2)}
_BY_NAME = {
    "numerator layout": (ROW_GRADIENTS, _habit("Jacobians in the numerator layout", "jacobian")),
    "denominator layout": (_habit("gradients as columns", "gradient"), TURNED_JACOBIANS),
    "log base e": (_habit("log base e", "log"),),
    **{habit.words: (habit,) for habit in LOG_BASES.values()},
    **{law.title(form): (of_form(law, form),) for law in LAWS.values() for form in law.forms},
}
_BY_LETTERS = {"".join(name.lower().split()): found for name, found in _BY_NAME.items()}


def named(words: str) -> tuple[Assumption, ...]:
    """What a `convention` line with these words states."""
    found = _BY_LETTERS.get("".join(words.lower().split()), ())
    return tuple(replace(habit, basis=Support.STATED) for habit in found)


def nearest(words: str) -> str:
    return get_close_matches(words, _BY_NAME, n=1, cutoff=0)[0]
