"""The built-in models. Each file states priors and a likelihood, and is named for its model."""

from __future__ import annotations

import runpy
import traceback
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from derive.bayes import Model, ModelError

ALIASES = {"niw": "normal-inverse-wishart"}


def names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in iter_modules(__path__))


def find(name: str) -> Model:
    """The built-in model of that name."""
    name = ALIASES.get(name, name)
    if name not in names():
        near = get_close_matches(name, [*names(), *ALIASES])
        hint = f"did you mean {' or '.join(near)}?" if near else "`derive list` names them"
        raise ModelError(f"there is no built-in model named {name!r}; {hint}")
    model = import_module(f"{__name__}.{name.replace('-', '_')}").model
    model.name = name
    model.aliases = tuple(alias for alias, meant in ALIASES.items() if meant == name)
    return model


def catalogue() -> list[Model]:
    return [find(name) for name in names()]


def load(path: str | Path) -> Model:
    """Run a Python file, and give its `model`, or else the one model that it makes."""
    try:
        made = runpy.run_path(str(path))
    except OSError:
        raise
    except SyntaxError as error:
        place = f"{error.filename or path}:{error.lineno or 1}"
        raise ModelError(f"{place}: SyntaxError: {error.msg}") from error
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        place = f"{path}:{lines[-1]}" if lines else str(path)
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        raise ModelError(f"{place}: {kind}{error}") from error
    models = {name: value for name, value in made.items() if isinstance(value, Model)}
    if "model" not in models and len(models) != 1:
        raise ModelError(f"{path} makes {len(models)} models; it needs one, or one called `model`")
    model = models.get("model") or next(iter(models.values()))
    model.name = Path(path).stem if model.name == "model" else model.name
    return model
