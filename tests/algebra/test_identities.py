"""Textbook identities are proved, and their near misses are not."""

from fractions import Fraction

import pytest

from derive.algebra import prove_equal
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Block,
    Call,
    Derivative,
    Det,
    Diag,
    Filled,
    Identity,
    Index,
    Indicator,
    Integral,
    Kron,
    Maximum,
    Probability,
    Product,
    Stack,
    Sum,
    Trace,
    Unknown,
    Var,
    Vec,
    exp,
    gamma,
    inverse,
    log,
    sqrt,
)
from tests.algebra.symbols import (
    A,
    B,
    C,
    K,
    L,
    M,
    P,
    Q,
    R,
    S,
    V,
    W,
    X,
    Y,
    a,
    alpha,
    b,
    c,
    counts,
    d,
    i,
    j,
    k,
    kappa,
    m,
    mask,
    means,
    mu,
    mu0,
    n,
    nu,
    p,
    pi,
    ratings,
    s,
    scatter,
    shares,
    t,
    tau,
    theta,
    u,
    v,
    w,
    x,
    x_bar,
    y,
    y_bar,
    z,
)

half = Fraction(1, 2)
I = Identity(d)
ones = Filled(1, n)
positive_line = (0, INFINITY)
mu_n = (kappa * mu0 + n * y_bar) / (kappa + n)
L_n = L + scatter + kappa * n / (kappa + n) * (y_bar - mu0) * (y_bar - mu0).T
pooled = inverse(inverse(L) + n * inverse(S))
hat = X * inverse(X.T * X) * X.T
schur = S - W * inverse(Q) * W.T
joint = Block([[S, W], [W.T, Q]])
design = Block([[ones, x]])
pair = Var("q", "real", 2)
coin = Var("z", "binary")
each = Var("E", "real", d, d, plates=[n])
labels = Var("Z", "natural", n, d)
gram = inverse(X.T * X)
from_zero = Index("j", n - 1, 0)
shorter = Index("i", n - 1)
whole = Index("r", INFINITY, 0)
trials = Index("r", n, 0)


def square(vector, matrix=ONE):
    return vector.T * matrix * vector


def psi(value):
    return Call("polygamma", 0, value)


def normal(point, mean, covariance):
    size = point.shape[0]
    kernel = exp(-square(point - mean, inverse(covariance)) / 2)
    return kernel / sqrt((2 * PI) ** size * Det(covariance))


def gamma_density(point, shape, rate):
    return rate**shape / gamma(shape) * point ** (shape - 1) * exp(-rate * point)


def wishart(point):
    top = Det(point) ** ((nu - d - 1) / 2) * exp(-Trace(inverse(L) * point) / 2)
    return top / (2 ** (nu * d / 2) * Det(L) ** (nu / 2) * Call("multigamma", nu / 2, d))


dirichlet = gamma(Sum(alpha[k], k)) * Product(pi[k] ** (alpha[k] - 1) / gamma(alpha[k]), k)
beta = theta ** (a - 1) * (1 - theta) ** (b - 1) / Call("beta", a, b)
poisson = a**whole * exp(-a) / Call("factorial", whole)
binomial = Call("binomial", n, trials) * theta**trials * (1 - theta) ** (n - trials)
residual = (ratings[i, k] - Y[i].T * V[k]) ** 2

