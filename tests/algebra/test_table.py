"""Each line of the table of integrals, against scipy's quadrature."""

import numpy as np
import pytest
from numpy import inf
from scipy.integrate import nquad

from derive.algebra import simplify
from derive.terms import INFINITY, Det, Integral, Product, Trace, exp, inverse, log
from tests.algebra.symbols import L, S, a, alpha, b, c, k, mu, pi, s, t, tau, theta, u

SCALE = np.array([[2.0, 0.5], [0.5, 1.0]])
VALUES = {a: 2.5, b: 1.5, c: 0.75, t: -0.5, L: SCALE, mu: [0.5, -1], alpha: [2, 3, 2.5]}


def form(x, y):
    return 2 * x * x + x * y + y * y


def over_factors(density):
    """A function of a 2×2 definite matrix, in the entries of its Cholesky factor."""

    def pulled_back(x, y, z):
        return 4 * x * x * z * density(x * x, x * y, y * y + z * z, (x * z) ** 2)

    return pulled_back, [(0, 7), (-7, 7), (0, 7)]


CASES = {
    "Gaussian": (
        Integral(exp(mu.T * u - u.T * L * u), u),
        (lambda x, y: np.exp(x / 2 - y - form(x, y)), [(-8, 8)] * 2),
    ),
    "Gaussian moment on a half line": (
        Integral(s * exp(-c * (s - t) ** 2), s, (b, INFINITY)),
        (lambda x: x * np.exp(-0.75 * (x + 0.5) ** 2), [(1.5, inf)]),
    ),
    "Gaussian on the left half line": (
        Integral(exp(t * s - c * s**2), s, (-INFINITY, b)),
        (lambda x: np.exp(-x / 2 - 0.75 * x * x), [(-inf, 1.5)]),
    ),
    "Student": (
        Integral((b + t * s + c * s**2) ** -a, s),
        (lambda x: (1.5 - x / 2 + 0.75 * x * x) ** -2.5, [(-inf, inf)]),
    ),
    "multivariate Student": (
        Integral((b + mu.T * u + u.T * L * u) ** -a, u),
        (lambda x, y: (1.5 + x / 2 - y + form(x, y)) ** -2.5, [(-inf, inf)] * 2),
    ),
    "gamma": (
        Integral(tau**a * exp(-b * tau**c), tau),
        (lambda x: x**2.5 * np.exp(-1.5 * x**0.75), [(0, inf)]),
    ),
    "inverse gamma, with a log moment": (
        Integral(log(tau) * tau**-a * exp(-b / tau), tau),
        (lambda x: np.log(x) * x**-2.5 * np.exp(-1.5 / x), [(0, inf)]),
    ),
    "log-normal": (
        Integral(tau**t * exp(-b * log(tau) ** 2), tau),
        (lambda x: x**-0.5 * np.exp(-1.5 * np.log(x) ** 2), [(0, inf)]),
    ),
    "beta": (
        Integral(theta**a * (1 - theta) ** b, theta),
        (lambda x: x**2.5 * (1 - x) ** 1.5, [(0, 1)]),
    ),
    "beta prime": (
        Integral(tau**b * (b + c * tau) ** (-2 * a), tau),
        (lambda x: x**1.5 * (1.5 + 0.75 * x) ** -5, [(0, inf)]),
    ),
    "Dirichlet": (
        Integral(Product(pi[k] ** alpha[k], k), pi),
        (lambda x, y: x**2 * y**3 * (1 - x - y) ** 2.5, [lambda y: (0, 1 - y), (0, 1)]),
    ),
    "Wishart": (
        Integral(Det(S) ** b * exp(-Trace(L * S)), S),
        over_factors(lambda p, q, r, det: det**1.5 * np.exp(-(2 * p + q + r))),
    ),
    # In the entries of the inverse, whose Jacobian at size 2 is the determinant to the −3.
    "inverse Wishart": (
        Integral(Det(S) ** (-2 * a) * exp(-Trace(L * inverse(S))), S),
        over_factors(lambda p, q, r, det: det**2 * np.exp(-(2 * p + q + r))),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_against_quadrature(name):
    integral, (integrand, limits) = CASES[name]
    closed = simplify(integral).value
    value = closed.subs({symbol: VALUES[symbol] for symbol in closed.free if symbol in VALUES})
    expected, _ = nquad(integrand, limits, opts={"epsabs": 1e-9, "epsrel": 1e-6})
    assert float(value) == pytest.approx(expected, rel=1e-5)
