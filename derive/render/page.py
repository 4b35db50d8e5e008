"""One HTML file that needs no network and runs no script: MathML, a style sheet and a math font."""

import re
from base64 import b64encode
from html import escape
from importlib.resources import files

from math_core import LatexError, LatexToMathML

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:"
# Chromium gives a \big bracket its size only inside a row, and so not directly under a script.
_SIZED_BASE = re.compile(r"(<m(?:sub|sup|subsup)>)(<mo [^>]*minsize[^>]*>.</mo>)")


def fragment(body: str) -> str:
    """Part of someone else's page. The style sheet reaches nothing outside it.

    A notebook stores every output whole, so a fragment leaves the font out.
    """
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return f'<style>\n{style}</style>\n<div class="derive">\n{body}\n</div>'


def document(title: str, body: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ max-width: 76rem; margin: 0 auto; padding: 0 clamp(0.75rem, 4vw, 2.5rem) 4rem; }}
{_font_face() if "<math" in body else ""}</style>
</head>
<body>
{fragment(body)}
</body>
</html>
"""


def _font_face() -> str:
    """The math font, with the notice that its licence requires of every copy."""
    folder = files(__package__) / "font"
    notice = (folder / "NOTICE.txt").read_text(encoding="utf-8")
    data = b64encode((folder / "derive-math.woff2").read_bytes()).decode()
    source = f"url(data:font/woff2;base64,{data})"
    return f'/*\n{notice}*/\n@font-face {{ font-family: "Derive Math"; src: {source}; }}\n'


class Typesetter:
    """LaTeX to MathML. It remembers the macros that one formula defines for the next."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(global_group=True, allow_unreliable_rendering=True)

    def __call__(self, source: str, display: bool = False) -> str:
        try:
            mathml = self._converter.convert_with_global_state(source, displaystyle=display)
        except LatexError:
            return f"<code>{escape(source)}</code>"
        return _SIZED_BASE.sub(r"\1<mrow>\2</mrow>", mathml)
