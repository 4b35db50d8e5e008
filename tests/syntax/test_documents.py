import json

import pytest

from derive.syntax import ReadError, expression, parse, read, spell
from derive.syntax import tree as t


def heads(document):
    return [spell(f.statements[0].members[0]) for f in document.formulas if f.statements]


def skipped(document):
    return [item.reason for item in document.items if isinstance(item, t.Skipped)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$a$, $$b$$, \(c\), \[d\], \\(e\\) and \begin{align*} f \end{align*}", "abcdef"),
        ("text\n\\[\na\n\\]", "a"),
        ("It costs $5 and $x$ costs $7.50, or US$3 to $4; $y$ is 5$ and $z$ is free.", "xyz"),
        ("价格是$5，而$x$是$6。", "x"),
        (r"\$a\$ and $ b $ and $2$", "b2"),
        (
            "`$a$` and ``$b$``\n\n```r\n$$c$$\n```\n\n    $d$\n\n<code>$e$</code><!-- $f$ -->$g$",
            "g",
        ),
        ("```math\na = b\n```", "a"),
        ("- item\n\n      code $b$\n\n> $$\n> a\n> = c\n> $$", "a"),
        ("$a$$b$", "ab"),
        (r"$a \text{ if $b$}$ and $c$", "ac"),
        ("<!-- derive off -->$a$<!-- derive on -->$b$", "b"),
    ],
)
def test_markdown(text, expected):
    assert heads(parse(text)) == list(expected)


def test_an_unclosed_display_does_not_swallow_the_page():
    document = parse("$$a = b\n\nThis is the next paragraph.\n\n$$c = d$$")
    assert (skipped(document), heads(document)) == (["$$ is never closed"], ["c"])


def test_places_and_prose():
    [_, formula] = parse("An $n$ by\r\n量 $$a\r\n  = b$$ end").formulas
    link = formula.statements[0].links[0].span
    assert (link.line, link.column) == (3, 3)
    assert (formula.before, formula.after.strip()) == (" by\n量 ", "end")


def test_macros_keep_their_places():
    text = r"""
    \newcommand{\vect}[1]{\mathbf{#1}} \def\half#1{\frac{#1}{2}} \let\old\hat
    \renewcommand{\hat}[1]{\old{\vect #1}} \newcommand\norms[2][2]{\|#2\|_#1}
    \DeclareMathOperator*{\trace}{tr} \DeclarePairedDelimiter{\mod}{\lvert}{\rvert}
    \[ \half{a + b} + \hat y + \norms x + \trace \mod{A} \]"""
    [formula] = parse(text, "notes.tex").formulas
    member = formula.statements[0].members[0]
    assert member == expression(r"\frac{a + b}{2} + \hat{\mathbf y} + \|x\|_2 + \tr |A|")
    assert [node.span.text for node in member.terms[0].walk()][:3] == [
        r"\half{a + b}",
        "a + b",
        "a",
    ]
    assert expression(member.span.text, formula.macros) == member


def test_latex():
    text = r"""\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}
    % $z$
    5\% of \be a % = z
    \ee \verb|$z$| \begin{verbatim} $z$ \end{verbatim} \iffalse $z$ \fi $b$
    \end{document} $z$"""
    assert heads(parse(text, "notes.tex")) == ["a", "b"]


def test_inputs(tmp_path):
    folder = tmp_path / "my paper"
    (folder / "parts").mkdir(parents=True)
    (tmp_path / "outside.tex").write_text("$z$")
    (folder / "link.tex").symlink_to(tmp_path / "outside.tex")
    (folder / "mine.sty").write_text(r"\def\first{a}")
    (folder / "parts" / "one.tex").write_text("\n$\\first$ \\input{main}")
    (folder / "main.tex").write_text(
        r"\usepackage{amsmath}\usepackage{mine}\input{parts/one}\input{../outside}\input{link}"
        r"\include{gone} $b$"
    )
    document = read(folder / "main.tex")
    assert heads(document) == ["a", "b"]
    span = document.formulas[0].span
    assert (span.source.path, span.line) == (str(folder / "parts" / "one.tex"), 2)
    causes = ["include itself", "outside", "outside", "No such file"]
    assert all(cause in reason for cause, reason in zip(causes, skipped(document), strict=True))


def test_notebook():
    cells = [
        {"cell_type": "markdown", "source": r"$\def\one{a}$"},
        {"cell_type": "code", "source": ["'$z$'"]},
        {"cell_type": "markdown", "source": ["text\n", r"$$\one = b$$"]},
    ]
    document = parse(json.dumps({"cells": cells}), "notes.ipynb")
    span = document.formulas[-1].span
    assert (heads(document), span.source.cell, span.line) == (["a"], 3, 2)


def test_a_byte_order_mark_and_crlf(tmp_path):
    (path := tmp_path / "notes.md").write_bytes("\ufeff$a$\r\n$μ$".encode())
    assert [(f.span.line, f.span.column) for f in read(path).formulas] == [(1, 1), (2, 1)]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.md", "$a$".encode("utf-16"), "UTF-16"),
        ("a.md", "$a$".encode("utf-16-le"), "UTF-16"),
        ("a.md", "\n均值".encode("gbk"), "line 2 is not UTF-8"),
        ("a.ipynb", b"{", "JSON"),
        ("a.ipynb", b'{"cells": [1]}', "not a notebook"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ReadError, match=cause):
        read(tmp_path / name)


LINES = [
    r"\mu, \mu_0: vector(d)",
    "R_{ij}: real for i = 1..N, j = 1..M - 1",
    r"given m_i \geq y_i for i = 1..n",
    r"propto in \mu, \Sigma",
    "nonsense",
]


@pytest.mark.parametrize(
    "document",
    [
        parse("<!-- derive\n" + "\n".join(LINES) + "\n-->"),
        parse("".join(f"% derive: {line}\n" for line in LINES), "notes.tex"),
        parse("", declare="\n".join(["# a comment", *LINES])),
    ],
)
def test_declarations(document):
    [block] = document.items
    vectors, ratings, given, propto, bad = block.lines
    assert (vectors.names[1], vectors.kind) == (expression(r"\mu_0"), "vector")
    assert vectors.sizes == (t.Symbol("d"),)
    assert [spell(each.last) for each in ratings.ranges] == ["N", "M - 1"]
    assert (given.statement.links[0].sign, len(given.ranges)) == (r"\ge", 1)
    assert propto.variables == (t.Symbol(r"\mu"), t.Symbol(r"\Sigma"))
    assert isinstance(bad, t.BadLine)
    assert bad.span.text == "nonsense"


def test_scopes_start_at_their_lines_in_a_file_and_in_a_pasted_block():
    page, lines = "$a$\n\n$b$\n", "a: real\nfrom line 3\nb: real"
    for document in parse(page, declare=lines), parse(f"<!-- derive\n{lines}\n-->\n{page}"):
        assert [getattr(item, "fresh", None) for item in document.items] == [
            False,
            None,
            True,
            None,
        ]
    assert parse("<!-- derive\nreset\na: real\n-->").items[0].fresh
