"""The documents in a folder, less those that are ignored, installed, built or linked to.

Ignore files are read by the library that reads them for ruff. Unlike ruff, the walk names what it
leaves out, wherever that could be somebody's own notes.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import ignore
from ignore.overrides import OverrideBuilder

_PACKAGES = ("node_modules", "site-packages", "__pypackages__")
_BUILT = ("_build", "_site", "_book")

_LINKS = "links"
_UNREADABLE = "folders that can't be read"


def documents(
    paths: Iterable[Path], suffixes: Collection[str] | None, tell: Callable[[str], None]
) -> dict[Path, list[Path]]:
    """For each folder, its files with those suffixes or all, and for any other path, itself.

    `tell` is given a line for each reason that something was skipped.
    """
    walks = {
        path: dict(_walk(path, suffixes, _unignored(path))) if path.is_dir() else {path: ""}
        for path in paths
    }
    found = {root: [path for path in walk if not walk[path]] for root, walk in walks.items()}
    taken = {os.path.realpath(path) for root in found for path in (root, *found[root])}
    skipped: dict[str, list[str]] = {}
    for path, reason in dict(pair for walk in walks.values() for pair in walk.items()).items():
        if reason == _UNREADABLE or os.path.realpath(path) not in taken:
            skipped.setdefault(reason, []).append(str(path))
    for reason, names in skipped.items():
        remedy = "" if reason == _UNREADABLE else "; name a path to include it"
        tell(f"skipped {reason}: {', '.join(names)}{remedy}")
    return found


def _walk(
    folder: Path, suffixes: Collection[str] | None, unignored: set[Path]
) -> Iterator[tuple[Path, str]]:
    """The documents, and what may hide more of them, each with the reason to skip it or ""."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted((os.path.isdir(entry), entry.name, entry) for entry in listing)
    except OSError:
        yield folder, _UNREADABLE
        return
    for is_folder, name, entry in entries:
        path = folder / name
        if name.startswith(".") or name in _PACKAGES:
            continue
        if not is_folder and suffixes and path.suffix.lower() not in suffixes:
            continue
        ignored = "" if path in unignored else "what a .gitignore or other ignore file lists"
        if entry.is_symlink():
            yield path, _LINKS
        elif entry.is_file():
            yield path, ignored
        elif is_folder:
            inside = _walk(path, suffixes, unignored)
            if not (reason := _made_by_a_tool(path) or ignored):
                yield from inside
            elif any(why != _LINKS for _, why in inside):
                yield path, reason


def _made_by_a_tool(folder: Path) -> str:
    if _holds(folder, "pyvenv.cfg", "conda-meta"):
        return "virtual environments"
    is_mkdocs_site = folder.name == "site" and _holds(folder.parent, "mkdocs.yml", "mkdocs.yaml")
    return "built output" if folder.name in _BUILT or is_mkdocs_site else ""


def _holds(folder: Path, *names: str) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _unignored(folder: Path) -> set[Path]:
    """The paths under the folder that no ignore file lists."""
    packages = OverrideBuilder(folder)
    for name in _PACKAGES:
        packages.add(f"!{name}")
    walk = ignore.WalkBuilder(folder).overrides(packages.build()).build()
    paths: set[Path] = set()
    while True:
        with suppress(ignore.Error, ignore.IOError):  # it goes on past a bad pattern or folder
            for entry in walk:
                paths.add(entry.path())
            return paths
