"""Every committed kernel against scipy's densities. A new model needs no line here."""

import inspect
from importlib import import_module

import pytest
from hypothesis import given, settings, strategies

from derive import models
from derive.emit.module import module
from derive.emit.reference import reference
from numeric.runtime import Prior


def reference_of(model):
    namespace = {}
    exec(module(["The model."], reference(model)), namespace)
    return namespace["REFERENCE"]


def kernel_names(kernels):
    return [
        name
        for name, member in vars(kernels).items()
        if getattr(member, "__module__", None) == kernels.__name__
        if inspect.isfunction(member) or issubclass(member, Prior)
    ]


@pytest.mark.parametrize("name", models.names())
def test_kernels_agree_with_bayes_rule(name):
    kernels = import_module(f"numeric.generated.{name.replace('-', '_')}")
    model, names = reference_of(models.find(name)), kernel_names(kernels)
    assert names

    @settings(max_examples=3, deadline=None, derandomize=True, database=None, phases=["generate"])
    @given(model.points())
    def check(points):
        for kernel in names:
            model.check(kernels, kernel, *points)

    check()
