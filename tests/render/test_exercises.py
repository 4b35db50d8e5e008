import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest

SQUARE = ("gaussian-product-scalar", "--result", "x|mu2", "--method", "square")
RATE = ("gamma-poisson", "--result", "lambda|y")
OWN_FORMS = [
    r"7 e^{-b \lambda} \lambda^{a-1} \prod_{j=1}^n \frac{e^{-\lambda} \lambda^{y_j}}{y_j!}",
    r"e^{-(n + b) \lambda} \lambda^{\sum_{i=1}^n y_i + a - 1}",
    r"\sum_{k=1}^n y_k + a",
    "n + b",
]


def filled(sheet, answers):
    first, *rest = sheet.split("\\square\n")
    assert len(rest) == len(answers)
    return first + "".join(f"{x}\n{after}" for x, after in zip(answers, rest, strict=True))


@pytest.fixture
def show(derive):
    return lambda *words: derive("show", *words, "--format", "markdown")[1]


@pytest.fixture
def checked(derive, tmp_path):
    def run(text):
        (path := tmp_path / "mine.md").write_text(text, encoding="utf-8")
        status, out, _ = derive("check", "--strict", "--format", "json", path)
        return status, [x["box"] for x in json.loads(out)["findings"] if x["box"]]

    return run


@pytest.fixture
def marked(derive, tmp_path):
    """The rows of the CSV, each as its marks and its feedback."""

    def run(sheet, copies, *options):
        (tmp_path / "sheet.md").write_text(sheet, encoding="utf-8")
        (folder := tmp_path / "class").mkdir(exist_ok=True)
        for name, text in copies.items():
            (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        words = ("--sheet", tmp_path / "sheet.md", folder, "--format", "csv", *options)
        status, out, _ = derive("mark", *words)
        rows = list(csv.reader(io.StringIO(out)))[1:]
        return status, {re.split(r"[/\\]", x[0])[-1]: (x[1:-2], x[-1]) for x in rows}

    return run


@pytest.mark.parametrize(
    "words",
    [SQUARE, ("beta-binomial",), ("kalman-update",), ("bpmf", "--result", "Lambda_U,mu_U|rest")],
)
def test_the_key_is_right_and_the_sheet_shows_none_of_it(words, show, checked):
    sheet, key = show(*words, "--exercise"), show(*words, "--key")
    count = sheet.count("\\square")
    assert count >= 4
    assert checked(key) == (0, ["right"] * count)
    assert checked(sheet) == (1, ["blank"] * count)
    answers = re.findall(r"Box \d+\..*\n\n\$\$\n.*?(?:=|\\propto) (.{12,})\n\$\$", key)
    assert answers and not [x for x in answers if x in sheet]


def test_a_form_of_the_students_own_is_right(show, checked):
    assert checked(filled(show(*RATE, "--exercise"), OWN_FORMS)) == (0, ["right"] * 4)


@pytest.mark.parametrize(
    ("box", "answer"),
    [
        (0, r"p(\lambda \mid y)"),
        (0, r"\mathrm{Gamma}(\lambda \mid a, b) \prod_{i=1}^n \mathrm{Poisson}(y_i \mid \lambda)"),
        (1, r"p(\lambda \mid y)"),
        (1, OWN_FORMS[0]),
        (1, r"2 \lambda^{a-1} e^{-b \lambda} \prod_{j=1}^n e^{-\lambda} \lambda^{y_j}"),
        (1, r"\lambda^{a_n - 1} e^{-b_n \lambda}"),
        (1, rf"\exp(\log({OWN_FORMS[0]}))"),
        (1, OWN_FORMS[0] + " + n - n"),
        (2, "a_n"),
        (3, "b_n + 1 - 1"),
    ],
)
def test_a_true_line_that_does_not_do_the_work_is_told_so(box, answer, show, checked):
    answers = [answer if k == box else x for k, x in enumerate(OWN_FORMS)]
    status, marks = checked(filled(show(*RATE, "--exercise"), answers))
    assert (status, marks[box]) == (1, "no progress")
    assert marks.count("right") == 3


@pytest.mark.parametrize(
    ("answers", "marks"),
    [
        (
            {6: r"\frac{1}{\tilde{y}!} \int_0^\infty u^{a_n + \tilde{y} - 1} e^{-(b_n + 1) u} du"},
            {6: "no progress"},
        ),
        (
            {8: r"\log \frac{z b^a \Gamma(a_n)}{z \Gamma(a) b_n^{a_n} \prod_{i=1}^n y_i!}"},
            {8: "no progress"},
        ),
        ({0: OWN_FORMS[1], 1: OWN_FORMS[1]}, {0: "right", 1: "right"}),  # the work is done early
        ({4: "7"}, {4: "wrong"}),  # though the reason speaks of dropping constants
        (
            {
                2: "b + n",
                3: r"a + \sum_{i=1}^n y_i",
                7: r"\mathrm{NegBinomial}(\tilde{y} \mid b_n, \frac{a_n}{a_n + 1})",
            },
            {2: "wrong", 3: "wrong", 7: "wrong"},
        ),
        (
            {2: OWN_FORMS[2], 7: r"\mathrm{NegBinomial}(\tilde{y} \mid a_n, \frac{1}{b_n + 1})"},
            {2: "right", 7: "wrong"},
        ),
    ],
)
def test_each_box_is_marked_on_its_own(answers, marks, show, checked):
    text = filled(
        show("gamma-poisson", "--exercise"), [answers.get(k, r"\square") for k in range(10)]
    )
    assert checked(text)[1] == [marks.get(k, "blank") for k in range(10)]


def test_a_value_that_nothing_settles_is_not_called_wrong(checked):
    text = "<!-- derive\nx, y: real\nbox\n-->\n\nFind the peak.\n\n$$ x = y + 2 $$"
    assert checked(text) == (1, ["undecided"])


def test_an_equation_on_the_sheet_settles_a_value(marked):
    sheet = "<!-- derive\nx: real\n-->\n\nSolve\n\n$$2x + 1 = 5$$\n\nso\n\n$$x = \\square$$\n"
    rows = marked(sheet, {f"{x}.md": sheet.replace(r"\square", x) for x in "23"})[1]
    assert [rows[f"{x}.md"][0] for x in "23"] == [["right"], ["wrong"]]


def test_each_lesson_ends_in_a_sheet(show, monkeypatch):
    monkeypatch.chdir(root := Path(__file__).parents[2])
    for lesson in (root / "notes" / "lessons").glob("[!8]*-*.md"):
        words = re.search("^derive show (.*) --format", lesson.read_text("utf-8"), re.MULTILINE)[1]
        assert show(*shlex.split(words)).count(r"\square") >= 3, lesson.name


def test_a_vector_may_be_in_round_brackets_and_an_evidence_needs_its_constants(show, checked):
    answers = [r"\square"] * 5
    answers[2] = r"(\alpha_j + y_j)_{j=1}^k"
    answers[3] = (
        r"\log \left( \frac{\Gamma(\sum_{j=1}^k \alpha_j)}{\Gamma(\sum_{j=1}^k (\alpha_j + y_j))}"
        r"\prod_{j=1}^k \frac{\Gamma(\alpha_j + y_j)}{\Gamma(\alpha_j)} \right)"
    )
    marks = checked(filled(show("dirichlet-multinomial", "--exercise"), answers))[1]
    assert marks[2:4] == ["right", "wrong"]


def test_only_boxes_need_to_make_progress(checked):
    assert checked("$$ (a + b)^2 = (a + b)^2 = (b + a)^2 $$") == (0, [])


def test_a_class_gets_a_row_each_and_a_counterexample_but_no_answer(show, marked, tmp_path):
    sheet = show(*RATE, "--exercise")
    slip = [OWN_FORMS[0], OWN_FORMS[1].replace("n + b", "n - b"), r"\square", "n + b"]
    copies = {
        "good.md": b"\xef\xbb\xbf" + filled(sheet, OWN_FORMS).replace("\n", "\r\n").encode(),
        "slip.md": filled(sheet, slip),
        "empty.md": "",
        "unreadable.docx": b"\xff\xfe\x00$",
    }
    status, rows = marked(sheet, copies, "--feedback", tmp_path / "feedback")
    assert status == 2
    assert rows["good.md"] == (["right"] * 4, "")
    assert rows["slip.md"][0] == ["right", "wrong", "blank", "right"]
    for name in ("empty.md", "unreadable.docx"):
        assert rows[name][0] == [""] * 4 and name in rows[name][1]
    feedback = (tmp_path / "feedback" / "slip.md.txt").read_text("utf-8")
    assert "counterexample" in feedback and "2 of 4" in feedback
    assert "repair" not in feedback and "n + b" not in feedback


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "<!-- derive off -->\n\n" + text,
        lambda text: text.replace("n: natural", "n: natural\ngiven n = 1"),
        lambda text: text.replace("(a, b)", "(a, b - n + 1)").replace("a, b)", "a, b - n + 1)"),
        lambda text: re.sub(r"box .*", "box rewrite", text),
        lambda text: "$\\newcommand{\\mine}{n}$ Let $n = 1$.\n\n" + text,
    ],
)
def test_editing_the_sheet_gains_nothing(edit, show, marked):
    sheet = show(*RATE, "--exercise")
    copy = edit(filled(sheet, [OWN_FORMS[0], OWN_FORMS[0], OWN_FORMS[2], "b + 1"]))
    marks = marked(sheet, {"copy.md": copy})[1]["copy.md"][0]
    assert marks == ["right", "no progress", "right", "wrong"]


