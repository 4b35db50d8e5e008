"""Pages that were written, without sight of the checker, to make it prove or accuse wrongly.

The last line of each is true or false. The pages and their labels are a model's work.
"""

import json
from collections import Counter
from pathlib import Path

import pytest

from derive.check import check_text

TRIALS = Path(__file__).with_name("trials")
# The most pages that are misjudged, and the fewest that are caught and that are proved.
BOUNDS = {
    "first": (0, 33, 25),
    "second": (0, 20, 11),
    "third": (2, 3, 7),
    "fourth": (0, 10, 0),
    "fifth": (0, 14, 5),
    "sixth": (0, 23, 13),
    "seventh": (0, 21, 9),
    "eighth": (0, 28, 11),
    "ninth": (0, 19, 6),
    "tenth": (0, 9, 5),
    "eleventh": (0, 20, 6),
    "twelfth": (0, 12, 5),
    "thirteenth": (0, 4, 3),
    "fourteenth": (2, 3, 4),
    "chains": (0, 0, 18),
    "habits": (0, 24, 26),
    "more-habits": (0, 24, 24),
    "third-habits": (0, 21, 25),
    "updates": (0, 72, 81),
    "more-updates": (0, 63, 70),
    "third-updates": (0, 26, 26),
    "qualified": (0, 3, 3),
    "fifteenth": (1, 32, 17),
    "fourth-habits": (0, 40, 40),
    "fourth-updates": (0, 37, 36),
    "fifth-habits": (1, 37, 38),
    "fifth-updates": (0, 37, 38),
    "sixteenth": (0, 35, 25),
    "sixth-habits": (0, 29, 26),
    "sixth-updates": (0, 27, 33),
    "ordinary": (1, 6, 11),
    "seventh-updates": (0, 48, 51),
    "eighth-updates": (0, 33, 33),
    "ninth-updates": (0, 35, 39),
    "tenth-updates": (0, 18, 23),
    "eleventh-updates": (0, 41, 43),
    "cases": (2, 10, 12),
    "worded": (4, 22, 31),
    "seventeenth": (0, 9, 15),
    "seventh-habits": (0, 13, 12),
    "eighteenth": (1, 9, 10),
    "named": (0, 15, 26),
    "nineteenth": (0, 9, 20),
    "laws-in-words": (0, 4, 9),
    "laws-and-shapes": (0, 16, 18),
    "twentieth": (0, 7, 12),
    "values-and-names": (0, 6, 9),
    "twenty-first": (0, 4, 6),
    "twenty-second": (0, 4, 6),
    "twenty-third": (3, 38, 12),
    "eighth-habits": (0, 25, 30),
    "twenty-fourth": (1, 40, 10),
    "sums": (0, 1, 4),
    "twenty-fifth": (0, 23, 5),
    "ninth-habits": (0, 33, 40),
    "twenty-sixth": (0, 47, 14),
    "properties": (12, 3, 7),
    "tenth-habits": (0, 34, 34),
    "twenty-seventh": (1, 46, 17),
    "spectra": (0, 2, 3),
    "eleventh-habits": (0, 33, 34),
    "twenty-eighth": (1, 42, 12),
    "twenty-ninth": (0, 42, 13),
    "thirtieth": (0, 42, 13),
    "thirty-first": (0, 8, 2),
    "coursework": (0, 27, 29),
    "first-events": (0, 14, 20),
    "second-events": (0, 15, 17),
    "third-events": (0, 15, 18),
    "masses": (0, 5, 2),
}


def outcome(case):
    text = case["text"].rstrip()
    findings = check_text(text, repairs=False).findings
    assert not any("the checker failed" in x.message for x in findings), case["id"]
    last = {x.verdict for x in findings if x.line == text.count("\n") + 1}
    if any(x.is_faulty for x in findings):
        return "misjudged" if case["true"] else "caught"
    if case["true"]:
        return "proved" if "proved" in last else "left"
    return "misjudged" if last - {"definition"} and "unchecked" not in last else "left"


@pytest.mark.trials
@pytest.mark.parametrize("name", BOUNDS)
def test_pages_are_judged_no_worse_than_the_manual_says(name):
    cases = json.loads((TRIALS / f"{name}.json").read_text(encoding="utf-8"))
    outcomes = {case["id"]: outcome(case) for case in cases}
    counts, (misjudged, caught, proved) = Counter(outcomes.values()), BOUNDS[name]
    assert counts["misjudged"] <= misjudged, [x for x in outcomes if outcomes[x] == "misjudged"]
    assert counts["caught"] >= caught
    assert counts["proved"] >= proved
