"""Read a file into a `Document`, with the files that it takes in and its project's macros."""

from __future__ import annotations

import json
import re
from bisect import insort
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from derive.syntax import latex, settings, tree
from derive.syntax.boxes import with_boxes
from derive.syntax.chains import visible
from derive.syntax.declarations import declaration, preamble, scopes
from derive.syntax.definitions import Table
from derive.syntax.formulas import statements_in
from derive.syntax.inputs import Inputs
from derive.syntax.layout import Piece
from derive.syntax.project import Project, ReadError, read_text
from derive.syntax.scanner import Scanner
from derive.syntax.source import Source, Span
from derive.syntax.tokens import COMPUTED, Token, Tokens, flatten

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".rst", ".tex", ".rnw", ".ipynb")

Kind = Literal["markdown", "tex", "notebook"]


def read(path: str | Path, declare: str | Path | None = None) -> tree.Document:
    """The document in a file, with the declarations of the file `declare` in their places."""
    declared = Source(str(declare), read_text(Path(declare))) if declare else None
    source = Source(str(path), read_text(Path(path)))
    return _document(source, declared, Inputs.of_project(source))


def read_formulas(path: str | Path) -> tree.Document:
    """The file's own formulas, whatever its declarations say, and none that it takes in."""
    source = Source(str(path), read_text(Path(path)))
    reader = _scanned(source, None, Inputs.of_project(source))
    own = (x for x in reader.items if isinstance(x, _Math) and x.span.source.path == source.path)
    reader.items = list(own)
    return tree.Document(source.path, _kind(source), reader.finish())


def parse(text: str, path: str = "<text>", declare: str = "") -> tree.Document:
    """The document in a text, which is Markdown unless the suffix of `path` says otherwise."""
    source = Source(path, text.replace("\r\n", "\n").replace("\r", "\n"))
    folder = Path(path).parent
    return _document(source, Source("<declare>", declare), Inputs(Project(folder), folder))


def _document(source: Source, declared: Source | None, inputs: Inputs) -> tree.Document:
    items = _scanned(source, declared, inputs).finish()
    return tree.Document(source.path, _kind(source), tuple(with_boxes(items)))


def _kind(source: Source) -> Kind:
    if source.suffix == ".ipynb":
        return "notebook"
    return "tex" if source.suffix in latex.SUFFIXES else "markdown"


def _scanned(source: Source, declared: Source | None, inputs: Inputs) -> _Reader:
    reader = _Reader(inputs, declared)
    for part in _cells(source) if _kind(source) == "notebook" else [source]:
        reader.scan(part, ())
    return reader


def _cells(notebook: Source) -> list[Source]:
    try:
        cells = enumerate(json.loads(notebook.text)["cells"], 1)
        texts = [(k, cell, "".join(cell["source"]).replace("\r\n", "\n")) for k, cell in cells]
        return [
            Source(notebook.path, text, number, suffix)
            for number, cell, text in texts
            if (suffix := _markup(cell, text))
        ]
    except (ValueError, RecursionError) as error:
        raise ReadError(
            f"{notebook.path}: not a notebook, since its JSON is broken: {error}"
        ) from None
    except (KeyError, TypeError):
        raise ReadError(f"{notebook.path}: not a notebook in Jupyter's format 4") from None


def _markup(cell: dict[str, Any], text: str) -> str:
    """The suffix of what a cell is written in, or "" if it is code."""
    if cell["cell_type"] == "raw":
        said = str(cell.get("metadata")).lower()
        if "latex" in said or "restructuredtext" in said:
            return ".tex" if "latex" in said else ".rst"
        return ".md" if "markdown" in said or text.startswith("---") else ""
    if cell["cell_type"] == "markdown" or re.match(r"\s*%%markdown\b", text):
        return ".md"
    return ".tex" if re.match(r"\s*%%latex\b", text) else ""


@dataclass
class _Math:
    span: Span
    display: bool
    tokens: Tokens
    before: str
    macros: Table
    label: str