TRUE = {
    "fractions": (1 / (1 / a + 1 / b), a * b / (a + b)),
    "root of a positive square": (sqrt(a**2 * b), a * sqrt(b)),
    "root of a square": (sqrt(s**2), Call("abs", s)),
    "square of a root": (sqrt(s) ** 2, s),
    "symbolic powers": ((b / c) ** a * c ** (a + 1), b**a * c),
    "integer powers of negatives": ((-s) ** n, (-1) ** n * s**n),
    "logarithms": (log(a**s * exp(t) / 12), s * log(a) + t - 2 * log(2) - log(3)),
    "logistic": (1 / (1 + exp(-s)), exp(s) / (1 + exp(s))),
    "exponents with denominators": (exp(a / (a + b)) * exp(b / (a + b)), exp(1)),
    "gamma recurrence": (gamma(a + 2) / gamma(a), a * (a + 1)),
    "gamma of a half": (gamma(ONE * 3 / 2), sqrt(PI) / 2),
    "digamma recurrence": (psi(a + 1), psi(a) + 1 / a),
    "multivariate gamma": (
        Call("multigamma", (nu + 1) / 2, d) / Call("multigamma", nu / 2, d),
        gamma((nu + 1) / 2) / gamma((nu + 1 - d) / 2),
    ),
    "factorials of entries": (
        Sum(-log(gamma(counts[i] + 1)), i),
        -Sum(log(Call("factorial", counts[i])), i),
    ),
    "a high power": ((s + t) ** 9, (s + t) ** 4 * (s + t) ** 5),
    "large counts": (
        Integral(theta ** (a + 400) * (1 - theta) ** (2000 - a), theta),
        Call("beta", a + 401, 2001 - a),
    ),
    "logarithms of factorials": (log(gamma(41 * ONE)), log(40) + log(gamma(40 * ONE))),
    "diagonal in a gain": (
        (Diag(w) + R) * inverse(Diag(w) + R) * inverse(Diag(w)) * y,
        inverse(Diag(w)) * y,
    ),
    "determinant of a product of sums": (Det(B * (C + P).T), Det(B) * Det(C + P)),
    "logarithm of an indicator": (log(a * Indicator(a, "<=", b)), log(a)),
    "exponent with a logarithm below": (a ** (1 / (1 + log(b))) / a ** (1 / (1 + log(b))), ONE),
    "trace trick with a matrix for each index": (
        Sum(square(Y[i] - each[i] * u, S), i),
        Trace(Sum((Y[i] - each[i] * u) * (Y[i] - each[i] * u).T, i) * S),
    ),
    "a weighted design, with a simplex for each row": (
        Sum(shares[i][k] * (Y[i].T * u) * Y[i], i),
        Sum(shares[i][k] * Y[i] * Y[i].T, i) * u,
    ),
    "counts over two plates": (
        Sum(log(pi[k]) * Sum(Sum(Indicator(labels[i, m], "=", k), m), i), k),
        Sum(Sum(log(pi[labels[i, m]]), m), i),
    ),
    "a sum that is singular at the base point": (
        Trace(S * (W - A * M) * inverse((W - A * M).T * S * (W - A * M) / n) * (W - A * M).T),
        n * p,
    ),
    "a mask in an exponent": (Sum(a ** mask[i, k], i), n + (a - 1) * Sum(mask[i, k], i)),
    "a mask over a weight": (
        Sum(mask[i, k] * (Y[i] + u) / w[i], i),
        Sum(Y[i] / w[i] * mask[i, k], i) + Sum(mask[j, k] / w[j], j) * u,
    ),
    "Woodbury about a Gram matrix": (
        inverse(X.T * X + W * W.T),
        gram - gram * W * inverse(Identity(p) + W.T * gram * W) * W.T * gram,
    ),
    "Woodbury under a determinant": (
        Det(Q + W.T * inverse(S + P) * W),
        Det(Q + W.T * (inverse(S) - inverse(S + S * inverse(P) * S)) * W),
    ),
    "duplication": (gamma(a) * gamma(a + half), 2 ** (1 - 2 * a) * sqrt(PI) * gamma(2 * a)),
    "Gaussian tail": (Integral(t * exp(-(t**2) / 2), t, (s, INFINITY)), exp(-(s**2) / 2)),
    "logarithm between limits": (Integral(log(t), t, (1, a)), a * log(a) - a + 1),
    "entropy term": (
        Integral(t * log(t) ** 2, t, (0, a)),
        a**2 * (log(a) ** 2 - log(a) + half) / 2,
    ),
    "shifted index": (Sum(x[from_zero + 1] * from_zero, from_zero), Sum(x[i] * (i - 1), i)),
    "circle": (Call("sin", s) ** 2 + Call("cos", s) ** 2, ONE),
    "Pascal": (Call("binomial", n + 1, K), Call("binomial", n, K) + Call("binomial", n, K - 1)),
    "trace cycle": (Trace(A * B * C), Trace(C * A * B)),
    "trace trick": (square(u, A), Trace(A * u * u.T)),
    "inverse of a product": (inverse(A * B).T, inverse(A.T) * inverse(B.T)),
    "scaled determinant": (Det(s * A * B), s**d * Det(A) * Det(B)),
    "projection": (hat * hat, hat),
    "trace of a projection": (Trace(Identity(n) - hat), n - d),
    "matrix root": (S**-half * S * S**-half, I),
    "parallel sum": (inverse(inverse(S) + inverse(P)), S * inverse(S + P) * P),
    "Woodbury": (
        inverse(R + X * S * X.T),
        inverse(R) - inverse(R) * X * inverse(inverse(S) + X.T * inverse(R) * X) * X.T * inverse(R),
    ),
    "gain": (
        S * X.T * inverse(X * S * X.T + R),
        inverse(inverse(S) + X.T * inverse(R) * X) * X.T * inverse(R),
    ),
    "ridge through least squares": (
        inverse(X.T * X + L) * X.T * y,
        inverse(I + inverse(X.T * X) * L) * inverse(X.T * X) * X.T * y,
    ),
    "Sherman-Morrison": (
        inverse(A + u * v.T),
        inverse(A) - inverse(A) * u * v.T * inverse(A) / (1 + v.T * inverse(A) * u),
    ),
    "determinant lemma": (
        Det(L_n + kappa * (mu - mu_n) * (mu - mu_n).T),
        Det(L_n) * (1 + kappa * square(mu - mu_n, inverse(L_n))),
    ),
    "Sylvester": (Det(I + W * M.T), Det(Identity(p) + M.T * W)),
    "determinant of a parallel sum": (Det(inverse(S) + inverse(P)), Det(S + P) / Det(S * P)),
    "traces with an inverse": (
        Trace(S * inverse(S + a * P)) + a * Trace(inverse(S + a * P) * P),
        d,
    ),
    "product of Gaussians": (
        normal(mu, mu0, L) * normal(u, mu, S / n),
        normal(u, mu0, L + S / n)
        * normal(mu, pooled * (inverse(L) * mu0 + n * inverse(S) * u), pooled),
    ),
    "centring": (Sum((x[i] - s) ** 2, i), Sum((x[j] - x_bar) ** 2, j) + n * (x_bar - s) ** 2),
    "normal-inverse-Wishart exponent": (
        Sum(square(Y[i] - mu, inverse(S)), i)
        + kappa * square(mu - mu0, inverse(S))
        + Trace(L * inverse(S)),
        (kappa + n) * square(mu - mu_n, inverse(S)) + Trace(L_n * inverse(S)),
    ),
    "entries": (Sum((y[i] - Sum(X[i, m] * u[m], m)) ** 2, i), square(y - X * u)),
    "weights": (Sum(w[i] * (y[i] - (X * u)[i]) ** 2, i), square(y - X * u, Diag(w))),
    "diagonal inverse": (square(y, inverse(Diag(w))), Sum(y[i] ** 2 / w[i], i)),
    "diagonal determinant": (log(Det(Diag(w))), Sum(log(w[i]), i)),
    "index in a denominator": (Sum(w[i] / (w[i] + a), i), n - a * Sum(1 / (w[i] + a), i)),
    "double sum": (Sum(Sum((x[i] - x[j]) ** 2, i), j), 2 * n * Sum((x[i] - x_bar) ** 2, i)),
    "order of sums": (Sum(Sum(mask[i, k] * residual, i), k), Sum(Sum(mask[i, k] * residual, k), i)),
    "mask": (Sum(mask[i, k] ** 2 * x[i], i), Sum(mask[i, k] * x[i], i)),
    "one term": (Sum(Indicator(i, "=", j) * log(w[i]), i), log(w[j])),
    "mixture": (
        Sum((x[i] - means[z[i]]) ** 2, i),
        Sum(Sum(Indicator(z[i], "=", k) * (x[i] - means[k]) ** 2, i), k),
    ),
    "last term": (Sum(x[shorter], shorter) + x[n], n * x_bar),
    "sum of squares": (Sum(i**2, i), n * (n + 1) * (2 * n + 1) / 6),
    "Poisson variance": (Sum((whole - a) ** 2 * poisson, whole), a),
    "geometric mean": (Sum(whole * theta * (1 - theta) ** whole, whole), (1 - theta) / theta),
    "finite geometric": (Sum(theta**trials, trials), (1 - theta ** (n + 1)) / (1 - theta)),
    "binomial mean": (Sum(trials * binomial, trials), n * theta),
    "binomial theorem": (Sum(Call("binomial", n, trials) * a**trials, trials), (1 + a) ** n),
    "factorial": (Product(i, i), Call("factorial", n)),
    "rising factorial": (Product(a + i - 1, i), gamma(a + n) / gamma(a)),
    "multivariate gamma as a product": (
        Call("multigamma", a, d),
        PI ** (d * (d - 1) / 4) * Product(gamma(a + (1 - m) / 2), m),
    ),
    "Bernoulli": (theta**coin * (1 - theta) ** (1 - coin), coin * theta + (1 - coin) * (1 - theta)),
    "equal integrands": (Integral(exp(exp(s)) * s / s, s), Integral(exp(exp(s)), s)),
    "Laplace": (Integral(exp(-Call("abs", s - t) / b), s), 2 * b),
    "over the unit interval": (Integral(exp(s), s, (0, 1)), exp(1) - 1),
    "upper limit": (Derivative(Integral(exp(-(t**2)), t, (0, 2 * s)), s), 2 * exp(-4 * s**2)),
    "simplex": (Sum(a * pi[k], k), a),
    "product": (
        Product(a ** counts[i] * exp(-a * w[i]), i),
        a ** Sum(counts[i], i) * exp(-a * ones.T * w),
    ),
    "product of reals": (Product(2 * x[i] * y[i], i), 2**n * Product(x[i], i) * Product(y[j], j)),
    "largest": (Product(Indicator(w[i], "<=", a), i), Indicator(Maximum(w[i], i), "<=", a)),
    "stack": (Stack(x[i] + 2 * y[i], i), x + 2 * y),
    "written out": (square(pair), pair[1] ** 2 + pair[2] ** 2),
    "Kronecker inverse": (inverse(Kron(Q, S)) * Vec(W), Vec(inverse(S) * W * inverse(Q))),
    "Kronecker form": (square(Vec(W - M), Kron(Q, S)), Trace(Q * (W - M).T * S * (W - M))),
    "Kronecker determinant": (Det(Kron(Q, S)), Det(Q) ** d * Det(S) ** p),
    "block determinant": (Det(joint), Det(Q) * Det(schur)),
    "block inverse": (
        inverse(joint) * Block([[I], [Filled(0, p, d)]]),
        Block([[inverse(schur)], [-inverse(Q) * W.T * inverse(schur)]]),
    ),
    "design": (
        inverse(design.T * design),
        Block([[x.T * x / n, -x_bar], [-x_bar, 1]]) / Sum((x[i] - x_bar) ** 2, i),
    ),
    "gradient": (Derivative(square(y - X * u, R), u), -2 * X.T * R * (y - X * u)),
    "Hessian": (Derivative(Derivative(square(u, A), u), u), A + A.T),
    "gradient of a log determinant": (Derivative(log(Det(A)), A), inverse(A).T),
    "gradient in a covariance": (
        Derivative(log(normal(u, mu, S)), S),
        (inverse(S) * (u - mu) * (u - mu).T * inverse(S) - inverse(S)) / 2,
    ),
    "gradient of entries": (Derivative(Sum(x[i] * log(w[i]), i), w, indices=[j]), x[j] / w[j]),
    "gradient in a member": (
        Derivative(Sum(Sum(mask[i, k] * residual, k), i), Y, indices=[j]),
        -2 * Sum(mask[j, k] * (ratings[j, k] - Y[j].T * V[k]) * V[k], k),
    ),
    "logistic gradient": (
        Derivative(Sum(log(1 + exp(u.T * Y[i])), i), u),
        Sum(Y[i] / (1 + exp(-u.T * Y[i])), i),
    ),
    "derivative at a point": (Derivative(log(gamma(a)), a, b + 1), psi(b) + 1 / b),
    "unknown function": (
        Derivative(log(Unknown("f", s)), s),
        Derivative(Unknown("f", s), s) / Unknown("f", s),
    ),
    "Gaussian integral": (
        Integral(normal(u, mu, S) * normal(mu, mu0, L), mu),
        normal(u, mu0, S + L),
    ),
    "Gaussian moment": (Integral(s**4 * normal(s, ZERO, a), s), 3 * a**2),
    "Gaussian form": (Integral(square(u, A) * normal(u, mu, S), u), Trace(A * S) + square(mu, A)),
    "Gaussian covariance": (Integral(u * u.T * normal(u, mu, S), u), S + mu * mu.T),
    "matrix Gaussian": (
        Integral(exp(-Trace(Q * (W - M).T * S * (W - M)) / 2), W),
        sqrt((2 * PI) ** (d * p) / (Det(Q) ** d * Det(S) ** p)),
    ),
    "gamma log moment": (Integral(log(tau) * gamma_density(tau, a, b), tau), psi(a) - log(b)),
    "inverse gamma": (Integral(t ** (-a - 1) * exp(-b / t), t, positive_line), gamma(a) / b**a),
    "half Gaussian": (Integral(exp(-(t**2)), t, positive_line), sqrt(PI) / 2),
    "beta mean": (Integral(theta * beta, theta), a / (a + b)),
    "beta log moment": (Integral(log(1 - theta) * beta, theta), psi(b) - psi(a + b)),
    "Student": (Integral(1 / (1 + (s - t) ** 2), s), PI),
    "Lomax": (Integral((1 + tau / b) ** (-a - 1), tau), b / a),
    "Dirichlet": (Integral(dirichlet, pi), ONE),
    "Dirichlet mean": (Integral(pi[k] * dirichlet, pi), alpha[k] / Sum(alpha[k], k)),
    "Wishart mean": (Integral(S * wishart(S), S), nu * L),
    "polynomial between limits": (Integral(3 * t**2, t, (s, a)), a**3 - s**3),
    "exponential tail": (Integral(b * exp(-b * t), t, (a, INFINITY)), exp(-a * b)),
    "Pareto": (Integral(a * b**a * tau ** (-a - 1) * Indicator(b, "<=", tau), tau), ONE),
    "product rule": (
        Probability([s], [t]) * Probability([t]),
        Probability([t], [s]) * Probability([s]),
    ),
    "sum rule": (Integral(Probability([s], [t]) * Probability([t]), t), Probability([s])),
}

