"""Variables and shorthands for the tests of the evaluator and of the prover's soundness."""

from fractions import Fraction

from derive.terms import (
    INFINITY,
    PI,
    Call,
    Defined,
    Det,
    Index,
    Integral,
    Sum,
    Trace,
    Var,
    exp,
    inverse,
    sqrt,
)

half = Fraction(1, 2)
n, d, p = (Var(name, "natural") for name in "ndp")
i, j, k, l = Index("i", n), Index("j", n), Index("k", d), Index("l", d)
x, y, z, t = (Var(name) for name in "xyzt")
a, b, c, s = (Var(name, "positive") for name in "abcs")
q = Var("q", "probability")
u, v, w = (Var(name, "real", d) for name in "uvw")
f, g = Var("f", "real", n), Var("g", "real", n)
weights = Var("h", "positive", n)
alpha, theta = Var(r"\alpha", "positive", d), Var(r"\theta", "simplex", d)
ys = Var("y", "real", d, plates=[n])
A, B, C = (Var(name, "real", d, d) for name in "ABC")
P, Q, R = (Var(name, "spd", d, d) for name in "PQR")
S, T = (Var(name, "symmetric", d, d) for name in "ST")
X, Y = Var("X", "real", n, d), Var("Y", "real", n, d)
mean = Defined(r"\bar{f}", Sum(f[i], i) / n)


def absolute(term):
    return Call("abs", term)


def half_line(body, variable):
    return Integral(body, variable, (0, INFINITY))


def normal(point, centre, variance):
    return exp(-((point - centre) ** 2) / (2 * variance)) / sqrt(2 * PI * variance)


def gaussian(point, centre, covariance):
    form = (point - centre).T * inverse(covariance) * (point - centre)
    return exp(-form / 2) / sqrt(Det(2 * PI * covariance))


def wishart_kernel(point, degrees, scale):
    return Det(point) ** ((degrees - d - 1) / 2) * exp(-Trace(inverse(scale) * point) / 2)
