"""Records that are made by the million."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, dataclass_transform

R = TypeVar("R")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[R]) -> type[R]:
    """A dataclass that only the type checker holds frozen: to freeze one triples its making."""
    return dataclass(unsafe_hash=True)(cls)


def changed(old: R, **fields: object) -> R:
    """As `dataclasses.replace`, but without running `__init__`. What is cached is left behind."""
    new = object.__new__(type(old))
    known = vars(old)
    new.__dict__ = {name: known[name] for name in vars(type(old))["__dataclass_fields__"]} | fields
    return new


class cached_property(Generic[R]):
    """That of `functools`, without the lock that it takes in Python 3.11."""

    def __init__(self, function: Callable[[Any], R]) -> None:
        self.function, self.__doc__ = function, function.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, record: Any, owner: type | None = None) -> R:
        if record is None:
            return self  # type: ignore[return-value]
        value = record.__dict__[self.name] = self.function(record)
        return value
