"""The page in a real browser. It needs the `browser` extra, and Chromium on the path."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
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
            assert requests == [path.as_uri()]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            first, second = (page.locator(".method").nth(k).bounding_box() for k in (0, 1))
            assert (first["y"] == second["y"]) == side_by_side
            top, bottom = (page.locator("mfrac").first.locator("> *").nth(k) for k in (0, 1))
            assert top.bounding_box()["y"] < bottom.bounding_box()["y"]
            colour = "element => getComputedStyle(element).color"
            new = page.locator(".row [style*=color]").first.evaluate(colour)
            assert new != page.locator(".row").first.evaluate(colour)
        browser.close()