class _Reader:
    def __init__(self, inputs: Inputs, declared: Source | None) -> None:
        self.inputs, self.macros = inputs, inputs.macros
        self.items: list[_Math | tree.DeclarationBlock | tree.Skipped] = []
        self.prose: list[str] = []
        self.scopes = []
        if declared and _is_preamble(declared):
            inputs.declared(declared)
        elif declared:
            self.define(declared.whole)
            self.scopes = scopes(declared.whole)

    def define(self, block: Span) -> None:
        for part in preamble(block):
            self.inputs.declared(Source(block.source.path, part.text, written_as=".tex"))

    def scan(self, source: Source, within: tuple[Path, ...]) -> None:
        """Take in a source. `within` are the files whose inputs led to it."""
        scanner, at = Scanner(source, False, self.macros, self.inputs.roles), 0
        self.report(Span(source, 0, min(1, len(source.text))))
        for piece in scanner:
            self.prose.append(scanner.text[at : piece.outer.start])
            at = piece.outer.end
            if piece.kind == "hidden" and scanner.text.startswith(COMPUTED, piece.outer.start):
                self.prose.append("…")  # so that the formulas on its two sides stay apart
            if piece.kind in ("inline", "display", "declarations", "input", "skipped"):
                self.declare_until((source.cell or 0, 0 if within else piece.outer.end_line))
            if piece.kind in ("inline", "display"):
                self.math(piece, scanner)
            elif piece.kind == "declarations":
                self.block(piece)
            elif piece.kind == "skipped":
                self.items.append(tree.Skipped(piece.outer, piece.note))
            else:
                self.inputs.take(piece, scanner, within, self.scan)
            self.report(piece.outer if piece.outer.text else piece.inner)
        self.prose.append(scanner.text[at:] + "\n\n")

    def report(self, span: Span) -> None:
        self.items += [tree.Skipped(span, reason) for reason in self.inputs.failures]
        self.inputs.failures.clear()

    def declare_until(self, place: tuple[int, int]) -> None:
        while self.scopes and self.scopes[0].start <= place:
            scope = self.scopes.pop(0)
            declared = tuple(declaration(line, self.macros) for line in scope.lines)
            self.items.append(tree.DeclarationBlock(scope.span, declared, scope.fresh))

    def block(self, piece: Piece) -> None:
        """`from line N` counts as if the block were not there, so it can be pasted at the top."""
        self.define(piece.inner)
        height = piece.outer.end_line - piece.outer.line + 1
        for scope in scopes(piece.inner):
            cell, line = scope.start
            start = (cell, line + height) if line else (cell, 0)
            insort(self.scopes, replace(scope, start=start), key=lambda each: each.start)
        self.declare_until((0, 0))

    def math(self, piece: Piece, scanner: Scanner) -> None:
        tokens, table = self.inputs.formula(piece, scanner)
        before, self.prose = "".join(self.prose), []
        last = self.items[-1] if self.items else None
        if isinstance(last, _Math) and not before.strip() and _runs_on(last.tokens, tokens):
            last.span = last.span.to(piece.outer)
            last.tokens += [Token("\\\\", piece.outer, "row"), *tokens]
        else:
            display = piece.kind == "display"
            self.items.append(_Math(piece.outer, display, tokens, before, table, piece.note))

    def finish(self) -> tuple[tree.Formula | tree.DeclarationBlock | tree.Skipped, ...]:
        self.declare_until((0, 0))
        maths = [item for item in self.items if isinstance(item, _Math)]
        afters = iter([*(math.before for math in maths[1:]), "".join(self.prose)])
        done: list[tree.Formula | tree.DeclarationBlock | tree.Skipped] = []
        displayed = inline = None
        on = True
        for item in self.items:
            if not isinstance(item, _Math):
                lines = item.lines if isinstance(item, tree.DeclarationBlock) else ()
                on = [on, *(line.on for line in lines if isinstance(line, tree.SwitchLine))][-1]
                done.append(item)
                continue
            after = next(afters)
            if not on:
                continue
            adjacent = inline if _BREAK.fullmatch(item.before) else None
            previous = adjacent or (displayed if item.display else None)
            found = statements_in(item.tokens, item.span, previous)
            labels = tuple(t.text for t in flatten(item.tokens) if t.kind == "label")
            labels += (item.label,) if item.label else ()
            done.append(
                tree.Formula(
                    item.span, item.display, found, labels, item.before, after, item.macros
                )
            )
            inline = _main(found)
            displayed = inline if item.display else displayed
        return tuple(done)


_BREAK = re.compile(r"(?:\s|<br\s*/?>|\\\\|&nbsp;)*")


def _is_preamble(declared: Source) -> bool:
    """Whether a file for `--declare` is a package, a root file or settings, with macros alone."""
    is_root = declared.suffix == ".tex" and r"\documentclass" in declared.text
    return is_root or declared.suffix in (".sty", ".cls", *settings.SUFFIXES)


def _main(statements: tuple[tree.Calculation, ...]) -> tree.Calculation | None:
    """The chain that a later display would go on with: the last that is no side remark."""
    chains = [s for s in statements[1:] if s.lead.startswith("\\") or s.span.column == 1]
    longest = max(statements, key=lambda s: s.span.end - s.span.start, default=None)
    return chains[-1] if chains and longest and len(longest.links) < 2 else longest


def _runs_on(first: Tokens, second: Tokens) -> bool:
    """Whether one member runs over two formulas with nothing between them."""
    end, start = visible(first[-9:])[-1:], visible(second)
    if not end or not start:
        return False
    if end[0].kind in ("sign", "relation"):
        return True
    signed = start[0].kind == "sign"
    return signed and (start[0].text != "-" or all(t.kind != "relation" for t in start))
