"""The page in a real browser. It needs the `browser` extra, and Chromium on the path."""

import os
import shutil

import pytest

from derive.render.page import Typesetter, document

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


def test_methods_stand_side_by_side_when_wide_and_nothing_overflows_when_narrow(derive, tmp_path):
    (path := tmp_path / "niw.html").write_text(
        derive("show", "niw", "--format", "html")[1], "utf-8"
    )
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        for width, side_by_side in ((1280, True), (380, False)):
            page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
            requests = []
            page.on("request", lambda request, seen=requests: seen.append(request.url))
            page.goto(path.as_uri())
            assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            first, second = (page.locator(".method").nth(k).bounding_box() for k in (0, 1))
            assert (first["y"] == second["y"]) == side_by_side
            top, bottom = (page.locator("mfrac").first.locator("> *").nth(k) for k in (0, 1))
            assert top.bounding_box()["y"] < bottom.bounding_box()["y"]
            colour = "element => getComputedStyle(element).color"
            new = page.locator(".row [style*=color]").first.evaluate(colour)
            assert new != page.locator(".row").first.evaluate(colour)
        browser.close()


def test_a_formula_that_fits_has_no_scroll_bar(derive, tmp_path):
    (path := tmp_path / "notes.md").write_text("For any $f$,\n\n$$f + f = 2 f$$\n")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)
        page.set_content(derive("check", path, "--format", "html")[1])
        page.evaluate("document.fonts.ready")
        excess = "all => all.map(element => element.scrollWidth - element.clientWidth)"
        assert page.locator(".display, math").evaluate_all(excess) == [0, 0, 0]


@pytest.fixture
def boxes(tmp_path):
    """Set a formula in a browser that finds no math font, and measure elements of it in ems."""
    (config := tmp_path / "fonts.conf").write_text(f"""<fontconfig>
        <dir>/usr/share/fonts</dir><cachedir>{tmp_path}</cachedir>
        <selectfont><rejectfont><glob>*Math*</glob><glob>*math*</glob></rejectfont></selectfont>
    </fontconfig>""")
    with playwright.sync_playwright() as driver:
        environment = {**os.environ, "FONTCONFIG_FILE": str(config)}
        browser = driver.chromium.launch(executable_path=CHROMIUM, env=environment)

        def measure(source, selector):
            page = browser.new_page(offline=True)
            page.set_content(document("", Typesetter()(source, display=True)))
            page.add_style_tag(content="math { font-size: 100px !important; }")
            page.evaluate("document.fonts.ready")
            found = (element.bounding_box() for element in page.locator(selector).all())
            return [{key: size / 100 for key, size in box.items()} for box in found]

        yield measure
        browser.close()


def test_formulas_are_set_as_in_tex_with_no_math_font_installed(boxes):
    (total,) = boxes(r"\sum_i x", "mo")
    assert total["height"] > 1.35
    left, table, _ = boxes(r"\begin{pmatrix} a \\ b \\ c \\ d \end{pmatrix}", "mo, mtable")
    assert left["height"] > 0.9 * table["height"] > 3
    left, right = boxes(r"\bigg[ x \bigg]_j", "mo")
    assert left["height"] == right["height"] > 2
    first, second = boxes("x_0 y_0", "mn")
    assert first["y"] == pytest.approx(second["y"], abs=0.02)
    # The italic correction comes before a bar, and not before a subscript.
    free, subscripted = boxes("|V| V_0", "mi")
    assert free["width"] > subscripted["width"] + 0.15
    # A letter with no height is cut off in running text.
    assert all(box["height"] > 0.4 for box in boxes(r"\phi \epsilon \vartheta", "mi"))
