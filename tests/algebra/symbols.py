"""The variables that the algebra's tests share."""

from derive.terms import Defined, Index, Sum, Var

n, d, p, K = (Var(name, "natural") for name in "ndpK")
i, j, k, m = Index("i", n), Index("j", n), Index("k", K), Index("m", d)
s, t = Var("s"), Var("t")
a, b, c, kappa, nu, tau = (Var(name, "positive") for name in ("a", "b", "c", "kappa", "nu", "tau"))
theta = Var("theta", "probability")
u, v, mu, mu0 = (Var(name, "real", d) for name in ("u", "v", "mu", "mu_0"))
A, B, C = (Var(name, "real", d, d) for name in "ABC")
S, P, L = (Var(name, "spd", d, d) for name in "SPL")
X, R, Q = Var("X", "real", n, d), Var("R", "spd", n, n), Var("Q", "spd", p, p)
W, M = Var("W", "real", d, p), Var("M", "real", d, p)
x, y, w = Var("x", "real", n), Var("y", "real", n), Var("w", "positive", n)
counts, z = Var("r", "count", n), Var("z", "natural", n)
alpha, pi, means = Var("alpha", "positive", K), Var("pi", "simplex", K), Var("nu_", "real", K)
Y, V = Var("Y", "real", d, plates=[n]), Var("V", "real", d, plates=[K])
mask, ratings = Var("I", "binary", n, K), Var("G", "real", n, K)
shares = Var("rho", "simplex", K, plates=[n])
x_bar = Defined(r"\bar{x}", Sum(x[i], i) / n)
y_bar = Defined(r"\bar{Y}", Sum(Y[i], i) / n)
scatter = Defined("T", Sum((Y[i] - y_bar) * (Y[i] - y_bar).T, i))
