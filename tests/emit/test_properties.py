"""The emitted tests can fail: an error planted in a kernel is caught."""

import ast
import inspect

import numpy as np
import pytest

from derive import models
from derive.emit.module import module
from derive.emit.promises import loaded
from derive.emit.reference import reference
from numeric import generated

SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
UNTESTED = ("_draw", "noninformative")


def mutants(source):
    """The source with one operator changed, in each way, and the kernel that holds the change."""
    tree = ast.parse(source)
    for kernel in (node for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef)):
        methods = kernel.body if isinstance(kernel, ast.ClassDef) else [kernel]
        # Sampling and the checks of arguments have their own tests.
        formulas = [m for m in methods if getattr(m, "name", "") not in UNTESTED]
        lines = [s for m in formulas for s in getattr(m, "body", ()) if not isinstance(s, ast.Expr)]
        lines = [line for line in lines if getattr(line, "name", "") != "prior"]
        for node in (node for line in lines for node in ast.walk(line)):
            if isinstance(node, ast.BinOp) and type(operator := node.op) in SWAPS:
                node.op = SWAPS[type(operator)]()
                yield kernel.name, ast.unparse(node), tree
                node.op = operator


def caught(oracle, kernels, name, points):
    try:
        with np.errstate(all="ignore"):
            oracle.check(kernels, name, *points)
    except (AssertionError, TypeError, ValueError):
        return True
    return False


@pytest.fixture
def trial():
    def trial(name):
        oracle = loaded(module(["The model."], reference(models.find(name)))).REFERENCE
        kernels = getattr(generated, name.replace("-", "_"))
        return oracle, kernels, oracle._pair(dict.fromkeys(oracle.sizes, 3), 3, 0)

    return trial


@pytest.mark.parametrize("name", ["normal-inverse-wishart", "gaussian-mixture"])
def test_every_changed_operator_is_caught(name, trial):
    oracle, kernels, points = trial(name)
    tried, missed = 0, []
    for kernel, change, tree in mutants(inspect.getsource(kernels)):
        assert tried or not caught(oracle, kernels, kernel, points)
        tried += 1
        missed += [change] * (not caught(oracle, loaded(tree), kernel, points))
    assert tried > 15
    # A constant that is the same for every label leaves the mixture's probabilities as they are.
    assert all("np.pi" in change and name == "gaussian-mixture" for change in missed), missed


@pytest.mark.parametrize(
    ("name", "kernel", "right", "wrong"),
    [
        ("normal-wishart", "NormalWishart", "(W0.inverse + S", "(W0 + S"),
        ("normal-inverse-wishart", "NormalInverseWishart", "Lambda0 + S +", "Lambda0 +"),
        ("normal-inverse-wishart", "NormalInverseWishart", "nu0 - d + 1", "nu0"),
        ("normal-noninformative", "sigma2_marginal", "np.float64(n - 1)", "np.float64(n)"),
        ("bpmf", "U_conditional", "masked(I, R)", "R"),
    ],
)
def test_a_known_slip_is_caught(name, kernel, right, wrong, trial):
    oracle, kernels, points = trial(name)
    source = inspect.getsource(kernels)
    assert right in source
    assert not caught(oracle, kernels, kernel, points)
    assert caught(oracle, loaded(source.replace(right, wrong)), kernel, points)
