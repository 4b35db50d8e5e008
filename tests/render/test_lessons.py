import re
import runpy
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

LESSONS = Path(__file__).parents[2] / "notes" / "lessons"


def links():
    for page in sorted(LESSONS.glob("*.md")):
        prose = re.sub(r"```.*?```|\$\$.*?\$\$", "", page.read_text("utf-8"), flags=re.DOTALL)
        yield from re.findall(r"\]\(([^)#]+)#?([^)]*)\)", prose)


def test_every_link_leads_somewhere():
    for target, anchor in links():
        assert (LESSONS / target).exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", (LESSONS / target).read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_script_draws_the_figures_that_the_lessons_show(tmp_path):
    pytest.importorskip("matplotlib")
    runpy.run_path(str(LESSONS / "figures.py"))["draw"](tmp_path)
    shown = {Path(target).name for target, _ in links() if target.endswith(".svg")}
    assert {path.name for path in tmp_path.iterdir()} == shown


def test_markdown_leaves_every_inline_formula_as_it_is():
    for page in LESSONS.glob("*.md"):
        text = re.sub(r"```.*?```|\$\$.*?\$\$", "", page.read_text("utf-8"), flags=re.DOTALL)
        for token in MarkdownIt().enable("table").parse(text):
            runs = [child.content for child in token.children or () if child.type == "text"]
            for formula in re.findall(r"\$[^$]+\$", token.content) if runs else ():
                assert any(formula in run for run in runs), (page.name, formula)
