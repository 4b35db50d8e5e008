"""The `derive` command line: its grammar, its streams and its exit status."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from derive import commands, interpreter, signals

_MODEL = "a name from `derive list`, a document that states a model, or a Python file"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors, newline="")
    if argv is None:  # the process is ours
        signals.exit_on_signals()
        return interpreter.tuned(lambda: _run(None))
    return _run(argv)


def _run(argv: Sequence[str] | None) -> int:
    options = _parser().parse_args(argv)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        commands.complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return commands.UNUSABLE
    except ValueError as error:
        commands.complain(str(error))
        return commands.UNUSABLE
    return status


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("derive", version("derive-bayes"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="derive",
        description="Derive conjugate posteriors, check hand-written derivations, and emit "
        "tested numpy kernels. Try `derive show niw`.",
        epilog="Exit status: 0 all is well; 1 something is refuted, malformed, stale or not "
        "conjugate, or chains have not mixed; 2 bad usage or an unreadable file.",
    )
    top.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    verbs = top.add_subparsers(required=True, metavar="COMMAND")

    def verb(name: str, run: object, purpose: str) -> argparse.ArgumentParser:
        parser = verbs.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        parser.set_defaults(run=run)
        return parser

    verb("list", commands.catalogue, "name the built-in models")

    show = verb("show", commands.show, "derive a model's results and print the steps")
    commands.add_show_arguments(show, _MODEL)
    show.add_argument(
        "--format", choices=["text", "latex", "markdown", "html", "json"], default="text"
    )

    check = verb("check", commands.check, "check hand-written derivations, step by step")
    check.add_argument("paths", nargs="+", metavar="PATH", help="a document, or a folder of them")
    check.add_argument("--declare", metavar="FILE", help="declarations kept outside the document")
    check.add_argument(
        "--strict", action="store_true", help="fail on steps that are tested or unchecked too"
    )
    check.add_argument("--all", action="store_true", help="print every step, not only the failing")
    output = check.add_mutually_exclusive_group()
    output.add_argument("--format", choices=["text", "json", "github", "html"], default="text")
    output.add_argument("--diff", action="store_true", help="print the repairs as a patch")
    output.add_argument(
        "--inferred", action="store_true", help="print the inferred declarations, to paste in"
    )

    mark = verb("mark", commands.mark, "mark students' copies of an exercise, box by box")
    mark.add_argument("--sheet", metavar="FILE", required=True, help="the sheet as it was set")
    mark.add_argument("paths", nargs="+", metavar="PATH", help="a copy, or a folder of them")
    mark.add_argument("--format", choices=["text", "csv"], default="text")
    mark.add_argument("--feedback", metavar="DIR", help="write a text file for each student here")

    regen = verb("regen", commands.regen, "refill the marked regions of notes")
    regen.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="notes, or a folder of them; with none, the kernels and notes of this checkout",
    )
    regen.add_argument("--check", action="store_true", help="write nothing, and show what is stale")

    emit = verb("emit", commands.emit, "write numpy kernels for a model, with tests for them")
    commands.add_model_arguments(emit, _MODEL)
    emit.add_argument(
        "--result", choices=["variational", "em"], help="write these updates, and not the kernels"
    )
    emit.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder to write in")

    fit = verb("fit", commands.fit, "find the posterior given data: exactly, or by sampling")
    commands.add_model_arguments(fit, _MODEL)
    repeated: dict[str, Any] = {"action": "append", "default": []}
    fit.add_argument("--data", metavar="FILE", **repeated, help="JSON or CSV; may be repeated")
    fit.add_argument("--set", metavar="NAME=VALUE", **repeated, help="one more value, as JSON")
    fit.add_argument(
        "--column", metavar="NAME=HEAD,...", **repeated, help="the columns that a symbol stands for"
    )
    fit.add_argument(
        "--method",
        choices=["exact", "gibbs", "variational", "em"],
        help="by default exact, if it can be",
    )
    fit.add_argument("--start", metavar="FILE", help="first values of some unknowns, as JSON")
    fit.add_argument("--seed", metavar="N", type=int, default=0)
    fit.add_argument("--sweeps", metavar="N", type=int, help="the most that a chain may take")
    fit.add_argument("--memory", metavar="MB", type=float, default=1000, help="the most for draws")
    fit.add_argument("--format", choices=["text", "json"], default="text")
    fit.add_argument("--plot", metavar="FILE", help="draw priors, posteriors and traces")
    fit.add_argument("--save", metavar="FILE", help="write the draws, as .npz")
    return top
