"""Printed code, on a batch, against the evaluator's exact value at each member of the batch."""

import numpy as np
import pytest

from derive.bayes import matrix, natural, plate, positive, real, spd, vector
from derive.emit.code import dimensions
from derive.emit.routines import Exactly, Routine
from derive.emit.scope import RUNTIME
from derive.refute import evaluate
from derive.terms import (
    Basis,
    Call,
    Defined,
    Det,
    Diag,
    Filled,
    Identity,
    Indicator,
    Maximum,
    Product,
    Stack,
    Sum,
    Trace,
    exp,
    gamma,
    inverse,
    log,
    sqrt,
)
from numeric import runtime
from tests.emit.random_terms import compiled

n, d, K = natural("n, d, K")
SIZES = {n: 4, d: 3, K: 2}
i, j, k = plate("i", n), plate("j", d), plate("k", K)
a, b = positive("a, b")
u, v = vector("u, v", d)
P, Q = spd("P, Q", d)
A, X = matrix("A", d, d), matrix("X", n, d)
w, y, z = positive("w", over=i), real("y", over=i), natural("z", over=i)
x, mu, S = vector("x", d, over=i), vector(r"\mu", d, over=k), spd("S", d, over=k)
member = Indicator(z[i], "=", k)

TERMS = [
    a - (b - a) / (a * b) ** 2 - (-a) ** 2 + sqrt(a) ** -3 * b**a,
    -(a / b) / -(a + 1) * exp(-b) + gamma(a) * Call("max", a, b),
    a * u - v / b + (u.T * v) * u,
    u * v.T + u * u.T - a * P + Identity(d),
    A * A.T + X.T * X / a + A * P * A.T,
    inverse(P + a * Q) * A * u + inverse(A) * v,
    (u.T * A * inverse(P)).T,
    inverse(A) * P + inverse(Q) * A + A * inverse(A.T),
    (u - v).T * inverse(P) * (u - v) + u.T * A * u + u.T * A.T * P * A * u,
    Trace(P * inverse(Q)) + Trace(A * P) + Trace(X * P * X.T) + Trace(u * v.T),
    log(Det(P + u * u.T)) + log(Det(A * A.T + a * Q)) + Det(A),
    log(gamma(a + u.T * u)) - log(Call("multigamma", a + d, d)) + log(2 * a),
    (a - b) * P + inverse(P / b),
    X.T * Diag(w) * X + A * Diag(u),
    Sum(w[i] * (x[i] - u) * (x[i] - u).T, i) + Sum(x[i] * u.T, i),
    Sum(y[i] * x[i], i) + Sum(u, i) + X.T * Filled(1, n),
    Stack(Sum(X[i, j] * y[i] + i, i) * u[j] + P[j, j], j),
    Stack(Sum(Sum(X[i, j] * x[i][j], j) * (x[i].T * mu[k]), i), k),
    Sum(Trace(Sum((x[i].T * mu[k]) ** 2 * x[i] * x[i].T, i) * S[k]), k),
    Sum((x[i] - mu[z[i]]).T * inverse(S[z[i]]) * (x[i] - mu[z[i]]) + z[i], i),
    Sum(inverse(S[k] + Sum(member * (x[i] - mu[k]) * (x[i] - mu[k]).T, i)), k),
    Stack(Sum(member * w[i], i) + Product(w[i] ** member, i) + mu[k][2], k),
    Maximum(y[i], i) + Sum(Defined("r", y[i] - x[i].T * u) ** 2, i) + Sum(u.T * Basis(j, d), j),
]


def value(variable, rng):
    shape = (2, *(SIZES[size] for size in dimensions(variable)))
    if variable.domain == "spd":
        root = rng.integers(-3, 4, shape) / 2
        return root @ root.mT + np.eye(shape[-1])
    if variable is z:
        return rng.integers(1, 3, shape)
    return rng.integers(1, 64, shape) / 16 - 2.03125 * (variable.domain == "real")


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("term", TERMS, ids=range(len(TERMS)))
def test_code_computes_the_term(term, exact):
    formula, scope = compiled(term, exact)
    arrays = [free for free in term.free if free not in SIZES]
    rng = np.random.default_rng(0)
    values = {variable: value(variable, rng) for variable in arrays}
    # The first argument has no batch, and so must broadcast with the others'.
    values[arrays[0]][1] = values[arrays[0]][0]
    given = {v: values[v] - (v is z) for v in arrays}
    given[arrays[0]] = given[arrays[0]][0]
    found = formula(**{scope.name(v): (given | SIZES)[v] for v in term.free})
    for batch in range(2):
        point = {variable: values[variable][batch].tolist() for variable in arrays}
        wanted = np.array(evaluate(term, SIZES | point), dtype=float)
        np.testing.assert_allclose(found[batch], wanted, rtol=1e-10)


def test_the_runtime_has_every_name_that_is_printed():
    assert set(RUNTIME) <= set(vars(runtime))


def test_a_term_that_is_wanted_exactly_does_not_reuse_rounded_code():
    chance = a / (a + b)
    rest = Routine("rounded(1 - {0:own})", Exactly("", chance, value=chance), value=1 - chance)
    formula = compiled(log(a + b) + rest)[0]
    assert formula(a=np.float64(1), b=np.float64(1e-20)) == pytest.approx(1e-20, rel=1e-9, abs=0)
