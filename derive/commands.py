"""What each command does. Each imports what it needs, so that `derive --help` is instant."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from derive import signals

if TYPE_CHECKING:
    from derive.bayes.model import Model, ModelReport
    from derive.render.blocks import Block

WELL, FAULTY, UNUSABLE = 0, 1, 2


def complain(message: str) -> None:
    from derive.render.findings.wording import printable

    print("derive:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


@contextmanager
def _progress() -> Iterator[Callable[[int, int, str], None]]:
    """A function of (done, total, name) that draws a bar, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total, name: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

    from derive.render.findings.wording import printable

    label = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), BarColumn(), MofNCompleteColumn(), label
    console = Console(stderr=True)
    # A signal may come while rich holds its locks, so the bar is wiped without it.
    wipe = partial(os.write, sys.stderr.fileno(), b"\r" + b" " * (console.width - 1) + b"\r")
    with signals.cleanup(wipe), Progress(*columns, console=console, transient=True) as bar:
        console.show_cursor()
        task = bar.add_task("", total=None)
        yield lambda done, total, name: bar.update(
            task, completed=done, total=total, description=printable(name)
        )


def _model(options: argparse.Namespace) -> Model:
    model = _stated(options.model)
    for names in options.group:
        model = model.grouped(*names.split(","))
    return model.collapsed(*options.collapse.split(",")) if options.collapse else model


def _stated(name: str) -> Model:
    """A name with a suffix or a folder is a file, and any other is built in."""
    from derive import models

    path = Path(name)
    if path.name == name and not path.suffix:
        return models.find(name)
    if not path.is_file():
        raise ValueError(f"{name}: {'a folder is no model' if path.is_dir() else 'no such file'}")
    if path.suffix == ".py":
        return models.load(path)
    from derive.check import document_model

    return document_model(path)


def catalogue(options: argparse.Namespace) -> int:
    from derive import models

    width = max(map(len, models.names()))
    for model in models.catalogue():
        aliases = "".join(f" (also {alias})" for alias in model.aliases)
        print(f"{model.name:{width}}  {model.title}{aliases}")
    return WELL


def add_model_arguments(parser: argparse.ArgumentParser, model: str = "") -> None:
    parser.add_argument("model", metavar="MODEL", help=model)
    parser.add_argument(
        "--collapse", metavar="NAMES", help="draw the labels with these integrated out: theta,phi"
    )
    parser.add_argument(
        "--group",
        action="append",
        default=[],
        metavar="NAMES",
        help="give these one variational factor: mu,Sigma; may be repeated",
    )


def add_show_arguments(parser: argparse.ArgumentParser, model: str = "") -> None:
    """The arguments that `derive show` shares with the marker of a region."""
    add_model_arguments(parser, model)
    parser.add_argument(
        "--method",
        choices=["square", "derivative", "integration", "division"],
        help="where there are two methods, show this one",
    )
    parser.add_argument(
        "--result", metavar="NAME", help="such as 'mu|Sigma,y', evidence, variational or em"
    )
    parser.add_argument(
        "--part",
        action="append",
        choices=["model", "steps", "result", "updates"],
        help="only this part; may be repeated",
    )
    parser.add_argument(
        "--continued", action="store_true", help="take the posterior's symbols as defined before"
    )
    parser.add_argument("--exercise", action="store_true", help="leave steps blank to fill in")
    parser.add_argument("--key", action="store_true", help="the exercise, with its boxes filled in")


def _report(options: argparse.Namespace) -> ModelReport:
    from derive.bayes.model import ModelReport
    from derive.render import selection

    model = _model(options)
    return (
        ModelReport(model, ())
        if options.part == ["model"]
        else selection.select(model, options.result)
    )


def _outline(report: ModelReport, options: argparse.Namespace, titled: bool) -> list[Block]:
    from derive.render.outline import Outline

    if options.exercise or options.key:
        from derive.render.worksheet import Worksheet, worksheet

        if options.part:
            raise ValueError("an exercise has no parts to choose; leave out --part")
        sheet = Worksheet(method=options.method, continued=options.continued, is_key=options.key)
        return worksheet(report, sheet, titled, complain)
    outline = Outline(options.part or Outline.parts, options.method, options.continued)
    return list(outline.report(report, titled))


