import json
import re
import shutil
import subprocess
import unicodedata

import pytest

from derive import terms
from derive.render.changes import changed

ARTICLES = ["gaussian-product", "normal-noninformative", "dirichlet-multinomial", "niw", "bpmf"]

LOGISTIC = """
from derive import Bernoulli, Model, Normal, natural, plate, terms

model = Model("Tom & Jerry's <b>100%</b> $\\\\input{x} μ_0 \\x1b[2J")
w = model.draw("w", Normal(0, 1))
model.observe("y", Bernoulli(1 - terms.exp(-terms.exp(w))), over=plate("i", natural("n")))
"""


@pytest.fixture
def logistic(tmp_path):
    (path := tmp_path / "logistic.py").write_text(LOGISTIC, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("kind", "suffix"), [("text", "txt"), ("markdown", "md"), ("latex", "tex")]
)
def test_what_the_user_sees(kind, suffix, derive, snapshot):
    status, out, err = derive("show", "niw", "--result", "mu,Sigma|y", "--format", kind)
    assert (status, err) == (0, "")
    snapshot(f"niw.{suffix}", out)


@pytest.mark.parametrize("model", ARTICLES)
def test_text_fits_80_columns_and_has_nothing_that_a_person_would_not_write(model, derive):
    status, out, _ = derive("show", model)
    assert status == 0
    assert max(sum(not unicodedata.combining(c) for c in line) for line in out.splitlines()) <= 80
    assert not re.findall(r"[+−] −|(?<![\w/₀-₉])1·|\\|[{}]", out)


def test_json_holds_both_methods_or_the_one_asked_for(derive):
    def result(*more):
        out = derive("show", "niw", "--result", "mu|Sigma,y", "--format", "json", *more)[1]
        return json.loads(out)["results"][0]

    both = result()
    assert [way["method"] for way in both["derivations"]] == ["square", "derivative"]
    assert both["methods_agree"] is True
    assert both["factors"][0]["parameters"]["covariance"]["text"] == "Σ/κₙ"
    assert [way["method"] for way in result("--method", "derivative")["derivations"]] == [
        "derivative"
    ]


def test_table_of_updates(derive):
    out = derive(
        "show",
        "gamma-poisson",
        "--result",
        "lambda|y",
        "--part",
        "updates",
        "--format",
        "markdown",
    )[1]
    assert re.search(r"\| rate of \$\\lambda\$ \| \$(\S+)\$ \| \$\S+ = \1 \+ n\$ \|", out)


def test_only_the_new_part_of_a_step_is_marked():
    a, b, x = map(terms.Var, "abx")
    before, after = (a * terms.exp(b**2 + part) for part in (x**2 + 2 * x + 1, (x + 1) ** 2))
    assert changed(before, after) == {(x + 1) ** 2}


def test_page_is_self_contained_and_all_typeset(derive):
    page = derive("show", "niw", "--format", "html")[1]
    assert not re.findall(r"<script|<link|src=|href=(?!\"#)|url\((?!data:)|<code>", page)
    assert page.count('<section class="method">') >= 2 and "color:#C04000" in page


def test_not_conjugate_is_an_answer_with_status_1(derive, logistic):
    status, out, _ = derive("show", logistic)
    assert status == 1 and "not conjugate" in out and "\x1b" not in out


@pytest.mark.parametrize("kind", ["html", "markdown"])
def test_a_models_title_stays_text(kind, derive, logistic):
    assert "<b>" not in derive("show", logistic, "--format", kind)[1]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("model", ["niw", "bpmf", None])
def test_latex_compiles_within_the_page(model, derive, logistic, tmp_path):
    source = derive("show", model or logistic, "--format", "latex")[1]
    (tmp_path / "page.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "page.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout


@pytest.mark.parametrize("kind", ["markdown", "latex"])
def test_what_is_shown_passes_the_strict_check(kind, derive, tmp_path):
    path = tmp_path / {"markdown": "shown.md", "latex": "shown.tex"}[kind]
    path.write_text(derive("show", "mvn-known-covariance", "--format", kind)[1], encoding="utf-8")
    status, out, _ = derive("check", "--strict", path)
    assert status == 0, out


@pytest.mark.parametrize(
    ("model", "result", "right", "slip"),
    [
        ("normal-gamma", "variational", r"\mathbb{E}[\mu] - \mu_0", r"\mathbb{E}[\mu] + \mu_0"),
        ("gaussian-mixture", "em", r"(\alpha_j - 1) \log w_j", r"\alpha_j \log w_j"),
    ],
)
def test_a_printed_ascent_is_proved_again_and_a_slip_in_it_is_not(
    model, result, right, slip, derive, tmp_path
):
    shown = derive("show", model, "--result", result, "--format", "markdown")[1]
    for text, expected in ((shown, 0), (shown.replace(right, slip), 1)):
        (path := tmp_path / "shown.md").write_text(text, encoding="utf-8")
        status, out, _ = derive("check", "--strict", path)
        assert status == expected, out


def test_a_collapsed_sampler_is_proved_again_from_its_text(derive, tmp_path):
    words = ("multivariate-mixture", "--collapse", "w,mu,Sigma", "--format", "markdown")
    (path := tmp_path / "shown.md").write_text(derive("show", *words)[1], encoding="utf-8")
    status, out, _ = derive("check", "--strict", path)
    assert status == 0, out


def test_json_gives_a_formula_beside_the_model_as_definitions(derive):
    about = json.loads(derive("show", "lda", "--format", "json")[1])["about"]
    (definitions,) = (x for x in about if not isinstance(x, str))
    assert definitions and all(x.keys() == {"symbol", "value"} for x in definitions)
