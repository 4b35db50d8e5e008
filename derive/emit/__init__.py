"""Derived results as numpy source.

result → stable form, proved equal (`stable`) → code (`printer`, through `lambdify`) → module,
which is run against the evaluator (`promises`) before it is written.
"""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Callable
from pathlib import Path

from derive import files, models
from derive.bayes import Model
from derive.bayes.families import FAMILIES
from derive.bayes.meanfield import Approximation
from derive.emit.code import EmitError
from derive.emit.families import family_source
from derive.emit.function import class_name
from derive.emit.kernel import ascent_of, kernels_of
from derive.emit.layout import laid_out
from derive.emit.module import module
from derive.emit.promises import Promise, hold, loaded
from derive.emit.reference import ascent_tests, tests_of
from derive.emit.scope import is_free, words_of

__all__ = ["EmitError", "emit", "kernels"]

_REGENERATED = "# Written by `derive regen`. Change the model or the emitter, not this file."
_EMITTED = "# Written by `derive emit`, which replaces this file only while it is unchanged: {}\n"

# The classes that are not named for their model.
_CLASSES = {"dirichlet-multinomial": "Dirichlet"}


def emit(
    model: Model,
    folder: Path | str,
    tell: Callable[[str], None] = warnings.warn,
    ascent: Approximation | None = None,
) -> list[Path]:
    """Write the model's kernels and their tests into the folder, and give the two paths.

    `tell` is told of code that the evaluator could not test. With an `ascent`, as `variational()`
    or `em()` gives, the module has that alone.
    """
    if Path(folder).is_file():
        raise EmitError(f"{folder} is a file, and the kernels go into a folder")
    found = kernels_of(model) if ascent is None else ascent_of(model, ascent)[0]
    name = f"{_module_name(model)}_{'kernels' if ascent is None else found.names[0]}"
    if untested := hold(loaded(found.text), found.promises):
        tell(f"no point was found to test these at, so run the tests: {', '.join(untested)}")
    texts = {
        Path(folder, f"{name}.py"): found.text,
        Path(folder, f"test_{name}.py"): tests_of(model, name, found.names)
        if ascent is None
        else ascent_tests(model, name, *found.names),
    }
    for path in texts:
        present = files.read(path) if path.is_file() else ""
        if (path.exists() or path.is_symlink()) and present != _signed(present.partition("\n")[2]):
            raise EmitError(
                f"{path} was not written by `derive emit`, or has been changed since; "
                "move it away, or choose another folder"
            )
    files.write_all({path: _signed(text) for path, text in texts.items()})
    return list(texts)


def _signed(text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
    return _EMITTED.format(digest[:16]) + text


def _module_name(model: Model) -> str:
    name = "_".join(words_of(model.name.lower()))
    return name if is_free(name) else f"model_{name}".rstrip("_")


def kernels(root: Path) -> dict[Path, str | None]:
    """The text of each file of `numeric/generated` under the root. None is for a generated file
    whose model is gone. Nothing is written."""
    catalogue = models.catalogue()
    promises: list[Promise] = []
    sources = [family_source(family, class_name(family.name), promises) for family in FAMILIES]
    texts = {"families": module(["The families of distributions."], sources)}
    untested = hold(families := loaded(texts["families"]), promises)
    classes: dict[str, str] = {}
    for model in catalogue:
        found = kernels_of(model, _CLASSES.get(model.name, ""), catalogue)
        untested += hold(loaded(found.text, families), found.promises)
        texts[_module_name(model)] = found.text
        classes |= {found.prior: _module_name(model)} if found.prior else {}
    if untested:
        raise EmitError(f"no point was found at which to test {', '.join(untested)}")
    names = ", ".join(f'"{name}"' for name in sorted(classes) + sorted(texts))
    texts["__init__"] = laid_out([
        '"""A module for each built-in model, and the classes of the conjugate priors."""',
        "",
        f"from numeric.generated import {', '.join(sorted(texts))}",
        *(f"from numeric.generated.{source} import {name}" for name, source in classes.items()),
        "",
        f"__all__ = [{names}]",
    ])  # fmt: skip

    folder = root / "numeric" / "generated"
    ours = [
        path for path in sorted(folder.glob("*.py")) if files.read(path).startswith(_REGENERATED)
    ]
    wanted = {
        folder / f"{name}.py": f"{_REGENERATED}\n# fmt: off\n{text}" for name, text in texts.items()
    }
    for path in wanted:
        if path.exists() and path not in ours:
            raise EmitError(f"{path} was not written by `derive regen`; move it away")
    return {**dict.fromkeys(ours), **wanted}