def show(options: argparse.Namespace) -> int:
    from derive.bayes.derivation import Obstacle
    from derive.render import selection

    if options.format == "json" and (options.exercise or options.key or options.part):
        raise ValueError("--exercise, --key and --part are for reading, and do not apply to JSON")
    report = _report(options)
    writer = import_module(f"derive.render.{options.format}")
    if options.format == "json":
        sys.stdout.write(writer.render(report, options.method))
    else:
        sys.stdout.write(writer.render(_outline(report, options, titled=True)))
    incomplete = any(
        part.omitted or any(isinstance(result, Obstacle) for result in part.results)
        for part in selection.reports(report)
    )
    return FAULTY if incomplete else WELL


def check(options: argparse.Namespace) -> int:
    from derive.check import check_paths
    from derive.render.findings import github, inferred, json, patch, wording

    with _progress() as progress:
        reports = check_paths(options.paths, options.declare, progress, complain)
    if options.diff:
        diff, left_out = patch.render(reports)
        sys.stdout.write(diff)
        for finding in left_out:
            complain(f"{wording.place(finding)}: this repair is not in the patch; make it by hand")
        print(wording.tally(reports), file=sys.stderr)
    elif options.inferred:
        sys.stdout.write(inferred.render(reports))
    elif options.format == "json":
        sys.stdout.write(json.render(reports))
    elif options.format == "github":
        sys.stdout.write(github.render(reports, options.strict))
    elif options.format == "html":
        from derive.render.findings import html

        sys.stdout.write(html.render(reports))
    else:
        from rich.console import Console

        from derive.render.findings import terminal

        console = Console(soft_wrap=True)
        width = max(console.width, 60) if console.is_terminal else 100
        console.print(terminal.render(reports, options.strict, options.all, width), end="")
    errors = [report.error for report in reports if report.error]
    for error in errors:
        complain(error)
    failing = any(wording.fails(finding, options.strict) for finding in wording.findings(reports))
    return UNUSABLE if errors else FAULTY if failing else WELL


def mark(options: argparse.Namespace) -> int:
    from derive import files
    from derive.check import mark_paths
    from derive.render.findings import marks

    with _progress() as progress:
        scripts = mark_paths(options.sheet, options.paths, progress, complain)
    sys.stdout.write((marks.table if options.format == "csv" else marks.text)(scripts))
    if options.feedback:
        paths = [os.path.abspath(script.file) for script in scripts]
        root = os.path.commonpath([os.path.dirname(path) for path in paths])
        names = (Path(options.feedback, f"{os.path.relpath(path, root)}.txt") for path in paths)
        files.write_all(dict(zip(names, map(marks.feedback, scripts), strict=True)))
    errors = [script.error for script in scripts if script.error]
    for error in errors:
        complain(error)
    is_short = any(script.score < len(script.answers) for script in scripts)
    return UNUSABLE if errors else FAULTY if is_short else WELL


def emit(options: argparse.Namespace) -> int:
    from derive.bayes.derivation import Obstacle
    from derive.emit import emit as write_kernels

    try:
        model = _model(options)
        ascent = getattr(model, options.result)() if options.result else None
        written = write_kernels(model, Path(options.output), complain, ascent)
    except Obstacle as obstacle:
        complain(str(obstacle))
        return FAULTY
    print(*written, sep="\n")
    return WELL


def _pairs(option: str, given: list[str]) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise ValueError(f"{option} takes NAME=..., not {text!r}")
    return {name.strip(): value for name, _, value in (text.partition("=") for text in given)}


def fit(options: argparse.Namespace) -> int:
    import json

    from derive.fit import NotMixed
    from derive.fit.result import extra
    from derive.fit.tables import DataSource

    values = {}
    for name, text in _pairs("--set", options.set).items():
        try:
            values[name] = json.loads(text)
        except ValueError:
            values[name] = text
    columns = {name: heads.split(",") for name, heads in _pairs("--column", options.column).items()}
    if options.plot:  # before the work is done
        formats = extra("matplotlib.backend_bases", "figures").FigureCanvasBase.filetypes
        if Path(options.plot).suffix[1:].lower() not in formats:
            raise ValueError(f"{options.plot}: a picture's name ends in .png, .svg or .pdf")
    if options.save and Path(options.save).suffix != ".npz":
        raise ValueError(f"{options.save}: the name for the draws ends in .npz")
    for path in filter(None, (options.plot, options.save)):
        if not Path(path).parent.is_dir():
            raise ValueError(f"{path}: no such folder")
    chosen = {key: vars(options)[key] for key in ("method", "seed", "start", "sweeps", "memory")}
    data = [*options.data, DataSource("--set", values, is_typed=True)]
    try:
        with _progress() as progress:
            found = _model(options).fit(*data, columns=columns, progress=progress, **chosen)
    except NotMixed as error:
        complain(str(error))
        found = error.fit
    print(found.to_json() if options.format == "json" else found)
    if options.save:
        found.save(options.save)
    if options.plot:
        found.plot(options.plot)
    return WELL if found.mixed else FAULTY


