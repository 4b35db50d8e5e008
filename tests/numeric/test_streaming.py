import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from numeric import (
    GammaPoisson,
    InverseGammaWeibull,
    LognormalKnownVariance,
    NormalInverseWishart,
    NormalKnownVariance,
)

PRIOR = NormalInverseWishart(np.full(3, 1e8), 1, 5, np.eye(3))


def stream(count, rows=200):
    rng = np.random.default_rng(0)
    return (1e8 + rng.normal(size=(rows, 3)) for _ in range(count))


def in_turn(chunks):
    posterior = PRIOR
    for chunk in chunks:
        posterior = posterior.update(chunk)
    return posterior


def merged(chunks):
    return PRIOR.update(sum(map(PRIOR.statistics, chunks)))


@pytest.mark.parametrize("consume", [in_turn, merged])
def test_a_stream_takes_constant_memory(consume):
    tracemalloc.start()
    posterior = consume(stream(400, 2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * next(stream(1, 2000)).nbytes
    whole = PRIOR.update(np.vstack(list(stream(400, 2000))))
    assert_allclose(posterior.Lambda, whole.Lambda, atol=1e-14 * 800_000, rtol=0)


def test_statistics_are_small_whatever_the_data():
    assert len(pickle.dumps(PRIOR.statistics(next(stream(1, 50_000))))) < 2000


def test_statistics_reduce_on_a_dask_cluster():
    distributed, dask_bag = map(pytest.importorskip, ("distributed", "dask.bag"))
    chunks = list(stream(12))
    bag = dask_bag.from_sequence(chunks, npartitions=6)
    cluster = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.Client(processes=True, **cluster):
        statistics = bag.map(PRIOR.statistics).sum(split_every=2).compute()
    whole = PRIOR.update(np.vstack(chunks))
    assert statistics.n == 2400
    assert_allclose(PRIOR.update(statistics).Lambda, whole.Lambda, atol=1e-14 * 2400, rtol=0)


def test_statistics_that_do_not_belong_together_are_refused():
    three = PRIOR.statistics(np.eye(3))
    other = NormalInverseWishart([0], 1, 5, [[1]])
    with pytest.raises(ValueError, match="d = 1"):
        three + other.statistics([[1]])
    with pytest.raises(ValueError, match="d = 3"):
        other.update(three)
    with pytest.raises(ValueError, match="another model"):
        GammaPoisson(1, 1).update(three)
    with pytest.raises(ValueError, match="another model"):
        NormalKnownVariance(0, 1, 1).update(three)
    with pytest.raises(ValueError, match="another model"):
        LognormalKnownVariance(0, 1, 1).statistics([1]) + NormalKnownVariance(0, 1, 1).statistics(
            [1]
        )
    with pytest.raises(ValueError, match="taken with the value 2"):
        InverseGammaWeibull(1, 1, 3).update(InverseGammaWeibull(1, 1, 2).statistics([1]))
