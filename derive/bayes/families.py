"""The families, one record each. Conventions are those of Gelman et al., but the inverse Wishart's
scale is scipy's, and counts of failures start at 0."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from derive.bayes.family import HOLE, Family, Form, Law
from derive.terms import (
    ONE,
    PI,
    ZERO,
    Call,
    Det,
    Fact,
    Identity,
    Index,
    Indicator,
    Like,
    Number,
    Phi,
    Plus,
    Power,
    Product,
    Stack,
    Sum,
    Term,
    Trace,
    add,
    exp,
    gamma,
    inverse,
    lift,
    log,
    sqrt,
    substitute,
    subterms,
)

HALF = Number(Fraction(1, 2))


def entry_index(size: Term, *terms: Term) -> Index:
    """An index over the entries of a vector, named like nothing in the terms."""
    taken = {free.name.lower() for term in (size, *terms) for free in term.free}
    names = (*"kjlhuvrq", *(f"k_{{{n}}}" for n in range(len(taken))))
    return Index(next(name for name in names if name not in taken), size)


def inverted(matrix: Term) -> Term:
    is_inverse = isinstance(matrix, Power) and matrix.args[1] is Number(-1)
    return matrix.args[0] if is_inverse else inverse(matrix)


def _distance(residual: Term, covariance: Term) -> Term:
    """The squared Mahalanobis distance."""
    if isinstance(covariance, Identity):
        return residual.T * residual
    return residual.T * inverted(covariance) * residual


def _factorial(x: Term) -> Term:
    return Call("factorial", x)


def _entries(x: Term, *terms: Term) -> Index:
    return entry_index(x.shape[0], x, *terms)


def _total(vector: Term) -> Term:
    if isinstance(vector, Plus):
        return add(*map(_total, vector.args))
    return Sum(vector[k := _entries(vector)], k)


def _multivariate_beta(alpha: Term) -> Term:
    return Product(gamma(alpha[k := _entries(alpha)]), k) / gamma(_total(alpha))


def _arrangements(x: Term, trials: Term) -> Term:
    return _factorial(trials) / Product(_factorial(x[k := _entries(x)]), k)


def _between(lower: Term, x: Term, upper: Term) -> Term:
    """The indicator of an interval, less what the domain of x says already."""
    domain = next((v.domain for v in reversed(x.free) if not isinstance(v, Index)), "real")
    above = lower is ZERO and domain in ("positive", "probability")
    below = upper is ONE and domain == "probability"
    return (ONE if above else Indicator(lower, "<=", x)) * (
        ONE if below else Indicator(x, "<=", upper)
    )


def _root(square: Term) -> Term:
    """A square root, of either sign."""
    return substitute(sqrt(square), {sqrt(x**2): x for x in subterms(square) if x.is_scalar})


def _censored(side: int, x: Term, mean: Term, variance: Term, bound: Term) -> Term:
    """A normal's density on one side of the bound, and the mass beyond it at the bound itself."""
    low, high = (x, bound) if side > 0 else (bound, x)
    beyond = Phi((mean - bound if side > 0 else bound - mean) / sqrt(variance))
    hidden = Indicator(high, "<=", low)
    seen = ScalarNormal.density(x, mean, variance) ** (1 - hidden)
    return Indicator(low, "<=", high) * seen * beyond**hidden


def _wishart_constant(df: Term, d: Term) -> Term:
    return 2 ** (df * d / 2) * Call("multigamma", df / 2, d)


