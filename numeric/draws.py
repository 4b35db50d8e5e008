"""Random vectors and matrices, by scipy's names and keywords, but batched and from factors.

Each function takes the generator and the shape of the batch to draw.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from numeric.definite import Definite, gram
from numeric.triangular import substitute
from numeric.wide import Array, rounded

Shape: TypeAlias = tuple[int, ...]


def _normal(rng: Generator, shape: Shape, mean: Array, cov: Definite) -> Array:
    return mean + cov.colour(rng.standard_normal((*shape, cov.size, 1)))[..., 0]


def _student(rng: Generator, batch: Shape, loc: Array, shape: Definite, df: Array) -> Array:
    stretch = np.sqrt(df / rng.chisquare(df, batch))
    return loc + np.asarray(stretch)[..., None] * _normal(rng, batch, 0.0, shape)


def _matrix_normal(
    rng: Generator, shape: Shape, mean: Array, rowcov: Definite, colcov: Definite
) -> Array:
    noise = rng.standard_normal((*shape, colcov.size, rowcov.size))
    return mean + rowcov.colour(colcov.colour(noise).mT)


def _bartlett(rng: Generator, shape: Shape, df: Array, size: int) -> Array:
    """A lower triangular A with AAᵀ ~ Wishart(df, I)."""
    factor = np.tril(rng.standard_normal((*shape, size, size)), -1)
    steps = np.arange(size)
    squares = rng.chisquare(np.asarray(df)[..., None] - steps, (*shape, size))
    factor[..., steps, steps] = np.sqrt(np.maximum(squares, np.finfo(float).tiny))
    return factor


def _wishart(rng: Generator, shape: Shape, df: Array, scale: Definite) -> Definite:
    return gram(scale.colour(_bartlett(rng, shape, df, scale.size)).mT)


def _inverse_wishart(rng: Generator, shape: Shape, df: Array, scale: Definite) -> Definite:
    """C(AAᵀ)⁻¹Cᵀ, for scale = CCᵀ."""
    return gram(substitute(_bartlett(rng, shape, df, scale.size), scale.factor.mT))


def _dirichlet(rng: Generator, shape: Shape, alpha: Array) -> Array:
    # Gamma(α) = Gamma(α + 1)·U^(1/α), in logarithms: for a small α all the gammas underflow.
    full = (*shape, alpha.shape[-1])
    logs = np.log(rng.standard_gamma(alpha + 1, full)) - rng.standard_exponential(full) / alpha
    gammas = np.exp(logs - logs.max(-1, keepdims=True))
    return gammas / gammas.sum(-1, keepdims=True)


def _multinomial(rng: Generator, shape: Shape, n: Array, p: Array) -> Array:
    return rng.multinomial(np.asarray(n, dtype=int), p / p.sum(-1, keepdims=True), shape)


def _dirichlet_multinomial(rng: Generator, shape: Shape, alpha: Array, n: Array) -> Array:
    return _multinomial(rng, shape, n, _dirichlet(rng, shape, alpha))


_MULTIVARIATE: dict[str, Callable[..., Any]] = {
    "multivariate_normal": _normal,
    "multivariate_t": _student,
    "matrix_normal": _matrix_normal,
    "wishart": _wishart,
    "invwishart": _inverse_wishart,
    "dirichlet": _dirichlet,
    "multinomial": _multinomial,
    "dirichlet_multinomial": _dirichlet_multinomial,
}


def variates(family: str, keywords: dict[str, Any], shape: Shape, rng: Generator) -> Any:
    """Draws from the family that scipy calls so. A positive definite one comes as a Definite."""
    keywords = {name: rounded(value) for name, value in keywords.items()}
    if family in _MULTIVARIATE:
        return _MULTIVARIATE[family](rng, shape, **keywords)
    from scipy import stats  # slow to import

    return np.asarray(getattr(stats, family).rvs(**keywords, size=shape, random_state=rng))[()]
