"""Derive, check and teach conjugate Bayesian posteriors.

All of `derive.bayes`, and the functions that build terms, can be imported from here. They load on
first use, for sympy is slow to import and `derive --help` has no need of it.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from derive import hooks

if TYPE_CHECKING:
    from derive.bayes import *  # noqa: F403
    from derive.terms import *  # noqa: F403

_SOURCES = ("derive.bayes", "derive.terms")


def _bundle(thing: object) -> dict[str, str]:
    from derive.render.jupyter import bundle

    return bundle(thing)


def _fit(*arguments: Any, **options: Any) -> Any:
    from derive.fit import fit

    return fit(*arguments, **options)


hooks.bundle, hooks.fit = _bundle, _fit


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    # Python asks for a subpackage by this route too, before it imports one.
    if not name.startswith("_") and find_spec(f"derive.{name}") is None:
        for source in map(import_module, _SOURCES):
            if name in source.__all__:
                return getattr(source, name)
    raise AttributeError(f"module 'derive' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for source in map(import_module, _SOURCES) for name in source.__all__]
