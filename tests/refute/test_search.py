"""What a counterexample looks like, and when there must be none."""

import os
import subprocess
import sys

import pytest

from derive import budget, terms
from derive.refute import Claim, Sieve, refute, why_undefined
from derive.terms import Det, Integral, Probability, ShapeError, Sum, Trace, Unknown, exp
from tests.refute.claims import INTEGRALS, MEANINGLESS, STEPS, I, equal, given, proportional, tiny
from tests.refute.symbols import A, B, P, X, a, b, d, f, i, j, mean, n, normal, u, x, y


@pytest.mark.parametrize("row", STEPS + INTEGRALS, ids=lambda row: row[0])
def test_a_true_step_is_not_refuted(row):
    assert refute(row[1]).counterexample is None
    assert why_undefined(row[1]) is None


@pytest.mark.parametrize("name", MEANINGLESS)
def test_a_step_with_no_value_is_not_refuted(name):
    assert refute(MEANINGLESS[name]).counterexample is None
    assert why_undefined(MEANINGLESS[name])


@pytest.mark.parametrize(
    ("claim", "sizes"),
    [
        (equal(Det(-A), Det(A)), {"d": "1"}),
        (equal(A * B, B * A), {"d": "2"}),
        (equal(Det(I + P), 1 + Trace(P) + Det(P), d > 1), {"d": "3"}),
        (equal(Trace(X * terms.inverse(X.T * X) * X.T), n), {"n": "2", "d": "1"}),
        (equal(Sum(f[i], i), 0, n > 30), {"n": "31"}),
    ],
)
def test_sizes_shrink_to_the_least(claim, sizes):
    assert sizes.items() <= refute(claim).counterexample.values.items()


def test_values_shrink_to_small_integers_and_definitions_are_shown():
    found = refute(equal(Sum(f[i], i), mean)).counterexample
    assert found.values["n"] == "2" and found.values["f"] in ("[0, 1]", "[1, 0]")
    assert (found.values[r"\bar{f}"], found.left, found.right) == ("1/2", "1", "1/2")


def test_the_sides_are_shown_to_enough_digits_to_differ():
    found = refute(equal(exp(a) + tiny, exp(a)), thorough=True).counterexample
    assert found.left != found.right and found.left[:100] == found.right[:100]


def test_only_the_named_variables_take_a_second_value():
    found = refute(proportional(normal(x, y, a), exp(-((x - y) ** 2) / (2 * a)), a)).counterexample
    assert [name for name, value in found.values.items() if "then" in value] == ["a"]
    found = refute(proportional(exp(Sum(f[i], i) ** 2), exp(f[j] ** 2), f[j])).counterexample
    first, second = (text.strip("[]").split(", ") for text in found.values["f"].split(", then "))
    moved = [k for k, (old, new) in enumerate(zip(first, second, strict=True), 1) if old != new]
    assert moved == [int(found.values["j"])]


def test_facts_about_other_things_are_left_out():
    found = refute(equal(x**2, x, given(a, b + 1), n > d)).counterexample
    assert list(found.values) == ["x"]


def test_an_unknown_function_refutes_nothing():
    for claim in (equal(Unknown("f", x), x), equal(Probability([x], [y]), Probability([x]))):
        trial = refute(claim, thorough=True)
        assert (trial.counterexample, trial.agreed) == (None, 0)
        assert "nothing is known of" in trial.reason
    assert why_undefined(equal(Integral(Probability([x, y]), x), Probability([y]))) is None
    assert why_undefined(equal(Unknown("f", x) / (x - x), 1))


def test_the_sides_of_a_claim_have_one_shape():
    with pytest.raises(ShapeError, match="a d×1 vector is compared with a 1×1 scalar"):
        Claim(u, "=", x)


def test_a_sieve_passes_the_true_variant_alone():
    sieve = Sieve(equal((A * B).T, A.T * B.T))
    variants = [equal((A * B).T, right) for right in (B * A, B.T * A.T, B.T * A)]
    assert all(map(sieve.covers, variants)) and not sieve.covers(equal(A, P))
    assert list(map(sieve.passes, variants)) == [False, True, False]


def test_counterexamples_do_not_depend_on_the_order_of_hashes():
    script = (
        "from derive.refute import refute; from tests.refute.claims import STEPS;"
        "print([refute(row[2]).counterexample for row in STEPS[-14:]])"
    )
    outputs = {
        subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=os.path.dirname(os.path.dirname(os.path.dirname(__file__))),
            capture_output=True,
            check=True,
        ).stdout
        for seed in "12"
    }
    assert len(outputs) == 1


def test_shrinking_stops_when_its_work_is_spent():
    many = terms.add(*(terms.Var(f"x_{k}") for k in range(1500)))
    values = refute(equal(many, 1)).counterexample.values
    assert len(values) == 1500 and sum(value != "0" for value in values.values()) > 500


def test_an_integral_with_an_extreme_constant_is_given_up_at_the_first_point():
    with budget.limit(2_000):
        trial = refute(equal(Integral(exp(-((x - 10**9) ** 2) - y**2), x), y), thorough=True)
    assert trial.counterexample is None and "very large or small" in trial.reason
