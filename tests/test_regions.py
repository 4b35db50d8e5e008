from pathlib import Path

import pytest

from derive.regions import RegionError, refresh

NOTES = Path("notes.md")
OPEN, END = "<!-- regen: show 'a b' -->", "<!-- regen: end -->"


def last_word(words):
    return words[-1]


def test_only_the_inside_changes_and_it_takes_the_files_line_ends():
    before, after = "\ufeffcaf\udce9 \x0c\u2028 \r\n", "\r\n\ttrailing  "
    text = f"{before}{OPEN}\r\nold\r\n{END}{after}"
    fresh = refresh(NOTES, text, last_word)
    assert fresh == f"{before}{OPEN}\r\n\r\na b\r\n\r\n{END}{after}"
    assert refresh(NOTES, fresh, last_word) == fresh


def test_region_in_a_list_item_stays_in_it():
    text = f"- item\n\n  {OPEN}\n  {END}\n"
    assert refresh(NOTES, text, last_word) == f"- item\n\n  {OPEN}\n\n  a b\n\n  {END}\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"```\n{OPEN}\n```\n"),
        ("a.md", f"Write `{OPEN}` first.\n\n    {OPEN}\n"),
        ("a.tex", "\\begin{verbatim}\n% regen: show niw\n\\end{verbatim}\n"),
    ],
)
def test_marker_shown_as_code_is_no_marker(name, text):
    assert refresh(Path(name), text, last_word) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{OPEN}\nprose\n", "notes.md:1: this region has no `regen: end`"),
        (f"prose\n\n{END}\n", "notes.md:3: no region is open"),
        (f"{OPEN}\nprose\n{OPEN}\n{END}\n", "notes.md:3: the region from line 1 has not ended"),
        (f"<!-- regen: show niw\n{END}\n", "notes.md:1: a marker must end its line with -->"),
        (f"<!-- regen: show 'niw -->\n{END}\n", "notes.md:1: No closing quotation"),
        (
            f"\udce9\n<!-- regen: μ -->\n{END}\n",
            "notes.md:2: this region needs the file to be in UTF-8",
        ),
    ],
)
def test_broken_marker_is_an_error_that_names_its_line(text, message):
    with pytest.raises(RegionError) as error:
        refresh(NOTES, text, last_word)
    assert str(error.value) == message
