"""All that generated kernels call, in one namespace."""

# ruff: noqa: F401

from numeric.definite import Definite, definite, diagonal, gram, identity, log_det_ratio, outer
from numeric.distribution import Distribution, Parameter, Prior, draw, named, plain, where_supported
from numeric.draws import Shape
from numeric.linalg import (
    dot,
    least_squares,
    masked,
    masked_squares,
    matvec,
    one_hot,
    squared_norm,
    take,
    total_of,
    transposed,
    weighted_gram,
)
from numeric.special import log, log1p, log_gamma, log_multigamma, log_rising, xlogy
from numeric.statistics import (
    Moments,
    Statistics,
    joint_moments,
    kept,
    largest,
    moments,
    scalar_moments,
    smallest,
    total,
)
from numeric.validation import checked, require
from numeric.wide import Array, Wide, average, difference, rounded, select, wide
