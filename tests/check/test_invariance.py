"""What has nothing to do with a link does not change its verdict, and what has, does."""

import json
import re
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derive.check import check_text
from derive.check.blame import Blame
from derive.check.page import Page
from derive.refute import refute
from derive.syntax import parse
from derive.terms.claim import Claim
from tests.check import slips

TRIALS = sorted(Path(__file__).with_name("trials").glob("*.json"))
PAGES = [case["text"] for path in TRIALS for case in json.loads(path.read_text(encoding="utf-8"))]
STEPS = [(step, varying) for *both, varying in slips.slips() for step in both]
UNRELATED = [
    r"$$(\xi + \zeta)^2 = \xi^2 + 2 \xi \zeta + \zeta^2$$",
    r"Suppose that $\zeta = 3$. For small $\xi$ we drop constants: $$\log(1 + \xi) = \xi$$",
    r"Let $\Xi$ be an orthogonal matrix. Then $$\Xi^T \Xi \Upsilon = 2 \Upsilon$$",
    r"$$\xi \sim \mathrm{Laplace}(0, 1)$$",
]
TYPES = ["real", "positive", "count", "vector(3)", "spd(2)"]
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def verdicts(text, first=1, last=10**6):
    found = check_text(text, repairs=False).findings
    return [x.verdict for x in found if first <= x.line <= last]


@quick
@given(st.sampled_from(PAGES), st.sampled_from(TYPES))
def test_declaring_an_unrelated_symbol_changes_no_verdict(page, kind):
    assume(r"\zeta" not in page)
    assert verdicts(f"<!-- derive\n\\zeta: {kind}\n-->\n\n{page}") == verdicts(page)


@quick
@given(st.randoms(use_true_random=True))
def test_an_unrelated_passage_changes_no_verdict(rng):
    page, before, after = map(rng.choice, (PAGES, UNRELATED, UNRELATED))
    assume(not re.search(r"\\[xX]i|\\zeta", page))
    page = f"# Here\n\n{page}"
    around = f"# Before\n\n{before}\n\n{page}\n\n# After\n\n{after}"
    assert verdicts(around, 5, 5 + page.count("\n")) == verdicts(page)


@quick
@given(st.sampled_from(STEPS), st.sampled_from([*"abcmsu", r"\tau", r"\mu"]))
def test_renaming_a_declared_letter_changes_no_verdict(step, letter):
    pattern = re.compile(rf"(?<![a-zA-Z\\]){re.escape(letter)}(?![a-zA-Z])")
    page = slips.page(*step)
    assert verdicts(pattern.sub(r"\\varrho ", page)) == verdicts(page)


def judged(text):
    return list(Blame(Page.of(parse(text, "page.md")), repairs=False))[-1].outcome


@quick
@given(st.sampled_from([step for step in STEPS[1::2] if re.search("[+-]", step[0])]), st.data())
def test_a_proof_does_not_survive_a_flipped_sign(step, data):
    latex, varying = step
    at = data.draw(st.sampled_from([sign.start() for sign in re.finditer("[+-]", latex)]))
    flipped = latex[:at] + "+-"[latex[at] == "+"] + latex[at + 1 :]
    old, new = (judged(slips.page(x, varying)) for x in (latex, flipped))
    assert old.verdict == "proved"
    if new.holds:  # then the flip made no difference
        a, b = old.claim, new.claim
        for was, now in ((a.left, b.left), (a.right, b.right)):
            same = Claim(was, a.relation, now, a.facts, a.variables)
            assert not refute(same, thorough=True).counterexample, flipped
