"""Values against numpy, mpmath and scipy."""

from fractions import Fraction
from itertools import islice

import mpmath
import numpy as np
import pytest
from scipy import linalg, special

from derive import terms
from derive.refute import Inconclusive, Undefined, evaluate, functions, sample
from derive.terms import Block, Call, Derivative, Det, Fact, Index, Integral, Sum, Trace, Var
from tests.refute.claims import dirichlet, m
from tests.refute.symbols import (
    A,
    P,
    Q,
    S,
    X,
    a,
    alpha,
    d,
    f,
    gaussian,
    half,
    half_line,
    i,
    k,
    n,
    normal,
    q,
    s,
    theta,
    u,
    v,
    weights,
    wishart_kernel,
    x,
    y,
    ys,
)

rng = np.random.default_rng(0)
A_, X_, u_, ys_ = (rng.normal(size=shape) for shape in ((3, 3), (4, 3), 3, (4, 3)))
P_ = A_ @ A_.T + np.eye(3)
P_ = (P_ + P_.T) / 2
POINT = {A: A_, X: X_, P: P_, u: u_, ys: ys_, x: -0.7, a: 2.3, i: 2}


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (X * terms.inverse(A) * u, X_ @ np.linalg.solve(A_, u_)),
        (u.T * u * A**-2, (u_ @ u_) * np.linalg.matrix_power(A_, -2)),
        (Det(A) + Trace(A**3), np.linalg.det(A_) + np.trace(A_ @ A_ @ A_)),
        (P ** Fraction(-3, 2), linalg.fractional_matrix_power(P_, -1.5)),
        (terms.Kron(X, A), np.kron(X_, A_)),
        (terms.Vec(X), X_.ravel(order="F")),
        (terms.Diag(u), np.diag(u_)),
        (Block([[A, u], [X, X * u]]), np.block([[A_, u_[:, None]], [X_, X_ @ u_[:, None]]])),
        (Sum(ys[i] * ys[i].T, i), ys_.T @ ys_),
        (ys[i, 3] + X[i, 1] + (X * u)[4], ys_[1, 2] + X_[1, 0] + X_[3] @ u_),
        (terms.Stack(terms.Product(X[i, k], k), i), X_.prod(axis=1)),
        (terms.Maximum(u[k], k), u_.max()),
        (Call("multigamma", a, d), np.exp(special.multigammaln(2.3, 3))),
        (Call("polygamma", 1, a), special.polygamma(1, 2.3)),
        (
            Call("binomial", a, x) + Call("binomial", x, 3),
            special.binom([2.3, -0.7], [-0.7, 3]).sum(),
        ),
        (
            terms.gamma(x) * Call("sin", x) * Call("min", x, a),
            special.gamma(-0.7) * np.sin(-0.7) * -0.7,
        ),
        (Derivative(terms.log(Det(A) ** 2), A), 2 * np.linalg.inv(A_).T),
        (Derivative(Trace(A * P), P), (A_ + A_.T) / 2),
        (Derivative(X * u, u), X_),
        (Derivative(Derivative(terms.log(terms.gamma(a)), a), a), special.polygamma(1, 2.3)),
        (Derivative(Sum(ys[i].T * ys[i], i), ys, None, [i]), 2 * ys_[1]),
        (Sum(x**m / Call("factorial", m), m), np.exp(-0.7)),
    ],
    ids=lambda x: str(x) if isinstance(x, terms.Term) else "",
)
def test_each_kind_of_term(term, expected):
    found = np.array(evaluate(term, POINT), dtype=float)
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=1e-10)


def test_rationals_stay_exact():
    hilbert = [[Fraction(1, r + c + 1) for c in range(4)] for r in range(4)]
    assert evaluate(terms.sqrt(Det(P) / 105), {P: hilbert}) == Fraction(1, 25200)


def test_other_values_have_fifty_digits():
    found = evaluate(terms.gamma(a) * terms.exp(a) / terms.log(a), {a: Fraction(1, 3)})
    with mpmath.workdps(80):
        third = mpmath.mpf(1) / 3
        assert abs(found * mpmath.log(third) / mpmath.gamma(third) / mpmath.exp(third) - 1) < 1e-50


