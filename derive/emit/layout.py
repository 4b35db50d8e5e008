"""Python source as a person would lay it out: long lines broken, and text kept as text."""

import ast
import json
import re
import textwrap
from collections.abc import Iterable, Iterator

WIDTH = 100
INDENT = " " * 4

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=") (?=")| [-+*/@&] |, |[][(){}]')
# Where a line may break inside brackets, the loosest first.
_BREAKS = ((", ",), (" ",), (" & ",), (" + ", " - "), (" * ", " / ", " @ "))


def _escaped(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def literal(text: str) -> str:
    """Text as string literals, in pieces that fit a line."""
    pieces = textwrap.wrap(text, WIDTH - 16, drop_whitespace=False)
    return " ".join(_escaped(json.dumps(piece, ensure_ascii=False)) for piece in pieces)


def docstring(*paragraphs: str | Iterable[str]) -> list[str]:
    r'''Prose is filled, and a list of lines is set off as it stands.

    >>> print(*docstring('A "title" with \\x.', ["a = 1"]), sep="\n")
    """A "title" with \\x.
    <BLANKLINE>
    a = 1
    """
    '''
    lines: list[str] = []
    for part in paragraphs:
        block = textwrap.wrap(part, WIDTH - 16) if isinstance(part, str) else indented(part)
        lines += ([""] if lines and block else []) + block
    lines = [_escaped(re.sub(r'\\|"(?="|$)', r"\\\g<0>", line)).rstrip() for line in lines]
    if all(line.startswith(INDENT) for line in lines[1:] if line):
        lines = [line.removeprefix(INDENT) for line in lines]
    return [f'"""{lines[0]}"""'] if len(lines) == 1 else [f'"""{lines[0]}', *lines[1:], '"""']


def indented(lines: Iterable[str]) -> list[str]:
    return [line and INDENT + line for line in lines]


def tupled(codes: Iterable[str]) -> str:
    """The code of a tuple."""
    items = list(codes)
    return f"({', '.join(items)}{',' if len(items) == 1 else ''})"


def blocks(parts: Iterable[list[str]], gap: int = 1) -> list[str]:
    """The parts that are not empty, with blank lines between."""
    return [line for part in parts if part for line in (*[""] * gap, *part)][gap:]


def names_in(lines: Iterable[str], stored: bool = False) -> set[str]:
    """All the names, or only those that are assigned to."""
    names = (node for node in ast.walk(ast.parse("\n".join(lines))) if isinstance(node, ast.Name))
    return {node.id for node in names if not stored or isinstance(node.ctx, ast.Store)}


def laid_out(lines: Iterable[str]) -> str:
    """The text of a module. Docstrings stay as they are, and statements are broken to fit."""
    result, quoted = [], False
    for line in lines:
        code = line.lstrip()
        starts = code.startswith('"""')
        result += [line] if quoted or starts else _statement(line[: len(line) - len(code)], code)
        quoted ^= starts and (code == '"""' or not code.endswith('"""'))
    return "\n".join(result) + "\n"


def _outermost(code: str) -> Iterator[re.Match[str]]:
    """The brackets, commas and operators that are inside no bracket."""
    depth = 0
    for token in _TOKEN.finditer(code):
        depth -= token[0] in ")]}"
        if not depth:
            yield token
        depth += token[0] in "([{"


def _statement(indent: str, code: str) -> list[str]:
    if len(indent + code) <= WIDTH:
        return [indent + code]
    parts = re.fullmatch(
        r"(return |yield |from \S+ import |[\w, *]+ = |[\w\[\], ]+ \+?= )(.*)", code
    )
    if parts and any(token[0] in sum(_BREAKS, ()) for token in _outermost(parts[2])):
        code = f"{parts[1]}({parts[2]})"
    return _opened(indent, code)


def _opened(indent: str, code: str) -> list[str]:
    """The line with its longest bracket opened."""
    ends = [token.start() for token in _outermost(code) if token[0] in "()[]{}"]
    pairs = list(zip(ends[::2], ends[1::2], strict=True))
    if len(indent + code) <= WIDTH or not pairs:
        return [indent + code]
    start, end = max(pairs, key=lambda pair: pair[1] - pair[0])
    listed = code[start] == "{" or code.startswith(("from ", "__all__"))
    inner = _inside(indent + INDENT, code[start + 1 : end], listed)
    return [indent + code[: start + 1], *inner, indent + code[end:]]


def _inside(indent: str, code: str, listed: bool = False) -> list[str]:
    """What stands in a bracket: on one line, or a line for each item or operand."""
    if len(indent + code) <= WIDTH and not listed:
        return [indent + code]
    tokens = list(_outermost(code))
    for signs in _BREAKS:
        if cuts := [token.start() + (signs == (", ",)) for token in tokens if token[0] in signs]:
            if signs == (", ",):
                code += ","
            parts = [code[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
            if signs == (", ",) or signs == _BREAKS[-2]:
                return [line for part in parts for line in _inside(indent, part)]
            return [line for part in parts for line in _opened(indent, part)]
    return _opened(indent, code)
