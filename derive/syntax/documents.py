"""Read a file into a `Document`: Markdown and its kin, LaTeX with its inputs, or a notebook."""

from __future__ import annotations

import json
import os
from bisect import insort
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from derive.syntax import limits, tree
from derive.syntax.chains import visible
from derive.syntax.declarations import declaration, scopes
from derive.syntax.formulas import prepare, statements_in
from derive.syntax.macros import Macros, Table
from derive.syntax.scanner import Piece, Scanner
from derive.syntax.source import Source, Span
from derive.syntax.tokens import Token, Tokens, flatten

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".tex", ".ipynb")

Kind = Literal["markdown", "tex", "notebook"]


class ReadError(Exception):
    """A file can't be read. The message names the file and the cause."""


def read(path: str | Path, declare: str | Path | None = None) -> tree.Document:
    """The document in a file, with the declarations of the file `declare` in their places."""
    declared = Source(str(declare), read_text(Path(declare))) if declare else None
    return _document(Source(str(path), read_text(Path(path))), declared)


def parse(text: str, path: str = "<text>", declare: str = "") -> tree.Document:
    """The document in a text, which is Markdown unless the suffix of `path` says otherwise."""
    source = Source(path, text.replace("\r\n", "\n").replace("\r", "\n"))
    return _document(source, Source("<declare>", declare))


