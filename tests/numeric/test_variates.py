"""The families that scipy lacks or draws slowly, by quadrature and by their transforms."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from numeric.generated import families
from numeric.special import log_besselk

COUNT = 40_000


@pytest.mark.parametrize(("b", "c"), [(1, 0), (1, 2.5), (0.4, -1), (30, 0.02), (2, 60), (1, 900)])
def test_polya_gamma_draws_have_the_laplace_transform(b, c):
    """E exp(−tω) = cosh(c/2)ᵇ / cosh(√(c²/4 + t/2))ᵇ."""
    draws = families.PolyaGamma(b, c).sample(COUNT, 0)
    for t in np.array([0.3, 1, 5]) / draws.mean():
        ends = np.array([c / 2, np.sqrt(c * c / 4 + t / 2)])
        true = np.exp(-b * np.diff(np.logaddexp(ends, -ends))[0])
        values = np.exp(-t * draws)
        assert abs(values.mean() - true) < 4 * values.std() / np.sqrt(COUNT)


@pytest.mark.parametrize(("b", "c"), [(1, 0), (3.5, 2)])
def test_the_polya_gamma_density_is_that_of_its_draws(b, c):
    law, grid = families.PolyaGamma(b, c), np.geomspace(1e-3, 12, 600)
    cdf = integrate.cumulative_simpson(law.pdf(grid), x=grid, initial=0)
    assert cdf[-1] == pytest.approx(1, abs=1e-6)
    assert stats.kstest(law.sample(COUNT, 0), lambda x: np.interp(x, grid, cdf)).pvalue > 1e-3


@pytest.mark.parametrize(
    ("p", "a", "b"), [(0, 1e-4, 1e-4), (0.3, 1e-9, 2), (-40, 3, 0.1), (2, 1e5, 1e6), (300, 1, 1e-3)]
)
def test_gig_draws_at_extremes(p, a, b):
    logs = np.log(families.GeneralisedInverseGaussian(p, a, b).sample(COUNT, 0))
    grid = np.linspace(logs.min() - 3 * logs.std(), logs.max() + 3 * logs.std(), 20_001)
    heights = p * grid - (a * np.exp(grid) + b * np.exp(-grid)) / 2
    cdf = integrate.cumulative_trapezoid(np.exp(heights - heights.max()), grid, initial=0)
    assert stats.kstest(logs, lambda x: np.interp(x, grid, cdf / cdf[-1])).pvalue > 1e-3


@pytest.mark.parametrize(("order", "z"), [(0.5, 2), (-3, 800), (400, 0.01), (2000, 300)])
def test_the_logarithm_of_bessels_k(order, z):
    assert log_besselk(order, z) == pytest.approx(float(mpmath.log(mpmath.besselk(order, z))))


def test_far_tails():
    below = families.TruncatedNormal(-200.0, 1).sample(COUNT, 0)
    assert stats.kstest(below, stats.expon(scale=1 / 200).cdf).pvalue > 1e-3
    wide = families.InverseGaussian(1e30, 2).sample(COUNT, 0)
    assert stats.kstest(wide, stats.levy(scale=2).cdf).pvalue > 1e-3


@pytest.mark.parametrize(("name", "side"), [("LeftCensoredNormal", -1), ("RightCensoredNormal", 1)])
def test_a_censored_normal_has_its_tail_at_the_bound(name, side):
    law, normal = getattr(families, name)(1, 4, 0.5), stats.norm(1, 2)
    mass = normal.sf(0.5) if side > 0 else normal.cdf(0.5)
    assert_allclose(law.pdf([0.5, 0.5 - side, 0.5 + side]), [mass, normal.pdf(0.5 - side), 0])
    assert np.mean(law.sample(COUNT, 0) == 0.5) == pytest.approx(mass, abs=0.01)