@pytest.mark.parametrize(
    ("term", "point", "expected", "error"),
    [
        (half_line(s ** (a - 1) * terms.exp(-s), s), {a: 0.25}, special.gamma(0.25), 1e-10),
        (Integral(q**-half * (1 - q) ** -half, q), {}, np.pi, 1e-6),
        (Integral(x**2 * normal(x, y, a), x), {y: 40, a: 0.01}, 1600.01, 1e-10),
        (Integral(1 / (1 + x**2), x), {}, np.pi, 1e-8),
        (Integral(Integral(x * y, y, (0, x)), x, (0, 1)), {}, 1 / 8, 1e-8),
        (Integral(u * gaussian(u, v, P), u), {v: [1, -2], P: [[2, 1.3], [1.3, 1]]}, [1, -2], 1e-8),
        (Integral(gaussian(u, v, P), u), {v: u_, P: P_}, 1, 1e-6),
        (
            Integral(dirichlet, theta),
            {alpha: [2, 3, 0.5]},
            2 * np.pi**0.5 / special.gamma(5.5),
            1e-7,
        ),
        (Integral(terms.exp(-Trace(S * S)), S), {d: 2}, np.pi**1.5 / 2**0.5, 1e-6),
        (
            Integral(wishart_kernel(P, a, Q), P),
            {a: 5, Q: [[2, 1], [1, 1]]},
            2**5 * np.exp(special.multigammaln(2.5, 2)),
            1e-5,
        ),
    ],
    ids=lambda x: str(x) if isinstance(x, terms.Term) else "",
)
def test_integrals(term, point, expected, error):
    np.testing.assert_allclose(np.array(evaluate(term, point), dtype=float), expected, rtol=error)


@pytest.mark.parametrize(
    "term",
    [1 / (x - x), terms.log(x), terms.sqrt(x), terms.inverse(u * u.T), terms.gamma(-d), u[4],
     u[a], (x - x) ** (a - a), terms.sqrt(A), Integral(terms.log(y) * terms.exp(-(y**2)), y)],
    ids=str,
)  # fmt: skip
def test_what_has_no_value(term):
    with pytest.raises(Undefined):
        evaluate(term, POINT)


@pytest.mark.parametrize(
    "term",
    [a ** (10**9), terms.exp(terms.exp(terms.exp(a**3))), A ** (10**9), terms.gamma(10**20 * a),
     Sum(x, Index("r", 10**12)), Det(terms.Identity(1000)), terms.Filled(1, 10**9),
     ((a**900) ** 900000) ** 900000 * terms.exp(a**900), Sum(1 / (m + 1) ** 2, m),
     Integral(terms.exp(-Trace(A.T * A)), A), terms.Unknown("f", x),
     Integral(normal(y, 0, 1) + normal(y, 1000, Fraction(1, 1000)), y),
     1 / (terms.log(6) - terms.log(2) - terms.log(3))],
    ids=str,
)  # fmt: skip
def test_what_is_out_of_reach(term):
    with pytest.raises(Inconclusive):
        evaluate(term, POINT)


@pytest.mark.parametrize(
    ("point", "message"),
    [({}, "no value is given for d, u"), ({u: 1}, "u has 1 axes"), ({u: [1], d: 2}, "sizes")],
)
def test_values_that_do_not_fit_are_named(point, message):
    with pytest.raises(ValueError, match=message):
        evaluate(u.T * u, point)


def test_samples_satisfy_domains_and_facts():
    total = Var("t", "count")
    facts = [n > d, Fact(X.T * f, "=", terms.ZERO), Fact(Sum(weights[i], i), "=", terms.ONE)]
    points = list(islice(sample([P, theta, total], [*facts, total >= 3 * n]), 20))
    assert len(points) == 20 and len({(point[n], point[d]) for point in points}) > 3
    for point in points:
        assert point[n] > point[d] and point[total] >= 3 * point[n]
        assert point[total].denominator == 1
        assert not (np.array(point[X]).T @ np.array(point[f])).any()
        assert sum(point[weights]) == sum(point[theta]) == 1
        assert min(*point[weights], *point[theta]) > 0
        assert np.linalg.eigvalsh(np.array(point[P], dtype=float)).min() > 0
    assert any(any(point[f]) for point in points)


def test_contradictory_facts_have_no_samples():
    assert list(sample([x], [x > 1, x < 0])) == []


def test_atoms_of_different_names_have_different_values():
    values = {functions.arbitrary(f"P(x > {k})", "positive", []) for k in range(200)}
    assert len(values) == 200
