"""What a model or a result can ask of the layers above it. `derive/__init__.py` supplies both."""

from collections.abc import Callable
from typing import Any

bundle: Callable[[object], dict[str, str]]  # an object as a notebook shows it, by media type
fit: Callable[..., Any]  # `derive.fit.fit`


class Displayed:
    """A class that typesets itself in Jupyter."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return bundle(self)  # noqa: F821