def regen(options: argparse.Namespace) -> int:
    from derive import files, folders, regions

    wanted: dict[Path, str | None] = {}
    given = [Path(path) for path in options.paths]
    if not given:
        if not _is_checkout():
            raise ValueError("this folder is no checkout of derive; name the notes to refresh")
        if not Path(__file__).parent.samefile("derive"):
            return _rerun_in_checkout(options.check)
    roots = given or [path for path in (Path("README.md"), Path("notes")) if path.exists()]
    found = folders.documents(roots, regions.SUFFIXES, complain)
    notes = list(dict.fromkeys(path for inside in found.values() for path in inside))
    with _progress() as progress:
        for done, path in enumerate(notes):
            progress(done, len(notes) + (not given), str(path))
            text = regions.refresh(path, files.read(path), partial(_fill, path))
            if text is not None:
                wanted[path] = text
            elif path in given:
                complain(f"{path}: no marked region")
        if not given:
            from derive.emit import kernels

            progress(len(notes), len(notes) + 1, "numeric/generated")
            wanted |= kernels(Path())
    for folder in filter(Path.is_dir, given):
        if wanted.keys().isdisjoint(found[folder]):
            raise ValueError(f"{folder}: no note with a marked region was found in this folder")
    present = {path: files.read(path) if path.exists() else None for path in wanted}
    stale = {path: text for path, text in wanted.items() if text != present[path]}
    if options.check:
        for path, text in stale.items():
            sys.stdout.write(files.difference(path, present[path] or "", text or ""))
            complain(f"{path} is stale; `derive regen` refreshes it")
        return FAULTY if stale else WELL
    files.write_all({path: text for path, text in stale.items() if text is not None})
    for path, text in stale.items():
        if text is None:
            path.unlink()
        print("removed" if text is None else "wrote", path)
    print(f"{len(stale)} of {len(wanted)} files changed")
    return WELL


def _is_checkout() -> bool:
    names = "pyproject.toml", "derive/__init__.py", "derive/commands.py"
    return all(Path(name).is_file() for name in names)


def _rerun_in_checkout(only_check: bool) -> int:
    """An installed copy knows its own models, and it is the checkout's that are wanted.

    The checkout's modules take the place of these, so there is no second process to stop. Its
    `main` is given no arguments, so that it takes over the signals too.
    """
    for name in [name for name in sys.modules if name.partition(".")[0] == "derive"]:
        del sys.modules[name]
    sys.path.insert(0, os.getcwd())
    sys.argv[1:] = ["regen", "--check"] if only_check else ["regen"]
    status: int = import_module("derive.cli").main()
    return status


class _MarkerParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _fill(path: Path, words: list[str]) -> str:
    """What the command in a marker prints, run in the folder of the notes."""
    from derive import regions

    parser = _MarkerParser(add_help=False)
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="show or check")
    add_show_arguments(verbs.add_parser("show", add_help=False))
    verbs.add_parser("check", add_help=False).add_argument("path", metavar="PATH")
    options = parser.parse_args(words)
    with chdir(path.parent):
        if options.verb == "check":
            return _diagnostics(options.path, regions.is_tex(path))
        from derive.render import latex, markdown

        blocks = _outline(_report(options), options, False)
    return latex.fragment(blocks) if regions.is_tex(path) else markdown.render(blocks)


def _diagnostics(name: str, tex: bool) -> str:
    from derive.check import check_paths
    from derive.render.findings import terminal

    reports = check_paths([name], tell=complain)
    for report in reports:
        if report.error:
            raise ValueError(report.error)
    text = terminal.render(reports, strict=True, width=96).plain
    return f"\\begin{{verbatim}}\n{text}\\end{{verbatim}}" if tex else f"```text\n{text}```"
