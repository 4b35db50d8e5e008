"""Steps with a slip in them. In slips.txt each is written once, as «wrong¦right».

After a step, behind @, come the variables of its ∝.
"""

import re
from pathlib import Path

DECLARATIONS = {
    "n, d, p": "natural",
    r"x, z, \mu, \mu_0, t": "real",
    r"a, b, c, \sigma, \tau, \lambda, \kappa, \nu, s": "positive",
    r"\theta": "probability",
    "y_i, x_i": "real for i = 1..n",
    "k_i": "count for i = 1..n",
    "w_i": "positive for i = 1..n",
    "v_i": "vector(d) for i = 1..n",
    "u, m": "vector(d)",
    "r": "vector(n)",
    r"\beta": "vector(p)",
    "X": "matrix(n, p)",
    "A, B": "matrix(d, d)",
    r"\Sigma, \Lambda, \Lambda_0": "spd(d)",
    "V": "spd(n)",
}
GIVEN = [r"\bar{y} = \frac{1}{n} \sum_{i=1}^{n} y_i", "n > p"]


def slips():
    """Each as (wrong, right, variables of ∝)."""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        step, _, variables = line.partition(" @ ")
        yield *(re.sub("«(.*?)¦(.*?)»", side, step) for side in (r"\1", r"\2")), variables


def page(step, variables="", declarations=DECLARATIONS, given=GIVEN):
    """A document whose last line is the step."""
    lines = [f"{names}: {kind}" for names, kind in declarations.items()]
    lines += [f"given {fact}" for fact in given] + [f"propto in {variables}"] * bool(variables)
    return "\n".join(["<!-- derive", *lines, "-->", "", f"$${step}$$"])
