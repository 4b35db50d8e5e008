"""LaTeX outside formulas: comments, code, groups, conditionals, and macros that hold math."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from derive.syntax import limits
from derive.syntax.layout import FileLayout
from derive.syntax.macros import DELIMITERS, Macros
from derive.syntax.tokens import COMPUTED
from derive.syntax.vocabulary import DISPLAYS

SUFFIXES = (".tex", ".ltx", ".sty", ".cls", ".rnw")

_CHUNK = re.compile(r"(?m)^[ \t]*<<(.*)>>=.*\n(?:.*\n)*?(?:[ \t]*@.*|.*\Z)")
_COMPUTED = re.compile(r"\\(?:Sexpr|py|sage)\{(?:[^{}]|\{[^{}]*\}){0,500}\}")
_CONDITIONAL = re.compile(
    r"\\newif\s*\\\w+|\\(?:(if(?!f\b|thenelse)[a-zA-Z@]*)(?![a-zA-Z@{])|(iffalse|iftrue)|(else|fi))"
    r"(?![a-zA-Z@])|\\."
)
_IF_DEFINED = re.compile(r"\\ifdefined\s*(\\\w+)|\\ifx\s*(\\\w+)\s*\\@?undefined|\\if ?0(?=\s)")
_HOOK = re.compile(r"\\(?:@?[iI]f\w+|At[A-Z]\w+|AddToHook|mode)")
_ARGUMENT = re.compile(r"\s*(?:\{|\[[^\[\]]{0,200}\]|\\[a-zA-Z]+|[^\s}])")


def lay_out(layout: FileLayout) -> None:
    whole = layout.source.whole
    layout.tex_comments(whole)
    for match in layout.find(_COMPUTED, whole):
        layout.blank(*match.span(), COMPUTED)
    for match in layout.find(_CHUNK, whole) if layout.source.suffix == ".rnw" else ():
        child = re.search(r"""\bchild *= *["']([^"']+)""", match[1])
        name = child and layout.span(*(match.start(1) + at for at in child.span(1)))
        layout.add("input" if name else "hidden", layout.span(*match.span()), name)


class Flow:
    """Follows the groups and the conditionals of a text, as it is scanned."""

    def __init__(self, text: str, macros: Macros) -> None:
        self.text, self.macros = text, macros
        self.groups: list[bool] = []  # for each open brace, whether it is a mere argument
        self.hook = -1  # where the arguments so far of a command such as \AtBeginDocument end
        self.untaken: set[int] = set()

    def group(self, command: str, start: int, end: int) -> None:
        """Open or close a group, if the command does."""
        if command in ("{", r"\begingroup", r"\bgroup") or command.startswith(r"\begin{"):
            gap = self.text[self.hook : start] if 0 <= start - self.hook < 200 else "far"
            is_argument = self.hook >= 0 and command == "{" and not gap.strip(" \t\n%")
            self.groups.append(is_argument or command == r"\begin{document}")
            if not self.groups[-1]:
                self.macros.open()
        elif command in ("}", r"\endgroup", r"\egroup", r"\end") and self.groups:
            if self.groups.pop():
                self.hook = end
            else:
                self.macros.close()
        elif _HOOK.fullmatch(command):
            self.hook = end

    def finish(self) -> None:
        """Groups that the text leaves open do not reach into the file that took it in."""
        table = self.macros.table
        for _ in range(self.groups.count(False)):
            self.macros.close()
        self.macros.table = table

    def passed_over(self, command: str, start: int, end: int) -> int | None:
        """The end of what the command leaves out. Of a test that is not known, both arms count."""
        switches = self.macros.switches
        if command == r"\newif" and (new := re.match(r"\s*(\\\w+)", self.text[end : end + 99])):
            switches[new[1]] = False
            return end + new.end()
        if (set_ := re.fullmatch(r"\\(\w+)(true|false)", command)) and set_[1] != "if":
            if rf"\if{set_[1]}" in switches:
                switches[rf"\if{set_[1]}"] = set_[2] == "true"
            return None
        holds = switches.get(command)
        if test := _IF_DEFINED.match(self.text, start):
            name = test[1] or test[2]
            holds = bool(name) and self.macros.defines(name) == bool(test[1])
        if holds is None and start not in self.untaken:
            return None
        stop = self._arms.get(start)
        if holds and stop:
            self.untaken.add(stop[0])
        return stop[1] if stop and not holds else None

    @cached_property
    def _arms(self) -> dict[int, tuple[int, int]]:
        r"""For each `\if` and `\else`, the place of the `\else` or `\fi` that ends its arm."""
        arms = {}
        opened: list[int] = []
        for match in _CONDITIONAL.finditer(self.text):
            if match[3] and opened:
                arms[opened.pop()] = match.span()
            if match[1] or match[2] or match[3] == "else":
                opened.append(match.start())
        return arms


def call_end(text: str, at: int, name: str, macros: Macros) -> int:
    """The end of the arguments of a macro, or of the one argument of another command."""
    macro = macros.table.get(name)
    for opener in [each.opener for each in macro.parameters] if macro else [""]:
        match = _ARGUMENT.match(text, at)
        first = match[0].strip()[0] if match else ""
        if match and (first == opener or not opener):
            at = _group_end(text, match.end()) if first == "{" else match.end()
    return at


def _group_end(text: str, at: int) -> int:
    depth = 1
    for match in re.compile(r"\\.|[{}]").finditer(text, at, at + limits.FORMULA_CHARACTERS):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth:
            return match.end()
    return at


def body(name: str, macros: Macros) -> list[str]:
    """The tokens of a macro's body, and of the bodies of the macros in that."""

    def texts(name: str, depth: int) -> Iterator[str]:
        for token in macros.table[name].body[:200]:
            if depth and token.text in macros.table and token.kind != "primitive":
                yield from texts(token.text, depth - 1)
            elif token.text != " ":
                yield token.text

    return list(texts(name, 1)) if name in macros.table else []


def math_marks(texts: list[str]) -> list[int]:
    """The places of the tokens that start or end math."""
    return [
        k
        for k, text in enumerate(texts)
        if (text in DELIMITERS and texts[k - 1 : k + 1] != ["$", "$"])
        or (text.startswith((r"\begin{", r"\end{")) and text[text.index("{") + 1 : -1] in DISPLAYS)
    ]


def balance(texts: list[str]) -> int:
    """How many more formulas the tokens start than end. A lone dollar counts as a start."""
    marks = [texts[k] for k in math_marks(texts)]
    starts = sum(mark.startswith((r"\begin", r"\[", r"\(")) for mark in marks)
    dollars = marks.count("$")
    return 2 * starts + dollars - len(marks) + dollars % 2
