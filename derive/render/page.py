"""One HTML file that needs no network and runs no script: MathML, and a style sheet inside."""

from html import escape
from importlib.resources import files

from math_core import LatexError, LatexToMathML


def fragment(body: str) -> str:
    """Part of someone else's page. The style sheet reaches nothing outside it."""
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return f'<style>\n{style}</style>\n<div class="derive">\n{body}\n</div>'


def document(title: str, body: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ max-width: 76rem; margin: 0 auto; padding: 0 clamp(0.75rem, 4vw, 2.5rem) 4rem; }}
</style>
</head>
<body>
{fragment(body)}
</body>
</html>
"""


class Typesetter:
    """LaTeX to MathML. It remembers the macros that one formula defines for the next."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(global_group=True, allow_unreliable_rendering=True)

    def __call__(self, source: str, display: bool = False) -> str:
        try:
            return self._converter.convert_with_global_state(source, displaystyle=display)
        except LatexError:
            return f"<code>{escape(source)}</code>"
