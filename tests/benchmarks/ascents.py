"""An iteration on a mixture beside scikit-learn's: `python -m tests.benchmarks.ascents`.

Times are processor times with one BLAS thread. It exits with 1 if a target is missed.
"""

import sys

import numpy as np
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from threadpoolctl import threadpool_limits

from derive import models
from tests.benchmarks.kernels import least_times, report, shown
from tests.fit.test_climbing import built, mixture

N, D, K = 100_000, 10, 8
rng = np.random.default_rng(0)


def compared(what, run, peer, y):
    """Each takes an M-step and an E-step, and what it needs to tell whether to stop."""
    peer.set_params(n_components=K, max_iter=1, init_params="random_from_data").fit(y)

    def theirs():
        bound, logs = peer._e_step(y)
        peer._m_step(y, logs)
        return peer._compute_lower_bound(logs, bound)

    ours, other = least_times(lambda: run.settle(1), theirs, rounds=5, calls=1)
    measured = f"{other / ours:.2f}× ({shown(ours)}; scikit-learn {shown(other)})"
    return report(what, measured, "at least 1×", ours <= other)


def main():
    z = rng.integers(K, size=N)
    y = rng.normal(size=(K, D))[z] * 2 + rng.normal(size=(N, D))
    start = {"w": np.ones(K) / K, "mu": y[:K], "Sigma": np.stack([np.eye(D)] * K)}
    known = {"alpha": np.ones(K), "mu0": np.zeros(D), "kappa0": 1, "nu0": D, "Lambda0": np.eye(D)}
    plain, model = mixture(), models.find("multivariate-mixture").grouped("mu", "Sigma")
    runs = {
        "An iteration of EM": (built(plain, plain.em())(y=y, **start), GaussianMixture()),
        "A variational iteration": (
            built(model, model.variational())(y=y, z=z, **start, **known),
            BayesianGaussianMixture(weight_concentration_prior_type="dirichlet_distribution"),
        ),
    }
    with threadpool_limits(1):
        met = [compared(what, *pair, y) for what, pair in runs.items()]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
