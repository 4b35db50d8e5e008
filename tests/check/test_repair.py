"""A slip is mended as its author would mend it, and a mended step is proved."""

import re

import pytest

from derive.check import check_text
from derive.syntax import statements
from tests.check.slips import page, slips


def last(text):
    return check_text(text).findings[-1]


def mended(text):
    """The text after its last finding's repair, or None if there is none."""
    repair = last(text).repair
    if repair is None:
        return None
    lines = text.split("\n")
    line, start = lines[repair.line - 1], repair.column - 1
    assert line.startswith(repair.old, start)
    lines[repair.line - 1] = line[:start] + repair.new + line[start + len(repair.old) :]
    return "\n".join(lines)


def members(text):
    return statements(re.search(r"\$\$(.*)\$\$", text, re.DOTALL)[1])[0].members


def test_slips_are_repaired_and_mostly_as_their_author_would():
    unlike = []
    for wrong, right, variables in slips():
        after = mended(page(wrong, variables))
        assert after and last(after).verdict == "proved", wrong
        unlike += [wrong] * (members(after) != members(page(right)))
    assert len(unlike) <= 8, unlike


def test_a_missing_term_is_solved_for():
    after = mended(page(r"\frac{\partial}{\partial a} (a b + a^3 c^2) = b"))
    assert members(after)[1] == members(page("x = b + 3 a^2 c^2"))[1]


def test_macros_and_rows_are_kept():
    step = (
        "\\begin{aligned} (A B)\\T u &= B\\T A\\T m \\\\\n &\\quad + B\\T A (u - m) \\end{aligned}"
    )
    text = "$\\newcommand{\\T}{^{\\mathsf{T}}}$\n\n" + page(step)
    assert mended(text) == text.replace("A (u - m)", "A\\T (u - m)")


def test_a_bare_exponent_gains_braces():
    assert mended(page(r"\prod_{i=1}^{n} a^2 = a^n")).endswith("a^{2 n}$$")


@pytest.mark.parametrize("step", ["x = z + a b c", r"\Gamma(a) + x = \log s", "A B = B A"])
def test_no_repair_merely_writes_one_side_over_the_other(step):
    after = mended(page(step))
    assert after is None or (len(set(members(after))) == 2 and last(after).verdict == "proved")
    assert after is None or r"\frac" not in after.rpartition("-->")[2]
