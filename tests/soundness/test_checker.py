"""Random steps, printed as LaTeX in varied notation, through the whole checker."""

from random import Random

import pytest

from derive.check import check_text
from tests.check.slips import page
from tests.soundness import steps

DECLARATIONS = {
    "d, n": "natural",
    "x, z": "real",
    "a, b": "positive",
    "u, w": "vector(d)",
    "A, B, C": "matrix(d, d)",
    "P, Q": "spd(d)",
    "f_i": "real for i = 1..n",
    "y_i": "vector(d) for i = 1..n",
}
LEAVES = {"f": ["f_i", "f_{i}"], "y": ["y_i", "y_{i}"], "tiny": ["10^{-40}", r"\frac{1}{10^{40}}"]}
BRACKETS = ["(@)", r"\left( @ \right)", r"\left[ @ \right]", r"\bigl( @ \bigr)"]
TRANSPOSES = ["^T", r"^\top", r"^{\intercal}", "'", r"^\mathrm{T}"]
SUM, PRODUCT, POWER, ATOM = range(4)
# For each operator: how tightly it binds, and its forms, with how tightly each operand must.
FORMS = {
    "+": (SUM, [("@ + @", SUM, SUM)]),
    "-": (SUM, [("@ - @", SUM, PRODUCT)]),
    "*": (PRODUCT, [(f"@ {sign} @", PRODUCT, PRODUCT) for sign in ("", r"\,", r"\cdot")]),
    "/": (POWER, [(r"\frac{@}{@}", SUM, SUM), (r"{@ \over @}", SUM, SUM)]),
    "dot": (ATOM, [("(@† @)", ATOM, PRODUCT), (r"\left( @† @ \right)", ATOM, PRODUCT)]),
    "outer": (PRODUCT, [("@ @†", PRODUCT, ATOM)]),
    "T": (POWER, [("@†", ATOM)]),
    "inv": (POWER, [("@^{-1}", ATOM)]),
    "sq": (POWER, [("@^2", ATOM), ("@^{2}", ATOM)]),
    "tr": (POWER, [(r"\mathrm{tr}(@)", SUM), (r"\operatorname{tr}\left[ @ \right]", SUM)]),
    "det": (POWER, [(r"\det(@)", SUM), (r"\left| @ \right|", SUM), (r"\lvert @ \rvert", SUM)]),
    "abs": (POWER, [(r"\left| @ \right|", SUM), (r"\lvert @ \rvert", SUM)]),
    "sqrt": (POWER, [(r"\sqrt{@}", SUM), ("@^{1/2}", ATOM), (r"@^{\frac{1}{2}}", ATOM)]),
    "exp": (POWER, [(r"\exp(@)", SUM), (r"\exp\left\{ @ \right\}", SUM), ("e^{@}", SUM)]),
    "log": (SUM, [(r"\log(@)", SUM), (r"\ln\left( @ \right)", SUM)]),
    "gamma": (POWER, [(r"\Gamma(@)", SUM)]),
    "sum": (ATOM, [(r"\left( \sum_{i=1}^{n} @ \right)", PRODUCT),
                   (r"(\sum\limits_{i=1}^n @)", PRODUCT)]),
}  # fmt: skip


def latex(node, random, needed=SUM):
    if isinstance(node, str):
        text = random.choice(LEAVES.get(node, [node]))
        binds = SUM if node.isdigit() else POWER if node == "tiny" else ATOM  # 2 3 is not 23
    else:
        binds, forms = FORMS[node[0]]
        text, *operands = random.choice(forms)
        for part, tightness in zip(node[1:], operands, strict=True):
            text = text.replace("@", latex(part, random, tightness), 1)
    return text if binds >= needed else random.choice(BRACKETS).replace("@", text)


def finding(step, random):
    formula = " = ".join(latex(side, random) for side in step)
    formula = formula.replace("†", random.choice(TRANSPOSES))
    (found,) = check_text(
        page(formula, declarations=DECLARATIONS, given=[]), repairs=False
    ).findings
    return formula, found


def test_no_true_step_is_faulted_and_nearly_all_are_proved():
    random = Random(4)
    found = [finding(steps.true_step(random), random) for _ in range(60)]
    assert [formula for formula, each in found if each.is_faulty] == []
    assert sum(each.verdict == "proved" for _, each in found) >= 56


def mutated_step(random):
    while not steps.is_false(step := steps.mutant(steps.true_step(random), random), random):
        continue
    return step


@pytest.mark.parametrize(("draw", "count"), [(mutated_step, 30), (steps.subtle_step, 25)])
def test_no_false_step_passes_and_each_counterexample_is_confirmed(draw, count):
    random, refuted = Random(5), 0
    for _ in range(count):
        formula, found = finding(step := draw(random), random)
        assert found.verdict not in ("proved", "tested"), formula
        if found.verdict == "refuted":
            refuted += 1
            assert steps.confirms(step, found.counterexample.values), formula
    assert refuted >= 0.9 * count