def test_a_students_text_stays_text_in_a_spreadsheet(show, derive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sheet.md").write_text(sheet := show(*RATE, "--exercise"), encoding="utf-8")
    (tmp_path / "=1+1.md").write_text(filled(sheet, ['",=SUM(A1)'] * 4), encoding="utf-8")
    out = derive("mark", "--sheet", "sheet.md", "=1+1.md", "--format", "csv")[1]
    head, row = csv.reader(io.StringIO(out))
    assert len(row) == len(head) and row[0] == "'=1+1.md"
    assert not [cell for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_a_sheet_of_ones_own_needs_only_its_blanks(marked):
    sheet = "Expand.\n\n$$ (a + b)^2 = \\square $$\n\n$$ (a - b) (a + b) = a^2 - \\square $$\n"
    copies = {
        f"{k}.md": sheet.replace(r"\square", first, 1).replace(r"a^2 - \square", second)
        for k, (first, second) in enumerate(
            [("a^2 + 2 a b + b^2", "a^2 - b^2"), ("(a + b)^2", "(a + b) (a - b)")]
        )
    }
    rows = marked(sheet, copies)[1]
    assert rows["0.md"][0] == ["right", "right"]
    assert "right" not in rows["1.md"][0]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("$$ 1 + 1 = 2 $$", "has no box"),
        (r"$$ 1 + 1 = 3 = \square $$", "sheet itself has a fault"),
        *(
            (f"<!-- derive\nbox {line}\n-->\n\n$$ x^2 + 2 x = \\square $$", cause)
            for line, cause in (
                ("complete square in x", "is no task"),
                ("complete the square", "needs its variables"),
                ("collect in w", "not on the sheet"),
            )
        ),
    ],
)
def test_a_sheet_that_cannot_be_marked_is_an_error(sheet, cause, derive, tmp_path):
    for name in ("sheet.md", "copy.md"):
        (tmp_path / name).write_text(sheet, encoding="utf-8")
    status, _, err = derive("mark", "--sheet", tmp_path / "sheet.md", tmp_path / "copy.md")
    assert status == 2 and cause in err


def test_no_feedback_names_the_answer_that_an_earlier_line_gives(marked):
    sheet = "Maximising $$f(u) = 3 a u - u^2$$ gives\n\n$$ \\hat u = \\square $$\n"
    marks, feedback = marked(sheet, {"a.md": sheet.replace(r"\square", "3 a")})[1]["a.md"]
    assert marks == ["wrong"]
    assert "this is not what maximising line 1 gives" in feedback
