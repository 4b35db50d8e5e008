"""Sixty-digit arithmetic on float inputs, and the count of digits that a result gets right."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 60


def exact(x):
    """Floats as an object array of mpf, or as one mpf, with no rounding."""
    return np.frompyfunc(mp.mpf, 1, 1)(np.asarray(x, dtype=float).astype(object))


def digits(computed, true):
    """Correct digits in the norm: the largest error, against the largest true entry."""
    error = np.max(np.abs(exact(computed) - true))
    return 60.0 if error == 0 else float(-mp.log10(error / np.max(np.abs(true))))


def eliminated(matrix, right):
    """Gauss-Jordan elimination of a positive definite system: its pivots and its solution."""
    table, pivots = np.column_stack([matrix, right]), []
    for j in range(len(table)):
        pivots.append(table[j, j])
        row = table[j] / table[j, j]
        table = table - np.outer(table[:, j], row)
        table[j] = row
    return pivots, table[:, len(table) :].reshape(np.shape(right))


def solve(matrix, right):
    return eliminated(matrix, right)[1]


def inverse(matrix):
    return solve(matrix, exact(np.eye(len(matrix))))


def log_det(matrix):
    return mp.fsum(map(mp.log, eliminated(matrix, matrix[:, 0])[0]))


def log_multigamma(a, d):
    gammas = mp.fsum(mp.loggamma(a - mp.mpf(j) / 2) for j in range(d))
    return gammas + mp.log(mp.pi) * d * (d - 1) / 4


def mean_and_scatter(y):
    """Of the rows of an (n, d) array of mpf."""
    mean = y.sum(0) / len(y)
    return mean, (y - mean).T @ (y - mean)
