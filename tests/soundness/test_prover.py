"""Nothing is both proved and refuted, and what the algebra simplifies keeps its value."""

import operator
from dataclasses import replace
from random import Random

import pytest

from derive import algebra, terms
from derive.check.decide import Refuted, Undecided, decide, prove
from derive.refute import Claim, refute
from derive.terms import Index, Var
from tests.refute.claims import BEYOND_CONDITIONS, INTEGRALS, MEANINGLESS, STEPS, TRAPS
from tests.soundness import steps

d, n = Var("d", "natural"), Var("n", "natural")
i = Index("i", n)
TYPES = {
    "s": ("real",),
    "p": ("positive",),
    "v": ("real", d),
    "M": ("real", d, d),
    "P": ("spd", d, d),
}
NAMES = {name: Var(name, *TYPES[kind]) for kind, names in steps.LEAVES.items() for name in names}
NAMES |= {"n": n, "tiny": terms.Number(10) ** -40}
NAMES |= {"f": Var("f", "real", n)[i], "y": Var("y", "real", d, plates=[n])[i]}
OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "dot": lambda a, b: a.T * b, "outer": lambda a, b: a * b.T, "T": terms.transpose,
    "inv": terms.inverse, "tr": terms.Trace, "det": terms.Det, "sq": lambda a: a**2,
    "sqrt": terms.sqrt, "abs": lambda a: terms.Call("abs", a), "exp": terms.exp, "log": terms.log,
    "gamma": terms.gamma, "sum": lambda a: terms.Sum(a, i),
}  # fmt: skip


def term(node):
    if isinstance(node, str):
        return terms.Number(int(node)) if node.isdigit() else NAMES[node]
    return OPERATORS[node[0]](*map(term, node[1:]))


def test_random_identities_are_proved_and_never_refuted():
    random, count = Random(1), 150
    sides = [tuple(map(term, steps.true_step(random))) for _ in range(count)]
    assert [(a, b) for a, b in sides if refute(Claim(a, "=", b)).counterexample] == []
    assert sum(algebra.prove_equal(a, b) is not None for a, b in sides) >= 0.95 * count


def test_mutants_are_refuted_and_never_proved():
    random, false = Random(2), 0
    for _ in range(150):
        step = steps.mutant(steps.true_step(random), random)
        left, right = map(term, step)
        found = refute(Claim(left, "=", right), thorough=True).counterexample
        if found or steps.is_false(step, random):
            false += 1
            lost = found and found.right.startswith("no value")
            assert found and steps.confirms(step, found.values, lost), (left, right)
            proof = algebra.prove_equal(left, right)
            assert proof is None or (lost and proof.conditions), (left, right)
    assert false > 120


def test_simplifying_keeps_the_value():
    random = Random(3)
    for _ in range(100):
        original = term(steps.expression(random.choice("spvMP"), 3, random))
        simplified = algebra.simplify(original).value
        assert not refute(Claim(original, "=", simplified)).counterexample, original


def verdict(claim):
    decision = decide(claim)
    if isinstance(decision, Undecided):
        return "tested" if decision.is_tested else "unchecked"
    return "refuted" if isinstance(decision, Refuted) else "proved"


@pytest.mark.parametrize("row", STEPS + INTEGRALS, ids=lambda row: row[0])
def test_a_textbook_step_passes_and_its_near_misses_are_refuted(row):
    _, true, *false = row
    assert verdict(true) in ("proved", "tested")
    assert [verdict(claim) for claim in false] == ["refuted"] * len(false)


def test_the_algebra_alone_proves_nothing_that_fails_under_its_conditions():
    for claim in [claim for row in STEPS + INTEGRALS for claim in row[2:]] + TRAPS:
        if proof := prove(claim):
            conditional = replace(claim, facts=claim.facts + proof.conditions)
            trial = refute(conditional, thorough=True)
            assert proof.conditions and not trial.counterexample, claim


@pytest.mark.parametrize(
    "claim", TRAPS, ids=lambda claim: f"{claim.left} {claim.relation} {claim.right}"
)
def test_a_trap_is_neither_proved_nor_tested(claim):
    assert verdict(claim) in ("refuted", "unchecked")


@pytest.mark.parametrize("name", MEANINGLESS)
def test_a_step_with_no_value_gets_no_verdict(name):
    assert verdict(MEANINGLESS[name]) == "unchecked"


@pytest.mark.parametrize("claim", BEYOND_CONDITIONS, ids=lambda claim: str(claim.left))
def test_a_condition_does_not_excuse_a_step_that_fails_where_it_has_a_value(claim):
    assert verdict(claim) == "refuted"


def test_a_step_is_proved_for_any_value_of_a_definition_that_is_beyond_the_algebra():
    hard = terms.Defined("H", NAMES["P"] ** NAMES["x"])
    assert verdict(Claim((hard * NAMES["u"]).T, "=", NAMES["u"].T * hard.T)) == "proved"
