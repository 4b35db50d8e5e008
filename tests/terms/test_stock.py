"""Terms in stock sympy: only its classes, the same values, and what a user then does with them.

The values are compared for a few models. `python -m tests.terms.test_stock` compares them for all.
"""

import ctypes
import shutil
import subprocess
from contextlib import suppress
from itertools import islice, product

import numpy as np
import pytest
import sympy
from scipy import stats

from derive import ModelError, Result, models, terms
from derive.refute import Inconclusive, Undefined, evaluate, sample
from derive.terms import Call, Defined, Fact, Index, Sum, Var, definitions, to_sympy

# What the manual gives `lambdify`, for matrices of symbolic size.
MATRICES = {
    "Determinant": np.linalg.det,
    "fromfunction": lambda f, shape: np.fromfunction(np.vectorize(f), shape, dtype=int),
}


def results(model):
    """Those of its report, of its variational and EM updates, and of their companions."""
    reports = [model.report()]
    for ascent in (model.variational, model.em):
        with suppress(ModelError):
            reports.append(model.report_of(ascent()))
    for report in reports:
        reports += report.companions
    return [result for report in reports for result in report.results if isinstance(result, Result)]


def is_stock(expression):
    kinds = {type(part) for part in sympy.preorder_traversal(expression)}
    return all((kind.__module__ or "").startswith("sympy.") for kind in kinds)


def number(expression, values):
    """The value of a stock expression, by `lambdify`."""
    whole = (s for s in values if s.is_Symbol and s.is_integer)
    sizes = {s: sympy.Integer(np.array(values[s], dtype=int).item()) for s in whole}
    arguments = []
    for symbol, x in values.items():
        array = np.array(x, dtype=float)
        if symbol.is_Symbol:
            arguments.append(int(array.item()) if symbol in sizes else array.item())
        else:
            array = array.reshape([int(n.xreplace(sizes)) for n in symbol.shape])
            arguments.append(array if (array % 1).any() else array.astype(int))  # as labels
    if expression.has(sympy.Identity):
        expression = expression.xreplace(sizes)
    expression = expression.rewrite(sympy.Product, sympy.Sum)
    symbols = [s.xreplace(sizes) if s.is_Matrix else s for s in values]
    function = sympy.lambdify(symbols, expression, [MATRICES, "scipy", "numpy"])
    return np.array(function(*arguments), dtype=float).ravel()


def members(symbol, point):
    """The values of a defined symbol at all its indices."""
    indices = [v for v in symbol.free if isinstance(v, Index)]
    ends = [(int(evaluate(i.first, point)), int(evaluate(i.last, point))) for i in indices]
    places = product(*(range(first, last + 1) for first, last in ends))
    return [evaluate(symbol, point | dict(zip(indices, at, strict=True))) for at in places]


def assert_same_value(term, keep=False, facts=()):
    """At the first point where the evaluator has a value, and if it can be, one that is not 0."""
    for tried, point in enumerate(islice(sample([term], facts, sizes=(2, 3)), 200)):
        try:
            expected = np.array(evaluate(term, point), dtype=float).ravel()
            kept = {d: members(d, point) for d in definitions(term) if keep}
        except (Undefined, Inconclusive):
            continue
        if expected.any() or tried > 20:
            break
    else:
        raise Inconclusive(f"there is no point for {term}")
    values = {to_sympy(v): x for v, x in point.items()}
    for symbol, x in kept.items():
        stock = to_sympy(symbol, keep=True)
        arrays = stock.atoms(sympy.MatrixSymbol, sympy.IndexedBase)
        values[arrays.pop() if arrays else stock] = x
    found = number(to_sympy(term, keep), values)
    assert found == pytest.approx(expected, rel=1e-7, abs=0 if expected.all() else 1e-12), term


def named(expression):
    return {str(symbol): symbol for symbol in expression.free_symbols}


@pytest.mark.parametrize("name", models.names())
def test_every_result_and_definition_has_only_stock_classes(name):
    found = results(models.find(name))
    parts = {x for r in found for x in (r.value, *r.conditions, *(d.value for d in r.definitions))}
    assert parts
    assert all(is_stock(to_sympy(part, keep=True)) for part in parts)


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize(
    "name",
    ["dirichlet-categorical", "mvn-known-mean", "pareto-uniform", "regression-noninformative"],
)
def test_results_have_the_values_that_the_evaluator_gives(name, keep):
    for result in models.find(name).report().results:
        assert is_stock(result.to_sympy(keep))
        assert_same_value(result.value, keep, result.conditions)


def test_a_kept_symbol_that_differs_along_a_plate_is_an_array():
    model = models.find("gaussian-mixture")
    for result in model.report_of(model.variational()).results:
        assert_same_value(result.value, keep=True)


n, d = Var("n", "natural"), Var("d", "natural")
i, j = Index("i", n), Index("j", n)
t, x, v = Var("t", "positive"), Var("x", "real", n), Var("v", "real", d)
A, B, family = Var("A", "spd", d, d), Var("B", "real", d, n), Var("C", "spd", d, d, [n])


@pytest.mark.parametrize(
    "term",
    [
        terms.Det(t * A) * terms.Trace((t * A) ** -1 * A.T * A),
        ((B * B.T + A) ** -1 / t) ** -1 * v,
        Sum(family[i] * x[i], i) * v,
        Sum(Sum(terms.Indicator(x[i], "<", x[j]) * x[j], j), i),
        terms.Maximum(x[i] ** 2, i),
        terms.Stack(x[i] * i, i),
        terms.Diag(v) * B * terms.Basis(2, n),
        terms.Vec(Var("B", "real", 3, 2)),
        Var("u", "real", 12).T * Var("M", "real", 12, 12) * Var("u", "real", 12),
        terms.Kron(A, B),
        terms.Block([[A, v], [v.T, t]]),
        Call("beta", t, n) * terms.Phi(t) * terms.logistic(t) * Call("besselk", n, t),
        terms.log(Call("multigamma", t + d, d)) + terms.log(Call("factorial", n)),
    ],
    ids=str,
)
def test_nodes_have_the_values_that_the_evaluator_gives(term):
    assert_same_value(term)


