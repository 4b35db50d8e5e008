"""Rebuild the math font of the HTML pages. It needs fonttools and brotli.

    python tests/render/build_font.py latinmodern-math.otf

The source is Latin Modern Math 1.959, which Debian has in fonts-lmodern. Its licence asks that
every change be listed, so keep derive/render/font/NOTICE.txt in step with this file.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.ttLib import TTFont

FOLDER = Path(__file__).parents[2] / "derive" / "render" / "font"

KEPT = subset.parse_unicodes(
    "20-7e a0-ff 131 237 391-3f5 "  # Latin-1 and Greek. Chromium measures an italic by its upright.
    "2c6-2dc 302 303 305 30c 332 20d7 23de 23df "  # accents and braces
    "2000-2014 2016-2022 2026 2032-2034 205f-2064 "  # spaces and punctuation
    "2102 210b-2113 2115 2119-211d 2124 2128 212c-2135 "  # letters outside their alphabets
    "2190-2194 2197 2198 21a6 21d0 21d2 21d4 27f5-27fa 27fc "  # arrows
    "2200-2209 220b 220e-2213 2216-221e 2220 2223-222e 2234-2236 223c 2241 2243 2245 2248 224d "
    "2250 2254 2255 225c 225d 2260-2262 2264 2265 226a 226b 2272 2273 227a 227b 2282 2283 "
    "2286-2288 2295-2299 22a2-22a5 22ba 22c0-22c6 22ee-22f1 25a0 25a1 25b3 2713 27c2 2a00-2a02 "
    "2a7d 2a7e 2aaf 2ab0 "  # operators and relations
    "2308-230b 27e6-27e9 "  # brackets
    "1d400-1d4b5 1d6a4 1d6a5 "  # bold, italic, bold italic and script
    "1d504-1d56b 1d5a0-1d5d3 1d670-1d6a3 "  # Fraktur, blackboard, sans-serif and typewriter
    "1d6a8-1d755 "  # Greek: bold, italic and bold italic
    "1d7ce-1d7e1 "  # bold and blackboard digits
)
# The forms for scripts would double the file, so only the common ones stay.
SCRIPTS = subset.parse_unicodes("30-39 210e 1d434-1d467 1d6fc-1d714")
PRIMES = range(0x2032, 0x2035)


def build(source: str) -> TTFont:
    font = TTFont(source, recalcTimestamp=False)
    _mend(font)
    addOpenTypeFeaturesFromString(font, _features(font), ["GSUB", "GPOS"])
    options = subset.Options(layout_features=["ssty", "kern"], hinting=False, desubroutinize=True)
    options.drop_tables += ["FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=KEPT)
    subsetter.subset(font)
    _rename(font)
    font.flavor = "woff2"
    return font


def _mend(font: TTFont) -> None:
    """Make up for the ways in which browsers differ from TeX."""
    glyphs, math = dict(font.getBestCmap()), font["MATH"].table
    # The plain prime is raised already, and Chromium raises it again.
    for table in font["cmap"].tables:
        table.cmap |= {code: f"{glyphs[code]}.st" for code in PRIMES if code in table.cmap}
    # TeX applies this only to boxes. A browser also drops the subscript of y below that of x.
    math.MathConstants.SubscriptBaselineDropMin.Value = 40
    # Chromium centres an accent by its width, which is zero for a combining one.
    for code in (0x302, 0x303, 0x305, 0x30C, 0x332):
        _move(font, glyphs[code], 514, 500)
    _move(font, glyphs[0x20D7], 300, 0)  # \vec is set as text, where a mark can have no width
    # Chromium gives a stretchy bracket the width of its largest form.
    for name in ("parenleft.v6", "parenleft.v7", "uni239B", "uni239C", "uni239D"):
        _move(font, name, 663 - font["hmtx"][name][0], 663)
    for name in ("parenright.v6", "parenright.v7", "uni239E", "uni239F", "uni23A0"):
        _move(font, name, 0, 663)
    variants = math.MathVariants
    slash = variants.VertGlyphConstruction[variants.VertGlyphCoverage.glyphs.index("slash")]
    del slash.MathGlyphVariantRecord[4:]
    # The blackboard I is a bare rectangle, like the box of a missing glyph. Give it serifs.
    outer = [(56, 0), (444, 0), (444, 40), (350, 40), (350, 643), (444, 643), (444, 683)]
    outer += [(500 - x, y) for x, y in reversed(outer[2:])]
    letter = RecordingPen()
    for first, *rest in (outer, [(190, 40), (190, 643), (310, 643), (310, 40)]):
        letter.value += [("moveTo", [first]), *(("lineTo", [p]) for p in rest), ("closePath", [])]
    _draw(font, glyphs[0x1D540], letter, 500)
    # The converter writes \widetilde as ~, which has no wide forms of its own.
    wide = dict(
        zip(variants.HorizGlyphCoverage.glyphs, variants.HorizGlyphConstruction, strict=True)
    )
    wide["asciitilde"] = wide["tildecomb"]
    variants.HorizGlyphCoverage.glyphs = sorted(wide, key=font.getGlyphID)
    variants.HorizGlyphConstruction = [wide[name] for name in variants.HorizGlyphCoverage.glyphs]


def _move(font: TTFont, name: str, shift: int, width: int) -> None:
    """Move an outline to the right, and give it a new width."""
    outline = RecordingPen()
    font["CFF "].cff[0].CharStrings[name].draw(TransformPen(outline, (1, 0, 0, 1, shift, 0)))
    _draw(font, name, outline, width)
    centres = font["MATH"].table.MathGlyphInfo.MathTopAccentAttachment
    if name in (names := centres.TopAccentCoverage.glyphs):
        centres.TopAccentAttachment[names.index(name)].Value += shift


def _draw(font: TTFont, name: str, outline: RecordingPen, width: int) -> None:
    top = font["CFF "].cff[0]
    pen = T2CharStringPen(width - top.Private.nominalWidthX, None)
    outline.replay(pen)
    top.CharStrings[name] = pen.getCharString(top.Private, top.GlobalSubrs)
    font["hmtx"][name] = width, round(top.CharStrings[name].calcBounds(None)[0])


def _features(font: TTFont) -> str:
    """Script forms and italic corrections, as features that page.css can turn on and off.

    Chromium takes neither from the original, so that the V of |V| runs into its bar.
    """
    glyphs = font.getBestCmap()
    small = {glyphs[code]: f"{glyphs[code]}.st" for code in SCRIPTS if code in glyphs}
    letters = {name for code, name in glyphs.items() if code > 0xFFFF or 0x2100 < code < 0x2140}
    info = font["MATH"].table.MathGlyphInfo.MathItalicsCorrectionInfo
    corrections = zip(info.Coverage.glyphs, info.ItalicsCorrection, strict=True)
    kern = (f"pos {g} {c.Value};" for g, c in corrections if g.removesuffix(".st") in letters)
    return f"""
        languagesystem DFLT dflt; languagesystem math dflt;
        feature ssty {{ {"".join(f"sub {a} by {b};" for a, b in small.items())} }} ssty;
        feature kern {{ {"".join(kern)} }} kern;
    """


def _rename(font: TTFont) -> None:
    notice = (FOLDER / "NOTICE.txt").read_text(encoding="utf-8")
    names = {0: notice, 3: "DeriveMath", 6: "DeriveMath"} | dict.fromkeys((1, 4, 16), "Derive Math")
    for record in font["name"].names:
        record.string = names.get(record.nameID, record.string)
    outlines = font["CFF "].cff
    outlines[0].FullName = outlines[0].FamilyName = "Derive Math"
    outlines.fontNames = ["DeriveMath"]


if __name__ == "__main__":
    build(sys.argv[1]).save(FOLDER / "derive-math.woff2")
