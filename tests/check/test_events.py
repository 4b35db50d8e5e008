"""Chances of named events."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from tests.check.pages import findings, last

SCREENING = r"We know $P(D) = 0.01$, $P(T \mid D) = 0.9$ and $P(T \mid D^c) = 0.1$. Hence"
ANY = "For any events $A$ and $B$,"


@pytest.mark.parametrize(
    ("prose", "form", "right", "wrong"),
    [
        (ANY, r"P(A \cup B) = P(A) + P(B) @", r"- P(A \cap B)", ""),
        (ANY, r"P(\overline{A \cup B}) = P(\bar{A} @ \bar{B})", r"\cap", r"\cup"),
        ("We have", r"\Pr(A \setminus B) = \Pr(A) @ \Pr(A \cap B)", "-", "+"),
        (SCREENING, r"P(D \mid T) = @", r"\frac{1}{12}", "0.9"),
        (SCREENING, r"P(\neg D \mid T^c) \approx @", "0.9989", "0.0011"),
        (
            "The events $A$ and $B$ are independent, with $P(A) = 0.3$ and $P(B) = 0.5$. So",
            r"P(A \cup B) = @",
            "0.65",
            "0.80",
        ),
        (
            r"Let $P(H_1) = 1/4$, $P(H_2) = 3/4$, $P(E \mid H_1) = 1$, $P(E \mid H_2) = 1/3$. So",
            r"P(H_1 \mid E) = @",
            "1/2",
            "1/4",
        ),
    ],
)
def test_a_rule_or_an_example_is_proved_and_its_slip_refuted(prose, form, right, wrong):
    assert [last(prose, form.replace("@", x)) for x in (right, wrong)] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("Let $K$ be a king, and $Q$ a queen.", r"P(K \cup Q) = P(K) + P(Q)"),
        ("For any events $A$ and $B$ that share nothing,", r"P(A \cup B) = P(A) + P(B)"),
        (SCREENING + " we go to a clinic with 50 cases in 100, where", r"P(D \mid T) = 0.9"),
        (SCREENING + " on. Elsewhere $P(D) = 0.5$, so", r"P(D \mid T) = \frac{1}{12}"),
        ("Let $A$ be a six at first, and $A'$ one later.", "P(A') = 1 - P(A)"),
        ("$A$ and $B$ are independent given $C$.", r"P(A \cap B) = P(A) P(B)"),
        (SCREENING + " on. In winter it is more common. There", r"P(D \mid T) = \frac{1}{12}"),
        ("Once the coin is known, $A$ and $B$ are independent. So", r"P(A \cap B) = P(A) P(B)"),
        ("Take any events $A$ and $B$, and write $C$ for the rest.", r"P(A \cup C) = P(A) + P(C)"),
        ("We have", r"P(A \cup B \cap C) = P((A \cup B) \cap C)"),
    ],
)
def test_what_only_a_story_settles_is_left_unchecked(prose, formula):
    assert last(prose, formula) == "unchecked"


@pytest.mark.parametrize("seed", range(5))
def test_a_chance_agrees_with_a_count_of_outcomes(seed):
    rng = Random(seed)
    counts = {way: rng.randint(1, 9) for way in product((0, 1), repeat=2)}

    def share(event, given=lambda a, b: True):
        own = {way: n for way, n in counts.items() if given(*way)}
        return Fraction(sum(n for way, n in own.items() if event(*way)), sum(own.values()))

    told = {
        "P(A)": share(lambda a, b: a),
        r"P(B \mid A^c)": share(lambda a, b: b, lambda a, b: not a),
        r"P(A \cap B)": share(lambda a, b: a and b),
    }
    prose = ">Let " + ", ".join(f"${x} = {y}$" for x, y in told.items()) + ". Hence"
    value = share(lambda a, b: a, lambda a, b: a or not b)
    claims = (rf"P(A \mid A \cup B^c) = {x}" for x in (value, value / 2))
    assert [findings("", prose, x)[-1].verdict for x in claims] == ["proved", "refuted"]


def test_a_matrix_p_before_a_product_is_no_chance():
    assert last("Let $P$, $A$ and $B$ be square matrices.", "P (A B) = P (B A)") != "proved"
