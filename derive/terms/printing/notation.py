"""The two alphabets that a layout is set in: Unicode on one line, and LaTeX."""

import re
import unicodedata
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from derive.terms.printing import names
from derive.terms.printing.boxes import Box, Fragment

# Each sign in Unicode, with its LaTeX and its width in ems.
_SIGNS = {
    "−": ("-", 0.8), "·": (r"\cdot", 0.3), "×": (r"\times", 0.8), "⊗": (r"\otimes", 0.8),
    "|": (r"\mid", 0.3), "≠": (r"\ne", 0.8), "≤": (r"\le", 0.8), "≥": (r"\ge", 0.8),
    "≻": (r"\succ", 0.8), "⪰": (r"\succeq", 0.8), "∝": (r"\propto", 0.8), "~": (r"\sim", 0.8),
    "+": ("+", 0.8), "=": ("=", 0.8), ">": (">", 0.8), ",": (",", 0.3), "!": ("!", 0.3),
    "∑": (r"\sum", 1.5), "∏": (r"\prod", 1.3), "∫": (r"\int", 0.8), "∂": (r"\partial", 0.6),
    "T": (r"\top", 0.8), "d": (r"\mathrm{d}", 0.6), "𝟙": (r"\mathbb{I}", 0.4),
    "Γ": (r"\Gamma", 0.65), "B": (r"\mathrm{B}", 0.7), "ψ": (r"\psi", 0.7), "/": ("/", 0.5),
    "Φ": (r"\Phi", 0.7), "big /": (r"\Big/", 0.8),
}  # fmt: skip
_OPERATORS = ("exp", "log", "sin", "cos", "max", "min", "det")


def columns(source: str) -> int:
    """The width of text in a terminal."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in source)
    return wide + sum(not unicodedata.combining(letter) for letter in source)


class Notation(ABC):
    """How marks are made. `stacks` tells whether there is a second dimension to set them in."""

    stacks: bool

    @abstractmethod
    def name(self, source: str) -> Box:
        """A LaTeX name, or digits."""

    @abstractmethod
    def sign(self, sign: str) -> Box:
        """A sign, given in Unicode, or the name of an operator such as log."""

    @abstractmethod
    def fence(self, body: Box, pair: str = "()") -> Box: ...

    @abstractmethod
    def scripts(self, base: Box, sub: Box | None = None, sup: Box | None = None) -> Box: ...

    @abstractmethod
    def gap(self, left: Box, right: Box, spaced: bool) -> Box:
        """What stands between two factors. `spaced` is for a word or a function's name."""

    def infix(self, sign: str, cost: float, tight: bool = False) -> Box:
        """A binary operator or a relation, before which a line may end."""
        mark = self.sign(sign)
        space = " " if not tight or mark.source.startswith("\\") else ""
        width = mark.width + (0 if tight else 0.5 if self.stacks else 2)
        return Box((Fragment(space + mark.source + space, width, cost, f"{mark.source} "),))

    def space(self, source: str = " ", restart: str = "", cost: float | None = None) -> Box:
        return Box((Fragment(source, 0.17 if self.stacks else len(source), cost, restart),))


class Text(Notation):
    stacks = False

    def name(self, source: str) -> Box:
        return self.sign(names.unicode(source))

    def sign(self, sign: str) -> Box:
        return Box((Fragment(sign, columns(sign)),))

    def fence(self, body: Box, pair: str = "()") -> Box:
        return self.sign(pair[0]) + body.nested(short=20) + self.sign(pair[1])

    def scripts(self, base: Box, sub: Box | None = None, sup: Box | None = None) -> Box:
        for sign, script in (("_", sub), ("^", sup)):
            if script:
                base += self.sign(names.script(sign, script.source))
        return base

    def gap(self, left: Box, right: Box, spaced: bool) -> Box:
        end = left.pieces[-1].source
        cost = 0.5 if spaced else 8
        spaced = (
            spaced
            or re.search(r"[_^]|[A-Za-z]{2}", end + " " + right.pieces[0].source[:2]) is not None
        )
        return self.space((" " if spaced else ""), "× ", cost)


@dataclass(frozen=True)
class Latex(Notation):
    r"""With `breakable`, brackets have fixed sizes, since `\left` cannot reach the next line."""

    breakable: bool = False
    stacks = True

    def solid(self, source: str, width: float, height: int = 0) -> Box:
        return Box((Fragment(source, width),), height)

    def name(self, source: str) -> Box:
        letters = names.unicode(source)
        return self.solid(source, sum(0.78 if letter.isupper() else 0.55 for letter in letters))

    def sign(self, sign: str) -> Box:
        word = f"\\{sign}" if sign in _OPERATORS else f"\\mathrm{{{sign}}}"
        source, width = _SIGNS.get(sign, (word, 0.5 * len(sign)))
        return self.solid(source, width, 2 * (sign in ("∑", "∏", "∫")))

    def fence(self, body: Box, pair: str = "()") -> Box:
        left, right = (r"\lvert ", r"\rvert") if pair == "||" else (pair[0], pair[1])
        sizes = [("", ""), (r"\bigl", r"\bigr"), (r"\left", r"\right")][body.height]
        if self.breakable and body.height == 2:
            sizes = r"\biggl", r"\biggr"
        width = 0.4 + 0.17 * body.height
        opening = self.solid(sizes[0] + left, width, max(body.height, 1))
        closing = self.solid(f" {sizes[1]}{right}" if pair == "||" else sizes[1] + right, width)
        return opening + body.nested(short=9) + closing

    def scripts(self, base: Box, sub: Box | None = None, sup: Box | None = None) -> Box:
        given = [(sign, box) for sign, box in (("_", sub), ("^", sup)) if box]
        source = "".join(
            sign + (box.source if _is_token(box.source) else f"{{{box.source}}}")
            for sign, box in given
        )
        width = max((0.05 + 0.8 * box.width for _, box in given), default=0)
        return base + self.solid(source, width) if given else base

    def gap(self, left: Box, right: Box, spaced: bool) -> Box:
        # TeX spaces its own operators, and an upright word is spaced by hand.
        upright = left.pieces[-1].source.startswith(r"\mathrm") or right.source.startswith(
            r"\mathrm"
        )
        thin = upright or (
            spaced
            and not re.match(rf"\\(sum|prod|int|{'|'.join(_OPERATORS)})(?![a-z])", right.source)
        )
        box = self.space(r" \, " if thin else " ", r"\times ", 0.5 if spaced else 8)
        return box if spaced else Box((replace(box.pieces[0], width=0),))

    def stack(self, command: str, top: Box, bottom: Box) -> Box:
        r"""`\frac` or `\binom`."""
        width = max(top.width, bottom.width) + (0.25 if command == "frac" else 1.5)
        return self.solid(f"\\{command}{{{top.source}}}{{{bottom.source}}}", width, 2)

    def root(self, body: Box) -> Box:
        return self.solid(f"\\sqrt{{{body.source}}}", body.width + 1, body.height)

    def grid(self, rows: list[list[Box]]) -> Box:
        body = r" \\ ".join(" & ".join(cell.source for cell in row) for row in rows)
        width = sum(1 + max(cell.width for cell in column) for column in zip(*rows, strict=True))
        return self.solid(f"\\begin{{pmatrix}} {body} \\end{{pmatrix}}", width + 0.5, 2)


def _is_token(source: str) -> bool:
    return len(source) == 1 or source == r"\top"
