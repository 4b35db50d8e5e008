"""The derived divergences, against quadrature and Monte Carlo with scipy's densities."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from numeric.generated import families

A, B = np.array([[2.0, 0.5], [0.5, 1.0]]), np.array([[1.0, -0.3], [-0.3, 3.0]])
SCALARS = {
    "Normal": (lambda m, v: stats.norm(m, v**0.5), (1, 2), (-0.5, 0.7)),
    "Gamma": (lambda a, b: stats.gamma(a, scale=1 / b), (3, 2), (1.5, 0.4)),
    "InverseGamma": (lambda a, b: stats.invgamma(a, scale=b), (3, 2), (1.5, 0.4)),
    "Beta": (stats.beta, (3, 2), (1.5, 4)),
    "LogNormal": (lambda m, v: stats.lognorm(v**0.5, scale=np.exp(m)), (0, 0.5), (0.5, 1)),
    "Exponential": (lambda b: stats.expon(scale=1 / b), (3,), (0.5,)),
}
ARRAYS = {
    "MultivariateNormal": (stats.multivariate_normal, ([1, 0], A), ([0, 2], B)),
    "Wishart": (stats.wishart, (5, A), (7, B)),
    "InverseWishart": (stats.invwishart, (5, A), (7, B)),
    "Dirichlet": (stats.dirichlet, ([2, 3, 4],), ([1, 5, 2],)),
}


@pytest.mark.parametrize("name", SCALARS)
def test_a_divergence_of_scalars_is_its_integral(name):
    (peer, own, other), family = SCALARS[name], getattr(families, name)
    p, q = peer(*own), peer(*other)
    expected, _ = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), *p.support())
    assert family(*own).divergence(family(*other)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("name", ARRAYS)
def test_a_divergence_of_vectors_is_the_mean_log_ratio(name):
    (peer, own, other), family = ARRAYS[name], getattr(families, name)
    x = peer(*own).rvs(20_000, random_state=0)
    x = x if name == "MultivariateNormal" else np.moveaxis(x, 0, -1)
    ratio = peer(*own).logpdf(x) - peer(*other).logpdf(x)
    found = family(*own).divergence(family(*other))
    assert found == pytest.approx(ratio.mean(), abs=5 * ratio.std() / len(ratio) ** 0.5)


def test_batches_broadcast_and_far_means_keep_their_digits():
    found = families.Normal([1e7, 1e7 + 2], 1).divergence(families.Normal(1e7 + 1, 1))
    np.testing.assert_allclose(found, [0.5, 0.5], rtol=1e-9)
    found = families.Normal(0, 1).divergence(families.Normal([0, 2], 1))
    np.testing.assert_allclose(found, [0, 2], atol=1e-12)
    far = np.array([1e7, 1e7])
    p, q = (families.MultivariateNormal(mean, np.eye(2) * 3) for mean in (far, far + 1))
    assert p.divergence(q) == pytest.approx(1 / 3, rel=1e-7)


def test_what_has_no_formula_or_other_labels_is_refused():
    with pytest.raises(ValueError, match="of a Normal from a Gamma"):
        families.Normal(0, 1).divergence(families.Gamma(1, 1))
    p, q = (families.Dirichlet(pd.Series([1.0, 2.0], list(x))) for x in ("ab", "ba"))
    with pytest.raises(ValueError, match="other labels"):
        p.divergence(q)
