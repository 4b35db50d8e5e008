"""Blocks and chains, against dense linear algebra and enumeration."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from numeric.generated import poisson_hmm, random_intercepts, state_space

rng = np.random.default_rng(0)


def moments(law, entries):
    """Of the variables side by side, as the map from white noise gives them."""
    points = [
        np.concatenate([*map(np.ravel, law.coloured(e))]) for e in np.eye(entries + 1, entries, -1)
    ]
    root = np.array(points[1:]) - points[0]
    return points[0], root.T @ root


@pytest.mark.parametrize("T", [1, 2, 6])
def test_a_state_has_the_moments_of_the_smoother(T):
    F, H, y, m0 = (
        rng.normal(size=(2, 2)),
        rng.normal(size=(3, 2)),
        rng.normal(size=(T, 3)),
        rng.normal(size=2),
    )
    Q, R, V0 = np.array([[2, 0.5], [0.5, 1]]), np.diag([1.0, 2, 3]), np.eye(2) * 4
    filtered, a, P = [], m0, V0
    for row in y:
        gain = P @ H.T @ np.linalg.inv(H @ P @ H.T + R)
        filtered.append((m := a + gain @ (row - H @ a), C := P - gain @ H @ P))
        a, P = F @ m, F @ C @ F.T + Q
    mean, covariance = moments(state_space.x_joint(y=y, H=H, R=R, F=F, Q=Q, m0=m0, V0=V0), 2 * T)
    s, S = filtered[-1]
    for t in reversed(range(T)):
        own = slice(2 * t, 2 * t + 2)
        assert_allclose(mean[own], s)
        assert_allclose(covariance[own, own], S)
        m, C = filtered[t - 1]
        back = C @ F.T @ np.linalg.inv(P := F @ C @ F.T + Q)
        s, S = m + back @ (s - F @ m), C + back @ (S - P) @ back.T


def test_fixed_and_random_effects_solve_hendersons_equations():
    x, g, y = rng.normal(size=(9, 2)), rng.integers(3, size=9), rng.normal(size=9)
    law = random_intercepts.u_beta_joint(
        y=y, sigma2=0.5, tau2=2, x=x, g=g, m0=np.zeros(2), V0=np.eye(2), J=4
    )
    design = np.hstack([np.eye(4)[g], x])
    P, h = design.T @ design / 0.5 + np.diag([0.5] * 4 + [1, 1]), design.T @ y / 0.5
    mean, covariance = moments(law, 6)
    assert_allclose(mean, np.linalg.solve(P, h), atol=1e-12)
    assert_allclose(covariance, np.linalg.inv(P), atol=1e-12)
    assert law.log_integral() == pytest.approx(
        -stats.multivariate_normal(mean, covariance).logpdf(0 * mean)
    )


def test_a_finite_chain_is_drawn_from_its_table():
    y, rates, w = np.array([0, 4, 2]), np.array([1.0, 3]), np.array([0.3, 0.7])
    A, count = np.array([[0.8, 0.2], [0.4, 0.6]]), 20_000
    paths = np.array(list(product(range(2), repeat=3)))
    logs = stats.poisson.logpmf(y, rates[paths]).sum(1) + np.log(w[paths[:, 0]])
    logs += np.log(A[paths[:, :-1], paths[:, 1:]]).sum(1)
    z = poisson_hmm.z_joint(y=y, lambda_=np.tile(rates, (count, 1)), A=A, w=w).draw(rng)
    assert stats.chisquare(np.bincount(z @ [4, 2, 1]), count * special.softmax(logs)).pvalue > 1e-3
