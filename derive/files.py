"""Files byte for byte: atomic writes, and the difference between two versions."""

import difflib
import os
import re
import shutil
import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from derive import signals


def write_all(files: Mapping[Path, str]) -> None:
    """Write each text as UTF-8, with its line ends as they are.

    Every text is first put on disk beside its file, and only then does each take its file's
    place. Folders are made as needed, a file keeps its permissions, and a link is followed.
    """
    staged: dict[Path, Path] = {}
    with ExitStack() as cleanups:
        for path, text in files.items():
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
            staged[draft] = target
            cleanups.enter_context(signals.cleanup(partial(draft.unlink, missing_ok=True)))
            stream = draft.open("xb")
            with signals.cleanup(stream.close):  # Windows removes no file that is open
                if target.exists():
                    shutil.copymode(target, draft)
                stream.write(text.encode(errors="surrogateescape"))
                stream.flush()
                os.fsync(stream.fileno())
        for draft, target in staged.items():
            draft.replace(target)


def read(path: Path) -> str:
    """The file as text that `write_all` turns back into the same bytes."""
    return path.read_bytes().decode(errors="surrogateescape")


def difference(path: Path, old: str, new: str) -> str:
    """A unified diff that `git apply` takes."""
    name = path.as_posix() + (
        "\t" if " " in str(path) else ""
    )  # the tab ends a name that holds a space
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}")
    )