ScalarNormal = Family(
    "normal", r"\mathcal{N}", {"mean": "real", "variance": "positive"}, "real",
    density=lambda x, m, v: 1 / sqrt(2 * PI * v) * exp(-((x - m) ** 2 / (2 * v))),
    scipy="stats.norm({mean}, np.sqrt({variance}))",
    mean=lambda m, v: m,
    spellings="n normal gaussian gauss norm mvn mvnormal multinormal multivariatenormal",
    forms=(
        Form("mean/location, variance", lambda m, v: Normal(m, v)),
        Form("mean/location, precision", lambda m, p: Normal(m, inverted(p))),
        Form("mean/location, sd/scale", lambda m, s: Normal(m, s**2)),
    ),
)  # fmt: skip
MultivariateNormal = Family(
    "multivariate normal", r"\mathcal{N}", {"mean": "real", "covariance": "spd"}, "real",
    density=lambda x, m, V: (2 * PI) ** -(x.shape[0] / 2) * Det(V) ** -HALF
    * exp(-HALF * _distance(x - m, V)),
    scipy="stats.multivariate_normal({mean}, {covariance})",
    mean=lambda m, V: m,
    shaped_like=0,
)  # fmt: skip
MatrixNormal = Family(
    "matrix normal", r"\mathcal{MN}", {"mean": "real", "rows": "spd", "columns": "spd"}, "real",
    density=lambda X, M, U, V: (2 * PI) ** -(X.shape[0] * X.shape[1] / 2)
    * Det(U) ** -(X.shape[1] / 2) * Det(V) ** -(X.shape[0] / 2)
    * exp(-HALF * Trace(inverted(V) * _distance(X - M, U))),
    scipy="stats.matrix_normal({mean}, {rows}, {columns})",
    mean=lambda M, U, V: M,
    shaped_like=0,
    spellings="mn matrixnormal matnormal",
)  # fmt: skip
ScalarT = Family(
    "Student t", "t", {"df": "positive", "location": "real", "squared_scale": "positive"}, "real",
    density=lambda x, df, m, s2: gamma((df + 1) / 2) / (gamma(df / 2) * sqrt(df * PI * s2))
    * (1 + (x - m) ** 2 / (df * s2)) ** -((df + 1) / 2),
    scipy="stats.t({df}, {location}, np.sqrt({squared_scale}))",
    mean=lambda df, m, s2: m,
    mean_needs=lambda df, m, s2: (df > 1,),
    spellings="t st student studentt mvt",
    forms=(
        Form("df, location/mean, squared scale/variance/scale", lambda n, m, v: StudentT(n, m, v)),
        Form("df, location/mean, scale/sd", lambda n, m, s: StudentT(n, m, s**2)),
        Form("df, location/mean, precision", lambda n, m, p: StudentT(n, m, inverted(p))),
        Form("location/mean, squared scale/variance/scale, df", lambda m, v, n: StudentT(n, m, v)),
        Form("location/mean, scale/sd, df", lambda m, s, n: StudentT(n, m, s**2)),
        Form("location/mean, precision, df", lambda m, p, n: StudentT(n, m, inverted(p))),
    ),
)  # fmt: skip
MultivariateT = Family(
    "multivariate t", "t", {"df": "positive", "location": "real", "scale": "spd"}, "real",
    density=lambda x, df, m, S: gamma((df + x.shape[0]) / 2)
    / (gamma(df / 2) * (df * PI) ** (x.shape[0] / 2)) * Det(S) ** -HALF
    * (1 + 1 / df * _distance(x - m, S)) ** -((df + x.shape[0]) / 2),
    scipy="stats.multivariate_t({location}, {scale}, {df})",
    mean=lambda df, m, S: m,
    mean_needs=lambda df, m, S: (df > 1,),
    shaped_like=1,
)  # fmt: skip
Laplace: Family = Family(
    "Laplace", r"\mathrm{Laplace}", {"location": "real", "scale": "positive"}, "real",
    density=lambda x, m, s: 1 / (2 * s) * exp(-(Call("abs", x - m) / s)),
    scipy="stats.laplace({location}, {scale})",
    mean=lambda m, s: m,
    spellings="laplace lap",
    forms=(
        Form("location/mean, scale"),
        Form("location/mean, rate", lambda m, rate: Laplace(m, 1 / rate), rival=False),
    ),
)  # fmt: skip
LogNormal: Family = Family(
    "log-normal", r"\mathrm{LogNormal}", {"mean": "real", "variance": "positive"}, "positive",
    density=lambda x, m, v: 1 / (x * sqrt(2 * PI * v)) * exp(-((log(x) - m) ** 2 / (2 * v))),
    scipy="stats.lognorm(np.sqrt({variance}), scale=np.exp({mean}))",
    mean=lambda m, v: exp(m + v / 2),
    statistics=lambda x: (log(x), log(x) ** 2),
    from_natural=lambda a, b: (-(a + 1) / (2 * b), -1 / (2 * b)),
    spellings="lognormal ln logn lognorm",
    forms=(
        Form("mean/location, variance"),
        Form("mean/location, sd/scale", lambda m, s: LogNormal(m, s**2)),
        Form("mean/location, precision", lambda m, p: LogNormal(m, 1 / p), rival=False),
    ),
)  # fmt: skip
Gamma: Family = Family(
    "gamma", r"\mathrm{Gamma}", {"shape": "positive", "rate": "positive"}, "positive",
    density=lambda x, a, b: b**a / gamma(a) * x ** (a - 1) * exp(-b * x),
    scipy="stats.gamma({shape}, scale=1 / {rate})",
    mean=lambda a, b: a / b,
    statistics=lambda x: (log(x), x),
    from_natural=lambda a, b: (a + 1, -b),
    spellings="gamma gam ga g",
    forms=(Form("shape, rate/inverse scale"), Form("shape, scale", lambda a, s: Gamma(a, 1 / s))),
)  # fmt: skip
ScaledInverseChiSquared = Family(
    "scaled inverse chi-squared", r"\text{Inv-}\chi^2", {"df": "positive", "scale": "positive"},
    "positive",
    density=lambda x, df, s2: (df * s2 / 2) ** (df / 2) / gamma(df / 2) * x ** -(df / 2 + 1)
    * exp(-(df * s2 / (2 * x))),
    scipy="stats.invgamma({df} / 2, scale={df} * {scale} / 2)",
    mean=lambda df, s2: df * s2 / (df - 2),
    mean_needs=lambda df, s2: (df > 2,),
    statistics=lambda x: (log(x), 1 / x),
    from_natural=lambda a, b: (df := -2 * (a + 1), -2 * b / df),
    spellings="invchi2 scaleinvchi2 scaledinvchi2 inversechi2 chi-2 invchisq",
    widened=lambda df, s2: InverseGamma(df / 2, df * s2 / 2),
)  # fmt: skip
InverseGamma: Family = Family(
    "inverse gamma", r"\mathrm{InvGamma}", {"shape": "positive", "scale": "positive"}, "positive",
    density=lambda x, a, b: b**a / gamma(a) * x ** -(a + 1) * exp(-(b / x)),
    scipy="stats.invgamma({shape}, scale={scale})",
    mean=lambda a, b: b / (a - 1),
    mean_needs=lambda a, b: (a > 1,),
    statistics=lambda x: (log(x), 1 / x),
    from_natural=lambda a, b: (-a - 1, -b),
    spellings="invgamma inversegamma ig invgam igamma invga g-1 gamma-1",
    forms=(
        Form("shape, scale/rate"),
        Form("shape, inverse scale", lambda a, s: InverseGamma(a, 1 / s), rival=False),
    ),
)  # fmt: skip
RootInverseGamma = Family(
    "root inverse gamma", r"\mathrm{SqrtInvGamma}", {"shape": "positive", "scale": "positive"},
    "positive",
    density=lambda x, a, b: 2 * b**a / gamma(a) * x ** -(2 * a + 1) * exp(-(b / x**2)),
    scipy="stats.gengamma({shape}, -2, scale=np.sqrt({scale}))",
    mean=lambda a, b: sqrt(b) * gamma(a - HALF) / gamma(a),
    mean_needs=lambda a, b: (2 * a > 1,),
    statistics=lambda x: (log(x), 1 / x**2),
    from_natural=lambda a, b: (-(a + 1) / 2, -b),
    spellings="sqrtinvgamma",
)  # fmt: skip
Exponential: Family = Family(
    "exponential", r"\mathrm{Exponential}", {"rate": "positive"}, "positive",
    density=lambda x, rate: rate * exp(-rate * x),
    scipy="stats.expon(scale=1 / {rate})",
    mean=lambda rate: 1 / rate,
    statistics=lambda x: (x,),
    from_natural=lambda a: (-a,),
    spellings="exponential exp expo expon",
    forms=(Form("rate"), Form("mean/scale", lambda mean: Exponential(1 / mean))),
    widened=lambda rate: Gamma(1, rate),
)  # fmt: skip
Weibull: Family = Family(
    "Weibull", r"\mathrm{Weibull}", {"shape": "positive", "scale": "positive"}, "positive",
    density=lambda x, k, s: k / s * (x / s) ** (k - 1) * exp(-((x / s) ** k)),
    scipy="stats.weibull_min({shape}, scale={scale})",
    mean=lambda k, s: s * gamma(1 + 1 / k),
    spellings="weibull",
    forms=(
        Form("shape, scale"),
        Form("scale, shape", lambda s, k: Weibull(k, s)),
        Form("shape, rate", lambda k, rate: Weibull(k, rate ** (-1 / k))),  # as in BUGS
    ),
)  # fmt: skip
Pareto: Family = Family(
    "Pareto", r"\mathrm{Pareto}", {"minimum": "positive", "shape": "positive"}, "positive",
    density=lambda x, m, a: a * m**a * x ** -(a + 1) * Indicator(m, "<=", x),
    scipy="stats.pareto({shape}, scale={minimum})",
    mean=lambda m, a: a * m / (a - 1),
    mean_needs=lambda m, a: (a > 1,),
    statistics=lambda x: (log(x), log(Indicator(HOLE, "<=", x))),
    from_natural=lambda a, _, minimum: (minimum, -a - 1),
    spellings="pareto pa par",
    forms=(
        Form("minimum/scale, shape"), Form("shape, minimum/scale", lambda a, m: Pareto(m, a))
    ),
)  # fmt: skip
Lomax = Family(
    "Lomax", r"\mathrm{Lomax}", {"shape": "positive", "scale": "positive"}, "positive",
    density=lambda x, a, s: a * s**a * (s + x) ** -(a + 1),
    scipy="stats.lomax({shape}, scale={scale})",
    mean=lambda a, s: s / (a - 1),
    mean_needs=lambda a, s: (a > 1,),
    statistics=lambda x: (log(HOLE + x),),
    from_natural=lambda a, scale: (-a - 1, scale),
    spellings="lomax",
)  # fmt: skip
TruncatedNormal: Family = Family(
    "truncated normal", r"\mathrm{TruncNormal}", {"location": "real", "squared_scale": "positive"},
    "positive",
    density=lambda x, m, v: 1 / (sqrt(2 * PI * v) * Phi(m / sqrt(v)))
    * exp(-((x - m) ** 2 / (2 * v))),
    scipy="stats.truncnorm(-{location} / np.sqrt({squared_scale}), np.inf, {location}, "
    "np.sqrt({squared_scale}))",
    mean=lambda m, v: m + sqrt(v / (2 * PI)) * exp(-(m**2 / (2 * v))) / Phi(m / sqrt(v)),
    statistics=lambda x: (x, x**2),
    from_natural=lambda a, b: (-a / (2 * b), -1 / (2 * b)),
    spellings="truncnormal n+ n_+ normal+ normal_+ halfnormal hn",
    forms=(
        Form("location/mean, variance"),
        Form("location/mean, sd/scale", lambda m, s: TruncatedNormal(m, s**2)),
    ),
)  # fmt: skip
LeftCensored, RightCensored = (
    Family(
        f"{name}-censored normal", rf"\mathrm{{{name.title()}Censored}}",
        {"location": "real", "squared_scale": "positive", "bound": "real"}, "real",
        density=partial(_censored, side),
        scipy=f"censored({{location}}, np.sqrt({{squared_scale}}), {{bound}}, {side})",
        spellings=f"{name}censored",
    )
    for name, side in (("left", -1), ("right", 1))
)  # fmt: skip
InverseGaussian = Family(
    "inverse Gaussian", r"\mathrm{InvGaussian}", {"mean": "positive", "shape": "positive"},
    "positive",
    density=lambda x, m, s: sqrt(s / (2 * PI * x**3)) * exp(-(s * (x - m) ** 2 / (2 * m**2 * x))),
    scipy="stats.invgauss({mean} / {shape}, scale={shape})",
    mean=lambda m, s: m,
    statistics=lambda x: (log(x), x, 1 / x),
    from_natural=lambda p, a, b: (sqrt(b / a), -2 * b) if p is -3 * HALF else (),
    spellings="invgaussian inversegaussian invgauss wald",
)  # fmt: skip
GIG: Family = Family(
    "generalised inverse Gaussian", r"\mathrm{GIG}",
    {"p": "real", "a": "positive", "b": "positive"}, "positive",
    density=lambda x, p, a, b: (a / b) ** (p / 2) / (2 * Call("besselk", p, sqrt(a * b)))
    * x ** (p - 1) * exp(-((a * x + b / x) / 2)),
    scipy="stats.geninvgauss({p}, np.sqrt({a} * {b}), scale=np.sqrt({b} / {a}))",
    mean=lambda p, a, b: sqrt(b / a) * Call("besselk", p + 1, sqrt(a * b))
    / Call("besselk", p, sqrt(a * b)),
    statistics=lambda x: (log(x), x, 1 / x),
    from_natural=lambda p, a, b: (p + 1, -2 * a, -2 * b),
    spellings="gig",
    forms=(Form("p, a, b"), Form("p, b, a", lambda p, b, a: GIG(p, a, b))),
)  # fmt: skip
HalfCauchy = Family(
    "half-Cauchy", r"\mathrm{HalfCauchy}", {"scale": "positive"}, "positive",
    density=lambda x, s: 2 * s / (PI * (s**2 + x**2)),
    scipy="stats.halfcauchy(scale={scale})",
    spellings="halfcauchy c+ c_+ cauchy+ cauchy_+ hc",
)  # fmt: skip
PolyaGamma = Family(
    "Polya-gamma", r"\mathrm{PG}", {"shape": "positive", "tilt": "real"}, "positive",
    density=lambda x, b, c: ((exp(c / 2) + exp(-c / 2)) / 2) ** b * exp(-(c**2 * x / 2))
    * Call("polya", x, b),
    scipy="polyagamma({shape}, {tilt})",
    statistics=lambda x: (x, log(Call("polya", x, HOLE))),
    from_natural=lambda a, power, b: (b, _root(-2 * a)) if power is ONE else (),
    spellings="pg polyagamma",
)  # fmt: skip
Uniform = Family(
    "uniform", r"\mathrm{Uniform}", {"lower": "real", "upper": "real"}, "real",
    density=lambda x, a, b: 1 / (b - a) * _between(a, x, b),
    scipy="stats.uniform({lower}, {upper} - {lower})",
    mean=lambda a, b: (a + b) / 2,
    requires=lambda a, b: (b > a,),
    spellings="uniform unif u",
)  # fmt: skip
Beta: Family = Family(
    "beta", r"\mathrm{Beta}", {"a": "positive", "b": "positive"}, "probability",
    density=lambda x, a, b: 1 / Call("beta", a, b) * x ** (a - 1) * (1 - x) ** (b - 1),
    scipy="stats.beta({a}, {b})",
    mean=lambda a, b: a / (a + b),
    statistics=lambda x: (log(x), log(1 - x)),
    from_natural=lambda a, b: (a + 1, b + 1),
    spellings="beta bet be",
    forms=(
        Form("shape, shape"),
        Form("mean, precision/concentration", lambda m, k: Beta(m * k, (1 - m) * k), rival=False),
    ),
)  # fmt: skip
Dirichlet = Family(
    "Dirichlet", r"\mathrm{Dirichlet}", {"alpha": "positive"}, "simplex",
    density=lambda x, a: 1 / _multivariate_beta(a)
    * Product(x[k := _entries(x, a)] ** (a[k] - 1), k),
    scipy="stats.dirichlet({alpha})",
    mean=lambda a: a / _total(a),
    shaped_like=0,
    statistics=lambda x: (Stack(log(x[k := _entries(x)]), k),),
    from_natural=lambda a: (Stack(a[k := _entries(a)] + 1, k),),
    spellings="dirichlet dir",
)  # fmt: skip
Wishart: Family = Family(
    "Wishart", r"\mathrm{Wishart}", {"df": "positive", "scale": "spd"}, "spd",
    density=lambda X, df, W: Det(W) ** -(df / 2) / _wishart_constant(df, X.shape[0])
    * Det(X) ** ((df - X.shape[0] - 1) / 2) * exp(-HALF * Trace(inverted(W) * X)),
    scipy="stats.wishart({df}, {scale})",
    mean=lambda df, W: df * W,
    shaped_like=1,
    requires=lambda df, W: (df > W.shape[0] - 1,),
    statistics=lambda X: (log(Det(X)), X),
    from_natural=lambda a, B: (2 * a + B.shape[0] + 1, inverse(-2 * B)),
    spellings="wishart w wi wish",
    forms=(
        Form("df, scale/variance/precision"),
        Form("df, inverse scale/rate", lambda df, R: Wishart(df, inverted(R))),
    ),
)  # fmt: skip
InverseWishart: Family = Family(
    "inverse Wishart", r"\mathrm{InvWishart}", {"df": "positive", "scale": "spd"}, "spd",
    density=lambda X, df, S: Det(S) ** (df / 2) / _wishart_constant(df, X.shape[0])
    * Det(X) ** -((df + X.shape[0] + 1) / 2) * exp(-HALF * Trace(S * inverse(X))),
    scipy="stats.invwishart({df}, {scale})",
    mean=lambda df, S: S / (df - S.shape[0] - 1),
    mean_needs=lambda df, S: (df > S.shape[0] + 1,),
    shaped_like=1,
    requires=lambda df, S: (df > S.shape[0] - 1,),
    statistics=lambda X: (log(Det(X)), inverse(X)),
    from_natural=lambda a, B: (-2 * a - B.shape[0] - 1, -2 * B),
    variance=lambda i, j, df, S: (
        (((m := df - S.shape[0]) + 1) * S[i, j] ** 2 + (m - 1) * S[i, i] * S[j, j])
        / (m * (m - 1) ** 2 * (m - 3)),
        (df > S.shape[0] + 3,),
    ),
    spellings="invwishart inversewishart iw invwish w-1 iwishart",
    forms=(
        Form("df, scale/variance"),
        Form("df, inverse scale", lambda df, R: InverseWishart(df, inverted(R))),  # Gelman et al.
    ),
)  # fmt: skip
Bernoulli = Family(
    "Bernoulli", r"\mathrm{Bernoulli}", {"p": "probability"}, "binary",
    density=lambda x, p: p**x * (1 - p) ** (1 - x),
    scipy="stats.bernoulli({p})",
    mean=lambda p: p,
    spellings="bernoulli bern ber",
    forms=(Form("p/success chance/mean"),),
)  # fmt: skip
Categorical = Family(
    "categorical", r"\mathrm{Categorical}", {"p": "simplex"}, "natural",
    density=lambda x, p: p[x],
    scipy="stats.rv_discrete(values=(np.arange(1, len({p}) + 1), {p}))",
    restricts=lambda x, p: (p.shape[0] >= x,),
    spellings="categorical cat discrete",
)  # fmt: skip
Poisson = Family(
    "Poisson", r"\mathrm{Poisson}", {"rate": "positive"}, "count",
    density=lambda x, rate: rate**x / _factorial(x) * exp(-rate),
    scipy="stats.poisson({rate})",
    mean=lambda rate: rate,
    statistics=lambda x: (x, log(_factorial(x))),
    from_natural=lambda a, _: (exp(a),),
    spellings="poisson poiss pois poi po",
    forms=(Form("rate/mean"),),
)  # fmt: skip
Geometric = Family(
    "geometric", r"\mathrm{Geometric}", {"p": "probability"}, "count",
    density=lambda x, p: p * (1 - p) ** x,
    scipy="stats.geom({p}, loc=-1)",
    mean=lambda p: (1 - p) / p,
    statistics=lambda x: (x,),
    from_natural=lambda a: (1 - exp(a),),
    spellings="geometric geom geo",
    forms=(
        Form("success chance/rate", counts="failures"),
        Form("success chance/rate", counts="trials", shift=lambda p: 1),
    ),
)  # fmt: skip
NegativeBinomial: Family = Family(
    "negative binomial", r"\mathrm{NegBinomial}", {"successes": "positive", "p": "probability"},
    "count",
    density=lambda x, r, p: gamma(r + x) / (gamma(r) * _factorial(x)) * p**r * (1 - p) ** x,
    scipy="stats.nbinom({successes}, {p})",
    mean=lambda r, p: r * (1 - p) / p,
    statistics=lambda x: (x, log(_factorial(x)), log(gamma(HOLE + x))),
    from_natural=lambda a, _, __, r: (r, 1 - exp(a)),
    spellings="negbinomial negativebinomial negbin nb negbinom nbin nbinom",
    forms=(
        Form("size/shape, success chance", counts="failures"),
        Form("size/shape, failure chance", lambda r, q: NegativeBinomial(r, 1 - q), "failures"),
        Form("size, success chance", lambda r, p: NegativeBinomial(r, 1 - p), "successes",
             rival=False),
        Form("size/shape, success chance", counts="trials", shift=lambda r, p: r),
        Form("shape, rate", lambda a, b: NegativeBinomial(a, b / (b + 1))),
        Form("mean, dispersion", lambda m, r: NegativeBinomial(r, r / (r + m)), rival=False),
    ),
)  # fmt: skip
Binomial = Family(
    "binomial", r"\mathrm{Binomial}", {"trials": "count", "p": "probability"}, "count",
    density=lambda x, m, p: Call("binomial", m, x) * p**x * (1 - p) ** (m - x),
    scipy="stats.binom({trials}, {p})",
    restricts=lambda x, m, p: (m >= x,),
    mean=lambda m, p: m * p,
    statistics=lambda x: (x, log(Call("binomial", HOLE, x))),
    from_natural=lambda a, _, m: (m, exp(a) / (1 + exp(a))),
    spellings="binomial bin binom bi",
    forms=(Form("trials, p/success chance"),),
)  # fmt: skip
BetaBinomial = Family(
    "beta-binomial", r"\mathrm{BetaBinomial}",
    {"trials": "count", "a": "positive", "b": "positive"}, "count",
    density=lambda x, m, a, b: Call("binomial", m, x) * Call("beta", a + x, b + m - x)
    / Call("beta", a, b),
    scipy="stats.betabinom({trials}, {a}, {b})",
    restricts=lambda x, m, a, b: (m >= x,),
    mean=lambda m, a, b: m * a / (a + b),
    statistics=lambda x: (log(Call("binomial", HOLE, x)), log(Call("beta", HOLE + x, HOLE - x))),
    from_natural=lambda _, __, m, a, b: (m, a, b - m),
    spellings="betabinomial betabin bb betbin",
)  # fmt: skip
Multinomial = Family(
    "multinomial", r"\mathrm{Multinomial}", {"trials": "count", "p": "simplex"}, "count",
    density=lambda x, m, p: _arrangements(x, m) * Product(p[k := _entries(x, p)] ** x[k], k),
    scipy="stats.multinomial({trials}, {p})",
    restricts=lambda x, m, p: (Fact(_total(x), "=", m),),
    mean=lambda m, p: m * p,
    shaped_like=1,
    spellings="multinomial mult multi multin mu",
)  # fmt: skip
DirichletMultinomial = Family(
    "Dirichlet-multinomial", r"\mathrm{DirMult}", {"trials": "count", "alpha": "positive"}, "count",
    density=lambda x, m, a: _arrangements(x, m) * gamma(_total(a)) / gamma(_total(a) + m)
    * Product(gamma(a[k := _entries(x, a)] + x[k]) / gamma(a[k]), k),
    scipy="stats.dirichlet_multinomial({alpha}, {trials})",
    restricts=lambda x, m, a: (Fact(_total(x), "=", m),),
    mean=lambda m, a: m * a / _total(a),
    shaped_like=1,
    statistics=lambda x: (
        Stack(log(_factorial(x[k := _entries(x)])), k), Stack(log(gamma(HOLE + x[k])), k)
    ),
    from_natural=lambda _, __, alpha: (None, alpha),
    spellings="dirmult dirichletmultinomial dm",
)  # fmt: skip

# In the order in which they are tried, after the family of the variable's own prior.
FAMILIES = tuple(record for record in list(globals().values()) if isinstance(record, Family))


def Normal(mean: Like, variance: Like | None = None, *, precision: Like | None = None) -> Law:
    """A normal scalar or vector, by its variance or covariance, or by its precision.

    A scalar variance beside a vector mean is that multiple of I, and the mean 0 fits any size.
    """
    given = variance if precision is None else precision
    if given is None or (variance is not None and precision is not None):
        raise TypeError("a normal takes either a variance or a precision")
    family = ScalarNormal if _are_scalars(mean, given) else MultivariateNormal
    centre, spread = family(mean, given).arguments
    return family(centre, spread if precision is None else inverse(spread))


def StudentT(df: Like, location: Like, scale: Like) -> Law:
    """A Student t scalar or vector. `scale` is the squared scale."""
    return (ScalarT if _are_scalars(location, scale) else MultivariateT)(df, location, scale)


def _are_scalars(*parameters: Like) -> bool:
    return all(lift(parameter).is_scalar for parameter in parameters)
