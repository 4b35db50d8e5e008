"""Check files and folders, on as many cores as there are."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from derive import folders, workers
from derive.check.finding import Report, Script
from derive.syntax import SUFFIXES, ReadError, parse, read, read_text

if TYPE_CHECKING:
    from derive.bayes import Model

Progress: TypeAlias = Callable[[int, int, str], None]
T = TypeVar("T")


def check_text(
    text: str, name: str = "<text>.md", declare: str = "", repairs: bool = True
) -> Report:
    r"""Check a Markdown text. `declare` holds more declarations, a line each.

    Looking for `repairs` takes most of the time on a faulty step.

    >>> (finding,) = check_text("$$(a + b)^2 = a^2 + b^2$$", declare="a, b: real").findings
    >>> finding.verdict, finding.counterexample.values
    ('refuted', {'a': '1', 'b': '1'})
    """
    from derive.check.document import report

    return report(parse(text, name, declare), repairs)


def check_paths(
    paths: Iterable[str | Path],
    declare: str | Path | None = None,
    progress: Progress | None = None,
    tell: Callable[[str], None] = warnings.warn,
) -> list[Report]:
    """A report for each file, and for each document in each folder, in order.

    `progress` is told how many files are done, of how many, and the last one's name. Of a single
    file it is told the same in links. `tell` is told what was skipped in the folders. A file that
    can't be read has a report with an `error`, and so has a folder with no document.
    """
    declarations = None if declare is None else Path(declare)
    if declarations is not None:
        try:
            read_text(declarations)
        except ReadError as error:
            raise ValueError(str(error)) from None
    found = folders.documents(map(Path, paths), SUFFIXES, tell)
    files = list(dict.fromkeys(file for inside in found.values() for file in inside))
    if len(files) == 1:
        steps = partial(_named, progress, str(files[0])) if progress else None
        reports = [_check(files[0], declarations, steps)]
    else:
        reports = _each(partial(_check, declare=declarations), files, _failure, progress)
    nothing = f"no document was found in this folder (looked for {', '.join(SUFFIXES)})"
    empty = [_failure(folder, nothing) for folder, inside in found.items() if not inside]
    return reports + empty


def mark_paths(
    sheet: str | Path,
    paths: Iterable[str | Path],
    progress: Progress | None = None,
    tell: Callable[[str], None] = warnings.warn,
) -> list[Script]:
    """Mark each copy of the sheet, and each in each folder. The rest is as for `check_paths`."""
    from derive.check.marking import sheet_at

    sheet = Path(sheet)
    try:
        sheet_at(sheet, sheet.stat().st_mtime_ns)
    except ReadError as error:
        raise ValueError(str(error)) from None
    found = folders.documents(map(Path, paths), None, tell)
    copies = {
        root: [x for x in inside if x == root or not x.samefile(sheet)]
        for root, inside in found.items()
    }
    for folder, inside in copies.items():
        if not inside:
            raise ValueError(f"{folder}: no copy of the sheet was found in this folder")
    files = list(dict.fromkeys(file for inside in copies.values() for file in inside))
    if len(files) == 1:
        return [_mark(sheet, files[0])]
    return _each(partial(_mark, sheet), files, _unmarked, progress)


def _each(
    work: Callable[[Path], T],
    files: list[Path],
    failure: Callable[[Path, str], T],
    progress: Progress | None,
) -> list[T]:
    """The work on each file, in worker processes."""
    results: dict[Path, T] = {}

    def done(file: Path, result: T | None) -> None:
        results[file] = result or failure(file, "the process checking it was killed")
        if progress:
            progress(len(results), len(files), str(file))

    workers.run(work, files, done)
    return [results[file] for file in files]


def _unmarked(file: Path, why: str) -> Script:
    return Script(str(file), error=f"{file}: {why}")


def _mark(sheet: Path, file: Path) -> Script:
    from derive.check.marking import script

    try:
        return script(sheet, file)
    except ReadError as error:
        return Script(str(file), error=str(error))
    except Exception as error:  # one bad file never ends the run
        return _unmarked(file, f"the checker failed on it ({error!r})")


def document_model(path: str | Path) -> Model:
    """The model that a document states. Raises `ValueError` if there is none."""
    from derive.check.note import model

    try:
        return model(read(Path(path)))
    except ReadError as error:
        raise ValueError(str(error)) from None


def _check(
    file: Path, declare: Path | None, progress: Callable[[int, int], None] | None = None
) -> Report:
    from derive.check.document import report

    if file.suffix.lower() == ".py" and file.is_file():
        return _failure(
            file,
            "code is not a document. To test it against a model, call `assert_conditional` or "
            "`assert_sampler` of `derive.testing` from pytest",
        )
    try:
        return report(read(file, declare), progress=progress)
    except ReadError as error:
        return Report(str(file), (), {}, error=str(error))
    except Exception as error:  # one bad file never ends the run
        return _failure(file, f"the checker failed on it ({error!r})")


def _named(progress: Progress, name: str, done: int, total: int) -> None:
    progress(done, total, name)


def _failure(path: Path, cause: str) -> Report:
    return Report(str(path), (), {}, error=f"{path}: {cause}")
