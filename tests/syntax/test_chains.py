import pytest

from derive.syntax import parse, spell, statements
from derive.syntax import tree as t


def shown(found):
    def member(node):
        return "?" if isinstance(node, t.Unreadable) else spell(node)

    return [
        member(s.members[0])
        + "".join(f" {k.sign} {member(m)}" for k, m in zip(s.links, s.members[1:], strict=True))
        for s in found
    ]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a &= b \\ &= c", ["a = b = c"]),
        (r"a &= b \\ c &= d", ["a = b", "c = d"]),
        (r"a &= b + \\ & c \\ &\quad - d", ["a = b + c - d"]),
        (r"a &= b \times \\ &\times c", [r"a = b \times c"]),
        (r"a = \\ = b", ["a = b"]),
        (r"& a \\ =& b \\ & \cdot c", [r"a = b \cdot c"]),
        (r"a = b \\ -c = d", ["a = b", "-c = d"]),
        (r"a &= \left( b \right. \\ &\hphantom{(} \left. + c \right)", ["a = (b + c)"]),
        (r"a = \frac12 & \log b", [r"a = \frac{1}{2} \operatorname{log}(b)"]),
        (r"a &= b & c &= d", ["a = b", "c = d"]),
        (r"a = b, \; c = d; e = f \quad g = h.", ["a = b", "c = d", "e = f", "g = h"]),
        (r"a = b，c = d。", ["a = b", "c = d"]),
        (r"x, y \sim a, \quad i = 1, \ldots, n", [r"x, y \sim a", r"i = 1, \dots, n"]),
        (r"i = 1, \dots, n, j = 1, \dots, m", [r"i = 1, \dots, n", r"j = 1, \dots, m"]),
        (r"a = b, \mu | y, c \sim d", ["a = b", r"\mu \mid y, c \sim d"]),
        (r"a &= b && \text{(by symmetry)} \\ &= c \qquad (2)", ["a = b = c"]),
        (r"a &= b \quad \text{since } u = v \\ &= c", ["a = b = c", "u = v"]),
        (r"a &= b \quad (\text{as } u = v) \\ &= c", ["a = b = c"]),
        (r"a = b \Rightarrow c = d \\ = e", ["a = b", "c = d = e"]),
        (r"a = b \\ 则，c = d", ["a = b", "c = d"]),
        (r"a = b + \text{constant terms}", [r"a = b + \mathrm{const}"]),
        (r"a = b + \text{terms free of } x = c", ["a = ? = c"]),
        (r"a = b \\ c", ["a = ?"]),
        (r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.", ["a = b", "c = d"]),
        (r"\begin{cases} a = b \\ c = d \end{cases}", ["a = b", "c = d"]),
        (r"a = \begin{cases} 1 & x \text{ odd} \\ 0 & \text{else} \end{cases}", ["a = ?"]),
        (r"x \in [0, 1)", [r"x \in [0, 1)"]),
        (r"a \overset{\text{def}}{=} b \leq c", [r"a := b \le c"]),
        (r"\propto", []),
        (r"a = b \;\; c = d", ["a = b", "c = d"]),
        ("a = b\n c_1 = d", ["a = b", "c_1 = d"]),
        ("a &= b \\\n c &= d", ["a = b", "c = d"]),
        (r"a = \\{ b \\} \\, c", [r"a = \{b\} c"]),
        (r"a = 10,000 = 5\%", [r"a = 10000 = 5 \cdot \frac{1}{100}"]),
        ("a = nlogx + lnL", [r"a = n \operatorname{log}(x) + \operatorname{log}(L)"]),
    ],
)
def test_statements(latex, expected):
    assert shown(statements(latex)) == expected


def test_leads_notes_and_references():
    first, second = statements(
        r"H_0: x \stackrel{iid}{\sim} a \quad \text{where} \quad a \overset{\eqref{eq:b}}{=} b"
    )
    assert (first.lead, first.links[0].note) == ("H_0:", "iid")
    assert (second.lead, second.links[0].references) == ("where", ("eq:b",))


@pytest.mark.parametrize(
    ("member", "malformed", "at"),
    [
        ("(b + c", True, "("),
        ("b + c]", True, "]"),
        (r"\frac{b}{c", True, "{"),
        (r"\left( b + c", True, r"\left("),
        (r"\oint b", False, r"\oint"),
        ("b +", False, "+"),
    ],
)
def test_a_bad_member_spoils_only_itself(member, malformed, at):
    [chain] = statements(rf"a &= {member} \\ &= d \\ &= e")
    bad = chain.members[1]
    assert shown([chain]) == ["a = ? = d = e"]
    assert (bad.malformed, bad.at.text) == (malformed, at)


def test_a_bracket_is_not_closed_by_a_later_step():
    assert shown(statements(r"a &= (b \\ &= c) \\ &= d")) == ["a = ? = ? = d"]


def test_a_chain_goes_on_in_the_next_display():
    *_, last = parse("$$a = b$$\n\nand, as $x > 0$,\n\n$$= c$$\n$$+ d$$").formulas
    [chain] = last.statements
    assert (shown([chain]), chain.continues, chain.head) == (["b = c + d"], True, t.Symbol("a"))
