"""Conjugate updates, evidence, predictives and samplers for numpy, generated from derivations.

>>> posterior = NormalInverseChiSquared(mu=0, kappa=1, nu=1, sigma2=1).update([1, 2, 3])
>>> posterior
NormalInverseChiSquared(mu=1.5, kappa=4, nu=4, sigma2=1.5)
"""

from numeric.factorisation import BPMF as BPMF
from numeric.generated import *  # noqa: F403
from numeric.product import gaussian_product as gaussian_product  # type: ignore[no-redef]
from numeric.statistics import Statistics as Statistics