def read_text(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise ReadError(f"{path}: not a regular file")
        if path.stat().st_size > limits.FILE_BYTES:
            raise ReadError(f"{path}: larger than {limits.FILE_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ReadError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ReadError(
            f"{path}: line {line} is not UTF-8 text; if the file is in UTF-16 or a legacy "
            "encoding such as GBK or Windows-1252, save it as UTF-8"
        ) from None
    if "\0" in text:
        raise ReadError(f"{path}: holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")
    return text


def _document(source: Source, declared: Source | None) -> tree.Document:
    kinds: dict[str, Kind] = {".tex": "tex", ".ltx": "tex", ".ipynb": "notebook"}
    kind = kinds.get(Path(source.path).suffix.lower(), "markdown")
    reader = _Reader(source.path, kind == "tex", declared)
    for part in _cells(source) if kind == "notebook" else [source]:
        reader.scan(part, ())
    return tree.Document(source.path, kind, reader.finish())


def _cells(notebook: Source) -> list[Source]:
    try:
        return [
            Source(notebook.path, "".join(cell["source"]).replace("\r\n", "\n"), number)
            for number, cell in enumerate(json.loads(notebook.text)["cells"], 1)
            if cell["cell_type"] == "markdown"
        ]
    except (ValueError, RecursionError) as error:
        raise ReadError(
            f"{notebook.path}: not a notebook, since its JSON is broken: {error}"
        ) from None
    except (KeyError, TypeError):
        raise ReadError(f"{notebook.path}: not a notebook in Jupyter's format 4") from None


@dataclass
class _Math:
    span: Span
    display: bool
    tokens: Tokens
    before: str
    macros: Table


class _Reader:
    def __init__(self, path: str, tex: bool, declared: Source | None) -> None:
        self.path, self.tex = path, tex
        self.macros = Macros()
        self.items: list[_Math | tree.Block | tree.Skipped] = []
        self.prose: list[str] = []
        self.inputs = 0
        self.scopes = scopes(Span(declared, 0, len(declared.text))) if declared else []

    def scan(self, source: Source, within: tuple[Path, ...]) -> None:
        """Take in a source. `within` are the files whose inputs led to it."""
        scanner, at = Scanner(source, self.tex, self.macros), 0
        for piece in scanner:
            self.prose.append(scanner.text[at : piece.outer.start])
            at = piece.outer.end
            if piece.kind != "macro" and piece.kind != "hidden":
                self.declare_until((source.cell or 0, 0 if within else piece.outer.end_line))
            if piece.kind in ("inline", "display"):
                self.math(piece, scanner.text)
            elif piece.kind == "declarations":
                self.block(piece)
            elif piece.kind == "macro":
                prepare(piece.inner, self.macros)
            elif piece.kind == "input":
                self.input(piece, (*within, Path(source.path).resolve()))
            elif piece.kind == "unclosed":
                self.items.append(tree.Skipped(piece.outer, f"{piece.outer.text} is never closed"))
        self.prose.append(scanner.text[at:] + "\n\n")

    def declare_until(self, place: tuple[int, int]) -> None:
        while self.scopes and self.scopes[0].start <= place:
            scope = self.scopes.pop(0)
            declared = tuple(declaration(line, self.macros) for line in scope.lines)
            self.items.append(tree.Block(scope.span, declared, scope.fresh))

    def block(self, piece: Piece) -> None:
        """`from line N` counts as if the block were not there, so it can be pasted at the top."""
        height = piece.outer.end_line - piece.outer.line + 1
        for scope in scopes(piece.inner):
            cell, line = scope.start
            start = (cell, line + height) if line else (cell, 0)
            insort(self.scopes, replace(scope, start=start), key=lambda each: each.start)
        self.declare_until((0, 0))

    def math(self, piece: Piece, text: str) -> None:
        tokens = prepare(piece.inner, self.macros, text)
        before, self.prose = "".join(self.prose), []
        last = self.items[-1] if self.items else None
        if isinstance(last, _Math) and not before.strip() and _runs_on(last.tokens, tokens):
            last.span = last.span.to(piece.outer)
            last.tokens += [Token("\\\\", piece.outer, "row"), *tokens]
        else:
            display = piece.kind == "display"
            self.items.append(_Math(piece.outer, display, tokens, before, self.macros.table))

    def input(self, piece: Piece, within: tuple[Path, ...]) -> None:
        name, folder = piece.inner.text.strip(), Path(self.path).parent
        package = piece.outer.text.startswith(r"\usepackage")
        suffix = ".sty" if package else "" if os.path.isfile(folder / name) else ".tex"
        path = folder / (name if name.endswith(suffix) else name + suffix)
        if package and not os.path.isfile(path):
            return
        self.inputs += 1
        target = Path(os.path.realpath(path))
        try:
            if not target.is_relative_to(folder.resolve()):
                raise ReadError(f"{name} lies outside the document's folder")
            if target in within:
                raise ReadError(f"{name} would include itself")
            if self.inputs > limits.INPUTS or len(within) > limits.NESTING:
                raise ReadError(f"over {limits.INPUTS:,} inputs, or {limits.NESTING} deep")
            self.scan(Source(str(path), read_text(path)), within)
        except ReadError as error:
            self.items.append(tree.Skipped(piece.outer, f"this input is not read: {error}"))

    def finish(self) -> tuple[tree.Formula | tree.Block | tree.Skipped, ...]:
        self.declare_until((0, 0))
        maths = [item for item in self.items if isinstance(item, _Math)]
        afters = iter([*(math.before for math in maths[1:]), "".join(self.prose)])
        done: list[tree.Formula | tree.Block | tree.Skipped] = []
        displayed = inline = None
        on = True
        for item in self.items:
            if not isinstance(item, _Math):
                lines = item.lines if isinstance(item, tree.Block) else ()
                on = [on, *(line.on for line in lines if isinstance(line, tree.SwitchLine))][-1]
                done.append(item)
                continue
            after = next(afters)
            if not on:
                continue
            adjacent = inline if not item.before.strip() else None
            previous = adjacent or (displayed if item.display else None)
            found = statements_in(item.tokens, item.span, previous)
            labels = tuple(t.text for t in flatten(item.tokens) if t.kind == "label")
            done.append(
                tree.Formula(
                    item.span, item.display, found, labels, item.before, after, item.macros
                )
            )
            inline = _main(found)
            displayed = inline if item.display else displayed
        return tuple(done)


def _main(statements: tuple[tree.Statement, ...]) -> tree.Statement | None:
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
