"""All that generated kernels call, in one namespace."""

# ruff: noqa: F401

from numeric.definite import (
    Definite,
    definite,
    diagonal,
    gram,
    identity,
    is_definite,
    log_det_ratio,
    outer,
    plain,
)
from numeric.distribution import Distribution, Parameter, Prior, named, where_supported
from numeric.draws import Counterpart, Shape
from numeric.linalg import (
    dot,
    group_sums,
    least_squares,
    masked,
    masked_squares,
    matvec,
    pick,
    squared_norm,
    total_of,
    transposed,
    weighted_gram,
)
from numeric.special import log, log1p, log_gamma, log_multigamma, log_rising, xlogy
from numeric.statistics import (
    Moments,
    Statistics,
    fixed,
    joint_moments,
    kept,
    largest,
    moments,
    scalar_moments,
    smallest,
    total,
)
from numeric.validation import BATCH, checked, in_domain, require
from numeric.wide import Array, Wide, average, difference, quietly, rounded, select, wide
