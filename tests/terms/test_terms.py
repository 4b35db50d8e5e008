"""Shapes, substitution and values."""

import pickle

import numpy as np
import pytest
import sympy

from derive.terms import (
    Block,
    Call,
    Defined,
    Derivative,
    Det,
    Index,
    Indicator,
    Maximum,
    ShapeError,
    Sum,
    Trace,
    Var,
    inverse,
    log,
    multiply,
    size,
    substitute,
)

n, d = Var("n", "natural"), Var("d", "natural")
i = Index("i", n)
kappa, t = Var(r"\kappa_0", "positive"), Var("t")
x, mu, Sigma = Var("x", "real", n), Var(r"\mu", "real", d), Var(r"\Sigma", "spd", d, d)
y = Var("y", "real", d, plates=[n])
y_bar = Defined(r"\bar{y}", Sum(y[i], i) / n)
mean = (kappa * mu + n * y_bar) / (kappa + n)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Sigma + mu, "a d×1 vector is added to a d×d matrix"),
        (lambda: mu * Sigma, "a d×1 vector is multiplied by a d×d matrix"),
        (lambda: Sigma + mu.T * mu, "a 1×1 scalar is added to a d×d matrix"),
        (lambda: inverse(mu), "an inverse needs a square matrix"),
        (lambda: log(x), "must be a scalar, but is an n×1 vector"),
        (lambda: Block([[Sigma, x]]), "a block is an n×1 vector where a d×1 vector is needed"),
    ],
)
def test_shapes_that_do_not_fit(build, message):
    with pytest.raises(ShapeError, match=message):
        build()


def test_a_scalar_run_is_bracketed():
    assert multiply(Sigma, mu.T, mu) is Sigma * (mu.T * mu)


def test_sizes_are_canonical():
    assert size(n + d + n) is size(d + 2 * n)


def test_substitution_captures_no_index():
    inner = substitute(Sum(x[i] * t, i), {t: x[i]})
    assert substitute(inner, {i: 1}).subs({x: [2, 3]}) == 10


def test_substitution_moves_the_point_of_a_derivative():
    assert substitute(Derivative(t**2, t), {t: kappa}) is Derivative(t**2, t, kappa)


def test_terms_are_sympy_objects_that_pickle():
    assert isinstance(mean, sympy.Expr)
    assert r"\kappa_0" in sympy.latex(mean)
    assert pickle.loads(pickle.dumps(mean)) is mean


def test_values_by_symbol_or_name_give_exact_numbers():
    expected = sympy.Matrix([sympy.Rational(4, 3), sympy.Rational(7, 3)])
    assert mean.subs({kappa: 1, "mu": [0, 1], y: np.array([[1, 2], [3, 4]])}) == expected
    assert mean.subs({"kappa0": 1, mu: [0, 1], y_bar: [2, 3], n: 2}) == expected


def test_values_in_matrix_functions():
    term = log(Det(Sigma)) + Trace(inverse(Sigma) * mu * mu.T) + Call("multigamma", t, d)
    value = term.subs({Sigma: [[2, 0], [0, 1]], mu: [2, 1], t: 1})
    assert value == sympy.log(2) + 3 + sympy.pi


def test_values_in_a_maximum_and_an_indicator():
    assert (Maximum(x[i], i) * Indicator(t, "<=", x[1])).subs({x: [2, 5], t: 1}) == 5


def test_some_values_leave_a_term_for_stock_sympy():
    partly = (kappa * n / (kappa + n)).subs(n, 2)
    assert partly.free == (kappa,)
    assert sympy.limit(partly.doit(), kappa.doit(), sympy.oo) == 2


@pytest.mark.parametrize(
    ("values", "message"),
    [({"nu": 1}, "there is no nu"), ({mu: [1, 2], y: [[1, 2, 3]]}, "does not have d entries")],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(ValueError, match=message):
        mean.subs(values)
