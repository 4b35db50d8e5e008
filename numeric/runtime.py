"""All that generated kernels call, in one namespace."""

# ruff: noqa: F401

from numeric.ascent import Ascent
from numeric.centres import distances, scatter
from numeric.compiling import Loop
from numeric.definite import (
    definite,
    diagonal,
    gram,
    identity,
    is_definite,
    log_det_ratio,
    outer,
)
from numeric.distribution import Distribution, Parameter, Prior, where_supported
from numeric.draws import Counterpart, Shape, inside
from numeric.joint import FiniteChain, JointNormal
from numeric.jumps import Jump
from numeric.labels import by_position, labelled
from numeric.linalg import (
    dot,
    group_sums,
    least_squares,
    masked,
    masked_squares,
    matvec,
    pick,
    pick_entry,
    running_sums,
    squared_norm,
    transposed,
    weighted_gram,
)
from numeric.sampler import InTurn, Sampler, Slice
from numeric.sizes import BATCH, LABELS
from numeric.special import digamma, log, log_besselk, log_gamma, log_multigamma, log_polya, xlogy
from numeric.statistics import (
    Statistics,
    fixed,
    joint_moments,
    kept,
    largest,
    moments,
    scalar_moments,
    total,
)
from numeric.validation import checked, in_domain, require
from numeric.wide import Array, average, difference, quietly, rounded, wide