NOT_TRUE = {
    "commuting": (A * B, B * A),
    "commuting symmetric": (S * P, P * S),
    "trace order": (Trace(A * B * C), Trace(A * C * B)),
    "symmetric product": ((S * P).T, S * P),
    "root of a square": (sqrt(s**2), s),
    "sign of a high power": ((s + t) ** 9, Call("abs", s + t) ** 9),
    "half power of a square": ((s**2) ** (n / 2), s**n),
    "sign of a power": ((-1) ** n, ONE),
    "sum of determinants": (Det(A + B), Det(A) + Det(B)),
    "scaled determinant": (Det(s * A), s * Det(A)),
    "sum of inverses": (inverse(S + P), inverse(S) + inverse(P)),
    "projection": (hat, Identity(n)),
    "true only at size two": (2 * Det(A), Trace(A) ** 2 - Trace(A * A)),
    "order under an inverse": (inverse(S + P) * S, S * inverse(S + P)),
    "Sylvester with a scale": (Det(a * I + W * M.T), Det(a * Identity(p) + M.T * W)),
    "square of a sum": (Sum(x[i], i) ** 2, Sum(x[i] ** 2, i)),
    "captured index": (Sum(x[i] * y[j], i), Sum(x[i] * y[i], i)),
    "outer for inner": (Sum(Y[i] * Y[i].T, i), Sum(Y[i].T * Y[i], i) * I),
    "a shorter sum": (Sum(x[shorter], shorter), Sum(x[i], i)),
    "label out of range": (Sum(Indicator(z[i], "=", k), k), ONE),
    "an opaque sum is not constant": (Derivative(Sum(log(1 + exp(s * x[i])), i), s), ZERO),
    "gradient without symmetry": (Derivative(square(u, A), u), 2 * A * u),
    "divergent series": (Sum(2**whole, whole), -ONE),
    "half of an unnamed density": (Integral(Probability([s]), s, positive_line), ONE),
    "derivative in an indicator": (Derivative(Derivative(coin**3, coin), coin), 3 * ONE),
    "limits beyond the domain": (
        Integral(Call("abs", 1 - theta), theta, (0, 2)),
        Integral(1 - theta, theta, (0, 2)),
    ),
    "divergent": (Integral(1 / t**2, t, (-1, 1)), -2 * ONE),
    "divergent gamma": (Integral(exp(t), t, positive_line), -ONE),
    "mean of a Cauchy": (Integral(s / (1 + s**2), s), ZERO),
    "two unnamed densities": (Integral(s * Probability([s]), s), Integral(t * Probability([t]), t)),
    "independence": (Probability([s], [t]), Probability([s])),
    "Kronecker order": (Kron(S, P), Kron(P, S)),
}


@pytest.mark.parametrize("name", TRUE)
def test_proved(name):
    assert prove_equal(*TRUE[name]) is not None


@pytest.mark.parametrize("name", TRUE)
def test_not_proved_when_doubled(name):
    left, right = TRUE[name]
    assert prove_equal(left, 2 * right) is None


@pytest.mark.parametrize("name", NOT_TRUE)
def test_not_proved(name):
    assert prove_equal(*NOT_TRUE[name]) is None
