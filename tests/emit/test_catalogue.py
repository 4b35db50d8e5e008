"""Every committed kernel against scipy's densities. A new model needs no line here."""

import inspect
from importlib import import_module

import pytest

from derive import models
from numeric.runtime import Prior


@pytest.mark.parametrize("name", models.names())
def test_kernels_agree_with_bayes_rule(name, check):
    kernels = import_module(f"numeric.generated.{name.replace('-', '_')}")
    names = [
        name
        for name, member in vars(kernels).items()
        if getattr(member, "__module__", None) == kernels.__name__
        if inspect.isfunction(member) or issubclass(member, Prior)
        if not name.endswith(("_auxiliary", "_augmented", "_in_block", "_joint"))  # see test_moves
    ]
    check(models.find(name), kernels, names)
