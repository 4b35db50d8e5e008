"""Random draws, by scipy's names and arguments, but batched and from factors.

Each function takes the generator and the shape of the batch to draw. A draw that would round to
the edge of an open support is moved just inside, so that it is a valid parameter in its turn.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from numeric import variates
from numeric.definite import Definite, gram, plain
from numeric.triangular import EPSILON, diagonal_of, substitute
from numeric.wide import Array, rounded, wide

Shape: TypeAlias = tuple[int, ...]

_TINY = np.finfo(float).tiny


def inside(drawn: Any) -> Array:
    """A draw as floats. The diagonal of a matrix grows by more than rounding can take from its
    least eigenvalue, for a Wishart with few degrees of freedom is often all but singular."""
    if isinstance(drawn, Definite):
        return drawn.dense * (1 + 4 * drawn.size * EPSILON * np.eye(drawn.size))
    return drawn


def generator(random_state: Any) -> Generator:
    """The generator for scipy's `random_state`. None stands for numpy's global state."""
    if random_state is None or random_state is np.random:
        return np.random.default_rng(np.random.randint(2**32, size=4, dtype=np.uint32))
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**32, size=4, dtype=np.uint32))
    return np.random.default_rng(random_state)


def _normal(rng: Generator, size: Shape, loc: Array = 0.0, scale: Array = 1.0) -> Array:
    return loc + scale * rng.standard_normal(size)


def _gamma(rng: Generator, size: Shape, a: Array, scale: Array = 1.0) -> Array:
    return np.maximum(scale * rng.standard_gamma(a, size), _TINY)


def _inverse_gamma(rng: Generator, size: Shape, a: Array, scale: Array = 1.0) -> Array:
    return 1 / _gamma(rng, size, a, 1 / scale)


def _generalised_gamma(
    rng: Generator, size: Shape, a: Array, c: Array, scale: Array = 1.0
) -> Array:
    return scale * _gamma(rng, size, a) ** (1 / c)


def _censored(
    rng: Generator, size: Shape, loc: Array, scale: Array, bound: Array, side: int
) -> Array:
    return side * np.minimum(side * rng.normal(loc, scale, size), side * bound)


def _bernoulli(rng: Generator, size: Shape, p: Array) -> Array:
    return np.int64(rng.random(size) < p)


def _beta(rng: Generator, size: Shape, a: Array, b: Array) -> Array:
    return np.clip(rng.beta(a, b, size), _TINY, 1 - EPSILON / 2)


def _multivariate_normal(rng: Generator, size: Shape, mean: Array, cov: Definite) -> Array:
    return mean + cov.colour(rng.standard_normal((*size, cov.size, 1)))[..., 0]


def _multivariate_t(rng: Generator, size: Shape, loc: Array, shape: Definite, df: Array) -> Array:
    stretch = np.sqrt(_inverse_gamma(rng, size, df / 2, df / 2))
    return loc + stretch[..., None] * _multivariate_normal(rng, size, 0.0, shape)


def _matrix_normal(
    rng: Generator, size: Shape, mean: Array, rowcov: Definite, colcov: Definite
) -> Array:
    noise = rng.standard_normal((*size, colcov.size, rowcov.size))
    return mean + rowcov.colour(colcov.colour(noise).mT)


def _bartlett(rng: Generator, size: Shape, df: Array, d: int) -> Array:
    """A lower triangular A with AAᵀ ~ Wishart(df, I)."""
    factor, steps = np.tril(rng.standard_normal((*size, d, d)), -1), np.arange(d)
    squares = _gamma(rng, (*size, d), (np.asarray(df)[..., None] - steps) / 2, 2.0)
    factor[..., steps, steps] = np.sqrt(squares)
    return factor


def _wishart(rng: Generator, size: Shape, df: Array, scale: Definite) -> Definite:
    return gram(scale.colour(_bartlett(rng, size, df, scale.size)).mT)


def _inverse_wishart(rng: Generator, size: Shape, df: Array, scale: Definite) -> Definite:
    """L(AAᵀ)⁻¹Lᵀ, for scale = LLᵀ."""
    return gram(substitute(_bartlett(rng, size, df, scale.size), scale.factor.mT))


def _dirichlet(rng: Generator, size: Shape, alpha: Array) -> Array:
    # Gamma(α) = Gamma(α + 1)·U^(1/α), in logarithms: for a small α all the gammas underflow.
    full = (*size, alpha.shape[-1])
    logs = np.log(_gamma(rng, full, alpha + 1)) - rng.standard_exponential(full) / alpha
    gammas = np.exp(logs - logs.max(-1, keepdims=True))
    return np.maximum(gammas / gammas.sum(-1, keepdims=True), _TINY)


def _categorical(rng: Generator, size: Shape, p: Array) -> Array:
    edges = p.cumsum(-1)
    return (edges[..., :-1] <= rng.random((*size, 1)) * edges[..., -1:]).sum(-1)


def _multinomial(rng: Generator, size: Shape, n: Array, p: Array) -> Array:
    p = np.where(np.asarray(n)[..., None] > 0, p, 1.0)  # a count of 0 may have no rates to split by
    return rng.multinomial(np.asarray(n, dtype=int), p / p.sum(-1, keepdims=True), size)


def _binomial(rng: Generator, size: Shape, n: Array, p: Array) -> Array:
    return rng.binomial(np.asarray(n, dtype=int), p, size)


def _beta_binomial(rng: Generator, size: Shape, n: Array, a: Array, b: Array) -> Array:
    return _binomial(rng, size, n, _beta(rng, size, a, b))


def _dirichlet_multinomial(rng: Generator, size: Shape, alpha: Array, n: Array) -> Array:
    return _multinomial(rng, size, n, _dirichlet(rng, size, alpha))


_OURS: dict[str, Callable[..., Any]] = {
    "norm": _normal,
    "gamma": _gamma,
    "invgamma": _inverse_gamma,
    "gengamma": _generalised_gamma,
    "truncnorm": variates.truncated_normal,
    "invgauss": variates.inverse_gaussian,
    "geninvgauss": variates.generalised_inverse_gaussian,
    "polyagamma": variates.polya_gamma,
    "censored": _censored,
    "bernoulli": _bernoulli,
    "beta": _beta,
    "multivariate_normal": _multivariate_normal,
    "multivariate_t": _multivariate_t,
    "matrix_normal": _matrix_normal,
    "wishart": _wishart,
    "invwishart": _inverse_wishart,
    "dirichlet": _dirichlet,
    "categorical": _categorical,
    "binom": _binomial,
    "betabinom": _beta_binomial,
    "multinomial": _multinomial,
    "dirichlet_multinomial": _dirichlet_multinomial,
}


class Counterpart:
    """A family of `scipy.stats` with its arguments, definite matrices as Definite.

    The other names are "categorical", on the labels 0, 1, ..., "censored" and "polyagamma".
    """

    def __init__(self, name: str, /, *arguments: Any, **keywords: Any) -> None:
        self.name, self.arguments, self.keywords = name, arguments, keywords

    def _call(self, function: Callable[..., Any], convert: Callable[[Any], Any]) -> Any:
        keywords = {name: convert(value) for name, value in self.keywords.items()}
        return function(*map(convert, self.arguments), **keywords)

    def frozen(self, batch: Shape = ()) -> Any:
        from scipy import stats  # slow to import

        if self.name == "categorical":
            family = lambda p: stats.rv_discrete(values=(np.arange(len(p)), p))  # noqa: E731
        elif hasattr(stats, self.name):
            family = getattr(stats, self.name)
        else:
            raise ValueError(f"scipy has no {self.name} family")
        if batch and not isinstance(family, stats.rv_continuous | stats.rv_discrete):
            raise ValueError(f"scipy's {self.name} takes no batch, and this one has shape {batch}")
        return self._call(family, lambda value: np.array(plain(value))[()])

    def entries(self) -> "Counterpart":
        """A vector's entries, each by itself, along the last axis. Any other family stays."""
        match self.name, *map(plain, self.arguments):
            case "multivariate_normal", mean, cov:
                return Counterpart("norm", mean, np.sqrt(diagonal_of(cov)))
            case "multivariate_t", loc, shape, df:
                return Counterpart("t", np.expand_dims(df, -1), loc, np.sqrt(diagonal_of(shape)))
            case "dirichlet", alpha:
                return Counterpart("beta", alpha, rounded(wide(alpha).sum()[..., None] - alpha))
        return self

    def shaped(self, drawn: Array, size: Shape) -> Array:
        """Draws with the axes of length 1 that scipy's `rvs` gives this family, and no others."""
        match self.name, size:
            case "multivariate_normal" | "multivariate_t" | "wishart" | "invwishart", _:
                return drawn.squeeze()[()]
            case "matrix_normal", (1,):
                return drawn[0]
            case "dirichlet" | "multinomial", ():
                return drawn[None]
        return drawn

    def draw(self, size: Shape, rng: Generator) -> Any:
        """Draws for a batch of that shape. A definite matrix comes as a Definite."""
        if self.name in _OURS:
            drawn = self._call(partial(_OURS[self.name], rng, size), rounded)
        else:
            drawn = self.frozen().rvs(size, rng)
        return drawn if isinstance(drawn, Definite) else np.asarray(drawn)[()]
