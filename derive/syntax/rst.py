"""The blocks of reStructuredText. docutils is not used, since it keeps no columns."""

from __future__ import annotations

import re

from derive.syntax.layout import FileLayout

_MARGIN = re.compile(r"[ \t]*(?:(?:[-*+]|\(?(?:\d+|#|[a-z])[.)])[ \t]+)*")
_DIRECTIVE = re.compile(r"\.\.[ \t]+(?:\|[^|]+\|[ \t]+)?([\w:.+-]+?)[ \t]?::(?=\s|$)")
_COMMENT = re.compile(r"\.\.(?:$|[ \t]+(?![ \t_\[|]))")
_DECLARATIONS = re.compile(r"\.\.\s+derive\b:{0,2}")


def math_roles(text: str) -> set[str]:
    """The roles that the text makes inline math. "" is the default role."""
    default = {""} if re.search(r"\.\. +default-role:: *math\b", text) else set()
    return default | set(re.findall(r"\.\. +role:: *([\w-]+) *\(math\)", text))


def lay_out(layout: FileLayout, first: int, last: int) -> None:
    """Note the directives, comments and literal blocks from one line up to another."""
    text = layout.lines(first, last).text
    layout.roles |= math_roles(text)
    lines = text.removesuffix("\n").split("\n")
    k = 0
    while k < len(lines):
        line, after = lines[k], k + 1
        margin = _MARGIN.match(line)
        column = margin.end() if margin else 0
        rest = line[column:].rstrip()
        if rest.startswith(">>>"):
            after = next((j for j in range(k, len(lines)) if not lines[j].strip()), len(lines))
            layout.add("hidden", layout.lines(first + k, first + after))
        elif rest.startswith("..") or rest.endswith("::"):
            end = _block_end(lines, k, len(line[:column].expandtabs()))
            if _block(layout, first + k, first + end, column):
                after = end
        k = after


def _block(layout: FileLayout, first: int, last: int, column: int) -> bool:
    """Take in a line and what is indented under it. False if that is prose."""
    text, head = layout.source.text, layout.lines(first, first + 1)
    body = layout.lines(first + 1, last)
    outer = layout.span(head.start + column, body.end)
    if declarations := _DECLARATIONS.match(text, outer.start, outer.end):
        layout.add("declarations", outer, layout.span(declarations.end(), outer.end))
    elif directive := _DIRECTIVE.match(text, outer.start, head.end):
        argument = layout.span(directive.end(), head.end)
        layout.blank(*directive.span())
        return not layout.directive(directive[1].lower(), outer, argument, body)
    elif outer.text.startswith(".."):
        is_empty = re.match(r"\.\.[ \t]*\n[ \t]*\n", outer.text)
        if is_empty or not _COMMENT.match(head.text[column:].rstrip()):
            return False
        layout.add("hidden", outer)
    elif body.text:
        layout.add("hidden", body)
    return True


def _block_end(lines: list[str], first: int, indent: int) -> int:
    """The line after the last one that is indented under the first."""
    end = first + 1
    for k in range(first + 1, len(lines)):
        if lines[k].strip():
            if lines[k].expandtabs()[: indent + 1].strip():
                break
            end = k + 1
    return end
