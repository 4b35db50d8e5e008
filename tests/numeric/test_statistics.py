import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from numeric.statistics import joint_moments, kept, moments, scalar_moments
from numeric.wide import difference
from tests.oracles import exact as oracle
from tests.oracles.exact import exact
from tests.oracles.strategies import chunks, examples, generators


def assert_exact(computed, y):
    mean, scatter = oracle.mean_and_scatter(exact(y))
    assert computed.count == len(y)
    assert oracle.digits(computed.scatter.dense, scatter) > 14
    gap = exact(difference(computed.mean, y[0])) - (mean - exact(y[0]))
    assert max(abs(gap)) <= 1e-14 * np.ptp(y, axis=0).max()


@examples(25)
@given(generators, st.sampled_from([1, 2, 32, 33, 200]), st.sampled_from([0, 1e8, -1e13]))
def test_moments_keep_their_digits_whole_or_merged_in_any_order(rng, n, offset):
    y = offset + rng.normal(size=(n, 2))
    assert_exact(moments(y), y)
    pool = [moments(chunk) for chunk in chunks(rng, y)]
    while len(pool) > 1:
        pool.append(pool.pop(rng.integers(len(pool))) + pool.pop(rng.integers(len(pool))))
    assert_exact(pool[0], y)


@pytest.mark.parametrize("kind", ["plain", "sorted", "outlier first", "constant", "collinear"])
def test_many_rows(kind):
    y = 1e8 + np.random.default_rng(0).normal(size=(4500, 2))
    if kind == "sorted":
        y.sort(0)
    elif kind == "outlier first":
        y[0] += 1e6
    elif kind == "constant":
        y[:, 0] = 0.1
    elif kind == "collinear":
        y[:, 1] = y[:, 0] + 1e-6 * (y[:, 1] - 1e8)
    computed = moments(y)
    assert_exact(computed, y)
    if kind == "constant":
        assert not computed.scatter.dense[0].any()
    else:
        true = oracle.log_det(oracle.mean_and_scatter(exact(y))[1])
        assert oracle.digits(computed.scatter.log_det, true) > 9


@pytest.mark.parametrize("shape", [(3, 2, 5, 2), (700, 20, 3), (2, 40, 1), (2, 5000, 2), (0, 3, 2)])
def test_a_batch(shape):
    y = np.random.default_rng(0).normal(size=shape)
    _, mean, scatter = moments(y)
    centred = y - y.mean(-2, keepdims=True)
    assert_allclose(mean.high, y.mean(-2), atol=1e-14)
    assert_allclose(scatter.dense, centred.mT @ centred, atol=1e-10)


@examples(10)
@given(generators)
def test_a_whole_weight_is_a_repeat_and_a_row_of_no_weight_leaves_no_trace(rng):
    y, weights = 1e8 + rng.normal(size=(9, 2)), np.array([0, 1, *rng.integers(0, 4, 7)])
    y[0] = -1e30
    assert_exact(moments(y, weights), np.repeat(y, weights, axis=0))


def test_an_empty_group_in_a_batch_of_weights():
    count, mean, scatter = scalar_moments(np.array([1.0, 3.0]), np.array([[1, 1], [0, 0], [0, 2]]))
    assert_allclose([count, mean.high, scatter], [[2, 0, 2], [2, 0, 3], [2, 0, 0]])


@pytest.mark.parametrize("n", [0, 2, 50])
def test_reduced_rows_have_the_products_of_the_data(n):
    rng = np.random.default_rng(0)
    X, Y, w = rng.normal(size=(n, 3)), rng.normal(size=(2, n, 1)), rng.uniform(size=n)
    A, B = joint_moments(X, Y, weights=w).reduced(3, 1)
    assert A.shape[-2] <= 5
    assert_allclose(A.mT @ B, X.T * w @ Y, atol=1e-12)
    assert_allclose(B.mT @ B, Y.mT * w @ Y, atol=1e-12)


def test_kept_rows_merge_and_other_kept_data_do_not():
    both = kept(np.zeros((3, 1, 2)), axes=2) + kept(np.ones((2, 2)), axes=2)
    assert_allclose(both.value, [[[0, 0], [1, 1], [1, 1]]] * 3)
    with pytest.raises(ValueError, match="no summary that merges"):
        kept(np.ones(2)) + kept(np.ones(2))
