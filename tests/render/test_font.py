"""The math font that the HTML pages carry, and the notice that goes with it."""

import re
from base64 import b64decode
from html import unescape
from importlib.resources import files
from io import BytesIO

from fontTools.ttLib import TTFont

from derive.check import check_text
from derive.render import jupyter, page

FOLDER = files("derive.render") / "font"
NOTICE = (FOLDER / "NOTICE.txt").read_text(encoding="utf-8")
USUAL = r"""
    \alpha \epsilon \varepsilon \vartheta \phi \varphi \varrho \Gamma \Omega h \ell \imath
    \mathbf{Ax1} \boldsymbol{Ax\mu\Sigma} \mathcal{BHLNR} \mathbb{CEINPRZ1} \mathfrak{Cg}
    \mathsf{T} \mathtt{a} \text{für} \bar x \hat x \tilde x \vec x \dot x \ddot x \check x f' f''
    \overline{x} \widehat{x} \underbrace{x} \sum \prod \int \iint \oint \bigcup \bigotimes \sqrt x
    \partial \nabla \infty \pm \times \cdot \circ \ast \star \odot \otimes \oplus \setminus \top
    \intercal \dagger \perp \mid \| \langle \rangle \lfloor \rceil \le \ge \ne \ll \approx \simeq
    \equiv \propto \sim \succeq \coloneqq \triangleq \in \notin \subseteq \cup \emptyset \forall
    \to \gets \mapsto \Rightarrow \implies \iff \ldots \cdots \vdots \ddots \square \blacksquare
"""


def fonts(html):
    return [b64decode(data) for data in re.findall(r"url\(data:font/woff2;base64,(.*?)\)", html)]


def test_a_page_carries_one_small_font_with_its_notice(derive):
    html = derive("show", "beta-bernoulli", "--format", "html")[1]
    (font,) = fonts(html)
    assert font.startswith(b"wOF2") and len(font) < 115_000
    assert NOTICE in html and "GUST Font License" in NOTICE and "*/" not in NOTICE
    assert "default-src 'none'; style-src 'unsafe-inline'; font-src data:\"" in html
    assert html.count("url(") == 1
    assert all((FOLDER / name).is_file() for name in ("GUST-FONT-LICENSE.txt", "LPPL.txt"))


def test_a_page_without_a_formula_carries_no_font():
    assert not fonts(page.document("empty", "<p>No formula found.</p>"))


def test_the_outputs_of_a_notebook_carry_no_font():
    report = check_text("$$(a + b)^2 = a^2 + b^2$$")
    for thing in (report, report.findings[0]):
        html = jupyter.bundle(thing)["text/html"]
        assert "<math" in html and not fonts(html)


def test_the_font_is_renamed_and_has_the_characters_that_are_printed(derive):
    html = page.Typesetter()(USUAL)
    assert html.startswith("<math")
    for words in (["niw"], ["lda"], ["gaussian-mixture", "--result", "em"]):
        html += derive("show", *words, "--format", "html")[1]
    font = TTFont(BytesIO(fonts(html)[0]))
    printed = unescape(re.sub("<.*?>", "", "".join(re.findall("<math.*?</math>", html))))
    # A variation selector needs no glyph.
    assert set(printed) - set(map(chr, font.getBestCmap())) <= {"\ufe00", "\ufe01"}
    assert "MATH" in font and font["name"].getDebugName(0) == NOTICE
    assert not any("Latin" in str(name) for name in font["name"].names if name.nameID)
