"""Macros and text from the other files of a project."""

import pytest

from derive.syntax import ReadError, expression, read
from derive.syntax import tree as t

TEX = r"\newcommand{\f}[1]{#1^2}"
JS = r'window.MathJax = {tex: {macros: {"g": "\\alpha", f: ["{#1}^2", 1]}}};'
USE = r"$\f{a}$"
ROOT = r"\documentclass{book} \input{defs} \begin{document} $z$ \include{parts/one} \def\f#1{z}"


def write(folder, files):
    """The path of the last file."""
    (folder / ".git").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / name


def members(document):
    return [statement.members[0] for f in document.formulas for statement in f.statements]


def skipped(document):
    return [item.reason for item in document.items if isinstance(item, t.Skipped)]


@pytest.mark.parametrize(
    "files",
    [
        {
            "_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n"
            "     f: ['#1^2', 1]",
            "part/a.md": USE,
        },
        {"myst.yml": "extends: m.yml", "m.yml": "project:\n math:\n  '\\f': '#1^2'", "a.md": USE},
        {
            "conf.py": "import nothing\nours = dict(f=['#1^2', 1])\nmathjax3_config = {'tex': {}}\n"
            "mathjax3_config['tex']['macros'] = ours\nraise SystemExit\ndefault_role = 'math'",
            "a.rst": r"`\f{a}`",
        },
        {"conf.py": f"latex_elements = {{'preamble': other() + r'{TEX}'}}", "a.md": USE},
        {
            "_quarto.yml": "format:\n pdf:\n  include-in-header:\n   - file: tex/m.tex",
            "tex/m.tex": TEX,
            "part/a.qmd": USE,
        },
        {"_quarto.yml": "", "p/_metadata.yml": f"header-includes: |\n {TEX}", "p/a.qmd": USE},
        {"_quarto.yml": "", "_m.qmd": TEX, "p/a.qmd": "{{< include /_m.qmd >}}\n" + USE},
        {"m.tex": TEX, "a.qmd": "$$\n{{< include m.tex >}}\n$$\n\nSo " + USE},
        {"_bookdown.yml": "", "index.Rmd": f"$z$ {TEX}", "a.Rmd": USE},
        {
            "m.tex": TEX,
            "a.Rmd": "---\noutput:\n pdf:\n  includes:\n   in_header: m.tex\n---\n" + USE,
        },
        {
            "mkdocs.yml": "a: !!python/name:os.exit\nextra_javascript: [js/m.js, 'https://a.b/c.js']",
            "docs/js/m.js": JS,
            "docs/a.md": USE,
        },
        {"_config.yml": "", "_includes/head.html": f"<script>{JS}</script>", "_posts/a.md": USE},
        {"main.tex": ROOT, "defs.tex": TEX, "parts/one.tex": USE},
        {"main.tex": TEX, "a/b/c/one.tex": "% !TeX root = ../../../main.tex\n" + USE},
        {"main.tex": TEX, "a/one.tex": r"\documentclass[../main]{subfiles}" + USE},
        {"ours.cls": r"\RequirePackage{a,b}", "b.sty": TEX, "a.tex": r"\documentclass{ours}" + USE},
    ],
    ids=" ".join,
)
def test_macros_come_from_the_project(tmp_path, files):
    document = read(write(tmp_path, files))
    assert [x for x in members(document) if not isinstance(x, t.Unreadable)] == [expression("a^2")]
    assert not skipped(document)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "```{include} sub/b.txt\n```"),
        ("a.md", '--8<-- "sub/b.txt"'),
        ("a.md", "--8<--\n; gone.md\nsub/b.txt\n--8<--"),
        ("a.md", "{% include_relative sub/b.txt %}"),
        ("a.qmd", "{{< include sub/b.txt >}}\n\n```\n{{< include gone.py >}}\n```"),
        ("a.Rmd", "```{r, child = c('sub/b.txt')}\n```"),
        ("a.qmd", "```{r}\n#| child: sub/b.txt\n```"),
        ("a.Rmd", r"\input{sub/b.txt}"),
        ("a.rst", ".. include:: sub/b.txt\n.. include:: <isonum.txt>"),
        ("a.tex", r"\subimport{sub/}{b.txt}"),
    ],
)
def test_includes(tmp_path, name, text):
    document = read(write(tmp_path, {"sub/b.txt": "\n $b$", name: text + "\n\n$a$"}))
    span = document.formulas[0].span
    assert (members(document), skipped(document)) == ([t.Symbol("b"), t.Symbol("a")], [])
    assert (span.source.path, span.line, span.column) == (str(tmp_path / "sub/b.txt"), 2, 2)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"_quarto.yml": "a: b\n c: d", "a.qmd": "$a$"}, "_quarto.yml: line 2 is not valid YAML"),
        ({"conf.py": "\nx = (", "a.rst": "$a$"}, "conf.py: line 2 is not valid Python"),
        ({"myst.yml": "[" * 5000, "a.md": "$a$"}, "nested too deeply"),
        ({"myst.yml": "extends: myst.yml", "a.md": "$a$"}, "would include itself"),
        ({"_quarto.yml": "include-in-header: gone.tex", "a.qmd": "$a$"}, "No such file"),
        ({"m.tex": "", "p/_quarto.yml": "in_header: ../m.tex", "p/a.md": "$a$"}, "outside"),
        ({"m.md": "$z$", "p/a.qmd": "{{< include ../m.md >}} $a$"}, "outside"),
        ({"q/m.tex": "", "p/a.tex": "% !TEX root = ../q/m.tex\n$a$"}, "root file is not read"),
    ],
)
def test_what_fails_is_named_and_the_rest_is_read(tmp_path, files, reason):
    document = read(write(tmp_path, files))
    [found] = skipped(document)
    assert reason in found
    assert members(document) == [t.Symbol("a")]


@pytest.mark.parametrize(
    "files",
    [
        {"myst.yml": "math: {'\\R': z}", "p/.git": "", "p/a.md": r"$\R$"},
        {"other.tex": r"\documentclass{book} \def\R{z}", "a.tex": r"$\R$"},
    ],
)
def test_the_macros_of_another_project_do_not_count(tmp_path, files):
    assert members(read(write(tmp_path, files))) == [expression(r"\R")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.txt", "a: real\n\\newcommand{\\f}[1]{%\n  #1^2}\n\\f{b}: real"),
        ("d.sty", "\\NeedsTeXFormat{LaTeX2e}\n" + TEX),
        ("d.js", JS),
    ],
)
def test_macros_in_a_file_of_declarations(tmp_path, name, text):
    document = read(write(tmp_path, {name: text, "p/a.md": USE}), tmp_path / name)
    lines = [
        line
        for item in document.items
        if isinstance(item, t.DeclarationBlock)
        for line in item.lines
    ]
    assert members(document) == [expression("a^2")]
    assert all(isinstance(line, t.TypeLine) for line in lines)


def test_broken_settings_for_declare(tmp_path):
    with pytest.raises(ReadError, match=r"d\.yml: line 1 is not valid YAML"):
        read(write(tmp_path, {"d.yml": "a: b: c", "a.md": ""}), tmp_path / "d.yml")