def test_the_polya_gamma_density_has_its_mean():
    density = to_sympy(Call("polya", t, 1)).subs(sympy.oo, 30)
    points = np.linspace(0.005, 6, 4000)
    values = sympy.lambdify(to_sympy(t), density)(points)
    assert np.trapezoid([values, points * values], points) == pytest.approx([1, 1 / 4], rel=1e-4)


def test_integrals_and_derivatives_are_left_for_sympy_to_do():
    assert to_sympy(terms.Integral(t**2 * terms.exp(-t), t)).doit() == 2
    assert to_sympy(terms.Derivative(t**3, t, 2)).doit() == 12


def test_names_are_kept_however_they_are_spelled():
    posterior = models.find("normal-gamma").posterior()
    rate = posterior["b_n"]
    mean = next(symbol for symbol in posterior.definitions if symbol.name == r"\bar{y}")
    kept = rate.doit(keep=["ybar", "S"])
    assert set(named(kept)) == {"S", "b_0", "kappa_0", "mu_0", "n", "ybar"}
    assert all(to_sympy(rate, [key, "S"]) == kept for key in (r"\bar{y}", "ȳ", "y_bar", mean))
    assert "y" in named(rate.doit())
    assert posterior.to_sympy("S") == to_sympy(posterior, "S") == posterior.value.doit(keep="S")


def test_the_limit_of_a_flat_prior():
    law = to_sympy(models.find("normal-known-variance").posterior().distribution, keep="ȳ")
    s = named(law["mean"])
    flat = [sympy.limit(value, s["tau_0__2"], sympy.oo) for value in law.values()]
    assert flat == [s["ybar"], s["sigma__2"] / s["n"]]


def test_the_mode_by_diff_and_simplify():
    density = models.find("gamma-poisson").posterior().to_sympy(keep=True)
    rate, shape, point = (named(density)[name] for name in ("b_n", "a_n", "lambda_"))
    slope = sympy.simplify(sympy.diff(sympy.log(density), point))
    assert sympy.solve(slope, point) == [(shape - 1) / rate]


def test_lambdify_gives_the_evidence_that_scipy_does():
    evidence = models.find("normal-known-variance").evidence().to_sympy()
    y = np.array([0.3, -1.2, 2.5])
    function = sympy.lambdify(sorted(evidence.free_symbols, key=str), evidence)
    expected = stats.multivariate_normal(np.full(3, 0.5), 2 * np.eye(3) + 3).logpdf(y)
    found = function(mu_0=0.5, n=3, sigma__2=2, tau_0__2=3, y=y[:, None])
    assert found == pytest.approx(expected)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_ccode_compiles_to_the_evidence_that_scipy_gives(tmp_path):
    evidence = models.find("normal-known-variance").evidence().to_sympy(keep=["ȳ", "S"])
    y = np.array([0.3, -1.2, 2.5])
    given = {"mu_0": 0.5, "n": 3, "sigma__2": 2, "tau_0__2": 3, "ybar": y.mean(), "S": 3 * y.var()}
    head = f"double f({', '.join(f'double {name}' for name in given)})"
    code = f"#include <math.h>\n{head} {{ return {sympy.ccode(evidence)}; }}"
    library = tmp_path / "f.so"
    command = ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-", "-lm"]
    subprocess.run(command, input=code, text=True, check=True)
    function = ctypes.CDLL(library).f
    function.restype = ctypes.c_double
    expected = stats.multivariate_normal(np.full(3, 0.5), 2 * np.eye(3) + 3).logpdf(y)
    assert function(*map(ctypes.c_double, given.values())) == pytest.approx(expected)


def test_values_of_a_large_size_give_a_number():
    value = (terms.Trace(A) + Call("multigamma", t, d)).subs({A: np.eye(12, dtype=int), t: 7})
    assert value == 12 + sympy.multigamma(7, 12).doit()
    assert not value.has(sympy.Sum, sympy.Product)


def test_facts():
    assert to_sympy([n > d, Fact(t, "=", 2), A > 0]) == [
        to_sympy(n) > to_sympy(d),
        sympy.Eq(to_sympy(t), 2),
        sympy.Q.positive_definite(to_sympy(A)),
    ]


@pytest.mark.parametrize(
    ("term", "keep", "message"),
    [
        (Defined("a", t + 1), "b", "b is no defined symbol to keep; here there are: a"),
        (Defined("t", n + 1) * t, True, "two different symbols"),
        (terms.Integral(Defined("a", t + 1), t), "a", "it varies with t"),
        (terms.Integral(v.T * v, v), (), "real scalars only"),
        (terms.Probability([t]), (), "nothing like p"),
        (x[0], (), "indices count from 1"),
    ],
)
def test_what_cannot_be_converted_is_named(term, keep, message):
    with pytest.raises(ValueError, match=message):
        to_sympy(term, keep)


if __name__ == "__main__":
    everything = [result for model in models.catalogue() for result in results(model)]
    for keep in (False, True):
        stock = same = 0
        for result in everything:
            stock += is_stock(result.to_sympy(keep))
            try:
                assert_same_value(result.value, keep, result.conditions)
                same += 1
            except Exception as error:
                print(f"{result.value}: {error!r:.200}")
        print(f"keep={keep}: of {len(everything)} results, {stock} are stock and {same} agree")
