"""Records that are made by the million."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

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
