"""The `derive` command: arguments, streams and exit status. Each command imports what it needs."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

WELL, FAULTY, UNUSABLE = 0, 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    options = parser().parse_args(argv)
    try:
        status = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return UNUSABLE
    except ValueError as error:
        _complain(str(error))
        return UNUSABLE
    return status


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="derive")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    check = commands.add_parser("check", help="check hand-written derivations, step by step")
    check.set_defaults(run=_check)
    check.add_argument("paths", nargs="+", metavar="PATH")
    check.add_argument("--declare", metavar="FILE")
    check.add_argument("--format", choices=["text", "json", "github", "html"], default="text")
    check.add_argument("--strict", action="store_true")
    check.add_argument("--all", action="store_true")
    check.add_argument("--diff", action="store_true")
    return top


def _complain(message: str) -> None:
    from derive.render.findings.wording import printable

    print("derive:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


@contextmanager
def _progress() -> Iterator[Callable[[int, int, str], None] | None]:
    yield None


def _check(options: argparse.Namespace) -> int:
    from rich.console import Console

    from derive.check import check_paths
    from derive.render.findings import github, json, patch, terminal, wording

    with _progress() as progress:
        reports = check_paths(options.paths, options.declare, progress)
    if options.diff:
        sys.stdout.write(patch.render(reports)[0])
    elif options.format == "json":
        sys.stdout.write(json.render(reports))
    elif options.format == "github":
        sys.stdout.write(github.render(reports, options.strict))
    else:
        console = Console(soft_wrap=True)
        console.print(terminal.render(reports, options.strict, options.all, console.width), end="")
    for report in reports:
        if report.error:
            _complain(report.error)
    if any(report.error for report in reports):
        return UNUSABLE
    return (
        FAULTY if any(wording.fails(f, options.strict) for f in wording.findings(reports)) else WELL
    )
